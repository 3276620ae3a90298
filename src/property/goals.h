/* The claims of HG_QUERY_GOALS, as conjunctions of CTL formulas over state formulas: workflow soundness, the
 * safety properties of Lange and Yoshida, and a plain AG EF. */
#pragma once

#include "property/subqueries/subquery.h"

typedef enum {
    HG_GOAL_ALWAYS_REACHABLE, /* AG EF formula */
    HG_GOAL_REACHABLE,        /* EF formula, from some initial configuration */
    HG_GOAL_INVARIANT,        /* AG formula */
} HgGoalKind;

typedef struct {
    HgGoalKind kind;
    const HgExpr *formula;
    const char *diagnosis; /* what a violation of this goal means */
    HgIndex rule;          /* of HG_GOAL_REACHABLE: `formula` says that it is possible */
} HgGoal;
typedef HG_VECTOR(HgGoal) HgGoals;

/* Certificates store indices into this list, so its order is fixed. */
HgGoals hg_query_list_goals(HgArena *arena, const HgQuery *query);

/* The subquery whose `holds` shows that `goal` is unreachable from `config`, or if that is NULL from every
 * initial configuration. */
HgSubquery hg_goal_new_subquery(HgArena *arena, const HgQuery *query, const HgGoal *goal,
                                const HgConfig *config);

/* The workflow net `model` with one token in its source place and no other. */
const HgModel *hg_workflow_derive_model(HgArena *arena, const HgModel *model);

/* On a net: the markings in which `step` is possible, and those in which no step is. */
const HgExpr *hg_net_build_enabled_condition(HgArena *arena, const HgModel *model, const HgStep *step);
const HgExpr *hg_net_build_dead_condition(HgArena *arena, const HgModel *model);

/* Whether query->target implies that condition, which is as long as the net. */
static inline bool hg_query_has_blocked_target(const HgQuery *query)
{
    return query->kind == HG_QUERY_STATE && query->property->kind == HG_CLAIM_DEADLOCK_FREE;
}
