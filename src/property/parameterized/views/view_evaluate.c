/* Expressions on a frame. A possible fault sets path.is_uncertain, and evaluation goes on with an unknown
 * value: the members of a quantifier are not visited in order, so a fault may be shielded. */
#include "property/parameterized/views/view_analysis.h"

static HgAbstractValue mark_uncertain(HgViewAnalysis *self)
{
    self->path.is_uncertain = true;
    return HG_UNKNOWN_VALUE;
}

void hg_view_bind(HgViewAnalysis *self, const HgIrSymbol *binder, HgAbstractValue value)
{
    HG_EXTEND(self->arena, self->binder_values, binder->id, HG_UNKNOWN_VALUE);
    self->binder_values.at[binder->id] = value;
}

/* An argument may call the same definition, so all are evaluated before any is bound. */
static void bind_arguments_from(HgViewAnalysis *self, const HgIrSymbols *parameters, HgIrExprs args,
                                uint32_t index)
{
    if (index == args.count)
        return;
    const HgAbstractValue value = hg_view_evaluate(self, args.at[index]);
    bind_arguments_from(self, parameters, args, index + 1);
    const HgViewDomain domain = hg_view_get_domain(self, parameters->at[index]->type);
    self->path.is_uncertain |= !hg_view_domain_contains(self, &domain, value) ||
                               (parameters->at[index]->type->uses & HG_USES_BINDERS);
    hg_view_bind(self, parameters->at[index], value);
}

void hg_view_bind_arguments(HgViewAnalysis *self, const HgIrSymbols *parameters, HgIrExprs args)
{
    bind_arguments_from(self, parameters, args, 0);
}

HgAbstractValue hg_view_fold(HgViewAnalysis *self, const HgIrExpr *expr)
{
    if (expr->uses & (HG_USES_ANY_STATE | HG_USES_LOCALS))
        return HG_UNKNOWN_VALUE;
    HgViewPath *path = &self->path;
    const HgViewMode mode = path->mode;
    const bool was_uncertain = path->is_uncertain;
    path->mode = HG_VIEW_FOLDING;
    path->is_uncertain = false;
    HgAbstractValue value = hg_view_evaluate(self, expr);
    if (path->is_uncertain)
        value = HG_UNKNOWN_VALUE;
    path->mode = mode;
    path->is_uncertain = was_uncertain;
    return value;
}

static HgAbstractValue evaluate_constant(HgViewAnalysis *self, const HgIrSymbol *symbol)
{
    if (symbol == self->family->parameter)
        return (HgAbstractValue){HG_ABSTRACT_PARAMETER, 0};
    const HgSymbolInstance *instance = &self->family->model->instance->symbols[symbol->id];
    if (instance->constant.is_overridden)
        return instance->constant.scalar != NULL ? hg_abstract_integer(instance->constant.scalar->value)
                                                 : HG_UNKNOWN_VALUE;
    const HgIndex index = hg_intern_find(self->constants, &symbol->id, sizeof symbol->id);
    if (index != HG_NONE)
        return self->constant_values.at[index];
    const HgAbstractValue value = hg_view_fold(self, symbol->value);
    hg_intern(self->constants, &symbol->id, sizeof symbol->id);
    HG_PUSH(self->arena, self->constant_values, value);
    return value;
}

bool hg_view_test(HgViewAnalysis *self, const HgIrExpr *condition)
{
    const HgAbstractValue value = hg_view_evaluate(self, condition);
    if (value.kind == HG_ABSTRACT_INTEGER)
        return value.number != 0;
    self->path.is_uncertain |= condition->type->kind != HG_IR_TYPE_BOOL;
    return hg_view_choose(self, 2);
}

/* Whether `left` is an integer below every value of `right`, which is an index or depends on the parameter.
 */
static bool is_below_symbolic(const HgViewAnalysis *self, HgAbstractValue left, HgAbstractValue right)
{
    return left.kind == HG_ABSTRACT_INTEGER &&
           ((right.kind == HG_ABSTRACT_SLOT && left.number < self->first_index) ||
            (right.kind == HG_ABSTRACT_PARAMETER && left.number < self->family->first + right.number));
}

static bool test_equal(HgViewAnalysis *self, HgAbstractValue left, HgAbstractValue right)
{
    if (left.kind > right.kind)
        return test_equal(self, right, left);
    if (left.kind == HG_ABSTRACT_UNKNOWN)
        return hg_view_choose(self, 2);
    if (left.kind == right.kind)
        return left.number == right.number;
    if (left.kind == HG_ABSTRACT_NONE || is_below_symbolic(self, left, right) ||
        (left.kind == HG_ABSTRACT_INTEGER && right.kind == HG_ABSTRACT_SLOT &&
         hg_view_require_literal(self, left) != HG_NONE) ||
        (left.kind == HG_ABSTRACT_SLOT && hg_view_require_literal(self, right) != HG_NONE))
        return false;
    return hg_view_choose(self, 2);
}

bool hg_view_test_all_equal(HgViewAnalysis *self, const HgAbstractValue *left, const HgAbstractValue *right,
                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!test_equal(self, left[i], right[i]))
            return false;
    return true;
}

static bool test_less(HgViewAnalysis *self, HgAbstractValue left, HgAbstractValue right)
{
    if (left.kind == HG_ABSTRACT_UNKNOWN || right.kind == HG_ABSTRACT_UNKNOWN)
        return hg_view_choose(self, 2);
    if (right.kind == HG_ABSTRACT_NONE || hg_abstract_is_same(left, right) ||
        is_below_symbolic(self, right, left))
        return false;
    if (left.kind == HG_ABSTRACT_NONE || is_below_symbolic(self, left, right))
        return true;
    return left.kind == right.kind && left.kind != HG_ABSTRACT_SLOT ? left.number < right.number
                                                                    : hg_view_choose(self, 2);
}

static HgAbstractValue compare_operands(HgViewAnalysis *self, const HgIrExpr *expr)
{
    const HgAbstractValue left = hg_view_evaluate(self, expr->args.at[0]);
    const HgAbstractValue right = hg_view_evaluate(self, expr->args.at[1]);
    if (expr->op == HG_OP_EQUAL || expr->op == HG_OP_UNEQUAL)
        return hg_abstract_integer(test_equal(self, left, right) == (expr->op == HG_OP_EQUAL));
    return hg_abstract_integer(expr->op == HG_OP_LESS ? test_less(self, left, right)
                                                      : !test_less(self, right, left));
}

static HgAbstractValue apply_arithmetic(HgViewAnalysis *self, HgOp op, HgAbstractValue left,
                                        HgAbstractValue right)
{
    if (op == HG_OP_ADD && right.kind == HG_ABSTRACT_PARAMETER && left.kind == HG_ABSTRACT_INTEGER)
        return apply_arithmetic(self, op, right, left);
    const bool is_additive = op == HG_OP_ADD || op == HG_OP_SUBTRACT;
    int64_t number;
    if (right.kind != HG_ABSTRACT_INTEGER ||
        (left.kind != HG_ABSTRACT_INTEGER && !(is_additive && left.kind == HG_ABSTRACT_PARAMETER)) ||
        !hg_eval_binary(op, left.number, right.number, &number))
        return mark_uncertain(self);
    const HgAbstractValue result = hg_abstract_integer(number);
    return result.kind == HG_ABSTRACT_UNKNOWN ? mark_uncertain(self)
                                              : (HgAbstractValue){left.kind, result.number};
}

static HgAbstractValue evaluate_operator(HgViewAnalysis *self, const HgIrExpr *expr)
{
    const HgIrExpr *const *args = expr->args.at;
    switch (expr->op) {
    case HG_OP_NOT:
        return hg_abstract_integer(!hg_view_test(self, args[0]));
    case HG_OP_AND:
    case HG_OP_OR:
        HG_EACH (arg, expr->args)
            if (hg_view_test(self, *arg) == (expr->op == HG_OP_OR))
                return hg_abstract_integer(expr->op == HG_OP_OR);
        return hg_abstract_integer(expr->op == HG_OP_AND);
    case HG_OP_IF:
        return hg_view_evaluate(self, args[hg_view_test(self, args[0]) ? 1 : 2]);
    case HG_OP_EQUAL:
    case HG_OP_UNEQUAL:
    case HG_OP_LESS:
    case HG_OP_AT_MOST:
        return compare_operands(self, expr);
    case HG_OP_NEGATE:
        return apply_arithmetic(self, HG_OP_SUBTRACT, hg_abstract_integer(0),
                                hg_view_evaluate(self, args[0]));
    case HG_OP_ADD:
    case HG_OP_SUBTRACT:
    case HG_OP_MULTIPLY:
    case HG_OP_DIVIDE:
    case HG_OP_MODULO: {
        HgAbstractValue result = hg_view_evaluate(self, args[0]);
        for (uint32_t i = 1; i < expr->args.count; i++)
            result = apply_arithmetic(self, expr->op, result, hg_view_evaluate(self, args[i]));
        return result;
    }
    default:
        return mark_uncertain(self);
    }
}

uint32_t hg_view_evaluate_subscripts(HgViewAnalysis *self, const HgIrExpr *expr, HgAbstractValue *subscripts)
{
    const HgIrSymbol *owner = hg_view_get_table(self, expr->symbol)->owner;
    uint32_t count = 0;
    for (; owner != NULL && count < owner->dimensions.count; count++)
        subscripts[count] = self->path.member[count];
    HG_EACH (arg, expr->args)
        subscripts[count++] = hg_view_evaluate(self, *arg);
    return count;
}

static HgAbstractValue read_variable(HgViewAnalysis *self, const HgIrExpr *expr)
{
    const HgViewPath *path = &self->path;
    const HgCellTable *table = hg_view_get_table(self, expr->symbol);
    const HgViewDomain *domain = &table->values;
    HgAbstractValue subscripts[HG_VIEW_MAX_SUBSCRIPTS];
    HgIndex cell;
    if (hg_view_evaluate_subscripts(self, expr, subscripts) != table->dimensions.count ||
        !hg_view_locate(self, table, subscripts, &cell))
        return mark_uncertain(self);
    /* The value of another block may depend on the order of the iterations. */
    const bool is_order_dependent =
        path->loop_body != NULL &&
        (path->loop_slot == HG_NONE || hg_view_get_slot(self, cell) != path->loop_slot) &&
        hg_view_changes_symbol(path->loop_body, expr->symbol);
    if (!table->is_tracked || is_order_dependent)
        return domain->has_indices && (domain->constant_count > 0 || !hg_view_can_add_slot(self))
                   ? HG_UNKNOWN_VALUE
                   : hg_view_decode(self, domain, hg_view_choose_code(self, domain));
    if (domain->has_indices)
        hg_view_resolve_pointer(self, (HgViewPointer){cell, domain->has_none + domain->constant_count});
    return hg_view_decode(self, domain, path->next[cell]);
}

HgIndex hg_view_read_state(HgViewAnalysis *self, HgViewElement element)
{
    return element.table->is_tracked
               ? self->path.next[element.cell]
               : hg_view_choose(self, (uint32_t)element.table->symbol->component->states.count);
}

static HgAbstractValue evaluate_atom(HgViewAnalysis *self, const HgIrExpr *expr)
{
    if (expr->op == HG_OP_TAKES || expr->op == HG_OP_SENT || expr->op == HG_OP_RECEIVED)
        return hg_abstract_integer(hg_view_guess_event(self, expr));
    if (expr->op != HG_OP_SLOT && expr->op != HG_OP_EQUAL)
        hg_view_refuse(self, expr->location, "a claim about enabled steps or the contents of channels");
    HgViewElement element = {hg_view_get_table(self, expr->args.at[0]->symbol), HG_NONE};
    HgAbstractValue subscripts[HG_VIEW_MAX_SUBSCRIPTS];
    if (hg_view_evaluate_subscripts(self, expr->args.at[0], subscripts) != element.table->dimensions.count ||
        !hg_view_locate(self, element.table, subscripts, &element.cell))
        return mark_uncertain(self);
    if (expr->op == HG_OP_EQUAL)
        return hg_abstract_integer(hg_view_read_state(self, element) == (HgIndex)expr->symbol->ordinal);
    const HgAbstractValue *outer_member = self->path.member;
    self->path.member = subscripts;
    const HgAbstractValue value = hg_view_evaluate(self, expr->args.at[1]);
    self->path.member = outer_member;
    return value;
}

/* An index without a slot matters only if it decides the result or may fault, so one such index is enough. */
static HgAbstractValue evaluate_quantifier(HgViewAnalysis *self, const HgIrExpr *expr)
{
    HgViewPath *path = &self->path;
    const HgViewDomain domain = hg_view_get_binder_domain(self, expr->symbol);
    if (domain.is_opaque || (domain.has_indices && path->mode < HG_VIEW_STEPPING))
        return mark_uncertain(self);
    const bool decisive = expr->kind == HG_IR_EXISTS;
    bool is_decided = false;
    const uint32_t count = hg_view_count_codes(self, &domain);
    for (uint32_t code = 0; code < count; code++) {
        hg_view_bind(self, expr->symbol, hg_view_decode(self, &domain, code));
        is_decided |= hg_view_test(self, expr->args.at[0]) == decisive;
    }
    const HgAbstractValue result = hg_abstract_integer(is_decided == decisive);
    if (!domain.has_indices || path->current[HG_VIEW_CELL_CLOSED])
        return result;
    if (!hg_view_can_add_slot(self)) {
        path->is_uncertain = true;
        return is_decided ? result : HG_UNKNOWN_VALUE;
    }
    if ((is_decided && path->mode == HG_VIEW_STEPPING) || hg_view_choose(self, 2) == 0)
        return result;
    /* The body may have added slots, which the loop has not visited. */
    const uint32_t code = count + hg_view_choose(self, hg_view_count_codes(self, &domain) - count + 1);
    if (code == hg_view_count_codes(self, &domain))
        hg_view_add_slot(self);
    hg_view_bind(self, expr->symbol, hg_view_decode(self, &domain, code));
    if (hg_view_test(self, expr->args.at[0]) == decisive && !is_decided)
        return hg_abstract_integer(decisive);
    if (path->mode == HG_VIEW_STEPPING || !path->is_uncertain)
        hg_view_abandon_path(self);
    return result;
}

HgAbstractValue hg_view_evaluate(HgViewAnalysis *self, const HgIrExpr *expr)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    switch (expr->kind) {
    case HG_IR_LITERAL:
        return hg_abstract_integer(expr->value);
    case HG_IR_NONE:
        return (HgAbstractValue){HG_ABSTRACT_NONE, 0};
    case HG_IR_CONSTANT:
        return evaluate_constant(self, expr->symbol);
    case HG_IR_BINDER:
        return expr->symbol->id < self->binder_values.count ? self->binder_values.at[expr->symbol->id]
                                                            : HG_UNKNOWN_VALUE;
    case HG_IR_VARIABLE:
        return read_variable(self, expr);
    case HG_IR_CALL:
        hg_view_bind_arguments(self, &expr->symbol->definition.parameters, expr->args);
        return hg_view_evaluate(self, expr->symbol->definition.body);
    case HG_IR_OPERATOR:
        return evaluate_operator(self, expr);
    case HG_IR_ATOM:
        return evaluate_atom(self, expr);
    case HG_IR_FORALL:
    case HG_IR_EXISTS:
        return evaluate_quantifier(self, expr);
    default:
        return mark_uncertain(self);
    }
}
