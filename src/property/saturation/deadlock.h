/* A deadlock, as a state formula. */
#pragma once

#include "model/cases.h"

/* The formula is valid for the control states whose cases, receives excepted, are all in `cases`. There it is
 * true in every deadlock, and ignores the lossy channels. Without unbounded reliable channels, it is true
 * only where emptying the lossy ones gives a deadlock. */
const HgExpr *hg_build_deadlock_formula(HgArena *arena, const HgModel *model, HgGuardedSteps cases);

/* Matches the contents of `channel` that start with `word`. */
const HgPattern *hg_build_prefix_pattern(HgArena *arena, HgIndex channel, HgWord word);
