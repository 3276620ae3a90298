#include "reference/graph.h"

enum { MAX_MOVES = 20000, SAMPLE_MOVES = 600, MIN_CHANNEL_BOUND = 2, MAX_CHANNEL_BOUND = 6 };

RefGraph *ref_graph_new(HgArena *arena, const RefModel *ast, int channel_bound)
{
    const RefGraph graph = {.arena = arena,
                            .ast = ast,
                            .channel_bound = channel_bound,
                            .max_moves = MAX_MOVES,
                            .complete = true,
                            .instances = ref_list_instances(arena, ast),
                            .controls = hg_intern_new(arena, sizeof(RefControl)),
                            .configs = hg_intern_new(arena, sizeof(RefConfig))};
    return HG_COPY(arena, RefGraph, &graph, 1);
}

static const RefSteps *get_steps(RefGraph *graph, const RefControl *control)
{
    const HgIndex number = hg_intern(graph->controls, control, sizeof *control);
    if (number == graph->steps.count) {
        const RefSteps steps = ref_list_steps(graph->arena, graph->ast, &graph->instances, control);
        HG_PUSH(graph->arena, graph->steps, HG_COPY(graph->arena, RefSteps, &steps, 1));
    }
    return graph->steps.at[number];
}

bool ref_graph_is_step_possible(RefGraph *graph, const RefStep *step, const RefConfig *config)
{
    for (int queue = 0; queue < ref_count_queues(graph->ast); queue++) {
        ref_list_step_results(graph->arena, graph->ast, step, queue, config->contents[queue],
                              &graph->results);
        if (graph->results.count == 0)
            return false;
    }
    return true;
}

HgIndex ref_graph_add(RefGraph *graph, const RefConfig *config)
{
    RefNode node = {
        .config = *config, .steps = get_steps(graph, &config->control), .blocked = true, .may_end = true};
    HG_EACH (step, *node.steps) {
        if (step->faulty) {
            node.faulty = node.faulty || ref_graph_is_step_possible(graph, step, config);
        } else if (node.may_end && ref_graph_is_step_possible(graph, step, config)) {
            node.blocked = false;
            node.may_end = ref_is_optional(graph->ast, step);
        }
    }
    HG_PUSH(graph->arena, graph->nodes, node);
    return graph->nodes.count - 1;
}

static void begin_edge_group(RefGraph *graph, HgIndex source, const RefStep *step)
{
    RefNode *node = &graph->nodes.at[source];
    if (node->group_count++ == 0)
        node->first_group = graph->groups.count;
    HG_PUSH(graph->arena, graph->groups, {source, step, graph->targets.count, 0});
}

static void add_target(RefGraph *graph, HgIndex target)
{
    HG_PUSH(graph->arena, graph->targets, target);
    graph->groups.at[graph->groups.count - 1].count++;
}

void ref_graph_link(RefGraph *graph, HgIndex source, const RefStep *step, HgIndex target)
{
    begin_edge_group(graph, source, step);
    add_target(graph, target);
}

static int compare_words(const void *a, const void *b)
{
    return (*(const RefWord *)a > *(const RefWord *)b) - (*(const RefWord *)a < *(const RefWord *)b);
}

/* Sets a queue's outcomes to what the last losses leave of graph->results. False if any is left out. */
static bool compute_outcomes(RefGraph *graph, int queue)
{
    RefWords *outcomes = &graph->outcomes[queue];
    const int capacity = ref_get_capacity(graph->ast, queue);
    outcomes->count = 0;
    HG_EACH (result, graph->results)
        ref_list_loss_results(graph->arena, graph->ast, queue, *result, outcomes);
    if (outcomes->count > 1)
        qsort(outcomes->at, outcomes->count, sizeof *outcomes->at, compare_words);
    size_t kept = 0;
    bool is_complete = true;
    HG_EACH (word, *outcomes) {
        const int length = ref_get_length(*word);
        if (capacity > 0 && length > capacity)
            continue;
        graph->max_lengths[queue] = MAX(graph->max_lengths[queue], length);
        if (capacity == 0 && length > graph->channel_bound)
            is_complete = false;
        else if (kept == 0 || outcomes->at[kept - 1] != *word)
            outcomes->at[kept++] = *word;
    }
    outcomes->count = kept;
    return is_complete;
}

/* Counts through every combination of outcomes. False once `number` is past the last. */
static bool choose_outcomes(const RefGraph *graph, size_t number, RefConfig *config)
{
    for (int queue = 0; queue < ref_count_queues(graph->ast); queue++) {
        const RefWords *outcomes = &graph->outcomes[queue];
        if (outcomes->count == 0)
            return false;
        config->contents[queue] = outcomes->at[number % outcomes->count];
        number /= outcomes->count;
    }
    return number == 0;
}

static HgIndex find_or_add(RefGraph *graph, const RefConfig *config)
{
    const HgIndex number = hg_intern(graph->configs, config, sizeof *config);
    if (number == graph->numbers.count)
        HG_PUSH(graph->arena, graph->numbers, ref_graph_add(graph, config));
    return graph->numbers.at[number];
}

/* False if some are left out. */
static bool add_moves(RefGraph *graph, HgIndex source, const RefStep *step)
{
    RefConfig config = graph->nodes.at[source].config;
    if (step->faulty || !ref_graph_is_step_possible(graph, step, &config))
        return true;
    bool is_complete = true;
    for (int queue = 0; queue < ref_count_queues(graph->ast); queue++) {
        ref_list_step_results(graph->arena, graph->ast, step, queue, config.contents[queue], &graph->results);
        is_complete &= compute_outcomes(graph, queue);
    }
    begin_edge_group(graph, source, step);
    config.control = step->after;
    for (size_t number = 0; choose_outcomes(graph, number, &config); number++) {
        if (graph->targets.count >= graph->max_moves)
            return false;
        add_target(graph, find_or_add(graph, &config));
    }
    return is_complete;
}

void ref_graph_explore(RefGraph *graph, HgIndex first)
{
    for (HgIndex node = first; node < graph->nodes.count; node++) {
        const RefSteps *steps = graph->nodes.at[node].steps;
        bool is_complete = graph->targets.count < graph->max_moves;
        if (graph->nodes.at[node].may_end)
            ref_graph_link(graph, node, NULL, node);
        if (is_complete && !graph->nodes.at[node].blocked)
            HG_EACH (step, *steps)
                is_complete &= add_moves(graph, node, step);
        graph->nodes.at[node].is_truncated = !is_complete;
        graph->complete &= is_complete;
    }
}

/* The same counting, through the components' states. False if they are not all initial. */
static bool choose_states(const RefModel *ast, int *number, RefControl *control)
{
    bool initial = true;
    for (int c = 0; c < ast->component_count; c++) {
        for (int member = 0; member < ast->components[c].members; member++) {
            const int state = *number % ast->components[c].states;
            *number /= ast->components[c].states;
            control->states[c][member] = (int8_t)state;
            initial &= ast->components[c].initial >> state & 1;
        }
    }
    return initial;
}

void ref_graph_add_initial(RefGraph *graph)
{
    RefConfig config = ref_get_declared_config(graph->ast);
    for (int queue = 0; queue < ref_count_queues(graph->ast); queue++) {
        graph->results.count = 0;
        RefWord word = config.contents[queue];
        HG_PUSH(graph->arena, graph->results, word);
        while (ref_is_queue(graph->ast, queue) && ref_get_channel(graph->ast, queue)->open &&
               ref_get_length(word) <= MAX(graph->channel_bound, graph->ast->bound))
            HG_PUSH(graph->arena, graph->results, word = ref_append_letter(word, 0));
        graph->complete &= compute_outcomes(graph, queue);
    }
    for (int states = 0;; states++) {
        int excess = states;
        const bool initial = choose_states(graph->ast, &excess, &config.control);
        if (excess > 0)
            return;
        for (int values = 0; initial && ref_choose_initial_values(graph->ast, values, &config.control);
             values++) {
            for (size_t number = 0; choose_outcomes(graph, number, &config); number++) {
                const HgIndex node = find_or_add(graph, &config);
                graph->nodes.at[node].initial = true;
            }
        }
    }
}

RefGraph *ref_graph_build_sample(HgArena *arena, const RefModel *ast)
{
    RefGraph *graph = ref_graph_new(arena, ast, MIN_CHANNEL_BOUND);
    graph->max_moves = SAMPLE_MOVES;
    ref_graph_add_initial(graph);
    ref_graph_explore(graph, 0);
    return graph;
}

RefGraph *ref_graph_build_limited(HgArena *arena, const RefModel *ast, size_t max_moves)
{
    for (int channel_bound = MIN_CHANNEL_BOUND;; channel_bound++) {
        RefGraph *graph = ref_graph_new(arena, ast, channel_bound);
        graph->max_moves = max_moves;
        ref_graph_add_initial(graph);
        ref_graph_explore(graph, 0);
        if (graph->complete || graph->targets.count > SAMPLE_MOVES || channel_bound == MAX_CHANNEL_BOUND)
            return graph;
    }
}

RefGraph *ref_graph_build(HgArena *arena, const RefModel *ast)
{
    return ref_graph_build_limited(arena, ast, MAX_MOVES);
}

bool ref_graph_is_large(const RefGraph *graph)
{
    return graph->targets.count >= graph->max_moves && graph->channel_bound == MIN_CHANNEL_BOUND;
}
