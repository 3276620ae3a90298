/* Samples of the reachable configurations, with unbounded reliable channels read as lossy. Each is initial,
 * or one move from an earlier one. */
#pragma once

#include "engines/safety/samples.h"

typedef struct HgSampler HgSampler;
HgSampler *hg_sampler_new(HgArena *arena, const HgModel *model, HgSamples *samples);

/* Each adds a sample and returns its index: an initial configuration of `upward_set`, and the outcome of a
 * step that can lead from `sample` into `upward_set`. */
HgIndex hg_sampler_add_initial(HgSampler *self, const HgUpwardSet *upward_set);
HgIndex hg_sampler_add_successor(HgSampler *self, HgIndex sample, const HgStep *step,
                                 const HgUpwardSet *upward_set);
/* Adds up to `length` samples along a random walk from `sample`, or from a random one if that is HG_NONE. The
 * choices are the same in every run. */
void hg_sampler_add_random_walk(HgSampler *self, HgIndex sample, uint32_t length);
