#include "engines/constraints/traps.h"

#include "runtime/tuning.h"

typedef struct {
    HgArena *arena;
    const HgNet *net;
    const bool *subnet;
    HgFractionalMarking marking;
    bool *is_in_largest; /* the largest trap below the threshold */
    bool *is_chosen;
    HgIndices trap, best;
    uint32_t candidate_count, max_candidate_count;
} TrapFinder;

static void remove_inputs(const TrapFinder *finder, HgIndex transition, HgIndices *removed)
{
    HG_EACH (arc, finder->net->transitions.at[transition].takes)
        if (finder->is_in_largest[arc->place]) {
            finder->is_in_largest[arc->place] = false;
            HG_PUSH(finder->arena, *removed, arc->place);
        }
}

static void find_largest_trap(const TrapFinder *finder)
{
    const HgNet *net = finder->net;
    uint32_t *outputs = HG_NEW(finder->arena, uint32_t, net->transitions.count);
    HgIndices removed = {0};
    for (HgIndex i = 0; i < net->places.count; i++)
        if (!(finder->is_in_largest[i] = finder->marking.numerators[i] < finder->marking.threshold))
            HG_PUSH(finder->arena, removed, i);
    for (HgIndex i = 0; i < net->transitions.count; i++)
        if ((outputs[i] = net->transitions.at[i].gives.count) == 0 && finder->subnet[i])
            remove_inputs(finder, i, &removed);
    while (removed.count > 0) {
        const HgIndexView preset = net->preset[removed.at[--removed.count]];
        hg_budget_charge(hg_arena_get_budget(finder->arena), 1 + (int64_t)preset.count / 4);
        HG_EACH (producer, preset)
            if (--outputs[*producer] == 0 && finder->subnet[*producer])
                remove_inputs(finder, *producer, &removed);
    }
}

/* The output place to add so that `transition` cannot empty the trap; HG_NONE if the trap has one already or
 * none qualifies. A place that is also an input is the last choice. */
static HgIndex choose_output(const TrapFinder *finder, const HgTransition *transition)
{
    HgIndex best = HG_NONE;
    HG_EACH (arc, transition->gives) {
        if (finder->is_chosen[arc->place])
            return HG_NONE;
        if (finder->is_in_largest[arc->place] &&
            (best == HG_NONE || hg_arcs_get_tokens(transition->takes, best) > 0))
            best = arc->place;
    }
    return best;
}

static void add_place(TrapFinder *finder, HgIndex place)
{
    if (place == HG_NONE)
        return;
    finder->is_chosen[place] = true;
    HG_PUSH(finder->arena, finder->trap, place);
}

/* Makes a trap of the chosen places, and keeps it if it is the smallest so far. */
static void complete_trap(TrapFinder *finder)
{
    for (size_t i = 0; i < finder->trap.count; i++)
        HG_EACH (consumer, finder->net->postset[finder->trap.at[i]]) {
            hg_budget_charge(hg_arena_get_budget(finder->arena), 1);
            if (finder->subnet[*consumer])
                add_place(finder, choose_output(finder, &finder->net->transitions.at[*consumer]));
        }
    int64_t deficit = finder->marking.denominator;
    HG_EACH (place, finder->trap) {
        finder->is_chosen[*place] = false;
        deficit -= MIN(deficit, finder->marking.numerators[*place]);
    }
    if (deficit > 0 && (finder->candidate_count++ == 0 || finder->trap.count < finder->best.count)) {
        const HgIndices spare = finder->best;
        finder->best = finder->trap;
        finder->trap = spare;
    }
    finder->trap.count = 0;
}

static TrapFinder create_finder(HgArena *arena, const HgNet *net, const bool *subnet,
                                HgFractionalMarking marking)
{
    const TrapFinder finder = {arena,
                               net,
                               subnet,
                               marking,
                               HG_NEW(arena, bool, net->places.count),
                               .is_chosen = HG_NEW(arena, bool, net->places.count),
                               .max_candidate_count =
                                   HG_TUNED(hg_arena_get_budget(arena), constraints_trap_candidates)};
    find_largest_trap(&finder);
    return finder;
}

static HgIndices copy_best_trap(HgArena *arena, TrapFinder *finder)
{
    hg_indices_normalize(&finder->best);
    return (HgIndices){HG_COPY(arena, HgIndex, finder->best.at, finder->best.count), finder->best.count,
                       finder->best.count};
}

HgIndices hg_find_initial_trap(HgArena *arena, const HgNet *net, const bool *live,
                               HgFractionalMarking marking)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    TrapFinder finder = create_finder(scratch, net, live, marking);
    for (HgIndex place = 0; place < net->places.count && finder.candidate_count < finder.max_candidate_count;
         place++)
        if (finder.is_in_largest[place] && net->places.at[place].initial > 0) {
            add_place(&finder, place);
            complete_trap(&finder);
        }
    return copy_best_trap(arena, &finder);
}

static bool all_can_produce_into_trap(const TrapFinder *finder, HgIndices required_set)
{
    HG_EACH (transition, required_set) {
        hg_budget_charge(hg_arena_get_budget(finder->arena), 1);
        if (finder->subnet[*transition] &&
            choose_output(finder, &finder->net->transitions.at[*transition]) == HG_NONE)
            return false;
    }
    return true;
}

HgIndices hg_find_late_trap(HgArena *arena, const HgNet *net, const HgTail *tail, HgFractionalMarking marking)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    TrapFinder finder = create_finder(scratch, net, tail->alive, marking);
    for (size_t i = 0; i < tail->required.count && finder.candidate_count < finder.max_candidate_count; i++) {
        if (!all_can_produce_into_trap(&finder, tail->required.at[i]))
            continue;
        HG_EACH (transition, tail->required.at[i])
            if (tail->alive[*transition])
                add_place(&finder, choose_output(&finder, &net->transitions.at[*transition]));
        complete_trap(&finder);
    }
    return copy_best_trap(arena, &finder);
}
