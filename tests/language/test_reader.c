/* What accepted text means: the values of expressions, and the tables that declarations become. */
#include "model/control.h"
#include "model/names.h"
#include "output/state_expr.h"
#include "property/fault_condition.h"
#include "support/models.h"
#include "support/suite.h"

static const char BASE[] =
    "const N = 3; type Id = 0..N-1; type Colour = {red, green, blue};\n"
    "message m(Id, bool), stop; channel c[Id], d = stop stop;\n"
    "var x: -9..9 = -7; var turn: Id = 2; var grid[Id][Colour]: Id = 1;\n"
    "def twice(k: -99..99) = 2 * k;\n"
    "component Node[i in Id] { var own: 0..i = i; initial a; go: a -> b do c[i] ! stop; }\n";

/* In the initial configuration of BASE. */
static void assert_value(const char *text, const char *expected)
{
    g_autoptr(HgModel) model = test_parse_model(BASE);
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    g_autoptr(GError) error = NULL;
    HgType type;
    const HgExpr *expr = hg_state_expr_parse(arena, model, text, &type, &error);
    g_assert_no_error(error);
    HgValue *values = HG_NEW(arena, HgValue, model->slots.count);
    hg_initial_get_first(model, values);
    HgEval eval = {.values = values};
    const int64_t value = hg_eval(&eval, expr);
    GString *actual = hg_arena_new_string(arena);
    if (eval.fault.kind != HG_FAULT_NONE)
        hg_format_fault(actual, &eval.fault);
    else
        hg_format_value(actual, &type, (HgValue)value);
    g_assert_cmpstr(actual->str, ==, expected);
}

static void test_operators_bind_as_documented(void)
{
    assert_value("1 + 2 * 3 - 4 - 5", "-2");
    assert_value("-2 * -3 % 4", "2");
    assert_value("x / 2", "-4");
    assert_value("x % 3", "2");
    assert_value("7 % -3", "-2");
    assert_value("!1 == 2", "true");
    assert_value("true || false && false", "true");
    assert_value("false => false => false", "true");
    assert_value("!false && false", "false");
    assert_value("if x < 0 then 1 else 2 + 10", "1");
    assert_value("x >= -7 && x <= -7 && !(x > -7)", "true");
    assert_value("if x > 0 then red else blue", "blue");
}

static void test_quantifiers_and_definitions_expand(void)
{
    assert_value("forall i in Id, j in i+1..N-1: i < j", "true");
    assert_value("exists i in 1..0: true", "false");
    assert_value("forall i in 1..0: false", "true");
    assert_value("exists k in Colour: k == green && grid[turn, k] == 1", "true");
    assert_value("twice(twice(x) + 1)", "-26");
    assert_value("twice(100)", "100 is outside -99..99");
}

static void test_faults_count_only_where_reached(void)
{
    assert_value("x > 0 && grid[x][red] == 0", "false");
    assert_value("grid[x][red]", "index -7 is outside 0..2");
    assert_value("grid[0 - turn + 5][red]", "index 3 is outside 0..2");
    assert_value("x < 0 || Node[7]@a", "true");
    assert_value("Node[7]@a", "index 7 is outside 0..2");
    assert_value("Node[7].own", "index 7 is outside 0..2");
    assert_value("1 / (x + 7)", "division by zero");
}

static void test_computed_indices_choose_a_member(void)
{
    assert_value("Node[turn].own", "2");
    assert_value("Node[turn - 1].own + Node[Node[turn].own - 2].own", "1");
    assert_value("Node[turn]@a && !Node[turn]@b", "true");
}

static void test_few_words_are_reserved(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "const R = 1; const W = 2; const X = 3; type state = {idle, busy};\n"
        "message next, open, always, when, 2pc; channel send, order, for; var state: state = idle;\n"
        "var sent, assert, größe, \"a \\\"b\\\"\": bool = false;\n"
        "component weak { var done: bool = false; initial initial; final final;\n"
        "  var: initial -> final when !sent do send ! next open always 2pc, assert := true, for ! when;\n"
        "  final -> 0; 7: 0 -> when when größe do for ? when; done -> done; when -> done; }\n"
        "property property: weak.var leadsto sent(send) && sent assuming weak weak.7;\n");
    CU_ASSERT_EQUAL(model->rules.count, 5);
    CU_ASSERT_EQUAL(model->rules.at[0].actions.at[0].word.count, 4);
    CU_ASSERT_STRING_EQUAL(model->slots.at[4].name, "a \"b\"");
    CU_ASSERT_STRING_EQUAL(model->properties.at[0].assumptions.at[0].label, "7");
}

static void test_a_value_may_share_its_name_with_a_claim(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("var bounded, terminates: bool = false; var reachable: 0..1 = 0; channel c;\n"
                         "component C { initial s; s -> t do reachable := 1; }");
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable == 1", NULL), HG_VIOLATED);
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable -reachable < 0", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "bounded || terminates", NULL), HG_VIOLATED);
    CU_ASSERT_EQUAL(test_get_verdict(model, "terminates leadsto bounded", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "bounded c", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "terminates", NULL), HG_HOLDS);
}

static void test_a_response_is_the_same_when_expanded(void)
{
    g_autoptr(HgModel) model = test_parse_model("component C { initial a; a -> a; a -> b; b -> c; }");
    CU_ASSERT_EQUAL(test_get_verdict(model, "always (C@a => eventually C@c)", NULL), HG_VIOLATED);
    CU_ASSERT_EQUAL(test_get_verdict(model, "always (C@a => eventually C@c) assuming random", NULL),
                    HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "always (C@b => eventually C@a) assuming random", NULL),
                    HG_VIOLATED);
}

static void test_arrays_name_their_members(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("type T = {l, r}; channel link[1..2][bool];\n"
                         "component C[i in T][j in 4..5] { var v[0..j-4]: bool = j == 5; initial s; }");
    CU_ASSERT_STRING_EQUAL(model->channels.at[2].name, "link[2][false]");
    CU_ASSERT_EQUAL(model->slots.count, 10);
    CU_ASSERT_STRING_EQUAL(model->slots.at[9].name, "C[r][5].v[1]");
    CU_ASSERT_EQUAL(model->slots.at[9].initial, 1);
}

static void test_only_for_makes_tasks(void)
{
    g_autoptr(HgModel) model = test_parse_model("message m(0..2, bool); channel c;\n"
                                                "component C { initial a;\n"
                                                "  a, b -> b do c ? m(let s, _) when s > 0;\n"
                                                "  a -> a for k in 0..2 when k > 0 do c ! m(k, true); }");
    CU_ASSERT_EQUAL_FATAL(model->rules.count, 2 * 2 * 2 + 3);
    for (size_t i = 0; i < model->rules.count; i++)
        CU_ASSERT_EQUAL(model->rules.at[i].instance, i < 8 ? 0 : i);
    CU_ASSERT_TRUE(hg_expr_is_const(model->rules.at[8].guard, false));
}

static void test_actions_branch_and_loop(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "message m(0..3); channel c[0..2]: reliable(2);\n"
        "component C { var x: 0..3 = 0; ghost var sum: 0..99 = 0; initial a;\n"
        "  a -> a when x < 3 do x := x + 1,\n"
        "    if x == 1 { sum := sum + 1 } else if x == 2 { sum := sum + 10 } else { sum := sum + 50 },\n"
        "    for j in 0..2 when j != x - 1 { c[j] ! m(x) }, assert sum != 12; }");
    CU_ASSERT_EQUAL(
        test_get_verdict(model, "reachable C.sum == 61 && c[0] has m(2) m(3) && c[1] has m(1) m(3)", NULL),
        HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "never C.x > 0 && c[C.x - 1] has m(C.x)", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable C.x == 2 && len(c[C.x]) == 2", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "in_range", NULL), HG_HOLDS);
    g_autoptr(HgModel) faulty =
        test_parse_model("component C { var b: bool = false; initial a; a -> a do assert b; }");
    CU_ASSERT_EQUAL(test_get_verdict(faulty, "in_range", NULL), HG_VIOLATED);
}

static void test_options_override_constants(void)
{
    static const char text[] =
        "type Mode = {slow, fast}; const N = 1 / 0; const M = N + 1; const B = false;\n"
        "const MODE = slow; var v: 0..M = if B && MODE == fast then M else 0;\n"
        "component C { initial s; }";
    const HgLoadOptions options = {.defines = (const char *[]){"N=2", "B=true", "MODE=fast", "N=8", NULL}};
    g_autoptr(HgModel) model = hg_model_load_text("t.lcs", text, strlen(text), &options, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(model);
    CU_ASSERT_EQUAL(model->slots.at[0].initial, 9);
}

static void test_claims_are_classified(void)
{
    static const struct {
        const char *text;
        HgClaimKind kind;
        bool has_goal;
    } claims[] = {
        {"never x > 0 && empty(d)", HG_CLAIM_ALWAYS, false},
        {"(always x > 0)", HG_CLAIM_ALWAYS, false},
        {"always x > 0 assuming justness", HG_CLAIM_TEMPORAL, false},
        {"never Node.go", HG_CLAIM_TEMPORAL, false},
        {"x == 0", HG_CLAIM_TEMPORAL, false},
        {"eventually x == 0 assuming random", HG_CLAIM_TEMPORAL, true},
        {"sent(c) leadsto received(c[1], stop)", HG_CLAIM_TEMPORAL, true},
        {"always (x < 0 => eventually x == 0) assuming random", HG_CLAIM_TEMPORAL, true},
        {"eventually always x == 0", HG_CLAIM_TEMPORAL, false},
        {"always forall i in Id: Node[i]@a => eventually Node[i]@b", HG_CLAIM_TEMPORAL, false},
        {"bounded c", HG_CLAIM_BOUNDED, false},
        {"terminates assuming forall i in Id: i > 0 => (always eventually enabled(Node[i].go))",
         HG_CLAIM_TERMINATES, false},
    };
    g_autoptr(HgModel) model = test_parse_model(BASE);
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        g_autoptr(GError) error = NULL;
        const HgProperty *property = hg_property_parse(model->arena, model, claims[i].text, &error);
        g_assert_no_error(error);
        CU_ASSERT_EQUAL(property->kind, claims[i].kind);
        CU_ASSERT_EQUAL(property->goal != NULL, claims[i].has_goal);
    }
}

static void test_assumptions_span_what_is_declared_later(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("assumptions fair = weak components, delivery;\n"
                         "property p: terminates // why\n  assuming fair, strong channels expect violated;\n"
                         "channel c[0..2]; component C[i in 0..1] { initial s; }");
    const HgProperty *property = &model->properties.at[0];
    CU_ASSERT_STRING_EQUAL(property->text, "terminates assuming fair, strong channels");
    CU_ASSERT_EQUAL(property->expected, HG_VIOLATED);
    CU_ASSERT_EQUAL_FATAL(property->assumptions.count, 3);
    for (size_t i = 0; i < 3; i++)
        CU_ASSERT_EQUAL(property->assumptions.at[i].span.count, i == 0 ? 2 : 3);
}

static void test_queries_name_the_parts_of_an_imported_model(void)
{
    static const char text[] = "petri net { places { \"a b\" Net always } transitions { \"t 1\" }\n"
                               "arcs { \"a b\" -> \"t 1\" ->[2] Net } initial { \"a b\"[2] } }";
    g_autoptr(HgModel) model = hg_model_load_text("t.pnet", text, strlen(text), NULL, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(model);
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable Net has token^4", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "never len(Net) + len(\"always\") >= 5", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "terminates assuming (always eventually Net.\"t 1\")", NULL),
                    HG_HOLDS);
}

static void test_a_net_can_be_written_by_hand(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("message t; channel p: reliable = t^90000000 t*; channel q: reliable = t*;\n"
                         "component Net { initial s; s -> s do p ? t^80000000, q ! t; }");
    CU_ASSERT_TRUE(hg_model_is_vas(model));
    CU_ASSERT_EQUAL(model->channels.at[0].initial.count, 90000000);
    CU_ASSERT_TRUE(model->channels.at[0].initial_open && model->channels.at[1].initial_open);
}

static void test_a_parameter_may_range_up_to_the_index_of_its_component(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "component C[i in 0..2] { def two(a: 0..i) = 2; initial s; s -> s for k in 1..two(0); }");
    CU_ASSERT_EQUAL(model->rules.count, 6);
}

static void test_receives_by_any_index_add_up(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "message m; channel a[0..2], b; channel go: sync; var x: 0..2 = 0;"
        "component C { initial s; s -> s do a[0] ? m, a[x] ? m m, a[0] ? m; s -> s do go ! m, a[1] ? m^4; }"
        "component D { initial s; s -> s do go ? m, a[x] ? m; s -> s do b ? m m; }");
    static const uint32_t longest[] = {4, 5, 2, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(longest); i++)
        CU_ASSERT_EQUAL(model->channels.at[i].max_receive_length, longest[i]);
}

static void test_unordered_channels_start_sorted(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "message a, b; channel c[bool]: lossy unordered = b a^2; component C { initial s; }");
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable c[true] has a b a", NULL), HG_HOLDS);
    CU_ASSERT_PTR_EQUAL(model->channels.at[0].initial.at, model->channels.at[1].initial.at);
}

static void test_a_regular_expression_knows_the_messages_before_it(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "message a; channel c; property first: reachable matches(\"a\"); message b;"
        "component C { initial s; s -> t do c ! b; } property second: reachable matches(\"b\");");
    CU_ASSERT_EQUAL(test_get_verdict(model, "first", NULL), HG_VIOLATED);
    CU_ASSERT_EQUAL(test_get_verdict(model, "second", NULL), HG_HOLDS);
}

static void test_only_conditions_on_the_state_shield_a_fault_in_a_formula(void)
{
    static const struct {
        const char *claim;
        bool faults;
    } rows[] = {
        {"forall i in 0..99999: x != i - 7 && Node.go && 1 / (x + 7) != i", false},
        {"forall i in 0..99999: x != i - 6 && Node.go && 1 / (x + 7 + 99999 - i) < 9", true},
        {"exists i in 0..99: x == 43 - i || Node.go || 1 / (x + 7 + 99 - i) == 9", false},
        {"Node.go && (nexttime x > 0) && 1 / (x + 7) == 0", true},
        {"if x == -7 then Node.go else 1 / (x + 7) == 0", false},
        {"if x == -7 then 1 / (x + 7) == 0 else Node.go", true},
        {"if Node.go then true else 1 / (x + 7) == 0", true},
    };
    g_autoptr(HgModel) model = test_parse_model(BASE);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(HgArena) arena = hg_arena_new(NULL);
        HgValue *values = HG_NEW(arena, HgValue, model->slots.count);
        hg_initial_get_first(model, values);
        const HgProperty *property = hg_property_parse(arena, model, rows[i].claim, NULL);
        CU_ASSERT_EQUAL(hg_eval_state(hg_property_build_fault_condition(
                                          arena, &(HgProperty){.formula = property->formula}),
                                      values, NULL),
                        rows[i].faults);
    }
}

TEST_MAIN(TEST(test_only_conditions_on_the_state_shield_a_fault_in_a_formula),
          TEST(test_a_parameter_may_range_up_to_the_index_of_its_component),
          TEST(test_receives_by_any_index_add_up), TEST(test_unordered_channels_start_sorted),
          TEST(test_a_regular_expression_knows_the_messages_before_it),
          TEST(test_operators_bind_as_documented), TEST(test_quantifiers_and_definitions_expand),
          TEST(test_faults_count_only_where_reached), TEST(test_computed_indices_choose_a_member),
          TEST(test_few_words_are_reserved), TEST(test_a_value_may_share_its_name_with_a_claim),
          TEST(test_a_response_is_the_same_when_expanded), TEST(test_arrays_name_their_members),
          TEST(test_only_for_makes_tasks), TEST(test_actions_branch_and_loop),
          TEST(test_options_override_constants), TEST(test_claims_are_classified),
          TEST(test_assumptions_span_what_is_declared_later),
          TEST(test_queries_name_the_parts_of_an_imported_model), TEST(test_a_net_can_be_written_by_hand))
