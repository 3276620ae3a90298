#include "engines/termination/pending_cores.h"

static bool holds_in_core(HgPendingCores *cores, const HgExpr *formula, HgIndex core)
{
    const HgCodec *codec = hg_space_decode(cores->space, core);
    hg_control_unpack(cores->query->model, codec->control, cores->values);
    return hg_eval_state(formula, cores->values, codec->contents);
}

bool hg_pending_cores_is_goal(HgPendingCores *cores, HgIndex core)
{
    return cores->query->goal != NULL && holds_in_core(cores, cores->query->goal, core);
}

static void enter_core(HgPendingCores *cores, HgIndex core, bool was_pending)
{
    const HgExpr *premise = cores->query->premise;
    HG_EXTEND(cores->space->arena, cores->statuses, core, HG_CORE_UNREACHED);
    if (cores->statuses.at[core] >= (was_pending ? HG_CORE_PENDING : HG_CORE_IDLE))
        return;
    HgCoreStatus status = premise == NULL ? HG_CORE_UNREACHED : HG_CORE_IDLE;
    if (!hg_pending_cores_is_goal(cores, core))
        status = was_pending || holds_in_core(cores, premise, core) ? HG_CORE_PENDING : HG_CORE_IDLE;
    if (status > cores->statuses.at[core]) {
        cores->statuses.at[core] = (uint8_t)status;
        HG_PUSH(cores->space->arena, cores->queue, core);
    }
}

/* The core after `step`, whatever the lossy channels hold; HG_NONE if a reliable channel blocks it. */
static HgIndex fire_step(HgPendingCores *cores, HgIndex core, const HgStep *step)
{
    const HgCodec *codec = hg_space_decode(cores->space, core);
    HG_RESERVE(codec->arena, cores->letters, hg_codec_count_outcome_letters(codec, step));
    HgLetter *letters = cores->letters.at;
    cores->updates.count = 0;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &codec->model->channels.at[transfer->channel];
        if (channel->kind == HG_LOSSY)
            continue;
        if (!hg_transfer_is_possible(channel, transfer, codec->contents[transfer->channel]))
            return HG_NONE;
        HG_PUSH(codec->arena, cores->updates,
                {transfer->channel, hg_codec_apply_transfer(codec, transfer, &letters)});
    }
    memcpy(cores->control, codec->control, codec->model->control_words * sizeof(HgControl));
    hg_step_patch(step, cores->control);
    return hg_space_add_update(cores->space, cores->control, &cores->updates);
}

static void expand_core(HgPendingCores *cores, HgIndex core)
{
    const HgInvariant *invariant = cores->invariant;
    const HgControl *control = hg_space_decode(cores->space, core)->control;
    const HgIndex invariant_state = invariant != NULL ? hg_invariant_find(invariant, control) : HG_NONE;
    const bool is_pending = hg_pending_cores_get_status(cores, core) == HG_CORE_PENDING;
    const HgSteps steps = hg_stepper_list_steps(cores->space->table.worker->context->stepper, control);
    HG_EACH (step, steps) {
        if ((*step)->fault != NULL ||
            (invariant != NULL && !hg_invariant_allows_step(invariant, invariant_state, *step)))
            continue;
        const HgIndex target = fire_step(cores, core, *step);
        if (target != HG_NONE)
            enter_core(cores, target, is_pending);
    }
}

HgPendingCores *hg_pending_cores_new(HgStateSpace *space, const HgQuery *query, const HgInvariant *invariant)
{
    HgPendingCores *cores = HG_NEW(space->arena, HgPendingCores, 1);
    *cores = (HgPendingCores){.space = space,
                              .query = query,
                              .invariant = invariant,
                              .values = HG_NEW(space->arena, HgValue, query->model->slots.count),
                              .control = HG_NEW(space->arena, HgControl, query->model->control_words)};
    HG_EACH (start, space->initial)
        enter_core(cores, hg_space_get_core(space, start->target), query->premise == NULL);
    for (size_t i = 0; i < cores->queue.count; i++)
        expand_core(cores, cores->queue.at[i]);
    return cores;
}
