#include "trace/run_evaluation.h"

#include "model/move_eval.h"

typedef struct {
    HgWalk *walk;
    HgStepper *stepper; /* NULL unless the formula reads enabledness */
    HgControl *control;
    bool reads_events;
} Cursor;

static Cursor create_cursor(HgArena *arena, const HgRun *run, const HgExpr *formula)
{
    return (Cursor){hg_walk_new(arena, run),
                    formula->uses & HG_USES_ENABLED ? hg_stepper_new(arena, run->model) : NULL,
                    HG_NEW(arena, HgControl, run->model->control_words), formula->uses & HG_USES_EVENTS};
}

static HgMoveEval load_position(const Cursor *cursor)
{
    HgWalk *walk = cursor->walk;
    const HgRun *run = walk->run;
    HgMoveEval position = hg_move_eval_create(run->model, walk->config->values, walk->config->contents);
    if (cursor->stepper != NULL) {
        hg_control_pack(run->model, walk->config->values, cursor->control);
        position.steps = hg_stepper_list_steps(cursor->stepper, cursor->control);
    }
    if (cursor->reads_events && walk->taken < run->moves.count) {
        const HgMove *move = &run->moves.at[walk->taken];
        position.step = hg_walk_interpret(walk, (HgRulePair){move->rule, move->partner});
    }
    return position;
}

bool *hg_run_evaluate_state_formula(HgArena *arena, const HgRun *run, const HgExpr *formula)
{
    bool *values = HG_NEW(arena, bool, run->moves.count + 1);
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    const Cursor cursor = create_cursor(scratch, run, formula);
    do {
        HgMoveEval position = load_position(&cursor);
        values[cursor.walk->taken] = hg_eval(&position.eval, formula) != 0;
    } while (hg_walk_advance(cursor.walk));
    return values;
}

/* If `condition` is true, eval->fault is the fault that makes it so. An expression that reads any of
 * `unknown` counts as raising none. */
static bool evaluate_fault_condition(HgEval *eval, const HgExpr *condition, HgUses unknown)
{
    if (condition->op == HG_OP_AND || condition->op == HG_OP_OR) {
        const bool decisive = condition->op == HG_OP_OR;
        HG_EACH (operand, condition->args)
            if (evaluate_fault_condition(eval, *operand, unknown) == decisive)
                return decisive;
        return !decisive;
    }
    if (condition->op != HG_OP_FAULTS)
        return hg_eval(eval, condition) != 0;
    eval->fault.kind = HG_FAULT_NONE;
    if (!(condition->uses & unknown))
        hg_eval(eval, condition->args.at[0]);
    return eval->fault.kind != HG_FAULT_NONE;
}

HgRunFault hg_run_find_fault(HgArena *arena, const HgRun *run, const HgExpr *condition,
                             HgFaultSelection selection)
{
    HgRunFault result = {.position = HG_NONE};
    HgArena *scratch = hg_arena_new_child(arena);
    const Cursor cursor = create_cursor(scratch, run, condition);
    do {
        HgMoveEval position = load_position(&cursor);
        const bool is_step_known = cursor.walk->taken < run->moves.count || run->ending == HG_END_BLOCKED;
        if (evaluate_fault_condition(&position.eval, condition, is_step_known ? 0 : HG_USES_EVENTS))
            result = (HgRunFault){(HgIndex)cursor.walk->taken, position.eval.fault};
    } while ((selection == HG_LAST_FAULT || result.position == HG_NONE) && hg_walk_advance(cursor.walk));
    hg_arena_free(scratch);
    return result;
}
