#include "engines/liveness/ranking_proof.h"

#include "engines/proof.h"

typedef struct {
    HgArena *arena;
    const HgProductSearch *search;
    const HgDecomposition *decomposition;
    HgViewTable views;
    HgVarintWriter nodes, parts;
} Writer;

static void write_nodes(Writer *writer, const uint32_t *depths)
{
    const HgProductSearch *search = writer->search;
    const HgModel *model = search->job->model;
    HgIndices channels = {0};
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        if (depths[channel] != 0)
            HG_PUSH(writer->arena, channels, channel);
    for (HgIndex node = 0; node < search->graph->nodes.count; node++) {
        const HgCodec *state = hg_product_search_decode_node(search, node);
        hg_varint_put(writer->arena, &writer->nodes,
                      hg_product_get_automaton_state(search->bfs->options.ts,
                                                     hg_bfs_get_node_record(search->bfs, node)));
        hg_put_control(writer->arena, &writer->nodes, model, state->control);
        HG_EACH (channel, channels) {
            const HgChannelPrefix prefix = hg_get_channel_prefix(state, depths, *channel);
            hg_varint_put(writer->arena, &writer->nodes,
                          hg_view_table_add(&writer->views, prefix.word, prefix.is_open));
        }
    }
}

static void write_number(Writer *writer, uint64_t number)
{
    hg_budget_charge(hg_arena_get_budget(writer->arena), 1);
    hg_varint_put(writer->arena, &writer->parts, number);
}

/* Only differences of potentials matter, so the minimum is written as 0. */
static void write_ranking(Writer *writer, const HgDecompositionNode *part)
{
    const HgDecomposition *decomposition = writer->decomposition;
    write_number(writer, part->weights.count);
    for (HgIndex i = part->weights.first; hg_span_has(part->weights, i); i++) {
        const HgCounter counter = *(const HgCounter *)hg_intern_get_key(writer->search->graph->counters,
                                                                        decomposition->weights.at[i].counter);
        write_number(writer, counter.channel);
        write_number(writer, counter.letter);
        write_number(writer, (uint64_t)decomposition->weights.at[i].weight);
    }
    write_number(writer, part->potentials.count > 0);
    int64_t min_potential = INT64_MAX;
    for (HgIndex i = part->potentials.first; hg_span_has(part->potentials, i); i++)
        min_potential = MIN(min_potential, decomposition->potentials.at[i]);
    for (HgIndex i = part->potentials.first; hg_span_has(part->potentials, i); i++)
        write_number(writer, (uint64_t)decomposition->potentials.at[i] - (uint64_t)min_potential);
}

static void write_part(Writer *writer, const HgDecompositionNode *part)
{
    write_number(writer, part->in_parent.first);
    write_number(writer, part->in_parent.count);
    write_number(writer, part->kind);
    if (part->kind == HG_DECOMPOSE_CHOOSE)
        write_number(writer, part->choice);
    if (part->kind == HG_DECOMPOSE_REJECTING || part->kind == HG_DECOMPOSE_CHOOSE)
        return;
    for (HgIndex i = part->nodes.first; hg_span_has(part->nodes, i); i++)
        write_number(writer, writer->decomposition->nodes.at[i]);
    if (part->kind == HG_DECOMPOSE_RANKING)
        write_ranking(writer, part);
    if (part->kind == HG_DECOMPOSE_FORBID)
        write_number(writer, part->signs.count);
    for (HgIndex i = part->signs.first; hg_span_has(part->signs, i); i++)
        write_number(writer, writer->decomposition->signs.at[i]);
    write_number(writer, part->child_count);
}

json_t *hg_write_ranking_proof(const HgProductSearch *search)
{
    HgArena *arena = hg_arena_new_child(search->arena);
    const HgModel *model = search->job->model;
    Writer writer = {arena, search, search->decomposition, .views = hg_view_table_new(arena)};
    uint32_t *depths = HG_NEW(arena, uint32_t, model->channels.count);
    for (size_t i = 0; i < model->channels.count; i++)
        if (model->channels.at[i].kind != HG_SYNC)
            depths[i] = search->options.depths != NULL ? search->options.depths[i] : HG_EXACT_DEPTH;
    write_nodes(&writer, depths);
    HG_EACH (part, search->decomposition->parts)
        write_part(&writer, part);

    json_t *proof = hg_proof_new(arena, "ranking");
    if (search->options.invariant != NULL)
        json_object_set_new(proof, "invariant", hg_invariant_to_json(arena, search->options.invariant));
    hg_reduction_set_write_proof(&search->options.reductions, arena, proof);
    hg_proof_set_indices(arena, proof, "depths", depths, model->channels.count);
    hg_proof_set_table(arena, proof, "views", &writer.views.table);
    hg_proof_set_table(arena, proof, "nodes", &writer.nodes);
    hg_proof_set_table(arena, proof, "parts", &writer.parts);
    json_incref(proof);
    hg_arena_free(arena);
    return proof;
}
