#include "model/move_eval.h"

#include "model/contents.h"

static int64_t evaluate_atom(HgEval *eval, const HgExpr *atom)
{
    const HgMoveEval *position = (const HgMoveEval *)eval;
    if (atom->uses & HG_USES_CONTENTS)
        return hg_eval_contents_atom(atom, position->contents);
    if (atom->uses & HG_USES_EVENTS)
        return hg_step_satisfies(position->step, atom);
    HG_EACH (step, position->steps)
        if (atom->op == HG_OP_READY ? hg_step_is_ready(position->model, *step, position->contents,
                                                       atom->message.channels.first, atom->message.word.at[0])
                                    : (*step)->fault == NULL && hg_step_satisfies(*step, atom->args.at[0]) &&
                                          hg_step_is_enabled(position->model, *step, position->contents))
            return true;
    return false;
}

HgMoveEval hg_move_eval_create(const HgModel *model, const HgValue *values, const HgWord *contents)
{
    return (HgMoveEval){
        .eval = {.values = values, .atom = evaluate_atom}, .model = model, .contents = contents};
}

bool hg_eval_step_formula(const HgExpr *formula, const HgValue *values, const HgStep *step)
{
    HgMoveEval position = {.eval = {.values = values, .atom = evaluate_atom}, .step = step};
    return hg_eval(&position.eval, formula) != 0;
}
