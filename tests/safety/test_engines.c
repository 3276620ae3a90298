/* Each safety engine alone, with its evidence checked. */
#include "output/certificate.h"
#include "support/models.h"
#include "support/suite.h"

static bool has_certified_verdict(const HgModel *model, const char *claim, const char *engine,
                                  HgVerdict verdict)
{
    g_autoptr(HgResult) result = test_decide(model, claim, engine);
    g_autofree char *rejection_reason = result->verdict != HG_UNKNOWN ? hg_result_certify(result) : NULL;
    if (rejection_reason != NULL)
        g_printerr("%s: %s\n", claim, rejection_reason);
    return result->verdict == verdict && rejection_reason == NULL;
}

static bool decides_claim(const char *text, const char *claim, const char *engine, HgVerdict verdict)
{
    g_autoptr(HgModel) model = test_parse_model(text);
    return has_certified_verdict(model, claim, engine, verdict);
}

static HgModel *load_example(const char *path, const char *first, const char *second)
{
    return test_load_model(path, &(HgLoadOptions){.defines = (const char *const[]){first, second, NULL}});
}

static bool proves_example(const char *path, const char *define, const char *claim, const char *engine)
{
    g_autoptr(HgModel) model = load_example(path, define, NULL);
    return has_certified_verdict(model, claim, engine, HG_HOLDS);
}

static void each_engine_proves_its_protocols(void)
{
    CU_ASSERT_TRUE(proves_example("examples/leader_ring.lcs", "N=40", "highest_wins", "cartesian"));
    CU_ASSERT_TRUE(proves_example("examples/brp.lcs", "CHUNKS=20", "in_range", "cartesian"));
    CU_ASSERT_TRUE(proves_example("examples/abp.lcs", NULL, "ordered", "pairs"));
    CU_ASSERT_TRUE(proves_example("examples/brp.lcs", NULL, "no_deadlock", "pairs"));
    CU_ASSERT_TRUE(proves_example("examples/go_back_n.lcs", "N=12", "exactly_once", "forward"));
    CU_ASSERT_TRUE(proves_example("examples/token_ring.lcs", "N=30", "exclusive", "backward"));
    CU_ASSERT_TRUE(proves_example("examples/two_phase_commit.lcs", "N=12", "agreement", "guess"));
    CU_ASSERT_TRUE(proves_example("examples/two_phase_commit.lcs", "N=3", "agreement", "slice"));
}

static void an_invariant_that_meets_the_target_proves_nothing(void)
{
    g_autoptr(HgModel) model = load_example("examples/go_back_n.lcs", NULL, NULL);
    CU_ASSERT_EQUAL(test_get_verdict(model, "exactly_once", "cartesian"), HG_UNKNOWN);
    CU_ASSERT_EQUAL(test_get_verdict(model, "exactly_once", "pairs"), HG_UNKNOWN);
}

static void backward_runs_are_as_short_as_the_explorers(void)
{
    g_autoptr(HgModel) model = load_example("examples/two_phase_commit.lcs", "HASTY=1", NULL);
    g_autoptr(HgResult) backward = test_decide(model, "agreement", "backward");
    g_autoptr(HgResult) forward = test_decide(model, "agreement", "explore");
    CU_ASSERT_FATAL(backward->run != NULL && forward->run != NULL);
    CU_ASSERT_EQUAL(backward->run->moves.count, forward->run->moves.count);
}

static void samples_lead_to_a_deep_violation(void)
{
    g_autoptr(HgModel) model = load_example("examples/two_phase_commit.lcs", "HASTY=1", "N=16");
    CU_ASSERT_TRUE(has_certified_verdict(model, "agreement", "guess", HG_VIOLATED));
}

/* The sender puts a b on the channel once, and the receiver takes what it can. */
static bool decides_on_channel(const char *kind, const char *claim, HgVerdict verdict)
{
    g_autofree char *text =
        g_strdup_printf("message a, b; channel c: %s; var pick[0..1]: bool = false;"
                        "component S { initial s; final t; s -> t do c ! a b, pick[1] := true; }"
                        "component R { initial r; final r, ab; r -> ab do c ? a b; r -> b do c ? b; b -> ba "
                        "do c ? a; ab -> abb do c ? b; }",
                        kind);
    return decides_claim(text, claim, "backward", verdict) && decides_claim(text, claim, "guess", verdict);
}

static void backward_search_knows_each_kind_of_channel(void)
{
    CU_ASSERT_TRUE(decides_on_channel("lossy", "reachable R@b", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy", "never R@ba || R@abb", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy unordered", "reachable R@ba", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy duplicating", "reachable R@abb", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy duplicating", "never R@ba", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy(1)", "never R@ab", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy(1)", "reachable R@b", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("reliable(2)", "never R@b", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("reliable(2)", "deadlock_free", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("reliable(1)", "deadlock_free", HG_VIOLATED));
    CU_ASSERT_TRUE(decides_on_channel("lossy", "deadlock_free", HG_VIOLATED));
    CU_ASSERT_TRUE(decides_on_channel("reliable", "never R@b", HG_UNKNOWN));
}

static void backward_search_knows_each_kind_of_target(void)
{
    CU_ASSERT_TRUE(decides_on_channel("lossy", "reachable c has b && !(c has a)", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("reliable(2)", "never c has b && !(c has a)", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy", "reachable S@t && R@r && empty(c)", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy", "never len(c) > 2", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy", "never len(c) == 2 && !(c has a b)", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy", "reachable matches(\"b\")", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy", "never !matches(\"(a|_).(b|_)\")", HG_HOLDS));
    CU_ASSERT_TRUE(decides_on_channel("lossy", "reachable pick[len(c) % 2]", HG_HOLDS));
}

static void pairs_sum_up_only_the_loops_that_are_possible(void)
{
    static const char *const kinds[] = {"lossy", "lossy duplicating", "lossy unordered",
                                        "lossy unordered duplicating"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *text =
            g_strdup_printf("message a, b, x, y; channel c, d: %s;"
                            "component P { initial s; s -> t do c ! a; t -> t do d ? x, c ! b;"
                            "t -> t do c ? a, d ! x; t -> t do c ? y, d ! y; }",
                            kinds[i]);
        CU_ASSERT_TRUE(decides_claim(text, "never d has y", "pairs", HG_HOLDS));
        CU_ASSERT_TRUE(decides_claim(text, "never c has b", "pairs", HG_UNKNOWN));
    }
    CU_ASSERT_TRUE(proves_example("examples/handshake.lcs", "OLD=40", "no_ghost_connection", "pairs"));
}

/* Only components 1 and 2 ever move. */
static void a_factored_claim_keeps_its_meaning(void)
{
    static const char text[] = "message a; channel c; type Id = 0..3;"
                               "component P[i in Id] { initial s; s -> t when i == 1 || i == 2 do c ! a; }";
    static const char *const claims[] = {
        "never exists i in Id, j in Id: i + %d < j && P[i]@t && P[j]@t",
        "always forall i in Id, j in Id: i + %d < j => !(P[i]@t && P[j]@t)",
        "always forall i in Id, j in Id: i + %d < j => (P[i]@t => P[j]@s || !(c has a))",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        g_autofree char *neighbours = g_strdup_printf(claims[i], 0), *distant = g_strdup_printf(claims[i], 1);
        CU_ASSERT_TRUE(decides_claim(text, neighbours, "pairs", HG_UNKNOWN));
        CU_ASSERT_TRUE(decides_claim(text, distant, "pairs", HG_HOLDS));
    }
}

static void products_see_the_head_of_a_reliable_channel(void)
{
    static const char text[] =
        "message a, b; channel c: reliable;"
        "component S { initial s; s -> t do c ! a; t -> u do c ! b b; u -> t; }"
        "component R { initial r; r -> bad do c ? b; r -> ok do c ? a; ok -> ok do c ? b; }";
    CU_ASSERT_TRUE(decides_claim(text, "never R@bad", "forward", HG_HOLDS));
    CU_ASSERT_TRUE(decides_claim(text, "always S@u && R@r => c has a b b", "forward", HG_HOLDS));
    CU_ASSERT_TRUE(decides_claim(text, "never R@bad", "pairs", HG_UNKNOWN));
}

static void no_deadlock_if_every_head_can_be_received(void)
{
    static const char text[] = "message a, b; channel c: reliable;"
                               "component S { initial s; final t; s -> s do c ! a; s -> t do c ! b; }"
                               "component R { initial r; final done; r -> r do c ? %s; r -> done do c ? b; }";
    g_autofree char *patient = g_strdup_printf(text, "a"), *stuck = g_strdup_printf(text, "a a");
    CU_ASSERT_TRUE(decides_claim(patient, "deadlock_free", "forward", HG_HOLDS));
    CU_ASSERT_TRUE(decides_claim(stuck, "deadlock_free", "forward", HG_UNKNOWN));
}

static void a_fault_needs_its_message(void)
{
    static const char *const engines[] = {"cartesian", "pairs", "forward", "backward", "guess"};
    static const char text[] = "message a, b; channel c; component P { var n: 0..1 = 0; initial s; s -> s do "
                               "c ! a; s -> s do c ? %s, n := n + 1; }";
    g_autofree char *safe = g_strdup_printf(text, "b"), *faulty = g_strdup_printf(text, "a");
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        CU_ASSERT_TRUE(decides_claim(safe, "in_range", engines[i], HG_HOLDS));
        CU_ASSERT_TRUE(decides_claim(faulty, "in_range", engines[i], i < 3 ? HG_UNKNOWN : HG_VIOLATED));
    }
}

/* With `on` forgotten, the guard would go on to divide by zero, and the step would be lost. */
static void a_slice_keeps_a_step_whose_guard_it_weakens(void)
{
    static const char text[] =
        "message a; channel c; var on: bool = false; var n: 0..1 = 0; var idle: bool = false;"
        "component P { initial s; s -> t when (on && 1 / n == 1) || n == 0 do c ! a; }"
        "component Q { initial s; s -> s do idle := !idle; }";
    CU_ASSERT_TRUE(decides_claim(text, "never P@t && n == 0", "slice", HG_VIOLATED));
}

static void test_slice_proof_is_rejected_on_a_net(void)
{
    g_autoptr(HgModel) model = load_example("examples/two_phase_commit.lcs", NULL, NULL);
    g_autoptr(HgModel) net = test_parse_model(
        "message a; channel c; component P { initial s; s -> s do c ? a; } property p: always len(c) == 0;");
    g_autoptr(HgResult) result = test_decide(model, "agreement", "slice");
    CU_ASSERT_EQUAL_FATAL(result->verdict, HG_HOLDS);
    g_autofree char *rejection_reason = hg_result_certify_against(result, net, &net->properties.at[0]);
    CU_ASSERT_TRUE(rejection_reason != NULL && strstr(rejection_reason, "does not apply to a net") != NULL);
}

static void a_proof_fails_on_a_broken_model(void)
{
    static const char *const engines[] = {"pairs", "forward", "backward", "guess", "slice"};
    g_autoptr(HgModel) sound = load_example("examples/two_phase_commit.lcs", NULL, NULL);
    g_autoptr(HgModel) hasty = load_example("examples/two_phase_commit.lcs", "HASTY=1", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        g_autoptr(HgResult) result = test_decide(sound, "agreement", engines[i]);
        CU_ASSERT_EQUAL_FATAL(result->verdict, HG_HOLDS);
        g_autofree char *on_model = hg_result_certify_against(result, hasty, &hasty->properties.at[0]);
        g_autofree char *on_claim = hg_result_certify_against(result, sound, &sound->properties.at[1]);
        CU_ASSERT_PTR_NOT_NULL(on_model);
        CU_ASSERT_PTR_NOT_NULL(on_claim);
    }
}

/* Neither the engines nor the checker may take the widest count for a limit on the channel. */
static void no_number_bounds_an_unbounded_channel(void)
{
    g_autoptr(HgModel) flood =
        test_parse_model("message a; channel c; component P { initial s; s -> s do c ! a; }");
    g_autoptr(HgModel) drip =
        test_parse_model("message a; channel c; component P { initial s; s -> t do c ! a; }");
    static const char *const claims[] = {"always len(c) < 65536 * 65536", "always len(c) / 65536 < 65536",
                                         "always 2 * len(c) < 4 * 65536 * 65536",
                                         "always 65536 * 65536 - len(c) > 0",
                                         "always len(c) / 100000000 % 100 <= 45"};
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        CU_ASSERT_EQUAL(test_get_verdict(flood, claims[i], "pairs"), HG_UNKNOWN);
        g_autoptr(HgResult) result = test_decide(drip, claims[i], "pairs");
        CU_ASSERT_EQUAL_FATAL(result->verdict, HG_HOLDS);
        g_autofree char *on_flood = hg_result_certify_against(result, flood, result->query->property);
        CU_ASSERT_PTR_NOT_NULL(on_flood);
    }
    CU_ASSERT_TRUE(has_certified_verdict(flood, "always 2 * len(c) >= 0", "pairs", HG_HOLDS));
}

/* Each rule has a case for each count, but one, which leaves the count open. */
static void backward_search_finds_its_cases_among_many(void)
{
    static const char text[] =
        "message a, b; channel c; var n: 0..300 = 0; var late: bool = false;"
        "component P { initial s; s -> t when n < 299 do c ! a, n := n + 2 - n % 2;"
        "t -> s do c ? a; s -> t when late do c ! a b; s -> s when n == 200 do late := true; }";
    CU_ASSERT_TRUE(decides_claim(text, "reachable n == 300 && P@s", "backward", HG_HOLDS));
    CU_ASSERT_TRUE(decides_claim(text, "reachable n == 250 && c has a b", "backward", HG_HOLDS));
    CU_ASSERT_TRUE(decides_claim(text, "never n == 198 && c has b", "backward", HG_HOLDS));
    CU_ASSERT_TRUE(decides_claim(text, "never n == 198 && c has b", "guess", HG_HOLDS));
}

TEST_MAIN(TEST(no_number_bounds_an_unbounded_channel), TEST(backward_search_finds_its_cases_among_many),
          TEST(each_engine_proves_its_protocols), TEST(an_invariant_that_meets_the_target_proves_nothing),
          TEST(backward_runs_are_as_short_as_the_explorers), TEST(samples_lead_to_a_deep_violation),
          TEST(backward_search_knows_each_kind_of_channel), TEST(backward_search_knows_each_kind_of_target),
          TEST(pairs_sum_up_only_the_loops_that_are_possible), TEST(a_factored_claim_keeps_its_meaning),
          TEST(products_see_the_head_of_a_reliable_channel), TEST(no_deadlock_if_every_head_can_be_received),
          TEST(a_fault_needs_its_message), TEST(a_slice_keeps_a_step_whose_guard_it_weakens),
          TEST(test_slice_proof_is_rejected_on_a_net), TEST(a_proof_fails_on_a_broken_model))
