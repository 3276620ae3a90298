/* Fair termination by constraints (Esparza and Meyer): a case split over the set of transitions that a fair
 * run fires infinitely often. */
#include "engines/constraints/net_lasso.h"
#include "engines/constraints/split.h"
#include "engines/solver.h"

typedef HG_VECTOR(size_t) TrailLengths;

typedef struct {
    HgSearchBranch *branch;
    HgSolver *solver;
    HgEquation *equation;
    HgLassoSearch *lasso_search; /* or NULL */
    TrailLengths trail_lengths;  /* for each constraint, the length of `removed` when it was added */
    HG_VECTOR(const HgInequality *) cuts;
    /* A split is cheaper than the solver. The solver is called at the root, and then after `solver_cost`
     * splits, which grows with each call that fails. */
    int64_t solver_credit, solver_cost;
    bool *solved; /* what the loop equations last left alive */
    uint64_t case_count;
    HG_VECTOR(const bool *) open_cases; /* the `alive` array of each branch that no rule closes */
} CaseSearch;

typedef enum { BRANCH_CLOSED, BRANCH_NARROWED, BRANCH_UNDECIDED } BranchStatus;

/* Removes the transitions that the concurrency relation shows to be dead. The checker derives them itself, so
 * nothing is logged. */
static void add_pairs(HgSearchBranch *branch)
{
    hg_invariants_add_pairs(branch->invariants);
    for (HgIndex i = 0; i < branch->net->transitions.count; i++)
        branch->alive[i] = branch->alive[i] && branch->invariants->live[i];
}

/* Applies every rule that needs no solver and no split. Returns false if the branch closes. */
static bool propagate_rules(HgSearchBranch *branch, HgArena *arena, HgProbes *probes)
{
    while (hg_branch_prune(branch)) {
        HgArena *round = hg_arena_new_child(arena);
        if (!hg_probe_transitions(branch, round, probes))
            return true;
        hg_arena_free(round);
    }
    return false;
}

/* Enters the branch in which some transition of `set` recurs. Backtracking enters the branch in which none
 * does. */
static BranchStatus split_branch(CaseSearch *search, HgIndices set, HgIndex leaf)
{
    HgSearchBranch *branch = search->branch;
    HgArena *arena = branch->job->arena;
    hg_branch_log_number(branch, leaf != HG_NONE ? HG_CASE_SPLIT_LEAF : HG_CASE_SPLIT);
    if (leaf != HG_NONE) {
        hg_branch_log_number(branch, leaf);
        branch->falsified[leaf] = true;
    } else {
        hg_branch_log_indices(branch, set);
    }
    const HgRecurrenceConstraint constraint = {
        {hg_block_new(arena, set.count, sizeof *set.at), set.count, set.count}, leaf};
    memcpy(constraint.transitions.at, set.at, set.count * sizeof *set.at);
    HG_PUSH(arena, branch->constraints, constraint);
    HG_PUSH(arena, search->trail_lengths, branch->removed.count);

    hg_job_set_progress(branch->job, ++search->case_count, "cases");
    return BRANCH_NARROWED;
}

static bool backtrack_branch(CaseSearch *search)
{
    HgSearchBranch *branch = search->branch;
    if (branch->constraints.count == 0)
        return false;
    const HgRecurrenceConstraint constraint = branch->constraints.at[--branch->constraints.count];
    HG_ASSERT(search->trail_lengths.count == branch->constraints.count + 1);
    for (const size_t trail_length = search->trail_lengths.at[--search->trail_lengths.count];
         branch->removed.count > trail_length;)
        branch->alive[branch->removed.at[--branch->removed.count]] = true;
    if (constraint.leaf != HG_NONE)
        branch->falsified[constraint.leaf] = false;
    HG_EACH (transition, constraint.transitions)
        hg_branch_remove_transition(branch, *transition);
    hg_block_free(branch->job->arena, constraint.transitions.at);
    return true;
}

/* The alive transitions that produce into `places`, if that is a trap of the alive transitions; otherwise
 * empty. */
static HgIndices list_trap_producers(const HgSearchBranch *branch, HgArena *arena, HgIndices places)
{
    HgIndices producers = {0};
    HG_EACH (place, places)
        HG_EACH (producer, branch->net->preset[*place])
            if (branch->alive[*producer])
                HG_PUSH(arena, producers, *producer);
    hg_budget_charge(branch->job->budget, 1 + (int64_t)producers.count);
    hg_indices_normalize(&producers);
    HG_EACH (place, places)
        HG_EACH (consumer, branch->net->postset[*place])
            if (branch->alive[*consumer] &&
                hg_indices_find(producers.at, producers.count, *consumer) == HG_NONE)
                return (HgIndices){0};
    return producers;
}

static bool includes_required_set(const HgTail *tail, HgIndices set)
{
    HG_EACH (required_set, tail->required) {
        bool is_subset = true;
        for (size_t i = 0; i < required_set->count && is_subset; i++)
            is_subset = !tail->alive[required_set->at[i]] ||
                        hg_indices_find(set.at, set.count, required_set->at[i]) != HG_NONE;
        if (is_subset)
            return true;
    }
    return false;
}

/* The late traps of `cut` cannot all be marked. If `tail` must produce into each, this splits on the
 * producers of each in turn and closes the innermost branch. Backtracking visits the others. */
static bool apply_cut(CaseSearch *search, HgArena *arena, const HgTail *tail, const HgInequality *cut)
{
    HG_VECTOR(HgIndices) sets = {0};
    HG_EACH (trap, cut->traps) {
        if (!trap->is_late)
            continue;
        HG_PUSH(arena, sets, list_trap_producers(search->branch, arena, trap->places));
        if (!includes_required_set(tail, sets.at[sets.count - 1]))
            return false;
    }
    HG_EACH (set, sets)
        split_branch(search, *set, HG_NONE);
    hg_branch_log_number(search->branch, HG_CASE_TRAPS);
    if (search->branch->job->proof_requested)
        hg_inequality_write(search->branch->job->arena, &search->branch->steps, cut);
    return true;
}

/* Unless `is_speculative`, uses only traps that the branch must produce into, and so closes the whole branch.
 */
static bool close_by_traps(CaseSearch *search, HgArena *arena, bool is_speculative)
{
    HgTail tail = {.alive = search->branch->alive};
    if (is_speculative) {
        const HgIndices alive = hg_branch_list_alive(search->branch, arena);
        HG_EACH (transition, alive)
            HG_PUSH(arena, tail.required, (HgIndices){transition, 1, 1});
    } else {
        tail = hg_branch_get_tail(search->branch, arena);
        hg_branch_add_disjunctions(search->branch, arena, &tail);
    }
    for (size_t i = search->cuts.count; i-- > 0;)
        if (apply_cut(search, arena, &tail, search->cuts.at[i]))
            return true;
    if (search->equation == NULL)
        search->equation =
            hg_equation_new(search->branch->job->arena, search->solver, search->branch->invariants);
    const HgInequality *cut = hg_equation_refute(search->equation, (HgNetArcs){0}, &tail);
    if (cut == NULL)
        return false;
    HG_PUSH(search->branch->job->arena, search->cuts, cut);
    /* After a first success, call the solver again at once. */
    if (search->cuts.count == 1)
        search->solver_credit = MAX(search->solver_credit, 0);
    return apply_cut(search, arena, &tail, cut);
}

/* Returns whether that removed anything. */
static bool solve_loop_equations(CaseSearch *search)
{
    HgSearchBranch *branch = search->branch;
    if (memcmp(search->solved, branch->alive, branch->net->transitions.count) == 0)
        return false;
    const bool removed_any = hg_branch_solve_loop_equations(branch, search->solver);
    memcpy(search->solved, branch->alive, branch->net->transitions.count);
    return removed_any;
}

static BranchStatus refine_branch(CaseSearch *search)
{
    HgSearchBranch *branch = search->branch;
    g_autoptr(HgArena) arena = hg_arena_new_child(branch->job->arena);
    HgProbes probes;
    if (!propagate_rules(branch, arena, &probes))
        return BRANCH_CLOSED;
    HgIndices set = hg_split_choose_partition(branch, &probes, arena);
    const HgIndex leaf = hg_split_choose_leaf(branch);
    const bool has_good_split = set.count > 0 || leaf != HG_NONE;
    if ((search->solver_credit >= 0 || !has_good_split) && solve_loop_equations(search))
        return BRANCH_NARROWED;
    if (!has_good_split && (set = hg_split_choose_conflict(&probes, arena)).count == 0)
        return close_by_traps(search, arena, true) ? BRANCH_CLOSED : BRANCH_UNDECIDED;
    /* On a net the conflicts are few, and splitting on them is cheaper than looking for traps. */
    if (search->solver_credit >= 0 && (has_good_split || branch->job->model->has_control)) {
        if (close_by_traps(search, arena, false))
            return BRANCH_CLOSED;
        search->solver_credit -= search->solver_cost;
        search->solver_cost += search->solver_cost / 4;
    }
    search->solver_credit++;
    return set.count > 0 ? split_branch(search, set, HG_NONE)
                         : split_branch(search, branch->condition->nodes.at[leaf].members, leaf);
}

/* Searches the open branches round-robin, with a work limit that grows by half each round. */
static void search_open_branches(CaseSearch *search)
{
    HgSearchBranch *branch = search->branch;
    branch->constraints.count = 0;
    memset(branch->falsified, false, branch->condition->nodes.count);
    for (uint64_t work_limit = HG_TUNED(branch->job->budget, walk_batch_work);; work_limit += work_limit / 2)
        HG_EACH (alive, search->open_cases) {
            memcpy(branch->alive, *alive, branch->net->transitions.count);
            if (hg_branch_is_open(branch) && hg_lasso_search_run(search->lasso_search, work_limit))
                return;
        }
}

static void explore_branches(CaseSearch *search)
{
    HgSearchBranch *branch = search->branch;
    const uint32_t max_open_cases = HG_TUNED(branch->job->budget, constraints_max_open_cases);
    for (bool has_branch = true; has_branch && search->open_cases.count < max_open_cases;) {
        const BranchStatus status = refine_branch(search);
        if (status == BRANCH_UNDECIDED) {
            if (!hg_solver_has_unsolved(search->solver))
                hg_job_set_partial_result(branch->job,
                                          "the loop equations have a solution that no trap rules out");
            hg_job_set_weight(branch->job, HG_WEIGHT_LOW);
            if (search->lasso_search == NULL ||
                hg_lasso_search_run(search->lasso_search, HG_TUNED(branch->job->budget, walk_batch_work)))
                return;
            HG_PUSH(branch->job->arena, search->open_cases,
                    HG_COPY(branch->job->arena, bool, branch->alive, branch->net->transitions.count));
        }
        has_branch = status == BRANCH_NARROWED || backtrack_branch(search);
    }
    if (search->open_cases.count > 0)
        search_open_branches(search);
    else
        hg_branch_report_proof(branch, search->cuts.count > 0
                                           ? "loop equations, refined by one-token components and traps"
                                           : "loop equations, refined by one-token components");
}

/* NULL if the graph of the net settles the question. */
static HgSearchBranch *open_root_branch(HgJob *job)
{
    HgSearchBranch *branch = hg_branch_new(job);
    if (hg_branch_prune(branch))
        return branch;
    hg_branch_report_proof(branch, "loop equations, solved by pruning the graph");
    return NULL;
}

static bool can_search_lasso(const HgSearchBranch *branch)
{
    return hg_lasso_applies(branch->job->query) && branch->satisfied[branch->condition->nodes.count - 1];
}

/* The steps that need no solver and no split, then a search for a witness. */
static void run_walk(HgJob *job)
{
    HgSearchBranch *branch = open_root_branch(job);
    if (branch == NULL)
        return;
    HgLassoSearch *lasso_search = can_search_lasso(branch) ? hg_lasso_search_new(branch) : NULL;
    if (lasso_search != NULL &&
        hg_lasso_search_run(lasso_search, HG_TUNED(job->budget, walk_first_batch_work)))
        return;
    if (branch->net->places.count <= HG_TUNED(job->budget, walk_max_paired_places)) {
        add_pairs(branch);
        HgProbes probes;
        if (!propagate_rules(branch, job->arena, &probes)) {
            hg_branch_report_proof(branch, "loop equations, refined by one-token components");
            return;
        }
    }
    if (lasso_search == NULL || !hg_branch_is_open(branch) || !can_search_lasso(branch))
        return;
    hg_job_set_weight(job, HG_WEIGHT_NORMAL);
    for (uint32_t batch = 0; batch < HG_TUNED(job->budget, walk_batch_count); batch++)
        if (hg_lasso_search_run(lasso_search, HG_TUNED(job->budget, walk_batch_work)))
            return;
}

static void run_constraints(HgJob *job)
{
    CaseSearch search = {.branch = open_root_branch(job),
                         .solver = hg_job_get_solver(job),
                         .solver_cost = HG_TUNED(job->budget, constraints_cases_per_solve)};
    if (search.branch == NULL)
        return;
    add_pairs(search.branch);
    /* Sign analysis and splits decide most temporal claims about protocols, so the solver is delayed. */
    if (job->query->claim != NULL && job->model->has_control)
        search.solver_credit = -search.solver_cost - 4 * (int64_t)job->model->components.count;
    search.solved = HG_NEW(job->arena, bool, search.branch->net->transitions.count);
    search.lasso_search = hg_lasso_applies(job->query) ? hg_lasso_search_new(search.branch) : NULL;
    /* Infinite and finite runs have separate conditions, and neither is forced before this split. */
    const HgIndex halts = search.branch->condition->halts;
    if (halts != HG_NONE)
        split_branch(&search, search.branch->condition->nodes.at[halts].members, halts);
    explore_branches(&search);
}

static uint32_t get_walk_weight(const HgQuery *query)
{
    /* Each hypothesis is evaluated on each transition. */
    const bool is_quick = query->hypotheses.count * query->model->rules.count <= 1 << 22;
    if (hg_query_is_termination(query) && hg_model_is_vas(query->model) && is_quick)
        return HG_WEIGHT_HIGH;
    return hg_lasso_applies(query) ? HG_WEIGHT_NORMAL : HG_WEIGHT_NONE;
}

static uint32_t get_constraints_weight(const HgQuery *query)
{
    if (query->kind != HG_QUERY_FAIR_RUN)
        return HG_WEIGHT_NONE;
    if (hg_query_accepts_any_run(query))
        return HG_WEIGHT_LOW;
    if (hg_model_is_vas(query->model))
        return HG_WEIGHT_HIGH;
    /* The other provers enumerate control states, whose number is exponential in the components. */
    const size_t component_count = query->model->components.count;
    return (uint32_t)CLAMP(component_count * component_count / 2, HG_WEIGHT_LOW, 4 * HG_WEIGHT_HIGH);
}

const HgEngine hg_walk_engine = {"walk", HG_START_INSTANT, get_walk_weight, run_walk};
/* It may load Z3, so it starts late. */
const HgEngine hg_constraints_engine = {"constraints", HG_START_HEAVY, get_constraints_weight,
                                        run_constraints};
