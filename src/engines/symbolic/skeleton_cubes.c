#include "engines/symbolic/skeleton_cubes.h"

/* The signals of a state, as 0 and 1. */
typedef struct {
    HgNodeMap values;
    const uint64_t *latches;
} StateEvaluator;

static HgIndex evaluate_node(HgNodeMap *map, HgIndex node)
{
    if (node <= map->circuit->latch_count)
        return node != 0 && ((StateEvaluator *)map)->latches[node] != 0;
    const HgGate gate = map->circuit->nodes.at[node];
    uint32_t true_count = 0;
    HG_EACH (input, gate)
        true_count += hg_node_map_apply(map, *input);
    return true_count >= gate.threshold;
}

/* The value of a signal after a command, as a signal before it. */
typedef struct {
    HgNodeMap signals;
    const HgSymbolicSystem *system;
    HgIndex command;
} Substitution;

static HgIndex substitute_node(HgNodeMap *map, HgIndex node)
{
    const Substitution *self = (const Substitution *)map;
    if (node <= map->circuit->latch_count) {
        HG_EACH (write, self->system->writes[node])
            if (write->command == self->command)
                return write->next;
        return 2 * node;
    }
    const HgGate gate = map->circuit->nodes.at[node];
    HgSignals inputs = {0};
    HG_EACH (input, gate)
        HG_PUSH(map->arena, inputs, hg_node_map_apply(map, *input));
    return hg_circuit_build_threshold(map->circuit, gate.threshold, inputs.at, inputs.count);
}

typedef struct {
    HgArena *arena;
    const HgSkeletonSearch *search;
    StateEvaluator state;
    Substitution next;
    HgIntern *justified; /* nodes, in order of discovery */
} StepLifter;

static StepLifter create_lifter(HgArena *arena, const HgSkeletonSearch *search, const HgSkeletonStep *step)
{
    const HgSymbolicSystem *system = search->limit->cnf->system;
    return (StepLifter){
        arena,
        search,
        {{.circuit = system->circuit, .arena = arena, .compute = evaluate_node}, step->state},
        {{.circuit = system->circuit, .arena = arena, .compute = substitute_node}, system, step->command},
        hg_intern_new(arena, sizeof(HgIndex))};
}

static void require_signal(StepLifter *self, HgSignal signal)
{
    hg_intern(self->justified, &(HgIndex){signal / 2}, sizeof(HgIndex));
}

static void require_atom(StepLifter *self, HgIndex index)
{
    const HgLimitAtom *atom = &self->search->limit->atoms.at[index];
    const HgSignal signal = hg_step_predicate_get_signal(atom->predicate, self->next.command);
    require_signal(self, atom->is_fall
                             ? hg_circuit_build_and(self->next.signals.circuit, signal,
                                                    hg_node_map_apply(&self->next.signals, signal ^ 1))
                             : signal);
}

/* The latch literals that give the required signals their values. */
static HgSignals justify_signals(StepLifter *self, HgArena *arena)
{
    const HgCircuit *circuit = self->state.values.circuit;
    HgSignals cube = {0};
    for (HgIndex i = 0; i < hg_intern_get_count(self->justified); i++) {
        const HgIndex node = *(const HgIndex *)hg_intern_get_key(self->justified, i);
        const HgIndex value = hg_node_map_apply(&self->state.values, 2 * node);
        const HgGate gate = circuit->nodes.at[node];
        if (node != 0 && node <= circuit->latch_count)
            HG_PUSH(arena, cube, 2 * node + !value);
        uint32_t missing_count = value ? gate.threshold : gate.count - gate.threshold + 1;
        HG_EACH (input, gate)
            missing_count -= missing_count > 0 && hg_node_map_apply(&self->state.values, *input) == value &&
                             hg_intern_find(self->justified, &(HgIndex){*input / 2}, sizeof node) != HG_NONE;
        HG_EACH (input, gate) {
            const HgIndex known_count = hg_intern_get_count(self->justified);
            if (missing_count > 0 && hg_node_map_apply(&self->state.values, *input) == value)
                require_signal(self, *input);
            missing_count -= hg_intern_get_count(self->justified) - known_count;
        }
    }
    return cube;
}

/* Removes from `required` the atoms that `step` satisfies, and returns the cube of `step`. */
static HgSignals lift_step(HgArena *arena, const HgSkeletonSearch *search, const HgSkeletonStep *step,
                           HgIndices *required)
{
    StepLifter lifter = create_lifter(hg_arena_new_child(arena), search, step);
    require_signal(&lifter, lifter.next.system->commands.at[step->command].guard);
    size_t kept_count = 0;
    HG_EACH (atom, *required) {
        if (hg_bit_set_has(step->atoms, *atom))
            require_atom(&lifter, *atom);
        else
            required->at[kept_count++] = *atom;
    }
    required->count = kept_count;
    HG_EACH (atom, search->forbidden)
        require_atom(&lifter, *atom);
    const HgSignals cube = justify_signals(&lifter, arena);
    hg_arena_free(lifter.arena);
    return cube;
}

static bool is_true_in(const uint64_t *state, HgSignal literal)
{
    return (state[literal / 2] != 0) != (literal & 1);
}

static bool is_constant(const HgSkeletonSearch *search, HgSignal literal)
{
    HG_EACH (step, search->steps)
        if (!is_true_in((*step)->state, literal))
            return false;
    return true;
}

/* The latch literals of the slots and cells that are true in `state`. */
static HgSignals list_literals(HgArena *arena, const HgSymbolicSystem *system, const uint64_t *state)
{
    HgSignals literals = {0};
    HG_EACH (variable, system->variables)
        HG_EACH (value, variable->values)
            if (variable->flag.word.count == 0 && *value % 2 == 0)
                HG_PUSH(arena, literals, *value ^ !is_true_in(state, *value));
    return literals;
}

/* `literals` is sorted. */
static HgFeatureCube convert_cube(HgArena *arena, const HgSymbolicSystem *system, HgSignals literals)
{
    HgFeatureCube cube = {0};
    for (HgIndex variable = 0; variable < system->variables.count; variable++) {
        const HgFeature feature = {.values = system->variables.at[variable].values};
        uint64_t values = hg_feature_get_domain(&feature);
        for (size_t value = 0; value < feature.values.count; value++) {
            if (hg_indices_find(literals.at, literals.count, feature.values.at[value]) != HG_NONE)
                values &= UINT64_C(1) << value;
            if (hg_indices_find(literals.at, literals.count, feature.values.at[value] ^ 1) != HG_NONE)
                values &= ~(UINT64_C(1) << value);
        }
        if (values != hg_feature_get_domain(&feature))
            HG_PUSH(arena, cube, {variable, values});
    }
    return cube;
}

HgFeatureCubes hg_lift_skeleton(HgArena *arena, HgSkeletonSearch *search, bool fixes_all)
{
    const HgSymbolicSystem *system = search->limit->cnf->system;
    HgIndices required = {HG_COPY(arena, HgIndex, search->required.at, search->required.count),
                          search->required.count, 0};
    HgCubes cubes = {0};
    HgSignals used = {0}, constants = {0};
    HG_EACH (step, search->steps) {
        HG_PUSH(arena, cubes, lift_step(arena, search, *step, &required));
        HG_APPEND(arena, used, cubes.at[cubes.count - 1]);
    }
    hg_indices_normalize(&used);
    const HgSignals literals = list_literals(arena, system, search->steps.at[0]->state);
    HG_EACH (literal, literals)
        if ((fixes_all || hg_indices_find(used.at, used.count, *literal) != HG_NONE) &&
            is_constant(search, *literal))
            HG_PUSH(arena, constants, *literal);
    HgFeatureCubes result = {0};
    HG_EACH (cube, cubes) {
        HG_APPEND(arena, *cube, constants);
        hg_indices_normalize(cube);
        HG_PUSH(arena, result, convert_cube(arena, system, *cube));
    }
    return result;
}

/* Whether a step without a finite atom has `cube` in frame `frame`, and lacks one of `literals` in the other.
 */
static bool can_cross(HgSkeletonSearch *search, HgArena *arena, size_t frame, HgSignals cube,
                      HgSignals literals)
{
    HgCnf *cnf = search->limit->cnf;
    HgIndices assumptions = {0}, clause = {0};
    const HgCnfLiteral activation = hg_cnf_add_variable(cnf);
    HG_PUSH(arena, clause, activation ^ 1);
    HG_EACH (literal, literals)
        HG_PUSH(arena, clause, hg_cnf_encode_signal(cnf, !frame, *literal ^ 1));
    hg_sat_add_clause(search->solver, clause.at, clause.count);
    search->finite_literals.at[0] = activation;
    HG_APPEND(arena, assumptions, search->finite_literals);
    HG_EACH (literal, cube)
        HG_PUSH(arena, assumptions, hg_cnf_encode_signal(cnf, frame, *literal));
    return hg_sat_solve(search->solver, assumptions);
}

/* A literal of `cube` that is false in some state of the skeleton, or HG_NONE. */
static HgSignal find_separating_literal(const HgSkeletonSearch *search, HgSignals cube)
{
    HG_EACH (literal, cube)
        if (!is_constant(search, *literal))
            return *literal;
    return HG_NONE;
}

/* The largest subset of `cube` that no step crosses from frame `frame`. It is empty if it does not
 * separate the skeleton. */
static HgSignals find_closed_subcube(HgSkeletonSearch *search, HgArena *arena, size_t frame, HgSignals cube)
{
    while (find_separating_literal(search, cube) != HG_NONE) {
        if (!can_cross(search, arena, frame, cube, cube))
            return cube;
        HgSignals kept = {0};
        HG_EACH (literal, cube)
            if (hg_sat_get_value(search->solver, hg_cnf_encode_signal(search->limit->cnf, !frame, *literal)))
                HG_PUSH(arena, kept, *literal);
        cube = kept;
    }
    return (HgSignals){0};
}

/* A separating literal of the closed `cube`, with the literals that keep it closed. */
static HgSignals minimize_barrier(HgSkeletonSearch *search, HgArena *arena, size_t frame, HgSignals cube)
{
    HgSignals barrier = {0};
    HG_PUSH(search->arena, barrier, find_separating_literal(search, cube));
    for (size_t known_count = 0; known_count < barrier.count;) {
        known_count = barrier.count;
        HgSignals ordered = {0};
        HG_APPEND(arena, ordered, barrier);
        HG_APPEND(arena, ordered, cube);
        can_cross(search, arena, frame, ordered, barrier);
        HG_EACH (literal, cube)
            if (hg_sat_is_in_core(search->solver, hg_cnf_encode_signal(search->limit->cnf, frame, *literal)))
                HG_PUSH(search->arena, barrier, *literal);
        hg_indices_normalize(&barrier);
    }
    return barrier;
}

static const uint64_t *compute_successor(HgArena *arena, const HgSkeletonSearch *search,
                                         const HgSkeletonStep *step)
{
    StepLifter lifter = create_lifter(arena, search, step);
    const HgSymbolicSystem *system = lifter.next.system;
    uint64_t *successor = HG_COPY(arena, uint64_t, step->state, system->circuit->latch_count + 1);
    HG_EACH (update, system->commands.at[step->command].updates)
        successor[update->latch / 2] = hg_node_map_apply(&lifter.state.values, update->next);
    return successor;
}

HgSignals hg_find_barrier(HgSkeletonSearch *search)
{
    HgArena *scratch = hg_arena_new_child(search->arena);
    const HgSymbolicSystem *system = search->limit->cnf->system;
    bool *is_flag = HG_NEW(scratch, bool, system->circuit->latch_count + 1);
    HG_EACH (variable, system->flag_variables)
        is_flag[system->variables.at[*variable].values.at[0] / 2] = true;
    HgSignals barrier = {0};
    for (size_t i = 0; i < 2 * search->steps.count && barrier.count == 0; i++) {
        const size_t frame = i / search->steps.count;
        const HgSkeletonStep *step = search->steps.at[i % search->steps.count];
        const uint64_t *state = frame == 0 ? compute_successor(scratch, search, step) : step->state;
        HgSignals cube = {0};
        HG_EACH (update, system->commands.at[step->command].updates)
            if (!is_flag[update->latch / 2])
                HG_PUSH(scratch, cube, update->latch ^ !is_true_in(state, update->latch));
        cube = find_closed_subcube(search, scratch, frame, cube);
        if (cube.count > 0)
            barrier = minimize_barrier(search, scratch, frame, cube);
    }
    hg_arena_free(scratch);
    return barrier;
}
