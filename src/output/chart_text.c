#include "output/chart.h"

enum { NUMBER_WIDTH = 5 };

/* A line is drawn from left to right, over the lifelines. */
typedef struct {
    HgChartRenderer renderer;
    GString *out;
    const HgChart *chart;
    ptrdiff_t margin, spacing, column;
    bool in_loop;
} Canvas;

static ptrdiff_t get_lane_column(const Canvas *canvas, HgIndex lane)
{
    return canvas->margin + canvas->spacing * lane;
}

static void begin_line(Canvas *canvas, size_t number)
{
    g_string_append_printf(canvas->out, "%*.0zu ", NUMBER_WIDTH, number);
    hg_put_styled(canvas->out, canvas->chart->style, HG_TEXT_YELLOW, canvas->in_loop ? "┃" : " ");
    canvas->column = 0;
}

static void skip_to(Canvas *canvas, ptrdiff_t column)
{
    for (; canvas->column < column; canvas->column++) {
        const ptrdiff_t offset = canvas->column - canvas->margin;
        if (offset >= 0 && offset % canvas->spacing == 0 &&
            (size_t)(offset / canvas->spacing) < canvas->chart->lanes.count)
            g_string_append(canvas->out,
                            canvas->chart->lanes.at[offset / canvas->spacing].state != NULL ? "│" : "┊");
        else
            g_string_append_c(canvas->out, ' ');
    }
}

static void end_line(Canvas *canvas)
{
    skip_to(canvas, get_lane_column(canvas, canvas->chart->lanes.count - 1) + 1);
    g_string_append_c(canvas->out, '\n');
}

static void write_text(Canvas *canvas, HgTextStyle text_style, const char *text)
{
    hg_put_styled(canvas->out, canvas->chart->style, text_style, text);
    canvas->column += hg_get_text_width(text);
}

static void write_stroke(Canvas *canvas, const char *stroke, ptrdiff_t until)
{
    for (; canvas->column < until; canvas->column++)
        g_string_append(canvas->out, stroke);
}

static void write_centered(Canvas *canvas, HgIndex lane, HgTextStyle text_style, const char *text)
{
    skip_to(canvas, get_lane_column(canvas, lane) - hg_get_text_width(text) / 2);
    write_text(canvas, text_style, text);
}

static void draw_arrow(HgChartRenderer *renderer, HgIndex from, HgIndex to, bool handshake, const char *text)
{
    Canvas *canvas = (Canvas *)renderer;
    const char *stroke = handshake ? "═" : "─";
    const ptrdiff_t left = get_lane_column(canvas, MIN(from, to)) + 1,
                    right = get_lane_column(canvas, MAX(from, to));
    begin_line(canvas, 0);
    skip_to(canvas, left);
    write_text(canvas, HG_TEXT_PLAIN, to < from ? "◀" : stroke);
    write_stroke(canvas, stroke, (left + right - hg_get_text_width(text)) / 2 - 1);
    write_text(canvas, HG_TEXT_PLAIN, " ");
    write_text(canvas, HG_TEXT_CYAN, text);
    write_text(canvas, HG_TEXT_PLAIN, " ");
    write_stroke(canvas, stroke, right - 1);
    write_text(canvas, HG_TEXT_PLAIN, to < from ? stroke : "▶");
    end_line(canvas);
}

static void draw_note(HgChartRenderer *renderer, HgIndex lane, HgEventKind kind, const char *text)
{
    static const struct {
        const char *mark;
        HgTextStyle text_style;
    } notes[] = {[HG_LOST_BEFORE] = {"✗ lost ", HG_TEXT_RED},
                 [HG_RECEIVED] = {"│◀─ ", HG_TEXT_CYAN},
                 [HG_DUPLICATED] = {"+ duplicate ", HG_TEXT_YELLOW},
                 [HG_SENT] = {"├─▶ ", HG_TEXT_CYAN},
                 [HG_LOST_AFTER] = {"✗ lost ", HG_TEXT_RED}};
    Canvas *canvas = (Canvas *)renderer;
    begin_line(canvas, 0);
    skip_to(canvas, get_lane_column(canvas, lane));
    write_text(canvas, notes[kind].text_style, notes[kind].mark);
    write_text(canvas, notes[kind].text_style, text);
    end_line(canvas);
}

static void draw_actor(HgChartRenderer *renderer, HgIndex lane, const HgChartActor *actor, size_t number)
{
    Canvas *canvas = (Canvas *)renderer;
    g_autofree char *box = g_strconcat("[", actor->rule, "]", NULL);
    begin_line(canvas, number);
    write_centered(canvas, lane, HG_TEXT_BOLD, box);
    if (actor->state != NULL) {
        write_text(canvas, HG_TEXT_FAINT, " @");
        write_text(canvas, HG_TEXT_FAINT, actor->state);
    }
    end_line(canvas);
}

static void draw_header(Canvas *canvas)
{
    const HgChart *chart = canvas->chart;
    begin_line(canvas, 0);
    for (HgIndex i = 0; i < chart->lanes.count; i++)
        write_centered(canvas, i, chart->lanes.at[i].state != NULL ? HG_TEXT_BOLD : HG_TEXT_CYAN,
                       chart->lanes.at[i].name);
    end_line(canvas);
    begin_line(canvas, 0);
    for (HgIndex i = 0; i < chart->lanes.count && chart->run->model->counter_count == 0; i++)
        if (chart->lanes.at[i].state != NULL) {
            g_autofree char *state = g_strconcat("@", chart->lanes.at[i].state, NULL);
            write_centered(canvas, i, HG_TEXT_FAINT, state);
        }
    end_line(canvas);
}

static void draw_loop(HgChartRenderer *renderer, bool begins)
{
    Canvas *canvas = (Canvas *)renderer;
    hg_put_spaces(canvas->out, NUMBER_WIDTH + 1);
    hg_put_styled(canvas->out, canvas->chart->style, HG_TEXT_YELLOW,
                  begins ? "┏━ loop" : "┗━ repeats for ever");
    g_string_append_c(canvas->out, '\n');
    canvas->in_loop = begins;
}

void hg_chart_write_text(GString *out, const HgChart *chart)
{
    const ptrdiff_t heading = MAX(chart->max_name_width, chart->max_state_width + 1);
    Canvas canvas = {.renderer = {draw_actor, draw_arrow, draw_note, draw_loop, NULL},
                     .out = out,
                     .chart = chart,
                     .margin = MAX(heading, chart->max_rule_width + 2) / 2 + 1,
                     .spacing =
                         MAX(MAX(heading + 2, chart->max_message_width + 9), chart->max_rule_width / 2 + 3)};
    if (chart->lanes.count == 0)
        return;
    draw_header(&canvas);
    hg_chart_draw(chart, &canvas.renderer, (HgSpan){0});
}
