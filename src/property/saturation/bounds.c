#include "property/saturation/bounds.h"

#include "model/model.h"
#include "util/wide_integer.h"

typedef struct {
    HgEval eval;
    HgIntervalEvaluator *evaluator;
    bool is_inexact;
} PointEvaluator;

/* An upper bound of HG_UNBOUNDED or more means that there is none. */
static HgInterval bound_atom(HgIntervalEvaluator *evaluator, const HgExpr *atom)
{
    const HgInterval interval = evaluator->atom(evaluator, atom);
    return (HgInterval){interval.low, interval.high >= HG_UNBOUNDED ? INT64_MAX : interval.high};
}

static int64_t evaluate_atom(HgEval *eval, const HgExpr *atom)
{
    PointEvaluator *point = (PointEvaluator *)eval;
    const HgInterval interval = point->evaluator->atom(point->evaluator, atom);
    point->is_inexact |= interval.low != interval.high;
    return interval.low;
}

/* Returns the exact value if every atom evaluated is exact, and otherwise the static range of `expr`. */
static HgInterval bound_by_evaluation(HgIntervalEvaluator *evaluator, const HgExpr *expr)
{
    PointEvaluator point = {.eval = {.values = evaluator->values, .atom = evaluate_atom},
                            .evaluator = evaluator};
    const int64_t value = hg_eval(&point.eval, expr);
    if (!point.is_inexact)
        return (HgInterval){value, value};
    /* The static interval of `expr` assumes that a length has 32 bits. */
    const bool scales = expr->op == HG_OP_MULTIPLY || expr->op == HG_OP_DIVIDE || expr->high > INT32_MAX;
    return scales ? (HgInterval){INT64_MIN, INT64_MAX} : (HgInterval){expr->low, expr->high};
}

static HgInterval negate_interval(HgInterval truth)
{
    return (HgInterval){!truth.high, !truth.low};
}

static HgInterval bound_disjunction(HgIntervalEvaluator *evaluator, const HgExpr *expr, bool of_negations)
{
    HgInterval any = {0, 0};
    for (uint32_t i = 0; i < expr->args.count && any.low == 0; i++) {
        const HgInterval truth = hg_compute_bounds(evaluator, expr->args.at[i]);
        const HgInterval operand = of_negations ? negate_interval(truth) : truth;
        any = (HgInterval){operand.low, any.high | operand.high};
    }
    return any;
}

static HgInterval bound_comparison(HgIntervalEvaluator *evaluator, const HgExpr *expr)
{
    const HgInterval a = hg_compute_bounds(evaluator, expr->args.at[0]),
                     b = hg_compute_bounds(evaluator, expr->args.at[1]);
    if (expr->op == HG_OP_LESS)
        return (HgInterval){a.high < b.low, a.low < b.high};
    if (expr->op == HG_OP_AT_MOST)
        return (HgInterval){a.high <= b.low, a.low <= b.high};
    const HgInterval equal = {a.high <= b.low && b.high <= a.low, a.low <= b.high && b.low <= a.high};
    return expr->op == HG_OP_EQUAL ? equal : negate_interval(equal);
}

/* A sum beyond 64 bits is a fault, and has no value. */
static HgInterval bound_sum(HgIntervalEvaluator *evaluator, const HgExpr *expr)
{
    HgWideInteger low = 0, high = 0;
    for (uint32_t i = 0; i < expr->args.count; i++) {
        const HgInterval term = hg_compute_bounds(evaluator, expr->args.at[i]);
        const bool adds = expr->op == HG_OP_ADD || (expr->op == HG_OP_SUBTRACT && i == 0);
        low += adds ? term.low : -(HgWideInteger)term.high;
        high += adds ? term.high : -(HgWideInteger)term.low;
    }
    return (HgInterval){(int64_t)CLAMP(low, INT64_MIN, INT64_MAX),
                        (int64_t)CLAMP(high, INT64_MIN, INT64_MAX)};
}

static HgInterval bound_product(HgIntervalEvaluator *evaluator, const HgExpr *expr)
{
    const HgInterval a = hg_compute_bounds(evaluator, expr->args.at[0]),
                     b = hg_compute_bounds(evaluator, expr->args.at[1]);
    if (a.low < 0 || b.low < (expr->op == HG_OP_DIVIDE))
        return bound_by_evaluation(evaluator, expr);
    if (expr->op == HG_OP_DIVIDE)
        return (HgInterval){a.low / b.high, a.high == INT64_MAX ? INT64_MAX : a.high / b.low};
    return (HgInterval){(int64_t)MIN((HgWideInteger)a.low * b.low, INT64_MAX),
                        (int64_t)MIN((HgWideInteger)a.high * b.high, INT64_MAX)};
}

/* A remainder does not exceed a dividend that is not negative. */
static HgInterval bound_remainder(HgIntervalEvaluator *evaluator, const HgExpr *expr)
{
    const HgInterval remainder = bound_by_evaluation(evaluator, expr);
    if (remainder.low == remainder.high)
        return remainder;
    const HgInterval dividend = hg_compute_bounds(evaluator, expr->args.at[0]);
    return dividend.low < 0 ? remainder : (HgInterval){remainder.low, MIN(remainder.high, dividend.high)};
}

static HgInterval bound_conditional(HgIntervalEvaluator *evaluator, const HgExpr *expr)
{
    const HgInterval condition = hg_compute_bounds(evaluator, expr->args.at[0]);
    if (condition.low == condition.high)
        return hg_compute_bounds(evaluator, expr->args.at[condition.low ? 1 : 2]);
    const HgInterval a = hg_compute_bounds(evaluator, expr->args.at[1]),
                     b = hg_compute_bounds(evaluator, expr->args.at[2]);
    return (HgInterval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

HgInterval hg_compute_bounds(HgIntervalEvaluator *evaluator, const HgExpr *expr)
{
    if (!(expr->uses & HG_USES_CONTENTS))
        return bound_by_evaluation(evaluator, expr);
    switch (expr->op) {
    case HG_OP_HAS:
    case HG_OP_LENGTH:
    case HG_OP_MATCHES:
        return bound_atom(evaluator, expr);
    case HG_OP_NOT:
        return negate_interval(hg_compute_bounds(evaluator, expr->args.at[0]));
    case HG_OP_AND:
        return negate_interval(bound_disjunction(evaluator, expr, true));
    case HG_OP_OR:
        return bound_disjunction(evaluator, expr, false);
    case HG_OP_EQUAL:
    case HG_OP_UNEQUAL:
    case HG_OP_LESS:
    case HG_OP_AT_MOST:
        return bound_comparison(evaluator, expr);
    case HG_OP_NEGATE:
    case HG_OP_ADD:
    case HG_OP_SUBTRACT:
        return bound_sum(evaluator, expr);
    case HG_OP_MULTIPLY:
    case HG_OP_DIVIDE:
        return bound_product(evaluator, expr);
    case HG_OP_MODULO:
        return bound_remainder(evaluator, expr);
    case HG_OP_IF:
        return bound_conditional(evaluator, expr);
    default:
        return bound_by_evaluation(evaluator, expr);
    }
}
