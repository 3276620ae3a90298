/* Explicit search under partial-order reduction. It runs beside the unreduced engines, and its scheduling
 * weight follows how much it reduces. */
#include "engines/proof.h"
#include "engines/search_reduction.h"
#include "property/stubborn/accepted_runs.h"
#include "search/stubborn_search.h"
#include "ts/model_ts.h"
#include "ts/path.h"

static gpointer create_options(const HgReductionSet *set)
{
    const HgJob *job = set->job;
    if (!hg_query_allows_stubborn_sets(job->query))
        return NULL;
    HgStubbornOptions options =
        hg_stubborn_get_options(job->arena, job->query, set->required & HG_PRESERVES_FAULTS);
    options.max_local_edge_count = HG_TUNED(job->budget, stubborn_max_local_edges);
    return HG_COPY(job->arena, HgStubbornOptions, &options, 1);
}

static const HgTs *wrap_ts(const HgReductionSet *set, HgArena *arena, const HgTs *inner)
{
    return hg_stubborn_ts_new(arena, inner,
                              *(const HgStubbornOptions *)set->plans[HG_REDUCTION_PARTIAL_ORDER]);
}

const HgSearchReduction hg_partial_order_reduction = {.preserves = HG_PRESERVES_REACHABILITY |
                                                                   HG_PRESERVES_FAULTS | HG_PRESERVES_RUNS |
                                                                   HG_PRESERVES_IDENTITIES,
                                                      .analyze_query = create_options,
                                                      .wrap_ts = wrap_ts};

/* The nodes of a search, and the stubborn set of each. */
typedef struct {
    const HgStore *store;
    HgIndices refs, choices;
} ChoiceTable;

/* The table of a complete search that found no fault, which also proves in_range. Only ever published. */
static const HgAnalysisKind faultless_table_analysis = {NULL};

typedef struct {
    HgJob *job;
    HgReductionSet reductions;
    HgStubbornOptions *options; /* the plan of the partial-order reduction */
    HgProviso proviso;
    bool uses_fairness;
    /* The latest search */
    HgStubbornSearch *search;
    HgValue *values;
    HgStubbornSets *sets;
} StubbornJob;

typedef enum {
    SEARCH_STOPPED, /* it is complete, or has found a stop flag */
    SEARCH_ABANDONED,
    SEARCH_RESTART, /* with the options that are now set */
} SearchStatus;

static void log_reduction(HgJob *job, const ChoiceTable *table)
{
    size_t reduced_count = 0, confluent_count = 0;
    HG_EACH (choice, table->choices) {
        reduced_count += *choice != HG_ALL_STEPS;
        confluent_count += hg_stubborn_choice_is_confluent(*choice);
    }
    if (reduced_count > 0)
        hg_job_log_reduction(job, HG_REDUCTION_PARTIAL_ORDER, "a stubborn set in %zu of %zu configurations",
                             reduced_count, table->choices.count);
    if (confluent_count > 0)
        hg_job_log_reduction(job, HG_REDUCTION_PARTIAL_ORDER, "%zu of them are a confluent step",
                             confluent_count);
}

static void report_proof(HgJob *job, const ChoiceTable *table, bool excludes_faults,
                         const HgReductionSet *reductions, bool is_acyclic)
{
    const char *method =
        hg_arena_printf(job->arena, "search of %zu configuration%s with partial-order reduction",
                        table->refs.count, table->refs.count == 1 ? "" : "s");
    hg_job_report_proof(job, hg_arena_printf(job->arena, "%s%s",
                                             hg_reduction_set_qualify_method(reductions, method),
                                             is_acyclic ? ": every run is finite" : ""));
    if (!job->proof_requested)
        return;
    json_t *proof = hg_proof_new(job->arena, "stubborn");
    json_object_set_new(proof, "faultless", json_boolean(excludes_faults));
    hg_reduction_set_write_proof(reductions, job->arena, proof);
    hg_proof_set_records(job->arena, proof, job->model, table->store->heap, table->refs);
    hg_proof_set_indices(job->arena, proof, "sets", table->choices.at, table->choices.count);
    hg_job_attach_proof(job, json_incref(proof));
}

static void report_path(const StubbornJob *self, HgTsPath path, HgEnding ending)
{
    const HgQuery *query = self->job->query;
    hg_path_concretize(self->search->table.worker, &path);
    HgRun *run = hg_path_build_run(self->search->table.worker->context, &path, ending, query->target);
    run->ending = query->kind == HG_QUERY_DEADLOCK ? HG_END_TARGET : ending;
    hg_job_report_witness(
        self->job, hg_reduction_set_qualify_method(&self->reductions, "search with partial-order reduction"),
        run);
}

/* Returns false if the search should end, since it reduces too little or will not terminate. */
static bool review_search(const StubbornJob *self)
{
    HgJob *job = self->job;
    const HgStubbornSearch *search = self->search;
    const size_t count = search->choices.count;
    const size_t percent = 100 * search->reduced_count / count;
    HG_LOG("stubborn", "%zu expanded, %zu stored, %zu%% reduced", count, search->table.refs.count, percent);
    const bool is_effective = percent >= HG_TUNED(job->budget, stubborn_effective_percent);
    if (self->proviso == HG_PROVISO_CYCLE)
        hg_job_set_weight(job, percent >= HG_TUNED(job->budget, stubborn_cyclic_percent) ? 4 * HG_WEIGHT_HIGH
                                                                                         : HG_WEIGHT_LOW);
    else if (is_effective && count < HG_TUNED(job->budget, stubborn_priority_states))
        hg_job_take_priority(job);
    else
        hg_job_set_weight(job, is_effective ? 4 * HG_WEIGHT_HIGH : HG_WEIGHT_LOW);
    return count < HG_TUNED(job->budget, stubborn_trial_states) ||
           percent >= HG_TUNED(job->budget, stubborn_min_percent);
}

static bool has_cycle(const HgStubbornSearch *search)
{
    return search->has_cycle ||
           hg_edges_have_cycle(search->arena, (HgIndex)search->table.refs.count, &search->edges);
}

/* A claim that needs a kind of fairness which the reduction does not preserve is left to the other engines.
 */
static SearchStatus allow_cycles(StubbornJob *self)
{
    const HgQuery *query = self->job->query;
    self->proviso = HG_PROVISO_CYCLE;
    self->uses_fairness = hg_stubborn_may_use_fairness(self->job->arena, query);
    if (self->uses_fairness) {
        self->options->max_local_edge_count = 0;
        hg_reduction_set_require(&self->reductions, HG_PRESERVES_IDENTITIES);
    }
    return self->uses_fairness || (query->claim != NULL && query->hypotheses.count == 0) ? SEARCH_RESTART
                                                                                         : SEARCH_ABANDONED;
}

static HgStubbornSearch *create_search(const StubbornJob *self)
{
    const HgJob *job = self->job;
    const HgQuery *query = job->query;
    HgArena *arena = hg_arena_new_child(job->arena);
    const HgTs *ts = hg_model_ts_new(arena, job->model, (HgModelTsOptions){.target = query->target});
    ts = hg_reduction_set_wrap_ts(&self->reductions, arena, ts);
    const HgStateFlags stop_flags = (hg_query_is_safety(query) ? hg_query_get_witness_flag(query) : 0) |
                                    (self->options->excludes_faults ? HG_STATE_FAULT : 0);
    return hg_stubborn_search_new(arena, ts, stop_flags, self->proviso);
}

static SearchStatus run_search(StubbornJob *self)
{
    enum { FIRST_REVIEW = 16 };
    HgJob *job = self->job;
    HgStubbornSearch *search = self->search = create_search(self);
    const HgTsContext *context = search->table.worker->context;
    const uint32_t max_length =
        context->max_channel_length + HG_TUNED(job->budget, stubborn_max_channel_growth);
    for (size_t next_review = FIRST_REVIEW; hg_stubborn_search_advance(search);) {
        hg_job_set_progress(job, search->table.refs.count, "configurations");
        if (context->max_channel_length > max_length)
            return SEARCH_ABANDONED;
        if (hg_reduction_set_update(&self->reductions, search->choices.count))
            return SEARCH_RESTART;
        if (search->choices.count < next_review)
            continue;
        next_review *= 2;
        if (!review_search(self))
            return SEARCH_ABANDONED;
        if (self->proviso == HG_PROVISO_ACYCLIC && has_cycle(search))
            return allow_cycles(self);
    }
    hg_job_set_progress(job, search->table.refs.count, "configurations");
    return self->proviso == HG_PROVISO_ACYCLIC && search->flags == 0 && has_cycle(search) ? allow_cycles(self)
                                                                                          : SEARCH_STOPPED;
}

static const HgValue *load_values(gpointer data, HgIndex node)
{
    const StubbornJob *self = data;
    HgCodec *codec = self->search->table.worker->context->codec;
    hg_codec_read_control(codec, hg_state_table_get_record(&self->search->table, node), codec->control);
    hg_control_unpack(self->job->model, codec->control, self->values);
    return self->values;
}

static HgStubbornSets *enter_node(gpointer data, HgIndex node)
{
    const StubbornJob *self = data;
    const HgTsContext *context = self->search->table.worker->context;
    hg_codec_decode(context->codec, hg_state_table_get_record(&self->search->table, node));
    hg_stubborn_enter(self->sets, context->codec->control, context->codec->contents,
                      hg_stepper_list_steps(context->stepper, context->codec->control));
    return self->sets;
}

/* Whether the graph proves the temporal claim. Reports a finite run that violates it. */
static bool check_runs(StubbornJob *self)
{
    HgStubbornSearch *search = self->search;
    HgArena *arena = search->arena;
    bool *is_initial = HG_NEW(arena, bool, search->table.refs.count);
    for (HgIndex node = 0; node < search->table.refs.count; node++)
        is_initial[node] = search->table.parents.at[node].parent == HG_NONE;
    HG_VECTOR(const HgStep *) steps = {0};
    for (size_t edge = 0; self->uses_fairness && edge < search->edges.count; edge++)
        HG_PUSH(arena, steps,
                hg_ts_get_label(search->table.worker->context, search->edge_labels.at[edge])->step);
    self->values = HG_NEW(arena, HgValue, self->job->model->slots.count);
    self->sets = self->uses_fairness ? hg_stubborn_sets_new(arena, *self->options) : NULL;
    const HgRunGraph graph = {.model = self->job->model,
                              .node_count = (HgIndex)search->table.refs.count,
                              .edges = &search->edges,
                              .has_cycle = self->proviso == HG_PROVISO_CYCLE,
                              .is_initial = is_initial,
                              .is_blocked = search->is_blocked.at,
                              .steps = steps.at,
                              .load_values = load_values,
                              .enter_node = enter_node,
                              .data = self};
    const HgAcceptedRun run = hg_find_accepted_run(arena, &graph, self->options->automaton);
    if (run.start != HG_NONE)
        report_path(self, hg_stubborn_search_convert_path(search, run.start, run.edges), HG_END_BLOCKED);
    return run.start == HG_NONE && !run.may_be_infinite;
}

/* Returns false if the search must be repeated, with the options that are then set. */
static bool decide_query(StubbornJob *self)
{
    HgJob *job = self->job;
    const SearchStatus status = run_search(self);
    HgStubbornSearch *search = self->search;
    if (status != SEARCH_STOPPED)
        return status == SEARCH_ABANDONED;
    const bool is_safety = hg_query_is_safety(job->query);
    const bool has_witness = is_safety && (search->flags & hg_query_get_witness_flag(job->query));
    if (search->flags != 0 && !has_witness) {
        self->options->excludes_faults = false;
        self->reductions.required &= ~(HgGuarantees)HG_PRESERVES_FAULTS;
        return false;
    }
    const ChoiceTable table = {search->table.store, search->table.refs, search->choices};
    log_reduction(job, &table);
    if (has_witness) {
        report_path(self, hg_state_table_trace_path(&search->table, search->last_node),
                    hg_query_get_witness_ending(job->query));
    } else if (is_safety || check_runs(self)) {
        if (self->proviso == HG_PROVISO_CYCLE)
            hg_job_log_reduction(job, HG_REDUCTION_PARTIAL_ORDER,
                                 "a configuration on each cycle follows all steps%s",
                                 self->uses_fairness ? ", and no fair run starves a step" : "");
        /* The plan of any other reduction ends with the job. */
        HgArena *arena = search->table.store->arena;
        if (self->options->excludes_faults && self->reductions.active == 1U << HG_REDUCTION_PARTIAL_ORDER)
            hg_job_publish_analysis(job, &faultless_table_analysis, arena,
                                    HG_COPY(arena, ChoiceTable, &table, 1));
        report_proof(job, &table, self->options->excludes_faults, &self->reductions,
                     self->proviso == HG_PROVISO_ACYCLIC);
    }
    return true;
}

static void run_stubborn(HgJob *job)
{
    /* With few components, the other engines mostly answer before this one has built its tables. */
    enum { DELAY_MILLISECONDS = 10 };
    if (!hg_has_many_components(job->model) && !HG_TUNED(job->budget, reductions_start_first))
        hg_job_defer(job, DELAY_MILLISECONDS);
    if (!hg_job_allows_reduction(job, HG_REDUCTION_PARTIAL_ORDER))
        return;
    const ChoiceTable *table =
        job->query->kind == HG_QUERY_FAULT ? hg_job_peek_analysis(job, &faultless_table_analysis) : NULL;
    if (table != NULL) {
        log_reduction(job, table);
        report_proof(job, table, true, &(HgReductionSet){0}, false);
        return;
    }
    const bool is_safety = hg_query_is_safety(job->query);
    const HgGuarantees required = (is_safety ? HG_PRESERVES_REACHABILITY : HG_PRESERVES_RUNS) |
                                  (job->model->may_fault ? HG_PRESERVES_FAULTS : 0);
    StubbornJob self = {.job = job,
                        .reductions = hg_reduction_set_new(job, required, NULL),
                        .proviso = is_safety ? HG_PROVISO_REACHABILITY : HG_PROVISO_ACYCLIC};
    self.options = self.reductions.plans[HG_REDUCTION_PARTIAL_ORDER];
    while (!decide_query(&self))
        hg_arena_free(self.search->arena);
}

static uint32_t get_weight(const HgQuery *query)
{
    return query->model->components.count > 1 && hg_query_allows_stubborn_sets(query) &&
                   !hg_query_accepts_any_run(query)
               ? 4 * HG_WEIGHT_HIGH
               : HG_WEIGHT_NONE;
}

const HgEngine hg_stubborn_engine = {"stubborn", HG_START_MAIN, get_weight, run_stubborn};
