#include "property/circuit/automorphism.h"

static HgIndex map_node(HgNodeMap *map, HgIndex node)
{
    HgAutomorphism *self = (HgAutomorphism *)map;
    if (node <= map->circuit->latch_count)
        return 2 * self->latches[node];
    const HgGate gate = map->circuit->nodes.at[node];
    self->buffer.count = 0;
    HG_EACH (input, gate)
        HG_PUSH(map->arena, self->buffer, hg_node_map_apply(map, *input));
    return hg_circuit_build_threshold(map->circuit, gate.threshold, self->buffer.at, gate.count);
}

static HgSignal map_signal(HgAutomorphism *automorphism, HgSignal signal)
{
    return automorphism != NULL ? hg_node_map_apply(&automorphism->signals, signal) : signal;
}

/* The number in `keys` of a command's image, or with a NULL `automorphism` of the command itself. */
static HgIndex intern_command(HgArena *arena, HgIntern *keys, HgAutomorphism *automorphism,
                              const HgGuardedCommand *command, HgIndices *parts)
{
    parts->count = 0;
    HG_EACH (update, command->updates) {
        const HgIndex key[] = {HG_NONE, map_signal(automorphism, update->latch),
                               map_signal(automorphism, update->next)};
        HG_PUSH(arena, *parts, hg_intern(keys, key, sizeof key));
    }
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)parts->count);
    hg_indices_sort(parts->at, parts->count);
    HG_PUSH(arena, *parts, map_signal(automorphism, command->guard));
    return HG_INTERN_VECTOR(keys, *parts);
}

/* Whether each command is the image of one. They are finitely many, so each then has an image too. */
static bool map_commands(HgArena *arena, const HgSymbolicSystem *system, HgAutomorphism *self,
                         HgIndex *preimages)
{
    HgIntern *keys = hg_intern_new(arena, 0);
    HgIndices parts = {0}, command_of_key = {0};
    for (HgIndex command = 0; command < system->commands.count; command++) {
        const HgIndex key = intern_command(arena, keys, self, &system->commands.at[command], &parts);
        HG_EXTEND(arena, command_of_key, key, command);
    }
    for (HgIndex command = 0; command < system->commands.count; command++) {
        const HgIndex key = intern_command(arena, keys, NULL, &system->commands.at[command], &parts);
        if (key >= command_of_key.count)
            return false;
        preimages[command] = command_of_key.at[key];
    }
    return true;
}

/* Whether `latches` is a bijection that maps the values of each variable onto those of a variable. */
static bool preserves_variables(HgArena *arena, const HgSymbolicSystem *system, const HgIndex *latches)
{
    const size_t node_count = system->circuit->latch_count + 1;
    bool *is_image = HG_NEW(arena, bool, node_count);
    for (size_t node = 0; node < node_count; is_image[latches[node++]] = true)
        if (is_image[latches[node]] || latches[0] != 0)
            return false;
    const HgStateVariable **owners = HG_NEW(arena, const HgStateVariable *, 2 * node_count);
    HG_EACH (variable, system->variables)
        HG_EACH (value, variable->values)
            owners[*value] = variable;
    HG_EACH (variable, system->variables) {
        const HgStateVariable *image =
            owners[2 * latches[variable->values.at[0] / 2] + variable->values.at[0] % 2];
        HG_EACH (value, variable->values)
            if (image == NULL || image->values.count != variable->values.count ||
                owners[2 * latches[*value / 2] + *value % 2] != image)
                return false;
    }
    return true;
}

HgAutomorphism *hg_automorphism_new(HgArena *arena, const HgSymbolicSystem *system, const HgIndex *latches)
{
    HgIndex *commands = HG_NEW(arena, HgIndex, system->commands.count);
    HgAutomorphism *self = HG_NEW(arena, HgAutomorphism, 1);
    *self = (HgAutomorphism){.signals = {.circuit = system->circuit, .arena = arena, .compute = map_node},
                             .latches = latches,
                             .command_preimages = commands};
    HgArena *scratch = hg_arena_new_child(arena);
    const bool is_valid =
        preserves_variables(scratch, system, latches) && map_commands(scratch, system, self, commands);
    hg_arena_free(scratch);
    return is_valid ? self : NULL;
}

/* Adds orbit->buffer, unless the orbit has it. */
static void add_cube(HgOrbit *orbit, HgOrbitEdge edge)
{
    hg_budget_charge(hg_arena_get_budget(orbit->arena), 2 + (int64_t)orbit->buffer.count / 4);
    hg_indices_sort(orbit->buffer.at, orbit->buffer.count);
    if (HG_INTERN_VECTOR(orbit->cubes, orbit->buffer) == orbit->edges.count)
        HG_PUSH(orbit->arena, orbit->edges, edge);
}

HgOrbit *hg_orbit_new(HgArena *arena, HgAutomorphisms generators, HgSignals cube)
{
    HgOrbit *orbit = HG_NEW(arena, HgOrbit, 1);
    *orbit = (HgOrbit){.arena = arena,
                       .generators = generators,
                       .cubes = hg_intern_new(arena, 0),
                       .buffer = {HG_NEW(arena, HgSignal, cube.count + 1), cube.count, 0}};
    for (size_t i = 0; i < cube.count; i++)
        orbit->buffer.at[i] = cube.at[i];
    add_cube(orbit, (HgOrbitEdge){HG_NONE, HG_NONE});
    return orbit;
}

bool hg_orbit_get_cube(HgOrbit *orbit, size_t index, HgSignals *cube)
{
    while (index >= orbit->edges.count && orbit->expanded_count < orbit->edges.count) {
        const HgIndex source = (HgIndex)orbit->expanded_count++;
        const HgSignal *signals = hg_intern_get_key(orbit->cubes, source);
        for (HgIndex generator = 0; generator < orbit->generators.count; generator++) {
            bool moves = false;
            for (size_t i = 0; i < orbit->buffer.count; i++) {
                orbit->buffer.at[i] = map_signal(orbit->generators.at[generator], signals[i]);
                moves |= orbit->buffer.at[i] != signals[i];
            }
            if (moves)
                add_cube(orbit, (HgOrbitEdge){source, generator});
        }
    }
    if (index >= orbit->edges.count)
        return false;
    *cube = (HgSignals){(HgSignal *)hg_intern_get_key(orbit->cubes, (HgIndex)index), orbit->buffer.count, 0};
    return true;
}

HgSignals hg_list_signal_images(HgOrbit *orbit, size_t max_count)
{
    HgSignals images = {0}, cube;
    while (images.count < max_count && hg_orbit_get_cube(orbit, images.count, &cube))
        HG_PUSH(orbit->arena, images, cube.at[0]);
    return images;
}

HgSignal hg_build_union_of_images(HgArena *arena, HgCircuit *circuit, HgAutomorphisms generators,
                                  HgSignal signal)
{
    HgOrbit *orbit = hg_orbit_new(arena, generators, (HgSignals){&signal, 1, 0});
    return hg_circuit_build_any(circuit, hg_list_signal_images(orbit, SIZE_MAX));
}
