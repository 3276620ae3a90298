/* The Informal Trace Format of Apalache's ADR 015. Names are keys of maps, where any text may stand. */
#include "model/names.h"
#include "output/chart.h"
#include "output/json.h"
#include "output/json_value.h"
#include "output/phrases.h"
#include "util/intern.h"

/* A map has one value type, so the variables are split into one map for each of their types. */
typedef struct {
    json_t *types; /* "varTypes": for each ITF variable, its type */
    HG_VECTOR(const char *) map_names;
    HgIndices state_slots;
    HG_VECTOR(HgIndices) map_slots; /* for each of `map_names`, the first leaves of its variables */
} Schema;

static const char *get_scalar_type_name(const HgType *type)
{
    return type->kind == HG_TYPE_BOOL ? "Bool" : type->kind == HG_TYPE_INT ? "Int" : "Str";
}

/* In the syntax of Apalache's type annotations. */
static void format_type(GString *out, const HgValueType *type)
{
    if (type->kind == HG_VALUE_SCALAR) {
        g_string_append(out, get_scalar_type_name(&type->scalar));
    } else if (type->kind == HG_VALUE_RECORD) {
        HG_EACH (field, type->fields) {
            g_string_append_printf(out, "%s%s: ", field == type->fields.at ? "[" : ", ", field->name);
            format_type(out, field->type);
        }
        g_string_append_c(out, ']');
    } else {
        format_type(g_string_append(out, type->kind == HG_VALUE_SEQUENCE ? "Seq(" : "Set("), type->element);
        g_string_append_c(out, ')');
    }
}

static void add_map(HgArena *arena, Schema *schema, const char *value_type)
{
    const size_t count = schema->map_names.count;
    const char *name = count == 0 ? "variables" : hg_arena_printf(arena, "variables_%zu", count + 1);
    HG_PUSH(arena, schema->map_names, name);
    HG_PUSH(arena, schema->map_slots, {0});
    json_object_set_new(schema->types, name, json_sprintf("Str -> %s", value_type));
}

static Schema build_schema(HgArena *arena, const HgModel *model)
{
    Schema schema = {.types = json_pack("{ss ss}", "action", "Str", "states", "Str -> Str")};
    HgIntern *types = hg_intern_new(arena, 0);
    GString *type = hg_arena_new_string(arena);
    for (HgIndex i = 0; i < model->slots.count; i++) {
        const HgSlot *slot = &model->slots.at[i];
        if (hg_slot_is_state(model, i))
            HG_PUSH(arena, schema.state_slots, i);
        if (hg_slot_get_first_leaf(model, i) != i || hg_slot_is_state(model, i))
            continue;
        if (slot->variable != NULL)
            format_type(g_string_truncate(type, 0), slot->variable->type);
        else
            g_string_assign(type, get_scalar_type_name(&slot->type));
        const HgIndex map = hg_intern(types, type->str, type->len);
        if (map == schema.map_names.count)
            add_map(arena, &schema, type->str);
        HG_PUSH(arena, schema.map_slots.at[map], i);
    }
    if (schema.map_names.count == 0)
        add_map(arena, &schema, "Int");
    json_object_set_new(schema.types, "channels",
                        json_string(model->counter_count > 0 ? "Str -> Int" : "Str -> Seq(Str)"));
    return schema;
}

static json_t *encode_contents(const HgModel *model, HgWord word)
{
    if (model->counter_count > 0)
        return hg_itf_encode_integer(word.count);
    json_t *list = json_array();
    HG_EACH (letter, word)
        json_array_append_new(list, hg_json_encode_letter(model, *letter));
    return list;
}

/* Keeps the buffered channels in `listed`; for a net, only the marked places. */
static void filter_channels(HgIndices *listed, const HgConfig *config)
{
    hg_indices_normalize(listed);
    size_t count = 0;
    HG_EACH (channel, *listed)
        if (hg_model_is_counter(config->model, *channel)
                ? config->contents[*channel].count > 0
                : config->model->channels.at[*channel].kind != HG_SYNC)
            listed->at[count++] = *channel;
    listed->count = count;
}

typedef enum { FRAGMENT_ACTION, FRAGMENT_VARIABLE, FRAGMENT_CHANNEL } FragmentKind;

/* States consist of few distinct fragments: actions, and pairs of a name and a value. Each is encoded once.
 */
typedef struct {
    HgArena *arena;
    GString *out;
    const HgWalk *walk;
    HgIntern *fragment_keys;
    HG_VECTOR(const char *) fragments; /* the JSON text for each key */
    HgIndices key_buffer;
} StateWriter;

/* `subject` is a rule or HG_NONE, a first leaf, or a channel. */
static json_t *encode_fragment(const HgWalk *walk, FragmentKind kind, HgIndex subject)
{
    const HgConfig *config = walk->config;
    const HgModel *model = config->model;
    if (kind == FRAGMENT_CHANNEL)
        return json_pack("[so]", model->channels.at[subject].name,
                         encode_contents(model, config->contents[subject]));
    if (kind == FRAGMENT_VARIABLE) {
        const HgSlot *slot = &model->slots.at[subject];
        return json_pack("[so]",
                         hg_slot_is_state(model, subject) ? model->components.at[slot->owner].name
                                                          : hg_slot_get_variable_name(slot),
                         hg_json_encode_variable(model, subject, config->values, HG_JSON_ITF));
    }
    g_autoptr(GString) action = g_string_new(subject == HG_NONE ? "init" : "");
    if (subject != HG_NONE)
        hg_describe_rules(action, model, subject, walk->step->partner);
    return json_string(action->str);
}

static HgIndex intern_fragment(StateWriter *writer, FragmentKind kind, HgIndex subject)
{
    const HgConfig *config = writer->walk->config;
    const HgModel *model = config->model;
    HgIndices *key = &writer->key_buffer;
    key->count = 0;
    HG_PUSH(writer->arena, *key, kind);
    HG_PUSH(writer->arena, *key, subject);
    if (kind == FRAGMENT_VARIABLE)
        for (HgIndex leaf = subject;
             leaf < model->slots.count && hg_slot_get_first_leaf(model, leaf) == subject; leaf++)
            HG_PUSH(writer->arena, *key, (HgIndex)config->values[leaf]);
    else if (kind == FRAGMENT_CHANNEL && hg_model_is_counter(model, subject))
        HG_PUSH(writer->arena, *key, config->contents[subject].count);
    else if (kind == FRAGMENT_CHANNEL)
        HG_APPEND(writer->arena, *key, config->contents[subject]);
    else if (subject != HG_NONE)
        HG_PUSH(writer->arena, *key, writer->walk->step->partner);
    return HG_INTERN_VECTOR(writer->fragment_keys, *key);
}

static void write_fragment(StateWriter *writer, FragmentKind kind, HgIndex subject)
{
    const HgIndex index = intern_fragment(writer, kind, subject);
    if (index < writer->fragments.count) {
        g_string_append(writer->out, writer->fragments.at[index]);
        return;
    }
    const size_t start_length = writer->out->len;
    hg_json_dump(writer->out, encode_fragment(writer->walk, kind, subject));
    HG_PUSH(writer->arena, writer->fragments,
            hg_arena_strdup(writer->arena, writer->out->str + start_length));
}

static void write_map(StateWriter *writer, const char *name, FragmentKind kind, HgIndices subjects)
{
    hg_put_printf(writer->out, ",\"%s\":{\"#map\":[", name);
    HG_EACH (subject, subjects) {
        if (subject != subjects.at)
            g_string_append_c(writer->out, ',');
        write_fragment(writer, kind, *subject);
    }
    g_string_append(writer->out, "]}");
}

static void write_state(StateWriter *writer, const Schema *schema, HgIndices channels)
{
    const HgWalk *walk = writer->walk;
    hg_put_printf(writer->out, "%s\n{\"#meta\":{\"index\":%zu},\"action\":", walk->taken > 0 ? "," : "",
                  walk->taken);
    write_fragment(writer, FRAGMENT_ACTION, walk->taken > 0 ? walk->step->rule : HG_NONE);
    write_map(writer, "states", FRAGMENT_VARIABLE, schema->state_slots);
    for (size_t map = 0; map < schema->map_names.count; map++)
        write_map(writer, schema->map_names.at[map], FRAGMENT_VARIABLE, schema->map_slots.at[map]);
    write_map(writer, "channels", FRAGMENT_CHANNEL, channels);
    g_string_append_c(writer->out, '}');
}

/* One state to a line. Returns whether the run is a lasso. */
static bool write_states(GString *out, const Schema *schema, const HgRun *run, HgStyle style)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgIndices listed = {0};
    hg_span_append(arena, (HgSpan){0, run->model->channels.count}, &listed);
    const HgConfig *loop_start = NULL;
    HgWalk *walk = hg_walk_new(arena, run);
    StateWriter writer = {.arena = arena, .out = out, .walk = walk, .fragment_keys = hg_intern_new(arena, 0)};
    do {
        if (walk->taken > 0 && run->model->counter_count > 0)
            HG_EACH (transfer, walk->step->transfers)
                HG_PUSH(arena, listed, transfer->channel);
        filter_channels(&listed, walk->config);
        write_state(&writer, schema, listed);
        if (walk->taken == run->loop)
            loop_start = hg_config_copy(arena, walk->config);
    } while (!hg_is_run_output_interrupted(run, style) && hg_walk_advance(walk));
    return loop_start != NULL && hg_config_equal(loop_start, walk->config);
}

void hg_run_write_itf(GString *out, const HgRun *run, const HgProperty *property, HgStyle style)
{
    const size_t start_length = out->len;
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const Schema schema = build_schema(arena, run->model);
    json_t *meta =
        json_pack("{ss ss so so so}", "format", "ITF", "description", "Created by Higman", "source",
                  hg_json_encode_text(run->model->name), "options",
                  hg_json_encode_text(hg_format_model_options(arena, run->model)), "varTypes", schema.types);
    if (property != NULL)
        json_object_update_new(meta, json_pack("{so so}", "property", hg_json_encode_text(property->name),
                                               "claim", hg_json_encode_text(property->text)));
    g_string_append(out, "{\"vars\":[\"action\",\"states\",");
    HG_EACH (name, schema.map_names)
        g_string_append_printf(out, "\"%s\",", *name);
    g_string_append(out, "\"channels\"],\"states\":[");
    const bool is_lasso = write_states(out, &schema, run, style);
    g_string_append(out, "\n],");
    if (is_lasso)
        g_string_append_printf(out, "\"loop\":%u,", run->loop);
    else if (run->loop != HG_NONE)
        json_object_set_new(meta, "repeats-from", json_integer(run->loop));
    hg_json_dump(g_string_append(out, "\"#meta\":"), meta);
    g_string_append(out, "}\n");
    if (hg_is_run_output_interrupted(run, style))
        g_string_truncate(out, start_length);
}
