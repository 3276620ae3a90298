#include "property/subqueries/queue_tracking.h"

#include "model/expr_builder.h"
#include "property/subqueries/instrumentation.h"

typedef struct {
    HgTrackedMessage message;
    const HgExpr *flag; /* set by a send of the message, and cleared by a receive */
} Tracker;

static void append_flag_update(HgArena *arena, HgRule *rule, const HgAction *action, gconstpointer data)
{
    const Tracker *tracker = data;
    if (action->kind > HG_ACTION_SEND)
        return;
    const HgExpr *matches = hg_action_build_transfer_test(
        arena, action, (HgSpan){tracker->message.channel, 1}, (HgWord){&tracker->message.letter, 1});
    if (!hg_expr_is_const(matches, false))
        hg_rule_append_assignment(arena, rule, tracker->flag->slot,
                                  hg_build_if(arena, matches,
                                              hg_expr_new_const(arena, action->kind == HG_ACTION_SEND),
                                              tracker->flag));
}

/* Adds a component without rules, which stays in its first state. */
static void add_probe_component(HgArena *arena, HgModel *model)
{
    static const char *const state_names[] = {"idle", "unused"};
    static const bool is_final[] = {true, true};
    const HgIndex slot = hg_model_add_ghost_slot(arena, model, "probe", 1, false)->slot;
    model->slots.at[slot].type = (HgType){HG_TYPE_ENUM, 0, 1, state_names};
    model->slots.at[slot].owner = (HgIndex)model->components.count;
    HgComponent component = {
        .name = "probe", .slot = slot, .final = is_final, .rules.first = (HgIndex)model->rules.count};
    HG_PUSH(arena, component.initial, 0);
    HG_PUSH(arena, model->components, component);
}

/* Adds a rule that is enabled where `flag` is set and `channel` is empty. No reachable configuration enables
 * it. An abstract one that does is not blocked, and an assumption excludes it from loops. */
static HgIndex add_probe_rule(HgArena *arena, HgModel *model, HgIndex channel, const HgExpr *flag)
{
    const HgIndex component = (HgIndex)model->components.count - 1, index = (HgIndex)model->rules.count;
    HgRule rule = {.component = component,
                   .number = ++model->components.at[component].rules.count,
                   .instance = index,
                   .guard = flag};
    HG_PUSH(arena, rule.actions, {.kind = HG_ACTION_EMPTY, .targets = {channel, 1}});
    HG_PUSH(arena, model->rules, rule);
    return index;
}

static const HgExpr *build_rank_assumption(HgArena *arena, HgTrackedMessage message, const HgExpr *flag)
{
    const HgSpan channel = {message.channel, 1};
    const HgWord word = {HG_COPY(arena, HgLetter, &message.letter, 1), 1};
    const HgExpr *is_delivered = hg_build_or(arena, hg_build_not(arena, flag),
                                             hg_expr_new_message(arena, HG_OP_RECEIVED, channel, word));
    return hg_build_or(
        arena, hg_build_infinitely_often(arena, is_delivered),
        hg_build_finitely_often(arena, hg_expr_new_message(arena, HG_OP_RECEIVED, channel, (HgWord){0})));
}

HgSubquery hg_subquery_new_tracked_messages(HgArena *arena, const HgQuery *query, HgTrackedMessages messages)
{
    const HgSubqueryDraft draft = hg_query_copy_for_editing(arena, query);
    HgModel *model = draft.model;
    HgProperty *property = draft.property;
    add_probe_component(arena, model);
    HgIndices probes = {0};
    HG_EACH (message, messages) {
        const bool is_initial =
            hg_is_subword((HgWord){&message->letter, 1}, model->channels.at[message->channel].initial);
        const HgExpr *flag = hg_model_add_ghost_slot(arena, model, "is_queued", 1, is_initial);
        HG_EACH (rule, model->rules)
            hg_rule_instrument_actions(arena, rule, append_flag_update, &(Tracker){*message, flag});
        HG_PUSH(arena, probes, add_probe_rule(arena, model, message->channel, flag));
        hg_property_assume_formula(arena, property, build_rank_assumption(arena, *message, flag),
                                   "the order of a reliable queue");
    }
    const HgExpr *is_spurious = hg_build_enabled(arena, hg_expr_new_takes(arena, probes.at, probes.count));
    hg_property_assume_formula(arena, property, hg_build_finitely_often(arena, is_spurious),
                               "the contents of a reliable queue");
    return (HgSubquery){model, property};
}
