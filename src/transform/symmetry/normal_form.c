/* The term of an expression has its value wherever evaluation reaches it without a fault. The conditions of
 * the faults are collected apart. */
#include "transform/symmetry/normal_form.h"

#include "model/names.h"

#include <stdlib.h>

/* `count` copies of `letter` are sent to `channel` or received from it, or a positive `count` tests it. */
typedef struct {
    HgIndex channel, order;
    HgActionKind kind;
    HgTerm letter, count;
    bool can_block;
} Access;

struct HgNormalizer {
    HgArena *arena;
    HgTermTable *table;
    const HgPermutationGroup *group;
    const HgModel *model;
    bool preserves_faults, is_unsupported;
    HgTerm *rule_terms;
    HgTerm *initial_terms; /* for each slot, its value before the step; 0 until it is first read */
    HgIndices stack;
    /* The current rule */
    HgTerm *assigned_terms; /* for each slot, or HG_NONE */
    HgIndices assigned_slots, temporaries;
    HG_VECTOR(Access) accesses;
    HgIndices faults;      /* their conditions, in the order of evaluation */
    size_t recorded_count; /* of the faults that `fault_groups` has */
    HgIndices fault_groups;
};

HgNormalizer *hg_normalizer_new(HgTermTable *table, const HgPermutationGroup *group, bool preserves_faults)
{
    const HgModel *model = group->model;
    HgNormalizer *self = HG_NEW(table->arena, HgNormalizer, 1);
    *self = (HgNormalizer){.arena = table->arena,
                           .table = table,
                           .group = group,
                           .model = model,
                           .preserves_faults = preserves_faults,
                           .rule_terms = HG_NEW(table->arena, HgTerm, model->rules.count + 1),
                           .initial_terms = HG_NEW(table->arena, HgTerm, model->slots.count),
                           .assigned_terms = hg_indices_new_unset(table->arena, model->slots.count)};
    return self;
}

static void push_term(HgNormalizer *self, HgTerm term)
{
    HG_PUSH(self->arena, self->stack, term);
}

/* Pops the terms from index `base` on, and returns the Boolean or structure of `kind` with those operands. */
static HgTerm pop_terms(HgNormalizer *self, HgTermKind kind, size_t base)
{
    HG_RESERVE(self->arena, self->stack, 1);
    const size_t count = self->stack.count - base;
    self->stack.count = base;
    if (kind == HG_TERM_AND || kind == HG_TERM_OR)
        return hg_term_build_connective(self->table, kind, self->stack.at + base, count);
    return hg_term_intern(self->table, kind, self->stack.at + base, count, (HgInterval){0, 1});
}

static HgTerm build_constant(HgNormalizer *self, int64_t value)
{
    return hg_term_build_constant(self->table, value);
}

static uint32_t count_operands(const HgNormalizer *self, HgTerm term)
{
    return hg_term_get_operands(self->table, term).count;
}

static void add_fault(HgNormalizer *self, HgTerm path, HgTerm condition)
{
    const HgTerm fault = hg_term_build_and(self->table, path, condition);
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)self->faults.count / 32);
    HG_EACH (earlier, self->faults)
        if (*earlier == fault)
            return;
    if (fault != HG_TERM_FALSE)
        HG_PUSH(self->arena, self->faults, fault);
}

static HgTerm read_slot(HgNormalizer *self, HgIndex slot)
{
    if (self->assigned_terms[slot] != HG_NONE)
        return self->assigned_terms[slot];
    const HgType type = self->model->slots.at[slot].type;
    if (self->initial_terms[slot] == 0)
        self->initial_terms[slot] = self->group->value_points[slot] != NULL
                                        ? hg_term_build_slot_cases(self->table, slot, type)
                                        : hg_term_intern(self->table, HG_TERM_SLOT_VALUE, &slot, 1,
                                                         (HgInterval){type.low, type.high});
    return self->initial_terms[slot];
}

/* Expressions. `path` is the condition under which `expr` is evaluated. */

static HgTerm translate_expr(HgNormalizer *self, const HgExpr *expr, HgTerm path);
static HgTerm translate_to_cases(HgNormalizer *self, const HgExpr *expr, HgTerm path);

static HgTerm extend_path(HgNormalizer *self, HgTerm path, HgTerm condition, bool value)
{
    return hg_term_build_and(self->table, path,
                             value ? condition : hg_term_build_not(self->table, condition));
}

static HgTerm check_range(HgNormalizer *self, const HgExpr *check, HgTerm value, HgTerm path)
{
    HgTermTable *table = self->table;
    const HgInterval interval = table->intervals.at[value];
    if (interval.low < check->check.low)
        add_fault(self, path,
                  hg_term_build_binary(table, HG_OP_LESS, value, build_constant(self, check->check.low)));
    if (interval.high > check->check.high)
        add_fault(self, path,
                  hg_term_build_binary(table, HG_OP_LESS, build_constant(self, check->check.high), value));
    return hg_term_get_kind(table, value) == HG_TERM_CASES
               ? hg_term_build_cases(table, value, (HgInterval){check->check.low, check->check.high})
               : value;
}

static HgTerm translate_if(HgNormalizer *self, const HgExpr *expr, HgTerm path,
                           HgTerm (*translate_branch)(HgNormalizer *self, const HgExpr *expr, HgTerm path))
{
    const HgTerm condition = translate_expr(self, expr->args.at[0], path);
    const HgTerm then = translate_branch(self, expr->args.at[1], extend_path(self, path, condition, true));
    const HgTerm otherwise =
        translate_branch(self, expr->args.at[2], extend_path(self, path, condition, false));
    return hg_term_build_if(self->table, condition, then, otherwise);
}

static bool has_few_values(const HgExpr *expr)
{
    return (uint64_t)expr->high - (uint64_t)expr->low < HG_MAX_SORT_RANGE;
}

/* An offset or a letter is a linear function of indices. Splitting each of those into cases, and not their
 * sum, gives conditions that do not depend on the constant part. */
static HgTerm translate_to_cases(HgNormalizer *self, const HgExpr *expr, HgTerm path)
{
    if (expr->op == HG_OP_IF)
        return translate_if(self, expr, path, translate_to_cases);
    bool is_linear = expr->op == HG_OP_ADD || expr->op == HG_OP_MULTIPLY;
    HG_EACH (operand, expr->args)
        is_linear &= has_few_values(*operand);
    if (!is_linear)
        return hg_term_build_cases(self->table, translate_expr(self, expr, path),
                                   (HgInterval){expr->low, expr->high});
    HgTerm result = translate_to_cases(self, expr->args.at[0], path);
    for (uint32_t i = 1; i < expr->args.count; i++)
        result = hg_term_build_binary(self->table, expr->op, result,
                                      translate_to_cases(self, expr->args.at[i], path));
    return result;
}

/* The CASES of an index into `span`. `offset` may be NULL, for 0. */
static HgTerm translate_offset(HgNormalizer *self, HgSpan span, const HgExpr *offset, HgTerm path)
{
    return hg_term_build_cases(self->table,
                               offset != NULL ? translate_to_cases(self, offset, path) : HG_TERM_FALSE,
                               (HgInterval){0, (int64_t)span.count - 1});
}

static HgTerm translate_element(HgNormalizer *self, const HgExpr *expr, HgTerm path)
{
    const HgExpr *index = expr->args.at[0];
    self->is_unsupported |= index->low < 0 || index->high >= expr->slots.count;
    const HgTerm offset = translate_offset(self, expr->slots, index, path);
    const uint32_t count = count_operands(self, offset);
    HgTerm *pairs = HG_NEW(self->arena, HgTerm, 2 * (size_t)count);
    for (size_t i = 0; i < count; i++) {
        const HgTermCase item = hg_term_get_case(self->table, offset, i);
        pairs[2 * i] = item.condition;
        pairs[2 * i + 1] = read_slot(self, expr->slots.first + (HgIndex)item.value);
    }
    return hg_term_build_select(self->table, pairs, count);
}

static HgTerm translate_connective(HgNormalizer *self, const HgExpr *expr, HgTerm path)
{
    const size_t base = self->stack.count;
    HG_EACH (operand, expr->args) {
        const HgTerm term = translate_expr(self, *operand, path);
        push_term(self, term);
        if (expr->uses & HG_MAY_FAULT)
            path = extend_path(self, path, term, expr->op == HG_OP_AND);
    }
    return pop_terms(self, expr->op == HG_OP_AND ? HG_TERM_AND : HG_TERM_OR, base);
}

static HgTerm translate_sum(HgNormalizer *self, const HgExpr *expr, HgTerm path)
{
    HgTerm *terms = HG_NEW(self->arena, HgTerm, expr->args.count);
    size_t cases_count = 0, constant_count = 0;
    for (uint32_t i = 0; i < expr->args.count; i++) {
        terms[i] = translate_expr(self, expr->args.at[i], path);
        cases_count += hg_term_get_kind(self->table, terms[i]) == HG_TERM_CASES;
        constant_count += hg_term_get_kind(self->table, terms[i]) == HG_TERM_CONSTANT;
    }
    if (cases_count == 0 || cases_count > 2 || cases_count + constant_count < expr->args.count)
        return hg_term_build_sum(self->table, terms, expr->args.count);
    for (uint32_t i = 1; i < expr->args.count; i++)
        terms[0] = hg_term_build_binary(self->table, HG_OP_ADD, terms[0], terms[i]);
    return terms[0];
}

static HgTerm translate_binary(HgNormalizer *self, const HgExpr *expr, HgTerm path)
{
    const HgTerm left = translate_expr(self, expr->args.at[0], path);
    const HgTerm right = translate_expr(self, expr->args.at[1], path);
    const HgInterval divisor = self->table->intervals.at[right];
    if ((expr->op == HG_OP_DIVIDE || expr->op == HG_OP_MODULO) && divisor.low <= 0 && divisor.high >= 0)
        add_fault(self, path, hg_term_build_binary(self->table, HG_OP_EQUAL, right, HG_TERM_FALSE));
    return hg_term_build_binary(self->table, expr->op, left, right);
}

/* Whether evaluating `expr` faults. */
static HgTerm translate_faults(HgNormalizer *self, const HgExpr *expr)
{
    const HgIndices outer = self->faults;
    self->faults = (HgIndices){0};
    translate_expr(self, expr, HG_TERM_TRUE);
    const HgTerm result =
        hg_term_build_connective(self->table, HG_TERM_OR, self->faults.at, self->faults.count);
    self->faults = outer;
    return result;
}

static bool moves_some_letter(const HgNormalizer *self, const HgExpr *letter)
{
    for (int64_t value = MAX(letter->low, 0);
         self->group->moves_letters && value <= MIN(letter->high, (int64_t)self->model->letter_count - 1);
         value++) {
        hg_budget_charge(hg_arena_get_budget(self->arena), value % 64 == 0);
        if (self->group->letters[value].arity > 0)
            return true;
    }
    return false;
}

/* The CASES of a letter of a sparse message with the terms `leaves`. */
static HgTerm build_sparse_letter_cases(HgNormalizer *self, const HgExpr *expr, const HgTerm *leaves)
{
    HgTermTable *table = self->table;
    const HgSpan letters = expr->letter.letters;
    HgTerm *pairs = HG_NEW(self->arena, HgTerm, 2 * ((size_t)letters.count + 1));
    const size_t base = self->stack.count;
    for (size_t i = 0; i <= letters.count; i++) {
        const int64_t letter = i < letters.count ? (int64_t)(letters.first + i) : HG_NO_LETTER;
        const size_t first_leaf = self->stack.count;
        for (uint32_t leaf = 0; letter != HG_NO_LETTER && leaf < expr->args.count; leaf++)
            push_term(self,
                      hg_term_build_binary(
                          table, HG_OP_EQUAL, leaves[leaf],
                          build_constant(self, hg_letter_get_leaves(self->model, (HgLetter)letter)[leaf])));
        pairs[2 * i] = letter != HG_NO_LETTER ? pop_terms(self, HG_TERM_AND, first_leaf)
                                              : hg_term_build_not(table, pop_terms(self, HG_TERM_OR, base));
        if (letter != HG_NO_LETTER)
            push_term(self, pairs[2 * i]);
        pairs[2 * i + 1] =
            hg_term_build_cases(table, build_constant(self, letter), (HgInterval){letter, letter});
    }
    return hg_term_build_select(table, pairs, (size_t)letters.count + 1);
}

/* An operator whose meaning the normal form does not use. */
static HgTerm translate_operator(HgNormalizer *self, const HgExpr *expr, HgTerm path)
{
    const bool is_letter = expr->op == HG_OP_LETTER;
    HgTerm *operands = HG_NEW(self->arena, HgTerm, (size_t)expr->args.count + 2);
    operands[0] = build_constant(self, expr->op);
    operands[1] = build_constant(self, is_letter ? expr->letter.message : 0);
    for (uint32_t i = 0; i < expr->args.count; i++)
        operands[2 + i] = translate_expr(self, expr->args.at[i], path);
    if (is_letter && moves_some_letter(self, expr))
        return build_sparse_letter_cases(self, expr, operands + 2);
    return hg_term_intern(self->table, HG_TERM_OPERATOR, operands, (size_t)expr->args.count + 2,
                          (HgInterval){expr->low, expr->high});
}

static HgTerm build_letter(HgNormalizer *self, int64_t letter)
{
    return letter >= 0 && letter < self->model->letter_count
               ? HG_TERM_NEW(self->table, HG_TERM_MESSAGE, (HgIndex)letter)
               : build_constant(self, letter);
}

/* HAS, LENGTH, SENT, RECEIVED or READY on one channel. */
static HgTerm translate_channel_atom(HgNormalizer *self, const HgExpr *atom, HgIndex channel)
{
    const HgWord word = atom->message.word;
    const size_t base = self->stack.count;
    for (uint32_t i = 0; i < hg_model_count_stored_letters(self->model, channel, word); i++)
        push_term(self, build_letter(self, word.at[i]));
    const bool is_unordered = hg_channel_is_multiset(&self->model->channels.at[channel]);
    const HgTerm letters = pop_terms(self, is_unordered ? HG_TERM_MULTISET : HG_TERM_TUPLE, base);
    const HgTerm operands[] = {build_constant(self, atom->op),
                               HG_TERM_NEW(self->table, HG_TERM_CHANNEL, channel),
                               build_constant(self, word.count), letters};
    return hg_term_intern(self->table, HG_TERM_OPERATOR, operands, G_N_ELEMENTS(operands),
                          (HgInterval){atom->low, atom->high});
}

static HgTerm translate_event(HgNormalizer *self, const HgExpr *event)
{
    const size_t base = self->stack.count;
    if (event->op == HG_OP_TAKES) {
        /* The term of a rule stands for the event that it is taken. */
        HG_EACH (rule, event->rules)
            push_term(self, self->rule_terms[*rule]);
    } else {
        for (HgIndex i = 0; i < event->message.channels.count; i++)
            push_term(self, translate_channel_atom(self, event, event->message.channels.first + i));
    }
    return pop_terms(self, HG_TERM_OR, base);
}

static HgTerm translate_expr(HgNormalizer *self, const HgExpr *expr, HgTerm path)
{
    switch (expr->op) {
    case HG_OP_CONST:
        return build_constant(self, expr->value);
    case HG_OP_SLOT:
        return read_slot(self, expr->slot);
    case HG_OP_ELEMENT:
        return translate_element(self, expr, path);
    case HG_OP_TEMPORARY:
        if (expr->temporary < self->temporaries.count && self->temporaries.at[expr->temporary] != HG_NONE)
            return self->temporaries.at[expr->temporary];
        break;
    case HG_OP_CHECK:
        return check_range(self, expr, translate_expr(self, expr->args.at[0], path), path);
    case HG_OP_FAULTS:
        return translate_faults(self, expr->args.at[0]);
    case HG_OP_NEGATE:
        return hg_term_build_binary(self->table, HG_OP_SUBTRACT, HG_TERM_FALSE,
                                    translate_expr(self, expr->args.at[0], path));
    case HG_OP_ADD:
        return translate_sum(self, expr, path);
    case HG_OP_SUBTRACT:
    case HG_OP_MULTIPLY:
    case HG_OP_DIVIDE:
    case HG_OP_MODULO:
    case HG_OP_EQUAL:
    case HG_OP_UNEQUAL:
    case HG_OP_LESS:
    case HG_OP_AT_MOST:
        return translate_binary(self, expr, path);
    case HG_OP_NOT:
        return hg_term_build_not(self->table, translate_expr(self, expr->args.at[0], path));
    case HG_OP_AND:
    case HG_OP_OR:
        return translate_connective(self, expr, path);
    case HG_OP_IF:
        return translate_if(self, expr, path, translate_expr);
    case HG_OP_HAS:
    case HG_OP_LENGTH:
    case HG_OP_READY:
        return translate_channel_atom(self, expr, expr->message.channels.first);
    case HG_OP_TAKES:
    case HG_OP_SENT:
    case HG_OP_RECEIVED:
        return translate_event(self, expr);
    case HG_OP_LETTER:
    case HG_OP_ENABLED:
    case HG_OP_NEXT:
    case HG_OP_ALWAYS:
    case HG_OP_EVENTUALLY:
    case HG_OP_UNTIL:
        return translate_operator(self, expr, path);
    default:
        break;
    }
    self->is_unsupported = true;
    return HG_TERM_FALSE;
}

/* Actions */

static int compare_accesses(gconstpointer a, gconstpointer b)
{
    const Access *left = a, *right = b;
    if (left->channel != right->channel)
        return left->channel < right->channel ? -1 : 1;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

/* The term of `count` accesses to one channel. Adjacent copies of a letter commute, so they are added up. */
static HgTerm build_transfer(HgNormalizer *self, const Access *accesses, size_t count)
{
    const size_t base = self->stack.count;
    for (size_t i = 0; i < count;) {
        const Access *first = &accesses[i];
        HgTerm total = HG_TERM_FALSE;
        for (; i < count && accesses[i].kind == first->kind && accesses[i].letter == first->letter; i++)
            total = hg_term_build_sum(self->table, (HgTerm[]){total, accesses[i].count}, 2);
        const HgTerm kind = build_constant(self, first->kind);
        push_term(self, HG_TERM_NEW(self->table, HG_TERM_TUPLE, kind, first->letter, total));
    }
    const bool is_unordered = hg_channel_is_multiset(&self->model->channels.at[accesses->channel]);
    const HgTerm words = pop_terms(self, is_unordered ? HG_TERM_MULTISET : HG_TERM_TUPLE, base);
    const HgTerm channel = HG_TERM_NEW(self->table, HG_TERM_CHANNEL, accesses->channel);
    return HG_TERM_NEW(self->table, HG_TERM_TUPLE, channel, words);
}

/* The term of the accesses so far; with `only_blocking`, of those that can make a step impossible. */
static HgTerm build_transfers(HgNormalizer *self, bool only_blocking)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)self->accesses.count);
    Access *accesses = HG_NEW(self->arena, Access, self->accesses.count);
    size_t count = 0;
    HG_EACH (access, self->accesses)
        if (access->can_block || !only_blocking)
            accesses[count++] = *access;
    qsort(accesses, count, sizeof *accesses, compare_accesses);
    const size_t base = self->stack.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && accesses[end].channel == accesses[first].channel)
            end++;
        push_term(self, build_transfer(self, accesses + first, end - first));
    }
    return pop_terms(self, HG_TERM_MULTISET, base);
}

/* Groups the faults since the previous call with the accesses before them. A fault is raised if it is the
 * first and those accesses are possible, so only the order of the groups matters. */
static void record_fault_group(HgNormalizer *self)
{
    if (self->recorded_count == self->faults.count)
        return;
    const HgTerm condition =
        hg_term_build_connective(self->table, HG_TERM_OR, self->faults.at + self->recorded_count,
                                 self->faults.count - self->recorded_count);
    const HgTerm accesses = self->preserves_faults ? build_transfers(self, true) : HG_TERM_FALSE;
    HG_PUSH(self->arena, self->fault_groups, HG_TERM_NEW(self->table, HG_TERM_TUPLE, condition, accesses));
    self->recorded_count = self->faults.count;
}

static HgTerm translate_letter(HgNormalizer *self, const HgExpr *letter, HgTerm path)
{
    if (letter->op == HG_OP_CONST)
        return build_letter(self, letter->value);
    if (!moves_some_letter(self, letter))
        return translate_expr(self, letter, path);
    const HgTerm cases = translate_to_cases(self, letter, path);
    const size_t base = self->stack.count;
    for (uint32_t i = 0; i < count_operands(self, cases); i++) {
        const HgTermCase item = hg_term_get_case(self->table, cases, i);
        const HgTerm value = build_letter(self, item.value);
        push_term(self, HG_TERM_NEW(self->table, HG_TERM_TUPLE, item.condition, value));
    }
    return pop_terms(self, HG_TERM_MULTISET, base);
}

static void run_access(HgNormalizer *self, const HgAction *action, HgTerm path)
{
    const HgChannel *declaration = &self->model->channels.at[action->targets.first];
    const HgTerm offset = translate_offset(self, action->targets, action->offset, path);
    /* A constant word on a counter, like the empty word of a test, is one access. */
    const bool is_single =
        action->kind == HG_ACTION_EMPTY || (action->letters == NULL && hg_channel_is_counter(declaration));
    const uint32_t letter_count = is_single ? 1 : action->word.count;
    HgTerm *letters = HG_NEW(self->arena, HgTerm, letter_count);
    bool can_block = action->kind != HG_ACTION_SEND || hg_channel_may_block_send(declaration);
    for (uint32_t i = 0; !is_single && i < letter_count; i++) {
        letters[i] = action->letters != NULL ? translate_letter(self, action->letters[i], path)
                                             : build_letter(self, action->word.at[i]);
        can_block |= action->letters != NULL && action->letters[i]->low == HG_NO_LETTER;
    }
    if (can_block && self->preserves_faults)
        record_fault_group(self);
    const HgTerm weight =
        build_constant(self, is_single && action->kind != HG_ACTION_EMPTY ? action->word.count : 1);
    for (uint32_t i = 0; i < count_operands(self, offset); i++) {
        const HgTermCase target = hg_term_get_case(self->table, offset, i);
        const HgTerm count = hg_term_build_if(
            self->table, hg_term_build_and(self->table, path, target.condition), weight, HG_TERM_FALSE);
        for (uint32_t j = 0; j < letter_count; j++)
            HG_PUSH(self->arena, self->accesses,
                    {action->targets.first + (HgIndex)target.value, (HgIndex)self->accesses.count,
                     action->kind, letters[j], count, can_block});
    }
}

static void run_assignment(HgNormalizer *self, const HgAction *action, HgTerm path)
{
    HgTermTable *table = self->table;
    const HgTerm offset = translate_offset(self, action->targets, action->offset, path);
    const HgExpr *unchecked = action->value->op == HG_OP_CHECK ? action->value->args.at[0] : action->value;
    const bool may_increment = unchecked->op == HG_OP_ADD || unchecked->op == HG_OP_SUBTRACT;
    HgTerm values[2] = {HG_NONE, HG_NONE}; /* as any term, and as CASES */
    /* Each is translated before the first slot changes. */
    for (uint32_t i = 0; i < MAX(1, count_operands(self, offset)); i++) {
        const int64_t index = i < count_operands(self, offset) ? hg_term_get_case(table, offset, i).value : 0;
        const bool is_permuted = self->group->value_points[action->targets.first + index] != NULL;
        if (values[is_permuted] == HG_NONE)
            values[is_permuted] =
                (is_permuted ? translate_to_cases : translate_expr)(self, action->value, path);
    }
    for (uint32_t i = 0; i < count_operands(self, offset); i++) {
        const HgTermCase target = hg_term_get_case(table, offset, i);
        const HgIndex slot = action->targets.first + (HgIndex)target.value;
        const HgTerm condition = hg_term_build_and(table, path, target.condition);
        const HgTerm value = values[self->group->value_points[slot] != NULL],
                     previous = read_slot(self, slot);
        if (self->assigned_terms[slot] == HG_NONE)
            HG_PUSH(self->arena, self->assigned_slots, slot);
        self->assigned_terms[slot] =
            (may_increment ? hg_term_build_increment : hg_term_build_if)(table, condition, value, previous);
    }
}

static void run_let(HgNormalizer *self, const HgAction *action, HgTerm path)
{
    const HgTerm value = translate_expr(self, action->value, path);
    HG_EXTEND(self->arena, self->temporaries, action->targets.first, HG_NONE);
    HgTerm *temporary = &self->temporaries.at[action->targets.first];
    *temporary = *temporary == HG_NONE ? value : hg_term_build_if(self->table, path, value, *temporary);
}

static void run_actions(HgNormalizer *self, const HgAction *first, const HgAction *end, HgTerm path);

/* Runs the block that `jump` skips, and its `else` block if it ends with an unconditional jump. Returns the
 * last action of the two. */
static const HgAction *run_branch(HgNormalizer *self, const HgAction *jump, const HgAction *end, HgTerm path)
{
    const HgAction *last = jump + MIN(jump->skip, (size_t)(end - jump - 1));
    const bool has_else =
        last != jump && last->kind == HG_ACTION_SKIP && last->skip > 0 && hg_expr_is_const(last->value, true);
    const size_t else_length = has_else ? last->skip : 0;
    if (jump->skip + else_length >= (size_t)(end - jump)) {
        self->is_unsupported = true;
        return jump;
    }
    const HgTerm is_skipped = translate_expr(self, jump->value, path);
    run_actions(self, jump + 1, last + !has_else, extend_path(self, path, is_skipped, false));
    run_actions(self, last + 1, last + 1 + else_length, extend_path(self, path, is_skipped, true));
    return last + else_length;
}

/* A fault of the guard is raised after the last receive whose `guard_prefix` raises none. */
static void record_guard_prefix(HgNormalizer *self, const HgAction *action, HgTerm path)
{
    record_fault_group(self);
    self->is_unsupported |= self->assigned_slots.count > 0 || path != HG_TERM_TRUE;
    const HgTerm prefix_faults = translate_faults(self, action->guard_prefix);
    const HgTerm accesses = build_transfers(self, true);
    HG_PUSH(self->arena, self->fault_groups,
            HG_TERM_NEW(self->table, HG_TERM_TUPLE, prefix_faults, accesses, HG_TERM_TRUE));
}

/* The receiver of a handshake evaluates its guard and its offer before the sender's assignments, and its
 * other actions after them. A fault condition therefore means different things in the two phases, which must
 * share no group and no entry of `faults`. */
static void end_offer_faults(HgNormalizer *self)
{
    record_fault_group(self);
    HG_PUSH(self->arena, self->fault_groups, HG_TERM_TRUE);
    self->faults.count = self->recorded_count = 0;
}

static void run_actions(HgNormalizer *self, const HgAction *first, const HgAction *end, HgTerm path)
{
    for (const HgAction *action = first; action < end && !self->is_unsupported; action++) {
        switch (action->kind) {
        case HG_ACTION_RECEIVE:
        case HG_ACTION_SEND:
        case HG_ACTION_EMPTY:
            run_access(self, action, path);
            if (action->guard_prefix != NULL && self->preserves_faults)
                record_guard_prefix(self, action, path);
            if (action->kind == HG_ACTION_RECEIVE &&
                self->model->channels.at[action->targets.first].kind == HG_SYNC)
                end_offer_faults(self);
            break;
        case HG_ACTION_ASSIGN:
            run_assignment(self, action, path);
            break;
        case HG_ACTION_LET:
            run_let(self, action, path);
            break;
        case HG_ACTION_ASSERT:
            add_fault(self, path, hg_term_build_not(self->table, translate_expr(self, action->value, path)));
            break;
        case HG_ACTION_SKIP:
            action = run_branch(self, action, end, path);
            break;
        default:
            self->is_unsupported = true;
        }
    }
}

/* Returns the term of the assignments, and undoes them. */
static HgTerm take_assignments(HgNormalizer *self)
{
    HgTermTable *table = self->table;
    const size_t base = self->stack.count;
    HG_EACH (slot, self->assigned_slots) {
        const HgTerm value = self->assigned_terms[*slot];
        self->assigned_terms[*slot] = HG_NONE;
        if (self->group->value_points[*slot] == NULL) {
            push_term(self, HG_TERM_NEW(table, HG_TERM_TUPLE, read_slot(self, *slot), value));
            continue;
        }
        const HgType type = self->model->slots.at[*slot].type;
        const HgTerm cases = hg_term_build_cases(table, value, (HgInterval){type.low, type.high});
        for (uint32_t i = 0; i < count_operands(self, cases); i++) {
            const HgTermCase item = hg_term_get_case(table, cases, i);
            const HgTerm outcome = HG_TERM_NEW(table, HG_TERM_SLOT_TEST, *slot, (HgIndex)item.value);
            push_term(self, HG_TERM_NEW(table, HG_TERM_TUPLE, outcome, item.condition));
        }
    }
    self->assigned_slots.count = 0;
    return pop_terms(self, HG_TERM_MULTISET, base);
}

/* The guard and the actions of `rule`. */
static HgTerm translate_rule_body(HgNormalizer *self, const HgRule *rule)
{
    self->temporaries.count = self->accesses.count = self->faults.count = self->fault_groups.count = 0;
    self->recorded_count = 0;
    const size_t base = self->stack.count;
    push_term(self, translate_expr(self, rule->guard, HG_TERM_TRUE));
    if (self->preserves_faults) {
        /* Actions can fault where the guard does, if they precede a deferred fault of the guard. */
        push_term(self,
                  hg_term_build_connective(self->table, HG_TERM_OR, self->faults.at, self->faults.count));
        self->faults.count = 0;
    }
    if (rule->actions.count > 0)
        run_actions(self, rule->actions.at, rule->actions.at + rule->actions.count, HG_TERM_TRUE);
    record_fault_group(self);
    push_term(self, hg_term_intern(self->table, HG_TERM_TUPLE, self->fault_groups.at,
                                   self->fault_groups.count, (HgInterval){0, 1}));
    push_term(self, build_transfers(self, false));
    push_term(self, take_assignments(self));
    return pop_terms(self, HG_TERM_TUPLE, base);
}

static HgTerm translate_rule(HgNormalizer *self, const HgRule *rule, HgIndices *copy_counts)
{
    HgTermTable *table = self->table;
    if (hg_expr_is_const(rule->guard, false))
        return HG_TERM_FALSE;
    const HgIndex slot = self->model->components.at[rule->component].slot;
    const HgTerm source = HG_TERM_NEW(table, HG_TERM_SLOT_TEST, slot, (HgIndex)rule->source);
    const HgTerm target = HG_TERM_NEW(table, HG_TERM_SLOT_TEST, slot, (HgIndex)rule->target);
    HgTerm term = HG_TERM_NEW(table, HG_TERM_TUPLE, source, target, translate_rule_body(self, rule));
    if (rule->is_optional)
        term = HG_TERM_NEW(table, HG_TERM_TUPLE, term);
    if (rule->outcome_denominator != 0)
        term =
            HG_TERM_NEW(table, HG_TERM_TUPLE, term, build_constant(self, (int64_t)rule->outcome_denominator));
    /* Equal rules may be different tasks, so each is numbered among its copies. */
    HG_EXTEND(self->arena, *copy_counts, term, 0);
    const HgTerm copy = build_constant(self, copy_counts->at[term]++);
    return HG_TERM_NEW(table, HG_TERM_TUPLE, term, copy);
}

const HgTerm *hg_normalize_rules(HgNormalizer *self, size_t max_term_count)
{
    HgIndices copy_counts = {0};
    HgTerm *next = self->rule_terms;
    HG_EACH (rule, self->model->rules) {
        *next = translate_rule(self, rule, &copy_counts);
        if (self->is_unsupported || self->table->is_exceeded || self->table->intervals.count > max_term_count)
            break;
        next++;
    }
    *next = HG_NONE;
    return self->rule_terms;
}

HgTerm hg_normalize_formula(HgNormalizer *self, const HgExpr *formula)
{
    self->temporaries.count = self->faults.count = 0;
    const HgTerm term = translate_expr(self, formula, HG_TERM_TRUE);
    return self->faults.count > 0 || self->is_unsupported || self->table->is_exceeded ? HG_NONE : term;
}
