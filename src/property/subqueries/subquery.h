/* The subqueries to which proofs of termination, of boundedness and under `random` reduce. Engines and the
 * checker both construct them here. All results are allocated in `arena`. */
#pragma once

#include "model/config.h"
#include "property/query.h"
#include "property/saturation/core_set.h"

typedef struct {
    const HgModel *model;
    const HgProperty *property;
} HgSubquery;

/* Whether the claim is `terminates`, with a NULL query->goal, or `eventually goal`. */
bool hg_query_is_inevitability(const HgQuery *query);

/* A property of `kind` with the name, the text and the location of `parent`, and nothing else. */
HgProperty *hg_property_derive(HgArena *arena, const HgProperty *parent, HgClaimKind kind);

/* The same claim about every run. */
const HgProperty *hg_property_drop_assumptions(HgArena *arena, const HgProperty *property);

/* No channel of a `bounded` query ever holds more than `bound` messages. */
HgSubquery hg_subquery_new_within_bound(HgArena *arena, const HgQuery *query, uint32_t bound);

/* No configuration of the query's model satisfies the state formula `target`. */
HgSubquery hg_subquery_new_never(HgArena *arena, const HgQuery *query, const HgExpr *target);

/* Every run of the query's model ends. */
HgSubquery hg_subquery_new_termination(HgArena *arena, const HgQuery *query);

/* The goal of a `random` query cannot be reached from `config`. */
HgSubquery hg_subquery_new_goal_unreachable(HgArena *arena, const HgQuery *query, const HgConfig *config);

/* None of `cores`, which it reorders, is reached while a `random` query waits for its goal. The model
 * has the same rules and channels as the query's, and perhaps one slot more. */
HgSubquery hg_subquery_new_unreached(HgArena *arena, const HgQuery *query, HgCoreRow *cores, size_t count);
