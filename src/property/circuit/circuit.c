#include "property/circuit/circuit.h"

HgCircuit *hg_circuit_new(HgArena *arena)
{
    HgCircuit *circuit = HG_NEW(arena, HgCircuit, 1);
    circuit->arena = arena;
    circuit->keys = hg_intern_new(arena, 0);
    HG_PUSH(arena, circuit->nodes, {.threshold = 1});
    return circuit;
}

HgSignal hg_circuit_add_latch(HgCircuit *circuit)
{
    HG_PUSH(circuit->arena, circuit->nodes, {0});
    return 2 * ++circuit->latch_count;
}

/* `key` is the threshold, then the sorted inputs. */
static HgSignal intern_gate(HgCircuit *circuit, HgSignals key)
{
    const HgIndex number = HG_INTERN_VECTOR(circuit->keys, key);
    const HgIndex node = circuit->latch_count + 1 + number;
    if (node == circuit->nodes.count) {
        const HgSignal *stored = hg_intern_get_key(circuit->keys, number);
        HG_PUSH(circuit->arena, circuit->nodes, {stored + 1, (uint32_t)key.count - 1, stored[0]});
    }
    return 2 * node;
}

/* `key` has a free first element, then the operands, none of them constant. */
static HgSignal intern_conjunction(HgCircuit *circuit, HgSignals key)
{
    HgSignals operands = {key.at + 1, key.count - 1, 0};
    hg_indices_normalize(&operands);
    for (size_t i = 1; i < operands.count; i++)
        if (operands.at[i] == (operands.at[i - 1] ^ 1))
            return HG_SIGNAL_FALSE;
    key.at[0] = (HgIndex)operands.count;
    key.count = operands.count + 1;
    return operands.count == 1 ? operands.at[0] : intern_gate(circuit, key);
}

HgSignal hg_circuit_build_threshold(HgCircuit *circuit, int64_t threshold, const HgSignal *inputs,
                                    size_t count)
{
    hg_budget_charge(hg_arena_get_budget(circuit->arena), 1 + (int64_t)count / 4);
    HG_RESERVE(circuit->arena, circuit->key_buffer, count + 1);
    HgSignals key = {circuit->key_buffer.at, 1, 0};
    for (size_t i = 0; i < count; i++) {
        threshold -= inputs[i] == HG_SIGNAL_TRUE;
        if (inputs[i] > HG_SIGNAL_TRUE)
            key.at[key.count++] = inputs[i];
    }
    const int64_t input_count = (int64_t)key.count - 1;
    if (threshold <= 0 || threshold > input_count)
        return threshold <= 0 ? HG_SIGNAL_TRUE : HG_SIGNAL_FALSE;
    if (threshold == input_count)
        return intern_conjunction(circuit, key);
    if (threshold == 1) {
        for (size_t i = 1; i < key.count; i++)
            key.at[i] ^= 1;
        return intern_conjunction(circuit, key) ^ 1;
    }
    hg_indices_sort(key.at + 1, key.count - 1);
    key.at[0] = (HgIndex)threshold;
    return intern_gate(circuit, key);
}

HgSignal hg_circuit_build_if(HgCircuit *circuit, HgSignal condition, HgSignal then, HgSignal otherwise)
{
    if (then == otherwise)
        return then;
    if (then == HG_SIGNAL_TRUE || then == condition)
        return hg_circuit_build_or(circuit, condition, otherwise);
    if (otherwise == HG_SIGNAL_TRUE)
        return hg_circuit_build_or(circuit, condition ^ 1, then);
    const HgSignal taken = hg_circuit_build_and(circuit, condition, then);
    return hg_circuit_build_or(circuit, taken, hg_circuit_build_and(circuit, condition ^ 1, otherwise));
}

HgIndex hg_node_map_compute(HgNodeMap *map, HgIndex node)
{
    HG_EXTEND(map->arena, map->images, node, HG_NONE);
    const size_t base = map->stack.count; /* `compute` may apply the map itself */
    HG_PUSH(map->arena, map->stack, node);
    while (map->stack.count > base) {
        hg_budget_charge(hg_arena_get_budget(map->arena), 1);
        const size_t depth = map->stack.count;
        const HgIndex top = map->stack.at[depth - 1];
        HG_EACH (input, map->circuit->nodes.at[top])
            if (map->images.at[*input / 2] == HG_NONE)
                HG_PUSH(map->arena, map->stack, *input / 2);
        if (map->stack.count > depth)
            continue;
        map->stack.count--;
        if (map->images.at[top] == HG_NONE) {
            const HgIndex image = map->compute(map, top);
            map->images.at[top] = image;
        }
    }
    return map->images.at[node];
}
