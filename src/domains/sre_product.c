#include "domains/sre_product.h"

#include "model/model.h"

static bool is_plain(HgAtom atom)
{
    return hg_atom_get_kind(atom) == HG_ATOM_PLAIN;
}

static bool is_star(HgAtom atom)
{
    return hg_atom_get_kind(atom) == HG_ATOM_STAR;
}

HgBits hg_atom_get_letters(const HgBitsTable *sets, HgAtom atom, HgBlock *storage)
{
    if (is_star(atom))
        return sets->at[hg_atom_get_operand(atom)];
    *storage = hg_block_make_singleton(hg_atom_get_operand(atom));
    return (HgBits){storage, 1};
}

/* reached[j]: the atoms of `small` so far map onto those of `large` before j, or into a star at j. */
static bool includes_with_plain_letters(HgBudget *budget, HgSreProduct large, HgSreProduct small,
                                        bool *reached)
{
    memset(reached, 0, large.count + 1);
    reached[0] = true;
    for (uint32_t i = 0;; i++) {
        hg_budget_charge(budget, large.count / 16);
        for (uint32_t j = 0; j < large.count; j++)
            reached[j + 1] |= reached[j] && !is_plain(large.at[j]);
        if (i == small.count)
            return reached[large.count];
        bool has_match = reached[large.count] = false;
        for (uint32_t j = large.count; j-- > 0;) {
            const bool is_included = reached[j] && hg_atom_includes(large.sets, large.at[j], small.at[i]);
            reached[j] = false;
            reached[j + !is_star(large.at[j])] |= is_included;
            has_match |= is_included;
        }
        if (!has_match)
            return false;
    }
}

bool hg_product_includes(HgBudget *budget, HgSreProduct large, HgSreProduct small, bool *scratch)
{
    uint32_t j = 0;
    HG_EACH (atom, small) {
        while (j < large.count && !hg_atom_includes(large.sets, large.at[j], *atom))
            j++;
        if (j == large.count)
            return false;
        j += !is_star(large.at[j]);
    }
    const uint32_t plain_count = hg_product_get_min_length(large);
    /* With plain letters only, an embedding must use every atom of `large`. */
    if (plain_count == large.count)
        return small.count == large.count;
    return plain_count == 0 || includes_with_plain_letters(budget, large, small, scratch);
}

uint32_t hg_product_get_min_length(HgSreProduct product)
{
    uint32_t length = 0;
    HG_EACH (atom, product)
        length += is_plain(*atom);
    return length;
}

uint32_t hg_product_get_max_length(HgSreProduct product)
{
    HG_EACH (atom, product)
        if (is_star(*atom))
            return HG_UNBOUNDED;
    return product.count;
}

bool hg_product_may_have(HgSreProduct product, HgWord word)
{
    uint32_t j = 0;
    HG_EACH (letter, word) {
        while (j < product.count && !hg_atom_has(product.sets, product.at[j], *letter))
            j++;
        if (j == product.count)
            return false;
        j += !is_star(product.at[j]);
    }
    return true;
}

bool hg_product_must_have(HgSreProduct product, HgWord word)
{
    uint32_t matched = 0;
    HG_EACH (atom, product)
        matched += matched < word.count && *atom == hg_atom_make(HG_ATOM_PLAIN, word.at[matched]);
    return matched == word.count;
}

bool hg_product_may_start(HgSreProduct product, HgLetter letter)
{
    HG_EACH (atom, product) {
        if (hg_atom_has(product.sets, *atom, letter))
            return true;
        if (is_plain(*atom))
            break;
    }
    return false;
}

bool hg_product_must_start(HgSreProduct product, HgWord word)
{
    return word.count <= product.count &&
           hg_product_must_have((HgSreProduct){product.sets, product.at, word.count}, word);
}

void hg_product_advance_pattern(HgSreProduct product, const HgPattern *pattern, bool *states, bool *scratch)
{
    HG_EACH (atom, product) {
        bool has_grown = true;
        for (bool may_repeat = true; may_repeat && has_grown; may_repeat = is_star(*atom)) {
            memcpy(scratch, states, pattern->state_count);
            if (is_plain(*atom))
                memset(states, 0, pattern->state_count);
            has_grown = false;
            HG_EACH (edge, pattern->edges)
                if (scratch[edge->from] && !states[edge->to] &&
                    (edge->letter == HG_WILDCARD || hg_atom_has(product.sets, *atom, edge->letter)))
                    has_grown = states[edge->to] = true;
        }
    }
}
