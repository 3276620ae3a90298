/* The emptiness check and its lassos, against the definition on small graphs. */
#include "graph_builder.h"
#include "search/emptiness.h"
#include "search/lasso.h"
#include "support/suite.h"

enum { MARKS = 5, NODE_MARKS = 2, MAX_NODES = 4 };

static HgIndex add_label(HgGraph *graph, bool silent, const HgIndex *marks, size_t count)
{
    HG_PUSH(graph->arena, graph->labels,
            (HgLabel){.silent = silent, .marks = hg_graph_add_marks(graph, marks, count)});
    return (HgIndex)graph->labels.count - 1;
}

static void add_edge(HgGraph *graph, HgIndex target, HgIndex label)
{
    HG_PUSH(graph->arena, graph->edges, (HgEdge){target, label});
}

static size_t generate_marks(GRand *random, HgIndex from, HgIndex to, HgIndex *marks)
{
    size_t count = 0;
    for (HgIndex mark = from; mark < to; mark++)
        if (g_rand_boolean(random))
            marks[count++] = mark;
    return count;
}

/* Each node leads to the next, so all are reachable. */
static HgGraph *generate_graph(HgArena *arena, GRand *random)
{
    HgGraph *graph = hg_graph_new(arena, MARKS);
    graph->initial_count = 1;
    const int nodes = g_rand_int_range(random, 1, MAX_NODES + 1);
    HgIndex marks[MARKS];
    for (int node = 0; node < nodes; node++) {
        for (int edge = g_rand_int_range(random, 0, 3); edge >= 0; edge--) {
            const bool silent = g_rand_int_range(random, 0, 5) == 0;
            const size_t count = silent ? 0 : generate_marks(random, NODE_MARKS, MARKS, marks);
            add_edge(graph, edge == 0 ? node + 1 : g_rand_int_range(random, 0, nodes),
                     add_label(graph, silent, marks, count));
        }
        add_node(graph, hg_graph_add_marks(graph, marks, generate_marks(random, 0, NODE_MARKS, marks)));
    }
    return graph;
}

static HgClause generate_clause(HgArena *arena, GRand *random, int depth)
{
    if (depth == 0 || (depth < 3 && g_rand_int_range(random, 0, 3) == 0))
        return (HgClause){.op = g_rand_boolean(random) ? HG_ACCEPT_INF : HG_ACCEPT_FIN,
                          .sign = g_rand_int_range(random, 0, 2 * MARKS)};
    HgClause clause = {.op = depth % 2 == 1 ? HG_ACCEPT_AND : HG_ACCEPT_OR};
    for (int count = g_rand_int_range(random, 2, 4); count > 0; count--)
        HG_PUSH(arena, clause.args, generate_clause(arena, random, depth - 1));
    return clause;
}

static uint32_t get_mark_bits(const HgGraph *graph, HgIndex set)
{
    const HgMarkSet marks = hg_graph_get_marks(graph, set);
    uint32_t bits = 0;
    HG_EACH (mark, marks)
        bits |= 1U << *mark;
    return bits;
}

static uint32_t get_sign_bits(const HgGraph *graph, HgIndex edge)
{
    const HgLabel *label = hg_graph_get_label(graph, edge);
    const uint32_t marks = get_mark_bits(graph, label->marks) |
                           get_mark_bits(graph, graph->nodes.at[hg_graph_find_source(graph, edge)].marks);
    uint32_t signs = 0;
    for (HgIndex mark = 0; mark < MARKS && !label->silent; mark++)
        signs |= 1U << hg_sign_make(mark, marks >> mark & 1);
    return signs;
}

static bool evaluate_clause(const HgClause *clause, uint32_t signs)
{
    if (clause->op == HG_ACCEPT_INF || clause->op == HG_ACCEPT_FIN)
        return (signs >> clause->sign & 1) == (clause->op == HG_ACCEPT_INF);
    size_t count = 0;
    HG_EACH (arg, clause->args)
        count += evaluate_clause(arg, signs);
    return clause->op == HG_ACCEPT_AND ? count == clause->args.count : count > 0;
}

/* Explores pairs of a node and the signs seen on the way there from `start`. */
static bool has_fair_cycle_at(const HgGraph *graph, const HgClause *condition, HgIndex start)
{
    enum { SIGN_SETS = 1 << 2 * MARKS };
    bool seen[MAX_NODES * SIGN_SETS] = {false};
    HgIndices work = {0};
    HG_PUSH(graph->arena, work, start * SIGN_SETS);
    while (work.count > 0) {
        const HgIndex pair = work.at[--work.count];
        HG_EACH_EDGE (edge, graph, pair / SIGN_SETS) {
            const HgIndex target = graph->edges.at[edge].target;
            const uint32_t signs = pair % SIGN_SETS | get_sign_bits(graph, edge);
            if (target == start && signs != 0 && evaluate_clause(condition, signs))
                return true;
            if (target < graph->nodes.count && !seen[target * SIGN_SETS + signs]) {
                seen[target * SIGN_SETS + signs] = true;
                HG_PUSH(graph->arena, work, target * SIGN_SETS + signs);
            }
        }
    }
    return false;
}

static bool is_fair_lasso(const HgGraph *graph, const HgClause *condition, const HgPath *lasso)
{
    uint32_t signs = 0;
    for (size_t i = 0; i < lasso->edges.count; i++) {
        if (hg_graph_find_source(graph, lasso->edges.at[i]) != hg_path_get_node(graph, lasso, i))
            return false;
        if (i >= lasso->loop)
            signs |= get_sign_bits(graph, lasso->edges.at[i]);
    }
    return lasso->start == 0 && evaluate_clause(condition, signs) &&
           !hg_graph_get_label(graph, lasso->edges.at[lasso->loop])->silent &&
           hg_path_get_node(graph, lasso, lasso->loop) == hg_path_get_node(graph, lasso, lasso->edges.count);
}

static void random_conditions_agree_with_the_definition(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int fair = 0, unfair = 0, splits = 0, choices = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        const HgGraph *graph = generate_graph(arena, random);
        HgClause condition = generate_clause(arena, random, 3);
        bool expected = false;
        for (HgIndex node = 0; node < graph->nodes.count; node++)
            expected = expected || has_fair_cycle_at(graph, &condition, node);

        HgDecomposition record = {0};
        const HgRegion region =
            hg_find_fair_region(arena, &(HgEmptiness){.graph = graph,
                                                      .condition = &condition,
                                                      .choices = hg_number_choices(arena, &condition),
                                                      .record = &record});
        CU_ASSERT_EQUAL_FATAL(region.count > 0, expected);
        if (expected) {
            const HgPath lasso = hg_find_fair_lasso(arena, region, &condition);
            CU_ASSERT_FATAL(is_fair_lasso(graph, &condition, &lasso));
        }
        fair += expected;
        unfair += !expected;
        HG_EACH (part, record.parts) {
            splits += part->kind == HG_DECOMPOSE_SPLIT;
            choices += part->kind == HG_DECOMPOSE_CHOOSE;
        }
    }
    CU_ASSERT(fair > 1000 && unfair > 1000 && splits > 1000 && choices > 20);
}

/* Loop i takes task i + 1 and enables task i. Task 0 is never taken, so the loops go one by one. */
static void strong_hypotheses_cost_a_pass_each(void)
{
    enum { TASKS = 1000 };
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgGraph *graph = hg_graph_new(arena, 2 * TASKS + 2);
    HgClause condition = {.op = HG_ACCEPT_AND};
    for (HgIndex task = 0; task < TASKS; task++) {
        const HgIndex enabled = 2 * task, taken = enabled + 1;
        add_edge(graph, 0, add_label(graph, false, (HgIndex[]){enabled, taken + 2}, 2));
        HgClause strong = {.op = HG_ACCEPT_OR};
        HG_PUSH(arena, strong.args, (HgClause){.op = HG_ACCEPT_INF, .sign = hg_sign_make(taken, true)});
        HG_PUSH(arena, strong.args, (HgClause){.op = HG_ACCEPT_FIN, .sign = hg_sign_make(enabled, true)});
        HG_PUSH(arena, condition.args, strong);
    }
    add_node(graph, 0);
    HgDecomposition record = {0};
    const HgEmptiness problem = {.graph = graph, .condition = &condition, .record = &record};
    CU_ASSERT_EQUAL(hg_find_fair_region(arena, &problem).count, 0);
    CU_ASSERT_EQUAL(record.parts.count, TASKS);
}

static void a_counter_must_be_raised_to_be_lowered_for_ever(void)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgGraph *graph = hg_graph_new(arena, 0);
    graph->counter_count = 2;
    const HgCounterDelta convert[] = {{0, -1}, {1, +1}}, consume[] = {{1, -1}}, revert[] = {{0, +1}, {1, -1}};
    HG_PUSH(arena, graph->labels, (HgLabel){.effects = {convert, 2}});
    HG_PUSH(arena, graph->labels, (HgLabel){.effects = {consume, 1}});
    add_edge(graph, 0, 0);
    add_edge(graph, 0, 1);
    add_node(graph, 0);
    const HgEmptiness problem = {.graph = graph, .condition = &(HgClause){.op = HG_ACCEPT_AND}};
    CU_ASSERT_EQUAL(hg_find_fair_region(arena, &problem).count, 0);
    graph->labels.at[1] = (HgLabel){.effects = {revert, 2}};
    CU_ASSERT_EQUAL(hg_find_fair_region(arena, &problem).count, 1);
}

static void a_long_ring_needs_no_recursion(void)
{
    enum { NODES = 500000 };
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgGraph *graph = hg_graph_new(arena, 0);
    graph->initial_count = 1;
    const HgIndex label = add_label(graph, false, NULL, 0);
    for (HgIndex node = 0; node < NODES; node++) {
        add_edge(graph, node + 1 < NODES ? node + 1 : 10, label);
        add_node(graph, 0);
    }
    const HgClause anything = {.op = HG_ACCEPT_AND};
    const HgRegion region =
        hg_find_fair_region(arena, &(HgEmptiness){.graph = graph, .condition = &anything});
    CU_ASSERT_EQUAL_FATAL(region.count, NODES - 10);
    const HgPath lasso = hg_find_fair_lasso(arena, region, &anything);
    CU_ASSERT_EQUAL(lasso.loop, 10);
    CU_ASSERT_EQUAL(lasso.edges.count, NODES);
}

TEST_MAIN(TEST(random_conditions_agree_with_the_definition), TEST(strong_hypotheses_cost_a_pass_each),
          TEST(a_counter_must_be_raised_to_be_lowered_for_ever), TEST(a_long_ring_needs_no_recursion))
