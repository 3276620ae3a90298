#include "ts/labeler.h"

#include "model/control.h"
#include "property/partial_contents.h"
#include "ts/event_index.h"
#include "ts/sparse_counter.h"

/* An ENABLED or READY atom. */
typedef struct {
    HgIndex must_mark, may_mark; /* the marks whose expression is this atom, or HG_NONE */
} Probe;

typedef struct {
    bool is_computed;
    HgSpan enabled, ready; /* the probes that the step makes true, in `step_probes` */
} StepProbes;

struct HgLabeler {
    HgEval eval;
    HgTsContext *context;
    HgArena *arena;
    const HgCondition *condition;
    const HgProductOptions *options;

    HgIntern *probe_indices; /* by address */
    HG_VECTOR(Probe) probes;
    HgEventIndex *enabled_events, *ready_events; /* of probes */
    HgEventIndex *event_marks;                   /* the marks that depend on the step alone */
    HgIndices state_marks;                       /* those that do not depend on it, except plain probes */
    HgIndices mixed_marks;
    HgExprs valuation_exprs; /* all that hg_labeler_read_step() reads of a state */
    HgIntern *valuation_addresses;
    size_t valuation_length;

    HG_VECTOR(StepProbes) steps; /* by HgStep.id */
    HgIndices step_probes;
    HgIntern *valuations;

    /* The current state */
    HgControl *control;
    HgSparseCounter probe_values;
    const HgStep *step;
    HgPartialContents contents; /* only if `words` is not NULL */
    bool read_unknown_atom;
    HgIndices possible_marks; /* the mixed marks that some step may have, if `has_possible_marks` */
    bool has_possible_marks;

    /* Scratch space */
    int64_t *valuation;
    HgTernary *atoms;
    HgIndices marks;
};

static bool is_probe(const HgExpr *expr)
{
    return expr->op == HG_OP_ENABLED || expr->op == HG_OP_READY;
}

static HgTernary get_probe_value(const HgLabeler *self, const HgExpr *probe)
{
    return (HgTernary)self->probe_values.of[hg_intern_find(self->probe_indices, &probe, sizeof(gpointer))];
}

static HgValue read_slot(HgEval *eval, HgIndex slot)
{
    const HgLabeler *self = (HgLabeler *)eval;
    return hg_control_get(&self->context->model->slots.at[slot], self->control);
}

static int64_t evaluate_atom(HgEval *eval, const HgExpr *atom)
{
    HgLabeler *self = (HgLabeler *)eval;
    if (atom->uses & HG_USES_CONTENTS)
        return hg_evaluate_partial_atom(&self->contents, atom, &self->read_unknown_atom);
    if (!is_probe(atom))
        return hg_step_satisfies(self->step, atom);
    const HgTernary ternary = get_probe_value(self, atom);
    self->read_unknown_atom |= ternary == HG_MAYBE;
    return ternary == HG_TRUE;
}

/* Kleene's logic under NOT, AND and OR. Any other operator is unknown if it reads an unknown atom. */
static HgTernary evaluate_ternary(HgLabeler *self, const HgExpr *expr)
{
    if (!(expr->uses & (HG_USES_ENABLED | HG_USES_CONTENTS)) || !hg_expr_is_connective(expr)) {
        self->read_unknown_atom = false;
        const bool value = hg_eval(&self->eval, expr) != 0;
        if (self->read_unknown_atom && !hg_prefix_decides_comparison(&self->contents, expr))
            return HG_MAYBE;
        return value ? HG_TRUE : HG_FALSE;
    }
    if (expr->op == HG_OP_NOT)
        return (HgTernary)(HG_TRUE - evaluate_ternary(self, expr->args.at[0]));
    const HgTernary decisive = expr->op == HG_OP_AND ? HG_FALSE : HG_TRUE;
    HgTernary result = HG_TRUE - decisive;
    for (uint32_t i = 0; i < expr->args.count && result != decisive; i++) {
        const HgTernary ternary = evaluate_ternary(self, expr->args.at[i]);
        result = expr->op == HG_OP_AND ? MIN(result, ternary) : MAX(result, ternary);
    }
    return result;
}

static void collect_marks(HgLabeler *self, const HgIndices *candidates)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)candidates->count);
    HG_EACH (index, *candidates) {
        const HgMark *mark = &self->condition->marks.at[*index];
        if (evaluate_ternary(self, mark->expr) >= (mark->is_may ? HG_MAYBE : HG_TRUE))
            HG_PUSH(self->arena, self->marks, *index);
    }
}

static Probe *add_probe(HgLabeler *self, const HgExpr *probe)
{
    const HgIndex index = hg_intern(self->probe_indices, &probe, sizeof(gpointer));
    if (index == self->probes.count) {
        HG_PUSH(self->arena, self->probes, (Probe){HG_NONE, HG_NONE});
        if (probe->op == HG_OP_ENABLED)
            hg_event_index_add(self->enabled_events, probe->args.at[0], index);
        else
            hg_event_index_add(self->ready_events,
                               hg_expr_new_message(self->arena, HG_OP_RECEIVED, probe->message.channels,
                                                   probe->message.word),
                               index);
    }
    return &self->probes.at[index];
}

static void add_probes(HgLabeler *self, const HgExpr *expr)
{
    if (is_probe(expr))
        add_probe(self, expr);
    else if (expr->uses & HG_USES_ENABLED)
        HG_EACH (arg, expr->args)
            add_probes(self, *arg);
}

static void add_valuation_exprs(HgLabeler *self, const HgExpr *expr)
{
    if (!is_probe(expr) && (expr->uses & (HG_USES_EVENTS | HG_USES_ENABLED))) {
        /* The index of an element may depend on an event, and then any element may be read. */
        for (HgIndex i = 0; expr->op == HG_OP_ELEMENT && i < expr->slots.count; i++)
            add_valuation_exprs(self,
                                hg_expr_new_slot(self->arena, expr->slots.first + i, expr->low, expr->high));
        HG_EACH (arg, expr->args)
            add_valuation_exprs(self, *arg);
    } else if (expr->op != HG_OP_CONST &&
               hg_intern(self->valuation_addresses, &expr, sizeof(gpointer)) == self->valuation_exprs.count) {
        HG_PUSH(self->arena, self->valuation_exprs, expr);
        self->valuation_length += expr->uses & HG_USES_CONTENTS ? 2 : 1;
    }
}

static bool is_event(const HgExpr *expr)
{
    if (expr->op != HG_OP_NOT && expr->op != HG_OP_AND && expr->op != HG_OP_OR)
        return hg_expr_is_event_atom(expr);
    HG_EACH (arg, expr->args)
        if (!is_event(*arg))
            return false;
    return true;
}

static void add_mark(HgLabeler *self, HgIndex index)
{
    const HgMark *mark = &self->condition->marks.at[index];
    add_probes(self, mark->expr);
    if (is_probe(mark->expr)) {
        Probe *probe = add_probe(self, mark->expr);
        *(mark->is_may ? &probe->may_mark : &probe->must_mark) = index;
    } else if (is_event(mark->expr)) {
        hg_event_index_add(self->event_marks, mark->expr, index);
    } else if (!(mark->expr->uses & HG_USES_EVENTS)) {
        HG_PUSH(self->arena, self->state_marks, index);
    } else {
        HG_PUSH(self->arena, self->mixed_marks, index);
        add_valuation_exprs(self, mark->expr);
    }
}

/* Skips the atoms that occur only in letter marks, which add_mark() has handled. */
static void add_guards(HgLabeler *self)
{
    const HgAutomaton *automaton = self->condition->automaton;
    HG_EACH (state, automaton->states) {
        add_probes(self, state->stutter_condition);
        HG_EACH (edge, state->edges)
            HG_EACH (literal, edge->guard)
                self->atoms[literal->atom] = HG_TRUE;
    }
    for (size_t atom = 0; atom < automaton->atoms.count; atom++) {
        add_probes(self, automaton->atoms.at[atom]);
        if (self->atoms[atom] == HG_TRUE)
            add_valuation_exprs(self, automaton->atoms.at[atom]);
    }
}

HgLabeler *hg_labeler_new(HgTsContext *context, const HgProductOptions *options)
{
    const HgCondition *condition = options->condition;
    HgArena *arena = context->arena;
    HgValue *values = hg_values_new_unassigned(arena, context->model);
    HgLabeler *self = HG_NEW(arena, HgLabeler, 1);
    *self = (HgLabeler){
        .eval = {.values = values, .read_slot = read_slot, .atom = evaluate_atom},
        .context = context,
        .arena = arena,
        .condition = condition,
        .options = options,
        .valuation_addresses = hg_intern_new(arena, sizeof(gpointer)),
        .valuation_length = 1,
        .probe_indices = hg_intern_new(arena, sizeof(gpointer)),
        .enabled_events = hg_event_index_new(arena),
        .ready_events = hg_event_index_new(arena),
        .event_marks = hg_event_index_new(arena),
        .control = HG_NEW(arena, HgControl, context->model->control_words),
        .atoms = HG_NEW(arena, HgTernary, condition->automaton->atoms.count),
    };
    if (condition->observes_contents || context->model->has_optional_rules)
        self->contents = hg_partial_contents_new(arena, context->model);
    for (HgIndex mark = condition->automaton->edge_mark_count; mark < condition->marks.count; mark++)
        add_mark(self, mark);
    add_guards(self);
    self->probe_values = hg_sparse_counter_new(arena, self->probes.count);
    self->valuation = HG_NEW(arena, int64_t, self->valuation_length);
    self->valuations = hg_intern_new(arena, self->valuation_length * sizeof(int64_t));
    return self;
}

static HgSpan match_probes(HgLabeler *self, HgEventIndex *events, const HgStep *step)
{
    const HgIndex first = (HgIndex)self->step_probes.count;
    hg_event_index_match(events, step, &self->step_probes);
    return (HgSpan){first, (HgIndex)self->step_probes.count - first};
}

static void compute_step_probes(HgLabeler *self, const HgStep *step)
{
    HG_EXTEND(self->arena, self->steps, step->id, (StepProbes){0});
    size_t lossy_letter_count = 0;
    HG_EACH (transfer, step->transfers)
        if (self->context->model->channels.at[transfer->channel].kind == HG_LOSSY)
            lossy_letter_count += transfer->receives.count;
    self->steps.at[step->id] = (StepProbes){true, match_probes(self, self->enabled_events, step), {0, 0}};
    if (lossy_letter_count == 1 && !hg_step_is_optional(self->context->model, step))
        self->steps.at[step->id].ready = match_probes(self, self->ready_events, step);
}

static inline void update_probe_values(HgLabeler *self, HgSpan probes, HgTernary value)
{
    for (HgIndex i = 0; i < probes.count; i++) {
        const HgIndex probe = self->step_probes.at[probes.first + i];
        if (self->probe_values.of[probe] < value)
            hg_sparse_counter_add(&self->probe_values, probe, value - self->probe_values.of[probe]);
    }
}

static void decode_contents(HgLabeler *self, const uint32_t *configuration)
{
    HgCodec *codec = self->context->codec;
    hg_codec_decode(codec, configuration);
    for (HgIndex channel = 0; channel < codec->model->channels.count; channel++)
        self->contents.words[channel] = self->options->get_prefix != NULL
                                            ? self->options->get_prefix(codec, self->options->depths, channel,
                                                                        &self->contents.is_open[channel])
                                            : codec->contents[channel];
}

HgIndex hg_labeler_enter_state(HgLabeler *self, const uint32_t *configuration, const HgStepStatus *steps,
                               size_t step_count)
{
    hg_codec_read_control(self->context->codec, configuration, self->control);
    if (self->contents.words != NULL)
        decode_contents(self, configuration);
    hg_sparse_counter_clear(&self->probe_values);
    self->has_possible_marks = false;
    for (const HgStepStatus *status = steps; self->probes.count > 0 && status < steps + step_count;
         status++) {
        const HgIndex id = status->step->id;
        if (id >= self->steps.count || !self->steps.at[id].is_computed)
            compute_step_probes(self, status->step);
        update_probe_values(self, self->steps.at[id].enabled, status->enabled);
        update_probe_values(self, self->steps.at[id].ready, status->ready);
    }
    self->marks.count = 0;
    HG_EACH (index, self->probe_values.used) {
        const Probe probe = self->probes.at[*index];
        if (probe.may_mark != HG_NONE)
            HG_PUSH(self->arena, self->marks, probe.may_mark);
        if (probe.must_mark != HG_NONE && self->probe_values.of[*index] == HG_TRUE)
            HG_PUSH(self->arena, self->marks, probe.must_mark);
    }
    collect_marks(self, &self->state_marks);
    return hg_ts_intern_list(self->context, self->marks.at, self->marks.count * sizeof(HgIndex));
}

HgIndex hg_labeler_get_valuation(HgLabeler *self, HgIndex automaton_state)
{
    if (self->valuation_exprs.count == 0)
        return automaton_state;
    int64_t *value = self->valuation;
    *value++ = automaton_state;
    HG_EACH (expr, self->valuation_exprs) {
        self->read_unknown_atom = false;
        *value++ = is_probe(*expr) ? get_probe_value(self, *expr) : hg_eval(&self->eval, *expr);
        if ((*expr)->uses & HG_USES_CONTENTS) {
            const bool is_unknown = self->read_unknown_atom;
            *value++ = 2 * (int64_t)evaluate_ternary(self, *expr) + is_unknown;
        }
    }
    hg_budget_charge(self->context->budget, value - self->valuation);
    return hg_intern(self->valuations, self->valuation, (value - self->valuation) * sizeof *value);
}

bool hg_labeler_may_end_run(const HgLabeler *self, const HgStepStatus *steps, size_t step_count)
{
    for (size_t i = 0; i < step_count; i++)
        if (hg_step_extends_run(self->context->model, steps[i].step, &self->contents,
                                self->condition->observes_contents))
            return false;
    return true;
}

bool hg_labeler_may_hold_without_step(HgLabeler *self, const HgExpr *expr)
{
    self->step = NULL;
    return evaluate_ternary(self, expr) != HG_FALSE;
}

/* Whether `expr` is a conjunction with an operand that is false in the current state, whatever the step. */
static bool has_false_conjunct(HgLabeler *self, const HgExpr *expr)
{
    for (uint32_t i = 0; expr->op == HG_OP_AND && i < expr->args.count; i++)
        if (!(expr->args.at[i]->uses & HG_USES_EVENTS) &&
            evaluate_ternary(self, expr->args.at[i]) == HG_FALSE)
            return true;
    return false;
}

/* `strong states` has a mixed mark for each step of each control state, of which only a few are possible in
 * one. */
static const HgIndices *get_possible_marks(HgLabeler *self)
{
    if (self->has_possible_marks)
        return &self->possible_marks;
    self->has_possible_marks = true;
    self->possible_marks.count = 0;
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)self->mixed_marks.count);
    HG_EACH (index, self->mixed_marks)
        if (!has_false_conjunct(self, self->condition->marks.at[*index].expr))
            HG_PUSH(self->arena, self->possible_marks, *index);
    return &self->possible_marks;
}

const HgTernary *hg_labeler_read_step(HgLabeler *self, const HgStep *step, HgIndices **marks)
{
    const HgAutomaton *automaton = self->condition->automaton;
    self->step = step;
    for (size_t atom = 0; atom < automaton->atoms.count; atom++)
        self->atoms[atom] = evaluate_ternary(self, automaton->atoms.at[atom]);
    self->marks.count = 0;
    hg_event_index_match(self->event_marks, step, &self->marks);
    collect_marks(self, get_possible_marks(self));
    *marks = &self->marks;
    return self->atoms;
}
