/* State formulas over a graph of cores that tracks every reliable channel. The configurations of one core
 * differ only in their lossy contents. */
#pragma once

#include "property/saturation/core_graph.h"

/* These two are exact in each configuration whose core is in `graph`, and do not point into it. */
/* That the core is one of the distinct `nodes`. */
const HgExpr *hg_core_build_membership(HgArena *arena, const HgCoreGraph *graph, HgIndices nodes);
/* `formula`, with a condition on the control state and the contents for each `enabled`. */
const HgExpr *hg_core_expand_enabled(HgArena *arena, const HgCoreGraph *graph, const HgExpr *formula);

typedef struct HgCoreEvaluator HgCoreEvaluator;
/* Results are allocated in `arena`. */
HgCoreEvaluator *hg_core_evaluator_new(HgArena *arena, const HgCoreGraph *graph);

/* `formula`, which has no `enabled`, partially evaluated in the core `node`. */
const HgExpr *hg_core_specialize(HgCoreEvaluator *self, HgIndex node, const HgExpr *formula);

/* Visits contents of `node` that satisfy the specialized `formula`, including all minimal ones whose
 * letters can occur in their channels. Returns false if it cannot find them all. */
typedef void (*HgContentsVisitor)(gpointer data, const HgWord *contents);
bool hg_core_visit_minimal_contents(HgCoreEvaluator *self, HgIndex node, const HgExpr *formula,
                                    HgContentsVisitor visit, gpointer data);
