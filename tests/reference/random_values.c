/* Random structured types, and terms on them. Without REF_MAY_FAULT a term has no fault, and its value is in
 * the requested type. */
#include "reference/random_model.h"

enum { MAX_SCALAR_NESTING = 2, MAX_DOMAIN_SIZE = 9, SOURCE_ATTEMPTS = 3 };

static const RefTerm *draw_typed(RefGenerator *generator, const RefType *type, unsigned features, int depth);

static const RefType *add_type(RefGenerator *generator, RefType prototype)
{
    RefModel *ast = generator->ast;
    prototype.number = ast->type_count;
    const RefType *type = ref_type_new(generator->arena, prototype);
    if (type != NULL)
        ast->types[ast->type_count++] = type;
    return type;
}

const RefType *ref_draw_type(RefGenerator *generator, int first, int max_cardinality)
{
    unsigned candidates = 0;
    for (int t = first; t < generator->ast->type_count; t++)
        candidates |= (unsigned)(generator->ast->types[t]->cardinality <= max_cardinality) << t;
    return generator->ast->types[ref_draw_member(generator, candidates)];
}

void ref_add_types(RefGenerator *generator)
{
    add_type(generator, (RefType){.kind = REF_KIND_SCALAR, .sort = REF_BOOL, .high = 1});
    const RefType *two = add_type(generator, (RefType){.kind = REF_KIND_SCALAR, .sort = REF_INT, .high = 1});
    const int low = ref_draw_below(generator, 3) - 1;
    const int high = low + REF_DRAW_WEIGHTED(generator, 1, 2, 5);
    add_type(generator, (RefType){.kind = REF_KIND_SCALAR, .sort = REF_INT, .low = low, .high = high});
    const RefSort sort =
        generator->ast->has_symmetric_indices || ref_draw_bool(generator, 40) ? REF_SYMMETRIC : REF_COLOUR;
    add_type(generator, (RefType){.kind = REF_KIND_SCALAR,
                                  .sort = sort,
                                  .high = sort == REF_COLOUR ? 2 : generator->ast->array_size - 1});
    add_type(generator, (RefType){.kind = REF_KIND_SET, .parts = {two}});
    while (generator->ast->type_count < REF_MAX_TYPES) {
        RefType type = {.kind = REF_DRAW_WEIGHTED(generator, 3, 0, 3, 3, 3)};
        type.capacity = 1 + REF_DRAW_WEIGHTED(generator, 2, 5, 2);
        for (int i = 0; i < (type.kind == REF_KIND_RECORD ? REF_RECORD_FIELDS : 1); i++)
            type.parts[i] = generator->ast->has_symmetric_indices && ref_draw_bool(generator, 40)
                                ? generator->ast->types[REF_SYMMETRIC_TYPE]
                                : ref_draw_type(generator, 0, REF_MAX_CARDINALITY);
        if (type.kind != REF_KIND_OPTION || type.parts[0]->kind != REF_KIND_OPTION)
            add_type(generator, type);
    }
}

static const RefType *draw_integer_type(RefGenerator *generator)
{
    return generator->ast->types[1 + ref_draw_below(generator, 2)];
}

/* Whether the type checker accepts one for the other: they differ only in ranges, capacities and options. */
static bool are_compatible(const RefType *left, const RefType *right)
{
    if (left == NULL || right == NULL)
        return left == right;
    left = ref_strip_option(left);
    right = ref_strip_option(right);
    return left->kind == right->kind && left->sort == right->sort &&
           are_compatible(left->parts[0], right->parts[0]) && are_compatible(left->parts[1], right->parts[1]);
}

static bool is_assignable(const RefType *source, const RefType *target, unsigned features)
{
    bool fits = are_compatible(source, target);
    for (int rank = 0; fits && !(features & REF_MAY_FAULT) && rank < source->cardinality; rank++)
        fits = ref_find_rank(target, source->values[rank]) >= 0;
    return fits;
}

static const RefType *draw_compatible_type(RefGenerator *generator, const RefType *type)
{
    unsigned candidates = 0;
    for (int t = 0; t < generator->ast->type_count; t++)
        candidates |= (unsigned)are_compatible(type, generator->ast->types[t]) << t;
    return generator->ast->types[ref_draw_member(generator, candidates)];
}

static const RefTerm *make_value(RefGenerator *generator, RefOp op, const RefType *type, const RefTerm *left,
                                 const RefTerm *right)
{
    return ref_term_new(generator->arena,
                        (RefTerm){.op = op, .sort = REF_VALUE, .type = type, .args = {left, right}});
}

static const RefTerm *make_constant(RefGenerator *generator, const RefType *type, RefValue value)
{
    return ref_term_new(generator->arena,
                        (RefTerm){.op = REF_CONSTANT, .sort = REF_VALUE, .type = type, .value = value});
}

static const RefTerm *make_name(RefGenerator *generator, RefName name)
{
    return ref_term_new(
        generator->arena,
        (RefTerm){.op = REF_BOUND, .sort = REF_VALUE, .type = generator->name_types[name], .value = name});
}

static const RefTerm *make_conditional(RefGenerator *generator, const RefTerm *condition,
                                       const RefTerm *then_value, const RefTerm *else_value)
{
    return ref_term_new(generator->arena, (RefTerm){.op = REF_IF,
                                                    .sort = REF_VALUE,
                                                    .type = else_value->type,
                                                    .args = {condition, then_value, else_value}});
}

/* Whether the type checker infers all of its type. It cannot for `none`, `{}`, `[]` or what contains them. */
static bool has_complete_type(const RefTerm *term)
{
    if (term->op == REF_CONSTANT)
        return false;
    if (term->op == REF_VARIABLE || term->op == REF_BOUND || term->op == REF_WRAP || term->op == REF_CAST ||
        term->op == REF_DOMAIN || term->op == REF_RANGE ||
        (term->type->kind == REF_KIND_RECORD && term->op == REF_CONSTRUCT))
        return true;
    for (int i = 0; i < term->count; i++)
        if (term->args[i]->sort == REF_VALUE && has_complete_type(term->args[i]))
            return true;
    return false;
}

static const RefTerm *draw_completely_typed(RefGenerator *generator, const RefType *type, unsigned features,
                                            int depth)
{
    const RefTerm *term = draw_typed(generator, type, features, depth);
    return has_complete_type(term) ? term : make_value(generator, REF_CAST, type, term, NULL);
}

/* Scalar terms contain structured ones in turn, up to MAX_SCALAR_NESTING. */
static const RefTerm *draw_scalar(RefGenerator *generator, RefSort sort, unsigned features)
{
    generator->scalar_nesting++;
    const RefTerm *term = ref_draw_term(generator, sort, features, ref_draw_below(generator, 2));
    generator->scalar_nesting--;
    return term;
}

static const RefTerm *draw_wrapped_scalar(RefGenerator *generator, const RefType *type, unsigned features)
{
    if (type->sort == REF_SYMMETRIC) {
        const RefTerm *name = ref_draw_symmetric_name(generator, features);
        return name != NULL ? make_value(generator, REF_WRAP, type, name, NULL)
                            : ref_draw_variable(generator, REF_SYMMETRIC_VARIABLE, features);
    }
    generator->scalar_nesting++;
    const RefTerm *scalar = ref_draw_value(
        generator, &(RefVariable){.sort = type->sort, .low = type->low, .high = type->high}, features);
    generator->scalar_nesting--;
    return make_value(generator, REF_WRAP, type, scalar, NULL);
}

static const RefTerm *draw_constructor(RefGenerator *generator, const RefType *type, unsigned features,
                                       int depth)
{
    if (type->kind == REF_KIND_SCALAR)
        return draw_wrapped_scalar(generator, type, features);
    if (type->kind == REF_KIND_OPTION)
        return ref_draw_bool(generator, 25) ? make_constant(generator, type, REF_NONE_VALUE)
                                            : draw_typed(generator, type->parts[0], features, depth);
    RefTerm term = {.op = REF_CONSTRUCT, .sort = REF_VALUE, .type = type};
    int count = type->kind == REF_KIND_RECORD ? REF_RECORD_FIELDS : REF_DRAW_WEIGHTED(generator, 1, 6, 2);
    if (type->kind == REF_KIND_SEQUENCE)
        count = MIN(count, type->capacity);
    for (int i = 0; i < count; i++)
        term.args[i] = draw_typed(generator, ref_get_item_type(type, i), features, depth - 1);
    return ref_term_new(generator->arena, term);
}

/* A term that reads no variable but REF_SYMMETRIC_VARIABLE. */
static const RefTerm *draw_literal(RefGenerator *generator, const RefType *type)
{
    if (!ref_has_symmetric_part(type))
        return make_constant(generator, type, type->values[ref_draw_below(generator, type->cardinality)]);
    if (type->kind == REF_KIND_SCALAR)
        return draw_wrapped_scalar(generator, type, 0);
    if (type->kind != REF_KIND_RECORD)
        return make_constant(generator, type, type->values[0]);
    const RefTerm *first_field = draw_literal(generator, type->parts[0]);
    return make_value(generator, REF_CONSTRUCT, type, first_field, draw_literal(generator, type->parts[1]));
}

/* A structured variable or a bound name; NULL if none is in scope. */
static const RefTerm *draw_source(RefGenerator *generator, unsigned features)
{
    const unsigned variables = ref_get_variables_of_sort(generator, REF_VALUE, features);
    unsigned names = 0;
    for (int name = 0; name < REF_NAMES; name++)
        names |= (unsigned)(generator->name_types[name] != NULL) << name;
    if (names == 0 || (variables != 0 && ref_draw_bool(generator, 35)))
        return variables == 0 ? NULL
                              : ref_draw_variable(generator, ref_draw_member(generator, variables), features);
    return make_name(generator, ref_draw_member(generator, names));
}

/* `term` as the operand of an operator that faults on `none`. */
static const RefTerm *draw_present(RefGenerator *generator, const RefTerm *term, unsigned features)
{
    if (term->type->kind != REF_KIND_OPTION || (features & REF_MAY_FAULT))
        return term;
    const RefTerm *none = make_constant(generator, term->type, REF_NONE_VALUE);
    RefTerm result =
        *make_conditional(generator, ref_apply_operator(generator, REF_UNEQUAL, REF_BOOL, term, none), term,
                          draw_literal(generator, term->type->parts[0]));
    result.type = term->type->parts[0];
    return ref_term_new(generator->arena, result);
}

const RefTerm *ref_draw_selection(RefGenerator *generator, const RefTerm *container, unsigned features)
{
    const RefType *type = ref_strip_option(container->type);
    container = draw_present(generator, container, features);
    RefTerm term = {.op = REF_SELECT_FIELD, .sort = REF_VALUE, .args = {container}};
    term.value = ref_draw_below(generator, REF_RECORD_FIELDS);
    term.type = ref_get_item_type(type, term.value);
    if (type->kind == REF_KIND_RECORD)
        return ref_term_new(generator->arena, term);
    const RefTerm *size = ref_apply_operator(generator, REF_SIZE, REF_INT, container, NULL);
    const RefType position = {.sort = REF_INT, .low = 1, .high = type->capacity};
    const RefTerm *index =
        ref_draw_bool(generator, 30) ? size : draw_wrapped_scalar(generator, &position, features)->args[0];
    const RefTerm *item = make_value(generator, REF_SELECT_ITEM, term.type, container, index);
    if (features & REF_MAY_FAULT)
        return item;
    const RefTerm *min_size = index == size ? ref_constant_new(generator->arena, REF_INT, 1) : index;
    RefTerm guarded =
        *make_conditional(generator, ref_apply_operator(generator, REF_AT_MOST, REF_BOOL, min_size, size),
                          item, draw_literal(generator, term.type));
    guarded.type = term.type;
    return ref_term_new(generator->arena, guarded);
}

bool ref_has_selection(const RefType *type)
{
    return ref_strip_option(type)->kind == REF_KIND_RECORD ||
           ref_strip_option(type)->kind == REF_KIND_SEQUENCE;
}

static bool has_assignable_part(const RefType *source, const RefType *target, unsigned features)
{
    if (source == NULL)
        return false;
    source = ref_strip_option(source);
    return is_assignable(source, target, features) ||
           (ref_has_selection(source) && (has_assignable_part(source->parts[0], target, features) ||
                                          has_assignable_part(source->parts[1], target, features)));
}

/* A variable, a name or a part of one that is assignable to `type`; NULL if none is found. */
static const RefTerm *draw_access(RefGenerator *generator, const RefType *type, unsigned features)
{
    for (int attempt = 0; attempt < SOURCE_ATTEMPTS; attempt++) {
        const RefTerm *term = draw_source(generator, features);
        while (term != NULL && has_assignable_part(term->type, type, features)) {
            if (is_assignable(term->type, type, features))
                return term;
            if (is_assignable(ref_strip_option(term->type), type, features))
                return draw_present(generator, term, features);
            term = ref_draw_selection(generator, term, features);
        }
    }
    return NULL;
}

/* An end of a range within the integer type `type`. It depends on bound names only. */
static const RefTerm *draw_range_end(RefGenerator *generator, const RefType *type, unsigned features)
{
    if (generator->name_types[REF_ELEMENT] == type && generator->is_element_in_type &&
        ref_draw_bool(generator, 50))
        return ref_apply_operator(generator, REF_UNWRAP, REF_INT, make_name(generator, REF_ELEMENT), NULL);
    const RefTerm *offset = ref_draw_static_index(generator, type->cardinality, features);
    return ref_apply_operator(generator, REF_ADD, REF_INT, offset,
                              ref_constant_new(generator->arena, REF_INT, type->low));
}

/* All values of `type` as the domain of a binder, or a range of them, which may be empty. */
static const RefTerm *draw_static_domain(RefGenerator *generator, const RefType *type, unsigned features)
{
    if (type->kind != REF_KIND_SCALAR || type->sort != REF_INT || ref_draw_bool(generator, 35))
        return make_value(generator, REF_DOMAIN, type, NULL, NULL);
    const RefTerm *first = draw_range_end(generator, type, features);
    if (ref_draw_bool(generator, 25))
        first = ref_apply_operator(generator, REF_ADD, REF_INT, first,
                                   ref_constant_new(generator->arena, REF_INT, 1));
    return make_value(generator, REF_RANGE, type, first,
                      ref_draw_bool(generator, 50) ? ref_constant_new(generator->arena, REF_INT, type->high)
                                                   : draw_range_end(generator, type, features));
}

RefName ref_bind_element(RefGenerator *generator, const RefTerm *domain, const RefType *type)
{
    const RefName name = generator->name_types[REF_ELEMENT] == NULL ? REF_ELEMENT : REF_INNER_ELEMENT;
    g_assert(generator->name_types[name] == NULL);
    generator->name_types[name] = type;
    if (name == REF_ELEMENT)
        generator->is_element_in_type =
            domain->op == REF_DOMAIN || domain->op == REF_RANGE || domain->op == REF_VARIABLE;
    return name;
}

static const RefTerm *draw_aggregate(RefGenerator *generator, RefSort sort, unsigned features);

/* `binder` binds an unbound name to each value of `element` in `domain`. An aggregate may get a second name,
 * or another aggregate as its body. */
static const RefTerm *draw_binder(RefGenerator *generator, RefTerm binder, const RefTerm *domain,
                                  const RefType *element, unsigned features)
{
    const RefSort sort = binder.op >= REF_SUM ? REF_INT : REF_BOOL;
    binder.value = ref_bind_element(generator, domain, element);
    binder.args[0] = domain;
    const int may_nest = binder.value == REF_ELEMENT && binder.op != REF_FILTER;
    const int may_be_empty = binder.op < REF_MINIMUM || (features & REF_MAY_FAULT);
    const int shape = REF_DRAW_WEIGHTED(generator, 6, may_nest, 3 * may_nest * may_be_empty);
    if (shape == 2) {
        binder.args[2] = ref_draw_domain(generator, features, &element);
        ref_bind_element(generator, binder.args[2], element);
    }
    binder.args[1] =
        shape == 1 ? draw_aggregate(generator, sort, features) : draw_scalar(generator, sort, features);
    generator->name_types[binder.value] = generator->name_types[REF_INNER_ELEMENT] = NULL;
    return ref_term_new(generator->arena, binder);
}

static const RefTerm *draw_set_operation(RefGenerator *generator, const RefType *type, unsigned features,
                                         int depth)
{
    const RefTerm *left = draw_completely_typed(generator, type, features, depth - 1);
    if (generator->name_types[REF_INNER_ELEMENT] == NULL && ref_draw_bool(generator, 25)) {
        if (ref_draw_bool(generator, 50))
            left = draw_static_domain(generator, type->parts[0], features);
        return draw_binder(generator, (RefTerm){.op = REF_FILTER, .sort = REF_VALUE, .type = type}, left,
                           type->parts[0], features);
    }
    const RefOp op = REF_JOIN + REF_DRAW_WEIGHTED(generator, 5, 4, 1);
    const RefType *right = op == REF_JOIN ? type : ref_strip_option(draw_compatible_type(generator, type));
    return make_value(generator, op, type, left,
                      ref_draw_bool(generator, 60) ? draw_constructor(generator, right, features, depth)
                                                   : draw_typed(generator, right, features, depth - 1));
}

static const RefTerm *draw_sequence_operation(RefGenerator *generator, const RefType *type, unsigned features,
                                              int depth)
{
    const RefTerm *left = draw_typed(generator, type, features, depth - 1);
    if (ref_draw_bool(generator, 40)) {
        const RefOp op = REF_TAKE + ref_draw_below(generator, 2);
        return make_value(generator, op, type, left, draw_scalar(generator, REF_INT, features));
    }
    const RefTerm *right = ref_draw_bool(generator, 60) ? draw_constructor(generator, type, features, depth)
                                                        : draw_typed(generator, type, features, depth - 1);
    const RefTerm *joined = make_value(generator, REF_JOIN, type, left, right);
    if (features & REF_MAY_FAULT)
        return joined;
    const RefTerm *capacity = ref_constant_new(generator->arena, REF_INT, type->capacity);
    if (ref_draw_bool(generator, 60))
        return make_value(generator, REF_TAKE, type, joined, capacity);
    const RefTerm *size = ref_apply_operator(generator, REF_SIZE, REF_INT, joined, NULL);
    return make_value(generator, REF_DROP, type, joined,
                      ref_apply_operator(generator, REF_SUBTRACT, REF_INT, size, capacity));
}

static const RefTerm *draw_typed(RefGenerator *generator, const RefType *type, unsigned features, int depth)
{
    const bool is_collection = type->kind == REF_KIND_SET || type->kind == REF_KIND_SEQUENCE;
    if (depth > 0 && is_collection && ref_draw_bool(generator, 60))
        return (type->kind == REF_KIND_SET ? draw_set_operation : draw_sequence_operation)(generator, type,
                                                                                           features, depth);
    if (depth > 0 && ref_draw_bool(generator, 12)) {
        const RefTerm *condition = draw_scalar(generator, REF_BOOL, features);
        const RefTerm *then_value = draw_typed(generator, type, features, depth - 1);
        RefTerm term = *make_conditional(generator, condition, then_value,
                                         draw_typed(generator, type, features, depth - 1));
        term.type = type;
        return ref_term_new(generator->arena, term);
    }
    const RefTerm *access =
        ref_draw_bool(generator, depth > 0 ? 35 : 70) ? draw_access(generator, type, features) : NULL;
    if (access != NULL)
        return ref_draw_bool(generator, 8) ? make_value(generator, REF_CAST, type, access, NULL) : access;
    if (ref_has_symmetric_part(type) || ref_draw_bool(generator, depth > 0 ? 80 : 40))
        return draw_constructor(generator, type, features, depth);
    return draw_literal(generator, type);
}

/* Events and the contents of channels stay outside of structured values. */
static unsigned restrict_features(unsigned features)
{
    return features & ~(unsigned)(REF_MAY_READ_CHANNELS | REF_MAY_READ_EVENTS | REF_MAY_READ_ENABLED);
}

const RefTerm *ref_draw_structured(RefGenerator *generator, const RefType *type, unsigned features)
{
    const int depth = generator->scalar_nesting > 0 ? 0 : 1 + ref_draw_bool(generator, 25);
    return draw_completely_typed(generator, type, restrict_features(features), depth);
}

const RefTerm *ref_draw_update(RefGenerator *generator, const RefTerm *target, unsigned features)
{
    const RefType *type = target->type;
    if (type->kind == REF_KIND_RECORD && ref_draw_bool(generator, 70)) {
        RefTerm record = {.op = REF_CONSTRUCT, .sort = REF_VALUE, .type = type};
        for (int i = 0; i < REF_RECORD_FIELDS; i++) {
            const RefTerm field = {.op = REF_SELECT_FIELD,
                                   .sort = REF_VALUE,
                                   .type = type->parts[i],
                                   .value = i,
                                   .args = {target}};
            record.args[i] = ref_draw_update(generator, ref_term_new(generator->arena, field), features);
        }
        return ref_term_new(generator->arena, record);
    }
    const RefTerm *condition = draw_scalar(generator, REF_BOOL, features);
    const int side = ref_draw_below(generator, 2);
    const RefTerm *operands[2];
    if (type->kind == REF_KIND_SCALAR && type->sort == REF_BOOL && ref_draw_bool(generator, 70)) {
        const RefOp op = REF_AND + ref_draw_below(generator, 2);
        operands[side] = ref_apply_operator(generator, REF_UNWRAP, REF_BOOL, target, NULL);
        operands[1 - side] = condition;
        return make_value(generator, REF_WRAP, type,
                          ref_apply_operator(generator, op, REF_BOOL, operands[0], operands[1]), NULL);
    }
    const int alternative = REF_DRAW_WEIGHTED(generator, 1, 1, 3);
    operands[side] = target;
    operands[1 - side] = alternative == 0   ? target
                         : alternative == 1 ? ref_draw_update(generator, target, features)
                                            : draw_completely_typed(generator, type, features, 0);
    RefTerm choice = *make_conditional(generator, condition, operands[0], operands[1]);
    choice.type = type;
    return ref_term_new(generator->arena, choice);
}

const RefTerm *ref_draw_narrowing(RefGenerator *generator, const RefTerm *term)
{
    const RefType *type = draw_integer_type(generator);
    const RefTerm *argument = make_value(generator, REF_WRAP, type, term, NULL);
    return ref_apply_operator(generator, REF_UNWRAP, REF_INT,
                              make_value(generator, REF_CAST, type, argument, NULL), NULL);
}

const RefTerm *ref_draw_rule_domain(RefGenerator *generator, const RefTerm *variable, unsigned features)
{
    const RefType *type = variable->type;
    if (type->kind != REF_KIND_SET)
        return make_value(generator, REF_CONSTRUCT,
                          ref_type_new(generator->arena, (RefType){.kind = REF_KIND_SET, .parts = {type}}),
                          variable, NULL);
    if (ref_draw_bool(generator, 50))
        return variable;
    return make_value(
        generator, REF_JOIN, type, variable,
        make_value(generator, REF_CAST, type, ref_draw_structured(generator, type, features), NULL));
}

const RefTerm *ref_draw_stored_subscript(RefGenerator *generator, unsigned features)
{
    const RefTerm *value = NULL;
    if (!generator->is_in_subscript) {
        generator->is_in_subscript = true;
        value =
            draw_access(generator, generator->ast->types[REF_SYMMETRIC_TYPE], restrict_features(features));
        generator->is_in_subscript = false;
    }
    return ref_apply_operator(generator, REF_UNWRAP, REF_SYMMETRIC,
                              value != NULL ? value : ref_draw_variable(generator, REF_SYMMETRIC_VARIABLE, 0),
                              NULL);
}

const RefTerm *ref_draw_domain(RefGenerator *generator, unsigned features, const RefType **element)
{
    const RefTerm *source = draw_source(generator, features);
    if (source != NULL && ref_strip_option(source->type)->kind == REF_KIND_SET) {
        const RefType *set = ref_strip_option(source->type);
        *element = set->parts[0];
        return ref_draw_bool(generator, 70) ? draw_present(generator, source, features)
                                            : ref_draw_structured(generator, set, features);
    }
    const RefType *type = ref_draw_type(generator, 0, MAX_DOMAIN_SIZE);
    if (type->kind == REF_KIND_SET && ref_draw_bool(generator, 60)) {
        *element = type->parts[0];
        return ref_draw_structured(generator, type, features);
    }
    *element = ref_draw_bool(generator, 40) ? draw_integer_type(generator) : type;
    return draw_static_domain(generator, *element, restrict_features(features));
}

static const RefTerm *draw_aggregate(RefGenerator *generator, RefSort sort, unsigned features)
{
    const RefType *element = NULL;
    const RefTerm *domain = ref_draw_domain(generator, features, &element);
    const int may_be_extremum = domain->op == REF_DOMAIN || (features & REF_MAY_FAULT);
    const RefOp op = sort == REF_BOOL ? REF_FORALL_IN + ref_draw_below(generator, 2)
                                      : REF_COUNT + ref_draw_below(generator, 2 + 2 * may_be_extremum);
    return draw_binder(generator, (RefTerm){.op = op, .sort = sort}, domain, element, features);
}

const RefTerm *ref_draw_pair_extremum(RefGenerator *generator, unsigned features)
{
    const RefType *type = draw_integer_type(generator);
    type = type->cardinality > 1 ? type : generator->ast->types[1];
    RefTerm term = {.op = REF_MINIMUM + ref_draw_below(generator, 2), .sort = REF_INT};
    term.args[0] = make_value(generator, REF_DOMAIN, type, NULL, NULL);
    term.value = ref_bind_element(generator, term.args[0], type);
    const RefTerm *outer =
        ref_apply_operator(generator, REF_UNWRAP, REF_INT, make_name(generator, REF_ELEMENT), NULL);
    term.args[2] = make_value(generator, REF_RANGE, type,
                              ref_apply_operator(generator, REF_ADD, REF_INT, outer,
                                                 ref_constant_new(generator->arena, REF_INT, 1)),
                              ref_constant_new(generator->arena, REF_INT, type->high));
    ref_bind_element(generator, term.args[2], type);
    term.args[1] = draw_scalar(generator, REF_INT, features);
    generator->name_types[REF_ELEMENT] = generator->name_types[REF_INNER_ELEMENT] = NULL;
    return ref_term_new(generator->arena, term);
}

static const RefTerm *draw_relation(RefGenerator *generator, const RefTerm *subject, unsigned features)
{
    const RefType *type = ref_strip_option(subject->type);
    if (type->kind == REF_KIND_SET && ref_draw_bool(generator, 55)) {
        const RefTerm *item =
            ref_draw_structured(generator, draw_compatible_type(generator, type->parts[0]), features);
        return ref_apply_operator(generator, REF_MEMBER_OF, REF_BOOL, item,
                                  draw_present(generator, subject, features));
    }
    const RefType *other = draw_compatible_type(generator, type);
    const bool is_ordered =
        (type->kind == REF_KIND_SET || type->sort == REF_INT) && ref_draw_bool(generator, 40);
    RefOp op = (is_ordered ? REF_OPTION_LESS : REF_EQUAL) + ref_draw_below(generator, 2);
    if (is_ordered && type->kind == REF_KIND_SET) {
        op = REF_SUBSET;
        subject = draw_present(generator, subject, features);
        other = ref_strip_option(other);
    }
    const RefTerm *operand = draw_typed(generator, other, features,
                                        generator->scalar_nesting == 0 && ref_draw_bool(generator, 30));
    return ref_draw_bool(generator, 50) ? ref_apply_operator(generator, op, REF_BOOL, subject, operand)
                                        : ref_apply_operator(generator, op, REF_BOOL, operand, subject);
}

const RefTerm *ref_draw_observation(RefGenerator *generator, RefSort sort, unsigned features)
{
    if (generator->ast->type_count == 0 || generator->scalar_nesting >= MAX_SCALAR_NESTING || sort > REF_INT)
        return NULL;
    features = restrict_features(features);
    if (generator->name_types[REF_INNER_ELEMENT] == NULL && generator->scalar_nesting == 0 &&
        ref_draw_bool(generator, 20))
        return draw_aggregate(generator, sort, features);
    const RefTerm *subject = draw_source(generator, features);
    if (subject == NULL)
        return NULL;
    if (generator->scalar_nesting == 0 && ref_draw_bool(generator, 20))
        subject = ref_draw_structured(generator, subject->type, features);
    while (ref_has_selection(subject->type) && ref_draw_bool(generator, 55))
        subject = ref_draw_selection(generator, subject, features);
    const RefType *type = ref_strip_option(subject->type);
    if (type->kind == REF_KIND_SCALAR && type->sort == sort &&
        (sort == REF_INT || ref_draw_bool(generator, 50)))
        return ref_apply_operator(generator, REF_UNWRAP, sort, draw_present(generator, subject, features),
                                  NULL);
    if (sort == REF_BOOL)
        return draw_relation(generator, subject, features);
    return type->kind < REF_KIND_SET ? NULL
                                     : ref_apply_operator(generator, REF_SIZE, sort,
                                                          draw_present(generator, subject, features), NULL);
}
