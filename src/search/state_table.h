/* Numbers the states of a transition system in order of discovery, for sequential searches that choose which
 * states to expand and how. */
#pragma once

#include "search/store.h"
#include "ts/ts.h"

/* The edge that discovered a state. */
typedef struct {
    HgIndex parent; /* HG_NONE for an initial state */
    HgIndex label;
} HgTreeEdge;

typedef struct {
    HgTsWorker *worker;
    HgStore *store;
    HgIndices refs; /* by state; in the arena of the store */
    bool keeps_parents;
    HG_VECTOR(HgTreeEdge) parents; /* by state, with keeps_parents */
    HgBatch batch;                 /* the latest expansion; the tag of each successor is its state */
    HgAllocationBuffer buffer;
} HgStateTable;

/* The initial states come first, and are the successors in `batch`. */
HgStateTable hg_state_table_new(HgArena *store_arena, HgTsWorker *worker, bool keeps_parents);

/* Expands `sources` into `batch`, with labels and without a channel bound. Only the members of `request` that
 * concern reduction are read. */
void hg_state_table_expand(HgStateTable *table, HgSpan sources, HgExpandRequest request);
/* Numbers the successors that the caller has put in `batch`. The table must not keep parents. */
void hg_state_table_insert_batch(HgStateTable *table);

/* A record, also in a path, is valid until the table grows. */
static inline const uint32_t *hg_state_table_get_record(const HgStateTable *table, HgIndex state)
{
    return table->store->heap + table->refs.at[state];
}

/* With keeps_parents: the path from an initial state to `state`. */
HgTsPath hg_state_table_trace_path(const HgStateTable *table, HgIndex state);
