#include "model/ctl.h"

#include "model/expr_builder.h"

static const HgExpr *erase_path_quantifier(HgArena *arena, const HgCtl *formula)
{
    HgExprs operands = {0};
    HG_EACH (operand, formula->operands)
        HG_PUSH(arena, operands, (*operand)->expr);
    if (hg_ctl_is_unary(formula, HG_CTL_UNTIL))
        return hg_build_eventually(arena, operands.at[1]);
    if (hg_ctl_is_unary(formula, HG_CTL_RELEASE))
        return hg_build_always(arena, operands.at[1]);
    if (formula->op == HG_CTL_RELEASE)
        return hg_build_not(arena, hg_expr_new_binary(arena, HG_OP_UNTIL, hg_build_not(arena, operands.at[0]),
                                                      hg_build_not(arena, operands.at[1])));
    static const HgOp ops[] = {[HG_CTL_AND] = HG_OP_AND,
                               [HG_CTL_OR] = HG_OP_OR,
                               [HG_CTL_NEXT] = HG_OP_NEXT,
                               [HG_CTL_UNTIL] = HG_OP_UNTIL};
    return hg_expr_apply(arena, ops[formula->op], operands.at, operands.count);
}

const HgCtl *hg_ctl_new(HgArena *arena, HgCtl prototype)
{
    hg_budget_charge(hg_arena_get_budget(arena), 1 + prototype.operands.count);
    if (prototype.operands.count > 0)
        prototype.operands.at =
            HG_COPY(arena, const HgCtl *, prototype.operands.at, prototype.operands.count);
    if (prototype.expr == NULL)
        prototype.expr = erase_path_quantifier(arena, &prototype);
    return HG_COPY(arena, HgCtl, &prototype, 1);
}

const HgCtl *hg_ctl_negate(HgArena *arena, const HgCtl *formula)
{
    static const HgCtlOp duals[] = {
        [HG_CTL_STATE] = HG_CTL_STATE, [HG_CTL_AND] = HG_CTL_OR,        [HG_CTL_OR] = HG_CTL_AND,
        [HG_CTL_NEXT] = HG_CTL_NEXT,   [HG_CTL_UNTIL] = HG_CTL_RELEASE, [HG_CTL_RELEASE] = HG_CTL_UNTIL};
    const HgCtl **operands = HG_NEW(arena, const HgCtl *, formula->operands.count);
    for (uint32_t i = 0; i < formula->operands.count; i++)
        operands[i] = hg_ctl_negate(arena, formula->operands.at[i]);
    HgCtl negation = {duals[formula->op],
                      !formula->is_universal,
                      {operands, formula->operands.count},
                      hg_ctl_is_state(formula) ? hg_build_not(arena, formula->expr) : NULL,
                      formula->origin};
    negation.origin.is_negated = !formula->origin.is_negated;
    return hg_ctl_new(arena, negation);
}

static void append_subformulas(HgArena *arena, const HgCtl *formula, HgCtls *subformulas)
{
    HG_PUSH(arena, *subformulas, formula);
    HG_EACH (operand, formula->operands)
        append_subformulas(arena, *operand, subformulas);
}

HgCtls hg_ctl_list_subformulas(HgArena *arena, const HgCtl *formula)
{
    HgCtls subformulas = {0};
    append_subformulas(arena, formula, &subformulas);
    return subformulas;
}

HgIndex hg_ctl_find_subformula(HgArena *arena, const HgCtl *formula, const HgCtl *subformula)
{
    const HgCtls subformulas = hg_ctl_list_subformulas(arena, formula);
    HgIndex index = 0;
    while (subformulas.at[index] != subformula)
        index++;
    return index;
}

const HgCtl *hg_ctl_get_conclusion(const HgCtl *disjunction)
{
    const HgCtl *conclusion = NULL;
    HG_EACH (operand, disjunction->operands) {
        if ((*operand)->op == HG_CTL_STATE)
            continue;
        if (conclusion != NULL)
            return NULL;
        conclusion = *operand;
    }
    return conclusion;
}

bool hg_ctl_has_cycle_operator(const HgCtl *formula)
{
    if (hg_ctl_is_state(formula))
        return false;
    HG_EACH (operand, formula->operands)
        if (hg_ctl_has_cycle_operator(*operand))
            return true;
    return hg_ctl_needs_cycles(formula);
}
