#include "engines/constraints/net_lasso.h"

#include "engines/constraints/net_cycle.h"
#include "engines/constraints/net_run.h"
#include "runtime/seed.h"

struct HgLassoSearch {
    const HgSearchBranch *branch;
    HgArena *arena;
    HgNetSimulator *simulator;
    GRand *random;
    uint64_t min_length, min_cycle_work;
    uint64_t walk_count, search_count, backtrack_count;
    uint32_t *total_firings, *walk_firings; /* for each transition: in all walks, and in this one */
    bool *is_goal;                          /* for each transition; false between uses */
    HgIndices firings;
    HgIndices goals; /* the SOME nodes that a loop is to meet */
    /* The work of the walks, less half that of the cycle searches, which run while it is positive. */
    int64_t credit;
};

/* The heuristics of one walk, chosen at random. */
typedef struct {
    bool prefers_rare, prefers_alive, prefers_successors;
} WalkStrategy;

bool hg_lasso_applies(const HgQuery *query)
{
    HG_EACH (hypothesis, query->hypotheses)
        if ((hypothesis->formula->uses & ~(HG_USES_EVENTS | HG_USES_TIME)) != 0)
            return false;
    return hg_query_is_termination(query) && hg_net_is_exact(query->model);
}

HgLassoSearch *hg_lasso_search_new(const HgSearchBranch *branch)
{
    HgArena *arena = branch->job->arena;
    HgLassoSearch *search = HG_NEW(arena, HgLassoSearch, 1);
    *search = (HgLassoSearch){.branch = branch,
                              .min_length = HG_TUNED(branch->job->budget, walk_min_length),
                              .min_cycle_work = HG_TUNED(branch->job->budget, walk_min_cycle_work),
                              .arena = arena,
                              .simulator = hg_net_simulator_new(arena, branch->invariants),
                              .random = hg_random_new(arena),
                              .total_firings = HG_NEW(arena, uint32_t, branch->net->transitions.count),
                              .is_goal = HG_NEW(arena, bool, branch->net->transitions.count),
                              .walk_firings = HG_NEW(arena, uint32_t, branch->net->transitions.count)};
    return search;
}

/* Selects the SOME nodes that a loop must satisfy: every conjunct, and one satisfied disjunct of each OR
 * node. */
static void choose_goals(HgLassoSearch *search)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(search->arena);
    HgIndices pending = {0};
    search->goals.count = 0;
    HG_PUSH(scratch, pending, (HgIndex)search->branch->condition->nodes.count - 1);
    for (size_t i = 0; i < pending.count; i++) {
        const HgRecurs *node = &search->branch->condition->nodes.at[pending.at[i]];
        if (node->kind == HG_RECURS_SOME)
            HG_PUSH(search->arena, search->goals, pending.at[i]);
        if (node->kind == HG_RECURS_SOME || node->kind == HG_RECURS_NONE)
            continue;
        const size_t count = node->members.count,
                     offset = node->kind == HG_RECURS_OR ? g_rand_int(search->random) : 0;
        for (size_t j = 0, taken = 0; j < count && (node->kind == HG_RECURS_AND || taken == 0); j++)
            if (search->branch->satisfied[node->members.at[(j + offset) % count]]) {
                HG_PUSH(scratch, pending, node->members.at[(j + offset) % count]);
                taken++;
            }
    }
}

static void set_flags(bool *flags, const HgIndex *indices, size_t count, bool value)
{
    for (size_t i = 0; i < count; i++)
        flags[indices[i]] = value;
}

/* Extends the loop that starts at firings[loop] with a transition of `goal`, unless it has one. */
static bool extend_loop_to_goal(HgLassoSearch *search, HgIndices goal, size_t loop, uint64_t work_limit)
{
    if (goal.count == search->branch->net->step_count)
        return search->firings.count > loop ||
               hg_find_cycle(search->simulator, search->branch->alive, search->branch->alive, work_limit,
                             &search->firings);
    search->simulator->work += goal.count / 16;
    for (size_t i = loop; i < search->firings.count; i++)
        if (hg_indices_find(goal.at, goal.count, search->firings.at[i]) != HG_NONE)
            return true;
    set_flags(search->is_goal, goal.at, goal.count, true);
    const bool found = hg_find_cycle(search->simulator, search->branch->alive, search->is_goal, work_limit,
                                     &search->firings);
    set_flags(search->is_goal, goal.at, goal.count, false);
    return found;
}

/* The ruler sequence 1, 2, 1, 4, 1, 2, 1, 8, ...: each power of two is half as frequent as the one before. */
static uint64_t get_ruler_value(uint64_t round)
{
    return round & -round;
}

/* A cycle decreases no place, so cycles from one marking can be concatenated. */
static bool close_loop(HgLassoSearch *search)
{
    const size_t loop = search->firings.count;
    const uint64_t work_limit = search->min_cycle_work * get_ruler_value(++search->search_count);
    for (size_t i = 0; i < search->goals.count; i++) {
        const HgIndex goal = search->goals.at[i];
        if (!extend_loop_to_goal(search, search->branch->condition->nodes.at[goal].members, loop,
                                 work_limit * (i + 1))) {
            /* Move to front, so that the next attempt fails early. */
            memmove(search->goals.at + 1, search->goals.at, i * sizeof goal);
            search->goals.at[0] = goal;
            search->firings.count = loop;
            return false;
        }
    }
    hg_job_report_witness(
        search->branch->job, "a loop that loses no tokens, guided by the loop equations",
        hg_net_build_run(search->arena, search->branch->net, search->firings, (HgIndex)loop, (HgNetArcs){0}));
    return true;
}

static bool consumes_last_output(const HgLassoSearch *search, HgIndex transition)
{
    const HgTransition *transitions = search->branch->net->transitions.at,
                       *last = &transitions[search->firings.at[search->firings.count - 1]];
    HG_EACH (arc, transitions[transition].takes)
        if (hg_arcs_get_tokens(last->gives, arc->place) > hg_arcs_get_tokens(last->takes, arc->place))
            return true;
    return false;
}

/* Returns the transition with the smallest random key. The strategy multiplies the keys of those that it
 * penalises. */
static HgIndex choose_transition(HgLassoSearch *search, HgIndexView enabled, WalkStrategy strategy)
{
    HgIndex best = enabled.at[0];
    uint64_t min_key = UINT64_MAX;
    for (size_t i = 0; i < enabled.count && enabled.count > 1; i++) {
        const HgIndex transition = enabled.at[i];
        uint64_t key = g_rand_int(search->random) >> 12;
        key *= strategy.prefers_rare ? 1 + (uint64_t)search->total_firings[transition] : 1;
        key *= strategy.prefers_alive && !search->branch->alive[transition] ? 8 : 1;
        key *= strategy.prefers_successors && search->firings.count > 0 &&
                       !consumes_last_output(search, transition)
                   ? 16
                   : 1;
        best = key < min_key ? transition : best;
        min_key = MIN(min_key, key);
    }
    search->simulator->work += enabled.count / 2;
    hg_budget_charge(search->branch->job->budget, (int64_t)enabled.count / 2);
    return best;
}

static void undo_firings(HgLassoSearch *search, uint64_t steps)
{
    for (; steps > 0 && search->firings.count > 0; steps--) {
        const HgIndex transition = search->firings.at[--search->firings.count];
        hg_net_simulator_fire(search->simulator, transition, -1);
        search->walk_firings[transition]--;
    }
}

/* A random walk that backtracks from dead markings, since most choices may lead to one. */
static bool run_walk(HgLassoSearch *search, uint64_t length, WalkStrategy strategy)
{
    HgNetSimulator *simulator = search->simulator;
    for (uint64_t step = 0; step < length; step++) {
        const uint64_t start = simulator->work;
        const HgIndexView enabled = hg_net_simulator_list_enabled(simulator);
        if (enabled.count == 0) {
            undo_firings(
                search,
                1 + (g_rand_int(search->random) & (2 * get_ruler_value(++search->backtrack_count) - 1)) / 2);
            continue;
        }
        const HgIndex transition = choose_transition(search, enabled, strategy);
        search->credit += (int64_t)(simulator->work - start);
        /* A transition that is about to fire a second time in this walk suggests a loop. */
        if (search->branch->alive[transition] && search->walk_firings[transition] > 0 && search->credit > 0) {
            const uint64_t before = simulator->work;
            if (close_loop(search))
                return true;
            search->credit -= (int64_t)(simulator->work - before) / 2;
        }
        hg_net_simulator_fire(simulator, transition, 1);
        HG_PUSH(search->arena, search->firings, transition);
        search->walk_firings[transition]++;
        search->total_firings[transition]++;
    }
    undo_firings(search, UINT64_MAX);
    return false;
}

/* Every scale up to the size of the net gets equal time. Longer walks get less, as they make long stems. */
static uint64_t choose_walk_length(HgLassoSearch *search)
{
    const uint64_t scale = get_ruler_value(++search->walk_count);
    return MIN(search->min_length * scale,
               (uint64_t)(search->min_length + search->branch->invariants->order.count)
                   << g_bit_storage(scale) / 3);
}

bool hg_lasso_search_run(HgLassoSearch *search, uint64_t work_limit)
{
    const uint64_t start = search->simulator->work;
    choose_goals(search);
    while (search->simulator->work - start < work_limit) {
        const guint32 bits = g_rand_int(search->random);
        const WalkStrategy strategy = {(bits & 3) != 0, (bits & 4) != 0, (bits & 8) != 0};
        if (run_walk(search, choose_walk_length(search), strategy))
            return true;
        hg_job_set_progress(search->branch->job, search->walk_count, "walks");
    }
    return false;
}
