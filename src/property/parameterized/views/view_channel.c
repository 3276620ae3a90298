/* Buffered channels as counts: of all their messages, and of each letter. A count is exact on a reliable
 * channel, and an upper bound on a lossy one. Past its limit it is HG_VIEW_MANY for ever. */
#include "property/parameterized/views/view_analysis.h"

enum { MAX_REPETITIONS = 16 };

static uint8_t read_count(const uint8_t *frame, HgViewElement element)
{
    return element.table->is_tracked && element.cell != HG_NONE ? frame[element.cell] : HG_VIEW_MANY;
}

static bool decrement_count(HgViewAnalysis *self, HgViewElement element)
{
    const uint8_t count = read_count(self->path.next, element);
    if (count > 0 && count != HG_VIEW_MANY && !element.table->channel.is_duplicating)
        self->path.next[element.cell]--;
    return count > 0;
}

bool hg_view_apply_sends(HgViewAnalysis *self)
{
    HG_EACH (send, self->path.sends) {
        const HgViewChannel *channel = &send->table->channel;
        const uint8_t count = read_count(self->path.next, *send);
        if (send->table->kind == HG_VIEW_LENGTH && channel->is_bounded)
            self->path.is_uncertain |= !channel->has_exact_capacity || count == HG_VIEW_MANY;
        if (count == channel->count_limit && channel->has_exact_capacity)
            return false;
        if (count != HG_VIEW_MANY)
            self->path.next[send->cell] = count == channel->count_limit ? HG_VIEW_MANY : count + 1;
    }
    self->path.sends.count = 0;
    return true;
}

/* Completes the `subscripts` of the channel `length` with the fields of `letter`. */
static bool locate_letter(HgViewAnalysis *self, HgViewElement length, const HgIrExpr *letter,
                          HgAbstractValue *subscripts, HgViewElement *element)
{
    const HgCellTable *table = element->table = hg_view_find_letters(length.table, letter->symbol);
    for (uint32_t i = 0; i < letter->args.count; i++)
        subscripts[length.table->dimensions.count + i] = hg_view_evaluate(self, letter->args.at[i]);
    return hg_view_locate(self, table, subscripts, &element->cell);
}

static HgAbstractValue fold_repetitions(HgViewAnalysis *self, const HgIrExpr *letter)
{
    return letter->repeat != NULL ? hg_view_fold(self, letter->repeat) : hg_abstract_integer(1);
}

bool hg_view_initialize_channel(HgViewAnalysis *self, HgViewElement length, const HgAbstractValue *subscripts,
                                gconstpointer data G_GNUC_UNUSED)
{
    const HgIrChannel *channel = length.table->symbol->channel;
    if (channel->is_initial_open)
        hg_view_refuse(self, channel->initial_location, "any number of initial tokens");
    HgAbstractValue letter_subscripts[HG_VIEW_MAX_SUBSCRIPTS];
    memcpy(letter_subscripts, subscripts, length.table->dimensions.count * sizeof *subscripts);
    HG_EACH (letter, channel->initial) {
        HgViewElement elements[2] = {length, length};
        if (!locate_letter(self, length, *letter, letter_subscripts, &elements[1]))
            hg_view_refuse(self, (*letter)->location, "an initial message that is out of range");
        const HgAbstractValue repeat = fold_repetitions(self, *letter);
        for (size_t i = 0; i < G_N_ELEMENTS(elements); i++) {
            const int64_t count = read_count(self->path.next, elements[i]);
            if (count == HG_VIEW_MANY)
                continue;
            const bool is_exact = repeat.kind == HG_ABSTRACT_INTEGER && repeat.number >= 0 &&
                                  count + repeat.number <= length.table->channel.count_limit;
            self->path.next[elements[i].cell] = is_exact ? (uint8_t)(count + repeat.number) : HG_VIEW_MANY;
        }
    }
    return true;
}

static bool has_no_certain_copy(HgViewAnalysis *self, HgViewElement letter,
                                const HgAbstractValue *subscripts G_GNUC_UNUSED,
                                gconstpointer data G_GNUC_UNUSED)
{
    const uint8_t count = read_count(self->path.current, letter);
    return count == 0 || count == HG_VIEW_MANY;
}

static uint32_t count_letter_tables(const HgViewAnalysis *self, const HgCellTable *length)
{
    const HgCellTable *end = length + 1;
    while (end < self->tables.at + self->tables.count && end->kind == HG_VIEW_LETTER)
        end++;
    return (uint32_t)(end - length - 1);
}

static bool has_opaque_dimension(const HgCellTable *table)
{
    HG_EACH (domain, table->dimensions)
        if (domain->is_opaque)
            return true;
    return false;
}

static bool may_be_empty(HgViewAnalysis *self, HgViewElement length, HgAbstractValue *subscripts)
{
    if (length.cell == self->path.nonempty_cell)
        return false;
    if (length.table->channel.is_lossy)
        return true;
    bool is_possible = has_no_certain_copy(self, length, NULL, NULL);
    for (uint32_t i = 1; is_possible && i <= count_letter_tables(self, length.table); i++)
        if (length.table[i].is_tracked && !has_opaque_dimension(&length.table[i]))
            is_possible =
                hg_view_visit_elements(self, &length.table[i], subscripts,
                                       (uint32_t)length.table->dimensions.count, has_no_certain_copy, NULL);
    return is_possible;
}

/* The first message of a channel, or any message of an unordered one. It is chosen once for each path. */
static const HgViewHead *choose_head(HgViewAnalysis *self, HgViewElement length,
                                     const HgAbstractValue *channel_subscripts)
{
    HgViewPath *path = &self->path;
    HG_EACH (head, path->heads)
        if (head->length_cell == length.cell)
            return head;
    const size_t rank = length.table->dimensions.count;
    HgAbstractValue subscripts[HG_VIEW_MAX_SUBSCRIPTS];
    memcpy(subscripts, channel_subscripts, rank * sizeof *subscripts);
    HgViewHead head = {.length_cell = length.cell};
    /* An empty channel enables no receive, so it is the worst case. */
    if (!may_be_empty(self, length, subscripts)) {
        HgViewElement letter = {
            length.table + 1 + hg_view_choose(self, count_letter_tables(self, length.table)), HG_NONE};
        for (size_t i = rank; i < letter.table->dimensions.count; i++) {
            const HgViewDomain *domain = &letter.table->dimensions.at[i];
            subscripts[i] = head.fields[i - rank] =
                hg_view_decode(self, domain, hg_view_choose_code(self, domain));
        }
        const bool was_uncertain = path->is_uncertain;
        if (!hg_view_locate(self, letter.table, subscripts, &letter.cell) ||
            read_count(path->current, letter) == 0)
            hg_view_abandon_path(self);
        path->is_uncertain = was_uncertain;
        head.table = letter.table;
    }
    HG_PUSH(self->arena, path->heads, head);
    return &path->heads.at[path->heads.count - 1];
}

/* Whether `letter` is certainly at the head, and is the step's first receive from the channel. */
static bool is_at_head(HgViewAnalysis *self, HgViewElement length, HgViewElement letter,
                       const HgAbstractValue *subscripts)
{
    if (length.cell == HG_NONE || has_opaque_dimension(letter.table))
        return false;
    HG_EACH (mark, self->path.marks)
        if (mark->kind == HG_VIEW_RECEIVES && mark->subject == length.cell)
            return false;
    const HgViewHead *head = choose_head(self, length, subscripts);
    const size_t rank = length.table->dimensions.count;
    bool is_match = head->table == letter.table;
    for (size_t i = rank; is_match && i < letter.table->dimensions.count; i++)
        is_match = hg_abstract_is_same(head->fields[i - rank], subscripts[i]);
    return is_match;
}

static bool transfer_letter(HgViewAnalysis *self, const HgIrStatement *statement, HgViewElement length,
                            HgViewElement letter, const HgAbstractValue *subscripts)
{
    HgViewPath *path = &self->path;
    const bool is_receive = statement->kind == HG_IR_RECEIVE;
    /* The marks must have every receive from a cell of the view. */
    if (is_receive && path->loop_body != NULL && length.cell != HG_NONE &&
        (path->loop_slot == HG_NONE || hg_view_get_slot(self, length.cell) != path->loop_slot))
        hg_view_refuse(self, statement->location,
                       "a receive in a loop over the indices, from another index's channel");
    hg_view_check_loop_write(self, length);
    hg_view_check_loop_write(self, letter);
    if (is_receive && path->mode == HG_VIEW_TESTING && !is_at_head(self, length, letter, subscripts))
        return false;
    hg_view_observe_transfer(self, is_receive, letter.table, subscripts);
    hg_view_mark_transfer(self, is_receive, length.cell, length.table->symbol, letter, subscripts);
    if (!is_receive || !length.table->channel.is_duplicating)
        hg_view_record_change(self, letter, 0, is_receive ? -1 : 1);
    if (is_receive)
        return decrement_count(self, length) && decrement_count(self, letter);
    HG_PUSH(self->arena, path->sends, length);
    HG_PUSH(self->arena, path->sends, letter);
    return true;
}

bool hg_view_execute_channel_action(HgViewAnalysis *self, const HgIrStatement *statement)
{
    /* Repetitions are checked before the channel's index, which raises no fault if the word is empty. */
    HG_EACH (letter, statement->args) {
        const HgAbstractValue repeat = fold_repetitions(self, *letter);
        if (repeat.kind != HG_ABSTRACT_INTEGER || repeat.number < 1 || repeat.number > MAX_REPETITIONS)
            hg_view_refuse(self, (*letter)->location,
                           "a number of repetitions that is not a constant from 1 to 16");
    }
    HgViewElement length = {hg_view_get_table(self, statement->target->symbol), HG_NONE};
    HgAbstractValue subscripts[HG_VIEW_MAX_SUBSCRIPTS];
    hg_view_evaluate_subscripts(self, statement->target, subscripts);
    if (!hg_view_locate(self, length.table, subscripts, &length.cell))
        return false;
    if (statement->kind == HG_IR_EMPTY) {
        const uint8_t count = read_count(self->path.current, length);
        self->path.is_uncertain |= count != 0;
        return count == 0 || count == HG_VIEW_MANY || length.table->channel.is_lossy;
    }
    HG_EACH (letter, statement->args) {
        HgViewElement element;
        if (!locate_letter(self, length, *letter, subscripts, &element))
            return false;
        for (int32_t i = fold_repetitions(self, *letter).number; i > 0; i--)
            if (!transfer_letter(self, statement, length, element, subscripts))
                return false;
    }
    return true;
}
