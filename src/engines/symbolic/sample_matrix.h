/* Reachable states of a symbolic system, found by random walks, with a bit column for each value of each
 * feature. A cube that contains a sample is reachable. */
#pragma once

#include "engines/symbolic/simulation.h"

typedef struct HgSampleMatrix HgSampleMatrix;

/* It starts with some initial states. */
HgSampleMatrix *hg_sample_matrix_new(HgArena *arena, const HgSymbolicSystem *system, HgFeatures features,
                                     HgAutomorphisms generators);

/* Samples come in words of 64. */
size_t hg_sample_matrix_count_words(const HgSampleMatrix *self);

enum { HG_BLOCK_WORDS = 4 };

/* Consecutive words of samples, for vector instructions. */
typedef uint64_t HgSampleBlock
    __attribute__((vector_size(HG_BLOCK_WORDS * sizeof(uint64_t)), aligned(sizeof(uint64_t))));

#define HG_BLOCK_HAS_SAMPLE(block)                                                                           \
    ({                                                                                                       \
        const HgSampleBlock hg_words = (block);                                                              \
        (hg_words[0] | hg_words[1] | hg_words[2] | hg_words[3]) != 0;                                        \
    })

/* The samples in which a signal is true are `blocks[i] ^ complement`, as far as there are words. Valid until
 * a sample is added. */
typedef struct {
    const HgSampleBlock *blocks;
    uint64_t complement;
    uint64_t sample_count;
} HgSampleColumn;

/* `signal` is a value of a feature, or its negation. */
HgSampleColumn hg_sample_matrix_get_column(const HgSampleMatrix *self, HgSignal signal);

/* The first sample from word `first_word` on that satisfies all of `cube`, or HG_NONE. */
HgIndex hg_sample_matrix_find(HgSampleMatrix *self, HgSignals cube, size_t first_word);
/* A sample that satisfies the system's target, or HG_NONE. */
HgIndex hg_sample_matrix_get_target(const HgSampleMatrix *self);

/* Each of these adds one state, and then random walks of `length` steps from it. */
void hg_sample_matrix_add_initial(HgSampleMatrix *self, const uint64_t *latches, uint32_t length);
void hg_sample_matrix_add_successor(HgSampleMatrix *self, HgIndex sample, HgIndex command, uint32_t length);
/* `sample` is in cube `index` of `orbit`; the state added is its symmetric counterpart in cube 0. */
void hg_sample_matrix_add_symmetric(HgSampleMatrix *self, HgIndex sample, const HgOrbit *orbit, size_t index,
                                    uint32_t length);

/* Adds about `word_count` words by walks from initial states and from earlier samples. */
void hg_sample_matrix_grow(HgSampleMatrix *self, size_t word_count);

/* It lives in `arena`. */
HgSymbolicPath hg_sample_matrix_build_path(HgArena *arena, const HgSampleMatrix *self, HgIndex sample);
