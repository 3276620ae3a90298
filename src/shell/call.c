#include "shell/call.h"

#include "output/atomic_file.h"
#include "output/terminal_output.h"
#include "shell/command_registry.h"
#include "shell/progress.h"
#include "shell/script.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 64 << 10 };

static void erase_progress(HgCall *call)
{
    if (call->shows_progress)
        hg_progress_erase(call->session->err);
    call->shows_progress = false;
}

static void report_truncated_output(HgCall *call)
{
    static const char message[] = "the output is incomplete: interrupted";
    if (call->is_output_truncated)
        return;
    call->is_output_truncated = true;
    hg_session_print_diagnostic(call->session,
                                hg_arena_printf(call->arena, "\nhigman: warning: %s", message));
    hg_session_record_status(call->session, "output", HG_STATUS_UNKNOWN, message);
}

bool hg_call_flush(HgCall *call)
{
    HgSession *session = call->session;
    erase_progress(call);
    if (session->captured_output != NULL) {
        g_string_append_len(session->captured_output, call->out->str, (gssize)call->out->len);
        g_string_truncate(call->out, 0);
    }
    const bool was_interrupted = session->interrupt;
    size_t offset = 0;
    bool written;
    do {
        const size_t length = MIN(call->out->len - offset, BLOCK_BYTES);
        written =
            fwrite(call->out->str + offset, 1, length, session->out) == length && fflush(session->out) == 0;
        offset += length;
    } while (written && offset < call->out->len && session->interrupt == was_interrupted);
    const int error_number = errno;
    const bool is_truncated = written ? offset < call->out->len : error_number == EINTR && session->interrupt;
    g_string_truncate(call->out, 0);
    clearerr(session->out);
    if (is_truncated)
        report_truncated_output(call);
    if (written || is_truncated)
        return true;
    if (call->error == NULL)
        g_set_error(&call->error, HG_ERROR, HG_ERROR_OUTPUT, "cannot write the output: %s",
                    g_strerror(error_number));
    session->quitting = true;
    return false;
}

typedef struct {
    HgCall *call;
    bool was_interrupted; /* before the first chunk */
} JsonPrinter;

/* Flushes every BLOCK_BYTES, which bounds memory use and avoids one write per line on a terminal. */
static int print_chunk(const char *text, size_t length, void *data)
{
    const JsonPrinter *printer = data;
    HgCall *call = printer->call;
    if (call->out->len + length > BLOCK_BYTES) {
        if (!hg_call_flush(call))
            return -1;
        if (call->session->interrupt != printer->was_interrupted) {
            report_truncated_output(call);
            return -1;
        }
    }
    hg_put_bytes(call->out, text, length);
    return 0;
}

void hg_call_print_json(HgCall *call, json_t *json, bool on_one_line)
{
    /* JSON is indented only on a terminal. */
    const bool indented = !on_one_line && isatty(fileno(call->session->out));
    json_dump_callback(json, print_chunk, &(JsonPrinter){call, call->session->interrupt},
                       HG_JSON_STYLE | JSON_INDENT(indented ? 2 : 0));
    g_string_append_c(call->out, '\n');
    json_decref(json);
}

static HgLoadedModel *attach_to_call(HgCall *call, HgLoadedModel *loaded)
{
    return loaded == NULL ? NULL : hg_arena_own(call->arena, loaded, (GDestroyNotify)hg_loaded_model_free);
}

/* On the command line, loads call->path as the current model. Fails if there is no model. */
static bool require_model(HgCall *call)
{
    if (call->path == NULL)
        return hg_call_set_usage_error(call, "no model is loaded; use: load FILE");
    if (call->mode == HG_AT_PROMPT)
        return true;
    HgLoadedModel *loaded = hg_call_load_model(call, call->path, &call->settings.load);
    if (loaded == NULL)
        return false;
    hg_session_set_model(call->session, loaded);
    return loaded->family == NULL || call->command->run == hg_execute_check ||
           call->command->run == hg_execute_why || call->command->run == hg_execute_certify ||
           hg_call_set_usage_error(
               call, "'%s' needs one value for each constant; only check, why and certify take an open range",
               call->command->name);
}

HgLoadedModel *hg_call_get_model(HgCall *call)
{
    HgSession *session = call->session;
    if (!require_model(call))
        return NULL;
    const bool here = call->settings.here && (call->command->options & HG_OPTIONS_HERE) != 0;
    if (call->mode == HG_AT_PROMPT && (call->given & HG_OPTIONS_MODEL) != 0) {
        if (!here)
            return attach_to_call(call, hg_call_load_model(call, call->path, &call->settings.load));
        hg_call_set_usage_error(call,
                                "--here needs the model as it is loaded, without -D, --bound or --lossy");
        return NULL;
    }
    if (here && session->loaded->family != NULL) {
        hg_call_set_usage_error(call, "--here needs one value for each constant, and not an open range");
        return NULL;
    }
    if (here)
        return attach_to_call(
            call, hg_loaded_model_derive(session->loaded,
                                         hg_simulator_get_config(hg_session_get_simulator(session))));
    return session->loaded;
}

HgSimulator *hg_call_get_simulator(HgCall *call)
{
    return require_model(call) ? hg_session_get_simulator(call->session) : NULL;
}

static void show_progress(gpointer data, const char *property, double seconds, const HgEngineStats *engines,
                          size_t count)
{
    HgCall *call = data;
    hg_progress_show(call->session->err, property, seconds, engines, count);
    call->shows_progress = true;
}

HgDecideOptions hg_call_get_limits(HgCall *call)
{
    HgDecideOptions limits = hg_settings_get_limits(&call->settings);
    limits.interrupt = &call->session->interrupt;
    limits.progress = hg_is_terminal(call->session->err) ? show_progress : NULL;
    limits.progress_data = call;
    return limits;
}

const char *hg_stop_get_reason(HgStop stop)
{
    return stop == HG_STOP_INTERRUPT ? "interrupted"
           : stop == HG_STOP_TIME    ? "out of time"
           : stop == HG_STOP_MEMORY  ? "out of memory"
                                     : "no engine decides it";
}

/* An internal error fails the command, even if another engine has answered. */
static void finish_decision(HgCall *call, const HgResult *result)
{
    erase_progress(call);
    if (result == NULL || result->internal_error == NULL)
        return;
    hg_session_print_diagnostic(call->session,
                                hg_arena_printf(call->arena, "higman: %s", result->internal_error));
    hg_session_record_status(call->session, "internal error", HG_STATUS_UNKNOWN, result->internal_error);
}

HgResult *hg_call_decide(HgCall *call, HgLoadedModel *loaded, const HgProperty *property,
                         bool proof_requested)
{
    HgDecideOptions limits = hg_call_get_limits(call);
    limits.proof_requested = proof_requested;
    HgResult *result = hg_decide(loaded->decider, property, &limits, &call->error);
    finish_decision(call, result);
    return result;
}

HgResult *hg_call_decide_in_range(HgCall *call, HgLoadedModel *loaded, double timeout, double elapsed_seconds,
                                  bool proof_requested)
{
    HgDecideOptions limits = hg_call_get_limits(call);
    limits.timeout = timeout;
    limits.proof_requested = proof_requested;
    HgResult *result = hg_decide_in_range(loaded->decider, &limits, elapsed_seconds);
    finish_decision(call, result);
    return result;
}

void hg_call_report_faults(HgCall *call, HgLoadedModel *loaded, double elapsed_seconds, json_t *document)
{
    g_autoptr(HgResult) result =
        hg_call_decide_in_range(call, loaded, call->settings.timeout, elapsed_seconds, false);
    if (result == NULL)
        return;
    hg_session_record_result(call->session, loaded->model, result);
    if (document != NULL)
        json_object_set_new(document, "in_range", hg_json_encode_result(result, call->style));
    else
        hg_report_result(g_string_append_c(call->out, '\n'), result, call->style);
}

const HgScript *hg_call_get_path_base(const HgCall *call, const char *path)
{
    HG_EACH (value, call->substitutions)
        if (g_str_has_prefix(path, value->text))
            return value->base;
    return call->session->script;
}

const char *hg_call_resolve_path(HgCall *call, const char *path)
{
    const HgScript *script = hg_call_get_path_base(call, path);
    if (call->mode == HG_AT_PROMPT && g_str_has_prefix(path, "~/"))
        return hg_arena_printf(call->arena, "%s%s", g_get_home_dir(), path + 1);
    const char *slash = script != NULL ? strrchr(script->path, '/') : NULL;
    if (slash == NULL || g_path_is_absolute(path) || g_str_equal(path, "-"))
        return path;
    return hg_arena_printf(call->arena, "%.*s/%s", (int)(slash - script->path), script->path, path);
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    if (path == NULL || (g_str_equal(path, "-") ? fstat(STDIN_FILENO, &other) : stat(path, &other)) != 0)
        return false;
    return other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_source_file(HgCall *call, const HgLoadedModel *loaded, const char *path)
{
    struct stat file;
    if (loaded == NULL || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    const HgSources sources = hg_model_list_sources(loaded->model, call->arena);
    HG_EACH (source, sources)
        if (is_same_file(&file, (*source)->name))
            return true;
    return false;
}

HgLoadedModel *hg_call_load_model(HgCall *call, const char *path, const HgLoadOptions *options)
{
    g_autoptr(HgLoadedModel) loaded = hg_session_load_model(call->session, path, options, &call->error);
    for (const HgOption *option = hg_options; option->name != NULL; option++) {
        const char **output =
            option->kind == HG_VALUE_OUTPUT ? hg_option_get_path(option, &call->settings) : NULL;
        if (output == NULL || *output == NULL || !is_source_file(call, loaded, *output))
            continue;
        if (call->error == NULL)
            g_set_error(&call->error, HG_ERROR, HG_ERROR_OUTPUT, "will not write to %s: it is an input",
                        *output);
        *output = NULL; /* --junit and --html are written even after an error */
    }
    return call->error == NULL ? g_steal_pointer(&loaded) : NULL;
}

static bool is_input(HgCall *call, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    bool found = is_same_file(&file, call->path) || is_same_file(&file, call->settings.load.spec) ||
                 (call->mode == HG_AT_PROMPT && is_source_file(call, call->session->loaded, path));
    const bool has_file_operands =
        call->mode == HG_AT_COMMAND_LINE || call->command->run == hg_execute_summary;
    for (size_t i = 0; has_file_operands && call->operands[i] != NULL; i++)
        found |= is_same_file(&file, hg_call_resolve_path(call, call->operands[i]));
    for (const HgScript *script = call->session->script; script != NULL; script = script->outer)
        found |= is_same_file(&file, script->path);
    return found;
}

static bool has_model_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    HgSettings unused = hg_default_settings;
    return dot != NULL && hg_option_set(hg_option_find("format", NULL), NULL, &unused, dot + 1, NULL);
}

bool hg_call_check_output_path(HgCall *call, const char *path, bool is_model)
{
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_str_equal(path, "-"))
        return hg_call_set_usage_error(call, "the output must be a file, not '-'");
    if (is_input(call, path))
        return hg_call_set_usage_error(call, "will not write to %s: it is an input", path);
    if (!is_model && has_model_extension(path))
        return hg_call_set_usage_error(call, "will not write to %s: it has a model's extension", path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return hg_call_set_usage_error(call, "cannot write %s: %s", path, g_strerror(EISDIR));
    if (access(path, W_OK) != 0 && (errno != ENOENT || access(directory, W_OK | X_OK) != 0))
        return hg_call_set_usage_error(call, "cannot write %s: %s", path, g_strerror(errno));
    return true;
}

bool hg_call_write_file(HgCall *call, const char *path, const GString *contents)
{
    return hg_write_file_atomically(path, contents->str, contents->len, &call->error);
}

bool hg_call_save_junit(HgCall *call, HgResultRecords records)
{
    if (call->settings.junit == NULL)
        return true;
    g_autoptr(GString) xml = g_string_new(NULL);
    hg_records_write_junit(xml, records);
    return hg_call_write_file(call, call->settings.junit, xml);
}
