#include "ts/path.h"

#include "property/loss_evaluator.h"

void hg_path_concretize(HgTsWorker *worker, HgTsPath *path)
{
    for (; worker != NULL; worker = worker->inner)
        if (worker->ts->concretize_path != NULL)
            worker->ts->concretize_path(worker, path);
    HgPathState *states = path->states.at;
    size_t last = 0;
    for (size_t i = 1, loop = path->loop; i < path->states.count; i++) {
        if (states[i].label.step != NULL)
            states[++last] = states[i];
        else
            states[last].record = states[i].record;
        if (i == loop)
            path->loop = (HgIndex)last;
    }
    path->states.count = last + 1;
}

/* Whether the transitions that enter states `a` and `b` have the same source and rules. */
static bool is_same_transition(HgTsContext *context, const HgPathState *a, const HgPathState *b)
{
    return a->label.step->rule == b->label.step->rule && a->label.step->partner == b->label.step->partner &&
           hg_record_equals(a[-1].record, hg_codec_decode(context->codec, a[-1].record), b[-1].record);
}

static bool has_period(HgTsContext *context, const HgTsPath *path, size_t period)
{
    for (size_t i = path->loop + 1; i + period < path->states.count; i++)
        if (!is_same_transition(context, &path->states.at[i], &path->states.at[i + period]))
            return false;
    return true;
}

void hg_path_fold_loop(HgTsContext *context, HgTsPath *path)
{
    const size_t length = path->states.count - 1 - path->loop;
    size_t period = 1;
    while (length % period != 0 || !has_period(context, path, period))
        period++;
    const HgPathState *states = path->states.at;
    while (path->loop > 0 && is_same_transition(context, &states[path->loop], &states[path->loop + period]))
        path->loop--;
    path->states.count = path->loop + period + 1;
}

/* Sets the faulty step of `run`, or empties one lossy channel that each possible step receives from. */
static void handle_possible_steps(HgTsContext *context, HgRun *run)
{
    HgWord *contents = context->codec->contents;
    const HgSteps steps = hg_stepper_list_steps(context->stepper, context->codec->control);
    HG_EACH (each, steps) {
        const HgStep *step = *each;
        if ((step->fault != NULL) != (run->ending == HG_END_FAULT) ||
            !hg_step_is_possible(run->model, step, contents))
            continue;
        if (step->fault != NULL) {
            run->faulty = (HgRulePair){step->rule, step->partner};
            return;
        }
        /* Only an optional step may have no such channel. */
        HG_EACH (transfer, step->transfers) {
            if (transfer->receives.count == 0 || run->model->channels.at[transfer->channel].kind != HG_LOSSY)
                continue;
            contents[transfer->channel].count = 0;
            hg_run_keep(run, transfer->channel, contents[transfer->channel]);
            break;
        }
    }
}

HgRun *hg_path_build_run(HgTsContext *context, const HgTsPath *path, HgEnding ending, const HgExpr *target)
{
    const HgModel *model = context->model;
    HgCodec *codec = context->codec;
    HgValue *values = HG_NEW(context->arena, HgValue, model->slots.count);
    hg_codec_decode(codec, path->states.at[0].record);
    hg_control_unpack(model, codec->control, values);
    HgRun *run = hg_run_new(context->arena, model, values);
    hg_run_keep_all(run, codec->contents);
    /* For each lossy channel, its length after the step without further losses. */
    uint32_t *lengths = HG_NEW(context->arena, uint32_t, model->channels.count);
    HG_VECTOR(HgLetter) scratch = {0};
    HgIndices lossy_channels = {0};
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        if (model->channels.at[channel].kind == HG_LOSSY)
            HG_PUSH(context->arena, lossy_channels, channel);
    for (size_t i = 1; i < path->states.count; i++) {
        const HgStep *step = path->states.at[i].label.step;
        hg_budget_charge(context->budget, 1 + (int64_t)lossy_channels.count / 8);
        HG_EACH (channel, lossy_channels)
            lengths[*channel] = codec->contents[*channel].count;
        HG_RESERVE(context->arena, scratch, hg_codec_count_outcome_letters(codec, step));
        HgLetter *letters = scratch.at;
        HG_EACH (transfer, step->transfers)
            lengths[transfer->channel] = hg_codec_apply_transfer(codec, transfer, &letters).count;
        hg_run_add(run, step->rule, step->partner);
        hg_codec_decode(codec, path->states.at[i].record);
        HG_EACH (channel, lossy_channels)
            if (lengths[*channel] != codec->contents[*channel].count)
                hg_run_keep(run, *channel, codec->contents[*channel]);
    }
    run->ending = ending;
    run->loop = path->loop;
    if (ending == HG_END_FAULT || ending == HG_END_BLOCKED)
        handle_possible_steps(context, run);
    if (ending == HG_END_TARGET) {
        HgWord *contents = HG_COPY(context->arena, HgWord, codec->contents, model->channels.count);
        hg_loss_evaluator_satisfies(hg_loss_evaluator_new(context->arena, model, target), codec->control,
                                    contents);
        hg_run_keep_all(run, contents);
    }
    return run;
}
