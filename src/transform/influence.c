#include "transform/influence.h"

#include "util/union_find.h"

static void add_dependency(HgArena *arena, HgInfluence *influence, HgIndex node, HgIndex source)
{
    HgIndices *sources = &influence->dependencies[node];
    if (sources->count == 0 || sources->at[sources->count - 1] != source)
        HG_PUSH(arena, *sources, source);
    hg_union_find_merge(influence->parts, node, source);
}

/* Whether the contents of the channel cannot affect the rule that performs `action`. */
static bool is_pure_output(const HgModel *model, const HgAction *action)
{
    const HgChannel *channel = &model->channels.at[action->targets.first];
    return action->kind == HG_ACTION_SEND && !hg_action_may_fault(action) &&
           !hg_channel_may_block_send(channel);
}

static void add_actions(HgArena *arena, HgInfluence *influence, const HgRule *rule)
{
    const HgModel *model = influence->model;
    HG_EACH (action, rule->actions) {
        hg_budget_charge(hg_arena_get_budget(arena), 1 + action->targets.count / 4);
        for (HgIndex target = action->targets.first; hg_span_has(action->targets, target); target++) {
            if (action->kind == HG_ACTION_ASSIGN)
                add_dependency(arena, influence, hg_get_slot_node(model, target), rule->component);
            if (action->kind > HG_ACTION_EMPTY)
                continue;
            add_dependency(arena, influence, hg_get_channel_node(model, target), rule->component);
            /* A send with a computed index is kept or removed for all its channels at once. */
            if (!is_pure_output(model, action))
                add_dependency(arena, influence, rule->component, hg_get_channel_node(model, target));
            else if (action->targets.count > 1)
                add_dependency(
                    arena, influence, hg_get_channel_node(model, target),
                    hg_get_channel_node(model, action->targets.first + (target - action->targets.first + 1) %
                                                                           action->targets.count));
        }
    }
}

/* The leaves of a variable that starts from any value depend on each other, through a cycle. */
static void add_slot(HgArena *arena, HgInfluence *influence, HgIndex index)
{
    const HgModel *model = influence->model;
    const HgSlot *slot = &model->slots.at[index];
    if (hg_slot_is_state(model, index)) {
        add_dependency(arena, influence, hg_get_slot_node(model, index), slot->owner);
        add_dependency(arena, influence, slot->owner, hg_get_slot_node(model, index));
    } else if (slot->any_initial) {
        const HgIndex first = slot->variable->first_slot;
        add_dependency(
            arena, influence, hg_get_slot_node(model, index),
            hg_get_slot_node(model, first + (index - first + 1) % slot->variable->type->leaf_count));
    }
}

const HgInfluence *hg_influence_new(HgArena *arena, const HgModel *model)
{
    HgInfluence *influence = HG_NEW(arena, HgInfluence, 1);
    const HgIndex count = hg_get_channel_node(model, (HgIndex)model->channels.count);
    *influence =
        (HgInfluence){model, count, HG_NEW(arena, HgIndices, count), hg_indices_new_identity(arena, count),
                      HG_NEW(arena, bool, model->components.count)};
    for (HgIndex slot = 0; slot < model->slots.count; slot++)
        add_slot(arena, influence, slot);
    HG_EACH (rule, model->rules) {
        if (hg_expr_is_const(rule->guard, false))
            continue;
        influence->has_rules[rule->component] = true;
        add_actions(arena, influence, rule);
    }
    HgIndices reads = {0};
    HG_EACH (rule, model->rules) {
        reads.count = 0;
        if (!hg_expr_is_const(rule->guard, false))
            hg_rule_list_reads(arena, rule, &reads);
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)reads.count / 4);
        /* A slot without dependencies is a constant, which connects nothing. */
        HG_EACH (slot, reads)
            if (influence->dependencies[hg_get_slot_node(model, *slot)].count > 0)
                add_dependency(arena, influence, rule->component, hg_get_slot_node(model, *slot));
    }
    for (HgIndex node = 0; node < count; node++)
        influence->parts[node] = hg_union_find_get_root(influence->parts, node);
    return influence;
}

static void list_moving_components(HgArena *arena, const HgModel *model, const HgExpr *expr, HgIndices *nodes)
{
    for (uint32_t i = 0; expr->op == HG_OP_TAKES && i < expr->rules.count; i++) {
        const HgRule *rule = &model->rules.at[expr->rules.at[i]];
        if (!hg_expr_is_const(rule->guard, false) &&
            (nodes->count == 0 || nodes->at[nodes->count - 1] != rule->component))
            HG_PUSH(arena, *nodes, rule->component);
    }
    if (expr->uses & (HG_USES_EVENTS | HG_USES_ENABLED))
        HG_EACH (operand, expr->args)
            list_moving_components(arena, model, *operand, nodes);
}

void hg_expr_list_nodes(HgArena *arena, const HgModel *model, const HgExpr *expr, HgIndices *nodes)
{
    const size_t first = nodes->count;
    size_t next = first;
    for (hg_expr_list_slots(arena, expr, nodes); next < nodes->count; next++)
        nodes->at[next] = hg_get_slot_node(model, nodes->at[next]);
    for (hg_expr_list_channels(arena, expr, nodes); next < nodes->count; next++)
        nodes->at[next] = hg_get_channel_node(model, nodes->at[next]);
    list_moving_components(arena, model, expr, nodes);
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)(nodes->count - first) / 4);
}

const bool *hg_find_cone(HgArena *arena, const HgInfluence *influence, HgIndices seeds)
{
    bool *cone = HG_NEW(arena, bool, influence->node_count);
    HgIndices pending = {0};
    HG_APPEND(arena, pending, seeds);
    while (pending.count > 0) {
        const HgIndex node = pending.at[--pending.count];
        hg_budget_charge(hg_arena_get_budget(arena), 1);
        if (!cone[node])
            HG_APPEND(arena, pending, influence->dependencies[node]);
        cone[node] = true;
    }
    HG_RELEASE(arena, pending);
    return cone;
}

const bool *hg_find_parts(HgArena *arena, const HgInfluence *influence, HgIndices seeds)
{
    bool *cone = HG_NEW(arena, bool, influence->node_count);
    hg_budget_charge(hg_arena_get_budget(arena), 1 + influence->node_count / 16);
    HG_EACH (seed, seeds)
        cone[influence->parts[*seed]] = true;
    for (HgIndex node = 0; node < influence->node_count; node++)
        cone[node] = cone[influence->parts[node]];
    return cone;
}

static void restrict_rule(HgArena *arena, const HgModel *model, const bool *cone,
                          const HgExpr *constant_false, HgRule *rule)
{
    if (!cone[rule->component] || hg_expr_is_const(rule->guard, false)) {
        rule->guard = constant_false;
        rule->actions.count = 0;
        return;
    }

    HG_UNSHARE(arena, rule->actions);
    HG_EACH (action, rule->actions)
        if (action->kind == HG_ACTION_SEND && !cone[hg_get_channel_node(model, action->targets.first)])
            *action = (HgAction){.kind = HG_ACTION_SKIP, .value = constant_false};
}

static void restrict_channels(HgArena *arena, HgModel *model, const bool *cone)
{
    HG_UNSHARE(arena, model->channels);
    model->has_unbounded_lossy = model->has_unbounded_reliable = false;
    for (HgIndex index = 0; index < model->channels.count; index++) {
        HgChannel *channel = &model->channels.at[index];
        if (!cone[hg_get_channel_node(model, index)]) {
            channel->capacity = MIN(channel->capacity, 1);
            channel->initial = (HgWord){0};
        }
        model->has_unbounded_lossy |= hg_channel_is_unbounded(channel) && channel->kind == HG_LOSSY;
        model->has_unbounded_reliable |= hg_channel_is_unbounded(channel) && channel->kind == HG_RELIABLE;
    }
}

HgModel *hg_model_restrict(HgArena *arena, const HgModel *model, const bool *cone)
{
    HG_ASSERT(model->counter_count == 0);
    hg_budget_charge(hg_arena_get_budget(arena), (int64_t)(model->rules.count + model->slots.count));
    HgModel *result = HG_COPY(arena, HgModel, model, 1);
    HG_UNSHARE(arena, result->components);
    HG_UNSHARE(arena, result->slots);
    HG_UNSHARE(arena, result->rules);
    for (HgIndex index = 0; index < model->components.count; index++) {
        HgComponent *component = &result->components.at[index];
        if (cone[index])
            continue;
        const size_t state_count = hg_component_count_states(model, component);
        component->final = memset(HG_NEW(arena, bool, state_count), true, state_count);
        component->initial.count = 1;
    }

    for (HgIndex slot = 0; slot < model->slots.count; slot++)
        result->slots.at[slot].any_initial &= cone[hg_get_slot_node(model, slot)];
    restrict_channels(arena, result, cone);

    const HgExpr *constant_false = hg_expr_new_const(arena, false);
    result->may_fault = false;
    HG_EACH (rule, result->rules) {
        restrict_rule(arena, model, cone, constant_false, rule);
        result->may_fault |= hg_rule_may_fault(rule);
    }
    return result;
}

HgIndex hg_model_add_idle_rule(HgArena *arena, HgModel *model, const HgModel *original, const bool *cone)
{
    HG_EACH (rule, model->rules) {
        /* A formula on the cone may mention a rule outside it whose guard is false. */
        if (cone[rule->component] ||
            hg_expr_is_const(original->rules.at[rule - model->rules.at].guard, false))
            continue;
        rule->source = rule->target = (HgValue)model->components.at[rule->component].initial.at[0];
        rule->guard = hg_expr_new_const(arena, true);
        return (HgIndex)(rule - model->rules.at);
    }
    return HG_NONE;
}
