/* Whether statements are executable, for the constructs that test it: `else`, `unless`, `d_step`, `timeout`,
 * priorities, and blocking inside `atomic`. */
#include "frontend/promela/lowering.h"

typedef struct {
    const HgPmlNode *node;
    const HgIndices *indices; /* NULL for all choices */
    const HgExpr *context;    /* the condition under which the test matters */
} ChoiceSet;

static size_t count_choices(const ChoiceSet *set)
{
    return set->indices != NULL ? set->indices->count : set->node->choices.count;
}

static const HgPmlNode *get_step(const ChoiceSet *set, size_t position)
{
    return set->node->choices.at[set->indices != NULL ? set->indices->at[position] : position].step;
}

static bool is_same_expr(const HgPmlExpr *left, const HgPmlExpr *right)
{
    if (left == NULL || right == NULL)
        return left == right;
    if (left->kind != right->kind || left->value != right->value || left->variable != right->variable ||
        left->proctype != right->proctype || left->label != right->label ||
        left->args.count != right->args.count)
        return false;
    for (size_t i = 0; i < left->args.count; i++)
        if (!is_same_expr(left->args.at[i], right->args.at[i]))
            return false;
    return is_same_expr(left->base, right->base);
}

/* The receives of `set` on an open channel all wait exactly if it is empty, provided that they accept every
 * message. A rule cannot test that a message is at the head and leave it there. */
static void require_empty(HgPmlLowering *self, const ChoiceSet *set, const HgPmlNode *receive,
                          const HgPmlChannelCase *channel)
{
    HG_VECTOR(const HgPmlNode *) siblings = {0};
    for (size_t i = 0; i < count_choices(set); i++)
        if (get_step(set, i)->kind == HG_PML_NODE_RECEIVE &&
            is_same_expr(get_step(set, i)->target, receive->target))
            HG_PUSH(self->arena, siblings, get_step(set, i));
    hg_pml_charge(self, count_choices(set));
    if (siblings.at == NULL || siblings.at[0] != receive)
        return;
    if (!hg_pml_covers_alphabet(self, channel->group, siblings.at, siblings.count))
        self->uncovered_receive = receive;
    self->path.needs_new_rule |= self->path.executed != NULL;
    hg_pml_add_transfer(self, HG_ACTION_EMPTY, channel, NULL,
                        hg_pml_make_and(self, set->context, channel->condition), receive->location);
}

static const HgExpr *test_transfer(HgPmlLowering *self, const ChoiceSet *set, const HgPmlNode *step)
{
    const HgPmlChannelCases cases = hg_pml_resolve_step_channel(self, step);
    const bool is_send = step->kind == HG_PML_NODE_SEND;
    const HgExpr *result = cases.is_invalid;
    HG_EACH (channel, cases) {
        const HgExpr *is_executable = hg_pml_make_const(self, is_send);
        if (channel->group->capacity == 0) {
            is_executable = is_send ? hg_pml_test_rendezvous(self, channel, step) : is_executable;
        } else if (!hg_pml_has_open_channels(self)) {
            hg_pml_require_queue(self, channel->group, step->location, "this statement");
            is_executable = hg_pml_test_queue(self, channel, step);
        } else if (!is_send) {
            require_empty(self, set, step, channel);
        }
        result = hg_pml_make_or(self, result, hg_pml_make_and(self, channel->condition, is_executable));
    }
    return result;
}

const HgExpr *hg_pml_test_choices(HgPmlLowering *self, const HgPmlNode *node, const HgIndices *indices,
                                  const HgExpr *context)
{
    const ChoiceSet set = {node, indices, context};
    for (size_t i = 0; i < count_choices(&set); i++)
        if (hg_pml_is_always_executable(get_step(&set, i)))
            return hg_pml_make_const(self, true);
    HgExprs cases = {0};
    for (size_t i = 0; i < count_choices(&set); i++) {
        const HgPmlNode *step = get_step(&set, i);
        HG_PUSH(self->arena, cases,
                step->kind == HG_PML_NODE_CONDITION ? hg_pml_lower_condition(self, step->value)
                                                    : test_transfer(self, &set, step));
    }
    return hg_expr_apply(self->arena, HG_OP_OR, cases.at, cases.count);
}

const HgExpr *hg_pml_test_provided(HgPmlLowering *self)
{
    const HgPmlExpr *provided = self->process->proctype->provided;
    return provided != NULL ? hg_pml_lower_condition(self, provided) : hg_pml_make_const(self, true);
}

const HgExpr *hg_pml_test_exit(HgPmlLowering *self)
{
    if (self->process_count == NULL || self->process->proctype->is_claim)
        return hg_pml_make_const(self, false);
    return hg_pml_apply(
        self->arena, HG_PML_EQUAL, hg_pml_read(self, self->process_count, NULL),
        hg_pml_apply_constant(self->arena, HG_PML_ADD, hg_pml_read_pid(self, self->process), 1));
}

const HgExpr *hg_pml_test_enabled(HgPmlLowering *self, const HgPmlProcess *process)
{
    const HgPmlProcess *outer = self->process;
    self->process = process;
    HgExprs cases = {0};
    for (HgIndex state = 0; state < process->states.count && process->may_start; state++) {
        const HgPmlNode *node = process->states.at[state].node;
        if (node == NULL)
            continue;
        const HgExpr *context =
            hg_pml_make_and(self, hg_pml_test_state(self, process, state), hg_pml_test_provided(self));
        if (!hg_expr_is_const(context, false))
            HG_PUSH(self->arena, cases,
                    hg_pml_make_and(self, context,
                                    node->kind == HG_PML_NODE_END
                                        ? hg_pml_test_exit(self)
                                        : hg_pml_test_choices(self, node, NULL, context)));
        hg_pml_charge(self, 4);
    }
    self->process = outer;
    return hg_expr_apply(self->arena, HG_OP_OR, cases.at, cases.count);
}

const HgExpr *hg_pml_test_permission(HgPmlLowering *self)
{
    const HgPmlProcess *process = self->process;
    const HgExpr *result = hg_pml_test_provided(self);
    if (process->priority == NULL)
        return result;
    HG_EACH (other, self->processes) {
        if (*other == process || (*other)->priority == NULL)
            continue;
        const HgExpr *is_higher =
            hg_pml_apply(self->arena, HG_PML_GREATER, hg_pml_read(self, (*other)->priority, NULL),
                         hg_pml_read(self, process->priority, NULL));
        if (!hg_expr_is_const(is_higher, false))
            result = hg_pml_make_and(
                self, result,
                hg_pml_make_not(self, hg_pml_make_and(self, is_higher, hg_pml_test_enabled(self, *other))));
    }
    return result;
}

static HgPmlPath compute_deadlock(HgPmlLowering *self, bool timeout)
{
    const HgPmlPath outer_path = self->path;
    const HgPmlProcess *outer_executor = self->executor;
    const bool outer_timeout = self->timeout;
    self->path = (HgPmlPath){0};
    self->executor = NULL;
    self->timeout = timeout;
    HgExprs cases = {0};
    HG_EACH (process, self->processes)
        if (!(*process)->proctype->is_claim)
            HG_PUSH(self->arena, cases, hg_pml_test_enabled(self, *process));
    HgPmlPath deadlock = self->path;
    deadlock.guard = hg_pml_make_not(self, hg_expr_apply(self->arena, HG_OP_OR, cases.at, cases.count));
    self->path = outer_path;
    self->executor = outer_executor;
    self->timeout = outer_timeout;
    return deadlock;
}

bool hg_pml_require_deadlock(HgPmlLowering *self, bool timeout)
{
    HgPmlPath *deadlock = &self->deadlocks[timeout];
    if (deadlock->guard == NULL)
        *deadlock = compute_deadlock(self, timeout);
    for (const HgPmlTransfer *transfer = deadlock->transfers; transfer != NULL;
         transfer = transfer->previous) {
        HgPmlTransfer *copy = HG_COPY(self->arena, HgPmlTransfer, transfer, 1);
        copy->previous = self->path.transfers;
        copy->action.guard_prefix = hg_pml_get_guard(self);
        self->path.transfers = copy;
        hg_pml_charge(self, 8);
    }
    const bool was_large = self->path.is_large, is_possible = hg_pml_add_guard(self, deadlock->guard);
    self->path.is_large = was_large;
    return is_possible;
}
