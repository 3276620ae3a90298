#include "search/best_first.h"

typedef struct {
    HgSpaceEdge edge;
    HgIndex parent; /* a visit, or HG_NONE at a start */
    HgIndex next;   /* in its bucket */
    HgStepKinds pending_kinds;
} Visit;

typedef struct {
    HgIndex first, last;
} Bucket;

struct HgBestFirst {
    HgStateSpace *space;
    HgSearchOrder order;
    HG_VECTOR(Visit) visits;
    /* A sparse set (Briggs and Torczon): a state was entered if its element is a visit of that state. */
    HgIndices visit_indices;
    HG_VECTOR(Bucket) buckets; /* a FIFO queue for each priority */
    size_t min_priority;       /* the buckets before this one are empty */
    HgSpaceEdges edges, path;
    Visit current;
};

HgBestFirst *hg_best_first_new(HgStateSpace *space, HgSearchOrder order)
{
    return HG_COPY(space->arena, HgBestFirst, (&(HgBestFirst){.space = space, .order = order}), 1);
}

static void enqueue_visit(HgBestFirst *search, HgIndex visit, size_t priority)
{
    search->visits.at[visit].next = HG_NONE;
    HG_EXTEND(search->space->arena, search->buckets, priority, {HG_NONE, HG_NONE});
    Bucket *bucket = &search->buckets.at[priority];
    *(bucket->first == HG_NONE ? &bucket->first : &search->visits.at[bucket->last].next) = visit;
    bucket->last = visit;
    search->min_priority = MIN(search->min_priority, priority);
}

static HgIndex dequeue_visit(HgBestFirst *search)
{
    for (; search->min_priority < search->buckets.count; search->min_priority++) {
        Bucket *bucket = &search->buckets.at[search->min_priority];
        const HgIndex visit = bucket->first;
        if (visit != HG_NONE) {
            bucket->first = search->visits.at[visit].next;
            return visit;
        }
    }
    return HG_NONE;
}

/* Returns whether `visit` returned HG_EDGE_FOUND. */
static bool visit_edges(HgBestFirst *search, const HgSpaceEdges *edges, HgIndex parent, HgEdgeVisitor visit,
                        gpointer data)
{
    HgStateSpace *space = search->space;
    const bool counts_messages = search->order == HG_ORDER_MESSAGE_COUNT;
    HG_EACH (edge, *edges) {
        HgIndex *index = hg_indices_get_entry(space->arena, &search->visit_indices, edge->target);
        if (*index < search->visits.count && search->visits.at[*index].edge.target == edge->target)
            continue;
        search->current = (Visit){*edge, parent, HG_NONE, counts_messages ? HG_STEPS_OTHER : HG_STEPS_ALL};
        const HgEdgeAction action = visit(data, *edge);
        if (action == HG_EDGE_FOUND)
            return true;
        if (action == HG_EDGE_IGNORE)
            continue;
        *index = (HgIndex)search->visits.count;
        HG_PUSH(space->arena, search->visits, search->current);
        enqueue_visit(search, *index, counts_messages ? space->states.at[edge->target].message_count : 0);
    }
    return false;
}

HgSearchOutcome hg_best_first_run(HgBestFirst *search, const HgSpaceEdges *starts, uint64_t work_limit,
                                  HgEdgeVisitor visit, gpointer data)
{
    search->visits.count = search->buckets.count = search->min_priority = 0;
    if (visit_edges(search, starts, HG_NONE, visit, data))
        return HG_SEARCH_FOUND;
    uint64_t work = 0;
    for (HgIndex index; (index = dequeue_visit(search)) != HG_NONE;) {
        if (work >= work_limit)
            return HG_SEARCH_LIMITED;
        Visit *source = &search->visits.at[index];
        const uint32_t message_count = search->space->states.at[source->edge.target].message_count;
        work += 1 + message_count / 16;
        search->edges.count = 0;
        /* Partial expansion: growing steps wait for the next priority, which most searches never reach. */
        if (hg_space_expand(search->space, source->edge.target, source->pending_kinds, &search->edges) &&
            source->pending_kinds == HG_STEPS_OTHER) {
            source->pending_kinds = HG_STEPS_GROWING;
            enqueue_visit(search, index, message_count + 1);
        }
        if (visit_edges(search, &search->edges, index, visit, data))
            return HG_SEARCH_FOUND;
    }
    return HG_SEARCH_EXHAUSTED;
}

const HgSpaceEdges *hg_best_first_get_path(HgBestFirst *search)
{
    size_t length = 1;
    for (HgIndex index = search->current.parent; index != HG_NONE; index = search->visits.at[index].parent)
        length++;
    hg_budget_charge(search->space->table.worker->context->budget, (int64_t)length);
    HG_RESERVE(search->space->arena, search->path, length);
    search->path.count = length;
    search->path.at[--length] = search->current.edge;
    for (HgIndex index = search->current.parent; index != HG_NONE; index = search->visits.at[index].parent)
        search->path.at[--length] = search->visits.at[index].edge;
    return &search->path;
}
