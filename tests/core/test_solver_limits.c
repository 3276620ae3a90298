/* A budget stops a solver within a call, and counts its memory. */
#include "solver/sat.h"
#include "solver/z3_context.h"
#include "support/suite.h"

enum { HOLE_COUNT = 14, MAX_WORK = 100000000 };

static HgBudget budget;
static HgArena *arena;

static void add_pigeonhole_clauses(HgSatSolver *solver)
{
    for (HgIndex pigeon = 0; pigeon <= HOLE_COUNT; pigeon++) {
        HgIndex literals[HOLE_COUNT];
        for (HgIndex hole = 0; hole < HOLE_COUNT; hole++) {
            literals[hole] = 2 * (pigeon * HOLE_COUNT + hole);
            for (HgIndex other = 0; other < pigeon; other++)
                hg_sat_add_clause(solver,
                                  (HgIndex[]){literals[hole] + 1, 2 * (other * HOLE_COUNT + hole) + 1}, 2);
        }
        hg_sat_add_clause(solver, literals, HOLE_COUNT);
    }
}

static jmp_buf *outer_escape;

/* A poll from within the solver runs in a nested hg_budget_run(). */
static void stop_within_call(HgBudget *self)
{
    if (self->escape != outer_escape)
        hg_budget_stop(self, HG_STOP_TIME);
    if (self->charged_work > MAX_WORK)
        hg_budget_stop(self, HG_STOP_INCONCLUSIVE);
}

static void solve_pigeonhole(G_GNUC_UNUSED gpointer data)
{
    outer_escape = budget.escape;
    HgSatSolver *solver = hg_sat_new(arena);
    add_pigeonhole_clauses(solver);
    hg_sat_solve(solver, (HgIndices){0});
}

static void a_sat_call_is_stopped_before_its_conflict_limit(void)
{
    budget = (HgBudget){.checkpoint = stop_within_call};
    arena = hg_arena_new(&budget);
    CU_ASSERT_EQUAL(hg_budget_run(&budget, solve_pigeonhole, NULL), HG_STOP_TIME);
    hg_arena_free(arena);
}

static void limit_memory(HgBudget *self, size_t bytes)
{
    if (self->bytes + (int64_t)bytes > 100000)
        hg_budget_stop(self, HG_STOP_MEMORY);
}

static void clauses_count_against_the_memory_limit(void)
{
    budget = (HgBudget){.checkpoint = stop_within_call, .before_growth = limit_memory};
    arena = hg_arena_new(&budget);
    CU_ASSERT_EQUAL(hg_budget_run(&budget, solve_pigeonhole, NULL), HG_STOP_MEMORY);
    hg_arena_free(arena);
    CU_ASSERT_EQUAL(budget.bytes, 0);
}

static atomic_bool is_check_running, may_check_return, is_context_deleted;
static __typeof__(Z3_del_context) *delete_context;

static Z3_lbool check_ignoring_interrupts(G_GNUC_UNUSED Z3_context context, G_GNUC_UNUSED Z3_solver solver,
                                          G_GNUC_UNUSED unsigned count,
                                          G_GNUC_UNUSED const Z3_ast *assumptions)
{
    is_check_running = budget.must_poll = true;
    while (!may_check_return)
        g_usleep(1000);
    is_check_running = false;
    return Z3_L_FALSE;
}

static void record_deletion(Z3_context context)
{
    delete_context(context);
    is_context_deleted = true;
}

static void stop_running_check(HgBudget *self)
{
    if (is_check_running)
        hg_budget_stop(self, HG_STOP_INTERRUPT);
}

static void run_blocking_check(G_GNUC_UNUSED gpointer data)
{
    HgZ3 *z3 = hg_z3_open((HgSolverHost){.arena = arena});
    delete_context = z3->del_context;
    z3->del_context = record_deletion;
    z3->solver_check_assumptions = check_ignoring_interrupts;
    hg_z3_check(z3, NULL, SIZE_MAX);
}

static void a_z3_call_that_ignores_interrupts_is_abandoned(void)
{
    budget = (HgBudget){.checkpoint = stop_running_check};
    arena = hg_arena_new(&budget);
    CU_ASSERT_EQUAL_FATAL(hg_budget_run(&budget, run_blocking_check, NULL), HG_STOP_INTERRUPT);
    hg_arena_free(arena);
    CU_ASSERT_TRUE(is_check_running);
    CU_ASSERT_FALSE(is_context_deleted);
    may_check_return = true;
    while (!is_context_deleted)
        g_usleep(1000);
}

TEST_MAIN(TEST(a_sat_call_is_stopped_before_its_conflict_limit), TEST(clauses_count_against_the_memory_limit),
          TEST(a_z3_call_that_ignores_interrupts_is_abandoned))
