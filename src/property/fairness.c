#include "property/fairness.h"

#include "model/expr_builder.h"
#include "model/names.h"
#include "model/step.h"
#include "property/saturation/reachable_set.h"
#include "property/state_fairness.h"
#include "property/subqueries/instrumentation.h"
#include "util/intern.h"

typedef struct {
    HgArena *arena, *scratch;
    const HgModel *model;
    HgQuery *query;
    const HgAssumption *assumption;
    GString *name;               /* of the hypothesis that comes next */
    const HgIndex *rule_indices; /* 0, 1, 2...: every run of consecutive rules is a slice of it */
    const HgExpr *is_optional;   /* the event that the step is optional */
    HgExprs *equifair_tasks;     /* if set, tasks are appended here and get no hypotheses */
    const HgCoreGraph *graph;    /* for `hyperfair` */
} Expansion;

/* Inside an atomic sequence of Promela all other processes are disabled, which counts only if the sequence
 * never ends. The result implies GF(taken or not enabled). */
static const HgExpr *build_weak_fairness(const Expansion *self, const HgExpr *taken, const HgExpr *enabled)
{
    HgArena *arena = self->arena;
    const HgExpr *is_disabled = hg_build_not(arena, enabled), *is_visible = self->assumption->formula;
    const HgExpr *plain = hg_build_infinitely_often(arena, hg_build_or(arena, taken, is_disabled));
    if (is_visible == NULL)
        return plain;
    const HgExpr *is_met = hg_build_or(arena, taken, hg_build_and(arena, is_visible, is_disabled));
    return hg_build_or(arena, hg_build_infinitely_often(arena, is_met),
                       hg_build_and(arena, hg_build_finitely_often(arena, is_visible), plain));
}

static void add_hypothesis(const Expansion *self, const HgExpr *taken, const HgExpr *enabled,
                           const HgExpr *sent)
{
    HgHypothesis hypothesis = {.assumption = self->assumption,
                               .name = hg_arena_strdup(self->arena, self->name->str),
                               .taken = taken,
                               .enabled = enabled,
                               .sent = sent};
    const HgAssumptionKind kind = self->assumption->kind;
    if (kind == HG_ASSUME_WEAK || kind == HG_ASSUME_JUSTNESS)
        hypothesis.formula = build_weak_fairness(self, taken, enabled);
    else
        hypothesis.formula = hg_build_infinitely_often(self->arena, taken);
    if (kind == HG_ASSUME_DELIVERY)
        hypothesis.formula =
            hg_build_or(self->arena, hypothesis.formula, hg_build_finitely_often(self->arena, sent));
    if (kind == HG_ASSUME_DELIVERY || kind == HG_ASSUME_STRONG || kind == HG_ASSUME_HYPERFAIR)
        hypothesis.formula =
            hg_build_or(self->arena, hypothesis.formula, hg_build_finitely_often(self->arena, enabled));
    HG_PUSH(self->arena, self->query->hypotheses, hypothesis);
    g_string_truncate(self->name, 0);
    hg_budget_charge(hg_arena_get_budget(self->arena), 10);
}

static const char TOO_MANY_CONFIGURATIONS[] = "`recurrent` and `hyperfair` need the configurations that can "
                                              "reach a set, and they exceed the size limit";
static const char TOO_MANY_OUTCOMES[] =
    "here `extreme` has a condition for each outcome in each control state, and they exceed the size limit";

/* The event `taken` without its optional steps. It mentions another component only as a possible partner. */
static const HgExpr *exclude_optional_steps(const Expansion *self, const HgExpr *taken)
{
    if (taken->op != HG_OP_TAKES || !self->model->has_optional_rules)
        return hg_build_and(self->arena, taken, hg_build_not(self->arena, self->is_optional));
    HgIndices rules = {0};
    bool has_handshake = false;
    HG_EACH (rule, taken->rules)
        if (!self->model->rules.at[*rule].is_optional) {
            HG_PUSH(self->arena, rules, *rule);
            has_handshake |= hg_rule_is_sync(self->model, &self->model->rules.at[*rule]);
        }
    taken = hg_expr_new_takes(self->arena, rules.at, rules.count);
    return has_handshake ? hg_build_and(self->arena, taken, hg_build_not(self->arena, self->is_optional))
                         : taken;
}

static void add_task(const Expansion *self, const HgExpr *rules)
{
    const HgExpr *taken = exclude_optional_steps(self, rules);
    const bool is_optional = hg_expr_is_const(taken, false) && rules->op == HG_OP_TAKES;
    if (self->equifair_tasks != NULL)
        HG_PUSH(self->arena, *self->equifair_tasks, taken);
    if (self->equifair_tasks != NULL || is_optional) {
        g_string_truncate(self->name, 0);
        return;
    }
    if (self->graph != NULL) {
        const HgExpr *can_enable = hg_query_can_replay_loops(self->query)
                                       ? hg_build_can_reach(self->arena, self->graph, taken)
                                       : NULL;
        if (can_enable != NULL)
            add_hypothesis(self, taken, can_enable, NULL);
        else
            self->query->expansion_error = TOO_MANY_CONFIGURATIONS;
        return;
    }
    const bool unconditional = self->assumption->kind == HG_ASSUME_UNCONDITIONAL;
    add_hypothesis(self, taken, unconditional ? NULL : hg_build_enabled(self->arena, taken), NULL);
}

static const HgExpr *build_takes_span(const Expansion *self, HgSpan rules)
{
    return hg_expr_new_takes(self->arena, self->rule_indices + rules.first, rules.count);
}

static const HgExpr *build_takes_any(const Expansion *self, const HgIndices *rules)
{
    return hg_expr_new_takes(self->arena, HG_COPY(self->arena, HgIndex, rules->at, rules->count),
                             rules->count);
}

static bool is_same_instance(const HgRule *a, const HgRule *b)
{
    return a->component == b->component && a->instance == b->instance;
}

/* The rules of the instance that starts at `first`. */
static HgSpan get_instance_rules(const HgModel *model, HgIndex first)
{
    HgIndex end = first + 1;
    while (end < model->rules.count && is_same_instance(&model->rules.at[first], &model->rules.at[end]))
        end++;
    return (HgSpan){first, end - first};
}

/* `left` and `right` bind the same name. */
static bool has_same_value(const HgBinding *left, const HgBinding *right)
{
    return left->structure == NULL
               ? left->value == right->value
               : memcmp(left->leaves, right->leaves, left->structure->leaf_count * sizeof(HgValue)) == 0;
}

/* A name that the rules of one instance bind differently is no part of the task's name. */
static void format_instance_name(const Expansion *self, HgSpan instance)
{
    HgRule rule = self->model->rules.at[instance.first];
    const HgRule *last = &self->model->rules.at[instance.first + instance.count - 1];
    size_t common = 0;
    while (common < MIN(rule.bindings.count, last->bindings.count) &&
           has_same_value(&rule.bindings.at[common], &last->bindings.at[common]))
        common++;
    rule.bindings.count = common;
    hg_format_rule_copy(self->name, self->model, &rule);
}

static void add_rule_tasks(const Expansion *self, const HgComponent *component)
{
    for (HgIndex r = component->rules.first; hg_span_has(component->rules, r);) {
        const HgSpan instance = get_instance_rules(self->model, r);
        format_instance_name(self, instance);
        add_task(self, build_takes_span(self, instance));
        r += instance.count;
    }
}

static void add_event_tasks(const Expansion *self, const HgComponent *component)
{
    HgIntern *names = hg_intern_new(self->scratch, 0);
    HG_VECTOR(HgIndices) tasks = {0};
    const char *label = self->assumption->label;
    for (HgIndex r = component->rules.first; hg_span_has(component->rules, r); r++) {
        HgRule rule = self->model->rules.at[r];
        if (label != NULL && g_strcmp0(rule.label, label) != 0 && g_strcmp0(rule.alias, label) != 0)
            continue;
        rule.bindings.count = 0;
        hg_format_rule_copy(self->name, self->model, &rule);
        const HgIndex task = hg_intern(names, self->name->str, self->name->len + 1);
        g_string_truncate(self->name, 0);
        if (task == tasks.count)
            HG_PUSH(self->scratch, tasks, {0});
        HG_PUSH(self->scratch, tasks.at[task], r);
    }
    for (HgIndex task = 0; task < tasks.count; task++) {
        g_string_assign(self->name, hg_intern_get_key(names, task));
        add_task(self, build_takes_any(self, &tasks.at[task]));
    }
}

static void add_tasks(const Expansion *self)
{
    const HgSpan span = self->assumption->span;
    for (HgIndex i = span.first; hg_span_has(span, i); i++) {
        switch (self->assumption->tasks) {
        case HG_TASKS_COMPONENTS:
            g_string_assign(self->name, self->model->components.at[i].name);
            add_task(self, build_takes_span(self, self->model->components.at[i].rules));
            break;
        case HG_TASKS_EVENTS:
            add_event_tasks(self, &self->model->components.at[i]);
            break;
        case HG_TASKS_RULES:
            add_rule_tasks(self, &self->model->components.at[i]);
            break;
        case HG_TASKS_CHANNELS:
            g_string_assign(self->name, self->model->channels.at[i].name);
            add_task(self, hg_expr_new_message(self->arena, HG_OP_RECEIVED, (HgSpan){i, 1}, (HgWord){0}));
        }
    }
}

/* The resources through which steps interfere, numbered in one sequence: components, channels, slots. */
typedef struct {
    HgIndices *users; /* the rules that run the component, receive from the channel, or assign the slot */
    const HgExpr **used;
    HgIndex first_channel, first_slot;
    HgIndices needed, slots;
} Resources;

/* Appends the resources that `rule` affects and, with `reads`, those that it depends on. */
static void list_resources(const Expansion *self, Resources *resources, const HgRule *rule, bool reads)
{
    const HgModel *model = self->model;
    HG_PUSH(self->scratch, resources->needed, rule->component);
    HG_EACH (action, rule->actions)
        if (action->kind == HG_ACTION_RECEIVE && model->channels.at[action->targets.first].kind != HG_SYNC)
            hg_span_append(self->scratch,
                           (HgSpan){resources->first_channel + action->targets.first, action->targets.count},
                           &resources->needed);
    resources->slots.count = 0;
    hg_rule_list_writes(self->scratch, rule, &resources->slots);
    if (reads)
        hg_rule_list_non_ghost_reads(self->scratch, model, rule, &resources->slots);
    HG_EACH (slot, resources->slots)
        if (model->slots.at[*slot].owner == HG_NONE && !model->slots.at[*slot].ghost &&
            !model->slots.at[*slot].is_internal)
            HG_PUSH(self->scratch, resources->needed, resources->first_slot + *slot);
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)resources->slots.count / 4);
}

static Resources find_users(const Expansion *self)
{
    const HgModel *model = self->model;
    Resources resources = {.first_channel = (HgIndex)model->components.count};
    resources.first_slot = resources.first_channel + (HgIndex)model->channels.count;
    const size_t count = resources.first_slot + model->slots.count;
    resources.users = HG_NEW(self->scratch, HgIndices, count);
    resources.used = HG_NEW(self->scratch, const HgExpr *, count);
    for (HgIndex r = 0; r < model->rules.count; r++) {
        resources.needed.count = 0;
        list_resources(self, &resources, &model->rules.at[r], false);
        hg_indices_normalize(&resources.needed);
        HG_EACH (resource, resources.needed)
            HG_PUSH(self->scratch, resources.users[*resource], r);
    }
    for (size_t i = 0; i < count; i++)
        resources.used[i] = build_takes_any(self, &resources.users[i]);
    return resources;
}

static void add_just_step(const Expansion *self, Resources *resources, HgRulePair firsts)
{
    const HgIndex sides[] = {firsts.rule, firsts.partner};
    const HgExpr *step = hg_expr_new_const(self->arena, true);
    resources->needed.count = 0;
    for (size_t side = 0; side < 2 && sides[side] != HG_NONE; side++) {
        const HgSpan instance = get_instance_rules(self->model, sides[side]);
        g_string_append(self->name, side == 0 ? "" : " with ");
        format_instance_name(self, instance);
        step = hg_build_and(self->arena, step, build_takes_span(self, instance));
        for (HgIndex r = instance.first; hg_span_has(instance, r); r++)
            list_resources(self, resources, &self->model->rules.at[r], true);
    }
    hg_indices_normalize(&resources->needed);
    HgExprs interfering = {0};
    HG_EACH (resource, resources->needed)
        HG_PUSH(self->scratch, interfering, resources->used[*resource]);
    add_hypothesis(self, hg_build_disjunction(self->arena, interfering), hg_build_enabled(self->arena, step),
                   NULL);
}

static void add_justness(const Expansion *self)
{
    const HgModel *model = self->model;
    Resources resources = find_users(self);
    HgIndex *first = HG_NEW(self->scratch, HgIndex, model->rules.count);
    for (HgIndex r = 1; r < model->rules.count; r++)
        first[r] = is_same_instance(&model->rules.at[r - 1], &model->rules.at[r]) ? first[r - 1] : r;
    HgIntern *seen = hg_intern_new(self->scratch, sizeof(HgRulePair));
    const HgRulePairs pairs = hg_model_list_rule_pairs(self->scratch, model);
    HG_EACH (pair, pairs) {
        if ((pair->partner == HG_NONE && hg_rule_is_sync(model, &model->rules.at[pair->rule])) ||
            hg_step_is_optional(model, &(HgStep){.rule = pair->rule, .partner = pair->partner}))
            continue;
        const HgRulePair firsts = {first[pair->rule],
                                   pair->partner == HG_NONE ? HG_NONE : first[pair->partner]};
        if (hg_intern_add(seen, &firsts, sizeof firsts))
            add_just_step(self, &resources, firsts);
    }
}

typedef struct {
    HgSpan channels, letters;
    HgActionKind kind;
} ChannelUse;

/* The distinct sends, and receives of one letter, that the text allows. */
static const HgIntern *list_channel_uses(const Expansion *self)
{
    HgIntern *uses = hg_intern_new(self->scratch, sizeof(ChannelUse));
    HG_EACH (rule, self->model->rules) {
        HG_EACH (action, rule->actions) {
            const bool is_relevant = action->kind == HG_ACTION_SEND ||
                                     (action->kind == HG_ACTION_RECEIVE && action->word.count == 1);
            const uint32_t distinct =
                self->model->letter_count == 1 ? MIN(action->word.count, 1) : action->word.count;
            for (uint32_t i = 0; is_relevant && !hg_expr_is_const(rule->guard, 0) && i < distinct; i++)
                hg_intern(uses,
                          &(ChannelUse){action->targets, hg_action_get_letters(action, i), action->kind},
                          sizeof(ChannelUse));
        }
    }
    return uses;
}

static void add_letter_delivery(const Expansion *self, HgIndex c, HgLetter letter)
{
    const HgSpan channel = {c, 1};
    const HgWord word = {HG_COPY(self->arena, HgLetter, &letter, 1), 1};
    hg_format_letter(self->name, self->model, letter);
    g_string_append_printf(self->name, " on %s", self->model->channels.at[c].name);
    add_hypothesis(self, hg_expr_new_message(self->arena, HG_OP_RECEIVED, channel, word),
                   hg_expr_new_message(self->arena, HG_OP_READY, channel, word),
                   hg_expr_new_message(self->arena, HG_OP_SENT, channel, word));
}

/* Skips letters that are never sent or never received, for which the condition is trivially true. */
static void add_delivery(const Expansion *self)
{
    const HgSpan span = self->assumption->span;
    HgIndices(*letters)[2] = hg_arena_alloc(self->scratch, self->model->channels.count, sizeof *letters);
    const HgIntern *uses = list_channel_uses(self);
    for (HgIndex i = 0; i < hg_intern_get_count(uses); i++) {
        const ChannelUse *use = hg_intern_get_key(uses, i);
        for (HgIndex c = use->channels.first; hg_span_has(use->channels, c); c++) {
            hg_budget_charge(hg_arena_get_budget(self->arena), use->letters.count);
            if (hg_span_has(span, c) && self->model->channels.at[c].kind == HG_LOSSY)
                hg_span_append(self->scratch, use->letters, &letters[c][use->kind]);
        }
    }
    for (HgIndex c = span.first; hg_span_has(span, c); c++) {
        HgIndices *received = &letters[c][HG_ACTION_RECEIVE], *sent = &letters[c][HG_ACTION_SEND];
        hg_indices_normalize(received);
        hg_indices_normalize(sent);
        HG_EACH (letter, *received)
            if (HG_CONTAINS(*sent, *letter))
                add_letter_delivery(self, c, *letter);
    }
}

/* Adds the assumption as one hypothesis, or records `error` if `formula` is NULL. */
static void add_formula(const Expansion *self, const HgExpr *formula, const char *error)
{
    if (formula == NULL)
        self->query->expansion_error = error;
    else
        HG_PUSH(self->arena, self->query->hypotheses,
                {.assumption = self->assumption, .name = self->assumption->text, .formula = formula});
}

static void add_recurrent(const Expansion *self)
{
    const HgExpr *set = self->assumption->formula;
    const HgCoreGraph *graph = hg_core_graph_new(self->scratch, self->model, true);
    const HgExpr *can_reach = graph != NULL ? hg_build_can_reach(self->arena, graph, set) : NULL;
    add_formula(self,
                can_reach != NULL ? hg_build_or(self->arena, hg_build_infinitely_often(self->arena, set),
                                                hg_build_finitely_often(self->arena, can_reach))
                                  : NULL,
                TOO_MANY_CONFIGURATIONS);
}

/* A search for a fair run, replay and the ranking checker enforce `extreme` themselves, with no limit on its
 * size: see hg_query_constrains_outcomes(). Only CTL and the counters of `equifair` need it as a formula. */
static void add_extreme_fairness(const Expansion *self)
{
    bool needs_formula = self->query->kind != HG_QUERY_FAIR_RUN;
    HG_EACH (other, self->query->property->assumptions)
        needs_formula |= other->kind == HG_ASSUME_EQUIFAIR;
    const HgExpr *no_condition = hg_expr_new_const(self->arena, true);
    const HgExpr *formula = needs_formula && self->model->has_random_actions
                                ? hg_build_extreme_fairness(self->arena, self->model)
                                : no_condition;
    if (formula == NULL && self->query->expansion_error == NULL)
        self->query->expansion_error = TOO_MANY_OUTCOMES;
    add_formula(self, formula != NULL ? formula : no_condition, NULL);
}

bool hg_query_can_replay_loops(const HgQuery *query)
{
    return query->expansion_error == NULL || query->expansion_error == TOO_MANY_OUTCOMES;
}

static void add_hyperfairness(Expansion self)
{
    self.graph = hg_core_graph_new(self.scratch, self.model, true);
    if (self.graph != NULL)
        add_tasks(&self);
    else
        self.query->expansion_error = TOO_MANY_CONFIGURATIONS;
}

static void add_equifairness(Expansion self)
{
    HgHypothesis hypothesis = {.assumption = self.assumption, .name = self.assumption->text};
    self.equifair_tasks = &hypothesis.balanced_tasks;
    HG_EACH (member, hypothesis.assumption->members) {
        self.assumption = member;
        add_tasks(&self);
    }
    HgExprs enabled = {0}, recurrences = {0};
    HG_EACH (task, hypothesis.balanced_tasks) {
        HG_PUSH(self.scratch, enabled, hg_build_enabled(self.arena, *task));
        HG_PUSH(self.scratch, recurrences, hg_build_infinitely_often(self.arena, *task));
    }
    hypothesis.enabled = hg_build_conjunction(self.arena, enabled);
    hypothesis.formula = hg_build_or(self.arena, hg_build_finitely_often(self.arena, hypothesis.enabled),
                                     hg_build_conjunction(self.arena, recurrences));
    if (enabled.count > 0)
        HG_PUSH(self.arena, self.query->hypotheses, hypothesis);
}

static const HgExpr *build_optional_event(HgArena *arena, const HgModel *model)
{
    HgIndices rules = {0};
    for (HgIndex r = 0; model->has_optional_rules && r < model->rules.count; r++)
        if (model->rules.at[r].is_optional)
            HG_PUSH(arena, rules, r);
    return hg_expr_new_takes(arena, rules.at, rules.count);
}

void hg_fairness_expand(HgArena *arena, HgQuery *query, const HgAssumption *assumption)
{
    if (assumption->kind == HG_ASSUME_FORMULA) {
        HG_PUSH(arena, query->hypotheses,
                {.assumption = assumption, .name = assumption->text, .formula = assumption->formula});
        return;
    }
    HgArena *scratch = hg_arena_new_child(arena);
    const Expansion self = {.arena = arena,
                            .scratch = scratch,
                            .model = query->model,
                            .query = query,
                            .assumption = assumption,
                            .name = hg_arena_new_string(scratch),
                            .rule_indices = hg_indices_new_identity(arena, query->model->rules.count),
                            .is_optional = build_optional_event(arena, query->model)};
    if (assumption->kind == HG_ASSUME_JUSTNESS)
        add_justness(&self);
    else if (assumption->kind == HG_ASSUME_DELIVERY)
        add_delivery(&self);
    else if (assumption->kind == HG_ASSUME_STRONG_STATES)
        add_formula(
            &self, hg_build_state_fairness(arena, query->model),
            "`strong states` has a task for each step of each control state, and they exceed the size limit");
    else if (assumption->kind == HG_ASSUME_EXTREME)
        add_extreme_fairness(&self);
    else if (assumption->kind == HG_ASSUME_RECURRENT)
        add_recurrent(&self);
    else if (assumption->kind == HG_ASSUME_HYPERFAIR)
        add_hyperfairness(self);
    else if (assumption->kind == HG_ASSUME_EQUIFAIR)
        add_equifairness(self);
    else
        add_tasks(&self);
    hg_arena_free(scratch);
}
