/* Executes files of commands. */
#include "shell/script.h"

#include "output/terminal_output.h"
#include "shell/command_registry.h"
#include "shell/dispatch.h"

enum { MAX_SCRIPT_DEPTH = 16 };

/* An error that already has a location keeps it, and gets the script's line as a note. */
static void add_error_location(GError **error, HgLocation line)
{
    const bool located = (*error)->code == HG_ERROR_INPUT;
    if (hg_error_is_stop(*error))
        return;
    g_autofree char *description = located ? hg_location_describe(line, "note", "in this command")
                                           : hg_location_describe(line, "error", (*error)->message);
    GError *located_error =
        g_error_new(HG_ERROR, HG_ERROR_INPUT, "%s%s%s", located ? g_strchomp((*error)->message) : "",
                    located ? "\n" : "", description);
    g_error_free(*error);
    *error = located_error;
}

static bool execute_lines(HgCall *call, HgScript *script)
{
    HgSession *session = call->session;
    const HgSource *source = script->line.source;
    while (script->next_offset < source->length && !session->quitting && !session->interrupt) {
        const char *line = source->text + script->next_offset;
        g_autofree char *command = g_strndup(line, strcspn(line, "\n"));
        script->line.offset = script->next_offset + (uint32_t)strspn(command, " \t");
        script->next_offset += (uint32_t)strlen(command) + 1;
        if (!hg_dispatch_line(session, command, &call->error)) {
            add_error_location(&call->error, script->line);
            return false;
        }
    }
    if (session->interrupt) {
        hg_session_record_status(session, "", HG_STATUS_UNKNOWN, hg_stop_get_reason(HG_STOP_INTERRUPT));
        g_autofree char *note = hg_location_describe(script->line, "note", "interrupted here");
        hg_session_print_diagnostic(session, note);
        return true;
    }
    return script->loops.count == 0 || session->quitting ||
           hg_fail_at(&call->error, script->loops.at[script->loops.count - 1].location,
                      "this 'for' has no 'end'");
}

bool hg_execute_source(HgCall *call)
{
    HgSession *session = call->session;
    HgScript script = {.outer = session->script,
                       .arena = call->arena,
                       .path = hg_call_resolve_path(call, call->operands[0])};
    size_t depth = 0;
    for (const HgScript *outer = script.outer; outer != NULL; outer = outer->outer)
        depth++;
    if (depth == MAX_SCRIPT_DEPTH)
        return hg_call_set_usage_error(call, "scripts are nested more than %d deep", MAX_SCRIPT_DEPTH);
    script.line.source = hg_source_read(call->arena, script.path, &call->error);
    if (script.line.source == NULL)
        return false;
    for (const char *const *argument = call->operands + 1; *argument != NULL; argument++)
        HG_PUSH(call->arena, script.arguments, {*argument, hg_call_get_path_base(call, *argument)});

    const size_t command_count = session->log.command_count;
    session->script = &script;
    const bool succeeded = execute_lines(call, &script);
    session->script = script.outer;
    return succeeded &&
           (session->log.command_count > command_count || session->interrupt ||
            hg_call_set_usage_error(call, "the script %s has no command", script.line.source->name));
}

typedef struct {
    HgCall *call;
    size_t first_record; /* in the session's log */
} ScriptReport;

/* Prints the document of --json and writes the file of --junit. */
static bool write_report(const ScriptReport *report)
{
    HgCall *call = report->call;
    HgSession *session = call->session;
    HgResultRecords records = {0};
    json_auto_t *results = json_array();
    for (size_t i = report->first_record; i < session->log.records.count; i++) {
        const HgResultRecord *record = &session->log.records.at[i];
        if (record->is_superseded)
            continue;
        HG_PUSH(call->arena, records, *record);
        json_object_update_new(record->json,
                               json_pack("{s:o, s:b}", "location", hg_json_encode_text(record->location),
                                         "passed", record->status == HG_STATUS_HOLDS));
        json_array_append(results, record->json);
    }
    const GString *output = g_steal_pointer(&session->captured_output);
    if (output != NULL)
        hg_call_print_json(call,
                           json_pack("{s:o, s:i, s:O, s:o}", "script", hg_json_encode_text(call->operands[0]),
                                     "status", hg_outcome_log_get_status(&session->log, report->first_record),
                                     "results", results, "output", hg_json_encode_text(output->str)),
                           false);
    return hg_call_flush(call) && hg_call_save_junit(call, records);
}

static void flush_before_exit(gpointer data)
{
    const ScriptReport *report = data;
    hg_session_record_status(report->call->session, "", HG_STATUS_UNKNOWN,
                             hg_stop_get_reason(HG_STOP_MEMORY));
    write_report(report);
}

bool hg_execute_run(HgCall *call)
{
    HgSession *session = call->session;
    hg_session_set_defaults(session, &call->settings, true);
    if (!call->settings.json && call->settings.junit == NULL)
        return hg_execute_source(call);

    ScriptReport report = {call, session->log.records.count};
    session->captured_output = call->settings.json ? hg_arena_new_string(call->arena) : NULL;
    session->script_exit_handler = (HgExitHandler){flush_before_exit, &report};
    if (!hg_execute_source(call))
        hg_session_report_error(session, call->error);
    g_clear_error(&call->error);
    session->script_exit_handler = (HgExitHandler){0};
    return write_report(&report);
}

bool hg_execute_echo(HgCall *call)
{
    g_autofree char *text = g_strjoinv(" ", (char **)call->operands);
    hg_put_text(call->out, text);
    g_string_append_c(call->out, '\n');
    return true;
}

bool hg_execute_quit(HgCall *call)
{
    call->session->quitting = true;
    return true;
}
