#include "util/vector.h"

#include <string.h>

/* Up to this size a vector is allocated in the arena's chunks, as most stay small. */
enum { SMALL_BYTES = 256 };

gpointer hg_vector_grow(HgArena *arena, gpointer items, size_t *capacity, size_t needed, size_t size)
{
    const size_t old_bytes = *capacity * size;
    const size_t grown = MAX(needed, MAX(*capacity + *capacity / 2, 4));
    gpointer moved;
    if (old_bytes > SMALL_BYTES) {
        moved = hg_block_resize(arena, items, grown, size);
    } else {
        moved = grown > SMALL_BYTES / size ? hg_block_new(arena, grown, size)
                                           : hg_arena_alloc(arena, grown, size);
        if (old_bytes > 0)
            memcpy(moved, items, old_bytes);
    }
    *capacity = grown;
    return moved;
}

gpointer hg_vector_copy(HgArena *arena, gconstpointer items, size_t count, size_t size)
{
    return count > SMALL_BYTES / size ? memcpy(hg_block_new(arena, count, size), items, count * size)
                                      : hg_arena_copy(arena, items, count, size);
}

void hg_vector_release(HgArena *arena, gpointer items, size_t bytes)
{
    if (bytes > SMALL_BYTES)
        hg_block_free(arena, items);
}

HgIndex *hg_indices_new_unset(HgArena *arena, size_t count)
{
    return memset(HG_NEW(arena, HgIndex, count), 0xff, count * sizeof(HgIndex));
}

HgIndex *hg_indices_new_identity(HgArena *arena, size_t count)
{
    HgIndex *indices = HG_NEW(arena, HgIndex, count);
    for (HgIndex i = 0; i < count; i++)
        indices[i] = i;
    return indices;
}

int hg_compare_indices(gconstpointer a, gconstpointer b)
{
    const HgIndex left = *(const HgIndex *)a, right = *(const HgIndex *)b;
    return (left > right) - (left < right);
}

void hg_indices_sort(HgIndex *indices, size_t count)
{
    size_t sorted_count = 1;
    while (sorted_count < count && indices[sorted_count - 1] <= indices[sorted_count])
        sorted_count++;
    if (count > sorted_count + 16) {
        qsort(indices, count, sizeof *indices, hg_compare_indices);
        return;
    }
    for (size_t i = sorted_count; i < count; i++) {
        const HgIndex moving = indices[i];
        size_t to = i;
        for (; to > 0 && indices[to - 1] > moving; to--)
            indices[to] = indices[to - 1];
        indices[to] = moving;
    }
}

void hg_indices_normalize(HgIndices *indices)
{
    hg_indices_sort(indices->at, indices->count);
    size_t kept = 0;
    for (size_t i = 0; i < indices->count; i++)
        if (kept == 0 || indices->at[kept - 1] != indices->at[i])
            indices->at[kept++] = indices->at[i];
    indices->count = kept;
}

size_t hg_indices_count_below(const HgIndex *sorted, size_t count, HgIndex limit)
{
    HG_BISECT(index, 0, count, sorted[index] < limit);
    return index;
}

HgIndex hg_indices_find(const HgIndex *sorted, size_t count, HgIndex key)
{
    const size_t position = hg_indices_count_below(sorted, count, key);
    return position < count && sorted[position] == key ? (HgIndex)position : HG_NONE;
}
