/* Liveness through unbounded reliable queues, ranked by the index of a tracked message.
 *
 * A ghost flag is set by each send of the message and cleared by each receive, so it implies that the queue
 * holds the message. Two facts then hold on every run, and become assumptions: the queue is not empty, and
 * each receive from it decreases the message's index, so only finitely many precede its own. */
#pragma once

#include "property/subqueries/subquery.h"

typedef struct {
    HgIndex channel;
    HgLetter letter;
} HgTrackedMessage;
typedef HG_VECTOR(HgTrackedMessage) HgTrackedMessages;

static inline bool hg_channel_is_reliable_queue(const HgChannel *channel)
{
    return channel->kind == HG_RELIABLE && hg_channel_is_unbounded(channel) &&
           channel->storage == HG_STORAGE_FIFO;
}

/* A query that is equivalent to `query`, of kind HG_QUERY_FAIR_RUN. Each channel must be a reliable queue. */
HgSubquery hg_subquery_new_tracked_messages(HgArena *arena, const HgQuery *query, HgTrackedMessages messages);
