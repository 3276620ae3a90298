#include "engines/safety/target_check.h"

#include "engines/safety/abstract_states.h"
#include "model/stepper.h"
#include "property/factoring.h"
#include "property/saturation/bounds.h"

struct HgTargetCheck {
    HgIntervalEvaluator evaluator;
    HgArena *arena;
    const HgQuery *query;
    HgStepper *stepper;
    HgValue *values;
    const HgExpr *target;
    int64_t cost;            /* of evaluating the target */
    HG_VECTOR(bool) is_safe; /* for each state: it has no witness, whatever the contents */
    HG_VECTOR(bool) marks;
    const HgDomain *domain;
    const HgIndex *row;
};

static HgSreProduct get_hull(const HgTargetCheck *check, HgIndex channel)
{
    return check->domain->ops->get_hull(check->domain, check->row[channel]);
}

static bool may_have(const HgTargetCheck *check, HgIndex channel, HgWord word)
{
    return check->domain->ops->allows(check->domain, check->row[channel], word);
}

static uint32_t get_max_length(const HgTargetCheck *check, HgIndex channel)
{
    const uint32_t length = check->domain->ops->get_max_length(check->domain, check->row[channel]);
    return MIN(length, check->query->model->channels.at[channel].capacity);
}

static bool may_match(HgTargetCheck *check, const HgPattern *pattern)
{
    HG_RESERVE(check->arena, check->marks, 2 * (size_t)pattern->state_count);
    bool *states = memset(check->marks.at, 0, pattern->state_count), *scratch = states + pattern->state_count;
    states[0] = true;
    for (HgIndex i = 0; i < pattern->channels.count; i++) {
        const HgSreProduct contents = get_hull(check, pattern->channels.first + i);
        hg_budget_charge(hg_arena_get_budget(check->arena),
                         (int64_t)((1 + contents.count) * (1 + pattern->edges.count / 16)));
        if (i > 0) {
            memcpy(scratch, states, pattern->state_count);
            memset(states, 0, pattern->state_count);
            HG_EACH (edge, pattern->edges)
                states[edge->to] |= scratch[edge->from] && edge->letter == HG_SEPARATOR;
        }
        hg_product_advance_pattern(contents, pattern, states, scratch);
    }
    for (uint32_t state = 0; state < pattern->state_count; state++)
        if (states[state] && pattern->accepting[state])
            return true;
    return false;
}

static HgInterval bound_atom(HgIntervalEvaluator *evaluator, const HgExpr *atom)
{
    HgTargetCheck *check = (HgTargetCheck *)evaluator;
    if (atom->op == HG_OP_MATCHES)
        return (HgInterval){0, may_match(check, atom->pattern)};
    const HgIndex channel = atom->message.channels.first;
    const uint32_t max_length = get_max_length(check, channel);
    if (atom->op == HG_OP_LENGTH)
        return (HgInterval){hg_product_get_min_length(get_hull(check, channel)),
                            max_length == HG_UNBOUNDED ? atom->high : max_length};
    const HgWord word = atom->message.word;
    return (HgInterval){hg_product_must_have(get_hull(check, channel), word),
                        word.count <= max_length && may_have(check, channel, word)};
}

static bool may_be_enabled(const HgTargetCheck *check, const HgStep *step)
{
    HG_EACH (transfer, step->transfers) {
        const HgSreProduct contents = get_hull(check, transfer->channel);
        const HgWord word = transfer->receives;
        if (transfer->tests_empty && hg_product_get_min_length(contents) > 0)
            return false;
        if (word.count > 0 &&
            !(hg_product_may_start(contents, word.at[0]) && may_have(check, transfer->channel, word)))
            return false;
    }
    return true;
}

/* Assumes that the channel `head_channel`, if it is not HG_NONE, starts with `head`. */
static bool must_be_enabled(const HgTargetCheck *check, const HgStep *step, HgIndex head_channel,
                            HgLetter head)
{
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &check->query->model->channels.at[transfer->channel];
        const bool takes_head =
            transfer->channel == head_channel && hg_word_equal(transfer->receives, (HgWord){&head, 1});
        if (!takes_head && !hg_product_must_start(get_hull(check, transfer->channel), transfer->receives))
            return false;
        if (channel->kind == HG_LOSSY)
            continue;
        const uint64_t max_length = get_max_length(check, transfer->channel);
        if ((transfer->tests_empty && max_length > 0) ||
            (!hg_channel_is_unbounded(channel) &&
             max_length + transfer->sends.count > (uint64_t)channel->capacity + transfer->receives.count))
            return false;
    }
    return true;
}

static bool must_have_enabled_step(const HgTargetCheck *check, HgSteps steps, HgIndex channel, HgLetter head)
{
    hg_budget_charge(hg_arena_get_budget(check->arena), 1 + (int64_t)steps.count / 4);
    HG_EACH (step, steps)
        if ((*step)->fault == NULL && must_be_enabled(check, *step, channel, head))
            return true;
    return false;
}

/* Whether the channel is never empty, and whatever is at its head can be received. */
static bool receives_every_head(const HgTargetCheck *check, HgSteps steps, HgIndex channel)
{
    const HgSreProduct contents = get_hull(check, channel);
    for (uint32_t i = 0; hg_product_get_min_length(contents) > 0; i++) {
        HgBlock storage;
        HgBitsCursor cursor = {.rest = hg_atom_get_letters(contents.sets, contents.at[i], &storage)};
        for (uint64_t head; hg_bits_advance_cursor(&cursor, &head);)
            if (!must_have_enabled_step(check, steps, channel, (HgLetter)head))
                return false;
        if (hg_atom_get_kind(contents.at[i]) == HG_ATOM_PLAIN)
            return true;
    }
    return false;
}

static bool may_be_blocked(const HgTargetCheck *check, HgSteps steps)
{
    bool has_step = must_have_enabled_step(check, steps, HG_NONE, 0);
    for (HgIndex channel = 0; !has_step && channel < check->query->model->channels.count; channel++)
        has_step = receives_every_head(check, steps, channel);
    return !has_step;
}

static bool may_fault(const HgTargetCheck *check, HgSteps steps, bool *is_safe)
{
    *is_safe = true;
    HG_EACH (step, steps) {
        *is_safe &= (*step)->fault == NULL;
        if ((*step)->fault != NULL && may_be_enabled(check, *step))
            return true;
    }
    return false;
}

static bool may_satisfy(HgTargetCheck *check, const HgControl *control, bool *is_safe)
{
    const HgExpr *target = check->target;
    hg_budget_charge(hg_arena_get_budget(check->arena), check->cost);
    hg_control_unpack(check->query->model, control, check->values);
    const bool may_hold = hg_compute_bounds(&check->evaluator, target).high > 0;
    *is_safe = !may_hold && !(target->uses & HG_USES_CONTENTS);
    return may_hold;
}

HgTargetCheck *hg_target_check_new(HgArena *arena, const HgQuery *query)
{
    HgTargetCheck *check = HG_NEW(arena, HgTargetCheck, 1);
    check->arena = arena;
    check->query = query;
    check->values = HG_NEW(arena, HgValue, query->model->slots.count);
    check->evaluator = (HgIntervalEvaluator){check->values, bound_atom};
    if (query->kind == HG_QUERY_STATE) {
        check->target = hg_factor_formula(arena, query->target);
        HgIndices reads = {0};
        hg_expr_list_slots(arena, query->target, &reads);
        hg_expr_list_channels(arena, query->target, &reads);
        check->cost = 1 + (int64_t)(reads.count + query->model->slots.count) / 16;
    } else {
        check->stepper = hg_stepper_new(arena, query->model);
    }
    return check;
}

bool hg_target_check_test_row(HgTargetCheck *check, const HgInvariant *invariant, HgIndex row)
{
    const HgIndex state = invariant->rows.at[row].state;
    HG_EXTEND(check->arena, check->is_safe, state, false);
    bool *is_safe = &check->is_safe.at[state];
    if (*is_safe)
        return false;
    const HgControl *control = hg_invariant_get_control(invariant, state);
    check->domain = invariant->domain;
    check->row = hg_row_get_values(invariant, row);
    if (check->query->kind == HG_QUERY_STATE)
        return may_satisfy(check, control, is_safe);
    if (check->query->kind == HG_QUERY_FAULT)
        return may_fault(check, hg_stepper_list_steps(check->stepper, control), is_safe);
    *is_safe = hg_control_is_final(invariant->model, control);
    return !*is_safe && may_be_blocked(check, hg_stepper_list_steps(check->stepper, control));
}

bool hg_target_check_test_invariant(HgTargetCheck *check, const HgInvariant *invariant)
{
    for (HgIndex state = 0; state < hg_invariant_count_states(invariant); state++)
        HG_EACH_ROW (row, invariant, state)
            if (hg_target_check_test_row(check, invariant, row))
                return true;
    return false;
}
