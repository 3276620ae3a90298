/* Buffered channels whose contents are variables. Position 0 is the head. */
#include "frontend/promela/lowering.h"

static const HgExpr *get_cell_offset(const HgPmlLowering *self, const HgPmlChannelCase *channel,
                                     const HgExpr *position)
{
    return hg_pml_apply(
        self->arena, HG_PML_ADD,
        hg_pml_apply_constant(self->arena, HG_PML_MULTIPLY, channel->offset, channel->group->capacity),
        position);
}

static const HgExpr *read_length(HgPmlLowering *self, const HgPmlChannelCase *channel)
{
    return hg_pml_read(self, channel->group->lengths, channel->offset);
}

static const HgExpr *test_occupied(HgPmlLowering *self, const HgPmlChannelCase *channel, uint32_t position)
{
    return hg_pml_apply_constant(self->arena, HG_PML_GREATER, read_length(self, channel), position);
}

static const HgExpr **read_message(HgPmlLowering *self, const HgPmlChannelCase *channel, uint32_t position)
{
    const HgPmlChannelGroup *group = channel->group;
    const HgExpr **message = HG_NEW(self->arena, const HgExpr *, group->fields.count);
    const HgExpr *offset = get_cell_offset(self, channel, hg_pml_make_const(self, position));
    for (size_t i = 0; i < group->fields.count; i++)
        message[i] = hg_pml_read(self, group->fields.at[i], offset);
    return message;
}

/* Like read_message(), but an unused position is not read, which keeps the stepper's decision trees shallow.
 */
static const HgExpr **read_if_occupied(HgPmlLowering *self, const HgPmlChannelCase *channel,
                                       uint32_t position)
{
    const HgPmlChannelGroup *group = channel->group;
    const HgExpr **message = read_message(self, channel, MIN(position, group->capacity - 1));
    const HgExpr *is_occupied =
        position < group->capacity ? test_occupied(self, channel, position) : hg_pml_make_const(self, false);
    for (size_t i = 0; i < group->fields.count; i++)
        message[i] =
            hg_pml_new_conditional(self->arena, is_occupied, message[i],
                                   hg_pml_make_const(self, hg_pml_get_slot_type(group->fields.at[i]).low));
    return message;
}

static const HgExpr *const *select_message(const HgPmlLowering *self, const HgPmlChannelGroup *group,
                                           const HgExpr *condition, const HgExpr *const *if_true,
                                           const HgExpr *const *if_false)
{
    const HgExpr **message = HG_NEW(self->arena, const HgExpr *, group->fields.count);
    for (size_t i = 0; i < group->fields.count; i++)
        message[i] = hg_pml_new_conditional(self->arena, condition, if_true[i], if_false[i]);
    return message;
}

static void store_message(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgExpr *position,
                          const HgExpr *const *message)
{
    const HgExpr *offset = get_cell_offset(self, channel, position);
    for (size_t i = 0; i < channel->group->fields.count; i++)
        hg_pml_store(self, channel->group->fields.at[i], offset, message[i]);
}

/* `messages` has one for each position. */
static void store_contents(HgPmlLowering *self, const HgPmlChannelCase *channel,
                           const HgExpr *const *const *messages)
{
    for (uint32_t i = 0; i < channel->group->capacity; i++)
        store_message(self, channel, hg_pml_make_const(self, i), messages[i]);
}

static void change_length(HgPmlLowering *self, const HgPmlChannelCase *channel, int64_t amount)
{
    const HgExpr *length = hg_pml_apply_constant(self->arena, HG_PML_ADD, read_length(self, channel), amount);
    hg_pml_store(self, channel->group->lengths, channel->offset,
                 hg_pml_wrap(self->arena, length, 0, channel->group->capacity));
}

static const HgExpr *match_position(HgPmlLowering *self, const HgPmlChannelCase *channel, uint32_t position,
                                    const HgPmlExpr *const *pattern, size_t count)
{
    return hg_pml_make_and(self, test_occupied(self, channel, position),
                           hg_pml_match_pattern(self, pattern, count, read_message(self, channel, position)));
}

const HgExpr *hg_pml_poll_queue(HgPmlLowering *self, const HgPmlChannelCase *channel,
                                const HgPmlExpr *const *pattern, size_t count, bool is_random)
{
    HgExprs cases = {0};
    for (uint32_t i = 0; i < (is_random ? channel->group->capacity : 1); i++)
        HG_PUSH(self->arena, cases, match_position(self, channel, i, pattern, count));
    const HgExpr *result = hg_expr_apply(self->arena, HG_OP_OR, cases.at, cases.count);
    /* SPIN evaluates the whole pattern before it searches the channel. */
    for (size_t i = 0; i < count && is_random; i++)
        if (pattern[i]->kind == HG_PML_EVAL)
            result = hg_pml_keep_fault(self->arena, hg_pml_lower_expr(self, pattern[i]->args.at[0]), result);
    return result;
}

const HgExpr *hg_pml_test_queue(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step)
{
    if (step->kind == HG_PML_NODE_SEND)
        return hg_pml_apply_constant(self->arena, HG_PML_LESS, read_length(self, channel),
                                     channel->group->capacity);
    const HgExpr *matches =
        hg_pml_poll_queue(self, channel, step->args.at, step->args.count, step->is_unordered);
    return hg_pml_may_fault(matches) ? hg_pml_make_and(self, test_occupied(self, channel, 0), matches)
                                     : matches;
}

static const HgExpr *test_lexicographically_less(const HgPmlLowering *self, size_t field_count,
                                                 const HgExpr *const *left, const HgExpr *const *right)
{
    HgExprs cases = {0};
    const HgExpr *has_equal_prefix = hg_pml_make_const(self, true);
    for (size_t i = 0; i < field_count; i++) {
        HG_PUSH(self->arena, cases,
                hg_pml_make_and(self, has_equal_prefix,
                                hg_pml_apply(self->arena, HG_PML_LESS, left[i], right[i])));
        has_equal_prefix = hg_pml_make_and(self, has_equal_prefix,
                                           hg_pml_apply(self->arena, HG_PML_EQUAL, left[i], right[i]));
    }
    return hg_expr_apply(self->arena, HG_OP_OR, cases.at, cases.count);
}

/* `message` goes before the first greater one. SPIN compares the arguments of `step` before it wraps them. */
static void insert_sorted(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step,
                          const HgExpr *const *message)
{
    const HgExpr **key = HG_NEW(self->arena, const HgExpr *, step->args.count);
    for (size_t i = 0; i < step->args.count; i++)
        key[i] = hg_pml_lower_stored_value(self, step->args.at[i]);
    const HgPmlChannelGroup *group = channel->group;
    const HgExpr *const **contents = HG_NEW(self->arena, const HgExpr *const *, group->capacity);
    const HgExpr *is_inserted = hg_pml_make_const(self, false);
    const HgExpr *const *previous = message;
    for (uint32_t i = 0; i < group->capacity; i++) {
        const HgExpr *const *current = read_message(self, channel, i);
        const HgExpr *is_here =
            hg_pml_make_or(self, hg_pml_make_not(self, test_occupied(self, channel, i)),
                           test_lexicographically_less(self, group->fields.count, key, current));
        contents[i] = select_message(self, group, is_inserted, previous,
                                     select_message(self, group, is_here, message, current));
        is_inserted = hg_pml_make_or(self, is_inserted, is_here);
        previous = current;
    }
    store_contents(self, channel, contents);
}

static void send_message(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step)
{
    const HgExpr *const *message = hg_pml_lower_message(self, channel->group, step);
    if (step->is_unordered)
        insert_sorted(self, channel, step, message);
    else
        store_message(self, channel,
                      hg_pml_wrap(self->arena, read_length(self, channel), 0, channel->group->capacity - 1),
                      message);
    change_length(self, channel, 1);
}

static void receive_message(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step)
{
    const HgPmlChannelGroup *group = channel->group;
    const HgExpr *const **contents = HG_NEW(self->arena, const HgExpr *const *, group->capacity);
    const HgExpr *is_removed =
        hg_pml_make_const(self, false); /* the message is at this position or before it */
    const HgExpr *const *message = read_message(self, channel, 0);
    hg_parse_check_limit(self->context, step->location, step->is_unordered ? group->capacity : 0,
                         HG_MAX_NESTING, "positions for a random receive");
    for (uint32_t i = 0; i < group->capacity; i++) {
        const HgExpr *const *current = read_message(self, channel, i);
        message = i > 0 ? select_message(self, group, is_removed, message, current) : message;
        is_removed = step->is_unordered
                         ? hg_pml_make_or(self, is_removed,
                                          match_position(self, channel, i, step->args.at, step->args.count))
                         : hg_pml_make_const(self, true);
        contents[i] =
            select_message(self, group, is_removed, read_if_occupied(self, channel, i + 1), current);
    }
    if (!step->is_peek) {
        store_contents(self, channel, contents);
        change_length(self, channel, -1);
    }
    hg_pml_assign_pattern(self, group, step, message);
}

void hg_pml_transfer_queue(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step,
                           HgPmlPaths *out)
{
    if (!hg_pml_add_guard(self, hg_pml_test_queue(self, channel, step)))
        return;
    if (step->kind == HG_PML_NODE_SEND)
        send_message(self, channel, step);
    else
        receive_message(self, channel, step);
    HG_PUSH(self->arena, *out, self->path);
}
