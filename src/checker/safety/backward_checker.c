/* The fixpoint of backward reachability (Abdulla and Jonsson): a union of upward-closed sets that contains
 * every witness and every reachable predecessor of its members, and no initial configuration. */
#include "checker/safety/backward_checker.h"

#include "checker/safety/cartesian_checker.h"
#include "checker/safety/invariant_checker.h"
#include "checker/safety/pre_image.h"
#include "model/case_list.h"

typedef struct {
    HgBasisReader reader;
    HgCheckContext *context;
    HgCheckedFacts facts;
    const HgCheckedInvariant *invariant; /* or NULL */
    HgIndices *states_with;              /* for each fact on a slot, the invariant's states that have it */
    HgIndices all_states;
    HG_VECTOR(HgUpwardSet) elements;
    HgVarintReader cover_table;
    HgIndices covers; /* the elements that the proof names for the current obligations */
    size_t next_cover;
    /* The cases that change a slot to a value, for each fact, and those that touch each channel. */
    HgCaseList *writers, *channel_users;
    HgIndices selected;
    HgPreImage pre_image;
} Checker;

static HgCube read_cube(HgCheckContext *context, HgVarintReader *table)
{
    const HgModel *model = context->model;
    const uint32_t count = (uint32_t)hg_proof_read_next(context, table, model->slots.count + 1);
    HgWrite *writes = HG_NEW(context->arena, HgWrite, count);
    for (uint32_t i = 0; i < count; i++) {
        const HgIndex slot = (HgIndex)hg_proof_read_next(context, table, model->slots.count);
        const HgType *type = &model->slots.at[slot].type;
        const uint64_t offset =
            hg_proof_read_next(context, table, (uint64_t)((int64_t)type->high - type->low) + 1);
        if (i > 0 && slot <= writes[i - 1].slot)
            hg_reject(context, "the slots of an element are not in ascending order");
        writes[i] = (HgWrite){slot, (HgValue)(type->low + (int64_t)offset)};
    }
    return (HgCube){writes, count};
}

static HgChannelConstraint read_constraint(HgCheckContext *context, HgVarintReader *table)
{
    const HgModel *model = context->model;
    const HgIndex index = (HgIndex)hg_proof_read_next(context, table, model->channels.count);
    const HgChannel *channel = &model->channels.at[index];
    const uint32_t length =
        (uint32_t)hg_proof_read_next(context, table, MIN((uint64_t)(table->end - table->next), INT32_MAX));
    HgLetter *letters = HG_NEW(context->arena, HgLetter, length);
    for (uint32_t i = 0; i < length; i++) {
        const uint64_t letter =
            hg_proof_read_next(context, table, model->letter_count + hg_channel_is_bounded_reliable(channel));
        letters[i] = letter == model->letter_count ? HG_ANY_LETTER : (HgLetter)letter;
    }
    if (hg_channel_is_multiset(channel))
        hg_letters_sort(letters, length);
    return (HgChannelConstraint){index, {letters, length}};
}

HgUpwardSet hg_proof_read_upward_set(HgCheckContext *context, HgVarintReader *table)
{
    const HgCube cube = read_cube(context, table);
    const uint32_t count = (uint32_t)hg_proof_read_next(context, table, context->model->channels.count + 1);
    HgChannelConstraint *constraints = HG_NEW(context->arena, HgChannelConstraint, count);
    for (uint32_t i = 0; i < count; i++) {
        constraints[i] = read_constraint(context, table);
        if (i > 0 && constraints[i].channel <= constraints[i - 1].channel)
            hg_reject(context, "the channels of an element are not in ascending order");
    }
    hg_budget_charge(context->budget, 1 + cube.count + count);
    return (HgUpwardSet){cube, {constraints, count}};
}

static void read_covers(Checker *self)
{
    self->covers.count = self->next_cover = 0;
    for (uint64_t count = hg_proof_read_next(self->context, &self->cover_table, self->elements.count + 1);
         count > 0; count--)
        HG_PUSH(self->context->arena, self->covers,
                (HgIndex)hg_proof_read_next(self->context, &self->cover_table, self->elements.count));
}

static bool word_satisfies(const HgModel *model, const HgChannelConstraint *constraint, HgWord word)
{
    if (!hg_channel_is_bounded_reliable(&model->channels.at[constraint->channel]))
        return hg_is_subword(constraint->word, word);
    uint32_t matched = 0;
    while (
        matched < MIN(word.count, constraint->word.count) &&
        (constraint->word.at[matched] == HG_ANY_LETTER || constraint->word.at[matched] == word.at[matched]))
        matched++;
    return matched == word.count && matched == constraint->word.count;
}

static bool includes_set(const HgModel *model, const HgUpwardSet *large, const HgUpwardSet *small)
{
    uint32_t next = 0;
    HG_EACH (write, large->cube) {
        while (next < small->cube.count && small->cube.at[next].slot < write->slot)
            next++;
        if (next == small->cube.count || small->cube.at[next].slot != write->slot ||
            small->cube.at[next].value != write->value)
            return false;
    }
    HG_EACH (constraint, large->constraints) {
        const HgChannelConstraint *own = hg_find_channel_constraint(small, constraint->channel);
        if (own == NULL || !word_satisfies(model, constraint, own->word))
            return false;
    }
    return true;
}

static bool state_allows(const Checker *self, HgIndex state, const HgUpwardSet *upward_set)
{
    const HgModel *model = self->context->model;
    const HgControl *control = hg_checked_get_control(self->invariant, state);
    HG_EACH (write, upward_set->cube)
        if (hg_control_get(&model->slots.at[write->slot], control) != write->value)
            return false;
    HG_EACH (constraint, upward_set->constraints)
        if (!hg_channel_is_bounded_reliable(&model->channels.at[constraint->channel]) &&
            !hg_checked_allows_word(self->invariant, state, constraint->channel, constraint->word))
            return false;
    return true;
}

static bool is_unreachable(const Checker *self, const HgUpwardSet *upward_set)
{
    HgIndices states = self->all_states;
    HG_EACH (write, upward_set->cube) {
        const HgIndex fact = hg_facts_find_value(&self->facts, write->slot, write->value);
        if (fact == HG_NONE)
            return true;
        if (self->states_with[fact].count < states.count)
            states = self->states_with[fact];
    }
    hg_budget_charge(self->context->budget, 1 + (int64_t)states.count / 4);
    HG_EACH (state, states)
        if (state_allows(self, *state, upward_set))
            return false;
    return self->invariant != NULL;
}

/* The search starts at the previous match, which is usually close to the next. */
static bool is_covered(Checker *self, const HgUpwardSet *upward_set)
{
    for (size_t tried = 0; tried < self->covers.count; tried++) {
        hg_budget_charge(self->context->budget, 1);
        if (includes_set(self->context->model, &self->elements.at[self->covers.at[self->next_cover]],
                         upward_set))
            return true;
        self->next_cover = self->next_cover + 1 < self->covers.count ? self->next_cover + 1 : 0;
    }
    return is_unreachable(self, upward_set);
}

static bool predecessors_are_covered(Checker *self, const HgUpwardSet *upward_set,
                                     const HgGuardedStep *guarded)
{
    for (bool more = hg_pre_image_compute(&self->pre_image, upward_set, guarded); more;
         more = hg_pre_image_advance(&self->pre_image)) {
        const HgUpwardSet *before = &self->pre_image.before;
        if (!(guarded->step->fault == NULL && includes_set(self->context->model, upward_set, before)) &&
            !is_covered(self, before))
            return false;
    }
    return true;
}

static bool all_are_covered(Checker *self, const HgUpwardSet *element, HgCaseList *list)
{
    self->selected.count = 0;
    hg_case_list_select(self->context->arena, list, self->facts.cases, element->cube, &self->selected);
    HG_EACH (number, self->selected)
        if (!predecessors_are_covered(self, element, &self->facts.cases.at[*number]))
            return false;
    return true;
}

/* Steps that write no slot of the cube and use no constrained channel are skipped: their pre-image is within
 * the element. */
static bool is_closed(Checker *self, const HgUpwardSet *element)
{
    HG_EACH (write, element->cube) {
        const HgIndex fact = hg_facts_find_value(&self->facts, write->slot, write->value);
        if (fact != HG_NONE && !all_are_covered(self, element, &self->writers[fact]))
            return false;
    }
    HG_EACH (constraint, element->constraints)
        if (!all_are_covered(self, element, &self->channel_users[constraint->channel]))
            return false;
    return true;
}

static bool contains_initial(const HgModel *model, const HgUpwardSet *element)
{
    bool contains = hg_cube_find_initial(model, element->cube, NULL);
    HG_EACH (constraint, element->constraints) {
        const HgChannel *channel = &model->channels.at[constraint->channel];
        contains &= channel->initial_open || word_satisfies(model, constraint, channel->initial);
    }
    return contains;
}

static void index_cases(Checker *self)
{
    HgArena *arena = self->context->arena;
    const HgModel *model = self->context->model;
    self->writers = HG_NEW(arena, HgCaseList, hg_intern_get_count(self->facts.listed));
    self->channel_users = HG_NEW(arena, HgCaseList, model->channels.count);
    for (HgIndex number = 0; self->elements.count > 0 && number < self->facts.cases.count; number++) {
        const HgGuardedStep *guarded = &self->facts.cases.at[number];
        hg_budget_charge(self->context->budget, 2);
        HG_EACH (write, guarded->step->writes)
            if (write->value != hg_cube_get_value(guarded->reads, write->slot))
                HG_PUSH(arena,
                        self->writers[hg_facts_find_value(&self->facts, write->slot, write->value)].numbers,
                        number);
        /* A receive from a lossy channel only shortens it. */
        HG_EACH (transfer, guarded->step->transfers)
            if (guarded->step->fault == NULL &&
                (transfer->sends.count > 0 ||
                 hg_channel_is_bounded_reliable(&model->channels.at[transfer->channel])))
                HG_PUSH(arena, self->channel_users[transfer->channel].numbers, number);
    }
}

static void index_states(Checker *self)
{
    const HgModel *model = self->context->model;
    self->states_with = HG_NEW(self->context->arena, HgIndices, hg_intern_get_count(self->facts.listed));
    for (HgIndex state = 0; self->invariant != NULL && state < hg_checked_count_states(self->invariant);
         state++) {
        HG_PUSH(self->context->arena, self->all_states, state);
        hg_budget_charge(self->context->budget, (int64_t)model->slots.count);
        for (HgIndex slot = 0; slot < model->slots.count; slot++) {
            const HgValue value =
                hg_control_get(&model->slots.at[slot], hg_checked_get_control(self->invariant, state));
            const HgIndex fact = hg_facts_find_value(&self->facts, slot, value);
            if (fact != HG_NONE)
                HG_PUSH(self->context->arena, self->states_with[fact], state);
        }
    }
}

static bool value_is_listed(HgBasisReader *reader, HgIndex slot, HgValue value)
{
    return hg_facts_find_value(&((Checker *)reader)->facts, slot, value) != HG_NONE;
}

static bool letter_is_listed(HgBasisReader *reader, HgIndex channel, HgLetter letter)
{
    return hg_facts_find_letter(&((Checker *)reader)->facts, channel, letter) != HG_NONE;
}

static bool target_is_covered(HgBasisReader *reader, const HgUpwardSet *upward_set)
{
    return is_covered((Checker *)reader, upward_set);
}

static bool targets_are_covered(Checker *self)
{
    if (self->context->query->kind != HG_QUERY_FAULT)
        return hg_basis_visit(self->context->arena, self->context->query, self->facts.cases, &self->reader);
    HG_EACH (guarded, self->facts.cases)
        if (guarded->step->fault != NULL && !predecessors_are_covered(self, &(HgUpwardSet){0}, guarded))
            return false;
    return true;
}

void hg_check_backward(HgCheckContext *context, const json_t *proof)
{
    if (!hg_query_is_safety(context->query))
        hg_reject(context, "backward saturation proves only a state claim, deadlock_free or in_range");
    Checker self = {.reader = {value_is_listed, letter_is_listed, target_is_covered},
                    .context = context,
                    .facts = hg_check_facts(context, proof),
                    .cover_table = hg_proof_open_table(context, proof, "covers"),
                    .pre_image = {.context = context}};
    self.invariant = hg_check_invariant(context, proof, false);
    for (HgVarintReader table = hg_proof_open_table(context, proof, "elements"); hg_proof_has_next(&table);)
        HG_PUSH(context->arena, self.elements, hg_proof_read_upward_set(context, &table));
    index_cases(&self);
    index_states(&self);
    read_covers(&self);
    if (!targets_are_covered(&self))
        hg_reject(context, "a witness is not covered by the elements");
    for (size_t i = 0; i < self.elements.count; i++) {
        read_covers(&self);
        if (contains_initial(context->model, &self.elements.at[i]))
            hg_reject(context, "element %zu contains an initial configuration", i);
        if (!is_closed(&self, &self.elements.at[i]))
            hg_reject(context, "a predecessor of element %zu is not covered by the elements", i);
    }
}
