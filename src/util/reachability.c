#include "util/reachability.h"

HgAdjacency *hg_adjacency_new(HgArena *arena, HgIndex node_count, const HgEdgeList *edges,
                              HgDirection direction)
{
    if (edges->count >= HG_NONE)
        hg_budget_fail_allocation(hg_arena_get_budget(arena));
    const HgAdjacency adjacency = {hg_arena_get_budget(arena), node_count,
                                   HG_NEW(arena, HgIndex, (size_t)node_count + 2),
                                   HG_NEW(arena, HgIndex, edges->count), HG_NEW(arena, HgIndex, node_count)};
    const bool is_forward = direction == HG_FORWARD;
    hg_budget_charge(adjacency.budget, (int64_t)edges->count / 4);
    HG_EACH (edge, *edges)
        adjacency.offsets[(is_forward ? edge->source : edge->target) + 2]++;
    for (HgIndex node = 0; node < node_count; node++)
        adjacency.offsets[node + 2] += adjacency.offsets[node + 1];
    HG_EACH (edge, *edges)
        adjacency.neighbors[adjacency.offsets[(is_forward ? edge->source : edge->target) + 1]++] =
            is_forward ? edge->target : edge->source;
    return HG_COPY(arena, HgAdjacency, &adjacency, 1);
}

HgNeighbors hg_adjacency_get_neighbors(const HgAdjacency *adjacency, HgIndex node)
{
    const HgIndex *offset = adjacency->offsets + node;
    return (HgNeighbors){adjacency->neighbors + offset[0], offset[1] - offset[0]};
}

void hg_adjacency_count_down(HgAdjacency *adjacency, HgIndex start, uint32_t *counts)
{
    if (counts[start] == 0)
        return;
    counts[start] = 0;
    adjacency->stack[0] = start;
    for (size_t depth = 1; depth > 0;) {
        const HgNeighbors neighbors = hg_adjacency_get_neighbors(adjacency, adjacency->stack[--depth]);
        hg_budget_charge(adjacency->budget, 1);
        HG_EACH (neighbor, neighbors)
            if (counts[*neighbor] > 0 && --counts[*neighbor] == 0)
                adjacency->stack[depth++] = *neighbor;
    }
}

void hg_adjacency_mark(HgAdjacency *adjacency, HgIndex start, bool *marks)
{
    if (marks[start])
        return;
    marks[start] = true;
    adjacency->stack[0] = start;
    for (size_t depth = 1; depth > 0;) {
        const HgIndex node = adjacency->stack[--depth];
        hg_budget_charge(adjacency->budget, 1);
        for (size_t i = adjacency->offsets[node]; i < adjacency->offsets[node + 1]; i++) {
            const HgIndex neighbor = adjacency->neighbors[i];
            if (!marks[neighbor])
                adjacency->stack[depth++] = neighbor;
            marks[neighbor] = true;
        }
    }
}

bool *hg_adjacency_close(HgArena *arena, HgAdjacency *adjacency, const bool *starts)
{
    bool *marks = HG_NEW(arena, bool, adjacency->node_count);
    for (HgIndex node = 0; node < adjacency->node_count; node++)
        if (starts[node])
            hg_adjacency_mark(adjacency, node, marks);
    return marks;
}
