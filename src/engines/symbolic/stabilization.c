#include "engines/symbolic/stabilization.h"

#include "engines/symbolic/circuit_symmetry.h"
#include "engines/symbolic/clausal_proof.h"
#include "engines/symbolic/concretization.h"
#include "engines/symbolic/induction.h"
#include "engines/symbolic/skeleton_cubes.h"

typedef enum {
    OUTCOME_NONE,     /* the attempt has added nothing */
    OUTCOME_PROGRESS, /* it has added an invariant or a barrier */
    OUTCOME_RESTART,  /* it has added tracked words, or lowered the limit on the generators */
    OUTCOME_ANSWER,
} Outcome;

typedef struct {
    HgJob *job;
    HgTrackedWords words;
    size_t max_generator_count;
    /* For the current words */
    HgArena *arena;
    HgSymbolicSystem *system;
    HgAutomorphisms generators;
    HgInduction *induction; /* NULL until it is needed */
    HgSkeletonSearch *search;
    HgIntern *known_cubes;
    HgCubes cubes, barriers;
} Prover;

/* Adds an invariant that excludes `cube`, or the system's target if `cube` is empty. If that is reachable,
 * sets `path` instead. */
static Outcome exclude_cube(Prover *self, HgFeatureCube cube, HgSymbolicPath *path)
{
    if (self->induction == NULL) {
        self->generators = hg_find_circuit_symmetries(self->arena, self->system);
        self->generators.count = MIN(self->generators.count, self->max_generator_count);
        self->induction = hg_induction_new(self->job, self->arena, self->system, self->generators);
    }
    const HgInductionResult result = hg_induction_exclude(self->induction, cube);
    *path = result.path;
    if (result.status == HG_INDUCTION_LARGE_ORBIT)
        self->max_generator_count = self->generators.count / 2;
    if (result.status != HG_INDUCTION_PROVED)
        return result.status == HG_INDUCTION_REFUTED ? OUTCOME_NONE : OUTCOME_RESTART;
    HG_EACH (signals, result.cubes) {
        if (hg_intern(self->known_cubes, signals->at, signals->count * sizeof(HgSignal)) < self->cubes.count)
            continue;
        HG_PUSH(self->arena, self->cubes, *signals);
        HgArena *scratch = hg_arena_new_child(self->arena);
        hg_cnf_exclude_orbit(self->search->limit->cnf, hg_orbit_new(scratch, self->generators, *signals),
                             HG_SIGNAL_TRUE);
        hg_arena_free(scratch);
    }
    return OUTCOME_PROGRESS;
}

/* `path` leads to `target`. If it is spurious, tracks words that exclude it. */
static Outcome refine_words(Prover *self, HgSignal target, HgSymbolicPath path)
{
    HgSymbolicSystem system = *self->system;
    system.target = target;
    const size_t word_count = self->words.count;
    if (hg_concretize_or_refine(self->job, "backward search over clauses, from sampled states", &system, path,
                                &self->words))
        return OUTCOME_ANSWER;
    return self->words.count > word_count ? OUTCOME_RESTART : OUTCOME_NONE;
}

static Outcome add_barrier(Prover *self)
{
    HgLimit *limit = self->search->limit;
    const size_t atom_count = limit->atoms.count;
    const HgSignals barrier = self->barriers.count < HG_TUNED(self->job->budget, stabilization_max_barriers)
                                  ? hg_find_barrier(self->search)
                                  : (HgSignals){0};
    hg_limit_add_signal(limit, hg_circuit_build_all(self->system->circuit, barrier));
    if (limit->atoms.count == atom_count)
        return OUTCOME_NONE;
    HG_LOG("stabilization", "barrier of %zu literals", barrier.count);
    HG_PUSH(self->arena, self->barriers, barrier);
    return OUTCOME_PROGRESS;
}

static Outcome refute_skeleton(Prover *self, HgArena *arena, bool fixes_all)
{
    const HgFeatureCubes cubes = hg_lift_skeleton(arena, self->search, fixes_all);
    const HgFeatures features = hg_list_variable_features(arena, self->system);
    HgSymbolicPath *paths = HG_NEW(arena, HgSymbolicPath, cubes.count);
    Outcome outcome = OUTCOME_NONE;
    for (size_t i = 0; i < cubes.count && outcome == OUTCOME_NONE; i++) {
        HG_LOG("stabilization-cubes", "%s", hg_cube_format(arena, self->system, features, cubes.at[i]));
        if (cubes.at[i].count > 0)
            outcome = exclude_cube(self, cubes.at[i], &paths[i]);
    }
    if (outcome == OUTCOME_NONE && !fixes_all)
        outcome = add_barrier(self);
    for (size_t i = 0; i < cubes.count && outcome == OUTCOME_NONE; i++) {
        const HgSignals signals = hg_cube_list_signals(arena, features, cubes.at[i]);
        if (cubes.at[i].count > 0)
            outcome = refine_words(self, hg_circuit_build_all(self->system->circuit, signals), paths[i]);
    }
    return outcome;
}

static void report_proof(const Prover *self)
{
    HgJob *job = self->job;
    hg_job_report_proof(job, self->cubes.count > 0
                                 ? "recurrence lemmas, and an inductive invariant of clauses"
                                 : "recurrence lemmas");
    if (!job->proof_requested)
        return;
    const HgAbstraction abstraction = {self->words, self->barriers, self->search->lemmas};
    hg_job_attach_proof(job, json_incref(hg_build_clausal_proof(self->arena, self->system, abstraction,
                                                                self->generators, self->cubes)));
}

static Outcome prove_claim(Prover *self)
{
    self->search = hg_skeleton_search_new(self->arena, self->system);
    self->known_cubes = hg_intern_new(self->arena, 0);
    HgSymbolicPath path;
    Outcome outcome = self->system->target != HG_SIGNAL_FALSE ? exclude_cube(self, (HgFeatureCube){0}, &path)
                                                              : OUTCOME_PROGRESS;
    if (outcome == OUTCOME_NONE)
        return refine_words(self, self->system->target, path);
    for (; outcome == OUTCOME_PROGRESS; hg_skeleton_search_reset(self->search)) {
        const bool has_skeleton = hg_find_skeleton(self->search);
        HG_LOG("stabilization", "%zu atoms, %zu lemmas, %zu cubes, a skeleton of %zu steps",
               self->search->limit->atoms.count, self->search->lemmas.count, self->cubes.count,
               has_skeleton ? self->search->steps.count : 0);
        if (!has_skeleton) {
            report_proof(self);
            return OUTCOME_ANSWER;
        }
        HgArena *scratch = hg_arena_new_child(self->arena);
        outcome = refute_skeleton(self, scratch, false);
        if (outcome == OUTCOME_NONE)
            outcome = refute_skeleton(self, scratch, true);
        hg_arena_free(scratch);
    }
    return outcome;
}

void hg_run_stabilization(HgJob *job)
{
    /* Where another engine answers at all, it mostly does so sooner than this one could. */
    hg_job_defer(job, HG_TUNED(job->budget, stabilization_delay_ms));
    Prover self = {.max_generator_count = SIZE_MAX};
    for (Outcome outcome = OUTCOME_RESTART; outcome == OUTCOME_RESTART; hg_arena_free(self.arena)) {
        self = (Prover){.job = job,
                        .words = self.words,
                        .max_generator_count = self.max_generator_count,
                        .arena = hg_arena_new_child(job->arena)};
        self.system = hg_symbolic_system_new(self.arena, job->query, self.words);
        outcome = self.system != NULL ? prove_claim(&self) : OUTCOME_NONE;
    }
}
