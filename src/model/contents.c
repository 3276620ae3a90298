#include "model/contents.h"

static bool includes_word(const HgChannel *channel, HgWord contents, HgWord sub)
{
    enum { MIN_BISECTION_LENGTH = 32 };
    if (contents.count < MIN_BISECTION_LENGTH || !hg_channel_is_multiset(channel) || contents.at == NULL)
        return hg_contents_include(contents, sub);
    size_t at = 0;
    HG_EACH (letter, sub) {
        at += hg_indices_count_below(contents.at + at, contents.count - at, *letter);
        if (at == contents.count || contents.at[at++] != *letter)
            return false;
    }
    return true;
}

bool hg_transfer_is_enabled(const HgChannel *channel, const HgTransfer *transfer, HgWord contents)
{
    const HgWord receives = transfer->receives;
    if (receives.count > contents.count || (transfer->tests_empty && contents.count > 0))
        return false;
    if (transfer->inhibit_threshold != 0 && contents.count >= transfer->inhibit_threshold)
        return false;
    if (channel->kind == HG_RELIABLE &&
        (uint64_t)(transfer->resets ? 0 : contents.count - receives.count) + transfer->sends.count >
            channel->capacity)
        return false;
    if (hg_channel_is_multiset(channel) || contents.at == NULL)
        return includes_word(channel, contents, receives);
    for (uint32_t i = 0; i < receives.count; i++)
        if (contents.at[i] != receives.at[i])
            return false;
    return true;
}

bool hg_transfer_is_possible(const HgChannel *channel, const HgTransfer *transfer, HgWord contents)
{
    return channel->kind == HG_LOSSY ? includes_word(channel, contents, transfer->receives)
                                     : hg_transfer_is_enabled(channel, transfer, contents);
}

static HgLetter *append_suffix(HgLetter *out, HgWord word, uint32_t from)
{
    for (uint32_t i = from; i < word.count; i++)
        *out++ = word.at[i];
    return out;
}

/* Writes the multiset contents - removed + added to `out`, and returns its end. All words are sorted. */
static HgLetter *merge_multisets(HgLetter *out, HgWord contents, HgWord removed, HgWord added)
{
    uint32_t removed_count = 0, added_count = 0;
    for (uint32_t i = 0; i < contents.count; i++) {
        while (added_count < added.count && added.at[added_count] < contents.at[i])
            *out++ = added.at[added_count++];
        if (removed_count < removed.count && removed.at[removed_count] == contents.at[i])
            removed_count++;
        else
            *out++ = contents.at[i];
    }
    return append_suffix(out, added, added_count);
}

HgWord hg_transfer_apply(const HgChannel *channel, const HgTransfer *transfer, HgWord contents, HgLetter *out)
{
    HG_ASSERT(!hg_channel_is_counter(channel) || contents.at != NULL || contents.count == 0);
    if (transfer->tests_empty)
        contents.count = 0;
    if (transfer->resets)
        contents = transfer->receives;
    HgLetter *end;
    if (hg_channel_is_multiset(channel)) {
        end = merge_multisets(out, contents, channel->duplicating ? (HgWord){0} : transfer->receives,
                              transfer->sends);
    } else {
        end = channel->duplicating ? append_suffix(out, transfer->receives, 0) : out;
        end = append_suffix(end, contents, hg_word_embed(transfer->receives, contents));
        end = append_suffix(end, transfer->sends, 0);
    }
    return (HgWord){out, (uint32_t)(end - out)};
}

bool hg_step_is_enabled(const HgModel *model, const HgStep *step, const HgWord *contents)
{
    HG_EACH (transfer, step->transfers)
        if (!hg_transfer_is_enabled(&model->channels.at[transfer->channel], transfer,
                                    contents[transfer->channel]))
            return false;
    return true;
}

bool hg_steps_can_block(const HgModel *model, const HgStep *const *steps, size_t count,
                        const HgWord *contents)
{
    for (size_t i = 0; i < count; i++) {
        bool possible = steps[i]->fault == NULL;
        HG_EACH (transfer, steps[i]->transfers) {
            const HgChannel *channel = &model->channels.at[transfer->channel];
            possible =
                possible && transfer->receives.count <= contents[transfer->channel].count &&
                hg_transfer_is_enabled(channel, transfer,
                                       channel->kind == HG_LOSSY ? (HgWord){0} : contents[transfer->channel]);
        }
        if (possible)
            return false;
    }
    return true;
}

bool hg_step_is_ready(const HgModel *model, const HgStep *step, const HgWord *contents, HgIndex channel,
                      HgLetter letter)
{
    bool receives = false;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *descriptor = &model->channels.at[transfer->channel];
        const HgWord assumed_contents = transfer->channel == channel   ? (HgWord){&letter, 1}
                                        : descriptor->kind == HG_LOSSY ? (HgWord){0}
                                                                       : contents[transfer->channel];
        if (!hg_transfer_is_enabled(descriptor, transfer, assumed_contents))
            return false;
        receives |= transfer->channel == channel && transfer->receives.count > 0;
    }
    return receives && step->fault == NULL && !hg_step_is_optional(model, step);
}

/* The number of letters to scan back from `position` to an equal one, or to `start` if there is none. */
static uint32_t measure_gap(HgWord word, uint32_t start, uint32_t position)
{
    uint32_t i = position;
    while (i > start && word.at[i - 1] != word.at[position])
        i--;
    return position - i;
}

/* Backtracking over leftmost embeddings, so that each subword occurs once: a letter is selected only at its
 * first occurrence after the previous selection. `buffer` has space for 2 * max_length + word.count items. */
static bool visit_subwords(HgBudget *budget, HgWord word, uint32_t min_length, uint32_t max_length,
                           HgWordVisitor visit, gpointer data, uint32_t *buffer)
{
    HgLetter *letters = buffer;
    uint32_t *positions = letters + max_length;
    uint32_t *run_ends = positions + max_length; /* for each position, the next with a different letter */
    for (uint32_t i = word.count; i-- > 0;)
        run_ends[i] = i + 1 < word.count && word.at[i + 1] == word.at[i] ? run_ends[i + 1] : i + 1;
    if (min_length == 0 && !visit(data, (HgWord){letters, 0}))
        return false;
    uint64_t work = word.count; /* in letters, not yet charged */
    for (uint32_t length = 0, position = 0;; work++) {
        hg_budget_charge(budget, (int64_t)(work / 16));
        work %= 16;
        if (length == max_length || position == word.count || length + (word.count - position) < min_length) {
            if (length == 0)
                return true;
            position = run_ends[positions[--length]];
            continue;
        }
        const uint32_t start = length == 0 ? 0 : positions[length - 1] + 1;
        const uint32_t gap = measure_gap(word, start, position);
        work += gap;
        if (gap < position - start) {
            position = run_ends[position];
            continue;
        }
        letters[length] = word.at[position];
        positions[length++] = position++;
        if (length < min_length)
            continue;
        work += length;
        if (!visit(data, (HgWord){letters, length}))
            return false;
    }
}

bool hg_visit_subwords(HgArena *arena, HgWord word, uint32_t min_length, uint32_t max_length,
                       HgWordVisitor visit, gpointer data)
{
    max_length = MIN(max_length, word.count);
    if (min_length > max_length)
        return true;
    const size_t size = 2 * (size_t)max_length + word.count;
    uint32_t stack_buffer[1024];
    uint32_t *buffer =
        size <= G_N_ELEMENTS(stack_buffer) ? stack_buffer : hg_block_new(arena, size, sizeof *buffer);
    const bool is_complete =
        visit_subwords(hg_arena_get_budget(arena), word, min_length, max_length, visit, data, buffer);
    if (buffer != stack_buffer)
        hg_block_free(arena, buffer);
    return is_complete;
}

int64_t hg_transfer_get_max_length(const HgModel *model, const HgTransfer *transfer)
{
    const HgChannel *channel = &model->channels.at[transfer->channel];
    return hg_channel_is_bounded_reliable(channel)
               ? (int64_t)channel->capacity + transfer->receives.count - transfer->sends.count
               : HG_UNBOUNDED;
}
