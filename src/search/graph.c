#include "search/graph.h"

#include "util/bisect.h"

HgGraph *hg_graph_new(HgArena *arena, HgIndex mark_count)
{
    HgGraph *graph = HG_NEW(arena, HgGraph, 1);
    graph->arena = arena;
    graph->mark_count = mark_count;
    graph->mark_sets = hg_intern_new(arena, 0);
    graph->counters = hg_intern_new(arena, sizeof(HgCounter));
    hg_graph_add_marks(graph, NULL, 0);
    HG_RESERVE(arena, graph->edges, 1); /* so that there is an address to prefetch */
    return graph;
}

HgIndex hg_graph_add_marks(HgGraph *graph, const HgIndex *marks, size_t count)
{
    static const HgIndex no_marks = 0;
    return hg_intern(graph->mark_sets, count == 0 ? &no_marks : marks, count * sizeof *marks);
}

HgIndex hg_graph_add_counter(HgGraph *graph, HgCounter counter)
{
    const HgIndex index = hg_intern(graph->counters, &counter, sizeof counter);
    graph->counter_count = hg_intern_get_count(graph->counters);
    return index;
}

HgMarkSet hg_graph_get_marks(const HgGraph *graph, HgIndex set)
{
    return (HgMarkSet){hg_intern_get_key(graph->mark_sets, set),
                       hg_intern_get_key_size(graph->mark_sets, set) / sizeof(HgIndex)};
}

HgIndex hg_graph_find_source(const HgGraph *graph, HgIndex edge)
{
    HG_BISECT(node, 0, graph->nodes.count - 1, graph->nodes.at[node].edges_end <= edge);
    return (HgIndex)node;
}
