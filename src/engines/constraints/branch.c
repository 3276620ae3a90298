#include "engines/constraints/branch.h"

#include "engines/proof.h"
#include "solver/cone.h"

HgSearchBranch *hg_branch_new(HgJob *job)
{
    HgArena *arena = job->arena;
    const HgRecurrence *condition = hg_recurrence_new(arena, job->query);
    if (condition == NULL)
        hg_job_abort(job);
    HgSearchBranch *branch = HG_NEW(arena, HgSearchBranch, 1);
    *branch = (HgSearchBranch){.job = job,
                               .condition = condition,
                               .net = condition->net,
                               .invariants = hg_invariants_new(arena, condition->net),
                               .falsified = HG_NEW(arena, bool, condition->nodes.count),
                               .possible = HG_NEW(arena, bool, condition->nodes.count),
                               .satisfied = HG_NEW(arena, bool, condition->nodes.count),
                               .forced = HG_NEW(arena, bool, condition->nodes.count)};
    branch->alive = HG_COPY(arena, bool, branch->invariants->live, branch->net->transitions.count);
    return branch;
}

HgIndices hg_branch_list_alive(const HgSearchBranch *branch, HgArena *arena)
{
    HgIndices alive = {0};
    hg_budget_charge(branch->job->budget, (int64_t)branch->invariants->order.count / 16);
    HG_EACH (transition, branch->invariants->order)
        if (branch->alive[*transition])
            HG_PUSH(arena, alive, *transition);
    return alive;
}

static bool has_alive_transition(const HgSearchBranch *branch, HgIndices transitions)
{
    hg_budget_charge(branch->job->budget, 1 + (int64_t)transitions.count / 64);
    HG_EACH (transition, transitions)
        if (branch->alive[*transition])
            return true;
    return false;
}

void hg_branch_remove_transition(HgSearchBranch *branch, HgIndex transition)
{
    if (branch->alive[transition])
        HG_PUSH(branch->job->arena, branch->removed, transition);
    branch->alive[transition] = false;
}

static size_t count_true(const bool *values, HgIndices members)
{
    size_t count = 0;
    HG_EACH (member, members)
        count += values[*member];
    return count;
}

static void evaluate_node(HgSearchBranch *branch, HgIndex index)
{
    const HgRecurs *node = &branch->condition->nodes.at[index];
    if (node->kind == HG_RECURS_SOME) {
        branch->possible[index] = branch->satisfied[index] = has_alive_transition(branch, node->members);
    } else if (node->kind == HG_RECURS_NONE) {
        branch->possible[index] = !branch->falsified[index];
        branch->satisfied[index] = !has_alive_transition(branch, node->members);
    } else {
        const size_t required_count = node->kind == HG_RECURS_AND ? node->members.count : 1;
        branch->possible[index] = count_true(branch->possible, node->members) >= required_count;
        branch->satisfied[index] = count_true(branch->satisfied, node->members) >= required_count;
    }
}

bool hg_branch_is_open(HgSearchBranch *branch)
{
    const HgIndex root = (HgIndex)branch->condition->nodes.count - 1;
    for (HgIndex i = 0; i <= root; i++)
        evaluate_node(branch, i);
    branch->forced[root] = true;
    for (HgIndex i = root + 1; i-- > 0;) {
        const HgRecurs *node = &branch->condition->nodes.at[i];
        if (node->kind != HG_RECURS_AND && node->kind != HG_RECURS_OR)
            continue;
        const bool forces_children = branch->forced[i] && (node->kind == HG_RECURS_AND ||
                                                           count_true(branch->possible, node->members) == 1);
        HG_EACH (child, node->members)
            branch->forced[*child] = forces_children && branch->possible[*child];
    }
    HG_EACH (constraint, branch->constraints)
        if (!has_alive_transition(branch, constraint->transitions))
            return false;
    return branch->possible[root];
}

HgTail hg_branch_get_tail(const HgSearchBranch *branch, HgArena *arena)
{
    HgTail tail = {.alive = branch->alive};
    for (HgIndex i = 0; i < branch->condition->nodes.count; i++)
        if (branch->forced[i] && branch->condition->nodes.at[i].kind == HG_RECURS_SOME)
            HG_PUSH(arena, tail.required, branch->condition->nodes.at[i].members);
    HG_EACH (constraint, branch->constraints)
        HG_PUSH(arena, tail.required, constraint->transitions);
    return tail;
}

/* For each node, whether it cannot be met unless some transition recurs. */
static const bool *find_nodes_requiring_recurrence(const HgSearchBranch *branch, HgArena *arena)
{
    bool *requires_recurrence = HG_NEW(arena, bool, branch->condition->nodes.count);
    for (HgIndex i = 0; i < branch->condition->nodes.count; i++) {
        const HgRecurs *node = &branch->condition->nodes.at[i];
        if (!branch->possible[i] || node->kind == HG_RECURS_SOME)
            requires_recurrence[i] = true;
        else if (node->kind != HG_RECURS_NONE)
            requires_recurrence[i] = count_true(requires_recurrence, node->members) >=
                                     (node->kind == HG_RECURS_OR ? node->members.count : 1);
    }
    return requires_recurrence;
}

/* A set of which some transition recurs if `root` holds: the union over every disjunct, and over one conjunct
 * of each AND node. */
static HgIndices collect_required_set(const HgSearchBranch *branch, HgArena *arena,
                                      const bool *requires_recurrence, HgIndex root)
{
    HgIndices required_set = {0}, pending = {0};
    HG_PUSH(arena, pending, root);
    while (pending.count > 0) {
        const HgRecurs *node = &branch->condition->nodes.at[pending.at[--pending.count]];
        hg_budget_charge(branch->job->budget, 1 + (int64_t)node->members.count / 32);
        HG_EACH (member, node->members) {
            if (node->kind == HG_RECURS_SOME) {
                if (branch->alive[*member])
                    HG_PUSH(arena, required_set, *member);
            } else if (branch->possible[*member] && requires_recurrence[*member]) {
                HG_PUSH(arena, pending, *member);
                if (node->kind == HG_RECURS_AND)
                    break;
            }
        }
    }
    return required_set;
}

void hg_branch_add_disjunctions(const HgSearchBranch *branch, HgArena *arena, HgTail *tail)
{
    const bool *requires_recurrence = find_nodes_requiring_recurrence(branch, arena);
    for (HgIndex i = 0; i < branch->condition->nodes.count; i++) {
        const HgRecurs *node = &branch->condition->nodes.at[i];
        if (branch->forced[i] && requires_recurrence[i] && node->kind == HG_RECURS_OR &&
            count_true(branch->possible, node->members) > 1)
            HG_PUSH(arena, tail->required, collect_required_set(branch, arena, requires_recurrence, i));
    }
}

/* Removes the transitions of the forced NONE nodes. Returns whether it removed any. */
static bool remove_forbidden_transitions(HgSearchBranch *branch)
{
    const size_t before = branch->removed.count;
    for (HgIndex i = 0; i < branch->condition->nodes.count; i++) {
        const HgRecurs *node = &branch->condition->nodes.at[i];
        if (node->kind != HG_RECURS_NONE || !branch->forced[i] || branch->satisfied[i])
            continue;
        /* A split whose first case is closed at once. */
        hg_branch_log_number(branch, HG_CASE_SPLIT_LEAF);
        hg_branch_log_number(branch, i);
        hg_branch_log_number(branch, HG_CASE_CLOSED);
        HG_EACH (transition, node->members)
            hg_branch_remove_transition(branch, *transition);
    }
    return branch->removed.count > before;
}

/* A row for each place, and a variable for each of `transitions`. */
static HgCone build_loop_equations(const HgSearchBranch *branch, HgArena *arena, HgIndices transitions)
{
    const HgNet *net = branch->net;
    HgCone cone = {
        .variable_count = (HgIndex)transitions.count,
        .rows = {HG_NEW(arena, HgLinearConstraint, net->places.count), net->places.count, net->places.count}};
    size_t total = 0;
    for (size_t i = 0; i < net->places.count; i++)
        total += cone.rows.at[i].terms.capacity = net->postset[i].count + net->preset[i].count;
    HgLinearTerm *terms = HG_NEW(arena, HgLinearTerm, total);
    HG_EACH (row, cone.rows) {
        row->terms.at = terms;
        terms += row->terms.capacity;
    }
    for (HgIndex i = 0; i < transitions.count; i++) {
        const HgTransition *transition = &net->transitions.at[transitions.at[i]];
        HG_EACH (arc, transition->takes)
            HG_PUSH(arena, cone.rows.at[arc->place].terms, (HgLinearTerm){i, -(int64_t)arc->tokens});
        HG_EACH (arc, transition->gives)
            HG_PUSH(arena, cone.rows.at[arc->place].terms, (HgLinearTerm){i, arc->tokens});
    }
    return cone;
}

bool hg_branch_solve_loop_equations(HgSearchBranch *branch, HgSolver *solver)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(branch->job->arena);
    const HgIndices alive = hg_branch_list_alive(branch, scratch);
    const HgCone cone = build_loop_equations(branch, scratch, alive);
    HgSupport support;
    hg_cone_support(solver, scratch, &cone, &support);
    for (size_t i = 0; i < support.reasons.count && branch->job->proof_requested; i++) {
        hg_branch_log_number(branch, HG_CASE_BALANCE);
        hg_terms_write(branch->job->arena, &branch->steps, support.reasons.at[i]);
    }
    for (size_t i = 0; i < alive.count; i++)
        if (!support.positive[i])
            hg_branch_remove_transition(branch, alive.at[i]);
    return support.reasons.count > 0;
}

bool hg_branch_prune(HgSearchBranch *branch)
{
    for (bool balanced = false; hg_branch_is_open(branch);) {
        if (remove_forbidden_transitions(branch))
            balanced = false;
        else if (balanced || !hg_branch_solve_loop_equations(branch, NULL))
            return true;
        else
            balanced = true;
    }
    hg_branch_log_number(branch, HG_CASE_CLOSED);
    return false;
}

void hg_branch_log_number(HgSearchBranch *branch, uint64_t number)
{
    if (branch->job->proof_requested)
        hg_varint_put(branch->job->arena, &branch->steps, number);
}

void hg_branch_log_indices(HgSearchBranch *branch, HgIndices indices)
{
    if (branch->job->proof_requested)
        hg_put_indices(branch->job->arena, &branch->steps, indices.at, indices.count);
}

void hg_branch_report_proof(HgSearchBranch *branch, const char *method)
{
    hg_job_report_proof(branch->job, method);
    if (!branch->job->proof_requested)
        return;
    json_t *proof = hg_invariants_create_proof(branch->invariants, "loop-equations");
    hg_proof_set_table(branch->job->arena, proof, "steps", &branch->steps);
    hg_job_attach_proof(branch->job, json_incref(proof));
}
