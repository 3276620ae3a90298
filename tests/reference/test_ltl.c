/* Sizes of automata, and the reader of Spot's syntax. The differential test checks their languages. */
#include "output/writers/hoa.h"
#include "output/writers/spot_syntax.h"
#include "property/ltl/automaton.h"
#include "support/suite.h"

typedef struct {
    const char *text;
    const HgAutomaton *automaton;
} Translation;

static void translate_formula(HgParseContext *context, gpointer data)
{
    Translation *translation = data;
    const HgSource *source =
        hg_source_load(context->arena, "test", translation->text, strlen(translation->text), NULL, NULL);
    translation->automaton = hg_automaton_new(context->arena, hg_spot_read(context, source).formula);
}

static const HgAutomaton *build_automaton(HgArena *arena, const char *text)
{
    Translation translation = {.text = text};
    HgArena *owner = hg_parse_run(translate_formula, &translation, NULL);
    g_assert_nonnull(owner);
    hg_arena_own(arena, owner, (GDestroyNotify)hg_arena_free);
    return translation.automaton;
}

/* The negated conjunction of `template` for 100 processes, with each # as the process's number. */
static const HgAutomaton *build_negated_conjunction(HgArena *arena, const char *template)
{
    GString *text = hg_arena_new_string(arena);
    g_string_append(text, "!(true");
    for (int i = 0; i < 100; i++) {
        g_string_append_printf(text, " & (%s)", template);
        g_string_replace(text, "#", hg_arena_printf(arena, "%d", i), 0);
    }
    return build_automaton(arena, g_string_append_c(text, ')')->str);
}

static void limits_cost_no_state(void)
{
    /* From Duret-Lutz's talk on fairness, where its Büchi automaton has over a thousand states. */
    static const char eight_hypotheses[] =
        "!(((GFp0 -> GFp1) & (GFp2 -> GFp0) & (GFp3 -> GFp2) & (GFp4 -> GFp2) & (GFp5 -> GFp3) &"
        "(GFp6 -> GF(p5 | p4)) & (GFp7 -> GFp6) & (GFp1 -> GFp7)) -> GFp8)";
    static const char *const formulas[] = {"!GFp",       "GFa & FGb | GFc", "G(Fa & XFb)",
                                           "GF(a & Gb)", "FG(a | Fb)",      "GF(a U b)",
                                           "a U X GFb",  "GF(a R b)",       eight_hypotheses};
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        const HgAutomaton *automaton = build_automaton(arena, formulas[i]);
        CU_ASSERT_EQUAL(automaton->states.count, 1);
        CU_ASSERT_EQUAL(automaton->states.at[0].edges.count, 1);
        CU_ASSERT_EQUAL(automaton->edge_mark_count, 0);
    }
}

static void many_processes_stay_linear(void)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgAutomaton *responses = build_negated_conjunction(arena, "G(r# -> Fa#)");
    CU_ASSERT_EQUAL(responses->states.count, 101);
    CU_ASSERT_EQUAL(hg_automaton_count_marks(responses), 1);
    CU_ASSERT_EQUAL(build_negated_conjunction(arena, "GFr# -> GFa#")->states.count, 1);
    CU_ASSERT_EQUAL(build_negated_conjunction(arena, "G!r#")->states.count, 2);
    CU_ASSERT_EQUAL(build_negated_conjunction(arena, "G(r# -> Ga#)")->states.count, 102);
    CU_ASSERT_EQUAL(build_negated_conjunction(arena, "G(r# -> GFa#)")->states.count, 101);
}

static void phases_in_a_row_cost_a_state_each(void)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    GString *formula = g_string_append(hg_arena_new_string(arena), "!(");
    for (int phase = 0; phase < 50; phase++)
        g_string_append_printf(formula, "p%d U ", phase);
    const HgAutomaton *automaton = build_automaton(arena, g_string_append(formula, "done)")->str);
    CU_ASSERT_EQUAL(automaton->states.count, 51);
    CU_ASSERT_EQUAL(automaton->states.at[0].edges.count, 51);
}

static void rewriting_ends(void)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    CU_ASSERT(build_automaton(arena, "G(F(a & Xb) & F(c & Xd))")->states.count <= 4);
    CU_ASSERT(build_automaton(arena, "F!F(X!c | ((Fa M b) W G(Gc xor Xa)))")->states.count > 0);
}

static void equal_subformulas_are_one_atom(void)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    CU_ASSERT_EQUAL(build_automaton(arena, "(a | b) U X!(a | b)")->atoms.count, 1);
    CU_ASSERT_EQUAL(build_automaton(arena, "G(a | b) & F!(a | b)")->states.at[0].edges.count, 0);
}

static void a_settled_formula_is_universal(void)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgAutomaton *automaton = build_automaton(arena, "a U b");
    CU_ASSERT_EQUAL_FATAL(automaton->states.count, 2);
    CU_ASSERT(!automaton->states.at[0].universal && automaton->states.at[1].universal);
    CU_ASSERT(automaton->states.at[0].stutter_condition->op == HG_OP_SLOT &&
              automaton->states.at[0].stutter_condition->slot == 1);
    CU_ASSERT_FALSE(build_automaton(arena, "GFa")->states.at[0].universal);
}

static void hoa_is_written(void)
{
    g_autoptr(GString) out = g_string_new(NULL);
    CU_ASSERT(hg_ltl_to_hoa("FG\"a \\\"b\" & GFc", NULL, out, NULL));
    CU_ASSERT_PTR_NOT_NULL(
        strstr(out->str, "States: 1\nStart: 0\nAP: 2 \"a \\\"b\" \"c\"\nAcceptance: 2 Fin(0) & Inf(1)\n"));
    CU_ASSERT_PTR_NOT_NULL(strstr(out->str, "[!0] 0 {0}\n[!0 & 1] 0 {0 1}\n[0] 0\n[0 & 1] 0 {1}\n--END--\n"));
}

static void an_interrupt_ends_a_translation(void)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    const atomic_bool interrupt = true;
    CU_ASSERT_FALSE(hg_ltl_to_hoa("G(a -> XXXXXXXXXXXXb)", &interrupt, out, &error));
    CU_ASSERT(g_error_matches(error, HG_ERROR, HG_ERROR_INTERRUPT));
}

static void assert_read_as(const char *formula, const char *bracketed)
{
    g_autoptr(GString) actual = g_string_new(NULL), expected = g_string_new(NULL);
    CU_ASSERT_FATAL(hg_ltl_to_hoa(formula, NULL, actual, NULL) &&
                    hg_ltl_to_hoa(bracketed, NULL, expected, NULL));
    CU_ASSERT_STRING_EQUAL(strstr(actual->str, "States:"), strstr(expected->str, "States:"));
}

static void operators_bind_as_in_spot(void)
{
    assert_read_as("a -> b <-> c | d", "a -> (b <-> (c | d))");
    assert_read_as("a xor b | c xor d", "(a xor b) | (c xor d)");
    assert_read_as("a & b xor c & d", "(a & b) xor (c & d)");
    assert_read_as("a & !b U c W d", "a & ((!b) U (c W d))");
}

static void assert_refused(const char *formula, const char *message)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    CU_ASSERT_FALSE_FATAL(hg_ltl_to_hoa(formula, NULL, out, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error->message, message));
    CU_ASSERT_EQUAL(out->len, 0);
}

static void bad_formulas_are_located(void)
{
    assert_refused("", "formula:1:1: error: expected a proposition");
    assert_refused("G(a U", "formula:1:6: error: expected a proposition");
    assert_refused("(a b)", "formula:1:4: error: expected an operator or ')'");
    assert_refused("\"a", "not closed");
    g_autofree char *deep = g_strnfill(100000, '(');
    assert_refused(deep, "nested too deeply");
}

TEST_MAIN(TEST(limits_cost_no_state), TEST(phases_in_a_row_cost_a_state_each),
          TEST(many_processes_stay_linear), TEST(equal_subformulas_are_one_atom),
          TEST(a_settled_formula_is_universal), TEST(rewriting_ends), TEST(hoa_is_written),
          TEST(an_interrupt_ends_a_translation), TEST(operators_bind_as_in_spot),
          TEST(bad_formulas_are_located))
