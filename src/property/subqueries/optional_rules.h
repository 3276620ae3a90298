/* The reduction of a model with optional rules to one without. docs/proofs/instrumentation.md has the
 * argument. */
#pragma once

#include "property/subqueries/subquery.h"

/* Whether the model has optional rules, and nothing else makes `query` extended. */
bool hg_query_is_extended_only_by_optional_rules(const HgQuery *query);

/* A subquery that is not extended, and has a witness if `query` has one. Unless the claim is `terminates`,
 * its model has one more component, slot and rule: an idle step, which stands for the repetitions that end a
 * run. */
HgSubquery hg_subquery_new_without_optional_rules(HgArena *arena, const HgQuery *query);
