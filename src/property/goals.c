#include "property/goals.h"

#include "model/expr_builder.h"
#include "model/stepper.h"
#include "model/workflow.h"
#include "property/saturation/deadlock.h"
#include "util/intern.h"

static const HgExpr *build_min_length_test(HgArena *arena, HgIndex channel, int64_t min_length)
{
    return hg_expr_new_binary(arena, HG_OP_AT_MOST, hg_expr_new_const(arena, min_length),
                              hg_build_length(arena, channel));
}

static const HgExpr *build_max_length_test(HgArena *arena, HgIndex channel, int64_t max_length)
{
    return hg_build_with_constant(arena, HG_OP_AT_MOST, hg_build_length(arena, channel), max_length);
}

const HgExpr *hg_net_build_enabled_condition(HgArena *arena, const HgModel *model, const HgStep *step)
{
    HgExprs tests = {0};
    hg_budget_charge(hg_arena_get_budget(arena), 4 * (1 + (int64_t)step->transfers.count));
    HG_EACH (transfer, step->transfers) {
        const HgChannel *place = &model->channels.at[transfer->channel];
        const int64_t gain = (int64_t)transfer->sends.count - transfer->receives.count;
        const bool has_capacity = hg_channel_is_bounded_reliable(place);
        if (transfer->receives.count > 0)
            HG_PUSH(arena, tests, build_min_length_test(arena, transfer->channel, transfer->receives.count));
        if (transfer->inhibit_threshold > 0)
            HG_PUSH(arena, tests,
                    build_max_length_test(arena, transfer->channel, transfer->inhibit_threshold - 1));
        if (has_capacity && transfer->resets)
            HG_PUSH(arena, tests, hg_expr_new_const(arena, transfer->sends.count <= place->capacity));
        else if (has_capacity && gain > 0)
            HG_PUSH(arena, tests, build_max_length_test(arena, transfer->channel, place->capacity - gain));
    }
    return hg_build_conjunction(arena, tests);
}

/* A net has one control state, and one step for each transition. */
static HgSteps list_net_steps(HgArena *arena, const HgModel *model)
{
    return hg_stepper_list_steps(hg_stepper_new(arena, model),
                                 HG_NEW(arena, HgControl, model->control_words));
}

const HgExpr *hg_net_build_dead_condition(HgArena *arena, const HgModel *model)
{
    HgExprs tests = {0};
    const HgSteps steps = list_net_steps(arena, model);
    HG_EACH (step, steps)
        HG_PUSH(arena, tests, hg_build_not(arena, hg_net_build_enabled_condition(arena, model, *step)));
    return hg_build_conjunction(arena, tests);
}

static HgWorkflow get_workflow(HgArena *arena, const HgModel *model)
{
    HgWorkflow workflow;
    if (!hg_net_find_workflow(arena, model, &workflow))
        g_assert_not_reached(); /* only a workflow net has the property `sound` */
    return workflow;
}

const HgModel *hg_workflow_derive_model(HgArena *arena, const HgModel *model)
{
    const HgIndex source = get_workflow(arena, model).source;
    HgConfig *config = hg_config_new(arena, model);
    bool differs = model->has_open_initial;
    for (HgIndex place = 0; place < model->channels.count; place++) {
        differs |= model->channels.at[place].initial.count != (place == source);
        config->contents[place].count = place == source;
    }
    return differs ? hg_config_derive_model(arena, config) : model;
}

/* Given proper completion, a marked sink is the final marking. It is an upward-closed goal, which the engines
 * for coverability can refute on an unbounded net. */
static void add_soundness_goals(HgArena *arena, const HgModel *model, HgGoals *goals)
{
    const HgIndex sink = get_workflow(arena, model).sink;
    const char *sink_name = model->channels.at[sink].name;
    const HgExpr *is_sink_marked = build_min_length_test(arena, sink, 1);
    HG_PUSH(arena, *goals,
            {HG_GOAL_ALWAYS_REACHABLE, is_sink_marked,
             hg_arena_printf(arena, "no option to complete: the sink '%s' cannot be marked after this run",
                             sink_name),
             HG_NONE});
    HgExprs final_tests = {0};
    for (HgIndex place = 0; place < model->channels.count; place++)
        HG_PUSH(arena, final_tests, build_max_length_test(arena, place, place == sink));
    HG_PUSH(
        arena, *goals,
        {HG_GOAL_INVARIANT,
         hg_build_or(arena, hg_build_not(arena, is_sink_marked), hg_build_conjunction(arena, final_tests)),
         hg_arena_printf(arena, "improper completion: this run marks the sink '%s' and leaves another token",
                         sink_name),
         HG_NONE});
    const HgSteps steps = list_net_steps(arena, model);
    const size_t first = goals->count;
    for (size_t i = 0; i < steps.count; i++)
        HG_PUSH(arena, *goals, (HgGoal){0});
    HG_EACH (step, steps)
        goals->at[first + (*step)->rule] =
            (HgGoal){HG_GOAL_REACHABLE, hg_net_build_enabled_condition(arena, model, *step),
                     hg_arena_printf(arena, "dead transition: '%s' can never fire",
                                     model->rules.at[(*step)->rule].label),
                     (*step)->rule};
}

/* For each rule of communicating machines, the configurations in which it receives the head of a channel;
 * NULL if it is a send. */
static const HgExpr **build_receive_conditions(HgArena *arena, const HgModel *model)
{
    const HgExpr **conditions = HG_NEW(arena, const HgExpr *, model->rules.count);
    HgIntern *heads = hg_intern_new(arena, 2 * sizeof(HgIndex));
    HgExprs head_tests = {0};
    for (size_t i = 0; i < model->rules.count; i++) {
        const HgRule *rule = &model->rules.at[i];
        const HgAction *action = rule->actions.at;
        if (action->kind != HG_ACTION_RECEIVE)
            continue;
        const HgIndex key[] = {action->targets.first, action->word.at[0]};
        const HgIndex head = hg_intern(heads, key, sizeof key);
        if (head == head_tests.count)
            HG_PUSH(arena, head_tests,
                    hg_expr_new_matches(arena, hg_build_prefix_pattern(arena, key[0], action->word)));
        const HgIndex slot = model->components.at[rule->component].slot;
        conditions[i] =
            hg_build_and(arena, hg_build_slot_comparison(arena, model, slot, HG_OP_EQUAL, rule->source),
                         head_tests.at[head]);
    }
    return conditions;
}

/* A formula that implies that a machine is in `state`. */
typedef struct {
    HgIndex state;
    const HgExpr *formula;
} StateCase;

typedef HG_VECTOR(StateCase) StateCases;

/* The disjunction of `cases`, which are sorted by the value of `slot`, as a binary search for that value. */
static const HgExpr *build_case_search(HgArena *arena, const HgModel *model, HgIndex slot,
                                       const StateCase *cases, size_t count)
{
    enum { MAX_SCANNED_CASES = 32 };
    HgExprs terms = {0};
    if (count <= MAX_SCANNED_CASES) {
        for (size_t i = 0; i < count; i++)
            HG_PUSH(arena, terms, cases[i].formula);
        return hg_build_disjunction(arena, terms);
    }
    const size_t half = count / 2;
    const HgExpr *may_be_low =
        hg_build_slot_comparison(arena, model, slot, HG_OP_AT_MOST, cases[half - 1].state);
    const HgExpr *may_be_high =
        hg_build_not(arena, hg_build_slot_comparison(arena, model, slot, HG_OP_LESS, cases[half].state));
    return hg_build_or(
        arena, hg_build_and(arena, may_be_low, build_case_search(arena, model, slot, cases, half)),
        hg_build_and(arena, may_be_high, build_case_search(arena, model, slot, cases + half, count - half)));
}

static const HgExpr *build_state_cases(HgArena *arena, const HgModel *model, HgIndex slot, StateCases cases)
{
    HG_SORT(cases, hg_compare_indices);
    return build_case_search(arena, model, slot, cases.at, cases.count);
}

/* A head stays until it is received, so AG (non-empty => EF receivable) is AG EF (empty or receivable). */
static void add_reception_goals(HgArena *arena, const HgModel *model, HgGoals *goals)
{
    const HgExpr **conditions = build_receive_conditions(arena, model);
    StateCases *cases = HG_NEW(arena, StateCases, model->channels.count);
    HgIndex *receiver_slots = HG_NEW(arena, HgIndex, model->channels.count); /* a channel has one receiver */
    for (size_t i = 0; i < model->rules.count; i++) {
        const HgRule *rule = &model->rules.at[i];
        if (conditions[i] == NULL)
            continue;
        HG_PUSH(arena, cases[rule->actions.at->targets.first], {rule->source, conditions[i]});
        receiver_slots[rule->actions.at->targets.first] = model->components.at[rule->component].slot;
    }
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        HG_PUSH(arena, *goals,
                {HG_GOAL_ALWAYS_REACHABLE,
                 hg_build_or(arena, build_max_length_test(arena, channel, 0),
                             build_state_cases(arena, model, receiver_slots[channel], cases[channel])),
                 hg_arena_printf(arena, "the head of '%s' can never be received after this run",
                                 model->channels.at[channel].name),
                 HG_NONE});
}

/* A receiving state has transitions, and all of them receive. A machine stays there until it receives, so
 * AG (receiving state => EF can receive) is AG EF (another state, or can receive). */
static void add_progress_goals(HgArena *arena, const HgModel *model, HgGoals *goals)
{
    const HgExpr **conditions = build_receive_conditions(arena, model);
    HG_EACH (machine, model->components) {
        const HgValue last_state = model->slots.at[machine->slot].type.high;
        bool *sends = HG_NEW(arena, bool, last_state + 1);
        for (HgIndex rule = machine->rules.first; hg_span_has(machine->rules, rule); rule++)
            sends[model->rules.at[rule].source] |= conditions[rule] == NULL;
        StateCases cases = {0};
        for (HgValue state = 0; state <= last_state; state++)
            if (sends[state] || machine->final[state])
                HG_PUSH(arena, cases,
                        {state, hg_build_slot_comparison(arena, model, machine->slot, HG_OP_EQUAL, state)});
        for (HgIndex rule = machine->rules.first; hg_span_has(machine->rules, rule); rule++)
            if (conditions[rule] != NULL)
                HG_PUSH(arena, cases, {model->rules.at[rule].source, conditions[rule]});
        HG_PUSH(arena, *goals,
                {HG_GOAL_ALWAYS_REACHABLE, build_state_cases(arena, model, machine->slot, cases),
                 hg_arena_printf(arena, "'%s' waits for a message, and can never receive one after this run",
                                 machine->name),
                 HG_NONE});
    }
}

HgGoals hg_query_list_goals(HgArena *arena, const HgQuery *query)
{
    HgGoals goals = {0};
    if (query->property->kind == HG_CLAIM_SOUND)
        add_soundness_goals(arena, query->model, &goals);
    else if (query->property->kind == HG_CLAIM_EVENTUAL_RECEPTION)
        add_reception_goals(arena, query->model, &goals);
    else if (query->property->kind == HG_CLAIM_PROGRESS)
        add_progress_goals(arena, query->model, &goals);
    else
        HG_PUSH(arena, goals,
                {HG_GOAL_ALWAYS_REACHABLE, query->property->formula, "the goal is unreachable after this run",
                 HG_NONE});
    return goals;
}

HgSubquery hg_goal_new_subquery(HgArena *arena, const HgQuery *query, const HgGoal *goal,
                                const HgConfig *config)
{
    HgQuery single_goal = *query;
    single_goal.goal = goal->formula;
    HgSubquery subquery = hg_subquery_new_goal_unreachable(
        arena, &single_goal, config != NULL ? config : hg_config_new(arena, query->model));
    subquery.model = config != NULL ? subquery.model : query->model;
    return subquery;
}
