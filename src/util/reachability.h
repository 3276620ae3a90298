/* Reachability in a directed graph that is given as a list of edges. */
#pragma once

#include "util/vector.h"

typedef struct {
    HgIndex source, target;
} HgNodePair;
typedef HG_VECTOR(HgNodePair) HgEdgeList;

typedef enum { HG_FORWARD, HG_BACKWARD } HgDirection;

/* The neighbors of each node in one direction. */
typedef struct {
    HgBudget *budget;
    HgIndex node_count;
    HgIndex *offsets; /* the neighbors of n are neighbors[offsets[n]] up to neighbors[offsets[n + 1]] */
    HgIndex *neighbors, *stack;
} HgAdjacency;

HgAdjacency *hg_adjacency_new(HgArena *arena, HgIndex node_count, const HgEdgeList *edges,
                              HgDirection direction);

typedef HG_ARRAY_VIEW(HgIndex) HgNeighbors;
/* In the order of the edge list. */
HgNeighbors hg_adjacency_get_neighbors(const HgAdjacency *adjacency, HgIndex node);

/* Reachability where node n needs counts[n] of its incoming edges. Sets counts[start] to 0 unless it is 0.
 * Each node whose count becomes 0 decrements the positive count at the end of each of its edges. */
void hg_adjacency_count_down(HgAdjacency *adjacency, HgIndex start, uint32_t *counts);

/* Sets marks[n] for `start` and every node n that it reaches through nodes not marked yet. */
void hg_adjacency_mark(HgAdjacency *adjacency, HgIndex start, bool *marks);
/* A new array that marks every node reachable from a node n with starts[n] set. */
bool *hg_adjacency_close(HgArena *arena, HgAdjacency *adjacency, const bool *starts);
