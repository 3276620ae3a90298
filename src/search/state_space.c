#include "search/state_space.h"

#include "ts/model_ts.h"

static const HgCodec *decode_into(HgStateSpace *space, int codec, HgIndex state)
{
    if (space->decoded[codec] != state)
        hg_budget_charge(
            space->table.worker->context->budget,
            hg_codec_decode(space->codecs[codec], hg_state_table_get_record(&space->table, state)) / 8);
    space->decoded[codec] = state;
    return space->codecs[codec];
}

const HgCodec *hg_space_decode(HgStateSpace *space, HgIndex state)
{
    return decode_into(space, 0, state);
}

static void add_state(HgStateSpace *space)
{
    const HgIndex index = (HgIndex)space->states.count;
    HG_PUSH(space->arena, space->states, {.flags = UINT16_MAX});
    HgSpaceState *state = &space->states.at[index];
    const HgCodec *codec = decode_into(space, 1, index);
    for (const HgRecordSegment *segment = codec->segments.at; segment->channel != HG_NONE; segment++) {
        const HgWord word = codec->contents[segment->channel];
        if (space->model->channels.at[segment->channel].kind != HG_LOSSY)
            continue;
        state->message_count = (uint16_t)MIN((uint64_t)state->message_count + word.count, UINT16_MAX);
        for (uint32_t i = 0; word.at != NULL && i < word.count; i++)
            state->signature |= UINT32_C(1)
                                << ((segment->channel * space->model->letter_count + word.at[i]) % 31);
    }
    state->core = state->message_count == 0 ? index : HG_NONE;
    if (state->message_count == 0)
        state->core_number = space->core_count++;
}

/* Adds the states that the latest batch has added to the table. */
static void add_new_states(HgStateSpace *space)
{
    hg_budget_charge(space->table.worker->context->budget,
                     (int64_t)space->table.batch.successors.entries.count);
    /* A codec points into the heap, which may have moved. */
    if (space->heap_capacity != space->table.store->heap_capacity)
        space->decoded[0] = HG_NONE;
    space->heap_capacity = space->table.store->heap_capacity;
    while (space->states.count < space->table.refs.count)
        add_state(space);
}

static void add_edges(HgStateSpace *space, HgSpaceEdges *edges)
{
    add_new_states(space);
    HG_EACH (entry, space->table.batch.successors.entries)
        HG_PUSH(space->arena, *edges,
                {hg_ts_get_label(space->table.worker->context, entry->label)->step, entry->tag});
}

/* Returns the state of the one record that the caller has put in the batch. */
static HgIndex add_record(HgStateSpace *space)
{
    hg_state_table_insert_batch(&space->table);
    add_new_states(space);
    return space->table.batch.successors.entries.at[0].tag;
}

HgStateSpace *hg_space_new(HgArena *arena, const HgModel *model)
{
    const HgTs *ts = hg_model_ts_new(arena, model, (HgModelTsOptions){0});
    HgStateSpace *space = HG_NEW(arena, HgStateSpace, 1);
    *space = (HgStateSpace){.arena = arena,
                            .model = model,
                            .table = hg_state_table_new(arena, hg_ts_create_worker(ts, arena, NULL), false),
                            .codecs = {hg_codec_new(arena, model), hg_codec_new(arena, model)},
                            .decoded = {HG_NONE, HG_NONE}};
    add_edges(space, &space->initial);
    return space;
}

HgIndex hg_space_add_update(HgStateSpace *space, const HgControl *control, const HgChannelUpdates *updates)
{
    HG_ASSERT(space->decoded[0] != HG_NONE);
    hg_batch_clear(&space->table.batch);
    hg_codec_encode(space->codecs[0], control, updates, 0, &space->table.batch.successors);
    return add_record(space);
}

HgIndex hg_space_add_config(HgStateSpace *space, const HgConfig *config)
{
    hg_batch_clear(&space->table.batch);
    hg_codec_encode_config(space->table.worker->context->codec, config, &space->table.batch.successors);
    return add_record(space);
}

HgIndex hg_space_get_core(HgStateSpace *space, HgIndex state)
{
    if (space->states.at[state].core == HG_NONE) {
        const HgCodec *codec = hg_space_decode(space, state);
        space->updates.count = 0;
        for (const HgRecordSegment *segment = codec->segments.at; segment->channel != HG_NONE; segment++)
            if (space->model->channels.at[segment->channel].kind == HG_LOSSY)
                HG_PUSH(space->arena, space->updates, {.channel = segment->channel});
        const HgIndex core = hg_space_add_update(space, codec->control, &space->updates);
        space->states.at[state].core = core;
    }
    return space->states.at[state].core;
}

HgIndex hg_space_get_core_number(HgStateSpace *space, HgIndex state)
{
    const HgIndex core = hg_space_get_core(space, state);
    return space->states.at[core].core_number;
}

bool hg_space_covers(HgStateSpace *space, HgIndex larger, HgIndex smaller)
{
    const HgSpaceState *large = &space->states.at[larger], *small = &space->states.at[smaller];
    hg_budget_charge(space->table.worker->context->budget, 1);
    if ((large->message_count <= small->message_count && large->message_count < UINT16_MAX) ||
        (small->message_count > 0 && (small->signature & ~large->signature) != 0) ||
        hg_space_get_core(space, larger) != hg_space_get_core(space, smaller))
        return larger == smaller;
    const HgCodec *outer = decode_into(space, 0, larger), *inner = decode_into(space, 1, smaller);
    for (const HgRecordSegment *segment = inner->segments.at; segment->channel != HG_NONE; segment++)
        if (!hg_contents_include(outer->contents[segment->channel], inner->contents[segment->channel]))
            return false;
    return true;
}

static const bool *select_steps(gpointer data, G_GNUC_UNUSED const HgCodec *source, HgSteps steps)
{
    HgStateSpace *space = data;
    HG_RESERVE(space->arena, space->selected, steps.count + 1);
    for (size_t i = 0; i < steps.count; i++) {
        int64_t growth = 0;
        HG_EACH (transfer, steps.at[i]->transfers)
            if (space->model->channels.at[transfer->channel].kind == HG_LOSSY)
                growth += (int64_t)transfer->sends.count - transfer->receives.count;
        space->selected.at[i] = space->kinds & (growth > 0 ? HG_STEPS_GROWING : HG_STEPS_OTHER);
    }
    return space->selected.at;
}

bool hg_space_expand(HgStateSpace *space, HgIndex state, HgStepKinds kinds, HgSpaceEdges *edges)
{
    space->kinds = kinds;
    hg_state_table_expand(
        &space->table, (HgSpan){state, 1},
        (HgExpandRequest){.select_steps = kinds != HG_STEPS_ALL ? select_steps : NULL, .selector = space});
    const HgStateFlags flags = space->table.batch.sources.at[0].flags;
    space->states.at[state].flags = (uint16_t)flags;
    /* Without a bound, only a counter that exceeds INT32_MAX is truncated. */
    if (flags & HG_STATE_TRUNCATED)
        hg_budget_stop(space->table.worker->context->budget, HG_STOP_INCONCLUSIVE);
    add_edges(space, edges);
    return flags & HG_STATE_REDUCED;
}

HgStateFlags hg_space_get_flags(HgStateSpace *space, HgIndex state)
{
    if (space->states.at[state].flags == UINT16_MAX)
        hg_space_expand(space, state, HG_STEPS_NONE, &(HgSpaceEdges){0});
    return space->states.at[state].flags;
}

HgRun *hg_space_build_run(HgStateSpace *space, const HgSpaceEdges *path, HgEnding ending)
{
    HgTsPath states = {.loop = HG_NONE};
    HG_EACH (edge, *path)
        HG_PUSH(space->arena, states.states,
                {hg_state_table_get_record(&space->table, edge->target), {.step = edge->step}});
    return hg_path_build_run(space->table.worker->context, &states, ending, NULL);
}
