/* Resolution of the alphabet. Certificates store the letter and rule numbers that result, so every choice
 * here is deterministic, and depends on neither time nor options. */
#include "model/length_counters.h"
#include "model/open_rule.h"
#include "model/send_analysis.h"
#include "model/send_cone.h"

enum { FIRST_COST_LIMIT = 1 << 13, MAX_WORK = 1 << 25 };

typedef struct {
    HgParseContext *context;
    HgArena *scratch;
    HgModel *model;
    HgSendableLetters letters;
    HgIndices *channel_keys; /* for each channel, its letters as indices into letters.keys */
    HG_VECTOR(HgRule) rules;
} Resolver;

typedef struct {
    HgSpan channels;
    HgIndex message;
} Send;

/* The distinct sends of sparse messages. */
static const HgIntern *list_sends(const Resolver *self)
{
    HgIntern *sends = hg_intern_new(self->scratch, sizeof(Send));
    HG_EACH (rule, self->model->rules)
        HG_EACH (action, rule->actions)
            for (uint32_t i = 0;
                 action->kind == HG_ACTION_SEND && action->letters != NULL && i < action->word.count; i++)
                if (action->letters[i]->op == HG_OP_LETTER)
                    hg_intern(sends, &(Send){action->targets, action->letters[i]->letter.message},
                              sizeof(Send));
    return sends;
}

static const HgMessage *get_sent_message(const Resolver *self, const HgIntern *sends, HgIndex index)
{
    return &self->model->messages.at[((const Send *)hg_intern_get_key(sends, index))->message];
}

/* The number of letters, over all channels, if every value were sendable. Saturates above HG_MAX_LETTERS. */
static uint64_t count_all_values(const Resolver *self, const HgIntern *sends)
{
    uint64_t count = 0;
    for (HgIndex i = 0; i < hg_intern_get_count(sends) && count <= HG_MAX_LETTERS; i++) {
        const Send *send = hg_intern_get_key(sends, i);
        count += MIN(get_sent_message(self, sends, i)->payload->cardinality, HG_MAX_LETTERS + 1) *
                 send->channels.count;
    }
    return count;
}

static HgSendableLetters list_all_values(const Resolver *self, const HgIntern *sends)
{
    const HgSendableLetters letters = hg_sendable_letters_new(self->scratch, self->model);
    HgValue *key = HG_NEW(self->scratch, HgValue, 1 + HG_MAX_LEAVES);
    for (HgIndex i = 0; i < hg_intern_get_count(sends); i++) {
        const Send *send = hg_intern_get_key(sends, i);
        const HgValueType *payload = get_sent_message(self, sends, i)->payload;
        key[0] = (HgValue)send->message;
        hg_value_get_first(payload, key + 1);
        do {
            hg_budget_charge(&self->context->budget, send->channels.count);
            HgChannelLetter letter = {send->channels.first,
                                      hg_intern(letters.keys, key, (1 + payload->leaf_count) * sizeof *key)};
            for (; hg_span_has(send->channels, letter.channel); letter.channel++)
                hg_intern(letters.pairs, &letter, sizeof letter);
        } while (hg_value_advance(payload, key + 1));
    }
    return letters;
}

static _Noreturn void fail_unbounded(const Resolver *self, const HgIntern *sends)
{
    const HgMessage *largest = get_sent_message(self, sends, 0);
    for (HgIndex i = 1; i < hg_intern_get_count(sends); i++)
        if (get_sent_message(self, sends, i)->payload->cardinality > largest->payload->cardinality)
            largest = get_sent_message(self, sends, i);
    hg_parse_fail(self->context, largest->location,
                  "too many values of the message '%s' may be sent; narrow the types of its fields, or bound "
                  "what is sent with a guard",
                  largest->name);
}

/* Interleaves the analyses, most precise first, with equal costs. The first to complete gives the result, so
 * the total cost is a constant multiple of the cheapest. Taking all values competes as a further analysis. */
static HgSendableLetters find_sendable_letters(const Resolver *self)
{
    const HgIntern *sends = list_sends(self);
    const uint64_t value_count = count_all_values(self, sends);
    const HgModel *counted = hg_model_add_length_counters(self->scratch, self->model);
    const HgModel *cone = hg_model_slice_for_sends(self->scratch, self->model, true);
    const struct {
        const HgModel *model;
        HgPartition partition;
        uint32_t max_work;
    } variants[] = {
        {hg_model_slice_for_sends(self->scratch, counted, true), HG_PARTITION_GLOBAL, MAX_WORK / 8},
        {cone, HG_PARTITION_GLOBAL, MAX_WORK / 8},
        {cone, HG_PARTITION_COMPONENT, MAX_WORK / 4},
        {cone, HG_PARTITION_VARIABLE, MAX_WORK},
        {hg_model_slice_for_sends(self->scratch, self->model, false), HG_PARTITION_VARIABLE, MAX_WORK / 4}};
    HgSendAnalysis *analyses[G_N_ELEMENTS(variants)] = {0};
    bool is_running = true;
    for (uint64_t limit = FIRST_COST_LIMIT; is_running; limit += limit / 4) {
        if (value_count <= HG_MAX_LETTERS && value_count * HG_COST_PER_LETTER <= limit)
            break;
        is_running = false;
        for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
            if (analyses[i] == NULL)
                analyses[i] = hg_send_analysis_new(self->scratch, variants[i].model, variants[i].partition,
                                                   variants[i].max_work);
            const HgAnalysisStatus status = hg_send_analysis_run(analyses[i], limit);
            if (status == HG_ANALYSIS_COMPLETE) {
                const HgSendableLetters letters = hg_send_analysis_get_letters(analyses[i]);
                HG_LOG("alphabet", "analysis %zu found %u letters within cost %" G_GUINT64_FORMAT, i,
                       hg_intern_get_count(letters.pairs), limit);
                return letters;
            }
            is_running |= status == HG_ANALYSIS_RUNNING;
        }
    }
    if (value_count > HG_MAX_LETTERS)
        fail_unbounded(self, sends);
    return list_all_values(self, sends);
}

/* Lexicographic order. Keys that agree in their first value have equal lengths. */
static int compare_keys(gconstpointer a, gconstpointer b, gpointer table)
{
    const HgIndex left_index = *(const HgIndex *)a;
    const HgValue *left = hg_intern_get_key(table, left_index),
                  *right = hg_intern_get_key(table, *(const HgIndex *)b);
    for (size_t i = 0; i < hg_intern_get_key_size(table, left_index) / sizeof *left; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static void sort_keys(HgIntern *table, HgIndices indices)
{
    if (indices.count > 1)
        g_qsort_with_data(indices.at, (gint)indices.count, sizeof *indices.at, compare_keys, table);
}

/* The keys that become letters, sorted. A message that is never sent gets its first value, so that every
 * message has a letter. */
static HgIndices list_used_keys(Resolver *self)
{
    const HgModel *model = self->model;
    HgIndices keys = {0};
    bool *is_sent = HG_NEW(self->scratch, bool, model->messages.count);
    for (HgIndex i = 0; i < hg_intern_get_count(self->letters.pairs); i++) {
        const HgChannelLetter *letter = hg_intern_get_key(self->letters.pairs, i);
        HG_PUSH(self->scratch, self->channel_keys[letter->channel], letter->key);
        HG_PUSH(self->scratch, keys, letter->key);
        is_sent[*(const HgValue *)hg_intern_get_key(self->letters.keys, letter->key)] = true;
    }
    for (HgIndex i = 0; i < model->messages.count; i++) {
        const HgValueType *payload = model->messages.at[i].payload;
        if (payload == NULL || is_sent[i])
            continue;
        HgValue *key = HG_NEW(self->scratch, HgValue, 1 + payload->leaf_count);
        key[0] = (HgValue)i;
        hg_value_get_first(payload, key + 1);
        HG_PUSH(self->scratch, keys,
                hg_intern(self->letters.keys, key, (1 + payload->leaf_count) * sizeof *key));
    }
    hg_indices_normalize(&keys);
    sort_keys(self->letters.keys, keys);
    return keys;
}

static void number_letters(Resolver *self)
{
    HgModel *model = self->model;
    HgLetterTable *table = model->letter_table;
    const HgLetter provisional_first = table->first;
    const HgIndices keys = list_used_keys(self);
    HgLetter *letter_of = HG_NEW(self->scratch, HgLetter, hg_intern_get_count(self->letters.keys));
    *table = (HgLetterTable){hg_intern_new(model->arena, 0), model->letter_count, false};
    HG_EACH (index, keys) {
        const HgValue *key = hg_intern_get_key(self->letters.keys, *index);
        HgMessage *message = &model->messages.at[key[0]];
        hg_parse_check_limit(self->context, message->location, model->letter_count + 1, HG_MAX_LETTERS,
                             "distinct messages");
        hg_intern(table->keys, key, hg_intern_get_key_size(self->letters.keys, *index));
        if (message->letters.count++ == 0)
            message->letters.first = model->letter_count;
        letter_of[*index] = model->letter_count++;
    }
    HG_EACH (channel, model->channels) {
        HgLetter *letters = HG_COPY(model->arena, HgLetter, channel->initial.at, channel->initial.count);
        for (uint32_t i = 0; i < channel->initial.count; i++)
            if (letters[i] >= provisional_first)
                letters[i] = letter_of[letters[i] - provisional_first];
        if (hg_channel_is_multiset(channel))
            hg_letters_sort(letters, channel->initial.count);
        channel->initial.at = letters;
    }
}

static void push_rule(Resolver *self, HgRule rule)
{
    hg_parse_check_limit(self->context, rule.location, self->rules.count + 1, HG_MAX_RULES, "rule instances");
    HG_PUSH(self->model->arena, self->rules, rule);
}

/* Appends the instances for the `matches` of the patterns from `index` on. A pattern without a match binds
 * its lower bounds: the receive is then impossible, but the instance keeps the faults that precede it. */
static void push_instances(Resolver *self, HgOpenRule *open, const HgIndices *matches, size_t index)
{
    if (index == open->patterns.count) {
        hg_budget_charge(&self->context->budget, 16 * (1 + (int64_t)open->rule->actions.count));
        const HgRule rule = hg_open_rule_instantiate(self->model->arena, self->model, open);
        if (!hg_expr_is_const(rule.guard, false))
            push_rule(self, rule);
        return;
    }
    const HgReceivePattern *pattern = &open->patterns.at[index];
    for (size_t i = 0; i < MAX(matches[index].count, 1); i++) {
        hg_open_rule_bind(open, pattern,
                          i < matches[index].count ? hg_intern_get_key(pattern->matches, matches[index].at[i])
                                                   : NULL);
        push_instances(self, open, matches, index + 1);
    }
}

static void expand_rule(Resolver *self, const HgRule *rule)
{
    g_autoptr(HgArena) arena = hg_arena_new_child(self->scratch);
    HgOpenRule open = hg_open_rule_new(arena, rule);
    HgIndices *matches = HG_NEW(arena, HgIndices, open.patterns.count);
    for (size_t i = 0; i < open.patterns.count; i++) {
        HgReceivePattern *pattern = &open.patterns.at[i];
        for (HgIndex channel = pattern->channels.first; hg_span_has(pattern->channels, channel); channel++) {
            hg_budget_charge(&self->context->budget, 1 + (int64_t)self->channel_keys[channel].count);
            HG_EACH (key, self->channel_keys[channel])
                hg_pattern_add_match(pattern, hg_intern_get_key(self->letters.keys, *key));
        }
        hg_span_append(arena, (HgSpan){0, hg_intern_get_count(pattern->matches)}, &matches[i]);
        sort_keys(pattern->matches, matches[i]);
    }
    const size_t first = self->rules.count;
    push_instances(self, &open, matches, 0);
    /* A rule that can never be taken is still a fairness task. */
    if (self->rules.count == first)
        push_rule(self, hg_open_rule_instantiate(self->model->arena, self->model, &open));
}

static void expand_rules(Resolver *self)
{
    HgModel *model = self->model;
    HgIndex *new_index = HG_NEW(self->scratch, HgIndex, model->rules.count + 1);
    for (size_t i = 0; i < model->rules.count; i++) {
        expand_rule(self, &model->rules.at[i]);
        new_index[i + 1] = (HgIndex)self->rules.count;
    }
    HG_EACH (rule, self->rules)
        rule->instance = new_index[rule->instance];
    HG_EACH (component, model->components) {
        const HgSpan rules = component->rules;
        component->rules =
            (HgSpan){new_index[rules.first], new_index[rules.first + rules.count] - new_index[rules.first]};
    }
    HG_RELEASE(model->arena, model->rules);
    model->rules = (__typeof__(model->rules)){self->rules.at, self->rules.count, self->rules.capacity};
}

void hg_model_resolve_alphabet(HgParseContext *context, HgModel *model)
{
    if (model->letter_table == NULL)
        return;
    HG_ASSERT(model->letter_table->is_open);
    hg_parse_check_limit(context, (HgLocation){model->source, 0}, model->letter_count, HG_MAX_LETTERS,
                         "distinct messages");
    hg_model_normalize_initial_states(model);
    g_autoptr(HgArena) scratch = hg_arena_new_child(context->scratch);
    Resolver self = {.context = context,
                     .scratch = scratch,
                     .model = model,
                     .channel_keys = HG_NEW(scratch, HgIndices, model->channels.count)};
    self.letters = find_sendable_letters(&self);
    number_letters(&self);
    expand_rules(&self);
}
