#include "engines/constraints/net_simulator.h"

HgNetSimulator *hg_net_simulator_new(HgArena *arena, const HgNetInvariants *invariants)
{
    const HgNet *net = invariants->net;
    HgNetSimulator *simulator = HG_NEW(arena, HgNetSimulator, 1);
    *simulator = (HgNetSimulator){.arena = arena,
                                  .net = net,
                                  .tokens = HG_NEW(arena, int64_t, net->places.count),
                                  .is_listed = HG_NEW(arena, bool, net->places.count),
                                  .watchers = HG_NEW(arena, HgIndices, net->places.count)};
    HG_EACH (transition, invariants->order) {
        HgIndex watched_place = HG_NONE;
        HG_EACH (arc, net->transitions.at[*transition].takes)
            if (!net->places.at[arc->place].open &&
                (watched_place == HG_NONE ||
                 net->postset[arc->place].count < net->postset[watched_place].count))
                watched_place = arc->place;
        HgIndices *list =
            watched_place != HG_NONE ? &simulator->watchers[watched_place] : &simulator->unwatched;
        HG_PUSH(arena, *list, *transition);
    }
    for (HgIndex i = 0; i < net->places.count; i++)
        hg_net_simulator_add_tokens(simulator, i, net->places.at[i].initial);
    return simulator;
}

void hg_net_simulator_add_tokens(HgNetSimulator *simulator, HgIndex place, int64_t tokens)
{
    if ((simulator->tokens[place] += tokens) > 0 && !simulator->is_listed[place] &&
        simulator->watchers[place].count > 0) {
        simulator->is_listed[place] = true;
        HG_PUSH(simulator->arena, simulator->marked, place);
    }
}

void hg_net_simulator_fire(HgNetSimulator *simulator, HgIndex transition, int times)
{
    HG_EACH (arc, simulator->net->transitions.at[transition].takes)
        hg_net_simulator_add_tokens(simulator, arc->place, -times * (int64_t)arc->tokens);
    HG_EACH (arc, simulator->net->transitions.at[transition].gives)
        hg_net_simulator_add_tokens(simulator, arc->place, times * (int64_t)arc->tokens);
}

static bool is_enabled(const HgNetSimulator *simulator, HgIndex transition)
{
    HG_EACH (arc, simulator->net->transitions.at[transition].takes)
        if (simulator->tokens[arc->place] < arc->tokens && !simulator->net->places.at[arc->place].open)
            return false;
    return true;
}

HgIndexView hg_net_simulator_list_enabled(HgNetSimulator *simulator)
{
    HgIndices *enabled = &simulator->enabled;
    size_t kept = 0, tested_count = simulator->unwatched.count;
    enabled->count = 0;
    HG_EACH (transition, simulator->unwatched)
        HG_PUSH(simulator->arena, *enabled, *transition);
    HG_EACH (place, simulator->marked) {
        if (!(simulator->is_listed[*place] = simulator->tokens[*place] > 0))
            continue;
        tested_count += simulator->watchers[*place].count;
        HG_EACH (transition, simulator->watchers[*place])
            if (is_enabled(simulator, *transition))
                HG_PUSH(simulator->arena, *enabled, *transition);
        simulator->marked.at[kept++] = *place;
    }
    simulator->marked.count = kept;
    simulator->work += 1 + tested_count / 4;
    hg_budget_charge(hg_arena_get_budget(simulator->arena), 1 + (int64_t)tested_count / 4);
    return (HgIndexView){enabled->at, enabled->count};
}
