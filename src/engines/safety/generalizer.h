/* Generalisation of an upward-closed set to a minimal subset of its conditions that no sample satisfies. */
#pragma once

#include "engines/safety/samples.h"

typedef struct HgGeneralizer HgGeneralizer;
HgGeneralizer *hg_generalizer_new(HgArena *arena, const HgModel *model, HgSamples *samples);

/* An upward-closed set that includes `upward_set` and, like it, holds no sample. It lasts until the next
 * call. */
const HgUpwardSet *hg_generalize_upward_set(HgGeneralizer *self, const HgUpwardSet *upward_set);
