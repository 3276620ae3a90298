/* A list of configurations in which every successor is covered by a listed one, in the subword order. A
 * configuration simulates any that it covers, so every reachable one is covered and all channels are bounded.
 * In a descent every successor is covered by an earlier one, so the list index is a ranking function. */
#include "checker/ranking/nodes.h"
#include "model/move_eval.h"
#include "property/subqueries/subquery.h"

typedef struct {
    HgCheckContext *context;
    HgNodes *nodes;
    HgValue *values;
    HgIndices covers;  /* the nodes that the proof names to cover the current successors */
    size_t next_cover; /* the index to try first, since covers are usually listed in order */
} Checker;

static void read_covers(Checker *self, HgVarintReader *table, HgIndex limit)
{
    self->covers.count = self->next_cover = 0;
    for (uint64_t cover; (cover = hg_proof_read_next(self->context, table, (uint64_t)limit + 1)) > 0;)
        HG_PUSH(self->context->arena, self->covers, (HgIndex)cover - 1);
}

static bool covers_draft(const HgNodes *nodes, HgIndex node)
{
    const HgModel *model = nodes->model;
    hg_budget_charge(nodes->context->budget, 1);
    if (memcmp(hg_node_get_control(nodes, node), nodes->draft, model->control_words * sizeof(HgControl)) != 0)
        return false;
    HG_EACH (channel, nodes->visible_channels) {
        const HgWord small = hg_draft_get_view(nodes, *channel).word,
                     large = hg_node_get_view(nodes, node, *channel).word;
        if (small.at == large.at)
            continue;
        hg_budget_charge(nodes->context->budget, 1 + large.count / 32);
        if (model->channels.at[*channel].kind != HG_LOSSY || !hg_is_subword(small, large))
            return false;
    }
    return true;
}

static bool is_covered(Checker *self)
{
    for (size_t tries = self->covers.count; tries > 0; tries--)
        if (covers_draft(self->nodes, self->covers.at[self->next_cover++ % self->covers.count]))
            return true;
    return false;
}

static bool are_all_covered(Checker *self)
{
    do {
        if (!is_covered(self))
            return false;
    } while (hg_draft_advance(self->nodes));
    return true;
}

static void check_node(Checker *self, HgIndex node)
{
    HgNodes *nodes = self->nodes;
    const HgExpr *goal = self->context->query->goal;
    const HgControl *control = hg_node_get_control(nodes, node);
    if (goal != NULL) {
        hg_control_unpack(nodes->model, control, self->values);
        if (!hg_eval_step_formula(goal, self->values, NULL) && hg_node_is_blocked(nodes, node))
            hg_reject(self->context, "a run can end before the goal at node %u (%s)", node,
                      hg_describe_control(nodes, control));
    }
    const HgSteps steps = hg_stepper_list_steps(nodes->stepper, control);
    HG_EACH (step, steps) {
        if ((*step)->fault != NULL || (goal != NULL && hg_eval_step_formula(goal, self->values, *step)))
            continue;
        if (hg_draft_apply_step(nodes, node, *step) && !are_all_covered(self))
            hg_reject(self->context, "%s has a successor that none of the named nodes covers",
                      hg_describe_step(nodes, node, *step));
    }
}

static void check_covering(HgCheckContext *context, const json_t *proof, bool is_descent)
{
    Checker self = {.context = context,
                    .nodes = hg_nodes_new(context, proof, hg_make_depths(context, HG_FULL_DEPTH)),
                    .values = HG_NEW(context->arena, HgValue, context->model->slots.count)};
    for (HgVarintReader table = hg_proof_open_table(context, proof, "nodes"); hg_proof_has_next(&table);)
        hg_nodes_read(self.nodes, &table, 0);
    const HgIndex count = hg_intern_get_count(self.nodes->listed);
    HgVarintReader covers = hg_proof_open_table(context, proof, "covers");
    read_covers(&self, &covers, count);
    hg_initial_get_first(context->model, self.values);
    do {
        hg_draft_load_initial(self.nodes, self.values);
        if (!are_all_covered(&self))
            hg_reject(context, "an initial configuration is not covered by any node");
    } while (hg_initial_advance(context->model, self.values));
    for (HgIndex node = 0; node < count; node++) {
        read_covers(&self, &covers, is_descent ? node : count);
        check_node(&self, node);
    }
}

void hg_check_descent(HgCheckContext *context, const json_t *proof)
{
    if (!hg_query_is_inevitability(context->query))
        hg_reject(context, "a descent proves only `terminates` and `eventually`");
    check_covering(context, proof, true);
}

void hg_check_maxima(HgCheckContext *context, const json_t *proof)
{
    if (context->query->kind != HG_QUERY_UNBOUNDED)
        hg_reject(context, "maxima prove only `bounded`");
    check_covering(context, proof, false);
}
