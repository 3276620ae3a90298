#include "domains/sre_builder.h"

#include "util/debug.h"

/* Above this many atoms, one star replaces the quadratic alignment and widening. */
enum { MAX_ALIGNED_ATOMS = 2048 };

static bool absorbs_atom(const HgBitsTable *sets, HgAtom star, HgAtom atom)
{
    return hg_atom_get_kind(star) == HG_ATOM_STAR && hg_atom_get_kind(atom) != HG_ATOM_PLAIN &&
           hg_atom_includes(sets, star, atom);
}

void hg_builder_append(HgProductBuilder *builder, HgAtom atom)
{
    size_t count = builder->atoms.count;
    if (count > 0 && absorbs_atom(builder->sets, builder->atoms.at[count - 1], atom))
        return;
    while (count > 0 && absorbs_atom(builder->sets, atom, builder->atoms.at[count - 1]))
        count--;
    builder->atoms.count = count;
    HG_PUSH(builder->arena, builder->atoms, atom);
}

void hg_builder_append_rest(HgProductBuilder *builder, HgSreProduct product, uint32_t first)
{
    hg_budget_charge(hg_arena_get_budget(builder->arena), 1 + product.count / 16);
    if (builder->atoms.count > 0 || first == product.count) {
        for (uint32_t i = first; i < product.count; i++)
            hg_builder_append(builder, product.at[i]);
        return;
    }
    builder->atoms.count = product.count - first;
    HG_RESERVE(builder->arena, builder->atoms, builder->atoms.count);
    memcpy(builder->atoms.at, product.at + first, builder->atoms.count * sizeof(HgAtom));
}

void hg_builder_append_word(HgProductBuilder *builder, HgAtomKind kind, HgWord word)
{
    hg_budget_charge(hg_arena_get_budget(builder->arena), word.count / 8);
    HG_EACH (letter, word)
        hg_builder_append(builder, hg_atom_make(kind, *letter));
}

HgAtom hg_builder_make_star(HgProductBuilder *builder, HgLetter letter)
{
    const HgBlock block = hg_block_make_singleton(letter);
    return hg_atom_make(HG_ATOM_STAR, hg_bits_intern_set(builder->sets, (HgBits){&block, 1}));
}

static HgBits collect_letters(HgProductBuilder *builder, const HgAtom *atoms, size_t count)
{
    builder->letters.count = 0;
    hg_budget_charge(hg_arena_get_budget(builder->arena), 1 + (int64_t)count / 4);
    for (size_t i = 0; i < count; i++) {
        HgBlock storage;
        const HgBits letters = hg_atom_get_letters(builder->sets, atoms[i], &storage);
        HG_EACH (block, letters)
            hg_bits_add(builder->arena, &builder->letters, *block);
    }
    return hg_bits_get_view(&builder->letters);
}

static HgAtom build_star(HgProductBuilder *builder, const HgAtom *atoms, size_t count)
{
    return hg_atom_make(HG_ATOM_STAR,
                        hg_bits_intern_set(builder->sets, collect_letters(builder, atoms, count)));
}

static bool have_common_letter(const HgBitsTable *sets, HgAtom a, HgAtom b)
{
    HgBlock storage[2];
    return hg_bits_intersect(hg_atom_get_letters(sets, a, &storage[0]),
                             hg_atom_get_letters(sets, b, &storage[1]));
}

static HgAtom make_optional(HgAtom atom)
{
    return hg_atom_get_kind(atom) == HG_ATOM_PLAIN ? hg_atom_make(HG_ATOM_OPTIONAL, hg_atom_get_operand(atom))
                                                   : atom;
}

static HgAtom join_atoms(HgProductBuilder *builder, HgAtom a, HgAtom b)
{
    if (hg_atom_includes(builder->sets, a, b))
        return a;
    return hg_atom_includes(builder->sets, b, a) ? b : build_star(builder, (HgAtom[]){a, b}, 2);
}

static uint32_t compute_similarity(const HgBitsTable *sets, HgAtom a, HgAtom b)
{
    if (a == b)
        return 3;
    return hg_atom_includes(sets, a, b) || hg_atom_includes(sets, b, a) ? 2 : have_common_letter(sets, a, b);
}

/* Aligns like atoms, as a longest common subsequence does. */
void hg_builder_join(HgProductBuilder *builder, HgSreProduct a, HgSreProduct b)
{
    builder->atoms.count = 0;
    if (a.count + b.count > MAX_ALIGNED_ATOMS) {
        const HgAtom stars[] = {build_star(builder, a.at, a.count), build_star(builder, b.at, b.count)};
        hg_builder_append(builder, build_star(builder, stars, 2));
        return;
    }
    const size_t width = b.count + 1, cells = (a.count + 1) * width;
    hg_budget_charge(hg_arena_get_budget(builder->arena), 1 + (int64_t)cells / 4);
    HG_RESERVE(builder->arena, builder->scores, cells);
    uint32_t *best = memset(builder->scores.at, 0, cells * sizeof *best);
    for (uint32_t i = a.count; i-- > 0;)
        for (uint32_t j = b.count; j-- > 0;) {
            uint32_t *cell = &best[i * width + j];
            const uint32_t aligned_score = cell[width + 1] + compute_similarity(a.sets, a.at[i], b.at[j]);
            *cell = MAX(aligned_score, MAX(cell[1], cell[width]));
        }
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count;) {
        const uint32_t *cell = &best[i * width + j];
        if (i < a.count && *cell == cell[width])
            hg_builder_append(builder, make_optional(a.at[i++]));
        else if (j < b.count && *cell == cell[1])
            hg_builder_append(builder, make_optional(b.at[j++]));
        else
            hg_builder_append(builder, join_atoms(builder, a.at[i++], b.at[j++]));
    }
}

static void collapse_range(HgProductBuilder *builder, size_t first, size_t last)
{
    const size_t count = builder->atoms.count;
    HG_ASSERT(first <= last && last < count);
    const HgAtom star = build_star(builder, builder->atoms.at + first, last - first + 1);
    builder->atoms.count = first;
    hg_builder_append(builder, star);
    for (size_t i = last + 1; i < count; i++)
        hg_builder_append(builder, builder->atoms.at[i]);
}

/* Of equally short spans it takes the last, since the head decides what can be received. */
static void collapse_nearest_repeat(HgProductBuilder *builder)
{
    const size_t count = builder->atoms.count;
    for (size_t distance = 1; distance < count; distance++) {
        hg_budget_charge(hg_arena_get_budget(builder->arena), 1 + (int64_t)count / 4);
        for (size_t last = count - 1; last >= distance; last--)
            if (have_common_letter(builder->sets, builder->atoms.at[last - distance],
                                   builder->atoms.at[last])) {
                collapse_range(builder, last - distance, last);
                return;
            }
    }
}

void hg_builder_widen(HgProductBuilder *builder, HgSreProduct product, uint32_t repeats)
{
    builder->atoms.count = 0;
    hg_builder_append_rest(builder, product, 0);
    if (product.count <= repeats + 1)
        return;
    const uint64_t limit =
        hg_bits_count_members(collect_letters(builder, product.at, product.count)) * repeats + 1;
    if (product.count > limit + MAX_ALIGNED_ATOMS)
        collapse_range(builder, limit - 1, product.count - 1);
    /* With more atoms than letters, two of them share one. */
    while (builder->atoms.count > limit)
        collapse_nearest_repeat(builder);
}

static uint64_t get_single_letter(HgSreProduct product, uint32_t position)
{
    HgBlock storage;
    return position < product.count
               ? hg_block_get_first(*hg_atom_get_letters(product.sets, product.at[position], &storage).at)
               : UINT64_MAX;
}

void hg_builder_merge_sorted(HgProductBuilder *builder, HgSreProduct a, HgSreProduct b, bool is_sum)
{
    builder->atoms.count = 0;
    hg_budget_charge(hg_arena_get_budget(builder->arena), 1 + (a.count + b.count) / 4);
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count;) {
        const uint64_t left = get_single_letter(a, i), right = get_single_letter(b, j);
        if (left == right && !is_sum)
            hg_builder_append(builder, join_atoms(builder, a.at[i++], b.at[j++]));
        else
            hg_builder_append(builder, left < right ? a.at[i++] : b.at[j++]);
    }
}

void hg_builder_remove_sorted(HgProductBuilder *builder, HgSreProduct product, HgWord word)
{
    builder->atoms.count = 0;
    for (uint32_t i = 0, j = 0; i < product.count; i++) {
        while (j < word.count && word.at[j] < get_single_letter(product, i))
            j++;
        if (j < word.count && product.at[i] == hg_atom_make(HG_ATOM_OPTIONAL, word.at[j]))
            j++;
        else
            hg_builder_append(builder, product.at[i]);
    }
}

void hg_builder_widen_sorted(HgProductBuilder *builder, HgSreProduct product, uint32_t repeats)
{
    builder->atoms.count = 0;
    for (uint32_t i = 0; i < product.count; i++) {
        const bool exceeds_limit = i > repeats && product.at[i - repeats - 1] == product.at[i];
        hg_builder_append(builder, exceeds_limit
                                       ? hg_builder_make_star(builder, hg_atom_get_operand(product.at[i]))
                                       : product.at[i]);
    }
}
