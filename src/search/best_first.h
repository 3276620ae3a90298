/* Repeated best-first searches of one state space, steered by a visitor. Each costs only what it visits. */
#pragma once

#include "search/edge_action.h"
#include "search/state_space.h"

typedef struct HgBestFirst HgBestFirst;

/* By depth, or by the number of messages in the lossy channels, which postpones retransmissions. */
typedef enum { HG_ORDER_DEPTH, HG_ORDER_MESSAGE_COUNT } HgSearchOrder;
HgBestFirst *hg_best_first_new(HgStateSpace *space, HgSearchOrder order);

typedef enum { HG_SEARCH_FOUND, HG_SEARCH_EXHAUSTED, HG_SEARCH_LIMITED } HgSearchOutcome;

/* Called for each edge whose target the search has not entered yet. */
typedef HgEdgeAction (*HgEdgeVisitor)(gpointer data, HgSpaceEdge edge);

/* Searches from the targets of `starts`, which are visited as edges without a step. Expands at most
 * `work_limit` states; one with long contents counts as several. */
HgSearchOutcome hg_best_first_run(HgBestFirst *search, const HgSpaceEdges *starts, uint64_t work_limit,
                                  HgEdgeVisitor visit, gpointer data);

/* The path that ends with the edge that was found, or that is being visited. Valid until the next call. */
const HgSpaceEdges *hg_best_first_get_path(HgBestFirst *search);
