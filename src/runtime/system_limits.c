#include "runtime/system_limits.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* The positive integer in the field `field_index` of a kernel file. 0 if there is none, as for "max" or -1.
 */
static uint64_t read_field(const char *directory, const char *name, int field_index)
{
    g_autofree char *path = g_strconcat(directory, "/", name, NULL);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    char text[128] = "";
    const ssize_t length = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    if (length <= 0)
        return 0;
    char *next = text;
    int64_t value = 0;
    for (int i = 0; i <= field_index; i++)
        value = g_ascii_strtoll(next, &next, 10);
    return (uint64_t)MAX(value, 0);
}

static void apply_memory_limit(HgCgroupLimits *limits, const char *directory, bool is_unified)
{
    const uint64_t bytes = read_field(directory, is_unified ? "memory.max" : "memory.limit_in_bytes", 0);
    if (bytes != 0)
        limits->memory_bytes = MIN(limits->memory_bytes, bytes);
}

static void apply_cpu_quota(HgCgroupLimits *limits, const char *directory, bool is_unified)
{
    const uint64_t quota = read_field(directory, is_unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota == 0)
        return;
    const uint64_t period =
        read_field(directory, is_unified ? "cpu.max" : "cpu.cfs_period_us", is_unified ? 1 : 0);
    if (period != 0)
        limits->core_count = MIN(limits->core_count, (quota + period - 1) / period);
}

/* A line of /proc/self/cgroup is "ID:CONTROLLERS:PATH", with no controllers in version 2 (cgroups(7)). In a
 * container, PATH may not exist below the mount point, which is then the group itself. */
HgCgroupLimits hg_cgroup_read_limits(const char *root)
{
    HgCgroupLimits limits = {UINT64_MAX, UINT64_MAX};
    g_autofree char *list_path = g_build_filename(root, "proc/self/cgroup", NULL), *list = NULL;
    if (!g_file_get_contents(list_path, &list, NULL, NULL))
        return limits;
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) != 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", -1);
        const bool is_unified = *controllers == NULL;
        for (char *end = strchr(fields[2], '\0'); end != NULL; end = strrchr(fields[2], '/')) {
            *end = '\0';
            g_autofree char *directory = g_strconcat(root, "/sys/fs/cgroup/", fields[1], fields[2], NULL);
            if (is_unified || g_strv_contains((const char *const *)controllers, "memory"))
                apply_memory_limit(&limits, directory, is_unified);
            if (is_unified || g_strv_contains((const char *const *)controllers, "cpu"))
                apply_cpu_quota(&limits, directory, is_unified);
        }
    }
    return limits;
}

HgCgroupLimits hg_cgroup_get_limits(void)
{
    static HgCgroupLimits limits;
    static gsize is_read;
    if (g_once_init_enter(&is_read)) {
        limits = hg_cgroup_read_limits("/");
        g_once_init_leave(&is_read, true);
    }
    return limits;
}

uint64_t hg_memory_get_resident(void)
{
    return read_field("/proc/self", "statm", 1) * (uint64_t)getpagesize();
}

bool hg_memory_is_low(void)
{
    enum { RESERVE_BYTES = 64 << 20 };
    struct rlimit address_space;
    return getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY &&
           read_field("/proc/self", "statm", 0) * (uint64_t)getpagesize() + RESERVE_BYTES >
               address_space.rlim_cur;
}

uint64_t hg_memory_get_default_limit(void)
{
    const uint64_t cgroup_bytes = hg_cgroup_get_limits().memory_bytes;
    uint64_t available = MIN(cgroup_bytes, (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize());
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0)
        available = MIN(available, address_space.rlim_cur);
    return available / 2;
}

static _Thread_local int64_t delegated_cpu_time;

void hg_add_thread_cpu_time(int64_t microseconds)
{
    delegated_cpu_time += microseconds;
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

int64_t hg_get_thread_cpu_time(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID) + delegated_cpu_time;
}

int64_t hg_get_process_cpu_time(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}
