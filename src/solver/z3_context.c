#include "solver/z3_context.h"

#include "util/debug.h"

#include <dlfcn.h>

/* Some phases of a check ignore interrupts, for tens of seconds on a problem of 200,000 terms. So from
 * LARGE_TERM_COUNT up, a call runs on a thread of its own, and is abandoned after MAX_INTERRUPTS. */
enum { LARGE_TERM_COUNT = 10000, JOIN_MICROSECONDS = 10000, MAX_INTERRUPTS = 10 };

/* Linking Z3 would cost every run its start-up time. For a name without a slash, dlopen() searches only where
 * the dynamic linker does; g_module_open() would also follow a .la file in the working directory. The library
 * is never unloaded. */
static bool find_functions(HgZ3 *z3)
{
    void *library = dlopen("libz3.so.4", RTLD_LAZY | RTLD_LOCAL);
    bool found = library != NULL;
    HG_LOG("solver", "%s", found ? "loaded libz3.so.4" : dlerror());
#define FIND(name) found = found && (*(void **)&z3->name = dlsym(library, "Z3_" #name)) != NULL;
    HG_Z3_FUNCTIONS(FIND)
#undef FIND
    return found;
}

/* Z3 clears the interrupt when a check starts, so callers repeat it. */
static void interrupt_context(gpointer data)
{
    const HgZ3 *z3 = data;
    z3->interrupt(z3->context);
}

static void delete_context(gpointer data)
{
    HgZ3 *z3 = data;
    while (z3->is_abandoned && !hg_background_join(&z3->call, JOIN_MICROSECONDS))
        interrupt_context(z3);
    for (guint i = 0; i < z3->deferred_solvers->len; i++)
        z3->solver_dec_ref(z3->context, z3->deferred_solvers->pdata[i]);
    g_ptr_array_unref(z3->deferred_solvers);
    if (z3->params != NULL)
        z3->params_dec_ref(z3->context, z3->params);
    if (z3->context != NULL)
        z3->del_context(z3->context);
    g_free(z3);
}

static void close_context(gpointer data)
{
    HgZ3 *z3 = data;
    if (z3->is_abandoned || z3->term_count >= LARGE_TERM_COUNT)
        hg_release_in_background(z3, delete_context);
    else
        delete_context(z3);
}

void hg_z3_release_solver(HgZ3 *z3, Z3_solver solver)
{
    const HgBudget *budget = hg_arena_get_budget(z3->host.arena);
    hg_z3_poll_status(z3);
    if (z3->is_abandoned || (budget != NULL && budget->stop != HG_STOP_NONE))
        g_ptr_array_add(z3->deferred_solvers, solver);
    else
        z3->solver_dec_ref(z3->context, solver);
}

static void enter_solver(HgZ3 *z3, void (*interrupt)(gpointer data))
{
    if (z3->host.enter != NULL)
        z3->host.enter(z3->host.work, interrupt, z3);
}

static void leave_solver(const HgZ3 *z3)
{
    if (z3->host.leave != NULL)
        z3->host.leave(z3->host.work);
    else
        hg_budget_charge(hg_arena_get_budget(z3->host.arena), INT16_MAX);
}

static void set_number(HgZ3 *z3, const char *name, unsigned value)
{
    Z3_symbol key = HG_Z3(z3, mk_string_symbol, name);
    HG_Z3_DO(z3, params_set_uint, z3->params, key, value);
}

static void make_params(HgZ3 *z3)
{
    z3->params = z3->mk_params(z3->context);
    HG_Z3_DO(z3, params_inc_ref, z3->params);
    /* Z3 must leave SIGINT to the program. */
    Z3_symbol signals = HG_Z3(z3, mk_string_symbol, "ctrl_c");
    HG_Z3_DO(z3, params_set_bool, z3->params, signals, false);
    /* Homogeneous systems are degenerate: pivoting by cost is many times faster on them than by row. */
    set_number(z3, "arith.solver", 6);
    set_number(z3, "arith.simplex_strategy", 1);
}

static void make_constants(HgZ3 *z3)
{
    z3->real = hg_z3_poll_status(z3) ? z3->mk_real_sort(z3->context) : NULL;
    Z3_sort truth = hg_z3_poll_status(z3) ? z3->mk_bool_sort(z3->context) : NULL;
    Z3_symbol name = HG_Z3(z3, mk_string_symbol, "premise");
    z3->premise = HG_Z3(z3, mk_const, name, truth);
}

static void ignore_interrupt(G_GNUC_UNUSED gpointer data)
{
}

HgZ3 *hg_z3_open(HgSolverHost host)
{
    HgZ3 *z3 =
        g_memdup2(&(HgZ3){.host = host, .failed = true, .deferred_solvers = g_ptr_array_new()}, sizeof(HgZ3));
    hg_arena_own(host.arena, z3, close_context);
    enter_solver(z3, ignore_interrupt);
    Z3_config config = find_functions(z3) ? z3->mk_config() : NULL;
    if (config != NULL) {
        z3->context = z3->mk_context(config);
        z3->del_config(config);
    }
    leave_solver(z3);
    if (z3->context == NULL)
        return z3;
    z3->failed = false;
    /* The default handler exits. */
    z3->set_error_handler(z3->context, NULL);
    make_params(z3);
    make_constants(z3);
    return z3;
}

bool hg_z3_poll_status(HgZ3 *z3)
{
    z3->failed = z3->failed || z3->get_error_code(z3->context) != Z3_OK;
    return !z3->failed;
}

static void wait_for_call(HgZ3 *z3)
{
    const HgBudget *budget = hg_arena_get_budget(z3->host.arena);
    for (uint32_t interrupt_count = 0; !hg_background_join(&z3->call, JOIN_MICROSECONDS);) {
        if (budget == NULL || !budget->must_poll)
            continue;
        interrupt_context(z3);
        if (++interrupt_count == MAX_INTERRUPTS) {
            z3->is_abandoned = z3->failed = true;
            return;
        }
    }
}

/* Returns false if this call or an earlier one failed. */
static bool run_long_call(HgZ3 *z3, void (*function)(gpointer z3), Z3_solver solver, size_t size)
{
    if (!hg_z3_poll_status(z3))
        return false;
    z3->solver = solver;
    z3->call = (HgBackgroundCall){.function = function, .data = z3};
    enter_solver(z3, interrupt_context);
    if ((size >= LARGE_TERM_COUNT || z3->host.enter == NULL) && hg_background_start(&z3->call))
        wait_for_call(z3);
    else
        function(z3);
    leave_solver(z3);
    return hg_z3_poll_status(z3);
}

static void push_scope(gpointer data)
{
    const HgZ3 *z3 = data;
    z3->solver_push(z3->context, z3->solver);
}

void hg_z3_push(HgZ3 *z3, Z3_solver solver, size_t size)
{
    run_long_call(z3, push_scope, solver, size);
}

static void check_premise(gpointer data)
{
    HgZ3 *z3 = data;
    z3->answer = z3->solver_check_assumptions(z3->context, z3->solver, 1, &z3->premise);
    z3->model = z3->answer == Z3_L_TRUE ? z3->solver_get_model(z3->context, z3->solver) : NULL;
}

Z3_lbool hg_z3_check(HgZ3 *z3, Z3_solver solver, size_t size)
{
    /* The theory is decidable, so `unknown` is a failure, such as a lack of memory, that has no code. */
    z3->failed = !run_long_call(z3, check_premise, solver, size) || z3->answer == Z3_L_UNDEF;
    return z3->failed ? Z3_L_UNDEF : z3->answer;
}
