#include "search/shortest_path.h"

HgPathSearch hg_path_search_new(HgArena *arena, const HgGraph *graph, const HgCuts *cuts)
{
    return (HgPathSearch){arena, graph, cuts, .is_entered = HG_NEW(arena, bool, graph->nodes.count)};
}

void hg_path_search_add_start(HgPathSearch *search, HgIndex node)
{
    HG_PUSH(search->arena, search->visits, {node, HG_NONE, HG_NONE});
}

void hg_path_search_reset(HgPathSearch *search, HgSpan starts)
{
    if (search->is_entered != NULL)
        HG_EACH (visit, search->visits)
            search->is_entered[visit->node] = false;
    search->visits.count = 0;
    for (HgIndex node = starts.first; hg_span_has(starts, node); node++)
        hg_path_search_add_start(search, node);
}

/* Appends the edges that lead to `last`, and returns the node before them. */
static HgIndex append_path(const HgPathSearch *search, const HgPathVisit *last, HgIndices *path)
{
    const HgPathVisit *visit;
    for (visit = last; visit->parent != HG_NONE; visit = &search->visits.at[visit->parent])
        HG_PUSH(search->arena, *path, HG_NONE);
    HgIndex *end = path->at + path->count;
    for (visit = last; visit->parent != HG_NONE; visit = &search->visits.at[visit->parent])
        *--end = visit->edge;
    return visit->node;
}

HgIndex hg_path_search_run(HgPathSearch *search, HgPathVisitor visitor, gpointer data, HgIndices *path)
{
    const HgGraph *graph = search->graph;
    HgBudget *budget = hg_arena_get_budget(search->arena);
    for (HgIndex visit = 0; visit < search->visits.count; visit++) {
        HG_EACH_EDGE (edge, graph, search->visits.at[visit].node) {
            const HgPathVisit next = {graph->edges.at[edge].target, visit, edge};
            hg_budget_charge(budget, 1);
            if (search->cuts != NULL ? hg_is_cut(search->cuts, edge) : next.node >= graph->nodes.count)
                continue;
            const HgEdgeAction action = visitor(data, search, visit, edge);
            if (action == HG_EDGE_FOUND)
                return append_path(search, &next, path);
            if (action == HG_EDGE_IGNORE || (search->is_entered != NULL && search->is_entered[next.node]))
                continue;
            if (search->is_entered != NULL)
                search->is_entered[next.node] = true;
            HG_PUSH(search->arena, search->visits, next);
        }
    }
    return HG_NONE;
}
