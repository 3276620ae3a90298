/* A claim `always P` as a safety subquery, on the model extended with ghost variables that observe its runs.
 * The extended model has the same rules, channels and moves. Engines and the checker both construct it here.
 */
#pragma once

#include "property/subqueries/subquery.h"

/* Whether the claim is `always P`, or a conjunction of such, where P has past operators and connectives over
 * events and formulas on the control state that cannot fault. */
bool hg_query_has_monitor(const HgQuery *query);

/* Whether the property has no assumption and such a claim, and both subqueries below are equivalent to it. */
bool hg_property_has_exact_monitor(const HgProperty *property);

/* A safety subquery whose witnesses are the prefixes that falsify P. With `includes_stuttering`, also those
 * that would falsify P if they ended blocked; if it holds then, so does the claim. */
HgSubquery hg_subquery_new_monitor(HgArena *arena, const HgQuery *query, bool includes_stuttering);
