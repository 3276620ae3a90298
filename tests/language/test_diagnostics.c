/* Errors and warnings. In each text a `$` marks the position that the message must point at. */
#include "support/models.h"
#include "support/suite.h"

static const char BASE[] =
    "const N = 3; type Id = 0..N-1; type Colour = {red, green}; message data(Id), stop; "
    "channel down, ring[Id]; channel pipe: reliable; channel go: sync; var shared: Id = 0; ghost var "
    "history: "
    "Id = 0; "
    "component Node[i in Id] { var count: Id = 0; initial idle; work: idle -> busy do down ! stop; }\n";

#define RULE(text) "component C { var x: Id = 0; initial s; " text " }"
#define CLAIM(text) "property p: " text ";"

typedef struct {
    const char *text, *message;
} Case;

static char *get_diagnostic(const char *text, const HgLoadOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HgModel) model = hg_model_load_text("t.lcs", text, strlen(text), options, &error);
    return g_strdup(model == NULL ? error->message : model->warnings.count > 0 ? model->warnings.at[0] : "");
}

static void assert_cases(const Case *cases, size_t count, const char *severity)
{
    for (const Case *item = cases; item < cases + count; item++) {
        g_autoptr(GString) text = g_string_append(g_string_new(BASE), item->text);
        g_string_replace(text, "$", "", 1);
        g_autofree char *actual = get_diagnostic(text->str, NULL);
        g_autofree char *position =
            g_strdup_printf("t.lcs:2:%zu: %s: ", strcspn(item->text, "$") + 1, severity);
        if (!g_str_has_prefix(actual, position) || strstr(actual, item->message) == NULL) {
            g_printerr("%s\nshould give %s... %s, not\n%s\n", item->text, position, item->message, actual);
            CU_FAIL("wrong diagnosis");
        }
    }
    CU_ASSERT(count > 0);
}

#define ASSERT_ERRORS(...)                                                                                   \
    do {                                                                                                     \
        static const Case cases[] = {__VA_ARGS__};                                                           \
        assert_cases(cases, G_N_ELEMENTS(cases), "error");                                                   \
    } while (0)

static void test_syntax(void)
{
    ASSERT_ERRORS({"$chanel c;", "did you mean `channel`?"}, {"channel c $channel d;", "expected `;`"},
                  {"channel c: $unordered;", "`lossy unordered`"},
                  {RULE("s -> s do down ! stop $when x > 0;"), "in this order"},
                  {RULE("s -> s do if x > 0 $then x := 0;"), "in braces"},
                  {CLAIM("always (true $-> true)"), "did you mean `=>`?"},
                  {"channel c: $losy;", "did you mean `lossy`?"}, {"const A =$", "the text ends here"},
                  {"$/* open", "never closed"}, {"var $\"open: bool", "not closed"},
                  {"const A = 1 $# 2;", "unexpected character"}, {"const A = true $& true;", "`&&`"},
                  {"const A = 1 < 2 $< 3;", "without parentheses"}, {"const $always = 1;", "reserved"},
                  {RULE("s -> s do x $= 1;"), "did you mean `:=`?"},
                  {RULE("s -> s when x $= 1;"), "did you mean `==`?"},
                  {RULE("s -> s $wehn x > 0;"), "did you mean `when`?"},
                  {RULE("s -> s do down ! stop $x := 1;"), "expected `,` or `;`"},
                  {RULE("$intial t;"), "did you mean `initial`?"},
                  {CLAIM("shared == 0 leadsto shared == 1 $leadsto shared == 2"), "without parentheses"},
                  {CLAIM("terminates expect $hold"), "did you mean `holds`?"});
}

static void test_no_word_is_suggested_for_itself(void)
{
    g_autofree char *actual = get_diagnostic(CLAIM("terminates leadsto true"), NULL);
    CU_ASSERT_PTR_NOT_NULL(strstr(actual, "found `leadsto`\n"));
}

static void test_names(void)
{
    ASSERT_ERRORS(
        {RULE("s -> s do $dwon ! stop;"), "did you mean `down`?"},
        {RULE("s -> s do down ! stop $stpo;"), "did you mean `stop`?"},
        {RULE("s -> s when $shraed > 0;"), "did you mean `shared`?"},
        {RULE("s -> s when $count > 0;"), "a variable of `Node`"},
        {RULE("s -> s when $Node[0].count > 0;"), "only a property"},
        {RULE("s -> s when $empty(down);"), "is an action"}, {RULE("s -> s do $N := 1;"), "is a constant"},
        {RULE("s -> s for $shared in Id;"), "already declared"},
        {RULE("var $N: Id = 0;"), "already declared"},
        {RULE("$x: s -> s;"), "already declared as a variable"},
        {RULE("y: s -> s; var $y: Id = 0;"), "already declared as a label"},
        {RULE("s -> done; final $dome;"), "did you mean `done`?"},
        {"component $C { a -> b; }", "no `initial`"}, {"type T = {blue, $red};", "already declared"},
        {"var v: $Colur = red;", "did you mean `Colour`?"}, {"def f(k: Id) = $f(k);", "unknown function"},
        {"property $in_range: true;", "already has"}, {CLAIM("never Node[0]@$bussy"), "did you mean `busy`?"},
        {CLAIM("never Node[0].$wrok"), "did you mean `work`?"},
        {CLAIM("$terminate"), "did you mean `terminates`?"},
        {CLAIM("terminates assuming weak $component"), "did you mean `components`?"},
        {CLAIM("terminates assuming $delivry"), "did you mean `delivery`?"});
}

static void test_types(void)
{
    ASSERT_ERRORS({RULE("s -> s when $x;"), "expected a Boolean"},
                  {RULE("s -> s do x := $red;"), "expected an integer"},
                  {RULE("s -> s for k in 1..0 do x := $true;"), "expected an integer"},
                  {RULE("s -> s when false && x == $green;"), "one of {red, green}"},
                  {RULE("s -> s when $red < green;"), "expected an integer"},
                  {RULE("s -> s do down ! $data;"), "has 1 field, but 0"},
                  {RULE("s -> s do $ring ! stop;"), "needs 1 index"},
                  {RULE("s -> s do $down[0] ! stop;"), "not an array"},
                  {RULE("s -> s for k in 0..$x;"), "cannot use a variable"},
                  {"def unused = 1 + $true;", "expected an integer"}, {"var v: $3..2 = 3;", "is empty"},
                  {"var v: Id = $3;", "3 is outside 0..2"}, {"const A = $1 / (N - 3);", "division by zero"},
                  {"assert $N >= 4;", "false with N = 3"}, {CLAIM("never $Node@idle"), "needs 1 index"});
}

static void test_channels(void)
{
    ASSERT_ERRORS(
        {"channel c: lossy(1) = $stop stop;", "do not fit"}, {"channel c: lossy($0);", "at least 1"},
        {"channel c = data($7);", "outside"}, {"channel c: sync = $stop;", "no contents"},
        {"channel c: reliable $unordered;", "only a lossy"}, {"channel $c = stop*;", "Petri net"},
        {RULE("s -> s do x := 1, $go ! stop;"), "must be the rule's first"},
        {RULE("s -> s do go ? stop, $go ! stop;"), "must be the rule's first"},
        {RULE("s -> s do if x > 0 { $go ! stop };"), "must be the rule's first"},
        {RULE("s -> s do go ! stop $stop;"), "one message"}, {RULE("s -> s do empty($go);"), "no contents"},
        {RULE("s -> s do down ! data($_);"), "only for a receive"},
        {RULE("s -> s do if x > 0 { down ? data($let k) };"), "only for a receive"},
        {RULE("s -> s do x := 1, down ? data(let k) $when k > x;"), "part of the guard"});
}

static void test_ghosts_cannot_affect_behaviour(void)
{
    ASSERT_ERRORS(
        {RULE("s -> s when $history > 0;"), "ghost"}, {RULE("s -> s do down ! data($history);"), "ghost"},
        {RULE("s -> s do down ? data(let k) when k == $history;"), "ghost"},
        {RULE("s -> s do ring[$history] ? stop;"), "ghost"},
        {RULE("s -> s do empty(ring[$history]);"), "ghost"}, {RULE("s -> s do x := $history;"), "ghost"},
        {RULE("var a[Id]: Id = 0; s -> s do a[$history] := 1;"), "ghost"},
        {RULE("s -> s do if history > 0 { $x := 1 };"), "ghost"},
        {RULE("s -> s do if history > 0 { history := 0 } else if x > 0 { $down ! stop };"), "ghost"},
        {RULE("s -> s do for k in Id when k == history { $empty(down) };"), "ghost"},
        {RULE("def peek = history; s -> s when $peek > 0;"), "ghost"},
        {"def look = Node[0]@idle; " RULE("s -> s when $look;"), "from outside"});
}

static void test_properties(void)
{
    ASSERT_ERRORS({CLAIM("$always shared == 0 => eventually shared == 1"),
                   "`always (shared == 0 => eventually shared == 1)` or `(always shared == 0) => eventually "
                   "shared == 1`"},
                  {CLAIM("$eventually Node[0]@idle until Node[0]@busy"), "ambiguous"},
                  {CLAIM("$never Node.work && nexttime Node.work || false"), "ambiguous"},
                  {CLAIM("$always Node.work leadsto Node.work"), "ambiguous"},
                  {CLAIM("$(eventually Node.work) == true"), "temporal operator"},
                  {CLAIM("if true then $eventually Node.work else false"), "temporal operator"},
                  {CLAIM("eventually empty(down) $assuming random"), "reads no channel"},
                  {CLAIM("terminates assuming recurrent($Node.work)"), "an event"},
                  {CLAIM("terminates assuming equifair($channels)"), "is for components"},
                  {CLAIM("reachable $once Node.work"), "a temporal operator"},
                  {CLAIM("$always Node.work unless Node.work"), "ambiguous"},
                  {CLAIM("deadlock_free $assuming justness"), "take assumptions"},
                  {CLAIM("terminates $assuming random, delivery"), "the only assumption"},
                  {CLAIM("eventually Node.work $assuming random"), "`random` is for"},
                  {CLAIM("terminates assuming $eventually Node.work"), "Boolean combination"},
                  {CLAIM("terminates assuming delivery($pipe)"), "is reliable"},
                  {CLAIM("terminates assuming weak Node[$3]"), "outside"},
                  {CLAIM("terminates assuming weak Node.$count"), "not a label"});
}

#define VALUES                                                                                               \
    "type E = {a: Id, b: Colour}; var e: E = any; var ids: set of Id = {}; var q: seq(2) of Id = []; "

static void test_structured_types(void)
{
    ASSERT_ERRORS(
        {VALUES RULE("s -> s do ids := $q;"), "type `set of Id`, but this is a value of type `seq of Id`"},
        {VALUES RULE("s -> s do x := $e;"), "expected an integer, but this is a value of type `E`"},
        {VALUES RULE("s -> s do x := $none;"), "expected an integer, but this is `none`"},
        {VALUES RULE("s -> s when $red in ids;"), "expected an integer, but this is one of"},
        {VALUES RULE("s -> s when x in $q;"), "expected a set"},
        {VALUES RULE("s -> s when $ids[1] > 0;"), "expected a sequence"},
        {VALUES RULE("s -> s when $ids < ids;"), "expected an integer"},
        {VALUES RULE("s -> s when $x.a > 0;"), "expected a record"},
        {VALUES RULE("s -> s when e.$c > 0;"), "has no field `c`"},
        {VALUES RULE("s -> s when $len(q) > 0;"), "has `size`"},
        {VALUES RULE("s -> s do e := $E{a: 1};"), "the field `b` of `E` is missing"},
        {VALUES RULE("s -> s do e := E{a: 1, $a: 2};"), "given twice"},
        {VALUES RULE("s -> s do e := ${a: 1, b: red};"), "the name of its type"},
        {VALUES RULE("s -> s do x := $any;"), "only an initial value"},
        {VALUES "var a[$E]: bool = false;", "the index of an array"},
        {"var v: set of Id = ${3};", "3 is outside 0..2"}, {"var v: Id?$? = none;", "already includes"},
        {"var v: $seq of Id = [];", "needs a capacity"},
        {"var Id: set of Id = {}; " CLAIM("always forall k in $Id: k in Id"), "both a type and a set"},
        {"var a[Id], b[1..3]: bool = false; " RULE("s -> s do a := $b;"), "indices 0..2, but this has 1..3"},
        {"var a[Id], b[Colour]: bool = false; " RULE("s -> s do a := $b;"), "whose index is an integer"});
}

static void test_let_and_named_actions(void)
{
    ASSERT_ERRORS(
        {RULE("s -> s do let k = history, x := $k;"), "cannot use"},
        {RULE("s -> s do let k = x, down ? data(let j) when j == $k;"), "`let` action"},
        {RULE("s -> s do if x > 0 { let k = 1 }, x := $k;"), "unknown name"},
        {RULE("action put(k: Id) { x := k } s -> s do put($history);"), "ghost"},
        {RULE("action put { x := 1 } s -> s do if history > 0 { $put };"), "ghost"},
        {RULE("action put { x := 1 } s -> s do put, down ? stop $when x > 0;"), "part of the guard"},
        {RULE("action put { $put }"), "unknown action"},
        {RULE("action put { $go ! stop }"), "must be the rule's first"},
        {"ghost var g: set of Id = {}; " RULE("s -> s for k in $g;"), "ghost"},
        {"ghost var g: set of Id = {}; " RULE("s -> s do for k in g { $x := k };"), "ghost"});
}

static void test_wildcards_of_sparse_messages_need_a_repetition(void)
{
    ASSERT_ERRORS({"message all(set of Id); " RULE("s -> s do down ? all($let ids)^0;"), "repetitions is 0"},
                  {"message all(set of Id); " RULE("s -> s do down ? all($_)^0;"), "repetitions is 0"});
}

#define SYMMETRIC "type S = symmetric 1..3; message to(S); var o: S? = none; var f[S]: bool = false; "

static void test_symmetric_values_are_indistinguishable(void)
{
    ASSERT_ERRORS(
        {SYMMETRIC "var v: S = $1;", "the symmetric type `S`, but this is an integer"},
        {SYMMETRIC RULE("s -> s for k in S when k == $1;"), "no literals"},
        {SYMMETRIC RULE("s -> s for k in S, j in S when $k < j;"), "no literals, order"},
        {SYMMETRIC RULE("s -> s for k in S do o := $k + 1;"), "arithmetic"},
        {SYMMETRIC RULE("s -> s for k in S do ring[$k] ! stop;"), "symmetric"},
        {SYMMETRIC CLAIM("always f[$1]"), "symmetric"},
        {SYMMETRIC CLAIM("always (max k in S: $k) > 0"), "symmetric"},
        {SYMMETRIC CLAIM("never matches($\"stop\")"), "distinguish"},
        {SYMMETRIC "type T = symmetric 1..3; " RULE("s -> s for k in T when f[$k];"), "`S`, but this is"},
        {SYMMETRIC RULE("s -> s do for k in S { $o := k };"), "the order"},
        {SYMMETRIC RULE("s -> s do for k in S { $down ! to(k) };"), "the order"},
        {SYMMETRIC RULE("s -> s do for k in S when x == 0 { f[k] := true, $x := 1 };"), "the order"},
        {SYMMETRIC RULE("action put(k: S) { $o := k } s -> s do for k in S { put(k) };"), "the order"},
        {SYMMETRIC RULE(
             "s -> s for j in S do for k in S { $x := count n in 1..(if k == j then 1 else 0): true };"),
         "the order"},
        {"var v: $symmetric 1..3 = any;", "needs a name"});
}

static void test_foreign_operators_get_their_spelling(void)
{
    ASSERT_ERRORS({CLAIM("always true $and true"), "did you mean `&&`?"},
                  {CLAIM("true $~> true"), "did you mean `leadsto`?"},
                  {CLAIM("always 1 $\\in {1}"), "did you mean `in`?"},
                  {CLAIM("always 1 $not in {1}"), "did you mean `!(x in s)`?"},
                  {CLAIM("always true $or true"), "`||`?"}, {CLAIM("always $not true"), "`!`?"},
                  {CLAIM("always $not(true)"), "`!`?"}, {CLAIM("$[] true"), "`always`?"},
                  {CLAIM("$[]<>(true)"), "`always`?"}, {CLAIM("$<> true"), "`eventually`?"},
                  {CLAIM("always shared $<> 1"), "`!=`?"}, {CLAIM("always true $/\\ true"), "`&&`?"},
                  {CLAIM("always true $\\/ true"), "`||`?"}, {CLAIM("always true $<-> true"), "`==`?"},
                  {CLAIM("$G(true)"), "`always`?"}, {CLAIM("never down has stop $and (true)"), "`&&`?"},
                  {CLAIM("always $reachable shared == 0"), "`ctl AG EF S`"});
}

static void test_sizes(void)
{
    ASSERT_ERRORS({"const A = $2147483648;", "limit"}, {"const A = $2147483647 + 1;", "outside"},
                  {"var $a[0..2000000000][0..2000000000]: bool = false;", "limit"},
                  {"channel $c[0..1048576];", "limit"}, {"var v: $set of 0..5000 = {};", "limit"},
                  {"message $m(seq(4000) of bool, seq(99) of bool);", "limit"},
                  {"component $C[i in 0..1048576] { initial s; }", "limit"},
                  {"channel c[bool][bool][bool][bool][$bool];", "dimensions"},
                  {RULE("$s -> s for a in 0..1500, b in 0..1500;"), "rule instances"},
                  {CLAIM("$forall a in 0..2000000000: shared < a"), "too large"},
                  {"def d(k: bool) = k == k; def e(k: bool) = d(d(d(d(d(k))))); " CLAIM(
                       "$e(e(e(e(e(e(shared > 0))))))"),
                   "too large"});
}

static void test_a_step_has_a_limit_on_its_words(void)
{
    g_autofree char *actual = get_diagnostic(
        "message a, b; channel c; component C { initial s; s -> s do c ! a^100000000, c ! b; }", NULL);
    CU_ASSERT(g_str_has_prefix(actual, "t.lcs:1:78: error: this exceeds the limit of 100000000 messages"));
}

static void test_nesting(void)
{
    static const char *const units[] = {"(", "!", "-", "1 - ", "true => ", "if true then 1 else ", "always "};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autoptr(GString) text = g_string_new("property p: ");
        for (int depth = 0; depth < 100000; depth++)
            g_string_append(text, units[i]);
        g_autofree char *actual = get_diagnostic(text->str, NULL);
        CU_ASSERT_PTR_NOT_NULL(strstr(actual, "nested more than 256 deep"));
    }
    g_autoptr(GString) wide = g_string_append(g_string_new(BASE), "property p: always true");
    for (int i = 0; i < 5000; i++)
        g_string_append(wide, " && shared + 1 + shared >= 0");
    g_autofree char *actual = get_diagnostic(g_string_append_c(wide, ';')->str, NULL);
    CU_ASSERT_STRING_EQUAL(actual, "");
}

static void test_a_chain_of_definitions_is_nesting(void)
{
    static const char *const links[][2] = {{"(a: 0..1) = ", "(0);"}, {"(a: 0..", "(0)) = 1;"}, {" = ", ";"}};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        g_autoptr(GString) text = g_string_new(i < 2 ? "def d0(a: 0..1) = 1;" : "def d0 = 1;");
        for (int depth = 0; depth < 1000; depth++)
            g_string_append_printf(text, "def d%d%sd%d%s", depth + 1, links[i][0], depth, links[i][1]);
        g_autofree char *actual = get_diagnostic(text->str, NULL);
        CU_ASSERT_PTR_NOT_NULL(strstr(actual, "nested more than 256 deep"));
    }
}

static void test_letters_with_equal_text_are_rejected(void)
{
    ASSERT_ERRORS({"message \"data(1)\", last; " CLAIM("never matches(\"$last.#^*\")"), "cannot tell apart"});
}

static void test_an_interrupt_ends_the_loading(void)
{
    const atomic_bool interrupt = true;
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL(
        hg_model_load_text("t.lcs", BASE, strlen(BASE), &(HgLoadOptions){.interrupt = &interrupt}, &error));
    CU_ASSERT(g_error_matches(error, HG_ERROR, HG_ERROR_INTERRUPT));
}

static void test_defines(void)
{
    static const Case cases[] = {{"M=1", "no constant `M`"}, {"N", "NAME=VALUE"},
                                 {"N=true", "an integer"},   {"N=99999999999", "an integer"},
                                 {"red=1", "no constant"},   {"N=0", "is empty"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *actual =
            get_diagnostic(BASE, &(HgLoadOptions){.defines = (const char *[]){cases[i].text, NULL}});
        CU_ASSERT_PTR_NOT_NULL(strstr(actual, cases[i].message));
    }
}

static void test_warnings(void)
{
    static const Case cases[] = {
        {RULE("s -> waiting; $wating -> s;"), "did you mean `waiting`?"},
        {RULE("$lost -> lost;"), "leads to the state `lost`"},
        {RULE("s -> s when $x > 2;"), "always false"},
        {RULE("var c: Colour = red; s -> s when $c == red && c == green;"), "always false"},
        {RULE("s -> s do down ? $data(0);"), "nothing sends `data` on `down`"},
        {RULE("s -> s do go ! $stop;"), "nothing receives"},
        {RULE("s -> s do empty(down), $down ? stop;"), "needs it empty"},
    };
    assert_cases(cases, G_N_ELEMENTS(cases), "warning");
}

static void test_rules_disabled_by_a_constant_get_no_warning(void)
{
    g_autofree char *text =
        g_strconcat(BASE,
                    RULE("s -> t when N == 4 do ring[0] ! stop; t -> s for k in Id when k > 7;"
                         "s -> s do ring[x] ? stop, if x > 0 { down ? data(0) };"),
                    NULL);
    g_autofree char *actual = get_diagnostic(text, NULL);
    CU_ASSERT_STRING_EQUAL(actual, "");
}

TEST_MAIN(TEST(test_syntax), TEST(test_no_word_is_suggested_for_itself), TEST(test_names), TEST(test_types),
          TEST(test_channels), TEST(test_ghosts_cannot_affect_behaviour), TEST(test_properties),
          TEST(test_structured_types), TEST(test_let_and_named_actions),
          TEST(test_wildcards_of_sparse_messages_need_a_repetition),
          TEST(test_symmetric_values_are_indistinguishable), TEST(test_foreign_operators_get_their_spelling),
          TEST(test_sizes), TEST(test_a_step_has_a_limit_on_its_words), TEST(test_nesting),
          TEST(test_a_chain_of_definitions_is_nesting), TEST(test_letters_with_equal_text_are_rejected),
          TEST(test_an_interrupt_ends_the_loading), TEST(test_defines), TEST(test_warnings),
          TEST(test_rules_disabled_by_a_constant_get_no_warning))
