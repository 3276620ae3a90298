#include "checker/safety/post_image.h"

static const HgChannel *get_channel(const HgPostImage *self, const HgTransfer *transfer)
{
    return &self->context->model->channels.at[transfer->channel];
}

/* For an ordered product, a case is the index of the first remaining factor. Only optional factors can be
 * skipped, and their first match subsumes later ones. */
static void receive_letter(HgPostImage *self, const HgProofValue *from, HgLetter letter, HgIndices *cases,
                           size_t first)
{
    hg_budget_charge(self->context->budget, 1 + from->factors.count / 16);
    if (from->min_length == 0) { /* then there is one case */
        uint32_t i = cases->at[first];
        while (i < from->factors.count && !hg_factor_has(&from->factors.at[i], letter))
            i++;
        if (i < from->factors.count)
            cases->at[first] = from->factors.at[i].star != NULL ? i : i + 1;
        else
            cases->count = first;
        return;
    }
    self->positions.count = 0;
    for (size_t case_index = first; case_index < cases->count; case_index++) {
        bool matched = false, blocked = false;
        for (uint32_t i = cases->at[case_index]; i < from->factors.count && !blocked; i++) {
            const HgFactor *factor = &from->factors.at[i];
            blocked = factor->required;
            if ((!matched || blocked) && hg_factor_has(factor, letter)) {
                HG_PUSH(self->context->arena, self->positions, factor->star != NULL ? i : i + 1);
                matched = true;
            }
        }
    }
    hg_indices_normalize(&self->positions);
    cases->count = first;
    HG_APPEND(self->context->arena, *cases, self->positions);
}

static uint64_t count_required(const HgProofValue *value, uint32_t first)
{
    uint64_t count = 0;
    for (uint32_t i = first; i < value->factors.count; i++)
        count += value->factors.at[i].required;
    return count;
}

void hg_post_image_list_cases(HgPostImage *self, const HgProofValue *from, const HgTransfer *transfer,
                              HgIndices *cases)
{
    const HgChannel *channel = get_channel(self, transfer);
    const size_t first = cases->count;
    if (transfer->tests_empty && from->min_length > 0)
        return;
    if (from->followers != NULL || hg_channel_is_multiset(channel)) {
        if (transfer->receives.count == 0 || hg_proof_value_allows(from, transfer->receives))
            HG_PUSH(self->context->arena, *cases, 0);
        return;
    }
    HG_PUSH(self->context->arena, *cases, transfer->tests_empty ? from->factors.count : 0);
    for (uint32_t i = 0; i < transfer->receives.count && cases->count > first; i++)
        receive_letter(self, from, transfer->receives.at[i], cases, first);
    if (channel->kind == HG_LOSSY || hg_channel_is_unbounded(channel))
        return;
    size_t kept = first;
    for (size_t case_index = first; case_index < cases->count; case_index++)
        if (count_required(from, cases->at[case_index]) + transfer->sends.count <= channel->capacity)
            cases->at[kept++] = cases->at[case_index];
    cases->count = kept;
}

/* Whether the members of `set` that are in `filter`, or all if that is NULL, are in `outer`. */
static bool set_is_within(const HgLetterSet *set, const HgLetterSet *filter, const HgLetterSet *outer)
{
    for (uint32_t i = 0; i < set->word_count; i++) {
        const uint32_t word = set->first_word + i;
        const uint64_t members =
            set->bits[i] & (filter != NULL ? hg_letter_set_get_word(filter, word) : UINT64_MAX);
        if (members & ~hg_letter_set_get_word(outer, word))
            return false;
    }
    return true;
}

static inline bool factor_is_within(const HgFactor *inner, const HgFactor *outer)
{
    if (!hg_factor_has(outer, inner->letter))
        return false;
    if (inner->star == NULL)
        return inner->required || !outer->required;
    return outer->star != NULL && (inner->star == outer->star || !inner->has_other_letters ||
                                   set_is_within(inner->star, NULL, outer->star));
}

/* Maps the factors, in order, onto those of `to`: a star takes any number, and a required one just one. */
static bool factors_are_within(HgPostImage *self, const HgFactor *factors, size_t count,
                               const HgProofValue *to)
{
    const uint32_t size = to->factors.count;
    const HgFactor *outer = to->factors.at;
    if (to->min_length == 0) {
        for (size_t i = 0, j = 0; i < count; i++) {
            while (j < size && !factor_is_within(&factors[i], &outer[j]))
                j++;
            if (j == size)
                return false;
            j += outer[j].star == NULL;
        }
        return true;
    }
    /* mapped[i]: the first i factors map onto those of `to` so far. */
    HG_RESERVE(self->context->arena, self->flags, count + 1);
    bool *mapped = memset(self->flags.at, 0, count + 1);
    mapped[0] = true;
    for (uint32_t j = 0; j < size; j++) {
        hg_budget_charge(self->context->budget, 1 + (int64_t)count / 8);
        bool before = false;
        for (size_t i = 0; i <= count; i++) {
            const bool was = mapped[i];
            mapped[i] =
                (was && !outer[j].required) || (before && factor_is_within(&factors[i - 1], &outer[j]));
            before = outer[j].star != NULL ? mapped[i] : was;
        }
    }
    return mapped[count];
}

static void append_word(HgPostImage *self, HgWord word, bool required)
{
    HG_EACH (letter, word)
        HG_PUSH(self->context->arena, self->factors, (HgFactor){.letter = *letter, .required = required});
}

/* Sorts self->factors stably by letter, by insertion: all but the last `unsorted_count` are sorted already.
 */
static void sort_factors(HgPostImage *self, size_t unsorted_count)
{
    HgFactor *factors = self->factors.at;
    for (size_t i = self->factors.count - unsorted_count; i < self->factors.count; i++) {
        const HgFactor inserted = factors[i];
        size_t position = i;
        for (; position > 0 && factors[position - 1].letter > inserted.letter; position--)
            factors[position] = factors[position - 1];
        factors[position] = inserted;
        hg_budget_charge(self->context->budget, (int64_t)(i - position) / 16);
    }
}

static bool product_is_within(HgPostImage *self, const HgProofValue *from, const HgTransfer *transfer,
                              HgIndex case_index, const HgProofValue *to)
{
    const HgChannel *channel = get_channel(self, transfer);
    const uint32_t first = transfer->tests_empty ? from->factors.count : case_index;
    if (!hg_channel_is_multiset(channel) && !channel->duplicating && transfer->sends.count == 0)
        return factors_are_within(self, from->factors.at + first, from->factors.count - first, to);
    const HgWord removed =
        hg_channel_is_multiset(channel) && !channel->duplicating ? transfer->receives : (HgWord){0};
    self->factors.count = 0;
    if (channel->duplicating && !hg_channel_is_multiset(channel))
        append_word(self, transfer->receives, false);
    for (uint32_t i = first, removed_count = 0; i < from->factors.count; i++) {
        const HgFactor factor = from->factors.at[i];
        while (removed_count < removed.count && removed.at[removed_count] < factor.letter)
            removed_count++;
        if (removed_count < removed.count && factor.star == NULL &&
            removed.at[removed_count] == factor.letter)
            removed_count++;
        else
            HG_PUSH(self->context->arena, self->factors, factor);
    }
    append_word(self, transfer->sends, channel->kind != HG_LOSSY);
    if (hg_channel_is_multiset(channel))
        sort_factors(self, transfer->sends.count);
    return factors_are_within(self, self->factors.at, self->factors.count, to);
}

/* The letters that can be left behind the received word; only the bit map is filled. */
static HgLetterSet compute_remaining_letters(HgPostImage *self, const HgProofValue *from,
                                             const HgTransfer *transfer, HgWord passed)
{
    HgLetterSet left = *from->factors.at->star;
    left.word_count = transfer->tests_empty ? 0 : left.word_count;
    HG_RESERVE(self->context->arena, self->rest, left.word_count);
    for (uint32_t i = 0; i < left.word_count; i++) {
        self->rest.at[i] = left.bits[i];
        HG_EACH (letter, passed)
            self->rest.at[i] &=
                hg_letter_set_get_word(hg_proof_value_get_followers(from, *letter), left.first_word + i);
    }
    left.bits = self->rest.at;
    return left;
}

static bool has_all(const HgLetterSet *set, HgWord word)
{
    HG_EACH (letter, word)
        if (!hg_letter_set_has(set, *letter))
            return false;
    return true;
}

/* Whether each letter of `word` may be followed by those in `set` and in `more`. */
static bool may_precede(const HgProofValue *to, HgWord word, const HgLetterSet *set, HgWord more)
{
    for (uint32_t i = 0; i < word.count; i++) {
        const HgLetterSet *followers = hg_proof_value_get_followers(to, word.at[i]);
        if ((i == 0 || word.at[i] != word.at[i - 1]) &&
            !(set_is_within(set, NULL, followers) && has_all(followers, more)))
            return false;
    }
    return true;
}

/* An unordered channel needs each pair in both orders. */
static bool allows_reversed(const HgProofValue *to, HgWord word)
{
    for (uint32_t i = 1; i < word.count; i++)
        if (word.at[i] != word.at[i - 1] &&
            !has_all(hg_proof_value_get_followers(to, word.at[i]), (HgWord){word.at, i}))
            return false;
    return true;
}

/* Whether `to` has each letter of `from` that is in `left`, and lets `sends` and its followers in `left`
 * follow it. */
static bool followers_are_within(HgPostImage *self, const HgProofValue *from, const HgLetterSet *left,
                                 HgWord sends, const HgProofValue *to)
{
    const HgWord letters = from->factors.at->star->letters, outer = to->factors.at->star->letters;
    hg_budget_charge(self->context->budget, (int64_t)letters.count * (1 + left->word_count) / 8);
    for (uint32_t i = 0, j = 0; i < letters.count; i++) {
        if (!hg_letter_set_has(left, letters.at[i]))
            continue;
        while (j < outer.count && outer.at[j] < letters.at[i])
            j++;
        if (j == outer.count || outer.at[j] != letters.at[i] || !has_all(&to->followers[j], sends) ||
            (from != to && !set_is_within(&from->followers[i], left, &to->followers[j])))
            return false;
    }
    return true;
}

static bool pairs_are_within(HgPostImage *self, const HgProofValue *from, const HgTransfer *transfer,
                             const HgProofValue *to)
{
    const HgChannel *channel = get_channel(self, transfer);
    const HgWord nothing = {0}, sends = transfer->sends;
    const HgWord head =
        channel->duplicating && !hg_channel_is_multiset(channel) ? transfer->receives : nothing;
    const HgLetterSet left = compute_remaining_letters(
        self, from, transfer,
        channel->duplicating && hg_channel_is_multiset(channel) ? nothing : transfer->receives);
    const HgLetterSet *outer = to->factors.at->star;
    if (to->allows_any_order)
        return has_all(outer, head) && has_all(outer, sends) && set_is_within(&left, NULL, outer);
    if (!hg_proof_value_allows(to, head) || !hg_proof_value_allows(to, sends) ||
        !may_precede(to, head, &left, sends) ||
        (hg_channel_is_multiset(channel) &&
         !(allows_reversed(to, sends) && may_precede(to, sends, &left, nothing))))
        return false;
    return (from == to && sends.count == 0) || followers_are_within(self, from, &left, sends, to);
}

/* Fast path: the product is unchanged, since its last star contains all letters sent. */
static bool last_star_absorbs(const HgProofValue *value, const HgTransfer *transfer)
{
    const HgLetterSet *star =
        value->factors.count > 0 ? value->factors.at[value->factors.count - 1].star : NULL;
    return star != NULL && transfer->receives.count == 0 && has_all(star, transfer->sends);
}

bool hg_post_image_is_included(HgPostImage *self, const HgProofValue *from, const HgTransfer *transfer,
                               HgIndex case_index, const HgProofValue *to)
{
    hg_budget_charge(self->context->budget,
                     1 + (from->factors.count + to->factors.count + transfer->sends.count) / 16);
    if (from->followers != NULL)
        return pairs_are_within(self, from, transfer, to);
    return (from == to && last_star_absorbs(to, transfer)) ||
           product_is_within(self, from, transfer, case_index, to);
}
