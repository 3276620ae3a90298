/* Building a graph by hand. */
#pragma once

#include "search/graph.h"

/* The edges pushed since the previous call become those of the next node. */
static inline void add_node(HgGraph *graph, HgIndex marks)
{
    HG_PUSH(graph->arena, graph->nodes, (HgNode){(HgIndex)graph->edges.count, marks});
}
