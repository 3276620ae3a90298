/* Channels. A short reliable one is exact, as a variable for each position. Any other is read as unbounded
 * and lossy, with a flag for each message and optionally for each pair: "it may be a subword". */
#include "property/parameterized/translator.h"

enum { MAX_PAIRED_LETTERS = 16, MAX_REPETITIONS = 8 };

static const HgDatum ANY = {.kind = HG_DATUM_ANY}, NONE = {.kind = HG_DATUM_NONE};

static HgDatumCases list_letters(HgTranslator *self, HgIrSymbols messages)
{
    HgDatumCases letters = {0};
    const HgIndex first_variable = self->next_variable;
    HgIndex end_variable = first_variable;
    HG_EACH (message, messages) {
        self->next_variable = first_variable;
        HgDatumCases forms = hg_cases_from_datum(
            self, hg_datum_append(self, HG_EMPTY_TUPLE, hg_datum_from_constant((int32_t)(*message)->id)));
        HG_EACH (field, (*message)->dimensions)
            forms = hg_cases_append(self, forms, hg_cases_from_type(self, *field));
        HG_APPEND(self->arena, letters, forms);
        end_variable = MAX(end_variable, self->next_variable);
    }
    self->next_variable = end_variable;
    return letters;
}

static uint32_t get_max_arity(HgDatumCases cases)
{
    uint32_t arity = 0;
    HG_EACH (form, cases)
        arity = MAX(arity, (uint32_t)__builtin_popcountll(form->open));
    return arity;
}

void hg_translate_channel_declaration(HgTranslator *self, const HgIrSymbol *symbol)
{
    if (symbol->channel->is_initial_open)
        hg_translator_refuse(self, "any number of initial tokens");
    HgSymbolTranslation *channel = &self->symbols[symbol->id];
    channel->channel = hg_family_get_channel(self->system->family, symbol);
    if (channel->channel->kind == HG_SYNC)
        return;
    HgDatumCases keys = hg_translator_list_keys(self, NULL, symbol);
    const HgDatumCases letters = list_letters(self, channel->messages);
    const HgIrExpr *capacity = symbol->channel->capacity;
    if (channel->channel->kind == HG_RELIABLE && channel->channel->capacity <= HG_MAX_EXACT_CAPACITY &&
        (capacity == NULL || hg_datum_is_constant(hg_translate_datum(self, capacity)))) {
        channel->is_by_sender = false;
        HgDatumCases contents = {0};
        HG_PUSH(self->arena, contents, {HG_FOL_TRUE, 0, NONE});
        HG_APPEND(self->arena, contents, letters);
        for (uint32_t i = 0; i < channel->channel->capacity; i++)
            channel->cells[channel->cell_count++] = hg_storage_new(
                self, (HgFieldTable){.role = HG_TABLE_ROLE_CELL, .symbol = symbol, .position = i}, keys,
                contents, false);
        return;
    }
    if (channel->is_by_sender)
        keys = hg_cases_append(self, keys, hg_cases_from_universe(self));
    HgFieldTable prototype = {
        .role = HG_TABLE_ROLE_LETTERS, .symbol = symbol, .is_by_sender = channel->is_by_sender};
    channel->storage = hg_storage_new(self, prototype, keys, letters, true);
    if (channel->channel->duplicating || letters.count > MAX_PAIRED_LETTERS ||
        get_max_arity(keys) + 2 * get_max_arity(letters) > HG_FOL_MAX_ARITY)
        return;
    self->system->has_message_flags = true;
    if (!self->options.tracks_pairs)
        return;
    const HgDatumCases firsts = hg_cases_append(self, keys, letters);
    prototype.role = HG_TABLE_ROLE_PAIRS;
    channel->pairs = hg_storage_new(self, prototype, firsts, list_letters(self, channel->messages), true);
}

static void require_condition(HgTranslator *self, HgFol condition)
{
    self->enabled = hg_fol_build_and(self->store, self->enabled,
                                     hg_fol_build_or(self->store, hg_fol_negate(self->path), condition));
}

static HgFol test_cell(HgTranslator *self, HgTableStorage *cell, HgDatum key, HgDatum content)
{
    const HgIndex next_variable = self->next_variable;
    const HgFol result =
        hg_cases_build_contains(self, hg_storage_read(self, cell, hg_cases_from_datum(self, key)), content);
    self->next_variable = next_variable;
    return result;
}

static HgDatum extend_key(HgTranslator *self, HgDatum key, HgDatum first, HgDatum second)
{
    return hg_datum_append(self, hg_datum_append(self, key, first), second);
}

static void send_to_cells(HgTranslator *self, const HgSymbolTranslation *channel, HgDatumCase key,
                          HgDatumCases letter)
{
    HgFol is_empty[HG_MAX_EXACT_CAPACITY] = {0};
    for (uint32_t i = 0; i < channel->cell_count; i++)
        is_empty[i] = test_cell(self, channel->cells[i], key.datum, NONE);
    /* In this form, an index that is read from a variable gets a witness. */
    const HgFol is_selected = hg_case_build_some(self, key, HG_FOL_TRUE);
    const HgFol has_space = hg_case_build_some(self, key, is_empty[channel->cell_count - 1]);
    require_condition(self, hg_fol_build_or(self->store, hg_fol_negate(is_selected), has_space));
    for (uint32_t i = 0; i < channel->cell_count; i++) {
        const HgFol is_tail =
            channel->cell_count == 1 ? HG_FOL_TRUE
            : i == 0                 ? is_empty[0]
                     : hg_fol_build_and(self->store, is_empty[i], hg_fol_negate(is_empty[i - 1]));
        hg_storage_write(self, channel->cells[i], hg_case_restrict(self, key, is_tail, key.datum), letter);
    }
}

static void send_to_flags(HgTranslator *self, const HgSymbolTranslation *channel, HgDatumCase key,
                          HgDatumCases letter)
{
    self->is_guard_exact &= channel->channel->kind == HG_LOSSY || hg_channel_is_unbounded(channel->channel);
    const HgDatumCases earlier_letters =
        channel->pairs != NULL ? hg_storage_read(self, channel->storage, hg_cases_from_datum(self, key.datum))
                               : (HgDatumCases){0};
    HG_EACH (sent, letter) {
        const HgDatumCase flag =
            hg_cases_join(self, key, *sent, hg_datum_append(self, key.datum, sent->datum));
        hg_storage_set(self, channel->storage, flag, true);
        HG_EACH (earlier, earlier_letters) {
            HgDatumCase pair =
                hg_cases_join(self, flag, *earlier, extend_key(self, key.datum, earlier->datum, sent->datum));
            hg_storage_set(self, channel->pairs, pair, true);
            pair.datum = extend_key(self, key.datum, sent->datum, earlier->datum);
            if (hg_channel_is_multiset(channel->channel))
                hg_storage_set(self, channel->pairs, pair, true);
        }
    }
}

static void send_letter(HgTranslator *self, const HgSymbolTranslation *channel, HgDatumCases keys,
                        HgDatumCases letter)
{
    HG_EACH (key, keys)
        (channel->cell_count > 0 ? send_to_cells : send_to_flags)(self, channel, *key, letter);
}

/* What remains after a receive came after the received message. */
static void remove_from_flags(HgTranslator *self, const HgSymbolTranslation *channel, HgDatumCases transfers)
{
    HgDatumCases removed = {0};
    const HgDatumCases letters = hg_cases_copy(self, channel->storage->elements);
    HG_EACH (transfer, transfers) {
        HgDatum key = transfer->datum;
        key.items.count--;
        HG_EACH (other, letters) {
            const HgFol follows = hg_storage_test(self, channel->pairs,
                                                  hg_datum_append(self, transfer->datum, other->datum), true);
            const HgDatumCase both = hg_cases_join(self, *transfer, *other, HG_EMPTY_TUPLE);
            HG_PUSH(self->arena, removed,
                    hg_case_restrict(self, both, hg_fol_negate(follows),
                                     hg_datum_append(self, key, other->datum)));
        }
    }
    HG_EACH (flag, removed) {
        hg_storage_clear(self, channel->storage, *flag);
        hg_storage_clear(self, channel->pairs, *flag);
        HgDatum key = flag->datum;
        const HgDatum letter = key.items.at[--key.items.count];
        hg_storage_clear(self, channel->pairs,
                         (HgDatumCase){flag->guard, flag->open, extend_key(self, key, ANY, letter)});
    }
}

static void receive_letter(HgTranslator *self, const HgSymbolTranslation *channel, HgDatumCases keys,
                           HgDatumCases letter)
{
    const HgDatumCases transfers = hg_cases_append(self, keys, letter);
    HgFol is_present = HG_FOL_FALSE;
    HG_EACH (transfer, transfers) {
        HgDatum key = transfer->datum;
        const HgDatum received = key.items.at[--key.items.count];
        const HgFol test = channel->cell_count > 0
                               ? test_cell(self, channel->cells[0], key, received)
                               : hg_storage_test(self, channel->storage, transfer->datum, true);
        is_present = hg_fol_build_or(self->store, is_present, hg_case_build_some(self, *transfer, test));
    }
    require_condition(self, is_present);
    self->is_guard_exact &= channel->cell_count > 0;
    if (channel->pairs != NULL)
        remove_from_flags(self, channel, transfers);
    HG_EACH (key, keys)
        for (uint32_t i = 0; i < channel->cell_count; i++)
            hg_storage_write(
                self, channel->cells[i], *key,
                i + 1 == channel->cell_count
                    ? hg_cases_from_datum(self, NONE)
                    : hg_storage_read(self, channel->cells[i + 1], hg_cases_from_datum(self, key->datum)));
}

/* After a receive from the same channel in one step, the test is false in the model. Here it may be true. */
static void require_empty(HgTranslator *self, const HgSymbolTranslation *channel, HgDatumCases keys)
{
    HgFol is_empty = HG_FOL_FALSE;
    HG_EACH (key, keys) {
        if (channel->cell_count > 0) {
            is_empty = hg_fol_build_or(
                self->store, is_empty,
                hg_case_build_some(self, *key, test_cell(self, channel->cells[0], key->datum, NONE)));
            continue;
        }
        hg_storage_clear(self, channel->storage, *key);
        if (channel->pairs != NULL)
            hg_storage_clear(self, channel->pairs, *key);
    }
    require_condition(self, channel->cell_count > 0 ? is_empty : HG_FOL_TRUE);
    self->is_guard_exact = false;
}

/* Flags cannot tell two copies of a message from more, so a send to them may repeat any number of times. */
static int32_t count_repetitions(HgTranslator *self, const HgIrExpr *letter, bool is_saturating)
{
    if (letter->repeat == NULL)
        return 1;
    const HgDatum count = hg_translate_datum(self, letter->repeat);
    if (is_saturating && hg_datum_build_at_most(self, hg_datum_from_constant(0), count) == HG_FOL_TRUE)
        return hg_datum_is_constant(count) ? MIN(count.term.offset, 2) : 2;
    if (!hg_datum_is_constant(count) || count.term.offset > MAX_REPETITIONS)
        hg_translator_refuse(self, "this number of repetitions");
    return count.term.offset;
}

/* A sender without an index counts as the first. The sender of a received message is a parameter of the
 * command. */
static HgDatum choose_sender(HgTranslator *self, HgIrExprs word, bool is_send)
{
    const HgIndex own = hg_translator_get_own_index(self);
    if (is_send)
        return own != HG_NONE ? hg_datum_from_term((HgFolTerm){own, 0})
                              : hg_datum_from_constant(self->store->first);
    if (self->uses_sender || self->loop_depth > 0 || word.count != 1 || word.at[0]->repeat != NULL)
        hg_translator_refuse(self, "a rule that counts several messages at once");
    self->uses_sender = true;
    self->last_binder = self->sender;
    return hg_datum_from_term((HgFolTerm){self->sender, 0});
}

static void transfer_word(HgTranslator *self, const HgSymbolTranslation *channel, HgDatumCases keys,
                          HgIrExprs word, bool is_send)
{
    if (channel->is_by_sender)
        keys = hg_cases_append(self, keys, hg_cases_from_datum(self, choose_sender(self, word, is_send)));
    HG_EACH (letter, word) {
        const HgDatumCases value = hg_translate_key(self, *letter);
        for (int32_t i = count_repetitions(self, *letter, is_send && channel->cell_count == 0); i > 0; i--)
            if (is_send == self->is_sending)
                (is_send ? send_letter : receive_letter)(self, channel, keys, value);
    }
}

void hg_translate_initial_contents(HgTranslator *self, const HgIrSymbol *symbol)
{
    const HgSymbolTranslation *channel = &self->symbols[symbol->id];
    const HgDatumCases keys = hg_translator_list_keys(self, NULL, symbol);
    for (uint32_t i = 0; i < channel->cell_count; i++)
        hg_storage_write(self, channel->cells[i], (HgDatumCase){HG_FOL_TRUE, 0, HG_EMPTY_TUPLE},
                         hg_cases_from_datum(self, NONE));
    /* The contents fit, or the model would not have loaded. */
    const HgFol enabled = self->enabled;
    self->is_sending = true;
    transfer_word(self, channel, keys, symbol->channel->initial, true);
    self->enabled = enabled;
}

void hg_translate_channel_action(HgTranslator *self, const HgIrStatement *statement)
{
    const HgSymbolTranslation *channel = &self->symbols[statement->target->symbol->id];
    const HgDatumCases keys = hg_translate_key(self, statement->target);
    if (statement->kind != HG_IR_EMPTY)
        transfer_word(self, channel, keys, statement->args, statement->kind == HG_IR_SEND);
    else if (!self->is_sending)
        require_empty(self, channel, keys);
}

/* The items of `test` from `position` on are a subword of the cells from `cell` on. */
static HgFol test_subword(HgTranslator *self, const HgSymbolTranslation *channel, HgDatum key, HgDatum test,
                          uint32_t position, uint32_t cell)
{
    if (position == test.items.count || cell == channel->cell_count)
        return position == test.items.count ? HG_FOL_TRUE : HG_FOL_FALSE;
    const HgFol matches = test_cell(self, channel->cells[cell], key, test.items.at[position]);
    const HgFol rest = test_subword(self, channel, key, test, position + 1, cell + 1);
    return hg_fol_build_or(self->store, hg_fol_build_and(self->store, matches, rest),
                           test_subword(self, channel, key, test, position, cell + 1));
}

/* Flags give a necessary condition. An input, which depends on every index in scope, decides the rest. */
static HgFol test_flags(HgTranslator *self, const HgSymbolTranslation *channel, HgDatum key, HgDatum test)
{
    HgFol result = test.items.count == key.items.count ? hg_storage_test(self, channel->storage, key, true)
                                                       : HG_FOL_TRUE;
    const HgDatum prefix = channel->is_by_sender ? hg_datum_append(self, key, ANY) : key;
    for (uint32_t i = key.items.count; i < test.items.count; i++) {
        result = hg_fol_build_and(
            self->store, result,
            hg_storage_test(self, channel->storage, hg_datum_append(self, prefix, test.items.at[i]), true));
        if (i > key.items.count && channel->pairs != NULL && !channel->is_by_sender)
            result = hg_fol_build_and(
                self->store, result,
                hg_storage_test(self, channel->pairs,
                                extend_key(self, key, test.items.at[i - 1], test.items.at[i]), true));
    }
    HgDatumCase indices = {HG_FOL_TRUE, hg_datum_list_variables(self, test), HG_EMPTY_TUPLE};
    for (uint64_t rest = indices.open; rest != 0; rest &= rest - 1)
        indices.datum =
            hg_datum_append(self, indices.datum, hg_datum_from_term((HgFolTerm){__builtin_ctzll(rest), 0}));
    HgTableStorage *input = hg_storage_new_input(self, (HgDatumCases){&indices, 1, 0},
                                                 hg_cases_from_type(self, &hg_ir_bool), false);
    return hg_fol_build_and(self->store, result, hg_storage_test(self, input, indices.datum, true));
}

HgFol hg_translate_contents_test(HgTranslator *self, const HgIrExpr *atom)
{
    const HgSymbolTranslation *channel = &self->symbols[atom->args.at[0]->symbol->id];
    HgDatumCases tests = hg_translate_key(self, atom->args.at[0]);
    for (uint32_t i = 1; i < atom->args.count; i++) {
        if (atom->args.at[i]->repeat != NULL)
            hg_translator_refuse(self, "a repetition in `has`");
        tests = hg_cases_append(self, tests, hg_translate_key(self, atom->args.at[i]));
    }
    HgFol result = HG_FOL_FALSE;
    HG_EACH (test, tests) {
        HgDatum key = test->datum;
        key.items.count = atom->args.at[0]->args.count;
        const HgFol holds = channel->cell_count == 0 ? test_flags(self, channel, key, test->datum)
                            : atom->op == HG_OP_LENGTH
                                ? hg_fol_negate(test_cell(self, channel->cells[0], key, NONE))
                                : test_subword(self, channel, key, test->datum, key.items.count, 0);
        result = hg_fol_build_or(self->store, result, hg_case_build_some(self, *test, holds));
    }
    return result;
}

HgDatumCases hg_translate_length(HgTranslator *self, const HgIrExpr *atom)
{
    const HgSymbolTranslation *channel = &self->symbols[atom->args.at[0]->symbol->id];
    if (channel->cell_count == 0)
        hg_translator_refuse(self, "the length of a lossy or long channel");
    const HgDatumCases keys = hg_translate_key(self, atom->args.at[0]);
    HgDatumCases length = hg_cases_from_datum(self, hg_datum_from_constant(0));
    for (uint32_t i = 0; i < channel->cell_count; i++) {
        const HgFol is_empty =
            hg_cases_build_contains(self, hg_storage_read(self, channel->cells[i], keys), NONE);
        length = hg_cases_apply_operator(self, HG_OP_ADD, length,
                                         hg_cases_from_condition(self, hg_fol_negate(is_empty)));
    }
    return length;
}
