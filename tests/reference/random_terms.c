#include "reference/random_model.h"

RefGenerator ref_generator_new(HgArena *arena, RefModel *ast, uint32_t seed)
{
    GRand *random = hg_arena_own(arena, g_rand_new_with_seed(seed), (GDestroyNotify)g_rand_free);
    return (RefGenerator){arena, random, ast, .component = REF_NONE};
}

int ref_draw_member(RefGenerator *generator, unsigned set)
{
    for (int skipped = ref_draw_below(generator, __builtin_popcount(set)); skipped > 0; skipped--)
        set &= set - 1;
    return __builtin_ctz(set);
}

int ref_draw_weighted(RefGenerator *generator, const int *weights, int count)
{
    int total = 0, position = 0;
    for (int i = 0; i < count; i++)
        total += weights[i];
    for (int rest = ref_draw_below(generator, total); rest >= weights[position]; position++)
        rest -= weights[position];
    return position;
}

int ref_draw_letter(RefGenerator *generator)
{
    const RefModel *ast = generator->ast;
    const int data_count = ref_has_symmetric_part(ast->payload) ? 0 : ref_count_data_letters(ast);
    return ref_draw_member(generator, ((1U << ast->plain_letters) - 1) | ((1U << data_count) - 1)
                                                                             << REF_DATA_LETTER);
}

const RefTerm *ref_apply_operator(RefGenerator *generator, RefOp op, RefSort sort, const RefTerm *left,
                                  const RefTerm *right)
{
    const int range_size = op == REF_FORALL || op == REF_EXISTS ? generator->ast->array_size : 0;
    return ref_term_new(generator->arena,
                        (RefTerm){.op = op, .sort = sort, .value = range_size, .args = {left, right}});
}

const RefTerm *ref_convert_to_integer(HgArena *arena, const RefTerm *condition)
{
    return ref_term_new(arena, (RefTerm){.op = REF_IF,
                                         .sort = REF_INT,
                                         .args = {condition, ref_constant_new(arena, REF_INT, 1),
                                                  ref_constant_new(arena, REF_INT, 0)}});
}

unsigned ref_get_visible_variables(const RefGenerator *generator, unsigned features)
{
    unsigned set = 0;
    for (int v = 0; v < generator->ast->variable_count; v++) {
        const RefVariable *variable = &generator->ast->variables[v];
        if ((variable->owner == REF_NONE || variable->owner == generator->component ||
             (features & REF_MAY_READ_ALL_STATE)) &&
            (!variable->ghost || (features & REF_MAY_READ_GHOSTS)))
            set |= 1U << v;
    }
    return set;
}

unsigned ref_get_variables_of_sort(const RefGenerator *generator, RefSort sort, unsigned features)
{
    unsigned set = ref_get_visible_variables(generator, features);
    for (int v = 0; v < generator->ast->variable_count; v++)
        if (generator->ast->variables[v].sort != sort)
            set &= ~(1U << v);
    return set;
}

unsigned ref_get_channels_of_kinds(const RefModel *ast, unsigned kinds)
{
    unsigned set = 0;
    for (int c = 0; c < ast->channel_count; c++)
        set |= (kinds >> ast->channels[c].kind & 1) << c;
    return set;
}

unsigned ref_get_used_states(const RefModel *ast, int component)
{
    unsigned states = ast->components[component].initial;
    for (int r = 0; r < ast->rule_count; r++)
        if (ast->rules[r].component == component)
            states |= ast->rules[r].sources | 1U << ast->rules[r].target;
    return states;
}

static const RefTerm *make_integer(RefGenerator *generator, int value)
{
    return ref_constant_new(generator->arena, REF_INT, value);
}

static unsigned get_symmetric_names(const RefModel *ast)
{
    return ast->has_symmetric_indices ? 1 << REF_MEMBER | 1 << REF_CHOICE | 1 << REF_ITERATOR : 0;
}

const RefTerm *ref_draw_symmetric_name(RefGenerator *generator, unsigned features)
{
    const unsigned names = features & get_symmetric_names(generator->ast);
    return names == 0 ? NULL
                      : ref_term_new(generator->arena, (RefTerm){.op = REF_BOUND,
                                                                 .sort = REF_SYMMETRIC,
                                                                 .value = ref_draw_member(generator, names)});
}

const RefTerm *ref_draw_static_index(RefGenerator *generator, int size, unsigned features)
{
    const unsigned names = features & (REF_MAY_FAULT - 1) & ~get_symmetric_names(generator->ast);
    if (names == 0 || ref_draw_bool(generator, 25))
        return make_integer(generator, ref_draw_below(generator, size));
    const RefName name = ref_draw_member(generator, names);
    const int name_size = name == REF_MEMBER || name == REF_ITERATOR ? generator->ast->array_size : 2;
    const RefTerm *index =
        ref_term_new(generator->arena, (RefTerm){.op = REF_BOUND, .sort = REF_INT, .value = name});
    const bool is_successor = ref_draw_bool(generator, 15);
    if (is_successor)
        index = ref_apply_operator(generator, REF_ADD, REF_INT, index, make_integer(generator, 1));
    if (is_successor || name_size > size)
        index = ref_apply_operator(generator, REF_MODULO, REF_INT, index, make_integer(generator, size));
    return ref_draw_bool(generator, 15) ? ref_apply_operator(generator, REF_SUBTRACT, REF_INT,
                                                             make_integer(generator, size - 1), index)
                                        : index;
}

/* It depends on no variable, unless the indices are symmetric, and so have no literals. */
static const RefTerm *draw_simple_subscript(RefGenerator *generator, unsigned features)
{
    if (!generator->ast->has_symmetric_indices)
        return ref_draw_static_index(generator, generator->ast->array_size, features);
    const RefTerm *name = ref_draw_bool(generator, 80) ? ref_draw_symmetric_name(generator, features) : NULL;
    return name != NULL ? name : ref_draw_stored_subscript(generator, features);
}

const RefTerm *ref_draw_subscript(RefGenerator *generator, int members, unsigned features)
{
    if (members == 1)
        return NULL;
    return generator->ast->has_symmetric_indices ? draw_simple_subscript(generator, features)
                                                 : ref_draw_index(generator, members, features);
}

static const RefTerm *draw_variable_access(RefGenerator *generator, int subject, unsigned features,
                                           bool fixed)
{
    const RefVariable *variable = &generator->ast->variables[subject];
    RefTerm term = {.op = REF_VARIABLE, .sort = variable->sort, .type = variable->type, .subject = subject};
    if ((features & REF_MAY_READ_ALL_STATE) && variable->owner != REF_NONE &&
        generator->ast->components[variable->owner].members > 1)
        term.index = draw_simple_subscript(generator, features);
    for (int i = 0; i < variable->dimensions; i++)
        term.args[i] = fixed ? draw_simple_subscript(generator, features)
                             : ref_draw_subscript(generator, generator->ast->array_size, features);
    return ref_term_new(generator->arena, term);
}

const RefTerm *ref_draw_variable(RefGenerator *generator, int variable, unsigned features)
{
    return draw_variable_access(generator, variable, features, false);
}

const RefTerm *ref_draw_index(RefGenerator *generator, int size, unsigned features)
{
    const unsigned numbers = ref_get_variables_of_sort(generator, REF_INT, features);
    if (numbers == 0 || ref_draw_bool(generator, 55))
        return ref_draw_static_index(generator, size, features);
    const int subject = ref_draw_member(generator, numbers);
    const RefVariable *variable = &generator->ast->variables[subject];
    const RefTerm *index = draw_variable_access(generator, subject, features, true);
    if ((variable->low == 0 && variable->high < size) || (features & REF_MAY_FAULT))
        return index;
    return ref_apply_operator(generator, REF_MODULO, REF_INT, index, make_integer(generator, size));
}

const RefTerm *ref_draw_value(RefGenerator *generator, const RefVariable *variable, unsigned features)
{
    if (variable->type != NULL)
        return ref_draw_structured(generator, variable->type, features);
    const int size = variable->high - variable->low + 1;
    if (ref_draw_bool(generator, 35))
        return ref_constant_new(generator->arena, variable->sort,
                                variable->low + ref_draw_below(generator, size));
    const RefTerm *value =
        ref_draw_term(generator, variable->sort, features, 1 + ref_draw_below(generator, 2));
    if (variable->sort != REF_INT ||
        ((features & REF_MAY_FAULT) && ref_contains_operator(value, REF_VARIABLE, REF_VARIABLE)))
        return value;
    value = ref_apply_operator(generator, REF_MODULO, REF_INT, value, make_integer(generator, size));
    return variable->low == 0 ? value
                              : ref_apply_operator(generator, REF_ADD, REF_INT, value,
                                                   make_integer(generator, variable->low));
}

/* In an event the index may be left out, to mean any member. */
static const RefTerm *draw_event_index(RefGenerator *generator, int members, unsigned features)
{
    return members > 1 && ref_draw_bool(generator, 65) ? draw_simple_subscript(generator, features) : NULL;
}

static const RefTerm *draw_move(RefGenerator *generator, unsigned features)
{
    const RefRule *rule = &generator->ast->rules[ref_draw_below(generator, generator->ast->rule_count)];
    RefTerm term = {.op = rule->label != REF_NONE && ref_draw_bool(generator, 75) ? REF_LABEL : REF_MOVES,
                    .subject = rule->component,
                    .value = rule->label};
    term.index = draw_event_index(generator, generator->ast->components[rule->component].members, features);
    return ref_term_new(generator->arena, term);
}

const RefTerm *ref_draw_task(RefGenerator *generator)
{
    RefTerm task = *draw_move(generator, 0);
    task.index = generator->ast->has_symmetric_indices ? NULL : task.index;
    return ref_term_new(generator->arena, task);
}

static const RefTerm *draw_state_atom(RefGenerator *generator, unsigned features)
{
    RefTerm term = {.op = REF_AT, .subject = ref_draw_below(generator, generator->ast->component_count)};
    term.value = ref_draw_member(generator, ref_get_used_states(generator->ast, term.subject));
    if (generator->ast->components[term.subject].members > 1)
        term.index = draw_simple_subscript(generator, features);
    return ref_term_new(generator->arena, term);
}

static const RefTerm *draw_channel_atom(RefGenerator *generator, RefOp op, unsigned channels, int letters,
                                        unsigned features)
{
    RefTerm term = {.op = op,
                    .sort = op == REF_LENGTH ? REF_INT : REF_BOOL,
                    .subject = ref_draw_member(generator, channels)};
    const int members = generator->ast->channels[term.subject].members;
    if (op >= REF_SENT)
        term.index = draw_event_index(generator, members, features);
    else if (members > 1)
        term.index = draw_simple_subscript(generator, features);
    for (int i = 0; i < letters; i++)
        term.args[i] = ref_constant_new(generator->arena, REF_LETTER, ref_draw_letter(generator));
    return ref_term_new(generator->arena, term);
}

static const RefTerm *draw_operation(RefGenerator *generator, RefOp op, RefSort sort, RefSort operands,
                                     unsigned features, int depth)
{
    const RefTerm *left = ref_draw_term(generator, operands, features, depth - 1);
    if (op == REF_NOT || op == REF_NEGATE)
        return ref_apply_operator(generator, op, sort, left, NULL);
    return ref_apply_operator(generator, op, sort, left,
                              ref_draw_term(generator, operands, features, depth - 1));
}

static const RefTerm *draw_observation(RefGenerator *generator, RefSort sort, unsigned features)
{
    return generator->ast->type_count > 0 && ref_draw_bool(generator, sort == REF_BOOL ? 80 : 40)
               ? ref_draw_observation(generator, sort, features)
               : NULL;
}

/* A variable against a value, or anything against anything. */
static const RefTerm *draw_comparison(RefGenerator *generator, unsigned features)
{
    const RefTerm *observation = draw_observation(generator, REF_BOOL, features);
    if (observation != NULL)
        return observation;
    const unsigned variables = ref_get_visible_variables(generator, features) &
                               ~ref_get_variables_of_sort(generator, REF_VALUE, features);
    if (variables == 0 || ref_draw_bool(generator, 15))
        return draw_operation(generator, REF_EQUAL + ref_draw_below(generator, 6), REF_BOOL, REF_INT,
                              features, 2);
    const int subject = ref_draw_member(generator, variables);
    const RefVariable *variable = &generator->ast->variables[subject];
    const RefTerm *left = ref_draw_variable(generator, subject, features);
    if (variable->sort == REF_BOOL && ref_draw_bool(generator, 80))
        return left;
    const RefOp op =
        REF_EQUAL +
        ref_draw_below(generator, variable->sort == REF_INT && ref_draw_bool(generator, 40) ? 6 : 2);
    if (ref_draw_bool(generator, 25))
        return ref_apply_operator(generator, op, REF_BOOL, left,
                                  ref_draw_term(generator, variable->sort,
                                                features & ~REF_MAY_READ_EVENTS & ~REF_MAY_READ_ENABLED, 0));
    const int value = variable->low + ref_draw_below(generator, variable->high - variable->low + 1);
    return ref_apply_operator(generator, op, REF_BOOL, left,
                              ref_constant_new(generator->arena, variable->sort, value));
}

static bool allows_matches(const RefModel *ast)
{
    for (int c = 0; c < ast->channel_count; c++)
        if (ast->channels[c].kind == REF_SYNC || ast->channels[c].unordered)
            return false;
    return ast->payload == NULL && !ast->has_symmetric_indices;
}

static const RefTerm *draw_contents_atom(RefGenerator *generator, unsigned channels, unsigned features)
{
    switch (REF_DRAW_WEIGHTED(generator, 9, 3, 2, 2 * allows_matches(generator->ast))) {
    case 0:
        return draw_channel_atom(generator, REF_HAS, channels, 1 + REF_DRAW_WEIGHTED(generator, 4, 4, 2, 1),
                                 features);
    case 1:
        return draw_channel_atom(generator, REF_EMPTY, channels, 0, features);
    case 2: {
        const RefTerm *length = draw_channel_atom(generator, REF_LENGTH, channels, 0, features);
        if (ref_draw_bool(generator, 30))
            length = ref_apply_operator(generator, REF_ADD, REF_INT, length,
                                        draw_channel_atom(generator, REF_LENGTH, channels, 0, features));
        const RefOp op = REF_EQUAL + ref_draw_below(generator, 6);
        return ref_apply_operator(generator, op, REF_BOOL, length,
                                  make_integer(generator, 1 + ref_draw_below(generator, 3)));
    }
    default: {
        RefTerm term = *draw_channel_atom(generator, REF_MATCHES, channels, 2, 0);
        term.value = ref_draw_below(generator, REF_PATTERN_COUNT);
        return ref_term_new(generator->arena, term);
    }
    }
}

static const RefTerm *draw_boolean_atom(RefGenerator *generator, unsigned features)
{
    const unsigned buffered = ref_get_channels_of_kinds(generator->ast, 1 << REF_LOSSY | 1 << REF_RELIABLE);
    const unsigned channels = ref_get_channels_of_kinds(generator->ast, ~0U);
    const bool reads_state = features & REF_MAY_READ_ALL_STATE,
               reads_channels = (features & REF_MAY_READ_CHANNELS) && buffered != 0,
               reads_events = features & REF_MAY_READ_EVENTS;
    const bool compares = !reads_state || generator->ast->variable_count > 0;
    switch (REF_DRAW_WEIGHTED(generator, 8 * compares, 10 * reads_state, 14 * reads_channels,
                              6 * reads_events, 6 * (reads_events && channels != 0),
                              5 * ((features & REF_MAY_READ_ENABLED) != 0),
                              2 * (generator->ast->function != NULL))) {
    case 0:
        return draw_comparison(generator, features);
    case 1:
        return draw_state_atom(generator, features);
    case 2:
        return draw_contents_atom(generator, buffered, features);
    case 3:
        return draw_move(generator, features);
    case 4: {
        const RefOp op = REF_SENT + ref_draw_below(generator, 2);
        return draw_channel_atom(generator, op, channels, ref_draw_below(generator, 2), features);
    }
    case 5:
        return ref_apply_operator(generator, REF_ENABLED, REF_BOOL, draw_move(generator, features), NULL);
    default:
        return ref_apply_operator(generator, REF_CALL, REF_BOOL,
                                  ref_draw_static_index(generator, 2, features), NULL);
    }
}

static const RefTerm *draw_leaf(RefGenerator *generator, RefSort sort, unsigned features)
{
    if (sort == REF_BOOL)
        return draw_boolean_atom(generator, features);
    const RefTerm *observation = draw_observation(generator, sort, features);
    if (observation != NULL)
        return observation;
    const unsigned variables = ref_get_variables_of_sort(generator, sort, features);
    if (variables != 0 && ref_draw_bool(generator, 60))
        return ref_draw_variable(generator, ref_draw_member(generator, variables), features);
    if (sort == REF_INT && ref_draw_bool(generator, 60))
        return ref_draw_static_index(generator, generator->ast->array_size, features);
    return ref_constant_new(generator->arena, sort, ref_draw_below(generator, REF_COLOURS));
}

static const RefTerm *draw_conditional(RefGenerator *generator, RefSort sort, unsigned features, int depth)
{
    RefTerm term = {.op = REF_IF, .sort = sort};
    for (int i = 0; i < 3; i++)
        term.args[i] = ref_draw_term(generator, i == 0 ? REF_BOOL : sort, features, depth - 1);
    return ref_term_new(generator->arena, term);
}

static const RefTerm *draw_division(RefGenerator *generator, unsigned features, int depth)
{
    static const int divisors[] = {2, 3, -2};
    const RefOp op = REF_DIVIDE + ref_draw_below(generator, 2);
    const RefTerm *left = ref_draw_term(generator, REF_INT, features, depth - 1);
    const unsigned numbers = ref_get_variables_of_sort(generator, REF_INT, features);
    if ((features & REF_MAY_FAULT) && numbers != 0)
        return ref_apply_operator(
            generator, op, REF_INT, left,
            ref_draw_variable(generator, ref_draw_member(generator, numbers), features));
    return ref_apply_operator(generator, op, REF_INT, left,
                              make_integer(generator, divisors[ref_draw_below(generator, 3)]));
}

const RefTerm *ref_draw_similar_products(RefGenerator *generator, unsigned features)
{
    enum { MAX_ATTEMPTS = 8 };
    const RefOp inner = REF_AND + ref_draw_below(generator, 2);
    const RefTerm *factors[2], *products[2];
    factors[0] = factors[1] = draw_boolean_atom(generator, features);
    for (int attempt = ref_draw_bool(generator, 30) ? MAX_ATTEMPTS : 0;
         attempt < MAX_ATTEMPTS && factors[1] == factors[0]; attempt++) {
        const RefTerm *candidate = draw_boolean_atom(generator, features);
        factors[1] = candidate->op == factors[0]->op ? candidate : factors[0];
    }
    for (int i = 0; i < 2; i++) {
        const RefTerm *other = draw_boolean_atom(generator, features);
        products[i] = ref_draw_bool(generator, 70)
                          ? ref_apply_operator(generator, inner, REF_BOOL, factors[i], other)
                          : ref_apply_operator(generator, inner, REF_BOOL, other, factors[i]);
    }
    return ref_apply_operator(generator, inner == REF_AND ? REF_OR : REF_AND, REF_BOOL, products[0],
                              products[1]);
}

static const RefTerm *draw_letter_term(RefGenerator *generator, unsigned features)
{
    if (generator->ast->payload != NULL && ref_draw_bool(generator, 60))
        return ref_apply_operator(generator, REF_DATA, REF_LETTER,
                                  ref_draw_structured(generator, generator->ast->payload, features), NULL);
    const int value = ref_draw_letter(generator);
    if (value >= REF_DATA_LETTER && generator->ast->payload == NULL && ref_draw_bool(generator, 60))
        return ref_apply_operator(generator, REF_DATA, REF_LETTER, ref_draw_index(generator, 2, features),
                                  NULL);
    return ref_constant_new(generator->arena, REF_LETTER, value);
}

const RefTerm *ref_draw_term(RefGenerator *generator, RefSort sort, unsigned features, int depth)
{
    if (sort == REF_LETTER)
        return draw_letter_term(generator, features);
    if (depth == 0 || ref_draw_bool(generator, 25))
        return draw_leaf(generator, sort, features);
    if (sort == REF_COLOUR || ref_draw_bool(generator, 5))
        return draw_conditional(generator, sort, features, depth);
    if (sort == REF_INT && ref_draw_bool(generator, 20))
        return draw_division(generator, features, depth);
    if (sort == REF_INT && generator->ast->type_count > 0 && ref_draw_bool(generator, 15))
        return draw_operation(generator, REF_MIN + ref_draw_below(generator, 2), sort, sort, features, depth);
    if (sort == REF_INT)
        return draw_operation(generator, REF_NEGATE + REF_DRAW_WEIGHTED(generator, 1, 6, 3, 1), sort, sort,
                              features, depth);
    if (ref_draw_bool(generator, 8))
        return draw_operation(generator, REF_EQUAL + ref_draw_below(generator, 2), sort, sort, features,
                              depth);
    if (generator->scalar_nesting == 0 && ref_draw_bool(generator, 12))
        return ref_draw_similar_products(generator, features);
    if (!(features & 1 << REF_ITERATOR) &&
        ref_draw_bool(generator, generator->ast->has_symmetric_indices ? 35 : 10)) {
        const RefOp op = REF_FORALL + ref_draw_below(generator, 2);
        return ref_apply_operator(generator, op, sort,
                                  ref_draw_term(generator, sort, features | 1 << REF_ITERATOR, depth - 1),
                                  NULL);
    }
    return draw_operation(generator, REF_NOT + REF_DRAW_WEIGHTED(generator, 4, 5, 3, 1), sort, sort, features,
                          depth);
}
