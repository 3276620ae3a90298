/* An index of a net's steps by one of their input places. Where few places are marked, it lists the steps
 * that may be possible in time that does not depend on the size of the net. */
#pragma once

#include "model/stepper.h"

/* For one thread. Set the first two fields and zero the rest: it is built on first use. */
typedef struct {
    HgArena *arena;
    const HgModel *model;
    HG_VECTOR(const HgStep *) steps, candidates;
    HgIndices *consumers; /* for each place, indices into `steps` */
    HgIndices unindexed, positions;
} HgMarkingIndex;

/* Whether `model` is a net on which the index is faster than a scan, with `marked_count` marked places. */
static inline bool hg_marking_is_sparse(const HgModel *model, size_t marked_count)
{
    return 8 * (marked_count + 4) <= model->counter_count;
}

/* A sublist of hg_stepper_list_steps() that has every possible step. It is valid until the next call, which
 * must pass the same `stepper`. */
HgSteps hg_marking_index_list_steps(HgMarkingIndex *index, HgStepper *stepper,
                                    const HgIndices *marked_places);
