#include "property/saturation/deadlock.h"

#include "model/contents.h"
#include "model/expr_builder.h"
#include "util/intern.h"

typedef struct {
    HgArena *arena;
    const HgModel *model;
    HgExprs conditions;
    HgIntern *prefixes; /* a channel, then letters */
    HgExprs prefix_atoms;
    HgIndices key;
} Builder;

const HgPattern *hg_build_prefix_pattern(HgArena *arena, HgIndex channel, HgWord word)
{
    bool *accepting = HG_NEW(arena, bool, word.count + 1);
    accepting[word.count] = true;
    HgPattern *pattern = HG_NEW(arena, HgPattern, 1);
    *pattern = (HgPattern){.channels = {channel, 1}, .state_count = word.count + 1, .accepting = accepting};
    for (HgIndex i = 0; i < word.count; i++)
        HG_PUSH(arena, pattern->edges, (HgPatternEdge){i, i + 1, word.at[i]});
    HG_PUSH(arena, pattern->edges, (HgPatternEdge){word.count, word.count, HG_WILDCARD});
    return pattern;
}

static const HgExpr *build_prefix_test(Builder *builder, HgIndex channel, HgWord word)
{
    builder->key.count = 0;
    HG_PUSH(builder->arena, builder->key, channel);
    HG_APPEND(builder->arena, builder->key, word);
    const HgIndex number = HG_INTERN_VECTOR(builder->prefixes, builder->key);
    if (number == builder->prefix_atoms.count)
        HG_PUSH(builder->arena, builder->prefix_atoms,
                hg_expr_new_matches(builder->arena, hg_build_prefix_pattern(builder->arena, channel, word)));
    return builder->prefix_atoms.at[number];
}

/* Adds conditions under which `transfer` is possible after any losses. Returns false if there are none. */
static bool add_transfer_conditions(Builder *builder, const HgTransfer *transfer)
{
    HgArena *arena = builder->arena;
    const HgChannel *channel = &builder->model->channels.at[transfer->channel];
    if (!hg_channel_is_bounded_reliable(channel))
        return transfer->receives.count == 0 && (channel->kind == HG_LOSSY || !transfer->tests_empty);
    if (transfer->receives.count > 0)
        HG_PUSH(arena, builder->conditions,
                build_prefix_test(builder, transfer->channel, transfer->receives));
    const int64_t fitting_length = hg_transfer_get_max_length(builder->model, transfer);
    const int64_t max_length = transfer->tests_empty ? MIN(fitting_length, 0) : fitting_length;
    const HgExpr *length = hg_build_length(arena, transfer->channel);
    if (max_length < channel->capacity)
        HG_PUSH(arena, builder->conditions, hg_build_with_constant(arena, HG_OP_AT_MOST, length, max_length));
    return true;
}

/* Returns a formula that is true in every deadlock, or NULL if the case gives no constraint. */
static const HgExpr *build_case_disabled(Builder *builder, const HgGuardedStep *guarded)
{
    builder->conditions.count = 0;
    if (guarded->step->fault != NULL)
        return NULL;
    HG_EACH (transfer, guarded->step->transfers)
        if (!add_transfer_conditions(builder, transfer))
            return NULL;
    HG_EACH (read, guarded->reads)
        HG_PUSH(
            builder->arena, builder->conditions,
            hg_build_slot_comparison(builder->arena, builder->model, read->slot, HG_OP_EQUAL, read->value));
    return hg_build_not(builder->arena, hg_build_conjunction(builder->arena, builder->conditions));
}

static bool may_block(const HgModel *model, const HgAction *action)
{
    if (action->kind > HG_ACTION_EMPTY)
        return false;
    const HgChannel *channel = &model->channels.at[action->targets.first];
    return action->kind == HG_ACTION_RECEIVE ||
           (channel->kind != HG_LOSSY &&
            (action->kind == HG_ACTION_EMPTY || !hg_channel_is_unbounded(channel)));
}

/* Returns for each rule whether it never blocks and never faults. Its guard is then equivalent to its cases,
 * and much smaller. */
static const bool *find_nonblocking_rules(HgArena *arena, const HgModel *model, HgGuardedSteps cases)
{
    bool *is_nonblocking = HG_NEW(arena, bool, model->rules.count);
    for (size_t i = 0; i < model->rules.count; i++) {
        is_nonblocking[i] = true;
        HG_EACH (action, model->rules.at[i].actions)
            is_nonblocking[i] &= !may_block(model, action);
    }
    HG_EACH (guarded, cases)
        is_nonblocking[guarded->step->rule] &= guarded->step->fault == NULL;
    return is_nonblocking;
}

static const HgExpr *build_rule_disabled(HgArena *arena, const HgModel *model, const HgRule *rule)
{
    const HgExpr *at_source = hg_build_slot_comparison(
        arena, model, model->components.at[rule->component].slot, HG_OP_EQUAL, rule->source);
    return hg_build_not(arena, hg_build_and(arena, at_source, rule->guard));
}

const HgExpr *hg_build_deadlock_formula(HgArena *arena, const HgModel *model, HgGuardedSteps cases)
{
    Builder builder = {.arena = arena, .model = model, .prefixes = hg_intern_new(arena, 0)};
    HgExprs conjuncts = {0}, unfinished = {0};
    HG_EACH (component, model->components)
        for (HgValue state = 0; state <= model->slots.at[component->slot].type.high; state++)
            if (!component->final[state])
                HG_PUSH(arena, unfinished,
                        hg_build_slot_comparison(arena, model, component->slot, HG_OP_EQUAL, state));
    HG_PUSH(arena, conjuncts, hg_build_disjunction(arena, unfinished));
    const bool *is_nonblocking = find_nonblocking_rules(arena, model, cases);
    for (size_t i = 0; i < model->rules.count; i++) {
        hg_budget_charge(hg_arena_get_budget(arena), 4);
        if (is_nonblocking[i])
            HG_PUSH(arena, conjuncts, build_rule_disabled(arena, model, &model->rules.at[i]));
    }
    HG_EACH (guarded, cases) {
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)guarded->reads.count);
        const HgExpr *conjunct =
            is_nonblocking[guarded->step->rule] ? NULL : build_case_disabled(&builder, guarded);
        if (conjunct != NULL)
            HG_PUSH(arena, conjuncts, conjunct);
    }
    return hg_build_conjunction(arena, conjuncts);
}
