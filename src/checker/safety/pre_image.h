/* The pre-image of an upward-closed set under a step. */
#pragma once

#include "checker/checker.h"
#include "property/saturation/basis.h"

/* A constraint on an exact channel, whose length takes each value of a range in turn. */
typedef struct {
    size_t constraint;
    uint32_t min_length, max_length;
} HgOpenLength;

/* Scratch space. Initialize only `context`. */
typedef struct {
    HgCheckContext *context;
    HG_VECTOR(HgWrite) cube;
    HG_VECTOR(HgChannelConstraint) constraints;
    HG_VECTOR(HgLetter) letters;
    HG_VECTOR(bool) supplied;
    HG_VECTOR(HgOpenLength) open;
    HgUpwardSet before;
} HgPreImage;

/* Returns false if the pre-image of `after` is empty. Otherwise sets `before` to the first of the
 * upward-closed sets whose union it is. */
bool hg_pre_image_compute(HgPreImage *self, const HgUpwardSet *after, const HgGuardedStep *guarded);
bool hg_pre_image_advance(HgPreImage *self);

/* Returns the constraint on `channel`, or NULL. */
const HgChannelConstraint *hg_find_channel_constraint(const HgUpwardSet *upward_set, HgIndex channel);
