#include "support/models.h"
#include "support/suite.h"
#include "verify/portfolio.h"

/* 24^4 configurations, in levels wide enough to be shared among threads. */
static const char counters[] =
    "component C[i in 1..4] { var n: 0..23 = 0; initial s; s -> s when n < 23 do n := n + 1; }"
    "property corner: never forall i in 1..4: C[i].n == 23;"
    "property within: always C[1].n + C[2].n < 47;";

/* 100^40 configurations. */
static const char intractable[] =
    "component C[i in 1..40] { var n: 0..99 = 0; initial s; s -> s when n < 99 do n := n + 1; }"
    "property corner: never forall i in 1..40: C[i].n == 99;";

static HgResult *decide_property(const HgModel *model, size_t property, HgDecideOptions options)
{
    g_autoptr(HgDecider) decider = hg_decider_new(model);
    return hg_decide(decider, &model->properties.at[property], &options, NULL);
}

static const char *const no_reductions[] = {"symmetry", "partial-order", NULL};

static void threads_share_one_store_exactly(void)
{
    g_autoptr(HgModel) model = test_parse_model(counters);
    for (uint32_t threads = 1; threads <= 4; threads += 3) {
        const HgDecideOptions options = {
            .threads = threads, .engine = "explore", .disabled_reductions = no_reductions};
        g_autoptr(HgResult) corner = decide_property(model, 0, options),
                            within = decide_property(model, 1, options);
        CU_ASSERT(corner->verdict == HG_VIOLATED && corner->run->moves.count == 4 * 23);
        CU_ASSERT_STRING_EQUAL(within->method, "explicit search of all 331776 configurations");
    }
}

static void each_limit_gives_unknown_and_says_which(void)
{
    g_autoptr(HgModel) model = test_parse_model(intractable);
    const atomic_bool interrupted = true;
    g_autoptr(HgResult) timed_out =
        decide_property(model, 0, (HgDecideOptions){.timeout = 0.05, .engine = "explore"});
    g_autoptr(HgResult) out_of_memory =
        decide_property(model, 0, (HgDecideOptions){.memory_bytes = 20 << 20, .engine = "explore"});
    g_autoptr(HgResult) stopped = decide_property(model, 0, (HgDecideOptions){.interrupt = &interrupted});
    CU_ASSERT(timed_out->verdict == HG_UNKNOWN && timed_out->stop == HG_STOP_TIME);
    CU_ASSERT(out_of_memory->verdict == HG_UNKNOWN && out_of_memory->stop == HG_STOP_MEMORY);
    CU_ASSERT(stopped->verdict == HG_UNKNOWN && stopped->stop == HG_STOP_INTERRUPT);
}

static void a_second_property_reuses_the_exploration(void)
{
    g_autoptr(HgModel) model = test_parse_model(counters);
    g_autoptr(HgDecider) decider = hg_decider_new(model);
    const HgDecideOptions options = {.engine = "explore", .disabled_reductions = no_reductions};
    g_autoptr(HgResult) first = hg_decide(decider, &model->properties.at[1], &options, NULL);
    g_autoptr(HgResult) second = hg_decide(decider, hg_property_get_in_range(), &options, NULL);
    CU_ASSERT(first->verdict == HG_HOLDS && first->stats.at[0].count == 331776);
    CU_ASSERT(second->verdict == HG_HOLDS && second->stats.at[0].count == 0);
}

static void a_run_is_shortest_even_if_it_needs_a_long_queue(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("message m; channel c; component P { var n: 0..20 = 0; initial s;"
                         "s -> s when n < 20 do n := n + 1; s -> bad when n == 20;"
                         "s -> s do c ! m m m; s -> bad do c ? m m m m m m; }");
    g_autoptr(HgResult) result = test_decide(model, "never P@bad", NULL);
    CU_ASSERT(result->verdict == HG_VIOLATED && result->run->moves.count == 3);
}

/* `random` adds a monitor whose actions read every component's state. */
static void steps_follow_the_states_of_other_components(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("message m; channel c; component A { initial s, t; t -> u do c ? m; }"
                         "component B { initial s; s -> u do c ! m; }");
    CU_ASSERT_EQUAL(test_get_verdict(model, "A@t leadsto A@u assuming random", NULL), HG_VIOLATED);
}

static void a_pattern_counts_a_large_marking_exactly(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("message t; channel p: reliable = t^99999998; component Net { initial s; }");
    CU_ASSERT_EQUAL(test_get_verdict(model, "always matches(\"t.t.(t.t.t)^*\")", "explore"), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "always matches(\"t.(t.t.t)^*\")", "explore"), HG_VIOLATED);
}

static void vacuous_verdicts_are_marked(void)
{
    g_autoptr(HgModel) model = test_parse_model("component P { initial s; s -> s; gone: t -> s; }");
    g_autoptr(HgResult) premise = test_decide(model, "P@t leadsto P.gone", NULL);
    g_autoptr(HgResult) unfair = test_decide(model, "terminates assuming unconditional rules", NULL);
    g_autoptr(HgResult) real =
        test_decide(model, "P@s leadsto moves(P) assuming unconditional components", NULL);
    CU_ASSERT(premise->verdict == HG_HOLDS && premise->vacuity != NULL);
    CU_ASSERT(unfair->verdict == HG_HOLDS && unfair->vacuity != NULL);
    CU_ASSERT(real->verdict == HG_HOLDS && real->vacuity == NULL && real->remark == NULL);
}

static void vacuity_is_classified_with_any_engine(void)
{
    static const struct {
        const char *claim;
        HgVacuityKind expected;
        const char *remark;
    } cases[] = {
        {"forall i in 2..3: C[i]@wait leadsto C[i]@done", HG_VACUITY_PREMISE, NULL},
        {"always forall i in 2..3: (C[i]@wait => eventually C[i]@done)", HG_VACUITY_PREMISE, NULL},
        {"always (C[2]@wait => eventually C[2]@done)", HG_VACUITY_PREMISE, NULL},
        {"always (C[2].finish => nexttime C[2]@done)", HG_VACUITY_PREMISE, NULL},
        {"exists i in 2..3: C[i]@wait leadsto C[i]@done", HG_VACUITY_PREMISE, NULL},
        {"forall i in 1..2: C[i]@wait leadsto C[i]@done", HG_VACUITY_NONE,
         "vacuous in 1 of 2 instances: #2, on C[2]@wait"},
        {"always (C[1]@wait => eventually C[1]@done)", HG_VACUITY_NONE, NULL},
        {"always (C[1]@wait => (C[1]@wait || nexttime C[1]@idle))", HG_VACUITY_NONE, NULL},
        {"C[1]@wait => eventually C[1]@done", HG_VACUITY_INITIAL, NULL},
        {"!(C[1]@done && C[2]@done)", HG_VACUITY_INITIAL, NULL},
        {"eventually C[1]@idle", HG_VACUITY_INITIAL, NULL},
        {"D@left || D@right", HG_VACUITY_INITIAL, NULL},
        {"D@right => eventually D@end", HG_VACUITY_NONE, NULL},
        {"C[1]@idle => eventually C[1]@done", HG_VACUITY_NONE, NULL},
        {"initially !(C[1]@done && C[2]@done)", HG_VACUITY_NONE, NULL},
    };
    g_autoptr(HgModel) model = test_parse_model(
        "component C[i in 1..3] { initial idle; idle -> wait when i == 1; finish: wait -> done; }"
        "component D { initial left, right; right -> end; }");
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_autoptr(HgResult) result = test_decide(model, cases[i / 2].claim, i % 2 == 0 ? NULL : "sweep");
        const bool is_expected = result->verdict == HG_HOLDS &&
                                 result->vacuity_kind == cases[i / 2].expected &&
                                 g_strcmp0(result->remark, cases[i / 2].remark) == 0;
        CU_assertImplementation(is_expected, __LINE__, cases[i / 2].claim, __FILE__, "", CU_FALSE);
    }
    CU_ASSERT_EQUAL(test_get_verdict(model, "initially D@left", NULL), HG_VIOLATED);
}

/* Editing the model makes the cached exploration wrong, as a defect in an engine would. */
static void a_rejected_proof_is_unknown_and_an_internal_error(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("component P { initial s; s -> s; bad -> bad; } property safe: never P@bad;");
    g_autoptr(HgDecider) decider = hg_decider_new(model);
    const HgDecideOptions options = {.engine = "explore"};
    g_autoptr(HgResult) accepted = hg_decide(decider, &model->properties.at[0], &options, NULL);
    CU_ASSERT(accepted->verdict == HG_HOLDS && accepted->proof_checked);
    model->rules.at[0].target = model->rules.at[1].target;
    g_autoptr(HgResult) rejected = hg_decide(decider, &model->properties.at[0], &options, NULL);
    CU_ASSERT(rejected->verdict == HG_UNKNOWN && rejected->internal_error != NULL && rejected->proof == NULL);
}

static void a_proof_that_is_too_costly_to_check_is_not_built(void)
{
    g_autoptr(HgModel) model = test_parse_model(counters);
    g_autoptr(HgDecider) decider = hg_decider_new(model);
    const HgDecideOptions options = {.engine = "explore",
                                     .tuning = (const char *[]){"proof_check_us_per_item=1000000", NULL}};
    /* The second time, the proof would come from the cached exploration. */
    for (int i = 0; i < 2; i++) {
        g_autoptr(HgResult) result = hg_decide(decider, &model->properties.at[1], &options, NULL);
        CU_ASSERT(result->verdict == HG_HOLDS && !result->proof_checked && result->proof == NULL);
    }
}

static void a_fault_in_a_property_is_an_input_error_only_if_it_is_met(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("var x: 0..2 = 2; component P { initial s; s -> s when x > 0 do x := x - 1; }"
                         "property met: always 4 / x > 0; property shielded: always (x > 0 => 4 / x > 0);");
    g_autoptr(HgDecider) decider = hg_decider_new(model);
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL_FATAL(hg_decide(decider, &model->properties.at[0], &(HgDecideOptions){0}, &error));
    CU_ASSERT(strstr(error->message, "after 2 moves: division by zero") != NULL);
    CU_ASSERT_EQUAL(test_get_verdict(model, "shielded", NULL), HG_HOLDS);
}

static void raise_weight(HgJob *job, gpointer weight)
{
    hg_job_set_weight(job, 4 * HG_WEIGHT_HIGH);
    *(double *)weight = hg_job_get_task(job)->task.weight;
}

static void start_subtask(HgJob *job, gpointer weight)
{
    hg_job_set_weight(job, HG_WEIGHT_HIGH);
    hg_job_run_subtask(job, job->model, job->query->property, raise_weight, weight);
}

static void a_subtask_stays_within_the_weight_of_its_parent(void)
{
    g_autoptr(HgModel) model = test_parse_model(counters);
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgPortfolio portfolio = {
        .model = model, .query = hg_query_new(arena, model, model->properties.at), .arena = arena};
    const HgDecideOptions options = {0};
    HgScheduler *scheduler = hg_scheduler_new(&options, "subtask", INT64_MAX);
    double weight = 0;
    hg_portfolio_run_single(&portfolio, scheduler, start_subtask, &weight);
    hg_scheduler_free(scheduler);
    CU_ASSERT_EQUAL(weight, HG_WEIGHT_HIGH);
}

TEST_MAIN(TEST(a_subtask_stays_within_the_weight_of_its_parent),
          TEST(a_pattern_counts_a_large_marking_exactly), TEST(steps_follow_the_states_of_other_components),
          TEST(threads_share_one_store_exactly), TEST(each_limit_gives_unknown_and_says_which),
          TEST(a_second_property_reuses_the_exploration),
          TEST(a_run_is_shortest_even_if_it_needs_a_long_queue), TEST(vacuous_verdicts_are_marked),
          TEST(vacuity_is_classified_with_any_engine),
          TEST(a_rejected_proof_is_unknown_and_an_internal_error),
          TEST(a_proof_that_is_too_costly_to_check_is_not_built),
          TEST(a_fault_in_a_property_is_an_input_error_only_if_it_is_met))
