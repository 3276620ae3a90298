#include "property/ctl/labeling.h"

static bool *create_set(const HgCtlGraph *graph, bool value)
{
    hg_budget_charge(hg_arena_get_budget(graph->arena), 1 + graph->node_count / 64);
    const size_t size = (size_t)graph->node_count + 1;
    bool *nodes = hg_block_new(graph->arena, size, sizeof *nodes);
    return value ? memset(nodes, true, size) : nodes;
}

/* Intersects `nodes` with `operand` if `op` is HG_CTL_AND, and otherwise adds `operand`. */
static bool *combine_sets(const HgCtlGraph *graph, HgCtlOp op, bool *restrict nodes,
                          const bool *restrict operand)
{
    const size_t size = (size_t)graph->node_count + 1;
    for (size_t node = 0; op == HG_CTL_AND && node < size; node++)
        nodes[node] &= operand[node];
    for (size_t node = 0; op == HG_CTL_OR && node < size; node++)
        nodes[node] |= operand[node];
    return nodes;
}

static bool *copy_set(const HgCtlGraph *graph, const bool *nodes)
{
    return combine_sets(graph, HG_CTL_OR, create_set(graph, false), nodes);
}

static bool *complement_set(const HgCtlGraph *graph, bool *nodes)
{
    for (size_t node = 0, size = (size_t)graph->node_count + 1; node < size; node++)
        nodes[node] = !nodes[node];
    return nodes;
}

/* Adds to `nodes` each of `sources` with a move to `targets`, or with `is_transitive` a sequence of moves
 * through `sources`. Frees `targets`. */
static bool *add_move_sources(HgCtlGraph *graph, const bool *sources, bool *targets, bool is_transitive,
                              bool *nodes)
{
    graph->add_ancestors(graph, is_transitive ? sources : NULL, targets);
    graph->add_predecessors(graph, sources, targets, nodes);
    nodes[graph->node_count] = targets[graph->node_count];
    hg_block_free(graph->arena, targets);
    return nodes;
}

/* `EG invariant || E[invariant until exits]`, where a fair run starts at each of `exits`. Frees `exits`. */
static bool *find_invariant_runs(HgCtlGraph *graph, const bool *invariant, bool *exits, HgCtlBound bound)
{
    bool *nodes = combine_sets(graph, HG_CTL_AND, copy_set(graph, invariant), graph->may_end);
    combine_sets(graph, HG_CTL_OR, nodes, exits);
    hg_block_free(graph->arena, exits);
    bool *targets = copy_set(graph, nodes);
    targets[graph->node_count] = bound == HG_CTL_UPPER_BOUND;
    graph->add_fair_cycles(graph, invariant, targets);
    return add_move_sources(graph, invariant, targets, true, nodes);
}

void hg_ctl_remove_unfair(HgCtlGraph *graph, bool *nodes, HgCtlBound bound)
{
    if (graph->always_feasible)
        return;
    if (graph->fair_nodes[bound] == NULL) {
        bool *all = create_set(graph, true);
        graph->fair_nodes[bound] = find_invariant_runs(graph, all, create_set(graph, false), bound);
        hg_block_free(graph->arena, all);
    }
    combine_sets(graph, HG_CTL_AND, nodes, graph->fair_nodes[bound]);
}

/* `formula` if it is existential, and otherwise its negation, which is. */
static bool *find_witnesses(HgCtlGraph *graph, const HgCtl *formula, HgCtlBound bound)
{
    bool *(*find_operand)(HgCtlGraph *, const HgCtl *, HgCtlBound) =
        formula->is_universal ? hg_ctl_find_falsifying : hg_ctl_find_satisfying;
    bool *first = find_operand(graph, formula->operands.at[0], bound);
    bool *second = formula->op == HG_CTL_NEXT ? create_set(graph, true)
                                              : find_operand(graph, formula->operands.at[1], bound);
    bool *nodes;
    if (formula->op == HG_CTL_NEXT) {
        hg_ctl_remove_unfair(graph, first, bound);
        nodes = combine_sets(graph, HG_CTL_AND, copy_set(graph, first), graph->may_end);
        add_move_sources(graph, second, first, false, nodes);
        hg_block_free(graph->arena, second);
    } else if (hg_ctl_needs_cycles(formula)) {
        hg_ctl_remove_unfair(graph, combine_sets(graph, HG_CTL_AND, first, second), bound);
        nodes = find_invariant_runs(graph, second, first, bound);
        hg_block_free(graph->arena, second);
    } else {
        hg_ctl_remove_unfair(graph, second, bound);
        nodes = add_move_sources(graph, first, copy_set(graph, second), true, second);
        hg_block_free(graph->arena, first);
    }
    return nodes;
}

/* A counterexample needs some labels again, and those that need cycles cost the most. */
static bool *find_cached_witnesses(HgCtlGraph *graph, const HgCtl *formula, HgCtlBound bound)
{
    enum { MAX_CACHED_LABELS = 16 };
    HG_EACH (label, graph->cycle_labels[bound])
        if (label->formula == formula)
            return copy_set(graph, label->nodes);
    bool *nodes = find_witnesses(graph, formula, bound);
    if (hg_ctl_needs_cycles(formula) && graph->cycle_labels[bound].count < MAX_CACHED_LABELS)
        HG_PUSH(graph->arena, graph->cycle_labels[bound], {formula, copy_set(graph, nodes)});
    return nodes;
}

bool *hg_ctl_find_satisfying(HgCtlGraph *graph, const HgCtl *formula, HgCtlBound bound)
{
    if (hg_ctl_is_state(formula)) {
        bool *nodes = create_set(graph, hg_expr_is_const(formula->expr, true));
        if (formula->expr->op != HG_OP_CONST)
            graph->evaluate_state(graph, formula->expr, nodes);
        nodes[graph->node_count] = bound == HG_CTL_UPPER_BOUND;
        return nodes;
    }
    if (formula->op >= HG_CTL_NEXT)
        return formula->is_universal ? complement_set(graph, find_cached_witnesses(graph, formula, !bound))
                                     : find_cached_witnesses(graph, formula, bound);
    bool *nodes = create_set(graph, formula->op == HG_CTL_AND);
    HG_EACH (operand, formula->operands) {
        bool *satisfying = hg_ctl_find_satisfying(graph, *operand, bound);
        combine_sets(graph, formula->op, nodes, satisfying);
        hg_block_free(graph->arena, satisfying);
    }
    return nodes;
}

bool *hg_ctl_find_falsifying(HgCtlGraph *graph, const HgCtl *formula, HgCtlBound bound)
{
    return complement_set(graph, hg_ctl_find_satisfying(graph, formula, !bound));
}
