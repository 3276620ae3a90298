/* Fair termination of a safe net, restated on variables: docs/proofs/constraints.md.
 *
 * A *state machine* is a set of places that always holds one token, and becomes a variable. A transition that
 * only passes a token on is agglomerated with its predecessors, which removes an interleaving. */
#pragma once

#include "property/counting/net.h"
#include "property/subqueries/subquery.h"

/* Each lists its places, sorted. */
typedef HG_VECTOR(HgIndices) HgStateMachines;

/* Whether `query` is `terminates` on a plain net, and assumes only which transitions recur. */
bool hg_state_machines_apply(HgArena *arena, const HgQuery *query);

/* A query that has a witness if `query` has one. `net` is the finished net of its model. The result has a
 * NULL model unless each of `machines` is a state machine, and they cover every place. */
HgSubquery hg_subquery_new_state_machines(HgArena *arena, const HgQuery *query, const HgNet *net,
                                          HgStateMachines machines);
