/* Unless the claim is inductive together with the model's lemmas, proves them in order, each with the earlier
 * ones, and then the query with those that hold. */
#include "engines/proof.h"
#include "engines/symbolic/lemma_induction.h"
#include "property/subqueries/lemmas.h"
#include "util/json.h"

typedef struct {
    const HgExpr *formula; /* the conjunction */
    json_t *proofs;        /* by name */
    bool has_all_proofs;
} ProvedLemmas;

/* All lemmas of the model. It is only published, never built on demand. */
static const HgAnalysisKind lemma_analysis = {NULL};

static const ProvedLemmas *prove_lemmas(HgJob *job, HgArena *arena, size_t end)
{
    ProvedLemmas lemmas = {hg_expr_new_const(arena, true), hg_json_own(arena, json_object()), true};
    for (size_t i = 0; i < end; i++) {
        const HgProperty *property = &job->model->properties.at[i];
        if (!property->is_lemma)
            continue;
        hg_job_set_partial_result(job, "the lemma '%s' was not proved", property->name);
        const HgSubquery subquery =
            hg_subquery_new_lemma_obligation(job->arena, job->model, property, lemmas.formula);
        const HgAnswer answer =
            hg_job_run_subquery(job, subquery.model, subquery.property, job->proof_requested);
        if (answer.verdict != HG_HOLDS)
            continue;
        lemmas.formula = hg_expr_new_binary(arena, HG_OP_AND, lemmas.formula, property->formula);
        lemmas.has_all_proofs &= answer.proof != NULL;
        json_object_set_new(lemmas.proofs, property->name, json_pack("{s:O*}", "proof", answer.proof));
    }
    return HG_COPY(arena, ProvedLemmas, &lemmas, 1);
}

/* The end of the indices in model->properties whose lemmas `query` may use: a lemma uses only earlier ones.
 */
static size_t get_lemma_end(const HgQuery *query)
{
    size_t end = 0;
    for (size_t i = 0; i < query->model->properties.count; i++) {
        const HgProperty *property = &query->model->properties.at[i];
        if (property->is_lemma && property->formula == query->property->formula)
            break;
        end = property->is_lemma ? i + 1 : end;
    }
    return end;
}

static const ProvedLemmas *get_lemmas(HgJob *job)
{
    const size_t end = get_lemma_end(job->query);
    bool uses_all = true;
    for (size_t i = end; i < job->model->properties.count; i++)
        uses_all &= !job->model->properties.at[i].is_lemma;
    const ProvedLemmas *lemmas = uses_all ? hg_job_peek_analysis(job, &lemma_analysis) : NULL;
    if (lemmas != NULL)
        return lemmas;
    HgArena *arena = hg_arena_new_child(job->arena);
    lemmas = prove_lemmas(job, arena, end);
    if (uses_all && lemmas->has_all_proofs)
        hg_job_publish_analysis(job, &lemma_analysis, arena, lemmas);
    return lemmas;
}

static void run_with_lemmas(HgJob *job)
{
    if (hg_prove_by_lemma_induction(job))
        return;
    const ProvedLemmas *lemmas = get_lemmas(job);
    const size_t count = json_object_size(lemmas->proofs);
    hg_job_set_partial_result(job, "%zu lemma%s proved", count, count == 1 ? " was" : "s were");
    if (count == 0)
        return;
    const HgSubquery subquery = hg_subquery_new_with_lemma(job->arena, job->query, lemmas->formula);
    const HgAnswer answer = hg_job_run_subquery(job, subquery.model, subquery.property, job->proof_requested);
    if (answer.verdict == HG_UNKNOWN || answer.run != NULL)
        return;
    hg_job_report_proof(job, hg_arena_printf(job->arena, "%s, with %zu lemma%s", answer.method, count,
                                             count == 1 ? "" : "s"));
    if (job->proof_requested)
        hg_job_attach_proof(job, json_pack("{s:s, s:O, s:O}", "kind", "user-lemmas", "lemmas", lemmas->proofs,
                                           "proof", answer.proof));
}

static uint32_t get_weight(const HgQuery *query)
{
    HG_EACH (property, query->model->properties)
        if (property->is_lemma && property->formula != query->property->formula)
            return hg_query_accepts_lemmas(query) ? 4 * HG_WEIGHT_HIGH : HG_WEIGHT_NONE;
    return HG_WEIGHT_NONE;
}

const HgEngine hg_lemma_engine = {"lemmas", HG_START_CHEAP, get_weight, run_with_lemmas};
