#include "property/subqueries/counters.h"

#include "model/expr_builder.h"
#include "model/model_edit.h"
#include "model/step.h"
#include "property/subqueries/instrumentation.h"

bool hg_query_has_counters(const HgQuery *query)
{
    if (!query->has_equifairness || query->expansion_error != NULL || query->model->counter_count > 0)
        return false;
    HG_EACH (rule, query->model->rules)
        if (rule->is_optional && hg_rule_is_sync(query->model, rule))
            return false;
    return true;
}

typedef struct {
    HgArena *arena;
    HgModel *model;
    uint32_t modulus;
    bool saturates;
} CounterBuilder;

/* Returns the formula that the new counter is 0. A task lies within one component, so at most one rule of a
 * handshake belongs to it. */
static const HgExpr *add_counter(const CounterBuilder *self, const HgExpr *task, const HgExpr *first_task)
{
    HgArena *arena = self->arena;
    const HgExpr *counter =
        hg_model_add_ghost_slot(arena, self->model, "counter", (HgValue)self->modulus - 1, 0);
    for (HgIndex index = 0; index < self->model->rules.count; index++) {
        const HgStep step = {.rule = index, .partner = HG_NONE};
        const int change = (int)hg_step_satisfies(&step, task) - (int)hg_step_satisfies(&step, first_task);
        hg_budget_charge(hg_arena_get_budget(arena), 1);
        if (change == 0)
            continue;
        const HgExpr *sum =
            hg_build_with_constant(arena, HG_OP_ADD, counter, (int64_t)self->modulus + change);
        const HgExpr *value = hg_build_with_constant(arena, HG_OP_MODULO, sum, self->modulus);
        if (self->saturates)
            value = hg_build_if(arena, hg_build_with_constant(arena, HG_OP_EQUAL, counter, self->modulus / 2),
                                counter, value);
        hg_rule_append_assignment(arena, &self->model->rules.at[index], counter->slot, value);
    }
    return hg_build_with_constant(arena, HG_OP_EQUAL, counter, 0);
}

/* Adds "FG not enabled, or GF every counter is 0" to the formula of `hypothesis`, whose first operand is the
 * former. */
static const HgExpr *build_equifair_formula(const CounterBuilder *self, const HgHypothesis *hypothesis)
{
    HgArena *arena = self->arena;
    HgExprs zero_tests = {0};
    for (size_t i = 1; self->modulus > 1 && i < hypothesis->balanced_tasks.count; i++)
        HG_PUSH(arena, zero_tests,
                add_counter(self, hypothesis->balanced_tasks.at[i], hypothesis->balanced_tasks.at[0]));
    if (zero_tests.count == 0)
        return hypothesis->formula;
    const HgExpr *is_balanced = hg_build_conjunction(arena, zero_tests);
    const HgExpr *recurrence = hg_build_infinitely_often(arena, is_balanced);
    return hg_build_and(arena, hypothesis->formula,
                        hg_build_or(arena, hypothesis->formula->args.at[0], recurrence));
}

HgSubquery hg_subquery_new_counters(HgArena *arena, const HgQuery *query, uint32_t modulus, bool saturates)
{
    const CounterBuilder self = {arena, hg_model_copy_for_editing(arena, query->model), modulus, saturates};
    self.model->instance = NULL;
    HgProperty *property = HG_COPY(arena, HgProperty, query->property, 1);
    property->assumptions = (__typeof__(property->assumptions)){0};
    HG_EACH (assumption, query->property->assumptions)
        if (assumption->kind <= HG_ASSUME_RANDOM)
            HG_PUSH(arena, property->assumptions, *assumption);
    /* These keep their formulas, since the counters are no part of the control state for `strong states`. */
    HG_EACH (hypothesis, query->hypotheses)
        if (hypothesis->assumption->kind > HG_ASSUME_RANDOM)
            hg_property_assume_formula(arena, property, build_equifair_formula(&self, hypothesis),
                                       hypothesis->name);
    return (HgSubquery){self.model, property};
}
