/* Iterative deepening on the channel bound. On lossy channels every violation has a lasso or a finite run
 * with bounded contents (Higman's lemma), so some round finds it. A round without truncation is exhaustive.
 */
#include "engines/liveness/sweep.h"

#include "runtime/tuning.h"
#include "ts/path.h"

typedef struct {
    HgJob *job;
    HgProductSearchOptions options;
    HgProductSearch *search; /* the latest */
    const HgRun *run;
} Sweep;

/* The sweep then terminates, and no abstraction of the channels applies. */
static bool is_finite_and_lossless(const HgModel *model)
{
    HG_EACH (channel, model->channels)
        if (hg_channel_is_abstracted(channel))
            return false;
    return true;
}

static size_t get_node_limit(const Sweep *sweep)
{
    return sweep->options.max_node_count != 0 ? sweep->options.max_node_count : SIZE_MAX;
}

/* Replaces the latest search by a new one, which starts again whenever a reduction becomes active. */
static void restart_search(Sweep *sweep)
{
    HgReductionSet *reductions = &sweep->options.reductions;
    if (sweep->search != NULL)
        hg_arena_free(sweep->search->arena);
    HgProductSearch *search = sweep->search = hg_product_search_new(sweep->job, sweep->options);
    do {
        const size_t threshold = reductions->deferred != 0 ? reductions->next_state_count : SIZE_MAX;
        search->options.max_node_count = MIN(get_node_limit(sweep), threshold);
        sweep->run = hg_product_search_find_run(search);
        if (sweep->run != NULL || hg_bfs_is_complete(search->bfs) || search->graph->nodes.count < threshold)
            return;
        if (is_finite_and_lossless(sweep->job->model))
            hg_job_set_weight(sweep->job, 4 * HG_WEIGHT_HIGH);
    } while (!hg_reduction_set_update(reductions, search->graph->nodes.count));
    restart_search(sweep);
}

/* Replaces the latest search by a new one. Returns whether that finds a run or is exhaustive. */
static bool run_round(Sweep *sweep, bool drops_overflow)
{
    sweep->options.drops_overflow = drops_overflow;
    restart_search(sweep);
    if (sweep->run == NULL && sweep->search->is_inconclusive) {
        hg_product_search_log_inconclusive(sweep->search);
        hg_reduction_set_require(&sweep->options.reductions, HG_PRESERVES_IDENTITIES);
        restart_search(sweep);
    }
    return sweep->run != NULL || hg_product_search_is_exhaustive(sweep->search);
}

static const char *format_bound(const Sweep *sweep)
{
    const uint32_t bound = sweep->options.channel_bound;
    return hg_arena_printf(sweep->job->arena, "%u message%s in each channel", bound, bound == 1 ? "" : "s");
}

/* Returns false if it reaches max_node_count first. While a larger bound adds few nodes, the bound doubles,
 * so that all rounds together cost a constant multiple of the last. */
static bool run_rounds(Sweep *sweep)
{
    const size_t limit = get_node_limit(sweep);
    uint32_t *bound = &sweep->options.channel_bound;
    *bound = 1;
    for (size_t previous_count = 0; !run_round(sweep, false);) {
        const size_t node_count = sweep->search->graph->nodes.count;
        if (limit == SIZE_MAX)
            hg_job_set_partial_result(sweep->job, "no violation with up to %s", format_bound(sweep));
        /* A reliable channel cannot lose its surplus, so the only violation may be a loop in which it grows.
         * Dropping the surplus closes such a loop, and replay decides whether it can repeat. */
        if ((sweep->search->bfs->flags & HG_STATE_OVERFLOW) && run_round(sweep, true) && sweep->run != NULL)
            return true;
        if (node_count >= limit || *bound >= MIN(limit, HG_UNBOUNDED / 2))
            return false;
        *bound += node_count < 2 * previous_count ? *bound : 1;
        previous_count = node_count;
    }
    return true;
}

static const char *format_witness_method(const Sweep *sweep)
{
    if (sweep->options.drops_overflow)
        return "capacity sweep, with a loop that lets a reliable channel grow";
    HG_EACH (channel, sweep->job->model->channels)
        if (channel->kind != HG_SYNC)
            return sweep->options.product.allowed_controls != NULL
                       ? "capacity sweep along a path of the abstraction"
                       : hg_arena_printf(sweep->job->arena, "capacity sweep, at %s", format_bound(sweep));
    return "search for a fair run in the finite state space";
}

/* Returns whether it has reported a verdict. */
static bool decide_query(Sweep sweep)
{
    const HgModel *model = sweep.job->model;
    const bool is_decided = run_rounds(&sweep);
    if (sweep.run != NULL)
        hg_job_report_witness(
            sweep.job,
            hg_reduction_set_qualify_method(&sweep.options.reductions, format_witness_method(&sweep)),
            sweep.run);
    else if (is_decided)
        hg_product_search_report_proof(
            sweep.search,
            model->has_unbounded_lossy || model->has_unbounded_reliable
                ? "capacity sweep: the channels stay bounded, and the whole state space has no such fair run"
                : "the whole finite state space has no such fair run");
    else
        hg_arena_free(sweep.search->arena);
    return is_decided;
}

bool hg_sweep_along_path(const HgProductSearch *abstraction, const HgPath *path)
{
    HgJob *job = abstraction->job;
    const size_t bytes = job->model->control_words * sizeof(HgControl);
    HgIntern *controls = hg_intern_new(abstraction->arena, bytes);
    HgTsPath concrete = hg_bfs_convert_path(abstraction->bfs, path);
    hg_path_concretize(abstraction->bfs->worker, &concrete);
    HgCodec *codec = abstraction->bfs->worker->context->codec;
    HG_EACH (state, concrete.states) {
        hg_codec_decode(codec, state->record);
        hg_intern(controls, codec->control, bytes);
    }
    const size_t edge_count = MAX(path->edges.count, concrete.states.count - 1);
    const HgProductSearchOptions options = {
        .product = {.condition = abstraction->options.product.condition, .allowed_controls = controls},
        .stepper = abstraction->options.stepper,
        .max_node_count = abstraction->graph->nodes.count +
                          HG_TUNED(job->budget, sweep_nodes_per_path_edge) * (edge_count + 1),
        .bounds_total = true};
    return decide_query((Sweep){.job = job, .options = options});
}

static Sweep begin_sweep(HgJob *job, size_t max_node_count)
{
    return (Sweep){.job = job,
                   .options = {.product.condition = hg_condition_new(job->arena, job->query),
                               .stepper = hg_stepper_new(job->arena, job->model),
                               .max_node_count = max_node_count}};
}

const HgRun *hg_shorten_violation(HgJob *job, const HgRun *run, size_t max_node_count)
{
    if (!hg_product_search_applies(job->query))
        return run;
    Sweep sweep = begin_sweep(job, max_node_count);
    run_rounds(&sweep);
    return sweep.run != NULL && sweep.run->moves.count <= run->moves.count ? sweep.run : run;
}

static void run_sweep(HgJob *job)
{
    Sweep sweep = begin_sweep(job, 0);
    sweep.options.reductions = hg_reduction_set_new(job, HG_PRODUCT_GUARANTEES | HG_PRESERVES_CHANNEL_BOUND,
                                                    sweep.options.product.condition);
    decide_query(sweep);
}

static uint32_t get_weight(const HgQuery *query)
{
    return hg_product_search_applies(query) ? HG_WEIGHT_NORMAL : HG_WEIGHT_NONE;
}

const HgEngine hg_sweep_engine = {"sweep", HG_START_INSTANT, get_weight, run_sweep};
