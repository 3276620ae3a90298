#include "search/bfs.h"

#include "runtime/tuning.h"

enum {
    BATCH_WORDS = 2048, /* with its entries, a batch stays in the first-level cache */
    MAX_CLAIM_SIZE = 256,
    SEQUENTIAL_ROUND_WORK = 1 << 13,
    PARALLEL_ROUND_WORK = 1 << 18,
};

#define NO_PARENT UINT32_MAX

/* A range of the queue that one thread has expanded. */
typedef struct {
    HgIndex first, count;
    HgIndex added_end; /* its new states follow those of the thread's previous claim */
} Claim;

/* A round is one fork and join. Its threads claim ranges of the queue, and keep what they find until the
 * join. With a graph, they tag a new state with a provisional node number, queue.count + (index << shift) +
 * thread, and the join replaces it by the state's index in the queue. */
typedef struct HgBfsThread {
    HgTsWorker *worker;
    HgBatch batch; /* not empty at the join if the store was full */
    HgAllocationBuffer buffer;
    size_t claim_size;
    HgIndices added, truncated;
    HgStateFlags flags;
    HgIndex first_flagged[HG_STATE_FLAG_COUNT]; /* indices in the queue */
    HG_VECTOR(Claim) claims;
    size_t queued_claim_count;
    /* With a graph */
    HG_VECTOR(HgEdge) edges;     /* with provisional targets and the worker's labels */
    HgIndices labels, mark_sets; /* the graph's index for each label and list of the worker */
} Thread;

static Thread *get_thread(HgBfs *search, uint32_t index)
{
    if (search->threads[index] == NULL) {
        HgArena *arena = hg_pool_get_arena(search->pool, index);
        HgTsWorker *worker =
            hg_ts_create_worker(search->options.ts, arena, index == 0 ? search->options.stepper : NULL);
        search->threads[index] = HG_COPY(arena, Thread, (&(Thread){.worker = worker, .claim_size = 1}), 1);
    }
    return search->threads[index];
}

static unsigned get_tag_shift(const HgBfs *search)
{
    return g_bit_storage(hg_pool_get_size(search->pool) - 1);
}

/* Does not allocate, so the caller of a round may repeat it for a thread that found the store full. */
static bool flush_batch(HgBfs *search, Thread *thread)
{
    HgRecords *successors = &thread->batch.successors;
    if (!hg_store_insert(search->store, &thread->buffer, successors, &thread->added))
        return false;
    if (search->options.graph != NULL)
        HG_EACH (entry, successors->entries)
            thread->edges.at[thread->edges.count++] = (HgEdge){entry->tag, entry->label};
    thread->claims.at[thread->claims.count - 1].added_end = (HgIndex)thread->added.count;
    hg_batch_clear(&thread->batch);
    return true;
}

static void prepare_flush(const HgBfs *search, uint32_t index)
{
    Thread *thread = search->threads[index];
    HgArena *arena = thread->worker->context->arena;
    const size_t count = thread->batch.successors.entries.count;
    HG_RESERVE(arena, thread->added, thread->added.count + count + 1);
    if (search->options.graph == NULL)
        return;
    HG_RESERVE(arena, thread->edges, thread->edges.count + count);
    const unsigned shift = get_tag_shift(search);
    if (search->queue.count + ((thread->added.count + count) << shift) >= INT32_MAX)
        hg_budget_stop(hg_arena_get_budget(arena), HG_STOP_MEMORY);
    thread->buffer.tag_stride = 1U << shift;
    thread->buffer.next_tag = (uint32_t)(search->queue.count + (thread->added.count << shift) + index);
}

/* Takes the results for the sources that start at index `first` of the queue. */
static void record_sources(HgBfs *search, Thread *thread, HgIndex first)
{
    HgArena *arena = thread->worker->context->arena;
    HgGraph *graph = search->options.graph;
    HgRecordEntry *entries = thread->batch.successors.entries.at;
    HgIndex index = first, successor = 0;
    HG_EACH (source, thread->batch.sources) {
        for (HgStateFlags flags = source->flags & ~thread->flags; flags != 0; flags &= flags - 1)
            thread->first_flagged[__builtin_ctz(flags)] = index;
        thread->flags |= source->flags;
        if (graph != NULL) {
            /* The join turns the out-degree into an offset, and the list into a mark set. */
            graph->nodes.at[index++] = (HgNode){source->successors_end - successor, source->marks};
            successor = source->successors_end;
            continue;
        }
        const HgRef ref = search->queue.at[index++];
        if (source->flags & HG_STATE_TRUNCATED)
            HG_PUSH(arena, thread->truncated, ref);
        for (; successor < source->successors_end; successor++)
            entries[successor].tag = ref;
    }
    HG_PUSH(arena, thread->claims, {first, index - first, 0});
}

static void run_round(gpointer data, uint32_t index)
{
    HgBfs *search = data;
    Thread *thread = get_thread(search, index);
    const HgBudget *budget = thread->worker->context->budget;
    const int64_t work_limit =
        budget->charged_work + (index == 0 ? SEQUENTIAL_ROUND_WORK : PARALLEL_ROUND_WORK);
    HgExpandRequest request = {.heap = search->store->heap,
                               .channel_bound = search->options.channel_bound,
                               .emit_labels = search->options.graph != NULL};
    while (!search->is_round_over) {
        const size_t first = atomic_fetch_add(&search->next_claim, thread->claim_size);
        if (first >= search->round_end)
            break;
        request.sources = search->queue.at + first;
        request.source_count = (uint32_t)MIN(thread->claim_size, search->round_end - first);
        search->options.ts->expand_states(thread->worker, &request, &thread->batch);
        HG_ASSERT(thread->batch.sources.count == request.source_count);
        record_sources(search, thread, (HgIndex)first);
        const size_t fitting_count =
            BATCH_WORDS * (size_t)request.source_count / (thread->batch.successors.words.count + 1);
        thread->claim_size = CLAMP(fitting_count, 1, MIN(2 * thread->claim_size, MAX_CLAIM_SIZE));
        prepare_flush(search, index);
        if (!flush_batch(search, thread) || (thread->flags & search->options.stop_flags) ||
            budget->charged_work > work_limit)
            search->is_round_over = true;
    }
}

/* Adds to the graph the labels and mark sets that `thread` has met since the previous join. */
static void import_labels(HgGraph *graph, Thread *thread)
{
    const HgTsContext *context = thread->worker->context;
    for (HgIndex list = (HgIndex)thread->mark_sets.count; list < hg_intern_get_count(context->lists); list++)
        HG_PUSH(graph->arena, thread->mark_sets,
                hg_graph_add_marks(graph, hg_intern_get_key(context->lists, list),
                                   hg_intern_get_key_size(context->lists, list) / sizeof(HgIndex)));
    for (HgIndex index = (HgIndex)thread->labels.count; index < hg_intern_get_count(context->labels);
         index++) {
        const HgEdgeLabel *label = hg_ts_get_label(context, index);
        const HgMessageDelta *deltas = hg_intern_get_key(context->lists, label->deltas);
        const uint32_t count = hg_intern_get_key_size(context->lists, label->deltas) / sizeof *deltas;
        HgCounterDelta *effects = HG_NEW(graph->arena, HgCounterDelta, count);
        for (uint32_t i = 0; i < count; i++)
            effects[i] = (HgCounterDelta){
                hg_graph_add_counter(graph, (HgCounter){deltas[i].channel, deltas[i].letter}),
                deltas[i].change};
        HG_PUSH(graph->arena, thread->labels, (HgIndex)graph->labels.count);
        HG_PUSH(graph->arena, graph->labels,
                {label->step == NULL,
                 thread->mark_sets.at[label->marks],
                 {effects, count},
                 label->step,
                 label->permutation});
    }
}

/* Writes the new states of threads first..end-1 after the queue, and replaces each element of `added` by its
 * index there. They are merged in the order of their sources, as one thread finds them: any other order loses
 * the locality of the successors, and doubles the cache misses of a later depth-first search. */
static void queue_added_states(HgBfs *search, uint32_t first, uint32_t end)
{
    for (HgIndex index = (HgIndex)search->queue.count;;) {
        Thread *next = NULL;
        const Claim *claim = NULL;
        for (uint32_t i = first; i < end; i++) {
            Thread *thread = search->threads[i];
            if (thread != NULL && thread->queued_claim_count < thread->claims.count &&
                (claim == NULL || thread->claims.at[thread->queued_claim_count].first < claim->first)) {
                next = thread;
                claim = &thread->claims.at[thread->queued_claim_count];
            }
        }
        if (next == NULL)
            return;
        for (HgIndex i = next->queued_claim_count++ > 0 ? claim[-1].added_end : 0; i < claim->added_end;
             i++) {
            search->queue.at[index] = next->added.at[i];
            next->added.at[i] = index++;
        }
    }
}

/* Writes the final tags, marks and edges of what `thread` found. */
static void commit_thread(const HgBfs *search, const Thread *thread)
{
    const HgGraph *graph = search->options.graph;
    HG_EACH (node, thread->added)
        *hg_store_get_tag(search->store, search->queue.at[*node]) = *node;
    const unsigned shift = get_tag_shift(search);
    const HgIndex first_provisional = (HgIndex)search->queue.count;
    const HgEdge *edge = thread->edges.at;
    HG_EACH (claim, thread->claims) {
        if (claim->count == 0)
            continue;
        const HgIndex last = claim->first + claim->count - 1;
        for (HgIndex node = claim->first; node <= last; node++)
            graph->nodes.at[node].marks = thread->mark_sets.at[graph->nodes.at[node].marks];
        for (HgIndex i = hg_graph_get_first_edge(graph, claim->first); i < graph->nodes.at[last].edges_end;
             i++, edge++) {
            HgIndex target = edge->target;
            if (target >= first_provisional) {
                target -= first_provisional;
                target = search->threads[target & ((1U << shift) - 1)]->added.at[target >> shift];
            }
            graph->edges.at[i] = (HgEdge){target, thread->labels.at[edge->label]};
        }
    }
}

static void commit_threads(gpointer data, G_GNUC_UNUSED uint32_t caller, size_t first, size_t end)
{
    const HgBfs *search = data;
    for (size_t i = first; i < end; i++)
        if (search->threads[i] != NULL)
            commit_thread(search, search->threads[i]);
}

/* `first_flagged` has the lowest queue index so far for each flag that is new in this round. */
static void collect_results(HgBfs *search, Thread *thread, HgIndex *first_flagged)
{
    for (HgStateFlags flags = thread->flags & ~search->flags; flags != 0; flags &= flags - 1) {
        const int bit = __builtin_ctz(flags);
        first_flagged[bit] = MIN(first_flagged[bit], thread->first_flagged[bit]);
        search->first_flagged[bit] = search->queue.at[first_flagged[bit]];
    }
    HG_EACH (ref, thread->truncated)
        HG_PUSH(search->arena, search->truncated, *ref);
    HgTsContext *context = thread->worker->context;
    search->step_count += context->step_count;
    context->step_count = thread->truncated.count = 0;
    if (context->max_channel_length > search->max_channel_length) {
        search->max_channel_length = context->max_channel_length;
        search->growth_depth = search->depth;
    }
}

static void join_round(HgBfs *search, bool is_parallel)
{
    HgGraph *graph = search->options.graph;
    const uint32_t first = is_parallel, end = is_parallel ? hg_pool_get_size(search->pool) : 1;
    HgIndex first_flagged[HG_STATE_FLAG_COUNT];
    memset(first_flagged, 0xff, sizeof first_flagged);
    HgStateFlags flags = 0;
    size_t queue_count = search->queue.count;
    for (Thread **each = search->threads + first; each < search->threads + end; each++) {
        Thread *thread = *each;
        if (thread == NULL)
            continue;
        while (thread->batch.sources.count > 0 && !flush_batch(search, thread))
            hg_store_grow(search->store, &thread->batch.successors, search->pool);
        collect_results(search, thread, first_flagged);
        flags |= thread->flags;
        queue_count += thread->added.count;
        if (graph != NULL)
            import_labels(graph, thread);
    }
    search->flags |= flags;
    if (search->flags & HG_STATE_TRUNCATED)
        search->truncation_depth = MIN(search->truncation_depth, search->depth);
    search->expanded_count = MIN(search->next_claim, search->round_end);
    HG_RESERVE(search->arena, search->queue, queue_count);
    queue_added_states(search, first, end);
    if (graph != NULL) {
        for (; graph->nodes.count < search->expanded_count; graph->nodes.count++) {
            HgNode *node = &graph->nodes.at[graph->nodes.count];
            node->edges_end = (HgIndex)(graph->edges.count += node->edges_end);
        }
        if (graph->edges.count >= HG_NONE - 2)
            hg_budget_stop(hg_arena_get_budget(search->arena), HG_STOP_MEMORY);
        HG_RESERVE(graph->arena, graph->edges, graph->edges.count);
        hg_pool_run_range(search->pool, first, end, 1, commit_threads, search);
    }
    for (Thread **each = search->threads + first; each < search->threads + end; each++)
        if (*each != NULL)
            (*each)->added.count = (*each)->claims.count = (*each)->edges.count =
                (*each)->queued_claim_count = 0;
    search->queue.count = queue_count;
}

static void add_initial_states(HgBfs *search)
{
    Thread *thread = search->threads[0];
    const HgExpandRequest request = {.channel_bound = search->options.channel_bound};
    HG_PUSH(search->arena, search->channel_bounds, request.channel_bound);
    search->options.ts->list_initial_states(thread->worker, &request, &thread->batch);
    search->flags |= thread->batch.sources.at[0].flags;
    HG_EACH (entry, thread->batch.successors.entries)
        entry->tag = NO_PARENT;
    HG_PUSH(search->arena, thread->claims, (Claim){0});
    prepare_flush(search, 0);
    join_round(search, false);
}

HgBfs *hg_bfs_new(HgArena *arena, HgBfsOptions options)
{
    HgBfs *search = HG_NEW(arena, HgBfs, 1);
    search->arena = arena;
    search->options = options;
    search->min_parallel_width = HG_TUNED(hg_arena_get_budget(arena), bfs_min_parallel_width);
    search->truncation_depth = SIZE_MAX;
    search->store = hg_store_new(options.store_arena != NULL ? options.store_arena : arena);
    search->pool = hg_pool_new(arena, options.executor);
    search->threads = HG_NEW(arena, Thread *, hg_pool_get_size(search->pool));
    search->worker = get_thread(search, 0)->worker;
    add_initial_states(search);
    if (options.graph != NULL)
        options.graph->initial_count = (HgIndex)search->queue.count;
    return search;
}

static void begin_level(HgBfs *search)
{
    if (search->options.graph == NULL) {
        search->queue.count -= search->expanded_count;
        memmove(search->queue.at, search->queue.at + search->expanded_count,
                search->queue.count * sizeof(HgRef));
        search->expanded_count = 0;
    } else {
        HG_RESERVE(search->options.graph->arena, search->options.graph->nodes, search->queue.count);
    }
    search->level_end = search->queue.count;
    search->depth++;
}

static bool can_advance(const HgBfs *search, size_t max_node_count)
{
    return search->expanded_count < MIN(search->queue.count, max_node_count) &&
           !(search->flags & search->options.stop_flags);
}

bool hg_bfs_advance(HgBfs *search, size_t max_node_count)
{
    if (!can_advance(search, max_node_count))
        return false;
    if (search->expanded_count == search->level_end)
        begin_level(search);
    search->round_end = MIN(search->level_end, max_node_count);
    atomic_store_explicit(&search->next_claim, search->expanded_count, memory_order_relaxed);
    atomic_store_explicit(&search->is_round_over, false, memory_order_relaxed);
    const bool is_parallel = search->round_end - search->expanded_count >= search->min_parallel_width &&
                             hg_pool_get_size(search->pool) > 1;
    hg_pool_run(search->pool, is_parallel, run_round, search);
    join_round(search, is_parallel);
    return can_advance(search, max_node_count);
}

void hg_bfs_raise_channel_bound(HgBfs *search, uint32_t channel_bound)
{
    HG_ASSERT(hg_bfs_is_complete(search) && search->options.graph == NULL);
    search->options.channel_bound = channel_bound;
    if (search->options.ts->model->has_infinite_initial_set)
        add_initial_states(search);
    else
        HG_PUSH(search->arena, search->channel_bounds, channel_bound);
    HG_EACH (ref, search->truncated)
        HG_PUSH(search->arena, search->queue, *ref);
    search->truncated.count = 0;
}

void hg_bfs_close_store(HgBfs *search)
{
    for (uint32_t i = 0; i < hg_pool_get_size(search->pool); i++)
        if (search->threads[i] != NULL)
            hg_store_close_buffer(search->store, &search->threads[i]->buffer);
}

/* Finds an edge from `source`, or from no state if that is NULL, to target->record, and sets target->label.
 * Tries the channel bounds from index `*bound` on, since they never decrease along a path of parents. */
static void find_label(HgBfs *search, const uint32_t *source, HgPathState *target, size_t *bound,
                       HgBatch *batch)
{
    for (;; ++*bound) {
        HG_ASSERT(*bound < search->channel_bounds.count);
        hg_ts_expand_record(search->worker, source, search->channel_bounds.at[*bound], batch);
        HG_EACH (entry, batch->successors.entries)
            if (hg_record_equals(batch->successors.words.at + entry->offset, entry->word_count,
                                 target->record)) {
                target->label = *hg_ts_get_label(search->worker->context, entry->label);
                return;
            }
    }
}

HgTsPath hg_bfs_trace_path(HgBfs *search, HgRef state)
{
    HgIndices refs = {0};
    for (; state != NO_PARENT; state = *hg_store_get_tag(search->store, state))
        HG_PUSH(search->arena, refs, state);
    HgTsPath path = {.loop = HG_NONE};
    HgBatch batch = {0};
    for (size_t i = 0, bound = 0; i < refs.count; i++) {
        HG_PUSH(search->arena, path.states, {.record = search->store->heap + refs.at[refs.count - 1 - i]});
        find_label(search, i > 0 ? path.states.at[i - 1].record : NULL, &path.states.at[i], &bound, &batch);
    }
    return path;
}

HgTsPath hg_bfs_convert_path(HgBfs *search, const HgPath *path)
{
    const HgGraph *graph = search->options.graph;
    HgTsPath result = {.loop = path->loop};
    HG_PUSH(search->arena, result.states, {.record = hg_bfs_get_node_record(search, path->start)});
    find_label(search, NULL, result.states.at, &(size_t){0}, &(HgBatch){0});
    HG_EACH (edge, path->edges) {
        const HgLabel *label = hg_graph_get_label(graph, *edge);
        HG_PUSH(search->arena, result.states,
                {hg_bfs_get_node_record(search, graph->edges.at[*edge].target),
                 {.step = label->step, .permutation = label->permutation}});
    }
    return result;
}
