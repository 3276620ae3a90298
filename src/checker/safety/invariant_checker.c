#include "checker/safety/invariant_checker.h"

#include "checker/parallel_check.h"
#include "checker/safety/post_image.h"
#include "model/names.h"
#include "model/stepper.h"
#include "transform/symmetry/canonicalizer.h"

HgIndex hg_checked_count_states(const HgCheckedInvariant *invariant)
{
    return hg_intern_get_count(invariant->controls);
}

const HgControl *hg_checked_get_control(const HgCheckedInvariant *invariant, HgIndex state)
{
    return hg_intern_get_key(invariant->controls, state);
}

HgIndex hg_checked_find_state(const HgCheckedInvariant *invariant, const HgControl *control)
{
    return hg_intern_find(invariant->controls, control, sizeof(HgControl) * invariant->model->control_words);
}

bool hg_checked_allows_word(const HgCheckedInvariant *invariant, HgIndex state, HgIndex channel, HgWord word)
{
    bool allowed = false;
    HG_EACH_CHECKED_ROW (row, invariant, state)
        allowed = allowed || hg_proof_value_allows(hg_checked_get_row(invariant, row)[channel], word);
    return allowed;
}

/* Returns whether `target` differs from `source`. */
static inline bool compute_target(const HgCheckedInvariant *invariant, const HgControl *source,
                                  const HgStep *step, HgControl *target)
{
    memcpy(target, source, invariant->model->control_words * sizeof *target);
    hg_step_patch(step, target);
    HG_EACH (patch, step->patches)
        if (target[patch->word] != source[patch->word])
            return true;
    return false;
}

static bool row_allows_step(const HgProofValue *const *row, const HgStep *step)
{
    HG_EACH (transfer, step->transfers)
        if (!hg_proof_value_allows(row[transfer->channel], transfer->receives))
            return false;
    return true;
}

bool hg_checked_allows_step(const HgCheckedInvariant *invariant, HgIndex state, const HgStep *step)
{
    bool allowed = false, all_lossy = true;
    HG_EACH_CHECKED_ROW (row, invariant, state)
        allowed = allowed || row_allows_step(hg_checked_get_row(invariant, row), step);
    HG_EACH (transfer, step->transfers)
        all_lossy &= invariant->model->channels.at[transfer->channel].kind == HG_LOSSY;
    if (!allowed || all_lossy)
        return allowed;
    g_autofree HgControl *scratch = g_new(HgControl, invariant->model->control_words);
    compute_target(invariant, hg_checked_get_control(invariant, state), step, scratch);
    return hg_checked_find_state(invariant, scratch) != HG_NONE;
}

static void read_row(HgCheckContext *context, HgVarintReader *table, HgProofValues values,
                     HgCheckedInvariant *invariant)
{
    hg_budget_charge(context->budget, 1 + (int64_t)context->model->channels.count / 4);
    HG_EACH (channel, context->model->channels) {
        const HgProofValue *value = &values.at[hg_proof_read_next(context, table, values.count)];
        if ((channel->kind != HG_RELIABLE && value->min_length > 0) ||
            (hg_channel_is_multiset(channel) && !value->sorted))
            hg_reject(context, "a value of the invariant is invalid for the channel '%s'", channel->name);
        HG_PUSH(context->arena, invariant->values_by_row, value);
    }
}

static const HgCheckedInvariant *read_states(HgCheckContext *context, const json_t *json,
                                             HgProofValues values)
{
    const HgModel *model = context->model;
    const size_t bytes = model->control_words * sizeof(HgControl);
    HgCheckedInvariant *invariant = HG_NEW(context->arena, HgCheckedInvariant, 1);
    *invariant = (HgCheckedInvariant){.model = model, .controls = hg_intern_new(context->arena, bytes)};
    HG_RESERVE(context->arena, invariant->values_by_row, 1);
    HgControl *control = HG_NEW(context->arena, HgControl, model->control_words);
    size_t rows = 0;
    for (HgVarintReader table = hg_proof_open_table(context, json, "states"); hg_proof_has_next(&table);) {
        hg_proof_read_control(context, &table, control);
        if (hg_intern(invariant->controls, control, bytes) != invariant->first_row.count)
            hg_reject(context, "the invariant lists a control state twice");
        HG_PUSH(context->arena, invariant->first_row, rows);
        do {
            read_row(context, &table, values, invariant);
            rows++;
        } while (hg_proof_read_next(context, &table, 2));
    }
    HG_PUSH(context->arena, invariant->first_row, rows);
    return invariant;
}

enum { INCLUSION_CACHE_BITS = 8 };

typedef struct {
    const HgProofValue *from, *to;
    HgIndex channel;
    bool is_included;
} CachedInclusion;

typedef struct {
    HgCheckContext *context;
    const HgCheckedInvariant *invariant;
    HgPostImage post_image;
    CachedInclusion *inclusions; /* direct-mapped, since far fewer values exist than rows */
    HgControl *control;
    /* The cases of transfer i are at starts[i] to starts[i + 1] - 1, and chosen[i] is the current one. */
    HgIndices cases;
    HgIndex *starts, *chosen;
    /* For a quotient */
    const HgPermutationGroup *group;
    HgCanonicalizer *canonicalizer;
    const HgPoint *permutation; /* of the latest target, or NULL */
    const HgProofValue **preimage_row;
} Checker;

/* The state of the representative of self->control. */
static HgIndex find_representative(Checker *self)
{
    if (self->group != NULL)
        self->permutation = hg_canonicalize_control(self->canonicalizer, self->control, NULL);
    return hg_checked_find_state(self->invariant, self->control);
}

/* A row of the latest target, with the value that each channel had before the permutation. */
static const HgProofValue *const *get_target_row(Checker *self, size_t row)
{
    const HgProofValue *const *values = hg_checked_get_row(self->invariant, row);
    if (self->permutation == NULL)
        return values;
    for (HgIndex channel = 0; channel < self->context->model->channels.count; channel++)
        self->preimage_row[channel] =
            values[hg_group_permute_channel(self->group, self->permutation, channel)];
    return self->preimage_row;
}

/* For a channel that the step does not use. */
static bool is_value_included(Checker *self, HgIndex channel, const HgProofValue *from,
                              const HgProofValue *to)
{
    const uint64_t hash = ((uintptr_t)from * 31 + (uintptr_t)to + channel) * UINT64_C(0x9e3779b97f4a7c15);
    CachedInclusion *entry = &self->inclusions[hash >> (64 - INCLUSION_CACHE_BITS)];
    if (entry->from != from || entry->to != to || entry->channel != channel)
        *entry = (CachedInclusion){
            from, to, channel,
            hg_post_image_is_included(&self->post_image, from, &(HgTransfer){.channel = channel}, 0, to)};
    return entry->is_included;
}

static bool row_covers(Checker *self, const HgProofValue *const *from, const HgStep *step,
                       const HgProofValue *const *to)
{
    const size_t width = from == to ? 0 : self->context->model->channels.count;
    hg_budget_charge(self->context->budget, 1 + (int64_t)width / 32);
    for (uint32_t channel = 0, next = 0; channel < width; channel++) {
        if (next < step->transfers.count && step->transfers.at[next].channel == channel)
            next++;
        else if (from[channel] != to[channel] &&
                 !is_value_included(self, channel, from[channel], to[channel]))
            return false;
    }
    for (uint32_t i = 0; i < step->transfers.count; i++) {
        const HgTransfer *transfer = &step->transfers.at[i];
        if (!hg_post_image_is_included(&self->post_image, from[transfer->channel], transfer,
                                       self->cases.at[self->chosen[i]], to[transfer->channel]))
            return false;
    }
    return true;
}

/* False if the step is impossible. */
static bool select_first_cases(Checker *self, const HgProofValue *const *from, const HgStep *step)
{
    self->cases.count = 0;
    for (uint32_t i = 0; i < step->transfers.count; i++) {
        const HgTransfer *transfer = &step->transfers.at[i];
        self->chosen[i] = self->starts[i];
        hg_post_image_list_cases(&self->post_image, from[transfer->channel], transfer, &self->cases);
        self->starts[i + 1] = (HgIndex)self->cases.count;
        if (self->starts[i + 1] == self->starts[i])
            return false;
    }
    return true;
}

static bool select_next_cases(Checker *self, uint32_t count)
{
    uint32_t i = 0;
    for (; i < count && ++self->chosen[i] == self->starts[i + 1]; i++)
        self->chosen[i] = self->starts[i];
    return i < count;
}

static bool step_stays_inside(Checker *self, HgIndex state, const HgControl *control,
                              const HgProofValue *const *from, const HgStep *step)
{
    const HgCheckedInvariant *invariant = self->invariant;
    if (step->fault != NULL || !select_first_cases(self, from, step))
        return true;
    const bool changes_control = compute_target(invariant, control, step, self->control);
    const HgIndex target = changes_control || self->group != NULL ? find_representative(self) : state;
    bool covered = target != HG_NONE;
    for (bool more = covered; more; more = covered && select_next_cases(self, step->transfers.count)) {
        covered = false;
        HG_EACH_CHECKED_ROW (row, invariant, target)
            if ((covered = row_covers(self, from, step, get_target_row(self, row))))
                break;
    }
    return covered;
}

/* An abstract value contains an open marking if it contains the minimum, and is closed under adding a token.
 */
static bool contains_initial_contents(Checker *self, const HgProofValue *const *row)
{
    static const HgLetterSet no_letters;
    static const HgFactor no_star = {.star = &no_letters};
    static const HgLetter token = 0;
    const HgModel *model = self->context->model;
    for (HgIndex i = 0; i < model->channels.count; i++) {
        const HgProofValue empty = {.factors = {&no_star, 0}, .followers = row[i]->followers};
        const HgTransfer fill = {.channel = i, .sends = model->channels.at[i].initial};
        const HgTransfer add = {.channel = i, .sends = {&token, 1}};
        if (!hg_post_image_is_included(&self->post_image, &empty, &fill, 0, row[i]) ||
            (model->channels.at[i].initial_open &&
             !hg_post_image_is_included(&self->post_image, row[i], &add, 0, row[i])))
            return false;
    }
    return true;
}

static void check_initial(Checker *self)
{
    const HgModel *model = self->context->model;
    HgValue *values = HG_NEW(self->context->arena, HgValue, model->slots.count);
    hg_initial_get_first(model, values);
    do {
        hg_control_pack(model, values, self->control);
        const HgIndex state = find_representative(self);
        bool is_contained = false;
        if (state != HG_NONE)
            HG_EACH_CHECKED_ROW (row, self->invariant, state)
                is_contained = is_contained || contains_initial_contents(self, get_target_row(self, row));
        if (!is_contained)
            hg_reject(self->context, "the invariant does not contain an initial configuration");
    } while (hg_initial_advance(model, values));
}

static Checker create_checker(HgCheckContext *context, const HgCheckedInvariant *invariant,
                              const HgPermutationGroup *group)
{
    const HgModel *model = context->model;
    return (Checker){.context = context,
                     .invariant = invariant,
                     .post_image = {.context = context},
                     .inclusions = HG_NEW(context->arena, CachedInclusion, 1 << INCLUSION_CACHE_BITS),
                     .control = HG_NEW(context->arena, HgControl, model->control_words),
                     .starts = HG_NEW(context->arena, HgIndex, model->channels.count + 1),
                     .chosen = HG_NEW(context->arena, HgIndex, model->channels.count),
                     .group = group,
                     .canonicalizer = group != NULL ? hg_canonicalizer_new(context->arena, group) : NULL,
                     .preimage_row = HG_NEW(context->arena, const HgProofValue *, model->channels.count)};
}

static void check_closure(HgCheckContext *context, gpointer data, G_GNUC_UNUSED uint32_t shard, HgSpan states)
{
    const Checker *original = data;
    const HgCheckedInvariant *invariant = original->invariant;
    Checker self = create_checker(context, invariant, original->group);
    HgStepper *stepper = hg_stepper_new(context->arena, context->model);
    for (HgIndex state = states.first; hg_span_has(states, state); state++) {
        const HgControl *control = hg_checked_get_control(invariant, state);
        const HgSteps steps = hg_stepper_list_steps(stepper, control);
        HG_EACH_CHECKED_ROW (row, invariant, state)
            HG_EACH (step, steps)
                if (!step_stays_inside(&self, state, control, hg_checked_get_row(invariant, row), *step)) {
                    GString *rule = hg_arena_new_string(context->arena);
                    hg_format_rule(rule, context->model, (*step)->rule);
                    hg_reject(context, "the invariant is not inductive: %s leaves it from state %u",
                              rule->str, state);
                }
    }
}

const HgCheckedInvariant *hg_check_invariant(HgCheckContext *context, const json_t *proof, bool is_required)
{
    if (!is_required && json_object_get(proof, "invariant") == NULL)
        return NULL;
    return hg_check_quotient_invariant(context, proof, NULL);
}

const HgCheckedInvariant *hg_check_quotient_invariant(HgCheckContext *context, const json_t *proof,
                                                      const HgPermutationGroup *group)
{
    if (group != NULL && group->moves_letters)
        hg_reject(context, "the symmetry of an invariant must fix every letter");
    const json_t *json = hg_proof_get_member(context, proof, "invariant", JSON_OBJECT);
    Checker self =
        create_checker(context, read_states(context, json, hg_proof_read_values(context, json)), group);
    check_initial(&self);
    hg_check_in_parallel(context, hg_checked_count_states(self.invariant), check_closure, &self);
    return self.invariant;
}
