/* The random walk over a transition system. A strategy biases it in either of two ways: before the successors
 * are built, with select_step, or afterwards, with select_successor. */
#pragma once

#include "ts/ts.h"

typedef struct HgTsWalk HgTsWalk;
struct HgTsWalk {
    HgTsWorker *worker;
    GRand *random;
    uint32_t channel_bound;
    bool keeps_path; /* otherwise `path` has only the current state, without a label */
    /* Returns the index of a possible step, or HG_NONE to stop. NULL allows every step. Without `keeps_path`,
     * a step is valid only during the call. */
    HgIndex (*select_step)(gpointer walk, const HgCodec *source, HgSteps steps);
    /* Returns an index into batch.successors, which has some, or HG_NONE to stop. NULL chooses uniformly. */
    HgIndex (*select_successor)(HgTsWalk *walk);
    HgBatch batch;  /* the latest expansion */
    HgRecords path; /* the states so far */
};

/* It keeps its path, and has no channel bound. */
HgTsWalk hg_ts_walk_new(HgTsWorker *worker);

/* Starts again from a random successor in `starts`, or from `record`. */
void hg_ts_walk_start_from_batch(HgTsWalk *walk, const HgBatch *starts);
void hg_ts_walk_start_from_record(HgTsWalk *walk, const uint32_t *record, size_t word_count);

/* Takes at most `max_length` edges. Returns the flags of the last state if it has no successor, or else 0. */
HgStateFlags hg_ts_walk_extend(HgTsWalk *walk, size_t max_length);

/* It points into `walk`, and is valid until that changes. */
HgTsPath hg_ts_walk_get_path(HgArena *arena, const HgTsWalk *walk);
