/* A property, restated as the question whether a witness exists. Engines and the certificate checker
 * both start from here. */
#pragma once

#include "model/model.h"

typedef enum {
    HG_QUERY_STATE,     /* a reachable configuration that satisfies `target` */
    HG_QUERY_DEADLOCK,  /* a reachable blocked one in which some component is not final */
    HG_QUERY_FAULT,     /* a reachable one in which a faulty step is possible */
    HG_QUERY_UNBOUNDED, /* reachable contents of any length in one of `channels` */
    HG_QUERY_FAIR_RUN,  /* a fair run that falsifies `claim`; with a NULL claim, a fair infinite run */
    HG_QUERY_RANDOM,    /* a failure of `premise` and `goal` with positive probability */
    HG_QUERY_CTL,       /* an initial configuration that falsifies property->ctl */
    HG_QUERY_GOALS,     /* a violation of one of hg_query_list_goals() */
    /* `claim` under `random`, where it is none of the forms of HG_QUERY_RANDOM: see random_conjuncts.h */
    HG_QUERY_RANDOM_CONJUNCTION,
    HG_QUERY_PROBABILITY, /* either verdict has a proof, and there is no witness: see probability.h */
} HgQueryKind;

/* One condition on infinite runs: one task of `weak`, one letter of `delivery`, one formula. */
typedef struct {
    const HgAssumption *assumption;
    const char *name; /* of the task, the step, or the channel and its message */
    /* NOT, AND and OR over GF e, as ALWAYS(EVENTUALLY e), and FG e, as EVENTUALLY(ALWAYS e):
     *   unconditional  GF taken
     *   weak, justness GF(taken or not enabled)
     *   strong         GF taken, or FG not enabled
     *   delivery       GF taken, or FG not sent, or FG not enabled */
    const HgExpr *formula;
    /* Its parts, or NULL. For justness `taken` is an interfering step; for delivery it is RECEIVED,
     * and `enabled` is READY. */
    const HgExpr *taken, *enabled, *sent;
    /* For `equifair`, its tasks. `formula` is then only FG not `enabled`, or GF taken for each: with GF
     * `enabled`, a fair run must also have taken them equally often at infinitely many positions. */
    HgExprs balanced_tasks;
} HgHypothesis;

typedef struct {
    const HgModel *model; /* for `sound`, it may be a copy with another initial marking */
    const HgProperty *property;
    HgQueryKind kind;
    const HgExpr *target;
    HgSpan channels;
    const HgExpr *claim;
    /* As in the property. Under HG_QUERY_RANDOM a NULL goal is "blocked". */
    const HgExpr *premise, *goal;
    /* An infinite run is fair if it meets them all. A finite run is always fair. */
    HG_VECTOR(HgHypothesis) hypotheses;
    /* Every finite sequence of moves extends to a fair run: see hg_property_is_always_feasible(). */
    bool always_feasible;
    /* An HG_QUERY_FAIR_RUN with a feature that engines, reductions and proof checkers must opt in to: a past
     * operator, contents or enabledness in the claim, contents in an assumption, optional rules, or an
     * assumption after HG_ASSUME_RANDOM. */
    bool is_extended;
    bool has_equifairness;
    /* If not NULL, why `hypotheses` lacks those of some assumption: see also hg_query_can_replay_loops().
     */
    const char *expansion_error;
} HgQuery;

const HgQuery *hg_query_new(HgArena *arena, const HgModel *model, const HgProperty *property);

/* HgQuery.is_extended, without expanding the assumptions. */
bool hg_property_is_extended(const HgModel *model, const HgProperty *property);

static inline bool hg_query_is_safety(const HgQuery *query)
{
    return query->kind <= HG_QUERY_FAULT;
}

static inline bool hg_query_is_termination(const HgQuery *query)
{
    return query->kind == HG_QUERY_FAIR_RUN && query->claim == NULL;
}

/* Whether the claim is `false`, which the vacuity check uses. Almost every model has a run that refutes it.
 */
static inline bool hg_query_accepts_any_run(const HgQuery *query)
{
    return query->claim != NULL && hg_expr_is_const(query->claim, false);
}

/* A witness proves `reachable`, and refutes every other claim. */
static inline HgVerdict hg_query_get_verdict(const HgQuery *query, bool witness_exists)
{
    return witness_exists == (query->property->kind == HG_CLAIM_REACHABLE) ? HG_HOLDS : HG_VIOLATED;
}

/* The property that every check adds. */
const HgProperty *hg_property_get_in_range(void);
