/* The product of the automaton of a formula without its past operators, and the values of its history
 * variables. An edge chooses the prophecy variables, and its guard determines the next history. The letter
 * marks of the inner automaton may read variables, so they become edge marks with the same numbers. */
#include "property/ltl/past.h"

#include "model/eval.h"
#include "model/expr_builder.h"
#include "property/ltl/atoms.h"

typedef struct {
    HgArena *arena;
    HgPastElimination past;
    const HgAutomaton *inner;
    HgAutomaton *automaton;
    /* A state is a value for each variable, 0 for a prophecy variable, and then a state of `inner`. */
    HgIntern *states;
    size_t key_bytes;
    HgAtoms atoms;
    HgIntern *atom_numbers;
    HgExprs stable_conditions; /* for each state: the history stays as it is, and `inner` accepts the
                                  stuttering */
    /* The current edge */
    HgIndex source;
    HgValue *values, *target;
    HG_VECTOR(HgLiteral) guard;
    HgIndices marks;
} Builder;

static const HgExpr *bind_variables(const Builder *self, const HgExpr *expr)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + expr->args.count);
    return hg_expr_bind_temporaries(self->arena, expr, self->values, (uint32_t)self->past.updates.count);
}

static const HgExpr *build_literal(HgArena *arena, const HgExpr *expr, bool value)
{
    return value ? expr : hg_build_not(arena, expr);
}

/* Adds to the guard that `expr` has `value`. Returns false if that is a contradiction. */
static bool add_literal(Builder *self, const HgExpr *expr, bool value)
{
    if (expr->op == HG_OP_CONST)
        return (expr->value != 0) == value;
    if (expr->op == HG_OP_NOT)
        return add_literal(self, expr->args.at[0], !value);
    const HgIndex number = hg_atoms_intern(&self->atoms, expr);
    const HgIndex atom = hg_intern(self->atom_numbers, &number, sizeof number);
    if (atom == self->automaton->atoms.count)
        HG_PUSH(self->arena, self->automaton->atoms, expr);
    HG_EACH (literal, self->guard)
        if (literal->atom == atom)
            return literal->value == value;
    HG_PUSH(self->arena, self->guard, {atom, value});
    return true;
}

static void add_edge(Builder *self)
{
    HgLiteral *guard = HG_COPY(self->arena, HgLiteral, self->guard.at, self->guard.count);
    if (self->guard.count > 1)
        qsort(guard, self->guard.count, sizeof *guard, hg_compare_indices);
    HG_PUSH(self->arena, self->automaton->states.at[self->source].edges,
            {hg_intern(self->states, self->target, self->key_bytes),
             {guard, self->guard.count},
             {HG_COPY(self->arena, HgIndex, self->marks.at, self->marks.count), self->marks.count}});
}

/* Splits the current edge on the updates from number `index` on, and then on the letter marks. */
static void split_edge(Builder *self, size_t index)
{
    const size_t variable_count = self->past.updates.count;
    if (index == variable_count + self->inner->letter_marks.count) {
        add_edge(self);
        return;
    }
    const HgExpr *condition = index < variable_count ? self->past.updates.at[index] : NULL;
    if (index >= variable_count) {
        const HgLiteral mark = self->inner->letter_marks.at[index - variable_count];
        condition = build_literal(self->arena, self->inner->atoms.at[mark.atom], mark.value);
    }
    condition = condition != NULL ? bind_variables(self, condition) : hg_expr_new_const(self->arena, false);
    const size_t guard_count = self->guard.count, mark_count = self->marks.count;
    for (HgValue value = 0; value <= 1; value++) {
        if (index < variable_count)
            self->target[index] = value;
        else if (value)
            HG_PUSH(self->arena, self->marks,
                    self->inner->edge_mark_count + (HgIndex)(index - variable_count));
        if (add_literal(self, condition, value))
            split_edge(self, index + 1);
        self->guard.count = guard_count;
        self->marks.count = mark_count;
    }
}

static void add_edges(Builder *self, const HgAutomatonState *state)
{
    HG_EACH (edge, state->edges) {
        self->guard.count = self->marks.count = 0;
        bool is_satisfiable = true;
        HG_EACH (literal, edge->guard)
            is_satisfiable =
                is_satisfiable &&
                add_literal(self, bind_variables(self, self->inner->atoms.at[literal->atom]), literal->value);
        HG_APPEND(self->arena, self->marks, edge->marks);
        self->target[self->past.updates.count] = (HgValue)edge->target;
        if (is_satisfiable)
            split_edge(self, 0);
    }
}

static const HgExpr *build_stable_condition(const Builder *self, const HgAutomatonState *state)
{
    HgExprs conjuncts = {0};
    HG_PUSH(self->arena, conjuncts, bind_variables(self, state->stutter_condition));
    for (size_t i = 0; i < self->past.updates.count; i++)
        if (self->past.updates.at[i] != NULL)
            HG_PUSH(
                self->arena, conjuncts,
                build_literal(self->arena, bind_variables(self, self->past.updates.at[i]), self->values[i]));
    return hg_build_conjunction(self->arena, conjuncts);
}

/* Selects the next values of the prophecy variables. Returns false after the last. */
static bool advance_prophecies(Builder *self)
{
    for (size_t i = 0; i < self->past.updates.count; i++)
        if (self->past.updates.at[i] == NULL && (self->values[i] ^= 1) == 1)
            return true;
    return false;
}

static void expand_state(Builder *self)
{
    memcpy(self->values, hg_intern_get_key(self->states, self->source), self->key_bytes);
    const HgAutomatonState *state = &self->inner->states.at[self->values[self->past.updates.count]];
    HG_PUSH(self->arena, self->automaton->states, {.universal = state->universal});
    HgExprs cases = {0};
    do {
        add_edges(self, state);
        HG_PUSH(self->arena, cases, build_stable_condition(self, state));
    } while (advance_prophecies(self));
    HG_PUSH(self->arena, self->stable_conditions, hg_build_disjunction(self->arena, cases));
}

/* On a constant word the history changes in at most `depth` steps, and is stable from then on. */
static const HgExpr *build_stutter_condition(const Builder *self, HgIndex state, uint32_t depth)
{
    const HgAutomaton *automaton = self->automaton;
    HgExprs cases = {0};
    HG_PUSH(self->arena, cases, self->stable_conditions.at[state]);
    HG_EACH (edge, automaton->states.at[state].edges) {
        hg_budget_charge(hg_arena_get_budget(self->arena), 1);
        if (depth == 0 ||
            memcmp(hg_intern_get_key(self->states, state), hg_intern_get_key(self->states, edge->target),
                   self->key_bytes - sizeof(HgValue)) == 0)
            continue;
        HgExprs conjuncts = {0};
        HG_EACH (literal, edge->guard)
            HG_PUSH(self->arena, conjuncts,
                    build_literal(self->arena, automaton->atoms.at[literal->atom], literal->value));
        HG_PUSH(self->arena, conjuncts, build_stutter_condition(self, edge->target, depth - 1));
        HG_PUSH(self->arena, cases, hg_build_conjunction(self->arena, conjuncts));
    }
    return hg_build_disjunction(self->arena, cases);
}

const HgAutomaton *hg_past_automaton_new(HgArena *arena, const HgExpr *formula)
{
    Builder self = {.arena = arena,
                    .past = hg_eliminate_past(arena, formula),
                    .automaton = HG_NEW(arena, HgAutomaton, 1),
                    .atoms = hg_atoms_new(arena),
                    .atom_numbers = hg_intern_new(arena, sizeof(HgIndex))};
    self.inner = hg_automaton_new(arena, self.past.formula);
    self.automaton->edge_mark_count = hg_automaton_count_marks(self.inner);
    self.automaton->condition = self.inner->condition;
    self.values = HG_NEW(arena, HgValue, self.past.updates.count + 1);
    self.target = HG_NEW(arena, HgValue, self.past.updates.count + 1);
    self.key_bytes = (self.past.updates.count + 1) * sizeof(HgValue);
    self.states = hg_intern_new(arena, self.key_bytes);
    hg_intern(self.states, self.target, self.key_bytes);
    for (; self.source < hg_intern_get_count(self.states); self.source++)
        expand_state(&self);
    const uint32_t depth = hg_get_past_depth(formula);
    for (HgIndex state = 0; state < self.automaton->states.count; state++)
        self.automaton->states.at[state].stutter_condition = build_stutter_condition(&self, state, depth);
    return self.automaton;
}
