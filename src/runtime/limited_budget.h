/* A budget that applies the user's limits to work outside the scheduler. */
#pragma once

#include "runtime/decide_options.h"

typedef struct {
    HgBudget budget;
    const HgDecideOptions *options; /* for its interrupt flag and its memory limit */
    int64_t deadline;               /* monotonic, in microseconds; INT64_MAX for none */
    size_t unchecked_bytes;
} HgLimitedBudget;

HgLimitedBudget hg_limited_budget_new(const HgDecideOptions *options, int64_t deadline);
/* Its checkpoint, which a replacement must call. */
void hg_limited_budget_check(HgBudget *budget);
