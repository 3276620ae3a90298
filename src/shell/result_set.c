#include "shell/result_set.h"

#include "model/names.h"
#include "shell/coverage_report.h"
#include "shell/result_record.h"
#include "util/json.h"

typedef enum { FORMAT_TEXT, FORMAT_TABLE, FORMAT_JSON, FORMAT_JSON_LINES } OutputFormat;

struct HgResultSet {
    HgCall *call;
    OutputFormat format;
    HgBatchInstances instances;
    const HgBatchInstance *current;    /* the instance being checked */
    const HgBatchInstance *unfinished; /* the first instance that has no record yet */
    HgResultRecords rows;
    json_t *job;               /* of --job, or NULL */
    json_t *job_rows;          /* printed together at the end, so that a killed job prints none */
    json_t *documents;         /* for --json, one for each model */
    json_t *document;          /* of the open model, or NULL */
    HgProperties undecided;    /* of that model */
    bool is_in_range_pending;  /* that model might fault, and has no row for in_range */
    const HgResult *unprinted; /* the result being formatted, or NULL */
};

bool hg_result_set_is_batch(const HgResultSet *results)
{
    return results->instances.count > 1;
}

static json_t *encode_instance(const HgResultSet *results)
{
    const HgBatchInstance *instance = results->current;
    json_t *json = hg_json_encode_instance(instance->path, &instance->options);
    json_object_update_new(
        json, json_pack("{s:O*, s:O*, s:O*, s:O*}", "here", json_object_get(results->document, "here"),
                        "omitted", json_object_get(results->document, "omitted"), "sources",
                        json_object_get(results->document, "sources"), "job", results->job));
    return json;
}

/* Takes ownership of `members`. `report` is the result as text, or NULL. */
static const HgResultRecord *add_row(HgResultSet *results, json_t *members, const char *report)
{
    HgCall *call = results->call;
    json_t *json = encode_instance(results);
    /* A violation in a family replaces the range among the defines by its value. */
    json_t *defines = json_incref(json_object_get(json, "defines"));
    json_object_update(defines, json_object_get(members, "defines"));
    json_object_update_new(json, members);
    json_object_set_new(json, "defines", defines);
    if (results->format == FORMAT_JSON_LINES && results->job != NULL)
        json_array_append_new(results->job_rows, json_copy(json));
    else if (results->format == FORMAT_JSON_LINES)
        hg_call_print_json(call, json_incref(json), true);
    json_object_del(json, "run");
    HgResultRecord row;
    hg_record_read(call->session->log.arena, json, &row);
    row.report = report != NULL ? report : row.report;
    row.is_expectable = *row.property != '\0';
    HG_PUSH(call->arena, results->rows, row);
    return hg_session_add_record(call->session, row);
}

/* Takes ownership of `json`, an element of "results". */
static void add_verdict(HgResultSet *results, json_t *json, const char *report)
{
    if (results->format == FORMAT_JSON)
        json_array_append(json_object_get(results->document, "results"), json);
    add_row(results, json, report);
}

void hg_result_set_begin(HgResultSet *results, const HgBatchInstance *instance)
{
    results->current = instance;
}

void hg_result_set_open(HgResultSet *results, const HgModel *model, HgProperties properties)
{
    results->undecided = properties;
    results->is_in_range_pending = model->may_fault || model->family != NULL;
    results->document = hg_json_encode_check(model, json_array());
    json_object_set_new(results->document, "sources", hg_model_hash_sources(model));
    json_object_update_missing_new(results->document, encode_instance(results));
}

void hg_result_set_add(HgResultSet *results, const HgResult *result)
{
    HgCall *call = results->call;
    results->unprinted = result;
    results->is_in_range_pending &= result->query->property->kind != HG_CLAIM_IN_RANGE;
    if (results->undecided.count > 0 &&
        g_str_equal(results->undecided.at[0]->name, result->query->property->name))
        results->undecided =
            (HgProperties){.at = results->undecided.at + 1, .count = results->undecided.count - 1};
    if (results->format == FORMAT_TEXT)
        hg_report_result(call->out, result, call->style);
    if (results->format == FORMAT_TEXT && call->settings.chart && result->run != NULL)
        hg_report_chart(call->out, result->run, HG_CHART_TEXT, call->style);
    g_autoptr(GString) report = g_string_new(NULL);
    HgOutcomeLog *log = &call->session->log;
    const HgProperty *property = result->query->property;
    if (call->settings.junit != NULL
            ? hg_verdict_get_status(hg_result_get_outcome(result), property->expected) != HG_STATUS_HOLDS
            : call->session->script_exit_handler.flush != NULL)
        hg_report_result(report, result, hg_call_get_file_style(call));
    const char *kept_report = report->len > 0 ? hg_arena_strdup(log->arena, report->str) : NULL;
    if (result->run != NULL && call->mode == HG_AT_PROMPT) {
        hg_outcome_log_observe_count(log, "length", result->run->moves.count);
        hg_outcome_log_observe_count(log, hg_arena_printf(call->arena, "%s length", property->name),
                                     result->run->moves.count);
    }

    HgResult shown = *result;
    shown.run = results->format == FORMAT_JSON || results->format == FORMAT_JSON_LINES ? result->run : NULL;
    json_t *json = hg_json_encode_result(&shown, call->style);
    results->unprinted = NULL;
    add_verdict(results, json, kept_report);
}

void hg_result_set_mark_in_range_holds(HgResultSet *results)
{
    if (results->job != NULL && !hg_result_set_is_batch(results))
        json_object_set_new(results->job, "in_range_holds", json_true());
}

static void finish_instance(HgResultSet *results, json_t *document)
{
    if (document != NULL)
        json_array_append(results->documents, document);
    g_clear_pointer(&results->document, hg_json_release);
    results->unfinished = results->current + 1;
}

void hg_result_set_summarize(HgResultSet *results, HgLoadedModel *loaded)
{
    HgCall *call = results->call;
    results->is_in_range_pending = false;
    if (results->format == FORMAT_TEXT && results->rows.count > 1)
        hg_records_write_totals(g_string_append_c(call->out, '\n'), results->rows);
    if (call->settings.coverage)
        hg_print_coverage(call, loaded, results->format == FORMAT_JSON ? results->document : NULL);
    finish_instance(results, results->document);
}

static json_t *encode_unknown(const char *reason)
{
    return json_pack("{s:s, s:o}", "verdict", hg_verdict_get_name(HG_UNKNOWN), "reason",
                     hg_json_encode_text(reason));
}

void hg_result_set_add_failure(HgResultSet *results, const char *reason, bool is_error)
{
    const HgResultRecord *row = add_row(
        results, is_error ? json_pack("{s:o}", "error", hg_json_encode_text(reason)) : encode_unknown(reason),
        NULL);
    finish_instance(results, hg_result_set_is_batch(results) ? row->json : NULL);
}

static bool save_batch_page(const HgResultSet *results)
{
    HgCall *call = results->call;
    if (call->settings.html == NULL || !hg_result_set_is_batch(results))
        return true;
    json_auto_t *rows = json_array();
    HG_EACH (row, results->rows)
        json_array_append(rows, row->json);
    g_autoptr(GString) page = g_string_new(NULL);
    hg_report_batch_html(page, rows);
    return hg_call_write_file(call, call->settings.html, page);
}

bool hg_result_set_report(HgResultSet *results)
{
    HgCall *call = results->call;
    call->session->exit_handler = (HgExitHandler){0};
    for (size_t i = 0; i < json_array_size(results->job_rows); i++)
        hg_call_print_json(call, json_incref(json_array_get(results->job_rows, i)), true);
    if (results->format == FORMAT_TABLE)
        hg_records_write_table(call->out, results->rows, call->style);
    if (results->format == FORMAT_JSON && hg_result_set_is_batch(results))
        hg_call_print_json(call, json_pack("{s:O}", "batch", results->documents), false);
    else if (results->format == FORMAT_JSON && json_array_size(results->documents) > 0)
        hg_call_print_json(call, json_incref(json_array_get(results->documents, 0)), false);

    g_autoptr(GError) previous_error = g_steal_pointer(&call->error);
    if (hg_call_save_junit(call, results->rows) && save_batch_page(results))
        call->error = g_steal_pointer(&previous_error);
    return call->error == NULL;
}

static void add_undecided_property(HgResultSet *results, const HgProperty *property)
{
    results->is_in_range_pending &= property->kind != HG_CLAIM_IN_RANGE;
    json_t *json = json_pack("{s:o, s:o}", "property", hg_json_encode_text(property->name), "claim",
                             hg_json_encode_text(property->text));
    json_object_update_new(json, encode_unknown(hg_stop_get_reason(HG_STOP_MEMORY)));
    add_verdict(results, json, NULL);
}

/* The exit handler for a failed allocation. Reports the decided verdicts, and all others as unknown. */
static void flush_before_exit(gpointer data)
{
    HgResultSet *results = data;
    HgCall *call = results->call;
    /* The buffer may hold partial output, or be the allocation that failed. */
    g_string_free(call->out, true);
    call->out = g_string_new(NULL);
    if (results->unprinted != NULL) {
        HgResult without_run = *results->unprinted;
        without_run.remark =
            without_run.run != NULL ? "there is no memory to show its run" : without_run.remark;
        without_run.run = NULL;
        hg_result_set_add(results, &without_run);
    }
    if (results->document != NULL) {
        HG_EACH (property, results->undecided)
            add_undecided_property(results, *property);
        if (results->is_in_range_pending)
            add_undecided_property(results, hg_property_get_in_range());
        finish_instance(results, results->document);
    }
    while (results->unfinished < results->instances.at + results->instances.count) {
        hg_result_set_begin(results, results->unfinished);
        hg_result_set_add_failure(results, hg_stop_get_reason(HG_STOP_MEMORY), false);
    }
    hg_result_set_report(results);
    hg_call_flush(call);
}

HgResultSet *hg_result_set_new(HgCall *call, HgBatchInstances instances)
{
    json_t *job = NULL;
    if (call->settings.job != NULL && !hg_job_id_parse(call->settings.job, &job, &call->error))
        return NULL;
    const HgShard shard = hg_settings_get_limits(&call->settings).shard;
    if (job != NULL && shard.count > 1)
        json_object_update_new(
            job, json_pack("{s:i, s:i}", "shard", (int)shard.index + 1, "shards", (int)shard.count));
    hg_outcome_log_begin_query(&call->session->log);
    HgResultSet *results = HG_NEW(call->arena, HgResultSet, 1);
    *results = (HgResultSet){.call = call,
                             .format = call->settings.json         ? FORMAT_JSON
                                       : call->settings.json_lines ? FORMAT_JSON_LINES
                                       : instances.count > 1       ? FORMAT_TABLE
                                                                   : FORMAT_TEXT,
                             .instances = instances,
                             .unfinished = instances.at,
                             .job = job != NULL ? hg_json_own(call->arena, job) : NULL,
                             .job_rows = hg_json_own(call->arena, json_array()),
                             .documents = hg_json_own(call->arena, json_array())};
    call->session->exit_handler = (HgExitHandler){flush_before_exit, results};
    return results;
}
