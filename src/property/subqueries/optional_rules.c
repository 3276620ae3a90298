#include "property/subqueries/optional_rules.h"

#include "model/expr_builder.h"
#include "property/subqueries/instrumentation.h"

bool hg_query_is_extended_only_by_optional_rules(const HgQuery *query)
{
    if (!query->is_extended || !query->model->has_optional_rules || query->model->counter_count > 0)
        return false;
    HgModel model = *query->model;
    model.has_optional_rules = false;
    return !hg_property_is_extended(&model, query->property);
}

/* Returns the event that its step is taken. */
static const HgExpr *add_idle_component(HgArena *arena, HgModel *model)
{
    static const char *const states[] = {"idle"};
    static const bool is_final[] = {true};
    const HgIndex component = (HgIndex)model->components.count, rule = (HgIndex)model->rules.count;
    HgComponent idler = {
        .name = "idle", .slot = (HgIndex)model->slots.count, .final = is_final, .rules = {rule, 1}};
    HG_PUSH(arena, idler.initial, 0);
    HG_PUSH(arena, model->components, idler);
    HG_PUSH(arena, model->slots,
            {.name = "idle",
             .type = {HG_TYPE_ENUM, 0, 0, states},
             .owner = component,
             .word = model->control_words - 1});
    HG_PUSH(arena, model->rules,
            {.component = component, .number = 1, .instance = rule, .guard = hg_expr_new_const(arena, true)});
    model->has_control = true;
    model->instance = NULL;
    return hg_expr_new_takes(arena, HG_COPY(arena, HgIndex, &rule, 1), 1);
}

/* Whether an optional step may receive from a buffered channel, which then has more ready letters. */
static bool has_optional_receive(const HgModel *model)
{
    HG_EACH (rule, model->rules)
        HG_EACH (action, rule->actions)
            if (rule->is_optional && (action->kind == HG_ACTION_RECEIVE || hg_rule_is_sync(model, rule)))
                return true;
    return false;
}

HgSubquery hg_subquery_new_without_optional_rules(HgArena *arena, const HgQuery *query)
{
    const HgSubqueryDraft draft = hg_query_copy_for_editing(arena, query);
    draft.model->properties = query->model->properties;
    draft.property->assumptions.count = 0;
    HgIndices required_rules = {0}, optional_rules = {0};
    for (HgIndex rule = 0; rule < draft.model->rules.count; rule++) {
        HG_PUSH(arena, *(draft.model->rules.at[rule].is_optional ? &optional_rules : &required_rules), rule);
        draft.model->rules.at[rule].is_optional = false;
    }
    draft.model->has_optional_rules = false;
    const HgExpr *has_ended = hg_expr_new_const(arena, false);
    if (query->claim != NULL) {
        const HgExpr *moves = hg_build_not(arena, add_idle_component(arena, draft.model));
        const HgExpr *is_required = hg_build_and(
            arena, hg_expr_new_takes(arena, required_rules.at, required_rules.count),
            hg_build_not(arena, hg_expr_new_takes(arena, optional_rules.at, optional_rules.count)));
        const HgExpr *may_end = hg_build_not(arena, hg_build_enabled(arena, is_required));
        hg_property_assume_formula(arena, draft.property,
                                   hg_build_infinitely_often(arena, hg_build_or(arena, moves, may_end)),
                                   "progress");
        has_ended = hg_build_finitely_often(arena, moves);
    }
    const bool drops_delivery = has_optional_receive(query->model);
    HG_EACH (hypothesis, query->hypotheses) {
        const HgAssumptionKind kind = hypothesis->assumption->kind;
        const bool constrains_idling = kind == HG_ASSUME_UNCONDITIONAL || kind == HG_ASSUME_FORMULA;
        if (kind != HG_ASSUME_DELIVERY || !drops_delivery)
            hg_property_assume_formula(arena, draft.property,
                                       constrains_idling ? hg_build_or(arena, hypothesis->formula, has_ended)
                                                         : hypothesis->formula,
                                       hypothesis->name);
    }
    return (HgSubquery){draft.model, draft.property};
}
