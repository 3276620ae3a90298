/* Products under construction, kept free of atoms that a neighbouring star absorbs. */
#pragma once

#include "domains/sre_product.h"

typedef struct {
    HgArena *arena;
    HgBitsTable *sets;
    HG_VECTOR(HgAtom) atoms;
    HG_VECTOR(uint32_t) scores;
    HgBitsBuilder letters;
} HgProductBuilder;

static inline HgSreProduct hg_builder_get_product(const HgProductBuilder *builder)
{
    return (HgSreProduct){builder->sets, builder->atoms.at, (uint32_t)builder->atoms.count};
}

void hg_builder_append(HgProductBuilder *builder, HgAtom atom);
/* Appends the atoms from position `first` on. */
void hg_builder_append_rest(HgProductBuilder *builder, HgSreProduct product, uint32_t first);
void hg_builder_append_word(HgProductBuilder *builder, HgAtomKind kind, HgWord word);
HgAtom hg_builder_make_star(HgProductBuilder *builder, HgLetter letter);

/* Each of these replaces what the builder holds, which is none of its operands. */

/* A short product that includes both. */
void hg_builder_join(HgProductBuilder *builder, HgSreProduct a, HgSreProduct b);
/* A superset with at most `repeats` atoms for each of its letters, and one more. */
void hg_builder_widen(HgProductBuilder *builder, HgSreProduct product, uint32_t repeats);

/* For unordered channels: the sum of two multisets, or their maximum. */
void hg_builder_merge_sorted(HgProductBuilder *builder, HgSreProduct a, HgSreProduct b, bool is_sum);
/* What is left without `word`, which it may have. */
void hg_builder_remove_sorted(HgProductBuilder *builder, HgSreProduct product, HgWord word);
void hg_builder_widen_sorted(HgProductBuilder *builder, HgSreProduct product, uint32_t repeats);
