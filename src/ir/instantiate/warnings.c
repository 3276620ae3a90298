/* Likely mistakes that need no search. What a constant disables is not reported. */
#include "ir/instantiate/instantiator.h"
#include "util/suggestion.h"

enum { MAX_VALUATIONS = 1024, MAX_GUARD_WORK = 1 << 20 };

/* Some statement sends this message on one of these channels, or receives it. */
typedef struct {
    HgIndex channel, message; /* ids of symbols */
    uint32_t kind;            /* HG_IR_SEND or HG_IR_RECEIVE */
} TransferKey;

/* The latest rules that need a channel to be empty, and to have a message. */
typedef struct {
    const HgIrRule *tests_empty, *receives;
} ChannelUse;

typedef struct {
    HgInstantiator *instantiator;
    HgModel *model;
    HgIntern *transfers;
    ChannelUse *channel_uses;
    HgValue *values;
    HgIndices slots;
    uint64_t guard_work;
} Linter;

static void check_states(const Linter *linter, const HgIrSymbol *symbol)
{
    const HgIrComponent *component = symbol->component;
    HgArena *scratch = linter->instantiator->scratch;
    bool *is_entered = HG_NEW(scratch, bool, component->states.count);
    HG_EACH (state, component->initial)
        is_entered[*state] = true;
    HG_EACH (rule, component->rules)
        is_entered[rule->target] |= rule->sources.count > 1 || rule->sources.at[0] != rule->target;
    HG_EACH (state, component->states) {
        if (is_entered[(*state)->ordinal] || linter->model->warnings.count == HG_MAX_WARNINGS)
            continue;
        HgSuggestion suggestion = {.name = (*state)->name};
        HG_EACH (other, component->states)
            if (is_entered[(*other)->ordinal] && !g_ascii_isdigit((*other)->name[0]))
                hg_suggestion_offer(&suggestion, (*other)->name);
        hg_model_warn(linter->model, (*state)->location, "no rule of `%s` leads to the state `%s`%s",
                      symbol->name, (*state)->name, hg_suggestion_format(scratch, &suggestion));
    }
}

static void record_transfers(const Linter *linter, const HgIrStatements *statements)
{
    HG_EACH (statement, *statements) {
        for (uint32_t i = 0; statement->kind <= HG_IR_SEND && i < statement->args.count; i++) {
            const TransferKey key = {statement->target->symbol->id, statement->args.at[i]->symbol->id,
                                     statement->kind};
            hg_intern(linter->transfers, &key, sizeof key);
        }
        record_transfers(linter, &statement->body);
        record_transfers(linter, &statement->else_body);
    }
}

/* False after a warning. The initial contents may depend on a constant, so any at all allow a receive. */
static bool check_transfer(const Linter *linter, const HgIrStatement *statement)
{
    const HgIrSymbol *symbol = statement->target->symbol;
    const HgChannel *channel =
        &linter->model->channels.at[hg_get_array(linter->instantiator, statement->target)->first];
    const bool is_receive = statement->kind == HG_IR_RECEIVE;
    if (is_receive ? channel->initial.count > 0 || channel->initial_open : channel->kind != HG_SYNC)
        return true;
    HG_EACH (letter, statement->args) {
        const TransferKey opposite = {symbol->id, (*letter)->symbol->id,
                                      is_receive ? HG_IR_SEND : HG_IR_RECEIVE};
        if ((*letter)->repeat != NULL ||
            hg_intern_find(linter->transfers, &opposite, sizeof opposite) != HG_NONE)
            continue;
        hg_model_warn(linter->model, (*letter)->location,
                      "this rule can never be enabled: nothing %s `%s` on `%s`",
                      is_receive ? "sends" : "receives", (*letter)->symbol->name, symbol->name);
        return false;
    }
    return true;
}

static void check_actions(const Linter *linter, const HgIrRule *rule)
{
    HG_EACH (statement, rule->statements) {
        if (statement->kind <= HG_IR_SEND && !check_transfer(linter, statement))
            return;
        if ((statement->kind != HG_IR_RECEIVE && statement->kind != HG_IR_EMPTY) ||
            statement->target->args.count > 0)
            continue;
        ChannelUse *use = &linter->channel_uses[hg_get_array(linter->instantiator, statement->target)->first];
        *(statement->kind == HG_IR_EMPTY ? &use->tests_empty : &use->receives) = rule;
        if (use->tests_empty == use->receives) {
            hg_model_warn(linter->model, statement->location,
                          "this rule can never be enabled: it receives from `%s` and needs it empty",
                          statement->target->symbol->name);
            return;
        }
    }
}

/* Tries every valuation of the slots that `guard` reads; true if there are too many. */
static bool may_hold(Linter *linter, const HgExpr *guard)
{
    const HgSlot *slots = linter->model->slots.at;
    if (linter->guard_work > MAX_GUARD_WORK)
        return true;
    linter->slots.count = 0;
    hg_expr_list_slots(linter->instantiator->scratch, guard, &linter->slots);
    const size_t cost = linter->slots.count + 1;
    linter->guard_work += cost;
    hg_indices_normalize(&linter->slots);
    HG_EACH (slot, linter->slots)
        linter->values[*slot] = slots[*slot].type.low;
    for (uint32_t count = 0; count < MAX_VALUATIONS && (linter->guard_work += cost) <= MAX_GUARD_WORK;
         count++) {
        if (hg_eval_state(guard, linter->values, NULL))
            return true;
        const HgIndex *slot = linter->slots.at;
        size_t i = 0;
        for (; i < linter->slots.count && linter->values[slot[i]] == slots[slot[i]].type.high; i++)
            linter->values[slot[i]] = slots[slot[i]].type.low;
        if (i == linter->slots.count)
            return false;
        linter->values[slot[i]]++;
    }
    return true;
}

/* Whether the guard of each instance of `rule` is that of its text, with no constant or bound name. */
static bool has_fixed_guard(const Linter *linter, const HgIrRule *rule)
{
    HG_EACH (binder, rule->binders)
        if ((*binder)->binder.set != NULL)
            return false;
    const bool may_be_resolved = linter->model->letter_table != NULL && rule->statements.count > 0;
    return !may_be_resolved && !(rule->guard->uses & (HG_USES_CONSTANTS | HG_USES_BINDERS));
}

static void check_guards(Linter *linter, const HgIrSymbol *symbol)
{
    enum { NO_INSTANCE, UNSATISFIABLE, SATISFIABLE };
    const HgModel *model = linter->model;
    const HgIrRule *rules = symbol->component->rules.at;
    const HgArray *array = &hg_get_symbol_instance(linter->instantiator, symbol)->array;
    const HgSpan members = {array->first, hg_array_count_members(array, 0)};
    uint8_t *statuses = HG_NEW(linter->instantiator->scratch, uint8_t, symbol->component->rules.count);
    for (HgIndex i = model->components.at[members.first].rules.first;
         i < model->rules.count && hg_span_has(members, model->rules.at[i].component); i++) {
        const size_t index = model->rules.at[i].number - 1;
        if (statuses[index] != SATISFIABLE && has_fixed_guard(linter, &rules[index]))
            statuses[index] = may_hold(linter, model->rules.at[i].guard) ? SATISFIABLE : UNSATISFIABLE;
    }
    for (size_t i = 0; i < symbol->component->rules.count; i++)
        if (statuses[i] == UNSATISFIABLE && rules[i].guard->args.count > 0)
            hg_model_warn(linter->model, rules[i].guard->args.at[0]->location,
                          "this rule can never be enabled: its guard is always false");
}

void hg_add_warnings(HgInstantiator *self)
{
    const HgIr *ir = self->instance->ir;
    Linter linter = {.instantiator = self,
                     .model = self->open_model,
                     .transfers = hg_intern_new(self->scratch, sizeof(TransferKey)),
                     .channel_uses = HG_NEW(self->scratch, ChannelUse, self->model->channels.count),
                     .values = HG_NEW(self->scratch, HgValue, self->model->slots.count)};
    HG_EACH (symbol, ir->symbols) {
        if ((*symbol)->kind == HG_SYMBOL_ACTION)
            record_transfers(&linter, (*symbol)->action.body);
        if ((*symbol)->kind == HG_SYMBOL_COMPONENT)
            HG_EACH (rule, (*symbol)->component->rules)
                record_transfers(&linter, &rule->statements);
    }
    HG_EACH (symbol, ir->declarations) {
        if ((*symbol)->kind != HG_SYMBOL_COMPONENT)
            continue;
        check_states(&linter, *symbol);
        check_guards(&linter, *symbol);
        HG_EACH (rule, (*symbol)->component->rules)
            check_actions(&linter, rule);
    }
}
