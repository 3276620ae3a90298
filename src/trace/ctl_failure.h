/* From a counterexample of the subquery of a CTL reduction to one of the claim. */
#pragma once

#include "property/ctl/reduction.h"
#include "trace/run.h"

/* Sets the subformula of `run`, and its position, to the innermost one that `run` falsifies. `run` is a
 * witness for the subquery of `reduction`. */
void hg_run_locate_ctl_failure(HgArena *arena, const HgCtlReduction *reduction, HgRun *run);
