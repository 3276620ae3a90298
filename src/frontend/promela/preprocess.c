#include "frontend/promela/preprocess.h"

#include "util/bisect.h"
#include "util/intern.h"
#include "util/lexer.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_OUTPUT_BYTES = 16 << 20,
    MAX_FILES = 1024,
    MAX_DIAGNOSTIC_BYTES = 64 << 10,
    MAX_MEMORY_BYTES = 512 << 20,
    TIMEOUT_SECONDS = 5,
    POLL_MILLISECONDS = 50,
};

/* The arena releases it, so an error or an interrupt leaves no process or descriptor behind. */
typedef struct {
    GPid pid; /* 0 once it is reaped; also the id of its process group */
    int input, pipes[2];
    GString *outputs[2]; /* standard output and standard error */
} Subprocess;

static void release_subprocess(gpointer data)
{
    const Subprocess *subprocess = data;
    if (subprocess->pid != 0) {
        kill(-subprocess->pid, SIGKILL);
        waitpid(subprocess->pid, NULL, 0);
    }
    const int descriptors[] = {subprocess->input, subprocess->pipes[0], subprocess->pipes[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

/* Runs in the child. A new session has no controlling terminal, so including /dev/tty fails. */
static void restrict_child(gpointer data G_GNUC_UNUSED)
{
    setsid();
    setrlimit(RLIMIT_AS, &(struct rlimit){MAX_MEMORY_BYTES, MAX_MEMORY_BYTES});
    setrlimit(RLIMIT_CPU, &(struct rlimit){TIMEOUT_SECONDS, TIMEOUT_SECONDS});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static const char *const *build_arguments(HgParseContext *context, HgLocation start,
                                          const char *const *defines)
{
    HgArena *scratch = context->scratch;
    const char *program = hg_arena_own(scratch, g_find_program_in_path("cpp"), g_free);
    if (program == NULL)
        hg_parse_fail(context, start,
                      "this Promela model needs the C preprocessor, and `cpp` is not in PATH");
    HG_VECTOR(const char *) arguments = {0};
    HG_PUSH(scratch, arguments, hg_arena_own(scratch, g_canonicalize_filename(program, NULL), g_free));
    for (const char *const *option = HG_WORDS("-std=gnu99", "-undef", "-nostdinc", "-w", "-Wfatal-errors",
                                              "-fdiagnostics-plain-output", "-ftrack-macro-expansion=0",
                                              "-fno-extended-identifiers", "-x", "c");
         *option != NULL; option++)
        HG_PUSH(scratch, arguments, *option);
    for (; defines != NULL && *defines != NULL; defines++)
        HG_PUSH(scratch, arguments, hg_arena_printf(scratch, "-D%s", *defines));
    HG_PUSH(scratch, arguments, "-");
    HG_PUSH(scratch, arguments, NULL);
    return arguments.at;
}

static const char *get_directory(HgArena *arena, const HgSource *source)
{
    return hg_arena_own(arena, g_path_get_dirname(source->name), g_free);
}

static Subprocess *start_subprocess(HgParseContext *context, const HgSource *source,
                                    const char *const *defines)
{
    HgArena *scratch = context->scratch;
    const HgLocation start = {source, 0};
    Subprocess *subprocess = HG_NEW(scratch, Subprocess, 1);
    *subprocess = (Subprocess){.input = -1,
                               .pipes = {-1, -1},
                               .outputs = {hg_arena_new_string(scratch), hg_arena_new_string(scratch)}};
    hg_arena_own(scratch, subprocess, release_subprocess);
    subprocess->input = memfd_create("model", MFD_CLOEXEC);
    /* cpp does not take a no-break space for a space, as the lexer does. */
    char *text = hg_arena_strndup(scratch, source->text, source->length);
    for (char *at = text; (at = strstr(at, "\u00a0")) != NULL;)
        at[0] = at[1] = ' ';
    if (pwrite(subprocess->input, text, source->length, 0) != (ssize_t)source->length)
        hg_parse_fail(context, start, "cannot pass the model to the preprocessor: %s", g_strerror(errno));
    /* The environment is replaced, since variables such as DEPENDENCIES_OUTPUT make cpp write files. */
    const char *directory = get_directory(scratch, source);
    GError *error = NULL;
    if (!g_spawn_async_with_pipes_and_fds(g_file_test(directory, G_FILE_TEST_IS_DIR) ? directory : "/",
                                          build_arguments(context, start, defines), HG_WORDS("LC_ALL=C"),
                                          G_SPAWN_DO_NOT_REAP_CHILD, restrict_child, NULL, subprocess->input,
                                          -1, -1, NULL, NULL, 0, &subprocess->pid, NULL,
                                          &subprocess->pipes[0], &subprocess->pipes[1], &error)) {
        hg_arena_own(scratch, error, (GDestroyNotify)g_error_free);
        hg_parse_fail(context, start, "cannot start the preprocessor: %s", error->message);
    }
    return subprocess;
}

static void collect_output(HgParseContext *context, Subprocess *subprocess, HgLocation start)
{
    const int64_t deadline = g_get_monotonic_time() + (int64_t)TIMEOUT_SECONDS * G_USEC_PER_SEC;
    struct pollfd descriptors[] = {{.fd = subprocess->pipes[0], .events = POLLIN},
                                   {.fd = subprocess->pipes[1], .events = POLLIN}};
    while (descriptors[0].fd >= 0 || descriptors[1].fd >= 0) {
        hg_parse_check_interrupt(&context->budget);
        hg_budget_charge(&context->budget, 1 << 16);
        if (g_get_monotonic_time() > deadline)
            hg_parse_fail(context, start, "the preprocessor exceeded its timeout of %d seconds",
                          TIMEOUT_SECONDS);
        if (poll(descriptors, G_N_ELEMENTS(descriptors), POLL_MILLISECONDS) <= 0)
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
            if (descriptors[i].revents == 0)
                continue;
            char buffer[1 << 14];
            const ssize_t length = read(descriptors[i].fd, buffer, sizeof buffer);
            if (length <= 0)
                descriptors[i].fd = -1;
            else if (i == 0 || subprocess->outputs[i]->len < MAX_DIAGNOSTIC_BYTES)
                g_string_append_len(subprocess->outputs[i], buffer, length);
        }
        hg_parse_check_limit(context, start, subprocess->outputs[0]->len, MAX_OUTPUT_BYTES,
                             "bytes of preprocessed text");
    }
}

/* `name` is relative to the directory of `source`. */
static const char *get_included_path(HgArena *arena, const HgSource *source, const char *name)
{
    const char *directory = get_directory(arena, source);
    return g_path_is_absolute(name) || g_str_equal(directory, ".")
               ? name
               : hg_arena_printf(arena, "%s/%s", directory, name);
}

/* Errors and reports quote an included file, so a model must not be able to name a private one. */
static void check_included_file(HgParseContext *context, const HgSource *source, const char *name)
{
    HgArena *scratch = context->scratch;
    const char *path = hg_arena_own(scratch, realpath(get_included_path(scratch, source, name), NULL), free);
    if (path == NULL && !g_file_test(get_included_path(scratch, source, name), G_FILE_TEST_EXISTS))
        return;
    const char *directory = hg_arena_own(scratch, realpath(get_directory(scratch, source), NULL), free);
    if (path != NULL && directory != NULL && g_str_has_prefix(path, directory) &&
        path[strlen(directory)] == '/' && strstr(path + strlen(directory), "/.") == NULL)
        return;
    for (const char *const *suffix = HG_WORDS(".pml", ".prom", ".promela", ".ltl", ".h", ".inc");
         *suffix != NULL; suffix++)
        if (path != NULL && g_str_has_suffix(path, *suffix))
            return;
    const char *mention = strstr(source->text, name);
    hg_parse_fail(
        context, (HgLocation){source, mention != NULL ? (uint32_t)(mention - source->text) : 0},
        "cannot include %.200s: a file that is hidden, or outside the directory of the model, must have the "
        "extension .pml, .prom, .promela, .ltl, .h or .inc",
        name);
}

/* Checks the file of each line marker `# LINE "FILE"` in `output`, and records it as an import of `ir`. */
static void check_line_markers(HgParseContext *context, HgIr *ir, const char *output)
{
    const HgSource *source = ir->source;
    HgIntern *names = hg_intern_new(context->scratch, 0);
    for (const char *at = output; (at = strstr(at, "\n# ")) != NULL; at++) {
        const char *line_end = strchrnul(at + 1, '\n'), *first = memchr(at, '"', (size_t)(line_end - at)),
                   *last = memrchr(at, '"', (size_t)(line_end - at));
        const HgIndex count = hg_intern_get_count(names);
        if (first == last || hg_intern(names, first, (size_t)(last - first)) < count)
            continue;
        hg_parse_check_limit(context, (HgLocation){source, 0}, count, MAX_FILES, "included files");
        const char *escaped = hg_arena_strndup(context->scratch, first + 1, (size_t)(last - first - 1));
        const char *name = hg_arena_own(context->scratch, g_strcompress(escaped), g_free);
        check_included_file(context, source, name);
        HG_PUSH(context->arena, ir->source_ranges,
                {.imported = hg_pml_load_included_file(context, source, name)});
    }
}

/* Converts the first "FILE:LINE:COLUMN: error: MESSAGE" of `diagnostics` to a located error. */
static _Noreturn void fail_with_diagnostics(HgParseContext *context, const HgSource *source,
                                            const char *diagnostics)
{
    HgArena *scratch = context->scratch;
    diagnostics = hg_arena_own(scratch, g_utf8_make_valid(diagnostics, -1), g_free);
    char **parts = hg_arena_own(scratch,
                                g_regex_split_simple("^(.*?)(?::(\\d+))?(?::\\d+)?: (?:fatal )?error: (.*)$",
                                                     diagnostics, G_REGEX_MULTILINE, 0),
                                (GDestroyNotify)g_strfreev);
    if (g_strv_length(parts) < 4)
        hg_parse_fail(context, (HgLocation){source, 0},
                      "the preprocessor failed or exceeded its limits of %d MiB and %d seconds",
                      MAX_MEMORY_BYTES >> 20, TIMEOUT_SECONDS);
    check_included_file(context, source, parts[1]);
    const HgSource *file = hg_pml_load_included_file(context, source, parts[1]);
    hg_parse_fail(context,
                  file != NULL ? hg_pml_find_line(file, g_ascii_strtoull(parts[2], NULL, 10))
                               : (HgLocation){source, 0},
                  "preprocessor: %.200s", parts[3]);
}

/* cpp allows white space between the backslash and the line break. */
static bool has_line_continuation(const char *text)
{
    while ((text = strchr(text, '\\')) != NULL) {
        text += 1 + strspn(text + 1, " \t\f\v");
        if (*text == '\n')
            return true;
    }
    return false;
}

const HgSource *hg_pml_preprocess(HgParseContext *context, HgIr *ir, const char *const *defines)
{
    const HgSource *source = ir->source;
    const HgLocation start = {source, 0};
    hg_parse_check_limit(context, start, source->length, MAX_OUTPUT_BYTES, "bytes of Promela");
    if ((defines == NULL || *defines == NULL) && strchr(source->text, '#') == NULL &&
        !has_line_continuation(source->text) && strstr(source->text, "__") == NULL)
        return source;
    Subprocess *subprocess = start_subprocess(context, source, defines);
    collect_output(context, subprocess, start);
    int status = 0;
    const bool is_reaped = waitpid(subprocess->pid, &status, 0) == subprocess->pid;
    subprocess->pid = 0;
    check_line_markers(context, ir, subprocess->outputs[0]->str);
    if (is_reaped ? status != 0 : subprocess->outputs[1]->len > 0)
        fail_with_diagnostics(context, source, subprocess->outputs[1]->str);
    GError *error = NULL;
    const HgSource *result =
        hg_source_load(context->arena, hg_arena_printf(context->scratch, "%s (preprocessed)", source->name),
                       subprocess->outputs[0]->str, subprocess->outputs[0]->len, hg_pml_transcode, &error);
    if (result == NULL)
        hg_parse_rethrow(context, error);
    return result;
}

const HgSource *hg_pml_load_included_file(HgParseContext *context, const HgSource *source, const char *name)
{
    if (g_str_equal(name, HG_PML_MAIN_FILE))
        return source;
    const char *path = get_included_path(context->scratch, source, name);
    struct stat status;
    /* Files of /proc are regular and have size 0, and reading one may block. "-" is standard input. */
    if (g_str_equal(path, "-") || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0 || status.st_size > MAX_OUTPUT_BYTES)
        return NULL;
    return hg_parse_load_source(context, path, NULL, 0);
}

HgLocation hg_pml_find_line(const HgSource *source, uint64_t line)
{
    HG_BISECT(offset, 0, source->length, hg_location_get_line((HgLocation){source, (uint32_t)offset}) < line);
    return (HgLocation){source, (uint32_t)offset};
}

const char *hg_pml_transcode(HgArena *arena, const char *bytes, size_t length)
{
    if (memchr(bytes, '\0', length) != NULL)
        return NULL;
    return hg_arena_own(arena, g_convert(bytes, (gssize)length, "UTF-8", "ISO-8859-1", NULL, NULL, NULL),
                        g_free);
}
