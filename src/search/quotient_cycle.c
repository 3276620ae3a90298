/* A fair cycle of a quotient graph. The search follows a sign through the permutations of the edges, so its
 * states are pairs of a node and a sign: the threads of Emerson and Sistla. */
#include "search/quotient.h"
#include "search/shortest_path.h"

/* Goals that stand in for a sign */
#define ANY_MOVE (UINT32_MAX - 1)
#define RETURN_TO_ROOT UINT32_MAX

typedef struct {
    HgIndex node;
    HgSign sign;
} SearchState;

typedef struct {
    HgQuotient *quotient;
    const HgGraph *graph;
    const HgSymmetry *symmetry;
    HgRegion region;
    HgMarkCounts *region_counts;
    const HgIndex **label_images; /* for each label, its images of the marks, or NULL until they are needed */
    /* The path so far. Signs are in the frame of the root. */
    HgIndices edges;
    HgIndex root, current;
    HgPoint frame[HG_MAX_POINTS];
    HgIndex *frame_images;
    bool has_move, *is_seen, *is_required;
    HgIntern *states; /* of the latest search, numbered as its visits */
} CycleSearch;

static bool contains_mark(const HgGraph *graph, HgIndex set, HgIndex mark)
{
    const HgMarkSet marks = hg_graph_get_marks(graph, set);
    HG_EACH (member, marks)
        if (*member == mark)
            return true;
    return false;
}

static bool reaches_goal(const CycleSearch *self, SearchState state, HgIndex edge)
{
    const HgGraph *graph = self->graph;
    const HgLabel *label = hg_graph_get_label(graph, edge);
    if (state.sign == RETURN_TO_ROOT)
        return graph->edges.at[edge].target == self->root;
    if (label->silent || state.sign == ANY_MOVE)
        return !label->silent;
    const bool is_set = contains_mark(graph, graph->nodes.at[state.node].marks, state.sign / 2) ||
                        contains_mark(graph, label->marks, state.sign / 2);
    return hg_sign_make(state.sign / 2, is_set) == state.sign;
}

static SearchState follow_edge(CycleSearch *self, SearchState state, HgEdge edge)
{
    const HgPoint *permutation = self->quotient->permutations[edge.label];
    if (permutation == NULL || state.sign >= ANY_MOVE)
        return (SearchState){edge.target, state.sign};
    if (self->label_images[edge.label] == NULL) {
        HgIndex *images = HG_NEW(self->quotient->arena, HgIndex, self->graph->mark_count);
        hg_induced_action_apply(&self->symmetry->marks, permutation, images);
        self->label_images[edge.label] = images;
    }
    return (SearchState){edge.target, 2 * self->label_images[edge.label][state.sign / 2] + state.sign % 2};
}

static void append_edge(CycleSearch *self, HgIndex edge)
{
    const HgGraph *graph = self->graph;
    HG_PUSH(self->quotient->arena, self->edges, edge);
    self->has_move |= !hg_graph_get_label(graph, edge)->silent;
    hg_budget_charge(hg_arena_get_budget(self->quotient->arena), 1 + graph->mark_count);
    for (HgSign sign = 0; sign < 2 * graph->mark_count; sign++)
        self->is_seen[2 * self->frame_images[sign / 2] + sign % 2] |=
            reaches_goal(self, (SearchState){self->current, sign}, edge);
    self->current = graph->edges.at[edge].target;
    const HgPoint *permutation = self->quotient->permutations[graph->edges.at[edge].label];
    if (permutation != NULL) {
        HgPoint frame[HG_MAX_POINTS];
        hg_group_advance_frame(self->symmetry->group, self->frame, permutation, frame);
        memcpy(self->frame, frame, self->symmetry->group->point_count);
        hg_induced_action_apply(&self->symmetry->marks, frame, self->frame_images);
    }
}

static HgEdgeAction visit_edge(gpointer data, const HgPathSearch *search, HgIndex visit, HgIndex edge)
{
    CycleSearch *self = data;
    const SearchState state = *(const SearchState *)hg_intern_get_key(self->states, visit);
    if (reaches_goal(self, state, edge))
        return HG_EDGE_FOUND;
    const SearchState next = follow_edge(self, state, self->graph->edges.at[edge]);
    return hg_intern(self->states, &next, sizeof next) == search->visits.count ? HG_EDGE_FOLLOW
                                                                               : HG_EDGE_IGNORE;
}

/* Appends a shortest path to the goal of one of `states`, which are at the current node. False if there is
 * none. */
static bool extend_path(CycleSearch *self, HgArena *arena, HgIntern *states)
{
    HgPathSearch search = {.arena = arena, .graph = self->graph, .cuts = self->region.cuts};
    while (search.visits.count < hg_intern_get_count(states))
        hg_path_search_add_start(&search, self->current);
    self->states = states;
    HgIndices path = {0};
    hg_path_search_run(&search, visit_edge, self, &path);
    HG_EACH (edge, path)
        append_edge(self, *edge);
    return path.count > 0;
}

/* The repetitions of the cycle see images of its signs, so FIN holds only if it does for the region. */
static bool is_satisfied(const CycleSearch *self, const HgClause *clause)
{
    if (clause->op == HG_ACCEPT_INF || clause->op == HG_ACCEPT_FIN)
        return clause->op == HG_ACCEPT_INF ? self->is_seen[clause->sign]
                                           : !hg_mark_counts_have(self->region_counts, clause->sign);
    HG_EACH (arg, clause->args)
        if (is_satisfied(self, arg) == (clause->op == HG_ACCEPT_OR))
            return clause->op == HG_ACCEPT_OR;
    return clause->op == HG_ACCEPT_AND;
}

static void collect_required_signs(CycleSearch *self, const HgClause *clause)
{
    if (is_satisfied(self, clause) || !hg_mark_counts_satisfy(self->region_counts, clause))
        return;
    if (clause->op == HG_ACCEPT_INF)
        self->is_required[clause->sign] = true;
    HG_EACH (arg, clause->args)
        collect_required_signs(self, arg);
}

/* The start states of the next search. There is none once the cycle is complete. */
static HgIntern *list_goals(CycleSearch *self, HgArena *arena, const HgClause *condition)
{
    HgIntern *states = hg_intern_new(arena, sizeof(SearchState));
    memset(self->is_required, 0, 2 * (size_t)self->graph->mark_count);
    collect_required_signs(self, condition);
    for (HgSign sign = 0; sign < 2 * self->graph->mark_count; sign++)
        if (self->is_required[2 * self->frame_images[sign / 2] + sign % 2])
            hg_intern(states, &(SearchState){self->current, sign}, sizeof(SearchState));
    if (hg_intern_get_count(states) == 0 && (!self->has_move || self->current != self->root))
        hg_intern(states, &(SearchState){self->current, self->has_move ? RETURN_TO_ROOT : ANY_MOVE},
                  sizeof(SearchState));
    return states;
}

HgIndices hg_quotient_find_fair_cycle(HgQuotient *self, HgRegion region, const HgClause *condition)
{
    const HgGraph *graph = self->graph;
    const HgSymmetry *symmetry = self->frames->symmetry;
    CycleSearch search = {.quotient = self,
                          .graph = graph,
                          .symmetry = symmetry,
                          .region = region,
                          .region_counts = hg_mark_counts_new(self->arena, graph),
                          .label_images = HG_NEW(self->arena, const HgIndex *, graph->labels.count),
                          .frame_images = HG_NEW(self->arena, HgIndex, graph->mark_count),
                          .is_seen = HG_NEW(self->arena, bool, 2 * (size_t)graph->mark_count),
                          .is_required = HG_NEW(self->arena, bool, 2 * (size_t)graph->mark_count)};
    search.root = search.current = hg_region_get_min_node(region);
    memcpy(search.frame, symmetry->group->identity, symmetry->group->point_count);
    hg_induced_action_apply(&symmetry->marks, search.frame, search.frame_images);
    hg_quotient_count_marks(self, region, false, search.region_counts);
    for (;;) {
        HgArena *arena = hg_arena_new_child(self->arena);
        HgIntern *goals = list_goals(&search, arena, condition);
        const bool is_complete = hg_intern_get_count(goals) == 0;
        const bool is_extended = extend_path(&search, arena, goals);
        hg_arena_free(arena);
        if (!is_extended)
            return is_complete ? search.edges : (HgIndices){0};
    }
}
