#include "checker/safety/abstract_value.h"

#include <string.h>

typedef HG_VECTOR(HgLetterSet) LetterSets;

static HgLetterSet read_set(HgCheckContext *context, HgVarintReader *table)
{
    const uint32_t alphabet = context->model->letter_count;
    const uint32_t count = (uint32_t)hg_proof_read_next(context, table, (uint64_t)alphabet + 1);
    HgLetter *letters = HG_NEW(context->arena, HgLetter, count);
    for (uint32_t i = 0; i < count; i++) {
        letters[i] = (HgLetter)hg_proof_read_next(context, table, alphabet);
        if (i > 0 && letters[i] <= letters[i - 1])
            hg_reject(context, "a set of letters is not in ascending order");
    }
    HgLetterSet set = {.letters = {letters, count}};
    if (count > 0) {
        set.first_word = letters[0] / 64;
        set.word_count = letters[count - 1] / 64 - set.first_word + 1;
    }
    uint64_t *bits = HG_NEW(context->arena, uint64_t, set.word_count);
    for (uint32_t i = 0; i < count; i++)
        bits[letters[i] / 64 - set.first_word] |= UINT64_C(1) << letters[i] % 64;
    set.bits = bits;
    hg_budget_charge(context->budget, 1 + (count + set.word_count) / 8);
    return set;
}

/* `set` is not empty. */
static HgFactor make_star(const HgLetterSet *set)
{
    return (HgFactor){set, set->letters.at[0], false, set->letters.count > 1};
}

static HgProofValue read_pairs(HgCheckContext *context, HgVarintReader *table)
{
    HgVarintReader rest = *table;
    const bool allows_any_order = hg_proof_read_next(context, &rest, (uint64_t)UINT32_MAX + 1) == UINT32_MAX;
    if (allows_any_order)
        *table = rest;
    HgLetterSet *all = HG_NEW(context->arena, HgLetterSet, 1);
    *all = read_set(context, table);
    const HgWord letters = all->letters;
    HgFactor *star = HG_NEW(context->arena, HgFactor, 1);
    *star = letters.count > 0 ? make_star(all) : (HgFactor){.star = all};
    HgLetterSet *followers = HG_NEW(context->arena, HgLetterSet, letters.count + 1);
    HgProofValue value = {{star, letters.count > 0}, followers, 0, letters.count, true, allows_any_order};
    for (uint32_t i = 0; i < letters.count; i++) {
        followers[i] = allows_any_order ? *all : read_set(context, table);
        if (hg_letter_set_has(&followers[i], letters.at[i]))
            value.max_length = HG_UNBOUNDED;
    }
    return value;
}

static HgFactor read_factor(HgCheckContext *context, HgVarintReader *table, LetterSets sets)
{
    enum { PLAIN, OPTIONAL, STAR };
    const uint64_t code = hg_proof_read_next(context, table, UINT32_MAX), kind = code % 4, operand = code / 4;
    if (kind == STAR && operand < sets.count && sets.at[operand].letters.count > 0)
        return make_star(&sets.at[operand]);
    if (kind >= STAR || operand >= context->model->letter_count)
        hg_reject(context, "an atom names no letter and no set of letters");
    return (HgFactor){.letter = (HgLetter)operand, .required = kind == PLAIN};
}

static HgProofValue read_product(HgCheckContext *context, HgVarintReader *table, LetterSets sets)
{
    const uint32_t count =
        (uint32_t)hg_proof_read_next(context, table, MIN((uint64_t)(table->end - table->next), INT32_MAX));
    HgFactor *factors = HG_NEW(context->arena, HgFactor, count);
    HgProofValue value = {{factors, count}, NULL, 0, count, true, false};
    for (uint32_t i = 0; i < count; i++) {
        const HgFactor factor = factors[i] = read_factor(context, table, sets);
        value.min_length += factor.required;
        value.max_length = factor.star != NULL ? HG_UNBOUNDED : value.max_length;
        value.sorted &= !factor.has_other_letters && (i == 0 || factors[i - 1].letter <= factor.letter);
    }
    hg_budget_charge(context->budget, 1 + count / 4);
    return value;
}

HgProofValues hg_proof_read_values(HgCheckContext *context, const json_t *invariant)
{
    const char *domain = json_string_value(hg_proof_get_member(context, invariant, "domain", JSON_STRING));
    const bool pairs = strcmp(domain, "pairs") == 0;
    if (!pairs && strcmp(domain, "products") != 0)
        hg_reject(context, "the invariant's domain is neither pairs nor products");
    LetterSets sets = {0};
    for (HgVarintReader table = hg_proof_open_table(context, invariant, "sets"); hg_proof_has_next(&table);)
        HG_PUSH(context->arena, sets, read_set(context, &table));
    HgProofValues values = {0};
    for (HgVarintReader table = hg_proof_open_table(context, invariant, "values"); hg_proof_has_next(&table);)
        HG_PUSH(context->arena, values,
                pairs ? read_pairs(context, &table) : read_product(context, &table, sets));
    return values;
}

const HgLetterSet *hg_proof_value_get_followers(const HgProofValue *value, HgLetter letter)
{
    const HgWord letters = value->factors.at->star->letters;
    const HgIndex position = hg_indices_find(letters.at, letters.count, letter);
    return position == HG_NONE ? NULL : &value->followers[position];
}

static bool pairs_allow(const HgProofValue *value, HgWord word)
{
    if (word.count == 1)
        return hg_letter_set_has(value->factors.at->star, word.at[0]);
    for (uint32_t i = 0; i < word.count; i++) {
        if (i > 0 && word.at[i - 1] == word.at[i])
            continue;
        const HgLetterSet *followers = hg_proof_value_get_followers(value, word.at[i]);
        if (followers == NULL)
            return false;
        for (uint32_t later = i + 1; later < word.count; later++)
            if (!hg_letter_set_has(followers, word.at[later]))
                return false;
    }
    return true;
}

bool hg_proof_value_allows(const HgProofValue *value, HgWord word)
{
    if (value->followers != NULL)
        return pairs_allow(value, word);
    for (uint32_t matched = 0, i = 0; matched < word.count; matched++) {
        while (i < value->factors.count && !hg_factor_has(&value->factors.at[i], word.at[matched]))
            i++;
        if (i == value->factors.count)
            return false;
        i += value->factors.at[i].star == NULL;
    }
    return true;
}
