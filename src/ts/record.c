#include "ts/record.h"

enum { MAX_VARINT_BYTES = 5 };

HgCodec *hg_codec_new(HgArena *arena, const HgModel *model)
{
    uint64_t last_word = 0;
    HG_EACH (slot, model->slots)
        last_word |= slot->word + 1 == model->control_words ? slot->mask << slot->shift : 0;
    HgCodec *codec = HG_NEW(arena, HgCodec, 1);
    *codec = (HgCodec){.arena = arena,
                       .model = model,
                       .control = HG_NEW(arena, HgControl, model->control_words),
                       .contents = HG_NEW(arena, HgWord, model->channels.count),
                       .stores_letters = HG_NEW(arena, bool, model->channels.count),
                       .control_bytes = (model->control_words - 1) * 8 + (g_bit_storage(last_word) + 7) / 8};
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        codec->stores_letters[channel] = !hg_model_is_counter(model, channel);
    return codec;
}

static inline uint8_t *write_varint(uint8_t *out, uint32_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out = (uint8_t)number;
    return out + 1;
}

static inline uint32_t read_varint(const uint8_t **in)
{
    uint32_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = *(*in)++;
        number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

void hg_codec_read_control(const HgCodec *codec, const uint32_t *record, HgControl *control)
{
    const size_t last = codec->model->control_words - 1, last_bytes = codec->control_bytes - last * 8;
    for (size_t i = 0; i <= last; i++) {
        const uint64_t high = i < last || last_bytes > 4 ? GUINT32_FROM_LE(record[2 * i + 1]) : 0;
        control[i] = high << 32 | GUINT32_FROM_LE(record[2 * i]);
    }
    control[last] &= UINT64_MAX >> (64 - 8 * last_bytes);
}

uint32_t hg_codec_decode(HgCodec *codec, const uint32_t *record)
{
    for (size_t i = 0; i + 1 < codec->segments.count; i++)
        codec->contents[codec->segments.at[i].channel].count = 0;
    codec->segments.count = codec->letters.count = 0;
    codec->bytes = (const uint8_t *)record;
    hg_codec_read_control(codec, record, codec->control);
    const uint8_t *next = codec->bytes + codec->control_bytes;
    for (;;) {
        const uint32_t offset = (uint32_t)(next - codec->bytes);
        const HgIndex channel = read_varint(&next) - 1;
        HG_PUSH(codec->arena, codec->segments, {channel, offset, (uint32_t)codec->letters.count});
        if (channel == HG_NONE)
            break;
        const uint32_t length = codec->contents[channel].count = read_varint(&next);
        if (!codec->stores_letters[channel])
            continue;
        HG_RESERVE(codec->arena, codec->letters, codec->letters.count + length);
        for (uint32_t i = 0; i < length; i++)
            codec->letters.at[codec->letters.count++] = read_varint(&next);
    }
    for (const HgRecordSegment *segment = codec->segments.at; segment->channel != HG_NONE; segment++)
        if (codec->stores_letters[segment->channel])
            codec->contents[segment->channel].at = codec->letters.at + segment->first_letter;
    return (uint32_t)(next - codec->bytes + 3) / 4;
}

void hg_codec_clear(HgCodec *codec)
{
    hg_codec_decode(codec, HG_NEW(codec->arena, uint32_t, 2 * codec->model->control_words + 1));
}

static inline size_t get_max_channel_bytes(const HgCodec *codec, HgIndex channel, HgWord word)
{
    return (2 + (codec->stores_letters[channel] ? (size_t)word.count : 0)) * MAX_VARINT_BYTES;
}

/* Reserves `channel_bytes` after the control state, and returns where they start. */
static inline uint8_t *begin_record(const HgCodec *codec, const HgControl *control, size_t channel_bytes,
                                    HgRecords *out)
{
    const size_t control_words = codec->model->control_words;
    HG_RESERVE(codec->arena, out->words, out->words.count + 2 * control_words + channel_bytes / 4 + 2);
    uint8_t *first = (uint8_t *)(out->words.at + out->words.count);
    for (size_t i = 0; i < control_words; i++)
        memcpy(first + 8 * i, &(uint64_t){GUINT64_TO_LE(control[i])}, 8);
    return first + codec->control_bytes;
}

static inline uint8_t *write_channel(const HgCodec *codec, HgIndex channel, HgWord word, uint8_t *next)
{
    if (word.count == 0)
        return next;
    next = write_varint(write_varint(next, channel + 1), word.count);
    if (codec->stores_letters[channel])
        HG_EACH (letter, word)
            next = write_varint(next, *letter);
    return next;
}

static inline void end_record(const HgCodec *codec, uint8_t *next, HgIndex label, HgRecords *out)
{
    const uint32_t word_count = (uint32_t)(next - (uint8_t *)(out->words.at + out->words.count)) / 4 + 1;
    memset(next, 0, 4);
    HG_RESERVE(codec->arena, out->entries, out->entries.count + 1);
    out->entries.at[out->entries.count++] =
        (HgRecordEntry){.offset = (uint32_t)out->words.count, .word_count = word_count, .label = label};
    out->words.count += word_count;
}

/* Copies the decoded record's channels from `*segment` up to, but not including, `channel`. */
static inline uint8_t *copy_segments(const HgCodec *codec, const HgRecordSegment **segment, HgIndex channel,
                                     uint8_t *next)
{
    const uint32_t offset = (*segment)->offset;
    while ((*segment)->channel < channel)
        (*segment)++;
    const uint32_t length = (*segment)->offset - offset;
    return length == 0 ? next : (uint8_t *)memcpy(next, codec->bytes + offset, length) + length;
}

void hg_codec_encode(const HgCodec *codec, const HgControl *control, const HgChannelUpdates *updates,
                     HgIndex label, HgRecords *out)
{
    size_t channel_bytes = codec->segments.at[codec->segments.count - 1].offset;
    HG_EACH (update, *updates)
        channel_bytes += get_max_channel_bytes(codec, update->channel, update->word);
    uint8_t *next = begin_record(codec, control, channel_bytes, out);
    const HgRecordSegment *segment = codec->segments.at;
    HG_EACH (update, *updates) {
        HG_ASSERT(update == updates->at || update[-1].channel < update->channel);
        next = copy_segments(codec, &segment, update->channel, next);
        segment += segment->channel == update->channel;
        next = write_channel(codec, update->channel, update->word, next);
    }
    end_record(codec, copy_segments(codec, &segment, HG_NONE, next), label, out);
}

void hg_codec_encode_contents(const HgCodec *codec, const HgControl *control, const HgWord *contents,
                              HgRecords *out)
{
    size_t channel_bytes = 0;
    for (HgIndex channel = 0; channel < codec->model->channels.count; channel++)
        channel_bytes += get_max_channel_bytes(codec, channel, contents[channel]);
    uint8_t *next = begin_record(codec, control, channel_bytes, out);
    for (HgIndex channel = 0; channel < codec->model->channels.count; channel++)
        next = write_channel(codec, channel, contents[channel], next);
    end_record(codec, next, 0, out);
}

void hg_codec_encode_config(HgCodec *codec, const HgConfig *config, HgRecords *out)
{
    hg_control_pack(codec->model, config->values, codec->control);
    hg_codec_encode_contents(codec, codec->control, config->contents, out);
}
