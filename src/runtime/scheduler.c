#include "runtime/scheduler.h"

#include "runtime/background.h"
#include "runtime/system_limits.h"
#include "runtime/tuning.h"
#include "util/debug.h"

#include <inttypes.h>
#include <malloc.h>
#include <sched.h>
#include <time.h>

/* Times are in microseconds. */
enum {
    EARLY_BOOST_FACTOR = 16,
    LATE_BOOST_FACTOR = 4,
    CHECKPOINT_COST = 100,
    SLICES_IN_WORK = 32,
    TICK = 20000,
    PROGRESS_PERIOD = 250000,
    UNCHECKED_BYTES = 1 << 20,
};

struct HgScheduler {
    const HgDecideOptions *options;
    const char *label;
    GMutex lock;
    GCond all_done;
    GPtrArray *tasks, *ended_threads;
    uint32_t thread_count; /* constant */
    uint32_t cores, busy;  /* `cores` is `thread_count` under the CPU quota; 0 until it is first needed */
    uint32_t startup_work, startup_slice, slice, boost_limit; /* microseconds */
    size_t unfinished;
    int64_t start_time, deadline;
    _Atomic int64_t work; /* charged to all tasks together */
    int64_t memory_limit; /* 0 until it matters */
    int64_t other_bytes;  /* resident, and in no task's arenas */
};

static uint32_t count_available_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

static void join_thread(gpointer thread)
{
    g_thread_join(thread);
}

HgScheduler *hg_scheduler_new(const HgDecideOptions *options, const char *label, int64_t deadline)
{
    HgScheduler *scheduler = g_new0(HgScheduler, 1);
    scheduler->options = options;
    scheduler->label = label;
    scheduler->tasks = g_ptr_array_sized_new(16);
    scheduler->ended_threads = g_ptr_array_new_with_free_func(join_thread);
    scheduler->thread_count =
        options->threads != 0 ? MIN(options->threads, CPU_SETSIZE) : count_available_cores();
    scheduler->start_time = g_get_monotonic_time();
    scheduler->deadline = deadline;
    scheduler->memory_limit = (int64_t)MIN(options->memory_bytes, INT64_MAX);
    const HgBudget overrides = {.tuning = options->tuning};
    scheduler->startup_work = HG_TUNED(&overrides, scheduler_startup_us);
    scheduler->startup_slice = HG_TUNED(&overrides, scheduler_startup_slice_us);
    scheduler->slice = HG_TUNED(&overrides, scheduler_slice_us);
    scheduler->boost_limit = HG_TUNED(&overrides, scheduler_boost_us);
    g_mutex_init(&scheduler->lock);
    g_cond_init(&scheduler->all_done);
    return scheduler;
}

void hg_scheduler_free(HgScheduler *scheduler)
{
    g_ptr_array_unref(scheduler->ended_threads);
    g_ptr_array_unref(scheduler->tasks);
    g_mutex_clear(&scheduler->lock);
    g_cond_clear(&scheduler->all_done);
    g_free(scheduler);
}

void hg_scheduler_lock(HgScheduler *scheduler)
{
    g_mutex_lock(&scheduler->lock);
}

void hg_scheduler_unlock(HgScheduler *scheduler)
{
    g_mutex_unlock(&scheduler->lock);
}

const HgDecideOptions *hg_scheduler_get_options(const HgScheduler *scheduler)
{
    return scheduler->options;
}

uint32_t hg_scheduler_get_thread_count(const HgScheduler *scheduler)
{
    return scheduler->thread_count;
}

#define EACH_TASK(task, scheduler)                                                                           \
    for (HgTask **task##_at = (HgTask **)(scheduler)->tasks->pdata, *task = NULL;                            \
         task##_at != (HgTask **)(scheduler)->tasks->pdata + (scheduler)->tasks->len && (task = *task##_at); \
         task##_at++)

static bool is_in_startup_phase(const HgScheduler *scheduler)
{
    return scheduler->work < scheduler->startup_work;
}

/* Slices grow with the work so far, so that the first slices of many tasks do not delay a quick answer. */
static int64_t get_slice_length(const HgScheduler *scheduler)
{
    return MAX(MIN(scheduler->work / SLICES_IN_WORK, scheduler->slice), scheduler->startup_slice);
}

/* The quota is read only after the startup phase, so that a small query opens no file. */
static uint32_t get_core_limit(HgScheduler *scheduler)
{
    if (is_in_startup_phase(scheduler))
        return 1;
    if (scheduler->cores == 0) {
        const uint64_t quota =
            scheduler->options->threads != 0 ? UINT64_MAX : hg_cgroup_get_limits().core_count;
        scheduler->cores = (uint32_t)MIN(scheduler->thread_count, quota);
    }
    return scheduler->cores;
}

static void finish_task(HgTask *task)
{
    HgScheduler *scheduler = task->scheduler;
    HG_ASSERT(scheduler->unfinished > 0 && task->cores == 0);
    task->state = HG_TASK_DONE;
    hg_scheduler_wake(scheduler);
    if (--scheduler->unfinished == 0)
        g_cond_signal(&scheduler->all_done);
}

/* The lowest key runs next. Stopped tasks come first, as they free memory; tasks before their `not_before`
 * come last. */
static double compute_priority_key(const HgTask *task)
{
    if (task->stop != HG_STOP_NONE)
        return -1;
    const int64_t early = task->not_before - task->scheduler->work;
    return early > 0 ? 1e18 * (double)early : task->virtual_time;
}

static bool is_suspended(const HgTask *task)
{
    for (; task != NULL && task->stop == HG_STOP_NONE; task = task->parent)
        if (task->suspended_by != NULL && task->suspended_by->state != HG_TASK_DONE)
            return true;
    return false;
}

double hg_task_get_max_other_weight(const HgTask *task)
{
    double max_weight = 0;
    EACH_TASK (other, task->scheduler)
        if (other != task && (other->state == HG_TASK_READY || other->state == HG_TASK_RUNNING) &&
            !is_suspended(other))
            max_weight = MAX(max_weight, other->weight);
    return max_weight;
}

static HgTask *select_next_task(const HgScheduler *scheduler)
{
    HgTask *best = NULL;
    EACH_TASK (task, scheduler) {
        const bool is_runnable =
            task->state <= HG_TASK_READY || (task->state == HG_TASK_RUNNING && task->requests_cores);
        const bool too_early =
            task->not_before > scheduler->work && scheduler->busy > 0 && task->stop == HG_STOP_NONE;
        if (is_runnable && !too_early && !is_suspended(task) &&
            (best == NULL || compute_priority_key(task) < compute_priority_key(best)))
            best = task;
    }
    return best;
}

static gpointer run_task_thread(gpointer first);

/* One call of hg_task_run_parallel(). A core that becomes free during the call joins it. */
typedef struct HgParallelSection {
    void (*work)(gpointer data, uint32_t worker);
    gpointer data;
    GPtrArray *threads;
    _Atomic uint32_t worker_count;
    _Atomic int64_t elapsed;
} Section;

static gpointer run_worker_thread(gpointer data)
{
    Section *section = data;
    section->work(section->data, ++section->worker_count);
    section->elapsed += hg_get_thread_cpu_time();
    return NULL;
}

static void start_worker(Section *section)
{
    GThread *thread = g_thread_try_new("higman", run_worker_thread, section, NULL);
    if (thread != NULL)
        g_ptr_array_add(section->threads, thread);
}

/* Assigns the free cores. A thread whose task has just ended passes `idle`, to be reused for a new task. */
static void dispatch_tasks(HgScheduler *scheduler, HgTask **idle)
{
    for (HgTask *task;
         scheduler->busy < get_core_limit(scheduler) && (task = select_next_task(scheduler)) != NULL;) {
        if (task->state == HG_TASK_READY) {
            g_cond_signal(&task->scheduled);
        } else if (task->section != NULL) {
            start_worker(task->section);
        } else if (task->state == HG_TASK_NEW && idle != NULL && *idle == NULL) {
            *idle = task;
        } else if (task->state == HG_TASK_NEW) {
            g_ptr_array_set_size(scheduler->ended_threads, 0);
            if (g_thread_try_new("higman", run_task_thread, task, NULL) == NULL) {
                hg_task_stop(task, HG_STOP_MEMORY);
                continue;
            }
        }
        task->state = HG_TASK_RUNNING;
        task->not_before = 0;
        task->cores++;
        scheduler->busy++;
    }
}

/* The cost of the current time slice in microseconds: `elapsed`, or during the startup phase the maximum of
 * `checkpoints * CHECKPOINT_COST` and `elapsed / 8`. */
static int64_t compute_slice_cost(const HgTask *task, int64_t elapsed)
{
    return is_in_startup_phase(task->scheduler) ? MAX(task->checkpoints * CHECKPOINT_COST, elapsed / 8)
                                                : elapsed;
}

static void end_slice(HgTask *task, HgTaskState state)
{
    HgScheduler *scheduler = task->scheduler;
    const int64_t elapsed = hg_get_thread_cpu_time() - task->slice_start,
                  cost = compute_slice_cost(task, elapsed);
    double weight = task->weight;
    if (task->is_converging)
        weight *= task->processor_time < scheduler->boost_limit ? EARLY_BOOST_FACTOR : LATE_BOOST_FACTOR;
    EACH_TASK (other, scheduler)
        weight += other->state == HG_TASK_WAITING && other->waits_for == task ? other->weight : 0;
    task->virtual_time += (double)cost / weight;
    task->processor_time += elapsed;
    task->peak_bytes = MAX(task->peak_bytes, task->budget.bytes);
    scheduler->work += cost;
    HG_ASSERT(scheduler->busy >= task->cores);
    scheduler->busy -= task->cores;
    task->cores = 0;
    task->requests_cores = task->worked_in_parallel;
    task->worked_in_parallel = false;
    task->state = state;
}

static void begin_slice(HgTask *task)
{
    task->checkpoints = 0;
    task->slice_wall_start = g_get_monotonic_time();
    task->slice_start = hg_get_thread_cpu_time();
}

static void yield_core(HgTask *task, HgTaskState state)
{
    end_slice(task, state);
    dispatch_tasks(task->scheduler, NULL);
    while (task->state != HG_TASK_RUNNING)
        g_cond_wait(&task->scheduled, &task->scheduler->lock);
    begin_slice(task);
}

void hg_task_wait(HgTask *task, HgTask *other)
{
    task->waits_for = other;
    yield_core(task, HG_TASK_WAITING);
}

void hg_scheduler_wake(HgScheduler *scheduler)
{
    EACH_TASK (task, scheduler)
        if (task->state == HG_TASK_WAITING)
            task->state = HG_TASK_READY;
}

void hg_task_stop(HgTask *task, HgStop reason)
{
    if (task->state == HG_TASK_DONE)
        return;
    if (task->stop == HG_STOP_NONE)
        task->stop = reason;
    EACH_TASK (other, task->scheduler)
        if (other->parent == task)
            hg_task_stop(other, reason);
    task->budget.must_poll = true;
    if (task->interrupt != NULL)
        task->interrupt(task->interrupt_data);
    if (task->state == HG_TASK_NEW)
        finish_task(task);
    else if (task->state == HG_TASK_WAITING)
        task->state = HG_TASK_READY;
}

void hg_task_unwind_if_stopped(HgTask *task)
{
    if (task->stop != HG_STOP_NONE)
        hg_budget_stop(&task->budget, task->stop);
}

/* Reading the processor time is a system call, and on one core the wall time is an upper bound on it. */
static bool is_slice_over(const HgTask *task)
{
    const int64_t length = get_slice_length(task->scheduler);
    if (!task->worked_in_parallel &&
        compute_slice_cost(task, g_get_monotonic_time() - task->slice_wall_start) < length)
        return false;
    return compute_slice_cost(task, hg_get_thread_cpu_time() - task->slice_start) >= length;
}

static void handle_checkpoint(HgBudget *budget)
{
    HgTask *task = (HgTask *)budget;
    HgScheduler *scheduler = task->scheduler;
    hg_task_unwind_if_stopped(task);
    task->checkpoints++;
    if (!is_slice_over(task))
        return;
    hg_scheduler_lock(scheduler);
    yield_core(task, HG_TASK_READY);
    hg_scheduler_unlock(scheduler);
    hg_task_unwind_if_stopped(task);
}

/* The task to stop so that `requester`, which may be NULL, can allocate `bytes`: the one with the most
 * memory, or NULL if the total is within the limit. */
static HgTask *find_victim(HgScheduler *scheduler, const HgTask *requester, int64_t bytes)
{
    if (scheduler->memory_limit == 0)
        scheduler->memory_limit = (int64_t)hg_memory_get_default_limit();
    int64_t total = scheduler->other_bytes + bytes, largest = -1;
    HgTask *victim = NULL;
    EACH_TASK (task, scheduler) {
        if (task->state == HG_TASK_NEW || task->state == HG_TASK_DONE)
            continue;
        total += task->budget.bytes;
        /* Z3's memory counts against no budget. */
        const int64_t held = task->budget.bytes + (task == requester ? bytes : 0) +
                             (task->foreign_since != 0 ? scheduler->other_bytes : 0);
        if (held > largest) {
            largest = held;
            victim = task;
        }
    }
    return total > scheduler->memory_limit ? victim : NULL;
}

static void check_memory_growth(HgBudget *budget, size_t bytes)
{
    HgTask *task = (HgTask *)budget;
    HgScheduler *scheduler = task->scheduler;
    if ((task->unchecked_bytes += (int64_t)bytes) < UNCHECKED_BYTES)
        return;
    task->unchecked_bytes = 0;
    hg_scheduler_lock(scheduler);
    for (HgTask *victim;
         task->stop == HG_STOP_NONE && (victim = find_victim(scheduler, task, (int64_t)bytes)) != NULL;) {
        hg_task_stop(victim, HG_STOP_MEMORY);
        if (task->stop == HG_STOP_NONE)
            hg_task_wait(task, victim);
    }
    if (task->stop == HG_STOP_NONE)
        task->peak_bytes = MAX(task->peak_bytes, budget->bytes + (int64_t)bytes);
    hg_scheduler_unlock(scheduler);
    hg_task_unwind_if_stopped(task);
}

static void run_task(gpointer data)
{
    HgTask *task = data;
    hg_task_unwind_if_stopped(task);
    task->arena = hg_arena_new(&task->budget);
    task->run(task);
}

static gpointer run_task_thread(gpointer first)
{
    for (HgTask *task = first, *next = NULL; task != NULL; task = next, next = NULL) {
        HgScheduler *scheduler = task->scheduler;
        HG_LOG("scheduler", "%s starts", task->name);
        begin_slice(task);
        const HgStop stop = hg_budget_run(&task->budget, run_task, task);
        const int64_t last_bytes = task->budget.bytes;
        hg_arena_free(task->arena);
        if (stop == HG_STOP_MEMORY)
            malloc_trim(0);
        hg_scheduler_lock(scheduler);
        task->stop = stop;
        task->peak_bytes = MAX(task->peak_bytes, last_bytes);
        if (task->foreign_since != 0)
            scheduler->other_bytes = 0; /* until it is measured again */
        end_slice(task, HG_TASK_DONE);
        HG_LOG("scheduler", "%s ends after %" PRId64 " us: %s", task->name, task->processor_time,
               stop == HG_STOP_NONE ? "returned" : hg_task_get_stats(task).outcome);
        finish_task(task);
        dispatch_tasks(scheduler, &next);
        if (next == NULL)
            g_ptr_array_add(scheduler->ended_threads, g_thread_self());
        hg_scheduler_unlock(scheduler);
    }
    return NULL;
}

static void register_tasks(HgScheduler *scheduler, HgTask *const *tasks, size_t count, HgTask *parent)
{
    for (size_t i = 0; i < count; i++) {
        HgTask *task = tasks[i];
        task->scheduler = scheduler;
        task->parent = parent;
        task->budget = (HgBudget){.checkpoint = handle_checkpoint,
                                  .before_growth = check_memory_growth,
                                  .tuning = scheduler->options->tuning};
        task->virtual_time = parent != NULL ? parent->virtual_time : 0;
        task->not_before += scheduler->work;
        g_cond_init(&task->scheduled);
        g_ptr_array_add(scheduler->tasks, task);
    }
    scheduler->unfinished += count;
}

static void unregister_tasks(HgScheduler *scheduler, HgTask *const *tasks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_cond_clear(&tasks[i]->scheduled);
        g_ptr_array_remove(scheduler->tasks, tasks[i]);
    }
}

void hg_task_run_children(HgTask *task, HgTask *const *children, size_t count)
{
    HgScheduler *scheduler = task->scheduler;
    hg_scheduler_lock(scheduler);
    register_tasks(scheduler, children, count, task);
    if (task->stop != HG_STOP_NONE)
        hg_task_stop(task, task->stop);
    for (size_t i = 0; i < count; i++) {
        while (children[i]->state != HG_TASK_DONE)
            hg_task_wait(task, NULL);
        task->virtual_time = MAX(task->virtual_time, children[i]->virtual_time);
        task->processor_time += children[i]->processor_time;
    }
    unregister_tasks(scheduler, children, count);
    hg_scheduler_unlock(scheduler);
}

void hg_task_defer(HgTask *task, int64_t microseconds)
{
    hg_scheduler_lock(task->scheduler);
    task->not_before = task->scheduler->work + microseconds;
    yield_core(task, HG_TASK_READY);
    hg_scheduler_unlock(task->scheduler);
    hg_task_unwind_if_stopped(task);
}

void hg_task_enter_foreign(HgTask *task, void (*interrupt)(gpointer data), gpointer data)
{
    hg_task_unwind_if_stopped(task);
    if (hg_memory_is_low())
        hg_budget_stop(&task->budget, HG_STOP_MEMORY);
    hg_scheduler_lock(task->scheduler);
    task->interrupt = interrupt;
    task->interrupt_data = data;
    task->foreign_since = g_get_monotonic_time();
    hg_scheduler_unlock(task->scheduler);
}

void hg_task_leave_foreign(HgTask *task)
{
    hg_scheduler_lock(task->scheduler);
    task->interrupt = NULL;
    if (task->cores == 0)
        yield_core(task, HG_TASK_READY);
    hg_scheduler_unlock(task->scheduler);
    handle_checkpoint(&task->budget);
}

void hg_task_run_parallel(HgTask *task, void (*work)(gpointer data, uint32_t worker), gpointer data)
{
    HgScheduler *scheduler = task->scheduler;
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    hg_scheduler_lock(scheduler);
    task->requests_cores = task->worked_in_parallel = true;
    task->section = &(Section){.work = work, .data = data, .threads = threads};
    for (uint32_t i = 1; i < task->cores; i++)
        start_worker(task->section);
    dispatch_tasks(scheduler, NULL);
    hg_scheduler_unlock(scheduler);
    work(data, 0);
    hg_scheduler_lock(scheduler);
    const Section *section = g_steal_pointer(&task->section);
    hg_scheduler_unlock(scheduler);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    task->slice_start -= section->elapsed;
}

HgEngineStats hg_task_get_stats(const HgTask *task)
{
    static const char *const outcomes[] = {
        [HG_STOP_NONE] = "gave up",          [HG_STOP_CANCELLED] = "cancelled",
        [HG_STOP_INTERRUPT] = "interrupted", [HG_STOP_TIME] = "out of time",
        [HG_STOP_MEMORY] = "out of memory",  [HG_STOP_INCONCLUSIVE] = "gave up",
    };
    return (HgEngineStats){task->name,
                           (double)task->processor_time / G_USEC_PER_SEC,
                           (uint64_t)task->peak_bytes,
                           task->count,
                           task->unit,
                           task->state == HG_TASK_DONE ? outcomes[task->stop] : "running",
                           NULL};
}

static void report_progress(HgScheduler *scheduler, int64_t now)
{
    g_autofree HgEngineStats *engines = g_new(HgEngineStats, scheduler->tasks->len);
    size_t count = 0;
    EACH_TASK (task, scheduler)
        if (task->state != HG_TASK_NEW && task->state != HG_TASK_DONE)
            engines[count++] = hg_task_get_stats(task);
    hg_scheduler_unlock(scheduler);
    scheduler->options->progress(scheduler->options->progress_data, scheduler->label,
                                 (double)(now - scheduler->start_time) / G_USEC_PER_SEC, engines, count);
    hg_scheduler_lock(scheduler);
}

/* A solver cannot be paused. If solvers hold every core, one runs on beside the others. */
static void reclaim_from_solver(HgScheduler *scheduler, int64_t now)
{
    HgTask *solving = NULL;
    EACH_TASK (task, scheduler) {
        if (task->cores == 0)
            continue;
        if (task->interrupt == NULL || now - task->foreign_since < TICK / 2)
            return;
        solving = task;
    }
    scheduler->work += TICK;
    if (solving != NULL && scheduler->busy == get_core_limit(scheduler)) {
        scheduler->busy -= solving->cores;
        solving->cores = 0;
    }
}

/* Z3 can crash when an allocation fails, so its tasks are stopped before the address space is exhausted. */
static void stop_solvers_on_low_memory(HgScheduler *scheduler)
{
    EACH_TASK (task, scheduler)
        if (task->foreign_since != 0 && hg_memory_is_low())
            hg_task_stop(task, HG_STOP_MEMORY);
}

static void enforce_memory_limit(HgScheduler *scheduler)
{
    if (hg_is_release_pending())
        return;
    int64_t other_bytes = (int64_t)hg_memory_get_resident();
    EACH_TASK (task, scheduler) {
        if (task->stop != HG_STOP_NONE && task->state != HG_TASK_DONE)
            return; /* it is about to free its memory */
        other_bytes -= task->budget.bytes;
    }
    scheduler->other_bytes = MAX(other_bytes, 0);
    HgTask *victim = find_victim(scheduler, NULL, 0);
    if (victim != NULL)
        hg_task_stop(victim, HG_STOP_MEMORY);
}

static void enforce_limits(HgScheduler *scheduler, int64_t now)
{
    const atomic_bool *interrupt = scheduler->options->interrupt;
    const HgStop limit = interrupt != NULL && *interrupt ? HG_STOP_INTERRUPT
                         : now >= scheduler->deadline    ? HG_STOP_TIME
                                                         : HG_STOP_NONE;
    EACH_TASK (task, scheduler)
        if (limit != HG_STOP_NONE || task->stop != HG_STOP_NONE)
            hg_task_stop(task, limit);
}

void hg_scheduler_run(HgScheduler *scheduler, HgTask *const *tasks, size_t count)
{
    hg_scheduler_lock(scheduler);
    register_tasks(scheduler, tasks, count, NULL);
    int64_t now = g_get_monotonic_time(), reported = now;
    for (;;) {
        enforce_limits(scheduler, now);
        dispatch_tasks(scheduler, NULL);
        const int64_t tick = now < scheduler->deadline ? MIN(now + TICK, scheduler->deadline) : now + TICK;
        while (scheduler->unfinished > 0 && g_cond_wait_until(&scheduler->all_done, &scheduler->lock, tick))
            continue;
        if (scheduler->unfinished == 0)
            break;
        now = g_get_monotonic_time();
        enforce_memory_limit(scheduler);
        stop_solvers_on_low_memory(scheduler);
        reclaim_from_solver(scheduler, now);
        if (scheduler->options->progress != NULL && now - reported >= PROGRESS_PERIOD)
            report_progress(scheduler, reported = now);
    }
    unregister_tasks(scheduler, tasks, count);
    hg_scheduler_unlock(scheduler);
}
