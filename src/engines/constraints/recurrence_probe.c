#include "engines/constraints/recurrence_probe.h"

#include "util/bit_set.h"

enum { LANES = 64, MAX_PROBED = 1 << 14 };

/* Each word holds one bit for each of the 64 transitions being probed. */
typedef struct {
    HgSearchBranch *branch;
    HgProbes *probes;
    /* For each place: it may be marked concurrently with the inputs of the probed transition. */
    uint64_t *concurrent;
    uint64_t *marked;           /* for each place */
    uint64_t *fires, *forwards; /* for each transition */
    uint64_t *possible;         /* for each node */
    /* For each NONE node that is possible and not satisfied: the positions of its transitions. */
    const uint64_t **forbidden;
    uint64_t *rows;
    bool *is_stale;
} Prober;

static void find_concurrent_places(const Prober *prober, HgIndexView lanes)
{
    const HgNetInvariants *invariants = prober->branch->invariants;
    for (size_t lane = 0; lane < lanes.count; lane++)
        hg_invariants_list_concurrent(invariants, invariants->net->transitions.at[lanes.at[lane]].takes,
                                      prober->rows + lane * invariants->words);
    for (size_t word = 0; word < invariants->words; word++) {
        uint64_t *bit_block = prober->concurrent + word * LANES;
        for (size_t lane = 0; lane < LANES; lane++)
            bit_block[lane] = lane < lanes.count ? prober->rows[lane * invariants->words + word] : 0;
        hg_transpose_bits(bit_block);
    }
    hg_budget_charge(prober->branch->job->budget, 16 * (int64_t)invariants->words);
}

/* Returns whether it marked anything new. */
static bool try_firing(const Prober *prober, HgIndex index, bool forwards, uint64_t lanes)
{
    const HgNet *net = prober->branch->net;
    const HgTransition *transition = &net->transitions.at[index];
    prober->is_stale[index] = false;
    HG_EACH (arc, forwards ? transition->takes : transition->gives)
        lanes &= prober->marked[arc->place];
    prober->fires[index] = lanes;
    bool changed = false;
    HG_EACH (arc, forwards ? transition->gives : transition->takes)
        if ((lanes & ~prober->marked[arc->place]) != 0) {
            prober->marked[arc->place] |= lanes;
            changed = true;
            HG_EACH (next, (forwards ? net->postset : net->preset)[arc->place])
                prober->is_stale[*next] = true;
        }
    return changed;
}

/* Propagates marks to a fixed point. The unmarked places are the largest empty siphon if `forwards`, and
 * otherwise the largest empty trap. */
static void propagate_marks(const Prober *prober, HgIndexView lanes, bool forwards)
{
    const HgNet *net = prober->branch->net;
    const HgIndices alive = prober->probes->transitions;
    memcpy(prober->marked, prober->concurrent, net->places.count * sizeof *prober->marked);
    for (size_t lane = 0; lane < lanes.count; lane++) {
        const HgTransition *probed = &net->transitions.at[lanes.at[lane]];
        HG_EACH (arc, forwards ? probed->gives : probed->takes)
            prober->marked[arc->place] |= (uint64_t)1 << lane;
    }
    HG_EACH (transition, alive)
        prober->is_stale[*transition] = true;
    const uint64_t all = UINT64_MAX >> (LANES - lanes.count);
    for (bool changed = true; changed;) {
        changed = false;
        hg_budget_charge(prober->branch->job->budget, 1 + (int64_t)alive.count / 8);
        for (size_t i = 0; i < alive.count; i++) {
            const HgIndex transition = alive.at[forwards ? i : alive.count - 1 - i];
            if (prober->is_stale[transition] && prober->branch->alive[transition])
                changed |= try_firing(prober, transition, forwards, all);
        }
    }
}

/* The union of words[m] over `members`. It returns early once that includes `lanes`. */
static uint64_t unite_lanes(const Prober *prober, const uint64_t *words, HgIndices members, uint64_t lanes)
{
    uint64_t any = 0;
    size_t member_count = 0;
    while (member_count < members.count && (lanes & ~any) != 0)
        any |= words[members.at[member_count++]];
    hg_budget_charge(prober->branch->job->budget, 1 + (int64_t)member_count / 32);
    return any;
}

static uint64_t evaluate_node_lanes(const Prober *prober, HgIndex index, size_t block, uint64_t lanes)
{
    const HgRecurs *node = &prober->branch->condition->nodes.at[index];
    if (!prober->branch->possible[index])
        return 0;
    if (node->kind == HG_RECURS_NONE)
        return prober->forbidden[index] != NULL ? ~prober->forbidden[index][block] : lanes;
    if (node->kind != HG_RECURS_AND)
        return unite_lanes(prober, node->kind == HG_RECURS_OR ? prober->possible : prober->fires,
                           node->members, lanes);
    HG_EACH (child, node->members)
        lanes &= prober->possible[*child];
    return lanes;
}

/* Which of `lanes` leave the case open. */
static uint64_t find_open_lanes(const Prober *prober, size_t block, uint64_t lanes)
{
    const HgSearchBranch *branch = prober->branch;
    hg_budget_charge(branch->job->budget, (int64_t)branch->condition->nodes.count / 8);
    for (HgIndex i = 0; i < branch->condition->nodes.count; i++)
        prober->possible[i] = evaluate_node_lanes(prober, i, block, lanes);
    lanes &= prober->possible[branch->condition->nodes.count - 1];
    HG_EACH (constraint, branch->constraints)
        lanes &= unite_lanes(prober, prober->fires, constraint->transitions, lanes);
    return lanes;
}

static const uint64_t **list_forbidden(const HgSearchBranch *branch, HgArena *arena, const HgProbes *probes)
{
    const uint64_t **forbidden = HG_NEW(arena, const uint64_t *, branch->condition->nodes.count);
    for (HgIndex i = 0; i < branch->condition->nodes.count; i++) {
        const HgRecurs *node = &branch->condition->nodes.at[i];
        if (node->kind != HG_RECURS_NONE || !branch->possible[i] || branch->satisfied[i])
            continue;
        uint64_t *positions = HG_NEW(arena, uint64_t, probes->words);
        hg_budget_charge(branch->job->budget, 1 + (int64_t)node->members.count / 32);
        HG_EACH (transition, node->members)
            if (branch->alive[*transition])
                hg_bit_set_add(positions, probes->position[*transition]);
        forbidden[i] = positions;
    }
    return forbidden;
}

static void probe_block(const Prober *prober, size_t block)
{
    HgIndex storage[LANES];
    HgIndices failed = {.at = storage};
    const HgIndices alive = prober->probes->transitions;
    const HgIndexView lanes = {alive.at + block * LANES, MIN(alive.count - block * LANES, LANES)};
    find_concurrent_places(prober, lanes);
    propagate_marks(prober, lanes, true);
    HG_EACH (transition, alive)
        prober->forwards[*transition] = prober->branch->alive[*transition] ? prober->fires[*transition] : 0;
    propagate_marks(prober, lanes, false);
    for (size_t i = 0; i < alive.count; i++)
        prober->probes->compatible[i * prober->probes->words + block] = prober->fires[alive.at[i]] &=
            prober->forwards[alive.at[i]];
    uint64_t recurring_lanes = 0;
    for (size_t lane = 0; lane < lanes.count; lane++)
        recurring_lanes |= prober->fires[lanes.at[lane]] & (uint64_t)1 << lane;
    const uint64_t open = find_open_lanes(prober, block, recurring_lanes);
    for (size_t lane = 0; lane < lanes.count; lane++)
        if ((open >> lane & 1) == 0) {
            hg_branch_remove_transition(prober->branch, lanes.at[lane]);
            storage[failed.count++] = lanes.at[lane];
        }
    if (failed.count > 0) {
        hg_branch_log_number(prober->branch, HG_CASE_PROBE);
        hg_branch_log_indices(prober->branch, failed);
    }
}

bool hg_probe_transitions(HgSearchBranch *branch, HgArena *arena, HgProbes *probes)
{
    const HgIndices alive = hg_branch_list_alive(branch, arena);
    *probes = (HgProbes){0};
    if (branch->invariants->concurrency == NULL || alive.count > MAX_PROBED)
        return false;
    const size_t transitions = branch->net->transitions.count, places = branch->invariants->words * LANES;
    *probes = (HgProbes){alive, HG_NEW(arena, HgIndex, transitions), (alive.count + LANES - 1) / LANES, NULL};
    probes->compatible = HG_NEW(arena, uint64_t, alive.count * probes->words);
    for (HgIndex i = 0; i < alive.count; i++)
        probes->position[alive.at[i]] = i;
    const Prober prober = {.branch = branch,
                           .probes = probes,
                           .concurrent = HG_NEW(arena, uint64_t, places),
                           .marked = HG_NEW(arena, uint64_t, places),
                           .rows = HG_NEW(arena, uint64_t, places),
                           .fires = HG_NEW(arena, uint64_t, transitions),
                           .forwards = HG_NEW(arena, uint64_t, transitions),
                           .forbidden = list_forbidden(branch, arena, probes),
                           .possible = HG_NEW(arena, uint64_t, branch->condition->nodes.count),
                           .is_stale = HG_NEW(arena, bool, transitions)};
    const size_t before = branch->removed.count;
    for (size_t block = 0; block < probes->words; block++)
        probe_block(&prober, block);
    return branch->removed.count > before;
}
