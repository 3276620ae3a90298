/* The state table of model_ts.h, with the subword order on its states.
 *
 * The core of a state is the state with the same control state and reliable channels, and empty lossy
 * channels. A state covers those of its core whose lossy contents are subwords of its own, and then simulates
 * them (Abdulla and Jonsson, "Verifying Programs with Unreliable Channels", 1996). */
#pragma once

#include "search/state_table.h"
#include "ts/path.h"

typedef struct {
    HgIndex core;           /* HG_NONE until it is requested */
    uint16_t message_count; /* in the lossy channels, or UINT16_MAX if there are more */
    uint16_t flags;         /* HgStateFlags; UINT16_MAX until they are requested */
    union {
        uint32_t signature;  /* a Bloom filter of the pairs of a lossy channel and a letter in it */
        HgIndex core_number; /* instead, if it has no such message */
    };
} HgSpaceState;

typedef struct {
    const HgStep *step; /* NULL at the start of a path */
    HgIndex target;
} HgSpaceEdge;
typedef HG_VECTOR(HgSpaceEdge) HgSpaceEdges;

/* A step is growing if it sends more messages to the lossy channels than it receives from them. */
typedef enum { HG_STEPS_NONE, HG_STEPS_GROWING, HG_STEPS_OTHER, HG_STEPS_ALL } HgStepKinds;

typedef struct {
    HgArena *arena;
    const HgModel *model;
    HgStateTable table;
    HG_VECTOR(HgSpaceState) states;
    HgIndex core_count;
    HgSpaceEdges initial; /* the maximal initial states */
    /* Scratch space */
    HgChannelUpdates updates;
    HG_VECTOR(bool) selected;
    HgStepKinds kinds;
    HgCodec *codecs[2];
    HgIndex decoded[2];   /* the state that each codec holds, or HG_NONE */
    size_t heap_capacity; /* of the store, when codecs[0] decoded its state */
} HgStateSpace;

HgStateSpace *hg_space_new(HgArena *arena, const HgModel *model);

/* The result is valid until the next call of any of these functions. */
const HgCodec *hg_space_decode(HgStateSpace *space, HgIndex state);
/* The state that hg_codec_encode() makes of `control`, `updates` and the latest result of hg_space_decode().
 */
HgIndex hg_space_add_update(HgStateSpace *space, const HgControl *control, const HgChannelUpdates *updates);
HgIndex hg_space_add_config(HgStateSpace *space, const HgConfig *config);

HgIndex hg_space_get_core(HgStateSpace *space, HgIndex state);
/* Cores are also numbered among themselves, from 0. */
HgIndex hg_space_get_core_number(HgStateSpace *space, HgIndex state);
HgStateFlags hg_space_get_flags(HgStateSpace *space, HgIndex state);
bool hg_space_covers(HgStateSpace *space, HgIndex larger, HgIndex smaller);

/* Appends the edges of `state` whose steps are of `kinds`. Returns whether it has others. */
bool hg_space_expand(HgStateSpace *space, HgIndex state, HgStepKinds kinds, HgSpaceEdges *edges);

/* As hg_path_build_run(). `path` starts at an initial state. Any target may be replaced by a state it covers.
 */
HgRun *hg_space_build_run(HgStateSpace *space, const HgSpaceEdges *path, HgEnding ending);
