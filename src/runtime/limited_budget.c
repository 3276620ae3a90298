#include "runtime/limited_budget.h"

#include "runtime/background.h"
#include "runtime/system_limits.h"

enum { CHECK_INTERVAL_BYTES = 1 << 20 };

void hg_limited_budget_check(HgBudget *budget)
{
    const HgLimitedBudget *self = (const HgLimitedBudget *)budget;
    if (self->options->interrupt != NULL && *self->options->interrupt)
        hg_budget_stop(budget, HG_STOP_INTERRUPT);
    if (g_get_monotonic_time() >= self->deadline)
        hg_budget_stop(budget, HG_STOP_TIME);
}

static void check_memory_limit(HgBudget *budget, size_t bytes)
{
    HgLimitedBudget *self = (HgLimitedBudget *)budget;
    if ((self->unchecked_bytes += bytes) < CHECK_INTERVAL_BYTES || hg_is_release_pending())
        return;
    self->unchecked_bytes = 0;
    const uint64_t limit = self->options->memory_bytes;
    if (hg_memory_get_resident() + bytes > (limit != 0 ? limit : hg_memory_get_default_limit()))
        hg_budget_stop(budget, HG_STOP_MEMORY);
}

HgLimitedBudget hg_limited_budget_new(const HgDecideOptions *options, int64_t deadline)
{
    return (HgLimitedBudget){{.checkpoint = hg_limited_budget_check,
                              .before_growth = check_memory_limit,
                              .tuning = options->tuning},
                             options,
                             deadline,
                             0};
}
