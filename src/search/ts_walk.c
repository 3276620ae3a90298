#include "search/ts_walk.h"

#include "runtime/seed.h"

#include <string.h>

HgTsWalk hg_ts_walk_new(HgTsWorker *worker)
{
    return (HgTsWalk){.worker = worker,
                      .random = hg_random_new(worker->context->arena),
                      .channel_bound = HG_NO_CHANNEL_BOUND,
                      .keeps_path = true};
}

/* entry.offset is an index into `words`. */
static void append_state(HgTsWalk *walk, const uint32_t *words, HgRecordEntry entry)
{
    HgArena *arena = walk->worker->context->arena;
    HgRecords *path = &walk->path;
    if (!walk->keeps_path)
        path->words.count = path->entries.count = 0;
    HG_RESERVE(arena, path->words, path->words.count + entry.word_count);
    memcpy(path->words.at + path->words.count, words + entry.offset, entry.word_count * sizeof *words);
    entry.offset = (uint32_t)path->words.count;
    path->words.count += entry.word_count;
    HG_PUSH(arena, path->entries, entry);
}

void hg_ts_walk_start_from_batch(HgTsWalk *walk, const HgBatch *starts)
{
    const HgRecords *states = &starts->successors;
    const HgRecordEntry *entry =
        &states->entries.at[hg_random_draw_index(walk->random, states->entries.count)];
    hg_ts_walk_start_from_record(walk, states->words.at + entry->offset, entry->word_count);
}

void hg_ts_walk_start_from_record(HgTsWalk *walk, const uint32_t *record, size_t word_count)
{
    walk->path.words.count = walk->path.entries.count = 0;
    append_state(walk, record, (HgRecordEntry){.word_count = (uint32_t)word_count});
}

HgStateFlags hg_ts_walk_extend(HgTsWalk *walk, size_t max_length)
{
    const HgRecords *successors = &walk->batch.successors;
    HgExpandRequest request = {.source_count = 1,
                               .channel_bound = walk->channel_bound,
                               .emit_labels = walk->keeps_path,
                               .disable_reduction = true,
                               .select_one_step = walk->select_step,
                               .selector = walk};
    for (size_t length = 0; length < max_length; length++) {
        request.heap = walk->path.words.at;
        request.sources = &walk->path.entries.at[walk->path.entries.count - 1].offset;
        hg_batch_clear(&walk->batch);
        walk->worker->ts->expand_states(walk->worker, &request, &walk->batch);
        if (successors->entries.count == 0)
            return walk->batch.sources.at[0].flags;
        const HgIndex index = walk->select_successor != NULL
                                  ? walk->select_successor(walk)
                                  : hg_random_draw_index(walk->random, successors->entries.count);
        if (index == HG_NONE)
            break;
        append_state(walk, successors->words.at, successors->entries.at[index]);
    }
    return 0;
}

HgTsPath hg_ts_walk_get_path(HgArena *arena, const HgTsWalk *walk)
{
    HgTsPath path = {.loop = HG_NONE};
    HG_EACH (entry, walk->path.entries)
        HG_PUSH(arena, path.states,
                {walk->path.words.at + entry->offset, *hg_ts_get_label(walk->worker->context, entry->label)});
    return path;
}
