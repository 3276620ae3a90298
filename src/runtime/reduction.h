/* The identifiers and names of the reductions in reductions.def. */
#pragma once

typedef enum {
#define STATIC_REDUCTION(id, name) HG_REDUCTION_##id,
#define SEARCH_REDUCTION(id, name, symbol) HG_REDUCTION_##id,
#include "runtime/reductions.def"
    HG_REDUCTION_COUNT,
} HgReduction;

/* By HgReduction. Ends in NULL. */
extern const char *const hg_reduction_names[HG_REDUCTION_COUNT + 1];
