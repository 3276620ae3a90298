/* The memory and the cores that the operating system allows this process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each is UINT64_MAX if there is no limit. */
typedef struct {
    uint64_t memory_bytes;
    uint64_t core_count; /* the CPU quota over its period, rounded up */
} HgCgroupLimits;

/* The tightest limits of this process's control groups and their ancestors, in version 1 or 2. `root` is the
 * directory that holds proc/ and sys/: "/" except in tests. */
HgCgroupLimits hg_cgroup_read_limits(const char *root);
/* Those of "/" at the first call, since reading them opens many files. */
HgCgroupLimits hg_cgroup_get_limits(void);

/* In bytes; 0 if unavailable. */
uint64_t hg_memory_get_resident(void);

/* Whether so little of a limited address space is left that an allocation of the solver might soon fail. */
bool hg_memory_is_low(void);

/* Half of the smallest of physical memory, the control group's limit and the address space limit. */
uint64_t hg_memory_get_default_limit(void);

/* In microseconds. It includes what was added for work that another thread did on behalf of this one. */
int64_t hg_get_thread_cpu_time(void);
void hg_add_thread_cpu_time(int64_t microseconds);
/* In microseconds. */
int64_t hg_get_process_cpu_time(void);
