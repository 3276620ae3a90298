/* Reductions of a search. Each declares what it preserves, and an engine states what its search and its proof
 * require. The engine then gets every reduction of runtime/reductions.def that preserves all of that. */
#pragma once

#include "engines/reduction_log.h"
#include "property/condition.h"
#include "ts/ts.h"

typedef enum {
    HG_PRESERVES_REACHABILITY = 1 << 0, /* of the witnesses of a safety query */
    HG_PRESERVES_FAULTS = 1 << 1,       /* their reachability, even if the query is not about faults */
    HG_PRESERVES_DISTANCES = 1 << 2,    /* the length of a shortest witness */
    HG_PRESERVES_RUNS = 1 << 3,         /* the runs that violate a temporal claim, up to stuttering */
    HG_PRESERVES_MARKS = 1 << 4,        /* the acceptance marks of each cycle, for search/emptiness.h */
    HG_PRESERVES_PROGRESS = 1 << 5,     /* no step is ignored for ever, even without a cycle proviso */
    HG_PRESERVES_IDENTITIES = 1 << 6,   /* no component is renamed, so that any case split is valid */
    /* The others also hold if the base has a channel bound, or if it abstracts the contents of channels. */
    HG_PRESERVES_CHANNEL_BOUND = 1 << 7,
    HG_PRESERVES_ABSTRACTION = 1 << 8,
} HgGuarantee;
typedef uint32_t HgGuarantees;

/* The reductions of one engine's searches. All zero is the empty set. */
typedef struct {
    HgJob *job;
    HgGuarantees required;
    const HgCondition *condition;       /* of the query, if the engine has built it; otherwise NULL */
    uint32_t active, deferred;          /* a bit for each HgReduction: in use, and not yet analyzed */
    size_t next_state_count;            /* at which the next deferred one is analyzed */
    gpointer plans[HG_REDUCTION_COUNT]; /* of the active ones; otherwise NULL */
} HgReductionSet;

typedef struct {
    HgGuarantees preserves;
    /* The size that a search must reach before the analysis is worth its time. NULL for 0. */
    size_t (*get_min_state_count)(const HgBudget *budget);
    /* Returns the plan, in the arena of set->job, or NULL if the reduction does not apply to the query. */
    gpointer (*analyze_query)(const HgReductionSet *set);
    const HgTs *(*wrap_ts)(const HgReductionSet *set, HgArena *arena, const HgTs *inner);
    /* These two may be NULL: adding its member to a proof, and a phrase that follows the engine's method. */
    void (*write_proof)(const HgReductionSet *set, HgArena *arena, json_t *proof);
    const char *method_qualifier;
} HgSearchReduction;

/* It leaves out the reductions that the user has disabled. */
HgReductionSet hg_reduction_set_new(HgJob *job, HgGuarantees required, const HgCondition *condition);

/* Analyzes the deferred reductions that a search of `state_count` states is large enough for. Returns whether
 * one has become active, so that the search should start again. */
bool hg_reduction_set_update(HgReductionSet *set, size_t state_count);
/* Removes the reductions that do not preserve all of `required`. */
void hg_reduction_set_require(HgReductionSet *set, HgGuarantees required);

/* `base` under the active reductions, for one search on the job's threads. */
const HgTs *hg_reduction_set_wrap_ts(const HgReductionSet *set, HgArena *arena, const HgTs *base);
const char *hg_reduction_set_qualify_method(const HgReductionSet *set, const char *method);
void hg_reduction_set_write_proof(const HgReductionSet *set, HgArena *arena, json_t *proof);
