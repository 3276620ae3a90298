/* The state that the jobs of one portfolio run share. verify/portfolio.c creates it, job.c updates it, and no
 * engine reads it. */
#pragma once

#include "engines/analysis_cache.h"
#include "property/probability.h"
#include "runtime/scheduler.h"
#include "trace/replay.h"
#include "util/json.h"

typedef struct HgPortfolio HgPortfolio;

typedef struct {
    HgTask task;
    HgJob job;
    HgPortfolio *portfolio;
    const HgEngine *engine; /* NULL for hg_portfolio_run_single() */
    bool has_suspended_others;
    double weight_scale;        /* task.weight / the engine's weight; below 1 in a nested portfolio */
    uint64_t cached_item_count; /* of the largest cached analysis or subquery that it used */
    char *partial_result;
    bool has_probability;
    HgProbabilityBounds probability;
    GPtrArray *reductions; /* the lines of hg_job_log_reduction(), ending in NULL; or NULL */
} HgEngineTask;

struct HgPortfolio {
    const HgModel *model;
    const HgQuery *query;
    HgAnalysisCache *cache;
    bool proof_requested;
    HgPortfolio *replaced; /* the portfolio of an equivalent query whose engines this one suspends, or NULL */
    HgShard shard;         /* zero in an auxiliary query, and in a subquery unless that replaces its parent */
    /* May be NULL. Called by the winner before it builds the requested proof; false withdraws the request. */
    bool (*confirm_proof_request)(HgEngineTask *winner);
    gpointer callback_data;
    HgArena *arena; /* has no budget; while the engines run, only the winner allocates in it */

    /* Runs a subquery's portfolio. A callback, so that engines/ does not link to the engine registry. */
    void (*run_nested)(HgPortfolio *nested, HgEngineTask *parent);
    HG_VECTOR(HgEngineTask) tasks;
    void (*work)(HgJob *job, gpointer data);
    gpointer work_data;

    HgEngineTask *winner;
    HgVerdict verdict;
    const char *method, *remark;
    const HgRun *run;
    HgReplay replay;
    json_t *proof;
    int64_t exact_bound;
    char *internal_error; /* set if an engine's run failed replay */
};

/* An estimate of the size of its proof. */
static inline uint64_t hg_engine_task_count_items(const HgEngineTask *engine_task)
{
    return MAX(engine_task->task.count, engine_task->cached_item_count);
}

static inline HgEngineTask *hg_job_get_task(const HgJob *job)
{
    return (HgEngineTask *)((const char *)job - offsetof(HgEngineTask, job));
}
