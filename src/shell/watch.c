/* Files are polled. Unlike inotify, that also sees network file systems and editors that save by renaming. */
#include "shell/watch.h"

#include <sys/stat.h>

enum { POLL_INTERVAL_MICROSECONDS = 50000 };

typedef struct HgWatcher {
    GMutex mutex;
    GHashTable *stamps; /* from each watched path to the result of get_file_stamp() before it was read */
    atomic_bool *interrupt;
    bool has_changed;
} Watcher;

/* Returns a new string that changes whenever the file does. */
static char *get_file_stamp(const char *path)
{
    struct stat file = {0};
    stat(path, &file);
    return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                           (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

/* Returns whether any stamp has changed. */
static bool update_stamps(Watcher *watcher)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watcher->mutex);
    GHashTableIter iterator;
    gpointer path, stamp;
    bool has_changed = false;
    g_hash_table_iter_init(&iterator, watcher->stamps);
    while (g_hash_table_iter_next(&iterator, &path, &stamp)) {
        char *current = get_file_stamp(path);
        has_changed |= !g_str_equal(current, stamp);
        g_hash_table_iter_replace(&iterator, current);
    }
    return has_changed;
}

static void watch_file(Watcher *watcher, const char *path)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watcher->mutex);
    if (!g_hash_table_contains(watcher->stamps, path))
        g_hash_table_insert(watcher->stamps, g_strdup(path), get_file_stamp(path));
}

void hg_watch_sources(Watcher *watcher, const HgLoadOptions *options, const HgLoadedModel *loaded,
                      const GError *error)
{
    if (options->spec != NULL)
        watch_file(watcher, options->spec);
    if (loaded != NULL) {
        const HgSources sources = hg_model_list_sources(loaded->model, loaded->arena);
        HG_EACH (source, sources)
            watch_file(watcher, (*source)->name);
    } else if (error != NULL && error->code == HG_ERROR_INPUT) {
        g_auto(GStrv) parts = g_regex_split_simple(":\\d+:\\d+: ", error->message, G_REGEX_RAW, 0);
        watch_file(watcher, parts[0]);
    }
}

/* Returns on an interrupt, or sets one once the files have changed and then been stable for one interval. */
static gpointer wait_for_change(gpointer data)
{
    Watcher *watcher = data;
    for (bool is_pending = false; !*watcher->interrupt;) {
        g_usleep(POLL_INTERVAL_MICROSECONDS);
        if (update_stamps(watcher))
            is_pending = true;
        else if (is_pending)
            watcher->has_changed = !atomic_exchange(watcher->interrupt, true);
    }
    return NULL;
}

bool hg_watch_instances(HgCall *call, HgBatchInstances instances,
                        bool (*check)(HgCall *call, HgBatchInstances instances))
{
    HgSession *session = call->session;
    g_autoptr(GHashTable) stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Watcher watcher = {.stamps = stamps, .interrupt = &session->interrupt};
    HG_EACH (instance, instances) {
        if (g_str_equal(instance->path, "-"))
            return hg_call_set_usage_error(call,
                                           "--watch cannot watch standard input; the model must be a file");
        watch_file(&watcher, instance->path);
    }
    session->watcher = &watcher;
    HgArena *call_arena = call->arena;
    const size_t record_count = session->log.records.count;
    do {
        if (watcher.has_changed)
            session->interrupt = watcher.has_changed = false;
        session->log.records.count = record_count;
        GThread *thread = g_thread_new("watch", wait_for_change, &watcher);
        call->arena = hg_arena_new_child(call_arena);
        if (!check(call, instances) && call->error->code != HG_ERROR_OUTPUT) {
            hg_session_report_error(session, call->error);
            g_clear_error(&call->error);
        }
        if (!hg_call_flush(call) || call->error != NULL)
            session->interrupt = true;
        if (!session->interrupt)
            hg_session_print_diagnostic(session, "higman: waiting for a change; Ctrl-C stops\n\n");
        g_thread_join(thread);
        hg_arena_free(call->arena);
    } while (watcher.has_changed && call->error == NULL);
    call->arena = call_arena;
    session->watcher = NULL;
    return call->error == NULL;
}
