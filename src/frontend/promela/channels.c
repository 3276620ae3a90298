/* Channel declarations, channels as values, and what all representations of a channel share. */
#include "frontend/promela/lowering.h"

enum { MAX_LETTERS = 1 << 8, MAX_OPEN_LETTERS = 1 << 16 };

static const char *format_group_name(const HgPmlLowering *self, const HgPmlChannelGroup *group)
{
    return hg_arena_printf(self->facts, "%s%s%s", group->owner != NULL ? group->owner->name : "",
                           group->owner != NULL ? "." : "", hg_pml_leaf_get_scalar(group->leaf)->name);
}

static void create_group(HgPmlLowering *self, const HgPmlProctype *owner, const HgPmlLeaf *leaf,
                         uint32_t instance_count)
{
    const HgPmlVariable *scalar = hg_pml_leaf_get_scalar(leaf);
    if (scalar->channel == NULL || instance_count == 0)
        return;
    const HgPmlChannelGroup *previous =
        self->groups.count > 0 ? self->groups.at[self->groups.count - 1] : NULL;
    HgPmlChannelGroup *group = HG_NEW(self->facts, HgPmlChannelGroup, 1);
    *group = (HgPmlChannelGroup){.leaf = leaf,
                                 .owner = owner,
                                 .capacity = scalar->channel->capacity,
                                 .count = instance_count * leaf->element_count,
                                 .first_id = previous != NULL ? previous->first_id + previous->count : 1,
                                 .receiver_keys = hg_intern_new(self->facts, 0),
                                 .pattern_keys = hg_intern_new(self->facts, 0)};
    if (self->options.unbounded && self->options.bound != 0 && group->capacity > 0)
        group->capacity = self->options.bound;
    hg_parse_check_limit(self->context, scalar->location, (uint64_t)group->first_id + group->count,
                         HG_MAX_CHANNELS, "channels");
    HG_PUSH(self->facts, self->groups, group);
    HG_EACH (type, scalar->channel->fields) {
        const HgPmlCells field = {.name = hg_arena_printf(self->facts, "%s._field%zu",
                                                          format_group_name(self, group),
                                                          group->fields.count + 1),
                                  .location = scalar->location,
                                  .type = *type,
                                  .count = 1,
                                  .is_internal = true,
                                  .is_in_channel = group->capacity > 0};
        HG_PUSH(self->facts, group->fields, hg_pml_new_cells(self, field));
    }
}

void hg_pml_create_channel_groups(HgPmlLowering *self)
{
    HG_EACH (leaf, self->program->globals.leaves)
        create_group(self, NULL, leaf, 1);
    HG_EACH (proctype, self->program->proctypes) {
        uint32_t instance_count = 0;
        HG_EACH (process, self->processes)
            instance_count += (*process)->proctype == *proctype;
        HG_EACH (leaf, (*proctype)->locals.leaves)
            create_group(self, *proctype, leaf, instance_count);
    }
}

static uint64_t count_letters(const HgPmlChannelGroup *group)
{
    uint64_t count = 1;
    HG_EACH (field, group->fields) {
        const HgType type = hg_pml_get_slot_type(*field);
        count = MIN(count * (uint64_t)((int64_t)type.high - type.low + 1), INT32_MAX);
        count = (*field)->range.low == INT32_MIN ? INT32_MAX : count;
    }
    return count;
}

bool hg_pml_has_large_alphabet(const HgPmlLowering *self, const HgPmlChannelGroup *group)
{
    return count_letters(group) > (hg_pml_has_open_channels(self) ? MAX_OPEN_LETTERS : MAX_LETTERS);
}

static const HgPmlProcess *find_owner(const HgPmlLowering *self, const HgPmlChannelGroup *group,
                                      uint32_t offset)
{
    HG_EACH (process, self->processes)
        if ((*process)->proctype == group->owner &&
            (*process)->instance == offset / group->leaf->element_count)
            return *process;
    return NULL;
}

static const char *format_channel_name(HgPmlLowering *self, const HgPmlChannelGroup *group, uint32_t offset)
{
    hg_pml_charge(self, 8);
    const HgPmlProcess *owner = find_owner(self, group, offset);
    return hg_pml_format_element(self->arena,
                                 owner != NULL ? hg_arena_printf(self->arena, "%s.", owner->name) : "",
                                 group->leaf, offset % group->leaf->element_count);
}

/* Each channel is a variable of a sequence type: its length, then the fields of each position. */
static void allocate_queues(HgPmlLowering *self, HgPmlChannelGroup *group)
{
    const HgLocation location = group->lengths->location;
    const uint32_t field_count = (uint32_t)group->fields.count;
    const uint64_t width = 1 + (uint64_t)group->capacity * field_count;
    hg_parse_check_limit(self->context, location, width, HG_MAX_LEAVES,
                         "fields in all positions of a channel");
    hg_parse_check_limit(self->context, location, self->model->slots.count + width * group->count,
                         HG_MAX_SLOTS, "components and variables");
    hg_pml_charge(self, 4 * width * group->count);
    HgRecordField *fields = HG_NEW(self->arena, HgRecordField, field_count);
    group->lengths->first_slot = (HgIndex)self->model->slots.count;
    group->lengths->stride = (HgIndex)width;
    for (uint32_t i = 0; i < field_count; i++) {
        HgPmlCells *field = group->fields.at[i];
        fields[i] = (HgRecordField){hg_arena_printf(self->arena, "%u", i + 1),
                                    hg_value_type_new_scalar(self->arena, hg_pml_get_slot_type(field)), 0};
        field->count = group->count * group->capacity;
        field->first_slot = group->lengths->first_slot + 1 + i;
        field->stride = field_count;
        field->period = group->capacity;
    }
    const HgValueType *message =
        field_count == 1 ? fields[0].type : hg_value_type_new_record(self->arena, NULL, fields, field_count);
    const HgValueType *type = hg_value_type_new_sequence(self->arena, message, group->capacity);
    HgValue *empty = HG_NEW(self->arena, HgValue, width);
    hg_value_get_first(type, empty);
    for (uint32_t i = 0; i < group->count; i++)
        hg_model_add_variable(
            self->model,
            (HgSlot){.name = format_channel_name(self, group, i), .owner = HG_NONE, .location = location},
            type, empty);
    HG_EACH (field, group->fields)
        hg_pml_allocate_borrow_slots(self, *field);
}

static void add_messages(HgPmlLowering *self, const HgPmlChannelGroup *group, HgLocation location)
{
    HG_EACH (receiver, group->patterns) {
        const char *text = group->receivers.at[*receiver].step->text, *pattern = strchr(text, '?');
        hg_model_add_message(self->model, pattern != NULL ? pattern + strspn(pattern, "? ") : text, NULL, 0,
                             location);
    }
    if (group->capacity == 0 || hg_pml_has_large_alphabet(self, group))
        return;
    HgType *types = HG_NEW(self->arena, HgType, group->fields.count);
    for (size_t i = 0; i < group->fields.count; i++)
        types[i] = hg_pml_get_slot_type(group->fields.at[i]);
    hg_model_add_message(self->model, "", types, group->fields.count, location);
}

void hg_pml_allocate_channels(HgPmlLowering *self, HgPmlChannelGroup *group)
{
    if (group->lengths != NULL) {
        allocate_queues(self, group);
        return;
    }
    const HgLocation location = hg_pml_leaf_get_scalar(group->leaf)->location;
    const bool is_unbounded = self->options.unbounded && group->capacity > 0;
    group->first_channel = (HgIndex)self->model->channels.count;
    group->first_letter = self->model->letter_count;
    add_messages(self, group, location);
    for (uint32_t i = 0; i < group->count; i++)
        HG_PUSH(self->arena, self->model->channels,
                {.name = format_channel_name(self, group, i),
                 .kind = group->capacity == 0 ? HG_SYNC : HG_RELIABLE,
                 .capacity = is_unbounded ? HG_UNBOUNDED : group->capacity,
                 .location = location});
}

void hg_pml_require_queue(HgPmlLowering *self, HgPmlChannelGroup *group, HgLocation location,
                          const char *construct)
{
    if (group->lengths != NULL)
        return;
    if (hg_pml_has_open_channels(self) || self->is_query)
        hg_parse_fail(self->context, location, "%s is not supported %s", construct,
                      self->is_query ? "in a query" : "with --lossy or --unbounded");
    group->lengths =
        hg_pml_new_cells(self, (HgPmlCells){.location = hg_pml_leaf_get_scalar(group->leaf)->location,
                                            .type = {.kind = HG_PML_INTEGER, .high = group->capacity},
                                            .count = group->count,
                                            .has_initial = true,
                                            .is_in_channel = true});
    group->lengths->range = (HgPmlRange){0, group->capacity};
    if (self->model != NULL)
        allocate_queues(self, group);
}

/* A local channel is destroyed when its process exits. Only an exported reference can outlive it. */
static const HgExpr *test_existence(HgPmlLowering *self, const HgPmlChannelCase *channel)
{
    const HgPmlChannelGroup *group = channel->group;
    if (group->owner == NULL || !self->program->exports_channels || !group->owner->end->is_reachable)
        return hg_pml_make_const(self, true);
    const HgExpr *instance =
        hg_pml_apply_constant(self->arena, HG_PML_DIVIDE, channel->offset, group->leaf->element_count);
    HgExprs cases = {0};
    HG_EACH (process, self->processes) {
        const HgExpr *is_owner = hg_pml_make_equal(self, instance, (*process)->instance);
        if ((*process)->proctype == group->owner && !hg_expr_is_const(is_owner, false))
            HG_PUSH(self->arena, cases,
                    *process == self->process
                        ? is_owner
                        : hg_pml_make_and(self, is_owner, hg_pml_test_alive(self, *process)));
    }
    return hg_expr_apply(self->arena, HG_OP_OR, cases.at, cases.count);
}

HgPmlChannelCases hg_pml_resolve_channel(HgPmlLowering *self, const HgPmlExpr *channel, size_t min_fields,
                                         size_t max_fields)
{
    const HgExpr *id = hg_pml_lower_expr(self, channel);
    HgPmlChannelCases cases = {.is_invalid = hg_pml_make_const(self, true)};
    hg_pml_charge(self, self->groups.count / 4);
    HG_EACH (entry, self->groups) {
        HgPmlChannelGroup *group = *entry;
        const int64_t last_id = group->first_id + group->count - 1;
        if (id->high < group->first_id || id->low > last_id || group->fields.count < min_fields ||
            group->fields.count > max_fields)
            continue;
        const HgExpr *offset = hg_pml_apply_constant(self->arena, HG_PML_SUBTRACT, id, group->first_id);
        HgPmlChannelCase result = {group, NULL, hg_pml_wrap(self->arena, offset, 0, group->count - 1)};
        const HgExpr *is_member =
            hg_pml_make_and(self, hg_pml_apply_constant(self->arena, HG_PML_AT_LEAST, id, group->first_id),
                            hg_pml_apply_constant(self->arena, HG_PML_AT_MOST, id, last_id));
        result.condition = hg_pml_make_and(self, is_member, test_existence(self, &result));
        cases.is_invalid = hg_pml_make_and(self, cases.is_invalid, hg_pml_make_not(self, result.condition));
        HG_PUSH(self->arena, cases, result);
    }
    return cases;
}

HgPmlChannelCases hg_pml_resolve_step_channel(HgPmlLowering *self, const HgPmlNode *step)
{
    return hg_pml_resolve_channel(self, step->target, step->args.count,
                                  step->kind == HG_PML_NODE_SEND ? step->args.count : SIZE_MAX);
}

void hg_pml_add_transfer(HgPmlLowering *self, HgActionKind kind, const HgPmlChannelCase *channel,
                         const HgExpr *letter, const HgExpr *condition, HgLocation location)
{
    const HgPmlChannelGroup *group = channel->group;
    const bool is_constant = channel->offset->op == HG_OP_CONST;
    HgPmlTransfer transfer = {
        self->path.transfers,
        {.kind = kind,
         .targets = is_constant ? (HgSpan){group->first_channel + (HgIndex)channel->offset->value, 1}
                                : (HgSpan){group->first_channel, group->count},
         .offset = is_constant ? NULL : channel->offset,
         .guard_prefix = hg_pml_get_guard(self),
         .location = location},
        condition};
    if (letter != NULL && letter->op == HG_OP_CONST) {
        transfer.action.word =
            (HgWord){HG_COPY(self->arena, HgLetter, &(HgLetter){(HgLetter)letter->value}, 1), 1};
    } else if (letter != NULL) {
        transfer.action.word.count = 1;
        transfer.action.letters = HG_COPY(self->arena, const HgExpr *, &letter, 1);
    }
    self->path.transfers = HG_COPY(self->arena, HgPmlTransfer, &transfer, 1);
}

const HgExpr *const *hg_pml_lower_message(HgPmlLowering *self, const HgPmlChannelGroup *group,
                                          const HgPmlNode *step)
{
    const HgExpr **message = HG_NEW(self->arena, const HgExpr *, step->args.count);
    for (size_t i = 0; i < step->args.count; i++) {
        HgPmlCells *field = group->fields.at[i];
        message[i] = hg_pml_wrap(self->arena, hg_pml_lower_stored_value(self, step->args.at[i]),
                                 field->type.low, field->type.high);
        hg_pml_include_range(self, field, (HgPmlRange){message[i]->low, message[i]->high});
    }
    return message;
}

const HgExpr *hg_pml_match_pattern(HgPmlLowering *self, const HgPmlExpr *const *pattern, size_t count,
                                   const HgExpr *const *message)
{
    const HgExpr *result = hg_pml_make_const(self, true);
    for (size_t i = 0; i < count; i++) {
        if (pattern[i]->kind != HG_PML_CONSTANT && pattern[i]->kind != HG_PML_EVAL)
            continue;
        const HgExpr *expected =
            hg_pml_lower_expr(self, pattern[i]->kind == HG_PML_EVAL ? pattern[i]->args.at[0] : pattern[i]);
        result = hg_pml_make_and(self, result, hg_pml_apply(self->arena, HG_PML_EQUAL, message[i], expected));
    }
    return result;
}

void hg_pml_assign_pattern(HgPmlLowering *self, const HgPmlChannelGroup *group, const HgPmlNode *step,
                           const HgExpr *const *message)
{
    self->path.is_fault |= !step->is_peek && step->args.count < group->fields.count;
    for (size_t i = 0; i < step->args.count; i++)
        if (step->args.at[i]->kind == HG_PML_REFERENCE)
            hg_pml_assign_variable(self, step->args.at[i], message[i]);
}

/* For a query on channels of the model. */
static const HgExpr *read_model_length(HgPmlLowering *self, const HgPmlChannelCase *channel)
{
    HgExprs terms = {0};
    for (int64_t i = channel->offset->low; i <= channel->offset->high; i++) {
        const HgExpr *length = hg_expr_new_message(
            self->arena, HG_OP_LENGTH, (HgSpan){channel->group->first_channel + (HgIndex)i, 1}, (HgWord){0});
        HG_PUSH(self->arena, terms,
                hg_pml_new_conditional(self->arena, hg_pml_make_equal(self, channel->offset, i), length,
                                       hg_pml_make_const(self, 0)));
    }
    return hg_expr_apply(self->arena, HG_OP_ADD, terms.at, terms.count);
}

static const HgExpr *observe_channel(HgPmlLowering *self, const HgPmlChannelCase *channel,
                                     const HgPmlExpr *expr)
{
    static const char *const constructs[] = {
        "`len`",
        "`empty`, other than as a conjunct of a statement that no `else` or `timeout` depends on,",
        "`nempty`",
        "`full`",
        "`nfull`",
        "a poll"};
    HgPmlChannelGroup *group = channel->group;
    const HgExpr *length = hg_pml_make_const(self, 0);
    if (group->capacity == 0 && expr->kind == HG_PML_POLL)
        hg_parse_fail(self->context, expr->location, "a poll of a rendezvous channel is not supported");
    if (group->capacity > 0 && self->is_query && group->lengths == NULL) {
        length = read_model_length(self, channel);
    } else if (group->capacity > 0) {
        hg_pml_require_queue(self, group, expr->location, constructs[expr->kind - HG_PML_LENGTH]);
        if (expr->kind == HG_PML_POLL)
            return hg_pml_poll_queue(self, channel, expr->args.at + 1, expr->args.count - 1,
                                     expr->value != 0);
        length = hg_pml_read(self, group->lengths, channel->offset);
    }
    if (expr->kind == HG_PML_LENGTH)
        return length;
    /* SPIN gives a rendezvous channel one position, which is free between steps. */
    const HgExpr *is_at_bound =
        hg_pml_make_equal(self, length, expr->kind <= HG_PML_NONEMPTY ? 0 : MAX(group->capacity, 1));
    return expr->kind == HG_PML_EMPTY || expr->kind == HG_PML_FULL ? is_at_bound
                                                                   : hg_pml_make_not(self, is_at_bound);
}

const HgExpr *hg_pml_lower_channel_expr(HgPmlLowering *self, const HgPmlExpr *expr)
{
    const HgPmlChannelCases cases =
        hg_pml_resolve_channel(self, expr->args.at[0], expr->args.count - 1, SIZE_MAX);
    const HgExpr *result =
        hg_expr_new_check(self->arena, cases.is_invalid, 0, 0, HG_FAULT_ABSENT, expr->location);
    HG_EACH (channel, cases)
        result = hg_pml_new_conditional(self->arena, channel->condition, observe_channel(self, channel, expr),
                                        result);
    return result;
}
