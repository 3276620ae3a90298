#include "property/linear/affine.h"

#include <stdlib.h>

static int64_t narrow_value(HgAffineSum *sum, HgWideInteger value)
{
    const bool fits = -INT64_MAX <= value && value <= INT64_MAX;
    sum->has_overflowed |= !fits;
    return fits ? (int64_t)value : 0;
}

void hg_affine_add_term(HgAffineSum *sum, HgIndex dimension, HgWideInteger factor)
{
    if (dimension == HG_NONE)
        sum->constant = narrow_value(sum, factor + sum->constant);
    else
        HG_PUSH(sum->arena, sum->terms, {dimension, narrow_value(sum, factor)});
}

void hg_affine_add(HgAffineSum *sum, HgAffine form, int64_t factor)
{
    hg_budget_charge(hg_arena_get_budget(sum->arena), 1 + form.terms.count / 2);
    hg_affine_add_term(sum, HG_NONE, (HgWideInteger)form.constant * factor);
    HG_EACH (term, form.terms)
        hg_affine_add_term(sum, term->dimension, (HgWideInteger)term->factor * factor);
}

HgAffine hg_affine_take(HgAffineSum *sum)
{
    HgAffineTerm *terms = sum->terms.at;
    HG_SORT(sum->terms, hg_compare_indices);
    uint32_t count = 0;
    for (size_t i = 0; i < sum->terms.count;) {
        const HgIndex dimension = terms[i].dimension;
        HgWideInteger factor = 0;
        for (; i < sum->terms.count && terms[i].dimension == dimension; i++)
            factor += terms[i].factor;
        if (factor != 0)
            terms[count++] = (HgAffineTerm){dimension, narrow_value(sum, factor)};
    }
    const HgAffine form = {{terms, count}, sum->constant};
    sum->terms.count = 0;
    sum->constant = 0;
    return form;
}

HgAffine hg_affine_copy(HgArena *arena, HgAffine form)
{
    form.terms.at =
        form.terms.count > 0 ? HG_COPY(arena, HgAffineTerm, form.terms.at, form.terms.count) : NULL;
    return form;
}

int64_t hg_affine_get_factor(HgAffine form, HgIndex dimension)
{
    const HgAffineTerm *term = HG_FIND(form.terms, dimension);
    return term != NULL ? term->factor : 0;
}

HgDimensionRange hg_box_get_range(const HgBox *box, HgIndex dimension)
{
    const HgDimensionRange *range = HG_FIND(box->overrides, dimension);
    return range != NULL ? *range : box->defaults[dimension];
}

HgWideInteger hg_box_compute_minimum(const HgBox *box, HgAffine form, int sign)
{
    HgWideInteger minimum = (HgWideInteger)sign * form.constant;
    HG_EACH (term, form.terms) {
        const HgDimensionRange range = hg_box_get_range(box, term->dimension);
        const HgWideInteger factor = (HgWideInteger)sign * term->factor;
        if (factor < 0 && range.high == HG_INFINITY)
            return -((HgWideInteger)1 << 121);
        minimum += factor * (factor < 0 ? range.high : range.low);
    }
    return minimum;
}
