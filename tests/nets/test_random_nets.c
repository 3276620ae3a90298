/* Each engine alone against the definitions. HIGMAN_NETS and HIGMAN_SEED ask for more nets, or others. */
#include "nets/small_net.h"
#include "output/certificate.h"
#include "support/suite.h"

#include <stdio.h>

enum { STOPS, SAFE };

static guint64 get_environment_number(const char *name, guint64 default_value)
{
    return g_getenv(name) != NULL ? g_ascii_strtoull(g_getenv(name), NULL, 10) : default_value;
}

static HgVerdict get_reference_verdict(const SmallNet *net, int property)
{
    HgVerdict verdicts[2];
    small_net_compute_verdicts(net, &verdicts[STOPS], &verdicts[SAFE]);
    return verdicts[property];
}

static void assert_on_net(bool condition, const HgModel *model, const SmallNet *net, const char *message)
{
    CU_ASSERT(condition);
    if (!condition)
        printf("\n%s, with bound %u%s:\n%s", message, net->options.bound, net->options.lossy ? ", lossy" : "",
               model->source->text);
}

/* Returns how many mutants break the property, all of which must refuse its proof. */
static unsigned check_proof_on_mutants(const HgResult *result, const SmallNet *net, int property,
                                       GRand *random)
{
    unsigned broken = 0;
    for (int i = 0; i < 6; i++) {
        SmallNet mutant = *net;
        small_net_mutate(&mutant, random);
        if (get_reference_verdict(&mutant, property) != HG_VIOLATED)
            continue;
        g_autoptr(HgModel) model = small_net_build_model(&mutant);
        g_autofree char *rejection =
            hg_result_certify_against(result, model, &model->properties.at[property]);
        assert_on_net(rejection != NULL, model, &mutant, "a false proof was accepted");
        broken++;
    }
    return broken;
}

/* The engine must prove and refute at least these percentages of what the reference does. */
static void compare_engine(const char *engine, const char *tuning, int property, guint64 nets,
                           unsigned proves, unsigned refutes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)get_environment_number("HIGMAN_SEED", 1));
    unsigned known[3] = {0}, settled[3] = {0}, mutants = 0;
    for (guint64 i = get_environment_number("HIGMAN_NETS", nets); i > 0; i--) {
        const SmallNet net = small_net_generate(random);
        const HgVerdict truth = get_reference_verdict(&net, property);
        /* A search for a run that does not exist never ends. */
        const double timeout = truth == HG_VIOLATED ? 60 : 0.3;
        if (proves == 0 && truth != HG_VIOLATED)
            continue;
        g_autoptr(HgModel) model = small_net_build_model(&net);
        g_autoptr(HgDecider) decider = hg_decider_new(model);
        g_autoptr(HgResult) result = hg_decide(decider, &model->properties.at[property],
                                               &(HgDecideOptions){.timeout = timeout,
                                                                  .proof_requested = true,
                                                                  .engine = engine,
                                                                  .tuning = (const char *[]){tuning, NULL}},
                                               NULL);
        assert_on_net(!(result->internal_error != NULL), model, &net, "a run does not replay");
        known[truth] += result->stop != HG_STOP_TIME || truth == HG_VIOLATED;
        if (result->verdict == HG_UNKNOWN)
            continue;
        settled[truth]++;
        assert_on_net(truth == HG_UNKNOWN || truth == result->verdict, model, &net, "the verdict is wrong");
        if (result->verdict == HG_HOLDS && result->proof == NULL)
            continue; /* the time ran out in between */
        g_autofree char *rejection = hg_result_certify(result);
        assert_on_net(rejection == NULL, model, &net, rejection);
        mutants += result->verdict == HG_HOLDS ? check_proof_on_mutants(result, &net, property, random) : 0;
    }
    printf("proved %u of %u, refuted %u of %u, %u mutants ", settled[HG_HOLDS], known[HG_HOLDS],
           settled[HG_VIOLATED], known[HG_VIOLATED], mutants);
    CU_ASSERT(100 * settled[HG_HOLDS] >= proves * known[HG_HOLDS]);
    CU_ASSERT(100 * settled[HG_VIOLATED] >= refutes * known[HG_VIOLATED]);
    CU_ASSERT(proves == 0 || mutants > 0);
}

static void first_phase_of_walk_agrees(void)
{
    compare_engine("walk", "walk_batch_count=0", STOPS, 1500, 80, 60);
}

static void walk_agrees(void)
{
    compare_engine("walk", NULL, STOPS, 500, 0, 60);
}

static void constraints_agree(void)
{
    compare_engine("constraints", NULL, STOPS, 400, 85, 75);
}

static void state_machines_agree(void)
{
    compare_engine("state-machines", NULL, STOPS, 1500, 15, 0);
}

static void backward_search_agrees(void)
{
    compare_engine("cover", NULL, SAFE, 1000, 90, 75);
}

static void marking_equation_agrees(void)
{
    compare_engine("cover", "cover_work_without_solver=0", SAFE, 150, 90, 75);
}

TEST_MAIN(TEST(first_phase_of_walk_agrees), TEST(walk_agrees), TEST(constraints_agree),
          TEST(state_machines_agree), TEST(backward_search_agrees), TEST(marking_equation_agrees))
