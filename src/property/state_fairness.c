#include "property/state_fairness.h"

#include "model/contents.h"
#include "model/expr_builder.h"
#include "property/outcomes.h"
#include "property/saturation/core_graph.h"
#include "util/intern.h"

/* Each task is evaluated at each node of a product, so the cost is quadratic. */
enum { MAX_TASKS = 1 << 13 };

typedef struct {
    HgArena *arena, *scratch;
    const HgModel *model;
    HgOutcomeGroups groups;
    /* Shared nodes, by a slot and a value, and by the arguments of get_enabled_atom(). */
    HgIntern *test_keys, *step_keys;
    HgExprs tests, enabled_atoms, conditions;
} Builder;

static const HgExpr *build_control_test(Builder *self, const HgControl *control)
{
    HgExprs conjuncts = {0};
    for (HgIndex slot = 0; slot < self->model->slots.count; slot++) {
        const HgValue key[] = {(HgValue)slot, hg_control_get(&self->model->slots.at[slot], control)};
        const HgIndex number = hg_intern(self->test_keys, key, sizeof key);
        if (number == self->tests.count)
            HG_PUSH(self->scratch, self->tests,
                    hg_build_slot_comparison(self->arena, self->model, slot, HG_OP_EQUAL, key[1]));
        HG_PUSH(self->scratch, conjuncts, self->tests.at[number]);
    }
    return hg_build_conjunction(self->arena, conjuncts);
}

/* The atom that `pair` is enabled, or with `includes_group` that any outcome of its step is. */
static const HgExpr *get_enabled_atom(Builder *self, HgRulePair pair, bool includes_group)
{
    const HgIndex key[] = {pair.rule, pair.partner, includes_group};
    const HgIndex number = hg_intern(self->step_keys, key, sizeof key);
    if (number < self->enabled_atoms.count)
        return self->enabled_atoms.at[number];
    const HgExpr *sides[2];
    const size_t side_count = pair.partner == HG_NONE ? 1 : 2;
    for (size_t i = 0; i < side_count; i++) {
        const HgIndices *group = &self->groups.members[key[i]];
        const bool is_group = includes_group && group->count > 0;
        const size_t count = is_group ? group->count : 1;
        sides[i] = hg_expr_new_takes(
            self->arena, HG_COPY(self->arena, HgIndex, is_group ? group->at : &key[i], count), count);
    }
    const HgExpr *event = hg_expr_apply(self->arena, HG_OP_AND, sides, side_count);
    HG_PUSH(self->scratch, self->enabled_atoms, hg_build_enabled(self->arena, event));
    return self->enabled_atoms.at[number];
}

/* A step of a control state, with those of its outcomes that some core allows. */
typedef struct {
    const HgControl *control;
    HgIndex control_number;
    HgRulePair first_outcome;
    HG_VECTOR(const HgStep *) outcomes;
} Task;
typedef HG_VECTOR(Task) Tasks;

static Tasks list_tasks(Builder *self, const HgCoreGraph *graph)
{
    const size_t control_bytes = self->model->control_words * sizeof(HgControl);
    HgIntern *controls = hg_intern_new(self->scratch, control_bytes),
             *task_keys = hg_intern_new(self->scratch, 3 * sizeof(HgIndex)),
             *outcome_keys = hg_intern_new(self->scratch, 3 * sizeof(HgIndex));
    Tasks tasks = {0};
    HG_EACH (node, graph->nodes)
        HG_EACH (edge, node->incoming) {
            hg_budget_charge(hg_arena_get_budget(self->arena), 3);
            const HgControl *control = graph->nodes.at[edge->source].row.control;
            const HgIndex control_number = hg_intern(controls, control, control_bytes);
            const HgIndex outcome_key[] = {control_number, edge->step->rule, edge->step->partner};
            if (!hg_intern_add(outcome_keys, outcome_key, sizeof outcome_key))
                continue;
            const HgRulePair first = hg_get_first_outcome(&self->groups, edge->step);
            const HgIndex task_key[] = {control_number, first.rule, first.partner};
            const HgIndex task = hg_intern(task_keys, task_key, sizeof task_key);
            if (task == tasks.count)
                HG_PUSH(self->scratch, tasks, {control, control_number, first, {0}});
            HG_PUSH(self->scratch, tasks.at[task].outcomes, edge->step);
        }
    return tasks;
}

/* Adds: if `trigger` holds infinitely often where `test` does, then so does `taken`. */
static void add_condition(Builder *self, const HgExpr *test, const HgExpr *trigger, const HgExpr *taken)
{
    HgArena *arena = self->arena;
    const HgExpr *is_triggered = hg_build_infinitely_often(arena, hg_build_and(arena, test, trigger));
    const HgExpr *is_taken = hg_build_infinitely_often(arena, hg_build_and(arena, test, taken));
    HG_PUSH(self->scratch, self->conditions, hg_build_or(arena, is_taken, hg_build_not(arena, is_triggered)));
}

/* A step that no core allows is never enabled. The only step of a control state needs no condition: an
 * infinite run takes it whenever it is there. */
static void add_step_conditions(Builder *self, Tasks tasks)
{
    uint32_t *step_counts = HG_NEW(self->scratch, uint32_t, tasks.count);
    HG_EACH (task, tasks)
        step_counts[task->control_number]++;
    HG_EACH (task, tasks) {
        if (step_counts[task->control_number] == 1 ||
            hg_step_is_optional(self->model, task->outcomes.at[0]) || self->conditions.count > MAX_TASKS)
            continue;
        const HgExpr *enabled = get_enabled_atom(self, task->first_outcome, true);
        add_condition(self, build_control_test(self, task->control), enabled, enabled->args.at[0]);
    }
}

static const HgExpr *get_outcome_event(Builder *self, const HgStep *outcome)
{
    return get_enabled_atom(self, (HgRulePair){outcome->rule, outcome->partner}, false)->args.at[0];
}

/* The step is taken where `outcome` is an alternative to the one that occurs. */
static const HgExpr *build_outcome_trigger(Builder *self, const Task *task, const HgStep *outcome)
{
    HgExprs cases = {0};
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)task->outcomes.count);
    HG_EACH (other, task->outcomes)
        if (hg_steps_have_same_inputs(outcome, *other))
            HG_PUSH(self->scratch, cases, get_outcome_event(self, *other));
    const HgExpr *trigger = cases.count < task->outcomes.count
                                ? hg_build_disjunction(self->arena, cases)
                                : get_enabled_atom(self, task->first_outcome, true)->args.at[0];
    HG_RELEASE(self->scratch, cases);
    HG_EACH (transfer, outcome->transfers) {
        const int64_t max_length = hg_transfer_get_max_length(self->model, transfer);
        if (max_length < self->model->channels.at[transfer->channel].capacity)
            trigger = hg_build_and(self->arena, trigger,
                                   hg_build_with_constant(self->arena, HG_OP_AT_MOST,
                                                          hg_build_length(self->arena, transfer->channel),
                                                          max_length));
    }
    return trigger;
}

static void add_outcome_conditions(Builder *self, Tasks tasks)
{
    HG_EACH (task, tasks) {
        if (task->outcomes.count == 1 || self->conditions.count > MAX_TASKS)
            continue;
        const HgExpr *test = build_control_test(self, task->control);
        HG_EACH (outcome, task->outcomes)
            if (self->conditions.count <= MAX_TASKS)
                add_condition(self, test, build_outcome_trigger(self, task, *outcome),
                              get_outcome_event(self, *outcome));
    }
}

static const HgExpr *build_conjunction(HgArena *arena, const HgModel *model,
                                       void (*add_conditions)(Builder *self, Tasks tasks))
{
    HgArena *scratch = hg_arena_new_child(arena);
    Builder self = {.arena = arena,
                    .scratch = scratch,
                    .model = model,
                    .groups = hg_group_outcomes(scratch, model),
                    .test_keys = hg_intern_new(scratch, 2 * sizeof(HgValue)),
                    .step_keys = hg_intern_new(scratch, 3 * sizeof(HgIndex))};
    const HgCoreGraph *graph = hg_core_graph_new(scratch, model, false);
    if (graph != NULL)
        add_conditions(&self, list_tasks(&self, graph));
    const HgExpr *formula = graph != NULL && self.conditions.count <= MAX_TASKS
                                ? hg_build_conjunction(arena, self.conditions)
                                : NULL;
    hg_arena_free(scratch);
    return formula;
}

const HgExpr *hg_build_state_fairness(HgArena *arena, const HgModel *model)
{
    return build_conjunction(arena, model, add_step_conditions);
}

const HgExpr *hg_build_extreme_fairness(HgArena *arena, const HgModel *model)
{
    return build_conjunction(arena, model, add_outcome_conditions);
}
