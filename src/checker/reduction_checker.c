/* The proofs that have no table: side conditions on the model, and reductions to a nested proof. */
#include "checker/checker.h"
#include "model/cases.h"
#include "property/subqueries/counters.h"
#include "property/subqueries/monitor.h"
#include "transform/slice.h"

/* Interval analysis of the declared types has shown that no expression can fault. */
void hg_check_types(HgCheckContext *context, G_GNUC_UNUSED const json_t *proof)
{
    if (context->query->kind != HG_QUERY_FAULT || context->model->may_fault)
        hg_reject(context, "the declared types do not prove this claim");
}

void hg_check_faultless(HgCheckContext *context, G_GNUC_UNUSED const json_t *proof)
{
    if (context->query->kind != HG_QUERY_FAULT)
        hg_reject(context, "the absence of faulty steps proves only in_range");
    if (hg_model_has_faulty_case(context->arena, context->model))
        hg_reject(context, "a rule can fault");
}

void hg_check_slice(HgCheckContext *context, const json_t *proof)
{
    const HgModel *model = context->model;
    if (context->query->kind != HG_QUERY_STATE)
        hg_reject(context, "a slice proves only a state claim");
    /* Slicing adds false guards and no-op actions, which the checkers assume that a net does not have. */
    if (!model->has_control)
        hg_reject(context, "a slice does not apply to a net");
    bool *visible = HG_NEW(context->arena, bool, model->slots.count);
    for (HgVarintReader table = hg_proof_open_table(context, proof, "visible"); hg_proof_has_next(&table);)
        visible[hg_proof_read_next(context, &table, model->slots.count)] = true;
    const HgModel *slice = hg_model_slice(context->arena, model, context->query->target, visible);
    HgQuery query = *context->query;
    query.model = slice != NULL ? slice : model;
    hg_check_proof(context, &query, hg_proof_get_member(context, proof, "proof", JSON_OBJECT));
}

/* A property of all runs is a property of the fair runs. */
void hg_check_unassumed(HgCheckContext *context, const json_t *proof)
{
    const HgSubquery subquery = {context->model,
                                 hg_property_drop_assumptions(context->arena, context->query->property)};
    hg_check_subquery(context, subquery, proof);
}

void hg_check_monitor(HgCheckContext *context, const json_t *proof)
{
    if (!hg_query_has_monitor(context->query))
        hg_reject(
            context,
            "a monitor proves only `always P`, where P is about the control state, events and the past");
    hg_check_subquery(context, hg_subquery_new_monitor(context->arena, context->query, true), proof);
}

/* Counts that are equal are congruent, so each equifair run is a fair run of the subquery. */
void hg_check_counters(HgCheckContext *context, const json_t *proof)
{
    const uint32_t modulus = (uint32_t)hg_proof_read_number(context, json_object_get(proof, "modulus"),
                                                            HG_MAX_COUNTER_MODULUS + 1);
    if (modulus == 0 || !hg_query_has_counters(context->query))
        hg_reject(context, "counters prove only a claim under `equifair`, and need a positive modulus");
    hg_check_subquery(context, hg_subquery_new_counters(context->arena, context->query, modulus, false),
                      proof);
}

void hg_check_bounded(HgCheckContext *context, const json_t *proof)
{
    if (context->query->kind != HG_QUERY_UNBOUNDED)
        hg_reject(context, "a bound proves only `bounded`");
    const uint32_t bound =
        (uint32_t)hg_proof_read_number(context, json_object_get(proof, "bound"), HG_UNBOUNDED);
    const HgSubquery subquery = hg_subquery_new_within_bound(context->arena, context->query, bound);
    if (!hg_expr_is_const(subquery.property->formula, true))
        hg_check_subquery(context, subquery, proof);
}

/* With finitely many initial configurations, finite branching and no infinite run, finitely many
 * configurations are reachable (König's lemma). */
void hg_check_finite(HgCheckContext *context, const json_t *proof)
{
    if (context->query->kind != HG_QUERY_UNBOUNDED || context->model->has_infinite_initial_set)
        hg_reject(context, "termination proves only `bounded`, from finitely many initial configurations");
    hg_check_subquery(context, hg_subquery_new_termination(context->arena, context->query), proof);
}
