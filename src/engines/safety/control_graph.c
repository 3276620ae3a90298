#include "engines/safety/control_graph.h"

HgControlGraph *hg_control_graph_new(HgArena *arena, const HgModel *model, HgDomain *domain,
                                     HgIntern *controls, bool keeps_capacities)
{
    HgControlGraph *graph = HG_NEW(arena, HgControlGraph, 1);
    *graph = (HgControlGraph){.arena = arena,
                              .model = model,
                              .domain = domain,
                              .effects = hg_effects_new(arena, model, domain),
                              .controls = controls,
                              .keeps_capacities = keeps_capacities,
                              .stepper = hg_stepper_new(arena, model),
                              .loop_sets = hg_bits_table_new(arena),
                              .control = HG_NEW(arena, HgControl, model->control_words)};
    HG_PUSH(arena, graph->loop_spans, (HgSpan){0, 0});
    return graph;
}

static bool keeps_control(const HgStep *step, const HgControl *control)
{
    HG_EACH (patch, step->patches)
        if (((control[patch->word] & patch->keep) | patch->set) != control[patch->word])
            return false;
    return true;
}

/* Whether repeating the step yields exactly the star of its letters, on each channel independently. */
static bool is_send_loop(const HgControlGraph *graph, const HgStep *step)
{
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &graph->model->channels.at[transfer->channel];
        const bool is_unbounded = hg_channel_is_unbounded(channel);
        const bool is_repeatable = channel->kind == HG_LOSSY ? is_unbounded || !graph->keeps_capacities
                                                             : is_unbounded && step->transfers.count == 1 &&
                                                                   transfer->sends.count == 1;
        if (transfer->tests_empty || transfer->receives.count > 0 || !is_repeatable)
            return false;
    }
    return true;
}

static HgSpan split_by_channel(HgControlGraph *graph, HgBits sent)
{
    enum { CHANNEL_SHIFT = 32 - 6 };
    const HgIndex first = (HgIndex)graph->loops.count;
    for (size_t i = 0; i < sent.count;) {
        const uint64_t channel = sent.at[i].index >> CHANNEL_SHIFT;
        graph->letters.count = 0;
        for (; i < sent.count && sent.at[i].index >> CHANNEL_SHIFT == channel; i++)
            HG_PUSH(graph->arena, graph->letters,
                    (HgBlock){sent.at[i].index - (channel << CHANNEL_SHIFT), sent.at[i].mask});
        HG_PUSH(graph->arena, graph->loops,
                (HgSendLoop){(HgIndex)channel,
                             hg_bits_intern_set(&graph->domain->sets, hg_bits_get_view(&graph->letters))});
    }
    return (HgSpan){first, (HgIndex)graph->loops.count - first};
}

static void add_node(HgControlGraph *graph, const HgControl *control)
{
    const HgSteps steps = hg_stepper_list_steps(graph->stepper, control);
    const size_t first_edge = graph->edges.count;
    HG_RESERVE(graph->arena, graph->edges, first_edge + steps.count);
    graph->sent.count = 0;
    HG_EACH (each, steps) {
        const HgStep *step = *each;
        graph->has_faulty_step |= step->fault != NULL;
        if (step->fault != NULL)
            continue;
        const bool is_self_loop = keeps_control(step, control);
        if (!is_self_loop || !is_send_loop(graph, step)) {
            graph->edges.at[graph->edges.count++] =
                (HgControlEdge){step->id, hg_effects_intern_step(graph->effects, step),
                                is_self_loop ? (HgIndex)graph->nodes.count : HG_NONE, 0};
            continue;
        }
        HG_EACH (transfer, step->transfers)
            HG_EACH (letter, transfer->sends)
                hg_bits_add(graph->arena, &graph->sent,
                            hg_block_make_singleton((uint64_t)transfer->channel << 32 | *letter));
    }
    const HgIndex set = hg_bits_intern_set(&graph->loop_sets, hg_bits_get_view(&graph->sent));
    if (set == graph->loop_spans.count)
        HG_PUSH(graph->arena, graph->loop_spans, split_by_channel(graph, hg_bits_get_view(&graph->sent)));
    HG_PUSH(
        graph->arena, graph->nodes,
        (HgControlNode){first_edge, (uint32_t)(graph->edges.count - first_edge), graph->loop_spans.at[set]});
}

void hg_control_graph_set_group(HgControlGraph *graph, const HgPermutationGroup *group)
{
    HG_ASSERT(graph->nodes.count == 0 && !group->moves_letters);
    graph->group = group;
    graph->canonicalizer = hg_canonicalizer_new(graph->arena, group);
    graph->permutations = hg_intern_new(graph->arena, group->point_count);
    graph->values = HG_NEW(graph->arena, HgIndex, graph->model->channels.count);
    hg_intern(graph->permutations, group->identity, group->point_count);
}

void hg_control_graph_permute_values(HgControlGraph *graph, HgIndex permutation, HgIndex *values)
{
    const HgPoint *images = hg_intern_get_key(graph->permutations, permutation);
    memcpy(graph->values, values, graph->model->channels.count * sizeof *values);
    hg_group_permute_channel_array(graph->group, images, graph->values, values, sizeof *values);
}

HgIndex hg_control_graph_add_state(HgControlGraph *graph, HgControl *control, HgIndex *permutation)
{
    const HgPoint *images =
        graph->group != NULL ? hg_canonicalize_control(graph->canonicalizer, control, NULL) : NULL;
    *permutation = images != NULL ? hg_intern(graph->permutations, images, graph->group->point_count) : 0;
    const HgIndex state = hg_intern(graph->controls, control, graph->model->control_words * sizeof *control);
    if (state == graph->nodes.count)
        add_node(graph, control);
    return state;
}

HgIndex hg_control_graph_follow_edge(HgControlGraph *graph, HgIndex state, size_t edge)
{
    if (graph->edges.at[edge].target == HG_NONE) {
        const HgStep *step = hg_stepper_get_step(graph->stepper, graph->edges.at[edge].step);
        const HgControl *source = hg_intern_get_key(graph->controls, state);
        memcpy(graph->control, source, graph->model->control_words * sizeof *source);
        hg_step_patch(step, graph->control);
        HgIndex permutation;
        const HgIndex target = hg_control_graph_add_state(graph, graph->control, &permutation);
        graph->edges.at[edge].permutation = permutation;
        graph->edges.at[edge].target = target;
    }
    return graph->edges.at[edge].target;
}

void hg_control_graph_apply_send_loops(const HgControlGraph *graph, HgIndex state, HgIndex *values)
{
    const HgSpan span = graph->nodes.at[state].loops;
    for (HgIndex i = 0; i < span.count; i++) {
        const HgSendLoop loop = graph->loops.at[span.first + i];
        values[loop.channel] =
            hg_effects_repeat(graph->effects, loop.channel, values[loop.channel], loop.letters);
    }
}
