/* Breadth-first search of a system of ts/stubborn_ts.h, or of its quotient, that ignores no step for ever.
 * The order of its decisions matters, so the search is sequential. */
#pragma once

#include "search/state_table.h"
#include "ts/stubborn_ts.h"
#include "util/reachability.h"

typedef enum {
    /* Each reduced node points to one successor, and a union-find structure keeps these pointers acyclic. So
     * they lead to a node that is fully expanded, or not expanded yet. A node all of whose successors lead
     * back to it is expanded in full. */
    HG_PROVISO_REACHABILITY,
    HG_PROVISO_ACYCLIC, /* the search ends at such a node instead */
    /* A node with an edge to itself or to an earlier reduced node is expanded in full, so each cycle has one.
     */
    HG_PROVISO_CYCLE,
} HgProviso;

typedef struct {
    HgArena *arena;
    HgStateTable table; /* its store has an arena of its own */
    HgIndices choices;  /* of the expanded nodes, in the arena of the store */
    HgIndices links;    /* for each node, its parent in the union-find structure */
    HgStateFlags stop_flags;
    HgStateFlags flags; /* the stop flags of `last_node`, where the search ended; or 0 */
    HgIndex last_node;
    size_t reduced_count; /* of the expanded nodes */

    HgProviso proviso;
    bool has_cycle; /* the search has ended for HG_PROVISO_ACYCLIC */
    /* The graph, unless the proviso is HG_PROVISO_REACHABILITY */
    HgEdgeList edges;
    HgIndices edge_labels;
    HG_VECTOR(bool) is_blocked;

    HgIndices ignoring_nodes;
} HgStubbornSearch;

HgStubbornSearch *hg_stubborn_search_new(HgArena *arena, const HgTs *ts, HgStateFlags stop_flags,
                                         HgProviso proviso);

/* Expands a batch of nodes. Returns false if the search is complete, or has found a stop flag or a cycle. */
bool hg_stubborn_search_advance(HgStubbornSearch *search);

/* The path to `start` and then along `edges`. Its records are valid until the search advances. */
HgTsPath hg_stubborn_search_convert_path(HgStubbornSearch *search, HgIndex start, HgIndices edges);
