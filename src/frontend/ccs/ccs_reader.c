/* A .ccs file as IR. Each sequential process of the system is a component, a synchronisation is a handshake,
 * and a signal is a shared Boolean that only its emitter assigns. */
#include "frontend/ccs/sequential_process.h"
#include "frontend/lcs/parser.h"
#include "frontend/reader.h"

typedef struct {
    HgIrSymbol *symbol;
    /* For each state, the variables of the signals that it emits. */
    HgIrSymbols *emissions;
} Component;

/* A transition or an emission of one component, as the operators above it have renamed it. */
typedef struct {
    const Component *component;
    HgCcsTransition transition;
    const HgIrSymbol *signal; /* of an emission */
    HgIndex operand;          /* of the enclosing `|` */
} Offer;

typedef HG_VECTOR(Offer) Offers;

typedef struct {
    HgIrBuilder *builder;
    HgArena *arena; /* scratch */
    HgCcsFile file;
    HgIrSymbols components;
    const HgIrExpr *letter;
} CcsReader;

static const HgIrSymbol *find_symbol(const CcsReader *self, HgNamespace space, const char *name)
{
    return hg_ir_find_symbol(self->builder->ir, space, name, strlen(name));
}

/* Appends a number to `name` if it is taken. */
static HgIrSymbol *declare_unique(CcsReader *self, HgNamespace space, HgIrSymbolKind kind, const char *name,
                                  size_t number, HgLocation location)
{
    for (const char *base = name; find_symbol(self, space, name) != NULL; number++)
        name = hg_arena_printf(self->arena, "%s_%zu", base, number);
    return hg_ir_declare(self->builder, space, kind, name, strlen(name), location);
}

static const char *get_action_name(const CcsReader *self, HgIndex name)
{
    return hg_ccs_get_name(self->arena, self->file.action_names, name);
}

static const HgIrExpr *build_reference(CcsReader *self, HgIrExprKind kind, const HgIrSymbol *symbol)
{
    return hg_ir_new_expr(self->builder,
                          (HgIrExpr){.kind = kind, .symbol = symbol, .location = symbol->location});
}

static const HgIrExpr *build_boolean(CcsReader *self, bool value, HgLocation location)
{
    return hg_ir_new_literal(self->builder, &hg_ir_bool, value, location);
}

static const HgIrSymbol *intern_signal(CcsReader *self, const Component *component,
                                       const HgCcsTransition *emission)
{
    const char *name =
        hg_arena_printf(self->arena, "%s^%s", component->symbol->name, get_action_name(self, emission->name));
    if (find_symbol(self, HG_NAMESPACE_VALUES, name) != NULL)
        return find_symbol(self, HG_NAMESPACE_VALUES, name);
    HgIrSymbol *variable =
        declare_unique(self, HG_NAMESPACE_VALUES, HG_SYMBOL_VARIABLE, name, 0, emission->location);
    variable->type = &hg_ir_bool;
    variable->variable.initial = build_boolean(self, emission->source == 0, emission->location);
    hg_ir_append_declaration(self->builder, variable);
    return variable;
}

/* Adds the rule of `offer`, whose first action is `handshake` unless that is NULL. Every transition out of or
 * into an emitting state assigns the signal, so under justness it interferes with the readers. */
static HgIrRule *add_rule(CcsReader *self, const Offer *offer, const char *label,
                          const HgIrStatement *handshake)
{
    HgArena *arena = self->builder->ir->arena;
    HgIrComponent *component = offer->component->symbol->component;
    const HgCcsTransition *transition = &offer->transition;
    HgIrRule rule = {.location = transition->location,
                     .label = find_symbol(self, component->member_namespace, label),
                     .target = transition->target,
                     .guard = build_boolean(self, true, transition->location)};
    if (rule.label == NULL)
        rule.label =
            declare_unique(self, component->member_namespace, HG_SYMBOL_LABEL, label, 0, rule.location);
    HG_PUSH(arena, rule.sources, transition->source);
    if (handshake != NULL)
        HG_PUSH(arena, rule.statements, *handshake);
    for (size_t is_target = 0; is_target < 2; is_target++)
        HG_EACH (signal, offer->component->emissions[is_target ? transition->target : transition->source])
            HG_PUSH(arena, rule.statements,
                    {.kind = HG_IR_ASSIGN,
                     .location = rule.location,
                     .target = build_reference(self, HG_IR_VARIABLE, *signal),
                     .value = build_boolean(self, is_target, rule.location)});
    hg_count_terms(&self->builder->terms, HG_TERMS_PER_ACTION * (2 + rule.statements.count));
    HG_PUSH(arena, component->rules, rule);
    return &component->rules.at[component->rules.count - 1];
}

static Offers add_component(CcsReader *self, const HgCcsTerm *process)
{
    HgIrBuilder *builder = self->builder;
    /* For the tables of its automaton. Definitions can double the number of components at each level. */
    enum { TERMS_PER_COMPONENT = 128 };
    builder->terms.location = process->location;
    hg_count_terms(&builder->terms, TERMS_PER_COMPONENT);
    const HgCcsAutomaton automaton = hg_ccs_build_automaton(&builder->terms, &self->file, process);
    Component *component = HG_NEW(self->arena, Component, 1);
    *component = (Component){declare_unique(self, HG_NAMESPACE_COMPONENTS, HG_SYMBOL_COMPONENT,
                                            automaton.state_names.at[0], self->components.count + 1,
                                            process->location),
                             HG_NEW(self->arena, HgIrSymbols, automaton.state_names.count)};
    HG_PUSH(self->arena, self->components, component->symbol);
    HgIrComponent *declaration = component->symbol->component;
    HG_EACH (name, automaton.state_names)
        hg_ir_intern_state(builder, declaration, *name, strlen(*name), process->location);
    HG_PUSH(builder->ir->arena, declaration->initial, 0);
    Offers offers = {0};
    bool *can_move = HG_NEW(self->arena, bool, automaton.state_names.count);
    HG_EACH (transition, automaton.transitions) {
        const bool is_emission = transition->action == HG_CCS_EMISSION;
        HG_PUSH(self->arena, offers,
                {component, *transition, is_emission ? intern_signal(self, component, transition) : NULL, 0});
        if (is_emission)
            HG_PUSH(self->arena, component->emissions[transition->source],
                    offers.at[offers.count - 1].signal);
        can_move[transition->source] |= !is_emission;
    }
    for (HgIndex state = 0; state < automaton.state_names.count; state++)
        if (!can_move[state])
            HG_PUSH(builder->ir->arena, declaration->final, state);
    return offers;
}

static const HgIrExpr *add_channel(CcsReader *self, const Offer *sender)
{
    HgIrSymbol *channel = declare_unique(self, HG_NAMESPACE_CHANNELS, HG_SYMBOL_CHANNEL,
                                         get_action_name(self, sender->transition.name),
                                         self->builder->ir->symbols.count, sender->transition.location);
    channel->channel = HG_COPY(self->builder->ir->arena, HgIrChannel, &(HgIrChannel){.kind = HG_SYNC}, 1);
    hg_ir_append_declaration(self->builder, channel);
    return build_reference(self, HG_IR_SELECTION, channel);
}

static void add_handshake_rule(CcsReader *self, const Offer *offer, const HgIrExpr *channel,
                               const char *label)
{
    add_rule(
        self, offer, label,
        &(HgIrStatement){.kind = offer->transition.action == HG_CCS_OUTPUT ? HG_IR_SEND : HG_IR_RECEIVE,
                         .location = offer->transition.location,
                         .target = channel,
                         .args = {HG_COPY(self->builder->ir->arena, const HgIrExpr *, &self->letter, 1), 1}});
}

/* `offers` have one name, and are sorted by operand. The outputs of an operand share a channel, on which the
 * inputs of the other operands receive. */
static void synchronize_offers(CcsReader *self, Offers offers)
{
    const char *label =
        hg_arena_printf(self->arena, "tau_%s", get_action_name(self, offers.at->transition.name));
    /* No action name ends in an apostrophe, so no other action or synchronisation has that label. */
    if (hg_intern_find(self->file.action_names, label, strlen(label)) != HG_NONE)
        label = hg_arena_printf(self->arena, "%s'", label);
    const HgIrExpr *channel = NULL;
    HgIndex channel_operand = HG_NONE;
    HgIntern *read_signals = hg_intern_new(self->arena, sizeof(gpointer));
    HG_EACH (partner, offers) {
        const HgIndex signal_count = hg_intern_get_count(read_signals);
        const bool is_new_signal = partner->signal != NULL && hg_intern(read_signals, &partner->signal,
                                                                        sizeof(gpointer)) == signal_count;
        const bool is_output = partner->transition.action == HG_CCS_OUTPUT;
        if (is_output && partner->operand != channel_operand)
            channel = NULL;
        if (is_new_signal || (is_output && partner->operand != channel_operand)) {
            hg_count_terms(&self->builder->terms, offers.count / 16);
            HG_EACH (input, offers) {
                if (input->transition.action != HG_CCS_INPUT || input->operand == partner->operand)
                    continue;
                if (is_new_signal)
                    add_rule(self, input, label, NULL)->guard =
                        build_reference(self, HG_IR_VARIABLE, partner->signal);
                else
                    add_handshake_rule(
                        self, input, channel = channel != NULL ? channel : add_channel(self, partner), label);
            }
        }
        if (is_output)
            channel_operand = partner->operand;
        if (is_output && channel != NULL)
            add_handshake_rule(self, partner, channel, label);
    }
}

/* The offers of `offers` with each name, in their order; those of `tau` are left out. */
static void synchronize_operands(CcsReader *self, Offers offers)
{
    HgIntern *names = hg_intern_new(self->arena, sizeof(HgIndex));
    HG_VECTOR(Offers) groups = {0};
    HG_EACH (offer, offers) {
        if (offer->transition.action == HG_CCS_TAU)
            continue;
        const HgIndex group = hg_intern(names, &offer->transition.name, sizeof(HgIndex));
        if (group == groups.count)
            HG_PUSH(self->arena, groups, {0});
        HG_PUSH(self->arena, groups.at[group], *offer);
    }
    HG_EACH (group, groups)
        synchronize_offers(self, *group);
}

static bool is_parallel(const CcsReader *self, const HgCcsTerm *term)
{
    for (uint32_t depth = 0; term->kind == HG_CCS_IDENTIFIER || term->kind == HG_CCS_RENAMING; depth++) {
        hg_ccs_check_unfolding(self->builder->context, term, depth);
        term = term->kind == HG_CCS_IDENTIFIER ? self->file.definitions.at[term->name].body
                                               : term->operands.at[0];
    }
    return term->kind == HG_CCS_PARALLEL;
}

/* Adds the components of `term` and their synchronisations, and returns what they offer to its context. */
static Offers add_process(CcsReader *self, const HgCcsTerm *term, uint32_t depth)
{
    hg_ccs_check_unfolding(self->builder->context, term, depth);
    if (!is_parallel(self, term))
        return add_component(self, term);
    if (term->kind == HG_CCS_IDENTIFIER)
        return add_process(self, self->file.definitions.at[term->name].body, depth + 1);
    Offers offers = {0};
    for (HgIndex operand = 0; operand < term->operands.count; operand++) {
        const Offers inner = add_process(self, term->operands.at[operand], depth + 1);
        hg_count_terms(&self->builder->terms, inner.count * (1 + term->renamings.count / 64));
        HG_EACH (offer, inner) {
            offer->operand = operand;
            offer->transition.name = hg_ccs_rename(term, offer->transition.name);
            if (offer->transition.name != HG_NONE || offer->transition.action == HG_CCS_TAU)
                HG_PUSH(self->arena, offers, *offer);
        }
    }
    if (term->kind == HG_CCS_PARALLEL)
        synchronize_operands(self, offers);
    return offers;
}

/* Adds a rule for each offer of the system, and for each visible action a definition of its event. */
static void add_visible_actions(CcsReader *self, Offers offers)
{
    HgIntern *labels = hg_intern_new(self->arena, 0);
    HG_VECTOR(HG_VECTOR(const HgIrExpr *)) events = {0};
    HG_EACH (offer, offers) {
        const HgCcsTransition *transition = &offer->transition;
        if (transition->action == HG_CCS_EMISSION)
            continue;
        const char *label =
            transition->action == HG_CCS_TAU
                ? "tau"
                : hg_arena_printf(self->arena, "%s%s", transition->action == HG_CCS_OUTPUT ? "'" : "",
                                  get_action_name(self, transition->name));
        const bool is_new_label =
            find_symbol(self, offer->component->symbol->component->member_namespace, label) == NULL;
        HgIrRule *rule = add_rule(self, offer, label, NULL);
        rule->is_optional =
            hg_indices_find(self->file.blocking.at, self->file.blocking.count, transition->name) != HG_NONE;
        if (!is_new_label || transition->action == HG_CCS_TAU)
            continue;
        const HgIndex action = hg_intern(labels, label, strlen(label));
        if (action == events.count)
            HG_PUSH(self->arena, events, {0});
        const HgIrExpr *selection = build_reference(self, HG_IR_SELECTION, offer->component->symbol);
        HG_PUSH(self->arena, events.at[action],
                hg_ir_new_expr(self->builder, (HgIrExpr){.kind = HG_IR_ATOM,
                                                         .op = HG_OP_TAKES,
                                                         .symbol = rule->label,
                                                         .location = rule->location,
                                                         .args = {&selection, 1}}));
    }
    HG_EACH (atoms, events) {
        const HgIrExpr *first = atoms->at[0];
        HgIrSymbol *definition = declare_unique(self, HG_NAMESPACE_VALUES, HG_SYMBOL_DEFINITION,
                                                first->symbol->name, 0, first->location);
        definition->type = &hg_ir_bool;
        definition->definition.body =
            hg_ir_new_expr(self->builder, (HgIrExpr){.kind = HG_IR_OPERATOR,
                                                     .op = HG_OP_OR,
                                                     .location = first->location,
                                                     .args = {atoms->at, (uint32_t)atoms->count}});
    }
}

static void parse_ccs(HgIrBuilder *builder, G_GNUC_UNUSED const HgLoadOptions *options)
{
    const HgSource *source = builder->ir->source;
    CcsReader self = {.builder = builder,
                      .arena = builder->context->scratch,
                      .file = hg_ccs_parse_file(builder->context, source)};
    const HgIrSymbol *message =
        declare_unique(&self, HG_NAMESPACE_MESSAGES, HG_SYMBOL_MESSAGE, "tau", 0, self.file.system->location);
    hg_ir_append_declaration(builder, message);
    self.letter = build_reference(&self, HG_IR_LETTER, message);
    add_visible_actions(&self, add_process(&self, self.file.system, 0));
    HG_EACH (component, self.components)
        hg_ir_append_declaration(builder, *component);
    HgLcsParser parser = hg_lcs_start_parser(builder, source);
    HG_EACH (offset, self.file.property_offsets) {
        hg_lcs_start_lexer(&parser.lexer, builder->context, (HgLocation){source, *offset});
        hg_lcs_parse_named_property(&parser);
    }
}

const HgFormat hg_ccs_format = {.name = "ccs", .parse = parse_ccs};
