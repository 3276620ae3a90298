/* Checks a proof with the certificate checker, where that takes no longer than the search for it did. */
#include "checker/checker.h"
#include "runtime/system_limits.h"
#include "verify/verification.h"

#include <time.h>

enum {
    /* Lower limits on the time for a check, as estimated and as measured, so that the output for a small
     * model does not depend on timing. */
    MIN_ESTIMATED_MICROSECONDS = 4000,
    MIN_MEASURED_MICROSECONDS = 20000,
};

static int64_t compute_time_limit(const HgVerification *verification, int64_t min_microseconds)
{
    min_microseconds = MAX(min_microseconds, verification->min_check_microseconds);
    int64_t search_microseconds = g_get_monotonic_time() - verification->start_time;
    /* On a loaded machine, the wall time includes the work of other processes. */
    if (search_microseconds > min_microseconds) {
        const int64_t cpu_microseconds = hg_get_process_cpu_time() - verification->start_cpu_time;
        search_microseconds = MIN(search_microseconds, cpu_microseconds);
    }
    return MAX(search_microseconds, min_microseconds) *
           HG_TUNED(&verification->limits.budget, proof_check_percent) / 100;
}

bool hg_verification_can_afford_check(const HgVerification *verification, uint64_t item_count)
{
    return (int64_t)item_count * HG_TUNED(&verification->limits.budget, proof_check_us_per_item) <
           compute_time_limit(verification, MIN_ESTIMATED_MICROSECONDS);
}

typedef struct {
    HgLimitedBudget limits;
    int64_t cpu_deadline;
    HgCheckContext context;
    const json_t *proof;
} ProofCheck;

static void check_time_limits(HgBudget *budget)
{
    hg_limited_budget_check(budget);
    if (hg_get_thread_cpu_time() >= ((const ProofCheck *)budget)->cpu_deadline)
        hg_budget_stop(budget, HG_STOP_TIME);
}

static void run_checker(gpointer data)
{
    ProofCheck *check = data;
    check->context.arena = hg_arena_new(&check->limits.budget);
    hg_check_proof(&check->context, check->context.query, check->proof);
}

const char *hg_verification_check_proof(const HgVerification *verification, HgResult *result)
{
    HG_ASSERT(result->proof != NULL && result->run == NULL);
    const int64_t search_microseconds = g_get_monotonic_time() - verification->start_time;
    char *failure = NULL;
    ProofCheck check = {
        .limits = hg_limited_budget_new(verification->options, verification->limits.deadline),
        .cpu_deadline =
            hg_get_thread_cpu_time() + compute_time_limit(verification, MIN_MEASURED_MICROSECONDS),
        .context = {.model = result->query->model,
                    .query = result->query,
                    .budget = &check.limits.budget,
                    .failure = &failure,
                    .is_refutation = result->verdict == HG_VIOLATED && result->probability != NULL,
                    .thread_count = verification->options->threads != 0 ? verification->options->threads
                                                                        : g_get_num_processors()},
        .proof = result->proof};
    check.limits.budget.checkpoint = check_time_limits;
    result->proof_checked = hg_budget_run(&check.limits.budget, run_checker, &check) == HG_STOP_NONE;
    hg_arena_free(check.context.arena);
    HG_LOG("verify", "search %" G_GINT64_FORMAT " us, proof check %" G_GINT64_FORMAT " us",
           search_microseconds, g_get_monotonic_time() - verification->start_time - search_microseconds);
    return hg_arena_own(result->arena, failure, g_free);
}
