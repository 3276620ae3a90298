#include "model/step.h"

#include "model/control.h"

#include <stdlib.h>

/* One action on a buffered channel. Its word is the model's, or starts at `offset` in `computed`. */
typedef struct {
    HgIndex channel, order;
    HgActionKind kind;
    HgWord word;
    size_t offset;
} Access;

typedef struct {
    HgEval eval;
    HgInterpreter *interpreter;
} CaseEval;

struct HgInterpreter {
    HgEval eval; /* over `slot_values`, falling back on `outer` */
    HgEval *outer;
    HgArena *arena;
    const HgModel *model;
    HgValue *slot_values; /* what this step has read or assigned; HG_ANY elsewhere */
    HgIndices read, assigned;
    HG_VECTOR(Access) accesses;
    HG_VECTOR(HgLetter) computed, joined;
    HG_VECTOR(HgTransfer) transfers;
    HG_VECTOR(HgWrite) writes;
    HG_VECTOR(HgPatch) patches;
    HG_VECTOR(int64_t) temporaries;
    bool lacks_letter; /* a receive or a handshake needs a letter outside the alphabet */
    bool must_fault;   /* a send does, so the result is a fault or nothing */
    HgLetter handshake_letter;
    HgTransfer handshake;
    HgStep step;
    HG_VECTOR(HgWrite) chosen; /* of hg_rule_visit_cases(), in the order of reading */
    size_t chosen_used;
};

static HgValue read_outer(HgEval *eval, HgIndex slot)
{
    HgInterpreter *interpreter = (HgInterpreter *)eval;
    HG_PUSH(interpreter->arena, interpreter->read, slot);
    return interpreter->slot_values[slot] = hg_eval_slot(interpreter->outer, slot);
}

HgInterpreter *hg_interpreter_new(HgArena *arena, const HgModel *model)
{
    HgInterpreter *interpreter = HG_NEW(arena, HgInterpreter, 1);
    interpreter->arena = arena;
    interpreter->model = model;
    interpreter->slot_values = hg_values_new_unassigned(arena, model);
    interpreter->eval = (HgEval){.values = interpreter->slot_values, .read_slot = read_outer};
    return interpreter;
}

static bool has_faulted(const HgInterpreter *interpreter)
{
    return interpreter->eval.fault.kind != HG_FAULT_NONE;
}

static int64_t evaluate_expr(HgInterpreter *interpreter, const HgExpr *expr, HgLocation location)
{
    if (has_faulted(interpreter))
        return expr->low;
    const int64_t value = hg_eval(&interpreter->eval, expr);
    if (has_faulted(interpreter) && interpreter->eval.fault.location.source == NULL)
        interpreter->eval.fault.location = location;
    return value;
}

static HgIndex evaluate_target(HgInterpreter *interpreter, const HgAction *action)
{
    return action->targets.first +
           (action->offset != NULL ? (HgIndex)evaluate_expr(interpreter, action->offset, action->location)
                                   : 0);
}

static HgLetter evaluate_letter(HgInterpreter *interpreter, const HgAction *action, uint32_t i)
{
    if (action->letters == NULL)
        return action->word.at[i];
    const int64_t letter = evaluate_expr(interpreter, action->letters[i], action->location);
    if (letter != HG_NO_LETTER)
        return (HgLetter)letter;
    /* The alphabet covers the sends of steps, not those before a fault. So execution continues after such a
     * send, with any letter: only the length of the word decides whether the fault is possible. */
    const bool is_buffered_send = action->kind == HG_ACTION_SEND &&
                                  interpreter->model->channels.at[action->targets.first].kind != HG_SYNC;
    *(is_buffered_send ? &interpreter->must_fault : &interpreter->lacks_letter) = true;
    return 0;
}

static void assign_slot(HgInterpreter *interpreter, HgIndex slot, HgValue value)
{
    HG_ASSERT(interpreter->model->slots.at[slot].type.low <= value &&
              value <= interpreter->model->slots.at[slot].type.high);
    HG_PUSH(interpreter->arena, interpreter->assigned, slot);
    interpreter->slot_values[slot] = value;
}

static void record_access(HgInterpreter *interpreter, const HgAction *action)
{
    Access access = {evaluate_target(interpreter, action), (HgIndex)interpreter->accesses.count, action->kind,
                     action->word, interpreter->computed.count};
    if (action->letters != NULL) {
        access.word.at = NULL;
        for (uint32_t i = 0; i < action->word.count; i++)
            HG_PUSH(interpreter->arena, interpreter->computed, evaluate_letter(interpreter, action, i));
    }
    if (has_faulted(interpreter))
        interpreter->lacks_letter = false; /* the fault precedes the access */
    else
        HG_PUSH(interpreter->arena, interpreter->accesses, access);
}

static void set_temporary(HgInterpreter *interpreter, HgIndex temporary, int64_t value)
{
    HG_RESERVE(interpreter->arena, interpreter->temporaries, (size_t)temporary + 1);
    interpreter->temporaries.at[temporary] = value;
    interpreter->eval.temporaries = interpreter->temporaries.at;
}

static void run_assignment(HgInterpreter *interpreter, const HgAction *action)
{
    const HgIndex slot = evaluate_target(interpreter, action);
    if (has_faulted(interpreter))
        return;
    const HgExpr *expr = action->value;
    const int64_t value = evaluate_expr(interpreter, expr, action->location);
    HgFault *fault = &interpreter->eval.fault;
    const HgSlot *target = &interpreter->model->slots.at[slot];
    if (!has_faulted(interpreter))
        assign_slot(interpreter, slot, (HgValue)value);
    else if (fault->kind == HG_FAULT_RANGE && expr->op == HG_OP_CHECK &&
             fault->location.offset == expr->check.location.offset && fault->low == target->type.low &&
             fault->high == target->type.high)
        fault->target = target->name;
}

/* Runs the actions first..end-1, up to a fault or a receive of a letter outside the alphabet. */
static void run_actions(HgInterpreter *interpreter, const HgRule *rule, size_t first, size_t end)
{
    for (size_t i = first; i < end && !has_faulted(interpreter) && !interpreter->lacks_letter; i++) {
        const HgAction *action = &rule->actions.at[i];
        if (action->kind <= HG_ACTION_EMPTY) {
            record_access(interpreter, action);
            continue;
        }
        if (action->kind == HG_ACTION_ASSIGN) {
            run_assignment(interpreter, action);
            continue;
        }
        const int64_t value = evaluate_expr(interpreter, action->value, action->location);
        if (has_faulted(interpreter))
            return;
        if (action->kind == HG_ACTION_LET)
            set_temporary(interpreter, action->targets.first, value);
        else if (action->kind == HG_ACTION_SKIP && value)
            i += action->skip;
        else if (action->kind == HG_ACTION_ASSERT && !value)
            interpreter->eval.fault = (HgFault){.kind = HG_FAULT_ASSERTION, .location = action->location};
    }
}

/* The outcome of a guard. A fault in the condition of a receive is deferred until that receive is done. */
typedef struct {
    bool is_false;
    size_t action_count; /* the actions to run */
    HgFault deferred;
} GuardResult;

static GuardResult evaluate_guard(HgInterpreter *interpreter, const HgRule *rule)
{
    const bool value = evaluate_expr(interpreter, rule->guard, rule->location);
    if (!has_faulted(interpreter))
        return (GuardResult){.is_false = !value, .action_count = rule->actions.count};
    const HgFault fault = interpreter->eval.fault;
    for (size_t i = rule->actions.count; i-- > 0;) {
        const HgExpr *prefix = rule->actions.at[i].guard_prefix;
        if (prefix == NULL)
            continue;
        interpreter->eval.fault.kind = HG_FAULT_NONE;
        hg_eval(&interpreter->eval, prefix);
        if (!has_faulted(interpreter))
            return (GuardResult){.action_count = i + 1, .deferred = fault};
    }
    interpreter->eval.fault = fault;
    return (GuardResult){0};
}

static void raise_deferred_fault(HgInterpreter *interpreter, const GuardResult *guard)
{
    if (guard->deferred.kind != HG_FAULT_NONE && !has_faulted(interpreter))
        interpreter->eval.fault = guard->deferred;
}

static int compare_accesses(gconstpointer a, gconstpointer b)
{
    const Access *left = a, *right = b;
    if (left->channel != right->channel)
        return left->channel < right->channel ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

/* The words of one kind among the accesses first..end, concatenated. Clears `constant` if it had to copy. */
static HgWord join_words(HgInterpreter *interpreter, const Access *first, const Access *end,
                         HgActionKind kind, bool *constant)
{
    const bool unordered = hg_channel_is_multiset(&interpreter->model->channels.at[first->channel]);
    const Access *last_match = NULL;
    size_t match_count = 0, length = 0;
    for (const Access *access = first; access < end; access++) {
        if (access->kind == kind) {
            last_match = access;
            match_count++;
            length += access->word.count;
        }
    }
    if (length == 0)
        return (HgWord){0};
    if (hg_model_is_counter(interpreter->model, first->channel))
        return (HgWord){interpreter->model->tokens.at, (uint32_t)length};
    if (match_count == 1 && last_match->word.at != NULL && (!unordered || length == 1))
        return last_match->word;
    *constant = false;
    hg_budget_charge(hg_arena_get_budget(interpreter->arena), (int64_t)length / 8);
    HgLetter *letters = interpreter->joined.at + interpreter->joined.count;
    for (const Access *access = first; access < end; access++) {
        if (access->kind != kind || access->word.count == 0)
            continue;
        memcpy(interpreter->joined.at + interpreter->joined.count,
               access->word.at != NULL ? access->word.at : interpreter->computed.at + access->offset,
               access->word.count * sizeof *letters);
        interpreter->joined.count += access->word.count;
    }
    if (unordered)
        hg_letters_sort(letters, (uint32_t)length);
    return (HgWord){letters, (uint32_t)length};
}

/* Reserves space for all that join_words() can copy, so that its results are not invalidated. */
static void reserve_joined(HgInterpreter *interpreter)
{
    size_t capacity = 0;
    HG_EACH (access, interpreter->accesses)
        capacity += hg_model_count_stored_letters(interpreter->model, access->channel, access->word);
    HG_RESERVE(interpreter->arena, interpreter->joined, capacity);
}

/* False if the step both receives from a channel and tests that it is empty, which is unsatisfiable. */
static bool gather_transfers(HgInterpreter *interpreter)
{
    if (interpreter->accesses.count == 0)
        return true;
    HG_SORT(interpreter->accesses, compare_accesses);
    reserve_joined(interpreter);
    const Access *last = interpreter->accesses.at + interpreter->accesses.count;
    for (const Access *first = interpreter->accesses.at, *end = first; first < last; first = end) {
        HgTransfer transfer = {.channel = first->channel, .constant = true};
        for (; end < last && end->channel == first->channel; end++) {
            transfer.tests_empty |= end->kind == HG_ACTION_EMPTY;
            transfer.resets |= end->kind == HG_ACTION_RESET;
            if (end->kind == HG_ACTION_INHIBIT)
                transfer.inhibit_threshold = end->word.count;
        }
        transfer.receives = join_words(interpreter, first, end, HG_ACTION_RECEIVE, &transfer.constant);
        transfer.sends = join_words(interpreter, first, end, HG_ACTION_SEND, &transfer.constant);
        if (transfer.tests_empty && transfer.receives.count > 0)
            return false;
        HG_PUSH(interpreter->arena, interpreter->transfers, transfer);
    }
    interpreter->step.transfers.at = interpreter->transfers.at;
    interpreter->step.transfers.count = (uint32_t)interpreter->transfers.count;
    return true;
}

static void gather_writes(HgInterpreter *interpreter)
{
    hg_indices_normalize(&interpreter->assigned);
    HG_EACH (index, interpreter->assigned) {
        const HgSlot *slot = &interpreter->model->slots.at[*index];
        HG_PUSH(interpreter->arena, interpreter->writes, {*index, interpreter->slot_values[*index]});
        if (interpreter->patches.count == 0 ||
            interpreter->patches.at[interpreter->patches.count - 1].word != slot->word)
            HG_PUSH(interpreter->arena, interpreter->patches, {slot->word, UINT64_MAX, 0});
        HgPatch *patch = &interpreter->patches.at[interpreter->patches.count - 1];
        patch->keep &= ~(slot->mask << slot->shift);
        patch->set |= (uint64_t)((int64_t)interpreter->slot_values[*index] - slot->type.low) << slot->shift;
    }
    interpreter->step.writes.at = interpreter->writes.at;
    interpreter->step.writes.count = (uint32_t)interpreter->writes.count;
    interpreter->step.patches.at = interpreter->patches.at;
    interpreter->step.patches.count = (uint32_t)interpreter->patches.count;
}

static void begin_step(HgInterpreter *interpreter, HgEval *outer, HgIndex rule, HgIndex partner)
{
    HG_EACH (slot, interpreter->read)
        interpreter->slot_values[*slot] = HG_ANY;
    HG_EACH (slot, interpreter->assigned)
        interpreter->slot_values[*slot] = HG_ANY;
    interpreter->read.count = interpreter->assigned.count = interpreter->accesses.count =
        interpreter->computed.count = 0;
    interpreter->joined.count = interpreter->transfers.count = interpreter->writes.count =
        interpreter->patches.count = 0;
    interpreter->outer = outer;
    interpreter->lacks_letter = interpreter->must_fault = false;
    interpreter->eval.fault.kind = HG_FAULT_NONE;
    interpreter->step = (HgStep){.id = HG_NONE, .rule = rule, .partner = partner};
}

static const HgStep *finish_step(HgInterpreter *interpreter)
{
    if (interpreter->lacks_letter || (interpreter->must_fault && !has_faulted(interpreter)))
        return NULL;
    if (has_faulted(interpreter))
        interpreter->step.fault = &interpreter->eval.fault;
    else
        gather_writes(interpreter);
    return gather_transfers(interpreter) ? &interpreter->step : NULL;
}

static HgIndex get_state_slot(const HgInterpreter *interpreter, const HgRule *rule)
{
    return interpreter->model->components.at[rule->component].slot;
}

static bool is_at_source(HgInterpreter *interpreter, const HgRule *rule)
{
    return hg_eval_slot(&interpreter->eval, get_state_slot(interpreter, rule)) == rule->source;
}

/* Evaluates the sync action of `rule` as the handshake. */
static void make_offer(HgInterpreter *interpreter, const HgRule *rule)
{
    const HgAction *action = &rule->actions.at[0];
    interpreter->handshake = (HgTransfer){.channel = evaluate_target(interpreter, action)};
    interpreter->handshake_letter = evaluate_letter(interpreter, action, 0);
    interpreter->lacks_letter &= !has_faulted(interpreter);
    const HgWord word = {&interpreter->handshake_letter, 1};
    *(action->kind == HG_ACTION_SEND ? &interpreter->handshake.sends : &interpreter->handshake.receives) =
        word;
}

static bool try_offer(HgInterpreter *interpreter, const HgRule *rule, HgActionKind side, GuardResult *guard)
{
    if (!hg_rule_is_sync(interpreter->model, rule) || rule->actions.at[0].kind != side)
        return false;
    *guard = evaluate_guard(interpreter, rule);
    if (guard->is_false)
        return false;
    make_offer(interpreter, rule);
    return !has_faulted(interpreter) && !interpreter->lacks_letter;
}

static const HgStep *interpret_handshake(HgInterpreter *interpreter, const HgRule *sender,
                                         const HgRule *receiver)
{
    GuardResult sender_guard, receiver_guard;
    if (sender->component == receiver->component || !is_at_source(interpreter, receiver) ||
        !try_offer(interpreter, sender, HG_ACTION_SEND, &sender_guard))
        return NULL;
    const HgIndex channel = interpreter->handshake.channel;
    const HgLetter letter = interpreter->handshake_letter;
    if (!try_offer(interpreter, receiver, HG_ACTION_RECEIVE, &receiver_guard) ||
        interpreter->handshake.channel != channel || interpreter->handshake_letter != letter)
        return NULL;
    interpreter->handshake.sends = interpreter->handshake.receives;
    interpreter->step.handshake = &interpreter->handshake;
    if (receiver_guard.action_count == 1)
        raise_deferred_fault(interpreter, &receiver_guard);
    run_actions(interpreter, sender, 1, sender_guard.action_count);
    raise_deferred_fault(interpreter, &sender_guard);
    run_actions(interpreter, receiver, 1, receiver_guard.action_count);
    raise_deferred_fault(interpreter, &receiver_guard);
    assign_slot(interpreter, get_state_slot(interpreter, sender), sender->target);
    assign_slot(interpreter, get_state_slot(interpreter, receiver), receiver->target);
    return finish_step(interpreter);
}

const HgStep *hg_interpret(HgInterpreter *interpreter, HgEval *eval, HgIndex rule, HgIndex partner)
{
    HG_ASSERT(rule < interpreter->model->rules.count);
    begin_step(interpreter, eval, rule, partner);
    const HgRule *active_rule = &interpreter->model->rules.at[rule];
    if (!is_at_source(interpreter, active_rule))
        return NULL;
    if (partner != HG_NONE)
        return interpret_handshake(interpreter, active_rule, &interpreter->model->rules.at[partner]);
    const GuardResult guard = evaluate_guard(interpreter, active_rule);
    if (guard.is_false)
        return NULL;
    if (hg_rule_is_sync(interpreter->model, active_rule)) {
        make_offer(interpreter, active_rule);
        if (!has_faulted(interpreter))
            interpreter->step.handshake = &interpreter->handshake;
    } else {
        run_actions(interpreter, active_rule, 0, guard.action_count);
        raise_deferred_fault(interpreter, &guard);
        assign_slot(interpreter, get_state_slot(interpreter, active_rule), active_rule->target);
    }
    return finish_step(interpreter);
}

/* The values to enumerate for an unassigned slot: its type, or for the component's state the rule's source.
 */
static HgType get_candidate_values(const HgInterpreter *interpreter, HgIndex slot)
{
    HgType type = interpreter->model->slots.at[slot].type;
    const HgIndex active_rules[] = {interpreter->step.rule, interpreter->step.partner};
    for (size_t i = 0; i < G_N_ELEMENTS(active_rules) && active_rules[i] != HG_NONE; i++)
        if (get_state_slot(interpreter, &interpreter->model->rules.at[active_rules[i]]) == slot)
            type.low = type.high = interpreter->model->rules.at[active_rules[i]].source;
    return type;
}

/* A step reads each slot once, in an order fixed by the values so far, so the choices form a stack. */
static HgValue choose_value(HgEval *eval, HgIndex slot)
{
    HgInterpreter *interpreter = ((CaseEval *)eval)->interpreter;
    if (interpreter->chosen_used == interpreter->chosen.count)
        HG_PUSH(interpreter->arena, interpreter->chosen, {slot, get_candidate_values(interpreter, slot).low});
    return interpreter->chosen.at[interpreter->chosen_used++].value;
}

static bool advance_case(HgInterpreter *interpreter)
{
    for (; interpreter->chosen.count > 0; interpreter->chosen.count--) {
        HgWrite *last = &interpreter->chosen.at[interpreter->chosen.count - 1];
        if (last->value < get_candidate_values(interpreter, last->slot).high) {
            last->value++;
            return true;
        }
    }
    return false;
}

bool hg_rule_visit_cases(HgInterpreter *interpreter, const HgValue *values, HgIndex rule, HgIndex partner,
                         HgCaseVisitor visit, gpointer data)
{
    CaseEval case_eval = {{.values = values, .read_slot = choose_value}, interpreter};
    interpreter->chosen.count = 0;
    do {
        interpreter->chosen_used = 0;
        const HgStep *step = hg_interpret(interpreter, &case_eval.eval, rule, partner);
        hg_budget_charge(hg_arena_get_budget(interpreter->arena), 1 + (int64_t)interpreter->read.count / 4);
        if (step != NULL && !hg_step_is_offer(step) &&
            !visit(data, step, interpreter->chosen.at, interpreter->chosen.count))
            return false;
    } while (advance_case(interpreter));
    return true;
}
