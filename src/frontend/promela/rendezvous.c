/* Rendezvous channels. A handshake of the model is on the letter of the receiver's pattern, which the
 * sender's guard matches. The sender assigns the message to shared variables, which the receiver copies and
 * resets in the same step. So the values of a message need not be enumerated. */
#include "frontend/promela/lowering.h"

static bool has_eval(const HgPmlNode *step)
{
    HG_EACH (arg, step->args)
        if ((*arg)->kind == HG_PML_EVAL)
            return true;
    return false;
}

/* Receives share a pattern if they have the same constants and no eval(), which reads the receiver's state.
 */
static HgIndex intern_pattern(HgPmlLowering *self, HgPmlChannelGroup *group, HgIndex receiver)
{
    const HgPmlNode *step = group->receivers.at[receiver].step;
    HG_VECTOR(int64_t) key = {0};
    HG_PUSH(self->arena, key, has_eval(step) ? (int64_t)receiver : -1);
    HG_EACH (arg, step->args)
        HG_PUSH(self->arena, key, (*arg)->kind == HG_PML_CONSTANT ? (*arg)->value : INT64_MAX);
    const HgIndex pattern = hg_intern(group->pattern_keys, key.at, key.count * sizeof *key.at);
    if (pattern == group->patterns.count)
        HG_PUSH(self->facts, group->patterns, receiver);
    return pattern;
}

static const HgPmlReceiver *intern_receiver(HgPmlLowering *self, HgPmlChannelGroup *group, HgIndex state,
                                            const HgPmlNode *step)
{
    const HgIndex key[] = {self->process->index, state, step->index};
    const HgIndex index = hg_intern(group->receiver_keys, key, sizeof key);
    if (index == group->receivers.count) {
        HG_PUSH(self->facts, group->receivers, {self->process, state, step, 0});
        group->receivers.at[index].pattern = intern_pattern(self, group, index);
        self->is_changed = true;
    }
    return &group->receivers.at[index];
}

static const HgExpr *match_receiver(HgPmlLowering *self, const HgPmlReceiver *receiver,
                                    const HgExpr *const *message)
{
    const HgPmlProcess *sender = self->process;
    self->process = receiver->process;
    const HgExpr *matches =
        hg_pml_match_pattern(self, receiver->step->args.at, receiver->step->args.count, message);
    self->process = sender;
    return matches;
}

/* Whether `receiver` would use the channel `id`, if it were in its state. */
static const HgExpr *test_receiver_channel(HgPmlLowering *self, const HgPmlReceiver *receiver,
                                           const HgExpr *id)
{
    const HgPmlProcess *sender = self->process;
    self->process = receiver->process;
    const HgExpr *result = hg_pml_make_and(
        self, hg_pml_test_provided(self),
        hg_pml_apply(self->arena, HG_PML_EQUAL, hg_pml_lower_expr(self, receiver->step->target), id));
    self->process = sender;
    return result;
}

const HgExpr *hg_pml_test_rendezvous(HgPmlLowering *self, const HgPmlChannelCase *channel,
                                     const HgPmlNode *send)
{
    const HgExpr *const *message = hg_pml_lower_message(self, channel->group, send);
    const HgExpr *id =
        hg_pml_apply_constant(self->arena, HG_PML_ADD, channel->offset, channel->group->first_id);
    HgExprs cases = {0};
    HG_EACH (receiver, channel->group->receivers) {
        if (receiver->process == self->process)
            continue;
        const HgExpr *accepts = hg_pml_make_and(self, test_receiver_channel(self, receiver, id),
                                                match_receiver(self, receiver, message));
        if (!hg_expr_is_const(accepts, false))
            HG_PUSH(
                self->arena, cases,
                hg_pml_make_and(self, hg_pml_test_state(self, receiver->process, receiver->state), accepts));
    }
    return hg_expr_apply(self->arena, HG_OP_OR, cases.at, cases.count);
}

static void check_rendezvous(const HgPmlLowering *self, const HgPmlNode *step)
{
    if (step->is_peek || (step->is_in_d_step && step->kind == HG_PML_NODE_SEND))
        hg_parse_fail(self->context, step->location, "%s is not supported on a rendezvous channel",
                      step->is_peek ? "`?<...>`" : "a send inside `d_step`");
}

void hg_pml_send_rendezvous(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step,
                            HgPmlPaths *out)
{
    const HgPmlChannelGroup *group = channel->group;
    check_rendezvous(self, step);
    if (self->path.executed != NULL) {
        self->path.needs_new_rule = true;
        HG_PUSH(self->arena, *out, self->path);
        return;
    }
    /* A rule evaluates the channel of its handshake before it tests that other channels are empty. */
    if (self->path.transfers != NULL && hg_pml_may_fault(channel->offset))
        hg_parse_fail(
            self->context, step->location,
            "with --lossy or --unbounded, a rendezvous send whose channel index may be out of bounds cannot "
            "depend on whether a receive is executable");
    const HgExpr *const *message = hg_pml_lower_message(self, group, step);
    const HgPmlPath base = self->path;
    /* The message is evaluated even if no receiver is ready. The guard of this path faults or is false. */
    const HgExpr *fault_probe = hg_pml_make_const(self, 0);
    for (size_t i = 0; i < group->fields.count; i++)
        fault_probe = hg_pml_keep_fault(self->arena, message[i], fault_probe);
    self->path.is_fault = true;
    if (hg_pml_add_guard(self, hg_pml_to_boolean(self->arena, fault_probe)))
        HG_PUSH(self->arena, *out, self->path);
    for (HgIndex pattern = 0; pattern < group->patterns.count; pattern++) {
        const HgPmlReceiver *receiver = &group->receivers.at[group->patterns.at[pattern]];
        self->path = base;
        if (has_eval(receiver->step) &&
            (receiver->process == self->process ||
             !hg_pml_add_guard(self, hg_pml_test_state(self, receiver->process, receiver->state))))
            continue;
        hg_pml_add_transfer(self, HG_ACTION_SEND, channel,
                            hg_pml_make_const(self, group->first_letter + pattern), NULL, step->location);
        if (!hg_pml_add_guard(self, match_receiver(self, receiver, message)))
            continue;
        for (size_t i = 0; i < group->fields.count; i++)
            hg_pml_store(self, group->fields.at[i], NULL, message[i]);
        self->path.is_sender = true;
        HG_PUSH(self->arena, *out, self->path);
    }
}

static bool is_rendezvous_receive(HgPmlLowering *self, const HgPmlNode *step)
{
    if (step->kind != HG_PML_NODE_RECEIVE)
        return false;
    const HgPmlChannelCases cases = hg_pml_resolve_step_channel(self, step);
    HG_EACH (channel, cases)
        if (channel->group->capacity > 0)
            return false;
    return true;
}

/* During a handshake SPIN tries only receives, so only they could have priority over `choice`. Inside a
 * d_step it tries every earlier option. */
static void check_inhibitors(HgPmlLowering *self, const HgPmlNode *node, const HgPmlChoice *choice,
                             const HgPmlChannelCase *channel)
{
    HG_EACH (index, choice->inhibitors) {
        const HgPmlNode *other = node->choices.at[*index].step;
        if (choice->step->is_in_d_step && other->is_in_d_step && !is_rendezvous_receive(self, other))
            hg_parse_fail(
                self->context, choice->step->location,
                "inside `d_step`, a rendezvous receive is not supported after an option of another kind");
        if (other->kind != HG_PML_NODE_RECEIVE)
            continue;
        bool may_overlap = true;
        for (size_t i = 0; i < MIN(other->args.count, choice->step->args.count); i++) {
            const HgPmlExpr *left = other->args.at[i], *right = choice->step->args.at[i];
            may_overlap &= left->kind != HG_PML_CONSTANT || right->kind != HG_PML_CONSTANT ||
                           left->value == right->value;
        }
        const HgPmlChannelCases cases = hg_pml_resolve_step_channel(self, other);
        HG_EACH (candidate, cases)
            if (may_overlap && candidate->group == channel->group &&
                !hg_expr_is_const(hg_pml_apply(self->arena, HG_PML_EQUAL, candidate->offset, channel->offset),
                                  false))
                hg_parse_fail(self->context, other->location,
                              "priority by `unless` or `d_step` between two rendezvous receives of the same "
                              "message is not supported");
    }
}

void hg_pml_receive_rendezvous(HgPmlLowering *self, HgIndex state, const HgPmlChoice *choice, HgPmlPaths *out)
{
    const HgPmlNode *step = choice->step;
    const HgPmlChannelCases cases = hg_pml_resolve_step_channel(self, step);
    const HgPmlPath base = self->path;
    HG_EACH (channel, cases) {
        HgPmlChannelGroup *group = channel->group;
        self->path = base;
        if (group->capacity > 0 || !hg_pml_add_guard(self, channel->condition))
            continue;
        check_rendezvous(self, step);
        check_inhibitors(self, self->process->states.at[state].node, choice, channel);
        const HgPmlReceiver *receiver = intern_receiver(self, group, state, step);
        if (group->fields.at[0]->range.low > group->fields.at[0]->range.high)
            continue;
        hg_pml_add_transfer(self, HG_ACTION_RECEIVE, channel,
                            hg_pml_make_const(self, group->first_letter + receiver->pattern), NULL,
                            step->location);
        const HgExpr **message = HG_NEW(self->arena, const HgExpr *, group->fields.count);
        for (size_t i = 0; i < group->fields.count; i++) {
            message[i] = hg_pml_read(self, group->fields.at[i], NULL);
            hg_pml_store_initial(self, group->fields.at[i], 0);
        }
        hg_pml_assign_pattern(self, group, step, message);
        self->path.is_receiver = true;
        HG_PUSH(self->arena, *out, self->path);
    }
}

bool hg_pml_reads_handshake(HgPmlLowering *self, const HgExpr *expr)
{
    HgIndices slots = {0};
    hg_expr_list_slots(self->arena, expr, &slots);
    hg_indices_normalize(&slots);
    HG_EACH (group, self->groups)
        HG_EACH (field, (*group)->fields)
            if ((*group)->capacity == 0 &&
                hg_indices_find(slots.at, slots.count, (*field)->first_slot) != HG_NONE)
                return true;
    return false;
}
