/* The state that persists between commands. */
#pragma once

#include "api/loaded_model.h"
#include "api/settings.h"
#include "shell/outcome_log.h"
#include "shell/simulator.h"

#include <stdio.h>

typedef struct HgScript HgScript;

/* Prints the running command's buffered output before an out-of-memory exit. `flush` may be NULL. */
typedef struct {
    void (*flush)(gpointer data);
    gpointer data;
} HgExitHandler;

typedef struct {
    HgArena *arena;
    FILE *out, *err;
    const char *program; /* argv[0], for --list-jobs */
    atomic_bool interrupt;
    HgSettings settings;
    HgLoadedModel *loaded;        /* or NULL */
    HgSimulator *simulator;       /* of `loaded`; NULL until it is needed */
    const HgSource *stdin_source; /* a model from standard input, which cannot be read twice */
    HgScript *script;             /* the innermost, or NULL */
    struct HgWatcher *watcher;    /* of --watch, or NULL */
    HgOutcomeLog log;
    GString *captured_output; /* if not NULL, output is appended here and not written to `out` */
    HgExitHandler exit_handler, script_exit_handler; /* of `check` and of `run`; called in this order */
    bool interactive; /* the command line asked for the REPL, and no `quit` has come since */
    bool quitting;
} HgSession;

HgSession *hg_session_new(FILE *out, FILE *err);
void hg_session_free(HgSession *session);

/* Makes the options of `run` or `repl` the defaults of the commands that follow. Constants and the format
 * belong to one model, so they are kept only `for_every_model`. */
void hg_session_set_defaults(HgSession *session, const HgSettings *settings, bool for_every_model);

/* Loads a model and prints its warnings. NULL on an error. */
HgLoadedModel *hg_session_load_model(HgSession *session, const char *path, const HgLoadOptions *options,
                                     GError **error);
/* Takes ownership of `loaded`, and frees the previous model. */
void hg_session_set_model(HgSession *session, HgLoadedModel *loaded);
/* There must be a current model. */
HgSimulator *hg_session_get_simulator(HgSession *session);

/* Adds a record to the log, with the location of the running script command. */
HgResultRecord *hg_session_add_record(HgSession *session, HgResultRecord record);
/* Records a verdict about `model` that `expect` can refer to. Takes ownership of `members`, those of a
 * result. */
void hg_session_record_verdict(HgSession *session, const HgModel *model, json_t *members);
void hg_session_record_result(HgSession *session, const HgModel *model, const HgResult *result);
/* Records an outcome that counts in the exit status, and that no `expect` can override. */
void hg_session_record_status(HgSession *session, const char *name, HgStatus status, const char *note);

/* Prints a diagnostic, and a line end if it has none. */
void hg_session_print_diagnostic(HgSession *session, const char *message);
/* Prints an error of the domain HG_ERROR, and counts it in the status. */
void hg_session_report_error(HgSession *session, const GError *error);
