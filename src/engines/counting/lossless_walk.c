/* Long witnesses by walks that lose no message and store no states.
 *
 * Each walk gives the rules random priorities, as in swarm verification (Holzmann, Joshi and Groce), so that
 * it repeats one behaviour for long instead of diffusing. Lengths follow the restart sequence of Luby,
 * Sinclair and Zuckerman, and a step without an alternative does not count. Brent's algorithm finds a lasso.
 */
#include "engines/engine.h"
#include "model/stepper.h"
#include "runtime/seed.h"
#include "trace/replay.h"

enum {
    UNIFORM_WALK_PERIOD = 4,
    PRIORITY_LEVELS = 4,
    FORCED_STEPS_PER_CHOICE = 1 << 16,
    MIN_LONG_WALK_LENGTH = 1 << 11
};

typedef struct {
    const HgConfig *config;
    HgControl first_word; /* of the control state */
    size_t move_count;
} Checkpoint;

typedef struct {
    HgJob *job;
    HgStepper *stepper;
    HgControl *control;
    GRand *random;
    uint8_t *priorities; /* for each rule */
    HG_VECTOR(HgRulePair) moves;
    size_t max_length;
    uint32_t weight; /* of the engine, except during a long computation */
    /* The current walk */
    HgArena *arena;
    HgConfig *config;
    HgValue *initial_values;
    HG_VECTOR(Checkpoint) checkpoints; /* the latest, and the earlier ones with no choice up to it */
    bool has_choice;
} LosslessWalk;

static HgRun *build_run(const LosslessWalk *self, HgEnding ending, HgIndex loop)
{
    HgRun *run = hg_run_new(self->arena, self->job->model, self->initial_values);
    HG_RESERVE(self->arena, run->moves, self->moves.count);
    HG_EACH (move, self->moves)
        hg_run_add(run, move->rule, move->partner);
    run->ending = ending;
    run->loop = loop;
    return run;
}

/* Returns a possible step that needs no loss, with the highest priority; or a fault if the query searches for
 * one; or NULL. */
static const HgStep *select_step(LosslessWalk *self, bool *is_blocked, size_t *enabled_count)
{
    const HgModel *model = self->job->model;
    const HgSteps steps =
        hg_stepper_list_transient_steps(self->stepper, self->control, self->config->contents);
    hg_budget_charge(self->job->budget, 2 + (int64_t)steps.count / 2);
    const HgStep *selected = NULL;
    int32_t tie_count = 0;
    HG_EACH (member, steps) {
        const HgStep *step = *member;
        if (!hg_step_is_enabled(model, step, self->config->contents))
            continue;
        if (step->fault != NULL && self->job->query->kind == HG_QUERY_FAULT)
            return step;
        if (step->fault != NULL)
            continue;
        ++*enabled_count;
        const int order =
            selected == NULL ? 1 : self->priorities[step->rule] - self->priorities[selected->rule];
        tie_count = order > 0 ? 1 : tie_count + (order == 0);
        if (order > 0 || (order == 0 && g_rand_int_range(self->random, 0, tie_count) == 0))
            selected = step;
    }
    *is_blocked = selected == NULL;
    for (size_t i = 0; *is_blocked && i < steps.count; i++)
        *is_blocked =
            steps.at[i]->fault != NULL || !hg_step_is_possible(model, steps.at[i], self->config->contents);
    return selected;
}

static const HgRun *keep_if_witness(const LosslessWalk *self, const HgRun *run)
{
    return hg_replay(self->arena, self->job->query, run).error == NULL ? run : NULL;
}

/* The moves from `loop` on return to the same configuration. Removes the repetitions at the end of the stem.
 */
static const HgRun *close_lasso(LosslessWalk *self, size_t loop)
{
    const HgQuery *query = self->job->query;
    if (query->kind != HG_QUERY_FAIR_RUN)
        return NULL;
    const size_t period = self->moves.count - loop;
    HgRun *run = build_run(self, HG_END_LOOP, (HgIndex)loop);
    if (loop > 0) {
        HgWalk *trailing = hg_walk_new(self->arena, run), *leading = hg_walk_new(self->arena, run);
        while (leading->taken < period && hg_walk_advance(leading))
            continue;
        while (!hg_config_equal(trailing->config, leading->config) && hg_walk_advance(leading))
            hg_walk_advance(trailing);
        run->loop = (HgIndex)trailing->taken;
        run->moves.count = leading->taken;
    }
    return query->claim == NULL && query->hypotheses.count == 0 ? run : keep_if_witness(self, run);
}

static void start_walk(LosslessWalk *self, bool is_uniform)
{
    const HgModel *model = self->job->model;
    hg_budget_charge(self->job->budget,
                     16 + (int64_t)(model->rules.count + model->slots.count + model->channels.count) / 4);
    hg_arena_free(self->arena);
    self->arena = hg_arena_new_child(self->job->arena);
    self->config = hg_config_new(self->arena, model);
    memcpy(self->config->values, self->initial_values, model->slots.count * sizeof(HgValue));
    hg_control_pack(model, self->initial_values, self->control);
    self->moves.count = 0;
    for (size_t i = 0; i < model->rules.count; i++)
        self->priorities[i] = is_uniform ? 0 : (uint8_t)g_rand_int_range(self->random, 0, PRIORITY_LEVELS);
}

static void add_checkpoint(LosslessWalk *self)
{
    HG_PUSH(self->job->arena, self->checkpoints,
            {hg_config_copy(self->arena, self->config), self->control[0], self->moves.count});
}

/* Returns the checkpoint that equals the current configuration, or NULL. */
static const Checkpoint *find_checkpoint(const LosslessWalk *self)
{
    HG_EACH (checkpoint, self->checkpoints)
        if (checkpoint->first_word == self->control[0] && hg_config_equal(checkpoint->config, self->config))
            return checkpoint;
    return NULL;
}

/* A long walk with few choices is beyond the engines that store states, unless it merely floods lossy
 * channels, which they accelerate. `cost` is as in run_walk(). */
static bool is_long_computation(const LosslessWalk *self, uint64_t cost)
{
    enum { MIN_MOVES_PER_CHOICE = 64, MIN_MOVES_PER_MESSAGE = 16 };
    const HgModel *model = self->job->model;
    size_t message_count = 0;
    for (size_t i = 0; i < model->channels.count; i++)
        message_count += model->channels.at[i].kind == HG_LOSSY ? self->config->contents[i].count : 0;
    return cost / self->moves.count < FORCED_STEPS_PER_CHOICE / MIN_MOVES_PER_CHOICE &&
           message_count * MIN_MOVES_PER_MESSAGE < self->moves.count;
}

/* Returns a witness, or NULL. */
static const HgRun *run_walk(LosslessWalk *self, uint64_t max_choice_count)
{
    const HgQuery *query = self->job->query;
    self->checkpoints.count = 0;
    add_checkpoint(self);
    size_t checkpoint_index = 0;
    /* Only a walk without choices is certain to repeat its loop. */
    bool is_deterministic = true;
    for (uint64_t cost = 0;
         cost < max_choice_count * FORCED_STEPS_PER_CHOICE && self->moves.count < self->max_length;) {
        if (query->kind == HG_QUERY_STATE &&
            hg_eval_state(query->target, self->config->values, self->config->contents))
            return build_run(self, HG_END_TARGET, HG_NONE);
        bool is_blocked = false;
        size_t enabled_count = 0;
        const HgStep *step = select_step(self, &is_blocked, &enabled_count);
        if (step == NULL)
            return is_blocked && (query->kind == HG_QUERY_DEADLOCK || query->claim != NULL)
                       ? keep_if_witness(self, build_run(self, HG_END_BLOCKED, HG_NONE))
                       : NULL;
        if (step->fault != NULL) {
            HgRun *run = build_run(self, HG_END_FAULT, HG_NONE);
            run->faulty = (HgRulePair){step->rule, step->partner};
            return run;
        }
        self->has_choice |= enabled_count > 1;
        is_deterministic &= enabled_count == 1;
        cost += enabled_count > 1 ? FORCED_STEPS_PER_CHOICE : 1;
        HG_PUSH(self->job->arena, self->moves, {step->rule, step->partner});
        hg_step_patch(step, self->control);
        hg_config_move(self->config, step);
        hg_config_trim(self->config, step);
        const Checkpoint *repeated =
            is_deterministic || query->kind == HG_QUERY_FAIR_RUN ? find_checkpoint(self) : NULL;
        if (repeated != NULL)
            return close_lasso(self, repeated->move_count);
        if (self->moves.count > 2 * checkpoint_index) {
            if (self->moves.count > MIN_LONG_WALK_LENGTH)
                hg_job_set_weight(self->job,
                                  is_long_computation(self, cost) ? 64 * HG_WEIGHT_HIGH : self->weight);
            self->checkpoints.count = is_deterministic ? self->checkpoints.count : 0;
            add_checkpoint(self);
            checkpoint_index = self->moves.count;
            is_deterministic = true;
        }
    }
    return NULL;
}

/* Nets have `walk`. With many components, no exhaustive search reaches a deep violation. */
static uint32_t get_weight(const HgQuery *query)
{
    if (query->model->counter_count > 0 || !(hg_query_is_safety(query) || query->kind == HG_QUERY_FAIR_RUN))
        return HG_WEIGHT_NONE;
    return hg_query_is_safety(query) && hg_has_many_components(query->model) ? HG_WEIGHT_HIGH
                                                                             : 2 * HG_WEIGHT_LOW;
}

static void run_walks(HgJob *job)
{
    const HgModel *model = job->model;
    LosslessWalk self = {.job = job,
                         .stepper = hg_stepper_new(job->arena, model),
                         .control = HG_NEW(job->arena, HgControl, model->control_words),
                         .random = hg_random_new(job->arena),
                         .priorities = HG_NEW(job->arena, uint8_t, model->rules.count),
                         .weight = get_weight(job->query),
                         .max_length = HG_TUNED(job->budget, lossless_max_length),
                         .initial_values = HG_NEW(job->arena, HgValue, model->slots.count)};
    const uint64_t min_choice_count = HG_TUNED(job->budget, lossless_min_choices);
    const uint64_t demotion_threshold = HG_TUNED(job->budget, lossless_demotion_threshold);
    hg_initial_get_first(model, self.initial_values);
    uint64_t move_count = 0;
    for (uint64_t index = 1, phase = 1, scale = 1;; index++) {
        start_walk(&self, index % UNIFORM_WALK_PERIOD == 0);
        const HgRun *run = run_walk(&self, scale * min_choice_count);
        if (run != NULL) {
            hg_job_report_witness(job, "a walk without losses", run);
            return;
        }
        move_count += 1 + self.moves.count;
        hg_job_set_progress(job, move_count, "moves");
        self.weight = move_count > demotion_threshold ? HG_WEIGHT_MINIMAL : self.weight;
        hg_job_set_weight(job, self.weight);
        if (!hg_initial_advance(model, self.initial_values)) {
            if (!self.has_choice)
                return;
            hg_initial_get_first(model, self.initial_values);
        }
        const bool ends_phase = (phase & -phase) == scale;
        phase += ends_phase;
        scale = ends_phase ? 1 : 2 * scale;
    }
}

const HgEngine hg_lossless_walk_engine = {"lossless-walk", HG_START_HEAVY, get_weight, run_walks};
