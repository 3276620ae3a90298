/* The layout-independent structure of a message sequence chart. */
#pragma once

#include "output/event_iterator.h"
#include "output/terminal_output.h"

typedef struct {
    const char *name;
    const char *state; /* at the start; NULL for a channel */
} HgLane;

/* The events of one move that have the same kind, channel and origin; in a net, the same kind. */
typedef struct {
    HgEvent event;
    const char *text;
} HgChartMessage;

typedef struct {
    HgIndex component;
    const char *rule;
    const char *state; /* the new one, or NULL */
} HgChartActor;

typedef struct {
    HG_VECTOR(HgChartActor) actors; /* none at the start, and two in a handshake */
    const char *handshake;
    HG_VECTOR(HgChartMessage) messages;
} HgChartRow;

typedef struct {
    HgArena *arena;
    const HgRun *run;
    HgStyle style;
    struct HgIntern *label_keys;    /* the texts that were passed for labels */
    HG_VECTOR(const char *) labels; /* for each of them */
    /* The components that take part and, with `channel_lanes`, the channels in use. */
    HG_VECTOR(HgLane) lanes;
    HgIndex *component_lane, *channel_lane; /* HG_NONE where there is none */
    bool *channel_used;
    HG_VECTOR(HgChartRow) rows; /* the start, each move, and last what is left in transit */
    /* In terminal columns. */
    ptrdiff_t max_name_width, max_rule_width, max_state_width, max_message_width;
} HgChart;

/* After an interrupt the chart lacks rows, and what is drawn of it must be discarded. */
const HgChart *hg_chart_new(HgArena *arena, const HgRun *run, bool channel_lanes, HgStyle style);

static inline bool hg_chart_is_interrupted(const HgChart *chart)
{
    return hg_is_run_output_interrupted(chart->run, chart->style);
}

/* Callbacks of a back end that draws top to bottom. It must be the first member of the back end's struct. */
typedef struct HgChartRenderer HgChartRenderer;
struct HgChartRenderer {
    void (*actor)(HgChartRenderer *renderer, HgIndex lane, const HgChartActor *actor, size_t number);
    void (*arrow)(HgChartRenderer *renderer, HgIndex from, HgIndex to, bool handshake, const char *text);
    /* For a loss or a duplicate, and for a transfer whose channel has no lane. */
    void (*note)(HgChartRenderer *renderer, HgIndex lane, HgEventKind kind, const char *text);
    void (*loop)(HgChartRenderer *renderer, bool begins);
    /* Stands for the rows first..last. Called only if some are omitted. */
    void (*omit)(HgChartRenderer *renderer, size_t first, size_t last);
};

/* Draws every row except those in `omitted`. */
void hg_chart_draw(const HgChart *chart, HgChartRenderer *renderer, HgSpan omitted);

void hg_chart_write_text(GString *out, const HgChart *chart);
void hg_chart_write_mermaid(GString *out, const HgChart *chart);
/* Each element has the move numbers of its start and end in `data-from` and `data-to`. */
void hg_chart_write_svg(GString *out, const HgChart *chart);
const char *hg_get_channel_color(HgIndex channel);
