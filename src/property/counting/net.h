/* The counting abstraction of a model: a Petri net with a place for each value of a slot and for each letter
 * of a channel, and a transition for each step. It ignores order, capacities and `empty`, and has no losses.
 * So the steps of any run can fire in the net, whose marking then has the same values and at least the same
 * letters. If the model is a net, its places keep their numbers.
 *
 * Otherwise a reliable(1) channel is a *cell*: one more slot, numbered after the model's, whose value is its
 * letter or HG_EMPTY_CELL. The abstraction is exact for cells. */
#pragma once

#include "model/step.h"
#include "util/intern.h"

typedef struct {
    HgIndex place;
    uint32_t tokens; /* at least 1 */
} HgNetArc;

/* Also a sparse marking. Sorted by place. */
typedef HG_ARRAY_VIEW(HgNetArc) HgNetArcs;
typedef HG_VECTOR(HgNetArc) HgArcVector;

typedef struct {
    /* One of them. Neither for the place from which a component picks its start, or an automaton's state. */
    HgIndex slot, channel;
    int64_t value; /* of the slot, or the letter */
    uint32_t initial;
    bool open; /* it may start with any number more */
} HgNetPlace;

typedef struct {
    HgNetArcs takes, gives;
    HgIndex rule;       /* HG_NONE unless it is a step */
    const HgStep *step; /* if steps are kept */
} HgTransition;

typedef struct {
    const HgIndex *at;
    size_t count;
} HgIndexView;

typedef struct {
    const HgModel *model;
    HgArena *arena;
    HG_VECTOR(HgNetPlace) places;
    HG_VECTOR(HgTransition) transitions;
    HgIndex step_count; /* the steps come first */
    /* After hg_net_finish(): for each place, the transitions that take from it and give to it, in order. */
    const HgIndexView *postset, *preset;
    HgIntern *numbers;
} HgNet;

enum { HG_EMPTY_CELL = -1 };

static inline bool hg_channel_is_cell(const HgModel *model, HgIndex index)
{
    const HgChannel *channel = &model->channels.at[index];
    return !hg_channel_is_counter(channel) && channel->kind == HG_RELIABLE && channel->capacity == 1 &&
           !channel->initial_open;
}

enum { HG_MAX_COUNTED_STEPS = 1 << 18 }; /* unless the model is a net */

/* NULL if the model has too many steps. */
HgNet *hg_net_new(HgArena *arena, const HgModel *model, bool keep_steps);
/* These add the place if it is new. */
HgIndex hg_net_intern_value_place(HgNet *net, HgIndex slot, HgValue value);
HgIndex hg_net_intern_automaton_place(HgNet *net, HgIndex state);
void hg_net_finish(HgNet *net);

/* Sorts by place, and adds up repeats. The result points into `arcs`. */
HgNetArcs hg_arcs_normalize(HgArcVector *arcs);
HgNetArcs hg_arcs_copy(HgArena *arena, HgNetArcs arcs);
/* A copy with one token more. */
HgNetArcs hg_arcs_copy_with_token(HgArena *arena, HgNetArcs arcs, HgIndex place);
uint32_t hg_arcs_get_tokens(HgNetArcs arcs, HgIndex place);
