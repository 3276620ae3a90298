#include "model/config.h"

/* The channel's word lies within `buffer`, or is still the model's initial one if that is NULL. */
struct HgQueue {
    HgLetter *buffer;
    size_t capacity;
};

static HgConfig *allocate_config(HgArena *arena, const HgModel *model)
{
    HgConfig *config = HG_NEW(arena, HgConfig, 1);
    config->model = model;
    config->arena = arena;
    config->values = HG_NEW(arena, HgValue, model->slots.count);
    config->contents = HG_NEW(arena, HgWord, model->channels.count);
    config->queues = HG_NEW(arena, struct HgQueue,
                            model->counter_count < model->channels.count ? model->channels.count : 0);
    return config;
}

HgConfig *hg_config_new(HgArena *arena, const HgModel *model)
{
    HgConfig *config = allocate_config(arena, model);
    hg_initial_get_first(model, config->values);
    for (size_t c = 0; c < model->channels.count; c++) {
        const HgChannel *channel = &model->channels.at[c];
        config->contents[c] = (HgWord){hg_channel_is_counter(channel) ? NULL : channel->initial.at,
                                       MIN(channel->initial.count, channel->capacity)};
    }
    return config;
}

HgConfig *hg_config_copy(HgArena *arena, const HgConfig *config)
{
    const HgModel *model = config->model;
    HgConfig *copy = allocate_config(arena, model);
    memcpy(copy->values, config->values, model->slots.count * sizeof(HgValue));
    for (HgIndex c = 0; c < model->channels.count; c++)
        if (config->contents[c].count > 0)
            hg_config_put(copy, c, config->contents[c]);
    return copy;
}

bool hg_config_equal(const HgConfig *a, const HgConfig *b)
{
    if (memcmp(a->values, b->values, a->model->slots.count * sizeof(HgValue)) != 0)
        return false;
    for (size_t c = 0; c < a->model->channels.count; c++)
        if (a->contents[c].count != b->contents[c].count ||
            !hg_contents_include(a->contents[c], b->contents[c]))
            return false;
    return true;
}

/* Moves `word`, which may lie in the channel's old buffer, to a new buffer with space for `extra_count` more
 * letters. */
static HgLetter *reallocate_buffer(HgConfig *config, HgIndex channel, HgWord word, size_t extra_count)
{
    struct HgQueue *queue = &config->queues[channel];
    hg_budget_charge(hg_arena_get_budget(config->arena), word.count / 64);
    const size_t capacity = 2 * (word.count + extra_count) + 4;
    HgLetter *buffer = hg_block_new(config->arena, capacity, sizeof *buffer);
    if (word.count > 0)
        memcpy(buffer, word.at, word.count * sizeof *buffer);
    hg_block_free(config->arena, queue->buffer);
    *queue = (struct HgQueue){buffer, capacity};
    config->contents[channel] = (HgWord){buffer, word.count};
    return buffer;
}

/* Returns the channel's letters in a buffer that `config` owns, with space for `extra_count` more. */
static HgLetter *get_writable_letters(HgConfig *config, HgIndex channel, size_t extra_count)
{
    const struct HgQueue *queue = &config->queues[channel];
    const HgWord word = config->contents[channel];
    if (queue->buffer == NULL ||
        (size_t)(word.at - queue->buffer) + word.count + extra_count > queue->capacity)
        return reallocate_buffer(config, channel, word, extra_count);
    return queue->buffer + (word.at - queue->buffer);
}

void hg_config_put(HgConfig *config, HgIndex channel, HgWord contents)
{
    if (hg_model_is_counter(config->model, channel))
        config->contents[channel].count = contents.count;
    else
        reallocate_buffer(config, channel, contents, 0);
}

static void record_loss(HgConfig *config, HgLoss loss)
{
    HgLoss *last = config->losses.count > 0 ? &config->losses.at[config->losses.count - 1] : NULL;
    if (last != NULL && last->channel == loss.channel && last->letter == loss.letter &&
        last->after_step == loss.after_step && last->position == HG_NONE)
        last->count += loss.count;
    else if (loss.count > 0)
        HG_PUSH(config->arena, config->losses, loss);
}

/* Records as lost the letters of `word` outside the leftmost embedding of `kept`. */
static void record_losses(HgConfig *config, HgIndex channel, HgWord word, HgWord kept, bool after_step)
{
    hg_budget_charge(hg_arena_get_budget(config->arena), word.at != NULL ? word.count / 16 : 0);
    if (word.at == NULL) {
        record_loss(config, (HgLoss){channel, 0, word.count - kept.count, after_step, HG_NONE});
        return;
    }
    for (uint32_t i = 0, matched = 0; i < word.count; i++) {
        if (matched < kept.count && word.at[i] == kept.at[matched])
            matched++;
        else
            record_loss(config, (HgLoss){channel, word.at[i], 1, after_step, HG_NONE});
    }
}

/* Shifts whichever of the prefix and the suffix is shorter. */
static void remove_letter(HgConfig *config, HgIndex channel, size_t position)
{
    HgLetter *letters = get_writable_letters(config, channel, 0);
    HgWord *word = &config->contents[channel];
    HG_ASSERT(position < word->count);
    word->count--;
    hg_budget_charge(hg_arena_get_budget(config->arena),
                     (int64_t)MIN(position, word->count - position) / 256);
    if (position < word->count / 2)
        word->at = memmove(letters + 1, letters, position * sizeof *letters);
    else
        memmove(letters + position, letters + position + 1, (word->count - position) * sizeof *letters);
}

static void apply_multiset_transfer(HgConfig *config, const HgTransfer *transfer)
{
    const HgIndex c = transfer->channel;
    HgWord *word = &config->contents[c];
    if (transfer->tests_empty) {
        record_losses(config, c, *word, (HgWord){0}, false);
        word->count = 0;
    }
    if (!config->model->channels.at[c].duplicating)
        HG_EACH (letter, transfer->receives)
            remove_letter(config, c, hg_indices_count_below(word->at, word->count, *letter));

    /* Merging from the end moves each old letter once. */
    HgLetter *letters = get_writable_letters(config, c, transfer->sends.count);
    for (size_t unmoved = word->count, remaining = transfer->sends.count; remaining > 0; remaining--) {
        const HgLetter letter = transfer->sends.at[remaining - 1];
        const size_t insert_index = hg_indices_count_below(letters, unmoved, letter + 1);
        memmove(letters + insert_index + remaining, letters + insert_index,
                (unmoved - insert_index) * sizeof *letters);
        letters[insert_index + remaining - 1] = letter;
        unmoved = insert_index;
    }
    word->count += transfer->sends.count;
}

/* Amortised time is linear in the letters consumed and sent, independent of the queue length. */
static void apply_fifo_transfer(HgConfig *config, const HgTransfer *transfer)
{
    const HgIndex c = transfer->channel;
    HgWord *word = &config->contents[c];
    const HgWord receives = transfer->receives, sends = transfer->sends;
    const uint32_t consumed_count = transfer->tests_empty ? word->count : hg_word_embed(receives, *word);
    HG_ASSERT(consumed_count != HG_NONE);
    record_losses(config, c, (HgWord){word->at, consumed_count}, receives, false);
    const uint32_t retained_count = config->model->channels.at[c].duplicating ? receives.count : 0;
    HgLetter *letters = get_writable_letters(config, c, sends.count);
    if (retained_count > 0)
        memcpy(letters + consumed_count - retained_count, receives.at, retained_count * sizeof *letters);
    if (sends.count > 0)
        memcpy(letters + word->count, sends.at, sends.count * sizeof *letters);
    *word = (HgWord){letters + consumed_count - retained_count,
                     word->count - consumed_count + retained_count + sends.count};
}

void hg_config_move(HgConfig *config, const HgStep *step)
{
    HG_ASSERT(step->fault == NULL && !hg_step_is_offer(step));
    config->losses.count = 0;
    HG_EACH (write, step->writes)
        config->values[write->slot] = write->value;
    HG_EACH (transfer, step->transfers)
        if (hg_model_is_counter(config->model, transfer->channel))
            config->contents[transfer->channel].count =
                hg_transfer_apply_to_count(transfer, config->contents[transfer->channel].count);
        else if (hg_channel_is_multiset(&config->model->channels.at[transfer->channel]))
            apply_multiset_transfer(config, transfer);
        else
            apply_fifo_transfer(config, transfer);
}

bool hg_config_keep(HgConfig *config, HgIndex channel, HgWord kept)
{
    const HgWord word = config->contents[channel];
    if (!hg_contents_include(word, kept) ||
        (kept.count < word.count && config->model->channels.at[channel].kind != HG_LOSSY))
        return false;
    if (kept.count < word.count) {
        record_losses(config, channel, word, kept, true);
        hg_config_put(config, channel, kept);
    }
    return true;
}

bool hg_config_lose(HgConfig *config, HgIndex channel, uint32_t position)
{
    const HgWord word = config->contents[channel];
    if (position >= word.count || config->model->channels.at[channel].kind != HG_LOSSY)
        return false;
    HG_PUSH(config->arena, config->losses,
            {channel, word.at != NULL ? word.at[position] : 0, 1, true, position});
    if (word.at != NULL)
        remove_letter(config, channel, position);
    else
        config->contents[channel].count--;
    return true;
}

void hg_config_trim(HgConfig *config, const HgStep *step)
{
    HG_EACH (transfer, step->transfers) {
        const HgWord word = config->contents[transfer->channel];
        const uint32_t capacity = config->model->channels.at[transfer->channel].capacity;
        if (word.count > capacity)
            hg_config_keep(config, transfer->channel, (HgWord){word.at, capacity});
    }
}

const HgModel *hg_config_derive_model(HgArena *arena, const HgConfig *config)
{
    HgModel *model = HG_COPY(arena, HgModel, config->model, 1);
    model->arena = arena;
    model->has_open_initial = model->has_infinite_initial_set = false;
    HG_UNSHARE(arena, model->slots);
    HG_UNSHARE(arena, model->components);
    HG_UNSHARE(arena, model->channels);
    for (size_t i = 0; i < model->slots.count; i++) {
        model->slots.at[i].initial = config->values[i];
        model->slots.at[i].any_initial = false;
    }
    HG_EACH (component, model->components) {
        component->initial = (HgIndices){0};
        HG_PUSH(arena, component->initial, (HgIndex)config->values[component->slot]);
    }
    for (size_t c = 0; c < model->channels.count; c++) {
        const HgWord word = config->contents[c];
        model->channels.at[c].initial_open = false;
        model->channels.at[c].initial =
            hg_model_is_counter(model, c)
                ? hg_model_get_token_word(model, word.count)
                : (HgWord){HG_COPY(arena, HgLetter, word.at, word.count), word.count};
    }
    return model;
}
