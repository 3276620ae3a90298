/* Shortest paths and short lassos of a graph, for counterexamples. */
#pragma once

#include "property/condition.h"
#include "search/region.h"

typedef struct {
    HgIndex start; /* an initial node */
    HgIndices edges;
    HgIndex loop; /* the edges from this one on form a cycle that begins with a move; or HG_NONE */
} HgPath;

/* A shortest path from an initial node. */
HgPath hg_find_path(HgArena *arena, const HgGraph *graph, HgIndex node);

/* A short cycle that meets the condition, within a region that hg_find_fair_region() found. */
HgIndices hg_find_fair_cycle(HgArena *arena, HgRegion region, const HgClause *condition);
/* Such a cycle, after a shortest path to it. */
HgPath hg_find_fair_lasso(HgArena *arena, HgRegion region, const HgClause *condition);

/* A rotation of `cycle`, which has a move, after a shortest path to it. */
HgPath hg_find_lasso_through(HgArena *arena, const HgGraph *graph, const HgIndices *cycle);

/* The node before edges.at[position], or the last one. */
static inline HgIndex hg_path_get_node(const HgGraph *graph, const HgPath *path, size_t position)
{
    return position == 0 ? path->start : graph->edges.at[path->edges.at[position - 1]].target;
}
