/* Reading and writing the fields of a table. A value of a small finite type is one field. Any other value,
 * and a set, is a Boolean field for each form of element. */
#include "property/parameterized/translator.h"

enum { MAX_FIELDS = 2048 };

static HgFol *get_values(const HgTranslator *self, HgIndex field)
{
    return self->values.at + self->value_offsets.at[field];
}

static uint64_t list_arguments(const HgTemplateField *field)
{
    return ((UINT64_C(1) << field->arity) - 1) << HG_FOL_FIRST_ARGUMENT;
}

static void add_field(HgTranslator *self, HgTableStorage *storage, HgDatumCase key)
{
    const HgTemplateField field = {&storage->table, .arity = (uint32_t)__builtin_popcountll(key.open),
                                   .value_count =
                                       storage->table.values.count > 0 ? storage->table.values.count : 2};
    if (field.arity > HG_FOL_MAX_ARITY || self->system->fields.count == MAX_FIELDS)
        hg_translator_refuse(self, "a state with this many dimensions or parts");
    HG_PUSH(self->arena, self->system->fields, field);
    self->system->fields.at[self->system->fields.count - 1].key =
        hg_case_rename(self, key, HG_FOL_FIRST_ARGUMENT).datum;
    HG_PUSH(self->arena, self->value_offsets, (HgIndex)self->values.count);
    for (HgIndex value = 0; value < field.value_count; value++)
        HG_PUSH(self->arena, self->values, value == 0 ? HG_FOL_TRUE : HG_FOL_FALSE);
    storage->table.fields.count++;
}

HgTableStorage *hg_storage_new(HgTranslator *self, HgFieldTable prototype, HgDatumCases keys,
                               HgDatumCases elements, bool is_set)
{
    HgTableStorage *storage = HG_NEW(self->arena, HgTableStorage, 1);
    *storage =
        (HgTableStorage){.table = prototype, .key_length = keys.count > 0 ? keys.at[0].datum.items.count : 0};
    storage->table.fields = (HgSpan){(HgIndex)self->system->fields.count, 0};
    bool is_finite = !is_set && elements.count > 0 && elements.count <= HG_MAX_FIELD_VALUES;
    HG_EACH (element, elements)
        is_finite &= element->open == 0 && element->guard == HG_FOL_TRUE;
    HG_EACH (element, elements)
        if (is_finite)
            HG_PUSH(self->arena, storage->table.values, element->datum);
        else /* with variables that hg_cases_copy() never chooses */
            HG_PUSH(self->arena, storage->elements,
                    __builtin_popcountll(element->open) <= HG_FOL_MAX_ARITY
                        ? hg_case_rename(self, *element, HG_FOL_FIRST_ARGUMENT)
                        : *element);
    if (!is_finite)
        keys = hg_cases_append(self, keys, elements);
    HG_EACH (key, keys)
        add_field(self, storage, *key);
    HG_PUSH(self->arena, self->storages, storage);
    return storage;
}

HgTableStorage *hg_storage_new_input(HgTranslator *self, HgDatumCases keys, HgDatumCases elements,
                                     bool is_set)
{
    HgTableStorage *input =
        hg_storage_new(self, (HgFieldTable){.role = HG_TABLE_ROLE_INPUT}, keys, elements, is_set);
    hg_storage_reset(self, input);
    return input;
}

HgDatumCases hg_translator_list_keys(HgTranslator *self, const HgIrSymbol *owner, const HgIrSymbol *symbol)
{
    HgDatumCases keys = owner != NULL ? hg_translator_list_keys(self, NULL, owner)
                                      : hg_cases_from_datum(self, HG_EMPTY_TUPLE);
    HG_EACH (dimension, symbol->dimensions) {
        if ((*dimension)->uses & HG_USES_BINDERS)
            hg_translator_refuse(self, "an array whose size depends on an index");
        keys = hg_cases_append(self, keys, hg_cases_from_type(self, *dimension));
    }
    return keys;
}

void hg_storage_reset(HgTranslator *self, const HgTableStorage *storage)
{
    HgFolTerm arguments[HG_FOL_MAX_ARITY];
    for (HgIndex i = 0; i < HG_FOL_MAX_ARITY; i++)
        arguments[i] = (HgFolTerm){HG_FOL_FIRST_ARGUMENT + i, 0};
    for (HgIndex field = storage->table.fields.first; hg_span_has(storage->table.fields, field); field++)
        for (HgIndex value = 0; value < self->system->fields.at[field].value_count; value++)
            get_values(self, field)[value] =
                hg_template_build_atom(self->system, self->store, field, value, arguments);
}

static void record_access(const HgTranslator *self, HgTableStorage *storage, HgDatum key, bool is_write)
{
    for (uint32_t depth = 0; depth < self->loop_depth; depth++) {
        const HgDatum index = hg_datum_from_term((HgFolTerm){self->loop_variables[depth], 0});
        uint32_t indexed_positions = 0;
        for (uint32_t i = 0; i < MIN(key.items.count, storage->key_length); i++)
            indexed_positions |= (uint32_t)hg_data_are_same(key.items.at[i], index) << i;
        storage->accesses[depth].unindexed_positions |= ~indexed_positions;
        storage->accesses[depth].is_written |= is_write;
    }
}

HgFol hg_storage_test(HgTranslator *self, HgTableStorage *storage, HgDatum key, HgIndex value)
{
    record_access(self, storage, key, false);
    HgFol result = HG_FOL_FALSE;
    for (HgIndex index = storage->table.fields.first; hg_span_has(storage->table.fields, index); index++) {
        const HgTemplateField *field = &self->system->fields.at[index];
        const HgDatumCase match = {hg_datum_build_equal(self, field->key, key), list_arguments(field), key};
        if (match.guard != HG_FOL_FALSE)
            result = hg_fol_build_or(self->store, result,
                                     hg_case_build_some(self, match, get_values(self, index)[value]));
    }
    return result;
}

HgDatumCases hg_storage_read(HgTranslator *self, HgTableStorage *storage, HgDatumCases keys)
{
    HgDatumCases result = {0};
    const HgDatumCases elements = hg_cases_copy(self, storage->elements);
    HG_EACH (key, keys) {
        for (HgIndex value = 0; value < storage->table.values.count; value++) {
            const HgFol test = hg_storage_test(self, storage, key->datum, value);
            hg_cases_add(self, &result, hg_case_restrict(self, *key, test, storage->table.values.at[value]));
        }
        HG_EACH (element, elements) {
            HgDatumCase present = hg_cases_join(self, *key, *element, element->datum);
            present.guard = hg_fol_build_and(
                self->store, present.guard,
                hg_storage_test(self, storage, hg_datum_append(self, key->datum, element->datum), true));
            hg_cases_add(self, &result, present);
        }
    }
    return result;
}

/* With HG_NONE for `value`, the selected elements are left with no value, or false. */
void hg_storage_set(HgTranslator *self, HgTableStorage *storage, HgDatumCase key, HgIndex value)
{
    record_access(self, storage, key.datum, true);
    for (HgIndex index = storage->table.fields.first; hg_span_has(storage->table.fields, index); index++) {
        const HgTemplateField *field = &self->system->fields.at[index];
        const HgFol match = hg_datum_build_equal(self, field->key, key.datum);
        if (match == HG_FOL_FALSE || field->value_count == 1)
            continue;
        const HgFol selected =
            hg_fol_build_and(self->store, self->path, hg_case_build_some(self, key, match));
        HgFol *values = get_values(self, index);
        if (value != HG_NONE)
            values[value] = hg_fol_build_or(self->store, values[value], selected);
        for (HgIndex i = 0; value == HG_NONE && i < field->value_count; i++)
            values[i] = hg_fol_build_and(self->store, values[i], hg_fol_negate(selected));
        if (field->value_count == 2)
            values[0] = hg_fol_negate(values[1]);
    }
}

void hg_storage_clear(HgTranslator *self, HgTableStorage *storage, HgDatumCase key)
{
    hg_storage_set(self, storage, key, HG_NONE);
}

void hg_storage_write(HgTranslator *self, HgTableStorage *storage, HgDatumCase key, HgDatumCases value)
{
    hg_storage_clear(self, storage, key);
    while (key.datum.items.count < storage->key_length)
        key.datum = hg_datum_append(self, key.datum, (HgDatum){.kind = HG_DATUM_ANY});
    for (HgIndex i = 0; i < storage->table.values.count; i++) {
        const HgFol test = hg_cases_build_contains(self, value, storage->table.values.at[i]);
        if (test != HG_FOL_FALSE)
            hg_storage_set(self, storage, hg_case_restrict(self, key, test, key.datum), i);
    }
    HG_EACH (element, value)
        if (storage->table.values.count == 0)
            hg_storage_set(
                self, storage,
                hg_cases_join(self, key, *element, hg_datum_append(self, key.datum, element->datum)), true);
}

HgFol hg_storage_build_ambiguity(HgTranslator *self, HgTableStorage *storage, HgDatumCases keys)
{
    HgFolList conflicts = {0};
    const HgIndex next_variable = self->next_variable;
    HG_EACH (key, keys) {
        const HgDatumCases one_key = hg_cases_from_datum(self, key->datum);
        const HgDatumCases firsts = hg_storage_read(self, storage, one_key),
                           seconds = hg_cases_copy(self, firsts);
        for (size_t i = 0; storage->elements.count > 0 && i < firsts.count; i++) {
            for (size_t j = i; j < seconds.count; j++) {
                const HgFol equal = hg_datum_build_equal(self, firsts.at[i].datum, seconds.at[j].datum);
                const HgDatumCase both = hg_cases_join(self, firsts.at[i], seconds.at[j], HG_EMPTY_TUPLE);
                HG_PUSH(self->arena, conflicts,
                        hg_case_build_some(self, *key, hg_case_build_some(self, both, hg_fol_negate(equal))));
            }
        }
        self->next_variable = next_variable;
    }
    return hg_fol_build_any(self->store, conflicts.at, conflicts.count);
}
