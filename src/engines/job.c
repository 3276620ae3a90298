/* The services of engine.h: reporting results and progress, and running subqueries. */
#include "engines/engine_registry.h"
#include "engines/portfolio_state.h"
#include "engines/reduction_log.h"
#include "property/fault_condition.h"
#include "trace/run_evaluation.h"
#include "util/debug.h"

static void report_answer(HgJob *job, bool witness_exists, const char *method)
{
    HgEngineTask *engine_task = hg_job_get_task(job);
    HgPortfolio *portfolio = engine_task->portfolio;
    HgScheduler *scheduler = engine_task->task.scheduler;
    hg_scheduler_lock(scheduler);
    const bool first = portfolio->winner == NULL;
    if (first) {
        portfolio->winner = engine_task;
        HG_EACH (other, portfolio->tasks)
            if (other != engine_task)
                hg_task_stop(&other->task, HG_STOP_CANCELLED);
    }
    hg_scheduler_unlock(scheduler);
    if (!first)
        hg_budget_stop(job->budget, HG_STOP_CANCELLED);
    portfolio->method = hg_arena_strdup(portfolio->arena, method);
    if (!witness_exists)
        portfolio->verdict = hg_query_get_verdict(job->query, false);
    if (job->proof_requested && portfolio->confirm_proof_request != NULL)
        job->proof_requested = portfolio->confirm_proof_request(engine_task);
}

void hg_job_report_proof(HgJob *job, const char *method)
{
    report_answer(job, false, method);
}

void hg_job_report_verdict(HgJob *job, HgVerdict verdict, const char *method)
{
    report_answer(job, false, method);
    hg_job_get_task(job)->portfolio->verdict = verdict;
}

void hg_job_attach_proof(HgJob *job, json_t *proof)
{
    HgPortfolio *portfolio = hg_job_get_task(job)->portfolio;
    HG_ASSERT(portfolio->winner == hg_job_get_task(job));
    json_decref(portfolio->proof);
    portfolio->proof = proof;
}

static void record_internal_error(HgEngineTask *engine_task, const char *internal_error)
{
    hg_scheduler_lock(engine_task->task.scheduler);
    if (engine_task->portfolio->internal_error == NULL)
        engine_task->portfolio->internal_error = g_strdup(internal_error);
    hg_scheduler_unlock(engine_task->task.scheduler);
}

static HgReplay copy_replay(HgArena *arena, const HgReplay *replay)
{
    HgReplay copy = {.error = hg_arena_strdup(arena, replay->error), .fault = replay->fault};
    HG_APPEND(arena, copy.grows, replay->grows);
    HG_APPEND(arena, copy.satisfactions, replay->satisfactions);
    return copy;
}

/* Whether the property faults somewhere on `run`. An engine and the replay may then give it different values.
 */
static bool has_claim_fault(const HgJob *job, const HgRun *run)
{
    const HgProperty *property = job->query->property;
    const HgExpr *conditions[] = {hg_build_configuration_fault_query(job->arena, &property, 1).condition,
                                  hg_build_run_fault_query(job->arena, &property, 1).condition};
    for (size_t i = 0; run->model == job->query->model && i < G_N_ELEMENTS(conditions); i++)
        if (conditions[i] != NULL &&
            hg_run_find_fault(job->arena, run, conditions[i], HG_FIRST_FAULT).position != HG_NONE)
            return true;
    return false;
}

void hg_job_report_witness(HgJob *job, const char *method, const HgRun *run)
{
    HgEngineTask *engine_task = hg_job_get_task(job);
    const HgReplay replay = hg_replay(job->arena, job->query, run);
    if (replay.error != NULL && has_claim_fault(job, run))
        hg_job_abort(job);
    if (replay.error != NULL) {
        record_internal_error(
            engine_task,
            hg_arena_printf(
                job->arena,
                "internal error, please report it: engine %s reported a run that fails replay: %s",
                engine_task->task.name, replay.error));
        hg_job_abort(job);
    }
    report_answer(job, true, method);
    const HgRun *copy = hg_run_copy(engine_task->portfolio->arena, run);
    engine_task->portfolio->replay = copy_replay(engine_task->portfolio->arena, &replay);
    /* Last, as a failed allocation above unwinds the job. */
    engine_task->portfolio->run = copy;
    engine_task->portfolio->verdict = hg_query_get_verdict(job->query, true);
}

void hg_job_set_note(HgJob *job, const char *format, ...)
{
    HgPortfolio *portfolio = hg_job_get_task(job)->portfolio;
    va_list arguments;
    va_start(arguments, format);
    portfolio->remark = hg_arena_vprintf(portfolio->arena, format, arguments);
    va_end(arguments);
}

void hg_job_set_exact_bound(HgJob *job, uint64_t bound)
{
    hg_job_get_task(job)->portfolio->exact_bound = (int64_t)bound;
}

void hg_job_set_probability(HgJob *job, const HgProbabilityBounds *bounds)
{
    HgEngineTask *engine_task = hg_job_get_task(job);
    engine_task->probability = *bounds;
    engine_task->has_probability = true;
}

void hg_job_set_partial_result(HgJob *job, const char *format, ...)
{
    HgEngineTask *engine_task = hg_job_get_task(job);
    va_list arguments;
    va_start(arguments, format);
    char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const HgEngine *engine = engine_task->engine;
    for (const HgPortfolio *outer = engine_task->portfolio->replaced; outer != NULL; outer = outer->replaced)
        HG_EACH (other, outer->tasks)
            engine_task = other->engine == engine ? other : engine_task;
    hg_scheduler_lock(engine_task->task.scheduler);
    g_free(engine_task->partial_result);
    engine_task->partial_result = note;
    hg_scheduler_unlock(engine_task->task.scheduler);
}

bool hg_job_allows_reduction(const HgJob *job, HgReduction reduction)
{
    const char *const *disabled =
        hg_scheduler_get_options(hg_job_get_task(job)->task.scheduler)->disabled_reductions;
    return disabled == NULL || !g_strv_contains(disabled, hg_reduction_names[reduction]);
}

static void add_reduction_line(HgEngineTask *engine_task, const char *line)
{
    enum { MAX_LINES = 16 };
    if (engine_task->reductions == NULL)
        engine_task->reductions = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    if (engine_task->reductions->len < MAX_LINES &&
        !g_ptr_array_find_with_equal_func(engine_task->reductions, line, g_str_equal, NULL))
        g_ptr_array_add(engine_task->reductions, g_strdup(line));
}

void hg_job_log_reduction(HgJob *job, HgReduction reduction, const char *format, ...)
{
    g_autoptr(GString) line = g_string_new(hg_reduction_names[reduction]);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(line, ": "), format, arguments);
    va_end(arguments);
    add_reduction_line(hg_job_get_task(job), line->str);
}

void hg_job_set_progress(HgJob *job, uint64_t count, const char *unit)
{
    HgTask *task = &hg_job_get_task(job)->task;
    atomic_store_explicit(&task->count, count, memory_order_relaxed);
    atomic_store_explicit(&task->unit, unit, memory_order_relaxed);
}

void hg_job_set_weight(HgJob *job, uint32_t weight)
{
    hg_job_set_relative_weight(job, weight, 0);
}

void hg_job_set_relative_weight(HgJob *job, uint32_t weight, double min_fraction)
{
    HgEngineTask *engine_task = hg_job_get_task(job);
    HgTask *task = &engine_task->task;
    hg_scheduler_lock(task->scheduler);
    const double min_weight = min_fraction > 0 ? min_fraction * hg_task_get_max_other_weight(task) : 0;
    task->weight = MAX(MAX(weight, HG_WEIGHT_MINIMAL) * engine_task->weight_scale, min_weight);
    /* A subtask starts with the whole weight of its parent. A higher one would starve the other engines. */
    if (engine_task->portfolio->work != NULL && task->parent != NULL)
        task->weight = MIN(task->weight, task->parent->weight);
    hg_scheduler_unlock(task->scheduler);
}

void hg_job_set_converging(HgJob *job, bool is_converging)
{
    hg_job_get_task(job)->task.is_converging = is_converging;
}

void hg_job_defer(HgJob *job, uint32_t milliseconds)
{
    hg_task_defer(&hg_job_get_task(job)->task, (int64_t)1000 * milliseconds);
}

void hg_job_take_priority(HgJob *job)
{
    HgEngineTask *engine_task = hg_job_get_task(job);
    hg_job_set_weight(job, HG_TUNED(job->budget, reduction_weight));
    const double slice = HG_TUNED(job->budget, scheduler_slice_us);
    hg_scheduler_lock(engine_task->task.scheduler);
    HG_EACH (other, engine_task->portfolio->tasks)
        if (other->task.state == HG_TASK_NEW)
            other->task.virtual_time = MAX(other->task.virtual_time, slice / other->task.weight);
    hg_scheduler_unlock(engine_task->task.scheduler);
}

void hg_job_suspend_others(HgJob *job)
{
    HgEngineTask *engine_task = hg_job_get_task(job);
    double total_weight = 0;
    hg_scheduler_lock(engine_task->task.scheduler);
    HG_EACH (other, engine_task->portfolio->tasks) {
        if (hg_engine_has_trait(other->engine, HG_ENGINE_SYMBOLIC))
            continue;
        total_weight += other->task.state != HG_TASK_DONE ? other->task.weight : 0;
        if (other != engine_task)
            other->task.suspended_by = &engine_task->task;
    }
    engine_task->task.weight = total_weight;
    engine_task->has_suspended_others = true;
    hg_scheduler_unlock(engine_task->task.scheduler);
}

void hg_job_abort(HgJob *job)
{
    hg_budget_stop(job->budget, HG_STOP_INCONCLUSIVE);
}

void hg_job_enter_foreign(HgJob *job, void (*interrupt)(gpointer data), gpointer data)
{
    hg_task_enter_foreign(&hg_job_get_task(job)->task, interrupt, data);
}

void hg_job_leave_foreign(HgJob *job)
{
    hg_task_leave_foreign(&hg_job_get_task(job)->task);
}

uint32_t hg_job_get_thread_count(const HgJob *job)
{
    return hg_scheduler_get_thread_count(hg_job_get_task(job)->task.scheduler);
}

bool hg_job_is_stopped(const HgJob *job)
{
    return hg_job_get_task(job)->task.stop != HG_STOP_NONE;
}

void hg_job_run_parallel(HgJob *job, void (*work)(gpointer data, uint32_t worker), gpointer data)
{
    hg_task_run_parallel(&hg_job_get_task(job)->task, work, data);
}

/* Runs `work` alone, or the whole portfolio if it is NULL. */
static HgAnswer run_nested_query(HgJob *job, const HgModel *model, HgAnalysisCache *cache,
                                 const HgProperty *property, bool proof_requested,
                                 void (*work)(HgJob *job, gpointer data), gpointer data)
{
    HgEngineTask *parent = hg_job_get_task(job);
    HgPortfolio portfolio = {.model = model,
                             .query = hg_query_new(job->arena, model, property),
                             .proof_requested = proof_requested,
                             .confirm_proof_request = parent->portfolio->confirm_proof_request,
                             .callback_data = parent->portfolio->callback_data,
                             .replaced = parent->has_suspended_others ? parent->portfolio : NULL,
                             .work = work,
                             .work_data = data};
    portfolio.arena = hg_arena_own(job->arena, hg_arena_new(NULL), (GDestroyNotify)hg_arena_free);
    portfolio.cache = cache != NULL ? cache : hg_analysis_cache_new();
    parent->portfolio->run_nested(&portfolio, parent);
    if (cache == NULL)
        hg_analysis_cache_free(portfolio.cache);
    if (portfolio.internal_error != NULL)
        record_internal_error(parent, portfolio.internal_error);
    if (portfolio.winner != NULL)
        parent->cached_item_count =
            MAX(parent->cached_item_count, hg_engine_task_count_items(portfolio.winner));
    const GPtrArray *reductions = portfolio.winner != NULL ? portfolio.winner->reductions : NULL;
    for (guint i = 0; reductions != NULL && i < reductions->len; i++)
        add_reduction_line(parent, reductions->pdata[i]);
    /* No proof can be built on a subquery whose own proof was declined or cut short. */
    if (proof_requested && portfolio.verdict != HG_UNKNOWN && portfolio.run == NULL &&
        portfolio.proof == NULL)
        job->proof_requested = false;
    hg_task_unwind_if_stopped(&parent->task);
    return (HgAnswer){portfolio.verdict, portfolio.method, portfolio.run, portfolio.proof,
                      portfolio.exact_bound};
}

HgAnswer hg_job_run_cached_subquery(HgJob *job, const HgModel *model, HgAnalysisCache *cache,
                                    const HgProperty *property, bool proof_requested)
{
    return run_nested_query(job, model, cache, property, proof_requested, NULL, NULL);
}

HgAnswer hg_job_run_subtask(HgJob *job, const HgModel *model, const HgProperty *property,
                            void (*work)(HgJob *job, gpointer data), gpointer data)
{
    return run_nested_query(job, model, NULL, property, job->proof_requested, work, data);
}

HgAnswer hg_job_run_subquery(HgJob *job, const HgModel *model, const HgProperty *property,
                             bool proof_requested)
{
    HgAnalysisCache *cache = model == job->model ? hg_job_get_task(job)->portfolio->cache : NULL;
    return hg_job_run_cached_subquery(job, model, cache, property, proof_requested);
}
