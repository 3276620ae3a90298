#include "property/fault_condition.h"

#include "model/claim.h"
#include "model/expr_builder.h"

/* Returns a formula without temporal operators that holds wherever evaluating `formula` raises a fault.
 * Temporal operators and events never short-circuit an operand: both of their truth values are considered. */
static const HgExpr *build_fault_condition(HgArena *arena, const HgExpr *formula);

static bool is_state_formula(const HgExpr *expr)
{
    return !(expr->uses & (HG_USES_EVENTS | HG_USES_ENABLED | HG_USES_TIME));
}

/* Whether the operator itself can raise a fault, depending on the values of its operands. */
static bool is_partial_operator(const HgExpr *expr)
{
    return expr->op == HG_OP_CHECK || (expr->op >= HG_OP_NEGATE && expr->op <= HG_OP_MODULO);
}

/* The condition under which none of `operands` short-circuits an AND or an OR. */
static const HgExpr *build_continue_condition(HgArena *arena, HgOp op, const HgExpr *const *operands,
                                              uint32_t count)
{
    HgExprs conditions = {0};
    for (uint32_t i = 0; (op == HG_OP_AND || op == HG_OP_OR) && i < count; i++)
        if (is_state_formula(operands[i]))
            HG_PUSH(arena, conditions, op == HG_OP_AND ? operands[i] : hg_build_not(arena, operands[i]));
    const HgExpr *result = hg_build_conjunction(arena, conditions);
    HG_RELEASE(arena, conditions);
    return result;
}

/* Divide and conquer: the result has size O(count log count) and depth O(log count). */
static const HgExpr *build_operand_fault_condition(HgArena *arena, HgOp op, const HgExpr *const *operands,
                                                   uint32_t count)
{
    hg_budget_charge(hg_arena_get_budget(arena), count);
    if (count == 1)
        return build_fault_condition(arena, operands[0]);
    const uint32_t half = count / 2;
    const HgExpr *first_half = build_operand_fault_condition(arena, op, operands, half);
    const HgExpr *second_half = build_operand_fault_condition(arena, op, operands + half, count - half);
    if (hg_expr_is_const(second_half, false))
        return first_half;
    return hg_build_or(arena, first_half,
                       hg_build_and(arena, build_continue_condition(arena, op, operands, half), second_half));
}

static const HgExpr *build_fault_condition(HgArena *arena, const HgExpr *formula)
{
    if (!(formula->uses & HG_MAY_FAULT) || is_state_formula(formula))
        return hg_expr_new_unary(arena, HG_OP_FAULTS, formula);
    const HgExpr *const *args = formula->args.at;
    if (formula->op != HG_OP_IF || !is_state_formula(args[0])) {
        const HgExpr *in_operand =
            build_operand_fault_condition(arena, formula->op, args, formula->args.count);
        return is_partial_operator(formula)
                   ? hg_build_or(arena, in_operand, hg_expr_new_unary(arena, HG_OP_FAULTS, formula))
                   : in_operand;
    }
    const HgExpr *cases[] = {
        build_fault_condition(arena, args[0]),
        hg_build_and(arena, args[0], build_fault_condition(arena, args[1])),
        hg_build_and(arena, hg_build_not(arena, args[0]), build_fault_condition(arena, args[2]))};
    return hg_expr_apply(arena, HG_OP_OR, cases, G_N_ELEMENTS(cases));
}

bool hg_property_may_fault(const HgProperty *property)
{
    bool may_fault = property->formula != NULL && (property->formula->uses & HG_MAY_FAULT);
    HG_EACH (assumption, property->assumptions)
        may_fault |= assumption->formula != NULL && (assumption->formula->uses & HG_MAY_FAULT);
    return may_fault;
}

const HgExpr *hg_property_build_fault_condition(HgArena *arena, const HgProperty *property)
{
    HgExprs conditions = {0};
    if (property->formula != NULL)
        HG_PUSH(arena, conditions, build_fault_condition(arena, property->formula));
    HG_EACH (assumption, property->assumptions)
        if (assumption->formula != NULL)
            HG_PUSH(arena, conditions, build_fault_condition(arena, assumption->formula));
    return hg_build_disjunction(arena, conditions);
}

bool hg_assumptions_may_fault_outside_run(const HgProperty *property)
{
    HG_EACH (assumption, property->assumptions)
        if (assumption->kind == HG_ASSUME_RECURRENT && (assumption->formula->uses & HG_MAY_FAULT))
            return true;
    return false;
}

static bool is_temporal_operator(const HgExpr *expr)
{
    return expr->op >= HG_OP_NEXT;
}

static void list_shielded_faults(HgArena *arena, const HgExpr *formula, bool is_shielded, HgExprs *conditions)
{
    if (!(formula->uses & HG_MAY_FAULT) || !(formula->uses & HG_USES_TIME))
        return;
    if (is_temporal_operator(formula) && is_shielded)
        HG_PUSH(arena, *conditions, build_fault_condition(arena, formula));
    is_shielded &= !is_temporal_operator(formula);
    HG_EACH (operand, formula->args) {
        list_shielded_faults(arena, *operand, is_shielded, conditions);
        is_shielded |= hg_expr_is_connective(formula) && is_state_formula(*operand);
    }
}

/* True in the configurations where a shielded operand of a temporal operator in `formula` would fault. */
static const HgExpr *build_shielded_fault_condition(HgArena *arena, const HgExpr *formula)
{
    HgExprs conditions = {0};
    list_shielded_faults(arena, formula, false, &conditions);
    return hg_build_disjunction(arena, conditions);
}

/* The condition that `operand` may have `value`. One with a temporal operator may have either. */
static const HgExpr *build_may_equal(HgArena *arena, const HgExpr *operand, bool value)
{
    if (operand->uses & HG_USES_TIME)
        return hg_expr_new_const(arena, true);
    return value ? operand : hg_build_not(arena, operand);
}

/* A temporal formula that is true of the runs on which evaluating `formula` faults. A temporal operator stops
 * evaluating its operands at the first position where those without a temporal operator decide it. */
static const HgExpr *build_fault_formula(HgArena *arena, const HgExpr *formula);

/* As build_operand_fault_condition(), for the operands of a connective on a run. */
static const HgExpr *build_connective_fault_formula(HgArena *arena, HgOp op, const HgExpr *const *operands,
                                                    uint32_t count)
{
    if (count == 1)
        return build_fault_formula(arena, operands[0]);
    const uint32_t half = count / 2;
    const HgExpr *second_half = build_connective_fault_formula(arena, op, operands + half, count - half);
    if (!hg_expr_is_const(second_half, false))
        second_half = hg_build_and(arena, build_continue_condition(arena, op, operands, half), second_half);
    return hg_build_or(arena, build_connective_fault_formula(arena, op, operands, half), second_half);
}

static const HgExpr *build_fault_formula(HgArena *arena, const HgExpr *formula)
{
    if (!(formula->uses & HG_MAY_FAULT) || !(formula->uses & HG_USES_TIME))
        return build_fault_condition(arena, formula);
    const HgOp op = formula->op;
    if (!is_temporal_operator(formula))
        return build_connective_fault_formula(arena, op, formula->args.at, formula->args.count);
    const HgExpr *last = formula->args.at[formula->args.count - 1];
    const HgExpr *fault = build_fault_formula(arena, last);
    if (op == HG_OP_NEXT || op == HG_OP_PREVIOUS)
        return hg_expr_new_unary(arena, op, fault);
    const HgExpr *is_undecided = build_may_equal(arena, last, op == HG_OP_ALWAYS);
    if (op == HG_OP_UNTIL || op == HG_OP_SINCE) {
        const HgExpr *first = formula->args.at[0];
        fault =
            hg_build_or(arena, fault, hg_build_and(arena, is_undecided, build_fault_formula(arena, first)));
        is_undecided = hg_build_and(arena, is_undecided, build_may_equal(arena, first, true));
    }
    return hg_expr_new_binary(arena, op == HG_OP_SINCE ? HG_OP_SINCE : HG_OP_UNTIL, is_undecided, fault);
}

HgFaultQuery hg_build_configuration_fault_query(HgArena *arena, const HgProperty *const *properties,
                                                size_t count)
{
    HgExprs conditions = {0};
    for (size_t i = 0; i < count; i++)
        HG_PUSH(arena, conditions, hg_property_build_fault_condition(arena, properties[i]));
    const HgExpr *condition = hg_build_disjunction(arena, conditions);
    if (hg_expr_is_const(condition, false))
        return (HgFaultQuery){0};
    HgProperty claim = {.name = "the absence of faults in the claims",
                        .model = properties[0]->model,
                        .text = "never a fault in a claim",
                        .kind = HG_CLAIM_TEMPORAL,
                        .formula = hg_build_always(arena, hg_build_not(arena, condition))};
    hg_property_classify_formula(arena, &claim);
    return (HgFaultQuery){condition, claim};
}

HgFaultQuery hg_build_run_fault_query(HgArena *arena, const HgProperty *const *properties, size_t count)
{
    HgExprs conditions = {0}, formulas = {0};
    for (size_t i = 0; i < count; i++) {
        const HgExpr *formula = properties[i]->formula;
        const HgExpr *condition = formula != NULL ? build_shielded_fault_condition(arena, formula) : NULL;
        if (condition == NULL || hg_expr_is_const(condition, false))
            continue;
        HG_PUSH(arena, conditions, condition);
        HG_PUSH(arena, formulas, build_fault_formula(arena, formula));
    }
    if (conditions.count == 0)
        return (HgFaultQuery){0};
    return (HgFaultQuery){hg_build_disjunction(arena, conditions),
                          {.name = "the absence of faults under temporal operators",
                           .model = properties[0]->model,
                           .text = "never a fault under a temporal operator",
                           .kind = HG_CLAIM_TEMPORAL,
                           .is_initial = true,
                           .formula = hg_build_not(arena, hg_build_disjunction(arena, formulas))}};
}
