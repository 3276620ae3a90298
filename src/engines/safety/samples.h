/* A sequence of configurations, stored by columns, and the search for one that meets several conditions. */
#pragma once

#include "property/saturation/basis.h"

typedef struct HgSamples HgSamples;
HgSamples *hg_samples_new(HgArena *arena, const HgModel *model);
HgIndex hg_samples_get_count(const HgSamples *samples);

/* A sample has a value for each slot, and then the index of a word for each channel. */
HgIndex hg_samples_intern_word(HgSamples *samples, HgWord word);
HgWord hg_samples_get_word(const HgSamples *samples, HgIndex index);
/* Returns the index of the new sample. */
HgIndex hg_samples_add(HgSamples *samples, const HgIndex *values);
void hg_samples_read(const HgSamples *samples, HgIndex sample, HgIndex *values);

/* The samples that have a value, or meet a channel constraint. It lasts until a sample is added. */
typedef struct {
    const uint64_t *bits;    /* one for each sample */
    const uint64_t *summary; /* a bit for each word of those that is not 0 */
} HgSampleSet;

HgSampleSet hg_samples_select_by_value(HgSamples *samples, HgWrite write);
HgSampleSet hg_samples_select_by_constraint(HgSamples *samples, const HgChannelConstraint *constraint);

/* The earliest sample that is in all of the sets, or in the upward-closed set; HG_NONE if there is none. */
HgIndex hg_samples_find_in_intersection(const HgSamples *samples, const HgSampleSet *sets, size_t count);
HgIndex hg_samples_find(HgSamples *samples, const HgUpwardSet *upward_set);
