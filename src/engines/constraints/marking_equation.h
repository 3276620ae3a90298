/* The marking equation M = M0 + C x, refined by traps: sets of places that stay marked once they are. */
#pragma once

#include "engines/constraints/concurrency.h"
#include "engines/constraints/traps.h"
#include "solver/linear_solver.h"
#include "util/varint_array.h"

typedef struct {
    HgIndices places;
    int64_t multiplier;
    /* It is a trap only for the transitions that may recur, and not marked from the start. */
    bool is_late;
} HgTrap;

/* No transition raises the weighted count of tokens, and each marked trap accounts for its multiplier. */
typedef struct {
    HgLinearTerms weights;
    HG_VECTOR(HgTrap) traps;
} HgInequality;

typedef struct HgEquation HgEquation;
HgEquation *hg_equation_new(HgArena *arena, HgSolver *solver, const HgNetInvariants *invariants);

/* An inequality which shows that no reachable marking both covers `min_marking` and marks every trap that
 * `tail` must produce into; or NULL. `tail` may be NULL. The result lives as long as `equation`. */
const HgInequality *hg_equation_refute(HgEquation *equation, HgNetArcs min_marking, const HgTail *tail);

void hg_inequality_write(HgArena *arena, HgVarintWriter *table, const HgInequality *inequality);
/* Their count, then each index and factor. No factor is negative. */
void hg_terms_write(HgArena *arena, HgVarintWriter *table, HgLinearTerms terms);
