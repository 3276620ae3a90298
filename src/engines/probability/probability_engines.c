/* `probability` claims. `intervals` solves ever larger parts of the decision process, in which an unexplored
 * configuration has any value. `unreachable-target` needs no exploration where the value is trivial. */
#include "engines/executor.h"
#include "engines/probability/interval_iteration.h"
#include "engines/probability/process_ts.h"
#include "engines/proof.h"
#include "property/subqueries/subquery.h"
#include "search/bfs.h"

#include <math.h>

/* Sizes of the state store, in words. It is solved whenever it has grown by GROWTH_FACTOR. */
enum { FIRST_STORE_SIZE = 1 << 15, GROWTH_FACTOR = 4, MIN_STAGNATION_SIZE = 1 << 20 };

typedef struct {
    HgJob *job;
    const HgDecisionProcess *process;
    HgBfs *search;
    HgGraph *graph;
    HgWeightTable weight_table;
    HG_VECTOR(HgEnclosure) weights;
    /* For each label of the graph: its weight, and as a target its sink or HG_NONE. */
    HG_VECTOR(HgMdpTransition) label_transitions;
    HgProbabilityBounds bounds; /* the latest that were published */
    HgVerdict verdict;
} Analysis;

static HgEnclosure enclose_weight(HgArena *arena, mpq_srcptr weight)
{
    const double truncated = mpq_get_d(weight);
    mpq_ptr exact = hg_rational_new(arena);
    mpq_set_d(exact, truncated);
    return (HgEnclosure){{truncated, mpq_equal(exact, weight) ? truncated : nextafter(truncated, 1)}};
}

static void translate_labels(Analysis *self)
{
    static const HgIndex sinks[] = {
        [HG_FALSE] = HG_MDP_FALSE, [HG_MAYBE] = HG_MDP_UNEXPLORED, [HG_TRUE] = HG_MDP_TRUE};
    HgArena *arena = self->job->arena;
    HgIndices pattern = {0};
    for (size_t i = self->label_transitions.count; i < self->graph->labels.count; i++) {
        const HgLabel *label = &self->graph->labels.at[i];
        const HgMarkSet marks = hg_graph_get_marks(self->graph, label->marks);
        HgIndex sink = HG_NONE;
        pattern.count = 0;
        HG_EACH (mark, marks) {
            if (*mark >= HG_FIRST_LOSS_MARK)
                HG_PUSH(arena, pattern, *mark - HG_FIRST_LOSS_MARK);
            else
                sink = sinks[*mark];
        }
        HG_PUSH(arena, self->label_transitions,
                {sink, hg_weight_table_add(&self->weight_table, label->step,
                                           (HgLossPattern){pattern.at, (uint32_t)pattern.count})});
    }
    while (self->weights.count < self->weight_table.weights.count)
        HG_PUSH(arena, self->weights,
                enclose_weight(arena, self->weight_table.weights.at[self->weights.count]));
}

static HgIndex get_mdp_node(const Analysis *self, HgIndex node)
{
    return node < self->graph->nodes.count ? node + HG_MDP_SINK_COUNT : HG_MDP_UNEXPLORED;
}

static HgIntervalIteration *start_iteration(Analysis *self, HgArena *arena)
{
    const HgGraph *graph = self->graph;
    translate_labels(self);
    HgArena *scratch = hg_arena_new_child(arena);
    HgMdp *mdp = hg_mdp_new(scratch, self->weights.at);
    HG_RESERVE(scratch, mdp->transitions, graph->edges.count);
    for (HgIndex node = 0; node < graph->nodes.count; node++) {
        uint64_t choice_key = 0;
        HG_EACH_EDGE (edge, graph, node) {
            const uint64_t key = hg_get_choice_key(self->process, hg_graph_get_label(graph, edge)->step);
            if (key != choice_key)
                hg_mdp_end_choice(mdp);
            choice_key = key;
            HgMdpTransition transition = self->label_transitions.at[graph->edges.at[edge].label];
            if (transition.target == HG_NONE)
                transition.target = get_mdp_node(self, graph->edges.at[edge].target);
            HG_PUSH(scratch, mdp->transitions, transition);
        }
        hg_mdp_end_choice(mdp);
        hg_mdp_end_node(mdp);
    }
    HgIntervalIteration *iteration =
        hg_interval_iteration_new(arena, mdp, self->process->is_negated ? HG_MDP_TRUE : HG_MDP_FALSE);
    hg_arena_free(scratch);
    return iteration;
}

static json_t *write_proof(const Analysis *self, const HgIntervalIteration *iteration)
{
    HgArena *arena = hg_arena_new_child(self->job->arena);
    HgVarintWriter values = {0};
    for (HgIndex node = 0; node < self->search->queue.count; node++) {
        hg_budget_charge(self->job->budget, 1);
        const HgProbabilityBounds bounds =
            hg_interval_iteration_get_bounds(iteration, get_mdp_node(self, node));
        uint64_t bits[HG_OBJECTIVE_COUNT * HG_SIDE_COUNT];
        memcpy(bits, bounds.at, sizeof bits);
        for (size_t i = 0; i < G_N_ELEMENTS(bits); i++)
            hg_varint_put(arena, &values, bits[i]);
    }
    json_t *proof = hg_proof_new(arena, "probability");
    hg_proof_set_records(arena, proof, self->job->model, self->search->store->heap, self->search->queue);
    hg_proof_set_table(arena, proof, "bounds", &values);
    json_incref(proof);
    hg_arena_free(arena);
    return proof;
}

static double sum_widths(const HgProbabilityBounds *bounds)
{
    double sum = 0;
    for (HgObjective objective = 0; objective < HG_OBJECTIVE_COUNT; objective++)
        sum += bounds->at[objective][HG_SIDE_UPPER] - bounds->at[objective][HG_SIDE_LOWER];
    return sum;
}

/* Reports the verdict as soon as there is one. The intervals of the result are always those of its proof. */
static void publish_bounds(Analysis *self, const HgIntervalIteration *iteration, HgProbabilityBounds bounds)
{
    HgJob *job = self->job;
    const HgVerdict verdict = hg_bounds_get_verdict(job->arena, &bounds, job->query->property);
    /* A larger part starts from trivial bounds again, and may not have caught up yet. */
    if (verdict == self->verdict ? sum_widths(&bounds) > sum_widths(&self->bounds) : verdict == HG_UNKNOWN)
        return;
    if (verdict != self->verdict) {
        hg_job_set_probability(job, &bounds);
        hg_job_report_verdict(job, verdict, "interval iteration on the Markov decision process");
    }
    if (verdict != HG_UNKNOWN && job->proof_requested)
        hg_job_attach_proof(job, write_proof(self, iteration));
    hg_job_set_probability(job, &bounds);
    self->bounds = bounds;
    self->verdict = verdict;
}

static bool is_finished(const Analysis *self)
{
    return self->verdict != HG_UNKNOWN && hg_bounds_are_precise(&self->bounds);
}

static void solve_explored_part(Analysis *self)
{
    HgArena *arena = hg_arena_new_child(self->job->arena);
    HgIntervalIteration *iteration = start_iteration(self, arena);
    for (bool can_advance = true; can_advance && !is_finished(self);) {
        can_advance = hg_interval_iteration_advance(iteration);
        HgProbabilityBounds bounds = HG_NO_INITIAL_BOUNDS;
        for (HgIndex node = 0; node < self->graph->initial_count; node++) {
            const HgProbabilityBounds initial =
                hg_interval_iteration_get_bounds(iteration, get_mdp_node(self, node));
            hg_bounds_add_initial(&bounds, &initial);
        }
        publish_bounds(self, iteration, bounds);
    }
    hg_arena_free(arena);
}

static void run_intervals(HgJob *job)
{
    const HgDecisionProcess *process = hg_decision_process_new(job->arena, job->model, job->query->property);
    Analysis self = {.job = job,
                     .process = process,
                     .graph = hg_graph_new(job->arena, 0),
                     .weight_table = hg_weight_table_new(job->arena, process),
                     .bounds = HG_TRIVIAL_BOUNDS};
    HgBfs *search = self.search =
        hg_bfs_new(job->arena, (HgBfsOptions){.ts = hg_process_ts_new(job->arena, process),
                                              .executor = hg_job_get_executor(job),
                                              .channel_bound = HG_NO_CHANNEL_BOUND,
                                              .graph = self.graph});
    for (size_t store_size = FIRST_STORE_SIZE;; store_size = GROWTH_FACTOR * search->store->heap_size) {
        const double previous_width = sum_widths(&self.bounds);
        const uint32_t previous_length = search->max_channel_length;
        while (hg_bfs_advance(search, SIZE_MAX) && search->store->heap_size < store_size)
            hg_job_set_progress(job, search->queue.count, "configurations");
        hg_job_set_progress(job, search->queue.count, "configurations");
        const bool is_truncated = search->flags & HG_STATE_TRUNCATED;
        hg_job_set_partial_result(
            job, is_truncated ? "the markings with over 2,000,000,000 tokens in a place are not explored"
                 : hg_bfs_is_complete(search)
                     ? "every configuration was explored, but the iteration has not converged"
                     : "the configurations that were not explored widen the intervals");
        solve_explored_part(&self);
        if (is_finished(&self) || (is_truncated && hg_bfs_is_complete(search)))
            return;
        if (hg_bfs_is_complete(search)) {
            hg_job_set_partial_result(job, "%s, and double precision cannot narrow it further",
                                      job->query->property->comparison == HG_COMPARE_NONE
                                          ? "the relative width of an interval exceeds 1e-6"
                                          : "the interval contains the threshold");
            return;
        }
        /* The verdict is known, and a scheduler can probably fill a channel without bound. */
        if (self.verdict != HG_UNKNOWN && store_size >= MIN_STAGNATION_SIZE &&
            search->max_channel_length > previous_length &&
            sum_widths(&self.bounds) > 0.99 * previous_width) {
            hg_job_set_note(job,
                            "the channels keep growing, and exploring them no longer narrows the intervals");
            return;
        }
    }
}

static uint32_t get_intervals_weight(const HgQuery *query)
{
    return query->kind == HG_QUERY_PROBABILITY ? HG_WEIGHT_HIGH : HG_WEIGHT_NONE;
}

/* Each run of the decision process is the start of a run of the model, where losses are arbitrary. */
static void run_unreachable_target(HgJob *job)
{
    const HgDecisionProcess *process = hg_decision_process_new(job->arena, job->model, job->query->property);
    const HgSubquery subquery = hg_subquery_new_never(job->arena, job->query, process->target);
    const HgAnswer answer = hg_job_run_subquery(job, subquery.model, subquery.property, job->proof_requested);
    if (answer.verdict != HG_HOLDS)
        return;
    const HgProbabilityBounds bounds = hg_make_exact_bounds(process->is_negated);
    hg_job_set_probability(job, &bounds);
    hg_job_report_verdict(job, hg_bounds_get_verdict(job->arena, &bounds, job->query->property),
                          hg_arena_printf(job->arena, "%s, on every run", answer.method));
    if (!job->proof_requested)
        return;
    json_t *proof = hg_proof_new(job->arena, "unreachable-target");
    json_object_set(proof, "proof", answer.proof);
    hg_job_attach_proof(job, json_incref(proof));
}

static uint32_t get_unreachable_target_weight(const HgQuery *query)
{
    const bool applies = query->kind == HG_QUERY_PROBABILITY &&
                         !(query->property->formula->uses & (HG_USES_EVENTS | HG_USES_ENABLED));
    return applies ? HG_WEIGHT_NORMAL : HG_WEIGHT_NONE;
}

const HgEngine hg_intervals_engine = {"intervals", HG_START_INSTANT, get_intervals_weight, run_intervals};
const HgEngine hg_unreachable_target_engine = {"unreachable-target", HG_START_FALLBACK,
                                               get_unreachable_target_weight, run_unreachable_target};
