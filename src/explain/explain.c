/* Selects the most readable proof of a property, and finds the assumptions that it does not need. */
#include "explain/explain.h"

#include "explain/argument.h"
#include "verify/verification.h"

/* An engine that is asked for a second proof gets 1 / ENGINE_TIME_DIVISOR of the remaining time, up to a
 * limit that grows with the time of the first. A complete argument of up to SHORT_ARGUMENT_LINES ends the
 * search. */
enum { ENGINE_TIME_DIVISOR = 5, MIN_ENGINE_SECONDS = 2, SHORT_ARGUMENT_LINES = 10, MAX_TRAILER_LINES = 16 };
/* An invariant of more than LARGE_CUBE_COUNT cubes fills several pages. Another engine seldom has one that
 * fits a page, unless it finds it quickly, so it gets only the time that the large one took. */
enum { LARGE_CUBE_COUNT = 4 * HG_MAX_EXPLANATION_LINES };

typedef struct {
    HgVerification verification; /* its budget enforces the limits */
    HgResult *result;
    size_t max_lines;
    HgArgument best; /* its text is NULL until a proof is accepted */
    const char *best_method;
    double best_seconds;   /* of the search for it */
    const char *rejection; /* of the proof in `result`, or NULL */
} Explanation;

static double get_remaining_seconds(const Explanation *explanation)
{
    return (double)(explanation->verification.limits.deadline - g_get_monotonic_time()) / G_USEC_PER_SEC;
}

/* NULL on an error, or if `seconds` is not positive. `property` must outlive the result. */
static HgResult *decide_within(const Explanation *explanation, const HgProperty *property, const char *engine,
                               bool proof_requested, double seconds)
{
    HgDecideOptions options = *explanation->verification.options;
    options.timeout = seconds;
    options.engine = engine;
    options.proof_requested = proof_requested;
    options.progress = NULL;
    return seconds > 0 ? hg_decide(explanation->verification.decider, property, &options, NULL) : NULL;
}

typedef struct {
    HgBudget *budget;
    HgArgument argument;
    const json_t *proof;
} ArgumentRequest;

static void build_argument(gpointer data)
{
    ArgumentRequest *request = data;
    request->argument.arena = hg_arena_new(request->budget);
    hg_argument_build(&request->argument, request->proof);
}

/* Keeps the argument of `candidate` if the checker accepts its proof and it is the most readable so far. */
static void consider_proof(Explanation *explanation, HgResult *candidate)
{
    if (candidate == NULL || candidate->verdict != explanation->result->verdict || candidate->proof == NULL)
        return;
    ArgumentRequest request = {
        &explanation->verification.limits.budget,
        {.query = candidate->query,
         .is_refutation = candidate->verdict == HG_VIOLATED && candidate->probability != NULL,
         .max_lines = explanation->max_lines},
        candidate->proof};
    const bool is_accepted = hg_budget_run(request.budget, build_argument, &request) == HG_STOP_NONE;
    const HgArgument *argument = &request.argument;
    HgArgument *best = &explanation->best;
    candidate->proof_checked |= is_accepted;
    if (is_accepted && (best->text == NULL || argument->detail > best->detail ||
                        (argument->detail == best->detail && argument->cube_count < best->cube_count))) {
        HgArena *arena = explanation->result->arena;
        best->text = g_string_append(hg_arena_new_string(arena), argument->text->str);
        best->detail = argument->detail;
        best->cube_count = argument->cube_count;
        best->invariant = argument->invariant != NULL ? hg_arena_strdup(arena, argument->invariant) : NULL;
        explanation->best_seconds = candidate->seconds;
        explanation->best_method =
            candidate != explanation->result ? hg_arena_strdup(arena, candidate->method) : NULL;
    }
    if (candidate == explanation->result && argument->failure != NULL && *argument->failure != NULL)
        candidate->internal_error = explanation->rejection = hg_arena_printf(
            candidate->arena, "internal error, please report it: the checker rejects the proof by %s: %s",
            candidate->method, *argument->failure);
    hg_arena_free(request.argument.arena);
}

static bool is_satisfactory(const Explanation *explanation)
{
    return explanation->best.detail == HG_DETAIL_COMPLETE &&
           (!hg_query_is_safety(explanation->result->query) ||
            hg_count_lines(explanation->best.text->str) <= SHORT_ARGUMENT_LINES);
}

static void select_proof(Explanation *explanation)
{
    static const char *const safety_engines[] = {"guess", "induction", "backward", NULL};
    static const char *const liveness_engines[] = {"prefix", "sweep", NULL};
    HgResult *result = explanation->result;
    const HgDecideOptions *options = explanation->verification.options;
    const HgProperty *property = result->query->property;
    g_autoptr(HgResult) repeated = result->proof != NULL
                                       ? NULL
                                       : decide_within(explanation, property, options->engine, true,
                                                       get_remaining_seconds(explanation) / 2);
    consider_proof(explanation, repeated != NULL ? repeated : result);
    const bool is_safety = hg_query_is_safety(result->query);
    if (options->engine != NULL || (!is_safety && result->query->kind != HG_QUERY_FAIR_RUN) ||
        (property->kind == HG_CLAIM_IN_RANGE && !result->query->model->may_fault))
        return;
    for (const char *const *engine = is_safety ? safety_engines : liveness_engines;
         *engine != NULL && !is_satisfactory(explanation); engine++) {
        if (options->disabled_engines != NULL && g_strv_contains(options->disabled_engines, *engine))
            continue;
        const double seconds =
            MIN(get_remaining_seconds(explanation) / ENGINE_TIME_DIVISOR,
                explanation->best.cube_count > LARGE_CUBE_COUNT ? explanation->best_seconds
                                                                : MIN_ENGINE_SECONDS + 2 * result->seconds);
        g_autoptr(HgResult) candidate = decide_within(explanation, property, *engine, true, seconds);
        consider_proof(explanation, candidate);
    }
}

typedef HG_VECTOR(const char *) AssumptionTexts;

static bool contains_text(AssumptionTexts texts, const char *text)
{
    HG_EACH (member, texts)
        if (g_str_equal(*member, text))
            return true;
    return false;
}

static HgVerdict decide_without(const Explanation *explanation, AssumptionTexts dropped, double seconds)
{
    const HgProperty *original = explanation->result->query->property;
    HgProperty property = *original;
    memset(&property.assumptions, 0, sizeof property.assumptions);
    HG_EACH (assumption, original->assumptions)
        if (!contains_text(dropped, assumption->text))
            HG_PUSH(explanation->verification.arena, property.assumptions, *assumption);
    g_autoptr(HgResult) result = decide_within(explanation, &property, NULL, false, seconds);
    return result != NULL ? result->verdict : HG_UNKNOWN;
}

static void print_assumptions(GString *out, const char *title, AssumptionTexts texts)
{
    g_autoptr(GString) line = g_string_new(title);
    HG_EACH (text, texts)
        g_string_append_printf(line, "%s`%s`", text == texts.at ? ": " : ", ", *text);
    if (texts.count > 0)
        hg_append_paragraph(out, 0, g_strdelimit(g_string_append_c(line, '.')->str, "\r\n\t", ' '));
}

/* Decides the property without each assumption in turn, in half of the remaining time. */
static void explain_assumptions(const Explanation *explanation, GString *out)
{
    HgArena *arena = explanation->verification.arena;
    AssumptionTexts texts = {0}, by_verdict[HG_VIOLATED + 1] = {{0}};
    HG_EACH (assumption, explanation->result->query->property->assumptions)
        if (!contains_text(texts, assumption->text))
            HG_PUSH(arena, texts, assumption->text);
    const double seconds = MIN(get_remaining_seconds(explanation) / 2 / (double)(texts.count + 1),
                               MIN_ENGINE_SECONDS + 4 * explanation->result->seconds);
    HG_EACH (text, texts) {
        const HgVerdict verdict = decide_without(explanation, (AssumptionTexts){text, 1, 1},
                                                 MIN(seconds, get_remaining_seconds(explanation)));
        HG_PUSH(arena, by_verdict[verdict], *text);
    }
    print_assumptions(out, "Needed (the claim is violated without it)", by_verdict[HG_VIOLATED]);
    const bool are_all_redundant = by_verdict[HG_HOLDS].count < 2 ||
                                   decide_without(explanation, by_verdict[HG_HOLDS], seconds) == HG_HOLDS;
    print_assumptions(out, are_all_redundant ? "Not needed" : "Not needed, if the others are kept",
                      by_verdict[HG_HOLDS]);
    print_assumptions(out, "Unknown whether needed", by_verdict[HG_UNKNOWN]);
}

const char *hg_explain_result(HgDecider *decider, HgResult *result, const HgDecideOptions *options)
{
    if (result->verdict == HG_UNKNOWN || result->run != NULL)
        return NULL;
    GString *out = hg_arena_new_string(result->arena), *trailer = hg_arena_new_string(result->arena);
    if (result->family != NULL) {
        hg_append_paragraph(
            out, 0,
            result->invariant != NULL
                ? "The lemmas are inductive together for every value of the parameter, and imply the claim."
                : "The claim holds of one finite abstraction that simulates the model for every value of the "
                  "parameter. Left out: that abstraction, and which assumptions are needed.");
        result->explanation = out->str;
        return NULL;
    }
    Explanation explanation = {.verification =
                                   hg_verification_start(decider, options, result->query->property->name, 1),
                               .result = result};
    if (result->query->kind != HG_QUERY_PROBABILITY)
        explain_assumptions(&explanation, trailer);
    hg_explain_theorems(trailer, result->class.theorem);
    hg_truncate_lines(trailer, MAX_TRAILER_LINES);
    if (result->query->property->kind == HG_CLAIM_REACHABLE)
        g_string_append(out, "The condition is unreachable. Below, the claim is that it never holds.\n");
    /* Two lines for the method, and a blank one before the trailer. */
    explanation.max_lines =
        HG_MAX_EXPLANATION_LINES - hg_count_lines(out->str) - hg_count_lines(trailer->str) - 3;
    select_proof(&explanation);
    hg_arena_free(explanation.verification.arena);
    if (explanation.rejection != NULL) {
        hg_result_retract(result, explanation.rejection);
        return NULL;
    }

    if (explanation.best_method != NULL)
        hg_append_paragraph(out, 0,
                            hg_arena_printf(result->arena, "This explains a second proof, also checked: %s.",
                                            explanation.best_method));
    g_string_append(out, explanation.best.text != NULL
                             ? explanation.best.text->str
                             : "Left out: the argument, as no proof was checked within the limits.\n");
    result->explanation =
        g_string_append(g_string_append(out, trailer->len > 0 ? "\n" : ""), trailer->str)->str;
    return explanation.best.invariant;
}
