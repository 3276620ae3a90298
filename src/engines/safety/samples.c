#include "engines/safety/samples.h"

#include "engines/safety/upward_sets.h"
#include "util/bisect.h"

/* Run-length encoding: from sample `first` until the next run, a column has this slot value or word index. */
typedef struct {
    HgIndex first, value;
} Run;

typedef HG_VECTOR(Run) Column;

typedef struct {
    HG_VECTOR(uint64_t) bits, summary;
    HgIndex sample_count; /* samples so far */
    HgIndex run;          /* the last run that they overlap */
} Set;

struct HgSamples {
    HgArena *arena;
    const HgModel *model;
    HgIndex count;
    /* A column for each slot, then for each channel. A transition changes few of them. */
    size_t column_count;
    Column *columns;
    HgIndex *last_values;
    HgIntern *words;
    HgIntern *literals; /* a column, then a value or the letters of a channel constraint */
    HG_VECTOR(Set) sets;

    HgIndices key;
    HG_VECTOR(HgSampleSet) required_sets;
};

HgSamples *hg_samples_new(HgArena *arena, const HgModel *model)
{
    HgSamples *samples = HG_NEW(arena, HgSamples, 1);
    const size_t column_count = model->slots.count + model->channels.count;
    *samples = (HgSamples){.arena = arena,
                           .model = model,
                           .column_count = column_count,
                           .columns = HG_NEW(arena, Column, column_count),
                           .last_values = HG_NEW(arena, HgIndex, column_count),
                           .words = hg_intern_new(arena, 0),
                           .literals = hg_intern_new(arena, 0)};
    return samples;
}

HgIndex hg_samples_get_count(const HgSamples *samples)
{
    return samples->count;
}

HgIndex hg_samples_intern_word(HgSamples *samples, HgWord word)
{
    return hg_intern(samples->words, word.at, word.count * sizeof(HgLetter));
}

HgWord hg_samples_get_word(const HgSamples *samples, HgIndex index)
{
    return (HgWord){hg_intern_get_key(samples->words, index),
                    (uint32_t)(hg_intern_get_key_size(samples->words, index) / sizeof(HgLetter))};
}

static HgIndex find_value(const Column *column, HgIndex sample)
{
    HG_BISECT(next, 1, column->count, column->at[next].first <= sample);
    return column->at[next - 1].value;
}

void hg_samples_read(const HgSamples *samples, HgIndex sample, HgIndex *values)
{
    hg_budget_charge(hg_arena_get_budget(samples->arena), (int64_t)samples->column_count / 4);
    for (size_t column_index = 0; column_index < samples->column_count; column_index++)
        values[column_index] = find_value(&samples->columns[column_index], sample);
}

HgIndex hg_samples_add(HgSamples *samples, const HgIndex *values)
{
    hg_budget_charge(hg_arena_get_budget(samples->arena), 1 + (int64_t)samples->column_count / 32);
    for (size_t column_index = 0; column_index < samples->column_count; column_index++) {
        if (values[column_index] == samples->last_values[column_index] && samples->count > 0)
            continue;
        samples->last_values[column_index] = values[column_index];
        HG_PUSH(samples->arena, samples->columns[column_index], (Run){samples->count, values[column_index]});
    }
    return samples->count++;
}

/* The set of a literal, with a bit for every sample. */
static Set *get_literal_set(HgSamples *samples, size_t column_index, HgWord operand)
{
    samples->key.count = 0;
    HG_PUSH(samples->arena, samples->key, (HgIndex)column_index);
    HG_EACH (item, operand)
        HG_PUSH(samples->arena, samples->key, *item);
    const HgIndex index = hg_intern(samples->literals, samples->key.at, samples->key.count * sizeof(HgIndex));
    if (index == samples->sets.count)
        HG_PUSH(samples->arena, samples->sets, {.sample_count = 0});
    Set *set = &samples->sets.at[index];
    HG_EXTEND(samples->arena, set->bits, samples->count / 64, 0);
    while (set->summary.count <= samples->count / (64 * 64))
        HG_PUSH(samples->arena, set->summary, 0);
    hg_budget_charge(hg_arena_get_budget(samples->arena), 1 + (samples->count - set->sample_count) / 512);
    return set;
}

static void add_range(Set *set, HgIndex first, HgIndex end)
{
    while (first < end) {
        const HgIndex word = first / 64, count = MIN(end - first, 64 - first % 64);
        set->bits.at[word] |= UINT64_MAX >> (64 - count) << first % 64;
        set->summary.at[word / 64] |= UINT64_C(1) << word % 64;
        first += count;
    }
}

/* Adds the new samples that meet `constraint` at `column_index`, or if it is NULL, that have `value` there.
 */
static HgSampleSet update_set(HgSamples *samples, Set *set, size_t column_index,
                              const HgChannelConstraint *constraint, HgIndex value)
{
    const Column *column = &samples->columns[column_index];
    for (HgIndex i = set->run; set->sample_count < samples->count; i++) {
        const HgIndex run_value = column->at[i].value;
        const HgIndex end = i + 1 < column->count ? column->at[i + 1].first : samples->count;
        if (constraint != NULL ? hg_constraint_is_satisfied(samples->model, constraint,
                                                            hg_samples_get_word(samples, run_value))
                               : run_value == value)
            add_range(set, set->sample_count, end);
        hg_budget_charge(hg_arena_get_budget(samples->arena), i % 16 == 0);
        set->sample_count = end;
        set->run = i;
    }
    return (HgSampleSet){set->bits.at, set->summary.at};
}

HgSampleSet hg_samples_select_by_value(HgSamples *samples, HgWrite write)
{
    const HgIndex value = (HgIndex)write.value;
    return update_set(samples, get_literal_set(samples, write.slot, (HgWord){&value, 1}), write.slot, NULL,
                      value);
}

HgSampleSet hg_samples_select_by_constraint(HgSamples *samples, const HgChannelConstraint *constraint)
{
    const size_t column_index = samples->model->slots.count + constraint->channel;
    return update_set(samples, get_literal_set(samples, column_index, constraint->word), column_index,
                      constraint, 0);
}

HgIndex hg_samples_find_in_intersection(const HgSamples *samples, const HgSampleSet *sets, size_t count)
{
    for (HgIndex part = 0; part * 64 * 64 < samples->count; part++) {
        uint64_t words = UINT64_MAX;
        for (size_t i = 0; i < count; i++)
            words &= sets[i].summary[part];
        hg_budget_charge(hg_arena_get_budget(samples->arena), 1 + __builtin_popcountll(words) / 16);
        for (; words != 0; words &= words - 1) {
            const HgIndex word = part * 64 + (HgIndex)__builtin_ctzll(words);
            uint64_t common = UINT64_MAX;
            for (size_t i = 0; i < count && common != 0; i++)
                common &= sets[i].bits[word];
            if (common != 0)
                return word * 64 + (HgIndex)__builtin_ctzll(common);
        }
    }
    return HG_NONE;
}

HgIndex hg_samples_find(HgSamples *samples, const HgUpwardSet *upward_set)
{
    samples->required_sets.count = 0;
    HG_EACH (constraint, upward_set->constraints)
        HG_PUSH(samples->arena, samples->required_sets, hg_samples_select_by_constraint(samples, constraint));
    HG_EACH (write, upward_set->cube)
        HG_PUSH(samples->arena, samples->required_sets, hg_samples_select_by_value(samples, *write));
    return hg_samples_find_in_intersection(samples, samples->required_sets.at, samples->required_sets.count);
}
