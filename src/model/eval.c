#include "model/alphabet.h"

static int64_t raise_fault(HgEval *eval, const HgExpr *expr, HgFault fault)
{
    if (eval->fault.kind == HG_FAULT_NONE)
        eval->fault = fault;
    return expr->low;
}

static int64_t eval_division(HgEval *eval, const HgExpr *expr, int64_t a, int64_t b)
{
    if (b == 0)
        return raise_fault(eval, expr, (HgFault){.kind = HG_FAULT_DIVISION});
    if (b == -1 && expr->op == HG_OP_MODULO)
        return 0;
    if (b == -1 && a == INT64_MIN)
        return raise_fault(eval, expr, (HgFault){.kind = HG_FAULT_OVERFLOW});
    const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
    return expr->op == HG_OP_DIVIDE ? a / b - rounded_up : a % b + (rounded_up ? b : 0);
}

static int64_t eval_binary(HgEval *eval, const HgExpr *expr, int64_t a, int64_t b)
{
    int64_t result;
    bool overflowed;
    switch (expr->op) {
    case HG_OP_EQUAL:
        return a == b;
    case HG_OP_UNEQUAL:
        return a != b;
    case HG_OP_LESS:
        return a < b;
    case HG_OP_AT_MOST:
        return a <= b;
    case HG_OP_ADD:
        overflowed = __builtin_add_overflow(a, b, &result);
        break;
    case HG_OP_NEGATE:
    case HG_OP_SUBTRACT:
        overflowed = __builtin_sub_overflow(a, b, &result);
        break;
    case HG_OP_MULTIPLY:
        overflowed = __builtin_mul_overflow(a, b, &result);
        break;
    default:
        return eval_division(eval, expr, a, b);
    }
    return overflowed ? raise_fault(eval, expr, (HgFault){.kind = HG_FAULT_OVERFLOW}) : result;
}

static bool eval_faults(HgEval *eval, const HgExpr *expr)
{
    const HgFault saved_fault = eval->fault;
    eval->fault.kind = HG_FAULT_NONE;
    hg_eval(eval, expr);
    const bool has_faulted = eval->fault.kind != HG_FAULT_NONE;
    eval->fault = saved_fault;
    return has_faulted;
}

static inline int64_t eval_operand(HgEval *eval, const HgExpr *expr)
{
    if (expr->op == HG_OP_CONST)
        return expr->value;
    return expr->op == HG_OP_SLOT ? hg_eval_slot(eval, expr->slot) : hg_eval(eval, expr);
}

int64_t hg_eval(HgEval *eval, const HgExpr *expr)
{
    const HgExpr *const *args = expr->args.at;
    int64_t value;
    switch (expr->op) {
    case HG_OP_CONST:
        return expr->value;
    case HG_OP_SLOT:
        return hg_eval_slot(eval, expr->slot);
    case HG_OP_ELEMENT:
        value = eval_operand(eval, args[0]);
        return (uint64_t)value < expr->slots.count ? hg_eval_slot(eval, expr->slots.first + value)
                                                   : expr->low;
    case HG_OP_CHECK:
        value = eval_operand(eval, args[0]);
        if (expr->check.low <= value && value <= expr->check.high)
            return value;
        return raise_fault(eval, expr,
                           (HgFault){expr->check.fault, expr->check.location, value, expr->check.low,
                                     expr->check.high, NULL});
    case HG_OP_TEMPORARY:
        return eval->temporaries[expr->temporary];
    case HG_OP_LETTER:
        return hg_eval_letter(eval, expr);
    case HG_OP_FAULTS:
        return eval_faults(eval, args[0]);
    case HG_OP_NEGATE:
        return eval_binary(eval, expr, 0, eval_operand(eval, args[0]));
    case HG_OP_ADD:
        value = 0;
        HG_EACH (term, expr->args)
            value = eval_binary(eval, expr, value, eval_operand(eval, *term));
        return eval->fault.kind == HG_FAULT_NONE ? value : CLAMP(value, expr->low, expr->high);
    case HG_OP_NOT:
        return !eval_operand(eval, args[0]);
    case HG_OP_AND:
    case HG_OP_OR:
        value = expr->op == HG_OP_OR;
        HG_EACH (operand, expr->args)
            if ((eval_operand(eval, *operand) != 0) == value)
                return value;
        return !value;
    case HG_OP_IF:
        return eval_operand(eval, args[eval_operand(eval, args[0]) ? 1 : 2]);
    default:
        if (expr->op >= HG_OP_HAS)
            return eval->atom(eval, expr);
        value = eval_operand(eval, args[0]);
        return eval_binary(eval, expr, value, eval_operand(eval, args[1]));
    }
}

bool hg_eval_binary(HgOp op, int64_t left, int64_t right, int64_t *result)
{
    const HgExpr operands[] = {{.op = HG_OP_CONST, .value = left}, {.op = HG_OP_CONST, .value = right}};
    const HgExpr expr = {.op = op, .args = {(const HgExpr *[]){&operands[0], &operands[1]}, 2}};
    HgEval eval = {0};
    *result = hg_eval(&eval, &expr);
    return eval.fault.kind == HG_FAULT_NONE;
}
