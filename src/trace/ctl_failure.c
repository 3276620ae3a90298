#include "trace/ctl_failure.h"

#include "trace/run_evaluation.h"

/* The position after `position`; HG_NONE if the run is only a prefix, and ends there. */
static HgIndex get_next_position(const HgRun *run, HgIndex position)
{
    if (position < run->moves.count)
        return position + 1;
    return run->ending == HG_END_LOOP ? run->loop + 1 : run->ending == HG_END_BLOCKED ? position : HG_NONE;
}

/* For each position, whether the erasure of the universal `formula` may hold there. */
static bool *evaluate_erasure(HgArena *arena, const HgRun *run, const HgCtl *formula)
{
    if (hg_ctl_is_state(formula))
        return hg_run_evaluate_state_formula(arena, run, formula->expr);
    const HgIndex count = (HgIndex)run->moves.count + 1;
    hg_budget_charge(hg_arena_get_budget(arena), count / 8);
    bool *values =
        memset(HG_NEW(arena, bool, count), formula->op == HG_CTL_AND || formula->op == HG_CTL_RELEASE, count);
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    if (formula->op < HG_CTL_NEXT) {
        HG_EACH (operand, formula->operands) {
            const bool *operand_values = evaluate_erasure(scratch, run, *operand);
            for (HgIndex i = 0; i < count; i++)
                values[i] = formula->op == HG_CTL_AND ? values[i] && operand_values[i]
                                                      : values[i] || operand_values[i];
        }
        return values;
    }
    const bool *first = evaluate_erasure(scratch, run, formula->operands.at[0]);
    const bool *second =
        formula->op == HG_CTL_NEXT ? first : evaluate_erasure(scratch, run, formula->operands.at[1]);
    /* The first pass is exact at the start of the loop, so the second is exact everywhere. */
    for (int pass = 0; pass < 2; pass++)
        for (HgIndex i = count; i-- > 0;) {
            const HgIndex next = get_next_position(run, i);
            const bool later = next == HG_NONE || (formula->op == HG_CTL_NEXT ? first : values)[next];
            values[i] = formula->op == HG_CTL_NEXT    ? later
                        : formula->op == HG_CTL_UNTIL ? second[i] || (first[i] && later)
                                                      : second[i] && (first[i] || later);
        }
    return values;
}

/* `formula` is false at `*position`. Returns the operand that makes it so, and advances `*position` to where
 * that is false; NULL if there is no single one. */
static const HgCtl *find_failing_operand(HgArena *arena, const HgRun *run, const HgCtl *formula,
                                         HgIndex *position)
{
    if (formula->op == HG_CTL_OR)
        return hg_ctl_get_conclusion(formula);
    if (formula->op == HG_CTL_AND) {
        HG_EACH (operand, formula->operands)
            if (!evaluate_erasure(arena, run, *operand)[*position])
                return *operand;
    }
    if (hg_ctl_is_state(formula) || formula->op == HG_CTL_UNTIL)
        return NULL;
    const HgCtl *operand = formula->operands.at[formula->operands.count - 1];
    if (formula->op == HG_CTL_NEXT)
        *position = get_next_position(run, *position);
    for (const bool *values = evaluate_erasure(arena, run, operand); values[*position];)
        *position = get_next_position(run, *position);
    return operand;
}

void hg_run_locate_ctl_failure(HgArena *arena, const HgCtlReduction *reduction, HgRun *run)
{
    const HgCtl *failure = reduction->formula;
    run->subformula_position = 0;
    if (reduction->kind >= HG_CTL_RANDOM) {
        failure = failure->operands.at[1];
        run->subformula_position = (HgIndex)run->moves.count;
    } else if (!evaluate_erasure(arena, run, failure)[0]) { /* a loop that grows may falsify it only later */
        for (const HgCtl *operand;
             (operand = find_failing_operand(arena, run, failure, &run->subformula_position)) != NULL;)
            failure = operand;
    }
    run->subformula = hg_ctl_find_subformula(arena, reduction->formula, failure);
}
