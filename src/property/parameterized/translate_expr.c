/* Expressions, as conditions or as lists of guarded data. */
#include "property/parameterized/translator.h"

HgFol hg_translator_begin_scope(HgTranslator *self)
{
    const HgFol outer_fault = self->fault;
    self->fault = HG_FOL_FALSE;
    return outer_fault;
}

void hg_translator_end_scope(HgTranslator *self, HgFol outer_fault, HgFol condition, uint64_t open)
{
    self->fault = hg_case_build_some(self, (HgDatumCase){.guard = condition, .open = open}, self->fault);
    hg_translator_add_fault(self, outer_fault);
}

void hg_translator_bind(HgTranslator *self, const HgIrSymbol *binder, HgDatumCases value, HgFol fault)
{
    HG_EXTEND(self->arena, self->bound, binder->id, {0});
    self->bound.at[binder->id] = (HgBoundCases){value, fault};
}

static bool is_flat_type(const HgIrType *type)
{
    for (uint32_t i = 0; type != NULL && type->kind == HG_IR_TYPE_RECORD && i < type->name_count; i++)
        if (!is_flat_type(type->fields[i]))
            return false;
    return type == NULL || (type->kind < HG_IR_TYPE_SET && is_flat_type(type->element));
}

static void require_supported_type(HgTranslator *self, const HgIrType *type)
{
    if (!is_flat_type(type->kind == HG_IR_TYPE_SET ? type->element : type))
        hg_translator_refuse(self, "a sequence, or a set inside another value");
}

void hg_translator_bind_arguments(HgTranslator *self, HgIrSymbols parameters, HgIrExprs args, bool is_strict)
{
    /* An argument may call the same definition, so no parameter is bound until all are evaluated. */
    HgBoundCases *values = HG_NEW(self->arena, HgBoundCases, args.count);
    for (uint32_t i = 0; i < args.count; i++) {
        const HgFol outer_fault = hg_translator_begin_scope(self);
        values[i].value = hg_translate_value(self, args.at[i]);
        values[i].fault = self->fault;
        self->fault = outer_fault;
    }
    for (uint32_t i = 0; i < args.count; i++) {
        const HgFol outer_fault = hg_translator_begin_scope(self);
        require_supported_type(self, parameters.at[i]->type);
        hg_cases_check_type(self, values[i].value, parameters.at[i]->type);
        hg_translator_add_fault(self, values[i].fault);
        HgDatumCases present = {0};
        HG_EACH (value, values[i].value)
            if (value->datum.kind != HG_DATUM_NONE || parameters.at[i]->type->kind >= HG_IR_TYPE_OPTION)
                HG_PUSH(self->arena, present, *value);
        hg_translator_bind(self, parameters.at[i], present, self->fault);
        /* Only a scalar argument is lazy. */
        const bool is_raised = is_strict || !hg_ir_type_is_scalar(parameters.at[i]->type);
        hg_translator_end_scope(self, outer_fault, is_raised ? HG_FOL_TRUE : HG_FOL_FALSE, 0);
    }
}

/* The value of `expr`, with a fault in place of `none`. */
static HgDatumCases translate_present(HgTranslator *self, const HgIrExpr *expr)
{
    const HgDatumCases cases = hg_translate_value(self, expr);
    HgDatumCases present = {0};
    HG_EACH (value, cases)
        if (value->datum.kind == HG_DATUM_NONE)
            hg_translator_add_fault(self, value->guard);
        else
            HG_PUSH(self->arena, present, *value);
    return present;
}

HgDatum hg_translate_datum(HgTranslator *self, const HgIrExpr *expr)
{
    const HgFol outer_fault = hg_translator_begin_scope(self);
    const HgDatumCases cases = translate_present(self, expr);
    if (cases.count != 1 || cases.at[0].guard != HG_FOL_TRUE || cases.at[0].open != 0 ||
        self->fault != HG_FOL_FALSE) {
        self->expr = expr;
        hg_translator_refuse(self, "a bound that depends on a test of an index or of the parameter");
    }
    self->fault = outer_fault;
    return cases.at[0].datum;
}

HgDatumCases hg_translate_key(HgTranslator *self, const HgIrExpr *expr)
{
    const HgIrSymbol *symbol = expr->symbol;
    HgDatum prefix = HG_EMPTY_TUPLE;
    if (expr->kind == HG_IR_LETTER)
        prefix = hg_datum_append(self, prefix, hg_datum_from_constant((int32_t)symbol->id));
    else if (expr->kind == HG_IR_VARIABLE && symbol->space != HG_NAMESPACE_VALUES)
        prefix = self->member;
    HgDatumCases keys = hg_cases_from_datum(self, prefix);
    for (uint32_t i = 0; i < expr->args.count; i++) {
        const HgIrType *type = symbol->dimensions.at[i];
        if (!is_flat_type(type))
            hg_translator_refuse(self, "a set or a sequence in a message");
        const HgDatumCases index = type->kind == HG_IR_TYPE_OPTION
                                       ? hg_translate_value(self, expr->args.at[i])
                                       : translate_present(self, expr->args.at[i]);
        hg_cases_check_type(self, index, type);
        keys = hg_cases_append(self, keys, index);
    }
    return keys;
}

HgDatumCases hg_translate_read(HgTranslator *self, const HgIrSymbol *variable, HgDatumCases keys)
{
    HgTableStorage *storage = self->symbols[variable->id].storage;
    if (storage->table.role != HG_TABLE_ROLE_COUNTER)
        return hg_storage_read(self, storage, keys);
    HgDatumCases result = {0};
    HG_EACH (key, keys) {
        const HgDatum element =
            hg_datum_append(self, key->datum, hg_datum_from_term((HgFolTerm){HG_FOL_ELEMENT, 0}));
        const HgLinearDatum size = {.coefficient = 1, .set = hg_storage_test(self, storage, element, true)};
        hg_cases_add(self, &result, (HgDatumCase){key->guard, key->open, hg_datum_from_linear(self, size)});
    }
    return result;
}

HgDatumCases hg_translate_binder_range(HgTranslator *self, const HgIrSymbol *binder)
{
    return binder->binder.set != NULL ? hg_translate_value(self, binder->binder.set)
                                      : hg_cases_from_type(self, binder->type);
}

HgDatumCases hg_translate_binder_type(HgTranslator *self, const HgIrSymbol *binder)
{
    /* The bounds may mention a parameter of a definition, which each call binds again. */
    if (binder->binder.set != NULL && (binder->type->uses & HG_USES_BINDERS))
        hg_translator_refuse(self, "a loop or a sum over a set whose element type depends on a bound name");
    return hg_cases_from_type(self, binder->type);
}

/* The values of the binder of `aggregate` for which its body has the truth value `expected`. */
static HgDatumCases filter_range(HgTranslator *self, const HgIrExpr *aggregate, bool expected)
{
    const HgDatumCases range = hg_translate_binder_range(self, aggregate->symbol);
    HgDatumCases result = {0};
    HG_EACH (value, range) {
        hg_translator_bind(self, aggregate->symbol, hg_cases_from_datum(self, value->datum), HG_FOL_FALSE);
        const HgFol outer_fault = hg_translator_begin_scope(self);
        const HgFol test = hg_translate_condition(self, aggregate->args.at[0]) ^ !expected;
        hg_translator_end_scope(self, outer_fault, value->guard, value->open);
        hg_cases_add(self, &result, hg_case_restrict(self, *value, test, value->datum));
    }
    return result;
}

/* The elements of `left` that are in `right`, or that are not. */
static HgDatumCases filter_by_membership(HgTranslator *self, HgDatumCases left, HgDatumCases right,
                                         bool expected)
{
    HgDatumCases result = {0};
    HG_EACH (member, left) {
        const HgFol test = hg_cases_build_contains(self, right, member->datum) ^ !expected;
        hg_cases_add(self, &result, hg_case_restrict(self, *member, test, member->datum));
    }
    return result;
}

static HgFol build_subset(HgTranslator *self, HgDatumCases left, HgDatumCases right)
{
    return hg_fol_negate(hg_cases_build_nonempty(self, filter_by_membership(self, left, right, false)));
}

/* Some element of `right` is greater than `datum`, or if `is_less`, less. */
static HgFol build_exceeds(HgTranslator *self, HgDatumCases right, HgDatum datum, bool is_less)
{
    HgFol result = HG_FOL_FALSE;
    HG_EACH (other, right) {
        const HgFol is_within =
            hg_datum_build_at_most(self, is_less ? datum : other->datum, is_less ? other->datum : datum);
        result =
            hg_fol_build_or(self->store, result, hg_case_build_some(self, *other, hg_fol_negate(is_within)));
    }
    return result;
}

static bool is_length_test(const HgIrExpr *expr)
{
    const HgIrExpr *const *args = expr->args.at;
    return args[0]->kind == HG_IR_ATOM && args[0]->op == HG_OP_LENGTH && args[1]->kind == HG_IR_LITERAL &&
           args[1]->value == 0;
}

static HgFol translate_equality(HgTranslator *self, const HgIrExpr *expr)
{
    if (is_length_test(expr))
        return hg_fol_negate(hg_translate_contents_test(self, expr->args.at[0]));
    const HgDatumCases left = hg_translate_value(self, expr->args.at[0]);
    const HgDatumCases right = hg_translate_value(self, expr->args.at[1]);
    const bool is_set = expr->args.at[0]->type->kind == HG_IR_TYPE_SET;
    if (is_set != (expr->args.at[1]->type->kind == HG_IR_TYPE_SET))
        hg_translator_refuse(self, "a comparison of a set with `none`");
    if (!is_set)
        return hg_cases_build_nonempty(self, filter_by_membership(self, left, right, true));
    const HgFol is_subset = build_subset(self, left, right);
    return hg_fol_build_and(self->store, is_subset, build_subset(self, right, left));
}

static HgFol translate_less(HgTranslator *self, const HgIrExpr *expr)
{
    const HgDatumCases left = hg_translate_value(self, expr->args.at[0]);
    const HgDatumCases right = hg_translate_value(self, expr->args.at[1]);
    HgFol result = HG_FOL_FALSE;
    HG_EACH (value, left) {
        HG_EACH (other, right) {
            const HgFol holds = expr->op == HG_OP_LESS
                                    ? hg_fol_negate(hg_datum_build_at_most(self, other->datum, value->datum))
                                    : hg_datum_build_at_most(self, value->datum, other->datum);
            result = hg_fol_build_or(
                self->store, result,
                hg_case_build_some(self, hg_cases_join(self, *value, *other, HG_EMPTY_TUPLE), holds));
        }
    }
    return result;
}

static HgFol translate_junction(HgTranslator *self, const HgIrExpr *expr)
{
    const bool is_or = expr->op == HG_OP_OR;
    HgFol is_undecided = HG_FOL_TRUE;
    for (uint32_t i = 0; i < expr->args.count && is_undecided != HG_FOL_FALSE; i++) {
        const HgFol outer_fault = hg_translator_begin_scope(self);
        const HgFol operand = hg_translate_condition(self, expr->args.at[i]);
        hg_translator_end_scope(self, outer_fault, is_undecided, 0);
        is_undecided = hg_fol_build_and(self->store, is_undecided, operand ^ is_or);
    }
    return is_undecided ^ is_or;
}

/* HG_NONE unless `expr` is a form that only a Boolean has. */
static HgFol translate_predicate(HgTranslator *self, const HgIrExpr *expr)
{
    const HgIrExpr *const *args = expr->args.at;
    if (expr->kind == HG_IR_FORALL || expr->kind == HG_IR_EXISTS)
        return hg_cases_build_nonempty(self, filter_range(self, expr, expr->kind == HG_IR_EXISTS)) ^
               (expr->kind == HG_IR_FORALL);
    if (expr->kind == HG_IR_CONTAINS || expr->kind == HG_IR_SUBSET) {
        if (args[1]->type->kind != HG_IR_TYPE_SET ||
            (expr->kind == HG_IR_SUBSET) != (args[0]->type->kind == HG_IR_TYPE_SET))
            hg_translator_refuse(self, "a set inside another value");
        const HgDatumCases left = hg_translate_value(self, args[0]),
                           right = hg_translate_value(self, args[1]);
        return expr->kind == HG_IR_SUBSET
                   ? build_subset(self, left, right)
                   : hg_cases_build_nonempty(self, filter_by_membership(self, left, right, true));
    }
    if (expr->kind == HG_IR_ATOM && expr->op == HG_OP_HAS)
        return hg_translate_contents_test(self, expr);
    if (expr->kind == HG_IR_ATOM && expr->op == HG_OP_EQUAL) {
        const HgDatumCases members = hg_translate_key(self, args[0]);
        const HgDatumCases states =
            hg_storage_read(self, self->symbols[args[0]->symbol->id].storage, members);
        return hg_cases_build_contains(self, states, hg_datum_from_constant(expr->symbol->ordinal));
    }
    switch (expr->kind == HG_IR_OPERATOR ? expr->op : HG_OP_CONST) {
    case HG_OP_NOT:
        return hg_fol_negate(hg_translate_condition(self, args[0]));
    case HG_OP_AND:
    case HG_OP_OR:
        return translate_junction(self, expr);
    case HG_OP_EQUAL:
    case HG_OP_UNEQUAL:
        return translate_equality(self, expr) ^ (expr->op == HG_OP_UNEQUAL);
    case HG_OP_LESS:
    case HG_OP_AT_MOST:
        return translate_less(self, expr);
    default:
        return HG_NONE;
    }
}

HgFol hg_translate_condition(HgTranslator *self, const HgIrExpr *expr)
{
    const HgIndex next_variable = self->next_variable;
    const HgIrExpr *outer = self->expr;
    self->expr = expr;
    HgFol result = translate_predicate(self, expr);
    if (result == HG_NONE)
        result = hg_cases_build_contains(self, translate_present(self, expr), hg_datum_from_constant(true));
    self->expr = outer;
    self->next_variable = next_variable;
    return result;
}

static HgDatumCases translate_constant(HgTranslator *self, const HgIrSymbol *symbol)
{
    const HgFamily *family = self->system->family;
    const HgSymbolInstance *instance = &family->model->instance->symbols[symbol->id];
    if (symbol != family->parameter && !instance->constant.is_overridden)
        return hg_translate_value(self, symbol->value);
    const HgLinearDatum value = {
        .function = hg_quasi_create_line(instance->constant.scalar->value, symbol == family->parameter)};
    return hg_cases_from_datum(self, hg_datum_from_linear(self, value));
}

static HgDatumCases translate_conditional(HgTranslator *self, const HgIrExpr *expr)
{
    const HgFol condition = hg_translate_condition(self, expr->args.at[0]);
    HgDatumCases result = {0};
    for (HgFol is_else = 0; is_else <= 1; is_else++) {
        const HgDatumCase branch = {.guard = condition ^ is_else};
        if (branch.guard == HG_FOL_FALSE)
            continue;
        const HgFol outer_fault = hg_translator_begin_scope(self);
        const HgDatumCases values = hg_translate_value(self, expr->args.at[1 + is_else]);
        hg_translator_end_scope(self, outer_fault, branch.guard, 0);
        HG_EACH (value, values)
            hg_cases_add(self, &result, hg_cases_join(self, branch, *value, value->datum));
    }
    return result;
}

static HgDatumCases translate_arithmetic(HgTranslator *self, const HgIrExpr *expr)
{
    if (expr->op < HG_OP_NEGATE || expr->op > HG_OP_MODULO)
        hg_translator_refuse(self, "a temporal operator");
    const bool is_negation = expr->op == HG_OP_NEGATE;
    HgDatumCases result = is_negation ? hg_cases_from_datum(self, hg_datum_from_constant(0))
                                      : translate_present(self, expr->args.at[0]);
    for (uint32_t i = !is_negation; i < expr->args.count; i++)
        result = hg_cases_apply_operator(self, is_negation ? HG_OP_SUBTRACT : expr->op, result,
                                         translate_present(self, expr->args.at[i]));
    return result;
}

static HgDatumCases translate_atom(HgTranslator *self, const HgIrExpr *atom)
{
    if (atom->op == HG_OP_LENGTH)
        return hg_translate_length(self, atom);
    if (atom->op != HG_OP_SLOT)
        hg_translator_refuse(self, "an event or a pattern");
    const HgDatumCases members = hg_translate_key(self, atom->args.at[0]);
    const HgDatum outer_member = self->member;
    HgDatumCases result = {0};
    HG_EACH (member, members) {
        self->member = member->datum;
        const HgFol outer_fault = hg_translator_begin_scope(self);
        const HgDatumCases values = hg_translate_value(self, atom->args.at[1]);
        hg_translator_end_scope(self, outer_fault, member->guard, member->open);
        HG_EACH (value, values)
            hg_cases_add(self, &result, hg_cases_join(self, *member, *value, value->datum));
    }
    self->member = outer_member;
    return result;
}

/* Of equal candidates it selects the first, so that the cases of the result exclude each other. */
static HgDatumCases select_extremum(HgTranslator *self, HgDatumCases candidates, bool is_minimum)
{
    const HgDatumCases others = hg_cases_copy(self, candidates);
    HgDatumCases result = {0};
    HG_EACH (candidate, candidates) {
        const HgFol is_exceeded = build_exceeds(self, others, candidate->datum, is_minimum);
        const HgFol is_repeated = hg_cases_build_contains(
            self, (HgDatumCases){others.at, (size_t)(candidate - candidates.at), 0}, candidate->datum);
        const HgFol test = hg_fol_negate(hg_fol_build_or(self->store, is_exceeded, is_repeated));
        hg_cases_add(self, &result, hg_case_restrict(self, *candidate, test, candidate->datum));
    }
    return result;
}

/* The sum of `terms` over the elements of `range`, which are distinct. Over indices, each must be 0 or 1. */
static HgDatumCases sum_terms(HgTranslator *self, HgDatumCase range, HgDatumCases terms)
{
    HgDatumCases result = {0};
    HG_EACH (term, terms) {
        if (range.open != 0 && !(hg_datum_is_constant(term->datum) && (term->datum.term.offset | 1) == 1))
            hg_translator_refuse(self, "a sum over indices whose terms are not 0 or 1");
        if (range.open == 0 || term->datum.term.offset == 1)
            hg_cases_add(self, &result,
                         hg_cases_join(self, range, *term, range.open == 0 ? term->datum : range.datum));
    }
    if (range.open != 0)
        return hg_cases_count_elements(self, result);
    hg_cases_add(self, &result, (HgDatumCase){hg_fol_negate(range.guard), 0, hg_datum_from_constant(0)});
    return result;
}

/* With `is_inner`, `expr` is an inner binder of an extremum, and the result is all its terms. */
static HgDatumCases translate_numeric_aggregate(HgTranslator *self, const HgIrExpr *expr, bool is_inner)
{
    const bool is_sum = expr->kind == HG_IR_SUM;
    HgDatumCases range = hg_translate_binder_range(self, expr->symbol), result = {0};
    if (is_sum) {
        result = hg_cases_from_datum(self, hg_datum_from_constant(0));
        if (expr->symbol->binder.set != NULL)
            range = filter_by_membership(self, hg_translate_binder_type(self, expr->symbol), range, true);
    }
    HG_EACH (value, range) {
        hg_translator_bind(self, expr->symbol, hg_cases_from_datum(self, value->datum), HG_FOL_FALSE);
        const HgFol outer_fault = hg_translator_begin_scope(self);
        const HgDatumCases terms = expr->has_inner_binder
                                       ? translate_numeric_aggregate(self, expr->args.at[0], true)
                                       : translate_present(self, expr->args.at[0]);
        hg_translator_end_scope(self, outer_fault, value->guard, value->open);
        if (is_sum)
            result = hg_cases_apply_operator(self, HG_OP_ADD, result, sum_terms(self, *value, terms));
        HG_EACH (term, terms)
            if (!is_sum)
                hg_cases_add(self, &result, hg_cases_join(self, *value, *term, term->datum));
    }
    if (is_sum || is_inner)
        return result;
    hg_translator_add_fault(
        self, hg_fol_negate(hg_cases_build_nonempty(self, expr->has_inner_binder ? result : range)));
    return select_extremum(self, result, expr->kind == HG_IR_MINIMUM);
}

/* The union of the operands' cases. */
static HgDatumCases collect_operands(HgTranslator *self, const HgIrExpr *expr)
{
    HgDatumCases result = {0};
    HG_EACH (arg, expr->args) {
        const HgDatumCases values = expr->kind == HG_IR_MIN || expr->kind == HG_IR_MAX
                                        ? translate_present(self, *arg)
                                        : hg_translate_value(self, *arg);
        HG_EACH (value, values)
            hg_cases_add(self, &result, *value);
    }
    return result;
}

static HgDatumCases translate_record(HgTranslator *self, const HgIrExpr *expr)
{
    HgDatumCases records = hg_cases_from_datum(self, HG_EMPTY_TUPLE);
    for (uint32_t i = 0; i < expr->args.count; i++) {
        const HgDatumCases field = expr->type->fields[i]->kind == HG_IR_TYPE_OPTION
                                       ? hg_translate_value(self, expr->args.at[i])
                                       : translate_present(self, expr->args.at[i]);
        hg_cases_check_type(self, field, expr->type->fields[i]);
        records = hg_cases_append(self, records, field);
    }
    return records;
}

static HgDatumCases translate_field(HgTranslator *self, const HgIrExpr *expr)
{
    const HgDatumCases records = translate_present(self, expr->args.at[0]);
    HgDatumCases result = {0};
    HG_EACH (record, records)
        hg_cases_add(self, &result,
                     (HgDatumCase){record->guard, record->open, record->datum.items.at[expr->value]});
    return result;
}

static HgDatumCases translate_set_filter(HgTranslator *self, const HgIrExpr *expr)
{
    HgDatumCases result = hg_translate_value(self, expr->args.at[0]);
    for (uint32_t i = 1; i < expr->args.count; i++)
        result = filter_by_membership(self, result, hg_translate_value(self, expr->args.at[i]),
                                      expr->kind == HG_IR_INTERSECTION);
    return result;
}

static HgDatumCases translate_by_kind(HgTranslator *self, const HgIrExpr *expr)
{
    switch (expr->kind) {
    case HG_IR_LITERAL:
        return hg_cases_from_datum(
            self,
            hg_datum_from_linear(self, (HgLinearDatum){.function = hg_quasi_create_line(expr->value, 0)}));
    case HG_IR_CONSTANT:
        return translate_constant(self, expr->symbol);
    case HG_IR_BINDER:
        if (expr->symbol->id >= self->bound.count)
            hg_translator_refuse(self, "a type that depends on an index");
        hg_translator_add_fault(self, self->bound.at[expr->symbol->id].fault);
        return hg_cases_copy(self, self->bound.at[expr->symbol->id].value);
    case HG_IR_VARIABLE:
        return hg_translate_read(self, expr->symbol, hg_translate_key(self, expr));
    case HG_IR_CALL:
        hg_translator_bind_arguments(self, expr->symbol->definition.parameters, expr->args, false);
        return hg_translate_value(self, expr->symbol->definition.body);
    case HG_IR_OPERATOR:
        return expr->op == HG_OP_IF ? translate_conditional(self, expr) : translate_arithmetic(self, expr);
    case HG_IR_ATOM:
        return translate_atom(self, expr);
    case HG_IR_COUNT:
        return hg_cases_count_elements(self, filter_range(self, expr, true));
    case HG_IR_SUM:
    case HG_IR_MINIMUM:
    case HG_IR_MAXIMUM:
        return translate_numeric_aggregate(self, expr, false);
    case HG_IR_COMPREHENSION:
        return filter_range(self, expr, true);
    case HG_IR_NONE:
        return hg_cases_from_datum(self, (HgDatum){.kind = HG_DATUM_NONE});
    case HG_IR_RECORD:
        return translate_record(self, expr);
    case HG_IR_FIELD:
        return translate_field(self, expr);
    case HG_IR_SET:
    case HG_IR_UNION:
        return collect_operands(self, expr);
    case HG_IR_DIFFERENCE:
    case HG_IR_INTERSECTION:
        return translate_set_filter(self, expr);
    case HG_IR_SIZE:
        return hg_cases_count_elements(self, hg_translate_value(self, expr->args.at[0]));
    case HG_IR_MIN:
    case HG_IR_MAX:
        return select_extremum(self, collect_operands(self, expr), expr->kind == HG_IR_MIN);
    default:
        hg_translator_refuse(self, "a sequence or a temporal operator");
    }
}

HgDatumCases hg_translate_value(HgTranslator *self, const HgIrExpr *expr)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 4);
    const HgIrExpr *outer = self->expr;
    const HgIndex next_variable = self->next_variable;
    self->expr = expr;
    require_supported_type(self, expr->type);
    for (uint32_t i = 0; expr->kind >= HG_IR_UNION && i < expr->args.count; i++)
        if (expr->args.at[i]->type->kind != HG_IR_TYPE_SET)
            hg_translator_refuse(self, "a sequence, or `none` for a set");
    const HgFol predicate = translate_predicate(self, expr);
    const HgDatumCases result =
        predicate != HG_NONE ? hg_cases_from_condition(self, predicate) : translate_by_kind(self, expr);
    uint64_t open = 0;
    HG_EACH (value, result)
        open |= value->open;
    self->next_variable = open == 0 ? next_variable : self->next_variable;
    self->expr = outer;
    return result;
}
