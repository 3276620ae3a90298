#include "runtime/reduction.h"

const char *const hg_reduction_names[HG_REDUCTION_COUNT + 1] = {
#define STATIC_REDUCTION(id, name) name,
#define SEARCH_REDUCTION(id, name, symbol) name,
#include "runtime/reductions.def"
};
