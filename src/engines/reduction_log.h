/* The services for engines that apply a reduction: the user's options, scheduling, and the lines of --stats.
 */
#pragma once

#include "engines/engine.h"
#include "runtime/reduction.h"

bool hg_job_allows_reduction(const HgJob *job, HgReduction reduction);

/* Gives nearly all the time to this job, whose problem is no harder than that of the other engines. Those
 * that have not started are charged their first time slice. hg_job_set_weight() ends this. */
void hg_job_take_priority(HgJob *job);

/* As hg_job_set_weight(), but at least `min_fraction` of the greatest weight that another engine has now, in
 * any portfolio of the query. With `min_fraction` at most 1, each other engine keeps at least half its share.
 */
void hg_job_set_relative_weight(HgJob *job, uint32_t weight, double min_fraction);

/* Pauses the other engines until this job ends, and takes their weight. For a job that runs them all again on
 * an equivalent problem, with a cache of its own. At most one job of a portfolio may call it. */
void hg_job_suspend_others(HgJob *job);

/* Records what `reduction` did, or why it did not apply. A repeated line is recorded once. The lines of the
 * engine that answers a subquery are added to those of its parent. */
void hg_job_log_reduction(HgJob *job, HgReduction reduction, const char *format, ...) G_GNUC_PRINTF(3, 4);
