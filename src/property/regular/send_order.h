/* Assume-guarantee reasoning on the order of sends: docs/proofs/regular.md. Each component is explored alone,
 * assuming the order of its inputs, so the cost is the sum over the components. */
#pragma once

#include "property/query.h"
#include "util/intern.h"

/* `later` may be sent on `channel` at some time after `earlier`; or at all, if `earlier` is HG_NONE. */
typedef struct {
    HgIndex channel;
    HgLetter earlier, later;
} HgSendPair;

typedef struct HgSendOrder HgSendOrder;

static inline bool hg_send_order_applies(const HgQuery *query)
{
    return (query->kind == HG_QUERY_STATE || query->kind == HG_QUERY_FAULT) &&
           query->model->counter_count == 0;
}

/* It starts with the pairs of the initial contents. NULL unless hg_send_order_applies(), and each disjunct of
 * the target reads the local slots of at most one component. */
HgSendOrder *hg_send_order_new(HgArena *arena, const HgQuery *query);
void hg_send_order_add_pair(HgSendOrder *order, HgSendPair pair);
/* Its keys are the pairs, in the order of their addition. */
const HgIntern *hg_send_order_get_pairs(const HgSendOrder *order);
/* The components whose exploration depends on the pairs of `channel`, with duplicates. */
HgIndices hg_send_order_get_readers(const HgSendOrder *order, HgIndex channel);

/* Adds the pairs that `component` may send, given the current pairs of its inputs. Returns false if it may
 * reach a witness of the query, or has more than `max_state_count` local states. */
bool hg_send_order_explore(HgSendOrder *order, HgIndex component, size_t max_state_count);
/* Whether the current pairs exclude the disjuncts of the target that read no slot. */
bool hg_send_order_excludes_contents(HgSendOrder *order);
