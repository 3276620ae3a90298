#include "model/names.h"
#include "output/json.h"
#include "output/phrases.h"
#include "output/probability_format.h"
#include "output/report.h"
#include "property/parameterized/family.h"

static void set_text(json_t *json, const char *key, const char *text)
{
    if (text != NULL)
        json_object_set_new(json, key, hg_json_encode_text(text));
}

static json_t *encode_stats(const HgResult *result)
{
    json_t *list = json_array();
    HG_EACH (engine, result->stats) {
        json_t *row = json_pack("{ss sf sI sI ss? ss?}", "engine", engine->engine, "seconds", engine->seconds,
                                "peak_bytes", (json_int_t)engine->peak_bytes, "count",
                                (json_int_t)engine->count, "unit", engine->unit, "outcome", engine->outcome);
        json_t *reductions = engine->reductions != NULL ? json_array() : NULL;
        for (const char *const *line = engine->reductions; line != NULL && *line != NULL; line++)
            json_array_append_new(reductions, hg_json_encode_text(*line));
        if (reductions != NULL)
            json_object_set_new(row, "reductions", reductions);
        json_array_append_new(list, row);
    }
    return list;
}

json_t *hg_json_encode_parameter(const HgFamily *family)
{
    return json_pack("{s:s, s:I}", "name", family->parameter->name, "from", (json_int_t)family->from);
}

json_t *hg_json_encode_violating_value(const HgResult *result)
{
    return result->family != NULL && result->verdict == HG_VIOLATED
               ? json_pack("{s:I}", result->family->parameter->name, (json_int_t)result->parameter_value)
               : NULL;
}

json_t *hg_json_encode_result(const HgResult *result, HgStyle style)
{
    const HgProperty *property = result->query->property;
    json_t *json = json_object();
    set_text(json, "property", property->name);
    set_text(json, "claim", property->text);
    set_text(json, "verdict", hg_verdict_get_name(result->verdict));
    set_text(json, "expected",
             property->expected != HG_UNKNOWN ? hg_verdict_get_name(property->expected) : NULL);
    if (result->family != NULL && result->verdict == HG_HOLDS)
        json_object_set_new(json, "parameter", hg_json_encode_parameter(result->family));
    if (result->family != NULL && result->verdict == HG_VIOLATED)
        json_object_set_new(json, "defines", hg_json_encode_violating_value(result));
    set_text(json, "invariant", result->invariant);
    set_text(json, "class", hg_class_get_name(result->class.class));
    set_text(json, "theorem", result->class.theorem);
    set_text(json, "method", result->method);
    json_object_set_new(json, "seconds", json_real(result->seconds));
    if (result->verdict != HG_UNKNOWN && result->run == NULL)
        json_object_set_new(json, "proof_checked", json_boolean(result->proof_checked));
    set_text(json, "reason", result->reason);
    set_text(json, "remark", result->remark);
    set_text(json, "hint", result->hint);
    set_text(json, "internal_error", result->internal_error);
    if (result->vacuity != NULL)
        json_object_set_new(json, "vacuous", json_true());
    set_text(json, "vacuity", result->vacuity);
    if (hg_verdict_depends_on_omissions(result->query->model, property, result->verdict))
        json_object_set_new(json, "depends_on_omitted", json_true());
    if (result->exact_bound >= 0)
        json_object_set_new(json, "exact_bound", json_integer(result->exact_bound));
    if (result->probability != NULL)
        json_object_set_new(json, "probability", hg_json_encode_probability(result->probability));
    if (style.stats)
        json_object_set_new(json, "stats", encode_stats(result));
    if (result->run == NULL)
        return json;
    g_autoptr(GString) cause = g_string_new(NULL);
    hg_describe_cause(cause, result->run, result->query);
    set_text(json, "cause", cause->len > 0 ? cause->str : NULL);
    if (result->query->kind == HG_QUERY_CTL)
        json_object_set_new(json, "cause_position", json_integer(result->run->subformula_position));
    json_object_set_new(json, "run", hg_json_encode_run(result->run, &result->replay, style));
    return json;
}

json_t *hg_json_encode_instance(const char *path, const HgLoadOptions *options)
{
    const HgChannelOptions channels = options->channels;
    json_t *values = json_object();
    for (const char *const *defines = options->defines; defines != NULL && *defines != NULL; defines++) {
        const char *value = strchr(*defines, '=') + 1;
        json_t *parsed = json_loads(value, JSON_DECODE_ANY, NULL);
        json_object_setn_new(values, *defines, value - 1 - *defines,
                             parsed != NULL ? parsed : json_string(value));
    }
    return json_pack("{s:o, s:o, s:o, s:b, s:o*, s:o*}", "model", hg_json_encode_text(path), "defines",
                     values, "bound", channels.bound > 0 ? json_integer(channels.bound) : json_null(),
                     "lossy", channels.lossy, "unbounded", channels.unbounded ? json_true() : NULL, "spec",
                     options->spec != NULL ? hg_json_encode_text(options->spec) : NULL);
}

json_t *hg_json_encode_model_instance(const HgModel *model)
{
    json_t *json =
        hg_json_encode_instance(model->name, &(HgLoadOptions){.defines = model->defines,
                                                              .spec = model->spec,
                                                              .channels = {.bound = model->bound,
                                                                           .lossy = model->lossy,
                                                                           .unbounded = model->unbounded}});
    set_text(json, "omitted", hg_describe_omissions(model));
    if (model->starts_here) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        json_object_set_new(json, "here", hg_json_encode_config(hg_config_new(arena, model)));
    }
    return json;
}

const char *hg_format_instance_options(HgArena *arena, json_t *instance)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(instance, "defines"), name, value)
    {
        g_string_append_printf(text, " -D %s=", name);
        if (json_is_string(value))
            g_string_append(text, json_string_value(value));
        else
            hg_json_dump(text, json_incref(value));
    }
    if (json_is_true(json_object_get(instance, "unbounded")))
        g_string_append(text, " --unbounded");
    const json_t *bound = json_object_get(instance, "bound");
    if (json_is_integer(bound))
        g_string_append_printf(text, " --bound %" JSON_INTEGER_FORMAT, json_integer_value(bound));
    if (json_is_true(json_object_get(instance, "lossy")))
        g_string_append(text, " --lossy");
    if (json_is_string(json_object_get(instance, "spec")))
        g_string_append_printf(text, " --spec %s", json_string_value(json_object_get(instance, "spec")));
    if (json_object_get(instance, "here") != NULL)
        g_string_append(text, " --here");
    if (json_is_string(json_object_get(instance, "omitted")))
        g_string_append_printf(text, " the net without %s",
                               json_string_value(json_object_get(instance, "omitted")));
    return hg_arena_strdup(arena, text->str + (text->len > 0));
}

const char *hg_format_model_options(HgArena *arena, const HgModel *model)
{
    json_auto_t *instance = hg_json_encode_model_instance(model);
    return hg_format_instance_options(arena, instance);
}

json_t *hg_json_encode_check(const HgModel *model, json_t *results)
{
    json_t *document = hg_json_encode_model_instance(model);
    json_object_set_new(document, "results", results);
    return document;
}
