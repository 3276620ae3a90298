#include "checker/ranking/edges.h"

#include "checker/parallel_check.h"
#include "checker/safety/invariant_checker.h"
#include "property/outcomes.h"
#include "property/subqueries/subquery.h"

typedef struct {
    HgCheckContext *context;
    const HgModel *model;
    HgProofGraph *graph;
    HgNodes *nodes;
    const HgCheckedInvariant *invariant;
    HgMarkEvaluator *evaluator;
    HgIntern *label_numbers;
    bool tracks_outcomes;
    /* For a quotient */
    HgCanonicalizer *canonicalizer;
    HgIntern *permutations;
    bool ignores_contents;
    /* The current node */
    HgIndex node, state; /* `state` is its control state in the invariant */
    HgValue *values;
    HgProofView *views;         /* for each channel */
    HgPartialContents contents; /* only if the condition observes contents */
    HgTernary *atoms;
    /* The current edge */
    HgControl *control;
    HgIndices flipped, label_key;
    HG_VECTOR(HgFlow) flows;
    HG_VECTOR(HgLetter) before, after;
} GraphBuilder;

static bool is_word_allowed(const GraphBuilder *builder, HgIndex channel, HgWord word)
{
    return builder->invariant == NULL || word.count == 0 ||
           hg_checked_allows_word(builder->invariant, builder->state, channel, word);
}

static inline void count_flow(GraphBuilder *builder, HgIndex channel, HgWord word, int32_t change)
{
    if (builder->nodes->depths[channel] != HG_FULL_DEPTH)
        HG_EACH (letter, word)
            HG_PUSH(builder->context->arena, builder->flows, (HgFlow){channel, *letter, change});
}

/* The key is the number of flipped marks, plus 1 for a move; the permutation; the outcome; those marks; and
 * the flows. */
static HgIndex intern_label(GraphBuilder *builder, const HgStep *step, const HgPoint *permutation)
{
    enum { HEADER_LENGTH = 4 };
    const bool is_move = step != NULL;
    const HgRulePair outcome = hg_step_get_outcome(builder->model, builder->tracks_outcomes ? step : NULL);
    HgArena *arena = builder->context->arena;
    const size_t flipped = is_move ? builder->flipped.count : 0,
                 flow_bytes = builder->flows.count * sizeof(HgFlow);
    const size_t bytes = (HEADER_LENGTH + flipped) * sizeof(HgIndex) + flow_bytes;
    HG_RESERVE(arena, builder->label_key, bytes / sizeof(HgIndex));
    HgIndex *key = builder->label_key.at;
    key[0] = (HgIndex)flipped + is_move;
    key[1] = permutation != NULL
                 ? hg_intern(builder->permutations, permutation, builder->graph->symmetry->group->point_count)
                 : HG_NONE;
    key[2] = outcome.rule;
    key[3] = outcome.partner;
    for (size_t i = 0; i < flipped; i++)
        key[HEADER_LENGTH + i] = builder->flipped.at[i];
    if (flow_bytes > 0)
        memcpy(key + HEADER_LENGTH + flipped, builder->flows.at, flow_bytes);
    const HgIndex number = hg_intern(builder->label_numbers, key, bytes);
    if (number == builder->graph->label.count) {
        const HgIndex *kept =
            (const HgIndex *)hg_intern_get_key(builder->label_numbers, number) + HEADER_LENGTH;
        HG_PUSH(
            arena, builder->graph->label,
            (HgProofEdgeLabel){is_move,
                               {kept, flipped},
                               {(const HgFlow *)(kept + flipped), builder->flows.count},
                               permutation != NULL ? hg_intern_get_key(builder->permutations, key[1]) : NULL,
                               outcome});
    }
    return number;
}

/* The listed node for the draft, or HG_NONE. In a quotient that is the image of the draft under
 * `*permutation`. An invariant holds the image that the control state selects, so an edge that keeps it must
 * not permute. */
static HgIndex find_target(GraphBuilder *builder, bool is_silent, const HgPoint **permutation)
{
    HgNodes *nodes = builder->nodes;
    *permutation = NULL;
    if (builder->canonicalizer != NULL && !(is_silent && builder->ignores_contents))
        *permutation =
            hg_canonicalizer_find_permutation(builder->canonicalizer, nodes->draft,
                                              builder->ignores_contents ? NULL : hg_draft_list_words(nodes));
    return *permutation != NULL ? hg_draft_find_image(nodes, builder->graph->symmetry->group, *permutation)
                                : hg_draft_find(nodes);
}

/* Whether the invariant lacks the control state of the draft, or in a quotient its representative. */
static bool is_draft_excluded(GraphBuilder *builder)
{
    if (builder->invariant == NULL)
        return false;
    memcpy(builder->control, builder->nodes->draft, builder->model->control_words * sizeof(HgControl));
    if (builder->canonicalizer != NULL)
        hg_canonicalize_control(builder->canonicalizer, builder->control, NULL);
    return hg_checked_find_state(builder->invariant, builder->control) == HG_NONE;
}

/* Adds an edge to the draft node. `step` is NULL for a loss or a materialization. */
static void add_edge(GraphBuilder *builder, const HgStep *step)
{
    const HgNodes *nodes = builder->nodes;
    const HgPoint *permutation;
    const HgIndex target = find_target(builder, step == NULL, &permutation);
    hg_budget_charge(builder->context->budget, 4);
    if (target == HG_NONE && step != NULL)
        hg_reject(builder->context, "%s leads to a node that is not listed",
                  hg_describe_step(nodes, builder->node, step));
    if (target == HG_NONE)
        hg_reject(builder->context,
                  "a loss or a further message at node %u (%s) leads to a node that is not listed",
                  builder->node, hg_describe_control(nodes, nodes->draft));
    if (builder->graph->edges.count == HG_NONE)
        hg_reject(builder->context, "the proof has too many edges");
    HG_PUSH(builder->context->arena, builder->graph->edges,
            (HgProofEdge){target, intern_label(builder, step, permutation)});
}

static void add_silent_edge(GraphBuilder *builder, HgIndex channel, HgProofView view, HgWord lost)
{
    hg_draft_load(builder->nodes, builder->node);
    hg_draft_set_view(builder->nodes, channel, view);
    builder->flows.count = 0;
    count_flow(builder, channel, lost, -1);
    add_edge(builder, NULL);
}

/* `first` and `second` as one word, which lasts until the next call, and no longer than they do. */
static inline HgWord concatenate_words(GraphBuilder *builder, HgWord first, HgWord second)
{
    if (first.count == 0 || second.count == 0)
        return first.count > 0 ? first : second;
    builder->before.count = 0;
    HG_APPEND(builder->context->arena, builder->before, first);
    HG_APPEND(builder->context->arena, builder->before, second);
    return (HgWord){builder->before.at, (uint32_t)builder->before.count};
}

static HgWord get_suffix(HgWord word, uint32_t from)
{
    return from < word.count ? (HgWord){word.at + from, word.count - from} : (HgWord){0};
}

/* At full depth a loss can be delayed until the step that needs it, unless the condition observes
 * enabledness. */
static void add_losses(GraphBuilder *builder, HgIndex channel)
{
    const HgChannel *declaration = &builder->model->channels.at[channel];
    const HgProofView view = builder->views[channel];
    uint32_t losable = declaration->kind == HG_LOSSY ? view.word.count : 0;
    if (builder->nodes->depths[channel] == HG_FULL_DEPTH && !builder->graph->condition->observes_enabledness)
        losable = 0;
    else if (builder->nodes->depths[channel] == HG_FULL_DEPTH && !hg_channel_is_multiset(declaration) &&
             !builder->graph->condition->observes_contents)
        losable = MIN(losable, declaration->max_receive_length);
    for (uint32_t i = 0; i < losable; i++) {
        if (i > 0 && view.word.at[i] == view.word.at[i - 1])
            continue;
        const HgWord rest =
            concatenate_words(builder, (HgWord){view.word.at, i}, get_suffix(view.word, i + 1));
        add_silent_edge(builder, channel, (HgProofView){rest, view.open}, (HgWord){view.word.at + i, 1});
    }
}

/* Adds the silent edges that close an open view or extend it by one letter ("revelations" in the format).
 * Returns false if the view needs no extension. */
static bool add_materializations(GraphBuilder *builder, HgIndex channel)
{
    const HgProofView view = builder->views[channel];
    if (!view.open || view.word.count == builder->nodes->depths[channel] ||
        hg_channel_is_multiset(&builder->model->channels.at[channel]))
        return false;
    add_silent_edge(builder, channel, (HgProofView){view.word, false}, (HgWord){0});
    for (HgLetter letter = 0; letter < builder->model->letter_count; letter++) {
        const HgWord longer = concatenate_words(builder, view.word, (HgWord){&letter, 1});
        hg_budget_charge(builder->context->budget, 1 + longer.count / 32);
        if (is_word_allowed(builder, channel, longer))
            add_silent_edge(builder, channel, (HgProofView){longer, true}, (HgWord){0});
    }
    return true;
}

static HgTernary evaluate_enabledness(const HgChannel *channel, const HgTransfer *transfer, HgProofView view)
{
    if (hg_transfer_is_enabled(channel, transfer, view.word))
        return view.open && transfer->tests_empty ? HG_MAYBE : HG_TRUE;
    const bool may_continue = view.open && view.word.count < transfer->receives.count &&
                              hg_word_equal(view.word, (HgWord){transfer->receives.at, view.word.count});
    return may_continue ? HG_MAYBE : HG_FALSE;
}

/* Records the enabledness of `step` in the mark evaluator. Returns whether no run can end where it is a step.
 */
static bool record_enabledness(GraphBuilder *builder, const HgStep *step)
{
    HgTernary enabled = HG_TRUE, on_reliable = HG_TRUE;
    bool needs_lossy = false;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &builder->model->channels.at[transfer->channel];
        const HgTernary truth = evaluate_enabledness(channel, transfer, builder->views[transfer->channel]);
        enabled = MIN(enabled, truth);
        if (channel->kind == HG_LOSSY)
            needs_lossy |= transfer->receives.count > 0;
        else
            on_reliable = MIN(on_reliable, truth);
    }
    hg_marks_add_step(builder->evaluator, step, enabled, on_reliable);
    if (builder->graph->condition->observes_contents)
        return hg_step_extends_run(builder->model, step, &builder->contents, true);
    return !needs_lossy && on_reliable == HG_TRUE && !hg_step_is_optional(builder->model, step);
}

/* Returns the shortest prefix that the channel must have for `transfer` to be possible. */
static inline HgWord extend_word(GraphBuilder *builder, const HgTransfer *transfer)
{
    const HgProofView view = builder->views[transfer->channel];
    if (!view.open)
        return view.word;
    uint32_t visible_channels = view.word.count;
    if (builder->model->channels.at[transfer->channel].kind == HG_LOSSY) {
        visible_channels = 0;
        HG_EACH (letter, view.word)
            visible_channels += visible_channels < transfer->receives.count &&
                                *letter == transfer->receives.at[visible_channels];
    }
    return concatenate_words(builder, view.word, get_suffix(transfer->receives, visible_channels));
}

static bool is_possible(GraphBuilder *builder, const HgStep *step)
{
    HG_EACH (transfer, step->transfers) {
        const HgWord word = extend_word(builder, transfer);
        if (!hg_transfer_is_possible(&builder->model->channels.at[transfer->channel], transfer, word) ||
            !is_word_allowed(builder, transfer->channel, word))
            return false;
    }
    return true;
}

/* A send to an open view changes only its unknown suffix, unless the step tests the channel for emptiness. */
static void apply_transfer(GraphBuilder *builder, const HgTransfer *transfer)
{
    const HgIndex channel = transfer->channel;
    const bool open = builder->views[channel].open && !transfer->tests_empty;
    const HgWord before = extend_word(builder, transfer);
    HgTransfer seen = *transfer;
    if (open) {
        count_flow(builder, channel, transfer->sends, 1);
        seen.sends.count = 0;
    }
    HG_RESERVE(builder->context->arena, builder->after, (size_t)before.count + seen.sends.count + 1);
    const HgWord after =
        hg_transfer_apply(&builder->model->channels.at[channel], &seen, before, builder->after.at);
    count_flow(builder, channel, before, -1);
    count_flow(builder, channel, after, 1);
    hg_draft_set_view(builder->nodes, channel, (HgProofView){after, open});
}

static void read_atoms(GraphBuilder *builder, const HgStep *step)
{
    const HgExprs *atoms = &builder->graph->condition->automaton->atoms;
    for (size_t i = 0; i < atoms->count; i++)
        if (step == NULL || (atoms->at[i]->uses & HG_USES_EVENTS))
            builder->atoms[i] = hg_marks_evaluate_guard(builder->evaluator, atoms->at[i], step);
}

static void add_moves(GraphBuilder *builder, const HgControl *control, const HgStep *step,
                      const HgAutomatonState *state)
{
    HgNodes *nodes = builder->nodes;
    hg_draft_load(nodes, builder->node);
    hg_step_patch(step, nodes->draft);
    const bool keeps_state =
        builder->canonicalizer == NULL &&
        memcmp(nodes->draft, control, builder->model->control_words * sizeof *control) == 0;
    if (!keeps_state && is_draft_excluded(builder))
        return;
    builder->flows.count = builder->flipped.count = 0;
    HG_EACH (transfer, step->transfers)
        apply_transfer(builder, transfer);
    read_atoms(builder, step);
    hg_marks_list_flipped(builder->evaluator, step, &builder->flipped);
    const size_t of_step = builder->flipped.count;
    do {
        HG_EACH (edge, state->edges) {
            if (!hg_automaton_edge_may_read(edge, builder->atoms))
                continue;
            builder->flipped.count = of_step;
            HG_APPEND(builder->context->arena, builder->flipped, edge->marks);
            *nodes->draft_tag = edge->target;
            add_edge(builder, step);
        }
    } while (hg_draft_advance(nodes));
}

static void add_all_moves(GraphBuilder *builder)
{
    HgProofGraph *graph = builder->graph;
    const HgControl *control = hg_node_get_control(builder->nodes, builder->node);
    const HgAutomatonState *state =
        &graph->condition->automaton->states.at[hg_node_get_tag(builder->nodes, builder->node)];
    const HgSteps steps = hg_stepper_list_steps(builder->nodes->stepper, control);
    hg_control_unpack(builder->model, control, builder->values);
    for (HgIndex c = 0; graph->condition->observes_contents && c < builder->model->channels.count; c++) {
        const HgProofView view = builder->views[c];
        builder->contents.words[c] = view.word;
        builder->contents.is_open[c] = view.open;
    }
    hg_marks_begin_node(builder->evaluator, builder->values, &builder->contents);
    bool must_move = false;
    HG_EACH (step, steps)
        if ((*step)->fault == NULL)
            must_move |= record_enabledness(builder, *step);
    if (!must_move && hg_marks_evaluate_guard(builder->evaluator, state->stutter_condition, NULL) != HG_FALSE)
        hg_reject(builder->context, "a run that falsifies the claim may end at node %u (%s)", builder->node,
                  hg_describe_control(builder->nodes, control));
    graph->node_marks[builder->node] = hg_intern(graph->mark_sets, hg_marks_compute_base(builder->evaluator),
                                                 hg_count_mark_words(graph->condition) * sizeof(uint64_t));
    read_atoms(builder, NULL);
    HG_EACH (step, steps)
        if ((*step)->fault == NULL && is_possible(builder, *step))
            add_moves(builder, control, *step, state);
}

static void derive_node(GraphBuilder *builder)
{
    const HgNodes *nodes = builder->nodes;
    if (builder->invariant != NULL) {
        builder->state = hg_checked_find_state(builder->invariant, hg_node_get_control(nodes, builder->node));
        if (builder->state == HG_NONE)
            return;
    }
    HG_EACH (channel, nodes->visible_channels)
        builder->views[*channel] = hg_node_get_view(nodes, builder->node, *channel);
    HG_EACH (channel, nodes->visible_channels)
        add_losses(builder, *channel);
    HG_EACH (channel, nodes->visible_channels)
        if (add_materializations(builder, *channel))
            return;
    HG_EACH (channel, nodes->visible_channels)
        if (!is_word_allowed(builder, *channel, builder->views[*channel].word))
            return;
    add_all_moves(builder);
}

static HgNodes *read_nodes(HgCheckContext *context, const json_t *proof, const HgAutomaton *automaton)
{
    uint32_t *depths = HG_NEW(context->arena, uint32_t, context->model->channels.count);
    HgVarintReader table = hg_proof_open_table(context, proof, "depths");
    for (size_t i = 0; i < context->model->channels.count; i++)
        depths[i] = (uint32_t)hg_proof_read_next(context, &table, (uint64_t)HG_FULL_DEPTH + 1);
    HgNodes *nodes = hg_nodes_new(context, proof, depths);
    for (table = hg_proof_open_table(context, proof, "nodes"); hg_proof_has_next(&table);)
        hg_nodes_read(nodes, &table, (HgIndex)hg_proof_read_next(context, &table, automaton->states.count));
    return nodes;
}

static void check_initial_nodes(GraphBuilder *builder)
{
    hg_initial_get_first(builder->model, builder->values);
    do {
        hg_draft_load_initial(builder->nodes, builder->values);
        do {
            if (find_target(builder, false, &(const HgPoint *){NULL}) == HG_NONE)
                hg_reject(builder->context, "an initial node is not listed");
        } while (hg_draft_advance(builder->nodes));
    } while (hg_initial_advance(builder->model, builder->values));
}

/* Returns whether the permutation of a successor depends on its control state alone. */
static bool check_quotient(HgCheckContext *context, const HgProofGraph *graph, bool has_invariant)
{
    const HgPermutationGroup *group = graph->symmetry->group;
    const uint32_t *depths = graph->nodes->depths;
    bool ignores_contents = has_invariant;
    for (HgIndex channel = 0; channel < context->model->channels.count; channel++) {
        ignores_contents |=
            depths[channel] != HG_FULL_DEPTH && context->model->channels.at[channel].kind != HG_SYNC;
        if (depths[channel] != depths[group->channels[channel].least_member])
            hg_reject(context, "the symmetry permutes channels of different depths");
    }
    if (ignores_contents && group->moves_letters)
        hg_reject(context, "the symmetry of partial views must fix every letter");
    return ignores_contents;
}

/* Each shard numbers its own edges, labels and mark sets, in a copy of the graph. */
typedef struct {
    const json_t *proof;
    const HgProofGraph *graph;
    const HgCheckedInvariant *invariant;
    bool ignores_contents;
    HgProofGraph *shards;
    HgSpan *ranges;
} Derivation;

static void derive_shard(HgCheckContext *context, gpointer data, uint32_t shard, HgSpan range)
{
    const Derivation *derivation = data;
    HgArena *arena = context->arena;
    HgProofGraph graph = *derivation->graph;
    const HgCondition *condition = graph.condition;
    const HgPermutationGroup *group = graph.symmetry != NULL ? graph.symmetry->group : NULL;
    graph.mark_sets = hg_intern_new(arena, hg_count_mark_words(condition) * sizeof(uint64_t));
    GraphBuilder builder = {
        .context = context,
        .model = context->model,
        .graph = &graph,
        .nodes = shard == 0 ? graph.nodes : hg_nodes_new(context, derivation->proof, graph.nodes->depths),
        .invariant = derivation->invariant,
        .evaluator = hg_mark_evaluator_new(arena, context->model, condition),
        .label_numbers = hg_intern_new(arena, 0),
        .tracks_outcomes = hg_query_constrains_outcomes(context->query),
        .canonicalizer = group != NULL ? hg_canonicalizer_new(arena, group) : NULL,
        .permutations = group != NULL ? hg_intern_new(arena, group->point_count) : NULL,
        .ignores_contents = derivation->ignores_contents,
        .control = HG_NEW(arena, HgControl, context->model->control_words),
        .values = HG_NEW(arena, HgValue, context->model->slots.count),
        .views = HG_NEW(arena, HgProofView, context->model->channels.count),
        .contents = hg_partial_contents_new(arena, context->model),
        .atoms = HG_NEW(arena, HgTernary, condition->automaton->atoms.count)};
    for (HgIndex channel = 0; channel < context->model->channels.count; channel++)
        builder.views[channel].open = true; /* the view of an invisible channel */
    if (shard == 0)
        check_initial_nodes(&builder);
    else
        builder.nodes->listed = graph.nodes->listed;
    for (builder.node = range.first; hg_span_has(range, builder.node); builder.node++) {
        derive_node(&builder);
        graph.first_edges[builder.node + 1] = (HgIndex)graph.edges.count;
    }
    derivation->shards[shard] = graph;
    derivation->ranges[shard] = range;
}

/* Appends the edges of `shard`, whose nodes are `range`, to `graph`. */
static void merge_shard(HgCheckContext *context, HgProofGraph *graph, const HgProofGraph *shard, HgSpan range)
{
    HgArena *arena = context->arena;
    if (graph->edges.count + shard->edges.count >= HG_NONE)
        hg_reject(context, "the proof has too many edges");
    hg_budget_charge(context->budget, (int64_t)(range.count + shard->edges.count) / 16);
    HgIndices mark_sets = {0};
    for (HgIndex set = 0; set < hg_intern_get_count(shard->mark_sets); set++)
        HG_PUSH(arena, mark_sets,
                hg_intern(graph->mark_sets, hg_intern_get_key(shard->mark_sets, set),
                          hg_intern_get_key_size(shard->mark_sets, set)));
    for (HgIndex node = range.first; hg_span_has(range, node); node++) {
        graph->first_edges[node + 1] += (HgIndex)graph->edges.count;
        /* A node without moves has the number 0, which is never read. */
        graph->node_marks[node] = mark_sets.count > 0 ? mark_sets.at[graph->node_marks[node]] : 0;
    }
    HG_RESERVE(arena, graph->edges, graph->edges.count + shard->edges.count);
    HG_EACH (edge, shard->edges)
        HG_PUSH(arena, graph->edges, {edge->target, (HgIndex)graph->label.count + edge->label});
    HG_APPEND(arena, graph->label, shard->label);
}

const HgProofGraph *hg_derive_edges(HgCheckContext *context, const json_t *proof)
{
    HgArena *arena = context->arena;
    HgProofGraph graph = {.condition = hg_condition_new(arena, context->query)};
    graph.nodes = read_nodes(context, proof, graph.condition->automaton);
    graph.node_count = hg_intern_get_count(graph.nodes->listed);
    graph.first_edges = HG_NEW(arena, HgIndex, (size_t)graph.node_count + 1);
    graph.node_marks = HG_NEW(arena, HgIndex, graph.node_count);
    graph.symmetry = hg_check_symmetry(context, proof, graph.condition, false);
    const uint32_t shard_count = hg_count_shards(context, graph.node_count);
    Derivation derivation = {.proof = proof,
                             .graph = &graph,
                             .shards = HG_NEW(arena, HgProofGraph, shard_count),
                             .ranges = HG_NEW(arena, HgSpan, shard_count)};
    if (json_object_get(proof, "invariant") != NULL)
        derivation.invariant = hg_check_quotient_invariant(
            context, proof, graph.symmetry != NULL ? graph.symmetry->group : NULL);
    derivation.ignores_contents =
        graph.symmetry != NULL && check_quotient(context, &graph, derivation.invariant != NULL);
    hg_check_in_parallel(context, graph.node_count, derive_shard, &derivation);
    for (uint32_t shard = 1; shard < shard_count; shard++)
        merge_shard(context, derivation.shards, &derivation.shards[shard], derivation.ranges[shard]);
    return derivation.shards;
}
