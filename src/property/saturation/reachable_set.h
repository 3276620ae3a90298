/* The configurations from which a set can be reached, as a state formula.
 *
 * Losses make them upward closed in the lossy channels, so backward saturation over the graph of cores finds
 * their finitely many minimal elements (Abdulla and Jonsson). */
#pragma once

#include "property/saturation/core_graph.h"

typedef struct {
    const HgExpr *target;    /* an event, or a state formula without `enabled` */
    const HgExpr *invariant; /* a state formula that holds before each move; NULL for exactly one move */
    bool takes_optional_steps;
    size_t max_operations; /* predecessors and comparisons; 0 for no limit */
} HgPredecessorOptions;

/* Of a reachable configuration that, given an invariant, satisfies that and not the target, the result is
 * true if and only if one move or more lead from it to the target; an event is that of the last move. Returns
 * NULL at the limit, or if arithmetic on lengths hides the minimal contents of a formula. `graph` tracks
 * every reliable channel. */
const HgExpr *hg_build_predecessors(HgArena *arena, const HgCoreGraph *graph, HgPredecessorOptions options);

/* The same for any number of steps that are not optional, within a fixed limit. */
const HgExpr *hg_build_can_reach(HgArena *arena, const HgCoreGraph *graph, const HgExpr *target);
