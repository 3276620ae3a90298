/* Proofs about an instrumented copy of the model: docs/proofs/instrumentation.md. */
#include "checker/checker.h"
#include "model/expr_builder.h"
#include "property/subqueries/instrumentation.h"
#include "property/subqueries/lemmas.h"
#include "property/subqueries/optional_rules.h"
#include "property/subqueries/premises.h"
#include "property/subqueries/queue_tracking.h"

void hg_check_premises(HgCheckContext *context, const json_t *proof)
{
    if (hg_query_count_premises(context->query) == 0)
        hg_reject(context, "the claim has no `leadsto` premise");
    hg_check_subquery(context, hg_subquery_new_monitored_premises(context->arena, context->query), proof);
}

void hg_check_optional_rules(HgCheckContext *context, const json_t *proof)
{
    if (!hg_query_is_extended_only_by_optional_rules(context->query))
        hg_reject(context, "an idle step does not replace the optional rules for this model and claim");
    hg_check_subquery(context, hg_subquery_new_without_optional_rules(context->arena, context->query), proof);
}

void hg_check_queue_rank(HgCheckContext *context, const json_t *proof)
{
    const HgModel *model = context->model;
    if (context->query->kind != HG_QUERY_FAIR_RUN ||
        !hg_property_allows_instrumentation(context->query->property))
        hg_reject(context, "the index of a message does not apply to this claim and its assumptions");
    HgTrackedMessages messages = {0};
    for (HgVarintReader table = hg_proof_open_table(context, proof, "messages"); hg_proof_has_next(&table);) {
        const HgIndex channel = (HgIndex)hg_proof_read_next(context, &table, model->channels.count);
        if (!hg_channel_is_reliable_queue(&model->channels.at[channel]))
            hg_reject(context, "'%s' is not an unbounded reliable queue", model->channels.at[channel].name);
        HG_PUSH(context->arena, messages,
                {channel, (HgLetter)hg_proof_read_next(context, &table, model->letter_count)});
    }
    hg_check_subquery(context, hg_subquery_new_tracked_messages(context->arena, context->query, messages),
                      proof);
}

void hg_check_user_lemmas(HgCheckContext *context, const json_t *proof)
{
    HgArena *arena = context->arena;
    if (!hg_query_accepts_lemmas(context->query))
        hg_reject(context, "lemmas do not apply to this claim");
    const json_t *lemmas = hg_proof_get_member(context, proof, "lemmas", JSON_OBJECT);
    const HgExpr *proved = hg_expr_new_const(arena, true);
    HG_EACH (property, context->model->properties) {
        const json_t *entry = property->is_lemma ? json_object_get(lemmas, property->name) : NULL;
        if (entry == NULL)
            continue;
        hg_check_subquery(context, hg_subquery_new_lemma_obligation(arena, context->model, property, proved),
                          entry);
        proved = hg_build_and(arena, proved, property->formula);
    }
    hg_check_subquery(context, hg_subquery_new_with_lemma(arena, context->query, proved), proof);
}
