#include "model/claim.h"

#include "model/expr_builder.h"

void hg_property_classify_formula(HgArena *arena, HgProperty *property)
{
    const HgExpr *formula = property->formula,
                 *operand = formula->args.count > 0 ? formula->args.at[0] : formula;
    property->premise = property->goal = NULL;
    if (formula->op == HG_OP_ALWAYS && property->assumptions.count == 0 &&
        !(operand->uses & (HG_USES_TIME | HG_USES_EVENTS | HG_USES_ENABLED))) {
        property->kind = HG_CLAIM_ALWAYS;
        property->formula = operand;
    } else if (formula->op == HG_OP_EVENTUALLY && !(operand->uses & HG_USES_TIME)) {
        property->goal = operand;
    } else if (formula->op == HG_OP_ALWAYS && operand->op == HG_OP_OR) {
        const HgExpr *last = operand->args.at[operand->args.count - 1];
        const HgExpr *others = hg_expr_apply(arena, HG_OP_OR, operand->args.at, operand->args.count - 1);
        if (last->op == HG_OP_EVENTUALLY && !((others->uses | last->args.at[0]->uses) & HG_USES_TIME)) {
            property->premise = hg_build_not(arena, others);
            property->goal = last->args.at[0];
        }
    }
}

/* Each other assumption is a countable set of conditions "GF e, unless e becomes unreachable", or follows
 * from one. A run meets them all by serving in turn each e that is still reachable. */
bool hg_property_is_always_feasible(const HgProperty *property)
{
    HG_EACH (assumption, property->assumptions)
        if (assumption->kind == HG_ASSUME_UNCONDITIONAL || assumption->kind == HG_ASSUME_DELIVERY ||
            assumption->kind == HG_ASSUME_FORMULA || assumption->kind == HG_ASSUME_EQUIFAIR)
            return false;
    return true;
}
