/* Hash consing: equal keys get equal numbers, counted from 0 in order of arrival. */
#pragma once

#include "util/vector.h"

typedef struct HgIntern HgIntern;

/* Every key is `key_bytes` long, or has a length of its own if that is 0. */
HgIntern *hg_intern_new(HgArena *arena, size_t key_bytes);

/* The key is new if and only if its number equals the count before the call. */
HgIndex hg_intern(HgIntern *table, gconstpointer key, size_t bytes);
/* The same, where the key is the elements of a vector or view. */
#define HG_INTERN_VECTOR(table, vector) hg_intern(table, (vector).at, (vector).count * sizeof *(vector).at)
/* For a table that is used as a set. Returns whether the key is new. */
bool hg_intern_add(HgIntern *table, gconstpointer key, size_t bytes);
/* HG_NONE if absent. It changes nothing, so threads may share a finished table. */
HgIndex hg_intern_find(const HgIntern *table, gconstpointer key, size_t bytes);

HgIndex hg_intern_get_count(const HgIntern *table);
/* A key never moves. One whose length is a multiple of 4 or 8 is aligned to that. */
gconstpointer hg_intern_get_key(const HgIntern *table, HgIndex number);
size_t hg_intern_get_key_size(const HgIntern *table, HgIndex number);
