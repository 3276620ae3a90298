/* A list of configurations that is closed under losses and under the steps of a stubborn set in each.
 * docs/proofs/goals.md has the format and the argument. */
#include "checker/explicit/goal_graph_checker.h"

#include "checker/explicit/listed_graph.h"
#include "model/stepper.h"
#include "property/conflicts.h"

typedef struct {
    HgCheckContext *context;
    const HgModel *model;
    HgListedGraph *graph;
    HgStepper *stepper;
    const HgConflicts *conflicts; /* NULL if no configuration may have a stubborn set */
    bool *is_complete, *is_blocked;
    bool *can_fire;   /* for each rule: it is possible in a configuration that an initial one reaches */
    HgIndices groups; /* of the current set */
    /* A group is in the current set, and a port is known to be closed, if its stamp is graph->current + 1. */
    HgIndex *group_stamps, *port_stamps;
} GoalGraphChecker;

static bool is_port_closed(GoalGraphChecker *self, HgIndex port)
{
    if (self->port_stamps[port] == self->graph->current + 1)
        return true;
    HG_EACH (group, self->conflicts->port_groups[port])
        if (self->group_stamps[*group] != self->graph->current + 1)
            return false;
    self->port_stamps[port] = self->graph->current + 1;
    return true;
}

static bool satisfies_stubborn_condition(GoalGraphChecker *self, const HgStep *step, bool is_enabled)
{
    HG_EACH (transfer, step->transfers) {
        HgIndex ports[2];
        for (uint32_t i = is_enabled ? hg_transfer_list_conflicts(self->model, transfer, ports) : 0; i-- > 0;)
            if (!is_port_closed(self, ports[i]))
                return false;
        const HgIndex port = hg_transfer_find_enabling_port(self->model, transfer, self->graph->contents);
        if (port != HG_NONE && is_port_closed(self, port))
            return true;
    }
    return is_enabled;
}

/* Reads and checks the stubborn set of the current configuration. Returns false if it has none. */
static bool read_stubborn_set(GoalGraphChecker *self, HgVarintReader *sets)
{
    const HgListedGraph *graph = self->graph;
    const uint64_t size = hg_proof_read_next(self->context, sets, UINT32_MAX);
    if (size > 0 && self->conflicts == NULL)
        hg_reject(self->context, "stubborn sets do not preserve this claim on this model");
    self->groups.count = 0;
    for (uint64_t i = 0; i < size; i++) {
        const HgIndex group = (HgIndex)hg_proof_read_next(self->context, sets, self->conflicts->group_count);
        self->group_stamps[group] = graph->current + 1;
        HG_PUSH(self->context->arena, self->groups, group);
    }
    HG_EACH (group, self->groups) {
        const HgStepList steps = hg_conflicts_get_steps(self->conflicts, *group, graph->control);
        hg_budget_charge(self->context->budget, 1 + (int64_t)steps.count / 4);
        HG_EACH (step, steps)
            if (!satisfies_stubborn_condition(self, *step,
                                              hg_step_is_possible(self->model, *step, graph->contents)))
                hg_reject(self->context, "the set of configuration %u is not stubborn", graph->current + 1);
    }
    return size > 0;
}

static void expand_configuration(GoalGraphChecker *self, HgVarintReader *sets)
{
    HgListedGraph *graph = self->graph;
    const bool is_reduced = read_stubborn_set(self, sets);
    self->is_complete[graph->current] = !is_reduced;
    self->is_blocked[graph->current] = true;
    const HgSteps steps = hg_cursor_list_steps(&graph->cursor, self->stepper);
    HG_EACH (each, steps) {
        const HgStep *step = *each;
        if (step->fault != NULL || !hg_step_is_possible(self->model, step, graph->contents))
            continue;
        self->is_blocked[graph->current] = false;
        self->can_fire[step->rule] |= graph->is_reached[graph->current];
        if (!is_reduced || self->group_stamps[self->conflicts->rule_groups[step->rule]] == graph->current + 1)
            hg_listed_graph_add_step(graph, step);
    }
    HG_EACH (channel, graph->cursor.nonempty_channels)
        if (self->model->channels.at[*channel].kind == HG_LOSSY)
            hg_listed_graph_add_losses(graph, *channel);
}

/* Checks that the list has the initial configurations of `start`, is closed, and ignores no step for ever. */
static void check_graph(GoalGraphChecker *self, HgCheckContext *context, const HgModel *start,
                        const json_t *proof)
{
    HgArena *arena = context->arena;
    const HgModel *model = context->query->model;
    HgListedGraph *graph = hg_listed_graph_read(context, start, proof);
    *self = (GoalGraphChecker){.context = context,
                               .model = model,
                               .graph = graph,
                               .stepper = hg_stepper_new(arena, model),
                               .conflicts = hg_conflicts_new(arena, context->query),
                               .is_complete = HG_NEW(arena, bool, graph->count),
                               .is_blocked = HG_NEW(arena, bool, graph->count),
                               .can_fire = HG_NEW(arena, bool, model->rules.count),
                               .group_stamps = HG_NEW(arena, HgIndex, model->rules.count),
                               .port_stamps = HG_NEW(arena, HgIndex, 2 * model->channels.count)};
    HgVarintReader sets = hg_proof_open_table(context, proof, "sets");
    for (HgIndex index = 0; index < graph->count; index++) {
        hg_listed_graph_load(graph, index);
        expand_configuration(self, &sets);
    }
    hg_listed_graph_require_reachable(graph, self->is_complete, "one without a stubborn set");
}

void hg_check_goal_graph(HgCheckContext *context, const json_t *proof)
{
    if (context->query->kind != HG_QUERY_GOALS)
        hg_reject(context, "a goal graph does not prove this kind of claim");
    GoalGraphChecker self;
    check_graph(&self, context, context->query->model, proof);
    const HgGoals goals = hg_query_list_goals(context->arena, context->query);
    HgIndices state_goals = {0}; /* those that are evaluated in each configuration */
    bool **satisfied =
        HG_NEW(context->arena, bool *, goals.count); /* for each of them and each configuration */
    for (HgIndex i = 0; i < goals.count; i++) {
        if (goals.at[i].kind != HG_GOAL_REACHABLE) {
            HG_PUSH(context->arena, state_goals, i);
            satisfied[i] = HG_NEW(context->arena, bool, self.graph->count);
        } else if (!self.can_fire[goals.at[i].rule]) {
            hg_reject(context, "no reachable configuration satisfies goal %u", i);
        }
    }
    for (HgIndex index = 0; index < self.graph->count; index++) {
        hg_listed_graph_load(self.graph, index);
        hg_budget_charge(context->budget, (int64_t)state_goals.count / 8);
        HG_EACH (i, state_goals) {
            const HgGoal *goal = &goals.at[*i];
            satisfied[*i][index] = hg_eval_state(goal->formula, self.graph->values, self.graph->contents);
            if (!satisfied[*i][index] && (goal->kind == HG_GOAL_INVARIANT || self.is_blocked[index]))
                hg_reject(context, "configuration %u contradicts the verdict", index + 1);
        }
    }
    HG_EACH (i, state_goals)
        if (goals.at[*i].kind == HG_GOAL_ALWAYS_REACHABLE)
            hg_listed_graph_require_reachable(self.graph, satisfied[*i], "a goal");
}

void hg_check_goal_unreachable(HgCheckContext *context, HgSubquery subquery, const json_t *parent)
{
    const json_t *proof = hg_proof_get_member(context, parent, "proof", JSON_OBJECT);
    if (g_strcmp0(json_string_value(json_object_get(proof, "kind")), "goal-graph") != 0) {
        hg_check_subquery(context, subquery, parent);
        return;
    }
    GoalGraphChecker self;
    check_graph(&self, context, subquery.model, proof);
    for (HgIndex index = 0; index < self.graph->count; index++) {
        hg_listed_graph_load(self.graph, index);
        if (!hg_eval_state(subquery.property->formula, self.graph->values, self.graph->contents))
            hg_reject(context, "configuration %u satisfies the goal", index + 1);
    }
}
