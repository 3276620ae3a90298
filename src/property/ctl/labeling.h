/* The nodes of a graph of configurations that satisfy a CTL formula (Clarke, Emerson and Sistla; with
 * fairness, Emerson and Lei). The engine and the checker each supply the graph and its algorithms.
 *
 * A move is a step edge and then any number of loss edges. Only the first node_count nodes are expanded. One
 * more node, the *frontier*, stands for all others, so a set of nodes has node_count + 1 flags. */
#pragma once

#include "model/contents.h"
#include "model/ctl.h"
#include "model/move_eval.h"
#include "property/query.h"

typedef struct {
    const HgCtl *formula;
    const bool *nodes;
} HgCtlLabel;

typedef struct HgCtlGraph HgCtlGraph;
struct HgCtlGraph {
    HgArena *arena;
    HgIndex node_count;
    const bool *may_end; /* every possible step is optional */
    bool always_feasible;
    /* Sets nodes[n] to the value of `expr`, for each expanded node n. */
    void (*evaluate_state)(HgCtlGraph *graph, const HgExpr *expr, bool *nodes);
    /* Adds each node that reaches `nodes` by loss edges, and by step edges from `sources`, which may be NULL.
     */
    void (*add_ancestors)(HgCtlGraph *graph, const bool *sources, bool *nodes);
    /* Adds to `nodes` each of `sources` that has a step edge to `targets`. */
    void (*add_predecessors)(HgCtlGraph *graph, const bool *sources, const bool *targets, bool *nodes);
    /* Among the loss edges and the step edges from `sources`: adds a node of each strongly connected
     * component that has a fair cycle. */
    void (*add_fair_cycles)(HgCtlGraph *graph, const bool *sources, bool *nodes);
    /* Caches, for each HgCtlBound */
    bool *fair_nodes[2];
    HG_VECTOR(HgCtlLabel) cycle_labels[2];
};

/* The nodes that certainly satisfy a formula, or those that may. They are equal if no edge leads to the
 * frontier. */
typedef enum { HG_CTL_LOWER_BOUND, HG_CTL_UPPER_BOUND } HgCtlBound;

/* Each of these returns a block of graph->arena. */
bool *hg_ctl_find_satisfying(HgCtlGraph *graph, const HgCtl *formula, HgCtlBound bound);
/* The complement of the opposite bound of hg_ctl_find_satisfying(). */
bool *hg_ctl_find_falsifying(HgCtlGraph *graph, const HgCtl *formula, HgCtlBound bound);

/* Removes the nodes at which no fair run starts. */
void hg_ctl_remove_unfair(HgCtlGraph *graph, bool *nodes, HgCtlBound bound);

/* Whether labeling may call `add_fair_cycles`. If not, the graph needs no marks, which can cost far more than
 * its edges. */
static inline bool hg_ctl_needs_fair_cycles(const HgQuery *query)
{
    return !query->always_feasible || hg_ctl_has_cycle_operator(query->property->ctl);
}
