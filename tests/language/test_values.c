/* Structured values, aggregates, `let`, named actions and symmetric types. */
#include "model/config.h"
#include "model/control.h"
#include "model/names.h"
#include "output/state_expr.h"
#include "support/models.h"
#include "support/suite.h"

static const char BASE[] =
    "type Id = 1..3; type Colour = {red, blue}; type Entry = {term: Id, colour: Colour};\n"
    "const ODD = {1, 3}; const FIRST = Entry{term: 1, colour: red};\n"
    "var two: 0..3 = 2; var zero: 0..3 = 0; var absent: Id? = none; var present: Id? = 3;\n"
    "var entry: Entry = Entry{colour: blue, term: 2}; var no_entry: Entry? = none;\n"
    "var ids: set of Id = {1, 2}; var no_ids: set of Id = {}; var sets[Id]: set of Colour = {blue};\n"
    "var log: seq(3) of Entry = [FIRST, Entry{term: 3, colour: blue}]; var numbers: seq(4) of Id = [3, 1, "
    "2];\n"
    "var nested: {rows: seq(2) of set of Id, last: Entry?} = any;\n"
    "def is_quorum(members: set of Id) = 2 * size(members) > 3;\n"
    "component Node[i in Id] { var seen: set of Id = {i}; initial s; }\n";

static int64_t evaluate_in_state(gpointer values, const HgExpr *expr, HgFault *fault)
{
    return hg_eval_configuration(expr, values, NULL, fault);
}

/* `expected` is the value, or the fault, of `text` in the first initial configuration of BASE. */
static void assert_value(const char *text, const char *expected)
{
    g_autoptr(HgModel) model = test_parse_model(BASE);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) actual = g_string_new("");
    g_autofree HgValue *values = g_new(HgValue, model->slots.count);
    HgFault fault = {0};
    hg_initial_get_first(model, values);
    if (!hg_state_expr_format(actual, model, text, evaluate_in_state, values, &fault, &error))
        g_string_assign(actual, error->message);
    else if (fault.kind != HG_FAULT_NONE)
        hg_format_fault(g_string_truncate(actual, 0), &fault);
    if (fault.kind != HG_FAULT_NONE ? strstr(actual->str, expected) == NULL
                                    : !g_str_equal(actual->str, expected)) {
        g_printerr("%s is %s, expected %s\n", text, actual->str, expected);
        CU_FAIL("wrong value");
    }
    CU_PASS("evaluated");
}

static void test_records(void)
{
    assert_value("entry", "Entry{term: 2, colour: blue}");
    assert_value("entry.term + FIRST.term", "3");
    assert_value("entry == Entry{term: two, colour: blue} && entry != FIRST", "true");
    assert_value("(if two > 1 then entry else FIRST).colour", "blue");
    assert_value("Entry{term: zero, colour: red}.colour", "0 is outside 1..3");
    assert_value("nested", "{rows: [], last: none}");
}

static void test_options(void)
{
    assert_value("absent == none && present != none && present == 3 && absent != 0", "true");
    assert_value("absent < -5 && absent <= absent && !(absent < absent) && absent < present", "true");
    assert_value("present > two && none < two && !(two <= none)", "true");
    assert_value("if two > 1 then absent else 7", "none");
    assert_value("present + 1", "4");
    assert_value("absent + 1", "none");
    assert_value("no_entry.term", "none");
    assert_value("no_entry != none && no_entry.term > 1", "false");
    assert_value("no_entry == entry || no_entry == FIRST", "false");
}

static void test_sets(void)
{
    assert_value("ids + ODD", "{1, 2, 3}");
    assert_value("ids - ODD", "{2}");
    assert_value("ids * ODD", "{1}");
    assert_value("{two, zero, two, 7}", "{0, 2, 7}");
    assert_value("size({two, 2, zero})", "2");
    assert_value("{x in Id: x != two}", "{1, 3}");
    assert_value("{x in ids: x > 1}", "{2}");
    assert_value("two in ids && !(zero in ids) && !(absent in ids) && present in {two, 3}", "true");
    assert_value("no_ids <= ids && ids >= {two} && !(ids <= ODD) && no_ids == {}", "true");
    assert_value("{entry, FIRST}", "{Entry{term: 1, colour: red}, Entry{term: 2, colour: blue}}");
    assert_value("{ids, {}, ODD, {1, two}}", "{{}, {1, 3}, {1, 2}}");
    assert_value("{[two], [], take(numbers, 1)}", "{[], [2], [3]}");
    assert_value("is_quorum(ids) && !is_quorum(Node[two].seen)", "true");
    assert_value("is_quorum({zero})", "0 is outside 1..3");
    assert_value("sets[two]", "{blue}");
    assert_value("(count x in {none, two}: true) + (count x in {none, 2, 3}: x != none)", "4");
    assert_value("sets[zero] * {}", "index 0 is outside 1..3");
}

static void test_sequences(void)
{
    assert_value("log[two].term", "3");
    assert_value("numbers[1] + size(numbers)", "6");
    assert_value("log[3]", "index 3 is outside 1..2");
    assert_value("numbers[zero]", "index 0 is outside 1..3");
    assert_value("numbers + [two] + numbers", "[3, 1, 2, 2, 3, 1, 2]");
    assert_value("take(numbers, two) + drop(numbers, two) == numbers", "true");
    assert_value("drop(numbers, 1)", "[1, 2]");
    assert_value("take(numbers, 9) == drop(numbers, -1) && drop(numbers, 9) == take(numbers, zero - 1)",
                 "true");
    assert_value("[[1], [], [two, 3]][3][1]", "2");
    assert_value("size([1 / zero])", "division by zero");
}

static void test_aggregates(void)
{
    assert_value("count x in Id: x >= two", "2");
    assert_value("count x in Id, y in ids: x == y", "2");
    assert_value("sum x in ids: x * 10", "30");
    assert_value("min i in 1..3: numbers[i]", "1");
    assert_value("max x in ids: x", "2");
    assert_value("max x in no_ids: x", "no value");
    assert_value("min i in 1..3, j in i+1..3: i + j", "3");
    assert_value("max i in Id, x in ids - {i, i + 1}, y in {x}: 10 * i + y", "32");
    assert_value("max x in ids, y in {6 / (3 - x)}: y", "6");
    assert_value("max x in ids, y in {6 / (2 - x)} * {}: y", "division by zero");
    assert_value("max x in ids, y in no_ids: x", "no value");
    assert_value("min i in 1..3: min j in i+1..3: i + j", "no value");
    assert_value("min(two, 1) + max(two, 1)", "3");
    assert_value("count q in set of Id: is_quorum(q)", "4");
    assert_value("count e in Entry?: e != entry", "6");
    assert_value("(forall x in ids: x < 3) && !(exists x in no_ids: 1 / zero == x)", "true");
    assert_value("count c in {blue}: true", "1");
}

/* `claim` holds after one step with `actions`, which has no fault. */
static void assert_effect(const char *declarations, const char *actions, const char *claim)
{
    g_autofree char *text =
        g_strdup_printf("%s %s component C { initial s; s -> t do %s; }", BASE, declarations, actions);
    g_autoptr(GString) fixed = g_string_new(text);
    g_string_replace(fixed, "var nested", "// var nested", 1);
    g_autoptr(HgModel) model = test_parse_model(fixed->str);
    g_autofree char *query = g_strdup_printf("reachable C@t && %s", claim);
    if (test_get_verdict(model, query, NULL) != HG_HOLDS) {
        g_printerr("after %s, %s is false\n", actions, claim);
        CU_FAIL("wrong effect");
    }
    CU_PASS("checked");
}

static void assert_fault(const char *actions)
{
    g_autofree char *text = g_strdup_printf("%s component C { initial s; s -> t do %s; }", BASE, actions);
    g_autoptr(HgModel) model = test_parse_model(text);
    CU_ASSERT_EQUAL(test_get_verdict(model, "in_range", NULL), HG_VIOLATED);
}

static void test_assignment_is_simultaneous(void)
{
    assert_effect("type P = {a: Id, b: Id}; var p: P = P{a: 1, b: 2};", "p := P{a: p.b, b: p.a}",
                  "p == P{a: 2, b: 1}");
    assert_effect("", "numbers := [two] + numbers", "numbers == [2, 3, 1, 2]");
    assert_effect("", "numbers := drop(numbers, 1) + take(numbers, 1)", "numbers == [1, 2, 3]");
    assert_effect("", "log := take(log, two - 1) + [entry]", "log == [FIRST, entry]");
    assert_effect("", "numbers[numbers[2]] := 2, log[two].term := 1",
                  "numbers == [2, 1, 2] && log[2].term == 1");
    assert_effect("", "ids := {x in Id: !(x in ids)}", "ids == {3}");
    assert_effect("", "sets[two] := sets[two] + {red}, sets[1] := sets[two] - sets[1]",
                  "sets[1] == {red} && size(sets[2]) == 2 && sets[3] == {blue}");
    assert_effect("", "no_entry := entry, no_entry.term := 3, absent := present, present := none",
                  "no_entry == Entry{term: 3, colour: blue} && absent == 3 && present == none");
}

static void test_array_assignment(void)
{
    static const char arrays[] = "var a[Id][Colour], b[Id][Colour]: 0..9 = 1; var row[Colour]: 0..9 = 5;";
    assert_effect(arrays, "a := a[1][red] + 1", "a[1][red] == 2 && a[3][blue] == 2");
    assert_effect(arrays, "a[two] := row, b := a, a[1] := a[two]",
                  "b[2][blue] == 5 && b[1][red] == 1 && a[1][red] == 5");
    assert_effect(arrays, "a[a[1][red]] := 3", "a[1][blue] == 3 && a[3][blue] == 1");
    assert_effect("", "sets := {}", "forall i in Id: sets[i] == {}");
}

static void test_let_and_named_actions(void)
{
    assert_effect("", "let old = two, two := zero, zero := old", "two == 0 && zero == 2");
    assert_effect("", "let copy = log, log := [], entry := copy[2]", "size(log) == 0 && entry.term == 3");
    assert_effect("action store(v: 0..3) { two := v, zero := v } action twice { store(two + 1), ids := {} }",
                  "twice", "two == 3 && zero == 3 && ids == {}");
    assert_effect("", "for x in ids { ids := ids - {x + 1}, zero := zero + x }", "ids == {1} && zero == 3");
}

static void test_faults(void)
{
    assert_fault("two := absent");
    assert_fault("no_entry.term := 1");
    assert_fault("log[3] := entry");
    assert_fault("log := log + log");
    assert_fault("ids := ids + {zero}");
    assert_fault("present := zero");
    assert_fault("let unused = numbers[4]");
}

static void test_conditional_writes_keep_the_faults_of_their_value(void)
{
    static const char flags[] = "type F = {f: bool, g: bool}; var a[Id]: F = F{f: false, g: true};";
    assert_effect(flags, "a[two].f := a[two].f && 1 / zero > 0", "!a[2].f");
    assert_effect(flags, "a[two] := F{f: a[two].f && 1 / zero > 0, g: false}", "!a[2].f && !a[2].g");
    assert_fault("entry.term := if 1 / zero > 0 then entry.term else entry.term");
    assert_fault("entry.term := if two == 0 then 1 else if 1 / zero > 0 then entry.term else entry.term");
}

static size_t count_instances(const char *binders)
{
    g_autofree char *text = g_strdup_printf(
        "type R = {field: 1..2?}; var o: 1..2? = 1; var r: R = R{field: 1}; var q: seq(1) of 1..2? = [];\n"
        "var x: 0..1 = 0; component C { initial s; s -> s for %s; }",
        binders);
    g_autoptr(HgModel) model = test_parse_model(text);
    return model->rules.count;
}

static void test_none_code_is_no_element_of_a_set(void)
{
    CU_ASSERT_EQUAL(count_instances("y in {o}"), 3);
    CU_ASSERT_EQUAL(count_instances("y in {r}"), 3);
    CU_ASSERT_EQUAL(count_instances("y in {r.field}"), 3);
    CU_ASSERT_EQUAL(count_instances("y in {q}"), 1 + 3);
    g_autoptr(HgModel) model = test_parse_model("var o: 1..2? = 1; component C { initial s;\n"
                                                "  s -> s for y in {o} do o := if y == none then 1 else "
                                                "if y == 1 then 2 else none; }");
    CU_ASSERT_EQUAL(test_get_verdict(model, "eventually false assuming unconditional rules", NULL),
                    HG_VIOLATED);
}

static void test_computed_element_has_an_instance_for_each_value_of_its_interval(void)
{
    CU_ASSERT_EQUAL(count_instances("y in {2 * x}"), 3);
}

static HgVerdict decide_in_range(const char *binders)
{
    g_autofree char *text =
        g_strdup_printf("const ROWS = [{1} - {1}]; var x: 0..1 = 0; var ids: set of 1..2 = {1};\n"
                        "message m(set of 1..2); channel c; component C { initial s; s -> t do c ! m(ids);\n"
                        "  s -> s for %s do c ? m(let z); }",
                        binders);
    g_autoptr(HgModel) model = test_parse_model(text);
    return test_get_verdict(model, "in_range", NULL);
}

static void test_set_without_instances_keeps_its_fault(void)
{
    CU_ASSERT_EQUAL(decide_in_range("y in ROWS[x]"), HG_VIOLATED);
    CU_ASSERT_EQUAL(decide_in_range("i in 1..2, y in ROWS[i]"), HG_VIOLATED);
    CU_ASSERT_EQUAL(decide_in_range("y in {1 / x}, i in 1..0"), HG_VIOLATED);
    CU_ASSERT_EQUAL(decide_in_range("y in ROWS[x + 1]"), HG_HOLDS);
    CU_ASSERT_EQUAL(decide_in_range("i in ids, y in ROWS[i]"), HG_HOLDS);
    CU_ASSERT_EQUAL(count_instances("y in {x}, i in 1..0"), 0);
}

static void test_rules_range_over_sets(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "var pending: set of 1..3 = {1, 3}; var last: 0..3 = 0; var quorum: set of 1..3 = {};\n"
        "component C { initial s; s -> s for x in pending do pending := pending - {x}, last := x;\n"
        "  s -> t for q in set of 1..3 when size(q) == 2 do quorum := q; }");
    CU_ASSERT_EQUAL(model->rules.count, 3 + 8);
    CU_ASSERT_EQUAL(test_get_verdict(model, "never last == 2", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable pending == {} && quorum == {2, 3}", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "terminates", NULL), HG_HOLDS);
}

static void test_any_gives_every_initial_value(void)
{
    g_autoptr(HgModel) model =
        test_parse_model("var s: seq(2) of bool = any; var x: 1..3 = any; component C { initial s; }");
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable s == [true, false] && x == 3", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "always x == 1", NULL), HG_VIOLATED);
}

static void test_messages_cost_only_what_is_sent(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "type Big = 0..1000000; message batch(seq(3) of Big, Big?), pair(Big, Big), single(Big);\n"
        "channel c: reliable(2) = pair(5, 6); channel d: lossy unordered; var got: seq(3) of Big = []; var "
        "n: Big = 0;\n"
        "component S { initial s; s -> t do c ? pair(let a, _), d ! batch([a, 999], none) batch([], 7); }\n"
        "component R { initial s; s -> s do d ? batch(let items, let tag) when tag == none, got := items, n "
        ":= items[1]; }");
    CU_ASSERT_EQUAL(model->letter_count, 4); /* a message that is never sent keeps one letter */
    CU_ASSERT(model->rules.count <= 4);
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable got == [5, 999] && n == 5", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable d has batch([], 7)", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "never d has batch([], 8)", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "reachable d has batch(got, 7)", NULL), HG_HOLDS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "in_range", NULL), HG_HOLDS);
}

static void test_declared_names_override_new_words(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "type set = 0..1; type symmetric = {none, any}; type T = symmetric; def seq(x: set) = x; def size(x: "
        "set) = 1;\n"
        "message action, of; channel in, let, import; var count, max, sum: seq(0)..1 = 0; var v: T = any;\n"
        "component action { var take: set = 0; initial action; action: action -> action when count < max\n"
        "  do in ? of, let ! action, sum := size(take), v := none; }\n"
        "property p: bounded in;");
    CU_ASSERT_EQUAL(model->rules.at[0].actions.count, 4);
    CU_ASSERT_EQUAL(test_get_verdict(model, "always v == any", NULL), HG_HOLDS);
}

static void test_order_independent_loops_over_symmetric_types(void)
{
    g_autoptr(HgModel) model = test_parse_model(
        "type Id = symmetric 1..3; message m(Id), ping; channel link[Id][Id], all; channel bag: lossy "
        "unordered;\n"
        "component C[i in Id] { var flags[Id]: bool = false; var n: 0..9 = 0; var s: set of Id = {}; var b: "
        "bool = false;\n"
        "  action mark(k: Id) { flags[k] := !flags[k] }\n"
        "  initial a; a -> b do for j in Id when j != i {\n"
        "    mark(j), link[i][j] ! m(j), bag ! m(j), all ! ping, n := n + 1, s := s + {j},\n"
        "    b := exists k in 0..1, l in k+1..1: true }; }");
    CU_ASSERT_EQUAL(
        test_get_verdict(model, "always forall i in Id: C[i]@b => C[i].n == 2 && !(i in C[i].s)", NULL),
        HG_HOLDS);
}

TEST_MAIN(TEST(test_records), TEST(test_options), TEST(test_sets), TEST(test_sequences),
          TEST(test_aggregates), TEST(test_assignment_is_simultaneous), TEST(test_array_assignment),
          TEST(test_let_and_named_actions), TEST(test_faults),
          TEST(test_conditional_writes_keep_the_faults_of_their_value), TEST(test_rules_range_over_sets),
          TEST(test_none_code_is_no_element_of_a_set),
          TEST(test_computed_element_has_an_instance_for_each_value_of_its_interval),
          TEST(test_set_without_instances_keeps_its_fault), TEST(test_any_gives_every_initial_value),
          TEST(test_messages_cost_only_what_is_sent), TEST(test_declared_names_override_new_words),
          TEST(test_order_independent_loops_over_symmetric_types))
