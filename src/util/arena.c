#include "util/arena.h"

#include "util/debug.h"
#include "util/foreign_budget.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIN_CHUNK_BYTES = 2 << 10, MAX_CHUNK_BYTES = 8 << 20, HUGE_PAGE_BYTES = 2 << 20, ALIGNMENT = 8 };

/* Under AddressSanitizer, a chunk is poisoned except for its allocations, and this many bytes follow each. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { RED_ZONE_BYTES = 16 };
#else
enum { RED_ZONE_BYTES = 0 };
#endif

typedef struct Block {
    alignas(max_align_t) struct Block *next;
    struct Block **link; /* the pointer to this block */
    size_t bytes;
} Block;

typedef struct Owned {
    struct Owned *next;
    gpointer resource;
    GDestroyNotify release;
} Owned;

struct HgArena {
    HgBudget *budget;
    char *free;
    size_t free_bytes, chunk_bytes, held;
    Block *blocks;
    Owned *owned;
    HgArena *children, *sibling, **link;
};

static size_t multiply_size(const HgArena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        hg_budget_fail_allocation(arena->budget);
    return bytes;
}

static void account_bytes(HgArena *arena, int64_t bytes)
{
    arena->held += bytes;
    hg_budget_count_bytes(arena->budget, bytes);
}

HgArena *hg_arena_new(HgBudget *budget)
{
    HgArena *arena = calloc(1, sizeof *arena);
    if (arena == NULL)
        hg_budget_fail_allocation(budget);
    arena->budget = budget;
    arena->chunk_bytes = MIN_CHUNK_BYTES;
    return arena;
}

HgArena *hg_arena_new_child(HgArena *parent)
{
    HgArena *child = hg_arena_new(parent->budget);
    child->sibling = parent->children;
    if (child->sibling != NULL)
        child->sibling->link = &child->sibling;
    child->link = &parent->children;
    parent->children = child;
    return child;
}

static void unlink_from_parent(HgArena *arena)
{
    if (arena->link == NULL)
        return;
    *arena->link = arena->sibling;
    if (arena->sibling != NULL)
        arena->sibling->link = arena->link;
    arena->link = NULL;
    arena->sibling = NULL;
}

static void unlink_from_budget(HgArena *arena)
{
    hg_budget_count_bytes(arena->budget, -(int64_t)arena->held);
    arena->budget = NULL;
    for (HgArena *child = arena->children; child != NULL; child = child->sibling)
        unlink_from_budget(child);
}

void hg_arena_detach(HgArena *arena)
{
    unlink_from_parent(arena);
    unlink_from_budget(arena);
}

static void release_resources(HgArena *arena)
{
    for (HgArena *child = arena->children; child != NULL; child = child->sibling)
        release_resources(child);
    for (Owned *owned = arena->owned; owned != NULL; owned = arena->owned) {
        arena->owned = owned->next;
        owned->release(owned->resource);
        free(owned);
    }
}

void hg_arena_free(HgArena *arena)
{
    if (arena == NULL)
        return;
    unlink_from_parent(arena);
    release_resources(arena);
    while (arena->children != NULL)
        hg_arena_free(arena->children);
    while (arena->blocks != NULL)
        hg_block_free(arena, arena->blocks + 1);
    free(arena);
}

HgBudget *hg_arena_get_budget(const HgArena *arena)
{
    return arena->budget;
}

gpointer hg_arena_own(HgArena *arena, gpointer resource, GDestroyNotify release)
{
    if (resource == NULL)
        return NULL;
    Owned *owned = malloc(sizeof *owned);
    if (owned == NULL) {
        release(resource);
        hg_budget_fail_allocation(arena->budget);
    }
    *owned = (Owned){arena->owned, resource, release};
    arena->owned = owned;
    return resource;
}

/* Large tables are probed at random, where huge pages spare most TLB misses and page faults. */
static void prefer_huge_pages(Block *block)
{
    if (block->bytes < 2 * HUGE_PAGE_BYTES)
        return;
    const uintptr_t into_page = (uintptr_t)block % (uintptr_t)getpagesize();
    (void)madvise((char *)block - into_page, into_page + sizeof *block + block->bytes, MADV_HUGEPAGE);
}

static gpointer relink_block(Block *block)
{
    *block->link = block;
    if (block->next != NULL)
        block->next->link = &block->next;
    prefer_huge_pages(block);
    return block + 1;
}

gpointer hg_block_new(HgArena *arena, size_t count, size_t size)
{
    const size_t bytes = multiply_size(arena, count, size);
    hg_budget_request_bytes(arena->budget, bytes);
    Block *block = calloc(1, sizeof *block + bytes);
    if (block == NULL)
        hg_budget_fail_allocation(arena->budget);
    *block = (Block){arena->blocks, &arena->blocks, bytes};
    account_bytes(arena, (int64_t)bytes);
    return relink_block(block);
}

gpointer hg_block_resize(HgArena *arena, gpointer items, size_t count, size_t size)
{
    if (items == NULL)
        return hg_block_new(arena, count, size);
    const size_t bytes = multiply_size(arena, count, size);
    Block *block = (Block *)items - 1;
    const int64_t growth = (int64_t)bytes - (int64_t)block->bytes;
    if (growth > 0)
        hg_budget_request_bytes(arena->budget, growth);
    Block *moved = realloc(block, sizeof *block + bytes);
    if (moved == NULL)
        hg_budget_fail_allocation(arena->budget);
    moved->bytes = bytes;
    account_bytes(arena, growth);
    return relink_block(moved);
}

void hg_block_free(HgArena *arena, gpointer items)
{
    if (items == NULL)
        return;
    Block *block = (Block *)items - 1;
    HG_ASSERT(*block->link == block);
    *block->link = block->next;
    if (block->next != NULL)
        block->next->link = block->link;
    account_bytes(arena, -(int64_t)block->bytes);
    free(block);
}

gpointer hg_arena_alloc(HgArena *arena, size_t count, size_t size)
{
    const size_t requested = multiply_size(arena, count, size);
    const size_t bytes = (MAX(requested, 1) + RED_ZONE_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (bytes > arena->free_bytes) {
        if (bytes > arena->chunk_bytes / 2)
            return hg_block_new(arena, requested, 1);
        arena->free = hg_block_new(arena, arena->chunk_bytes, 1);
        ASAN_POISON_MEMORY_REGION(arena->free, arena->chunk_bytes);
        arena->free_bytes = arena->chunk_bytes;
        arena->chunk_bytes = MIN(arena->chunk_bytes * 2, MAX_CHUNK_BYTES);
    }
    ASAN_UNPOISON_MEMORY_REGION(arena->free, requested);
    arena->free_bytes -= bytes;
    arena->free += bytes;
    return arena->free - bytes;
}

gpointer hg_arena_copy(HgArena *arena, gconstpointer items, size_t count, size_t size)
{
    gpointer copy = hg_arena_alloc(arena, count, size);
    return count == 0 ? copy : memcpy(copy, items, count * size);
}

char *hg_arena_strndup(HgArena *arena, const char *text, size_t length)
{
    char *copy = hg_arena_alloc(arena, length + 1, 1);
    return length == 0 ? copy : memcpy(copy, text, length);
}

char *hg_arena_strdup(HgArena *arena, const char *text)
{
    return text == NULL ? NULL : hg_arena_strndup(arena, text, strlen(text));
}

char *hg_arena_vprintf(HgArena *arena, const char *format, va_list arguments)
{
    char buffer[128];
    va_list copy;
    va_copy(copy, arguments);
    const size_t length = g_vsnprintf(buffer, sizeof buffer, format, copy);
    va_end(copy);
    if (length < sizeof buffer)
        return hg_arena_strndup(arena, buffer, length);
    char *text = hg_arena_alloc(arena, length + 1, 1);
    g_vsnprintf(text, length + 1, format, arguments);
    return text;
}

char *hg_arena_printf(HgArena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = hg_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

static void release_string(gpointer string)
{
    g_string_free(string, TRUE);
}

GString *hg_arena_new_string(HgArena *arena)
{
    return hg_arena_own(arena, g_string_new(NULL), release_string);
}
