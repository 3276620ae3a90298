#include "runtime/background.h"

#include "runtime/system_limits.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { RECENT_RELEASE_MICROSECONDS = 3 * G_USEC_PER_SEC, EXIT_POLL_MICROSECONDS = 1000 };

static _Atomic uint32_t pending_release_count;
static _Atomic int64_t latest_release_time;
static _Atomic pid_t releasing_process; /* a child of fork() has the count, but not the threads */

static void *run_call(void *data)
{
    HgBackgroundCall *call = data;
    call->function(call->data);
    call->cpu_time = hg_get_thread_cpu_time();
    return NULL;
}

bool hg_background_start(HgBackgroundCall *call)
{
    return pthread_create(&call->thread, NULL, run_call, call) == 0;
}

bool hg_background_join(HgBackgroundCall *call, int64_t microseconds)
{
    const int64_t end = g_get_real_time() + microseconds;
    if (pthread_timedjoin_np(call->thread, NULL,
                             &(struct timespec){end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000}) != 0)
        return false;
    hg_add_thread_cpu_time(call->cpu_time);
    return true;
}

typedef struct {
    gpointer resource;
    GDestroyNotify release;
} Release;

static gpointer run_release(gpointer data)
{
    const Release release = *(const Release *)data;
    g_free(data);
    release.release(release.resource);
    malloc_trim(0);
    pending_release_count--;
    return NULL;
}

static void wait_for_releases(void)
{
    while (pending_release_count > 0 && releasing_process == getpid())
        g_usleep(EXIT_POLL_MICROSECONDS);
}

void hg_release_in_background(gpointer resource, GDestroyNotify release)
{
    /* Handlers run last to first, so this one precedes the static destructors of every loaded solver. */
    releasing_process = getpid();
    (void)atexit(wait_for_releases);
    latest_release_time = g_get_monotonic_time();
    pending_release_count++;
    Release *data = g_memdup2(&(Release){resource, release}, sizeof(Release));
    GThread *thread = g_thread_try_new("higman", run_release, data, NULL);
    if (thread != NULL)
        g_thread_unref(thread);
    else
        run_release(data);
}

bool hg_is_release_pending(void)
{
    return pending_release_count > 0 &&
           g_get_monotonic_time() - latest_release_time < RECENT_RELEASE_MICROSECONDS;
}
