#include "engines/proof.h"

#include "util/json.h"

json_t *hg_proof_new(HgArena *arena, const char *kind)
{
    return hg_json_own(arena, json_pack("{s:s}", "kind", kind));
}

void hg_proof_set_table(HgArena *arena, json_t *proof, const char *key, const HgVarintWriter *table)
{
    json_object_set_new(proof, key, hg_varint_finish(arena, table));
}

void hg_proof_set_indices(HgArena *arena, json_t *proof, const char *key, const HgIndex *items, size_t count)
{
    HgVarintWriter table = {0};
    for (size_t i = 0; i < count; i++)
        hg_varint_put(arena, &table, items[i]);
    hg_proof_set_table(arena, proof, key, &table);
}

void hg_put_indices(HgArena *arena, HgVarintWriter *table, const HgIndex *items, size_t count)
{
    hg_varint_put(arena, table, count);
    for (size_t i = 0; i < count; i++)
        hg_varint_put(arena, table, items[i]);
}

void hg_put_signed(HgArena *arena, HgVarintWriter *table, int64_t number)
{
    hg_varint_put(arena, table, 2 * (uint64_t)ABS(number) + (number < 0));
}

void hg_put_control(HgArena *arena, HgVarintWriter *table, const HgModel *model, const HgControl *control)
{
    hg_budget_charge(hg_arena_get_budget(arena), 1);
    for (uint32_t i = 0; i < model->control_words; i++)
        hg_varint_put(arena, table, control[i]);
}

uint32_t hg_put_record(HgArena *arena, HgVarintWriter *table, HgCodec *codec, const uint32_t *record)
{
    const uint32_t word_count = hg_codec_decode(codec, record);
    hg_budget_charge(hg_arena_get_budget(arena), word_count);
    hg_put_control(arena, table, codec->model, codec->control);
    for (const HgRecordSegment *segment = codec->segments.at; segment->channel != HG_NONE; segment++) {
        const HgWord word = codec->contents[segment->channel];
        hg_varint_put(arena, table, segment->channel + 1);
        hg_varint_put(arena, table, word.count);
        for (uint32_t i = 0; word.at != NULL && i < word.count; i++)
            hg_varint_put(arena, table, word.at[i]);
    }
    hg_varint_put(arena, table, 0);
    return word_count;
}

void hg_proof_set_records(HgArena *arena, json_t *proof, const HgModel *model, const uint32_t *heap,
                          HgIndices refs)
{
    HgCodec *codec = hg_codec_new(arena, model);
    HgVarintWriter table = {0};
    HG_EACH (ref, refs)
        hg_put_record(arena, &table, codec, heap + *ref);
    hg_proof_set_table(arena, proof, "table", &table);
}

HgViewTable hg_view_table_new(HgArena *arena)
{
    HgViewTable views = {.arena = arena, .indices = hg_intern_new(arena, 0)};
    hg_varint_put(arena, &views.table, 0);
    hg_intern(views.indices, views.table.at, 1);
    return views;
}

/* Appends the view to the table, and removes it again if the table already has it. */
HgIndex hg_view_table_add(HgViewTable *views, HgWord word, bool is_open)
{
    if (word.count == 0 && !is_open)
        return 0;
    hg_budget_charge(hg_arena_get_budget(views->arena), 1 + word.count / 16);
    const size_t start = views->table.count;
    const HgIndex count = hg_intern_get_count(views->indices);
    hg_varint_put(views->arena, &views->table, 2 * (uint64_t)word.count + is_open);
    for (uint32_t i = 0; i < word.count; i++)
        hg_varint_put(views->arena, &views->table, word.at != NULL ? word.at[i] : 0);
    const HgIndex index = hg_intern(views->indices, views->table.at + start, views->table.count - start);
    if (index < count)
        views->table.count = start;
    return index;
}

void hg_put_configuration(HgViewTable *views, HgVarintWriter *table, const HgCodec *state,
                          bool includes_lossy)
{
    const HgModel *model = state->model;
    hg_put_control(views->arena, table, model, state->control);
    for (HgIndex i = 0; i < model->channels.count; i++)
        if (model->channels.at[i].kind == HG_RELIABLE ||
            (includes_lossy && model->channels.at[i].kind == HG_LOSSY))
            hg_varint_put(views->arena, table, hg_view_table_add(views, state->contents[i], false));
}

void hg_report_implied_proof(HgJob *job, const char *method, const char *kind, HgAnswer stronger)
{
    hg_job_report_proof(job, method);
    if (job->proof_requested && stronger.proof != NULL)
        hg_job_attach_proof(job, json_pack("{s:s, s:O}", "kind", kind, "proof", stronger.proof));
}
