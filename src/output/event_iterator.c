#include "output/event_iterator.h"

#include "output/printed_text.h"
#include "util/intern.h"

typedef struct {
    HgLetter letter;
    uint32_t count;
    HgIndex origin, sender;
    HgIndex received_at, receipt; /* the latest move that duplicated it, or 0; and that move's event */
} Packet;

/* Messages from the oldest to the newest, with where each came from. An unordered channel has one such queue
 * for each letter. */
typedef struct HgPackets {
    Packet *at;
    size_t head, count, capacity;
} Packets;

static HgEvent create_event(HgEventKind kind, HgIndex channel, const Packet *packet, HgIndex component)
{
    return (HgEvent){kind, channel, packet->letter, packet->count, packet->origin, packet->sender, component};
}

static void record_event(HgEventIterator *iterator, HgEventKind kind, HgIndex channel, const Packet *packet,
                         HgIndex component)
{
    HG_PUSH(iterator->arena, iterator->events, create_event(kind, channel, packet, component));
}

/* Returns the component whose rule performs action `kind` on `channel`. */
static HgIndex find_acting_component(const HgEventIterator *iterator, HgActionKind kind, HgIndex channel)
{
    const HgRule *rules = iterator->model->rules.at, *rule = &rules[iterator->step->rule];
    if (iterator->step->partner == HG_NONE)
        return rule->component;
    HG_EACH (action, rule->actions)
        if (action->kind == kind && hg_span_has(action->targets, channel))
            return rule->component;
    return rules[iterator->step->partner].component;
}

/* Whether only the number of each letter matters. */
static bool is_multiset(const HgEventIterator *iterator, HgIndex channel)
{
    return iterator->model->channels.at[channel].storage != HG_STORAGE_FIFO;
}

/* The result is valid until the next call. */
static Packets *get_queue(HgEventIterator *iterator, HgIndex channel, HgLetter letter)
{
    if (!hg_channel_is_multiset(&iterator->model->channels.at[channel]))
        return &iterator->queues.at[channel];
    const HgIndex key[] = {channel, letter};
    const size_t index = iterator->model->channels.count + hg_intern(iterator->letters, key, sizeof key);
    if (index == iterator->queues.count)
        HG_PUSH(iterator->arena, iterator->queues, {0});
    return &iterator->queues.at[index];
}

static void append_word(HgEventIterator *iterator, HgIndex channel, HgWord word, HgIndex sender)
{
    const bool tokens = hg_model_is_counter(iterator->model, channel);
    for (uint32_t i = 0; i < word.count; i += tokens ? word.count : 1) {
        const Packet packet = {
            tokens ? 0 : word.at[i], tokens ? word.count : 1, iterator->number, sender, 0, 0};
        Packets *queue = get_queue(iterator, channel, packet.letter);
        HG_PUSH(iterator->arena, *queue, packet);
        if (sender != HG_NONE)
            record_event(iterator, HG_SENT, channel, &packet, sender);
    }
}

/* A message that one move both duplicates and loses is reported as received. */
static void record_removal(HgEventIterator *iterator, HgEventKind kind, HgIndex channel, const Packet *packet,
                           HgIndex component)
{
    if (packet->received_at == iterator->number)
        iterator->events.at[packet->receipt].kind = HG_RECEIVED;
    else
        record_event(iterator, kind, channel, packet, component);
}

static void remove_oldest(HgEventIterator *iterator, HgEventKind kind, HgIndex channel, HgLetter letter,
                          uint32_t count, HgIndex component)
{
    Packets *queue = get_queue(iterator, channel, letter);
    while (count > 0) {
        Packet *oldest = &queue->at[queue->head], taken = *oldest;
        taken.count = MIN(count, oldest->count);
        record_removal(iterator, kind, channel, &taken, component);
        count -= taken.count;
        oldest->count -= taken.count;
        queue->head += oldest->count == 0;
    }
}

/* Records the losses that bring the received letters to the head of the queue. */
static void record_losses_before(HgEventIterator *iterator, const HgTransfer *transfer)
{
    if (is_multiset(iterator, transfer->channel)) {
        if (transfer->tests_empty)
            HG_EACH (loss, iterator->config->losses)
                if (loss->channel == transfer->channel && !loss->after_step)
                    remove_oldest(iterator, HG_LOST_BEFORE, loss->channel, loss->letter, loss->count,
                                  HG_NONE);
        return;
    }
    Packets *queue = &iterator->queues.at[transfer->channel];
    const HgWord word = transfer->receives;
    size_t end = queue->head;
    for (uint32_t matched = 0; end < queue->count && (transfer->tests_empty || matched < word.count); end++) {
        if (matched < word.count && queue->at[end].letter == word.at[matched])
            queue->at[queue->head + matched++] = queue->at[end];
        else
            record_event(iterator, HG_LOST_BEFORE, transfer->channel, &queue->at[end], HG_NONE);
    }
    if (word.count > 0)
        memmove(&queue->at[end - word.count], &queue->at[queue->head], word.count * sizeof *queue->at);
    queue->head = end - word.count;
}

static void record_duplicates(HgEventIterator *iterator, HgIndex channel, HgWord word, HgIndex receiver)
{
    for (uint32_t i = 0, depth = 0; i < word.count; i++, depth++) {
        if (i > 0 && is_multiset(iterator, channel) && word.at[i] != word.at[i - 1])
            depth = 0;
        const Packets *queue = get_queue(iterator, channel, word.at[i]);
        Packet *packet = &queue->at[queue->head + depth];
        packet->received_at = iterator->number;
        packet->receipt = iterator->events.count;
        record_event(iterator, HG_DUPLICATED, channel, packet, receiver);
    }
}

static void record_receives(HgEventIterator *iterator, const HgTransfer *transfer)
{
    const HgIndex channel = transfer->channel,
                  receiver = find_acting_component(iterator, HG_ACTION_RECEIVE, channel);
    if (transfer->resets)
        for (const Packets *queue = get_queue(iterator, channel, 0); queue->head < queue->count;)
            remove_oldest(iterator, HG_RECEIVED, channel, 0, queue->at[queue->head].count, receiver);
    else if (hg_model_is_counter(iterator->model, channel))
        remove_oldest(iterator, HG_RECEIVED, channel, 0, transfer->receives.count, receiver);
    else if (iterator->model->channels.at[channel].duplicating)
        record_duplicates(iterator, channel, transfer->receives, receiver);
    else
        HG_EACH (letter, transfer->receives)
            remove_oldest(iterator, HG_RECEIVED, channel, *letter, 1, receiver);
}

/* Removes the packet at `position` by shifting the shorter part of the queue. */
static void lose_at(HgEventIterator *iterator, HgIndex channel, Packets *queue, size_t position)
{
    Packet *head = &queue->at[queue->head];
    const size_t suffix_length = queue->count - queue->head - position - 1;
    record_removal(iterator, HG_LOST_AFTER, channel, &head[position], HG_NONE);
    if (position < suffix_length) {
        memmove(head + 1, head, position * sizeof *head);
        queue->head++;
    } else {
        memmove(head + position, head + position + 1, suffix_length * sizeof *head);
        queue->count--;
    }
}

/* Among equal messages the newest is lost, except where the oldest may just have been duplicated. */
static bool loses_oldest(const HgEventIterator *iterator, HgIndex channel)
{
    return hg_model_is_counter(iterator->model, channel) || iterator->model->channels.at[channel].duplicating;
}

static void lose_from_multiset(HgEventIterator *iterator, const HgLoss *loss)
{
    if (loses_oldest(iterator, loss->channel)) {
        remove_oldest(iterator, HG_LOST_AFTER, loss->channel, loss->letter, loss->count, HG_NONE);
        return;
    }
    Packets *queue = get_queue(iterator, loss->channel, loss->letter);
    for (uint32_t left = loss->count; left > 0; left--)
        lose_at(iterator, loss->channel, queue, queue->count - queue->head - left);
}

/* Drops the packets of a queue that the configuration no longer has. */
static void remove_lost_packets(HgEventIterator *iterator, HgIndex channel)
{
    Packets *queue = &iterator->queues.at[channel];
    const HgWord kept = iterator->config->contents[channel];
    const bool backwards = loses_oldest(iterator, channel);
    for (size_t i = 0, matched = 0; i < queue->count - queue->head; i++) {
        Packet *packet = &queue->at[backwards ? queue->count - 1 - i : queue->head + i];
        if (matched < kept.count && packet->letter == kept.at[backwards ? kept.count - 1 - matched : matched])
            matched++;
        else
            packet->count = 0;
    }
    size_t count = 0;
    for (size_t i = queue->head; i < queue->count; i++) {
        Packet packet = queue->at[i];
        if (packet.count++ > 0)
            queue->at[count++] = queue->at[i];
        else
            record_removal(iterator, HG_LOST_AFTER, channel, &packet, HG_NONE);
    }
    queue->head = 0;
    queue->count = count;
}

static void list_touched(HgEventIterator *iterator)
{
    iterator->touched.count = 0;
    HG_EACH (event, iterator->events)
        HG_PUSH(iterator->arena, iterator->touched, event->channel);
    HG_EACH (loss, iterator->config->losses)
        HG_PUSH(iterator->arena, iterator->touched, loss->channel);
    hg_indices_normalize(&iterator->touched);
}

static void record_losses_after(HgEventIterator *iterator)
{
    HG_EACH (loss, iterator->config->losses) {
        Packets *queue = &iterator->queues.at[loss->channel];
        if (!loss->after_step)
            continue;
        if (is_multiset(iterator, loss->channel))
            lose_from_multiset(iterator, loss);
        else if (queue->count - queue->head == iterator->config->contents[loss->channel].count)
            continue; /* an earlier loss has accounted for the whole difference */
        else if (loss->position != HG_NONE)
            lose_at(iterator, loss->channel, queue, loss->position);
        else
            remove_lost_packets(iterator, loss->channel);
    }
}

void hg_event_iterator_record_step(HgEventIterator *iterator, const HgStep *step)
{
    iterator->number++;
    iterator->step = step;
    if (iterator->printed == NULL)
        iterator->printed = hg_arena_new_string(iterator->arena);
    hg_format_printed_text(g_string_truncate(iterator->printed, 0), iterator->model, step, iterator->values);
    iterator->events.count = iterator->changed.count = 0;
    HG_EACH (write, step->writes)
        if (iterator->values[write->slot] != write->value) {
            iterator->values[write->slot] = write->value;
            HG_PUSH(iterator->arena, iterator->changed, write->slot);
        }
    HG_EACH (transfer, step->transfers)
        record_losses_before(iterator, transfer);
    HG_EACH (transfer, step->transfers)
        record_receives(iterator, transfer);
    HG_EACH (transfer, step->transfers)
        append_word(iterator, transfer->channel, transfer->sends,
                    find_acting_component(iterator, HG_ACTION_SEND, transfer->channel));
    list_touched(iterator);
    record_losses_after(iterator);
}

HgEventIterator *hg_event_iterator_new_at(HgArena *arena, const HgConfig *config, size_t moves)
{
    const HgModel *model = config->model;
    HgEventIterator *iterator = HG_NEW(arena, HgEventIterator, 1);
    iterator->arena = arena;
    iterator->model = model;
    iterator->number = (HgIndex)moves;
    iterator->config = config;
    iterator->values = HG_COPY(arena, HgValue, config->values, model->slots.count);
    iterator->letters = hg_intern_new(arena, 2 * sizeof(HgIndex));
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        HG_PUSH(arena, iterator->queues, {0});
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        append_word(iterator, channel, config->contents[channel], HG_NONE);
    return iterator;
}

HgEventIterator *hg_event_iterator_new(HgArena *arena, const HgRun *run)
{
    HgWalk *walk = hg_walk_new(arena, run);
    HgEventIterator *iterator = hg_event_iterator_new_at(arena, walk->config, 0);
    iterator->walk = walk;
    HG_EACH (loss, walk->config->losses) {
        const bool tokens = hg_model_is_counter(iterator->model, loss->channel);
        for (uint32_t i = 0; i < (tokens ? 1 : loss->count); i++)
            record_event(iterator, HG_LOST_AFTER, loss->channel,
                         &(Packet){loss->letter, tokens ? loss->count : 1, 0, HG_NONE, 0, 0}, HG_NONE);
    }
    list_touched(iterator);
    return iterator;
}

bool hg_event_iterator_advance(HgEventIterator *iterator)
{
    if (!hg_walk_advance(iterator->walk))
        return false;
    hg_event_iterator_record_step(iterator, iterator->walk->step);
    return true;
}

HgTraceEvents hg_event_iterator_list_in_transit(HgEventIterator *iterator)
{
    HgTraceEvents events = {0};
    for (HgIndex channel = 0; channel < iterator->model->channels.count; channel++) {
        const HgWord word = iterator->config->contents[channel];
        for (uint32_t listed = 0; listed < word.count;) {
            const Packets *queue = get_queue(iterator, channel, word.at != NULL ? word.at[listed] : 0);
            for (size_t i = queue->head; i < queue->count; listed += queue->at[i++].count)
                HG_PUSH(iterator->arena, events,
                        create_event(HG_IN_TRANSIT, channel, &queue->at[i], HG_NONE));
        }
    }
    return events;
}
