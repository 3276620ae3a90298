/* The effect of one statement on the current path. */
#include "frontend/promela/lowering.h"

enum { MAX_CONTINUED_RUNS = 8 };

static void append_path(HgPmlLowering *self, HgPmlPaths *out)
{
    HG_PUSH(self->arena, *out, self->path);
}

/* Leaves self->path as it is. */
static void append_fault(HgPmlLowering *self, const HgExpr *condition, const HgPmlPool *exhausted_pool,
                         HgPmlPaths *out)
{
    const HgPmlPath base = self->path;
    self->path.is_fault = true;
    self->path.exhausted_pool = exhausted_pool;
    if (hg_pml_add_guard(self, condition))
        append_path(self, out);
    self->path = base;
}

/* On an open channel, `empty` is an action. Returns false if `expr` is constantly false. */
static bool require_condition(HgPmlLowering *self, const HgPmlExpr *expr, HgPmlPaths *out)
{
    if (hg_pml_has_open_channels(self) && expr->kind == HG_PML_AND) {
        HG_EACH (conjunct, expr->args)
            if (!require_condition(self, *conjunct, out))
                return false;
        return true;
    }
    if (!hg_pml_has_open_channels(self) || expr->kind != HG_PML_EMPTY)
        return hg_pml_add_guard(self, hg_pml_lower_condition(self, expr));
    const HgPmlChannelCases cases = hg_pml_resolve_channel(self, expr->args.at[0], 0, SIZE_MAX);
    self->path.needs_new_rule |= self->path.executed != NULL;
    append_fault(self, cases.is_invalid, NULL, out);
    HG_EACH (channel, cases)
        if (channel->group->capacity > 0)
            hg_pml_add_transfer(self, HG_ACTION_EMPTY, channel, NULL, channel->condition, expr->location);
    return hg_pml_add_guard(self, hg_pml_make_not(self, cases.is_invalid));
}

/* Whether a value that `step` sends may fault. A rule on a channel of the model would evaluate it even while
 * the channel is full. */
static bool may_message_fault(HgPmlLowering *self, const HgPmlNode *step)
{
    HG_EACH (arg, step->args)
        if (step->kind == HG_PML_NODE_SEND && hg_pml_may_fault(hg_pml_lower_expr(self, *arg)))
            return true;
    return false;
}

static void lower_transfer(HgPmlLowering *self, const HgPmlNode *step, HgPmlPaths *out)
{
    const HgPmlChannelCases cases = hg_pml_resolve_step_channel(self, step);
    const HgPmlPath base = self->path;
    append_fault(self, cases.is_invalid, NULL, out);
    HG_EACH (channel, cases) {
        HgPmlChannelGroup *group = channel->group;
        self->path = base;
        if (!hg_pml_add_guard(self, channel->condition))
            continue;
        if (group->capacity == 0) {
            if (step->kind == HG_PML_NODE_SEND)
                hg_pml_send_rendezvous(self, channel, step, out);
            continue;
        }
        if (step->is_unordered || step->is_peek ||
            (!hg_pml_has_open_channels(self) && (base.executed != NULL || may_message_fault(self, step))))
            hg_pml_require_queue(self, group, step->location,
                                 step->is_peek                    ? "`?<...>`"
                                 : step->kind == HG_PML_NODE_SEND ? "`!!`"
                                                                  : "`\?\?`");
        (group->lengths != NULL ? hg_pml_transfer_queue : hg_pml_transfer_letter)(self, channel, step, out);
    }
}

/* Adds the known values of `site` to the stores of self->path. False if they contradict its constants. */
static bool assume_site_values(HgPmlLowering *self, const HgPmlRunSite *site)
{
    for (size_t i = 0, position = 0; i < self->process->tracked.count; i++) {
        const HgPmlVariable *variable = self->process->tracked.at[i];
        HgPmlCells *cells =
            (variable->owner != NULL ? self->process->locals : self->globals)[variable->first_leaf];
        for (uint32_t offset = 0; offset < cells->count; offset++, position++) {
            if (site->values[position] == HG_ANY)
                continue;
            const HgPmlStore assumption = {self->path.stores, cells, hg_pml_make_const(self, offset),
                                           hg_pml_make_const(self, site->values[position])};
            const HgExpr *value = hg_pml_read(self, cells, assumption.offset);
            if (value->op == HG_OP_CONST && value->value != site->values[position])
                return false;
            if (value->op != HG_OP_CONST)
                self->path.stores = HG_COPY(self->arena, HgPmlStore, &assumption, 1);
        }
    }
    return true;
}

/* The arguments of `run`, simplified by what the analysis of its site knows; or NULL if self->path does not
 * reach `site`. That may be NULL. */
static const HgExpr *const *lower_arguments(HgPmlLowering *self, const HgPmlExpr *run,
                                            const HgPmlRunSite *site)
{
    const HgPmlStore *stores = self->path.stores;
    if (site != NULL && !assume_site_values(self, site))
        return NULL;
    const HgExpr **args = HG_NEW(self->arena, const HgExpr *, run->args.count + 1);
    for (size_t i = 0; i < run->args.count; i++)
        args[i] = hg_pml_lower_stored_value(self, run->args.at[i]);
    self->path.stores = stores;
    return args;
}

static void initialize_locals(HgPmlLowering *self, const HgPmlProcess *child, const HgExpr *const *args)
{
    const HgPmlProcess *parent = self->process;
    const HgPmlProctype *proctype = child->proctype;
    self->process = child;
    for (size_t i = 0; i < proctype->parameters.count; i++)
        hg_pml_assign_variable(self, proctype->parameters.at[i], args[i]);
    for (size_t i = 0; i < proctype->locals.leaves.count; i++) {
        HgPmlCells *cells = child->locals[i];
        if (cells->has_initial || cells->leaf->path.at[0]->is_parameter)
            continue;
        const HgExpr *value = hg_pml_lower_expr(self, hg_pml_leaf_get_scalar(cells->leaf)->initial);
        for (uint32_t offset = 0; offset < cells->count; offset++)
            hg_pml_assign(self, cells, hg_pml_make_const(self, offset), value);
    }
    self->process = parent;
}

static void start_process(HgPmlLowering *self, const HgPmlNode *step, HgPmlProcess *child,
                          const HgPmlRunSite *site, HgPmlPaths *out)
{
    if (!hg_pml_add_guard(self, hg_pml_make_equal(self, hg_pml_read(self, child->pool->started_count, NULL),
                                                  child->ordinal)))
        return;
    const HgExpr *const *args = lower_arguments(self, step->value, site);
    if (args == NULL)
        return;
    self->is_changed |= !child->may_start;
    child->may_start = true;
    hg_pml_assign(self, child->pool->started_count, NULL, hg_pml_make_const(self, child->ordinal + 1));
    if (self->process_count != NULL) {
        /* Wrapping changes no value, since `child` is not yet counted. */
        const HgExpr *count = hg_pml_read(self, self->process_count, NULL);
        const int64_t max_pid = self->process_count->type.high - 1;
        const HgExpr *pid = hg_pml_wrap(self->arena, count, MIN(count->low, max_pid), max_pid);
        hg_pml_assign(self, child->pid, NULL, pid);
        hg_pml_assign(self, self->process_count, NULL,
                      hg_pml_apply_constant(self->arena, HG_PML_ADD, pid, 1));
    }
    if (child->priority != NULL)
        hg_pml_assign(self, child->priority, NULL, hg_pml_make_const(self, step->value->value));
    initialize_locals(self, child, args);
    if (step->target != NULL)
        hg_pml_assign_variable(self, step->target, hg_pml_read_pid(self, child));
    append_path(self, out);
}

static void lower_run(HgPmlLowering *self, const HgPmlNode *step, HgPmlPaths *out)
{
    const HgPmlPool *pool = self->process->child_pools[step->value->proctype->index];
    if (pool == NULL)
        return;
    if (self->process_count != NULL) {
        const HgExpr *is_at_limit =
            hg_pml_make_equal(self, hg_pml_read(self, self->process_count, NULL), HG_PML_MAX_PROCESSES);
        append_fault(self, is_at_limit, NULL, out);
        hg_pml_add_guard(self, hg_pml_make_not(self, is_at_limit));
    }
    const HgPmlPath base = self->path;
    if (pool->is_dynamic) {
        /* Every instance is started in the first round, so that the ranges converge together. */
        hg_pml_assign(self, pool->started_count, NULL,
                      hg_expr_new_temporary(self->arena, 0, 0, (int64_t)pool->processes.count));
        self->path = base;
        append_fault(self,
                     hg_pml_make_equal(self, hg_pml_read(self, pool->started_count, NULL),
                                       (int64_t)pool->processes.count),
                     pool, out);
        HG_EACH (child, pool->processes) {
            self->path = base;
            start_process(self, step, *child, NULL, out);
        }
        return;
    }
    const HgExpr *started_count = hg_pml_read(self, pool->started_count, NULL);
    const size_t first = out->count;
    HG_EACH (site, self->process->run_sites) {
        self->path = base;
        if (site->step == step && (started_count->op != HG_OP_CONST || started_count->value == site->ordinal))
            start_process(self, step, pool->processes.at[site->ordinal], site, out);
    }
    /* Each of these paths would otherwise unroll the rest of the loop that starts the instances. */
    for (size_t i = first; i < out->count && out->count - first > MAX_CONTINUED_RUNS; i++)
        out->at[i].is_large = true;
}

/* set_priority() faults on a value outside 1..255. An assignment to `_priority` wraps it. */
static void set_priority(HgPmlLowering *self, const HgPmlNode *step)
{
    const HgExpr *pid = hg_pml_lower_expr(self, step->target), *value = hg_pml_lower_expr(self, step->value);
    if (step->kind == HG_PML_NODE_SET_PRIORITY)
        value = hg_expr_new_check(self->arena, value, 1, UINT8_MAX, HG_FAULT_RANGE, step->location);
    HG_EACH (entry, self->processes) {
        const HgPmlProcess *process = *entry;
        if (process->priority == NULL || !process->may_start)
            continue;
        const HgExpr *is_meant = hg_pml_apply(self->arena, HG_PML_EQUAL, pid, hg_pml_read_pid(self, process));
        if (!hg_expr_is_const(is_meant, false))
            hg_pml_assign(self, process->priority, NULL,
                          hg_pml_new_conditional(
                              self->arena, hg_pml_make_and(self, is_meant, hg_pml_test_alive(self, process)),
                              value, hg_pml_read(self, process->priority, NULL)));
    }
}

void hg_pml_lower_step(HgPmlLowering *self, const HgPmlNode *step, HgPmlPaths *out)
{
    switch (step->kind) {
    case HG_PML_NODE_CONDITION: {
        const uint32_t fault_count = self->path.fault_count;
        if (require_condition(self, step->value, out))
            break;
        /* A conjunct before the false one can still fault. */
        if (self->path.fault_count == fault_count)
            return;
        self->path.is_fault = true;
        break;
    }
    case HG_PML_NODE_ASSIGN:
        hg_pml_assign_variable(self, step->target, hg_pml_lower_stored_value(self, step->value));
        break;
    case HG_PML_NODE_ASSERT: {
        /* A process also continues past a false assertion, as under `pan -A`. A claim ends there. */
        const HgExpr *condition = hg_pml_lower_condition(self, step->value);
        self->path.is_assertion_fault = true;
        append_fault(self, hg_pml_make_not(self, condition), NULL, out);
        self->path.is_assertion_fault = false;
        if (self->process->proctype->is_claim && !hg_pml_add_guard(self, condition))
            return;
        break;
    }
    case HG_PML_NODE_SEND:
    case HG_PML_NODE_RECEIVE:
        lower_transfer(self, step, out);
        return;
    case HG_PML_NODE_RUN:
        lower_run(self, step, out);
        return;
    case HG_PML_NODE_SET_PRIORITY:
    case HG_PML_NODE_ASSIGN_PRIORITY:
        set_priority(self, step);
        break;
    default:
        break;
    }
    append_path(self, out);
}
