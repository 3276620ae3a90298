#include "property/query.h"

#include "model/claim.h"
#include "model/expr_builder.h"
#include "property/fairness.h"
#include "property/goals.h"
#include "property/ltl/past.h"
#include "property/subqueries/random_conjuncts.h"

const HgProperty *hg_property_get_in_range(void)
{
    static const HgProperty in_range = {.name = "in_range", .text = "in_range", .kind = HG_CLAIM_IN_RANGE};
    return &in_range;
}

static void add_assumptions(HgArena *arena, HgQuery *query)
{
    query->always_feasible = hg_property_is_always_feasible(query->property);
    HG_EACH (assumption, query->property->assumptions) {
        const HgAssumptionKind kind = assumption->kind;
        if (kind == HG_ASSUME_RANDOM)
            query->kind =
                query->claim == NULL || query->goal != NULL ? HG_QUERY_RANDOM : HG_QUERY_RANDOM_CONJUNCTION;
        else
            hg_fairness_expand(arena, query, assumption);
        query->has_equifairness |= kind == HG_ASSUME_EQUIFAIR;
    }
}

bool hg_property_is_extended(const HgModel *model, const HgProperty *property)
{
    const HgExpr *formula = property->formula;
    if (property->kind == HG_CLAIM_CTL)
        return false;
    if (property->kind == HG_CLAIM_REACHABLE)
        return formula->uses & (HG_USES_EVENTS | HG_USES_ENABLED);
    if (property->kind == HG_CLAIM_PROBABILITY ||
        (hg_property_assumes_random(property) && !model->has_optional_rules))
        return false;
    HG_EACH (assumption, property->assumptions)
        if (model->has_optional_rules || assumption->kind > HG_ASSUME_RANDOM ||
            (assumption->kind == HG_ASSUME_FORMULA && (assumption->formula->uses & HG_USES_CONTENTS)))
            return true;
    /* Optional rules change only the tasks and the finite runs, so plain termination ignores them. */
    return property->kind == HG_CLAIM_TEMPORAL &&
           (model->has_optional_rules || (formula->uses & (HG_USES_CONTENTS | HG_USES_ENABLED)) ||
            hg_get_past_depth(formula) > 0);
}

/* HgProperty.model replaces the model that lists the property, but not the reduced model of a subquery. */
static const HgModel *select_model(const HgModel *model, const HgProperty *property)
{
    for (size_t i = 0; property->model != NULL && i < model->properties.count; i++)
        if (&model->properties.at[i] == property)
            return property->model;
    return model;
}

const HgQuery *hg_query_new(HgArena *arena, const HgModel *model, const HgProperty *property)
{
    HgQuery *query = HG_NEW(arena, HgQuery, 1);
    *query = (HgQuery){.model = select_model(model, property), .property = property, .always_feasible = true};
    switch (property->kind) {
    case HG_CLAIM_ALWAYS:
        query->target = hg_build_not(arena, property->formula);
        break;
    case HG_CLAIM_REACHABLE:
        if (!(property->formula->uses & (HG_USES_EVENTS | HG_USES_ENABLED))) {
            query->target = property->formula;
            break;
        }
        query->kind = HG_QUERY_FAIR_RUN;
        query->claim = hg_build_always(arena, hg_build_not(arena, property->formula));
        break;
    case HG_CLAIM_DEADLOCK_FREE:
        query->kind = property->formula == NULL ? HG_QUERY_DEADLOCK : HG_QUERY_STATE;
        if (property->formula != NULL)
            query->target = hg_build_and(arena, hg_net_build_dead_condition(arena, model),
                                         hg_build_not(arena, property->formula));
        break;
    case HG_CLAIM_SOUND:
        query->model = hg_workflow_derive_model(arena, model);
        G_GNUC_FALLTHROUGH;
    case HG_CLAIM_ALWAYS_REACHABLE:
    case HG_CLAIM_EVENTUAL_RECEPTION:
    case HG_CLAIM_PROGRESS:
        query->kind = HG_QUERY_GOALS;
        break;
    case HG_CLAIM_CTL:
        query->kind = HG_QUERY_CTL;
        add_assumptions(arena, query);
        break;
    case HG_CLAIM_PROBABILITY:
        query->kind = HG_QUERY_PROBABILITY;
        break;
    case HG_CLAIM_IN_RANGE:
        query->kind = HG_QUERY_FAULT;
        break;
    case HG_CLAIM_BOUNDED:
        query->kind = HG_QUERY_UNBOUNDED;
        query->channels = property->channels;
        break;
    case HG_CLAIM_TEMPORAL:
        query->claim = property->formula;
        query->premise = property->premise;
        query->goal = property->goal;
        G_GNUC_FALLTHROUGH;
    case HG_CLAIM_TERMINATES:
        query->kind = HG_QUERY_FAIR_RUN;
        add_assumptions(arena, query);
    }
    query->is_extended = hg_property_is_extended(model, property);
    return query;
}
