/* The transition system on which the engines for HG_QUERY_GOALS work.
 *
 * Every single loss is an edge of its own, although a loss alone is no move. That is exact: the reachable set
 * is closed under losses, so AG EF holds if and only if every state reaches the goal along these edges and
 * every state without a step satisfies it. */
#pragma once

#include "engines/engine.h"
#include "property/goals.h"
#include "ts/ts.h"

typedef struct {
    HgJob *job;
    const HgModel *model; /* of the query, whose initial marking may differ from that of job->model */
    HgGoals goals;
    HgTsWorker *worker;
    HgValue *values;
} HgGoalSystem;

HgGoalSystem hg_goal_system_new(HgJob *job);

/* Makes `record` the configuration in which hg_goal_system_satisfies() evaluates a goal. */
void hg_goal_system_load(HgGoalSystem *system, const uint32_t *record);
bool hg_goal_system_satisfies(const HgGoalSystem *system, const HgGoal *goal);

/* The run along `path`, which it rewrites. */
HgRun *hg_goal_system_build_run(HgGoalSystem *system, HgTsPath *path);
/* Reports that `run` violates `goal`. After HG_END_BAD_PREFIX the caller attaches the proof. */
void hg_goal_system_report(HgGoalSystem *system, const char *method, HgRun *run, const HgGoal *goal,
                           HgEnding ending);
