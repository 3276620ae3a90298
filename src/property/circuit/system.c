#include "property/circuit/system.h"

#include "model/control.h"
#include "model/expr_builder.h"
#include "property/circuit/claim_monitors.h"
#include "property/circuit/symbolic_channel.h"
#include "property/circuit/target.h"

enum { MAX_RULES = 1 << 16, MAX_VARIABLES = 1 << 16, MAX_NODES = 1 << 21 };

/* The symbolic execution of one rule, or of one handshake. */
typedef struct {
    HgSignals guard;      /* conjuncts, apart from the absence of faults */
    HgSignals faults;     /* disjuncts, each with the conjuncts of `guard` that precede it */
    HgSignals flag_guard; /* further conjuncts, which read flags */
    HG_VECTOR(HgChannelUse) uses;
    HgIndices touched; /* variables that may have changed, with repeats */
} Execution;

typedef struct {
    HgSymbolicEval eval;
    HgArena *arena;
    HgSymbolicSystem *system;
    bool collects_alphabets;            /* the first pass, which has no channel variables yet */
    HG_VECTOR(HgSymbolicValue) current; /* of each variable, before the step */
    HgSignals faults;                   /* disjuncts of system->fault */
    HgSignals overflows;                /* disjuncts: a command is possible but for a send to full cells */
    Execution step;
} SystemBuilder;

bool hg_symbolic_system_applies(const HgModel *model)
{
    HG_EACH (slot, model->slots)
        if ((int64_t)slot->type.high - slot->type.low >= HG_MAX_VARIABLE_VALUES)
            return false;
    return model->counter_count == 0 && model->rules.count <= MAX_RULES &&
           model->slots.count <= MAX_VARIABLES;
}

static size_t make_flag_key(HgTrackedWord tracked, HgIndex key[static HG_MAX_TRACKED_LENGTH + 1])
{
    key[0] = tracked.channel;
    for (uint32_t i = 0; i < tracked.word.count; i++)
        key[1 + i] = tracked.word.at[i];
    return (1 + tracked.word.count) * sizeof *key;
}

HgIndex hg_symbolic_system_find_flag(const HgSymbolicSystem *system, HgTrackedWord tracked)
{
    HgIndex key[HG_MAX_TRACKED_LENGTH + 1];
    const HgIndex number = tracked.word.count > HG_MAX_TRACKED_LENGTH
                               ? HG_NONE
                               : hg_intern_find(system->flag_keys, key, make_flag_key(tracked, key));
    return number != HG_NONE ? system->flag_variables.at[number] : HG_NONE;
}

/* Adds a variable whose value i is cases[i].value, and fills in the signals of `cases`. */
static void add_variable(SystemBuilder *self, HgValueCase *cases, size_t count, bool is_boolean,
                         uint64_t initial_values)
{
    HgStateVariable variable = {.initial_values = initial_values};
    for (size_t i = 0; i < count; i++) {
        cases[i].signal = count == 1             ? HG_SIGNAL_TRUE
                          : is_boolean && i == 1 ? cases[0].signal ^ 1
                                                 : hg_circuit_add_latch(self->system->circuit) ^ is_boolean;
        HG_PUSH(self->arena, variable.values, cases[i].signal);
    }
    HG_PUSH(self->arena, self->system->variables, variable);
    HG_PUSH(self->arena, self->current, {cases, count});
}

static void add_range_variable(SystemBuilder *self, HgType type, uint64_t initial_values)
{
    const size_t count = (size_t)(type.high - type.low) + 1;
    HgValueCase *cases = HG_NEW(self->arena, HgValueCase, count);
    for (size_t i = 0; i < count; i++)
        cases[i].value = type.low + (int64_t)i;
    add_variable(self, cases, count, type.kind == HG_TYPE_BOOL, initial_values);
}

static void add_slots(SystemBuilder *self)
{
    const HgModel *model = self->system->model;
    for (HgIndex index = 0; index < model->slots.count; index++) {
        const HgSlot *slot = &model->slots.at[index];
        uint64_t initial_values = 0;
        for (HgValue value = HG_ANY; (value = hg_initial_get_next_value(model, index, value)) != HG_ANY;)
            initial_values |= UINT64_C(1) << (value - slot->type.low);
        add_range_variable(self, slot->type, initial_values);
    }
}

static void add_flag(SystemBuilder *self, HgTrackedWord tracked)
{
    HgSymbolicSystem *system = self->system;
    HgIndex key[HG_MAX_TRACKED_LENGTH + 1];
    if (hg_intern(system->flag_keys, key, make_flag_key(tracked, key)) < system->flag_variables.count)
        return;
    HG_PUSH(self->arena, system->flag_variables, (HgIndex)system->variables.count);
    const bool is_initial = hg_is_subword(tracked.word, system->model->channels.at[tracked.channel].initial);
    add_range_variable(self, (HgType){.kind = HG_TYPE_BOOL, .high = true}, 1 << is_initial);
    system->variables.at[system->variables.count - 1].flag = tracked;
}

static void add_cell(SystemBuilder *self, HgIndices alphabet, HgWord initial, uint32_t position)
{
    HgValueCase *cases = HG_NEW(self->arena, HgValueCase, alphabet.count + 1);
    cases[0].value = HG_NO_CELL_LETTER;
    for (size_t i = 0; i < alphabet.count; i++)
        cases[1 + i].value = alphabet.at[i];
    const HgIndex value =
        position < initial.count ? 1 + hg_indices_find(alphabet.at, alphabet.count, initial.at[position]) : 0;
    add_variable(self, cases, alphabet.count + 1, false, UINT64_C(1) << value);
}

static void add_channel(SystemBuilder *self, HgIndex index, HgTrackedWords words)
{
    HgSymbolicSystem *system = self->system;
    const HgChannel *channel = &system->model->channels.at[index];
    HgIndices *alphabet = &system->alphabets[index];
    HG_APPEND(self->arena, *alphabet, channel->initial);
    hg_indices_normalize(alphabet);
    const HgIndex first = (HgIndex)system->variables.count;
    const bool may_overflow = hg_channel_is_unbounded(channel) && system->cell_count > 0 &&
                              !channel->initial_open && channel->initial.count <= system->cell_count;
    const uint32_t cell_count = may_overflow ? system->cell_count : channel->capacity;
    system->is_exact[index] = channel->kind == HG_RELIABLE && cell_count <= HG_MAX_CELLS &&
                              alphabet->count < HG_MAX_VARIABLE_VALUES;
    if (system->is_exact[index]) {
        for (uint32_t position = 0; position < cell_count; position++)
            add_cell(self, *alphabet, channel->initial, position);
    } else {
        HG_EACH (letter, *alphabet)
            add_flag(self, (HgTrackedWord){index, {letter, 1}});
        HG_EACH (tracked, words)
            if (tracked->channel == index)
                add_flag(self, *tracked);
    }
    system->channel_variables[index] = (HgSpan){first, (HgIndex)system->variables.count - first};
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)(alphabet->count + words.count / 16));
}

static HgSignal build_guard(SystemBuilder *self)
{
    HgSignals conjuncts = {0};
    HG_APPEND(self->eval.arena, conjuncts, self->step.guard);
    HG_APPEND(self->eval.arena, conjuncts, self->step.flag_guard);
    return hg_circuit_build_all(self->eval.circuit, conjuncts);
}

/* Moves the faults of the latest evaluations to the execution. */
static void record_faults(SystemBuilder *self)
{
    HgSymbolicEval *eval = &self->eval;
    if (eval->faults.count > 0 && self->system->query->kind == HG_QUERY_FAULT) {
        const HgSignal is_reached = build_guard(self);
        HG_PUSH(self->arena, self->faults,
                hg_circuit_build_and(eval->circuit, is_reached,
                                     hg_circuit_build_any(eval->circuit, eval->faults)));
    }
    HG_APPEND(eval->arena, self->step.faults, eval->faults);
    eval->faults = (HgSignals){0};
}

static HgSymbolicValue evaluate_operand(SystemBuilder *self, const HgExpr *expr, HgSignal path)
{
    const HgSymbolicValue value = hg_symbolic_evaluate(&self->eval, expr, path);
    record_faults(self);
    return value;
}

static HgSymbolicValue evaluate_offset(SystemBuilder *self, const HgAction *action, HgSignal path)
{
    return action->offset != NULL ? evaluate_operand(self, action->offset, path)
                                  : hg_symbolic_new_constant(&self->eval, 0);
}

static HgSymbolicValue evaluate_letter(SystemBuilder *self, const HgAction *action, uint32_t position,
                                       HgSignal path)
{
    return action->letters != NULL ? evaluate_operand(self, action->letters[position], path)
                                   : hg_symbolic_new_constant(&self->eval, action->word.at[position]);
}

/* Disables the step where `letter` is outside the alphabet, and returns its other cases. */
static HgSymbolicValue exclude_missing_letter(SystemBuilder *self, const HgAction *action,
                                              HgSymbolicValue letter, HgSignal path)
{
    const HgSignal is_missing = hg_symbolic_get_signal(letter, HG_NO_LETTER);
    if (is_missing == HG_SIGNAL_FALSE)
        return letter;
    const HgSignal is_blocked = hg_circuit_build_and(self->eval.circuit, path, is_missing);
    /* As in hg_interpret(), a buffered send of a missing letter disables the step, but not a later fault. */
    if (action->kind == HG_ACTION_SEND &&
        self->system->model->channels.at[action->targets.first].kind != HG_SYNC)
        HG_PUSH(self->eval.arena, self->step.faults, is_blocked);
    else
        HG_PUSH(self->eval.arena, self->step.guard, is_blocked ^ 1);
    return (HgSymbolicValue){letter.at + 1, letter.count - 1};
}

static void assign_slot(SystemBuilder *self, HgIndex slot, HgSymbolicValue value, HgSignal condition)
{
    HgSymbolicEval *eval = &self->eval;
    HG_PUSH(eval->arena, self->step.touched, slot);
    eval->slots[slot] = hg_symbolic_new_if(eval, condition, value, eval->slots[slot]);
    if (self->system->model->slots.at[slot].type.kind == HG_TYPE_BOOL)
        eval->slots[slot] = hg_symbolic_new_boolean(eval, hg_symbolic_get_signal(eval->slots[slot], true));
}

/* Receives and tests act at once, and sends after the last action, as in the semantics of a step. */
static void use_channel(SystemBuilder *self, HgChannelUse use)
{
    const HgActionKind kind = use.kind;
    HgSymbolicEval *eval = &self->eval;
    HgSymbolicSystem *system = self->system;
    if (self->collects_alphabets) {
        if (kind == HG_ACTION_SEND)
            HG_EACH (item, use.letter)
                HG_PUSH(self->arena, system->alphabets[use.channel], (HgLetter)item->value);
        return;
    }
    const HgChannel *channel = &system->model->channels.at[use.channel];
    const HgSpan variables = system->channel_variables[use.channel];
    const bool is_exact = system->is_exact[use.channel];
    hg_span_append(eval->arena, variables, &self->step.touched);
    use.may_wait = !is_exact && (kind != HG_ACTION_SEND || (hg_channel_is_bounded_reliable(channel)));
    HG_PUSH(eval->arena, self->step.uses, use);
    if (kind == HG_ACTION_SEND)
        return;
    if (kind == HG_ACTION_RECEIVE)
        HG_PUSH(eval->arena, *(is_exact ? &self->step.guard : &self->step.flag_guard),
                hg_symbolic_receive(eval, system, use.channel, use.letter, use.condition));
    else if (is_exact)
        HG_PUSH(eval->arena, self->step.guard,
                hg_circuit_build_or(
                    eval->circuit, use.condition ^ 1,
                    hg_symbolic_get_signal(self->current.at[variables.first], HG_NO_CELL_LETTER)));
    else
        hg_symbolic_clear(eval, system, use.channel, use.condition);
}

static void execute_transfer(SystemBuilder *self, const HgAction *action, HgSignal path)
{
    const HgSymbolicValue offsets = evaluate_offset(self, action, path);
    const uint32_t length = action->kind == HG_ACTION_EMPTY ? 1 : action->word.count;
    if ((self->eval.unsupported |= length > MAX_RULES))
        return;
    /* A fault in any letter precedes the whole transfer. */
    HgSymbolicValue *letters = HG_NEW(self->eval.arena, HgSymbolicValue, length);
    for (uint32_t i = 0; action->kind != HG_ACTION_EMPTY && i < length; i++)
        letters[i] = evaluate_letter(self, action, i, path);
    for (uint32_t i = 0; i < length; i++)
        letters[i] = exclude_missing_letter(self, action, letters[i], path);
    HG_EACH (offset, offsets)
        for (uint32_t i = 0; i < length && (uint64_t)offset->value < action->targets.count; i++)
            use_channel(self, (HgChannelUse){.kind = action->kind,
                                             .channel = action->targets.first + (HgIndex)offset->value,
                                             .letter = letters[i],
                                             .condition = hg_circuit_build_and(self->eval.circuit, path,
                                                                               offset->signal)});
}

static void execute_assignment(SystemBuilder *self, const HgAction *action, HgSignal path)
{
    const HgSymbolicValue offsets = evaluate_offset(self, action, path);
    const HgSymbolicValue value = evaluate_operand(self, action->value, path);
    HG_EACH (offset, offsets)
        if ((uint64_t)offset->value < action->targets.count)
            assign_slot(self, action->targets.first + (HgIndex)offset->value, value,
                        hg_circuit_build_and(self->eval.circuit, path, offset->signal));
}

static void set_temporary(HgSymbolicEval *eval, HgIndex temporary, HgSymbolicValue value, HgSignal path)
{
    HG_EXTEND(eval->arena, eval->temporaries, temporary, {0});
    HgSymbolicValue *target = &eval->temporaries.at[temporary];
    *target = target->count > 0 ? hg_symbolic_new_if(eval, path, value, *target) : value;
}

/* Whether `action` is x := x + 1, for a fixed slot, and faults exactly if the sum leaves the type of x. */
static bool is_increment(const HgModel *model, const HgAction *action)
{
    if (action->kind != HG_ACTION_ASSIGN || action->offset != NULL || action->value->op != HG_OP_CHECK)
        return false;
    const HgExpr *check = action->value, *sum = check->args.at[0];
    const HgType type = model->slots.at[action->targets.first].type;
    if (check->check.low != type.low || check->check.high != type.high || sum->op != HG_OP_ADD ||
        sum->args.count != 2)
        return false;
    const bool slot_position = sum->args.at[0]->op == HG_OP_CONST;
    return sum->args.at[slot_position]->op == HG_OP_SLOT &&
           sum->args.at[slot_position]->slot == action->targets.first &&
           hg_expr_is_const(sum->args.at[!slot_position], 1);
}

/* Executes the conditional increments of one slot from `first` on as one sum, whose circuit does not depend
 * on their order. Returns the number of actions that this covers; 0 unless there are several increments. */
static size_t execute_increments(SystemBuilder *self, const HgAction *first, const HgAction *end,
                                 HgSignal path)
{
    HgArena *arena = self->eval.arena;
    HgExprs terms = {0};
    HgAction total = {0};
    const HgAction *action = first;
    while (action < end) {
        const bool is_conditional = action->kind == HG_ACTION_SKIP && action->skip == 1 && action + 1 < end;
        const HgAction *increment = action + is_conditional;
        if (!is_increment(self->system->model, increment) ||
            (terms.count > 0 && increment->targets.first != total.targets.first))
            break;
        const HgExpr *term =
            is_conditional ? hg_build_not(arena, action->value) : hg_expr_new_const(arena, 1);
        HgIndices reads = {0};
        hg_expr_list_slots(arena, term, &reads);
        hg_indices_normalize(&reads);
        if ((term->uses & HG_MAY_FAULT) || HG_CONTAINS(reads, increment->targets.first))
            break;
        HG_PUSH(arena, terms, term);
        total = *increment;
        action = increment + 1;
    }
    if (terms.count < 2)
        return 0;
    const HgType type = self->system->model->slots.at[total.targets.first].type;
    HG_PUSH(arena, terms, hg_expr_new_slot(arena, total.targets.first, type.low, type.high));
    total.value = hg_expr_new_check(arena, hg_expr_apply(arena, HG_OP_ADD, terms.at, terms.count), type.low,
                                    type.high, HG_FAULT_RANGE, total.location);
    execute_assignment(self, &total, path);
    return (size_t)(action - first);
}

static bool ends_in_false(HgSignals conjuncts)
{
    return conjuncts.count > 0 && conjuncts.at[conjuncts.count - 1] == HG_SIGNAL_FALSE;
}

static bool is_infeasible(const SystemBuilder *self)
{
    return self->eval.unsupported || ends_in_false(self->step.guard) || ends_in_false(self->step.flag_guard);
}

static void execute_actions(SystemBuilder *self, const HgRule *rule, size_t first)
{
    HgSymbolicEval *eval = &self->eval;
    /* An action runs unless a jump over it is taken. For each pending jump: that it is not, and its end. */
    HgSignals not_taken = {0};
    HgIndices jump_ends = {0};
    for (size_t i = first; i < rule->actions.count && !is_infeasible(self); i++) {
        size_t pending_count = 0;
        for (size_t jump = 0; jump < jump_ends.count; jump++) {
            not_taken.at[pending_count] = not_taken.at[jump];
            jump_ends.at[pending_count] = jump_ends.at[jump];
            pending_count += jump_ends.at[jump] >= i;
        }
        not_taken.count = jump_ends.count = pending_count;
        const HgSignal path = hg_circuit_build_all(eval->circuit, not_taken);
        const HgAction *action = &rule->actions.at[i];
        if (path == HG_SIGNAL_FALSE)
            continue;
        size_t block_end = rule->actions.count;
        HG_EACH (jump_end, jump_ends)
            block_end = MIN(block_end, *jump_end + 1);
        const size_t merged_count = execute_increments(self, action, rule->actions.at + block_end, path);
        if (merged_count > 0) {
            i += merged_count - 1;
        } else if (action->kind <= HG_ACTION_EMPTY) {
            execute_transfer(self, action, path);
        } else if (action->kind == HG_ACTION_ASSIGN) {
            execute_assignment(self, action, path);
        } else if (action->kind == HG_ACTION_LET) {
            set_temporary(eval, action->targets.first, evaluate_operand(self, action->value, path), path);
        } else if (action->kind == HG_ACTION_ASSERT) {
            const HgSignal holds = hg_symbolic_get_signal(evaluate_operand(self, action->value, path), true);
            HG_PUSH(eval->arena, eval->faults, hg_circuit_build_and(eval->circuit, path, holds ^ 1));
            record_faults(self);
        } else if (action->kind == HG_ACTION_SKIP) {
            /* The jumps that cover all of this one stay in the path themselves. */
            const HgIndex end = (HgIndex)i + action->skip;
            HgSignals taken = {0};
            HG_PUSH(eval->arena, taken,
                    hg_symbolic_get_signal(evaluate_operand(self, action->value, path), true));
            for (size_t jump = 0; jump < jump_ends.count; jump++)
                if (jump_ends.at[jump] < end)
                    HG_PUSH(eval->arena, taken, not_taken.at[jump]);
            HG_PUSH(eval->arena, not_taken, hg_circuit_build_all(eval->circuit, taken) ^ 1);
            HG_PUSH(eval->arena, jump_ends, end);
        } else {
            eval->unsupported = true;
        }
    }
}

static void execute_guard(SystemBuilder *self, const HgRule *rule)
{
    const HgIndex state = self->system->model->components.at[rule->component].slot;
    HG_PUSH(self->eval.arena, self->step.guard,
            hg_symbolic_get_signal(self->current.at[state], rule->source));
    HG_PUSH(self->eval.arena, self->step.guard,
            hg_symbolic_get_signal(evaluate_operand(self, rule->guard, HG_SIGNAL_TRUE), true));
}

static void require_equal(SystemBuilder *self, HgSymbolicValue left, HgSymbolicValue right,
                          int64_t difference)
{
    HgSymbolicEval *eval = &self->eval;
    HgSignals alternatives = {0};
    HG_EACH (item, left)
        HG_PUSH(eval->arena, alternatives,
                hg_circuit_build_and(eval->circuit, item->signal,
                                     hg_symbolic_get_signal(right, item->value + difference)));
    HG_PUSH(eval->arena, self->step.guard, hg_circuit_build_any(eval->circuit, alternatives));
}

static void execute_rules(SystemBuilder *self, HgRulePair pair)
{
    const HgModel *model = self->system->model;
    const HgRule *rules[] = {&model->rules.at[pair.rule],
                             pair.partner != HG_NONE ? &model->rules.at[pair.partner] : NULL};
    const size_t rule_count = rules[1] != NULL ? 2 : 1;
    const bool is_sync = hg_rule_is_sync(model, rules[0]);
    HgSymbolicValue offsets[2], letters[2];
    for (size_t i = 0; i < rule_count; i++) {
        execute_guard(self, rules[i]);
        if (is_sync) {
            offsets[i] = evaluate_offset(self, rules[i]->actions.at, HG_SIGNAL_TRUE);
            letters[i] = evaluate_letter(self, rules[i]->actions.at, 0, HG_SIGNAL_TRUE);
            letters[i] = exclude_missing_letter(self, rules[i]->actions.at, letters[i], HG_SIGNAL_TRUE);
        }
    }
    if (is_sync && rule_count == 2) {
        require_equal(self, offsets[0], offsets[1],
                      (int64_t)rules[0]->actions.at->targets.first - rules[1]->actions.at->targets.first);
        require_equal(self, letters[0], letters[1], 0);
    } else if (is_sync) {
        HG_PUSH(self->eval.arena, self->step.guard, HG_SIGNAL_FALSE); /* an offer alone can only fault */
    }
    for (size_t i = 0; i < rule_count; i++)
        execute_actions(self, rules[i], is_sync);
    for (size_t i = 0; i < rule_count; i++)
        if (rules[i]->target != rules[i]->source)
            assign_slot(self, model->components.at[rules[i]->component].slot,
                        hg_symbolic_new_constant(&self->eval, rules[i]->target), HG_SIGNAL_TRUE);
}

static void add_command(SystemBuilder *self, HgRulePair pair)
{
    HgSymbolicEval *eval = &self->eval;
    Execution *step = &self->step;
    HG_EACH (use, step->uses) {
        if (use->kind != HG_ACTION_SEND)
            continue;
        const HgSignal fits = hg_symbolic_send(eval, self->system, use->channel, use->letter, use->condition);
        if (fits != HG_SIGNAL_TRUE &&
            hg_channel_is_unbounded(&self->system->model->channels.at[use->channel]))
            HG_PUSH(self->arena, self->overflows,
                    hg_circuit_build_and(eval->circuit, build_guard(self), fits ^ 1));
        HG_PUSH(eval->arena, step->guard, fits);
    }
    HG_EACH (fault, step->faults)
        HG_PUSH(eval->arena, step->guard, *fault ^ 1);
    HgGuardedCommand command = {.rules = pair, .guard = build_guard(self)};
    if (command.guard == HG_SIGNAL_FALSE)
        return;
    hg_indices_normalize(&step->touched);
    HG_EACH (variable, step->touched) {
        if (eval->slots[*variable].at == self->current.at[*variable].at)
            continue;
        HG_EACH (item, self->current.at[*variable]) {
            const HgSignal next = hg_symbolic_get_signal(eval->slots[*variable], item->value);
            if (item->signal % 2 == 0 && next != item->signal)
                HG_PUSH(self->arena, command.updates, {item->signal, next});
        }
    }
    command.guard_without_flags = hg_circuit_build_all(eval->circuit, step->guard);
    HG_EACH (use, step->uses) {
        use->letter.at = HG_COPY(self->arena, HgValueCase, use->letter.at, use->letter.count);
        HG_PUSH(self->arena, command.uses, *use);
    }
    HG_PUSH(self->arena, self->system->commands, command);
}

static bool sends_to_buffer(const HgModel *model, HgIndex rule)
{
    if (rule != HG_NONE)
        HG_EACH (action, model->rules.at[rule].actions)
            if (action->kind == HG_ACTION_SEND && model->channels.at[action->targets.first].kind != HG_SYNC)
                return true;
    return false;
}

static void execute_all(SystemBuilder *self, HgRulePairs pairs)
{
    const HgModel *model = self->system->model;
    HgSymbolicEval *eval = &self->eval;
    eval->circuit = self->system->circuit;
    eval->slots = HG_COPY(self->arena, HgSymbolicValue, self->current.at, self->current.count);
    HG_EACH (pair, pairs) {
        if (self->collects_alphabets && !sends_to_buffer(model, pair->rule) &&
            !sends_to_buffer(model, pair->partner))
            continue;
        if ((eval->unsupported |= eval->circuit->nodes.count > MAX_NODES))
            break;
        eval->arena = hg_arena_new_child(self->arena);
        eval->temporaries = (__typeof__(eval->temporaries)){0};
        self->step = (Execution){0};
        execute_rules(self, *pair);
        if (!self->collects_alphabets && !is_infeasible(self))
            add_command(self, *pair);
        HG_EACH (variable, self->step.touched)
            eval->slots[*variable] = self->current.at[*variable];
        hg_arena_free(eval->arena);
    }
    eval->arena = self->arena;
}

static HgSymbolicValue refuse_atom(HgSymbolicEval *eval, G_GNUC_UNUSED const HgExpr *atom)
{
    eval->unsupported = true;
    return hg_symbolic_new_constant(eval, 0);
}

static void add_monitors(SystemBuilder *self)
{
    HgClaimMonitors *monitors = hg_claim_monitors_new(self->arena, self->system->query);
    HG_EACH (leaf, monitors->leaves) {
        if (!leaf->is_monitored)
            continue;
        add_range_variable(self, (HgType){.kind = HG_TYPE_BOOL, .high = true}, 1 << (leaf->premise == NULL));
        leaf->pending = 2 * self->system->circuit->latch_count;
    }
    self->system->monitors = monitors;
}

static HgSignal build_initial(SystemBuilder *self)
{
    HgSignals excluded = {0};
    HG_EACH (variable, self->system->variables)
        for (size_t value = 0; value < variable->values.count; value++)
            if (!(variable->initial_values >> value & 1))
                HG_PUSH(self->arena, excluded, variable->values.at[value]);
    return hg_circuit_build_any(self->system->circuit, excluded) ^ 1;
}

HgSymbolicSystem *hg_symbolic_system_new(HgArena *arena, const HgQuery *query, HgTrackedWords words)
{
    return hg_symbolic_system_new_with_cells(arena, query, words, 0);
}

HgSymbolicSystem *hg_symbolic_system_new_with_cells(HgArena *arena, const HgQuery *query,
                                                    HgTrackedWords words, uint32_t cell_count)
{
    const HgModel *model = query->model;
    if (!hg_symbolic_system_applies(model) || (cell_count > 0 && !hg_query_is_safety(query)))
        return NULL;
    const HgRulePairs pairs = hg_model_list_rule_pairs(arena, model);
    HgSymbolicSystem *system = HG_NEW(arena, HgSymbolicSystem, 1);
    *system = (HgSymbolicSystem){.model = model,
                                 .query = query,
                                 .cell_count = cell_count,
                                 .circuit = hg_circuit_new(arena),
                                 .alphabets = HG_NEW(arena, HgIndices, model->channels.count),
                                 .channel_variables = HG_NEW(arena, HgSpan, model->channels.count),
                                 .is_exact = HG_NEW(arena, bool, model->channels.count),
                                 .flag_keys = hg_intern_new(arena, 0)};
    SystemBuilder self = {.eval = {.evaluate_atom = refuse_atom, .unsupported = pairs.count > MAX_RULES},
                          .arena = arena,
                          .system = system,
                          .collects_alphabets = true};
    add_slots(&self);
    execute_all(&self, pairs);

    system->circuit = hg_circuit_new(arena);
    system->variables.count = self.current.count = self.faults.count = 0;
    self.collects_alphabets = false;
    add_slots(&self);
    for (HgIndex channel = 0; channel < model->channels.count && !self.eval.unsupported; channel++) {
        add_channel(&self, channel, words);
        self.eval.unsupported = system->variables.count > MAX_VARIABLES;
    }
    if (query->kind == HG_QUERY_FAIR_RUN)
        add_monitors(&self);
    execute_all(&self, pairs);
    if (self.eval.unsupported)
        return NULL;
    system->initial = build_initial(&self);
    system->flag_latches = HG_NEW(arena, uint64_t, system->circuit->latch_count / 64 + 1);
    HG_EACH (variable, system->flag_variables)
        hg_bit_set_add(system->flag_latches, system->variables.at[*variable].values.at[true] / 2);
    system->values = self.current.at;
    if (query->kind == HG_QUERY_FAIR_RUN)
        hg_encode_claim_monitors(system);
    system->writes = HG_NEW(arena, HgLatchWrites, system->circuit->latch_count + 1);
    for (HgIndex command = 0; command < system->commands.count; command++)
        HG_EACH (update, system->commands.at[command].updates)
            HG_PUSH(arena, system->writes[update->latch / 2], {command, update->next});
    system->overflow = hg_circuit_build_any(system->circuit, self.overflows);
    system->fault = hg_circuit_build_any(system->circuit, self.faults);
    return !hg_query_is_safety(query) || hg_encode_safety_target(system) ? system : NULL;
}
