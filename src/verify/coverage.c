/* Random walks cover most items. Then a subquery asks whether a move can use any unsettled item: its witness
 * covers more and is a new start for the walks, and its proof shows that all remaining items are unused. */
#include "verify/coverage.h"

#include "engines/engine.h"
#include "model/expr_builder.h"
#include "model/model_edit.h"
#include "model/names.h"
#include "property/goals.h"
#include "search/ts_walk.h"
#include "ts/model_ts.h"
#include "util/random.h"

/* MAX_IDLE_STEPS counts the steps examined since coverage last increased. */
enum { MAX_IDLE_STEPS = 100000, FIRST_WALK_MOVES = 16 };

/* The items that firing a rule uses, as indices in HgCoverage.items. */
typedef struct {
    HgIndex rule, target;
} RuleItems;

typedef struct {
    const HgModel *model;
    HgCoverage result;
    RuleItems *rule_items;
    HgIndex first_message; /* each message has a SEND, then a RECEIVE */
    size_t unsettled_count;
} CoverageState;

static HgIndex add_item(HgArena *arena, CoverageState *coverage, HgCoverageItemKind kind, const char *name,
                        HgLocation location)
{
    HG_PUSH(arena, coverage->result.items, {kind, name, location, HG_USE_UNSETTLED});
    coverage->unsettled_count++;
    return (HgIndex)coverage->result.items.count - 1;
}

static void mark_used(CoverageState *coverage, HgIndex item)
{
    HgUse *use = &coverage->result.items.at[item].use;
    coverage->unsettled_count -= *use == HG_USE_UNSETTLED;
    *use = HG_USE_USED;
}

static void list_component(HgArena *arena, CoverageState *coverage, const HgComponent *component,
                           const char *name, HgIndices *rules, HgIndices *states)
{
    const HgType *type = &coverage->model->slots.at[component->slot].type;
    for (HgValue state = (HgValue)states->count; state <= type->high; state++)
        HG_PUSH(arena, *states,
                add_item(arena, coverage, HG_ITEM_STATE,
                         hg_arena_printf(arena, "%s@%s", name, type->names[state]), component->location));
    HG_EACH (initial, component->initial)
        mark_used(coverage, states->at[*initial]);

    for (HgIndex r = component->rules.first; hg_span_has(component->rules, r); r++) {
        const HgRule *rule = &coverage->model->rules.at[r];
        HG_EXTEND(arena, *rules, rule->number, HG_NONE);
        HgIndex *item = &rules->at[rule->number];
        if (*item == HG_NONE)
            *item = add_item(arena, coverage, HG_ITEM_RULE,
                             rule->label != NULL ? hg_arena_printf(arena, "%s.%s", name, rule->label)
                                                 : hg_arena_printf(arena, "%s#%u", name, rule->number),
                             rule->location);
        coverage->rule_items[r] = (RuleItems){*item, states->at[rule->target]};
    }
}

static void list_items(HgArena *arena, CoverageState *coverage)
{
    const HgModel *model = coverage->model;
    coverage->rule_items = HG_NEW(arena, RuleItems, model->rules.count);
    HgIndices rules = {0}, states = {0};
    const char *name = "";
    HG_EACH (component, model->components) {
        /* Only the .lcs language has arrays, whose members are consecutive. */
        const size_t length = strcspn(component->name, model->instance != NULL ? "[" : "");
        if (component->name[length] == '\0' || strlen(name) != length ||
            strncmp(name, component->name, length) != 0) {
            name = hg_arena_strndup(arena, component->name, length);
            rules.count = states.count = 0;
        }
        list_component(arena, coverage, component, name, &rules, &states);
    }
    coverage->first_message = (HgIndex)coverage->result.items.count;
    HG_EACH (message, model->messages) {
        add_item(arena, coverage, HG_ITEM_SEND, message->name, message->location);
        add_item(arena, coverage, HG_ITEM_RECEIVE, message->name, message->location);
    }
}

static HgIndex get_message_item(const CoverageState *coverage, HgLetter letter, bool received)
{
    const HgModel *model = coverage->model;
    return coverage->first_message +
           2 * (HgIndex)(hg_letter_get_message(model, letter) - model->messages.at) + received;
}

static void mark_transfer(CoverageState *coverage, const HgTransfer *transfer)
{
    /* A weight is a long word of the one letter. */
    const uint32_t max_length = hg_model_is_counter(coverage->model, transfer->channel) ? 1 : UINT32_MAX;
    for (uint32_t i = 0; i < MIN(transfer->sends.count, max_length); i++)
        mark_used(coverage, get_message_item(coverage, transfer->sends.at[i], false));
    for (uint32_t i = 0; i < MIN(transfer->receives.count, max_length); i++)
        mark_used(coverage, get_message_item(coverage, transfer->receives.at[i], true));
}

/* `step` is possible in a reachable configuration. Returns whether it increased coverage. */
static bool mark_step(CoverageState *coverage, const HgStep *step)
{
    const size_t before = coverage->unsettled_count;
    const HgIndex rules[] = {step->rule, step->partner};
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && rules[i] != HG_NONE; i++) {
        mark_used(coverage, coverage->rule_items[rules[i]].rule);
        mark_used(coverage, coverage->rule_items[rules[i]].target);
    }
    HG_EACH (transfer, step->transfers)
        mark_transfer(coverage, transfer);
    if (step->handshake != NULL)
        mark_transfer(coverage, step->handshake);
    return coverage->unsettled_count < before;
}

typedef struct {
    HgTsWalk walk;
    CoverageState *coverage;
    int64_t remaining_steps;
    size_t remaining_moves; /* of the current walk; a move that increases coverage is not counted */
} Walker;

static bool may_increase_coverage(const Walker *walker)
{
    return walker->remaining_steps > 0 && walker->coverage->unsettled_count > 0;
}

/* Marks every possible step, and selects one that increased coverage, or else any. */
static HgIndex select_step(gpointer walk, const HgCodec *source, HgSteps steps)
{
    Walker *walker = walk;
    if (walker->remaining_moves == 0 || !may_increase_coverage(walker))
        return HG_NONE;
    HgIndex any_step = HG_NONE, new_step = HG_NONE;
    size_t possible_count = 0;
    for (HgIndex i = 0; i < steps.count; i++) {
        if (steps.at[i]->fault != NULL || !hg_step_is_possible(source->model, steps.at[i], source->contents))
            continue;
        if (mark_step(walker->coverage, steps.at[i]))
            new_step = i;
        if (hg_random_draw_index(walker->walk.random, ++possible_count) == 0)
            any_step = i;
    }
    walker->remaining_moves -= new_step == HG_NONE;
    walker->remaining_steps =
        new_step != HG_NONE ? MAX_IDLE_STEPS : walker->remaining_steps - 1 - (int64_t)steps.count;
    return new_step != HG_NONE ? new_step : any_step;
}

/* Each walk may be one move longer than the previous one. */
static void run_random_walks(Walker *walker, const HgConfig *start)
{
    HgBatch starts = {0};
    hg_codec_encode_config(walker->walk.worker->context->codec, start, &starts.successors);
    walker->remaining_steps = MAX_IDLE_STEPS;
    for (size_t move_count = FIRST_WALK_MOVES; may_increase_coverage(walker); move_count++) {
        walker->remaining_moves = move_count;
        hg_ts_walk_start_from_batch(&walker->walk, &starts);
        hg_ts_walk_extend(&walker->walk, SIZE_MAX);
        walker->remaining_steps -= (int64_t)(start->model->slots.count + start->model->channels.count);
    }
}

static bool is_unsettled(const CoverageState *coverage, HgIndex item)
{
    return coverage->result.items.at[item].use == HG_USE_UNSETTLED;
}

static bool is_rule_unsettled(const CoverageState *coverage, HgIndex rule)
{
    return is_unsettled(coverage, coverage->rule_items[rule].rule) ||
           is_unsettled(coverage, coverage->rule_items[rule].target);
}

/* Whether executing `action` uses a message in a new way. A position in a word has one message for all values
 * of its fields. */
static bool is_action_unsettled(const CoverageState *coverage, const HgAction *action)
{
    const uint32_t count = action->kind > HG_ACTION_SEND                                 ? 0
                           : hg_model_is_counter(coverage->model, action->targets.first) ? 1
                                                                                         : action->word.count;
    for (uint32_t i = 0; i < MIN(count, action->word.count); i++)
        if (is_unsettled(coverage, get_message_item(coverage, hg_action_get_letters(action, i).first,
                                                    action->kind == HG_ACTION_RECEIVE)))
            return true;
    return false;
}

typedef struct {
    const CoverageState *coverage;
    HgIndex slot;
} CoverageFlag;

static void set_flag_if_unsettled(HgArena *arena, HgRule *rule, const HgAction *action, gconstpointer data)
{
    const CoverageFlag *flag = data;
    if (is_action_unsettled(flag->coverage, action))
        hg_rule_append_assignment(arena, rule, flag->slot, hg_expr_new_const(arena, true));
}

/* A flag that a move sets if it uses an item that is still unsettled. */
static const HgExpr *add_new_coverage_flag(HgArena *arena, const CoverageState *coverage, HgModel *model)
{
    const HgExpr *flag = hg_model_add_ghost_slot(arena, model, "new_coverage", 1, false);
    for (HgIndex index = 0; index < model->rules.count; index++) {
        HgRule *rule = &model->rules.at[index];
        hg_rule_instrument_actions(arena, rule, set_flag_if_unsettled, &(CoverageFlag){coverage, flag->slot});
        if (is_rule_unsettled(coverage, index))
            hg_rule_append_assignment(arena, rule, flag->slot, hg_expr_new_const(arena, true));
    }
    return flag;
}

/* A flag variable would disable the engines for nets, so the target is a marking that enables such a move. */
static const HgExpr *build_new_coverage_marking(HgArena *arena, const CoverageState *coverage, HgSteps steps)
{
    HgExprs cases = {0};
    HG_EACH (step, steps) {
        bool is_new = is_rule_unsettled(coverage, (*step)->rule);
        HG_EACH (action, coverage->model->rules.at[(*step)->rule].actions)
            is_new |= is_action_unsettled(coverage, action);
        if (is_new)
            HG_PUSH(arena, cases, hg_net_build_enabled_condition(arena, coverage->model, *step));
    }
    return hg_build_disjunction(arena, cases);
}

/* Returns false if no further item was settled. */
static bool search_for_new_coverage(HgJob *job, Walker *walker)
{
    CoverageState *coverage = walker->coverage;
    const size_t before = coverage->unsettled_count;
    HgArena *arena = hg_arena_new_child(job->arena);
    const HgModel *model = job->model;
    HgProperty claim = {.name = "coverage", .text = "coverage", .kind = HG_CLAIM_REACHABLE};
    if (model->counter_count > 0) {
        const HgTsContext *context = walker->walk.worker->context;
        claim.formula = build_new_coverage_marking(
            arena, coverage, hg_stepper_list_steps(context->stepper, context->codec->control));
    } else {
        HgModel *flagged = hg_model_copy_for_editing(arena, model);
        claim.formula = add_new_coverage_flag(arena, coverage, flagged);
        model = flagged;
    }

    const HgAnswer answer = hg_job_run_subquery(job, model, &claim, false);
    HG_EACH (item, coverage->result.items)
        if (answer.verdict == HG_VIOLATED && item->use == HG_USE_UNSETTLED)
            item->use = HG_USE_UNUSED;
    if (answer.verdict != HG_HOLDS)
        return false;

    /* The flag is the last slot and nothing reads it, so the run is one of the model itself too. */
    HgRun run = *answer.run;
    run.model = job->model;
    HgWalk *walk = hg_walk_new(arena, &run);
    while (hg_walk_advance(walk))
        mark_step(coverage, walk->step);
    run_random_walks(walker, walk->config);
    hg_arena_free(arena);
    return coverage->unsettled_count < before;
}

static void compute_coverage(HgJob *job, gpointer coverage)
{
    const HgTs *ts = hg_model_ts_new(job->arena, job->model, (HgModelTsOptions){0});
    Walker walker = {hg_ts_walk_new(hg_ts_create_worker(ts, job->arena, NULL)), .coverage = coverage};
    walker.walk.select_step = select_step;
    walker.walk.keeps_path = false;
    run_random_walks(&walker, hg_config_new(job->arena, job->model));
    while (walker.coverage->unsettled_count > 0 && search_for_new_coverage(job, &walker))
        ;
}

HgCoverage hg_compute_coverage(HgArena *arena, HgDecider *decider, const HgModel *model,
                               const HgDecideOptions *options)
{
    CoverageState coverage = {.model = model};
    list_items(arena, &coverage);
    coverage.result.stop = hg_decider_run(decider, options, compute_coverage, &coverage);
    return coverage.result;
}
