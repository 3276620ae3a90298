/* One branch of the search for the set of transitions that a fair run fires infinitely often, with the
 * inference rules that narrow it. Each rule appends its step to the proof. */
#pragma once

#include "engines/constraints/marking_equation.h"
#include "engines/engine.h"
#include "property/counting/recurrence.h"

/* Some of these transitions recur. */
typedef struct {
    HgIndices transitions;
    HgIndex leaf; /* the NONE node that has just these, and so is false; or HG_NONE */
} HgRecurrenceConstraint;

typedef struct {
    HgJob *job;
    const HgRecurrence *condition;
    const HgNet *net;
    HgNetInvariants *invariants;
    bool *alive;       /* for each transition: it may still recur */
    HgIndices removed; /* in order, for backtracking */
    HG_VECTOR(HgRecurrenceConstraint) constraints;
    bool *falsified; /* for each node: it is the `leaf` of a constraint, so it is false */
    bool *possible;  /* for each node, after hg_branch_is_open() */
    bool *satisfied; /* likewise: it holds if all that is alive recurs */
    bool *forced;    /* likewise: the condition is false without it */
    HgVarintWriter steps;
} HgSearchBranch;

/* Aborts the job if the model has too many steps to translate to a net. */
HgSearchBranch *hg_branch_new(HgJob *job);

/* The transitions that are alive, each after some that mark its inputs. */
HgIndices hg_branch_list_alive(const HgSearchBranch *branch, HgArena *arena);
void hg_branch_remove_transition(HgSearchBranch *branch, HgIndex transition);

/* Evaluates `possible`, `satisfied` and `forced`. Returns false if the condition or a constraint is
 * unsatisfiable.
 */
bool hg_branch_is_open(HgSearchBranch *branch);

/* Call after hg_branch_is_open(). Returns the sets that must each have a recurring transition. */
HgTail hg_branch_get_tail(const HgSearchBranch *branch, HgArena *arena);
/* Adds to `tail` a required set for each undecided OR node all of whose operands require a recurring
 * transition. */
void hg_branch_add_disjunctions(const HgSearchBranch *branch, HgArena *arena, HgTail *tail);

/* Removes the transitions that are zero in every solution of the loop equations, C x >= 0. Returns whether it
 * removed any. `solver` may be NULL. */
bool hg_branch_solve_loop_equations(HgSearchBranch *branch, HgSolver *solver);
/* Applies both, without a solver, up to a fixed point. If the branch closes, logs that and returns false. */
bool hg_branch_prune(HgSearchBranch *branch);

void hg_branch_log_number(HgSearchBranch *branch, uint64_t number);
void hg_branch_log_indices(HgSearchBranch *branch, HgIndices indices);
/* Reports the proof. Every branch must be closed. */
void hg_branch_report_proof(HgSearchBranch *branch, const char *method);
