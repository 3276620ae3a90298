/* Safety, `bounded` and simple liveness claims by linear invariants over variables, lengths and letter
 * counts. */
#include "engines/counting/linear_synthesis.h"
#include "engines/termination/least_bound.h"
#include "property/linear/quiescence.h"
#include "property/subqueries/subquery.h"

enum { MAX_PREFERRED_LETTERS = 64, MAX_PREFERRED_TRANSITIONS = 64, DEMOTION_FACTOR = 4 };

/* On a net, `cover` uses the marking equation. */
static uint32_t get_weight(const HgQuery *query)
{
    const bool applies = query->kind == HG_QUERY_STATE || query->kind == HG_QUERY_FAULT ||
                         hg_quiescence_applies(query) ||
                         (query->kind == HG_QUERY_UNBOUNDED && !hg_query_is_least_bound(query));
    if (!applies || query->model->counter_count > 0)
        return HG_WEIGHT_NONE;
    /* Messages with data give many cases, and the other liveness provers count on lossy channels. */
    const bool is_preferred = query->model->letter_count <= MAX_PREFERRED_LETTERS &&
                              (query->model->has_unbounded_reliable ||
                               (query->model->has_unbounded_lossy && !hg_quiescence_applies(query)));
    return is_preferred ? HG_WEIGHT_HIGH : hg_quiescence_applies(query) ? HG_WEIGHT_MINIMAL : HG_WEIGHT_LOW;
}

/* A system with many transitions takes long to build and to solve, and seldom has a proof. `synthesizer` is
 * NULL while the first system is built. */
static void update_weight(HgJob *job, const HgLinearSynthesizer *synthesizer)
{
    const bool is_small =
        synthesizer != NULL &&
        hg_linear_synthesizer_get_system(synthesizer)->transitions.count <= MAX_PREFERRED_TRANSITIONS;
    hg_job_set_weight(job, get_weight(job->query) / (is_small ? 1 : DEMOTION_FACTOR));
}

static void report_proof(HgJob *job, const json_t *proof)
{
    hg_job_report_proof(job, json_object_get(proof, "unfolding") != NULL
                                 ? "linear invariants for each state and order of markers"
                                 : "linear invariants");
}

static json_t *prove_bound(HgJob *job, HgLinearSynthesizer *synthesizer, uint32_t bound)
{
    const HgSubquery within = hg_subquery_new_within_bound(job->arena, job->query, bound);
    return hg_linear_synthesizer_prove(synthesizer, hg_query_new(job->arena, within.model, within.property));
}

/* Bisects for the least bound that has a proof. */
static bool prove_bounded(HgJob *job, HgLinearSynthesizer *synthesizer)
{
    uint32_t bound = INT32_MAX;
    json_t *proof = prove_bound(job, synthesizer, bound);
    if (proof == NULL)
        return false;
    for (uint32_t lower_bound = 0; lower_bound < bound;) {
        const uint32_t candidate = MIN(2 * lower_bound, lower_bound + (bound - lower_bound) / 2);
        json_t *candidate_proof = prove_bound(job, synthesizer, candidate);
        if (candidate_proof == NULL) {
            lower_bound = candidate + 1;
        } else {
            proof = candidate_proof;
            bound = candidate;
        }
    }
    report_proof(job, proof);
    if (job->proof_requested)
        hg_job_attach_proof(
            job, json_pack("{s:s, s:I, s:O}", "kind", "bounded", "bound", (json_int_t)bound, "proof", proof));
    hg_job_set_note(job, "it holds at most %u messages, and perhaps fewer", bound);
    const HgSubquery within = hg_subquery_new_within_bound(job->arena, job->query, MAX(bound, 1) - 1);
    if (bound == 0 || hg_job_run_subquery(job, within.model, within.property, false).verdict == HG_VIOLATED)
        hg_job_report_least_bound(job, bound);
    else
        hg_job_find_least_bound(job);
    return true;
}

/* Returns whether it has answered. */
static bool prove_query(HgJob *job, HgLinearSynthesizer *synthesizer)
{
    update_weight(job, synthesizer);
    if (job->query->kind == HG_QUERY_UNBOUNDED)
        return prove_bounded(job, synthesizer);
    json_t *proof = hg_linear_synthesizer_prove(synthesizer, job->query);
    if (proof == NULL)
        return false;
    report_proof(job, proof);
    if (job->proof_requested)
        hg_job_attach_proof(job, json_incref(proof));
    return true;
}

/* The slots with one initial value that are no integers, or have at most `max_value_count` values. */
static HgIndices list_partition_slots(HgArena *arena, const HgLinearSystem *system, int64_t max_value_count)
{
    HgIndices slots = {0};
    for (HgIndex slot = 0; slot < system->model->slots.count; slot++) {
        const HgType *type = &system->model->slots.at[slot].type;
        const HgDimensionRange initial = hg_box_get_range(&system->transitions.at[0].box, slot);
        if (initial.low == initial.high &&
            (type->kind != HG_TYPE_INT || (int64_t)type->high - type->low < max_value_count))
            HG_PUSH(arena, slots, slot);
    }
    return slots;
}

/* Tries ever finer locations, each without markers if there are too many with them. */
static void prove_by_unfolding(HgJob *job, const HgLinearSynthesizer *base)
{
    static const int64_t max_value_counts[] = {2, 8, 64};
    const HgLinearSystem *system = hg_linear_synthesizer_get_system(base);
    size_t previous_slot_count = SIZE_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(max_value_counts); i++) {
        g_autoptr(HgArena) arena = hg_arena_new_child(job->arena);
        HgLinearPartition partition = {list_partition_slots(arena, system, max_value_counts[i]),
                                       hg_unfolding_list_marker_candidates(arena, system)};
        if (partition.slots.count == previous_slot_count)
            continue;
        previous_slot_count = partition.slots.count;
        HgLinearSynthesizer *unfolded = hg_linear_synthesizer_unfold(base, arena, &partition);
        if (unfolded == NULL && partition.markers.count > 0) {
            partition.markers.count = 0;
            unfolded = hg_linear_synthesizer_unfold(base, arena, &partition);
        }
        if (unfolded != NULL && prove_query(job, unfolded))
            return;
    }
}

static void run_linear(HgJob *job)
{
    update_weight(job, NULL);
    HgLinearSynthesizer *synthesizer = hg_linear_synthesizer_new(job);
    if (synthesizer != NULL && !prove_query(job, synthesizer))
        prove_by_unfolding(job, synthesizer);
}

/* Starts late, since loading the solver takes longer than most proofs. */
const HgEngine hg_linear_engine = {"linear", HG_START_FALLBACK, get_weight, run_linear};
