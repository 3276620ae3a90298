#include "model/names.h"
#include "output/chart.h"
#include "output/html.h"
#include "output/json.h"
#include "output/phrases.h"
#include "output/text.h"
#include "util/intern.h"

enum { MAX_CHART_MOVES = 5000, MAX_IDLE_CHANNELS = 12, MAX_QUEUE_LENGTH = 24, MAX_UNROLLED_ROUNDS = 50 };

typedef struct {
    const HgModel *model;
    const HgChart *chart;
    GString *text;
    HgIntern *rules; /* the indices of the rules that the run uses, numbered as in `sources` */
    json_t *sources;
} Player;

static GString *clear_text(const Player *player)
{
    return g_string_truncate(player->text, 0);
}

static bool shows_channel(const Player *player, HgIndex channel)
{
    return player->model->channels.at[channel].kind != HG_SYNC &&
           (player->chart->channel_used[channel] || player->model->channels.count <= MAX_IDLE_CHANNELS);
}

static bool shows_slot(const Player *player, HgIndex slot)
{
    const HgIndex owner = player->model->slots.at[slot].owner;
    return player->model->counter_count == 0 && hg_slot_get_first_leaf(player->model, slot) == slot &&
           (owner == HG_NONE || player->chart->component_lane[owner] != HG_NONE);
}

static void add_value(const Player *player, json_t *values, const HgConfig *config, HgIndex slot)
{
    if (!shows_slot(player, slot))
        return;
    hg_format_variable(clear_text(player), player->model, slot, config->values);
    json_array_append_new(values, json_pack("[is]", (int)slot, player->text->str));
}

static void add_queue(const Player *player, json_t *queues, const HgConfig *config, HgIndex channel)
{
    if (!shows_channel(player, channel))
        return;
    const HgWord word = config->contents[channel];
    json_t *front = json_array();
    for (uint32_t i = 0; i < MIN(word.count, MAX_QUEUE_LENGTH); i++)
        json_array_append_new(front, hg_model_is_counter(player->model, channel)
                                         ? json_string("●")
                                         : hg_json_encode_letter(player->model, word.at[i]));
    json_array_append_new(
        queues, json_pack("[i{so sI}]", (int)channel, "front", front, "length", (json_int_t)word.count));
}

static json_t *encode_events(const Player *player, const HgEventIterator *iterator)
{
    static const char *const kinds[] = {[HG_LOST_BEFORE] = "lost",
                                        [HG_RECEIVED] = "received",
                                        [HG_DUPLICATED] = "duplicated",
                                        [HG_SENT] = "sent",
                                        [HG_LOST_AFTER] = "lost"};
    json_t *events = json_array();
    HG_EACH (event, iterator->events) {
        if (hg_model_is_counter(player->model, event->channel))
            g_string_printf(player->text, "%u token%s", event->count, hg_get_plural_suffix(event->count));
        else
            hg_describe_message(clear_text(player), player->model, event);
        json_array_append_new(events, json_pack("{ss si ss}", "kind", kinds[event->kind], "channel",
                                                (int)event->channel, "text", player->text->str));
    }
    return events;
}

/* Returns the index in player->sources of the rule's component, location and text. */
static json_t *intern_source(const Player *player, HgIndex index)
{
    const HgModel *model = player->model;
    const HgRule *rule = &model->rules.at[index];
    const HgIndex number = hg_intern(player->rules, &index, sizeof index);
    if (number == json_array_size(player->sources)) {
        hg_describe_location(clear_text(player), rule->location);
        json_t *location = hg_json_encode_text(player->text->str);
        hg_describe_rule_source(clear_text(player), model, rule);
        json_array_append_new(
            player->sources, json_pack("{ss so so}", "component", model->components.at[rule->component].name,
                                       "location", location, "text", hg_json_encode_text(player->text->str)));
    }
    return json_integer(number);
}

/* Repeats a loop that grows, so that the page can show exact contents in later rounds. The repetitions lose
 * from a growing channel only what their steps force. */
static const HgRun *unroll_loop(HgArena *arena, const HgRun *run, HgIndices grows)
{
    HgRun *unrolled = hg_run_copy(arena, run);
    for (size_t round = 1; grows.count > 0 && round < MAX_UNROLLED_ROUNDS &&
                           (round == 1 || unrolled->moves.count < MAX_CHART_MOVES);
         round++)
        for (const HgMove *move = run->moves.at + run->loop; move < run->moves.at + run->moves.count;
             move++) {
            hg_run_add(unrolled, move->rule, move->partner);
            HG_EACH (kept, move->kept)
                if (hg_indices_find(grows.at, grows.count, kept->channel) == HG_NONE)
                    hg_run_keep(unrolled, kept->channel, kept->contents);
            HG_EACH (drop, move->drops)
                if (hg_indices_find(grows.at, grows.count, drop->channel) == HG_NONE)
                    hg_run_drop(unrolled, *drop);
        }
    return unrolled;
}

static json_t *encode_frame(const Player *player, const HgEventIterator *iterator)
{
    const HgModel *model = player->model;
    json_t *values = json_array(), *queues = json_array();
    json_t *frame = json_pack("{so so so}", "values", values, "queues", queues, "events",
                              encode_events(player, iterator));
    if (iterator->step == NULL) {
        for (HgIndex slot = 0; slot < model->slots.count; slot++)
            add_value(player, values, iterator->config, slot);
        for (HgIndex channel = 0; channel < model->channels.count; channel++)
            add_queue(player, queues, iterator->config, channel);
        return frame;
    }
    HG_EACH (slot, iterator->changed)
        if (slot == iterator->changed.at ||
            hg_slot_get_first_leaf(model, *slot) != hg_slot_get_first_leaf(model, slot[-1]))
            add_value(player, values, iterator->config, hg_slot_get_first_leaf(model, *slot));
    HG_EACH (channel, iterator->touched)
        add_queue(player, queues, iterator->config, *channel);
    hg_describe_rules(clear_text(player), model, iterator->step->rule, iterator->step->partner);
    json_object_set_new(frame, "rule", json_string(player->text->str));
    json_object_set_new(frame, "sources", json_pack("[o]", intern_source(player, iterator->step->rule)));
    if (iterator->step->partner != HG_NONE)
        json_array_append_new(json_object_get(frame, "sources"),
                              intern_source(player, iterator->step->partner));
    return frame;
}

static json_t *encode_run(const Player *player, HgArena *arena, const HgRun *run, HgIndices grows)
{
    const HgModel *model = player->model;
    json_t *slots = json_array(), *channels = json_array(), *frames = json_array();
    for (HgIndex i = 0; i < model->slots.count; i++) {
        const HgIndex owner = model->slots.at[i].owner;
        if (shows_slot(player, i))
            json_array_append_new(
                slots, json_pack("{si ss? ss?}", "id", (int)i, "owner",
                                 owner != HG_NONE ? model->components.at[owner].name : NULL, "name",
                                 hg_slot_is_state(model, i) ? NULL : hg_slot_get_short_name(model, i)));
    }
    for (HgIndex i = 0; i < model->channels.count; i++)
        if (shows_channel(player, i))
            json_array_append_new(channels,
                                  json_pack("{si sb ss ss}", "id", (int)i, "unordered",
                                            hg_channel_is_multiset(&model->channels.at[i]), "name",
                                            model->channels.at[i].name, "color", hg_get_channel_color(i)));
    HgEventIterator *iterator = hg_event_iterator_new(arena, unroll_loop(arena, run, grows));
    do
        json_array_append_new(frames, encode_frame(player, iterator));
    while (hg_event_iterator_advance(iterator));
    return json_pack("{si sb so so so so so sb}", "moves", (int)run->moves.count, "grows", grows.count > 0,
                     "sources", player->sources, "slots", slots, "channels", channels, "frames", frames,
                     "loop", run->loop != HG_NONE ? json_integer(run->loop) : json_null(), "net",
                     model->counter_count > 0);
}

static void put_fairness(GString *out, HgArena *arena, const HgReplay *replay)
{
    const HgFairnessLines lines = hg_describe_fairness(arena, replay);
    if (lines.count == 0)
        return;
    g_string_append(out, "<dl class=\"fairness\">");
    HG_EACH (line, lines) {
        if (line == lines.at || line->assumption != line[-1].assumption) {
            hg_html_write_element(g_string_append(out, "<dt>The loop meets "), "code",
                                  line->assumption->text);
            g_string_append(out, "</dt>");
        }
        hg_html_write_element(out, "dd", line->text);
    }
    g_string_append(out, "</dl>\n");
}

static void put_player(GString *out, HgArena *arena, const HgRun *run, HgIndices grows)
{
    const Player player = {run->model, hg_chart_new(arena, run, false, (HgStyle){0}),
                           hg_arena_new_string(arena), hg_intern_new(arena, sizeof(HgIndex)), json_array()};
    GString *data = hg_arena_new_string(arena);
    hg_json_dump(data, encode_run(&player, arena, run, grows));
    /* With no `<`, nothing in the data can end its element. */
    g_auto(GStrv) pieces = g_strsplit(data->str, "<", -1);
    g_autofree char *escaped = g_strjoinv("\\u003c", pieces);
    g_string_append(out, "<div class=\"player\" tabindex=\"0\"><script type=\"application/json\">");
    g_string_append(g_string_append(out, escaped), "</script>\n<div class=\"chart\">");
    hg_chart_write_svg(out, player.chart);
    g_string_append(out, "</div></div>\n");
}

void hg_html_write_run(GString *out, const HgResult *result, HgStyle style)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgRun *run = result->run;
    if (run->moves.count <= MAX_CHART_MOVES)
        put_player(out, arena, run, result->replay.grows);
    else
        hg_html_write_element(out, "p class=\"omitted\"", "This run is too long to draw.");

    GString *text = hg_arena_new_string(arena);
    hg_describe_ending(text, run, &result->replay, result->query);
    hg_html_write_element(out, "p class=\"ending\"", text->str);
    put_fairness(out, arena, &result->replay);

    hg_write_run_text(g_string_truncate(text, 0), run, &result->replay, result->query, style);
    g_autofree char *listing = g_markup_escape_text(text->str, (gssize)text->len);
    g_string_append(out, "<details><summary>The run as text</summary><pre>");
    g_string_append(g_string_append(out, listing), "</pre></details>\n");
}
