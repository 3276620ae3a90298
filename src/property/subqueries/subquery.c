#include "property/subqueries/subquery.h"

#include "model/expr_builder.h"
#include "property/subqueries/instrumentation.h"

bool hg_query_is_inevitability(const HgQuery *query)
{
    if (query->kind != HG_QUERY_FAIR_RUN && query->kind != HG_QUERY_RANDOM)
        return false;
    return query->property->kind == HG_CLAIM_TERMINATES || (query->goal != NULL && query->premise == NULL);
}

const HgProperty *hg_property_drop_assumptions(HgArena *arena, const HgProperty *property)
{
    HgProperty *plain = HG_COPY(arena, HgProperty, property, 1);
    plain->assumptions.count = 0;
    return plain;
}

HgProperty *hg_property_derive(HgArena *arena, const HgProperty *parent, HgClaimKind kind)
{
    const HgProperty property = {
        .name = parent->name, .text = parent->text, .kind = kind, .location = parent->location};
    return HG_COPY(arena, HgProperty, &property, 1);
}

/* With a NULL `target`, the claim is `deadlock_free`. */
static HgSubquery make_safety_subquery(HgArena *arena, const HgModel *model, const HgQuery *parent,
                                       const HgExpr *target)
{
    HgProperty *property = hg_property_derive(arena, parent->property,
                                              target != NULL ? HG_CLAIM_ALWAYS : HG_CLAIM_DEADLOCK_FREE);
    property->formula = target != NULL ? hg_build_not(arena, target) : NULL;
    return (HgSubquery){model, property};
}

HgSubquery hg_subquery_new_within_bound(HgArena *arena, const HgQuery *query, uint32_t bound)
{
    const HgExpr *limit = hg_expr_new_const(arena, bound);
    HgExprs longer = {0};
    for (HgIndex channel = query->channels.first; hg_span_has(query->channels, channel); channel++)
        if (query->model->channels.at[channel].capacity > bound)
            HG_PUSH(arena, longer,
                    hg_expr_new_binary(arena, HG_OP_LESS, limit, hg_build_length(arena, channel)));
    return make_safety_subquery(arena, query->model, query, hg_build_disjunction(arena, longer));
}

HgSubquery hg_subquery_new_never(HgArena *arena, const HgQuery *query, const HgExpr *target)
{
    return make_safety_subquery(arena, query->model, query, target);
}

HgSubquery hg_subquery_new_termination(HgArena *arena, const HgQuery *query)
{
    return (HgSubquery){query->model, hg_property_derive(arena, query->property, HG_CLAIM_TERMINATES)};
}

HgSubquery hg_subquery_new_goal_unreachable(HgArena *arena, const HgQuery *query, const HgConfig *config)
{
    HgModel *model = HG_COPY(arena, HgModel, hg_config_derive_model(arena, config), 1);
    if (query->goal == NULL)
        hg_model_clear_final_states(arena, model);
    return make_safety_subquery(arena, model, query, query->goal);
}

HgSubquery hg_subquery_new_unreached(HgArena *arena, const HgQuery *query, HgCoreRow *cores, size_t count)
{
    const HgExpr *is_listed = hg_build_core_formula(arena, query->model, cores, count);
    /* A net has one control state, so it awaits the goal always or never. A goal that reads channels has
     * the premise `true`: see random_conjuncts.h. */
    if (query->goal == NULL || (query->goal->uses & HG_USES_CONTENTS) || hg_model_is_vas(query->model))
        return make_safety_subquery(arena, query->model, query, is_listed);
    HgModel *model = hg_model_copy_for_editing(arena, query->model);
    /* Stored certificates have the flag in a control word of its own. */
    model->control_words++;
    const HgExpr *is_pending =
        hg_model_add_pending_flag(arena, model, "awaited", query->premise, query->goal);
    return make_safety_subquery(arena, model, query, hg_build_and(arena, is_pending, is_listed));
}
