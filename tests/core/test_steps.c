/* The step semantics of src/model: subwords, handshakes, wide variables, and the work that they charge. */
#include "model/contents.h"
#include "shell/handshakes.h"
#include "support/models.h"
#include "support/suite.h"
#include "util/intern.h"

static bool add_distinct_word(gpointer table, HgWord word)
{
    const HgIndex count = hg_intern_get_count(table);
    CU_ASSERT_EQUAL(hg_intern(table, word.at, word.count * sizeof *word.at), count);
    return true;
}

static void test_subwords_match_all_subsets_of_positions(void)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 200; trial++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        HgLetter letters[8], subword[8];
        const uint32_t length = g_rand_int_range(rng, 1, 9), min_length = g_rand_int_range(rng, 1, 5),
                       max_length = min_length + g_rand_int_range(rng, 0, 3);
        for (uint32_t i = 0; i < length; i++)
            letters[i] = g_rand_int_range(rng, 0, 3);
        HgIntern *visited = hg_intern_new(arena, 0), *expected = hg_intern_new(arena, 0);
        hg_visit_subwords(arena, (HgWord){letters, length}, min_length, max_length, add_distinct_word,
                          visited);
        for (uint32_t subset = 0; subset < 1U << length; subset++) {
            uint32_t count = 0;
            for (uint32_t i = 0; i < length; i++)
                if (subset >> i & 1)
                    subword[count++] = letters[i];
            if (count < min_length || count > max_length)
                continue;
            hg_intern(expected, subword, count * sizeof *subword);
            CU_ASSERT_NOT_EQUAL(hg_intern_find(visited, subword, count * sizeof *subword), HG_NONE);
        }
        CU_ASSERT_EQUAL(hg_intern_get_count(visited), hg_intern_get_count(expected));
    }
}

static void test_subwords_of_repeated_letter_charge_linear_work(void)
{
    enum { LENGTH = 1 << 18 };
    HgBudget budget = {0};
    g_autoptr(HgArena) arena = hg_arena_new(&budget);
    HgIntern *visited = hg_intern_new(arena, 0);
    hg_visit_subwords(arena, (HgWord){HG_NEW(arena, HgLetter, LENGTH), LENGTH}, LENGTH / 2, LENGTH / 2,
                      add_distinct_word, visited);
    CU_ASSERT_EQUAL(hg_intern_get_count(visited), 1);
    CU_ASSERT(budget.charged_work > LENGTH / 32 && budget.charged_work < LENGTH);
}

static void test_step_with_long_word_charges_its_length(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "message a, b; channel c: lossy unordered; component P { initial s; s -> s do c ! b a^1000000; }");
    HgBudget budget = {0};
    g_autoptr(HgArena) arena = hg_arena_new(&budget);
    const HgStep *step =
        hg_interpret(hg_interpreter_new(arena, model), &(HgEval){.values = (HgValue[]){0}}, 0, HG_NONE);
    CU_ASSERT_EQUAL(step->transfers.at[0].sends.at[1000000], 1);
    CU_ASSERT(budget.charged_work > 1000000 / 16);
}

static void test_requested_poll_happens_at_next_charge(void)
{
    HgBudget budget = {.fuel = 100};
    hg_budget_charge(&budget, 1);
    CU_ASSERT_EQUAL(budget.fuel, 99);
    budget.must_poll = true;
    hg_budget_charge(&budget, 0);
    CU_ASSERT(budget.fuel > 100 && !budget.must_poll);
}

static void test_handshake_index_agrees_with_stepper(void)
{
    g_autoptr(HgModel) model = test_parse_model("message m(0..2); channel c[0..1]: sync;"
                                                "component P[i in 0..5] { initial s; s -> t do c[i % 2] ! "
                                                "m(i % 3); s -> u do c[i / 3] ? m(let k) when k != i; }");
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgControl *control = HG_NEW(arena, HgControl, model->control_words);
    const HgHandshakes *handshakes =
        hg_handshakes_new(arena, hg_stepper_list_offers(hg_stepper_new(arena, model), control));
    const HgSteps steps = hg_stepper_list_steps(hg_stepper_new(arena, model), control);
    size_t count = 0;
    for (uint64_t i = 0; i < hg_handshakes_get_count(handshakes); i++) {
        const HgRulePair pair = hg_handshakes_get_pair(handshakes, i);
        if (model->rules.at[pair.rule].component == model->rules.at[pair.partner].component)
            continue;
        CU_ASSERT_FATAL(count < steps.count);
        CU_ASSERT(steps.at[count]->rule == pair.rule && steps.at[count]->partner == pair.partner);
        count++;
    }
    CU_ASSERT(count == steps.count && count > 6);
}

static void test_wide_variable_is_evaluated_in_bounded_memory(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("component P { var x: 0..2000000000 = 0; initial s; s -> s do x := x + 1000; }");
    HgBudget budget = {0};
    g_autoptr(HgArena) arena = hg_arena_new(&budget);
    HgStepper *stepper = hg_stepper_new(arena, model);
    HgControl control = 0;
    int64_t halfway_bytes = 0;
    for (int i = 0; i < 40000; i++) {
        hg_step_patch(hg_stepper_list_transient_steps(stepper, &control, NULL).at[0], &control);
        halfway_bytes = i == 20000 ? budget.bytes : halfway_bytes;
    }
    CU_ASSERT_EQUAL(hg_control_get(&model->slots.at[1], &control), 40000000);
    CU_ASSERT_EQUAL(budget.bytes, halfway_bytes);
    CU_ASSERT_NOT_EQUAL(hg_stepper_list_steps(stepper, &control).at[0]->id, HG_NONE);
}

/* Appends the rule of each step and fault of `steps` that is possible. */
static void list_possible_rules(HgArena *arena, const HgModel *model, HgSteps steps, const HgWord *contents,
                                HgIndices *rules)
{
    HG_EACH (step, steps)
        if (hg_step_is_possible(model, *step, contents))
            HG_PUSH(arena, *rules, (*step)->rule);
}

static void test_receive_index_omits_only_impossible_steps(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "message m(0..39); channel a: reliable; channel b: lossy; channel c: lossy unordered;"
        "component P { var x: 0..31 = 0; initial s; s -> s do a ? m(let k), x := k; s -> s do b ! m(x);"
        "  s -> s do b ? m(let k) when 40 / (k - x) > 1, a ! m(k); s -> s do c ? m(let k) m(3);"
        "  s -> s when 1 / x > 0 do a ? m(7); }");
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    HgStepper *indexed = hg_stepper_new(arena, model), *plain = hg_stepper_new(arena, model);
    size_t possible_count = 0;
    for (int trial = 0; trial < 500; trial++) {
        HgControl control = 0;
        hg_control_pack(model, (HgValue[]){0, g_rand_int_range(rng, 0, 3)}, &control);
        HgLetter letters[3][3];
        HgWord contents[3];
        for (size_t channel = 0; channel < 3; channel++) {
            for (int i = 0; i < 3; i++)
                letters[channel][i] = channel == 2 ? (HgLetter)(3 * i + trial % 4) : g_rand_int(rng) % 40;
            contents[channel] = (HgWord){letters[channel], g_rand_int(rng) % 4};
        }
        HgIndices expected = {0}, actual = {0};
        const HgSteps candidates = hg_stepper_list_transient_steps(indexed, &control, contents);
        CU_ASSERT(candidates.count < 12);
        list_possible_rules(arena, model, candidates, contents, &actual);
        list_possible_rules(arena, model, hg_stepper_list_steps(plain, &control), contents, &expected);
        CU_ASSERT_FATAL(expected.count > 0 && actual.count == expected.count);
        CU_ASSERT_EQUAL(memcmp(actual.at, expected.at, expected.count * sizeof *expected.at), 0);
        possible_count += expected.count;
    }
    CU_ASSERT(possible_count > 1000);
}

TEST_MAIN(TEST(test_subwords_match_all_subsets_of_positions),
          TEST(test_subwords_of_repeated_letter_charge_linear_work),
          TEST(test_step_with_long_word_charges_its_length), TEST(test_requested_poll_happens_at_next_charge),
          TEST(test_handshake_index_agrees_with_stepper),
          TEST(test_receive_index_omits_only_impossible_steps),
          TEST(test_wide_variable_is_evaluated_in_bounded_memory))
