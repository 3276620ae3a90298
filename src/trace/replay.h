/* Checks from the definitions that a run is a witness for a query. */
#pragma once

#include "property/subqueries/subquery.h"
#include "trace/run.h"

typedef enum {
    HG_SATISFIED_TAKEN,         /* at `move` */
    HG_SATISFIED_DISABLED,      /* in the configuration that `move` leaves */
    HG_SATISFIED_NEVER_ENABLED, /* in the loop; for delivery, never ready */
    HG_SATISFIED_NEVER_SENT,
    HG_SATISFIED_FORMULA,
} HgSatisfactionKind;

typedef struct {
    const HgHypothesis *hypothesis;
    HgSatisfactionKind kind;
    HgIndex move;
} HgSatisfaction;

typedef struct {
    const char *error;                       /* NULL if the run is a witness */
    const HgHypothesis *unsatisfied;         /* if the error is that the loop does not meet it */
    HgIndices grows;                         /* the channels that grow in each iteration of the loop */
    HG_VECTOR(HgSatisfaction) satisfactions; /* for a loop, one for each hypothesis */
    HgFault fault;                           /* for HG_END_FAULT */
} HgReplay;

/* Whether `run` is a witness only with a proof that a goal is unreachable from its end, or that a CTL formula
 * is false. */
static inline bool hg_run_needs_proof(const HgRun *run, const HgQuery *query)
{
    return query->kind == HG_QUERY_CTL ||
           (run->ending == HG_END_BAD_PREFIX &&
            (query->kind == HG_QUERY_RANDOM || query->kind == HG_QUERY_RANDOM_CONJUNCTION ||
             query->kind == HG_QUERY_GOALS));
}

/* The subquery whose `holds` shows that the goal is unreachable. `run` passes hg_replay() and needs a proof,
 * and `query` is not HG_QUERY_CTL. */
HgSubquery hg_run_build_unreachability_subquery(HgArena *arena, const HgQuery *query, const HgRun *run);

/* It does not check the proof of hg_run_needs_proof(). */
HgReplay hg_replay(HgArena *arena, const HgQuery *query, const HgRun *run);
