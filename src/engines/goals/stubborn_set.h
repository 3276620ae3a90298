/* Chooses a small stubborn set in each configuration, under the conditions of property/conflicts.h. */
#pragma once

#include "property/conflicts.h"
#include "ts/ts.h"

/* It is the `selector` of an HgExpandRequest. */
typedef struct HgStubbornSelector HgStubbornSelector;

HgStubbornSelector *hg_stubborn_selector_new(HgArena *arena, const HgModel *model,
                                             const HgConflicts *conflicts);

/* The `select_steps` of an HgExpandRequest. */
const bool *hg_stubborn_select_steps(gpointer data, const HgCodec *source, HgSteps steps);
/* The set that it has selected last. */
HgIndices hg_stubborn_selector_get_groups(const HgStubbornSelector *self);
