/* The engines that answer with a SAT solver, and never enumerate control states. */
#include "engines/symbolic/circuit_symmetry.h"
#include "engines/symbolic/clausal_proof.h"
#include "engines/symbolic/concretization.h"
#include "engines/symbolic/induction.h"
#include "engines/symbolic/refinement.h"
#include "engines/symbolic/stabilization.h"
#include "util/debug.h"

enum { FIRST_LEMMA_SIZE_LIMIT = 4, LAST_LEMMA_SIZE_LIMIT = 5 };

static const char WITNESS_METHOD[] = "backward search over clauses, from sampled states";

/* Enumerating the control states is likely to fail. */
static bool has_large_control(const HgModel *model)
{
    enum { MAX_ENUMERABLE_BITS = 40 };
    int bit_count = 0;
    HG_EACH (slot, model->slots)
        bit_count += __builtin_popcountll(slot->mask);
    return bit_count > MAX_ENUMERABLE_BITS;
}

static uint32_t get_induction_weight(const HgQuery *query)
{
    if (!hg_query_is_safety(query) || !hg_symbolic_system_applies(query->model))
        return HG_WEIGHT_NONE;
    return has_large_control(query->model) ? 4 * HG_WEIGHT_HIGH : HG_WEIGHT_NORMAL;
}

static void report_invariant(HgJob *job, HgArena *arena, const char *method, const HgSymbolicSystem *system,
                             HgAbstraction abstraction, HgAutomorphisms generators, HgCubes cubes)
{
    HG_LOG("induction", "proved by %zu lemmas", cubes.count);
    hg_job_report_proof(job, method);
    if (job->proof_requested)
        hg_job_attach_proof(
            job, json_incref(hg_build_clausal_proof(arena, system, abstraction, generators, cubes)));
}

/* False if it has answered the job. Otherwise `path` leads to the target of `system`. */
static bool search_by_induction(HgJob *job, HgArena *arena, const HgSymbolicSystem *system,
                                HgAbstraction abstraction, HgAutomorphisms generators, HgSymbolicPath *path)
{
    HG_LOG("induction", "%u latches, %zu nodes, %zu commands, %zu generators", system->circuit->latch_count,
           system->circuit->nodes.count, system->commands.count, generators.count);
    /* Facts about the order of messages are short, and a long one tends to need a chain of ever longer ones.
     */
    HgInductionOptions options = {.max_lemma_size =
                                      abstraction.words.count > 0 ? FIRST_LEMMA_SIZE_LIMIT : SIZE_MAX,
                                  .weight = get_induction_weight(job->query)};
    HgInductionResult result;
    do {
        result = hg_search_invariant(job, arena, system, generators, options);
        if (result.status == HG_INDUCTION_LARGE_ORBIT)
            generators.count /= 2; /* nauty lists them from the bottom of a stabiliser chain */
        else if (result.status == HG_INDUCTION_LARGE_LEMMA)
            options.max_lemma_size =
                options.max_lemma_size < LAST_LEMMA_SIZE_LIMIT ? options.max_lemma_size + 1 : SIZE_MAX;
    } while (result.status != HG_INDUCTION_PROVED && result.status != HG_INDUCTION_REFUTED);
    *path = result.path;
    HG_EACH (command, path->commands) {
        const HgRule *rule = &system->model->rules.at[system->commands.at[*command].rules.rule];
        HG_LOG("induction-path", "%s, line %u", system->model->components.at[rule->component].name,
               hg_location_get_line(rule->location));
    }
    if (result.status == HG_INDUCTION_REFUTED)
        return true;
    report_invariant(job, arena,
                     generators.count > 0 ? "inductive invariant of clauses, closed under symmetry"
                                          : "inductive invariant of clauses",
                     system, abstraction, generators, result.cubes);
    return false;
}

/* After each spurious path, the system is rebuilt with the words that rule it out. */
static void run_induction(HgJob *job)
{
    HgTrackedWords words = {0};
    if (job->query->kind == HG_QUERY_STATE)
        hg_list_formula_words(job->arena, job->query->target, &words);
    for (;;) {
        HgArena *arena = hg_arena_new_child(job->arena);
        const HgSymbolicSystem *system = hg_symbolic_system_new(arena, job->query, words);
        if (system == NULL)
            return;
        const HgAutomorphisms generators = hg_find_safety_symmetries(arena, system);
        const size_t word_count = words.count;
        HgSymbolicPath path;
        if (!search_by_induction(job, arena, system, (HgAbstraction){.words = words}, generators, &path) ||
            hg_concretize_or_refine(job, WITNESS_METHOD, system, path, &words) || words.count == word_count)
            return;
        hg_add_symmetric_words(job->arena, system, generators, word_count, &words);
        hg_arena_free(arena);
    }
}

/* Reliable channels are exact, so that the absence of a message says that it was received. The target
 * includes an overflow of their cells, and after one the number of cells doubles. */
static void run_local_induction(HgJob *job)
{
    enum { MIN_CELLS = 2, MAX_CELLS = 4 };
    const HgInductionOptions options = {
        .max_lemma_size = SIZE_MAX, .is_local = true, .weight = get_induction_weight(job->query)};
    for (uint32_t cell_count = MIN_CELLS; cell_count <= MAX_CELLS; cell_count *= 2) {
        HgArena *arena = hg_arena_new_child(job->arena);
        const HgSymbolicSystem *system =
            hg_symbolic_system_new_with_cells(arena, job->query, (HgTrackedWords){0}, cell_count);
        if (system == NULL)
            return;
        const HgInductionResult result =
            hg_search_invariant(job, arena, system, (HgAutomorphisms){0}, options);
        if (result.status == HG_INDUCTION_PROVED)
            report_invariant(job, arena, "inductive invariant of clauses on pairs of indices", system,
                             (HgAbstraction){0}, (HgAutomorphisms){0}, result.cubes);
        if (result.status != HG_INDUCTION_REFUTED ||
            hg_concretize_or_refine(job, WITNESS_METHOD, system, result.path, &(HgTrackedWords){0}))
            return;
        hg_arena_free(arena);
    }
}

/* `sweep` decides a finite model, and its cost grows with the contents too. */
static bool has_large_product(const HgModel *model)
{
    enum { MAX_ENUMERABLE_BITS = 64 };
    if (model->has_unbounded_lossy || model->has_unbounded_reliable)
        return has_large_control(model);
    uint64_t bit_count = 0;
    HG_EACH (slot, model->slots)
        bit_count += (uint64_t)__builtin_popcountll(slot->mask);
    HG_EACH (channel, model->channels)
        bit_count +=
            channel->kind != HG_SYNC ? (uint64_t)channel->capacity * g_bit_storage(model->letter_count) : 0;
    return bit_count > MAX_ENUMERABLE_BITS;
}

static uint32_t get_stabilization_weight(const HgQuery *query)
{
    if (!hg_claim_monitors_apply(query) || !hg_symbolic_system_applies(query->model))
        return HG_WEIGHT_NONE;
    return has_large_product(query->model) ? 4 * HG_WEIGHT_HIGH : HG_WEIGHT_LOW;
}

static uint32_t get_local_induction_weight(const HgQuery *query)
{
    return query->model->has_unbounded_reliable ? get_induction_weight(query) : HG_WEIGHT_NONE;
}

const HgEngine hg_induction_engine = {"induction", HG_START_HEAVY, get_induction_weight, run_induction};
const HgEngine hg_stabilization_engine = {"stabilization", HG_START_HEAVY, get_stabilization_weight,
                                          hg_run_stabilization};
const HgEngine hg_local_induction_engine = {"local-induction", HG_START_FALLBACK, get_local_induction_weight,
                                            run_local_induction};
