#include "ts/event_index.h"

#include "util/intern.h"

/* TAKES with a rule, or SENT or RECEIVED with a channel and a letter; the letter HG_NONE matches any. */
typedef struct {
    HgOp op;
    HgIndex subject;
    HgLetter letter;
} Trigger;

static const Trigger any_step = {HG_OP_CONST, 0, 0};

typedef struct {
    const HgExpr *event;
    HgIndex id;
} Entry;

struct HgEventIndex {
    HgArena *arena;
    HG_VECTOR(Entry) entries;
    HgIntern *triggers;
    HG_VECTOR(HgIndices) triggered; /* for each trigger, the entries that it may satisfy */
    HgIndices candidates;
};

HgEventIndex *hg_event_index_new(HgArena *arena)
{
    HgEventIndex *events = HG_NEW(arena, HgEventIndex, 1);
    events->arena = arena;
    events->triggers = hg_intern_new(arena, sizeof(Trigger));
    return events;
}

static void add_trigger(HgEventIndex *events, Trigger trigger)
{
    hg_budget_charge(hg_arena_get_budget(events->arena), 1);
    const HgIndex index = hg_intern(events->triggers, &trigger, sizeof trigger);
    if (index == events->triggered.count)
        HG_PUSH(events->arena, events->triggered, (HgIndices){0});
    HG_PUSH(events->arena, events->triggered.at[index], (HgIndex)events->entries.count);
}

static void add_triggers(HgEventIndex *events, const HgExpr *event)
{
    switch (event->op) {
    case HG_OP_TAKES:
        HG_EACH (rule, event->rules)
            add_trigger(events, (Trigger){HG_OP_TAKES, *rule, HG_NONE});
        break;
    case HG_OP_SENT:
    case HG_OP_RECEIVED:
        for (HgIndex i = 0; i < event->message.channels.count; i++)
            add_trigger(events,
                        (Trigger){event->op, event->message.channels.first + i,
                                  event->message.word.count > 0 ? event->message.word.at[0] : HG_NONE});
        break;
    case HG_OP_AND:
        add_triggers(events, event->args.at[0]);
        break;
    case HG_OP_OR:
        HG_EACH (arg, event->args)
            add_triggers(events, *arg);
        break;
    default:
        add_trigger(events, any_step);
    }
}

void hg_event_index_add(HgEventIndex *events, const HgExpr *event, HgIndex id)
{
    add_triggers(events, event);
    HG_PUSH(events->arena, events->entries, (Entry){event, id});
}

static void collect_entries(HgEventIndex *events, Trigger trigger)
{
    const HgIndex index = hg_intern_find(events->triggers, &trigger, sizeof trigger);
    if (index != HG_NONE)
        HG_EACH (entry, events->triggered.at[index])
            HG_PUSH(events->arena, events->candidates, *entry);
}

static void collect_for_word(HgEventIndex *events, HgOp op, HgIndex channel, HgWord word)
{
    if (word.count > 0)
        collect_entries(events, (Trigger){op, channel, HG_NONE});
    HG_EACH (letter, word)
        if (letter == word.at || letter[0] != letter[-1])
            collect_entries(events, (Trigger){op, channel, *letter});
}

static void collect_for_transfer(HgEventIndex *events, const HgTransfer *transfer)
{
    collect_for_word(events, HG_OP_SENT, transfer->channel, transfer->sends);
    collect_for_word(events, HG_OP_RECEIVED, transfer->channel, transfer->receives);
}

void hg_event_index_match(HgEventIndex *events, const HgStep *step, HgIndices *ids)
{
    if (events->entries.count == 0)
        return;
    events->candidates.count = 0;
    collect_entries(events, any_step);
    collect_entries(events, (Trigger){HG_OP_TAKES, step->rule, HG_NONE});
    collect_entries(events, (Trigger){HG_OP_TAKES, step->partner, HG_NONE});
    HG_EACH (transfer, step->transfers)
        collect_for_transfer(events, transfer);
    if (step->handshake != NULL)
        collect_for_transfer(events, step->handshake);

    hg_indices_normalize(&events->candidates);
    hg_budget_charge(hg_arena_get_budget(events->arena), 4 + events->candidates.count);
    HG_EACH (candidate, events->candidates)
        if (hg_step_satisfies(step, events->entries.at[*candidate].event))
            HG_PUSH(events->arena, *ids, events->entries.at[*candidate].id);
}
