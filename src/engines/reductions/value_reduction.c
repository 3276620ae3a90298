/* Decides a query on the model whose dead values are reset. */
#include "engines/analysis_cache.h"
#include "engines/reductions/reduce.h"
#include "engines/reductions/run_lifting.h"
#include "transform/dead_values.h"

typedef struct {
    const HgDeadValues *dead;
    HgValueReduction reduction;
    HgAnalysisCache *cache; /* of reduction.model */
} ReducedModel;

/* The first one that is built. Later properties with the same dead values share its analyses. */
static const HgAnalysisKind reduced_model_analysis = {NULL};

/* NULL if no value is dead. */
static const ReducedModel *get_reduced_model(HgJob *job, HgDeadValueOptions options)
{
    HgArena *arena = hg_arena_new_child(job->arena);
    const HgDeadValues *dead = hg_find_dead_values(arena, job->model, job->query->property, options);
    const ReducedModel *cached = hg_job_peek_analysis(job, &reduced_model_analysis);
    if (cached != NULL && hg_dead_values_equal(cached->dead, dead))
        return cached;
    ReducedModel *reduced = HG_NEW(arena, ReducedModel, 1);
    *reduced = (ReducedModel){dead, hg_model_reset_dead_values(arena, dead), NULL};
    if (reduced->reduction.model == NULL)
        return NULL;
    reduced->cache = hg_arena_own(arena, hg_analysis_cache_new(), (GDestroyNotify)hg_analysis_cache_free);
    hg_job_publish_analysis(job, &reduced_model_analysis, arena, reduced);
    return reduced;
}

static void log_slots(HgJob *job, HgReduction reduction, const char *action, HgIndices slots)
{
    enum { MAX_NAMES = 4 };
    GString *names = hg_arena_new_string(job->arena);
    for (size_t i = 0; i < MIN(slots.count, MAX_NAMES); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", job->model->slots.at[slots.at[i]].name);
    if (slots.count > MAX_NAMES)
        g_string_append_printf(names, " and %zu more", slots.count - MAX_NAMES);
    if (slots.count > 0)
        hg_job_log_reduction(job, reduction, "%s %s", action, names->str);
}

bool hg_decide_without_dead_values(HgJob *job)
{
    const HgDeadValueOptions options = {.resets_values =
                                            hg_job_allows_reduction(job, HG_REDUCTION_DEAD_VALUES),
                                        .removes_stores = hg_job_allows_reduction(job, HG_REDUCTION_CONE)};
    if ((!options.resets_values && !options.removes_stores) ||
        job->model->slots.count == job->model->components.count)
        return false;
    const ReducedModel *reduced = get_reduced_model(job, options);
    if (reduced == NULL)
        return false;
    /* The original model shares its cached analyses with every other query, so it goes first. */
    if (reduced->reduction.is_marginal && !HG_TUNED(job->budget, reductions_start_first))
        hg_job_defer(job, HG_TUNED(job->budget, reduce_marginal_delay_ms));
    log_slots(job, HG_REDUCTION_DEAD_VALUES, "resets", reduced->reduction.reset_slots);
    log_slots(job, options.removes_stores ? HG_REDUCTION_CONE : HG_REDUCTION_DEAD_VALUES, "ignores",
              reduced->reduction.removed_slots);
    hg_job_suspend_others(job);
    const HgAnswer answer = hg_job_run_cached_subquery(job, reduced->reduction.model, reduced->cache,
                                                       job->query->property, job->proof_requested);
    if (answer.run != NULL) {
        const size_t max_move_count =
            answer.run->moves.count + HG_TUNED(job->budget, reduce_max_unrolled_moves);
        hg_report_candidate(job, answer.method,
                            hg_run_restore_dead_values(job->arena, job->model, answer.run, max_move_count));
    } else if (answer.verdict == hg_query_get_verdict(job->query, false)) {
        hg_job_report_proof(job, hg_arena_printf(job->arena, "%s, without dead values", answer.method));
        if (answer.exact_bound >= 0)
            hg_job_set_exact_bound(job, (uint64_t)answer.exact_bound);
        if (job->proof_requested)
            hg_job_attach_proof(job, json_pack("{ss sb sb sO}", "kind", "dead-values", "resets",
                                               options.resets_values, "removes", options.removes_stores,
                                               "proof", answer.proof));
    }
    return true;
}
