#include "property/regular/send_order.h"

#include "model/cases.h"
#include "property/saturation/bounds.h"

static const HgIndex SEVERAL_COMPONENTS = HG_NONE - 1;

/* A local state has the value of each of `slots`; then the latest letter received from each of
 * `inputs`, and the latest sent on each of `outputs`, or HG_NONE. Each list is sorted. */
typedef struct {
    HgGuardedSteps cases;
    HgIndices slots, inputs, outputs;
    HgExprs targets;
} LocalSystem;

typedef struct {
    HgIndex writer; /* a component, HG_NONE or SEVERAL_COMPONENTS */
    HgIndices readers;
    HgIndices letters; /* that may be sent */
} ChannelUse;

struct HgSendOrder {
    HgIntervalEvaluator evaluator;
    HgArena *arena;
    const HgQuery *query;
    LocalSystem *systems; /* for each component, and then one for the targets that read no slot */
    ChannelUse *channels;
    HgIndex *slot_writers; /* as ChannelUse.writer */
    HgIntern *pairs;
    HgValue *values; /* scratch, for each slot */
};

static void add_writer(HgIndex *writer, HgIndex component)
{
    *writer = *writer == HG_NONE || *writer == component ? component : SEVERAL_COMPONENTS;
}

/* Whether the contents, and the letters that a component receives, are subwords of one component's sends. */
static bool is_ordered(const HgSendOrder *order, HgIndex index)
{
    const HgChannel *channel = &order->query->model->channels.at[index];
    return order->channels[index].writer != SEVERAL_COMPONENTS && channel->storage == HG_STORAGE_FIFO &&
           !channel->duplicating;
}

static bool has_pair(const HgSendOrder *order, HgSendPair pair)
{
    return hg_intern_find(order->pairs, &pair, sizeof pair) != HG_NONE;
}

void hg_send_order_add_pair(HgSendOrder *order, HgSendPair pair)
{
    if (hg_intern_add(order->pairs, &pair, sizeof pair) && pair.earlier == HG_NONE)
        HG_PUSH(order->arena, order->channels[pair.channel].letters, pair.later);
}

/* Adds the pairs for a send of `later` directly after one of `earlier`. */
static void add_adjacent_pair(HgSendOrder *order, HgSendPair pair)
{
    hg_send_order_add_pair(order, (HgSendPair){pair.channel, HG_NONE, pair.later});
    if (pair.earlier == HG_NONE)
        return;
    hg_send_order_add_pair(order, pair);
    hg_budget_charge(hg_arena_get_budget(order->arena), (int64_t)order->channels[pair.channel].letters.count);
    HG_EACH (letter, order->channels[pair.channel].letters)
        if (has_pair(order, (HgSendPair){pair.channel, *letter, pair.earlier}))
            hg_send_order_add_pair(order, (HgSendPair){pair.channel, *letter, pair.later});
}

/* Whether `word` may be a subword of the sends after `*latest`, which it advances. */
static bool read_word(const HgSendOrder *order, HgIndex channel, HgLetter *latest, HgWord word)
{
    HG_EACH (letter, word) {
        if (!has_pair(order, (HgSendPair){channel, *latest, *letter}))
            return false;
        *latest = is_ordered(order, channel) ? *letter : HG_NONE;
    }
    return true;
}

static HgInterval bound_atom(HgIntervalEvaluator *evaluator, const HgExpr *atom)
{
    const bool is_excluded =
        atom->op == HG_OP_HAS && !read_word((const HgSendOrder *)evaluator, atom->message.channels.first,
                                            &(HgLetter){HG_NONE}, atom->message.word);
    return (HgInterval){atom->low, is_excluded ? false : atom->high};
}

/* A case belongs to the component of its first rule. */
static void assign_cases(HgSendOrder *order)
{
    const HgModel *model = order->query->model;
    const HgGuardedSteps cases = hg_model_list_cases(order->arena, model);
    HG_EACH (guarded, cases) {
        const HgIndex component = model->rules.at[guarded->step->rule].component;
        LocalSystem *system = &order->systems[component];
        HG_PUSH(order->arena, system->cases, *guarded);
        HG_EACH (write, guarded->step->writes)
            add_writer(&order->slot_writers[write->slot], component);
        HG_EACH (transfer, guarded->step->transfers) {
            if (transfer->receives.count > 0)
                HG_PUSH(order->arena, system->inputs, transfer->channel);
            if (transfer->sends.count > 0) {
                HG_PUSH(order->arena, system->outputs, transfer->channel);
                add_writer(&order->channels[transfer->channel].writer, component);
            }
        }
    }
    for (HgIndex slot = 0; slot < model->slots.count; slot++) {
        if (order->slot_writers[slot] == HG_NONE)
            order->slot_writers[slot] = model->slots.at[slot].owner;
        if (order->slot_writers[slot] < SEVERAL_COMPONENTS)
            HG_PUSH(order->arena, order->systems[order->slot_writers[slot]].slots, slot);
    }
    for (HgIndex component = 0; component < model->components.count; component++) {
        hg_indices_normalize(&order->systems[component].inputs);
        hg_indices_normalize(&order->systems[component].outputs);
        HG_EACH (channel, order->systems[component].inputs)
            HG_PUSH(order->arena, order->channels[*channel].readers, component);
    }
}

/* Gives `formula` to the component whose slots it reads. False if there is no single one. */
static bool assign_target(HgSendOrder *order, const HgExpr *formula)
{
    HgIndices slots = {0}, channels = {0};
    hg_expr_list_slots(order->arena, formula, &slots);
    const HgIndex component =
        slots.count > 0 ? order->slot_writers[slots.at[0]] : (HgIndex)order->query->model->components.count;
    HG_EACH (slot, slots)
        if (component >= SEVERAL_COMPONENTS || order->slot_writers[*slot] != component)
            return false;
    HG_PUSH(order->arena, order->systems[component].targets, formula);
    hg_expr_list_channels(order->arena, formula, &channels);
    for (size_t i = 0; slots.count > 0 && i < channels.count; i++)
        HG_PUSH(order->arena, order->channels[channels.at[i]].readers, component);
    return true;
}

HgSendOrder *hg_send_order_new(HgArena *arena, const HgQuery *query)
{
    const HgModel *model = query->model;
    if (!hg_send_order_applies(query))
        return NULL;
    HgValue *values = HG_NEW(arena, HgValue, model->slots.count);
    HgSendOrder *order = HG_NEW(arena, HgSendOrder, 1);
    *order = (HgSendOrder){{values, bound_atom},
                           arena,
                           query,
                           HG_NEW(arena, LocalSystem, model->components.count + 1),
                           HG_NEW(arena, ChannelUse, model->channels.count),
                           hg_indices_new_unset(arena, model->slots.count),
                           hg_intern_new(arena, sizeof(HgSendPair)),
                           values};
    for (HgIndex channel = 0; channel < model->channels.count; channel++) {
        order->channels[channel].writer = HG_NONE;
        const HgWord initial = model->channels.at[channel].initial;
        for (uint32_t i = 0; i < initial.count; i++)
            add_adjacent_pair(order,
                              (HgSendPair){channel, i > 0 ? initial.at[i - 1] : HG_NONE, initial.at[i]});
    }
    assign_cases(order);
    HgExprs disjuncts = {0};
    if (query->kind == HG_QUERY_STATE)
        hg_expr_list_disjuncts(arena, query->target, true, &disjuncts);
    HG_EACH (disjunct, disjuncts)
        if (!assign_target(order, *disjunct))
            return NULL;
    return order;
}

const HgIntern *hg_send_order_get_pairs(const HgSendOrder *order)
{
    return order->pairs;
}

HgIndices hg_send_order_get_readers(const HgSendOrder *order, HgIndex channel)
{
    return order->channels[channel].readers;
}

static bool excludes_targets(HgSendOrder *order, const LocalSystem *system, const HgIndex *state)
{
    for (size_t i = 0; system->targets.count > 0 && i < system->slots.count; i++)
        order->values[system->slots.at[i]] = (HgValue)state[i];
    HG_EACH (target, system->targets) {
        hg_budget_charge(hg_arena_get_budget(order->arena), 2);
        if (hg_compute_bounds(&order->evaluator, *target).high != 0)
            return false;
    }
    return true;
}

bool hg_send_order_excludes_contents(HgSendOrder *order)
{
    return excludes_targets(order, &order->systems[order->query->model->components.count], NULL);
}

static HgIndex find_entry(HgIndices list, HgIndex key)
{
    return hg_indices_find(list.at, list.count, key);
}

/* Changes `state` into its successor, and collects adjacent sends. False if the case is impossible. */
static bool apply_case(const HgSendOrder *order, const LocalSystem *system, const HgGuardedStep *guarded,
                       HgIndex *state, HgIntern *adjacent_pairs)
{
    HG_EACH (read, guarded->reads) {
        const HgIndex index = find_entry(system->slots, read->slot);
        if (index != HG_NONE && (HgValue)state[index] != read->value)
            return false;
    }
    HgLetter *received = state + system->slots.count, *sent = received + system->inputs.count;
    HG_EACH (transfer, guarded->step->transfers)
        if (transfer->receives.count > 0 &&
            !read_word(order, transfer->channel, &received[find_entry(system->inputs, transfer->channel)],
                       transfer->receives))
            return false;
    HG_EACH (transfer, guarded->step->transfers)
        HG_EACH (letter, transfer->sends) {
            HgLetter *latest = &sent[find_entry(system->outputs, transfer->channel)];
            hg_intern(adjacent_pairs, &(HgSendPair){transfer->channel, *latest, *letter}, sizeof(HgSendPair));
            *latest = is_ordered(order, transfer->channel) ? *letter : HG_NONE;
        }
    HG_EACH (write, guarded->step->writes) {
        const HgIndex index = find_entry(system->slots, write->slot);
        if (index != HG_NONE)
            state[index] = (HgIndex)write->value;
    }
    return true;
}

/* Adds the local states with each combination of initial values of the slots. */
static void add_initial_states(const HgSendOrder *order, const LocalSystem *system, HgIndex *state,
                               HgIntern *states, size_t state_size)
{
    const HgModel *model = order->query->model;
    size_t index = 0;
    HG_EACH (slot, system->slots)
        state[index++] = (HgIndex)hg_initial_get_next_value(model, *slot, HG_ANY);
    for (size_t i = 0; i < system->inputs.count; i++)
        state[index++] = HG_NONE;
    HG_EACH (channel, system->outputs) {
        const HgWord initial = model->channels.at[*channel].initial;
        state[index++] = initial.count > 0 ? initial.at[initial.count - 1] : HG_NONE;
    }
    do {
        hg_budget_charge(hg_arena_get_budget(order->arena), 2);
        hg_intern(states, state, state_size);
        for (index = 0; index < system->slots.count; index++) {
            const HgIndex slot = system->slots.at[index];
            const HgValue next = hg_initial_get_next_value(model, slot, (HgValue)state[index]);
            state[index] = (HgIndex)(next != HG_ANY ? next : hg_initial_get_next_value(model, slot, HG_ANY));
            if (next != HG_ANY)
                break;
        }
    } while (index < system->slots.count);
}

bool hg_send_order_explore(HgSendOrder *order, HgIndex component, size_t max_state_count)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(order->arena);
    const LocalSystem *system = &order->systems[component];
    const size_t width = 1 + system->slots.count + system->inputs.count + system->outputs.count;
    const size_t state_size = width * sizeof(HgIndex);
    HgIntern *states = hg_intern_new(scratch, state_size),
             *adjacent = hg_intern_new(scratch, sizeof(HgSendPair));
    HgIndex *next = HG_NEW(scratch, HgIndex, width);
    add_initial_states(order, system, next, states, state_size);
    for (HgIndex index = 0; index < hg_intern_get_count(states); index++) {
        const HgIndex *state = hg_intern_get_key(states, index);
        hg_budget_charge(hg_arena_get_budget(scratch), (int64_t)(1 + system->cases.count * (1 + width / 16)));
        if (index == max_state_count || !excludes_targets(order, system, state))
            return false;
        HG_EACH (guarded, system->cases) {
            const bool is_fault = guarded->step->fault != NULL;
            if ((is_fault && order->query->kind != HG_QUERY_FAULT) ||
                !apply_case(order, system, guarded, memcpy(next, state, state_size), adjacent))
                continue;
            if (is_fault)
                return false;
            hg_intern(states, next, state_size);
        }
    }
    for (HgIndex pair_count = HG_NONE; pair_count != hg_intern_get_count(order->pairs);) {
        pair_count = hg_intern_get_count(order->pairs);
        for (HgIndex i = 0; i < hg_intern_get_count(adjacent); i++)
            add_adjacent_pair(order, *(const HgSendPair *)hg_intern_get_key(adjacent, i));
    }
    return true;
}
