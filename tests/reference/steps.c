/* What rules do to the control state. */
#include "reference/semantics.h"

/* A step as it is being taken. */
typedef struct {
    RefConfig config;
    RefScope scope;
    RefStep step;
    bool is_disabled; /* by the condition on a receive */
} Attempt;

RefInstances ref_list_instances(HgArena *arena, const RefModel *ast)
{
    RefInstances instances = {0};
    for (int r = 0, task = 0; r < ast->rule_count; r++) {
        const RefRule *rule = &ast->rules[r];
        const int members = ast->components[rule->component].members;
        const bool binds_field =
            ref_uses_name(rule->actions, REF_FIELD) || ref_uses_name(rule->actions, REF_IGNORED);
        for (int i = 0; i < members * rule->choices; i++, task++) {
            g_assert(task < 64);
            const int choice =
                rule->choice_type != NULL ? rule->choice_type->values[i / members] : i / members;
            for (int rank = 0; rank < (binds_field ? ref_count_data_letters(ast) : 1); rank++) {
                const int field = ast->payload != NULL ? ast->payload->values[rank] : rank;
                RefInstance instance = {r, {i % members, choice, field, field}, task};
                int *first = &instance.names[REF_FIRST_DRAW], *second = &instance.names[REF_SECOND_DRAW];
                for (*first = 0; *first <= ref_draws_name(rule->actions, REF_FIRST_DRAW); ++*first)
                    for (*second = 0; *second <= ref_draws_name(rule->actions, REF_SECOND_DRAW); ++*second)
                        HG_PUSH(arena, instances, instance);
            }
        }
    }
    return instances;
}

static void execute_transfer(Attempt *attempt, const RefTerm *action)
{
    const int queue = ref_eval_queue(&attempt->scope, action);
    const RefWord word = ref_eval_word(&attempt->scope, action);
    RefStep *step = &attempt->step;
    if (attempt->scope.faulted)
        return;
    if (action->op == REF_TEST)
        step->tests[queue] = true;
    else if (action->op == REF_SEND)
        step->sends[queue] = ref_concat_words(step->sends[queue], word);
    else
        step->receives[queue] = ref_concat_words(step->receives[queue], word);
}

/* The value of the variable of `target`, once the part that `target` selects is `value`. */
static RefValue replace_part(RefScope *scope, const RefTerm *target, RefValue value)
{
    if (target->op == REF_VARIABLE)
        return value;
    RefValueNode container = *ref_eval_present(scope, target->args[0]);
    container.items[ref_eval_item_index(scope, target, &container)] = value;
    return replace_part(scope, target->args[0], ref_intern_value(container));
}

static int eval_assigned_value(RefScope *scope, const RefTerm *source, int offset)
{
    if (!ref_is_array(scope->ast, source))
        return ref_eval(scope, source);
    const int8_t stored = ref_eval_cell(scope, source)[offset];
    return source->type != NULL ? source->type->values[stored] : stored;
}

static void execute_assignment(RefScope *scope, const RefTerm *action)
{
    const RefTerm *root = ref_get_assigned_variable(action->args[0]);
    const RefVariable *variable = &scope->ast->variables[root->subject];
    const int cell_count = ref_count_cells(scope->ast, variable->dimensions - root->count);
    int8_t *cells = (int8_t *)ref_eval_cell(scope, root), stored[REF_MAX_CELLS];
    for (int i = 0; i < cell_count; i++) {
        int value = eval_assigned_value(scope, action->args[1], ref_get_cell_offset(scope->ast, i));
        if (variable->type != NULL)
            value = ref_eval_rank(scope, variable->type, replace_part(scope, action->args[0], value));
        scope->faulted |= value < variable->low || value > variable->high;
        stored[i] = (int8_t)value;
    }
    for (int i = 0; i < cell_count; i++)
        cells[ref_get_cell_offset(scope->ast, i)] = stored[i];
}

static void execute_action(Attempt *attempt, const RefTerm *action);

static void execute_named_action(Attempt *attempt, const RefTerm *invocation)
{
    RefScope *scope = &attempt->scope;
    const RefComponent *component = &scope->ast->components[invocation->subject];
    const RefScope caller = *scope;
    const RefValue argument = ref_eval(scope, invocation->args[0]);
    ref_eval_rank(scope, component->parameter, argument);
    scope->names[REF_ARGUMENT] = argument;
    execute_action(attempt, component->action);
    memcpy(scope->names, caller.names, sizeof scope->names);
}

static void execute_set_loop(Attempt *attempt, const RefTerm *loop)
{
    const RefValueNode *domain = ref_eval_present(&attempt->scope, loop->args[0]);
    for (int i = 0; i < domain->count; i++) {
        attempt->scope.names[loop->value] = domain->items[i];
        execute_action(attempt, loop->args[1]);
    }
}

static void execute_action(Attempt *attempt, const RefTerm *action)
{
    RefScope *scope = &attempt->scope;
    if (scope->faulted || attempt->is_disabled)
        return;
    switch (action->op) {
    case REF_WHEN:
        attempt->is_disabled = !ref_eval(scope, action->args[0]) && !scope->faulted;
        break;
    case REF_ASSIGN:
        execute_assignment(scope, action);
        break;
    case REF_ASSERT:
        if (!ref_eval(scope, action->args[0]))
            scope->faulted = true;
        break;
    case REF_LET:
        scope->names[REF_LOCAL] = ref_eval(scope, action->args[0]);
        break;
    case REF_INVOKE:
        execute_named_action(attempt, action);
        break;
    case REF_LOOP_IN:
        execute_set_loop(attempt, action);
        break;
    case REF_BRANCH:
        execute_action(attempt, action->args[ref_eval(scope, action->args[0]) ? 1 : 2]);
        break;
    case REF_LOOP:
        for (scope->names[REF_ITERATOR] = 0; scope->names[REF_ITERATOR] < scope->ast->array_size;
             scope->names[REF_ITERATOR]++)
            if (ref_eval(scope, action->args[0]))
                execute_action(attempt, action->args[1]);
        break;
    case REF_DRAW: /* the instance has its value */
    case REF_BLOCK:
        for (int i = 0; i < action->count; i++)
            execute_action(attempt, action->args[i]);
        break;
    default:
        execute_transfer(attempt, action);
    }
}

static const RefRule *bind_instance(Attempt *attempt, const RefInstance *instance)
{
    memcpy(attempt->scope.names, instance->names, sizeof instance->names);
    return &attempt->scope.ast->rules[instance->rule];
}

/* How many actions go with the guard: a handshake, and the condition on it. */
static int count_handshake_actions(const RefModel *ast, const RefRule *rule)
{
    if (ref_get_handshake(ast, rule) == NULL)
        return 0;
    return rule->actions->count > 1 && rule->actions->args[1]->op == REF_WHEN ? 2 : 1;
}

static bool is_choice_in_domain(RefScope *scope, const RefRule *rule)
{
    const int choice = scope->names[REF_CHOICE];
    return rule->choices == 1 || rule->domain == NULL ||
           ref_has_item(ref_eval_present(scope, rule->domain),
                        rule->choice_type != NULL ? choice : ref_make_scalar(choice));
}

/* The source state, the guard and the handshake. False if the rule does not apply, or faults there. */
static bool begin_rule(Attempt *attempt, const RefInstance *instance)
{
    const RefRule *rule = bind_instance(attempt, instance);
    if (!(rule->sources >> attempt->config.control.states[rule->component][instance->names[REF_MEMBER]] &
          1) ||
        !is_choice_in_domain(&attempt->scope, rule) || !ref_eval(&attempt->scope, rule->guard))
        return false;
    for (int i = 0; i < count_handshake_actions(attempt->scope.ast, rule); i++)
        execute_action(attempt, rule->actions->args[i]);
    return !attempt->scope.faulted && !attempt->is_disabled;
}

static void finish_rule(Attempt *attempt, const RefInstance *instance)
{
    const RefRule *rule = bind_instance(attempt, instance);
    for (int i = count_handshake_actions(attempt->scope.ast, rule); i < rule->actions->count; i++)
        execute_action(attempt, rule->actions->args[i]);
    attempt->config.control.states[rule->component][instance->names[REF_MEMBER]] = (int8_t)rule->target;
}

static void initialize_attempt(Attempt *attempt, const RefModel *ast, const RefControl *control,
                               const RefInstance *first)
{
    *attempt = (Attempt){.config.control = *control,
                         .scope = {.ast = ast, .config = &attempt->config},
                         .step.parts = {*first, {.rule = REF_NONE}}};
}

static void record_step(HgArena *arena, Attempt *attempt, RefSteps *steps)
{
    attempt->step.faulty = attempt->scope.faulted;
    attempt->step.after = attempt->config.control;
    if (!attempt->is_disabled)
        HG_PUSH(arena, *steps, attempt->step);
}

static bool is_same_component(const RefModel *ast, const RefInstance *a, const RefInstance *b)
{
    return ast->rules[a->rule].component == ast->rules[b->rule].component &&
           a->names[REF_MEMBER] == b->names[REF_MEMBER];
}

static bool has_receives(const RefStep *step)
{
    return memcmp(step->receives, (const RefWord[REF_QUEUES]){0}, sizeof step->receives) != 0;
}

/* `sender` applies, and has no fault in its guard or its offer. */
static void add_handshakes(HgArena *arena, const RefModel *ast, const RefInstances *instances,
                           const RefControl *control, const RefInstance *sender, RefSteps *steps)
{
    HG_EACH (receiver, *instances) {
        const RefTerm *action = ref_get_handshake(ast, &ast->rules[receiver->rule]);
        if (action == NULL || action->op != REF_RECEIVE || is_same_component(ast, sender, receiver))
            continue;
        Attempt attempt;
        initialize_attempt(&attempt, ast, control, sender);
        attempt.step.parts[1] = *receiver;
        begin_rule(&attempt, sender);
        begin_rule(&attempt, receiver);
        if (memcmp(attempt.step.sends, attempt.step.receives, sizeof attempt.step.sends) != 0)
            continue;
        finish_rule(&attempt, sender);
        finish_rule(&attempt, receiver);
        record_step(arena, &attempt, steps);
    }
}

RefSteps ref_list_steps(HgArena *arena, const RefModel *ast, const RefInstances *instances,
                        const RefControl *control)
{
    RefSteps steps = {0};
    HG_EACH (instance, *instances) {
        const RefTerm *handshake = ref_get_handshake(ast, &ast->rules[instance->rule]);
        Attempt attempt;
        initialize_attempt(&attempt, ast, control, instance);
        if (!begin_rule(&attempt, instance)) {
            /* A fault in the condition on a handshake needs the offer. */
            if (attempt.scope.faulted && !has_receives(&attempt.step))
                record_step(arena, &attempt, &steps);
        } else if (handshake == NULL) {
            finish_rule(&attempt, instance);
            record_step(arena, &attempt, &steps);
        } else if (handshake->op == REF_SEND) {
            add_handshakes(arena, ast, instances, control, instance, &steps);
        }
    }
    return steps;
}

RefConfig ref_get_declared_config(const RefModel *ast)
{
    RefConfig config = {0};
    for (int v = 0; v < ast->variable_count; v++)
        memset(config.control.values[v], ast->variables[v].initial, sizeof config.control.values[v]);
    for (int queue = 0; queue < REF_QUEUES; queue++)
        if (ref_is_queue(ast, queue))
            config.contents[queue] = ref_normalize_word(ast, queue, ref_get_channel(ast, queue)->initial);
    return config;
}

bool ref_choose_initial_values(const RefModel *ast, int number, RefControl *control)
{
    for (int v = 0; v < ast->variable_count; v++) {
        const RefVariable *variable = &ast->variables[v];
        const int members = variable->owner == REF_NONE ? 1 : ast->components[variable->owner].members;
        const int size = variable->high - variable->low + 1;
        for (int i = 0; variable->starts_from_any && i < members * ref_count_cells(ast, variable->dimensions);
             i++) {
            control->values[v][i % members][ref_get_cell_offset(ast, i / members)] =
                (int8_t)(variable->low + number % size);
            number /= size;
        }
    }
    return number == 0;
}

bool ref_is_final(const RefModel *ast, const RefControl *control)
{
    for (int c = 0; c < ast->component_count; c++)
        for (int member = 0; member < ast->components[c].members; member++)
            if (!(ast->components[c].final >> control->states[c][member] & 1))
                return false;
    return true;
}
