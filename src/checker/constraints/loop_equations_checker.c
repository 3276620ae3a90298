/* A tree of case splits which shows that no set of transitions is the set that a fair run fires infinitely
 * often: loop equations refined with traps (Esparza and Meyer). */
#include "checker/constraints/net_invariant_checker.h"
#include "property/counting/recurrence.h"

/* The first branch of a split: one of `transitions` fires infinitely often. */
typedef struct {
    HgIndices transitions;
    HgIndex leaf;
    size_t eliminated; /* the number of transitions eliminated before the split */
} Premise;

/* The masks have one bit for each of up to 64 transitions that a probe assumes to recur. */
typedef struct {
    HgCheckContext *context;
    const HgRecurrence *condition;
    const HgNet *net;
    const HgNetInvariant *invariant;
    HgVarintReader steps;
    bool *candidate;
    HgIndices eliminated;
    HG_VECTOR(Premise) premises;
    uint64_t *weights;
    uint64_t *recurs, *assumed;    /* for each transition */
    uint64_t *concurrent, *marked; /* for each place */
    uint64_t *truth;               /* for each node */
    bool *refuted;
} Checker;

static void eliminate_transition(Checker *self, HgIndex transition)
{
    if (self->candidate[transition])
        HG_PUSH(self->context->arena, self->eliminated, transition);
    self->candidate[transition] = false;
}

static void check_balance(Checker *self)
{
    const HgIndices places = hg_proof_read_weights(self->invariant, &self->steps, self->weights);
    for (int side = 0; side < 2; side++)
        HG_EACH (place, places)
            HG_EACH (transition, (side == 0 ? self->net->preset : self->net->postset)[*place]) {
                const int sign = self->candidate[*transition]
                                     ? hg_compute_effect_sign(self->invariant, self->weights, *transition)
                                     : 0;
                if (sign > 0)
                    hg_reject(self->context, "transition %u increases a weighted sum that must not increase",
                              *transition);
                if (sign < 0)
                    eliminate_transition(self, *transition);
            }
    HG_EACH (place, places)
        self->weights[*place] = 0;
    hg_block_free(self->context->arena, places.at);
}

static uint64_t compute_recurrence_mask(const Checker *self, HgIndices transitions)
{
    uint64_t some = 0;
    HG_EACH (transition, transitions)
        some |= self->candidate[*transition] ? self->recurs[*transition] : 0;
    return some;
}

/* The bits for which the condition and the premises can still be met. */
static uint64_t evaluate_condition(const Checker *self)
{
    uint64_t truth = 0;
    for (HgIndex i = 0; i < self->condition->nodes.count; i++) {
        const HgRecurs *node = &self->condition->nodes.at[i];
        hg_budget_charge(self->context->budget, 1 + (int64_t)node->members.count / 16);
        truth = node->kind == HG_RECURS_SOME ? compute_recurrence_mask(self, node->members)
                : node->kind == HG_RECURS_OR || self->refuted[i] ? 0
                                                                 : UINT64_MAX;
        if (node->kind == HG_RECURS_NONE && truth != 0)
            HG_EACH (member, node->members)
                truth &= ~self->assumed[*member];
        if (node->kind == HG_RECURS_AND)
            HG_EACH (member, node->members)
                truth &= self->truth[*member];
        if (node->kind == HG_RECURS_OR)
            HG_EACH (member, node->members)
                truth |= self->truth[*member];
        self->truth[i] = truth;
    }
    HG_EACH (premise, self->premises)
        truth &= compute_recurrence_mask(self, premise->transitions);
    return truth;
}

static uint64_t compute_marked_mask(const Checker *self, HgNetArcs arcs)
{
    uint64_t all = UINT64_MAX;
    HG_EACH (arc, arcs)
        all &= self->marked[arc->place];
    return all;
}

/* Restricts `recurs` to the transitions that can fire after, or before, the assumed ones. */
static void restrict_to_closure(const Checker *self, HgIndices assumed, bool after)
{
    const HgIndices order = self->invariant->firing_order;
    const HgTransition *transitions = self->net->transitions.at;
    memcpy(self->marked, self->concurrent, self->net->places.count * sizeof *self->marked);
    HG_EACH (transition, assumed)
        HG_EACH (arc, after ? transitions[*transition].gives : transitions[*transition].takes)
            self->marked[arc->place] |= self->assumed[*transition];
    for (uint64_t growth = 1; growth != 0;) {
        growth = 0;
        hg_budget_charge(self->context->budget, 1 + (int64_t)order.count / 8);
        for (size_t i = 0; i < order.count; i++) {
            const HgIndex index = order.at[after ? i : order.count - 1 - i];
            if (!self->candidate[index])
                continue;
            const uint64_t fires =
                compute_marked_mask(self, after ? transitions[index].takes : transitions[index].gives);
            HG_EACH (arc, after ? transitions[index].gives : transitions[index].takes) {
                growth |= fires & ~self->marked[arc->place];
                self->marked[arc->place] |= fires;
            }
        }
    }
    HG_EACH (index, order)
        if (self->candidate[*index])
            self->recurs[*index] &=
                compute_marked_mask(self, after ? transitions[*index].takes : transitions[*index].gives);
}

static void assume_recurrence(const Checker *self, HgIndex transition, uint64_t bit)
{
    self->assumed[transition] = bit;
    for (size_t word = 0; word < self->invariant->words; word++)
        for (uint64_t places =
                 hg_get_concurrent_places(self->invariant, self->net->transitions.at[transition].takes, word);
             places != 0; places &= places - 1)
            self->concurrent[word * 64 + (size_t)__builtin_ctzll(places)] |= bit;
}

static void check_probe(Checker *self)
{
    const HgIndices probed = hg_proof_read_indices(self->context, &self->steps, self->net->transitions.count);
    if (probed.count > 64)
        hg_reject(self->context, "a step probes more than 64 transitions");
    memset(self->concurrent, 0, self->net->places.count * sizeof *self->concurrent);
    for (size_t i = 0; i < probed.count; i++)
        assume_recurrence(self, probed.at[i], (uint64_t)1 << i);
    restrict_to_closure(self, probed, true);
    restrict_to_closure(self, probed, false);
    const uint64_t satisfiable_mask = evaluate_condition(self);
    HG_EACH (transition, probed) {
        if (self->candidate[*transition] &&
            (satisfiable_mask & self->assumed[*transition] & self->recurs[*transition]) != 0)
            hg_reject(self->context, "nothing shows that transition %u cannot recur", *transition);
        self->assumed[*transition] = 0;
        eliminate_transition(self, *transition);
    }
    memset(self->recurs, 0xff, self->net->transitions.count * sizeof *self->recurs);
    hg_block_free(self->context->arena, probed.at);
}

static bool always_produces_into(const Checker *self, const Premise *premise, HgIndices places)
{
    HG_EACH (transition, premise->transitions) {
        bool produces = !self->candidate[*transition];
        hg_budget_charge(self->context->budget, 1);
        HG_EACH (arc, self->net->transitions.at[*transition].gives)
            produces = produces || hg_indices_find(places.at, places.count, arc->place) != HG_NONE;
        if (!produces)
            return false;
    }
    return true;
}

static void check_traps(Checker *self)
{
    const HgLinearBound limit = hg_check_inequality(self->invariant, &self->steps);
    HG_EACH (trap, limit.late_traps) {
        hg_check_trap(self->invariant, self->candidate, *trap);
        bool is_marked = false;
        HG_EACH (premise, self->premises)
            is_marked = is_marked || always_produces_into(self, premise, *trap);
        if (!is_marked)
            hg_reject(self->context, "no premise implies that a trap is ever marked");
    }
    if (!hg_linear_bound_excludes(self->invariant, &limit, (HgNetArcs){0}))
        hg_reject(self->context, "the inequality allows all of its traps to be marked");
}

static void enter_split(Checker *self, bool on_leaf)
{
    Premise premise = {.leaf = HG_NONE, .eliminated = self->eliminated.count};
    if (on_leaf) {
        premise.leaf = (HgIndex)hg_proof_read_next(self->context, &self->steps, self->condition->nodes.count);
        if (self->condition->nodes.at[premise.leaf].kind != HG_RECURS_NONE || self->refuted[premise.leaf])
            hg_reject(self->context, "a split names a node that is not an undecided leaf");
        premise.transitions = self->condition->nodes.at[premise.leaf].members;
        self->refuted[premise.leaf] = true;
    } else {
        premise.transitions =
            hg_proof_read_indices(self->context, &self->steps, self->net->transitions.count);
    }
    HG_PUSH(self->context->arena, self->premises, premise);
}

/* Enters the second branch of the innermost split. Returns false if there is none. */
static bool enter_next_case(Checker *self)
{
    if (self->premises.count == 0)
        return false;
    const Premise premise = self->premises.at[--self->premises.count];
    while (self->eliminated.count > premise.eliminated)
        self->candidate[self->eliminated.at[--self->eliminated.count]] = true;
    HG_EACH (transition, premise.transitions)
        eliminate_transition(self, *transition);
    if (premise.leaf != HG_NONE)
        self->refuted[premise.leaf] = false;
    else
        hg_block_free(self->context->arena, premise.transitions.at);
    return true;
}

/* Returns whether the step closes its case. */
static bool check_step(Checker *self)
{
    const HgCaseStep step = (HgCaseStep)hg_proof_read_next(self->context, &self->steps, HG_CASE_TRAPS + 1);
    hg_budget_charge(self->context->budget, 1);
    switch (step) {
    case HG_CASE_CLOSED:
        if (evaluate_condition(self) != 0)
            hg_reject(self->context,
                      "a case is closed, though transitions are left that could make a fair loop");
        return true;
    case HG_CASE_TRAPS:
        check_traps(self);
        return true;
    case HG_CASE_BALANCE:
        check_balance(self);
        break;
    case HG_CASE_PROBE:
        check_probe(self);
        break;
    case HG_CASE_SPLIT:
    case HG_CASE_SPLIT_LEAF:
        enter_split(self, step == HG_CASE_SPLIT_LEAF);
        break;
    }
    return false;
}

void hg_check_loop_equations(HgCheckContext *context, const json_t *proof)
{
    HgArena *arena = context->arena;
    /* First, since building the net may take far longer than rejecting a proof of another kind. */
    const HgVarintReader steps = hg_proof_open_table(context, proof, "steps");
    const HgRecurrence *condition =
        context->query->kind == HG_QUERY_FAIR_RUN ? hg_recurrence_new(arena, context->query) : NULL;
    if (condition == NULL)
        hg_reject(
            context,
            "loop equations prove only termination and temporal claims, of models with at most %d steps",
            HG_MAX_COUNTED_STEPS);
    const size_t places = condition->net->places.count, transitions = condition->net->transitions.count;
    Checker self = {.context = context,
                    .condition = condition,
                    .net = condition->net,
                    .invariant = hg_check_net_invariant(context, condition->net, proof),
                    .steps = steps,
                    .weights = HG_NEW(arena, uint64_t, places),
                    .recurs = HG_NEW(arena, uint64_t, transitions),
                    .assumed = HG_NEW(arena, uint64_t, transitions),
                    .concurrent = HG_NEW(arena, uint64_t, places),
                    .marked = HG_NEW(arena, uint64_t, places),
                    .truth = HG_NEW(arena, uint64_t, condition->nodes.count),
                    .refuted = HG_NEW(arena, bool, condition->nodes.count)};
    self.candidate = HG_COPY(arena, bool, self.invariant->live, transitions);
    memset(self.recurs, 0xff, transitions * sizeof *self.recurs);
    while (!check_step(&self) || enter_next_case(&self))
        continue;
}
