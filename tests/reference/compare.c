#include "reference/compare.h"

#include "api/loaded_model.h"
#include "model/names.h"
#include "output/certificate.h"
#include "reference/certificate_mutation.h"
#include "reference/claim_faults.h"
#include "reference/generate.h"
#include "reference/oracle.h"
#include "reference/replay.h"
#include "trace/run_json.h"

#include <time.h>

enum { MAX_MUTANTS = 16, MEMORY_BYTES = 1 << 30 };

/* A model, loaded by Higman and explored by the reference. */
typedef struct {
    RefModel ast;
    const char *text;
    const HgModel *model;
    const HgModel *open_model; /* with an open range of N; loaded on demand */
    const RefGraph *graph;
    RefAnswer witness[REF_MAX_PROPERTIES];
    bool is_known[REF_MAX_PROPERTIES];
} TestModel;

typedef struct {
    HgArena *arena;
    const RefSettings *settings;
    RefStatistics *statistics;
    TestModel original, mutants[MAX_MUTANTS];
    /* For each property, an engine that denied a witness and one that showed one. */
    const char *proving_engine[REF_MAX_PROPERTIES], *witness_engine[REF_MAX_PROPERTIES];
    /* The current query. `failure` names its engine and property. */
    HgDecider *decider;
    RefEngineStatistics *engine_statistics;
    RefFailure *failure;
} Comparison;

/* Returns false, so that a check can end with it. */
static bool report_failure(Comparison *self, const char *problem, const char *detail)
{
    self->failure->problem = problem;
    self->failure->detail = hg_arena_strdup(self->arena, detail != NULL ? detail : "");
    return false;
}

/* `define` may be NULL. */
static const HgModel *load_text(Comparison *self, const TestModel *instance, const char *define,
                                GError **error)
{
    const HgLoadOptions options = {.defines = (const char *const[]){define, NULL},
                                   .channels.bound = (uint32_t)instance->ast.bound,
                                   .memory_megabytes = MEMORY_BYTES >> 20};
    const HgSource source = {.name = "random.lcs", .text = instance->text, .length = strlen(instance->text)};
    HgLoadedModel *loaded = hg_loaded_model_load(source.name, &source, &options, error);
    if (loaded == NULL)
        return NULL;
    hg_arena_own(self->arena, loaded, (GDestroyNotify)hg_loaded_model_free);
    return hg_loaded_model_get_subject(loaded)->model;
}

static bool load_model(Comparison *self, TestModel *instance, GError **error)
{
    instance->text = hg_arena_own(self->arena, ref_format_model(&instance->ast), g_free);
    instance->model = load_text(self, instance, NULL, error);
    if (instance->model == NULL)
        return false;
    const size_t max_moves = (size_t)self->settings->max_moves;
    instance->graph = max_moves > 0 ? ref_graph_build_limited(self->arena, &instance->ast, max_moves)
                                    : ref_graph_build(self->arena, &instance->ast);
    return true;
}

static bool is_every_n(const Comparison *self)
{
    return g_str_equal(self->failure->engine, REF_EVERY_N);
}

/* The model for the current engine. An open range includes the reference's N, and starts there if subscripts
 * may be literals. */
static const HgModel *get_higman_model(Comparison *self, TestModel *instance)
{
    if (!is_every_n(self))
        return instance->model;
    const int first = instance->ast.has_symmetric_indices ? 2 : instance->ast.array_size;
    if (instance->open_model == NULL)
        instance->open_model = load_text(self, instance, hg_arena_printf(self->arena, "N=%d..", first), NULL);
    return instance->open_model;
}

/* False for a violation at another N than the reference's. */
static bool is_comparable(const Comparison *self, const HgResult *result)
{
    return result->family == NULL || result->verdict == HG_HOLDS ||
           result->parameter_value == self->original.ast.array_size;
}

static RefAnswer get_expected_witness(TestModel *instance, int property)
{
    if (!instance->is_known[property])
        instance->witness[property] = ref_find_witness(instance->graph, &instance->ast.properties[property]);
    instance->is_known[property] = true;
    return instance->witness[property];
}

static const HgProperty *get_higman_property(const HgModel *model, int number)
{
    HG_EACH (property, model->properties)
        if (property->name[0] == 'p' && property->name[1] - '0' == number)
            return property;
    return hg_property_get_in_range();
}

static const RefProperty *get_reference_property(const Comparison *self)
{
    return &self->original.ast.properties[self->failure->property];
}

static bool is_portfolio(const Comparison *self)
{
    return g_str_equal(self->failure->engine, REF_PORTFOLIO);
}

static double get_cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static bool denies_witness(const HgResult *result)
{
    return result->verdict == hg_query_get_verdict(result->query, false);
}

static bool needs_proof(const HgResult *result)
{
    return result->run == NULL || hg_run_needs_proof(result->run, result->query);
}

static bool has_timed_out(const Comparison *self, const HgResult *result)
{
    if (result->verdict == HG_UNKNOWN)
        return result->stop == HG_STOP_TIME;
    return self->settings->certify && needs_proof(result) && result->proof == NULL;
}

/* Higman's timeout is wall-clock time, so it is doubled until the query has used `seconds` / 2 of CPU time.
 */
static HgResult *decide_property(Comparison *self, double seconds, GError **error)
{
    const HgProperty *property =
        get_higman_property(get_higman_model(self, &self->original), self->failure->property);
    HgDecideOptions options = {.timeout = seconds,
                               .memory_bytes = MEMORY_BYTES,
                               .threads = (uint32_t)self->settings->threads,
                               .proof_requested = self->settings->certify,
                               .disabled_reductions = self->settings->disabled_reductions,
                               .tuning = self->settings->tuning,
                               .engine =
                                   is_portfolio(self) || is_every_n(self) ? NULL : self->failure->engine};
    for (;; options.timeout *= 2) {
        const double start_seconds = get_cpu_seconds();
        HgResult *result = hg_decide(self->decider, property, &options, error);
        if (result == NULL || !has_timed_out(self, result) ||
            get_cpu_seconds() - start_seconds > seconds / 2 ||
            (result->verdict != HG_UNKNOWN && result->seconds < options.timeout))
            return result;
        hg_result_free(result);
    }
}

/* On unbounded channels, the class of a claim covers neither a division that reads contents, nor the temporal
 * query for the faults of shielded operands. */
static bool has_undecidable_fault(const Comparison *self, const HgResult *result)
{
    const RefProperty *property = get_reference_property(self);
    return property->may_fault && !self->original.graph->complete &&
           (ref_contains_operator(property->term, REF_HAS, REF_MATCHES) ||
            (property->claim >= REF_CLAIM_TERMINATES &&
             strstr(result->reason, "evaluated without a fault") != NULL));
}

/* The size limits on expanding an assumption are documented limits, like those on time and memory. */
static bool is_answer_required(const Comparison *self, const HgResult *result)
{
    return is_portfolio(self) && result->class.class == HG_DECIDABLE &&
           result->query->expansion_error == NULL && !has_undecidable_fault(self, result);
}

static void count_reductions(RefStatistics *statistics, const HgEngineStats *engine, bool is_proof)
{
    for (size_t reduction = 0; reduction < HG_REDUCTION_COUNT; reduction++) {
        const char *const *line = engine->reductions;
        while (*line != NULL && !g_str_has_prefix(*line, hg_reduction_names[reduction]))
            line++;
        (is_proof ? statistics->reduced_proofs : statistics->reduced_witnesses)[reduction] += *line != NULL;
    }
    for (const char *const *line = engine->reductions; *line != NULL; line++) {
        statistics->confluent_verdicts += g_str_has_suffix(*line, "a confluent step");
        statistics->cyclic_proofs += strstr(*line, "on each cycle") != NULL;
        statistics->fair_cyclic_proofs += g_str_has_suffix(*line, "starves a step");
    }
}

static bool check_verdict(Comparison *self, const HgResult *result)
{
    const int property = self->failure->property;
    const RefAnswer expected = get_expected_witness(&self->original, property);
    const bool denied = denies_witness(result);
    if (expected == (denied ? REF_YES : REF_NO))
        return report_failure(
            self, denied ? "wrong verdict: missed a witness" : "wrong verdict: invented a witness",
            result->method);
    if (result->stats.count > 0 || is_every_n(self)) { /* otherwise the types decided it, and no engine ran */
        self->engine_statistics->symmetric += strstr(result->method, "up to symmetry") != NULL;
        self->engine_statistics->confirmed += expected != REF_MAYBE;
        ++*(denied ? &self->engine_statistics->proofs : &self->engine_statistics->witnesses);
    }
    HG_EACH (engine, result->stats)
        if (engine->reductions != NULL && g_str_equal(engine->outcome, "answered"))
            count_reductions(self->statistics, engine, denied);
    (denied ? self->proving_engine : self->witness_engine)[property] = self->failure->engine;
    return true;
}

/* A verdict must not depend on the value of a formula that faults. One that depends on all runs needs a claim
 * without faults. */
static bool check_faults_are_shielded(Comparison *self, const HgResult *result)
{
    const RefProperty *property = get_reference_property(self);
    const RefGraph *graph = self->original.graph;
    if (!property->may_fault)
        return true;
    self->statistics->faults_shielded++;
    const bool denied = denies_witness(result);
    if (ref_find_witness(graph, ref_resolve_faults(self->arena, property, denied)) ==
        (denied ? REF_YES : REF_NO))
        return report_failure(self, "wrong verdict: it depends on a fault", result->method);
    return !needs_proof(result) || ref_find_claim_fault(graph, property) != REF_YES ||
           report_failure(self, "a fault in the claim is not reported", result->method);
}

static bool check_input_error(Comparison *self, const GError *error)
{
    const RefProperty *property = get_reference_property(self);
    if (!property->may_fault || strstr(error->message, "cannot be evaluated") == NULL)
        return report_failure(self, "Higman refuses the property", error->message);
    self->statistics->faults_reported++;
    return is_every_n(self) || ref_find_claim_fault(self->original.graph, property) != REF_NO ||
           report_failure(self, "invented a fault in the claim", error->message);
}

static RefReplay replay_run(const Comparison *self, HgArena *arena, const HgRun *run)
{
    return ref_replay_run(
        arena, &self->original.ast,
        ref_restate_property(arena, ref_resolve_faults(arena, get_reference_property(self), false)), run);
}

static bool check_run(Comparison *self, const HgResult *result)
{
    if (result->run == NULL)
        return denies_witness(result) || get_reference_property(self)->claim == REF_CLAIM_BOUNDED ||
               report_failure(self, "a witness without a run", result->method);
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const RefReplay replay = replay_run(self, arena, result->run);
    self->statistics->runs_replayed += replay.is_checked;
    return replay.error == NULL || report_failure(self, "the reference rejects the run", replay.error);
}

static bool check_bound(Comparison *self, const HgResult *result)
{
    if (result->exact_bound < 0)
        return true;
    const int max_length = ref_get_max_length(self->original.graph, get_reference_property(self));
    if (result->exact_bound == max_length ||
        (result->exact_bound > max_length && !self->original.graph->complete))
        return true;
    return report_failure(
        self, "wrong exact bound",
        hg_arena_printf(self->arena, "%d, where the reference met %d", (int)result->exact_bound, max_length));
}

/* Higman says in a remark where it ran out of time for this. */
static bool check_vacuity(Comparison *self, const HgResult *result)
{
    if (!is_portfolio(self) || result->verdict != HG_HOLDS || get_reference_property(self)->may_fault ||
        (result->vacuity == NULL && result->remark != NULL))
        return true;
    /* The reference knows only the premise of a plain `leadsto`. test_decide.c covers the other kinds. */
    if (result->vacuity_kind == HG_VACUITY_INITIAL ||
        (result->vacuity_kind == HG_VACUITY_PREMISE && result->query->premise == NULL))
        return true;
    const RefAnswer expected = ref_check_vacuity(self->original.graph, get_reference_property(self));
    return expected != (result->vacuity != NULL ? REF_NO : REF_YES) ||
           report_failure(self, "wrong about vacuity",
                          result->vacuity != NULL ? result->vacuity : "not marked");
}

/* NULL if Higman cannot read it, as when the change drops a state that a claim names. */
static TestModel *get_mutant(Comparison *self, int number)
{
    TestModel *instance = &self->mutants[number];
    if (instance->text == NULL) {
        const uint32_t seed = g_str_hash(self->original.text) + (uint32_t)number;
        instance->ast = ref_mutate_model(self->arena, &self->original.ast, seed);
        self->statistics->mutated_models += load_model(self, instance, NULL);
    }
    return instance->model != NULL ? instance : NULL;
}

/* Whether the reference knows that `verdict` is wrong for `property`. */
static bool is_refuted(TestModel *instance, int property, HgVerdict verdict)
{
    const bool witness_proves = instance->ast.properties[property].claim == REF_CLAIM_REACHABLE;
    return get_expected_witness(instance, property) ==
           (witness_proves == (verdict == HG_HOLDS) ? REF_NO : REF_YES);
}

static bool is_accepted(const HgModel *model, int property, const json_t *entry)
{
    g_autofree char *rejection = hg_certify_entry(model, get_higman_property(model, property), entry);
    return rejection == NULL;
}

/* Returns false, like report_failure(). */
static bool report_accepted_entry(Comparison *self, const char *problem, const char *subject,
                                  const json_t *entry)
{
    const char *text = hg_arena_own(self->arena, json_dumps(entry, JSON_COMPACT), free);
    return report_failure(self, problem, hg_arena_printf(self->arena, "%s\n%s", subject, text));
}

/* `entry` must be rejected for each claim of the model, and for its claim in each mutant, of which `verdict`
 * is false. If it `is_mutated`, only one other claim is tried. */
static bool check_false_claims(Comparison *self, const json_t *entry, HgVerdict verdict, bool is_mutated)
{
    RefStatistics *statistics = self->statistics;
    uint64_t *count =
        is_mutated ? &statistics->mutated_certificates_for_false_claims : &statistics->false_claims_rejected;
    const int property = self->failure->property;
    const HgModel *original = get_higman_model(self, &self->original);
    for (int other = 0; other < self->original.ast.property_count; other++) {
        const bool is_selected = !is_mutated || other == (property + 1) % self->original.ast.property_count;
        if (!is_selected || !is_refuted(&self->original, other, verdict))
            continue;
        if (is_accepted(original, other, entry))
            return report_accepted_entry(self, "the certificate passes for a claim of which it is false",
                                         get_higman_property(original, other)->name, entry);
        ++*count;
    }
    for (int number = 0; number < MIN(self->settings->mutants, MAX_MUTANTS); number++) {
        TestModel *instance = get_mutant(self, number);
        if (instance == NULL || get_higman_model(self, instance) == NULL ||
            !is_refuted(instance, property, verdict))
            continue;
        if (is_accepted(get_higman_model(self, instance), property, entry))
            return report_accepted_entry(self, "the certificate passes for a model in which it is false",
                                         instance->text, entry);
        ++*count;
        statistics->mutants_rejected += !is_mutated && json_object_get(entry, "run") == NULL;
    }
    return true;
}

/* A mutated run that the checker accepts must be a witness for the reference too. */
static bool check_mutated_run(Comparison *self, const HgResult *result, const json_t *entry)
{
    if (result->run == NULL)
        return true;
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const char *error = NULL;
    const HgRun *run = hg_run_from_json(arena, result->query->model, json_object_get(entry, "run"), &error);
    if (run != NULL)
        error = replay_run(self, arena, run).error;
    return error == NULL || report_accepted_entry(self, "the reference rejects a mutated run", error, entry);
}

/* A mutated certificate may still be valid, but not for a false claim, nor with the other verdict. */
static bool check_mutated_certificate(Comparison *self, const HgResult *result, const json_t *original,
                                      uint32_t seed)
{
    RefStatistics *statistics = self->statistics;
    const HgModel *model = get_higman_model(self, &self->original);
    json_auto_t *entry = ref_mutate_certificate(original, seed);
    statistics->mutated_certificates++;
    if (is_accepted(model, self->failure->property, entry)) {
        statistics->mutated_certificates_valid++;
        if (!check_mutated_run(self, result, entry))
            return false;
    }
    if (!check_false_claims(self, entry, result->verdict, true))
        return false;
    json_object_set_new(
        entry, "verdict",
        json_string(hg_verdict_get_name(result->verdict == HG_HOLDS ? HG_VIOLATED : HG_HOLDS)));
    statistics->mutated_certificates_for_false_claims++;
    return !is_accepted(model, self->failure->property, entry) ||
           report_accepted_entry(self, "the certificate passes with the other verdict", result->method,
                                 entry);
}

static bool check_certificate(Comparison *self, const HgResult *result)
{
    if (!self->settings->certify)
        return true;
    const HgModel *model = get_higman_model(self, &self->original);
    json_auto_t *certificate = hg_certificate_new(model);
    if (!hg_certificate_add(certificate, result))
        return report_failure(self, "the verdict has no certificate", result->method);
    const json_t *entry = json_array_get(json_object_get(certificate, "results"), 0);
    g_autofree char *rejection =
        hg_certify_entry(model, get_higman_property(model, self->failure->property), entry);
    if (rejection != NULL)
        return report_failure(self, "the certificate is rejected",
                              hg_arena_printf(self->arena, "%s: %s", result->method, rejection));
    self->statistics->certificates++;
    if (self->settings->skips_false_claims || !is_comparable(self, result))
        return true;
    const uint32_t seed = g_str_hash(self->original.text) + g_str_hash(self->failure->engine) +
                          ((uint32_t)self->failure->property << 16);
    for (int number = 0; number < self->settings->certificate_mutants; number++)
        if (!check_mutated_certificate(self, result, entry, seed + (uint32_t)number))
            return false;
    return check_false_claims(self, entry, result->verdict, false);
}

static bool check_result(Comparison *self, const HgResult *result)
{
    if (result->internal_error != NULL)
        return report_failure(self, "Higman rejects its own run or proof",
                              result->reason != NULL ? result->reason : result->remark);
    if (result->verdict == HG_UNKNOWN) {
        self->engine_statistics->unknown += result->stats.count > 0 || is_every_n(self);
        return !is_answer_required(self, result) ||
               report_failure(self, "unknown in a decidable class", result->reason);
    }
    if (!is_comparable(self, result))
        return check_certificate(self, result);
    return check_verdict(self, result) && check_faults_are_shielded(self, result) &&
           check_run(self, result) && check_bound(self, result) && check_vacuity(self, result) &&
           check_certificate(self, result);
}

static bool check_property(Comparison *self)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HgResult) result = decide_property(self, self->settings->timeout, &error);
    if (result != NULL && has_timed_out(self, result) &&
        (result->verdict != HG_UNKNOWN || is_answer_required(self, result))) {
        hg_result_free(result);
        result = decide_property(self, self->settings->retry_timeout, &error);
    }
    return result == NULL ? check_input_error(self, error) : check_result(self, result);
}

/* Each engine gets a new decider, so that it cannot use analyses that another has cached. */
static bool run_engine(Comparison *self, size_t engine)
{
    self->failure->engine = self->settings->engines[engine];
    const HgModel *model = get_higman_model(self, &self->original);
    if (model == NULL)
        return report_failure(self, "Higman refuses the open range", NULL);
    g_autoptr(HgDecider) decider = hg_decider_new(model);
    self->decider = decider;
    self->engine_statistics = &self->statistics->engines[engine];
    const double start_seconds = get_cpu_seconds();
    for (self->failure->property = 0; self->failure->property < self->original.ast.property_count;
         self->failure->property++)
        if (!check_property(self))
            return false;
    self->engine_statistics->seconds += get_cpu_seconds() - start_seconds;
    return true;
}

/* An extra instance is never enabled, so it would change only the rare verdicts under `unconditional rules`.
 */
static bool check_instance_counts(Comparison *self)
{
    const RefModel *ast = &self->original.ast;
    const HgModel *model = self->original.model;
    for (int r = 0; r < ast->rule_count; r++) {
        const RefRule *expected = &ast->rules[r];
        if (expected->domain == NULL)
            continue;
        int count = 0;
        const HgRule *previous = NULL;
        HG_EACH (rule, model->rules) {
            count += model->components.at[rule->component].name[1] - '0' == expected->component &&
                     (int)rule->number == ref_get_rule_number(ast, r) &&
                     (previous == NULL || previous->component != rule->component ||
                      previous->instance != rule->instance);
            previous = rule;
        }
        if (count > ast->components[expected->component].members * expected->choices)
            return report_failure(self, "a rule has too many instances",
                                  hg_arena_printf(self->arena, "rule %d has %d", r, count));
    }
    return true;
}

static void check_agreement(Comparison *self)
{
    for (int p = 0; p < self->original.ast.property_count; p++) {
        self->statistics->properties++;
        self->statistics->settled_properties += get_expected_witness(&self->original, p) != REF_MAYBE;
        if (self->proving_engine[p] != NULL && self->witness_engine[p] != NULL) {
            *self->failure = (RefFailure){
                .engine = self->proving_engine[p], .other_engine = self->witness_engine[p], .property = p};
            report_failure(self, "wrong verdict: another engine has a witness", self->witness_engine[p]);
        }
    }
}

void ref_compare_verdicts(HgArena *arena, const RefModel *ast, const RefSettings *settings,
                          RefStatistics *statistics, RefFailure *failure)
{
    Comparison self = {arena, settings, statistics, .original.ast = *ast, .failure = failure};
    *failure = (RefFailure){.engine = settings->engines[0]};
    g_autoptr(GError) error = NULL;
    if (!load_model(&self, &self.original, &error)) {
        report_failure(&self, "Higman refuses the model", error->message);
        return;
    }
    if (!check_instance_counts(&self))
        return;
    if (settings->max_moves > 0 && ref_graph_is_large(self.original.graph)) {
        statistics->skipped_models++;
        return;
    }
    statistics->models++;
    statistics->complete_models += self.original.graph->complete;
    for (size_t engine = 0; settings->engines[engine] != NULL; engine++)
        if (!run_engine(&self, engine))
            return;
    check_agreement(&self);
}
