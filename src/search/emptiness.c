#include "search/emptiness.h"

#include "search/mark_counts.h"

#include <stdlib.h>

/* PARTITION is the first task, whose region is the whole graph. */
typedef enum { TASK_PARTITION, TASK_EXAMINE, TASK_ASSUME, TASK_RETRACT, TASK_SELECT } TaskKind;

typedef struct {
    TaskKind kind;
    HgSpan nodes;                /* in `order` */
    HgIndex in_parent;           /* where they begin there */
    HgSign sign;                 /* of ASSUME */
    HgIndex savepoint;           /* of ASSUME and PICK */
    HgIndex choice, alternative; /* of PICK */
} Task;

typedef struct {
    HgArena *arena;
    const HgEmptiness *problem;
    const HgGraph *graph;
    HgIndex *order; /* the nodes; each task owns a span, and may permute it */
    HgCuts *cuts;
    HgSplitter *splitter;
    HgMarkCounts *counts;
    HgConjunctIndex *index;
    const HgClause *condition; /* the conjuncts that are relevant under `counts` */
    HgSignTest *forbidden;
    HgSparseCounter increased, decreased, decreasing_labels;
    HG_VECTOR(HgSign) assumed;
    uint32_t split_count, *latest_splits; /* the latter for each sign */
    HG_VECTOR(Task) tasks;
} EmptinessCheck;

static HgRegion get_region(const EmptinessCheck *check, const Task *task)
{
    return (HgRegion){check->order + task->nodes.first, task->nodes.count, check->cuts};
}

/* Recording. A part's signs, weights and potentials are pushed before the part itself. */

static HgDecompositionNode *record_part(EmptinessCheck *check, const Task *task, HgDecompositionKind kind)
{
    HgDecomposition *record = check->problem->record;
    HgDecompositionNode part = {.kind = kind, .in_parent = {task->in_parent, task->nodes.count}};
    const HgDecompositionNode before =
        record->parts.count > 0 ? record->parts.at[record->parts.count - 1] : (HgDecompositionNode){0};
    part.nodes.first = (HgIndex)record->nodes.count;
    part.signs.first = before.signs.first + before.signs.count;
    part.signs.count = (HgIndex)record->signs.count - part.signs.first;
    part.weights.first = before.weights.first + before.weights.count;
    part.weights.count = (HgIndex)record->weights.count - part.weights.first;
    part.potentials.first = before.potentials.first + before.potentials.count;
    part.potentials.count = (HgIndex)record->potentials.count - part.potentials.first;
    HG_PUSH(check->arena, record->parts, part);
    return &record->parts.at[record->parts.count - 1];
}

/* `potentials` holds one for each node of the graph. */
static void record_split(EmptinessCheck *check, const Task *task, HgDecompositionKind kind,
                         size_t child_count, const int64_t *potentials)
{
    HgDecomposition *record = check->problem->record;
    const HgRegion region = get_region(check, task);
    if (potentials != NULL)
        HG_EACH (node, region)
            HG_PUSH(check->arena, record->potentials, potentials[*node]);
    HgDecompositionNode *part = record_part(check, task, kind);
    part->child_count = (uint32_t)child_count;
    part->nodes.count = task->nodes.count;
    HG_RESERVE(check->arena, record->nodes, record->nodes.count + region.count);
    HG_APPEND(check->arena, record->nodes, region);
}

/* Cutting and splitting */

static int compare_min_nodes_descending(const void *left, const void *right)
{
    const HgIndex a = ((const HgScc *)left)->min_node, b = ((const HgScc *)right)->min_node;
    return (a < b) - (a > b);
}

static void split_region(EmptinessCheck *check, const Task *task, HgDecompositionKind kind,
                         const int64_t *potentials)
{
    const HgSccs components = hg_region_split(check->splitter, get_region(check, task));
    if (components.count > 1)
        qsort(components.at, components.count, sizeof *components.at, compare_min_nodes_descending);
    HG_EACH (component, components)
        HG_PUSH(check->arena, check->tasks,
                (Task){.kind = TASK_EXAMINE,
                       .nodes = {task->nodes.first + component->first, component->count},
                       .in_parent = component->first});
    if (check->problem->record != NULL)
        record_split(check, task, kind, components.count, potentials);
}

typedef struct {
    HgRegion region;
    HgSignTest *forbidden;
} CutPass;

static void cut_forbidden_range(gpointer data, uint32_t thread, size_t first, size_t end)
{
    const CutPass *pass = data;
    HgCuts *cuts = pass->region.cuts;
    hg_budget_charge(hg_arena_get_budget(hg_pool_get_arena(cuts->pool, thread)), (int64_t)(end - first));
    for (const HgIndex *node = pass->region.at + first; node < pass->region.at + end; node++) {
        hg_region_prefetch(pass->region, node);
        HG_EACH_UNCUT (edge, cuts, *node)
            if (hg_sign_test_matches(pass->forbidden, *node, edge))
                thread == 0 ? hg_cut(cuts, edge) : hg_cut_atomically(cuts, edge);
    }
}

/* check->counts are those of the task's region. */
static void cut_forbidden(EmptinessCheck *check, const Task *task, HgDecompositionKind kind)
{
    CutPass pass = {get_region(check, task), check->forbidden};
    HgDecomposition *record = check->problem->record;
    HgQuotient *quotient = check->problem->quotient;
    const bool is_cut = quotient != NULL && hg_quotient_cut_signs(quotient, pass.region, check->forbidden);
    if (!is_cut && check->forbidden->signs.used.count > 0) {
        hg_sign_test_precompute(check->forbidden, check->counts);
        hg_region_run_range(pass.region, cut_forbidden_range, &pass);
    }
    if (record != NULL)
        HG_EACH (sign, check->forbidden->signs.used)
            HG_PUSH(check->arena, record->signs, *sign);
    hg_sign_test_clear(check->forbidden);
    split_region(check, task, kind, NULL);
}

/* Collects the signs that occur, and that occur finitely often in every path that satisfies `clause`. */
static void collect_forbidden_signs(EmptinessCheck *check, const HgClause *clause)
{
    clause = hg_clause_get_selected(clause, check->counts->picks);
    if (clause->op == HG_ACCEPT_FIN && hg_mark_counts_have(check->counts, clause->sign))
        hg_sign_test_add(check->forbidden, clause->sign);
    const HgClause *only_candidate = NULL;
    HG_EACH (arg, clause->args) {
        if (clause->op == HG_ACCEPT_AND) {
            collect_forbidden_signs(check, arg);
        } else if (hg_mark_counts_may_satisfy(check->counts, arg)) {
            if (only_candidate != NULL)
                return;
            only_candidate = arg;
        }
    }
    if (only_candidate != NULL)
        collect_forbidden_signs(check, only_candidate);
}

/* A counter that no edge increases is decreased only finitely often. */
static bool cut_decreasing_edges(EmptinessCheck *check, const Task *task)
{
    const HgGraph *graph = check->graph;
    const HgIndices *labels = &check->counts->labels.used;
    hg_sparse_counter_clear(&check->increased);
    hg_sparse_counter_clear(&check->decreased);
    hg_sparse_counter_clear(&check->decreasing_labels);
    HG_EACH (label, *labels)
        HG_EACH (effect, graph->labels.at[*label].effects)
            if (effect->change > 0)
                hg_sparse_counter_add(&check->increased, effect->counter, 1);
    HG_EACH (label, *labels)
        HG_EACH (effect, graph->labels.at[*label].effects)
            if (check->increased.of[effect->counter] == 0) {
                hg_sparse_counter_add(&check->decreased, effect->counter, 1);
                hg_sparse_counter_add(&check->decreasing_labels, *label, 1);
            }
    if (check->decreased.used.count == 0)
        return false;

    const HgRegion region = get_region(check, task);
    HG_EACH (node, region)
        HG_EACH_UNCUT (edge, check->cuts, *node)
            if (check->decreasing_labels.of[graph->edges.at[edge].label] > 0)
                hg_cut(check->cuts, edge);
    if (check->problem->record != NULL)
        HG_EACH (counter, check->decreased.used)
            HG_PUSH(check->arena, check->problem->record->weights, (HgWeight){*counter, 1});
    return true;
}

static bool cut_by_ranking(EmptinessCheck *check, const Task *task)
{
    const HgEmptiness *problem = check->problem;
    if (problem->synthesizer == NULL)
        return false;
    HgArena *scratch = hg_arena_new_child(check->arena);
    const HgLinearRanking ranking = problem->synthesizer->synthesize(
        problem->synthesizer, scratch, get_region(check, task), problem->condition);
    if (ranking.edges.count > 0) {
        HG_EACH (edge, ranking.edges)
            hg_cut(check->cuts, *edge);
        if (problem->record != NULL)
            HG_EACH (weight, ranking.weights)
                HG_PUSH(check->arena, problem->record->weights, *weight);
        split_region(check, task, HG_DECOMPOSE_RANKING, ranking.potentials);
    }
    hg_arena_free(scratch);
    return ranking.edges.count > 0;
}

static bool is_undecided(const HgMarkCounts *counts, const HgClause *clause)
{
    return !hg_mark_counts_satisfy(counts, clause) && hg_mark_counts_may_satisfy(counts, clause);
}

/* An unsatisfied choice with at least HG_MIN_CHOICE_WIDTH possible alternatives, or NULL. */
static const HgClause *find_choice(const HgMarkCounts *counts, const HgClause *clause)
{
    clause = hg_clause_get_selected(clause, counts->picks);
    if (clause->args.count == 0 || !is_undecided(counts, clause))
        return NULL;
    size_t possible_count = 0;
    for (size_t i = 0; clause->choice != 0 && i < clause->args.count; i++)
        possible_count += hg_mark_counts_may_satisfy(counts, &clause->args.at[i]);
    const HgClause *found = possible_count >= HG_MIN_CHOICE_WIDTH ? clause : NULL;
    for (size_t i = 0; found == NULL && i < clause->args.count; i++)
        found = find_choice(counts, &clause->args.at[i]);
    return found;
}

static bool try_alternatives(EmptinessCheck *check, const Task *task)
{
    const HgClause *choice =
        check->problem->choices.count > 1 ? find_choice(check->counts, check->condition) : NULL;
    if (choice == NULL)
        return false;
    if (check->problem->quotient != NULL)
        hg_quotient_note_case_split(check->problem->quotient, choice);
    if (check->problem->record != NULL)
        record_part(check, task, HG_DECOMPOSE_CHOOSE)->choice = choice->choice;
    HG_PUSH(check->arena, check->tasks,
            (Task){.kind = TASK_SELECT,
                   .nodes = task->nodes,
                   .in_parent = task->in_parent,
                   .choice = choice->choice});
    return true;
}

/* Among the FINs that could satisfy an unsatisfied clause, finds the sign of the latest case split, or else
 * the one that most moves have. This is the last-conflict heuristic: it avoids enumerating unrelated cases.
 */
static void choose_case(const EmptinessCheck *check, const HgClause *clause, HgSign *best,
                        uint64_t *best_score)
{
    const HgMarkCounts *counts = check->counts;
    clause = hg_clause_get_selected(clause, counts->picks);
    if (!is_undecided(counts, clause))
        return;
    HG_EACH (arg, clause->args)
        choose_case(check, arg, best, best_score);
    if (clause->op != HG_ACCEPT_FIN)
        return;
    const uint32_t marked = counts->marks.of[clause->sign / 2];
    const uint64_t score = (uint64_t)check->latest_splits[clause->sign] << 32 |
                           (clause->sign % 2 == 0 ? marked : counts->moves - marked);
    if (score > *best_score) {
        *best_score = score;
        *best = clause->sign;
    }
}

static void split_cases(EmptinessCheck *check, const Task *task)
{
    Task second = *task;
    uint64_t score = 0;
    choose_case(check, check->condition, &second.sign, &score);
    if (check->problem->quotient != NULL)
        hg_quotient_note_case_split(check->problem->quotient,
                                    &(HgClause){.op = HG_ACCEPT_FIN, .sign = second.sign});
    check->latest_splits[second.sign] = ++check->split_count;
    second.kind = TASK_ASSUME;
    second.savepoint = (HgIndex)hg_cuts_save(check->cuts);
    HG_PUSH(check->arena, check->tasks, second);
    hg_sign_test_add(check->forbidden, second.sign);
    cut_forbidden(check, task, HG_DECOMPOSE_SPLIT);
}

static bool is_rejecting(EmptinessCheck *check, const Task *task)
{
    if (check->problem->quotient != NULL)
        hg_quotient_count_marks(check->problem->quotient, get_region(check, task),
                                task->kind == TASK_PARTITION, check->counts);
    else
        hg_mark_counts_compute(check->counts, get_region(check, task));
    check->condition = hg_conjunct_index_select(check->index, check->counts);
    HG_EACH (sign, check->assumed)
        if (!hg_mark_counts_have(check->counts, *sign))
            return true;
    return check->counts->moves == 0 || !hg_mark_counts_may_satisfy(check->counts, check->condition);
}

/* Returns whether the task's SCC is accepting. If not, its remaining subgraphs have become new tasks. */
static bool examine_region(EmptinessCheck *check, const Task *task)
{
    if (is_rejecting(check, task)) {
        if (check->problem->record != NULL)
            record_part(check, task, HG_DECOMPOSE_REJECTING);
        return false;
    }
    collect_forbidden_signs(check, check->condition);
    if (check->forbidden->signs.used.count > 0) {
        cut_forbidden(check, task, HG_DECOMPOSE_FORBID);
        return false;
    }
    HgRegionFilter *filter = check->problem->filter;
    if (filter != NULL && filter->cut_edges(filter, get_region(check, task))) {
        split_region(check, task, HG_DECOMPOSE_FILTER, NULL);
        return false;
    }
    HgQuotient *quotient = check->problem->quotient;
    if (quotient != NULL && !quotient->frames->is_trivial
            ? hg_quotient_cut_decreasing_edges(quotient, get_region(check, task), check->problem->record)
            : cut_decreasing_edges(check, task)) {
        split_region(check, task, HG_DECOMPOSE_RANKING, NULL);
        return false;
    }
    if (hg_mark_counts_satisfy(check->counts, check->condition))
        return !cut_by_ranking(check, task);
    if (!try_alternatives(check, task))
        split_cases(check, task);
    return false;
}

static void assume_sign(EmptinessCheck *check, const Task *task)
{
    hg_cuts_restore(check->cuts, task->savepoint);
    check->counts->assumed[task->sign] = true;
    HG_PUSH(check->arena, check->assumed, task->sign);
    HG_PUSH(check->arena, check->tasks, (Task){.kind = TASK_RETRACT});
}

/* Undoes the previous alternative. False if that was the last. */
static bool select_alternative(EmptinessCheck *check, const Task *task)
{
    const HgClause *choice = check->problem->choices.at[task->choice];
    const bool has_alternative = task->alternative < choice->args.count;
    if (task->alternative > 0)
        hg_cuts_restore(check->cuts, task->savepoint);
    check->counts->picks[task->choice] = has_alternative ? &choice->args.at[task->alternative] : NULL;
    if (has_alternative) {
        Task next = *task;
        next.alternative++;
        next.savepoint = (HgIndex)hg_cuts_save(check->cuts);
        HG_PUSH(check->arena, check->tasks, next);
    }
    return has_alternative;
}

static EmptinessCheck create_check(HgArena *arena, const HgEmptiness *problem)
{
    const HgGraph *graph = problem->graph;
    EmptinessCheck check = {
        .arena = arena,
        .problem = problem,
        .graph = graph,
        .order = HG_NEW(arena, HgIndex, graph->nodes.count),
        .cuts = hg_cuts_new(arena, graph, problem->executor),
        .splitter = hg_splitter_new(arena, graph),
        .counts = hg_mark_counts_new(arena, graph),
        .index = hg_conjunct_index_new(arena, graph, problem->condition),
        .forbidden = hg_sign_test_new(arena, graph),
        .latest_splits = HG_NEW(arena, uint32_t, 2 * (size_t)graph->mark_count),
        .increased = hg_sparse_counter_new(arena, graph->counter_count),
        .decreased = hg_sparse_counter_new(arena, graph->counter_count),
        .decreasing_labels = hg_sparse_counter_new(arena, graph->labels.count),
    };
    check.counts->picks = HG_NEW(arena, const HgClause *, problem->choices.count);
    for (HgIndex node = 0; node < graph->nodes.count; node++)
        check.order[node] = node;
    return check;
}

static void cut_ignored_moves(const EmptinessCheck *check)
{
    const HgGraph *graph = check->graph;
    hg_budget_charge(hg_arena_get_budget(check->arena), (int64_t)graph->nodes.count / 4);
    for (HgIndex node = 0; node < graph->nodes.count; node++)
        if (!check->problem->move_sources[node])
            HG_EACH_EDGE (edge, graph, node)
                if (!hg_graph_get_label(graph, edge)->silent)
                    hg_cut(check->cuts, edge);
}

HgRegion hg_find_fair_region(HgArena *arena, const HgEmptiness *problem)
{
    EmptinessCheck check = create_check(arena, problem);
    const Task whole = {.kind = TASK_PARTITION, .nodes = {0, (HgIndex)problem->graph->nodes.count}};
    if (problem->move_sources != NULL)
        cut_ignored_moves(&check);
    if (!is_rejecting(&check, &whole))
        collect_forbidden_signs(&check, check.condition);
    else if (problem->record == NULL)
        return (HgRegion){0};
    cut_forbidden(&check, &whole, HG_DECOMPOSE_FORBID);

    /* The first `outermost_count` tasks are SCCs of the whole graph. The others lie within the latest such
     * SCC. */
    size_t outermost_count = check.tasks.count;
    bool is_flagged = false;
    while (check.tasks.count > 0) {
        const Task task = check.tasks.at[--check.tasks.count];
        is_flagged &= check.tasks.count >= outermost_count;
        outermost_count = MIN(outermost_count, check.tasks.count);
        if (task.kind == TASK_RETRACT) {
            check.counts->assumed[check.assumed.at[--check.assumed.count]] = false;
            continue;
        }
        if (task.kind == TASK_SELECT && !select_alternative(&check, &task))
            continue;
        if (task.kind == TASK_ASSUME)
            assume_sign(&check, &task);
        if (is_flagged || !examine_region(&check, &task))
            continue;
        if (problem->fair_nodes == NULL)
            return get_region(&check, &task);
        problem->fair_nodes[check.order[task.nodes.first]] = is_flagged = true;
    }
    return (HgRegion){0};
}
