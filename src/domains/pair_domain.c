/* A value is one sparse set of numbers row << 32 | letter. Row 0 has the letters that may occur, and
 * row a + 1 those that may occur somewhere after a. On an unordered channel the relation is symmetric.
 * If it also duplicates, a receive changes nothing, and the relation would cost its square for little:
 * then the one number `any_order` stands for all rows but the first. */
#include "domains/domain.h"

enum { ROW_SHIFT = 32 - 6, LAST_COLUMN = (1 << ROW_SHIFT) - 1 };

static const HgBlock any_order = {UINT64_MAX, 1};

typedef struct {
    HgDomain base;
    HgBitsTable values;
    HG_VECTOR(HgAtom) hulls; /* for each value, the star of its letters */
    HgBitsBuilder current, head, product, spare;
} PairDomain;

static HgBits get_row(HgBits value, uint64_t row)
{
    return hg_bits_get_range(value, row << ROW_SHIFT, row << ROW_SHIFT | LAST_COLUMN);
}

static bool has_any_order(HgBits value)
{
    return value.count > 0 && value.at[value.count - 1].index == any_order.index;
}

/* `first` may occur. */
static bool may_follow(HgBits value, HgLetter first, HgLetter second)
{
    return hg_bits_has(value, has_any_order(value) ? second : ((uint64_t)first + 1) << 32 | second);
}

static void swap_builders(HgBitsBuilder *a, HgBitsBuilder *b)
{
    const HgBitsBuilder kept = *a;
    *a = *b;
    *b = kept;
}

static void add_bits(PairDomain *domain, HgBitsBuilder *value, HgBits added)
{
    hg_budget_charge(hg_arena_get_budget(domain->base.arena), 1 + (int64_t)(value->count + added.count) / 16);
    hg_bits_unite(domain->base.arena, &domain->spare, hg_bits_get_view(value), added);
    swap_builders(value, &domain->spare);
}

static void load_value(PairDomain *domain, HgIndex value)
{
    domain->current.count = 0;
    add_bits(domain, &domain->current, domain->values.at[value]);
}

static HgIndex intern_value(PairDomain *domain)
{
    const HgBits value = hg_bits_get_view(&domain->current);
    const HgIndex number = hg_bits_intern_set(&domain->values, value);
    if (number == domain->hulls.count)
        HG_PUSH(domain->base.arena, domain->hulls,
                hg_atom_make(HG_ATOM_STAR, hg_bits_intern_set(&domain->base.sets, get_row(value, 0))));
    return number;
}

/* Adds to `value` that each of `later` may follow each of `earlier`. Both may point into it. */
static void add_order(PairDomain *domain, HgBitsBuilder *value, HgBits earlier, HgBits later)
{
    domain->product.count = 0;
    HgBitsCursor cursor = {.rest = earlier};
    for (uint64_t letter; hg_bits_advance_cursor(&cursor, &letter);)
        HG_EACH (block, later)
            HG_PUSH(domain->base.arena, domain->product,
                    (HgBlock){(letter + 1) << ROW_SHIFT | block->index, block->mask});
    add_bits(domain, value, hg_bits_get_view(&domain->product));
}

static void append_letters(PairDomain *domain, HgBitsBuilder *value, HgBits tail, const HgChannel *channel)
{
    if (hg_channel_is_multiset(channel) && channel->duplicating) {
        hg_bits_add(domain->base.arena, value, any_order);
    } else {
        add_order(domain, value, get_row(hg_bits_get_view(value), 0), get_row(tail, 0));
        if (hg_channel_is_multiset(channel))
            add_order(domain, value, get_row(tail, 0), get_row(hg_bits_get_view(value), 0));
    }
    add_bits(domain, value, tail);
}

static void send_word(PairDomain *domain, HgBitsBuilder *value, HgWord word, const HgChannel *channel)
{
    for (uint32_t i = 0; i < word.count; i++) {
        const HgBlock letter = hg_block_make_singleton(word.at[i]);
        if (i < 2 || word.at[i] != word.at[i - 1] || word.at[i] != word.at[i - 2])
            append_letters(domain, value, (HgBits){&letter, 1}, channel);
        hg_budget_charge(hg_arena_get_budget(domain->base.arena), i % 64 == 0);
    }
}

/* Keeps only what may follow `letter`. */
static void receive_letter(PairDomain *domain, HgLetter letter)
{
    HgArena *arena = domain->base.arena;
    const HgBits value = hg_bits_get_view(&domain->current);
    const uint64_t row = (uint64_t)letter + 1;
    const HgBits after = get_row(value, row);
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)value.count / 4);
    domain->spare.count = 0;
    HG_EACH (block, value) {
        const uint64_t own_row = block->index >> ROW_SHIFT;
        if (own_row != 0 && !hg_bits_has(after, row << 32 | (own_row - 1)))
            continue;
        const uint64_t kept = hg_bits_get_mask(after, row << ROW_SHIFT | (block->index & LAST_COLUMN));
        hg_bits_add(arena, &domain->spare, (HgBlock){block->index, block->mask & kept});
    }
    swap_builders(&domain->current, &domain->spare);
}

static bool allows_word(const HgDomain *base, HgIndex number, HgWord word)
{
    const HgBits value = ((const PairDomain *)base)->values.at[number];
    /* Only the first two letters of a run of equal ones say anything new. */
    for (uint32_t i = 0; i < word.count; i++) {
        if (i > 0 && word.at[i] == word.at[i - 1])
            continue;
        if (!hg_bits_has(value, word.at[i]))
            return false;
        for (uint32_t j = i + 1; j < word.count; j++)
            if ((j == i + 1 || word.at[j] != word.at[j - 1]) && !may_follow(value, word.at[i], word.at[j]))
                return false;
    }
    return true;
}

static void compute_post(HgDomain *base, const HgChannel *channel, HgIndex value, const HgTransfer *transfer,
                         HgIndices *outcomes)
{
    PairDomain *domain = (PairDomain *)base;
    if (transfer->tests_empty)
        value = HG_EMPTY_CONTENTS;
    if (!allows_word(base, value, transfer->receives))
        return;
    load_value(domain, value);
    if (!channel->duplicating || !hg_channel_is_multiset(channel))
        HG_EACH (letter, transfer->receives)
            receive_letter(domain, *letter);
    if (channel->duplicating && !hg_channel_is_multiset(channel)) {
        domain->head.count = 0;
        send_word(domain, &domain->head, transfer->receives, channel);
        append_letters(domain, &domain->head, hg_bits_get_view(&domain->current), channel);
        swap_builders(&domain->head, &domain->current);
    }
    send_word(domain, &domain->current, transfer->sends, channel);
    HG_PUSH(base->arena, *outcomes, intern_value(domain));
}

static HgIndex repeat_sends(HgDomain *base, const HgChannel *channel, HgIndex value, HgIndex set)
{
    PairDomain *domain = (PairDomain *)base;
    load_value(domain, value);
    add_bits(domain, &domain->current, base->sets.at[set]);
    append_letters(domain, &domain->current, base->sets.at[set], channel);
    return intern_value(domain);
}

static HgIndex join_values(HgDomain *base, G_GNUC_UNUSED const HgChannel *channel, HgIndex a, HgIndex b)
{
    PairDomain *domain = (PairDomain *)base;
    hg_bits_unite(base->arena, &domain->current, domain->values.at[a], domain->values.at[b]);
    hg_budget_charge(hg_arena_get_budget(base->arena), (int64_t)domain->current.count / 16);
    return intern_value(domain);
}

static bool includes_value(HgDomain *base, HgIndex large, HgIndex small)
{
    const PairDomain *domain = (PairDomain *)base;
    return hg_bits_include(domain->values.at[large], domain->values.at[small]);
}

static uint32_t get_max_length(const HgDomain *base, HgIndex number)
{
    const HgBits value = ((const PairDomain *)base)->values.at[number];
    HgBitsCursor cursor = {.rest = get_row(value, 0)};
    uint32_t length = 0;
    for (uint64_t letter; hg_bits_advance_cursor(&cursor, &letter); length++)
        if (may_follow(value, (HgLetter)letter, (HgLetter)letter))
            return HG_UNBOUNDED;
    return length;
}

static HgSreProduct get_hull(const HgDomain *base, HgIndex value)
{
    return (HgSreProduct){&base->sets, &((const PairDomain *)base)->hulls.at[value],
                          value != HG_EMPTY_CONTENTS};
}

/* A value in which every letter may follow every letter is written as UINT32_MAX and the letters. */
static void write_value(const HgDomain *base, HgIndex number, HgArena *arena, HgVarintWriter *table)
{
    const HgBits value = ((const PairDomain *)base)->values.at[number];
    HgBitsCursor cursor = {.rest = get_row(value, 0)};
    const uint64_t letter_count = hg_bits_count_members(cursor.rest);
    const bool allows_any_order =
        has_any_order(value) ||
        (letter_count > 1 && hg_bits_count_members(value) == letter_count * (letter_count + 1));
    if (allows_any_order)
        hg_varint_put(arena, table, UINT32_MAX);
    hg_domain_write_set(cursor.rest, arena, table);
    for (uint64_t letter; !allows_any_order && hg_bits_advance_cursor(&cursor, &letter);)
        hg_domain_write_set(get_row(value, letter + 1), arena, table);
}

HgDomain *hg_pair_domain_new(HgArena *arena)
{
    static const HgDomainOps ops = {"pairs",        compute_post, repeat_sends,   join_values, NULL,
                                    includes_value, allows_word,  get_max_length, get_hull,    write_value};
    PairDomain *domain = HG_NEW(arena, PairDomain, 1);
    domain->base = (HgDomain){&ops, arena, hg_bits_table_new(arena)};
    domain->values = hg_bits_table_new(arena);
    intern_value(domain);
    return &domain->base;
}
