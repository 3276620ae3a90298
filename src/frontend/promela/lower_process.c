/* The rules of a process: the paths from each of its states.
 *
 * A path continues through an atomic sequence until it ends or blocks. Where it cannot continue in one rule,
 * the rule sets `exclusive`, which disables the other processes. Outside atomic sequences a path continues
 * through local statements, if that hides no valuation of variables and labels. With `merges_assignments` it
 * may hide those of local variables: see HgIrMergedRules. */
#include "frontend/promela/lowering.h"

enum {
    MAX_PATH_STEPS = 512,
    MAX_MERGED_STEPS = 16,
    MAX_MERGED_CHOICES = 4, /* of a node that assigns */
    MAX_PATH_COST = 256,    /* of all paths after one first step */
    SYMBOLIC_FORK_COST = 4,
};

/* Tried in order, until the paths are within MAX_PATH_COST. */
static const uint32_t FORK_LIMITS[] = {32, 4, 2, 1, 0};

typedef struct {
    HgPmlPath path;
    const HgPmlNode *target;
    bool is_atomic; /* the process has exclusive control at `target` */
    bool is_blocked;
} Branch;

typedef HG_VECTOR(Branch) Branches;

typedef struct {
    HgPmlLowering *lowering;
    HgPmlProcess *process;
    HgIndex state;
    uint32_t number; /* of the current choice, among all of the process */
    uint32_t fork_limit, cost;
    Branches finished;
} Explorer;

static bool is_claim(const HgPmlLowering *self)
{
    return self->process->proctype->is_claim;
}

/* Records `choice` on each of `paths`, and appends them to `out`. */
static void append_branches(HgPmlLowering *self, const HgPmlNode *node, const HgPmlChoice *choice,
                            const HgPmlPaths *paths, Branches *out)
{
    const HgPmlNode *step = choice->step;
    HG_EACH (path, *paths) {
        self->path = *path;
        const HgExpr **args =
            step->kind == HG_PML_NODE_PRINT ? HG_NEW(self->arena, const HgExpr *, step->args.count) : NULL;
        for (size_t i = 0; args != NULL && i < step->args.count; i++)
            hg_pml_evaluate_faults(self, args[i] = hg_pml_lower_expr(self, step->args.at[i]));
        Branch branch = {self->path, choice->target, choice->stays_atomic && !path->is_sender, false};
        const HgPmlExecuted executed = {path->executed, step, args};
        branch.path.executed = HG_COPY(self->arena, HgPmlExecuted, &executed, 1);
        branch.path.step_count++;
        branch.path.is_local &= node->is_local && node->label_flags == 0;
        branch.path.has_write |= step->kind == HG_PML_NODE_ASSIGN;
        if (path->is_fault && is_claim(self)) {
            branch.path.is_fault = branch.is_atomic = false;
            branch.target = self->process->proctype->end;
        }
        HG_PUSH(self->arena, *out, branch);
    }
}

static const HgExpr *test_permission_at(HgPmlLowering *self, const HgPmlNode *node)
{
    return node->is_in_d_step ? hg_pml_make_const(self, true) : hg_pml_test_permission(self);
}

/* Continues self->path, whose guard has the permission to move, through `choice`. */
static void lower_choice(HgPmlLowering *self, const HgPmlNode *node, const HgPmlChoice *choice, Branches *out)
{
    if (choice->is_infeasible)
        return;
    HgPmlPaths paths = {0};
    const HgExpr *is_inhibited =
        hg_pml_test_choices(self, node, &choice->inhibitors, hg_pml_make_const(self, true));
    if (hg_pml_add_guard(self, hg_pml_make_not(self, is_inhibited)))
        hg_pml_lower_step(self, choice->step, &paths);
    append_branches(self, node, choice, &paths, out);
}

/* Adds to self->path that the process cannot move from `node`. False if it always can. */
static bool require_blocked(HgPmlLowering *self, const HgPmlNode *node)
{
    const HgExpr *permission = test_permission_at(self, node);
    return hg_pml_add_guard(
        self, hg_pml_make_not(self, hg_pml_make_and(self, permission,
                                                    hg_pml_test_choices(self, node, NULL, permission))));
}

/* Blocking inside a d_step is an error, located at the statement that blocks. */
static void mark_blocked(HgPmlLowering *self, const HgPmlNode *node)
{
    if (!node->is_in_d_step || is_claim(self))
        return;
    const HgPmlExecuted executed = {self->path.executed, node->choices.at[0].step, NULL};
    self->path.executed = HG_COPY(self->arena, HgPmlExecuted, &executed, 1);
    self->path.is_fault = true;
}

/* Whether the steps from `node` commute with all others, and change nothing but local variables. Labels are
 * visible, and so is the readiness for a rendezvous. */
static bool is_invisible(const HgPmlLowering *self, const HgPmlNode *node)
{
    const HgPmlProgram *program = self->program;
    if (!node->is_local || node->label_flags != 0 || self->process->is_boundary[node->index] ||
        self->claim != NULL || program->reads_last_pid || program->has_priorities || program->reads_enabled ||
        self->process->proctype->provided != NULL ||
        (!node->is_pure && node->choices.count > MAX_MERGED_CHOICES))
        return false;
    HG_EACH (choice, node->choices)
        if (choice->target->label_flags != 0 || (choice->target->has_receive && program->has_rendezvous))
            return false;
    return true;
}

/* Whether the state at `node` may be skipped. No valuation is lost if only one statement of a path assigns,
 * or accesses a shared variable. */
static bool can_merge(HgPmlLowering *self, const HgPmlPath *path, const HgPmlNode *node)
{
    if (!is_invisible(self, node) || path->step_count >= MAX_MERGED_STEPS || path->is_sender)
        return false;
    HG_EACH (choice, node->choices)
        for (const HgPmlExecuted *executed = path->executed; executed != NULL; executed = executed->previous)
            if (executed->step == choice->step)
                return false;
    const bool hides_valuation = !node->is_pure && (!path->is_local || path->has_write);
    self->has_mergeable_assignment |= hides_valuation;
    return !hides_valuation || self->merges_assignments;
}

/* Updates `_last` after a step to `target`. A whole d_step is one step. */
static void record_mover(HgPmlLowering *self, const HgPmlNode *target)
{
    if (self->last_pid != NULL && !is_claim(self) && !target->is_in_d_step)
        hg_pml_assign(self, self->last_pid, NULL, hg_pml_read_pid(self, self->process));
}

/* The ways to continue `branch`. Sets `blocked` to the path that stays, or clears `may_block`. Returns false
 * if the next statement needs a rule of its own. */
static bool list_continuations(HgPmlLowering *self, const Branch *branch, Branches *next, HgPmlPath *blocked,
                               bool *may_block)
{
    const HgPmlNode *node = branch->target;
    self->path = branch->path;
    record_mover(self, node);
    const HgPmlPath arrived = self->path;
    const bool is_permitted = hg_pml_add_guard(self, test_permission_at(self, node));
    const HgPmlPath permitted = self->path;
    for (size_t i = 0; i < node->choices.count && is_permitted; i++) {
        self->path = permitted;
        lower_choice(self, node, &node->choices.at[i], next);
    }
    HG_EACH (continuation, *next)
        /* A faulty step is no step, so it must not take the statements before it along. */
        if (continuation->path.needs_new_rule ||
            (!branch->is_atomic && continuation->path.fault_count > branch->path.fault_count))
            return false;
    self->path = arrived;
    *may_block = require_blocked(self, node);
    mark_blocked(self, node);
    *blocked = self->path;
    return !(*may_block && blocked->needs_new_rule);
}

static void explore_branch(Explorer *explorer, const Branch *branch)
{
    HgPmlLowering *self = explorer->lowering;
    const HgPmlPath *path = &branch->path;
    if (explorer->cost > MAX_PATH_COST && explorer->fork_limit > 0)
        return;
    Branches next = {0};
    HgPmlPath blocked;
    bool may_block = false;
    bool continues = !path->is_fault && !path->is_large && path->step_count < MAX_PATH_STEPS &&
                     (branch->is_atomic || can_merge(self, path, branch->target)) &&
                     list_continuations(self, branch, &next, &blocked, &may_block);
    size_t live_count = 0;
    HG_EACH (continuation, next)
        live_count += !continuation->path.is_fault;
    if (!continues || (live_count > 1 && path->fork_count >= explorer->fork_limit)) {
        HG_PUSH(self->arena, explorer->finished, *branch);
        explorer->cost += !path->is_fault;
        return;
    }
    /* A claim that blocks rejects the run, even inside an atomic sequence. */
    if (may_block && !is_claim(self))
        HG_PUSH(self->arena, explorer->finished, {blocked, branch->target, false, true});
    HG_EACH (continuation, next) {
        continuation->path.fork_count += live_count > 1;
        explorer->cost += live_count > 1 && continuation->path.guard != path->guard ? SYMBOLIC_FORK_COST : 0;
        explore_branch(explorer, continuation);
    }
}

static void append_transfers(HgPmlLowering *self, HgRule *rule)
{
    HG_VECTOR(const HgPmlTransfer *) transfers = {0};
    for (const HgPmlTransfer *transfer = self->path.transfers; transfer != NULL;
         transfer = transfer->previous)
        HG_PUSH(self->arena, transfers, transfer);
    /* The action on a sync channel must be the first of its rule. */
    for (int is_handshake = 1; is_handshake >= 0; is_handshake--)
        for (size_t i = transfers.count; i-- > 0;) {
            const HgPmlTransfer *transfer = transfers.at[i];
            if ((self->model->channels.at[transfer->action.targets.first].kind == HG_SYNC) != is_handshake)
                continue;
            if (transfer->condition != NULL && !hg_expr_is_const(transfer->condition, true))
                HG_PUSH(self->arena, rule->actions,
                        {.kind = HG_ACTION_SKIP,
                         .value = hg_pml_make_not(self, transfer->condition),
                         .skip = 1,
                         .location = transfer->action.location});
            HgAction action = transfer->action;
            if (action.guard_prefix == rule->guard || !hg_pml_may_fault(rule->guard))
                action.guard_prefix = NULL;
            HG_PUSH(self->arena, rule->actions, action);
        }
}

static const HgStatement *list_statements(const HgPmlLowering *self, const char *text, uint32_t *count)
{
    *count = 0;
    for (const HgPmlExecuted *executed = self->path.executed; executed != NULL; executed = executed->previous)
        ++*count;
    HgStatement *statements = HG_NEW(self->arena, HgStatement, MAX(*count, 1));
    statements[0].text = text;
    size_t index = *count;
    const HgPmlMtype *mtype = self->program->mtypes.at[0];
    for (const HgPmlExecuted *executed = self->path.executed; executed != NULL;
         executed = executed->previous) {
        const HgPmlNode *step = executed->step;
        const bool prints = step->kind == HG_PML_NODE_PRINT;
        HG_EACH (arg, step->args)
            if (prints && (*arg)->kind == HG_PML_REFERENCE && (*arg)->variable->type.mtype != NULL)
                mtype = (*arg)->variable->type.mtype;
        statements[--index] =
            (HgStatement){.text = step->text,
                          .format = prints ? step->format : NULL,
                          .args = {executed->args, prints ? (uint32_t)step->args.count : 0},
                          .enumeration = {HG_TYPE_ENUM, 0, (HgValue)mtype->names.count - 1, mtype->names.at}};
    }
    *count = MAX(*count, 1);
    return statements;
}

/* Appends the rule of self->path. `text` describes it if it executes no statement. */
static void append_rule(Explorer *explorer, HgIndex target, const char *text)
{
    HgPmlLowering *self = explorer->lowering;
    HgModel *model = self->model;
    const HgPmlProcess *process = explorer->process;
    const HgPmlExecuted *first = self->path.executed;
    while (first != NULL && first->previous != NULL)
        first = first->previous;
    const HgRule *previous = model->rules.count > 0 ? &model->rules.at[model->rules.count - 1] : NULL;
    HgRule rule = {
        .component = process->index,
        .number = explorer->number,
        .instance = previous == NULL ? 0
                                     : previous->instance + (previous->component != process->index ||
                                                             previous->number != explorer->number),
        .source = (HgValue)explorer->state,
        .target = (HgValue)target,
        .guard = hg_pml_get_guard(self),
        .location = (first != NULL ? first->step : process->states.at[explorer->state].node)->location};
    rule.statements.at = list_statements(self, text, &rule.statements.count);
    if (process->published_state != NULL && target != explorer->state)
        hg_pml_assign(self, process->published_state, NULL, hg_pml_make_const(self, target));
    append_transfers(self, &rule);
    hg_pml_append_stores(self, &rule);
    if (self->path.is_fault)
        HG_PUSH(self->arena, rule.actions,
                {.kind = HG_ACTION_ASSERT,
                 .value = hg_pml_make_const(self, false),
                 .location = self->path.executed->step->location});
    if (self->path.exhausted_pool != NULL)
        HG_PUSH(self->arena, self->exhaustions, {(HgIndex)model->rules.count, self->path.exhausted_pool});
    if (self->path.is_assertion_fault)
        HG_PUSH(self->arena, self->assertion_rules, (HgIndex)model->rules.count);
    hg_pml_charge(self, 8 + 4 * rule.actions.count + 2 * (uint64_t)rule.statements.count);
    hg_parse_check_limit(self->context, rule.location, model->rules.count + 1, HG_MAX_RULES,
                         "rule instances");
    HG_PUSH(self->arena, model->rules, rule);
}

static int64_t get_exclusive_value(const HgPmlProcess *process)
{
    return (int64_t)process->index + 1;
}

/* After a step, control stays with the process, passes to the claim, or is free. */
static void pass_control(Explorer *explorer, bool is_kept)
{
    HgPmlLowering *self = explorer->lowering;
    const HgPmlProcess *process = explorer->process;
    if (is_kept && self->exclusive == NULL) {
        self->exclusive = hg_pml_new_internal_cells(self, "_exclusive", (int64_t)self->processes.count, 0);
        self->exclusive->is_never_widened = true;
    }
    const int64_t next = is_kept                                  ? get_exclusive_value(process)
                         : self->claim != NULL && !is_claim(self) ? (int64_t)self->processes.count
                                                                  : 0;
    if (is_kept || self->claim != NULL || process->states.at[explorer->state].is_exclusive)
        hg_pml_assign(self, self->exclusive, NULL, hg_pml_make_const(self, next));
}

static void finish_branch(Explorer *explorer, const Branch *branch)
{
    HgPmlLowering *self = explorer->lowering;
    self->path = branch->path;
    if (branch->path.is_fault) {
        append_rule(explorer, explorer->state, NULL);
        return;
    }
    if (self->merges_assignments && !branch->is_blocked && !branch->path.is_sender &&
        is_invisible(self, branch->target))
        self->is_changed = explorer->process->is_boundary[branch->target->index] = true;
    const HgIndex target = hg_pml_intern_state(self, explorer->process, branch->target);
    HgPmlState *state = &explorer->process->states.at[target];
    self->is_changed |= branch->is_atomic && !state->is_exclusive;
    state->is_exclusive |= branch->is_atomic;
    pass_control(explorer, branch->is_atomic);
    record_mover(self, branch->target);
    append_rule(explorer, target, NULL);
}

static void finish_first_steps(Explorer *explorer, const Branches *first_steps)
{
    HG_EACH (branch, *first_steps) {
        for (size_t i = 0; i == 0 || (explorer->cost > MAX_PATH_COST && i < G_N_ELEMENTS(FORK_LIMITS)); i++) {
            explorer->fork_limit = FORK_LIMITS[i];
            explorer->cost = explorer->finished.count = 0;
            explore_branch(explorer, branch);
        }
        HG_EACH (finished, explorer->finished)
            finish_branch(explorer, finished);
    }
}

/* Starts self->path in the current state. False if the process cannot be there. */
static bool begin_path(Explorer *explorer)
{
    HgPmlLowering *self = explorer->lowering;
    const HgPmlProcess *process = explorer->process;
    self->path = (HgPmlPath){.is_local = true,
                             .is_first_step = explorer->state == 0 && process->pool == NULL &&
                                              !process->proctype->is_entry_revisited};
    return explorer->state != 0 || hg_pml_add_guard(self, hg_pml_test_started(self, process));
}

static const HgExpr *test_control(HgPmlLowering *self, int64_t value)
{
    return hg_pml_make_equal(
        self, self->exclusive != NULL ? hg_pml_read(self, self->exclusive, NULL) : hg_pml_make_const(self, 0),
        value);
}

/* Likewise, for a step on the initiative of the process. */
static bool begin_active_path(Explorer *explorer)
{
    HgPmlLowering *self = explorer->lowering;
    const HgPmlState *state = &explorer->process->states.at[explorer->state];
    if (!begin_path(explorer))
        return false;
    const HgExpr *may_move = test_control(self, is_claim(self) ? get_exclusive_value(explorer->process) : 0);
    if (state->is_exclusive)
        may_move = hg_pml_make_or(self, may_move, test_control(self, get_exclusive_value(explorer->process)));
    return hg_pml_add_guard(self, may_move) && hg_pml_add_guard(self, test_permission_at(self, state->node));
}

static bool uses_timeout(const HgPmlLowering *self, const HgPmlNode *step)
{
    const HgPmlUses uses = hg_pml_get_uses(step->kind == HG_PML_NODE_CONDITION ? step->value : NULL) |
                           hg_pml_get_uses(self->process->proctype->provided);
    return (uses & HG_PML_USES_TIMEOUT) != 0;
}

static void lower_first_choice(Explorer *explorer, const HgPmlNode *node, const HgPmlChoice *choice)
{
    HgPmlLowering *self = explorer->lowering;
    Branches first_steps = {0};
    if (begin_active_path(explorer))
        lower_choice(self, node, choice, &first_steps);
    self->timeout = true;
    if (uses_timeout(self, choice->step) && begin_active_path(explorer) &&
        hg_pml_add_guard(self, test_control(self, 0)) && hg_pml_require_deadlock(self, false))
        lower_choice(self, node, choice, &first_steps);
    self->timeout = false;
    if (choice->step->kind == HG_PML_NODE_RECEIVE && self->program->has_rendezvous && begin_path(explorer) &&
        hg_pml_add_guard(self, hg_pml_test_provided(self))) {
        HgPmlPaths paths = {0};
        hg_pml_receive_rendezvous(self, explorer->state, choice, &paths);
        append_branches(self, node, choice, &paths, &first_steps);
    }
    finish_first_steps(explorer, &first_steps);
}

/* An instance of a dynamic pool returns to its initial state, with empty channels. */
static void reset_instance(HgPmlLowering *self, const HgPmlProcess *process)
{
    hg_pml_assign(self, process->pool->started_count, NULL, hg_pml_make_const(self, process->ordinal));
    hg_pml_store_initial(self, process->pid, 0);
    HG_EACH (entry, self->groups) {
        const HgPmlChannelGroup *group = *entry;
        if (group->owner != process->proctype || group->lengths == NULL)
            continue;
        const uint32_t count = group->leaf->element_count, first = process->instance * count;
        for (uint32_t i = first; i < first + count; i++)
            hg_pml_store_initial(self, group->lengths, i);
        HG_EACH (field, group->fields)
            for (uint32_t i = first * group->capacity; i < (first + count) * group->capacity; i++)
                hg_pml_store_initial(self, *field, i);
    }
    for (size_t leaf = 0; leaf < process->proctype->locals.leaves.count; leaf++)
        for (uint32_t i = 0; i < process->locals[leaf]->count; i++)
            hg_pml_store_initial(self, process->locals[leaf], i);
}

static void lower_exit(Explorer *explorer)
{
    HgPmlLowering *self = explorer->lowering;
    const HgPmlProcess *process = explorer->process;
    if (!begin_active_path(explorer) || !hg_pml_add_guard(self, hg_pml_test_exit(self)))
        return;
    explorer->number++;
    hg_pml_assign(self, self->process_count, NULL, hg_pml_read_pid(self, process));
    record_mover(self, process->proctype->end);
    pass_control(explorer, false);
    if (process->exited_state == HG_NONE)
        reset_instance(self, process);
    append_rule(explorer, process->exited_state != HG_NONE ? process->exited_state : 0, "(exits)");
}

/* The steps that execute no statement. */
static void lower_implicit_steps(Explorer *explorer, const HgPmlNode *node)
{
    HgPmlLowering *self = explorer->lowering;
    HgPmlProcess *process = explorer->process;
    explorer->number++;
    if (is_claim(self)) {
        /* The claim continues alone once no process can move. */
        if (begin_path(explorer) && hg_pml_add_guard(self, test_control(self, 0)) &&
            hg_pml_require_deadlock(self, false) && hg_pml_require_deadlock(self, true)) {
            pass_control(explorer, true);
            append_rule(explorer, explorer->state, "(no process can move)");
        }
    } else if (process->states.at[explorer->state].is_exclusive) {
        if (begin_path(explorer) &&
            hg_pml_add_guard(self, test_control(self, get_exclusive_value(process))) &&
            require_blocked(self, node)) {
            mark_blocked(self, node);
            pass_control(explorer, false);
            append_rule(explorer, explorer->state, "(blocks, and loses atomicity)");
        }
    } else if (explorer->state == 0 && process->pool != NULL && !process->is_start_required &&
               self->claim == NULL && !(node->label_flags & HG_PML_LABEL_END)) {
        /* State 0 is a valid end state, so a process that is started and may be blocked must be able to leave
         * it. */
        bool may_block = true;
        HG_EACH (choice, node->choices)
            may_block &= !hg_pml_is_always_executable(choice->step);
        if ((may_block || process->proctype->provided != NULL) && begin_path(explorer) &&
            hg_pml_add_guard(self, test_control(self, 0)))
            append_rule(explorer, hg_pml_intern_state(self, process, node), "(starts)");
    }
}

/* The `provided` clause can fault even in a state that has no other rule. This rule is never enabled. */
static void lower_provided_fault(Explorer *explorer)
{
    HgPmlLowering *self = explorer->lowering;
    if (explorer->process->proctype->provided == NULL || !begin_active_path(explorer) ||
        self->path.fault_count == 0)
        return;
    explorer->number++;
    hg_pml_add_guard(self, hg_pml_make_const(self, false));
    append_rule(explorer, explorer->state, "(provided)");
}

static void describe_states(HgPmlLowering *self, const HgPmlProcess *process)
{
    HgComponent *component = &self->model->components.at[process->index];
    const char **names = HG_NEW(self->arena, const char *, process->states.count);
    bool *is_final = HG_NEW(self->arena, bool, process->states.count);
    HgIntern *used_names = hg_intern_new(self->arena, 0);
    for (HgIndex i = 0; i < process->states.count; i++) {
        const HgPmlNode *node = process->states.at[i].node;
        const bool is_new = i == 0 && process->pool != NULL;
        is_final[i] = (is_new && !process->is_start_required) || node == NULL || hg_pml_is_valid_end(node);
        names[i] = is_new                          ? "_new"
                   : node == NULL                  ? "_exited"
                   : node->kind == HG_PML_NODE_END ? "_end"
                   : node->label != NULL
                       ? node->label
                       : hg_arena_printf(self->arena, "line%u", hg_location_get_line(node->location));
        const HgIndex name_count = hg_intern_get_count(used_names);
        if (hg_intern(used_names, names[i], strlen(names[i])) < name_count)
            names[i] = hg_arena_printf(self->arena, "%s.%u", names[i], i);
    }
    component->final = is_final;
    self->model->slots.at[component->slot].type =
        (HgType){HG_TYPE_ENUM, 0, (HgValue)process->states.count - 1, names};
}

void hg_pml_lower_process(HgPmlLowering *self, HgPmlProcess *process)
{
    Explorer explorer = {.lowering = self, .process = process};
    const HgIndex first_rule = (HgIndex)self->model->rules.count;
    self->process = self->executor = process;
    for (; explorer.state < process->states.count && process->may_start; explorer.state++) {
        const HgPmlNode *node = process->states.at[explorer.state].node;
        if (node == NULL)
            continue;
        HG_EACH (choice, node->choices) {
            explorer.number++;
            lower_first_choice(&explorer, node, choice);
        }
        if (node->kind == HG_PML_NODE_END)
            lower_exit(&explorer);
        else
            lower_implicit_steps(&explorer, node);
        lower_provided_fault(&explorer);
    }
    self->model->components.at[process->index].rules =
        (HgSpan){first_rule, (HgIndex)self->model->rules.count - first_rule};
    describe_states(self, process);
    self->process = self->executor = NULL;
    self->path = (HgPmlPath){0};
}
