#include "engines/proof.h"
#include "engines/safety/abstract_states.h"
#include "util/json.h"

bool hg_invariant_is_quotient(const HgInvariant *invariant)
{
    return invariant->is_quotient;
}

HgIndex hg_invariant_count_states(const HgInvariant *invariant)
{
    return (HgIndex)invariant->first_row.count;
}

const HgControl *hg_invariant_get_control(const HgInvariant *invariant, HgIndex state)
{
    return hg_intern_get_key(invariant->controls, state);
}

HgIndex hg_invariant_find(const HgInvariant *invariant, const HgControl *control)
{
    return hg_intern_find(invariant->controls, control, invariant->model->control_words * sizeof *control);
}

static bool row_allows(const HgInvariant *invariant, HgIndex row, HgIndex channel, HgWord word)
{
    const HgDomain *domain = invariant->domain;
    return word.count == 0 || domain->ops->allows(domain, hg_row_get_values(invariant, row)[channel], word);
}

bool hg_invariant_allows(const HgInvariant *invariant, HgIndex state, HgIndex channel, HgWord word)
{
    HG_EACH_ROW (row, invariant, state)
        if (row_allows(invariant, row, channel, word))
            return true;
    return false;
}

static bool has_target(const HgInvariant *invariant, HgIndex state, const HgStep *step)
{
    g_autofree HgControl *target = g_memdup2(hg_invariant_get_control(invariant, state),
                                             invariant->model->control_words * sizeof *target);
    hg_step_patch(step, target);
    return hg_invariant_find(invariant, target) != HG_NONE;
}

bool hg_invariant_allows_step(const HgInvariant *invariant, HgIndex state, const HgStep *step)
{
    HG_EACH_ROW (row, invariant, state) {
        bool allowed = true, reliable = false;
        HG_EACH (transfer, step->transfers) {
            allowed = allowed && row_allows(invariant, row, transfer->channel, transfer->receives);
            reliable |= invariant->model->channels.at[transfer->channel].kind == HG_RELIABLE;
        }
        /* A subword is not enough for a reliable channel, so there the step may never have been taken. */
        if (allowed)
            return !reliable || has_target(invariant, state, step);
    }
    return false;
}

/* Values are renumbered, since most interned values occur in no final row. */
static void write_states(HgArena *arena, const HgInvariant *invariant, HgVarintWriter *states,
                         HgVarintWriter *values)
{
    const HgModel *model = invariant->model;
    HgIntern *numbers = hg_intern_new(arena, sizeof(HgIndex));
    for (HgIndex state = 0; state < hg_invariant_count_states(invariant); state++) {
        hg_put_control(arena, states, model, hg_invariant_get_control(invariant, state));
        HG_EACH_ROW (row, invariant, state) {
            hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)model->channels.count);
            for (size_t channel = 0; channel < model->channels.count; channel++) {
                const HgIndex value = hg_row_get_values(invariant, row)[channel],
                              value_count = hg_intern_get_count(numbers);
                const HgIndex number = hg_intern(numbers, &value, sizeof value);
                if (number == value_count)
                    invariant->domain->ops->write(invariant->domain, value, arena, values);
                hg_varint_put(arena, states, number);
            }
            hg_varint_put(arena, states, invariant->rows.at[row].next != HG_NONE);
        }
    }
}

json_t *hg_invariant_to_json(HgArena *arena, const HgInvariant *invariant)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgVarintWriter sets = {0}, values = {0}, states = {0};
    HG_ASSERT(invariant->is_closed);
    HG_EACH (set, invariant->domain->sets)
        hg_domain_write_set(*set, scratch, &sets);
    write_states(scratch, invariant, &states, &values);
    json_t *json = hg_json_own(scratch, json_object());
    json_object_set_new(json, "domain", json_string(invariant->domain->ops->name));
    hg_proof_set_table(scratch, json, "sets", &sets);
    hg_proof_set_table(scratch, json, "values", &values);
    hg_proof_set_table(scratch, json, "states", &states);
    return json_incref(json);
}
