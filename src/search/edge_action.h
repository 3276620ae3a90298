/* The result of a visitor, which controls the search. */
#pragma once

typedef enum { HG_EDGE_FOLLOW, HG_EDGE_IGNORE, HG_EDGE_FOUND } HgEdgeAction;
