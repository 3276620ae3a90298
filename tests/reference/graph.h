/* The explicit state graph of a RefModel. */
#pragma once

#include "reference/semantics.h"
#include "util/intern.h"

/* All the moves that take one step from one configuration. */
typedef struct {
    HgIndex source;
    const RefStep *step;  /* NULL: the run ends, and the configuration repeats */
    HgIndex first, count; /* in RefGraph.targets */
} RefEdgeGroup;

typedef struct {
    RefConfig config;
    const RefSteps *steps;
    HgIndex first_group, group_count;
    bool initial, blocked, faulty;
    bool may_end;      /* every possible step is optional */
    bool is_truncated; /* some of its moves are left out */
} RefNode;

/* Every path in it is a real one. If it is `complete`, every real path is in it. */
typedef struct {
    HgArena *arena;
    const RefModel *ast;
    int channel_bound; /* the length at which unbounded channels are truncated */
    size_t max_moves;
    bool complete;
    HG_VECTOR(RefNode) nodes;
    HG_VECTOR(RefEdgeGroup) groups;
    HgIndices targets;
    int max_lengths[REF_QUEUES]; /* by any configuration met, even one that is left out */

    RefInstances instances;
    HgIntern *controls, *configs;
    HG_VECTOR(const RefSteps *) steps; /* for each of `controls` */
    HgIndices numbers;                 /* for each of `configs` */
    RefWords results, outcomes[REF_QUEUES];
} RefGraph;

RefGraph *ref_graph_new(HgArena *arena, const RefModel *ast, int channel_bound);

/* The graph of all runs, or of those that fit its limits. */
RefGraph *ref_graph_build(HgArena *arena, const RefModel *ast);
RefGraph *ref_graph_build_limited(HgArena *arena, const RefModel *ast, size_t max_moves);
/* Whether it has run out of moves even with the smallest channel bound. */
bool ref_graph_is_large(const RefGraph *graph);
/* A part of the graph, of at most SAMPLE_MOVES moves. */
RefGraph *ref_graph_build_sample(HgArena *arena, const RefModel *ast);

void ref_graph_add_initial(RefGraph *graph);
/* Adds a new node for `config`, even if the graph has one already. */
HgIndex ref_graph_add(RefGraph *graph, const RefConfig *config);
/* Gives a node its only move. Nodes get their moves in order. */
void ref_graph_link(RefGraph *graph, HgIndex source, const RefStep *step, HgIndex target);
/* Gives `first`, and every node after it, all its moves, adding the nodes that they lead to. */
void ref_graph_explore(RefGraph *graph, HgIndex first);

/* Whether the step can be taken from `config`, after losses if need be. */
bool ref_graph_is_step_possible(RefGraph *graph, const RefStep *step, const RefConfig *config);

static inline RefScope ref_get_scope(const RefGraph *graph, HgIndex node, const RefStep *leaving)
{
    const RefNode *at = &graph->nodes.at[node];
    return (RefScope){.ast = graph->ast, .config = &at->config, .leaving = leaving, .steps = at->steps};
}

static inline bool ref_holds_at(const RefGraph *graph, HgIndex node, const RefTerm *term)
{
    RefScope scope = ref_get_scope(graph, node, NULL);
    return ref_eval(&scope, term);
}
