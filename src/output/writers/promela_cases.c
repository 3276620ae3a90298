/* The analysis that precedes Promela output: the case split of the rules, and the identifiers. */
#include "output/writers/promela.h"

#include "model/control.h"

enum { MAX_CASES = 50000, MAX_NAME_LENGTH = 40 };

static HgPromelaCase copy_case(const HgPromela *promela, const HgStep *step, const HgWrite *chosen,
                               size_t count)
{
    HgArena *arena = promela->writer.context->scratch;
    if (promela->cases.count + promela->deferred_faults.count == MAX_CASES)
        hg_writer_fail(&promela->writer, "this model has more than %d steps, which is the limit for Promela",
                       MAX_CASES);
    return (HgPromelaCase){hg_step_copy(arena, step), {HG_COPY(arena, HgWrite, chosen, count), count}};
}

static bool add_case(gpointer data, const HgStep *step, const HgWrite *chosen, size_t count)
{
    HgPromela *promela = data;
    const HgPromelaCase item = copy_case(promela, step, chosen, count);
    HG_PUSH(promela->writer.context->scratch, promela->cases, item);
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &promela->writer.model->channels.at[transfer->channel];
        const uint64_t max_length = (uint64_t)channel->capacity + transfer->sends.count;
        if (max_length > INT32_MAX)
            hg_writer_fail(&promela->writer, "the length of '%s' may not fit in Promela's 32 bits",
                           channel->name);
        if (channel->kind == HG_LOSSY)
            promela->buffer_sizes[transfer->channel] =
                MAX(promela->buffer_sizes[transfer->channel], (uint32_t)max_length);
    }
    return true;
}

/* Returns the length of the shortest prefix of the rule's actions that has all its channel operations. */
static size_t count_channel_prefix(const HgRule *rule)
{
    size_t count = rule->actions.count;
    while (count > 0 && rule->actions.at[count - 1].kind > HG_ACTION_EMPTY)
        count--;
    return count;
}

typedef struct {
    HgPromela *promela;
    HgRule *truncated_rules; /* those of the model that `interpreter` runs */
    HgInterpreter *interpreter;
    const HgValue *open;
    HgPromelaDeferredFault fault;
} CaseFinder;

static bool add_deferred_fault(gpointer data, const HgStep *step, const HgWrite *chosen, size_t count)
{
    CaseFinder *finder = data;
    finder->fault.item = copy_case(finder->promela, step, chosen, count);
    HG_PUSH(finder->promela->writer.context->scratch, finder->promela->deferred_faults, finder->fault);
    return true;
}

/* The cases of `pair` up to each action of `rule` that has a HgAction.guard_prefix. */
static void find_deferred_faults(CaseFinder *finder, HgRulePair pair, HgIndex rule, HgIndex other_rule)
{
    const HgRule *rules = finder->promela->writer.model->rules.at;
    finder->fault = (HgPromelaDeferredFault){.condition = rules[rule].guard, .other_rule = other_rule};
    for (size_t i = rules[rule].actions.count; i-- > 0;) {
        if (rules[rule].actions.at[i].guard_prefix == NULL)
            continue;
        finder->truncated_rules[rule].actions.count = i + 1;
        if (other_rule != HG_NONE)
            finder->truncated_rules[other_rule].actions.count =
                rule == pair.partner && i > 0 ? rules[other_rule].actions.count : 1;
        hg_rule_visit_cases(finder->interpreter, finder->open, pair.rule, pair.partner, add_deferred_fault,
                            finder);
        finder->fault.condition = rules[rule].actions.at[i].guard_prefix;
    }
}

/* The interpreter runs on a copy of the model whose rules have no guard, and stop after that prefix. */
static void find_cases(HgPromela *promela)
{
    HgArena *arena = promela->writer.context->scratch;
    const HgModel *model = promela->writer.model;
    HgModel *truncated = HG_COPY(arena, HgModel, model, 1);
    truncated->rules.at = HG_COPY(arena, HgRule, model->rules.at, model->rules.count);
    HG_EACH (rule, truncated->rules)
        rule->guard = hg_expr_new_const(arena, true);
    CaseFinder finder = {.promela = promela,
                         .truncated_rules = truncated->rules.at,
                         .interpreter = hg_interpreter_new(arena, truncated),
                         .open = hg_values_new_unassigned(arena, model)};
    const HgRulePairs pairs = hg_model_list_rule_pairs(arena, model);
    HG_EACH (pair, pairs) {
        const HgRule *whole = &model->rules.at[pair->rule];
        const size_t partner_prefix =
            pair->partner != HG_NONE ? count_channel_prefix(&model->rules.at[pair->partner]) : 0;
        truncated->rules.at[pair->rule].actions.count =
            partner_prefix > 1 ? whole->actions.count : count_channel_prefix(whole);
        if (pair->partner != HG_NONE)
            truncated->rules.at[pair->partner].actions.count = partner_prefix;
        hg_rule_visit_cases(finder.interpreter, finder.open, pair->rule, pair->partner, add_case, promela);
        find_deferred_faults(&finder, *pair, pair->rule, pair->partner);
        if (pair->partner != HG_NONE)
            find_deferred_faults(&finder, *pair, pair->partner, pair->rule);
    }
}

/* Spans that overlap, like a sequence and the array that holds it, are merged into one array. */
static void mark_array(HgPromela *promela, HgSpan slots)
{
    const HgSpan head = promela->arrays[slots.first], tail = promela->arrays[slots.first + slots.count - 1];
    const HgIndex first = head.count > 0 ? head.first : slots.first;
    const HgIndex end = tail.count > 0 ? tail.first + tail.count : slots.first + slots.count;
    for (HgIndex slot = first; head.count != end - first && slot < end; slot++)
        promela->arrays[slot] = (HgSpan){first, end - first};
}

static void mark_arrays_in(HgPromela *promela, const HgExpr *expr)
{
    if (expr == NULL || !(expr->uses & HG_USES_SLOTS))
        return;
    if (expr->op == HG_OP_ELEMENT)
        mark_array(promela, expr->slots);
    HG_EACH (arg, expr->args)
        mark_arrays_in(promela, *arg);
}

/* Only what is indexed by a variable has to be an array. */
static void mark_arrays(HgPromela *promela)
{
    HG_EACH (rule, promela->writer.model->rules) {
        mark_arrays_in(promela, rule->guard);
        HG_EACH (action, rule->actions) {
            mark_arrays_in(promela, action->offset);
            mark_arrays_in(promela, action->value);
            if (action->kind == HG_ACTION_LET)
                promela->temporary_count = MAX(promela->temporary_count, action->targets.first + 1);
            if (action->kind == HG_ACTION_ASSIGN && action->offset != NULL)
                mark_array(promela, action->targets);
        }
    }
    HG_EACH (property, promela->writer.model->properties) {
        mark_arrays_in(promela, property->formula);
        HG_EACH (assumption, property->assumptions)
            mark_arrays_in(promela, assumption->formula);
    }
}

/* The prefix of `kind` and `number` avoids collisions with other names and with keywords. */
static const char *format_identifier(HgArena *arena, char kind, size_t number, const char *name)
{
    char *text = hg_arena_printf(arena, "%c%zu_%.*s", kind, number, MAX_NAME_LENGTH, name);
    for (char *at = text; *at != '\0'; at++)
        *at = g_ascii_isalnum(*at) ? *at : '_';
    return text;
}

void hg_promela_prepare(HgPromela *promela)
{
    HgArena *arena = promela->writer.context->scratch;
    const HgModel *model = promela->writer.model;
    promela->channels = HG_NEW(arena, const char *, model->channels.count);
    promela->buffer_sizes = HG_NEW(arena, uint32_t, model->channels.count);
    for (size_t i = 0; i < model->channels.count; i++) {
        const HgChannel *channel = &model->channels.at[i];
        if (hg_channel_is_unbounded(channel))
            hg_writer_fail(&promela->writer,
                           "Promela has no unbounded channel such as '%s'; give a capacity with --bound",
                           channel->name);
        promela->channels[i] = format_identifier(arena, 'c', i, channel->name);
        promela->buffer_sizes[i] = MAX(channel->capacity, channel->initial.count);
    }
    promela->slots = HG_NEW(arena, const char *, model->slots.count);
    promela->array_names = HG_NEW(arena, const char *, model->slots.count);
    promela->arrays = HG_NEW(arena, HgSpan, model->slots.count);
    mark_arrays(promela);
    for (HgIndex i = 0; i < model->slots.count; i++) {
        const HgSpan array = promela->arrays[i];
        promela->slots[i] = promela->array_names[i] =
            format_identifier(arena, 'v', i, model->slots.at[i].name);
        if (array.count > 0)
            promela->slots[i] =
                hg_arena_printf(arena, "%s[%u]", promela->array_names[array.first], i - array.first);
    }
    find_cases(promela);
}
