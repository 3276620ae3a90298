/* Strongly connected components of a plain graph. */
#pragma once

#include "util/reachability.h"

/* Node n has an edge to each of targets[first[n]] .. targets[first[n + 1] - 1]. Fills `component`
 * for each node, and returns the number of components. No edge leads to a higher number. */
HgIndex hg_compute_sccs(HgArena *arena, HgIndex node_count, const HgIndex *first, const HgIndex *targets,
                        HgIndex *component);

typedef HG_VECTOR(HgIndices) HgEdgeGroups;

/* For each strongly connected component that has a cycle, the ascending indices of the edges within it.
 * `edges` is sorted by source, and the time is linear in its length. `scratch_numbers` has HG_NONE for each
 * node, before and after. */
HgEdgeGroups hg_group_edges_by_scc(HgArena *arena, const HgEdgeList *edges, HgIndex *scratch_numbers);
