#include "engines/safety/forward.h"

#include "engines/safety/acceleration.h"

/* The cost of the pair domain grows with the square of the alphabet, and past this much work for each control
 * state, products may be the faster domain. */
enum { CONVERGENCE_RATIO = 8, MAX_CONVERGING_WORK = 256 };

/* The predecessor of a row, and the effect list of the step from it. */
typedef struct {
    HgIndex row, effects;
} Origin;

typedef struct {
    HgArena *arena, *result_arena;
    HgBudget *budget;
    HgInvariant *set;
    size_t channel_count; /* of a row */
    size_t max_rows_per_state, max_cycle_length, max_cycle_count;
    HgControlGraph *graph;
    HgEffects *effects;
    HgAccelerator *accelerator; /* NULL for pairs */
    HG_VECTOR(Origin) origins;  /* for each row */
    HG_VECTOR(HgCycleStep) cycle;
    HgIndices free_values;
    HG_VECTOR(bool) is_expanded;        /* for each row */
    HG_VECTOR(uint64_t) pending_states; /* a bit for each state that may have a row to expand */
    size_t cursor, max_cursor;          /* states; those past `max_cursor` are the frontier */
    HgIndex *source, *candidate;
    /* For each channel, the letters that apply_summarized_loops() has collected. */
    HgBitsBuilder *loop_letters;
    HgIndices outcomes, ends, choices;
} Forward;

static bool is_covered(Forward *forward, HgIndex state)
{
    HG_EACH_ROW (row, forward->set, state) {
        hg_budget_charge(forward->budget, 1);
        if (hg_effects_include_all(forward->effects, hg_row_get_values(forward->set, row),
                                   forward->candidate))
            return true;
    }
    return false;
}

/* Accelerates the cycles through `state` that end with the step `origin` of the candidate row. */
static void accelerate_cycles(Forward *forward, HgIndex state, Origin origin)
{
    const HgAbstractState *rows = forward->set->rows.at;
    HgIndex target = state;
    forward->cycle.count = 0;
    for (size_t cycle_count = 0; origin.row != HG_NONE && forward->cycle.count < forward->max_cycle_length &&
                                 cycle_count < forward->max_cycle_count;) {
        HG_PUSH(forward->arena, forward->cycle,
                (HgCycleStep){hg_effects_get_list(forward->effects, origin.effects), target});
        target = rows[origin.row].state;
        if (target == state) {
            hg_accelerate_cycle(forward->accelerator, forward->cycle.at, forward->cycle.count,
                                forward->candidate);
            cycle_count++;
        }
        origin = forward->origins.at[origin.row];
    }
}

/* Widening leaves a last star last, so the row stays closed under the sending loops. */
static void close_and_widen(Forward *forward, HgIndex state)
{
    hg_control_graph_apply_send_loops(forward->graph, state, forward->candidate);
    if (forward->set->domain->ops->widen == NULL)
        return;
    for (HgIndex channel = 0; channel < forward->channel_count; channel++) {
        const HgIndex widened = hg_effects_widen(forward->effects, channel, forward->candidate[channel]);
        forward->set->is_coarsened |= widened != forward->candidate[channel];
        forward->candidate[channel] = widened;
    }
}

/* Unlinks the rows of `state` that the candidate includes. Returns the number of the others. */
static size_t remove_subsumed_rows(Forward *forward, HgIndex state)
{
    HgInvariant *set = forward->set;
    size_t kept = 0;
    for (HgIndex *link = &set->first_row.at[state]; *link != HG_NONE;) {
        HgAbstractState *row = &set->rows.at[*link];
        hg_budget_charge(forward->budget, 1);
        if (hg_effects_include_all(forward->effects, forward->candidate, hg_row_get_values(set, *link))) {
            HG_PUSH(forward->arena, forward->free_values, row->values);
            row->values = HG_NONE;
            *link = row->next;
        } else {
            link = &row->next;
            kept++;
        }
    }
    return kept;
}

/* The row of `state` that is incomparable with the candidate on the fewest channels. */
static HgIndex find_nearest_row(Forward *forward, HgIndex state)
{
    HgIndex nearest = HG_NONE;
    size_t min_distance = SIZE_MAX;
    HG_EACH_ROW (row, forward->set, state) {
        const HgIndex *values = hg_row_get_values(forward->set, row);
        size_t distance = 0;
        for (size_t channel = 0; channel < forward->channel_count; channel++) {
            const bool is_included =
                hg_effects_include(forward->effects, values[channel], forward->candidate[channel]);
            const bool is_including =
                hg_effects_include(forward->effects, forward->candidate[channel], values[channel]);
            distance += is_included && is_including ? 0 : is_included || is_including ? 1 : 4;
        }
        if (distance < min_distance) {
            min_distance = distance;
            nearest = row;
        }
    }
    return nearest;
}

static void join_with_row(Forward *forward, HgIndex row)
{
    const HgIndex *values = hg_row_get_values(forward->set, row);
    for (HgIndex channel = 0; channel < forward->channel_count; channel++)
        forward->candidate[channel] =
            hg_effects_join(forward->effects, channel, values[channel], forward->candidate[channel]);
    forward->set->is_coarsened = true;
}

static void link_candidate(Forward *forward, HgIndex state, Origin origin)
{
    HgInvariant *set = forward->set;
    HgIndex values_index = 0;
    HG_ASSERT(state < set->first_row.count);
    if (forward->free_values.count > 0) {
        values_index = forward->free_values.at[--forward->free_values.count];
    } else if (forward->channel_count > 0) {
        values_index = (HgIndex)(set->values.count / forward->channel_count);
        HG_RESERVE(forward->result_arena, set->values, set->values.count + forward->channel_count);
        set->values.count += forward->channel_count;
    }
    const HgIndex row = (HgIndex)set->rows.count;
    HG_PUSH(forward->result_arena, set->rows,
            (HgAbstractState){state, set->first_row.at[state], values_index});
    HG_PUSH(forward->arena, forward->origins, origin);
    HG_PUSH(forward->arena, forward->is_expanded, false);
    set->first_row.at[state] = row;
    if (state / 64 == forward->pending_states.count)
        HG_PUSH(forward->arena, forward->pending_states, 0);
    forward->pending_states.at[state / 64] |= UINT64_C(1) << state % 64;
    memcpy(hg_row_get_values(set, row), forward->candidate, forward->channel_count * sizeof(HgIndex));
}

/* For the pair domain, with one row for each state: joins the candidate with `row`, and updates that in place
 * unless it is expanded already. */
static bool join_with_pending_row(Forward *forward, HgIndex row)
{
    join_with_row(forward, row);
    hg_control_graph_apply_send_loops(forward->graph, forward->set->rows.at[row].state, forward->candidate);
    if (forward->is_expanded.at[row])
        return false;
    memcpy(hg_row_get_values(forward->set, row), forward->candidate,
           forward->channel_count * sizeof(HgIndex));
    return true;
}

static void add_candidate(Forward *forward, HgIndex state, Origin origin)
{
    HgInvariant *set = forward->set;
    hg_budget_charge(forward->budget, 1 + (int64_t)forward->channel_count / 16);
    if (state == set->first_row.count)
        HG_PUSH(forward->result_arena, set->first_row, HG_NONE);
    if (is_covered(forward, state))
        return;
    const HgIndex first = set->first_row.at[state];
    if (first != HG_NONE && forward->accelerator == NULL && join_with_pending_row(forward, first))
        return;
    if (first != HG_NONE && forward->accelerator != NULL) {
        hg_control_graph_apply_send_loops(forward->graph, state, forward->candidate);
        accelerate_cycles(forward, state, origin);
    }
    close_and_widen(forward, state);
    const size_t other_count = remove_subsumed_rows(forward, state);
    for (size_t channel = 0; channel < forward->channel_count; channel++)
        set->work += (other_count + 1) *
                     (1 + set->domain->ops->get_hull(set->domain, forward->candidate[channel]).count);
    set->work++;
    if (other_count >= forward->max_rows_per_state) {
        join_with_row(forward, find_nearest_row(forward, state));
        close_and_widen(forward, state);
        remove_subsumed_rows(forward, state);
    }
    link_candidate(forward, state, origin);
}

/* `outcomes` holds a group for each of several channels, and `ends` says where each group ends. */
static void reset_choices(Forward *forward)
{
    for (size_t i = 0; i < forward->ends.count; i++)
        forward->choices.at[i] = i == 0 ? 0 : forward->ends.at[i - 1];
}

static bool advance_choices(Forward *forward)
{
    for (size_t i = 0; i < forward->ends.count; i++) {
        if (++forward->choices.at[i] < forward->ends.at[i])
            return true;
        forward->choices.at[i] = i == 0 ? 0 : forward->ends.at[i - 1];
    }
    return false;
}

/* False if the group is empty. */
static bool end_group(Forward *forward)
{
    const HgIndex start = forward->ends.count == 0 ? 0 : forward->ends.at[forward->ends.count - 1];
    forward->ends.at[forward->ends.count++] = (HgIndex)forward->outcomes.count;
    return forward->outcomes.count > start;
}

static void apply_edge(Forward *forward, HgIndex row, HgIndex state, size_t edge)
{
    const Origin origin = {row, forward->graph->edges.at[edge].effects};
    const HgEffectList effects = hg_effects_get_list(forward->effects, origin.effects);
    bool has_change = false;
    forward->outcomes.count = forward->ends.count = 0;
    HG_EACH (effect, effects) {
        hg_effects_compute_post(forward->effects, effect, forward->source[effect->channel],
                                &forward->outcomes);
        if (!end_group(forward))
            return;
        has_change |= forward->outcomes.at[forward->outcomes.count - 1] != forward->source[effect->channel];
    }
    const HgIndex target = hg_control_graph_follow_edge(forward->graph, state, edge);
    const HgIndex permutation = forward->graph->edges.at[edge].permutation;
    if (target == state && permutation == 0 && !has_change && forward->outcomes.count == effects.count)
        return;
    reset_choices(forward);
    do {
        memcpy(forward->candidate, forward->source, forward->channel_count * sizeof(HgIndex));
        for (size_t i = 0; i < effects.count; i++)
            forward->candidate[effects.at[i].channel] = forward->outcomes.at[forward->choices.at[i]];
        if (permutation != 0)
            hg_control_graph_permute_values(forward->graph, permutation, forward->candidate);
        add_candidate(forward, target, origin);
    } while (advance_choices(forward));
}

/* A state of the pair invariant has one row, which only grows. So an enabled self-loop stays enabled, its
 * receives remove nothing, and its sends on other channels can repeat any number of times. */
static inline bool is_summarized_loop(const Forward *forward, HgIndex state, const HgControlEdge *edge)
{
    if (edge->target != state || edge->permutation != 0 || forward->accelerator != NULL)
        return false;
    const HgEffectList effects = hg_effects_get_list(forward->effects, edge->effects);
    HG_EACH (effect, effects)
        if (effect->transfer->tests_empty ||
            (effect->transfer->receives.count > 0 && effect->transfer->sends.count > 0))
            return false;
    return true;
}

static void collect_sends(Forward *forward, HgEffectList effects)
{
    const HgDomain *domain = forward->set->domain;
    HG_EACH (effect, effects)
        if (!domain->ops->allows(domain, forward->source[effect->channel], effect->transfer->receives))
            return;
    HG_EACH (effect, effects) {
        hg_budget_charge(forward->budget, effect->transfer->sends.count / 8);
        HG_EACH (letter, effect->transfer->sends)
            hg_bits_add(forward->arena, &forward->loop_letters[effect->channel],
                        hg_block_make_singleton(*letter));
    }
}

/* Applies the summarised self-loops in one step, since separate steps would each intern an intermediate
 * value. */
static void apply_summarized_loops(Forward *forward, HgIndex row, HgIndex state, HgControlNode node)
{
    bool has_loop = false;
    for (uint32_t i = 0; i < node.edge_count; i++) {
        const HgControlEdge *edge = &forward->graph->edges.at[node.first_edge + i];
        if (is_summarized_loop(forward, state, edge)) {
            collect_sends(forward, hg_effects_get_list(forward->effects, edge->effects));
            has_loop = true;
        }
    }
    if (!has_loop)
        return;
    for (HgIndex channel = 0; channel < forward->channel_count; channel++) {
        const HgIndex letters = hg_bits_intern_set(&forward->set->domain->sets,
                                                   hg_bits_get_view(&forward->loop_letters[channel]));
        const HgIndex value = forward->source[channel];
        forward->candidate[channel] =
            letters == 0 ? value : hg_effects_repeat(forward->effects, channel, value, letters);
        forward->loop_letters[channel].count = 0;
    }
    add_candidate(forward, state, (Origin){row, HG_NONE});
}

static void expand_row(Forward *forward, HgIndex row)
{
    const HgIndex state = forward->set->rows.at[row].state;
    const HgControlNode node = forward->graph->nodes.at[state];
    HG_ASSERT(forward->set->rows.at[row].values != HG_NONE);
    memcpy(forward->source, hg_row_get_values(forward->set, row), forward->channel_count * sizeof(HgIndex));
    hg_budget_charge(forward->budget, 1 + node.edge_count / 4);
    if (forward->accelerator == NULL)
        apply_summarized_loops(forward, row, state, node);
    /* Stop if a successor has subsumed this row; that successor is expanded later. */
    for (uint32_t i = 0; i < node.edge_count && forward->set->rows.at[row].values != HG_NONE; i++)
        if (!is_summarized_loop(forward, state, &forward->graph->edges.at[node.first_edge + i]))
            apply_edge(forward, row, state, node.first_edge + i);
}

static void add_initial_contents(Forward *forward, HgIndex index)
{
    HgDomain *domain = forward->set->domain;
    const HgChannel *channel = &forward->set->model->channels.at[index];
    const HgTransfer fill = {.channel = index, .sends = channel->initial};
    const size_t first = forward->outcomes.count;
    domain->ops->post(domain, channel, HG_EMPTY_CONTENTS, &fill, &forward->outcomes);
    for (size_t i = first; channel->initial_open && i < forward->outcomes.count; i++) {
        const HgBlock token = hg_block_make_singleton(0);
        forward->outcomes.at[i] = hg_effects_repeat(forward->effects, index, forward->outcomes.at[i],
                                                    hg_bits_intern_set(&domain->sets, (HgBits){&token, 1}));
        forward->set->is_coarsened |= !hg_channel_is_unbounded(channel);
    }
    end_group(forward);
}

static void add_initial_rows(Forward *forward)
{
    const HgModel *model = forward->set->model;
    for (HgIndex channel = 0; channel < forward->channel_count; channel++)
        add_initial_contents(forward, channel);
    HgValue *values = HG_NEW(forward->arena, HgValue, model->slots.count);
    HgControl *control = HG_NEW(forward->arena, HgControl, model->control_words);
    hg_initial_get_first(model, values);
    do {
        hg_control_pack(model, values, control);
        HgIndex permutation;
        const HgIndex state = hg_control_graph_add_state(forward->graph, control, &permutation);
        reset_choices(forward);
        do {
            for (size_t channel = 0; channel < forward->channel_count; channel++)
                forward->candidate[channel] = forward->outcomes.at[forward->choices.at[channel]];
            if (permutation != 0)
                hg_control_graph_permute_values(forward->graph, permutation, forward->candidate);
            add_candidate(forward, state, (Origin){HG_NONE, HG_NONE});
        } while (advance_choices(forward));
    } while (hg_initial_advance(model, values));
}

static Forward create_search(HgJob *job, HgArena *result_arena, HgArena *arena, HgForwardOptions options)
{
    const HgModel *model = job->model;
    const uint32_t scale = options.level == 0 ? 0 : 1U << (options.level - 1);
    HgInvariant *set = HG_NEW(result_arena, HgInvariant, 1);
    set->model = model;
    set->domain = scale == 0 ? hg_pair_domain_new(result_arena)
                             : hg_product_domain_new(result_arena, scale, options.keeps_capacities);
    set->controls = hg_intern_new(result_arena, model->control_words * sizeof(HgControl));
    HG_RESERVE(result_arena, set->values, 1);
    Forward forward = {
        .arena = arena,
        .result_arena = result_arena,
        .budget = job->budget,
        .set = set,
        .channel_count = model->channels.count,
        .max_rows_per_state = MAX(1, (size_t)HG_TUNED(job->budget, forward_rows_per_state) * scale * scale),
        .max_cycle_length = (size_t)HG_TUNED(job->budget, forward_cycle_length) * scale,
        .max_cycle_count = HG_TUNED(job->budget, forward_cycle_count),
        .graph = hg_control_graph_new(arena, model, set->domain, set->controls, options.keeps_capacities),
        .loop_letters = HG_NEW(arena, HgBitsBuilder, model->channels.count),
        .source = HG_NEW(arena, HgIndex, model->channels.count),
        .candidate = HG_NEW(arena, HgIndex, model->channels.count)};
    forward.effects = forward.graph->effects;
    HG_ASSERT(options.group == NULL || options.level == 0);
    set->is_quotient = options.group != NULL;
    if (set->is_quotient)
        hg_control_graph_set_group(forward.graph, options.group);
    if (scale > 0)
        forward.accelerator = hg_accelerator_new(arena, forward.graph);
    HG_RESERVE(arena, forward.ends, forward.channel_count);
    HG_RESERVE(arena, forward.choices, forward.channel_count);
    return forward;
}

/* The oldest unexpanded row of the first state from the cursor on, or HG_NONE. */
static HgIndex find_row_from_cursor(Forward *forward)
{
    while (forward->cursor < forward->set->first_row.count) {
        uint64_t *word = &forward->pending_states.at[forward->cursor / 64];
        const uint64_t remaining_bits = *word >> forward->cursor % 64;
        hg_budget_charge(forward->budget, 1);
        if (remaining_bits == 0) {
            forward->cursor = (forward->cursor / 64 + 1) * 64;
            continue;
        }
        forward->cursor += (size_t)__builtin_ctzll(remaining_bits);
        HgIndex oldest = HG_NONE;
        HG_EACH_ROW (row, forward->set, forward->cursor)
            oldest = forward->is_expanded.at[row] ? oldest : row;
        if (oldest != HG_NONE)
            return oldest;
        *word &= ~(UINT64_C(1) << forward->cursor % 64);
    }
    return HG_NONE;
}

/* States are numbered breadth-first and swept in that order, so that each stabilises before its successors
 * are expanded. Changes along back edges wait for the next sweep. */
static HgIndex select_next_row(Forward *forward)
{
    const HgIndex row = find_row_from_cursor(forward);
    if (row != HG_NONE)
        return row;
    forward->cursor = 0;
    return find_row_from_cursor(forward);
}

const HgInvariant *hg_compute_forward_invariant(HgJob *job, HgArena *arena, HgForwardOptions options)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(job->arena);
    Forward forward = create_search(job, arena, scratch, options);
    HgInvariant *set = forward.set;
    const int64_t initial_work = job->budget->charged_work;
    add_initial_rows(&forward);
    for (HgIndex row; (row = select_next_row(&forward)) != HG_NONE;) {
        forward.is_expanded.at[row] = true;
        if ((options.work_limit != 0 && set->work > options.work_limit) ||
            (options.target_check != NULL && hg_target_check_test_row(options.target_check, set, row)))
            return set;

        hg_job_set_progress(job, set->first_row.count, "control states");
        forward.max_cursor = MAX(forward.max_cursor, forward.cursor);
        /* Pairs stabilise within a few sweeps, but products may need many. */
        const size_t frontier = set->first_row.count - forward.max_cursor;
        const size_t work = (size_t)(job->budget->charged_work - initial_work);
        hg_job_set_converging(job, options.level == 0 && frontier * CONVERGENCE_RATIO < forward.max_cursor &&
                                       work < MAX_CONVERGING_WORK * set->first_row.count *
                                                  (1 + forward.channel_count / 8));
        expand_row(&forward, row);
    }
    set->is_closed = true;
    set->may_fault = forward.graph->has_faulty_step;
    return set;
}

static gconstpointer build_pairs(HgJob *job, HgArena *arena)
{
    return hg_compute_forward_invariant(job, arena, (HgForwardOptions){.level = 0});
}

static gconstpointer build_products(HgJob *job, HgArena *arena)
{
    return hg_compute_forward_invariant(job, arena, (HgForwardOptions){.level = 1});
}

const HgAnalysisKind hg_pair_invariant = {build_pairs};
const HgAnalysisKind hg_sre_invariant = {build_products};
