/* Formats results, runs and layouts. Text is appended to `out` in whole lines, and JSON is returned as a new
 * reference. */
#pragma once

#include "output/event_iterator.h"
#include "verify/decide.h"

typedef struct {
    bool color;                   /* ANSI escapes */
    bool stats;                   /* where each engine's time went */
    const atomic_bool *interrupt; /* or NULL */
} HgStyle;

/* Whether formatting `run` must stop. Then text omits its moves, JSON has only the first ones, and a chart or
 * an ITF trace appends nothing. A short run is always formatted whole. */
static inline bool hg_is_run_output_interrupted(const HgRun *run, HgStyle style)
{
    enum { MAX_UNINTERRUPTIBLE_MOVES = 10000 };
    return run->moves.count > MAX_UNINTERRUPTIBLE_MOVES && style.interrupt != NULL && *style.interrupt;
}

/* The options that `model` was loaded with, as in "-D N=3 --lossy". May be empty. */
const char *hg_format_model_options(HgArena *arena, const HgModel *model);
/* "This is for -D N=3 --lossy only." on a line; nothing if `options` is empty. */
void hg_report_options(GString *out, const char *options);

/* The verdict with its labels, class and method, then the reason or the run. */
void hg_report_result(GString *out, const HgResult *result, HgStyle style);
/* One member of "results". */
json_t *hg_json_encode_result(const HgResult *result, HgStyle style);
/* {"name": "N", "from": 2} */
json_t *hg_json_encode_parameter(const HgFamily *family);
/* {"N": 7} if `result` is a violation in a family; otherwise NULL. */
json_t *hg_json_encode_violating_value(const HgResult *result);
/* The document of `check --json`. It takes over `results`, an array of hg_json_encode_result(). */
json_t *hg_json_encode_check(const HgModel *model, json_t *results);

/* `replay` may be NULL, for a run that is no witness: then nothing is said about how it ends. */
void hg_report_run(GString *out, const HgRun *run, const HgReplay *replay, HgStyle style);
json_t *hg_json_encode_run(const HgRun *run, const HgReplay *replay, HgStyle style);

/* The sentence on how `run` ends, and for a fault its source line. */
void hg_report_ending(GString *out, const HgRun *run, const HgReplay *replay, HgStyle style);

/* Each component with its state and variables, the shared variables, and the channels. */
void hg_report_config(GString *out, const HgConfig *config, HgStyle style);
json_t *hg_json_encode_config(const HgConfig *config);
/* A step that could be taken, on one line with no line end: its rules, states, transfers and writes. */
void hg_report_step(GString *out, const HgConfig *config, const HgStep *step, HgStyle style);
/* The iterator's latest move. */
void hg_report_move(GString *out, const HgEventIterator *iterator, HgStyle style);
/* The moves of `run` after the first `skipped_count`. */
void hg_report_moves(GString *out, const HgRun *run, size_t skipped_count, HgStyle style);

/* A run in the Informal Trace Format. `property`, which it is a witness for, may be NULL. */
void hg_run_write_itf(GString *out, const HgRun *run, const HgProperty *property, HgStyle style);

/* A run as a message sequence chart. */
typedef enum { HG_CHART_TEXT, HG_CHART_SVG, HG_CHART_MERMAID } HgChartFormat;
void hg_report_chart(GString *out, const HgRun *run, HgChartFormat format, HgStyle style);

/* One self-contained page. Graphviz's `dot` starts to draw `model` at once, and so runs during the check. A
 * graph that cannot be drawn is replaced by a note. */
typedef struct HgHtmlPage HgHtmlPage;
HgHtmlPage *hg_html_page_new(HgArena *arena, const HgModel *model);
void hg_report_html(GString *out, HgHtmlPage *page, const HgResult *const *results, size_t count,
                    HgStyle style);

/* The page for a batch. `rows` is an array of the objects that --json-lines prints. */
void hg_report_batch_html(GString *out, const json_t *rows);

/* Of hg_layout_extract(), or of hg_layout_load() in layout/layout_file.h. */
void hg_report_layout(GString *out, const HgLayout *layout, HgStyle style);
void hg_report_layout_dot(GString *out, const HgLayout *layout);
json_t *hg_json_encode_layout(const HgLayout *layout);
