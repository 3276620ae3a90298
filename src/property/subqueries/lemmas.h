/* The lemmas of a model, declared as `invariant NAME: S;`, as assumptions of other queries. */
#pragma once

#include "property/subqueries/subquery.h"

/* Whether hg_subquery_new_with_lemma() accepts the kind of `query`. */
bool hg_query_accepts_lemmas(const HgQuery *query);
/* A query that is equivalent to `query` if the state formula `lemma` holds, without a fault, in every
 * reachable configuration. Its model has no lemmas. */
HgSubquery hg_subquery_new_with_lemma(HgArena *arena, const HgQuery *query, const HgExpr *lemma);
/* That `lemma`, a property of `model`, holds and raises no fault, given the conjunction of earlier lemmas.
 * Engines and proof checkers need not agree on the value of an expression that faults. */
HgSubquery hg_subquery_new_lemma_obligation(HgArena *arena, const HgModel *model, const HgProperty *lemma,
                                            const HgExpr *earlier_lemmas);
