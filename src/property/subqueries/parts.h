/* The subqueries on cones and independent parts to which a query reduces. Engines and the checker both
 * construct them here. docs/proofs/reductions.md has the arguments. All results are allocated in `arena`. */
#pragma once

#include "property/subqueries/subquery.h"
#include "transform/influence.h"

/* Whether dead values, cones and parts are defined for this kind of query and model. */
bool hg_query_is_reducible(const HgQuery *query);

/* Whether a blocked run that idles for ever might not meet `assumption`. */
static inline bool hg_assumption_constrains_blocked_runs(const HgAssumption *assumption)
{
    return assumption->kind == HG_ASSUME_UNCONDITIONAL || assumption->kind == HG_ASSUME_FORMULA;
}

/* The obligations of a query that depend on the same parts. */
typedef struct {
    HgIndices seeds;
    HgExprs conjuncts; /* of a state claim or a temporal claim */
} HgClaimGroup;
typedef HG_VECTOR(HgClaimGroup) HgClaimGroups;

/* `query` has no witness if the subquery of no group has one. */
HgClaimGroups hg_query_list_groups(HgArena *arena, const HgQuery *query, const HgInfluence *influence);

/* The one group that has the whole temporal claim of `query`. */
HgClaimGroup hg_query_get_whole_group(HgArena *arena, const HgQuery *query);

typedef struct {
    HgSubquery subquery;
    const bool *cone;
    HgIndex idle_rule; /* or HG_NONE */
} HgPartQuery;

/* The subquery of `group` on `cone`, which contains its seeds. Unless the claim is temporal, `cone` must be a
 * union of parts. */
HgPartQuery hg_part_query_new(HgArena *arena, const HgQuery *query, const HgClaimGroup *group,
                              const bool *cone);

/* Subqueries on the union of parts `cone`, whose witnesses are its runs of one kind. */
typedef enum { HG_PART_RUN_BLOCKED, HG_PART_RUN_INFINITE, HG_PART_RUN_ANY } HgPartRunKind;
HgPartQuery hg_part_query_new_run(HgArena *arena, const HgQuery *query, const bool *cone, HgPartRunKind kind);
