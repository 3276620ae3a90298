/* The shapes of a temporal claim, and of its assumptions, that have engines of their own. */
#pragma once

#include "model/model.h"

/* For an HG_CLAIM_TEMPORAL: makes `always S` without assumptions an HG_CLAIM_ALWAYS, and sets the premise and
 * the goal of `eventually S` and `A leadsto S`. */
void hg_property_classify_formula(HgArena *arena, HgProperty *property);

/* Whether the kinds of its assumptions guarantee that every finite sequence of moves extends to a fair run.
 */
bool hg_property_is_always_feasible(const HgProperty *property);
