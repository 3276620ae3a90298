/* Coverability in a net, by backward search over the minimal markings that lead to the target, as Abdulla and
 * Jonsson's is over channel contents. It is pruned by the pairs of places that are never marked together, and
 * by the marking equation with traps, as in Esparza and Meyer's Petrinizer. */
#include "engines/constraints/marking_equation.h"
#include "engines/constraints/marking_set.h"
#include "engines/constraints/net_run.h"
#include "engines/constraints/priority_queue.h"
#include "engines/proof.h"
#include "engines/solver.h"
#include "property/counting/goal.h"
#include "trace/replay.h"

enum { MAX_TOKENS = 1 << 30 };

/* Why a marking is not expanded, in the encoding of the proof: the net's invariants exclude it, or an
 * inequality does, or it covers an expanded marking. */
typedef uint64_t Reason;
#define BY_INVARIANTS ((Reason)0)
#define BY_INEQUALITY(number) (1 + 2 * (Reason)(number))
#define BY_MARKING(number) (2 + 2 * (Reason)(number))

typedef struct {
    HgNetArcs marking;
    /* Firing `transition` covers `parent`; for a goal, `transition` is the goal's index. */
    HgIndex parent, transition;
    HgIndex subsumer; /* a smaller element that subsumes it, or HG_NONE */
    Reason reason;
} Element;

/* The weighted token count of every reachable marking is at most `limit`. */
typedef struct {
    const HgInequality *inequality;
    const int64_t *weights;
    int64_t limit;
} Bound;

typedef struct {
    HgJob *job;
    HgArena *arena;
    const HgNet *net;
    HgNetInvariants *invariants;
    HgEquation *equation;       /* or NULL */
    int64_t credit, solve_cost; /* in markings; the solver is called while `credit` is not negative */
    HgMarkings goals;
    HG_VECTOR(Element) elements;
    HgMarkingSet *set;
    HgPriorityQueue queue;
    HgIndices expanded;
    HG_VECTOR(Bound) bounds;
    uint32_t *depths; /* for each place, an estimate of the number of firings needed to mark it */
    HgArcVector next;
    HgIndices increasing;
} CoverSearch;

static void compute_depths(CoverSearch *search)
{
    search->depths = HG_NEW(search->arena, uint32_t, search->net->places.count);
    HG_EACH (index, search->invariants->order) {
        const HgTransition *transition = &search->net->transitions.at[*index];
        uint32_t depth = 0;
        HG_EACH (arc, transition->takes)
            depth = MAX(depth, search->depths[arc->place]);
        HG_EACH (arc, transition->gives)
            if (search->depths[arc->place] == 0 && search->net->places.at[arc->place].initial == 0)
                search->depths[arc->place] = depth + 1;
    }
}

/* The minimal marking from which firing `transition` covers `marking`. Open places are omitted, as their
 * initial marking is arbitrary. Valid until the next call. */
static HgNetArcs compute_predecessor(CoverSearch *search, HgNetArcs marking, const HgTransition *transition)
{
    const HgNetArcs takes = transition->takes;
    search->next.count = 0;
    for (uint32_t i = 0, j = 0; i < marking.count || j < takes.count;) {
        const HgIndex place = MIN(i < marking.count ? marking.at[i].place : HG_NONE,
                                  j < takes.count ? takes.at[j].place : HG_NONE);
        int64_t tokens = 0;
        if (i < marking.count && marking.at[i].place == place)
            tokens = (int64_t)marking.at[i++].tokens - hg_arcs_get_tokens(transition->gives, place);
        tokens = MAX(tokens, 0) + (j < takes.count && takes.at[j].place == place ? takes.at[j++].tokens : 0);
        if (tokens > MAX_TOKENS)
            hg_job_abort(search->job);
        if (tokens > 0 && !search->net->places.at[place].open)
            HG_PUSH(search->arena, search->next, (HgNetArc){place, (uint32_t)tokens});
    }
    hg_budget_charge(search->job->budget, 1 + (int64_t)search->next.count / 2);
    return (HgNetArcs){search->next.at, (uint32_t)search->next.count};
}

/* The sorted transitions that increase some place of `marking`. The predecessor by any other covers
 * `marking`. */
static HgIndices list_increasing_transitions(CoverSearch *search, HgNetArcs marking)
{
    search->increasing.count = 0;
    HG_EACH (arc, marking) {
        hg_budget_charge(search->job->budget, (int64_t)search->net->preset[arc->place].count / 2);
        HG_EACH (producer, search->net->preset[arc->place]) {
            const HgTransition *transition = &search->net->transitions.at[*producer];
            if (search->invariants->live[*producer] && hg_arcs_get_tokens(transition->gives, arc->place) >
                                                           hg_arcs_get_tokens(transition->takes, arc->place))
                HG_PUSH(search->arena, search->increasing, *producer);
        }
    }
    hg_indices_normalize(&search->increasing);
    return search->increasing;
}

static HgIndex find_exceeded_bound(const CoverSearch *search, HgNetArcs marking)
{
    hg_budget_charge(search->job->budget, (int64_t)search->bounds.count / 4);
    for (HgIndex i = 0; i < search->bounds.count; i++) {
        __int128 weight = 0;
        HG_EACH (arc, marking)
            weight += (__int128)search->bounds.at[i].weights[arc->place] * arc->tokens;
        if (weight > search->bounds.at[i].limit)
            return i;
    }
    return HG_NONE;
}

static void add_bound(CoverSearch *search, const HgInequality *inequality)
{
    int64_t *weights = HG_NEW(search->arena, int64_t, search->net->places.count);
    __int128 limit = 0;
    HG_EACH (term, inequality->weights) {
        weights[term->index] = term->factor;
        limit += (__int128)term->factor * search->net->places.at[term->index].initial;
    }
    HG_EACH (trap, inequality->traps) {
        limit -= trap->multiplier;
        HG_EACH (place, trap->places)
            weights[*place] -= trap->multiplier;
    }
    if (limit == (int64_t)limit)
        HG_PUSH(search->arena, search->bounds, (Bound){inequality, weights, (int64_t)limit});
}

/* The index of a bound that excludes `marking`, or HG_NONE. Each refutation earns credit for four more solver
 * calls, and each failed call costs `solve_cost` markings. */
static HgIndex find_or_derive_bound(CoverSearch *search, HgNetArcs marking)
{
    const HgIndex bound_index = find_exceeded_bound(search, marking);
    if (bound_index != HG_NONE || search->equation == NULL || ++search->credit < 0)
        return bound_index;
    const HgInequality *inequality = hg_equation_refute(search->equation, marking, NULL);
    search->credit += inequality != NULL ? 4 * search->solve_cost : -search->solve_cost;
    if (inequality != NULL)
        add_bound(search, inequality);
    return find_exceeded_bound(search, marking);
}

/* The search ignores capacities, so under a bound the run may not fit. */
static void report_run(CoverSearch *search, const Element *element)
{
    HgIndices firings = {0};
    for (; element->parent != HG_NONE; element = &search->elements.at[element->parent])
        HG_PUSH(search->arena, firings, element->transition);
    const HgRun *run =
        hg_net_build_run(search->arena, search->net, firings, HG_NONE, search->goals.at[element->transition]);
    if (hg_net_is_exact(search->job->model) ||
        hg_replay(search->arena, search->job->query, run).error == NULL)
        hg_job_report_witness(search->job, "backward search over markings", run);
}

/* Enqueues `marking` unless it is excluded or subsumed. Returns false if the initial marking covers it, which
 * ends the search. */
static bool add_marking(CoverSearch *search, HgNetArcs marking, HgIndex parent, HgIndex transition)
{
    if (!hg_invariants_allow_marking(search->invariants, marking) ||
        find_exceeded_bound(search, marking) != HG_NONE ||
        hg_marking_set_find_covered(search->set, marking, HG_NONE) != HG_NONE)
        return true;
    uint64_t distance = 0;
    HG_EACH (arc, marking)
        if (arc->tokens > search->net->places.at[arc->place].initial)
            distance += (uint64_t)(arc->tokens - search->net->places.at[arc->place].initial) *
                        (1 + search->depths[arc->place]);
    const HgIndex number = (HgIndex)search->elements.count;
    HG_PUSH(search->arena, search->elements,
            (Element){hg_arcs_copy(search->arena, marking), parent, transition, HG_NONE, BY_INVARIANTS});
    hg_marking_set_add(search->set, marking, number);
    hg_priority_queue_push(search->arena, &search->queue, distance, number);
    if (distance == 0)
        report_run(search, &search->elements.at[number]);
    return distance > 0;
}

static bool expand_element(CoverSearch *search, HgIndex number)
{
    Element *element = &search->elements.at[number];
    const HgNetArcs marking = element->marking;
    if ((element->subsumer = hg_marking_set_find_covered(search->set, marking, number)) != HG_NONE)
        return true;
    const HgIndex bound = find_or_derive_bound(search, marking);
    element->reason = bound != HG_NONE ? BY_INEQUALITY(bound) : BY_MARKING(search->expanded.count);
    if (bound != HG_NONE)
        return true;
    HG_PUSH(search->arena, search->expanded, number);
    hg_job_set_progress(search->job, search->expanded.count, "markings");
    const HgIndices increasing = list_increasing_transitions(search, marking);
    HG_EACH (transition, increasing)
        if (!add_marking(search,
                         compute_predecessor(search, marking, &search->net->transitions.at[*transition]),
                         number, *transition))
            return false;
    return true;
}

static HgNetArcs remove_open_places(CoverSearch *search, HgNetArcs goal)
{
    return compute_predecessor(search, goal, &(HgTransition){0});
}

static Reason get_reason(const CoverSearch *search, HgNetArcs marking)
{
    if (!hg_invariants_allow_marking(search->invariants, marking))
        return BY_INVARIANTS;
    HgIndex number = hg_marking_set_find_covered(search->set, marking, HG_NONE);
    if (number == HG_NONE)
        return BY_INEQUALITY(find_exceeded_bound(search, marking));
    while (search->elements.at[number].subsumer != HG_NONE)
        number = search->elements.at[number].subsumer;
    return search->elements.at[number].reason;
}

static void attach_proof(CoverSearch *search)
{
    HgArena *arena = search->arena;
    HgVarintWriter inequalities = {0}, markings = {0}, reasons = {0};
    hg_varint_put(arena, &inequalities, search->bounds.count);
    HG_EACH (bound, search->bounds)
        hg_inequality_write(arena, &inequalities, bound->inequality);
    HG_EACH (goal, search->goals)
        hg_varint_put(arena, &reasons, get_reason(search, remove_open_places(search, *goal)));
    hg_varint_put(arena, &markings, search->expanded.count);
    HG_EACH (number, search->expanded) {
        const HgNetArcs marking = search->elements.at[*number].marking;
        hg_varint_put(arena, &markings, marking.count);
        HG_EACH (arc, marking) {
            hg_varint_put(arena, &markings, arc->place);
            hg_varint_put(arena, &markings, arc->tokens);
        }
        const HgIndices increasing = list_increasing_transitions(search, marking);
        HG_EACH (transition, increasing)
            hg_varint_put(arena, &reasons,
                          get_reason(search, compute_predecessor(search, marking,
                                                                 &search->net->transitions.at[*transition])));
    }
    json_t *proof = hg_invariants_create_proof(search->invariants, "coverability");
    hg_proof_set_table(arena, proof, "inequalities", &inequalities);
    hg_proof_set_table(arena, proof, "markings", &markings);
    hg_proof_set_table(arena, proof, "reasons", &reasons);
    hg_job_attach_proof(search->job, json_incref(proof));
}

/* Returns false if it stops undecided after `work_limit` units of the budget. */
static bool search_backward(HgJob *job, HgNetInvariants *invariants, HgMarkings goals, bool uses_solver,
                            int64_t work_limit)
{
    g_autoptr(HgArena) arena = hg_arena_new_child(job->arena);
    const int64_t start_work = job->budget->charged_work,
                  solve_cost = HG_TUNED(job->budget, cover_solve_cost);
    CoverSearch search = {.job = job,
                          .arena = arena,
                          .net = invariants->net,
                          .invariants = invariants,
                          .goals = goals,
                          .set = hg_marking_set_new(arena),
                          .solve_cost = solve_cost,
                          .credit = HG_TUNED(job->budget, cover_initial_solves) * solve_cost};
    compute_depths(&search);
    for (HgIndex i = 0; i < search.goals.count; i++)
        if (!add_marking(&search, remove_open_places(&search, search.goals.at[i]), HG_NONE, i))
            return true;
    if (uses_solver && search.queue.count > 0)
        search.equation = hg_equation_new(job->arena, hg_job_get_solver(job), search.invariants);
    while (search.queue.count > 0) {
        if (job->budget->charged_work - start_work >= work_limit)
            return false;
        if (!expand_element(&search, hg_priority_queue_pop(&search.queue)))
            return true;
    }
    hg_job_report_proof(job, search.bounds.count == 0 ? "backward search over markings"
                             : search.expanded.count == 0
                                 ? "the marking equation with traps"
                                 : "backward search, pruned by the marking equation with traps");
    if (job->proof_requested)
        attach_proof(&search);
    return true;
}

/* A small search ends before Z3 could be loaded. A larger one restarts with it, as the marking equation may
 * refute the target itself. */
static void run_cover(HgJob *job)
{
    HgMarkings goals = {0};
    if (!hg_list_goal_markings(job->arena, job->query->target, &goals))
        return;
    HgNet *net = hg_net_new(job->arena, job->model, false);
    hg_net_finish(net);
    HgNetInvariants *invariants = hg_invariants_new(job->arena, net);
    hg_invariants_add_pairs(invariants);
    if (!search_backward(job, invariants, goals, false, HG_TUNED(job->budget, cover_work_without_solver)))
        search_backward(job, invariants, goals, true, INT64_MAX);
}

static uint32_t get_cover_weight(const HgQuery *query)
{
    return hg_query_is_on_markings(query) ? 2 * HG_WEIGHT_HIGH : HG_WEIGHT_NONE;
}

const HgEngine hg_cover_engine = {"cover", HG_START_INSTANT, get_cover_weight, run_cover};
