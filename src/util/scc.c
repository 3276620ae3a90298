#include "util/scc.h"

#include "util/tarjan.h"

typedef struct {
    const HgIndex *first, *targets;
    HgIndex *component, count;
} Graph;

static HgEdgeRange get_edges(gpointer data, HgIndex node)
{
    const Graph *graph = data;
    return (HgEdgeRange){graph->first[node], graph->first[node + 1]};
}

static HgIndex get_target(gpointer data, HgIndex edge)
{
    return ((const Graph *)data)->targets[edge];
}

static void number_component(gpointer data, const HgIndex *nodes, HgIndex count)
{
    Graph *graph = data;
    for (HgIndex i = 0; i < count; i++)
        graph->component[nodes[i]] = graph->count;
    graph->count++;
}

HgIndex hg_compute_sccs(HgArena *arena, HgIndex node_count, const HgIndex *first, const HgIndex *targets,
                        HgIndex *component)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgTarjan tarjan = hg_tarjan_new(scratch, node_count);
    Graph graph = {.first = first, .targets = targets};
    graph.component = component;
    for (HgIndex root = 0; root < node_count; root++)
        hg_tarjan_search(&tarjan, (HgTarjanCalls){get_edges, get_target, NULL, number_component}, &graph,
                         root);
    return graph.count;
}

HgEdgeGroups hg_group_edges_by_scc(HgArena *arena, const HgEdgeList *edges, HgIndex *scratch_numbers)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgIndices first = {0};
    for (HgIndex i = 0; i < edges->count; i++)
        if (i == 0 || edges->at[i].source != edges->at[i - 1].source) {
            scratch_numbers[edges->at[i].source] = (HgIndex)first.count;
            HG_PUSH(scratch, first, i);
        }
    /* One more node stands for all that have no outgoing edge. */
    const HgIndex sink = (HgIndex)first.count;
    HG_EXTEND(scratch, first, (size_t)sink + 1, (HgIndex)edges->count);
    HgIndex *targets = HG_NEW(scratch, HgIndex, edges->count),
            *components = HG_NEW(scratch, HgIndex, sink + 1);
    for (size_t i = 0; i < edges->count; i++)
        targets[i] = MIN(scratch_numbers[edges->at[i].target], sink);
    const HgIndex component_count = hg_compute_sccs(scratch, sink + 1, first.at, targets, components);
    HgIndices *members = HG_NEW(scratch, HgIndices, component_count);
    for (HgIndex node = 0; node < sink; node++) {
        scratch_numbers[edges->at[first.at[node]].source] = HG_NONE;
        for (HgIndex i = first.at[node]; i < first.at[node + 1]; i++)
            if (components[targets[i]] == components[node])
                HG_PUSH(arena, members[components[node]], i);
    }
    HgEdgeGroups groups = {0};
    for (HgIndex i = 0; i < component_count; i++)
        if (members[i].count > 0)
            HG_PUSH(arena, groups, members[i]);
    return groups;
}
