#include "engines/safety/predecessors.h"

#include "model/case_list.h"

struct HgPredecessors {
    HgArena *arena;
    const HgCartesian *cartesian;
    HgCaseList *producers; /* for each fact, the guarded steps that establish it */
    HgCaseList *users;     /* for each exact channel, the cases that touch it */
    HgIndices relevant;
    HG_VECTOR(HgWrite) cube;
    HG_VECTOR(HgChannelConstraint) constraints;
    HG_VECTOR(HgLetter) letters; /* of the channel constraints; reserved first, so that it does not move */
    /* For each transfer on an exact channel without a constraint: how many letters remain in it. */
    HgIndices remaining, max_remaining;
};

static void append_step(HgPredecessors *predecessors, HgCaseList *list, HgIndex number)
{
    hg_budget_charge(hg_arena_get_budget(predecessors->arena), 1);
    if (list->numbers.count == 0 || list->numbers.at[list->numbers.count - 1] != number)
        HG_PUSH(predecessors->arena, list->numbers, number);
}

HgPredecessors *hg_predecessors_new(HgArena *arena, const HgCartesian *cartesian)
{
    const HgModel *model = cartesian->model;
    HgPredecessors *self = HG_NEW(arena, HgPredecessors, 1);
    *self = (HgPredecessors){.arena = arena,
                             .cartesian = cartesian,
                             .producers = HG_NEW(arena, HgCaseList, hg_intern_get_count(cartesian->facts)),
                             .users = HG_NEW(arena, HgCaseList, model->channels.count)};
    for (HgIndex number = 0; number < cartesian->cases.count; number++) {
        const HgGuardedStep *guarded_step = &cartesian->cases.at[number];
        if (guarded_step->step->fault != NULL)
            continue;
        HG_EACH (write, guarded_step->step->writes)
            if (hg_cube_get_value(guarded_step->reads, write->slot) != write->value)
                append_step(self,
                            &self->producers[hg_cartesian_find_value(cartesian, write->slot, write->value)],
                            number);
        HG_EACH (transfer, guarded_step->step->transfers) {
            if (hg_channel_is_bounded_reliable(&model->channels.at[transfer->channel])) {
                append_step(self, &self->users[transfer->channel], number);
                continue;
            }
            HG_EACH (letter, transfer->sends)
                append_step(self,
                            &self->producers[hg_cartesian_find_letter(cartesian, transfer->channel, *letter)],
                            number);
        }
    }
    return self;
}

static void add_relevant_steps(HgPredecessors *self, const HgUpwardSet *upward_set, HgCaseList *list)
{
    hg_case_list_select(self->arena, list, self->cartesian->cases, upward_set->cube, &self->relevant);
}

HgIndices hg_predecessors_list_steps(HgPredecessors *self, const HgUpwardSet *upward_set)
{
    self->relevant.count = 0;
    HG_EACH (write, upward_set->cube)
        add_relevant_steps(
            self, upward_set,
            &self->producers[hg_cartesian_find_value(self->cartesian, write->slot, write->value)]);
    HG_EACH (constraint, upward_set->constraints) {
        const HgChannel *channel = &self->cartesian->model->channels.at[constraint->channel];
        const HgWord word = constraint->word;
        if (hg_channel_is_bounded_reliable(channel)) {
            add_relevant_steps(self, upward_set, &self->users[constraint->channel]);
            continue;
        }
        /* On a FIFO channel, a send is relevant only if it supplies the last letter. */
        for (uint32_t i = hg_channel_is_multiset(channel) ? 0 : word.count - 1; i < word.count; i++)
            if (i + 1 == word.count || word.at[i] != word.at[i + 1])
                add_relevant_steps(self, upward_set,
                                   &self->producers[hg_cartesian_find_letter(
                                       self->cartesian, constraint->channel, word.at[i])]);
    }
    hg_indices_normalize(&self->relevant);
    return self->relevant;
}

static bool regress_cube(HgPredecessors *self, HgCube after, const HgGuardedStep *guarded_step)
{
    const HgCube writes = {guarded_step->step->writes.at, guarded_step->step->writes.count};
    HG_RESERVE(self->arena, self->cube, after.count + guarded_step->reads.count);
    size_t count = 0;
    uint32_t read = 0, written = 0;
    HG_EACH (required, after) {
        while (written < writes.count && writes.at[written].slot < required->slot)
            written++;
        if (written < writes.count && writes.at[written].slot == required->slot) {
            if (writes.at[written].value != required->value)
                return false;
            continue;
        }
        while (read < guarded_step->reads.count && guarded_step->reads.at[read].slot < required->slot)
            self->cube.at[count++] = guarded_step->reads.at[read++];
        if (read < guarded_step->reads.count && guarded_step->reads.at[read].slot == required->slot &&
            guarded_step->reads.at[read++].value != required->value)
            return false;
        self->cube.at[count++] = *required;
    }
    while (read < guarded_step->reads.count)
        self->cube.at[count++] = guarded_step->reads.at[read++];
    self->cube.count = count;
    return true;
}

static void append_letters(HgPredecessors *self, HgWord word, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        self->letters.at[self->letters.count++] = word.at[i];
}

static void regress_ordered(HgPredecessors *self, const HgChannel *channel, const HgTransfer *transfer,
                            HgWord after)
{
    uint32_t first = 0, end = after.count;
    for (uint32_t i = transfer->sends.count; i-- > 0 && end > 0;)
        end -= transfer->sends.at[i] == after.at[end - 1];
    for (uint32_t i = 0; channel->duplicating && i < transfer->receives.count && first < end; i++)
        first += transfer->receives.at[i] == after.at[first];
    append_letters(self, transfer->receives, 0, transfer->receives.count);
    append_letters(self, after, first, end);
}

/* Whether a sorted word has one more `letter` from `*position` on, which is then passed. */
static bool consume_letter(HgWord word, uint32_t *position, HgLetter letter)
{
    while (*position < word.count && word.at[*position] < letter)
        ++*position;
    const bool found = *position < word.count && word.at[*position] == letter;
    *position += found;
    return found;
}

static void regress_unordered(HgPredecessors *self, const HgChannel *channel, const HgTransfer *transfer,
                              HgWord after)
{
    const size_t start = self->letters.count;
    uint32_t sent = 0, left = 0;
    append_letters(self, transfer->receives, 0, transfer->receives.count);
    HG_EACH (letter, after)
        if (!consume_letter(transfer->sends, &sent, *letter) &&
            !(channel->duplicating && consume_letter(transfer->receives, &left, *letter)))
            self->letters.at[self->letters.count++] = *letter;
    hg_letters_sort(self->letters.at + start, (uint32_t)(self->letters.count - start));
}

static bool regress_exact(HgPredecessors *self, const HgTransfer *transfer, const HgChannelConstraint *after,
                          uint32_t remaining)
{
    append_letters(self, transfer->receives, 0, transfer->receives.count);
    if (after == NULL) {
        for (uint32_t i = 0; i < remaining; i++)
            self->letters.at[self->letters.count++] = HG_ANY_LETTER;
        return true;
    }
    if (after->word.count < transfer->sends.count)
        return false;
    const uint32_t end = after->word.count - transfer->sends.count;
    for (uint32_t i = 0; i < transfer->sends.count; i++)
        if (after->word.at[end + i] != HG_ANY_LETTER && after->word.at[end + i] != transfer->sends.at[i])
            return false;
    append_letters(self, after->word, 0, end);
    return true;
}

static bool regress_transfer(HgPredecessors *self, const HgTransfer *transfer,
                             const HgChannelConstraint *after, uint32_t remaining)
{
    const HgChannel *channel = &self->cartesian->model->channels.at[transfer->channel];
    const size_t start = self->letters.count;
    if (!hg_channel_is_bounded_reliable(channel))
        (hg_channel_is_multiset(channel) ? regress_unordered : regress_ordered)(
            self, channel, transfer, after == NULL ? (HgWord){0} : after->word);
    else if (transfer->sends.count > channel->capacity || !regress_exact(self, transfer, after, remaining))
        return false;
    const HgWord before = {self->letters.at + start, (uint32_t)(self->letters.count - start)};
    HG_ASSERT(self->letters.count <= self->letters.capacity);
    if (before.count > 0 || hg_channel_is_bounded_reliable(channel))
        HG_PUSH(self->arena, self->constraints, (HgChannelConstraint){transfer->channel, before});
    return before.count <= (transfer->tests_empty ? 0 : channel->capacity);
}

static bool regress_constraints(HgPredecessors *self, const HgUpwardSet *upward_set, const HgStep *step)
{
    const HgChannelConstraint *constraints = upward_set->constraints.at;
    uint32_t next = 0;
    self->constraints.count = self->letters.count = 0;
    for (uint32_t i = 0; i < step->transfers.count; i++) {
        const HgTransfer *transfer = &step->transfers.at[i];
        for (; next < upward_set->constraints.count && constraints[next].channel < transfer->channel; next++)
            HG_PUSH(self->arena, self->constraints, constraints[next]);
        const bool is_constrained =
            next < upward_set->constraints.count && constraints[next].channel == transfer->channel;
        if (!regress_transfer(self, transfer, is_constrained ? &constraints[next++] : NULL,
                              self->remaining.at[i]))
            return false;
    }
    for (; next < upward_set->constraints.count; next++)
        HG_PUSH(self->arena, self->constraints, constraints[next]);
    return true;
}

static void prepare_buffers(HgPredecessors *self, const HgUpwardSet *upward_set, const HgStep *step)
{
    size_t letters = 1;
    self->remaining.count = self->max_remaining.count = 0;
    HG_EACH (constraint, upward_set->constraints)
        letters += constraint->word.count;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &self->cartesian->model->channels.at[transfer->channel];
        const uint32_t moved = MAX(transfer->receives.count, transfer->sends.count);
        bool open =
            hg_channel_is_bounded_reliable(channel) && !transfer->tests_empty && moved < channel->capacity;
        for (uint32_t i = 0; open && i < upward_set->constraints.count; i++)
            open = upward_set->constraints.at[i].channel != transfer->channel;
        const uint32_t max_count = open ? channel->capacity - moved : 0;
        HG_PUSH(self->arena, self->remaining, 0);
        HG_PUSH(self->arena, self->max_remaining, max_count);
        letters += (size_t)transfer->receives.count + max_count;
    }
    HG_RESERVE(self->arena, self->letters, letters);
}

static bool advance_lengths(HgPredecessors *self)
{
    for (size_t i = 0; i < self->remaining.count; i++) {
        if (self->remaining.at[i]++ < self->max_remaining.at[i])
            return true;
        self->remaining.at[i] = 0;
    }
    return false;
}

bool hg_predecessors_visit_sets(HgPredecessors *self, const HgUpwardSet *upward_set,
                                const HgGuardedStep *guarded_step, HgUpwardSetVisitor visit, gpointer data)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    if (!regress_cube(self, upward_set->cube, guarded_step))
        return true;
    prepare_buffers(self, upward_set, guarded_step->step);
    do {
        hg_budget_charge(hg_arena_get_budget(self->arena), 1);
        if (regress_constraints(self, upward_set, guarded_step->step) &&
            !visit(data, &(HgUpwardSet){{self->cube.at, (uint32_t)self->cube.count},
                                        {self->constraints.at, (uint32_t)self->constraints.count}}))
            return false;
    } while (advance_lengths(self));
    return true;
}
