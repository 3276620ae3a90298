#include "model/step.h"

static bool transfer_satisfies(const HgTransfer *transfer, const HgExpr *event)
{
    const HgWord word = event->op == HG_OP_SENT ? transfer->sends : transfer->receives;
    return word.count > 0 && hg_span_has(event->message.channels, transfer->channel) &&
           hg_is_subword(event->message.word, word);
}

static bool contains_rule(const HgExpr *takes, HgIndex rule)
{
    const HgIndex first = takes->rules.at[0], last = takes->rules.at[takes->rules.count - 1];
    return first <= rule && rule <= last &&
           (last - first + 1 == takes->rules.count || HG_CONTAINS(takes->rules, rule));
}

typedef struct {
    HgEval eval;
    const HgStep *step;
} StepEval;

static int64_t eval_event(HgEval *eval, const HgExpr *event)
{
    const HgStep *step = ((StepEval *)eval)->step;
    if (step == NULL)
        return false;
    if (event->op == HG_OP_TAKES)
        return contains_rule(event, step->rule) || contains_rule(event, step->partner);
    HG_EACH (transfer, step->transfers)
        if (transfer_satisfies(transfer, event))
            return true;
    return step->handshake != NULL && transfer_satisfies(step->handshake, event);
}

bool hg_step_satisfies(const HgStep *step, const HgExpr *event)
{
    StepEval state = {{.atom = eval_event}, step};
    return (hg_expr_is_event_atom(event) ? eval_event(&state.eval, event) : hg_eval(&state.eval, event)) != 0;
}

static const HgTransfer *copy_transfers(HgArena *arena, const HgTransfer *transfers, size_t count)
{
    HgTransfer *copies = HG_COPY(arena, HgTransfer, transfers, count);
    for (HgTransfer *copy = copies; copy < copies + count; copy++) {
        if (copy->constant)
            continue;
        copy->receives.at = HG_COPY(arena, HgLetter, copy->receives.at, copy->receives.count);
        copy->sends.at = HG_COPY(arena, HgLetter, copy->sends.at, copy->sends.count);
    }
    return copies;
}

HgStep *hg_step_copy(HgArena *arena, const HgStep *step)
{
    HgStep *copy = HG_COPY(arena, HgStep, step, 1);
    copy->patches.at = HG_COPY(arena, HgPatch, step->patches.at, step->patches.count);
    copy->transfers.at = copy_transfers(arena, step->transfers.at, step->transfers.count);
    copy->writes.at = HG_COPY(arena, HgWrite, step->writes.at, step->writes.count);
    if (step->handshake != NULL)
        copy->handshake = copy_transfers(arena, step->handshake, 1);
    if (step->fault != NULL)
        copy->fault = HG_COPY(arena, HgFault, step->fault, 1);
    return copy;
}

static bool letters_may_match(const HgAction *a, const HgAction *b)
{
    const HgSpan left = hg_action_get_letters(a, 0), right = hg_action_get_letters(b, 0);
    return hg_span_has(left, right.first) || hg_span_has(right, left.first);
}

static void add_handshakes(HgArena *arena, const HgModel *model, HgIndex sender, const HgIndices *receivers,
                           HgRulePairs *pairs)
{
    const HgRule *rule = &model->rules.at[sender];
    const HgAction *send = &rule->actions.at[0];
    for (HgIndex c = send->targets.first; hg_span_has(send->targets, c); c++) {
        hg_budget_charge(hg_arena_get_budget(arena), (int64_t)receivers[c].count / 8);
        HG_EACH (receiver, receivers[c]) {
            const HgRule *partner = &model->rules.at[*receiver];
            const HgAction *receive = &partner->actions.at[0];
            const bool first_common_channel = c == MAX(send->targets.first, receive->targets.first);
            if (first_common_channel && partner->component != rule->component &&
                letters_may_match(send, receive))
                HG_PUSH(arena, *pairs, {sender, *receiver});
        }
    }
}

HgRulePairs hg_model_list_rule_pairs(HgArena *arena, const HgModel *model)
{
    HgRulePairs pairs = {0};
    HgIndices *receivers = HG_NEW(arena, HgIndices, model->has_sync ? model->channels.count : 0);
    for (HgIndex r = 0; r < model->rules.count; r++) {
        const HgRule *rule = &model->rules.at[r];
        if (hg_expr_is_const(rule->guard, 0) || !hg_rule_is_sync(model, rule) ||
            rule->actions.at[0].kind != HG_ACTION_RECEIVE)
            continue;
        for (HgIndex i = 0; i < rule->actions.at[0].targets.count; i++)
            HG_PUSH(arena, receivers[rule->actions.at[0].targets.first + i], r);
    }
    for (HgIndex r = 0; r < model->rules.count; r++) {
        const HgRule *rule = &model->rules.at[r];
        if (hg_expr_is_const(rule->guard, 0))
            continue;
        const bool sync = hg_rule_is_sync(model, rule);
        if (!sync || (rule->guard->uses & HG_MAY_FAULT) || hg_action_may_fault(&rule->actions.at[0]))
            HG_PUSH(arena, pairs, {r, HG_NONE});
        if (sync && rule->actions.at[0].kind == HG_ACTION_SEND)
            add_handshakes(arena, model, r, receivers, &pairs);
    }
    return pairs;
}
