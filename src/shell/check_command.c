/* Deciding the properties of one model or of a batch, and writing the files that the options ask for. */
#include "explain/explain.h"
#include "ir/ir.h"
#include "output/certificate.h"
#include "property/parameterized/family.h"
#include "shell/command_registry.h"
#include "shell/result_set.h"
#include "shell/run_files.h"
#include "shell/runs.h"
#include "shell/watch.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The check of one model. */
typedef struct {
    HgCall *call;
    HgResultSet *result_set;
    HgLoadedModel *loaded;
    json_t *certificate;         /* or NULL */
    GPtrArray *retained_results; /* of HgResult, for the files that are written last */
    HgHtmlPage *page;            /* for --html, or NULL; the result set writes that of a batch */
} CheckContext;

static void add_to_certificate(const CheckContext *context, const HgResult *result)
{
    HgCall *call = context->call;
    if (context->certificate == NULL || hg_certificate_add(context->certificate, result))
        return;
    const char *message =
        hg_arena_printf(call->arena, "the certificate leaves out %s, whose proof was not finished",
                        result->query->property->name);
    hg_session_print_diagnostic(call->session, hg_arena_printf(call->arena, "higman: warning: %s", message));
    hg_session_record_status(call->session, "certificate", HG_STATUS_UNKNOWN, message);
}

/* The explanation gets time in proportion to that of the verdict. */
static void explain_for_report(const CheckContext *context, HgResult *result)
{
    HgDecideOptions limits = hg_call_get_limits(context->call);
    const double seconds = 2 + 2 * result->seconds;
    limits.timeout = limits.timeout > 0 ? MIN(limits.timeout, seconds) : seconds;
    hg_explain_result(context->loaded->decider, result, &limits);
}

/* Takes ownership of `owned`. */
static bool report_result(CheckContext *context, HgResult *owned)
{
    HgCall *call = context->call;
    g_autoptr(HgResult) result = owned;
    const HgProperty *property = result->query->property;
    hg_result_set_add(context->result_set, result);
    if (result->run != NULL && result->family != NULL && call->session->interactive && !call->settings.json &&
        !call->settings.json_lines)
        g_string_append_printf(call->out, "To replay it, set %s %" G_GINT64_FORMAT " and check again.\n",
                               result->family->parameter->name, result->parameter_value);
    /* The simulator is on the first member of a family, and the run on any. */
    if (result->run != NULL)
        hg_save_replay_trace(call, property->name, property, result->family == NULL ? result->run : NULL);
    if (!hg_call_flush(call))
        return false;
    add_to_certificate(context, result);
    if (context->page != NULL && result->verdict == HG_HOLDS && result->run == NULL)
        explain_for_report(context, result);
    if (context->page != NULL || call->settings.export != NULL)
        g_ptr_array_add(context->retained_results, g_steal_pointer(&result));
    return true;
}

static bool export_first_run(HgCall *call, const HgResult *const *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (results[i]->run != NULL)
            return hg_export_run(call, call->settings.export, results[i]->run, results[i]->query->property);
    /* An earlier export would be mistaken for a run of this check. */
    const char *path = call->settings.export;
    g_autofree char *stale = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    if (stale != NULL && remove(stale) != 0) {
        g_set_error(&call->error, HG_ERROR, HG_ERROR_OUTPUT,
                    "no result has a run, and the old %s cannot be removed: %s", path, g_strerror(errno));
        return false;
    }
    hg_session_print_diagnostic(
        call->session,
        hg_arena_printf(call->arena, "higman: warning: no result has a run, so %s was not written%s", path,
                        stale != NULL ? ", and the old file was removed" : ""));
    return true;
}

static bool write_files(const CheckContext *context)
{
    HgCall *call = context->call;
    const HgSettings *settings = &call->settings;
    const HgResult *const *results = (const HgResult *const *)context->retained_results->pdata;
    if (settings->certificate != NULL &&
        !hg_certificate_write(context->certificate, settings->certificate, &call->error))
        return false;
    if (context->page != NULL) {
        g_autoptr(GString) html = g_string_new(NULL);
        hg_report_html(html, context->page, results, context->retained_results->len,
                       hg_call_get_file_style(call));
        if (!hg_call_write_file(call, settings->html, html))
            return false;
    }
    return settings->export == NULL || export_first_run(call, results, context->retained_results->len);
}

/* in_range is decided last, when most analyses are cached, in the time that the fastest property has left. */
static bool check_properties(CheckContext *context, HgProperties properties)
{
    bool has_in_range = false, has_verdict = false, has_only_runs = true, has_failure = false;
    double min_seconds = G_MAXDOUBLE, total_seconds = 0;
    HG_EACH (property, properties) {
        HgResult *result =
            hg_call_decide(context->call, context->loaded, *property, context->certificate != NULL);
        if (result == NULL)
            return false;
        has_in_range |= (*property)->kind == HG_CLAIM_IN_RANGE;
        has_only_runs &= result->run != NULL;
        has_verdict |= result->verdict != HG_UNKNOWN;
        has_failure |= result->verdict == HG_VIOLATED && (*property)->expected != HG_VIOLATED;
        total_seconds += result->seconds;
        min_seconds = MIN(min_seconds, result->seconds);
        if (!report_result(context, result))
            return false;
    }
    if (has_only_runs && context->loaded->model->ir->reports_faults_on_request)
        return true;
    /* The command fails whatever in_range is, so a hard proof of it does not delay the exit. */
    const double full_timeout = context->call->settings.timeout, short_timeout = ceil(2 * total_seconds + 1);
    const bool is_shortened = has_only_runs && has_failure && context->certificate == NULL &&
                              context->call->mode == HG_AT_COMMAND_LINE &&
                              (full_timeout == 0 || short_timeout < full_timeout);
    /* in_range alone must not make a certificate acceptable that proves nothing that was asked. */
    g_autoptr(HgResult) in_range =
        has_in_range ? NULL
                     : hg_call_decide_in_range(context->call, context->loaded,
                                               is_shortened ? short_timeout : full_timeout, min_seconds,
                                               context->certificate != NULL && has_verdict);
    if (in_range != NULL && in_range->verdict != HG_HOLDS)
        return report_result(context, g_steal_pointer(&in_range));
    if (in_range != NULL)
        add_to_certificate(context, in_range);
    if (!has_in_range)
        hg_result_set_mark_in_range_holds(context->result_set);
    return true;
}

static bool check_model(HgCall *call, HgResultSet *result_set, HgLoadedModel *loaded)
{
    const HgSettings *settings = &call->settings;
    loaded = hg_loaded_model_get_subject(loaded);
    if (loaded->model->family != NULL && settings->coverage)
        return hg_call_set_usage_error(call, "--coverage is for one value of each constant");
    /* With --here, `loaded` lasts only for the call, but a replay trace keeps its property for longer. */
    HgLoadedModel *owner = settings->here ? call->session->loaded : loaded;
    HgProperties properties;
    if (!hg_loaded_model_select(owner, settings->properties, settings->queries, &properties, &call->error))
        return false;
    HG_EACH (property, properties)
        if (settings->here && (*property)->kind == HG_CLAIM_SOUND)
            return hg_call_set_usage_error(
                call, "'sound' starts from one token in the source place, so it does not go with --here");

    json_auto_t *certificate = settings->certificate != NULL ? hg_certificate_new(loaded->model) : NULL;
    g_autoptr(GPtrArray) retained_results = g_ptr_array_new_with_free_func((GDestroyNotify)hg_result_free);
    CheckContext context = {call, result_set, loaded, certificate, retained_results, NULL};
    hg_result_set_open(result_set, loaded->model, properties);
    g_autoptr(HgArena) page_arena = hg_arena_new(NULL);
    if (settings->html != NULL && !hg_result_set_is_batch(result_set))
        context.page = hg_html_page_new(page_arena, loaded->model);
    if (!check_properties(&context, properties))
        return false;
    hg_result_set_summarize(result_set, loaded);
    return hg_call_flush(call) && write_files(&context);
}

static bool check_single_instance(HgCall *call, HgResultSet *result_set, const HgBatchInstance *instance)
{
    call->settings.load = instance->options;
    HgLoadedModel *loaded = hg_call_get_model(call);
    return loaded != NULL && check_model(call, result_set, loaded);
}

static bool check_batch_instance(HgCall *call, HgResultSet *result_set, const HgBatchInstance *instance)
{
    g_autoptr(HgLoadedModel) loaded = hg_call_load_model(call, instance->path, &instance->options);
    return loaded != NULL && check_model(call, result_set, loaded);
}

/* In a batch, one bad model does not stop the others. */
static void check_instances(HgCall *call, HgResultSet *result_set, HgBatchInstances instances)
{
    const bool is_batch = instances.count > 1;
    size_t failures = 0;
    HG_EACH (instance, instances) {
        hg_result_set_begin(result_set, instance);
        if (is_batch && call->session->interrupt) {
            hg_result_set_add_failure(result_set, hg_stop_get_reason(HG_STOP_INTERRUPT), false);
        } else if (!(is_batch ? check_batch_instance : check_single_instance)(call, result_set, instance)) {
            const bool is_error = !hg_error_is_stop(call->error);
            hg_result_set_add_failure(result_set, call->error->message, is_error);
            if (!is_batch || call->error->code == HG_ERROR_OUTPUT)
                return;
            failures += is_error;
            hg_session_report_error(call->session, call->error);
            g_clear_error(&call->error);
        }
    }
    if (failures > 0)
        hg_call_set_usage_error(call, "%zu of %zu models could not be checked", failures, instances.count);
}

static bool validate_options(HgCall *call, bool is_batch)
{
    const HgSettings *settings = &call->settings;
    const char *single_model_option = settings->certificate != NULL                   ? "certificate"
                                      : settings->html != NULL && settings->list_jobs ? "html"
                                      : settings->export != NULL                      ? "export"
                                      : settings->here                                ? "here"
                                      : settings->coverage                            ? "coverage"
                                                                                      : NULL;
    if (single_model_option != NULL && (is_batch || settings->list_jobs))
        return hg_call_set_usage_error(call, "--%s is for one model, and not for a batch",
                                       single_model_option);
    if (settings->list_jobs && (settings->json || settings->junit != NULL))
        return hg_call_set_usage_error(
            call, "--list-jobs checks nothing; 'higman summary' reports on the jobs' results");
    if (settings->split_count > 0 && (!settings->list_jobs || settings->shard != NULL))
        return hg_call_set_usage_error(call, "--split needs --list-jobs, and does not go with --shard");
    if (settings->shard != NULL && (settings->list_jobs || !hg_shard_parse(settings->shard, &(HgShard){0})))
        return hg_call_set_usage_error(
            call,
            "--shard takes INDEX/COUNT, as --list-jobs --split prints it, and does not go with --list-jobs");
    if (settings->json_lines && (settings->json || settings->coverage))
        return hg_call_set_usage_error(call, "--json-lines does not go with --%s",
                                       settings->json ? "json" : "coverage");
    if (settings->watch && (settings->list_jobs || call->mode == HG_AT_PROMPT))
        return hg_call_set_usage_error(call,
                                       "--watch is for the command line, and does not go with --list-jobs");
    if (settings->here && settings->certificate != NULL)
        return hg_call_set_usage_error(
            call, "a certificate is checked from the model's start, so it does not go with --here");
    return hg_check_export_path(call, settings->export);
}

static bool check_batch(HgCall *call, HgBatchInstances instances)
{
    HgResultSet *result_set = hg_result_set_new(call, instances);
    if (result_set == NULL)
        return false;
    check_instances(call, result_set, instances);
    return hg_result_set_report(result_set);
}

static bool run_check(HgCall *call)
{
    HgBatchInstances instances;
    if (call->path == NULL)
        return hg_call_get_model(call) != NULL;
    if (!hg_batch_expand(call, &instances) || !validate_options(call, instances.count > 1))
        return false;
    if (call->settings.list_jobs)
        return hg_batch_list_jobs(call, instances);
    return call->settings.watch ? hg_watch_instances(call, instances, check_batch)
                                : check_batch(call, instances);
}

bool hg_execute_check(HgCall *call)
{
    for (size_t i = 0; call->mode == HG_AT_PROMPT && call->operands[i] != NULL; i++)
        if (!hg_option_set(hg_option_find_by_flag("-p"), call->arena, &call->settings, call->operands[i],
                           &call->error))
            return false;
    return run_check(call);
}

bool hg_execute_query(HgCall *call)
{
    return hg_option_set(hg_option_find_by_flag("-q"), call->arena, &call->settings, call->operands[0],
                         &call->error) &&
           run_check(call);
}
