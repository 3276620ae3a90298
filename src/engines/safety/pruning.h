/* A forward invariant as a filter on upward-closed sets, whose control states are partial. */
#pragma once

#include "engines/safety/invariant.h"
#include "property/saturation/basis.h"

typedef struct HgPruning HgPruning;
HgPruning *hg_pruning_new(HgArena *arena, const HgInvariant *invariant);

/* Whether no state that agrees with the cube allows all the channel constraints on channels that are not
 * exact. */
bool hg_pruning_excludes(HgPruning *pruning, const HgUpwardSet *upward_set);
