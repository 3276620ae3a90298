/* The properties of other kinds to which a `ctl` claim reduces. Engines and the checker both construct them
 * here. docs/proofs/ctl.md has the arguments. */
#pragma once

#include "model/ctl.h"
#include "property/subqueries/subquery.h"

typedef enum {
    HG_CTL_LINEAR,           /* a universal formula without its path quantifiers */
    HG_CTL_DUAL,             /* the same, for the negation of an existential formula */
    HG_CTL_SATURATED_SAFETY, /* `always S` or S, where saturation has computed S */
    HG_CTL_SATURATED_LINEAR, /* HG_CTL_LINEAR, where saturation has replaced the subformulas that prevent it
                              */
    HG_CTL_RANDOM,           /* `AG (A => EF S)` as `A leadsto S assuming random` */
    HG_CTL_GOAL,             /* `AG EF S` as HG_CLAIM_ALWAYS_REACHABLE */
    HG_CTL_REDUCTION_COUNT,
} HgCtlReductionKind;

/* As certificates store them. */
extern const char *const hg_ctl_reduction_names[HG_CTL_REDUCTION_COUNT];

typedef struct {
    HgCtlReductionKind kind;
    HgSubquery subquery; /* its model has the slots, channels and rules of the query's */
    /* The claim, or for HG_CTL_DUAL its negation. Saturation changes only HgCtl.expr of some nodes. */
    const HgCtl *formula;
    /* The verdict of the claim for each verdict of the subquery; HG_UNKNOWN if none follows. */
    HgVerdict verdicts[HG_VIOLATED + 1];
} HgCtlReduction;

/* Whether the shape of `query` allows the reduction. Cheap. */
bool hg_ctl_has_reduction(const HgQuery *query, HgCtlReductionKind kind);
/* Whether HG_CTL_LINEAR or HG_CTL_DUAL gives both verdicts. */
bool hg_ctl_is_linear_time(const HgQuery *query);
/* NULL unless hg_ctl_has_reduction(), or if saturation fails. */
const HgCtlReduction *hg_ctl_reduce(HgArena *arena, const HgQuery *query, HgCtlReductionKind kind);
