#include "model/model_edit.h"

#include "model/expr_builder.h"

#include <string.h>

HgModel *hg_model_copy_for_editing(HgArena *arena, const HgModel *model)
{
    HgModel *copy = HG_COPY(arena, HgModel, model, 1);
    HG_UNSHARE(arena, copy->slots);
    HG_UNSHARE(arena, copy->components);
    HG_UNSHARE(arena, copy->rules);
    HG_EACH (rule, copy->rules)
        HG_UNSHARE(arena, rule->actions);
    return copy;
}

const HgExpr *hg_model_add_ghost_slot(HgArena *arena, HgModel *model, const char *name, HgValue high,
                                      HgValue initial)
{
    const uint32_t bits = g_bit_storage((gulong)high);
    HgSlot slot = {.name = name,
                   .type = {high == 1 ? HG_TYPE_BOOL : HG_TYPE_INT, 0, high, NULL},
                   .initial = initial,
                   .owner = HG_NONE,
                   .ghost = true,
                   .word = model->control_words - 1,
                   .mask = (UINT64_C(1) << bits) - 1};
    HG_EACH (other, model->slots)
        if (other->word == slot.word)
            slot.shift = MAX(slot.shift, other->shift + (uint32_t)__builtin_popcountll(other->mask));
    if (slot.shift + bits > 64) {
        slot.word = model->control_words++;
        slot.shift = 0;
    }
    HG_PUSH(arena, model->slots, slot);
    model->has_control = true;
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)model->slots.count / 16);
    return hg_expr_new_slot(arena, (HgIndex)model->slots.count - 1, 0, high);
}

const HgExpr *hg_model_add_pending_flag(HgArena *arena, HgModel *model, const char *name,
                                        const HgExpr *premise, const HgExpr *goal)
{
    const HgExpr *was_pending = hg_model_add_ghost_slot(arena, model, name, 1, premise == NULL);
    const HgExpr *is_requested = premise != NULL ? hg_build_or(arena, was_pending, premise) : was_pending;
    const HgExpr *is_pending = hg_build_and(arena, is_requested, hg_build_not(arena, goal));
    HG_EACH (rule, model->rules)
        hg_rule_prepend_assignment(arena, model, rule, was_pending->slot, is_pending);
    return is_pending;
}

void hg_model_clear_final_states(HgArena *arena, HgModel *model)
{
    HG_UNSHARE(arena, model->components);
    HG_EACH (component, model->components)
        component->final = HG_NEW(arena, bool, hg_component_count_states(model, component));
}

const HgExpr *hg_action_build_transfer_test(HgArena *arena, const HgAction *action, HgSpan channels,
                                            HgWord word)
{
    const HgExpr *certain = hg_expr_new_const(arena, true);
    HgExprs channel_tests = {0}, letter_tests = {0};
    for (HgIndex i = 0; i < action->targets.count; i++)
        if (hg_span_has(channels, action->targets.first + i))
            HG_PUSH(arena, channel_tests,
                    action->offset != NULL ? hg_build_with_constant(arena, HG_OP_EQUAL, action->offset, i)
                                           : certain);
    for (uint32_t i = 0; channel_tests.count > 0 && i < action->word.count; i++)
        if (word.count == 0 || hg_span_has(hg_action_get_letters(action, i), word.at[0]))
            HG_PUSH(arena, letter_tests,
                    word.count > 0 && action->letters != NULL
                        ? hg_build_with_constant(arena, HG_OP_EQUAL, action->letters[i], word.at[0])
                        : certain);
    if (letter_tests.count == 0)
        return hg_expr_new_const(arena, false);
    return hg_build_and(arena, hg_build_disjunction(arena, channel_tests),
                        hg_build_disjunction(arena, letter_tests));
}

void hg_rule_append_assignment(HgArena *arena, HgRule *rule, HgIndex slot, const HgExpr *value)
{
    hg_budget_charge(hg_arena_get_budget(arena), 1);
    HG_PUSH(arena, rule->actions,
            {.kind = HG_ACTION_ASSIGN, .targets = {slot, 1}, .value = value, .location = rule->location});
}

void hg_rule_prepend_assignment(HgArena *arena, const HgModel *model, HgRule *rule, HgIndex slot,
                                const HgExpr *value)
{
    const size_t start = hg_rule_is_sync(model, rule), moved_count = rule->actions.count - start;
    if (start > 0 && rule->actions.at[0].kind != HG_ACTION_SEND)
        return;
    hg_budget_charge(hg_arena_get_budget(arena), (int64_t)moved_count / 8);
    hg_rule_append_assignment(arena, rule, slot, value);
    HgAction *first = rule->actions.at + start;
    const HgAction assignment = first[moved_count];
    memmove(first + 1, first, moved_count * sizeof *first);
    *first = assignment;
}

void hg_rule_instrument_actions(HgArena *arena, HgRule *rule, HgActionHook append, gconstpointer data)
{
    const size_t count = rule->actions.count;
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)count);
    HgAction *original = hg_block_new(arena, count, sizeof *original);
    HgIndex *new_index = hg_block_new(arena, count + 1, sizeof *new_index);
    for (size_t i = 0; i < count; i++)
        original[i] = rule->actions.at[i];
    rule->actions.count = 0;
    for (size_t i = 0; i < count; i++) {
        HG_PUSH(arena, rule->actions, original[i]);
        append(arena, rule, &original[i], data);
        new_index[i + 1] = (HgIndex)rule->actions.count;
    }
    for (size_t i = 0; i < count; i++)
        if (original[i].kind == HG_ACTION_SKIP)
            rule->actions.at[new_index[i]].skip = new_index[i + 1 + original[i].skip] - new_index[i + 1];
    hg_block_free(arena, new_index);
    hg_block_free(arena, original);
}

void hg_rule_keep_actions(HgArena *arena, HgRule *rule, const bool *is_kept)
{
    HG_UNSHARE(arena, rule->actions);
    const HgAction no_op = {.kind = HG_ACTION_SKIP, .value = hg_expr_new_const(arena, false)};
    for (size_t i = 0; i < rule->actions.count; i++)
        if (!is_kept[i])
            rule->actions.at[i] = no_op;
}
