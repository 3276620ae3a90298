#include "property/stubborn/confluence.h"

#include "model/control.h"
#include "util/intern.h"

typedef enum { UNDECIDED, PENDING, CONFLUENT, NOT_CONFLUENT } Status;

typedef struct {
    const HgStep *step;
    HgIndex target; /* HG_NONE for a fault */
    Status status;  /* of the step in its source */
} LocalEdge;

/* A component, with the values of the slots that only it uses. */
typedef struct {
    HgSpan edges; /* of its private rules; `first` is HG_NONE until it is expanded */
    bool has_shared_rule;
} LocalState;

/* A local state that can be reached before the candidate step. */
typedef struct {
    HgIndex state, edge; /* `edge` is the candidate there */
    HgIndex parent;      /* an earlier visit, or HG_NONE */
} Visit;

struct HgConfluence {
    HgEval eval; /* over `control` */
    const HgControl *control;
    HgArena *arena;
    const HgModel *model;
    const HgResources *resources;
    HgVisibility *visibility;
    HgInterpreter *interpreter;
    bool excludes_faults;
    size_t max_edge_count;
    HgControl **masks; /* for each component: its private slots and the constants, or NULL until needed */
    HgIntern *keys;    /* of local states: the masked control state, then the component */
    HgControl *key;
    HG_VECTOR(LocalState) states;
    HG_VECTOR(LocalEdge) edges;
    HG_VECTOR(Visit) visits;
    HgIndices slots;
};

static HgValue read_local_slot(HgEval *eval, HgIndex slot)
{
    const HgConfluence *self = (HgConfluence *)eval;
    return hg_control_get(&self->model->slots.at[slot], self->control);
}

HgConfluence *hg_confluence_new(HgArena *arena, const HgResources *resources, HgVisibility *visibility,
                                bool excludes_faults, size_t max_edge_count)
{
    const HgModel *model = resources->model;
    HgValue *values = hg_values_new_unassigned(arena, model);
    HgConfluence *self = HG_NEW(arena, HgConfluence, 1);
    *self = (HgConfluence){.eval = {.values = values, .read_slot = read_local_slot},
                           .arena = arena,
                           .model = model,
                           .resources = resources,
                           .visibility = visibility,
                           .interpreter = hg_interpreter_new(arena, model),
                           .excludes_faults = excludes_faults,
                           .max_edge_count = max_edge_count,
                           .masks = HG_NEW(arena, HgControl *, model->components.count),
                           .keys = hg_intern_new(arena, (model->control_words + 1) * sizeof(HgControl)),
                           .key = HG_NEW(arena, HgControl, model->control_words + 1)};
    return self;
}

/* Whether only `component` uses `slot`, or no rule assigns it. */
static bool is_private(const HgConfluence *self, HgIndex slot, HgIndex component)
{
    return self->resources->users[hg_get_write_resource(slot)].count == 0 ||
           (hg_resource_is_exclusive(self->resources, hg_get_write_resource(slot), component) &&
            hg_resource_is_exclusive(self->resources, hg_get_read_resource(slot), component));
}

static const HgControl *get_mask(HgConfluence *self, HgIndex component)
{
    if (self->masks[component] == NULL) {
        HgControl *mask = self->masks[component] = HG_NEW(self->arena, HgControl, self->model->control_words);
        hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)self->model->slots.count / 8);
        for (HgIndex index = 0; index < self->model->slots.count; index++) {
            const HgSlot *slot = &self->model->slots.at[index];
            mask[slot->word] |= is_private(self, index, component) ? slot->mask << slot->shift : 0;
        }
    }
    return self->masks[component];
}

static bool is_private_rule(HgConfluence *self, const HgRule *rule)
{
    self->slots.count = 0;
    hg_rule_list_reads(self->arena, rule, &self->slots);
    hg_rule_list_writes(self->arena, rule, &self->slots);
    HG_EACH (slot, self->slots)
        if (!is_private(self, *slot, rule->component))
            return false;
    return !hg_rule_is_sync(self->model, rule);
}

static HgIndex intern_key(HgConfluence *self)
{
    const HgIndex state =
        hg_intern(self->keys, self->key, (self->model->control_words + 1) * sizeof(HgControl));
    if (state == self->states.count)
        HG_PUSH(self->arena, self->states, {.edges = {HG_NONE, 0}});
    return state;
}

static LocalState expand_state(HgConfluence *self, HgIndex index)
{
    if (self->states.at[index].edges.first != HG_NONE)
        return self->states.at[index];
    const HgModel *model = self->model;
    self->control = hg_intern_get_key(self->keys, index);
    const HgIndex component = (HgIndex)self->control[model->control_words];
    const HgValue source = read_local_slot(&self->eval, model->components.at[component].slot);
    LocalState state = {.edges.first = (HgIndex)self->edges.count};
    HG_EACH (rule, self->resources->state_rules[component][source]) {
        hg_budget_charge(hg_arena_get_budget(self->arena), 8);
        if (!is_private_rule(self, &model->rules.at[*rule])) {
            state.has_shared_rule = true;
            continue;
        }
        const HgStep *step = hg_interpret(self->interpreter, &self->eval, *rule, HG_NONE);
        if (step == NULL || (step->fault != NULL && !self->excludes_faults))
            continue;
        memcpy(self->key, self->control, (model->control_words + 1) * sizeof(HgControl));
        hg_step_patch(step, self->key);
        HG_PUSH(
            self->arena, self->edges,
            {hg_step_copy(self->arena, step), step->fault != NULL ? HG_NONE : intern_key(self), UNDECIDED});
        state.edges.count++;
    }
    return self->states.at[index] = state;
}

/* The first transfer of `step` that receives, or NULL. */
static const HgTransfer *find_input(const HgStep *step)
{
    HG_EACH (transfer, step->transfers)
        if (transfer->receives.count > 0)
            return transfer;
    return NULL;
}

/* Whether `step` commutes with the steps of other components, and needs at most one message, from a reliable
 * channel. */
static bool has_exclusive_channels(const HgConfluence *self, const HgStep *step)
{
    const HgModel *model = self->model;
    const HgIndex component = model->rules.at[step->rule].component;
    size_t received_count = 0;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &model->channels.at[transfer->channel];
        const HgIndex first = hg_get_channel_resource(model, transfer->channel, 0);
        if (transfer->tests_empty || (received_count += transfer->receives.count) > 1)
            return false;
        if (transfer->receives.count > 0 &&
            (channel->kind != HG_RELIABLE ||
             !hg_resource_is_exclusive(self->resources, first + HG_ACCESS_RECEIVE, component)))
            return false;
        if (transfer->sends.count > 0 &&
            (!hg_channel_is_unbounded(channel) || self->resources->users[first + HG_ACCESS_TEST].count > 0 ||
             !hg_resource_is_exclusive(self->resources, first + HG_ACCESS_SEND, component)))
            return false;
    }
    return true;
}

bool hg_step_may_be_confluent(const HgConfluence *self, const HgStep *step)
{
    const HgIndex component = self->model->rules.at[step->rule].component;
    return step->handshake == NULL &&
           is_private(self, self->model->components.at[component].slot, component) &&
           has_exclusive_channels(self, step);
}

/* The one edge of `state` that receives the same message as `candidate`, or has the same rule if that
 * receives nothing. HG_NONE if there is none or more than one. */
static HgIndex find_counterpart(HgConfluence *self, HgIndex state, const HgStep *candidate)
{
    const HgSpan edges = expand_state(self, state).edges;
    const HgTransfer *input = find_input(candidate);
    HgIndex found = HG_NONE;
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + edges.count / 8);
    for (HgIndex edge = edges.first; hg_span_has(edges, edge); edge++) {
        const HgStep *step = self->edges.at[edge].step;
        const HgWord word =
            input != NULL ? hg_step_get_transfer(step, input->channel)->receives : (HgWord){0};
        if (input != NULL ? word.count == 0 || word.at[0] != input->receives.at[0]
                          : step->rule != candidate->rule)
            continue;
        if (found != HG_NONE || !has_exclusive_channels(self, step) ||
            (input == NULL && find_input(step) != NULL))
            return HG_NONE;
        found = edge;
    }
    return found;
}

/* Whether `step` is possible wherever `other` is, as far as channels are concerned. */
static bool requires_no_more(const HgModel *model, const HgStep *step, const HgStep *other)
{
    HG_EACH (transfer, step->transfers) {
        const HgTransfer *counterpart = hg_step_get_transfer(other, transfer->channel);
        const bool may_block = transfer->receives.count > 0 || transfer->tests_empty ||
                               !hg_channel_is_unbounded(&model->channels.at[transfer->channel]);
        if (may_block && (!hg_word_equal(transfer->receives, counterpart->receives) ||
                          transfer->tests_empty != counterpart->tests_empty ||
                          (transfer->sends.count != counterpart->sends.count &&
                           !hg_channel_is_unbounded(&model->channels.at[transfer->channel]))))
            return false;
    }
    return true;
}

static HgLetter get_joined_letter(HgWord front, HgWord back, uint32_t index)
{
    return index < front.count ? front.at[index] : back.at[index - front.count];
}

/* Whether steps[0] then steps[1] send the same on each channel as steps[2] then steps[3]. */
static bool have_equal_output(const HgStep *const steps[4])
{
    for (size_t i = 0; i < 4; i++) {
        HG_EACH (transfer, steps[i]->transfers) {
            HgWord words[4];
            for (size_t j = 0; j < 4; j++)
                words[j] = hg_step_get_transfer(steps[j], transfer->channel)->sends;
            if (words[0].count + words[1].count != words[2].count + words[3].count)
                return false;
            for (uint32_t j = 0; j < words[0].count + words[1].count; j++)
                if (get_joined_letter(words[0], words[1], j) != get_joined_letter(words[2], words[3], j))
                    return false;
        }
    }
    return true;
}

/* Whether some edge after `candidate` has the effect of `other` followed by `delayed`, which is the candidate
 * after `other`. If `delayed` has no target, that effect is a fault. */
static bool closes_diamond(HgConfluence *self, LocalEdge candidate, LocalEdge other, LocalEdge delayed)
{
    const HgSpan edges = expand_state(self, candidate.target).edges;
    hg_budget_charge(hg_arena_get_budget(self->arena), 2 + edges.count / 8);
    for (HgIndex index = edges.first; hg_span_has(edges, index); index++) {
        const LocalEdge *edge = &self->edges.at[index];
        if (edge->target == delayed.target && requires_no_more(self->model, edge->step, other.step) &&
            (delayed.target == HG_NONE ||
             (requires_no_more(self->model, other.step, edge->step) &&
              have_equal_output((const HgStep *[]){other.step, delayed.step, candidate.step, edge->step}))))
            return true;
    }
    return false;
}

/* Checks one visit, and adds those that follow it. */
static bool check_visit(HgConfluence *self, HgIndex index)
{
    const Visit visit = self->visits.at[index];
    const LocalState state = self->states.at[visit.state];
    const LocalEdge candidate = self->edges.at[visit.edge];
    const HgTransfer *input = find_input(candidate.step);
    if (state.has_shared_rule || self->edges.count >= self->max_edge_count ||
        hg_step_is_visible(self->visibility, candidate.step))
        return false;
    for (HgIndex edge = state.edges.first; hg_span_has(state.edges, edge); edge++) {
        const LocalEdge other = self->edges.at[edge];
        if (edge == visit.edge ||
            (input != NULL && hg_step_get_transfer(other.step, input->channel)->receives.count > 0))
            continue;
        const HgIndex next =
            other.target != HG_NONE ? find_counterpart(self, other.target, candidate.step) : edge;
        if (next == HG_NONE || self->edges.at[next].status == NOT_CONFLUENT ||
            !closes_diamond(self, candidate, other, self->edges.at[next]))
            return false;
        if (self->edges.at[next].target != HG_NONE && self->edges.at[next].status == UNDECIDED) {
            self->edges.at[next].status = PENDING;
            HG_PUSH(self->arena, self->visits, {other.target, next, index});
        }
    }
    return true;
}

static void decide_edge(HgConfluence *self, HgIndex state, HgIndex edge)
{
    self->edges.at[edge].status = NOT_CONFLUENT;
    if (find_counterpart(self, state, self->edges.at[edge].step) != edge)
        return;
    self->edges.at[edge].status = PENDING;
    self->visits.count = 0;
    HG_PUSH(self->arena, self->visits, {state, edge, HG_NONE});
    HgIndex index = 0;
    while (index < self->visits.count && check_visit(self, index))
        index++;
    const bool is_confluent = index == self->visits.count;
    HG_EACH (visit, self->visits)
        self->edges.at[visit->edge].status = is_confluent ? CONFLUENT : UNDECIDED;
    for (; !is_confluent && index != HG_NONE; index = self->visits.at[index].parent)
        self->edges.at[self->visits.at[index].edge].status = NOT_CONFLUENT;
}

bool hg_step_is_confluent(HgConfluence *self, const HgStep *step, const HgControl *control)
{
    const size_t word_count = self->model->control_words;
    const HgIndex component = self->model->rules.at[step->rule].component;
    const HgControl *mask = get_mask(self, component);
    for (size_t i = 0; i < word_count; i++)
        self->key[i] = control[i] & mask[i];
    self->key[word_count] = component;
    const HgIndex state = self->edges.count < self->max_edge_count
                              ? intern_key(self)
                              : hg_intern_find(self->keys, self->key, (word_count + 1) * sizeof(HgControl));
    if (state == HG_NONE ||
        (self->edges.count >= self->max_edge_count && self->states.at[state].edges.first == HG_NONE))
        return false;
    const HgSpan edges = expand_state(self, state).edges;
    for (HgIndex edge = edges.first; hg_span_has(edges, edge); edge++) {
        if (self->edges.at[edge].step->rule != step->rule)
            continue;
        if (self->edges.at[edge].status == UNDECIDED)
            decide_edge(self, state, edge);
        return self->edges.at[edge].status == CONFLUENT;
    }
    return false;
}
