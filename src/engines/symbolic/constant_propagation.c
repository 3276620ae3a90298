#include "engines/symbolic/constant_propagation.h"

typedef struct {
    HgArena *arena;
    const HgSymbolicSystem *system;
    const HgSimulation *simulation; /* for its list of gates */
    const HgSignal *constants;
    HgSignal *equivalents; /* for each node, under the current assumption: a signal that it equals */
    bool *is_read;         /* for each node */
} Cofactor;

static HgSignal get_equivalent(const Cofactor *self, HgSignal signal)
{
    return self->equivalents[signal / 2] ^ (signal & 1);
}

static Cofactor create_cofactor(HgArena *arena, const HgSymbolicSystem *system)
{
    return (Cofactor){.arena = arena,
                      .system = system,
                      .simulation = hg_simulation_new_with_outputs(arena, system, (HgSignals){0}),
                      .equivalents = HG_NEW(arena, HgSignal, system->circuit->nodes.count),
                      .is_read = HG_NEW(arena, bool, system->circuit->nodes.count)};
}

/* Computes the equivalents of the gates from those of the latches. A gate that one input decides equals it.
 */
static void propagate_constants(Cofactor *self)
{
    const HgCircuit *circuit = self->system->circuit;
    hg_budget_charge(self->simulation->budget, 4 * self->simulation->cost);
    HG_EACH (node, self->simulation->gates) {
        const HgGate gate = circuit->nodes.at[*node];
        uint32_t true_count = 0, open_count = 0;
        HgSignal open_input = HG_SIGNAL_FALSE;
        HG_EACH (input, gate) {
            const HgSignal signal = get_equivalent(self, *input);
            true_count += signal == HG_SIGNAL_TRUE;
            open_count += signal > HG_SIGNAL_TRUE;
            open_input = MAX(open_input, signal);
        }
        self->equivalents[*node] = true_count >= gate.threshold               ? HG_SIGNAL_TRUE
                                   : true_count + open_count < gate.threshold ? HG_SIGNAL_FALSE
                                   : open_count == 1                          ? open_input
                                                                              : 2 * *node;
    }
}

static void assign_value(Cofactor *self, const HgStateVariable *variable, size_t value)
{
    for (size_t i = 0; i < variable->values.count; i++)
        self->equivalents[variable->values.at[i] / 2] = (i == value) ^ (variable->values.at[i] & 1);
}

const HgSignal *hg_find_constant_latches(HgArena *arena, const HgSymbolicSystem *system)
{
    Cofactor self = create_cofactor(arena, system);
    HG_EACH (variable, system->variables) {
        assign_value(&self, variable, (size_t)__builtin_ctzll(variable->initial_values));
        if (__builtin_popcountll(variable->initial_values) > 1)
            HG_EACH (value, variable->values)
                self.equivalents[*value / 2] = *value & ~1U;
    }
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        propagate_constants(&self);
        HG_EACH (command, system->commands) {
            if (get_equivalent(&self, command->guard) == HG_SIGNAL_FALSE)
                continue;
            HG_EACH (update, command->updates) {
                const HgSignal value = get_equivalent(&self, update->latch);
                if (value != update->latch && value != get_equivalent(&self, update->next)) {
                    self.equivalents[update->latch / 2] = update->latch;
                    is_changed = true;
                }
            }
        }
    }
    return self.equivalents;
}

/* The set of values that a command may give to `variable`, from the assumed one. */
static uint64_t find_next_values(const Cofactor *self, const HgStateVariable *variable)
{
    uint64_t values = 0;
    for (size_t i = 0; i < variable->values.count; i++) {
        const HgSignal value = variable->values.at[i];
        HG_EACH (write, self->system->writes[value / 2])
            if (get_equivalent(self, self->system->commands.at[write->command].guard) != HG_SIGNAL_FALSE &&
                get_equivalent(self, write->next ^ (value & 1)) != HG_SIGNAL_FALSE)
                values |= UINT64_C(1) << i;
    }
    return values;
}

/* Marks the nodes on which the target, or the guard of a command that may change the state, depends. */
static void mark_read_nodes(Cofactor *self)
{
    const HgSymbolicSystem *system = self->system;
    memset(self->is_read, 0, system->circuit->nodes.count * sizeof *self->is_read);
    self->is_read[get_equivalent(self, system->target) / 2] = true;
    HG_EACH (command, system->commands) {
        const HgIndex guard = get_equivalent(self, command->guard) / 2;
        for (size_t i = 0; guard != 0 && !self->is_read[guard] && i < command->updates.count; i++)
            self->is_read[guard] = get_equivalent(self, command->updates.at[i].next) !=
                                   get_equivalent(self, command->updates.at[i].latch);
    }
    for (size_t i = self->simulation->gates.count; i-- > 0;)
        if (self->is_read[self->simulation->gates.at[i]])
            HG_EACH (input, system->circuit->nodes.at[self->simulation->gates.at[i]])
                self->is_read[get_equivalent(self, *input) / 2] = true;
}

static HgIndex get_flag_node(const HgSymbolicSystem *system, size_t flag)
{
    return system->variables.at[system->flag_variables.at[flag]].values.at[true] / 2;
}

/* `reading_values` is scratch space: for each flag, the set of values at which it is read. */
static void add_dead_flags(Cofactor *self, const HgStateVariable *variable, uint64_t *reading_values,
                           HgImpliedFlags *dead_flags)
{
    const size_t flag_count = self->system->flag_variables.count, value_count = variable->values.count;
    uint64_t later_values[HG_MAX_VARIABLE_VALUES];
    memset(reading_values, 0, flag_count * sizeof *reading_values);
    for (size_t value = 0; value < value_count; value++) {
        later_values[value] = 0;
        if ((self->constants[variable->values.at[value] / 2] ^ (variable->values.at[value] & 1)) <=
            HG_SIGNAL_TRUE)
            continue;
        memcpy(self->equivalents, self->constants,
               (self->system->circuit->latch_count + 1) * sizeof(HgSignal));
        assign_value(self, variable, value);
        propagate_constants(self);
        later_values[value] = UINT64_C(1) << value | find_next_values(self, variable);
        mark_read_nodes(self);
        for (size_t flag = 0; flag < flag_count; flag++)
            reading_values[flag] |= (uint64_t)self->is_read[get_flag_node(self->system, flag)] << value;
    }
    /* Warshall's transitive closure. */
    for (size_t intermediate = 0; intermediate < value_count; intermediate++)
        for (size_t value = 0; value < value_count; value++)
            later_values[value] |= later_values[value] >> intermediate & 1 ? later_values[intermediate] : 0;
    for (size_t value = 0; value < value_count; value++)
        for (size_t flag = 0; later_values[value] != 0 && flag < flag_count; flag++)
            if ((reading_values[flag] & later_values[value]) == 0 && reading_values[flag] != 0)
                HG_PUSH(self->arena, *dead_flags,
                        {variable->values.at[value], get_flag_node(self->system, flag)});
}

HgImpliedFlags hg_find_dead_messages(HgArena *arena, const HgSymbolicSystem *system,
                                     const HgSignal *constants)
{
    Cofactor self = create_cofactor(arena, system);
    self.constants = constants;
    uint64_t *reading_values = HG_NEW(arena, uint64_t, system->flag_variables.count + 1);
    HgImpliedFlags dead_flags = {0};
    HG_EACH (variable, system->variables)
        if (variable->flag.word.count == 0)
            add_dead_flags(&self, variable, reading_values, &dead_flags);
    return dead_flags;
}
