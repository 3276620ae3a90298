/* The engines for state claims, deadlocks and faults, and their scheduling weights. */
#include "engines/safety/safety_engines.h"

#include "engines/safety/cartesian.h"
#include "engines/safety/forward.h"

enum { COMPONENT_THRESHOLD = 3 };

static bool has_buffer(const HgModel *model)
{
    HG_EACH (channel, model->channels)
        if (channel->kind != HG_SYNC)
            return true;
    return false;
}

/* These engines get the minimal weight on a model without buffers, for `explore`, and on a net, for `cover`.
 */
static uint32_t scale_weight(const HgQuery *query, uint32_t default_weight)
{
    const HgModel *model = query->model;
    if (!hg_query_is_safety(query))
        return HG_WEIGHT_NONE;
    if (model->counter_count > 0 || !has_buffer(model))
        return HG_WEIGHT_MINIMAL;
    return model->has_unbounded_lossy || model->has_unbounded_reliable ? default_weight
                                                                       : MIN(default_weight, HG_WEIGHT_LOW);
}

/* The control states grow exponentially with the components, which slows the engines that enumerate them. */
static bool exceeds_component_threshold(const HgQuery *query)
{
    return query->model->components.count > COMPONENT_THRESHOLD;
}

static uint32_t get_cartesian_weight(const HgQuery *query)
{
    return scale_weight(query, query->kind == HG_QUERY_FAULT ? HG_WEIGHT_HIGH : HG_WEIGHT_LOW);
}

static uint32_t get_pairs_weight(const HgQuery *query)
{
    const uint32_t default_weight =
        exceeds_component_threshold(query) ? 2 * HG_WEIGHT_NORMAL : HG_WEIGHT_HIGH;
    return has_buffer(query->model) ? scale_weight(query, default_weight) : HG_WEIGHT_NONE;
}

bool hg_sre_is_preferred(const HgQuery *query)
{
    bool keeps_order_or_count = false;
    HG_EACH (channel, query->model->channels)
        keeps_order_or_count |=
            channel->kind != HG_SYNC && !(hg_channel_is_multiset(channel) && channel->duplicating);
    return (keeps_order_or_count && !exceeds_component_threshold(query)) ||
           query->model->has_unbounded_reliable;
}

static uint32_t get_forward_weight(const HgQuery *query)
{
    const bool is_preferred = hg_sre_is_preferred(query);
    return has_buffer(query->model) ? scale_weight(query, is_preferred ? HG_WEIGHT_HIGH : HG_WEIGHT_LOW)
                                    : HG_WEIGHT_NONE;
}

static uint32_t get_backward_weight(const HgQuery *query)
{
    return query->model->has_open_initial ? HG_WEIGHT_NONE : scale_weight(query, HG_WEIGHT_NORMAL);
}

static uint32_t get_guess_weight(const HgQuery *query)
{
    return query->model->counter_count > 0
               ? HG_WEIGHT_NONE
               : scale_weight(query, exceeds_component_threshold(query) ? HG_WEIGHT_HIGH : 2 * HG_WEIGHT_LOW);
}

static uint32_t get_slice_weight(const HgQuery *query)
{
    return hg_slicing_applies(query) ? scale_weight(query, HG_WEIGHT_NORMAL) : HG_WEIGHT_NONE;
}

static bool reject_target(G_GNUC_UNUSED gpointer data, G_GNUC_UNUSED const HgUpwardSet *upward_set)
{
    return false;
}

static void run_cartesian(HgJob *job)
{
    if (job->query->kind == HG_QUERY_FAULT && !hg_model_has_wide_read(job->arena, job->model, true) &&
        !hg_model_has_faulty_case(job->arena, job->model)) {
        hg_job_report_proof(job, "no rule can fault in any state");
        if (job->proof_requested)
            hg_job_attach_proof(job, json_pack("{ss}", "kind", "faultless"));
        return;
    }
    const HgCartesian *cartesian = hg_job_get_analysis(job, &hg_cartesian_analysis);
    HG_EACH (guarded_step, cartesian->cases)
        if (job->query->kind == HG_QUERY_FAULT && guarded_step->step->fault != NULL)
            return;
    if (!hg_cartesian_visit_targets(job, cartesian, reject_target, NULL))
        return;
    hg_job_report_proof(job, "invariant on values and messages");
    if (job->proof_requested)
        hg_job_attach_proof(job, json_incref(hg_cartesian_create_proof(job->arena, cartesian)));
}

/* `kind` is the cache key of this level's invariant. Returns false if a finer level might succeed.
 */
static bool try_forward_level(HgJob *job, uint32_t level, const HgAnalysisKind *kind, const char *method)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(job->arena);
    HgTargetCheck *target_check = hg_target_check_new(scratch, job->query);
    const HgInvariant *invariant = hg_job_peek_analysis(job, kind);
    if (invariant != NULL && hg_target_check_test_invariant(target_check, invariant))
        return false;
    if (invariant == NULL) {
        HgArena *arena = hg_arena_new_child(job->arena);
        invariant = hg_compute_forward_invariant(
            job, arena, (HgForwardOptions){.level = level, .target_check = target_check});
        if (!invariant->is_closed) {
            const bool exact = !invariant->is_coarsened;
            hg_arena_free(arena);
            return exact;
        }
        hg_job_publish_analysis(job, kind, arena, invariant);
    }
    hg_job_report_proof(job, method);
    if (job->proof_requested)
        hg_job_attach_proof(job, json_pack("{ssso}", "kind", "invariant", "invariant",
                                           hg_invariant_to_json(job->arena, invariant)));
    return true;
}

static void run_pairs(HgJob *job)
{
    try_forward_level(job, 0, &hg_pair_invariant, "invariant on the order of messages");
}

static void run_products(HgJob *job)
{
    /* By level, up to the maximum of forward_max_level. Only ever published, never built on demand. */
    static const HgAnalysisKind finer_invariants[11];
    for (uint32_t level = 1; level <= HG_TUNED(job->budget, forward_max_level); level++) {
        if (try_forward_level(job, level, level == 1 ? &hg_sre_invariant : &finer_invariants[level],
                              "forward saturation over simple regular expressions"))
            return;
        hg_job_set_weight(job, scale_weight(job->query, job->model->has_unbounded_reliable ? HG_WEIGHT_NORMAL
                                                                                           : HG_WEIGHT_LOW));
    }
}

const HgEngine hg_cartesian_engine = {"cartesian", HG_START_INSTANT, get_cartesian_weight, run_cartesian};
const HgEngine hg_pairs_engine = {"pairs", HG_START_INSTANT, get_pairs_weight, run_pairs};
const HgEngine hg_forward_engine = {"forward", HG_START_CHEAP, get_forward_weight, run_products};
const HgEngine hg_backward_engine = {"backward", HG_START_MAIN, get_backward_weight, hg_run_backward_search};
const HgEngine hg_guess_engine = {"guess", HG_START_HEAVY, get_guess_weight, hg_run_guessing_search};
const HgEngine hg_slice_engine = {"slice", HG_START_HEAVY, get_slice_weight, hg_run_slice_refinement};
