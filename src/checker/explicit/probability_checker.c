/* Bounds on the probability of a path formula, for each listed configuration. docs/proofs/probability.md has
 * the argument. A bound is a binary fraction, and every comparison is exact. */
#include "checker/explicit/listed_graph.h"
#include "property/decision_process.h"
#include "property/probability.h"

#include <float.h>
#include <math.h>

typedef struct {
    const HgProbabilityBounds *bounds; /* of its target */
    mpq_srcptr weight;
} Transition;

/* In the graph `dependencies`, the configurations come first, then a node for the transitions that decide the
 * path formula, then the choices. A choice depends on its targets, and a configuration on its choices. */
typedef struct {
    HgCheckContext *context;
    const HgDecisionProcess *process;
    HgListedGraph *graph;
    HgProbabilityBounds *bounds;
    HgWeightTable weights;
    HgSide optimistic_side; /* whose bounds are false if the run can continue for ever */
    HgEdgeList dependencies;
    HgIndices missing_counts[HG_OBJECTIVE_COUNT]; /* for each node, the dependencies that it needs */
    /* Of the current configuration */
    uint32_t choice_count, valid_counts[HG_OBJECTIVE_COUNT][HG_SIDE_COUNT];
    /* The current choice */
    uint64_t choice_key;
    HG_VECTOR(Transition) transitions;
    HG_VECTOR(mpz_ptr) scaled_weights; /* integers in the ratio of the weights */
    bool has_scaled_weights;
    mpz_ptr sum, term, origin;
} Checker;

static void scale_weights(Checker *self)
{
    mpz_set_ui(self->term, 1);
    HG_EACH (transition, self->transitions)
        mpz_lcm(self->term, self->term, mpq_denref(transition->weight));
    for (size_t i = 0; i < self->transitions.count; i++) {
        if (i == self->scaled_weights.count)
            HG_PUSH(self->context->arena, self->scaled_weights, hg_integer_new(self->context->arena));
        mpz_ptr scaled = self->scaled_weights.at[i];
        mpz_divexact(scaled, self->term, mpq_denref(self->transitions.at[i].weight));
        mpz_mul(scaled, scaled, mpq_numref(self->transitions.at[i].weight));
    }
    self->has_scaled_weights = true;
}

/* Sets `integer` to value * 2^(DBL_MANT_DIG - min_exponent). */
static void scale_value(mpz_ptr integer, double value, int min_exponent)
{
    int exponent;
    mpz_set_d(integer, ldexp(frexp(value, &exponent), DBL_MANT_DIG));
    mpz_mul_2exp(integer, integer, (mp_bitcnt_t)(exponent - min_exponent));
}

/* The sign of the expected bound after the current choice, minus the bound before it. */
static int compare_expectation(Checker *self, HgObjective objective, HgSide side)
{
    const double origin = self->bounds[self->graph->current].at[objective][side];
    bool has_less = false, has_greater = false;
    double least_positive = origin;
    HG_EACH (transition, self->transitions) {
        const double value = transition->bounds->at[objective][side];
        has_less |= value < origin;
        has_greater |= value > origin;
        least_positive = value > 0 ? MIN(least_positive, value) : least_positive;
    }
    if (!has_less || !has_greater)
        return has_greater - has_less;
    if (!self->has_scaled_weights)
        scale_weights(self);
    int min_exponent;
    frexp(least_positive, &min_exponent);
    scale_value(self->origin, origin, min_exponent);
    mpz_set_ui(self->sum, 0);
    for (size_t i = 0; i < self->transitions.count; i++) {
        scale_value(self->term, self->transitions.at[i].bounds->at[objective][side], min_exponent);
        mpz_sub(self->term, self->term, self->origin);
        mpz_addmul(self->sum, self->term, self->scaled_weights.at[i]);
    }
    return mpz_sgn(self->sum);
}

static HgIndex get_choice_node(const Checker *self)
{
    return (HgIndex)self->missing_counts[0].count;
}

static void finish_choice(Checker *self)
{
    HgArena *arena = self->context->arena;
    hg_budget_charge(self->context->budget, 4 * (int64_t)self->transitions.count);
    HG_PUSH(arena, self->dependencies, {get_choice_node(self), self->graph->current});
    for (HgObjective objective = 0; objective < HG_OBJECTIVE_COUNT; objective++)
        for (HgSide side = 0; side < HG_SIDE_COUNT; side++) {
            const int sign = compare_expectation(self, objective, side);
            const bool is_valid = side == HG_SIDE_LOWER ? sign >= 0 : sign <= 0;
            self->valid_counts[objective][side] += is_valid;
            if (side == self->optimistic_side)
                HG_PUSH(arena, self->missing_counts[objective], is_valid ? 1 : UINT32_MAX);
        }
    self->choice_count++;
    self->transitions.count = 0;
    self->has_scaled_weights = false;
}

static void add_transition(gpointer data, const HgProcessTransition *transition)
{
    static const HgProbabilityBounds decided[] = {
        [HG_FALSE] = {{{0, 0}, {0, 0}}}, [HG_TRUE] = {{{1, 1}, {1, 1}}}};
    Checker *self = data;
    HgListedGraph *graph = self->graph;
    const uint64_t choice_key = hg_get_choice_key(self->process, transition->step);
    if (self->transitions.count > 0 && choice_key != self->choice_key)
        finish_choice(self);
    self->choice_key = choice_key;
    HgIndex target = graph->count;
    if (transition->value == HG_MAYBE) {
        hg_listed_graph_add_step(graph, transition->effect);
        target = graph->edges.at[--graph->edges.count].target;
    }
    const HgIndex weight = hg_weight_table_add(&self->weights, transition->step, transition->pattern);
    HG_PUSH(self->context->arena, self->transitions,
            {target < graph->count ? &self->bounds[target] : &decided[transition->value],
             self->weights.weights.at[weight]});
    HG_PUSH(self->context->arena, self->dependencies, {target, get_choice_node(self)});
}

static _Noreturn void reject_bound(const Checker *self, HgIndex configuration, HgObjective objective,
                                   HgSide side, const char *reason)
{
    hg_reject(self->context, "the %s bound on the %s in configuration %u %s",
              side == HG_SIDE_LOWER ? "lower" : "upper", hg_objective_names[objective], configuration + 1,
              reason);
}

static void check_configuration(Checker *self, HgTransitionLister *lister, HgStepper *stepper, HgIndex index)
{
    HgListedGraph *graph = self->graph;
    hg_listed_graph_load(graph, index);
    self->choice_count = 0;
    memset(self->valid_counts, 0, sizeof self->valid_counts);
    hg_visit_transitions(lister, graph->control, graph->contents,
                         hg_stepper_list_transient_steps(stepper, graph->control, NULL));
    finish_choice(self);
    for (HgObjective objective = 0; objective < HG_OBJECTIVE_COUNT; objective++)
        for (HgSide side = 0; side < HG_SIDE_COUNT; side++) {
            const uint32_t needed_count = hg_bound_is_universal(objective, side) ? self->choice_count : 1;
            if (self->valid_counts[objective][side] < needed_count)
                reject_bound(self, index, objective, side, "does not follow from those of its successors");
            if (side == self->optimistic_side)
                self->missing_counts[objective].at[index] = needed_count;
        }
}

/* With probability 1, the choices that support an optimistic bound lead to a decision or a trivial bound. */
static void check_absorption(Checker *self)
{
    const HgSide side = self->optimistic_side;
    const HgIndex count = self->graph->count;
    HgAdjacency *dependents =
        hg_adjacency_new(self->context->arena, get_choice_node(self), &self->dependencies, HG_FORWARD);
    for (HgObjective objective = 0; objective < HG_OBJECTIVE_COUNT; objective++) {
        uint32_t *missing_counts = self->missing_counts[objective].at;
        for (HgIndex node = 0; node <= count; node++)
            if (node == count || self->bounds[node].at[objective][side] == hg_get_trivial_bound(side))
                hg_adjacency_count_down(dependents, node, missing_counts);
        for (HgIndex node = 0; node < count; node++)
            if (missing_counts[node] > 0)
                reject_bound(self, node, objective, side, "rests on a cycle that is never left");
    }
}

/* Returns the bounds over the initial configurations. */
static HgProbabilityBounds read_bounds(Checker *self, const json_t *proof)
{
    const uint64_t bits_of_one = (uint64_t)(DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
    HgProbabilityBounds initial = HG_NO_INITIAL_BOUNDS;
    HgVarintReader table = hg_proof_open_table(self->context, proof, "bounds");
    self->bounds = HG_NEW(self->context->arena, HgProbabilityBounds, self->graph->count);
    for (HgIndex index = 0; index < self->graph->count; index++) {
        for (HgObjective objective = 0; objective < HG_OBJECTIVE_COUNT; objective++)
            for (HgSide side = 0; side < HG_SIDE_COUNT; side++) {
                const uint64_t bits = hg_proof_read_next(self->context, &table, bits_of_one + 1);
                memcpy(&self->bounds[index].at[objective][side], &bits, sizeof bits);
            }
        if (self->graph->is_reached[index])
            hg_bounds_add_initial(&initial, &self->bounds[index]);
    }
    return initial;
}

static bool is_trivial(const HgProbabilityBounds *bounds)
{
    bool is_equal = true;
    for (HgObjective objective = 0; objective < HG_OBJECTIVE_COUNT; objective++)
        for (HgSide side = 0; side < HG_SIDE_COUNT; side++)
            is_equal &= bounds->at[objective][side] == hg_get_trivial_bound(side);
    return is_equal;
}

static const HgDecisionProcess *create_process(HgCheckContext *context)
{
    if (context->query->kind != HG_QUERY_PROBABILITY)
        hg_reject(context, "this proof is only for `probability` claims");
    const HgDecisionProcess *process =
        hg_decision_process_new(context->arena, context->model, context->query->property);
    if (process->error != NULL)
        hg_reject(context, "%s", process->error);
    return process;
}

static void check_verdict(HgCheckContext *context, const HgProbabilityBounds *bounds)
{
    if (hg_bounds_get_verdict(context->arena, bounds, context->query->property) !=
        (context->is_refutation ? HG_VIOLATED : HG_HOLDS))
        hg_reject(context, "the bounds of the initial configurations do not imply the verdict");
}

void hg_check_probability(HgCheckContext *context, const json_t *proof)
{
    HgArena *arena = context->arena;
    const HgDecisionProcess *process = create_process(context);
    Checker self = {.context = context,
                    .process = process,
                    .graph = hg_listed_graph_read(context, context->model, proof),
                    .weights = hg_weight_table_new(arena, process),
                    .optimistic_side = process->is_negated ? HG_SIDE_UPPER : HG_SIDE_LOWER,
                    .sum = hg_integer_new(arena),
                    .term = hg_integer_new(arena),
                    .origin = hg_integer_new(arena)};
    const HgProbabilityBounds initial = read_bounds(&self, proof);
    check_verdict(context, &initial);
    for (HgObjective objective = 0; objective < HG_OBJECTIVE_COUNT; objective++)
        for (HgIndex node = 0; node <= self.graph->count; node++)
            HG_PUSH(arena, self.missing_counts[objective], 1);
    HgTransitionLister *lister = hg_transition_lister_new(arena, process, add_transition, &self);
    HgStepper *stepper = hg_stepper_new(arena, context->model);
    for (HgIndex index = 0; index < self.graph->count; index++)
        if (!is_trivial(&self.bounds[index]))
            check_configuration(&self, lister, stepper, index);
    check_absorption(&self);
}

void hg_check_unreachable_target(HgCheckContext *context, const json_t *proof)
{
    const HgDecisionProcess *process = create_process(context);
    const HgProbabilityBounds bounds = hg_make_exact_bounds(process->is_negated);
    check_verdict(context, &bounds);
    if (context->query->property->formula->uses & (HG_USES_EVENTS | HG_USES_ENABLED))
        hg_reject(context, "this proof is only for path formulas over state formulas");
    HgCheckContext nested = *context;
    nested.is_refutation = false;
    hg_check_subquery(&nested, hg_subquery_new_never(context->arena, context->query, process->target), proof);
}
