/* From a chain of upward-closed sets to a run. */
#pragma once

#include "property/saturation/basis.h"
#include "trace/run.h"

typedef struct {
    HgUpwardSet upward_set;
    const HgStep *step; /* into the next upward-closed set; in the last link the fault, or NULL */
} HgUpwardSetLink;

/* The first upward-closed set holds an initial configuration, and the last is a target.  */
typedef HG_VECTOR(HgUpwardSetLink) HgUpwardSetChain;

/* A witness, or NULL if the chain rests on an over-approximation. */
HgRun *hg_build_run_from_chain(HgArena *arena, const HgQuery *query, HgUpwardSetChain chain);
