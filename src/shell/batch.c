#include "shell/batch.h"

#include "runtime/tuning.h"

#include <inttypes.h>

enum { MAX_INSTANCES = 100000 };

static bool set_size_error(HgCall *call)
{
    return hg_call_set_usage_error(call, "a batch may have at most %d models", MAX_INSTANCES);
}

/* `item` is a value, or LOW..HIGH. */
static bool add_values(HgCall *call, const char *name, const char *item, HgStrings *values)
{
    if (strstr(item, "..") == NULL || g_str_has_suffix(item, "..")) {
        HG_PUSH(call->arena, *values, hg_arena_printf(call->arena, "%s=%s", name, item));
        return true;
    }
    int64_t low, high;
    if (!hg_parse_range(item, &low, &high) || low > high)
        return hg_call_set_usage_error(call, "a sweep is LOW..HIGH, with integers LOW <= HIGH, not '%s'",
                                       item);
    if (high - low + values->count >= MAX_INSTANCES)
        return set_size_error(call);
    for (int64_t value = low; value <= high; value++)
        HG_PUSH(call->arena, *values, hg_arena_printf(call->arena, "%s=%" PRId64, name, value));
    return true;
}

static bool expand_define(HgCall *call, const char *define, HgStrings *values)
{
    const char *separator = strchr(define, '=');
    const char *name = hg_arena_strndup(call->arena, define, separator - define);
    g_auto(GStrv) items = g_strsplit(separator + 1, ",", 0);
    for (char **item = items; *item != NULL; item++)
        if (!add_values(call, name, *item, values))
            return false;
    return true;
}

bool hg_batch_expand(HgCall *call, HgBatchInstances *instances)
{
    const size_t path_count = 1 + (call->mode == HG_AT_COMMAND_LINE ? hg_strings_count(call->operands) : 0);
    const size_t define_count = hg_strings_count(call->settings.load.defines);
    HgStrings *sweeps = HG_NEW(call->arena, HgStrings, define_count);
    size_t total = path_count;
    for (size_t i = 0; i < define_count; i++) {
        if (!expand_define(call, call->settings.load.defines[i], &sweeps[i]))
            return false;
        if ((total *= sweeps[i].count) > MAX_INSTANCES)
            return set_size_error(call);
    }

    *instances = (HgBatchInstances){0};
    for (size_t number = 0; number < total; number++) {
        const char **defines = HG_NEW(call->arena, const char *, define_count + 1);
        size_t quotient = number;
        for (size_t i = define_count; i-- > 0; quotient /= sweeps[i].count)
            defines[i] = sweeps[i].at[quotient % sweeps[i].count];
        HgBatchInstance instance = {quotient == 0 ? call->path : call->operands[quotient - 1],
                                    call->settings.load};
        instance.options.defines = defines;
        HG_PUSH(call->arena, *instances, instance);
    }
    return true;
}

void hg_append_shell_word(GString *command, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    const bool is_safe =
        *word != '\0' && word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./=+-")] == '\0';
    g_string_append_printf(command, "%s%s", command->len > 0 ? " " : "", is_safe ? word : quoted);
}

void hg_append_shell_options(GString *command, const HgSettings *settings)
{
    for (const HgOption *option = hg_options; option->name != NULL; option++) {
        if ((option->group & (HG_OPTIONS_MODEL | HG_OPTIONS_LIMITS)) == 0)
            continue;
        if (option->kind == HG_VALUE_LIST || option->kind == HG_VALUE_TUNING) {
            for (const char *const *item = G_STRUCT_MEMBER(const char *const *, settings, option->offset);
                 *item != NULL; item++) {
                g_string_append_printf(command, " --%s", option->name);
                hg_append_shell_word(command, *item);
            }
            continue;
        }
        g_autoptr(GString) value = g_string_new(NULL), default_value = g_string_new(NULL);
        hg_option_format_value(option, settings, value);
        hg_option_format_value(option, &hg_default_settings, default_value);
        if (g_string_equal(value, default_value))
            continue;
        g_string_append_printf(command, " --%s", option->name);
        if (option->kind != HG_VALUE_FLAG)
            hg_append_shell_word(command, value->str);
    }
}

typedef struct {
    HgCall *call;
    HgStrings commands;
    /* A checksum of what the jobs check. It leaves out the limits, so a job keeps its ID when listed with
     * more time. */
    GChecksum *checksum;
} JobList;

static bool add_job(JobList *jobs, const HgBatchInstance *instance, const char *selector, const char *claim)
{
    HgCall *call = jobs->call;
    g_autoptr(GString) command = g_string_new(NULL);
    hg_append_shell_word(command, call->session->program);
    hg_append_shell_word(command, "check");
    hg_append_shell_word(
        command, hg_arena_printf(call->arena, "%s%s", instance->path[0] == '-' ? "./" : "", instance->path));
    for (const char *const *define = instance->options.defines; *define != NULL; define++)
        hg_append_shell_word(g_string_append(command, " -D"), *define);
    hg_append_shell_options(command, &call->settings);
    hg_append_shell_word(command, selector);
    hg_append_shell_word(command, claim);
    if (strpbrk(command->str, "\r\n") != NULL)
        return hg_call_set_usage_error(call, "a job must fit on one line, and this one has a line break: %s",
                                       command->str);
    const uint32_t shard_count = MAX(call->settings.split_count, 1);
    if (jobs->commands.count + shard_count > HG_MAX_JOBS)
        return hg_call_set_usage_error(call, "a list may have at most %d jobs", HG_MAX_JOBS);
    const uint32_t first_seed = HG_TUNED(&(HgBudget){.tuning = call->settings.tuning}, search_seed);
    for (uint32_t index = 0; index < shard_count; index++)
        HG_PUSH(call->arena, jobs->commands,
                shard_count == 1 ? hg_arena_strdup(call->arena, command->str)
                                 : hg_arena_printf(call->arena, "%s --shard %u/%u --tune search_seed=%u",
                                                   command->str, index + 1, shard_count, first_seed + index));
    hg_json_dump(g_string_assign(command, claim),
                 hg_json_encode_instance(instance->path, &instance->options));
    g_checksum_update(jobs->checksum, (const guchar *)command->str, (gssize)command->len);
    return true;
}

static bool add_instance_jobs(JobList *jobs, const HgBatchInstance *instance)
{
    HgCall *call = jobs->call;
    if (g_str_equal(instance->path, "-"))
        return hg_call_set_usage_error(call,
                                       "separate jobs cannot share standard input; the model must be a file");
    const HgSettings *settings = &call->settings;
    g_autoptr(HgLoadedModel) loaded =
        hg_loaded_model_load(instance->path, NULL, &instance->options, &call->error);
    HgProperties selected;
    if (loaded == NULL ||
        !hg_loaded_model_select(loaded, settings->properties, settings->queries, &selected, &call->error))
        return false;
    g_autoptr(GString) sources = g_string_new(NULL);
    hg_json_dump(sources, hg_model_hash_sources(loaded->model));
    g_checksum_update(jobs->checksum, (const guchar *)sources->str, (gssize)sources->len);
    const size_t property_count = selected.count - hg_strings_count(settings->queries);
    for (size_t i = 0; i < selected.count; i++)
        if (!add_job(jobs, instance, i < property_count ? "-p" : "-q",
                     i < property_count ? selected.at[i]->name : settings->queries[i - property_count]))
            return false;
    return true;
}

bool hg_batch_list_jobs(HgCall *call, HgBatchInstances instances)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    JobList jobs = {.call = call, .checksum = checksum};
    HG_EACH (instance, instances)
        if (call->session->interrupt ? !hg_call_set_usage_error(call, "interrupted")
                                     : !add_instance_jobs(&jobs, instance))
            return false;
    for (size_t i = 0; i < jobs.commands.count; i++)
        g_string_append_printf(call->out, "%s --job %.8s:%zu/%zu --json-lines\n", jobs.commands.at[i],
                               g_checksum_get_string(checksum), i + 1, jobs.commands.count);
    return true;
}

bool hg_job_id_parse(const char *text, json_t **job, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ":/", 0);
    guint64 index, count;
    if (!g_str_is_ascii(text) || g_strv_length(parts) != 3 ||
        !g_ascii_string_to_unsigned(parts[2], 10, 1, HG_MAX_JOBS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, count, &index, NULL))
        return hg_set_usage_error(error, "--job takes LIST:INDEX/COUNT, as --list-jobs prints it, not '%s'",
                                  text);
    *job = json_pack("{s:s, s:i, s:i}", "list", parts[0], "index", (int)index, "count", (int)count);
    return true;
}
