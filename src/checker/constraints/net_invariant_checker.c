#include "checker/constraints/net_invariant_checker.h"

#include "util/bit_set.h"
#include "util/rational.h"

static const uint64_t *get_exclusive_places(const HgNetInvariant *invariant, HgIndex place)
{
    return invariant->exclusive + place * invariant->words;
}

static void read_exclusive(HgNetInvariant *invariant, const json_t *proof)
{
    HgCheckContext *context = invariant->context;
    const size_t places = invariant->net->places.count;
    HgVarintReader table = hg_proof_open_table(context, proof, "exclusive");
    if ((size_t)(table.end - table.next) < places * invariant->words)
        hg_reject(context, "the table of exclusive places is truncated");
    invariant->exclusive = HG_NEW(context->arena, uint64_t, places * invariant->words);
    for (size_t i = 0; i < places * invariant->words; i++)
        if (!hg_varint_get(&table, &invariant->exclusive[i]))
            hg_reject(context, "the table of exclusive places is truncated");
    for (HgIndex place = 0; place < places; place++) {
        hg_budget_charge(context->budget, 1 + (int64_t)places / 16);
        for (HgIndex other = 0; other < places; other++)
            if (hg_bit_set_has(get_exclusive_places(invariant, place), other) &&
                !hg_bit_set_has(get_exclusive_places(invariant, other), place))
                hg_reject(context, "the table of exclusive places is not symmetric");
    }
}

static bool has_exclusive_pair(const HgNetInvariant *invariant, HgNetArcs marking)
{
    for (uint32_t i = 0; i < marking.count && invariant->exclusive != NULL; i++) {
        hg_budget_charge(invariant->context->budget, 1 + i / 16);
        for (uint32_t j = 0; j < i + (marking.at[i].tokens > 1); j++)
            if (hg_bit_set_has(get_exclusive_places(invariant, marking.at[i].place), marking.at[j].place))
                return true;
    }
    return false;
}

bool hg_net_invariant_excludes(const HgNetInvariant *invariant, HgNetArcs marking)
{
    HG_EACH (arc, marking)
        if (!hg_bit_set_has(invariant->markable, arc->place))
            return true;
    return has_exclusive_pair(invariant, marking);
}

uint64_t hg_get_concurrent_places(const HgNetInvariant *invariant, HgNetArcs marking, size_t word)
{
    uint64_t concurrent = invariant->markable[word];
    for (uint32_t i = 0; i < marking.count && invariant->exclusive != NULL; i++)
        concurrent &= ~get_exclusive_places(invariant, marking.at[i].place)[word];
    return concurrent;
}

static void update_liveness(HgNetInvariant *invariant, HgIndex transition)
{
    if ((invariant->live[transition] =
             !has_exclusive_pair(invariant, invariant->net->transitions.at[transition].takes)))
        HG_PUSH(invariant->context->arena, invariant->firing_order, transition);
}

static void add_markable_places(HgNetInvariant *invariant, HgNetArcs marking, uint32_t *marked_inputs)
{
    HG_EACH (arc, marking) {
        hg_budget_charge(invariant->context->budget, 1);
        if (hg_bit_set_has(invariant->markable, arc->place))
            continue;
        hg_bit_set_add(invariant->markable, arc->place);
        HG_EACH (consumer, invariant->net->postset[arc->place])
            if (++marked_inputs[*consumer] == invariant->net->transitions.at[*consumer].takes.count)
                update_liveness(invariant, *consumer);
    }
}

static void check_firing_keeps_exclusion(const HgNetInvariant *invariant, HgIndex index)
{
    const HgTransition *transition = &invariant->net->transitions.at[index];
    bool is_violated = has_exclusive_pair(invariant, transition->gives);
    hg_budget_charge(invariant->context->budget, (int64_t)invariant->words);
    for (size_t word = 0; word < invariant->words; word++) {
        const uint64_t concurrent = hg_get_concurrent_places(invariant, transition->takes, word);
        is_violated =
            is_violated || (concurrent & ~hg_get_concurrent_places(invariant, transition->gives, word)) != 0;
    }
    if (is_violated)
        hg_reject(invariant->context, "transition %u can mark two places that the proof lists as exclusive",
                  index);
}

HgNetInvariant *hg_check_net_invariant(HgCheckContext *context, const HgNet *net, const json_t *proof)
{
    HgArena *arena = context->arena;
    HgNetInvariant *invariant = HG_NEW(arena, HgNetInvariant, 1);
    *invariant = (HgNetInvariant){.context = context,
                                  .net = net,
                                  .live = HG_NEW(arena, bool, net->transitions.count),
                                  .words = (net->places.count + 63) / 64,
                                  .is_in_trap = HG_NEW(arena, bool, net->places.count),
                                  .sum = hg_integer_new(arena),
                                  .factor = hg_integer_new(arena)};
    invariant->markable = HG_NEW(arena, uint64_t, invariant->words);
    if (json_object_get(proof, "exclusive") != NULL)
        read_exclusive(invariant, proof);
    HgArcVector start = {0};
    for (HgIndex i = 0; i < net->places.count; i++)
        if (net->places.at[i].open || net->places.at[i].initial > 0)
            HG_PUSH(arena, start,
                    (HgNetArc){i, net->places.at[i].open ? UINT32_MAX : net->places.at[i].initial});
    const HgNetArcs initial = {start.at, (uint32_t)start.count};
    if (has_exclusive_pair(invariant, initial))
        hg_reject(context, "the initial marking has two places that the proof lists as exclusive");
    uint32_t *marked_inputs = HG_NEW(arena, uint32_t, net->transitions.count);
    for (HgIndex i = 0; i < net->transitions.count; i++)
        if (net->transitions.at[i].takes.count == 0)
            update_liveness(invariant, i);
    add_markable_places(invariant, initial, marked_inputs);
    for (size_t i = 0; i < invariant->firing_order.count; i++)
        add_markable_places(invariant, net->transitions.at[invariant->firing_order.at[i]].gives,
                            marked_inputs);
    for (size_t i = 0; i < invariant->firing_order.count && invariant->exclusive != NULL; i++)
        check_firing_keeps_exclusion(invariant, invariant->firing_order.at[i]);
    return invariant;
}

static HgIndices allocate_list(HgCheckContext *context, HgVarintReader *table, size_t limit)
{
    const size_t count = hg_proof_read_next(context, table, limit + 1);
    return (HgIndices){hg_block_new(context->arena, count, sizeof(HgIndex)), count, count};
}

HgIndices hg_proof_read_indices(HgCheckContext *context, HgVarintReader *table, size_t limit)
{
    HgIndices indices = allocate_list(context, table, limit);
    HG_EACH (index, indices)
        *index = (HgIndex)hg_proof_read_next(context, table, limit);
    hg_budget_charge(context->budget, 1 + (int64_t)indices.count);
    hg_indices_normalize(&indices);
    return indices;
}

HgIndices hg_proof_read_weights(const HgNetInvariant *invariant, HgVarintReader *table, uint64_t *weights)
{
    HgCheckContext *context = invariant->context;
    const size_t limit = invariant->net->places.count;
    HgIndices places = allocate_list(context, table, limit);
    HG_EACH (place, places) {
        *place = (HgIndex)hg_proof_read_next(context, table, limit);
        weights[*place] = hg_proof_read_next(context, table, UINT64_MAX);
    }
    hg_indices_normalize(&places);
    return places;
}

static void set_factor(const HgNetInvariant *invariant, uint64_t value)
{
    mpz_import(invariant->factor, 1, 1, sizeof value, 0, 0, &value);
}

static void add_weight(const HgNetInvariant *invariant, mpz_ptr sum, const uint64_t *weights,
                       HgNetArcs marking)
{
    hg_budget_charge(invariant->context->budget, 1 + marking.count / 4);
    HG_EACH (arc, marking)
        if (weights[arc->place] != 0) {
            set_factor(invariant, weights[arc->place]);
            mpz_addmul_ui(sum, invariant->factor, arc->tokens);
        }
}

int hg_compute_effect_sign(const HgNetInvariant *invariant, const uint64_t *weights, HgIndex transition)
{
    mpz_set_ui(invariant->sum, 0);
    add_weight(invariant, invariant->sum, weights, invariant->net->transitions.at[transition].takes);
    mpz_neg(invariant->sum, invariant->sum);
    add_weight(invariant, invariant->sum, weights, invariant->net->transitions.at[transition].gives);
    return mpz_sgn(invariant->sum);
}

void hg_check_trap(const HgNetInvariant *invariant, const bool *subnet, HgIndices places)
{
    HG_EACH (place, places)
        invariant->is_in_trap[*place] = true;
    HG_EACH (place, places)
        HG_EACH (consumer, invariant->net->postset[*place]) {
            bool is_refilled = false;
            hg_budget_charge(invariant->context->budget, 1);
            HG_EACH (arc, invariant->net->transitions.at[*consumer].gives)
                is_refilled = is_refilled || invariant->is_in_trap[arc->place];
            if (subnet[*consumer] && !is_refilled)
                hg_reject(invariant->context, "transition %u can empty a set that the proof lists as a trap",
                          *consumer);
        }
    HG_EACH (place, places)
        invariant->is_in_trap[*place] = false;
}

/* A marked trap holds at least one token, so its multiplier is subtracted from the limit and from the weight
 * of each of its places. */
static void subtract_trap(const HgNetInvariant *invariant, HgVarintReader *table, HgLinearBound *result)
{
    HgCheckContext *context = invariant->context;
    const uint64_t multiplier = hg_proof_read_next(context, table, UINT64_MAX);
    const bool is_late = hg_proof_read_next(context, table, 2) != 0;
    const HgIndices places = hg_proof_read_indices(context, table, invariant->net->places.count);
    bool is_marked = false;
    HG_EACH (place, places) {
        if (result->weights[*place] < multiplier)
            hg_reject(context, "the traps on place %u exceed its weight", *place);
        result->weights[*place] -= multiplier;
        is_marked = is_marked || invariant->net->places.at[*place].initial > 0;
    }
    set_factor(invariant, multiplier);
    mpz_sub(result->limit, result->limit, invariant->factor);
    if (is_late)
        HG_PUSH(context->arena, result->late_traps, places);
    else if (is_marked)
        hg_check_trap(invariant, invariant->live, places);
    else
        hg_reject(context, "a trap is empty at the start");
}

HgLinearBound hg_check_inequality(const HgNetInvariant *invariant, HgVarintReader *table)
{
    HgCheckContext *context = invariant->context;
    const HgNet *net = invariant->net;
    HgLinearBound result = {.weights = HG_NEW(context->arena, uint64_t, net->places.count),
                            .limit = hg_integer_new(context->arena)};
    const HgIndices places = hg_proof_read_weights(invariant, table, result.weights);
    HG_EACH (place, places) {
        if (net->places.at[*place].open)
            hg_reject(context, "place %u has a weight, but can start with any number of tokens", *place);
        add_weight(invariant, result.limit, result.weights,
                   (HgNetArcs){&(HgNetArc){*place, net->places.at[*place].initial}, 1});
        HG_EACH (producer, net->preset[*place])
            if (invariant->live[*producer] &&
                hg_compute_effect_sign(invariant, result.weights, *producer) > 0)
                hg_reject(context, "transition %u increases the weight of a marking", *producer);
    }
    for (uint64_t traps = hg_proof_read_next(context, table, UINT64_MAX); traps > 0; traps--)
        subtract_trap(invariant, table, &result);
    return result;
}

bool hg_linear_bound_excludes(const HgNetInvariant *invariant, const HgLinearBound *limit, HgNetArcs marking)
{
    mpz_set_ui(invariant->sum, 0);
    add_weight(invariant, invariant->sum, limit->weights, marking);
    return mpz_cmp(invariant->sum, limit->limit) > 0;
}
