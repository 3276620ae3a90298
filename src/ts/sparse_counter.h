/* An array of counters that are mostly zero. Clearing it costs only the non-zero ones. */
#pragma once

#include "util/vector.h"

typedef struct {
    uint32_t *of;
    HgIndices used; /* the indices of the non-zero counters */
} HgSparseCounter;

static inline HgSparseCounter hg_sparse_counter_new(HgArena *arena, size_t size)
{
    return (HgSparseCounter){HG_NEW(arena, uint32_t, size), {HG_NEW(arena, HgIndex, size), 0, size}};
}

static inline void hg_sparse_counter_clear(HgSparseCounter *counter)
{
    HG_EACH (index, counter->used)
        counter->of[*index] = 0;
    counter->used.count = 0;
}

/* `amount` is positive. */
static inline void hg_sparse_counter_add(HgSparseCounter *counter, HgIndex index, uint32_t amount)
{
    if (counter->of[index] == 0)
        counter->used.at[counter->used.count++] = index;
    counter->of[index] += amount;
}
