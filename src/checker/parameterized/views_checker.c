/* Proofs of the kind `views`. The analysis is deterministic, so a proof has only its options and rankings. */
#include "checker/parameterized/family_checker.h"
#include "property/parameterized/views/view_liveness.h"

/* Five times the default of the prover's `view_max_paths`. */
enum { MAX_PATHS = 100000000 };

static HgViewTerm read_term(HgCheckContext *context, HgVarintReader *table)
{
    HgViewTerm term;
    term.quantity.table = (HgIndex)hg_proof_read_next(context, table, HG_NONE);
    term.quantity.cell = (HgIndex)hg_proof_read_next(context, table, HG_NONE) - 1;
    term.quantity.code = (HgIndex)hg_proof_read_next(context, table, HG_NONE);
    const int32_t weight = (int32_t)hg_proof_read_next(context, table, 2 * (uint64_t)HG_VIEW_MAX_WEIGHT + 2);
    term.factor = weight % 2 == 0 ? weight / 2 : -(weight / 2);
    return term;
}

void hg_check_views(HgCheckContext *context, const json_t *proof)
{
    const HgProperty *property = context->query->property;
    if (!hg_view_supports_claim(property))
        hg_reject(context, "a proof of the kind 'views' is only for `terminates` and temporal claims");
    HgViewOptions options = {
        .count_limit = hg_proof_read_option(context, proof, "count_limit", HG_VIEW_MAX_COUNT_LIMIT + 1),
        .max_paths = MAX_PATHS};
    options.writer_mode = hg_proof_read_option(context, proof, "writer", HG_WRITER_MODE_COUNT);
    for (HgVarintReader table = hg_proof_open_table(context, proof, "rankings"); hg_proof_has_next(&table);) {
        HgViewTerms ranking = {0};
        for (uint64_t count = hg_proof_read_next(context, &table, HG_NONE); count > 0; count--)
            HG_PUSH(context->arena, ranking, read_term(context, &table));
        HG_PUSH(context->arena, options.rankings, ranking);
    }
    const char *reason = NULL;
    if (hg_view_prove_claim(context->arena, context->model->family, property, &options, &reason) !=
        HG_VIEW_PROVED)
        hg_reject(context, "%s", reason);
}
