#include "transform/merged_statements.h"

#include "ir/ir.h"

/* A front end allows no claim with `nexttime`, so the number of steps matters only to events and fairness. */
static bool preserves_property(HgArena *arena, const HgIrMergedRules *merged, const HgProperty *property)
{
    const HgClaimKind kind = property->kind;
    if (property->assumptions.count > 0 ||
        (kind != HG_CLAIM_ALWAYS && kind != HG_CLAIM_REACHABLE && kind != HG_CLAIM_DEADLOCK_FREE &&
         kind != HG_CLAIM_IN_RANGE && kind != HG_CLAIM_TEMPORAL))
        return false;
    if (property->formula == NULL)
        return true;
    HgIndices slots = {0};
    hg_expr_list_slots(arena, property->formula, &slots);
    HG_EACH (slot, slots)
        if (merged->is_hidden[*slot])
            return false;
    return !(property->formula->uses & (HG_USES_EVENTS | HG_USES_ENABLED));
}

const HgModel *hg_model_merge_statements(HgArena *arena, const HgModel *model, const HgProperty *property)
{
    if (model->ir == NULL)
        return NULL;
    HG_EACH (merged, model->ir->merged_rules) {
        const HgModel *tables = merged->tables;
        if (merged->original != model->rules.at || tables->slots.count != model->slots.count ||
            !preserves_property(arena, merged, property))
            continue;
        HgModel *result = HG_COPY(arena, HgModel, model, 1);
        result->rules = tables->rules;
        HG_UNSHARE(arena, result->components);
        for (size_t i = 0; i < model->components.count; i++)
            result->components.at[i].rules = tables->components.at[i].rules;
        return result;
    }
    return NULL;
}
