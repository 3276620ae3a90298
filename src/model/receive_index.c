#include "model/receive_index.h"

#include "util/intern.h"

enum { MIN_RULES_PER_CHANNEL = 16 };

struct HgReceiveIndex {
    HgArena *arena;
    const HgModel *model;
    HgIndices channels;
    HgIntern *keys;                 /* a channel and a letter */
    HG_VECTOR(HgIndices) receivers; /* positions, for each key */
    HgIndices unindexed, candidates;
};

/* The receive that precedes every effect and every fault of `rule`, if its channel and word are constant. */
static const HgAction *find_leading_receive(const HgModel *model, const HgRule *rule)
{
    const HgAction *action = rule->actions.at;
    if (rule->actions.count == 0 || action->kind != HG_ACTION_RECEIVE || action->offset != NULL ||
        action->letters != NULL || action->word.count == 0 || hg_rule_is_sync(model, rule) ||
        hg_model_is_counter(model, action->targets.first))
        return NULL;
    return hg_rule_get_unconditional_guard(rule)->uses & HG_MAY_FAULT ? NULL : action;
}

HgReceiveIndex *hg_receive_index_new(HgArena *arena, const HgModel *model, HgIndices rules)
{
    if (rules.count < MIN_RULES_PER_CHANNEL)
        return NULL;
    hg_budget_charge(hg_arena_get_budget(arena), (int64_t)rules.count);
    HgArena *own_arena = hg_arena_new_child(arena);
    HgReceiveIndex index = {
        .arena = own_arena, .model = model, .keys = hg_intern_new(own_arena, 2 * sizeof(HgIndex))};
    for (HgIndex position = 0; position < rules.count; position++) {
        const HgAction *receive = find_leading_receive(model, &model->rules.at[rules.at[position]]);
        if (receive == NULL) {
            HG_PUSH(own_arena, index.unindexed, position);
            continue;
        }
        const HgIndex key[] = {receive->targets.first, receive->word.at[0]};
        const HgIndex number = hg_intern(index.keys, key, sizeof key);
        if (number == index.receivers.count)
            HG_PUSH(own_arena, index.receivers, (HgIndices){0});
        HG_PUSH(own_arena, index.receivers.at[number], position);
        HG_PUSH(own_arena, index.channels, receive->targets.first);
    }
    hg_indices_normalize(&index.channels);
    if (index.receivers.count >= MAX(MIN_RULES_PER_CHANNEL * index.channels.count, index.unindexed.count))
        return HG_COPY(own_arena, HgReceiveIndex, &index, 1);
    hg_arena_free(own_arena);
    return NULL;
}

HgIndices hg_receive_index_list_candidates(HgReceiveIndex *index, const HgWord *contents)
{
    index->candidates.count = 0;
    HG_APPEND(index->arena, index->candidates, index->unindexed);
    HG_EACH (channel, index->channels) {
        const HgWord word = contents[*channel];
        /* A loss can bring any message to the head. */
        const uint32_t end =
            index->model->channels.at[*channel].kind == HG_LOSSY ? word.count : MIN(word.count, 1);
        for (uint32_t i = 0; i < end; i++) {
            const HgIndex key[] = {*channel, word.at[i]};
            const HgIndex number = i > 0 && word.at[i] == word.at[i - 1]
                                       ? HG_NONE
                                       : hg_intern_find(index->keys, key, sizeof key);
            if (number != HG_NONE)
                HG_APPEND(index->arena, index->candidates, index->receivers.at[number]);
        }
    }
    if (index->candidates.count > index->unindexed.count)
        hg_indices_normalize(&index->candidates);
    return index->candidates;
}
