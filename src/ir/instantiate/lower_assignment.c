/* An assignment to a structured value or an array is a simultaneous assignment to its slots. A slot is
 * written only where it may change, so that `s := s + {x}` neither reads nor writes the rest of `s`. */
#include "ir/instantiate/lowered_value.h"

/* Where `condition` holds, the slot that `target` reads gets `value`. */
typedef struct {
    const HgExpr *target, *condition, *value;
    bool is_read_by_others;
} SlotWrite;

typedef HG_VECTOR(SlotWrite) SlotWrites;

/* Where `condition` holds, the target starts `position` slots after the start of the array's element. */
typedef struct {
    const HgExpr *condition;
    uint32_t position;
} TargetCase;

typedef struct {
    HgActionEmitter *emitter;
    HgInstantiator *instantiator;
    HgLocation location;
    const HgArray *array;
    const HgExpr *offset;
    const HgValueType *type; /* of the target */
    HG_VECTOR(TargetCase) cases;
    SlotWrites writes; /* by ascending position */
} Assignment;

static void emit_write(HgActionEmitter *emitter, const HgExpr *target, const HgExpr *value,
                       HgLocation location)
{
    const bool is_element = target->op == HG_OP_ELEMENT;
    hg_emit_action(emitter, (HgAction){.kind = HG_ACTION_ASSIGN,
                                       .targets = is_element ? target->slots : (HgSpan){target->slot, 1},
                                       .offset = is_element ? target->args.at[0] : NULL,
                                       .value = value,
                                       .location = location});
}

static void emit_check(const Assignment *assignment, const HgExpr *check)
{
    if (check != NULL && (check->uses & HG_MAY_FAULT))
        hg_snapshot_scalar(assignment->emitter, check, assignment->location);
}

/* Narrows the target from a sequence to its element `index`. */
static void select_element(Assignment *assignment, const HgExpr *index)
{
    HgInstantiator *self = assignment->instantiator;
    const HgValueType *sequence = assignment->type;
    const __typeof__(assignment->cases) outer_cases = assignment->cases;
    assignment->cases = (__typeof__(assignment->cases)){0};
    assignment->type = sequence->element;
    HG_EACH (outer, outer_cases) {
        for (int64_t i = MAX(index->low, 1); i <= MIN(index->high, sequence->capacity); i++) {
            const HgExpr *is_selected = hg_make_comparison(self, HG_OP_EQUAL, index, hg_make_const(self, i));
            HG_PUSH(self->scratch, assignment->cases,
                    {hg_make_and(self, outer->condition, is_selected),
                     outer->position + 1 + (uint32_t)(i - 1) * sequence->element->leaf_count});
        }
    }
}

static void resolve_target(Assignment *assignment, const HgIrExpr *target)
{
    HgInstantiator *self = assignment->instantiator;
    if (target->kind == HG_IR_VARIABLE) {
        assignment->array = hg_get_array(self, target);
        assignment->offset = hg_lower_offset(self, target, 0);
        assignment->type = assignment->array->element;
        HG_PUSH(self->scratch, assignment->cases, {hg_make_const(self, true), 0});
        return;
    }
    resolve_target(assignment, target->args.at[0]);
    uint32_t shift = assignment->type->kind == HG_VALUE_OPTION;
    if (assignment->type->kind == HG_VALUE_OPTION)
        assignment->type = assignment->type->element;
    if (target->kind == HG_IR_FIELD) {
        shift += assignment->type->fields.at[target->value].offset;
        assignment->type = assignment->type->fields.at[target->value].type;
    }
    HG_EACH (target_case, assignment->cases)
        target_case->position += shift;
    if (target->kind == HG_IR_INDEX)
        select_element(assignment, hg_lower_scalar(self, target->args.at[1]));
}

/* Structural equality. It may miss equal expressions, but for those that index an array. */
static bool is_same_expr(const HgExpr *left, const HgExpr *right)
{
    if (left == right)
        return true;
    if (left->op != right->op || left->args.count != right->args.count || left->low != right->low ||
        left->high != right->high || (left->args.count == 0 && left->op != HG_OP_CONST) ||
        (left->op == HG_OP_ELEMENT && left->slots.first != right->slots.first))
        return false;
    for (uint32_t i = 0; i < left->args.count; i++)
        if (!is_same_expr(left->args.at[i], right->args.at[i]))
            return false;
    return true;
}

/* Whether an operand of `expr` after number `index` may fault. */
static bool has_later_fault(const HgExpr *expr, uint32_t index)
{
    while (++index < expr->args.count)
        if (expr->args.at[index]->uses & HG_MAY_FAULT)
            return true;
    return false;
}

/* The write that gives `target` the value `value`, under the condition that it may change. It has the faults
 * of `value`, except those of reading `target`. */
static SlotWrite factor_write(HgInstantiator *self, const HgExpr *target, const HgExpr *value)
{
    if (is_same_expr(target, value))
        return (SlotWrite){.target = target, .condition = hg_make_const(self, false)};
    const HgExpr *const *args = value->args.at;
    if (value->op == HG_OP_IF) {
        const SlotWrite left = factor_write(self, target, args[1]),
                        right = factor_write(self, target, args[2]);
        if (left.value == NULL && right.value == NULL && (args[0]->uses & HG_MAY_FAULT))
            return (SlotWrite){.target = target, .condition = hg_make_const(self, true), .value = value};
        if (left.value == NULL || right.value == NULL)
            return (SlotWrite){.target = target,
                               .condition = left.value == NULL ? hg_make_and(self, hg_make_not(self, args[0]),
                                                                             right.condition)
                                                               : hg_make_and(self, args[0], left.condition),
                               .value = left.value == NULL ? right.value : left.value};
        if (left.value != args[1] || right.value != args[2])
            return (SlotWrite){.target = target,
                               .condition = hg_make_if(self, args[0], left.condition, right.condition),
                               .value = hg_make_if(self, args[0], left.value, right.value)};
    }
    for (uint32_t i = 0; (value->op == HG_OP_AND || value->op == HG_OP_OR) && i < value->args.count; i++) {
        if (!is_same_expr(target, args[i]) || (value->uses & ~target->uses & HG_MAY_FAULT) ||
            has_later_fault(value, i))
            continue;
        const size_t base = self->operands.count;
        for (uint32_t j = 0; j < value->args.count; j++)
            if (j != i)
                hg_push_operand(self, args[j]);
        const HgExpr *others = hg_reduce_operands(self, value->op, base);
        return (SlotWrite){.target = target,
                           .condition = value->op == HG_OP_OR ? others : hg_make_not(self, others),
                           .value = hg_make_const(self, value->op == HG_OP_OR)};
    }
    return (SlotWrite){.target = target, .condition = hg_make_const(self, true), .value = value};
}

/* Adds the writes of `value` to the element `index` elements after the first one assigned. */
static void add_writes(Assignment *assignment, uint32_t index, const HgLoweredValue *value,
                       HgLocation location)
{
    HgInstantiator *self = assignment->instantiator;
    const uint32_t width = assignment->type->leaf_count;
    const HgExpr **leaves = HG_NEW(self->scratch, const HgExpr *, width);
    emit_check(assignment, hg_encode_value(self, value, assignment->type, location, leaves));
    HG_EACH (target_case, assignment->cases) {
        for (uint32_t i = 0; i < width; i++) {
            const HgExpr *target =
                hg_read_leaf(self, assignment->array, assignment->offset,
                             index * assignment->array->element->leaf_count + target_case->position + i);
            SlotWrite write = factor_write(self, target, hg_count_tree(self, leaves[i]));
            write.condition = hg_count_tree(self, hg_make_and(self, target_case->condition, write.condition));
            if (write.value != NULL && !hg_expr_is_const(write.condition, false))
                HG_PUSH(self->scratch, assignment->writes, write);
        }
    }
}

/* With a computed offset, any read of the array may be of any target. */
static void mark_read_targets(Assignment *assignment)
{
    HgInstantiator *self = assignment->instantiator;
    SlotWrites *writes = &assignment->writes;
    const bool is_computed = assignment->offset->op != HG_OP_CONST;
    bool is_array_read = false;
    HgIndices targets = {0}, reads = {0};
    HG_EACH (write, *writes)
        HG_PUSH(self->scratch, targets, is_computed ? 0 : write->target->slot);
    for (size_t i = 0; i < writes->count && !is_array_read; i++) {
        reads.count = 0;
        hg_expr_list_slots(self->scratch, assignment->offset, &reads);
        hg_expr_list_slots(self->scratch, writes->at[i].condition, &reads);
        hg_expr_list_slots(self->scratch, writes->at[i].value, &reads);
        hg_count_terms(&self->terms, reads.count / 16);
        HG_EACH (slot, reads) {
            const HgIndex other = is_computed ? HG_NONE : hg_indices_find(targets.at, targets.count, *slot);
            is_array_read |= is_computed && hg_span_has(writes->at[i].target->slots, *slot);
            if (other != HG_NONE && other != i)
                writes->at[other].is_read_by_others = true;
        }
    }
    HG_EACH (write, *writes)
        write->is_read_by_others |= is_array_read;
    HG_RELEASE(self->scratch, targets);
    HG_RELEASE(self->scratch, reads);
}

static void emit_writes(const Assignment *assignment, bool is_read_by_others)
{
    HgActionEmitter *emitter = assignment->emitter;
    HG_EACH (write, assignment->writes) {
        if (write->is_read_by_others != is_read_by_others)
            continue;
        const bool is_conditional = write->condition->op != HG_OP_CONST;
        const size_t jump =
            is_conditional ? hg_begin_conditional(emitter, write->condition, assignment->location) : 0;
        emit_write(emitter, write->target, write->value, assignment->location);
        if (is_conditional)
            hg_end_conditional(emitter, jump);
    }
}

/* The slots that other writes read go last. All but the first of those are computed beforehand. */
static void emit_simultaneous_writes(Assignment *assignment)
{
    HgInstantiator *self = assignment->instantiator;
    HgActionEmitter *emitter = assignment->emitter;
    if (assignment->writes.count > 1)
        mark_read_targets(assignment);
    emit_writes(assignment, false);
    size_t count = 0;
    HG_EACH (write, assignment->writes) {
        if (!write->is_read_by_others || count++ == 0)
            continue;
        write->condition = hg_snapshot_scalar(emitter, write->condition, assignment->location);
        if (write->value->op != HG_OP_CONST)
            write->value =
                hg_make_if(self, write->condition, write->value, hg_make_const(self, write->value->low));
        write->value = hg_snapshot_scalar(emitter, write->value, assignment->location);
        if (write->target->op != HG_OP_ELEMENT)
            continue;
        const HgExpr *offset = hg_snapshot_scalar(emitter, write->target->args.at[0], assignment->location);
        write->target = hg_expr_new_element(self->arena, write->target->slots, offset, write->target->low,
                                            write->target->high);
    }
    emit_writes(assignment, true);
}

static void add_array_copy(Assignment *assignment, const HgIrExpr *target, const HgIrExpr *source)
{
    HgInstantiator *self = assignment->instantiator;
    const HgArray *array = hg_get_array(self, source);
    for (uint32_t i = 0; source->args.count + i < array->rank; i++) {
        const HgType *expected = &assignment->array->dimensions[target->args.count + i];
        const HgType *actual = &array->dimensions[source->args.count + i];
        if (expected->low != actual->low || expected->high != actual->high)
            hg_parse_fail(self->context, source->location,
                          "expected an array with the indices %d..%d, but this has %d..%d", expected->low,
                          expected->high, actual->low, actual->high);
    }
    const HgExpr *offset =
        hg_snapshot_scalar(assignment->emitter, hg_lower_offset(self, source, 0), assignment->location);
    for (uint32_t i = 0; i < hg_array_count_members(array, source->args.count); i++)
        add_writes(assignment, i, hg_read_element(self, array, offset, i), source->location);
}

void hg_lower_assignment(HgActionEmitter *emitter, const HgIrStatement *statement)
{
    HgInstantiator *self = emitter->instantiator;
    const HgIrExpr *target = statement->target, *value = statement->value;
    const bool is_array =
        target->kind == HG_IR_VARIABLE && target->args.count < target->symbol->dimensions.count;
    if (target->kind == HG_IR_VARIABLE && !is_array && hg_ir_type_is_scalar(target->type)) {
        const HgExpr *slot =
            hg_read_leaf(self, hg_get_array(self, target), hg_lower_offset(self, target, 0), 0);
        emit_write(emitter, slot,
                   hg_expr_new_check(self->arena, hg_lower_scalar(self, value), slot->low, slot->high,
                                     HG_FAULT_RANGE, value->location),
                   statement->location);
        return;
    }
    Assignment assignment = {.emitter = emitter, .instantiator = self, .location = statement->location};
    resolve_target(&assignment, target);
    /* A target must be readable: its options have values, and its indices are in range. */
    emit_check(&assignment,
               is_array ? hg_make_check(self, assignment.offset) : hg_lower_value(self, target)->check);
    if (is_array && value->kind == HG_IR_VARIABLE && value->args.count < value->symbol->dimensions.count) {
        add_array_copy(&assignment, target, value);
    } else {
        const HgLoweredValue *lowered = hg_lower_value(self, value);
        if (is_array)
            lowered = hg_snapshot_value(emitter, lowered, statement->location);
        for (uint32_t i = 0;
             i < (is_array ? hg_array_count_members(assignment.array, target->args.count) : 1); i++)
            add_writes(&assignment, i, lowered, value->location);
    }
    emit_simultaneous_writes(&assignment);
}
