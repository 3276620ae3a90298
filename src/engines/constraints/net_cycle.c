#include "engines/constraints/net_cycle.h"

#include "engines/constraints/priority_queue.h"

typedef struct {
    HgIndex place;
    int32_t tokens;
} Change;

typedef struct {
    HgIndex parent, transition;
    uint32_t depth;
} Node;

/* A node's key is its sorted token changes from the start, followed by one on the pseudo-place GOAL_FIRED
 * once a goal transition has fired. */
#define GOAL_FIRED (HG_NONE - 1)

typedef struct {
    HgNetSimulator *simulator;
    HgArena *arena;
    uint64_t penalty; /* for each unit of distance from a cycle, in firings */
    HgIntern *keys;
    HG_VECTOR(Node) nodes;
    HgPriorityQueue queue;
    HG_VECTOR(Change) next;
} CycleSearch;

typedef struct {
    const Change *at;
    size_t count;
} Changes;

static Changes get_changes(const CycleSearch *search, HgIndex node)
{
    return (Changes){hg_intern_get_key(search->keys, node),
                     hg_intern_get_key_size(search->keys, node) / sizeof(Change)};
}

static void apply_changes(const CycleSearch *search, Changes changes, int sign)
{
    HG_EACH (change, changes)
        if (change->place != GOAL_FIRED)
            hg_net_simulator_add_tokens(search->simulator, change->place, sign * (int64_t)change->tokens);
}

/* Sets search->next to `changes` plus the effect of `transition`. Returns the total bit length of its
 * deficits, or HG_NONE if a count exceeds 32 bits. */
static uint32_t add_transition_effect(CycleSearch *search, Changes changes, const HgTransition *transition)
{
    const HgNetArcs takes = transition->takes, gives = transition->gives;
    uint32_t deficit = 0;
    search->next.count = 0;
    for (size_t i = 0, j = 0, k = 0; i < changes.count || j < takes.count || k < gives.count;) {
        const HgIndex changed = i < changes.count ? changes.at[i].place : HG_NONE;
        const HgIndex taken = j < takes.count ? takes.at[j].place : HG_NONE;
        const HgIndex given = k < gives.count ? gives.at[k].place : HG_NONE;
        const HgIndex place = MIN(changed, MIN(taken, given));
        int64_t tokens = changed == place ? changes.at[i++].tokens : 0;
        tokens -= taken == place ? takes.at[j++].tokens : 0;
        tokens += given == place ? gives.at[k++].tokens : 0;
        if (ABS(tokens) > INT32_MAX)
            return HG_NONE;
        if (tokens != 0)
            HG_PUSH(search->arena, search->next, (Change){place, (int32_t)tokens});
        deficit += tokens < 0 ? g_bit_storage((gulong)-tokens) : 0;
    }
    return deficit;
}

/* Returns whether the new node ends a cycle. */
static bool add_child(CycleSearch *search, HgIndex parent, HgIndex transition, bool is_goal)
{
    const uint32_t deficit = add_transition_effect(search, get_changes(search, parent),
                                                   &search->simulator->net->transitions.at[transition]);
    search->simulator->work += 2 + search->next.count / 4;
    hg_budget_charge(hg_arena_get_budget(search->arena), 2 + (int64_t)search->next.count / 4);
    const bool goal_fired =
        search->next.count > 0 && search->next.at[search->next.count - 1].place == GOAL_FIRED;
    if (is_goal && !goal_fired)
        HG_PUSH(search->arena, search->next, (Change){GOAL_FIRED, 1});
    if (deficit == HG_NONE ||
        hg_intern(search->keys, search->next.at, search->next.count * sizeof(Change)) < search->nodes.count)
        return false;
    const uint32_t depth = search->nodes.at[parent].depth + 1, distance = deficit + !(is_goal || goal_fired);
    hg_priority_queue_push(search->arena, &search->queue, depth + search->penalty * distance,
                           (HgIndex)search->nodes.count);
    HG_PUSH(search->arena, search->nodes, (Node){parent, transition, depth});
    return distance == 0;
}

static void append_path(const CycleSearch *search, HgIndices *firings)
{
    const Node *node = &search->nodes.at[search->nodes.count - 1];
    const size_t start = firings->count;
    HG_RESERVE(search->simulator->arena, *firings, start + node->depth);
    firings->count += node->depth;
    for (; node->depth > 0; node = &search->nodes.at[node->parent])
        firings->at[start + node->depth - 1] = node->transition;
}

bool hg_find_cycle(HgNetSimulator *simulator, const bool *allowed, const bool *is_goal, uint64_t work_limit,
                   HgIndices *firings)
{
    g_autoptr(HgArena) arena = hg_arena_new_child(simulator->arena);
    CycleSearch search = {.simulator = simulator,
                          .arena = arena,
                          .penalty = HG_TUNED(hg_arena_get_budget(arena), walk_deficit_penalty),
                          .keys = hg_intern_new(arena, 0)};
    HG_RESERVE(arena, search.next, 1);
    hg_intern(search.keys, search.next.at, 0);
    HG_PUSH(arena, search.nodes, (Node){HG_NONE, HG_NONE, 0});
    hg_priority_queue_push(arena, &search.queue, 0, 0);
    for (const uint64_t limit = simulator->work + work_limit;
         search.queue.count > 0 && simulator->work < limit;) {
        const HgIndex node = hg_priority_queue_pop(&search.queue);
        apply_changes(&search, get_changes(&search, node), 1);
        const HgIndexView enabled = hg_net_simulator_list_enabled(simulator);
        apply_changes(&search, get_changes(&search, node), -1);
        HG_EACH (transition, enabled)
            if (allowed[*transition] && add_child(&search, node, *transition, is_goal[*transition])) {
                append_path(&search, firings);
                return true;
            }
    }
    return false;
}
