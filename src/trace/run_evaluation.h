/* Formulas without temporal operators at the positions of a run, which must be a valid sequence of moves. */
#pragma once

#include "trace/run.h"

/* The value of a state formula in each configuration of `run`. */
bool *hg_run_evaluate_state_formula(HgArena *arena, const HgRun *run, const HgExpr *formula);

typedef struct {
    HgIndex position; /* HG_NONE if there is no fault */
    HgFault fault;
} HgRunFault;

typedef enum { HG_FIRST_FAULT, HG_LAST_FAULT } HgFaultSelection;

/* A position at which `condition`, a fault condition of property/fault_condition.h, is true. */
HgRunFault hg_run_find_fault(HgArena *arena, const HgRun *run, const HgExpr *condition,
                             HgFaultSelection selection);
