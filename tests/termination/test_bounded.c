/* `bounded`: the exact bound, or a loop that pumps. */
#include "termination/cases.h"

enum { UNBOUNDED = -1, UNDECIDED = -2 };

static int64_t compute_bound(const char *text, const char *engine)
{
    g_autoptr(HgModel) model = test_parse_model(text);
    g_autoptr(HgResult) result = test_decide(model, "bounded c", engine);
    g_autofree char *failure = hg_result_certify(result);
    CU_ASSERT_PTR_NULL(failure);
    if (result->verdict == HG_VIOLATED)
        return result->run->ending == HG_END_PUMP ? UNBOUNDED : UNDECIDED;
    return result->exact_bound >= 0 ? result->exact_bound : UNDECIDED;
}

static void finds_the_exact_bound(void)
{
    const char *counted = "message m; channel c; component P { var n: 0..11 = 0; initial p;"
                          "p -> p when n < 11 do c ! m, n := n + 1; p -> p do c ? m; }";
    CU_ASSERT_EQUAL(compute_bound(counted, "bound"), 11);
    CU_ASSERT_EQUAL(compute_bound(counted, "pump"), 11);
    CU_ASSERT_EQUAL(compute_bound("message m; channel c; component P { initial p; p -> q; }", "bound"), 0);
}

static void a_capacity_is_not_always_reached(void)
{
    CU_ASSERT_EQUAL(
        compute_bound("message m; channel c: lossy(9); component P { initial p; p -> q do c ! m m; }",
                      "bound"),
        2);
    CU_ASSERT_EQUAL(
        compute_bound("message m, n; channel c: reliable(5); component P { initial p; p -> p do c ! m; }",
                      "bound"),
        5);
}

static void another_unbounded_channel_does_not_matter(void)
{
    CU_ASSERT_EQUAL(compute_bound("message m, n; channel c = m m; channel log;"
                                  "component P { initial p; p -> p do c ? m, c ! m, log ! n; }",
                                  NULL),
                    2);
}

static void a_surplus_that_is_lost_is_no_pump(void)
{
    CU_ASSERT_EQUAL(
        compute_bound("message a, b; channel c = a; component P { initial p; p -> p do c ? a, c ! b a; }",
                      NULL),
        2);
}

static void finds_the_loop_that_pumps(void)
{
    CU_ASSERT_EQUAL(decide_example("fairness/unbounded_choice", NULL, "counter_fits", "pump"), HG_VIOLATED);
    const char *const kinds[] = {"lossy", "reliable", "lossy unordered", "lossy duplicating"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *doubling = g_strdup_printf(
            "message a; channel c: %s = a; component P { initial p; p -> p do c ? a, c ! a a; }", kinds[i]);
        CU_ASSERT_EQUAL(compute_bound(doubling, "pump"), UNBOUNDED);
    }
}

/* No engine writes the proof kind "finite", but stored certificates have it. */
static void expect_finite_proof_only_for(const char *accepted_text, const char *rejected_text)
{
    g_autoptr(HgModel) model = test_parse_model(accepted_text), other = test_parse_model(rejected_text);
    g_autoptr(HgResult) termination = test_decide(model, "terminates", NULL);
    g_autoptr(HgResult) result = test_decide(model, "bounded c", "bound");
    CU_ASSERT_FATAL(termination->verdict == HG_HOLDS && result->verdict == HG_HOLDS);
    json_object_clear(result->proof);
    json_object_set_new(result->proof, "kind", json_string("finite"));
    json_object_set(result->proof, "proof", termination->proof);
    g_autofree char *failure = hg_result_certify(result);
    CU_ASSERT_PTR_NULL(failure);
    g_autofree char *rejection = hg_result_certify_against(result, other, result->query->property);
    CU_ASSERT_PTR_NOT_NULL(rejection);
}

static void a_system_that_ends_is_bounded(void)
{
    expect_finite_proof_only_for(
        "message m; channel c; component P { initial p; p -> q do c ! m m; q -> r do c ! m; }",
        "message m; channel c; component P { initial p; p -> q do c ! m m; q -> q do c ! m; }");
}

static void ending_bounds_no_open_marking(void)
{
    expect_finite_proof_only_for(
        "message a; channel c: reliable = a; component Net { initial s; s -> s do c ? a; }",
        "message a; channel c: reliable = a*; component Net { initial s; s -> s do c ? a; }");
}

TEST_MAIN(TEST(a_system_that_ends_is_bounded), TEST(ending_bounds_no_open_marking),
          TEST(finds_the_exact_bound), TEST(a_capacity_is_not_always_reached),
          TEST(another_unbounded_channel_does_not_matter), TEST(a_surplus_that_is_lost_is_no_pump),
          TEST(finds_the_loop_that_pumps))
