/* Backward saturation (Abdulla and Jonsson): the configurations that can reach a witness, as upward-closed
 * sets. It always ends, by Higman's lemma, and is complete without unbounded reliable channels. */
#include "engines/safety/forward.h"
#include "engines/safety/pruning.h"
#include "engines/safety/safety_engines.h"
#include "engines/safety/saturation.h"

typedef struct {
    HgSaturation search;
    const HgInvariant *invariant; /* or NULL */
    HgPruning *pruning;
    uint32_t pruning_threshold, demotion_threshold; /* element counts */
} Backward;

static bool is_excluded(const Backward *backward, const HgUpwardSet *upward_set)
{
    return backward->invariant != NULL && hg_pruning_excludes(backward->pruning, upward_set);
}

static bool admit_set(HgSaturation *search, const HgUpwardSet *upward_set, HgElementOrigin origin)
{
    if (is_excluded((Backward *)search, upward_set))
        return true;
    if (hg_saturation_add(search, upward_set, origin) == ((Backward *)search)->demotion_threshold &&
        search->job->model->has_unbounded_lossy)
        hg_job_set_weight(search->job, HG_WEIGHT_LOW);
    return !hg_upward_set_contains_initial(search->job->model, upward_set);
}

static const HgInvariant *find_small_invariant(HgJob *job)
{
    const HgInvariant *invariant = hg_job_peek_analysis(job, &hg_sre_invariant);
    if (invariant != NULL &&
        hg_invariant_count_states(invariant) <= HG_TUNED(job->budget, backward_pruning_states))
        return invariant;
    HgArena *arena = hg_arena_new_child(job->arena);
    invariant = hg_compute_forward_invariant(
        job, arena, (HgForwardOptions){.work_limit = HG_TUNED(job->budget, backward_pruning_work)});
    if (invariant->is_closed)
        return invariant;
    hg_arena_free(arena);
    return NULL;
}

static bool skips_element(HgSaturation *search, HgIndex element)
{
    Backward *backward = (Backward *)search;
    if (element == backward->pruning_threshold &&
        (backward->invariant = find_small_invariant(search->job)) != NULL)
        backward->pruning = hg_pruning_new(search->job->arena, backward->invariant);
    return is_excluded(backward, hg_upward_sets_get_member(search->upward_sets, element));
}

/* Reports the run from the last element, which contains an initial configuration. */
static void report_run(const HgSaturation *search)
{
    HgJob *job = search->job;
    HgUpwardSetChain chain = {0};
    for (HgIndex i = (HgIndex)search->elements.count - 1; i != HG_NONE;
         i = search->elements.at[i].origin.successor)
        HG_PUSH(job->arena, chain,
                {*hg_upward_sets_get_member(search->upward_sets, i),
                 hg_saturation_get_step(search, search->elements.at[i].origin)});
    HgRun *run = hg_build_run_from_chain(job->arena, job->query, chain);
    if (run != NULL) {
        run->shortest = true;
        hg_job_report_witness(job, "backward search", run);
    } else if (job->model->has_unbounded_reliable) {
        hg_job_set_partial_result(job, "no proof can treat the reliable channels as lossy");
    }
}

void hg_run_backward_search(HgJob *job)
{
    Backward backward = {
        .search = {.admit_set = admit_set, .skips_element = skips_element, .keeps_depths = true},
        .pruning_threshold = HG_TUNED(job->budget, backward_pruning_threshold),
        .demotion_threshold = HG_TUNED(job->budget, backward_demotion_threshold)};
    hg_saturation_init(&backward.search, job);
    if (hg_saturation_run(&backward.search))
        hg_saturation_report_proof(&backward.search, "backward saturation", backward.invariant);
    else
        report_run(&backward.search);
}
