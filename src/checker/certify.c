#include "checker/certify.h"

#include "checker/parameterized/family_checker.h"
#include "checker/witness_checker.h"
#include "frontend/load.h"
#include "model/names.h"
#include "property/fault_condition.h"
#include "property/subqueries/random_conjuncts.h"
#include "trace/replay.h"
#include "trace/run_evaluation.h"
#include "util/foreign_budget.h"

#include <errno.h>
#include <glib/gstdio.h>

/* The check of one result. */
typedef struct {
    HgCheckContext context;
    const HgProperty *property;
    const json_t *entry;
} EntryCheck;

static const char *get_string_member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static HgVerdict get_verdict(const json_t *entry)
{
    for (HgVerdict verdict = HG_HOLDS; verdict <= HG_VIOLATED; verdict++)
        if (g_strcmp0(get_string_member(entry, "verdict"), hg_verdict_get_name(verdict)) == 0)
            return verdict;
    return HG_UNKNOWN;
}

/* A fault gives an expression an arbitrary value, so a run along which the claim faults shows nothing. */
static void check_claim_has_no_fault(HgCheckContext *context, const HgRun *run)
{
    HgArena *arena = context->arena;
    const HgProperty *property = context->query->property;
    if (!hg_property_may_fault(property))
        return;
    const HgExpr *condition = hg_property_build_fault_condition(arena, property);
    const HgFaultQuery shielded = hg_build_run_fault_query(arena, &property, 1);
    if (hg_run_find_fault(arena, run, condition, HG_FIRST_FAULT).position != HG_NONE ||
        (shielded.condition != NULL &&
         hg_replay(arena, hg_query_new(arena, run->model, &shielded.claim), run).error == NULL))
        hg_reject(context, "the run is no witness: the claim faults along it");
}

void hg_check_entry(HgCheckContext *context, const HgProperty *property, const json_t *entry)
{
    const HgVerdict verdict = get_verdict(entry);
    if (context->model->family != NULL && verdict == HG_VIOLATED)
        property = hg_check_select_member(context, property, entry);
    context->query = hg_query_new(context->arena, context->model, property);
    context->model = context->query->model;
    if (verdict == HG_UNKNOWN)
        hg_reject(context, "the verdict is neither holds nor violated");
    if (hg_property_assumes_random(property) && context->model->has_unbounded_reliable)
        hg_reject(context, "`random` does not apply to unbounded reliable channels");
    if (hg_property_assumes_random(property) && context->model->has_optional_rules)
        hg_reject(context, "`random` does not apply to optional rules");
    context->is_refutation = property->kind == HG_CLAIM_PROBABILITY && verdict == HG_VIOLATED;
    if (context->model->family != NULL && property->kind != HG_CLAIM_PROBABILITY) {
        hg_check_family_proof(context, hg_proof_get_member(context, entry, "proof", JSON_OBJECT));
    } else if (verdict == hg_query_get_verdict(context->query, true) && !context->is_refutation) {
        const HgRun *run = hg_proof_read_run(context, entry);
        hg_check_witness(context, run, entry);
        check_claim_has_no_fault(context, run);
    } else {
        hg_check_proof(context, context->query, hg_proof_get_member(context, entry, "proof", JSON_OBJECT));
    }
}

static void check_entry(gpointer data)
{
    EntryCheck *check = data;
    check->context.arena = hg_arena_new(check->context.budget);
    hg_check_entry(&check->context, check->property, check->entry);
}

/* Describes `stop`, and sets `error` if that is a limit. */
static const char *report_stop(HgStop stop, GError **error)
{
    const char *reason = stop == HG_STOP_INTERRUPT ? "the check was interrupted"
                         : stop == HG_STOP_TIME    ? "the check ran out of time"
                         : stop == HG_STOP_MEMORY  ? "the check ran out of memory"
                                                   : "the check could not be completed";
    if (stop == HG_STOP_INTERRUPT || stop == HG_STOP_TIME || stop == HG_STOP_MEMORY)
        g_set_error_literal(error, HG_ERROR, stop == HG_STOP_MEMORY ? HG_ERROR_MEMORY : HG_ERROR_INTERRUPT,
                            reason);
    return reason;
}

char *hg_certify_entry_within(const HgModel *model, const HgProperty *property, const json_t *entry,
                              HgBudget *budget, GError **error)
{
    char *failure = NULL;
    HgBudget unlimited = {0};
    EntryCheck check = {.context = {.model = model,
                                    .budget = budget != NULL ? budget : &unlimited,
                                    .failure = &failure,
                                    .thread_count = g_get_num_processors()},
                        .property = property,
                        .entry = entry};
    const HgStop stop = hg_budget_run(check.context.budget, check_entry, &check);
    hg_arena_free(check.context.arena);
    if (stop == HG_STOP_NONE || failure != NULL)
        return failure;
    return g_strdup(report_stop(stop, error));
}

char *hg_certify_entry(const HgModel *model, const HgProperty *property, const json_t *entry)
{
    return hg_certify_entry_within(model, property, entry, NULL, NULL);
}

const HgProperty *hg_find_certifiable_property(const HgModel *model, const char *name)
{
    HG_EACH (property, model->properties)
        if (g_str_equal(property->name, name))
            return property;
    return g_str_equal(name, hg_property_get_in_range()->name) ? hg_property_get_in_range() : NULL;
}

/* The model's own property, or else the parsed claim of a query. If neither, it sets the failure. */
static const HgProperty *find_property(HgArena *arena, const HgModel *model, const json_t *entry,
                                       HgCertified *certified)
{
    const char *name = get_string_member(entry, "property");
    certified->claim = hg_arena_strdup(arena, get_string_member(entry, "claim"));
    certified->name = name != NULL ? hg_arena_strdup(arena, name) : certified->claim;
    g_autoptr(GError) error = NULL;
    const HgProperty *property = name != NULL ? hg_find_certifiable_property(model, name)
                                              : hg_property_parse(arena, model, certified->claim, &error);
    if (property != NULL)
        certified->claim = property->text;
    else if (name != NULL)
        certified->failure = "the model has no property of that name";
    else
        certified->failure = hg_arena_printf(arena, "the claim does not suit the model: %s", error->message);
    return property;
}

static const char *get_evidence_name(HgArena *arena, const json_t *entry)
{
    const char *kind = get_string_member(json_object_get(entry, "proof"), "kind");
    return json_object_get(entry, "run") != NULL ? "run"
           : kind != NULL                        ? hg_arena_strdup(arena, kind)
                                                 : "none";
}

/* The commonest cause of a failure is a forgotten option. */
static const char *explain_failure(HgArena *arena, const HgModel *model, const json_t *certificate,
                                   const char *failure)
{
    const json_int_t bound = json_integer_value(json_object_get(certificate, "bound"));
    const json_t *parameter = json_object_get(certificate, "parameter");
    if (model->family == NULL && get_string_member(parameter, "name") != NULL)
        return hg_arena_printf(arena, "%s (the certificate was made with -D %s=%" JSON_INTEGER_FORMAT "..)",
                               failure, get_string_member(parameter, "name"),
                               json_integer_value(json_object_get(parameter, "from")));
    if (bound == model->bound)
        return hg_arena_strdup(arena, failure);
    if (bound == 0)
        return hg_arena_printf(arena, "%s (the certificate was made without --bound)", failure);
    return hg_arena_printf(arena, "%s (the certificate was made with --bound %" JSON_INTEGER_FORMAT ")",
                           failure, bound);
}

static const char *get_format_error(const json_t *certificate)
{
    if (g_strcmp0(get_string_member(certificate, "format"), HG_CERTIFICATE_FORMAT) != 0)
        return "it is not a certificate of Higman's";
    if (json_integer_value(json_object_get(certificate, "version")) != HG_CERTIFICATE_VERSION)
        return "this program reads only version " G_STRINGIFY(HG_CERTIFICATE_VERSION);
    const json_t *results = json_object_get(certificate, "results");
    for (size_t i = 0; i < json_array_size(results); i++)
        if (get_string_member(json_array_get(results, i), "claim") == NULL ||
            get_verdict(json_array_get(results, i)) == HG_UNKNOWN)
            return "a result lacks its claim or its verdict";
    return json_is_array(results) ? NULL : "it has no list of results";
}

static void list_uncovered(HgCertification *certification, const HgModel *model, const json_t *results)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(results); i++)
        if (get_string_member(json_array_get(results, i), "property") != NULL)
            g_hash_table_add(named, (gpointer)certification->results.at[i].name);
    HG_EACH (property, model->properties)
        if (!property->is_optional && !g_hash_table_contains(named, property->name))
            HG_PUSH(certification->arena, certification->uncovered, property->name);
}

HgCertification *hg_certify_json(const HgModel *model, const json_t *certificate, HgBudget *budget,
                                 GError **error)
{
    const char *unreadable = get_format_error(certificate);
    if (unreadable != NULL) {
        g_set_error(error, HG_ERROR, HG_ERROR_USAGE, "cannot read the certificate: %s", unreadable);
        return NULL;
    }
    const json_t *results = json_object_get(certificate, "results");
    HgArena *arena = hg_arena_new(NULL);
    HgCertification *certification = HG_NEW(arena, HgCertification, 1);
    *certification = (HgCertification){.arena = arena, .accepted = json_array_size(results) > 0};
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *entry = json_array_get(results, i);
        HgCertified certified = {.verdict = get_verdict(entry),
                                 .evidence = get_evidence_name(arena, entry),
                                 .has_proof = json_object_get(entry, "proof") != NULL};
        const HgProperty *property = certified.property = find_property(arena, model, entry, &certified);
        if (model->family != NULL)
            certified.parameter_value = json_integer_value(hg_entry_get_parameter(model->family, entry));
        GError *stop = NULL;
        g_autofree char *failure =
            property != NULL ? hg_certify_entry_within(model, property, entry, budget, &stop) : NULL;
        if (stop != NULL) {
            g_propagate_error(error, stop);
            hg_arena_free(arena);
            return NULL;
        }
        if (failure != NULL)
            certified.failure = explain_failure(arena, model, certificate, failure);
        certification->accepted &= certified.failure == NULL;
        HG_PUSH(arena, certification->results, certified);
    }
    list_uncovered(certification, model, results);
    return certification;
}

typedef struct {
    FILE *file;
    HgBudget *budget;
    HgStop stop;
} JsonReader;

static size_t read_chunk(void *buffer, size_t length, void *data)
{
    JsonReader *reader = data;
    reader->stop = hg_budget_try_poll(reader->budget, length);
    return reader->stop == HG_STOP_NONE ? fread(buffer, 1, length, reader->file) : (size_t)-1;
}

/* A file that an editor may have saved is decoded like any other text. A larger one is read as written. */
static json_t *read_json(const char *path, HgBudget *budget, GError **error)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    GStatBuf status;
    const bool is_large = g_stat(path, &status) == 0 && status.st_size > HG_MAX_SOURCE_BYTES;
    const HgSource *source = is_large ? NULL : hg_source_read(arena, path, error);
    if (!is_large && source == NULL)
        return NULL;
    JsonReader reader = {is_large ? fopen(path, "re") : fmemopen((char *)source->text, source->length, "r"),
                         budget, HG_STOP_NONE};
    if (reader.file == NULL) {
        g_set_error(error, HG_ERROR, HG_ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    json_error_t json_error;
    json_auto_t *json = json_load_callback(read_chunk, &reader, JSON_REJECT_DUPLICATES, &json_error);
    (void)fclose(reader.file);
    if (reader.stop != HG_STOP_NONE) {
        report_stop(reader.stop, error);
        return NULL;
    }
    if (json == NULL) {
        g_autofree char *reason = g_utf8_make_valid(json_error.text, -1);
        g_set_error(error, HG_ERROR, HG_ERROR_INPUT, "%s:%d:%d: error: the certificate is not JSON: %s", path,
                    MAX(json_error.line, 1), MAX(json_error.column, 1), reason);
    }
    return g_steal_pointer(&json);
}

HgCertification *hg_certify_file(const HgModel *model, const char *path, HgBudget *budget, GError **error)
{
    json_auto_t *certificate = read_json(path, budget, error);
    return certificate != NULL ? hg_certify_json(model, certificate, budget, error) : NULL;
}

void hg_certification_free(HgCertification *certification)
{
    if (certification != NULL)
        hg_arena_free(certification->arena);
}
