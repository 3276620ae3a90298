/* Firing the transitions of a model that is a net. */
#pragma once

#include "engines/constraints/concurrency.h"
#include "engines/engine.h"

/* A place with an open initial marking never disables a transition: its count may be negative, and the run
 * then starts with enough tokens. Listing the enabled transitions takes time in the number of marked places,
 * not in the size of the net. */
typedef struct {
    HgArena *arena;
    const HgNet *net;
    int64_t *tokens;
    HgIndices marked; /* a superset, of the places that have watchers */
    bool *is_listed;
    HgIndices *watchers; /* for each place: transitions that need it, each under one place */
    HgIndices unwatched, enabled;
    uint64_t work; /* spent so far, in units of the budget */
} HgNetSimulator;

HgNetSimulator *hg_net_simulator_new(HgArena *arena, const HgNetInvariants *invariants);
void hg_net_simulator_add_tokens(HgNetSimulator *simulator, HgIndex place, int64_t tokens);
/* `times` is -1 to undo a firing. */
void hg_net_simulator_fire(HgNetSimulator *simulator, HgIndex transition, int times);
/* It lasts until the next call. */
HgIndexView hg_net_simulator_list_enabled(HgNetSimulator *simulator);
