#include "property/subqueries/lemmas.h"

#include "model/expr_builder.h"
#include "property/subqueries/instrumentation.h"

bool hg_query_accepts_lemmas(const HgQuery *query)
{
    return query->kind == HG_QUERY_STATE || query->kind == HG_QUERY_FAULT ||
           (query->kind == HG_QUERY_FAIR_RUN && hg_property_allows_instrumentation(query->property));
}

/* The conjuncts of `lemma` that a guard may contain. */
static const HgExpr *build_control_part(HgArena *arena, const HgExpr *lemma)
{
    if ((lemma->uses & ~HG_USES_SLOTS) == 0)
        return lemma;
    HgExprs conjuncts = {0};
    for (uint32_t i = 0; lemma->op == HG_OP_AND && i < lemma->args.count; i++)
        HG_PUSH(arena, conjuncts, build_control_part(arena, lemma->args.at[i]));
    return hg_build_conjunction(arena, conjuncts);
}

HgSubquery hg_subquery_new_with_lemma(HgArena *arena, const HgQuery *query, const HgExpr *lemma)
{
    const HgSubqueryDraft draft = hg_query_copy_for_editing(arena, query);
    HgModel *model = draft.model;
    HgProperty *property = draft.property;
    const HgExpr *control_part = build_control_part(arena, lemma);
    const HgExpr *is_violated = hg_build_not(arena, control_part);

    if (query->kind == HG_QUERY_STATE) {
        property->kind = HG_CLAIM_ALWAYS;
        property->formula = hg_build_not(arena, hg_build_and(arena, query->target, lemma));
    }
    /* A stronger guard would block abstract configurations, and change what interferes under `justness`. */
    if (query->kind == HG_QUERY_STATE || query->kind == HG_QUERY_FAULT) {
        HG_EACH (rule, model->rules)
            rule->guard = hg_build_and(arena, control_part, rule->guard);
    } else if (query->claim != NULL) {
        property->formula = hg_build_or(arena, query->claim, hg_build_eventually(arena, is_violated));
        property->premise = property->goal = NULL;
    } else {
        hg_property_assume_formula(arena, property, hg_build_finitely_often(arena, is_violated),
                                   "the lemmas");
    }
    return (HgSubquery){model, property};
}

HgSubquery hg_subquery_new_lemma_obligation(HgArena *arena, const HgModel *model, const HgProperty *lemma,
                                            const HgExpr *earlier_lemmas)
{
    HgProperty *property = HG_COPY(arena, HgProperty, lemma, 1);
    const HgExpr *faults = hg_expr_new_unary(arena, HG_OP_FAULTS, lemma->formula);
    property->formula = hg_build_and(arena, hg_build_not(arena, faults), lemma->formula);
    return hg_subquery_new_with_lemma(arena, hg_query_new(arena, model, property), earlier_lemmas);
}
