#include "reference/probability.h"

#include "util/rational.h"

enum { MAX_EXPANDED_NODES = 60, MAX_PROCESS_LENGTH = 8, MAX_GRAPH_NODES = 250 };
/* The first nodes. A run has reached the goal, can no longer reach it, or has left the explored part. */
enum { GOAL, FAILURE, UNEXPLORED, SINK_COUNT };

typedef struct {
    HgIndex target;
    mpq_ptr probability;
} Transition;
typedef HG_VECTOR(Transition) Choice;
typedef HG_VECTOR(Choice) Choices;

typedef struct {
    HgArena *arena;
    const RefModel *ast;
    const RefTerm *formula;
    int loss_percents[REF_MAX_CHANNELS];
    RefInstances instances;
    HgIntern *configs; /* of the nodes after the sinks */
    HG_VECTOR(Choices) nodes;
    bool is_truncated;
} Process;

static HgIndex find_node(Process *self, const RefConfig *config)
{
    bool is_explored = hg_intern_get_count(self->configs) < MAX_EXPANDED_NODES ||
                       hg_intern_find(self->configs, config, sizeof *config) != HG_NONE;
    for (int queue = 0; queue < REF_QUEUES; queue++)
        is_explored &= ref_get_length(config->contents[queue]) <= MAX_PROCESS_LENGTH;
    self->is_truncated |= !is_explored;
    return is_explored ? SINK_COUNT + hg_intern(self->configs, config, sizeof *config) : UNEXPLORED;
}

/* GOAL, FAILURE, or HG_NONE if the run goes on. The goal of `always S` is that S is false. */
static HgIndex decide_formula(const Process *self, RefScope scope, const RefStep *leaving)
{
    const RefTerm *formula = self->formula;
    scope.leaving = leaving;
    if (ref_eval(&scope, formula->args[formula->count - 1]) != (formula->op == REF_ALWAYS))
        return GOAL;
    return formula->op == REF_UNTIL && !ref_eval(&scope, formula->args[0]) ? FAILURE : HG_NONE;
}

static mpq_ptr make_fraction(HgArena *arena, int numerator, int denominator)
{
    mpq_ptr fraction = hg_rational_new(arena);
    mpq_set_si(fraction, numerator, (unsigned)denominator);
    mpq_canonicalize(fraction);
    return fraction;
}

/* `config` is the result of `step` without its sends to lossy channels, of which those from the letter
 * `index` of `queue` on remain to be added. */
static void add_sends(Process *self, Choice *choice, const RefStep *step, RefConfig config, int queue,
                      int index, mpq_ptr probability)
{
    const RefModel *ast = self->ast;
    if (mpq_sgn(probability) == 0)
        return;
    if (queue == ref_count_queues(ast)) {
        HG_PUSH(self->arena, *choice, {find_node(self, &config), probability});
        return;
    }
    const RefWord sends = ref_normalize_word(ast, queue, step->sends[queue]);
    if (ref_get_channel(ast, queue)->kind != REF_LOSSY || index == ref_get_length(sends)) {
        add_sends(self, choice, step, config, queue + 1, 0, probability);
        return;
    }
    const int percent = self->loss_percents[queue / REF_MAX_ARRAY_SIZE],
              capacity = ref_get_capacity(ast, queue);
    mpq_ptr lost = make_fraction(self->arena, percent, 100),
            kept = make_fraction(self->arena, 100 - percent, 100);
    mpq_mul(lost, lost, probability);
    mpq_mul(kept, kept, probability);
    add_sends(self, choice, step, config, queue, index + 1, lost);
    RefWord *contents = &config.contents[queue];
    if (capacity == 0 || ref_get_length(*contents) < capacity)
        *contents =
            ref_normalize_word(ast, queue, ref_append_letter(*contents, ref_get_letter(sends, index)));
    add_sends(self, choice, step, config, queue, index + 1, kept);
}

static void add_outcome(Process *self, Choice *choice, RefScope scope, const RefStep *step,
                        mpq_ptr probability)
{
    const HgIndex sink = decide_formula(self, scope, step);
    if (sink != HG_NONE) {
        HG_PUSH(self->arena, *choice, {sink, probability});
        return;
    }
    RefConfig config = *scope.config;
    RefStep without_sends = *step;
    config.control = step->after;
    for (int queue = 0; queue < ref_count_queues(self->ast); queue++) {
        if (ref_get_channel(self->ast, queue)->kind == REF_LOSSY)
            without_sends.sends[queue] = 0;
        ref_apply_step(self->ast, &without_sends, queue, &config.contents[queue]);
    }
    add_sends(self, choice, step, config, 0, 0, probability);
}

static Choices list_choices(Process *self, const RefConfig *config)
{
    const RefSteps steps = ref_list_steps(self->arena, self->ast, &self->instances, &config->control);
    const RefScope scope = {.ast = self->ast, .config = config, .steps = &steps};
    Choices choices = {0};
    bool may_end = true;
    HG_EACH (step, steps) {
        HG_VECTOR(const RefStep *) outcomes = {0};
        HG_EACH (other, steps)
            if (ref_is_same_step(step, other) && ref_is_enabled(self->ast, other, config->contents))
                HG_PUSH(self->arena, outcomes, other);
        if (outcomes.count == 0 || outcomes.at[0] != step)
            continue;
        may_end &= ref_is_optional(self->ast, step);
        Choice choice = {0};
        HG_EACH (outcome, outcomes)
            add_outcome(self, &choice, scope, *outcome, make_fraction(self->arena, 1, (int)outcomes.count));
        HG_PUSH(self->arena, choices, choice);
    }
    Choice ending = {0};
    HG_PUSH(self->arena, ending,
            {decide_formula(self, scope, NULL) == GOAL ? GOAL : FAILURE, make_fraction(self->arena, 1, 1)});
    if (may_end)
        HG_PUSH(self->arena, choices, ending);
    return choices;
}

/* The initial configurations that have lost only what does not fit. */
static HgIndices list_initial_nodes(Process *self)
{
    RefGraph *graph = ref_graph_new(self->arena, self->ast, MAX_PROCESS_LENGTH);
    const RefConfig declared = ref_get_declared_config(self->ast);
    HgIndices initial = {0};
    ref_graph_add_initial(graph);
    HG_EACH (node, graph->nodes) {
        bool is_complete = true;
        for (int queue = 0; queue < ref_count_queues(self->ast); queue++) {
            const int length = ref_get_length(node->config.contents[queue]);
            is_complete &= length == ref_get_length(declared.contents[queue]) ||
                           (length > 0 && length == ref_get_capacity(self->ast, queue));
        }
        if (is_complete)
            HG_PUSH(self->arena, initial, find_node(self, &node->config));
    }
    return initial;
}

typedef struct {
    HgArena *arena;
    const Process *process;
    bool is_maximum, is_unexplored_goal;
    size_t *policy;
    mpq_ptr *values;
} Solver;

static bool has_marked_target(const Choice *choice, const bool *marks)
{
    HG_EACH (transition, *choice)
        if (marks[transition->target])
            return true;
    return false;
}

/* The nodes that reach a goal with positive probability under the policy, or under every policy. */
static const bool *find_positive_nodes(const Solver *self, bool is_for_every_policy)
{
    const size_t count = self->process->nodes.count;
    bool *marks = HG_NEW(self->arena, bool, count);
    marks[GOAL] = true;
    marks[UNEXPLORED] = self->is_unexplored_goal;
    for (size_t round = 0; round < count; round++)
        for (size_t node = SINK_COUNT; node < count; node++) {
            const Choices *choices = &self->process->nodes.at[node];
            bool is_positive = true;
            for (size_t i = 0; i < choices->count; i++)
                if (is_for_every_policy || i == self->policy[node])
                    is_positive &= has_marked_target(&choices->at[i], marks);
            marks[node] = is_positive;
        }
    return marks;
}

/* Gauss-Jordan elimination on x = P x. The last column is the constant. */
static void evaluate_policy(const Solver *self)
{
    const size_t count = self->process->nodes.count, width = count + 1;
    const bool *is_positive = find_positive_nodes(self, !self->is_maximum);
    g_autofree mpq_t *matrix = g_new(mpq_t, count * width);
    mpq_ptr factor = hg_rational_new(self->arena), product = hg_rational_new(self->arena);
    for (size_t i = 0; i < count * width; i++)
        mpq_init(matrix[i]);
    for (size_t node = 0; node < count; node++) {
        mpq_t *row = matrix + node * width;
        mpq_set_ui(row[node], 1, 1);
        mpq_set_ui(row[count], node < SINK_COUNT && is_positive[node], 1);
        if (node >= SINK_COUNT && is_positive[node])
            HG_EACH (transition, self->process->nodes.at[node].at[self->policy[node]])
                mpq_sub(row[transition->target], row[transition->target], transition->probability);
    }
    for (size_t pivot = count; pivot-- > 0;)
        for (size_t node = 0; node < count; node++) {
            mpq_t *row = matrix + node * width, *pivot_row = matrix + pivot * width;
            if (node == pivot || mpq_sgn(row[pivot]) == 0)
                continue;
            mpq_div(factor, row[pivot], pivot_row[pivot]);
            for (size_t column = 0; column < width; column++) {
                mpq_mul(product, factor, pivot_row[column]);
                mpq_sub(row[column], row[column], product);
            }
        }
    for (size_t node = 0; node < count; node++)
        mpq_div(self->values[node], matrix[node * width + count], matrix[node * width + node]);
    for (size_t i = 0; i < count * width; i++)
        mpq_clear(matrix[i]);
}

static bool is_better(const Solver *self, mpq_srcptr value, mpq_srcptr other)
{
    return self->is_maximum ? mpq_cmp(value, other) > 0 : mpq_cmp(value, other) < 0;
}

static bool improve_policy(const Solver *self)
{
    mpq_ptr sum = hg_rational_new(self->arena), term = hg_rational_new(self->arena);
    bool has_changed = false;
    for (size_t node = SINK_COUNT; node < self->process->nodes.count; node++) {
        const Choices *choices = &self->process->nodes.at[node];
        for (size_t i = 0; i < choices->count; i++) {
            mpq_set_ui(sum, 0, 1);
            HG_EACH (transition, choices->at[i]) {
                mpq_mul(term, transition->probability, self->values[transition->target]);
                mpq_add(sum, sum, term);
            }
            if (is_better(self, sum, self->values[node])) {
                self->policy[node] = i;
                has_changed = true;
            }
        }
    }
    return has_changed;
}

/* The probability of reaching a goal, by policy iteration. */
static mpq_ptr solve_reachability(const Process *process, HgIndices initial, bool is_maximum,
                                  bool is_unexplored_goal)
{
    HgArena *arena = process->arena;
    const size_t count = process->nodes.count;
    const Solver self = {arena,
                         process,
                         is_maximum,
                         is_unexplored_goal,
                         HG_NEW(arena, size_t, count),
                         HG_NEW(arena, mpq_ptr, count)};
    for (size_t node = 0; node < count; node++)
        self.values[node] = hg_rational_new(arena);
    do
        evaluate_policy(&self);
    while (improve_policy(&self));
    mpq_ptr best = self.values[initial.at[0]];
    HG_EACH (node, initial)
        best = is_better(&self, self.values[*node], best) ? self.values[*node] : best;
    return best;
}

static mpq_srcptr compute_bound(const Process *process, HgIndices initial, bool is_maximum, bool is_high)
{
    const bool is_complement = process->formula->op == REF_ALWAYS;
    mpq_ptr value =
        solve_reachability(process, initial, is_maximum != is_complement, is_high != is_complement);
    if (is_complement)
        mpq_sub(value, make_fraction(process->arena, 1, 1), value);
    return value;
}

RefProbability ref_compute_probability(HgArena *arena, const RefModel *ast, const RefProperty *property)
{
    Process process = {.arena = arena,
                       .ast = ast,
                       .formula = property->term->args[0],
                       .instances = ref_list_instances(arena, ast),
                       .configs = hg_intern_new(arena, sizeof(RefConfig))};
    for (int i = 0; i < property->assumption_count; i++)
        process.loss_percents[property->assumptions[i].term->subject] = property->assumptions[i].term->value;
    for (int sink = 0; sink < SINK_COUNT; sink++)
        HG_PUSH(arena, process.nodes, {0});
    const HgIndices initial = list_initial_nodes(&process);
    for (HgIndex i = 0; i < hg_intern_get_count(process.configs); i++)
        HG_PUSH(arena, process.nodes, list_choices(&process, hg_intern_get_key(process.configs, i)));
    RefProbability result = {.is_exact = !process.is_truncated};
    for (int is_maximum = 0; is_maximum < 2; is_maximum++) {
        result.low[is_maximum] = compute_bound(&process, initial, is_maximum, false);
        result.high[is_maximum] =
            result.is_exact ? result.low[is_maximum] : compute_bound(&process, initial, is_maximum, true);
    }
    return result;
}

/* On a run that visits exactly the nodes in `recurring` infinitely often. */
static bool holds_in_limit(const RefGraph *graph, const RefTerm *term, const bool *recurring)
{
    if (term->op == REF_NOT)
        return !holds_in_limit(graph, term->args[0], recurring);
    if (term->op != REF_ALWAYS && term->op != REF_EVENTUALLY) {
        const bool left = holds_in_limit(graph, term->args[0], recurring);
        const bool right = holds_in_limit(graph, term->args[1], recurring);
        return term->op == REF_AND ? left && right : (left == (term->op == REF_OR)) || right;
    }
    const bool needs_one_node = term->op == REF_ALWAYS;
    for (HgIndex node = 0; node < graph->nodes.count; node++)
        if (recurring[node] && ref_holds_at(graph, node, term->args[0]->args[0]) == needs_one_node)
            return needs_one_node;
    return !needs_one_node;
}

static bool fails_in_bottom_component(const RefGraph *graph, const RefTerm *claim)
{
    const size_t count = graph->nodes.count;
    g_autofree bool *reaches = g_new0(bool, count *count);
    HG_EACH (group, graph->groups)
        for (HgIndex t = group->first; t < group->first + group->count; t++)
            reaches[group->source * count + graph->targets.at[t]] = true;
    for (size_t middle = 0; middle < count; middle++)
        for (size_t source = 0; source < count; source++)
            for (size_t target = 0; reaches[source * count + middle] && target < count; target++)
                reaches[source * count + target] |= reaches[middle * count + target];
    for (size_t node = 0; node < count; node++) {
        bool is_bottom = true;
        for (size_t other = 0; other < count; other++)
            is_bottom &= !reaches[node * count + other] || reaches[other * count + node];
        if (is_bottom && !holds_in_limit(graph, claim, reaches + node * count))
            return true;
    }
    return false;
}

RefAnswer ref_fails_at_random(const RefGraph *graph, const RefTerm *claim)
{
    if (!graph->complete || graph->nodes.count > MAX_GRAPH_NODES)
        return REF_MAYBE;
    if (claim->op == REF_AND)
        return MAX(ref_fails_at_random(graph, claim->args[0]), ref_fails_at_random(graph, claim->args[1]));
    if (ref_is_temporal(claim->args[0]))
        return fails_in_bottom_component(graph, claim) ? REF_YES : REF_NO;
    const RefProperty invariant = {.claim = REF_CLAIM_ALWAYS, .term = claim->args[0]};
    const RefProperty liveness = {REF_CLAIM_TEMPORAL, claim, 1, .assumptions = {{.kind = REF_RANDOM}}};
    return ref_find_witness(graph, claim->op == REF_ALWAYS ? &invariant : &liveness);
}
