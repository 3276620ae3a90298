/* The successor interface of the engines: all steps of a packed control state.
 * Rules are compiled lazily into decision trees over the slots that they read at run time. */
#pragma once

#include "model/step.h"

/* For one thread. */
typedef struct HgStepper HgStepper;
HgStepper *hg_stepper_new(HgArena *arena, const HgModel *model);

typedef struct {
    const HgStep *const *at;
    size_t count;
} HgSteps;

/* Steps and faults, by component and rising rule, and then the handshakes. The list is valid until the next
 * call; the steps last as long as the arena, and equal steps are one object. Charges the budget. */
HgSteps hg_stepper_list_steps(HgStepper *stepper, const HgControl *control);
/* Likewise, but a step may have no `id` and be valid only until the next call. Memory then does not grow with
 * the values that a wide variable takes. Unless `contents` is NULL, steps and faults that are not possible
 * with it may be omitted. */
HgSteps hg_stepper_list_transient_steps(HgStepper *stepper, const HgControl *control, const HgWord *contents);
/* Like hg_stepper_list_steps(), but with the offers in place of the handshakes between them. */
HgSteps hg_stepper_list_offers(HgStepper *stepper, const HgControl *control);

const HgStep *hg_stepper_get_step(const HgStepper *stepper, HgIndex id);
