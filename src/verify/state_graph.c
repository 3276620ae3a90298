#include "verify/state_graph.h"

#include "engines/engine.h"
#include "search/bfs.h"
#include "ts/model_ts.h"

typedef struct {
    HgArena *arena;
    const HgRun *run;
    size_t max_node_count;
    HgStateGraph *graph;
    HgCodec *codec;
    HgIntern *records;   /* numbered as graph->nodes */
    HgIntern *edge_keys; /* numbered as graph->edges */
} GraphBuilder;

/* Returns the node of `record`, which is added if the limit allows; otherwise HG_NONE. */
static HgIndex intern_node(GraphBuilder *builder, const uint32_t *record)
{
    const HgModel *model = builder->codec->model;
    const size_t bytes = hg_codec_decode(builder->codec, record) * sizeof *record;
    if (builder->graph->nodes.count == builder->max_node_count)
        return hg_intern_find(builder->records, record, bytes);
    const HgIndex node = hg_intern(builder->records, record, bytes);
    if (node == builder->graph->nodes.count) {
        HgConfig *config = hg_config_new(builder->arena, model);
        hg_control_unpack(model, builder->codec->control, config->values);
        for (HgIndex channel = 0; channel < model->channels.count; channel++)
            hg_config_put(config, channel, builder->codec->contents[channel]);
        HG_PUSH(builder->arena, builder->graph->nodes, {.config = config});
    }
    return node;
}

/* An edge that is already there keeps its first move. */
static void add_edge(GraphBuilder *builder, HgStateGraphEdge edge)
{
    if (hg_intern(builder->edge_keys, &edge, offsetof(HgStateGraphEdge, move)) == builder->graph->edges.count)
        HG_PUSH(builder->arena, builder->graph->edges, edge);
}

static void add_run(GraphBuilder *builder, HgJob *job)
{
    HgRecords records = {0};
    HgWalk *walk = hg_walk_new(job->arena, builder->run);
    HgIndex previous = HG_NONE;
    do {
        records.words.count = records.entries.count = 0;
        hg_codec_encode_config(builder->codec, walk->config, &records);
        const HgIndex node = intern_node(builder, records.words.at);
        if (node == HG_NONE)
            return;
        builder->graph->nodes.at[node].is_on_run = true;
        builder->graph->nodes.at[node].is_initial |= previous == HG_NONE;
        builder->graph->marked_move_count = walk->taken;
        if (previous != HG_NONE)
            add_edge(builder,
                     (HgStateGraphEdge){
                         previous, node, {walk->step->rule, walk->step->partner}, (HgIndex)walk->taken - 1});
        previous = node;
    } while (hg_walk_advance(walk));
}

static void build_graph(HgJob *job, gpointer data)
{
    GraphBuilder *builder = data;
    builder->codec = hg_codec_new(job->arena, job->model);
    builder->records = hg_intern_new(job->arena, 0);
    builder->edge_keys = hg_intern_new(job->arena, offsetof(HgStateGraphEdge, move));
    if (builder->run != NULL)
        add_run(builder, job);

    /* Without a channel bound, bounds_total only makes every single loss an edge. */
    HgGraph *graph = hg_graph_new(job->arena, 0);
    HgBfs *search =
        hg_bfs_new(job->arena, (HgBfsOptions){.ts = hg_model_ts_new(job->arena, job->model,
                                                                    (HgModelTsOptions){.bounds_total = true}),
                                              .channel_bound = HG_NO_CHANNEL_BOUND,
                                              .graph = graph});
    while (hg_bfs_advance(search, builder->max_node_count))
        continue;
    HgIndices nodes = {0};
    for (HgIndex i = 0; i < search->queue.count; i++)
        HG_PUSH(job->arena, nodes, intern_node(builder, hg_bfs_get_node_record(search, i)));

    builder->graph->is_complete = hg_bfs_is_complete(search) && (search->flags & HG_STATE_TRUNCATED) == 0;
    for (HgIndex i = 0; i < graph->nodes.count; i++) {
        if (nodes.at[i] == HG_NONE)
            continue;
        HgStateGraphNode *node = &builder->graph->nodes.at[nodes.at[i]];
        node->is_initial |= i < graph->initial_count;
        node->is_complete = true;
        HG_EACH_EDGE (edge, graph, i) {
            const HgStep *step = hg_graph_get_label(graph, edge)->step;
            const HgIndex target = nodes.at[graph->edges.at[edge].target];
            node->is_complete &= target != HG_NONE;
            if (target != HG_NONE)
                add_edge(builder, (HgStateGraphEdge){nodes.at[i],
                                                     target,
                                                     {step != NULL ? step->rule : HG_NONE,
                                                      step != NULL ? step->partner : HG_NONE},
                                                     HG_NONE});
        }
    }
}

HgStop hg_build_state_graph(HgArena *arena, HgDecider *decider, const HgDecideOptions *options,
                            const HgRun *run, size_t max_node_count, HgStateGraph *graph)
{
    *graph = (HgStateGraph){0};
    return hg_decider_run(
        decider, options, build_graph,
        &(GraphBuilder){.arena = arena, .run = run, .max_node_count = max_node_count, .graph = graph});
}
