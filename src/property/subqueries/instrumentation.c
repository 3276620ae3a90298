#include "property/subqueries/instrumentation.h"

HgSubqueryDraft hg_query_copy_for_editing(HgArena *arena, const HgQuery *query)
{
    const HgSubqueryDraft draft = {hg_model_copy_for_editing(arena, query->model),
                                   HG_COPY(arena, HgProperty, query->property, 1)};
    draft.model->properties.count = 0;
    HG_UNSHARE(arena, draft.property->assumptions);
    return draft;
}

void hg_property_assume_formula(HgArena *arena, HgProperty *property, const HgExpr *formula, const char *text)
{
    HG_PUSH(arena, property->assumptions, {.kind = HG_ASSUME_FORMULA, .formula = formula, .text = text});
}

bool hg_property_allows_instrumentation(const HgProperty *property)
{
    HG_EACH (assumption, property->assumptions) {
        const HgAssumptionKind kind = assumption->kind;
        if (kind != HG_ASSUME_WEAK && kind != HG_ASSUME_STRONG && kind != HG_ASSUME_UNCONDITIONAL &&
            kind != HG_ASSUME_JUSTNESS && kind != HG_ASSUME_DELIVERY && kind != HG_ASSUME_FORMULA)
            return false;
    }
    return true;
}
