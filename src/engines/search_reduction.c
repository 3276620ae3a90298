#include "engines/search_reduction.h"

#define STATIC_REDUCTION(id, name)
#define SEARCH_REDUCTION(id, name, symbol) extern const HgSearchReduction hg_##symbol##_reduction;
#include "runtime/reductions.def"

static const HgSearchReduction *const registry[HG_REDUCTION_COUNT] = {
#define STATIC_REDUCTION(id, name) NULL,
#define SEARCH_REDUCTION(id, name, symbol) &hg_##symbol##_reduction,
#include "runtime/reductions.def"
};

static bool preserves_all(HgReduction id, HgGuarantees required)
{
    return registry[id] != NULL && (required & ~registry[id]->preserves) == 0;
}

HgReductionSet hg_reduction_set_new(HgJob *job, HgGuarantees required, const HgCondition *condition)
{
    HgReductionSet set = {.job = job, .required = required, .condition = condition};
    for (HgReduction id = 0; id < HG_REDUCTION_COUNT; id++)
        set.deferred |= (uint32_t)preserves_all(id, required) << id;
    hg_reduction_set_update(&set, 0);
    return set;
}

bool hg_reduction_set_update(HgReductionSet *set, size_t state_count)
{
    if (state_count < set->next_state_count)
        return false;
    const uint32_t previous = set->active;
    set->next_state_count = SIZE_MAX;
    for (HgReduction id = 0; id < HG_REDUCTION_COUNT; id++) {
        if (!(set->deferred >> id & 1))
            continue;
        const HgSearchReduction *reduction = registry[id];
        const size_t min_count =
            reduction->get_min_state_count != NULL ? reduction->get_min_state_count(set->job->budget) : 0;
        if (state_count < min_count) {
            set->next_state_count = MIN(set->next_state_count, min_count);
            continue;
        }
        set->deferred &= ~(1U << id);
        set->plans[id] = hg_job_allows_reduction(set->job, id) ? reduction->analyze_query(set) : NULL;
        set->active |= (uint32_t)(set->plans[id] != NULL) << id;
    }
    return set->active != previous;
}

void hg_reduction_set_require(HgReductionSet *set, HgGuarantees required)
{
    set->required |= required;
    for (HgReduction id = 0; id < HG_REDUCTION_COUNT; id++)
        if (!preserves_all(id, required)) {
            set->active &= ~(1U << id);
            set->deferred &= ~(1U << id);
            set->plans[id] = NULL;
        }
}

const HgTs *hg_reduction_set_wrap_ts(const HgReductionSet *set, HgArena *arena, const HgTs *base)
{
    const HgTs *ts = base;
    for (HgReduction id = 0; id < HG_REDUCTION_COUNT; id++)
        if (set->plans[id] != NULL)
            ts = registry[id]->wrap_ts(set, arena, ts);
    return ts;
}

const char *hg_reduction_set_qualify_method(const HgReductionSet *set, const char *method)
{
    for (HgReduction id = 0; id < HG_REDUCTION_COUNT; id++)
        if (set->plans[id] != NULL && registry[id]->method_qualifier != NULL)
            method = hg_arena_printf(set->job->arena, "%s, %s", method, registry[id]->method_qualifier);
    return method;
}

void hg_reduction_set_write_proof(const HgReductionSet *set, HgArena *arena, json_t *proof)
{
    for (HgReduction id = 0; id < HG_REDUCTION_COUNT; id++)
        if (set->plans[id] != NULL && registry[id]->write_proof != NULL)
            registry[id]->write_proof(set, arena, proof);
}
