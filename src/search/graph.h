/* A directed graph with marked edges, built one node at a time in the order of their numbers. */
#pragma once

#include "model/step.h"
#include "util/intern.h"

/* The number of copies of `letter` in `channel`, which is never negative. */
typedef struct {
    HgIndex channel;
    HgLetter letter;
} HgCounter;

typedef struct {
    HgIndex counter;
    int32_t change; /* the counter grows by at most this; never 0 */
} HgCounterDelta;

typedef struct {
    /* A silent edge is no move. It has no marks, not even those of its node, nor does it lack any.
     * A path counts as infinite only if it has infinitely many moves. */
    bool silent;
    HgIndex marks; /* a key of `mark_sets` */
    struct {
        const HgCounterDelta *at;
        uint32_t count;
    } effects;          /* one for each counter at most */
    const HgStep *step; /* these two as in HgEdgeLabel */
    HgIndex permutation;
} HgLabel;

typedef struct {
    HgIndex target, label;
} HgEdge;

typedef struct {
    HgIndex edges_end; /* its edges follow those of the node before it */
    HgIndex marks;     /* they belong to each move that leaves it; no label has the same mark */
} HgNode;

typedef struct {
    HgArena *arena;
    /* An edge may lead to a node that has not been added yet. No search follows it. */
    HG_VECTOR(HgNode) nodes;
    HG_VECTOR(HgEdge) edges;
    HG_VECTOR(HgLabel) labels;
    HgIntern *mark_sets;   /* lists of distinct marks; key 0 is the empty one */
    HgIntern *counters;    /* of HgCounter */
    HgIndex initial_count; /* the first nodes are the initial ones */
    HgIndex mark_count, counter_count;
} HgGraph;

typedef struct {
    const HgIndex *at;
    size_t count;
} HgMarkSet;

HgGraph *hg_graph_new(HgArena *arena, HgIndex mark_count);
HgIndex hg_graph_add_marks(HgGraph *graph, const HgIndex *marks, size_t count);
HgIndex hg_graph_add_counter(HgGraph *graph, HgCounter counter);
HgMarkSet hg_graph_get_marks(const HgGraph *graph, HgIndex set);
/* The node that an edge leaves, by binary search. */
HgIndex hg_graph_find_source(const HgGraph *graph, HgIndex edge);

static inline const HgLabel *hg_graph_get_label(const HgGraph *graph, HgIndex edge)
{
    return &graph->labels.at[graph->edges.at[edge].label];
}

static inline HgIndex hg_graph_get_first_edge(const HgGraph *graph, HgIndex node)
{
    return node == 0 ? 0 : graph->nodes.at[node - 1].edges_end;
}

#define HG_EACH_EDGE(edge, graph, node)                                                                      \
    for (HgIndex edge = hg_graph_get_first_edge(graph, node),                                                \
                 edge##_end = (graph)->nodes.at[node].edges_end;                                             \
         edge < edge##_end; edge++)
