/* The packed form of a configuration, and batches of such records.
 *
 * A record is the packed control state; then, for each non-empty channel, its index plus 1, its length and
 * its letters, as LEB128 integers; then one to four zero bytes, up to a 32-bit boundary. Equal configurations
 * have equal records, and no record is a prefix of another. */
#pragma once

#include "model/config.h"
#include "util/debug.h"

typedef struct {
    uint32_t offset, word_count; /* of the record in HgRecords.words */
    HgIndex label;               /* of the edge that leads to it, if labels were requested */
    uint32_t tag, hash;          /* owned by the state store */
} HgRecordEntry;

typedef struct {
    HG_VECTOR(uint32_t) words;
    HG_VECTOR(HgRecordEntry) entries;
} HgRecords;

/* `record` has `word_count` words. No record is a prefix of another, so no word past the end of `other` is
 * read. */
static inline bool hg_record_equals(const uint32_t *record, uint32_t word_count, const uint32_t *other)
{
    for (uint32_t i = 0; i < word_count; i++)
        if (record[i] != other[i])
            return false;
    return true;
}

/* The byte offset of one channel in the decoded record. The last segment has the channel HG_NONE. */
typedef struct {
    HgIndex channel;
    uint32_t offset, first_letter;
} HgRecordSegment;

/* One decoded record. Not thread-safe. */
typedef struct {
    HgArena *arena;
    const HgModel *model;
    HgControl *control;
    HgWord *contents;     /* for each channel */
    bool *stores_letters; /* for each channel; if false, contents[channel].at is NULL */
    const uint8_t *bytes;
    HG_VECTOR(HgRecordSegment) segments;
    HG_VECTOR(HgLetter) letters;
    uint32_t control_bytes;
} HgCodec;

HgCodec *hg_codec_new(HgArena *arena, const HgModel *model);

/* Sets `control` and `contents`, and returns the length of `record` in words. */
uint32_t hg_codec_decode(HgCodec *codec, const uint32_t *record);
/* Decodes the record with a zero control state and empty channels. */
void hg_codec_clear(HgCodec *codec);
/* Reads only the control state, into `control`. The decoded record does not change. */
void hg_codec_read_control(const HgCodec *codec, const uint32_t *record, HgControl *control);

/* The number of letters that hg_codec_apply_transfer() needs for all transfers of `step`; at least 1. */
static inline size_t hg_codec_count_outcome_letters(const HgCodec *codec, const HgStep *step)
{
    size_t count = 1;
    HG_EACH (transfer, step->transfers)
        if (codec->stores_letters[transfer->channel])
            count += (size_t)codec->contents[transfer->channel].count + transfer->sends.count;
    return count;
}

/* hg_transfer_apply() on the decoded record, for every storage kind. Advances `*letters` past the result. */
static inline HgWord hg_codec_apply_transfer(const HgCodec *codec, const HgTransfer *transfer,
                                             HgLetter **letters)
{
    HgWord word = codec->contents[transfer->channel];
    if (!codec->stores_letters[transfer->channel])
        return (HgWord){NULL, hg_transfer_apply_to_count(transfer, word.count)};
    word = hg_transfer_apply(&codec->model->channels.at[transfer->channel], transfer, word, *letters);
    *letters += word.count;
    return word;
}

typedef struct {
    HgIndex channel;
    HgWord word;
} HgChannelUpdate;
typedef HG_VECTOR(HgChannelUpdate) HgChannelUpdates;

/* Appends to `out` the decoded record, which must not have moved, with its control state replaced by
 * `control` and with `updates` applied, which are sorted by channel. Other channels are copied as bytes. */
void hg_codec_encode(const HgCodec *codec, const HgControl *control, const HgChannelUpdates *updates,
                     HgIndex label, HgRecords *out);
/* Appends to `out` the configuration with `control` and, for each channel, `contents`. */
void hg_codec_encode_contents(const HgCodec *codec, const HgControl *control, const HgWord *contents,
                              HgRecords *out);
/* The same for `config`. It overwrites codec->control. */
void hg_codec_encode_config(HgCodec *codec, const HgConfig *config, HgRecords *out);
