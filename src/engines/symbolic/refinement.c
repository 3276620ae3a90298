#include "engines/symbolic/refinement.h"

#include "model/contents.h"
#include "model/names.h"
#include "runtime/tuning.h"
#include "util/debug.h"

/* One transfer on a channel, and the contents before it. */
typedef struct {
    const HgTransfer *transfer;
    HgWord before;
} ChannelEvent;

typedef struct {
    HG_VECTOR(ChannelEvent) events;
    HgWord contents;
} ChannelHistory;

typedef struct {
    HgArena *arena, *scratch;
    const HgSymbolicSystem *system;
    HgTrackedWords *words;
    size_t max_count;
    HgTrackedWord best; /* the explanation that will be tracked */
    uint32_t best_cost;
} Refinement;

static bool have_equal_ranges(HgType left, HgType right)
{
    return left.low == right.low && left.high == right.high;
}

/* Whether two letters agree in a field of the type `key`. */
static bool have_common_key(const HgModel *model, HgLetter left, HgLetter right, HgType key)
{
    const HgMessage *first = hg_letter_get_message(model, left),
                    *second = hg_letter_get_message(model, right);
    for (size_t i = 0; i < first->fields.count; i++)
        for (size_t j = 0; j < second->fields.count; j++)
            if (have_equal_ranges(first->fields.at[i], key) && have_equal_ranges(second->fields.at[j], key) &&
                hg_letter_get_field(first, left, i) == hg_letter_get_field(second, right, j))
                return true;
    return false;
}

/* The type of the first field in which the first and last letters of `word` agree, such as a packet's
 * identifier; or NULL. */
static const HgType *find_key(const HgModel *model, HgWord word)
{
    HG_EACH (field, hg_letter_get_message(model, word.at[0])->fields)
        if (have_common_key(model, word.at[0], word.at[word.count - 1], *field))
            return field;
    return NULL;
}

static void add_word(Refinement *self, HgIndex channel, HgWord word)
{
    HgLetter *letters = HG_COPY(self->arena, HgLetter, word.at, word.count);
    if (hg_channel_is_multiset(&self->system->model->channels.at[channel]))
        hg_letters_sort(letters, word.count);
    HG_PUSH(self->arena, *self->words, {channel, {letters, word.count}});
}

/* Which words are tracked together with one that explains a spurious path. */
typedef enum { SIMILAR_ALL_PAIRS, SIMILAR_KEYED_PAIRS, SIMILAR_ON_ARRAY, SIMILAR_NONE } Similarity;

static void add_similar_words(Refinement *self, HgIndex channel, HgWord word, Similarity similarity)
{
    const HgModel *model = self->system->model;
    const HgType *key = find_key(model, word);
    if (similarity >= SIMILAR_ON_ARRAY) {
        add_word(self, channel, word);
        return;
    }
    const HgIndices alphabet = self->system->alphabets[channel];
    for (size_t i = 0; i < alphabet.count && self->words->count <= self->max_count; i++) {
        hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)alphabet.count);
        HG_EACH (last, alphabet)
            if (similarity == SIMILAR_ALL_PAIRS || have_common_key(model, alphabet.at[i], *last, *key))
                add_word(self, channel, (HgWord){(HgLetter[]){alphabet.at[i], *last}, 2});
    }
}

/* Adds the largest class of words like `tracked` that the limit allows, on each channel of its array. */
static void generalize_word(Refinement *self, HgTrackedWord tracked)
{
    const HgModel *model = self->system->model;
    const size_t count_before = self->words->count;
    const char *name = model->channels.at[tracked.channel].name;
    Similarity similarity = tracked.word.count == 2 ? SIMILAR_ALL_PAIRS : SIMILAR_ON_ARRAY;
    for (; self->words->count == count_before; similarity++) {
        if (similarity == SIMILAR_KEYED_PAIRS && find_key(model, tracked.word) == NULL)
            continue;
        for (HgIndex channel = 0; channel < model->channels.count; channel++)
            if (similarity == SIMILAR_NONE
                    ? channel == tracked.channel
                    : strncmp(model->channels.at[channel].name, name, strcspn(name, "[") + 1) == 0)
                add_similar_words(self, channel, tracked.word, similarity);
        if (self->words->count > self->max_count && similarity != SIMILAR_NONE)
            self->words->count = count_before;
    }
    HG_LOG("induction", "tracking %zu more words of length %u like those of %s",
           self->words->count - count_before, tracked.word.count, name);
}

/* Short words come first, and of those the ones with a key, which a retransmission can reorder. */
static void add_candidate_word(Refinement *self, HgTrackedWord tracked)
{
    const uint32_t cost = 2 * tracked.word.count + (find_key(self->system->model, tracked.word) == NULL);
    if (cost < self->best_cost) {
        self->best_cost = cost;
        self->best = tracked;
    }
}

static void remove_letter(HgIndices *word, size_t position)
{
    memmove(word->at + position, word->at + position + 1, (--word->count - position) * sizeof *word->at);
}

static HgWord make_word(HgIndices letters)
{
    return (HgWord){letters.at, (uint32_t)letters.count};
}

/* Deletes letters while `word` is still no subword of `contents`. */
static void minimize_word(Refinement *self, HgIndices *word, HgWord contents)
{
    for (size_t position = word->count; position-- > 0;) {
        HgIndices shorter = {HG_COPY(self->scratch, HgLetter, word->at, word->count), word->count, 0};
        remove_letter(&shorter, position);
        hg_budget_charge(hg_arena_get_budget(self->scratch), 1 + contents.count / 16);
        if (!hg_is_subword(make_word(shorter), contents))
            *word = shorter;
    }
}

/* What the channel must have before `transfer`, to have `word` after it. */
static HgIndices regress_word(Refinement *self, const HgChannel *channel, const HgTransfer *transfer,
                              HgIndices word)
{
    const bool is_multiset = hg_channel_is_multiset(channel);
    for (uint32_t i = transfer->sends.count; i-- > 0 && word.count > 0;) {
        const HgIndex position = is_multiset ? hg_indices_find(word.at, word.count, transfer->sends.at[i])
                                             : (HgIndex)word.count - 1;
        if (position != HG_NONE && word.at[position] == transfer->sends.at[i])
            remove_letter(&word, position);
    }
    HgIndices before = {0};
    if (!channel->duplicating)
        HG_APPEND(self->scratch, before, transfer->receives);
    HG_APPEND(self->scratch, before, word);
    if (is_multiset)
        hg_indices_sort(before.at, before.count);
    return before;
}

/* Follows the absence of `tracked` back through the history, to the first word that is not tracked. */
static void find_untracked_word(Refinement *self, const ChannelHistory *history, HgTrackedWord tracked)
{
    const HgChannel *channel = &self->system->model->channels.at[tracked.channel];
    HgIndices word = {0};
    HG_APPEND(self->scratch, word, tracked.word);
    HgWord contents = history->contents;
    for (size_t position = history->events.count; !hg_is_subword(make_word(word), contents); position--) {
        minimize_word(self, &word, contents);
        tracked.word = make_word(word);
        if (word.count >= 2 && hg_symbolic_system_find_flag(self->system, tracked) == HG_NONE) {
            if (word.count <= HG_MAX_TRACKED_LENGTH)
                add_candidate_word(self, tracked);
            return;
        }
        if (position == 0)
            return;
        word = regress_word(self, channel, history->events.at[position - 1].transfer, word);
        contents = history->events.at[position - 1].before;
    }
}

static void apply_transfer(Refinement *self, ChannelHistory *history, const HgTransfer *transfer)
{
    if (!hg_is_subword(transfer->receives, history->contents)) {
        find_untracked_word(self, history, (HgTrackedWord){transfer->channel, transfer->receives});
        HgTransfer *without_receive = HG_COPY(self->scratch, HgTransfer, transfer, 1);
        without_receive->receives.count = 0;
        transfer = without_receive;
    }
    HG_PUSH(self->scratch, history->events, {transfer, history->contents});
    history->contents =
        hg_transfer_apply(&self->system->model->channels.at[transfer->channel], transfer, history->contents,
                          HG_NEW(self->scratch, HgLetter, history->contents.count + transfer->sends.count));
}

void hg_refine_words(HgArena *arena, const HgSymbolicSystem *system, HgSteps steps, HgFeatureCube target,
                     HgTrackedWords *words)
{
    const HgModel *model = system->model;
    Refinement self = {.arena = arena,
                       .scratch = hg_arena_new_child(arena),
                       .system = system,
                       .words = words,
                       .best_cost = UINT32_MAX,
                       .max_count =
                           words->count + HG_TUNED(hg_arena_get_budget(arena), refinement_max_words)};
    ChannelHistory *histories = HG_NEW(self.scratch, ChannelHistory, model->channels.count);
    for (size_t channel = 0; channel < model->channels.count; channel++)
        histories[channel].contents = model->channels.at[channel].initial;
    HG_EACH (step, steps)
        HG_EACH (transfer, (*step)->transfers)
            if (!system->is_exact[transfer->channel])
                apply_transfer(&self, &histories[transfer->channel], transfer);
    HG_EACH (conjunct, target) {
        const HgTrackedWord flag = system->variables.at[conjunct->feature].flag;
        if (flag.word.count > 0)
            find_untracked_word(&self, &histories[flag.channel], flag);
    }
    if (self.best.word.count > 0)
        generalize_word(&self, self.best);
    hg_arena_free(self.scratch);
}

void hg_list_formula_words(HgArena *arena, const HgExpr *formula, HgTrackedWords *words)
{
    hg_budget_charge(hg_arena_get_budget(arena), 1);
    if (formula->op == HG_OP_HAS && formula->message.word.count >= 2 &&
        formula->message.word.count <= HG_MAX_TRACKED_LENGTH)
        HG_PUSH(arena, *words, {formula->message.channels.first, formula->message.word});
    HG_EACH (operand, formula->args)
        if ((*operand)->uses & HG_USES_CONTENTS)
            hg_list_formula_words(arena, *operand, words);
}

/* Maps each letter of `tracked` as `generator` maps its flag, and adds the result, unless the images are not
 * on one channel. `flags` has the flag, if any, of each latch node. */
static void add_image(Refinement *self, const HgTrackedWord *flags, const HgAutomorphism *generator,
                      HgTrackedWord tracked)
{
    HgLetter letters[HG_MAX_TRACKED_LENGTH];
    HgIndex channel = HG_NONE;
    for (uint32_t i = 0; i < tracked.word.count; i++) {
        const HgIndex variable = hg_symbolic_system_find_flag(
            self->system, (HgTrackedWord){tracked.channel, {&tracked.word.at[i], 1}});
        if (variable == HG_NONE)
            return;
        const HgTrackedWord image =
            flags[generator->latches[self->system->variables.at[variable].values.at[true] / 2]];
        if (image.word.count != 1 || (i > 0 && image.channel != channel))
            return;
        channel = image.channel;
        letters[i] = image.word.at[0];
    }
    add_word(self, channel, (HgWord){letters, tracked.word.count});
}

/* Returns whether `tracked` is new in `keys`. */
static bool insert_word(HgIntern *keys, HgTrackedWord tracked)
{
    HgIndex key[HG_MAX_TRACKED_LENGTH + 1] = {tracked.channel};
    memcpy(key + 1, tracked.word.at, tracked.word.count * sizeof *key);
    return hg_intern_add(keys, key, (1 + tracked.word.count) * sizeof *key);
}

void hg_add_symmetric_words(HgArena *arena, const HgSymbolicSystem *system, HgAutomorphisms generators,
                            size_t first, HgTrackedWords *words)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    Refinement self = {.arena = arena, .system = system, .words = words};
    HgTrackedWord *flags = HG_NEW(scratch, HgTrackedWord, system->circuit->latch_count + 1);
    HG_EACH (variable, system->flag_variables)
        flags[system->variables.at[*variable].values.at[true] / 2] = system->variables.at[*variable].flag;
    HgIntern *keys = hg_intern_new(scratch, 0);
    HG_EACH (tracked, *words)
        insert_word(keys, *tracked);
    const size_t count_before = words->count,
                 max_count = first + HG_TUNED(hg_arena_get_budget(arena), refinement_max_words);
    for (size_t i = first; i < words->count && words->count <= max_count; i++) {
        hg_budget_charge(hg_arena_get_budget(arena), (int64_t)generators.count);
        HG_EACH (generator, generators) {
            const size_t count = words->count;
            add_image(&self, flags, *generator, words->at[i]);
            if (words->count > count && !insert_word(keys, words->at[count]))
                words->count = count;
        }
    }
    if (words->count > max_count)
        words->count = count_before;
    HG_LOG("induction", "tracking %zu images of those words", words->count - count_before);
}
