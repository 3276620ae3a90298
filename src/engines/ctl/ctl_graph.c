/* Decides a `ctl` claim by labeling the graph of configurations. The graph is also labeled at geometrically
 * growing sizes, with bounds, which settles many claims early and some on infinite systems. */
#include "engines/ctl/ctl_graph.h"

#include "engines/executor.h"
#include "engines/proof.h"
#include "property/ctl/reduction.h"
#include "property/factoring.h"
#include "ts/model_ts.h"
#include "ts/product_ts.h"
#include "util/reachability.h"

enum { CHUNK_NODES = 1 << 14 };

typedef struct {
    HgCtlSearchGraph *graph;
    const HgExpr *expr;
    bool *nodes;
} StateEvaluation;

/* Reads slots from the packed control state, since a formula seldom needs them all. */
typedef struct {
    HgMoveEval position;
    const HgControl *control;
} PackedPosition;

static HgValue read_slot(HgEval *eval, HgIndex slot)
{
    const PackedPosition *packed = (const PackedPosition *)eval;
    return hg_control_get(&packed->position.model->slots.at[slot], packed->control);
}

static void evaluate_state_range(gpointer data, uint32_t thread, size_t first, size_t end)
{
    const StateEvaluation *evaluation = data;
    const HgBfs *bfs = evaluation->graph->bfs;
    const HgModel *model = evaluation->graph->job->model;
    const HgUses uses = evaluation->expr->uses;
    HgArena *arena = hg_arena_new_child(hg_pool_get_arena(bfs->pool, thread));
    hg_budget_charge(hg_arena_get_budget(arena), (int64_t)(end - first));
    HgCodec *codec = hg_codec_new(arena, model);
    HgStepper *stepper = uses & HG_USES_ENABLED ? hg_stepper_new(arena, model) : NULL;
    HgValue *values = HG_NEW(arena, HgValue, model->slots.count);
    for (size_t slot = 0; slot < model->slots.count; slot++)
        values[slot] = HG_ANY;
    PackedPosition packed = {hg_move_eval_create(model, values, codec->contents), codec->control};
    packed.position.eval.read_slot = read_slot;
    for (size_t node = first; node < end; node++) {
        const uint32_t *record = hg_bfs_get_node_record(bfs, (HgIndex)node);
        if (uses & (HG_USES_CONTENTS | HG_USES_ENABLED))
            hg_codec_decode(codec, record);
        else
            hg_codec_read_control(codec, record, codec->control);
        if (stepper != NULL)
            packed.position.steps = hg_stepper_list_steps(stepper, codec->control);
        evaluation->nodes[node] = hg_eval(&packed.position.eval, evaluation->expr) != 0;
    }
    hg_arena_free(arena);
}

static void evaluate_state(HgCtlGraph *graph, const HgExpr *expr, bool *nodes)
{
    HgCtlSearchGraph *self = (HgCtlSearchGraph *)graph;
    StateEvaluation evaluation = {self, hg_factor_formula(graph->arena, expr), NULL};
    evaluation.nodes = nodes;
    hg_pool_run_range(self->bfs->pool, 0, graph->node_count, CHUNK_NODES, evaluate_state_range, &evaluation);
}

/* One pass against the breadth-first order. Returns the number of nodes that it adds. */
static size_t sweep_backward(const HgCtlSearchGraph *self, const bool *sources, bool *nodes)
{
    size_t added_count = 0;
    for (HgIndex node = self->base.node_count; node-- > 0;) {
        if (node % CHUNK_NODES == 0)
            hg_budget_charge(self->job->budget, MIN(self->base.node_count, CHUNK_NODES) / 8);
        const bool is_source = sources != NULL && sources[node];
        if (nodes[node] || (!is_source && !self->has_loss_edges))
            continue;
        HG_EACH_EDGE (edge, self->graph, node)
            if (nodes[hg_ctl_get_target(self, edge)] && (is_source || hg_ctl_is_loss_edge(self, edge))) {
                nodes[node] = true;
                added_count++;
                break;
            }
    }
    return added_count;
}

/* Sweeps read the graph in order and need no predecessor lists, but may take a pass for each back edge of a
 * path. So after a few, the edges between the remaining nodes are reversed. */
static void add_ancestors(HgCtlGraph *graph, const bool *sources, bool *nodes)
{
    enum { MAX_SWEEPS = 8 };
    const HgCtlSearchGraph *self = (HgCtlSearchGraph *)graph;
    if (memchr(nodes, true, (size_t)graph->node_count + 1) == NULL)
        return;
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++)
        if (sweep_backward(self, sources, nodes) == 0)
            return;
    g_autoptr(HgArena) scratch = hg_arena_new_child(graph->arena);
    HgEdgeList edges = {0};
    HgIndices starts = {0};
    for (HgIndex node = 0; node < graph->node_count; node++) {
        if (nodes[node])
            continue;
        hg_budget_charge(self->job->budget, 1);
        HG_EACH_EDGE (edge, self->graph, node) {
            if (!hg_ctl_is_loss_edge(self, edge) && (sources == NULL || !sources[node]))
                continue;
            if (nodes[hg_ctl_get_target(self, edge)])
                HG_PUSH(scratch, starts, node);
            else
                HG_PUSH(scratch, edges, {node, hg_ctl_get_target(self, edge)});
        }
    }
    HgAdjacency *predecessors = hg_adjacency_new(scratch, graph->node_count + 1, &edges, HG_BACKWARD);
    HG_EACH (start, starts)
        hg_adjacency_mark(predecessors, *start, nodes);
}

static void add_predecessors(HgCtlGraph *graph, const bool *sources, const bool *targets, bool *nodes)
{
    const HgCtlSearchGraph *self = (HgCtlSearchGraph *)graph;
    hg_budget_charge(self->job->budget, graph->node_count / 8);
    if (memchr(targets, true, (size_t)graph->node_count + 1) == NULL)
        return;
    for (HgIndex node = 0; node < graph->node_count; node++) {
        if (nodes[node] || !sources[node])
            continue;
        HG_EACH_EDGE (edge, self->graph, node)
            if (targets[hg_ctl_get_target(self, edge)] && !hg_ctl_is_loss_edge(self, edge)) {
                nodes[node] = true;
                break;
            }
    }
}

HgEmptiness hg_ctl_get_emptiness_problem(const HgCtlSearchGraph *self, const bool *sources)
{
    return (HgEmptiness){.graph = self->graph,
                         .condition = &self->condition->root,
                         .choices = self->condition->choices,
                         .executor = hg_job_get_executor(self->job),
                         .move_sources = sources};
}

static void add_fair_cycles(HgCtlGraph *graph, const bool *sources, bool *nodes)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(graph->arena);
    HgEmptiness problem = hg_ctl_get_emptiness_problem((HgCtlSearchGraph *)graph, sources);
    problem.fair_nodes = nodes;
    hg_find_fair_region(scratch, &problem);
}

/* Makes self->base the graph that is expanded so far, in a new arena. */
static void begin_labeling(HgCtlSearchGraph *self)
{
    const HgModel *model = self->job->model;
    HgArena *arena = hg_arena_new_child(self->job->arena);
    const HgIndex node_count = (HgIndex)self->graph->nodes.count;
    bool *may_end = HG_NEW(arena, bool, (size_t)node_count + 1);
    bool *extends_run = HG_NEW(arena, bool, self->graph->labels.count);
    for (size_t label = 0; label < self->graph->labels.count; label++)
        extends_run[label] = !self->graph->labels.at[label].silent &&
                             !hg_step_is_optional(model, self->graph->labels.at[label].step);
    for (HgIndex node = 0; node < node_count; node++) {
        may_end[node] = true;
        HG_EACH_EDGE (edge, self->graph, node)
            if (extends_run[self->graph->edges.at[edge].label]) {
                may_end[node] = false;
                break;
            }
    }
    self->base =
        (HgCtlGraph){arena,          node_count,    may_end,          self->job->query->always_feasible,
                     evaluate_state, add_ancestors, add_predecessors, .add_fair_cycles = add_fair_cycles};
}

/* Returns that bound of the nodes that falsify the claim, or NULL if it has no initial configuration. */
static const bool *find_initial_failures(HgCtlSearchGraph *self, HgCtlBound bound)
{
    const size_t size = (size_t)self->base.node_count + 1;
    const bool *failures = hg_ctl_find_falsifying(&self->base, self->job->query->property->ctl, bound);
    bool *before_losses = HG_COPY(self->base.arena, bool, failures, size);
    if (self->has_loss_edges)
        add_ancestors(&self->base, NULL, before_losses);
    return memchr(before_losses, true, MIN(self->graph->initial_count, size)) != NULL ? failures : NULL;
}

static void attach_proof(const HgCtlSearchGraph *self)
{
    HgJob *job = self->job;
    if (!job->proof_requested)
        return;
    json_t *proof = hg_proof_new(job->arena, "ctl-graph");
    hg_proof_set_records(job->arena, proof, job->model, self->bfs->store->heap, self->bfs->queue);
    json_object_set_new(proof, "expanded", json_integer(self->base.node_count));
    hg_job_attach_proof(job, json_incref(proof));
}

/* Returns whether it has reported a verdict. */
static bool decide_claim(HgCtlSearchGraph *self)
{
    HgJob *job = self->job;
    const bool is_complete = hg_bfs_is_complete(self->bfs);
    begin_labeling(self);
    const char *method =
        hg_arena_printf(job->arena, "labeling of %s %u configuration%s", is_complete ? "all" : "the first",
                        self->base.node_count, self->base.node_count == 1 ? "" : "s");
    const bool *failures = find_initial_failures(self, HG_CTL_LOWER_BOUND);
    const HgCtl *formula = job->query->property->ctl;
    const bool needs_all_nodes = formula->is_universal && hg_ctl_is_unary(formula, HG_CTL_RELEASE);
    const bool holds =
        failures == NULL &&
        (is_complete || (!needs_all_nodes && find_initial_failures(self, HG_CTL_UPPER_BOUND) == NULL));
    if (failures != NULL)
        hg_job_report_witness(job, method, hg_ctl_build_counterexample(self, failures));
    else if (holds)
        hg_job_report_proof(job, method);
    else
        hg_job_set_partial_result(job, "the first %u configurations do not settle it", self->base.node_count);
    hg_arena_free(self->base.arena);
    return failures != NULL || holds;
}

static bool may_be_infinite(const HgModel *model)
{
    return model->has_unbounded_lossy || model->has_unbounded_reliable;
}

/* For cycles in a finite graph, the linear-time engines would build the same graph, and take longer. */
bool hg_ctl_prefers_linear_time(const HgQuery *query)
{
    return hg_ctl_is_linear_time(query) &&
           (may_be_infinite(query->model) || hg_has_many_components(query->model) ||
            !hg_ctl_has_cycle_operator(query->property->ctl));
}

static void run_ctl_graph(HgJob *job)
{
    const HgCondition *condition = hg_condition_new(job->arena, job->query);
    const bool has_marks = condition->marks.count > 0 && hg_ctl_needs_fair_cycles(job->query);
    HgGraph *graph = hg_graph_new(job->arena, has_marks ? (HgIndex)condition->marks.count : 0);
    HgCtlSearchGraph self = {.job = job, .graph = graph, .condition = condition};
    HG_EACH (channel, job->model->channels)
        self.has_loss_edges |= channel->kind == HG_LOSSY;
    const HgTs *ts = hg_model_ts_new(
        job->arena, job->model,
        (HgModelTsOptions){.has_loss_edges = self.has_loss_edges, .has_all_loss_edges = true});
    /* The automaton of a query without a claim has one state, so the product only adds the marks. */
    if (has_marks)
        ts = hg_product_ts_new(job->arena, ts, (HgProductOptions){.condition = condition});
    self.bfs = hg_bfs_new(job->arena, (HgBfsOptions){.ts = ts,
                                                     .executor = hg_job_get_executor(job),
                                                     .channel_bound = HG_NO_CHANNEL_BOUND,
                                                     .graph = graph});
    for (size_t limit = HG_TUNED(job->budget, ctl_first_labeling);;) {
        while (hg_bfs_advance(self.bfs, limit))
            hg_job_set_progress(job, graph->nodes.count, "configurations");
        hg_job_set_progress(job, graph->nodes.count, "configurations");
        if (self.bfs->flags & HG_STATE_TRUNCATED)
            return;
        if (decide_claim(&self))
            break;
        const bool is_large = limit >= HG_TUNED(job->budget, explore_state_threshold);
        limit *= HG_TUNED(job->budget, ctl_labeling_ratio);
        if (is_large && may_be_infinite(job->model))
            hg_job_set_weight(job, HG_WEIGHT_LOW);
        else if (is_large && hg_ctl_is_linear_time(job->query))
            limit = SIZE_MAX; /* early answers are left to `ctl-linear` */
    }
    attach_proof(&self);
}

static uint32_t get_weight(const HgQuery *query)
{
    if (query->kind != HG_QUERY_CTL || query->has_equifairness || query->expansion_error != NULL ||
        query->model->has_infinite_initial_set)
        return HG_WEIGHT_NONE;
    return hg_ctl_prefers_linear_time(query) ? HG_WEIGHT_LOW : HG_WEIGHT_HIGH;
}

const HgEngine hg_ctl_graph_engine = {"ctl-graph", HG_START_INSTANT, get_weight, run_ctl_graph};
