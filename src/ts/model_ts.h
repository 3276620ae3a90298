/* The configurations of a model as a transition system.
 *
 * A transition loses only what it must: its other outcomes are subwords of these. A lossy channel that
 * exceeds its capacity yields one successor for each longest subword that fits. */
#pragma once

#include "ts/ts.h"

/* The meaning of HgExpandRequest.channel_bound. A successor that exceeds it flags its source as truncated. */
typedef enum {
    /* An unbounded channel may hold channel_bound messages more than it does initially. Past that, a lossy
     * one loses its newest messages and a reliable one blocks the step. An open place without a capacity
     * starts with channel_bound - 1 additional tokens, or with none if there is no bound. */
    HG_BOUND_GROWTH,
    /* Every channel has the capacity channel_bound, or its initial length if that is larger, within its own
     * capacity. An open place starts with any count that fits. */
    HG_BOUND_CAPACITY,
    /* As HG_BOUND_CAPACITY, but an unbounded reliable channel drops its newest messages instead of blocking
     * the step. Paths are then only candidates for runs. */
    HG_BOUND_CAPACITY_DROPPING,
} HgBoundPolicy;

typedef struct {
    HgBoundPolicy bound_policy;
    const HgExpr *target;   /* the state formula of HG_STATE_TARGET, or NULL */
    bool is_target_blocked; /* no step is possible where `target` is true, so it is evaluated only there */
    bool selects_possible_steps; /* HgExpandRequest.select_steps needs no step that is impossible */
    /* Adds a silent edge for each single loss that can change which steps are enabled. */
    bool has_loss_edges;
    bool has_all_loss_edges; /* with has_loss_edges: for every single loss */
    /* channel_bound also limits the messages in all lossy channels together. Every single loss is an edge. */
    bool bounds_total;
} HgModelTsOptions;

const HgTs *hg_model_ts_new(HgArena *arena, const HgModel *model, HgModelTsOptions options);
