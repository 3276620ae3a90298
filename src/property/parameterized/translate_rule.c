/* Rules as commands: one for each form of the component's indices and of the rule's binders. */
#include "property/parameterized/translator.h"

enum { MAX_COMMANDS = 4096 };

/* One side of a step, with its binders' values. */
typedef struct {
    const HgIrSymbol *component;
    const HgIrRule *rule;
    HgDatum member;
    HG_VECTOR(HgDatumCases) values; /* in the order of hg_rule_get_parameter() */
    HgFol guard, guard_fault;
    uint64_t parameters;
    HgIndex last_binder;
    bool uses_inputs;
    HgDatumCases handshake; /* tuples of the `sync` channel's indices and the message */
} Participant;

typedef struct {
    HgTranslator *translator;
    HgFolList faults;
    const Participant *sender; /* while its partners are listed; otherwise NULL */
} RuleTranslator;

void hg_translator_begin_step(HgTranslator *self)
{
    self->path = self->enabled = HG_FOL_TRUE;
    self->fault = self->miscount = HG_FOL_FALSE;
    self->is_guard_exact = true;
    self->last_binder = HG_NONE;
}

static void reset_tables(HgTranslator *self, bool includes_channels)
{
    HG_EACH (storage, self->storages) {
        const HgIrSymbol *symbol = (*storage)->table.symbol;
        if (includes_channels || symbol == NULL || symbol->kind != HG_SYMBOL_CHANNEL)
            hg_storage_reset(self, *storage);
    }
}

void hg_translator_collect_updates(HgTranslator *self, HgTemplateCommand *command, bool includes_unchanged)
{
    const HgFol *after = HG_COPY(self->arena, HgFol, self->values.at, self->values.count);
    reset_tables(self, true);
    for (HgIndex index = 0; index < self->system->fields.count; index++) {
        const HgTemplateField *field = &self->system->fields.at[index];
        const HgIndex offset = self->value_offsets.at[index];
        if (field->table->role != HG_TABLE_ROLE_INPUT &&
            (includes_unchanged ||
             memcmp(after + offset, self->values.at + offset, field->value_count * sizeof(HgFol)) != 0))
            HG_PUSH(self->arena, command->updates, {index, after + offset});
    }
}

static void select_participant(HgTranslator *self, const Participant *participant)
{
    for (size_t i = 0; i < participant->values.count; i++)
        hg_translator_bind(self, hg_rule_get_parameter(participant->component, participant->rule, i),
                           participant->values.at[i], HG_FOL_FALSE);
    self->member = participant->member;
    self->last_binder = participant->last_binder;
    self->location = participant->rule->location;
}

static void run_actions(HgTranslator *self, const Participant *participant)
{
    select_participant(self, participant);
    hg_translate_statements(self, participant->rule->statements,
                            hg_rule_get_handshake(participant->rule) != NULL);
    const HgIrComponent *component = participant->component->component;
    if (component->states.count > 1 && (participant->rule->sources.count > 1 ||
                                        participant->rule->sources.at[0] != participant->rule->target))
        hg_storage_write(
            self, self->symbols[participant->component->id].storage,
            (HgDatumCase){HG_FOL_TRUE, 0, participant->member},
            hg_cases_from_datum(self, hg_datum_from_constant((int32_t)participant->rule->target)));
}

static void add_closed_formula(HgTranslator *self, HgFolList *list, uint64_t parameters, HgFol formula)
{
    if (formula != HG_FOL_FALSE)
        HG_PUSH(self->arena, *list, hg_fol_build_exists(self->store, parameters, formula));
}

/* `second` is the receiver of a handshake, or NULL. */
static void add_command(RuleTranslator *rules, const Participant *first, const Participant *second,
                        HgFol guard)
{
    HgTranslator *self = rules->translator;
    HgTemplateCommand command = {first->component, .rule = first->rule, .member = first->member,
                                 .parameters = first->parameters | (second != NULL ? second->parameters : 0)};
    if (self->system->commands.count == MAX_COMMANDS)
        hg_translator_refuse(self, "this many values of the rules' binders");
    hg_translator_begin_step(self);
    self->enabled = guard;
    self->sender = hg_translator_new_variable(self);
    for (int pass = 0; pass < 2; pass++) {
        self->is_sending = pass == 1;
        self->uses_sender = false;
        reset_tables(self, false);
        run_actions(self, first);
        if (second != NULL)
            run_actions(self, second);
        if (pass == 0)
            command.fault = self->fault;
    }
    command.parameters |= self->uses_sender ? hg_fol_get_variable_bit(self->sender) : 0;
    command.guard = self->enabled;
    command.is_guard_exact =
        self->is_guard_exact && !first->uses_inputs && (second == NULL || !second->uses_inputs);
    hg_translator_collect_updates(self, &command, false);
    add_closed_formula(self, &rules->faults, command.parameters, command.fault);
    command.fault = hg_fol_build_any(
        self->store,
        (HgFol[]){command.fault, first->guard_fault, second != NULL ? second->guard_fault : HG_FOL_FALSE}, 3);
    add_closed_formula(self, &self->system->targets, command.parameters, self->miscount);
    if (command.guard != HG_FOL_FALSE)
        HG_PUSH(self->arena, self->system->commands, command);
}

static void translate_rules(RuleTranslator *rules);

static void add_handshake(RuleTranslator *rules, const Participant *sender, const Participant *receiver)
{
    HgTranslator *self = rules->translator;
    HgFol matches = HG_FOL_FALSE;
    HG_EACH (offer, sender->handshake)
        matches = hg_fol_build_or(
            self->store, matches,
            hg_case_build_some(self, *offer,
                               hg_cases_build_contains(self, receiver->handshake, offer->datum)));
    const HgFol is_same = sender->component == receiver->component
                              ? hg_datum_build_equal(self, sender->member, receiver->member)
                              : HG_FOL_FALSE;
    const HgFol guard = hg_fol_build_all(
        self->store, (HgFol[]){sender->guard, receiver->guard, matches, hg_fol_negate(is_same)}, 4);
    if (guard != HG_FOL_FALSE)
        add_command(rules, sender, receiver, guard);
}

/* Every binder has a value. `fault` is where evaluating their ranges faults. */
static void translate_instance(RuleTranslator *rules, Participant participant, HgFol fault)
{
    HgTranslator *self = rules->translator;
    const HgIrRule *rule = participant.rule;
    HgFol is_at_source = HG_FOL_FALSE;
    HG_EACH (source, rule->sources) {
        const HgDatumCases states = hg_storage_read(self, self->symbols[participant.component->id].storage,
                                                    hg_cases_from_datum(self, participant.member));
        is_at_source =
            hg_fol_build_or(self->store, is_at_source,
                            hg_cases_build_contains(self, states, hg_datum_from_constant((int32_t)*source)));
    }
    self->fault = HG_FOL_FALSE;
    const HgFol guard = hg_translate_condition(self, rule->guard);
    hg_translator_end_scope(self, fault, participant.guard, 0);
    participant.guard = hg_fol_build_all(self->store, (HgFol[]){participant.guard, is_at_source, guard}, 3);
    const HgIrStatement *handshake = hg_rule_get_handshake(rule);
    if (handshake != NULL) {
        const HgFol outer_fault = hg_translator_begin_scope(self);
        const HgDatumCases keys = hg_translate_key(self, handshake->target);
        participant.handshake = hg_cases_append(self, keys, hg_translate_key(self, handshake->args.at[0]));
        hg_translator_end_scope(self, outer_fault, participant.guard, 0);
    }
    participant.guard_fault = hg_fol_build_and(self->store, is_at_source, self->fault);
    if (rules->sender != NULL) {
        add_handshake(rules, rules->sender, &participant);
        return;
    }
    add_closed_formula(self, &rules->faults, participant.parameters, participant.guard_fault);
    if (participant.guard == HG_FOL_FALSE)
        return;
    if (handshake == NULL) {
        add_command(rules, &participant, NULL, participant.guard);
    } else if (handshake->kind == HG_IR_SEND) {
        rules->sender = &participant;
        translate_rules(rules);
        rules->sender = NULL;
    }
}

static void bind_next(RuleTranslator *rules, Participant participant, HgFol fault);

static void bind_value(RuleTranslator *rules, Participant participant, HgDatumCases value, HgFol fault)
{
    const __typeof__(participant.values) earlier = participant.values;
    participant.values = (__typeof__(participant.values)){0};
    HG_APPEND(rules->translator->arena, participant.values, earlier);
    HG_PUSH(rules->translator->arena, participant.values, value);
    bind_next(rules, participant, fault);
}

static void bind_next(RuleTranslator *rules, Participant participant, HgFol fault)
{
    HgTranslator *self = rules->translator;
    const HgIndex next_variable = self->next_variable;
    const HgIrSymbol *binder =
        hg_rule_get_parameter(participant.component, participant.rule, participant.values.count);
    select_participant(self, &participant);
    self->fault = HG_FOL_FALSE;
    if (binder == NULL) {
        translate_instance(rules, participant, fault);
    } else if (binder->type->kind == HG_IR_TYPE_SET && binder->binder.set == NULL) {
        const HgDatumCases key = hg_cases_from_datum(self, HG_EMPTY_TUPLE);
        HgTableStorage *input =
            hg_storage_new_input(self, key, hg_cases_from_type(self, binder->type->element), true);
        participant.uses_inputs = true;
        bind_value(rules, participant, hg_storage_read(self, input, key), fault);
    } else {
        const HgDatumCases range = hg_translate_binder_range(self, binder);
        hg_translator_end_scope(self, fault, participant.guard, 0);
        fault = self->fault;
        HG_EACH (value, range) {
            Participant bound = participant;
            bound.guard = hg_fol_build_and(self->store, participant.guard, value->guard);
            bound.parameters |= value->open;
            if (participant.values.count < participant.component->component->indices.count)
                bound.member = hg_datum_append(self, participant.member, value->datum);
            else if (value->open != 0)
                bound.last_binder = 63 - (HgIndex)__builtin_clzll(value->open);
            bind_value(rules, bound, hg_cases_from_datum(self, value->datum), fault);
        }
        /* The range may fault where it has no value. */
        if (range.count == 0)
            add_closed_formula(self, &rules->faults, participant.parameters, fault);
    }
    self->next_variable = next_variable;
}

static void translate_rules(RuleTranslator *rules)
{
    HgTranslator *self = rules->translator;
    const HgIrStatement *offer = rules->sender != NULL ? hg_rule_get_handshake(rules->sender->rule) : NULL;
    HG_EACH (symbol, self->system->family->model->ir->declarations) {
        if ((*symbol)->kind != HG_SYMBOL_COMPONENT)
            continue;
        HG_EACH (rule, (*symbol)->component->rules) {
            const HgIrStatement *handshake = hg_rule_get_handshake(rule);
            if (offer == NULL || (handshake != NULL && handshake->kind == HG_IR_RECEIVE &&
                                  handshake->target->symbol == offer->target->symbol))
                bind_next(rules, (Participant){*symbol, rule, HG_EMPTY_TUPLE, .last_binder = HG_NONE},
                          HG_FOL_FALSE);
        }
    }
}

HgFolList hg_translate_rules(HgTranslator *self)
{
    RuleTranslator rules = {.translator = self};
    translate_rules(&rules);
    return rules.faults;
}
