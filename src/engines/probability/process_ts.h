/* A decision process as a transition system, with an edge for each transition.
 *
 * A transition that decides the path formula is a self-loop whose only mark is that value, HG_FALSE or
 * HG_TRUE. The marks of any other are its loss pattern, each element plus HG_FIRST_LOSS_MARK. A configuration
 * whose token counts may overflow is HG_STATE_TRUNCATED, and has only a self-loop with the mark HG_MAYBE. */
#pragma once

#include "property/decision_process.h"
#include "ts/ts.h"

enum { HG_FIRST_LOSS_MARK = HG_TRUE + 1 };

const HgTs *hg_process_ts_new(HgArena *arena, const HgDecisionProcess *process);
