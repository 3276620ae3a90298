/* Follows a false formula through the labeled graph, to its innermost false subformula. */
#include "engines/ctl/ctl_graph.h"
#include "search/shortest_path.h"
#include "ts/path.h"

typedef struct {
    HgCtlSearchGraph *graph;
    HgArena *arena;
    HgPath path;
    HgIndex node; /* at the end of `path` */
    HgIndex move_count;
    HgEnding ending;
    HgPathSearch search;
} Builder;

typedef struct {
    const HgCtlSearchGraph *graph;
    bool starts_with_step;
    const bool *sources; /* of any other step; or NULL */
    const bool *targets;
} PathConstraints;

static HgEdgeAction visit_edge(gpointer data, const HgPathSearch *search, HgIndex visit, HgIndex edge)
{
    const PathConstraints *constraints = data;
    const HgPathVisit *source = &search->visits.at[visit];
    const bool is_step = !hg_ctl_is_loss_edge(constraints->graph, edge);
    const bool is_allowed =
        constraints->starts_with_step && source->parent == HG_NONE
            ? is_step
            : !is_step || (constraints->sources != NULL && constraints->sources[source->node]);
    if (!is_allowed)
        return HG_EDGE_IGNORE;
    return constraints->targets[hg_ctl_get_target(constraints->graph, edge)] ? HG_EDGE_FOUND : HG_EDGE_FOLLOW;
}

static void append_edge(Builder *self, HgIndex edge)
{
    HG_PUSH(self->arena, self->path.edges, edge);
    self->node = hg_ctl_get_target(self->graph, edge);
    self->move_count += !hg_ctl_is_loss_edge(self->graph, edge);
}

/* Appends a shortest path from one of `starts`, and returns its start; or HG_NONE if there is none. */
static HgIndex append_path(Builder *self, HgSpan starts, PathConstraints constraints)
{
    HgIndices edges = {0};
    hg_path_search_reset(&self->search, starts);
    const HgIndex start = hg_path_search_run(&self->search, visit_edge, &constraints, &edges);
    HG_EACH (edge, edges)
        append_edge(self, *edge);
    return start;
}

/* Appends a shortest sequence of one move or more to `targets`, where each move but the first leaves
 * `sources`. Returns false if there is none; search.is_entered then has the nodes that such moves reach. */
static bool append_moves(Builder *self, const bool *sources, const bool *targets)
{
    return append_path(self, (HgSpan){self->node, 1},
                       (PathConstraints){self->graph, true, sources, targets}) != HG_NONE;
}

static bool reach_target(Builder *self, const bool *sources, const bool *targets)
{
    return targets[self->node] || append_moves(self, sources, targets);
}

/* Starts the path at an initial node, and appends the losses that lead to `failures`. */
static void begin_path(Builder *self, const bool *failures)
{
    const HgIndex initial_count = MIN(self->graph->graph->initial_count, self->graph->base.node_count);
    const bool *failure = memchr(failures, true, initial_count);
    if (failure != NULL)
        self->path.start = self->node = (HgIndex)(failure - failures);
    else
        self->path.start = append_path(self, (HgSpan){0, initial_count},
                                       (PathConstraints){self->graph, .targets = failures});
}

static bool *find_failures(const Builder *self, const HgCtl *formula)
{
    return hg_ctl_find_falsifying(&self->graph->base, formula, HG_CTL_LOWER_BOUND);
}

/* `formula` is false at the end of the path. Returns the operand that makes it so, and extends the path to
 * where that is false; NULL if there is no single one. */
static const HgCtl *find_failing_operand(Builder *self, const HgCtl *formula)
{
    if (formula->op == HG_CTL_OR)
        return hg_ctl_get_conclusion(formula);
    if (formula->op == HG_CTL_AND) {
        HG_EACH (operand, formula->operands)
            if (find_failures(self, *operand)[self->node])
                return *operand;
    }
    if (hg_ctl_is_state(formula) || !formula->is_universal || formula->op == HG_CTL_UNTIL)
        return NULL;
    const HgCtl *operand = formula->operands.at[formula->operands.count - 1];
    bool *targets = find_failures(self, operand);
    hg_ctl_remove_unfair(&self->graph->base, targets, HG_CTL_LOWER_BOUND);
    if (formula->op == HG_CTL_RELEASE)
        reach_target(self, find_failures(self, formula->operands.at[0]), targets);
    else if (!(targets[self->node] && self->graph->base.may_end[self->node]))
        append_moves(self, NULL, targets);
    return operand;
}

/* Appends a path to a fair cycle, and that cycle. The latest search has entered the nodes that moves from
 * `invariant` reach. */
static void append_lasso(Builder *self, const bool *invariant)
{
    const HgGraph *graph = self->graph->graph;
    bool *sources = HG_NEW(self->arena, bool, graph->nodes.count),
         *on_cycle = HG_NEW(self->arena, bool, graph->nodes.count);
    for (HgIndex node = 0; node < graph->nodes.count; node++)
        sources[node] = invariant[node] && self->search.is_entered[node];
    const HgEmptiness problem = hg_ctl_get_emptiness_problem(self->graph, sources);
    const HgIndices cycle =
        hg_find_fair_cycle(self->arena, hg_find_fair_region(self->arena, &problem), problem.condition);
    HG_EACH (edge, cycle)
        on_cycle[hg_graph_find_source(graph, *edge)] |= !hg_ctl_is_loss_edge(self->graph, *edge);
    reach_target(self, invariant, on_cycle);
    size_t first = 0;
    while (hg_graph_find_source(graph, cycle.at[first]) != self->node ||
           hg_ctl_is_loss_edge(self->graph, cycle.at[first]))
        first++;
    self->path.loop = (HgIndex)self->path.edges.count;
    self->ending = HG_END_LOOP;
    for (size_t i = 0; i < cycle.count; i++)
        append_edge(self, cycle.at[(first + i) % cycle.count]);
}

/* Appends a fair run that falsifies `formula`, which is A[a until b]. */
static void refute_until(Builder *self, const HgCtl *formula)
{
    const HgCtlGraph *graph = &self->graph->base;
    const bool *invariant = find_failures(self, formula->operands.at[1]);
    bool *exits = find_failures(self, formula->operands.at[0]);
    hg_ctl_remove_unfair(&self->graph->base, exits, HG_CTL_LOWER_BOUND);
    bool *targets = HG_NEW(self->arena, bool, graph->node_count);
    for (HgIndex node = 0; node < graph->node_count; node++)
        targets[node] = invariant[node] && (exits[node] || graph->may_end[node]);
    if (!reach_target(self, invariant, targets))
        append_lasso(self, invariant);
    else if (!exits[self->node])
        self->ending = HG_END_BLOCKED;
}

HgRun *hg_ctl_build_counterexample(HgCtlSearchGraph *self, const bool *failures)
{
    Builder builder = {.graph = self,
                       .arena = self->base.arena,
                       .path.loop = HG_NONE,
                       .ending = HG_END_TARGET,
                       .search = hg_path_search_new(self->base.arena, self->graph, NULL)};
    begin_path(&builder, failures);
    const HgCtl *formula = self->job->query->property->ctl, *failure = formula;
    for (const HgCtl *operand; (operand = find_failing_operand(&builder, failure)) != NULL;)
        failure = operand;
    const HgIndex position = builder.move_count;
    if (failure->op == HG_CTL_UNTIL && failure->is_universal)
        refute_until(&builder, failure);
    HgTsPath path = hg_bfs_convert_path(self->bfs, &builder.path);
    hg_path_concretize(self->bfs->worker, &path);
    /* The path includes every loss, so this ending adds none. */
    HgRun *run = hg_path_build_run(self->bfs->worker->context, &path, HG_END_BAD_PREFIX, NULL);
    run->ending = builder.ending;
    run->subformula = hg_ctl_find_subformula(builder.arena, formula, failure);
    run->subformula_position = position;
    return run;
}
