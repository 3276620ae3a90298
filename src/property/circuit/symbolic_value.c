#include "property/circuit/symbolic_value.h"

#include <stdlib.h>

/* Combinations of the operands' values for one operator. */
enum { MAX_COMBINATIONS = 1 << 13 };

typedef HG_VECTOR(HgValueCase) ValueCases;

static int compare_cases(gconstpointer a, gconstpointer b)
{
    const HgValueCase *left = a, *right = b;
    return (left->value > right->value) - (left->value < right->value);
}

/* Sorts `cases` in place, joins those of equal value, and drops the impossible ones. */
static HgSymbolicValue merge_cases(HgSymbolicEval *eval, ValueCases cases)
{
    HG_SORT(cases, compare_cases);
    HgSignals alternatives = {0};
    size_t count = 0;
    HG_EACH (item, cases) {
        HG_PUSH(eval->arena, alternatives, item->signal);
        if (item + 1 != item_end && item[1].value == item->value)
            continue;
        cases.at[count] = (HgValueCase){item->value, hg_circuit_build_any(eval->circuit, alternatives)};
        count += cases.at[count].signal != HG_SIGNAL_FALSE;
        alternatives.count = 0;
    }
    return (HgSymbolicValue){cases.at, count};
}

HgSignal hg_symbolic_get_signal(HgSymbolicValue symbolic, int64_t value)
{
    const HgValueCase key = {.value = value};
    const HgValueCase *found =
        symbolic.count > 0 ? bsearch(&key, symbolic.at, symbolic.count, sizeof key, compare_cases) : NULL;
    return found != NULL ? found->signal : HG_SIGNAL_FALSE;
}

HgSymbolicValue hg_symbolic_new_constant(HgSymbolicEval *eval, int64_t value)
{
    return (HgSymbolicValue){HG_COPY(eval->arena, HgValueCase, (&(HgValueCase){value, HG_SIGNAL_TRUE}), 1),
                             1};
}

HgSymbolicValue hg_symbolic_new_boolean(HgSymbolicEval *eval, HgSignal signal)
{
    if (signal <= HG_SIGNAL_TRUE)
        return hg_symbolic_new_constant(eval, signal);
    const HgValueCase cases[] = {{false, signal ^ 1}, {true, signal}};
    return (HgSymbolicValue){HG_COPY(eval->arena, HgValueCase, cases, 2), 2};
}

HgSymbolicValue hg_symbolic_new_if(HgSymbolicEval *eval, HgSignal condition, HgSymbolicValue then,
                                   HgSymbolicValue otherwise)
{
    if (condition <= HG_SIGNAL_TRUE)
        return condition == HG_SIGNAL_TRUE ? then : otherwise;
    ValueCases cases = {0};
    HG_EACH (item, then)
        HG_PUSH(eval->arena, cases,
                {item->value, hg_circuit_build_if(eval->circuit, condition, item->signal,
                                                  hg_symbolic_get_signal(otherwise, item->value))});
    HG_EACH (item, otherwise)
        if (hg_symbolic_get_signal(then, item->value) == HG_SIGNAL_FALSE)
            HG_PUSH(eval->arena, cases,
                    {item->value, hg_circuit_build_and(eval->circuit, condition ^ 1, item->signal)});
    return merge_cases(eval, cases);
}

HgSymbolicValue hg_symbolic_new_count(HgSymbolicEval *eval, HgSignals signals, int64_t offset)
{
    ValueCases cases = {0};
    for (int64_t count = 0; count <= (int64_t)signals.count; count++)
        HG_PUSH(eval->arena, cases,
                {offset + count, hg_circuit_build_exactly(eval->circuit, count, signals)});
    return merge_cases(eval, cases);
}

static HgSignal evaluate_condition(HgSymbolicEval *eval, const HgExpr *expr, HgSignal path)
{
    return hg_symbolic_get_signal(hg_symbolic_evaluate(eval, expr, path), true);
}

/* AND, or OR by De Morgan's law. An operand is evaluated only if the earlier ones did not short-circuit. */
static HgSignal evaluate_junction(HgSymbolicEval *eval, const HgExpr *expr, HgSignal path)
{
    const bool negated = expr->op == HG_OP_OR;
    HgSignals conjuncts = {0};
    HG_EACH (operand, expr->args) {
        const HgSignal reached =
            (*operand)->uses & HG_MAY_FAULT
                ? hg_circuit_build_and(eval->circuit, path, hg_circuit_build_all(eval->circuit, conjuncts))
                : path;
        HG_PUSH(eval->arena, conjuncts, evaluate_condition(eval, *operand, reached) ^ negated);
    }
    return hg_circuit_build_all(eval->circuit, conjuncts) ^ negated;
}

/* A sum of three or more variable terms, as a count of their unary digits. Has no case if that does not
 * apply. */
static HgSymbolicValue add_in_unary(HgSymbolicEval *eval, const HgSymbolicValue *terms, uint32_t term_count)
{
    HgSignals digits = {0}, greater_values = {0};
    int64_t offset = 0;
    uint32_t variable_count = 0;
    for (const HgSymbolicValue *term = terms; term < terms + term_count; term++) {
        if (term->count == 0 || term->at[0].value < INT32_MIN || term->at[0].value > INT32_MAX ||
            term->at[term->count - 1].value != term->at[0].value + (int64_t)term->count - 1)
            return (HgSymbolicValue){0};
        offset += term->at[0].value;
        variable_count += term->count > 1;
        greater_values.count = 0;
        for (size_t i = term->count - 1; i > 0; i--) {
            HG_PUSH(eval->arena, greater_values, term->at[i].signal);
            HG_PUSH(eval->arena, digits, hg_circuit_build_any(eval->circuit, greater_values));
        }
    }
    return variable_count < 3 || digits.count > HG_MAX_COUNTED_SIGNALS
               ? (HgSymbolicValue){0}
               : hg_symbolic_new_count(eval, digits, offset);
}

/* Adds a case for each disjunct of the signal. The circuit of (x - y) % M is then invariant under rotations,
 * which move a pair of values from one difference to another. */
static void add_disjuncts(HgSymbolicEval *eval, HgValueCase item, ValueCases *cases)
{
    const HgGate gate = eval->circuit->nodes.at[item.signal / 2];
    if (item.signal % 2 == 0 || gate.count == 0 || gate.threshold != gate.count)
        HG_PUSH(eval->arena, *cases, item);
    else
        HG_EACH (input, gate)
            HG_PUSH(eval->arena, *cases, {item.value, *input ^ 1});
}

/* Runs hg_eval() on each combination of the operands' values, so that operators have one definition. */
static HgSymbolicValue tabulate_operator(HgSymbolicEval *eval, const HgExpr *expr,
                                         const HgSymbolicValue *operands, HgSignal path)
{
    const uint32_t arity = expr->args.count;
    size_t combination_count = 1;
    for (uint32_t i = 0; i < arity; i++)
        combination_count = MIN(combination_count * operands[i].count, MAX_COMBINATIONS + 1);
    eval->unsupported |= combination_count > MAX_COMBINATIONS;
    HgExpr *constants = HG_NEW(eval->arena, HgExpr, arity), applied = *expr;
    const HgExpr **arguments = HG_NEW(eval->arena, const HgExpr *, arity);
    applied.args.at = arguments;
    const HgSignals conditions = {HG_NEW(eval->arena, HgSignal, arity), arity, 0};
    const bool is_comparison = expr->op >= HG_OP_EQUAL && expr->op <= HG_OP_AT_MOST;
    const bool negated = expr->op == HG_OP_UNEQUAL;
    ValueCases cases = {0};
    for (size_t combination = 0; !eval->unsupported && combination < combination_count; combination++) {
        for (size_t i = 0, rest = combination; i < arity; rest /= operands[i++].count) {
            const HgValueCase item = operands[i].at[rest % operands[i].count];
            constants[i] = (HgExpr){.op = HG_OP_CONST, .value = item.value};
            arguments[i] = &constants[i];
            conditions.at[i] = item.signal;
        }
        HgEval concrete = {0};
        const int64_t value = hg_eval(&concrete, &applied);
        if (is_comparison && value == negated)
            continue;
        const HgSignal signal = hg_circuit_build_all(eval->circuit, conditions);
        if (concrete.fault.kind != HG_FAULT_NONE)
            HG_PUSH(eval->arena, eval->faults, hg_circuit_build_and(eval->circuit, path, signal));
        else if (expr->op == HG_OP_MODULO)
            add_disjuncts(eval, (HgValueCase){value, signal}, &cases);
        else
            HG_PUSH(eval->arena, cases, {value, signal});
    }
    const HgSymbolicValue result = merge_cases(eval, cases);
    return is_comparison ? hg_symbolic_new_boolean(eval, hg_symbolic_get_signal(result, !negated) ^ negated)
                         : result;
}

static HgSymbolicValue evaluate_operator(HgSymbolicEval *eval, const HgExpr *expr, HgSignal path)
{
    HgSymbolicValue *operands = HG_NEW(eval->arena, HgSymbolicValue, expr->args.count);
    for (uint32_t i = 0; i < expr->args.count; i++)
        operands[i] = hg_symbolic_evaluate(eval, expr->args.at[i], path);
    const HgSymbolicValue sum =
        expr->op == HG_OP_ADD ? add_in_unary(eval, operands, expr->args.count) : (HgSymbolicValue){0};
    return sum.count > 0 ? sum : tabulate_operator(eval, expr, operands, path);
}

static HgSymbolicValue evaluate_element(HgSymbolicEval *eval, const HgExpr *expr, HgSignal path)
{
    const HgSymbolicValue offsets = hg_symbolic_evaluate(eval, expr->args.at[0], path);
    ValueCases cases = {0};
    HG_EACH (offset, offsets) {
        if ((uint64_t)offset->value >= expr->slots.count)
            continue;
        HG_EACH (item, eval->slots[expr->slots.first + offset->value])
            HG_PUSH(eval->arena, cases,
                    {item->value, hg_circuit_build_and(eval->circuit, offset->signal, item->signal)});
    }
    return merge_cases(eval, cases);
}

static HgSymbolicValue evaluate_if(HgSymbolicEval *eval, const HgExpr *expr, HgSignal path)
{
    const HgSignal condition = evaluate_condition(eval, expr->args.at[0], path);
    HgSymbolicValue branches[2];
    for (uint32_t i = 0; i < 2; i++)
        branches[i] = hg_symbolic_evaluate(eval, expr->args.at[1 + i],
                                           hg_circuit_build_and(eval->circuit, path, condition ^ i));
    return hg_symbolic_new_if(eval, condition, branches[0], branches[1]);
}

static HgSignal evaluate_faults(HgSymbolicEval *eval, const HgExpr *expr)
{
    const HgSignals outer_faults = eval->faults;
    eval->faults = (HgSignals){0};
    hg_symbolic_evaluate(eval, expr, HG_SIGNAL_TRUE);
    const HgSignal faults = hg_circuit_build_any(eval->circuit, eval->faults);
    eval->faults = outer_faults;
    return faults;
}

HgSymbolicValue hg_symbolic_evaluate(HgSymbolicEval *eval, const HgExpr *expr, HgSignal path)
{
    hg_budget_charge(hg_arena_get_budget(eval->arena), 1);
    switch (expr->op) {
    case HG_OP_CONST:
        return hg_symbolic_new_constant(eval, expr->value);
    case HG_OP_SLOT:
        return eval->slots[expr->slot];
    case HG_OP_TEMPORARY:
        if (expr->temporary < eval->temporaries.count)
            return eval->temporaries.at[expr->temporary];
        return hg_symbolic_new_constant(eval, expr->low); /* where `path` is false */
    case HG_OP_ELEMENT:
        return evaluate_element(eval, expr, path);
    case HG_OP_FAULTS:
        return hg_symbolic_new_boolean(eval, evaluate_faults(eval, expr->args.at[0]));
    case HG_OP_NOT:
        return hg_symbolic_new_boolean(eval, evaluate_condition(eval, expr->args.at[0], path) ^ 1);
    case HG_OP_AND:
    case HG_OP_OR:
        return hg_symbolic_new_boolean(eval, evaluate_junction(eval, expr, path));
    case HG_OP_IF:
        return evaluate_if(eval, expr, path);
    default:
        return expr->op >= HG_OP_HAS ? eval->evaluate_atom(eval, expr) : evaluate_operator(eval, expr, path);
    }
}
