/* A safety monitor for `always P`. A step stores the state formulas of P before it acts, and sets a flag for
 * each of its events. At its end, which in a handshake is the receiver's, it evaluates P, updates the history
 * variables and clears the rest. */
#include "property/subqueries/monitor.h"

#include "model/expr_builder.h"
#include "model/model_edit.h"
#include "property/ltl/atoms.h"
#include "property/ltl/past.h"
#include "util/ternary.h"

/* The formula for a blocked end can double with each level of past operators. */
enum { MAX_PAST_DEPTH = 8 };

static bool has_only_boolean_events(const HgExpr *expr)
{
    if (!(expr->uses & HG_USES_EVENTS) || hg_expr_is_event_atom(expr))
        return true;
    HG_EACH (operand, expr->args)
        if (!has_only_boolean_events(*operand))
            return false;
    return hg_expr_is_connective(expr) || expr->op >= HG_OP_PREVIOUS;
}

static bool is_monitorable(const HgExpr *body)
{
    return !(body->uses & (HG_USES_CONTENTS | HG_USES_ENABLED | HG_MAY_FAULT)) &&
           !hg_has_future_operator(body) && hg_get_past_depth(body) <= MAX_PAST_DEPTH &&
           has_only_boolean_events(body);
}

/* Whether `claim` is a conjunction of formulas `always P`, each with is_accepted(P). */
static bool test_invariants(const HgExpr *claim, bool (*is_accepted)(const HgExpr *body))
{
    if (claim->op != HG_OP_AND)
        return claim->op == HG_OP_ALWAYS && is_accepted(claim->args.at[0]);
    HG_EACH (conjunct, claim->args)
        if (!test_invariants(*conjunct, is_accepted))
            return false;
    return true;
}

bool hg_query_has_monitor(const HgQuery *query)
{
    return query->kind == HG_QUERY_FAIR_RUN && query->claim != NULL && query->model->counter_count == 0 &&
           test_invariants(query->claim, is_monitorable);
}

static HgTernary evaluate_without_events(const HgExpr *expr)
{
    if (!hg_expr_is_connective(expr))
        return hg_expr_is_event_atom(expr) ? HG_FALSE : HG_MAYBE;
    HgTernary truth = expr->op == HG_OP_OR ? HG_FALSE : HG_TRUE;
    HG_EACH (operand, expr->args) {
        const HgTernary value = evaluate_without_events(*operand);
        truth = expr->op == HG_OP_OR ? MAX(truth, value) : MIN(truth, value);
    }
    return expr->op == HG_OP_NOT ? HG_TRUE - truth : truth;
}

/* Whether repeating the last configuration of a run cannot be what first falsifies `body`. */
static bool has_exact_monitor(const HgExpr *body)
{
    return is_monitorable(body) &&
           (evaluate_without_events(body) == HG_TRUE ||
            (!(body->uses & HG_USES_EVENTS) && !hg_expr_has_operator(body, HG_OP_PREVIOUS)));
}

bool hg_property_has_exact_monitor(const HgProperty *property)
{
    if (property->kind == HG_CLAIM_REACHABLE)
        return is_monitorable(property->formula) && evaluate_without_events(property->formula) == HG_FALSE;
    return property->kind == HG_CLAIM_TEMPORAL && property->assumptions.count == 0 &&
           test_invariants(property->formula, has_exact_monitor);
}

typedef struct {
    const HgExpr *expr, *slot;
} Observation;

typedef struct {
    HgArena *arena;
    HgModel *model;
    HgAtoms atoms;
    HgIntern *observation_numbers;
    HG_VECTOR(Observation) observations; /* of state formulas and event atoms */
} Monitor;

static const HgExpr *get_observation_slot(Monitor *self, const HgExpr *expr)
{
    const HgIndex atom = hg_atoms_intern(&self->atoms, expr);
    const HgIndex number = hg_intern(self->observation_numbers, &atom, sizeof atom);
    if (number == self->observations.count)
        HG_PUSH(self->arena, self->observations,
                {expr, hg_model_add_ghost_slot(self->arena, self->model, "monitor", 1, false)});
    return self->observations.at[number].slot;
}

/* Replaces each history variable by its element of `history`. With `is_in_step`, state formulas and events
 * read their slots; otherwise there is no event. */
static const HgExpr *instantiate_formula(Monitor *self, const HgExpr *expr, const HgExprs *history,
                                         bool is_in_step)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    if (expr->op == HG_OP_TEMPORARY)
        return history->at[expr->temporary];
    if (hg_expr_is_event_atom(expr))
        return is_in_step ? get_observation_slot(self, expr) : hg_expr_new_const(self->arena, false);
    if (!(expr->uses & HG_USES_EVENTS) && !hg_expr_has_operator(expr, HG_OP_TEMPORARY))
        return is_in_step && expr->op != HG_OP_CONST ? get_observation_slot(self, expr) : expr;
    HgExprs operands = {0};
    HG_EACH (operand, expr->args)
        HG_PUSH(self->arena, operands, instantiate_formula(self, *operand, history, is_in_step));
    return hg_expr_apply(self->arena, expr->op, operands.at, operands.count);
}

/* The sender of a handshake accounts for both SENT and RECEIVED. */
static void observe_transfer(HgArena *arena, HgRule *rule, const HgAction *action, gconstpointer data)
{
    const Monitor *self = data;
    const bool is_sync =
        action->kind <= HG_ACTION_SEND && self->model->channels.at[action->targets.first].kind == HG_SYNC;
    HG_EACH (observation, self->observations) {
        const HgExpr *event = observation->expr;
        if ((event->op != HG_OP_SENT && event->op != HG_OP_RECEIVED) ||
            action->kind != (is_sync || event->op == HG_OP_SENT ? HG_ACTION_SEND : HG_ACTION_RECEIVE))
            continue;
        const HgExpr *occurs =
            hg_action_build_transfer_test(arena, action, event->message.channels, event->message.word);
        if (!hg_expr_is_const(occurs, false))
            hg_rule_append_assignment(arena, rule, observation->slot->slot,
                                      hg_build_or(arena, occurs, observation->slot));
    }
}

static void add_observations(const Monitor *self, HgIndex index)
{
    HgRule *rule = &self->model->rules.at[index];
    hg_rule_instrument_actions(self->arena, rule, observe_transfer, self);
    HG_EACH (observation, self->observations) {
        const HgExpr *expr = observation->expr;
        const HgIndex slot = observation->slot->slot;
        if (!hg_expr_is_event_atom(expr))
            hg_rule_prepend_assignment(self->arena, self->model, rule, slot, expr);
        else if (expr->op == HG_OP_TAKES && HG_CONTAINS(expr->rules, index))
            hg_rule_append_assignment(self->arena, rule, slot, hg_expr_new_const(self->arena, true));
    }
}

/* `assignments` run at the end of each step, in their order. */
static void instrument_rules(const Monitor *self, const Observation *assignments, size_t count)
{
    const HgExpr *cleared = hg_expr_new_const(self->arena, false);
    for (HgIndex index = 0; index < self->model->rules.count; index++) {
        HgRule *rule = &self->model->rules.at[index];
        add_observations(self, index);
        if (hg_rule_is_sync(self->model, rule) && rule->actions.at[0].kind == HG_ACTION_SEND)
            continue;
        for (size_t i = 0; i < count; i++)
            hg_rule_append_assignment(self->arena, rule, assignments[i].slot->slot, assignments[i].expr);
        HG_EACH (observation, self->observations)
            hg_rule_append_assignment(self->arena, rule, observation->slot->slot, cleared);
    }
}

static const HgExpr *build_invariant(HgArena *arena, const HgExpr *claim)
{
    if (claim->op == HG_OP_ALWAYS)
        return claim->args.at[0];
    HgExprs bodies = {0};
    HG_EACH (conjunct, claim->args)
        HG_PUSH(arena, bodies, build_invariant(arena, *conjunct));
    return hg_build_conjunction(arena, bodies);
}

HgSubquery hg_subquery_new_monitor(HgArena *arena, const HgQuery *query, bool includes_stuttering)
{
    const HgExpr *invariant = build_invariant(arena, query->claim);
    const HgPastElimination past = hg_eliminate_past(arena, invariant);
    Monitor self = {.arena = arena,
                    .model = hg_model_copy_for_editing(arena, query->model),
                    .atoms = hg_atoms_new(arena),
                    .observation_numbers = hg_intern_new(arena, sizeof(HgIndex))};
    self.model->instance = NULL;
    HgExprs history = {0}, conjuncts = {0};
    for (size_t i = 0; i < past.updates.count; i++)
        HG_PUSH(arena, history, hg_model_add_ghost_slot(arena, self.model, "monitor", 1, false));
    HG_VECTOR(Observation) assignments = {0};
    const bool has_events = past.formula->uses & HG_USES_EVENTS;
    if (has_events) {
        const HgExpr *is_violated = hg_model_add_ghost_slot(arena, self.model, "monitor", 1, false);
        const HgExpr *value = instantiate_formula(&self, past.formula, &history, true);
        HG_PUSH(arena, assignments, {hg_build_not(arena, value), is_violated});
        HG_PUSH(arena, conjuncts, hg_build_not(arena, is_violated));
    }
    /* An update reads no later variable. */
    for (size_t i = history.count; i-- > 0;)
        HG_PUSH(arena, assignments,
                {instantiate_formula(&self, past.updates.at[i], &history, true), history.at[i]});
    instrument_rules(&self, assignments.at, assignments.count);

    for (uint32_t remaining = includes_stuttering ? hg_get_past_depth(invariant) + 1 : !has_events;
         remaining > 0; remaining--) {
        HG_PUSH(arena, conjuncts, instantiate_formula(&self, past.formula, &history, false));
        for (size_t i = history.count; i-- > 0;)
            history.at[i] = instantiate_formula(&self, past.updates.at[i], &history, false);
    }
    HgProperty *property = hg_property_derive(arena, query->property, HG_CLAIM_ALWAYS);
    property->formula = hg_build_conjunction(arena, conjuncts);
    return (HgSubquery){self.model, property};
}
