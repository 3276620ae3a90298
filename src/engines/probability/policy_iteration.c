#include "engines/probability/policy_iteration.h"

#include "util/tarjan.h"

#include <float.h>

/* Arenas align to 8 bytes. */
typedef long double Extended __attribute__((aligned(8)));

/* All policies together may take POLICY_WORK_FACTOR times the operations of one. */
enum { MAX_FILL_IN = 1 << 22, POLICY_WORK_FACTOR = 4 };
/* A policy changes only for a relative gain above this. */
static const double MIN_GAIN = 2 * DBL_EPSILON;

typedef struct {
    Extended coefficient;
    HgIndex column;
} Entry;

/* x = constant + the sum of coefficient * x[column] over its entries, whose columns are later ones. */
typedef struct {
    Extended constant;
    size_t first_entry;
} Row;

/* Under one policy, a component usually falls into much smaller ones. Each is a system of equations. */
typedef struct {
    HgArena *arena;
    const HgBoundVector *vector;
    HgSpan nodes;    /* a member is an offset in it */
    HgIndex *policy; /* for each member, or HG_NONE if it is settled */
    /* For each member. In double precision, rounding errors would make the policy alternate. */
    Extended *values;
    int64_t remaining_operations; /* for the current policy; negative once it has failed */
    /* The current system */
    HgIndices members;    /* of each row, ascending */
    HgIndex *row_numbers; /* for each member, its row plus 1, or 0 */
    Row *rows;            /* and one more, for the end of the entries */
    HG_VECTOR(Entry) entries;
    /* The row under elimination */
    Extended *coefficients;
    HgIndices later_columns;
} Solver;

static bool is_settled(const HgBoundVector *vector, HgIndex node)
{
    return vector->values[node] == vector->opposite_values[node];
}

/* The factor that turns the weights of `choice` into biased probabilities. */
static Extended compute_scale(const HgBoundVector *vector, HgIndex choice)
{
    const bool is_lower = vector->side == HG_SIDE_LOWER;
    const Extended bias = (hg_mdp_get_transitions(vector->mdp, choice).count + 4) * DBL_EPSILON + MIN_GAIN;
    return (is_lower ? 1 - bias : 1 + bias) /
           vector->totals[choice].at[is_lower ? HG_SIDE_UPPER : HG_SIDE_LOWER];
}

static Extended get_value(const Solver *self, HgIndex node)
{
    return hg_span_has(self->nodes, node) ? self->values[node - self->nodes.first]
                                          : self->vector->values[node];
}

static Extended evaluate_choice(const Solver *self, HgIndex choice)
{
    const HgBoundVector *vector = self->vector;
    const HgMdpTransitions transitions = hg_mdp_get_transitions(vector->mdp, choice);
    Extended sum = 0;
    HG_EACH (transition, transitions)
        sum +=
            vector->mdp->weights[transition->weight].at[vector->side] * get_value(self, transition->target);
    return sum * compute_scale(vector, choice);
}

static void charge_operations(Solver *self, size_t count)
{
    self->remaining_operations -= (int64_t)count;
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)count / 16);
}

/* Makes the policy greedy for the values. Returns whether it changed. */
static bool improve_policy(Solver *self)
{
    const HgBoundVector *vector = self->vector;
    bool has_changed = false;
    for (HgIndex member = 0; member < self->nodes.count; member++) {
        if (self->policy[member] == HG_NONE)
            continue;
        Extended best = evaluate_choice(self, self->policy[member]);
        hg_budget_charge(hg_arena_get_budget(self->arena), 1);
        HG_EACH_CHOICE (choice, vector->mdp, self->nodes.first + member) {
            const Extended value = choice != self->policy[member] ? evaluate_choice(self, choice) : best;
            if ((vector->objective == HG_OBJECTIVE_MAXIMUM ? value - best : best - value) > MIN_GAIN * best) {
                best = value;
                self->policy[member] = choice;
                has_changed = true;
            }
        }
    }
    return has_changed;
}

static void add_coefficient(Solver *self, HgIndex row, HgIndex column, Extended coefficient)
{
    if (column > row && self->coefficients[column] == 0 && coefficient > 0)
        HG_PUSH(self->arena, self->later_columns, column);
    self->coefficients[column] += coefficient;
}

/* Substitutes the earlier rows into the equation of `row`, and solves it for its own unknown. */
static bool eliminate_row(Solver *self, HgIndex row)
{
    const HgBoundVector *vector = self->vector;
    const HgIndex choice = self->policy[self->members.at[row]];
    const HgMdpTransitions transitions = hg_mdp_get_transitions(vector->mdp, choice);
    const Extended scale = compute_scale(vector, choice);
    Extended constant = 0;
    HgIndex first_column = row;
    HG_EACH (transition, transitions) {
        const Extended probability = scale * vector->mdp->weights[transition->weight].at[vector->side];
        const HgIndex column = hg_span_has(self->nodes, transition->target)
                                   ? self->row_numbers[transition->target - self->nodes.first] - 1
                                   : HG_NONE;
        if (column == HG_NONE) {
            constant += probability * get_value(self, transition->target);
            continue;
        }
        add_coefficient(self, row, column, probability);
        first_column = MIN(first_column, column);
    }
    charge_operations(self, transitions.count + (row - first_column) / 4);
    for (HgIndex column = first_column; column < row; column++) {
        const Extended factor = self->coefficients[column];
        if (factor == 0)
            continue;
        const Row *earlier = &self->rows[column];
        self->coefficients[column] = 0;
        constant += factor * earlier->constant;
        for (size_t i = earlier[0].first_entry; i < earlier[1].first_entry; i++)
            add_coefficient(self, row, self->entries.at[i].column, factor * self->entries.at[i].coefficient);
        charge_operations(self, earlier[1].first_entry - earlier[0].first_entry);
    }
    const Extended pivot = 1 - self->coefficients[row];
    self->coefficients[row] = 0;
    self->rows[row].constant = constant / pivot;
    HG_EACH (column, self->later_columns) {
        HG_PUSH(self->arena, self->entries, {self->coefficients[*column] / pivot, *column});
        self->coefficients[*column] = 0;
    }
    self->later_columns.count = 0;
    return pivot > 0;
}

static HgEdgeRange get_policy_edges(gpointer data, HgIndex member)
{
    const Solver *self = data;
    const HgIndex *first = self->vector->mdp->first_transitions.at + self->policy[member];
    return (HgEdgeRange){first[0], first[1]};
}

static HgIndex get_unsettled_target(gpointer data, HgIndex transition)
{
    const Solver *self = data;
    const HgIndex node = self->vector->mdp->transitions.at[transition].target,
                  member = node - self->nodes.first;
    return hg_span_has(self->nodes, node) && self->policy[member] != HG_NONE ? member : HG_NONE;
}

/* The members keep their breadth-first order, in which the matrix tends to be a band. */
static void solve_system(gpointer data, const HgIndex *members, HgIndex count)
{
    Solver *self = data;
    self->members.count = self->entries.count = 0;
    for (HgIndex i = 0; i < count; i++)
        HG_PUSH(self->arena, self->members, members[i]);
    hg_indices_sort(self->members.at, count);
    for (HgIndex row = 0; row < count; row++)
        self->row_numbers[self->members.at[row]] = row + 1;
    for (HgIndex row = 0; row < count && self->remaining_operations >= 0; row++) {
        if (!eliminate_row(self, row) || self->entries.count > MAX_FILL_IN + 2 * (size_t)count)
            self->remaining_operations = -1;
        self->rows[row + 1].first_entry = self->entries.count;
    }
    /* The constant of a row becomes its solution. */
    for (HgIndex row = count; self->remaining_operations >= 0 && row-- > 0;) {
        Row *solved = &self->rows[row];
        for (size_t i = solved[0].first_entry; i < solved[1].first_entry; i++)
            solved->constant +=
                self->entries.at[i].coefficient * self->rows[self->entries.at[i].column].constant;
        self->values[self->members.at[row]] = solved->constant;
        self->row_numbers[self->members.at[row]] = 0;
    }
}

static bool evaluate_policy(Solver *self)
{
    HgArena *scratch = hg_arena_new_child(self->arena);
    HgTarjan tarjan = hg_tarjan_new(scratch, self->nodes.count);
    for (HgIndex member = 0; member < self->nodes.count && self->remaining_operations >= 0; member++)
        if (self->policy[member] != HG_NONE)
            hg_tarjan_search(&tarjan,
                             (HgTarjanCalls){get_policy_edges, get_unsettled_target, NULL, solve_system},
                             self, member);
    hg_arena_free(scratch);
    return self->remaining_operations >= 0;
}

bool hg_iterate_policies(HgArena *arena, const HgBoundVector *vector, HgSpan nodes, int64_t max_operations)
{
    HgArena *scratch = hg_arena_new_child(arena);
    Solver self = {.arena = scratch,
                   .vector = vector,
                   .nodes = nodes,
                   .policy = HG_NEW(scratch, HgIndex, nodes.count),
                   .values = HG_NEW(scratch, Extended, nodes.count),
                   .row_numbers = HG_NEW(scratch, HgIndex, nodes.count),
                   .rows = HG_NEW(scratch, Row, (size_t)nodes.count + 1),
                   .coefficients = HG_NEW(scratch, Extended, nodes.count)};
    /* The lower bounds are solved first, so they are the better start for both. */
    const double *lower_bounds = vector->side == HG_SIDE_LOWER ? vector->values : vector->opposite_values;
    for (HgIndex member = 0, node = nodes.first; member < nodes.count; member++, node++) {
        self.policy[member] = is_settled(vector, node) ? HG_NONE : vector->mdp->first_choices.at[node];
        self.values[member] = lower_bounds[node];
    }
    improve_policy(&self);
    bool is_solved = false;
    for (int64_t remaining_total = POLICY_WORK_FACTOR * max_operations; !is_solved && remaining_total > 0;) {
        self.remaining_operations = max_operations;
        if (!evaluate_policy(&self))
            break;
        remaining_total -= max_operations - self.remaining_operations;
        is_solved = !improve_policy(&self);
    }
    for (HgIndex member = 0; is_solved && member < nodes.count; member++)
        vector->values[nodes.first + member] = (double)self.values[member];
    hg_arena_free(scratch);
    return is_solved;
}
