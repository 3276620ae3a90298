/* The declarations, the initial state and the claim of an HgTemplateSystem. */
#include "property/parameterized/translator.h"

enum { MAX_QUOTED_BYTES = 60, MAX_AXIOM_ELEMENTS = 16 };

_Noreturn void hg_translator_refuse(HgTranslator *self, const char *construct)
{
    const HgIrExpr *expr = self->expr;
    const HgLocation location = expr != NULL ? expr->location : self->location;
    GString *reason = hg_arena_new_string(self->arena);
    g_string_printf(reason, "the abstraction cannot express %s", construct);
    if (expr != NULL && expr->end > location.offset && expr->end - location.offset <= MAX_QUOTED_BYTES &&
        memchr(location.source->text + location.offset, '\n', expr->end - location.offset) == NULL)
        g_string_append_printf(reason, ", in `%.*s`", (int)(expr->end - location.offset),
                               location.source->text + location.offset);
    if (location.source != NULL)
        g_string_append_printf(reason, " (%s:%u)", location.source->name, hg_location_get_line(location));
    self->reason = reason->str;
    longjmp(self->escape, 1);
}

static HgIrSymbols get_declarations(const HgTranslator *self)
{
    return self->system->family->model->ir->declarations;
}

/* Makes `type` the universe, if it runs from a constant to a bound that grows with the parameter. */
static void try_universe(HgTranslator *self, const HgIrType *type)
{
    if (self->has_universe || type->low == NULL || (type->uses & HG_USES_BINDERS))
        return;
    const HgDatum low = hg_translate_datum(self, type->low), high = hg_translate_datum(self, type->high);
    if (!hg_datum_is_constant(low) || high.kind != HG_DATUM_LINEAR || high.linear->function.step <= 0)
        return;
    self->system->index_type = type;
    self->system->last = high.linear->function;
    self->store->first = low.term.offset;
    self->has_universe = true;
}

/* The indices of the first array of components that grows, or else of any array, or else the first type. */
static void choose_universe(HgTranslator *self)
{
    HgTemplateSystem *system = self->system;
    for (int pass = 0; pass < 2; pass++) {
        HG_EACH (entry, get_declarations(self)) {
            const HgIrSymbol *symbol = *entry;
            self->location = symbol->location;
            HG_EACH (dimension, symbol->dimensions)
                if (pass == 1 || symbol->kind == HG_SYMBOL_COMPONENT)
                    try_universe(self, *dimension);
            if (pass == 1 && symbol->kind == HG_SYMBOL_TYPE)
                try_universe(self, symbol->type);
        }
    }
    if (!self->has_universe) {
        system->last = hg_quasi_create_line(system->family->first, 1);
        self->store->first = (int32_t)MIN(system->family->first, 1);
        hg_datum_from_linear(self, (HgLinearDatum){.function = system->last}); /* refuses a large value */
    }
    self->has_universe = true;
    system->size = hg_quasi_transform(system->last, 1, 1 - self->store->first);
    if (hg_quasi_get_min(system->size) < 1)
        hg_translator_refuse(self, "a range of indices that may be empty");
    self->store->min_last = (int32_t)hg_quasi_get_min(system->last);
}

static void record_messages(HgTranslator *self, const HgIrSymbol *channel, HgIrExprs word)
{
    HgIrSymbols *messages = &self->symbols[channel->id].messages;
    HG_EACH (letter, word) {
        bool is_listed = false;
        HG_EACH (message, *messages)
            is_listed |= *message == (*letter)->symbol;
        if (!is_listed)
            HG_PUSH(self->arena, *messages, (*letter)->symbol);
    }
}

static bool is_count_of(const HgIrExpr *value, const HgIrSymbol *variable)
{
    if (hg_ir_is_operator(value, HG_OP_ADD) || hg_ir_is_operator(value, HG_OP_SUBTRACT))
        HG_EACH (arg, value->args)
            if ((*arg)->kind == HG_IR_VARIABLE && (*arg)->symbol == variable)
                return true;
    return value->kind == HG_IR_COUNT || value->kind == HG_IR_SIZE;
}

/* Finds the messages of each channel, and the counters. Returns whether one is changed. */
static bool scan_statements(HgTranslator *self, HgIrStatements statements)
{
    bool changes_counter = false;
    HG_EACH (statement, statements) {
        hg_budget_charge(hg_arena_get_budget(self->arena), 1);
        if (statement->kind == HG_IR_SEND)
            record_messages(self, statement->target->symbol, statement->args);
        if (statement->kind == HG_IR_ASSIGN && statement->target->kind == HG_IR_VARIABLE &&
            is_count_of(statement->value, statement->target->symbol))
            changes_counter = self->symbols[statement->target->symbol->id].is_counted = true;
        changes_counter |= scan_statements(
            self, statement->kind == HG_IR_INVOKE ? *statement->symbol->action.body : statement->body);
        changes_counter |= scan_statements(self, statement->else_body);
    }
    HG_EACH (statement, statements)
        if (statement->kind == HG_IR_RECEIVE && changes_counter &&
            self->options.counter_mode == HG_COUNT_SENDER)
            self->symbols[statement->target->symbol->id].is_by_sender = true;
    return changes_counter;
}

static HgDatumCases list_elements(HgTranslator *self, const HgIrType *type)
{
    return hg_cases_from_type(self, type->kind == HG_IR_TYPE_SET ? type->element : type);
}

static void declare_variable(HgTranslator *self, const HgIrSymbol *owner, const HgIrSymbol *symbol)
{
    HgSymbolTranslation *variable = &self->symbols[symbol->id];
    const HgIrType *type = symbol->type;
    self->location = symbol->location;
    if (type->uses & HG_USES_BINDERS)
        hg_translator_refuse(self, "a type that depends on an index");
    const HgDatumCases keys = hg_translator_list_keys(self, owner, symbol);
    HgFieldTable prototype = {.role = HG_TABLE_ROLE_VARIABLE, .symbol = symbol, .owner = owner};
    const bool is_counter = variable->is_counted && type->kind == HG_IR_TYPE_INT &&
                            symbol->variable.initial != NULL &&
                            !hg_datum_is_constant(hg_translate_datum(self, type->high));
    self->system->has_counters |= is_counter;
    if (!is_counter || self->options.counter_mode == HG_COUNT_NOTHING) {
        variable->storage =
            hg_storage_new(self, prototype, keys, list_elements(self, type), type->kind == HG_IR_TYPE_SET);
        return;
    }

    prototype.role = HG_TABLE_ROLE_COUNTER;
    variable->storage = hg_storage_new(self, prototype, keys, hg_cases_from_universe(self), true);
}

static HgDatumCases list_states(HgTranslator *self, const HgIrComponent *component, const HgIndices *selected)
{
    HgDatumCases states = {0};
    for (size_t i = 0; i < (selected != NULL ? selected->count : component->states.count); i++)
        hg_cases_add(
            self, &states,
            (HgDatumCase){HG_FOL_TRUE, 0,
                          hg_datum_from_constant((int32_t)(selected != NULL ? selected->at[i] : i))});
    return states;
}

/* Any one of `elements`, or any subset, for each of `keys` independently. */
static void write_any_value(HgTranslator *self, HgTableStorage *storage, HgDatumCases keys,
                            HgDatumCases elements, bool is_set)
{
    HgTableStorage *input = hg_storage_new_input(self, keys, elements, is_set);
    HgFol is_malformed = is_set ? HG_FOL_FALSE : hg_storage_build_ambiguity(self, input, keys);
    HG_EACH (key, keys) {
        const HgDatumCases value = hg_storage_read(self, input, hg_cases_from_datum(self, key->datum));
        hg_storage_write(self, storage, *key, value);
        if (!is_set && input->elements.count > 0) {
            const HgFol has_value = hg_cases_build_nonempty(self, value);
            is_malformed = hg_fol_build_or(self->store, is_malformed,
                                           hg_case_build_some(self, *key, hg_fol_negate(has_value)));
        }
    }
    self->enabled = hg_fol_build_and(self->store, self->enabled, hg_fol_negate(is_malformed));
}

static void initialize_variable(HgTranslator *self, const HgIrSymbol *owner, const HgIrSymbol *symbol)
{
    self->next_variable = HG_FOL_FIRST_LOCAL;
    declare_variable(self, owner, symbol);
    if (symbol->variable.initial == NULL) {
        const HgDatumCases keys = hg_translator_list_keys(self, owner, symbol);
        write_any_value(self, self->symbols[symbol->id].storage, keys, list_elements(self, symbol->type),
                        symbol->type->kind == HG_IR_TYPE_SET);
        return;
    }
    const HgDatumCases members = owner != NULL ? hg_translator_list_keys(self, NULL, owner)
                                               : hg_cases_from_datum(self, HG_EMPTY_TUPLE);
    HG_EACH (member, members) {
        for (uint32_t i = 0; i < member->datum.items.count; i++)
            hg_translator_bind(self, owner->component->indices.at[i],
                               hg_cases_from_datum(self, member->datum.items.at[i]), HG_FOL_FALSE);
        self->member = member->datum;
        const HgFol outer_fault = hg_translator_begin_scope(self);
        const HgDatumCases value = hg_translate_value(self, symbol->variable.initial);
        hg_translator_end_scope(self, outer_fault, member->guard, member->open);
        hg_translate_write(self, symbol, *member, value);
    }
}

static void initialize_component(HgTranslator *self, const HgIrSymbol *symbol)
{
    const HgIrComponent *component = symbol->component;
    const HgDatumCases keys = hg_translator_list_keys(self, NULL, symbol);
    HgTableStorage *storage = self->symbols[symbol->id].storage =
        hg_storage_new(self, (HgFieldTable){.role = HG_TABLE_ROLE_STATE, .symbol = symbol}, keys,
                       list_states(self, component, NULL), false);
    const HgDatumCases initial = list_states(self, component, &component->initial);
    if (initial.count > 1)
        write_any_value(self, storage, keys, initial, false);
    else
        hg_storage_write(self, storage, (HgDatumCase){HG_FOL_TRUE, 0, HG_EMPTY_TUPLE}, initial);
    HG_EACH (variable, component->variables)
        initialize_variable(self, symbol, *variable);
}

static void add_target(HgTranslator *self, HgFol formula)
{
    const HgFolNode *node = hg_fol_get_node(self->store, formula);
    if (node->kind != HG_FOL_AND || !hg_fol_is_negated(formula)) {
        HG_PUSH(self->arena, self->system->targets, formula);
        return;
    }
    for (HgIndex i = 0; i < node->count; i++)
        add_target(self, hg_fol_negate(node->operands[i]));
}

static void translate_declarations(HgTranslator *self)
{
    HG_EACH (entry, get_declarations(self)) {
        if ((*entry)->kind == HG_SYMBOL_CHANNEL)
            record_messages(self, *entry, (*entry)->channel->initial);
        if ((*entry)->kind == HG_SYMBOL_COMPONENT)
            HG_EACH (rule, (*entry)->component->rules)
                scan_statements(self, rule->statements);
    }
    HG_EACH (entry, get_declarations(self)) {
        self->location = (*entry)->location;
        self->next_variable = HG_FOL_FIRST_LOCAL;
        self->member = HG_EMPTY_TUPLE;
        if ((*entry)->kind == HG_SYMBOL_CHANNEL) {
            hg_translate_channel_declaration(self, *entry);
            hg_translate_initial_contents(self, *entry);
        } else if ((*entry)->kind == HG_SYMBOL_VARIABLE) {
            initialize_variable(self, NULL, *entry);
        } else if ((*entry)->kind == HG_SYMBOL_COMPONENT) {
            initialize_component(self, *entry);
        }
    }
    /* A member whose initial values fault does not load, and is not proved correct by that. */
    add_target(self, hg_fol_build_or(self->store, self->fault, self->miscount));
    self->system->initial.guard = self->enabled;
    self->system->initial.fault = HG_FOL_FALSE;
    hg_translator_collect_updates(self, &self->system->initial, true);
}

/* An element that is stored as a set of possible values has exactly one. That it has some is stated only
 * outside the arrays over the universe, so that the value is a term for instantiation. */
static void add_axioms(HgTranslator *self)
{
    HG_EACH (entry, self->storages) {
        const HgFieldTable *table = &(*entry)->table;
        const bool is_single =
            table->role == HG_TABLE_ROLE_CELL ||
            (table->role == HG_TABLE_ROLE_VARIABLE && table->symbol->type->kind != HG_IR_TYPE_SET);
        if (!is_single || (*entry)->elements.count == 0 || (*entry)->elements.count > MAX_AXIOM_ELEMENTS)
            continue;
        self->next_variable = HG_FOL_FIRST_LOCAL;
        const HgDatumCases keys = hg_translator_list_keys(self, table->owner, table->symbol);
        HG_PUSH(self->arena, self->system->axioms,
                hg_fol_negate(hg_storage_build_ambiguity(self, *entry, keys)));
        if (keys.count == 1 && keys.at[0].open == 0 && keys.at[0].guard == HG_FOL_TRUE)
            HG_PUSH(self->arena, self->system->axioms,
                    hg_cases_build_nonempty(self, hg_storage_read(self, *entry, keys)));
    }
}

/* Some component is in a state that is not final, and no command is sure to be possible. */
static HgFol build_deadlock(HgTranslator *self)
{
    HgFolStore *store = self->store;
    HgFol deadlock = HG_FOL_FALSE;
    HG_EACH (entry, get_declarations(self)) {
        if ((*entry)->kind != HG_SYMBOL_COMPONENT)
            continue;
        self->next_variable = HG_FOL_FIRST_LOCAL;
        const HgDatumCases states = hg_storage_read(self, self->symbols[(*entry)->id].storage,
                                                    hg_translator_list_keys(self, NULL, *entry));
        const HgDatumCases final_states = list_states(self, (*entry)->component, &(*entry)->component->final);
        HG_EACH (state, states)
            if (hg_cases_build_contains(self, final_states, state->datum) != HG_FOL_TRUE)
                deadlock = hg_fol_build_or(store, deadlock, state->guard);
    }
    HG_EACH (command, self->system->commands) {
        const HgFol is_possible = hg_fol_build_and(store, command->guard, hg_fol_negate(command->fault));
        if (command->is_guard_exact)
            deadlock = hg_fol_build_and(
                store, deadlock, hg_fol_negate(hg_fol_build_exists(store, command->parameters, is_possible)));
    }
    return deadlock;
}

static void translate_claim(HgTranslator *self, const HgProperty *property, HgFolList faults)
{
    hg_translator_begin_step(self);
    self->next_variable = HG_FOL_FIRST_LOCAL;
    self->location = property->location;
    if (property->kind == HG_CLAIM_IN_RANGE) {
        HG_EACH (fault, faults)
            add_target(self, *fault);
    } else if (property->kind == HG_CLAIM_DEADLOCK_FREE) {
        add_target(self, build_deadlock(self));
    } else if (property->kind == HG_CLAIM_ALWAYS && property->ir != NULL) {
        add_target(self, hg_fol_negate(hg_translate_condition(self, property->ir->formula)));
        add_target(self, self->fault);
    } else {
        hg_translator_refuse(self, "this kind of claim");
    }
}

static void scan_formula(HgTranslator *self, bool *is_visited, HgFol formula)
{
    const HgFolNode *node = hg_fol_get_node(self->store, formula);
    if (is_visited[formula / 2])
        return;
    is_visited[formula / 2] = true;
    if (node->kind >= HG_FOL_EXISTS)
        scan_formula(self, is_visited, node->body);
    const bool tests_parameter = node->kind == HG_FOL_EQUAL && node->terms[0].variable == HG_FOL_LAST;
    self->system->is_ordered |= node->kind == HG_FOL_AT_MOST || tests_parameter;
    for (HgIndex i = 0; i < node->count; i++) {
        if (node->kind == HG_FOL_AND)
            scan_formula(self, is_visited, node->operands[i]);
        else if (node->terms[i].variable > HG_FOL_LAST)
            self->system->has_successor |= hg_fol_get_operand(node, i).offset != 0;
        else if (node->kind == HG_FOL_ATOM || (node->kind == HG_FOL_EQUAL && !tests_parameter))
            hg_fol_terms_add(self->arena, &self->system->fixed_terms, node->terms[i], SIZE_MAX);
    }
}

static void scan_command(HgTranslator *self, bool *is_visited, const HgTemplateCommand *command)
{
    scan_formula(self, is_visited, command->guard);
    HG_EACH (update, command->updates)
        for (HgIndex value = 0; value < self->system->fields.at[update->field].value_count; value++)
            scan_formula(self, is_visited, update->values[value]);
}

static void translate_family(HgTranslator *self, const HgProperty *property)
{
    HgTemplateSystem *system = self->system;
    hg_translator_begin_step(self);
    choose_universe(self);
    translate_declarations(self);
    add_axioms(self);
    self->next_variable = HG_FOL_FIRST_LOCAL;
    const HgFolList faults = hg_translate_rules(self);
    const HgFolList side_conditions = system->targets;
    system->targets = (HgFolList){0};
    HG_EACH (condition, side_conditions)
        add_target(self, *condition);
    translate_claim(self, property, faults);
    hg_translator_add_quorums(self);
    bool *is_visited = HG_NEW(self->arena, bool, self->store->nodes.count);
    scan_command(self, is_visited, &system->initial);
    HG_EACH (command, system->commands)
        scan_command(self, is_visited, command);
    system->is_ordered |= system->has_successor;
}

HgTemplateSystem *hg_template_system_new(HgArena *arena, const HgFamily *family, const HgProperty *property,
                                         HgTemplateOptions options, const char **reason)
{
    HgTemplateSystem *system = HG_NEW(arena, HgTemplateSystem, 1);
    *system = (HgTemplateSystem){.family = family, .store = hg_fol_store_new(arena, 0, 0)};
    HgTranslator *self = HG_NEW(arena, HgTranslator, 1);
    *self = (HgTranslator){.arena = arena,
                           .system = system,
                           .store = system->store,
                           .options = options,
                           .symbols = HG_NEW(arena, HgSymbolTranslation, family->model->ir->symbols.count),
                           .next_variable = HG_FOL_FIRST_LOCAL};
    if (setjmp(self->escape) != 0) {
        *reason = self->reason;
        return NULL;
    }
    translate_family(self, property);
    return self->system;
}
