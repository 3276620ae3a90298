#include "property/counting/automaton_transitions.h"

#include "model/expr_builder.h"

/* Limits on case splits. An edge has one idle transition, but one transition for each visible step. */
enum { MAX_IDLE_CASES = 256, MAX_STEP_CASES = 32 };

typedef struct {
    const HgAutomatonEdge *edge;
    HgIndex source, target; /* places */
    const HgExpr *guard;
} Edge;

typedef struct {
    HgArena *arena;
    HgNet *net;
    HgTernaryEvaluator *evaluator;
    HgAutomatonTransitions *result;
    HG_VECTOR(Edge) edges;
    bool *is_observed; /* for each slot and cell */
    HgExprs events;
    size_t max_transitions;
} Builder;

static void collect_events(Builder *self, const HgExpr *expr)
{
    if (hg_expr_is_event_atom(expr))
        HG_PUSH(self->arena, self->events, expr);
    else if (expr->uses & HG_USES_EVENTS)
        HG_EACH (arg, expr->args)
            collect_events(self, *arg);
}

static void observe_atom(Builder *self, const HgExpr *atom)
{
    HgIndices slots = {0};
    hg_expr_list_slots(self->arena, atom, &slots);
    HG_EACH (slot, slots)
        self->is_observed[*slot] = true;
    collect_events(self, atom);
}

static void list_edges(Builder *self, const HgAutomaton *automaton)
{
    HgArena *arena = self->arena;
    bool *is_collected = HG_NEW(arena, bool, automaton->atoms.count);
    for (HgIndex state = 0; state < automaton->states.count; state++) {
        const HgIndex source = hg_net_intern_automaton_place(self->net, state);
        HG_EACH (edge, automaton->states.at[state].edges) {
            HgExprs literals = {0};
            hg_budget_charge(hg_arena_get_budget(arena), 4 + (int64_t)edge->guard.count);
            HG_EACH (literal, edge->guard) {
                const HgExpr *atom = automaton->atoms.at[literal->atom];
                if (!is_collected[literal->atom])
                    observe_atom(self, atom);
                is_collected[literal->atom] = true;
                HG_PUSH(arena, literals, literal->value ? atom : hg_build_not(arena, atom));
            }
            HG_PUSH(arena, self->edges,
                    (Edge){edge, source, hg_net_intern_automaton_place(self->net, edge->target),
                           hg_build_conjunction(arena, literals)});
        }
    }
}

static bool is_visible(const Builder *self, const HgTransition *step)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)self->events.count);
    HG_EACH (arc, step->takes) {
        const HgIndex slot = self->net->places.at[arc->place].slot;
        if (slot != HG_NONE && self->is_observed[slot] && hg_arcs_get_tokens(step->gives, arc->place) == 0)
            return true;
    }
    HG_EACH (event, self->events)
        if (hg_step_satisfies(step->step, *event))
            return true;
    return false;
}

static void add_cases(Builder *self, const Edge *edge, const HgExpr *guard, HgTransition base,
                      int64_t max_count)
{
    HgNet *net = self->net;
    const HgEvaluatedCases cases = hg_ternary_split_cases(self->evaluator, guard, base, max_count);
    HG_EACH (evaluated, cases) {
        if (evaluated->truth == HG_FALSE)
            continue;
        const HgIndex number = (HgIndex)net->transitions.count;
        HG_PUSH(self->arena, self->result->all, number);
        HG_EACH (mark, edge->edge->marks)
            HG_PUSH(self->arena, self->result->marked[*mark], number);
        HG_PUSH(net->arena, net->transitions,
                (HgTransition){hg_arcs_copy_with_token(net->arena, evaluated->transition.takes, edge->source),
                               hg_arcs_copy_with_token(net->arena, evaluated->transition.gives, edge->target),
                               base.rule, base.step});
    }
}

/* Automaton transitions may overlap, so each disjunct gets its own, which reads only its slots. */
static void add_idle_transitions(Builder *self, const Edge *edge)
{
    HgExprs disjuncts = {0};
    hg_expr_list_disjuncts(self->arena, edge->guard, true, &disjuncts);
    HG_EACH (disjunct, disjuncts)
        add_cases(self, edge, *disjunct, (HgTransition){.rule = HG_NONE, .step = &hg_no_events},
                  MAX_IDLE_CASES);
}

static bool is_within_limit(const Builder *self)
{
    return self->net->transitions.count <= self->max_transitions;
}

const HgAutomatonTransitions *hg_net_add_automaton(HgArena *arena, HgNet *net, HgTernaryEvaluator *evaluator,
                                                   const HgAutomaton *automaton)
{
    const size_t count = net->transitions.count;
    Builder self = {.arena = arena,
                    .net = net,
                    .evaluator = evaluator,
                    .result = HG_NEW(arena, HgAutomatonTransitions, 1),
                    .is_observed = HG_NEW(arena, bool, net->model->slots.count + net->model->channels.count),
                    .max_transitions = count + HG_MAX_COUNTED_STEPS};
    self.result->marked = HG_NEW(arena, HgIndices, automaton->edge_mark_count);
    list_edges(&self, automaton);

    const HgTransition *before = HG_COPY(arena, HgTransition, net->transitions.at, count);
    const HgIndex step_count = net->step_count;
    net->transitions.count = 0;
    for (HgIndex i = 0; i < step_count; i++) {
        if (!is_visible(&self, &before[i]))
            HG_PUSH(net->arena, net->transitions, before[i]);
        else
            for (size_t j = 0; j < self.edges.count && is_within_limit(&self); j++)
                add_cases(&self, &self.edges.at[j], self.edges.at[j].guard, before[i], MAX_STEP_CASES);
    }
    net->step_count = (HgIndex)net->transitions.count;
    for (size_t i = step_count; i < count; i++)
        HG_PUSH(net->arena, net->transitions, before[i]);
    for (size_t j = 0; j < self.edges.count && is_within_limit(&self); j++)
        add_idle_transitions(&self, &self.edges.at[j]);
    return is_within_limit(&self) ? self.result : NULL;
}
