#include "layout/cycles.h"

#include "util/intern.h"
#include "util/reachability.h"
#include "util/scc.h"

/* Nodes are the channels, then the components, then a hub for each range of channels and direction. */
struct HgCycles {
    HgArena *arena;
    HgIndex channels, hubs, nodes; /* where each kind ends, begins, ends */
    HgEdgeList edges;
    const HgAdjacency *successors;
    bool *on_cycle;
};

static void add_edge(HgCycles *graph, HgIndex writer, HgIndex written, bool reversed)
{
    hg_budget_charge(hg_arena_get_budget(graph->arena), 1);
    HG_PUSH(graph->arena, graph->edges,
            reversed ? (HgNodePair){written, writer} : (HgNodePair){writer, written});
}

static void add_arrows(HgCycles *graph, const HgLayout *layout, HgChannelFilter usable, bool reads)
{
    HgIntern *ranges = hg_intern_new(graph->arena, sizeof(HgSpan));
    const HgIndex first_hub = graph->nodes;
    HG_EACH (arrows, *(reads ? &layout->reads : &layout->writes)) {
        HgIndex node = graph->channels + arrows->component;
        if (arrows->channels.count > 1) {
            const HgIndex hub = first_hub + hg_intern(ranges, &arrows->channels, sizeof(HgSpan));
            add_edge(graph, node, hub, reads);
            if (hub < graph->nodes)
                continue;
            node = graph->nodes++;
        }
        for (HgIndex channel = arrows->channels.first; hg_span_has(arrows->channels, channel); channel++)
            if (usable(&layout->channels.at[channel]))
                add_edge(graph, node, channel, reads);
    }
}

/* No edge joins a node to itself, so the cycles are in the components with several nodes. */
static void mark_cycles(HgCycles *graph)
{
    HgIndex *component = HG_NEW(graph->arena, HgIndex, graph->nodes);
    const HgIndex count = hg_compute_sccs(graph->arena, graph->nodes, graph->successors->offsets,
                                          graph->successors->neighbors, component);
    HgIndex *size = HG_NEW(graph->arena, HgIndex, count);
    for (HgIndex node = 0; node < graph->nodes; node++)
        size[component[node]]++;
    graph->on_cycle = HG_NEW(graph->arena, bool, graph->channels);
    for (HgIndex channel = 0; channel < graph->channels; channel++)
        graph->on_cycle[channel] = size[component[channel]] > 1;
}

const HgCycles *hg_cycles_new(HgArena *arena, const HgLayout *layout, HgChannelFilter usable)
{
    HgCycles *graph = HG_NEW(arena, HgCycles, 1);
    graph->arena = arena;
    graph->channels = layout->channels.count;
    graph->nodes = graph->hubs = graph->channels + layout->components.count;
    add_arrows(graph, layout, usable, false);
    add_arrows(graph, layout, usable, true);
    graph->successors = hg_adjacency_new(arena, graph->nodes, &graph->edges, HG_FORWARD);
    mark_cycles(graph);
    return graph;
}

bool hg_cycles_contain(const HgCycles *cycles, HgIndex channel)
{
    return cycles->on_cycle[channel];
}

typedef struct {
    HgIndex *parent, *queue;
    HgIndex queue_length;
} CycleSearch;

/* A hub is passed through at once, so that it adds nothing to a path's length. No hub leads to a hub. */
static void enqueue_successors(const HgCycles *graph, CycleSearch *search, HgIndex node, HgIndex parent)
{
    for (HgIndex edge = graph->successors->offsets[node]; edge < graph->successors->offsets[node + 1];
         edge++) {
        const HgIndex next = graph->successors->neighbors[edge];
        if (search->parent[next] != HG_NONE)
            continue;
        search->parent[next] = parent;
        if (next >= graph->hubs)
            enqueue_successors(graph, search, next, parent);
        else
            search->queue[search->queue_length++] = next;
    }
}

HgIndices hg_cycles_find_shortest(HgArena *arena, const HgCycles *cycles, HgIndex channel)
{
    CycleSearch search = {hg_indices_new_unset(cycles->arena, cycles->nodes),
                          HG_NEW(cycles->arena, HgIndex, cycles->nodes + 1), 1};

    search.queue[0] = channel;
    for (HgIndex head = 0; search.parent[channel] == HG_NONE; head++)
        enqueue_successors(cycles, &search, search.queue[head], search.queue[head]);

    HgIndices cycle = {.count = 1};
    for (HgIndex node = search.parent[channel]; node != channel; node = search.parent[node])
        cycle.count++;
    cycle.at = HG_NEW(arena, HgIndex, cycle.count);
    HgIndex node = channel;
    for (size_t i = cycle.count; i-- > 0;) {
        node = search.parent[node];
        cycle.at[i] = node < cycles->channels ? node : node - cycles->channels;
    }
    return cycle;
}
