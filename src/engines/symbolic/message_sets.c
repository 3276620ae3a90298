/* The engine `message-sets`: breadth-first search of the symbolic system in which a channel is the set of all
 * messages that were sent to it. It keeps only maximal sets, takes at once every step that merely adds
 * messages, and ignores the messages that can have no further effect. */
#include "engines/proof.h"
#include "engines/symbolic/circuit_symmetry.h"
#include "engines/symbolic/clausal_proof.h"
#include "engines/symbolic/concretization.h"
#include "engines/symbolic/constant_propagation.h"
#include "engines/symbolic/sample_matrix.h"

enum { REUSE_WEIGHT = 64 * HG_WEIGHT_HIGH };

static const char METHOD[] = "explicit search of maximal sets of messages";

typedef struct {
    HgIndex parent;      /* HG_NONE for an initial state */
    HgIndex command;     /* HG_NONE for all the commands that only add messages to the parent */
    HgIndex permutation; /* from the successor to its representative */
} Origin;

typedef struct {
    HgJob *job;
    HgArena *arena;
    HgAntichain *antichain;
    HG_VECTOR(Origin) origins;              /* for each stored state */
    HgIndices batch;                        /* the state in each lane */
    HgIndices unsaturated;                  /* states that are evaluated before the rest of the queue */
    HgOrbitEdges products;                  /* element i is the definition of permutation i + 1 */
    size_t promotion_count, demotion_count; /* numbers of states at which the weight changes */
} Search;

/* The states are exponentially many in the components. */
static uint32_t get_weight(const HgQuery *query)
{
    enum { MAX_PREFERRED_COMPONENTS = 4 };
    const HgModel *model = query->model;
    if (!hg_query_is_safety(query) || !hg_symbolic_system_applies(model) ||
        !(model->has_unbounded_lossy || model->has_unbounded_reliable))
        return HG_WEIGHT_NONE;
    return model->components.count <= MAX_PREFERRED_COMPONENTS ? 4 * HG_WEIGHT_HIGH : HG_WEIGHT_NORMAL;
}

/* Lists the group breadth-first, as far as the limit allows, with one element for each action on the control
 * latches that are not constant. False if there are more. */
static bool list_permutations(Search *self, const HgSignal *constants)
{
    HgAntichain *antichain = self->antichain;
    HgIndices latches = {0};
    for (HgIndex node = 1; node <= antichain->system->circuit->latch_count; node++)
        if (constants[node] > HG_SIGNAL_TRUE && !hg_bit_set_has(antichain->system->flag_latches, node))
            HG_PUSH(self->arena, latches, node);
    HgIntern *actions = hg_intern_new(self->arena, 0);
    HgIndex *action = HG_NEW(self->arena, HgIndex, latches.count + 1);
    if (latches.count > 0)
        hg_intern(actions, latches.at, latches.count * sizeof *action);
    for (HgIndex source = 0; source < hg_intern_get_count(actions); source++) {
        for (HgIndex generator = 0; generator < antichain->generators.count; generator++) {
            hg_budget_charge(self->job->budget, 1 + (int64_t)latches.count / 16);
            for (size_t i = 0; i < latches.count; i++)
                action[i] = antichain->generators.at[generator]
                                ->latches[antichain->permutations.at[source][latches.at[i]]];
            if (hg_intern(actions, action, latches.count * sizeof *action) < antichain->permutations.count)
                continue;
            if (antichain->permutations.count == HG_TUNED(self->job->budget, message_sets_max_permutations))
                return false;
            hg_antichain_add_permutation(antichain, (HgOrbitEdge){source, generator});
            HG_PUSH(self->arena, self->products, {source, generator});
        }
    }
    return true;
}

static void add_state(gpointer data, const uint64_t *bits, HgIndex lane, HgIndex command)
{
    Search *self = data;
    hg_antichain_add(self->antichain, bits);
    HG_PUSH(self->arena, self->origins,
            {lane != HG_NONE ? self->batch.at[lane] : HG_NONE, command,
             command != HG_NONE ? self->antichain->last_permutation : 0});
    if (self->origins.count == self->promotion_count)
        hg_job_set_weight(self->job, 4 * get_weight(self->job->query));
    else if (self->origins.count == self->demotion_count)
        hg_job_set_weight(self->job, HG_WEIGHT_LOW);
}

/* Replaces each loaded state to which commands only add messages by the one with all of those. Returns the
 * lanes of these states. */
static uint64_t saturate_states(Search *self, uint64_t lanes)
{
    HgAntichain *antichain = self->antichain;
    uint64_t extended = 0;
    HG_EACH (command, antichain->system->commands) {
        const uint64_t sending = hg_simulation_get_sending_lanes(antichain->simulation, command, lanes);
        extended |= sending;
        for (size_t i = 0; sending != 0 && i < command->updates.count; i++) {
            const HgLatchUpdate update = command->updates.at[i];
            for (uint64_t rest = sending & hg_simulation_get_toggled_lanes(antichain->simulation, update);
                 rest != 0; rest &= rest - 1) {
                uint64_t *bits =
                    antichain->lane_states + (size_t)__builtin_ctzll(rest) * antichain->word_count;
                hg_bit_set_add(bits, update.latch / 2);
            }
        }
    }
    for (uint64_t rest = extended; rest != 0; rest &= rest - 1) {
        const HgIndex lane = (HgIndex)__builtin_ctzll(rest);
        uint64_t *bits = antichain->lane_states + lane * antichain->word_count;
        hg_antichain_assign_implied_flags(antichain, bits, false);
        if (!hg_antichain_subsumes(antichain, bits)) {
            HG_PUSH(self->arena, self->unsaturated, (HgIndex)antichain->store.states.count);
            add_state(self, bits, lane, HG_NONE);
        }
    }
    return extended;
}

/* Fills the batch from self->unsaturated, and then from the states from `*next` on. */
static void fill_search_batch(Search *self, HgIndex *next)
{
    const HgAntichain *antichain = self->antichain;
    self->batch.count = 0;
    HG_APPEND(self->arena, self->batch, self->unsaturated);
    self->unsaturated.count = 0;
    for (; *next < antichain->store.states.count && self->batch.count < HG_LANE_COUNT; ++*next) {
        const Origin origin = self->origins.at[*next];
        if (!antichain->store.states.at[*next]->is_subsumed &&
            (origin.command != HG_NONE || origin.parent == HG_NONE))
            HG_PUSH(self->arena, self->batch, *next);
    }
}

/* The index of a state in an image of the target, or HG_NONE. */
static HgIndex search_states(Search *self)
{
    HgAntichain *antichain = self->antichain;
    hg_antichain_visit_initial_states(antichain, add_state, self);
    for (HgIndex next = 0; fill_search_batch(self, &next), self->batch.count > 0;) {
        const uint64_t lanes = hg_antichain_load(antichain, self->batch);
        const uint64_t target_lanes =
            lanes & hg_simulation_get_lanes(antichain->simulation, antichain->target);
        if (target_lanes != 0)
            return self->batch.at[__builtin_ctzll(target_lanes)];
        hg_antichain_visit_successors(antichain, lanes & ~saturate_states(self, lanes), add_state, self);
        hg_job_set_progress(self->job, antichain->store.maximal_count, "maximal states");
    }
    return HG_NONE;
}

/* The commands that lead to stored state `*index`, last first. Sets `*index` to the initial state. */
static HgIndices trace_commands(Search *self, HgIndex *index)
{
    HgAntichain *antichain = self->antichain;
    HgSymbolicPath reversed = {0};
    for (Origin origin; (origin = self->origins.at[*index]).parent != HG_NONE; *index = origin.parent) {
        for (HgIndex rest = origin.permutation; rest != 0; rest = self->products.at[rest - 1].source)
            hg_simulation_permute_path(antichain->simulation,
                                       antichain->generators.at[self->products.at[rest - 1].generator],
                                       &reversed);
        if (origin.command != HG_NONE) {
            HG_PUSH(self->arena, reversed.commands, origin.command);
            continue;
        }
        const uint64_t lanes = hg_antichain_load(antichain, (HgIndices){&origin.parent, 1, 0});
        for (HgIndex command = 0; command < antichain->system->commands.count; command++)
            if (hg_simulation_get_sending_lanes(antichain->simulation,
                                                &antichain->system->commands.at[command], lanes) != 0)
                HG_PUSH(self->arena, reversed.commands, command);
    }
    return reversed.commands;
}

/* Stored state `index` is in an image of the target. The path ends in the target itself. */
static HgSymbolicPath build_path(Search *self, HgIndex index)
{
    HgAntichain *antichain = self->antichain;
    const HgSymbolicSystem *system = antichain->system;
    const size_t node_count = system->circuit->latch_count + 1;
    HgIndices reversed = trace_commands(self, &index);
    HgSymbolicPath path = {.initial = HG_NEW(self->arena, uint64_t, node_count)};
    hg_antichain_load(antichain, (HgIndices){&index, 1, 0});
    for (HgIndex node = 1; node < node_count; node++)
        path.initial[node] = -(uint64_t)hg_bit_set_has(antichain->lane_states, node);
    uint64_t *state = HG_COPY(self->arena, uint64_t, path.initial, node_count);
    while (reversed.count > 0) {
        HG_PUSH(self->arena, path.commands, reversed.at[--reversed.count]);
        hg_simulation_load(antichain->simulation, state);
        hg_simulation_apply(antichain->simulation, reversed.at[reversed.count], UINT64_MAX, state);
    }
    hg_align_path(self->arena, system, antichain->generators, system->target, state, &path);
    return path;
}

/* Each state is written as its difference from the previous one. */
static void write_states(HgArena *arena, json_t *proof, const HgAntichain *antichain)
{
    HgVarintWriter table = {0};
    uint64_t *bits = HG_NEW(arena, uint64_t, antichain->word_count);
    uint64_t *previous = HG_NEW(arena, uint64_t, antichain->word_count);
    HG_EACH (chain, antichain->store.chains) {
        for (const HgAntichainState *state = *chain; state != NULL; state = state->next) {
            hg_antichain_unpack_state(antichain, state, bits);
            hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)antichain->word_count / 8);
            for (size_t word = 0, previous_node = 0; word < antichain->word_count; word++) {
                for (uint64_t rest = bits[word] ^ previous[word]; rest != 0; rest &= rest - 1) {
                    const size_t node = 64 * word + (size_t)__builtin_ctzll(rest);
                    hg_varint_put(arena, &table, node - previous_node);
                    previous_node = node;
                }
            }
            hg_varint_put(arena, &table, 0);
            memcpy(previous, bits, antichain->word_count * sizeof *bits);
        }
    }
    hg_proof_set_table(arena, proof, "states", &table);
}

static void report_proof(const Search *self)
{
    const HgAntichain *antichain = self->antichain;
    hg_job_report_proof(self->job, hg_arena_printf(self->job->arena, "%s%s", METHOD,
                                                   self->products.count > 0 ? ", up to symmetry" : ""));
    if (!self->job->proof_requested)
        return;
    HgArena *arena = self->job->arena;
    json_t *proof = hg_proof_new(arena, "message-sets");
    hg_proof_set_generators(arena, proof, antichain->system, antichain->generators);
    HgVarintWriter table = {0};
    HG_EACH (product, self->products) {
        hg_varint_put(arena, &table, product->source);
        hg_varint_put(arena, &table, product->generator);
    }
    hg_proof_set_table(arena, proof, "products", &table);
    table.count = 0;
    HG_EACH (implied, antichain->implied_flags) {
        hg_varint_put(arena, &table, implied->condition);
        hg_varint_put(arena, &table, implied->flag);
    }
    hg_proof_set_table(arena, proof, "implied", &table);
    write_states(arena, proof, antichain);
    hg_job_attach_proof(self->job, json_incref(proof));
}

/* A Search that has found all maximal states. The latches and commands are the same for each safety query. */
static const HgAnalysisKind finished_search_analysis = {NULL};

/* Answers the job, and returns true, if no state of `finished` is in the target. */
static bool reuse_search(HgJob *job, const HgSymbolicSystem *system, const Search *finished)
{
    HgAutomorphisms generators = {0};
    HG_EACH (generator, finished->antichain->generators) {
        HG_PUSH(job->arena, generators, hg_automorphism_new(job->arena, system, (*generator)->latches));
        if (generators.at[generators.count - 1] == NULL)
            return false;
    }
    Search self = {.job = job, .arena = job->arena, .products = finished->products};
    HgAntichain *antichain = self.antichain =
        hg_antichain_new(job->arena, system, generators, finished->antichain->implied_flags);
    antichain->store = finished->antichain->store;
    for (HgSpan remaining = {0, (HgIndex)antichain->store.states.count};
         hg_antichain_fill_batch(antichain, &remaining, &self.batch); self.batch.count = 0)
        if (hg_antichain_load(antichain, self.batch) &
            hg_simulation_get_lanes(antichain->simulation, antichain->target))
            return false;
    report_proof(&self);
    return true;
}

/* If random walks reach the target, reports the witness or gives up. */
static bool sample_target(HgJob *job, const HgSymbolicSystem *system)
{
    HgArena *arena = hg_arena_new_child(job->arena);
    HgSampleMatrix *samples =
        hg_sample_matrix_new(arena, system, hg_list_variable_features(arena, system), (HgAutomorphisms){0});
    hg_sample_matrix_grow(
        samples, MIN(HG_TUNED(job->budget, message_sets_sample_words), system->circuit->latch_count));
    const HgIndex sample = hg_sample_matrix_get_target(samples);
    if (sample != HG_NONE)
        hg_concretize_or_refine(job, METHOD, system, hg_sample_matrix_build_path(arena, samples, sample),
                                &(HgTrackedWords){0});
    hg_arena_free(arena);
    return sample != HG_NONE;
}

/* `arena` owns `system`. */
static void run_search(HgJob *job, HgArena *arena, const HgSymbolicSystem *system)
{
    const HgAutomorphisms generators = hg_find_circuit_symmetries(arena, system);
    const HgSignal *constants = hg_find_constant_latches(arena, system);
    Search *self = HG_NEW(arena, Search, 1);
    *self = (Search){.job = job,
                     .arena = arena,
                     .antichain = hg_antichain_new(arena, system, generators,
                                                   hg_find_dead_messages(arena, system, constants)),
                     .promotion_count = HG_TUNED(job->budget, message_sets_promotion_states),
                     .demotion_count = HG_TUNED(job->budget, message_sets_demotion_states)};
    if (!list_permutations(self, constants)) {
        hg_job_set_weight(job, HG_WEIGHT_MINIMAL);
        self->promotion_count = self->demotion_count = 0;
    }
    const HgIndex target = search_states(self);
    HG_LOG("message-sets", "%u latches, %zu permutations, %zu dead flags, %zu states",
           system->circuit->latch_count, self->antichain->permutations.count,
           self->antichain->implied_flags.count, self->origins.count);
    if (target == HG_NONE) {
        report_proof(self);
        hg_job_publish_analysis(job, &finished_search_analysis, arena, self);
    } else {
        hg_concretize_or_refine(job, METHOD, system, build_path(self, target), &(HgTrackedWords){0});
    }
}

static void run_message_sets(HgJob *job)
{
    HgArena *arena = hg_arena_new_child(job->arena);
    const Search *finished = hg_job_peek_analysis(job, &finished_search_analysis);
    /* One pass over its states is likely to answer. */
    if (finished != NULL)
        hg_job_set_weight(job, REUSE_WEIGHT);
    const HgSymbolicSystem *system = hg_symbolic_system_new(arena, job->query, (HgTrackedWords){0});
    if (system == NULL || (finished != NULL && reuse_search(job, system, finished)))
        return;
    hg_job_set_weight(job, get_weight(job->query));
    if (!sample_target(job, system))
        run_search(job, arena, system);
}

const HgEngine hg_message_sets_engine = {"message-sets", HG_START_FALLBACK, get_weight, run_message_sets};
