/* Graphs drawn by one run of Graphviz's `dot`, within limits on size and time. */
#pragma once

#include "util/vector.h"

typedef struct {
    const char *dot;            /* NULL if the caller already knows that it is too large */
    const char *svg;            /* an <svg> element, or NULL */
    const char *failure_reason; /* set if `svg` is NULL */
} HgFigure;

/* In lines of DOT: about one for each node and edge. */
enum { HG_MAX_FIGURE_LINES = 600 };

typedef struct HgGraphvizJob HgGraphvizJob;

/* Runs `dot` on another thread, which `arena` joins when it is freed. */
HgGraphvizJob *hg_graphviz_start(HgArena *arena, HgFigure *figures, size_t count);
/* Waits for `job`, and sets `svg` or `failure_reason` of each of its figures. They live in its arena. */
void hg_graphviz_finish(HgGraphvizJob *job);
