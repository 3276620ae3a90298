#include "engines/probability/process_ts.h"

#include "ts/model_ts.h"

typedef struct {
    HgTs ts; /* its inner system gives only the initial states */
    const HgDecisionProcess *process;
} ProcessTs;

typedef struct {
    HgTsWorker base;
    HgTransitionLister *lister;
    HgBatch *out;
    HgControl *control;
    HgChannelUpdates updates;
    HG_VECTOR(HgLetter) letters;
    HgIndices marks;
} Worker;

static void apply_effect(Worker *self, const HgStep *effect)
{
    HgTsContext *context = self->base.context;
    hg_step_patch(effect, self->control);
    HG_RESERVE(context->arena, self->letters, hg_codec_count_outcome_letters(context->codec, effect));
    HgLetter *letters = self->letters.at;
    HG_EACH (transfer, effect->transfers) {
        const HgWord word = hg_codec_apply_transfer(context->codec, transfer, &letters);
        if (hg_channel_is_unbounded(&context->model->channels.at[transfer->channel]))
            context->max_channel_length = MAX(context->max_channel_length, word.count);
        HG_PUSH(context->arena, self->updates, {transfer->channel, word});
    }
    hg_budget_charge(context->budget, (letters - self->letters.at) / 16);
}

static void emit_transition(gpointer data, const HgProcessTransition *transition)
{
    Worker *self = data;
    HgTsContext *context = self->base.context;
    memcpy(self->control, context->codec->control, context->model->control_words * sizeof(HgControl));
    self->updates.count = self->marks.count = 0;
    if (transition->effect != NULL)
        apply_effect(self, transition->effect);
    else
        HG_PUSH(context->arena, self->marks, transition->value);
    HG_EACH (element, transition->pattern)
        HG_PUSH(context->arena, self->marks, *element + HG_FIRST_LOSS_MARK);
    const HgEdgeLabel label = {
        .step = transition->step,
        .marks = hg_ts_intern_list(context, self->marks.at, self->marks.count * sizeof(HgIndex))};
    hg_codec_encode(context->codec, self->control, &self->updates, hg_ts_intern_label(context, label),
                    &self->out->successors);
}

static void initialize_worker(HgTsWorker *worker)
{
    Worker *self = (Worker *)worker;
    HgArena *arena = worker->context->arena;
    self->lister =
        hg_transition_lister_new(arena, ((const ProcessTs *)worker->ts)->process, emit_transition, self);
    self->control = HG_NEW(arena, HgControl, worker->context->model->control_words);
}

/* Whether a token count of the decoded record is near INT32_MAX, which no count in a proof may exceed. */
static bool may_overflow(const HgCodec *codec)
{
    enum { MAX_EXPANDED_TOKENS = 2000000000 };
    G_STATIC_ASSERT(MAX_EXPANDED_TOKENS <= INT32_MAX - HG_MAX_TOKENS);
    for (const HgRecordSegment *segment = codec->segments.at; segment->channel != HG_NONE; segment++)
        if (codec->contents[segment->channel].count > MAX_EXPANDED_TOKENS)
            return true;
    return false;
}

static void expand_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    Worker *self = (Worker *)worker;
    HgTsContext *context = worker->context;
    HgCodec *codec = context->codec;
    self->out = out;
    for (uint32_t i = 0; i < request->source_count; i++) {
        hg_codec_decode(codec, request->heap + request->sources[i]);
        const bool is_truncated = may_overflow(codec);
        if (is_truncated)
            emit_transition(self, &(HgProcessTransition){.value = HG_MAYBE});
        else
            hg_visit_transitions(self->lister, codec->control, codec->contents,
                                 hg_stepper_list_steps(context->stepper, codec->control));
        hg_ts_end_source(context, is_truncated ? HG_STATE_TRUNCATED : 0, 0, out);
    }
}

const HgTs *hg_process_ts_new(HgArena *arena, const HgDecisionProcess *process)
{
    const ProcessTs system = {{.model = process->model,
                               .inner = hg_model_ts_new(arena, process->model, (HgModelTsOptions){0}),
                               .worker_size = sizeof(Worker),
                               .initialize_worker = initialize_worker,
                               .list_initial_states = hg_ts_list_inner_initial_states,
                               .expand_states = expand_states},
                              process};
    return &HG_COPY(arena, ProcessTs, &system, 1)->ts;
}
