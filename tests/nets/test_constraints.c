#include "output/certificate.h"
#include "support/models.h"
#include "support/suite.h"

/* The verdict, whose evidence must be accepted. */
static HgVerdict get_certified_verdict(const HgModel *model, const char *claim, const char *engine)
{
    g_autoptr(HgResult) result = test_decide(model, claim, engine);
    g_autofree char *rejection = result->verdict != HG_UNKNOWN ? hg_result_certify(result) : NULL;
    CU_ASSERT_PTR_NULL(rejection);
    return result->verdict;
}

static void examples_have_their_verdicts(void)
{
    static const struct {
        const char *file, *claim, *engine;
        HgVerdict verdict;
    } rows[] = {
        {"nets/weights.pnet", "a and b cannot both recur", "constraints", HG_VIOLATED},
        {"nets/weights.pnet", "a and b cannot both recur", NULL, HG_VIOLATED},
        {"nets/handover.pnet", "terminates", "walk", HG_VIOLATED},
        {"nets/handover.pnet", "Ann does not starve", "constraints", HG_HOLDS},
        {"nets/handover.pnet", "one signs at a time", "cover", HG_HOLDS},
        {"nets/readers.spec", "safe", "cover", HG_HOLDS},
        {"nets/readers.spec", "never len(reading) >= 3", "cover", HG_VIOLATED},
        {"nets/readers.spec", "reachable len(reading) > 3", "cover", HG_VIOLATED},
        {"nets/readers.spec", "never len(reading) == 3", "cover", HG_UNKNOWN},
        {"nets/review.lola", "terminates", "walk", HG_VIOLATED},
        {"nets/review.lola", "terminates_fairly", "constraints", HG_HOLDS},
        {"nets/review.lola", "terminates assuming weak rules", "constraints", HG_UNKNOWN},
        {"nets/review.lola", "terminates assuming (eventually always Net.submit != Net.accept)", "walk",
         HG_HOLDS},
        {"nets/review.lola",
         "terminates assuming (always eventually (if Net.submit then false else Net.accept))", "walk",
         HG_HOLDS},
        {"nets/order.tpn", "terminates", "walk", HG_HOLDS},
        {"nets/bottles.pnml", "terminates", "constraints", HG_HOLDS},
        {"many_workers.lcs", "stops_if_scheduled", "constraints", HG_HOLDS},
        {"many_workers.lcs", "stops", "constraints", HG_UNKNOWN},
        {"work_queue.lcs", "stops_strong", "constraints", HG_HOLDS},
        {"work_queue.lcs", "stops_weak", "constraints", HG_UNKNOWN},
        {"last_ack.lcs", "stops_if_delivered", "constraints", HG_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *path = g_build_filename("examples", rows[i].file, NULL);
        g_autoptr(HgModel) model = test_load_model(path, NULL);
        const HgVerdict verdict = get_certified_verdict(model, rows[i].claim, rows[i].engine);
        CU_ASSERT_EQUAL(verdict, rows[i].verdict);
        if (verdict != rows[i].verdict)
            g_printerr("%s: %s\n", rows[i].file, rows[i].claim);
    }
}

static HgModel *load_spec(const char *text)
{
    GError *error = NULL;
    HgModel *model = hg_model_load_text("test.spec", text, strlen(text), NULL, &error);
    g_assert_no_error(error);
    return model;
}

static void an_open_marking_is_large_but_finite(void)
{
    g_autoptr(HgModel) model =
        load_spec("vars a b rules a >= 7 -> a' = a - 7, b' = b + 1; init a >= 1, b = 0 target b >= 30");
    CU_ASSERT_EQUAL(get_certified_verdict(model, "terminates", "walk"), HG_HOLDS);
    g_autoptr(HgResult) result = test_decide(model, "safe", "cover");
    CU_ASSERT_EQUAL_FATAL(result->verdict, HG_VIOLATED);
    CU_ASSERT_EQUAL(result->run->moves.count, 30);
    CU_ASSERT_EQUAL(result->run->start.at[0].contents.count, 210);
}

static void a_place_may_occur_twice_in_a_sum(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("message t; channel p: reliable = t t; component Net { initial s; }");
    CU_ASSERT_EQUAL(test_get_verdict(model, "never len(p) + len(p) >= 4", "cover"), HG_VIOLATED);
    CU_ASSERT_EQUAL(test_get_verdict(model, "never len(p) + len(p) >= 5", "cover"), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "never len(p) - len(p) >= 1", "cover"), HG_HOLDS);
}

static void a_stem_has_only_what_the_loop_needs(void)
{
    g_autoptr(HgModel) model = load_spec("vars a b noise rules noise >= 1 -> noise' = noise - 1;"
                                         "a >= 1 -> a' = a - 1, b' = b + 1; b >= 3 -> ;"
                                         "init a = 9, b = 0, noise = 50");
    g_autoptr(HgResult) result = test_decide(model, "terminates", "walk");
    CU_ASSERT_EQUAL_FATAL(result->verdict, HG_VIOLATED);
    CU_ASSERT_EQUAL(result->run->loop, 3);
    CU_ASSERT_EQUAL(result->run->moves.count, 4);
}

/* Counts cannot tell which message is at the head, so `a` being there does not enable the reader. */
static void order_hides_a_message_from_its_reader(void)
{
    g_autoptr(HgModel) model = test_parse_model("message a, b; channel c;"
                                                "component Loop { initial s; s -> s do c ? a, c ! b a; }"
                                                "component Reader { initial s; s -> s do c ? a; }"
                                                "component Start { initial s; s -> t do c ! b a; }");
    CU_ASSERT_EQUAL(get_certified_verdict(model, "terminates assuming strong components", "constraints"),
                    HG_UNKNOWN);
    CU_ASSERT_EQUAL(get_certified_verdict(model, "terminates assuming unconditional Reader", "constraints"),
                    HG_HOLDS);
}

static void delivery_is_understood(void)
{
    g_autoptr(HgModel) model = test_load_model(
        "examples/last_ack.lcs", &(HgLoadOptions){.defines = (const char *[]){"LINGER=1", NULL}});
    CU_ASSERT_EQUAL(get_certified_verdict(model, "stops_if_delivered", "constraints"), HG_HOLDS);
    CU_ASSERT_EQUAL(get_certified_verdict(model, "stops_if_scheduled", "constraints"), HG_UNKNOWN);
}

static void temporal_claims_need_no_state_space(void)
{
    static const char *const rows[][3] = {
        {"examples/lock_server.lcs", "N=20", "served"},
        {"examples/leader_ring.lcs", "N=12", "elected"},
        {"tests/liveness/protocols/barrier.lcs", "N=20", "live"},
        {"tests/liveness/protocols/echo_wave.lcs", "N=20", "live"},
        {"tests/liveness/protocols/pipeline.lcs", "N=70", "live"},
        {"tests/liveness/protocols/semaphore.lcs", "N=16", "live"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(HgModel) model =
            test_load_model(rows[i][0], &(HgLoadOptions){.defines = (const char *[]){rows[i][1], NULL}});
        CU_ASSERT_EQUAL(get_certified_verdict(model, rows[i][2], "constraints"), HG_HOLDS);
    }
}

static void a_value_that_comes_and_goes_may_never_meet_another(void)
{
    g_autoptr(HgModel) model = test_load_model("tests/liveness/protocols/semaphore.lcs", NULL);
    CU_ASSERT_EQUAL(get_certified_verdict(model, "live_if_weakly_fair", "constraints"), HG_UNKNOWN);
    g_autoptr(HgModel) seesaw = test_parse_model("var a: bool = true; var b: bool = false;"
                                                 "component Clock { initial s; s -> s do a := !a, b := !b; }"
                                                 "component Exit { initial s; s -> t when a && b; }");
    CU_ASSERT_EQUAL(get_certified_verdict(seesaw, "eventually Exit@t assuming strong Exit", "constraints"),
                    HG_UNKNOWN);
}

static void a_one_place_buffer_is_known_exactly(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("message a, b; channel c: reliable(1) = b;"
                         "component Writer { initial s; s -> s do c ! a; s -> t do c ! a a; }"
                         "component Reader { initial s; s -> t do c ? b; }");
    CU_ASSERT_EQUAL(get_certified_verdict(model, "terminates", "constraints"), HG_HOLDS);
    CU_ASSERT_EQUAL(get_certified_verdict(model, "eventually sent(c, a)", "constraints"), HG_HOLDS);
    CU_ASSERT_EQUAL(get_certified_verdict(model, "eventually Writer@t", "constraints"), HG_UNKNOWN);
}

static void a_run_that_ends_blocked_counts_against_a_claim(void)
{
    g_autoptr(HgModel) model = test_parse_model("message m; channel c;"
                                                "component A { initial s; s -> t do c ! m; t -> u; }"
                                                "component B { initial s; s -> t do c ? m; }");
    CU_ASSERT_EQUAL(get_certified_verdict(model, "eventually A@u", "constraints"), HG_HOLDS);
    CU_ASSERT_EQUAL(get_certified_verdict(model, "eventually B@t assuming delivery", "constraints"),
                    HG_UNKNOWN);
    CU_ASSERT_EQUAL(get_certified_verdict(model, "always eventually moves(A)", "constraints"), HG_UNKNOWN);
}

/* Any answer will do, but no crash; and a proof without its last step is never whole. */
static void corrupt_proof(HgResult *result, const char *member)
{
    g_autofree char *text = g_strdup(json_string_value(json_object_get(result->proof, member)));
    gsize size;
    g_autofree guchar *bytes = g_base64_decode(text, &size);
    for (gsize i = 0; i <= 3 * size; i++) {
        const guchar flip = (guchar[]){1, 2, 0x80}[i % 3], cut = i == 3 * size;
        bytes[i / 3 % size] ^= cut ? 0 : flip;
        g_autofree char *edited = g_base64_encode(bytes, size - cut);
        bytes[i / 3 % size] ^= cut ? 0 : flip;
        json_object_set_new(result->proof, member, json_string(edited));
        g_autofree char *rejection = hg_result_certify(result);
        CU_ASSERT(!cut || rejection != NULL);
    }
    json_object_set_new(result->proof, member, json_string(text));
}

static void corrupted_proofs_do_not_crash_the_checker(void)
{
    g_autoptr(HgModel) workers = test_load_model(
        "examples/many_workers.lcs", &(HgLoadOptions){.defines = (const char *[]){"N=3", "JOBS=2", NULL}});
    g_autoptr(HgResult) loops = test_decide(workers, "stops_if_scheduled", "constraints");
    corrupt_proof(loops, "steps");
    corrupt_proof(loops, "exclusive");
    g_autoptr(HgModel) readers = test_load_model("examples/nets/readers.spec", NULL);
    for (int i = 0; i < 2; i++) {
        g_autoptr(HgDecider) decider = hg_decider_new(readers);
        const HgProperty *safe = readers->properties.at;
        while (!g_str_equal(safe->name, "safe"))
            safe++;
        const HgDecideOptions options = {
            .proof_requested = true,
            .engine = "cover",
            .tuning = (const char *[]){i == 0 ? NULL : "cover_work_without_solver=0", NULL}};
        g_autoptr(HgResult) cover = hg_decide(decider, safe, &options, NULL);
        CU_ASSERT_EQUAL(strstr(cover->method, "marking equation") != NULL, i == 1);
        corrupt_proof(cover, i == 0 ? "markings" : "inequalities");
        corrupt_proof(cover, "reasons");
    }
}

static void a_variable_that_init_leaves_out_has_any_value(void)
{
    g_autoptr(HgModel) model = load_spec("vars a b rules a >= 1 -> a' = a - 1; init a = 1 target b >= 3");
    CU_ASSERT_EQUAL(test_get_verdict(model, "never len(b) >= 3", NULL), HG_VIOLATED);
    CU_ASSERT_EQUAL(test_get_verdict(model, "never len(a) >= 2", NULL), HG_HOLDS);
}

TEST_MAIN(TEST(a_variable_that_init_leaves_out_has_any_value), TEST(examples_have_their_verdicts),
          TEST(a_value_that_comes_and_goes_may_never_meet_another), TEST(a_one_place_buffer_is_known_exactly),
          TEST(temporal_claims_need_no_state_space), TEST(a_run_that_ends_blocked_counts_against_a_claim),
          TEST(an_open_marking_is_large_but_finite), TEST(a_place_may_occur_twice_in_a_sum),
          TEST(a_stem_has_only_what_the_loop_needs), TEST(order_hides_a_message_from_its_reader),
          TEST(delivery_is_understood), TEST(corrupted_proofs_do_not_crash_the_checker))
