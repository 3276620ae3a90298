/* Data, and values as lists of guarded data. */
#include "property/parameterized/translator.h"

/* Of the integers next to the universe in one range. */
enum { MAX_OUTLYING_VALUES = 64 };

HgDatum hg_datum_append(HgTranslator *self, HgDatum tuple, HgDatum item)
{
    HgDatum *items = HG_NEW(self->arena, HgDatum, tuple.items.count + 1);
    for (uint32_t i = 0; i < tuple.items.count; i++)
        items[i] = tuple.items.at[i];
    items[tuple.items.count] = item;
    return (HgDatum){.kind = HG_DATUM_TUPLE, .items = {items, tuple.items.count + 1}};
}

bool hg_data_are_same(HgDatum left, HgDatum right)
{
    if (left.kind != right.kind || left.items.count != right.items.count || left.linear != right.linear)
        return false;
    for (uint32_t i = 0; i < left.items.count; i++)
        if (!hg_data_are_same(left.items.at[i], right.items.at[i]))
            return false;
    return hg_fol_terms_are_same(left.term, right.term);
}

uint64_t hg_datum_list_variables(const HgTranslator *self, HgDatum datum)
{
    uint64_t variables = hg_fol_get_variable_bit(datum.term.variable);
    HG_EACH (item, datum.items)
        variables |= hg_datum_list_variables(self, *item);
    if (datum.linear != NULL)
        variables |= hg_fol_get_variable_bit(datum.linear->variable) |
                     hg_fol_get_node(self->store, datum.linear->set)->variables;
    return variables;
}

static HgDatum rename_variable(HgTranslator *self, HgDatum datum, HgIndex old, HgIndex new)
{
    if ((hg_datum_list_variables(self, datum) & hg_fol_get_variable_bit(old)) == 0)
        return datum;
    if (datum.kind == HG_DATUM_TERM)
        return hg_datum_from_term((HgFolTerm){new, datum.term.offset});
    if (datum.kind == HG_DATUM_LINEAR) {
        HgLinearDatum *linear = HG_COPY(self->arena, HgLinearDatum, datum.linear, 1);
        linear->variable = linear->variable == old ? new : linear->variable;
        linear->set = hg_fol_substitute(self->store, linear->set, old, (HgFolTerm){new, 0});
        datum.linear = linear;
        return datum;
    }
    HgDatum *items = HG_NEW(self->arena, HgDatum, datum.items.count);
    for (uint32_t i = 0; i < datum.items.count; i++)
        items[i] = rename_variable(self, datum.items.at[i], old, new);
    datum.items.at = items;
    return datum;
}

/* Of two tuples, only the common prefix is compared. Messages of different lengths differ in their first
 * item. */
HgFol hg_datum_build_equal(HgTranslator *self, HgDatum left, HgDatum right)
{
    if (left.kind == HG_DATUM_ANY || right.kind == HG_DATUM_ANY)
        return HG_FOL_TRUE;
    if (left.kind == HG_DATUM_NONE || right.kind == HG_DATUM_NONE)
        return left.kind == right.kind ? HG_FOL_TRUE : HG_FOL_FALSE;
    if (left.kind == HG_DATUM_TERM && right.kind == HG_DATUM_TERM)
        return hg_fol_build_equal(self->store, left.term, right.term);
    if (left.kind != HG_DATUM_TUPLE) {
        const HgFol at_most = hg_datum_build_at_most(self, left, right);
        return hg_fol_build_and(self->store, at_most, hg_datum_build_at_most(self, right, left));
    }
    HgFol equal = HG_FOL_TRUE;
    for (uint32_t i = 0; i < MIN(left.items.count, right.items.count) && equal != HG_FOL_FALSE; i++)
        equal = hg_fol_build_and(self->store, equal,
                                 hg_datum_build_equal(self, left.items.at[i], right.items.at[i]));
    return equal;
}

static HgFol build_in_type(HgTranslator *self, HgDatum datum, const HgIrType *type)
{
    if (datum.kind == HG_DATUM_NONE)
        return type->kind == HG_IR_TYPE_OPTION ? HG_FOL_TRUE : HG_FOL_FALSE;
    if (type->kind == HG_IR_TYPE_OPTION)
        return build_in_type(self, datum, type->element);
    HgFol result = HG_FOL_TRUE;
    for (uint32_t i = 0; i < datum.items.count; i++)
        result =
            hg_fol_build_and(self->store, result, build_in_type(self, datum.items.at[i], type->fields[i]));
    if (type->low == NULL)
        return result;
    result = hg_datum_build_at_most(self, hg_translate_datum(self, type->low), datum);
    return hg_fol_build_and(self->store, result,
                            hg_datum_build_at_most(self, datum, hg_translate_datum(self, type->high)));
}

HgIndex hg_translator_new_variable(HgTranslator *self)
{
    /* A substitution may need one more. */
    if (self->next_variable >= HG_FOL_FIRST_SKOLEM - 1)
        hg_translator_refuse(self, "this many indices in one expression");
    return self->next_variable++;
}

HgDatumCases hg_cases_from_datum(HgTranslator *self, HgDatum datum)
{
    return (HgDatumCases){HG_COPY(self->arena, HgDatumCase, (&(HgDatumCase){HG_FOL_TRUE, 0, datum}), 1), 1,
                          0};
}

HgDatumCases hg_cases_from_universe(HgTranslator *self)
{
    const HgIndex variable = hg_translator_new_variable(self);
    const HgDatumCases cases = hg_cases_from_datum(self, hg_datum_from_term((HgFolTerm){variable, 0}));
    cases.at[0].open = hg_fol_get_variable_bit(variable);
    return cases;
}

HgDatumCases hg_cases_from_condition(HgTranslator *self, HgFol condition)
{
    HgDatumCases cases = {0};
    hg_cases_add(self, &cases, (HgDatumCase){hg_fol_negate(condition), 0, hg_datum_from_constant(false)});
    hg_cases_add(self, &cases, (HgDatumCase){condition, 0, hg_datum_from_constant(true)});
    return cases;
}

static void push_case(HgTranslator *self, HgDatumCases *cases, HgDatumCase added)
{
    if (cases->count == HG_MAX_DATUM_CASES)
        hg_translator_refuse(self, "a type with this many values");
    if (added.guard != HG_FOL_FALSE)
        HG_PUSH(self->arena, *cases, added);
}

void hg_cases_add(HgTranslator *self, HgDatumCases *cases, HgDatumCase added)
{
    if (added.guard == HG_FOL_FALSE)
        return;
    const uint64_t unused = added.open & ~hg_datum_list_variables(self, added.datum);
    added.guard = hg_fol_build_exists(self->store, unused, added.guard);
    added.open &= ~unused;
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)cases->count / 4);
    HG_EACH (other, *cases) {
        if (other->open == added.open && hg_data_are_same(other->datum, added.datum)) {
            other->guard = hg_fol_build_or(self->store, other->guard, added.guard);
            return;
        }
    }
    push_case(self, cases, added);
}

HgDatumCase hg_cases_join(HgTranslator *self, HgDatumCase left, HgDatumCase right, HgDatum datum)
{
    return (HgDatumCase){hg_fol_build_and(self->store, left.guard, right.guard), left.open | right.open,
                         datum};
}

HgDatumCases hg_cases_append(HgTranslator *self, HgDatumCases tuples, HgDatumCases items)
{
    HgDatumCases result = {0};
    HG_EACH (tuple, tuples)
        HG_EACH (item, items)
            push_case(self, &result,
                      hg_cases_join(self, *tuple, *item, hg_datum_append(self, tuple->datum, item->datum)));
    return result;
}

HgFol hg_case_build_some(HgTranslator *self, HgDatumCase selected, HgFol condition)
{
    return hg_fol_build_exists(self->store, selected.open,
                               hg_fol_build_and(self->store, selected.guard, condition));
}

HgFol hg_cases_build_contains(HgTranslator *self, HgDatumCases set, HgDatum element)
{
    HgFol result = HG_FOL_FALSE;
    HG_EACH (member, set)
        result = hg_fol_build_or(
            self->store, result,
            hg_case_build_some(self, *member, hg_datum_build_equal(self, member->datum, element)));
    return result;
}

HgDatumCase hg_case_rename(HgTranslator *self, HgDatumCase original, HgIndex first)
{
    HgDatumCase result = {original.guard, 0, original.datum};
    for (uint64_t rest = original.open; rest != 0; rest &= rest - 1, first++) {
        const HgIndex old = (HgIndex)__builtin_ctzll(rest);
        result.guard = hg_fol_substitute(self->store, result.guard, old, (HgFolTerm){first, 0});
        result.datum = rename_variable(self, result.datum, old, first);
        result.open |= hg_fol_get_variable_bit(first);
    }
    return result;
}

HgDatumCases hg_cases_copy(HgTranslator *self, HgDatumCases cases)
{
    const HgIndex first = self->next_variable;
    HgDatumCases copy = {0};
    HG_EACH (original, cases) {
        while (self->next_variable < first + (HgIndex)__builtin_popcountll(original->open))
            hg_translator_new_variable(self);
        HG_PUSH(self->arena, copy, hg_case_rename(self, *original, first));
    }
    return copy;
}

static HgDatumCases list_constants(HgTranslator *self, int32_t low, int32_t high)
{
    HgDatumCases cases = {0};
    for (int32_t value = low; value <= high; value++)
        push_case(self, &cases, (HgDatumCase){HG_FOL_TRUE, 0, hg_datum_from_constant(value)});
    return cases;
}

static void push_if_in_range(HgTranslator *self, HgDatumCases *cases, HgFolTerm low, HgFolTerm term,
                             HgFolTerm high)
{
    const HgFol guard = hg_fol_build_and(self->store, hg_fol_build_at_most(self->store, low, term),
                                         hg_fol_build_at_most(self->store, term, high));
    push_case(self, cases,
              (HgDatumCase){guard, hg_fol_get_variable_bit(term.variable), hg_datum_from_term(term)});
}

/* A range that is not constant is split into the integers below the universe, in it, and above it. */
static HgDatumCases list_range(HgTranslator *self, const HgIrType *type)
{
    if (type->low == NULL)
        hg_translator_refuse(self, "a range whose bounds are inferred");
    const HgDatum low = hg_translate_datum(self, type->low), high = hg_translate_datum(self, type->high);
    if (hg_datum_is_constant(low) && hg_datum_is_constant(high))
        return list_constants(self, low.term.offset, high.term.offset);
    const HgFolStore *store = self->store;
    const int32_t min = hg_fol_get_min_value(store, low.term);
    const int32_t excess = high.term.offset - (high.term.variable == HG_FOL_ZERO ? store->min_last : 0);
    if (low.kind != HG_DATUM_TERM || high.kind != HG_DATUM_TERM || store->first - min > MAX_OUTLYING_VALUES ||
        excess > MAX_OUTLYING_VALUES) {
        self->expr = type->high;
        hg_translator_refuse(self, "a range that grows differently from the indices of the components");
    }
    HgDatumCases cases = {0};
    for (int32_t value = min; value < store->first; value++)
        push_if_in_range(self, &cases, low.term, (HgFolTerm){HG_FOL_ZERO, value}, high.term);
    push_if_in_range(self, &cases, low.term, (HgFolTerm){hg_translator_new_variable(self), 0}, high.term);
    for (int32_t offset = 1; offset <= excess; offset++)
        push_if_in_range(self, &cases, low.term, (HgFolTerm){HG_FOL_LAST, offset}, high.term);
    return cases;
}

HgDatumCases hg_cases_from_type(HgTranslator *self, const HgIrType *type)
{
    HgDatumCases cases = {0};
    switch (type->kind) {
    case HG_IR_TYPE_BOOL:
        return list_constants(self, false, true);
    case HG_IR_TYPE_ENUM:
        return list_constants(self, 0, (int32_t)type->name_count - 1);
    case HG_IR_TYPE_INT:
    case HG_IR_TYPE_SYMMETRIC:
        return list_range(self, type);
    case HG_IR_TYPE_OPTION: {
        push_case(self, &cases, (HgDatumCase){HG_FOL_TRUE, 0, {.kind = HG_DATUM_NONE}});
        const HgDatumCases present =
            type->element != NULL ? hg_cases_from_type(self, type->element) : (HgDatumCases){0};
        HG_APPEND(self->arena, cases, present);
        return cases;
    }
    case HG_IR_TYPE_RECORD:
        cases = hg_cases_from_datum(self, HG_EMPTY_TUPLE);
        for (uint32_t i = 0; i < type->name_count; i++)
            cases = hg_cases_append(self, cases, hg_cases_from_type(self, type->fields[i]));
        return cases;
    default:
        hg_translator_refuse(self, type->kind == HG_IR_TYPE_SET
                                       ? "a set inside another value, or a range of sets"
                                       : "a sequence");
    }
}

void hg_cases_check_type(HgTranslator *self, HgDatumCases cases, const HgIrType *type)
{
    type = type->kind == HG_IR_TYPE_SET ? type->element : type;
    HG_EACH (value, cases)
        hg_translator_add_fault(
            self, hg_case_build_some(self, *value, hg_fol_negate(build_in_type(self, value->datum, type))));
}
