/* One context of Z3, with the library loaded on demand and its functions in a table. */
#pragma once

#include "runtime/background.h"
#include "solver/host.h"

#include <z3.h>

/* clang-format off */
#define HG_Z3_FUNCTIONS(X) \
    X(mk_config) X(del_config) X(mk_context) X(del_context) X(set_error_handler) X(get_error_code) \
    X(interrupt) X(mk_real_sort) X(mk_bool_sort) X(mk_int_symbol) X(mk_string_symbol) X(mk_const) \
    X(mk_int64) X(mk_add) X(mk_mul) X(mk_ge) X(mk_le) X(mk_implies) X(mk_params) X(params_inc_ref) \
    X(params_set_uint) X(params_set_bool) X(params_dec_ref) X(mk_simple_solver) X(solver_set_params) \
    X(solver_inc_ref) X(solver_dec_ref) X(solver_assert) X(solver_push) X(solver_pop) \
    X(solver_check_assumptions) X(solver_get_model) X(model_inc_ref) X(model_dec_ref) X(model_eval) \
    X(get_numeral_small)
/* clang-format on */

typedef struct {
    HgSolverHost host;
    Z3_context context;
    bool failed; /* after that, only the functions that release objects are called */
    Z3_sort real;
    Z3_params params;
    /* Z3 ignores interrupts, timeouts and its resource limit while it works out what follows from plain
     * assertions, which for linear constraints is the whole simplex. So each is asserted under this
     * proposition, and a check assumes it. */
    Z3_ast premise;
    uint64_t term_count; /* of all constraints so far */

    /* The latest long call. */
    HgBackgroundCall call;
    bool is_abandoned; /* it still runs, so only `interrupt` may be called */
    Z3_solver solver;
    Z3_lbool answer;
    Z3_model model;              /* if the answer is Z3_L_TRUE; valid until the next object is made */
    GPtrArray *deferred_solvers; /* released with the context */
#define HG_DECLARE(name) __typeof__(Z3_##name) *name;
    HG_Z3_FUNCTIONS(HG_DECLARE)
#undef HG_DECLARE
} HgZ3;

/* It has failed already if the library cannot be loaded. It ends with the host's arena. */
HgZ3 *hg_z3_open(HgSolverHost host);

/* Records whether the latest call failed, as the next call clears Z3's error code. Returns false once any has
 * failed. */
bool hg_z3_poll_status(HgZ3 *z3);

/* Calls a function of the table unless an earlier one failed; HG_Z3 then gives NULL. Do not nest them. */
#define HG_Z3(z3, name, ...) (hg_z3_poll_status(z3) ? (z3)->name((z3)->context, __VA_ARGS__) : NULL)
#define HG_Z3_DO(z3, name, ...) (hg_z3_poll_status(z3) ? (z3)->name((z3)->context, __VA_ARGS__) : (void)0)

/* The calls that can take long. `size` counts the terms and constraints of `solver`. They unwind the work if
 * it is stopped, even where Z3 ignores interrupts. */
void hg_z3_push(HgZ3 *z3, Z3_solver solver, size_t size);
Z3_lbool hg_z3_check(HgZ3 *z3, Z3_solver solver, size_t size);

void hg_z3_release_solver(HgZ3 *z3, Z3_solver solver);
