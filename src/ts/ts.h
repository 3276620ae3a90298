/* The transition-system interface between models and searches. It follows PINS (Kant et al., "LTSmin",
 * TACAS 2015), except that states are variable-length records and that one call expands a batch of them.
 *
 * A system is a base (model_ts.h, or the channel abstraction of the liveness engines) under any number of
 * wrappers: reductions, then the product with an automaton. Systems are immutable and shared by threads.
 * All mutable state is in workers, one for each thread and system. */
#pragma once

#include "model/stepper.h"
#include "ts/record.h"
#include "util/intern.h"
#include "util/ternary.h"

typedef enum {
    HG_STATE_TARGET = 1 << 0,   /* losses can make it satisfy the target; it has no successors */
    HG_STATE_FAULT = 1 << 1,    /* a faulty step is possible */
    HG_STATE_BLOCKED = 1 << 2,  /* losses can disable every step; in a product, the automaton accepts that */
    HG_STATE_DEADLOCK = 1 << 3, /* blocked, and some component is not in a final state */
    HG_STATE_BAD_PREFIX = 1 << 4, /* in a product, the automaton accepts every continuation */
    HG_STATE_TRUNCATED = 1 << 5,  /* a bound of the search removed or shortened a successor */
    HG_STATE_OVERFLOW = 1 << 6,   /* truncated, on an unbounded reliable channel */
    HG_STATE_TRANSIENT = 1 << 7,  /* only silent edges leave it, and its steps were not listed */
    HG_STATE_REDUCED = 1 << 8,    /* select_steps() removed a possible step */
} HgStateFlag;
enum { HG_STATE_FLAG_COUNT = 9 };
typedef uint32_t HgStateFlags;

/* A change in the number of copies of `letter` in `channel`. */
typedef struct {
    HgIndex channel;
    HgLetter letter;
    int32_t change;
} HgMessageDelta;

/* Lists are indices in HgTsContext.lists, where 0 is the empty list. */
typedef struct {
    const HgStep *step;  /* NULL on a silent edge, which changes one channel and is no transition */
    HgIndex permutation; /* that a wrapper applied to the target. 0 is the identity; equal in all workers */
    HgIndex marks;       /* a list of acceptance marks */
    HgIndex deltas;      /* a list of HgMessageDelta, for channels whose contents are abstracted */
    HgIndex lost_channel;
    HgLetter lost_letter; /* both only on a loss edge of exact contents */
    uint32_t padding;     /* 0: labels are compared as bytes */
} HgEdgeLabel;

/* A step of a source's control state, before any reduction. */
typedef struct {
    const HgStep *step;
    HgTernary enabled;
    HgTernary ready;    /* enabled if its lossy channels held exactly what it receives from them */
    HgStateFlags flags; /* the truncation of its successors */
} HgStepStatus;

typedef struct {
    HgStateFlags flags;
    HgIndex marks;                      /* a list of acceptance marks that all its transitions have */
    uint32_t successors_end, steps_end; /* its entries follow those of the previous source */
} HgSourceResult;

typedef struct {
    HgRecords successors;
    HG_VECTOR(HgSourceResult) sources;
    HG_VECTOR(HgStepStatus) steps;
} HgBatch;

static inline void hg_batch_clear(HgBatch *batch)
{
    batch->successors.words.count = batch->successors.entries.count = 0;
    batch->sources.count = batch->steps.count = 0;
}

typedef struct HgTs HgTs;
typedef struct HgTsWorker HgTsWorker;

#define HG_NO_CHANNEL_BOUND UINT32_MAX

typedef struct {
    const uint32_t *heap; /* source i is the record at heap + sources[i] */
    const uint32_t *sources;
    uint32_t source_count;
    uint32_t channel_bound; /* see HgBoundPolicy */
    bool emit_labels;       /* set HgRecordEntry.label */
    bool emit_steps;        /* fill HgBatch.steps */
    bool disable_reduction; /* wrappers must not set select_steps: for cycle provisos and for paths */
    /* If not NULL, the base calls it with `selector` for each source, and fires only the steps whose element
     * of the result is true; all of them if the result is NULL. Flags and HgBatch.steps ignore it. */
    const bool *(*select_steps)(gpointer selector, const HgCodec *source, HgSteps steps);
    /* Instead, for a walk: the base considers only the step at the index that it returns, or none for
     * HG_NONE. The flags then say nothing about the other steps, or about blocking. */
    HgIndex (*select_one_step)(gpointer selector, const HgCodec *source, HgSteps steps);
    gpointer selector;
} HgExpandRequest;

typedef struct {
    const uint32_t *record;
    HgEdgeLabel label; /* of the edge that enters it; in the first state, only the permutation is used */
} HgPathState;

typedef struct {
    HG_VECTOR(HgPathState) states;
    HgIndex loop; /* the index of an earlier state that equals the last one, or HG_NONE */
} HgTsPath;

/* Shared by the workers that one thread has for a base and its wrappers. */
typedef struct {
    HgArena *arena;
    HgBudget *budget;
    const HgModel *model;
    HgStepper *stepper;
    HgCodec *codec;
    HgIntern *labels; /* of HgEdgeLabel */
    HgIntern *lists;
    /* Statistics */
    uint64_t step_count;
    uint32_t max_channel_length; /* of an unbounded channel in a successor */
} HgTsContext;

/* The first member of each system's own worker type. */
struct HgTsWorker {
    const HgTs *ts;
    HgTsWorker *inner;
    HgTsContext *context;
};

/* The first member of each system's own type. */
struct HgTs {
    const HgModel *model;
    const HgTs *inner;     /* NULL in a base */
    uint32_t header_words; /* that wrappers put before the configuration in each record */
    size_t worker_size;
    /* The worker is zero except for its HgTsWorker. */
    void (*initialize_worker)(HgTsWorker *worker);
    /* Fills the empty batch `out` as for one source whose successors are the initial states. */
    void (*list_initial_states)(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out);
    /* Fills the empty batch `out` with one HgSourceResult for each source, in order. */
    void (*expand_states)(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out);
    /* Rewrites `path` as a path of `inner`; it may unroll the loop. NULL if it already is one. */
    void (*concretize_path)(HgTsWorker *worker, HgTsPath *path);
};

/* `stepper` may be NULL; otherwise it has the budget of `arena` and outlives it. */
HgTsWorker *hg_ts_create_worker(const HgTs *ts, HgArena *arena, HgStepper *stepper);

/* Clears `out` and expands one record, or lists the initial states if `record` is NULL. Labels are emitted.
 */
void hg_ts_expand_record(HgTsWorker *worker, const uint32_t *record, uint32_t channel_bound, HgBatch *out);

/* The list_initial_states() of a wrapper that does not change them. */
void hg_ts_list_inner_initial_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out);

/* Ends the current source of `out`. */
static inline void hg_ts_end_source(const HgTsContext *context, HgStateFlags flags, HgIndex marks,
                                    HgBatch *out)
{
    HG_PUSH(context->arena, out->sources,
            {flags, marks, (uint32_t)out->successors.entries.count, (uint32_t)out->steps.count});
}

static inline HgIndex hg_ts_intern_label(HgTsContext *context, HgEdgeLabel label)
{
    return hg_intern(context->labels, &label, sizeof label);
}

static inline const HgEdgeLabel *hg_ts_get_label(const HgTsContext *context, HgIndex label)
{
    return hg_intern_get_key(context->labels, label);
}

static inline HgIndex hg_ts_intern_list(HgTsContext *context, gconstpointer items, size_t bytes)
{
    return bytes == 0 ? 0 : hg_intern(context->lists, items, bytes);
}

/* The element of `table` at `index`. The table is extended with HG_NONE as needed. */
static inline HgIndex *hg_indices_get_entry(HgArena *arena, HgIndices *table, HgIndex index)
{
    HG_EXTEND(arena, *table, index, HG_NONE);
    return &table->at[index];
}
