#include "engines/symmetry/sorts.h"

#include "engines/symmetry/sort_inference.h"
#include "model/names.h"

/* `sort` is HG_NONE for a part of an object's name that no permutation changes. */
typedef struct {
    HgIndex sort;
    HgValue value;
} Coordinate;

typedef struct HgCoordinateTable {
    const HgModel *model;
    HG_VECTOR(Coordinate) coordinates;
    HgIndices ends; /* of the coordinates of each slot, then each channel, then each letter */
    HgIndex *slot_sorts;
} CoordinateTable;

typedef struct {
    HgArena *arena;
    const HgModel *model;
    HgSortInference *inference;
    HgModelSorts result;
    CoordinateTable *table;
    HgIndices sort_numbers; /* by the sort's position */
} Builder;

/* A position that holds a value, and its declaration, which names the sort. */
typedef struct {
    HgIndex position;
    const HgIrType *type;
    const char *name;
} Declaration;

/* The sort of `declaration`, whose values are of `type`; HG_NONE for Booleans. */
static HgIndex add_sort_use(Builder *self, Declaration declaration, HgType type)
{
    if (type.kind == HG_TYPE_BOOL)
        return HG_NONE;
    const HgIndex root = hg_get_position_sort(self->inference, declaration.position);
    HG_EXTEND(self->arena, self->sort_numbers, root, HG_NONE);
    HgIndex *number = &self->sort_numbers.at[root];
    if (*number == HG_NONE) {
        *number = (HgIndex)self->result.sorts.count;
        HG_PUSH(self->arena, self->result.sorts, {declaration.name, type, 0, false, false});
    }
    HgSort *sort = &self->result.sorts.at[*number];
    sort->values.low = MAX(sort->values.low, type.low);
    sort->values.high = MIN(sort->values.high, type.high);
    sort->object_count++;
    if (declaration.type->symbol != NULL && sort->values.low == type.low && sort->values.high == type.high)
        sort->name = declaration.type->symbol->name;
    return *number;
}

static void add_coordinate(Builder *self, HgIndex sort, HgValue value)
{
    HG_PUSH(self->arena, self->table->coordinates, {sort, value});
}

static void end_object(Builder *self)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 4);
    HG_PUSH(self->arena, self->table->ends, (HgIndex)self->table->coordinates.count);
}

static Declaration get_dimension_declaration(Builder *self, const HgIrSymbol *symbol, uint32_t dimension)
{
    return (Declaration){hg_get_dimension_position(self->inference, symbol, dimension),
                         symbol->dimensions.at[dimension], symbol->name};
}

static void add_indices(Builder *self, const HgOrigin *origin, const HgArray *array)
{
    add_coordinate(self, HG_NONE, (HgValue)origin->symbol->id);
    for (uint32_t i = 0; i < array->rank; i++) {
        const HgIndex sort =
            add_sort_use(self, get_dimension_declaration(self, origin->symbol, i), array->dimensions[i]);
        add_coordinate(self, sort, origin->indices[i]);
        if (sort != HG_NONE) {
            self->result.sorts.at[sort].indexes_arrays = true;
            self->result.sorts.at[sort].indexes_components |= origin->symbol->kind == HG_SYMBOL_COMPONENT;
        }
    }
}

static HgIndex locate_leaf(Builder *self, Declaration declaration, const HgValueType *type, uint32_t leaf);

/* Adds each leaf of a value as a coordinate. */
static void add_value(Builder *self, Declaration declaration, const HgValueType *type, const HgValue *leaves)
{
    for (uint32_t leaf = 0; leaf < type->leaf_count; leaf++) {
        const size_t count = self->table->coordinates.count;
        const HgIndex sort = locate_leaf(self, declaration, type, leaf);
        self->table->coordinates.count = count;
        add_coordinate(self, sort, leaves[leaf]);
    }
}

/* A leaf of a set has the element that it stands for as its coordinates. */
static void add_set_element(Builder *self, Declaration declaration, const HgValueType *element, uint32_t leaf)
{
    HgValue *leaves = HG_NEW(self->arena, HgValue, element->leaf_count);
    hg_budget_charge(hg_arena_get_budget(self->arena), leaf / 8);
    hg_value_get_first(element, leaves);
    for (uint32_t i = 0; i < leaf; i++)
        hg_value_advance(element, leaves);
    add_value(self, declaration, element, leaves);
}

/* Adds the coordinates of `leaf` within a value of `type`, and returns the sort of its own values. */
static HgIndex locate_leaf(Builder *self, Declaration declaration, const HgValueType *type, uint32_t leaf)
{
    if (type->kind == HG_VALUE_SCALAR)
        return add_sort_use(self, declaration, type->scalar);
    if (type->kind == HG_VALUE_RECORD) {
        uint32_t index = type->fields.count - 1;
        while (type->fields.at[index].offset > leaf)
            index--;
        const HgRecordField *field = &type->fields.at[index];
        add_coordinate(self, HG_NONE, (HgValue)index);
        return locate_leaf(self,
                           (Declaration){hg_get_field_position(self->inference, field->name),
                                         declaration.type->fields[index], field->name},
                           field->type, leaf - field->offset);
    }
    const HgValueType *element = type->element;
    declaration.type = declaration.type->element;
    if (type->kind == HG_VALUE_SET) {
        add_set_element(self, declaration, element, leaf);
        return HG_NONE;
    }
    if (type->kind == HG_VALUE_OPTION && element->kind == HG_VALUE_SCALAR)
        return locate_leaf(self, declaration, element, 0);
    /* The first leaf is the length of a sequence, or the flag of an option. */
    add_coordinate(self, HG_NONE, leaf == 0 ? -1 : (HgValue)((leaf - 1) / element->leaf_count));
    return leaf == 0 ? HG_NONE : locate_leaf(self, declaration, element, (leaf - 1) % element->leaf_count);
}

static const HgSymbolInstance *get_symbol_instance(const Builder *self, const HgIrSymbol *symbol)
{
    return &self->model->instance->symbols[symbol->id];
}

/* Returns the sort of its values. */
static HgIndex add_slot(Builder *self, HgIndex slot)
{
    const HgOrigin origin = hg_model_get_origin(self->model, HG_TABLE_SLOTS, slot);
    if (origin.symbol == NULL) {
        add_coordinate(self, HG_NONE, (HgValue)slot); /* a slot that a subquery has added */
        return HG_NONE;
    }
    const HgIndex owner = self->model->slots.at[slot].owner;
    HgIndex member = 0;
    if (owner != HG_NONE) {
        const HgOrigin component = hg_model_get_origin(self->model, HG_TABLE_COMPONENTS, owner);
        const HgArray *members = &get_symbol_instance(self, component.symbol)->array;
        add_indices(self, &component, members);
        member = owner - members->first;
    }
    if (hg_slot_is_state(self->model, slot))
        return HG_NONE;
    const HgArray *array = &get_symbol_instance(self, origin.symbol)->copies.at[member];
    add_indices(self, &origin, array);
    const Declaration declaration = {hg_get_value_position(self->inference, origin.symbol),
                                     origin.symbol->type, origin.symbol->name};
    return locate_leaf(self, declaration, array->element, origin.leaf);
}

static void add_letter(Builder *self, HgLetter letter)
{
    const HgMessage *message = hg_letter_get_message(self->model, letter);
    const HgIndex index = (HgIndex)(message - self->model->messages.at);
    const HgIrSymbol *symbol = hg_model_get_origin(self->model, HG_TABLE_MESSAGES, index).symbol;
    add_coordinate(self, HG_NONE, (HgValue)index);
    for (uint32_t i = 0; i < message->fields.count; i++)
        add_coordinate(self,
                       add_sort_use(self, get_dimension_declaration(self, symbol, i), message->fields.at[i]),
                       hg_letter_get_field(message, letter, i));
    for (uint32_t i = 0; message->payload != NULL && i < message->payload->fields.count; i++) {
        const HgRecordField *field = &message->payload->fields.at[i];
        add_value(self, get_dimension_declaration(self, symbol, i), field->type,
                  hg_letter_get_leaves(self->model, letter) + field->offset);
    }
}

HgModelSorts hg_list_model_sorts(HgArena *arena, const HgModel *model)
{
    CoordinateTable *table = HG_NEW(arena, CoordinateTable, 1);
    *table = (CoordinateTable){.model = model, .slot_sorts = HG_NEW(arena, HgIndex, model->slots.count)};
    Builder self = {arena, model, hg_infer_sorts(arena, model->instance->ir), {.coordinates = table},
                    table, {0}};
    for (HgIndex slot = 0; slot < model->slots.count; slot++) {
        table->slot_sorts[slot] = add_slot(&self, slot);
        end_object(&self);
    }
    for (HgIndex channel = 0; channel < model->channels.count; channel++) {
        const HgOrigin origin = hg_model_get_origin(model, HG_TABLE_CHANNELS, channel);
        add_indices(&self, &origin, &get_symbol_instance(&self, origin.symbol)->array);
        end_object(&self);
    }
    for (HgLetter letter = 0; letter < model->letter_count; letter++) {
        add_letter(&self, letter);
        end_object(&self);
    }
    return self.result;
}

/* HG_NO_POINT if the group fixes `coordinate`. */
static HgPoint find_point(const HgGroupDescription *description, Coordinate coordinate)
{
    HG_EACH (factor, description->factors)
        for (HgIndex point = factor->points.first;
             factor->sort == coordinate.sort && hg_span_has(factor->points, point); point++)
            if (description->point_values.at[point] == coordinate.value)
                return (HgPoint)point;
    return HG_NO_POINT;
}

bool hg_describe_group_action(HgArena *arena, const HgModelSorts *sorts, HgGroupDescription *description)
{
    const CoordinateTable *table = sorts->coordinates;
    const HgModel *model = table->model;
    HgPointTuple *tuples = HG_NEW(arena, HgPointTuple, table->ends.count);
    description->slots = tuples;
    description->channels = description->slots + model->slots.count;
    description->letters = description->channels + model->channels.count;
    description->slot_sorts = HG_NEW(arena, HgIndex, model->slots.count);
    for (HgIndex slot = 0; slot < model->slots.count; slot++) {
        description->slot_sorts[slot] = HG_NONE;
        HG_EACH (factor, description->factors)
            if (factor->sort == table->slot_sorts[slot])
                description->slot_sorts[slot] = factor->sort;
    }
    /* A family is the coordinates with the points left out. */
    HgIntern *families = hg_intern_new(arena, 0);
    HG_VECTOR(HgValue) key = {0};
    for (HgIndex object = 0, next = 0; object < table->ends.count; object++) {
        HgPointTuple *tuple = &tuples[object];
        hg_budget_charge(hg_arena_get_budget(arena), 2);
        for (key.count = 0; next < table->ends.at[object]; next++) {
            const HgPoint point = find_point(description, table->coordinates.at[next]);
            HG_PUSH(arena, key, point == HG_NO_POINT ? table->coordinates.at[next].value : HG_ANY);
            if (point != HG_NO_POINT && tuple->arity == HG_MAX_ARITY)
                return false;
            if (point != HG_NO_POINT)
                tuple->points[tuple->arity++] = point;
        }
        if (tuple->arity > 0)
            tuple->family = hg_intern(families, key.at, key.count * sizeof *key.at);
    }
    return true;
}
