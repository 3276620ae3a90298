/* The number of edges in a set that have each mark, and the value of a condition on those counts. The cost is
 * proportional to the marks that occur, however many marks there are. */
#pragma once

#include "property/condition.h"
#include "search/region.h"
#include "ts/sparse_counter.h"

typedef struct HgMarkCounts {
    const HgGraph *graph;
    uint32_t moves;
    HgSparseCounter marks;
    HgSparseCounter labels, sets;  /* of the latest region; labels include the silent ones */
    struct HgMarkCounts **partial; /* for each thread of a parallel pass */
    const HgClause **picks;        /* as for hg_clause_get_selected() */
    bool *assumed;                 /* for each sign: that it occurs infinitely often */
} HgMarkCounts;

HgMarkCounts *hg_mark_counts_new(HgArena *arena, const HgGraph *graph);
void hg_mark_counts_clear(HgMarkCounts *counts);
/* Replaces the counts by those of the uncut edges of `region`. */
void hg_mark_counts_compute(HgMarkCounts *counts, HgRegion region);
/* Adds `moves` to the count of each mark in `set`, or of its element of `images` if that is not NULL. */
void hg_mark_counts_add_set(HgMarkCounts *counts, HgIndex set, const HgIndex *images, uint32_t moves);
/* Counts one edge more. */
void hg_mark_counts_add(HgMarkCounts *counts, HgIndex source, HgIndex edge);

static inline bool hg_mark_counts_have(const HgMarkCounts *counts, HgSign sign)
{
    const uint32_t count = counts->marks.of[sign / 2];
    return sign % 2 == 0 ? count > 0 : count < counts->moves;
}

/* Whether a path that takes each of the edges infinitely often, and no other, meets the clause. */
bool hg_mark_counts_satisfy(const HgMarkCounts *counts, const HgClause *clause);
/* False only if no path through some of the edges satisfies it, given `picks` and `assumed`. */
bool hg_mark_counts_may_satisfy(const HgMarkCounts *counts, const HgClause *clause);

/* Most conjuncts of a large condition, such as fairness to a task that is nowhere enabled, are met by any
 * moves that have none of their marks. This index finds the others, from the marks that occur. */
typedef struct HgConjunctIndex HgConjunctIndex;
/* `condition` is an AND. */
HgConjunctIndex *hg_conjunct_index_new(HgArena *arena, const HgGraph *graph, const HgClause *condition);
/* A clause that is equivalent to the condition on any subset of the moves counted. Valid until the next call.
 */
const HgClause *hg_conjunct_index_select(HgConjunctIndex *index, const HgMarkCounts *counts);

/* A test of moves for having any of some signs. */
typedef struct {
    const HgGraph *graph;
    HgSparseCounter signs;
    uint32_t negative_count; /* how many of the signs say that a mark is not set */
    HgSparseCounter scores;  /* a cache of hg_sign_test_compute_score() plus 1, by set of marks */
} HgSignTest;

HgSignTest *hg_sign_test_new(HgArena *arena, const HgGraph *graph);
void hg_sign_test_clear(HgSignTest *test);
/* All signs come before the first use. A repeated sign is ignored. */
void hg_sign_test_add(HgSignTest *test, HgSign sign);
/* Makes hg_sign_test_matches() read-only, and so thread-safe, for the edges that `counts` was computed from.
 */
void hg_sign_test_precompute(HgSignTest *test, const HgMarkCounts *counts);

/* The number of marks in `set` whose absence is a sign; more than negative_count if the presence of one is.
 * `images` is as in hg_mark_counts_add_set(). */
uint32_t hg_sign_test_compute_score(const HgSignTest *test, HgIndex set, const HgIndex *images);

static inline uint32_t hg_sign_test_get_score(HgSignTest *test, HgIndex set)
{
    if (test->scores.of[set] == 0)
        hg_sparse_counter_add(&test->scores, set, 1 + hg_sign_test_compute_score(test, set, NULL));
    return test->scores.of[set] - 1;
}

static inline bool hg_sign_test_matches(HgSignTest *test, HgIndex source, HgIndex edge)
{
    const HgLabel *label = hg_graph_get_label(test->graph, edge);
    return !label->silent && hg_sign_test_get_score(test, test->graph->nodes.at[source].marks) +
                                     hg_sign_test_get_score(test, label->marks) !=
                                 test->negative_count;
}
