/* Claims with `leadsto` premises, by the monitors of property/subqueries/premises.h. */
#include "engines/proof.h"
#include "property/subqueries/premises.h"
#include "trace/replay.h"

enum { MIN_COSTLY_PREMISE_COUNT = 4 };

static void run_with_monitors(HgJob *job)
{
    const HgSubquery subquery = hg_subquery_new_monitored_premises(job->arena, job->query);
    const HgAnswer answer = hg_job_run_subquery(job, subquery.model, subquery.property, job->proof_requested);
    if (answer.verdict == HG_UNKNOWN)
        return;
    const char *method = hg_arena_printf(job->arena, "%s, with monitors for the premises", answer.method);
    if (answer.run == NULL) {
        hg_report_implied_proof(job, method, "premises", answer);
        return;
    }
    /* The monitors are the last slots, so the run's values start with those of the job's model. */
    HgRun run = *answer.run;
    run.model = job->model;
    hg_job_report_witness(job, method, &run);
}

static uint32_t get_weight(const HgQuery *query)
{
    const size_t count = hg_query_count_premises(query);
    return count == 0                         ? HG_WEIGHT_NONE
           : count < MIN_COSTLY_PREMISE_COUNT ? HG_WEIGHT_LOW
                                              : 16 * HG_WEIGHT_HIGH;
}

const HgEngine hg_premise_engine = {"premises", HG_START_MAIN, get_weight, run_with_monitors};
