#include "solver/sat.h"

#include "runtime/background.h"
#include "util/foreign_budget.h"

#include <ccadical.h>
#include <stdlib.h>

/* A call returns after this many conflicts, so that its work is charged to the budget. */
enum { CONFLICTS_PER_CALL = 200, UNITS_PER_CONFLICT = 200, SATISFIABLE = 10, POLL_MICROSECONDS = 5000 };

/* CaDiCaL does not report its memory. These are estimates, with the watch lists and the allocator's headers.
 */
enum { BYTES_PER_VARIABLE = 200, BYTES_PER_CLAUSE = 80, LARGE_BYTES = 16 << 20, UNCOUNTED_BYTES = 64 << 10 };

struct HgSatSolver {
    HgArena *arena;
    CCaDiCaL *backend;
    GArray *proof; /* not in the arena, whose budget must not unwind the solver's frames */
    HgIndex variable_count;
    int64_t bytes, counted_bytes; /* of the given clauses; the part that the budget has counted */
    int64_t poll_time;            /* monotonic */
    HgStop stop;
};

static int to_dimacs(HgIndex literal)
{
    const int variable = (int)(literal / 2) + 1;
    return literal % 2 == 0 ? variable : -variable;
}

static void release_solver(gpointer data)
{
    HgSatSolver *solver = data;
    hg_budget_count_bytes(hg_arena_get_budget(solver->arena), -solver->counted_bytes);
    g_array_unref(solver->proof);
    if (solver->bytes >= LARGE_BYTES)
        hg_release_in_background(solver->backend, (GDestroyNotify)ccadical_release);
    else
        ccadical_release(solver->backend);
}

/* On a large formula, one call takes seconds. CaDiCaL calls this every few decisions, and the budget may
 * pause it here, which does not change its search. */
static int should_terminate(void *data)
{
    HgSatSolver *solver = data;
    if (solver->stop == HG_STOP_NONE && g_get_monotonic_time() >= solver->poll_time) {
        solver->stop = hg_budget_try_poll(hg_arena_get_budget(solver->arena), 0);
        solver->poll_time = g_get_monotonic_time() + POLL_MICROSECONDS;
    }
    return solver->stop != HG_STOP_NONE;
}

HgSatSolver *hg_sat_new(HgArena *arena)
{
    /* Without inprocessing, every derived clause is a learnt one. Models have few true variables. */
    static const struct {
        const char *name;
        int value;
    } options[] = {{"quiet", 1},   {"inprocessing", 0}, {"lucky", 0},   {"walk", 0},       {"phase", 0},
                   {"rephase", 0}, {"stabilize", 0},    {"profile", 0}, {"forcephase", 1}, {"score", 0}};
    HgSatSolver *solver = HG_NEW(arena, HgSatSolver, 1);
    *solver = (HgSatSolver){
        .arena = arena, .backend = ccadical_init(), .proof = g_array_new(false, false, sizeof(HgIndex))};
    ccadical_set_terminate(solver->backend, solver, should_terminate);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        ccadical_set_option(solver->backend, options[i].name, options[i].value);
    return hg_arena_own(arena, solver, release_solver);
}

static void count_clause_bytes(HgSatSolver *solver, const HgIndex *literals, size_t count)
{
    const HgIndex old_variable_count = solver->variable_count;
    for (size_t i = 0; i < count; i++)
        solver->variable_count = MAX(solver->variable_count, literals[i] / 2 + 1);
    solver->bytes += BYTES_PER_CLAUSE + (int64_t)(count * sizeof(int)) +
                     (int64_t)BYTES_PER_VARIABLE * (solver->variable_count - old_variable_count);
    const int64_t growth = solver->bytes - solver->counted_bytes;
    if (growth < UNCOUNTED_BYTES)
        return;
    hg_budget_request_bytes(hg_arena_get_budget(solver->arena), (size_t)growth);
    hg_budget_count_bytes(hg_arena_get_budget(solver->arena), growth);
    solver->counted_bytes = solver->bytes;
}

void hg_sat_add_clause(gpointer solver, const HgIndex *literals, size_t count)
{
    HgSatSolver *self = solver;
    hg_budget_charge(hg_arena_get_budget(self->arena), 2 + (int64_t)count / 2);
    count_clause_bytes(self, literals, count);
    for (size_t i = 0; i < count; i++)
        ccadical_add(self->backend, to_dimacs(literals[i]));
    ccadical_add(self->backend, 0);
}

bool hg_sat_solve(HgSatSolver *solver, HgIndices assumptions)
{
    HgBudget *budget = hg_arena_get_budget(solver->arena);
    for (int64_t conflicts = CONFLICTS_PER_CALL;;
         conflicts += conflicts < 16 * CONFLICTS_PER_CALL ? conflicts : 0) {
        hg_budget_charge(budget, ccadical_active(solver->backend));
        HG_EACH (literal, assumptions)
            ccadical_assume(solver->backend, to_dimacs(*literal));
        ccadical_limit(solver->backend, "conflicts", (int)conflicts);
        solver->poll_time = g_get_monotonic_time() + POLL_MICROSECONDS;
        solver->stop = HG_STOP_NONE;
        const int status = ccadical_solve(solver->backend);
        if (solver->stop != HG_STOP_NONE)
            hg_budget_stop(budget, solver->stop);
        if (status != 0)
            return status == SATISFIABLE;
        hg_budget_charge(budget, conflicts * UNITS_PER_CONFLICT);
    }
}

bool hg_sat_get_value(const HgSatSolver *solver, HgIndex literal)
{
    return (ccadical_val(solver->backend, to_dimacs(literal & ~1U)) > 0) == (literal % 2 == 0);
}

bool hg_sat_is_implied(const HgSatSolver *solver, HgIndex literal)
{
    return ccadical_fixed(solver->backend, to_dimacs(literal)) > 0;
}

bool hg_sat_is_in_core(const HgSatSolver *solver, HgIndex assumption)
{
    return ccadical_failed(solver->backend, to_dimacs(assumption));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CaDiCaL's signature */
static void record_clause(void *proof, int *clause)
{
    HgIndex count = 0;
    while (clause[count] != 0)
        count++;
    g_array_append_val(proof, count);
    for (HgIndex i = 0; i < count; i++) {
        const HgIndex literal = 2 * (HgIndex)(abs(clause[i]) - 1) + (clause[i] < 0);
        g_array_append_val(proof, literal);
    }
}

const GArray *hg_sat_record_proof(HgSatSolver *solver)
{
    ccadical_set_learn(solver->backend, solver->proof, INT32_MAX, record_clause);
    return solver->proof;
}
