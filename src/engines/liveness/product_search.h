/* Builds the product of a system with the condition of a query, and searches it for a fair run. */
#pragma once

#include "engines/liveness/prefix_ts.h"
#include "engines/symmetry/symmetry_reduction.h"
#include "search/bfs.h"
#include "search/emptiness.h"
#include "ts/model_ts.h"
#include "ts/product_ts.h"

/* Whether a product can decide `query`, at a cost for each state that is proportional to the model. */
bool hg_product_search_applies(const HgQuery *query);

/* What the search requires of a reduction, besides support for its base. */
enum { HG_PRODUCT_GUARANTEES = HG_PRESERVES_RUNS | HG_PRESERVES_MARKS | HG_PRESERVES_PROGRESS };

typedef struct {
    HgProductOptions product;
    HgStepper *stepper;        /* may serve several searches in turn */
    size_t max_node_count;     /* 0 for no limit */
    HgReductionSet reductions; /* under symmetry, `invariant` is a quotient too */
    /* With `depths`, the system is that of prefix_ts.h. */
    const uint32_t *depths;
    const HgInvariant *invariant;
    HgRankingSynthesizer *synthesizer; /* may be NULL */
    /* Otherwise it is that of model_ts.h. */
    uint32_t channel_bound;
    bool bounds_total, drops_overflow;
} HgProductSearchOptions;

const HgTs *hg_product_search_build_ts(const HgJob *job, HgArena *arena,
                                       const HgProductSearchOptions *options);

typedef struct {
    HgJob *job;
    HgArena *arena; /* a child of the job's, which owns the search */
    HgProductSearchOptions options;
    HgBfs *bfs;
    HgGraph *graph;
    /* The latest emptiness check of a quotient has neither found nor excluded a lasso. */
    bool is_inconclusive;
    size_t next_check; /* the node count of the next emptiness check */
    /* Of the complete graph, if it has no run and a proof is requested. */
    const HgDecomposition *decomposition;
} HgProductSearch;

HgProductSearch *hg_product_search_new(HgJob *job, HgProductSearchOptions options);

/* Extends the graph until it has an accepting path, and sets `path` and `ending`. Emptiness is checked at
 * geometrically growing sizes, so a violation near the start costs little. After a finite path it may be
 * called again; each ending is returned once. Returns false if the graph is complete or has max_node_count
 * nodes. */
bool hg_product_search_find_path(HgProductSearch *search, HgPath *path, HgEnding *ending);

/* The same for a search without `depths`: a violating run, in search->arena, or NULL. */
const HgRun *hg_product_search_find_run(HgProductSearch *search);

/* Decodes the configuration of `node`. The result is valid until the search advances or decodes again. */
const HgCodec *hg_product_search_decode_node(const HgProductSearch *search, HgIndex node);

/* Whether the graph is the whole product, and the emptiness check is conclusive on it. */
static inline bool hg_product_search_is_exhaustive(const HgProductSearch *search)
{
    return hg_bfs_is_complete(search->bfs) && !search->is_inconclusive &&
           !(search->bfs->flags & HG_STATE_TRUNCATED);
}

/* Records in the statistics that a search has ended with `is_inconclusive`. */
void hg_product_search_log_inconclusive(const HgProductSearch *search);

/* Reports that the query has no witness, after an exhaustive search found no path. */
void hg_product_search_report_proof(const HgProductSearch *search, const char *method);
