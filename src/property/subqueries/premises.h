/* Premises of the form `a leadsto b`, as deterministic monitors with fairness assumptions. The automaton of n
 * such premises has up to 2^n states; the monitors add only the combinations that are reachable. */
#pragma once

#include "property/subqueries/subquery.h"

size_t hg_query_count_premises(const HgQuery *query);
/* An equivalent query without those premises. Its model has a ghost flag more for each. */
HgSubquery hg_subquery_new_monitored_premises(HgArena *arena, const HgQuery *query);
