/* Atoms on steps, as conditions on the numbers of cases. An index keeps each from looking at every case. */
#include "output/writers/promela.h"

/* TAKES of a rule; or SENT or RECEIVED on a channel, of a letter or, with HG_NONE, of any. */
typedef struct {
    HgIndex op, subject;
    HgLetter letter;
} Event;

static void index_event(HgPromela *promela, Event event, HgIndex number)
{
    HgArena *arena = promela->writer.context->scratch;
    hg_promela_charge_work(promela);
    const HgIndex event_index = hg_intern(promela->events, &event, sizeof event);
    if (event_index == promela->cases_of_event.count)
        HG_PUSH(arena, promela->cases_of_event, (HgIndices){0});
    HG_PUSH(arena, promela->cases_of_event.at[event_index], number);
}

static void index_word(HgPromela *promela, HgOp op, HgIndex channel, HgWord word, HgIndex number)
{
    if (word.count > 0)
        index_event(promela, (Event){op, channel, HG_NONE}, number);
    const uint32_t count = promela->writer.model->letter_count == 1 ? MIN(word.count, 1) : word.count;
    for (uint32_t i = 0; i < count; i++)
        index_event(promela, (Event){op, channel, word.at[i]}, number);
}

static void index_transfer(HgPromela *promela, const HgTransfer *transfer, HgIndex number)
{
    index_word(promela, HG_OP_SENT, transfer->channel, transfer->sends, number);
    index_word(promela, HG_OP_RECEIVED, transfer->channel, transfer->receives, number);
}

static void index_cases(HgPromela *promela)
{
    promela->events = hg_intern_new(promela->writer.context->scratch, sizeof(Event));
    for (HgIndex number = 0; number < promela->cases.count; number++) {
        const HgStep *step = promela->cases.at[number].step;
        index_event(promela, (Event){HG_OP_TAKES, step->rule, HG_NONE}, number);
        if (step->partner != HG_NONE)
            index_event(promela, (Event){HG_OP_TAKES, step->partner, HG_NONE}, number);
        if (step->handshake != NULL)
            index_transfer(promela, step->handshake, number);
        HG_EACH (transfer, step->transfers)
            index_transfer(promela, transfer, number);
    }
}

static void add_event_cases(HgPromela *promela, HgArena *arena, Event event, HgIndices *numbers)
{
    hg_promela_charge_work(promela);
    const HgIndex event_index = hg_intern_find(promela->events, &event, sizeof event);
    if (event_index == HG_NONE)
        return;
    HG_EACH (number, promela->cases_of_event.at[event_index]) {
        hg_promela_charge_work(promela);
        HG_PUSH(arena, *numbers, *number);
    }
}

static void add_referenced_cases(HgPromela *promela, HgArena *arena, const HgExpr *expr, HgIndices *numbers)
{
    if (expr->op == HG_OP_TAKES) {
        HG_EACH (rule, expr->rules)
            add_event_cases(promela, arena, (Event){HG_OP_TAKES, *rule, HG_NONE}, numbers);
    } else if (expr->op == HG_OP_SENT || expr->op == HG_OP_RECEIVED || expr->op == HG_OP_READY) {
        const HgOp op = expr->op == HG_OP_SENT ? HG_OP_SENT : HG_OP_RECEIVED;
        const HgLetter letter = expr->message.word.count > 0 ? expr->message.word.at[0] : HG_NONE;
        for (HgIndex i = expr->message.channels.first; hg_span_has(expr->message.channels, i); i++)
            add_event_cases(promela, arena, (Event){op, i, letter}, numbers);
    }
    HG_EACH (arg, expr->args)
        add_referenced_cases(promela, arena, *arg, numbers);
}

/* Returns the sorted cases in which `atom` may be true. For an event atom the list is exact. */
static HgIndices list_candidate_cases(HgPromela *promela, HgArena *arena, const HgExpr *atom)
{
    HgIndices numbers = {0};
    if (promela->events == NULL)
        index_cases(promela);
    if (atom->op == HG_OP_ENABLED && hg_step_satisfies(NULL, atom->args.at[0]))
        hg_span_append(arena, (HgSpan){0, (HgIndex)promela->cases.count}, &numbers);
    else
        add_referenced_cases(promela, arena, atom, &numbers);
    hg_indices_normalize(&numbers);
    return numbers;
}

void hg_promela_write_event(HgPromela *promela, const HgExpr *event)
{
    g_autoptr(HgArena) arena = hg_arena_new_child(promela->writer.context->scratch);
    const HgIndices numbers = list_candidate_cases(promela, arena, event);
    HG_PROMELA_PRINT(promela, "(false");
    for (size_t first = 0, last = 0; first < numbers.count; first = ++last) {
        while (last + 1 < numbers.count && numbers.at[last + 1] == numbers.at[last] + 1)
            last++;
        if (first == last)
            HG_PROMELA_PRINT(promela, " || step == %u", numbers.at[first] + 1);
        else
            HG_PROMELA_PRINT(promela, " || (step > %u && step <= %u)", numbers.at[first],
                             numbers.at[last] + 1);
    }
    HG_PROMELA_PRINT(promela, ")");
}

/* Whether the transfers of `step` on lossy channels satisfy the READY atom `ready`. */
static bool could_be_ready(const HgPromela *promela, const HgStep *step, const HgExpr *ready)
{
    const HgModel *model = promela->writer.model;
    g_autofree HgTransfer *lossy = g_new(HgTransfer, step->transfers.count);
    HgStep part = {.fault = step->fault, .transfers.at = lossy};
    HG_EACH (transfer, step->transfers)
        if (model->channels.at[transfer->channel].kind == HG_LOSSY)
            lossy[part.transfers.count++] = *transfer;
    return hg_step_is_ready(model, &part, NULL, ready->message.channels.first, ready->message.word.at[0]);
}

void hg_promela_write_enabledness(HgPromela *promela, const HgExpr *atom)
{
    g_autoptr(HgArena) arena = hg_arena_new_child(promela->writer.context->scratch);
    const HgIndices numbers = list_candidate_cases(promela, arena, atom);
    HG_PROMELA_PRINT(promela, "(false");
    HG_EACH (number, numbers) {
        const HgStep *step = promela->cases.at[*number].step;
        hg_promela_charge_work(promela);
        if (atom->op == HG_OP_ENABLED && step->fault == NULL && hg_step_satisfies(step, atom->args.at[0]))
            HG_PROMELA_PRINT(promela, " || ENABLED_%u", *number + 1);
        if (atom->op != HG_OP_READY || !could_be_ready(promela, step, atom))
            continue;
        HG_PROMELA_PRINT(promela, " || (GUARD_%u", *number + 1);
        HG_EACH (transfer, step->transfers)
            if (promela->writer.model->channels.at[transfer->channel].kind != HG_LOSSY)
                hg_promela_write_transfer_guard(promela, transfer);
        HG_PROMELA_PRINT(promela, ")");
    }
    HG_PROMELA_PRINT(promela, ")");
}
