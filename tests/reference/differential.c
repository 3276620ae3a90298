/* Compares Higman with the reference on random models: see docs/testing.md. */
#include "reference/compare.h"
#include "reference/generate.h"
#include "reference/random_extensions.h"
#include "reference/shrink.h"
#include "verify/decide.h"

#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_ENGINES = 128,
    MAX_TEXT = 8192,
    SEEDS_PER_PROCESS = 100,
    SLOW_SECONDS = 2,
    SYMMETRIC_PERIOD = 5, /* of the seeds whose extended model has symmetric indices */
    MAX_SHRINKS_PER_KIND = 2
};

typedef struct {
    int first, count, seconds, hang_seconds, alone_every, mutate_every, max_failures;
    char **engines, **claim_names;
    char *output_directory;
    gboolean print, no_certificates, is_extended, is_symmetric;
    unsigned claims;
    RefSettings settings;
} Options;

/* Comparisons run in child processes, so that a crash or a hang is reported as a failure. Results come
 * through this shared mapping. Literals and engine names have the same addresses in both processes. */
typedef struct {
    int seed;
    RefFailure failure;
    char detail[MAX_TEXT];
    RefStatistics statistics;
    RefEngineStatistics engines[MAX_ENGINES];
} ProcessResult;

typedef struct {
    const Options *options;
    ProcessResult *result;
    RefSettings settings;
    int end;             /* of the seeds to go through */
    const RefModel *ast; /* or just this one */
    RefFailure original; /* that shrinking keeps */
} Trial;

static ProcessResult *process_result_new(void)
{
    ProcessResult *result =
        mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    g_assert(result != MAP_FAILED);
    result->statistics.engines = result->engines;
    return result;
}

static RefModel generate_model(HgArena *arena, const Options *options, int seed)
{
    const bool is_symmetric = options->is_symmetric || (options->is_extended && seed % SYMMETRIC_PERIOD == 0);
    RefModel ast = (is_symmetric ? ref_generate_symmetric_model : ref_generate_model)(arena, (uint32_t)seed,
                                                                                      options->claims);
    if (options->is_extended)
        ref_extend_model(arena, &ast, (uint32_t)seed);
    return ast;
}

static bool compare_model(const Trial *trial, HgArena *arena, const RefModel *ast,
                          const RefSettings *settings)
{
    ProcessResult *result = trial->result;
    const struct itimerval watchdog = {.it_value.tv_sec = trial->options->hang_seconds +
                                                          (time_t)(10 * settings->retry_timeout)};
    setitimer(ITIMER_PROF, &watchdog, NULL);
    ref_compare_verdicts(arena, ast, settings, &result->statistics, &result->failure);
    if (result->failure.problem != NULL)
        g_strlcpy(result->detail, result->failure.detail, sizeof result->detail);
    return result->failure.problem == NULL;
}

static void run_comparisons(const Trial *trial)
{
    for (int *seed = &trial->result->seed; *seed < trial->end; ++*seed) {
        const clock_t start = clock();
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        const RefModel ast = generate_model(arena, trial->options, *seed);
        RefSettings settings = trial->settings;
        const char *const first_only[] = {settings.engines[0], NULL};
        if (*seed % trial->options->alone_every != 0)
            settings.engines = first_only;
        settings.skips_false_claims = *seed % trial->options->mutate_every != 0;
        if (!compare_model(trial, arena, &ast, &settings))
            return;
        const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds > SLOW_SECONDS)
            g_print("SLOW seed %d: %.1f s\n", *seed, seconds);
    }
    if (trial->ast != NULL) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        compare_model(trial, arena, trial->ast, &trial->settings);
    }
}

/* Runs `trial` in a child process, and stores the first failure in its result. */
static void run_child(const Trial *trial)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        run_comparisons(trial);
        exit(0); /* which lets a sanitizer look for leaks */
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        g_error("cannot run a child process");
    if (status == 0)
        return;
    trial->result->failure.problem = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF ? "hang" : "crash";
    g_strlcpy(trial->result->detail,
              WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "see standard error", MAX_TEXT);
}

static bool still_fails(const RefModel *ast, gpointer data)
{
    Trial *trial = data;
    trial->ast = ast;
    run_child(trial);
    return trial->result->failure.problem == trial->original.problem;
}

static void write_reproducer(const Options *options, const RefModel *ast, const ProcessResult *result,
                             int seed)
{
    const RefFailure *failure = &result->failure;
    g_autofree char *text = ref_format_model(ast);
    g_autofree char *contents =
        g_strdup_printf("// seed %d, engine %s, p%d: %s\n%s/*\n%s\n*/\n", seed, failure->engine,
                        failure->property, failure->problem, text, result->detail);
    g_autofree char *path = g_strdup_printf("%s/failure-%d.lcs", options->output_directory, seed);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, contents, -1, &error))
        g_error("%s", error->message);
    printf("%s:\n%s\n", path, contents);
}

static void shrink_and_write(const Options *options, const ProcessResult *found)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const char *const engines[] = {found->failure.engine, found->failure.other_engine, NULL};
    Trial trial = {options, process_result_new(), options->settings, .original = found->failure};
    trial.settings.engines = engines;
    trial.settings.timeout *= 4;
    trial.settings.retry_timeout /= 10;
    RefModel ast = generate_model(arena, options, found->seed);
    /* A refusal would not survive shrinking, as many edits make a model unreadable; a hang or a timeout is
     * too slow. */
    const bool shrinks = strstr(found->failure.problem, "refuses") == NULL &&
                         strstr(found->detail, "time limit") == NULL &&
                         !g_str_equal(found->failure.problem, "hang") && still_fails(&ast, &trial);
    const RefModel smaller = shrinks ? ref_shrink_model(arena, ast, still_fails, &trial) : ast;
    if (shrinks && still_fails(&smaller, &trial))
        write_reproducer(options, &smaller, trial.result, found->seed);
    else
        write_reproducer(options, &ast, found, found->seed);
    munmap(trial.result, sizeof *trial.result);
}

static void print_statistics(const RefSettings *settings, const RefStatistics *statistics, int failures)
{
    printf("%-20s %10s %10s %10s %10s %8s\n", "engine", "proofs", "witnesses", "confirmed", "unknown",
           "seconds");
    for (size_t i = 0; settings->engines[i] != NULL; i++) {
        const RefEngineStatistics *engine = &statistics->engines[i];
        printf("%-20s %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %8.1f\n", settings->engines[i],
               engine->proofs, engine->witnesses, engine->confirmed, engine->unknown, engine->seconds);
    }
    printf("%" PRIu64 " models (%" PRIu64 " explored in full), %" PRIu64 " properties (%" PRIu64
           " settled by the reference)\n%" PRIu64 " runs replayed, %" PRIu64
           " certificates accepted, %" PRIu64 " proofs rejected for mutants, %d failures\n",
           statistics->models, statistics->complete_models, statistics->properties,
           statistics->settled_properties, statistics->runs_replayed, statistics->certificates,
           statistics->mutants_rejected, failures);
    printf("%" PRIu64 " mutated models, %" PRIu64 " certificates rejected for false claims\n%" PRIu64
           " mutated certificates (%" PRIu64 " still valid), %" PRIu64
           " rejections of these for false claims\n",
           statistics->mutated_models, statistics->false_claims_rejected, statistics->mutated_certificates,
           statistics->mutated_certificates_valid, statistics->mutated_certificates_for_false_claims);
    printf("claims that may fault: %" PRIu64 " input errors, %" PRIu64 " shielded verdicts\n",
           statistics->faults_reported, statistics->faults_shielded);
    if (settings->max_moves > 0)
        printf("%" PRIu64 " larger models skipped\n", statistics->skipped_models);
    printf("verdicts under a reduction");
    for (size_t i = 0; i < HG_REDUCTION_COUNT; i++)
        printf("%s %" PRIu64 " %s", i == 0 ? ":" : ",",
               statistics->reduced_proofs[i] + statistics->reduced_witnesses[i], hg_reduction_names[i]);
    printf("\n");
}

static bool has_time_left(const Options *options)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return options->seconds == 0 || usage.ru_utime.tv_sec + usage.ru_stime.tv_sec < options->seconds;
}

/* Otherwise a third of the time goes on getting the same pages from the kernel for each question. */
static void keep_freed_memory(void)
{
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

static int compare_all(const Options *options)
{
    keep_freed_memory();
    ProcessResult *result = process_result_new();
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const int end = options->first + options->count;
    int failures = 0;
    for (result->seed = options->first;
         result->seed < end && failures < options->max_failures && has_time_left(options);) {
        run_child(
            &(Trial){options, result, options->settings, .end = MIN(end, result->seed + SEEDS_PER_PROCESS)});
        if (result->failure.problem == NULL)
            continue;
        failures++;
        char *kind = g_strdup_printf("engine %s: %s", result->failure.engine, result->failure.problem);
        printf("FAILED seed %d, %s (%.*s)\n", result->seed, kind, (int)strcspn(result->detail, "\n"),
               result->detail);
        const int times = GPOINTER_TO_INT(g_hash_table_lookup(kinds, kind)) + 1;
        g_hash_table_replace(kinds, kind, GINT_TO_POINTER(times));
        if (times <= MAX_SHRINKS_PER_KIND)
            shrink_and_write(options, result);
        result->seed++;
    }
    print_statistics(&options->settings, &result->statistics, failures);
    return failures > 0;
}

static void print_all(const Options *options)
{
    for (int seed = options->first; seed < options->first + options->count; seed++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        const RefModel ast = generate_model(arena, options, seed);
        g_autofree char *text = ref_format_model(&ast);
        printf("// seed %d\n%s", seed, text);
    }
}

/* Returns the index of `name` in the NULL-terminated `names`. Exits if it is absent. */
static int find_name(const char *name, const char *const *names)
{
    for (int i = 0; names[i] != NULL; i++)
        if (g_str_equal(name, names[i]))
            return i;
    g_printerr("'%s' is none of: %s\n", name, g_strjoinv(" ", (char **)names));
    exit(2);
}

static void resolve_names(Options *options, const char **engines)
{
    static const char *const claims[] = {"always",        "never",    "reachable",
                                         "deadlock_free", "in_range", "bounded",
                                         "terminates",    "temporal", NULL};
    g_autofree const char **engine_names = hg_list_engine_names();
    engines[0] = REF_PORTFOLIO;
    for (size_t i = 0; engine_names[i] != NULL && i + 2 < MAX_ENGINES; i++)
        engines[i + 1] = engine_names[i];
    for (char **name = options->engines; name != NULL && *name != NULL; name++)
        if (!g_str_equal(*name, REF_EVERY_N))
            find_name(*name, engines);
    options->settings.engines = options->engines != NULL ? (const char *const *)options->engines : engines;
    options->claims = options->claim_names == NULL ? REF_ALL_CLAIMS : 0;
    for (char **name = options->claim_names; name != NULL && *name != NULL; name++)
        options->claims |= 1U << find_name(*name, claims);
}

int main(int argc, char **argv)
{
    static Options options = {
        .count = 5000,
        .hang_seconds = 20,
        .alone_every = 1,
        .mutate_every = 1,
        .max_failures = 10,
        .output_directory = ".",
        .settings = {
            .threads = 1, .timeout = 0.002, .retry_timeout = 10, .mutants = 2, .certificate_mutants = 1}};
    const GOptionEntry entries[] = {
        {"seed", 's', 0, G_OPTION_ARG_INT, &options.first, "The first seed", "N"},
        {"count", 'n', 0, G_OPTION_ARG_INT, &options.count, "How many models", "N"},
        {"seconds", 0, 0, G_OPTION_ARG_INT, &options.seconds, "Stop early after this much processor time",
         "N"},
        {"hang-seconds", 0, 0, G_OPTION_ARG_INT, &options.hang_seconds,
         "Processor time for a model, besides ten retry timeouts", "N"},
        {"engine", 'e', 0, G_OPTION_ARG_STRING_ARRAY, &options.engines,
         "Only this engine, " REF_PORTFOLIO " or " REF_EVERY_N "; may repeat", "NAME"},
        {"claim", 'c', 0, G_OPTION_ARG_STRING_ARRAY, &options.claim_names,
         "Only this kind of claim; may repeat", "KIND"},
        {"extended", 'x', 0, G_OPTION_ARG_NONE, &options.is_extended,
         "Add optional rules, random actions, past time, CTL, faults in claims and the other assumptions",
         NULL},
        {"symmetric", 0, 0, G_OPTION_ARG_NONE, &options.is_symmetric,
         "Index the arrays of every model by a symmetric type", NULL},
        {"tune", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.settings.tuning,
         "Override a tuning constant; may repeat", "NAME=VALUE"},
        {"alone-every", 'a', 0, G_OPTION_ARG_INT, &options.alone_every,
         "Run the engines after the first only on every Nth model", "N"},
        {"mutate-every", 0, 0, G_OPTION_ARG_INT, &options.mutate_every,
         "Offer certificates for false claims, and mutate them, only on every Nth model", "N"},
        {"threads", 't', 0, G_OPTION_ARG_INT, &options.settings.threads, "For each question", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.settings.timeout, "Processor time for a question",
         "SECONDS"},
        {"retry-timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.settings.retry_timeout,
         "The same, where an answer is required", "SECONDS"},
        {"max-moves", 0, 0, G_OPTION_ARG_INT, &options.settings.max_moves,
         "Limit the reference's graphs, and skip the models that exceed it", "N"},
        {"mutants", 'm', 0, G_OPTION_ARG_INT, &options.settings.mutants,
         "Offer each proof for this many mutated models", "N"},
        {"certificate-mutants", 0, 0, G_OPTION_ARG_INT, &options.settings.certificate_mutants,
         "Check this many mutated copies of each certificate", "N"},
        {"no-certificates", 0, 0, G_OPTION_ARG_NONE, &options.no_certificates, "Ask for verdicts only", NULL},
        {"failures", 'f', 0, G_OPTION_ARG_INT, &options.max_failures, "Stop after this many", "N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output_directory, "Where reproducers go",
         "DIRECTORY"},
        {"print", 'p', 0, G_OPTION_ARG_NONE, &options.print, "Print the models instead", NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error) || argc > 1 || options.alone_every < 1 ||
        options.mutate_every < 1) {
        g_printerr("%s\n", error != NULL ? error->message : "see --help");
        return 2;
    }
    const char *engines[MAX_ENGINES] = {0};
    resolve_names(&options, engines);
    options.settings.certify = !options.no_certificates;
    if (!options.print)
        return compare_all(&options);
    print_all(&options);
    return 0;
}
