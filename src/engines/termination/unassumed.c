/* Proves a claim without its assumptions, which other engines may do much faster. */
#include "engines/proof.h"
#include "property/subqueries/subquery.h"

/* What holds of every run holds with probability 1, and under any fairness assumption. */
static void run_unassumed(HgJob *job)
{
    const HgProperty *unassumed = hg_property_drop_assumptions(job->arena, job->query->property);
    const HgAnswer answer = hg_job_run_subquery(job, job->model, unassumed, job->proof_requested);
    if (answer.verdict == HG_HOLDS)
        hg_report_implied_proof(job, hg_arena_printf(job->arena, "%s, on every run", answer.method),
                                "unassumed", answer);
}

static uint32_t get_unassumed_weight(const HgQuery *query)
{
    if (query->kind == HG_QUERY_RANDOM)
        return query->goal != NULL && (query->goal->uses & HG_USES_CONTENTS) ? HG_WEIGHT_NONE
                                                                             : HG_WEIGHT_NORMAL;
    return query->is_extended && query->property->assumptions.count > 0 ? HG_WEIGHT_LOW : HG_WEIGHT_NONE;
}

const HgEngine hg_unassumed_engine = {"unassumed", HG_START_FALLBACK, get_unassumed_weight, run_unassumed};
