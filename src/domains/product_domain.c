#include "domains/domain.h"
#include "domains/sre_builder.h"
#include "model/contents.h"

typedef struct {
    HgDomain base;
    uint32_t repeats;
    bool keeps_capacities;
    HgIntern *table;
    HG_VECTOR(HgSreProduct) values;
    HgProductBuilder result, left, right;
    HgIndices positions, next_positions;
    HG_VECTOR(HgLetter) letters;
    HG_VECTOR(bool) marks;
    HgIndices *outcomes;
} ProductDomain;

static HgIndex intern_value(ProductDomain *domain)
{
    const HgSreProduct product = hg_builder_get_product(&domain->result);
    const HgIndex number = hg_intern(domain->table, product.at, product.count * sizeof(HgAtom));
    if (number == domain->values.count)
        HG_PUSH(domain->base.arena, domain->values,
                (HgSreProduct){product.sets, hg_intern_get_key(domain->table, number), product.count});
    return number;
}

static bool emit_word(gpointer data, HgWord word)
{
    ProductDomain *domain = data;
    hg_budget_charge(hg_arena_get_budget(domain->base.arena), 2);
    domain->result.atoms.count = 0;
    hg_builder_append_word(&domain->result, HG_ATOM_OPTIONAL, word);
    HG_PUSH(domain->base.arena, *domain->outcomes, intern_value(domain));
    return true;
}

/* Appends the product in `result` to the outcomes, restricted to the capacity of `channel`. */
static void emit_outcomes(ProductDomain *domain, const HgChannel *channel)
{
    const HgSreProduct product = hg_builder_get_product(&domain->result);
    if (product.count > channel->capacity) {
        if (hg_product_get_min_length(product) > channel->capacity)
            return;
        if (domain->keeps_capacities && channel->kind == HG_LOSSY &&
            hg_product_get_max_length(product) != HG_UNBOUNDED) {
            domain->letters.count = 0;
            HG_EACH (atom, product)
                HG_PUSH(domain->base.arena, domain->letters, hg_atom_get_operand(*atom));
            hg_visit_subwords(domain->base.arena, (HgWord){domain->letters.at, product.count},
                              channel->capacity, channel->capacity, emit_word, domain);
            return;
        }
    }
    HG_PUSH(domain->base.arena, *domain->outcomes, intern_value(domain));
}

/* Advances the positions where the rest of the product may begin. Between two plain letters only the
 * first match counts, as the rest after a later one is included in its rest. */
static void receive_letter(ProductDomain *domain, HgSreProduct product, HgLetter letter)
{
    HgIndices next = domain->next_positions;
    next.count = 0;
    hg_budget_charge(hg_arena_get_budget(domain->base.arena), (int64_t)domain->positions.count);
    HG_EACH (position, domain->positions) {
        bool matched = false;
        for (uint32_t i = *position; i < product.count; i++) {
            const HgAtomKind kind = hg_atom_get_kind(product.at[i]);
            if ((!matched || kind == HG_ATOM_PLAIN) && hg_atom_has(product.sets, product.at[i], letter)) {
                HG_PUSH(domain->base.arena, next, i + (kind != HG_ATOM_STAR));
                matched = true;
            }
            if (kind == HG_ATOM_PLAIN)
                break;
        }
    }
    if (next.count > 1)
        hg_indices_normalize(&next);
    domain->next_positions = domain->positions;
    domain->positions = next;
}

static void compute_fifo_post(ProductDomain *domain, const HgChannel *channel, HgSreProduct product,
                              const HgTransfer *transfer)
{
    domain->positions.count = 0;
    HG_PUSH(domain->base.arena, domain->positions, 0);
    for (uint32_t i = 0; i < transfer->receives.count && domain->positions.count > 0; i++)
        receive_letter(domain, product, transfer->receives.at[i]);
    HG_EACH (position, domain->positions) {
        domain->result.atoms.count = 0;
        if (channel->duplicating)
            hg_builder_append_word(&domain->result, HG_ATOM_OPTIONAL, transfer->receives);
        hg_builder_append_rest(&domain->result, product, *position);
        hg_builder_append_word(&domain->result, channel->kind == HG_LOSSY ? HG_ATOM_OPTIONAL : HG_ATOM_PLAIN,
                               transfer->sends);
        emit_outcomes(domain, channel);
    }
}

static void compute_multiset_post(ProductDomain *domain, const HgChannel *channel, HgSreProduct product,
                                  const HgTransfer *transfer)
{
    if (!hg_product_may_have(product, transfer->receives))
        return;
    hg_builder_remove_sorted(&domain->left, product, channel->duplicating ? (HgWord){0} : transfer->receives);
    domain->right.atoms.count = 0;
    hg_builder_append_word(&domain->right, HG_ATOM_OPTIONAL, transfer->sends);
    hg_builder_merge_sorted(&domain->result, hg_builder_get_product(&domain->left),
                            hg_builder_get_product(&domain->right), true);
    emit_outcomes(domain, channel);
}

static void compute_post(HgDomain *base, const HgChannel *channel, HgIndex value, const HgTransfer *transfer,
                         HgIndices *outcomes)
{
    ProductDomain *domain = (ProductDomain *)base;
    if (transfer->tests_empty && hg_product_get_min_length(domain->values.at[value]) > 0)
        return;
    domain->outcomes = outcomes;
    (hg_channel_is_multiset(channel) ? compute_multiset_post : compute_fifo_post)(
        domain, channel, domain->values.at[transfer->tests_empty ? HG_EMPTY_CONTENTS : value], transfer);
}

static HgIndex repeat_sends(HgDomain *base, const HgChannel *channel, HgIndex value, HgIndex set)
{
    ProductDomain *domain = (ProductDomain *)base;
    if (hg_channel_is_multiset(channel)) {
        domain->right.atoms.count = 0;
        HgBitsCursor cursor = {.rest = base->sets.at[set]};
        for (uint64_t letter; hg_bits_advance_cursor(&cursor, &letter);)
            hg_builder_append(&domain->right, hg_builder_make_star(&domain->right, (HgLetter)letter));
        hg_builder_merge_sorted(&domain->result, domain->values.at[value],
                                hg_builder_get_product(&domain->right), true);
    } else {
        domain->result.atoms.count = 0;
        hg_builder_append_rest(&domain->result, domain->values.at[value], 0);
        hg_builder_append(&domain->result, hg_atom_make(HG_ATOM_STAR, set));
    }
    return intern_value(domain);
}

static HgIndex join_values(HgDomain *base, const HgChannel *channel, HgIndex a, HgIndex b)
{
    ProductDomain *domain = (ProductDomain *)base;
    if (hg_channel_is_multiset(channel))
        hg_builder_merge_sorted(&domain->result, domain->values.at[a], domain->values.at[b], false);
    else
        hg_builder_join(&domain->result, domain->values.at[a], domain->values.at[b]);
    return intern_value(domain);
}

static HgIndex widen_value(HgDomain *base, const HgChannel *channel, HgIndex value)
{
    ProductDomain *domain = (ProductDomain *)base;
    const HgSreProduct product = domain->values.at[value];
    if (product.count <= domain->repeats + 1)
        return value;
    (hg_channel_is_multiset(channel) ? hg_builder_widen_sorted : hg_builder_widen)(&domain->result, product,
                                                                                   domain->repeats);
    return domain->result.atoms.count == product.count ? value : intern_value(domain);
}

static bool includes_value(HgDomain *base, HgIndex large, HgIndex small)
{
    ProductDomain *domain = (ProductDomain *)base;
    const HgSreProduct outer = domain->values.at[large], inner = domain->values.at[small];
    hg_budget_charge(hg_arena_get_budget(base->arena), (outer.count + inner.count) / 16);
    HG_RESERVE(base->arena, domain->marks, outer.count + 1);
    return hg_product_includes(hg_arena_get_budget(base->arena), outer, inner, domain->marks.at);
}

static HgSreProduct get_hull(const HgDomain *base, HgIndex value)
{
    return ((const ProductDomain *)base)->values.at[value];
}

static bool allows_word(const HgDomain *base, HgIndex value, HgWord word)
{
    return hg_product_may_have(get_hull(base, value), word);
}

static uint32_t get_max_length(const HgDomain *base, HgIndex value)
{
    return hg_product_get_max_length(get_hull(base, value));
}

static void write_value(const HgDomain *base, HgIndex value, HgArena *arena, HgVarintWriter *table)
{
    const HgSreProduct product = get_hull(base, value);
    hg_varint_put(arena, table, product.count);
    HG_EACH (atom, product)
        hg_varint_put(arena, table, *atom);
}

HgDomain *hg_product_domain_new(HgArena *arena, uint32_t repeats, bool keeps_capacities)
{
    static const HgDomainOps ops = {"products",     compute_post, repeat_sends,   join_values, widen_value,
                                    includes_value, allows_word,  get_max_length, get_hull,    write_value};
    ProductDomain *domain = HG_NEW(arena, ProductDomain, 1);
    domain->base = (HgDomain){&ops, arena, hg_bits_table_new(arena)};
    domain->repeats = repeats;
    domain->keeps_capacities = keeps_capacities;
    domain->table = hg_intern_new(arena, 0);
    domain->result = domain->left = domain->right =
        (HgProductBuilder){.arena = arena, .sets = &domain->base.sets};
    HG_RESERVE(arena, domain->result.atoms, 16);
    intern_value(domain);
    return &domain->base;
}
