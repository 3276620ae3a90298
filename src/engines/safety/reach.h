/* The reachable configurations, as simple regular expressions for each control state. */
#pragma once

#include "engines/safety/invariant.h"

/* Start from all zero. */
typedef struct {
    HgArena *arena;
    const HgInvariant *set; /* NULL if a limit came before any result */
    bool exact;             /* otherwise it is a superset, perhaps not a strict one */
    bool may_fault;         /* false proves in_range */
} HgReach;

/* For hg_decider_run(), with an HgReach as `data`. If a limit stops it, the best result so far remains. */
void hg_reach_compute(HgJob *job, gpointer data);
void hg_reach_clear(HgReach *reach);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HgReach, hg_reach_clear)

/* Both need a `set`. The text is whole lines; the JSON is a new reference to an object. */
void hg_reach_write_text(GString *out, const HgReach *reach);
json_t *hg_reach_to_json(const HgReach *reach);
