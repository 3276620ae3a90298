#include "engines/constraints/concurrency.h"

#include "engines/proof.h"

enum { MAX_PAIRED_PLACES = 1 << 14 };

static bool is_initially_marked(const HgNetPlace *place)
{
    return place->initial > 0 || place->open;
}

static void set_live(HgNetInvariants *invariants, HgIndex transition)
{
    invariants->live[transition] = true;
    HG_PUSH(invariants->arena, invariants->order, transition);
}

static void set_markable(HgNetInvariants *invariants, HgIndex place, uint32_t *missing)
{
    if (hg_bit_set_has(invariants->markable, place))
        return;
    hg_bit_set_add(invariants->markable, place);
    HG_EACH (consumer, invariants->net->postset[place])
        if (--missing[*consumer] == 0)
            set_live(invariants, *consumer);
}

HgNetInvariants *hg_invariants_new(HgArena *arena, const HgNet *net)
{
    HgNetInvariants *invariants = HG_NEW(arena, HgNetInvariants, 1);
    *invariants = (HgNetInvariants){.net = net, .arena = arena, .words = (net->places.count + 63) / 64};
    invariants->live = HG_NEW(arena, bool, net->transitions.count);
    invariants->markable = HG_NEW(arena, uint64_t, invariants->words);
    uint32_t *missing = HG_NEW(arena, uint32_t, net->transitions.count);
    for (HgIndex i = 0; i < net->transitions.count; i++)
        if ((missing[i] = net->transitions.at[i].takes.count) == 0)
            set_live(invariants, i);
    for (HgIndex i = 0; i < net->places.count; i++)
        if (is_initially_marked(&net->places.at[i]))
            set_markable(invariants, i, missing);
    for (size_t i = 0; i < invariants->order.count; i++) {
        hg_budget_charge(hg_arena_get_budget(arena), 1);
        HG_EACH (arc, net->transitions.at[invariants->order.at[i]].gives)
            set_markable(invariants, arc->place, missing);
    }
    return invariants;
}

static uint64_t *get_concurrency_row(const HgNetInvariants *invariants, HgIndex place)
{
    return invariants->concurrency + place * invariants->words;
}

bool hg_invariants_allow_marking(const HgNetInvariants *invariants, HgNetArcs marking)
{
    HG_EACH (arc, marking) {
        if (!hg_bit_set_has(invariants->markable, arc->place))
            return false;
        if (invariants->concurrency != NULL)
            for (const HgNetArc *other = arc + (arc->tokens == 1); other != marking.at + marking.count;
                 other++)
                if (!hg_bit_set_has(get_concurrency_row(invariants, arc->place), other->place))
                    return false;
    }
    return true;
}

void hg_invariants_list_concurrent(const HgNetInvariants *invariants, HgNetArcs marking, uint64_t *places)
{
    memcpy(places, invariants->markable, invariants->words * sizeof *places);
    HG_EACH (arc, marking) {
        const uint64_t *row = get_concurrency_row(invariants, arc->place);
        for (size_t i = 0; i < invariants->words; i++)
            places[i] &= row[i];
    }
}

typedef struct {
    HgNetInvariants *invariants;
    uint64_t *concurrent;
    /* Logical times: when each place's row last grew, and when each transition was last visited. */
    uint64_t clock, *growth_times, *visit_times, last_growth;
} ConcurrencyAnalysis;

static void record_growth(ConcurrencyAnalysis *analysis, HgIndex place)
{
    analysis->growth_times[place] = analysis->last_growth = analysis->clock;
}

/* Records that `place` may be marked together with each place of analysis->concurrent, and then adds it to
 * that set.
 */
static void mark_place(ConcurrencyAnalysis *analysis, HgIndex place, bool has_multiple_tokens)
{
    const HgNetInvariants *invariants = analysis->invariants;
    if (!hg_bit_set_has(invariants->markable, place))
        record_growth(analysis, place);
    hg_bit_set_add(invariants->markable, place);
    if (has_multiple_tokens)
        hg_bit_set_add(analysis->concurrent, place);
    uint64_t *row = get_concurrency_row(invariants, place);
    for (size_t i = 0; i < invariants->words; i++)
        for (uint64_t added = analysis->concurrent[i] & ~row[i]; added != 0; added &= added - 1) {
            const HgIndex other = (HgIndex)(i * 64) + (HgIndex)__builtin_ctzll(added);
            hg_bit_set_add(row, other);
            hg_bit_set_add(get_concurrency_row(invariants, other), place);
            record_growth(analysis, place);
            record_growth(analysis, other);
        }
    hg_bit_set_add(analysis->concurrent, place);
    hg_budget_charge(hg_arena_get_budget(invariants->arena), 1 + (int64_t)invariants->words / 32);
}

static void visit_transition(ConcurrencyAnalysis *analysis, HgIndex index)
{
    const HgTransition *transition = &analysis->invariants->net->transitions.at[index];
    bool changed = transition->takes.count == 0;
    HG_EACH (arc, transition->takes)
        changed = changed || analysis->growth_times[arc->place] >= analysis->visit_times[index];
    if (!changed)
        return;
    analysis->visit_times[index] = ++analysis->clock;
    hg_budget_charge(hg_arena_get_budget(analysis->invariants->arena),
                     transition->takes.count * (1 + (int64_t)analysis->invariants->words / 32));
    if (!hg_invariants_allow_marking(analysis->invariants, transition->takes))
        return;
    analysis->invariants->live[index] = true;
    hg_invariants_list_concurrent(analysis->invariants, transition->takes, analysis->concurrent);
    HG_EACH (arc, transition->gives)
        mark_place(analysis, arc->place, arc->tokens > 1);
}

void hg_invariants_add_pairs(HgNetInvariants *invariants)
{
    const HgNet *net = invariants->net;
    if (invariants->concurrency != NULL || net->places.count > MAX_PAIRED_PLACES)
        return;
    g_autoptr(HgArena) scratch = hg_arena_new_child(invariants->arena);
    ConcurrencyAnalysis analysis = {.invariants = invariants,
                                    .concurrent = HG_NEW(scratch, uint64_t, invariants->words),
                                    .growth_times = HG_NEW(scratch, uint64_t, net->places.count),
                                    .visit_times = HG_NEW(scratch, uint64_t, net->transitions.count)};
    invariants->concurrency = HG_NEW(invariants->arena, uint64_t, net->places.count * invariants->words);
    memset(invariants->markable, 0, invariants->words * sizeof *invariants->markable);
    memset(invariants->live, false, net->transitions.count);
    for (HgIndex i = 0; i < net->places.count; i++)
        if (is_initially_marked(&net->places.at[i]))
            mark_place(&analysis, i, net->places.at[i].initial > 1 || net->places.at[i].open);
    for (uint64_t start = 0; analysis.last_growth >= start;) {
        start = ++analysis.clock;
        hg_budget_charge(hg_arena_get_budget(scratch), (int64_t)invariants->order.count / 8);
        HG_EACH (transition, invariants->order)
            visit_transition(&analysis, *transition);
    }
    size_t kept = 0;
    HG_EACH (transition, invariants->order)
        if (invariants->live[*transition])
            invariants->order.at[kept++] = *transition;
    invariants->order.count = kept;
}

json_t *hg_invariants_create_proof(const HgNetInvariants *invariants, const char *kind)
{
    json_t *proof = hg_proof_new(invariants->arena, kind);
    if (invariants->concurrency == NULL)
        return proof;
    HgVarintWriter table = {0};
    for (HgIndex place = 0; place < invariants->net->places.count; place++)
        for (size_t i = 0; i < invariants->words; i++)
            hg_varint_put(invariants->arena, &table,
                          hg_bit_set_has(invariants->markable, place)
                              ? invariants->markable[i] & ~get_concurrency_row(invariants, place)[i]
                              : 0);
    hg_proof_set_table(invariants->arena, proof, "exclusive", &table);
    return proof;
}
