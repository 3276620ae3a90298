#include "transform/slice.h"

#include "model/expr_builder.h"
#include "model/model_edit.h"

typedef struct {
    HgArena *arena;
    const HgModel *model;
    bool *visible;  /* for each slot; a component is kept if its state is visible */
    bool *relevant; /* for each channel */
    bool changed;
    HG_VECTOR(bool) kept; /* for each action of the current rule */
    HgIndices slot_buffer;
} Slicer;

static bool has_any_flag(const bool *flags, HgSpan span)
{
    return memchr(flags + span.first, true, span.count) != NULL;
}

static void set_flags(Slicer *slicer, bool *flags, HgSpan span)
{
    slicer->changed |= memchr(flags + span.first, false, span.count) != NULL;
    memset(flags + span.first, true, span.count);
}

static HgIndices list_slots(Slicer *slicer, const HgExpr *expr)
{
    slicer->slot_buffer.count = 0;
    hg_expr_list_slots(slicer->arena, expr, &slicer->slot_buffer);
    hg_budget_charge(hg_arena_get_budget(slicer->arena), 1 + (int64_t)slicer->slot_buffer.count / 4);
    return slicer->slot_buffer;
}

static void make_visible(Slicer *slicer, const HgExpr *expr)
{
    const HgIndices slots = list_slots(slicer, expr);
    HG_EACH (slot, slots)
        set_flags(slicer, slicer->visible, (HgSpan){*slot, 1});
}

/* Whether the action affects a visible slot or a relevant channel. A loss simulates a lossy receive. */
static bool has_influence(const Slicer *slicer, const HgAction *action)
{
    if (action->kind == HG_ACTION_ASSIGN)
        return has_any_flag(slicer->visible, action->targets);
    if (action->kind != HG_ACTION_SEND && action->kind != HG_ACTION_RECEIVE)
        return false;
    return has_any_flag(slicer->relevant, action->targets) &&
           (action->kind == HG_ACTION_SEND ||
            slicer->model->channels.at[action->targets.first].kind != HG_LOSSY);
}

static bool may_block(const Slicer *slicer, const HgAction *action)
{
    if (action->kind != HG_ACTION_SEND)
        return action->kind == HG_ACTION_RECEIVE || action->kind == HG_ACTION_EMPTY;
    return hg_channel_may_block_send(&slicer->model->channels.at[action->targets.first]);
}

static void select_actions(Slicer *slicer, const HgRule *rule)
{
    HG_RESERVE(slicer->arena, slicer->kept, rule->actions.count);
    for (size_t i = 0; i < rule->actions.count; i++)
        slicer->kept.at[i] =
            has_influence(slicer, &rule->actions.at[i]) || may_block(slicer, &rule->actions.at[i]);
    hg_rule_mark_dependencies(slicer->arena, rule, slicer->kept.at);
}

static void propagate_dependencies(Slicer *slicer, const HgRule *rule)
{
    const HgIndex state = slicer->model->components.at[rule->component].slot;
    hg_budget_charge(hg_arena_get_budget(slicer->arena), 1 + (int64_t)rule->actions.count);
    HG_EACH (action, rule->actions)
        if (has_influence(slicer, action))
            set_flags(slicer, slicer->visible, (HgSpan){state, 1});
    if (!slicer->visible[state])
        return;
    select_actions(slicer, rule);
    for (size_t i = 0; i < rule->actions.count; i++) {
        const HgAction *action = &rule->actions.at[i];
        if (!slicer->kept.at[i])
            continue;
        if (action->kind != HG_ACTION_SKIP && action->kind != HG_ACTION_LET)
            set_flags(slicer, action->kind == HG_ACTION_ASSIGN ? slicer->visible : slicer->relevant,
                      action->targets);
        for (uint32_t j = 0; j < hg_action_count_exprs(action); j++)
            make_visible(slicer, hg_action_get_expr(action, j));
    }
}

static bool is_visible(Slicer *slicer, const HgExpr *expr)
{
    const HgIndices slots = list_slots(slicer, expr);
    HG_EACH (slot, slots)
        if (!slicer->visible[*slot])
            return false;
    return true;
}

/* The result equals `polarity` wherever `guard` does. Operands that may fault are removed too, since the
 * operands that short-circuited them may have been. */
static const HgExpr *weaken_guard(Slicer *slicer, const HgExpr *guard, bool polarity)
{
    if (guard->op == HG_OP_NOT)
        return hg_build_not(slicer->arena, weaken_guard(slicer, guard->args.at[0], !polarity));
    if (guard->op != HG_OP_AND && guard->op != HG_OP_OR)
        return is_visible(slicer, guard) && !(guard->uses & HG_MAY_FAULT)
                   ? guard
                   : hg_expr_new_const(slicer->arena, polarity);
    const HgExpr **operands = HG_NEW(slicer->arena, const HgExpr *, guard->args.count);
    for (uint32_t i = 0; i < guard->args.count; i++)
        operands[i] = weaken_guard(slicer, guard->args.at[i], polarity);
    return hg_expr_apply(slicer->arena, guard->op, operands, guard->args.count);
}

static void slice_rule(Slicer *slicer, HgRule *rule)
{
    if (hg_expr_is_const(rule->guard, false))
        return;
    if (!slicer->visible[slicer->model->components.at[rule->component].slot]) {
        rule->guard = hg_expr_new_const(slicer->arena, false);
        slicer->changed = true;
        return;
    }
    if (!is_visible(slicer, rule->guard)) {
        rule->guard = weaken_guard(slicer, rule->guard, true);
        slicer->changed = true;
    }
    select_actions(slicer, rule);
    for (size_t i = 0; i < rule->actions.count; i++)
        slicer->changed |= !slicer->kept.at[i] && rule->actions.at[i].kind != HG_ACTION_ASSERT;
    hg_rule_keep_actions(slicer->arena, rule, slicer->kept.at);
}

const HgModel *hg_model_slice(HgArena *arena, const HgModel *model, const HgExpr *formula, bool *visible)
{
    Slicer slicer = {.arena = arena, .model = model, .relevant = HG_NEW(arena, bool, model->channels.count)};
    slicer.visible = visible;
    HgIndices channels = {0};
    hg_expr_list_channels(arena, formula, &channels);
    HG_EACH (channel, channels)
        slicer.relevant[*channel] = true;
    make_visible(&slicer, formula);
    /* Passes alternate in direction, so that a chain of components takes few either way. */
    bool is_forward = true;
    do {
        slicer.changed = false;
        for (size_t i = 0; i < model->rules.count; i++)
            propagate_dependencies(&slicer, &model->rules.at[is_forward ? i : model->rules.count - 1 - i]);
        is_forward = !is_forward;
    } while (slicer.changed);

    HgModel *slice = HG_COPY(arena, HgModel, model, 1);
    HG_UNSHARE(arena, slice->rules);
    HG_EACH (rule, slice->rules)
        slice_rule(&slicer, rule);
    return slicer.changed ? slice : NULL;
}
