#include "property/ctl/reduction.h"

#include "model/claim.h"
#include "model/expr_builder.h"
#include "property/saturation/core_formula.h"
#include "property/saturation/reachable_set.h"

const char *const hg_ctl_reduction_names[] = {"linear",           "dual",   "saturated-safety",
                                              "saturated-linear", "random", "goal"};

/* The linear-time reductions */

/* Whether every path quantifier in `formula` is A, or with `is_dual` E. */
static bool is_universal(const HgCtl *formula, bool is_dual)
{
    if (hg_ctl_is_state(formula))
        return true;
    HG_EACH (operand, formula->operands)
        if (!is_universal(*operand, is_dual))
            return false;
    return formula->op < HG_CTL_NEXT || formula->is_universal != is_dual;
}

/* Whether operand `index` of a universal temporal operator may itself be temporal in a linear-time formula. A
 * run that stays in a configuration cannot leave it later by an optional step, but AX AX looks at that step.
 */
static bool allows_temporal_operand(const HgQuery *query, const HgCtl *formula, uint32_t index)
{
    if (formula->op == HG_CTL_NEXT)
        return !query->model->has_optional_rules;
    return index == (hg_ctl_needs_cycles(formula) ? 0 : 1);
}

/* Whether a universal formula, or the negation of an existential one, follows from its erasure.
 * Without `has_fair_run`, the erasure says nothing about a state formula. */
static bool is_deterministic(const HgQuery *query, const HgCtl *formula, bool is_dual, bool has_fair_run)
{
    if (hg_ctl_is_state(formula))
        return has_fair_run;
    const bool is_disjunction = formula->op == (is_dual ? HG_CTL_AND : HG_CTL_OR);
    const bool is_temporal = formula->op >= HG_CTL_NEXT;
    uint32_t temporal_count = 0;
    for (uint32_t i = 0; i < formula->operands.count; i++) {
        const HgCtl *operand = formula->operands.at[i];
        if (hg_ctl_is_state(operand) && (is_disjunction || is_temporal))
            continue;
        if ((is_disjunction && ++temporal_count > 1) ||
            (is_temporal && !allows_temporal_operand(query, formula, i)) ||
            !is_deterministic(query, operand, is_dual, has_fair_run || is_temporal))
            return false;
    }
    return true;
}

static bool has_one_initial_configuration(const HgModel *model)
{
    HG_EACH (channel, model->channels)
        if (channel->initial_open || (channel->kind == HG_LOSSY && channel->initial.count > 0))
            return false;
    HG_EACH (component, model->components)
        if (component->initial.count > 1)
            return false;
    HG_EACH (slot, model->slots)
        if (slot->any_initial)
            return false;
    return true;
}

bool hg_ctl_is_linear_time(const HgQuery *query)
{
    const HgCtl *formula = query->property->ctl;
    const bool is_dual = !is_universal(formula, false);
    return hg_ctl_is_state(formula) || (is_universal(formula, is_dual) &&
                                        is_deterministic(query, formula, is_dual, query->always_feasible) &&
                                        (!is_dual || has_one_initial_configuration(query->model)));
}

/* `always a && always b` as `always (a && b)`. */
static const HgExpr *merge_invariants(HgArena *arena, const HgExpr *formula)
{
    if (formula->op != HG_OP_AND)
        return formula;
    HgExprs invariants = {0};
    HG_EACH (operand, formula->args) {
        if ((*operand)->op != HG_OP_ALWAYS)
            return formula;
        HG_PUSH(arena, invariants, (*operand)->args.at[0]);
    }
    return hg_build_always(arena, hg_build_conjunction(arena, invariants));
}

static void erase_path_quantifiers(HgArena *arena, const HgQuery *query, HgCtlReduction *reduction,
                                   HgProperty *property)
{
    const HgCtl *formula = reduction->formula;
    property->formula = merge_invariants(arena, formula->expr);
    const bool is_invariant = property->formula->op == HG_OP_ALWAYS &&
                              !(property->formula->args.at[0]->uses & (HG_USES_TIME | HG_USES_ENABLED));
    if (hg_ctl_is_state(formula) || (is_invariant && query->always_feasible))
        property->assumptions.count = 0;
    hg_property_classify_formula(arena, property);
    const bool is_dual = reduction->kind == HG_CTL_DUAL;
    if (hg_ctl_is_state(formula) || is_deterministic(query, formula, false, query->always_feasible))
        reduction->verdicts[HG_HOLDS] = is_dual ? HG_VIOLATED : HG_HOLDS;
    if (!is_dual || has_one_initial_configuration(query->model))
        reduction->verdicts[HG_VIOLATED] = is_dual ? HG_HOLDS : HG_VIOLATED;
}

/* Saturation */

typedef struct {
    HgArena *arena;
    const HgQuery *query;
    const HgCoreGraph *graph;
    bool is_safety; /* only the outermost AG is kept */
    bool has_failed, has_replaced_universal, has_replaced_existential;
} Saturator;

static const HgExpr *negate_if(const Saturator *self, bool is_negated, const HgExpr *expr)
{
    return is_negated ? hg_build_not(self->arena, expr) : expr;
}

static const HgExpr *build_predecessors(Saturator *self, HgPredecessorOptions options)
{
    const HgExpr *predecessors =
        self->has_failed ? NULL : hg_build_predecessors(self->arena, self->graph, options);
    self->has_failed = predecessors == NULL;
    return predecessors != NULL ? predecessors : hg_expr_new_const(self->arena, false);
}

/* The state formula that is equivalent to EX, E[until] or the dual of one, whose operands are state formulas.
 */
static const HgExpr *saturate_operator(Saturator *self, const HgCtl *formula)
{
    HgArena *arena = self->arena;
    const bool is_negated = formula->is_universal;
    const HgExpr *target =
        negate_if(self, is_negated, formula->operands.at[formula->operands.count - 1]->expr);
    HgPredecessorOptions options = {.target = target, .takes_optional_steps = true};
    const HgExpr *without_move = target, *source = hg_expr_new_const(arena, true);
    if (formula->op == HG_CTL_NEXT) {
        const HgExpr *must_move = build_predecessors(self, (HgPredecessorOptions){.target = source});
        without_move = hg_build_and(arena, hg_build_not(arena, must_move), target);
    } else {
        options.invariant = source = negate_if(self, is_negated, formula->operands.at[0]->expr);
    }
    const HgExpr *with_move = hg_build_and(arena, source, build_predecessors(self, options));
    return negate_if(self, is_negated, hg_build_or(arena, without_move, with_move));
}

static bool needs_state_operand(const Saturator *self, const HgCtl *formula, uint32_t index)
{
    if (formula->op == HG_CTL_OR)
        return self->is_safety || hg_ctl_get_conclusion(formula) == NULL;
    if (formula->op != HG_CTL_AND)
        return self->is_safety || !allows_temporal_operand(self->query, formula, index);
    HG_EACH (operand, formula->operands)
        if (self->is_safety && (*operand)->op != HG_CTL_AND &&
            !((*operand)->is_universal && hg_ctl_is_unary(*operand, HG_CTL_RELEASE)))
            return true;
    return false;
}

/* Replaces the existential operators that saturation can, and with `needs_state` the universal ones too. */
static const HgCtl *saturate_formula(Saturator *self, const HgCtl *formula, bool needs_state)
{
    HgCtl result = *formula;
    if (hg_ctl_is_state(formula)) {
        result.expr = hg_core_expand_enabled(self->arena, self->graph, formula->expr);
        return hg_ctl_new(self->arena, result);
    }
    const bool is_replaced = formula->op >= HG_CTL_NEXT && !hg_ctl_has_cycle_operator(formula) &&
                             (needs_state || !formula->is_universal ||
                              (self->is_safety && !hg_ctl_is_unary(formula, HG_CTL_RELEASE)));
    const HgCtl **operands = HG_NEW(self->arena, const HgCtl *, formula->operands.count);
    for (uint32_t i = 0; i < formula->operands.count; i++)
        operands[i] = saturate_formula(self, formula->operands.at[i],
                                       needs_state || is_replaced || needs_state_operand(self, formula, i));
    self->has_replaced_universal |= is_replaced && formula->is_universal;
    self->has_replaced_existential |= is_replaced && !formula->is_universal;
    result.operands.at = operands;
    result.expr = is_replaced ? saturate_operator(self, &result) : NULL;
    return hg_ctl_new(self->arena, result);
}

/* Whether each existential operator is one that saturation replaces. */
static bool can_become_universal(const HgCtl *formula)
{
    if (!hg_ctl_has_cycle_operator(formula))
        return true;
    HG_EACH (operand, formula->operands)
        if (!can_become_universal(*operand))
            return false;
    return formula->op < HG_CTL_NEXT || formula->is_universal;
}

/* Returns false if saturation fails. */
static bool saturate_claim(HgArena *arena, const HgQuery *query, HgCtlReduction *reduction,
                           HgProperty *property)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    Saturator self = {arena, query, hg_core_graph_new(scratch, query->model, true),
                      .is_safety = reduction->kind == HG_CTL_SATURATED_SAFETY};
    if (self.graph == NULL)
        return false;
    reduction->formula = saturate_formula(&self, reduction->formula, false);
    erase_path_quantifiers(arena, query, reduction, property);
    /* Saturation ignores fairness, which can then only make an E false, and an A true. */
    if (!query->always_feasible && self.has_replaced_existential)
        reduction->verdicts[HG_HOLDS] = HG_UNKNOWN;
    if (!query->always_feasible && self.has_replaced_universal)
        reduction->verdicts[HG_VIOLATED] = HG_UNKNOWN;
    return !self.has_failed;
}

/* AG EF */

/* Matches `AG (premise => EF goal)` or, with the premise `true`, `AG EF goal`. Returns the EF, or NULL. */
static const HgCtl *match_recoverability(const HgCtl *formula, HgUses forbidden_uses)
{
    if (hg_ctl_is_state(formula) || !formula->is_universal || !hg_ctl_is_unary(formula, HG_CTL_RELEASE))
        return NULL;
    const HgCtl *body = formula->operands.at[1];
    const HgCtl *conclusion = body->op == HG_CTL_OR ? hg_ctl_get_conclusion(body) : body;
    return conclusion != NULL && !conclusion->is_universal && hg_ctl_is_unary(conclusion, HG_CTL_UNTIL) &&
                   hg_ctl_is_state(conclusion->operands.at[1]) && !hg_ctl_is_state(body) &&
                   !(body->expr->uses & forbidden_uses)
               ? conclusion
               : NULL;
}

/* EF ranges over optional steps as over any other. */
static const HgModel *remove_optional_flags(HgArena *arena, const HgModel *model)
{
    if (!model->has_optional_rules)
        return model;
    HgModel *copy = HG_COPY(arena, HgModel, model, 1);
    copy->has_optional_rules = false;
    HG_UNSHARE(arena, copy->rules);
    HG_EACH (rule, copy->rules)
        rule->is_optional = false;
    return copy;
}

static void reduce_recoverability(HgArena *arena, HgCtlReduction *reduction, HgProperty *property)
{
    const HgCtl *body = reduction->formula->operands.at[1];
    const HgCtl *conclusion = match_recoverability(reduction->formula, 0);
    const HgExpr *goal = conclusion->operands.at[1]->expr;
    reduction->verdicts[HG_HOLDS] = HG_HOLDS;
    reduction->verdicts[HG_VIOLATED] = body == conclusion ? HG_VIOLATED : HG_UNKNOWN;
    memset(&property->assumptions, 0, sizeof property->assumptions);
    if (reduction->kind == HG_CTL_GOAL) {
        property->kind = HG_CLAIM_ALWAYS_REACHABLE;
        property->formula = goal;
        return;
    }
    HgExprs alternatives = {0};
    HG_EACH (operand, body->operands)
        if (body != conclusion && *operand != conclusion)
            HG_PUSH(arena, alternatives, (*operand)->expr);
    property->premise = hg_build_not(arena, hg_build_disjunction(arena, alternatives));
    property->goal = goal;
    HG_PUSH(arena, property->assumptions, {.kind = HG_ASSUME_RANDOM, .text = "random"});
    reduction->subquery.model = remove_optional_flags(arena, reduction->subquery.model);
}

bool hg_ctl_has_reduction(const HgQuery *query, HgCtlReductionKind kind)
{
    if (query->kind != HG_QUERY_CTL)
        return false;
    const HgCtl *formula = query->property->ctl;
    if (kind == HG_CTL_LINEAR || kind == HG_CTL_DUAL)
        return is_universal(formula, kind == HG_CTL_DUAL) &&
               !(kind == HG_CTL_DUAL && hg_ctl_is_state(formula));
    if (query->model->has_extended_arcs) /* the others need monotone transitions */
        return false;
    if (kind == HG_CTL_SATURATED_LINEAR)
        return can_become_universal(formula);
    if (!query->always_feasible)
        return false;
    if (kind == HG_CTL_RANDOM)
        return !query->model->has_unbounded_reliable &&
               match_recoverability(formula, HG_USES_CONTENTS | HG_USES_ENABLED) != NULL;
    if (kind == HG_CTL_GOAL)
        return match_recoverability(formula, HG_USES_ENABLED) != NULL &&
               formula->operands.at[1]->op != HG_CTL_OR;
    return !hg_ctl_has_cycle_operator(formula);
}

const HgCtlReduction *hg_ctl_reduce(HgArena *arena, const HgQuery *query, HgCtlReductionKind kind)
{
    if (!hg_ctl_has_reduction(query, kind))
        return NULL;
    HgProperty *property = HG_COPY(arena, HgProperty, query->property, 1);
    HgCtlReduction reduction = {kind, {query->model, property}, .formula = property->ctl};
    property->kind = HG_CLAIM_TEMPORAL;
    property->ctl = NULL;
    if (kind == HG_CTL_DUAL)
        reduction.formula = hg_ctl_negate(arena, reduction.formula);
    if (kind >= HG_CTL_RANDOM)
        reduce_recoverability(arena, &reduction, property);
    else if (kind <= HG_CTL_DUAL)
        erase_path_quantifiers(arena, query, &reduction, property);
    else if (!saturate_claim(arena, query, &reduction, property))
        return NULL;
    return HG_COPY(arena, HgCtlReduction, &reduction, 1);
}
