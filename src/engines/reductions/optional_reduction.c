/* Gives a query with optional rules to the engines and reductions that do not take them. */
#include "engines/proof.h"
#include "engines/reductions/reduce.h"
#include "property/subqueries/optional_rules.h"

/* `run` without its idle steps. It may be no witness, as it may have idled before a later move. */
static HgRun *remove_idle_steps(const HgJob *job, const HgRun *run)
{
    HgRun *result = hg_run_copy(job->arena, run);
    result->model = job->model;
    result->moves.count = 0;
    result->shortest = false;
    for (size_t i = 0; i < run->moves.count; i++) {
        if (i == run->loop)
            result->loop = (HgIndex)result->moves.count;
        if (run->moves.at[i].rule < job->model->rules.count)
            hg_run_append(result, &run->moves.at[i]);
    }
    if (result->loop == result->moves.count) {
        result->loop = HG_NONE;
        result->ending = HG_END_BLOCKED;
    }
    return result;
}

static void run_optional(HgJob *job)
{
    const HgSubquery subquery = hg_subquery_new_without_optional_rules(job->arena, job->query);
    const HgAnswer answer = hg_job_run_subquery(job, subquery.model, subquery.property, job->proof_requested);
    if (answer.verdict == HG_HOLDS)
        hg_report_implied_proof(job, answer.method, "optional-rules", answer);
    else if (answer.run != NULL)
        hg_report_candidate(job, answer.method, remove_idle_steps(job, answer.run));
}

static uint32_t get_weight(const HgQuery *query)
{
    if (!hg_query_is_extended_only_by_optional_rules(query))
        return HG_WEIGHT_NONE;
    return hg_has_many_components(query->model) ? HG_WEIGHT_HIGH : HG_WEIGHT_NORMAL;
}

const HgEngine hg_optional_engine = {"optional", HG_START_HEAVY, get_weight, run_optional};
