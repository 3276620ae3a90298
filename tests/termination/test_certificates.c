/* The envelope of a certificate, ranking proofs, and what becomes of edited ones. */
#include "checker/certify.h"
#include "runtime/limited_budget.h"
#include "termination/cases.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
    const char *load_example, *claim, *engine;
} Sample;

/* Between them they have runs, every kind of part and of view, and each family of proofs. */
static const Sample samples[] = {
    {"abp", "in_step", "pairs"},
    {"abp", "in_step", "backward"},
    {"go_back_n", "exactly_once", "forward"},
    {"fairness/peterson_signals", "exclusive", "explore"},
    {"work_queue", "stops_strong", "constraints"},
    {"abp", "delivered", "prefix"},
    {"abp", "once_each", "prefix-sre"},
    {"abp", "stops", "insensitivity"},
    {"abp", "acked_almost_surely", "random"},
    {"brp", "reports", "descent"},
    {"brp", "terminates assuming weak components", "insensitivity"},
    {"brp", "bounded up", "bound"},
    {"brp", "bounded up", "pump"},
    {"last_ack", "stops_almost_surely", "random"},
    {"fairness/pump", "stops_strong", "circulation"},
    {"fairness/two_markers", "stops_weak", "sweep"},
    {"fairness/client_server", "served_strong", "sweep"},
    {"fairness/unbounded_choice", "counter_fits", "pump"},
};

static json_t *build_certificate(const HgModel *model, const char *claim, const char *engine)
{
    g_autoptr(HgResult) result = test_decide(model, claim, engine);
    json_t *certificate = hg_certificate_new(model);
    CU_ASSERT(result->verdict != HG_UNKNOWN && hg_certificate_add(certificate, result));
    return certificate;
}

static json_t *get_first_result(const json_t *certificate)
{
    return json_array_get(json_object_get(certificate, "results"), 0);
}

static bool is_accepted(const HgModel *model, const json_t *certificate)
{
    g_autoptr(HgCertification) certification = hg_certify_json(model, certificate, NULL, NULL);
    return certification != NULL && certification->accepted;
}

static void accepts_the_verdict_and_not_its_opposite(void)
{
    for (const Sample *sample = samples; sample < samples + G_N_ELEMENTS(samples); sample++) {
        g_autoptr(HgModel) model = load_example(sample->load_example, NULL);
        json_auto_t *certificate = build_certificate(model, sample->claim, sample->engine);
        CU_ASSERT(is_accepted(model, certificate));
        json_t *verdict = json_object_get(get_first_result(certificate), "verdict");
        json_string_set(verdict, g_str_equal(json_string_value(verdict), "holds") ? "violated" : "holds");
        CU_ASSERT_FALSE(is_accepted(model, certificate));
    }
}

static void a_name_means_the_model_s_own_property(void)
{
    g_autoptr(HgModel) model = load_example("fairness/two_markers", NULL);
    json_auto_t *certificate = build_certificate(model, "stops_weak", NULL);
    g_autoptr(HgCertification) honest = hg_certify_json(model, certificate, NULL, NULL);
    CU_ASSERT(honest->accepted && honest->results.count == 1 && honest->uncovered.count == 2);

    json_object_set_new(get_first_result(certificate), "property", json_string("stops"));
    g_autoptr(HgCertification) renamed = hg_certify_json(model, certificate, NULL, NULL);
    CU_ASSERT_FALSE(renamed->accepted);
    CU_ASSERT_STRING_EQUAL(renamed->results.at[0].claim, "terminates");
    json_object_set_new(get_first_result(certificate), "property", json_string("absent"));
    CU_ASSERT_FALSE(is_accepted(model, certificate));
    json_object_set_new(get_first_result(certificate), "property", json_null());
    CU_ASSERT(is_accepted(model, certificate));
    json_array_clear(json_object_get(certificate, "results"));
    CU_ASSERT_FALSE(is_accepted(model, certificate));
}

static bool is_accepted_for_other_model(const char *name, const char *from, const char *to, const char *claim,
                                        const char *engine)
{
    g_autoptr(HgModel) proved = load_example(name, from);
    g_autoptr(HgModel) broken = load_example(name, to);
    json_auto_t *certificate = build_certificate(proved, claim, engine);
    return is_accepted(broken, certificate);
}

static void a_proof_is_for_the_model_as_given(void)
{
    CU_ASSERT_FALSE(
        is_accepted_for_other_model("fairness/pump", NULL, "GAIN=2", "stops_strong", "circulation"));
    CU_ASSERT_FALSE(
        is_accepted_for_other_model("fairness/two_markers", NULL, "GREEDY=0", "stops_weak", "sweep"));
    CU_ASSERT_FALSE(
        is_accepted_for_other_model("last_ack", "LINGER=1", NULL, "stops_if_delivered", "prefix"));
    CU_ASSERT_FALSE(
        is_accepted_for_other_model("last_ack", "LINGER=1", NULL, "stops_almost_surely", "random"));
    CU_ASSERT_FALSE(
        is_accepted_for_other_model("last_ack", NULL, "LINGER=1", "stops_almost_surely", "random"));
}

static void a_split_needs_both_cases(void)
{
    const char *model = "component P { initial a; a -> a; a -> b; b -> b; b -> a; }";
    CU_ASSERT_EQUAL(decide_text(model,
                                "terminates assuming (eventually always P@a) || (eventually always P@b),"
                                "(always eventually P@a), (always eventually P@b)",
                                "sweep"),
                    HG_HOLDS);
}

static void a_truncated_file_is_unreadable(void)
{
    g_autoptr(HgModel) model = load_example("abp", NULL);
    json_auto_t *certificate = build_certificate(model, "delivered", NULL);
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL),
                    *path = g_build_filename(directory, "abp.json", NULL);
    g_autofree char *text = NULL;
    gsize length = 0;
    CU_ASSERT(hg_certificate_write(certificate, path, NULL) &&
              g_file_get_contents(path, &text, &length, NULL));
    g_autoptr(HgCertification) whole = hg_certify_file(model, path, NULL, NULL);
    CU_ASSERT(whole != NULL && whole->accepted);
    for (off_t kept = (off_t)length - 2; kept >= 0; kept -= 37) {
        g_autoptr(GError) error = NULL;
        CU_ASSERT_EQUAL(truncate(path, kept), 0);
        CU_ASSERT(hg_certify_file(model, path, NULL, &error) == NULL && error != NULL);
    }
    g_remove(path);
    g_rmdir(directory);
    json_object_set_new(certificate, "version", json_integer(HG_CERTIFICATE_VERSION + 1));
    CU_ASSERT_PTR_NULL(hg_certify_json(model, certificate, NULL, NULL));
}

static json_t *mutate_table(GRand *random, const json_t *table)
{
    gsize length;
    g_autofree guchar *bytes = g_base64_decode(json_string_value(table), &length);
    const gint32 position = length > 0 ? g_rand_int_range(random, 0, (gint32)length) : 0;
    if (length > 0 && g_rand_int_range(random, 0, 4) > 0)
        bytes[position] = g_rand_boolean(random) ? bytes[position] ^ 1 : (guchar)g_rand_int(random);
    else
        length = (gsize)position;
    g_autofree char *text = g_base64_encode(bytes, length);
    return json_string(text);
}

/* A copy of `json` with one of its leaves changed. */
static json_t *mutate_json(GRand *random, json_t *json)
{
    const size_t size = json_array_size(json) + json_object_size(json);
    if (size == 0 || g_rand_int_range(random, 0, 20) == 0)
        return json_is_string(json) ? mutate_table(random, json)
                                    : json_integer(g_rand_int_range(random, -1, 9));
    json_t *copy = json_copy(json);
    size_t chosen = (size_t)g_rand_int_range(random, 0, (gint32)size);
    if (json_is_array(json))
        json_array_set_new(copy, chosen, mutate_json(random, json_array_get(json, chosen)));
    const char *key;
    json_t *value;
    json_object_foreach(json, key, value) if (chosen-- == 0)
        json_object_set_new(copy, key, mutate_json(random, value));
    return copy;
}

static void mutated_certificates_do_not_crash(void)
{
    enum { EDITS = 300 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (const Sample *sample = samples; sample < samples + G_N_ELEMENTS(samples); sample++) {
        g_autoptr(HgModel) model = load_example(sample->load_example, NULL);
        json_auto_t *certificate = build_certificate(model, sample->claim, sample->engine);
        json_t *result = get_first_result(certificate);
        const char *key = json_object_get(result, "run") != NULL ? "run" : "proof";
        json_auto_t *evidence = json_incref(json_object_get(result, key));
        int rejected = 0;
        for (int i = 0; i < EDITS; i++) {
            json_object_set_new(result, key, mutate_json(random, evidence));
            rejected += !is_accepted(model, certificate);
        }
        CU_ASSERT(rejected > EDITS / 2);
    }
}

static void nesting_has_a_limit(void)
{
    g_autoptr(HgModel) model = load_example("brp", NULL);
    json_auto_t *certificate = build_certificate(model, "stops", "descent");
    json_t *result = get_first_result(certificate);
    for (int depth = 0; depth < 1000; depth++) {
        json_object_set_new(
            result, "proof",
            json_pack("{s:s, s:O}", "kind", "unassumed", "proof", json_object_get(result, "proof")));
        if (depth == 0)
            CU_ASSERT(is_accepted(model, certificate));
    }
    CU_ASSERT_FALSE(is_accepted(model, certificate));
}

static void an_interrupted_check_is_no_rejection(void)
{
    g_autoptr(HgModel) model = load_example("fairness/two_markers", NULL);
    json_auto_t *certificate = build_certificate(model, "stops_weak", NULL);
    const atomic_bool interrupt = true;
    g_autoptr(GError) error = NULL;
    const HgDecideOptions options = {.interrupt = &interrupt};
    HgLimitedBudget limits = hg_limited_budget_new(&options, INT64_MAX);
    CU_ASSERT_PTR_NULL(hg_certify_json(model, certificate, &limits.budget, &error));
    CU_ASSERT_TRUE(g_error_matches(error, HG_ERROR, HG_ERROR_INTERRUPT));
}

TEST_MAIN(TEST(an_interrupted_check_is_no_rejection), TEST(accepts_the_verdict_and_not_its_opposite),
          TEST(a_name_means_the_model_s_own_property), TEST(a_proof_is_for_the_model_as_given),
          TEST(a_split_needs_both_cases), TEST(a_truncated_file_is_unreadable),
          TEST(mutated_certificates_do_not_crash), TEST(nesting_has_a_limit))
