#include "property/outcomes.h"

#include "model/contents.h"
#include "model/stepper.h"
#include "util/intern.h"

HgOutcomeGroups hg_group_outcomes(HgArena *arena, const HgModel *model)
{
    const HgOutcomeGroups groups = {HG_NEW(arena, HgIndex, model->rules.count),
                                    HG_NEW(arena, HgIndices, model->rules.count)};
    HgArena *scratch = hg_arena_new_child(arena);
    HgIntern *keys = hg_intern_new(scratch, 0);
    HgIndices key = {0}, first_by_key = {0};
    for (HgIndex index = 0; index < model->rules.count; index++) {
        const HgRule *rule = &model->rules.at[index];
        groups.first_rules[index] = index;
        if (rule->outcome_denominator == 0)
            continue;
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)rule->bindings.count / 4);
        key.count = 0;
        HG_PUSH(scratch, key, rule->instance);
        HG_PUSH(scratch, key, (HgIndex)rule->source);
        HG_EACH (binding, rule->bindings) {
            const bool is_scalar = binding->structure == NULL;
            for (uint32_t i = 0; !binding->is_random && i < (is_scalar ? 1 : binding->structure->leaf_count);
                 i++)
                HG_PUSH(scratch, key, (HgIndex)(is_scalar ? binding->value : binding->leaves[i]));
        }
        const HgIndex group = HG_INTERN_VECTOR(keys, key);
        if (group == first_by_key.count)
            HG_PUSH(scratch, first_by_key, index);
        groups.first_rules[index] = first_by_key.at[group];
        HG_PUSH(arena, groups.members[first_by_key.at[group]], index);
    }
    hg_arena_free(scratch);
    return groups;
}

HgRulePair hg_step_get_outcome(const HgModel *model, const HgStep *step)
{
    const bool is_random =
        step != NULL &&
        (model->rules.at[step->rule].outcome_denominator != 0 ||
         (step->partner != HG_NONE && model->rules.at[step->partner].outcome_denominator != 0));
    return is_random ? (HgRulePair){step->rule, step->partner} : (HgRulePair){HG_NONE, HG_NONE};
}

/* Whether `step` has each receive and test of `other`. */
static bool includes_inputs(const HgStep *step, const HgStep *other)
{
    HG_EACH (required, other->transfers) {
        const HgTransfer *transfer = hg_step_get_transfer(step, required->channel);
        if (transfer->tests_empty != required->tests_empty ||
            !hg_word_equal(transfer->receives, required->receives))
            return false;
    }
    return true;
}

bool hg_steps_have_same_inputs(const HgStep *left, const HgStep *right)
{
    return includes_inputs(left, right) && includes_inputs(right, left);
}

bool hg_query_constrains_outcomes(const HgQuery *query)
{
    HG_EACH (assumption, query->property->assumptions)
        if (assumption->kind == HG_ASSUME_EXTREME)
            return query->model->has_random_actions;
    return false;
}

struct HgOutcomeSet {
    HgArena *arena, *key_arena;
    const HgModel *model;
    HgOutcomeGroups groups;
    HgStepper *stepper;
    HgIntern *keys; /* a control state, then a pair of rules */
    HgControl *key;
    /* Of the selected configuration */
    HgSteps steps;
    HG_VECTOR(const HgStep *) missing; /* the outcomes that fit, and that the set lacks */
};

HgOutcomeSet *hg_outcome_set_new(HgArena *arena, const HgModel *model)
{
    HgOutcomeSet *set = HG_NEW(arena, HgOutcomeSet, 1);
    *set = (HgOutcomeSet){.arena = arena,
                          .model = model,
                          .groups = hg_group_outcomes(arena, model),
                          .stepper = hg_stepper_new(arena, model),
                          .key = HG_NEW(arena, HgControl, model->control_words + 1)};
    hg_outcome_set_clear(set);
    return set;
}

static size_t get_key_size(const HgOutcomeSet *set)
{
    return (set->model->control_words + 1) * sizeof(HgControl);
}

void hg_outcome_set_clear(HgOutcomeSet *set)
{
    hg_arena_free(set->key_arena);
    set->key_arena = hg_arena_new_child(set->arena);
    set->keys = hg_intern_new(set->key_arena, get_key_size(set));
}

static const HgControl *build_key(HgOutcomeSet *set, const HgControl *control, HgRulePair outcome)
{
    hg_budget_charge(hg_arena_get_budget(set->arena), 1);
    memcpy(set->key, control, set->model->control_words * sizeof *control);
    set->key[set->model->control_words] = (HgControl)outcome.rule << 32 | outcome.partner;
    return set->key;
}

void hg_outcome_set_add(HgOutcomeSet *set, const HgControl *control, HgRulePair outcome)
{
    if (outcome.rule != HG_NONE)
        hg_intern(set->keys, build_key(set, control, outcome), get_key_size(set));
}

bool hg_outcome_set_has(HgOutcomeSet *set, const HgControl *control, HgRulePair outcome)
{
    return hg_intern_find(set->keys, build_key(set, control, outcome), get_key_size(set)) != HG_NONE;
}

void hg_outcome_set_enter(HgOutcomeSet *set, const HgControl *control, const HgWord *contents)
{
    set->steps = hg_stepper_list_steps(set->stepper, control);
    set->missing.count = 0;
    HG_EACH (step, set->steps) {
        const HgRulePair outcome = hg_step_get_outcome(set->model, *step);
        bool is_missing =
            outcome.rule != HG_NONE && (*step)->fault == NULL && !hg_outcome_set_has(set, control, outcome);
        HG_EACH (transfer, (*step)->transfers)
            is_missing &=
                contents[transfer->channel].count <= hg_transfer_get_max_length(set->model, transfer);
        if (is_missing)
            HG_PUSH(set->arena, set->missing, *step);
    }
}

/* Returns an index of set->missing, or its count. */
static size_t find_missing_index(const HgOutcomeSet *set, HgRulePair taken)
{
    const HgStep *taken_step = NULL;
    for (size_t i = 0;
         taken.rule != HG_NONE && set->missing.count > 0 && taken_step == NULL && i < set->steps.count; i++)
        if (set->steps.at[i]->rule == taken.rule && set->steps.at[i]->partner == taken.partner)
            taken_step = set->steps.at[i];
    if (taken_step == NULL)
        return set->missing.count;
    hg_budget_charge(hg_arena_get_budget(set->arena), (int64_t)set->steps.count / 16);
    const HgRulePair first = hg_get_first_outcome(&set->groups, taken_step);
    size_t index = 0;
    for (; index < set->missing.count; index++) {
        const HgRulePair other = hg_get_first_outcome(&set->groups, set->missing.at[index]);
        if (other.rule == first.rule && other.partner == first.partner &&
            hg_steps_have_same_inputs(taken_step, set->missing.at[index]))
            break;
    }
    return index;
}

const HgStep *hg_outcome_set_find_missing(const HgOutcomeSet *set, HgRulePair taken)
{
    const size_t index = find_missing_index(set, taken);
    return index < set->missing.count ? set->missing.at[index] : NULL;
}

const HgStep *hg_outcome_set_pop_missing(HgOutcomeSet *set, HgRulePair taken)
{
    const size_t index = find_missing_index(set, taken);
    if (index == set->missing.count)
        return NULL;
    const HgStep *missing = set->missing.at[index];
    set->missing.at[index] = set->missing.at[--set->missing.count];
    return missing;
}
