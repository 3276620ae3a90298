#include "ts/model_ts.h"

#include "model/marking_index.h"
#include "property/factoring.h"
#include "property/loss_evaluator.h"

typedef struct {
    HgTs ts;
    HgModelTsOptions options;
} ModelTs;

/* The subwords that an overfull channel can keep: `count` words, stored from variant_letters[first_letter].
 */
typedef struct {
    size_t update, first_letter, count, selected;
} Variants;

typedef struct {
    HgTsWorker base;
    HgModelTsOptions options;
    HgLossEvaluator *target; /* or NULL */
    bool has_lossy_channel;
    HgIndices step_labels; /* by HgStep.id */
    HgMarkingIndex index;
    HgIndices marked_places;
    /* The successor under construction */
    HgControl *control;
    HgChannelUpdates updates;
    HG_VECTOR(Variants) variants;
    HG_VECTOR(HgLetter) letters, variant_letters;
    bool is_blocked; /* by a bound on a reliable channel */
} Worker;

static void initialize_worker(HgTsWorker *worker)
{
    Worker *self = (Worker *)worker;
    const HgTsContext *context = worker->context;
    self->options = ((const ModelTs *)worker->ts)->options;
    self->control = HG_NEW(context->arena, HgControl, context->model->control_words);
    self->index = (HgMarkingIndex){.arena = context->arena, .model = context->model};
    HG_EACH (channel, context->model->channels)
        self->has_lossy_channel |= channel->kind == HG_LOSSY;
    if (self->options.target != NULL)
        self->target = hg_loss_evaluator_new(context->arena, context->model, self->options.target);
}

static inline uint32_t get_length_limit(const Worker *self, const HgChannel *channel, uint32_t bound)
{
    if (self->options.bound_policy != HG_BOUND_GROWTH)
        return MIN(channel->capacity, MAX(bound, channel->initial.count));
    return hg_channel_is_unbounded(channel)
               ? (uint32_t)MIN((uint64_t)channel->initial.count + bound, INT32_MAX)
               : channel->capacity;
}

static inline void begin_successor(Worker *self)
{
    self->updates.count = self->variants.count = self->variant_letters.count = 0;
    self->is_blocked = false;
}

static bool add_variant(gpointer data, HgWord word)
{
    Worker *self = data;
    hg_budget_charge(self->base.context->budget, 1);
    HG_EACH (letter, word)
        HG_PUSH(self->base.context->arena, self->variant_letters, *letter);
    return true;
}

/* Handles a `word` longer than `limit`, for the update that is added next. */
static HgStateFlags handle_overflow(Worker *self, const HgChannel *channel, HgWord word, uint32_t limit)
{
    const HgBoundPolicy policy = self->options.bound_policy;
    if (channel->kind == HG_RELIABLE) {
        const bool is_unbounded = hg_channel_is_unbounded(channel);
        self->is_blocked |= !is_unbounded || policy != HG_BOUND_CAPACITY_DROPPING;
        return HG_STATE_TRUNCATED | (is_unbounded ? HG_STATE_OVERFLOW : 0);
    }
    if (!hg_channel_is_counter(channel) && (limit == channel->capacity || policy != HG_BOUND_GROWTH)) {
        const size_t first = self->variant_letters.count;
        hg_visit_subwords(self->base.context->arena, word, limit, limit, add_variant, self);
        HG_PUSH(self->base.context->arena, self->variants,
                {self->updates.count, first, (self->variant_letters.count - first) / limit, 0});
    }
    return limit < channel->capacity ? HG_STATE_TRUNCATED : 0;
}

static inline HgStateFlags add_update(Worker *self, HgIndex index, HgWord word, uint32_t bound)
{
    HgTsContext *context = self->base.context;
    const HgChannel *channel = &context->model->channels.at[index];
    const uint32_t limit = get_length_limit(self, channel, bound);
    const HgStateFlags flags = word.count > limit ? handle_overflow(self, channel, word, limit) : 0;
    word.count = MIN(word.count, limit);
    if (hg_channel_is_unbounded(channel))
        context->max_channel_length = MAX(context->max_channel_length, word.count);
    HG_PUSH(context->arena, self->updates, {index, word});
    return flags;
}

/* Advances to the next combination of variants. The first variant of a word is its prefix. */
static bool select_next_variant(Worker *self)
{
    HG_EACH (variants, self->variants) {
        HgWord *word = &self->updates.at[variants->update].word;
        variants->selected = variants->selected + 1 == variants->count ? 0 : variants->selected + 1;
        word->at = self->variant_letters.at + variants->first_letter + variants->selected * word->count;
        hg_budget_charge(self->base.context->budget, 1);
        if (variants->selected != 0)
            return true;
    }
    return false;
}

static inline void emit_successors(Worker *self, HgIndex label, HgBatch *out)
{
    do
        hg_codec_encode(self->base.context->codec, self->control, &self->updates, label, &out->successors);
    while (self->variants.count > 0 && select_next_variant(self));
}

/* Advances the token counts of the open places to their next combination. */
static bool advance_marking(const Worker *self, HgWord *contents, uint32_t bound)
{
    const HgModel *model = self->base.context->model;
    if (self->options.bound_policy == HG_BOUND_GROWTH)
        return hg_initial_advance_marking(model, contents);
    for (size_t i = 0; model->has_open_initial && i < model->channels.count; i++) {
        const HgChannel *channel = &model->channels.at[i];
        if (channel->initial_open && contents[i].count++ < get_length_limit(self, channel, bound))
            return true;
        contents[i].count = channel->initial.count;
    }
    return false;
}

static void list_initial_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    Worker *self = (Worker *)worker;
    const HgTsContext *context = worker->context;
    const HgModel *model = context->model;
    const uint32_t bound = request->channel_bound;
    HgStateFlags flags = 0;
    HgWord *contents = HG_NEW(context->arena, HgWord, model->channels.count);
    for (HgIndex i = 0; i < model->channels.count; i++) {
        const HgChannel *channel = &model->channels.at[i];
        contents[i] = channel->initial;
        if (!channel->initial_open || get_length_limit(self, channel, bound) == channel->capacity)
            continue;
        flags = HG_STATE_TRUNCATED;
        if (self->options.bound_policy == HG_BOUND_GROWTH && bound != HG_NO_CHANNEL_BOUND)
            contents[i].count += bound - 1;
    }
    HgValue *values = HG_NEW(context->arena, HgValue, model->slots.count);
    hg_initial_get_first(model, values);
    hg_codec_clear(context->codec);
    do {
        hg_budget_charge(context->budget, 1 + (int64_t)(model->slots.count + model->channels.count) / 8);
        hg_control_pack(model, values, self->control);
        begin_successor(self);
        for (HgIndex i = 0; i < model->channels.count; i++)
            add_update(self, i, contents[i], bound);
        emit_successors(self, 0, out);
    } while (advance_marking(self, contents, bound) || hg_initial_advance(model, values));
    hg_ts_end_source(context, flags, 0, out);
}

static void add_loss_edge(Worker *self, HgIndex channel, uint32_t position, HgBatch *out)
{
    HgTsContext *context = self->base.context;
    const HgWord word = context->codec->contents[channel];
    self->letters.count = 0;
    for (uint32_t i = 0; word.at != NULL && i < word.count; i++)
        if (i != position)
            HG_PUSH(context->arena, self->letters, word.at[i]);
    begin_successor(self);
    HG_PUSH(context->arena, self->updates, {channel, {self->letters.at, word.count - 1}});
    const HgEdgeLabel label = {.lost_channel = channel,
                               .lost_letter = word.at != NULL ? word.at[position] : 0};
    hg_codec_encode(context->codec, context->codec->control, &self->updates,
                    hg_ts_intern_label(context, label), &out->successors);
}

/* Returns the number of messages in the lossy channels. A loss past the longest receive enables nothing, so
 * it is deferred to the receive that needs it. */
static uint64_t add_loss_edges(Worker *self, HgBatch *out)
{
    const HgCodec *codec = self->base.context->codec;
    uint64_t message_count = 0;
    for (const HgRecordSegment *segment = codec->segments.at; segment->channel != HG_NONE; segment++) {
        const HgChannel *channel = &codec->model->channels.at[segment->channel];
        const HgWord word = codec->contents[segment->channel];
        if (channel->kind != HG_LOSSY)
            continue;
        message_count += word.count;
        uint32_t end = word.at == NULL ? 1 : word.count;
        if (!self->options.bounds_total && !self->options.has_all_loss_edges &&
            !hg_channel_is_multiset(channel))
            end = MIN(end, channel->max_receive_length);
        for (uint32_t i = 0; i < end; i++)
            if (i == 0 || word.at[i] != word.at[i - 1])
                add_loss_edge(self, segment->channel, i, out);
    }
    return message_count;
}

/* Sets `updates` to the outcome of the possible `step`. */
static HgStateFlags apply_transfers(Worker *self, const HgStep *step, uint32_t bound)
{
    const HgCodec *codec = self->base.context->codec;
    HG_RESERVE(codec->arena, self->letters, hg_codec_count_outcome_letters(codec, step));
    HgLetter *letters = self->letters.at;
    HgStateFlags flags = 0;
    HG_EACH (transfer, step->transfers)
        flags |=
            add_update(self, transfer->channel, hg_codec_apply_transfer(codec, transfer, &letters), bound);
    return flags;
}

/* A step may exceed the total bound only if it leaves no older message, since that can be lost first. Loss
 * edges then select among the messages that it sent. */
static bool exceeds_total_bound(const Worker *self, const HgStep *step, uint64_t message_count,
                                uint32_t bound)
{
    const HgCodec *codec = self->base.context->codec;
    uint64_t sent_count = 0;
    for (uint32_t i = 0; i < step->transfers.count; i++) {
        const HgChannelUpdate *update = &self->updates.at[i];
        if (codec->model->channels.at[update->channel].kind != HG_LOSSY)
            continue;
        message_count = message_count + update->word.count - codec->contents[update->channel].count;
        sent_count += step->transfers.at[i].sends.count;
    }
    return message_count > MAX(bound, sent_count);
}

/* `message_count` is 0 unless the total is bounded. */
static inline HgStateFlags fire_step(Worker *self, const HgExpandRequest *request, const HgStep *step,
                                     uint64_t message_count, HgBatch *out)
{
    HgTsContext *context = self->base.context;
    HgStateFlags flags = 0;
    begin_successor(self);
    if (step->transfers.count > 0) {
        flags = apply_transfers(self, step, request->channel_bound);
        if (self->is_blocked ||
            (message_count > 0 && exceeds_total_bound(self, step, message_count, request->channel_bound)))
            return flags | HG_STATE_TRUNCATED;
    }
    for (uint32_t i = 0; i < context->model->control_words; i++)
        self->control[i] = context->codec->control[i];
    hg_step_patch(step, self->control);
    HgIndex *label =
        request->emit_labels ? hg_indices_get_entry(context->arena, &self->step_labels, step->id) : NULL;
    if (label != NULL && *label == HG_NONE)
        *label = hg_ts_intern_label(context, (HgEdgeLabel){.step = step});
    emit_successors(self, label != NULL ? *label : 0, out);
    return flags;
}

static HgStepStatus get_step_status(const HgCodec *codec, const HgStep *step, HgStateFlags flags)
{
    HgStepStatus status = {step, HG_TRUE, HG_TRUE, flags};
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &codec->model->channels.at[transfer->channel];
        if (hg_transfer_is_enabled(channel, transfer, codec->contents[transfer->channel]))
            continue;
        status.enabled = HG_FALSE;
        if (channel->kind != HG_LOSSY)
            status.ready = HG_FALSE;
    }
    return status;
}

/* The steps of the decoded record. Impossible ones may be omitted unless `request` needs them. */
static inline HgSteps list_steps(Worker *self, const HgExpandRequest *request)
{
    const HgTsContext *context = self->base.context;
    const HgCodec *codec = context->codec;
    if (hg_marking_is_sparse(context->model, codec->segments.count - 1) && !request->emit_steps &&
        request->select_one_step == NULL &&
        (request->select_steps == NULL || self->options.selects_possible_steps)) {
        self->marked_places.count = 0;
        for (const HgRecordSegment *segment = codec->segments.at; segment->channel != HG_NONE; segment++)
            HG_PUSH(context->arena, self->marked_places, segment->channel);
        return hg_marking_index_list_steps(&self->index, context->stepper, &self->marked_places);
    }
    return request->emit_labels || request->emit_steps || request->select_steps != NULL
               ? hg_stepper_list_steps(context->stepper, codec->control)
               : hg_stepper_list_transient_steps(context->stepper, codec->control, codec->contents);
}

static inline bool is_target_state(Worker *self)
{
    const HgCodec *codec = self->base.context->codec;
    if (self->options.is_target_blocked) {
        const HgSteps steps = list_steps(self, &(HgExpandRequest){0});
        if (!hg_steps_can_block(codec->model, steps.at, steps.count, codec->contents))
            return false;
    }
    return hg_loss_evaluator_satisfies(self->target, codec->control, codec->contents);
}

static inline HgStateFlags expand_state(Worker *self, const HgExpandRequest *request, const uint32_t *record,
                                        HgBatch *out)
{
    HgTsContext *context = self->base.context;
    const HgModel *model = context->model;
    HgCodec *codec = context->codec;
    const uint32_t word_count = hg_codec_decode(codec, record);
    if (self->target != NULL && is_target_state(self))
        return HG_STATE_TARGET;
    uint64_t message_count = 0;
    if (self->options.bounds_total)
        message_count = add_loss_edges(self, out);
    else if (self->options.has_loss_edges)
        add_loss_edges(self, out);
    if (message_count > request->channel_bound)
        return HG_STATE_TRUNCATED | HG_STATE_TRANSIENT;

    HgSteps steps = list_steps(self, request);
    context->step_count += steps.count;
    if (request->select_one_step != NULL) {
        const HgIndex index = request->select_one_step(request->selector, codec, steps);
        steps = index != HG_NONE ? (HgSteps){steps.at + index, 1} : (HgSteps){0};
    }
    const bool *selected =
        request->select_steps != NULL ? request->select_steps(request->selector, codec, steps) : NULL;
    HgStateFlags flags = 0;
    bool cannot_block = request->select_one_step != NULL;
    for (size_t i = 0; i < steps.count; i++) {
        const HgStep *step = steps.at[i];
        HgStateFlags step_flags = 0;
        if (step->transfers.count == 0 || hg_step_is_possible(model, step, codec->contents)) {
            hg_budget_charge(context->budget, 1 + word_count / 16);
            cannot_block |= (step->transfers.count == 0 || !self->has_lossy_channel) && step->fault == NULL;
            if (step->fault != NULL)
                flags |= HG_STATE_FAULT;
            else if (selected != NULL && !selected[i])
                flags |= HG_STATE_REDUCED;
            else
                flags |= step_flags = fire_step(self, request, step, message_count, out);
        }
        if (request->emit_steps && step->fault == NULL)
            HG_PUSH(context->arena, out->steps, get_step_status(codec, step, step_flags));
    }
    if (!cannot_block && hg_steps_can_block(model, steps.at, steps.count, codec->contents))
        flags |= HG_STATE_BLOCKED | (hg_control_is_final(model, codec->control) ? 0 : HG_STATE_DEADLOCK);
    return flags;
}

static void expand_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    for (uint32_t i = 0; i < request->source_count; i++)
        hg_ts_end_source(worker->context,
                         expand_state((Worker *)worker, request, request->heap + request->sources[i], out), 0,
                         out);
}

const HgTs *hg_model_ts_new(HgArena *arena, const HgModel *model, HgModelTsOptions options)
{
    if (options.target != NULL)
        options.target = hg_factor_formula(arena, options.target);
    const ModelTs system = {{.model = model,
                             .worker_size = sizeof(Worker),
                             .initialize_worker = initialize_worker,
                             .list_initial_states = list_initial_states,
                             .expand_states = expand_states},
                            options};
    return &HG_COPY(arena, ModelTs, &system, 1)->ts;
}
