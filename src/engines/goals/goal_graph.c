/* Decides HG_QUERY_GOALS on a finite state graph, by backward reachability from each goal. Where stubborn
 * sets preserve the goals, the graph is reduced by them; docs/proofs/goals.md has the argument. */
#include "engines/goals/goal_system.h"
#include "engines/goals/stubborn_set.h"
#include "engines/proof.h"
#include "engines/reduction_log.h"
#include "runtime/tuning.h"
#include "search/state_table.h"
#include "util/reachability.h"

typedef HG_VECTOR(bool) NodeMarks;

typedef struct {
    HgGoalSystem system;
    HgJob *job;
    HgStubbornSelector *selector; /* NULL without reduction */
    HgStateTable table;
    HgEdgeList edges;
    HgIndices sets;                /* each is its size, then its groups */
    HG_VECTOR(size_t) set_offsets; /* in `sets`, for the nodes that are not complete */
    NodeMarks is_complete;         /* every enabled step of the node has an edge */
    HgIndices frontier;            /* the nodes from frontier_head on are not expanded */
    size_t frontier_head;
    HgIndex resolved_count;     /* the nodes below it reach a complete one */
    size_t resolved_edge_count; /* the edges below it start at those nodes */
    NodeMarks *satisfies;       /* for each HG_GOAL_ALWAYS_REACHABLE */
    HgIndices state_goals;      /* those that are evaluated in each node: all but HG_GOAL_REACHABLE */
    bool *has_edge;             /* for each rule */
} GoalGraph;

static const char *format_method(const GoalGraph *graph)
{
    return hg_arena_printf(graph->job->arena, "search of %zu configuration%s%s", graph->table.refs.count,
                           graph->table.refs.count == 1 ? "" : "s",
                           graph->selector != NULL ? ", with stubborn sets" : "");
}

/* Adds the states that the latest batch has added to the table. */
static void add_new_nodes(GoalGraph *graph)
{
    HgArena *arena = graph->job->arena;
    while (graph->is_complete.count < graph->table.refs.count) {
        HG_PUSH(arena, graph->frontier, (HgIndex)graph->is_complete.count);
        HG_PUSH(arena, graph->is_complete, false);
    }
}

/* Returns whether some step is possible in `node`. */
static bool expand_node(GoalGraph *graph, HgIndex node, bool may_reduce)
{
    HgArena *arena = graph->job->arena;
    HgStubbornSelector *selector = may_reduce ? graph->selector : NULL;
    hg_state_table_expand(
        &graph->table, (HgSpan){node, 1},
        (HgExpandRequest){.select_steps = selector != NULL ? hg_stubborn_select_steps : NULL,
                          .selector = selector});
    const HgStateFlags flags = graph->table.batch.sources.at[0].flags;
    if (flags & HG_STATE_TRUNCATED)
        hg_job_abort(graph->job);
    graph->is_complete.at[node] = !(flags & HG_STATE_REDUCED);
    if (selector != NULL && (flags & HG_STATE_REDUCED) && graph->job->proof_requested) {
        HG_EXTEND(arena, graph->set_offsets, node, 0);
        graph->set_offsets.at[node] = graph->sets.count;
        const HgIndices groups = hg_stubborn_selector_get_groups(selector);
        HG_PUSH(arena, graph->sets, (HgIndex)groups.count);
        HG_APPEND(arena, graph->sets, groups);
    }
    add_new_nodes(graph);
    bool has_step = false;
    HG_EACH (entry, graph->table.batch.successors.entries) {
        HG_PUSH(arena, graph->edges, (HgNodePair){node, entry->tag});
        const HgStep *step = hg_ts_get_label(graph->table.worker->context, entry->label)->step;
        if (step != NULL)
            has_step = graph->has_edge[step->rule] = true;
    }
    return has_step;
}

static void report_violation(GoalGraph *graph, HgIndex last, const HgGoal *goal, HgEnding ending)
{
    HgTsPath path = hg_state_table_trace_path(&graph->table, last);
    hg_goal_system_report(&graph->system, format_method(graph),
                          hg_goal_system_build_run(&graph->system, &path), goal, ending);
}

/* Returns false, after reporting it, if `node` alone violates a goal. */
static bool evaluate_goals(GoalGraph *graph, HgIndex node, bool is_blocked)
{
    hg_goal_system_load(&graph->system, hg_state_table_get_record(&graph->table, node));
    hg_budget_charge(graph->job->budget, (int64_t)graph->state_goals.count / 8);
    HG_EACH (index, graph->state_goals) {
        const HgGoal *goal = &graph->system.goals.at[*index];
        const bool is_satisfied = hg_goal_system_satisfies(&graph->system, goal);
        if (goal->kind == HG_GOAL_ALWAYS_REACHABLE) {
            HG_RESERVE(graph->job->arena, graph->satisfies[*index], graph->table.refs.count);
            graph->satisfies[*index].at[node] = is_satisfied;
        }
        if (!is_satisfied && (goal->kind == HG_GOAL_INVARIANT || is_blocked)) {
            report_violation(graph, node, goal,
                             goal->kind == HG_GOAL_INVARIANT ? HG_END_TARGET : HG_END_BLOCKED);
            return false;
        }
    }
    return true;
}

/* Breadth-first search gives short runs. In a net, whose errors show only at the end of a case, the search
 * then turns depth-first. Returns false once it has reported a violation. */
static bool expand_frontier(GoalGraph *graph)
{
    HgJob *job = graph->job;
    const HgModel *model = graph->system.model;
    const size_t breadth_first_limit = hg_model_is_vas(model) && graph->selector != NULL
                                           ? HG_TUNED(job->budget, goal_breadth_first_states)
                                           : SIZE_MAX;
    const size_t state_limit =
        (model->has_unbounded_reliable || model->has_unbounded_lossy) && model->counter_count == 0
            ? HG_TUNED(job->budget, goal_max_unbounded_states)
            : HG_NONE - 1;
    while (graph->frontier_head < graph->frontier.count) {
        const HgIndex node =
            graph->frontier.at[graph->table.refs.count < breadth_first_limit ? graph->frontier_head++
                                                                             : --graph->frontier.count];
        if (!evaluate_goals(graph, node, !expand_node(graph, node, true)))
            return false;
        hg_job_set_progress(job, graph->table.refs.count, "configurations");
        if (graph->table.refs.count > state_limit || graph->table.store->heap_size / 16 > state_limit) {
            hg_job_set_partial_result(job, "the state graph appears to be infinite");
            hg_job_abort(job);
        }
    }
    return true;
}

/* Solves the ignoring problem: expands nodes fully until every node reaches a complete one. Late nodes go
 * first, as they tend to lie in the bottom components. Returns whether it has added an edge. */
static bool expand_ignoring_nodes(GoalGraph *graph)
{
    HgArena *arena = hg_arena_new_child(graph->job->arena);
    const HgIndex first = graph->resolved_count, count = (HgIndex)graph->table.refs.count - first;
    const size_t edge_count = graph->edges.count;
    /* The graph of the unresolved nodes, numbered from `first`. */
    bool *is_resolved = HG_COPY(arena, bool, graph->is_complete.at + first, count);
    HgEdgeList edges = {0};
    for (size_t i = graph->resolved_edge_count; i < edge_count; i++) {
        const HgNodePair edge = graph->edges.at[i];
        if (edge.target < first)
            is_resolved[edge.source - first] = true;
        else
            HG_PUSH(arena, edges, {edge.source - first, edge.target - first});
    }
    HgAdjacency *predecessors = hg_adjacency_new(arena, count, &edges, HG_BACKWARD);
    is_resolved = hg_adjacency_close(arena, predecessors, is_resolved);
    for (HgIndex node = count; node-- > 0;) {
        if (!is_resolved[node])
            expand_node(graph, first + node, false);
        hg_adjacency_mark(predecessors, node, is_resolved);
    }
    hg_arena_free(arena);
    graph->resolved_count += count;
    graph->resolved_edge_count = graph->edges.count;
    return graph->edges.count > edge_count;
}

/* Lists every node that `excluded`, which may be NULL, does not mark. */
static void attach_proof(GoalGraph *graph, const bool *excluded)
{
    HgJob *job = graph->job;
    if (!job->proof_requested)
        return;
    HgCodec *codec = graph->system.worker->context->codec;
    HgVarintWriter table = {0}, sets = {0};
    for (HgIndex node = 0; node < graph->table.refs.count; node++) {
        if (excluded != NULL && excluded[node])
            continue;
        hg_put_record(job->arena, &table, codec, hg_state_table_get_record(&graph->table, node));
        const HgIndex *set =
            graph->is_complete.at[node] ? &(HgIndex){0} : &graph->sets.at[graph->set_offsets.at[node]];
        for (HgIndex i = 0; i <= set[0]; i++)
            hg_varint_put(job->arena, &sets, set[i]);
    }
    json_t *proof = hg_proof_new(job->arena, "goal-graph");
    hg_proof_set_table(job->arena, proof, "table", &table);
    hg_proof_set_table(job->arena, proof, "sets", &sets);
    hg_job_attach_proof(job, json_incref(proof));
}

static void report_verdict(GoalGraph *graph)
{
    HgArena *arena = graph->job->arena;
    HgAdjacency *predecessors =
        hg_adjacency_new(arena, (HgIndex)graph->table.refs.count, &graph->edges, HG_BACKWARD);
    for (size_t index = 0; index < graph->system.goals.count; index++) {
        const HgGoal *goal = &graph->system.goals.at[index];
        if (goal->kind == HG_GOAL_INVARIANT ||
            (goal->kind == HG_GOAL_REACHABLE && graph->has_edge[goal->rule]))
            continue;
        HgArena *scratch = hg_arena_new_child(arena);
        const bool *reaches_goal =
            goal->kind == HG_GOAL_REACHABLE
                ? HG_NEW(scratch, bool, graph->table.refs.count)
                : hg_adjacency_close(scratch, predecessors, graph->satisfies[index].at);
        const bool *failure = memchr(reaches_goal, false, graph->table.refs.count);
        if (failure != NULL) {
            report_violation(graph, (HgIndex)(failure - reaches_goal), goal, HG_END_BAD_PREFIX);
            attach_proof(graph, reaches_goal);
            return;
        }
        hg_arena_free(scratch);
    }
    hg_job_report_proof(graph->job, format_method(graph));
    attach_proof(graph, NULL);
}

static void run_goal_graph(HgJob *job)
{
    GoalGraph graph = {.system = hg_goal_system_new(job), .job = job};
    const HgConflicts *conflicts = hg_job_allows_reduction(job, HG_REDUCTION_PARTIAL_ORDER)
                                       ? hg_conflicts_new(job->arena, job->query)
                                       : NULL;
    if (conflicts != NULL)
        graph.selector = hg_stubborn_selector_new(job->arena, graph.system.model, conflicts);
    graph.satisfies = HG_NEW(job->arena, NodeMarks, graph.system.goals.count);
    graph.has_edge = HG_NEW(job->arena, bool, graph.system.model->rules.count);
    for (HgIndex index = 0; index < graph.system.goals.count; index++)
        if (graph.system.goals.at[index].kind != HG_GOAL_REACHABLE)
            HG_PUSH(job->arena, graph.state_goals, index);
    graph.table = hg_state_table_new(job->arena, graph.system.worker, true);
    add_new_nodes(&graph);
    do
        if (!expand_frontier(&graph))
            return;
    while (graph.selector != NULL && expand_ignoring_nodes(&graph));
    report_verdict(&graph);
}

static uint32_t get_weight(const HgQuery *query)
{
    return query->kind == HG_QUERY_GOALS && !query->model->has_infinite_initial_set ? HG_WEIGHT_HIGH
                                                                                    : HG_WEIGHT_NONE;
}

const HgEngine hg_goal_graph_engine = {"goal-graph", HG_START_INSTANT, get_weight, run_goal_graph};
