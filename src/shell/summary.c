/* `summary`: merges the JSON output of separate checks. */
#include "shell/batch.h"
#include "shell/command_registry.h"
#include "shell/result_record.h"

/* The jobs of one --list-jobs. */
typedef struct {
    const char *id;
    uint32_t count;
    bool *has_result; /* by job index, from 1 */
} JobStatus;

typedef struct {
    HgCall *call;
    HgLocation location; /* of the JSON value that is being read */
    HgResultRecords rows;
    HG_VECTOR(JobStatus) job_lists;
    GHashTable *decided_questions; /* keys of format_question_key() and format_in_range_key() */
    json_t *source_hashes;         /* the union of the rows' "sources" */
} Merger;

static bool set_located_error(Merger *merger, const char *message)
{
    return hg_fail_at(&merger->call->error, merger->location, message);
}

/* The same for the rows of all shards of one question. NULL if the job of `row` is no shard. */
static const char *format_question_key(const Merger *merger, const HgResultRecord *row)
{
    const char *id;
    json_int_t index, count, shard;
    if (json_unpack(json_object_get(row->json, "job"), "{s:s, s:I, s:I, s:I}", "list", &id, "index", &index,
                    "count", &count, "shard", &shard) != 0)
        return NULL;
    return hg_arena_printf(merger->call->arena, "%s:%d/%d %s", id, (int)(index - shard), (int)count,
                           row->property);
}

static const char *format_in_range_key(const Merger *merger, const HgResultRecord *row)
{
    return hg_arena_printf(merger->call->arena, "in_range\n%s\n%s", row->model, row->options);
}

/* `job` is the "job" member of `row`. Returns false if it is malformed. */
static bool register_job(Merger *merger, json_t *job, const HgResultRecord *row, bool has_result)
{
    const char *id;
    json_int_t index, count, shard = 1, shard_count = 1;
    if (json_unpack(job, "{s:s, s:I, s:I, s?I, s?I}", "list", &id, "index", &index, "count", &count, "shard",
                    &shard, "shards", &shard_count) != 0 ||
        count > HG_MAX_JOBS || index > count || shard < 1 || shard > index || shard > shard_count ||
        shard_count > count - index + shard)
        return false;
    size_t i = 0;
    while (i < merger->job_lists.count &&
           !(g_str_equal(merger->job_lists.at[i].id, id) && merger->job_lists.at[i].count == count))
        i++;
    if (i == merger->job_lists.count)
        HG_PUSH(merger->call->arena, merger->job_lists,
                {id, (uint32_t)count, HG_NEW(merger->call->arena, bool, count + 1)});
    merger->job_lists.at[i].has_result[index] |= has_result;
    if (json_is_true(json_object_get(job, "in_range_holds")) && json_object_get(row->json, "here") == NULL)
        g_hash_table_add(merger->decided_questions, (gpointer)format_in_range_key(merger, row));
    const char *key = shard_count > 1 && row->verdict != HG_UNKNOWN ? format_question_key(merger, row) : NULL;
    if (key != NULL) {
        g_hash_table_add(merger->decided_questions, (gpointer)key);
        memset(&merger->job_lists.at[i].has_result[index - shard + 1], true, (size_t)shard_count);
    }
    return true;
}

/* Fails if an earlier row was computed from another text of one of the files of `row`. */
static bool register_sources(Merger *merger, const HgResultRecord *row)
{
    const char *name;
    json_t *hash;
    json_object_foreach(json_object_get(row->json, "sources"), name, hash)
    {
        const json_t *earlier = json_object_get(merger->source_hashes, name);
        if (earlier != NULL && !json_equal(earlier, hash))
            return set_located_error(merger,
                                     hg_arena_printf(merger->call->arena,
                                                     "this result and an earlier one are for different "
                                                     "versions of %s; remove the outdated results",
                                                     name));
        json_object_set(merger->source_hashes, name, hash);
    }
    return true;
}

/* Takes ownership of `json`. */
static bool add_row(Merger *merger, json_t *json)
{
    /* Runs can be long, and only --json-lines shows them. */
    if (!merger->call->settings.json_lines)
        json_object_del(json, "run");
    HgResultRecord row;
    json_t *job = json_object_get(json, "job");
    /* A row that an earlier summary made for a missing job is dropped, since the job may have been rerun. */
    const bool is_missing = job != NULL && json_is_true(json_object_get(json, "missing"));
    if (!hg_record_read(merger->call->session->log.arena, json, &row) ||
        (job != NULL && !register_job(merger, job, &row, !is_missing)))
        return set_located_error(merger, "not a result of 'higman check --json-lines' or '--json'");
    if (!is_missing)
        HG_PUSH(merger->call->arena, merger->rows, row);
    return register_sources(merger, &row);
}

/* Whether another result for the same question can replace `row`. An internal error stays, and so does an
 * outcome of a script that is not about a claim, since its name does not identify a question. */
static bool is_replaceable(const HgResultRecord *row)
{
    return row->verdict == HG_UNKNOWN && row->status == HG_STATUS_UNKNOWN &&
           json_object_get(row->json, "internal_error") == NULL &&
           (json_object_get(row->json, "claim") != NULL || json_object_get(row->json, "location") == NULL);
}

/* Whether another shard decided the question of `row`, or `row` is for in_range and some job proved that. */
static bool is_decided_by_other_job(const Merger *merger, const HgResultRecord *row)
{
    const char *key = format_question_key(merger, row);
    return (key != NULL && g_hash_table_contains(merger->decided_questions, key)) ||
           (g_str_equal(row->property, hg_property_get_in_range()->name) &&
            g_hash_table_contains(merger->decided_questions, format_in_range_key(merger, row)));
}

static void remove_superseded_rows(Merger *merger)
{
    size_t kept_count = 0;
    HG_EACH (row, merger->rows)
        if (!is_replaceable(row) || !is_decided_by_other_job(merger, row))
            merger->rows.at[kept_count++] = *row;
    merger->rows.count = kept_count;
}

static void add_missing_jobs(Merger *merger)
{
    HG_EACH (list, merger->job_lists)
        for (uint32_t index = 1; index <= list->count; index++) {
            if (list->has_result[index])
                continue;
            json_t *json = json_pack("{s:o, s:s, s:s, s:b, s:{s:s, s:i, s:i}}", "model",
                                     json_sprintf("(job %s:%u/%u)", list->id, index, list->count), "verdict",
                                     "unknown", "reason", "the job printed no result", "missing", true, "job",
                                     "list", list->id, "index", (int)index, "count", (int)list->count);
            HgResultRecord row;
            hg_record_read(merger->call->session->log.arena, json, &row);
            HG_PUSH(merger->call->arena, merger->rows, row);
        }
}

/* A row, or the document for one model. */
static bool add_rows(Merger *merger, json_t *json)
{
    json_t *results = json_object_get(json, "results");
    if (!json_is_array(results))
        return add_row(merger, json_incref(json));
    /* These have the verdicts that a certificate asserts, whether or not it is valid. */
    if (json_object_get(json, "accepted") != NULL || json_object_get(json, "format") != NULL)
        return set_located_error(
            merger, "a certificate or the output of 'higman certify' is not a result of a check");
    /* `why` and `fairness` have in_range outside the list. */
    json_array_append(results, json_object_get(json, "in_range"));
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *row = json_copy(json);
        json_object_del(row, "results");
        json_object_del(row, "in_range");
        json_object_update(row, json_array_get(results, i));
        if (!add_row(merger, row))
            return false;
    }
    return true;
}

static bool add_value(Merger *merger, json_t *json)
{
    json_t *batch = json_object_get(json, "batch");
    for (size_t i = 0; i < json_array_size(batch); i++)
        if (!add_rows(merger, json_array_get(batch, i)))
            return false;
    return json_is_array(batch) || add_rows(merger, json);
}

static bool read_file(Merger *merger, const char *path)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgSource *source = hg_source_read(arena, path, &merger->call->error);
    if (source == NULL)
        return false;
    for (uint32_t offset = 0; (offset += strspn(source->text + offset, " \t\n")) < source->length;) {
        merger->location = (HgLocation){source, offset};
        json_error_t error;
        json_auto_t *json =
            json_loadb(source->text + offset, source->length - offset, JSON_DISABLE_EOF_CHECK, &error);
        if (json == NULL)
            return set_located_error(merger,
                                     hg_arena_printf(arena, "invalid or truncated JSON: %s", error.text));
        if (!add_value(merger, json))
            return false;
        offset += error.position;
    }
    return true;
}

static int compare_members(const HgResultRecord *a, const HgResultRecord *b, const char *key)
{
    g_autofree char *left = json_dumps(json_object_get(a->json, key), JSON_SORT_KEYS | JSON_ENCODE_ANY);
    g_autofree char *right = json_dumps(json_object_get(b->json, key), JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return g_strcmp0(left, right);
}

static int compare_questions(const HgResultRecord *a, const HgResultRecord *b)
{
    int order = strverscmp(a->model, b->model);
    order = order != 0 ? order : strverscmp(a->options, b->options);
    order = order != 0 ? order : compare_members(a, b, "here");
    order = order != 0 ? order : strverscmp(a->property, b->property);
    return order != 0 ? order : compare_members(a, b, "claim");
}

/* The replaceable rows of a question come last. */
static int compare_rows(const void *left, const void *right)
{
    const HgResultRecord *a = left, *b = right;
    int order = compare_questions(a, b);
    order = order != 0 ? order : is_replaceable(a) - is_replaceable(b);
    order = order != 0 ? order : (int)a->verdict - (int)b->verdict;
    return order != 0 ? order : (int)a->status - (int)b->status;
}

/* Sorts `rows` and removes duplicates: every job reports in_range, and a job may have been rerun. Rows that
 * differ in verdict or status are all kept, unless they are replaceable. */
static HgResultRecords merge_rows(HgResultRecords rows)
{
    qsort(rows.at, rows.count, sizeof *rows.at, compare_rows);
    size_t kept = 1;
    for (size_t i = 1; i < rows.count; i++) {
        const HgResultRecord *row = &rows.at[i], *previous = &rows.at[kept - 1];
        if (is_replaceable(row) && previous->verdict != HG_UNKNOWN ? compare_questions(row, previous) != 0
                                                                   : compare_rows(row, previous) != 0)
            rows.at[kept++] = *row;
    }
    rows.count = kept;
    return rows;
}

bool hg_execute_summary(HgCall *call)
{
    g_autoptr(GHashTable) decided_questions = g_hash_table_new(g_str_hash, g_str_equal);
    json_auto_t *source_hashes = json_object();
    Merger merger = {.call = call, .decided_questions = decided_questions, .source_hashes = source_hashes};
    for (const char *const *path = call->operands; *path != NULL; path++)
        if (!read_file(&merger, hg_call_resolve_path(call, *path)))
            return false;
    remove_superseded_rows(&merger);
    add_missing_jobs(&merger);
    if (merger.rows.count == 0)
        return hg_call_set_usage_error(call, "there are no results to merge");

    const HgResultRecords rows = merge_rows(merger.rows);
    hg_outcome_log_begin_query(&call->session->log);
    HG_EACH (row, rows) {
        hg_session_add_record(call->session, *row)->is_expectable =
            row->status != HG_STATUS_BAD_INPUT && json_object_get(row->json, "internal_error") == NULL;
        if (call->settings.json_lines)
            hg_call_print_json(call, json_incref(row->json), true);
    }
    if (!call->settings.json_lines)
        hg_records_write_table(call->out, rows, call->style);
    return hg_call_save_junit(call, rows);
}
