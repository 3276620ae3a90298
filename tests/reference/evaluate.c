/* The value of a term. */
#include "reference/semantics.h"

#include <math.h>

/* A value outside 0..size-1 is a fault, and evaluates to 0. */
static int evaluate_index(RefScope *scope, const RefTerm *index, int size)
{
    const int value = index == NULL ? 0 : ref_eval(scope, index);
    const bool in_range = value >= 0 && value < size;
    scope->faulted |= !in_range;
    return in_range ? value : 0;
}

int ref_eval_subscript(RefScope *scope, const RefTerm *index)
{
    return evaluate_index(scope, index, scope->ast->array_size);
}

int ref_eval_queue(RefScope *scope, const RefTerm *term)
{
    return REF_MAX_ARRAY_SIZE * term->subject + ref_eval_subscript(scope, term->index);
}

RefWord ref_eval_word(RefScope *scope, const RefTerm *term)
{
    RefWord word = 0;
    for (int i = 0; i < term->count; i++)
        word = ref_append_letter(word, ref_eval(scope, term->args[i]));
    return word;
}

const int8_t *ref_eval_cell(RefScope *scope, const RefTerm *variable)
{
    int member = 0, cell = 0;
    if (scope->ast->variables[variable->subject].owner != REF_NONE)
        member =
            variable->index != NULL ? ref_eval_subscript(scope, variable->index) : scope->names[REF_MEMBER];
    for (int i = 0; i < scope->ast->variables[variable->subject].dimensions; i++)
        cell = REF_MAX_ARRAY_SIZE * cell + ref_eval_subscript(scope, variable->args[i]);
    return &scope->config->control.values[variable->subject][member][cell];
}

static bool names_member(RefScope *scope, const RefTerm *event, int member)
{
    return event->index == NULL || ref_eval_subscript(scope, event->index) == member;
}

static bool step_has_event(RefScope *scope, const RefTerm *event, const RefStep *step)
{
    const bool is_channel_event = event->op == REF_SENT || event->op == REF_RECEIVED;
    for (int i = 0; step != NULL && i < (is_channel_event ? REF_MAX_ARRAY_SIZE : 2); i++) {
        if (is_channel_event) {
            const RefWord word =
                (event->op == REF_SENT ? step->sends
                                       : step->receives)[REF_MAX_ARRAY_SIZE * event->subject + i];
            if (word != 0 && names_member(scope, event, i) &&
                ref_is_subword(ref_eval_word(scope, event), word))
                return true;
        } else if (step->parts[i].rule != REF_NONE) {
            const RefRule *rule = &scope->ast->rules[step->parts[i].rule];
            if (rule->component == event->subject &&
                names_member(scope, event, step->parts[i].names[REF_MEMBER]) &&
                (event->op == REF_MOVES || rule->label == event->value))
                return true;
        }
    }
    return false;
}

static bool is_event_enabled(RefScope *scope, const RefTerm *event)
{
    HG_EACH (step, *scope->steps)
        if (step_has_event(scope, event, step) && ref_is_enabled(scope->ast, step, scope->config->contents))
            return true;
    return false;
}

int ref_eval_with(RefScope *scope, RefName name, int value, const RefTerm *term)
{
    const int outer = scope->names[name];
    scope->names[name] = value;
    const int result = ref_eval(scope, term);
    scope->names[name] = outer;
    return result;
}

static int eval_strict(RefScope *scope, RefOp op, int left, int right)
{
    if ((op == REF_DIVIDE || op == REF_MODULO) && right == 0) {
        scope->faulted = true;
        return 0;
    }
    switch (op) {
    case REF_ADD:
        return left + right;
    case REF_SUBTRACT:
        return left - right;
    case REF_MULTIPLY:
        return left * right;
    case REF_DIVIDE:
        return (int)floor((double)left / right);
    case REF_MODULO:
        return left - right * (int)floor((double)left / right);
    case REF_MIN:
        return MIN(left, right);
    case REF_MAX:
        return MAX(left, right);
    case REF_EQUAL:
        return left == right;
    case REF_UNEQUAL:
        return left != right;
    case REF_LESS:
        return left < right;
    case REF_AT_MOST:
        return left <= right;
    case REF_GREATER:
        return left > right;
    default:
        g_assert(op == REF_AT_LEAST);
        return left >= right;
    }
}

static bool matches_pattern(RefWord word, RefPattern pattern, int x, int y)
{
    const int length = ref_get_length(word);
    if (pattern <= REF_ENDS_X)
        return length > 0 && ref_get_letter(word, pattern == REF_STARTS_X ? 0 : length - 1) == x;
    while (pattern == REF_XY_REPEATED && ref_get_letter(word, 0) == x && ref_get_letter(word, 1) == y)
        word >>= 6;
    while (pattern == REF_XS_THEN_YS && ref_get_letter(word, 0) == x)
        word >>= 3;
    while (pattern == REF_XS_THEN_YS && ref_get_letter(word, 0) == y)
        word >>= 3;
    return word == 0;
}

int ref_eval(RefScope *scope, const RefTerm *term)
{
    const RefTerm *const *args = term->args;
    if (term->op >= REF_WRAP && term->op <= REF_MAXIMUM)
        return ref_eval_value_operator(scope, term);
    switch (term->op) {
    case REF_CONSTANT:
        return term->value;
    case REF_BOUND:
        return scope->names[term->value];
    case REF_VARIABLE:
        return term->type != NULL ? term->type->values[*ref_eval_cell(scope, term)]
                                  : *ref_eval_cell(scope, term);
    case REF_CALL:
        return ref_eval_with(scope, REF_PARAMETER, evaluate_index(scope, args[0], 2), scope->ast->function);
    case REF_NEGATE:
        return -ref_eval(scope, args[0]);
    case REF_NOT:
        return !ref_eval(scope, args[0]);
    case REF_AND:
        return ref_eval(scope, args[0]) && ref_eval(scope, args[1]);
    case REF_OR:
        return ref_eval(scope, args[0]) || ref_eval(scope, args[1]);
    case REF_IMPLIES:
        return !ref_eval(scope, args[0]) || ref_eval(scope, args[1]);
    case REF_IF:
        return ref_eval(scope, args[ref_eval(scope, args[0]) ? 1 : 2]);
    case REF_FORALL:
    case REF_EXISTS:
        for (int j = 0; j < term->value; j++)
            if ((ref_eval_with(scope, REF_ITERATOR, j, args[0]) != 0) == (term->op == REF_EXISTS))
                return term->op == REF_EXISTS;
        return term->op == REF_FORALL;
    case REF_DATA:
        return REF_DATA_LETTER + (scope->ast->payload != NULL
                                      ? ref_eval_rank(scope, scope->ast->payload, ref_eval(scope, args[0]))
                                      : evaluate_index(scope, args[0], 2));
    case REF_CATCH: {
        RefScope inner = *scope;
        inner.faulted = false;
        const int value = ref_eval(&inner, args[0]);
        return inner.faulted ? term->value : value;
    }
    case REF_AT:
        return scope->config->control.states[term->subject][ref_eval_subscript(scope, term->index)] ==
               term->value;
    case REF_MOVES:
    case REF_LABEL:
    case REF_SENT:
    case REF_RECEIVED:
        return step_has_event(scope, term, scope->leaving);
    case REF_ENABLED:
        return is_event_enabled(scope, args[0]);
    case REF_HAS: {
        const int queue = ref_eval_queue(scope, term);
        return ref_is_subword(ref_normalize_word(scope->ast, queue, ref_eval_word(scope, term)),
                              scope->config->contents[queue]);
    }
    case REF_LENGTH:
        return ref_get_length(scope->config->contents[ref_eval_queue(scope, term)]);
    case REF_MATCHES:
        return matches_pattern(scope->config->contents[ref_eval_queue(scope, term)], term->value,
                               args[0]->value, args[1]->value);
    case REF_EMPTY:
        return scope->config->contents[ref_eval_queue(scope, term)] == 0;
    default: {
        const int left = ref_eval(scope, args[0]);
        return eval_strict(scope, term->op, left, ref_eval(scope, args[1]));
    }
    }
}
