#include "engines/liveness/extreme_fairness.h"

#include "property/outcomes.h"
#include "search/mark_counts.h"
#include "search/shortest_path.h"

typedef struct {
    HgRegionFilter base;
    HgArena *arena;
    const HgProductSearch *search;
    HgOutcomeSet *taken;
} Filter;

/* The rules of a move with `random` actions; otherwise a pair whose rule is HG_NONE. */
static HgRulePair get_outcome(const Filter *self, HgIndex edge)
{
    return hg_step_get_outcome(self->search->job->model, hg_graph_get_label(self->search->graph, edge)->step);
}

static bool cut_unfair_moves(HgRegionFilter *filter, HgRegion region)
{
    Filter *self = (Filter *)filter;
    hg_outcome_set_clear(self->taken);
    HG_EACH (node, region) {
        const HgCodec *source = hg_product_search_decode_node(self->search, *node);
        HG_EACH_UNCUT (edge, region.cuts, *node)
            hg_outcome_set_add(self->taken, source->control, get_outcome(self, edge));
    }
    bool has_cut = false;
    HG_EACH (node, region) {
        const HgCodec *source = hg_product_search_decode_node(self->search, *node);
        hg_outcome_set_enter(self->taken, source->control, source->contents);
        HG_EACH_UNCUT (edge, region.cuts, *node)
            if (hg_outcome_set_find_missing(self->taken, get_outcome(self, edge)) != NULL) {
                hg_cut(region.cuts, edge);
                has_cut = true;
            }
    }
    return has_cut;
}

HgRegionFilter *hg_extreme_filter_new(HgArena *arena, const HgProductSearch *search)
{
    if (!hg_query_constrains_outcomes(search->job->query))
        return NULL;
    const Filter filter = {{cut_unfair_moves}, arena, search, hg_outcome_set_new(arena, search->job->model)};
    return &HG_COPY(arena, Filter, &filter, 1)->base;
}

/* A walk that grows until it is a fair cycle. At the latest, it is one when it has every edge of the region.
 */
typedef struct {
    Filter *filter;
    HgIndices edges;
    HgIndex start, end;
    HgMarkCounts *counts;
    bool *is_used;         /* for each edge */
    HgOutcomeSet *pending; /* that the moves so far require; some may have been taken since */
    bool needs_every_edge;
    /* The latest search for a path */
    HgPathSearch search;
    HgIndices path;
    bool is_closing;       /* the search is for the start, not for a needed edge */
    HgIndex decoded_visit; /* whose control state is `control` */
    const HgControl *control;
} CycleBuilder;

static void append_edge(CycleBuilder *self, HgIndex edge)
{
    Filter *filter = self->filter;
    hg_outcome_set_add(filter->taken, hg_product_search_decode_node(filter->search, self->end)->control,
                       get_outcome(filter, edge));
    hg_mark_counts_add(self->counts, self->end, edge);
    self->is_used[edge] = true;
    HG_PUSH(filter->arena, self->edges, edge);
    self->end = filter->search->graph->edges.at[edge].target;
}

static bool is_needed(const CycleBuilder *self, const HgControl *control, HgIndex edge)
{
    const HgRulePair outcome = get_outcome(self->filter, edge);
    return !self->is_used[edge] &&
           (self->needs_every_edge || (hg_outcome_set_has(self->pending, control, outcome) &&
                                       !hg_outcome_set_has(self->filter->taken, control, outcome)));
}

static HgEdgeAction visit_edge(gpointer data, const HgPathSearch *search, HgIndex visit, HgIndex edge)
{
    CycleBuilder *self = data;
    if (self->is_closing)
        return search->graph->edges.at[edge].target == self->start ? HG_EDGE_FOUND : HG_EDGE_FOLLOW;
    if (self->decoded_visit != visit)
        self->control =
            hg_product_search_decode_node(self->filter->search, search->visits.at[visit].node)->control;
    self->decoded_visit = visit;
    return is_needed(self, self->control, edge) ? HG_EDGE_FOUND : HG_EDGE_FOLLOW;
}

/* Appends a shortest path through a needed edge, or with `is_closing` to the start. False if there is none.
 */
static bool extend_walk(CycleBuilder *self, bool is_closing)
{
    self->is_closing = is_closing;
    self->decoded_visit = HG_NONE;
    self->path.count = 0;
    hg_path_search_reset(&self->search, (HgSpan){self->end, 1});
    hg_path_search_run(&self->search, visit_edge, self, &self->path);
    HG_EACH (edge, self->path)
        append_edge(self, *edge);
    return self->path.count > 0;
}

/* Adds to `pending` the alternatives that the moves from index `first` on lack. Returns whether there is one.
 */
static bool require_alternatives(CycleBuilder *self, size_t first)
{
    const Filter *filter = self->filter;
    bool has_missing = false;
    for (size_t i = first; i < self->edges.count; i++) {
        const HgRulePair outcome = get_outcome(filter, self->edges.at[i]);
        const HgCodec *source = hg_product_search_decode_node(
            filter->search, hg_graph_find_source(filter->search->graph, self->edges.at[i]));
        hg_outcome_set_enter(filter->taken, source->control, source->contents);
        for (const HgStep *missing; (missing = hg_outcome_set_pop_missing(filter->taken, outcome)) != NULL;) {
            hg_outcome_set_add(self->pending, source->control, (HgRulePair){missing->rule, missing->partner});
            has_missing = true;
        }
    }
    return has_missing;
}

HgIndices hg_find_extremely_fair_cycle(HgRegionFilter *base, HgRegion region, const HgClause *condition)
{
    Filter *filter = (Filter *)base;
    HgArena *arena = filter->arena;
    const HgGraph *graph = filter->search->graph;
    const HgIndices cycle = hg_find_fair_cycle(arena, region, condition);
    const HgIndex start = hg_graph_find_source(graph, cycle.at[0]);
    CycleBuilder walk = {.filter = filter,
                         .start = start,
                         .end = start,
                         .counts = hg_mark_counts_new(arena, graph),
                         .is_used = HG_NEW(arena, bool, graph->edges.count),
                         .pending = hg_outcome_set_new(arena, filter->search->job->model),
                         .search = hg_path_search_new(arena, graph, region.cuts)};
    hg_outcome_set_clear(filter->taken);
    HG_EACH (edge, cycle)
        append_edge(&walk, *edge);
    for (size_t checked_count = 0;;) {
        const bool has_missing = require_alternatives(&walk, checked_count);
        checked_count = walk.edges.count;
        if (!has_missing && walk.end != start) {
            extend_walk(&walk, true);
            continue;
        }
        if (!has_missing && (walk.needs_every_edge || hg_mark_counts_satisfy(walk.counts, condition)))
            return walk.edges;
        /* A detour may have enabled a task that the first cycle did not have to take. */
        walk.needs_every_edge |= !has_missing;
        while (extend_walk(&walk, false))
            continue;
    }
}
