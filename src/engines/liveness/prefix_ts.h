/* A finite abstraction of a model as a transition system: the control state, within an invariant, and a
 * prefix of each channel. A prefix is a word, and whether it is open, which means that any word may follow
 * it. Each channel has a depth: HG_EXACT_DEPTH for reliable(K) channels, 0 for sync channels.
 * docs/proofs/ranking.md gives the exact rules, which the checker implements independently.
 *
 * At depth k, a word of k letters or more is cut to k and becomes open; on an unordered channel it becomes
 * empty and open. Silent edges lose one letter, or materialize the first open ordered prefix that is shorter
 * than its depth: they close it or append a letter. Transitions leave the states that have no such prefix.
 *
 * Each label has the change in the number of copies of each letter in the abstracted channels. */
#pragma once

#include "engines/safety/invariant.h"
#include "ts/ts.h"

#define HG_EXACT_DEPTH UINT32_MAX

typedef struct {
    HgWord word;
    bool is_open;
} HgChannelPrefix;

static inline bool hg_channel_is_abstracted(const HgChannel *channel)
{
    return channel->kind == HG_LOSSY || hg_channel_is_unbounded(channel);
}

/* A depth for each channel, which is `depth` for the abstracted ones. */
uint32_t *hg_prefix_depths_new(HgArena *arena, const HgModel *model, uint32_t depth);

/* `depths` has an element for each channel. `invariant` may be NULL. */
const HgTs *hg_prefix_ts_new(HgArena *arena, const HgModel *model, const uint32_t *depths,
                             const HgInvariant *invariant);

/* The prefix of `channel` in the record that `codec` has decoded. An open one is stored with the additional
 * letter model->letter_count at its end, except at depth 0, where nothing is stored. */
static inline HgChannelPrefix hg_get_channel_prefix(const HgCodec *codec, const uint32_t *depths,
                                                    HgIndex channel)
{
    const HgWord word = codec->contents[channel];
    const bool has_sentinel = depths[channel] != HG_EXACT_DEPTH && word.count > 0 &&
                              word.at[word.count - 1] == codec->model->letter_count;
    return (HgChannelPrefix){{word.at, word.count - has_sentinel}, has_sentinel || depths[channel] == 0};
}
