/* Where no static analysis bounds the instances of a proctype, a search of the state space does. */
#include "frontend/promela/lowering.h"
#include "model/stepper.h"

enum { MAX_STATES = 1 << 21, MAX_STATE_BYTES = 256 << 20 };

static const HgPmlPool *find_exhaustion(const HgPmlLowering *self, const HgStep *fault)
{
    HG_EACH (exhaustion, self->exhaustions)
        if (exhaustion->rule == fault->rule || exhaustion->rule == fault->partner)
            return exhaustion->pool;
    return NULL;
}

const HgPmlPool *hg_pml_find_exhausted_pool(const HgPmlLowering *self)
{
    if (self->exhaustions.count == 0)
        return NULL;
    HgArena *arena = hg_arena_new_child(self->context->scratch);
    const HgModel *model = hg_model_seal_copy(self->context, arena, self->model, self->options);
    const size_t size = model->control_words * sizeof(HgControl);
    HgStepper *stepper = hg_stepper_new(arena, model);
    HgIntern *states = hg_intern_new(arena, size);
    HgControl *control = HG_NEW(arena, HgControl, model->control_words);
    HgValue *values = HG_NEW(arena, HgValue, model->slots.count);
    hg_initial_get_first(model, values);
    hg_control_pack(model, values, control);
    HgIndices stack = {0};
    HG_PUSH(arena, stack, hg_intern(states, control, size));
    const HgPmlPool *pool = NULL;
    while (stack.count > 0 && pool == NULL) {
        const HgControl *source = hg_intern_get_key(states, stack.at[--stack.count]);
        const HgSteps steps = hg_stepper_list_transient_steps(stepper, source, NULL);
        HG_EACH (step, steps) {
            if ((*step)->fault != NULL) {
                pool = pool != NULL ? pool : find_exhaustion(self, *step);
                continue;
            }
            memcpy(control, source, size);
            hg_step_patch(*step, control);
            const HgIndex count = hg_intern_get_count(states);
            if (hg_intern(states, control, size) == count)
                HG_PUSH(arena, stack, count);
            hg_parse_check_limit(self->context, self->exhaustions.at[0].pool->proctype->location, count,
                                 MIN(MAX_STATES, MAX_STATE_BYTES / size),
                                 "states in the search for a bound on the instances of this proctype");
        }
    }
    hg_arena_free(arena);
    return pool;
}
