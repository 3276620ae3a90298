#include "search/state_table.h"

void hg_state_table_insert_batch(HgStateTable *table)
{
    HgRecords *successors = &table->batch.successors;
    if (successors->entries.count == 0)
        return;
    HG_RESERVE(table->store->arena, table->refs, table->refs.count + successors->entries.count + 1);
    while (!hg_store_insert(table->store, &table->buffer, successors, &table->refs))
        hg_store_grow(table->store, successors, hg_pool_new(table->worker->context->arena, (HgExecutor){0}));
}

/* `first_source` is the state of the first source in the batch, or HG_NONE for the initial states. */
static void add_successors(HgStateTable *table, HgIndex first_source)
{
    hg_state_table_insert_batch(table);
    for (uint32_t source = 0, next = 0; table->keeps_parents && table->parents.count < table->refs.count;
         next++) {
        const HgRecordEntry *entry = &table->batch.successors.entries.at[next];
        while (next >= table->batch.sources.at[source].successors_end)
            source++;
        if (entry->tag == table->parents.count)
            HG_PUSH(table->worker->context->arena, table->parents, {first_source + source, entry->label});
    }
}

HgStateTable hg_state_table_new(HgArena *store_arena, HgTsWorker *worker, bool keeps_parents)
{
    HgStateTable table = {.worker = worker,
                          .store = hg_store_new(store_arena),
                          .keeps_parents = keeps_parents,
                          .buffer.tag_stride = 1};
    hg_ts_expand_record(worker, NULL, HG_NO_CHANNEL_BOUND, &table.batch);
    add_successors(&table, HG_NONE);
    return table;
}

void hg_state_table_expand(HgStateTable *table, HgSpan sources, HgExpandRequest request)
{
    request.heap = table->store->heap;
    request.sources = table->refs.at + sources.first;
    request.source_count = sources.count;
    request.channel_bound = HG_NO_CHANNEL_BOUND;
    request.emit_labels = true;
    hg_batch_clear(&table->batch);
    table->worker->ts->expand_states(table->worker, &request, &table->batch);
    add_successors(table, sources.first);
}

HgTsPath hg_state_table_trace_path(const HgStateTable *table, HgIndex state)
{
    const HgTsContext *context = table->worker->context;
    HgTsPath path = {.loop = HG_NONE};
    for (HgIndex ancestor = state; ancestor != HG_NONE; ancestor = table->parents.at[ancestor].parent)
        HG_PUSH(context->arena, path.states, {0});
    for (size_t i = path.states.count; i-- > 0; state = table->parents.at[state].parent)
        path.states.at[i] = (HgPathState){hg_state_table_get_record(table, state),
                                          *hg_ts_get_label(context, table->parents.at[state].label)};
    return path;
}
