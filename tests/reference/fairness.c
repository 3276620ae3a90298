#include "reference/fairness.h"

#include "reference/reachability.h"

/* A task: the steps that take one of these rule instances, or receive from one of these queues. */
typedef struct {
    uint64_t instances;
    unsigned queues;
} Task;

typedef struct {
    HgArena *arena;
    const RefGraph *graph;
    const RefModel *ast;
    Task *taken;                   /* for each edge group */
    Task *enabled;                 /* for each node */
    const RefGraph *continuations; /* NULL until needed */
    RefFairness result;
} Builder;

static uint64_t get_instance_bit(const RefInstance *instance)
{
    return (uint64_t)1 << instance->task;
}

static void add_step(Task *task, const RefStep *step)
{
    for (int i = 0; i < 2 && step->parts[i].rule != REF_NONE; i++)
        task->instances |= get_instance_bit(&step->parts[i]);
    for (int queue = 0; queue < REF_QUEUES; queue++)
        task->queues |= (unsigned)(step->receives[queue] != 0) << queue;
}

static bool tasks_overlap(Task a, Task b)
{
    return (a.instances & b.instances) || (a.queues & b.queues);
}

static bool *new_set(const Builder *builder)
{
    return HG_NEW(builder->arena, bool, builder->graph->groups.count);
}

static const RefCondition *make_leaf(Builder *builder, RefConditionOp op, const bool *groups)
{
    HG_PUSH(builder->arena, builder->result.marks, groups);
    const RefCondition condition = {.op = op, .mark = builder->result.marks.count - 1};
    return HG_COPY(builder->arena, RefCondition, &condition, 1);
}

static const RefCondition *make_binary(Builder *builder, RefConditionOp op, const RefCondition *left,
                                       const RefCondition *right)
{
    const RefCondition condition = {.op = op, .left = left, .right = right};
    return HG_COPY(builder->arena, RefCondition, &condition, 1);
}

static void add_conjunct(Builder *builder, const RefCondition *condition)
{
    builder->result.condition = make_binary(builder, REF_CONJUNCTION, condition, builder->result.condition);
}

/* GF `recurring`, or FG not `reachable`, which is a set of nodes. */
static void require_recurrence(Builder *builder, const bool *recurring, const bool *reachable)
{
    bool *pending = new_set(builder);
    for (size_t f = 0; f < builder->graph->groups.count; f++)
        pending[f] = reachable[builder->graph->groups.at[f].source];
    add_conjunct(builder,
                 make_binary(builder, REF_DISJUNCTION, make_leaf(builder, REF_INFINITELY_OFTEN, recurring),
                             make_leaf(builder, REF_FINITELY_OFTEN, pending)));
}

static const bool *list_taking_groups(const Builder *builder, Task task)
{
    bool *taken = new_set(builder);
    for (size_t f = 0; f < builder->graph->groups.count; f++)
        taken[f] = tasks_overlap(task, builder->taken[f]);
    return taken;
}

static Task get_enabled_tasks(const RefGraph *graph, HgIndex node)
{
    Task enabled = {0};
    HG_EACH (step, *graph->nodes.at[node].steps)
        if (!ref_is_optional(graph->ast, step) &&
            ref_is_enabled(graph->ast, step, graph->nodes.at[node].config.contents))
            add_step(&enabled, step);
    return enabled;
}

static const RefGraph *get_continuations(Builder *builder)
{
    if (builder->continuations == NULL)
        builder->continuations = ref_explore_continuations(builder->arena, builder->graph);
    return builder->continuations;
}

/* A task can become enabled if a step of it can become possible, since losses then enable that. */
static void require_hyperfairness(Builder *builder, Task task)
{
    const RefGraph *graph = get_continuations(builder);
    bool *targets = HG_NEW(builder->arena, bool, graph->nodes.count);
    HG_EACH (group, graph->groups) {
        Task taken = {0};
        if (group->step != NULL && !ref_is_optional(graph->ast, group->step))
            add_step(&taken, group->step);
        targets[group->source] |= tasks_overlap(task, taken);
    }
    require_recurrence(builder, list_taking_groups(builder, task),
                       ref_close_backwards(builder->arena, graph, targets, builder->graph->nodes.count));
}

static void require_recurrent_set(Builder *builder, const RefTerm *set)
{
    const RefGraph *graph = get_continuations(builder);
    bool *targets = HG_NEW(builder->arena, bool, graph->nodes.count), *recurring = new_set(builder);
    for (HgIndex node = 0; node < graph->nodes.count; node++)
        targets[node] = ref_holds_at(graph, node, set);
    for (size_t f = 0; f < builder->graph->groups.count; f++)
        recurring[f] = targets[builder->graph->groups.at[f].source];
    require_recurrence(builder, recurring,
                       ref_close_backwards(builder->arena, graph, targets, builder->graph->nodes.count));
}

/* The steps of a control state are one array, so a step's address identifies both. */
static void require_state_fairness(Builder *builder)
{
    const RefGraph *graph = builder->graph;
    HG_EACH (steps, graph->steps) {
        HG_EACH (step, **steps) {
            if (step->faulty || ref_is_optional(graph->ast, step))
                continue;
            hg_budget_charge(hg_arena_get_budget(builder->arena), (int64_t)graph->groups.count);
            bool *taken = new_set(builder), *enabled = HG_NEW(builder->arena, bool, graph->nodes.count);
            HG_EACH (outcome, **steps) {
                if (!ref_is_same_step(step, outcome))
                    continue;
                for (size_t f = 0; f < graph->groups.count; f++)
                    taken[f] |= graph->groups.at[f].step == outcome;
                for (size_t n = 0; n < graph->nodes.count; n++)
                    enabled[n] |= graph->nodes.at[n].steps == *steps &&
                                  ref_is_enabled(graph->ast, outcome, graph->nodes.at[n].config.contents);
            }
            require_recurrence(builder, taken, enabled);
        }
    }
}

/* Both receive and test the same, and the sends of `outcome` fit. */
static bool is_alternative(const RefModel *ast, const RefStep *taken, const RefStep *outcome,
                           const RefWord *contents)
{
    for (int queue = 0; queue < ref_count_queues(ast); queue++)
        if (taken->tests[queue] != outcome->tests[queue] ||
            ref_normalize_word(ast, queue, taken->receives[queue]) !=
                ref_normalize_word(ast, queue, outcome->receives[queue]) ||
            (ref_get_channel(ast, queue)->kind == REF_RELIABLE &&
             !ref_apply_step(ast, outcome, queue, &(RefWord){contents[queue]})))
            return false;
    return true;
}

/* GF `outcome` is taken, or FG not: another outcome of its step is taken where it is an alternative. */
static void require_outcome(Builder *builder, const RefSteps *steps, const RefStep *outcome)
{
    const RefGraph *graph = builder->graph;
    hg_budget_charge(hg_arena_get_budget(builder->arena), (int64_t)graph->groups.count);
    bool *taken = new_set(builder), *passed_over = new_set(builder), is_ever_passed_over = false;
    for (size_t f = 0; f < graph->groups.count; f++) {
        const RefStep *step = graph->groups.at[f].step;
        const RefNode *node = &graph->nodes.at[graph->groups.at[f].source];
        taken[f] = step == outcome;
        is_ever_passed_over |= passed_over[f] =
            node->steps == steps && step != NULL && step != outcome && ref_is_same_step(step, outcome) &&
            is_alternative(graph->ast, step, outcome, node->config.contents);
    }
    if (is_ever_passed_over)
        add_conjunct(builder,
                     make_binary(builder, REF_DISJUNCTION, make_leaf(builder, REF_INFINITELY_OFTEN, taken),
                                 make_leaf(builder, REF_FINITELY_OFTEN, passed_over)));
}

static void require_extreme_fairness(Builder *builder)
{
    HG_EACH (steps, builder->graph->steps)
        HG_EACH (outcome, **steps)
            if (!outcome->faulty)
                require_outcome(builder, *steps, outcome);
}

static void require_task(Builder *builder, RefAssumptionKind kind, Task task)
{
    if (kind == REF_HYPERFAIR) {
        require_hyperfairness(builder, task);
        return;
    }
    bool *taken = new_set(builder), *other = new_set(builder);
    for (size_t f = 0; f < builder->graph->groups.count; f++) {
        taken[f] = tasks_overlap(task, builder->taken[f]);
        other[f] = tasks_overlap(task, builder->enabled[builder->graph->groups.at[f].source]) ==
                   (kind == REF_STRONG);
    }
    const RefCondition *condition = make_leaf(builder, REF_INFINITELY_OFTEN, taken);
    if (kind != REF_UNCONDITIONAL)
        condition = make_binary(
            builder, REF_DISJUNCTION, condition,
            make_leaf(builder, kind == REF_STRONG ? REF_FINITELY_OFTEN : REF_INFINITELY_OFTEN, other));
    add_conjunct(builder, condition);
}

static bool is_same_task(const RefModel *ast, RefTasks tasks, const RefInstance *a, const RefInstance *b)
{
    const RefRule *first = &ast->rules[a->rule], *second = &ast->rules[b->rule];
    if (first->component != second->component || a->names[REF_MEMBER] != b->names[REF_MEMBER])
        return false;
    if (tasks == REF_EVENTS)
        return first->label == REF_NONE ? first == second : first->label == second->label;
    return tasks == REF_COMPONENTS || get_instance_bit(a) == get_instance_bit(b);
}

static bool names_member(const RefTerm *narrowing, int subject, int member)
{
    return narrowing == NULL ||
           (narrowing->subject == subject && (narrowing->index == NULL || narrowing->index->value == member));
}

static void require_rule_tasks(Builder *builder, const RefAssumption *assumption)
{
    const RefTerm *event = assumption->term;
    const RefTasks tasks = event == NULL            ? assumption->tasks
                           : event->op == REF_MOVES ? REF_COMPONENTS
                                                    : REF_EVENTS;
    uint64_t done = 0;
    HG_EACH (instance, builder->graph->instances) {
        const RefRule *rule = &builder->ast->rules[instance->rule];
        if ((done & get_instance_bit(instance)) ||
            !names_member(event, rule->component, instance->names[REF_MEMBER]) ||
            (event != NULL && event->op == REF_LABEL && event->value != rule->label))
            continue;
        Task task = {0};
        bool is_optional = true;
        HG_EACH (other, builder->graph->instances)
            if (is_same_task(builder->ast, tasks, instance, other)) {
                task.instances |= get_instance_bit(other);
                is_optional &= builder->ast->rules[other->rule].is_optional;
            }
        done |= task.instances;
        if (!is_optional)
            require_task(builder, assumption->kind, task);
    }
}

static void require_equifairness(Builder *builder, const RefTerm *pair)
{
    Task tasks[2] = {0};
    for (int i = 0; i < 2; i++) {
        const RefTerm *event = pair->args[i];
        HG_EACH (instance, builder->graph->instances) {
            const RefRule *rule = &builder->ast->rules[instance->rule];
            if (names_member(event, rule->component, instance->names[REF_MEMBER]) &&
                (event->op == REF_MOVES || event->value == rule->label))
                tasks[i].instances |= get_instance_bit(instance);
        }
        builder->result.counted[i] = list_taking_groups(builder, tasks[i]);
    }
    bool *enabled = HG_NEW(builder->arena, bool, builder->graph->nodes.count);
    for (size_t n = 0; n < builder->graph->nodes.count; n++)
        enabled[n] =
            tasks_overlap(tasks[0], builder->enabled[n]) && tasks_overlap(tasks[1], builder->enabled[n]);
    for (int i = 0; i < 2; i++)
        require_recurrence(builder, builder->result.counted[i], enabled);
}

static void require_channel_tasks(Builder *builder, RefAssumptionKind kind)
{
    for (int queue = 0; queue < REF_QUEUES; queue++)
        if (ref_is_queue(builder->ast, queue))
            require_task(builder, kind, (Task){.queues = 1U << queue});
}

/* A step is known by its rule instances, whatever `let` and `_` stand for. */
static uint64_t get_instance_set(const RefStep *step)
{
    Task task = {0};
    add_step(&task, step);
    return task.instances;
}

static void require_step_justness(Builder *builder, const RefStep *waiting)
{
    bool *met = new_set(builder);
    for (size_t f = 0; f < builder->graph->groups.count; f++) {
        const RefEdgeGroup *group = &builder->graph->groups.at[f];
        const RefNode *node = &builder->graph->nodes.at[group->source];
        bool enabled = false;
        HG_EACH (step, *node->steps)
            enabled |= get_instance_set(step) == get_instance_set(waiting) &&
                       ref_is_enabled(builder->ast, step, node->config.contents);
        met[f] = !enabled || ref_interferes(builder->ast, group->step, waiting);
    }
    add_conjunct(builder, make_leaf(builder, REF_INFINITELY_OFTEN, met));
}

static void require_justness(Builder *builder)
{
    HgIntern *seen = hg_intern_new(builder->arena, 0);
    HG_EACH (steps, builder->graph->steps) {
        HG_EACH (step, **steps) {
            const HgIndex known = hg_intern_get_count(seen);
            if (!step->faulty && !ref_is_optional(builder->ast, step) &&
                hg_intern(seen, &(uint64_t){get_instance_set(step)}, sizeof(uint64_t)) == known)
                require_step_justness(builder, step);
        }
    }
}

static bool is_ready(const RefModel *ast, const RefNode *node, int queue, RefWord message)
{
    RefWord contents[REF_QUEUES];
    for (int other = 0; other < REF_QUEUES; other++)
        contents[other] = ref_get_channel(ast, other)->kind == REF_LOSSY ? 0 : node->config.contents[other];
    contents[queue] = message;
    HG_EACH (step, *node->steps)
        if (step->receives[queue] != 0 && !ref_is_optional(ast, step) && ref_is_enabled(ast, step, contents))
            return true;
    return false;
}

static void require_delivery_of(Builder *builder, int queue, RefWord message)
{
    bool *received = new_set(builder), *sent = new_set(builder), *ready = new_set(builder);
    for (size_t f = 0; f < builder->graph->groups.count; f++) {
        const RefEdgeGroup *group = &builder->graph->groups.at[f];
        received[f] = group->step != NULL && ref_is_subword(message, group->step->receives[queue]);
        sent[f] = group->step != NULL && ref_is_subword(message, group->step->sends[queue]);
        ready[f] = is_ready(builder->ast, &builder->graph->nodes.at[group->source], queue, message);
    }
    const RefCondition *idle =
        make_binary(builder, REF_DISJUNCTION, make_leaf(builder, REF_FINITELY_OFTEN, sent),
                    make_leaf(builder, REF_FINITELY_OFTEN, ready));
    add_conjunct(builder, make_binary(builder, REF_DISJUNCTION,
                                      make_leaf(builder, REF_INFINITELY_OFTEN, received), idle));
}

static void require_delivery(Builder *builder, const RefTerm *channel)
{
    const RefModel *ast = builder->ast;
    for (int queue = 0; queue < REF_QUEUES; queue++)
        for (int letter = 0; letter < REF_LETTERS; letter++)
            if (ref_is_queue(ast, queue) && ref_get_channel(ast, queue)->kind == REF_LOSSY &&
                names_member(channel, queue / REF_MAX_ARRAY_SIZE, queue % REF_MAX_ARRAY_SIZE) &&
                ref_has_letter(ast, letter))
                require_delivery_of(builder, queue, ref_append_letter(0, letter));
}

/* GF e is "sometimes e", and FG e is "finitely often not e". */
static const RefCondition *translate_recurrence(Builder *builder, const RefTerm *term, bool negated,
                                                int iterator)
{
    const bool persists = term->op == REF_EVENTUALLY;
    bool *groups = new_set(builder);
    for (size_t f = 0; f < builder->graph->groups.count; f++) {
        const RefEdgeGroup *group = &builder->graph->groups.at[f];
        RefScope scope = ref_get_scope(builder->graph, group->source, group->step);
        scope.names[REF_ITERATOR] = iterator;
        groups[f] = ref_eval(&scope, term->args[0]->args[0]) != persists;
    }
    return make_leaf(builder, persists != negated ? REF_FINITELY_OFTEN : REF_INFINITELY_OFTEN, groups);
}

static const RefCondition *translate_formula(Builder *builder, const RefTerm *term, bool negated,
                                             int iterator)
{
    if (term->op == REF_ALWAYS || term->op == REF_EVENTUALLY)
        return translate_recurrence(builder, term, negated, iterator);
    if (term->op == REF_NOT)
        return translate_formula(builder, term->args[0], !negated, iterator);
    const RefConditionOp op =
        (term->op == REF_AND || term->op == REF_FORALL) != negated ? REF_CONJUNCTION : REF_DISJUNCTION;
    const bool quantified = term->count == 1;
    const RefCondition *result = translate_formula(
        builder, term->args[0], negated != (term->op == REF_IMPLIES), quantified ? 0 : iterator);
    for (int j = 1; j < (quantified ? term->value : 2); j++)
        result = make_binary(
            builder, op, result,
            translate_formula(builder, term->args[term->count - 1], negated, quantified ? j : iterator));
    return result;
}

static void compute_task_sets(Builder *builder)
{
    const RefGraph *graph = builder->graph;
    builder->taken = HG_NEW(builder->arena, Task, graph->groups.count);
    builder->enabled = HG_NEW(builder->arena, Task, graph->nodes.count);
    for (size_t f = 0; f < graph->groups.count; f++)
        if (graph->groups.at[f].step != NULL && !ref_is_optional(graph->ast, graph->groups.at[f].step))
            add_step(&builder->taken[f], graph->groups.at[f].step);
    for (size_t n = 0; n < graph->nodes.count; n++)
        builder->enabled[n] = get_enabled_tasks(graph, n);
}

RefFairness ref_build_fairness(HgArena *arena, const RefGraph *graph, const RefProperty *property)
{
    Builder builder = {.arena = arena, .graph = graph, .ast = graph->ast};
    if (property->assumption_count > 0)
        compute_task_sets(&builder);
    for (int i = 0; i < property->assumption_count; i++) {
        const RefAssumption *assumption = &property->assumptions[i];
        if (assumption->kind == REF_JUSTNESS)
            require_justness(&builder);
        else if (assumption->kind == REF_DELIVERY)
            require_delivery(&builder, assumption->term);
        else if (assumption->kind == REF_STRONG_STATES)
            require_state_fairness(&builder);
        else if (assumption->kind == REF_EXTREME)
            require_extreme_fairness(&builder);
        else if (assumption->kind == REF_RECURRENT)
            require_recurrent_set(&builder, assumption->term);
        else if (assumption->kind == REF_EQUIFAIR)
            require_equifairness(&builder, assumption->term);
        else if (assumption->kind == REF_FORMULA)
            add_conjunct(&builder, translate_formula(&builder, assumption->term, false, 0));
        else if (assumption->term == NULL && assumption->tasks == REF_CHANNELS)
            require_channel_tasks(&builder, assumption->kind);
        else
            require_rule_tasks(&builder, assumption);
    }
    return builder.result;
}
