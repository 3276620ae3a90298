/* The edges that a fair run takes infinitely often are strongly connected. Each rule below finds, in a
 * strongly connected set, edges that a fair run which stays in the set takes only finitely often. */
#include "property/parameterized/views/view_analysis.h"
#include "util/scc.h"
#include "util/wide_integer.h"

typedef HG_ARRAY_VIEW(HgViewMark) Marks;

typedef struct {
    HgViewAnalysis *analysis;
    const HgViewGraph *graph;
    HgArena *scratch; /* for one set */
    HG_VECTOR(HgIndices) pending;
    HgIndex *node_numbers; /* of each view: HG_NONE between uses */
    HgIntern *enabled_keys;
    HG_VECTOR(bool) enabled_results;
    bool *is_recurrent;
} CycleSearch;

static Marks get_marks(const CycleSearch *self, HgIndex edge)
{
    const HgIndex label = self->graph->edges.at[edge].label;
    return (Marks){hg_intern_get_key(self->graph->labels, label),
                   (uint32_t)(hg_intern_get_key_size(self->graph->labels, label) / sizeof(HgViewMark))};
}

static bool has_mark(const CycleSearch *self, HgIndex edge, HgViewMarkKind kind, HgIndex subject)
{
    const Marks marks = get_marks(self, edge);
    HG_EACH (mark, marks)
        if (mark->kind == kind && mark->subject == subject)
            return true;
    return false;
}

/* Whether `task` is enabled, or its letter is ready, wherever a move along `edge` starts. */
static bool is_enabled_at(CycleSearch *self, HgIndex edge, HgIndex task)
{
    const HgViewTask *key = hg_intern_get_key(self->analysis->tasks, task);
    HgIndex query[] = {self->graph->edges.at[edge].source, task, HG_NONE};
    const Marks marks = get_marks(self, edge);
    HG_EACH (mark, marks)
        if (mark->kind == HG_VIEW_RECEIVES && mark->subject < hg_view_get_size(self->analysis) &&
            key->kind != HG_VIEW_DELIVERY)
            query[2] = mark->subject;
    const HgIndex index = hg_intern(self->enabled_keys, query, sizeof query);
    if (index == self->enabled_results.count)
        HG_PUSH(self->graph->arena, self->enabled_results,
                hg_view_is_enabled(self->analysis, query[0], task, query[2]));
    return self->enabled_results.at[index];
}

typedef bool EdgeTest(CycleSearch *self, HgIndex edge, gconstpointer data);

/* If some edge passes `is_cut`, schedules the others. */
static bool cut_edges(CycleSearch *self, HgIndices edges, EdgeTest *is_cut, gconstpointer data)
{
    HgIndices rest = {0};
    hg_budget_charge(hg_arena_get_budget(self->scratch), (int64_t)edges.count);
    HG_EACH (edge, edges)
        if (!is_cut(self, *edge, data))
            HG_PUSH(self->graph->arena, rest, *edge);
    if (rest.count == edges.count) {
        HG_RELEASE(self->graph->arena, rest);
        return false;
    }
    HG_PUSH(self->graph->arena, self->pending, rest);
    return true;
}

static bool enables_task(CycleSearch *self, HgIndex edge, gconstpointer task)
{
    return is_enabled_at(self, edge, *(const HgIndex *)task);
}

static bool sends_letter(CycleSearch *self, HgIndex edge, gconstpointer task)
{
    return has_mark(self, edge, HG_VIEW_SENDS, *(const HgIndex *)task);
}

static bool overtakes_letter(CycleSearch *self, HgIndex edge, gconstpointer data)
{
    const HgViewTask *task = data;
    const uint8_t count =
        hg_view_get_cells(self->analysis, self->graph->edges.at[edge].source)[task->letter_cell];
    return count != 0 && count != HG_VIEW_MANY && has_mark(self, edge, HG_VIEW_RECEIVES, task->length_cell);
}

static size_t count_edges(CycleSearch *self, HgIndices edges, EdgeTest *test, gconstpointer data)
{
    size_t count = 0;
    HG_EACH (edge, edges)
        count += test(self, *edge, data);
    return count;
}

static bool is_always_enabled(CycleSearch *self, HgIndices edges, HgIndex task)
{
    HG_EACH (edge, edges)
        if (!is_enabled_at(self, *edge, task))
            return false;
    return true;
}

/* No edge takes `task`. Delivery has two alternatives, which are both scheduled only if `may_branch`. */
static bool apply_task(CycleSearch *self, HgIndices edges, HgIndex task, bool may_branch)
{
    const HgViewTask *key = hg_intern_get_key(self->analysis->tasks, task);
    switch (key->kind) {
    case HG_VIEW_WEAK:
        return is_always_enabled(self, edges, task);
    case HG_VIEW_STRONG:
        return cut_edges(self, edges, enables_task, &task);
    case HG_VIEW_FIFO_ORDER:
        return cut_edges(self, edges, overtakes_letter, key);
    case HG_VIEW_DELIVERY:
        return count_edges(self, edges, sends_letter, &task) > 0 &&
               (may_branch || is_always_enabled(self, edges, task)) &&
               cut_edges(self, edges, enables_task, &task) && cut_edges(self, edges, sends_letter, &task);
    }
    g_assert_not_reached();
}

static bool apply_fairness(CycleSearch *self, HgIndices edges, bool may_branch)
{
    const HgIndex task_count = hg_intern_get_count(self->analysis->tasks);
    bool *is_taken = HG_NEW(self->scratch, bool, task_count);
    HG_EACH (edge, edges) {
        const Marks marks = get_marks(self, *edge);
        HG_EACH (mark, marks)
            if (mark->kind == HG_VIEW_TAKES)
                is_taken[mark->subject] = true;
    }
    for (HgIndex task = 0; task < task_count; task++)
        if (!is_taken[task] && apply_task(self, edges, task, may_branch))
            return true;
    return false;
}

static HgWeightConstraint get_constraint(const HgViewAnalysis *analysis, const HgViewQuantity *quantity,
                                         const bool *is_unranked)
{
    const HgCellTable *table = &analysis->tables.at[quantity->table];
    /* A loop changes a tracked block only in that block's iteration, which is recorded. */
    if (is_unranked[table->symbol->id] &&
        !(table->is_tracked && hg_view_get_slot(analysis, quantity->cell) <= analysis->fixed_count))
        return HG_WEIGHT_ZERO;
    return table->kind == HG_VIEW_LETTER ? HG_WEIGHT_NONNEGATIVE : HG_WEIGHT_ANY;
}

static HgViewFlows collect_flows(CycleSearch *self, HgIndices edges)
{
    HgArena *arena = self->scratch;
    HgViewFlows flows = {.quantities = hg_intern_new(arena, sizeof(HgViewQuantity))};
    bool *is_unranked = HG_NEW(arena, bool, self->analysis->family->model->ir->symbols.count);
    bool *is_seen = HG_NEW(arena, bool, hg_intern_get_count(self->graph->labels));
    HG_EACH (edge, edges) {
        if (is_seen[self->graph->edges.at[*edge].label])
            continue;
        is_seen[self->graph->edges.at[*edge].label] = true;
        HgViewTerms row = {0};
        const Marks marks = get_marks(self, *edge);
        HG_EACH (mark, marks) {
            if (mark->kind == HG_VIEW_UNRANKED)
                is_unranked[mark->subject] = true;
            if (mark->kind != HG_VIEW_CHANGES || mark->term.factor == 0)
                continue;
            hg_intern(flows.quantities, &mark->term.quantity, sizeof(HgViewQuantity));
            HG_PUSH(arena, row, mark->term);
        }
        if (row.count > 0)
            HG_PUSH(arena, flows.rows, row);
    }
    for (HgIndex i = 0; i < hg_intern_get_count(flows.quantities); i++)
        HG_PUSH(arena, flows.constraints,
                get_constraint(self->analysis, hg_intern_get_key(flows.quantities, i), is_unranked));
    return flows;
}

/* The weights of a ranking, for the quantities of `flows`. */
typedef struct {
    const HgViewFlows *flows;
    int32_t *weights;
} Weighting;

static int64_t weigh_term(const Weighting *weighting, const HgViewTerm *term)
{
    const HgIndex index =
        hg_intern_find(weighting->flows->quantities, &term->quantity, sizeof term->quantity);
    return term->factor == 0 ? 0 : (int64_t)weighting->weights[index] * term->factor;
}

static bool decreases_ranking(CycleSearch *self, HgIndex edge, gconstpointer weighting)
{
    HgWideInteger change = 0;
    const Marks marks = get_marks(self, edge);
    HG_EACH (mark, marks)
        if (mark->kind == HG_VIEW_CHANGES)
            change += weigh_term(weighting, &mark->term);
    return change < 0;
}

/* A quantity that no edge changes, or that may have no weight, is dropped from the ranking. */
static bool apply_ranking(CycleSearch *self, HgIndices edges, const HgViewFlows *flows, HgViewTerms ranking)
{
    const Weighting weighting = {flows, HG_NEW(self->scratch, int32_t, flows->constraints.count)};
    HG_EACH (term, ranking) {
        const HgIndex index = hg_intern_find(flows->quantities, &term->quantity, sizeof term->quantity);
        if (index != HG_NONE && (flows->constraints.at[index] == HG_WEIGHT_ANY ||
                                 (flows->constraints.at[index] == HG_WEIGHT_NONNEGATIVE && term->factor > 0)))
            weighting.weights[index] = term->factor;
    }
    bool decreases = false;
    HG_EACH (row, flows->rows) {
        HgWideInteger change = 0;
        HG_EACH (term, *row)
            change += weigh_term(&weighting, term);
        if (change > 0)
            return false;
        decreases |= change < 0;
    }
    return decreases && cut_edges(self, edges, decreases_ranking, &weighting);
}

static bool apply_rankings(CycleSearch *self, HgIndices edges, const HgViewFlows *flows, size_t first)
{
    const HgViewTermLists *rankings = &self->analysis->options->rankings;
    for (size_t i = first; i < rankings->count; i++)
        if (apply_ranking(self, edges, flows, rankings->at[i]))
            return true;
    return false;
}

static bool apply_single_quantity(CycleSearch *self, HgIndices edges, const HgViewFlows *flows)
{
    for (HgIndex i = 0; i < 2 * flows->constraints.count; i++) {
        HgViewTerm term = {*(const HgViewQuantity *)hg_intern_get_key(flows->quantities, i / 2),
                           i % 2 == 0 ? 1 : -1};
        if (apply_ranking(self, edges, flows, (HgViewTerms){&term, 1, 0}))
            return true;
    }
    return false;
}

static bool leaves_accepting_view(CycleSearch *self, HgIndex edge, gconstpointer data G_GNUC_UNUSED)
{
    return self->graph->is_accepting[self->graph->edges.at[edge].source];
}

static void reduce_component(CycleSearch *self, HgIndices edges)
{
    if (count_edges(self, edges, leaves_accepting_view, NULL) == 0)
        return;
    const HgViewFlows flows = collect_flows(self, edges);
    if (apply_single_quantity(self, edges, &flows) || apply_rankings(self, edges, &flows, 0) ||
        apply_fairness(self, edges, false) || apply_fairness(self, edges, true))
        return;
    const HgViewOptions *options = self->analysis->options;
    const size_t ranking_count = options->rankings.count;
    if (self->graph->may_synthesize && flows.rows.count > 0)
        options->synthesize_ranking(options->data, &flows);
    if (!apply_rankings(self, edges, &flows, ranking_count))
        HG_EACH (edge, edges)
            self->is_recurrent[*edge] = true;
}

/* `edges` are sorted by source. */
static void split_components(CycleSearch *self, HgIndices edges)
{
    HgEdgeList pairs = {0};
    HG_EACH (edge, edges)
        HG_PUSH(self->scratch, pairs,
                {self->graph->edges.at[*edge].source, self->graph->edges.at[*edge].target});
    const HgEdgeGroups groups = hg_group_edges_by_scc(self->scratch, &pairs, self->node_numbers);
    HG_EACH (group, groups) {
        HG_EACH (index, *group)
            *index = edges.at[*index];
        reduce_component(self, *group);
    }
}

bool *hg_view_find_recurrent_edges(HgViewAnalysis *analysis, const HgViewGraph *graph)
{
    HgArena *arena = graph->arena;
    CycleSearch self = {.analysis = analysis,
                        .graph = graph,
                        .node_numbers = hg_indices_new_unset(arena, hg_intern_get_count(analysis->views)),
                        .enabled_keys = hg_intern_new(arena, 3 * sizeof(HgIndex)),
                        .is_recurrent = HG_NEW(arena, bool, graph->edges.count)};
    HG_PUSH(arena, self.pending, {0});
    hg_span_append(arena, (HgSpan){0, (HgIndex)graph->edges.count}, &self.pending.at[0]);
    while (self.pending.count > 0) {
        HgIndices edges = self.pending.at[--self.pending.count];
        self.scratch = hg_arena_new_child(arena);
        split_components(&self, edges);
        hg_arena_free(self.scratch);
        HG_RELEASE(arena, edges);
    }
    return self.is_recurrent;
}
