#include "property/stubborn/accepted_cycles.h"

#include "util/scc.h"

typedef struct {
    HgArena *arena;
    const HgRunGraph *graph;
    const HgAcceptance *condition;
    HgIndex state_count;
    HgIndex *local_numbers; /* for each state and for state_count; HG_NONE between calls */
    bool *is_moving;        /* for each component of the model */
} CycleSearch;

/* Whether `condition` can hold on a path that sees only marks of `seen`, and those of `assumed` infinitely
 * often. Adds to `*avoidable` the other marks of `seen` that it has under FIN. */
static bool may_hold(const HgAcceptance *condition, uint64_t seen, uint64_t assumed, uint64_t *avoidable)
{
    if (condition->op == HG_ACCEPT_INF)
        return seen >> condition->mark & 1;
    if (condition->op == HG_ACCEPT_FIN) {
        *avoidable |= seen & ~assumed & UINT64_C(1) << condition->mark;
        return !(assumed >> condition->mark & 1);
    }
    uint32_t true_count = 0;
    HG_EACH (operand, condition->args)
        true_count += may_hold(operand, seen, assumed, avoidable);
    return condition->op == HG_ACCEPT_OR ? true_count > 0 : true_count == condition->args.count;
}

/* Whether every path within the strongly connected `edges` leaves a step enabled for ever. */
static bool leaves_step_enabled(CycleSearch *self, HgProductEdges edges)
{
    const HgRunGraph *graph = self->graph;
    const HgModel *model = graph->model;
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)model->components.count / 16);
    memset(self->is_moving, false, model->components.count);
    HG_EACH (edge, edges) {
        const HgStep *step = graph->steps[edge->edge];
        self->is_moving[model->rules.at[step->rule].component] = true;
        if (step->partner != HG_NONE)
            self->is_moving[model->rules.at[step->partner].component] = true;
    }
    return hg_stubborn_has_persistent_step(
        graph->enter_node(graph->data, graph->edges->at[edges.at[0].edge].source), self->is_moving);
}

static bool search_subgraph(CycleSearch *self, HgProductEdges edges, uint64_t forbidden, uint64_t assumed);

static bool search_component(CycleSearch *self, HgProductEdges edges, uint64_t assumed)
{
    uint64_t seen = 0, avoidable = 0;
    hg_budget_charge(hg_arena_get_budget(self->arena), 4 + (int64_t)edges.count / 8);
    HG_EACH (edge, edges)
        seen |= edge->marks;
    if ((assumed & ~seen) != 0 || !may_hold(self->condition, seen, assumed, &avoidable) ||
        (self->graph->steps != NULL && leaves_step_enabled(self, edges)))
        return false;
    const uint64_t mark = avoidable & -avoidable;
    return mark == 0 || search_subgraph(self, edges, mark, assumed) ||
           search_component(self, edges, assumed | mark);
}

/* Searches each strongly connected component of the edges that have no mark of `forbidden`. */
static bool search_subgraph(CycleSearch *self, HgProductEdges edges, uint64_t forbidden, uint64_t assumed)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(self->arena);
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)edges.count);
    /* A forbidden edge becomes one to a state that has no outgoing edge. */
    HgEdgeList pairs = {0};
    HG_RESERVE(scratch, pairs, edges.count);
    HG_EACH (edge, edges)
        HG_PUSH(scratch, pairs, {edge->source, edge->marks & forbidden ? self->state_count : edge->target});
    const HgEdgeGroups groups = hg_group_edges_by_scc(scratch, &pairs, self->local_numbers);
    HG_RELEASE(scratch, pairs);
    HgProductEdges inner_edges = {0};
    HG_EACH (group, groups) {
        inner_edges.count = 0;
        HG_EACH (index, *group)
            HG_PUSH(scratch, inner_edges, edges.at[*index]);
        if (search_component(self, inner_edges, assumed))
            return true;
    }
    return false;
}

bool hg_product_may_accept_cycle(HgArena *arena, const HgRunGraph *graph, HgIndex state_count,
                                 HgProductEdges edges, const HgAcceptance *condition)
{
    CycleSearch self = {arena,
                        graph,
                        condition,
                        state_count,
                        hg_indices_new_unset(arena, (size_t)state_count + 1),
                        HG_NEW(arena, bool, graph->model->components.count)};
    return search_subgraph(&self, edges, 0, 0);
}
