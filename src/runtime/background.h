/* Solver calls on threads of their own, so that a caller with a deadline need not wait for them. */
#pragma once

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    void (*function)(gpointer data);
    gpointer data;
    pthread_t thread;
    int64_t cpu_time; /* of `thread` in microseconds, once it has ended */
} HgBackgroundCall;

/* Starts call->function(call->data). False if no thread can be created. `call` must not move until it is
 * joined. */
bool hg_background_start(HgBackgroundCall *call);
/* False if the call has not ended within `microseconds`. Its CPU time counts as the joining thread's. */
bool hg_background_join(HgBackgroundCall *call, int64_t microseconds);

/* Calls release(resource) on another thread, or on this one if none can be created. A solver takes about a
 * second to free each gigabyte. exit() waits for every release; quick_exit() does not. */
void hg_release_in_background(gpointer resource, GDestroyNotify release);
/* Whether a recent release is unfinished, so that the resident memory is about to fall. */
bool hg_is_release_pending(void);
