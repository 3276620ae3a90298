/* Forward saturation: from the initial configurations, breadth-first, until no move leaves the set. */
#pragma once

#include "engines/safety/abstract_states.h"
#include "engines/safety/target_check.h"
#include "transform/symmetry/group.h"

typedef struct {
    /* 0 for pairs, with one row for each control state. From 1 on, products: each level joins and
     * widens later than the one before. Every level terminates. */
    uint32_t level;
    bool keeps_capacities;       /* keep the capacities of lossy channels, which no proof does */
    uint64_t work_limit;         /* give up once the invariant's `work` passes this; 0 for no limit */
    HgTargetCheck *target_check; /* give up at a row that may hold a witness; may be NULL */
    /* NULL, or for a quotient at level 0, symmetries that fix every letter. */
    const HgPermutationGroup *group;
} HgForwardOptions;

/* The result lives in `arena`. It is `is_closed` unless the options say to give up. */
const HgInvariant *hg_compute_forward_invariant(HgJob *job, HgArena *arena, HgForwardOptions options);
