#include "property/saturation/core_graph.h"

#include "model/contents.h"
#include "model/stepper.h"
#include "util/intern.h"

/* The limit on the total length of the keys of all successors, in 32-bit words. It decides which certificates
 * can be checked, so it may only grow. */
enum { MAX_KEY_WORDS = 1 << 23 };

typedef struct {
    HgArena *arena;
    HgCoreGraph *graph;
    HgIntern *keys; /* a control state, then the length and the letters of each tracked channel */
    HgIndices key, letters;
    HgControl *control;
    size_t key_word_count;
} Explorer;

static void begin_key(Explorer *self)
{
    const size_t bytes = self->graph->model->control_words * sizeof(HgControl);
    HG_RESERVE(self->arena, self->key, bytes / sizeof(HgIndex));
    memcpy(self->key.at, self->control, bytes);
    self->key.count = bytes / sizeof(HgIndex);
}

static void append_word(Explorer *self, HgWord word)
{
    HG_PUSH(self->arena, self->key, word.count);
    for (uint32_t i = 0; i < word.count; i++)
        HG_PUSH(self->arena, self->key, word.at != NULL ? word.at[i] : 0);
}

static HgIndex intern_node(Explorer *self)
{
    HgCoreGraph *graph = self->graph;
    self->key_word_count += self->key.count;
    hg_budget_charge(hg_arena_get_budget(self->arena), 2 + (int64_t)self->key.count / 8);
    const HgIndex node = HG_INTERN_VECTOR(self->keys, self->key);
    if (node < graph->nodes.count)
        return node;
    const uint32_t control_words = graph->model->control_words;
    const HgIndex *next = (const HgIndex *)hg_intern_get_key(self->keys, node) + 2 * (size_t)control_words;
    HgWord *words = HG_NEW(self->arena, HgWord, graph->reliable_channels.count);
    for (size_t i = 0; i < graph->reliable_channels.count; next += 1 + *next)
        words[i++] = (HgWord){next + 1, *next};
    HG_PUSH(self->arena, graph->nodes,
            {.row = {HG_COPY(self->arena, HgControl, self->control, control_words), words}});
    return node;
}

static void add_successor(Explorer *self, HgIndex source, const HgStep *step)
{
    HgCoreGraph *graph = self->graph;
    const HgCoreRow row = graph->nodes.at[source].row;
    memcpy(self->control, row.control, graph->model->control_words * sizeof(HgControl));
    hg_step_patch(step, self->control);
    begin_key(self);
    for (size_t i = 0; i < graph->reliable_channels.count; i++) {
        HgWord word = row.words[i];
        HG_EACH (transfer, step->transfers) {
            const HgChannel *channel = &graph->model->channels.at[transfer->channel];
            if (transfer->channel != graph->reliable_channels.at[i])
                continue;
            if (!hg_transfer_is_enabled(channel, transfer, word))
                return;
            HG_RESERVE(self->arena, self->letters, (size_t)word.count + transfer->sends.count + 1);
            word = hg_transfer_apply(channel, transfer, word, self->letters.at);
        }
        append_word(self, word);
    }
    const HgIndex target = intern_node(self);
    HG_PUSH(self->arena, graph->nodes.at[target].incoming, {source, step});
}

const HgCoreGraph *hg_core_graph_new(HgArena *arena, const HgModel *model, bool tracks_unbounded)
{
    HgCoreGraph *graph = HG_NEW(arena, HgCoreGraph, 1);
    graph->model = model;
    for (HgIndex index = 0; index < model->channels.count; index++) {
        const HgChannel *channel = &model->channels.at[index];
        if (channel->kind != HG_RELIABLE || (!tracks_unbounded && hg_channel_is_unbounded(channel)))
            continue;
        if (channel->initial_open && hg_channel_is_unbounded(channel))
            return NULL;
        HG_PUSH(arena, graph->reliable_channels, index);
    }
    Explorer self = {arena, graph, hg_intern_new(arena, 0),
                     .control = HG_NEW(arena, HgControl, model->control_words)};
    HgValue *values = HG_NEW(arena, HgValue, model->slots.count);
    HgWord *contents = HG_NEW(arena, HgWord, model->channels.count);
    for (HgIndex index = 0; index < model->channels.count; index++) {
        contents[index] = model->channels.at[index].initial;
        contents[index].at = hg_model_is_counter(model, index) ? NULL : contents[index].at;
    }
    hg_initial_get_first(model, values);
    do {
        hg_control_pack(model, values, self.control);
        begin_key(&self);
        HG_EACH (channel, graph->reliable_channels)
            append_word(&self, contents[*channel]);
        intern_node(&self);
    } while (self.key_word_count <= MAX_KEY_WORDS &&
             (hg_initial_advance_marking(model, contents) || hg_initial_advance(model, values)));
    HgStepper *stepper = hg_stepper_new(arena, model);
    for (HgIndex node = 0; node < graph->nodes.count && self.key_word_count <= MAX_KEY_WORDS; node++) {
        const HgSteps steps = hg_stepper_list_steps(stepper, graph->nodes.at[node].row.control);
        HG_EACH (step, steps)
            if ((*step)->fault == NULL)
                add_successor(&self, node, *step);
    }
    return self.key_word_count <= MAX_KEY_WORDS ? graph : NULL;
}
