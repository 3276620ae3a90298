#include "search/store.h"

#include "util/hash.h"
#include "util/intern.h"

enum { INITIAL_BUCKET_BITS = 8, PREFETCH_DISTANCE = 24, MAX_BUFFER_WORDS = 1 << 18, REHASH_CHUNK = 1 << 14 };

HgStore *hg_store_new(HgArena *arena)
{
    HgStore *store = HG_NEW(arena, HgStore, 1);
    store->arena = arena;
    store->bucket_bits = INITIAL_BUCKET_BITS;
    store->buckets = hg_block_new(arena, (size_t)1 << store->bucket_bits, sizeof *store->buckets);
    store->heap_capacity = 2048;
    store->heap = hg_block_new(arena, store->heap_capacity, sizeof *store->heap);
    return store;
}

static size_t get_max_count(const HgStore *store)
{
    return (size_t)3 << (store->bucket_bits - 2);
}

/* A bucket holds the hash above the reference. Probing starts at the top bits of the hash. */
static size_t get_first_probe(const HgStore *store, uint32_t hash)
{
    return hash >> (32 - store->bucket_bits);
}

static size_t get_buffer_size(const HgStore *store, const HgRecords *records)
{
    return MAX(records->words.count + records->entries.count,
               MIN(store->heap_capacity / 8, MAX_BUFFER_WORDS));
}

void hg_store_close_buffer(HgStore *store, HgAllocationBuffer *buffer)
{
    memset(store->heap + buffer->next, 0, (buffer->end - buffer->next) * sizeof *store->heap);
    buffer->next = buffer->end;
}

/* Adds `amount` to `counter` unless the sum exceeds `limit`. */
static bool add_within_limit(_Atomic size_t *counter, size_t amount, size_t limit, size_t *previous)
{
    *previous = atomic_load(counter);
    while (*previous + amount <= limit)
        if (atomic_compare_exchange_weak(counter, previous, *previous + amount))
            return true;
    return false;
}

static bool reserve_capacity(HgStore *store, HgAllocationBuffer *buffer, const HgRecords *records)
{
    size_t previous;
    if (buffer->end - buffer->next < records->words.count + records->entries.count) {
        const size_t word_count = get_buffer_size(store, records);
        if (!add_within_limit(&store->heap_size, word_count, store->heap_capacity, &previous))
            return false;
        if (previous != buffer->end) {
            hg_store_close_buffer(store, buffer);
            buffer->next = previous;
        }
        buffer->end = previous + word_count;
    }
    return add_within_limit(&store->count, records->entries.count, get_max_count(store), &previous);
}

/* Returns the new reference, or 0 if the record was present. */
static inline HgRef insert_record(const HgStore *store, HgAllocationBuffer *buffer, HgRecordEntry *entry,
                                  const uint32_t *record)
{
    const size_t mask = ((size_t)1 << store->bucket_bits) - 1;
    for (size_t i = get_first_probe(store, entry->hash);; i = (i + 1) & mask) {
        uint64_t bucket = atomic_load_explicit(&store->buckets[i], memory_order_acquire);
        if (bucket == 0) {
            const HgRef ref = (HgRef)buffer->next + 1;
            store->heap[ref - 1] = entry->tag = buffer->tag_stride != 0 ? buffer->next_tag : entry->tag;
            for (uint32_t word = 0; word < entry->word_count; word++)
                store->heap[ref + word] = record[word];
            if (atomic_compare_exchange_strong(&store->buckets[i], &bucket,
                                               (uint64_t)entry->hash << 32 | ref)) {
                buffer->next = ref + entry->word_count;
                buffer->next_tag += buffer->tag_stride;
                return ref;
            }
        }
        if (bucket >> 32 == entry->hash &&
            hg_record_equals(record, entry->word_count, store->heap + (HgRef)bucket)) {
            if (buffer->tag_stride != 0)
                entry->tag = store->heap[(HgRef)bucket - 1];
            return 0;
        }
    }
}

/* Cache misses dominate, so the loop is a pipeline: prefetch the bucket, prefetch its record, insert. */
bool hg_store_insert(HgStore *store, HgAllocationBuffer *buffer, HgRecords *records, HgIndices *added)
{
    HgRecordEntry *entries = records->entries.at;
    const size_t count = records->entries.count, previous_count = added->count;
    const size_t distance = MIN(PREFETCH_DISTANCE, count);
    HG_ASSERT(added->capacity > added->count + count);
    if (!reserve_capacity(store, buffer, records))
        return false;
    for (size_t i = 0; i < count + distance; i++) {
        if (i < count) {
            entries[i].hash = (uint32_t)XXH3_64bits(records->words.at + entries[i].offset,
                                                    entries[i].word_count * sizeof(uint32_t));
            __builtin_prefetch((gconstpointer)&store->buckets[get_first_probe(store, entries[i].hash)]);
        }
        const size_t probed = i - distance * 2 / 3, inserted = i - distance;
        if (probed < count) {
            const uint32_t hash = entries[probed].hash;
            const uint64_t bucket =
                atomic_load_explicit(&store->buckets[get_first_probe(store, hash)], memory_order_relaxed);
            __builtin_prefetch(store->heap + (bucket >> 32 == hash ? (HgRef)bucket : 0));
        }
        if (inserted < count) {
            const HgRef ref = insert_record(store, buffer, &entries[inserted],
                                            records->words.at + entries[inserted].offset);
            added->at[added->count] = ref;
            added->count += ref != 0;
        }
    }
    atomic_fetch_sub(&store->count, count - (added->count - previous_count));
    return true;
}

typedef struct {
    const HgStore *store;
    HgThreadPool *pool;
    HG_VECTOR(uint64_t) * deferred; /* for each thread */
} Rehash;

/* Moves the buckets first..end-1 into 2*first..2*end-1, which is disjoint, and defers those that miss it. */
static void move_buckets(gpointer data, uint32_t thread, size_t first, size_t end)
{
    const Rehash *rehash = data;
    HgArena *arena = hg_pool_get_arena(rehash->pool, thread);
    uint64_t *buckets = (uint64_t *)rehash->store->buckets;
    hg_budget_charge(hg_arena_get_budget(arena), (int64_t)(end - first) / 8);
    memset(buckets + 2 * first, 0, 2 * (end - first) * sizeof *buckets);
    for (size_t from = first; from < end; from++) {
        if (buckets[from] == 0)
            continue;
        size_t to = get_first_probe(rehash->store, (uint32_t)(buckets[from] >> 32));
        while (to >= 2 * first && to < 2 * end && buckets[to] != 0)
            to++;
        if (to >= 2 * first && to < 2 * end)
            buckets[to] = buckets[from];
        else
            HG_PUSH(arena, rehash->deferred[thread], buckets[from]);
    }
}

/* In place, so that two tables never exist at once. A bucket moves to about twice its index: the upper half
 * of the old table goes to the new memory, the quarter below it to that half, and so on. */
static void double_table(HgStore *store, HgThreadPool *pool)
{
    const size_t size = (size_t)1 << ++store->bucket_bits;
    uint64_t *buckets = hg_block_resize(store->arena, (gpointer)store->buckets, size, sizeof *buckets);
    store->buckets = (_Atomic uint64_t *)buckets;
    Rehash rehash = {store, pool,
                     hg_arena_alloc(store->arena, hg_pool_get_size(pool), sizeof *rehash.deferred)};
    for (size_t end = size / 2; end > 1; end /= 2)
        hg_pool_run_range(pool, end / 2, end, REHASH_CHUNK, move_buckets, &rehash);
    buckets[1] = 0;
    if (buckets[0] != 0)
        HG_PUSH(hg_pool_get_arena(pool, 0), rehash.deferred[0], buckets[0]);
    buckets[0] = 0;
    for (uint32_t thread = 0; thread < hg_pool_get_size(pool); thread++)
        HG_EACH (bucket, rehash.deferred[thread]) {
            size_t to = get_first_probe(store, (uint32_t)(*bucket >> 32));
            while (buckets[to] != 0)
                to = (to + 1) % size;
            buckets[to] = *bucket;
        }
}

void hg_store_grow(HgStore *store, const HgRecords *pending, HgThreadPool *pool)
{
    const size_t required =
        store->heap_size + MAX(get_buffer_size(store, pending), MIN(store->heap_capacity, MAX_BUFFER_WORDS));
    if (required >= UINT32_MAX)
        hg_budget_stop(hg_arena_get_budget(store->arena), HG_STOP_MEMORY);
    if (required > store->heap_capacity) {
        const size_t capacity = MIN(required + required / 2, UINT32_MAX);
        store->heap = hg_block_resize(store->arena, store->heap, capacity, sizeof *store->heap);
        store->heap_capacity = capacity;
    }
    while (store->count + 2 * pending->entries.count > get_max_count(store))
        double_table(store, pool);
}

HgRef hg_store_find_next(const HgStore *store, size_t previous_end)
{
    const size_t size = atomic_load_explicit(&store->heap_size, memory_order_relaxed);
    while (previous_end < size && store->heap[previous_end] == 0)
        previous_end++;
    return previous_end < size ? (HgRef)previous_end + 1 : 0;
}
