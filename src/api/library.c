#include "higman/check.h"

#include "api/loaded_model.h"
#include "api/settings.h"
#include "api/usage.h"
#include "model/names.h"
#include "output/json.h"
#include "output/phrases.h"
#include "output/report.h"
#include "property/probability.h"

G_STATIC_ASSERT(HIGMAN_UNKNOWN == (int)HG_UNKNOWN && HIGMAN_HOLDS == (int)HG_HOLDS &&
                HIGMAN_VIOLATED == (int)HG_VIOLATED);

struct HigmanOptions {
    HgArena *arena;
    HgSettings settings;
};

/* Reference-counted: each result holds a reference. */
struct HigmanModel {
    HgLoadedModel *loaded;
    const char **properties, **warnings;
    atomic_bool interrupt;
};

struct HigmanResult {
    HigmanModel *model;
    HgResult *result;
    HgResult *in_range; /* NULL if it holds, or is the claim itself */
};

/* The arguments and the result of a public function that runs under run_guarded(). */
typedef struct {
    HigmanModel *model;
    const HigmanOptions *options;
    const HigmanResult *checked;
    HigmanOptions *modified_options;
    const char *text; /* a path, a claim or the name of an option */
    const char *value;
    const HgSource *source;
    GError **error;
    gpointer result;
} Request;

/* A failed allocation in an arena gives NULL and an error. The memory of the abandoned call is not freed. */
static gpointer run_guarded(void (*work)(gpointer request), Request request)
{
    if (hg_budget_run(&(HgBudget){0}, work, &request) != HG_STOP_NONE) {
        g_clear_error(request.error);
        g_set_error_literal(request.error, HG_ERROR, HG_ERROR_MEMORY, "out of memory");
    }
    return request.result;
}

static void create_options(gpointer data)
{
    HgArena *arena = hg_arena_new(NULL);
    ((Request *)data)->result =
        HG_COPY(arena, HigmanOptions, (&(HigmanOptions){arena, hg_default_settings}), 1);
}

HigmanOptions *higman_options_new(void)
{
    return run_guarded(create_options, (Request){0});
}

void higman_options_free(HigmanOptions *options)
{
    if (options != NULL)
        hg_arena_free(options->arena);
}

static bool set_option(HigmanOptions *options, const char *name, const char *value, GError **error)
{
    const HgOption *option = hg_option_find(name, error);
    if (option != NULL && (option->group & (HG_OPTIONS_MODEL | HG_OPTIONS_LIMITS)) == 0)
        return hg_set_usage_error(error, "'%s' is an option of commands only", name);
    return option != NULL && hg_option_set(option, options->arena, &options->settings, value, error);
}

static void run_set_option(gpointer data)
{
    Request *request = data;
    if (set_option(request->modified_options, request->text, request->value, request->error))
        request->result = request->modified_options;
}

bool higman_options_set(HigmanOptions *options, const char *name, const char *value, GError **error)
{
    if (options == NULL) {
        g_set_error_literal(error, HG_ERROR, HG_ERROR_MEMORY,
                            "out of memory: higman_options_new returned NULL");
        return false;
    }
    return run_guarded(
               run_set_option,
               (Request){.modified_options = options, .text = name, .value = value, .error = error}) != NULL;
}

static const HgSettings *get_settings(const HigmanOptions *options)
{
    return options != NULL ? &options->settings : &hg_default_settings;
}

static HigmanModel *wrap_loaded_model(HgLoadedModel *loaded)
{
    if (loaded == NULL)
        return NULL;
    HigmanModel *model = g_atomic_rc_box_new0(HigmanModel);
    model->loaded = loaded = hg_loaded_model_get_subject(loaded);

    const HgProperties properties = hg_loaded_model_list_properties(loaded);
    model->properties = HG_NEW(loaded->arena, const char *, properties.count + 2);
    size_t count = 0;
    HG_EACH (property, properties)
        if (!(*property)->is_optional)
            model->properties[count++] = (*property)->name;
    if ((loaded->model->may_fault || loaded->model->family != NULL) &&
        !g_strv_contains(model->properties, hg_property_get_in_range()->name))
        model->properties[count] = hg_property_get_in_range()->name;

    model->warnings = HG_NEW(loaded->arena, const char *, loaded->model->warnings.count + 1);
    for (size_t i = 0; i < loaded->model->warnings.count; i++)
        model->warnings[i] = loaded->model->warnings.at[i];
    return model;
}

static void load_model(gpointer data)
{
    Request *request = data;
    request->result = wrap_loaded_model(hg_loaded_model_load(
        request->text, request->source, &get_settings(request->options)->load, request->error));
}

HigmanModel *higman_model_load(const char *path, const HigmanOptions *options, GError **error)
{
    return run_guarded(load_model, (Request){.options = options, .text = path, .error = error});
}

HigmanModel *higman_model_parse(const char *name, const char *text, const HigmanOptions *options,
                                GError **error)
{
    const HgSource source = {name, text, (uint32_t)strnlen(text, HG_MAX_SOURCE_BYTES + 1)};
    return run_guarded(load_model,
                       (Request){.options = options, .text = name, .source = &source, .error = error});
}

static void clear_model(gpointer model)
{
    hg_loaded_model_free(((HigmanModel *)model)->loaded);
}

void higman_model_free(HigmanModel *model)
{
    if (model != NULL)
        g_atomic_rc_box_release_full(model, clear_model);
}

const char *const *higman_model_properties(const HigmanModel *model)
{
    return model->properties;
}

const char *const *higman_model_warnings(const HigmanModel *model)
{
    return model->warnings;
}

/* The caller sees one verdict, which must not be `holds` where `higman check` would fail on in_range. */
static void report_fault(HgResult *result, const HgResult *in_range)
{
    const char *reason =
        in_range->verdict == HG_VIOLATED
            ? "in_range is violated: a step can fault, and the claim was decided without that step"
            : hg_arena_printf(result->arena, "in_range is unknown: %s", in_range->reason);
    if (result->verdict == HG_HOLDS)
        hg_result_retract(result, reason);
    else
        hg_result_add_remark(result, reason);
}

static HigmanResult *check_claim(HigmanModel *model, const char *claim, const HigmanOptions *options,
                                 GError **error)
{
    model->interrupt = false;
    HgDecideOptions limits = hg_settings_get_limits(get_settings(options));
    limits.interrupt = &model->interrupt;
    const HgProperty *property = hg_loaded_model_parse_claim(model->loaded, claim, error);
    HgResult *result = property != NULL ? hg_decide(model->loaded->decider, property, &limits, error) : NULL;
    if (result == NULL)
        return NULL;
    HgResult *in_range = property->kind == HG_CLAIM_IN_RANGE
                             ? NULL
                             : hg_decide_in_range(model->loaded->decider, &limits, result->seconds);
    if (in_range != NULL)
        report_fault(result, in_range);
    if (hg_verdict_depends_on_omissions(model->loaded->model, property, result->verdict))
        hg_result_retract(result,
                          hg_arena_printf(result->arena, "the verdict is '%s' for the net without %s only",
                                          hg_verdict_get_name(result->verdict),
                                          hg_describe_omissions(model->loaded->model)));
    return g_memdup2(&(HigmanResult){g_atomic_rc_box_acquire(model), result, in_range}, sizeof(HigmanResult));
}

static void run_check(gpointer data)
{
    Request *request = data;
    request->result = check_claim(request->model, request->text, request->options, request->error);
}

HigmanResult *higman_check(HigmanModel *model, const char *claim, const HigmanOptions *options,
                           GError **error)
{
    return run_guarded(run_check,
                       (Request){.model = model, .options = options, .text = claim, .error = error});
}

void higman_model_interrupt(HigmanModel *model)
{
    model->interrupt = true;
}

void higman_result_free(HigmanResult *result)
{
    if (result == NULL)
        return;
    hg_result_free(result->result);
    hg_result_free(result->in_range);
    higman_model_free(result->model);
    g_free(result);
}

const char *higman_verdict_name(HigmanVerdict verdict)
{
    return hg_verdict_get_name((HgVerdict)verdict);
}

HigmanVerdict higman_result_verdict(const HigmanResult *result)
{
    return (HigmanVerdict)result->result->verdict;
}

const char *higman_result_explanation(const HigmanResult *result)
{
    return result->result->verdict == HG_UNKNOWN ? result->result->reason : result->result->method;
}

bool higman_result_is_vacuous(const HigmanResult *result)
{
    return result->result->vacuity != NULL;
}

bool higman_result_get_probability(const HigmanResult *result, HigmanProbability *probability)
{
    const HgProbabilityBounds *bounds = result->result->probability;
    if (bounds == NULL)
        return false;
    memcpy(probability->minimum, bounds->at[HG_OBJECTIVE_MINIMUM], sizeof probability->minimum);
    memcpy(probability->maximum, bounds->at[HG_OBJECTIVE_MAXIMUM], sizeof probability->maximum);
    return true;
}

static void format_text(gpointer data)
{
    Request *request = data;
    const HigmanResult *result = request->checked;
    GString *text = g_string_new(NULL);
    hg_report_result(text, result->result, (HgStyle){0});
    if (result->in_range != NULL)
        hg_report_result(text, result->in_range, (HgStyle){0});
    request->result = g_string_free(text, false);
}

static void format_json(gpointer data)
{
    Request *request = data;
    const HigmanResult *result = request->checked;
    json_auto_t *json = hg_json_encode_result(result->result, (HgStyle){0});
    if (result->in_range != NULL)
        json_object_set_new(json, "in_range", hg_json_encode_result(result->in_range, (HgStyle){0}));
    g_autofree char *text = json_dumps(json, HG_JSON_STYLE);
    request->result = g_strconcat(text, "\n", NULL);
}

char *higman_result_to_text(const HigmanResult *result)
{
    return run_guarded(format_text, (Request){.checked = result});
}

char *higman_result_to_json(const HigmanResult *result)
{
    return run_guarded(format_json, (Request){.checked = result});
}
