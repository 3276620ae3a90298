#include "property/circuit/antichain.h"

#include "util/random.h"

static bool is_flag(const HgAntichain *self, HgIndex node)
{
    return hg_bit_set_has(self->system->flag_latches, node);
}

static HgAutomorphisms select_generators(HgAntichain *self, HgAutomorphisms generators)
{
    HgAutomorphisms selected = {0};
    HG_EACH (generator, generators) {
        bool preserves_flags = true;
        for (HgIndex node = 0; node <= self->system->circuit->latch_count; node++)
            preserves_flags &= is_flag(self, node) == is_flag(self, (*generator)->latches[node]);
        if (preserves_flags)
            HG_PUSH(self->arena, selected, *generator);
    }
    return selected;
}

void hg_antichain_add_permutation(HgAntichain *self, HgOrbitEdge product)
{
    const size_t node_count = self->system->circuit->latch_count + 1;
    hg_budget_charge(self->simulation->budget, 1 + (int64_t)node_count / 16);
    HgIndex *permutation = HG_NEW(self->arena, HgIndex, node_count);
    for (size_t node = 0; node < node_count; node++)
        permutation[node] =
            self->generators.at[product.generator]->latches[self->permutations.at[product.source][node]];
    HG_PUSH(self->arena, self->permutations, permutation);
}

static void add_implied_flag(HgAntichain *self, HgIndex *mask_numbers, HgImpliedFlag implied)
{
    hg_budget_charge(self->simulation->budget, 1);
    if (is_flag(self, implied.condition / 2) || !is_flag(self, implied.flag))
        return;
    if (mask_numbers[implied.condition] == 0) {
        HG_PUSH(self->arena, self->implied_masks,
                {implied.condition, HG_NEW(self->arena, uint64_t, self->word_count)});
        mask_numbers[implied.condition] = (HgIndex)self->implied_masks.count;
    }
    uint64_t *flags = self->implied_masks.at[mask_numbers[implied.condition] - 1].flags;
    if (!hg_bit_set_has(flags, implied.flag)) {
        hg_bit_set_add(flags, implied.flag);
        HG_PUSH(self->arena, self->implied_flags, implied);
    }
}

static void close_implied_flags(HgAntichain *self, HgImpliedFlags implied_flags)
{
    HgIndex *mask_numbers = HG_NEW(self->arena, HgIndex, 2 * (self->system->circuit->latch_count + 1));
    HG_EACH (implied, implied_flags)
        add_implied_flag(self, mask_numbers, *implied);
    for (size_t i = 0; i < self->implied_flags.count; i++) {
        const HgImpliedFlag implied = self->implied_flags.at[i];
        HG_EACH (generator, self->generators)
            add_implied_flag(self, mask_numbers,
                             (HgImpliedFlag){hg_node_map_apply(&(*generator)->signals, implied.condition),
                                             (*generator)->latches[implied.flag]});
    }
}

static void allocate_scratch(HgAntichain *self)
{
    HgArena *arena = self->arena;
    self->simulation = hg_simulation_new_with_outputs(arena, self->system, (HgSignals){&self->target, 1, 0});
    self->lane_states = HG_NEW(arena, uint64_t, HG_LANE_COUNT * self->word_count);
    self->control = HG_NEW(arena, uint64_t, self->word_count);
    self->successor = HG_NEW(arena, uint64_t, self->word_count);
    self->image = HG_NEW(arena, uint64_t, self->word_count);
    self->nodes = HG_NEW(arena, HgIndex, 64 * self->word_count);
    self->updates = (__typeof__(self->updates)){0};
}

HgAntichain *hg_antichain_share(HgArena *arena, const HgAntichain *source)
{
    HgAntichain *self = HG_COPY(arena, HgAntichain, source, 1);
    self->arena = arena;
    allocate_scratch(self);
    return self;
}

HgAntichain *hg_antichain_new(HgArena *arena, const HgSymbolicSystem *system, HgAutomorphisms generators,
                              HgImpliedFlags implied_flags)
{
    const size_t word_count = system->circuit->latch_count / 64 + 1;
    HgAntichain *self = HG_NEW(arena, HgAntichain, 1);
    *self = (HgAntichain){.arena = arena,
                          .system = system,
                          .word_count = word_count,
                          .latch_hashes = HG_NEW(arena, uint64_t, 64 * word_count)};
    for (HgIndex node = 0; node <= system->circuit->latch_count; node++)
        if (!is_flag(self, node))
            self->control_word_count = node / 64 + 1;
    self->store.controls = hg_intern_new(arena, self->control_word_count * sizeof(uint64_t));
    self->generators = select_generators(self, generators);
    self->target = hg_build_union_of_images(arena, system->circuit, self->generators, system->target);
    allocate_scratch(self);
    for (HgIndex node = 0; node <= system->circuit->latch_count; node++)
        self->latch_hashes[node] = hg_mix_bits(node);
    HG_PUSH(arena, self->permutations, hg_indices_new_identity(arena, system->circuit->latch_count + 1));
    close_implied_flags(self, implied_flags);
    return self;
}

/* In self->nodes: the latches that are true in both `bits` and the first `word_count` words of `mask`. */
static HgIndices list_latches(HgAntichain *self, const uint64_t *bits, const uint64_t *mask,
                              size_t word_count)
{
    HgIndices nodes = {self->nodes, 0, 0};
    for (HgIndex word = 0; word < word_count; word++)
        for (uint64_t rest = bits[word] & mask[word]; rest != 0; rest &= rest - 1)
            nodes.at[nodes.count++] = 64 * word + (HgIndex)__builtin_ctzll(rest);
    return nodes;
}

/* Sets self->control to the control latches of `bits`, and returns its size in bytes. */
static size_t extract_control(HgAntichain *self, const uint64_t *bits)
{
    for (size_t word = 0; word < self->control_word_count; word++)
        self->control[word] = bits[word] & ~self->system->flag_latches[word];
    return self->control_word_count * sizeof *bits;
}

void hg_antichain_assign_implied_flags(const HgAntichain *self, uint64_t *bits, bool value)
{
    const size_t word_count = self->word_count;
    HG_EACH (mask, self->implied_masks)
        if (hg_bit_set_has(bits, mask->condition / 2) != (mask->condition & 1))
            for (size_t word = 0; word < word_count; word++)
                bits[word] = value ? bits[word] | mask->flags[word] : bits[word] & ~mask->flags[word];
}

/* The representative of the state `bits`, valid until the next call. It may clear flags of `bits`. */
static const uint64_t *canonicalize_state(HgAntichain *self, uint64_t *bits)
{
    hg_budget_charge(self->simulation->budget,
                     2 + (int64_t)(self->word_count + self->implied_masks.count) / 8);
    hg_antichain_assign_implied_flags(self, bits, false);
    if (self->permutations.count == 1)
        return bits;
    extract_control(self, bits);
    HgIndices nodes = list_latches(self, bits, self->control, self->control_word_count);
    hg_budget_charge(self->simulation->budget, (int64_t)(self->permutations.count * nodes.count) / 64);
    uint64_t best_hash = UINT64_MAX;
    for (HgIndex index = 0; index < self->permutations.count; index++) {
        const HgIndex *permutation = self->permutations.at[index];
        uint64_t hash = 0;
        HG_EACH (node, nodes)
            hash ^= self->latch_hashes[permutation[*node]];
        self->last_permutation = hash < best_hash ? index : self->last_permutation;
        best_hash = MIN(hash, best_hash);
    }
    if (self->last_permutation == 0)
        return bits;
    nodes = list_latches(self, bits, bits, self->word_count);
    memset(self->image, 0, self->word_count * sizeof *bits);
    HG_EACH (node, nodes)
        hg_bit_set_add(self->image, self->permutations.at[self->last_permutation][*node]);
    return self->image;
}

static uint32_t count_common_flags(const HgAntichain *self, const HgAntichainState *state,
                                   const uint64_t *bits)
{
    hg_budget_charge(self->simulation->budget, 1 + state->flag_count / 32);
    uint32_t count = 0;
    for (uint32_t i = 0; i < state->flag_count; i++)
        count += hg_bit_set_has(bits, state->flags[i]);
    return count;
}

bool hg_antichain_subsumes(HgAntichain *self, const uint64_t *bits)
{
    const HgIndex control = hg_intern_find(self->store.controls, self->control, extract_control(self, bits));
    if (control == HG_NONE)
        return false;
    size_t flag_count = 0;
    for (size_t word = 0; word < self->word_count; word++)
        flag_count += (size_t)__builtin_popcountll(bits[word] & self->system->flag_latches[word]);
    for (const HgAntichainState *state = self->store.chains.at[control]; state != NULL; state = state->next)
        if (state->flag_count >= flag_count && count_common_flags(self, state, bits) == flag_count)
            return true;
    return false;
}

void hg_antichain_add(HgAntichain *self, const uint64_t *bits)
{
    HgAntichainStore *store = &self->store;
    const HgIndex control = hg_intern(store->controls, self->control, extract_control(self, bits));
    if (control == store->chains.count)
        HG_PUSH(self->arena, store->chains, NULL);
    const HgIndices flags = list_latches(self, bits, self->system->flag_latches, self->word_count);
    for (HgAntichainState **link = &store->chains.at[control], *state; (state = *link) != NULL;) {
        state->is_subsumed =
            state->flag_count <= flags.count && count_common_flags(self, state, bits) == state->flag_count;
        store->maximal_count -= state->is_subsumed;
        if (state->is_subsumed)
            *link = state->next;
        else
            link = &state->next;
    }
    HgAntichainState *state = (HgAntichainState *)HG_NEW(
        self->arena, uint64_t, (sizeof *state + flags.count * sizeof *flags.at) / sizeof(uint64_t) + 1);
    *state = (HgAntichainState){store->chains.at[control], control, flags.count, false};
    memcpy(state->flags, flags.at, flags.count * sizeof *flags.at);
    HG_PUSH(self->arena, store->states, state);
    store->chains.at[control] = state;
    store->maximal_count++;
}

void hg_antichain_unpack_state(const HgAntichain *self, const HgAntichainState *state, uint64_t *bits)
{
    memset(bits, 0, self->word_count * sizeof *bits);
    memcpy(bits, hg_intern_get_key(self->store.controls, state->control),
           self->control_word_count * sizeof *bits);
    for (uint32_t i = 0; i < state->flag_count; i++)
        hg_bit_set_add(bits, state->flags[i]);
}

static void visit_if_new(HgAntichain *self, HgStateVisitor *visit, gpointer data, HgIndex lane,
                         HgIndex command)
{
    const uint64_t *representative = canonicalize_state(self, self->successor);
    if (!hg_antichain_subsumes(self, representative))
        visit(data, representative, lane, command);
}

void hg_antichain_visit_initial_states(HgAntichain *self, HgStateVisitor *visit, gpointer data)
{
    const size_t variable_count = self->system->variables.count;
    const HgStateVariable *variables = self->system->variables.at;
    /* An odometer: each variable has the least of its remaining values. */
    uint64_t *remaining_values = HG_NEW(self->arena, uint64_t, variable_count + 1);
    for (size_t carry = variable_count;;) {
        hg_budget_charge(self->simulation->budget, (int64_t)variable_count / 8);
        memset(self->successor, 0, self->word_count * sizeof *self->successor);
        for (size_t i = 0; i < variable_count; i++) {
            remaining_values[i] = i < carry ? variables[i].initial_values : remaining_values[i];
            const HgSignal value = variables[i].values.at[__builtin_ctzll(remaining_values[i])];
            if (value % 2 == 0)
                hg_bit_set_add(self->successor, value / 2);
        }
        visit_if_new(self, visit, data, HG_NONE, HG_NONE);
        for (carry = 0; (remaining_values[carry] &= remaining_values[carry] - 1) == 0; carry++)
            if (carry == variable_count)
                return;
    }
}

bool hg_antichain_fill_batch(HgAntichain *self, HgSpan *remaining, HgIndices *batch)
{
    for (; remaining->count > 0 && batch->count < HG_LANE_COUNT; remaining->first++, remaining->count--)
        if (!self->store.states.at[remaining->first]->is_subsumed)
            HG_PUSH(self->arena, *batch, remaining->first);
    return batch->count > 0;
}

uint64_t hg_antichain_load(HgAntichain *self, HgIndices indices)
{
    uint64_t *values = self->simulation->values;
    memset(values, 0, (self->system->circuit->latch_count + 1) * sizeof *values);
    hg_budget_charge(self->simulation->budget,
                     (int64_t)(indices.count * self->word_count + self->implied_flags.count) / 16);
    for (size_t lane = 0; lane < indices.count; lane++) {
        uint64_t *bits = self->lane_states + lane * self->word_count;
        hg_antichain_unpack_state(self, self->store.states.at[indices.at[lane]], bits);
        const HgIndices nodes = list_latches(self, bits, bits, self->word_count);
        HG_EACH (node, nodes)
            values[*node] |= UINT64_C(1) << lane;
        hg_antichain_assign_implied_flags(self, bits, true);
    }
    HG_EACH (implied, self->implied_flags)
        values[implied->flag] |= hg_simulation_get_lanes(self->simulation, implied->condition);
    hg_simulation_evaluate(self->simulation);
    return indices.count == HG_LANE_COUNT ? UINT64_MAX : (UINT64_C(1) << indices.count) - 1;
}

void hg_antichain_visit_successors(HgAntichain *self, uint64_t lanes, HgStateVisitor *visit, gpointer data)
{
    const HgSimulation *simulation = self->simulation;
    for (HgIndex index = 0; lanes != 0 && index < self->system->commands.count; index++) {
        const HgGuardedCommand *command = &self->system->commands.at[index];
        const uint64_t changed = hg_simulation_get_changed_lanes(simulation, command, lanes);
        self->updates.count = 0;
        for (size_t i = 0; changed != 0 && i < command->updates.count; i++)
            if (changed & hg_simulation_get_toggled_lanes(simulation, command->updates.at[i]))
                HG_PUSH(self->arena, self->updates, command->updates.at[i]);
        for (uint64_t rest = changed; rest != 0; rest &= rest - 1) {
            const HgIndex lane = (HgIndex)__builtin_ctzll(rest);
            memcpy(self->successor, self->lane_states + lane * self->word_count,
                   self->word_count * sizeof *self->successor);
            HG_EACH (update, self->updates)
                self->successor[update->latch / 128] ^=
                    (hg_simulation_get_toggled_lanes(simulation, *update) >> lane & 1)
                    << update->latch / 2 % 64;
            visit_if_new(self, visit, data, lane, index);
        }
    }
}
