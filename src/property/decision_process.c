#include "property/decision_process.h"

#include "model/contents.h"
#include "model/expr_builder.h"
#include "model/move_eval.h"
#include "util/intern.h"

#include <stdlib.h>

static void split_path_formula(HgArena *arena, HgDecisionProcess *process, const HgExpr *formula)
{
    const HgOp op = formula->op;
    HG_ASSERT(op == HG_OP_UNTIL || op == HG_OP_EVENTUALLY || op == HG_OP_ALWAYS ||
              !(formula->uses & HG_USES_TIME));
    process->is_negated = op == HG_OP_ALWAYS;
    if (op == HG_OP_UNTIL) {
        process->constraint = formula->args.at[0];
        process->target = formula->args.at[1];
    } else if (formula->uses & HG_USES_TIME) {
        process->constraint = hg_expr_new_const(arena, true);
        process->target =
            process->is_negated ? hg_build_not(arena, formula->args.at[0]) : formula->args.at[0];
    } else { /* constant folding has removed the operator */
        process->constraint = hg_expr_new_const(arena, false);
        process->target = formula;
    }
}

/* The assumption that names the fewest channels sets the rate of each, and `loss(RATE)` that of the rest. */
static void set_loss_rates(HgArena *arena, HgDecisionProcess *process, const HgProperty *property)
{
    const HgModel *model = process->model;
    uint32_t *precedences = HG_NEW(arena, uint32_t, model->channels.count);
    const HgAssumption **conflicts = HG_NEW(arena, const HgAssumption *, model->channels.count);
    HG_EACH (assumption, property->assumptions) {
        mpq_srcptr rate = hg_rational_parse(arena, assumption->rate);
        const HgSpan span = assumption->span;
        const uint32_t precedence = assumption->tasks == HG_TASKS_CHANNELS ? 1 : UINT32_MAX - span.count;
        for (HgIndex channel = span.first; hg_span_has(span, channel); channel++) {
            if (model->channels.at[channel].kind != HG_LOSSY || precedence < precedences[channel])
                continue;
            if (precedence > precedences[channel])
                conflicts[channel] = NULL;
            else if (!mpq_equal(rate, process->losses[channel].rate))
                conflicts[channel] = assumption;
            precedences[channel] = precedence;
            process->losses[channel] = (HgChannelLoss){mpq_sgn(rate) == 0            ? HG_FALSE
                                                       : mpq_cmp_ui(rate, 1, 1) == 0 ? HG_TRUE
                                                                                     : HG_MAYBE,
                                                       rate};
        }
    }
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        if (conflicts[channel] != NULL)
            process->error = hg_arena_printf(arena, "'%s' gives the channel '%s' a second loss rate",
                                             conflicts[channel]->text, model->channels.at[channel].name);
}

const HgDecisionProcess *hg_decision_process_new(HgArena *arena, const HgModel *model,
                                                 const HgProperty *property)
{
    HgDecisionProcess *process = HG_NEW(arena, HgDecisionProcess, 1);
    *process = (HgDecisionProcess){.model = model,
                                   .losses = HG_NEW(arena, HgChannelLoss, model->channels.count),
                                   .groups = hg_group_outcomes(arena, model)};
    split_path_formula(arena, process, property->formula);
    set_loss_rates(arena, process, property);
    HG_EACH (channel, model->channels)
        if (channel->duplicating)
            process->error = hg_arena_printf(
                arena,
                "'probability' does not apply to the duplicating channel '%s': duplicates have no rate",
                channel->name);
    if (model->has_infinite_initial_set)
        process->error = "'probability' does not apply to infinitely many initial markings; use --bound";
    if (model->family != NULL)
        process->error = "'probability' needs finitely many values of each constant, as in -D N=2..5";
    return process;
}

uint64_t hg_get_choice_key(const HgDecisionProcess *process, const HgStep *step)
{
    if (step == NULL)
        return UINT64_MAX;
    const HgRulePair first = hg_get_first_outcome(&process->groups, step);
    return (uint64_t)first.rule << 32 | first.partner;
}

typedef struct {
    uint64_t choice_key;
    const HgStep *step;
} EnabledStep;

struct HgTransitionLister {
    HgMoveEval position;
    HgArena *arena;
    const HgDecisionProcess *process;
    HgTransitionVisitor visit;
    gpointer data;
    HgValue *values;
    HG_VECTOR(EnabledStep) enabled;
    HgIndices pattern; /* a stack, since earlier losses decide which messages find space */
    HG_VECTOR(HgTransfer) transfers;
    HG_VECTOR(HgLetter) letters;
};

HgTransitionLister *hg_transition_lister_new(HgArena *arena, const HgDecisionProcess *process,
                                             HgTransitionVisitor visit, gpointer data)
{
    HgValue *values = HG_NEW(arena, HgValue, process->model->slots.count);
    const HgTransitionLister lister = {.position = hg_move_eval_create(process->model, values, NULL),
                                       .arena = arena,
                                       .process = process,
                                       .visit = visit,
                                       .data = data,
                                       .values = values};
    return HG_COPY(arena, HgTransitionLister, &lister, 1);
}

static HgTernary evaluate_path_formula(HgTransitionLister *self, const HgStep *event)
{
    const HgDecisionProcess *process = self->process;
    self->position.step = event;
    const bool is_reached = hg_eval(&self->position.eval, process->target);
    if (!is_reached && hg_eval(&self->position.eval, process->constraint))
        return HG_MAYBE;
    return is_reached != process->is_negated ? HG_TRUE : HG_FALSE;
}

/* Removes from the sends of `transfer` those that are lost: by the pattern from `*used_count` on, which it
 * extends as needed, or because the channel is full. */
static void remove_lost_sends(HgTransitionLister *self, HgTransfer *transfer, HgIndex first_send,
                              size_t *used_count)
{
    const HgChannel *channel = &self->process->model->channels.at[transfer->channel];
    const HgTernary is_lost = self->process->losses[transfer->channel].is_lost;
    const HgWord sends = transfer->sends;
    transfer->sends.count = 0;
    const uint32_t space =
        channel->capacity -
        hg_transfer_apply_to_count(transfer, self->position.contents[transfer->channel].count);
    if (is_lost != HG_MAYBE) {
        transfer->sends.count = is_lost == HG_TRUE ? 0 : MIN(sends.count, space);
        return;
    }
    HgLetter *kept = self->letters.at + first_send;
    for (uint32_t i = 0; i < sends.count && transfer->sends.count < space; i++) {
        if (*used_count == self->pattern.count)
            HG_PUSH(self->arena, self->pattern, 2 * (first_send + i));
        if (self->pattern.at[(*used_count)++] % 2 == 0)
            kept[transfer->sends.count++] = sends.at[i];
    }
    transfer->sends.at = kept;
    transfer->constant = false;
}

/* Returns false after the last pattern, and leaves it empty. */
static bool advance_pattern(HgIndices *pattern)
{
    while (pattern->count > 0 && pattern->at[pattern->count - 1] % 2 == 1)
        pattern->count--;
    if (pattern->count > 0)
        pattern->at[pattern->count - 1]++;
    return pattern->count > 0;
}

static void visit_loss_patterns(HgTransitionLister *self, const HgStep *step)
{
    size_t send_count = 0;
    HG_EACH (transfer, step->transfers)
        if (self->process->losses[transfer->channel].is_lost == HG_MAYBE)
            send_count += transfer->sends.count;
    HG_RESERVE(self->arena, self->letters, send_count + 1);
    HG_RESERVE(self->arena, self->transfers, step->transfers.count);
    HgStep effect = *step;
    effect.transfers.at = self->transfers.at;
    do {
        hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)send_count / 4);
        size_t used_count = 0;
        for (HgIndex i = 0, first_send = 0; i < step->transfers.count; i++) {
            const HgTransfer *transfer = &step->transfers.at[i];
            self->transfers.at[i] = *transfer;
            remove_lost_sends(self, &self->transfers.at[i], first_send, &used_count);
            if (self->process->losses[transfer->channel].is_lost == HG_MAYBE)
                first_send += transfer->sends.count;
        }
        self->visit(self->data,
                    &(HgProcessTransition){
                        step, HG_MAYBE, &effect, {self->pattern.at, (uint32_t)self->pattern.count}});
    } while (advance_pattern(&self->pattern));
}

/* Whether a scheduler can take `step` for ever without deciding the path formula, because it only sends. As a
 * choice of its own, that changes no value, but no finite part of the process would show it. */
static bool can_repeat_forever(HgTransitionLister *self, const HgStep *step)
{
    const HgDecisionProcess *process = self->process;
    bool can_repeat =
        step->transfers.count > 0 && hg_step_get_outcome(process->model, step).rule == HG_NONE &&
        !((process->constraint->uses | process->target->uses) & (HG_USES_CONTENTS | HG_USES_ENABLED));
    HG_EACH (transfer, step->transfers)
        can_repeat &= transfer->receives.count == 0 && !transfer->tests_empty &&
                      transfer->inhibit_threshold == 0 &&
                      hg_channel_is_unbounded(&process->model->channels.at[transfer->channel]);
    HG_EACH (write, step->writes)
        can_repeat &= self->values[write->slot] == write->value;
    return can_repeat && evaluate_path_formula(self, step) == HG_MAYBE;
}

static int compare_enabled_steps(gconstpointer a, gconstpointer b)
{
    const EnabledStep *left = a, *right = b;
    return (left->choice_key > right->choice_key) - (left->choice_key < right->choice_key);
}

void hg_visit_transitions(HgTransitionLister *self, const HgControl *control, const HgWord *contents,
                          HgSteps steps)
{
    const HgDecisionProcess *process = self->process;
    const HgModel *model = process->model;
    hg_control_unpack(model, control, self->values);
    self->position.contents = contents;
    self->position.steps = steps;
    self->enabled.count = 0;
    bool may_end = true;
    HG_EACH (step, steps)
        if ((*step)->fault == NULL && hg_step_is_enabled(model, *step, contents)) {
            HG_PUSH(self->arena, self->enabled, {hg_get_choice_key(process, *step), *step});
            may_end &= hg_step_is_optional(model, *step);
        }
    if (model->has_random_actions)
        HG_SORT(self->enabled, compare_enabled_steps);
    const bool has_events = (process->constraint->uses | process->target->uses) & HG_USES_EVENTS;
    const HgTernary idle_value = evaluate_path_formula(self, NULL);
    if (!has_events && idle_value != HG_MAYBE) {
        self->visit(self->data, &(HgProcessTransition){.value = idle_value});
        return;
    }
    const HgTernary undecided_value = process->is_negated ? HG_TRUE : HG_FALSE;
    bool can_repeat = false;
    HG_EACH (enabled, self->enabled)
        can_repeat |= can_repeat_forever(self, enabled->step);
    if (can_repeat)
        self->visit(self->data, &(HgProcessTransition){.value = undecided_value});
    HG_EACH (enabled, self->enabled) {
        const HgTernary value = has_events ? evaluate_path_formula(self, enabled->step) : HG_MAYBE;
        if (value == HG_MAYBE)
            visit_loss_patterns(self, enabled->step);
        else
            self->visit(self->data, &(HgProcessTransition){.step = enabled->step, .value = value});
    }
    if (may_end)
        self->visit(self->data,
                    &(HgProcessTransition){.value = idle_value != HG_MAYBE ? idle_value : undecided_value});
}

HgWeightTable hg_weight_table_new(HgArena *arena, const HgDecisionProcess *process)
{
    HgWeightTable table = {.arena = arena, .process = process, .keys = hg_intern_new(arena, 0)};
    hg_weight_table_add(&table, NULL, (HgLossPattern){0});
    return table;
}

enum { DENOMINATOR_COUNT = 2 };

/* A key is the outcome denominators of both rules, then 2 * channel + is_lost for each random loss. */
static mpq_srcptr compute_weight(const HgWeightTable *table)
{
    mpq_ptr weight = hg_rational_new(table->arena), factor = hg_rational_new(table->arena);
    mpq_set_ui(weight, 1, 1);
    for (size_t i = 0; i < table->key.count; i++) {
        const uint64_t number = table->key.at[i];
        hg_budget_charge(hg_arena_get_budget(table->arena), 4 + (int64_t)i);
        mpq_set_ui(factor, 1, 1);
        if (i < DENOMINATOR_COUNT)
            mpz_import(mpq_denref(factor), 1, 1, sizeof number, 0, 0, &number);
        else if (number % 2 == 1)
            mpq_set(factor, table->process->losses[number / 2].rate);
        else
            mpq_sub(factor, factor, table->process->losses[number / 2].rate);
        mpq_mul(weight, weight, factor);
    }
    return weight;
}

HgIndex hg_weight_table_add(HgWeightTable *table, const HgStep *step, HgLossPattern pattern)
{
    const HgDecisionProcess *process = table->process;
    const HgIndex rules[DENOMINATOR_COUNT] = {step != NULL ? step->rule : HG_NONE,
                                              step != NULL ? step->partner : HG_NONE};
    table->key.count = 0;
    for (size_t i = 0; i < DENOMINATOR_COUNT; i++)
        HG_PUSH(table->arena, table->key,
                rules[i] != HG_NONE ? MAX(process->model->rules.at[rules[i]].outcome_denominator, 1) : 1);
    for (uint32_t i = 0, next = 0, send_count = 0; step != NULL && i < step->transfers.count; i++) {
        const HgTransfer *transfer = &step->transfers.at[i];
        if (process->losses[transfer->channel].is_lost == HG_MAYBE)
            send_count += transfer->sends.count;
        for (; next < pattern.count && pattern.at[next] / 2 < send_count; next++)
            HG_PUSH(table->arena, table->key, 2 * (uint64_t)transfer->channel + pattern.at[next] % 2);
    }
    const HgIndex number = HG_INTERN_VECTOR(table->keys, table->key);
    if (number == table->weights.count)
        HG_PUSH(table->arena, table->weights, compute_weight(table));
    return number;
}
