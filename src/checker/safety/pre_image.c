#include "checker/safety/pre_image.h"

const HgChannelConstraint *hg_find_channel_constraint(const HgUpwardSet *upward_set, HgIndex channel)
{
    HG_EACH (constraint, upward_set->constraints)
        if (constraint->channel == channel)
            return constraint;
    return NULL;
}

static bool compute_cube_pre_image(HgPreImage *self, HgCube after, const HgGuardedStep *guarded)
{
    const HgCube writes = {guarded->step->writes.at, guarded->step->writes.count};
    self->cube.count = 0;
    HG_EACH (required, after) {
        const HgValue written = hg_cube_get_value(writes, required->slot);
        const HgValue known = written != HG_ANY ? written : hg_cube_get_value(guarded->reads, required->slot);
        if (known == HG_ANY)
            HG_PUSH(self->context->arena, self->cube, *required);
        else if (known != required->value)
            return false;
    }
    HG_APPEND(self->context->arena, self->cube, guarded->reads);
    hg_writes_sort(self->cube.at, self->cube.count);
    return true;
}

/* Marks the letters of `required` that `source` supplies: a longest suffix or prefix, or any in a multiset.
 */
static void mark_supplied(HgPreImage *self, HgWord required, HgWord source, bool unordered, bool from_the_end)
{
    uint32_t used = 0;
    for (uint32_t n = 0; n < required.count; n++) {
        const uint32_t i = from_the_end ? required.count - 1 - n : n;
        if (self->supplied.at[i])
            continue;
        uint32_t next = used;
        while (next < source.count &&
               source.at[from_the_end ? source.count - 1 - next : next] != required.at[i])
            next++;
        if (next == source.count && !unordered)
            return;
        self->supplied.at[i] = next < source.count;
        used = next < source.count ? next + 1 : used;
    }
}

/* Marks the letters of `after` that the step provides. False if it cannot end in that word. */
static bool mark_all_supplied(HgPreImage *self, const HgChannel *channel, const HgTransfer *transfer,
                              HgWord after)
{
    const HgWord sends = transfer->sends;
    HG_RESERVE(self->context->arena, self->supplied, after.count + 1);
    memset(self->supplied.at, 0, after.count);
    if (!hg_channel_is_bounded_reliable(channel)) {
        mark_supplied(self, after, sends, hg_channel_is_multiset(channel), true);
        if (channel->duplicating)
            mark_supplied(self, after, transfer->receives, hg_channel_is_multiset(channel), false);
        return true;
    }
    for (uint32_t n = 1; n <= sends.count; n++) {
        if (n > after.count || (after.at[after.count - n] != HG_ANY_LETTER &&
                                after.at[after.count - n] != sends.at[sends.count - n]))
            return false;
        self->supplied.at[after.count - n] = true;
    }
    return true;
}

/* How many letters may pass through an exact channel untouched; negative if the step never fits. */
static int64_t get_free_capacity(const HgChannel *channel, const HgTransfer *transfer)
{
    const int64_t free_capacity =
        (int64_t)channel->capacity - MAX(transfer->receives.count, transfer->sends.count);
    return transfer->tests_empty ? MIN(free_capacity, 0) : free_capacity;
}

static bool compute_channel_pre_image(HgPreImage *self, const HgTransfer *transfer,
                                      const HgChannelConstraint *after)
{
    const HgChannel *channel = &self->context->model->channels.at[transfer->channel];
    HgLetter *letters = self->letters.at + self->letters.count;
    uint32_t count = 0;
    HG_EACH (letter, transfer->receives)
        letters[count++] = *letter;
    if (after != NULL) {
        if (!mark_all_supplied(self, channel, transfer, after->word))
            return false;
        for (uint32_t i = 0; i < after->word.count; i++)
            if (!self->supplied.at[i])
                letters[count++] = after->word.at[i];
        if (hg_channel_is_multiset(channel))
            hg_letters_sort(letters, count);
    } else if (hg_channel_is_bounded_reliable(channel)) {
        const int64_t free_capacity = get_free_capacity(channel, transfer);
        if (free_capacity < 0)
            return false;
        HG_PUSH(self->context->arena, self->open,
                {self->constraints.count, count, count + (uint32_t)free_capacity});
        for (int64_t i = 0; i < free_capacity; i++)
            letters[count + i] = HG_ANY_LETTER;
        self->letters.count += (size_t)free_capacity;
    }
    self->letters.count += count;
    g_assert(self->letters.count <= self->letters.capacity);
    HG_PUSH(self->context->arena, self->constraints, {transfer->channel, {letters, count}});
    return count <= channel->capacity && (count == 0 || !transfer->tests_empty);
}

static void reserve_letters(HgPreImage *self, const HgUpwardSet *after, const HgStep *step)
{
    size_t max_count = 1;
    HG_EACH (constraint, after->constraints)
        max_count += constraint->word.count;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &self->context->model->channels.at[transfer->channel];
        max_count += (size_t)transfer->receives.count +
                     (hg_channel_is_bounded_reliable(channel) ? channel->capacity : 0);
    }
    hg_budget_charge(self->context->budget, 2 + (int64_t)(max_count + after->cube.count) / 4);
    HG_RESERVE(self->context->arena, self->letters, max_count);
    self->letters.count = self->constraints.count = self->open.count = 0;
}

bool hg_pre_image_compute(HgPreImage *self, const HgUpwardSet *after, const HgGuardedStep *guarded)
{
    reserve_letters(self, after, guarded->step);
    if (!compute_cube_pre_image(self, after->cube, guarded))
        return false;
    HG_EACH (transfer, guarded->step->transfers)
        if (!compute_channel_pre_image(self, transfer, hg_find_channel_constraint(after, transfer->channel)))
            return false;
    /* The others go last, as hg_find_channel_constraint() needs no order. */
    const size_t touched = self->constraints.count;
    HG_EACH (constraint, after->constraints)
        if (hg_find_channel_constraint(
                &(HgUpwardSet){.constraints = {self->constraints.at, (uint32_t)touched}},
                constraint->channel) == NULL)
            HG_PUSH(self->context->arena, self->constraints, *constraint);
    self->before = (HgUpwardSet){{self->cube.at, (uint32_t)self->cube.count},
                                 {self->constraints.at, (uint32_t)self->constraints.count}};
    return true;
}

bool hg_pre_image_advance(HgPreImage *self)
{
    HG_EACH (open, self->open) {
        uint32_t *length = &self->constraints.at[open->constraint].word.count;
        if (*length < open->max_length) {
            ++*length;
            return true;
        }
        *length = open->min_length;
    }
    return false;
}
