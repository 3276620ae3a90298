/* Engines that decide a query on the model with the ghost variables of property/subqueries/monitor.h. */
#include "engines/proof.h"
#include "engines/reductions/reduce.h"
#include "property/subqueries/counters.h"
#include "property/subqueries/monitor.h"

/* The same moves on job->model, which has the first slots of run->model. */
static HgRun *project_run(HgJob *job, const HgRun *run)
{
    HgRun *projection = hg_run_copy(job->arena, run);
    projection->model = job->model;
    return projection;
}

/* Returns whether a further subquery is useless. */
static bool decide_with_monitor(HgJob *job, bool includes_stuttering)
{
    const HgSubquery subquery = hg_subquery_new_monitor(job->arena, job->query, includes_stuttering);
    const HgAnswer answer = hg_job_run_subquery(job, subquery.model, subquery.property,
                                                includes_stuttering && job->proof_requested);
    if (answer.verdict == HG_UNKNOWN || (answer.run == NULL && !includes_stuttering))
        return true;
    const char *method = hg_arena_printf(job->arena, "%s, with a monitor", answer.method);
    if (answer.run == NULL) {
        hg_report_implied_proof(job, method, "monitor", answer);
        return true;
    }
    HgRun *run = project_run(job, answer.run);
    run->ending = HG_END_BAD_PREFIX;
    if (hg_report_candidate(job, method, run))
        return true;
    run->ending = HG_END_BLOCKED;
    return hg_report_candidate(job, method, run);
}

static void run_monitor(HgJob *job)
{
    if (!decide_with_monitor(job, true))
        decide_with_monitor(job, false);
}

static uint32_t get_monitor_weight(const HgQuery *query)
{
    return hg_query_has_monitor(query) ? HG_WEIGHT_HIGH : HG_WEIGHT_NONE;
}

/* Returns whether it has reported a verdict. */
static bool decide_with_counters(HgJob *job, uint32_t modulus, bool saturates)
{
    const HgSubquery subquery = hg_subquery_new_counters(job->arena, job->query, modulus, saturates);
    const HgAnswer answer =
        hg_job_run_subquery(job, subquery.model, subquery.property, !saturates && job->proof_requested);
    if (answer.run != NULL)
        return hg_report_candidate(job, answer.method, project_run(job, answer.run));
    if (answer.verdict != HG_HOLDS || saturates)
        return false;
    hg_job_report_proof(job,
                        hg_arena_printf(job->arena, "%s, with counts modulo %u", answer.method, modulus));
    if (job->proof_requested)
        hg_job_attach_proof(
            job, json_pack("{ss si sO}", "kind", "counters", "modulus", (int)modulus, "proof", answer.proof));
    return true;
}

/* Alternates between over- and underapproximations of the equifair runs. */
static void run_counters(HgJob *job)
{
    for (uint32_t modulus = 1; modulus <= HG_MAX_COUNTER_MODULUS; modulus++) {
        const bool is_power_of_two = (modulus & (modulus - 1)) == 0;
        if (decide_with_counters(job, modulus, false) ||
            (is_power_of_two && decide_with_counters(job, 4 * modulus, true)))
            return;
        hg_job_set_partial_result(job, "no proof with the counts of `equifair` modulo 1 to %u", modulus);
    }
}

static uint32_t get_counters_weight(const HgQuery *query)
{
    return hg_query_has_counters(query) ? HG_WEIGHT_HIGH : HG_WEIGHT_NONE;
}

const HgEngine hg_monitor_engine = {"monitor", HG_START_MAIN, get_monitor_weight, run_monitor};
const HgEngine hg_counters_engine = {"counters", HG_START_INSTANT, get_counters_weight, run_counters};
