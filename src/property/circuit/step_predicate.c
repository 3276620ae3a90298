#include "property/circuit/step_predicate.h"

#include "property/circuit/target.h"

#include <stdlib.h>

/* `use` is NULL for a handshake. */
typedef struct {
    HgIndex command;
    const HgChannelUse *use;
} ChannelUser;

typedef HG_VECTOR(ChannelUser) ChannelUsers;

struct HgStepEncoder {
    HgArena *arena;
    const HgSymbolicSystem *system;
    HgIndices *rule_commands;    /* for each rule */
    ChannelUsers *channel_users; /* for each channel */
};

HgSignal hg_step_predicate_get_signal(HgStepPredicate predicate, HgIndex command)
{
    const HgCommandCase *found = HG_FIND(predicate.cases, command);
    return found != NULL ? found->signal : predicate.otherwise;
}

HgStepEncoder *hg_step_encoder_new(HgArena *arena, const HgSymbolicSystem *system)
{
    const HgModel *model = system->model;
    HgStepEncoder *self = HG_NEW(arena, HgStepEncoder, 1);
    *self = (HgStepEncoder){arena, system, HG_NEW(arena, HgIndices, model->rules.count),
                            HG_NEW(arena, ChannelUsers, model->channels.count)};
    for (HgIndex index = 0; index < system->commands.count; index++) {
        const HgGuardedCommand *command = &system->commands.at[index];
        HG_PUSH(arena, self->rule_commands[command->rules.rule], index);
        HG_EACH (use, command->uses)
            HG_PUSH(arena, self->channel_users[use->channel], {index, use});
        if (command->rules.partner == HG_NONE)
            continue;
        HG_PUSH(arena, self->rule_commands[command->rules.partner], index);
        const HgSpan channels = model->rules.at[command->rules.rule].actions.at[0].targets;
        for (HgIndex channel = channels.first; hg_span_has(channels, channel); channel++)
            HG_PUSH(arena, self->channel_users[channel], {index, NULL});
    }
    return self;
}

static HgStepPredicate negate_predicate(HgStepPredicate predicate)
{
    HG_EACH (item, predicate.cases)
        item->signal ^= 1;
    predicate.otherwise ^= 1;
    return predicate;
}

/* Sorts the cases of an event, which is false otherwise, and joins those of one command by disjunction. */
static HgStepPredicate normalize_event(HgStepEncoder *self, HgStepPredicate event)
{
    HgStepPredicate result = {0};
    HG_SORT(event.cases, hg_compare_indices);
    HG_EACH (item, event.cases) {
        HgCommandCase *last = result.cases.count > 0 ? &result.cases.at[result.cases.count - 1] : NULL;
        if (last != NULL && last->command == item->command)
            last->signal = hg_circuit_build_or(self->system->circuit, last->signal, item->signal);
        else
            HG_PUSH(self->arena, result.cases, *item);
    }
    return result;
}

/* Whether `use` transfers the letter of `word`, or any letter if that is empty. */
static HgSignal encode_transfer(HgStepEncoder *self, const HgChannelUse *use, HgActionKind kind, HgWord word)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    const HgSignal has_letter = use->kind != kind ? HG_SIGNAL_FALSE
                                : word.count == 0 ? HG_SIGNAL_TRUE
                                                  : hg_symbolic_get_signal(use->letter, word.at[0]);
    return has_letter == HG_SIGNAL_FALSE
               ? HG_SIGNAL_FALSE
               : hg_circuit_build_and(self->system->circuit, use->condition, has_letter);
}

/* True wherever the event may occur if `is_may`, and otherwise only where it does. The commands do not record
 * the letter of a handshake, nor a channel that is computed. */
static HgStepPredicate encode_event(HgStepEncoder *self, const HgExpr *event, bool is_may)
{
    const HgSymbolicSystem *system = self->system;
    HgStepPredicate result = {0};
    if (event->op == HG_OP_TAKES) {
        HG_EACH (rule, event->rules)
            HG_EACH (command, self->rule_commands[*rule])
                HG_PUSH(self->arena, result.cases, {*command, HG_SIGNAL_TRUE});
        return normalize_event(self, result);
    }
    const HgSpan channels = event->message.channels;
    const HgActionKind kind = event->op == HG_OP_SENT ? HG_ACTION_SEND : HG_ACTION_RECEIVE;
    for (HgIndex channel = channels.first; hg_span_has(channels, channel); channel++) {
        HG_EACH (user, self->channel_users[channel]) {
            const HgRule *rule = &system->model->rules.at[system->commands.at[user->command].rules.rule];
            const HgSignal signal =
                user->use != NULL
                    ? encode_transfer(self, user->use, kind, event->message.word)
                    : is_may || (event->message.word.count == 0 && rule->actions.at[0].targets.count == 1);
            if (signal != HG_SIGNAL_FALSE)
                HG_PUSH(self->arena, result.cases, {user->command, signal});
        }
    }
    return normalize_event(self, result);
}

/* True only where ENABLED or READY is true. */
static HgSignal encode_certain_enabledness(HgStepEncoder *self, const HgExpr *atom)
{
    const HgSymbolicSystem *system = self->system;
    HgSignals alternatives = {0};
    if (atom->op == HG_OP_ENABLED) {
        const HgStepPredicate event = hg_encode_certain_step_formula(self, atom->args.at[0], true);
        HG_EACH (item, event.cases)
            HG_PUSH(
                self->arena, alternatives,
                hg_circuit_build_and(system->circuit, item->signal,
                                     hg_encode_enabled(system, &system->commands.at[item->command], NULL)));
    } else if (system->model->channels.at[atom->message.channels.first].kind == HG_LOSSY) {
        HG_EACH (user, self->channel_users[atom->message.channels.first]) {
            const HgSignal receives = encode_transfer(self, user->use, HG_ACTION_RECEIVE, atom->message.word);
            if (receives != HG_SIGNAL_FALSE)
                HG_PUSH(self->arena, alternatives,
                        hg_circuit_build_and(
                            system->circuit, receives,
                            hg_encode_enabled(system, &system->commands.at[user->command], user->use)));
        }
    }
    return hg_circuit_build_any(system->circuit, alternatives);
}

static HgStepPredicate encode_connective(HgStepEncoder *self, const HgExpr *formula, bool expected)
{
    const uint32_t count = formula->args.count;
    const int64_t threshold = (formula->op == HG_OP_AND) == expected ? count : 1;
    HgStepPredicate *operands = HG_NEW(self->arena, HgStepPredicate, count), result = {0};
    HgIndices commands = {0};
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = hg_encode_step_formula(self, formula->args.at[i], expected);
        HG_EACH (item, operands[i].cases)
            HG_PUSH(self->arena, commands, item->command);
    }
    HG_PUSH(self->arena, commands, HG_NONE);
    hg_indices_normalize(&commands);
    HgSignal *inputs = HG_NEW(self->arena, HgSignal, count);
    HG_EACH (command, commands) {
        for (uint32_t i = 0; i < count; i++)
            inputs[i] = hg_step_predicate_get_signal(operands[i], *command);
        result.otherwise = hg_circuit_build_threshold(self->system->circuit, threshold, inputs, count);
        if (*command != HG_NONE)
            HG_PUSH(self->arena, result.cases, {*command, result.otherwise});
    }
    return result;
}

HgStepPredicate hg_encode_step_formula(HgStepEncoder *self, const HgExpr *formula, bool expected)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    if (!(formula->uses & (HG_USES_EVENTS | HG_USES_ENABLED)))
        return (HgStepPredicate){.otherwise = hg_encode_formula(self->system, formula, expected)};
    switch (formula->op) {
    case HG_OP_NOT:
        return hg_encode_step_formula(self, formula->args.at[0], !expected);
    case HG_OP_AND:
    case HG_OP_OR:
        return encode_connective(self, formula, expected);
    case HG_OP_TAKES:
    case HG_OP_SENT:
    case HG_OP_RECEIVED:
        return expected ? encode_event(self, formula, true)
                        : negate_predicate(encode_event(self, formula, false));
    case HG_OP_ENABLED:
    case HG_OP_READY:
        return (HgStepPredicate){.otherwise = expected ? HG_SIGNAL_TRUE
                                                       : encode_certain_enabledness(self, formula) ^ 1};
    default:
        return (HgStepPredicate){.otherwise = HG_SIGNAL_TRUE};
    }
}

HgStepPredicate hg_encode_certain_step_formula(HgStepEncoder *self, const HgExpr *formula, bool expected)
{
    return negate_predicate(hg_encode_step_formula(self, formula, !expected));
}
