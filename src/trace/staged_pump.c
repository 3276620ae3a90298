#include "trace/staged_pump.h"

bool hg_supplies_apply_step(const HgModel *model, HgIndices *supplies, const HgStep *step)
{
    HG_EACH (transfer, step->transfers) {
        HgIndices *supply = &supplies[transfer->channel];
        if (supply->count == 0)
            continue;
        if (transfer->tests_empty && model->channels.at[transfer->channel].kind != HG_LOSSY)
            return false;
        for (uint32_t i = 0; i < hg_model_count_stored_letters(model, transfer->channel, transfer->receives);
             i++)
            if (hg_indices_find(supply->at, supply->count, transfer->receives.at[i]) == HG_NONE)
                return false;
        if (transfer->tests_empty)
            *supply = (HgIndices){0};
    }
    return true;
}

static size_t count_letter(const HgLetter *letters, size_t count, HgLetter letter)
{
    size_t match_count = 0;
    for (size_t i = 0; i < count; i++)
        match_count += letters[i] == letter;
    return match_count;
}

/* The supply of a channel that grows. A reliable queue has one only if it holds a single letter. */
static HgIndices list_supply(HgArena *arena, const HgChannel *channel, const HgIterationEffect *effect,
                             HgWord start)
{
    HgIndices letters = {0}, supply = {0};
    if (hg_channel_is_counter(channel)) {
        HG_PUSH(arena, supply, 0);
        return supply;
    }
    HG_APPEND(arena, letters, effect->sent);
    if (channel->kind == HG_RELIABLE)
        HG_APPEND(arena, letters, start);
    hg_indices_normalize(&letters);
    if (channel->kind == HG_RELIABLE && letters.count > 1)
        return supply;
    HG_EACH (letter, letters) {
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)effect->sent.count / 16);
        if (!hg_channel_is_multiset(channel) ||
            count_letter(effect->sent.at, effect->sent.count, *letter) >
                count_letter(effect->received.at, effect->received.count, *letter))
            HG_PUSH(arena, supply, *letter);
    }
    return supply;
}

bool hg_supplies_apply_loop(HgArena *arena, HgIndices *supplies, const HgConfig *start, const HgConfig *end,
                            const HgIterationEffect *effects, HgIndices *grown)
{
    const HgModel *model = start->model;
    if (memcmp(start->values, end->values, model->slots.count * sizeof(HgValue)) != 0)
        return false;
    for (HgIndex index = 0; index < model->channels.count; index++) {
        const HgChannel *channel = &model->channels.at[index];
        const HgIterationEffect *effect = &effects[index];
        const HgWord before = start->contents[index], after = end->contents[index];
        if (supplies[index].count > 0) {
            if (effect->tests_empty)
                return false;
            continue;
        }
        const bool is_lossy = channel->kind == HG_LOSSY;
        if (!hg_contents_include(after, before))
            return false;
        if (hg_channel_is_unbounded(channel) &&
            (is_lossy ? hg_iteration_grows_lossy_channel(arena, channel, effect)
                      : hg_iteration_grows_reliable_channel(effect, before)))
            supplies[index] = list_supply(arena, channel, effect, before);
        if (supplies[index].count > 0)
            HG_PUSH(arena, *grown, index);
        else if (!is_lossy && after.count != before.count)
            return false;
    }
    return true;
}

/* Takes the moves up to `end`. `effects` may be NULL. */
static const char *take_moves(HgArena *arena, HgWalk *walk, size_t end, HgIndices *supplies,
                              HgIterationEffect *effects)
{
    while (walk->taken < end && hg_walk_advance(walk)) {
        if (!hg_supplies_apply_step(walk->run->model, supplies, walk->step))
            return "a move needs a message that an earlier loop does not supply";
        if (effects != NULL)
            hg_iteration_record_move(arena, effects, walk);
    }
    return walk->error;
}

const char *hg_check_staged_pump(HgArena *arena, const HgRun *run, HgIndices *grown)
{
    const size_t channel_count = run->model->channels.count;
    if (run->model->has_extended_arcs)
        return "several loops do not apply to inhibitor and reset arcs";
    HgWalk *walk = hg_walk_new(arena, run);
    HgIndices *supplies = HG_NEW(arena, HgIndices, channel_count);
    for (size_t i = 0; i <= run->earlier_loops.count; i++) {
        const HgSpan loop = i < run->earlier_loops.count
                                ? run->earlier_loops.at[i]
                                : (HgSpan){run->loop, (HgIndex)run->moves.count - run->loop};
        const size_t end = (size_t)loop.first + loop.count;
        if (loop.first < walk->taken || end > run->moves.count)
            return "its loops overlap, or exceed its moves";
        const char *error = take_moves(arena, walk, loop.first, supplies, NULL);
        if (error != NULL)
            return error;
        const HgConfig *start = hg_config_copy(arena, walk->config);
        HgIterationEffect *effects = HG_NEW(arena, HgIterationEffect, channel_count);
        error = take_moves(arena, walk, end, HG_COPY(arena, HgIndices, supplies, channel_count), effects);
        if (error != NULL)
            return error;
        grown->count = 0;
        if (!hg_supplies_apply_loop(arena, supplies, start, walk->config, effects, grown))
            return "one of its loops cannot repeat";
    }
    return NULL;
}
