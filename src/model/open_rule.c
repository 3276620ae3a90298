#include "model/open_rule.h"

/* The first occurrence of an open temporary as a leaf binds it. In `values`, HG_ANY marks the unbound. */
static void add_pattern(HgArena *arena, HgOpenRule *open, const HgExpr *letter, HgSpan channels)
{
    HgReceivePattern pattern = {.letter = letter, .channels = channels};
    for (uint32_t i = 0; letter->op == HG_OP_LETTER && i < letter->args.count; i++) {
        const HgExpr *leaf = letter->args.at[i];
        if (leaf->op == HG_OP_TEMPORARY && leaf->temporary < open->rule->open_count &&
            open->values[leaf->temporary] == HG_ANY) {
            open->values[leaf->temporary] = (HgValue)leaf->low;
            HG_PUSH(arena, pattern.positions, i);
        }
    }
    if (pattern.positions.count == 0)
        return;
    pattern.matches = hg_intern_new(arena, pattern.positions.count * sizeof(HgValue));
    HG_PUSH(arena, open->patterns, pattern);
}

HgOpenRule hg_open_rule_new(HgArena *arena, const HgRule *rule)
{
    HgOpenRule open = {.rule = rule, .values = HG_NEW(arena, HgValue, rule->open_count)};
    for (uint32_t i = 0; i < rule->open_count; i++)
        open.values[i] = HG_ANY;
    HG_EACH (action, rule->actions)
        for (uint32_t i = 0;
             action->kind == HG_ACTION_RECEIVE && action->letters != NULL && i < action->word.count; i++)
            add_pattern(arena, &open, action->letters[i], action->targets);
    /* The front end has dropped the actions of a rule whose guard is false, so no pattern binds its names. */
    for (uint32_t i = 0; i < rule->open_count; i++)
        HG_ASSERT(open.values[i] != HG_ANY || hg_expr_is_const(rule->guard, false));
    HG_EACH (binding, rule->bindings)
        if (binding->structure != NULL && binding->leaves == NULL)
            hg_value_get_first(binding->structure, open.values + binding->first_temporary);
    return open;
}

bool hg_pattern_add_match(HgReceivePattern *pattern, const HgValue *key)
{
    const HgExpr *letter = pattern->letter;
    const HgValue *leaves = key + 1;
    if ((HgIndex)key[0] != letter->letter.message)
        return false;
    for (uint32_t i = 0; i < letter->args.count; i++)
        if (leaves[i] < letter->args.at[i]->low || leaves[i] > letter->args.at[i]->high)
            return false;
    HgValue match[HG_MAX_LEAVES];
    for (size_t i = 0; i < pattern->positions.count; i++)
        match[i] = leaves[pattern->positions.at[i]];
    return hg_intern_add(pattern->matches, match, pattern->positions.count * sizeof *match);
}

void hg_open_rule_bind(HgOpenRule *open, const HgReceivePattern *pattern, const HgValue *match)
{
    for (size_t i = 0; i < pattern->positions.count; i++) {
        const HgExpr *leaf = pattern->letter->args.at[pattern->positions.at[i]];
        open->values[leaf->temporary] = match != NULL ? match[i] : (HgValue)leaf->low;
    }
}

static const HgExpr *bind_expr(HgArena *arena, const HgOpenRule *open, const HgExpr *expr)
{
    return expr == NULL || open->rule->open_count == 0
               ? expr
               : hg_expr_bind_temporaries(arena, expr, open->values, open->rule->open_count);
}

static void bind_letters(HgArena *arena, const HgModel *model, const HgOpenRule *open, HgAction *action)
{
    const HgExpr **letters = HG_NEW(arena, const HgExpr *, action->word.count);
    bool is_constant = true;
    for (uint32_t i = 0; i < action->word.count; i++) {
        const HgExpr *letter = action->letters[i];
        if (i > 0 && letter == action->letters[i - 1]) {
            letters[i] = letters[i - 1];
            continue;
        }
        /* The interval and the span of the original are those of the unresolved alphabet. */
        if (letter->op == HG_OP_LETTER)
            letter = hg_expr_new_letter(arena, model, letter->letter.message, letter->args.at);
        letters[i] = bind_expr(arena, open, letter);
        is_constant &= letters[i]->op == HG_OP_CONST && letters[i]->value != HG_NO_LETTER;
    }
    action->letters = is_constant ? NULL : letters;
    if (!is_constant)
        return;
    HgLetter *word = HG_NEW(arena, HgLetter, action->word.count);
    for (uint32_t i = 0; i < action->word.count; i++)
        word[i] = (HgLetter)letters[i]->value;
    action->word.at = word;
}

HgRule hg_open_rule_instantiate(HgArena *arena, const HgModel *model, const HgOpenRule *open)
{
    HgRule rule = *open->rule;
    rule.open_count = 0;
    rule.guard = bind_expr(arena, open, rule.guard);
    if (hg_expr_is_const(rule.guard, false))
        rule.actions.count = 0;
    HG_UNSHARE(arena, rule.actions);
    HG_EACH (action, rule.actions) {
        action->value = bind_expr(arena, open, action->value);
        action->guard_prefix = bind_expr(arena, open, action->guard_prefix);
        action->offset = bind_expr(arena, open, action->offset);
        if (action->offset != NULL && action->offset->op == HG_OP_CONST) {
            action->targets = (HgSpan){action->targets.first + (HgIndex)action->offset->value, 1};
            action->offset = NULL;
        }
        if (action->letters != NULL)
            bind_letters(arena, model, open, action);
    }
    HG_UNSHARE(arena, rule.bindings);
    HG_EACH (binding, rule.bindings)
        if (binding->structure != NULL && binding->leaves == NULL)
            binding->leaves = HG_COPY(arena, HgValue, open->values + binding->first_temporary,
                                      binding->structure->leaf_count);
    return rule;
}
