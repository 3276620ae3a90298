#include "api/settings.h"

#include "api/usage.h"
#include "output/writers/writers.h"
#include "runtime/reduction.h"
#include "runtime/tuning.h"
#include "util/decimal.h"
#include "verify/decide.h"

static const char *const no_strings[] = {NULL};

const HgSettings hg_default_settings = {.load.defines = no_strings,
                                        .properties = no_strings,
                                        .queries = no_strings,
                                        .disabled_engines = no_strings,
                                        .disabled_reductions = no_strings,
                                        .tuning = no_strings,
                                        .timeout = 60,
                                        .loss = 0.1,
                                        .seed = 1,
                                        .max_states = 200,
                                        .color = "auto"};

bool hg_shard_parse(const char *text, HgShard *shard)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 0);
    guint64 number, count;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, HG_MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &number, NULL))
        return false;
    *shard = (HgShard){(uint32_t)number - 1, (uint32_t)count};
    return true;
}

HgDecideOptions hg_settings_get_limits(const HgSettings *settings)
{
    HgShard shard = {0};
    if (settings->shard != NULL)
        hg_shard_parse(settings->shard, &shard);
    return (HgDecideOptions){.shard = shard,
                             .timeout = settings->timeout,
                             .memory_bytes = (uint64_t)settings->load.memory_megabytes << 20,
                             .threads = settings->threads,
                             .engine = settings->engine,
                             .disabled_engines = settings->disabled_engines,
                             .disabled_reductions = settings->disabled_reductions,
                             .tuning = settings->tuning};
}

static const char **copy_names(const char *const *names)
{
    return g_memdup2(names, (hg_strings_count(names) + 1) * sizeof *names);
}

/* Reallocates `names`. */
static const char **append_name(const char **names, const char *name)
{
    const size_t count = hg_strings_count(names);
    names = g_renew(const char *, names, count + 2);
    names[count] = name;
    names[count + 1] = NULL;
    return names;
}

static const char **list_colors(void)
{
    return copy_names((const char *[]){"auto", "always", "never", NULL});
}

static const char **list_targets(void)
{
    return append_name(copy_names(hg_writer_names), "states");
}

static const char **list_reductions(void)
{
    return copy_names(hg_reduction_names);
}

static const char **list_formats(void)
{
    return append_name(hg_list_format_names(), "layout");
}

#define OPTION(long_name, short_name, in_group, of_kind, field)                                              \
    .name = long_name, .letter = short_name, .group = HG_OPTIONS_##in_group, .kind = HG_VALUE_##of_kind,     \
    .offset = offsetof(HgSettings, field)

const HgOption hg_options[] = {
    {OPTION("define", 'D', MODEL, DEFINE, load.defines), .operand = "NAME=VALUE",
     .summary = "override a constant; check also takes 2..8, 2,4,8, and 2.. for all"},
    {OPTION("bound", 0, MODEL, COUNT, load.channels.bound), .operand = "K", .low = 1, .high = 1000000,
     .persistent = true, .summary = "give every unbounded channel capacity K"},
    {OPTION("lossy", 0, MODEL, FLAG, load.channels.lossy), .persistent = true,
     .summary = "make every reliable channel lossy"},
    {OPTION("unbounded", 0, MODEL, FLAG, load.channels.unbounded), .persistent = true,
     .summary = "drop the capacity of every buffered channel"},
    {OPTION("spec", 0, MODEL, INPUT, load.spec), .operand = "FILE",
     .summary = "import this file, whose properties replace the model's"},
    {OPTION("format", 0, MODEL, CHOICE, load.format), .operand = "NAME", .choices = list_formats,
     .summary = "read this format, whatever the extension"},

    {OPTION("property", 'p', CLAIMS, LIST, properties), .operand = "NAME",
     .summary = "only this property; may repeat"},
    {OPTION("query", 'q', CLAIMS, LIST, queries), .operand = "CLAIM",
     .summary = "this instead of the file's properties; may repeat"},
    {OPTION("here", 0, HERE, FLAG, here), .persistent = true,
     .summary = "start from the current configuration"},

    {OPTION("timeout", 0, LIMITS, REAL, timeout), .operand = "SECONDS", .high = 1000000000,
     .persistent = true, .summary = "for each property (default 60; 0 for none)"},
    {OPTION("memory", 0, LIMITS, COUNT, load.memory_megabytes), .operand = "MB", .low = 1, .high = 1 << 30,
     .persistent = true, .summary = "for the process (the default leaves the machine usable)"},
    {OPTION("threads", 0, LIMITS, COUNT, threads), .operand = "N", .low = 1, .high = 1024, .persistent = true,
     .summary = "cores to use (default: all that are available)"},
    {OPTION("engine", 0, LIMITS, CHOICE, engine), .operand = "NAME", .choices = hg_list_engine_names,
     .persistent = true, .summary = "run this engine alone"},
    {OPTION("disable-engine", 0, LIMITS, LIST, disabled_engines), .operand = "NAME",
     .choices = hg_list_engine_names, .summary = "do not run this engine; may repeat"},
    {OPTION("disable-reduction", 0, LIMITS, LIST, disabled_reductions), .operand = "NAME",
     .choices = list_reductions, .summary = "do not apply this reduction; may repeat"},
    {OPTION("tune", 0, LIMITS, TUNING, tuning), .operand = "NAME=VALUE",
     .summary = "override a heuristic constant; may repeat"},

    {OPTION("json", 0, JSON, FLAG, json), .persistent = true,
     .summary = "print one JSON document and nothing else"},
    {OPTION("chart", 0, RUN, FLAG, chart), .persistent = true,
     .summary = "also draw each run as a message sequence chart"},
    {OPTION("export", 0, RUN, OUTPUT, export), .operand = "FILE",
     .summary = "write the first run as .svg, .mmd, .itf.json or .txt"},
    {OPTION("certificate", 0, CHECK, OUTPUT, certificate), .operand = "FILE",
     .summary = "write the evidence for every decided property"},
    {OPTION("html", 0, CHECK, OUTPUT, html), .operand = "FILE", .summary = "write a self-contained report"},
    {OPTION("coverage", 0, CHECK, FLAG, coverage), .persistent = true,
     .summary = "list the rules, states and messages that no run uses"},
    {OPTION("stats", 0, CHECK, FLAG, stats), .persistent = true, .summary = "show where the time went"},
    {OPTION("watch", 0, CHECK, FLAG, watch), .summary = "check again whenever a model is saved"},
    {OPTION("list-jobs", 0, CHECK, FLAG, list_jobs),
     .summary = "print a command for each model, value and property"},
    {OPTION("split", 0, CHECK, COUNT, split_count), .operand = "N", .low = 1, .high = HG_MAX_SHARDS,
     .summary = "with --list-jobs: N jobs for each property"},
    {OPTION("shard", 0, CHECK, STRING, shard), .operand = "INDEX/COUNT",
     .summary = "set by --split: use a part of the engines, or of the values of N"},
    {OPTION("job", 0, CHECK, STRING, job), .operand = "LIST:INDEX/COUNT",
     .summary = "set by --list-jobs, so that summary detects a missing job"},
    {OPTION("json-lines", 0, ROWS, FLAG, json_lines), .summary = "print a line of JSON for each verdict"},
    {OPTION("junit", 0, JUNIT, OUTPUT, junit), .operand = "FILE",
     .summary = "write the verdicts as JUnit XML"},

    {OPTION("dot", 0, DOT, FLAG, dot), .summary = "print the graph for Graphviz"},
    {OPTION("to", 0, CONVERT, CHOICE, to), .operand = "FORMAT", .choices = list_targets,
     .summary = "lcs, promela, dot, or states for the reachable state graph"},
    {OPTION("max-states", 0, CONVERT, COUNT, max_states), .operand = "N", .low = 1, .high = 100000,
     .summary = "the most configurations in a state graph (default 200)"},
    {OPTION("output", 'o', CONVERT, OUTPUT, output), .operand = "FILE",
     .summary = "write there, and not to standard output"},
    {OPTION("seed", 0, RANDOM, COUNT, seed), .operand = "N", .high = UINT32_MAX, .persistent = true,
     .summary = "of the random choices (default 1)"},
    {OPTION("loss", 0, RANDOM, REAL, loss), .operand = "RATE", .high = 1, .persistent = true,
     .summary = "the probability that a sent message is lost (default 0.1)"},

    {OPTION("color", 0, COMMON, CHOICE, color), .operand = "auto|always|never", .choices = list_colors,
     .persistent = true, .summary = "auto: on a terminal, unless NO_COLOR is set"},
    {OPTION("help", 'h', COMMON, FLAG, help), .summary = "show the help"},
    {OPTION("version", 0, COMMON, FLAG, version), .summary = "show the version"},
    {.name = NULL},
};

#define FIELD(Type, option, settings) G_STRUCT_MEMBER(Type, settings, (option)->offset)

const HgOption *hg_option_find(const char *name, GError **error)
{
    HgSuggestion suggestion = {.name = name};
    for (const HgOption *option = hg_options; option->name != NULL; option++)
        if (g_str_equal(option->name, name))
            return option;
    for (const HgOption *option = hg_options; error != NULL && option->name != NULL; option++)
        hg_suggestion_offer(&suggestion, option->name);
    hg_set_unknown_name_error(error, "option", &suggestion);
    return NULL;
}

const HgOption *hg_option_find_by_flag(const char *word)
{
    if (g_str_has_prefix(word, "--"))
        return hg_option_find(word + 2, NULL);
    for (const HgOption *option = hg_options; option->name != NULL; option++)
        if (word[0] == '-' && option->letter != 0 && word[1] == option->letter && word[2] == '\0')
            return option;
    return NULL;
}

static const char *const *append_string(HgArena *arena, const char *const *strings, const char *added)
{
    const size_t count = hg_strings_count(strings);
    const char **longer = HG_NEW(arena, const char *, count + 2);
    memcpy(longer, strings, count * sizeof *strings);
    longer[count] = hg_arena_strdup(arena, added);
    return longer;
}

const char *const *hg_defines_remove(HgArena *arena, const char *const *defines, const char *define)
{
    const size_t length = strcspn(define, "=");
    const char **kept = HG_NEW(arena, const char *, hg_strings_count(defines) + 1);
    for (size_t count = 0; *defines != NULL; defines++)
        if (strncmp(*defines, define, length) != 0 || (*defines)[length] != '=')
            kept[count++] = *defines;
    return kept;
}

static bool set_flag(const HgOption *option, bool *flag, const char *value, GError **error)
{
    const bool on = value == NULL || g_str_equal(value, "on") || g_str_equal(value, "true");
    if (!on && !g_str_equal(value, "off") && !g_str_equal(value, "false"))
        return hg_set_usage_error(error, "%s must be 'on' or 'off', not '%s'", option->name, value);
    *flag = on;
    return true;
}

static bool set_real(const HgOption *option, double *real, const char *value, GError **error)
{
    char *end;
    const double number = g_ascii_strtod(value, &end);
    if (end == value || *end != '\0' || !(number >= option->low && number <= option->high))
        return hg_set_usage_error(error, "%s must be a number from %u to %u, such as 0.5, not '%s'",
                                  option->name, option->low, option->high, value);
    *real = number;
    return true;
}

static bool set_choice(const HgOption *option, const char **choice, const char *value, GError **error)
{
    g_autofree const char **choices = option->choices();
    for (const char **candidate = choices; *candidate != NULL; candidate++)
        if (g_ascii_strcasecmp(*candidate, value) == 0) {
            *choice = *candidate;
            return true;
        }
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return hg_set_usage_error(error, "'%s' is not a value of --%s, which takes: %s", value, option->name,
                              list);
}

static bool check_tuning(const char *assignment, GError **error)
{
    const HgTuningParameter *parameter = hg_tuning_find_parameter(assignment);
    const char *sign = strchr(assignment, '=');
    uint32_t value;
    if (parameter != NULL && sign != NULL)
        return hg_parse_count(parameter->name, sign + 1, parameter->min, parameter->max, &value, error);
    g_autoptr(GString) table = g_string_new(NULL);
    for (const HgTuningParameter *const *row = hg_tuning_parameters; *row != NULL; row++)
        g_string_append_printf(table, "\n  %s=%u: %s", (*row)->name, (*row)->default_value,
                               (*row)->description);
    return hg_set_usage_error(error, "--tune takes NAME=VALUE, not '%s'; the names and their defaults are:%s",
                              assignment, table->str);
}

static bool add_to_list(const HgOption *option, HgArena *arena, const char *const **list, const char *value,
                        GError **error)
{
    if (!g_utf8_validate(value, -1, NULL))
        return hg_set_usage_error(error, "the value of --%s is not UTF-8", option->name);
    if (option->choices != NULL && !set_choice(option, &value, value, error))
        return false;
    if (option->kind == HG_VALUE_TUNING) {
        if (!check_tuning(value, error))
            return false;
        *list = hg_defines_remove(arena, *list, value);
    }
    /* Names in a model are in NFC. */
    g_autofree char *normal = g_utf8_normalize(value, -1, G_NORMALIZE_NFC);
    if (option->kind == HG_VALUE_DEFINE) {
        const char *sign = strchr(normal, '=');
        if (sign == NULL || sign == normal || sign[1] == '\0')
            return hg_set_usage_error(error, "-D takes NAME=VALUE, not '%s'", value);
        *list = hg_defines_remove(arena, *list, normal);
    }
    if (!g_strv_contains(*list, normal))
        *list = append_string(arena, *list, normal);
    return true;
}

bool hg_option_set(const HgOption *option, HgArena *arena, HgSettings *settings, const char *value,
                   GError **error)
{
    if (option->kind != HG_VALUE_FLAG && (value == NULL || *value == '\0'))
        return hg_set_usage_error(error, "--%s needs a value: %s", option->name, option->operand);
    switch (option->kind) {
    case HG_VALUE_FLAG:
        return set_flag(option, &FIELD(bool, option, settings), value, error);
    case HG_VALUE_COUNT:
        return hg_parse_count(option->name, value, option->low, option->high,
                              &FIELD(uint32_t, option, settings), error);
    case HG_VALUE_REAL:
        if (!set_real(option, &FIELD(double, option, settings), value, error))
            return false;
        settings->is_timeout_explicit |= option->offset == offsetof(HgSettings, timeout);
        return true;
    case HG_VALUE_CHOICE:
        return set_choice(option, &FIELD(const char *, option, settings), value, error);
    case HG_VALUE_STRING:
    case HG_VALUE_INPUT:
    case HG_VALUE_OUTPUT:
        FIELD(const char *, option, settings) = hg_arena_strdup(arena, value);
        return true;
    default:
        return add_to_list(option, arena, &FIELD(const char *const *, option, settings), value, error);
    }
}

void hg_option_reset(const HgOption *option, HgSettings *settings)
{
    const size_t size = option->kind == HG_VALUE_FLAG    ? sizeof(bool)
                        : option->kind == HG_VALUE_COUNT ? sizeof(uint32_t)
                        : option->kind == HG_VALUE_REAL  ? sizeof(double)
                                                         : sizeof(const char *);
    memcpy(&FIELD(char, option, settings), &FIELD(const char, option, &hg_default_settings), size);
    settings->is_timeout_explicit &= option->offset != offsetof(HgSettings, timeout);
}

void hg_option_format_value(const HgOption *option, const HgSettings *settings, GString *out)
{
    if (option->kind == HG_VALUE_FLAG)
        g_string_append(out, FIELD(const bool, option, settings) ? "on" : "off");
    else if (option->kind == HG_VALUE_REAL)
        g_string_append(out, HG_DECIMAL("%.10g", FIELD(const double, option, settings)));
    else if (option->kind == HG_VALUE_COUNT && FIELD(const uint32_t, option, settings) >= option->low)
        g_string_append_printf(out, "%u", FIELD(const uint32_t, option, settings));
    else if ((option->kind == HG_VALUE_CHOICE || option->kind == HG_VALUE_INPUT) &&
             FIELD(const char *const, option, settings) != NULL)
        g_string_append(out, FIELD(const char *const, option, settings));
    else
        g_string_append(out, "default");
}

const char **hg_option_get_path(const HgOption *option, HgSettings *settings)
{
    return &FIELD(const char *, option, settings);
}
