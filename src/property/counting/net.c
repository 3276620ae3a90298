#include "property/counting/net.h"

#include <stdlib.h>

typedef struct {
    HgNet *net;
    HgArena *scratch;
    bool keep_steps;
    HgValue *values; /* HG_ANY, but for the slots that have one value */
    HG_VECTOR(HgWrite) before;
    HgArcVector takes, gives;
} Builder;

HgNetArcs hg_arcs_normalize(HgArcVector *arcs)
{
    HG_SORT(*arcs, hg_compare_indices);
    uint32_t count = 0;
    HG_EACH (arc, *arcs) {
        if (count > 0 && arcs->at[count - 1].place == arc->place)
            arcs->at[count - 1].tokens += arc->tokens;
        else
            arcs->at[count++] = *arc;
    }
    arcs->count = count;
    return (HgNetArcs){arcs->at, count};
}

HgNetArcs hg_arcs_copy(HgArena *arena, HgNetArcs arcs)
{
    return (HgNetArcs){HG_COPY(arena, HgNetArc, arcs.at, arcs.count), arcs.count};
}

HgNetArcs hg_arcs_copy_with_token(HgArena *arena, HgNetArcs arcs, HgIndex place)
{
    HgArcVector more = {HG_NEW(arena, HgNetArc, arcs.count + 1), 0, arcs.count + 1};
    HG_EACH (arc, arcs)
        more.at[more.count++] = *arc;
    more.at[more.count++] = (HgNetArc){place, 1};
    return hg_arcs_normalize(&more);
}

uint32_t hg_arcs_get_tokens(HgNetArcs arcs, HgIndex place)
{
    const HgNetArc *found = HG_FIND(arcs, place);
    return found != NULL ? found->tokens : 0;
}

static HgIndex intern_place(HgNet *net, HgNetPlace place)
{
    const uint32_t key[] = {place.slot, place.channel, (uint32_t)place.value};
    const HgIndex number = hg_intern(net->numbers, key, sizeof key);
    if (number == net->places.count)
        HG_PUSH(net->arena, net->places, place);
    return number;
}

HgIndex hg_net_intern_value_place(HgNet *net, HgIndex slot, HgValue value)
{
    return intern_place(net, (HgNetPlace){.slot = slot, .channel = HG_NONE, .value = value});
}

HgIndex hg_net_intern_automaton_place(HgNet *net, HgIndex state)
{
    return intern_place(net, (HgNetPlace){HG_NONE, HG_NONE, -1 - (int64_t)state, .initial = state == 0});
}

static HgIndex intern_letter_place(HgNet *net, HgIndex channel, HgLetter letter)
{
    if (channel < net->places.count && hg_model_is_vas(net->model))
        return channel;
    return intern_place(net, (HgNetPlace){.slot = HG_NONE, .channel = channel, .value = letter});
}

static void count_letters(Builder *builder, HgArcVector *arcs, HgIndex channel, HgWord word)
{
    const uint32_t stride = builder->net->model->letter_count == 1 ? word.count : 1;
    for (uint32_t i = 0; i < word.count; i += stride)
        HG_PUSH(builder->scratch, *arcs,
                (HgNetArc){intern_letter_place(builder->net, channel, stride > 1 ? 0 : word.at[i]), stride});
}

static HgIndex intern_cell_place(HgNet *net, HgIndex channel, HgWord contents)
{
    return hg_net_intern_value_place(net, (HgIndex)net->model->slots.count + channel,
                                     contents.count > 0 ? (HgValue)contents.at[0] : HG_EMPTY_CELL);
}

static void add_transfer(Builder *builder, const HgTransfer *transfer)
{
    const HgIndex channel = transfer->channel;
    if (!hg_channel_is_cell(builder->net->model, channel)) {
        count_letters(builder, &builder->takes, channel, transfer->receives);
        count_letters(builder, &builder->gives, channel, transfer->sends);
        if (builder->net->model->channels.at[channel].duplicating)
            count_letters(builder, &builder->gives, channel, transfer->receives);
    } else if (transfer->tests_empty || transfer->receives.count + transfer->sends.count > 0) {
        HG_PUSH(builder->scratch, builder->takes,
                (HgNetArc){intern_cell_place(builder->net, channel, transfer->receives), 1});
        HG_PUSH(builder->scratch, builder->gives,
                (HgNetArc){intern_cell_place(builder->net, channel, transfer->sends), 1});
    }
}

static bool overflows_cell(const HgModel *model, const HgStep *step)
{
    HG_EACH (transfer, step->transfers)
        if (hg_channel_is_cell(model, transfer->channel) &&
            (transfer->receives.count + transfer->tests_empty > 1 || transfer->sends.count > 1))
            return true;
    return false;
}

static void add_transition(Builder *builder, HgIndex rule, const HgStep *step)
{
    HgNet *net = builder->net;
    hg_budget_charge(hg_arena_get_budget(net->arena),
                     2 + (int64_t)(builder->takes.count + builder->gives.count));
    HG_PUSH(net->arena, net->transitions,
            (HgTransition){hg_arcs_copy(net->arena, hg_arcs_normalize(&builder->takes)),
                           hg_arcs_copy(net->arena, hg_arcs_normalize(&builder->gives)), rule, step});
    builder->takes.count = builder->gives.count = 0;
}

static const HgWrite *find_slot(const HgWrite *writes, size_t count, HgIndex slot)
{
    for (size_t i = 0; i < count; i++)
        if (writes[i].slot == slot)
            return &writes[i];
    return NULL;
}

static void add_step(Builder *builder, const HgStep *step)
{
    HG_EACH (old, builder->before) {
        const HgWrite *write = find_slot(step->writes.at, step->writes.count, old->slot);
        const HgValue after = write != NULL ? write->value : old->value;
        HG_PUSH(builder->scratch, builder->takes,
                (HgNetArc){hg_net_intern_value_place(builder->net, old->slot, old->value), 1});
        HG_PUSH(builder->scratch, builder->gives,
                (HgNetArc){hg_net_intern_value_place(builder->net, old->slot, after), 1});
    }
    HG_EACH (transfer, step->transfers)
        add_transfer(builder, transfer);
    add_transition(builder, step->rule, builder->keep_steps ? step : NULL);
}

/* Counts through the values of before[first..], the last one fastest. */
static bool advance_values(Builder *builder, size_t first)
{
    for (size_t i = builder->before.count; i-- > first;) {
        const HgType *type = &builder->net->model->slots.at[builder->before.at[i].slot].type;
        if (builder->before.at[i].value < type->high) {
            builder->before.at[i].value++;
            return true;
        }
        builder->before.at[i].value = type->low;
    }
    return false;
}

/* A slot that is written without being read gives a transition for each value that it may have had. */
static bool add_case(gpointer data, const HgStep *step, const HgWrite *chosen, size_t chosen_count)
{
    Builder *builder = data;
    const HgModel *model = builder->net->model;
    if (step->fault != NULL || overflows_cell(model, step))
        return true;
    builder->before.count = 0;
    for (size_t i = 0; i < chosen_count; i++)
        HG_PUSH(builder->scratch, builder->before, chosen[i]);
    HG_EACH (write, step->writes)
        if (builder->values[write->slot] == HG_ANY && find_slot(chosen, chosen_count, write->slot) == NULL)
            HG_PUSH(builder->scratch, builder->before,
                    (HgWrite){write->slot, model->slots.at[write->slot].type.low});
    if (builder->keep_steps)
        step = hg_step_copy(builder->net->arena, step);
    do {
        if (!hg_model_is_vas(model) && builder->net->transitions.count == HG_MAX_COUNTED_STEPS)
            return false;
        add_step(builder, step);
    } while (advance_values(builder, chosen_count));
    return true;
}

static void mark_channels(Builder *builder)
{
    HgNet *net = builder->net;
    for (HgIndex i = 0; i < net->model->channels.count; i++) {
        const HgChannel *channel = &net->model->channels.at[i];
        if (hg_channel_is_counter(channel)) {
            const HgIndex place = intern_letter_place(net, i, 0);
            net->places.at[place].open = channel->initial_open;
        }
        if (hg_channel_is_cell(net->model, i))
            HG_PUSH(builder->scratch, builder->gives,
                    (HgNetArc){intern_cell_place(net, i, channel->initial), 1});
        else
            count_letters(builder, &builder->gives, i, channel->initial);
    }
    HG_EACH (arc, builder->gives)
        net->places.at[arc->place].initial += arc->tokens;
    builder->gives.count = 0;
}

static void mark_slot(Builder *builder, HgIndex slot)
{
    HgNet *net = builder->net;
    const HgSlot *cell = &net->model->slots.at[slot];
    if (hg_initial_get_next_value(net->model, slot, cell->initial) == HG_ANY) {
        const HgIndex place = hg_net_intern_value_place(net, slot, cell->initial);
        net->places.at[place].initial = 1;
        return;
    }
    const HgIndex choice = intern_place(net, (HgNetPlace){HG_NONE, HG_NONE, slot, .initial = 1});
    for (HgValue value = cell->initial; value != HG_ANY;
         value = hg_initial_get_next_value(net->model, slot, value)) {
        hg_budget_charge(hg_arena_get_budget(net->arena), 4);
        HG_PUSH(builder->scratch, builder->takes, (HgNetArc){choice, 1});
        HG_PUSH(builder->scratch, builder->gives, (HgNetArc){hg_net_intern_value_place(net, slot, value), 1});
        add_transition(builder, HG_NONE, NULL);
    }
}

HgNet *hg_net_new(HgArena *arena, const HgModel *model, bool keep_steps)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgNet *net = HG_NEW(arena, HgNet, 1);
    *net = (HgNet){.model = model, .arena = arena, .numbers = hg_intern_new(arena, 3 * sizeof(uint32_t))};
    Builder builder = {.net = net,
                       .scratch = scratch,
                       .keep_steps = keep_steps,
                       .values = HG_NEW(scratch, HgValue, model->slots.count)};
    for (HgIndex i = 0; i < model->slots.count; i++) {
        const HgType *type = &model->slots.at[i].type;
        builder.values[i] = type->low == type->high ? type->low : HG_ANY;
    }
    mark_channels(&builder);
    HgInterpreter *interpreter = hg_interpreter_new(scratch, model);
    const HgRulePairs pairs = hg_model_list_rule_pairs(scratch, model);
    HG_EACH (pair, pairs)
        if (!hg_rule_visit_cases(interpreter, builder.values, pair->rule, pair->partner, add_case, &builder))
            return NULL;
    net->step_count = (HgIndex)net->transitions.count;
    for (HgIndex i = 0; i < model->slots.count; i++)
        if (builder.values[i] == HG_ANY)
            mark_slot(&builder, i);
    return net;
}

static const HgIndexView *list_neighbors(const HgNet *net, bool preset)
{
    HgIndexView *views = HG_NEW(net->arena, HgIndexView, net->places.count);
    size_t total = 0;
    HG_EACH (transition, net->transitions)
        HG_EACH (arc, preset ? transition->gives : transition->takes) {
            views[arc->place].count++;
            total++;
        }
    hg_budget_charge(hg_arena_get_budget(net->arena), (int64_t)total / 4);
    HgIndex *cells = HG_NEW(net->arena, HgIndex, total);
    for (size_t i = 0, used = 0; i < net->places.count; i++) {
        views[i].at = cells + used;
        used += views[i].count;
        views[i].count = 0;
    }
    for (HgIndex i = 0; i < net->transitions.count; i++)
        HG_EACH (arc, preset ? net->transitions.at[i].gives : net->transitions.at[i].takes)
            cells[views[arc->place].at - cells + views[arc->place].count++] = i;
    return views;
}

void hg_net_finish(HgNet *net)
{
    net->postset = list_neighbors(net, false);
    net->preset = list_neighbors(net, true);
}
