#include "checker/explicit/configuration_set.h"

#include "util/hash.h"
#include "util/intern.h"

HgConfigurationSet hg_configuration_set_new(HgArena *arena, const HgModel *model, size_t max_count)
{
    const size_t size = max_count + max_count / 2 + 1, width = model->control_words + 1;
    return (HgConfigurationSet){hg_block_new(arena, size, width * sizeof(uint64_t)), size, width};
}

size_t hg_configuration_set_prefetch(const HgConfigurationSet *set, const uint64_t *key)
{
    __extension__ typedef unsigned __int128 Wide;
    const size_t bucket = (size_t)((Wide)XXH3_64bits(key, set->width * sizeof *key) * set->size >> 64);
    __builtin_prefetch(set->cells + bucket * set->width);
    __builtin_prefetch(set->cells + MIN(bucket + 2, set->size) * set->width);
    return bucket;
}

static bool is_free(const HgConfigurationSet *set, const uint64_t *cell)
{
    return cell[set->width - 1] == 0;
}

/* The cell that holds `key`, or the free one where it belongs. */
static uint64_t *find_cell(const HgConfigurationSet *set, const uint64_t *key, size_t position)
{
    for (;; position = position + 1 < set->size ? position + 1 : 0) {
        uint64_t *cell = set->cells + position * set->width;
        size_t equal_count = 0;
        while (equal_count < set->width && cell[equal_count] == key[equal_count])
            equal_count++;
        if (equal_count == set->width || is_free(set, cell))
            return cell;
    }
}

void hg_configuration_set_add(HgConfigurationSet *set, const uint64_t *key, size_t bucket)
{
    memcpy(find_cell(set, key, bucket), key, set->width * sizeof *key);
}

bool hg_configuration_set_contains(const HgConfigurationSet *set, const uint64_t *key, size_t bucket)
{
    return !is_free(set, find_cell(set, key, bucket));
}
