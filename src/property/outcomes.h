/* The outcomes of a step with `random` actions. The model has a rule for each, so to most code they are
 * separate steps. */
#pragma once

#include "model/step.h"
#include "property/query.h"

/* The rules that differ only in their random values form a group. */
typedef struct {
    HgIndex *first_rules; /* for each rule, the first of its group */
    HgIndices *members;   /* for each first rule of a group with `random` actions; otherwise empty */
} HgOutcomeGroups;

HgOutcomeGroups hg_group_outcomes(HgArena *arena, const HgModel *model);

/* Equal for two steps if and only if they are outcomes of one step. */
static inline HgRulePair hg_get_first_outcome(const HgOutcomeGroups *groups, const HgStep *step)
{
    return (HgRulePair){groups->first_rules[step->rule],
                        step->partner != HG_NONE ? groups->first_rules[step->partner] : HG_NONE};
}

/* The rules of `step` if it has `random` actions. Otherwise, and for NULL, both are HG_NONE. */
HgRulePair hg_step_get_outcome(const HgModel *model, const HgStep *step);

/* Under `extreme`, an outcome is an alternative to another of its step if both receive and test the same, and
 * its sends fit. That does not depend on the losses. */
bool hg_steps_have_same_inputs(const HgStep *left, const HgStep *right);

/* Whether the query assumes `extreme`, and the model has `random` actions. */
bool hg_query_constrains_outcomes(const HgQuery *query);

/* The outcomes that some moves take, each with its control state. A pair whose rule is HG_NONE is never in
 * it, and lacks no alternative. */
typedef struct HgOutcomeSet HgOutcomeSet;
HgOutcomeSet *hg_outcome_set_new(HgArena *arena, const HgModel *model);
void hg_outcome_set_clear(HgOutcomeSet *set);
void hg_outcome_set_add(HgOutcomeSet *set, const HgControl *control, HgRulePair outcome);
bool hg_outcome_set_has(HgOutcomeSet *set, const HgControl *control, HgRulePair outcome);

/* Selects a configuration for the next two functions. Of `contents`, only the lengths of the reliable(K)
 * channels are read. */
void hg_outcome_set_enter(HgOutcomeSet *set, const HgControl *control, const HgWord *contents);
/* An alternative to `taken` in that configuration that the set lacks, or NULL. */
const HgStep *hg_outcome_set_find_missing(const HgOutcomeSet *set, HgRulePair taken);
/* Likewise, but returns each alternative only once. */
const HgStep *hg_outcome_set_pop_missing(HgOutcomeSet *set, HgRulePair taken);
