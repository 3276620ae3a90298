#include "model/names.h"

HgModel *hg_model_new(HgArena *arena, const HgSource *source)
{
    HgModel *model = HG_NEW(arena, HgModel, 1);
    model->arena = arena;
    model->source = source;
    model->name = source != NULL ? source->name : "";
    return model;
}

void hg_model_free(HgModel *model)
{
    if (model != NULL)
        hg_arena_free(model->arena);
}

HgIndex hg_model_add_component(HgModel *model, const char *name, const char *const *states,
                               uint32_t state_count, HgLocation location)
{
    const HgIndex component = (HgIndex)model->components.count;
    HG_PUSH(model->arena, model->components,
            {.name = name,
             .slot = (HgIndex)model->slots.count,
             .final = HG_NEW(model->arena, bool, state_count),
             .rules = {(HgIndex)model->rules.count, 0},
             .location = location});
    HG_PUSH(model->arena, model->slots,
            {.name = name,
             .type = {HG_TYPE_ENUM, 0, (HgValue)state_count - 1, states},
             .owner = component,
             .location = location});
    return component;
}

HgIndex hg_model_add_variable(HgModel *model, HgSlot prototype, const HgValueType *type,
                              const HgValue *initial)
{
    const HgVariable variable = {prototype.name, type, (HgIndex)model->slots.count};
    prototype.variable = HG_COPY(model->arena, HgVariable, &variable, 1);
    prototype.any_initial = initial == NULL;
    const char *const *names = hg_list_leaf_names(model->arena, variable.name, type);
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        prototype.name = names[i];
        prototype.type = type->leaves[i];
        prototype.initial = initial != NULL ? initial[i] : prototype.type.low;
        HG_PUSH(model->arena, model->slots, prototype);
    }
    return variable.first_slot;
}

HgIndex hg_model_add_message(HgModel *model, const char *name, const HgType *fields, size_t field_count,
                             HgLocation location)
{
    HgMessage message = {.name = name, .location = location};
    uint64_t letters = 1;
    for (size_t i = 0; i < field_count; i++) {
        HG_PUSH(model->arena, message.fields, fields[i]);
        const int64_t values = MAX((int64_t)fields[i].high - fields[i].low + 1, 0);
        letters = MIN(letters * (uint64_t)values, HG_MAX_LETTERS + 1);
    }
    message.letters = (HgSpan){model->letter_count, (HgIndex)letters};
    /* Saturates at the limit plus 1, which hg_model_seal() reports. */
    model->letter_count = (uint32_t)MIN(model->letter_count + letters, HG_MAX_LETTERS + 1);
    HG_PUSH(model->arena, model->messages, message);
    return (HgIndex)model->messages.count - 1;
}

void hg_model_warn(HgModel *model, HgLocation location, const char *format, ...)
{
    if (model->warnings.count == HG_MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = hg_arena_vprintf(model->arena, format, arguments);
    va_end(arguments);
    HG_PUSH(model->arena, model->warnings,
            hg_arena_own(model->arena, hg_location_describe(location, "warning", message), g_free));
}

HgWord hg_model_get_token_word(HgModel *model, uint32_t count)
{
    if (count > model->tokens.count) {
        const uint32_t capacity = MAX(count, MIN(2 * model->tokens.count, HG_MAX_TOKENS));
        model->tokens = (HgWord){HG_NEW(model->arena, HgLetter, capacity), capacity};
    }
    return (HgWord){model->tokens.at, count};
}

HgSpan hg_action_get_letters(const HgAction *action, uint32_t i)
{
    if (action->letters == NULL)
        return (HgSpan){action->word.at[i], 1};
    const HgExpr *letter = action->letters[i];
    if (letter->op == HG_OP_LETTER)
        return letter->letter.letters;
    if (hg_expr_is_const(letter, HG_NO_LETTER))
        return (HgSpan){0};
    return (HgSpan){(HgIndex)letter->low, (HgIndex)(letter->high - letter->low + 1)};
}

void hg_action_list_reads(HgArena *arena, const HgAction *action, HgIndices *slots)
{
    for (uint32_t i = 0; i < hg_action_count_exprs(action); i++)
        hg_expr_list_slots(arena, hg_action_get_expr(action, i), slots);
}

void hg_rule_list_reads(HgArena *arena, const HgRule *rule, HgIndices *slots)
{
    hg_expr_list_slots(arena, rule->guard, slots);
    HG_EACH (action, rule->actions)
        hg_action_list_reads(arena, action, slots);
}

/* Backward liveness analysis. Jumps go forward only, so one pass suffices. No LET kills a temporary. */
void hg_rule_mark_dependencies(HgArena *arena, const HgRule *rule, bool *is_needed)
{
    size_t temporary_count = 0, next_needed = SIZE_MAX;
    HG_EACH (action, rule->actions)
        if (action->kind == HG_ACTION_LET)
            temporary_count = MAX(temporary_count, action->targets.first + 1);
    bool *is_live = temporary_count > 0 ? hg_block_new(arena, temporary_count, sizeof(bool)) : NULL;
    HgIndices reads = {0};
    for (size_t i = rule->actions.count; i-- > 0;) {
        const HgAction *action = &rule->actions.at[i];
        is_needed[i] |= (action->kind == HG_ACTION_SKIP && next_needed <= i + action->skip) ||
                        (action->kind == HG_ACTION_LET && is_live != NULL && is_live[action->targets.first]);
        if (!is_needed[i])
            continue;
        next_needed = i;
        if (is_live == NULL)
            continue;
        reads.count = 0;
        for (uint32_t j = 0; j < hg_action_count_exprs(action); j++)
            hg_expr_list_temporaries(arena, hg_action_get_expr(action, j), &reads);
        HG_EACH (temporary, reads)
            is_live[*temporary] = true;
    }
    HG_RELEASE(arena, reads);
    hg_block_free(arena, is_live);
}

void hg_rule_list_non_ghost_reads(HgArena *arena, const HgModel *model, const HgRule *rule, HgIndices *slots)
{
    bool stack_buffer[64];
    bool *is_needed = rule->actions.count <= sizeof stack_buffer
                          ? stack_buffer
                          : hg_block_new(arena, rule->actions.count, sizeof(bool));
    for (size_t i = 0; i < rule->actions.count; i++) {
        const HgAction *action = &rule->actions.at[i];
        is_needed[i] = action->kind == HG_ACTION_ASSIGN
                           ? !model->slots.at[action->targets.first].ghost
                           : action->kind != HG_ACTION_SKIP && action->kind != HG_ACTION_LET;
    }
    hg_rule_mark_dependencies(arena, rule, is_needed);
    hg_expr_list_slots(arena, rule->guard, slots);
    for (size_t i = 0; i < rule->actions.count; i++)
        if (is_needed[i])
            hg_action_list_reads(arena, &rule->actions.at[i], slots);
    if (is_needed != stack_buffer)
        hg_block_free(arena, is_needed);
}

void hg_rule_list_writes(HgArena *arena, const HgRule *rule, HgIndices *slots)
{
    HG_EACH (action, rule->actions)
        if (action->kind == HG_ACTION_ASSIGN)
            hg_span_append(arena, action->targets, slots);
}

const HgExpr *hg_rule_get_unconditional_guard(const HgRule *rule)
{
    HG_EACH (action, rule->actions)
        if (action->guard_prefix != NULL)
            return action->guard_prefix;
    return rule->guard;
}

bool hg_action_may_fault(const HgAction *action)
{
    HgUses uses = 0;
    for (uint32_t i = 0; i < hg_action_count_exprs(action); i++)
        uses |= hg_action_get_expr(action, i)->uses;
    return (uses & HG_MAY_FAULT) || (action->kind == HG_ACTION_ASSERT && action->value->low < 1);
}

bool hg_rule_may_fault(const HgRule *rule)
{
    if (hg_expr_is_const(rule->guard, 0))
        return false;
    HG_EACH (action, rule->actions)
        if (hg_action_may_fault(action))
            return true;
    return rule->guard->uses & HG_MAY_FAULT;
}
