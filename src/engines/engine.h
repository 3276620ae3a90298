/* What a decision procedure is, and the services of the portfolio that runs it.
 *
 * An engine is a plain function on a thread of its own. It allocates in job->arena and calls
 * hg_budget_charge(job->budget, ...) in its loops; either may pause it while another engine has the core, or
 * unwind it. It ends by answering, or by returning, which leaves the question to the others. */
#pragma once

#include "property/query.h"
#include "runtime/tuning.h"
#include "trace/run.h"
#include "util/debug.h"

#include <jansson.h>

typedef struct HgJob {
    const HgModel *model;
    const HgQuery *query;
    HgArena *arena;
    HgBudget *budget;
    bool proof_requested;
} HgJob;

/* When an engine gets its first time slice. Engines of equal priority start in registry order. */
typedef enum {
    HG_START_INSTANT,
    HG_START_CHEAP,
    HG_START_MAIN,
    HG_START_HEAVY,
    HG_START_FALLBACK
} HgStartPriority;

enum {
    HG_WEIGHT_NONE = 0,
    HG_WEIGHT_MINIMAL = 1,
    HG_WEIGHT_LOW = 4,
    HG_WEIGHT_NORMAL = 16,
    HG_WEIGHT_HIGH = 64
};

/* With this many independent components, the control states are too many to enumerate. */
static inline bool hg_has_many_components(const HgModel *model)
{
    return model->components.count >= 16;
}

typedef struct {
    const char *name; /* for --engine and --stats */
    HgStartPriority start_priority;
    /* The scheduling weight for `query`, or HG_WEIGHT_NONE if the engine does not apply. Must be cheap. */
    uint32_t (*get_weight)(const HgQuery *query);
    void (*run)(HgJob *job);
} HgEngine;

/* The registry, in engine_registry.c. Ends in NULL. */
extern const HgEngine *const hg_engines[];
/* False if the query needs a feature that engines must opt in to, and this one has not. */
bool hg_engine_supports_query(const HgEngine *engine, const HgQuery *query);

/* There is no witness. This stops the other engines, or unwinds this one if it came second. If
 * job->proof_requested is still set afterwards, call hg_job_attach_proof(); then return. `method` is a phrase
 * for users. */
void hg_job_report_proof(HgJob *job, const char *method);
/* Likewise, for a query whose proof can establish either verdict. */
void hg_job_report_verdict(HgJob *job, HgVerdict verdict, const char *method);
/* Takes the reference. Its "kind" names the checker. A `random` witness attaches one too. */
void hg_job_attach_proof(HgJob *job, json_t *proof);

/* `run` is a witness. It is replayed and copied first; if it fails, the engine is unwound with an
 * internal error. Otherwise as hg_job_report_proof(). */
void hg_job_report_witness(HgJob *job, const char *method, const HgRun *run);

/* After an answer: a sentence that goes with it, and for `bounded` the exact bound. */
void hg_job_set_note(HgJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
void hg_job_set_exact_bound(HgJob *job, uint64_t bound);
/* Before or after an answer: the narrowest intervals so far, for HG_QUERY_PROBABILITY. */
typedef struct HgProbabilityBounds HgProbabilityBounds;
void hg_job_set_probability(HgJob *job, const HgProbabilityBounds *bounds);

/* What this engine has established so far, for the reason of an `unknown`: "no violation with up to
 * 3 messages in each channel". It replaces the engine's previous note. */
void hg_job_set_partial_result(HgJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For the progress line and --stats. `unit` is a literal, such as "configurations". Cheap. */
void hg_job_set_progress(HgJob *job, uint64_t count, const char *unit);
/* Changes the scheduling weight, when the engine has a better estimate of its probability of answering. */
void hg_job_set_weight(HgJob *job, uint32_t weight);
/* Whether an end of its search is in sight, as when its frontier is small beside the visited states. That
 * multiplies its weight, by more during its first scheduler_boost_us. Cheap. */
void hg_job_set_converging(HgJob *job, bool is_converging);

/* Releases the core until the other engines have worked for `milliseconds`, or none of them can run. */
void hg_job_defer(HgJob *job, uint32_t milliseconds);

/* Unwinds this engine, as returning would. */
_Noreturn void hg_job_abort(HgJob *job);

/* An analysis of the model, cached for other engines and later properties. A kind is identified by its
 * address. `build` allocates in the arena that it is given, and may return NULL for "not available".
 * What it returns is immutable from then on, and must not keep the budget or a stepper for later use. */
typedef struct {
    gconstpointer (*build)(HgJob *job, HgArena *arena);
} HgAnalysisKind;

/* Builds it, or waits for the engine that is building it. It lasts at least as long as the job. */
gconstpointer hg_job_get_analysis(HgJob *job, const HgAnalysisKind *kind);
/* NULL unless it is built already. Cheap enough for every few thousand units of work. */
gconstpointer hg_job_peek_analysis(HgJob *job, const HgAnalysisKind *kind);
/* Caches an analysis that was computed as a by-product. `arena` is a child of job->arena that holds all of
 * it. The cache takes ownership, unless it has that kind already; either way `analysis` outlives the job. */
void hg_job_publish_analysis(HgJob *job, const HgAnalysisKind *kind, HgArena *arena, gconstpointer analysis);

/* Brackets a call that cannot charge the budget, such as a solver's. Meanwhile `interrupt` may be
 * called from another thread, repeatedly, to make it return. Leaving unwinds the job if it was stopped. */
void hg_job_enter_foreign(HgJob *job, void (*interrupt)(gpointer data), gpointer data);
void hg_job_leave_foreign(HgJob *job);

/* Runs work(data, worker) for worker = 0, 1, ... on the cores assigned to this job, at most
 * hg_job_get_thread_count(), and waits. A worker may start late, when a core becomes free. Workers must not
 * use the job, and should end within milliseconds. */
uint32_t hg_job_get_thread_count(const HgJob *job);
/* The one call that workers may make. */
bool hg_job_is_stopped(const HgJob *job);
void hg_job_run_parallel(HgJob *job, void (*work)(gpointer data, uint32_t worker), gpointer data);

/* Runs the whole portfolio on a subquery, within this job's limits. `model` may differ from the
 * job's. The answer lives in job->arena, and has a proof only if `proof_requested`. */
typedef struct {
    HgVerdict verdict;
    const char *method;
    const HgRun *run;
    json_t *proof;
    int64_t exact_bound; /* of a `bounded` that holds, if it is known; otherwise -1 */
} HgAnswer;

HgAnswer hg_job_run_subquery(HgJob *job, const HgModel *model, const HgProperty *property,
                             bool proof_requested);
/* Likewise, but runs only `work`, as an engine on the subquery. */
HgAnswer hg_job_run_subtask(HgJob *job, const HgModel *model, const HgProperty *property,
                            void (*work)(HgJob *job, gpointer data), gpointer data);
