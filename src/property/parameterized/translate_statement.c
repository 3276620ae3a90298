/* The actions of a rule. */
#include "property/parameterized/translator.h"

HgIndex hg_translator_get_own_index(const HgTranslator *self)
{
    HgIndex own = HG_NONE;
    HG_EACH (index, self->member.items)
        if (hg_fol_get_variable_bit(index->term.variable) != 0)
            own = index->term.variable;
    return own;
}

/* The index that a counter gains or loses. If it is set to a constant, that is the component's own. */
static HgFolTerm choose_counted_index(HgTranslator *self, bool prefers_own)
{
    const HgIndex own = hg_translator_get_own_index(self);
    prefers_own |= self->options.counter_mode == HG_COUNT_OWN_INDEX;
    const HgIndex variable =
        self->last_binder == HG_NONE || (prefers_own && own != HG_NONE) ? own : self->last_binder;
    if (variable == HG_NONE)
        hg_translator_refuse(self, "a counter that changes in a rule without an index");
    return (HgFolTerm){variable, 0};
}

/* The set, over ELEMENT, whose size is `value`, unless self->miscount is true. */
static HgFol build_counted_set(HgTranslator *self, HgDatumCase value)
{
    HgFolStore *store = self->store;
    HgLinearDatum linear = hg_datum_to_linear(self, value.datum);
    const bool is_constant = linear.coefficient == 0;
    if (is_constant) {
        const bool is_full = !hg_quasi_is_constant(linear.function);
        linear.set = is_full ? HG_FOL_TRUE : HG_FOL_FALSE;
        linear.function = hg_quasi_add_scaled(linear.function, -(int64_t)is_full, self->system->size);
    }
    const int64_t change = linear.function.values[0];
    if ((!is_constant && linear.coefficient != 1) || linear.variable != HG_FOL_ZERO ||
        !hg_quasi_is_constant(linear.function) || ABS(change) > 1)
        hg_translator_refuse(self, "a counter that is not the size of a set of indices");
    if (change == 0)
        return linear.set;
    const HgFolTerm index = choose_counted_index(self, is_constant);
    const HgFol is_member = hg_fol_substitute(store, linear.set, HG_FOL_ELEMENT, index);
    const HgFol miscount = hg_case_build_some(self, value, is_member ^ (change < 0));
    self->miscount = hg_fol_build_or(
        store, self->miscount, hg_fol_build_all(store, (HgFol[]){self->path, self->enabled, miscount}, 3));
    const HgFol is_index = hg_fol_build_equal(store, (HgFolTerm){HG_FOL_ELEMENT, 0}, index);
    return change > 0 ? hg_fol_build_or(store, linear.set, is_index)
                      : hg_fol_build_and(store, linear.set, hg_fol_negate(is_index));
}

void hg_translate_write(HgTranslator *self, const HgIrSymbol *variable, HgDatumCase key, HgDatumCases value)
{
    HgTableStorage *storage = self->symbols[variable->id].storage;
    const HgFol outer_fault = hg_translator_begin_scope(self);
    hg_cases_check_type(self, value, variable->type);
    hg_translator_end_scope(self, outer_fault, key.guard, key.open);
    if (storage->table.role != HG_TABLE_ROLE_COUNTER) {
        hg_storage_write(self, storage, key, value);
        return;
    }
    const HgFolTerm element = {hg_translator_new_variable(self), 0};
    HgDatumCases elements = {0};
    HG_EACH (count, value) {
        if (count->datum.kind == HG_DATUM_NONE)
            continue;
        const HgFol set = build_counted_set(self, hg_cases_join(self, key, *count, count->datum));
        const HgDatumCase member = {hg_fol_substitute(self->store, set, HG_FOL_ELEMENT, element),
                                    hg_fol_get_variable_bit(element.variable), hg_datum_from_term(element)};
        hg_cases_add(self, &elements, hg_cases_join(self, *count, member, member.datum));
    }
    hg_storage_write(self, storage, key, elements);
}

/* The value of the variable at the root of `target` once `target` is `value`. */
static HgDatumCases replace_fields(HgTranslator *self, const HgIrExpr *target, HgDatumCases value)
{
    if (target->kind == HG_IR_VARIABLE)
        return value;
    hg_translate_value(self, target); /* for its faults, and to refuse a sequence */
    const HgDatumCases records = hg_translate_value(self, target->args.at[0]);
    HgDatumCases replaced = {0};
    HG_EACH (record, records) {
        HG_EACH (field, value) {
            if (record->datum.kind == HG_DATUM_NONE)
                continue;
            HgDatum datum = record->datum;
            HgDatum *items = HG_COPY(self->arena, HgDatum, datum.items.at, datum.items.count);
            items[target->value] = field->datum;
            datum.items.at = items;
            hg_cases_add(self, &replaced, hg_cases_join(self, *record, *field, datum));
        }
    }
    return replace_fields(self, target->args.at[0], replaced);
}

static void translate_array_copy(HgTranslator *self, const HgIrExpr *target, const HgIrExpr *source)
{
    HgDatumCases offsets = hg_cases_from_datum(self, HG_EMPTY_TUPLE);
    const HgIrType *const *source_types = source->symbol->dimensions.at + source->args.count;
    for (size_t i = target->args.count; i < target->symbol->dimensions.count; i++) {
        const HgIrType *type = target->symbol->dimensions.at[i], *other = *source_types++;
        if (type->low != NULL &&
            !(hg_data_are_same(hg_translate_datum(self, type->low), hg_translate_datum(self, other->low)) &&
              hg_data_are_same(hg_translate_datum(self, type->high), hg_translate_datum(self, other->high))))
            hg_translator_refuse(self, "a copy between arrays whose indices differ");
        offsets = hg_cases_append(self, offsets, hg_cases_from_type(self, type));
    }
    const HgDatumCases target_prefixes = hg_translate_key(self, target),
                       source_prefixes = hg_translate_key(self, source);
    HgDatumCases *values = HG_NEW(self->arena, HgDatumCases, offsets.count);
    for (size_t pass = 0; pass < 2; pass++) { /* all reads come before the first write */
        for (size_t i = 0; i < offsets.count; i++) {
            HgDatumCases keys = pass == 0 ? source_prefixes : target_prefixes;
            HG_EACH (index, offsets.at[i].datum.items)
                keys = hg_cases_append(self, keys, hg_cases_from_datum(self, *index));
            if (pass == 0)
                values[i] = hg_translate_read(self, source->symbol, keys);
            for (size_t j = 0; pass == 1 && j < keys.count; j++)
                hg_translate_write(self, target->symbol,
                                   hg_cases_join(self, keys.at[j], offsets.at[i], keys.at[j].datum),
                                   values[i]);
        }
    }
}

static void translate_assignment(HgTranslator *self, const HgIrExpr *target, const HgIrExpr *source)
{
    if (source->kind == HG_IR_VARIABLE && source->args.count < source->symbol->dimensions.count) {
        translate_array_copy(self, target, source);
        return;
    }
    const HgIrExpr *root = hg_ir_get_root(target);
    const HgDatumCases keys = hg_translate_key(self, root);
    const HgDatumCases value = replace_fields(self, target, hg_translate_value(self, source));
    HG_EACH (key, keys)
        hg_translate_write(self, root->symbol, *key, value);
}

static void translate_branch(HgTranslator *self, HgFol condition, HgIrStatements body)
{
    const HgFol path = self->path;
    self->path = hg_fol_build_and(self->store, path, condition);
    if (self->path != HG_FOL_FALSE)
        hg_translate_statements(self, body, 0);
    self->path = path;
}

/* Gives each element of a table the value that the iteration for its own index left. `before` has the values
 * from before the loop. */
static void merge_iterations(HgTranslator *self, const HgTableStorage *storage, HgIndex variable,
                             const HgFol *before)
{
    const uint32_t indexed_positions = ~storage->accesses[self->loop_depth].unindexed_positions;
    if (indexed_positions == 0)
        hg_translator_refuse(self, "a loop over indices whose iterations depend on each other");
    for (HgIndex index = storage->table.fields.first; hg_span_has(storage->table.fields, index); index++) {
        const HgTemplateField *field = &self->system->fields.at[index];
        const HgFolTerm argument = field->key.items.at[__builtin_ctz(indexed_positions)].term;
        const HgIndex offset = self->value_offsets.at[index];
        const HgFol is_visited = hg_fol_build_in_universe(self->store, argument);
        for (HgIndex i = offset; i < offset + field->value_count; i++)
            self->values.at[i] = hg_fol_build_if(
                self->store, is_visited,
                hg_fol_substitute(self->store, self->values.at[i], variable, argument), before[i]);
    }
}

/* The iterations over the universe run in parallel. That is exact if, for each table that the body writes,
 * every access has the loop's index at one same position. */
static void translate_parallel_loop(HgTranslator *self, const HgIrStatement *loop, HgDatumCase range)
{
    if (self->loop_depth == HG_MAX_LOOP_DEPTH)
        hg_translator_refuse(self, "this many nested loops over indices");
    const HgFol *before = HG_COPY(self->arena, HgFol, self->values.at, self->values.count);
    const HgFol enabled = self->enabled, miscount = self->miscount;
    HG_EACH (storage, self->storages)
        (*storage)->accesses[self->loop_depth] = (HgLoopAccess){0};
    self->loop_variables[self->loop_depth++] = range.datum.term.variable;
    self->miscount = HG_FOL_FALSE;
    const HgFol outer_fault = hg_translator_begin_scope(self);
    translate_branch(self, range.guard, loop->body);
    hg_translator_end_scope(self, outer_fault, HG_FOL_TRUE, range.open);
    self->loop_depth--;
    self->location = loop->location;
    HG_EACH (storage, self->storages)
        if ((*storage)->accesses[self->loop_depth].is_written)
            merge_iterations(self, *storage, range.datum.term.variable, before);
    const HgFol blocks = hg_fol_build_exists(self->store, range.open, hg_fol_negate(self->enabled));
    self->enabled = hg_fol_build_and(self->store, enabled, hg_fol_negate(blocks));
    self->miscount =
        hg_fol_build_or(self->store, miscount, hg_fol_build_exists(self->store, range.open, self->miscount));
}

static void translate_loop(HgTranslator *self, const HgIrStatement *loop, HgDatumCases set)
{
    if (!hg_ir_type_is_scalar(loop->symbol->type))
        hg_translator_refuse(self, "a loop over structured values");
    const HgDatumCases range = hg_translate_binder_type(self, loop->symbol);
    HG_EACH (value, range) {
        if (loop->symbol->binder.set != NULL)
            value->guard =
                hg_fol_build_and(self->store, value->guard, hg_cases_build_contains(self, set, value->datum));
        hg_translator_bind(self, loop->symbol, hg_cases_from_datum(self, value->datum), HG_FOL_FALSE);
        if (value->open != 0)
            translate_parallel_loop(self, loop, *value);
        else
            translate_branch(self, value->guard, loop->body);
    }
}

/* Its own faults count where it is reached, and the actions before it are possible. */
static void translate_statement(HgTranslator *self, const HgIrStatement *statement)
{
    const HgFol is_reached = hg_fol_build_and(self->store, self->path, self->enabled);
    const HgFol outer_fault = hg_translator_begin_scope(self);
    HgFol condition = HG_FOL_TRUE;
    HgDatumCases set = {0};
    self->location = statement->location;
    switch (statement->kind) {
    case HG_IR_RECEIVE:
    case HG_IR_SEND:
    case HG_IR_EMPTY:
        hg_translate_channel_action(self, statement);
        break;
    case HG_IR_ASSIGN:
        translate_assignment(self, statement->target, statement->value);
        break;
    case HG_IR_ASSERT:
        hg_translator_add_fault(self, hg_fol_negate(hg_translate_condition(self, statement->value)));
        break;
    case HG_IR_IF:
        condition = hg_translate_condition(self, statement->value);
        break;
    case HG_IR_FOR:
        if (statement->symbol->binder.set != NULL)
            set = hg_translate_value(self, statement->symbol->binder.set);
        break;
    case HG_IR_LET:
        hg_translator_bind(self, statement->symbol, hg_translate_value(self, statement->value), HG_FOL_FALSE);
        break;
    case HG_IR_INVOKE:
        hg_translator_bind_arguments(self, statement->symbol->action.parameters, statement->args, true);
        break;
    default:
        hg_translator_refuse(self, "this action");
    }
    hg_translator_end_scope(self, outer_fault, is_reached, 0);

    if (statement->kind == HG_IR_IF) {
        translate_branch(self, condition, statement->body);
        translate_branch(self, hg_fol_negate(condition), statement->else_body);
    } else if (statement->kind == HG_IR_FOR) {
        translate_loop(self, statement, set);
    } else if (statement->kind == HG_IR_INVOKE) {
        hg_translate_statements(self, *statement->symbol->action.body, 0);
    }
}

void hg_translate_statements(HgTranslator *self, HgIrStatements statements, size_t first)
{
    for (size_t i = first; i < statements.count; i++) {
        const HgIndex next_variable = self->next_variable;
        translate_statement(self, &statements.at[i]);
        if (statements.at[i].kind != HG_IR_LET)
            self->next_variable = next_variable;
    }
}
