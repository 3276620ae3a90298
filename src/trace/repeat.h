/* Whether the loop of a run can be iterated infinitely although it changes the channel contents. */
#pragma once

#include "trace/run.h"

/* The effect of one loop iteration on one channel. For a counter only the counts are kept. */
typedef struct {
    HG_VECTOR(HgLetter) received, sent;
    bool tests_empty, has_loss;
} HgIterationEffect;

/* Adds the walk's latest move to `effects`, which has an entry for each channel. */
void hg_iteration_record_move(HgArena *arena, HgIterationEffect *effects, const HgWalk *walk);

/* Whether an unbounded reliable channel with contents `start` allows every iteration, and grows in each. */
bool hg_iteration_grows_reliable_channel(const HgIterationEffect *effect, HgWord start);

/* Whether an unbounded lossy channel, on which the iteration can repeat, grows without bound under minimal
 * losses. Growth in one iteration is not sufficient: the next may have to lose the surplus. */
bool hg_iteration_grows_lossy_channel(HgArena *arena, const HgChannel *channel,
                                      const HgIterationEffect *effect);
