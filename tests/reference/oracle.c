#include "reference/oracle.h"

#include "reference/claim_faults.h"
#include "reference/fairness.h"

bool ref_is_target(const RefGraph *graph, HgIndex node, const RefProperty *property)
{
    const RefNode *at = &graph->nodes.at[node];
    if (property->claim == REF_CLAIM_IN_RANGE)
        return at->faulty;
    if (property->claim == REF_CLAIM_DEADLOCK_FREE)
        return at->blocked && !ref_is_final(graph->ast, &at->config.control);
    return ref_holds_at(graph, node, property->term) != (property->claim == REF_CLAIM_ALWAYS);
}

static bool has_premise(const RefProperty *property)
{
    return property->term != NULL && property->term->op == REF_LEADSTO;
}

bool ref_is_goal(const RefGraph *graph, HgIndex node, const RefProperty *property)
{
    const RefTerm *claim = property->term;
    return claim == NULL ? graph->nodes.at[node].blocked
                         : ref_holds_at(graph, node, claim->args[claim->count - 1]);
}

bool ref_is_goal_pending(const RefGraph *graph, HgIndex node, const RefProperty *property, bool is_pending)
{
    return (is_pending || (has_premise(property) && ref_holds_at(graph, node, property->term->args[0]))) &&
           !ref_is_goal(graph, node, property);
}

/* Whether the goal is pending at a node from which it is unreachable. A truncated node may reach it. */
static bool fails_at_random(const RefGraph *graph, const RefProperty *property)
{
    const size_t count = graph->nodes.count;
    g_autofree bool *goal = g_new(bool, count), *may_reach_goal = g_new(bool, count),
                    *pending = g_new(bool, count);
    for (HgIndex n = 0; n < count; n++) {
        goal[n] = ref_is_goal(graph, n, property);
        may_reach_goal[n] = goal[n] || graph->nodes.at[n].is_truncated;
        pending[n] =
            ref_is_goal_pending(graph, n, property, graph->nodes.at[n].initial && !has_premise(property));
    }
    for (bool changed = true; changed;) {
        changed = false;
        HG_EACH (group, graph->groups) {
            for (HgIndex t = group->first; t < group->first + group->count; t++) {
                const HgIndex target = graph->targets.at[t];
                if (may_reach_goal[target] && !may_reach_goal[group->source])
                    changed = may_reach_goal[group->source] = true;
                if (pending[group->source] && !goal[target] && !pending[target])
                    changed = pending[target] = true;
            }
        }
    }
    for (HgIndex n = 0; n < count; n++)
        if (pending[n] && !may_reach_goal[n])
            return true;
    return false;
}

static RefAnswer make_answer(const RefGraph *graph, bool any)
{
    return any ? REF_YES : graph->complete ? REF_NO : REF_MAYBE;
}

static bool assumes_justness(const RefProperty *property)
{
    for (int i = 0; i < property->assumption_count; i++)
        if (property->assumptions[i].kind == REF_JUSTNESS)
            return true;
    return false;
}

const RefProperty *ref_restate_property(HgArena *arena, const RefProperty *property)
{
    if (property->claim != REF_CLAIM_REACHABLE || !ref_reads_steps(property->term))
        return property;
    const RefProperty never = {.claim = REF_CLAIM_TEMPORAL,
                               .term =
                                   ref_term_new(arena, (RefTerm){.op = REF_NEVER, .args = {property->term}})};
    return HG_COPY(arena, RefProperty, &never, 1);
}

RefAnswer ref_find_witness(const RefGraph *graph, const RefProperty *property)
{
    if (property->may_fault) {
        const RefAnswer lower_bound =
            ref_find_witness(graph, ref_resolve_faults(graph->arena, property, false));
        if (lower_bound != REF_NO)
            return lower_bound;
        return ref_find_witness(graph, ref_resolve_faults(graph->arena, property, true)) == REF_NO
                   ? REF_NO
                   : REF_MAYBE;
    }
    property = ref_restate_property(graph->arena, property);
    if (ref_is_random(property))
        return make_answer(graph, fails_at_random(graph, property));
    if (property->claim == REF_CLAIM_BOUNDED)
        return make_answer(graph, false);
    if (property->claim == REF_CLAIM_CTL)
        return assumes_justness(property) && ref_has_dead_code(graph->ast)
                   ? REF_MAYBE
                   : ref_find_ctl_violation(graph, property);
    if (property->claim >= REF_CLAIM_TERMINATES) {
        const RefAnswer answer = ref_find_fair_violation(graph, property);
        if (answer == REF_YES && assumes_justness(property) && ref_has_dead_code(graph->ast))
            return REF_MAYBE;
        return answer == REF_MAYBE ? answer : make_answer(graph, answer == REF_YES);
    }
    bool any = false;
    for (HgIndex node = 0; node < graph->nodes.count && !any; node++)
        any = ref_is_target(graph, node, property);
    return make_answer(graph, any);
}

static RefAnswer has_fair_run(const RefGraph *graph, const RefProperty *property, const RefTerm *falsified)
{
    RefProperty other = *property;
    other.claim = REF_CLAIM_TEMPORAL;
    other.term = falsified;
    if (ref_is_random(property))
        other.assumption_count = 0;
    return ref_find_witness(graph, &other);
}

static RefAnswer negate_answer(RefAnswer answer)
{
    return answer == REF_MAYBE ? answer : answer == REF_NO ? REF_YES : REF_NO;
}

RefAnswer ref_check_vacuity(const RefGraph *graph, const RefProperty *property)
{
    if (property->claim < REF_CLAIM_TERMINATES)
        return REF_NO;
    const RefTerm *falsified = ref_constant_new(graph->arena, REF_BOOL, false);
    const RefAnswer fair = has_fair_run(graph, property, falsified);
    if (fair != REF_YES || !has_premise(property))
        return negate_answer(fair);
    if (ref_count_temporal_operators(property->term) > 2) /* Higman need not look into such a premise */
        return REF_MAYBE;
    const RefProperty never = {
        .claim = REF_CLAIM_TEMPORAL,
        .term = ref_term_new(graph->arena, (RefTerm){.op = REF_NEVER, .args = {property->term->args[0]}})};
    return negate_answer(ref_find_witness(graph, &never));
}

int ref_get_max_length(const RefGraph *graph, const RefProperty *property)
{
    const RefTerm *channel = property->term;
    const int *held = &graph->max_lengths[REF_MAX_ARRAY_SIZE * channel->subject];
    if (channel->index != NULL)
        return held[channel->index->value];
    int max_length = 0;
    for (int member = 0; member < REF_MAX_ARRAY_SIZE; member++)
        max_length = MAX(max_length, held[member]);
    return max_length;
}
