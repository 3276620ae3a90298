/* Evaluation of a formula without temporal operators at one position of a run. */
#pragma once

#include "model/stepper.h"

/* Pass `eval` to hg_eval(). */
typedef struct {
    HgEval eval;
    const HgModel *model;
    const HgWord *contents;
    HgSteps steps;      /* of the control state; needed only for enabledness */
    const HgStep *step; /* that leaves the configuration, or NULL */
} HgMoveEval;

HgMoveEval hg_move_eval_create(const HgModel *model, const HgValue *values, const HgWord *contents);

/* The truth of a formula on the control state and on the step that leaves it, which may be NULL. */
bool hg_eval_step_formula(const HgExpr *formula, const HgValue *values, const HgStep *step);
