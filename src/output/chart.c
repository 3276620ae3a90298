#include "output/chart.h"

#include "model/names.h"
#include "output/phrases.h"
#include "util/intern.h"

enum { MAX_IDLE_LANES = 6, MAX_LABEL_LENGTH = 60 };

/* Truncates `text` to MAX_LABEL_LENGTH, since the longest label sets the width of every lane. */
static const char *format_label(HgArena *arena, const char *text)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    hg_put_text(plain, text);
    if (g_utf8_strlen(plain->str, -1) > MAX_LABEL_LENGTH)
        g_string_append(
            g_string_truncate(plain, g_utf8_offset_to_pointer(plain->str, MAX_LABEL_LENGTH - 1) - plain->str),
            "…");
    return hg_arena_strdup(arena, plain->str);
}

static const char *create_label(HgChart *chart, const char *text, ptrdiff_t *max_width)
{
    const HgIndex index = hg_intern(chart->label_keys, text, strlen(text));
    if (index == chart->labels.count)
        HG_PUSH(chart->arena, chart->labels, format_label(chart->arena, text));
    *max_width = MAX(*max_width, hg_get_text_width(chart->labels.at[index]));
    return chart->labels.at[index];
}

static const char *create_state_label(HgChart *chart, HgIndex component, HgValue state)
{
    const HgModel *model = chart->run->model;
    return create_label(chart, model->slots.at[model->components.at[component].slot].type.names[state],
                        &chart->max_state_width);
}

static bool is_same_group(const HgModel *model, const HgEvent *a, const HgEvent *b)
{
    return a->kind == b->kind &&
           (hg_model_is_counter(model, a->channel) || (a->channel == b->channel && a->origin == b->origin));
}

static void list_places(GString *out, const HgModel *model, const HgEvent *event, const HgEvent *end)
{
    while (event < end) {
        const HgIndex place = event->channel;
        uint32_t tokens = 0;
        for (; event < end && event->channel == place; event++)
            tokens += event->count;
        g_string_append(g_string_append(out, out->len > 0 ? ", " : ""), model->channels.at[place].name);
        if (tokens > 1)
            g_string_append_printf(out, " × %u", tokens);
    }
}

static void add_messages(HgChart *chart, HgChartRow *row, HgTraceEvents events)
{
    const HgModel *model = chart->run->model;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < events.count; g_string_truncate(text, 0)) {
        const HgEvent *first = &events.at[i];
        for (; i < events.count && is_same_group(model, first, &events.at[i]); i++) {
            chart->channel_used[events.at[i].channel] = true;
            if (!hg_model_is_counter(model, first->channel))
                hg_describe_message(g_string_append(text, text->len > 0 ? " " : ""), model, &events.at[i]);
        }
        if (hg_model_is_counter(model, first->channel))
            list_places(text, model, first, events.at + i);
        HG_PUSH(chart->arena, row->messages,
                (HgChartMessage){*first, create_label(chart, text->str, &chart->max_message_width)});
    }
}

static void add_actors(HgChart *chart, HgChartRow *row, const HgStep *step)
{
    const HgModel *model = chart->run->model;
    g_autoptr(GString) text = g_string_new(NULL);
    const HgIndex rules[] = {step->rule, step->partner};
    for (size_t i = 0; i < 2 && rules[i] != HG_NONE; i++) {
        const HgRule *rule = &model->rules.at[rules[i]];
        hg_describe_bare_rule(g_string_truncate(text, 0), model, rules[i]);
        HG_PUSH(chart->arena, row->actors,
                (HgChartActor){rule->component, create_label(chart, text->str, &chart->max_rule_width),
                               rule->source != rule->target
                                   ? create_state_label(chart, rule->component, rule->target)
                                   : NULL});
    }
    if (step->handshake == NULL)
        return;
    g_string_printf(text, "%s: ", model->channels.at[step->handshake->channel].name);
    hg_format_word(text, model, step->handshake->sends);
    row->handshake = create_label(chart, text->str, &chart->max_message_width);
}

static void add_rows(HgChart *chart)
{
    HgEventIterator *iterator = hg_event_iterator_new(chart->arena, chart->run);
    do {
        HgChartRow row = {0};
        if (iterator->step != NULL)
            add_actors(chart, &row, iterator->step);
        add_messages(chart, &row, iterator->events);
        HG_PUSH(chart->arena, chart->rows, row);
    } while (!hg_chart_is_interrupted(chart) && hg_event_iterator_advance(iterator));
    HgChartRow last = {0};
    if (iterator->model->counter_count == 0)
        add_messages(chart, &last, hg_event_iterator_list_in_transit(iterator));
    HG_PUSH(chart->arena, chart->rows, last);
}

static HgIndex add_lane(HgChart *chart, const char *name, const char *state)
{
    HG_PUSH(chart->arena, chart->lanes, (HgLane){create_label(chart, name, &chart->max_name_width), state});
    return chart->lanes.count - 1;
}

/* A channel's lane follows that of the first component that uses it. Other channels come last. */
static void add_lanes(HgChart *chart, bool channel_lanes)
{
    const HgModel *model = chart->run->model;
    const HgIndex components = model->components.count;
    bool *moves = HG_NEW(chart->arena, bool, components);
    HgIndex *first_user = hg_indices_new_unset(chart->arena, model->channels.count);
    HG_EACH (row, chart->rows) {
        HG_EACH (actor, row->actors)
            moves[actor->component] = true;
        HG_EACH (message, row->messages)
            first_user[message->event.channel] =
                MIN(first_user[message->event.channel], message->event.component);
    }
    HgIndices *channels_by_user = HG_NEW(chart->arena, HgIndices, components + 1);
    for (HgIndex channel = 0; channel_lanes && channel < model->channels.count; channel++)
        if (chart->channel_used[channel])
            HG_PUSH(chart->arena, channels_by_user[MIN(first_user[channel], components)], channel);

    chart->component_lane = hg_indices_new_unset(chart->arena, components);
    chart->channel_lane = hg_indices_new_unset(chart->arena, model->channels.count);
    for (HgIndex i = 0; i <= components; i++) {
        if (i < components &&
            (moves[i] || components <= MAX_IDLE_LANES || (i == 0 && chart->run->moves.count == 0)))
            chart->component_lane[i] =
                add_lane(chart, model->components.at[i].name,
                         create_state_label(chart, i, chart->run->values[model->components.at[i].slot]));
        HG_EACH (channel, channels_by_user[i])
            chart->channel_lane[*channel] = add_lane(chart, model->channels.at[*channel].name, NULL);
    }
}

const HgChart *hg_chart_new(HgArena *arena, const HgRun *run, bool channel_lanes, HgStyle style)
{
    HgChart *chart = HG_NEW(arena, HgChart, 1);
    chart->arena = arena;
    chart->run = run;
    chart->style = style;
    chart->label_keys = hg_intern_new(arena, 0);
    chart->channel_used = HG_NEW(arena, bool, run->model->channels.count);
    add_rows(chart);
    add_lanes(chart, channel_lanes);
    return chart;
}

static void draw_message(const HgChart *chart, HgChartRenderer *renderer, const HgChartMessage *message)
{
    const HgEvent *event = &message->event;
    const HgIndex channel = chart->channel_lane[event->channel];
    if (channel == HG_NONE)
        renderer->note(renderer, 0, event->kind, message->text);
    else if (event->kind == HG_SENT)
        renderer->arrow(renderer, chart->component_lane[event->component], channel, false, message->text);
    else if (!hg_event_is_loss(event))
        renderer->arrow(renderer, channel, chart->component_lane[event->component], false, message->text);
    if (channel != HG_NONE && (hg_event_is_loss(event) || event->kind == HG_DUPLICATED))
        renderer->note(renderer, channel, event->kind, message->text);
}

static void draw_row(const HgChart *chart, HgChartRenderer *renderer, size_t number)
{
    const HgChartRow *row = &chart->rows.at[number];
    HG_EACH (message, row->messages)
        if (message->event.kind < HG_SENT)
            draw_message(chart, renderer, message);
    HG_EACH (actor, row->actors) {
        const HgIndex lane = chart->component_lane[actor->component];
        if (actor != row->actors.at)
            renderer->arrow(renderer, chart->component_lane[actor[-1].component], lane, true, row->handshake);
        renderer->actor(renderer, lane, actor, number);
    }
    HG_EACH (message, row->messages)
        if (message->event.kind >= HG_SENT)
            draw_message(chart, renderer, message);
}

void hg_chart_draw(const HgChart *chart, HgChartRenderer *renderer, HgSpan omitted)
{
    for (size_t number = 0; number + 1 < chart->rows.count && !hg_chart_is_interrupted(chart); number++) {
        if (number > 0 && number - 1 == chart->run->loop)
            renderer->loop(renderer, true);
        if (!hg_span_has(omitted, number)) {
            draw_row(chart, renderer, number);
            continue;
        }
        const size_t end = omitted.first + omitted.count - 1,
                     last = number <= chart->run->loop ? MIN(end, chart->run->loop) : end;
        renderer->omit(renderer, number, last);
        number = last;
    }
    if (chart->run->loop != HG_NONE)
        renderer->loop(renderer, false);
}

void hg_report_chart(GString *out, const HgRun *run, HgChartFormat format, HgStyle style)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    /* Only SVG has slanted arrows. The other formats need a lane for each channel. */
    const HgChart *chart =
        hg_chart_new(arena, run, format != HG_CHART_SVG && run->model->counter_count == 0, style);
    if (hg_chart_is_interrupted(chart))
        return;
    const size_t start_length = out->len;
    switch (format) {
    case HG_CHART_TEXT:
        hg_chart_write_text(out, chart);
        break;
    case HG_CHART_MERMAID:
        hg_chart_write_mermaid(out, chart);
        break;
    case HG_CHART_SVG:
        hg_chart_write_svg(out, chart);
        break;
    }
    if (hg_chart_is_interrupted(chart))
        g_string_truncate(out, start_length);
}
