#include "util/intern.h"

#include "util/debug.h"
#include "util/hash.h"

#include <string.h>

typedef struct {
    uint32_t hash;
    HgIndex number_plus_one; /* the key's number plus 1; 0 in an empty cell */
} Cell;

/* Keys of one length lie in pages that double in size, so they never move and need no pointers. */
enum { FIRST_PAGE_BITS = 4, PAGES = 33 - FIRST_PAGE_BITS };

struct HgIntern {
    HgArena *arena;
    size_t key_bytes;
    Cell *cells;
    size_t mask;
    HgIndex count;
    bool has_wide_key; /* some key is not narrow, so equal hashes do not imply equal keys */
    char *pages[PAGES];
    HG_VECTOR(const uint64_t *) records; /* keys of any length: the length, then the bytes */
};

HgIntern *hg_intern_new(HgArena *arena, size_t key_bytes)
{
    HgIntern *table = HG_NEW(arena, HgIntern, 1);
    table->arena = arena;
    table->key_bytes = key_bytes;
    table->mask = 15;
    table->cells = hg_block_new(arena, table->mask + 1, sizeof(Cell));
    return table;
}

static inline unsigned locate_key(HgIndex number, size_t *offset)
{
    const uint64_t shifted = (uint64_t)number + (1U << FIRST_PAGE_BITS);
    const unsigned top = 63 - __builtin_clzll(shifted);
    *offset = shifted - (UINT64_C(1) << top);
    return top - FIRST_PAGE_BITS;
}

gconstpointer hg_intern_get_key(const HgIntern *table, HgIndex number)
{
    HG_ASSERT(number < table->count);
    if (table->key_bytes == 0)
        return table->records.at[number] + 1;
    size_t offset;
    const unsigned page = locate_key(number, &offset);
    return table->pages[page] + offset * table->key_bytes;
}

size_t hg_intern_get_key_size(const HgIntern *table, HgIndex number)
{
    return table->key_bytes != 0 ? table->key_bytes : *table->records.at[number];
}

HgIndex hg_intern_get_count(const HgIntern *table)
{
    return table->count;
}

/* A key is narrow if its table has keys of 4, 8 or 16 bytes, and only its low 32 bits may be set. The hash is
 * injective on narrow keys, so a table with no others never reads a stored key, which saves a cache miss. */
typedef struct {
    uint32_t value;
    bool is_narrow;
} Hash;

static inline Hash compute_hash(const HgIntern *table, const char *key, size_t bytes)
{
    uint64_t words[2] = {0};
    if (table->key_bytes == sizeof(uint32_t))
        memcpy(words, key, sizeof(uint32_t));
    else if (table->key_bytes == sizeof *words)
        memcpy(words, key, sizeof *words);
    else if (table->key_bytes == sizeof words)
        memcpy(words, key, sizeof words);
    else
        return (Hash){(uint32_t)XXH3_64bits(key, bytes), false};
    const uint64_t rest = (words[0] >> 32) * XXH_PRIME64_1 + (words[1] ^ words[1] >> 32) * XXH_PRIME64_2;
    uint32_t value = (uint32_t)(words[0] ^ rest >> 32);
    /* An odd multiplier and a shift with exclusive or are both bijections. */
    value *= XXH_PRIME32_2;
    value = (value ^ value >> 15) * XXH_PRIME32_3;
    return (Hash){value ^ value >> 16, (words[0] >> 32 | words[1]) == 0};
}

static inline Cell *find_cell(const HgIntern *table, gconstpointer key, size_t bytes, Hash hash)
{
    const bool is_injective = hash.is_narrow && !table->has_wide_key;
    for (size_t i = hash.value & table->mask;; i = (i + 1) & table->mask) {
        Cell *cell = &table->cells[i];
        if (cell->number_plus_one == 0)
            return cell;
        if (cell->hash == hash.value &&
            (is_injective ||
             (hg_intern_get_key_size(table, cell->number_plus_one - 1) == bytes &&
              (bytes == 0 || memcmp(hg_intern_get_key(table, cell->number_plus_one - 1), key, bytes) == 0))))
            return cell;
    }
}

HgIndex hg_intern_find(const HgIntern *table, gconstpointer key, size_t bytes)
{
    HG_ASSERT(table->key_bytes == 0 || table->key_bytes == bytes);
    return find_cell(table, key, bytes, compute_hash(table, key, bytes))->number_plus_one - 1;
}

static void grow_table(HgIntern *table)
{
    const size_t mask = table->mask * 2 + 1;
    /* A 32-bit hash cannot address more cells, so request a size that fails as out of memory. */
    Cell *cells = hg_block_new(table->arena, mask <= UINT32_MAX ? mask + 1 : SIZE_MAX, sizeof *cells);
    for (size_t from = 0; from <= table->mask; from++) {
        if (table->cells[from].number_plus_one == 0)
            continue;
        size_t to = table->cells[from].hash & mask;
        while (cells[to].number_plus_one != 0)
            to = (to + 1) & mask;
        cells[to] = table->cells[from];
    }
    hg_block_free(table->arena, table->cells);
    table->cells = cells;
    table->mask = mask;
}

static gpointer allocate_key(HgIntern *table, size_t bytes)
{
    if (table->key_bytes == 0) {
        uint64_t *record = hg_arena_alloc(table->arena, sizeof *record + bytes, 1);
        *record = bytes;
        HG_PUSH(table->arena, table->records, record);
        return record + 1;
    }
    size_t offset;
    const unsigned page = locate_key(table->count, &offset);
    if (offset == 0)
        table->pages[page] = hg_arena_alloc(table->arena, (size_t)1 << (page + FIRST_PAGE_BITS), bytes);
    return table->pages[page] + offset * bytes;
}

HgIndex hg_intern(HgIntern *table, gconstpointer key, size_t bytes)
{
    HG_ASSERT(table->key_bytes == 0 || table->key_bytes == bytes);
    const Hash hash = compute_hash(table, key, bytes);
    Cell *cell = find_cell(table, key, bytes, hash);
    if (cell->number_plus_one != 0)
        return cell->number_plus_one - 1;
    gpointer storage = allocate_key(table, bytes);
    if (bytes > 0)
        memcpy(storage, key, bytes);
    *cell = (Cell){hash.value, ++table->count};
    table->has_wide_key |= !hash.is_narrow;
    if (table->count > table->mask / 8 * 5)
        grow_table(table);
    return table->count - 1;
}

bool hg_intern_add(HgIntern *table, gconstpointer key, size_t bytes)
{
    const HgIndex count = table->count;
    return hg_intern(table, key, bytes) == count;
}
