/* Typed growable arrays in an arena. All zero is empty. The macros evaluate `vector` repeatedly. */
#pragma once

#include "util/arena.h"
#include "util/bisect.h"

#include <stdlib.h>

/* An index into a table of the model or of an engine. */
typedef uint32_t HgIndex;
#define HG_NONE ((HgIndex)UINT32_MAX)

#define HG_VECTOR(Type)                                                                                      \
    struct {                                                                                                 \
        Type *at;                                                                                            \
        size_t count, capacity;                                                                              \
    }

/* A read-only array that the holder does not own. */
#define HG_ARRAY_VIEW(Type)                                                                                  \
    struct {                                                                                                 \
        Type const *at;                                                                                      \
        uint32_t count;                                                                                      \
    }

typedef HG_VECTOR(HgIndex) HgIndices;

gpointer hg_vector_grow(HgArena *arena, gpointer items, size_t *capacity, size_t needed, size_t size);

#define HG_RESERVE(arena, vector, needed)                                                                    \
    ((size_t)(needed) > (vector).capacity                                                                    \
         ? (void)((vector).at =                                                                              \
                      hg_vector_grow(arena, (vector).at, &(vector).capacity, needed, sizeof *(vector).at))   \
         : (void)0)

void hg_vector_release(HgArena *arena, gpointer items, size_t bytes);

/* Gives the memory back early, and leaves the vector empty. A small vector is no block of its own. */
#define HG_RELEASE(arena, vector)                                                                            \
    (hg_vector_release(arena, (vector).at, (vector).capacity * sizeof *(vector).at), (vector).at = NULL,     \
     (void)((vector).count = (vector).capacity = 0))

#define HG_PUSH(arena, vector, ...)                                                                          \
    do {                                                                                                     \
        __typeof__(*(vector).at) hg_pushed = __VA_ARGS__;                                                    \
        HG_RESERVE(arena, vector, (vector).count + 1);                                                       \
        (vector).at[(vector).count++] = hg_pushed;                                                           \
    } while (0)

/* Points `item` at each element of anything with `at` and `count`, which must not grow meanwhile. */
#define HG_EACH(item, vector)                                                                                \
    for (__typeof__(&*(vector).at) item = (vector).at, item##_end = item ? item + (vector).count : item;     \
         item != item##_end; item++)

/* Pushes each element of `source`, which must not be `vector`. */
#define HG_APPEND(arena, vector, source)                                                                     \
    do {                                                                                                     \
        HG_EACH (hg_appended, source)                                                                        \
            HG_PUSH(arena, vector, *hg_appended);                                                            \
    } while (0)

/* Pushes the value `...` until `vector` has an element at `index`. */
#define HG_EXTEND(arena, vector, index, ...)                                                                 \
    while ((vector).count <= (index))                                                                        \
    HG_PUSH(arena, vector, __VA_ARGS__)

gpointer hg_vector_copy(HgArena *arena, gconstpointer items, size_t count, size_t size);

/* Makes `vector`, a shallow copy of another, own its elements. */
#define HG_UNSHARE(arena, vector)                                                                            \
    ((vector).at = hg_vector_copy(arena, (vector).at, (vector).count, sizeof *(vector).at),                  \
     (void)((vector).capacity = (vector).count))

/* `compare` is as for qsort(). */
#define HG_SORT(vector, compare)                                                                             \
    ((vector).count > 1 ? qsort((vector).at, (vector).count, sizeof *(vector).at, compare) : (void)0)

static inline gconstpointer hg_vector_find(gconstpointer items, size_t count, size_t size, HgIndex key)
{
    const char *bytes = items;
    HG_BISECT(index, 0, count, *(const HgIndex *)(bytes + index * size) < key);
    return index < count && *(const HgIndex *)(bytes + index * size) == key ? bytes + index * size : NULL;
}

/* In a vector or view that is sorted by hg_compare_indices(): the element with the index `key`, or NULL. */
#define HG_FIND(sorted, key)                                                                                 \
    ((const __typeof__(*(sorted).at) *)hg_vector_find((sorted).at, (sorted).count, sizeof *(sorted).at, key))
#define HG_CONTAINS(sorted, key) (HG_FIND(sorted, key) != NULL)

/* An array of `count` times HG_NONE. */
HgIndex *hg_indices_new_unset(HgArena *arena, size_t count);
/* The array 0, 1, ..., count - 1. */
HgIndex *hg_indices_new_identity(HgArena *arena, size_t count);
/* Compares indices, or structures whose first member is one. */
int hg_compare_indices(gconstpointer a, gconstpointer b);
void hg_indices_sort(HgIndex *indices, size_t count);
/* Sorts, and drops repeats. */
void hg_indices_normalize(HgIndices *indices);
/* How many members of a sorted array are less than `limit`. */
size_t hg_indices_count_below(const HgIndex *sorted, size_t count, HgIndex limit);
/* The position of `key` in a sorted array, or HG_NONE. */
HgIndex hg_indices_find(const HgIndex *sorted, size_t count, HgIndex key);
