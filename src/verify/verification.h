/* The work on one property: its deadline, and the portfolio runs that it needs. Private to verify/. */
#pragma once

#include "runtime/limited_budget.h"
#include "runtime/tuning.h"
#include "util/debug.h"
#include "verify/decide.h"
#include "verify/portfolio.h"

struct HgDecider {
    const HgModel *model;
    HgAnalysisCache *cache;
    HgArena *arena;
    const HgLayout *layout; /* NULL until the first result */
    bool in_range_holds;    /* proved, by the types or by an earlier call */
};

typedef struct {
    HgLimitedBudget limits; /* for work on the calling thread; it has the deadline of the property */
    HgDecider *decider;
    const HgDecideOptions *options;
    const char *label;              /* for the progress line */
    int64_t start_time;             /* monotonic, in microseconds */
    int64_t start_cpu_time;         /* of the process */
    HgArena *arena;                 /* becomes that of the result */
    int64_t min_check_microseconds; /* that a check of the proof gets, however quick the search was */
    const char *internal_error;     /* the first one of any portfolio run */
} HgVerification;

/* `fraction` is the part of options->timeout that is available. */
HgVerification hg_verification_start(HgDecider *decider, const HgDecideOptions *options, const char *label,
                                     double fraction);

/* Decides the property that the user asked for, with options->engine and a proof where one is needed.
 * The portfolio has no query if building that was stopped, for the reason in limits.budget.stop. */
const HgPortfolio *hg_verification_solve(HgVerification *verification, const HgProperty *property);
/* Decides an auxiliary property with all engines and no proof, within `max_microseconds` and the deadline. */
const HgPortfolio *hg_verification_solve_auxiliary(HgVerification *verification, HgProperty property,
                                                   int64_t max_microseconds);
/* Runs `work` as the only job. `query` may be NULL. */
const HgPortfolio *hg_verification_run_job(HgVerification *verification, const HgQuery *query,
                                           void (*work)(HgJob *job, gpointer data), gpointer data);

/* proof_check.c */

/* Whether checking a proof is estimated to take no longer than the search for it did. `item_count` is the
 * engine's progress count: states, nodes or markings. */
bool hg_verification_can_afford_check(const HgVerification *verification, uint64_t item_count);
/* Checks result->proof for at most that long, and sets result->proof_checked if it is accepted.
 * Returns the obligation that failed, or NULL. */
const char *hg_verification_check_proof(const HgVerification *verification, HgResult *result);

/* vacuity.c */

/* Sets result->vacuity, or a remark, for a liveness property that holds. */
void hg_verification_check_vacuity(HgVerification *verification, HgResult *result);
