#include "engines/reductions/reduce.h"

#include "property/subqueries/parts.h"
#include "trace/replay.h"

bool hg_report_candidate(HgJob *job, const char *method, const HgRun *run)
{
    const char *error = run != NULL ? hg_replay(job->arena, job->query, run).error : "it is too long";
    if (error == NULL)
        hg_job_report_witness(job, method, run);
    else
        HG_LOG("reduce", "a run of the reduced model is no witness: %s", error);
    return error == NULL;
}

static void run_reduce(HgJob *job)
{
    if (job->query->is_extended) {
        hg_decide_without_dead_values(job);
        return;
    }
    if (hg_decide_with_merged_statements(job) || hg_decide_without_dead_values(job) ||
        job->model->components.count < 2)
        return;
    const HgInfluence *influence = hg_influence_new(job->arena, job->model);
    if (!hg_decide_by_parts(job, influence))
        hg_decide_on_cone(job, influence);
}

static uint32_t get_weight(const HgQuery *query)
{
    const HgModel *model = query->model;
    return hg_query_is_reducible(query) && model->slots.count > 1 ? HG_WEIGHT_HIGH : HG_WEIGHT_NONE;
}

const HgEngine hg_reduce_engine = {"reduce", HG_START_MAIN, get_weight, run_reduce};
