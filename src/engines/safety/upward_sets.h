/* Numbered upward-closed sets, with an index for subsumption queries.
 *
 * A superset mentions only facts that its subset mentions. So the sets lie in a trie over their sorted facts,
 * and a query follows only the edges of its own facts. */
#pragma once

#include "engines/safety/cartesian.h"

HgUpwardSet hg_upward_set_copy(HgArena *arena, const HgUpwardSet *upward_set);
/* The word that it requires in `channel`; empty if there is no constraint. */
HgWord hg_upward_set_get_word(const HgUpwardSet *upward_set, HgIndex channel);
bool hg_upward_set_contains_initial(const HgModel *model, const HgUpwardSet *upward_set);
bool hg_constraint_is_satisfied(const HgModel *model, const HgChannelConstraint *constraint, HgWord contents);

typedef struct HgUpwardSets HgUpwardSets;
HgUpwardSets *hg_upward_sets_new(HgArena *arena, const HgCartesian *cartesian);

const HgUpwardSet *hg_upward_sets_get_member(const HgUpwardSets *upward_sets, HgIndex number);

/* A set numbered from `first` to below `limit` that includes `upward_set`, or HG_NONE. `upward_set` mentions
 * only facts that hold. */
HgIndex hg_upward_sets_find_superset(HgUpwardSets *upward_sets, const HgUpwardSet *upward_set, HgIndex first,
                                     HgIndex limit);
/* Copies the upward-closed set. */
HgIndex hg_upward_sets_add(HgUpwardSets *upward_sets, const HgUpwardSet *upward_set);
/* No query finds it any more. */
void hg_upward_sets_retract(HgUpwardSets *upward_sets, HgIndex number);
