/* What the solver needs from the work that uses it. */
#pragma once

#include "util/arena.h"

typedef struct {
    HgArena *arena; /* the solver lives as long, and charges its budget */
    gpointer work;
    /* They bracket a call that cannot poll the budget. To stop the work meanwhile, another thread calls
     * `interrupt` repeatedly until `leave` is called, which must then unwind. `enter` unwinds if memory is
     * low, since a failed allocation can crash Z3. Both may be NULL: the work is then stopped by setting
     * `must_poll` in its budget. */
    void (*enter)(gpointer work, void (*interrupt)(gpointer data), gpointer data);
    void (*leave)(gpointer work);
    /* Called with the reason for each HG_UNSOLVED. */
    void (*report_failure)(gpointer work, const char *reason);
} HgSolverHost;
