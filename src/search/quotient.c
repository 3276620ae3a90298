#include "search/quotient.h"

#include "property/symmetry_requirements.h"

HgQuotient *hg_quotient_new(HgArena *arena, HgGraph *graph, const HgSymmetry *symmetry,
                            const HgPoint *const *permutations)
{
    const HgQuotient quotient = {.arena = arena,
                                 .graph = graph,
                                 .permutations = permutations,
                                 .frames = hg_frames_new(arena, symmetry, graph->nodes.count),
                                 .orbit_counts = {HG_NEW(arena, uint32_t, graph->mark_count),
                                                  HG_NEW(arena, uint32_t, graph->mark_count)}};
    return HG_COPY(arena, HgQuotient, &quotient, 1);
}

static void compute_frames(HgQuotient *self, HgRegion region, bool is_whole_graph)
{
    hg_frames_begin(self->frames, is_whole_graph);
    if (!is_whole_graph)
        hg_frames_add_root(self->frames, hg_region_get_min_node(region));
    for (HgIndex node; (node = hg_frames_pop_node(self->frames)) != HG_NONE;) {
        HG_EACH_UNCUT (index, region.cuts, node) {
            const HgEdge edge = self->graph->edges.at[index];
            hg_frames_add_edge(self->frames, node, edge.target, self->permutations[edge.label]);
        }
    }
    hg_frames_finish(self->frames);
}

static bool has_identity_frames(const HgQuotient *self)
{
    return self->frames->is_trivial || self->frames->is_whole;
}

static void count_marks_in_frames(HgQuotient *self, HgRegion region, HgMarkCounts *counts)
{
    hg_mark_counts_clear(counts);
    HG_EACH (node, region) {
        const HgIndex *images = hg_frames_get_mark_images(self->frames, *node);
        uint32_t move_count = 0;
        HG_EACH_UNCUT (edge, region.cuts, *node) {
            const HgLabel *label = hg_graph_get_label(self->graph, edge);
            if (!label->silent) {
                move_count++;
                hg_mark_counts_add_set(counts, label->marks, images, 1);
            }
        }
        if (move_count > 0)
            hg_mark_counts_add_set(counts, self->graph->nodes.at[*node].marks, images, move_count);
        counts->moves += move_count;
    }
}

/* Gives all marks of an orbit one count, which is 0 or all moves only if that is the count of each. */
static void merge_orbit_counts(HgQuotient *self, HgMarkCounts *counts)
{
    const HgIndex *orbits = self->frames->mark_orbits, mark_count = self->graph->mark_count;
    uint32_t *minimum = self->orbit_counts[0], *maximum = self->orbit_counts[1];
    hg_budget_charge(hg_arena_get_budget(self->arena), mark_count / 8);
    for (HgIndex mark = 0; mark < mark_count; mark++) {
        const uint32_t count = counts->marks.of[mark];
        minimum[orbits[mark]] = orbits[mark] == mark ? count : MIN(minimum[orbits[mark]], count);
        maximum[orbits[mark]] = orbits[mark] == mark ? count : MAX(maximum[orbits[mark]], count);
    }
    const uint32_t move_count = counts->moves;
    counts->moves += move_count == 1; /* so that there is a count in between */
    hg_sparse_counter_clear(&counts->marks);
    for (HgIndex mark = 0; mark < mark_count; mark++) {
        const HgIndex orbit = orbits[mark];
        if (maximum[orbit] > 0)
            hg_sparse_counter_add(&counts->marks, mark,
                                  minimum[orbit] == move_count ? counts->moves
                                                               : MIN(maximum[orbit], counts->moves - 1));
    }
}

void hg_quotient_count_marks(HgQuotient *self, HgRegion region, bool is_whole_graph, HgMarkCounts *counts)
{
    compute_frames(self, region, is_whole_graph);
    if (has_identity_frames(self))
        hg_mark_counts_compute(counts, region);
    else
        count_marks_in_frames(self, region, counts);
    if (!self->frames->is_trivial)
        merge_orbit_counts(self, counts);
}

bool hg_quotient_cut_signs(HgQuotient *self, HgRegion region, HgSignTest *forbidden)
{
    const HgIndex *orbits = self->frames->mark_orbits;
    if (self->frames->is_trivial || forbidden->signs.used.count == 0)
        return false;
    for (size_t i = 0; i < forbidden->signs.used.count; i++) {
        const HgSign sign = forbidden->signs.used.at[i];
        hg_sign_test_add(forbidden, 2 * orbits[sign / 2] + sign % 2);
    }
    for (HgSign sign = 0; sign < 2 * self->graph->mark_count; sign++)
        if (forbidden->signs.of[2 * orbits[sign / 2] + sign % 2] > 0)
            hg_sign_test_add(forbidden, sign);
    if (has_identity_frames(self))
        return false;
    HG_EACH (node, region) {
        const HgIndex *images = hg_frames_get_mark_images(self->frames, *node);
        const uint32_t node_score =
            hg_sign_test_compute_score(forbidden, self->graph->nodes.at[*node].marks, images);
        HG_EACH_UNCUT (edge, region.cuts, *node) {
            const HgLabel *label = hg_graph_get_label(self->graph, edge);
            if (!label->silent && node_score + hg_sign_test_compute_score(forbidden, label->marks, images) !=
                                      forbidden->negative_count)
                hg_cut(region.cuts, edge);
        }
    }
    return true;
}

typedef enum { ORBIT_DECREASED = 1, ORBIT_INCREASED = 2 } OrbitChange;

typedef struct {
    HgIntern *counters; /* of the least channel of each orbit */
    HG_VECTOR(uint8_t) changes;
} CounterOrbits;

static uint8_t *get_orbit_changes(const HgQuotient *self, HgArena *arena, CounterOrbits *orbits, HgIndex node,
                                  HgIndex index)
{
    HgCounter counter = *(const HgCounter *)hg_intern_get_key(self->graph->counters, index);
    counter.channel = hg_frames_get_channel_orbit(self->frames, node, counter.channel);
    hg_budget_charge(hg_arena_get_budget(arena), 1);
    const HgIndex orbit = hg_intern(orbits->counters, &counter, sizeof counter);
    if (orbit == orbits->changes.count)
        HG_PUSH(arena, orbits->changes, 0);
    return &orbits->changes.at[orbit];
}

static void cut_decreased_orbits(const HgQuotient *self, HgArena *arena, HgRegion region,
                                 CounterOrbits *orbits)
{
    HG_EACH (node, region)
        HG_EACH_UNCUT (edge, region.cuts, *node)
            HG_EACH (effect, hg_graph_get_label(self->graph, edge)->effects)
                if (!hg_is_cut(region.cuts, edge) &&
                    *get_orbit_changes(self, arena, orbits, *node, effect->counter) == ORBIT_DECREASED)
                    hg_cut(region.cuts, edge);
}

bool hg_quotient_cut_decreasing_edges(HgQuotient *self, HgRegion region, HgDecomposition *record)
{
    if (self->graph->counter_count == 0)
        return false;
    HgArena *arena = hg_arena_new_child(self->arena);
    CounterOrbits orbits = {hg_intern_new(arena, sizeof(HgCounter)), {0}};
    HG_EACH (node, region)
        HG_EACH_UNCUT (edge, region.cuts, *node)
            HG_EACH (effect, hg_graph_get_label(self->graph, edge)->effects)
                *get_orbit_changes(self, arena, &orbits, *node, effect->counter) |=
                    effect->change > 0 ? ORBIT_INCREASED : ORBIT_DECREASED;
    bool is_decreased = false;
    for (HgIndex orbit = 0; orbit < orbits.changes.count; orbit++) {
        if (orbits.changes.at[orbit] != ORBIT_DECREASED)
            continue;
        is_decreased = true;
        const HgCounter *counter = hg_intern_get_key(orbits.counters, orbit);
        if (record != NULL)
            HG_PUSH(self->arena, record->weights, {hg_graph_add_counter(self->graph, *counter), 1});
    }
    if (is_decreased)
        cut_decreased_orbits(self, arena, region, &orbits);
    hg_arena_free(arena);
    return is_decreased;
}

void hg_quotient_note_case_split(HgQuotient *self, const HgClause *clause)
{
    self->is_incomplete |= !hg_clause_is_frame_independent(clause, self->frames);
}
