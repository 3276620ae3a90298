/* What a process or a property can observe of a process. */
#include "frontend/promela/lowering.h"

HgIndex hg_pml_intern_state(HgPmlLowering *self, HgPmlProcess *process, const HgPmlNode *node)
{
    HgIndex *state = &process->state_of_node[node->index];
    if (*state == HG_NONE) {
        *state = (HgIndex)process->states.count;
        HG_PUSH(self->facts, process->states, {.node = node});
        self->is_changed = true;
    }
    return *state;
}

const HgExpr *hg_pml_test_started(HgPmlLowering *self, const HgPmlProcess *process)
{
    if (process->pool == NULL)
        return hg_pml_make_const(self, true);
    return hg_pml_apply_constant(self->arena, HG_PML_GREATER,
                                 hg_pml_read(self, process->pool->started_count, NULL), process->ordinal);
}

/* A rule reads a shared copy of the component's state. */
static const HgExpr *read_state(HgPmlLowering *self, const HgPmlProcess *process)
{
    if (self->is_property)
        return hg_expr_new_slot(self->arena, self->model->components.at[process->index].slot, 0,
                                (int64_t)process->states.count - 1);
    if (process->published_state == NULL) {
        HgPmlCells *cells =
            hg_pml_new_internal_cells(self, hg_arena_printf(self->facts, "%s._state", process->name),
                                      (int64_t)process->proctype->nodes.count + 1, 0);
        cells->is_never_widened = true;
        self->processes.at[process->index]->published_state = cells;
    }
    return hg_pml_read(self, process->published_state, NULL);
}

const HgExpr *hg_pml_test_state(HgPmlLowering *self, const HgPmlProcess *process, HgIndex state)
{
    const HgExpr *is_there = hg_pml_make_equal(self, read_state(self, process), state);
    return state == 0 ? hg_pml_make_and(self, is_there, hg_pml_test_started(self, process)) : is_there;
}

const HgExpr *hg_pml_test_alive(HgPmlLowering *self, const HgPmlProcess *process)
{
    const HgExpr *is_started = hg_pml_test_started(self, process);
    if (process->exited_state == HG_NONE)
        return is_started;
    return hg_pml_make_and(self, is_started,
                           hg_pml_make_not(self, hg_pml_test_state(self, process, process->exited_state)));
}

static const HgExpr *test_node(HgPmlLowering *self, const HgPmlProcess *process, const HgPmlNode *node)
{
    const HgIndex state = process->state_of_node[node->index];
    const HgExpr *result =
        state != HG_NONE ? hg_pml_test_state(self, process, state) : hg_pml_make_const(self, false);
    return state != 0 && node == process->proctype->entry
               ? hg_pml_make_or(self, result, hg_pml_test_state(self, process, 0))
               : result;
}

const HgExpr *hg_pml_test_label_flags(HgPmlLowering *self, HgPmlLabelFlags flags)
{
    HgExprs cases = {0};
    HG_EACH (process, self->processes)
        HG_EACH (label, (*process)->proctype->labels)
            if (label->node->label_flags & flags)
                HG_PUSH(self->arena, cases,
                        test_node(self, *process, hg_pml_resolve_node((*process)->proctype, label->node)));
    return hg_expr_apply(self->arena, HG_OP_OR, cases.at, cases.count);
}

const HgExpr *hg_pml_read_pid(HgPmlLowering *self, const HgPmlProcess *process)
{
    return process->pid != NULL ? hg_pml_read(self, process->pid, NULL)
                                : hg_pml_make_const(self, process->index);
}

static const HgExpr *test_label(HgPmlLowering *self, const HgPmlProcess *process, const char *name)
{
    const HgExpr *result = hg_pml_make_const(self, false);
    HG_EACH (label, process->proctype->labels)
        if (g_str_equal(label->name, name))
            result = hg_pml_make_or(
                self, result, test_node(self, process, hg_pml_resolve_node(process->proctype, label->node)));
    return result;
}

/* Whether a reference without a pid means `process`: it is the running instance with the lowest pid. */
static const HgExpr *test_first_instance(HgPmlLowering *self, const HgPmlProcess *process)
{
    const HgExpr *result = hg_pml_make_const(self, true);
    HG_EACH (other, self->processes) {
        if ((*other)->proctype != process->proctype || *other == process)
            continue;
        const HgExpr *is_older = hg_pml_apply(self->arena, HG_PML_LESS, hg_pml_read_pid(self, *other),
                                              hg_pml_read_pid(self, process));
        result = hg_pml_make_and(
            self, result,
            hg_pml_make_not(self, hg_pml_make_and(self, is_older, hg_pml_test_alive(self, *other))));
        hg_pml_charge(self, 8);
    }
    return result;
}

static const HgExpr *observe_process(HgPmlLowering *self, const HgPmlProcess *process, const HgPmlExpr *expr)
{
    switch (expr->kind) {
    case HG_PML_AT_LABEL:
        /* A rule publishes its state last, and its guard reads the state before a handshake. */
        self->path.needs_new_rule |=
            self->path.is_receiver || (self->path.executed != NULL && process == self->executor);
        return test_label(self, process, expr->label);
    case HG_PML_REMOTE_VARIABLE:
        return hg_pml_read_variable(self, process, expr->base);
    case HG_PML_ENABLED:
        return hg_pml_test_enabled(self, process);
    default:
        return hg_pml_read(self, process->priority, NULL);
    }
}

static void check_remote(const HgPmlLowering *self, const HgPmlExpr *expr)
{
    if (expr->kind == HG_PML_ENABLED &&
        ((self->process != NULL && !self->process->proctype->is_claim) || hg_pml_has_open_channels(self)))
        hg_parse_fail(self->context, expr->location,
                      "`enabled` is supported only in a claim, and not with --lossy or --unbounded");
    if (expr->kind != HG_PML_AT_LABEL)
        return;
    size_t match_count = 0;
    HG_EACH (label, expr->proctype->labels)
        match_count += g_str_equal(label->name, expr->label);
    if (match_count == 0)
        hg_parse_fail(self->context, expr->location, "`%s` has no label `%s`", expr->proctype->name,
                      expr->label);
    if (match_count > 1 && !self->is_query)
        hg_parse_fail(
            self->context, expr->location,
            "inlines give `%s` %zu labels `%s`, and SPIN would test only the first: label each call instead",
            expr->proctype->name, match_count, expr->label);
}

const HgExpr *hg_pml_lower_remote(HgPmlLowering *self, const HgPmlExpr *expr)
{
    check_remote(self, expr);
    const HgExpr *pid = expr->args.count > 0 ? hg_pml_lower_expr(self, expr->args.at[0]) : NULL;
    if (expr->kind == HG_PML_PRIORITY && expr->args.at[0]->kind == HG_PML_PID)
        return observe_process(self, self->process, expr);
    const bool is_boolean = expr->kind == HG_PML_AT_LABEL || expr->kind == HG_PML_ENABLED;
    const HgExpr *result = hg_pml_make_const(self, 0);
    bool has_instance = false;
    HG_EACH (entry, self->processes) {
        const HgPmlProcess *process = *entry;
        if (process->proctype->is_claim || !process->may_start ||
            (expr->proctype != NULL && expr->proctype != process->proctype))
            continue;
        const HgExpr *is_meant =
            pid != NULL ? hg_pml_apply(self->arena, HG_PML_EQUAL, pid, hg_pml_read_pid(self, process))
                        : test_first_instance(self, process);
        if (hg_expr_is_const(is_meant, false))
            continue;
        has_instance = true;
        const HgExpr *value = observe_process(self, process, expr);
        result = is_boolean
                     ? hg_pml_make_or(self, result, hg_pml_make_and(self, is_meant, value))
                     : hg_pml_new_conditional(
                           self->arena, hg_pml_make_and(self, is_meant, hg_pml_test_alive(self, process)),
                           value, result);
    }
    if (!has_instance && self->is_query && expr->proctype != NULL && pid != NULL && pid->op == HG_OP_CONST)
        hg_parse_fail(self->context, expr->location, "no instance of `%s` has the pid %d",
                      expr->proctype->name, (int)pid->value);
    return result;
}
