#include "property/subqueries/parts.h"

#include "model/expr_builder.h"
#include "model/model_edit.h"
#include "property/subqueries/instrumentation.h"
#include "util/intern.h"

bool hg_query_is_reducible(const HgQuery *query)
{
    return query->model->counter_count == 0 &&
           (hg_query_is_safety(query) || query->kind == HG_QUERY_UNBOUNDED ||
            (query->kind == HG_QUERY_FAIR_RUN && hg_property_allows_instrumentation(query->property)));
}

/* Appends formulas whose conjunction is `formula`, or its negation if `is_negated`. NEXT and ALWAYS
 * distribute over a conjunction, and so does EVENTUALLY over one of ALWAYS formulas. */
static void list_conjuncts(HgArena *arena, const HgExpr *formula, bool is_negated, HgExprs *conjuncts)
{
    const HgOp always = is_negated ? HG_OP_EVENTUALLY : HG_OP_ALWAYS;
    const HgOp eventually = is_negated ? HG_OP_ALWAYS : HG_OP_EVENTUALLY;
    const size_t first = conjuncts->count;
    hg_budget_charge(hg_arena_get_budget(arena), 1);
    if (formula->op == HG_OP_NOT) {
        list_conjuncts(arena, formula->args.at[0], !is_negated, conjuncts);
    } else if (formula->op == (is_negated ? HG_OP_OR : HG_OP_AND)) {
        HG_EACH (operand, formula->args)
            list_conjuncts(arena, *operand, is_negated, conjuncts);
    } else if (formula->op == HG_OP_NEXT || formula->op == always ||
               (formula->op == eventually && formula->args.at[0]->op == always)) {
        const HgOp op = formula->op == HG_OP_NEXT ? HG_OP_NEXT
                        : formula->op == always   ? HG_OP_ALWAYS
                                                  : HG_OP_EVENTUALLY;
        list_conjuncts(arena, formula->args.at[0], is_negated, conjuncts);
        for (size_t i = first; i < conjuncts->count; i++)
            conjuncts->at[i] = hg_expr_new_unary(arena, op, conjuncts->at[i]);
    } else {
        HG_PUSH(arena, *conjuncts, is_negated ? hg_build_not(arena, formula) : formula);
    }
}

typedef struct {
    HgArena *arena;
    const HgInfluence *influence;
    HgIntern *keys; /* the sorted parts of each group */
    HgClaimGroups groups;
} Grouping;

/* Overwrites `nodes` with their parts. */
static HgClaimGroup *get_group(Grouping *self, HgIndices *nodes)
{
    HG_EACH (node, *nodes)
        *node = self->influence->parts[*node];
    hg_indices_normalize(nodes);
    const HgIndex index = HG_INTERN_VECTOR(self->keys, *nodes);
    if (index == self->groups.count) {
        HgClaimGroup group = {0};
        HG_APPEND(self->arena, group.seeds, *nodes);
        HG_PUSH(self->arena, self->groups, group);
    }
    return &self->groups.at[index];
}

static void add_node_group(Grouping *self, HgIndex node)
{
    get_group(self, &(HgIndices){&node, 1, 1});
}

static bool starts_in_non_final_state(const HgComponent *component)
{
    HG_EACH (state, component->initial)
        if (!component->final[*state])
            return true;
    return false;
}

HgClaimGroups hg_query_list_groups(HgArena *arena, const HgQuery *query, const HgInfluence *influence)
{
    const HgModel *model = query->model;
    Grouping self = {arena, influence, hg_intern_new(arena, 0), {0}};
    if (query->kind == HG_QUERY_STATE || query->claim != NULL) {
        HgExprs conjuncts = {0};
        HgIndices nodes = {0};
        list_conjuncts(arena, query->claim != NULL ? query->claim : query->target, query->claim == NULL,
                       &conjuncts);
        HG_EACH (conjunct, conjuncts) {
            nodes.count = 0;
            hg_expr_list_nodes(arena, model, *conjunct, &nodes);
            HgClaimGroup *group = get_group(&self, &nodes);
            HG_PUSH(arena, group->conjuncts, *conjunct);
        }
    } else if (query->kind == HG_QUERY_UNBOUNDED) {
        for (HgIndex channel = query->channels.first; hg_span_has(query->channels, channel); channel++)
            add_node_group(&self, hg_get_channel_node(model, channel));
    } else {
        for (HgIndex index = 0; index < model->components.count; index++)
            if (influence->has_rules[index] ||
                (query->kind == HG_QUERY_DEADLOCK && starts_in_non_final_state(&model->components.at[index])))
                add_node_group(&self, index);
    }
    return self.groups;
}

HgClaimGroup hg_query_get_whole_group(HgArena *arena, const HgQuery *query)
{
    HgClaimGroup group = {0};
    HG_PUSH(arena, group.conjuncts, query->claim);
    hg_expr_list_nodes(arena, query->model, query->claim, &group.seeds);
    return group;
}

static const HgExpr *build_cone_moves(HgArena *arena, const HgModel *model, const bool *cone)
{
    HgIndices rules = {0};
    for (HgIndex rule = 0; rule < model->rules.count; rule++)
        if (cone[model->rules.at[rule].component])
            HG_PUSH(arena, rules, rule);
    return hg_expr_new_takes(arena, rules.at, rules.count);
}

/* Adds `assumption` for each maximal span of its components or channels in `cone`. */
static void add_restricted_spans(HgArena *arena, const HgModel *model, const bool *cone,
                                 HgAssumption assumption, HgProperty *property)
{
    const bool is_on_channels =
        assumption.kind == HG_ASSUME_DELIVERY || assumption.tasks == HG_TASKS_CHANNELS;
    const bool *is_included = is_on_channels ? cone + hg_get_channel_node(model, 0) : cone;
    const HgSpan span = assumption.span;
    for (HgIndex first = span.first; hg_span_has(span, first); first += assumption.span.count + 1) {
        assumption.span = (HgSpan){first, 0};
        while (hg_span_has(span, first + assumption.span.count) && is_included[first + assumption.span.count])
            assumption.span.count++;
        if (assumption.span.count > 0)
            HG_PUSH(arena, property->assumptions, assumption);
    }
}

static bool is_within_cone(HgArena *arena, const HgModel *model, const bool *cone, const HgExpr *formula,
                           HgIndices *nodes)
{
    nodes->count = 0;
    hg_expr_list_nodes(arena, model, formula, nodes);
    HG_EACH (node, *nodes)
        if (!cone[*node])
            return false;
    return true;
}

/* Whether its hypotheses are added one by one, as formulas. Justness would constrain the idle rule. */
static bool is_expanded(const HgAssumption *assumption, bool has_idle_rule)
{
    return assumption->kind == HG_ASSUME_FORMULA ||
           (has_idle_rule &&
            (hg_assumption_constrains_blocked_runs(assumption) || assumption->kind == HG_ASSUME_JUSTNESS));
}

/* Gives `property` the hypotheses of `query` that mention only nodes of `cone`. */
static void restrict_assumptions(HgArena *arena, const HgQuery *query, const bool *cone, bool has_idle_rule,
                                 HgProperty *property)
{
    const HgModel *model = query->model;
    HG_EACH (assumption, query->property->assumptions) {
        if (is_expanded(assumption, has_idle_rule))
            continue;
        if (assumption->kind == HG_ASSUME_JUSTNESS)
            HG_PUSH(arena, property->assumptions, *assumption);
        else
            add_restricted_spans(arena, model, cone, *assumption, property);
    }
    const HgExpr *is_blocked =
        hg_build_finitely_often(arena, hg_build_enabled(arena, build_cone_moves(arena, model, cone)));
    HgIndices nodes = {0};
    HG_EACH (hypothesis, query->hypotheses) {
        const HgExpr *formula = hypothesis->formula;
        if (!is_expanded(hypothesis->assumption, has_idle_rule) ||
            !is_within_cone(arena, model, cone, formula, &nodes))
            continue;
        if (has_idle_rule && hg_assumption_constrains_blocked_runs(hypothesis->assumption))
            formula = hg_build_or(arena, formula, is_blocked);
        if (!hg_expr_is_const(formula, true))
            hg_property_assume_formula(arena, property, formula, hypothesis->name);
    }
}

/* Delivery on no channel adds no hypothesis. It only makes engines complete a bad prefix to a run. */
static void require_complete_runs(HgArena *arena, HgProperty *property)
{
    HG_PUSH(arena, property->assumptions, {.kind = HG_ASSUME_DELIVERY, .text = "delivery"});
}

/* Whether steps of other parts can make an infinite run of `cone` fair. The losses that come with them can
 * disable a task. */
static bool is_sensitive_to_idling(const HgQuery *query, const bool *cone)
{
    bool has_losses = false;
    for (HgIndex channel = 0; channel < query->model->channels.count; channel++)
        has_losses |= cone[hg_get_channel_node(query->model, channel)] &&
                      query->model->channels.at[channel].kind == HG_LOSSY;
    HG_EACH (assumption, query->property->assumptions)
        if (assumption->kind == HG_ASSUME_FORMULA || (has_losses && assumption->kind != HG_ASSUME_DELIVERY &&
                                                      assumption->kind != HG_ASSUME_UNCONDITIONAL))
            return true;
    return false;
}

HgPartQuery hg_part_query_new(HgArena *arena, const HgQuery *query, const HgClaimGroup *group,
                              const bool *cone)
{
    HgModel *model = hg_model_restrict(arena, query->model, cone);
    HgProperty *property = hg_property_derive(
        arena, query->property, query->kind == HG_QUERY_STATE ? HG_CLAIM_ALWAYS : query->property->kind);
    property->channels = query->channels;
    HgPartQuery result = {{model, property}, cone, HG_NONE};
    if (group->conjuncts.count > 0)
        property->formula = hg_build_conjunction(arena, group->conjuncts);
    if (query->kind != HG_QUERY_FAIR_RUN)
        return result;
    if (query->claim != NULL || is_sensitive_to_idling(query, cone))
        result.idle_rule = hg_model_add_idle_rule(arena, model, query->model, cone);
    if (query->claim == NULL && result.idle_rule != HG_NONE) {
        property->kind = HG_CLAIM_TEMPORAL;
        property->formula = hg_build_finitely_often(arena, build_cone_moves(arena, model, cone));
    }
    if (query->premise == NULL) /* `eventually goal` is one conjunct */
        property->goal = query->goal;
    restrict_assumptions(arena, query, cone, result.idle_rule != HG_NONE, property);
    if (!query->always_feasible)
        require_complete_runs(arena, property);
    return result;
}

HgPartQuery hg_part_query_new_run(HgArena *arena, const HgQuery *query, const bool *cone, HgPartRunKind kind)
{
    static const HgClaimKind claims[] = {[HG_PART_RUN_BLOCKED] = HG_CLAIM_DEADLOCK_FREE,
                                         [HG_PART_RUN_INFINITE] = HG_CLAIM_TERMINATES,
                                         [HG_PART_RUN_ANY] = HG_CLAIM_TEMPORAL};
    HgModel *model = hg_model_restrict(arena, query->model, cone);
    HgProperty *property = hg_property_derive(arena, query->property, claims[kind]);
    if (kind == HG_PART_RUN_BLOCKED) {
        hg_model_clear_final_states(arena, model);
    } else {
        property->formula = kind == HG_PART_RUN_ANY ? hg_expr_new_const(arena, false) : NULL;
        restrict_assumptions(arena, query, cone, false, property);
        require_complete_runs(arena, property);
    }
    return (HgPartQuery){{model, property}, cone, HG_NONE};
}
