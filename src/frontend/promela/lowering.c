/* The storage of a program, and the rounds of its translation. */
#include "frontend/promela/lowering.h"

enum { MAX_NARROWINGS = 8, MAX_ROUND_WORK = 1 << 24, MAX_TOTAL_WORK = 1 << 28 };

void hg_pml_charge(HgPmlLowering *self, uint64_t work)
{
    hg_budget_charge(&self->context->budget, (int64_t)work);
    self->work += work;
    if (self->work > MAX_TOTAL_WORK || self->work - self->round_start_work > MAX_ROUND_WORK)
        hg_parse_fail(
            self->context,
            self->process != NULL ? self->process->proctype->location : (HgLocation){self->source, 0},
            "the translation of this model exceeds the limit of %d terms, or of %d in all its rounds",
            MAX_ROUND_WORK, MAX_TOTAL_WORK);
}

static int64_t find_first_channel_id(const HgPmlLowering *self, const HgPmlLeaf *leaf)
{
    size_t index = 0;
    while (self->groups.at[index]->leaf != leaf)
        index++;
    return self->groups.at[index]->first_id +
           (self->process != NULL ? self->process->instance * leaf->element_count : 0);
}

/* `run` assigns the parameters of a process, and the variables whose initialisers are not constants. The
 * parameters of an active process are 0, whatever the initialisers of their typedef. */
static void set_initial_value(HgPmlLowering *self, HgPmlCells *cells)
{
    const HgPmlVariable *scalar = hg_pml_leaf_get_scalar(cells->leaf);
    const bool is_started_by_run = self->process != NULL && self->process->pool != NULL;
    if (is_started_by_run &&
        (cells->leaf->path.at[0]->is_parameter ||
         (scalar->initial != NULL && !hg_pml_evaluate(self->arena, scalar->initial, NULL, &(int64_t){0}))))
        return;
    cells->has_initial = true;
    if (cells->leaf->path.at[0]->is_parameter)
        return;
    if (scalar->channel != NULL) {
        cells->initial = find_first_channel_id(self, cells->leaf);
        cells->initial_stride = 1;
    } else if (scalar->initial != NULL) {
        const HgExpr *value = hg_pml_wrap(self->arena, hg_pml_lower_expr(self, scalar->initial),
                                          scalar->type.low, scalar->type.high);
        if (value->op != HG_OP_CONST)
            hg_parse_fail(self->context, scalar->initial->location,
                          "this initial value divides by zero or has an index out of bounds");
        cells->initial = value->value;
    }
}

static void create_variables(HgPmlLowering *self, const HgPmlScope *scope, HgPmlCells ***table)
{
    *table = HG_NEW(self->facts, HgPmlCells *, scope->leaves.count);
    const char *prefix =
        self->process != NULL ? hg_arena_printf(self->facts, "%s.", self->process->name) : "";
    for (size_t i = 0; i < scope->leaves.count; i++) {
        const HgPmlLeaf *leaf = &scope->leaves.at[i];
        HgPmlCells cells = {.name = prefix,
                            .leaf = leaf,
                            .location = leaf->path.at[0]->location,
                            .type = hg_pml_leaf_get_scalar(leaf)->type,
                            .count = leaf->element_count,
                            .owner = self->process};
        hg_pml_charge(self, 16);
        set_initial_value(self, &cells);
        (*table)[i] = hg_pml_new_cells(self, cells);
    }
}

/* Exits change the pids of later processes, destroy local channels and variables, and leave labels. A claim
 * also counts them as steps. */
static bool observes_exits(const HgPmlLowering *self)
{
    const HgPmlProgram *program = self->program;
    bool result = self->claim != NULL || program->observes_pids ||
                  (program->exports_channels && program->has_local_channels);
    HG_EACH (pool, self->pools)
        result |= (*pool)->is_dynamic || (*pool)->proctype->has_observed_pid;
    HG_EACH (proctype, program->proctypes) {
        result |= ((*proctype)->end->label_flags & (HG_PML_LABEL_PROGRESS | HG_PML_LABEL_ACCEPT)) != 0;
        HG_EACH (variable, (*proctype)->locals.variables)
            result |= (*variable)->is_read_remotely && (*proctype)->end->is_reachable;
    }
    return result;
}

static void create_process_storage(HgPmlLowering *self, HgPmlProcess *process)
{
    const HgPmlProctype *proctype = process->proctype;
    self->process = process;
    create_variables(self, &proctype->locals, &process->locals);
    self->process = NULL;
    if (self->process_count != NULL && process->pool != NULL) {
        process->pid = hg_pml_new_internal_cells(self, hg_arena_printf(self->facts, "%s._pid", process->name),
                                                 self->process_count->type.high, 0);
        process->pid->has_initial = false;
        process->pid->range = hg_pml_get_initial_range(process->pid);
    }
    if (self->program->has_priorities && !proctype->is_claim)
        process->priority = hg_pml_new_internal_cells(
            self, hg_arena_printf(self->facts, "%s._priority", process->name), UINT8_MAX, proctype->priority);
    hg_pml_charge(self, proctype->nodes.count);
    process->state_of_node = HG_NEW(self->facts, HgIndex, proctype->nodes.count);
    process->is_boundary = HG_NEW(self->facts, bool, proctype->nodes.count);
    memset(process->state_of_node, 0xff, proctype->nodes.count * sizeof(HgIndex));
    if (process->pool != NULL)
        HG_PUSH(self->facts, process->states, {.node = proctype->entry});
    else
        hg_pml_intern_state(self, process, proctype->entry);
    process->exited_state = HG_NONE;
    if (self->process_count != NULL && proctype->end->is_reachable && !proctype->is_claim &&
        (process->pool == NULL || !process->pool->is_dynamic)) {
        process->exited_state = (HgIndex)process->states.count;
        HG_PUSH(self->facts, process->states, {0});
    }
}

static void create_storage(HgPmlLowering *self)
{
    const HgPmlProgram *program = self->program;
    const int64_t process_count = (int64_t)self->processes.count;
    hg_pml_create_channel_groups(self);
    create_variables(self, &program->globals, &self->globals);
    if (observes_exits(self))
        self->process_count = hg_pml_new_internal_cells(
            self, "_nr_pr", MIN(process_count, HG_PML_MAX_PROCESSES), (int64_t)program->active.count);
    if (program->reads_last_pid)
        self->last_pid = hg_pml_new_internal_cells(self, "_last", process_count, 0);
    if (self->claim != NULL)
        self->exclusive = hg_pml_new_internal_cells(self, "_exclusive", process_count, process_count);
    HG_EACH (entry, self->pools) {
        HgPmlPool *pool = *entry;
        pool->started_count = hg_pml_new_internal_cells(
            self, hg_arena_printf(self->facts, "%s._started", pool->processes.at[0]->name),
            (int64_t)pool->processes.count, 0);
        /* The search that bounds the pool explores only control states. */
        HG_EACH (group, self->groups)
            if (pool->is_dynamic && (*group)->capacity > 0)
                hg_pml_require_queue(self, *group, pool->proctype->location,
                                     "a proctype whose instances have no static bound");
    }
    HG_EACH (process, self->processes)
        create_process_storage(self, *process);
    const HgPmlChannelGroup *last = self->groups.count > 0 ? self->groups.at[self->groups.count - 1] : NULL;
    HG_EACH (cells, self->cells)
        if ((*cells)->type.kind == HG_PML_CHAN)
            (*cells)->type.high =
                MAX(last != NULL ? last->first_id + last->count - 1 : 0, (*cells)->range.high);
}

static void allocate_storage(HgPmlLowering *self)
{
    HG_EACH (cells, self->cells) {
        (*cells)->assigned = hg_pml_get_initial_range(*cells);
        if ((*cells)->owner == NULL)
            hg_pml_allocate_slots(self, *cells);
    }
    HG_EACH (group, self->groups)
        hg_pml_allocate_channels(self, *group);
    HG_EACH (process, self->processes) {
        const HgIndex index =
            hg_model_add_component(self->model, (*process)->name, NULL, 1, (*process)->proctype->location);
        HG_PUSH(self->arena, self->model->components.at[index].initial, 0);
        for (size_t i = 0; i < (*process)->proctype->locals.leaves.count; i++)
            if ((*process)->locals[i]->owner != NULL)
                hg_pml_allocate_slots(self, (*process)->locals[i]);
    }
}

static void run_round(HgPmlLowering *self)
{
    hg_arena_free(self->arena);
    self->arena = hg_arena_new_child(self->facts);
    self->model = hg_model_new(self->arena, self->source);
    self->round++;
    self->round_start_work = self->work;
    self->is_changed = self->has_mergeable_assignment = false;
    self->exhaustions = (__typeof__(self->exhaustions)){0};
    self->assertion_rules = (HgIndices){0};
    self->deadlocks[0].guard = self->deadlocks[1].guard = NULL;
    self->uncovered_receive = NULL;
    allocate_storage(self);
    HG_EACH (process, self->processes)
        hg_pml_lower_process(self, *process);
    hg_pml_add_properties(self);
}

/* At a fixpoint, replaces each widened range by the values that were assigned. False if none shrinks. */
static bool narrow_ranges(HgPmlLowering *self)
{
    bool is_narrowed = false;
    HG_EACH (entry, self->cells) {
        HgPmlCells *cells = *entry;
        const bool is_length = cells->is_in_channel && cells->has_initial;
        if (is_length || cells->is_never_widened ||
            (cells->assigned.low <= cells->range.low && cells->assigned.high >= cells->range.high))
            continue;
        cells->range = cells->assigned;
        is_narrowed = true;
    }
    return is_narrowed;
}

static void require_small_alphabets(HgPmlLowering *self)
{
    HG_EACH (group, self->groups)
        if ((*group)->capacity > 0 && hg_pml_has_large_alphabet(self, *group))
            hg_pml_require_queue(self, *group, hg_pml_leaf_get_scalar((*group)->leaf)->location,
                                 "a channel whose messages may have more than 65536 values");
}

static void run_to_fixpoint(HgPmlLowering *self)
{
    while (self->is_changed) {
        run_round(self);
        if (!self->is_changed && self->narrowing_count++ < MAX_NARROWINGS)
            self->is_changed = narrow_ranges(self);
        if (!self->is_changed)
            require_small_alphabets(self);
    }
    if (self->uncovered_receive != NULL)
        hg_parse_fail(self->context, self->uncovered_receive->location,
                      "`timeout`, `else`, `unless` or `atomic` depends on whether this receive is "
                      "executable. With --lossy or "
                      "--unbounded that is supported only if the options here accept every message of the "
                      "channel: add one that discards the others");
}

/* Sets self->merged, unless its rules add a fact. Then the model of `self` must be built again. */
static void lower_merged_rules(HgPmlLowering *self)
{
    HgPmlLowering *merged = HG_COPY(self->facts, HgPmlLowering, self, 1);
    merged->merges_assignments = true;
    merged->arena = hg_arena_new_child(self->facts);
    do
        run_round(merged);
    while (merged->is_changed);
    if (merged->round == self->round + 1) {
        self->merged = merged;
        return;
    }
    hg_arena_free(self->arena);
    *self = *merged;
    self->merges_assignments = false;
    self->is_changed = true;
}

const HgPmlLowering *hg_pml_lower_program(HgParseContext *context, const HgPmlProgram *program,
                                          const HgSource *source, HgChannelOptions options,
                                          const HgPmlProctype *claim, bool counts_claim)
{
    HgPmlLowering *self = HG_NEW(context->arena, HgPmlLowering, 1);
    uint32_t *pool_capacities = HG_NEW(context->arena, uint32_t, program->proctypes.count);
    for (;;) {
        *self = (HgPmlLowering){.context = context,
                                .program = program,
                                .source = source,
                                .options = options,
                                .claim = claim,
                                .counts_claim = counts_claim,
                                .pool_capacities = pool_capacities,
                                .facts = hg_arena_new_child(context->arena),
                                .is_changed = true,
                                .work = self->work,
                                .round_start_work = self->work};
        self->arena = hg_arena_new_child(self->facts);
        hg_pml_create_processes(self);
        create_storage(self);
        run_to_fixpoint(self);
        const HgPmlPool *pool = hg_pml_find_exhausted_pool(self);
        while (pool == NULL && self->has_mergeable_assignment && self->merged == NULL) {
            lower_merged_rules(self);
            run_to_fixpoint(self);
        }
        if (pool == NULL)
            return self;
        pool_capacities[pool->proctype->index] =
            MIN(2 * pool_capacities[pool->proctype->index], HG_PML_MAX_PROCESSES);
        hg_arena_free(self->facts);
    }
}
