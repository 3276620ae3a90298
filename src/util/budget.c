#include "util/budget.h"

#include "util/foreign_budget.h"

/* About a tenth of a millisecond. */
enum { UNITS_PER_CHECKPOINT = 2048 };

/* The budget of the innermost hg_budget_run() on this thread; NULL outside any. */
static _Thread_local HgBudget *running_budget;

HgStop hg_budget_run(HgBudget *budget, void (*work)(gpointer data), gpointer data)
{
    jmp_buf escape;
    jmp_buf *const outer = budget->escape;
    HgBudget *const outer_budget = running_budget;
    budget->escape = &escape;
    running_budget = budget;
    if (setjmp(escape) == 0) {
        work(data);
        budget->stop = HG_STOP_NONE;
    }
    budget->escape = outer;
    running_budget = outer_budget;
    return budget->stop;
}

void hg_budget_stop(HgBudget *budget, HgStop reason)
{
    g_assert(budget->escape != NULL);
    budget->stop = reason;
    longjmp(*budget->escape, 1);
}

void hg_budget_fail_allocation(HgBudget *budget)
{
    if (budget == NULL || budget->escape == NULL)
        budget = running_budget;
    if (budget == NULL)
        g_error("out of memory");
    void (*const before_failure)(HgBudget *) = budget->before_failure;
    budget->before_failure = NULL;
    if (before_failure != NULL)
        before_failure(budget);
    hg_budget_stop(budget, HG_STOP_MEMORY);
}

void hg_budget_poll(HgBudget *budget)
{
    budget->charged_work += UNITS_PER_CHECKPOINT - budget->fuel;
    budget->fuel = UNITS_PER_CHECKPOINT;
    if (budget->must_poll)
        budget->must_poll = false;
    if (budget->checkpoint != NULL)
        budget->checkpoint(budget);
}

static void poll_running_budget(gpointer bytes)
{
    hg_budget_poll(running_budget);
    hg_budget_request_bytes(running_budget, *(const size_t *)bytes);
}

HgStop hg_budget_try_poll(HgBudget *budget, size_t bytes)
{
    return budget != NULL ? hg_budget_run(budget, poll_running_budget, &bytes) : HG_STOP_NONE;
}
