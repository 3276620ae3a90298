/* `bounded` by bisection. Whether a channel ever holds more than B messages is a question of
 * reachability, so doubling B finds a bound wherever there is one. */
#include "engines/termination/least_bound.h"
#include "property/subqueries/subquery.h"

static uint32_t get_final_max_length(HgJob *job, const HgRun *run)
{
    HgConfig *config = hg_run_get_last_config(job->arena, run);
    uint32_t max_length = 0;
    for (HgIndex channel = job->query->channels.first; hg_span_has(job->query->channels, channel); channel++)
        max_length = MAX(max_length, config->contents[channel].count);
    return max_length;
}

/* The verdict is reported with the first bound, so it stands if a limit stops the bisection. */
static void report_bound(HgJob *job, uint32_t bound, json_t *within, bool is_first)
{
    if (is_first)
        hg_job_report_proof(job, "bisection on the length, by reachability");
    hg_job_set_note(job, "it holds at most %u messages, and perhaps fewer", bound);
    if (job->proof_requested)
        hg_job_attach_proof(job, json_pack("{s:s, s:I, s:O*}", "kind", "bounded", "bound", (json_int_t)bound,
                                           "proof", within));
}

static void run_bisection(HgJob *job)
{
    uint32_t lower_bound = 0, bound = 0;
    for (HgIndex channel = job->query->channels.first; hg_span_has(job->query->channels, channel); channel++)
        bound = MAX(bound, job->model->channels.at[channel].capacity);
    if (bound != HG_UNBOUNDED)
        report_bound(job, bound, NULL, true);
    while (lower_bound < bound) {
        if (lower_bound > HG_MAX_TOKENS)
            return;
        const uint32_t candidate = MIN(2 * lower_bound, lower_bound + (bound - lower_bound) / 2);
        const HgSubquery within = hg_subquery_new_within_bound(job->arena, job->query, candidate);
        const HgAnswer answer = hg_job_run_subquery(job, within.model, within.property, job->proof_requested);
        if (answer.verdict == HG_UNKNOWN)
            return;
        if (answer.verdict == HG_HOLDS) {
            report_bound(job, candidate, answer.proof, bound == HG_UNBOUNDED);
            bound = candidate;
        } else {
            lower_bound = get_final_max_length(job, answer.run);
            hg_job_set_partial_result(job, "it can hold %u messages", lower_bound);
        }
    }
    hg_job_report_least_bound(job, bound);
}

static uint32_t get_weight(const HgQuery *query)
{
    return query->kind == HG_QUERY_UNBOUNDED ? HG_WEIGHT_NORMAL : HG_WEIGHT_NONE;
}

const HgEngine hg_bound_engine = {"bound", HG_START_CHEAP, get_weight, run_bisection};
