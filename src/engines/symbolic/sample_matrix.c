#include "engines/symbolic/sample_matrix.h"

#include "runtime/tuning.h"
#include "util/random.h"

/* How a state was derived from an earlier one. */
typedef enum { DERIVED_INITIAL, DERIVED_BY_COMMAND, DERIVED_BY_SENDS, DERIVED_BY_SYMMETRY } DerivationKind;

typedef struct {
    DerivationKind kind;
    HgIndex previous;
    /* By kind: the sample that has the initial state; the command; the generator, applied inversely. */
    HgIndex operand;
} Derivation;

struct HgSampleMatrix {
    HgArena *arena;
    const HgSymbolicSystem *system;
    HgAutomorphisms generators;
    HgSimulation *simulation;
    HgIndices column_nodes;
    HgIndex *node_columns;
    uint64_t *words, *true_counts; /* column i starts at words + i * capacity */
    size_t word_count, capacity, max_words;
    HG_VECTOR(Derivation) derivations;
    HgIndices sample_derivations;
    HgIndex target;
    bool tracks_words;
    uint64_t random_state;
    /* The walks: their states, derivations, and the seeds of their preferences among commands. */
    uint64_t *latches;
    HgIndex lane_derivations[HG_LANE_COUNT];
    uint64_t lane_seeds[HG_LANE_COUNT];
    HG_VECTOR(HgSampleColumn) query;
};

size_t hg_sample_matrix_count_words(const HgSampleMatrix *self)
{
    return self->word_count;
}

HgIndex hg_sample_matrix_get_target(const HgSampleMatrix *self)
{
    return self->target;
}

HgSampleColumn hg_sample_matrix_get_column(const HgSampleMatrix *self, HgSignal signal)
{
    const size_t column = self->node_columns[signal / 2];
    const uint64_t true_count = self->true_counts[column];
    return (HgSampleColumn){(const HgSampleBlock *)(self->words + column * self->capacity),
                            -(uint64_t)(signal & 1),
                            signal & 1 ? HG_LANE_COUNT * self->word_count - true_count : true_count};
}

HgIndex hg_sample_matrix_find(HgSampleMatrix *self, HgSignals cube, size_t first_word)
{
    self->query.count = 0;
    HG_EACH (signal, cube) {
        const HgSampleColumn column = hg_sample_matrix_get_column(self, *signal);
        HG_PUSH(self->arena, self->query, column);
        size_t position = self->query.count - 1; /* the rarest first */
        for (; position > 0 && self->query.at[position - 1].sample_count > column.sample_count; position--)
            self->query.at[position] = self->query.at[position - 1];
        self->query.at[position] = column;
    }
    hg_budget_charge(self->simulation->budget, 2 + (int64_t)(self->word_count - first_word) / 32);
    if (self->query.count > 0 && self->query.at[0].sample_count == 0)
        return HG_NONE;
    for (size_t block = first_word / HG_BLOCK_WORDS; block * HG_BLOCK_WORDS < self->word_count; block++) {
        HgSampleBlock matches = ~(HgSampleBlock){0};
        bool has_match = true;
        /* Two columns between the tests, since the first seldom decides. */
        for (size_t i = 0; i < self->query.count && has_match; i++) {
            matches &= self->query.at[i].blocks[block] ^ self->query.at[i].complement;
            has_match = i % 2 == 0 || HG_BLOCK_HAS_SAMPLE(matches);
        }
        for (size_t word = MAX(block * HG_BLOCK_WORDS, first_word);
             has_match && word < MIN((block + 1) * HG_BLOCK_WORDS, self->word_count); word++)
            if (matches[word % HG_BLOCK_WORDS] != 0)
                return (HgIndex)(HG_LANE_COUNT * word) +
                       (HgIndex)__builtin_ctzll(matches[word % HG_BLOCK_WORDS]);
    }
    return HG_NONE;
}

static void grow_columns(HgSampleMatrix *self)
{
    /* An odd multiple of a cache line, so that the columns fall into different sets of the cache. */
    const size_t capacity = 2 * self->capacity + 8;
    uint64_t *words = hg_block_new(self->arena, self->column_nodes.count * capacity, sizeof *words);
    for (size_t column = 0; self->words != NULL && column < self->column_nodes.count; column++)
        memcpy(words + column * capacity, self->words + column * self->capacity,
               self->word_count * sizeof *words);
    if (self->words != NULL)
        hg_block_free(self->arena, self->words);
    self->words = words;
    self->capacity = capacity;
}

/* Adds the states of the walks as one word. */
static void record_word(HgSampleMatrix *self)
{
    hg_simulation_load(self->simulation, self->latches);
    if (self->word_count == self->capacity)
        grow_columns(self);
    hg_budget_charge(self->simulation->budget, (int64_t)self->column_nodes.count / 8);
    for (size_t column = 0; column < self->column_nodes.count; column++) {
        const uint64_t lanes = self->simulation->values[self->column_nodes.at[column]];
        if (lanes != 0) {
            self->words[column * self->capacity + self->word_count] = lanes;
            self->true_counts[column] += (uint64_t)__builtin_popcountll(lanes);
        }
    }
    const uint64_t target_lanes = hg_simulation_get_lanes(self->simulation, self->system->target);
    if (self->target == HG_NONE && target_lanes != 0)
        self->target = (HgIndex)self->sample_derivations.count + (HgIndex)__builtin_ctzll(target_lanes);
    for (size_t lane = 0; lane < HG_LANE_COUNT; lane++)
        HG_PUSH(self->arena, self->sample_derivations, self->lane_derivations[lane]);
    self->word_count++;
}

static HgIndex add_derivation(HgSampleMatrix *self, DerivationKind kind, HgIndex previous, HgIndex operand)
{
    HG_PUSH(self->arena, self->derivations, {kind, previous, operand});
    return (HgIndex)self->derivations.count - 1;
}

/* Swarm testing (Groce and others): each walk has its own random weights for the rules of the text, for the
 * components and for single commands, so that some walks avoid what undoes progress. The low bits of `seed`
 * select which of the three apply, and each weight is a multiplicative hash. */
static uint32_t get_weight(uint64_t seed, uint64_t rule_hash, uint64_t component_hash, uint64_t command_hash)
{
    const uint64_t rule_exponent = seed & 0x02 ? seed * rule_hash >> 61 : 0;
    const uint64_t component_exponent = seed & 0x0c ? 3 * (seed * component_hash >> 62) : 0;
    const uint64_t command_exponent = seed & 0x30 ? 2 * (seed * command_hash >> 61) : 0;
    return UINT32_C(1) << (rule_exponent + component_exponent + command_exponent);
}

/* In each lane, takes a random command that changes the state. Returns the number of lanes that have one. */
static uint32_t take_random_commands(HgSampleMatrix *self)
{
    const HgSimulation *simulation = self->simulation;
    HgIndex choices[HG_LANE_COUNT];
    uint64_t total_weights[HG_LANE_COUNT] = {0};
    hg_budget_charge(simulation->budget, 200 + (int64_t)self->system->commands.count / 8);
    for (HgIndex index = 0; index < self->system->commands.count; index++) {
        const HgGuardedCommand *command = &self->system->commands.at[index];
        uint64_t lanes = hg_simulation_get_changed_lanes(simulation, command, UINT64_MAX);
        if (lanes == 0)
            continue;
        const HgRule *rule = &self->system->model->rules.at[command->rules.rule];
        const uint64_t rule_hash = hg_mix_bits(rule->location.offset + 1) | 1;
        const uint64_t component_hash = hg_mix_bits(~(uint64_t)rule->component) | 1;
        const uint64_t command_hash = hg_mix_bits((uint64_t)(index + 1) << 32) | 1;
        for (; lanes != 0; lanes &= lanes - 1) {
            const int lane = __builtin_ctzll(lanes);
            const uint32_t weight =
                get_weight(self->lane_seeds[lane], rule_hash, component_hash, command_hash);
            total_weights[lane] += weight;
            if (total_weights[lane] == weight ||
                (hg_random_draw_word(&self->random_state) >> 44) * total_weights[lane] < (uint64_t)weight
                                                                                             << 20)
                choices[lane] = index;
        }
    }
    uint32_t active_count = 0;
    for (size_t lane = 0; lane < HG_LANE_COUNT; lane++) {
        if (total_weights[lane] == 0)
            continue;
        active_count++;
        hg_simulation_apply(simulation, choices[lane], UINT64_C(1) << lane, self->latches);
        self->lane_derivations[lane] =
            add_derivation(self, DERIVED_BY_COMMAND, self->lane_derivations[lane], choices[lane]);
    }
    return active_count;
}

/* Moves the walks in `lanes` to random images of their states. */
static void permute_walks(HgSampleMatrix *self, uint64_t lanes)
{
    enum { ROUND_COUNT = 24 };
    for (size_t round = 0; round < ROUND_COUNT && self->generators.count > 0; round++) {
        const HgIndex generator =
            (HgIndex)(hg_random_draw_word(&self->random_state) % self->generators.count);
        /* Lanes drop out, so that the powers of a single generator are spread evenly. */
        const uint64_t chosen =
            lanes & (self->generators.count > 1 ? hg_random_draw_word(&self->random_state)
                                                : UINT64_MAX << (round * HG_LANE_COUNT / ROUND_COUNT));
        hg_simulation_permute(self->simulation, self->generators.at[generator], chosen, self->latches);
        for (uint64_t rest = chosen; rest != 0; rest &= rest - 1) {
            HgIndex *derivation = &self->lane_derivations[__builtin_ctzll(rest)];
            *derivation = add_derivation(self, DERIVED_BY_SYMMETRY, *derivation, generator);
        }
    }
}

/* Takes at once each command that only sets flags. The result has no flag that taking them in turn would not
 * set, and more flags refute more lemmas. */
static void take_sending_commands(HgSampleMatrix *self)
{
    HgSimulation *simulation = self->simulation;
    hg_simulation_load(simulation, self->latches);
    uint64_t extended = 0;
    HG_EACH (command, self->system->commands) {
        const uint64_t lanes = hg_simulation_get_sending_lanes(simulation, command, UINT64_MAX);
        extended |= lanes;
        for (size_t i = 0; lanes != 0 && i < command->updates.count; i++)
            self->latches[command->updates.at[i].latch / 2] |=
                lanes & hg_simulation_get_lanes(simulation, command->updates.at[i].next);
    }
    for (; extended != 0; extended &= extended - 1) {
        HgIndex *derivation = &self->lane_derivations[__builtin_ctzll(extended)];
        *derivation = add_derivation(self, DERIVED_BY_SENDS, *derivation, 0);
    }
}

/* Records the states of the walks, and those after each of `length` steps. */
static void run_walks(HgSampleMatrix *self, size_t length)
{
    for (size_t lane = 0; lane < HG_LANE_COUNT; lane++)
        self->lane_seeds[lane] = hg_random_draw_word(&self->random_state) | 1;
    record_word(self);
    for (size_t step = 0; step < length && self->target == HG_NONE; step++) {
        const uint32_t active_count = take_random_commands(self);
        if (step == 0)
            permute_walks(self, UINT64_C(0xaaaaaaaaaaaaaaaa));
        if (self->tracks_words)
            take_sending_commands(self);
        if (active_count > 0)
            record_word(self);
        if (active_count < HG_LANE_COUNT / 4)
            break;
        /* On average, a walk changes its weights every 32 steps. */
        for (size_t i = 0; i < 2; i++)
            self->lane_seeds[hg_random_draw_word(&self->random_state) % HG_LANE_COUNT] =
                hg_random_draw_word(&self->random_state) | 1;
    }
}

static void read_sample(const HgSampleMatrix *self, HgIndex sample, uint64_t lanes, uint64_t *latches)
{
    for (size_t node = 1; node <= self->system->circuit->latch_count; node++) {
        const uint64_t word = self->words[node * self->capacity + sample / HG_LANE_COUNT];
        latches[node] = word >> sample % HG_LANE_COUNT & 1 ? latches[node] | lanes : latches[node] & ~lanes;
    }
}

static void walk_from_one_state(HgSampleMatrix *self, HgIndex derivation, uint32_t length)
{
    for (size_t lane = 0; lane < HG_LANE_COUNT; lane++)
        self->lane_derivations[lane] = derivation;
    run_walks(self, length);
}

void hg_sample_matrix_add_initial(HgSampleMatrix *self, const uint64_t *latches, uint32_t length)
{
    memcpy(self->latches, latches, (self->system->circuit->latch_count + 1) * sizeof *latches);
    walk_from_one_state(
        self, add_derivation(self, DERIVED_INITIAL, HG_NONE, (HgIndex)self->sample_derivations.count),
        length);
}

void hg_sample_matrix_add_successor(HgSampleMatrix *self, HgIndex sample, HgIndex command, uint32_t length)
{
    read_sample(self, sample, UINT64_MAX, self->latches);
    hg_simulation_load(self->simulation, self->latches);
    hg_simulation_apply(self->simulation, command, UINT64_MAX, self->latches);
    walk_from_one_state(
        self, add_derivation(self, DERIVED_BY_COMMAND, self->sample_derivations.at[sample], command), length);
}

void hg_sample_matrix_add_symmetric(HgSampleMatrix *self, HgIndex sample, const HgOrbit *orbit, size_t index,
                                    uint32_t length)
{
    read_sample(self, sample, UINT64_MAX, self->latches);
    HgIndex derivation = self->sample_derivations.at[sample];
    for (; index > 0; index = orbit->edges.at[index].source) {
        hg_simulation_permute(self->simulation, self->generators.at[orbit->edges.at[index].generator],
                              UINT64_MAX, self->latches);
        derivation = add_derivation(self, DERIVED_BY_SYMMETRY, derivation, orbit->edges.at[index].generator);
    }
    walk_from_one_state(self, derivation, length);
}

static void start_at_initial_states(HgSampleMatrix *self)
{
    memset(self->latches, 0, (self->system->circuit->latch_count + 1) * sizeof *self->latches);
    HG_EACH (variable, self->system->variables) {
        const uint64_t choice_count = (uint64_t)__builtin_popcountll(variable->initial_values);
        for (size_t lane = 0; lane < (choice_count > 1 ? HG_LANE_COUNT : 1); lane++) {
            uint64_t values = variable->initial_values;
            for (uint64_t skipped = hg_random_draw_word(&self->random_state) % choice_count; skipped > 0;
                 skipped--)
                values &= values - 1;
            const HgSignal signal = variable->values.at[__builtin_ctzll(values)];
            if (signal % 2 == 0)
                self->latches[signal / 2] |= choice_count > 1 ? UINT64_C(1) << lane : UINT64_MAX;
        }
    }
    for (HgIndex lane = 0; lane < HG_LANE_COUNT; lane++)
        self->lane_derivations[lane] =
            add_derivation(self, DERIVED_INITIAL, HG_NONE, (HgIndex)self->sample_derivations.count + lane);
}

/* Starts each walk at a sample that has a rare value. */
static void start_at_rare_samples(HgSampleMatrix *self)
{
    enum { CANDIDATE_COUNT = 8 };
    for (size_t lane = 0; lane < HG_LANE_COUNT; lane++) {
        HgSignal rarest = HG_SIGNAL_TRUE;
        for (size_t i = 0; i < CANDIDATE_COUNT; i++) {
            const HgSignal signal =
                2 *
                self->column_nodes.at[hg_random_draw_word(&self->random_state) % self->column_nodes.count];
            const uint64_t count = hg_sample_matrix_get_column(self, signal).sample_count;
            if (count > 0 && count < hg_sample_matrix_get_column(self, rarest).sample_count)
                rarest = signal;
        }
        const HgSignals cube = {&rarest, 1, 0};
        HgIndex sample =
            hg_sample_matrix_find(self, cube, hg_random_draw_word(&self->random_state) % self->word_count);
        sample = sample != HG_NONE ? sample : hg_sample_matrix_find(self, cube, 0);
        read_sample(self, sample, UINT64_C(1) << lane, self->latches);
        self->lane_derivations[lane] = self->sample_derivations.at[sample];
    }
}

void hg_sample_matrix_grow(HgSampleMatrix *self, size_t word_count)
{
    const size_t length = HG_TUNED(self->simulation->budget, induction_walk_length);
    const size_t end = MIN(self->word_count + word_count, self->max_words);
    for (size_t round = 0; self->word_count < end && self->target == HG_NONE; round++) {
        if (round % 2 == 0)
            start_at_initial_states(self);
        else
            start_at_rare_samples(self);
        run_walks(self, MIN(round % 2 == 0 ? length : length / 2, end - self->word_count));
    }
}

HgSampleMatrix *hg_sample_matrix_new(HgArena *arena, const HgSymbolicSystem *system, HgFeatures features,
                                     HgAutomorphisms generators)
{
    const HgIndex latch_count = system->circuit->latch_count;
    HgSampleMatrix *self = HG_NEW(arena, HgSampleMatrix, 1);
    *self = (HgSampleMatrix){.arena = arena,
                             .system = system,
                             .generators = generators,
                             .simulation = hg_simulation_new(arena, system, features),
                             .node_columns = HG_NEW(arena, HgIndex, system->circuit->nodes.count),
                             .target = HG_NONE,
                             .random_state = HG_TUNED(hg_arena_get_budget(arena), induction_seed),
                             .latches = HG_NEW(arena, uint64_t, latch_count + 1)};
    for (HgIndex node = 0; node <= latch_count; node++)
        HG_PUSH(arena, self->column_nodes, node);
    HG_EACH (feature, features)
        HG_EACH (value, feature->values)
            HG_PUSH(arena, self->column_nodes, *value / 2);
    hg_indices_normalize(&self->column_nodes);
    for (HgIndex column = 0; column < self->column_nodes.count; column++)
        self->node_columns[self->column_nodes.at[column]] = column;
    for (HgIndex channel = 0; channel < system->model->channels.count; channel++)
        self->tracks_words |= hg_symbolic_system_tracks_words(system, channel);
    self->true_counts = HG_NEW(arena, uint64_t, self->column_nodes.count);
    const size_t megabytes = HG_TUNED(hg_arena_get_budget(arena), induction_sample_megabytes);
    self->max_words = (megabytes << 20) / (sizeof(uint64_t) * (self->column_nodes.count + 4 * HG_LANE_COUNT));
    start_at_initial_states(self);
    run_walks(self, 0);
    return self;
}

HgSymbolicPath hg_sample_matrix_build_path(HgArena *arena, const HgSampleMatrix *self, HgIndex sample)
{
    HgIndices chain = {0};
    for (HgIndex index = self->sample_derivations.at[sample]; index != HG_NONE;
         index = self->derivations.at[index].previous)
        HG_PUSH(arena, chain, index);
    HgSymbolicPath path = {.initial = HG_NEW(arena, uint64_t, self->system->circuit->latch_count + 1)};
    uint64_t *state = HG_NEW(arena, uint64_t, self->system->circuit->latch_count + 1);
    for (size_t applied_count = 0; chain.count > 0;) {
        const Derivation derivation = self->derivations.at[chain.at[--chain.count]];
        hg_budget_charge(self->simulation->budget, 1);
        if (derivation.kind == DERIVED_INITIAL) {
            read_sample(self, derivation.operand, UINT64_MAX, path.initial);
            memcpy(state, path.initial, (self->system->circuit->latch_count + 1) * sizeof *state);
        } else if (derivation.kind == DERIVED_BY_COMMAND) {
            HG_PUSH(arena, path.commands, derivation.operand);
        } else if (derivation.kind == DERIVED_BY_SENDS) {
            hg_simulation_load(self->simulation, state);
            for (HgIndex command = 0; command < self->system->commands.count; command++)
                if (hg_simulation_get_sending_lanes(self->simulation, &self->system->commands.at[command],
                                                    1) != 0)
                    HG_PUSH(arena, path.commands, command);
        } else {
            hg_simulation_permute_path(self->simulation, self->generators.at[derivation.operand], &path);
            hg_simulation_permute(self->simulation, self->generators.at[derivation.operand], UINT64_MAX,
                                  state);
        }
        for (; applied_count < path.commands.count; applied_count++) {
            hg_simulation_load(self->simulation, state);
            hg_simulation_apply(self->simulation, path.commands.at[applied_count], UINT64_MAX, state);
        }
    }
    /* Generators that move the initial states preserve the target. */
    hg_align_path(arena, self->system, self->generators, self->system->initial, path.initial, &path);
    return path;
}
