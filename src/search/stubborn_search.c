#include "search/stubborn_search.h"

#include "util/union_find.h"

enum { BATCH_SIZE = 32 };

/* Adds the edges from `source` to the successors first..end-1 of the batch. */
static void add_edges(HgStubbornSearch *search, HgIndex source, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; search->proviso != HG_PROVISO_REACHABILITY && i < end; i++) {
        const HgRecordEntry *entry = &search->table.batch.successors.entries.at[i];
        HG_PUSH(search->arena, search->edges, (HgNodePair){source, entry->tag});
        HG_PUSH(search->arena, search->edge_labels, entry->label);
    }
}

HgStubbornSearch *hg_stubborn_search_new(HgArena *arena, const HgTs *ts, HgStateFlags stop_flags,
                                         HgProviso proviso)
{
    const HgStubbornSearch search = {
        .arena = arena,
        .table = hg_state_table_new(hg_arena_new_child(arena), hg_ts_create_worker(ts, arena, NULL), true),
        .stop_flags = stop_flags,
        .proviso = proviso};
    return HG_COPY(arena, HgStubbornSearch, &search, 1);
}

/* Returns false if each of the successors first..end-1 leads back to `node`. */
static bool link_to_successor(HgStubbornSearch *search, HgIndex node, uint32_t first, uint32_t end)
{
    HgIndex *links = search->links.at;
    for (uint32_t i = first; i < end && links[node] == node; i++)
        links[node] = hg_union_find_get_root(links, search->table.batch.successors.entries.at[i].tag);
    return links[node] != node;
}

static bool may_close_reduced_cycle(const HgStubbornSearch *search, HgIndex node, uint32_t first,
                                    uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        const HgIndex target = search->table.batch.successors.entries.at[i].tag;
        if (target <= node && search->choices.at[target] != HG_ALL_STEPS)
            return true;
    }
    return false;
}

static void expand_in_full(HgStubbornSearch *search, HgIndex node)
{
    while (search->edges.count > 0 && search->edges.at[search->edges.count - 1].source == node)
        search->edge_labels.count = --search->edges.count;
    hg_state_table_expand(&search->table, (HgSpan){node, 1}, (HgExpandRequest){.disable_reduction = true});
    add_edges(search, node, 0, search->table.batch.sources.at[0].successors_end);
    search->choices.at[node] = HG_ALL_STEPS;
    search->reduced_count--;
}

static void record_sources(HgStubbornSearch *search)
{
    while (search->links.count < search->table.refs.count)
        HG_PUSH(search->arena, search->links, (HgIndex)search->links.count);
    const HgIndex *next_choice = hg_stubborn_ts_get_choices(search->table.worker)->at;
    uint32_t first = 0;
    HG_EACH (source, search->table.batch.sources) {
        const HgIndex node = (HgIndex)search->choices.count;
        const bool is_reduced = source->flags & HG_STATE_REDUCED;
        add_edges(search, node, first, source->successors_end);
        HG_PUSH(search->table.store->arena, search->choices, is_reduced ? *next_choice++ : HG_ALL_STEPS);
        search->reduced_count += is_reduced;
        if (search->proviso != HG_PROVISO_REACHABILITY)
            HG_PUSH(search->arena, search->is_blocked, source->flags & HG_STATE_BLOCKED);
        if (search->flags == 0) {
            search->flags = source->flags & search->stop_flags;
            search->last_node = node;
        }
        if (is_reduced && (search->proviso == HG_PROVISO_CYCLE
                               ? may_close_reduced_cycle(search, node, first, source->successors_end)
                               : !link_to_successor(search, node, first, source->successors_end)))
            HG_PUSH(search->arena, search->ignoring_nodes, node);
        first = source->successors_end;
    }
}

bool hg_stubborn_search_advance(HgStubbornSearch *search)
{
    /* Only the last node's edges can be replaced. */
    const size_t batch_size = search->proviso == HG_PROVISO_CYCLE ? 1 : BATCH_SIZE;
    const size_t first = search->choices.count, count = MIN(search->table.refs.count - first, batch_size);
    hg_state_table_expand(&search->table, (HgSpan){(HgIndex)first, (HgIndex)count}, (HgExpandRequest){0});
    search->ignoring_nodes.count = 0;
    record_sources(search);
    search->has_cycle = search->proviso == HG_PROVISO_ACYCLIC && search->ignoring_nodes.count > 0;
    if (search->flags != 0 || search->has_cycle)
        return false;
    HG_EACH (node, search->ignoring_nodes)
        expand_in_full(search, *node);
    return search->choices.count < search->table.refs.count;
}

HgTsPath hg_stubborn_search_convert_path(HgStubbornSearch *search, HgIndex start, HgIndices edges)
{
    HgTsPath path = hg_state_table_trace_path(&search->table, start);
    HG_EACH (edge, edges)
        HG_PUSH(search->arena, path.states,
                {hg_state_table_get_record(&search->table, search->edges.at[*edge].target),
                 *hg_ts_get_label(search->table.worker->context, search->edge_labels.at[*edge])});
    return path;
}
