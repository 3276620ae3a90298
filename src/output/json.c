#include "output/json.h"

#include "model/names.h"
#include "output/json_value.h"
#include "output/phrases.h"
#include "output/terminal_output.h"
#include "util/intern.h"
#include "util/json.h"

/* Past this many entries in all, a run lists only what changes. */
enum { MAX_ENTRIES = 5000000 };
/* A run of more than MAX_STEPS moves lists only the first TRUNCATED_STEPS. */
enum { MAX_STEPS = 500000, TRUNCATED_STEPS = 1000 };

json_t *hg_json_encode_text(const char *text)
{
    if (text == NULL)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *hg_json_encode_value(const HgType *type, HgValue value)
{
    if (type->kind == HG_TYPE_ENUM)
        return json_string(type->names[value]);
    return type->kind == HG_TYPE_BOOL ? json_boolean(value) : json_integer(value);
}

json_t *hg_json_encode_letter(const HgModel *model, HgLetter letter)
{
    g_autoptr(GString) name = g_string_new(NULL);
    hg_format_letter(name, model, letter);
    return json_string(name->str);
}

static int append_text(const char *text, size_t length, void *out)
{
    hg_put_bytes(out, text, length);
    return 0;
}

void hg_json_dump(GString *out, json_t *json)
{
    json_dump_callback(json, append_text, out, HG_JSON_STYLE | JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(json);
}

static json_t *encode_line(HgLocation location)
{
    return location.source != NULL ? json_integer(hg_location_get_line(location)) : json_null();
}

static json_t *encode_rule(const HgModel *model, HgIndex index)
{
    const HgRule *rule = &model->rules.at[index];
    json_t *bindings = json_object();
    HG_EACH (binding, rule->bindings)
        json_object_set_new(
            bindings, binding->name,
            binding->structure != NULL
                ? hg_json_encode_structured_value(binding->structure, binding->leaves, HG_JSON_PLAIN)
                : hg_json_encode_value(&binding->type, binding->value));
    return json_pack("{ss si ss? so so}", "component", model->components.at[rule->component].name, "rule",
                     (int)rule->number, "label", rule->label, "for", bindings, "line",
                     encode_line(rule->location));
}

typedef struct {
    json_t *json; /* borrowed from the run's list of steps */
    HgIndex partner;
    HgTraceEvents events;
} CachedStep;

typedef enum { PART_STATES, PART_VARIABLES, PART_CHANNELS, PART_COUNT } ConfigurationPart;

static const char *const part_names[] = {"states", "variables", "channels"};

/* Equal letters, rules, steps and parts of configurations share one JSON object, which keeps a long run
 * small. */
typedef struct {
    HgArena *arena;
    const HgModel *model;
    json_t **letters, **rules;
    CachedStep *steps;    /* the latest of each rule */
    json_t *empty_object; /* {} */
    HgIntern *part_keys;
    HG_VECTOR(json_t *) parts; /* for each key; borrowed from the run's configurations */
    HgIndices key_buffer;
    bool compact;
} Writer;

static json_t *get_letter(Writer *writer, HgLetter letter)
{
    if (writer->letters[letter] == NULL)
        writer->letters[letter] = hg_json_own(writer->arena, hg_json_encode_letter(writer->model, letter));
    return writer->letters[letter];
}

static json_t *encode_contents(Writer *writer, HgWord word)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < word.count; i++)
        json_array_append(list, get_letter(writer, word.at == NULL ? 0 : word.at[i]));
    return list;
}

static ConfigurationPart get_slot_part(const HgModel *model, HgIndex slot)
{
    return hg_slot_is_state(model, slot) ? PART_STATES : PART_VARIABLES;
}

static void set_slot(json_t *part, const HgConfig *config, HgIndex index)
{
    const HgModel *model = config->model;
    const HgSlot *slot = &model->slots.at[index];
    json_object_set_new(part,
                        hg_slot_is_state(model, index) ? model->components.at[slot->owner].name
                                                       : hg_slot_get_variable_name(slot),
                        hg_json_encode_variable(model, index, config->values, HG_JSON_PLAIN));
}

static void set_channel(Writer *writer, json_t *part, const HgConfig *config, HgIndex index, bool as_length)
{
    const HgWord word = config->contents[index];
    json_object_set_new(part, writer->model->channels.at[index].name,
                        as_length ? json_integer(word.count) : encode_contents(writer, word));
}

static json_t *encode_configuration(Writer *writer, const HgConfig *config)
{
    json_t *configuration = json_object(), *parts[PART_COUNT];
    for (ConfigurationPart part = 0; part < PART_COUNT; part++)
        json_object_set_new(configuration, part_names[part], parts[part] = json_object());
    for (HgIndex slot = 0; slot < writer->model->slots.count; slot++)
        if (hg_slot_get_first_leaf(writer->model, slot) == slot)
            set_slot(parts[get_slot_part(writer->model, slot)], config, slot);
    for (HgIndex channel = 0; channel < writer->model->channels.count; channel++)
        if (writer->model->channels.at[channel].kind != HG_SYNC)
            set_channel(writer, parts[PART_CHANNELS], config, channel,
                        writer->compact && hg_model_is_counter(writer->model, channel));
    return configuration;
}

/* Returns the index in writer->parts for the contents of `part` in `config`. */
static HgIndex intern_part(Writer *writer, const HgConfig *config, ConfigurationPart part)
{
    HgIndices *key = &writer->key_buffer;
    key->count = 0;
    HG_PUSH(writer->arena, *key, part);
    for (HgIndex slot = 0; part != PART_CHANNELS && slot < writer->model->slots.count; slot++)
        if (get_slot_part(writer->model, slot) == part)
            HG_PUSH(writer->arena, *key, (HgIndex)config->values[slot]);
    for (HgIndex channel = 0; part == PART_CHANNELS && channel < writer->model->channels.count; channel++) {
        HG_PUSH(writer->arena, *key, config->contents[channel].count);
        if (!hg_model_is_counter(writer->model, channel))
            HG_APPEND(writer->arena, *key, config->contents[channel]);
    }
    return HG_INTERN_VECTOR(writer->part_keys, *key);
}

/* `previous` with the changes of the latest move. */
static json_t *update_part(Writer *writer, const HgEventIterator *iterator, ConfigurationPart part,
                           json_t *previous)
{
    const HgIndex index = writer->compact ? HG_NONE : intern_part(writer, iterator->config, part);
    if (index < writer->parts.count)
        return json_incref(writer->parts.at[index]);
    json_t *json = json_copy(previous);
    HG_EACH (slot, iterator->changed)
        if (get_slot_part(writer->model, *slot) == part)
            set_slot(json, iterator->config, *slot);
    if (part == PART_CHANNELS)
        HG_EACH (channel, iterator->touched)
            set_channel(writer, json, iterator->config, *channel, writer->compact);
    if (index != HG_NONE)
        HG_PUSH(writer->arena, writer->parts, json);
    return json;
}

static json_t *encode_next_configuration(Writer *writer, const HgEventIterator *iterator, json_t *previous)
{
    bool is_changed[PART_COUNT] = {[PART_CHANNELS] = iterator->touched.count > 0};
    HG_EACH (slot, iterator->changed)
        is_changed[get_slot_part(writer->model, *slot)] = true;
    json_t *configuration = json_object();
    for (ConfigurationPart part = 0; part < PART_COUNT; part++) {
        json_t *old = writer->compact ? writer->empty_object : json_object_get(previous, part_names[part]);
        json_object_set_new_nocheck(configuration, part_names[part],
                                    is_changed[part] ? update_part(writer, iterator, part, old)
                                                     : json_incref(old));
    }
    return configuration;
}

static Writer create_writer(HgArena *arena, const HgModel *model, uint64_t entries)
{
    return (Writer){.arena = arena,
                    .model = model,
                    .letters = HG_NEW(arena, json_t *, model->letter_count),
                    .rules = HG_NEW(arena, json_t *, model->rules.count),
                    .steps = HG_NEW(arena, CachedStep, model->rules.count),
                    .empty_object = hg_json_own(arena, json_object()),
                    .part_keys = hg_intern_new(arena, 0),
                    .compact = entries > MAX_ENTRIES};
}

static uint64_t count_messages(const HgConfig *config)
{
    uint64_t count = 0;
    for (HgIndex channel = 0; channel < config->model->channels.count; channel++)
        count += config->contents[channel].count;
    return count;
}

json_t *hg_json_encode_config(const HgConfig *config)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    Writer writer = create_writer(arena, config->model, count_messages(config));
    return encode_configuration(&writer, config);
}

static uint64_t count_run_entries(const HgRun *run, size_t step_count, HgStyle style)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgEventIterator *iterator = hg_event_iterator_new(arena, run);
    const uint64_t cells = run->model->slots.count + run->model->channels.count;
    uint64_t messages = count_messages(iterator->config), entries = cells + messages;
    while (entries <= MAX_ENTRIES && iterator->number < step_count &&
           !hg_is_run_output_interrupted(run, style) && hg_event_iterator_advance(iterator)) {
        HG_EACH (event, iterator->events)
            messages += event->kind == HG_SENT         ? event->count
                        : event->kind == HG_DUPLICATED ? 0
                                                       : -(int64_t)event->count;
        entries += cells + messages;
    }
    return entries;
}

/* The events of this kind; for a loss, of either kind of loss. */
static json_t *encode_events(Writer *writer, const HgEventIterator *iterator, HgEventKind kind)
{
    json_t *list = json_array();
    HG_EACH (event, iterator->events) {
        const bool lost = hg_event_is_loss(event);
        if ((lost ? HG_LOST_AFTER : event->kind) != kind)
            continue;
        const char *when = event->kind == HG_LOST_BEFORE ? "before" : "after";
        json_array_append_new(list, json_pack("{ss sO si ss*}", "channel",
                                              writer->model->channels.at[event->channel].name, "message",
                                              get_letter(writer, event->letter), "count", (int)event->count,
                                              "when", lost && iterator->step != NULL ? when : NULL));
    }
    return list;
}

static json_t *encode_rules(Writer *writer, HgIndex rule, HgIndex partner)
{
    json_t *list = json_array();
    const HgIndex pair[] = {rule, partner};
    for (size_t i = 0; i < 2 && pair[i] != HG_NONE; i++) {
        json_t **cached = &writer->rules[pair[i]];
        if (*cached == NULL)
            *cached = hg_json_own(writer->arena, encode_rule(writer->model, pair[i]));
        json_array_append(list, *cached);
    }
    return list;
}

static json_t *encode_step(Writer *writer, const HgEventIterator *iterator)
{
    json_t *step =
        json_pack("{so so}", "rules", encode_rules(writer, iterator->step->rule, iterator->step->partner),
                  "lost", encode_events(writer, iterator, HG_LOST_AFTER));
    json_t *duplicated = encode_events(writer, iterator, HG_DUPLICATED);
    if (json_array_size(duplicated) > 0)
        json_object_set(step, "duplicated", duplicated);
    json_decref(duplicated);
    if (writer->compact && writer->model->counter_count == 0) {
        json_object_set_new(step, "received", encode_events(writer, iterator, HG_RECEIVED));
        json_object_set_new(step, "sent", encode_events(writer, iterator, HG_SENT));
    }
    return step;
}

static bool is_same_event(const HgEvent *a, const HgEvent *b)
{
    return a->kind == b->kind && a->channel == b->channel && a->letter == b->letter && a->count == b->count;
}

static json_t *get_step(Writer *writer, const HgEventIterator *iterator)
{
    CachedStep *cached = &writer->steps[iterator->step->rule];
    bool is_equal = cached->json != NULL && cached->partner == iterator->step->partner &&
                    cached->events.count == iterator->events.count;
    for (size_t i = 0; is_equal && i < cached->events.count; i++)
        is_equal = is_same_event(&cached->events.at[i], &iterator->events.at[i]);
    if (is_equal)
        return json_incref(cached->json);
    cached->partner = iterator->step->partner;
    cached->events.count = 0;
    HG_APPEND(writer->arena, cached->events, iterator->events);
    return cached->json = encode_step(writer, iterator);
}

static json_t *encode_fairness(const HgReplay *replay)
{
    static const char *const kinds[] = {"taken", "disabled", "never_enabled", "never_sent", "formula"};
    json_t *list = json_array();
    HG_EACH (satisfaction, replay->satisfactions)
        json_array_append_new(
            list,
            json_pack("{so so ss so*}", "assumption",
                      hg_json_encode_text(satisfaction->hypothesis->assumption->text), "task",
                      hg_json_encode_text(satisfaction->hypothesis->name), "how", kinds[satisfaction->kind],
                      "step",
                      satisfaction->kind <= HG_SATISFIED_DISABLED ? json_integer(satisfaction->move) : NULL));
    return list;
}

static void add_ending(Writer *writer, json_t *json, const HgRun *run, const HgReplay *replay)
{
    static const char *const endings[] = {"target", "fault", "blocked", "doomed", "loop", "pump"};
    json_object_set_new(json, "ending", json_string(endings[run->ending]));
    if (replay->grows.count > 0)
        json_object_set_new(json, "grows", json_array());
    HG_EACH (channel, replay->grows)
        json_array_append_new(json_object_get(json, "grows"),
                              json_string(run->model->channels.at[*channel].name));
    if (replay->satisfactions.count > 0)
        json_object_set_new(json, "fairness", encode_fairness(replay));
    if (run->ending != HG_END_FAULT)
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    hg_format_fault(message, &replay->fault);
    json_object_set_new(json, "fault",
                        json_pack("{so ss so}", "rules",
                                  encode_rules(writer, run->faulty.rule, run->faulty.partner), "message",
                                  message->str, "line", encode_line(replay->fault.location)));
}

/* The first `step_count` moves; NULL after an interrupt. */
static json_t *encode_run_prefix(const HgRun *run, const HgReplay *replay, size_t step_count, HgStyle style)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    Writer writer = create_writer(arena, run->model, count_run_entries(run, step_count, style));
    HgEventIterator *iterator = hg_event_iterator_new(arena, run);
    json_t *configurations = json_array(), *steps = json_array();
    json_t *json = json_pack("{so so so so}", "configurations", configurations, "steps", steps, "loop",
                             run->loop != HG_NONE ? json_integer(run->loop) : json_null(), "lost",
                             encode_events(&writer, iterator, HG_LOST_AFTER));
    json_t *configuration = encode_configuration(&writer, iterator->config);
    json_array_append_new(configurations, configuration);
    while (iterator->number < step_count && hg_event_iterator_advance(iterator)) {
        if (hg_is_run_output_interrupted(run, style)) {
            json_decref(json);
            return NULL;
        }
        configuration = encode_next_configuration(&writer, iterator, configuration);
        json_array_append_new(configurations, configuration);
        json_array_append_new(steps, get_step(&writer, iterator));
    }
    if (step_count < run->moves.count)
        json_object_set_new(json, "omitted_steps", json_integer((json_int_t)(run->moves.count - step_count)));
    if (writer.compact)
        json_object_set_new(json, "compact", json_true());
    if (replay != NULL)
        add_ending(&writer, json, run, replay);
    return json;
}

json_t *hg_json_encode_run(const HgRun *run, const HgReplay *replay, HgStyle style)
{
    json_t *json =
        run->moves.count <= MAX_STEPS ? encode_run_prefix(run, replay, run->moves.count, style) : NULL;
    return json != NULL ? json : encode_run_prefix(run, replay, TRUNCATED_STEPS, (HgStyle){0});
}
