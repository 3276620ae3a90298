/* The quotient of a system under a group of symmetries: each successor is replaced by the representative of
 * its orbit, and its label has the permutation that was applied. */
#pragma once

#include "transform/symmetry/symmetry.h"
#include "ts/ts.h"

typedef struct {
    const HgSymmetry *symmetry;
    /* The permutation depends on the control state alone. The group must then fix every letter, and the
     * contents in a record may be any encoding. */
    bool ignores_contents;
    uint32_t max_worker_count;
} HgSymmetryTsOptions;

/* `inner` has no header words. A concretized loop is repeated until it returns to its first configuration. */
const HgTs *hg_symmetry_ts_new(HgArena *arena, const HgTs *inner, HgSymmetryTsOptions options);

/* The permutation that HgEdgeLabel.permutation stands for, or NULL for the identity. `ts` is a quotient, or
 * wraps one. The worker that made the label must exist, and must not be running. */
const HgPoint *hg_symmetry_ts_get_permutation(const HgTs *ts, HgIndex permutation);
