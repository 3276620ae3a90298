/* Backward saturation that replaces each new upward-closed set by a larger one which no sampled configuration
 * is in, in the manner of Conchon, Goel, Krstić, Mebsout and Zaïdi's backward reachability with
 * approximations.
 *
 * A wrong guess leads back to a sample, and the moves between them become samples too. A saturation with
 * no wrong guess is a proof, whatever the samples. Guesses mention few components, so it settles systems
 * with far too many control states to list. */
#include "engines/safety/generalizer.h"
#include "engines/safety/safety_engines.h"
#include "engines/safety/sampler.h"
#include "engines/safety/saturation.h"

typedef struct {
    HgUpwardSet original; /* the set that the element generalises */
    HgIndex first_child, next_sibling;
    bool is_retracted;
} Guess;

typedef struct {
    HgSaturation search;
    HgSamples *samples;
    HgSampler *sampler;
    HgGeneralizer *generalizer;
    HG_VECTOR(Guess) guesses; /* for each element */
    /* A wrong guess may have subsumed other sets, so a saturation with one proves nothing. */
    size_t refuted_count, retry_limit;
    HgIndices retraction_stack;
    uint32_t short_walk_length;
    bool is_violated;
    HgUpwardSetLink reached_target; /* if so, a target that holds a sample */
} Guesser;

static void add_guess(Guesser *self, const HgUpwardSet *upward_set, HgElementOrigin origin)
{
    HgSaturation *search = &self->search;
    const HgUpwardSet *guess = hg_generalize_upward_set(self->generalizer, upward_set);
    /* With several initial configurations, not all are samples. */
    while (hg_upward_set_contains_initial(search->job->model, guess)) {
        hg_sampler_add_random_walk(self->sampler, hg_sampler_add_initial(self->sampler, guess),
                                   self->short_walk_length);
        guess = hg_samples_find(self->samples, upward_set) == HG_NONE
                    ? hg_generalize_upward_set(self->generalizer, upward_set)
                    : upward_set;
    }
    const HgIndex element = hg_saturation_add(search, guess, origin);
    HG_PUSH(search->job->arena, self->guesses,
            {hg_upward_set_copy(search->arena, upward_set), HG_NONE, HG_NONE, false});
    if (origin.successor != HG_NONE) {
        self->guesses.at[element].next_sibling = self->guesses.at[origin.successor].first_child;
        self->guesses.at[origin.successor].first_child = element;
    }
}

/* Retracts `element` and all its descendants. */
static void retract_subtree(Guesser *self, HgIndex element)
{
    self->refuted_count++;
    HG_PUSH(self->search.job->arena, self->retraction_stack, element);
    while (self->retraction_stack.count > 0) {
        const HgIndex next = self->retraction_stack.at[--self->retraction_stack.count];
        Guess *guess = &self->guesses.at[next];
        hg_budget_charge(self->search.job->budget, 1);
        hg_upward_sets_retract(self->search.upward_sets, next);
        for (HgIndex child = guess->first_child; child != HG_NONE;
             child = self->guesses.at[child].next_sibling)
            HG_PUSH(self->search.job->arena, self->retraction_stack, child);
        guess->first_child = HG_NONE;
        guess->is_retracted = true;
    }
}

static bool admit_set(HgSaturation *search, const HgUpwardSet *candidate, HgElementOrigin origin)
{
    Guesser *self = (Guesser *)search;
    if (origin.successor != HG_NONE && self->guesses.at[origin.successor].is_retracted)
        return true;
    for (HgUpwardSet upward_set = *candidate;;) {
        HgIndex sample = hg_samples_find(self->samples, &upward_set);
        if (sample == HG_NONE && hg_upward_set_contains_initial(search->job->model, &upward_set))
            sample = hg_sampler_add_initial(self->sampler, &upward_set);
        if (sample == HG_NONE) {
            add_guess(self, &upward_set, origin);
            return self->refuted_count < self->retry_limit;
        }
        const HgStep *step = hg_saturation_get_step(search, origin);
        if (origin.successor == HG_NONE) {
            self->is_violated = true;
            self->reached_target = (HgUpwardSetLink){hg_upward_set_copy(search->arena, &upward_set), step};
            return false;
        }
        sample = hg_sampler_add_successor(self->sampler, sample, step,
                                          hg_upward_sets_get_member(search->upward_sets, origin.successor));
        hg_sampler_add_random_walk(self->sampler, sample, self->short_walk_length);
        retract_subtree(self, origin.successor);
        upward_set = self->guesses.at[origin.successor].original;
        origin = search->elements.at[origin.successor].origin;
    }
}

static bool skips_element(HgSaturation *search, HgIndex element)
{
    return ((Guesser *)search)->guesses.at[element].is_retracted;
}

typedef struct {
    Guesser *guesser;
    const HgStep *step; /* of the predecessors being visited */
    HgIndex earliest;
    HgUpwardSetLink link;
} RunBuilder;

static bool keep_earliest_predecessor(gpointer data, const HgUpwardSet *upward_set)
{
    RunBuilder *builder = data;
    const HgJob *job = builder->guesser->search.job;
    const HgIndex sample = hg_upward_set_contains_initial(job->model, upward_set)
                               ? 0
                               : hg_samples_find(builder->guesser->samples, upward_set);
    if (sample < builder->earliest) {
        builder->earliest = sample;
        builder->link = (HgUpwardSetLink){hg_upward_set_copy(job->arena, upward_set), builder->step};
    }
    return true;
}

/* The earliest sample in a set was reached from outside it, so some predecessor set contains an earlier
 * sample. Following those omits the irrelevant steps of the walks. */
static void report_run(Guesser *self)
{
    HgSaturation *search = &self->search;
    HgJob *job = search->job;
    HgUpwardSetChain chain = {0};
    RunBuilder builder = {.guesser = self, .earliest = HG_NONE, .link = self->reached_target};
    HG_PUSH(job->arena, chain, builder.link);
    while (!hg_upward_set_contains_initial(job->model, &builder.link.upward_set)) {
        const HgUpwardSet upward_set = builder.link.upward_set;
        const HgIndices cases = hg_predecessors_list_steps(search->predecessors, &upward_set);
        HG_EACH (number, cases) {
            const HgGuardedStep *guarded_step = &search->cartesian->cases.at[*number];
            builder.step = guarded_step->step;
            hg_predecessors_visit_sets(search->predecessors, &upward_set, guarded_step,
                                       keep_earliest_predecessor, &builder);
        }
        HG_PUSH(job->arena, chain, builder.link);
    }
    for (size_t i = 0, j = chain.count - 1; i < j; i++, j--) {
        const HgUpwardSetLink first = chain.at[i];
        chain.at[i] = chain.at[j];
        chain.at[j] = first;
    }
    const HgRun *run = hg_build_run_from_chain(job->arena, job->query, chain);
    if (run != NULL)
        hg_job_report_witness(job, "backward search from sampled configurations", run);
}

/* Walks start alternately from the initial sample and from a random one. If the system terminates early, the
 * sample count may less than double. */
static void double_samples(const Guesser *self)
{
    const HgModel *model = self->search.job->model;
    const HgBudget *budget = self->search.job->budget;
    const HgSamples *samples = self->samples;
    const uint32_t long_walk_length = HG_TUNED(budget, guess_long_walk);
    const size_t count = MAX(HG_TUNED(budget, guess_initial_samples), hg_samples_get_count(samples));
    const size_t max_count =
        MIN(HG_TUNED(budget, guess_max_samples),
            HG_TUNED(budget, guess_max_sample_values) / (1 + model->slots.count + model->channels.count));
    const size_t target_count = MIN(hg_samples_get_count(samples) + count, max_count);
    for (HgIndex walk = 0;
         walk < count / self->short_walk_length && hg_samples_get_count(samples) < target_count; walk++)
        hg_sampler_add_random_walk(self->sampler, walk % 2 == 0 ? HG_NONE : 0, long_walk_length);
}

void hg_run_guessing_search(HgJob *job)
{
    Guesser self = {.search = {.admit_set = admit_set, .skips_element = skips_element},
                    .short_walk_length = HG_TUNED(job->budget, guess_short_walk),
                    .samples = hg_samples_new(job->arena, job->model)};
    self.sampler = hg_sampler_new(job->arena, job->model, self.samples);
    self.generalizer = hg_generalizer_new(job->arena, job->model, self.samples);
    hg_saturation_init(&self.search, job);
    hg_sampler_add_initial(self.sampler, &(HgUpwardSet){0});
    do {
        double_samples(&self);
        self.guesses.count = self.refuted_count = 0;
        self.retry_limit =
            MAX(HG_TUNED(job->budget, guess_initial_retry_limit), self.retry_limit + self.retry_limit / 2);
        hg_saturation_run(&self.search);
        if (self.is_violated) {
            report_run(&self);
            return;
        }
    } while (self.refuted_count > 0);
    hg_saturation_report_proof(&self.search, "backward saturation with guessed invariants", NULL);
}
