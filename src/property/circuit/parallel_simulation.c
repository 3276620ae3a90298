#include "property/circuit/parallel_simulation.h"

#include <stdlib.h>

typedef struct {
    HgIndex depth, input_count, node;
} GateKey;

static int compare_gate_keys(gconstpointer a, gconstpointer b)
{
    const GateKey *left = a, *right = b;
    if (left->depth != right->depth)
        return left->depth < right->depth ? -1 : 1;
    if (left->input_count != right->input_count)
        return left->input_count < right->input_count ? -1 : 1;
    return left->node < right->node ? -1 : 1;
}

/* Gates of one depth and size are adjacent, so that the branches of the evaluation are predictable. */
static void compile_gates(HgSimulation *self, HgArena *arena)
{
    const HgCircuit *circuit = self->system->circuit;
    HgArena *scratch = hg_arena_new_child(arena);
    HgIndex *depths = HG_NEW(scratch, HgIndex, circuit->nodes.count);
    HG_VECTOR(GateKey) keys = {0};
    HG_EACH (node, self->gates) {
        HG_EACH (input, circuit->nodes.at[*node])
            depths[*node] = MAX(depths[*node], depths[*input / 2] + 1);
        HG_PUSH(scratch, keys, {depths[*node], circuit->nodes.at[*node].count, *node});
    }
    hg_budget_charge(self->budget, 2 * (int64_t)keys.count);
    HG_SORT(keys, compare_gate_keys);
    HG_EACH (key, keys) {
        HG_PUSH(arena, self->program, key->node);
        HG_PUSH(arena, self->program, key->input_count);
        HG_PUSH(arena, self->program, circuit->nodes.at[key->node].threshold);
        HG_APPEND(arena, self->program, circuit->nodes.at[key->node]);
    }
    hg_arena_free(scratch);
}

HgSimulation *hg_simulation_new_with_outputs(HgArena *arena, const HgSymbolicSystem *system,
                                             HgSignals outputs)
{
    const HgCircuit *circuit = system->circuit;
    HgSimulation *self = HG_NEW(arena, HgSimulation, 1);
    *self = (HgSimulation){.system = system,
                           .budget = hg_arena_get_budget(arena),
                           .values = HG_NEW(arena, uint64_t, circuit->nodes.count),
                           .cost = 1 + circuit->latch_count / 16};
    bool *is_needed = HG_NEW(arena, bool, circuit->nodes.count);
    is_needed[system->target / 2] = true;
    HG_EACH (command, system->commands) {
        is_needed[command->guard / 2] = true;
        HG_EACH (update, command->updates)
            is_needed[update->next / 2] = true;
    }
    HG_EACH (output, outputs)
        is_needed[*output / 2] = true;
    for (size_t node = circuit->nodes.count; node-- > 0;)
        if (is_needed[node])
            HG_EACH (input, circuit->nodes.at[node])
                is_needed[*input / 2] = true;
    for (HgIndex node = circuit->latch_count + 1; node < circuit->nodes.count; node++)
        if (is_needed[node])
            HG_PUSH(arena, self->gates, node);
    compile_gates(self, arena);
    self->cost += (int64_t)self->program.count / 64;
    return self;
}

void hg_simulation_evaluate(HgSimulation *self)
{
    hg_budget_charge(self->budget, self->cost);
    /* at_least[k]: the lanes in which k or more inputs of `counted` are true. */
    uint64_t at_least[HG_MAX_COUNTED_SIGNALS + 1] = {UINT64_MAX};
    HgGate counted = {0};
    const HgIndices program = self->program;
    for (size_t offset = 0; offset < program.count;) {
        const HgIndex *node = program.at + offset;
        const HgGate gate = {.at = node + 3, .count = node[1], .threshold = node[2]};
        /* The commonest gate. Its constant size spares the next iteration a dependent load. */
        if (gate.count == 2 && gate.threshold == 2) {
            self->values[*node] =
                hg_simulation_get_lanes(self, gate.at[0]) & hg_simulation_get_lanes(self, gate.at[1]);
            offset += 3 + 2;
            continue;
        }
        offset += 3 + gate.count;
        if (gate.threshold == gate.count) {
            uint64_t lanes = UINT64_MAX;
            HG_EACH (input, gate)
                lanes &= hg_simulation_get_lanes(self, *input);
            self->values[*node] = lanes;
            continue;
        }
        if (gate.count != counted.count || memcmp(gate.at, counted.at, gate.count * sizeof *gate.at) != 0) {
            counted = gate;
            for (uint32_t i = 0; i < gate.count; i++) {
                const uint64_t lanes = hg_simulation_get_lanes(self, gate.at[i]);
                at_least[i + 1] = 0;
                for (uint32_t k = i + 1; k > 0; k--)
                    at_least[k] |= at_least[k - 1] & lanes;
            }
        }
        self->values[*node] = at_least[gate.threshold];
    }
}

void hg_simulation_load(HgSimulation *self, const uint64_t *latches)
{
    memcpy(self->values, latches, (self->system->circuit->latch_count + 1) * sizeof *latches);
    hg_simulation_evaluate(self);
}
