#include "output/phrases.h"

#include "frontend/load.h"
#include "model/ctl.h"
#include "model/names.h"
#include "output/state_expr.h"
#include "output/terminal_output.h"
#include "output/writers/writers.h"
#include "property/parameterized/family.h"
#include "util/decimal.h"

enum { WORD_HEAD = 8, WORD_TAIL = 3, MAX_LISTED_TASKS = 12, NAMES_IN_SUMMARY = 4 };

void hg_describe_location(GString *out, HgLocation location)
{
    if (location.source == NULL)
        return;
    const char *slash = strrchr(location.source->name, G_DIR_SEPARATOR);
    g_string_append(out, slash != NULL ? slash + 1 : location.source->name);
    hg_append_integer(g_string_append_c(out, ':'), hg_location_get_line(location));
}

void hg_describe_rules(GString *out, const HgModel *model, HgIndex rule, HgIndex partner)
{
    hg_format_rule(out, model, rule);
    if (partner != HG_NONE)
        hg_format_rule(g_string_append(out, " & "), model, partner);
}

void hg_describe_bare_rule(GString *out, const HgModel *model, HgIndex rule)
{
    const size_t start = out->len;
    const HgRule *definition = &model->rules.at[rule];
    hg_format_rule(out, model, rule);
    g_string_erase(out, (gssize)start,
                   (gssize)strlen(model->components.at[definition->component].name) +
                       (definition->label != NULL));
}

const char *hg_find_statement_end(const char *text)
{
    for (; *text != '\0' && *text != ';'; text += *text != '\0')
        if (*text == '"')
            for (text++; *text != '\0' && *text != '"'; text++)
                text += *text == '\\' && text[1] != '\0';
        else if (text[0] == '/' && text[1] == '/')
            text += strcspn(text, "\n");
        else if (text[0] == '/' && text[1] == '*' && strstr(text + 2, "*/") != NULL)
            text = strstr(text + 2, "*/") + 1;
    return text + (*text == ';');
}

void hg_describe_rule_source(GString *out, const HgModel *model, const HgRule *rule)
{
    if (model->instance == NULL || rule->location.source == NULL) {
        hg_write_rule(out, model, rule);
        return;
    }
    const char *start = rule->location.source->text + rule->location.offset;
    g_string_append_len(out, start, hg_find_statement_end(start) - start);
}

void hg_describe_word(GString *out, const HgModel *model, HgWord word)
{
    if (model->counter_count > 0) {
        g_string_append_printf(out, "%u", word.count);
    } else if (word.count <= WORD_HEAD + WORD_TAIL + 1) {
        hg_format_word(out, model, word);
    } else {
        hg_format_word(out, model, (HgWord){word.at, WORD_HEAD});
        g_string_append_printf(out, " ... %u more ... ", word.count - WORD_HEAD - WORD_TAIL);
        hg_format_word(out, model, (HgWord){word.at + word.count - WORD_TAIL, WORD_TAIL});
    }
}

void hg_describe_contents(GString *out, const HgConfig *config, HgIndex index, bool whole)
{
    const HgModel *model = config->model;
    const HgChannel *channel = &model->channels.at[index];
    g_string_append(g_string_append(out, channel->name), hg_channel_is_counter(channel)    ? ": "
                                                         : hg_channel_is_multiset(channel) ? ": {"
                                                                                           : ": [");
    (whole && !hg_channel_is_counter(channel) ? hg_format_word : hg_describe_word)(out, model,
                                                                                   config->contents[index]);
    g_string_append(out, hg_channel_is_counter(channel) ? "" : hg_channel_is_multiset(channel) ? "}" : "]");
}

void hg_describe_message(GString *out, const HgModel *model, const HgEvent *event)
{
    if (event->count > 1)
        g_string_append_printf(out, "%u × ", event->count);
    hg_format_letter(out, model, event->letter);
}

const char *hg_slot_get_short_name(const HgModel *model, HgIndex index)
{
    const HgSlot *slot = &model->slots.at[index];
    if (slot->owner == HG_NONE || hg_slot_is_state(model, index))
        return hg_slot_get_variable_name(slot);
    return hg_slot_get_variable_name(slot) + strlen(model->components.at[slot->owner].name) + 1;
}

const char *hg_describe_omissions(const HgModel *model)
{
    if (!model->omits_priorities)
        return model->omits_guards ? "guards" : NULL;
    return model->omits_guards ? "priorities and guards" : "priorities";
}

/* Priorities and guards only remove firings. Priorities also leave one enabled wherever there was one. */
bool hg_verdict_depends_on_omissions(const HgModel *model, const HgProperty *property, HgVerdict verdict)
{
    if (hg_describe_omissions(model) == NULL || verdict == HG_UNKNOWN)
        return false;
    const HgClaimKind kind = property->kind;
    const bool is_preserved = kind == HG_CLAIM_ALWAYS || kind == HG_CLAIM_IN_RANGE ||
                              kind == HG_CLAIM_BOUNDED ||
                              (kind == HG_CLAIM_TERMINATES && property->assumptions.count == 0) ||
                              (kind == HG_CLAIM_DEADLOCK_FREE && !model->omits_guards);
    if (kind == HG_CLAIM_REACHABLE)
        return verdict != HG_VIOLATED || (property->formula->uses & HG_USES_ENABLED);
    return verdict == HG_VIOLATED || !is_preserved;
}

void hg_describe_verdict(GString *out, const HgResult *result)
{
    const HgVerdict expected = result->query->property->expected;
    g_string_append(out, hg_verdict_get_name(result->verdict));
    if (result->vacuity != NULL)
        g_string_append(out, " vacuously");
    if (result->family != NULL && result->verdict != HG_UNKNOWN)
        g_string_append_printf(out,
                               result->verdict == HG_HOLDS ? " for every %s >= %" G_GINT64_FORMAT
                                                           : " for %s = %" G_GINT64_FORMAT,
                               result->family->parameter->name,
                               result->verdict == HG_HOLDS ? result->family->from : result->parameter_value);
    if (result->query->model->starts_here)
        g_string_append(out, " from the current configuration");
    if (result->query->model->bound != 0)
        g_string_append_printf(out, " (for --bound %u only)", result->query->model->bound);
    if (hg_verdict_depends_on_omissions(result->query->model, result->query->property, result->verdict))
        g_string_append_printf(out, " (for the net without %s only)",
                               hg_describe_omissions(result->query->model));
    if (expected != HG_UNKNOWN && expected == hg_result_get_outcome(result))
        g_string_append(out, ", as expected");
    else if (expected != HG_UNKNOWN && expected != result->verdict)
        g_string_append_printf(out, ", but '%s' was expected", hg_verdict_get_name(expected));
}

void hg_describe_run_title(GString *out, const HgResult *result)
{
    const HgRun *run = result->run;
    const size_t stem = MIN(run->moves.count, run->loop), loop = run->moves.count - stem;
    g_string_append(out, result->verdict == HG_HOLDS ? "witness: " : "counterexample: ");
    if (run->moves.count == 0)
        g_string_append(out, "the initial configuration");
    if (stem > 0)
        g_string_append_printf(out, "%zu move%s%s", stem, hg_get_plural_suffix(stem),
                               loop > 0 ? ", then " : "");
    if (loop > 0)
        g_string_append_printf(out, "a loop of %zu move%s", loop, hg_get_plural_suffix(loop));
}

static void describe_repetition(GString *out, size_t first, size_t last)
{
    if (first == last)
        g_string_append_printf(out, "Move %zu repeats", first);
    else
        g_string_append_printf(out, "Moves %zu to %zu repeat", first, last);
}

static void describe_loop(GString *out, const HgRun *run, const HgReplay *replay)
{
    HG_EACH (loop, run->earlier_loops) {
        describe_repetition(out, loop->first + 1, loop->first + loop->count);
        g_string_append(out, " any number of times. ");
    }
    describe_repetition(out, run->loop + 1, run->moves.count);
    g_string_append(out, run->earlier_loops.count > 0 ? " as often as that allows" : " for ever");
    for (size_t i = 0; i < MIN(replay->grows.count, MAX_LISTED_TASKS); i++)
        g_string_append_printf(out, "%s%s", i == 0 ? ", and each round leaves more in " : ", ",
                               run->model->channels.at[replay->grows.at[i]].name);
    if (replay->grows.count > MAX_LISTED_TASKS)
        g_string_append_printf(out, " and %zu others", replay->grows.count - MAX_LISTED_TASKS);
    g_string_append_c(out, '.');
}

static void describe_blocked(GString *out, const HgQuery *query)
{
    const bool deadlock = query != NULL && query->kind == HG_QUERY_DEADLOCK;
    if (query != NULL && query->model->counter_count > 0 &&
        (query->kind == HG_QUERY_GOALS || query->property->kind == HG_CLAIM_DEADLOCK_FREE)) {
        g_string_append(out, "Deadlock: no transition is enabled.");
        return;
    }
    g_string_append(out, deadlock
                             ? "Deadlock: no move is possible, and not every component is in a final state."
                             : "No move is possible, so the run stays in its last configuration for ever.");
}

static int64_t evaluate_in_config(gpointer data, const HgExpr *expr, HgFault *fault)
{
    const HgConfig *config = data;
    return hg_eval_configuration(expr, config->values, config->contents, fault);
}

static void describe_false_subformula(GString *out, const HgRun *run, const HgCtl *formula)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgCtlOrigin *origin = &hg_ctl_list_subformulas(arena, formula).at[run->subformula]->origin;
    g_autofree char *text = hg_format_one_line(hg_arena_strndup(arena, origin->text, origin->length));
    const bool has_bindings = origin->bindings != NULL;
    g_string_append_printf(out, "%s is %s%s%s", text, origin->is_negated ? "true" : "false",
                           has_bindings ? " for " : "", has_bindings ? origin->bindings : "");
}

void hg_describe_cause(GString *out, const HgRun *run, const HgQuery *query)
{
    if (query->kind == HG_QUERY_CTL)
        describe_false_subformula(out, run, query->property->ctl);
    if (query->property->kind != HG_CLAIM_ALWAYS || run->model->instance == NULL)
        return;
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgConfig *config = hg_run_get_last_config(arena, run);
    GString *cause = hg_arena_new_string(arena);
    hg_describe_violation_cause(cause, run->model, query->property, evaluate_in_config, config);
    g_autofree char *line = hg_format_one_line(cause->str);
    g_string_append(out, line);
}

void hg_describe_ending(GString *out, const HgRun *run, const HgReplay *replay, const HgQuery *query)
{
    const HgQueryKind kind = query != NULL ? query->kind : HG_QUERY_STATE;
    if (kind == HG_QUERY_CTL) {
        if (run->subformula_position == 0 || run->subformula_position == run->moves.count)
            g_string_append_printf(out, "In the %s configuration, ",
                                   run->subformula_position == 0 ? "initial" : "last");
        else
            g_string_append_printf(out, "After move %u, ", run->subformula_position);
        hg_describe_cause(out, run, query);
        g_string_append_c(out, '.');
        if (run->ending != HG_END_LOOP && run->ending != HG_END_BLOCKED)
            return;
        g_string_append_c(out, ' ');
    }
    if (run->loop != HG_NONE) {
        describe_loop(out, run, replay);
    } else if (run->ending == HG_END_FAULT) {
        hg_describe_rules(g_string_append(out, "Next, "), run->model, run->faulty.rule, run->faulty.partner);
        hg_format_fault(g_string_append(out, " meets a fault: "), &replay->fault);
        g_string_append_c(out, '.');
    } else if (kind == HG_QUERY_FAIR_RUN && query->property->kind == HG_CLAIM_REACHABLE) {
        g_string_append(out, "This run reaches what was asked for.");
    } else if (run->ending == HG_END_BLOCKED && (kind == HG_QUERY_FAIR_RUN || kind == HG_QUERY_CTL) &&
               run->model->has_optional_rules) {
        g_string_append(out, "No move is possible except optional ones, so the run may stay in its last "
                             "configuration for ever.");
    } else if (run->ending == HG_END_BLOCKED ||
               (query != NULL && query->property->kind == HG_CLAIM_DEADLOCK_FREE)) {
        describe_blocked(out, query);
    } else if (run->ending == HG_END_BAD_PREFIX) {
        g_string_append(out, kind == HG_QUERY_RANDOM_CONJUNCTION
                                 ? "From the last configuration, the claim holds with probability 0."
                             : kind == HG_QUERY_RANDOM
                                 ? "From the last configuration, the goal is out of reach."
                                 : "No continuation of this run can satisfy the claim.");
    } else if (kind == HG_QUERY_GOALS || (query != NULL && query->property->kind == HG_CLAIM_ALWAYS)) {
        g_autoptr(GString) cause = g_string_new(NULL);
        hg_describe_cause(cause, run, query);
        g_string_append_printf(out, "The claim is false in the last configuration.%s%s%s",
                               cause->len > 0 ? " There, " : "", cause->str, cause->len > 0 ? "." : "");
    } else {
        g_string_append(out, "The last configuration is the one that was asked for.");
    }
}

static const char *describe_satisfaction(const HgSatisfaction *satisfaction)
{
    const HgAssumption *assumption = satisfaction->hypothesis->assumption;
    const bool delivery = assumption->kind == HG_ASSUME_DELIVERY;
    switch (satisfaction->kind) {
    case HG_SATISFIED_TAKEN:
        return delivery                                 ? "received"
               : assumption->kind == HG_ASSUME_JUSTNESS ? "taken or interfered with"
                                                        : "taken";
    case HG_SATISFIED_DISABLED:
        return "not enabled";
    case HG_SATISFIED_NEVER_ENABLED:
        if (assumption->kind == HG_ASSUME_HYPERFAIR)
            return "can never become enabled again";
        return delivery ? "never awaited in the loop" : "never enabled in the loop";
    case HG_SATISFIED_NEVER_SENT:
        return "never sent in the loop";
    default:
        return "true of the loop";
    }
}

/* Replay evaluates enabledness in a loop that grows only once the growth no longer changes it. */
static const char *get_round_qualifier(const HgReplay *replay, HgSatisfactionKind kind)
{
    return replay->grows.count > 0 && (kind == HG_SATISFIED_DISABLED || kind == HG_SATISFIED_NEVER_ENABLED)
               ? " (in later rounds)"
               : "";
}

static const char *format_task_line(HgArena *arena, const HgReplay *replay,
                                    const HgSatisfaction *satisfaction)
{
    if (satisfaction->kind == HG_SATISFIED_FORMULA)
        return describe_satisfaction(satisfaction);
    const char *position = satisfaction->kind == HG_SATISFIED_TAKEN
                               ? hg_arena_printf(arena, " at move %u", satisfaction->move + 1)
                           : satisfaction->kind == HG_SATISFIED_DISABLED
                               ? hg_arena_printf(arena, " at the start of move %u", satisfaction->move + 1)
                               : "";
    return hg_arena_printf(arena, "%s: %s%s%s", satisfaction->hypothesis->name,
                           describe_satisfaction(satisfaction), position,
                           get_round_qualifier(replay, satisfaction->kind));
}

static void summarize_tasks(HgArena *arena, const HgReplay *replay, HgFairnessLines *lines,
                            const HgSatisfaction *first, const HgSatisfaction *end, HgSatisfactionKind kind)
{
    const HgSatisfaction *listed[MAX_LISTED_TASKS];
    size_t count = 0;
    for (const HgSatisfaction *satisfaction = first; satisfaction < end; satisfaction++)
        if (satisfaction->kind == kind && count++ < MAX_LISTED_TASKS)
            listed[count - 1] = satisfaction;
    const HgAssumption *assumption = first->hypothesis->assumption;
    if (count <= (kind <= HG_SATISFIED_DISABLED ? MAX_LISTED_TASKS : NAMES_IN_SUMMARY)) {
        for (size_t i = 0; i < count; i++)
            HG_PUSH(arena, *lines, (HgFairnessLine){assumption, format_task_line(arena, replay, listed[i])});
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < NAMES_IN_SUMMARY; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", listed[i]->hypothesis->name);
    g_string_append_printf(text, " and %zu more: %s%s", count - NAMES_IN_SUMMARY,
                           describe_satisfaction(listed[0]),
                           kind <= HG_SATISFIED_DISABLED ? " at some point of the loop" : "");
    g_string_append(text, get_round_qualifier(replay, kind));
    HG_PUSH(arena, *lines, (HgFairnessLine){assumption, hg_arena_strdup(arena, text->str)});
}

HgFairnessLines hg_describe_fairness(HgArena *arena, const HgReplay *replay)
{
    HgFairnessLines lines = {0};
    for (size_t first = 0, end = 0; first < replay->satisfactions.count; first = end) {
        const HgSatisfaction *satisfaction = replay->satisfactions.at;
        while (end < replay->satisfactions.count &&
               satisfaction[end].hypothesis->assumption == satisfaction[first].hypothesis->assumption)
            end++;
        for (HgSatisfactionKind kind = HG_SATISFIED_TAKEN; kind <= HG_SATISFIED_FORMULA; kind++)
            summarize_tasks(arena, replay, &lines, satisfaction + first, satisfaction + end, kind);
    }
    return lines;
}
