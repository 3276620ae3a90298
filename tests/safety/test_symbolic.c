/* The engines on the circuit of a model, on models that need each of their techniques. */
#include "output/certificate.h"
#include "support/models.h"
#include "support/suite.h"

static HgModel *load_raft(const char *servers, const char *bug)
{
    return test_load_model("tests/safety/raft_election.lcs",
                           &(HgLoadOptions){.defines = (const char *const[]){servers, bug, NULL}});
}

static bool is_certified(const HgResult *result, HgVerdict verdict)
{
    g_autofree char *rejection_reason = result->verdict == verdict ? hg_result_certify(result) : NULL;
    return result->verdict == verdict && rejection_reason == NULL;
}

static bool is_member_empty(const HgResult *result, const char *key)
{
    return json_string_length(json_object_get(result->proof, key)) == 0;
}

static void test_quorums_are_proved_by_counts_and_symmetry(void)
{
    g_autoptr(HgModel) model = load_raft("N=4", "BUG=false"), broken = load_raft("N=4", "BUG=true");
    g_autoptr(HgResult) result = test_decide(model, "election_safety", "induction");
    CU_ASSERT_FATAL(is_certified(result, HG_HOLDS));
    CU_ASSERT(!is_member_empty(result, "symmetries") && !is_member_empty(result, "gates"));
    g_autofree char *rejection_reason = hg_result_certify_against(result, broken, &broken->properties.at[0]);
    CU_ASSERT_PTR_NOT_NULL(rejection_reason);
    g_autoptr(HgResult) violation = test_decide(broken, "election_safety", "induction");
    CU_ASSERT(is_certified(violation, HG_VIOLATED));
}

/* `keys` ends in NULL. */
static void assert_members_are_needed(const HgResult *result, const char *const *keys)
{
    for (; *keys != NULL; keys++) {
        json_t *original = json_incref(json_object_get(result->proof, *keys));
        json_object_set_new(result->proof, *keys, json_string(""));
        CU_ASSERT(!is_certified(result, HG_HOLDS));
        json_object_set_new(result->proof, *keys, original);
    }
}

static void test_each_member_of_a_proof_is_needed(void)
{
    g_autoptr(HgModel) model = load_raft("N=4", "BUG=false");
    g_autoptr(HgResult) result = test_decide(model, "election_safety", "induction");
    assert_members_are_needed(result,
                              (const char *const[]){"symmetries", "gates", "cubes", "consecution", NULL});
}

static void test_message_sets_omit_dead_messages_and_images(void)
{
    g_autoptr(HgModel) model = test_load_model("tests/safety/raft_log.lcs", NULL);
    g_autoptr(HgResult) result = test_decide(model, "leader_completeness", "message-sets");
    CU_ASSERT_FATAL(is_certified(result, HG_HOLDS));
    assert_members_are_needed(result,
                              (const char *const[]){"symmetries", "products", "implied", "states", NULL});
    g_autoptr(HgResult) witness = test_decide(model, "can_commit_everywhere", "message-sets");
    CU_ASSERT(is_certified(witness, HG_HOLDS) && witness->run != NULL);
}

static void test_message_order_is_found_by_refinement(void)
{
    g_autoptr(HgModel) model = test_load_model("examples/abp.lcs", NULL);
    g_autoptr(HgResult) result = test_decide(model, "in_step", "induction");
    CU_ASSERT_FATAL(is_certified(result, HG_HOLDS));
    CU_ASSERT(!is_member_empty(result, "words"));
}

/* The second model has the same circuit as the first, but for the initial states or one guard. */
static void test_a_false_symmetry_is_rejected(void)
{
    const char *const format = "var lock: bool = false;"
                               "component P[i in 1..3] { var waits: bool = %s; initial idle;"
                               "  idle -> busy when %s do lock := true; busy -> idle do lock := false; }"
                               "property apart: never P[1]@busy && (P[2]@busy || P[3]@busy);";
    g_autofree char *text = g_strdup_printf(format, "false", "!lock || waits");
    g_autoptr(HgModel) model = test_parse_model(text);
    g_autoptr(HgResult) result = test_decide(model, "apart", "induction");
    CU_ASSERT_FATAL(is_certified(result, HG_HOLDS) && !is_member_empty(result, "symmetries"));
    for (int member = 1; member <= 3; member++) {
        g_autofree char *is_member = g_strdup_printf("i == %d", member);
        g_autofree char *guard = g_strdup_printf("!lock || waits || %s", is_member);
        for (int variant = 0; variant < 2; variant++) {
            g_autofree char *mutated =
                g_strdup_printf(format, variant ? is_member : "false", variant ? "!lock || waits" : guard);
            g_autoptr(HgModel) mutant = test_parse_model(mutated);
            g_autofree char *reason = hg_result_certify_against(result, mutant, &mutant->properties.at[0]);
            CU_ASSERT(reason != NULL && strstr(reason, variant ? "initiation" : "not a symmetry") != NULL);
        }
    }
}

/* In the second model `count` can reach 3, but only after three messages are in the channel at once. */
static void test_an_overflow_of_cells_is_in_the_target(void)
{
    const char *const format = "message ping; channel link: reliable; var count: 0..3 = 0;"
                               "component Sender { initial running;"
                               "  running -> running when count < %d do link ! ping, count := count + 1; }"
                               "component Receiver { initial running;"
                               "  running -> running do link ? ping, count := count - 1; }"
                               "property bounded_count: always count < 3;";
    g_autofree char *text = g_strdup_printf(format, 2), *mutated = g_strdup_printf(format, 3);
    g_autoptr(HgModel) model = test_parse_model(text), mutant = test_parse_model(mutated);
    g_autoptr(HgResult) result = test_decide(model, "bounded_count", "local-induction");
    CU_ASSERT_FATAL(is_certified(result, HG_HOLDS));
    g_autofree char *rejection_reason = hg_result_certify_against(result, mutant, &mutant->properties.at[0]);
    CU_ASSERT_PTR_NOT_NULL(rejection_reason);
    g_autoptr(HgResult) violation = test_decide(mutant, "bounded_count", "local-induction");
    CU_ASSERT(is_certified(violation, HG_VIOLATED));
}

static void test_counted_replies_are_proved_pair_by_pair(void)
{
    g_autoptr(HgModel) model = test_load_model("tests/safety/ricart_agrawala.lcs", NULL);
    g_autoptr(HgResult) result = test_decide(model, "mutual_exclusion", "local-induction");
    CU_ASSERT_FATAL(is_certified(result, HG_HOLDS));
    json_object_del(result->proof, "cells");
    CU_ASSERT(!is_certified(result, HG_HOLDS));
}

static void assert_fault_is_found(const char *text)
{
    g_autoptr(HgModel) model = test_parse_model(text);
    g_autoptr(HgResult) result = test_decide(model, "in_range", "induction");
    CU_ASSERT(is_certified(result, HG_VIOLATED));
}

#define TWO_INCREMENTS                                                                                       \
    "component Counter { var x: 0..7 = 1; initial first;"                                                    \
    "  first -> last when x < 3 do x := narrow(x + 1), x := narrow(x + 1); }"

static void test_merged_increments_keep_the_range_of_a_parameter(void)
{
    assert_fault_is_found("def narrow(value: 0..2) = value;" TWO_INCREMENTS);
    assert_fault_is_found("def narrow(value: 3..7) = value;" TWO_INCREMENTS);
}

/* `data` is sparse, and `data(2)` is outside the alphabet. */
static void test_a_missing_letter_hides_no_fault_in_its_word(void)
{
    assert_fault_is_found("type Entry = {term: 0..3}; message data(0..2000), append(Entry); channel link;"
                          "component Node { var x: 0..3 = 1; var divisor: 0..3 = 0; initial first;"
                          "  first -> first do link ! data(0), x := 2;"
                          "  first -> last when x == 2 do link ? data(x) data(1 / divisor); }");
}

TEST_MAIN(TEST(test_quorums_are_proved_by_counts_and_symmetry), TEST(test_each_member_of_a_proof_is_needed),
          TEST(test_message_order_is_found_by_refinement), TEST(test_a_false_symmetry_is_rejected),
          TEST(test_an_overflow_of_cells_is_in_the_target),
          TEST(test_counted_replies_are_proved_pair_by_pair),
          TEST(test_message_sets_omit_dead_messages_and_images),
          TEST(test_merged_increments_keep_the_range_of_a_parameter),
          TEST(test_a_missing_letter_hides_no_fault_in_its_word))
