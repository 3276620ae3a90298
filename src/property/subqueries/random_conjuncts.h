/* A claim under `random`, as a conjunction of claims of the forms `eventually S` and `A leadsto S`.
 *
 * With probability 1 a run ends in a bottom component of the graph of cores, and visits all of it infinitely
 * often. So `always eventually S` is `true leadsto S`, and `eventually always S` is `true leadsto` a core
 * from which no configuration without S is reachable. A disjunction of those takes the union of their goals.
 */
#pragma once

#include "property/query.h"

static inline bool hg_property_assumes_random(const HgProperty *property)
{
    return property->assumptions.count > 0 && property->assumptions.at[0].kind == HG_ASSUME_RANDOM;
}

/* `premise leadsto goal`, or `eventually goal` if `premise` is NULL; or else `eventually always` one of
 * `persistent`, which is empty unless `premise` is true. */
typedef struct {
    const HgExpr *premise, *goal;
    HgExprs persistent;
} HgRandomConjunct;

typedef struct {
    HG_VECTOR(HgRandomConjunct) conjuncts;
    const char *error; /* why `random` does not apply to the claim, or NULL */
} HgRandomConjunction;

HgRandomConjunction hg_split_random_claim(HgArena *arena, const HgExpr *claim);

/* The property, of kind HG_QUERY_RANDOM, for a conjunct of `query`. Its goal may read reliable channels.
 * Returns NULL if building that exceeds the size limit. */
const HgProperty *hg_build_conjunct_property(HgArena *arena, const HgQuery *query,
                                             const HgRandomConjunct *conjunct);
/* Likewise as a query, by index. Also returns NULL if there is no such conjunct. */
const HgQuery *hg_build_conjunct_query(HgArena *arena, const HgQuery *query, HgIndex index);
