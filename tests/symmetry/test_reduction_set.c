/* An engine gets exactly the reductions that preserve what it requires. */
#include "engines/search_reduction.h"
#include "support/models.h"
#include "support/suite.h"

enum { PARTIAL_ORDER = 1 << HG_REDUCTION_PARTIAL_ORDER, SYMMETRY = 1 << HG_REDUCTION_SYMMETRY };

static const char MODEL[] = "component Worker[i in 1..3] {\n"
                            "  initial idle;\n"
                            "  idle -> busy;\n"
                            "  busy -> idle;\n"
                            "}\n"
                            "property some_idle: always exists i in 1..3: Worker[i]@idle;\n";

static uint32_t select_reductions(HgJob *job, HgGuarantees required)
{
    HgReductionSet set = hg_reduction_set_new(job, required, NULL);
    hg_reduction_set_update(&set, SIZE_MAX);
    return set.active;
}

static void check_selection(HgJob *job)
{
    CU_ASSERT_EQUAL(select_reductions(job, HG_PRESERVES_REACHABILITY), PARTIAL_ORDER | SYMMETRY);
    CU_ASSERT_EQUAL(select_reductions(job, HG_PRESERVES_PROGRESS), SYMMETRY);
    CU_ASSERT_EQUAL(select_reductions(job, HG_PRESERVES_IDENTITIES), PARTIAL_ORDER);
    CU_ASSERT_EQUAL(select_reductions(job, HG_PRESERVES_PROGRESS | HG_PRESERVES_IDENTITIES), 0);
}

static void check_deferral(HgJob *job)
{
    const size_t threshold = HG_TUNED(job->budget, symmetry_min_states);
    HgReductionSet set = hg_reduction_set_new(job, HG_PRESERVES_REACHABILITY, NULL);
    CU_ASSERT_FALSE(hg_reduction_set_update(&set, threshold - 1));
    CU_ASSERT_EQUAL(set.active, PARTIAL_ORDER);
    CU_ASSERT(hg_reduction_set_update(&set, threshold));
    CU_ASSERT_STRING_EQUAL(hg_reduction_set_qualify_method(&set, "search"), "search, up to symmetry");
    hg_reduction_set_require(&set, HG_PRESERVES_IDENTITIES);
    CU_ASSERT_FALSE(hg_reduction_set_update(&set, SIZE_MAX));
    CU_ASSERT_EQUAL(set.active, PARTIAL_ORDER);
    CU_ASSERT_STRING_EQUAL(hg_reduction_set_qualify_method(&set, "search"), "search");
}

typedef struct {
    void (*check)(HgJob *job);
    bool has_finished;
} Check;

static void run_check(HgJob *job, gpointer data)
{
    Check *check = data;
    job->query = hg_query_new(job->arena, job->model, &job->model->properties.at[0]);
    check->check(job);
    job->query = NULL;
    check->has_finished = true;
}

static void run_on_model(Check check)
{
    g_autoptr(HgModel) model = test_parse_model(MODEL);
    g_autoptr(HgDecider) decider = hg_decider_new(model);
    hg_decider_run(decider, &(HgDecideOptions){.timeout = 60}, run_check, &check);
    CU_ASSERT(check.has_finished);
}

static void selects_by_guarantees(void)
{
    run_on_model((Check){.check = check_selection});
}

static void defers_and_removes_symmetry(void)
{
    run_on_model((Check){.check = check_deferral});
}

TEST_MAIN(TEST(selects_by_guarantees), TEST(defers_and_removes_symmetry))
