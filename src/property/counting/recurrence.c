#include "property/counting/recurrence.h"

#include "model/expr_builder.h"
#include "property/counting/automaton_transitions.h"

enum { MAX_OBSERVERS_OF_ATOM = 256, MAX_FORBIDDEN_TUPLES = 8, MAX_TUPLE_SIZE = 4 };

typedef struct {
    HgArena *arena, *scratch;
    HgNet *net;
    HgRecurrence *result;
    HgTernaryEvaluator *evaluator;
    HgIntern *observers; /* by their arcs */
    HgIndex first_observer;
    HgIndices *steps_taking; /* for each of the first `step_places` places, if it is a value */
    HgIndex step_places;
    /* For a temporal claim */
    const HgAutomaton *automaton;
    const HgAutomatonTransitions *automaton_transitions;
} Translator;

/* Transitions of which one fires at every position, by whether the formula may be true there. */
typedef struct {
    HgIndices may, cannot;
} Cover;

static HgIndex add_node(const Translator *self, HgRecurs node)
{
    hg_indices_normalize(&node.members);
    /* A node follows its children. */
    g_assert(node.kind < HG_RECURS_AND || node.members.count == 0 ||
             node.members.at[node.members.count - 1] < self->result->nodes.count);
    HG_PUSH(self->arena, self->result->nodes, node);
    return (HgIndex)self->result->nodes.count - 1;
}

/* An AND or an OR under construction. The leaves that it can merge are kept as one. */
typedef struct {
    HgRecurs node, leaf;
} Junction;

static Junction begin_junction(bool is_and)
{
    return (Junction){{.kind = is_and ? HG_RECURS_AND : HG_RECURS_OR},
                      {.kind = is_and ? HG_RECURS_NONE : HG_RECURS_SOME}};
}

static void add_operand(const Translator *self, Junction *junction, HgRecurs part)
{
    if (part.kind == junction->node.kind)
        HG_APPEND(self->arena, junction->node.members, part.members);
    else if (part.kind == junction->leaf.kind)
        HG_APPEND(self->arena, junction->leaf.members, part.members);
    else
        HG_PUSH(self->arena, junction->node.members, add_node(self, part));
}

static HgRecurs finish_junction(const Translator *self, Junction *junction)
{
    if (junction->node.members.count == 0)
        return junction->leaf;
    if (junction->leaf.members.count > 0)
        HG_PUSH(self->arena, junction->node.members, add_node(self, junction->leaf));
    return junction->node;
}

static void classify_transition(const Translator *self, Cover *cover, HgIndex transition, HgTernary truth,
                                bool positive)
{
    HgIndices *side = truth == (positive ? HG_FALSE : HG_TRUE) ? &cover->cannot : &cover->may;
    HG_PUSH(self->arena, *side, transition);
}

static Cover cover_by_steps(const Translator *self, const HgExpr *formula, bool positive)
{
    Cover cover = {0};
    for (HgIndex i = 0; i < self->net->step_count; i++)
        classify_transition(self, &cover, i,
                            hg_ternary_evaluate(self->evaluator, formula, &self->net->transitions.at[i]),
                            positive);
    return cover;
}

static HgIndex intern_observer(const Translator *self, HgNetArcs values)
{
    const HgIndex transition = self->first_observer + HG_INTERN_VECTOR(self->observers, values);
    if (transition == self->net->transitions.count) {
        const HgNetArcs arcs = hg_arcs_copy(self->arena, values);
        HG_PUSH(self->arena, self->net->transitions, (HgTransition){arcs, arcs, HG_NONE, NULL});
    }
    return transition;
}

static Cover cover_by_cases(const Translator *self, HgEvaluatedCases cases, bool positive)
{
    Cover cover = {0};
    HG_EACH (evaluated, cases)
        classify_transition(self, &cover, intern_observer(self, evaluated->transition.takes),
                            evaluated->truth, positive);
    return cover;
}

/* Empty if the formula reads no slot. */
static Cover cover_by_observers(const Translator *self, const HgExpr *formula, bool positive)
{
    const HgEvaluatedCases cases =
        hg_ternary_split_cases(self->evaluator, formula, (HgTransition){0}, MAX_OBSERVERS_OF_ATOM);
    return cases.count > 1 ? cover_by_cases(self, cases, positive) : (Cover){0};
}

static HgIndex intern_value_observer(const Translator *self, HgIndex place)
{
    return intern_observer(self, (HgNetArcs){&(HgNetArc){place, 1}, 1});
}

/* FG of: the slot does not have the value of `place`. */
static HgRecurs build_finitely_often(const Translator *self, HgIndex place)
{
    HgRecurs leaf = {.kind = HG_RECURS_NONE};
    if (place < self->step_places)
        HG_APPEND(self->arena, leaf.members, self->steps_taking[place]);
    HG_PUSH(self->arena, leaf.members, intern_value_observer(self, place));
    return leaf;
}

/* GF of: the slot has a value other than that of `place`. */
static HgRecurs build_other_value_recurs(const Translator *self, HgIndex place)
{
    const HgIndices values =
        hg_ternary_list_values(self->evaluator, self->net->places.at[place].slot, MAX_OBSERVERS_OF_ATOM);
    HgRecurs leaf = {.kind = HG_RECURS_SOME};
    HG_EACH (other, values)
        if (*other != place)
            HG_PUSH(self->arena, leaf.members, intern_value_observer(self, *other));
    return leaf;
}

/* The net never forces an observer to fire, so forbidding one is a weak constraint. This adds: if the tuple
 * `values` occurs finitely often and one member recurs, another must change infinitely often. */
static void add_tuple_exclusion(const Translator *self, Junction *all, HgNetArcs values)
{
    if (values.count < 2 || values.count > MAX_TUPLE_SIZE)
        return;
    HG_EACH (recurring, values) {
        Junction either = begin_junction(false);
        add_operand(self, &either, build_finitely_often(self, recurring->place));
        HG_EACH (stable, values)
            if (stable != recurring)
                add_operand(self, &either, build_other_value_recurs(self, stable->place));
        add_operand(self, all, finish_junction(self, &either));
    }
}

/* GF or FG of `formula`, or of its negation. */
static HgRecurs translate_recurrence(const Translator *self, const HgExpr *formula, bool positive,
                                     bool is_persistence)
{
    if (formula->op == HG_OP_NOT)
        return translate_recurrence(self, formula->args.at[0], !positive, is_persistence);
    /* GF distributes over a disjunction, and FG over a conjunction. */
    if (formula->op == (positive == is_persistence ? HG_OP_AND : HG_OP_OR) &&
        formula->uses != HG_USES_EVENTS) {
        Junction parts = begin_junction(is_persistence);
        HG_EACH (part, formula->args)
            add_operand(self, &parts, translate_recurrence(self, *part, positive, is_persistence));
        return finish_junction(self, &parts);
    }
    const Cover steps = cover_by_steps(self, formula, positive),
                states = cover_by_observers(self, formula, positive);
    const bool observed = states.may.count + states.cannot.count > 0;
    if (!is_persistence && (!observed || (formula->uses & HG_USES_EVENTS) == 0))
        return (HgRecurs){HG_RECURS_SOME, observed ? states.may : steps.may};
    Junction all = begin_junction(true);
    add_operand(self, &all,
                is_persistence ? (HgRecurs){HG_RECURS_NONE, steps.cannot}
                               : (HgRecurs){HG_RECURS_SOME, steps.may});
    if (is_persistence)
        add_operand(self, &all, (HgRecurs){HG_RECURS_NONE, states.cannot});
    if (is_persistence && states.cannot.count <= MAX_FORBIDDEN_TUPLES)
        HG_EACH (tuple, states.cannot)
            add_tuple_exclusion(self, &all, self->net->transitions.at[*tuple].takes);
    if (observed)
        add_operand(self, &all, (HgRecurs){HG_RECURS_SOME, states.may});
    return finish_junction(self, &all);
}

static HgRecurs translate_hypothesis(const Translator *self, const HgExpr *formula, bool positive)
{
    const HgExpr *first = formula->args.count > 0 ? formula->args.at[0] : NULL;
    if (formula->op == HG_OP_NOT)
        return translate_hypothesis(self, first, !positive);
    if (formula->op == HG_OP_AND || formula->op == HG_OP_OR) {
        Junction parts = begin_junction(positive == (formula->op == HG_OP_AND));
        HG_EACH (part, formula->args)
            add_operand(self, &parts, translate_hypothesis(self, *part, positive));
        return finish_junction(self, &parts);
    }
    if ((formula->op == HG_OP_ALWAYS && first->op == HG_OP_EVENTUALLY) ||
        (formula->op == HG_OP_EVENTUALLY && first->op == HG_OP_ALWAYS))
        return translate_recurrence(self, first->args.at[0], positive,
                                    positive == (formula->op == HG_OP_EVENTUALLY));
    /* An empty SOME is false, and an empty NONE is true. */
    return (HgRecurs){.kind = hg_expr_is_const(formula, !positive) ? HG_RECURS_SOME : HG_RECURS_NONE};
}

static HgIndices list_steps(const Translator *self)
{
    HgIndices steps = {0};
    hg_span_append(self->arena, (HgSpan){0, self->net->step_count}, &steps);
    return steps;
}

/* Claims */

static HgRecurs translate_acceptance(const Translator *self, const HgAcceptance *acceptance)
{
    const HgAutomaton *automaton = self->automaton;
    if (acceptance->op == HG_ACCEPT_AND || acceptance->op == HG_ACCEPT_OR) {
        Junction parts = begin_junction(acceptance->op == HG_ACCEPT_AND);
        HG_EACH (part, acceptance->args)
            add_operand(self, &parts, translate_acceptance(self, part));
        return finish_junction(self, &parts);
    }
    const bool finitely = acceptance->op == HG_ACCEPT_FIN;
    if (acceptance->mark >= automaton->edge_mark_count) {
        const HgLiteral literal = automaton->letter_marks.at[acceptance->mark - automaton->edge_mark_count];
        return translate_recurrence(self, automaton->atoms.at[literal.atom], literal.value != finitely,
                                    finitely);
    }
    HgRecurs leaf = {.kind = finitely ? HG_RECURS_NONE : HG_RECURS_SOME};
    HG_APPEND(self->arena, leaf.members, self->automaton_transitions->marked[acceptance->mark]);
    return leaf;
}

/* The observers of the last configuration of a finite run, with the automaton in `state`. */
static Cover cover_at_end(const Translator *self, const HgExpr *formula, HgNetArcs state, bool positive)
{
    const HgTransition end = {state, state, HG_NONE, &hg_no_events};
    return cover_by_cases(self, hg_ternary_split_cases(self->evaluator, formula, end, MAX_OBSERVERS_OF_ATOM),
                          positive);
}

/* A finite run: the observers of its last configuration fire infinitely often, no step is enabled there, and
 * the automaton accepts its stuttering. */
static HgRecurs translate_finite_run(const Translator *self)
{
    Junction all = begin_junction(true);
    HgRecurs halts = {HG_RECURS_NONE, list_steps(self)}, stutters = {.kind = HG_RECURS_SOME};
    HG_APPEND(self->arena, halts.members, self->automaton_transitions->all);
    HG_PUSH(self->arena, all.node.members, self->result->halts = add_node(self, halts));
    for (HgIndex state = 0; state < self->automaton->states.count; state++) {
        const HgNetArc token = {hg_net_intern_automaton_place(self->net, state), 1};
        const Cover cover = cover_at_end(self, self->automaton->states.at[state].stutter_condition,
                                         (HgNetArcs){&token, 1}, true);
        HG_APPEND(self->arena, stutters.members, cover.may);
    }
    add_operand(self, &all, stutters);
    HG_EACH (component, self->net->model->components) {
        HgIndices rules = {0};
        hg_span_append(self->scratch, component->rules, &rules);
        const HgExpr *enabled =
            hg_build_enabled(self->scratch, hg_expr_new_takes(self->scratch, rules.at, rules.count));
        const Cover disabled = cover_at_end(self, enabled, (HgNetArcs){&(HgNetArc){0}, 0}, false);
        add_operand(self, &all, (HgRecurs){HG_RECURS_NONE, disabled.cannot});
        add_operand(self, &all, (HgRecurs){HG_RECURS_SOME, disabled.may});
    }
    return finish_junction(self, &all);
}

static HgRecurs translate_query(const Translator *self, const HgQuery *query)
{
    Junction infinite_run = begin_junction(true);
    HG_EACH (hypothesis, query->hypotheses)
        add_operand(self, &infinite_run, translate_hypothesis(self, hypothesis->formula, true));
    add_operand(self, &infinite_run, (HgRecurs){HG_RECURS_SOME, list_steps(self)});
    if (query->claim == NULL)
        return finish_junction(self, &infinite_run);
    HgRecurs reads = {.kind = HG_RECURS_SOME};
    HG_APPEND(self->arena, reads.members, self->automaton_transitions->all);
    add_operand(self, &infinite_run, reads);
    add_operand(self, &infinite_run, translate_acceptance(self, &self->automaton->condition));
    Junction either = begin_junction(false);
    add_operand(self, &either, finish_junction(self, &infinite_run));
    add_operand(self, &either, translate_finite_run(self));
    return finish_junction(self, &either);
}

static void index_steps(Translator *self)
{
    self->step_places = (HgIndex)self->net->places.count;
    self->steps_taking = HG_NEW(self->scratch, HgIndices, self->step_places);
    for (HgIndex i = 0; i < self->net->step_count; i++)
        HG_EACH (arc, self->net->transitions.at[i].takes)
            if (self->net->places.at[arc->place].slot != HG_NONE)
                HG_PUSH(self->scratch, self->steps_taking[arc->place], i);
}

const HgRecurrence *hg_recurrence_new(HgArena *arena, const HgQuery *query)
{
    HgNet *net = hg_net_new(arena, query->model, query->hypotheses.count > 0 || query->claim != NULL);
    if (net == NULL)
        return NULL;
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    Translator self = {.arena = arena,
                       .scratch = scratch,
                       .net = net,
                       .result =
                           HG_COPY(arena, HgRecurrence, (&(HgRecurrence){.net = net, .halts = HG_NONE}), 1),
                       .evaluator = hg_ternary_evaluator_new(scratch, net),
                       .observers = hg_intern_new(scratch, 0)};
    if (query->claim != NULL) {
        self.automaton = hg_automaton_new(scratch, hg_build_not(scratch, query->claim));
        if ((self.automaton_transitions =
                 hg_net_add_automaton(scratch, net, self.evaluator, self.automaton)) == NULL)
            return NULL;
    }
    self.first_observer = (HgIndex)net->transitions.count;
    index_steps(&self);
    add_node(&self, translate_query(&self, query));
    hg_net_finish(net);
    return self.result;
}
