/* The channel semantics: the effect of a transfer on the contents of each kind of channel.
 * Lossy channels follow Masson and Schnoebelen, "On Verifying Fair Lossy Channel Systems". */
#pragma once

#include "model/step.h"

/* Possible without any loss. */
bool hg_transfer_is_enabled(const HgChannel *channel, const HgTransfer *transfer, HgWord contents);

/* Enabled after zero or more losses. */
bool hg_transfer_is_possible(const HgChannel *channel, const HgTransfer *transfer, HgWord contents);

/* The contents after a possible transfer with the minimal losses: every other outcome is a
 * subword of this one. A lossy(K) channel may exceed its capacity; its outcomes are the subwords that
 * fit. `out` has space for contents.count + sends.count letters, and does not overlap `contents`. */
HgWord hg_transfer_apply(const HgChannel *channel, const HgTransfer *transfer, HgWord contents,
                         HgLetter *out);

/* The length of the result of hg_transfer_apply() on a counter, or on a reliable channel. */
static inline uint32_t hg_transfer_apply_to_count(const HgTransfer *transfer, uint32_t count)
{
    return (transfer->tests_empty || transfer->resets ? 0 : count - transfer->receives.count) +
           transfer->sends.count;
}

/* The greatest length before `transfer` for which its sends fit, or HG_UNBOUNDED. It may be negative. */
int64_t hg_transfer_get_max_length(const HgModel *model, const HgTransfer *transfer);

/* Enabledness and possibility of a whole step, given a word for each channel of the model. */
bool hg_step_is_enabled(const HgModel *model, const HgStep *step, const HgWord *contents);
static inline bool hg_step_is_possible(const HgModel *model, const HgStep *step, const HgWord *contents)
{
    /* Most steps of a state receive from a channel that is empty, so that case costs no call. */
    HG_EACH (transfer, step->transfers)
        if (transfer->receives.count > contents[transfer->channel].count ||
            !hg_transfer_is_possible(&model->channels.at[transfer->channel], transfer,
                                     contents[transfer->channel]))
            return false;
    return true;
}

/* Whether no step among `steps` is possible once every lossy channel is emptied. Possibility is monotone
 * in lossy contents, so this decides whether losses can block the configuration. */
bool hg_steps_can_block(const HgModel *model, const HgStep *const *steps, size_t count,
                        const HgWord *contents);

/* Whether `step` witnesses ready(channel, letter). Only reliable channels are read in `contents`. */
bool hg_step_is_ready(const HgModel *model, const HgStep *step, const HgWord *contents, HgIndex channel,
                      HgLetter letter);

/* Visits each distinct subword of `word` whose length lies in min_length..max_length, once. `visit`
 * returns false to stop early, and then so does this. Charges the arena's budget, also for each letter
 * visited. */
typedef bool (*HgWordVisitor)(gpointer data, HgWord word);
bool hg_visit_subwords(HgArena *arena, HgWord word, uint32_t min_length, uint32_t max_length,
                       HgWordVisitor visit, gpointer data);
