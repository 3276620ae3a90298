#include "cli/process.h"

#include <errno.h>
#include <jansson.h>
#include <malloc.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { INTERRUPT_TIMEOUT_MS = 2000, RESERVE_BYTES = 4 << 20 };

static HigmanShell *_Atomic active_shell;
static _Atomic int64_t first_interrupt; /* of the running command, in milliseconds; or 0 */
static char *reserved_memory;           /* freed when memory runs out, so that the verdicts can be printed */

/* Cancels the running command. A second SIGINT after INTERRUPT_TIMEOUT_MS terminates the process. */
static void handle_interrupt(int signal_number)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (first_interrupt == 0)
        first_interrupt = now;
    if (now - first_interrupt > INTERRUPT_TIMEOUT_MS) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
    HigmanShell *shell = active_shell;
    if (shell != NULL)
        higman_shell_interrupt(shell);
}

void route_interrupts(HigmanShell *shell)
{
    active_shell = shell;
    first_interrupt = 0;
    /* Without SA_RESTART, so that Ctrl-C also ends a wait for input. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = handle_interrupt}, NULL);
}

/* Handles an allocation failure outside the engines and readers, which recover by themselves. */
static _Noreturn void exit_out_of_memory(void)
{
    /* Other threads block here. This thread re-enters if the exit handler also fails to allocate. */
    static pthread_mutex_t exiting = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&exiting);
    if (reserved_memory == NULL)
        _exit(HIGMAN_STATUS_UNKNOWN);
    g_clear_pointer(&reserved_memory, free);
    fputs("higman: error: out of memory\n", stderr);
    HigmanShell *shell = active_shell;
    _exit((int)(shell != NULL ? higman_shell_abandon(shell) : HIGMAN_STATUS_UNKNOWN));
}

/* Intercepts GLib's fatal allocation errors. */
static void log_message(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
    if ((level & G_LOG_LEVEL_ERROR) != 0 &&
        (strstr(message, "allocat") != NULL || strstr(message, "memory") != NULL))
        exit_out_of_memory();
    g_log_default_handler(domain, level, message, data);
}

/* Redirects GLib's own messages, since standard output is reserved for results. */
static void print_as_error(const char *text)
{
    fputs(text, stderr);
}

/* Parts of GLib call abort() without logging. That signal is synchronous, so any call is safe here. */
static void handle_abort(G_GNUC_UNUSED int signal_number)
{
    if (errno == ENOMEM)
        exit_out_of_memory();
}

/* Jansson would silently omit a value that it cannot allocate. */
static void *allocate_json(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory == NULL)
        exit_out_of_memory();
    return memory;
}

void set_up_process(void)
{
    /* Under RLIMIT_AS, each per-thread malloc arena reserves 64 MB, or else falls back to mmap per call. */
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
    reserved_memory = malloc(RESERVE_BYTES);
    g_set_print_handler(print_as_error);
    g_log_set_default_handler(log_message, NULL);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = handle_abort}, NULL);
    json_set_alloc_funcs(allocate_json, free);
    /* A closed pipe or a limit on file size then fails the write, which is reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void exit_process(HigmanStatus status)
{
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
    exit((int)status); /* The leak check is an exit handler. */
#else
    (void)fflush(NULL);
    quick_exit((int)status);
#endif
}
