#include "verify/decide.h"

#include "checker/certify.h"
#include "engines/explicit/explore.h"
#include "engines/safety/reach.h"
#include "model/expr_builder.h"
#include "model/names.h"
#include "property/decision_process.h"
#include "property/fault_condition.h"
#include "property/subqueries/monitor.h"
#include "property/subqueries/random_conjuncts.h"
#include "trace/run_evaluation.h"
#include "util/decimal.h"
#include "verify/family_decision.h"
#include "verify/hints.h"
#include "verify/verification.h"

/* The part of a property's timeout that is reserved for hg_decide_in_range(). */
static const double IN_RANGE_FRACTION = 0.05;
static const char ANSWERED[] = "answered";

HgDecider *hg_decider_new(const HgModel *model)
{
    HgDecider *decider = g_new(HgDecider, 1);
    *decider = (HgDecider){model, hg_analysis_cache_new(), hg_arena_new(NULL), NULL,
                           !model->may_fault && model->family == NULL};
    return decider;
}

void hg_decider_free(HgDecider *decider)
{
    if (decider == NULL)
        return;
    hg_analysis_cache_free(decider->cache);
    hg_arena_free(decider->arena);
    g_free(decider);
}

void hg_result_free(HgResult *result)
{
    if (result != NULL)
        hg_arena_free(result->arena);
}

HgStop hg_decider_run(HgDecider *decider, const HgDecideOptions *options,
                      void (*work)(HgJob *job, gpointer data), gpointer data)
{
    HgVerification verification = hg_verification_start(decider, options, decider->model->name,
                                                        decider->in_range_holds ? 1 : 1 - IN_RANGE_FRACTION);
    const HgStop stop = hg_verification_run_job(&verification, NULL, work, data)->tasks.at[0].task.stop;
    hg_arena_free(verification.arena);
    return stop;
}

HgStop hg_decider_describe_reachable_set(HgDecider *decider, const HgDecideOptions *options, GString *text,
                                         json_t *json)
{
    g_auto(HgReach) reach = {0};
    const HgStop stop = hg_decider_run(decider, options, hg_reach_compute, &reach);
    if (reach.set == NULL)
        return stop != HG_STOP_NONE ? stop : HG_STOP_INCONCLUSIVE;
    decider->in_range_holds |= !reach.may_fault && decider->model->family == NULL;
    if (json != NULL)
        json_object_update_new(json, hg_reach_to_json(&reach));
    else
        hg_reach_write_text(text, &reach);
    return HG_STOP_NONE;
}

static bool validate_assumptions(HgArena *arena, const HgModel *model, const HgProperty *property,
                                 GError **error)
{
    const char *reason = NULL;
    if (property->kind == HG_CLAIM_PROBABILITY)
        reason = hg_decision_process_new(arena, model, property)->error;
    else if (hg_property_assumes_random(property) && property->formula != NULL && property->goal == NULL)
        reason = hg_split_random_claim(arena, property->formula).error;
    if (reason != NULL)
        return hg_fail_at(error, property->location, reason);
    if (!hg_property_assumes_random(property))
        return true;
    if (model->has_optional_rules)
        return hg_fail_at(
            error, property->location,
            "'random' does not apply to a model with optional rules, which have no probability");
    HG_EACH (channel, model->channels)
        if (channel->kind == HG_RELIABLE && hg_channel_is_unbounded(channel))
            return hg_fail_at(
                error, property->location,
                hg_arena_printf(arena,
                                "'random' does not apply to the unbounded reliable channel '%s'; give it "
                                "a capacity, or use --bound or --lossy",
                                channel->name));
    return true;
}

/* Sets the input error for `found`, and returns false. */
static bool report_claim_fault(HgArena *arena, const HgProperty *property, HgRunFault found, GError **error)
{
    GString *message = hg_arena_new_string(arena);
    g_string_printf(message, "the property cannot be evaluated after %u move%s: ", found.position,
                    found.position == 1 ? "" : "s");
    hg_format_fault(message, &found.fault);
    return hg_fail_at(error, found.fault.location.source != NULL ? found.fault.location : property->location,
                      message->str);
}

/* False, with an input error, if `fault_condition` is true at a position of `run`, which may be NULL. */
static bool validate_claim_on_run(HgArena *arena, const HgProperty *property, const HgExpr *fault_condition,
                                  const HgRun *run, GError **error)
{
    if (run == NULL)
        return true;
    const HgRunFault found = hg_run_find_fault(arena, run, fault_condition, HG_FIRST_FAULT);
    return found.position == HG_NONE || report_claim_fault(arena, property, found, error);
}

static const char *describe_stop(const HgVerification *verification, const HgPortfolio *portfolio,
                                 HgStop stop)
{
    switch (stop) {
    case HG_STOP_INTERRUPT:
        return "interrupted";
    case HG_STOP_TIME:
        return hg_arena_printf(verification->arena, "the time limit of %s s was reached",
                               HG_DECIMAL("%g", verification->options->timeout));
    case HG_STOP_MEMORY:
        return "out of memory";
    default:
        if (portfolio->query != NULL && portfolio->query->expansion_error != NULL)
            return portfolio->query->expansion_error;
        return portfolio->tasks.count == 0 ? "no engine applies to this question"
                                           : "no engine could settle it";
    }
}

/* `auxiliary` describes the query of `portfolio` if that is not the property itself; otherwise it is NULL. */
static void explain_unknown(const HgVerification *verification, const HgPortfolio *portfolio,
                            const char *auxiliary, HgResult *result)
{
    static const int precedence[] = {
        [HG_STOP_INCONCLUSIVE] = 1, [HG_STOP_MEMORY] = 2, [HG_STOP_TIME] = 3, [HG_STOP_INTERRUPT] = 4};
    result->stop = portfolio->query == NULL ? verification->limits.budget.stop : HG_STOP_INCONCLUSIVE;
    bool out_of_memory = false;
    HG_EACH (engine, portfolio->tasks) {
        out_of_memory |= engine->task.stop == HG_STOP_MEMORY;
        if (precedence[engine->task.stop] > precedence[result->stop])
            result->stop = engine->task.stop;
    }
    GString *reason = g_string_append(hg_arena_new_string(result->arena),
                                      describe_stop(verification, portfolio, result->stop));
    if (out_of_memory && result->stop != HG_STOP_MEMORY)
        g_string_append(reason, ", and some engines ran out of memory");
    HG_EACH (engine, portfolio->tasks)
        if (auxiliary == NULL && engine->partial_result != NULL &&
            strstr(reason->str, engine->partial_result) == NULL)
            g_string_append_printf(reason, "; %s", engine->partial_result);
    if (auxiliary != NULL)
        g_string_append_printf(reason, "; %s", auxiliary);
    result->reason = reason->str;
    /* The cached analyses may occupy the memory that the next property needs. */
    if (out_of_memory) {
        hg_analysis_cache_free(verification->decider->cache);
        verification->decider->cache = hg_analysis_cache_new();
    }
}

static void copy_answer(const HgVerification *verification, const HgPortfolio *portfolio, HgResult *result)
{
    HG_EACH (engine, portfolio->tasks) {
        HgEngineStats stats = hg_task_get_stats(&engine->task);
        if (engine == portfolio->winner)
            stats.outcome = ANSWERED;
        if (engine->has_probability && (portfolio->winner == NULL || engine == portfolio->winner))
            result->probability = &engine->probability;
        if (engine->reductions != NULL)
            stats.reductions = (const char *const *)engine->reductions->pdata;
        if (engine->job.model != NULL)
            HG_PUSH(result->arena, result->stats, stats);
    }
    result->query = portfolio->query != NULL ? portfolio->query : result->query;
    if (portfolio->verdict == HG_UNKNOWN) {
        explain_unknown(verification, portfolio, NULL, result);
        return;
    }
    result->verdict = portfolio->verdict;
    result->method = portfolio->method;
    result->remark = portfolio->remark;
    result->exact_bound = portfolio->exact_bound;
    result->run = portfolio->run;
    result->replay = portfolio->replay;
    result->proof = portfolio->proof;
}

void hg_result_retract(HgResult *result, const char *reason)
{
    *result = (HgResult){.arena = result->arena,
                         .query = result->query,
                         .family = result->family,
                         .class = result->class,
                         .method = "none",
                         .reason = reason,
                         .stop = HG_STOP_INCONCLUSIVE,
                         .exact_bound = -1,
                         .seconds = result->seconds,
                         .internal_error = result->internal_error,
                         .stats = result->stats};
}

static void retract_for_open_fault(const HgVerification *verification, const HgPortfolio *fault_search,
                                   HgResult *result)
{
    hg_result_retract(result, NULL);
    explain_unknown(
        verification, fault_search,
        "it is open whether the claim can be evaluated without a fault in every reachable configuration",
        result);
}

/* Whether the verdict of `result` depends on no configuration outside its run. */
static bool depends_only_on_run(const HgResult *result)
{
    return result->run != NULL && !hg_run_needs_proof(result->run, result->query) &&
           !hg_assumptions_may_fault_outside_run(result->query->property);
}

/* False, with an input error, if a temporal operator evaluates a faulting operand in another configuration
 * than the one in which a condition shields it. */
static bool validate_shielded_operands(HgVerification *verification, HgResult *result, GError **error)
{
    HgArena *arena = result->arena;
    const HgProperty *property = result->query->property;
    if (result->verdict == HG_UNKNOWN)
        return true;
    const HgFaultQuery faults = hg_build_run_fault_query(arena, &property, 1);
    if (faults.condition == NULL ||
        (depends_only_on_run(result) &&
         hg_run_find_fault(arena, result->run, faults.condition, HG_FIRST_FAULT).position == HG_NONE))
        return true;
    const HgPortfolio *fault_search = hg_verification_solve_auxiliary(verification, faults.claim, INT64_MAX);
    if (fault_search->verdict == HG_HOLDS)
        return true;
    const HgExpr *condition =
        hg_build_or(arena, faults.condition, hg_property_build_fault_condition(arena, property));
    const HgRunFault found = fault_search->run != NULL
                                 ? hg_run_find_fault(arena, fault_search->run, condition, HG_LAST_FAULT)
                                 : (HgRunFault){.position = HG_NONE};
    if (found.position != HG_NONE)
        return report_claim_fault(arena, property, found, error);
    retract_for_open_fault(verification, fault_search, result);
    return true;
}

/* A run is a witness if the claim can be evaluated along it. A proof needs it to be evaluable in every
 * reachable configuration, which may be the harder question, so the search for a fault is completed only
 * then. */
static bool solve_property(HgVerification *verification, HgResult *result, GError **error)
{
    const HgProperty *property = result->query->property;
    const HgFaultQuery faults = hg_build_configuration_fault_query(result->arena, &property, 1);
    const HgPortfolio *fault_search = NULL;
    if (faults.condition != NULL) {
        fault_search = hg_verification_solve_auxiliary(
            verification, faults.claim,
            MIN((int64_t)1000 * HG_TUNED(&verification->limits.budget, fault_precheck_ms),
                (verification->limits.deadline - verification->start_time) / 4));
        if (!validate_claim_on_run(result->arena, property, faults.condition, fault_search->run, error))
            return false;
    }
    const HgPortfolio *portfolio = hg_verification_solve(verification, property);
    copy_answer(verification, portfolio, result);
    if (fault_search == NULL || fault_search->verdict == HG_HOLDS || result->verdict == HG_UNKNOWN)
        return true;
    if (depends_only_on_run(result))
        return validate_claim_on_run(result->arena, property, faults.condition, result->run, error);
    fault_search = hg_verification_solve_auxiliary(verification, faults.claim, INT64_MAX);
    if (fault_search->verdict != HG_HOLDS)
        retract_for_open_fault(verification, fault_search, result);
    return validate_claim_on_run(result->arena, property, faults.condition, fault_search->run, error);
}

static void run_shortener(HgJob *job, gpointer data)
{
    const HgResult *result = data;
    double seconds = 0;
    HG_EACH (engine, result->stats)
        seconds = MAX(seconds, engine->seconds);
    hg_shorten_run(job, seconds);
}

static void shorten_run(HgVerification *verification, HgResult *result)
{
    const HgPortfolio *portfolio =
        hg_verification_run_job(verification, result->query, run_shortener, result);
    if (portfolio->run != NULL && portfolio->run->moves.count <= result->run->moves.count) {
        result->run = portfolio->run;
        result->replay = portfolio->replay;
    }
}

static HgClassification classify_property(const HgDecider *decider, const HgProperty *property)
{
    const HgModel *model = decider->model;
    if (!hg_property_is_extended(model, property))
        return hg_classify(decider->layout, property);
    return hg_classify_extended(decider->layout, property,
                                model->counter_count == 0 && hg_property_has_exact_monitor(property));
}

static HgResult *create_result(const HgVerification *verification, const HgProperty *property)
{
    HgDecider *decider = verification->decider;
    HgArena *arena = verification->arena;
    if (decider->layout == NULL)
        decider->layout = hg_layout_extract(decider->arena, decider->model);
    HgResult *result = HG_NEW(arena, HgResult, 1);
    *result = (HgResult){
        .arena = arena, .class = classify_property(decider, property), .method = "none", .exact_bound = -1};
    result->class.theorem = hg_arena_strdup(arena, result->class.theorem);
    /* A query without hypotheses, for the report in case expanding the assumptions times out. */
    HgProperty unassumed = *property;
    unassumed.assumptions.count = 0;
    HgQuery *query = HG_COPY(arena, HgQuery, hg_query_new(arena, decider->model, &unassumed), 1);
    query->property = property;
    result->query = query;
    return result;
}

static HgResult *decide_property(HgDecider *decider, const HgProperty *property,
                                 const HgDecideOptions *options, double timeout_fraction, GError **error)
{
    HgVerification verification = hg_verification_start(decider, options, property->name, timeout_fraction);
    g_autoptr(HgResult) result = create_result(&verification, property);
    const bool is_family = decider->model->family != NULL;
    /* No replay guards either verdict of such a claim. */
    if (property->kind == HG_CLAIM_PROBABILITY)
        verification.min_check_microseconds = G_USEC_PER_SEC;
    if (is_family) {
        if (!validate_assumptions(result->arena, decider->model, property, error) ||
            !hg_verification_solve_family(&verification, result, error))
            return NULL;
    } else if (property->kind == HG_CLAIM_IN_RANGE && !decider->model->may_fault) {
        result->verdict = HG_HOLDS;
        result->method = "the types rule out every fault";
        result->proof = hg_json_own(result->arena, json_pack("{ss}", "kind", "types"));
    } else if (!validate_assumptions(result->arena, decider->model, property, error) ||
               !solve_property(&verification, result, error) ||
               !validate_shielded_operands(&verification, result, error)) {
        return NULL;
    }

    uint64_t item_count = 0;
    HG_EACH (engine, result->stats)
        item_count = engine->outcome == ANSWERED ? engine->count : item_count;
    const char *rejection = !is_family && result->run == NULL && result->proof != NULL &&
                                    hg_verification_can_afford_check(&verification, item_count)
                                ? hg_verification_check_proof(&verification, result)
                                : NULL;
    if (rejection != NULL) {
        result->internal_error = hg_arena_printf(
            result->arena, "internal error, please report it: the checker rejects the proof by %s: %s",
            result->method, rejection);
        hg_result_retract(result, result->internal_error);
    }
    if (!is_family && options->engine == NULL && result->run != NULL && !result->run->shortest &&
        hg_query_is_safety(result->query))
        shorten_run(&verification, result);
    if (!is_family && result->verdict == HG_HOLDS && property->kind != HG_CLAIM_REACHABLE &&
        (result->query->kind == HG_QUERY_FAIR_RUN || result->query->kind == HG_QUERY_CTL ||
         hg_property_assumes_random(property)))
        hg_verification_check_vacuity(&verification, result);
    if (result->internal_error == NULL && verification.internal_error != NULL) {
        result->internal_error = verification.internal_error;
        hg_result_add_remark(result, result->internal_error);
    }
    decider->in_range_holds |=
        property->kind == HG_CLAIM_IN_RANGE && result->verdict == HG_HOLDS && result->internal_error == NULL;
    result->hint = hg_result_build_hint(result);
    result->seconds = (double)(g_get_monotonic_time() - verification.start_time) / G_USEC_PER_SEC;
    HG_ASSERT((result->verdict == HG_UNKNOWN) == (result->reason != NULL));
    return g_steal_pointer(&result);
}

/* The decider of the model that `property` is about. */
static HgDecider *select_decider(HgDecider *decider, const HgProperty *property)
{
    if (property->model == NULL || property->model == decider->model)
        return decider;
    return hg_arena_own(decider->arena, hg_decider_new(property->model), (GDestroyNotify)hg_decider_free);
}

HgResult *hg_decide(HgDecider *decider, const HgProperty *property, const HgDecideOptions *options,
                    GError **error)
{
    if (property->model != NULL && decider->model->starts_here) {
        g_set_error(error, HG_ERROR, HG_ERROR_USAGE, "the property '%s' cannot be checked with --here",
                    property->name);
        return NULL;
    }
    decider = select_decider(decider, property);
    const bool reserves_time = !decider->in_range_holds && property->kind != HG_CLAIM_IN_RANGE;
    return decide_property(decider, property, options, reserves_time ? 1 - IN_RANGE_FRACTION : 1, error);
}

HgResult *hg_decide_in_range(HgDecider *decider, const HgDecideOptions *options, double elapsed_seconds)
{
    if (decider->in_range_holds && !options->proof_requested)
        return NULL;
    HgDecideOptions all_engines = *options;
    all_engines.engine = NULL;
    all_engines.shard = (HgShard){0};
    const double fraction =
        options->timeout > 0 ? MAX(1 - elapsed_seconds / options->timeout, IN_RANGE_FRACTION) : 1;
    const HgProperty *property = hg_property_get_in_range();
    if (!decider->model->starts_here)
        property = hg_find_certifiable_property(decider->model, property->name);
    HgDecider *subject = select_decider(decider, property);
    HgResult *result = decide_property(subject, property, &all_engines, fraction, NULL);
    decider->in_range_holds |= subject->in_range_holds;
    if (decider->in_range_holds && !options->proof_requested)
        g_clear_pointer(&result, hg_result_free);
    return result;
}
