/* Properties, of a file or of a query on a model that is already instantiated. */
#include "ir/instantiate/lowered_value.h"
#include "model/ctl.h"
#include "util/rational.h"

#include <inttypes.h>

static const HgExpr *lower_optional_formula(HgInstantiator *self, const HgIrExpr *formula)
{
    return formula != NULL ? hg_lower_scalar(self, formula) : NULL;
}

static const char *evaluate_fraction(HgInstantiator *self, const HgIrFraction *fraction)
{
    const char *text = fraction->literal;
    if (text == NULL) {
        const int64_t denominator =
            fraction->denominator != NULL ? hg_evaluate_scalar(self, fraction->denominator) : 1;
        if (denominator <= 0)
            hg_parse_fail(self->context, fraction->denominator->location,
                          "the denominator of a probability must be positive, but it is %" PRId64,
                          denominator);
        text = hg_arena_printf(self->arena, "%" PRId64 "/%" PRId64,
                               hg_evaluate_scalar(self, fraction->numerator), denominator);
    }
    mpq_srcptr value = hg_rational_parse(self->scratch, text);
    if (mpq_sgn(value) < 0 || mpq_cmp_ui(value, 1, 1) > 0)
        hg_parse_fail(self->context, fraction->location, "a probability lies in 0..1, but this is %.40s",
                      fraction->literal != NULL ? "greater" : text);
    return text;
}

HgAssumption hg_lower_assumption(HgInstantiator *self, const HgIrAssumption *assumption)
{
    const HgModel *model = self->model;
    const HgIrExpr *selection = assumption->selection;
    const bool is_delivery = assumption->kind == HG_ASSUME_DELIVERY,
               is_loss = assumption->kind == HG_ASSUME_LOSS;
    HgSpan span = {0, (HgIndex)(is_delivery || assumption->tasks == HG_TASKS_CHANNELS
                                    ? model->channels.count
                                    : model->components.count)};
    if (selection != NULL)
        span = hg_evaluate_selection(self, selection);
    const bool becomes_lossy = self->options != NULL && self->options->channels.lossy;
    if ((is_delivery || is_loss) && selection != NULL && model->channels.at[span.first].kind != HG_LOSSY &&
        !becomes_lossy)
        hg_parse_fail(self->context, selection->location, "`%s` is for lossy channels, but `%s` is reliable",
                      is_loss ? "loss" : "delivery", selection->symbol->name);
    hg_count_terms(&self->terms, HG_TERMS_PER_NAME - 1); /* the parser has counted 1 */
    /* The label is that of the rules, of which the text may use an alias. */
    const HgIndices *rules =
        assumption->label != NULL ? &hg_get_symbol_instance(self, assumption->label)->rules : NULL;
    const char *label = rules == NULL      ? NULL
                        : rules->count > 0 ? model->rules.at[rules->at[0]].label
                                           : assumption->label->name;
    HgAssumption result = {.kind = assumption->kind,
                           .tasks = assumption->tasks,
                           .span = span,
                           .label = label,
                           .formula = lower_optional_formula(self, assumption->formula),
                           .rate = is_loss ? evaluate_fraction(self, &assumption->rate) : NULL,
                           .text = assumption->text};
    HG_EACH (member, assumption->members)
        HG_PUSH(self->arena, result.members, hg_lower_assumption(self, member));
    return result;
}

HgProperty hg_lower_property(HgInstantiator *self, const HgIrProperty *property)
{
    HgProperty result = property->attributes;
    result.ir = property;
    self->terms.location = property->claim_location;
    if (property->channels != NULL)
        result.channels = hg_evaluate_selection(self, property->channels);
    HG_EACH (assumption, property->assumptions)
        HG_PUSH(self->arena, result.assumptions, hg_lower_assumption(self, *assumption));
    if (result.comparison != HG_COMPARE_NONE)
        result.threshold = evaluate_fraction(self, &property->threshold);
    if (result.kind == HG_CLAIM_CTL)
        result.ctl = hg_lower_ctl(self, property->formula);
    result.formula = result.ctl != NULL ? result.ctl->expr : lower_optional_formula(self, property->formula);
    result.premise = lower_optional_formula(self, property->premise);
    result.goal = lower_optional_formula(self, property->goal);
    return result;
}

HgProperty hg_instantiate_property(HgParseContext *context, const HgModel *model, const HgInstance *instance,
                                   const HgIrProperty *property)
{
    HgInstantiator self = hg_instantiator_create(context, model, instance, property->claim_location);
    return hg_lower_property(&self, property);
}
