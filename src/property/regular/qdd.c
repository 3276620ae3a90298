#include "property/regular/qdd.h"

#include "util/intern.h"

#include <stdlib.h>

enum { MAX_TRACKED_CAPACITY = 16 };

/* The subset construction. A key is a set of states, and then the length of the channel so far if its
 * capacity is tracked. */
typedef struct {
    HgArena *arena;
    HgQdd source;
    HgIntern *subsets;
    HgIndices key;
    bool *is_member; /* of `key`, for each state */
} SubsetConstruction;

static void add_member(SubsetConstruction *self, HgIndex state)
{
    if (!self->is_member[state])
        HG_PUSH(self->arena, self->key, state);
    self->is_member[state] = true;
}

/* Closes self->key under epsilon edges, clears it, and returns the index of the subset. */
static HgIndex intern_subset(SubsetConstruction *self, uint32_t length)
{
    for (size_t i = 0; i < self->key.count; i++)
        HG_EACH (edge, self->source.at[self->key.at[i]].edges)
            if (edge->letter == HG_EPSILON)
                add_member(self, edge->target);
    hg_budget_charge(hg_arena_get_budget(self->arena), 2 + (int64_t)self->key.count);
    HG_EACH (member, self->key)
        self->is_member[*member] = false;
    hg_indices_sort(self->key.at, self->key.count);
    HG_PUSH(self->arena, self->key, length);
    const size_t size = self->key.count * sizeof(HgIndex);
    self->key.count = 0;
    return hg_intern(self->subsets, self->key.at, size);
}

/* Removes the edges to states that do not lead to acceptance. */
static HgQdd trim_qdd(HgArena *arena, const HgModel *model, HgQdd qdd)
{
    bool *is_live = HG_NEW(arena, bool, qdd.count);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)qdd.count / 4);
        for (size_t state = qdd.count; state-- > 0;) {
            const bool was_live = is_live[state];
            is_live[state] |= qdd.at[state].channel == model->channels.count;
            HG_EACH (edge, qdd.at[state].edges)
                is_live[state] |= is_live[edge->target];
            has_changed |= is_live[state] != was_live;
        }
    }
    HG_EACH (state, qdd) {
        size_t kept_count = 0;
        HG_EACH (edge, state->edges)
            if (is_live[edge->target])
                state->edges.at[kept_count++] = *edge;
        state->edges.count = kept_count;
    }
    return is_live[0] ? qdd : (HgQdd){0};
}

HgQdd hg_qdd_determinize(HgArena *arena, const HgModel *model, HgQdd qdd)
{
    if (qdd.count == 0)
        return qdd;
    SubsetConstruction self = {arena, qdd, hg_intern_new(arena, 0), {0}, HG_NEW(arena, bool, qdd.count)};
    add_member(&self, 0);
    intern_subset(&self, 0);
    HgQdd result = {0};
    HgQddState merged = {0};
    for (HgIndex index = 0; index < hg_intern_get_count(self.subsets); index++) {
        const HgIndex *members = hg_intern_get_key(self.subsets, index);
        const size_t member_count = hg_intern_get_key_size(self.subsets, index) / sizeof(HgIndex) - 1;
        const uint32_t length = members[member_count];
        HgQddState state = {qdd.at[members[0]].channel, {0}};
        merged.edges.count = 0;
        for (size_t i = 0; i < member_count; i++)
            HG_APPEND(arena, merged.edges, qdd.at[members[i]].edges);
        HG_SORT(merged.edges, hg_compare_indices);
        for (size_t i = 0; i < merged.edges.count && merged.edges.at[i].letter != HG_EPSILON; i++) {
            const HgQddEdge edge = merged.edges.at[i];
            const uint32_t capacity = model->channels.at[state.channel].capacity;
            const bool counts = edge.letter != HG_SEPARATOR && capacity <= MAX_TRACKED_CAPACITY;
            if (counts && length == capacity)
                continue;
            add_member(&self, edge.target);
            if (i + 1 == merged.edges.count || merged.edges.at[i + 1].letter != edge.letter)
                HG_PUSH(arena, state.edges, {edge.letter, intern_subset(&self, counts ? length + 1 : 0)});
        }
        HG_PUSH(arena, result, state);
    }
    return trim_qdd(arena, model, result);
}

/* The product of an automaton with the transducer of a step. On each channel, `phase` counts the letters
 * received, then stays while the rest is copied, and then counts 1 more than the letters sent. */
typedef struct {
    HgIndex state;
    uint32_t phase;
} TransducerState;

typedef struct {
    HgArena *arena;
    HgIntern *states;
    HgQddState current;
    bool is_lossy;
} Transducer;

static void add_edge(Transducer *self, HgLetter letter, HgIndex state, uint32_t phase)
{
    const HgIndex target = hg_intern(self->states, &(TransducerState){state, phase}, sizeof(TransducerState));
    HG_PUSH(self->arena, self->current.edges, {letter, target});
    if (self->is_lossy && letter < HG_SEPARATOR)
        HG_PUSH(self->arena, self->current.edges, {HG_EPSILON, target});
}

static void transduce_edge(Transducer *self, const HgTransfer *transfer, TransducerState from, HgQddEdge edge)
{
    const uint32_t receive_count = transfer->receives.count;
    if (edge.letter == HG_SEPARATOR) {
        if (from.phase == receive_count + transfer->sends.count + 1)
            add_edge(self, HG_SEPARATOR, edge.target, 0);
        else if (from.phase > receive_count)
            add_edge(self, transfer->sends.at[from.phase - receive_count - 1], from.state, from.phase + 1);
        else if (from.phase == receive_count)
            add_edge(self, HG_EPSILON, from.state, from.phase + 1);
    } else if (from.phase == receive_count && !transfer->tests_empty) {
        add_edge(self, edge.letter, edge.target, from.phase);
    } else if (from.phase <= receive_count) {
        if (self->is_lossy)
            add_edge(self, HG_EPSILON, edge.target, from.phase);
        if (from.phase < receive_count && edge.letter == transfer->receives.at[from.phase])
            add_edge(self, HG_EPSILON, edge.target, from.phase + 1);
    }
}

/* `transfers` has an entry for each channel. */
static HgQdd apply_transfers(HgArena *arena, const HgModel *model, HgQdd source, const HgTransfer *transfers)
{
    Transducer self = {.arena = arena, .states = hg_intern_new(arena, sizeof(TransducerState))};
    HgQdd product = {0};
    hg_intern(self.states, &(TransducerState){0, 0}, sizeof(TransducerState));
    for (HgIndex index = 0; source.count > 0 && index < hg_intern_get_count(self.states); index++) {
        const TransducerState from = *(const TransducerState *)hg_intern_get_key(self.states, index);
        const HgQddState *state = &source.at[from.state];
        self.current = (HgQddState){state->channel, {0}};
        hg_budget_charge(hg_arena_get_budget(arena), 1 + 2 * (int64_t)state->edges.count);
        HG_EACH (edge, state->edges) {
            const HgChannel *channel = &model->channels.at[state->channel];
            self.is_lossy = channel->kind == HG_LOSSY;
            transduce_edge(&self,
                           hg_qdd_tracks_channel(channel) ? &transfers[state->channel] : &(HgTransfer){0},
                           from, *edge);
        }
        HG_PUSH(arena, product, self.current);
    }
    return hg_qdd_determinize(arena, model, product);
}

HgQdd hg_qdd_compute_post(HgArena *arena, const HgModel *model, HgQdd source, const HgStep *step)
{
    HgTransfer *transfers = HG_NEW(arena, HgTransfer, model->channels.count);
    HG_EACH (transfer, step->transfers)
        transfers[transfer->channel] = *transfer;
    return apply_transfers(arena, model, source, transfers);
}

HgQdd hg_qdd_build_initial(HgArena *arena, const HgModel *model)
{
    HgTransfer *transfers = HG_NEW(arena, HgTransfer, model->channels.count);
    HgQdd empty_channels = {0};
    for (HgIndex channel = 0; channel < model->channels.count; channel++) {
        transfers[channel].sends = model->channels.at[channel].initial;
        HG_PUSH(arena, empty_channels, {channel, {0}});
        HG_PUSH(arena, empty_channels.at[channel].edges, {HG_SEPARATOR, channel + 1});
    }
    HG_PUSH(arena, empty_channels, {(HgIndex)model->channels.count, {0}});
    return apply_transfers(arena, model, empty_channels, transfers);
}

bool hg_qdd_includes(HgArena *arena, HgQdd superset, HgQdd subset)
{
    if (subset.count == 0 || superset.count == 0)
        return subset.count == 0;
    HgIntern *pairs = hg_intern_new(arena, sizeof(HgIndex[2]));
    hg_intern(pairs, (HgIndex[]){0, 0}, sizeof(HgIndex[2]));
    for (HgIndex index = 0; index < hg_intern_get_count(pairs); index++) {
        const HgIndex *pair = hg_intern_get_key(pairs, index);
        const HgQddState *state = &superset.at[pair[0]];
        size_t match = 0;
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)state->edges.count);
        HG_EACH (edge, subset.at[pair[1]].edges) {
            while (match < state->edges.count && state->edges.at[match].letter != edge->letter)
                match++;
            if (match == state->edges.count)
                return false;
            hg_intern(pairs, (HgIndex[]){state->edges.at[match].target, edge->target}, sizeof(HgIndex[2]));
        }
    }
    return true;
}
