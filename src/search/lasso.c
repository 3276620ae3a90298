#include "search/lasso.h"

#include "search/mark_counts.h"
#include "search/shortest_path.h"

/* A search for paths from the initial nodes to `targets`. */
typedef struct {
    HgPathSearch search;
    HgSparseCounter targets;
} StemSearch;

static StemSearch create_stem_search(HgArena *arena, const HgGraph *graph)
{
    return (StemSearch){hg_path_search_new(arena, graph, NULL),
                        hg_sparse_counter_new(arena, graph->nodes.count)};
}

static HgEdgeAction visit_stem_edge(gpointer data, const HgPathSearch *search, G_GNUC_UNUSED HgIndex visit,
                                    HgIndex edge)
{
    const HgSparseCounter *targets = data;
    return targets->of[search->graph->edges.at[edge].target] > 0 ? HG_EDGE_FOUND : HG_EDGE_FOLLOW;
}

static HgPath find_stem(StemSearch *stems)
{
    const HgGraph *graph = stems->search.graph;
    HgPath path = {.loop = HG_NONE};
    HG_EACH (target, stems->targets.used)
        if (*target < graph->initial_count) {
            path.start = *target;
            return path;
        }
    hg_path_search_reset(&stems->search, (HgSpan){0, MIN(graph->initial_count, (HgIndex)graph->nodes.count)});
    path.start = hg_path_search_run(&stems->search, visit_stem_edge, &stems->targets, &path.edges);
    g_assert(path.start != HG_NONE);
    return path;
}

HgPath hg_find_path(HgArena *arena, const HgGraph *graph, HgIndex node)
{
    StemSearch stems = create_stem_search(arena, graph);
    hg_sparse_counter_add(&stems.targets, node, 1);
    return find_stem(&stems);
}

typedef struct {
    HgPathSearch search;
    const HgClause *condition;
    HgMarkCounts *region, *cycle;
    HgSignTest *required; /* the signs that the cycle lacks */
    HgIndex start;
} CycleBuilder;

static CycleBuilder create_cycle_builder(HgArena *arena, HgRegion region, const HgClause *condition)
{
    const HgGraph *graph = region.cuts->graph;
    CycleBuilder builder = {hg_path_search_new(arena, graph, region.cuts), condition,
                            hg_mark_counts_new(arena, graph), hg_mark_counts_new(arena, graph),
                            .required = hg_sign_test_new(arena, graph)};
    hg_mark_counts_compute(builder.region, region);
    return builder;
}

/* A clause that the region meets and the cycle does not has such an INF, as every FIN carries over. */
static void collect_required_signs(CycleBuilder *builder, const HgClause *clause)
{
    if (hg_mark_counts_satisfy(builder->cycle, clause) || !hg_mark_counts_satisfy(builder->region, clause))
        return;
    if (clause->op == HG_ACCEPT_INF)
        hg_sign_test_add(builder->required, clause->sign);
    HG_EACH (arg, clause->args)
        collect_required_signs(builder, arg);
}

/* The goal is a required sign; without one, any move; once the cycle has a move, its start. */
static HgEdgeAction visit_cycle_edge(gpointer data, const HgPathSearch *search, HgIndex visit, HgIndex edge)
{
    const CycleBuilder *builder = data;
    const bool is_goal = builder->required->signs.used.count > 0
                             ? hg_sign_test_matches(builder->required, search->visits.at[visit].node, edge)
                         : builder->cycle->moves == 0
                             ? !hg_graph_get_label(search->graph, edge)->silent
                             : search->graph->edges.at[edge].target == builder->start;
    return is_goal ? HG_EDGE_FOUND : HG_EDGE_FOLLOW;
}

/* Appends a shortest path to a move with a required sign until none is missing, then one back to `start`.
 * That path may add requirements: it may enable a task that the cycle then has to take. */
static HgIndices build_cycle(CycleBuilder *builder, HgIndex start)
{
    const HgGraph *graph = builder->search.graph;
    HgIndices cycle = {0};
    hg_mark_counts_clear(builder->cycle);
    builder->start = start;
    for (HgIndex current = start;;) {
        hg_sign_test_clear(builder->required);
        collect_required_signs(builder, builder->condition);
        if (builder->required->signs.used.count == 0 && builder->cycle->moves > 0 && current == start)
            return cycle;
        size_t next = cycle.count;
        hg_path_search_reset(&builder->search, (HgSpan){current, 1});
        hg_path_search_run(&builder->search, visit_cycle_edge, builder, &cycle);
        g_assert(next < cycle.count);
        for (; next < cycle.count; next++) {
            hg_mark_counts_add(builder->cycle, current, cycle.at[next]);
            current = graph->edges.at[cycle.at[next]].target;
        }
    }
}

HgIndices hg_find_fair_cycle(HgArena *arena, HgRegion region, const HgClause *condition)
{
    CycleBuilder builder = create_cycle_builder(arena, region, condition);
    return build_cycle(&builder, hg_region_get_min_node(region));
}

static HgPath build_lasso(StemSearch *stems, const HgIndices *cycle)
{
    const HgGraph *graph = stems->search.graph;
    hg_sparse_counter_clear(&stems->targets);
    HG_EACH (edge, *cycle)
        hg_sparse_counter_add(&stems->targets, graph->edges.at[*edge].target, 1);
    HgPath lasso = find_stem(stems);

    const HgIndex entry = hg_path_get_node(graph, &lasso, lasso.edges.count);
    size_t first = 1;
    while (graph->edges.at[cycle->at[first - 1]].target != entry)
        first++;
    for (; hg_graph_get_label(graph, cycle->at[first % cycle->count])->silent; first++)
        HG_PUSH(stems->search.arena, lasso.edges, cycle->at[first % cycle->count]);
    lasso.loop = (HgIndex)lasso.edges.count;
    for (size_t i = 0; i < cycle->count; i++)
        HG_PUSH(stems->search.arena, lasso.edges, cycle->at[(first + i) % cycle->count]);
    return lasso;
}

HgPath hg_find_lasso_through(HgArena *arena, const HgGraph *graph, const HgIndices *cycle)
{
    StemSearch stems = create_stem_search(arena, graph);
    return build_lasso(&stems, cycle);
}

/* The region's first node need not lie on a short cycle, so a few other nodes of the first cycle are tried.
 */
HgPath hg_find_fair_lasso(HgArena *arena, HgRegion region, const HgClause *condition)
{
    enum { RETRIES = 4 };
    const HgGraph *graph = region.cuts->graph;
    CycleBuilder builder = create_cycle_builder(arena, region, condition);
    StemSearch stems = create_stem_search(arena, graph);
    const HgIndices first = build_cycle(&builder, hg_region_get_min_node(region));
    HgPath best = build_lasso(&stems, &first);
    const size_t retry_count = MIN(RETRIES, first.count - 1);
    for (size_t i = 1; i <= retry_count; i++) {
        const HgIndex start = hg_graph_find_source(graph, first.at[i * first.count / (retry_count + 1)]);
        const HgIndices cycle = build_cycle(&builder, start);
        if (cycle.count >= best.edges.count - best.loop)
            continue;
        const HgPath lasso = build_lasso(&stems, &cycle);
        if (lasso.edges.count <= best.edges.count)
            best = lasso;
    }
    return best;
}
