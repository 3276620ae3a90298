/* The Cartesian abstraction: the values that each slot may take, and the letters that each channel may carry,
 * with no relation between them. Each value or letter is a fact. */
#pragma once

#include "engines/engine.h"
#include "property/saturation/basis.h"
#include "util/intern.h"

typedef struct {
    const HgModel *model;
    HgIntern *facts;
    const bool *holds;    /* for each fact */
    HgGuardedSteps cases; /* those that need only facts that hold */
} HgCartesian;

/* Yields a `const HgCartesian *`. */
extern const HgAnalysisKind hg_cartesian_analysis;

/* The number of a fact that holds, or HG_NONE. */
HgIndex hg_cartesian_find_value(const HgCartesian *cartesian, HgIndex slot, HgValue value);
HgIndex hg_cartesian_find_letter(const HgCartesian *cartesian, HgIndex channel, HgLetter letter);

/* As hg_basis_visit(), within the invariant. For HG_QUERY_FAULT there is nothing to visit. */
typedef bool (*HgUpwardSetVisitor)(gpointer data, const HgUpwardSet *upward_set);
bool hg_cartesian_visit_targets(HgJob *job, const HgCartesian *cartesian, HgUpwardSetVisitor visit,
                                gpointer data);

/* A proof of the kind "backward" with no elements yet. It belongs to `arena`. */
json_t *hg_cartesian_create_proof(HgArena *arena, const HgCartesian *cartesian);
