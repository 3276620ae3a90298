#include "property/counting/state_machines.h"

#include "property/subqueries/instrumentation.h"

static bool is_rule_set(const HgExpr *event)
{
    HG_EACH (operand, event->args)
        if (event->op != HG_OP_OR || !is_rule_set(*operand))
            return false;
    return event->op == HG_OP_OR || event->op == HG_OP_TAKES;
}

/* Appends each e of GF e and FG not e. Returns false unless `formula` is a Boolean combination of those, and
 * each e says that one of some rules is taken. */
static bool list_rule_sets(HgArena *arena, const HgExpr *formula, HgExprs *sets)
{
    if (formula->op == HG_OP_CONST || hg_expr_is_connective(formula)) {
        HG_EACH (operand, formula->args)
            if (!list_rule_sets(arena, *operand, sets))
                return false;
        return true;
    }
    const bool is_recurrence = formula->op == HG_OP_ALWAYS;
    if ((!is_recurrence && formula->op != HG_OP_EVENTUALLY) ||
        formula->args.at[0]->op != (is_recurrence ? HG_OP_EVENTUALLY : HG_OP_ALWAYS))
        return false;
    const HgExpr *operand = formula->args.at[0]->args.at[0];
    HG_PUSH(arena, *sets, is_recurrence ? operand : hg_build_not(arena, operand));
    return is_rule_set(sets->at[sets->count - 1]);
}

static bool list_assumed_rule_sets(HgArena *arena, const HgQuery *query, HgExprs *sets)
{
    HG_EACH (assumption, query->property->assumptions)
        if (assumption->kind != HG_ASSUME_FORMULA || !list_rule_sets(arena, assumption->formula, sets))
            return false;
    return true;
}

bool hg_state_machines_apply(HgArena *arena, const HgQuery *query)
{
    const HgModel *model = query->model;
    if (!hg_query_is_termination(query) || query->is_extended || !hg_model_is_vas(model) ||
        model->has_open_initial)
        return false;
    HG_EACH (channel, model->channels)
        if (channel->kind != HG_RELIABLE)
            return false;
    return list_assumed_rule_sets(arena, query, &(HgExprs){0});
}

static bool has_rule(const HgExpr *set, HgIndex rule)
{
    return hg_step_satisfies(&(HgStep){.rule = rule, .partner = HG_NONE}, set);
}

/* Whether the transition is the only consumer of its one input, has one output, and is in no set that lacks a
 * producer of that input. A set with it then recurs only if it does without it. */
static bool can_agglomerate(const HgNet *net, HgExprs sets, HgIndex index)
{
    const HgTransition *transition = &net->transitions.at[index];
    if (transition->takes.count != 1 || transition->gives.count != 1 ||
        net->postset[transition->takes.at[0].place].count != 1)
        return false;
    HG_EACH (producer, net->preset[transition->takes.at[0].place]) {
        hg_budget_charge(hg_arena_get_budget(net->arena), (int64_t)sets.count);
        HG_EACH (set, sets)
            if (has_rule(*set, transition->rule) && !has_rule(*set, net->transitions.at[*producer].rule))
                return false;
    }
    return true;
}

/* `successors` has, for each place, the output of its agglomerated consumer or HG_NONE. It has no cycle. */
static HgIndex find_representative(const HgNet *net, const HgIndex *successors, HgIndex place)
{
    for (; successors[place] != HG_NONE; place = successors[place])
        hg_budget_charge(hg_arena_get_budget(net->arena), 1);
    return place;
}

/* Disables the rules of the agglomerated transitions, and returns the successors of the places. */
static const HgIndex *agglomerate_transitions(HgArena *arena, const HgQuery *query, const HgNet *net,
                                              HgModel *model)
{
    HgExprs sets = {0};
    list_assumed_rule_sets(arena, query, &sets);
    HgIndex *successors = hg_indices_new_unset(arena, net->places.count);
    for (HgIndex index = 0; index < net->transitions.count; index++) {
        const HgTransition *transition = &net->transitions.at[index];
        if (!can_agglomerate(net, sets, index) ||
            find_representative(net, successors, transition->gives.at[0].place) ==
                transition->takes.at[0].place)
            continue;
        successors[transition->takes.at[0].place] = transition->gives.at[0].place;
        model->rules.at[transition->rule].guard = hg_expr_new_const(arena, false);
    }
    return successors;
}

/* Returns the tokens of `arcs` in `machine`, and sets `*position` to that of one of their places. */
static uint64_t count_tokens(HgNetArcs arcs, HgIndices machine, HgIndex *position)
{
    uint64_t count = 0;
    HG_EACH (arc, arcs) {
        const HgIndex found = hg_indices_find(machine.at, machine.count, arc->place);
        count += found != HG_NONE ? arc->tokens : 0;
        *position = found != HG_NONE ? found : *position;
    }
    return count;
}

/* Adds the variable of `machine`, whose value is the position of the representative of its marked place.
 * Returns false if it is no state machine. */
static bool add_variable(HgArena *arena, const HgNet *net, const HgIndex *successors, HgIndices machine,
                         HgModel *model)
{
    HgValue *values = HG_NEW(arena, HgValue, machine.count), initial = 0;
    uint64_t token_count = 0;
    for (size_t i = 0; i < machine.count; i++) {
        const HgIndex representative = find_representative(net, successors, machine.at[i]);
        values[i] = (HgValue)hg_indices_find(machine.at, machine.count, representative);
        token_count += net->places.at[machine.at[i]].initial;
        initial = net->places.at[machine.at[i]].initial > 0 ? values[i] : initial;
    }
    if (token_count != 1)
        return false;
    const HgExpr *variable = hg_model_add_ghost_slot(arena, model, model->channels.at[machine.at[0]].name,
                                                     (HgValue)MAX(machine.count - 1, 1), initial);
    model->slots.at[variable->slot].ghost = false;
    HG_EACH (transition, net->transitions) {
        hg_budget_charge(hg_arena_get_budget(arena),
                         1 + (transition->takes.count + transition->gives.count) / 4);
        HgIndex source = 0, target = 0;
        const uint64_t taken_count = count_tokens(transition->takes, machine, &source);
        if (taken_count > 1 || count_tokens(transition->gives, machine, &target) != taken_count)
            return false;
        if (taken_count == 0)
            continue;
        HgRule *rule = &model->rules.at[transition->rule];
        rule->guard = hg_build_and(arena, rule->guard,
                                   hg_build_with_constant(arena, HG_OP_EQUAL, variable, values[source]));
        if (values[source] != values[target])
            hg_rule_append_assignment(arena, rule, variable->slot, hg_expr_new_const(arena, values[target]));
    }
    return true;
}

HgSubquery hg_subquery_new_state_machines(HgArena *arena, const HgQuery *query, const HgNet *net,
                                          HgStateMachines machines)
{
    const HgSubqueryDraft draft = hg_query_copy_for_editing(arena, query);
    HG_EACH (rule, draft.model->rules)
        rule->actions.count = 0;
    const HgIndex *successors = agglomerate_transitions(arena, query, net, draft.model);
    HgIndices covered = {0};
    HG_EACH (machine, machines) {
        if (!add_variable(arena, net, successors, *machine, draft.model))
            return (HgSubquery){0};
        HG_APPEND(arena, covered, *machine);
    }
    hg_indices_normalize(&covered);
    draft.model->channels.count = draft.model->counter_count = 0;
    draft.model->has_unbounded_reliable = false;
    return (HgSubquery){covered.count == net->places.count ? draft.model : NULL, draft.property};
}
