#include "reference/generate.h"

#include "reference/oracle.h"
#include "reference/random_model.h"

#include <math.h>

/* Each model has one style, since each theorem and engine applies to some styles only. */
typedef enum {
    PURE,    /* unbounded lossy queues, and nothing else */
    LOSSY,   /* any lossy channels, and private variables */
    MIXED,   /* everything */
    MEMORY,  /* shared variables and handshakes */
    MACHINE, /* unbounded reliable queues, and some lossy ones */
    NET,
} Style;

static RefWord draw_initial_contents(RefGenerator *generator, const RefChannel *channel)
{
    const int capacity = channel->capacity > 0 ? channel->capacity : generator->ast->bound;
    const int length = channel->kind == REF_SYNC ? 0 : REF_DRAW_WEIGHTED(generator, 5, 4, 2);
    RefWord word = 0;
    for (int i = 0; i < length && (capacity == 0 || i < capacity); i++)
        word = ref_append_letter(word, ref_draw_letter(generator));
    return word;
}

static RefChannel draw_channel(RefGenerator *generator, Style style)
{
    static const int kinds[][3] = {[PURE] = {1, 0, 0},   [LOSSY] = {1, 0, 0},   [MIXED] = {5, 3, 2},
                                   [MEMORY] = {0, 0, 1}, [MACHINE] = {1, 3, 0}, [NET] = {0, 1, 0}};
    RefChannel result = {.kind = ref_draw_weighted(generator, kinds[style], 3), .members = 1};
    if (style == LOSSY || style == MIXED || style == MEMORY) {
        if (generator->ast->channel_count < 2 &&
            ref_draw_bool(generator, generator->ast->has_symmetric_indices ? 50 : 22))
            result.members = generator->ast->array_size;
        if (result.kind != REF_SYNC && ref_draw_bool(generator, result.kind == REF_LOSSY ? 25 : 75))
            result.capacity = 1 + ref_draw_below(generator, 2);
        result.unordered = result.kind == REF_LOSSY && ref_draw_bool(generator, 22);
        result.duplicating = result.kind == REF_LOSSY && ref_draw_bool(generator, 18);
    }
    result.initial = draw_initial_contents(generator, &result);
    result.open = style == NET && ref_draw_bool(generator, 8);
    return result;
}

static void set_variable_type(RefVariable *variable, const RefType *type)
{
    variable->sort = REF_VALUE;
    variable->type = type;
    variable->low = variable->initial = 0;
    variable->high = type->cardinality - 1;
}

/* Whether the first value of `type` has a literal. */
static bool has_first_literal(const RefType *type)
{
    return type->kind == REF_KIND_RECORD
               ? has_first_literal(type->parts[0]) && has_first_literal(type->parts[1])
               : type->sort != REF_SYMMETRIC;
}

/* Most variables of a model with types are structured, and some start from `any`. */
static void draw_structure(RefGenerator *generator, RefVariable *variable)
{
    enum { MAX_INITIAL_VALUES = 9 };
    const RefModel *ast = generator->ast;
    const RefType *type = ref_draw_type(generator, REF_FIRST_COMPOSITE_TYPE, REF_MAX_CARDINALITY);
    if (has_first_literal(type) && ref_draw_bool(generator, 80)) {
        set_variable_type(variable, type);
        variable->initial = ref_has_symmetric_part(type) ? 0 : ref_draw_below(generator, type->cardinality);
    }
    const int members = variable->owner == REF_NONE ? 1 : ast->components[variable->owner].members;
    variable->starts_from_any =
        ref_draw_bool(generator, 25) &&
        pow(variable->high - variable->low + 1, members * ref_count_cells(ast, variable->dimensions)) <=
            MAX_INITIAL_VALUES;
}

static void add_structured_declarations(RefGenerator *generator)
{
    RefModel *ast = generator->ast;
    ref_add_types(generator);
    const RefType *last_scalar = ast->types[REF_SYMMETRIC_TYPE];
    if (last_scalar->sort == REF_SYMMETRIC) {
        ast->variables[ast->variable_count++] = (RefVariable){.owner = REF_NONE, .starts_from_any = true};
        set_variable_type(&ast->variables[REF_SYMMETRIC_VARIABLE], last_scalar);
    }
    if (ref_draw_bool(generator, 60)) {
        ast->has_data = true;
        ast->payload = ref_draw_type(
            generator, ast->has_symmetric_indices ? REF_SYMMETRIC_TYPE : REF_FIRST_COMPOSITE_TYPE,
            REF_LETTERS - REF_DATA_LETTER);
    }
}

static RefVariable draw_variable(RefGenerator *generator, Style style)
{
    RefVariable result = {.sort = REF_DRAW_WEIGHTED(generator, 4, 6, 1), .owner = REF_NONE};
    result.low = result.sort == REF_INT ? REF_DRAW_WEIGHTED(generator, 1, 8, 1) - 1 : 0;
    result.high = result.low + (result.sort == REF_INT    ? 1 + REF_DRAW_WEIGHTED(generator, 4, 4, 1)
                                : result.sort == REF_BOOL ? 1
                                                          : 2);
    result.initial = result.low + ref_draw_below(generator, result.high - result.low + 1);
    result.ghost = ref_draw_bool(generator, 12);
    if (ref_draw_bool(generator, result.ghost ? 30 : style == LOSSY ? 100 : style == MIXED ? 50 : 20))
        result.owner = ref_draw_below(generator, generator->ast->component_count);
    result.dimensions = REF_DRAW_WEIGHTED(generator, 14, 4, result.high - result.low == 1);
    if (generator->ast->type_count > 0)
        draw_structure(generator, &result);
    return result;
}

static void add_components(RefGenerator *generator, Style style)
{
    RefModel *ast = generator->ast;
    ast->component_count = style == NET ? 1 : 1 + REF_DRAW_WEIGHTED(generator, 2, 7, 2);
    for (int c = 0; c < ast->component_count; c++) {
        RefComponent *component = &ast->components[c];
        const bool is_array = style != NET && c == 0 && ast->component_count < 3 &&
                              ref_draw_bool(generator, ast->has_symmetric_indices ? 85 : 22);
        component->members = is_array ? ast->array_size : 1;
        component->states =
            style == NET ? 1 : 1 + REF_DRAW_WEIGHTED(generator, 2, 5, 4, ast->component_count < 3 ? 2 : 0);
        component->initial = component->states > 1 && ref_draw_bool(generator, 5) ? 3 : 1;
    }
}

static void add_declarations(RefGenerator *generator, Style style, bool is_structured)
{
    RefModel *ast = generator->ast;
    const bool rich = style == LOSSY || style == MIXED || style == MEMORY;
    ast->has_data = rich && ref_draw_bool(generator, 35);
    if (rich && is_structured)
        add_structured_declarations(generator);
    ast->plain_letters = style == NET || ast->has_data ? 1 : 1 + REF_DRAW_WEIGHTED(generator, 2, 6, 1);
    const int channels = style == NET      ? 2 + ref_draw_below(generator, 3)
                         : style == MEMORY ? ref_draw_below(generator, 2)
                                           : 1 + REF_DRAW_WEIGHTED(generator, 8, 8, 1);
    for (; ast->channel_count < channels; ast->channel_count++)
        ast->channels[ast->channel_count] = draw_channel(generator, style);
    const int variables = !rich ? 0
                                : ast->variable_count + (style == MEMORY || is_structured) +
                                      REF_DRAW_WEIGHTED(generator, 3, 5, 2);
    for (; ast->variable_count < variables; ast->variable_count++)
        ast->variables[ast->variable_count] = draw_variable(generator, style);
    if (ref_get_visible_variables(generator, 0) != 0 && ref_draw_bool(generator, 20))
        ast->function = ref_draw_term(generator, REF_BOOL, 1 << REF_PARAMETER, 0);
}

static void add_rules(RefGenerator *generator, Style style)
{
    RefModel *ast = generator->ast;
    if (ast->padded)
        ast->rules[ast->rule_count++] =
            (RefRule){.sources = 1,
                      .label = REF_NONE,
                      .choices = 1,
                      .guard = ref_constant_new(generator->arena, REF_BOOL, false),
                      .actions = ref_apply_operator(generator, REF_BLOCK, REF_ACTION, NULL, NULL)};
    for (int c = 0; c < ast->component_count; c++) {
        RefComponent *component = &ast->components[c];
        if (ast->type_count > 0 && ref_draw_bool(generator, 30))
            ref_add_named_action(generator, c);
        const int rules = style == NET
                              ? 2 + ref_draw_below(generator, 4)
                              : component->states + ref_draw_below(generator, 3) - (component->states > 2);
        for (int r = 0; r < rules; r++) {
            const RefRule rule = style == NET ? ref_draw_transition(generator) : ref_draw_rule(generator, c);
            ast->rules[ast->rule_count++] = rule;
        }
        component->final =
            ref_get_used_states(ast, c) & (unsigned)ref_draw_below(generator, 1 << REF_MAX_STATES);
    }
}

/* Whether at least 3/4 of the rules fire and at least 6 states are reached. Most random models deadlock at
 * once. */
static bool has_rule_coverage(const RefGraph *sample)
{
    unsigned fired = 0;
    HG_EACH (group, sample->groups)
        for (int i = 0; group->step != NULL && i < 2 && group->step->parts[i].rule != REF_NONE; i++)
            fired |= 1U << group->step->parts[i].rule;
    return sample->nodes.count >= 6 && 4 * __builtin_popcount(fired) >= 3 * sample->ast->rule_count;
}

/* Whether the initial state decides `property`, or it holds without its assumptions. */
static bool is_trivial(const RefGraph *sample, RefProperty property)
{
    if (property.claim < REF_CLAIM_BOUNDED)
        return ref_is_target(sample, 0, &property);
    if (property.claim == REF_CLAIM_BOUNDED)
        return false;
    const bool assumes = property.assumption_count > 0;
    property.assumption_count = 0;
    return assumes && ref_find_fair_violation(sample, &property) == REF_NO;
}

static RefModel generate_model(HgArena *arena, uint32_t seed, unsigned claims, bool has_symmetric_indices)
{
    RefModel ast;
    RefGenerator generator = ref_generator_new(arena, &ast, seed);
    const Style style = has_symmetric_indices ? REF_DRAW_WEIGHTED(&generator, 0, 2, 5, 3)
                                              : REF_DRAW_WEIGHTED(&generator, 6, 5, 5, 2, 2, 2);
    const int bound = ref_draw_bool(&generator, 20) ? 1 + REF_DRAW_WEIGHTED(&generator, 3, 4, 1) : 0;
    const bool padded = style != NET && ref_draw_bool(&generator, 10);
    const int array_size = ref_draw_bool(&generator, 40) ? REF_MAX_ARRAY_SIZE : 2;
    const bool is_structured = has_symmetric_indices || ref_draw_bool(&generator, 45);
    generator.is_net = style == NET;
    generator.is_point_to_point = ref_draw_bool(&generator, 40);
    generator.prefers_receives = ref_draw_bool(&generator, 50);
    generator.prefers_faults = ref_draw_bool(&generator, 25);
    do {
        ast = (RefModel){.bound = bound,
                         .array_size = array_size,
                         .has_symmetric_indices = has_symmetric_indices,
                         .padded = padded};
        add_components(&generator, style);
        add_declarations(&generator, style, is_structured);
        add_rules(&generator, style);
        generator.sample = ref_graph_build_sample(arena, &ast);
    } while (!has_rule_coverage(generator.sample) && !ref_draw_bool(&generator, 3));
    for (; ast.property_count < REF_MAX_PROPERTIES; ast.property_count++) {
        RefProperty *property = &ast.properties[ast.property_count];
        *property = ref_draw_property(&generator, claims);
        while (ref_draw_bool(&generator, 60) && is_trivial(generator.sample, *property))
            *property = ref_draw_property(&generator, 1U << property->claim);
    }
    return ast;
}

RefModel ref_generate_model(HgArena *arena, uint32_t seed, unsigned claims)
{
    return generate_model(arena, seed, claims, false);
}

RefModel ref_generate_symmetric_model(HgArena *arena, uint32_t seed, unsigned claims)
{
    return generate_model(arena, seed, claims, true);
}

RefModel ref_mutate_model(HgArena *arena, const RefModel *ast, uint32_t seed)
{
    RefModel mutant = *ast;
    if (mutant.rule_count <= mutant.padded)
        return mutant;
    RefGenerator generator = ref_generator_new(arena, &mutant, seed);
    RefRule *rule =
        &mutant.rules[mutant.padded + ref_draw_below(&generator, mutant.rule_count - mutant.padded)];
    RefComponent *component = &mutant.components[rule->component];
    const unsigned states = ref_get_used_states(ast, rule->component);
    const RefRule fresh = ref_draw_rule(&generator, rule->component);
    switch (REF_DRAW_WEIGHTED(&generator, 3, 2, 3, 2 * (mutant.rule_count < REF_MAX_RULES), 1, 1,
                              2 * (mutant.channel_count > 0), 1)) {
    case 0:
        rule->target = ref_draw_member(&generator, states);
        break;
    case 1:
        rule->guard = ref_constant_new(arena, REF_BOOL, ref_draw_bool(&generator, 70));
        break;
    case 2:
        if (rule->choice_type != NULL || fresh.choice_type != NULL) /* k would change its type */
            *rule = fresh;
        rule->choices = MAX(rule->choices, fresh.choices);
        rule->actions = fresh.actions;
        break;
    case 3:
        mutant.rules[mutant.rule_count++] = fresh;
        break;
    case 4:
        rule->sources = 1U << ref_draw_member(&generator, states);
        break;
    case 5:
        component->final = 0;
        component->initial |= ref_draw_bool(&generator, 50) ? 1U << rule->target : 0;
        break;
    case 6: {
        RefChannel *changed = &mutant.channels[ref_draw_below(&generator, mutant.channel_count)];
        if (changed->kind == REF_RELIABLE && ref_draw_bool(&generator, 40))
            changed->kind = REF_LOSSY;
        else if (changed->kind == REF_LOSSY && ref_draw_bool(&generator, 40))
            *(ref_draw_bool(&generator, 50) ? &changed->unordered : &changed->duplicating) ^= true;
        else
            changed->initial = draw_initial_contents(&generator, changed);
        break;
    }
    default:
        for (int p = 0; p < mutant.property_count; p++)
            mutant.properties[p].assumption_count -= mutant.properties[p].assumption_count > 0;
    }
    return mutant;
}
