#include "reference/cycles.h"

#include "util/scc.h"

typedef struct {
    HgArena *arena;
    const RefGraph *graph;
    const RefFairness *fairness;
    HgIndex *local; /* for each node, its number within the edges being split, plus one; else 0 */
} Search;

static bool has_fair_cycle(const Search *search, RefEdges edges, const bool *kept);

/* `seen` decides each "sometimes", and `recurring` each "finitely often". */
static bool satisfies_condition(const RefCondition *condition, const bool *seen, const bool *recurring)
{
    if (condition == NULL)
        return true;
    if (condition->op <= REF_FINITELY_OFTEN)
        return condition->op == REF_INFINITELY_OFTEN ? seen[condition->mark] : !recurring[condition->mark];
    const bool left = satisfies_condition(condition->left, seen, recurring);
    return left == (condition->op == REF_DISJUNCTION)
               ? left
               : satisfies_condition(condition->right, seen, recurring);
}

/* A mark that may still be avoided, and whose recurrence makes `condition` false; or HG_NONE. A conjunction
 * within a conjunction is not evaluated again. */
static HgIndex find_violating_mark(const RefCondition *condition, bool is_conjunct, const bool *seen,
                                   const bool *kept)
{
    const bool is_conjunction = condition != NULL && condition->op == REF_CONJUNCTION;
    if (!(is_conjunct && is_conjunction) &&
        (satisfies_condition(condition, seen, seen) || !satisfies_condition(condition, seen, kept)))
        return HG_NONE;
    if (condition->op == REF_FINITELY_OFTEN)
        return condition->mark;
    const HgIndex left = find_violating_mark(condition->left, is_conjunction, seen, kept);
    return left != HG_NONE ? left : find_violating_mark(condition->right, is_conjunction, seen, kept);
}

/* `edges` must be strongly connected. A cycle either avoids the violating mark or sees it infinitely often.
 */
static bool scc_has_fair_cycle(const Search *search, RefEdges edges, const bool *already_kept)
{
    const RefFairness *fairness = search->fairness;
    unsigned postponed = ~0U;
    HG_EACH (edge, edges)
        postponed &= edge->postponed;
    if (postponed != 0 || search->graph->groups.at[edges.at[0].group].step == NULL)
        return postponed == 0;
    bool *seen = HG_NEW(search->arena, bool, fairness->marks.count);
    bool *kept = HG_NEW(search->arena, bool, fairness->marks.count);
    for (size_t mark = 0; mark < fairness->marks.count; mark++) {
        for (size_t i = 0; i < edges.count && !seen[mark]; i++)
            seen[mark] = fairness->marks.at[mark][edges.at[i].group];
        kept[mark] = seen[mark] && already_kept[mark];
    }
    for (HgIndex mark; (mark = find_violating_mark(fairness->condition, false, seen, kept)) != HG_NONE;
         kept[mark] = true) {
        RefEdges rest = {0};
        HG_EACH (edge, edges)
            if (!fairness->marks.at[mark][edge->group])
                HG_PUSH(search->arena, rest, *edge);
        if (has_fair_cycle(search, rest, kept))
            return true;
    }
    return satisfies_condition(fairness->condition, seen, seen);
}

/* The inner edges of each strongly connected component. Edges stay grouped by source. */
static RefEdges *split_into_sccs(const Search *search, RefEdges edges, HgIndex *count)
{
    HgIndices first = {0};
    for (size_t i = 0; i < edges.count; i++) {
        if (search->local[edges.at[i].source] == 0) {
            HG_PUSH(search->arena, first, i);
            search->local[edges.at[i].source] = first.count;
        }
    }
    const HgIndex sink = first.count; /* stands for every node without an edge */
    HG_PUSH(search->arena, first, edges.count);
    HG_PUSH(search->arena, first, edges.count);
    HgIndex *targets = HG_NEW(search->arena, HgIndex, edges.count);
    for (size_t i = 0; i < edges.count; i++)
        targets[i] = MIN(search->local[edges.at[i].target] - 1, sink);
    HgIndex *component = HG_NEW(search->arena, HgIndex, sink + 1);
    *count = hg_compute_sccs(search->arena, sink + 1, first.at, targets, component);
    RefEdges *parts = HG_NEW(search->arena, RefEdges, *count);
    for (size_t i = 0; i < edges.count; i++)
        if (component[search->local[edges.at[i].source] - 1] == component[targets[i]])
            HG_PUSH(search->arena, parts[component[targets[i]]], edges.at[i]);
    HG_EACH (edge, edges)
        search->local[edge->source] = 0;
    return parts;
}

static bool has_fair_cycle(const Search *search, RefEdges edges, const bool *kept)
{
    HgIndex count;
    hg_budget_charge(hg_arena_get_budget(search->arena), (int64_t)edges.count);
    const RefEdges *parts = split_into_sccs(search, edges, &count);
    for (HgIndex i = 0; i < count; i++)
        if (parts[i].count > 0 && scc_has_fair_cycle(search, parts[i], kept))
            return true;
    return false;
}

bool ref_has_fair_cycle(HgArena *arena, const RefGraph *graph, const RefFairness *fairness, RefEdges edges,
                        size_t node_count)
{
    const Search search = {arena, graph, fairness, HG_NEW(arena, HgIndex, node_count)};
    return has_fair_cycle(&search, edges, HG_NEW(arena, bool, fairness->marks.count));
}
