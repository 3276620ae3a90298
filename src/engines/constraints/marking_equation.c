#include "engines/constraints/marking_equation.h"

#include "engines/proof.h"
#include "util/debug.h"

enum { MAX_TRAPS = 1024 };

struct HgEquation {
    HgArena *arena;
    HgSolver *solver;
    const HgNetInvariants *invariants;
    const HgNet *net;
    HgIndex places;
    HgProblem *primal;       /* the marking, the number 1, then how often each transition fired */
    HgProblem *dual;         /* a weight for each place, then a multiplier for each trap */
    HG_VECTOR(HgTrap) traps; /* those of the current question */
    HgLinearTerms terms;
    int64_t *values;
};

static void push_term(HgEquation *self, HgIndex variable, int64_t factor)
{
    HG_PUSH(self->arena, self->terms, (HgLinearTerm){variable, factor});
}

static void add_terms(HgEquation *self, HgProblem *problem, int64_t constant, HgRowKind kind)
{
    hg_problem_add(problem, self->terms.at, self->terms.count, constant, kind);
    self->terms.count = 0;
}

static int64_t get_token_change(const HgTransition *transition, HgIndex place)
{
    return (int64_t)hg_arcs_get_tokens(transition->gives, place) -
           hg_arcs_get_tokens(transition->takes, place);
}

static void add_place_equation(HgEquation *self, HgIndex place)
{
    const HgNet *net = self->net;
    push_term(self, place, -1);
    for (int sign = -1; sign <= 1; sign += 2)
        HG_EACH (transition, (sign < 0 ? net->postset : net->preset)[place]) {
            const int64_t effect = get_token_change(&net->transitions.at[*transition], place);
            if (self->invariants->live[*transition] && sign * effect > 0)
                push_term(self, self->places + 1 + *transition, effect);
        }
    add_terms(self, self->primal, net->places.at[place].initial, HG_ROW_ZERO);
}

HgEquation *hg_equation_new(HgArena *arena, HgSolver *solver, const HgNetInvariants *invariants)
{
    const HgNet *net = invariants->net;
    HgEquation *self = HG_NEW(arena, HgEquation, 1);
    *self = (HgEquation){.arena = arena,
                         .solver = solver,
                         .invariants = invariants,
                         .net = net,
                         .places = (HgIndex)net->places.count};
    self->values = HG_NEW(arena, int64_t, self->places + MAX_TRAPS);
    self->primal = hg_problem_new(solver, arena, self->places + 1 + (HgIndex)net->transitions.count);
    hg_problem_add(self->primal, &(HgLinearTerm){self->places, 1}, 1, -1, HG_ROW_ZERO);
    HG_EACH (transition, invariants->order)
        hg_problem_add_nonnegative(self->primal, self->places + 1 + *transition);
    for (HgIndex place = 0; place < self->places; place++) {
        hg_problem_add_nonnegative(self->primal, place);
        if (!net->places.at[place].open)
            add_place_equation(self, place);
    }
    return self;
}

static void create_dual(HgEquation *self)
{
    self->dual = hg_problem_new(self->solver, self->arena, self->places + MAX_TRAPS);
    for (HgIndex place = 0; place < self->places; place++) {
        push_term(self, place, 1);
        add_terms(self, self->dual, 0, self->net->places.at[place].open ? HG_ROW_ZERO : HG_ROW_NONNEGATIVE);
    }
    HG_EACH (index, self->invariants->order) {
        const HgTransition *transition = &self->net->transitions.at[*index];
        HG_EACH (arc, transition->takes)
            if (get_token_change(transition, arc->place) < 0)
                push_term(self, arc->place, -get_token_change(transition, arc->place));
        HG_EACH (arc, transition->gives)
            if (get_token_change(transition, arc->place) > 0)
                push_term(self, arc->place, -get_token_change(transition, arc->place));
        add_terms(self, self->dual, 0, HG_ROW_NONNEGATIVE);
    }
}

/* Adds the dual constraints. Each weight is at least the sum of the multipliers of the traps on its place.
 * The remaining weights on `min_marking`, plus the multipliers, exceed the weight of the initial marking. */
static void add_dual_constraints(HgEquation *self, HgNetArcs min_marking)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(self->arena);
    HgLinearTerms *trap_terms = HG_NEW(scratch, HgLinearTerms, self->places);
    for (HgIndex i = 0; i < self->traps.count; i++) {
        int64_t gain = 1;
        hg_problem_add_nonnegative(self->dual, self->places + i);
        HG_EACH (place, self->traps.at[i].places) {
            HG_PUSH(scratch, trap_terms[*place], (HgLinearTerm){self->places + i, -1});
            gain -= hg_arcs_get_tokens(min_marking, *place);
        }
        push_term(self, self->places + i, gain);
    }
    for (HgIndex place = 0; place < self->places; place++) {
        const int64_t excess =
            (int64_t)hg_arcs_get_tokens(min_marking, place) - self->net->places.at[place].initial;
        if (excess != 0)
            push_term(self, place, excess);
        if (trap_terms[place].count > 0) {
            HG_PUSH(scratch, trap_terms[place], (HgLinearTerm){place, 1});
            hg_problem_add(self->dual, trap_terms[place].at, trap_terms[place].count, 0, HG_ROW_NONNEGATIVE);
        }
    }
    add_terms(self, self->dual, -1, HG_ROW_NONNEGATIVE);
}

/* Farkas's lemma: an infeasible primal has a feasible dual. */
static const HgInequality *derive_inequality(HgEquation *self, HgNetArcs min_marking)
{
    if (self->dual == NULL)
        create_dual(self);
    hg_problem_push(self->dual);
    add_dual_constraints(self, min_marking);
    const HgFeasibility feasibility =
        hg_problem_solve(self->dual, self->values, self->places + (HgIndex)self->traps.count);
    hg_problem_pop(self->dual);
    if (feasibility != HG_FEASIBLE)
        return NULL;
    HgInequality *inequality = HG_NEW(self->arena, HgInequality, 1);
    for (HgIndex place = 0; place < self->places; place++)
        if (self->values[place] > 0)
            HG_PUSH(self->arena, inequality->weights, (HgLinearTerm){place, self->values[place]});
    for (HgIndex i = 0; i < self->traps.count; i++)
        if ((self->traps.at[i].multiplier = self->values[self->places + i]) > 0)
            HG_PUSH(self->arena, inequality->traps, self->traps.at[i]);
    return inequality;
}

/* Adds a trap constraint that the solution in self->values violates. Returns false if there is none. */
static bool add_trap(HgEquation *self, const HgTail *tail, int64_t threshold)
{
    const HgFractionalMarking marking = {self->values, self->values[self->places], threshold};
    HgIndices places = hg_find_initial_trap(self->arena, self->net, self->invariants->live, marking);
    const bool is_late = places.count == 0 && tail != NULL;
    if (is_late)
        places = hg_find_late_trap(self->arena, self->net, tail, marking);
    if (places.count == 0 || self->traps.count == MAX_TRAPS)
        return false;
    HG_PUSH(self->arena, self->traps, (HgTrap){.places = places, .is_late = is_late});
    HG_EACH (place, places)
        push_term(self, *place, 1);
    add_terms(self, self->primal, -1, HG_ROW_NONNEGATIVE);
    return true;
}

/* Finding an empty trap is complete. Finding one with a fractional token is heuristic. */
static bool refine_with_trap(HgEquation *self, const HgTail *tail)
{
    const int64_t token = self->values[self->places];
    return add_trap(self, tail, 1) || (token > 1 && add_trap(self, tail, token));
}

const HgInequality *hg_equation_refute(HgEquation *equation, HgNetArcs min_marking, const HgTail *tail)
{
    equation->traps.count = 0;
    hg_problem_push(equation->primal);
    HG_EACH (arc, min_marking)
        hg_problem_add(equation->primal, &(HgLinearTerm){arc->place, 1}, 1, -(int64_t)arc->tokens,
                       HG_ROW_NONNEGATIVE);
    HgFeasibility feasibility;
    do
        feasibility = hg_problem_solve(equation->primal, equation->values, equation->places + 1);
    while (feasibility == HG_FEASIBLE && refine_with_trap(equation, tail));
    hg_problem_pop(equation->primal);
    return feasibility == HG_INFEASIBLE ? derive_inequality(equation, min_marking) : NULL;
}

void hg_terms_write(HgArena *arena, HgVarintWriter *table, HgLinearTerms terms)
{
    hg_varint_put(arena, table, terms.count);
    HG_EACH (term, terms) {
        hg_varint_put(arena, table, term->index);
        HG_ASSERT(term->factor >= 0);
        hg_varint_put(arena, table, (uint64_t)term->factor);
    }
}

void hg_inequality_write(HgArena *arena, HgVarintWriter *table, const HgInequality *inequality)
{
    hg_terms_write(arena, table, inequality->weights);
    hg_varint_put(arena, table, inequality->traps.count);
    HG_EACH (trap, inequality->traps) {
        hg_varint_put(arena, table, (uint64_t)trap->multiplier);
        hg_varint_put(arena, table, trap->is_late);
        hg_put_indices(arena, table, trap->places.at, trap->places.count);
    }
}
