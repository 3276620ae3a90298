#include "engines/goals/goal_system.h"

#include "ts/model_ts.h"
#include "ts/path.h"

HgGoalSystem hg_goal_system_new(HgJob *job)
{
    const HgModel *model = job->query->model;
    const HgTs *ts = hg_model_ts_new(
        job->arena, model, (HgModelTsOptions){.bounds_total = true, .selects_possible_steps = true});
    return (HgGoalSystem){.job = job,
                          .model = model,
                          .goals = hg_query_list_goals(job->arena, job->query),
                          .worker = hg_ts_create_worker(ts, job->arena, NULL),
                          .values = HG_NEW(job->arena, HgValue, model->slots.count)};
}

void hg_goal_system_load(HgGoalSystem *system, const uint32_t *record)
{
    HgCodec *codec = system->worker->context->codec;
    hg_budget_charge(system->job->budget, hg_codec_decode(codec, record) / 4);
    hg_control_unpack(system->model, codec->control, system->values);
}

bool hg_goal_system_satisfies(const HgGoalSystem *system, const HgGoal *goal)
{
    return hg_eval_state(goal->formula, system->values, system->worker->context->codec->contents);
}

HgRun *hg_goal_system_build_run(HgGoalSystem *system, HgTsPath *path)
{
    hg_path_concretize(system->worker, path);
    return hg_path_build_run(system->worker->context, path, HG_END_BAD_PREFIX, NULL);
}

void hg_goal_system_report(HgGoalSystem *system, const char *method, HgRun *run, const HgGoal *goal,
                           HgEnding ending)
{
    run->goal = (HgIndex)(goal - system->goals.at);
    run->ending = ending;
    hg_job_report_witness(system->job, method, run);
    hg_job_set_note(system->job, "%s", goal->diagnosis);
}
