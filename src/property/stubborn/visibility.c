#include "property/stubborn/visibility.h"

#include "model/control.h"
#include "util/ternary.h"

typedef struct {
    const HgExpr *formula;
    bool observes_rise; /* besides a fall */
} Observation;

struct HgVisibility {
    HgEval eval;
    bool is_undetermined; /* the latest evaluation read something that the step does not determine */
    HgArena *arena;
    const HgModel *model;
    HG_VECTOR(Observation) observations;
    HgIndices *by_slot, *by_channel; /* the observations that mention each */
    const HgStep *step;
    HgValue *before, *after; /* HG_ANY where the step does not determine a slot */
    HgIndices mentioned, affected;
};

/* The effect of the step on a formula. */
typedef struct {
    HgTernary before, after;
    bool may_fall, may_rise;
} Effect;

static HgValue read_undetermined_slot(HgEval *eval, HgIndex slot)
{
    HgVisibility *self = (HgVisibility *)eval;
    self->is_undetermined = true;
    return self->model->slots.at[slot].type.low;
}

static int64_t read_undetermined_atom(HgEval *eval, G_GNUC_UNUSED const HgExpr *atom)
{
    ((HgVisibility *)eval)->is_undetermined = true;
    return 0;
}

static void index_mentions(HgVisibility *self, HgIndices *index)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)self->mentioned.count / 4);
    hg_indices_normalize(&self->mentioned);
    HG_EACH (each, self->mentioned)
        HG_PUSH(self->arena, index[*each], (HgIndex)self->observations.count);
    self->mentioned.count = 0;
}

static void add_observation(HgVisibility *self, Observation observation)
{
    hg_expr_list_slots(self->arena, observation.formula, &self->mentioned);
    index_mentions(self, self->by_slot);
    hg_expr_list_channels(self->arena, observation.formula, &self->mentioned);
    index_mentions(self, self->by_channel);
    HG_PUSH(self->arena, self->observations, observation);
}

HgVisibility *hg_visibility_new(HgArena *arena, const HgModel *model, const HgExpr *target, HgExprs atoms)
{
    HgVisibility *self = HG_NEW(arena, HgVisibility, 1);
    *self = (HgVisibility){.eval = {.read_slot = read_undetermined_slot, .atom = read_undetermined_atom},
                           .arena = arena,
                           .model = model,
                           .by_slot = HG_NEW(arena, HgIndices, model->slots.count),
                           .by_channel = HG_NEW(arena, HgIndices, model->channels.count),
                           .before = hg_values_new_unassigned(arena, model),
                           .after = hg_values_new_unassigned(arena, model)};
    HgExprs disjuncts = {0};
    if (target != NULL)
        hg_expr_list_disjuncts(arena, target, true, &disjuncts);
    /* A disjunction stays true if no disjunct becomes false. */
    HG_EACH (disjunct, disjuncts)
        add_observation(self, (Observation){*disjunct, false});
    HG_EACH (atom, atoms)
        add_observation(self, (Observation){*atom, true});
    return self;
}

static HgTernary evaluate_atom(HgVisibility *self, const HgExpr *atom, const HgValue *values)
{
    self->eval.values = values;
    self->eval.fault.kind = HG_FAULT_NONE;
    self->is_undetermined = false;
    const bool value = hg_eval(&self->eval, atom) != 0;
    return self->is_undetermined ? HG_MAYBE : value ? HG_TRUE : HG_FALSE;
}

static bool mentions_change(HgVisibility *self, const HgExpr *atom)
{
    self->mentioned.count = 0;
    hg_expr_list_slots(self->arena, atom, &self->mentioned);
    HG_EACH (slot, self->mentioned)
        if (self->before[*slot] != self->after[*slot])
            return true;
    self->mentioned.count = 0;
    hg_expr_list_channels(self->arena, atom, &self->mentioned);
    HG_EACH (channel, self->mentioned)
        HG_EACH (transfer, self->step->transfers)
            if (transfer->channel == *channel)
                return true;
    return false;
}

static Effect compute_effect(HgVisibility *self, const HgExpr *formula)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    if (formula->op == HG_OP_NOT) {
        const Effect operand = compute_effect(self, formula->args.at[0]);
        return (Effect){HG_TRUE - operand.before, HG_TRUE - operand.after, operand.may_rise,
                        operand.may_fall};
    }
    const bool is_and = formula->op == HG_OP_AND;
    Effect effect = {is_and ? HG_TRUE : HG_FALSE, is_and ? HG_TRUE : HG_FALSE, false, false};
    if (is_and || formula->op == HG_OP_OR) {
        HG_EACH (each, formula->args) {
            const Effect operand = compute_effect(self, *each);
            effect =
                (Effect){is_and ? MIN(effect.before, operand.before) : MAX(effect.before, operand.before),
                         is_and ? MIN(effect.after, operand.after) : MAX(effect.after, operand.after),
                         effect.may_fall || operand.may_fall, effect.may_rise || operand.may_rise};
        }
    } else {
        effect.before = evaluate_atom(self, formula, self->before);
        effect.after = evaluate_atom(self, formula, self->after);
        effect.may_fall = effect.may_rise = mentions_change(self, formula);
    }
    effect.may_fall &= effect.before != HG_FALSE && effect.after != HG_TRUE;
    effect.may_rise &= effect.before != HG_TRUE && effect.after != HG_FALSE;
    return effect;
}

static void set_source_state(HgVisibility *self, HgIndex rule)
{
    if (rule != HG_NONE)
        self->before[self->model->components.at[self->model->rules.at[rule].component].slot] =
            self->model->rules.at[rule].source;
}

bool hg_step_is_visible(HgVisibility *self, const HgStep *step)
{
    HG_ASSERT(step->fault == NULL);
    self->step = step;
    self->affected.count = 0;
    set_source_state(self, step->rule);
    set_source_state(self, step->partner);
    HG_EACH (write, step->writes)
        if ((self->after[write->slot] = write->value) != self->before[write->slot])
            HG_APPEND(self->arena, self->affected, self->by_slot[write->slot]);
    HG_EACH (transfer, step->transfers)
        HG_APPEND(self->arena, self->affected, self->by_channel[transfer->channel]);
    hg_indices_normalize(&self->affected);
    bool is_visible = false;
    for (size_t i = 0; i < self->affected.count && !is_visible; i++) {
        const Observation *observation = &self->observations.at[self->affected.at[i]];
        const Effect effect = compute_effect(self, observation->formula);
        is_visible = effect.may_fall || (observation->observes_rise && effect.may_rise);
    }
    HG_EACH (write, step->writes)
        self->before[write->slot] = self->after[write->slot] = HG_ANY;
    return is_visible;
}
