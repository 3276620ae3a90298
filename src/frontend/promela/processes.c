/* Finds the processes of a program, by constant propagation through each one that can execute `run`.
 *
 * An abstract state is a node, the number of instances of each proctype that the process has started, and the
 * values of its tracked variables, which may be unknown. If the abstract states are few, they bound the
 * children of the process, and often determine their arguments. Otherwise the proctype of the child gets a
 * dynamic pool. */
#include "frontend/promela/lowering.h"

enum { MAX_ABSTRACT_STATES = 1 << 14, MAX_TRACKED = 64, INITIAL_POOL_CAPACITY = 4 };

typedef struct {
    HgPmlLowering *lowering;
    HgArena *arena;
    HgPmlProcess *process;
    HgPmlPool **dynamic_pools; /* by proctype */
    bool *reaches_run;         /* by node */
    HgIntern *states;          /* the node, the counts, the values */
    size_t width;
    bool tracks_arrays;
    uint32_t
        *min_counts; /* by proctype: the fewest children with which the process may be at a valid end state */
} Analysis;

static HgPmlProcess *add_process(HgPmlLowering *self, const HgPmlProctype *proctype, HgPmlPool *pool,
                                 const HgPmlProcess *parent)
{
    HgPmlProcess *process = HG_NEW(self->facts, HgPmlProcess, 1);
    *process = (HgPmlProcess){.proctype = proctype,
                              .index = (HgIndex)self->processes.count,
                              .root = parent != NULL ? parent->root : process,
                              .pool = pool,
                              .child_pools = HG_NEW(self->facts, HgPmlPool *, self->program->proctypes.count),
                              .may_start = pool == NULL};
    HG_EACH (other, self->processes)
        process->instance += (*other)->proctype == proctype;
    HG_PUSH(self->facts, self->processes, process);
    if (pool != NULL) {
        process->ordinal = (uint32_t)pool->processes.count;
        HG_PUSH(self->facts, pool->processes, process);
    }
    return process;
}

static HgPmlPool *add_pool(HgPmlLowering *self, const HgPmlProctype *proctype, bool is_dynamic)
{
    HgPmlPool *pool = HG_NEW(self->facts, HgPmlPool, 1);
    *pool = (HgPmlPool){.proctype = proctype, .is_dynamic = is_dynamic};
    HG_PUSH(self->facts, self->pools, pool);
    return pool;
}

static void make_dynamic(HgPmlLowering *self, const HgPmlProctype *proctype);

static void make_children_dynamic(HgPmlLowering *self, const HgPmlProctype *proctype)
{
    HG_EACH (node, proctype->nodes)
        if ((*node)->kind == HG_PML_NODE_RUN)
            make_dynamic(self, (*node)->value->proctype);
}

static void make_dynamic(HgPmlLowering *self, const HgPmlProctype *proctype)
{
    if (self->pool_capacities[proctype->index] > 0)
        return;
    self->pool_capacities[proctype->index] = INITIAL_POOL_CAPACITY;
    make_children_dynamic(self, proctype);
}

static bool is_static_run(const Analysis *self, const HgPmlNode *step)
{
    return step->kind == HG_PML_NODE_RUN && self->dynamic_pools[step->value->proctype->index] == NULL;
}

static void mark_nodes_before_run(Analysis *self)
{
    const HgPmlNodes *nodes = &self->process->proctype->nodes;
    self->reaches_run = HG_NEW(self->arena, bool, nodes->count);
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        hg_pml_charge(self->lowering, nodes->count / 4);
        for (size_t i = nodes->count; i-- > 0;)
            HG_EACH (choice, nodes->at[i]->choices)
                if (!self->reaches_run[i] &&
                    (is_static_run(self, choice->step) || self->reaches_run[choice->target->index]))
                    self->reaches_run[i] = is_changed = true;
    }
}

static void track_variables(Analysis *self, bool selects_arrays)
{
    HgPmlProcess *process = self->process;
    const HgPmlScope *const scopes[] = {&self->lowering->program->globals, &process->proctype->locals};
    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
        HG_EACH (entry, scopes[i]->variables) {
            HgPmlVariable *variable = *entry;
            const uint32_t value_count = process->tracked_value_count + MAX(variable->length, 1);
            if (!hg_pml_is_sole_writer(process->proctype, variable) || variable->type.kind >= HG_PML_CHAN ||
                (variable->length > 0) != selects_arrays || value_count > MAX_TRACKED)
                continue;
            HG_PUSH(self->lowering->facts, process->tracked, variable);
            process->tracked_value_count = value_count;
        }
}

static HgValue *get_values(const Analysis *self, HgValue *state)
{
    return state + 1 + self->lowering->program->proctypes.count;
}

static HgPmlValuation make_valuation(const Analysis *self, const HgValue *values)
{
    const HgPmlProcess *process = self->process;
    return (HgPmlValuation){process->tracked, values,
                            process->pool == NULL ? (HgValue)process->index : HG_ANY};
}

/* HG_ANY if unknown. */
static HgValue evaluate_in(const Analysis *self, const HgValue *values, const HgPmlExpr *expr)
{
    const HgPmlValuation known = make_valuation(self, values);
    int64_t value;
    return hg_pml_evaluate(self->arena, expr, &known, &value) ? (HgValue)value : HG_ANY;
}

static HgValue convert_value(const Analysis *self, HgValue value, const HgPmlVariable *variable)
{
    return value == HG_ANY ? HG_ANY
                           : (HgValue)hg_pml_wrap(self->arena, hg_expr_new_const(self->arena, value),
                                                  variable->type.low, variable->type.high)
                                 ->value;
}

static void set_value(const Analysis *self, HgValue *values, const HgPmlExpr *target, HgValue value)
{
    const HgPmlValuation known = make_valuation(self, values);
    const HgSpan span = hg_pml_locate_value(self->arena, target, &known);
    for (HgIndex i = 0; i < span.count; i++)
        values[span.first + i] = span.count == 1 ? convert_value(self, value, target->variable) : HG_ANY;
}

static void add_initial_state(const Analysis *self)
{
    const HgPmlProcess *process = self->process;
    HgValue *state = HG_NEW(self->arena, HgValue, self->width), *values = get_values(self, state);
    state[0] = (HgValue)process->proctype->entry->index;
    for (size_t i = 0; i < process->tracked_value_count; i++)
        values[i] = HG_ANY;
    for (size_t i = 0; i < process->proctype->parameters.count; i++)
        set_value(self, values, process->proctype->parameters.at[i],
                  process->arguments != NULL ? process->arguments[i] : 0);
    HgValue *element = values;
    HG_EACH (entry, process->tracked) {
        const HgPmlVariable *variable = *entry;
        const HgValue initial = variable->initial != NULL ? evaluate_in(self, values, variable->initial) : 0;
        for (uint32_t i = 0; i < MAX(variable->length, 1); i++, element++)
            if (!variable->is_parameter)
                *element = convert_value(
                    self, variable->initial_list != NULL ? (HgValue)variable->initial_list[i] : initial,
                    variable);
    }
    hg_intern(self->states, state, self->width * sizeof *state);
}

/* Keeps in `*joined`, which is NULL at first, the values on which all calls agree. */
static void join_values(HgArena *arena, HgValue **joined, const HgValue *values, size_t count)
{
    if (*joined == NULL)
        *joined = HG_COPY(arena, HgValue, values, count);
    for (size_t i = 0; i < count; i++)
        (*joined)[i] = (*joined)[i] == values[i] ? values[i] : HG_ANY;
}

/* False if there are too many processes. */
static bool record_run(const Analysis *self, const HgPmlNode *step, HgValue *state)
{
    HgPmlLowering *lowering = self->lowering;
    HgPmlProcess *process = self->process;
    const HgPmlExpr *run = step->value;
    HgPmlPool **pool = &process->child_pools[run->proctype->index];
    const uint32_t ordinal = (uint32_t)state[1 + run->proctype->index]++;
    *pool = *pool != NULL ? *pool : add_pool(lowering, run->proctype, false);
    if (ordinal == (*pool)->processes.count) {
        if (lowering->processes.count >= HG_PML_MAX_PROCESSES)
            return false;
        add_process(lowering, run->proctype, *pool, process);
    }
    HgValue *arguments = HG_NEW(self->arena, HgValue, run->args.count);
    for (size_t i = 0; i < run->args.count; i++)
        arguments[i] = evaluate_in(self, get_values(self, state), run->args.at[i]);
    join_values(lowering->facts, &(*pool)->processes.at[ordinal]->arguments, arguments, run->args.count);
    size_t index = 0;
    while (index < process->run_sites.count &&
           (process->run_sites.at[index].step != step || process->run_sites.at[index].ordinal != ordinal))
        index++;
    if (index == process->run_sites.count)
        HG_PUSH(lowering->facts, process->run_sites, {step, ordinal, NULL});
    join_values(lowering->facts, &process->run_sites.at[index].values, get_values(self, state),
                process->tracked_value_count);
    return true;
}

static bool may_take(const Analysis *self, const HgPmlNode *node, const HgPmlChoice *choice,
                     const HgValue *values)
{
    if (choice->step->kind == HG_PML_NODE_CONDITION && evaluate_in(self, values, choice->step->value) == 0)
        return false;
    HG_EACH (index, choice->inhibitors) {
        const HgPmlNode *step = node->choices.at[*index].step;
        const HgValue value =
            step->kind == HG_PML_NODE_CONDITION ? evaluate_in(self, values, step->value) : HG_ANY;
        if (value != 0 && value != HG_ANY && choice->step->kind != HG_PML_NODE_RECEIVE)
            return false;
    }
    return true;
}

static void apply_step(const Analysis *self, const HgPmlNode *step, HgValue *values)
{
    if (step->kind == HG_PML_NODE_ASSIGN || (step->kind == HG_PML_NODE_RUN && step->target != NULL))
        set_value(self, values, step->target, evaluate_in(self, values, step->value));
    HG_EACH (arg, step->args)
        if (step->kind == HG_PML_NODE_RECEIVE)
            set_value(self, values, *arg, HG_ANY);
}

/* Past the last `run`, every node counts as a valid end state, since the counts no longer change. */
static void update_min_counts(const Analysis *self, const HgValue *state)
{
    const HgPmlNode *node = self->process->proctype->nodes.at[state[0]];
    if (self->reaches_run[node->index] && !(node->label_flags & HG_PML_LABEL_END))
        return;
    for (size_t i = 0; i < self->lowering->program->proctypes.count; i++)
        self->min_counts[i] = MIN(self->min_counts[i], (uint32_t)state[1 + i]);
}

static void mark_required_children(const Analysis *self)
{
    const HgPmlProcess *process = self->process;
    for (size_t i = 0; i < self->lowering->program->proctypes.count; i++)
        if (process->child_pools[i] != NULL)
            HG_EACH (child, process->child_pools[i]->processes)
                (*child)->is_start_required = (process->pool == NULL || process->is_start_required) &&
                                              (*child)->ordinal < self->min_counts[i];
}

/* False if it has made a pool dynamic, or the arrays have too many values. */
static bool explore_states(Analysis *self)
{
    const HgPmlProctype *proctype = self->process->proctype;
    const size_t size = self->width * sizeof(HgValue);
    HgValue *state = HG_NEW(self->arena, HgValue, self->width);
    for (HgIndex index = 0; index < hg_intern_get_count(self->states); index++) {
        const HgValue *source = hg_intern_get_key(self->states, index);
        const HgPmlNode *node = proctype->nodes.at[source[0]];
        if (index == MAX_ABSTRACT_STATES) {
            if (!self->tracks_arrays)
                make_children_dynamic(self->lowering, proctype);
            return false;
        }
        update_min_counts(self, source);
        HG_EACH (choice, node->choices) {
            hg_pml_charge(self->lowering, 4 + self->width / 4);
            memcpy(state, source, size);
            if (!may_take(self, node, choice, get_values(self, state)))
                continue;
            if (is_static_run(self, choice->step) && !record_run(self, choice->step, state)) {
                make_dynamic(self->lowering, choice->step->value->proctype);
                return false;
            }
            apply_step(self, choice->step, get_values(self, state));
            state[0] = (HgValue)choice->target->index;
            if (self->reaches_run[choice->target->index])
                hg_intern(self->states, state, size);
            else
                update_min_counts(self, state);
        }
    }
    return true;
}

static bool analyze_process(HgPmlLowering *lowering, HgPmlProcess *process, HgPmlPool **dynamic_pools,
                            bool tracks_arrays)
{
    Analysis self = {.lowering = lowering,
                     .arena = hg_arena_new_child(lowering->context->scratch),
                     .process = process,
                     .dynamic_pools = dynamic_pools,
                     .tracks_arrays = tracks_arrays};
    bool is_bounded = true;
    mark_nodes_before_run(&self);
    if (self.reaches_run[process->proctype->entry->index]) {
        track_variables(&self, false);
        if (tracks_arrays)
            track_variables(&self, true);
        self.width = 1 + lowering->program->proctypes.count + process->tracked_value_count;
        self.states = hg_intern_new(self.arena, self.width * sizeof(HgValue));
        add_initial_state(&self);
        const size_t proctype_count = lowering->program->proctypes.count;
        self.min_counts =
            memset(HG_NEW(self.arena, uint32_t, proctype_count), 0xff, proctype_count * sizeof(uint32_t));
        is_bounded = explore_states(&self);
        mark_required_children(&self);
    }
    hg_arena_free(self.arena);
    return is_bounded;
}

static bool try_create_processes(HgPmlLowering *self, bool tracks_arrays)
{
    const HgPmlProgram *program = self->program;
    HgPmlPool **dynamic_pools = HG_NEW(self->facts, HgPmlPool *, program->proctypes.count);
    self->processes.count = self->pools.count = 0;
    HG_EACH (proctype, program->active)
        add_process(self, *proctype, NULL, NULL);
    HG_EACH (proctype, program->proctypes)
        if (self->pool_capacities[(*proctype)->index] > 0)
            dynamic_pools[(*proctype)->index] = add_pool(self, *proctype, true);
    for (size_t i = 0; i < self->processes.count; i++)
        if (!analyze_process(self, self->processes.at[i], dynamic_pools, tracks_arrays))
            return false;
    for (size_t i = 0; i < program->proctypes.count; i++)
        for (uint32_t count = 0; count < self->pool_capacities[i]; count++)
            add_process(self, program->proctypes.at[i], dynamic_pools[i], NULL);
    HG_EACH (process, self->processes)
        for (size_t i = 0; i < program->proctypes.count; i++)
            (*process)->child_pools[i] =
                dynamic_pools[i] != NULL ? dynamic_pools[i] : (*process)->child_pools[i];
    return true;
}

void hg_pml_create_processes(HgPmlLowering *self)
{
    for (bool tracks_arrays = true; !try_create_processes(self, tracks_arrays);)
        tracks_arrays = false;
    if (self->claim != NULL)
        add_process(self, self->claim, NULL, NULL);
    uint32_t *instance_counts = HG_NEW(self->facts, uint32_t, self->program->proctypes.count);
    HG_EACH (process, self->processes)
        instance_counts[(*process)->proctype->index]++;
    HG_EACH (entry, self->processes) {
        HgPmlProcess *process = *entry;
        const char *name = process->proctype->name;
        process->name = process->pool != NULL && process->pool->is_dynamic
                            ? hg_arena_printf(self->facts, "%s(%u)", name, process->ordinal + 1)
                        : instance_counts[process->proctype->index] > 1
                            ? hg_arena_printf(self->facts, "%s[%u]", name, process->index)
                            : name;
    }
}
