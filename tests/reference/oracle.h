/* The reference's verdicts. */
#pragma once

#include "reference/graph.h"

typedef enum { REF_MAYBE, REF_NO, REF_YES } RefAnswer;

/* Whether a witness exists: a counterexample, or for `reachable` an example. YES is for certain even
 * on an incomplete graph, and NO needs a complete one. Either must hold whatever value a faulting formula
 * gets. */
RefAnswer ref_find_witness(const RefGraph *graph, const RefProperty *property);

/* Whether the graph has a fair run that falsifies the claim, which is temporal or `terminates`. MAYBE
 * only if that takes too long. */
RefAnswer ref_find_fair_violation(const RefGraph *graph, const RefProperty *property);

/* Whether an initial configuration falsifies a `ctl` claim. */
RefAnswer ref_find_ctl_violation(const RefGraph *graph, const RefProperty *property);

/* Whether a `holds` would be vacuous: no run is fair, or the premise of a `leadsto` is never true. */
RefAnswer ref_check_vacuity(const RefGraph *graph, const RefProperty *property);

/* For a claim about single configurations: whether this one is a witness. */
bool ref_is_target(const RefGraph *graph, HgIndex node, const RefProperty *property);

/* Under `random`: whether the goal is true at `node`, and whether it is pending after `node`, given
 * `is_pending` before. Initially it is pending unless the claim is a `leadsto`. */
bool ref_is_goal(const RefGraph *graph, HgIndex node, const RefProperty *property);
bool ref_is_goal_pending(const RefGraph *graph, HgIndex node, const RefProperty *property, bool is_pending);

/* The longest contents met in the channels that `bounded` names. */
int ref_get_max_length(const RefGraph *graph, const RefProperty *property);

/* How many temporal operators the formula has once its quantifiers are unrolled. */
int ref_count_temporal_operators(const RefTerm *term);

/* `reachable` on events or enabledness as the temporal claim `never`, which has the same witnesses. Any other
 * property as it is. */
const RefProperty *ref_restate_property(HgArena *arena, const RefProperty *property);
