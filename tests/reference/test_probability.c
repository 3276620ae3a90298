/* `probability` claims, and conjunctions under `random`, against the reference on random models.
 * HIGMAN_TEST_FIRST_SEED selects other models. */
#include "checker/certify.h"
#include "frontend/load.h"
#include "output/certificate.h"
#include "property/probability.h"
#include "reference/certificate_mutation.h"
#include "reference/generate.h"
#include "reference/probability.h"
#include "reference/random_model.h"
#include "support/suite.h"
#include "util/rational.h"

enum {
    MODEL_COUNT = 200,
    ATTEMPT_COUNT = 6,
    MUTATED_CERTIFICATE_COUNT = 4,
    STATE_FEATURES = REF_MAY_READ_ALL_STATE | REF_MAY_READ_GHOSTS,
    ALL_FEATURES = STATE_FEATURES | REF_MAY_READ_CHANNELS | REF_MAY_READ_EVENTS | REF_MAY_READ_ENABLED,
};

typedef struct {
    int verdicts[HG_VIOLATED + 1];
    int exact_count, fractional_count, rejected_mutant_count, rejected_certificate_count;
} Statistics;

typedef struct {
    HgArena *arena;
    uint32_t seed;
    RefModel ast;
    RefGenerator generator;
    Statistics *statistics;
} Trial;

static void expect_true(const Trial *trial, bool condition, const char *problem)
{
    CU_ASSERT(condition);
    if (condition)
        return;
    g_autofree char *text = ref_format_model(&trial->ast);
    g_printerr("%sseed %u: %s\n", text, trial->seed, problem);
}

/* NULL if a mutation has made the text invalid. */
static const HgModel *load_model(HgArena *arena, const RefModel *ast)
{
    const char *text = hg_arena_own(arena, ref_format_model(ast), g_free);
    HgModel *model = hg_model_load_text("random.lcs", text, strlen(text),
                                        &(HgLoadOptions){.channels.bound = (uint32_t)ast->bound}, NULL);
    return model != NULL ? hg_arena_own(arena, model, (GDestroyNotify)hg_model_free) : NULL;
}

/* The result has a certificate that is accepted, unless `timeout` has cut it short. */
static const HgResult *decide_and_certify(const Trial *trial, const HgModel *model,
                                          const HgProperty *property, double timeout)
{
    HgDecider *decider = hg_arena_own(trial->arena, hg_decider_new(model), (GDestroyNotify)hg_decider_free);
    static const char *const tuning[] = {"vacuity_min_ms=0", NULL};
    const HgDecideOptions options = {
        .timeout = timeout, .threads = 1, .proof_requested = true, .tuning = tuning};
    g_autoptr(GError) error = NULL;
    HgResult *result = hg_decide(decider, property, &options, &error);
    expect_true(trial, result != NULL, error != NULL ? error->message : "");
    CU_ASSERT_PTR_NOT_NULL_FATAL(result);
    hg_arena_own(trial->arena, result, (GDestroyNotify)hg_result_free);
    expect_true(trial, result->internal_error == NULL, result->internal_error);
    if (result->verdict != HG_UNKNOWN && (result->proof != NULL || result->seconds < timeout / 2)) {
        g_autofree char *rejection = hg_result_certify(result);
        expect_true(trial, rejection == NULL, rejection);
    }
    trial->statistics->verdicts[result->verdict]++;
    return result;
}

static void expect_rejection(const Trial *trial, const HgResult *result, const HgModel *model,
                             const HgProperty *property)
{
    g_autofree char *rejection = hg_result_certify_against(result, model, property);
    expect_true(trial, rejection != NULL, "the certificate passes where its verdict is false");
    json_auto_t *certificate = hg_certificate_new(model);
    const bool has_entry = hg_certificate_add(certificate, result) && result->verdict != HG_UNKNOWN;
    for (uint32_t i = 0; has_entry && i < MUTATED_CERTIFICATE_COUNT; i++) {
        json_auto_t *entry = ref_mutate_certificate(
            json_array_get(json_object_get(certificate, "results"), 0), trial->seed << 8 | i);
        g_autofree char *failure = hg_certify_entry(model, property, entry);
        expect_true(trial, failure != NULL, "a mutated certificate passes where its verdict is false");
        trial->statistics->rejected_certificate_count++;
    }
    trial->statistics->rejected_mutant_count += model != result->query->model;
}

static const RefTerm *apply_operator(Trial *trial, RefOp op, const RefTerm *left, const RefTerm *right)
{
    return ref_apply_operator(&trial->generator, op, REF_BOOL, left, right);
}

static void draw_probability_claim(Trial *trial)
{
    static const int percents[] = {50, 10, 1, 30, 75, 0, 100};
    RefGenerator *generator = &trial->generator;
    const unsigned features =
        ref_draw_bool(generator, 50) ? ALL_FEATURES : STATE_FEATURES | REF_MAY_READ_CHANNELS;
    const RefOp op = REF_ALWAYS + REF_DRAW_WEIGHTED(generator, 1, 0, 1, 2);
    const RefTerm *first = ref_draw_atom(generator, features);
    const RefTerm *formula =
        apply_operator(trial, op, first, op == REF_UNTIL ? ref_draw_atom(generator, features) : NULL);
    RefProperty *property = &trial->ast.properties[0];
    *property = (RefProperty){.claim = REF_CLAIM_TEMPORAL,
                              .term = apply_operator(trial, REF_PROBABILITY, formula, NULL)};
    for (int c = 0; c < trial->ast.channel_count && property->assumption_count < REF_MAX_ASSUMPTIONS; c++) {
        const RefTerm loss = {.op = REF_LOSS,
                              .subject = c,
                              .value = percents[REF_DRAW_WEIGHTED(generator, 3, 3, 3, 3, 3, 1, 1)]};
        if (trial->ast.channels[c].kind == REF_LOSSY && ref_draw_bool(generator, 90))
            property->assumptions[property->assumption_count++] =
                (RefAssumption){.kind = REF_FORMULA, .term = ref_term_new(trial->arena, loss)};
    }
}

static bool is_fractional(const RefProbability *probability)
{
    return probability->is_exact && (mpz_cmp_ui(mpq_denref(probability->low[0]), 1) > 0 ||
                                     mpz_cmp_ui(mpq_denref(probability->low[1]), 1) > 0);
}

static void compare_bounds(const Trial *trial, const HgResult *result, const RefProbability *expected)
{
    expect_true(trial, !expected->is_exact || result->verdict == HG_HOLDS, result->reason);
    mpq_ptr low = hg_rational_new(trial->arena), high = hg_rational_new(trial->arena);
    for (HgObjective objective = 0; result->probability != NULL && objective < HG_OBJECTIVE_COUNT;
         objective++) {
        mpq_set_d(low, result->probability->at[objective][HG_SIDE_LOWER]);
        mpq_set_d(high, result->probability->at[objective][HG_SIDE_UPPER]);
        expect_true(trial,
                    mpq_cmp(low, expected->high[objective]) <= 0 &&
                        mpq_cmp(high, expected->low[objective]) >= 0,
                    "the interval misses the true value");
    }
}

/* `property` with a threshold at a relative distance of 1e-4 from the exact value, on the given side of it.
 */
static const HgProperty *add_threshold(const Trial *trial, const HgProperty *property, HgObjective objective,
                                       mpq_srcptr value, bool is_above)
{
    mpq_ptr threshold = hg_rational_parse(trial->arena, is_above ? "10001/10000" : "9999/10000");
    mpq_mul(threshold, threshold, value);
    HgProperty *copy = HG_COPY(trial->arena, HgProperty, property, 1);
    copy->comparison = objective == HG_OBJECTIVE_MAXIMUM ? HG_COMPARE_AT_MOST : HG_COMPARE_AT_LEAST;
    copy->threshold = hg_arena_own(trial->arena, mpq_get_str(NULL, 10, threshold), free);
    return copy;
}

/* The certificate of `result` must fail for each mutant on which the reference has the other verdict. */
static void check_probability_mutants(const Trial *trial, const HgResult *result, HgObjective objective)
{
    const HgProperty *claim = result->query->property;
    mpq_srcptr threshold = hg_rational_parse(trial->arena, claim->threshold);
    for (uint32_t i = 0; i < 3; i++) {
        const RefModel ast = ref_mutate_model(trial->arena, &trial->ast, trial->seed + i);
        const HgModel *mutant = load_model(trial->arena, &ast);
        if (mutant == NULL)
            continue;
        const RefProbability value = ref_compute_probability(trial->arena, &ast, &ast.properties[0]);
        const int order = mpq_cmp(value.low[objective], threshold);
        const bool holds = objective == HG_OBJECTIVE_MAXIMUM ? order <= 0 : order >= 0;
        HgProperty property = mutant->properties.at[0];
        property.comparison = claim->comparison;
        property.threshold = claim->threshold;
        if (value.is_exact && holds != (result->verdict == HG_HOLDS))
            expect_rejection(trial, result, mutant, &property);
    }
}

static void compare_thresholds(Trial *trial, const HgModel *model, const RefProbability *expected)
{
    for (HgObjective objective = 0; objective < HG_OBJECTIVE_COUNT; objective++) {
        mpq_srcptr value = expected->low[objective];
        if (mpq_sgn(value) == 0)
            continue;
        const bool holds = ref_draw_bool(&trial->generator, 35);
        const bool is_above = holds == (objective == HG_OBJECTIVE_MAXIMUM);
        const HgResult *result = decide_and_certify(
            trial, model, add_threshold(trial, model->properties.at, objective, value, is_above), 60);
        expect_true(trial, result->verdict == (holds ? HG_HOLDS : HG_VIOLATED),
                    "wrong verdict for a threshold");
        expect_rejection(trial, result, model,
                         add_threshold(trial, model->properties.at, objective, value, !is_above));
        check_probability_mutants(trial, result, objective);
    }
}

static void run_probability_trial(Trial *trial)
{
    RefModel *ast = &trial->ast;
    for (int c = 0; c < ast->channel_count; c++)
        ast->channels[c].duplicating = ast->channels[c].open = false;
    if (trial->seed % 5 == 0)
        ast->rules[ref_draw_below(&trial->generator, ast->rule_count)].is_optional = true;
    RefProbability expected = {0};
    for (int attempt = 0;
         attempt == 0 || (attempt < ATTEMPT_COUNT && expected.is_exact && !is_fractional(&expected));
         attempt++) {
        draw_probability_claim(trial);
        expected = ref_compute_probability(trial->arena, ast, &ast->properties[0]);
    }
    const HgModel *model = load_model(trial->arena, ast);
    expect_true(trial, model != NULL, "the model does not load");
    CU_ASSERT_PTR_NOT_NULL_FATAL(model);
    compare_bounds(trial,
                   decide_and_certify(trial, model, model->properties.at, expected.is_exact ? 60 : 0.03),
                   &expected);
    trial->statistics->exact_count += expected.is_exact;
    trial->statistics->fractional_count += is_fractional(&expected);
    if (is_fractional(&expected))
        compare_thresholds(trial, model, &expected);
}

static const RefTerm *draw_limit_formula(Trial *trial, int depth)
{
    RefGenerator *generator = &trial->generator;
    static const RefOp ops[] = {REF_ALWAYS, REF_EVENTUALLY, REF_NOT, REF_AND, REF_OR, REF_IMPLIES};
    const RefOp op = ops[REF_DRAW_WEIGHTED(generator, 2, 3, depth, depth, depth, depth)];
    if (op == REF_ALWAYS || op == REF_EVENTUALLY) {
        const RefTerm *atom = ref_draw_atom(generator, STATE_FEATURES);
        return apply_operator(
            trial, op, apply_operator(trial, op == REF_ALWAYS ? REF_EVENTUALLY : REF_ALWAYS, atom, NULL),
            NULL);
    }
    const RefTerm *left = draw_limit_formula(trial, depth - 1);
    return apply_operator(trial, op, left, op == REF_NOT ? NULL : draw_limit_formula(trial, depth - 1));
}

static const RefTerm *draw_random_claim(Trial *trial)
{
    static const RefOp ops[] = {REF_ALWAYS, REF_EVENTUALLY, REF_LEADSTO};
    RefGenerator *generator = &trial->generator;
    const RefTerm *limit = draw_limit_formula(trial, ref_draw_below(generator, 3));
    if (ref_draw_bool(generator, 70))
        return limit;
    const RefOp op = ops[ref_draw_below(generator, G_N_ELEMENTS(ops))];
    const RefTerm *first = ref_draw_atom(generator, STATE_FEATURES);
    return apply_operator(
        trial, REF_AND, limit,
        apply_operator(trial, op, first,
                       op == REF_LEADSTO ? ref_draw_atom(generator, STATE_FEATURES) : NULL));
}

static void run_random_trial(Trial *trial)
{
    RefModel *ast = &trial->ast;
    for (int c = 0; c < ast->channel_count; c++)
        if (ast->channels[c].kind == REF_RELIABLE && ast->channels[c].capacity == 0 && ast->bound == 0)
            ast->bound = 3;
    const RefTerm *claim = draw_random_claim(trial);
    ast->properties[0] = (RefProperty){REF_CLAIM_TEMPORAL, claim, 1, .assumptions = {{.kind = REF_RANDOM}}};
    const HgModel *model = load_model(trial->arena, ast);
    const RefAnswer fails =
        model != NULL ? ref_fails_at_random(ref_graph_build(trial->arena, ast), claim) : REF_MAYBE;
    if (model == NULL) /* the initial contents exceed the bound */
        return;
    const HgResult *result =
        decide_and_certify(trial, model, model->properties.at, fails != REF_MAYBE ? 60 : 0.1);
    if (fails == REF_MAYBE)
        return;
    trial->statistics->exact_count++;
    expect_true(trial, result->verdict == (fails == REF_YES ? HG_VIOLATED : HG_HOLDS), "wrong verdict");
    for (uint32_t i = 0; i < 3; i++) {
        const RefModel mutated = ref_mutate_model(trial->arena, ast, trial->seed + i);
        const HgModel *mutant =
            ref_is_random(&mutated.properties[0]) ? load_model(trial->arena, &mutated) : NULL;
        if (mutant != NULL && ref_fails_at_random(ref_graph_build(trial->arena, &mutated), claim) ==
                                  (fails == REF_YES ? REF_NO : REF_YES))
            expect_rejection(trial, result, mutant, mutant->properties.at);
    }
}

static Statistics run_trials(void (*run_trial)(Trial *trial))
{
    Statistics statistics = {0};
    const char *first_seed = g_getenv("HIGMAN_TEST_FIRST_SEED");
    for (uint32_t i = 0; i < MODEL_COUNT; i++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        const uint32_t seed = i + (first_seed != NULL ? (uint32_t)g_ascii_strtoull(first_seed, NULL, 10) : 0);
        Trial trial = {arena, seed,
                       (seed % 7 == 0 ? ref_generate_symmetric_model
                                      : ref_generate_model)(arena, seed, 1 << REF_CLAIM_TERMINATES),
                       .statistics = &statistics};
        trial.ast.property_count = 1;
        trial.generator = ref_generator_new(arena, &trial.ast, seed);
        if (trial.ast.bound == 0 && seed % 3 != 0)
            trial.ast.bound = 2;
        if (seed % 4 != 0)
            ref_add_random_actions(&trial.generator, true);
        trial.generator.sample = ref_graph_build_sample(arena, &trial.ast);
        run_trial(&trial);
    }
    g_print("%d hold, %d violated, %d unknown; %d exact references, %d fractional; %d mutants and %d mutated "
            "certificates rejected\n",
            statistics.verdicts[HG_HOLDS], statistics.verdicts[HG_VIOLATED], statistics.verdicts[HG_UNKNOWN],
            statistics.exact_count, statistics.fractional_count, statistics.rejected_mutant_count,
            statistics.rejected_certificate_count);
    CU_ASSERT(statistics.exact_count >= MODEL_COUNT / 3 &&
              statistics.rejected_mutant_count >= MODEL_COUNT / 30);
    CU_ASSERT(statistics.verdicts[HG_HOLDS] >= MODEL_COUNT / 10 &&
              statistics.verdicts[HG_VIOLATED] >= MODEL_COUNT / 10);
    return statistics;
}

static void probabilities_agree_with_reference(void)
{
    const Statistics statistics = run_trials(run_probability_trial);
    CU_ASSERT(statistics.fractional_count >= MODEL_COUNT / 15);
}

static void random_conjunctions_agree_with_reference(void)
{
    run_trials(run_random_trial);
}

TEST_MAIN(TEST(probabilities_agree_with_reference), TEST(random_conjunctions_agree_with_reference))
