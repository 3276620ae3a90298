/* Affine forms with exact 64-bit coefficients, and their range over a box. */
#pragma once

#include "util/vector.h"
#include "util/wide_integer.h"

#define HG_INFINITY INT64_MAX
typedef struct {
    HgIndex dimension;
    int64_t factor;
} HgAffineTerm;

/* Terms are sorted by dimension, and no factor is 0. As a constraint, it means that the form is >= 0. */
typedef struct {
    HG_ARRAY_VIEW(HgAffineTerm) terms;
    int64_t constant;
} HgAffine;
typedef HG_VECTOR(HgAffine) HgAffines;

/* The form 1 * dimension. It lasts to the end of the block. */
#define HG_AFFINE_VARIABLE(dimension) ((HgAffine){{&(HgAffineTerm){dimension, 1}, 1}, 0})

/* An accumulator. `has_overflowed` is never cleared; once it is set, every result is meaningless. */
typedef struct {
    HgArena *arena;
    HG_VECTOR(HgAffineTerm) terms;
    int64_t constant;
    bool has_overflowed;
} HgAffineSum;

/* Adds factor * dimension, or for HG_NONE the constant `factor`. */
void hg_affine_add_term(HgAffineSum *sum, HgIndex dimension, HgWideInteger factor);
void hg_affine_add(HgAffineSum *sum, HgAffine form, int64_t factor);
/* Returns the sum and resets it to 0. The result is valid until the next addition. */
HgAffine hg_affine_take(HgAffineSum *sum);
HgAffine hg_affine_copy(HgArena *arena, HgAffine form);
int64_t hg_affine_get_factor(HgAffine form, HgIndex dimension);

/* Both bounds are below 2^33 in magnitude, except that `high` may be HG_INFINITY. */
typedef struct {
    HgIndex dimension;
    int64_t low, high;
} HgDimensionRange;

/* A dimension has its entry in `overrides`, which is sorted, or else that in `defaults`. */
typedef struct {
    const HgDimensionRange *defaults;
    HG_ARRAY_VIEW(HgDimensionRange) overrides;
} HgBox;

HgDimensionRange hg_box_get_range(const HgBox *box, HgIndex dimension);
/* The minimum of sign * form, for a sign of 1 or -1. It is below -2^120 if there is none. */
HgWideInteger hg_box_compute_minimum(const HgBox *box, HgAffine form, int sign);
