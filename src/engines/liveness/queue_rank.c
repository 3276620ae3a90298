/* Liveness through unbounded reliable queues: selects the messages to track
 * (property/subqueries/queue_tracking.h), and checks the prefix abstraction of the instrumented model. Each
 * round tracks more messages. */
#include "engines/liveness/product_search.h"
#include "engines/proof.h"
#include "property/subqueries/instrumentation.h"
#include "property/subqueries/queue_tracking.h"

/* A message is *direct* if a rule that sends or receives it changes a slot of the claim. It is *causal* if
 * some rule that sends it changes a slot or receives a message, and so cannot simply repeat. */
typedef enum { SELECT_DIRECT, SELECT_CAUSAL, SELECT_ALL } Selection;

typedef struct {
    HgTrackedMessages messages;
    uint32_t depth; /* of the prefixes of their channels */
} Attempt;

static bool is_selected(HgJob *job, const HgRule *rule, const HgAction *action, const HgIndices *claim_slots,
                        Selection selection)
{
    HgIndices writes = {0};
    hg_rule_list_writes(job->arena, rule, &writes);
    if (rule->source != rule->target)
        HG_PUSH(job->arena, writes, job->model->components.at[rule->component].slot);
    bool is_causal = writes.count > 0;
    HG_EACH (slot, writes)
        if (hg_indices_find(claim_slots->at, claim_slots->count, *slot) != HG_NONE)
            return true;
    HG_EACH (other, rule->actions)
        is_causal |= other->kind == HG_ACTION_RECEIVE;
    return action->kind == HG_ACTION_SEND &&
           (selection == SELECT_ALL || (selection == SELECT_CAUSAL && is_causal));
}

static void add_messages(HgJob *job, const HgAction *action, HgIntern *seen, HgTrackedMessages *messages)
{
    for (HgIndex channel = action->targets.first; hg_span_has(action->targets, channel); channel++)
        for (uint32_t i = 0;
             hg_channel_is_reliable_queue(&job->model->channels.at[channel]) && i < action->word.count; i++) {
            const HgSpan letters = hg_action_get_letters(action, i);
            hg_budget_charge(job->budget, 1 + letters.count);
            for (HgTrackedMessage message = {channel, letters.first}; hg_span_has(letters, message.letter);
                 message.letter++)
                if (hg_intern(seen, &message, sizeof message) == messages->count)
                    HG_PUSH(job->arena, *messages, message);
        }
}

static void select_messages(HgJob *job, Selection selection, HgIntern *seen, HgTrackedMessages *messages)
{
    HgIndices claim_slots = {0};
    if (job->query->claim != NULL)
        hg_expr_list_slots(job->arena, job->query->claim, &claim_slots);
    hg_indices_normalize(&claim_slots);
    HG_EACH (rule, job->model->rules)
        HG_EACH (action, rule->actions)
            if (action->kind <= HG_ACTION_SEND && !hg_expr_is_const(rule->guard, false) &&
                is_selected(job, rule, action, &claim_slots, selection))
                add_messages(job, action, seen, messages);
}

/* Runs on the instrumented model. */
static void check_abstraction(HgJob *job, gpointer data)
{
    const Attempt *attempt = data;
    const HgModel *model = job->model;
    uint32_t *depths = hg_prefix_depths_new(job->arena, model, attempt->depth - 1);
    HG_EACH (message, attempt->messages)
        depths[message->channel] = MAX(1, attempt->depth - 1);
    HgProductSearch *search = hg_product_search_new(
        job, (HgProductSearchOptions){.product.condition = hg_condition_new(job->arena, job->query),
                                      .stepper = hg_stepper_new(job->arena, model),
                                      .depths = depths,
                                      .invariant = hg_job_get_analysis(job, &hg_pair_invariant)});
    HgPath path;
    if (!hg_product_search_find_path(search, &path, &(HgEnding){0}))
        hg_product_search_report_proof(
            search, "abstraction to channel prefixes, ranked by the index of a message in a queue");
}

static bool try_attempt(HgJob *job, Attempt attempt)
{
    const HgSubquery subquery = hg_subquery_new_tracked_messages(job->arena, job->query, attempt.messages);
    const HgAnswer answer =
        hg_job_run_subtask(job, subquery.model, subquery.property, check_abstraction, &attempt);
    if (answer.verdict != HG_HOLDS)
        return false;
    hg_job_report_proof(job, answer.method);
    if (!job->proof_requested)
        return true;
    HgVarintWriter table = {0};
    HG_EACH (message, attempt.messages) {
        hg_varint_put(job->arena, &table, message->channel);
        hg_varint_put(job->arena, &table, message->letter);
    }
    json_t *proof = hg_proof_new(job->arena, "queue-rank");
    hg_proof_set_table(job->arena, proof, "messages", &table);
    json_object_set(proof, "proof", answer.proof);
    hg_job_attach_proof(job, json_incref(proof));
    return true;
}

static void run_attempts(HgJob *job)
{
    const size_t max_count = HG_TUNED(job->budget, queue_rank_max_messages);
    for (uint32_t depth = 1; depth <= HG_TUNED(job->budget, queue_rank_rounds); depth++) {
        HgIntern *seen = hg_intern_new(job->arena, sizeof(HgTrackedMessage));
        Attempt attempt = {.depth = depth};
        for (Selection selection = SELECT_DIRECT; selection <= SELECT_ALL; selection++) {
            const size_t previous_count = attempt.messages.count;
            select_messages(job, selection, seen, &attempt.messages);
            if (attempt.messages.count > previous_count && attempt.messages.count <= max_count &&
                try_attempt(job, attempt))
                return;
        }
        hg_job_set_weight(job, HG_WEIGHT_LOW);
    }
}

static uint32_t get_weight(const HgQuery *query)
{
    HG_EACH (channel, query->model->channels)
        if (hg_channel_is_reliable_queue(channel))
            return hg_product_search_applies(query) && hg_property_allows_instrumentation(query->property)
                       ? HG_WEIGHT_HIGH
                       : HG_WEIGHT_NONE;
    return HG_WEIGHT_NONE;
}

const HgEngine hg_queue_rank_engine = {"queue-rank", HG_START_HEAVY, get_weight, run_attempts};
