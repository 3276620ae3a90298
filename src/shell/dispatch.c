#include "shell/dispatch.h"

#include "shell/arguments.h"
#include "shell/command_registry.h"
#include "shell/progress.h"

enum { NO_BREAK_SPACE = 0xa0 };

static bool check_options(HgCall *call, const HgOptionList *used)
{
    const HgOptionGroups accepted = hg_command_get_options(call->command, call->mode);
    HG_EACH (option, *used)
        if (((*option)->group & accepted) == 0)
            return hg_call_set_usage_error(call, "%s does not take --%s", call->command->name,
                                           (*option)->name);
    return true;
}

static bool check_operands(HgCall *call)
{
    const char *usage = call->command->operands[call->mode];
    g_auto(GStrv) expected = g_strsplit(usage, " ", 0);
    size_t required_count = 0;
    for (char **operand = expected; *operand != NULL; operand++)
        required_count += **operand != '[';
    const size_t count = hg_strings_count(call->operands);
    const char *prefix = call->mode == HG_AT_COMMAND_LINE ? "higman " : "";
    if (count < required_count)
        return hg_call_set_usage_error(call, "an operand is missing; use: %s%s %s", prefix,
                                       call->command->name, usage);
    if (count > g_strv_length(expected) && strstr(usage, "...") == NULL)
        return hg_call_set_usage_error(call, "unexpected operand '%s'; use: %s%s%s%s",
                                       call->operands[g_strv_length(expected)], prefix, call->command->name,
                                       *usage != '\0' ? " " : "", usage);
    return true;
}

/* Runs before the command, so that a mistyped output path wastes no computation. */
static bool check_outputs(HgCall *call)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const HgOption *option = hg_options; option->name != NULL; option++) {
        const char *path =
            option->kind == HG_VALUE_OUTPUT ? *hg_option_get_path(option, &call->settings) : NULL;
        if (path == NULL)
            continue;
        if (!hg_call_check_output_path(call, path, option->group == HG_OPTIONS_CONVERT))
            return false;
        if (!g_hash_table_add(seen, g_canonicalize_filename(path, NULL)))
            return hg_call_set_usage_error(call, "two options would both write %s", path);
    }
    return true;
}

static HgStyle get_style(const HgCall *call)
{
    const char *no_color = g_getenv("NO_COLOR");
    const bool auto_color = hg_is_terminal(call->session->out) && (no_color == NULL || *no_color == '\0');
    const char *choice = call->settings.color;
    return (HgStyle){.color = g_str_equal(choice, "auto") ? auto_color : g_str_equal(choice, "always"),
                     .stats = call->settings.stats,
                     .interrupt = &call->session->interrupt};
}

static bool execute_command(HgCall *call, const HgOptionList *used)
{
    if (call->settings.version)
        return hg_execute_version(call);
    if (call->settings.help) {
        call->operands = (const char *[]){call->command->name, NULL};
        return hg_execute_help(call);
    }
    if (!check_options(call, used) || !check_operands(call))
        return false;
    if (call->mode == HG_AT_COMMAND_LINE && hg_command_takes_model(call->command) && *call->operands != NULL)
        call->path = *call->operands++;
    call->style = get_style(call);
    return check_outputs(call) && call->command->run(call);
}

/* Distinguishes `higman MODEL`, which opens the REPL, from a misspelled command. */
static bool is_file_name(const char *word)
{
    return strpbrk(word, "./") != NULL || g_file_test(word, G_FILE_TEST_IS_REGULAR);
}

static bool execute_arguments(HgCall *call, const char *const *arguments)
{
    HgOptionList used = {0};
    if (!hg_parse_arguments(call, arguments, &used))
        return false;
    const char *first = call->operands[0];
    if (first != NULL && (call->command = hg_command_find(first, call->mode, &call->error)) != NULL) {
        call->operands++;
        return execute_command(call, &used);
    }
    if (first != NULL && !is_file_name(first))
        return false;
    g_clear_error(&call->error);
    if (call->settings.help && first == NULL)
        return hg_execute_help(call);
    call->command = hg_command_find("repl", call->mode, NULL);
    return execute_command(call, &used);
}

static bool has_model_operand(const HgCall *call)
{
    return call->operands[0] != NULL &&
           (call->command->run == hg_execute_load || call->command->run == hg_execute_layout);
}

static bool execute_line(HgCall *call, const char *line)
{
    if (!g_utf8_validate(line, -1, NULL))
        return hg_call_set_usage_error(call, "the line is not UTF-8");
    line += strspn(line, " \t\r\n");
    const size_t length = strcspn(line, " \t\r\n");
    if (length == 0 || *line == '#' || g_str_has_prefix(line, "//"))
        return true;
    if (g_utf8_strchr(line, (gssize)length, NO_BREAK_SPACE) != NULL)
        return hg_call_set_usage_error(call, "the command name contains a no-break space (U+00A0)");
    call->command = hg_command_find(hg_arena_strndup(call->arena, line, length), call->mode, &call->error);
    if (call->command == NULL)
        return false;

    call->session->log.command_count++;
    const HgLoadedModel *current = call->session->loaded;
    if (current != NULL)
        call->path = hg_arena_strdup(call->arena, current->path);
    const char *const *words = hg_split_arguments(call, line + length, call->command->verbatim);
    HgOptionList used = {0};
    call->operands = words;
    if (words == NULL || (!call->command->no_options && !hg_parse_arguments(call, words, &used)))
        return false;
    if (current == NULL || call->command->no_options || has_model_operand(call))
        return execute_command(call, &used);

    /* Parse again, so that the options override the load options of the current model. */
    call->settings.load = current->options;
    call->settings.load.memory_megabytes = call->session->settings.load.memory_megabytes;
    return hg_parse_arguments(call, words, &used) && execute_command(call, &used);
}

static HgCall begin_call(HgSession *session, HgInvocationMode mode)
{
    return (HgCall){.session = session,
                    .arena = hg_arena_new(NULL),
                    .mode = mode,
                    .settings = session->settings,
                    .out = g_string_new(NULL)};
}

static bool end_call(HgCall *call, bool succeeded, GError **error)
{
    succeeded &= hg_call_flush(call) && call->error == NULL;
    /* A query that failed must not leave the previous query's verdicts for `expect`. */
    if (!succeeded && call->command != NULL && (call->command->options & HG_OPTIONS_HERE) != 0)
        hg_outcome_log_begin_query(&call->session->log);
    g_string_free(call->out, true);
    hg_arena_free(call->arena);
    if (!succeeded)
        g_propagate_error(error, call->error);
    return succeeded;
}

bool hg_dispatch_arguments(HgSession *session, const char *const *arguments, GError **error)
{
    HgCall call = begin_call(session, HG_AT_COMMAND_LINE);
    return end_call(&call, execute_arguments(&call, arguments), error);
}

bool hg_dispatch_line(HgSession *session, const char *line, GError **error)
{
    HgCall call = begin_call(session, HG_AT_PROMPT);
    return end_call(&call, execute_line(&call, line), error);
}
