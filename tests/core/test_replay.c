/* Replay is the last guard against a false `violated`, so each case pairs a run that it must accept
 * with one that it must reject. */
#include "support/models.h"
#include "support/suite.h"
#include "trace/run_json.h"

/* `moves` has a digit for each rule taken, a '(' where the loop starts, and a '-' after a move that loses the
 * head of channel 0. */
static bool is_witness(const char *text, const char *claim, const char *moves, HgEnding ending)
{
    g_autoptr(HgModel) model = test_parse_model(text);
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgRun *run = hg_run_new(arena, model, hg_config_new(arena, model)->values);
    for (const char *move = moves; *move != '\0'; move++) {
        if (*move == '(')
            run->loop = (HgIndex)run->moves.count;
        else if (*move == '-')
            hg_run_drop(run, (HgDrop){0, 0});
        else
            hg_run_add(run, *move - '0', HG_NONE);
    }
    run->ending = ending;
    const char *reason;
    json_t *stored = hg_run_to_json(run);
    run = hg_run_from_json(arena, model, stored, &reason);
    json_decref(stored);
    CU_ASSERT_PTR_NOT_NULL_FATAL(run);
    return hg_replay(arena, hg_query_new(arena, model, hg_property_parse(arena, model, claim, NULL)), run)
               .error == NULL;
}

#define MODEL_TEXT(declarations, rules) "message a, b; " declarations " component P { initial s; " rules " }"

static void test_receive_skips_only_on_lossy_channel(void)
{
    CU_ASSERT(
        is_witness(MODEL_TEXT("channel c = a b;", "s -> t do c ? b;"), "never P@t", "0", HG_END_TARGET));
    CU_ASSERT_FALSE(is_witness(MODEL_TEXT("channel c: reliable = a b;", "s -> t do c ? b;"), "never P@t", "0",
                               HG_END_TARGET));
    CU_ASSERT_FALSE(
        is_witness(MODEL_TEXT("channel c = a b;", "s -> t do c ? b;"), "never P@t", "", HG_END_TARGET));
}

static void test_initial_loss_is_recorded_once(void)
{
    g_autoptr(HgModel) model = test_parse_model(MODEL_TEXT("channel c = a b;", ""));
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    HgRun *run = hg_run_new(arena, model, hg_config_new(arena, model)->values);
    hg_run_keep(run, 0, (HgWord){(HgLetter[]){1}, 1});
    hg_run_keep(run, 0, (HgWord){0});
    const HgConfig *start = hg_walk_new(arena, run)->config;
    CU_ASSERT(start->losses.count == 2 && start->losses.at[0].count == 1 && start->losses.at[1].count == 1);
}

static void test_loop_must_be_fair(void)
{
    const char *model_text = MODEL_TEXT("", "s -> t; t -> s; s -> u;");
    CU_ASSERT(is_witness(model_text, "terminates assuming weak rules", "(01", HG_END_LOOP));
    CU_ASSERT_FALSE(is_witness(model_text, "terminates assuming strong rules", "(01", HG_END_LOOP));
    CU_ASSERT_FALSE(is_witness(model_text, "terminates", "(0", HG_END_LOOP));
}

static void test_loop_must_falsify_property(void)
{
    const char *model_text = MODEL_TEXT("", "s -> t; t -> s; s -> u;");
    CU_ASSERT(is_witness(model_text, "eventually always P@s", "(01", HG_END_LOOP));
    CU_ASSERT_FALSE(is_witness(model_text, "always eventually P@s", "0(10", HG_END_LOOP));
    CU_ASSERT(is_witness(model_text, "P@s until P@u", "(01", HG_END_LOOP));
    CU_ASSERT_FALSE(is_witness(model_text, "P@s until P@u", "2", HG_END_BLOCKED));
}

static void test_bad_prefix_must_decide_property(void)
{
    const char *model_text = MODEL_TEXT("", "s -> t; t -> s; s -> u;");
    CU_ASSERT(is_witness(model_text, "nexttime P@s", "0", HG_END_BAD_PREFIX));
    CU_ASSERT_FALSE(is_witness(model_text, "eventually P@u", "0", HG_END_BAD_PREFIX));
    CU_ASSERT_FALSE(
        is_witness(model_text, "nexttime P@s assuming unconditional components", "0", HG_END_BAD_PREFIX));
}

static void test_reliable_loop_must_be_repeatable(void)
{
    CU_ASSERT(is_witness(MODEL_TEXT("channel c: reliable = a;", "s -> s do c ? a, c ! a a;"), "terminates",
                         "(0", HG_END_LOOP));
    CU_ASSERT_FALSE(is_witness(MODEL_TEXT("channel c: reliable = a;", "s -> s do c ? a, c ! a b;"),
                               "terminates", "(0", HG_END_LOOP));
}

static void test_fairness_is_evaluated_after_growth(void)
{
    const char *model_text = MODEL_TEXT("channel c: reliable;", "s -> s do c ! a; s -> t do c ? a a a;");
    CU_ASSERT(is_witness(model_text, "terminates assuming weak components", "(0", HG_END_LOOP));
    CU_ASSERT_FALSE(is_witness(model_text, "terminates assuming weak rules", "(0", HG_END_LOOP));
}

static void test_pump_must_grow_in_every_iteration(void)
{
    CU_ASSERT(is_witness(MODEL_TEXT("channel c = b;", "s -> s do c ? b, c ! b a b;"), "bounded c", "(0",
                         HG_END_PUMP));
    CU_ASSERT_FALSE(is_witness(MODEL_TEXT("channel c = b;", "s -> s do c ? b, c ! a b;"), "bounded c", "(0",
                               HG_END_PUMP));
}

/* In the second model each receive needs the loss of the other letter, whether before it or after a step. */
static void test_duplicating_pump_must_not_need_losses(void)
{
    CU_ASSERT(is_witness(MODEL_TEXT("channel c: lossy duplicating;", "s -> t do c ! a; t -> s do c ? a;"),
                         "bounded c", "(01", HG_END_PUMP));
    const char *model_text =
        MODEL_TEXT("channel c: lossy duplicating;",
                   "s -> t do c ! a; t -> u do c ? a; u -> v do c ! b; v -> s do c ? b;");
    CU_ASSERT(is_witness(model_text, "terminates", "(01-23-", HG_END_LOOP));
    CU_ASSERT_FALSE(is_witness(model_text, "bounded c", "(01-23-", HG_END_PUMP));
    CU_ASSERT_FALSE(is_witness(model_text, "bounded c", "(0123", HG_END_PUMP));
}

TEST_MAIN(TEST(test_duplicating_pump_must_not_need_losses), TEST(test_initial_loss_is_recorded_once),
          TEST(test_receive_skips_only_on_lossy_channel), TEST(test_loop_must_be_fair),
          TEST(test_loop_must_falsify_property), TEST(test_bad_prefix_must_decide_property),
          TEST(test_reliable_loop_must_be_repeatable), TEST(test_fairness_is_evaluated_after_growth),
          TEST(test_pump_must_grow_in_every_iteration))
