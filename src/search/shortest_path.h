/* Repeated breadth-first searches of a graph that is already built. Each costs only what it visits. */
#pragma once

#include "search/edge_action.h"
#include "search/region.h"

typedef struct {
    HgIndex node;
    HgIndex parent, edge; /* the visit and the edge before it; HG_NONE at a start */
} HgPathVisit;

typedef struct {
    HgArena *arena;
    const HgGraph *graph;
    const HgCuts *cuts; /* NULL for the whole graph */
    /* For each node, whether an edge has entered it. If this is NULL, a node may be visited repeatedly, and
     * the visitor must end the search. */
    bool *is_entered;
    HG_VECTOR(HgPathVisit) visits; /* of the latest search, in order; the starts are first */
} HgPathSearch;

HgPathSearch hg_path_search_new(HgArena *arena, const HgGraph *graph, const HgCuts *cuts);

/* Clears the latest search. The next one starts at the nodes of `starts`, and at any that are added. */
void hg_path_search_reset(HgPathSearch *search, HgSpan starts);
void hg_path_search_add_start(HgPathSearch *search, HgIndex node);

/* Called for each uncut edge that leaves the node of visits.at[visit] and enters a node of the graph. */
typedef HgEdgeAction (*HgPathVisitor)(gpointer data, const HgPathSearch *search, HgIndex visit, HgIndex edge);

/* Appends to `path` a shortest path whose last edge is HG_EDGE_FOUND, and returns its start. Returns HG_NONE
 * if there is none. */
HgIndex hg_path_search_run(HgPathSearch *search, HgPathVisitor visitor, gpointer data, HgIndices *path);
