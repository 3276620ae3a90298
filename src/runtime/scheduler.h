/* Weighted fair scheduling of tasks, each on its own thread, under limits on cores, time and memory.
 *
 * At most `threads` tasks hold a core at once. A task yields at a checkpoint of its budget, and the core goes
 * to the task with the least virtual time: CPU time divided by weight. The startup phase uses one core and
 * measures work in checkpoints, so that a small query always gives the same method and run. */
#pragma once

#include "runtime/decide_options.h"

typedef struct HgScheduler HgScheduler;

typedef enum { HG_TASK_NEW, HG_TASK_READY, HG_TASK_RUNNING, HG_TASK_WAITING, HG_TASK_DONE } HgTaskState;

/* The fields after `weight` are the scheduler's. All but `budget` and `count` are read under its lock. */
typedef struct HgTask HgTask;
struct HgTask {
    HgBudget budget;
    void (*run)(HgTask *task);
    const char *name;
    HgTask *parent;     /* it waits for this one, and stopping it stops this one */
    int64_t not_before; /* microseconds of other tasks' work before it starts, unless no other is runnable */
    double weight;

    HgScheduler *scheduler;
    HgArena *arena; /* while it runs */
    HgTaskState state;
    _Atomic HgStop stop; /* the requested stop while it runs; afterwards, the reason that it ended */
    HgTask *waits_for;
    const HgTask *suspended_by; /* a sibling, until whose end neither this task nor its children get a core */
    double virtual_time;
    int64_t processor_time, slice_start, slice_wall_start, peak_bytes, unchecked_bytes;
    uint32_t checkpoints, cores;
    struct HgParallelSection *section;       /* or NULL */
    bool worked_in_parallel, requests_cores; /* in this time slice; in this slice or the previous one */
    bool is_converging;                      /* set by the task itself: see hg_job_set_converging() */
    void (*interrupt)(gpointer data);
    gpointer interrupt_data;
    int64_t foreign_since;
    _Atomic uint64_t count;
    const char *_Atomic unit;
    GCond scheduled;
};

/* `label` is for the progress line. `deadline` is a monotonic time, or INT64_MAX. */
HgScheduler *hg_scheduler_new(const HgDecideOptions *options, const char *label, int64_t deadline);
void hg_scheduler_free(HgScheduler *scheduler);

void hg_scheduler_lock(HgScheduler *scheduler);
void hg_scheduler_unlock(HgScheduler *scheduler);

/* Runs the tasks to their ends, while the calling thread watches the limits. */
void hg_scheduler_run(HgScheduler *scheduler, HgTask *const *tasks, size_t count);
/* The same from within a task, which becomes their parent. It never unwinds. */
void hg_task_run_children(HgTask *task, HgTask *const *children, size_t count);

const HgDecideOptions *hg_scheduler_get_options(const HgScheduler *scheduler);
uint32_t hg_scheduler_get_thread_count(const HgScheduler *scheduler);
HgEngineStats hg_task_get_stats(const HgTask *task);

/* These need the lock. */
void hg_task_stop(HgTask *task, HgStop reason);
/* Releases the core until hg_scheduler_wake() or the end of any task. Meanwhile `other` inherits its weight.
 */
void hg_task_wait(HgTask *task, HgTask *other);
void hg_scheduler_wake(HgScheduler *scheduler);
/* The greatest weight of another task that has started and is runnable, or 0. */
double hg_task_get_max_other_weight(const HgTask *task);

/* These are called without the lock, by the task itself. */
void hg_task_unwind_if_stopped(HgTask *task);
/* Releases the core until the other tasks have worked for `microseconds`, or none of them is runnable. */
void hg_task_defer(HgTask *task, int64_t microseconds);
void hg_task_enter_foreign(HgTask *task, void (*interrupt)(gpointer data), gpointer data);
void hg_task_leave_foreign(HgTask *task);
void hg_task_run_parallel(HgTask *task, void (*work)(gpointer data, uint32_t worker), gpointer data);
