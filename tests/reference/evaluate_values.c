/* The operators on structured values, transcribed from docs/language.md. Values carry no type: a range is
 * checked only where ref_eval_rank() is called. After a fault the result is arbitrary. */
#include "reference/semantics.h"

int ref_eval_rank(RefScope *scope, const RefType *type, RefValue value)
{
    const int rank = ref_find_rank(type, value);
    scope->faulted |= rank < 0;
    return MAX(rank, 0);
}

const RefValueNode *ref_eval_present(RefScope *scope, const RefTerm *term)
{
    const RefValue value = ref_eval(scope, term);
    scope->faulted |= value == REF_NONE_VALUE;
    return ref_get_node(value);
}

int ref_eval_item_index(RefScope *scope, const RefTerm *access, const RefValueNode *container)
{
    const int index = access->op == REF_SELECT_FIELD ? access->value : ref_eval(scope, access->args[1]) - 1;
    const bool in_range = index >= 0 && index < container->count;
    scope->faulted |= !in_range;
    return in_range ? index : 0;
}

static RefValue eval_constructor(RefScope *scope, const RefTerm *term)
{
    RefValueNode result = {.kind = term->type->kind};
    for (int i = 0; i < term->count; i++)
        ref_append_item(&result, ref_eval(scope, term->args[i]));
    const RefValue value = ref_intern_value(result);
    return result.kind == REF_KIND_RECORD ? term->type->values[ref_eval_rank(scope, term->type, value)]
                                          : value;
}

/* JOIN, DIFFERENCE or INTERSECTION. */
static RefValueNode combine_items(RefScope *scope, RefOp op, const RefTerm *term)
{
    const RefValueNode *left = ref_eval_present(scope, term->args[0]);
    const RefValueNode *right = ref_eval_present(scope, term->args[1]);
    RefValueNode result = {.kind = left->kind};
    for (int i = 0; i < left->count; i++)
        if (op == REF_JOIN || ref_has_item(right, left->items[i]) == (op == REF_INTERSECTION))
            ref_append_item(&result, left->items[i]);
    for (int i = 0; op == REF_JOIN && i < right->count; i++)
        ref_append_item(&result, right->items[i]);
    return result;
}

static RefValue eval_slice(RefScope *scope, const RefTerm *term)
{
    const RefValueNode *sequence = ref_eval_present(scope, term->args[0]);
    const int prefix_length = ref_eval(scope, term->args[1]);
    RefValueNode result = {.kind = REF_KIND_SEQUENCE};
    for (int i = 0; i < sequence->count; i++)
        if ((i < prefix_length) == (term->op == REF_TAKE))
            ref_append_item(&result, sequence->items[i]);
    return ref_intern_value(result);
}

/* The values of the body of a binder so far. */
typedef struct {
    int count, sum, minimum, maximum;
    RefValueNode selected; /* of a FILTER */
} Accumulator;

/* Evaluates the body of `binder` for each value of `name` in `domain`. Returns whether one decides a
 * quantifier. */
static bool accumulate_body(RefScope *scope, const RefTerm *binder, RefName name, const RefTerm *domain,
                            Accumulator *total)
{
    const RefValueNode *values = ref_eval_present(scope, domain);
    const int outer_value = scope->names[name];
    bool is_decided = false;
    for (int i = 0; i < values->count && !is_decided; i++) {
        scope->names[name] = values->items[i];
        if (binder->count > 2 && name == REF_ELEMENT) {
            is_decided = accumulate_body(scope, binder, REF_INNER_ELEMENT, binder->args[2], total);
            continue;
        }
        const int body = ref_eval(scope, binder->args[1]);
        is_decided = binder->op == (body ? REF_EXISTS_IN : REF_FORALL_IN);
        if (body && binder->op == REF_FILTER)
            ref_append_item(&total->selected, values->items[i]);
        total->count++;
        total->sum += body;
        total->minimum = MIN(total->minimum, body);
        total->maximum = MAX(total->maximum, body);
    }
    scope->names[name] = outer_value;
    return is_decided;
}

static int eval_binder(RefScope *scope, const RefTerm *term)
{
    Accumulator total = {.minimum = INT_MAX, .maximum = INT_MIN, .selected.kind = REF_KIND_SET};
    const bool is_decided = accumulate_body(scope, term, term->value, term->args[0], &total);
    switch (term->op) {
    case REF_FILTER:
        return ref_intern_value(total.selected);
    case REF_COUNT:
    case REF_SUM:
        return total.sum;
    case REF_MINIMUM:
    case REF_MAXIMUM:
        scope->faulted |= total.count == 0;
        return total.count == 0 ? 0 : term->op == REF_MINIMUM ? total.minimum : total.maximum;
    default:
        return is_decided == (term->op == REF_EXISTS_IN);
    }
}

static RefValue list_values(const RefType *type)
{
    RefValueNode result = {.kind = REF_KIND_SET};
    for (int rank = 0; rank < type->cardinality; rank++)
        ref_append_item(&result, type->values[rank]);
    return ref_intern_value(result);
}

static RefValue eval_range(RefScope *scope, const RefTerm *term)
{
    RefValueNode result = {.kind = REF_KIND_SET};
    const int last = ref_eval(scope, term->args[1]);
    for (int value = ref_eval(scope, term->args[0]); value <= last; value++)
        ref_append_item(&result, ref_make_scalar(value));
    return ref_intern_value(result);
}

static bool eval_relation(RefScope *scope, const RefTerm *term)
{
    const RefValue left = ref_eval(scope, term->args[0]);
    if (term->op == REF_MEMBER_OF)
        return ref_has_item(ref_eval_present(scope, term->args[1]), left);
    const int order = ref_compare_values(left, ref_eval(scope, term->args[1]));
    return order < 0 || (order == 0 && term->op == REF_OPTION_AT_MOST);
}

int ref_eval_value_operator(RefScope *scope, const RefTerm *term)
{
    const RefTerm *operand = term->args[0];
    switch (term->op) {
    case REF_WRAP:
        return ref_make_scalar(ref_eval(scope, operand));
    case REF_UNWRAP:
        return ref_eval_present(scope, operand)->scalar;
    case REF_CAST:
        return term->type->values[ref_eval_rank(scope, term->type, ref_eval(scope, operand))];
    case REF_CONSTRUCT:
        return eval_constructor(scope, term);
    case REF_DOMAIN:
        return list_values(term->type);
    case REF_RANGE:
        return eval_range(scope, term);
    case REF_SELECT_FIELD:
    case REF_SELECT_ITEM: {
        const RefValueNode *container = ref_eval_present(scope, operand);
        return container->items[ref_eval_item_index(scope, term, container)];
    }
    case REF_JOIN:
    case REF_DIFFERENCE:
    case REF_INTERSECTION:
        return ref_intern_value(combine_items(scope, term->op, term));
    case REF_SUBSET:
        return combine_items(scope, REF_DIFFERENCE, term).count == 0;
    case REF_TAKE:
    case REF_DROP:
        return eval_slice(scope, term);
    case REF_SIZE:
        return ref_eval_present(scope, operand)->count;
    case REF_MEMBER_OF:
    case REF_OPTION_LESS:
    case REF_OPTION_AT_MOST:
        return eval_relation(scope, term);
    default:
        return eval_binder(scope, term);
    }
}
