#include "property/linear/linear_system.h"

#include "property/linear/affine_path.h"
#include "property/linear/quiescence.h"

enum { MAX_INDICATORS_PER_SLOT = 256 };

typedef struct {
    HgIndex channel;
    HgLetter letter;
} ChannelLetter;

typedef struct {
    HgArena *arena;
    const HgModel *model;
    HgLinearSystem *system;
    HgAffinePath path;
    /* Of the current path. The sums are over lengths and counts. */
    HgAffineSum required, added;
    HgLinearAccesses accesses;
    HgRulePair rules;
    bool lacks_letter;
} SystemBuilder;

static void add_dimension(SystemBuilder *self, int64_t low, int64_t high)
{
    HG_PUSH(self->arena, self->system->ranges, {(HgIndex)self->system->ranges.count, low, high});
}

static void add_fixed_dimensions(SystemBuilder *self)
{
    HgLinearSystem *system = self->system;
    HG_EACH (slot, self->model->slots)
        add_dimension(self, slot->type.low, slot->type.high);
    /* A lossy channel may exceed its capacity between a step and the losses that end the move. */
    HG_EACH (channel, self->model->channels)
        add_dimension(self, 0,
                      channel->kind == HG_LOSSY || hg_channel_is_unbounded(channel) ? HG_INFINITY
                                                                                    : channel->capacity);
    for (HgIndex slot = 0; slot < self->model->slots.count; slot++) {
        const HgType *type = &self->model->slots.at[slot].type;
        const int64_t value_count = (int64_t)type->high - type->low + 1;
        const bool has_indicators =
            type->kind == HG_TYPE_ENUM && value_count > 2 && value_count <= MAX_INDICATORS_PER_SLOT;
        system->first_indicators[slot] = has_indicators ? (HgIndex)system->ranges.count : HG_NONE;
        for (int64_t i = 0; has_indicators && i < value_count; i++)
            add_dimension(self, 0, 1);
    }
    system->first_count = (HgIndex)system->ranges.count;
}

static bool has_one_letter(const HgModel *model, HgIndex channel)
{
    return model->letter_count == 1 || hg_model_is_counter(model, channel);
}

HgIndex hg_linear_system_find_count(const HgLinearSystem *system, HgIndex channel, HgLetter letter)
{
    if (has_one_letter(system->model, channel))
        return hg_linear_system_get_length(system, channel);
    const HgIndex index =
        hg_intern_find(system->counts, &(ChannelLetter){channel, letter}, sizeof(ChannelLetter));
    return index != HG_NONE ? system->first_count + index : HG_NONE;
}

static void add_word(SystemBuilder *self, HgAffineSum *sum, HgIndex channel, HgWord word, int sign)
{
    HgLinearSystem *system = self->system;
    hg_affine_add_term(sum, hg_linear_system_get_length(system, channel), (HgWideInteger)sign * word.count);
    for (uint32_t i = 0; !has_one_letter(self->model, channel) && i < word.count; i++) {
        hg_budget_charge(hg_arena_get_budget(self->arena), 1);
        const HgIndex dimension =
            system->first_count +
            hg_intern(system->counts, &(ChannelLetter){channel, word.at[i]}, sizeof(ChannelLetter));
        if (dimension == system->ranges.count)
            add_dimension(self, 0, HG_INFINITY);
        hg_affine_add_term(sum, dimension, sign);
    }
}

/* A net has no order of messages, and may have large weights. */
static void record_accesses(SystemBuilder *self, HgLinearAccessKind kind, HgIndex channel, HgWord word)
{
    for (uint32_t i = 0; i < hg_model_count_stored_letters(self->model, channel, word); i++)
        HG_PUSH(self->path.arena, self->accesses,
                {kind, hg_linear_system_find_count(self->system, channel, word.at[i])});
}

static HgLinearCase build_accessing_case(SystemBuilder *self)
{
    HgLinearCase result = hg_affine_path_build_case(&self->path, self->arena);
    HG_APPEND(self->arena, result.accesses, self->accesses);
    result.rules = self->rules;
    return result;
}

static bool has_stopped(const SystemBuilder *self)
{
    return self->path.has_faulted || self->path.is_infeasible;
}

static HgIndex evaluate_target(SystemBuilder *self, const HgAction *action)
{
    return action->targets.first +
           (action->offset != NULL ? (HgIndex)hg_affine_path_evaluate_concretely(&self->path, action->offset)
                                   : 0);
}

static HgWord evaluate_word(SystemBuilder *self, const HgAction *action)
{
    if (action->letters == NULL)
        return action->word;
    HgLetter *letters = HG_NEW(self->path.scratch, HgLetter, action->word.count);
    for (uint32_t i = 0; i < action->word.count; i++) {
        const int64_t letter = hg_affine_path_evaluate_concretely(&self->path, action->letters[i]);
        self->lacks_letter |= letter == HG_NO_LETTER;
        letters[i] = (HgLetter)letter;
    }
    return (HgWord){letters, action->word.count};
}

static void execute_access(SystemBuilder *self, const HgAction *action)
{
    const HgIndex channel = evaluate_target(self, action);
    const HgWord word = evaluate_word(self, action);
    if (has_stopped(self) || self->lacks_letter)
        return;
    if (action->kind == HG_ACTION_EMPTY) {
        hg_affine_path_restrict(&self->path, hg_linear_system_get_length(self->system, channel), 0, 0);
    } else if (action->kind == HG_ACTION_SEND) {
        add_word(self, &self->added, channel, word, 1);
        record_accesses(self, HG_LINEAR_SEND, channel, word);
    } else {
        add_word(self, &self->required, channel, word, 1);
        record_accesses(self, HG_LINEAR_RECEIVE, channel, word);
        if (!self->model->channels.at[channel].duplicating)
            add_word(self, &self->added, channel, word, -1);
    }
}

static void assign_slot(SystemBuilder *self, HgIndex slot, HgAffine value)
{
    if (self->system->first_indicators[slot] != HG_NONE)
        value = (HgAffine){.constant = hg_affine_path_concretize(&self->path, value)};
    HG_EACH (write, self->path.writes)
        if (write->dimension == slot) {
            write->form = value;
            return;
        }
    HG_PUSH(self->path.arena, self->path.writes, {slot, value});
}

static void execute_actions(SystemBuilder *self, const HgRule *rule)
{
    HgAffinePath *path = &self->path;
    for (size_t i = hg_rule_is_sync(self->model, rule); i < rule->actions.count && !has_stopped(self); i++) {
        const HgAction *action = &rule->actions.at[i];
        if (action->kind <= HG_ACTION_EMPTY) {
            execute_access(self, action);
        } else if (action->kind == HG_ACTION_ASSIGN) {
            const HgIndex slot = evaluate_target(self, action);
            const HgAffine value = hg_affine_path_evaluate(path, action->value);
            if (!has_stopped(self))
                assign_slot(self, slot, value);
        } else if (action->kind == HG_ACTION_LET) {
            const HgAffine value = hg_affine_path_evaluate(path, action->value);
            HG_RESERVE(path->arena, path->temporaries, (size_t)action->targets.first + 1);
            path->temporaries.at[action->targets.first] = value;
        } else {
            const bool holds = hg_affine_path_test(path, action->value);
            i += action->kind == HG_ACTION_SKIP && holds ? action->skip : 0;
            path->has_faulted |= action->kind == HG_ACTION_ASSERT && !holds;
        }
    }
}

/* Evaluates the guard, and returns the channel and letter of a sync rule. */
static ChannelLetter start_rule(SystemBuilder *self, const HgRule *rule)
{
    HgAffinePath *path = &self->path;
    hg_affine_path_restrict(path, self->model->components.at[rule->component].slot, rule->source,
                            rule->source);
    const bool holds = has_stopped(self) || hg_affine_path_test(path, rule->guard);
    path->is_infeasible |= !holds && !path->has_faulted;
    if (has_stopped(self) || !hg_rule_is_sync(self->model, rule))
        return (ChannelLetter){0};
    const HgIndex channel = evaluate_target(self, &rule->actions.at[0]);
    return (ChannelLetter){channel, evaluate_word(self, &rule->actions.at[0]).at[0]};
}

static void execute_pair(SystemBuilder *self, HgRulePair pair)
{
    const HgRule *rules[] = {&self->model->rules.at[pair.rule],
                             pair.partner != HG_NONE ? &self->model->rules.at[pair.partner] : NULL};
    const ChannelLetter sent = start_rule(self, rules[0]);
    const ChannelLetter received = rules[1] != NULL ? start_rule(self, rules[1]) : sent;
    const bool is_offer = rules[1] == NULL && hg_rule_is_sync(self->model, rules[0]);
    if (!self->path.has_faulted &&
        (is_offer || sent.channel != received.channel || sent.letter != received.letter))
        self->path.is_infeasible = true;
    for (size_t i = 0; i < 2 && rules[i] != NULL; i++)
        execute_actions(self, rules[i]);
    for (size_t i = 0; i < 2 && rules[i] != NULL; i++)
        assign_slot(self, self->model->components.at[rules[i]->component].slot,
                    (HgAffine){.constant = rules[i]->target});
}

/* Adds the increment that changes `dimension` to `value`. */
static void add_assignment(SystemBuilder *self, HgLinearCase *transition, HgIndex dimension, HgAffine value)
{
    hg_affine_add(&self->path.sum, value, 1);
    hg_affine_add_term(&self->path.sum, dimension, -1);
    const HgAffine increment = hg_affine_path_take_sum(&self->path);
    if (increment.terms.count > 0 || increment.constant != 0)
        HG_PUSH(self->arena, transition->increments, {dimension, hg_affine_copy(self->arena, increment)});
}

static void add_step(SystemBuilder *self, HgAffine added)
{
    HgAffinePath *path = &self->path;
    HgLinearSystem *system = self->system;
    HG_EACH (term, added.terms)
        if (system->ranges.at[term->dimension].high != HG_INFINITY)
            hg_affine_path_restrict(path, term->dimension, 0,
                                    system->ranges.at[term->dimension].high - term->factor);
    if (path->is_infeasible)
        return;
    HG_EACH (write, path->writes)
        if (system->first_indicators[write->dimension] != HG_NONE)
            hg_affine_path_link_indicators(path, write->dimension);
    HgLinearCase step = build_accessing_case(self);
    HG_EACH (term, added.terms)
        HG_PUSH(self->arena, step.increments, {term->dimension, {.constant = term->factor}});
    HG_EACH (write, path->writes) {
        add_assignment(self, &step, write->dimension, write->form);
        const HgType *type = &self->model->slots.at[write->dimension].type;
        const HgDimensionRange before = hg_affine_path_get_range(path, write->dimension);
        if (type->kind == HG_TYPE_INT && write->form.terms.count == 0 && before.low < before.high)
            step.reset = HG_LINEAR_PARTIAL_RESET;
        for (int64_t value = type->low;
             system->first_indicators[write->dimension] != HG_NONE && value <= type->high; value++)
            add_assignment(self, &step, hg_linear_system_get_indicator(system, write->dimension, value),
                           (HgAffine){.constant = value == write->form.constant});
    }
    HG_PUSH(self->arena, system->transitions, step);
}

static void add_pair_cases(SystemBuilder *self, HgRulePair pair)
{
    HgAffinePath *path = &self->path;
    self->rules = pair;
    do {
        self->lacks_letter = false;
        self->accesses.count = 0;
        execute_pair(self, pair);
        const HgAffine required = hg_affine_take(&self->required), added = hg_affine_take(&self->added);
        HG_EACH (term, required.terms)
            hg_affine_path_restrict(path, term->dimension, term->factor, HG_INFINITY);
        if (path->is_infeasible)
            continue;
        if (path->has_faulted)
            HG_PUSH(self->arena, self->system->faults, build_accessing_case(self));
        else if (!self->lacks_letter)
            add_step(self, added);
    } while (hg_affine_path_advance(path));
}

static void add_loss(SystemBuilder *self, HgIndex channel, HgLetter letter)
{
    if (self->model->channels.at[channel].kind != HG_LOSSY)
        return;
    add_word(self, &self->added, channel, (HgWord){&letter, 1}, -1);
    self->rules = (HgRulePair){HG_NONE, HG_NONE};
    self->accesses.count = 0;
    record_accesses(self, HG_LINEAR_LOSS, channel, (HgWord){&letter, 1});
    const HgAffine added = hg_affine_take(&self->added);
    HG_EACH (term, added.terms)
        hg_affine_path_restrict(&self->path, term->dimension, 1, HG_INFINITY);
    add_step(self, added);
    hg_affine_path_advance(&self->path);
}

static HgLinearCase build_initial_case(SystemBuilder *self)
{
    const HgModel *model = self->model;
    HgAffinePath *path = &self->path;
    for (HgIndex index = 0; index < model->slots.count; index++) {
        const HgSlot *slot = &model->slots.at[index];
        if (hg_slot_is_state(model, index)) {
            const HgIndices states = model->components.at[slot->owner].initial;
            hg_affine_path_restrict(path, index, states.at[0], states.at[states.count - 1]);
        } else if (!slot->any_initial) {
            hg_affine_path_restrict(path, index, slot->initial, slot->initial);
        }
        if (self->system->first_indicators[index] != HG_NONE)
            hg_affine_path_link_indicators(path, index);
    }
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        add_word(self, &self->added, channel, model->channels.at[channel].initial, 1);
    const HgAffine counts = hg_affine_take(&self->added);
    for (HgIndex dimension = (HgIndex)model->slots.count; dimension < self->system->ranges.count;
         dimension++) {
        const size_t channel = dimension - model->slots.count;
        const bool is_length = channel < model->channels.count;
        const int64_t count = hg_affine_get_factor(counts, dimension);
        if (is_length || dimension >= self->system->first_count)
            hg_affine_path_restrict(path, dimension, count,
                                    is_length && model->channels.at[channel].initial_open ? HG_INFINITY
                                                                                          : count);
    }
    path->is_unsupported |= path->is_infeasible;
    const HgLinearCase initial = hg_affine_path_build_case(path, self->arena);
    hg_affine_path_advance(path);
    return initial;
}

static void index_counts(HgArena *arena, HgLinearSystem *system)
{
    const HgModel *model = system->model;
    system->count_channels = HG_NEW(arena, HgIndex, system->ranges.count);
    system->channel_counts = HG_NEW(arena, HgIndices, model->channels.count);
    for (HgIndex dimension = 0; dimension < system->ranges.count; dimension++) {
        HgIndex channel = dimension - (HgIndex)model->slots.count;
        if (dimension >= system->first_count)
            channel =
                ((const ChannelLetter *)hg_intern_get_key(system->counts, dimension - system->first_count))
                    ->channel;
        else if (channel >= model->channels.count || !has_one_letter(model, channel))
            channel = HG_NONE;
        system->count_channels[dimension] = channel;
        if (channel != HG_NONE)
            HG_PUSH(arena, system->channel_counts[channel], dimension);
    }
}

static void set_default_ranges(const HgLinearSystem *system, HgLinearCases cases)
{
    HG_EACH (member, cases)
        member->box.defaults = system->ranges.at;
}

const HgLinearSystem *hg_linear_system_new(HgArena *arena, const HgModel *model)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgLinearSystem *system = HG_NEW(arena, HgLinearSystem, 1);
    *system = (HgLinearSystem){.model = model,
                               .first_indicators = HG_NEW(arena, HgIndex, model->slots.count),
                               .counts = hg_intern_new(arena, sizeof(ChannelLetter))};
    SystemBuilder self = {arena,
                          model,
                          system,
                          hg_affine_path_new(scratch, system),
                          .required.arena = scratch,
                          .added.arena = scratch};
    add_fixed_dimensions(&self);
    HG_PUSH(arena, system->transitions, {0});
    const HgRulePairs pairs = hg_model_list_rule_pairs(scratch, model);
    for (size_t i = 0; i < pairs.count && !self.path.is_unsupported; i++)
        add_pair_cases(&self, pairs.at[i]);
    if (self.path.is_unsupported)
        return NULL;
    system->transitions.at[0] = build_initial_case(&self);
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        if (has_one_letter(model, channel))
            add_loss(&self, channel, 0);
    for (HgIndex i = 0; i < hg_intern_get_count(system->counts); i++) {
        const ChannelLetter *count = hg_intern_get_key(system->counts, i);
        add_loss(&self, count->channel, count->letter);
    }
    index_counts(arena, system);
    set_default_ranges(system, system->transitions);
    set_default_ranges(system, system->faults);
    return self.path.is_unsupported ? NULL : system;
}

/* Each disjunct is evaluated separately, so that the branches of one do not multiply those of the next. */
static void add_targets(HgArena *arena, HgAffinePath *path, const HgExpr *formula, HgIndices split_slots,
                        HgLinearCases *targets)
{
    HgExprs disjuncts = {0};
    hg_expr_list_disjuncts(path->arena, formula, true, &disjuncts);
    HG_EACH (disjunct, disjuncts)
        for (bool has_path = !path->is_unsupported; has_path; has_path = hg_affine_path_advance(path)) {
            if (!hg_affine_path_test(path, *disjunct) || path->is_infeasible)
                continue;
            HG_EACH (slot, split_slots)
                hg_affine_path_concretize(path, HG_AFFINE_VARIABLE(*slot));
            HG_PUSH(arena, *targets, hg_affine_path_build_case(path, arena));
        }
}

bool hg_linear_system_list_targets(HgArena *arena, const HgLinearSystem *system, const HgQuery *query,
                                   HgIndices split_slots, HgLinearCases *targets)
{
    *targets = query->kind == HG_QUERY_FAULT ? system->faults : (HgLinearCases){0};
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgAffinePath path = hg_affine_path_new(scratch, system);
    if (query->kind == HG_QUERY_STATE)
        add_targets(arena, &path, query->target, split_slots, targets);
    else if (query->kind == HG_QUERY_FAULT)
        return true;
    else if (!hg_quiescence_applies(query) || !hg_quiescence_list_targets(arena, system, query, targets))
        return false;
    set_default_ranges(system, *targets);
    return !path.is_unsupported;
}

void hg_linear_add_change(HgAffineSum *sum, HgAffine form, const HgLinearCase *transition)
{
    HG_EACH (increment, transition->increments)
        hg_affine_add(sum, increment->form, hg_affine_get_factor(form, increment->dimension));
}

static bool is_condition_implied(const HgLinearInvariant *invariant, const HgLinearCase *premise)
{
    if (invariant->slot == HG_NONE)
        return true;
    const HgDimensionRange range = hg_box_get_range(&premise->box, invariant->slot);
    return range.low == invariant->value && range.high == invariant->value;
}

HgAffine hg_linear_get_fact(const HgLinearCase *premise, const HgLinearInvariants *invariants, size_t index)
{
    if (index < premise->constraints.count)
        return premise->constraints.at[index];
    const HgLinearInvariant *invariant = &invariants->at[index - premise->constraints.count];
    return is_condition_implied(invariant, premise) ? invariant->form : (HgAffine){0};
}

HgDimensionRange hg_linear_compute_next_range(HgAffineSum *sum, const HgLinearCase *transition, HgIndex slot)
{
    hg_affine_add_term(sum, slot, 1);
    hg_linear_add_change(sum, HG_AFFINE_VARIABLE(slot), transition);
    const HgAffine value = hg_affine_take(sum);
    const HgWideInteger low = hg_box_compute_minimum(&transition->box, value, 1);
    const HgWideInteger high = -hg_box_compute_minimum(&transition->box, value, -1);
    return (HgDimensionRange){slot, (int64_t)CLAMP(low, INT32_MIN, INT32_MAX),
                              (int64_t)CLAMP(high, INT32_MIN, INT32_MAX)};
}

bool hg_linear_is_preserved(HgAffineSum *sum, const HgLinearSystem *system,
                            const HgLinearInvariant *invariant, size_t index)
{
    const HgLinearCase *transition = &system->transitions.at[index];
    bool may_enter_condition = false;
    if (invariant->slot != HG_NONE) {
        const HgDimensionRange next = hg_linear_compute_next_range(sum, transition, invariant->slot);
        if (invariant->value < next.low || next.high < invariant->value)
            return !sum->has_overflowed;
        HG_EACH (increment, transition->increments)
            may_enter_condition |= increment->dimension == invariant->slot;
    }
    hg_linear_add_change(sum, invariant->form, transition);
    if (hg_box_compute_minimum(&transition->box, hg_affine_take(sum), 1) >= 0 && index > 0 &&
        !may_enter_condition)
        return !sum->has_overflowed;
    for (size_t i = 0; i <= transition->constraints.count; i++) {
        hg_affine_add(sum, invariant->form, 1);
        hg_linear_add_change(sum, invariant->form, transition);
        if (i > 0)
            hg_affine_add(sum, transition->constraints.at[i - 1], -1);
        if (hg_box_compute_minimum(&transition->box, hg_affine_take(sum), 1) >= 0)
            return !sum->has_overflowed;
    }
    return false;
}
