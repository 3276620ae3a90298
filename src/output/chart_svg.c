/* A message sequence chart as SVG. Coordinates are integers, so that the locale cannot affect them.
 *
 * Each arrow ends in a horizontal segment that carries its label. That segment has a slot of its own: one
 * line of one row, in the gap between two lanes. Rows grow to fit their slots, so labels never overlap. */
#include "layout/layout.h"
#include "output/chart.h"

enum {
    CHARACTER_WIDTH = 8, /* an upper estimate */
    GUTTER_WIDTH = 52,
    HEADER_HEIGHT = 46,
    MIN_ROW_HEIGHT = 44,
    SLOT_HEIGHT = 20,
    BOX_HEIGHT = 22,
    CURVE_WIDTH = 48, /* the part of a gap that labels leave free */
    TIP_WIDTH = 16,
    MIN_LANE_SPACING = 170,
    MIN_WIDTH = 360,
};

#define TEXT_COLOR "#1d2533"
#define GRAY "#5f6a7c"
#define RED "#d1342f"

typedef struct {
    long x, y;
} Point;

typedef struct {
    HgEventKind kind;
    const char *color, *label;
    HgIndex sender, receiver; /* components, or HG_NONE */
    size_t start_row, end_row;
    HgIndex lane;  /* its label is beside this lane: the receiver's, or else the sender's */
    int side;      /* of that lane: -1 for left, 1 for right */
    long slot;     /* 0 is level with the row's boxes, and lower slots are above them */
    bool is_token; /* it joins a transition to a place, which has no lane */
} Arrow;

/* The slots in use in one gap of a row. */
typedef struct {
    HgIndex gap; /* the index of the lane to its right */
    long above_count, other_count;
} GapUsage;

typedef struct {
    long y;
    HG_VECTOR(GapUsage) gaps;
    long above_count, below_count; /* the maxima over its gaps */
} RowLayout;

typedef struct {
    GString *out, *scratch;
    const HgChart *chart;
    HG_VECTOR(Arrow) arrows;
    RowLayout *rows;
    HgIndex *reader_lanes; /* for each channel, the lane of some reader, or HG_NONE */
    long max_box_width, first_lane_x, lane_spacing, width, bottom;
} Drawing;

const char *hg_get_channel_color(HgIndex channel)
{
    static const char *const colors[] = {"#2563c9", "#0b8568", "#8a3fc2", "#b85c00",
                                         "#0e7c99", "#b03a7a", "#5f7a12"};
    return colors[channel % G_N_ELEMENTS(colors)];
}

static long get_lane_x(const Drawing *drawing, HgIndex lane)
{
    return drawing->first_lane_x + drawing->lane_spacing * lane;
}

static long get_box_width(const char *text)
{
    return hg_get_text_width(text) * CHARACTER_WIDTH + 18;
}

static HgIndex *find_reader_lanes(const HgChart *chart)
{
    const HgModel *model = chart->run->model;
    HgIndex *lanes = hg_indices_new_unset(chart->arena, model->channels.count);
    const HgLayout *layout = hg_layout_extract(chart->arena, model);
    HG_EACH (arrows, layout->reads) {
        const HgIndex lane = chart->component_lane[arrows->component];
        for (HgIndex i = arrows->channels.first; lane != HG_NONE && hg_span_has(arrows->channels, i); i++)
            lanes[i] = lane;
    }
    return lanes;
}

/* Gives `arrow` the next free slot beside its lane in its end row. */
static void add_arrow(Drawing *drawing, Arrow arrow)
{
    RowLayout *row = &drawing->rows[arrow.end_row];
    const HgIndex gap = arrow.lane + (arrow.side > 0);
    size_t i = 0;
    while (i < row->gaps.count && row->gaps.at[i].gap != gap)
        i++;
    if (i == row->gaps.count)
        HG_PUSH(drawing->chart->arena, row->gaps, {.gap = gap});
    GapUsage *usage = &row->gaps.at[i];
    arrow.slot = arrow.kind == HG_LOST_BEFORE ? -++usage->above_count : usage->other_count++;
    row->above_count = MAX(row->above_count, -arrow.slot);
    row->below_count = MAX(row->below_count, arrow.slot);
    HG_PUSH(drawing->chart->arena, drawing->arrows, arrow);
}

static void add_message(Drawing *drawing, const HgChartMessage *message, size_t number)
{
    const HgChart *chart = drawing->chart;
    const HgEvent *event = &message->event;
    Arrow arrow = {.kind = event->kind,
                   .color = hg_get_channel_color(event->channel),
                   .label = message->text,
                   .sender = event->sender,
                   .receiver = event->component,
                   .start_row = event->origin,
                   .end_row = event->kind == HG_IN_TRANSIT ? event->origin : number,
                   .side = 1};
    if (hg_model_is_counter(chart->run->model, event->channel)) {
        const bool is_input = event->kind == HG_RECEIVED;
        add_arrow(drawing,
                  (Arrow){event->kind, hg_event_is_loss(event) ? RED : GRAY, message->text,
                          .sender = event->kind == HG_SENT ? event->component : HG_NONE,
                          .receiver = is_input ? event->component : HG_NONE, number, number,
                          .lane = event->component != HG_NONE ? chart->component_lane[event->component] : 0,
                          .side = is_input ? -1 : 1, .is_token = true});
        return;
    }
    if (event->kind == HG_SENT)
        return;
    if (event->kind == HG_DUPLICATED)
        arrow.label = hg_arena_printf(chart->arena, "%s (duplicate)", message->text);
    const HgIndex source = event->sender != HG_NONE ? chart->component_lane[event->sender] : HG_NONE;
    const HgIndex target = event->component != HG_NONE ? chart->component_lane[event->component]
                                                       : drawing->reader_lanes[event->channel];
    arrow.lane = event->component == HG_NONE && source != HG_NONE ? source : target != HG_NONE ? target : 0;
    if (MIN(source, target) < arrow.lane)
        arrow.side = -1;
    add_arrow(drawing, arrow);
}

static void add_handshake(Drawing *drawing, const HgChartRow *row, size_t number)
{
    const HgIndex sender = row->actors.at[0].component, receiver = row->actors.at[1].component;
    const HgIndex *lanes = drawing->chart->component_lane;
    add_arrow(drawing, (Arrow){HG_RECEIVED, TEXT_COLOR, row->handshake, sender, receiver, number, number,
                               .lane = lanes[receiver], .side = lanes[sender] < lanes[receiver] ? -1 : 1});
}

static void compute_layout(Drawing *drawing)
{
    const HgChart *chart = drawing->chart;
    drawing->rows = HG_NEW(chart->arena, RowLayout, chart->rows.count);
    drawing->reader_lanes = find_reader_lanes(chart);
    for (size_t number = 0; number < chart->rows.count; number++) {
        const HgChartRow *row = &chart->rows.at[number];
        if (row->handshake != NULL)
            add_handshake(drawing, row, number);
        HG_EACH (message, row->messages)
            add_message(drawing, message, number);
    }
    drawing->bottom = HEADER_HEIGHT;
    for (RowLayout *row = drawing->rows; row + 1 < drawing->rows + chart->rows.count; row++) {
        row->y = drawing->bottom + row->above_count * SLOT_HEIGHT + MIN_ROW_HEIGHT / 2;
        drawing->bottom = row->y + row->below_count * SLOT_HEIGHT + MIN_ROW_HEIGHT / 2;
    }
    drawing->bottom += SLOT_HEIGHT;

    const HgIndex last_lane = MAX(chart->lanes.count, 1) - 1;
    long gap_width = 0, left_width = 0, right_width = 0;
    HG_EACH (arrow, drawing->arrows) {
        const long width = get_box_width(arrow->label) + TIP_WIDTH + CURVE_WIDTH;
        long *limit = arrow->side < 0 && arrow->lane == 0           ? &left_width
                      : arrow->side > 0 && arrow->lane == last_lane ? &right_width
                                                                    : &gap_width;
        *limit = MAX(*limit, width);
    }
    drawing->max_box_width =
        MAX(MAX(chart->max_name_width + 2, chart->max_state_width), chart->max_rule_width) * CHARACTER_WIDTH +
        18;
    drawing->first_lane_x = GUTTER_WIDTH + left_width + drawing->max_box_width / 2 + CHARACTER_WIDTH;
    drawing->lane_spacing = MAX(MIN_LANE_SPACING, drawing->max_box_width + MAX(gap_width, CHARACTER_WIDTH));
    drawing->width =
        MAX(MIN_WIDTH, get_lane_x(drawing, last_lane) + drawing->max_box_width / 2 + right_width + TIP_WIDTH);
}

static void put_text(GString *out, Point at, const char *attributes, const char *text)
{
    hg_put_printf(out, "<text x=\"%ld\" y=\"%ld\" %s>", at.x, at.y, attributes);
    hg_put_xml(out, text);
    g_string_append(out, "</text>");
}

static void put_box(GString *out, Point center, long width, long height, const char *attributes)
{
    hg_put_printf(out, "<rect x=\"%ld\" y=\"%ld\" width=\"%ld\" height=\"%ld\" %s/>", center.x - width / 2,
                  center.y - height / 2, width, height, attributes);
}

static void put_state(GString *out, Point at, const char *state)
{
    put_box(out, at, get_box_width(state) - 12, 13, "fill=\"#fff\" fill-opacity=\".85\" rx=\"6\"");
    put_text(out, (Point){at.x, at.y + 4}, "font-size=\"12\" font-style=\"italic\" fill=\"" GRAY "\"", state);
}

static void draw_lanes(const Drawing *drawing)
{
    for (HgIndex i = 0; i < drawing->chart->lanes.count; i++) {
        const long x = get_lane_x(drawing, i);
        hg_put_printf(drawing->out, "<path d=\"M%ld %dV%ld\" stroke=\"#c3cad6\" stroke-width=\"2\"/>", x,
                      HEADER_HEIGHT, drawing->bottom);
        if (drawing->chart->run->model->counter_count == 0)
            put_state(drawing->out, (Point){x, drawing->rows[0].y}, drawing->chart->lanes.at[i].state);
    }
}

/* The move numbers, then the names of the lanes. The HTML report keeps both groups in view. */
static void draw_headers(const Drawing *drawing)
{
    GString *out = drawing->out;
    hg_put_printf(out,
                  "<g class=\"numbers\" text-anchor=\"end\" fill=\"" GRAY
                  "\"><rect width=\"%d\" height=\"%ld\" fill=\"#fff\"/>",
                  GUTTER_WIDTH, drawing->bottom);
    for (size_t number = 1; number + 1 < drawing->chart->rows.count; number++)
        hg_put_printf(out, "<text x=\"%d\" y=\"%ld\">%zu</text>", GUTTER_WIDTH - 8,
                      drawing->rows[number].y + 4, number);
    hg_put_printf(out, "</g>\n<g class=\"heads\"><rect width=\"100%%\" height=\"%d\" fill=\"#fff\"/>",
                  HEADER_HEIGHT);
    for (HgIndex i = 0; i < drawing->chart->lanes.count; i++) {
        const char *name = drawing->chart->lanes.at[i].name;
        const Point center = {get_lane_x(drawing, i), HEADER_HEIGHT - 18};
        put_box(out, center, get_box_width(name) + 16, 32, "rx=\"7\" fill=\"#24365a\"");
        put_text(out, (Point){center.x, center.y + 5}, "font-size=\"14\" font-weight=\"bold\" fill=\"#fff\"",
                 name);
    }
    g_string_append(out, "</g>\n");
}

static void draw_loop(const Drawing *drawing)
{
    const HgRun *run = drawing->chart->run;
    if (run->loop == HG_NONE)
        return;
    const RowLayout *first = &drawing->rows[run->loop + 1];
    const long top = first->y - first->above_count * SLOT_HEIGHT - MIN_ROW_HEIGHT / 2 + 5;
    hg_put_printf(drawing->out,
                  "<rect class=\"loop\" x=\"%d\" y=\"%ld\" width=\"%ld\" height=\"%ld\" rx=\"10\" "
                  "fill=\"#fff8e8\" stroke=\"#e9c879\"/>",
                  GUTTER_WIDTH + 1, top, drawing->width - GUTTER_WIDTH - 6, drawing->bottom - top);
    put_text(drawing->out, (Point){drawing->width - 14, drawing->bottom - 6},
             "text-anchor=\"end\" font-weight=\"bold\" fill=\"#94620f\"", "↻ for ever");
}

/* Returns the middle of the left (`side` is -1) or right edge of the box of `component` in row `number`. */
static Point get_box_edge(const Drawing *drawing, size_t number, HgIndex component, long side)
{
    const HgChartRow *row = &drawing->chart->rows.at[number];
    const HgChartActor *actor = &row->actors.at[row->actors.at[0].component != component];
    return (Point){get_lane_x(drawing, drawing->chart->component_lane[component]) +
                       side * get_box_width(actor->rule) / 2,
                   drawing->rows[number].y};
}

/* `direction` is 1 if the arrow points to the right, and otherwise -1. */
static void draw_tip(GString *out, const Arrow *arrow, Point at, long direction)
{
    hg_put_printf(out, "<g class=\"tip\" transform=\"translate(%ld %ld)\">", at.x, at.y);
    if (arrow->kind == HG_IN_TRANSIT)
        hg_put_printf(out, "<circle r=\"4\" fill=\"#fff\" stroke=\"%s\" stroke-width=\"1.6\"/>",
                      arrow->color);
    else if (arrow->kind == HG_LOST_BEFORE || arrow->kind == HG_LOST_AFTER)
        g_string_append(out, "<path d=\"M-6-6L6 6M-6 6L6-6\" stroke=\"" RED
                             "\" stroke-width=\"3\" stroke-linecap=\"round\"/>");
    else
        hg_put_printf(out, "<path d=\"M0 0L%ld-4.5V4.5Z\"/>", -11 * direction);
    g_string_append(out, "</g>");
}

static void draw_arrow(const Drawing *drawing, const Arrow *arrow, GString *labels)
{
    /* The label's segment spans from `inner`, which is nearer to the lane, to `outer`. */
    const bool is_received = arrow->receiver != HG_NONE;
    const long side = arrow->side, direction = is_received ? -side : side;
    const long y = drawing->rows[arrow->end_row].y + arrow->slot * SLOT_HEIGHT;
    const long inner = get_lane_x(drawing, arrow->lane) +
                       side * (drawing->max_box_width / 2 + (is_received ? TIP_WIDTH : CURVE_WIDTH));
    const long outer = inner + side * get_box_width(arrow->label);
    const Point entry = {is_received ? outer : inner, y};
    const Point end =
        is_received ? get_box_edge(drawing, arrow->end_row, arrow->receiver, side) : (Point){outer, y};

    /* An initial message starts at the top, and a token where its label does. */
    Point start = {entry.x - direction * CURVE_WIDTH / 2, arrow->is_token ? y : HEADER_HEIGHT + 4};
    long start_side = direction;
    if (arrow->sender != HG_NONE) {
        start_side = drawing->chart->component_lane[arrow->sender] == arrow->lane ? side : direction;
        start = get_box_edge(drawing, arrow->start_row, arrow->sender, start_side);
    }
    const long tangent =
        start_side != direction ? CURVE_WIDTH : MIN(labs(entry.x - start.x) / 2, CURVE_WIDTH);
    GString *attributes = g_string_assign(drawing->scratch, "class=\"label\" ");
    const size_t group_offset = attributes->len;
    hg_put_printf(attributes, "data-from=\"%zu\" data-to=\"%zu\" fill=\"%s\"", arrow->start_row,
                  arrow->end_row, arrow->color);
    hg_put_printf(drawing->out,
                  "<g class=\"message\" %s><path d=\"M%ld %ldC%ld %ld %ld %ld %ld %ldH%ldL%ld %ld\" "
                  "fill=\"none\" stroke=\"%s\" stroke-width=\"1.7\"/>",
                  attributes->str + group_offset, start.x, start.y,
                  start_side != direction ? outer + side * tangent : start.x + direction * tangent, start.y,
                  entry.x - direction * tangent, y, entry.x, y, is_received ? inner : outer, end.x, end.y,
                  arrow->color);
    draw_tip(drawing->out, arrow, end, direction);
    g_string_append(drawing->out, "</g>\n");
    put_text(labels, (Point){(inner + outer) / 2, y - 5}, attributes->str, arrow->label);
}

static void draw_move(const Drawing *drawing, size_t number)
{
    GString *out = drawing->out;
    const long y = drawing->rows[number].y;
    hg_put_printf(out, "<g class=\"move\" data-from=\"%zu\" data-to=\"%zu\">", number, number);
    HG_EACH (actor, drawing->chart->rows.at[number].actors) {
        const long x = get_lane_x(drawing, drawing->chart->component_lane[actor->component]);
        if (actor->state != NULL)
            put_state(out, (Point){x, y + BOX_HEIGHT / 2 + 9}, actor->state);
        put_box(out, (Point){x, y}, get_box_width(actor->rule), BOX_HEIGHT,
                "class=\"box\" rx=\"11\" fill=\"#e8eefb\" stroke=\"#3b5b92\"");
        put_text(out, (Point){x, y + 4}, "fill=\"" TEXT_COLOR "\"", actor->rule);
    }
    g_string_append(out, "</g>\n");
}

/* Writes one entry at `at`, or at the start of the next line if it does not fit there, and advances `at`. */
static void put_legend_entry(const Drawing *drawing, GString *out, Point *at, const char *color,
                             const char *text)
{
    if (at->x > CHARACTER_WIDTH && at->x + get_box_width(text) > drawing->width)
        *at = (Point){CHARACTER_WIDTH, at->y + SLOT_HEIGHT};
    g_autofree char *attributes = g_strdup_printf("fill=\"%s\"", color);
    put_text(out, *at, attributes, text);
    at->x += get_box_width(text);
}

/* Explains the symbols and colors in use. Returns the height of the whole drawing. */
static long draw_legend(const Drawing *drawing, GString *out)
{
    const HgModel *model = drawing->chart->run->model;
    bool has_kind[HG_IN_TRANSIT + 1] = {0};
    HG_EACH (arrow, drawing->arrows)
        has_kind[arrow->kind] = true;
    Point at = {CHARACTER_WIDTH, drawing->bottom + SLOT_HEIGHT};
    g_string_append(out, "<g class=\"legend\" text-anchor=\"start\" font-size=\"12\">");
    if (model->counter_count > 0)
        put_legend_entry(drawing, out, &at, GRAY, "input places → transition → output places");
    else if (has_kind[HG_RECEIVED] || has_kind[HG_DUPLICATED])
        put_legend_entry(drawing, out, &at, GRAY, "▶ received");
    if (has_kind[HG_LOST_BEFORE] || has_kind[HG_LOST_AFTER])
        put_legend_entry(drawing, out, &at, RED, "✕ lost");
    if (has_kind[HG_IN_TRANSIT])
        put_legend_entry(drawing, out, &at, GRAY, "○ still in its channel at the end");
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        if (!hg_model_is_counter(model, channel) && drawing->chart->channel_used[channel])
            put_legend_entry(
                drawing, out, &at, hg_get_channel_color(channel),
                hg_arena_printf(drawing->chart->arena, "▬ %s", model->channels.at[channel].name));
    g_string_append(out, "</g>\n");
    return at.y + CHARACTER_WIDTH;
}

void hg_chart_write_svg(GString *out, const HgChart *chart)
{
    Drawing drawing = {.out = out, .scratch = hg_arena_new_string(chart->arena), .chart = chart};
    compute_layout(&drawing);
    GString *legend = hg_arena_new_string(chart->arena), *labels = hg_arena_new_string(chart->arena);
    const long height = draw_legend(&drawing, legend);
    hg_put_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%ld\" height=\"%ld\" viewBox=\"0 0 %ld %ld\" "
        "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" text-anchor=\"middle\" role=\"img\" "
        "aria-label=\"message sequence chart\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>",
        drawing.width, height, drawing.width, height);
    draw_loop(&drawing);
    draw_lanes(&drawing);
    for (size_t i = 0; i < drawing.arrows.count && !hg_chart_is_interrupted(chart); i++)
        draw_arrow(&drawing, &drawing.arrows.at[i], labels);
    if (hg_chart_is_interrupted(chart))
        return;
    g_string_append(out, "<g font-family=\"monospace\" font-size=\"12\" stroke=\"#fff\" stroke-width=\"4\" "
                         "stroke-linejoin=\"round\" paint-order=\"stroke\">");
    g_string_append(g_string_append(out, labels->str), "</g>\n");
    for (size_t number = 1; number + 1 < chart->rows.count && !hg_chart_is_interrupted(chart); number++)
        draw_move(&drawing, number);
    if (hg_chart_is_interrupted(chart))
        return;
    draw_headers(&drawing);
    g_string_append(g_string_append(out, legend->str), "</svg>\n");
}
