/* The proof kind "invariant": an inductive invariant that contains no witness. */
#include "checker/parallel_check.h"
#include "checker/safety/invariant_checker.h"
#include "checker/safety/post_image.h"
#include "model/stepper.h"
#include "property/factoring.h"
#include "property/saturation/bounds.h"

typedef struct {
    HgIntervalEvaluator evaluator;
    HgCheckContext *context;
    const HgProofValue *const *row;
    HgPostImage post_image;
    HgIndices cases;
    HG_VECTOR(bool) flags;
} Checker;

static uint32_t get_max_length(const Checker *self, HgIndex channel)
{
    return MIN(self->row[channel]->max_length, self->context->model->channels.at[channel].capacity);
}

/* Whether the required letters among the first `count` factors have `word` as a subword. */
static bool requires_subword(const HgProofValue *value, uint32_t count, HgWord word)
{
    uint32_t matched = 0;
    for (uint32_t i = 0; i < MIN(count, value->factors.count) && matched < word.count; i++)
        matched += value->factors.at[i].required && value->factors.at[i].letter == word.at[matched];
    return matched == word.count;
}

static void advance_pattern(Checker *self, const HgPattern *pattern, const HgFactor *factor)
{
    bool *states = self->flags.at, *next = states + pattern->state_count;
    for (bool changed = true; changed;) {
        hg_budget_charge(self->context->budget, 1 + (int64_t)pattern->edges.count / 16);
        for (uint32_t state = 0; state < pattern->state_count; state++)
            next[state] = states[state] && !factor->required;
        HG_EACH (edge, pattern->edges)
            next[edge->to] |=
                states[edge->from] && (edge->letter == HG_WILDCARD || hg_factor_has(factor, edge->letter));
        changed = factor->star != NULL && memcmp(states, next, pattern->state_count) != 0;
        memcpy(states, next, pattern->state_count);
    }
}

static bool may_match(Checker *self, const HgPattern *pattern)
{
    HG_RESERVE(self->context->arena, self->flags, 2 * (size_t)pattern->state_count);
    for (uint32_t state = 0; state < pattern->state_count; state++)
        self->flags.at[state] = state == 0;
    for (HgIndex channel = pattern->channels.first; hg_span_has(pattern->channels, channel); channel++) {
        if (channel != pattern->channels.first)
            advance_pattern(self, pattern, &(HgFactor){.letter = HG_SEPARATOR, .required = true});
        HG_EACH (factor, self->row[channel]->factors)
            advance_pattern(self, pattern, factor);
    }
    bool accepts = false;
    for (uint32_t state = 0; state < pattern->state_count; state++)
        accepts |= self->flags.at[state] && pattern->accepting[state];
    return accepts;
}

static HgInterval bound_atom(HgIntervalEvaluator *evaluator, const HgExpr *atom)
{
    Checker *self = (Checker *)evaluator;
    if (atom->op == HG_OP_MATCHES)
        return (HgInterval){false, may_match(self, atom->pattern)};
    const HgProofValue *value = self->row[atom->message.channels.first];
    const uint32_t max_length = get_max_length(self, atom->message.channels.first);
    if (atom->op == HG_OP_HAS)
        return (HgInterval){requires_subword(value, UINT32_MAX, atom->message.word),
                            atom->message.word.count <= max_length &&
                                hg_proof_value_allows(value, atom->message.word)};
    return (HgInterval){value->min_length, max_length == HG_UNBOUNDED ? atom->high : max_length};
}

static bool is_impossible(Checker *self, const HgTransfer *transfer)
{
    self->cases.count = 0;
    hg_post_image_list_cases(&self->post_image, self->row[transfer->channel], transfer, &self->cases);
    return self->cases.count == 0;
}

/* A case split on the first letter of one channel. */
typedef struct {
    HgIndex channel;
    HgLetter letter;
} Head;

static bool is_certain(const Checker *self, const HgTransfer *transfer, Head head)
{
    const HgChannel *channel = &self->context->model->channels.at[transfer->channel];
    const int64_t max_length = get_max_length(self, transfer->channel);
    const bool fits = hg_channel_is_unbounded(channel) ||
                      max_length - transfer->receives.count + transfer->sends.count <= channel->capacity;
    const HgWord word = transfer->receives;
    const bool is_head = transfer->channel == head.channel && word.count == 1 && word.at[0] == head.letter;
    return (is_head || requires_subword(self->row[transfer->channel], word.count, word)) &&
           (channel->kind == HG_LOSSY || (fits && (!transfer->tests_empty || max_length == 0)));
}

static bool excludes_faults(Checker *self, HgSteps steps)
{
    HG_EACH (step, steps) {
        bool is_excluded = (*step)->fault == NULL;
        HG_EACH (transfer, (*step)->transfers)
            is_excluded = is_excluded || is_impossible(self, transfer);
        if (!is_excluded)
            return false;
    }
    return true;
}

static bool some_step_is_certain(const Checker *self, HgSteps steps, Head head)
{
    hg_budget_charge(self->context->budget, 1 + (int64_t)steps.count / 4);
    HG_EACH (step, steps) {
        bool certain = (*step)->fault == NULL;
        HG_EACH (transfer, (*step)->transfers)
            certain = certain && is_certain(self, transfer, head);
        if (certain)
            return true;
    }
    return false;
}

/* A channel with a required letter starts with that one, or with a letter of a factor before it. */
static bool excludes_blocking(const Checker *self, HgSteps steps)
{
    bool excluded = some_step_is_certain(self, steps, (Head){HG_NONE, 0});
    for (HgIndex channel = 0; !excluded && channel < self->context->model->channels.count; channel++) {
        excluded = self->row[channel]->min_length > 0;
        for (const HgFactor *factor = self->row[channel]->factors.at; excluded; factor++) {
            const HgWord letters =
                factor->star != NULL ? factor->star->letters : (HgWord){&factor->letter, 1};
            HG_EACH (letter, letters)
                excluded = excluded && some_step_is_certain(self, steps, (Head){channel, *letter});
            if (factor->required)
                break;
        }
    }
    return excluded;
}

static void exclude_witnesses(HgCheckContext *context, gpointer data, G_GNUC_UNUSED uint32_t shard,
                              HgSpan states)
{
    const HgModel *model = context->model;
    const HgQuery *query = context->query;
    const HgCheckedInvariant *invariant = data;
    HgValue *values = HG_NEW(context->arena, HgValue, model->slots.count);
    const HgExpr *target =
        query->kind == HG_QUERY_STATE ? hg_factor_formula(context->arena, query->target) : NULL;
    HgStepper *stepper = hg_stepper_new(context->arena, model);
    Checker self = {
        .evaluator = {values, bound_atom}, .context = context, .post_image = {.context = context}};
    for (HgIndex state = states.first; hg_span_has(states, state); state++) {
        const HgControl *control = hg_checked_get_control(invariant, state);
        const HgSteps steps =
            query->kind == HG_QUERY_STATE ? (HgSteps){0} : hg_stepper_list_steps(stepper, control);
        hg_control_unpack(model, control, values);
        HG_EACH_CHECKED_ROW (row, invariant, state) {
            self.row = hg_checked_get_row(invariant, row);
            hg_budget_charge(context->budget,
                             1 + (query->kind == HG_QUERY_STATE ? target->args.count : (int64_t)steps.count));
            const bool excluded =
                query->kind == HG_QUERY_STATE ? hg_compute_bounds(&self.evaluator, target).high == 0
                : query->kind == HG_QUERY_FAULT
                    ? excludes_faults(&self, steps)
                    : hg_control_is_final(model, control) || excludes_blocking(&self, steps);
            if (!excluded)
                hg_reject(context, "state %u of the invariant may contain a witness", state);
        }
    }
}

void hg_check_exclusion(HgCheckContext *context, const json_t *proof)
{
    if (!hg_query_is_safety(context->query))
        hg_reject(context, "an invariant alone proves only a state claim, deadlock_free or in_range");
    const HgCheckedInvariant *invariant = hg_check_invariant(context, proof, true);
    hg_check_in_parallel(context, hg_checked_count_states(invariant), exclude_witnesses, (gpointer)invariant);
}
