#include "engines/symmetry/symmetry_reduction.h"

#include "engines/proof.h"
#include "engines/symmetry/detection.h"
#include "property/outcomes.h"
#include "property/symmetry_requirements.h"
#include "ts/symmetry_ts.h"

static size_t get_min_state_count(const HgBudget *budget)
{
    return HG_TUNED(budget, symmetry_min_states);
}

static gpointer find_symmetry(const HgReductionSet *set)
{
    HgJob *job = set->job;
    const HgCondition *condition = set->condition != NULL || hg_query_is_safety(job->query)
                                       ? set->condition
                                       : hg_condition_new(job->arena, job->query);
    /* `extreme` compares the moves of one control state, which has several representatives in a quotient. */
    if (condition != NULL && (condition->observes_contents || hg_query_constrains_outcomes(job->query)))
        return NULL;
    HgSymmetryRequirements requirements = hg_list_symmetry_requirements(job->arena, job->query, condition);
    requirements.preserves_faults |= (set->required & HG_PRESERVES_FAULTS) != 0;
    const HgDetectionOptions options = {.fixes_letters = set->required & HG_PRESERVES_ABSTRACTION,
                                        .max_term_count = HG_TUNED(job->budget, symmetry_max_terms)};
    const HgDetection detection = hg_detect_symmetry(job->arena, job->model, &requirements, options);
    if (detection.report != NULL)
        hg_job_log_reduction(job, HG_REDUCTION_SYMMETRY, "%s", detection.report);
    return (gpointer)detection.symmetry;
}

static const HgTs *wrap_ts(const HgReductionSet *set, HgArena *arena, const HgTs *inner)
{
    const HgSymmetryTsOptions options = {.symmetry = hg_reduction_set_get_symmetry(set),
                                         .ignores_contents = set->required & HG_PRESERVES_ABSTRACTION,
                                         .max_worker_count = hg_job_get_thread_count(set->job) + 1};
    return hg_symmetry_ts_new(arena, inner, options);
}

static void write_tuples(HgArena *arena, json_t *json, const char *key, const HgPointTuple *tuples,
                         size_t count)
{
    HgVarintWriter table = {0};
    for (const HgPointTuple *tuple = tuples; tuple < tuples + count; tuple++) {
        hg_varint_put(arena, &table, tuple->arity);
        if (tuple->arity > 0)
            hg_varint_put(arena, &table, tuple->family);
        for (uint32_t i = 0; i < tuple->arity; i++)
            hg_varint_put(arena, &table, tuple->points[i]);
    }
    hg_proof_set_table(arena, json, key, &table);
}

static void write_proof(const HgReductionSet *set, HgArena *arena, json_t *proof)
{
    const HgSymmetry *symmetry = hg_reduction_set_get_symmetry(set);
    const HgModel *model = symmetry->group->model;
    const HgGroupDescription *description = &symmetry->group->description;
    HgVarintWriter factors = {0}, sorts = {0};
    HG_EACH (factor, description->factors) {
        hg_varint_put(arena, &factors, factor->sort);
        hg_varint_put(arena, &factors, factor->is_cyclic);
        hg_varint_put(arena, &factors, factor->points.count);
        for (HgIndex point = factor->points.first; hg_span_has(factor->points, point); point++)
            hg_varint_put(arena, &factors, (uint32_t)description->point_values.at[point]);
    }
    for (size_t slot = 0; slot < model->slots.count; slot++)
        hg_varint_put(arena, &sorts, (HgIndex)(description->slot_sorts[slot] + 1));
    json_t *json = json_object();
    json_object_set_new(proof, "symmetry", json);
    hg_proof_set_table(arena, json, "factors", &factors);
    hg_proof_set_table(arena, json, "sorts", &sorts);
    write_tuples(arena, json, "slots", description->slots, model->slots.count);
    write_tuples(arena, json, "channels", description->channels, model->channels.count);
    write_tuples(arena, json, "letters", description->letters, model->letter_count);
}

const HgSearchReduction hg_symmetry_reduction = {
    .preserves = HG_PRESERVES_REACHABILITY | HG_PRESERVES_FAULTS | HG_PRESERVES_DISTANCES |
                 HG_PRESERVES_RUNS | HG_PRESERVES_MARKS | HG_PRESERVES_PROGRESS | HG_PRESERVES_CHANNEL_BOUND |
                 HG_PRESERVES_ABSTRACTION,
    .get_min_state_count = get_min_state_count,
    .analyze_query = find_symmetry,
    .wrap_ts = wrap_ts,
    .write_proof = write_proof,
    .method_qualifier = "up to symmetry"};
