#include "transform/dead_values.h"

#include "model/control.h"
#include "model/model_edit.h"
#include "util/bit_set.h"

/* The private variables of one component, and a set of them for each state. */
typedef struct {
    HgIndices slots;
    size_t word_count; /* of a set */
    uint64_t *live;
} Locals;

struct HgDeadValues {
    const HgModel *model;
    HgDeadValueOptions options;
    bool has_justness;
    Locals *locals;       /* for each component */
    HgIndex *local_index; /* for each slot: its index in Locals.slots, or HG_NONE */
    bool *is_live;        /* for each slot: whether it is live in some control state */
};

/* Scratch space for the backward pass over one rule. */
typedef struct {
    HgArena *arena;
    const HgDeadValues *dead;
    HgIndices reads, temporaries;
    HG_VECTOR(uint64_t) sets;  /* the live variables before each action, and after the last */
    HG_VECTOR(bool) is_needed; /* for each action */
    HG_VECTOR(bool) is_temporary_live;
    HgIndices live_slots; /* read by the needed part of the rule; unsorted, with duplicates */
} RulePass;

/* Returns whether `set` changed. */
static bool add_set(uint64_t *set, const uint64_t *added, size_t word_count)
{
    bool changed = false;
    for (size_t i = 0; i < word_count; i++) {
        changed |= (added[i] & ~set[i]) != 0;
        set[i] |= added[i];
    }
    return changed;
}

static uint64_t *get_live_set(const Locals *locals, HgValue state)
{
    return locals->live + (size_t)state * locals->word_count;
}

/* `set` holds the live variables of the slot's owner. */
static bool is_live_in(const HgDeadValues *dead, const uint64_t *set, HgIndex slot)
{
    return dead->local_index[slot] != HG_NONE ? hg_bit_set_has(set, dead->local_index[slot])
                                              : dead->is_live[slot];
}

static void add_reads(RulePass *pass, const HgExpr *expr, uint64_t *set)
{
    if (!(expr->uses & HG_USES_SLOTS))
        return;
    const size_t first = pass->live_slots.count;
    hg_expr_list_slots(pass->arena, expr, &pass->live_slots);
    for (size_t i = first; i < pass->live_slots.count; i++)
        if (pass->dead->local_index[pass->live_slots.at[i]] != HG_NONE)
            hg_bit_set_add(set, pass->dead->local_index[pass->live_slots.at[i]]);
    pass->temporaries.count = 0;
    if (pass->is_temporary_live.count > 0)
        hg_expr_list_temporaries(pass->arena, expr, &pass->temporaries);
    HG_EACH (temporary, pass->temporaries)
        pass->is_temporary_live.at[*temporary] = true;
}

static bool is_store_needed(const HgDeadValues *dead, const HgAction *action, const uint64_t *live_after)
{
    if (!dead->options.removes_stores ||
        (dead->has_justness && !dead->model->slots.at[action->targets.first].ghost))
        return true;
    for (HgIndex slot = action->targets.first; hg_span_has(action->targets, slot); slot++)
        if (is_live_in(dead, live_after, slot))
            return true;
    return false;
}

static void clear_temporaries(RulePass *pass, const HgRule *rule)
{
    pass->is_temporary_live.count = 0;
    HG_EACH (action, rule->actions)
        if (action->kind == HG_ACTION_LET)
            HG_EXTEND(pass->arena, pass->is_temporary_live, action->targets.first, false);
}

/* Sets `is_needed` and `live_slots`, and returns the variables that are live before `rule`. Jumps go forward
 * only, so one pass suffices. */
static const uint64_t *analyze_rule(RulePass *pass, const HgRule *rule)
{
    const HgDeadValues *dead = pass->dead;
    const Locals *locals = &dead->locals[rule->component];
    const size_t width = locals->word_count, count = rule->actions.count;
    HG_RESERVE(pass->arena, pass->sets, (count + 1) * width + 1);
    HG_RESERVE(pass->arena, pass->is_needed, count);
    clear_temporaries(pass, rule);
    pass->live_slots.count = 0;
    memcpy(pass->sets.at + count * width, get_live_set(locals, rule->target), width * sizeof(uint64_t));
    for (size_t i = count, next_needed = SIZE_MAX; i-- > 0;) {
        const HgAction *action = &rule->actions.at[i];
        uint64_t *set = pass->sets.at + i * width;
        const bool always_jumps = action->kind == HG_ACTION_SKIP && hg_expr_is_const(action->value, true);
        memcpy(set, set + (always_jumps ? 1 + action->skip : 1) * width, width * sizeof *set);
        bool is_needed = true;
        if (action->kind == HG_ACTION_SKIP) {
            add_set(set, set + (1 + action->skip) * width, width);
            is_needed = next_needed <= i + action->skip;
        } else if (action->kind == HG_ACTION_LET) {
            is_needed = pass->is_temporary_live.at[action->targets.first];
        } else if (action->kind == HG_ACTION_ASSIGN) {
            is_needed = is_store_needed(dead, action, set);
            const HgIndex index = dead->local_index[action->targets.first];
            if (action->offset == NULL && index != HG_NONE)
                hg_bit_set_remove(set, index);
        }
        if (!(pass->is_needed.at[i] = is_needed || hg_action_may_fault(action)))
            continue;
        next_needed = i;
        for (uint32_t j = 0; j < hg_action_count_exprs(action); j++)
            add_reads(pass, hg_action_get_expr(action, j), set);
    }
    add_reads(pass, rule->guard, pass->sets.at);
    hg_budget_charge(hg_arena_get_budget(pass->arena),
                     1 + (int64_t)(count * (1 + width / 4) + pass->live_slots.count) / 4);
    return pass->sets.at;
}

/* A variable is private if only the rules of its owner access it. */
static void find_locals(HgArena *arena, HgDeadValues *dead)
{
    const HgModel *model = dead->model;
    HgIndices accessed = {0};
    HG_EACH (rule, model->rules) {
        accessed.count = 0;
        hg_rule_list_reads(arena, rule, &accessed);
        hg_rule_list_writes(arena, rule, &accessed);
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)accessed.count / 8);
        HG_EACH (slot, accessed)
            if (model->slots.at[*slot].owner != rule->component)
                dead->local_index[*slot] = HG_NONE;
    }
    for (HgIndex slot = 0; slot < model->slots.count; slot++) {
        const HgIndex owner = model->slots.at[slot].owner;
        dead->is_live[slot] = hg_slot_is_state(model, slot) ||
                              (dead->has_justness && owner == HG_NONE && !model->slots.at[slot].ghost);
        if (!dead->options.resets_values || owner == HG_NONE || dead->is_live[slot])
            dead->local_index[slot] = HG_NONE;
        if (dead->local_index[slot] == HG_NONE)
            continue;
        dead->local_index[slot] = (HgIndex)dead->locals[owner].slots.count;
        HG_PUSH(arena, dead->locals[owner].slots, slot);
    }
    for (HgIndex i = 0; i < model->components.count; i++) {
        Locals *locals = &dead->locals[i];
        const size_t state_count = hg_component_count_states(model, &model->components.at[i]);
        locals->word_count = (locals->slots.count + 63) / 64;
        locals->live = HG_NEW(arena, uint64_t, state_count * locals->word_count + 1);
    }
}

/* Makes the variables of `owner` live in each state in which `formula` depends on them. `values` is HG_ANY
 * for every slot. */
static void observe_locals(HgArena *arena, HgDeadValues *dead, const HgExpr *formula, HgIndex owner,
                           HgValue *values)
{
    const HgIndex state_slot = dead->model->components.at[owner].slot;
    HgArena *scratch = hg_arena_new_child(arena);
    HgIndices slots = {0};
    for (HgValue state = 0; state <= dead->model->slots.at[state_slot].type.high; state++) {
        values[state_slot] = state;
        slots.count = 0;
        hg_expr_list_slots(scratch, hg_expr_substitute(scratch, formula, values), &slots);
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)slots.count);
        HG_EACH (slot, slots)
            if (dead->model->slots.at[*slot].owner == owner && dead->local_index[*slot] != HG_NONE)
                hg_bit_set_add(get_live_set(&dead->locals[owner], state), dead->local_index[*slot]);
    }
    values[state_slot] = HG_ANY;
    hg_arena_free(scratch);
}

/* The operands of the outer conjunction, or disjunction, are observed one by one, which takes linear time. */
static void observe_formula(HgArena *arena, HgDeadValues *dead, const HgExpr *formula, HgValue *values,
                            bool splits_conjunction)
{
    if (!(formula->uses & HG_USES_SLOTS))
        return;
    if ((formula->uses & HG_USES_TIME) || formula->op == HG_OP_NOT ||
        formula->op == (splits_conjunction ? HG_OP_AND : HG_OP_OR)) {
        HG_EACH (operand, formula->args)
            observe_formula(arena, dead, *operand, values, splits_conjunction != (formula->op == HG_OP_NOT));
        return;
    }
    HgIndices slots = {0}, owners = {0};
    hg_expr_list_slots(arena, formula, &slots);
    HG_EACH (slot, slots) {
        dead->is_live[*slot] = true;
        if (dead->local_index[*slot] != HG_NONE)
            HG_PUSH(arena, owners, dead->model->slots.at[*slot].owner);
    }
    hg_indices_normalize(&owners);
    HG_EACH (owner, owners)
        observe_locals(arena, dead, formula, *owner, values);
}

static void observe_property(HgArena *arena, HgDeadValues *dead, const HgProperty *property)
{
    HgValue *values = hg_values_new_unassigned(arena, dead->model);
    if (property->formula != NULL)
        observe_formula(arena, dead, property->formula, values, property->kind != HG_CLAIM_REACHABLE);
    HG_EACH (assumption, property->assumptions)
        if (assumption->kind == HG_ASSUME_FORMULA)
            observe_formula(arena, dead, assumption->formula, values, true);
}

/* Passes alternate in direction, so that a chain of states takes few either way. */
static void propagate_liveness(HgArena *arena, HgDeadValues *dead)
{
    const HgModel *model = dead->model;
    RulePass pass = {.arena = arena, .dead = dead};
    for (bool changed = true, is_forward = false; changed; is_forward = !is_forward) {
        changed = false;
        for (size_t i = 0; i < model->rules.count; i++) {
            const HgRule *rule = &model->rules.at[is_forward ? i : model->rules.count - 1 - i];
            if (hg_expr_is_const(rule->guard, false))
                continue;
            const Locals *locals = &dead->locals[rule->component];
            changed |=
                add_set(get_live_set(locals, rule->source), analyze_rule(&pass, rule), locals->word_count);
            HG_EACH (slot, pass.live_slots) {
                changed |= !dead->is_live[*slot] && dead->local_index[*slot] == HG_NONE;
                dead->is_live[*slot] = true;
            }
        }
    }
}

const HgDeadValues *hg_find_dead_values(HgArena *arena, const HgModel *model, const HgProperty *property,
                                        HgDeadValueOptions options)
{
    HgDeadValues *dead = HG_NEW(arena, HgDeadValues, 1);
    *dead = (HgDeadValues){.model = model,
                           .options = options,
                           .locals = HG_NEW(arena, Locals, model->components.count),
                           .local_index = HG_NEW(arena, HgIndex, model->slots.count),
                           .is_live = HG_NEW(arena, bool, model->slots.count)};
    HG_EACH (assumption, property->assumptions)
        dead->has_justness |= assumption->kind == HG_ASSUME_JUSTNESS;
    find_locals(arena, dead);
    HgArena *scratch = hg_arena_new_child(arena);
    observe_property(scratch, dead, property);
    propagate_liveness(scratch, dead);
    hg_arena_free(scratch);
    return dead;
}

bool hg_dead_values_equal(const HgDeadValues *a, const HgDeadValues *b)
{
    const HgModel *model = a->model;
    HG_ASSERT(b->model == model);
    bool is_equal = a->options.resets_values == b->options.resets_values &&
                    a->options.removes_stores == b->options.removes_stores &&
                    a->has_justness == b->has_justness &&
                    memcmp(a->is_live, b->is_live, model->slots.count) == 0;
    for (HgIndex i = 0; is_equal && i < model->components.count; i++) {
        const size_t state_count = hg_component_count_states(model, &model->components.at[i]);
        is_equal = memcmp(a->locals[i].live, b->locals[i].live,
                          state_count * a->locals[i].word_count * sizeof(uint64_t)) == 0;
    }
    return is_equal;
}

static bool is_dead_in_state(const HgDeadValues *dead, HgIndex slot, HgValue state)
{
    if (dead->local_index[slot] == HG_NONE)
        return !dead->is_live[slot];
    return !hg_bit_set_has(get_live_set(&dead->locals[dead->model->slots.at[slot].owner], state),
                           dead->local_index[slot]);
}

/* Sets `slots` to those that are dead after `rule`, unless they certainly hold their initial value then,
 * given that the slots that are dead before it do. `is_dirty` is false for every slot before and after. */
static void list_dirty_slots(HgArena *arena, const HgDeadValues *dead, const HgRule *rule, bool *is_dirty,
                             HgIndices *slots)
{
    const Locals *locals = &dead->locals[rule->component];
    const uint64_t *before = get_live_set(locals, rule->source), *after = get_live_set(locals, rule->target);
    slots->count = 0;
    for (size_t word = 0; word < locals->word_count; word++)
        for (uint64_t bits = before[word] & ~after[word]; bits != 0; bits &= bits - 1)
            HG_PUSH(arena, *slots, locals->slots.at[64 * word + (size_t)__builtin_ctzll(bits)]);
    HG_EACH (slot, *slots)
        is_dirty[*slot] = true;
    for (size_t i = 0, conditional_end = 0; i < rule->actions.count; i++) {
        const HgAction *action = &rule->actions.at[i];
        if (action->kind == HG_ACTION_SKIP)
            conditional_end = MAX(conditional_end, i + 1 + action->skip);
        for (HgIndex slot = action->targets.first;
             action->kind == HG_ACTION_ASSIGN && hg_span_has(action->targets, slot); slot++) {
            if (!is_dead_in_state(dead, slot, rule->target))
                continue;
            HG_PUSH(arena, *slots, slot);
            if (!hg_expr_is_const(action->value, dead->model->slots.at[slot].initial))
                is_dirty[slot] = true;
            else if (action->offset == NULL && i >= conditional_end)
                is_dirty[slot] = false;
        }
    }
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)(rule->actions.count + slots->count) / 4);
    size_t count = 0;
    HG_EACH (slot, *slots) {
        if (is_dirty[*slot])
            slots->at[count++] = *slot;
        is_dirty[*slot] = false;
    }
    slots->count = count;
}

static bool is_dead_initially(const HgDeadValues *dead, HgIndex slot)
{
    if (dead->local_index[slot] == HG_NONE)
        return !dead->is_live[slot];
    HG_EACH (state, dead->model->components.at[dead->model->slots.at[slot].owner].initial)
        if (!is_dead_in_state(dead, slot, (HgValue)*state))
            return false;
    return true;
}

/* Lists the leaves of each variable that starts from any value, and is dead in every initial state. */
static HgIndices list_dead_choices(HgArena *arena, const HgDeadValues *dead)
{
    HgIndices slots = {0};
    for (HgIndex first = 0; first < dead->model->slots.count; first++) {
        const HgSlot *slot = &dead->model->slots.at[first];
        if (!slot->any_initial || slot->variable->first_slot != first)
            continue;
        const HgSpan leaves = {first, slot->variable->type->leaf_count};
        HgIndex leaf = first;
        while (hg_span_has(leaves, leaf) && is_dead_initially(dead, leaf))
            leaf++;
        if (!hg_span_has(leaves, leaf))
            hg_span_append(arena, leaves, &slots);
    }
    return slots;
}

static bool has_rule_from(const HgModel *model, HgIndex component, HgValue state)
{
    const HgSpan rules = model->components.at[component].rules;
    for (HgIndex rule = rules.first; hg_span_has(rules, rule); rule++)
        if (model->rules.at[rule].source == state)
            return true;
    return false;
}

HgValueReduction hg_model_reset_dead_values(HgArena *arena, const HgDeadValues *dead)
{
    const HgIndices choices = list_dead_choices(arena, dead);
    bool *is_dirty = HG_NEW(arena, bool, dead->model->slots.count);
    bool *is_reduced = HG_NEW(arena, bool, dead->model->slots.count);
    HgIndices slots = {0};
    HG_EACH (slot, choices)
        is_reduced[*slot] = true;
    HgValueReduction result = {.is_marginal = choices.count == 0};
    const HgRule *first_reset = NULL;
    HG_EACH (rule, dead->model->rules) {
        if (hg_expr_is_const(rule->guard, false))
            continue;
        list_dirty_slots(arena, dead, rule, is_dirty, &slots);
        HG_EACH (slot, slots)
            is_reduced[*slot] = true;
        if (slots.count == 0)
            continue;
        if (first_reset == NULL)
            first_reset = rule;
        result.is_marginal &=
            rule->component == first_reset->component && rule->target == first_reset->target;
    }
    result.is_marginal = result.is_marginal && first_reset != NULL &&
                         !has_rule_from(dead->model, first_reset->component, first_reset->target);
    for (HgIndex slot = 0; slot < dead->model->slots.count; slot++) {
        HgIndices *list = dead->is_live[slot] ? &result.reset_slots : &result.removed_slots;
        if (is_reduced[slot])
            HG_PUSH(arena, *list, slot);
    }
    if (result.reset_slots.count + result.removed_slots.count == 0)
        return result;
    HgModel *model = HG_COPY(arena, HgModel, dead->model, 1);
    HG_UNSHARE(arena, model->slots);
    HG_UNSHARE(arena, model->rules);
    RulePass pass = {.arena = hg_arena_new_child(arena), .dead = dead};
    HG_EACH (slot, choices)
        model->slots.at[*slot].any_initial = false;
    HG_EACH (rule, model->rules) {
        if (hg_expr_is_const(rule->guard, false))
            continue;
        analyze_rule(&pass, rule);
        hg_rule_keep_actions(arena, rule, pass.is_needed.at);
        list_dirty_slots(arena, dead, rule, is_dirty, &slots);
        HG_EACH (slot, slots)
            hg_rule_append_assignment(arena, rule, *slot,
                                      hg_expr_new_const(arena, model->slots.at[*slot].initial));
    }
    hg_arena_free(pass.arena);
    result.model = model;
    return result;
}
