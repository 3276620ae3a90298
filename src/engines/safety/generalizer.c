#include "engines/safety/generalizer.h"

#include "runtime/tuning.h"

struct HgGeneralizer {
    HgArena *arena;
    const HgModel *model;
    HgSamples *samples;
    HG_VECTOR(HgSampleSet) sets, chosen_sets; /* of the conditions: the channel constraints, then the cube */
    HgIndices chosen;
    HG_VECTOR(HgWrite) cube;
    HG_VECTOR(HgChannelConstraint) constraints;
    HG_VECTOR(HgLetter) letters;
    HgUpwardSet guess;
    uint32_t max_subset_size, max_subsets;
};

HgGeneralizer *hg_generalizer_new(HgArena *arena, const HgModel *model, HgSamples *samples)
{
    HgGeneralizer *generalizer = HG_NEW(arena, HgGeneralizer, 1);
    *generalizer =
        (HgGeneralizer){.arena = arena,
                        .model = model,
                        .samples = samples,
                        .max_subset_size = HG_TUNED(hg_arena_get_budget(arena), guess_max_subset_size),
                        .max_subsets = HG_TUNED(hg_arena_get_budget(arena), guess_max_subsets)};
    return generalizer;
}

/* Whether no sample meets the chosen conditions, the one at position `skipped_index` aside. */
static bool excludes_all_samples(HgGeneralizer *self, size_t skipped_index)
{
    self->chosen_sets.count = 0;
    for (size_t i = 0; i < self->chosen.count; i++)
        if (i != skipped_index)
            HG_PUSH(self->arena, self->chosen_sets, self->sets.at[self->chosen.at[i]]);
    return hg_samples_find_in_intersection(self->samples, self->chosen_sets.at, self->chosen_sets.count) ==
           HG_NONE;
}

static void choose_first_subset(HgGeneralizer *self, size_t size)
{
    self->chosen.count = 0;
    for (HgIndex i = 0; i < size; i++)
        HG_PUSH(self->arena, self->chosen, i);
}

static bool choose_next_subset(HgGeneralizer *self)
{
    HgIndex *chosen = self->chosen.at;
    size_t i = self->chosen.count;
    while (i > 0 && chosen[i - 1] == self->sets.count - (self->chosen.count - i) - 1)
        i--;
    if (i == 0)
        return false;
    for (chosen[i - 1]++; i < self->chosen.count; i++)
        chosen[i] = chosen[i - 1] + 1;
    return true;
}

/* The samples are the best evidence for small guesses, so small subsets are enumerated. Failing that,
 * conditions are removed greedily. */
static void choose_conditions(HgGeneralizer *self)
{
    const size_t count = self->sets.count;
    for (size_t size = 1, subsets = count;
         size < count && size <= self->max_subset_size && subsets <= self->max_subsets; size++) {
        choose_first_subset(self, size);
        do {
            if (excludes_all_samples(self, SIZE_MAX))
                return;
        } while (choose_next_subset(self));
        subsets = subsets * (count - size) / (size + 1);
    }
    choose_first_subset(self, count);
    for (size_t i = count; i-- > 0;)
        if (excludes_all_samples(self, i))
            memmove(self->chosen.at + i, self->chosen.at + i + 1,
                    (--self->chosen.count - i) * sizeof(HgIndex));
}

/* `letters` are the constraint's own. */
static void drop_letters(HgGeneralizer *self, HgChannelConstraint *constraint, HgLetter *letters)
{
    for (uint32_t i = constraint->word.count; i-- > 0 && constraint->word.count > 1;) {
        const HgLetter dropped = letters[i];
        const size_t tail = (--constraint->word.count - i) * sizeof *letters;
        memmove(letters + i, letters + i + 1, tail);
        if (hg_samples_find(self->samples, &self->guess) == HG_NONE)
            continue;
        memmove(letters + i + 1, letters + i, tail);
        letters[i] = dropped;
        constraint->word.count++;
    }
}

const HgUpwardSet *hg_generalize_upward_set(HgGeneralizer *self, const HgUpwardSet *upward_set)
{
    self->sets.count = self->cube.count = self->constraints.count = 0;
    size_t letters = 0;
    HG_EACH (constraint, upward_set->constraints) {
        HG_PUSH(self->arena, self->sets, hg_samples_select_by_constraint(self->samples, constraint));
        letters += constraint->word.count;
    }
    HG_EACH (write, upward_set->cube)
        HG_PUSH(self->arena, self->sets, hg_samples_select_by_value(self->samples, *write));
    choose_conditions(self);
    HG_EACH (condition, self->chosen) {
        if (*condition < upward_set->constraints.count)
            HG_PUSH(self->arena, self->constraints, upward_set->constraints.at[*condition]);
        else
            HG_PUSH(self->arena, self->cube, upward_set->cube.at[*condition - upward_set->constraints.count]);
    }
    self->guess = (HgUpwardSet){{self->cube.at, (uint32_t)self->cube.count},
                                {self->constraints.at, (uint32_t)self->constraints.count}};
    HG_RESERVE(self->arena, self->letters, letters);
    HgLetter *free_letters = self->letters.at;
    HG_EACH (constraint, self->constraints) {
        if (hg_channel_is_bounded_reliable(&self->model->channels.at[constraint->channel]))
            continue;
        constraint->word.at =
            memcpy(free_letters, constraint->word.at, constraint->word.count * sizeof *free_letters);
        drop_letters(self, constraint, free_letters);
        free_letters += constraint->word.count;
    }
    return &self->guess;
}
