/* Structural invariants of a net: which places can be marked, alone and in pairs (the concurrency relation).
 * The pairs that cannot include those of every one-token component, so the components need not be computed.
 */
#pragma once

#include "property/counting/net.h"
#include "util/bit_set.h"

#include <jansson.h>

typedef struct {
    const HgNet *net;
    HgArena *arena;
    bool *live;      /* for each transition: it may fire */
    HgIndices order; /* those that may, each after some that mark its inputs */
    size_t words;    /* in a set of places */
    uint64_t *markable;
    /* NULL, or a set for each place p: the places that may be marked concurrently with a token in p. */
    uint64_t *concurrency;
} HgNetInvariants;

HgNetInvariants *hg_invariants_new(HgArena *arena, const HgNet *net);
/* Computes `concurrency`, unless the net exceeds MAX_PAIRED_PLACES, and refines the other fields with it. */
void hg_invariants_add_pairs(HgNetInvariants *invariants);

/* False if no reachable marking covers this one. */
bool hg_invariants_allow_marking(const HgNetInvariants *invariants, HgNetArcs marking);
/* Sets `places` to those that may be marked concurrently with `marking`. Requires `concurrency`. */
void hg_invariants_list_concurrent(const HgNetInvariants *invariants, HgNetArcs marking, uint64_t *places);

/* A proof of this kind, holding the pairs if there are any. The arena owns the reference. */
json_t *hg_invariants_create_proof(const HgNetInvariants *invariants, const char *kind);
