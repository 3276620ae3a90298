/* A budget for foreign code, whose frames must not be unwound and whose memory is in no arena. */
#pragma once

#include "util/budget.h"

/* Asks whether `budget` allows `bytes` more memory. It unwinds if not. */
static inline void hg_budget_request_bytes(HgBudget *budget, size_t bytes)
{
    if (budget != NULL && budget->before_growth != NULL)
        budget->before_growth(budget, bytes);
}

/* `bytes` is negative for memory that is released. `budget` may be NULL. */
static inline void hg_budget_count_bytes(HgBudget *budget, int64_t bytes)
{
    for (; budget != NULL; budget = budget->parent)
        budget->bytes += bytes;
}

/* Polls `budget`, which may be NULL, and requests `bytes`. It returns the stop instead of unwinding. */
HgStop hg_budget_try_poll(HgBudget *budget, size_t bytes);
