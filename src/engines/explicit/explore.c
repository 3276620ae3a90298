#include "engines/explicit/explore.h"

#include "engines/executor.h"
#include "engines/proof.h"
#include "engines/reduction_log.h"
#include "engines/search_reduction.h"
#include "property/factoring.h"
#include "property/goals.h"
#include "property/loss_evaluator.h"
#include "runtime/tuning.h"
#include "search/bfs.h"
#include "ts/model_ts.h"
#include "ts/path.h"

#include <inttypes.h>

/* A store that is closed under transitions, and the union of the flags of its states. */
typedef struct {
    const HgStore *store;
    HgStateFlags flags;
} ReachableSet;

/* Only ever published, never built on demand. */
static const HgAnalysisKind reachable_set_analysis = {NULL};

static bool may_be_infinite(const HgModel *model)
{
    return model->has_unbounded_lossy || model->has_unbounded_reliable || model->has_infinite_initial_set;
}

/* A search that starts again whenever a reduction becomes active. */
typedef struct {
    HgBfs *bfs;
    HgReductionSet reductions;
} Exploration;

static void restart_search(HgJob *job, Exploration *search, uint32_t channel_bound)
{
    const HgExpr *target = job->query->kind == HG_QUERY_STATE ? job->query->target : NULL;
    const HgTs *ts = hg_model_ts_new(
        job->arena, job->model,
        (HgModelTsOptions){.target = target, .is_target_blocked = hg_query_has_blocked_target(job->query)});
    const HgBfsOptions options = {.ts = hg_reduction_set_wrap_ts(&search->reductions, job->arena, ts),
                                  .executor = hg_job_get_executor(job),
                                  .channel_bound = channel_bound,
                                  .stop_flags = hg_query_get_witness_flag(job->query),
                                  .store_arena = hg_arena_new_child(job->arena)};
    search->bfs = hg_bfs_new(job->arena, options);
}

static Exploration begin_search(HgJob *job, uint32_t channel_bound)
{
    const HgGuarantees required = HG_PRESERVES_REACHABILITY | HG_PRESERVES_DISTANCES | HG_PRESERVES_PROGRESS |
                                  HG_PRESERVES_CHANNEL_BOUND;
    Exploration search = {.reductions = hg_reduction_set_new(job, required, NULL)};
    restart_search(job, &search, channel_bound);
    return search;
}

static bool advance_search(HgJob *job, Exploration *search)
{
    if (hg_reduction_set_update(&search->reductions, search->bfs->store->count))
        restart_search(job, search, search->bfs->options.channel_bound);
    const bool can_advance = hg_bfs_advance(search->bfs, SIZE_MAX);
    hg_job_set_progress(job, search->bfs->store->count, "configurations");
    return can_advance;
}

static json_t *write_proof(HgJob *job, const HgStore *store, const HgReductionSet *reductions)
{
    HgCodec *codec = hg_codec_new(job->arena, job->model);
    HgVarintWriter table = {0};
    for (HgRef ref = hg_store_find_next(store, 0); ref != 0;)
        ref = hg_store_find_next(store, ref + hg_put_record(job->arena, &table, codec, store->heap + ref));
    json_t *proof = hg_proof_new(job->arena, "configurations");
    hg_reduction_set_write_proof(reductions, job->arena, proof);
    hg_proof_set_table(job->arena, proof, "table", &table);
    return json_incref(proof);
}

static void report_proof(HgJob *job, const HgStore *store, const HgReductionSet *reductions)
{
    const size_t count = store->count;
    const char *method = hg_arena_printf(job->arena, "explicit search of all %zu configuration%s", count,
                                         count == 1 ? "" : "s");
    hg_job_report_proof(job, hg_reduction_set_qualify_method(reductions, method));
    if (job->proof_requested)
        hg_job_attach_proof(job, write_proof(job, store, reductions));
}

static bool contains_witness(HgJob *job, const ReachableSet *reachable)
{
    if (job->query->kind != HG_QUERY_STATE)
        return reachable->flags & hg_query_get_witness_flag(job->query);
    HgCodec *codec = hg_codec_new(job->arena, job->model);
    HgLossEvaluator *target =
        hg_loss_evaluator_new(job->arena, job->model, hg_factor_formula(job->arena, job->query->target));
    for (HgRef ref = hg_store_find_next(reachable->store, 0); ref != 0;) {
        hg_budget_charge(job->budget, 1);
        ref =
            hg_store_find_next(reachable->store, ref + hg_codec_decode(codec, reachable->store->heap + ref));
        if (hg_loss_evaluator_satisfies(target, codec->control, codec->contents))
            return true;
    }
    return false;
}

/* Returns false if the search has no witness. */
static bool report_witness(HgJob *job, const Exploration *exploration)
{
    HgBfs *search = exploration->bfs;
    const HgStateFlag flag = hg_query_get_witness_flag(job->query);
    if (!(search->flags & flag))
        return false;
    HgTsPath path = hg_bfs_trace_path(search, hg_bfs_get_flagged_state(search, flag));
    hg_path_concretize(search->worker, &path);
    const HgEnding ending = hg_query_get_witness_ending(job->query);
    HgRun *run = hg_path_build_run(search->worker->context, &path, ending, job->query->target);
    run->ending = ending == HG_END_FAULT ? HG_END_FAULT : HG_END_TARGET;
    /* Truncation in the last level removes no path that is shorter than this one. */
    const bool is_truncated = search->truncation_depth < search->depth;
    run->shortest = !is_truncated;
    const char *method = is_truncated ? "search with growing capacities" : "breadth-first search";
    hg_job_report_witness(job, hg_reduction_set_qualify_method(&exploration->reductions, method), run);
    return true;
}

/* Returns false if the search, which has stopped, does not decide the query. */
static bool report_verdict(HgJob *job, const Exploration *exploration)
{
    HgBfs *search = exploration->bfs;
    if (report_witness(job, exploration))
        return true;
    if (search->truncated.count > 0 || job->model->has_infinite_initial_set)
        return false;
    hg_bfs_close_store(search);
    HgArena *arena = search->options.store_arena;
    /* A reduction depends on the query. */
    if (exploration->reductions.active == 0)
        hg_job_publish_analysis(
            job, &reachable_set_analysis, arena,
            HG_COPY(arena, ReachableSet, (&(ReachableSet){search->store, search->flags}), 1));
    report_proof(job, search->store, &exploration->reductions);
    return true;
}

/* A large search without a channel bound seldom terminates, unless the channels have long stopped growing. */
static uint32_t estimate_weight(const HgJob *job, const HgBfs *search)
{
    if (search->depth > HG_TUNED(job->budget, explore_finite_depth_ratio) * (search->growth_depth + 4))
        return 4 * HG_WEIGHT_HIGH;
    return search->store->count > HG_TUNED(job->budget, explore_state_threshold) ? HG_WEIGHT_MINIMAL
                                                                                 : HG_WEIGHT_LOW;
}

static uint32_t get_explore_weight(const HgQuery *query)
{
    if (!hg_query_is_safety(query) || query->model->has_infinite_initial_set)
        return HG_WEIGHT_NONE;
    if (may_be_infinite(query->model))
        return HG_WEIGHT_LOW;
    HG_EACH (channel, query->model->channels)
        if (channel->kind == HG_LOSSY)
            return HG_WEIGHT_NORMAL;
    return 4 * HG_WEIGHT_HIGH;
}

/* The least fraction of the greatest weight that a finite search gets. A frontier that is small beside the
 * visited states shows that the search does not grow exponentially with its depth, so it is likely to end. */
static double estimate_min_weight_fraction(const HgBfs *search)
{
    enum { MIN_STATES_PER_FRONTIER_STATE = 16, MAX_STATES_AT_EQUAL_WEIGHT = 1 << 20 };
    const size_t state_count = search->store->count, frontier = search->queue.count - search->expanded_count;
    if (frontier * MIN_STATES_PER_FRONTIER_STATE > state_count)
        return 0;
    return state_count <= MAX_STATES_AT_EQUAL_WEIGHT ? 1 : 0.25;
}

static void run_explore(HgJob *job)
{
    const ReachableSet *reachable = hg_job_peek_analysis(job, &reachable_set_analysis);
    if (reachable != NULL) {
        hg_job_set_weight(job, HG_WEIGHT_HIGH);
        /* A new search is faster than evaluating a blocked target in every configuration. */
        if (!hg_query_has_blocked_target(job->query) && !contains_witness(job, reachable)) {
            report_proof(job, reachable->store, &(HgReductionSet){0});
            return;
        }
    }
    Exploration search = begin_search(job, HG_NO_CHANNEL_BOUND);
    size_t reported_depth = 2;
    const bool may_diverge = reachable == NULL && may_be_infinite(job->model);
    for (uint32_t weight = HG_WEIGHT_LOW; advance_search(job, &search);) {
        if (may_diverge && weight != estimate_weight(job, search.bfs))
            hg_job_set_weight(job, weight = estimate_weight(job, search.bfs));
        if (!may_diverge && reachable == NULL &&
            search.bfs->store->count > HG_TUNED(job->budget, explore_state_threshold))
            hg_job_set_relative_weight(job, get_explore_weight(job->query),
                                       estimate_min_weight_fraction(search.bfs));
        const size_t depth = search.bfs->depth;
        if (depth > reported_depth + reported_depth / 8)
            hg_job_set_partial_result(job, "no such run has fewer than %zu moves",
                                      (reported_depth = depth) - 1);
    }
    report_verdict(job, &search);
}

static void run_capacities(HgJob *job)
{
    Exploration search = begin_search(job, 1);
    for (;;) {
        while (advance_search(job, &search))
            continue;
        const uint32_t bound = search.bfs->options.channel_bound;
        if (report_verdict(job, &search) || bound > INT32_MAX / 2)
            return;
        if (!job->model->has_infinite_initial_set)
            hg_job_set_partial_result(job, "no such run has at most %" PRIu32 " message%s in each channel",
                                      bound, bound == 1 ? "" : "s");
        hg_bfs_raise_channel_bound(search.bfs, bound + 1 + bound / 4);
    }
}

static uint32_t get_capacities_weight(const HgQuery *query)
{
    if (!hg_query_is_safety(query) || !may_be_infinite(query->model))
        return HG_WEIGHT_NONE;
    return query->model->has_unbounded_reliable ? HG_WEIGHT_NORMAL : HG_WEIGHT_LOW;
}

const HgEngine hg_explore_engine = {"explore", HG_START_CHEAP, get_explore_weight, run_explore};
const HgEngine hg_capacities_engine = {"capacities", HG_START_MAIN, get_capacities_weight, run_capacities};

void hg_shorten_run(HgJob *job, double seconds)
{
    /* The limit is in states, so that the run for a small model does not depend on the load. A state that
     * needs more words or steps than these counts as several. */
    enum { WORDS_PER_STATE = 16, STEPS_PER_STATE = 64 };
    const size_t state_limit = MAX(HG_TUNED(job->budget, shorten_min_states),
                                   (size_t)(seconds * HG_TUNED(job->budget, shorten_states_per_second)));
    Exploration search = begin_search(job, HG_NO_CHANNEL_BOUND);
    while (advance_search(job, &search)) {
        const HgBfs *bfs = search.bfs;
        if (bfs->store->count > state_limit || bfs->store->heap_size > WORDS_PER_STATE * state_limit ||
            bfs->step_count > STEPS_PER_STATE * state_limit)
            return;
    }
    report_witness(job, &search);
}
