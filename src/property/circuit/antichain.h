/* A set of states of an HgSymbolicSystem, kept as its maximal elements. One state subsumes another if they
 * agree on the control latches, which are those that are no flags, and it has every flag that the other has.
 *
 * A stored state stands for its images under the generators, and omits the flags that its control latches
 * imply. An unpacked state is the bit set of its true latch nodes. docs/proofs/clauses.md has the
 * definitions. */
#pragma once

#include "property/circuit/automorphism.h"
#include "property/circuit/parallel_simulation.h"

/* Wherever the signal of a control latch is true, the flag counts as set. */
typedef struct {
    HgSignal condition;
    HgIndex flag; /* a latch node */
} HgImpliedFlag;

typedef HG_VECTOR(HgImpliedFlag) HgImpliedFlags;

typedef struct HgAntichainState HgAntichainState;
struct HgAntichainState {
    HgAntichainState *next; /* with the same control latches, or NULL */
    HgIndex control;        /* a key of the store's `controls` */
    uint32_t flag_count : 31;
    bool is_subsumed : 1;
    HgIndex flags[]; /* latch nodes */
};

typedef struct {
    HG_VECTOR(HgAntichainState *) states; /* in order of arrival */
    size_t maximal_count;
    HgIntern *controls;
    HG_VECTOR(HgAntichainState *) chains; /* for each key of `controls`: its maximal states */
} HgAntichainStore;

/* The flags that one signal implies. */
typedef struct {
    HgSignal condition;
    uint64_t *flags;
} HgFlagMask;

typedef struct {
    HgArena *arena;
    const HgSymbolicSystem *system;
    size_t word_count, control_word_count; /* of a state, and of its prefix that has all control latches */
    HgAutomorphisms generators;
    HG_VECTOR(const HgIndex *)
    permutations;                 /* of the latch nodes, to choose representatives; first the identity */
    HgIndex last_permutation;     /* that gave the latest representative */
    HgImpliedFlags implied_flags; /* closed under the generators */
    HG_VECTOR(HgFlagMask) implied_masks;
    HgSignal target; /* the union of the images of the system's */
    HgAntichainStore store;
    HgSimulation *simulation;
    uint64_t *lane_states; /* the loaded states, with their implied flags */
    uint64_t *latch_hashes, *control, *successor, *image;
    HgIndex *nodes;
    HG_VECTOR(HgLatchUpdate) updates;
} HgAntichain;

/* Ignores a generator that maps a flag to a control latch, and an element of `implied_flags` whose condition
 * is a flag or whose flag is none. */
HgAntichain *hg_antichain_new(HgArena *arena, const HgSymbolicSystem *system, HgAutomorphisms generators,
                              HgImpliedFlags implied_flags);

/* The same states for another thread. Neither antichain may change afterwards. */
HgAntichain *hg_antichain_share(HgArena *arena, const HgAntichain *source);

/* Adds the product of one of self->permutations and then one of self->generators. */
void hg_antichain_add_permutation(HgAntichain *self, HgOrbitEdge product);

/* Gives `value` to the flags that the control latches of `bits` imply. */
void hg_antichain_assign_implied_flags(const HgAntichain *self, uint64_t *bits, bool value);
/* Whether a stored state subsumes the representative `bits`. */
bool hg_antichain_subsumes(HgAntichain *self, const uint64_t *bits);
/* Stores a copy of `bits`, and marks the states that it subsumes. */
void hg_antichain_add(HgAntichain *self, const uint64_t *bits);

void hg_antichain_unpack_state(const HgAntichain *self, const HgAntichainState *state, uint64_t *bits);

/* Receives a state that no stored one subsumes, as its representative. For an initial state, `lane` and
 * `command` are HG_NONE. */
typedef void HgStateVisitor(gpointer data, const uint64_t *bits, HgIndex lane, HgIndex command);

void hg_antichain_visit_initial_states(HgAntichain *self, HgStateVisitor *visit, gpointer data);
/* Moves the maximal states at the start of `remaining` to `batch`, until that has one for each lane. False if
 * it stays empty. */
bool hg_antichain_fill_batch(HgAntichain *self, HgSpan *remaining, HgIndices *batch);
/* Evaluates stored state indices.at[i] in lane i of self->simulation. Returns the lanes in use. */
uint64_t hg_antichain_load(HgAntichain *self, HgIndices indices);
/* Visits the successors of the loaded states in `lanes`. */
void hg_antichain_visit_successors(HgAntichain *self, uint64_t lanes, HgStateVisitor *visit, gpointer data);
