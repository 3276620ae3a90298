/* One invocation of a command, from the command line, the REPL or a script. */
#pragma once

#include "api/usage.h"
#include "output/json.h"
#include "output/report.h"
#include "shell/session.h"

/* Scripts use HG_AT_PROMPT. */
typedef enum { HG_AT_COMMAND_LINE, HG_AT_PROMPT } HgInvocationMode;

typedef struct HgCommand HgCommand;

/* The value of a script variable. As a relative path it starts at the directory of `base`, the script in
 * which it was written, or at the working directory if that is NULL. */
typedef struct {
    const char *text;
    const HgScript *base;
} HgScriptValue;
typedef HG_VECTOR(HgScriptValue) HgScriptValues;

typedef struct {
    HgSession *session;
    HgArena *arena; /* freed when the call ends */
    const HgCommand *command;
    HgInvocationMode mode;
    HgSettings settings;          /* the session's, overridden by this call's options */
    HgOptionGroups given;         /* the groups of those options */
    const char *path;             /* of the model: the operand MODEL, or the current one, or NULL */
    const char *const *operands;  /* the others, ending in NULL */
    HgScriptValues substitutions; /* the values that were substituted at the start of a word */
    GString *out;                 /* output buffer; see hg_call_flush() */
    HgStyle style;
    GError *error;
    bool shows_progress;      /* a progress line is on the terminal */
    bool is_output_truncated; /* by an interrupt */
} HgCall;

struct HgCommand {
    const char *name;
    /* The operand syntax for each HgInvocationMode, or NULL if the command is unavailable in that mode. It
     * determines the operand count and completion: [X] is optional, and X... may repeat. */
    const char *operands[2];
    const char *summary; /* NULL hides it */
    const char *details; /* or NULL */
    HgOptionGroups options;
    bool verbatim;   /* at the prompt, all non-option text is one unquoted operand */
    bool no_options; /* every word is an operand, even one that starts with a hyphen */
    /* Returns false and sets call->error on failure. Verdicts are recorded in the session. */
    bool (*run)(HgCall *call);
};

#define hg_call_set_usage_error(call, ...) hg_set_usage_error(&(call)->error, __VA_ARGS__)

/* The style of output to a file: plain, and interruptible. */
static inline HgStyle hg_call_get_file_style(const HgCall *call)
{
    return (HgStyle){.interrupt = call->style.interrupt};
}

/* Writes call->out. False if the output is closed or full. An interrupt that arrives meanwhile truncates the
 * output, with a warning; an earlier one does not, so that the decided verdicts are still printed. */
bool hg_call_flush(HgCall *call);
/* Prints `json` likewise, and releases it. */
void hg_call_print_json(HgCall *call, json_t *json, bool on_one_line);

/* hg_session_load_model(). Also fails if an output option names a file that the model imports. */
HgLoadedModel *hg_call_load_model(HgCall *call, const char *path, const HgLoadOptions *options);
/* Returns the model under the call's options, including --here, or NULL on an error. */
HgLoadedModel *hg_call_get_model(HgCall *call);
/* Returns the simulator of the current model, or NULL on an error. */
HgSimulator *hg_call_get_simulator(HgCall *call);

/* The call's limits, with Ctrl-C and the progress line. */
HgDecideOptions hg_call_get_limits(HgCall *call);
/* NULL on an error. */
HgResult *hg_call_decide(HgCall *call, HgLoadedModel *loaded, const HgProperty *property,
                         bool proof_requested);
/* hg_decide_in_range() under those limits, with `timeout` in place of theirs. */
HgResult *hg_call_decide_in_range(HgCall *call, HgLoadedModel *loaded, double timeout, double elapsed_seconds,
                                  bool proof_requested);
/* Unless in_range holds, counts its verdict and adds it to `document` or, if that is NULL, prints it. */
void hg_call_report_faults(HgCall *call, HgLoadedModel *loaded, double elapsed_seconds, json_t *document);
/* Describes why a computation stopped without a result. */
const char *hg_stop_get_reason(HgStop stop);

/* Returns the script whose directory the relative `path` starts at, or NULL for the working directory. */
const HgScript *hg_call_get_path_base(const HgCall *call, const char *path);
/* Resolves a path operand. At the prompt ~ is the home directory, and in a script a relative path starts at
 * the script's directory. */
const char *hg_call_resolve_path(HgCall *call, const char *path);
/* Fails if `path` is an input of the call or is not writable. Unless `is_model`, it also fails for a model
 * extension, which usually means that the option's value was omitted. */
bool hg_call_check_output_path(HgCall *call, const char *path, bool is_model);
/* Replaces `path` atomically. */
bool hg_call_write_file(HgCall *call, const char *path, const GString *contents);
/* Writes the file that --junit names, if that option is set. */
bool hg_call_save_junit(HgCall *call, HgResultRecords records);
