#include "checker/explicit/configuration_cursor.h"

#include "model/contents.h"

/* With more overflowing channels than this, a step has more outcomes than any table can list. */
enum { MAX_OVERFLOW_COUNT = 40 };

HgConfigurationCursor hg_cursor_new(HgCheckContext *context, const HgModel *model,
                                    const HgPermutationGroup *group,
                                    void (*visit)(HgConfigurationCursor *cursor))
{
    HgArena *arena = context->arena;
    HgConfigurationCursor cursor = {.context = context,
                                    .model = model,
                                    .group = group,
                                    .visit = visit,
                                    .index = {.arena = arena, .model = model},
                                    .control = HG_NEW(arena, HgControl, model->control_words),
                                    .contents = HG_NEW(arena, HgWord, model->channels.count),
                                    .next_control = HG_NEW(arena, HgControl, model->control_words),
                                    .next_contents = HG_NEW(arena, HgWord, model->channels.count)};
    if (group != NULL) {
        cursor.canonicalizer = hg_canonicalizer_new(arena, group);
        cursor.image_control = HG_NEW(arena, HgControl, model->control_words);
        cursor.dense_contents = HG_NEW(arena, HgWord, model->channels.count);
        hg_span_append(arena, (HgSpan){0, (HgIndex)model->channels.count}, &cursor.all_channels);
    }
    return cursor;
}

void hg_cursor_read_contents(HgConfigurationCursor *cursor, HgVarintReader *table)
{
    const HgModel *model = cursor->model;
    HG_EACH (channel, cursor->nonempty_channels)
        cursor->contents[*channel] = (HgWord){0};
    cursor->nonempty_channels.count = cursor->letters.count = 0;
    for (uint64_t number, last = 0;
         (number = hg_proof_read_next(cursor->context, table, model->channels.count + 1)) != 0;
         last = number) {
        if (number <= last)
            hg_reject(cursor->context, "a configuration lists its channels out of order");
        const HgIndex channel = (HgIndex)number - 1;
        HG_PUSH(cursor->context->arena, cursor->nonempty_channels, channel);
        cursor->contents[channel].count = (uint32_t)hg_proof_read_next(
            cursor->context, table, (uint64_t)MIN(model->channels.at[channel].capacity, INT32_MAX) + 1);
        for (uint32_t i = 0; !hg_model_is_counter(model, channel) && i < cursor->contents[channel].count; i++)
            HG_PUSH(cursor->context->arena, cursor->letters,
                    (HgLetter)hg_proof_read_next(cursor->context, table, model->letter_count));
    }
    size_t used = 0;
    for (size_t i = 0; cursor->letters.count > 0 && i < cursor->nonempty_channels.count; i++) {
        cursor->contents[cursor->nonempty_channels.at[i]].at = cursor->letters.at + used;
        used += cursor->contents[cursor->nonempty_channels.at[i]].count;
    }
    hg_budget_charge(cursor->context->budget, 1 + (int64_t)used / 8);
}

/* `control` may be NULL. The sorted list `channels` has each one that is not empty in `contents`. */
static void encode_configuration(HgConfigurationCursor *cursor, const HgControl *control,
                                 const HgIndices *channels, const HgWord *contents)
{
    HgArena *arena = cursor->context->arena;
    HgVarintWriter *key = &cursor->key;
    key->count = 0;
    for (uint32_t i = 0; control != NULL && i < cursor->model->control_words; i++)
        hg_varint_put(arena, key, control[i]);
    HG_EACH (channel, *channels) {
        const HgWord word = contents[*channel];
        if (word.count == 0)
            continue;
        hg_varint_put(arena, key, *channel + 1);
        hg_varint_put(arena, key, word.count);
        for (uint32_t i = 0; i < hg_model_count_stored_letters(cursor->model, *channel, word); i++)
            hg_varint_put(arena, key, word.at[i]);
    }
    hg_varint_put(arena, key, 0);
    hg_budget_charge(cursor->context->budget, 1 + (int64_t)(channels->count + key->count) / 32);
}

const HgControl *hg_cursor_encode_successor(HgConfigurationCursor *cursor, bool includes_control)
{
    const HgControl *control = cursor->next_control;
    const HgIndices *channels = &cursor->next_channels;
    const HgWord *contents = cursor->next_contents;
    if (cursor->group != NULL) {
        HgWord *dense = cursor->dense_contents;
        HG_EACH (channel, cursor->next_channels)
            dense[*channel] = contents[*channel];
        const HgPoint *permutation = hg_canonicalizer_find_permutation(cursor->canonicalizer, control, dense);
        if (permutation != NULL) {
            hg_group_permute_control(cursor->group, permutation, control, cursor->image_control);
            control = cursor->image_control;
            channels = &cursor->all_channels;
            contents = hg_group_permute_contents(cursor->group, permutation, dense, cursor->context->arena,
                                                 &cursor->image_contents);
        }
    }
    encode_configuration(cursor, includes_control ? control : NULL, channels, contents);
    for (size_t i = 0; cursor->group != NULL && i < cursor->next_channels.count; i++)
        cursor->dense_contents[cursor->next_channels.at[i]].count = 0;
    return control;
}

HgSteps hg_cursor_list_steps(HgConfigurationCursor *cursor, HgStepper *stepper)
{
    return hg_marking_is_sparse(cursor->model, cursor->nonempty_channels.count)
               ? hg_marking_index_list_steps(&cursor->index, stepper, &cursor->nonempty_channels)
               : hg_stepper_list_transient_steps(stepper, cursor->control, cursor->contents);
}

static void visit_truncations(HgConfigurationCursor *cursor, size_t first_index);

typedef struct {
    HgConfigurationCursor *cursor;
    size_t index; /* in next_channels */
} Overflow;

static bool visit_subword(gpointer data, HgWord word)
{
    const Overflow *overflow = data;
    HgConfigurationCursor *cursor = overflow->cursor;
    cursor->next_contents[cursor->next_channels.at[overflow->index]] = word;
    visit_truncations(cursor, overflow->index + 1);
    return true;
}

/* Visits the successor with each longest subword that fits, for the channels from `first_index` on. */
static void visit_truncations(HgConfigurationCursor *cursor, size_t first_index)
{
    for (size_t i = first_index; i < cursor->next_channels.count; i++) {
        const HgChannel *channel = &cursor->model->channels.at[cursor->next_channels.at[i]];
        HgWord *word = &cursor->next_contents[cursor->next_channels.at[i]];
        const HgWord full = *word;
        if (full.count <= channel->capacity)
            continue;
        /* A power of one letter has one subword of each length. */
        if (hg_channel_is_counter(channel) ||
            hg_word_equal((HgWord){full.at, full.count - 1}, (HgWord){full.at + 1, full.count - 1})) {
            word->count = channel->capacity;
            continue;
        }
        if (++cursor->overflow_count > MAX_OVERFLOW_COUNT)
            hg_reject(cursor->context, "a step overflows more than %d channels", MAX_OVERFLOW_COUNT);
        hg_visit_subwords(cursor->context->arena, full, channel->capacity, channel->capacity, visit_subword,
                          &(Overflow){cursor, i});
        cursor->overflow_count--;
        *word = full;
        return;
    }
    cursor->visit(cursor);
}

void hg_cursor_visit_initial(HgConfigurationCursor *cursor, const HgModel *start)
{
    HgArena *arena = cursor->context->arena;
    if (start->has_infinite_initial_set)
        hg_reject(cursor->context, "the initial configurations are infinitely many");
    cursor->next_channels.count = 0;
    hg_span_append(arena, (HgSpan){0, (HgIndex)start->channels.count}, &cursor->next_channels);
    for (HgIndex channel = 0; channel < start->channels.count; channel++)
        cursor->next_contents[channel] = start->channels.at[channel].initial;
    HgValue *values = HG_NEW(arena, HgValue, start->slots.count);
    hg_initial_get_first(start, values);
    do {
        hg_control_pack(start, values, cursor->next_control);
        visit_truncations(cursor, 0);
    } while (hg_initial_advance_marking(start, cursor->next_contents) || hg_initial_advance(start, values));
}

/* Makes the successor equal to the current configuration. */
static void begin_successor(HgConfigurationCursor *cursor, size_t sent_count)
{
    for (uint32_t i = 0; i < cursor->model->control_words; i++)
        cursor->next_control[i] = cursor->control[i];
    cursor->next_channels.count = 0;
    HG_EACH (channel, cursor->nonempty_channels) {
        HG_PUSH(cursor->context->arena, cursor->next_channels, *channel);
        cursor->next_contents[*channel] = cursor->contents[*channel];
    }
    HG_RESERVE(cursor->context->arena, cursor->next_letters, cursor->letters.count + sent_count + 1);
}

void hg_cursor_visit_outcomes(HgConfigurationCursor *cursor, const HgStep *step)
{
    size_t sent_count = 0;
    HG_EACH (transfer, step->transfers)
        sent_count += hg_model_count_stored_letters(cursor->model, transfer->channel, transfer->sends);
    begin_successor(cursor, sent_count);
    hg_step_patch(step, cursor->next_control);
    HgLetter *out = cursor->next_letters.at;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &cursor->model->channels.at[transfer->channel];
        const HgWord word = cursor->contents[transfer->channel];
        HgWord *next = &cursor->next_contents[transfer->channel];
        HG_PUSH(cursor->context->arena, cursor->next_channels, transfer->channel);
        if (hg_channel_is_counter(channel)) {
            next->count = hg_transfer_apply_to_count(transfer, word.count);
        } else {
            *next = hg_transfer_apply(channel, transfer, word, out);
            out += next->count;
        }
    }
    hg_indices_normalize(&cursor->next_channels);
    visit_truncations(cursor, 0);
}

void hg_cursor_visit_losses(HgConfigurationCursor *cursor, HgIndex channel)
{
    const HgWord word = cursor->contents[channel];
    for (uint32_t lost = 0; lost < (word.at != NULL ? word.count : MIN(word.count, 1)); lost++) {
        begin_successor(cursor, 0);
        for (uint32_t i = 0; word.at != NULL && i + 1 < word.count; i++)
            cursor->next_letters.at[i] = word.at[i + (i >= lost)];
        cursor->next_contents[channel] = (HgWord){cursor->next_letters.at, word.count - 1};
        cursor->visit(cursor);
    }
}
