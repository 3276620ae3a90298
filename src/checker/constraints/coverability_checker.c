/* A proof that no reachable marking covers the target: an upward-closed set that contains the target, no
 * initial marking, and every reachable predecessor of its members. */
#include "checker/constraints/coverability_checker.h"

#include "property/counting/goal.h"

typedef struct {
    HgCheckContext *context;
    const HgNet *net;
    const HgNetInvariant *invariant;
    HG_VECTOR(HgLinearBound) limits;
    HgMarkings markings;
    HgVarintReader reasons;
    HgIndices producers;
    HgArcVector predecessor;
} Checker;

static void read_limits(Checker *self, HgVarintReader table)
{
    for (uint64_t count = hg_proof_read_next(self->context, &table, HG_NONE); count > 0; count--) {
        const HgLinearBound limit = hg_check_inequality(self->invariant, &table);
        if (limit.late_traps.count > 0)
            hg_reject(self->context, "a trap is not marked from the start");
        HG_PUSH(self->context->arena, self->limits, limit);
    }
}

HgNetArcs hg_proof_read_marking(const HgNetInvariant *invariant, HgVarintReader *table)
{
    const size_t places = invariant->net->places.count;
    const uint32_t count = (uint32_t)hg_proof_read_next(invariant->context, table, places + 1);
    HgNetArc *arcs = HG_NEW(invariant->context->arena, HgNetArc, count);
    bool exceeds_initial = false;
    hg_budget_charge(invariant->context->budget, 1 + count);
    for (uint32_t i = 0; i < count; i++) {
        arcs[i].place = (HgIndex)hg_proof_read_next(invariant->context, table, places);
        arcs[i].tokens = (uint32_t)hg_proof_read_next(invariant->context, table, INT32_MAX);
        if (arcs[i].tokens == 0 || (i > 0 && arcs[i].place <= arcs[i - 1].place))
            hg_reject(invariant->context, "a marking is not a sorted list of marked places");
        const HgNetPlace *place = &invariant->net->places.at[arcs[i].place];
        exceeds_initial = exceeds_initial || (!place->open && arcs[i].tokens > place->initial);
    }
    if (!exceeds_initial)
        hg_reject(invariant->context,
                  "an initial marking covers a marking that the proof lists as unreachable");
    return (HgNetArcs){arcs, count};
}

static bool covers_marking(HgNetArcs larger, HgNetArcs smaller)
{
    HG_EACH (arc, smaller)
        if (hg_arcs_get_tokens(larger, arc->place) < arc->tokens)
            return false;
    return true;
}

static bool next_reason_excludes(Checker *self, HgNetArcs marking)
{
    const uint64_t reason = hg_proof_read_next(self->context, &self->reasons, UINT64_MAX),
                   number = (reason - 1) / 2;
    hg_budget_charge(self->context->budget, 1 + marking.count);
    if (reason == 0)
        return hg_net_invariant_excludes(self->invariant, marking);
    if (reason % 2 == 1)
        return number < self->limits.count &&
               hg_linear_bound_excludes(self->invariant, &self->limits.at[number], marking);
    return number < self->markings.count && covers_marking(marking, self->markings.at[number]);
}

static HgNetArcs compute_min_predecessor(Checker *self, HgNetArcs marking, const HgTransition *transition)
{
    self->predecessor.count = 0;
    HG_APPEND(self->context->arena, self->predecessor, transition->takes);
    HG_EACH (arc, marking) {
        const uint32_t given = hg_arcs_get_tokens(transition->gives, arc->place);
        if (given < arc->tokens)
            HG_PUSH(self->context->arena, self->predecessor, (HgNetArc){arc->place, arc->tokens - given});
    }
    return hg_arcs_normalize(&self->predecessor);
}

/* Only transitions with a positive effect on a place of `marking` have predecessors that do not cover it. */
static void check_predecessors(Checker *self, HgNetArcs marking)
{
    self->producers.count = 0;
    HG_EACH (arc, marking)
        HG_EACH (producer, self->net->preset[arc->place]) {
            const HgTransition *transition = &self->net->transitions.at[*producer];
            hg_budget_charge(self->context->budget, 1);
            if (self->invariant->live[*producer] && hg_arcs_get_tokens(transition->takes, arc->place) <
                                                        hg_arcs_get_tokens(transition->gives, arc->place))
                HG_PUSH(self->context->arena, self->producers, *producer);
        }
    hg_indices_normalize(&self->producers);
    HG_EACH (index, self->producers)
        if (!next_reason_excludes(self,
                                  compute_min_predecessor(self, marking, &self->net->transitions.at[*index])))
            hg_reject(self->context,
                      "transition %u may lead to a marking that the proof lists as unreachable", *index);
}

void hg_check_coverability(HgCheckContext *context, const json_t *proof)
{
    HgMarkings goals;
    if (!hg_query_is_on_markings(context->query) ||
        !hg_list_goal_markings(context->arena, context->query->target, &goals))
        hg_reject(context, "the claim is not about covering markings of a net");
    HgNet *net = hg_net_new(context->arena, context->model, false);
    hg_net_finish(net);
    Checker self = {.context = context,
                    .net = net,
                    .invariant = hg_check_net_invariant(context, net, proof),
                    .reasons = hg_proof_open_table(context, proof, "reasons")};
    read_limits(&self, hg_proof_open_table(context, proof, "inequalities"));
    HgVarintReader table = hg_proof_open_table(context, proof, "markings");
    for (uint64_t count = hg_proof_read_next(context, &table, HG_NONE); count > 0; count--)
        HG_PUSH(context->arena, self.markings, hg_proof_read_marking(self.invariant, &table));
    HG_EACH (goal, goals)
        if (!next_reason_excludes(&self, *goal))
            hg_reject(context, "nothing rules out a marking of the target");
    HG_EACH (marking, self.markings)
        check_predecessors(&self, *marking);
}
