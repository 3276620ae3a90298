/* Higman's walk only enumerates the configurations. Each configuration and move is matched by name with one
 * of the reference's, and the run is checked as a graph with one path. */
#include "reference/replay.h"

#include "model/names.h"
#include "reference/oracle.h"

enum { MAX_REPLAY_LENGTH = 12, CONTINUATION_BOUND = 2, UNROLLED_ITERATIONS = 3 };

typedef struct {
    HgArena *arena;
    const RefModel *ast;
    const RefProperty *property;
    const HgRun *run;
    HgWalk *walk;
    RefGraph *graph;
    HG_VECTOR(const RefStep *) steps; /* steps.at[i] leaves node i */
    bool too_long;
} Replayer;

/* Reads "[0]" or "[1]" if it is there. */
static int read_subscript(const char **name)
{
    if (**name != '[')
        return 0;
    *name += 3;
    return (*name)[-2] - '0';
}

/* "C1[0]", "C1[0].x2[1]" or "x2[1][0]". */
static int8_t *find_cell(RefControl *control, const char *name)
{
    int member = 0;
    if (*name == 'C') {
        const int component = name[1] - '0';
        name += 2;
        member = read_subscript(&name);
        if (*name++ != '.')
            return &control->states[component][member];
    }
    const int variable = name[1] - '0';
    int cell = 0;
    for (name += 2; *name == '[';)
        cell = REF_MAX_ARRAY_SIZE * cell + read_subscript(&name);
    return &control->values[variable][member][cell];
}

/* "ch1" or "ch1[0]". */
static int find_queue(const char *name)
{
    const char *rest = name + 3;
    return REF_MAX_ARRAY_SIZE * (name[2] - '0') + read_subscript(&rest);
}

/* Structured letters and values are matched by their text. */
static int read_letter(const Replayer *replayer, HgLetter letter)
{
    g_autoptr(GString) actual = g_string_new(NULL), expected = g_string_new(NULL);
    hg_format_letter(actual, replayer->run->model, letter);
    for (int candidate = 0; candidate < REF_LETTERS; candidate++) {
        if (ref_has_letter(replayer->ast, candidate))
            ref_print_letter(g_string_truncate(expected, 0), replayer->ast, candidate);
        if (g_string_equal(actual, expected))
            return candidate;
    }
    g_error("the model has no letter %s", actual->str);
}

/* What the reference stores for `variable`: a scalar, or a rank. */
static int8_t read_variable(const Replayer *replayer, const HgVariable *variable, const HgValue *values)
{
    const RefType *type = replayer->ast->variables[strchr(variable->name, 'x')[1] - '0'].type;
    if (type == NULL)
        return (int8_t)values[variable->first_slot];
    g_autoptr(GString) actual = g_string_new(NULL), expected = g_string_new(NULL);
    hg_format_structured_value(actual, variable->type, values + variable->first_slot);
    for (int rank = 0; rank < type->cardinality; rank++) {
        ref_print_value(g_string_truncate(expected, 0), type, type->values[rank]);
        if (g_string_equal(actual, expected))
            return (int8_t)rank;
    }
    g_error("the type of %s has no value %s", variable->name, actual->str);
}

static RefWord read_word(Replayer *replayer, HgWord word)
{
    RefWord result = 0;
    replayer->too_long |= word.count > MAX_REPLAY_LENGTH;
    for (uint32_t i = 0; i < word.count && !replayer->too_long; i++)
        result = ref_append_letter(result, word.at == NULL ? 0 : read_letter(replayer, word.at[i]));
    return result;
}

static RefConfig read_config(Replayer *replayer)
{
    const HgConfig *source = replayer->walk->config;
    const HgModel *model = source->model;
    RefConfig config = ref_get_declared_config(replayer->ast);
    for (HgIndex s = 0; s < model->slots.count; s++) {
        const HgSlot *slot = &model->slots.at[s];
        const HgValue value = source->values[s];
        if (slot->variable != NULL)
            *find_cell(&config.control, slot->variable->name) =
                read_variable(replayer, slot->variable, source->values);
        else if (!g_str_has_prefix(slot->name, "pad"))
            *find_cell(&config.control, slot->name) =
                (int8_t)(hg_slot_is_state(model, s) ? slot->type.names[value][1] - '0' : value);
    }
    for (HgIndex c = 0; c < model->channels.count; c++) {
        const int queue = find_queue(model->channels.at[c].name);
        config.contents[queue] =
            ref_normalize_word(replayer->ast, queue, read_word(replayer, source->contents[c]));
    }
    return config;
}

/* `value` is that of the reference for the same name. It is a RefValue if `type` is not NULL. */
static bool has_value(const HgBinding *binding, const RefType *type, int value)
{
    if (binding->structure == NULL)
        return binding->value == (type != NULL ? ref_get_node(value)->scalar : value);
    g_autoptr(GString) actual = g_string_new(NULL), expected = g_string_new(NULL);
    hg_format_structured_value(actual, binding->structure, binding->leaves);
    ref_print_value(expected, type, value);
    return g_string_equal(actual, expected);
}

static bool is_instance(const Replayer *replayer, const RefInstance *instance, HgIndex number)
{
    if (instance->rule == REF_NONE || number == HG_NONE)
        return instance->rule == REF_NONE && number == HG_NONE;
    const HgModel *model = replayer->run->model;
    const HgRule *rule = &model->rules.at[number];
    const char *name = model->components.at[rule->component].name, *rest = name + 2;
    bool same = name[1] - '0' == replayer->ast->rules[instance->rule].component &&
                read_subscript(&rest) == instance->names[REF_MEMBER] &&
                (int)rule->number == ref_get_rule_number(replayer->ast, instance->rule);
    HG_EACH (binding, rule->bindings) {
        const RefName bound = !binding->is_random       ? REF_CHOICE
                              : binding->name[0] == 'r' ? REF_FIRST_DRAW
                                                        : REF_SECOND_DRAW;
        const RefType *type = binding->is_random ? NULL : replayer->ast->rules[instance->rule].choice_type;
        if (same && (binding->is_random || g_str_equal(binding->name, "k")))
            same = has_value(binding, type, instance->names[bound]);
    }
    return same;
}

static bool has_same_receives(Replayer *replayer, const RefStep *step, const HgTransfer *transfer)
{
    const int queue = find_queue(replayer->run->model->channels.at[transfer->channel].name);
    return ref_normalize_word(replayer->ast, queue, read_word(replayer, transfer->receives)) ==
           ref_normalize_word(replayer->ast, queue, step->receives[queue]);
}

/* What is received tells apart the values of `let` and `_`. */
static bool is_step(Replayer *replayer, const RefStep *step, const HgStep *taken)
{
    bool same = !step->faulty && is_instance(replayer, &step->parts[0], taken->rule) &&
                is_instance(replayer, &step->parts[1], taken->partner) &&
                (taken->handshake == NULL || has_same_receives(replayer, step, taken->handshake));
    HG_EACH (transfer, taken->transfers)
        same = same && has_same_receives(replayer, step, transfer);
    return same;
}

static bool can_become(const RefModel *ast, int queue, RefWord before, RefWord after)
{
    const int capacity = ref_get_capacity(ast, queue);
    return (capacity == 0 || ref_get_length(after) <= capacity) &&
           (ref_get_channel(ast, queue)->kind == REF_LOSSY ? ref_is_subword(after, before) : after == before);
}

static bool leads_to(Replayer *replayer, const RefStep *step, const RefConfig *from, const RefConfig *to)
{
    RefWords *results = &replayer->graph->results;
    bool possible = memcmp(&step->after, &to->control, sizeof to->control) == 0;
    for (int queue = 0; possible && queue < ref_count_queues(replayer->ast); queue++) {
        ref_list_step_results(replayer->arena, replayer->ast, step, queue, from->contents[queue], results);
        possible = false;
        HG_EACH (result, *results)
            possible |= can_become(replayer->ast, queue, *result, to->contents[queue]);
    }
    return possible;
}

static const char *add_start(Replayer *replayer)
{
    const RefModel *ast = replayer->ast;
    const RefConfig config = read_config(replayer);
    RefConfig declared = ref_get_declared_config(ast);
    bool initial = false;
    for (int number = 0; !initial && ref_choose_initial_values(ast, number, &declared.control); number++)
        initial = memcmp(config.control.values, declared.control.values, sizeof config.control.values) == 0;
    for (int c = 0; c < ast->component_count; c++)
        for (int member = 0; member < ast->components[c].members; member++)
            initial &= ast->components[c].initial >> config.control.states[c][member] & 1;
    for (int queue = 0; queue < REF_QUEUES; queue++) {
        RefWord supplied = declared.contents[queue];
        if (ref_is_queue(ast, queue) && ref_get_channel(ast, queue)->open)
            supplied = MAX(supplied, config.contents[queue]);
        initial &= can_become(ast, queue, supplied, config.contents[queue]);
    }
    ref_graph_add(replayer->graph, &config);
    replayer->graph->nodes.at[0].initial = true;
    return initial ? NULL : "it does not start in an initial configuration";
}

static const char *add_move(Replayer *replayer, const HgMove *move)
{
    if (!hg_walk_take_move(replayer->walk, move))
        return "Higman cannot walk it";
    const RefConfig config = read_config(replayer);
    const RefNode from = replayer->graph->nodes.at[replayer->steps.count];
    HG_EACH (step, *from.steps) {
        if (is_step(replayer, step, replayer->walk->step) &&
            leads_to(replayer, step, &from.config, &config)) {
            HG_PUSH(replayer->arena, replayer->steps, step);
            ref_graph_add(replayer->graph, &config);
            return NULL;
        }
    }
    return "one of its moves is impossible";
}

static const char *add_moves_from(Replayer *replayer, size_t first)
{
    const char *error = NULL;
    for (size_t i = first; error == NULL && !replayer->too_long && i < replayer->run->moves.count; i++)
        error = add_move(replayer, &replayer->run->moves.at[i]);
    return error;
}

/* The last move leads to `end`. */
static void link_moves(Replayer *replayer, HgIndex end)
{
    for (HgIndex i = 0; i < replayer->steps.count; i++)
        ref_graph_link(replayer->graph, i, replayer->steps.at[i],
                       i + 1 < replayer->steps.count ? i + 1 : end);
}

static const char *check_violation(const Replayer *replayer)
{
    RefProperty property = *replayer->property;
    if (property.claim == REF_CLAIM_CTL) { /* one run cannot refute it, but must be fair */
        property.claim = REF_CLAIM_TEMPORAL;
        property.term = ref_constant_new(replayer->arena, REF_BOOL, false);
    }
    return property.claim >= REF_CLAIM_TERMINATES && !ref_is_random(&property) &&
                   ref_find_fair_violation(replayer->graph, &property) != REF_NO
               ? NULL
               : "it is unfair, or satisfies the claim";
}

/* The set of queues that a round leaves longer, or REF_NONE if it does not come back. */
static int get_grown_queues(const Replayer *replayer)
{
    const RefConfig *first = &replayer->graph->nodes.at[replayer->run->loop].config;
    const RefConfig *last = &replayer->graph->nodes.at[replayer->steps.count].config;
    int grown = memcmp(&first->control, &last->control, sizeof last->control) == 0 ? 0 : REF_NONE;
    for (int queue = 0; queue < REF_QUEUES; queue++) {
        const bool may_grow = ref_get_capacity(replayer->ast, queue) == 0 &&
                              (replayer->run->ending == HG_END_PUMP ||
                               ref_get_channel(replayer->ast, queue)->kind == REF_RELIABLE);
        if (may_grow && ref_get_length(last->contents[queue]) > ref_get_length(first->contents[queue]))
            grown |= 1 << queue;
        else if (last->contents[queue] != first->contents[queue] && replayer->run->ending != HG_END_PUMP)
            return REF_NONE;
    }
    return grown;
}

/* Growing channels enable more steps from round to round, so a later round stands for all. */
static const char *check_loop(Replayer *replayer)
{
    const int grown = get_grown_queues(replayer);
    if (grown == REF_NONE)
        return "its loop does not close";
    HgIndex loop = replayer->run->loop;
    for (int round = 0; grown != 0 && round < UNROLLED_ITERATIONS; round++) {
        loop = replayer->steps.count;
        const char *error = add_moves_from(replayer, replayer->run->loop);
        if (error != NULL || replayer->too_long)
            return error;
    }
    link_moves(replayer, loop);
    return check_violation(replayer);
}

static const char *check_pump(const Replayer *replayer)
{
    const RefTerm *channel = replayer->property->term;
    if (replayer->property->claim != REF_CLAIM_BOUNDED)
        return "it pumps, for a claim that is not `bounded`";
    const int named = (channel->index != NULL ? 1 << channel->index->value : (1 << REF_MAX_ARRAY_SIZE) - 1)
                      << REF_MAX_ARRAY_SIZE * channel->subject;
    const int grown = get_grown_queues(replayer);
    return grown != REF_NONE && (grown & named) ? NULL : "its loop does not fill the channel";
}

static const char *check_goal_unreachable(Replayer *replayer, HgIndex last)
{
    const RefProperty *property = replayer->property;
    bool is_pending = property->term == NULL || property->term->op != REF_LEADSTO;
    for (HgIndex node = 0; node <= last; node++)
        is_pending = ref_is_goal_pending(replayer->graph, node, property, is_pending);
    for (HgIndex node = last; node < replayer->graph->nodes.count; node++)
        if (ref_is_goal(replayer->graph, node, property))
            return "the goal is within reach at its end";
    return is_pending ? NULL : "no goal is pending at its end";
}

/* Looks at the continuations that the reference can explore. */
static const char *check_bad_prefix(Replayer *replayer, HgIndex last)
{
    const RefProperty *property = replayer->property;
    link_moves(replayer, last);
    ref_graph_explore(replayer->graph, last);
    if (ref_is_random(property))
        return check_goal_unreachable(replayer, last);
    if (property->claim != REF_CLAIM_TEMPORAL)
        return "it is finite, and not blocked";
    for (int i = 0; i < property->assumption_count; i++)
        if (property->assumptions[i].kind == REF_UNCONDITIONAL ||
            property->assumptions[i].kind == REF_DELIVERY || property->assumptions[i].kind == REF_FORMULA ||
            property->assumptions[i].kind == REF_EQUIFAIR)
            return "it is a prefix that no fair run need continue";
    const RefProperty opposite = {
        .claim = REF_CLAIM_TEMPORAL,
        .term = ref_term_new(replayer->arena, (RefTerm){.op = REF_NOT, .args = {property->term}})};
    return ref_find_fair_violation(replayer->graph, &opposite) == REF_YES
               ? "a continuation satisfies the claim"
               : NULL;
}

static const char *check_ending(Replayer *replayer)
{
    const HgIndex last = replayer->steps.count;
    const HgEnding ending = replayer->run->ending;
    if (replayer->property->claim < REF_CLAIM_BOUNDED)
        return ref_is_target(replayer->graph, last, replayer->property) ? NULL
                                                                        : "it does not end at a witness";
    if (ending == HG_END_LOOP || ending == HG_END_PUMP) {
        if (replayer->run->loop >= last)
            return "its loop is empty";
        return ending == HG_END_LOOP ? check_loop(replayer) : check_pump(replayer);
    }
    if (ending == HG_END_BLOCKED && !replayer->graph->nodes.at[last].may_end)
        return "its last configuration is not blocked";
    if (replayer->property->claim == REF_CLAIM_CTL)
        return NULL;
    if (ending != HG_END_BLOCKED || ref_is_random(replayer->property))
        return check_bad_prefix(replayer, last);
    link_moves(replayer, last);
    ref_graph_link(replayer->graph, last, NULL, last);
    return check_violation(replayer);
}

RefReplay ref_replay_run(HgArena *arena, const RefModel *ast, const RefProperty *property, const HgRun *run)
{
    Replayer replayer = {arena,
                         ast,
                         property,
                         run,
                         hg_walk_new(arena, run),
                         .graph = ref_graph_new(arena, ast, CONTINUATION_BOUND)};
    const char *error = add_start(&replayer);
    if (error == NULL)
        error = add_moves_from(&replayer, 0);
    if (error == NULL && !replayer.too_long)
        error = check_ending(&replayer);
    return (RefReplay){!replayer.too_long, replayer.too_long ? NULL : error};
}
