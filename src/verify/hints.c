#include "verify/hints.h"

#include "ir/ir.h"

/* The limit on the moves of a run times the rules of its model, which bounds the cost of one replay. */
enum { MAX_REPLAY_WORK = 1 << 18 };

static const char *suggest_assumption(const HgResult *result)
{
    static const HgAssumption candidates[] = {
        {HG_ASSUME_WEAK, HG_TASKS_COMPONENTS, .text = "weak components"},
        {HG_ASSUME_WEAK, HG_TASKS_EVENTS, .text = "weak events"},
        {HG_ASSUME_WEAK, HG_TASKS_RULES, .text = "weak rules"},
        {HG_ASSUME_DELIVERY, HG_TASKS_CHANNELS, .text = "delivery"},
        {HG_ASSUME_STRONG, HG_TASKS_COMPONENTS, .text = "strong components"},
        {HG_ASSUME_STRONG, HG_TASKS_EVENTS, .text = "strong events"},
        {HG_ASSUME_STRONG, HG_TASKS_RULES, .text = "strong rules"},
        {HG_ASSUME_EXTREME, .text = "extreme"},
    };
    const HgModel *model = result->query->model;
    if ((result->run->moves.count + model->channels.count) * model->rules.count > MAX_REPLAY_WORK)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autoptr(HgArena) scratch = hg_arena_new_child(result->arena);
        HgAssumption assumption = candidates[i];
        assumption.span.count = (HgIndex)(assumption.tasks == HG_TASKS_CHANNELS ? model->channels.count
                                                                                : model->components.count);
        const HgProperty property = {.kind = HG_CLAIM_TERMINATES, .assumptions = {&assumption, 1, 1}};
        const HgHypothesis *unsatisfied =
            hg_replay(scratch, hg_query_new(scratch, model, &property), result->run).unsatisfied;
        if (unsatisfied != NULL)
            return hg_arena_printf(result->arena, "the loop starves %s; assuming '%s' rules it out",
                                   assumption.kind == HG_ASSUME_EXTREME ? "an outcome of a step"
                                                                        : unsatisfied->name,
                                   assumption.text);
    }
    return NULL;
}

static void add_option(GString *hint, bool applies, const char *option)
{
    if (applies)
        g_string_append_printf(hint, "%s%s", hint->len > 0 ? "; " : "", option);
}

static bool has_constants(const HgModel *model)
{
    for (size_t i = 0; model->instance != NULL && i < model->ir->symbols.count; i++)
        if (model->ir->symbols.at[i]->kind == HG_SYMBOL_CONSTANT)
            return true;
    return false;
}

static const char *suggest_restriction(const HgResult *result)
{
    const HgQuery *query = result->query;
    const HgModel *model = query->model;
    const bool is_infinite = model->has_unbounded_lossy || model->has_unbounded_reliable;
    const bool is_lcs = model->instance != NULL;
    const bool is_invariant = query->kind == HG_QUERY_STATE || query->kind == HG_QUERY_FAULT;
    GString *hint = hg_arena_new_string(result->arena);
    if (query->kind == HG_QUERY_PROBABILITY && result->stop == HG_STOP_INCONCLUSIVE)
        return NULL;
    add_option(hint, is_infinite && query->kind != HG_QUERY_UNBOUNDED,
               "--bound K settles it for channels of capacity K");
    add_option(hint, is_infinite && query->kind == HG_QUERY_UNBOUNDED,
               "'always len(CHANNEL) <= K' tests one bound K");
    add_option(hint,
               query->kind == HG_QUERY_FAIR_RUN && model->has_unbounded_lossy &&
                   !model->has_unbounded_reliable && query->hypotheses.count > 0 &&
                   (query->claim == NULL || (query->goal != NULL && !(query->claim->uses & HG_USES_EVENTS))),
               "it is decidable under 'assuming random'");
    add_option(hint, is_lcs && (is_invariant || query->kind == HG_QUERY_FAIR_RUN),
               "a lemma, 'invariant NAME: S;', can supply a missing fact");
    add_option(hint, result->stop == HG_STOP_TIME,
               has_constants(model) ? "smaller constants (-D) or a longer --timeout may suffice"
                                    : "a longer --timeout may suffice");
    add_option(hint, result->stop == HG_STOP_MEMORY,
               has_constants(model) ? "smaller constants (-D) or more --memory may suffice"
                                    : "more --memory may suffice");
    return hint->len > 0 ? hint->str : NULL;
}

const char *hg_result_build_hint(const HgResult *result)
{
    if (result->verdict == HG_UNKNOWN)
        return result->stop != HG_STOP_INTERRUPT && result->internal_error == NULL
                   ? suggest_restriction(result)
                   : NULL;
    return result->run != NULL && result->run->ending == HG_END_LOOP ? suggest_assumption(result) : NULL;
}
