#include "property/subqueries/premises.h"

#include "model/expr_builder.h"
#include "property/subqueries/instrumentation.h"

typedef struct {
    HgArena *arena; /* NULL if premises are only counted */
    HgModel *model;
    size_t premise_count;
    HgExprs pending;   /* for each premise, whether its goal is outstanding */
    HgExprs disjuncts; /* the rest of the claim */
} PremiseSplit;

static bool is_control_formula(const HgExpr *formula)
{
    return (formula->uses & ~HG_USES_SLOTS) == 0;
}

/* The goal of ALWAYS(OR(c..., EVENTUALLY goal)), if all are formulas on the control state; or NULL. */
static const HgExpr *find_goal(const HgExpr *formula)
{
    if (formula->op != HG_OP_ALWAYS || formula->args.at[0]->op != HG_OP_OR)
        return NULL;
    const HgExpr *goal = NULL;
    HG_EACH (operand, formula->args.at[0]->args) {
        if (goal == NULL && (*operand)->op == HG_OP_EVENTUALLY && is_control_formula((*operand)->args.at[0]))
            goal = (*operand)->args.at[0];
        else if (!is_control_formula(*operand))
            return NULL;
    }
    return goal;
}

/* `response` is a formula whose goal, by find_goal(), is `goal`. */
static void add_monitor(PremiseSplit *split, const HgExpr *response, const HgExpr *goal)
{
    HgArena *arena = split->arena;
    const HgExpr *is_idle = hg_expr_new_const(arena, false);
    HG_EACH (operand, response->args.at[0]->args)
        if (is_control_formula(*operand))
            is_idle = hg_build_or(arena, is_idle, *operand);
    HG_PUSH(arena, split->pending,
            hg_model_add_pending_flag(arena, split->model, "pending", hg_build_not(arena, is_idle), goal));
}

/* Visits the disjuncts of `formula`, or those of its negation. */
static void split_claim(PremiseSplit *split, const HgExpr *formula, bool is_negated)
{
    if (formula->op == HG_OP_NOT || formula->op == (is_negated ? HG_OP_AND : HG_OP_OR)) {
        HG_EACH (operand, formula->args)
            split_claim(split, *operand, is_negated != (formula->op == HG_OP_NOT));
        return;
    }
    const HgExpr *goal = is_negated ? find_goal(formula) : NULL;
    split->premise_count += goal != NULL;
    if (split->arena != NULL && goal != NULL)
        add_monitor(split, formula, goal);
    else if (split->arena != NULL)
        HG_PUSH(split->arena, split->disjuncts, is_negated ? hg_build_not(split->arena, formula) : formula);
}

size_t hg_query_count_premises(const HgQuery *query)
{
    PremiseSplit split = {0};
    if (query->kind == HG_QUERY_FAIR_RUN && query->claim != NULL && query->model->has_control &&
        hg_property_allows_instrumentation(query->property))
        split_claim(&split, query->claim, false);
    return split.premise_count;
}

HgSubquery hg_subquery_new_monitored_premises(HgArena *arena, const HgQuery *query)
{
    const HgSubqueryDraft draft = hg_query_copy_for_editing(arena, query);
    PremiseSplit split = {arena, draft.model, .premise_count = 0};
    split_claim(&split, query->claim, false);
    HgProperty *property = draft.property;
    HG_EACH (is_pending, split.pending)
        hg_property_assume_formula(arena, property,
                                   hg_build_infinitely_often(arena, hg_build_not(arena, *is_pending)),
                                   "a premise of the claim");
    /* Assumptions do not constrain a finite run, so the claim must allow one that ends with a pending goal.
     */
    const size_t rule_count = query->model->rules.count;
    const HgExpr *moves = hg_expr_new_takes(arena, hg_indices_new_identity(arena, rule_count), rule_count);
    const HgExpr *ends_pending =
        hg_build_and(arena, hg_build_not(arena, moves), hg_build_disjunction(arena, split.pending));
    HG_PUSH(arena, split.disjuncts, hg_build_eventually(arena, ends_pending));
    property->formula = hg_build_disjunction(arena, split.disjuncts);
    property->premise = property->goal = NULL;
    return (HgSubquery){split.model, property};
}
