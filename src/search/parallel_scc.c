/* Each thread runs Tarjan's algorithm with its own stacks and order of roots, and skips the SCCs that any
 * thread has published (after Renault, Duret-Lutz, Kordon and Poitrenaud, "Parallel Explicit Model Checking
 * for Generalized Büchi Automata", TACAS 2015). Threads duplicate work only while they are in the same SCC.
 *
 * A thread that is inside an SCC when another publishes it completes only fragments of it. It discards them,
 * since under the lock an SCC is published either entirely or not at all. No thread waits for another, so any
 * of them may stay suspended indefinitely. */
#include "search/parallel_scc.h"

#include "util/tarjan.h"

enum { MAX_SEARCHERS = 4, NODES_PER_PUBLICATION = 2048, ROUND_WORK = 1 << 17 };

typedef struct {
    HgIndex count, min_node;
    bool has_cycle;
} CompletedScc;

typedef struct {
    HgTarjan tarjan;
    const HgCuts *cuts;
    const _Atomic uint64_t *published;
    size_t root_count; /* that it has started from or skipped */
    HgIndex root;
    /* SCCs that are not yet published, and their nodes */
    HG_VECTOR(CompletedScc) completed;
    HgIndices nodes;
    HgSccs found;
} Searcher;

typedef struct {
    HgRegion region;
    HgThreadPool *pool;
    const HgIndex *roots;        /* the region in its original order */
    _Atomic uint64_t *published; /* a bit for each node */
    HgIndex *components; /* afterwards, for each node: 1 plus the index of its SCC if that has a cycle */
    Searcher *searchers[MAX_SEARCHERS + 1];
    GMutex lock;
    size_t published_count;
    _Atomic bool is_round_over;
} Split;

static inline bool is_published(const _Atomic uint64_t *published, HgIndex node)
{
    return atomic_load_explicit(&published[node / 64], memory_order_relaxed) >> node % 64 & 1;
}

static inline HgEdgeRange get_edges(gpointer data, HgIndex node)
{
    const Searcher *self = data;
    const HgGraph *graph = self->cuts->graph;
    HG_EACH_UNCUT (edge, self->cuts, node) {
        const HgIndex target = graph->edges.at[edge].target;
        __builtin_prefetch((gconstpointer)&self->published[target / 64]);
        __builtin_prefetch(&self->tarjan.low[target]);
        __builtin_prefetch(&graph->nodes.at[target]);
    }
    return (HgEdgeRange){hg_graph_get_first_edge(graph, node), graph->nodes.at[node].edges_end};
}

static inline HgIndex get_target(gpointer data, HgIndex edge)
{
    const Searcher *self = data;
    const HgIndex target = self->cuts->graph->edges.at[edge].target;
    return hg_is_cut(self->cuts, edge) || is_published(self->published, target) ? HG_NONE : target;
}

static inline void complete_component(gpointer data, const HgIndex *nodes, HgIndex count)
{
    Searcher *self = data;
    CompletedScc component = {count, HG_NONE, count > 1};
    for (HgIndex i = count; i-- > 0;) {
        HG_PUSH(self->tarjan.arena, self->nodes, nodes[i]);
        component.min_node = MIN(component.min_node, nodes[i]);
    }
    HG_EACH_UNCUT (edge, self->cuts, nodes[0])
        component.has_cycle |= self->cuts->graph->edges.at[edge].target == nodes[0];
    HG_PUSH(self->tarjan.arena, self->completed, component);
}

/* Nothing allocates under the lock, since a failed allocation unwinds. */
static void publish_components(Split *split, Searcher *self)
{
    HG_RESERVE(self->tarjan.arena, self->found, self->found.count + self->completed.count);
    const HgIndex *nodes = self->nodes.at;
    g_mutex_lock(&split->lock);
    HG_EACH (component, self->completed) {
        const bool is_new = !is_published(split->published, nodes[0]);
        if (is_new && component->has_cycle)
            self->found.at[self->found.count++] =
                (HgScc){(HgIndex)split->published_count, component->count, component->min_node};
        for (HgIndex i = 0; is_new && i < component->count; i++) {
            _Atomic uint64_t *word = &split->published[nodes[i] / 64];
            HG_ASSERT(!is_published(split->published, nodes[i]));
            atomic_store_explicit(
                word, atomic_load_explicit(word, memory_order_relaxed) | UINT64_C(1) << nodes[i] % 64,
                memory_order_relaxed);
            split->region.at[split->published_count++] = nodes[i];
        }
        nodes += component->count;
    }
    g_mutex_unlock(&split->lock);
    self->completed.count = self->nodes.count = 0;
}

/* Returns false if no root is left. Threads 1 and 2 start at the two ends, threads 3 and 4 in the middle. */
static bool select_root(const Split *split, Searcher *self, uint32_t thread)
{
    const size_t count = split->region.count;
    while (self->root_count < count) {
        size_t index = self->root_count++ + (thread > 2 ? count / 2 : 0);
        index -= index < count ? 0 : count;
        self->root = split->roots[thread % 2 == 1 ? index : count - 1 - index];
        if (!is_published(self->published, self->root))
            return true;
    }
    return false;
}

static void run_round(gpointer data, uint32_t thread)
{
    Split *split = data;
    if (thread > MAX_SEARCHERS)
        return;
    HgArena *arena = hg_pool_get_arena(split->pool, thread);
    const HgCuts *cuts = split->region.cuts;
    if (split->searchers[thread] == NULL)
        split->searchers[thread] =
            HG_COPY(arena, Searcher,
                    (&(Searcher){.tarjan = hg_tarjan_new(arena, cuts->graph->nodes.count),
                                 .cuts = cuts,
                                 .published = split->published}),
                    1);
    Searcher *self = split->searchers[thread];
    const HgBudget *budget = hg_arena_get_budget(arena);
    for (const int64_t work_limit = budget->charged_work + ROUND_WORK; !split->is_round_over;) {
        self->tarjan.enter_limit = MIN(NODES_PER_PUBLICATION, cuts->chunk_size);
        while (self->tarjan.enter_limit > 0 &&
               (self->tarjan.path.count > 0 || select_root(split, self, thread)))
            hg_tarjan_search(&self->tarjan, (HgTarjanCalls){get_edges, get_target, NULL, complete_component},
                             self, self->root);
        publish_components(split, self);
        if (self->tarjan.enter_limit > 0 || budget->charged_work > work_limit)
            split->is_round_over = true;
    }
}

static void cut_leaving_edges(gpointer data, uint32_t thread, size_t first, size_t end)
{
    const Split *split = data;
    HgCuts *cuts = split->region.cuts;
    hg_budget_charge(hg_arena_get_budget(hg_pool_get_arena(cuts->pool, thread)), (int64_t)(end - first) / 4);
    for (HgIndex node = (HgIndex)first; node < end; node++)
        if (split->components[node] != 0)
            HG_EACH_UNCUT (edge, cuts, node)
                if (split->components[cuts->graph->edges.at[edge].target] != split->components[node])
                    hg_cut_atomically(cuts, edge);
}

void hg_region_split_in_parallel(HgRegion region, HgArena *arena, HgSccs *found)
{
    const size_t node_count = region.cuts->graph->nodes.count;
    HgArena *scratch = hg_arena_new_child(arena);

    Split split = {.region = region,
                   .pool = hg_pool_new(scratch, region.cuts->executor),
                   .roots = HG_COPY(scratch, HgIndex, region.at, region.count),
                   .published = HG_NEW(scratch, _Atomic uint64_t, node_count / 64 + 1)};
    g_mutex_init(&split.lock);
    while (split.published_count < region.count) {
        split.is_round_over = false;
        hg_pool_run(split.pool, true, run_round, &split);
    }
    for (uint32_t thread = 1; thread <= MAX_SEARCHERS; thread++)
        if (split.searchers[thread] != NULL)
            HG_APPEND(arena, *found, split.searchers[thread]->found);
    g_mutex_clear(&split.lock);
    hg_arena_free(scratch);

    split.components = hg_block_new(arena, node_count, sizeof *split.components);
    for (HgIndex index = 0; index < found->count; index++)
        for (HgIndex i = 0; i < found->at[index].count; i++)
            split.components[region.at[found->at[index].first + i]] = index + 1;
    hg_pool_run_range(region.cuts->pool, 0, node_count, region.cuts->chunk_size, cut_leaving_edges, &split);
    hg_block_free(arena, split.components);
}
