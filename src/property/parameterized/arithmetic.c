/* Arithmetic on indices, on functions of the parameter, and on the sizes of sets of indices. */
#include "property/parameterized/translator.h"

enum {
    /* Of a constant or a slope, so that no operation overflows for any parameter of 32 bits. */
    MAX_MAGNITUDE = 1 << 24,
    /* Counts up to this, of a set or its complement, are written out with quantifiers. */
    MAX_EXPANDED_COUNT = 3,
    MAX_WRAPPED_VALUES = 8,
};

static const HgFolTerm ELEMENT = {HG_FOL_ELEMENT, 0};

HgLinearDatum hg_datum_to_linear(HgTranslator *self, HgDatum datum)
{
    if (datum.kind == HG_DATUM_LINEAR)
        return *datum.linear;
    const bool is_last = datum.term.variable == HG_FOL_LAST;
    return (HgLinearDatum){.variable = is_last ? HG_FOL_ZERO : datum.term.variable,
                           .function = hg_quasi_transform(self->system->last, is_last, datum.term.offset)};
}

HgDatum hg_datum_from_linear(HgTranslator *self, HgLinearDatum linear)
{
    bool is_large = ABS(linear.coefficient) > MAX_MAGNITUDE || ABS(linear.function.step) > MAX_MAGNITUDE;
    for (int i = 0; i < HG_QUASI_PERIOD; i++)
        is_large |= ABS(linear.function.values[i]) > MAX_MAGNITUDE;
    if (is_large)
        hg_translator_refuse(self, "a number this large");
    if (linear.coefficient == 0 && hg_quasi_is_constant(linear.function))
        return hg_datum_from_term((HgFolTerm){linear.variable, (int32_t)linear.function.values[0]});
    const HgQuasiLinear offset = hg_quasi_add_scaled(linear.function, -1, self->system->last);
    if (self->has_universe && linear.coefficient == 0 && linear.variable == HG_FOL_ZERO &&
        hg_quasi_is_constant(offset))
        return hg_datum_from_term((HgFolTerm){HG_FOL_LAST, (int32_t)offset.values[0]});
    return (HgDatum){.kind = HG_DATUM_LINEAR, .linear = HG_COPY(self->arena, HgLinearDatum, &linear, 1)};
}

/* left + factor * right */
static HgLinearDatum add_scaled(HgTranslator *self, HgLinearDatum left, int64_t factor, HgLinearDatum right)
{
    if (right.variable != HG_FOL_ZERO && (left.variable != HG_FOL_ZERO || factor != 1))
        hg_translator_refuse(self, "arithmetic on indices other than adding a constant");
    if (left.coefficient != 0 && right.coefficient != 0 && left.set != right.set)
        hg_translator_refuse(self, "a sum or a comparison of two counts");
    return (HgLinearDatum){.coefficient = left.coefficient + factor * right.coefficient,
                           .set = left.coefficient != 0 ? left.set : right.set,
                           .variable = right.variable != HG_FOL_ZERO ? right.variable : left.variable,
                           .function = hg_quasi_add_scaled(left.function, factor, right.function)};
}

/* `set`, over ELEMENT, has `count` distinct elements or more. */
static HgFol expand_count(HgTranslator *self, HgFol set, int64_t count)
{
    if (count <= 0)
        return HG_FOL_TRUE;
    const HgFolTerm first = {hg_translator_new_variable(self), 0};
    const HgFol others =
        hg_fol_build_and(self->store, set, hg_fol_negate(hg_fol_build_equal(self->store, ELEMENT, first)));
    const HgFol rest = expand_count(self, others, count - 1);
    self->next_variable--;
    return hg_fol_build_exists(
        self->store, hg_fol_get_variable_bit(first.variable),
        hg_fol_build_and(self->store, hg_fol_substitute(self->store, set, HG_FOL_ELEMENT, first), rest));
}

static HgFol build_at_least(HgTranslator *self, HgFol set, HgQuasiLinear threshold)
{
    HgTemplateSystem *system = self->system;
    const HgQuasiLinear slack = hg_quasi_add_scaled(system->size, -1, threshold), zero = {0};
    if (hg_quasi_dominates(zero, threshold, 0) || (set == HG_FOL_TRUE && hg_quasi_dominates(slack, zero, 0)))
        return HG_FOL_TRUE;
    if (hg_quasi_dominates(zero, slack, 1) || (set == HG_FOL_FALSE && hg_quasi_dominates(threshold, zero, 1)))
        return HG_FOL_FALSE;
    if (hg_quasi_is_constant(threshold) && threshold.values[0] <= MAX_EXPANDED_COUNT)
        return expand_count(self, set, threshold.values[0]);
    if (hg_quasi_is_constant(slack) && slack.values[0] < MAX_EXPANDED_COUNT)
        return hg_fol_negate(expand_count(self, hg_fol_negate(set), slack.values[0] + 1));
    HgIndex number = 0;
    while (number < system->thresholds.count &&
           memcmp(&system->thresholds.at[number], &threshold, sizeof threshold) != 0)
        number++;
    if (number == system->thresholds.count)
        HG_PUSH(self->arena, system->thresholds, threshold);
    return hg_fol_build_at_least(self->store, number, HG_FOL_ELEMENT, set);
}

HgFol hg_datum_build_at_most(HgTranslator *self, HgDatum left, HgDatum right)
{
    if (left.kind == HG_DATUM_NONE || right.kind == HG_DATUM_NONE)
        return left.kind == HG_DATUM_NONE ? HG_FOL_TRUE : HG_FOL_FALSE;
    if (left.kind == HG_DATUM_TERM && right.kind == HG_DATUM_TERM)
        return hg_fol_build_at_most(self->store, left.term, right.term);
    const HgLinearDatum low = hg_datum_to_linear(self, left), high = hg_datum_to_linear(self, right);
    if (low.variable != HG_FOL_ZERO || high.variable != HG_FOL_ZERO)
        hg_translator_refuse(self, "a comparison of an index with a count or a fraction of the parameter");
    const HgLinearDatum gap = add_scaled(self, high, -1, low);
    HgQuasiLinear quotient = gap.function;
    if (gap.coefficient != 0 && hg_quasi_divide(&quotient, ABS(gap.coefficient)))
        return gap.coefficient > 0
                   ? build_at_least(self, gap.set, hg_quasi_transform(quotient, -1, 0))
                   : hg_fol_negate(build_at_least(self, gap.set, hg_quasi_transform(quotient, 1, 1)));
    if (gap.coefficient == 0 && hg_quasi_get_min(gap.function) >= 0)
        return HG_FOL_TRUE;
    if (gap.coefficient == 0 && hg_quasi_dominates((HgQuasiLinear){0}, gap.function, 1))
        return HG_FOL_FALSE;
    hg_translator_refuse(self, "this test of the parameter");
}

static void add_result(HgTranslator *self, HgDatumCases *results, HgDatumCase operands, HgFol condition,
                       HgDatum result)
{
    hg_cases_add(self, results, hg_case_restrict(self, operands, condition, result));
}

/* `modulus` is LAST plus a constant, and `dividend` lies within a constant of 0..modulus-1. */
static void add_wrapped_results(HgTranslator *self, HgDatumCases *results, HgDatumCase operands,
                                HgDatum dividend, HgFolTerm modulus)
{
    HgFolStore *store = self->store;
    if (dividend.kind == HG_DATUM_LINEAR)
        dividend =
            hg_datum_from_linear(self, add_scaled(self, *dividend.linear, -1,
                                                  hg_datum_to_linear(self, hg_datum_from_term(modulus))));
    const HgFolTerm term = dividend.term;
    const int32_t min_modulus = hg_fol_get_min_value(store, modulus);
    const int32_t underflow = -hg_fol_get_min_value(store, term);
    const int32_t overflow = term.offset - (term.variable == HG_FOL_ZERO ? min_modulus : modulus.offset) + 1;
    if (dividend.kind != HG_DATUM_TERM || min_modulus < 1 ||
        MAX(underflow, overflow) > MIN(min_modulus, MAX_WRAPPED_VALUES))
        hg_translator_refuse(self, "a remainder other than a neighbor on a ring");
    add_result(self, results, operands,
               hg_fol_build_and(store, hg_fol_build_at_most(store, (HgFolTerm){HG_FOL_ZERO, 0}, term),
                                hg_fol_negate(hg_fol_build_at_most(store, modulus, term))),
               dividend);
    for (int32_t i = 1; i <= underflow; i++)
        add_result(self, results, operands, hg_fol_build_equal(store, term, (HgFolTerm){HG_FOL_ZERO, -i}),
                   hg_datum_from_term(hg_fol_shift_term(modulus, -i)));
    for (int32_t i = 0; i < overflow; i++)
        add_result(self, results, operands, hg_fol_build_equal(store, term, hg_fol_shift_term(modulus, i)),
                   hg_datum_from_constant(i));
}

static HgDatum divide_by_constant(HgTranslator *self, HgOp op, HgDatum dividend, int64_t divisor)
{
    const HgLinearDatum linear = hg_datum_to_linear(self, dividend);
    HgLinearDatum quotient = linear;
    if (linear.coefficient != 0 || linear.variable != HG_FOL_ZERO ||
        !hg_quasi_divide(&quotient.function, divisor))
        hg_translator_refuse(self, "a quotient or a remainder of an index, a count or the parameter");
    return hg_datum_from_linear(self,
                                op == HG_OP_DIVIDE ? quotient : add_scaled(self, linear, -divisor, quotient));
}

static void add_results(HgTranslator *self, HgDatumCases *results, HgDatumCase operands, HgOp op,
                        HgDatum left, HgDatum right)
{
    if (op == HG_OP_MULTIPLY && !hg_datum_is_constant(right) && hg_datum_is_constant(left)) {
        add_results(self, results, operands, op, right, left);
    } else if (op == HG_OP_ADD || op == HG_OP_SUBTRACT) {
        const HgLinearDatum sum = add_scaled(self, hg_datum_to_linear(self, left), op == HG_OP_ADD ? 1 : -1,
                                             hg_datum_to_linear(self, right));
        add_result(self, results, operands, HG_FOL_TRUE, hg_datum_from_linear(self, sum));
    } else if (op == HG_OP_MODULO && right.kind == HG_DATUM_TERM && right.term.variable == HG_FOL_LAST) {
        add_wrapped_results(self, results, operands, left, right.term);
    } else if (!hg_datum_is_constant(right)) {
        hg_translator_refuse(self, "nonlinear arithmetic on indices, counts or the parameter");
    } else if (op == HG_OP_MULTIPLY) {
        const HgLinearDatum product =
            add_scaled(self, (HgLinearDatum){0}, right.term.offset, hg_datum_to_linear(self, left));
        add_result(self, results, operands, HG_FOL_TRUE, hg_datum_from_linear(self, product));
    } else if (right.term.offset == 0) {
        hg_translator_add_fault(self, hg_case_build_some(self, operands, HG_FOL_TRUE));
    } else {
        add_result(self, results, operands, HG_FOL_TRUE,
                   divide_by_constant(self, op, left, right.term.offset));
    }
}

HgDatumCases hg_cases_apply_operator(HgTranslator *self, HgOp op, HgDatumCases left, HgDatumCases right)
{
    HgDatumCases results = {0};
    HG_EACH (first, left) {
        HG_EACH (second, right) {
            const HgDatumCase operands = hg_cases_join(self, *first, *second, HG_EMPTY_TUPLE);
            if (operands.guard != HG_FOL_FALSE)
                add_results(self, &results, operands, op, first->datum, second->datum);
        }
    }
    return results;
}

HgDatumCases hg_cases_count_elements(HgTranslator *self, HgDatumCases set)
{
    bool is_finite = true, is_in_universe = true;
    HG_EACH (member, set) {
        is_finite &= member->open == 0;
        is_in_universe &=
            member->datum.kind == HG_DATUM_TERM &&
            hg_fol_build_and(self->store, member->guard,
                             hg_fol_negate(hg_fol_build_in_universe(self->store, member->datum.term))) ==
                HG_FOL_FALSE;
    }
    if (!is_finite && !is_in_universe)
        hg_translator_refuse(self, "a count of anything but indices or finitely many values");
    if (!is_finite) {
        const HgLinearDatum size = {.coefficient = 1,
                                    .set = hg_cases_build_contains(self, set, hg_datum_from_term(ELEMENT))};
        return hg_cases_from_datum(self, hg_datum_from_linear(self, size));
    }
    HgDatumCases count = hg_cases_from_datum(self, hg_datum_from_constant(0));
    for (size_t i = 0; i < set.count; i++) {
        const HgFol is_repeated =
            hg_cases_build_contains(self, (HgDatumCases){set.at, i, 0}, set.at[i].datum);
        const HgFol is_new = hg_fol_build_and(self->store, set.at[i].guard, hg_fol_negate(is_repeated));
        count = hg_cases_apply_operator(self, HG_OP_ADD, count, hg_cases_from_condition(self, is_new));
    }
    return count;
}
