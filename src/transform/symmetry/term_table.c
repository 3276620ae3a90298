#include "transform/symmetry/term_table.h"

#include "util/wide_integer.h"

#include <stdlib.h>

enum { MAX_CASE_COUNT = 1 << 14 };
/* No term exceeds this in magnitude, so no operation on terms overflows. */
#define MAX_MAGNITUDE (INT64_C(1) << 61)

static const HgInterval boolean_interval = {0, 1};

HgTermTable *hg_term_table_new(HgArena *arena)
{
    HgTermTable *table = HG_NEW(arena, HgTermTable, 1);
    *table = (HgTermTable){.arena = arena, .keys = hg_intern_new(arena, 0)};
    hg_term_build_constant(table, false);
    hg_term_build_constant(table, true);
    return table;
}

HgTermOperands hg_term_get_operands(const HgTermTable *table, HgTerm term)
{
    return (HgTermOperands){(const HgIndex *)hg_intern_get_key(table->keys, term) + 1,
                            (uint32_t)(hg_intern_get_key_size(table->keys, term) / sizeof(HgIndex) - 1)};
}

/* Sets table->key, and returns its size in bytes. */
static size_t build_key(HgTermTable *table, HgTermKind kind, const HgIndex *operands, size_t count)
{
    hg_budget_charge(hg_arena_get_budget(table->arena), 1 + (int64_t)count / 4);
    HG_RESERVE(table->arena, table->key, count + 1);
    table->key.at[0] = kind;
    for (size_t i = 0; i < count; i++)
        table->key.at[1 + i] = operands[i];
    if (kind >= HG_TERM_AND)
        hg_indices_sort(table->key.at + 1, count);
    return (count + 1) * sizeof(HgIndex);
}

HgTerm hg_term_intern(HgTermTable *table, HgTermKind kind, const HgIndex *operands, size_t count,
                      HgInterval interval)
{
    const size_t bytes = build_key(table, kind, operands, count);
    const HgTerm term = hg_intern(table->keys, table->key.at, bytes);
    if (term == table->intervals.count)
        HG_PUSH(table->arena, table->intervals, interval);
    return term;
}

static HgInterval check_interval(HgTermTable *table, HgWideInteger low, HgWideInteger high)
{
    if (low >= -MAX_MAGNITUDE && high <= MAX_MAGNITUDE)
        return (HgInterval){(int64_t)low, (int64_t)high};
    table->is_exceeded = true;
    return boolean_interval;
}

static HgInterval join_intervals(HgInterval left, HgInterval right)
{
    return (HgInterval){MIN(left.low, right.low), MAX(left.high, right.high)};
}

HgTerm hg_term_build_constant(HgTermTable *table, int64_t value)
{
    const HgIndex halves[] = {(HgIndex)value, (HgIndex)((uint64_t)value >> 32)};
    return hg_term_intern(table, HG_TERM_CONSTANT, halves, 2, check_interval(table, value, value));
}

static bool is_constant(const HgTermTable *table, HgTerm term)
{
    return hg_term_get_kind(table, term) == HG_TERM_CONSTANT;
}

static bool is_cases(const HgTermTable *table, HgTerm term)
{
    return hg_term_get_kind(table, term) == HG_TERM_CASES;
}

/* The operands of `*term` if it is of `kind`, and otherwise `*term` alone. */
static HgTermOperands flatten_term(const HgTermTable *table, HgTermKind kind, const HgTerm *term)
{
    return hg_term_get_kind(table, *term) == kind ? hg_term_get_operands(table, *term)
                                                  : (HgTermOperands){term, 1};
}

/* Booleans */

HgTerm hg_term_build_not(HgTermTable *table, HgTerm operand)
{
    if (is_constant(table, operand))
        return operand == HG_TERM_FALSE ? HG_TERM_TRUE : HG_TERM_FALSE;
    if (hg_term_get_kind(table, operand) == HG_TERM_NOT)
        return hg_term_get_operands(table, operand).at[0];
    return HG_TERM_NEW(table, HG_TERM_NOT, operand);
}

HgTerm hg_term_build_connective(HgTermTable *table, HgTermKind kind, const HgTerm *operands, size_t count)
{
    const HgTerm absorbing = kind == HG_TERM_OR ? HG_TERM_TRUE : HG_TERM_FALSE, neutral = absorbing ^ 1;
    HgIndices *flat = &table->operands;
    flat->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (operands[i] == absorbing)
            return absorbing;
        const HgTermOperands nested = flatten_term(table, kind, &operands[i]);
        if (operands[i] != neutral)
            HG_APPEND(table->arena, *flat, nested);
    }
    hg_indices_normalize(flat);
    HG_EACH (operand, *flat)
        if (hg_term_get_kind(table, *operand) == HG_TERM_NOT &&
            HG_CONTAINS(*flat, hg_term_get_operands(table, *operand).at[0]))
            return absorbing;
    if (flat->count <= 1)
        return flat->count == 1 ? flat->at[0] : neutral;
    return hg_term_intern(table, kind, flat->at, flat->count, boolean_interval);
}

/* Cases */

HgTermCase hg_term_get_case(const HgTermTable *table, HgTerm cases, size_t index)
{
    const HgTerm *pair = hg_term_get_operands(table, hg_term_get_operands(table, cases).at[index]).at;
    return (HgTermCase){table->intervals.at[pair[1]].low, pair[0]};
}

static void add_case(HgTermTable *table, int64_t value, HgTerm condition)
{
    table->is_exceeded |= table->cases.count == MAX_CASE_COUNT;
    if (condition != HG_TERM_FALSE && !table->is_exceeded)
        HG_PUSH(table->arena, table->cases, {value, condition});
}

static int compare_cases(gconstpointer a, gconstpointer b)
{
    const int64_t left = ((const HgTermCase *)a)->value, right = ((const HgTermCase *)b)->value;
    return (left > right) - (left < right);
}

/* The CASES of table->cases, which it clears. */
static HgTerm finish_cases(HgTermTable *table)
{
    const size_t count = table->cases.count;
    HG_SORT(table->cases, compare_cases);
    const HgTermCase *cases = table->cases.at;
    HgTerm *terms = HG_NEW(table->arena, HgTerm, count); /* the pairs so far, then the current conditions */
    size_t pair_count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && cases[end].value == cases[first].value; end++)
            terms[end] = cases[end].condition;
        const HgTerm condition = hg_term_build_connective(table, HG_TERM_OR, terms + first, end - first);
        const HgTerm value = hg_term_build_constant(table, cases[first].value);
        terms[pair_count++] = HG_TERM_NEW(table, HG_TERM_TUPLE, condition, value);
    }
    table->cases.count = 0;
    return hg_term_intern(table, HG_TERM_CASES, terms, pair_count,
                          count > 0 ? (HgInterval){cases[0].value, cases[count - 1].value}
                                    : boolean_interval);
}

HgTerm hg_term_build_slot_cases(HgTermTable *table, HgIndex slot, HgType type)
{
    for (int64_t value = type.low; value <= type.high; value++)
        add_case(table, value, HG_TERM_NEW(table, HG_TERM_SLOT_TEST, slot, (HgIndex)value));
    return finish_cases(table);
}

static void add_guarded_cases(HgTermTable *table, HgTerm guard, HgTerm cases, HgInterval range)
{
    for (uint32_t i = 0; i < hg_term_get_operands(table, cases).count; i++) {
        const HgTermCase item = hg_term_get_case(table, cases, i);
        if (range.low <= item.value && item.value <= range.high)
            add_case(table, item.value, hg_term_build_and(table, guard, item.condition));
    }
}

HgTerm hg_term_build_cases(HgTermTable *table, HgTerm term, HgInterval range)
{
    const HgInterval interval = table->intervals.at[term];
    if (is_cases(table, term)) {
        if (range.low <= interval.low && interval.high <= range.high)
            return term;
        add_guarded_cases(table, HG_TERM_TRUE, term, range);
        return finish_cases(table);
    }
    for (int64_t value = MAX(interval.low, range.low);
         value <= MIN(interval.high, range.high) && !table->is_exceeded; value++)
        add_case(table, value,
                 is_constant(table, term)
                     ? HG_TERM_TRUE
                     : HG_TERM_NEW(table, HG_TERM_EQUAL, term, hg_term_build_constant(table, value)));
    return finish_cases(table);
}

static HgTerm expand_term(HgTermTable *table, HgTerm term)
{
    return hg_term_build_cases(table, term, table->intervals.at[term]);
}

/* The Boolean whose cases are table->cases, which it clears. It lists the true cases or the false ones,
 * whichever are fewer, so that `x > 0` and `x != 0` both become the complement of the test for 0. */
static HgTerm finish_comparison(HgTermTable *table)
{
    size_t true_count = 0, count = 0;
    HG_EACH (item, table->cases)
        true_count += item->value != 0;
    const bool lists_true = 2 * true_count <= table->cases.count;
    HgTerm *conditions = HG_NEW(table->arena, HgTerm, MIN(true_count, table->cases.count - true_count));
    HG_EACH (item, table->cases)
        if ((item->value != 0) == lists_true)
            conditions[count++] = item->condition;
    table->cases.count = 0;
    const HgTerm listed = hg_term_build_connective(table, HG_TERM_OR, conditions, count);
    return lists_true ? listed : hg_term_build_not(table, listed);
}

static HgTerm combine_cases(HgTermTable *table, HgOp op, HgTerm left, HgTerm right)
{
    const uint32_t left_count = hg_term_get_operands(table, left).count;
    const uint32_t right_count = hg_term_get_operands(table, right).count;
    for (uint32_t i = 0; i < left_count && !table->is_exceeded; i++) {
        for (uint32_t j = 0; j < right_count; j++) {
            const HgTermCase first = hg_term_get_case(table, left, i),
                             second = hg_term_get_case(table, right, j);
            int64_t value;
            if (hg_eval_binary(op, first.value, second.value, &value))
                add_case(table, value, hg_term_build_and(table, first.condition, second.condition));
            else
                table->is_exceeded |= second.value != 0;
        }
    }
    return op >= HG_OP_EQUAL ? finish_comparison(table) : finish_cases(table);
}

HgTerm hg_term_build_select(HgTermTable *table, const HgTerm *pairs, size_t count)
{
    if (count == 1 && pairs[0] == HG_TERM_TRUE)
        return pairs[1];
    HgInterval interval = count > 0 ? table->intervals.at[pairs[1]] : boolean_interval;
    bool are_cases = true;
    for (size_t i = 0; i < count; i++) {
        interval = join_intervals(interval, table->intervals.at[pairs[2 * i + 1]]);
        are_cases &= is_cases(table, pairs[2 * i + 1]);
    }
    if (are_cases) {
        for (size_t i = 0; i < count; i++)
            add_guarded_cases(table, pairs[2 * i], pairs[2 * i + 1], interval);
        return finish_cases(table);
    }
    HgTerm *operands = HG_NEW(table->arena, HgTerm, count);
    for (size_t i = 0; i < count; i++)
        operands[i] = HG_TERM_NEW(table, HG_TERM_TUPLE, pairs[2 * i], pairs[2 * i + 1]);
    return hg_term_intern(table, HG_TERM_SELECT, operands, count, interval);
}

/* Arithmetic */

/* Appends the summands of `term` to `out`, except for constants, which it adds to `*constant`. */
static void list_summands(HgTermTable *table, HgTerm term, HgIndices *out, HgWideInteger *constant)
{
    const HgTermOperands summands = flatten_term(table, HG_TERM_SUM, &term);
    HG_EACH (summand, summands) {
        if (is_constant(table, *summand))
            *constant += table->intervals.at[*summand].low;
        else
            HG_PUSH(table->arena, *out, *summand);
    }
}

static HgTerm finish_sum(HgTermTable *table, HgIndices *summands, HgWideInteger constant)
{
    if (constant != 0 || summands->count == 0)
        HG_PUSH(table->arena, *summands,
                hg_term_build_constant(table, check_interval(table, constant, constant).low));
    if (summands->count == 1)
        return summands->at[0];
    HgWideInteger low = 0, high = 0;
    HG_EACH (summand, *summands) {
        low += table->intervals.at[*summand].low;
        high += table->intervals.at[*summand].high;
    }
    return hg_term_intern(table, HG_TERM_SUM, summands->at, summands->count,
                          check_interval(table, low, high));
}

HgTerm hg_term_build_sum(HgTermTable *table, const HgTerm *operands, size_t count)
{
    HgWideInteger constant = 0, low = 0, high = 0;
    table->operands.count = 0;
    for (size_t i = 0; i < count; i++) {
        list_summands(table, operands[i], &table->operands, &constant);
        low += table->intervals.at[operands[i]].low;
        high += table->intervals.at[operands[i]].high;
        check_interval(table, low, high);
    }
    return finish_sum(table, &table->operands, constant);
}

static HgTerm build_product(HgTermTable *table, HgOp op, HgTerm left, HgTerm right)
{
    const HgInterval a = table->intervals.at[left], b = table->intervals.at[right];
    const HgWideInteger left_size = MAX(-a.low, a.high), right_size = MAX(-b.low, b.high);
    const HgWideInteger size = op == HG_OP_MULTIPLY ? left_size * right_size
                               : op == HG_OP_DIVIDE ? left_size
                                                    : right_size - (b.low > 0);
    const bool is_natural = b.low >= 0 && (a.low >= 0 || op == HG_OP_MODULO);
    const HgTerm operands[] = {hg_term_build_constant(table, op), left, right};
    return hg_term_intern(table, HG_TERM_OPERATOR, operands, 3,
                          check_interval(table, is_natural ? 0 : -size, size));
}

static HgTerm build_negation(HgTermTable *table, HgTerm operand)
{
    const HgInterval interval = table->intervals.at[operand];
    if (is_constant(table, operand))
        return hg_term_build_constant(table, -interval.low);
    const HgTerm operands[] = {hg_term_build_constant(table, HG_OP_NEGATE), operand};
    return hg_term_intern(table, HG_TERM_OPERATOR, operands, 2, (HgInterval){-interval.high, -interval.low});
}

HgTerm hg_term_build_binary(HgTermTable *table, HgOp op, HgTerm left, HgTerm right)
{
    if (op == HG_OP_UNEQUAL)
        return hg_term_build_not(table, hg_term_build_binary(table, HG_OP_EQUAL, left, right));
    if (op == HG_OP_AT_MOST)
        /* NOLINTNEXTLINE(readability-suspicious-call-argument): left <= right is !(right < left) */
        return hg_term_build_not(table, hg_term_build_binary(table, HG_OP_LESS, right, left));
    int64_t value;
    if (is_constant(table, left) && is_constant(table, right) &&
        hg_eval_binary(op, table->intervals.at[left].low, table->intervals.at[right].low, &value))
        return hg_term_build_constant(table, value);
    if ((is_cases(table, left) && (is_cases(table, right) || is_constant(table, right))) ||
        (is_cases(table, right) && is_constant(table, left))) {
        left = expand_term(table, left);
        return combine_cases(table, op, left, expand_term(table, right));
    }
    switch (op) {
    case HG_OP_EQUAL:
        return HG_TERM_NEW(table, HG_TERM_EQUAL, left, right);
    case HG_OP_LESS:
        return HG_TERM_NEW(table, HG_TERM_LESS, left, right);
    case HG_OP_SUBTRACT:
        return hg_term_build_sum(table, (HgTerm[]){left, build_negation(table, right)}, 2);
    case HG_OP_ADD:
        return hg_term_build_sum(table, (HgTerm[]){left, right}, 2);
    default:
        return build_product(table, op, left, right);
    }
}

/* Conditionals */

static HgTerm intern_if(HgTermTable *table, HgTerm condition, HgTerm then, HgTerm otherwise)
{
    if (condition == HG_TERM_TRUE)
        return then;
    return hg_term_intern(table, HG_TERM_IF, (HgTerm[]){condition, then, otherwise}, 3,
                          join_intervals(table->intervals.at[then], table->intervals.at[otherwise]));
}

/* Whether `condition` is `lesser < greater` or `lesser <= greater`. */
static bool is_ordering(const HgTermTable *table, HgTerm condition, HgTerm lesser, HgTerm greater)
{
    const bool is_negated = hg_term_get_kind(table, condition) == HG_TERM_NOT;
    const HgTerm comparison = is_negated ? hg_term_get_operands(table, condition).at[0] : condition;
    const HgTerm *sides = hg_term_get_operands(table, comparison).at;
    return hg_term_get_kind(table, comparison) == HG_TERM_LESS && sides[is_negated] == lesser &&
           sides[!is_negated] == greater;
}

static HgTerm build_extremum(HgTermTable *table, HgTermKind kind, HgTerm left, HgTerm right)
{
    const HgInterval a = table->intervals.at[left], b = table->intervals.at[right];
    const HgTermOperands first = flatten_term(table, kind, &left), second = flatten_term(table, kind, &right);
    table->operands.count = 0;
    HG_APPEND(table->arena, table->operands, first);
    HG_APPEND(table->arena, table->operands, second);
    return hg_term_intern(table, kind, table->operands.at, table->operands.count,
                          kind == HG_TERM_MAXIMUM ? (HgInterval){MAX(a.low, b.low), MAX(a.high, b.high)}
                                                  : (HgInterval){MIN(a.low, b.low), MIN(a.high, b.high)});
}

/* Rewrites `if c && m < x then x else m` as max(m, if c then x else -infinity), and likewise for a minimum.
 * Returns HG_NONE for any other shape. */
static HgTerm match_extremum(HgTermTable *table, HgTerm condition, HgTerm then, HgTerm otherwise)
{
    const HgTermOperands conjuncts = flatten_term(table, HG_TERM_AND, &condition);
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const bool is_maximum = is_ordering(table, conjuncts.at[i], otherwise, then);
        if (!is_maximum && !is_ordering(table, conjuncts.at[i], then, otherwise))
            continue;
        HgTerm *others = HG_COPY(table->arena, HgTerm, conjuncts.at, conjuncts.count);
        others[i] = HG_TERM_TRUE;
        const HgTerm rest = hg_term_build_connective(table, HG_TERM_AND, others, conjuncts.count);
        const HgTerm neutral = hg_term_build_constant(table, is_maximum ? -MAX_MAGNITUDE : MAX_MAGNITUDE);
        return build_extremum(table, is_maximum ? HG_TERM_MAXIMUM : HG_TERM_MINIMUM, otherwise,
                              intern_if(table, rest, then, neutral));
    }
    return HG_NONE;
}

static bool is_boolean(const HgTermTable *table, HgTerm term)
{
    return table->intervals.at[term].low >= 0 && table->intervals.at[term].high <= 1;
}

HgTerm hg_term_build_if(HgTermTable *table, HgTerm condition, HgTerm then, HgTerm otherwise)
{
    if (is_constant(table, condition) || then == otherwise)
        return condition == HG_TERM_FALSE ? otherwise : then;
    const HgTerm complement = hg_term_build_not(table, condition);
    if ((is_cases(table, then) || is_constant(table, then)) &&
        (is_cases(table, otherwise) || (is_constant(table, otherwise) && is_cases(table, then)))) {
        then = expand_term(table, then);
        return hg_term_build_select(
            table, (HgTerm[]){condition, then, complement, expand_term(table, otherwise)}, 2);
    }
    const HgTerm extremum = match_extremum(table, condition, then, otherwise);
    if (extremum != HG_NONE)
        return extremum;
    if (then <= HG_TERM_TRUE && is_boolean(table, otherwise))
        return then == HG_TERM_TRUE ? hg_term_build_or(table, condition, otherwise)
                                    : hg_term_build_and(table, complement, otherwise);
    if (otherwise <= HG_TERM_TRUE && is_boolean(table, then))
        return otherwise == HG_TERM_TRUE ? hg_term_build_or(table, complement, then)
                                         : hg_term_build_and(table, condition, then);
    const HgTerm *inner = hg_term_get_operands(table, otherwise).at;
    if (hg_term_get_kind(table, otherwise) == HG_TERM_IF && inner[1] == then)
        return intern_if(table, hg_term_build_or(table, condition, inner[0]), then, inner[2]);
    return intern_if(table, condition, then, otherwise);
}

HgTerm hg_term_build_increment(HgTermTable *table, HgTerm condition, HgTerm then, HgTerm otherwise)
{
    if (is_constant(table, condition) || is_cases(table, otherwise))
        return hg_term_build_if(table, condition, then, otherwise);
    HgIndices added = {0}, common = {0};
    HgWideInteger then_constant = 0, otherwise_constant = 0;
    list_summands(table, then, &added, &then_constant);
    list_summands(table, otherwise, &common, &otherwise_constant);
    size_t matched_count = 0, added_count = 0;
    HG_EACH (summand, added) { /* both lists are sorted */
        if (matched_count < common.count && common.at[matched_count] == *summand)
            matched_count++;
        else
            added.at[added_count++] = *summand;
    }
    if (matched_count < common.count)
        return hg_term_build_if(table, condition, then, otherwise);
    added.count = added_count;
    const HgTerm increment = finish_sum(table, &added, then_constant - otherwise_constant);
    return hg_term_build_sum(
        table, (HgTerm[]){otherwise, hg_term_build_if(table, condition, increment, HG_TERM_FALSE)}, 2);
}

/* Permutation */

/* Sets table->operands to the images of the operands of `term`. False if one of them is missing. */
static bool permute_operands(HgTermTable *table, const HgPermutationGroup *group, const HgPoint *permutation,
                             const HgIndices *images, HgTerm term)
{
    const HgTermOperands operands = hg_term_get_operands(table, term);
    const HgTermKind kind = hg_term_get_kind(table, term);
    table->operands.count = 0;
    HG_APPEND(table->arena, table->operands, operands);
    HgIndex *out = table->operands.at;
    if (kind == HG_TERM_SLOT_TEST)
        out[1] = (HgIndex)hg_group_permute_value(group, permutation, out[0], (HgValue)out[1]);
    if (kind == HG_TERM_SLOT_TEST || kind == HG_TERM_SLOT_VALUE)
        out[0] = hg_group_get_image(group, &group->slots[out[0]], permutation);
    else if (kind == HG_TERM_CHANNEL)
        out[0] = hg_group_permute_channel(group, permutation, out[0]);
    else if (kind == HG_TERM_MESSAGE)
        out[0] = hg_group_get_image(group, &group->letters[out[0]], permutation);
    for (uint32_t i = 0; kind >= HG_TERM_NOT && i < operands.count; i++)
        if ((out[i] = images->at[out[i]]) == HG_NONE)
            return false;
    return true;
}

static bool are_terms_fixed(const HgIndices *images, HgTermOperands terms)
{
    HG_EACH (term, terms)
        if (images->at[*term] != *term)
            return false;
    return true;
}

void hg_term_table_permute(HgTermTable *table, const HgPermutationGroup *group, const HgPoint *permutation,
                           HgIndices *images)
{
    hg_budget_charge(hg_arena_get_budget(table->arena), (int64_t)table->intervals.count / 2);
    HG_RESERVE(table->arena, *images, table->intervals.count);
    for (HgTerm term = 0; term < table->intervals.count; term++) {
        const HgTermOperands operands = hg_term_get_operands(table, term);
        if (hg_term_get_kind(table, term) >= HG_TERM_NOT && are_terms_fixed(images, operands)) {
            images->at[term] = term;
            continue;
        }
        if (!permute_operands(table, group, permutation, images, term)) {
            images->at[term] = HG_NONE;
        } else if (memcmp(table->operands.at, operands.at, operands.count * sizeof(HgIndex)) == 0) {
            images->at[term] = term;
        } else {
            const size_t bytes =
                build_key(table, hg_term_get_kind(table, term), table->operands.at, operands.count);
            images->at[term] = hg_intern_find(table->keys, table->key.at, bytes);
        }
    }
    images->count = table->intervals.count;
}
