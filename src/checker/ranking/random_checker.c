/* Almost-sure reachability under probabilistic losses. The proof lists the reachable cores, each a control
 * state with the contents of the reliable channels, in three groups: "served", each with a path from empty
 * lossy channels to the goal or to an earlier core; "unreached" while the goal is pending; and those at which
 * it is not pending. */
#include "checker/ranking/nodes.h"
#include "checker/safety/invariant_checker.h"
#include "property/subqueries/random_conjuncts.h"
#include "property/subqueries/subquery.h"
#include "trace/run.h"

typedef struct {
    HgCheckContext *context;
    HgNodes *nodes;
    const HgCheckedInvariant *invariant;
    HgIndex served_end, pending_end; /* where the first and the second group end */
    HgValue *values;
    HgWalk *walk;
    HgMove move;
} Checker;

/* Whether the draft is listed as it must be after a move, or at the start. */
static bool is_listed_correctly(Checker *self, bool was_pending)
{
    const HgQuery *query = self->context->query;
    const HgIndex core = hg_draft_find(self->nodes);
    hg_budget_charge(self->context->budget, 2);
    if (core < self->pending_end || query->goal == NULL)
        return core < self->pending_end;
    hg_control_unpack(query->model, self->nodes->draft, self->values);
    if (hg_eval_state(query->goal, self->values, hg_draft_list_words(self->nodes)))
        return query->premise == NULL || core != HG_NONE;
    return query->premise != NULL && core != HG_NONE && !was_pending &&
           !hg_eval_state(query->premise, self->values, NULL);
}

static void check_closed(Checker *self, HgIndex core)
{
    HgNodes *nodes = self->nodes;
    const HgCheckedInvariant *invariant = self->invariant;
    const HgControl *control = hg_node_get_control(nodes, core);
    const HgIndex state = invariant != NULL ? hg_checked_find_state(invariant, control) : 0;
    if (state == HG_NONE)
        return;
    const HgSteps steps = hg_stepper_list_steps(nodes->stepper, control);
    HG_EACH (step, steps)
        if (hg_draft_apply_step(nodes, core, *step) &&
            (invariant == NULL || hg_checked_allows_step(invariant, state, *step)) &&
            !is_listed_correctly(self, core < self->pending_end))
            hg_reject(self->context, "%s leads to a state that is missing or in the wrong group",
                      hg_describe_step(nodes, core, *step));
}

static const HgMove *read_move(Checker *self, HgVarintReader *table)
{
    HgCheckContext *context = self->context;
    const HgModel *model = context->model;
    HgMove *move = &self->move;
    move->rule = (HgIndex)hg_proof_read_next(context, table, model->rules.count);
    move->partner = (HgIndex)hg_proof_read_next(context, table, model->rules.count + 1) - 1;
    move->kept.count = 0;
    for (uint64_t remaining = hg_proof_read_next(context, table, UINT32_MAX); remaining > 0; remaining--) {
        const HgIndex channel = (HgIndex)hg_proof_read_next(context, table, model->channels.count);
        HG_PUSH(context->arena, move->kept, (HgKept){channel, hg_nodes_read_view(self->nodes, table).word});
    }
    return move;
}

static void start_walk(Checker *self, HgIndex core)
{
    HgConfig *config = self->walk->config;
    hg_control_unpack(config->model, hg_node_get_control(self->nodes, core), config->values);
    for (HgIndex channel = 0; channel < config->model->channels.count; channel++) {
        const HgWord word = hg_node_get_view(self->nodes, core, channel).word;
        if (word.count > 0 || config->contents[channel].count > 0)
            hg_config_put(config, channel, word);
    }
}

static HgIndex find_walk_core(Checker *self)
{
    HgNodes *nodes = self->nodes;
    const HgConfig *config = self->walk->config;
    hg_control_pack(config->model, config->values, nodes->draft);
    HG_EACH (channel, nodes->visible_channels) {
        HgWord word = config->contents[*channel];
        /* A configuration of a net has only counts. */
        if (word.at == NULL)
            word.at = HG_NEW(self->context->arena, HgLetter, word.count);
        hg_draft_set_view(nodes, *channel, (HgProofView){word, false});
    }
    return hg_draft_find(nodes);
}

static void check_served(Checker *self, HgIndex core, HgVarintReader *paths)
{
    HgCheckContext *context = self->context;
    const HgExpr *goal = context->query->goal;
    start_walk(self, core);
    const uint64_t moves = hg_proof_read_next(context, paths, UINT32_MAX);
    for (uint64_t i = 0; i < moves; i++) {
        hg_budget_charge(context->budget, 4);
        if (!hg_walk_take_move(self->walk, read_move(self, paths)))
            hg_reject(context, "the path from node %u fails: %s", core, self->walk->error);
    }
    const bool reaches_goal =
        goal != NULL ? hg_eval_state(goal, self->walk->config->values, self->walk->config->contents)
                     : moves == 0 && hg_node_is_blocked(self->nodes, core);
    if (!reaches_goal && find_walk_core(self) >= core)
        hg_reject(context, "the path from node %u (%s) ends neither at the goal nor at an earlier node", core,
                  hg_describe_control(self->nodes, hg_node_get_control(self->nodes, core)));
}

static void check_unreached(Checker *self, const json_t *proof)
{
    HgCheckContext *context = self->context;
    const HgNodes *nodes = self->nodes;
    const size_t count = self->pending_end - self->served_end;
    HgCoreRow *rows = HG_NEW(context->arena, HgCoreRow, count);
    for (HgIndex i = 0; i < count; i++) {
        HgWord *words = HG_NEW(context->arena, HgWord, nodes->visible_channels.count);
        for (size_t j = 0; j < nodes->visible_channels.count; j++)
            words[j] = hg_node_get_view(nodes, self->served_end + i, nodes->visible_channels.at[j]).word;
        rows[i] = (HgCoreRow){hg_node_get_control(nodes, self->served_end + i), words};
    }
    hg_check_subquery(context, hg_subquery_new_unreached(context->arena, context->query, rows, count), proof);
}

void hg_check_random(HgCheckContext *context, const json_t *proof)
{
    const HgModel *model = context->model;
    if (context->query->kind != HG_QUERY_RANDOM)
        hg_reject(context, "this proof is only for claims under `random`");
    Checker self = {.context = context,
                    .nodes = hg_nodes_new(context, proof, hg_make_depths(context, 0)),
                    .values = HG_NEW(context->arena, HgValue, model->slots.count)};
    self.invariant = hg_check_invariant(context, proof, false);
    for (HgVarintReader table = hg_proof_open_table(context, proof, "cores"); hg_proof_has_next(&table);)
        hg_nodes_read(self.nodes, &table, 0);
    const HgIndex count = hg_intern_get_count(self.nodes->listed);
    self.served_end = (HgIndex)hg_proof_read_number(context, json_object_get(proof, "served"), count + 1);
    self.pending_end =
        self.served_end + (HgIndex)hg_proof_read_number(context, json_object_get(proof, "unreached"),
                                                        count - self.served_end + 1);

    HgValue *start = HG_NEW(context->arena, HgValue, model->slots.count);
    hg_initial_get_first(model, start);
    self.walk = hg_walk_new(context->arena, hg_run_new(context->arena, model, start));
    do {
        hg_draft_load_initial(self.nodes, start);
        do {
            if (!is_listed_correctly(&self, false))
                hg_reject(context, "an initial state is missing or in the wrong group");
        } while (hg_draft_advance(self.nodes));
    } while (hg_initial_advance(model, start));
    for (HgIndex core = 0; core < count; core++)
        check_closed(&self, core);
    HgVarintReader paths = hg_proof_open_table(context, proof, "ways");
    for (HgIndex core = 0; core < self.served_end; core++)
        check_served(&self, core, &paths);
    if (self.pending_end > self.served_end)
        check_unreached(&self, proof);
}

void hg_check_random_conjuncts(HgCheckContext *context, const json_t *proof)
{
    if (context->query->kind != HG_QUERY_RANDOM_CONJUNCTION)
        hg_reject(context, "this proof is only for a conjunction of claims under `random`");
    const HgRandomConjunction conjunction = hg_split_random_claim(context->arena, context->query->claim);
    if (conjunction.error != NULL)
        hg_reject(context, "%s", conjunction.error);
    const json_t *proofs = hg_proof_get_member(context, proof, "proofs", JSON_ARRAY);
    for (size_t i = 0; i < conjunction.conjuncts.count; i++) {
        const HgProperty *property =
            hg_build_conjunct_property(context->arena, context->query, &conjunction.conjuncts.at[i]);
        if (property == NULL)
            hg_reject(context, "the goal of conjunct %zu exceeds the size limit", i + 1);
        hg_check_proof(context, hg_query_new(context->arena, context->model, property),
                       json_array_get(proofs, i));
    }
}
