#include "engines/goals/stubborn_set.h"

/* Sets are compared by `queue_length` first. Preferring receives, and sends to short queues, keeps the
 * reduced graph of most communicating machines finite. */
typedef struct {
    uint32_t queue_length; /* the maximum that an enabled send of the set leaves in a FIFO channel */
    uint32_t enabled_count;
} SetCost;

struct HgStubbornSelector {
    const HgConflicts *conflicts;
    const HgModel *model;
    HgArena *arena;
    /* Of the current configuration */
    const HgControl *control;
    const HgWord *contents;
    HG_VECTOR(bool) is_selected;
    /* The set under construction has the groups and ports whose stamp is `stamp`. */
    uint64_t stamp, *group_stamps, *port_stamps;
    HgIndices groups, best_groups;
};

HgStubbornSelector *hg_stubborn_selector_new(HgArena *arena, const HgModel *model,
                                             const HgConflicts *conflicts)
{
    const HgStubbornSelector selector = {.conflicts = conflicts,
                                         .model = model,
                                         .arena = arena,
                                         .group_stamps = HG_NEW(arena, uint64_t, conflicts->group_count),
                                         .port_stamps = HG_NEW(arena, uint64_t, conflicts->port_count)};
    return HG_COPY(arena, HgStubbornSelector, &selector, 1);
}

HgIndices hg_stubborn_selector_get_groups(const HgStubbornSelector *self)
{
    return self->best_groups;
}

static bool is_cheaper(SetCost a, SetCost b)
{
    return a.queue_length != b.queue_length ? a.queue_length < b.queue_length
                                            : a.enabled_count < b.enabled_count;
}

static void add_group(HgStubbornSelector *self, HgIndex group)
{
    if (self->group_stamps[group] != self->stamp)
        HG_PUSH(self->arena, self->groups, group);
    self->group_stamps[group] = self->stamp;
}

static void close_port(HgStubbornSelector *self, HgIndex port)
{
    if (self->port_stamps[port] == self->stamp)
        return;
    self->port_stamps[port] = self->stamp;
    HG_EACH (group, self->conflicts->port_groups[port])
        add_group(self, *group);
}

static void add_enabled_step(HgStubbornSelector *self, const HgStep *step, SetCost *cost)
{
    cost->enabled_count++;
    HG_EACH (transfer, step->transfers) {
        HgIndex ports[2];
        for (uint32_t i = hg_transfer_list_conflicts(self->model, transfer, ports); i-- > 0;)
            close_port(self, ports[i]);
        if (transfer->sends.count > 0 && !hg_model_is_counter(self->model, transfer->channel))
            cost->queue_length = MAX(cost->queue_length, self->contents[transfer->channel].count + 1);
    }
}

/* Closes one enabling port: one that is closed already, or else the one with the fewest groups. */
static void add_disabled_step(HgStubbornSelector *self, const HgStep *step)
{
    const HgIndices *port_groups = self->conflicts->port_groups;
    HgIndex best = HG_NONE;
    HG_EACH (transfer, step->transfers) {
        const HgIndex port = hg_transfer_find_enabling_port(self->model, transfer, self->contents);
        if (port == HG_NONE)
            continue;
        if (self->port_stamps[port] == self->stamp)
            return;
        if (best == HG_NONE || port_groups[port].count < port_groups[best].count)
            best = port;
    }
    close_port(self, best);
}

/* Builds the set that contains `seed` in self->groups. It stops as soon as the cost reaches `limit`. */
static SetCost build_set(HgStubbornSelector *self, HgIndex seed, SetCost limit)
{
    SetCost cost = {0};
    self->stamp++;
    self->groups.count = 0;
    add_group(self, seed);
    for (size_t i = 0; i < self->groups.count && is_cheaper(cost, limit); i++) {
        hg_budget_charge(hg_arena_get_budget(self->arena), 1);
        const HgStepList steps = hg_conflicts_get_steps(self->conflicts, self->groups.at[i], self->control);
        HG_EACH (step, steps) {
            if (hg_step_is_enabled(self->model, *step, self->contents))
                add_enabled_step(self, *step, &cost);
            else
                add_disabled_step(self, *step);
        }
    }
    return cost;
}

/* Sets self->best_groups to the cheapest set whose cost is below `limit`, if there is one. */
static void find_cheapest_set(HgStubbornSelector *self, HgSteps steps, SetCost limit)
{
    for (size_t i = 0; i < steps.count && is_cheaper((SetCost){0, 1}, limit); i++) {
        if (!hg_step_is_possible(self->model, steps.at[i], self->contents))
            continue;
        const SetCost cost = build_set(self, self->conflicts->rule_groups[steps.at[i]->rule], limit);
        if (!is_cheaper(cost, limit))
            continue;
        limit = cost;
        const HgIndices previous = self->best_groups;
        self->best_groups = self->groups;
        self->groups = previous;
    }
}

const bool *hg_stubborn_select_steps(gpointer data, const HgCodec *source, HgSteps steps)
{
    HgStubbornSelector *self = data;
    self->control = source->control;
    self->contents = source->contents;
    self->best_groups.count = 0;
    /* Without a limit, the first set may grow through every disabled transition of a net. */
    find_cheapest_set(self, steps, (SetCost){0, 2});
    if (self->best_groups.count == 0)
        find_cheapest_set(self, steps, (SetCost){UINT32_MAX, UINT32_MAX});
    self->stamp++;
    HG_EACH (group, self->best_groups)
        self->group_stamps[*group] = self->stamp;
    HG_RESERVE(self->arena, self->is_selected, steps.count);
    for (size_t i = 0; i < steps.count; i++)
        self->is_selected.at[i] =
            self->group_stamps[self->conflicts->rule_groups[steps.at[i]->rule]] == self->stamp;
    return self->is_selected.at;
}
