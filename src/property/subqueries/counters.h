/* `equifair` with finite counters: for each task but the first, its count less that of the first. */
#pragma once

#include "property/subqueries/subquery.h"

enum { HG_MAX_COUNTER_MODULUS = 256 };

/* Whether the query assumes `equifair`, and a rule alone determines whether a step is optional. */
bool hg_query_has_counters(const HgQuery *query);

/* The query with each `equifair` as a formula on the differences of its counts modulo `modulus`, which admits
 * more runs. If `saturates`, a difference that reaches modulus / 2 stays there, which admits fewer. */
HgSubquery hg_subquery_new_counters(HgArena *arena, const HgQuery *query, uint32_t modulus, bool saturates);
