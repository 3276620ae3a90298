#include "search/mark_counts.h"

HgMarkCounts *hg_mark_counts_new(HgArena *arena, const HgGraph *graph)
{
    HgMarkCounts *counts = HG_NEW(arena, HgMarkCounts, 1);
    counts->graph = graph;
    counts->marks = hg_sparse_counter_new(arena, graph->mark_count);
    counts->labels = hg_sparse_counter_new(arena, graph->labels.count);
    counts->sets = hg_sparse_counter_new(arena, hg_intern_get_count(graph->mark_sets));
    counts->assumed = HG_NEW(arena, bool, 2 * (size_t)graph->mark_count);
    return counts;
}

void hg_mark_counts_clear(HgMarkCounts *counts)
{
    counts->moves = 0;
    hg_sparse_counter_clear(&counts->marks);
    hg_sparse_counter_clear(&counts->labels);
    hg_sparse_counter_clear(&counts->sets);
}

void hg_mark_counts_add_set(HgMarkCounts *counts, HgIndex set, const HgIndex *images, uint32_t moves)
{
    const HgMarkSet marks = hg_graph_get_marks(counts->graph, set);
    hg_budget_charge(hg_arena_get_budget(counts->graph->arena), 1 + marks.count / 16);
    HG_EACH (mark, marks)
        hg_sparse_counter_add(&counts->marks, images != NULL ? images[*mark] : *mark, moves);
}

typedef struct {
    HgMarkCounts *counts;
    HgRegion region;
} CountPass;

static void count_range(gpointer data, uint32_t thread, size_t first, size_t end)
{
    const CountPass *pass = data;
    const HgRegion region = pass->region;
    const HgGraph *graph = region.cuts->graph;
    HgArena *arena = hg_pool_get_arena(region.cuts->pool, thread);
    if (thread != 0 && pass->counts->partial[thread] == NULL)
        pass->counts->partial[thread] = hg_mark_counts_new(arena, graph);
    HgMarkCounts *counts = thread != 0 ? pass->counts->partial[thread] : pass->counts;
    hg_budget_charge(hg_arena_get_budget(arena), (int64_t)(end - first));
    for (const HgIndex *node = region.at + first; node < region.at + end; node++) {
        hg_region_prefetch(region, node);
        uint32_t moves = 0;
        HG_EACH_UNCUT (edge, region.cuts, *node) {
            hg_sparse_counter_add(&counts->labels, graph->edges.at[edge].label, 1);
            moves += !hg_graph_get_label(graph, edge)->silent;
        }
        if (moves > 0)
            hg_sparse_counter_add(&counts->sets, graph->nodes.at[*node].marks, moves);
        counts->moves += moves;
    }
}

static void merge_counts(HgMarkCounts *counts, HgMarkCounts *partial)
{
    counts->moves += partial->moves;
    HG_EACH (label, partial->labels.used)
        hg_sparse_counter_add(&counts->labels, *label, partial->labels.of[*label]);
    HG_EACH (set, partial->sets.used)
        hg_sparse_counter_add(&counts->sets, *set, partial->sets.of[*set]);
    hg_mark_counts_clear(partial);
}

void hg_mark_counts_compute(HgMarkCounts *counts, HgRegion region)
{
    const HgGraph *graph = counts->graph;
    const uint32_t thread_count = hg_pool_get_size(region.cuts->pool);
    if (counts->partial == NULL)
        counts->partial = HG_NEW(region.cuts->arena, HgMarkCounts *, thread_count);
    hg_mark_counts_clear(counts);
    hg_region_run_range(region, count_range, &(CountPass){counts, region});
    for (uint32_t thread = 1; thread < thread_count; thread++)
        if (counts->partial[thread] != NULL)
            merge_counts(counts, counts->partial[thread]);
    HG_EACH (set, counts->sets.used)
        hg_mark_counts_add_set(counts, *set, NULL, counts->sets.of[*set]);
    HG_EACH (label, counts->labels.used)
        if (!graph->labels.at[*label].silent)
            hg_mark_counts_add_set(counts, graph->labels.at[*label].marks, NULL, counts->labels.of[*label]);
}

void hg_mark_counts_add(HgMarkCounts *counts, HgIndex source, HgIndex edge)
{
    const HgLabel *label = hg_graph_get_label(counts->graph, edge);
    if (label->silent)
        return;
    counts->moves++;
    hg_mark_counts_add_set(counts, counts->graph->nodes.at[source].marks, NULL, 1);
    hg_mark_counts_add_set(counts, label->marks, NULL, 1);
}

static bool evaluate_clause(const HgMarkCounts *counts, const HgClause *clause, bool is_optimistic)
{
    clause = hg_clause_get_selected(clause, counts->picks);
    if (clause->op == HG_ACCEPT_INF)
        return hg_mark_counts_have(counts, clause->sign);
    if (clause->op == HG_ACCEPT_FIN)
        return is_optimistic ? hg_mark_counts_have(counts, clause->sign ^ 1) && !counts->assumed[clause->sign]
                             : !hg_mark_counts_have(counts, clause->sign);
    const bool deciding_value = clause->op == HG_ACCEPT_OR;
    if (clause->args.count >= 8)
        hg_budget_charge(hg_arena_get_budget(counts->graph->arena), (int64_t)clause->args.count / 4);
    HG_EACH (arg, clause->args)
        if (evaluate_clause(counts, arg, is_optimistic) == deciding_value)
            return deciding_value;
    return !deciding_value;
}

bool hg_mark_counts_satisfy(const HgMarkCounts *counts, const HgClause *clause)
{
    return evaluate_clause(counts, clause, false);
}

bool hg_mark_counts_may_satisfy(const HgMarkCounts *counts, const HgClause *clause)
{
    return evaluate_clause(counts, clause, true);
}

struct HgConjunctIndex {
    HgArena *arena;
    const HgClause *condition;
    HgIndices *conjuncts_of_mark; /* for each mark, the conjuncts that it can falsify */
    HgMarkCounts *unmarked;       /* of one move with no mark */
    HgSparseCounter selected;
    HgClause conjunction;
    size_t unconditional_count; /* the first conjuncts of `conjunction`, which fail even if no mark occurs */
};

static void index_conjunct(HgConjunctIndex *index, const HgClause *clause, HgIndex conjunct)
{
    hg_budget_charge(hg_arena_get_budget(index->arena), 1);
    if ((clause->op == HG_ACCEPT_INF || clause->op == HG_ACCEPT_FIN) &&
        hg_mark_counts_satisfy(index->unmarked, clause))
        HG_PUSH(index->arena, index->conjuncts_of_mark[clause->sign / 2], conjunct);
    HG_EACH (arg, clause->args)
        index_conjunct(index, arg, conjunct);
}

HgConjunctIndex *hg_conjunct_index_new(HgArena *arena, const HgGraph *graph, const HgClause *condition)
{
    HgConjunctIndex *index = HG_NEW(arena, HgConjunctIndex, 1);
    *index = (HgConjunctIndex){.arena = arena,
                               .condition = condition,
                               .conjuncts_of_mark = HG_NEW(arena, HgIndices, graph->mark_count),
                               .unmarked = hg_mark_counts_new(arena, graph),
                               .selected = hg_sparse_counter_new(arena, condition->args.count),
                               .conjunction = {.op = HG_ACCEPT_AND}};
    index->unmarked->moves = 1;
    for (HgIndex i = 0; i < condition->args.count; i++) {
        if (hg_mark_counts_satisfy(index->unmarked, &condition->args.at[i]))
            index_conjunct(index, &condition->args.at[i], i);
        else
            HG_PUSH(arena, index->conjunction.args, condition->args.at[i]);
    }
    index->unconditional_count = index->conjunction.args.count;
    return index;
}

const HgClause *hg_conjunct_index_select(HgConjunctIndex *index, const HgMarkCounts *counts)
{
    hg_sparse_counter_clear(&index->selected);
    HG_EACH (mark, counts->marks.used)
        HG_EACH (conjunct, index->conjuncts_of_mark[*mark])
            hg_sparse_counter_add(&index->selected, *conjunct, 1);
    index->conjunction.args.count = index->unconditional_count;
    HG_EACH (conjunct, index->selected.used)
        HG_PUSH(index->arena, index->conjunction.args, index->condition->args.at[*conjunct]);
    return &index->conjunction;
}

HgSignTest *hg_sign_test_new(HgArena *arena, const HgGraph *graph)
{
    HgSignTest *test = HG_NEW(arena, HgSignTest, 1);
    test->graph = graph;
    test->signs = hg_sparse_counter_new(arena, 2 * (size_t)graph->mark_count);
    test->scores = hg_sparse_counter_new(arena, hg_intern_get_count(graph->mark_sets));
    return test;
}

void hg_sign_test_clear(HgSignTest *test)
{
    hg_sparse_counter_clear(&test->signs);
    hg_sparse_counter_clear(&test->scores);
    test->negative_count = 0;
}

void hg_sign_test_add(HgSignTest *test, HgSign sign)
{
    if (test->signs.of[sign] > 0)
        return;
    hg_sparse_counter_add(&test->signs, sign, 1);
    test->negative_count += sign % 2;
}

uint32_t hg_sign_test_compute_score(const HgSignTest *test, HgIndex set, const HgIndex *images)
{
    const HgMarkSet marks = hg_graph_get_marks(test->graph, set);
    hg_budget_charge(hg_arena_get_budget(test->graph->arena), (images != NULL) + (int64_t)marks.count / 16);
    uint32_t score = 0;
    HG_EACH (member, marks) {
        const HgIndex mark = images != NULL ? images[*member] : *member;
        if (test->signs.of[hg_sign_make(mark, true)] > 0)
            return test->negative_count + 1;
        score += test->signs.of[hg_sign_make(mark, false)];
    }
    return score;
}

void hg_sign_test_precompute(HgSignTest *test, const HgMarkCounts *counts)
{
    HG_EACH (set, counts->sets.used)
        hg_sign_test_get_score(test, *set);
    HG_EACH (label, counts->labels.used)
        hg_sign_test_get_score(test, test->graph->labels.at[*label].marks);
}
