/* Partial-order reduction: fires only the steps of a stubborn set in each state. The search must ensure
 * that no step is ignored for ever, as search/stubborn_search.h does. */
#pragma once

#include "property/stubborn/step_selection.h"
#include "ts/ts.h"

/* `inner` is the system of model_ts.h, without loss edges, and is used without a channel bound. */
const HgTs *hg_stubborn_ts_new(HgArena *arena, const HgTs *inner, HgStubbornOptions options);

/* For each source of the latest expansion by `worker` that was flagged HG_STATE_REDUCED, in order, its
 * choice. */
const HgIndices *hg_stubborn_ts_get_choices(const HgTsWorker *worker);
