/* The proof that goes with a run that violates a goal of HG_QUERY_GOALS. */
#pragma once

#include "checker/checker.h"
#include "property/goals.h"

/* Returns only if the member "proof" of `parent` proves `subquery`, from hg_goal_new_subquery(). */
void hg_check_goal_unreachable(HgCheckContext *context, HgSubquery subquery, const json_t *parent);
