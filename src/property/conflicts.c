#include "property/conflicts.h"

static HgIndex get_port(HgIndex channel, HgActionKind direction)
{
    return 2 * channel + (direction == HG_ACTION_SEND);
}

/* These claims occur only on imported nets and machines, whose rules have no guard or variable. Each of their
 * goals stays false until some rule is enabled or fires, and a violated invariant stays violated. */
static bool is_preserved_by_stubborn_sets(const HgQuery *query)
{
    const HgClaimKind kind = query->property->kind;
    HG_EACH (channel, query->model->channels)
        if (channel->kind != HG_RELIABLE)
            return false;
    return !query->model->has_extended_arcs &&
           (kind == HG_CLAIM_SOUND || kind == HG_CLAIM_EVENTUAL_RECEPTION || kind == HG_CLAIM_PROGRESS);
}

const HgConflicts *hg_conflicts_new(HgArena *arena, const HgQuery *query)
{
    if (!is_preserved_by_stubborn_sets(query))
        return NULL;
    const HgModel *model = query->model;
    HgConflicts conflicts = {.port_count = 2 * (HgIndex)model->channels.count,
                             .rule_groups = HG_NEW(arena, HgIndex, model->rules.count),
                             .port_groups = HG_NEW(arena, HgIndices, 2 * model->channels.count),
                             .groups = HG_NEW(arena, HgRuleGroup, model->rules.count)};
    HgInterpreter *interpreter = hg_interpreter_new(arena, model);
    HgValue *values = HG_NEW(arena, HgValue, model->slots.count);
    for (HgIndex i = 0; i < model->rules.count; i++) {
        const HgRule *rule = &model->rules.at[i];
        const HgComponent *component = &model->components.at[rule->component];
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)rule->actions.count);
        const HgSlot *slot = &model->slots.at[component->slot];
        if (i == component->rules.first || slot->type.high == 0)
            conflicts.groups[conflicts.group_count++] =
                (HgRuleGroup){slot, HG_NEW(arena, HgStepList, slot->type.high + 1)};
        const HgIndex group = conflicts.rule_groups[i] = conflicts.group_count - 1;
        values[component->slot] = rule->source;
        const HgStep *step = hg_interpret(interpreter, &(HgEval){.values = values}, i, HG_NONE);
        if (step != NULL)
            HG_PUSH(arena, conflicts.groups[group].steps[rule->source], hg_step_copy(arena, step));
        HG_EACH (action, rule->actions) {
            HgIndices *groups = &conflicts.port_groups[get_port(action->targets.first, action->kind)];
            if (groups->count == 0 || groups->at[groups->count - 1] != group)
                HG_PUSH(arena, *groups, group);
        }
    }
    return HG_COPY(arena, HgConflicts, &conflicts, 1);
}

/* A send commutes with a receive wherever both are enabled, and with any send on an unbounded counter. */
uint32_t hg_transfer_list_conflicts(const HgModel *model, const HgTransfer *transfer, HgIndex ports[2])
{
    const HgChannel *channel = &model->channels.at[transfer->channel];
    uint32_t count = 0;
    if (transfer->receives.count > 0)
        ports[count++] = get_port(transfer->channel, HG_ACTION_RECEIVE);
    if (transfer->sends.count > 0 && !(hg_channel_is_counter(channel) && hg_channel_is_unbounded(channel)))
        ports[count++] = get_port(transfer->channel, HG_ACTION_SEND);
    return count;
}

/* A channel that is long enough disables the transfer by another head or by its capacity. */
HgIndex hg_transfer_find_enabling_port(const HgModel *model, const HgTransfer *transfer,
                                       const HgWord *contents)
{
    const HgWord word = contents[transfer->channel];
    if (word.count < transfer->receives.count)
        return get_port(transfer->channel, HG_ACTION_SEND);
    return hg_transfer_is_enabled(&model->channels.at[transfer->channel], transfer, word)
               ? HG_NONE
               : get_port(transfer->channel, HG_ACTION_RECEIVE);
}
