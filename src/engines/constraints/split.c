#include "engines/constraints/split.h"

typedef struct {
    const HgSearchBranch *branch;
    const HgProbes *probes;
    HgArena *arena;
    uint64_t *unvisited;
    HgIndices members, best;
    size_t min_count;
} SplitSelector;

/* Moves the unseen positions that are compatible with `position` to `members`. */
static void take_compatible(SplitSelector *selector, HgIndex position)
{
    const uint64_t *compatible = hg_probes_get_compatible(selector->probes, position);
    hg_budget_charge(selector->branch->job->budget, 1 + (int64_t)selector->probes->words / 32);
    for (size_t i = 0; i < selector->probes->words; i++) {
        for (uint64_t added = compatible[i] & selector->unvisited[i]; added != 0; added &= added - 1)
            HG_PUSH(selector->arena, selector->members, (HgIndex)(i * 64) + (HgIndex)__builtin_ctzll(added));
        selector->unvisited[i] &= ~compatible[i];
    }
}

static void partition_required_set(SplitSelector *selector, HgIndices set)
{
    HG_EACH (transition, set)
        if (selector->branch->alive[*transition])
            hg_bit_set_add(selector->unvisited, selector->probes->position[*transition]);
    size_t part_count = 0, first_size = 0;
    selector->members.count = 0;
    HG_EACH (transition, set) {
        const HgIndex position = selector->probes->position[*transition];
        if (!selector->branch->alive[*transition] || !hg_bit_set_has(selector->unvisited, position))
            continue;
        /* It is compatible with itself, or the probe would have removed it. */
        size_t next = selector->members.count;
        for (take_compatible(selector, position); next < selector->members.count; next++)
            take_compatible(selector, selector->members.at[next]);
        first_size = part_count++ == 0 ? selector->members.count : first_size;
    }
    if (part_count < 2 || part_count >= selector->min_count)
        return;
    selector->min_count = part_count;
    selector->best.count = 0;
    for (size_t i = 0; i < first_size; i++)
        HG_PUSH(selector->arena, selector->best, selector->probes->transitions.at[selector->members.at[i]]);
}

HgIndices hg_split_choose_partition(const HgSearchBranch *branch, const HgProbes *probes, HgArena *arena)
{
    if (probes->transitions.count == 0)
        return (HgIndices){0};
    SplitSelector selector = {branch, probes, arena, HG_NEW(arena, uint64_t, probes->words),
                              .min_count = SIZE_MAX};
    const HgTail tail = hg_branch_get_tail(branch, arena);
    HG_EACH (required_set, tail.required)
        partition_required_set(&selector, *required_set);
    return selector.best;
}

HgIndices hg_split_choose_conflict(const HgProbes *probes, HgArena *arena)
{
    const uint64_t *smallest_set = NULL;
    size_t min_count = probes->transitions.count;
    for (HgIndex i = 0; i < probes->transitions.count; i++) {
        size_t compatible = 0;
        for (size_t j = 0; j < probes->words; j++)
            compatible += (size_t)__builtin_popcountll(hg_probes_get_compatible(probes, i)[j]);
        smallest_set = compatible < min_count ? hg_probes_get_compatible(probes, i) : smallest_set;
        min_count = MIN(min_count, compatible);
    }
    HgIndices chosen = {0};
    for (HgIndex i = 0; i < probes->transitions.count && smallest_set != NULL; i++)
        if (memcmp(hg_probes_get_compatible(probes, i), smallest_set, probes->words * sizeof *smallest_set) ==
            0)
            HG_PUSH(arena, chosen, probes->transitions.at[i]);
    return chosen;
}

HgIndex hg_split_choose_leaf(const HgSearchBranch *branch)
{
    HgIndex index = (HgIndex)branch->condition->nodes.count - 1;
    if (branch->satisfied[index])
        return HG_NONE;
    /* A node that is possible and not met is a NONE node, or has such a child. */
    while (branch->condition->nodes.at[index].kind != HG_RECURS_NONE) {
        const HgIndex *child = branch->condition->nodes.at[index].members.at;
        while (branch->satisfied[*child] || !branch->possible[*child])
            child++;
        index = *child;
    }
    return index;
}
