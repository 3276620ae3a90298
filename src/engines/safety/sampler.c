#include "engines/safety/sampler.h"

#include "engines/safety/upward_sets.h"
#include "model/contents.h"
#include "model/stepper.h"
#include "runtime/seed.h"
#include "util/hash.h"

/* The maximal length of a lossy channel in a random walk. */
enum { WALK_CAPACITY = 8 };

struct HgSampler {
    HgArena *arena;
    const HgModel *model;
    HgSamples *samples;
    HgStepper *stepper;
    GRand *random;
    /* The current configuration */
    HgIndex *values; /* as for hg_samples_add() */
    HgWord *contents;
    HgControl *control;
    /* Scratch space */
    HgIndices untried;
    HG_VECTOR(HgLetter) letters;
};

HgSampler *hg_sampler_new(HgArena *arena, const HgModel *model, HgSamples *samples)
{
    const HgSampler sampler = {.arena = arena,
                               .model = model,
                               .samples = samples,
                               .stepper = hg_stepper_new(arena, model),
                               .random = hg_random_new(arena),
                               .values = HG_NEW(arena, HgIndex, model->slots.count + model->channels.count),
                               .contents = HG_NEW(arena, HgWord, model->channels.count),
                               .control = HG_NEW(arena, HgControl, model->control_words)};
    return HG_COPY(arena, HgSampler, &sampler, 1);
}

static HgIndex *get_channel_value(const HgSampler *self, HgIndex channel)
{
    return &self->values[self->model->slots.count + channel];
}

/* This function and set_values() return whether anything changed. */
static bool set_word(HgSampler *self, HgIndex channel, HgWord word)
{
    const HgIndex before = *get_channel_value(self, channel);
    *get_channel_value(self, channel) = hg_samples_intern_word(self->samples, word);
    self->contents[channel] = hg_samples_get_word(self->samples, *get_channel_value(self, channel));
    return *get_channel_value(self, channel) != before;
}

static bool set_values(HgSampler *self, HgCube cube)
{
    bool changed = false;
    HG_EACH (write, cube) {
        changed |= self->values[write->slot] != (HgIndex)write->value;
        self->values[write->slot] = (HgIndex)write->value;
    }
    return changed;
}

static void load_sample(HgSampler *self, HgIndex sample)
{
    hg_samples_read(self->samples, sample, self->values);
    for (HgIndex channel = 0; channel < self->model->channels.count; channel++)
        self->contents[channel] = hg_samples_get_word(self->samples, *get_channel_value(self, channel));
}

/* The result is in `letters`, and may exceed the capacity. */
static HgWord apply_transfer(HgSampler *self, const HgTransfer *transfer)
{
    const HgWord before = self->contents[transfer->channel];
    HG_RESERVE(self->arena, self->letters, (size_t)before.count + transfer->sends.count + 1);
    return hg_transfer_apply(&self->model->channels.at[transfer->channel], transfer, before,
                             self->letters.at);
}

static void set_fitting_word(HgSampler *self, HgIndex channel, HgWord word, const HgUpwardSet *upward_set)
{
    set_word(self, channel,
             word.count <= self->model->channels.at[channel].capacity
                 ? word
                 : hg_upward_set_get_word(upward_set, channel));
}

HgIndex hg_sampler_add_initial(HgSampler *self, const HgUpwardSet *upward_set)
{
    hg_cube_find_initial(self->model, upward_set->cube, (HgValue *)self->values);
    for (HgIndex channel = 0; channel < self->model->channels.count; channel++)
        set_fitting_word(self, channel, self->model->channels.at[channel].initial, upward_set);
    return hg_samples_add(self->samples, self->values);
}

HgIndex hg_sampler_add_successor(HgSampler *self, HgIndex sample, const HgStep *step,
                                 const HgUpwardSet *upward_set)
{
    load_sample(self, sample);
    set_values(self, (HgCube){step->writes.at, step->writes.count});
    HG_EACH (transfer, step->transfers)
        set_fitting_word(self, transfer->channel, apply_transfer(self, transfer), upward_set);
    return hg_samples_add(self->samples, self->values);
}

static bool is_possible(const HgSampler *self, const HgStep *step)
{
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &self->model->channels.at[transfer->channel];
        const HgWord contents = self->contents[transfer->channel];
        if (!(hg_channel_is_bounded_reliable(channel) ? hg_transfer_is_enabled(channel, transfer, contents)
                                                      : hg_is_subword(transfer->receives, contents)))
            return false;
    }
    return step->fault == NULL;
}

/* Loses each third equal letter in a row, so that retransmission reaches a fixpoint, and then random letters.
 */
static HgWord limit_word(HgSampler *self, uint32_t count, uint32_t capacity)
{
    HgLetter *letters = self->letters.at;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (kept < 2 || letters[i] != letters[kept - 1] || letters[i] != letters[kept - 2])
            letters[kept++] = letters[i];
    for (kept = MIN(kept, 2 * capacity); kept > capacity; kept--) {
        const uint32_t lost = hg_random_draw_index(self->random, kept);
        memmove(letters + lost, letters + lost + 1, (kept - lost - 1) * sizeof *letters);
    }
    return (HgWord){letters, kept};
}

static bool fire_step(HgSampler *self, const HgStep *step)
{
    bool changed = set_values(self, (HgCube){step->writes.at, step->writes.count});
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &self->model->channels.at[transfer->channel];
        const HgWord word = apply_transfer(self, transfer);
        changed |= set_word(self, transfer->channel,
                            hg_channel_is_bounded_reliable(channel)
                                ? word
                                : limit_word(self, word.count, MIN(channel->capacity, WALK_CAPACITY)));
    }
    hg_step_patch(step, self->control);
    return changed;
}

/* A non-zero `filter_seed` disables a quarter of the rules, in all members of an array at once (swarm
 * testing). Walks then also reach states that need many components to make the same choice. */
static bool is_disabled(const HgSampler *self, const HgStep *step, uint32_t filter_seed)
{
    const uint32_t rule = (uint32_t)self->model->rules.at[step->rule].location.offset;
    return filter_seed != 0 && XXH32(&rule, sizeof rule, filter_seed) % 4 == 0;
}

static bool fire_random_step(HgSampler *self, uint32_t filter_seed)
{
    const HgSteps steps = hg_stepper_list_steps(self->stepper, self->control);
    HG_RESERVE(self->arena, self->untried, steps.count);
    HgIndex *untried = self->untried.at;
    for (HgIndex i = 0; i < steps.count; i++)
        untried[i] = i;
    for (size_t remaining = steps.count; remaining > 0; remaining--) {
        HgIndex *chosen = &untried[g_rand_int(self->random) % remaining];
        hg_budget_charge(hg_arena_get_budget(self->arena), 1);
        const HgStep *step = steps.at[*chosen];
        if (is_possible(self, step) && !is_disabled(self, step, filter_seed) && fire_step(self, step))
            return true;
        *chosen = untried[remaining - 1];
    }
    return false;
}

void hg_sampler_add_random_walk(HgSampler *self, HgIndex sample, uint32_t length)
{
    load_sample(self,
                sample != HG_NONE ? sample : g_rand_int(self->random) % hg_samples_get_count(self->samples));
    hg_control_pack(self->model, (const HgValue *)self->values, self->control);
    uint32_t filter_seed = g_rand_boolean(self->random) ? g_rand_int(self->random) : 0;
    for (uint32_t i = 0; i < length; i++) {
        if (fire_random_step(self, filter_seed))
            hg_samples_add(self->samples, self->values);
        else if (filter_seed != 0)
            filter_seed = g_rand_boolean(self->random) ? g_rand_int(self->random) : 0;
        else
            break;
    }
}
