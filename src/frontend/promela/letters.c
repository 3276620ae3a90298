/* Buffered channels that are channels of the model. Each combination of field values is a letter, with the
 * last field varying fastest, and a receive has a rule for each letter that it matches. */
#include "frontend/promela/lowering.h"

static const HgExpr *encode_letter(const HgPmlLowering *self, const HgPmlChannelGroup *group,
                                   const HgExpr *const *message)
{
    const HgExpr *letter = hg_pml_make_const(self, 0);
    for (size_t i = 0; i < group->fields.count; i++) {
        const HgType type = hg_pml_get_slot_type(group->fields.at[i]);
        letter = hg_pml_apply(
            self->arena, HG_PML_ADD,
            hg_pml_apply_constant(self->arena, HG_PML_MULTIPLY, letter, (int64_t)type.high - type.low + 1),
            hg_pml_apply_constant(self->arena, HG_PML_SUBTRACT, message[i], type.low));
    }
    return hg_pml_apply_constant(self->arena, HG_PML_ADD, letter, group->first_letter);
}

/* The first message within the ranges of the fields, or NULL if no message is sent. */
static const HgExpr **get_first_message(const HgPmlLowering *self, const HgPmlChannelGroup *group)
{
    const HgExpr **message = HG_NEW(self->arena, const HgExpr *, group->fields.count);
    for (size_t i = 0; i < group->fields.count; i++) {
        const HgPmlRange range = group->fields.at[i]->range;
        if (range.low > range.high)
            return NULL;
        message[i] = hg_pml_make_const(self, range.low);
    }
    return message;
}

static bool advance_message(HgPmlLowering *self, const HgPmlChannelGroup *group, const HgExpr **message)
{
    hg_pml_charge(self, 1);
    for (size_t i = group->fields.count; i-- > 0;) {
        const HgPmlRange range = group->fields.at[i]->range;
        const bool has_next = message[i]->value < range.high;
        message[i] = hg_pml_make_const(self, has_next ? message[i]->value + 1 : range.low);
        if (has_next)
            return true;
    }
    return false;
}

bool hg_pml_covers_alphabet(HgPmlLowering *self, const HgPmlChannelGroup *group,
                            const HgPmlNode *const *steps, size_t count)
{
    const HgExpr **message = hg_pml_has_large_alphabet(self, group) ? NULL : get_first_message(self, group);
    for (bool has_message = message != NULL; has_message;
         has_message = advance_message(self, group, message)) {
        size_t i = 0;
        while (i < count &&
               !hg_expr_is_const(hg_pml_match_pattern(self, steps[i]->args.at, steps[i]->args.count, message),
                                 true))
            i++;
        if (i == count)
            return false;
    }
    return true;
}

/* The ranges may narrow later, so a round with too many letters only propagates them. Its model is discarded.
 */
static void receive_any_letter(HgPmlLowering *self, const HgPmlChannelGroup *group, const HgPmlNode *step,
                               const HgExpr **message, HgPmlPaths *out)
{
    for (size_t i = 0; i < group->fields.count; i++)
        message[i] = hg_expr_new_temporary(self->arena, 0, group->fields.at[i]->range.low,
                                           group->fields.at[i]->range.high);
    hg_pml_assign_pattern(self, group, step, message);
    HG_PUSH(self->arena, *out, self->path);
}

static void receive_letters(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step,
                            HgPmlPaths *out)
{
    const HgPmlChannelGroup *group = channel->group;
    const HgExpr **message = get_first_message(self, group);
    if (message == NULL)
        return;
    if (hg_pml_has_large_alphabet(self, group)) {
        receive_any_letter(self, group, step, message, out);
        return;
    }
    const HgPmlPath base = self->path;
    do {
        self->path = base;
        const HgExpr *matches = hg_pml_match_pattern(self, step->args.at, step->args.count, message);
        if (hg_expr_is_const(matches, false))
            continue;
        hg_pml_add_transfer(self, HG_ACTION_RECEIVE, channel, encode_letter(self, group, message), NULL,
                            step->location);
        if (!hg_pml_add_guard(self, matches))
            continue;
        hg_pml_assign_pattern(self, group, step, message);
        HG_PUSH(self->arena, *out, self->path);
    } while (advance_message(self, group, message));
}

void hg_pml_transfer_letter(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step,
                            HgPmlPaths *out)
{
    if (step->kind == HG_PML_NODE_RECEIVE && self->path.executed != NULL) {
        self->path.needs_new_rule = true;
    } else if (step->kind == HG_PML_NODE_RECEIVE) {
        receive_letters(self, channel, step, out);
        return;
    } else {
        const HgExpr *const *message = hg_pml_lower_message(self, channel->group, step);
        if (!hg_pml_has_large_alphabet(self, channel->group))
            hg_pml_add_transfer(self, HG_ACTION_SEND, channel, encode_letter(self, channel->group, message),
                                NULL, step->location);
    }
    HG_PUSH(self->arena, *out, self->path);
}
