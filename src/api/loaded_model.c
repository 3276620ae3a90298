#include "api/loaded_model.h"

#include "api/usage.h"
#include "ir/instance.h"
#include "output/certificate.h"
#include "property/fault_condition.h"
#include "property/parameterized/family.h"
#include "runtime/limited_budget.h"
#include "runtime/system_limits.h"
#include "util/foreign_budget.h"
#include "util/hash.h"

#include <inttypes.h>

enum { MAX_REFUSED_VALUES = 1000 };

static const char *const default_claims[] = {"deadlock_free", "terminates",
                                             "terminates assuming weak components",
                                             "terminates assuming strong components"};

static HgLoadedModel *create_loaded_model(HgArena *arena, const char *path, const HgLoadOptions *options,
                                          const HgModel *model)
{
    HgLoadedModel *loaded = HG_NEW(arena, HgLoadedModel, 1);
    *loaded = (HgLoadedModel){
        .arena = arena, .path = hg_arena_strdup(arena, path), .options = *options, .model = model};
    loaded->options.defines = hg_strings_copy(arena, options->defines);
    loaded->options.spec = model->spec;
    loaded->decider = hg_arena_own(arena, hg_decider_new(model), (GDestroyNotify)hg_decider_free);
    return loaded;
}

static HgModel *load_model(const char *path, const HgSource *text, HgLoadOptions options, GError **error)
{
    if (options.memory_megabytes == 0)
        options.memory_megabytes = (uint32_t)MIN(hg_memory_get_default_limit() >> 20, UINT32_MAX);
    HgModel *model = text != NULL ? hg_model_load_text(text->name, text->text, text->length, &options, error)
                                  : hg_model_load(path, &options, error);
    if (model != NULL) {
        model->defines = hg_strings_copy(model->arena, options.defines);
        model->lossy = options.channels.lossy;
        model->spec = options.spec != NULL ? hg_arena_strdup(model->arena, options.spec) : NULL;
    }
    return model;
}

/* Sets family->first to the least value that the assertions accept, and returns its member. */
static HgModel *load_first_member(const char *path, const HgSource *text, const HgLoadOptions *options,
                                  HgFamily *family, GError **error)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    g_autoptr(GError) first_refusal = NULL;
    for (family->first = family->from; family->first < family->from + MAX_REFUSED_VALUES; family->first++) {
        bool is_refused = false;
        HgLoadOptions closed = *options;
        closed.defines = hg_defines_close_range(arena, options->defines, family->first);
        closed.is_refused = &is_refused;
        g_autoptr(GError) failure = NULL;
        HgModel *model = load_model(path, text, closed, &failure);
        if (!is_refused) {
            if (model == NULL)
                g_propagate_error(error, g_steal_pointer(&failure));
            return model;
        }
        if (first_refusal == NULL)
            first_refusal = g_steal_pointer(&failure);
    }
    g_propagate_error(error, g_steal_pointer(&first_refusal));
    return NULL;
}

/* `define` is the open range, and `prototype` has its values. */
static void attach_family(HgLoadedModel *loaded, const char *define, HgFamily prototype)
{
    HgFamily *family = HG_COPY(loaded->arena, HgFamily, &prototype, 1);
    HgModel *model = HG_COPY(loaded->arena, HgModel, loaded->model, 1);
    model->defines = loaded->options.defines;
    model->family = family;
    family->model = model;
    family->parameter = hg_ir_find_symbol(model->ir, HG_NAMESPACE_VALUES, define, strcspn(define, "="));
    loaded->family = create_loaded_model(loaded->arena, loaded->path, &loaded->options, model);
}

HgLoadedModel *hg_loaded_model_load(const char *path, const HgSource *text, const HgLoadOptions *options,
                                    GError **error)
{
    const char *open_range = NULL;
    HgFamily family = {.channels = options->channels};
    for (const char *const *define = options->defines; define != NULL && *define != NULL; define++) {
        if (!g_str_has_suffix(*define, ".."))
            continue;
        if (open_range != NULL || !hg_define_parse_open_range(*define, &family.from)) {
            hg_set_usage_error(error,
                               open_range != NULL ? "-D %s: only one constant can have an open range"
                                                  : "-D %s: an open range is an integer followed by `..`",
                               *define);
            return NULL;
        }
        open_range = *define;
    }
    HgModel *model = open_range != NULL ? load_first_member(path, text, options, &family, error)
                                        : load_model(path, text, *options, error);
    if (model == NULL)
        return NULL;
    HgArena *arena = hg_arena_new(NULL);
    g_autoptr(HgLoadedModel) loaded =
        create_loaded_model(arena, path, options, hg_arena_own(arena, model, (GDestroyNotify)hg_model_free));
    if (open_range == NULL)
        return g_steal_pointer(&loaded);
    attach_family(loaded, open_range, family);
    const HgIrSymbol *parameter = loaded->family->model->family->parameter;
    if (parameter != NULL && parameter->kind == HG_SYMBOL_CONSTANT && parameter->type->kind == HG_IR_TYPE_INT)
        return g_steal_pointer(&loaded);
    hg_set_usage_error(error, "-D %s: an open range needs an integer constant of the model", open_range);
    return NULL;
}

HgLoadedModel *hg_loaded_model_derive(const HgLoadedModel *loaded, const HgConfig *config)
{
    HgArena *arena = hg_arena_new(NULL);
    HgModel *model = HG_COPY(arena, HgModel, hg_config_derive_model(arena, config), 1);
    model->starts_here = true;
    return create_loaded_model(arena, loaded->path, &loaded->options, model);
}

void hg_loaded_model_free(HgLoadedModel *loaded)
{
    if (loaded != NULL)
        hg_arena_free(loaded->arena);
}

HgSources hg_model_list_sources(const HgModel *model, HgArena *arena)
{
    HgSources sources = {0};
    HG_PUSH(arena, sources, model->ir->source);
    HG_EACH (range, model->ir->source_ranges)
        if (range->imported != NULL && range->imported != model->ir->source)
            HG_PUSH(arena, sources, range->imported);
    return sources;
}

json_t *hg_model_hash_sources(const HgModel *model)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgSources sources = hg_model_list_sources(model, arena);
    json_t *hashes = json_object();
    HG_EACH (source, sources) {
        g_autofree char *name = g_utf8_make_valid((*source)->name, -1);
        json_object_set_new(hashes, name,
                            json_sprintf("%016" PRIx64, XXH3_64bits((*source)->text, (*source)->length)));
    }
    return hashes;
}

HgConstants hg_loaded_model_list_constants(const HgLoadedModel *loaded, HgArena *arena)
{
    HgConstants constants = {0};
    if (loaded->model->instance == NULL)
        return constants;
    HG_EACH (entry, loaded->model->ir->declarations) {
        const HgIrSymbol *symbol = *entry;
        if (symbol->kind == HG_SYMBOL_CONSTANT && symbol->type->kind <= HG_IR_TYPE_INT)
            HG_PUSH(arena, constants,
                    {symbol->name, loaded->model->instance->symbols[symbol->id].constant.scalar->value,
                     symbol->type->kind == HG_IR_TYPE_BOOL});
    }
    return constants;
}

HgProperties hg_loaded_model_list_properties(HgLoadedModel *loaded)
{
    if (loaded->properties.count > 0)
        return loaded->properties;
    const bool has_default_claims = loaded->model->has_default_claims || loaded->model->properties.count == 0;
    for (size_t i = 0; has_default_claims && i < G_N_ELEMENTS(default_claims); i++) {
        const HgProperty *property = hg_property_parse(loaded->arena, loaded->model, default_claims[i], NULL);
        if (property != NULL)
            HG_PUSH(loaded->arena, loaded->properties, property);
    }
    HG_EACH (property, loaded->model->properties)
        HG_PUSH(loaded->arena, loaded->properties, property);
    return loaded->properties;
}

/* A property of hg_loaded_model_list_properties(), or in_range. NULL on an error. */
static const HgProperty *find_property(HgLoadedModel *loaded, const char *name, GError **error)
{
    const HgProperties properties = hg_loaded_model_list_properties(loaded);
    HG_EACH (property, properties)
        if (g_str_equal((*property)->name, name))
            return *property;
    if (g_str_equal(hg_property_get_in_range()->name, name))
        return hg_property_get_in_range();
    if (error == NULL)
        return NULL;
    if (g_str_equal(name, "sound") && loaded->model->counter_count > 0) {
        hg_set_usage_error(
            error, "only an imported workflow net has the property 'sound': it needs exactly one place "
                   "without an input arc, one without an output arc, and every node on a path between them");
        return NULL;
    }
    if (hg_property_parse(loaded->arena, loaded->model, name, NULL) != NULL) {
        hg_set_usage_error(error, "there is no property '%s'; that is a claim, for -q or the REPL's query",
                           name);
        return NULL;
    }

    HgSuggestion suggestion = {.name = name};
    HG_EACH (property, properties)
        hg_suggestion_offer(&suggestion, (*property)->name);
    hg_set_unknown_name_error(error, "property", &suggestion);
    return NULL;
}

const HgProperty *hg_loaded_model_parse_claim(HgLoadedModel *loaded, const char *text, GError **error)
{
    const HgProperty *property = find_property(loaded, text, NULL);
    return property != NULL ? property : hg_property_parse(loaded->arena, loaded->model, text, error);
}

static const HgProperty *parse_query(HgLoadedModel *loaded, const char *text, GError **error)
{
    HG_EACH (property, loaded->model->properties)
        if (hg_property_is_name_only(property) && g_str_equal(property->text, text))
            return property;
    return hg_property_parse(loaded->arena, loaded->model, text, error);
}

bool hg_loaded_model_select(HgLoadedModel *loaded, const char *const *names, const char *const *queries,
                            HgProperties *selected, GError **error)
{
    const HgProperties candidates =
        *names == NULL && *queries == NULL ? hg_loaded_model_list_properties(loaded) : (HgProperties){0};
    *selected = (HgProperties){0};
    HG_EACH (property, candidates)
        if (!(*property)->is_optional)
            HG_PUSH(loaded->arena, *selected, *property);
    while (*names != NULL || *queries != NULL) {
        const HgProperty *property =
            *names != NULL ? find_property(loaded, *names++, error) : parse_query(loaded, *queries++, error);
        if (property == NULL)
            return false;
        HG_PUSH(loaded->arena, *selected, property);
    }
    return true;
}

/* Proves a property that the verdicts of a certificate presuppose, checks that proof, and adds the outcome to
 * `certification`. False, with an error, if it stays unknown. */
static bool certify_on_demand(HgLoadedModel *loaded, const HgProperty *property,
                              HgLimitedBudget *check_limits, HgCertification *certification, GError **error)
{
    HgDecideOptions limits = *check_limits->options;
    if (check_limits->deadline != INT64_MAX)
        limits.timeout = (double)MAX(check_limits->deadline - g_get_monotonic_time(), 1) / G_USEC_PER_SEC;
    limits.proof_requested = true;
    limits.engine = NULL;
    g_autoptr(HgResult) result = hg_decide(loaded->decider, property, &limits, error);
    if (result == NULL)
        return false;
    if (result->run == NULL && result->proof == NULL) {
        g_set_error(error, HG_ERROR, result->stop == HG_STOP_MEMORY ? HG_ERROR_MEMORY : HG_ERROR_INTERRUPT,
                    "the certificate presupposes %s, which could not be proved: %s", property->name,
                    result->reason != NULL ? result->reason : "the proof was not finished");
        return false;
    }
    GError *stop = NULL;
    char *failure = result->run != NULL     ? g_strdup("a fault is reachable; `higman check` shows it")
                    : result->proof_checked ? NULL
                                            : hg_result_certify_within(result, &check_limits->budget, &stop);
    if (stop != NULL) {
        g_free(failure);
        g_propagate_error(error, stop);
        return false;
    }
    certification->accepted &= failure == NULL;
    HG_PUSH(certification->arena, certification->results,
            {.name = property->name,
             .claim = property->text,
             .verdict = result->verdict,
             .evidence = "proved on demand",
             .failure = hg_arena_own(certification->arena, failure, g_free)});
    return true;
}

/* certify_on_demand() for the fault queries of `properties`, grouped by the model that they are about. */
static bool certify_claims_have_no_fault(HgLoadedModel *loaded, HgProperties properties,
                                         HgLimitedBudget *check_limits, HgCertification *certification,
                                         GError **error)
{
    HgArena *arena = certification->arena;
    while (properties.count > 0) {
        HgProperties group = {0}, remaining = {0};
        HG_EACH (property, properties)
            HG_PUSH(arena, *((*property)->model == properties.at[0]->model ? &group : &remaining), *property);
        const HgFaultQuery queries[] = {hg_build_configuration_fault_query(arena, group.at, group.count),
                                        hg_build_run_fault_query(arena, group.at, group.count)};
        for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
            if (queries[i].condition != NULL &&
                !certify_on_demand(loaded, &queries[i].claim, check_limits, certification, error))
                return false;
        properties = remaining;
    }
    return true;
}

/* The property of `certified`, about the member of the family that violates it. NULL on an error. */
static const HgProperty *instantiate_member_property(HgLoadedModel *loaded, const HgCertified *certified,
                                                     HgBudget *budget, GError **error)
{
    const HgFamily *family = loaded->model->family;
    HgModel *member =
        hg_family_instantiate(family, certified->parameter_value, budget, &(bool){false}, error);
    if (member == NULL)
        return NULL;
    hg_arena_own(loaded->arena, member, (GDestroyNotify)hg_model_free);
    const HgProperty *counterpart =
        hg_family_instantiate_property(family, certified->property, member, error);
    if (counterpart == NULL)
        return NULL;
    HgProperty *property = HG_COPY(loaded->arena, HgProperty, counterpart, 1);
    property->model = member;
    return property;
}

/* The check's other threads and Jansson allocate outside its budget, so each checkpoint requests some memory.
 * That makes the budget compare the resident size with the limit every few milliseconds. */
static void check_certify_limits(HgBudget *budget)
{
    enum { BYTES_PER_CHECKPOINT = 16 << 10 };
    hg_limited_budget_check(budget);
    hg_budget_request_bytes(budget, BYTES_PER_CHECKPOINT);
}

HgCertification *hg_loaded_model_certify(HgLoadedModel *loaded, const char *path,
                                         const HgDecideOptions *limits, double total_timeout, GError **error)
{
    HgLimitedBudget check_limits = hg_limited_budget_new(
        limits,
        total_timeout > 0 ? g_get_monotonic_time() + (int64_t)(total_timeout * G_USEC_PER_SEC) : INT64_MAX);
    check_limits.budget.checkpoint = check_certify_limits;
    g_autoptr(HgCertification) certification =
        hg_certify_file(loaded->model, path, &check_limits.budget, error);
    if (certification == NULL || !certification->accepted)
        return g_steal_pointer(&certification);
    bool has_in_range = false, has_holds = false;
    HgProperties proved = {0};
    HG_EACH (certified, certification->results) {
        has_in_range |= certified->property->kind == HG_CLAIM_IN_RANGE;
        has_holds |= certified->verdict == HG_HOLDS;
        const HgProperty *property = certified->property;
        if (loaded->model->family != NULL) {
            /* A proof for the whole family covers the faults of its claim. */
            if (certified->verdict == HG_HOLDS || (!certified->has_proof && property->assumptions.count == 0))
                continue;
            property = instantiate_member_property(loaded, certified, &check_limits.budget, error);
            if (property == NULL)
                return NULL;
        }
        if (certified->has_proof || hg_assumptions_may_fault_outside_run(property))
            HG_PUSH(certification->arena, proved, property);
    }
    if (!has_in_range && (has_holds || loaded->model->family == NULL) &&
        !certify_on_demand(loaded,
                           hg_find_certifiable_property(loaded->model, hg_property_get_in_range()->name),
                           &check_limits, certification, error))
        return NULL;
    if (!certify_claims_have_no_fault(loaded, proved, &check_limits, certification, error))
        return NULL;
    return g_steal_pointer(&certification);
}
