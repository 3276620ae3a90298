/* The public interface, through the shared library and nothing else. */
#include "support/suite.h"

#include <higman/higman.h>
#include <stdatomic.h>
#include <stdlib.h>

static const char COUNTER[] = "const N = 2;\n"
                              "component C { var x: 0..N = 0; initial s; final s;\n"
                              "  s -> s when x < N do x := x + 1; }\n"
                              "property small: always C.x <= 3;\n";

static const char INTRACTABLE[] = "const M = 1000000007;\n"
                                  "component H { var x: 0..M = 1; var y: 0..M = 2; initial s;\n"
                                  "  s -> s do x := (x * y + 1) % M, y := (x * x + y) % M; }\n";

static HigmanVerdict get_verdict(HigmanModel *model, const char *claim)
{
    g_autoptr(HigmanResult) result = higman_check(model, claim, NULL, NULL);
    return result != NULL ? higman_result_verdict(result) : HIGMAN_UNKNOWN;
}

static void decides_properties_and_queries(void)
{
    g_autoptr(HigmanModel) model = higman_model_parse("counter.lcs", COUNTER, NULL, NULL);
    CU_ASSERT_STRING_EQUAL(higman_model_properties(model)[0], "small");
    CU_ASSERT_PTR_NULL(higman_model_warnings(model)[0]);
    CU_ASSERT_EQUAL(get_verdict(model, "small"), HIGMAN_HOLDS);
    CU_ASSERT_EQUAL(get_verdict(model, "never C.x == 2"), HIGMAN_VIOLATED);
    CU_ASSERT_EQUAL(get_verdict(model, "in_range"), HIGMAN_HOLDS);
}

static void a_probability_has_intervals(void)
{
    g_autoptr(HigmanModel) model = higman_model_parse(
        "coin.lcs",
        "var x: 0..3 = 0; component C { initial a; a -> b; a -> b do random r in 0..3 { x := r }; }", NULL,
        NULL);
    g_autoptr(HigmanResult) result = higman_check(model, "probability(eventually x > 0)", NULL, NULL);
    g_autoptr(HigmanResult) other = higman_check(model, "terminates", NULL, NULL);
    HigmanProbability probability;
    CU_ASSERT_TRUE(higman_result_get_probability(result, &probability));
    CU_ASSERT(probability.minimum[1] == 0 && probability.maximum[0] == 0.75 &&
              probability.maximum[1] == 0.75);
    CU_ASSERT_FALSE(higman_result_get_probability(other, &probability));
}

static void a_result_outlives_its_model_and_options(void)
{
    HigmanOptions *options = higman_options_new();
    CU_ASSERT_TRUE(higman_options_set(options, "define", "N=4", NULL));
    HigmanModel *model = higman_model_parse("counter.lcs", COUNTER, options, NULL);
    g_autoptr(HigmanResult) result = higman_check(model, "small", options, NULL);
    higman_options_free(options);
    higman_model_free(model);

    g_autofree char *text = higman_result_to_text(result), *json = higman_result_to_json(result);
    CU_ASSERT_TRUE(g_str_has_prefix(text, "small: violated\n"));
    CU_ASSERT_PTR_NOT_NULL(strstr(json, "{\"C.x\": 4}"));
    CU_ASSERT_FALSE(higman_result_is_vacuous(result));
}

static void an_open_range_is_decided_for_every_value(void)
{
    g_autoptr(HigmanOptions) options = higman_options_new();
    CU_ASSERT_TRUE(higman_options_set(options, "define", "N=1..", NULL));
    g_autoptr(HigmanModel) model = higman_model_parse(
        "row.lcs", "const N = 1; component C[i in 1..N] { initial a; a -> b when i == 5; }", options, NULL);
    CU_ASSERT_EQUAL(get_verdict(model, "always forall i in 1..N: C[i]@b => i > 4"), HIGMAN_HOLDS);
    g_autoptr(HigmanResult) result = higman_check(model, "never C[N]@b", options, NULL);
    g_autofree char *text = higman_result_to_text(result);
    CU_ASSERT_TRUE(g_str_has_prefix(text, "never C[N]@b: violated for N = 5\n"));
}

static void errors_have_a_kind_and_a_location(void)
{
    g_autoptr(GError) syntax = NULL, absent = NULL, claim = NULL, value = NULL;
    CU_ASSERT_PTR_NULL(higman_model_parse("bad.lcs", "\nchannel ;", NULL, &syntax));
    CU_ASSERT_TRUE(g_error_matches(syntax, HIGMAN_ERROR, HIGMAN_ERROR_INPUT));
    CU_ASSERT_TRUE(g_str_has_prefix(syntax->message, "bad.lcs:2:9: error: "));
    CU_ASSERT_PTR_NULL(higman_model_load("absent.lcs", NULL, &absent));
    CU_ASSERT_TRUE(g_error_matches(absent, HIGMAN_ERROR, HIGMAN_ERROR_USAGE));

    g_autoptr(HigmanModel) model = higman_model_parse("counter.lcs", COUNTER, NULL, NULL);
    CU_ASSERT_PTR_NULL(higman_check(model, "never C@nowhere", NULL, &claim));
    CU_ASSERT_TRUE(g_error_matches(claim, HIGMAN_ERROR, HIGMAN_ERROR_INPUT));

    g_autoptr(HigmanOptions) options = higman_options_new();
    CU_ASSERT_FALSE(higman_options_set(options, "timeout", "soon", &value));
    CU_ASSERT_TRUE(g_error_matches(value, HIGMAN_ERROR, HIGMAN_ERROR_USAGE));
    CU_ASSERT_FALSE(higman_options_set(options, "html", "report.html", NULL));
}

static void a_fault_prevents_holds(void)
{
    g_autoptr(HigmanModel) model = higman_model_parse(
        "overflow.lcs", "var n: 0..1 = 0; component C { initial s; s -> s do n := n + 1; }", NULL, NULL);
    g_autoptr(HigmanResult) result = higman_check(model, "terminates", NULL, NULL);
    g_autofree char *text = higman_result_to_text(result), *json = higman_result_to_json(result);
    CU_ASSERT_EQUAL(higman_result_verdict(result), HIGMAN_UNKNOWN);
    CU_ASSERT_TRUE(g_str_has_prefix(higman_result_explanation(result), "in_range is violated"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "2 is outside 0..1"));
    CU_ASSERT_PTR_NOT_NULL(strstr(json, "\"in_range\": {"));
    CU_ASSERT_EQUAL(get_verdict(model, "in_range"), HIGMAN_VIOLATED);
    CU_ASSERT_EQUAL(get_verdict(model, "always n == 0"), HIGMAN_VIOLATED);
}

static void a_verdict_that_depends_on_omitted_guards_is_unknown(void)
{
    g_autoptr(HigmanModel) model = higman_model_parse(
        "data.pnml",
        "<pnml><net id='n'><place id='i' initialMarking='1'/><place id='o'/><transition id='t' guard='x'/>"
        "<arc source='i' target='t'/><arc source='t' target='o'/></net></pnml>",
        NULL, NULL);
    g_autoptr(HigmanResult) result = higman_check(model, "sound", NULL, NULL);
    CU_ASSERT_EQUAL(higman_result_verdict(result), HIGMAN_UNKNOWN);
    CU_ASSERT_STRING_EQUAL(higman_result_explanation(result),
                           "the verdict is 'holds' for the net without guards only");
    CU_ASSERT_EQUAL(get_verdict(model, "terminates"), HIGMAN_HOLDS);
}

typedef struct {
    HigmanModel *model;
    atomic_bool done;
} Interrupter;

static gpointer interrupt_until_done(gpointer data)
{
    Interrupter *interrupter = data;
    for (; !interrupter->done; g_usleep(1000))
        higman_model_interrupt(interrupter->model);
    return NULL;
}

static void another_thread_interrupts_one_check(void)
{
    g_autoptr(HigmanModel) model = higman_model_parse("endless.lcs", INTRACTABLE, NULL, NULL);
    Interrupter interrupter = {.model = model};
    GThread *thread = g_thread_new("interrupter", interrupt_until_done, &interrupter);
    g_autoptr(HigmanResult) result = higman_check(model, "never H.x == 7 && H.y == 8", NULL, NULL);
    interrupter.done = true;
    g_thread_join(thread);
    CU_ASSERT_EQUAL(higman_result_verdict(result), HIGMAN_UNKNOWN);
    CU_ASSERT_PTR_NOT_NULL(strstr(higman_result_explanation(result), "interrupted"));
    CU_ASSERT_EQUAL(get_verdict(model, "reachable H.x == 3"), HIGMAN_HOLDS);
}

static gpointer check_own_model(gpointer verdict)
{
    g_autoptr(HigmanModel) model = higman_model_parse("counter.lcs", COUNTER, NULL, NULL);
    *(HigmanVerdict *)verdict = get_verdict(model, "terminates");
    return NULL;
}

static void separate_models_are_independent(void)
{
    HigmanVerdict verdicts[4];
    GThread *threads[G_N_ELEMENTS(verdicts)];
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++)
        threads[i] = g_thread_new("checker", check_own_model, &verdicts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        g_thread_join(threads[i]);
        CU_ASSERT_EQUAL(verdicts[i], HIGMAN_HOLDS);
    }
}

static void a_shell_writes_to_the_streams_it_is_given(void)
{
    char *output_text, *error_text;
    size_t output_length, error_length;
    FILE *out = open_memstream(&output_text, &output_length),
         *err = open_memstream(&error_text, &error_length);
    HigmanShell *shell = higman_shell_new(out, err);
    CU_ASSERT_EQUAL(higman_shell_main(shell, (const char *[]){"higman", "--version", NULL}),
                    HIGMAN_STATUS_OK);
    CU_ASSERT_FALSE(higman_shell_wants_input(shell));
    CU_ASSERT_EQUAL(higman_shell_execute(shell, "steps"), HIGMAN_STATUS_BAD_INPUT);
    CU_ASSERT_EQUAL(higman_shell_execute(shell, "set timeout 5"), HIGMAN_STATUS_OK);

    g_auto(GStrv) candidates = higman_shell_complete(shell, "", "ste");
    CU_ASSERT_TRUE(g_strv_equal((const char *const *)candidates, (const char *[]){"step", "steps", NULL}));
    CU_ASSERT_PTR_NULL(higman_shell_complete(shell, "load ", ""));
    higman_shell_free(shell);
    fclose(out);
    fclose(err);
    CU_ASSERT_PTR_NOT_NULL(strstr(output_text, higman_version()));
    CU_ASSERT_PTR_NOT_NULL(strstr(error_text, "no model is loaded"));
    free(output_text);
    free(error_text);
}

TEST_MAIN(TEST(decides_properties_and_queries), TEST(a_fault_prevents_holds),
          TEST(a_verdict_that_depends_on_omitted_guards_is_unknown), TEST(a_probability_has_intervals),
          TEST(a_result_outlives_its_model_and_options), TEST(an_open_range_is_decided_for_every_value),
          TEST(errors_have_a_kind_and_a_location), TEST(another_thread_interrupts_one_check),
          TEST(separate_models_are_independent), TEST(a_shell_writes_to_the_streams_it_is_given))
