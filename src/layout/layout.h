/* The graph of components and channels. */
#pragma once

#include "layout/class.h"

/* The arrows between one component and a range of channels. An index that is not constant gives a whole
 * array of arrows; keeping it as a range keeps the layout linear in the model. */
typedef struct {
    HgIndex component;
    HgSpan channels;
} HgArrows;

typedef HG_VECTOR(HgArrows) HgArrowList;

typedef struct {
    const char *name;
    HgChannelKind kind;
    bool unbounded;
    bool fifo;    /* neither unordered nor duplicating */
    bool is_open; /* it may start with any number of tokens */
    /* Derived */
    uint32_t readers, writers;
    bool on_cycle;
} HgLayoutChannel;

/* What the decidability theorems depend on, for a layout or for one connected part of it. A channel that no
 * component uses is not counted, and one that none writes counts as bounded. */
typedef struct {
    uint32_t component_count, channel_count;
    bool has_shared_variable, has_non_lossy, has_non_fifo;
    bool has_unbounded, has_unbounded_reliable, has_reliable_cycle;
    bool has_multiplexing_in_cycle;
    bool has_unbounded_on_fifo_cycle;
    /* The undecidability proofs store a tape in unbounded FIFO channels, so these consider no others. */
    struct {
        bool has_cycle, has_multiplexing_in_cycle;
        bool has_double_loop; /* a component writes and reads two channels, of which one is multiplexed */
    } tape;
} HgLayoutSummary;

struct HgLayout {
    const char *name;
    HG_VECTOR(const char *) components;
    HG_VECTOR(HgLayoutChannel) channels;
    HgArrowList writes, reads;   /* once finished, sorted and disjoint */
    const char *shared_variable; /* one that two components mention, or NULL */
    bool has_extended_arcs, has_optional_rules;
    bool has_counters; /* its channels are the places of a Petri net */

    /* Derived */
    HgIndex not_lossy; /* a channel that is not lossy, or HG_NONE */
    bool has_capacity; /* some channel is declared with one */
    HgLayoutSummary summary;
    /* The parts that share no channel or variable, without the lossy channels that no component reads. */
    HG_VECTOR(HgLayoutSummary) parts;
    /* A shortest cycle through a multiplexed channel: that channel, a component, a channel, and so on. */
    HgIndices cycle;
};

/* Computes the derived fields from the components, channels and arrows. */
void hg_layout_finish(HgArena *arena, HgLayout *layout);

static inline bool hg_layout_is_pure(const HgLayout *layout)
{
    return layout->not_lossy == HG_NONE && layout->shared_variable == NULL;
}

static inline bool hg_is_multiplexed(const HgLayoutChannel *channel)
{
    return channel->readers >= 2;
}

static inline bool hg_is_multiplexed_in_cycle(const HgLayoutChannel *channel)
{
    return hg_is_multiplexed(channel) && channel->on_cycle;
}

typedef enum {
    HG_PROBLEM_REACHABILITY,
    HG_PROBLEM_TERMINATION,
    HG_PROBLEM_INEVITABILITY,
    HG_PROBLEM_WEAK_FAIR_TERMINATION,
    HG_PROBLEM_STRONG_FAIR_TERMINATION,
    HG_PROBLEM_FAIR_INEVITABILITY,
    HG_PROBLEM_PAST_SAFETY, /* a claim that a monitor reduces to reachability */
    HG_PROBLEM_TEMPORAL,    /* any other claim, under any assumption but `random` and `equifair` */
    HG_PROBLEM_EQUIFAIRNESS,
    HG_PROBLEM_ALMOST_SURE, /* a claim under `random` */
    HG_PROBLEM_PROBABILITY,
    HG_PROBLEM_CTL_REACHABILITY, /* only EX, E[until] and their duals, which fairness does not affect */
    HG_PROBLEM_CTL,
    HG_PROBLEM_OTHER,
} HgDecisionProblem;

HgClassification hg_classify_problem(const HgLayout *layout, HgDecisionProblem problem);
