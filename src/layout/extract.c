/* The layout of a model, from the text of its rules. */
#include "layout/layout.h"

typedef struct {
    HgArena *arena, *scratch;
    const HgModel *model;
    HgLayout *layout;
    HgIndex *writer, *reader; /* for each channel: 1 + the latest component with a single arrow to it */
    HgIndex *user;            /* likewise for each slot */
    HgIndices slots;
} Extraction;

static void add_arrows(Extraction *extraction, HgIndex component, const HgAction *action)
{
    const bool sends = action->kind == HG_ACTION_SEND;
    if (action->targets.count == 0)
        return;
    if (action->targets.count == 1) {
        HgIndex *last_component = &(sends ? extraction->writer : extraction->reader)[action->targets.first];
        if (*last_component == component + 1)
            return;
        *last_component = component + 1;
    }
    HgArrowList *list = sends ? &extraction->layout->writes : &extraction->layout->reads;
    HG_PUSH(extraction->arena, *list, (HgArrows){component, action->targets});
}

static void find_shared_variable(Extraction *extraction, const HgRule *rule)
{
    extraction->slots.count = 0;
    hg_rule_list_non_ghost_reads(extraction->scratch, extraction->model, rule, &extraction->slots);
    hg_rule_list_writes(extraction->scratch, rule, &extraction->slots);
    hg_budget_charge(hg_arena_get_budget(extraction->arena), extraction->slots.count / 16);
    HG_EACH (index, extraction->slots) {
        const HgSlot *slot = &extraction->model->slots.at[*index];
        if (slot->owner != HG_NONE || slot->ghost)
            continue;
        if (extraction->user[*index] != 0 && extraction->user[*index] != rule->component + 1) {
            extraction->layout->shared_variable = slot->name;
            return;
        }
        extraction->user[*index] = rule->component + 1;
    }
}

static bool may_share_variables(const HgModel *model)
{
    HG_EACH (slot, model->slots)
        if (slot->owner == HG_NONE && !slot->ghost)
            return model->components.count > 1;
    return false;
}

const HgLayout *hg_layout_extract(HgArena *arena, const HgModel *model)
{
    HgLayout *layout = HG_NEW(arena, HgLayout, 1);
    layout->name = model->name;
    layout->has_extended_arcs = model->has_extended_arcs;
    layout->has_optional_rules = model->has_optional_rules;
    layout->has_counters = model->counter_count > 0;
    HG_EACH (component, model->components)
        HG_PUSH(arena, layout->components, component->name);
    HG_EACH (channel, model->channels)
        HG_PUSH(arena, layout->channels,
                (HgLayoutChannel){.name = channel->name,
                                  .kind = channel->kind,
                                  .unbounded = hg_channel_is_unbounded(channel),
                                  .is_open = channel->initial_open,
                                  .fifo = !hg_channel_is_multiset(channel) && !channel->duplicating});

    HgArena *scratch = hg_arena_new_child(arena);
    Extraction extraction = {.arena = arena,
                             .scratch = scratch,
                             .model = model,
                             .layout = layout,
                             .writer = HG_NEW(scratch, HgIndex, model->channels.count),
                             .reader = HG_NEW(scratch, HgIndex, model->channels.count),
                             .user = HG_NEW(scratch, HgIndex, model->slots.count)};
    const bool may_share = may_share_variables(model);
    HG_EACH (rule, model->rules) {
        hg_budget_charge(hg_arena_get_budget(arena), 1);
        if (hg_expr_is_const(rule->guard, 0))
            continue;
        HG_EACH (action, rule->actions)
            if (action->kind <= HG_ACTION_EMPTY)
                add_arrows(&extraction, rule->component, action);
        if (may_share && layout->shared_variable == NULL)
            find_shared_variable(&extraction, rule);
    }
    hg_arena_free(scratch);
    hg_layout_finish(arena, layout);
    return layout;
}
