/* The control states discovered so far, each with its steps, which are computed once. Self-loops that only
 * send are not edges: they are summarised as the letters that each channel can gain any number of. */
#pragma once

#include "engines/safety/effects.h"
#include "model/stepper.h"
#include "transform/symmetry/canonicalizer.h"

typedef struct {
    HgIndex step, effects;
    HgIndex target;      /* HG_NONE until it is first taken */
    HgIndex permutation; /* that maps the successor to `target`, once that is set; 0 for the identity */
} HgControlEdge;

typedef struct {
    HgIndex channel;
    HgIndex letters; /* a set of the domain */
} HgSendLoop;

typedef struct {
    size_t first_edge;
    uint32_t edge_count;
    HgSpan loops;
} HgControlNode;

typedef struct {
    HgArena *arena;
    const HgModel *model;
    HgDomain *domain;
    HgEffects *effects;
    HgIntern *controls;
    bool keeps_capacities; /* as in the domain */
    bool has_faulty_step;  /* in some node; it gives no edge */
    HgStepper *stepper;
    HG_VECTOR(HgControlNode) nodes;
    HG_VECTOR(HgControlEdge) edges;
    HG_VECTOR(HgSendLoop) loops;
    HgBitsTable loop_sets; /* of channel << 32 | letter */
    HG_VECTOR(HgSpan) loop_spans;
    HgBitsBuilder sent, letters;
    HgControl *control;
    HgIndex *values; /* scratch, for each channel */
    /* NULL unless the states are representatives under `group` */
    const HgPermutationGroup *group;
    HgCanonicalizer *canonicalizer;
    HgIntern *permutations;
} HgControlGraph;

/* It numbers control states in `controls`, which is empty. */
HgControlGraph *hg_control_graph_new(HgArena *arena, const HgModel *model, HgDomain *domain,
                                     HgIntern *controls, bool keeps_capacities);

/* Makes an empty graph a quotient. */
void hg_control_graph_set_group(HgControlGraph *graph, const HgPermutationGroup *group);

/* Replaces `control` by its representative, and returns the state of that. Sets `*permutation` as in an edge.
 */
HgIndex hg_control_graph_add_state(HgControlGraph *graph, HgControl *control, HgIndex *permutation);
HgIndex hg_control_graph_follow_edge(HgControlGraph *graph, HgIndex state, size_t edge);

/* Moves each of `values`, one for each channel, to the image of its channel under a permutation of the graph.
 */
void hg_control_graph_permute_values(HgControlGraph *graph, HgIndex permutation, HgIndex *values);

/* Closes `values`, one for each channel, under the sending self-loops of `state`. */
void hg_control_graph_apply_send_loops(const HgControlGraph *graph, HgIndex state, HgIndex *values);
