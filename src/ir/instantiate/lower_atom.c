/* Letters, words and the atoms of properties. The model's atoms name fixed components, channels and letters.
 * Where one is computed from a variable, the atom becomes a case split. */
#include "ir/instantiate/lowered_value.h"
#include "model/alphabet.h"
#include "model/expr_builder.h"

enum { MAX_COMPUTED_OPERANDS = 24 };

const HgExpr *hg_lower_letter(HgInstantiator *self, const HgIrExpr *letter)
{
    const HgSymbolInstance *instance = hg_get_symbol_instance(self, letter->symbol);
    const HgValueType *payload = self->model->messages.at[instance->message].payload;
    if (payload == NULL)
        return hg_lower_offset(self, letter, instance->array.first);
    const HgExpr **leaves = HG_NEW(self->scratch, const HgExpr *, payload->leaf_count);
    for (uint32_t i = 0; i < letter->args.count; i++) {
        const HgRecordField *field = &payload->fields.at[i];
        const HgIrExpr *arg = letter->args.at[i];
        const HgExpr *check = hg_encode_value(self, hg_lower_value(self, arg), field->type, arg->location,
                                              leaves + field->offset);
        leaves[field->offset] = hg_apply_check(self, check, leaves[field->offset]);
    }
    return hg_count_tree(self, hg_expr_new_letter(self->arena, self->model, instance->message, leaves));
}

static uint32_t evaluate_repetitions(HgInstantiator *self, const HgIrExpr *letter)
{
    static const HgType counts = {.kind = HG_TYPE_INT, .low = 0, .high = HG_MAX_TOKENS};
    return letter->repeat == NULL ? 1 : (uint32_t)hg_evaluate_constant(self, letter->repeat, &counts);
}

/* A wildcard of a sparse message gets its values from the receive, so `letter`, which is repeated 0 times,
 * must declare none. The declaration is the only occurrence that does not follow the name. */
static void reject_open_wildcards(const HgInstantiator *self, const HgIrExpr *letter)
{
    if (self->model->messages.at[hg_get_symbol_instance(self, letter->symbol)->message].payload == NULL)
        return;
    HG_EACH (arg, letter->args)
        if ((*arg)->kind == HG_IR_BINDER && (*arg)->symbol->binder.message != NULL &&
            (*arg)->location.offset <= (*arg)->symbol->location.offset)
            hg_parse_fail(self->context, (*arg)->location,
                          "`let` and `_` need a received `%s`, but the number of repetitions is 0",
                          letter->symbol->name);
}

static void push_letters(HgInstantiator *self, HgIrExprs letters)
{
    HG_EACH (letter, letters) {
        const uint32_t count = evaluate_repetitions(self, *letter);
        if (count == 0)
            reject_open_wildcards(self, *letter);
        const uint64_t start_count = self->terms.count;
        const HgExpr *value = hg_lower_scalar(self, *letter);
        hg_count_terms(&self->terms, (self->terms.count - start_count) * (count - (count > 0)));
        for (uint32_t i = 0; i < count; i++)
            hg_push_operand(self, value);
    }
}

HgWord hg_lower_word(HgInstantiator *self, HgIrExprs letters, const HgExpr *const **computed)
{
    *computed = NULL;
    /* The weight of an arc, or a marking, takes no memory. */
    const HgIrExpr *only = letters.count == 1 ? letters.at[0] : NULL;
    if (only != NULL && only->repeat != NULL && only->args.count == 0 && hg_get_array(self, only)->first == 0)
        return hg_model_get_token_word(self->open_model, evaluate_repetitions(self, only));

    const size_t base = self->operands.count;
    push_letters(self, letters);
    const uint32_t count = (uint32_t)(self->operands.count - base);
    self->operands.count = base;
    HgLetter *word = HG_NEW(self->arena, HgLetter, count);
    for (uint32_t i = 0; i < count; i++) {
        const HgExpr *value = self->operands.at[base + i];
        if (value->op != HG_OP_CONST) {
            *computed = HG_COPY(self->arena, const HgExpr *, self->operands.at + base, count);
            return (HgWord){NULL, count};
        }
        word[i] = (HgLetter)value->value;
    }
    return (HgWord){word, count};
}

/* Its operands are on the instantiator's stack: the component or channel, then the letters. */
typedef struct {
    HgInstantiator *instantiator;
    const HgIrExpr *atom;
    size_t base, count;
    uint64_t term_count; /* of the operands */
} AtomCases;

static HgIndex get_operand(const AtomCases *cases, size_t index)
{
    return (HgIndex)cases->instantiator->operands.at[cases->base + index]->value;
}

static const HgExpr *make_takes_atom(HgInstantiator *self, HgSpan components, const HgIrSymbol *label)
{
    const HgComponent *first = &self->model->components.at[components.first];
    const HgComponent *last = first + components.count - 1;
    const HgIndices *labelled = label != NULL ? &hg_get_symbol_instance(self, label)->rules : NULL;
    size_t start = first->rules.first, end = last->rules.first + last->rules.count;
    if (labelled != NULL) {
        start = hg_indices_count_below(labelled->at, labelled->count, (HgIndex)start);
        end = hg_indices_count_below(labelled->at, labelled->count, (HgIndex)end);
    }
    hg_count_terms(&self->terms, end - start);
    HgIndex *rules = HG_NEW(self->arena, HgIndex, end - start);
    for (size_t i = start; i < end; i++)
        rules[i - start] = labelled != NULL ? labelled->at[i] : (HgIndex)i;
    return hg_expr_new_takes(self->arena, rules, end - start);
}

static const HgExpr *make_channel_atom(const AtomCases *cases, HgSpan channels)
{
    HgInstantiator *self = cases->instantiator;
    const uint32_t count = (uint32_t)cases->count - 1;
    HgLetter *word = HG_NEW(self->arena, HgLetter, count);
    for (uint32_t i = 0; i < count; i++) {
        word[i] = get_operand(cases, i + 1);
        if (word[i] == (HgLetter)HG_NO_LETTER)
            return hg_make_const(self, false);
    }
    if (hg_channel_is_multiset(&self->model->channels.at[channels.first]))
        hg_letters_sort(word, count);
    if (cases->atom->op == HG_OP_HAS && count == 0)
        return hg_make_const(self, true);
    return hg_expr_new_message(self->arena, cases->atom->op, channels, (HgWord){word, count});
}

/* All operands are constants. */
static const HgLoweredValue *lower_case(const AtomCases *cases)
{
    HgInstantiator *self = cases->instantiator;
    const HgIrExpr *atom = cases->atom, *selection = atom->args.at[0];
    const HgArray *array = hg_get_array(self, selection);
    const HgSpan span = {get_operand(cases, 0), hg_array_count_members(array, selection->args.count)};
    const HgExpr *result = NULL;
    if (atom->op == HG_OP_SLOT) {
        self->member = span.first - array->first;
        if (!hg_ir_type_is_scalar(atom->type))
            return hg_lower_value(self, atom->args.at[1]);
        result = hg_lower_scalar(self, atom->args.at[1]);
    } else if (atom->op == HG_OP_EQUAL) {
        result = hg_expr_new_binary(self->arena, HG_OP_EQUAL,
                                    hg_read_slot(self, self->model->components.at[span.first].slot),
                                    hg_make_const(self, atom->symbol->ordinal));
    } else if (atom->op == HG_OP_TAKES) {
        result = make_takes_atom(self, span, atom->symbol);
    } else if (atom->op == HG_OP_ENABLED) {
        result = hg_build_enabled(self->arena, make_takes_atom(self, span, atom->symbol));
    } else {
        result = make_channel_atom(cases, span);
    }
    return hg_wrap_scalar(self, result);
}

static const HgLoweredValue *split_cases(const AtomCases *cases, size_t index);

static const HgLoweredValue *split_with_value(const AtomCases *cases, size_t index, int64_t value)
{
    HgInstantiator *self = cases->instantiator;
    hg_count_terms(&self->terms, cases->term_count + 2);
    const HgExpr *computed = self->operands.at[cases->base + index];
    self->operands.at[cases->base + index] = hg_make_const(self, value);
    const HgLoweredValue *result = split_cases(cases, index + 1);
    self->operands.at[cases->base + index] = computed;
    return result;
}

/* A Boolean stays a Boolean combination of its atoms. */
static const HgLoweredValue *split_boolean(const AtomCases *cases, size_t index)
{
    HgInstantiator *self = cases->instantiator;
    const HgExpr *computed = self->operands.at[cases->base + index];
    const size_t base = self->operands.count;
    for (int64_t value = computed->low; value <= computed->high; value++) {
        const HgExpr *is_chosen =
            hg_expr_new_binary(self->arena, HG_OP_EQUAL, computed, hg_make_const(self, value));
        hg_push_operand(self,
                        hg_build_and(self->arena, is_chosen, split_with_value(cases, index, value)->scalar));
        /* The interval of a sparse letter starts at HG_NO_LETTER, and resumes at the first of its message. */
        if (computed->op == HG_OP_LETTER && value == HG_NO_LETTER)
            value = (int64_t)computed->letter.letters.first - 1;
    }
    return hg_wrap_scalar(self, hg_reduce_operands(self, HG_OP_OR, base));
}

static const HgLoweredValue *split_cases(const AtomCases *cases, size_t index)
{
    HgInstantiator *self = cases->instantiator;
    while (index < cases->count && self->operands.at[cases->base + index]->op == HG_OP_CONST)
        index++;
    if (index == cases->count)
        return lower_case(cases);
    if (cases->atom->type->kind == HG_IR_TYPE_BOOL)
        return split_boolean(cases, index);
    /* Even a single case tests the operand, which may fault. */
    const HgExpr *computed = self->operands.at[cases->base + index];
    const uint32_t count = (uint32_t)MAX(computed->high - computed->low + 1, 2);
    const HgLoweredValue **options = HG_NEW(self->scratch, const HgLoweredValue *, count);
    for (uint32_t i = 0; i < count; i++)
        options[i] = split_with_value(cases, index, MIN(computed->low + i, computed->high));
    return hg_select_by_index(self, computed, computed->low, options, count);
}

static const HgExpr *lower_pattern(HgInstantiator *self, const HgIrPattern *pattern)
{
    const HgArray *last =
        pattern->last_channel != NULL ? &hg_get_symbol_instance(self, pattern->last_channel)->array : NULL;
    const HgSpan channels = {0, last != NULL ? last->first + hg_array_count_members(last, 0) : 0};
    return hg_expr_new_matches(
        self->arena, hg_pattern_compile(self->context, self->model, &self->patterns, pattern, channels));
}

const HgLoweredValue *hg_lower_atom(HgInstantiator *self, const HgIrExpr *atom)
{
    if (atom->op == HG_OP_MATCHES)
        return hg_wrap_scalar(self, lower_pattern(self, atom->pattern));
    AtomCases cases = {.instantiator = self, .atom = atom, .base = self->operands.count};
    const uint64_t start_count = self->terms.count;
    const uint32_t member = self->member;
    hg_push_operand(self, hg_lower_scalar(self, atom->args.at[0]));
    if (atom->op != HG_OP_SLOT)
        push_letters(self, (HgIrExprs){atom->args.at + 1, atom->args.count - 1});
    cases.count = self->operands.count - cases.base;
    cases.term_count = self->terms.count - start_count;

    size_t computed_count = 0;
    for (size_t i = 0; i < cases.count; i++)
        computed_count += self->operands.at[cases.base + i]->op != HG_OP_CONST;
    if (computed_count > MAX_COMPUTED_OPERANDS)
        hg_parse_fail(self->context, atom->location, "more than %d of these messages depend on variables",
                      MAX_COMPUTED_OPERANDS);
    const HgLoweredValue *result = split_cases(&cases, 0);
    self->operands.count = cases.base;
    self->member = member;
    return result;
}
