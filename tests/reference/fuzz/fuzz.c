/* libFuzzer harnesses for everything that Higman reads. $HIGMAN_FUZZ names the target, and
 * scripts/fuzz sets it all up. An input goes through the commands that a user would give it to. */
#include "cli/lsp/document.h"
#include "higman/shell.h"
#include "mutation.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

typedef struct {
    const char *name;
    /* Its input is a line "FORMAT [DEFINE]", a model, a form feed, and then what the target is about. */
    bool has_model;
    void (*run)(const char *text);
} Target;

static const Target *target;
static const char *format;
static const char *model_path, *model_option; /* if the target has a model; the option may be NULL */
static FILE *null_stream, *error_stream;
static char error_text[1 << 16]; /* the buffer of `error_stream` */
static HigmanShell *volatile shell;
static volatile sig_atomic_t is_interrupted;

#define HIGMAN(...) run_higman((const char *const[]){"higman", __VA_ARGS__, NULL})
#define SHORT_CHECK "--timeout", "0.005", "--threads", "1"

static HigmanStatus run_higman(const char *const *arguments)
{
    rewind(error_stream);
    const HigmanStatus status = higman_shell_main(shell, arguments);
    fputc('\0', error_stream);
    fflush(error_stream);
    /* libFuzzer would copy the argument of strstr() into inputs, which errors quote. */
    if (status == HIGMAN_STATUS_UNKNOWN && g_regex_match_simple("internal error", error_text, G_REGEX_RAW, 0))
        g_error("%s", error_text);
    return status;
}

static void write_file(const char *path, const char *bytes, size_t size)
{
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        g_error("cannot write %s", path);
}

/* Loads a model or a layout. An error must have a line and a column. */
static bool load_file(const char *path, const char *option)
{
    const HigmanStatus status = HIGMAN("layout", path, option);
    if (status == HIGMAN_STATUS_BAD_INPUT && !is_interrupted &&
        !g_regex_match_simple(":\\d+:\\d+: error: ", error_text, G_REGEX_RAW, 0))
        g_error("an error without a location: %s", error_text);
    return status == HIGMAN_STATUS_OK;
}

/* `import` and `#include` must not name a file outside the scratch directory. */
static bool has_outside_path(const char *text)
{
    return (strstr(text, "import") != NULL || strstr(text, "include") != NULL) &&
           (strstr(text, "\"/") != NULL || strstr(text, "</") != NULL || strstr(text, "../") != NULL);
}

/* What `convert` writes must be readable. The text after a form feed is also in the file "included". */
static void read_model(const char *text)
{
    g_autofree char *path = g_strconcat("input.", format, NULL);
    const char *included = strchr(text, '\f');
    write_file("included", included != NULL ? included + 1 : "", included != NULL ? strlen(included + 1) : 0);
    if (included != NULL)
        write_file("input", text, (size_t)(included - text));
    if (rename("input", path) != 0 || !load_file(path, NULL))
        return;
    /* One further command, as they take far longer than the reader. */
    switch (g_str_hash(text) % 8) {
    case 0:
        HIGMAN("check", path, SHORT_CHECK, "--certificate", "written.json");
        break;
    case 1:
        HIGMAN("convert", path, "--to", "promela", "--bound", "1");
        break;
    case 2:
        HIGMAN("convert", path, "--to", "dot", "--unbounded");
        break;
    case 3:
    case 4:
        HIGMAN("simulate", path, "8");
        break;
    default:
        if (HIGMAN("convert", path, "--to", "lcs", "--output", "written.lcs") == HIGMAN_STATUS_OK &&
            HIGMAN("layout", "written.lcs", "--json") != HIGMAN_STATUS_OK && !is_interrupted)
            g_error("the output of convert is not readable: %s", error_text);
    }
}

/* Starting the preprocessor takes far longer than the reader, so it has a target of its own. */
static void read_promela(const char *text)
{
    if (strchr(text, '#') == NULL)
        read_model(text);
}

static void read_preprocessed_promela(const char *text)
{
    format = "pml";
    read_model(text);
}

static void read_layout(G_GNUC_UNUSED const char *text)
{
    if (rename("input", "input.layout") == 0 && load_file("input.layout", NULL))
        HIGMAN("layout", "input.layout", "--dot");
}

static void read_formula(const char *text)
{
    HIGMAN("ltl", "--", text);
}

static void read_query(const char *text)
{
    HIGMAN("check", model_path, SHORT_CHECK, "--query", text, model_option);
}

/* Commands write files, so they must not be able to name any outside the scratch directory. `forbidden` is a
 * regular expression that ensures this. --watch would wait for ever. */
static bool is_confined(const char *commands, const char *forbidden)
{
    return !g_regex_match_simple(forbidden, commands, G_REGEX_RAW, 0) && strstr(commands, "watch") == NULL;
}

/* Each line is an argument. --shard and --job need a slash after a digit. */
static void read_arguments(const char *text)
{
    g_autofree char *lines =
        g_strconcat("higman\ncheck\n--timeout=0.005\n--threads=1\n", model_path, "\n", text, NULL);
    g_auto(GStrv) arguments = g_strsplit(lines, "\n", -1);
    if (is_confined(text, "~|(?<!\\d)/|/(?!\\d)"))
        run_higman((const char *const *)arguments);
}

static void read_script(const char *text)
{
    /* A NUL would hide the rest of the file from is_confined(). */
    write_file("input", text, strlen(text));
    if (!is_confined(text, "[~/]"))
        return;
    HIGMAN("run", "input", SHORT_CHECK);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        const char *space = strrchr(*line, ' '), *word = space != NULL ? space + 1 : *line;
        g_autofree char *before = g_strndup(*line, (size_t)(word - *line));
        g_strfreev(higman_shell_complete(shell, before, word));
    }
}

static void read_certificate(G_GNUC_UNUSED const char *text)
{
    HIGMAN("certify", model_path, "input", SHORT_CHECK, model_option);
}

static void read_run(G_GNUC_UNUSED const char *text)
{
    g_autofree char *load = g_strconcat("load ", model_path, NULL);
    const char *const lines[] = {load, "open input", "next 3", "trace", "chart"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines) && higman_shell_execute(shell, lines[i]) == HIGMAN_STATUS_OK;)
        i++;
}

static void read_results(G_GNUC_UNUSED const char *text)
{
    HIGMAN("summary", "input", "--junit", "written.xml");
}

static bool has_diagnostics;

static void discard_diagnostics(json_t *parameters)
{
    g_assert(parameters != NULL);
    json_decref(parameters);
    has_diagnostics = true;
}

/* The document is the model, and is then edited to `text`. Requests may use the symbols of the former. */
static void edit_document(const char *text)
{
    enum { REQUEST_COUNT = 12 };
    g_autofree char *model = NULL, *path = g_canonicalize_filename(model_path, NULL);
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    if (!g_file_get_contents(path, &model, NULL, NULL) || !g_utf8_validate(model, -1, NULL) ||
        !g_utf8_validate(text, -1, NULL))
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(text));
    Document *document = open_document(uri, discard_diagnostics);
    for (const char *const *version = (const char *[]){model, text, NULL}; *version != NULL; version++) {
        update_document(document, *version);
        for (has_diagnostics = false; !has_diagnostics;)
            g_main_context_iteration(NULL, true);
        for (size_t i = 0; i < REQUEST_COUNT; i++) {
            json_auto_t *position = json_pack("{si si}", "line", g_rand_int_range(random, -1, 40),
                                              "character", g_rand_int_range(random, -1, 60));
            json_decref(get_hover(document, position));
            json_decref(get_definition(document, position));
            json_decref(get_completions(document, position));
        }
    }
    close_document(document);
}

/* Any other name is that of a model format. */
static const Target targets[] = {
    {"layout", false, read_layout},
    {"ltl", false, read_formula},
    {"query", true, read_query},
    {"script", true, read_script},
    {"run", true, read_run},
    {"certificate", true, read_certificate},
    {"summary", false, read_results},
    {"lsp", true, edit_document},
    {"arguments", true, read_arguments},
    {"pml", false, read_promela},
    {"cpp", false, read_preprocessed_promela},
    {NULL, false, read_model},
};

/* As Ctrl-C would: an input may ask for any amount of work. */
static void interrupt_shell(G_GNUC_UNUSED int number)
{
    is_interrupted = true;
    if (shell != NULL)
        higman_shell_interrupt(shell);
}

/* GLib ends a fatal message with SIGTRAP, for which libFuzzer would not save the input. */
static void abort_on_trap(G_GNUC_UNUSED int number)
{
    abort();
}

/* libFuzzer exits on SIGUSR1, once it has run the whole corpus. Its own limit is on wall time. */
static void limit_processor_time(const char *seconds)
{
    timer_t timer;
    const struct itimerspec limit = {.it_value.tv_sec = (time_t)g_ascii_strtoull(seconds, NULL, 10)};
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1}, &timer) != 0 ||
        timer_settime(timer, 0, &limit, NULL) != 0)
        g_error("cannot set a timer of %s seconds", seconds);
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    format = g_getenv("HIGMAN_FUZZ");
    g_autofree char *scratch = g_dir_make_tmp("higman-fuzz-XXXXXX", NULL);
    null_stream = fopen("/dev/null", "w");
    error_stream = fmemopen(error_text, sizeof error_text - 1, "w");
    if (format == NULL || scratch == NULL || chdir(scratch) != 0 || null_stream == NULL ||
        error_stream == NULL || freopen("/dev/null", "r", stdin) == NULL)
        g_error("run this through scripts/fuzz");
    for (target = targets; target->name != NULL && !g_str_equal(target->name, format);)
        target++;
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = abort_on_trap}, NULL);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = interrupt_shell, .sa_flags = SA_RESTART}, NULL);
    if (g_getenv("HIGMAN_FUZZ_SECONDS") != NULL)
        limit_processor_time(g_getenv("HIGMAN_FUZZ_SECONDS"));
    return 0;
}

static void run_target(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);
    write_file("input", bytes, size);
    shell = higman_shell_new(null_stream, error_stream);
    is_interrupted = false;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_interval.tv_usec = 50000, .it_value.tv_usec = 250000},
              NULL);
    target->run(text);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    higman_shell_free(g_steal_pointer((HigmanShell **)&shell));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    g_autofree char *text = g_strndup(bytes, size);
    if (has_outside_path(text))
        return 0;
    if (!target->has_model) {
        run_target(bytes, size);
        return 0;
    }
    const size_t header_length = strcspn(text, "\n\f"), model_end = strcspn(text, "\f");
    const int format_length = (int)strspn(text, G_CSET_a_2_z);
    if (header_length == model_end || text[model_end] == '\0' || format_length > 8)
        return 0;
    text[header_length] = '\0';
    g_autofree char *path = g_strdup_printf("model.%.*s", format_length, text);
    g_autofree char *option =
        text[format_length] == ' ' ? g_strconcat("--define=", text + format_length + 1, NULL) : NULL;
    model_path = path;
    model_option = option;
    write_file(path, bytes + header_length + 1, model_end - header_length - 1);
    run_target(bytes + model_end + 1, size - model_end - 1);
    return 0;
}

/* Mostly mutates the text after the model, and by its tokens or JSON values rather than its bytes. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const uint8_t *separator = target->has_model && seed % 16 != 0 ? memchr(data, '\f', size) : NULL;
    const size_t start = separator != NULL ? (size_t)(separator + 1 - data) : 0;
    if (start == max_size)
        return size;
    if (size == start || g_rand_int_range(random, 0, 5) == 0)
        return start + LLVMFuzzerMutate(data + start, size - start, max_size - start);
    g_autoptr(GString) text = g_string_new_len((const char *)data + start, (gssize)(size - start));
    if (!mutate_json(text, random))
        mutate_tokens(text, random);
    const size_t length = MIN(text->len, max_size - start);
    memcpy(data + start, text->str, length);
    return start + length;
}
