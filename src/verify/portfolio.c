#include "verify/portfolio.h"

#include "engines/engine_registry.h"
#include "verify/decide.h"

/* Microseconds of other engines' work before one of this priority starts. */
static const int64_t start_delays[] = {
    [HG_START_INSTANT] = 0,   [HG_START_CHEAP] = 800,      [HG_START_MAIN] = 2000,
    [HG_START_HEAVY] = 12000, [HG_START_FALLBACK] = 60000,
};

/* By priority, and within a priority in registry order. */
static GPtrArray *list_engines(void)
{
    GPtrArray *engines = g_ptr_array_new();
    for (HgStartPriority priority = HG_START_INSTANT; priority <= HG_START_FALLBACK; priority++)
        for (const HgEngine *const *engine = hg_engines; *engine != NULL; engine++)
            if ((*engine)->start_priority == priority)
                g_ptr_array_add(engines, (gpointer)*engine);
    return engines;
}

const char **hg_list_engine_names(void)
{
    g_autoptr(GPtrArray) engines = list_engines();
    const char **names = g_new0(const char *, engines->len + 1);
    for (guint i = 0; i < engines->len; i++)
        names[i] = ((const HgEngine *)engines->pdata[i])->name;
    return names;
}

static void run_engine_task(HgTask *task)
{
    HgEngineTask *engine_task = (HgEngineTask *)task;
    const HgPortfolio *portfolio = engine_task->portfolio;
    engine_task->job =
        (HgJob){portfolio->model, portfolio->query, task->arena, &task->budget, portfolio->proof_requested};
    if (engine_task->engine != NULL)
        engine_task->engine->run(&engine_task->job);
    else
        portfolio->work(&engine_task->job, portfolio->work_data);
}

static void add_task(HgPortfolio *portfolio, const HgEngine *engine, uint32_t weight)
{
    HG_PUSH(portfolio->arena, portfolio->tasks,
            {.task = {.run = run_engine_task,
                      .name = engine != NULL ? engine->name : "analysis",
                      .weight = weight,
                      .not_before = engine != NULL ? start_delays[engine->start_priority] : 0},
             .portfolio = portfolio,
             .engine = engine,
             .weight_scale = 1});
}

/* Engines are assigned round-robin to the shards by decreasing weight, so that the most promising ones are
 * apart. Every shard keeps `reduce`, whose subquery is partitioned likewise. A shard that gets nothing else
 * has the randomized engines. */
static void select_shard(HgPortfolio *portfolio)
{
    const HgShard shard = portfolio->shard;
    const size_t count = portfolio->tasks.count;
    bool *is_kept = HG_NEW(portfolio->arena, bool, count);
    size_t assigned_count = 0;
    for (size_t i = 0; i < count; i++) {
        const HgEngineTask *task = &portfolio->tasks.at[i];
        size_t rank = 0;
        HG_EACH (other, portfolio->tasks)
            rank += !hg_engine_has_trait(other->engine, HG_ENGINE_EVERY_SHARD) &&
                    (other->task.weight > task->task.weight ||
                     (other->task.weight == task->task.weight && other < task));
        is_kept[i] =
            hg_engine_has_trait(task->engine, HG_ENGINE_EVERY_SHARD) || rank % shard.count == shard.index;
        assigned_count += !hg_engine_has_trait(task->engine, HG_ENGINE_EVERY_SHARD);
    }
    portfolio->tasks.count = 0;
    for (size_t i = 0; i < count; i++)
        if (is_kept[i] || (shard.index >= assigned_count &&
                           hg_engine_has_trait(portfolio->tasks.at[i].engine, HG_ENGINE_RANDOMIZED)))
            portfolio->tasks.at[portfolio->tasks.count++] = portfolio->tasks.at[i];
}

static void add_applicable_engines(HgPortfolio *portfolio, const HgScheduler *scheduler, const char *only,
                                   bool replaces_parent)
{
    const char *const *disabled = hg_scheduler_get_options(scheduler)->disabled_engines;
    g_autoptr(GPtrArray) engines = list_engines();
    for (guint i = 0; i < engines->len; i++) {
        const HgEngine *engine = engines->pdata[i];
        if (disabled != NULL && g_strv_contains(disabled, engine->name))
            continue;
        if (!hg_engine_supports_query(engine, portfolio->query) ||
            (replaces_parent && hg_engine_has_trait(engine, HG_ENGINE_SYMBOLIC)))
            continue;
        const uint32_t weight = only == NULL || g_str_equal(only, engine->name)
                                    ? engine->get_weight(portfolio->query)
                                    : HG_WEIGHT_NONE;
        if (weight != HG_WEIGHT_NONE)
            add_task(portfolio, engine, weight);
    }
    if (portfolio->shard.count > 1 && only == NULL)
        select_shard(portfolio);
    const HgBudget overrides = {.tuning = hg_scheduler_get_options(scheduler)->tuning};
    if (HG_TUNED(&overrides, reductions_start_first))
        HG_EACH (engine_task, portfolio->tasks)
            engine_task->task.not_before = hg_engine_has_trait(engine_task->engine, HG_ENGINE_REDUCTION)
                                               ? 0
                                               : engine_task->task.not_before + start_delays[HG_START_MAIN];
}

static void run_nested(HgPortfolio *portfolio, HgEngineTask *parent);

static void run_tasks(HgPortfolio *portfolio, HgScheduler *scheduler, HgEngineTask *parent)
{
    portfolio->exact_bound = -1;
    portfolio->run_nested = run_nested;
    HgTask **tasks = HG_NEW(portfolio->arena, HgTask *, portfolio->tasks.count);
    for (size_t i = 0; i < portfolio->tasks.count; i++)
        tasks[i] = &portfolio->tasks.at[i].task;
    if (parent != NULL)
        hg_task_run_children(&parent->task, tasks, portfolio->tasks.count);
    else
        hg_scheduler_run(scheduler, tasks, portfolio->tasks.count);
    HG_EACH (engine_task, portfolio->tasks) {
        hg_arena_own(portfolio->arena, engine_task->partial_result, g_free);
        if (engine_task->reductions != NULL)
            hg_arena_own(portfolio->arena, engine_task->reductions, (GDestroyNotify)g_ptr_array_unref);
    }
    hg_arena_own(portfolio->arena, portfolio->internal_error, g_free);
    hg_json_own(portfolio->arena, portfolio->proof);
}

void hg_portfolio_run(HgPortfolio *portfolio, HgScheduler *scheduler, const char *only)
{
    add_applicable_engines(portfolio, scheduler, only, false);
    run_tasks(portfolio, scheduler, NULL);
}

static void run_nested(HgPortfolio *portfolio, HgEngineTask *parent)
{
    if (parent->has_suspended_others)
        portfolio->shard = parent->portfolio->shard;
    if (portfolio->work != NULL)
        add_task(portfolio, NULL, HG_WEIGHT_NORMAL);
    else
        add_applicable_engines(portfolio, parent->task.scheduler, NULL, parent->has_suspended_others);
    double total_weight = 0;
    HG_EACH (engine_task, portfolio->tasks)
        total_weight += engine_task->task.weight;
    HG_EACH (engine_task, portfolio->tasks) {
        /* An engine that replaces a suspended one competes with the symbolic engines as that one did. */
        engine_task->weight_scale =
            parent->has_suspended_others ? parent->weight_scale : parent->task.weight / total_weight;
        engine_task->task.weight *= engine_task->weight_scale;
    }
    run_tasks(portfolio, NULL, parent);
}

HgStop hg_portfolio_run_single(HgPortfolio *portfolio, HgScheduler *scheduler,
                               void (*work)(HgJob *job, gpointer data), gpointer data)
{
    portfolio->work = work;
    portfolio->work_data = data;
    add_task(portfolio, NULL, HG_WEIGHT_NORMAL);
    run_tasks(portfolio, scheduler, NULL);
    return portfolio->tasks.at[0].task.stop;
}
