/* The checker's representation of the abstract values of an invariant, each a set of words. */
#pragma once

#include "checker/checker.h"
#include "model/step.h"

/* Sorted letters, with a bit map from the word that holds the first to the one that holds the last. */
typedef struct {
    HgWord letters;
    uint32_t first_word, word_count;
    const uint64_t *bits;
} HgLetterSet;

static inline uint64_t hg_letter_set_get_word(const HgLetterSet *set, uint32_t word)
{
    return word - set->first_word < set->word_count ? set->bits[word - set->first_word] : 0;
}

static inline bool hg_letter_set_has(const HgLetterSet *set, HgLetter letter)
{
    return (hg_letter_set_get_word(set, letter / 64) >> letter % 64) & 1;
}

/* (a|b|...)* if `star` is set, and then `letter` is its first; otherwise a, or a?. */
typedef struct {
    const HgLetterSet *star;
    HgLetter letter;
    bool required;
    bool has_other_letters; /* besides `letter` */
} HgFactor;

static inline bool hg_factor_has(const HgFactor *factor, HgLetter letter)
{
    return factor->letter == letter || (factor->has_other_letters && hg_letter_set_has(factor->star, letter));
}

/* The words of a product of factors. In the domain of pairs that is the star of one set, and only the
 * words count in which each letter lies in the `followers` of every letter before it. */
typedef struct {
    HG_ARRAY_VIEW(HgFactor) factors;
    const HgLetterSet *followers; /* for each letter of the star; NULL for a product */
    uint32_t min_length, max_length;
    bool sorted;           /* valid for an unordered channel */
    bool allows_any_order; /* in the domain of pairs: each of `followers` is the whole star */
} HgProofValue;

typedef HG_VECTOR(HgProofValue) HgProofValues;

HgProofValues hg_proof_read_values(HgCheckContext *context, const json_t *invariant);

/* NULL unless the letter may occur. */
const HgLetterSet *hg_proof_value_get_followers(const HgProofValue *value, HgLetter letter);
/* Whether `word` may be a subword. */
bool hg_proof_value_allows(const HgProofValue *value, HgWord word);
