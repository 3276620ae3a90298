/* A set of cores as a state formula. */
#pragma once

#include "model/control.h"

/* A control state, and the contents of the reliable channels in their order. */
typedef struct {
    const HgControl *control;
    const HgWord *words;
} HgCoreRow;

/* The formula that the core of a configuration is one of `cores`, which it reorders. `count` is not 0. */
const HgExpr *hg_build_core_formula(HgArena *arena, const HgModel *model, HgCoreRow *cores, size_t count);
