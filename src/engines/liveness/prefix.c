/* Proofs for every channel size, by counterexample-guided abstraction refinement (Clarke et al., CAV 2000) of
 * the system of prefix_ts.h. A spurious run increases the depth of the channels that it depends on. */
#include "engines/liveness/circulation.h"
#include "engines/liveness/sweep.h"
#include "engines/safety/forward.h"
#include "ts/sparse_counter.h"

/* Counts each channel that `step` reads and that has an open prefix in `state`. */
static void count_open_reads(const HgProductSearch *search, const HgCodec *state, const HgStep *step,
                             HgSparseCounter *channels)
{
    hg_budget_charge(search->job->budget, 1);
    HG_EACH (transfer, step->transfers)
        if ((transfer->tests_empty || transfer->receives.count > 0) &&
            hg_get_channel_prefix(state, search->options.depths, transfer->channel).is_open)
            hg_sparse_counter_add(channels, transfer->channel, 1);
}

/* Counts each channel that the condition may observe and that has an open prefix in `state`. */
static void count_open_observations(const HgProductSearch *search, const HgCodec *state,
                                    const HgIndices *observed, HgSparseCounter *channels)
{
    HG_EACH (channel, *observed)
        if (hg_channel_is_abstracted(&state->model->channels.at[*channel]) &&
            hg_get_channel_prefix(state, search->options.depths, *channel).is_open)
            hg_sparse_counter_add(channels, *channel, 1);
}

static HgIndices list_observed_channels(const HgProductSearch *search)
{
    const HgQuery *query = search->job->query;
    HgIndices channels = {0};
    if (query->claim != NULL && (query->claim->uses & HG_USES_ENABLED))
        hg_span_append(search->arena, (HgSpan){0, (HgIndex)query->model->channels.count}, &channels);
    else if (query->claim != NULL && (query->claim->uses & HG_USES_CONTENTS))
        hg_expr_list_channels(search->arena, query->claim, &channels);
    HG_EACH (hypothesis, query->hypotheses)
        if (hypothesis->formula->uses & HG_USES_CONTENTS)
            hg_expr_list_channels(search->arena, hypothesis->formula, &channels);
    hg_indices_normalize(&channels);
    return channels;
}

/* The channels with an open prefix that are observed, or read by a step of `path`, which may be spurious, or
 * by any step of its loop states or final state, which fairness may require. */
static HgIndices list_channels_to_refine(const HgProductSearch *search, const HgPath *path)
{
    HgSparseCounter channels = hg_sparse_counter_new(search->arena, search->job->model->channels.count);
    const HgIndices observed = list_observed_channels(search);
    for (size_t i = 0; i <= path->edges.count; i++) {
        const HgCodec *state =
            hg_product_search_decode_node(search, hg_path_get_node(search->graph, path, i));
        count_open_observations(search, state, &observed, &channels);
        if (i >= MIN(path->loop, path->edges.count)) {
            const HgSteps steps = hg_stepper_list_steps(search->options.stepper, state->control);
            HG_EACH (step, steps)
                count_open_reads(search, state, *step, &channels);
        } else if (!hg_graph_get_label(search->graph, path->edges.at[i])->silent) {
            count_open_reads(search, state, hg_graph_get_label(search->graph, path->edges.at[i])->step,
                             &channels);
        }
    }
    const HgSymmetry *symmetry = hg_reduction_set_get_symmetry(&search->options.reductions);
    if (symmetry == NULL)
        return channels.used;
    /* Permuted channels keep equal depths. */
    const HgImageFormula *formulas = symmetry->group->channels;
    for (size_t i = 0; i < channels.used.count; i++)
        hg_sparse_counter_add(&channels, formulas[channels.used.at[i]].least_member, 1);
    HG_EACH (channel, symmetry->group->moved_channels)
        if (channels.of[formulas[*channel].least_member] > 0)
            hg_sparse_counter_add(&channels, *channel, 1);
    return channels.used;
}

static const char *format_method(HgArena *arena, uint32_t max_depth, bool uses_circulations)
{
    const char *arguments = uses_circulations ? "message flow and circulations" : "message flow";
    if (max_depth == 0)
        return hg_arena_printf(arena, "abstraction to control states, with %s", arguments);
    return hg_arena_printf(arena, "abstraction to channel prefixes of length %u, with %s", max_depth,
                           arguments);
}

/* `options` has the invariant, and for a quotient the reductions and the condition. `circulation` may be
 * NULL.
 */
static void refine_until_decided(HgJob *job, HgProductSearchOptions options, HgCirculation *circulation)
{
    const HgModel *model = job->model;
    uint32_t *depths = hg_prefix_depths_new(job->arena, model, 0);
    if (options.product.condition == NULL)
        options.product.condition = hg_condition_new(job->arena, job->query);
    options.stepper = hg_stepper_new(job->arena, model);
    options.depths = depths;
    options.synthesizer = circulation != NULL ? &circulation->synthesizer : NULL;
    for (uint32_t max_depth = 0;;) {
        /* The invariant bounds the first abstraction, and most proofs need no other. */
        hg_job_set_converging(job,
                              max_depth == 0 && circulation == NULL && !hg_query_accepts_any_run(job->query));
        HgProductSearch *search = hg_product_search_new(job, options);
        HgPath path;
        if (!hg_product_search_find_path(search, &path, &(HgEnding){0})) {
            if (search->is_inconclusive)
                hg_product_search_log_inconclusive(search);
            else
                hg_product_search_report_proof(
                    search, format_method(job->arena, max_depth, circulation != NULL && circulation->used));
            return;
        }
        hg_job_set_converging(job, false);
        if (hg_sweep_along_path(search, &path))
            return;
        if (circulation != NULL)
            hg_job_set_partial_result(job, "no proof with channel prefixes of length %u", max_depth);
        const HgIndices channels = list_channels_to_refine(search, &path);
        if (channels.count == 0)
            return;
        HG_EACH (channel, channels) {
            depths[*channel]++;
            max_depth = MAX(max_depth, depths[*channel]);
        }
        hg_arena_free(search->arena);
        /* Most proofs need a depth of at most 2; past that, the claim is more likely false. */
        if (max_depth > 2 && model->counter_count == 0)
            hg_job_set_weight(job, HG_WEIGHT_LOW);
        /* The invariant of `prefix-sre` may exclude the spurious run without a refinement. */
        else if (options.invariant == hg_job_peek_analysis(job, &hg_pair_invariant) && circulation == NULL &&
                 model->counter_count == 0 && hg_sre_is_preferred(job->query))
            hg_job_set_weight(job, HG_WEIGHT_NORMAL);
    }
}

static void run_with_pairs(HgJob *job)
{
    refine_until_decided(
        job, (HgProductSearchOptions){.invariant = hg_job_get_analysis(job, &hg_pair_invariant)}, NULL);
}

static void run_with_sres(HgJob *job)
{
    refine_until_decided(
        job, (HgProductSearchOptions){.invariant = hg_job_get_analysis(job, &hg_sre_invariant)}, NULL);
}

/* Starts late, since loading the solver takes longer than most proofs. */
static void run_with_circulations(HgJob *job)
{
    HgCirculation circulation = hg_circulation_new(job);
    const HgInvariant *invariant = hg_job_peek_analysis(job, &hg_sre_invariant);
    if (invariant == NULL)
        invariant = hg_job_get_analysis(job, &hg_pair_invariant);
    refine_until_decided(job, (HgProductSearchOptions){.invariant = invariant}, &circulation);
}

/* Starts late, so that quick proofs never pay for the detection. */
static void run_on_quotient(HgJob *job)
{
    HgProductSearchOptions options = {.product.condition = hg_condition_new(job->arena, job->query)};
    options.reductions = hg_reduction_set_new(job, HG_PRODUCT_GUARANTEES | HG_PRESERVES_ABSTRACTION,
                                              options.product.condition);
    hg_reduction_set_update(&options.reductions, SIZE_MAX);
    const HgSymmetry *symmetry = hg_reduction_set_get_symmetry(&options.reductions);
    if (symmetry == NULL)
        return;
    hg_job_set_weight(job, HG_WEIGHT_NORMAL);
    options.invariant =
        hg_compute_forward_invariant(job, job->arena, (HgForwardOptions){.group = symmetry->group});
    refine_until_decided(job, options, NULL);
}

static uint32_t get_weight(const HgQuery *query)
{
    HG_EACH (channel, query->model->channels)
        if (hg_channel_is_abstracted(channel))
            return !hg_product_search_applies(query) ? HG_WEIGHT_NONE
                   : hg_channel_is_counter(channel)  ? HG_WEIGHT_MINIMAL
                                                     : HG_WEIGHT_HIGH;
    return HG_WEIGHT_NONE;
}

static uint32_t get_sre_weight(const HgQuery *query)
{
    return MIN(get_weight(query), hg_sre_is_preferred(query) ? HG_WEIGHT_HIGH : HG_WEIGHT_NORMAL);
}

/* The engine raises its weight once it has found a symmetry. */
static uint32_t get_quotient_weight(const HgQuery *query)
{
    return query->model->instance != NULL ? MIN(get_weight(query), HG_WEIGHT_LOW) : HG_WEIGHT_NONE;
}

static uint32_t get_circulation_weight(const HgQuery *query)
{
    return MIN(get_weight(query), HG_WEIGHT_LOW);
}

const HgEngine hg_prefix_engine = {"prefix", HG_START_INSTANT, get_weight, run_with_pairs};
const HgEngine hg_prefix_sre_engine = {"prefix-sre", HG_START_CHEAP, get_sre_weight, run_with_sres};
const HgEngine hg_prefix_symmetric_engine = {"prefix-symmetric", HG_START_HEAVY, get_quotient_weight,
                                             run_on_quotient};
const HgEngine hg_circulation_engine = {"circulation", HG_START_HEAVY, get_circulation_weight,
                                        run_with_circulations};
