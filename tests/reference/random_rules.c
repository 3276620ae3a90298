#include "reference/random_model.h"

/* The bodies that are tried for a loop over a symmetric type, before an assignment replaces it. */
enum { MAX_LOOP_ATTEMPTS = 8 };

static const RefTerm *draw_block(RefGenerator *generator, RefTerm actions, int more, unsigned features,
                                 bool nested);

static const RefTerm *draw_transfer(RefGenerator *generator, RefOp op, unsigned channels, int letters,
                                    unsigned features)
{
    unsigned own = 0;
    for (int c = 0; generator->is_point_to_point && c < REF_MAX_CHANNELS; c++)
        own |= (unsigned)((c + (op != REF_SEND)) % generator->ast->component_count == generator->component)
               << c;
    RefTerm term = {.op = op,
                    .sort = REF_ACTION,
                    .subject = ref_draw_member(generator, channels & own ? channels & own : channels)};
    term.index = ref_draw_subscript(generator, generator->ast->channels[term.subject].members, features);
    for (int i = 0; i < letters; i++)
        term.args[i] = i > 0 && ref_draw_bool(generator, 20)
                           ? term.args[i - 1]
                           : ref_draw_term(generator, REF_LETTER, features, 0);
    return ref_term_new(generator->arena, term);
}

/* `element` with fewer subscripts, so that it has `rank` dimensions. */
static const RefTerm *make_array(RefGenerator *generator, const RefTerm *element, int rank)
{
    RefTerm array = *element;
    for (int i = 1; i <= rank; i++)
        array.args[element->count - i] = NULL;
    return ref_term_new(generator->arena, array);
}

/* An array to copy to `rank` dimensions of `target`, or one value for all its elements. */
static const RefTerm *draw_array_value(RefGenerator *generator, const RefVariable *target, int rank,
                                       unsigned features)
{
    const int subject = ref_draw_member(generator, ref_get_visible_variables(generator, features));
    const RefVariable *source = &generator->ast->variables[subject];
    const bool fits =
        (features & REF_MAY_FAULT) || (source->low >= target->low && source->high <= target->high);
    if (source->dimensions < rank || source->sort != target->sort || source->type != target->type || !fits ||
        ref_draw_bool(generator, 30))
        return ref_draw_value(generator, target, features);
    return make_array(generator, ref_draw_variable(generator, subject, features), rank);
}

/* `target` plus or minus 1, which may fault. */
static const RefTerm *draw_increment(RefGenerator *generator, const RefTerm *target)
{
    const RefOp op = ref_draw_bool(generator, 70) ? REF_ADD : REF_SUBTRACT;
    const RefTerm *value =
        ref_apply_operator(generator, op, REF_INT, target, ref_constant_new(generator->arena, REF_INT, 1));
    return generator->ast->type_count > 0 && ref_draw_bool(generator, 60)
               ? ref_draw_narrowing(generator, value)
               : value;
}

static const RefTerm *draw_assigned_value(RefGenerator *generator, const RefTerm *target, unsigned features)
{
    if (target->type != NULL)
        return ref_draw_bool(generator, 20) ? ref_draw_update(generator, target, features)
                                            : ref_draw_structured(generator, target->type, features);
    return target->sort == REF_INT && (features & REF_MAY_FAULT) && ref_draw_bool(generator, 35)
               ? draw_increment(generator, target)
               : ref_draw_value(generator, &generator->ast->variables[target->subject], features);
}

static const RefTerm *draw_assignment(RefGenerator *generator, unsigned features)
{
    const int subject = ref_draw_member(generator, ref_get_visible_variables(generator, REF_MAY_READ_GHOSTS));
    const RefVariable *variable = &generator->ast->variables[subject];
    if (variable->ghost)
        features |= REF_MAY_READ_GHOSTS;
    const RefTerm *target = ref_draw_variable(generator, subject, features);
    if (generator->ast->type_count > 0 && variable->dimensions > 0 && ref_draw_bool(generator, 40)) {
        const int rank = 1 + ref_draw_below(generator, variable->dimensions);
        return ref_apply_operator(generator, REF_ASSIGN, REF_ACTION, make_array(generator, target, rank),
                                  draw_array_value(generator, variable, rank, features));
    }
    /* Only the field of a record is a target that cannot fault. */
    while (target->type != NULL &&
           ((features & REF_MAY_FAULT) ? ref_has_selection(target->type)
                                       : target->type->kind == REF_KIND_RECORD) &&
           ref_draw_bool(generator, 50))
        target = ref_draw_selection(generator, target, features);
    return ref_apply_operator(generator, REF_ASSIGN, REF_ACTION, target,
                              draw_assigned_value(generator, target, features));
}

/* A loop over a symmetric type must not depend on the order, so an assignment replaces it. */
static const RefTerm *draw_set_loop(RefGenerator *generator, unsigned features)
{
    const RefType *element = NULL;
    const RefTerm *domain = ref_draw_domain(generator, features, &element);
    if (ref_has_symmetric_part(element))
        return draw_assignment(generator, features);
    const RefName name = ref_bind_element(generator, domain, element);
    const RefTerm *action = name == REF_ELEMENT && ref_draw_bool(generator, 25)
                                ? draw_set_loop(generator, features)
                                : draw_assignment(generator, features);
    const RefTerm *body = ref_apply_operator(generator, REF_BLOCK, REF_ACTION, action, NULL);
    generator->name_types[name] = NULL;
    return ref_term_new(
        generator->arena,
        (RefTerm){.op = REF_LOOP_IN, .sort = REF_ACTION, .value = name, .args = {domain, body}});
}

/* The name stays in scope until draw_block() returns. */
static const RefTerm *draw_let(RefGenerator *generator, unsigned features)
{
    const RefVariable *variable = &generator->ast->variables[ref_draw_member(
        generator, ref_get_visible_variables(generator, REF_MAY_READ_GHOSTS))];
    const RefType *type =
        variable->type != NULL ? variable->type : ref_draw_type(generator, 0, REF_MAX_CARDINALITY);
    const RefTerm *value = ref_draw_structured(generator, type, features);
    generator->name_types[REF_LOCAL] = type;
    return ref_apply_operator(generator, REF_LET, REF_ACTION, value, NULL);
}

static const RefTerm *draw_invocation(RefGenerator *generator, unsigned features)
{
    const RefTerm *argument =
        ref_draw_structured(generator, generator->ast->components[generator->component].parameter, features);
    return ref_term_new(
        generator->arena,
        (RefTerm){.op = REF_INVOKE, .sort = REF_ACTION, .subject = generator->component, .args = {argument}});
}

static bool mentions_variable(const RefModel *ast, const RefTerm *term, int variable)
{
    if (term == NULL)
        return false;
    bool is_found = (term->op == REF_VARIABLE && term->subject == variable) ||
                    mentions_variable(ast, term->op == REF_CALL ? ast->function : term->index, variable);
    for (int i = 0; i < term->count; i++)
        is_found |= mentions_variable(ast, term->args[i], variable);
    return is_found;
}

static bool is_iterator(const RefTerm *term)
{
    return term != NULL && term->op == REF_BOUND && term->value == REF_ITERATOR;
}

/* A sufficient condition for a loop with one action to be allowed over a symmetric type. */
static bool is_order_independent(const RefModel *ast, const RefTerm *loop)
{
    const RefTerm *action = loop->args[1]->args[0];
    if (action->op == REF_ASSERT)
        return true;
    if (action->op != REF_ASSIGN)
        return is_iterator(action->index) ||
               (action->op == REF_SEND &&
                (ast->channels[action->subject].unordered || !ref_uses_name(action, REF_ITERATOR)));
    const RefTerm *target = action->args[0];
    if (target->op != REF_VARIABLE || mentions_variable(ast, loop->args[0], target->subject) ||
        mentions_variable(ast, action->args[1], target->subject))
        return false;
    bool has_own_element = false;
    for (int i = 0; i < target->count; i++) {
        if (mentions_variable(ast, target->args[i], target->subject))
            return false;
        has_own_element |= is_iterator(target->args[i]);
    }
    return has_own_element || !ref_uses_name(action, REF_ITERATOR);
}

static const RefTerm *draw_compound_action(RefGenerator *generator, unsigned features)
{
    RefTerm term = {.op = ref_draw_bool(generator, 60) ? REF_BRANCH : REF_LOOP, .sort = REF_ACTION};
    if (term.op == REF_LOOP)
        features |= 1 << REF_ITERATOR;
    term.args[0] = term.op == REF_LOOP && ref_draw_bool(generator, 50)
                       ? ref_constant_new(generator->arena, REF_BOOL, true)
                       : ref_draw_term(generator, REF_BOOL, features, 0);
    for (int i = 1; i <= (term.op == REF_BRANCH ? 2 : 1); i++)
        term.args[i] = draw_block(generator, (RefTerm){0}, 1, features, true);
    for (int attempt = 0; term.op == REF_LOOP && generator->ast->has_symmetric_indices &&
                          !is_order_independent(generator->ast, &term);
         attempt++) {
        if (attempt == MAX_LOOP_ATTEMPTS)
            return draw_assignment(generator, features & ~(1U << REF_ITERATOR));
        term.args[0] = ref_draw_term(generator, REF_BOOL, features, 0);
        term.args[1] = draw_block(generator, (RefTerm){0}, 1, features, true);
    }
    return ref_term_new(generator->arena, term);
}

/* It may repeat the faults of the guard, after the assignments before it. */
static const RefTerm *draw_assertion(RefGenerator *generator, unsigned features)
{
    const RefTerm *guard = generator->guard;
    const bool repeats_guard = guard != NULL && guard->op != REF_CONSTANT &&
                               !(features & 1 << REF_ITERATOR) && ref_draw_bool(generator, 50);
    const RefTerm *condition = repeats_guard
                                   ? ref_apply_operator(generator, REF_OR, REF_BOOL, guard,
                                                        ref_constant_new(generator->arena, REF_BOOL, true))
                                   : ref_draw_term(generator, REF_BOOL, features, 1);
    return ref_apply_operator(generator, REF_ASSERT, REF_ACTION, condition, NULL);
}

/* NULL if there is nothing to act on. */
static const RefTerm *draw_action(RefGenerator *generator, unsigned features, bool nested)
{
    const unsigned buffered = ref_get_channels_of_kinds(generator->ast, 1 << REF_LOSSY | 1 << REF_RELIABLE);
    const bool has_channels = buffered != 0,
               assigns = ref_get_visible_variables(generator, REF_MAY_READ_GHOSTS) != 0;
    if (!has_channels && !assigns)
        return NULL;
    const int letters = 1 + REF_DRAW_WEIGHTED(generator, 40, 8, !nested);
    const bool binds = generator->ast->type_count > 0 && assigns && !nested;
    const bool invokes = generator->ast->components[generator->component].action != NULL;
    switch (REF_DRAW_WEIGHTED(generator, 20 * has_channels,
                              (generator->prefers_receives ? 2 : 16) * has_channels, 2 * has_channels,
                              20 * assigns, 6 * (assigns && !nested), 5 * binds,
                              10 * (binds && generator->name_types[REF_LOCAL] == NULL),
                              10 * (invokes && !nested), 4 * ((features & REF_MAY_FAULT) != 0))) {
    case 0:
        return draw_transfer(generator, REF_SEND, buffered, MIN(letters, 2), features);
    case 1:
        return draw_transfer(generator, REF_RECEIVE, buffered, letters, features);
    case 2:
        return draw_transfer(generator, REF_TEST, buffered, 0, features);
    case 3:
        return draw_assignment(generator, features);
    case 4:
        return draw_compound_action(generator, features);
    case 5:
        return draw_set_loop(generator, features);
    case 6:
        return draw_let(generator, features);
    case 7:
        return draw_invocation(generator, features);
    default:
        return draw_assertion(generator, features);
    }
}

/* Adds up to `more` actions. */
static const RefTerm *draw_block(RefGenerator *generator, RefTerm actions, int more, unsigned features,
                                 bool nested)
{
    actions.op = REF_BLOCK;
    actions.sort = REF_ACTION;
    const RefType *outer_local = generator->name_types[REF_LOCAL];
    for (; more > 0 && actions.count < REF_MAX_ARGS; more--) {
        const RefTerm *previous = actions.count > 0 ? actions.args[actions.count - 1] : NULL;
        const bool repeats = previous != NULL && previous->op == REF_ASSIGN && ref_draw_bool(generator, 15);
        const RefTerm *action = actions.args[actions.count] =
            repeats ? previous : draw_action(generator, features, nested);
        actions.count += action != NULL;
        more += action != NULL && action->op == REF_LET ? 2 : 0;
    }
    generator->name_types[REF_LOCAL] = outer_local;
    return ref_term_new(generator->arena, actions);
}

/* Starts with a receive of d(let v) or d(_). Returns what the later actions may use. */
static unsigned bind_field(RefGenerator *generator, RefTerm *actions, unsigned channels, unsigned features)
{
    const RefName name = ref_draw_bool(generator, 70) ? REF_FIELD : REF_IGNORED;
    const RefTerm *field = ref_term_new(
        generator->arena, (RefTerm){.op = REF_BOUND,
                                    .sort = generator->ast->payload != NULL ? REF_VALUE : REF_INT,
                                    .value = name});
    RefTerm receive = *draw_transfer(generator, REF_RECEIVE, channels, 0, features & ~REF_MAY_FAULT);
    RefTerm pattern = *field;
    pattern.subject = name == REF_FIELD;
    receive.args[0] =
        ref_apply_operator(generator, REF_DATA, REF_LETTER, ref_term_new(generator->arena, pattern), NULL);
    actions->args[actions->count++] = ref_term_new(generator->arena, receive);
    if (name == REF_IGNORED)
        return features;
    generator->name_types[REF_FIELD] = generator->ast->payload;
    if (ref_draw_bool(generator, 40)) {
        const RefOp op = REF_EQUAL + ref_draw_below(generator, 6);
        const RefTerm *test =
            generator->ast->payload != NULL
                ? ref_draw_term(generator, REF_BOOL, features, 0)
                : ref_apply_operator(generator, op, REF_BOOL, field,
                                     features & REF_MAY_FAULT
                                         ? ref_draw_term(generator, REF_INT, features | 1 << REF_FIELD, 1)
                                         : ref_draw_index(generator, 2, features));
        actions->args[actions->count++] = ref_apply_operator(generator, REF_WHEN, REF_ACTION, test, NULL);
    }
    return generator->ast->payload != NULL ? features : features | 1 << REF_FIELD;
}

static const RefTerm *draw_rule_actions(RefGenerator *generator, unsigned features)
{
    const unsigned sync = ref_get_channels_of_kinds(generator->ast, 1 << REF_SYNC);
    const unsigned channels = ref_get_channels_of_kinds(generator->ast, ~0U);
    RefTerm actions = {0};
    if (generator->ast->has_data && channels != 0 &&
        ref_draw_bool(generator, generator->ast->payload != NULL ? 35 : 20))
        features = bind_field(generator, &actions, channels, features);
    else if (sync != 0 && ref_draw_bool(generator, 50))
        actions.args[actions.count++] =
            draw_transfer(generator, REF_SEND + ref_draw_below(generator, 2), sync, 1, features);
    else if (generator->prefers_receives && channels != sync && ref_draw_bool(generator, 80))
        actions.args[actions.count++] = draw_transfer(generator, REF_RECEIVE, channels & ~sync, 1, features);
    const int more =
        actions.count > 0 ? REF_DRAW_WEIGHTED(generator, 3, 6, 1) : REF_DRAW_WEIGHTED(generator, 1, 8, 7, 2);
    return draw_block(generator, actions, more, features, false);
}

void ref_add_named_action(RefGenerator *generator, int component)
{
    RefComponent *owner = &generator->ast->components[component];
    generator->component = component;
    owner->parameter = generator->name_types[REF_ARGUMENT] = ref_draw_type(generator, 0, REF_MAX_CARDINALITY);
    const RefTerm *body = draw_block(generator, (RefTerm){0}, 2, (owner->members > 1) << REF_MEMBER, false);
    owner->action = body->count > 0 ? body : NULL;
    generator->name_types[REF_ARGUMENT] = NULL;
    generator->component = REF_NONE;
}

/* A model must stay below 64 tasks, even once mutated. */
static bool has_few_tasks(const RefModel *ast)
{
    enum { MAX_EARLIER_TASKS = 30 };
    int task_count = 0;
    for (int r = 0; r < ast->rule_count; r++)
        task_count += ast->components[ast->rules[r].component].members * ast->rules[r].choices;
    return task_count <= MAX_EARLIER_TASKS;
}

/* The size of the range of a new rule's `for`, or 1. */
static int draw_choice_count(RefGenerator *generator)
{
    const RefModel *ast = generator->ast;
    if (!ast->has_symmetric_indices)
        return 1 + ref_draw_bool(generator, ast->has_data || ast->variable_count > 0 ? 20 : 4);
    return has_few_tasks(ast) && ref_draw_bool(generator, 30) ? ast->array_size : 1;
}

/* Lets the `for` of `rule` range over a set that depends on a structured variable, if that gives few
 * instances. */
static void draw_choice_domain(RefGenerator *generator, RefRule *rule, unsigned features)
{
    const RefModel *ast = generator->ast;
    const unsigned variables = ref_get_variables_of_sort(generator, REF_VALUE, 0);
    if (variables == 0)
        return;
    const int subject = ref_draw_member(generator, variables);
    const RefType *type = ast->variables[subject].type;
    const RefType *element = type->kind == REF_KIND_SET ? type->parts[0] : type;
    const bool is_index = ast->has_symmetric_indices ? element->sort == REF_SYMMETRIC
                                                     : type->number == REF_FIRST_COMPOSITE_TYPE;
    if (!is_index &&
        (element->cardinality == 1 || element->cardinality > REF_MAX_ARRAY_SIZE || !has_few_tasks(ast)))
        return;
    rule->domain = ref_draw_rule_domain(generator, ref_draw_variable(generator, subject, features), features);
    rule->choice_type = is_index ? NULL : element;
    rule->choices = element->cardinality;
}

/* It leaves a state that the component's rules so far mention, so that few rules are dead. */
RefRule ref_draw_rule(RefGenerator *generator, int component)
{
    const RefComponent *owner = &generator->ast->components[component];
    const unsigned known = ref_get_used_states(generator->ast, component);
    unsigned without_successor = known;
    for (int r = 0; r < generator->ast->rule_count; r++)
        if (generator->ast->rules[r].component == component)
            without_successor &= ~generator->ast->rules[r].sources;
    RefRule rule = {.component = component};
    rule.sources = 1U << ref_draw_member(generator, without_successor != 0 && ref_draw_bool(generator, 70)
                                                        ? without_successor
                                                        : known);
    if (ref_draw_bool(generator, 8))
        rule.sources |= 1U << ref_draw_below(generator, owner->states);
    rule.target = ref_draw_below(generator, owner->states);
    rule.label = ref_draw_bool(generator, 55) ? ref_draw_below(generator, REF_LABELS) : REF_NONE;
    rule.choices = draw_choice_count(generator);
    generator->component = component;
    const bool has_variables = ref_get_visible_variables(generator, 0) != 0;
    const int fault_percent = generator->prefers_faults ? 70 : generator->ast->type_count > 0 ? 25 : 12;
    unsigned features = (owner->members > 1) << REF_MEMBER |
                        (has_variables && ref_draw_bool(generator, fault_percent) ? REF_MAY_FAULT : 0);
    if (rule.choices > 1)
        draw_choice_domain(generator, &rule, features);
    features |= (unsigned)(rule.choices > 1 && rule.choice_type == NULL) << REF_CHOICE;
    generator->name_types[REF_CHOICE] = rule.choice_type;
    rule.guard = ref_draw_bool(generator, has_variables   ? 40
                                          : features != 0 ? 15
                                                          : 1)
                     ? ref_draw_term(generator, REF_BOOL, features, ref_draw_below(generator, 3))
                     : ref_constant_new(generator->arena, REF_BOOL, true);
    generator->guard = rule.guard;
    rule.actions = draw_rule_actions(generator, features);
    generator->guard = NULL;
    generator->name_types[REF_FIELD] = generator->name_types[REF_CHOICE] = NULL;
    generator->component = REF_NONE;
    return rule;
}

/* `random name in 0..1 { if name == 0 { ... } else { ... } }`, or NULL if there is nothing to act on. */
static const RefTerm *draw_random_action(RefGenerator *generator, RefName name, unsigned features, bool nests)
{
    features |= 1U << name;
    const RefTerm *value =
        ref_term_new(generator->arena, (RefTerm){.op = REF_BOUND, .sort = REF_INT, .value = name});
    RefTerm branch = {.op = REF_BRANCH, .sort = REF_ACTION};
    branch.args[0] = ref_apply_operator(generator, REF_EQUAL, REF_BOOL, value,
                                        ref_constant_new(generator->arena, REF_INT, 0));
    branch.args[1] = draw_block(generator, (RefTerm){0}, 1, features, true);
    if (branch.args[1]->count == 0)
        return NULL;
    branch.args[2] = nests ? draw_random_action(generator, REF_SECOND_DRAW, features, false)
                           : draw_block(generator, (RefTerm){0}, 1, features, true);
    const RefTerm *body = ref_term_new(generator->arena, branch);
    return ref_term_new(generator->arena,
                        (RefTerm){.op = REF_DRAW, .sort = REF_ACTION, .value = name, .args = {body}});
}

void ref_add_random_actions(RefGenerator *generator, bool may_nest)
{
    RefModel *ast = generator->ast;
    for (int c = 0; c < ast->channel_count; c++)
        ast->channels[c].open = false; /* the model is no longer a net */
    for (RefRule *rule = ast->rules + ast->padded; rule < ast->rules + ast->rule_count; rule++) {
        generator->component = rule->component;
        const unsigned features = (ast->components[rule->component].members > 1) << REF_MEMBER |
                                  (ref_draw_bool(generator, 10) ? REF_MAY_FAULT : 0);
        const int count = REF_DRAW_WEIGHTED(generator, 4, 5, 1);
        RefTerm actions = *rule->actions;
        for (int i = 0; i < count && actions.count < REF_MAX_ARGS; i++) {
            const bool nests = may_nest && count == 1 && ref_draw_bool(generator, 30);
            actions.args[actions.count] = draw_random_action(generator, REF_FIRST_DRAW + i, features, nests);
            actions.count += actions.args[actions.count] != NULL;
        }
        rule->actions = ref_term_new(generator->arena, actions);
    }
    generator->component = REF_NONE;
}

/* Of a Petri net, with weights. */
RefRule ref_draw_transition(RefGenerator *generator)
{
    RefTerm actions = {.op = REF_BLOCK, .sort = REF_ACTION};
    for (RefOp op = REF_RECEIVE; op >= REF_SEND; op--)
        for (int arcs = REF_DRAW_WEIGHTED(generator, op == REF_SEND ? 4 : 1, 20, 6); arcs > 0; arcs--)
            actions.args[actions.count++] =
                draw_transfer(generator, op, ref_get_channels_of_kinds(generator->ast, ~0U),
                              1 + ref_draw_bool(generator, 18), 0);
    return (RefRule){.sources = 1,
                     .label = ref_draw_below(generator, REF_LABELS + 1) - 1,
                     .choices = 1,
                     .guard = ref_constant_new(generator->arena, REF_BOOL, true),
                     .actions = ref_term_new(generator->arena, actions)};
}
