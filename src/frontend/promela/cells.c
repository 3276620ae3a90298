/* Scalar storage: its ranges, its slots, and the symbolic stores of a path. */
#include "frontend/promela/lowering.h"

enum {
    EXACT_GROWTH_ROUNDS = 2, /* then a range widens to SMALL_BOUND, and then to its type */
    SMALL_BOUND = 15,
    LARGE_VALUE_NODES = 96,
    LARGE_GUARD_NODES = 1024,
};

/* The array whose initialiser in braces gives the initial values of `cells`, or NULL. */
static const HgPmlVariable *get_listed_array(const HgPmlCells *cells)
{
    const HgPmlVariable *scalar = cells->leaf != NULL ? hg_pml_leaf_get_scalar(cells->leaf) : NULL;
    return scalar != NULL && scalar->initial_list != NULL && cells->has_initial &&
                   !cells->leaf->path.at[0]->is_parameter
               ? scalar
               : NULL;
}

HgPmlRange hg_pml_get_initial_range(const HgPmlCells *cells)
{
    const HgPmlVariable *array = get_listed_array(cells);
    if (cells->has_initial && array == NULL)
        return (HgPmlRange){cells->initial, cells->initial + (cells->count - 1) * cells->initial_stride};
    HgPmlRange range = HG_PML_EMPTY_RANGE;
    for (uint32_t i = 0; array != NULL && i < array->length; i++)
        range = hg_pml_join_ranges(range, (HgPmlRange){array->initial_list[i], array->initial_list[i]});
    return range;
}

HgPmlCells *hg_pml_new_cells(HgPmlLowering *self, HgPmlCells prototype)
{
    HgPmlCells *cells = HG_COPY(self->facts, HgPmlCells, &prototype, 1);
    cells->range = cells->assigned = hg_pml_get_initial_range(cells);
    cells->stride = 1;
    cells->first_borrow = HG_NONE;
    HG_PUSH(self->facts, self->cells, cells);
    self->is_changed = true;
    if (self->model != NULL)
        hg_pml_allocate_slots(self, cells);
    return cells;
}

HgPmlCells *hg_pml_new_internal_cells(HgPmlLowering *self, const char *name, int64_t high, int64_t initial)
{
    return hg_pml_new_cells(self, (HgPmlCells){.name = name,
                                               .location = {self->source, 0},
                                               .type = {.kind = HG_PML_INTEGER, .high = high},
                                               .count = 1,
                                               .has_initial = true,
                                               .initial = initial,
                                               .is_internal = true});
}

HgType hg_pml_get_slot_type(const HgPmlCells *cells)
{
    const HgPmlRange range = cells->range;
    if (range.low > range.high)
        return (HgType){.kind = HG_TYPE_INT};
    if (cells->type.kind == HG_PML_BOOL && range.high <= 1)
        return (HgType){.kind = HG_TYPE_BOOL, .high = 1};
    if (cells->type.kind == HG_PML_MTYPE && range.high < (int64_t)cells->type.mtype->names.count)
        return (HgType){HG_TYPE_ENUM, 0, (HgValue)range.high, cells->type.mtype->names.at};
    return (HgType){HG_TYPE_INT, (HgValue)MAX(range.low, -INT32_MAX), (HgValue)MAX(range.high, -INT32_MAX),
                    NULL};
}

/* The unused positions of a queue hold the lower bound of the slot's type. */
static bool is_constant(const HgPmlCells *cells)
{
    if (cells->range.low != cells->range.high)
        return cells->range.low > cells->range.high;
    const HgType type = hg_pml_get_slot_type(cells);
    return !cells->is_in_channel || (type.low == type.high && cells->range.low != INT32_MIN);
}

static int64_t get_initial_value(const HgPmlCells *cells, uint32_t offset)
{
    const HgPmlVariable *array = get_listed_array(cells);
    if (array != NULL)
        return array->initial_list[offset % array->length];
    if (cells->has_initial)
        return cells->initial + offset * cells->initial_stride;
    return cells->range.low == cells->range.high && is_constant(cells) ? cells->range.low
                                                                       : hg_pml_get_slot_type(cells).low;
}

const char *hg_pml_format_element(HgArena *arena, const char *prefix, const HgPmlLeaf *leaf, uint32_t offset)
{
    const char *name = prefix;
    uint32_t element_count = leaf->element_count;
    HG_EACH (part, leaf->path) {
        const char *separator = part == leaf->path.at ? "" : ".";
        element_count /= MAX((*part)->length, 1);
        name = (*part)->length == 0 ? hg_arena_printf(arena, "%s%s%s", name, separator, (*part)->name)
                                    : hg_arena_printf(arena, "%s%s%s[%u]", name, separator, (*part)->name,
                                                      offset / element_count);
        offset %= element_count;
    }
    return name;
}

static HgSlot make_slot(HgPmlLowering *self, const HgPmlCells *cells, uint32_t offset)
{
    hg_pml_charge(self, 4);
    hg_parse_check_limit(self->context, cells->location, self->model->slots.count + 1, HG_MAX_SLOTS,
                         "components and variables");
    return (HgSlot){.name = cells->leaf != NULL
                                ? hg_pml_format_element(self->arena, cells->name, cells->leaf, offset)
                            : cells->count > 1 ? hg_arena_printf(self->arena, "%s[%u]", cells->name, offset)
                                               : cells->name,
                    .type = hg_pml_get_slot_type(cells),
                    .owner = cells->owner != NULL ? cells->owner->index : HG_NONE,
                    .is_internal = cells->is_internal,
                    .location = cells->location};
}

void hg_pml_allocate_borrow_slots(HgPmlLowering *self, HgPmlCells *cells)
{
    cells->first_borrow = cells->range.low == INT32_MIN ? (HgIndex)self->model->slots.count : HG_NONE;
    for (uint32_t i = 0; i < cells->count && cells->first_borrow != HG_NONE; i++) {
        HgSlot slot = make_slot(self, cells, i);
        slot.name = hg_arena_printf(self->arena, "%s.is_int_min", slot.name);
        slot.type = (HgType){.kind = HG_TYPE_BOOL, .high = 1};
        slot.initial = get_initial_value(cells, i) == INT32_MIN;
        slot.is_internal = true;
        HG_PUSH(self->arena, self->model->slots, slot);
    }
}

void hg_pml_allocate_slots(HgPmlLowering *self, HgPmlCells *cells)
{
    if (cells->is_in_channel || (cells->type.kind == HG_PML_CHAN && !cells->is_written))
        return;
    cells->first_slot = (HgIndex)self->model->slots.count;
    for (uint32_t i = 0; i < cells->count; i++) {
        HgSlot slot = make_slot(self, cells, i);
        slot.initial = (HgValue)MAX(get_initial_value(cells, i), -INT32_MAX);
        HG_PUSH(self->arena, self->model->slots, slot);
    }
    hg_pml_allocate_borrow_slots(self, cells);
}

void hg_pml_include_range(HgPmlLowering *self, HgPmlCells *cells, HgPmlRange range)
{
    const HgPmlRange old = cells->range;
    cells->assigned = hg_pml_join_ranges(cells->assigned, range);
    if (old.low <= range.low && range.high <= old.high)
        return;
    self->is_changed = true;
    cells->range = hg_pml_join_ranges(old, range);
    cells->growth_count += cells->growth_round != self->round;
    cells->growth_round = self->round;
    if (cells->is_never_widened || cells->growth_count <= EXACT_GROWTH_ROUNDS)
        return;
    if (range.low < old.low)
        cells->range.low = range.low >= 0 ? 0 : cells->type.low;
    const int64_t bound =
        cells->type.kind == HG_PML_MTYPE ? (int64_t)cells->type.mtype->names.count - 1 : SMALL_BOUND;
    if (range.high > old.high)
        cells->range.high = range.high <= bound ? MIN(bound, cells->type.high) : cells->type.high;
}

static void record_access(HgPmlLowering *self, HgPmlCells *cells)
{
    if (cells->owner != NULL && cells->owner != self->executor && !self->is_property) {
        cells->owner = NULL;
        self->is_changed = true;
    }
}

/* The slots that `offset` may select, and its position among them. */
static HgSpan locate_slots(HgArena *arena, HgIndex first, HgIndex stride, HgIndex period,
                           const HgExpr **offset)
{
    const HgExpr *position = hg_pml_apply_constant(arena, HG_PML_MULTIPLY, *offset, stride);
    if (period > 0)
        position = hg_pml_apply(arena, HG_PML_ADD, position,
                                hg_pml_apply_constant(arena, HG_PML_DIVIDE, *offset, period));
    *offset = hg_pml_apply_constant(arena, HG_PML_SUBTRACT, position, position->low);
    return (HgSpan){first + (HgIndex)position->low, (HgIndex)(position->high - position->low + 1)};
}

static const HgExpr *read_slots(HgPmlLowering *self, HgPmlCells *cells, const HgExpr *offset)
{
    record_access(self, cells);
    const HgType type = hg_pml_get_slot_type(cells);
    const HgExpr *position = offset;
    HgSpan slots = locate_slots(self->arena, cells->first_slot, cells->stride, cells->period, &position);
    const HgExpr *value = hg_expr_new_element(self->arena, slots, position, type.low, type.high);
    if (cells->range.low != INT32_MIN)
        return value;
    slots = locate_slots(
        self->arena, cells->first_borrow != HG_NONE ? cells->first_borrow : cells->first_slot, 1, 0, &offset);
    return hg_expr_new_binary(self->arena, HG_OP_SUBTRACT, value,
                              hg_expr_new_element(self->arena, slots, offset, 0, 1));
}

static const HgExpr *read_initial(HgPmlLowering *self, HgPmlCells *cells, const HgExpr *offset)
{
    if (offset->op == HG_OP_CONST)
        return hg_pml_make_const(self, get_initial_value(cells, (uint32_t)offset->value));
    if (get_listed_array(cells) != NULL && !is_constant(cells))
        return read_slots(self, cells, offset);
    const HgExpr *first = hg_pml_make_const(self, get_initial_value(cells, 0));
    return cells->initial_stride != 0 ? hg_pml_apply(self->arena, HG_PML_ADD, first, offset)
                                      : hg_pml_keep_fault(self->arena, offset, first);
}

static const HgExpr *read_after(HgPmlLowering *self, const HgPmlStore *store, HgPmlCells *cells,
                                const HgExpr *offset)
{
    uint64_t store_count = 0;
    for (; store != NULL &&
           (store->cells != cells || store->offset->high < offset->low || store->offset->low > offset->high);
         store_count++)
        store = store->previous;
    hg_pml_charge(self, 1 + store_count / 16);
    if (store == NULL) {
        const bool is_unchanged = self->path.is_first_step && cells->writer_root == self->executor->root &&
                                  !cells->has_several_writer_roots;
        return is_unchanged ? read_initial(self, cells, offset) : read_slots(self, cells, offset);
    }
    const HgExpr *is_same = hg_pml_apply(self->arena, HG_PML_EQUAL, offset, store->offset);
    return hg_expr_is_const(is_same, 1)
               ? store->value
               : hg_pml_new_conditional(self->arena, is_same, store->value,
                                        read_after(self, store->previous, cells, offset));
}

const HgExpr *hg_pml_read(HgPmlLowering *self, HgPmlCells *cells, const HgExpr *offset)
{
    offset = offset != NULL ? offset : hg_pml_make_const(self, 0);
    return !cells->is_written || is_constant(cells) ? read_initial(self, cells, offset)
                                                    : read_after(self, self->path.stores, cells, offset);
}

static void push_store(HgPmlLowering *self, HgPmlStore store)
{
    const uint32_t node_count =
        hg_pml_count_nodes(store.value, HG_MAX_TERMS) + hg_pml_count_nodes(store.offset, HG_MAX_TERMS);
    hg_pml_charge(self, node_count);
    self->path.fault_count += hg_pml_may_fault(store.value) || hg_pml_may_fault(store.offset);
    self->path.is_large |= node_count > LARGE_VALUE_NODES;
    store.previous = self->path.stores;
    self->path.stores = HG_COPY(self->arena, HgPmlStore, &store, 1);
}

void hg_pml_evaluate_faults(HgPmlLowering *self, const HgExpr *value)
{
    if (hg_pml_may_fault(value))
        push_store(self, (HgPmlStore){.offset = hg_pml_make_const(self, 0), .value = value});
}

static void record_writer(HgPmlLowering *self, HgPmlCells *cells)
{
    const HgPmlProcess *root = self->executor->root;
    self->is_changed |= cells->writer_root != root && !cells->has_several_writer_roots;
    cells->has_several_writer_roots |= cells->is_written && cells->writer_root != root;
    cells->writer_root = root;
    if (!cells->is_written) {
        cells->is_written = true;
        if (cells->type.kind == HG_PML_CHAN)
            hg_pml_allocate_slots(self, cells);
    }
}

void hg_pml_store(HgPmlLowering *self, HgPmlCells *cells, const HgExpr *offset, const HgExpr *value)
{
    offset = offset != NULL ? offset : hg_pml_make_const(self, 0);
    record_writer(self, cells);
    if (is_constant(cells)) {
        hg_pml_evaluate_faults(self, offset);
        hg_pml_evaluate_faults(self, value);
        return;
    }
    record_access(self, cells);
    push_store(self, (HgPmlStore){.cells = cells, .offset = offset, .value = value});
}

void hg_pml_assign(HgPmlLowering *self, HgPmlCells *cells, const HgExpr *offset, const HgExpr *value)
{
    value = hg_pml_wrap(self->arena, value, cells->type.low, cells->type.high);
    hg_pml_include_range(self, cells, (HgPmlRange){value->low, value->high});
    hg_pml_store(self, cells, offset, value);
}

void hg_pml_store_initial(HgPmlLowering *self, HgPmlCells *cells, uint32_t offset)
{
    if (cells->is_written)
        hg_pml_store(self, cells, hg_pml_make_const(self, offset),
                     hg_pml_make_const(self, get_initial_value(cells, offset)));
}

bool hg_pml_add_guard(HgPmlLowering *self, const HgExpr *condition)
{
    HgPmlPath *path = &self->path;
    if (!hg_expr_is_const(condition, 1)) {
        path->needs_new_rule |= path->is_receiver && hg_pml_reads_handshake(self, condition);
        /* A fault in the guard of a receiver would precede the sender's tests for empty channels. */
        path->needs_new_rule |=
            path->is_receiver && hg_pml_has_open_channels(self) && hg_pml_may_fault(condition);
        path->fault_count += hg_pml_may_fault(condition);
        path->guard = path->guard != NULL ? hg_pml_make_and(self, path->guard, condition) : condition;
        const uint32_t node_count = hg_pml_count_nodes(path->guard, HG_MAX_TERMS);
        hg_pml_charge(self, 1 + node_count / 8);
        path->is_large |= node_count > LARGE_GUARD_NODES;
    }
    return !hg_expr_is_const(condition, 0) && (path->guard == NULL || !hg_expr_is_const(path->guard, 0));
}

typedef struct {
    HgPmlLowering *lowering;
    HgRule *rule;
    HgIndex temporary_count;
    HG_VECTOR(HgAction) assignments; /* they follow all LET actions */
} StoreEmitter;

static const HgExpr *append_let(StoreEmitter *self, const HgExpr *value)
{
    HgArena *arena = self->lowering->arena;
    HG_PUSH(arena, self->rule->actions,
            {.kind = HG_ACTION_LET,
             .targets = {self->temporary_count, 1},
             .value = value,
             .location = self->rule->location});
    return hg_expr_new_temporary(arena, self->temporary_count++, value->low, value->high);
}

static bool reads_assigned_slot(const StoreEmitter *self, const HgExpr *expr)
{
    if (expr->op == HG_OP_SLOT || expr->op == HG_OP_ELEMENT) {
        const HgSpan slots = expr->op == HG_OP_SLOT ? (HgSpan){expr->slot, 1} : expr->slots;
        hg_pml_charge(self->lowering, self->assignments.count / 16);
        HG_EACH (assignment, self->assignments)
            if (hg_span_has(assignment->targets, slots.first) ||
                hg_span_has(slots, assignment->targets.first))
                return true;
    }
    HG_EACH (operand, expr->args)
        if (reads_assigned_slot(self, *operand))
            return true;
    return false;
}

static void append_assignment(StoreEmitter *self, HgSpan slots, const HgExpr *position, const HgExpr *value)
{
    HG_PUSH(self->lowering->arena, self->assignments,
            {.kind = HG_ACTION_ASSIGN,
             .targets = slots,
             .offset = position->op != HG_OP_CONST ? position : NULL,
             .value = value,
             .location = self->rule->location});
}

static void append_store(StoreEmitter *self, const HgPmlStore *store)
{
    HgArena *arena = self->lowering->arena;
    const HgPmlCells *cells = store->cells;
    const bool has_borrow = cells->first_borrow != HG_NONE;
    const HgExpr *offset = store->offset, *value = store->value;
    if (has_borrow ? offset->op != HG_OP_CONST : reads_assigned_slot(self, offset))
        offset = append_let(self, offset);
    if (has_borrow ? value->op != HG_OP_CONST : reads_assigned_slot(self, value))
        value = append_let(self, value);
    if (has_borrow) {
        const HgExpr *position = offset, *borrow = hg_pml_make_equal(self->lowering, value, INT32_MIN);
        const HgSpan slots = locate_slots(arena, cells->first_borrow, 1, 0, &position);
        append_assignment(self, slots, position, borrow);
        if (value->low == INT32_MIN) {
            /* Wrapping changes no value: it only narrows the interval to the type of the slot. */
            const HgExpr *sum = hg_expr_new_binary(arena, HG_OP_ADD, value, borrow);
            const int64_t high = MAX(value->high, -INT32_MAX);
            value = hg_pml_wrap(arena, sum, -INT32_MAX, high);
        }
    }
    const HgSpan slots = locate_slots(arena, cells->first_slot, cells->stride, cells->period, &offset);
    append_assignment(self, slots, offset, value);
}

static bool is_overwritten(const HgPmlStore *store, const HgPmlStore *const *later, size_t count)
{
    for (size_t i = 0; i < count && store->offset->op == HG_OP_CONST; i++)
        if (later[i]->cells == store->cells && hg_expr_is_const(later[i]->offset, store->offset->value))
            return true;
    return false;
}

void hg_pml_append_stores(HgPmlLowering *self, HgRule *rule)
{
    StoreEmitter emitter = {.lowering = self, .rule = rule};
    HG_VECTOR(const HgPmlStore *) stores = {0};
    for (const HgPmlStore *store = self->path.stores; store != NULL; store = store->previous) {
        hg_pml_charge(self, 1 + stores.count / 16);
        if (store->cells != NULL && !self->path.is_fault && !is_overwritten(store, stores.at, stores.count))
            HG_PUSH(self->arena, stores, store);
        else if (hg_pml_may_fault(store->offset) || hg_pml_may_fault(store->value))
            append_let(&emitter, hg_pml_keep_fault(self->arena, store->offset, store->value));
    }
    for (size_t i = stores.count; i-- > 0;)
        append_store(&emitter, stores.at[i]);
    HG_APPEND(self->arena, rule->actions, emitter.assignments);
}
