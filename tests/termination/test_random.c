/* Claims under `random`. */
#include "termination/cases.h"

static HgVerdict decide_almost_surely(const char *text, const char *claim)
{
    g_autofree char *query = g_strdup_printf("%s assuming random", claim);
    return decide_text(text, query, "random");
}

static void decides_the_examples(void)
{
    CU_ASSERT_EQUAL(decide_example("abp", NULL, "acked_almost_surely", "random"), HG_HOLDS);
    CU_ASSERT_EQUAL(decide_example("last_ack", NULL, "stops_almost_surely", "random"), HG_VIOLATED);
    CU_ASSERT_EQUAL(decide_example("last_ack", "LINGER=1", "stops_almost_surely", "random"), HG_HOLDS);
    CU_ASSERT_EQUAL(decide_example("work_queue", NULL, "stops_almost_surely", "random"), HG_HOLDS);
    CU_ASSERT_EQUAL(decide_example("fairness/transitions_or_states", NULL, "stops_almost_surely", "random"),
                    HG_HOLDS);
}

static void a_goal_passed_on_the_way_counts(void)
{
    const char *line = "component P { initial a; a -> b; b -> c; c -> d; d -> d; }";
    CU_ASSERT_EQUAL(decide_almost_surely(line, "eventually P@b"), HG_HOLDS);
    CU_ASSERT_EQUAL(decide_almost_surely(line, "P@a leadsto P@b"), HG_HOLDS);
    CU_ASSERT_EQUAL(decide_almost_surely(line, "P@b leadsto P@b"), HG_HOLDS);
    CU_ASSERT_EQUAL(decide_almost_surely(line, "P@c leadsto P@b"), HG_VIOLATED);
}

static void a_premise_passed_on_the_way_is_remembered(void)
{
    const char *fork = "component P { initial a; a -> b; b -> c; c -> goal; c -> trap; trap -> trap; }";
    CU_ASSERT_EQUAL(decide_almost_surely(fork, "P@a leadsto P@goal"), HG_VIOLATED);
    CU_ASSERT_EQUAL(decide_almost_surely(fork, "P@goal leadsto P@trap"), HG_VIOLATED);
}

/* The step of one component must see which initial state the other has. */
static void the_goal_may_depend_on_an_independent_component(void)
{
    const char *model = "message m; channel c: lossy; component P { initial a; a -> b do c ! m; }"
                        "component Q { initial done, waiting; waiting -> done do c ? m; }";
    CU_ASSERT_EQUAL(decide_almost_surely(model, "eventually Q@done"), HG_VIOLATED);
}

static void a_witness_is_found_despite_retransmissions(void)
{
    CU_ASSERT_EQUAL(decide_example("token_ring", "N=20", "reachable Node[19]@critical", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(
        decide_example("token_ring", "N=20", "true leadsto Node[19]@critical assuming random", "random"),
        HG_HOLDS);
}

static void blocking_must_not_wait_for_a_loss(void)
{
    const char *lured =
        "message m; channel c: lossy = m; component P { initial a; a -> b do c ? m; b -> b; }";
    CU_ASSERT_EQUAL(decide_almost_surely(lured, "terminates"), HG_VIOLATED);
}

static void capacities_and_tests_matter(void)
{
    const char *rules = "component P { initial s; s -> s do c ! m; s -> done do c ? m m; }";
    g_autofree char *narrow = g_strconcat("message m; channel c: lossy(1);", rules, NULL);
    g_autofree char *wide = g_strconcat("message m; channel c: lossy(2);", rules, NULL);
    CU_ASSERT_EQUAL(decide_almost_surely(narrow, "eventually P@done"), HG_VIOLATED);
    CU_ASSERT_EQUAL(decide_almost_surely(wide, "eventually P@done"), HG_HOLDS);

    rules = "component P { initial s; s -> t do c ! m; t -> t; t -> done do empty(c); }";
    g_autofree char *kept = g_strconcat("message m; channel c: reliable(1);", rules, NULL);
    g_autofree char *lost = g_strconcat("message m; channel c: lossy;", rules, NULL);
    CU_ASSERT_EQUAL(decide_almost_surely(kept, "terminates"), HG_VIOLATED);
    CU_ASSERT_EQUAL(decide_almost_surely(lost, "terminates"), HG_HOLDS);
}

/* Pairs of messages cannot count to three, so the trap is a candidate that safety must rule out. */
static void a_trap_that_is_never_reached_is_harmless(void)
{
    const char *model = "message m; channel c: lossy = m m; component P { initial a;"
                        "a -> a; a -> trap do c ? m m m; trap -> trap; a -> done; }";
    CU_ASSERT_EQUAL(decide_almost_surely(model, "terminates"), HG_HOLDS);
    CU_ASSERT_EQUAL(decide_almost_surely(model, "P@a leadsto P@done"), HG_HOLDS);
}

/* The way out needs nine messages in order among floods, which is more than a short search finds. */
static void initial_markings_at_the_goal_are_certified(void)
{
    CU_ASSERT_EQUAL(decide_almost_surely("message a; channel c: reliable(2) = a*; component P { initial p; }",
                                         "eventually P@p"),
                    HG_HOLDS);
}

static void a_distant_goal_is_found(void)
{
    const char *model = "message m(0..3); channel c: lossy; component P { initial a;"
                        "a -> a for i in 0..3 do c ! m(i);"
                        "a -> done do c ? m(3) m(1) m(2) m(0) m(3) m(3) m(1) m(2) m(0); }";
    CU_ASSERT_EQUAL(decide_almost_surely(model, "eventually P@done"), HG_HOLDS);
}

static void a_net_may_start_with_any_marking(void)
{
    const char *net =
        "message a; channel p: reliable(2) = a*; component Net { initial s; s -> s do p ? a a, p ! a a; }";
    CU_ASSERT_EQUAL(decide_almost_surely(net, "eventually false"), HG_VIOLATED);
    CU_ASSERT_EQUAL(decide_almost_surely(net, "terminates"), HG_VIOLATED);
}

static void only_a_proof_carries_over_from_every_run(void)
{
    CU_ASSERT_EQUAL(decide_text("message m; channel c; component P { initial a; a -> b do c ! m; }",
                                "terminates assuming random", "unassumed"),
                    HG_HOLDS);
    CU_ASSERT_EQUAL(decide_text("message m; channel c; component P { initial a; a -> a; a -> b do c ! m; }",
                                "terminates assuming random", "unassumed"),
                    HG_UNKNOWN);
}

TEST_MAIN(TEST(initial_markings_at_the_goal_are_certified), TEST(only_a_proof_carries_over_from_every_run),
          TEST(a_net_may_start_with_any_marking), TEST(decides_the_examples),
          TEST(a_goal_passed_on_the_way_counts), TEST(a_premise_passed_on_the_way_is_remembered),
          TEST(the_goal_may_depend_on_an_independent_component),
          TEST(a_witness_is_found_despite_retransmissions), TEST(blocking_must_not_wait_for_a_loss),
          TEST(capacities_and_tests_matter), TEST(a_trap_that_is_never_reached_is_harmless),
          TEST(a_distant_goal_is_found))
