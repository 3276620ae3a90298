#include "property/factoring.h"

#include "model/expr_builder.h"

/* Structural equality. It may return false for equal expressions. */
static bool are_equal(const HgExpr *a, const HgExpr *b)
{
    if (a == b)
        return true;
    if (a->op != b->op || a->args.count != b->args.count || (a->uses & ~HG_USES_SLOTS))
        return false;
    if (a->op == HG_OP_CONST)
        return a->value == b->value;
    if (a->op == HG_OP_SLOT)
        return a->slot == b->slot;
    bool same = a->op > HG_OP_CHECK; /* an earlier operator has fields besides its operands */
    for (uint32_t i = 0; same && i < a->args.count; i++)
        same = are_equal(a->args.at[i], b->args.at[i]);
    return same;
}

static HgOp get_dual(HgOp op)
{
    return op == HG_OP_AND ? HG_OP_OR : HG_OP_AND;
}

static bool share_first_operand(HgOp op, const HgExpr *a, const HgExpr *b)
{
    return a->op == op && b->op == op && a->args.count > 1 && b->args.count > 1 &&
           are_equal(a->args.at[0], b->args.at[0]);
}

/* `terms` share their first operand, and are joined by `op`. They are overwritten. */
static const HgExpr *factor_out_operand(HgArena *arena, HgOp op, const HgExpr **terms, size_t count)
{
    const HgExpr *common = terms[0]->args.at[0];
    for (size_t i = 0; i < count; i++) {
        const uint32_t rest = terms[i]->args.count - 1;
        terms[i] = rest == 1 ? terms[i]->args.at[1]
                             : hg_expr_apply(arena, get_dual(op), terms[i]->args.at + 1, rest);
    }
    return hg_expr_new_binary(arena, get_dual(op), common, hg_expr_apply(arena, op, terms, count));
}

/* Pushes negations inwards, so that equivalent forms of a claim factor alike. */
static const HgExpr *factor_formula(HgArena *arena, const HgExpr *formula, bool negated)
{
    hg_budget_charge(hg_arena_get_budget(arena), 1);
    if (formula->op == HG_OP_NOT)
        return factor_formula(arena, formula->args.at[0], !negated);
    if (formula->op != HG_OP_AND && formula->op != HG_OP_OR)
        return negated ? hg_build_not(arena, formula) : formula;
    const HgOp op = negated ? get_dual(formula->op) : formula->op;
    const size_t count = formula->args.count;
    const HgExpr **terms = HG_NEW(arena, const HgExpr *, count);
    bool changed = negated;
    for (size_t i = 0; i < count; i++) {
        terms[i] = factor_formula(arena, formula->args.at[i], negated);
        changed |= terms[i] != formula->args.at[i];
    }
    size_t kept = 0;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && share_first_operand(get_dual(op), terms[first], terms[end]))
            end++;
        terms[kept++] =
            end - first == 1 ? terms[first] : factor_out_operand(arena, op, terms + first, end - first);
    }
    return changed || kept < count ? hg_expr_apply(arena, op, terms, kept) : formula;
}

const HgExpr *hg_factor_formula(HgArena *arena, const HgExpr *formula)
{
    return factor_formula(arena, formula, false);
}
