/* Lowering of structured expressions and aggregates. */
#include "ir/instantiate/lowered_value.h"

const HgLoweredValue *hg_read_element(HgInstantiator *self, const HgArray *array, const HgExpr *offset,
                                      uint32_t index)
{
    const uint32_t width = array->element->leaf_count;
    const HgExpr **leaves = HG_NEW(self->scratch, const HgExpr *, width);
    hg_count_terms(&self->terms, width);
    for (uint32_t i = 0; i < width; i++)
        leaves[i] = hg_read_leaf(self, array, offset, index * width + i);
    return hg_add_check(self, hg_make_check(self, offset), hg_decode_leaves(self, array->element, leaves));
}

static const HgLoweredValue *lower_unwrapped(HgInstantiator *self, const HgIrExpr *expr)
{
    return hg_unwrap_option(self, hg_lower_value(self, expr), expr->location);
}

static const HgLoweredValue *lower_constructor(HgInstantiator *self, const HgIrExpr *expr)
{
    const HgValueType *record = expr->kind == HG_IR_RECORD ? hg_evaluate_type(self, expr->type) : NULL;
    const HgLoweredValue **items = hg_allocate_items(self, expr->args.count);
    HgLoweredValue result = {.kind = record != NULL             ? HG_VALUE_RECORD
                                     : expr->kind == HG_IR_NONE ? HG_VALUE_OPTION
                                                                : HG_VALUE_SEQUENCE,
                             .scalar = hg_make_const(self, record != NULL ? 0 : expr->args.count),
                             .items = items,
                             .item_count = expr->args.count};
    for (uint32_t i = 0; i < expr->args.count; i++) {
        const HgLoweredValue *item = hg_lower_value(self, expr->args.at[i]);
        if (record != NULL)
            item = hg_convert_value(self, item, record->fields.at[i].type, expr->args.at[i]->location);
        items[i] = hg_extract_check(self, item, &result.check);
    }
    return hg_copy_value(self, &result);
}

static const HgLoweredValue *lower_comprehension(HgInstantiator *self, const HgIrExpr *expr)
{
    const HgBinderRange range = hg_evaluate_binder_range(self, expr->symbol);
    const size_t base = self->operands.count;
    HgSetBuilder builder = {0};
    if (range.set != NULL && range.set->check != NULL)
        hg_push_operand(self, range.set->check);
    for (uint64_t i = 0; i < range.count; i++) {
        const HgExpr *membership = hg_bind_nth_value(self, &range, i);
        const HgLoweredValue *item = range.set != NULL
                                         ? range.set->items[i]
                                         : hg_wrap_scalar(self, self->bound.at[expr->symbol->id].scalar);
        membership = hg_make_and(self, membership, hg_lower_scalar(self, expr->args.at[0]));
        hg_append_candidate(self, &builder, item, membership);
        if (membership->uses & HG_MAY_FAULT)
            hg_push_operand(self, hg_make_check(self, membership));
    }
    return hg_finish_set(self, &builder, hg_reduce_operands(self, HG_OP_AND, base));
}

static const HgLoweredValue *lower_index(HgInstantiator *self, const HgIrExpr *expr)
{
    const HgLoweredValue *sequence = lower_unwrapped(self, expr->args.at[0]);
    const HgExpr *index = hg_lower_scalar(self, expr->args.at[1]);
    const HgExpr *check = hg_check_sequence_index(self, sequence->scalar, index, expr->args.at[1]->location);
    return hg_add_check(self, hg_make_and(self, sequence->check, check),
                        hg_select_by_index(self, index, 1, sequence->items, sequence->item_count));
}

static const HgLoweredValue *lower_conditional(HgInstantiator *self, const HgIrExpr *expr)
{
    const HgExpr *condition = hg_lower_scalar(self, expr->args.at[0]);
    if (condition->op == HG_OP_CONST)
        return hg_lower_value(self, expr->args.at[condition->value ? 1 : 2]);
    const HgLoweredValue *then_value = hg_lower_value(self, expr->args.at[1]);
    return hg_select_value(self, condition, then_value, hg_lower_value(self, expr->args.at[2]));
}

const HgLoweredValue *hg_lower_value(HgInstantiator *self, const HgIrExpr *expr)
{
    const HgIrExpr *const *args = expr->args.at;
    const HgLoweredValue *value = NULL;
    hg_count_terms(&self->terms, HG_TERMS_PER_NODE);
    if (hg_ir_type_is_scalar(expr->type) && expr->kind != HG_IR_FIELD && expr->kind != HG_IR_INDEX)
        return hg_wrap_scalar(self, hg_lower_scalar(self, expr));
    switch (expr->kind) {
    case HG_IR_CONSTANT:
        return hg_get_symbol_instance(self, expr->symbol)->constant.structured;
    case HG_IR_BINDER:
        return self->bound.at[expr->symbol->id].structured;
    case HG_IR_VARIABLE:
        return hg_read_element(self, hg_get_array(self, expr), hg_lower_offset(self, expr, 0), 0);
    case HG_IR_CALL:
        hg_bind_arguments(self, &expr->symbol->definition.parameters, expr->args, expr->location);
        return hg_lower_value(self, expr->symbol->definition.body);
    case HG_IR_OPERATOR:
        return lower_conditional(self, expr);
    case HG_IR_ATOM:
        return hg_lower_atom(self, expr);
    case HG_IR_COMPREHENSION:
        return lower_comprehension(self, expr);
    case HG_IR_SET:
        value = lower_constructor(self, expr);
        return hg_add_check(self, value->check, hg_make_set(self, value->items, value->item_count));
    case HG_IR_FIELD:
        value = lower_unwrapped(self, args[0]);
        return hg_add_check(self, value->check, hg_get_item(value, (uint64_t)expr->value));
    case HG_IR_INDEX:
        return lower_index(self, expr);
    case HG_IR_TAKE:
    case HG_IR_DROP:
        value = lower_unwrapped(self, args[0]);
        return hg_slice_sequence(self, expr->kind, value, hg_lower_scalar(self, args[1]));
    case HG_IR_UNION:
    case HG_IR_DIFFERENCE:
    case HG_IR_INTERSECTION:
    case HG_IR_CONCATENATION:
        value = lower_unwrapped(self, args[0]);
        for (uint32_t i = 1; i < expr->args.count; i++)
            value = expr->kind == HG_IR_CONCATENATION
                        ? hg_concatenate(self, value, lower_unwrapped(self, args[i]))
                        : hg_combine_sets(self, expr->kind, value, lower_unwrapped(self, args[i]));
        return value;
    default:
        return lower_constructor(self, expr);
    }
}

/* The sum of the operands above `base`, which it pops, with the constants among them folded into one. */
static const HgExpr *reduce_sum(HgInstantiator *self, size_t base)
{
    int64_t constant = 0;
    size_t end = base;
    for (size_t i = base; i < self->operands.count; i++) {
        const HgExpr *operand = self->operands.at[i];
        int64_t sum;
        if (operand->op == HG_OP_CONST && !__builtin_add_overflow(constant, operand->value, &sum))
            constant = sum;
        else
            self->operands.at[end++] = operand;
    }
    self->operands.count = end;
    if (constant != 0)
        hg_push_operand(self, hg_make_const(self, constant));
    return hg_reduce_operands(self, HG_OP_ADD, base);
}

/* 0 or 1. An atom on contents or events must stay the condition of an `if`, where engines expect it. */
static const HgExpr *convert_to_integer(HgInstantiator *self, const HgExpr *condition)
{
    if (!(condition->uses & ~(HG_USES_SLOTS | HG_MAY_FAULT)))
        return condition;
    return hg_make_if(self, condition, hg_make_const(self, 1), hg_make_const(self, 0));
}

typedef struct {
    const HgExpr *is_present, *value;
} Extremum;

static Extremum combine_extrema(HgInstantiator *self, bool is_minimum, Extremum left, Extremum right)
{
    const HgExpr *is_left_better = is_minimum
                                       ? hg_make_comparison(self, HG_OP_AT_MOST, left.value, right.value)
                                       : hg_make_comparison(self, HG_OP_AT_MOST, right.value, left.value);
    const HgExpr *takes_left = hg_make_and(
        self, left.is_present, hg_make_or(self, hg_make_not(self, right.is_present), is_left_better));
    return (Extremum){hg_make_or(self, left.is_present, right.is_present),
                      hg_make_if(self, takes_left, left.value, right.value)};
}

/* The stack holds `count` pairs from `first` on. A balanced tree keeps the expression quadratic. */
static Extremum reduce_extrema(HgInstantiator *self, bool is_minimum, size_t first, size_t count)
{
    if (count <= 1)
        return count == 0 ? (Extremum){hg_make_const(self, false), hg_make_const(self, 0)}
                          : (Extremum){self->operands.at[first], self->operands.at[first + 1]};
    const size_t half = count / 2;
    return combine_extrema(self, is_minimum, reduce_extrema(self, is_minimum, first, half),
                           reduce_extrema(self, is_minimum, first + 2 * half, count - half));
}

/* Pushes a term for each value of the binder; for an extremum, a pair of membership and term.
 * `outer_membership` is the condition that the earlier binders are in their sets, or NULL. */
static void push_aggregate_terms(HgInstantiator *self, const HgIrExpr *expr, const HgExpr *outer_membership,
                                 const HgExpr **check)
{
    const HgBinderRange range = hg_evaluate_binder_range(self, expr->symbol);
    const HgExpr *set_check = range.set != NULL ? range.set->check : NULL;
    if (set_check != NULL && outer_membership != NULL)
        set_check = hg_make_or(self, hg_make_not(self, outer_membership), set_check);
    *check = hg_make_and(self, *check, set_check);
    for (uint64_t i = 0; i < range.count; i++) {
        const HgExpr *membership = hg_make_and(self, outer_membership, hg_bind_nth_value(self, &range, i));
        if (expr->has_inner_binder) {
            push_aggregate_terms(self, expr->args.at[0], membership, check);
            continue;
        }
        const HgExpr *body = hg_lower_scalar(self, expr->args.at[0]);
        if (expr->kind == HG_IR_COUNT)
            body = convert_to_integer(self, hg_make_and(self, membership, body));
        else if (expr->kind == HG_IR_SUM)
            body = hg_make_if(self, membership, body, hg_make_const(self, 0));
        else
            hg_push_operand(self, membership);
        hg_push_operand(self, body);
    }
}

static const HgExpr *lower_aggregate(HgInstantiator *self, const HgIrExpr *expr, const HgExpr **check)
{
    const size_t base = self->operands.count;
    push_aggregate_terms(self, expr, NULL, check);
    if (expr->kind == HG_IR_COUNT || expr->kind == HG_IR_SUM)
        return reduce_sum(self, base);
    const Extremum result =
        reduce_extrema(self, expr->kind == HG_IR_MINIMUM, base, (self->operands.count - base) / 2);
    self->operands.count = base;
    *check =
        hg_make_and(self, *check,
                    hg_expr_new_check(self->arena, result.is_present, 1, 1, HG_FAULT_EMPTY, expr->location));
    return result.value;
}

static const HgExpr *lower_size(HgInstantiator *self, const HgLoweredValue *value)
{
    if (value->kind != HG_VALUE_SET)
        return value->scalar;
    const size_t base = self->operands.count;
    for (uint32_t i = 0; i < value->item_count; i++)
        hg_push_operand(self, convert_to_integer(self, value->memberships[i]));
    return reduce_sum(self, base);
}

static const HgLoweredValue *lower_operand(HgInstantiator *self, const HgIrExpr *expr, const HgExpr **check)
{
    return hg_extract_check(self, hg_lower_value(self, expr), check);
}

/* The elements of a literal set are compared directly, without enumerating their values. */
static const HgExpr *lower_contains(HgInstantiator *self, const HgIrExpr *expr, const HgExpr **check)
{
    const HgIrExpr *set_expr = expr->args.at[1];
    const HgLoweredValue *element = lower_operand(self, expr->args.at[0], check);
    const HgLoweredValue *set = hg_extract_check(
        self,
        set_expr->kind == HG_IR_SET ? lower_constructor(self, set_expr) : lower_unwrapped(self, set_expr),
        check);
    const size_t base = self->operands.count;
    for (uint32_t i = 0; i < set->item_count; i++)
        hg_push_operand(self, hg_make_and(self, hg_compare_values(self, HG_OP_EQUAL, element, set->items[i]),
                                          set->kind == HG_VALUE_SET ? set->memberships[i] : NULL));
    return hg_reduce_operands(self, HG_OP_OR, base);
}

static const HgExpr *lower_subset(HgInstantiator *self, const HgIrExpr *expr, const HgExpr **check)
{
    const HgLoweredValue *left = lower_unwrapped(self, expr->args.at[0]);
    const HgLoweredValue *excess = hg_extract_check(
        self, hg_combine_sets(self, HG_IR_DIFFERENCE, left, lower_unwrapped(self, expr->args.at[1])), check);
    const size_t base = self->operands.count;
    for (uint32_t i = 0; i < excess->item_count; i++)
        hg_push_operand(self, hg_make_not(self, excess->memberships[i]));
    return hg_reduce_operands(self, HG_OP_AND, base);
}

static const HgExpr *lower_operation(HgInstantiator *self, const HgIrExpr *expr, const HgExpr **check)
{
    const HgIrExpr *const *args = expr->args.at;
    if (!hg_ir_type_is_scalar(expr->type) || expr->kind == HG_IR_FIELD || expr->kind == HG_IR_INDEX) {
        const HgLoweredValue *value = lower_unwrapped(self, expr);
        *check = value->check;
        return value->scalar;
    }
    switch (expr->kind) {
    case HG_IR_OPERATOR: {
        const HgLoweredValue *left = lower_operand(self, args[0], check),
                             *right = lower_operand(self, args[1], check);
        return expr->op == HG_OP_UNEQUAL
                   ? hg_make_not(self, hg_compare_values(self, HG_OP_EQUAL, left, right))
                   : hg_compare_values(self, expr->op, left, right);
    }
    case HG_IR_CONTAINS:
        return lower_contains(self, expr, check);
    case HG_IR_SUBSET:
        return lower_subset(self, expr, check);
    case HG_IR_SIZE:
        return lower_size(self, hg_extract_check(self, lower_unwrapped(self, args[0]), check));
    case HG_IR_MIN:
    case HG_IR_MAX: {
        const Extremum left = {hg_make_const(self, true), hg_lower_scalar(self, args[0])};
        const Extremum right = {hg_make_const(self, true), hg_lower_scalar(self, args[1])};
        return combine_extrema(self, expr->kind == HG_IR_MIN, left, right).value;
    }
    default:
        return lower_aggregate(self, expr, check);
    }
}

const HgExpr *hg_lower_value_operation(HgInstantiator *self, const HgIrExpr *expr)
{
    const HgExpr *check = NULL;
    const HgExpr *result = lower_operation(self, expr, &check);
    return hg_count_tree(self, hg_apply_check(self, check, result));
}

const HgValue *hg_evaluate_leaves(HgInstantiator *self, const HgIrExpr *expr, const HgValueType *type)
{
    const HgExpr **exprs = HG_NEW(self->scratch, const HgExpr *, type->leaf_count);
    const HgExpr *check = hg_encode_value(self, hg_lower_value(self, expr), type, expr->location, exprs);
    if (check != NULL)
        hg_require_constant(self, expr, hg_count_tree(self, check));
    HgValue *leaves = HG_NEW(self->scratch, HgValue, type->leaf_count);
    for (uint32_t i = 0; i < type->leaf_count; i++)
        leaves[i] = (HgValue)hg_require_constant(self, expr, hg_count_tree(self, exprs[i]));
    return leaves;
}
