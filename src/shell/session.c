#include "shell/session.h"

#include "api/usage.h"
#include "output/json.h"
#include "shell/script.h"
#include "shell/watch.h"

HgSession *hg_session_new(FILE *out, FILE *err)
{
    HgArena *arena = hg_arena_new(NULL);
    HgSession *session = HG_NEW(arena, HgSession, 1);
    *session = (HgSession){.arena = arena,
                           .out = out,
                           .err = err,
                           .program = "higman",
                           .settings = hg_default_settings,
                           .log.arena = arena};
    session->settings.load.interrupt = &session->interrupt;
    return session;
}

void hg_session_free(HgSession *session)
{
    hg_session_set_model(session, NULL);
    hg_arena_free(session->arena);
}

void hg_session_set_defaults(HgSession *session, const HgSettings *settings, bool for_every_model)
{
    session->settings = *settings;
    session->settings.json = false;
    session->settings.junit = NULL;
    session->settings.load.defines =
        hg_strings_copy(session->arena, for_every_model ? settings->load.defines : NULL);
    session->settings.load.spec = for_every_model && settings->load.spec != NULL
                                      ? hg_arena_strdup(session->arena, settings->load.spec)
                                      : NULL;
    session->settings.load.format = for_every_model ? settings->load.format : NULL;
}

HgLoadedModel *hg_session_load_model(HgSession *session, const char *path, const HgLoadOptions *options,
                                     GError **error)
{
    const bool stdin_source = g_str_equal(path, "-");
    if (stdin_source && session->stdin_source == NULL)
        session->stdin_source = hg_source_read(session->arena, path, error);
    if (stdin_source && session->stdin_source == NULL)
        return NULL;

    HgLoadedModel *loaded =
        hg_loaded_model_load(path, stdin_source ? session->stdin_source : NULL, options, error);
    if (session->watcher != NULL)
        hg_watch_sources(session->watcher, options, loaded, error != NULL ? *error : NULL);
    if (loaded != NULL)
        HG_EACH (warning, loaded->model->warnings)
            hg_session_print_diagnostic(session, *warning);
    return loaded;
}

void hg_session_set_model(HgSession *session, HgLoadedModel *loaded)
{
    g_clear_pointer(&session->simulator, hg_simulator_free);
    hg_loaded_model_free(session->loaded);
    session->loaded = loaded;
    hg_outcome_log_begin_query(&session->log);
}

HgSimulator *hg_session_get_simulator(HgSession *session)
{
    if (session->simulator == NULL)
        session->simulator = hg_simulator_new(session->loaded->model);
    return session->simulator;
}

HgResultRecord *hg_session_add_record(HgSession *session, HgResultRecord record)
{
    HgOutcomeLog *log = &session->log;
    if (session->script != NULL)
        record.location = hg_arena_printf(log->arena, "%s:%u", session->script->line.source->name,
                                          hg_location_get_line(session->script->line));
    HG_PUSH(log->arena, log->records, record);
    return &log->records.at[log->records.count - 1];
}

/* Takes ownership of `members`. `model` may be NULL. */
static HgResultRecord *add_outcome(HgSession *session, const HgModel *model, json_t *members)
{
    json_t *json =
        model != NULL ? hg_json_encode_model_instance(model) : json_pack("{s:s}", "model", "(no model)");
    json_object_update_recursive(json, members);
    json_decref(members);
    HgResultRecord record;
    hg_record_read(session->log.arena, json, &record);
    return hg_session_add_record(session, record);
}

void hg_session_record_verdict(HgSession *session, const HgModel *model, json_t *members)
{
    add_outcome(session, model, members)->is_expectable = true;
}

void hg_session_record_result(HgSession *session, const HgModel *model, const HgResult *result)
{
    HgResult without_run = *result;
    without_run.run = NULL;
    hg_session_record_verdict(session, model, hg_json_encode_result(&without_run, (HgStyle){0}));
}

void hg_session_record_status(HgSession *session, const char *name, HgStatus status, const char *note)
{
    static const char *const verdicts[] = {
        [HG_STATUS_HOLDS] = "holds", [HG_STATUS_VIOLATED] = "violated", [HG_STATUS_UNKNOWN] = "unknown"};
    add_outcome(session, session->loaded != NULL ? session->loaded->model : NULL,
                json_pack("{s:o, s:s*, s:o}", "property", hg_json_encode_text(name), "verdict",
                          verdicts[status], verdicts[status] != NULL ? "reason" : "error",
                          hg_json_encode_text(note)));
}

void hg_session_print_diagnostic(HgSession *session, const char *message)
{
    fprintf(session->err, "%s%s", message, g_str_has_suffix(message, "\n") ? "" : "\n");
    fflush(session->err);
}

void hg_session_report_error(HgSession *session, const GError *error)
{
    if (error->code != HG_ERROR_INPUT)
        fputs(session->interactive ? "error: " : "higman: error: ", session->err);
    hg_session_print_diagnostic(session, error->message);
    hg_session_record_status(session, "", hg_error_is_stop(error) ? HG_STATUS_UNKNOWN : HG_STATUS_BAD_INPUT,
                             error->message);
}
