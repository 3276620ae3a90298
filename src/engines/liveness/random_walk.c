/* Violations far from the initial states of a product that is too large to sweep.
 *
 * A uniform random walk rarely closes a cycle; a round-robin schedule of the rules closes a fair one. So each
 * walk has a random phase and then a round-robin phase, in which some rules are delayed and some messages
 * are always lost. The subgraph that the visited states induce is then checked for emptiness. */
#include "engines/liveness/product_search.h"
#include "runtime/tuning.h"
#include "search/ts_walk.h"
#include "util/hash.h"
#include "util/random.h"

enum { WALKS_PER_SAMPLE = 4, PROBABILITY_SCALE = 16 };

typedef enum { BY_COMPONENT, BY_LOCATION, BY_RULE, BY_CHANNEL, BY_MESSAGE, BIAS_COUNT } Bias;

typedef struct {
    HgTsWalk walk;
    uint64_t clock, *last_fired; /* for each rule */
    /* The current sample */
    HgIntern *visited;
    HgIndex initial_count;
    /* The current walk */
    size_t random_length, revisit_count;
    uint64_t seed;
    uint32_t probabilities[BIAS_COUNT]; /* out of PROBABILITY_SCALE, that a key of that kind is selected */
} Walker;

static bool is_selected(const Walker *walker, Bias bias, HgIndex first, HgIndex second)
{
    const HgIndex key[] = {bias, first, second};
    return walker->probabilities[bias] > 0 &&
           XXH3_64bits_withSeed(key, sizeof key, walker->seed) % PROBABILITY_SCALE <
               walker->probabilities[bias];
}

/* BY_LOCATION selects a rule in all members of an array of components at once. */
static bool is_delayed(const Walker *walker, HgIndex index)
{
    const HgRule *rule = &walker->walk.worker->ts->model->rules.at[index];
    return is_selected(walker, BY_COMPONENT, rule->component, 0) ||
           is_selected(walker, BY_LOCATION, rule->location.offset, 0) ||
           is_selected(walker, BY_RULE, index, 0);
}

/* The edge with the lowest key is taken. */
static uint64_t compute_priority_key(const Walker *walker, const HgEdgeLabel *label)
{
    const HgStep *step = label->step;
    if (step == NULL)
        return is_selected(walker, BY_CHANNEL, label->lost_channel, 0) ||
                       is_selected(walker, BY_MESSAGE, label->lost_channel, label->lost_letter)
                   ? 0
                   : UINT64_MAX;
    const HgIndex partner = step->partner != HG_NONE ? step->partner : step->rule;
    const uint64_t delay = is_delayed(walker, step->rule) || is_delayed(walker, partner) ? walker->clock : 0;
    return 1 + MIN(walker->last_fired[step->rule], walker->last_fired[partner]) + delay;
}

/* A tie goes to the last successor, which keeps the newest message and the latest automaton state. */
static size_t select_round_robin(Walker *walker)
{
    const HgRecords *successors = &walker->walk.batch.successors;
    const HgStep *step = NULL;
    size_t best = 0;
    uint64_t best_key = UINT64_MAX;
    for (size_t i = 0; i < successors->entries.count; i++) {
        const HgEdgeLabel *label =
            hg_ts_get_label(walker->walk.worker->context, successors->entries.at[i].label);
        const uint64_t key = compute_priority_key(walker, label);
        if (key <= best_key) {
            best_key = key;
            best = i;
            step = label->step;
        }
    }
    if (step != NULL) {
        walker->last_fired[step->rule] = ++walker->clock;
        if (step->partner != HG_NONE)
            walker->last_fired[step->partner] = walker->clock;
    }
    return best;
}

static HgIndex visit_successor(Walker *walker, size_t index)
{
    const HgRecords *successors = &walker->walk.batch.successors;
    const HgRecordEntry *entry = &successors->entries.at[index];
    return hg_intern(walker->visited, successors->words.at + entry->offset,
                     entry->word_count * sizeof(uint32_t));
}

/* It stops after a long sequence of visited states. */
static HgIndex select_successor(HgTsWalk *walk)
{
    Walker *walker = (Walker *)walk;
    const size_t count = walk->batch.successors.entries.count, length = walk->path.entries.count - 1;
    if (walker->revisit_count > 2 * count + length / 2)
        return HG_NONE;
    const bool is_random = length < walker->random_length;
    const HgIndex visited_count = hg_intern_get_count(walker->visited);
    const size_t index = is_random ? hg_random_draw_index(walk->random, count) : select_round_robin(walker);
    const bool is_new = visit_successor(walker, index) == visited_count;
    walker->revisit_count = is_random || is_new ? 0 : walker->revisit_count + 1;
    return (HgIndex)index;
}

/* Returns the number of states on the walk. */
static size_t walk_from(Walker *walker, HgIndex start, size_t max_length)
{
    walker->revisit_count = 0;
    hg_ts_walk_start_from_record(&walker->walk, hg_intern_get_key(walker->visited, start),
                                 hg_intern_get_key_size(walker->visited, start) / sizeof(uint32_t));
    hg_ts_walk_extend(&walker->walk, max_length);
    return walker->walk.path.entries.count;
}

static size_t run_random_walk(Walker *walker, size_t max_length)
{
    static const uint32_t probabilities[] = {0, 0, 0, 0, 1, 4, 8, 14};
    const HgIndex start_count = MAX(walker->initial_count, hg_intern_get_count(walker->visited) - 1);
    GRand *random = walker->walk.random;
    const HgIndex start =
        hg_random_draw_index(random, g_rand_boolean(random) ? walker->initial_count : start_count);
    walker->random_length =
        hg_random_draw_index(random, 1 + (max_length / 2 >> hg_random_draw_index(random, 12)));
    walker->seed = g_rand_int(random);
    for (Bias bias = 0; bias < BIAS_COUNT; bias++)
        walker->probabilities[bias] =
            probabilities[hg_random_draw_index(random, G_N_ELEMENTS(probabilities))];
    return walk_from(walker, start, max_length);
}

/* With `is_unbiased`, the sample is one round-robin walk of at most `size` states. */
static void sample_states(Walker *walker, size_t size, bool is_unbiased)
{
    hg_ts_expand_record(walker->walk.worker, NULL, walker->walk.channel_bound, &walker->walk.batch);
    for (size_t i = 0; i < walker->walk.batch.successors.entries.count; i++)
        visit_successor(walker, i);
    walker->initial_count = hg_intern_get_count(walker->visited);
    if (is_unbiased && walker->initial_count > 0)
        walk_from(walker, 0, size);
    for (size_t length = 0; !is_unbiased && length < size;)
        length += run_random_walk(walker, size / WALKS_PER_SAMPLE);
}

static void run_samples(HgJob *job)
{
    static const uint32_t channel_bounds[] = {1, 2, 1, 4, 1, 2, 16};
    const size_t max_size = HG_TUNED(job->budget, walk_max_sample_size);
    HgProductSearchOptions options = {.product.condition = hg_condition_new(job->arena, job->query),
                                      .stepper = hg_stepper_new(job->arena, job->model)};
    Walker walker = {.walk = hg_ts_walk_new(hg_ts_create_worker(
                         hg_product_search_build_ts(job, job->arena, &options), job->arena, options.stepper)),
                     .last_fired = HG_NEW(job->arena, uint64_t, job->model->rules.count)};
    walker.walk.select_successor = select_successor;
    for (size_t round = 0, size = HG_TUNED(job->budget, walk_first_sample_size);;
         round++, size = MIN(size + size / 4, max_size)) {
        HgArena *arena = hg_arena_new_child(job->arena);
        options.channel_bound = walker.walk.channel_bound =
            channel_bounds[round % G_N_ELEMENTS(channel_bounds)];
        options.product.allowed_records = walker.visited = hg_intern_new(arena, 0);
        /* If any fair run will do, the plain round-robin schedule usually is one, however long its cycle. */
        const bool is_unbiased = round == 0 && hg_query_accepts_any_run(job->query);
        hg_job_set_converging(job, is_unbiased);
        sample_states(&walker, is_unbiased ? max_size / WALKS_PER_SAMPLE : size, is_unbiased);
        HgProductSearch *search = hg_product_search_new(job, options);
        const HgRun *run = hg_product_search_find_run(search);
        if (run != NULL) {
            hg_job_report_witness(job, "search among the configurations of scheduled walks", run);
            return;
        }
        hg_arena_free(search->arena);
        hg_arena_free(arena);
        /* A violation is unlikely by now, and the sweep may need the time for a proof. */
        if (size == max_size)
            hg_job_set_weight(job, HG_WEIGHT_MINIMAL);
    }
}

static uint32_t get_weight(const HgQuery *query)
{
    if (!hg_product_search_applies(query) || query->model->counter_count > 0)
        return HG_WEIGHT_NONE;
    if (hg_query_accepts_any_run(query))
        return HG_WEIGHT_HIGH;
    return hg_has_many_components(query->model) ? HG_WEIGHT_NORMAL : HG_WEIGHT_LOW;
}

const HgEngine hg_random_walk_engine = {"wander", HG_START_HEAVY, get_weight, run_samples};
