/* Counterexample-guided refinement of the channel abstraction of a symbolic system. */
#pragma once

#include "engines/symbolic/features.h"
#include "model/stepper.h"
#include "property/circuit/automorphism.h"

/* `steps` lead into the cube `target` in the system. Where they need a word that the channel, read as lossy,
 * does not have, this appends the untracked word whose absence explains that, with the words like it. */
void hg_refine_words(HgArena *arena, const HgSymbolicSystem *system, HgSteps steps, HgFeatureCube target,
                     HgTrackedWords *words);

/* Appends the words that `formula` tests and that a system can track. */
void hg_list_formula_words(HgArena *arena, const HgExpr *formula, HgTrackedWords *words);

/* Appends the images, under the symmetries of `system`, of the words from index `first` on. A system that
 * tracks only part of an orbit has lost those symmetries. */
void hg_add_symmetric_words(HgArena *arena, const HgSymbolicSystem *system, HgAutomorphisms generators,
                            size_t first, HgTrackedWords *words);
