/* Interval evaluation of a state formula when the channel contents are partly known. */
#pragma once

#include "model/eval.h"

/* The first member of the caller's own type, which holds the data of the callbacks. */
typedef struct HgIntervalEvaluator HgIntervalEvaluator;
struct HgIntervalEvaluator {
    const HgValue *values;
    /* Called for HAS, LENGTH and MATCHES. */
    HgInterval (*atom)(HgIntervalEvaluator *evaluator, const HgExpr *atom);
};

/* It is a single value if every atom's interval is. */
HgInterval hg_compute_bounds(HgIntervalEvaluator *evaluator, const HgExpr *expr);
