/* Lowering of scalar expressions, binders and array accesses. */
#include "ir/instantiate/lowered_value.h"
#include "model/expr_builder.h"
#include "model/names.h"

void hg_push_operand(HgInstantiator *self, const HgExpr *operand)
{
    HG_PUSH(self->scratch, self->operands, operand);
}

const HgExpr *hg_reduce_operands(HgInstantiator *self, HgOp op, size_t base)
{
    const size_t count = self->operands.count - base;
    self->operands.count = base;
    if (count == 0)
        return hg_make_const(self, op == HG_OP_AND);
    if (count == 1 && (op == HG_OP_AND || op == HG_OP_OR || op == HG_OP_ADD))
        return self->operands.at[base];
    const HgExpr *result = hg_expr_apply(self->arena, op, self->operands.at + base, count);
    /* The expression itself has counted 1. Flattening copies the operands of the operands. */
    hg_count_terms(&self->terms, HG_TERMS_PER_NODE - 1 + result->args.count / 4);
    return result;
}

void hg_bind_value(HgInstantiator *self, const HgIrSymbol *binder, HgBoundValue value)
{
    HG_RESERVE(self->scratch, self->bound, binder->id + 1);
    self->bound.at[binder->id] = value;
}

HgBinderRange hg_evaluate_binder_range(HgInstantiator *self, const HgIrSymbol *binder)
{
    HgBinderRange range = {.binder = binder};
    const HgIrExpr *set = binder->binder.set;
    if (set == NULL && hg_ir_type_is_scalar(binder->type)) {
        const HgType type = hg_evaluate_range(self, binder->type);
        range.low = type.low;
        range.count = hg_type_get_size(&type);
    } else {
        range.set = set != NULL ? hg_unwrap_option(self, hg_lower_value(self, set), set->location)
                                : hg_list_values(self, hg_evaluate_type(self, binder->type));
        range.count = range.set->item_count;
    }
    hg_count_terms(&self->terms, HG_TERMS_PER_NODE * range.count);
    return range;
}

const HgExpr *hg_bind_nth_value(HgInstantiator *self, const HgBinderRange *range, uint64_t index)
{
    if (range->set == NULL) {
        hg_bind_value(self, range->binder,
                      (HgBoundValue){.scalar = hg_make_const(self, range->low + (int64_t)index)});
        return hg_make_const(self, true);
    }
    const HgLoweredValue *item = range->set->items[index];
    hg_bind_value(self, range->binder,
                  hg_ir_type_is_scalar(range->binder->type) ? (HgBoundValue){.scalar = item->scalar}
                                                            : (HgBoundValue){.structured = item});
    return range->set->memberships[index];
}

/* Pushes an operand of AND or OR. False if it decides the result, so that the rest is never evaluated. */
static bool push_junct(HgInstantiator *self, HgOp op, const HgExpr *operand)
{
    if (!hg_expr_is_const(operand, op == HG_OP_AND))
        hg_push_operand(self, operand);
    return !hg_expr_is_const(operand, op == HG_OP_OR);
}

static const HgExpr *lower_quantifier(HgInstantiator *self, const HgIrExpr *expr)
{
    const HgOp op = expr->kind == HG_IR_FORALL ? HG_OP_AND : HG_OP_OR;
    const size_t base = self->operands.count;
    const HgBinderRange range = hg_evaluate_binder_range(self, expr->symbol);
    for (uint64_t i = 0; i < range.count; i++) {
        const HgExpr *membership = hg_bind_nth_value(self, &range, i);
        const HgExpr *body = hg_lower_scalar(self, expr->args.at[0]);
        if (membership->op != HG_OP_CONST)
            body = op == HG_OP_AND
                       ? hg_make_or(self, hg_make_not(self, hg_count_tree(self, membership)), body)
                       : hg_make_and(self, hg_count_tree(self, membership), body);
        if (!push_junct(self, op, body))
            break;
    }
    const HgExpr *result = hg_reduce_operands(self, op, base);
    if (range.set == NULL || range.set->check == NULL)
        return result;
    return hg_make_and(self, hg_count_tree(self, range.set->check), result);
}

/* Pushes a check for each maximal subexpression of `event` that has no event and may fault. */
static void push_event_checks(HgInstantiator *self, const HgExpr *event)
{
    if (!(event->uses & HG_MAY_FAULT))
        return;
    if (!(event->uses & HG_USES_EVENTS)) {
        hg_push_operand(self, hg_count_tree(self, hg_make_check(self, event)));
        return;
    }
    HG_EACH (operand, event->args)
        push_event_checks(self, *operand);
}

/* HG_OP_ENABLED raises no fault of its operand, such as an index out of bounds, so checks precede it. */
static const HgExpr *lower_enabled(HgInstantiator *self, const HgIrExpr *expr)
{
    const size_t base = self->operands.count;
    const HgExpr *event = hg_lower_scalar(self, expr->args.at[0]);
    push_event_checks(self, event);
    hg_push_operand(self, hg_build_enabled(self->arena, event));
    return hg_reduce_operands(self, HG_OP_AND, base);
}

static const HgExpr *lower_operator(HgInstantiator *self, const HgIrExpr *expr)
{
    const size_t base = self->operands.count;
    const bool is_comparison = expr->op >= HG_OP_EQUAL && expr->op <= HG_OP_AT_MOST;
    if (is_comparison &&
        !(hg_ir_type_is_scalar(expr->args.at[0]->type) && hg_ir_type_is_scalar(expr->args.at[1]->type)))
        return hg_lower_value_operation(self, expr);
    HG_EACH (arg, expr->args) {
        const HgExpr *operand = hg_lower_scalar(self, *arg);
        if (expr->op == HG_OP_IF && arg == expr->args.at && operand->op == HG_OP_CONST)
            return hg_lower_scalar(self, expr->args.at[operand->value ? 1 : 2]);
        if (expr->op != HG_OP_AND && expr->op != HG_OP_OR)
            hg_push_operand(self, operand);
        else if (!push_junct(self, expr->op, operand))
            break;
    }
    return hg_reduce_operands(self, expr->op, base);
}

static const HgExpr *lower_leadsto(HgInstantiator *self, const HgIrExpr *expr)
{
    HgArena *arena = self->arena;
    const HgExpr *no_premise = hg_build_not(arena, hg_lower_scalar(self, expr->args.at[0]));
    const HgExpr *response = hg_build_eventually(arena, hg_lower_scalar(self, expr->args.at[1]));
    return hg_build_always(arena, hg_build_or(arena, no_premise, response));
}

void hg_bind_arguments(HgInstantiator *self, const HgIrSymbols *parameters, HgIrExprs args,
                       HgLocation location)
{
    /* An argument may call the same definition, so no parameter is bound until all are lowered. */
    const size_t base = self->arguments.count;
    const uint64_t start_count = self->terms.count;
    for (uint32_t i = 0; i < args.count; i++)
        HG_PUSH(self->scratch, self->arguments,
                hg_ir_type_is_scalar(parameters->at[i]->type)
                    ? (HgBoundValue){.scalar = hg_lower_scalar(self, args.at[i])}
                    : (HgBoundValue){.structured = hg_lower_value(self, args.at[i])});
    const uint64_t term_count = self->terms.count - start_count;
    for (uint32_t i = 0; i < args.count; i++) {
        const HgIrSymbol *parameter = parameters->at[i];
        HgBoundValue value = self->arguments.at[base + i];
        if (value.scalar == NULL) {
            value.structured = hg_convert_value(
                self, value.structured, hg_evaluate_type(self, parameter->type), args.at[i]->location);
        } else {
            const HgType type = hg_evaluate_range(self, parameter->type);
            if (hg_type_get_size(&type) == 0)
                hg_parse_fail(self->context, location, "the parameter `%s` has an empty range here",
                              parameter->name);
            value.scalar = hg_expr_new_check(self->arena, value.scalar, type.low, type.high, HG_FAULT_RANGE,
                                             args.at[i]->location);
            value.term_count = value.scalar->op == HG_OP_CONST ? 0 : term_count;
        }
        hg_bind_value(self, parameter, value);
    }
    self->arguments.count = base;
}

const HgArray *hg_get_array(const HgInstantiator *self, const HgIrExpr *expr)
{
    const HgSymbolInstance *instance = hg_get_symbol_instance(self, expr->symbol);
    if (expr->kind != HG_IR_VARIABLE)
        return &instance->array;
    return &instance->copies.at[expr->symbol->space == HG_NAMESPACE_VALUES ? 0 : self->member];
}

const HgExpr *hg_lower_offset(HgInstantiator *self, const HgIrExpr *expr, HgIndex origin)
{
    const HgArray *array = hg_get_array(self, expr);
    const HgFaultKind fault = expr->kind == HG_IR_LETTER ? HG_FAULT_RANGE : HG_FAULT_INDEX;
    const size_t base = self->operands.count;
    int64_t constant = origin;
    for (uint32_t i = 0; i < expr->args.count; i++) {
        const HgType *type = &array->dimensions[i];
        const int64_t stride = hg_array_count_members(array, i + 1);
        const HgExpr *index = hg_expr_new_check(self->arena, hg_lower_scalar(self, expr->args.at[i]),
                                                type->low, type->high, fault, expr->args.at[i]->location);
        constant += ((index->op == HG_OP_CONST ? index->value : 0) - type->low) * stride;
        if (index->op != HG_OP_CONST)
            hg_push_operand(
                self, hg_expr_new_binary(self->arena, HG_OP_MULTIPLY, index, hg_make_const(self, stride)));
    }
    if (constant != 0)
        hg_push_operand(self, hg_make_const(self, constant));
    return hg_reduce_operands(self, HG_OP_ADD, base);
}

const HgExpr *hg_read_slot(HgInstantiator *self, HgIndex slot)
{
    HG_EXTEND(self->scratch, self->slot_exprs, slot, NULL);
    const HgType *type = &self->model->slots.at[slot].type;
    if (self->slot_exprs.at[slot] == NULL)
        self->slot_exprs.at[slot] = hg_expr_new_slot(self->arena, slot, type->low, type->high);
    return self->slot_exprs.at[slot];
}

const HgExpr *hg_read_leaf(HgInstantiator *self, const HgArray *array, const HgExpr *offset,
                           uint32_t position)
{
    const uint32_t width = array->element->leaf_count;
    if (offset->op == HG_OP_CONST)
        return hg_read_slot(self, array->first + (HgIndex)offset->value * width + position);
    const HgType *type = &array->element->leaves[position % width];
    hg_count_terms(&self->terms, width > 1 || position > 0 ? 3 * HG_TERMS_PER_NODE : 0);
    offset = hg_expr_new_binary(self->arena, HG_OP_MULTIPLY, offset, hg_make_const(self, width));
    offset = hg_expr_new_binary(self->arena, HG_OP_ADD, offset, hg_make_const(self, position));
    return hg_expr_new_element(self->arena, (HgSpan){array->first, hg_array_count_members(array, 0) * width},
                               offset, type->low, type->high);
}

static const HgExpr *lower_path(HgInstantiator *self, const HgIrExpr *expr)
{
    const HgIrResolver *resolver = self->model->ir->resolver;
    const HgExpr **indices = HG_NEW(self->scratch, const HgExpr *, expr->args.count);
    for (uint32_t i = 0; i < expr->args.count; i++)
        indices[i] = hg_lower_scalar(self, expr->args.at[i]);
    const HgIrType *type;
    return hg_count_tree(self, resolver->lower_path(resolver, self->context, expr->path, indices, &type));
}

const HgExpr *hg_lower_scalar(HgInstantiator *self, const HgIrExpr *expr)
{
    hg_count_terms(&self->terms, 1);
    if (!hg_ir_type_is_scalar(expr->type))
        return hg_lower_value_operation(self, expr);
    switch (expr->kind) {
    case HG_IR_LITERAL:
        return hg_make_const(self, expr->value);
    case HG_IR_CONSTANT:
        return hg_get_symbol_instance(self, expr->symbol)->constant.scalar;
    case HG_IR_BINDER:
        hg_count_terms(&self->terms, self->bound.at[expr->symbol->id].term_count);
        return self->bound.at[expr->symbol->id].scalar;
    case HG_IR_VARIABLE:
        return hg_read_leaf(self, hg_get_array(self, expr), hg_lower_offset(self, expr, 0), 0);
    case HG_IR_CALL:
        hg_bind_arguments(self, &expr->symbol->definition.parameters, expr->args, expr->location);
        return hg_lower_scalar(self, expr->symbol->definition.body);
    case HG_IR_OPERATOR:
        return expr->op == HG_OP_ENABLED ? lower_enabled(self, expr) : lower_operator(self, expr);
    case HG_IR_LEADSTO:
        return lower_leadsto(self, expr);
    case HG_IR_FORALL:
    case HG_IR_EXISTS:
        return lower_quantifier(self, expr);
    case HG_IR_ATOM:
        return hg_lower_atom(self, expr)->scalar;
    case HG_IR_PATH:
        return lower_path(self, expr);
    case HG_IR_SELECTION:
        return hg_lower_offset(self, expr, hg_get_array(self, expr)->first);
    case HG_IR_LETTER:
        return hg_lower_letter(self, expr);
    default:
        return hg_lower_value_operation(self, expr);
    }
}

int64_t hg_require_constant(HgInstantiator *self, const HgIrExpr *expr, const HgExpr *lowered)
{
    if (lowered->op == HG_OP_CONST)
        return lowered->value;
    if ((uint32_t)lowered->uses & HG_USES_ANY_STATE)
        hg_parse_fail(self->context, expr->location, "this must be a constant, but it depends on a variable");
    HgEval eval = {0};
    const int64_t value = hg_eval(&eval, lowered);
    if (eval.fault.kind == HG_FAULT_NONE)
        return value;
    hg_format_fault(g_string_truncate(self->text, 0), &eval.fault);
    hg_parse_fail(self->context, eval.fault.location.source != NULL ? eval.fault.location : expr->location,
                  "%s", self->text->str);
}

int64_t hg_evaluate_scalar(HgInstantiator *self, const HgIrExpr *expr)
{
    return hg_require_constant(self, expr, hg_lower_scalar(self, expr));
}

HgValue hg_evaluate_constant(HgInstantiator *self, const HgIrExpr *expr, const HgType *type)
{
    const HgExpr *checked = hg_expr_new_check(self->arena, hg_lower_scalar(self, expr), type->low, type->high,
                                              HG_FAULT_RANGE, expr->location);
    return (HgValue)hg_require_constant(self, expr, checked);
}

HgSpan hg_evaluate_selection(HgInstantiator *self, const HgIrExpr *selection)
{
    return (HgSpan){(HgIndex)hg_evaluate_scalar(self, selection),
                    hg_array_count_members(hg_get_array(self, selection), selection->args.count)};
}
