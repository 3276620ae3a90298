#include "support/models.h"
#include "support/suite.h"

static HgModel *load_net(const char *format, const char *text, GError **error)
{
    return hg_model_load_text("net", text, strlen(text), &(HgLoadOptions){.format = format}, error);
}

/* "p=1 q=0+; t: p?1 q!2;" */
static char *describe_net(const HgModel *model)
{
    GString *out = g_string_new("");
    HG_EACH (place, model->channels) {
        g_string_append_printf(out, "%s%s=%u%s", out->len > 0 ? " " : "", place->name, place->initial.count,
                               place->initial_open ? "+" : "");
        if (!hg_channel_is_unbounded(place))
            g_string_append_printf(out, "/%u", place->capacity);
    }
    HG_EACH (rule, model->rules) {
        g_string_append_printf(out, "; %s:", rule->label);
        HG_EACH (arc, rule->actions)
            g_string_append_printf(out, " %s%c%u", model->channels.at[arc->targets.first].name,
                                   arc->kind == HG_ACTION_SEND ? '!' : '?', arc->word.count);
    }
    return g_string_free(out, FALSE);
}

static void expect_text(const char *actual, const char *expected)
{
    CU_ASSERT_STRING_EQUAL(actual, expected);
    if (!g_str_equal(actual, expected))
        g_printerr("\nfound    %s\nexpected %s\n", actual, expected);
}

#define PNML(body)                                                                                           \
    "<pnml><net id='n' type='http://www.pnml.org/version-2009/grammar/ptnet'>" body "</net></pnml>"

static void nets_are_read(void)
{
    static const char *const rows[][3] = {
        {"pnet",
         "petri net { arcs { {p, q} -> t ->[2] \"r 1\" -> u  p -> t } /* a /* b */ */ initial { p[3] q q } "
         "// c\n"
         "places { p q } places \"r 1\" transitions { t u t } }",
         "p=3 q=1 r 1=0; t: p?2 q?1 r 1!2; u: r 1?1"},
        {"pnet", "\xef\xbb\xbfpetri net \"\" {\r\n\tplaces { é }\r\n}\r\n", "é=0"},
        {"pnet",
         "petri net { places { p q } initial { p[2] p[3] } initial { p[4] q } trap { p q } siphon p }",
         "p=3 q=1"},
        {"pnet", "petri net { places { \"a\\\"\" } transitions t places { \"b\\\\\" } }", "a\"=0 b\\=0; t:"},
        {"lola", "/* { */ PLACE a; /* c */ MARKING a; { /* }", "a=1"},
        {"pnml",
         PNML("<place id='p' initialMarking='3' capacity='4'/><transition id='t'/><arc source='p' target='t' "
              "weight='2'/><arc source='t' target='p' inscription='5'/>"),
         "p=3/4; t: p?2 p!5"},
        {"pnml",
         PNML("<token id='Red'/><place "
              "id='p'><initialMarking><value>Default,0,Red,2</value></initialMarking><capacity><value>0</"
              "value></capacity></place><transition "
              "id='t'><priority><value>1</value></priority></transition><arc source='p' "
              "target='t'><inscription/><type value='normal'/></arc>"),
         "p=2; t: p?1"},
        {"pnml",
         PNML("<place id='p' invariant='&lt; inf' positionX='1'/><transition id='t' urgent='false'/><arc "
              "source='p' target='t' type='timed' inscription='[0,inf)' weight='2'/>"),
         "p=0; t: p?2"},
        {"pnml",
         PNML("<place id='p'/><transition id='t'/><arc source='t' target='p' inscription='1' weight='2'/>"),
         "p=0; t: p!2"},
        {"pnml",
         PNML("<place id='p'><toolspecific "
              "tool='Petri.NET'><capacity>3</capacity></toolspecific></place><transition id='t'/><arc "
              "source='t' target='p'><toolspecific tool='Petri.NET'><weight>2</weight></toolspecific></arc>"),
         "p=0/3; t: p!2"},
        {"pnml",
         PNML("<page id='s'><net><place id='p'/><transition id='u'/><arc source='p' "
              "target='u'/></net></page><place id='p' initialMarking='1'/><transition id='s'/><arc "
              "source='p' target='s'/>"),
         "p=1; u: p?1"},
        {"pnml", "<?xml version='1.0' encoding='ISO-8859-1'?>\r\n" PNML("<place id='pr\xeat &amp; x'/>"),
         "prêt & x=0"},
        {"lola",
         "{ c } PLACE SAFE 1: a.1, 'b#; c; MARKING a.1: 2, c; TRANSITION t WEAK FAIR CONSUME a.1, a.1: 2; "
         "PRODUCE;"
         "TRANSITION u CONSUME; PRODUCE 'b#: 100000000;",
         "a.1=2 'b#=0 c=1; t: a.1?3; u: 'b#!100000000"},
        {"tpn",
         "place \"a--b\" init 1; -- c\r\nplace o; trans \"t\"~\"\" in \"a--b\" out o \"o\"; trans u out o;",
         "a--b=1 o=0; t: a--b?1 o!2; u: o!1"},
        {"spec",
         "vars a b # c\nrules a >= 2, b >= 1 -> a' = a-1; true -> b' = b + 1; -> a' = a - 3; init a >= 1, b "
         "= 0\n"
         "invariants a = 1, b = 2 a = 3",
         "a=1+ b=0; t1: a?2 b?1 a!1 b!1; t2: b!1; t3: a?3"},
        {"pnml",
         "<?xml version='1.0' encoding='ISO-8859-1'?>" PNML(
             "<name><text>x</text></name><page id='g'><arc id='a' source='r' target='t'><inscription><text> "
             "2\n</text></inscription></arc>"
             "<place id='&lt;é'><initialMarking><graphics/><text>3</text></initialMarking></place>"
             "<page id='h'><referencePlace id='r' ref='&lt;é'/><transition id='t'><toolspecific><place "
             "id='z'/></toolspecific></transition>"
             "</page><arc id='b' source='t' target='r'/></page>"),
         "<é=3; t: <é?2 <é!1"},
        {"pnml",
         "<!DOCTYPE x:pnml [<!ENTITY two '+02'>]><x:pnml "
         "xmlns:x='http://www.pnml.org/version-2009/grammar/pnml'><x:net type='P/T net'>"
         "<x:place id='p'><x:initialMarking><x:text>&two;<!-- 1 "
         "--><![CDATA[0]]></x:text></x:initialMarking></x:place>"
         "<x:transition id='t'/><x:referenceTransition id='u' ref='t'/><x:referenceTransition id='v' "
         "ref='u'/>"
         "<x:arc source='p' "
         "target='v'><x:arctype><x:text>normal</x:text></x:arctype></x:arc></x:net></x:pnml>",
         "p=20; t: p?1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(HgModel) model = load_net(rows[i][0], rows[i][1], &error);
        g_autofree char *actual = model != NULL ? describe_net(model) : g_strdup(error->message);
        expect_text(actual, rows[i][2]);
        CU_ASSERT(model != NULL && hg_model_is_vas(model) &&
                  g_str_equal(model->properties.at[0].name, "terminates"));
    }
}

#define PNET                                                                                                 \
    "petri net { places { p \"q 1\" } transitions { t \"if\" } arcs { p -> t -> \"q 1\" -> \"if\" -> p } "   \
    "initial { p } }\n"

/* The text of a property says the same as its formula. */
static void properties_are_translated(void)
{
    static const struct {
        const char *format, *file, *name, *text;
        HgVerdict verdict;
    } rows[] = {
        {"pnet", PNET "liveness property { true }", "liveness_1", "terminates", HG_VIOLATED},
        {"pnet", PNET "liveness property { false }", "liveness_1", "terminates assuming false", HG_HOLDS},
        {"pnet", PNET "liveness property x { t >= 1 && 0 = \"if\" }", "x",
         "terminates assuming (always eventually (Net.t)), (eventually always !(Net.\"if\"))", HG_HOLDS},
        {"pnet", PNET "liveness property { !(t + \"if\" > 0) || t != 0 }", "liveness_1",
         "terminates assuming !((always eventually (Net.t || Net.\"if\"))) || (always eventually (Net.t))",
         HG_VIOLATED},
        {"pnet", PNET "liveness property { true } safety property { p + 2 * \"q 1\" >= 2 }", "safety_2",
         "never len(p) + len(\"q 1\") * 2 >= 2", HG_VIOLATED},
        {"pnet", PNET "safety property { (1 + 1) * 3 * (p - 1) * -2 > 2 * 7 }", "safety_1",
         "never 0 > len(p) * 12 + 2", HG_HOLDS},
        {"pnet", PNET "safety property { !(p + \"q 1\") = 1 || p - 1 > \"q 1\" }", "safety_1",
         "never !(len(p) + len(\"q 1\") == 1) || len(p) > len(\"q 1\") + 1", HG_HOLDS},
        {"lola", "PLACE a; MARKING a; FORMULA a > 1 OR NOT TRUE", "formula",
         "reachable len(a) > 1 || !(true)", HG_VIOLATED},
        {"lola", "PLACE a, F; MARKING a; FORMULA ALLPATH ALWAYS (a + F = 1 AND F # 1);", "formula",
         "always (len(a) + len(F) == 1 && len(F) != 1)", HG_HOLDS},
        {"spec", "vars a b rules init a = 1, b = 0 target a >= 1, b >= 1 a >= 2", "safe",
         "never len(a) >= 1 && len(b) >= 1 || len(a) >= 2", HG_HOLDS},
        {"lola",
         "PLACE a; MARKING a; TRANSITION t.1 STRONG FAIR CONSUME a; PRODUCE; TRANSITION u CONSUME a; PRODUCE "
         "a;",
         "terminates_fairly", "terminates assuming strong Net.\"t.1\"", HG_HOLDS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        GError *error = NULL;
        g_autoptr(HgModel) model = load_net(rows[i].format, rows[i].file, &error);
        g_assert_no_error(error);
        const HgProperty *property = &model->properties.at[model->properties.count - 1];
        while (property->is_optional)
            property--;
        expect_text(property->name, rows[i].name);
        expect_text(property->text, rows[i].text);
        CU_ASSERT_EQUAL(test_get_verdict(model, property->name, NULL), rows[i].verdict);
        CU_ASSERT_EQUAL(test_get_verdict(model, property->text, NULL), rows[i].verdict);
    }
}

static void errors_are_located_and_named(void)
{
    static const char *const rows[][4] = {
        {"pnet", "", "1:1", "the text ends"},
        {"pnet", "petri net { /* /* */", "1:13", "never closed"},
        {"pnet", "petri net { places \"p }", "1:20", "not closed"},
        {"pnet", "petri net { places { ready } initial { redy } }", "1:40", "did you mean 'ready'"},
        {"pnet", "petri net { places { p q } arcs { p -> q } }", "1:40", "two places"},
        {"pnet", "petri net { places p transitions p }", "1:34", "both a place and a transition"},
        {"pnet", "petri net { places p initial { p[99999999999999999999] } }", "1:34", "limit"},
        {"pnet", PNET "liveness property { t > 1 }", "2:21", "counting firings"},
        {"pnet", PNET "liveness property { t = 1 }", "2:21", "counting firings"},
        {"pnet", PNET "liveness property { t > \"if\" }", "2:21", "counting firings"},
        {"pnet", PNET "liveness property { p > 0 }", "2:21", "no transition named 'p'"},
        {"pnet", PNET "safety property { p * p > 0 }", "2:23", "product of two variables"},
        {"pnet", PNET "safety property { p }", "2:19", "compared with nothing"},
        {"pnet", PNET "safety property terminates { true }", "2:1", "already a property"},
        {"lola", "SORT s = [1, 2];", "1:1", "high-level"},
        {"lola", "PLACE a, a;", "1:10", "already a place"},
        {"pnet", "petri net { places \"\\65\" }", "1:21", "escape sequence"},
        {"pnet", "petri net { trap { p } }", "1:20", "no place named 'p'"},
        {"lola", "PLACE a; MARKING; FORMULA AGEF a > 0", "1:27", "AGEF is not supported"},
        {"lola", "PLACE a; MARKING; FORMULA EF a > 0 AND a > 1", "1:36", "whole FORMULA"},
        {"tpn", "place \"a\\\"; place \"b\";", "1:7", "ambiguous"},
        {"pnml", PNML("\n<place id='p' tokens='1'/>"), "2:1", "tokens=\"1\""},
        {"pnml", PNML("<place id='p'>\n<hlinitialMarking/></place>"), "2:1", "<hlinitialMarking>"},
        {"pnml", PNML("<transition id='t'>\n<delay/></transition>"), "2:1", "<delay>"},
        {"pnml", PNML("<place id='p'>\n<initialMarking tokens='2'/></place>"), "2:1", "unknown markup"},
        {"pnml", PNML("<place id='p'>\n<capacity><text><b>2</b></text></capacity></place>"), "2:1",
         "unknown markup"},
        {"pnml", PNML("<arc><inscription><text/>\n<structure/></inscription></arc>"), "2:1", "<structure>"},
        {"pnml", PNML("<arc>\n<type name='inhibitor'/></arc>"), "2:1", "unknown markup"},
        {"pnml", PNML("<arc>\n<arctype><inhibitor/></arctype></arc>"), "2:1", "unknown markup"},
        {"pnml", PNML("<transition id='t'>\n<condition><structure/></condition></transition>"), "2:1",
         "<condition>"},
        {"pnml",
         PNML("<place id='p'/><transition id='s'/>\n<arc source='p' target='s'/>"
              "<page id='s'><net><place id='q'/><transition id='u'/><arc source='q' "
              "target='u'/></net></page>"),
         "2:1", "no arc of weight 1 from 'p'"},
        {"lola", "PLACE 1, 2; MARKING 1: 1; FORMULA AG 2 > 0", "1:38", "reads '2' as a number"},
        {"pnml", PNML("\n<arc source='p' target='t' inscription='[1,2]'/>"), "2:1", "time interval"},
        {"pnml", PNML("\n<arc source='p' target='t' type='transport'/>"), "2:1", "'transport'"},
        {"pnml", PNML("\n<place id='p' initialMarking='Red,1,Blue,1'/>"), "2:1", "coloured"},
        {"pnml", PNML("\n<place id='p' initialMarking='1,000'/>"), "2:1", "expected a number"},
        {"pnml", PNML("<place id='p' initialMarking='2'>\n<initialMarking>1</initialMarking></place>"), "2:1",
         "contradicts"},
        {"pnml",
         PNML("<place id='p'>\n<initialMarking><text>1</text><text>2</text></initialMarking></place>"), "2:1",
         "expected a number"},
        {"pnml", PNML("<place id='p'>\n<initialMarking><text>-1</text></initialMarking></place>"), "2:1",
         "expected a number"},
        {"pnml",
         PNML("<place id='p'/><transition id='s'/><page id='s'><net>\n<place id='p' "
              "initialMarking='1'/></net></page>"),
         "2:1", "differs from"},
        {"pnml", PNML("<place id='p'/>\n<referencePlace id='r' ref='p' initialMarking='1'/>"), "2:1",
         "cannot have a marking"},
        {"pnml", PNML("\n<arc source='p' target='t' value='2'/>"), "2:1", "value=\"2\""},
        {"pnml", PNML("<place id='p'/><transition id='t'/>\n<arc source='t' target='p' type='inhibitor'/>"),
         "2:1", "from a place"},
        {"pnml", PNML("\n<page id='s'><net/></page>"), "2:1", "not a transition"},
        {"pnml", PNML("<place id='\xea'/>"), "1:1", "not UTF-8"},
        {"tpn", "place a\nplace b;", "2:1", "expected ';'"},
        {"tpn", "place a; trans t in b;", "1:21", "no place named 'b'"},
        {"spec", "vars a rules a = 0 -> ;", "1:16", "zero test"},
        {"spec", "vars a rules a >= 1 -> a' = 0;", "1:24", "reset"},
        {"spec", "vars a b rules a >= 1 -> a' = a + b;", "1:26", "transfer"},
        {"spec", "vars a rules init a in [1, 2]", "1:21", "upper bound"},
        {"pnml", "<pnml>\n<net id='n'>", "2:13", "bad XML"},
        {"pnml", "<pnml/>", "1:1", "no <net>"},
        {"pnml", PNML("\n<place/>"), "2:1", "attribute 'id'"},
        {"pnml", PNML("\n<place id='p'/><transition id='p'/>"), "2:16", "used twice"},
        {"pnml", PNML("\n<referencePlace id='r' ref='r'/><arc source='r' target='r'/>"), "2:1",
         "reach no place"},
        {"pnml", PNML("<transition id='t'/>\n<referencePlace id='r' ref='t'/>"), "2:1", "'t' is not a place"},
        {"pnml", PNML("\n<referenceTransition id='r' ref='t'/>"), "2:1", "no place or transition named 't'"},
        {"pnml", "<!DOCTYPE pnml [<!ENTITY rest SYSTEM 'rest.xml'>]>" PNML("\n&rest;"), "2:1",
         "entity 'rest.xml'"},
        {"pnml", "<!DOCTYPE pnml SYSTEM\n'net.dtd'>" PNML("&rest;"), "2:1", "external DTD"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(HgModel) model = load_net(rows[i][0], rows[i][1], &error);
        CU_ASSERT_PTR_NULL_FATAL(model);
        g_autofree char *start = g_strdup_printf("net:%s: error: ", rows[i][2]);
        g_autofree char *line = g_strndup(error->message, strcspn(error->message, "\n"));
        if (!g_str_has_prefix(line, start) || strstr(line, rows[i][3]) == NULL)
            expect_text(line, rows[i][3]);
    }
}

static void utf16_is_read(void)
{
    gsize length;
    g_autofree char *bytes = g_convert(PNML("<place id='é'/>"), -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    g_autoptr(HgModel) model = hg_model_load_text("net.pnml", bytes, length, NULL, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(model);
    expect_text(model->channels.at[0].name, "é");
}

static void deep_nesting_is_refused(void)
{
    for (const char *opener = "(!-"; *opener != '\0'; opener++) {
        g_autofree char *openers = g_strnfill(100000, *opener);
        g_autofree char *text = g_strconcat(PNET "safety property {", openers, NULL);
        g_autoptr(GError) error = NULL;
        CU_ASSERT_PTR_NULL_FATAL(load_net("pnet", text, &error));
        CU_ASSERT_PTR_NOT_NULL(strstr(error->message, "nested"));
    }
}

/* Places times transitions would be 4 billion. */
static void a_large_net_is_sparse(void)
{
    enum { PLACES = 40000, TRANSITIONS = 100000 };
    g_autoptr(GString) text = g_string_new("place p0 init 1;");
    for (int p = 1; p <= PLACES; p++)
        g_string_append_printf(text, "place p%d;\n", p);
    for (int t = 0; t < TRANSITIONS; t++)
        g_string_append_printf(text, "trans t%d in p%d out p%d;\n", t, t % PLACES, t % PLACES + 1);
    g_autoptr(HgModel) model = load_net("tpn", text->str, NULL);
    CU_ASSERT_EQUAL(model->rules.count, TRANSITIONS);
    CU_ASSERT_EQUAL(test_get_verdict(model, "terminates", "walk"), HG_HOLDS);
}

TEST_MAIN(TEST(nets_are_read), TEST(properties_are_translated), TEST(errors_are_located_and_named),
          TEST(utf16_is_read), TEST(deep_nesting_is_refused), TEST(a_large_net_is_sparse))
