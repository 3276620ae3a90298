#include "engines/safety/saturation.h"

void hg_saturation_init(HgSaturation *search, HgJob *job)
{
    search->job = job;
    search->cartesian = hg_job_get_analysis(job, &hg_cartesian_analysis);
    search->predecessors = hg_predecessors_new(job->arena, search->cartesian);
}

static void record_cover(HgSaturation *search, HgIndex element)
{
    if (search->job->proof_requested)
        HG_PUSH(search->arena, search->covers, element);
}

HgIndex hg_saturation_add(HgSaturation *search, const HgUpwardSet *upward_set, HgElementOrigin origin)
{
    const HgIndex element = hg_upward_sets_add(search->upward_sets, upward_set);
    HG_PUSH(search->arena, search->elements, {.origin = origin});
    HG_ASSERT(element + 1 == search->elements.count);
    record_cover(search, element);
    return element;
}

const HgStep *hg_saturation_get_step(const HgSaturation *search, HgElementOrigin origin)
{
    return origin.case_index == HG_NONE ? NULL : search->cartesian->cases.at[origin.case_index].step;
}

static bool add_unless_subsumed(gpointer data, const HgUpwardSet *upward_set)
{
    HgSaturation *search = data;
    const HgIndex cover = hg_upward_sets_find_superset(search->upward_sets, upward_set, 0, HG_NONE);
    if (cover == HG_NONE)
        return search->admit_set(search, upward_set, search->origin);
    record_cover(search, cover);
    return true;
}

static bool add_predecessors(HgSaturation *search, const HgUpwardSet *upward_set, HgElementOrigin origin)
{
    search->origin = origin;
    return hg_predecessors_visit_sets(search->predecessors, upward_set,
                                      &search->cartesian->cases.at[origin.case_index], add_unless_subsumed,
                                      search);
}

static bool add_targets(HgSaturation *search)
{
    const HgGuardedSteps cases = search->cartesian->cases;
    for (HgIndex case_index = 0; search->job->query->kind == HG_QUERY_FAULT && case_index < cases.count;
         case_index++)
        if (cases.at[case_index].step->fault != NULL &&
            !add_predecessors(search, &(HgUpwardSet){0}, (HgElementOrigin){HG_NONE, case_index}))
            return false;
    search->origin = (HgElementOrigin){HG_NONE, HG_NONE};
    return hg_cartesian_visit_targets(search->job, search->cartesian, add_unless_subsumed, search);
}

static bool expand_element(HgSaturation *search, HgIndex element, HgIndex subsumers_end)
{
    const HgUpwardSet upward_set = *hg_upward_sets_get_member(search->upward_sets, element);
    HgIndex subsumer = HG_NONE;
    if (!search->skips_element(search, element)) {
        subsumer = hg_upward_sets_find_superset(search->upward_sets, &upward_set, element + 1, subsumers_end);
        subsumer = subsumer == HG_NONE ? element : subsumer;
    }
    search->elements.at[element].subsumer = subsumer;
    if (subsumer == element) {
        const HgIndices cases = hg_predecessors_list_steps(search->predecessors, &upward_set);
        HG_EACH (case_index, cases)
            if (!add_predecessors(search, &upward_set, (HgElementOrigin){element, *case_index}))
                return false;
    }
    search->elements.at[element].covers_end = search->covers.count;
    return true;
}

static void reset_saturation(HgSaturation *search)
{
    hg_arena_free(search->arena);
    search->arena = hg_arena_new_child(search->job->arena);
    search->upward_sets = hg_upward_sets_new(search->arena, search->cartesian);
    memset(&search->elements, 0, sizeof search->elements);
    search->covers = (HgIndices){0};
    HG_RESERVE(search->arena, search->covers, 1);
}

bool hg_saturation_run(HgSaturation *search)
{
    reset_saturation(search);
    if (!add_targets(search))
        return false;
    search->targets_end = search->covers.count;
    for (HgIndex element = 0, depth_end = 0; element < search->elements.count; element++) {
        if (element == depth_end)
            depth_end = (HgIndex)search->elements.count;
        if (!expand_element(search, element, search->keeps_depths ? depth_end : HG_NONE))
            return false;
        hg_job_set_progress(search->job, search->elements.count, "minimal configurations");
    }
    return true;
}
