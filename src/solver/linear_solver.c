#include "solver/linear_solver.h"

#include "util/debug.h"

#include "solver/z3_context.h"

struct HgSolver {
    HgSolverHost host;
    HgZ3 *z3; /* NULL until the first problem */
    bool has_unsolved;
};

typedef struct {
    size_t first, count; /* in the terms */
    int64_t constant;
    HgRowKind kind;
} Constraint;

/* How many of each there were at a push. */
typedef struct {
    size_t constraints, terms, made;
} Scope;

struct HgProblem {
    HgSolver *owner;
    HgZ3 *z3;
    HgArena *arena;
    Z3_solver solver;
    Z3_ast *variables; /* each made when first needed */
    HgIndices made;    /* in that order; Z3 may free a term with the scope that it was made in */
    HG_VECTOR(Z3_ast) summands;
    /* Our own copy, to check solutions against. */
    HG_VECTOR(Constraint) constraints;
    HgLinearTerms terms;
    HG_VECTOR(Scope) scopes;
};

HgSolver *hg_solver_new(HgSolverHost host)
{
    return HG_COPY(host.arena, HgSolver, &(HgSolver){.host = host}, 1);
}

static void close_problem(gpointer data)
{
    const HgProblem *problem = data;
    hg_z3_release_solver(problem->z3, problem->solver);
}

static size_t get_size(const HgProblem *problem)
{
    return problem->terms.count + problem->constraints.count;
}

HgProblem *hg_problem_new(HgSolver *solver, HgArena *arena, HgIndex variable_count)
{
    HgZ3 *z3 = solver->z3 = solver->z3 != NULL ? solver->z3 : hg_z3_open(solver->host);
    HgProblem *problem = HG_NEW(arena, HgProblem, 1);
    *problem = (HgProblem){
        .owner = solver, .z3 = z3, .arena = arena, .variables = HG_NEW(arena, Z3_ast, variable_count)};
    problem->solver = hg_z3_poll_status(z3) ? z3->mk_simple_solver(z3->context) : NULL;
    if (!hg_z3_poll_status(z3))
        return problem;
    z3->solver_inc_ref(z3->context, problem->solver);
    hg_arena_own(arena, problem, close_problem);
    HG_Z3_DO(z3, solver_set_params, problem->solver, z3->params);
    return problem;
}

static Z3_ast get_variable(HgProblem *problem, HgIndex index)
{
    if (problem->variables[index] == NULL) {
        HG_PUSH(problem->arena, problem->made, index);
        Z3_symbol name = HG_Z3(problem->z3, mk_int_symbol, (int)index);
        problem->variables[index] = HG_Z3(problem->z3, mk_const, name, problem->z3->real);
    }
    return problem->variables[index];
}

static Z3_ast make_product(HgProblem *problem, HgLinearTerm term)
{
    Z3_ast factors[] = {NULL, get_variable(problem, term.index)};
    if (term.factor == 1)
        return factors[1];
    factors[0] = HG_Z3(problem->z3, mk_int64, term.factor, problem->z3->real);
    return HG_Z3(problem->z3, mk_mul, 2, factors);
}

static void assert_atom(const HgProblem *problem, Z3_ast atom)
{
    Z3_ast conditional = HG_Z3(problem->z3, mk_implies, problem->z3->premise, atom);
    HG_Z3_DO(problem->z3, solver_assert, problem->solver, conditional);
}

void hg_problem_add(HgProblem *problem, const HgLinearTerm *terms, size_t count, int64_t constant,
                    HgRowKind kind)
{
    HgZ3 *z3 = problem->z3;
    HgBudget *budget = hg_arena_get_budget(problem->arena);
    hg_budget_charge(budget, 200);
    HG_PUSH(problem->arena, problem->constraints, (Constraint){problem->terms.count, count, constant, kind});
    z3->term_count += 1 + count;
    problem->summands.count = 0;
    for (size_t i = 0; i < count && !z3->failed; i++) {
        hg_budget_charge(budget, 40);
        HG_PUSH(problem->arena, problem->terms, terms[i]);
        HG_PUSH(problem->arena, problem->summands, make_product(problem, terms[i]));
    }
    if (!hg_z3_poll_status(z3))
        return;
    Z3_ast left = count == 0   ? HG_Z3(z3, mk_int64, 0, z3->real)
                  : count == 1 ? problem->summands.at[0]
                               : HG_Z3(z3, mk_add, (unsigned)count, problem->summands.at);
    Z3_ast right = HG_Z3(z3, mk_int64, -constant, z3->real);
    assert_atom(problem, HG_Z3(z3, mk_ge, left, right));
    if (kind == HG_ROW_ZERO)
        assert_atom(problem, HG_Z3(z3, mk_le, left, right));
}

void hg_problem_add_nonnegative(HgProblem *problem, HgIndex variable)
{
    hg_problem_add(problem, &(HgLinearTerm){variable, 1}, 1, 0, HG_ROW_NONNEGATIVE);
}

void hg_problem_push(HgProblem *problem)
{
    HG_PUSH(problem->arena, problem->scopes,
            (Scope){problem->constraints.count, problem->terms.count, problem->made.count});
    hg_z3_push(problem->z3, problem->solver, get_size(problem));
}

void hg_problem_pop(HgProblem *problem)
{
    HG_ASSERT(problem->scopes.count > 0);
    const Scope kept = problem->scopes.at[--problem->scopes.count];
    problem->constraints.count = kept.constraints;
    problem->terms.count = kept.terms;
    while (problem->made.count > kept.made)
        problem->variables[problem->made.at[--problem->made.count]] = NULL;
    HG_Z3_DO(problem->z3, solver_pop, problem->solver, 1);
}

static int64_t compute_gcd(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The common denominator, or 0 on overflow. */
static int64_t clear_denominators(int64_t *values, const int64_t *denominators, HgIndex count)
{
    int64_t scale = 1;
    for (HgIndex i = 0; i < count; i++)
        if (__builtin_mul_overflow(scale, denominators[i] / compute_gcd(scale, denominators[i]), &scale))
            return 0;
    for (HgIndex i = 0; i < count; i++)
        if (__builtin_mul_overflow(values[i], scale / denominators[i], &values[i]) || values[i] == INT64_MIN)
            return 0;
    return scale;
}

/* True also if the constraint has a variable that was not read. */
static bool satisfies_constraint(const HgProblem *problem, const Constraint *constraint,
                                 const int64_t *values, HgIndex count, int64_t scale)
{
    __int128 sum = (__int128)constraint->constant * scale;
    for (size_t i = 0; i < constraint->count; i++) {
        const HgLinearTerm term = problem->terms.at[constraint->first + i];
        if (term.index >= count)
            return true;
        if (__builtin_add_overflow(sum, (__int128)term.factor * values[term.index], &sum))
            return false;
    }
    return constraint->kind == HG_ROW_ZERO ? sum == 0 : sum >= 0;
}

static bool read_fractions(const HgProblem *problem, int64_t *numerators, int64_t *denominators,
                           HgIndex count)
{
    HgZ3 *z3 = problem->z3;
    Z3_model model = z3->model;
    z3->model_inc_ref(z3->context, model);
    bool fits = true;
    for (HgIndex i = 0; i < count && fits; i++) {
        Z3_ast value;
        numerators[i] = 0;
        denominators[i] = 1;
        if (problem->variables[i] != NULL)
            fits = z3->model_eval(z3->context, model, problem->variables[i], true, &value) &&
                   z3->get_numeral_small(z3->context, value, &numerators[i], &denominators[i]);
    }
    fits = hg_z3_poll_status(z3) && fits;
    z3->model_dec_ref(z3->context, model);
    return fits;
}

static bool read_solution(const HgProblem *problem, int64_t *values, HgIndex count)
{
    hg_budget_charge(hg_arena_get_budget(problem->arena), 20 * (int64_t)count);
    g_autoptr(HgArena) scratch = hg_arena_new_child(problem->arena);
    int64_t *denominators = HG_NEW(scratch, int64_t, count);
    const int64_t scale = read_fractions(problem, values, denominators, count)
                              ? clear_denominators(values, denominators, count)
                              : 0;
    HG_EACH (constraint, problem->constraints)
        if (scale == 0 || !satisfies_constraint(problem, constraint, values, count, scale))
            return false;
    return scale != 0;
}

HgFeasibility hg_problem_solve(HgProblem *problem, int64_t *values, HgIndex count)
{
    const Z3_lbool answer = hg_z3_check(problem->z3, problem->solver, get_size(problem));
    if (answer == Z3_L_FALSE)
        return HG_INFEASIBLE;
    if (answer == Z3_L_TRUE && read_solution(problem, values, count))
        return HG_FEASIBLE;
    problem->owner->has_unsolved = true;
    const HgSolverHost *host = &problem->owner->host;
    host->report_failure(host->work, problem->z3->context == NULL
                                         ? "the Z3 library, libz3.so.4, could not be loaded"
                                         : "Z3 failed on a linear problem, or a solution exceeds 64 bits");
    return HG_UNSOLVED;
}

bool hg_solver_has_unsolved(const HgSolver *solver)
{
    return solver->has_unsolved;
}
