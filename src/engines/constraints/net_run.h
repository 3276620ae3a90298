/* From a firing sequence to a run of the model, without the firings that the run does not need. */
#pragma once

#include "property/counting/net.h"
#include "trace/run.h"

/* Whether all that the net can fire is a run of the model: no place has a capacity. */
bool hg_net_is_exact(const HgModel *model);
/* The run of `firings`. Those from the index `loop` on decrease no place, and repeat; with HG_NONE the run
 * ends covering `min_marking`. Firings that nothing depends on are removed from the stem. */
const HgRun *hg_net_build_run(HgArena *arena, const HgNet *net, HgIndices firings, HgIndex loop,
                              HgNetArcs min_marking);
