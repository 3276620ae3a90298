/* The derived fields of a model. */
#include "model/alphabet.h"

/* Front ends check these limits earlier, with a precise location. */
static void check_limits(HgParseContext *context, const HgModel *model)
{
    const HgLocation start = {model->source, 0};
    hg_parse_check_limit(context, start, model->slots.count, HG_MAX_SLOTS, "components and variables");
    hg_parse_check_limit(context, start, model->channels.count, HG_MAX_CHANNELS, "channels");
    hg_parse_check_limit(context, start, model->rules.count, HG_MAX_RULES, "rule instances");
    hg_parse_check_limit(context, start, model->letter_count, HG_MAX_LETTERS, "distinct messages");
}

static void pack_slots(HgModel *model)
{
    uint32_t word = 0, used_bits = 0;
    HG_EACH (slot, model->slots) {
        const uint64_t max_offset = (uint64_t)((int64_t)slot->type.high - slot->type.low);
        const uint32_t bits = max_offset == 0 ? 0 : g_bit_storage(max_offset);
        if (used_bits + bits > 64) {
            word++;
            used_bits = 0;
        }
        slot->word = word;
        slot->shift = bits == 0 ? 0 : used_bits;
        slot->mask = (UINT64_C(1) << bits) - 1;
        used_bits += bits;
    }
    model->control_words = word + 1;
}

static void seal_channel(HgParseContext *context, HgModel *model, HgChannel *channel,
                         HgChannelOptions options)
{
    if (options.lossy && channel->kind == HG_RELIABLE)
        channel->kind = HG_LOSSY;
    if (options.unbounded && channel->kind != HG_SYNC)
        channel->capacity = HG_UNBOUNDED;
    if (options.bound != 0 && hg_channel_is_unbounded(channel))
        channel->capacity = options.bound;
    if (channel->kind == HG_RELIABLE && channel->initial.count > channel->capacity)
        hg_parse_fail(context, channel->location,
                      "'%s' starts with %u messages, which do not fit in a capacity of %u", channel->name,
                      channel->initial.count, channel->capacity);
    channel->initial_open &= channel->initial.count < channel->capacity;
    model->has_open_initial |= channel->initial_open;
    model->has_infinite_initial_set |= channel->initial_open && hg_channel_is_unbounded(channel);
    model->has_sync |= channel->kind == HG_SYNC;
    model->has_unbounded_lossy |= hg_channel_is_unbounded(channel) && channel->kind == HG_LOSSY;
    model->has_unbounded_reliable |= hg_channel_is_unbounded(channel) && channel->kind == HG_RELIABLE;
}

typedef enum { ROLE_LOCAL, ROLE_SENDER, ROLE_RECEIVER, ROLE_COUNT } Role;

/* Counts the letters that rules receive from a channel by a constant index, or from an array by a computed
 * one. */
typedef struct ReceiveCount {
    const HgRule *rule; /* the last rule counted, to which `rule_count` belongs */
    uint64_t rule_count;
    uint64_t max_length[ROLE_COUNT];
    struct ReceiveCount *array; /* of a channel, or NULL */
} ReceiveCount;

static ReceiveCount *get_receive_count(HgArena *scratch, ReceiveCount *channels, HgSpan targets)
{
    ReceiveCount *first = &channels[targets.first];
    if (targets.count > 1 && first->array == NULL) {
        ReceiveCount *array = HG_NEW(scratch, ReceiveCount, 1);
        for (HgIndex i = 0; i < targets.count; i++)
            first[i].array = array;
    }
    return targets.count > 1 ? first->array : first;
}

static uint64_t get_rule_count(const ReceiveCount *counts, const HgRule *rule)
{
    return counts != NULL && counts->rule == rule ? counts->rule_count : 0;
}

static void count_receives(HgArena *scratch, ReceiveCount *channels, const HgRule *rule, Role role)
{
    HG_EACH (action, rule->actions) {
        if (action->kind != HG_ACTION_RECEIVE)
            continue;
        ReceiveCount *counts = get_receive_count(scratch, channels, action->targets);
        counts->rule_count = get_rule_count(counts, rule) + action->word.count;
        counts->rule = rule;
    }
    HG_EACH (action, rule->actions) {
        if (action->kind != HG_ACTION_RECEIVE)
            continue;
        ReceiveCount *counts = get_receive_count(scratch, channels, action->targets);
        counts->max_length[role] =
            MAX(counts->max_length[role], counts->rule_count + get_rule_count(counts->array, rule));
    }
}

static uint64_t get_max_length(const ReceiveCount *channel, Role role)
{
    return MAX(channel->max_length[role], channel->array != NULL ? channel->array->max_length[role] : 0);
}

/* In a handshake the two rules' receives add up. */
static void measure_receives(HgParseContext *context, HgModel *model)
{
    ReceiveCount *channel_counts = HG_NEW(context->scratch, ReceiveCount, model->channels.count);
    HG_EACH (rule, model->rules) {
        hg_budget_charge(&context->budget, 1);
        const Role role = !hg_rule_is_sync(model, rule)                ? ROLE_LOCAL
                          : rule->actions.at[0].kind == HG_ACTION_SEND ? ROLE_SENDER
                                                                       : ROLE_RECEIVER;
        count_receives(context->scratch, channel_counts, rule, role);
    }
    for (size_t c = 0; c < model->channels.count; c++) {
        const ReceiveCount *counts = &channel_counts[c];
        const uint64_t max_length =
            MAX(get_max_length(counts, ROLE_LOCAL),
                get_max_length(counts, ROLE_SENDER) + get_max_length(counts, ROLE_RECEIVER));
        model->channels.at[c].max_receive_length = (uint32_t)CLAMP(max_length, 1, UINT32_MAX);
    }
}

static bool has_control(const HgModel *model)
{
    if (model->components.count != 1 || model->slots.count != 1 || model->slots.at[0].type.high != 0)
        return true;
    HG_EACH (rule, model->rules) {
        if (!hg_expr_is_const(rule->guard, 1))
            return true;
        HG_EACH (action, rule->actions)
            if (action->kind > HG_ACTION_RESET || action->offset != NULL || action->letters != NULL)
                return true;
    }
    return false;
}

/* Saved runs and certificates of version 1 store a count instead of a word under exactly this condition. */
static void select_counters(HgModel *model)
{
    if (model->has_control || model->letter_count != 1)
        return;
    HG_EACH (channel, model->channels)
        if (channel->kind == HG_SYNC || hg_channel_is_multiset(channel) || channel->duplicating)
            return;
    HG_EACH (channel, model->channels)
        channel->storage = HG_STORAGE_COUNTER;
    model->counter_count = (uint32_t)model->channels.count;
}

/* Lets every word of a net's steps point into model->tokens. */
static void reserve_tokens(HgParseContext *context, HgModel *model)
{
    uint64_t *weights = HG_NEW(context->scratch, uint64_t, 2 * model->channels.count);
    HG_EACH (rule, model->rules) {
        HG_EACH (arc, rule->actions) {
            if (arc->kind > HG_ACTION_SEND)
                continue;
            const uint64_t weight = weights[2 * arc->targets.first + arc->kind] += arc->word.count;
            hg_parse_check_limit(context, arc->location, weight, HG_MAX_TOKENS, "tokens on one arc");
            hg_model_get_token_word(model, (uint32_t)weight);
        }
        HG_EACH (arc, rule->actions)
            weights[2 * arc->targets.first + (arc->kind == HG_ACTION_SEND)] = 0;
    }
}

/* A step joins its words, and counts their letters in 32 bits. */
static void check_words(HgParseContext *context, const HgModel *model)
{
    HG_EACH (rule, model->rules) {
        uint64_t letters = 0;
        HG_EACH (action, rule->actions)
            hg_parse_check_limit(context, action->location, letters += action->word.count, HG_MAX_TOKENS,
                                 "messages in one rule");
    }
}

/* An inhibitor arc looks as deep into its place as a receive of its weight does. */
static void seal_extended_arcs(HgParseContext *context, HgModel *model, HgChannelOptions options)
{
    HG_EACH (rule, model->rules)
        HG_EACH (arc, rule->actions) {
            if (arc->kind != HG_ACTION_INHIBIT && arc->kind != HG_ACTION_RESET)
                continue;
            if (options.lossy)
                hg_parse_fail(context, arc->location,
                              "--lossy does not apply to a net with inhibitor or reset arcs");
            model->has_extended_arcs = true;
            HgChannel *place = &model->channels.at[arc->targets.first];
            place->max_receive_length = MAX(place->max_receive_length, arc->word.count);
        }
}

void hg_model_normalize_initial_states(HgModel *model)
{
    HG_EACH (component, model->components) {
        hg_indices_normalize(&component->initial);
        model->slots.at[component->slot].initial = (HgValue)component->initial.at[0];
    }
}

void hg_model_seal(HgParseContext *context, HgModel *model, HgChannelOptions options)
{
    HG_EACH (rule, model->rules) {
        model->has_optional_rules |= rule->is_optional;
        model->has_random_actions |= rule->outcome_denominator != 0;
    }
    HG_ASSERT(model->letter_table == NULL || !model->letter_table->is_open);
    check_limits(context, model);
    model->bound = options.bound;
    model->unbounded = options.unbounded;
    pack_slots(model);
    hg_model_normalize_initial_states(model);
    HG_EACH (channel, model->channels)
        seal_channel(context, model, channel, options);
    measure_receives(context, model);
    HG_EACH (rule, model->rules)
        model->may_fault |= hg_rule_may_fault(rule);
    seal_extended_arcs(context, model, options);
    model->has_control = has_control(model);
    select_counters(model);
    if (model->counter_count > 0)
        reserve_tokens(context, model);
    else
        check_words(context, model);
    HG_EACH (channel, model->channels)
        if (channel->initial_open && !hg_channel_is_counter(channel))
            hg_parse_fail(context, channel->location,
                          "only a place of a Petri net can start with any number of tokens");
}

HgModel *hg_model_seal_copy(HgParseContext *context, HgArena *arena, const HgModel *tables,
                            HgChannelOptions options)
{
    HgModel *model = HG_COPY(arena, HgModel, tables, 1);
    model->arena = arena;
    HG_UNSHARE(arena, model->slots);
    HG_UNSHARE(arena, model->channels);
    HG_UNSHARE(arena, model->components);
    HG_EACH (component, model->components)
        HG_UNSHARE(arena, component->initial);
    hg_model_seal(context, model, options);
    return model;
}
