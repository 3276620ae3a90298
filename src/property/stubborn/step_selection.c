#include "property/stubborn/step_selection.h"

#include "model/contents.h"
#include "model/expr_builder.h"
#include "property/stubborn/confluence.h"
#include "util/bisect.h"

/* What depends on a step alone. */
typedef struct {
    bool is_analyzed, is_visible, may_be_confluent;
    bool survives_losses; /* it receives from no lossy channel */
    HgSpan conflicts;     /* in `resource_lists`: the accesses that do not commute with it */
} StepFacts;

struct HgStubbornSets {
    HgArena *arena;
    const HgModel *model;
    const HgResources *resources;
    HgVisibility *visibility;
    HgConfluence *confluence;
    bool observes_blocking;
    HG_VECTOR(StepFacts) facts; /* by HgStep.id */
    HgSpan **state_conflicts;   /* for each component and state; `first` is 0 until it is computed */
    HgIndices resource_lists, slots;

    /* The configuration. The steps of single rules come first, by rising rule, and then the handshakes. */
    const HgControl *control;
    const HgWord *contents;
    HgSteps steps;
    size_t first_handshake;
    HgIndices candidates; /* the steps found so far that may be confluent */

    /* The latest closure. A component is a member, and a resource is required, if its stamp is `stamp`. */
    HgIndices members;
    uint64_t stamp, *component_stamps, *resource_stamps;
    HG_VECTOR(bool) selected;
};

/* Steps are found by bisection on their rules. */
static bool are_rules_in_component_order(const HgModel *model)
{
    HgIndex next_rule = 0;
    HG_EACH (component, model->components) {
        if (component->rules.count > 0 && component->rules.first != next_rule)
            return false;
        next_rule += component->rules.count;
    }
    return next_rule == model->rules.count;
}

bool hg_query_allows_stubborn_sets(const HgQuery *query)
{
    const HgUses step_uses = HG_USES_EVENTS | HG_USES_ENABLED;
    if (query->model->counter_count > 0 || !are_rules_in_component_order(query->model))
        return false;
    if (query->kind == HG_QUERY_FAIR_RUN)
        return query->claim == NULL || (!(query->claim->uses & (step_uses | HG_USES_CONTENTS)) &&
                                        !hg_expr_has_operator(query->claim, HG_OP_NEXT));
    return hg_query_is_safety(query) && (query->kind != HG_QUERY_STATE || !(query->target->uses & step_uses));
}

bool hg_stubborn_may_use_fairness(HgArena *arena, const HgQuery *query)
{
    const HgModel *model = query->model;
    HG_EACH (channel, model->channels)
        if (channel->kind == HG_LOSSY)
            return false;
    bool *is_covered = HG_NEW(arena, bool, model->components.count);
    HG_EACH (assumption, query->property->assumptions)
        if (assumption->kind <= HG_ASSUME_UNCONDITIONAL && assumption->tasks != HG_TASKS_CHANNELS &&
            assumption->label == NULL)
            memset(is_covered + assumption->span.first, true, assumption->span.count);
    return memchr(is_covered, false, model->components.count) == NULL;
}

HgStubbornOptions hg_stubborn_get_options(HgArena *arena, const HgQuery *query, bool excludes_faults)
{
    const HgAutomaton *automaton =
        query->claim != NULL ? hg_automaton_new(arena, hg_build_not(arena, query->claim)) : NULL;
    return (HgStubbornOptions){query, automaton, excludes_faults || query->kind == HG_QUERY_FAULT, SIZE_MAX};
}

HgStubbornSets *hg_stubborn_sets_new(HgArena *arena, HgStubbornOptions options)
{
    const HgQuery *query = options.query;
    const HgModel *model = query->model;
    HG_ASSERT(hg_query_allows_stubborn_sets(query));
    const HgResources *resources = hg_resources_new(arena, model);
    HgVisibility *visibility =
        hg_visibility_new(arena, model, query->kind == HG_QUERY_STATE ? query->target : NULL,
                          options.automaton != NULL ? options.automaton->atoms : (HgExprs){0});
    HgStubbornSets *self = HG_NEW(arena, HgStubbornSets, 1);
    *self = (HgStubbornSets){
        .arena = arena,
        .model = model,
        .resources = resources,
        .visibility = visibility,
        .confluence = hg_confluence_new(arena, resources, visibility, options.excludes_faults,
                                        options.max_local_edge_count),
        .observes_blocking = query->kind == HG_QUERY_DEADLOCK || query->kind == HG_QUERY_FAIR_RUN,
        .state_conflicts = HG_NEW(arena, HgSpan *, model->components.count),
        .component_stamps = HG_NEW(arena, uint64_t, model->components.count),
        .resource_stamps = HG_NEW(arena, uint64_t, resources->resource_count)};
    for (HgIndex index = 0; index < model->components.count; index++)
        self->state_conflicts[index] =
            HG_NEW(arena, HgSpan, hg_component_count_states(model, &model->components.at[index]));
    HG_PUSH(arena, self->resource_lists, HG_NONE);
    return self;
}

static void add_conflict(HgStubbornSets *self, HgIndex resource, HgIndex component)
{
    if (!hg_resource_is_exclusive(self->resources, resource, component))
        HG_PUSH(self->arena, self->resource_lists, resource);
}

/* Removes duplicates from the list that starts at `first` and ends `resource_lists`. */
static HgSpan finish_conflicts(HgStubbornSets *self, size_t first)
{
    HgIndices list = {self->resource_lists.at + first, self->resource_lists.count - first, 0};
    hg_indices_normalize(&list);
    self->resource_lists.count = first + list.count;
    return (HgSpan){(HgIndex)first, (HgIndex)list.count};
}

/* The accesses that can change which steps `component` has in `state`, or that take part in them. */
static HgSpan get_state_conflicts(HgStubbornSets *self, HgIndex component, HgValue state)
{
    HgSpan *conflicts = &self->state_conflicts[component][state];
    if (conflicts->first != 0)
        return *conflicts;
    const HgModel *model = self->model;
    const size_t first = self->resource_lists.count;
    HG_EACH (index, self->resources->state_rules[component][state]) {
        const HgRule *rule = &model->rules.at[*index];
        self->slots.count = 0;
        hg_rule_list_reads(self->arena, rule, &self->slots);
        hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)self->slots.count / 8);
        HG_EACH (slot, self->slots)
            add_conflict(self, hg_get_write_resource(*slot), component);
        if (!hg_rule_is_sync(model, rule))
            continue;
        const HgAction *offer = &rule->actions.at[0];
        const HgChannelAccess opposite = offer->kind == HG_ACTION_SEND ? HG_ACCESS_RECEIVE : HG_ACCESS_SEND;
        for (HgIndex channel = offer->targets.first; hg_span_has(offer->targets, channel); channel++)
            add_conflict(self, hg_get_channel_resource(model, channel, opposite), component);
    }
    return *conflicts = finish_conflicts(self, first);
}

/* A possible receive commutes with a send, and the reverse, unless the channel is lossy and has a capacity.
 * On a lossy channel `empty` loses everything. */
static void add_transfer_conflicts(HgStubbornSets *self, const HgTransfer *transfer, HgIndex component)
{
    const HgChannel *channel = &self->model->channels.at[transfer->channel];
    const HgIndex first = hg_get_channel_resource(self->model, transfer->channel, 0);
    const bool is_lossy = channel->kind == HG_LOSSY;
    const bool conflicts_with_all = is_lossy && (transfer->tests_empty || !hg_channel_is_unbounded(channel));
    if (conflicts_with_all || transfer->receives.count > 0)
        add_conflict(self, first + HG_ACCESS_RECEIVE, component);
    if (conflicts_with_all || transfer->tests_empty ||
        (transfer->sends.count > 0 && !hg_channel_is_multiset(channel)))
        add_conflict(self, first + HG_ACCESS_SEND, component);
    if (is_lossy || transfer->sends.count > 0)
        add_conflict(self, first + HG_ACCESS_TEST, component);
}

static StepFacts analyze_step(HgStubbornSets *self, const HgStep *step)
{
    const HgIndex component = self->model->rules.at[step->rule].component;
    const size_t first = self->resource_lists.count;
    StepFacts facts = {.is_analyzed = true,
                       .is_visible = hg_step_is_visible(self->visibility, step),
                       .survives_losses = true};
    facts.may_be_confluent = !facts.is_visible && hg_step_may_be_confluent(self->confluence, step);
    HG_EACH (write, step->writes) {
        add_conflict(self, hg_get_read_resource(write->slot), component);
        add_conflict(self, hg_get_write_resource(write->slot), component);
    }
    HG_EACH (transfer, step->transfers) {
        add_transfer_conflicts(self, transfer, component);
        facts.survives_losses &=
            transfer->receives.count == 0 || self->model->channels.at[transfer->channel].kind != HG_LOSSY;
    }
    facts.conflicts = finish_conflicts(self, first);
    return facts;
}

static inline StepFacts get_facts(HgStubbornSets *self, const HgStep *step)
{
    HG_EXTEND(self->arena, self->facts, step->id, {0});
    if (!self->facts.at[step->id].is_analyzed)
        self->facts.at[step->id] = analyze_step(self, step);
    return self->facts.at[step->id];
}

void hg_stubborn_enter(HgStubbornSets *self, const HgControl *control, const HgWord *contents, HgSteps steps)
{
    self->control = control;
    self->contents = contents;
    self->steps = steps;
    self->first_handshake = steps.count;
    while (self->first_handshake > 0 && steps.at[self->first_handshake - 1]->partner != HG_NONE)
        self->first_handshake--;
}

/* The index of the first step of a single rule that is at least `rule`. */
static size_t find_first_step(const HgStubbornSets *self, HgIndex rule)
{
    HG_BISECT(index, 0, self->first_handshake, self->steps.at[index]->rule < rule);
    return index;
}

/* From `index` on, the first step of a rule in `rules`; a handshake counts as its sender's. Start with
 * find_first_step(). Returns steps.count at the end. */
static inline size_t find_next_step(const HgStubbornSets *self, HgSpan rules, size_t index)
{
    while (index < self->steps.count && !hg_span_has(rules, self->steps.at[index]->rule))
        index = MAX(index + 1, self->first_handshake);
    return index;
}

#define EACH_STEP(index, self, rules)                                                                        \
    for (size_t index = find_next_step(self, rules, find_first_step(self, (rules).first));                   \
         index < (self)->steps.count; index = find_next_step(self, rules, index + 1))

static HgValue get_state(const HgStubbornSets *self, HgIndex component)
{
    return hg_control_get(&self->model->slots.at[self->model->components.at[component].slot], self->control);
}

static void add_member(HgStubbornSets *self, HgIndex component)
{
    self->component_stamps[component] = self->stamp;
    HG_PUSH(self->arena, self->members, component);
}

/* Adds the components that can still reach an access to `resource`. */
static inline void require_resource(HgStubbornSets *self, HgIndex resource)
{
    if (self->resource_stamps[resource] == self->stamp)
        return;
    self->resource_stamps[resource] = self->stamp;
    HG_EACH (user, self->resources->users[resource])
        if (self->component_stamps[user->component] != self->stamp &&
            (user->states >> get_state(self, user->component) % 64 & 1))
            add_member(self, user->component);
}

static void require_resources(HgStubbornSets *self, HgSpan list)
{
    for (HgIndex i = list.first; hg_span_has(list, i); i++)
        require_resource(self, self->resource_lists.at[i]);
}

/* An access that must happen before `transfer` is possible, or HG_NONE if it is possible. */
static HgIndex find_enabling_resource(const HgStubbornSets *self, const HgTransfer *transfer)
{
    const HgChannel *channel = &self->model->channels.at[transfer->channel];
    const HgWord contents = self->contents[transfer->channel], word = transfer->receives;
    if (word.count <= contents.count && hg_transfer_is_possible(channel, transfer, contents))
        return HG_NONE;
    const bool lacks_message =
        channel->kind == HG_LOSSY ||
        (word.count > contents.count && hg_word_equal(contents, (HgWord){word.at, contents.count}));
    return hg_get_channel_resource(self->model, transfer->channel,
                                   lacks_message ? HG_ACCESS_SEND : HG_ACCESS_RECEIVE);
}

/* Returns whether `step` is possible. If not, adds the components that can make it so. */
static bool require_enabling_components(HgStubbornSets *self, const HgStep *step, HgIndex component)
{
    HgIndex chosen = HG_NONE;
    HG_EACH (transfer, step->transfers) {
        const HgIndex resource = find_enabling_resource(self, transfer);
        if (resource != HG_NONE && hg_resource_is_exclusive(self->resources, resource, component))
            return false;
        chosen = chosen == HG_NONE ? resource : chosen;
    }
    if (chosen != HG_NONE)
        require_resource(self, chosen);
    return chosen == HG_NONE;
}

/* Sets `members` to the components that `seed` requires, and returns the number of their possible steps.
 * Returns 0 if these are no stubborn set, or at least `limit`. */
static size_t compute_closure(HgStubbornSets *self, HgIndex seed, size_t limit)
{
    size_t possible_count = 0;
    bool has_key_step = !self->observes_blocking;
    self->stamp++;
    self->members.count = 0;
    add_member(self, seed);
    for (size_t next = 0; next < self->members.count; next++) {
        const HgIndex component = self->members.at[next];
        const HgSpan rules = self->model->components.at[component].rules;
        hg_budget_charge(hg_arena_get_budget(self->arena), 2);
        require_resources(self, get_state_conflicts(self, component, get_state(self, component)));
        EACH_STEP(index, self, rules)
        {
            const HgStep *step = self->steps.at[index];
            if (!require_enabling_components(self, step, component) || step->fault != NULL)
                continue;
            const StepFacts facts = get_facts(self, step);
            if (facts.is_visible || ++possible_count >= limit)
                return 0;
            has_key_step |= facts.survives_losses;
            require_resources(self, facts.conflicts);
        }
    }
    return has_key_step ? possible_count : 0;
}

static inline bool is_possible_step(const HgStubbornSets *self, const HgStep *step)
{
    return hg_step_is_possible(self->model, step, self->contents) && step->fault == NULL;
}

static bool is_confluent(HgStubbornSets *self, const HgStep *step)
{
    return get_facts(self, step).may_be_confluent &&
           hg_step_is_confluent(self->confluence, step, self->control);
}

/* The component of a step alone is tried before the step, which needs the graph of private states. Closures
 * with several steps come last, and only a few seeds are tried, so the cost stays linear. */
HgStubbornChoice hg_stubborn_choose(HgStubbornSets *self)
{
    enum { MAX_SEED_COUNT = 16 };
    const HgRule *rules = self->model->rules.at;
    self->candidates.count = 0;
    for (HgIndex index = 0, previous = HG_NONE; index < self->steps.count; index++) {
        const HgStep *step = self->steps.at[index];
        if (!is_possible_step(self, step))
            continue;
        HG_PUSH(self->arena, self->candidates, index);
        const HgIndex component = rules[step->rule].component;
        if (component != previous && compute_closure(self, component, 2) == 1)
            return 2 * component + 1;
        previous = component;
    }
    HG_EACH (index, self->candidates)
        if (self->candidates.count > 1 && is_confluent(self, self->steps.at[*index]))
            return 2 * self->steps.at[*index]->rule + 2;
    HgStubbornChoice choice = HG_ALL_STEPS;
    size_t best_count = self->candidates.count, seed_count = 0;
    for (HgIndex i = 0, previous = HG_NONE; i < self->candidates.count && best_count > 2; i++) {
        const HgIndex component = rules[self->steps.at[self->candidates.at[i]]->rule].component;
        if (component != previous && ++seed_count > MAX_SEED_COUNT)
            break;
        const size_t count = component != previous ? compute_closure(self, component, best_count) : 0;
        if (count > 0) {
            best_count = count;
            choice = 2 * component + 1;
        }
        previous = component;
    }
    return choice;
}

const bool *hg_stubborn_select(HgStubbornSets *self, HgStubbornChoice choice)
{
    if (choice == HG_ALL_STEPS)
        return NULL;
    const HgIndex number = (choice - 1) / 2;
    HG_RESERVE(self->arena, self->selected, self->steps.count + 1);
    memset(self->selected.at, false, self->steps.count);
    if (choice % 2 == 0) {
        const size_t index = find_first_step(self, number);
        self->selected.at[index] = true;
        return index < self->first_handshake && self->steps.at[index]->rule == number &&
                       is_possible_step(self, self->steps.at[index]) &&
                       is_confluent(self, self->steps.at[index])
                   ? self->selected.at
                   : NULL;
    }
    if (number >= self->model->components.count || compute_closure(self, number, SIZE_MAX) == 0)
        return NULL;
    HG_EACH (member, self->members)
        EACH_STEP(index, self, self->model->components.at[*member].rules)
    self->selected.at[index] = true;
    return self->selected.at;
}

static bool has_moving_user(const HgStubbornSets *self, HgIndex resource, const bool *is_moving)
{
    hg_budget_charge(hg_arena_get_budget(self->arena),
                     1 + (int64_t)self->resources->users[resource].count / 16);
    HG_EACH (user, self->resources->users[resource])
        if (is_moving[user->component])
            return true;
    return false;
}

static bool may_be_disabled(HgStubbornSets *self, const HgStep *step, const bool *is_moving)
{
    const HgModel *model = self->model;
    const HgIndex rules[] = {step->rule, step->partner};
    self->slots.count = 0;
    for (size_t i = 0; i < 2 && rules[i] != HG_NONE; i++) {
        if (is_moving[model->rules.at[rules[i]].component])
            return true;
        hg_rule_list_reads(self->arena, &model->rules.at[rules[i]], &self->slots);
    }
    HG_EACH (slot, self->slots)
        if (has_moving_user(self, hg_get_write_resource(*slot), is_moving))
            return true;
    HG_EACH (transfer, step->transfers) {
        const HgIndex first = hg_get_channel_resource(model, transfer->channel, 0);
        const bool needs_space =
            transfer->sends.count > 0 && !hg_channel_is_unbounded(&model->channels.at[transfer->channel]);
        if ((transfer->receives.count > 0 && has_moving_user(self, first + HG_ACCESS_RECEIVE, is_moving)) ||
            ((transfer->tests_empty || needs_space) &&
             has_moving_user(self, first + HG_ACCESS_SEND, is_moving)))
            return true;
    }
    return false;
}

bool hg_stubborn_has_persistent_step(HgStubbornSets *self, const bool *is_moving)
{
    HG_EACH (step, self->steps)
        if (is_possible_step(self, *step) && !may_be_disabled(self, *step, is_moving))
            return true;
    return false;
}
