/* Refutes HG_QUERY_GOALS on systems that may be infinite. It takes random walks of growing length, and asks
 * the safety engines whether each goal is still reachable from the end of the walk. A goal that is
 * unreachable stays so, which lets long walks find it. */
#include "engines/goals/goal_system.h"
#include "runtime/tuning.h"
#include "search/ts_walk.h"

static const char METHOD[] = "random walk, then reachability of the goal";

/* Returns whether the end of `run` violates an invariant, which it then reports. */
static bool refute_invariants(HgGoalSystem *system, HgRun *run)
{
    const HgConfig *config = hg_run_get_last_config(system->job->arena, run);
    HG_EACH (goal, system->goals)
        if (goal->kind == HG_GOAL_INVARIANT &&
            !hg_eval_state(goal->formula, config->values, config->contents)) {
            hg_goal_system_report(system, METHOD, run, goal, HG_END_TARGET);
            return true;
        }
    return false;
}

/* Returns whether it has reported a violation. `config` is the end of `run`. A continuation that reaches the
 * goal may violate an invariant instead: that is how an unbounded workflow net completes improperly. */
static bool refute_goal(HgGoalSystem *system, HgRun *run, const HgConfig *config, const HgGoal *goal)
{
    HgJob *job = system->job;
    const HgSubquery subquery = hg_goal_new_subquery(job->arena, job->query, goal, config);
    const HgAnswer answer = hg_job_run_subquery(job, subquery.model, subquery.property, job->proof_requested);
    if (answer.verdict == HG_HOLDS) {
        hg_goal_system_report(system, METHOD, run, goal, HG_END_BAD_PREFIX);
        if (answer.proof != NULL)
            hg_job_attach_proof(job, json_incref(answer.proof));
        return true;
    }
    if (answer.run == NULL)
        return false;
    HgRun *continued = hg_run_copy(job->arena, run);
    HG_EACH (kept, answer.run->start)
        hg_run_keep(continued, kept->channel, kept->contents);
    HG_EACH (move, answer.run->moves)
        hg_run_append(continued, move);
    return refute_invariants(system, continued);
}

static void run_goal_walk(HgJob *job)
{
    HgGoalSystem system = hg_goal_system_new(job);
    HgTsWalk walker = hg_ts_walk_new(system.worker);
    HgBatch initial = {0};
    hg_ts_expand_record(system.worker, NULL, HG_NO_CHANNEL_BOUND, &initial);
    const uint32_t walk_count = HG_TUNED(job->budget, goal_walk_count);
    for (uint32_t walk = 0; walk < walk_count; walk++) {
        hg_job_set_progress(job, walk, "walks");
        hg_ts_walk_start_from_batch(&walker, &initial);
        hg_ts_walk_extend(&walker, walk + walk * walk / 64);
        HgTsPath path = hg_ts_walk_get_path(job->arena, &walker);
        HgRun *run = hg_goal_system_build_run(&system, &path);
        if (refute_invariants(&system, run))
            return;
        const HgConfig *config = hg_run_get_last_config(job->arena, run);
        HG_EACH (goal, system.goals)
            if (goal->kind == HG_GOAL_ALWAYS_REACHABLE &&
                !hg_eval_state(goal->formula, config->values, config->contents) &&
                refute_goal(&system, run, config, goal))
                return;
    }
}

static uint32_t get_weight(const HgQuery *query)
{
    return query->kind == HG_QUERY_GOALS ? HG_WEIGHT_NORMAL : HG_WEIGHT_NONE;
}

const HgEngine hg_goal_walk_engine = {"goal-walk", HG_START_HEAVY, get_weight, run_goal_walk};
