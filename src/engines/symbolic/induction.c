#include "engines/symbolic/induction.h"

#include "engines/symbolic/conjecture.h"
#include "engines/symbolic/lifting.h"
#include "runtime/tuning.h"
#include "util/debug.h"

typedef enum {
    LEMMA_ASSUMED,
    LEMMA_INDUCTIVE,
    LEMMA_STALE, /* was inductive, but a message that was assumed absent has a sample since; checked again
                    last */
    LEMMA_REFUTED,
} LemmaStatus;

/* From each state of `cube`, `command` leads into the lemma for which this was found. */
typedef struct {
    HgSignals cube;
    HgIndex command; /* HG_NONE if the cube is within the target */
} Counterexample;

/* Lemma 0 stands for the target, which is the system's unless `cube` has a conjunct. */
typedef struct {
    HgFeatureCube cube;
    HgSignals signals;
    Counterexample origin;
    /* An absent message is a unit clause, which simplifies the formula. Any other lemma has an activation
     * literal, so that it can be retracted and appear in a core. */
    bool is_absent_message;
    HgCnfLiteral activation;
    LemmaStatus status;
    HgIndices premises; /* of LEMMA_INDUCTIVE: the lemmas that its proof assumed */
    bool is_needed;     /* the target depends on it through `premises` */
} Lemma;

typedef struct HgInduction {
    HgJob *job;
    HgArena *arena;
    const HgSymbolicSystem *system;
    HgAutomorphisms generators;
    HgFeatures features;
    HgSampleMatrix *samples;
    HgSimulation *state;
    HgLifter *lifter;
    HgArena *solver_arena;
    HgSatSolver *solver, *initial_solver; /* the second is NULL if has_one_initial_state() */
    HgCnf *cnf, *initial_cnf;
    const HgCnfLiteral *selectors;
    /* The solver assigns every variable in each model, so it is replaced when those that earlier queries left
     * behind have cost more than a new one would. */
    size_t base_variable_count, wasted_work, lemma_literal_count;
    HG_VECTOR(Lemma) lemmas;
    HgIndices needed, assumptions;
    size_t next_needed;
    size_t checked_words; /* no lemma but the refuted ones contains a sample of these */
    size_t refuted_count, consecution_count;
    bool has_large_orbit;
    HgInductionOptions options;
    bool has_assumed_samples;
} Induction;

static void assume_cube(Induction *self, HgCnf *cnf, size_t frame, HgSignals cube)
{
    HG_EACH (signal, cube)
        HG_PUSH(self->arena, self->assumptions, hg_cnf_encode_signal(cnf, frame, *signal));
}

/* Adds a sample in cube 0 of `orbit`, if that has an image of an initial state, or if it finds a sample in an
 * image. Of a large orbit, most images are compared only with the latest samples. */
static bool find_sample_in_orbit(Induction *self, HgOrbit *orbit)
{
    const size_t max_size = HG_TUNED(self->job->budget, induction_max_orbit);
    const size_t image_count = HG_TUNED(self->job->budget, induction_compared_images);
    const size_t word_count = hg_sample_matrix_count_words(self->samples);
    const uint32_t walk_length = HG_TUNED(self->job->budget, induction_symmetric_walk_length);
    HgSignals cube;
    for (size_t index = 1; !self->has_large_orbit && hg_orbit_get_cube(orbit, index, &cube); index++) {
        const HgIndex sample = hg_sample_matrix_find(
            self->samples, cube, word_count - MIN(word_count, word_count * image_count / index));
        if (sample != HG_NONE) {
            hg_sample_matrix_add_symmetric(self->samples, sample, orbit, index, walk_length);
            return true;
        }
        self->has_large_orbit = index >= max_size;
    }
    if (self->initial_solver == NULL || !hg_orbit_get_cube(orbit, 0, &cube))
        return false;
    self->assumptions.count = 0;
    assume_cube(self, self->initial_cnf, 0, cube);
    if (!hg_sat_solve(self->initial_solver, self->assumptions))
        return false;
    uint64_t *latches = HG_NEW(orbit->arena, uint64_t, self->system->circuit->latch_count + 1);
    hg_read_solver_state(self->initial_solver, self->initial_cnf, 0, latches);
    hg_sample_matrix_add_initial(self->samples, latches, walk_length);
    return true;
}

/* If a sample is in the cube of `counterexample`, adds its successor. */
static bool confirm_counterexample(Induction *self, Counterexample counterexample, size_t first_word)
{
    const HgIndex sample = hg_sample_matrix_find(self->samples, counterexample.cube, first_word);
    if (sample != HG_NONE && counterexample.command != HG_NONE)
        hg_sample_matrix_add_successor(self->samples, sample, counterexample.command,
                                       HG_TUNED(self->job->budget, induction_repair_walk_length));
    return sample != HG_NONE;
}

static void encode_lemma(Induction *self, Lemma *lemma, HgOrbit *orbit)
{
    lemma->activation = lemma->is_absent_message ? HG_SIGNAL_TRUE : hg_cnf_add_variable(self->cnf);
    hg_cnf_exclude_orbit(self->cnf, orbit, lemma->activation);
    self->lemma_literal_count += orbit->edges.count * lemma->signals.count;
}

static Lemma *add_lemma(Induction *self, HgFeatureCube cube, const HgOrbit *orbit, Counterexample origin)
{
    const Lemma lemma = {.cube = {HG_COPY(self->arena, HgConjunct, cube.at, cube.count), cube.count, 0},
                         .signals = hg_cube_list_signals(self->arena, self->features, cube),
                         .origin = origin};
    HG_LOG("induction", "lemma %zu, %zu images: %s", self->lemmas.count, orbit->edges.count,
           hg_cube_format(orbit->arena, self->system, self->features, cube));
    HG_PUSH(self->arena, self->lemmas, lemma);
    hg_job_set_progress(self->job, self->lemmas.count, "lemmas");
    return &self->lemmas.at[self->lemmas.count - 1];
}

/* Most letters of a message with several fields are never sent. If many have no sample, assumes that all are
 * absent, instead of finding each by a query. */
static void assume_absent_messages(Induction *self)
{
    HgArena *scratch = hg_arena_new_child(self->arena);
    HgIndices absent = {0};
    HG_EACH (variable, self->system->flag_variables) {
        const HgStateVariable *flag = &self->system->variables.at[*variable];
        if (flag->flag.word.count == 1 &&
            hg_sample_matrix_get_column(self->samples, flag->values.at[true]).sample_count == 0)
            HG_PUSH(scratch, absent, *variable);
    }
    if (absent.count < HG_TUNED(self->job->budget, induction_min_absent_messages))
        absent.count = 0;
    bool *is_visited = HG_NEW(scratch, bool, self->system->circuit->latch_count + 1);
    HG_EACH (variable, absent) {
        HgSignals cube = {&self->system->variables.at[*variable].values.at[true], 1, 0};
        if (is_visited[cube.at[0] / 2])
            continue;
        HgOrbit *orbit = hg_orbit_new(scratch, self->generators, cube);
        uint64_t sample_count = 0;
        for (size_t index = 0; hg_orbit_get_cube(orbit, index, &cube); index++) {
            is_visited[cube.at[0] / 2] = true;
            sample_count += hg_sample_matrix_get_column(self->samples, cube.at[0]).sample_count;
        }
        if (sample_count == 0)
            add_lemma(self, (HgFeatureCube){&(HgConjunct){*variable, 1 << true}, 1, 0}, orbit,
                      (Counterexample){.command = HG_NONE})
                ->is_absent_message = true;
    }
    hg_arena_free(scratch);
}

/* Excludes the solver's counterexample to lemma `index` by a new lemma, or finds that it is reachable. */
static void block_counterexample(Induction *self, HgIndex index)
{
    hg_read_solver_state(self->solver, self->cnf, 0, self->state->values);
    Counterexample counterexample = {
        .command = index == 0 ? HG_NONE : hg_read_solver_command(self->solver, self->cnf, self->selectors)};
    hg_simulation_evaluate(self->state);
    HgArena *scratch = hg_arena_new_child(self->arena);
    const HgFeatureCube successors = self->lemmas.at[index].cube;
    const HgFeatureCube lifted =
        index != 0 ? hg_lift_predecessor(self->lifter, scratch, counterexample.command, successors)
        : successors.count > 0 ? successors
                               : hg_lift_target(self->lifter, scratch);
    counterexample.cube = hg_cube_list_signals(self->arena, self->features, lifted);
    const uint32_t min_support =
        self->options.max_lemma_size == SIZE_MAX ? HG_TUNED(self->job->budget, induction_min_support) : 0;
    for (bool is_blocked = false; !is_blocked && !confirm_counterexample(self, counterexample, 0);) {
        HgArena *attempt = hg_arena_new_child(scratch);
        const HgFeatureCube cube =
            self->options.is_local
                ? hg_conjecture_local_cube(attempt, self->samples, self->features, lifted, self->state)
                : hg_conjecture_cube(attempt, self->samples, self->features, lifted, self->state,
                                     min_support);
        const bool is_rejected = self->options.is_local && cube.count == 0;
        HgOrbit *orbit =
            hg_orbit_new(attempt, self->generators, hg_cube_list_signals(attempt, self->features, cube));
        is_blocked = is_rejected || !find_sample_in_orbit(self, orbit);
        if (is_blocked && (cube.count > self->options.max_lemma_size || is_rejected)) {
            self->has_assumed_samples = true;
            hg_sample_matrix_add_initial(self->samples, self->state->values, 0);
            is_blocked = false;
        } else if (is_blocked && !self->has_large_orbit) {
            encode_lemma(self, add_lemma(self, cube, orbit, counterexample), orbit);
        }
        hg_arena_free(attempt);
    }
    hg_arena_free(scratch);
}

static void mark_needed(Induction *self, HgIndex index)
{
    if (!self->lemmas.at[index].is_needed)
        HG_PUSH(self->arena, self->needed, index);
    self->lemmas.at[index].is_needed = true;
}

static void reset_needed_lemmas(Induction *self)
{
    self->needed.count = self->next_needed = 0;
    for (HgIndex index = 0; index < self->lemmas.count; index++) {
        Lemma *lemma = &self->lemmas.at[index];
        lemma->is_needed = false;
        if (index == 0 || (lemma->is_absent_message && lemma->status != LEMMA_REFUTED))
            mark_needed(self, index);
    }
}

/* Retracts the lemmas that new samples refute, and the proofs that assumed them. A lemma is younger than the
 * one that its origin leads into, so one pass from the youngest follows a chain of counterexamples. */
static void retract_refuted_lemmas(Induction *self)
{
    const size_t first_word = self->checked_words, refuted_before = self->refuted_count;
    self->checked_words = hg_sample_matrix_count_words(self->samples);
    for (size_t index = self->lemmas.count - 1; index > 0; index--) {
        Lemma *lemma = &self->lemmas.at[index];
        if (lemma->status == LEMMA_REFUTED ||
            hg_sample_matrix_find(self->samples, lemma->signals, first_word) == HG_NONE)
            continue;
        HG_LOG("induction", "lemma %zu is refuted", index);
        lemma->status = LEMMA_REFUTED;
        self->refuted_count++;
        if (lemma->is_absent_message)
            self->solver = NULL;
        if (self->solver != NULL)
            hg_sat_add_clause(self->solver, &(HgCnfLiteral){lemma->activation ^ 1}, 1);
        confirm_counterexample(self, lemma->origin, first_word);
    }
    if (self->refuted_count == refuted_before)
        return;
    HG_EACH (lemma, self->lemmas) {
        hg_budget_charge(self->job->budget, 1 + (int64_t)lemma->premises.count / 16);
        if (lemma->status == LEMMA_INDUCTIVE && self->solver == NULL)
            lemma->status = LEMMA_STALE;
        HG_EACH (premise, lemma->premises)
            if (lemma->status != LEMMA_REFUTED && self->lemmas.at[*premise].status == LEMMA_REFUTED)
                lemma->status = LEMMA_ASSUMED;
    }
    reset_needed_lemmas(self);
}

static bool is_retractable(const Induction *self, const Lemma *lemma)
{
    return lemma != self->lemmas.at && lemma->status != LEMMA_REFUTED && !lemma->is_absent_message;
}

/* Inductive lemmas show progress, and thousands of them that the search diverges. */
static void update_weight(Induction *self)
{
    if (++self->consecution_count == HG_TUNED(self->job->budget, induction_promotion_proofs))
        hg_job_set_weight(self->job, 4 * self->options.weight);
    else if (self->consecution_count == HG_TUNED(self->job->budget, induction_demotion_proofs))
        hg_job_set_weight(self->job, self->options.weight / 2);
}

/* One query: whether a command leads from the lemmas into lemma `index`, or for 0, the target meets them. */
static void check_consecution(Induction *self, HgIndex index)
{
    self->assumptions.count = 0;
    HG_EACH (lemma, self->lemmas)
        if (is_retractable(self, lemma))
            HG_PUSH(self->arena, self->assumptions, lemma->activation);
    Lemma *lemma = &self->lemmas.at[index];
    assume_cube(self, self->cnf, index != 0, lemma->signals);
    if (hg_sat_solve(self->solver, self->assumptions)) {
        self->wasted_work += self->cnf->variable_count - self->base_variable_count;
        block_counterexample(self, index);
        return;
    }
    HG_LOG("induction", "lemma %u is inductive; %zu words of samples", index,
           hg_sample_matrix_count_words(self->samples));
    lemma->status = LEMMA_INDUCTIVE;
    if (self->options.weight != HG_WEIGHT_NONE)
        update_weight(self);
    lemma->premises.count = 0;
    for (HgIndex premise = 1; premise < self->lemmas.count; premise++)
        if (is_retractable(self, &self->lemmas.at[premise]) &&
            hg_sat_is_in_core(self->solver, self->lemmas.at[premise].activation))
            HG_PUSH(self->arena, lemma->premises, premise);
    HG_EACH (premise, lemma->premises)
        mark_needed(self, *premise);
}

/* The first needed lemma, breadth-first from the target, that is only assumed, or else stale; or HG_NONE. */
static HgIndex select_lemma(Induction *self)
{
    for (; self->next_needed < self->needed.count; self->next_needed++) {
        const Lemma *lemma = &self->lemmas.at[self->needed.at[self->next_needed]];
        if (lemma->status == LEMMA_ASSUMED)
            return self->needed.at[self->next_needed];
        HG_EACH (premise, lemma->premises)
            mark_needed(self, *premise);
    }
    HG_EACH (index, self->needed)
        if (self->lemmas.at[*index].status == LEMMA_STALE)
            return *index;
    return HG_NONE;
}

static void encode_lemmas(Induction *self, bool is_absent_message)
{
    for (Lemma *lemma = self->lemmas.at + 1; lemma < self->lemmas.at + self->lemmas.count; lemma++) {
        if (lemma->status != LEMMA_REFUTED && lemma->is_absent_message == is_absent_message) {
            HgArena *scratch = hg_arena_new_child(self->arena);
            encode_lemma(self, lemma, hg_orbit_new(scratch, self->generators, lemma->signals));
            hg_arena_free(scratch);
        }
    }
}

static void create_solver(Induction *self)
{
    if (self->solver_arena != NULL)
        hg_arena_free(self->solver_arena);
    self->solver_arena = hg_arena_new_child(self->arena);
    self->solver = hg_sat_new(self->solver_arena);
    self->cnf = hg_cnf_new(self->solver_arena, self->system, (HgClauseSink){self->solver, hg_sat_add_clause});
    self->wasted_work = self->lemma_literal_count = 0;
    encode_lemmas(self, true);
    self->selectors = hg_cnf_add_transition(self->cnf);
    encode_lemmas(self, false);
    self->base_variable_count = self->cnf->variable_count;
}

/* Whether word 0 of the samples has all images of the initial states. */
static bool has_one_initial_state(const Induction *self)
{
    HG_EACH (variable, self->system->variables)
        if (__builtin_popcountll(variable->initial_values) > 1)
            return false;
    HG_EACH (generator, self->generators)
        if (hg_node_map_apply(&(*generator)->signals, self->system->initial) != self->system->initial)
            return false;
    return true;
}

static Induction *create_induction(HgJob *job, HgArena *arena, const HgSymbolicSystem *system,
                                   HgAutomorphisms generators, HgInductionOptions options)
{
    Induction *self = HG_NEW(arena, Induction, 1);
    *self = (Induction){
        .job = job, .arena = arena, .system = system, .generators = generators, .options = options};
    self->features = self->options.is_local ? hg_list_local_features(arena, system)
                                            : hg_list_features(arena, system, generators);
    self->samples = hg_sample_matrix_new(arena, system, self->features, generators);
    const HgCircuit *circuit = system->circuit;
    const size_t max_word_count = HG_TUNED(job->budget, induction_initial_gate_words) / circuit->nodes.count;
    hg_sample_matrix_grow(self->samples,
                          MIN(MIN(HG_TUNED(job->budget, induction_initial_words), max_word_count),
                              (size_t)circuit->latch_count * circuit->latch_count / 32));
    self->state = hg_simulation_new(arena, system, self->features);
    self->lifter = hg_lifter_new(arena, self->state, self->features);
    if (!has_one_initial_state(self)) {
        self->initial_solver = hg_sat_new(arena);
        self->initial_cnf =
            hg_cnf_new(arena, system, (HgClauseSink){self->initial_solver, hg_sat_add_clause});
        hg_cnf_encode_obligations(self->initial_cnf, HG_OBLIGATION_INITIATION, generators, (HgCubes){0});
    }
    HG_PUSH(arena, self->lemmas, {0});
    assume_absent_messages(self);
    return self;
}

/* A sample in the target, or HG_NONE. The words before `*first_word` have none. */
static HgIndex find_target_sample(Induction *self, size_t *first_word)
{
    if (self->lemmas.at[0].cube.count == 0)
        return hg_sample_matrix_get_target(self->samples);
    const HgIndex sample = hg_sample_matrix_find(self->samples, self->lemmas.at[0].signals, *first_word);
    *first_word = hg_sample_matrix_count_words(self->samples);
    return sample;
}

HgInductionResult hg_induction_exclude(HgInduction *self, HgFeatureCube cube)
{
    HgArena *arena = self->arena;
    self->lemmas.at[0] = (Lemma){
        .cube = cube,
        .signals = cube.count > 0 ? hg_cube_list_signals(arena, self->features, cube)
                                  : (HgSignals){HG_COPY(arena, HgSignal, &self->system->target, 1), 1, 0}};
    reset_needed_lemmas(self);
    HgIndex sample;
    for (size_t first_word = 0; (sample = find_target_sample(self, &first_word)) == HG_NONE;) {
        if (self->has_large_orbit)
            return (HgInductionResult){.status = HG_INDUCTION_LARGE_ORBIT};
        if (self->checked_words < hg_sample_matrix_count_words(self->samples)) {
            retract_refuted_lemmas(self);
            continue;
        }
        const HgIndex index = select_lemma(self);
        if (index == HG_NONE) {
            HgInductionResult result = {.status = HG_INDUCTION_PROVED};
            for (size_t i = 1; i < self->needed.count; i++)
                HG_PUSH(arena, result.cubes, self->lemmas.at[self->needed.at[i]].signals);
            return result;
        }
        if (self->solver == NULL ||
            self->wasted_work > HG_TUNED(self->job->budget, induction_recycle_factor) *
                                    (self->base_variable_count + self->lemma_literal_count))
            create_solver(self);
        check_consecution(self, index);
    }
    if (self->has_assumed_samples)
        return (HgInductionResult){.status = HG_INDUCTION_LARGE_LEMMA};
    return (HgInductionResult){.status = HG_INDUCTION_REFUTED,
                               .path = hg_sample_matrix_build_path(arena, self->samples, sample)};
}

HgInduction *hg_induction_new(HgJob *job, HgArena *arena, const HgSymbolicSystem *system,
                              HgAutomorphisms generators)
{
    return create_induction(job, arena, system, generators, (HgInductionOptions){.max_lemma_size = SIZE_MAX});
}

HgInductionResult hg_search_invariant(HgJob *job, HgArena *arena, const HgSymbolicSystem *system,
                                      HgAutomorphisms generators, HgInductionOptions options)
{
    return hg_induction_exclude(create_induction(job, arena, system, generators, options),
                                (HgFeatureCube){0});
}
