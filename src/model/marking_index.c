#include "model/marking_index.h"

/* The input place of `step` with the fewest consumers, or HG_NONE. A shared resource is usually marked. */
static HgIndex select_input_place(const HgStep *step, const uint32_t *consumer_counts)
{
    HgIndex best = HG_NONE;
    HG_EACH (transfer, step->transfers)
        if (transfer->receives.count > 0 &&
            (best == HG_NONE || consumer_counts[transfer->channel] < consumer_counts[best]))
            best = transfer->channel;
    return best;
}

/* A net has one control state. */
static void build_index(HgMarkingIndex *index, HgStepper *stepper)
{
    HgArena *arena = index->arena;
    const HgSteps steps =
        hg_stepper_list_steps(stepper, HG_NEW(arena, HgControl, index->model->control_words));
    HG_APPEND(arena, index->steps, steps);
    uint32_t *consumer_counts = HG_NEW(arena, uint32_t, index->model->channels.count);
    HG_EACH (step, steps)
        HG_EACH (transfer, (*step)->transfers)
            consumer_counts[transfer->channel] += transfer->receives.count > 0;
    index->consumers = HG_NEW(arena, HgIndices, index->model->channels.count);
    for (HgIndex position = 0; position < steps.count; position++) {
        const HgIndex place = select_input_place(steps.at[position], consumer_counts);
        HgIndices *list = place != HG_NONE ? &index->consumers[place] : &index->unindexed;
        HG_PUSH(arena, *list, position);
    }
}

HgSteps hg_marking_index_list_steps(HgMarkingIndex *index, HgStepper *stepper, const HgIndices *marked_places)
{
    if (index->consumers == NULL)
        build_index(index, stepper);
    index->positions.count = index->candidates.count = 0;
    HG_APPEND(index->arena, index->positions, index->unindexed);
    HG_EACH (place, *marked_places)
        HG_APPEND(index->arena, index->positions, index->consumers[*place]);
    hg_budget_charge(hg_arena_get_budget(index->arena), 1 + (int64_t)index->positions.count / 4);
    hg_indices_normalize(&index->positions);
    HG_EACH (position, index->positions)
        HG_PUSH(index->arena, index->candidates, index->steps.at[*position]);
    return (HgSteps){index->candidates.at, index->candidates.count};
}
