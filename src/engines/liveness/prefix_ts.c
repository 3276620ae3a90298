#include "engines/liveness/prefix_ts.h"

typedef struct {
    HgTs ts;
    const uint32_t *depths;
    const HgInvariant *invariant;
} PrefixTs;

/* One transfer of the current step. */
typedef struct {
    HgWord before; /* the prefix, extended by the letters received that it lacks */
    HgLetter *after;
    uint32_t after_count;
    bool is_open;
} Effect;

typedef struct {
    HgTsWorker base;
    const uint32_t *depths;
    const HgInvariant *invariant;
    HgIndex invariant_state; /* of the current source */
    HgIndices step_labels;   /* by HgStep.id, for a transition that loses nothing */
    /* Scratch space */
    HgControl *control;
    HgChannelUpdates updates;
    HG_VECTOR(Effect) effects;
    HG_VECTOR(HgLetter) letters;
    HG_VECTOR(HgMessageDelta) deltas;
} Worker;

static void initialize_worker(HgTsWorker *worker)
{
    Worker *self = (Worker *)worker;
    const HgModel *model = worker->ts->model;
    self->depths = ((const PrefixTs *)worker->ts)->depths;
    self->invariant = ((const PrefixTs *)worker->ts)->invariant;
    self->control = HG_NEW(worker->context->arena, HgControl, model->control_words);
    memset(worker->context->codec->stores_letters, true, model->channels.count);
}

static bool is_allowed(const Worker *self, HgIndex channel, HgWord word)
{
    return self->invariant == NULL || word.count == 0 ||
           hg_invariant_allows(self->invariant, self->invariant_state, channel, word);
}

/* The stored form of a prefix, cut to the depth of `channel`. `letters` has space for one more letter. */
static HgWord pack_prefix(const Worker *self, HgIndex channel, HgLetter *letters, uint32_t count,
                          bool is_open)
{
    const HgModel *model = self->base.ts->model;
    const uint32_t depth = self->depths[channel];
    if (depth == 0 || (!is_open && count < depth))
        return (HgWord){letters, MIN(count, depth)};
    count = hg_channel_is_multiset(&model->channels.at[channel]) ? 0 : MIN(count, depth);
    letters[count] = model->letter_count;
    return (HgWord){letters, count + 1};
}

/* Advances the counts of the exact open places to their next combination. */
static bool advance_marking(const Worker *self, HgWord *contents)
{
    const HgModel *model = self->base.ts->model;
    for (size_t i = 0; model->has_open_initial && i < model->channels.count; i++) {
        const HgChannel *channel = &model->channels.at[i];
        if (!channel->initial_open || self->depths[i] != HG_EXACT_DEPTH)
            continue;
        if (contents[i].count++ < channel->capacity)
            return true;
        contents[i].count = channel->initial.count;
    }
    return false;
}

static void list_initial_states(HgTsWorker *worker, G_GNUC_UNUSED const HgExpandRequest *request,
                                HgBatch *out)
{
    const Worker *self = (Worker *)worker;
    const HgTsContext *context = worker->context;
    const HgModel *model = context->model;
    HgWord *contents = HG_NEW(context->arena, HgWord, model->channels.count);
    for (HgIndex i = 0; i < model->channels.count; i++) {
        const HgChannel *channel = &model->channels.at[i];
        const bool is_enumerated = channel->initial_open && self->depths[i] == HG_EXACT_DEPTH;
        HgLetter *letters =
            HG_NEW(context->arena, HgLetter, is_enumerated ? channel->capacity : channel->initial.count + 1);
        for (uint32_t k = 0; k < channel->initial.count; k++)
            letters[k] = channel->initial.at[k];
        contents[i] =
            pack_prefix(self, i, letters, channel->initial.count, channel->initial_open && !is_enumerated);
    }
    HgValue *values = HG_NEW(context->arena, HgValue, model->slots.count);
    hg_initial_get_first(model, values);
    do {
        hg_budget_charge(context->budget, 2 + (int64_t)(model->slots.count + model->channels.count) / 8);
        hg_control_pack(model, values, self->control);
        hg_codec_encode_contents(context->codec, self->control, contents, &out->successors);
    } while (advance_marking(self, contents) || hg_initial_advance(model, values));
    hg_ts_end_source(context, 0, 0, out);
}

/* Copies `word` to self->letters, with space for two more letters. */
static HgLetter *copy_word(Worker *self, HgWord word)
{
    hg_budget_charge(self->base.context->budget, 1 + word.count / 16);
    HG_RESERVE(self->base.context->arena, self->letters, (size_t)word.count + 2);
    for (uint32_t i = 0; i < word.count; i++)
        self->letters.at[i] = word.at[i];
    return self->letters.at;
}

static void add_silent_edge(Worker *self, HgIndex channel, HgWord packed, HgIndex label, HgBatch *out)
{
    const HgCodec *codec = self->base.context->codec;
    self->updates.count = 0;
    HG_PUSH(codec->arena, self->updates, {channel, packed});
    hg_codec_encode(codec, codec->control, &self->updates, label, &out->successors);
}

static void add_loss_edges(Worker *self, HgIndex channel, HgChannelPrefix prefix, HgBatch *out)
{
    HgTsContext *context = self->base.context;
    const HgWord word = prefix.word;
    for (uint32_t i = 0; i < word.count; i++) {
        if (i > 0 && word.at[i] == word.at[i - 1])
            continue;
        HgLetter *letters = copy_word(self, word);
        memmove(letters + i, letters + i + 1, (word.count - i - 1) * sizeof *letters);
        const HgMessageDelta delta = {channel, word.at[i], -1};
        const HgEdgeLabel label = {.deltas = hg_ts_intern_list(context, &delta, sizeof delta)};
        add_silent_edge(self, channel, pack_prefix(self, channel, letters, word.count - 1, prefix.is_open),
                        hg_ts_intern_label(context, label), out);
    }
}

static void add_materializations(Worker *self, HgIndex channel, HgBatch *out)
{
    const HgWord word = hg_get_channel_prefix(self->base.context->codec, self->depths, channel).word;
    add_silent_edge(self, channel, word, 0, out);
    for (HgLetter letter = 0; letter < self->base.ts->model->letter_count; letter++) {
        HgLetter *letters = copy_word(self, word);
        letters[word.count] = letter;
        if (is_allowed(self, channel, (HgWord){letters, word.count + 1}))
            add_silent_edge(self, channel, pack_prefix(self, channel, letters, word.count + 1, true), 0, out);
    }
}

/* Returns whether transitions leave the state as well. */
static bool add_silent_edges(Worker *self, HgBatch *out)
{
    const HgCodec *codec = self->base.context->codec;
    HgIndex incomplete = HG_NONE;
    bool are_allowed = true;
    for (const HgRecordSegment *segment = codec->segments.at; segment->channel != HG_NONE; segment++) {
        const HgChannel *channel = &codec->model->channels.at[segment->channel];
        const HgChannelPrefix prefix = hg_get_channel_prefix(codec, self->depths, segment->channel);
        if (channel->kind == HG_LOSSY)
            add_loss_edges(self, segment->channel, prefix, out);
        if (prefix.is_open && !hg_channel_is_multiset(channel) &&
            prefix.word.count < self->depths[segment->channel])
            incomplete = MIN(incomplete, segment->channel);
        are_allowed = are_allowed && is_allowed(self, segment->channel, prefix.word);
    }
    if (incomplete != HG_NONE)
        add_materializations(self, incomplete, out);
    return incomplete == HG_NONE && are_allowed;
}

static HgTernary get_enabledness(const HgChannel *channel, const HgTransfer *transfer, HgChannelPrefix prefix)
{
    if (hg_transfer_is_enabled(channel, transfer, prefix.word))
        return prefix.is_open && transfer->tests_empty ? HG_MAYBE : HG_TRUE;
    const HgWord received = {transfer->receives.at, MIN(transfer->receives.count, prefix.word.count)};
    return prefix.is_open && !transfer->tests_empty && hg_word_equal(received, prefix.word) ? HG_MAYBE
                                                                                            : HG_FALSE;
}

/* Writes to `out` the shortest contents with the open prefix `word` from which `receives` can be received. */
static HgWord extend_prefix(const HgChannel *channel, HgWord receives, HgWord word, HgLetter *out)
{
    uint32_t matched = 0, count = 0;
    HG_EACH (letter, word) {
        matched += matched < receives.count && (channel->kind != HG_LOSSY || *letter == receives.at[matched]);
        out[count++] = *letter;
    }
    while (matched < receives.count)
        out[count++] = receives.at[matched++];
    return (HgWord){out, count};
}

/* Sets the enabledness in `status`. Returns whether the step is possible, and then sets the `before` and
 * `is_open` of self->effects. */
static bool test_step(Worker *self, HgStepStatus *status)
{
    const HgCodec *codec = self->base.context->codec;
    const HgStep *step = status->step;
    size_t letter_count = 0;
    HG_EACH (transfer, step->transfers)
        letter_count += 2 * ((size_t)codec->contents[transfer->channel].count + transfer->receives.count) +
                        transfer->sends.count + 1;
    HG_RESERVE(codec->arena, self->letters, letter_count);
    HG_RESERVE(codec->arena, self->effects, step->transfers.count);
    HgLetter *letters = self->letters.at;
    Effect *effect = self->effects.at;
    bool is_possible = true;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &codec->model->channels.at[transfer->channel];
        const HgChannelPrefix prefix = hg_get_channel_prefix(codec, self->depths, transfer->channel);
        const HgTernary enabled = get_enabledness(channel, transfer, prefix);
        status->enabled = MIN(status->enabled, enabled);
        if (channel->kind != HG_LOSSY)
            status->ready = MIN(status->ready, enabled);
        if (!is_possible)
            continue;
        const HgWord before =
            prefix.is_open ? extend_prefix(channel, transfer->receives, prefix.word, letters) : prefix.word;
        is_possible = (enabled == HG_TRUE || hg_transfer_is_possible(channel, transfer, before)) &&
                      (before.count == prefix.word.count || is_allowed(self, transfer->channel, before));
        *effect++ = (Effect){before, letters + before.count, 0, prefix.is_open && !transfer->tests_empty};
        letters += 2 * (size_t)before.count + transfer->sends.count + 1;
    }
    return is_possible;
}

/* Adds `change` to the delta of each letter of `word`, among the deltas from index `first` on. */
static void count_letters(Worker *self, size_t first, HgIndex channel, HgWord word, int32_t change)
{
    HG_EACH (letter, word) {
        size_t i = first;
        while (i < self->deltas.count && self->deltas.at[i].letter != *letter)
            i++;
        if (i == self->deltas.count)
            HG_PUSH(self->base.context->arena, self->deltas, {channel, *letter, 0});
        if ((self->deltas.at[i].change += change) == 0)
            self->deltas.at[i] = self->deltas.at[--self->deltas.count];
    }
}

static HgIndex compute_label(Worker *self, const HgStep *step)
{
    self->deltas.count = 0;
    for (uint32_t i = 0; i < step->transfers.count; i++) {
        const HgIndex channel = step->transfers.at[i].channel;
        const Effect *effect = &self->effects.at[i];
        const size_t first = self->deltas.count;
        if (self->depths[channel] == HG_EXACT_DEPTH)
            continue;
        count_letters(self, first, channel, effect->before, -1);
        count_letters(self, first, channel, (HgWord){effect->after, effect->after_count}, +1);
    }
    const HgIndex deltas =
        hg_ts_intern_list(self->base.context, self->deltas.at, self->deltas.count * sizeof(HgMessageDelta));
    return hg_ts_intern_label(self->base.context, (HgEdgeLabel){.step = step, .deltas = deltas});
}

static void fire_step(Worker *self, const HgStep *step, HgBatch *out)
{
    const HgCodec *codec = self->base.context->codec;
    for (uint32_t i = 0; i < codec->model->control_words; i++)
        self->control[i] = codec->control[i];
    hg_step_patch(step, self->control);
    /* A quotient lists only the representative of the target, which is looked up when it is expanded. */
    if (self->invariant != NULL && !hg_invariant_is_quotient(self->invariant) &&
        hg_invariant_find(self->invariant, self->control) == HG_NONE)
        return;
    bool has_loss = false;
    for (uint32_t i = 0; i < step->transfers.count; i++) {
        const HgTransfer *transfer = &step->transfers.at[i];
        const HgChannel *channel = &codec->model->channels.at[transfer->channel];
        Effect *effect = &self->effects.at[i];
        effect->after_count = hg_transfer_apply(channel, transfer, effect->before, effect->after).count;
        has_loss |= effect->after_count + (channel->duplicating ? 0 : transfer->receives.count) !=
                    effect->before.count + transfer->sends.count;
    }
    HgIndex *cached = hg_indices_get_entry(codec->arena, &self->step_labels, step->id);
    const HgIndex label = has_loss             ? compute_label(self, step)
                          : *cached != HG_NONE ? *cached
                                               : (*cached = compute_label(self, step));
    self->updates.count = 0;
    for (uint32_t i = 0; i < step->transfers.count; i++) {
        const HgTransfer *transfer = &step->transfers.at[i];
        const Effect *effect = &self->effects.at[i];
        /* On an open prefix, the letters sent follow the unknown suffix. */
        const uint32_t count = effect->after_count - (effect->is_open ? transfer->sends.count : 0);
        if (self->depths[transfer->channel] > 0)
            HG_PUSH(codec->arena, self->updates,
                    {transfer->channel,
                     pack_prefix(self, transfer->channel, effect->after, count, effect->is_open)});
    }
    hg_codec_encode(codec, self->control, &self->updates, label, &out->successors);
}

static bool receives_from_lossy_channel(const HgModel *model, const HgStep *step)
{
    HG_EACH (transfer, step->transfers)
        if (transfer->receives.count > 0 && model->channels.at[transfer->channel].kind == HG_LOSSY)
            return true;
    return false;
}

static HgStateFlags expand_state(Worker *self, const uint32_t *record, HgBatch *out)
{
    HgTsContext *context = self->base.context;
    const uint32_t word_count = hg_codec_decode(context->codec, record);
    if (self->invariant != NULL)
        self->invariant_state = hg_invariant_find(self->invariant, context->codec->control);
    if (self->invariant_state == HG_NONE || !add_silent_edges(self, out))
        return HG_STATE_TRANSIENT;
    const HgSteps steps = hg_stepper_list_steps(context->stepper, context->codec->control);
    hg_budget_charge(context->budget, (int64_t)steps.count * (1 + word_count / 16));
    bool may_block = true;
    HG_EACH (step, steps) {
        if ((*step)->fault != NULL)
            continue;
        HgStepStatus status = {*step, HG_TRUE, HG_TRUE, 0};
        if (test_step(self, &status))
            fire_step(self, *step, out);
        may_block =
            may_block && (status.ready != HG_TRUE || receives_from_lossy_channel(context->model, *step));
        HG_PUSH(context->arena, out->steps, status);
    }
    return may_block ? HG_STATE_BLOCKED : 0;
}

/* Always emits labels and steps, and ignores the selector. */
static void expand_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    for (uint32_t i = 0; i < request->source_count; i++)
        hg_ts_end_source(worker->context,
                         expand_state((Worker *)worker, request->heap + request->sources[i], out), 0, out);
}

uint32_t *hg_prefix_depths_new(HgArena *arena, const HgModel *model, uint32_t depth)
{
    uint32_t *depths = HG_NEW(arena, uint32_t, model->channels.count);
    for (size_t i = 0; i < model->channels.count; i++)
        if (model->channels.at[i].kind != HG_SYNC)
            depths[i] = hg_channel_is_abstracted(&model->channels.at[i]) ? depth : HG_EXACT_DEPTH;
    return depths;
}

const HgTs *hg_prefix_ts_new(HgArena *arena, const HgModel *model, const uint32_t *depths,
                             const HgInvariant *invariant)
{
    const PrefixTs system = {{.model = model,
                              .worker_size = sizeof(Worker),
                              .initialize_worker = initialize_worker,
                              .list_initial_states = list_initial_states,
                              .expand_states = expand_states},
                             depths,
                             invariant};
    return &HG_COPY(arena, PrefixTs, &system, 1)->ts;
}
