#include "property/stubborn/resources.h"

enum { MAX_TRACKED_STATES = 64 };

/* Sets sources[s % 64] to the states from which `component` can reach its state s. */
static void find_sources(const HgModel *model, const HgComponent *component, uint64_t *sources)
{
    const size_t count = hg_component_count_states(model, component);
    for (size_t state = 0; state < MIN(count, MAX_TRACKED_STATES); state++)
        sources[state] = count > MAX_TRACKED_STATES ? UINT64_MAX : UINT64_C(1) << state;
    if (count > MAX_TRACKED_STATES)
        return;
    for (HgIndex rule = component->rules.first; hg_span_has(component->rules, rule); rule++)
        if (!hg_expr_is_const(model->rules.at[rule].guard, false))
            sources[model->rules.at[rule].target] |= UINT64_C(1) << model->rules.at[rule].source;
    for (size_t via = 0; via < count; via++)
        for (size_t state = 0; state < count; state++)
            sources[state] |= sources[state] >> via & 1 ? sources[via] : 0;
}

static void add_user(HgArena *arena, HgResourceUsers *users, HgResourceUser user)
{
    if (users->count == 0 || users->at[users->count - 1].component != user.component)
        HG_PUSH(arena, *users, user);
    users->at[users->count - 1].states |= user.states;
}

static void add_rule(HgArena *arena, HgResources *self, const HgRule *rule, uint64_t states, HgIndices *slots)
{
    const HgResourceUser user = {rule->component, states};
    slots->count = 0;
    hg_rule_list_reads(arena, rule, slots);
    HG_EACH (slot, *slots)
        add_user(arena, &self->users[hg_get_read_resource(*slot)], user);
    const size_t read_count = slots->count;
    slots->count = 0;
    HG_PUSH(arena, *slots, self->model->components.at[rule->component].slot);
    hg_rule_list_writes(arena, rule, slots);
    HG_EACH (slot, *slots)
        add_user(arena, &self->users[hg_get_write_resource(*slot)], user);
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)(read_count + slots->count) / 8);
    HG_EACH (action, rule->actions) {
        const HgChannelAccess access = action->kind == HG_ACTION_RECEIVE ? HG_ACCESS_RECEIVE
                                       : action->kind == HG_ACTION_SEND  ? HG_ACCESS_SEND
                                                                         : HG_ACCESS_TEST;
        for (HgIndex channel = action->targets.first;
             action->kind <= HG_ACTION_EMPTY && hg_span_has(action->targets, channel); channel++)
            add_user(arena, &self->users[hg_get_channel_resource(self->model, channel, access)], user);
    }
}

const HgResources *hg_resources_new(HgArena *arena, const HgModel *model)
{
    HgResources *self = HG_NEW(arena, HgResources, 1);
    const HgIndex count = hg_get_channel_resource(model, (HgIndex)model->channels.count, 0);
    *self = (HgResources){model, count, HG_NEW(arena, HgResourceUsers, count),
                          HG_NEW(arena, HgIndices *, model->components.count)};
    HgIndices slots = {0};
    for (HgIndex index = 0; index < model->components.count; index++) {
        const HgComponent *component = &model->components.at[index];
        uint64_t sources[MAX_TRACKED_STATES] = {0};
        find_sources(model, component, sources);
        self->state_rules[index] = HG_NEW(arena, HgIndices, hg_component_count_states(model, component));
        for (HgIndex number = component->rules.first; hg_span_has(component->rules, number); number++) {
            const HgRule *rule = &model->rules.at[number];
            if (hg_expr_is_const(rule->guard, false))
                continue;
            HG_PUSH(arena, self->state_rules[index][rule->source], number);
            add_rule(arena, self, rule, sources[rule->source % MAX_TRACKED_STATES], &slots);
        }
    }
    return self;
}
