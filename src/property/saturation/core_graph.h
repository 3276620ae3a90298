/* The graph of cores: a control state with the contents of the reliable channels. Every receive from a lossy
 * channel is taken to be possible, so it includes the core of each reachable configuration. */
#pragma once

#include "model/step.h"
#include "property/saturation/core_set.h"

typedef struct {
    HgIndex source;
    const HgStep *step;
} HgCoreEdge;

typedef struct {
    HgCoreRow row;
    HG_VECTOR(HgCoreEdge) incoming;
} HgCoreNode;

typedef struct {
    const HgModel *model;
    HgIndices reliable_channels; /* those in the rows */
    HG_VECTOR(HgCoreNode) nodes;
} HgCoreGraph;

/* Returns NULL if it exceeds the size limit. Unless `tracks_unbounded` is set, unbounded reliable channels
 * are treated like lossy ones. */
const HgCoreGraph *hg_core_graph_new(HgArena *arena, const HgModel *model, bool tracks_unbounded);
