#include "output/html.h"

#include "model/names.h"
#include "output/graphviz.h"
#include "output/json.h"
#include "output/layouts.h"
#include "output/phrases.h"
#include "output/probability_format.h"
#include "output/writers/dot.h"
#include "util/decimal.h"

enum { MAX_AUTOMATA = 24, MAX_RANKED_COMPONENTS = 4, MAX_DRAWN_RULES = 100000 };

void hg_html_write_element(GString *out, const char *tag, const char *text)
{
    g_string_append_printf(out, "<%s>", tag);
    hg_put_xml(out, text);
    g_string_append_printf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

static void put_badge(GString *out, const char *kind, const char *text)
{
    g_autofree char *tag = g_strdup_printf("span class=\"badge %s\"", kind);
    hg_html_write_element(out, tag, text);
}

static void put_verdict(GString *out, const HgResult *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    hg_describe_verdict(text, result);
    put_badge(out, result->vacuity != NULL ? "vacuous" : hg_verdict_get_name(result->verdict), text->str);
}

/* Up to the heading, inside the header. */
static void open_page(GString *out, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_string_append(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<link rel=\"icon\" href=\"data:,\">\n");
    hg_html_write_element(out, "title", name);
    g_string_append_printf(out, "\n<style>\n%s</style></head>\n<body><header><p class=\"brand\">Higman</p>",
                           hg_page_css);
    hg_html_write_element(out, "h1", name);
}

static void put_head(GString *out, const HgModel *model, const HgResult *const *results, size_t count)
{
    open_page(out, model->name);
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const char *options = hg_format_model_options(arena, model);
    if (*options != '\0')
        hg_html_write_element(out, "code class=\"options\"", options);
    size_t counts[HG_VACUOUS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        counts[hg_result_get_outcome(results[i])]++;
    g_string_append_printf(out, "<p>%zu hold%s, %zu violated, ", counts[HG_HOLDS],
                           counts[HG_HOLDS] == 1 ? "s" : "", counts[HG_VIOLATED]);
    if (counts[HG_VACUOUS] > 0)
        g_string_append_printf(out, "%zu vacuous, ", counts[HG_VACUOUS]);
    g_string_append_printf(out, "%zu unknown. ", counts[HG_UNKNOWN]);
    if (model->bound != 0)
        g_string_append_printf(out, "The verdicts are for a capacity of %u only.", model->bound);
    else if (model->has_unbounded_lossy || model->has_unbounded_reliable)
        g_string_append_printf(out, "The verdicts assume no limit on %s that declares no capacity.",
                               model->counter_count > 0 ? "the tokens in a place"
                                                        : "the length of a channel");
    g_string_append(out, "</p></header><main>\n");
}

static void put_note(GString *out, const char *text)
{
    if (text != NULL)
        hg_html_write_element(out, "small", text);
}

static void put_claim(GString *out, const HgProperty *property)
{
    g_autofree char *claim = hg_format_one_line(property->text);
    if (!g_str_equal(property->name, property->text))
        hg_html_write_element(out, "code class=\"claim\"", claim);
}

static void put_verdict_row(GString *out, const HgResult *result, size_t position)
{
    g_string_append(out, "<tr><td>");
    hg_html_write_element(out, "strong", result->query->property->name);
    put_claim(out, result->query->property);
    put_verdict(g_string_append(out, "</td><td>"), result);
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    if (result->probability != NULL)
        put_note(out, hg_describe_probability(arena, result->probability));
    if (result->run != NULL)
        g_string_append_printf(out, "<small><a href=\"#run-%zu\">see the run</a></small>", position);
    if (result->explanation != NULL)
        g_string_append_printf(out, "<small><a href=\"#why-%zu\">see why</a></small>", position);
    g_string_append_printf(out, "</td><td class=\"detail\">%s", hg_class_get_name(result->class.class));
    put_note(out, result->class.theorem);
    hg_put_xml(g_string_append(out, "</td><td class=\"detail\">"), result->method);
    if (result->verdict != HG_UNKNOWN && result->run == NULL)
        put_note(out, result->proof_checked ? "The proof was checked." : "The proof was not checked.");
    if (result->invariant != NULL) {
        hg_html_write_element(g_string_append(out, "<details><summary>Lemmas</summary>"), "pre",
                              result->invariant);
        g_string_append(out, "</details>");
    }
    put_note(out, result->reason);
    put_note(out, result->vacuity);
    put_note(out, result->remark);
    if (result->exact_bound >= 0)
        g_string_append_printf(out, "<small>The exact bound is %" G_GINT64_FORMAT ".</small>",
                               result->exact_bound);
    g_string_append_printf(out, "</td><td class=\"time\">%s s</td></tr>\n",
                           HG_DECIMAL("%.3f", result->seconds));
}

static void put_results(GString *out, const HgResult *const *results, size_t count, HgStyle style)
{
    g_string_append(
        out, "<section><h2>Verdicts</h2><table class=\"verdicts\"><tr><th>Property</th><th>Verdict</th>"
             "<th>Class</th><th>Method</th><th class=\"time\">Time</th></tr>\n");
    for (size_t i = 0; i < count; i++)
        put_verdict_row(out, results[i], i + 1);
    g_string_append(out, "</table></section>\n");

    g_autoptr(GString) title = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (results[i]->run == NULL)
            continue;
        g_string_append_printf(out, "<section id=\"run-%zu\"><h2>", i + 1);
        hg_put_xml(out, results[i]->query->property->name);
        put_verdict(g_string_append_c(out, ' '), results[i]);
        hg_describe_run_title(g_string_truncate(title, 0), results[i]);
        put_note(out, title->str);
        put_claim(g_string_append(out, "</h2>"), results[i]->query->property);
        hg_html_write_run(out, results[i], style);
        g_string_append(out, "</section>\n");
    }
}

static void put_explanations(GString *out, const HgResult *const *results, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (results[i]->explanation == NULL)
            continue;
        g_string_append_printf(out, "<section id=\"why-%zu\"><h2>Why ", i + 1);
        hg_put_xml(out, results[i]->query->property->name);
        hg_html_write_element(g_string_append(out, " holds</h2>"), "pre", results[i]->explanation);
        g_string_append(out, "</section>\n");
    }
}

static void put_figure(GString *out, const HgFigure *figure, const char *caption)
{
    g_string_append(out, "<figure>");
    if (caption != NULL)
        hg_html_write_element(out, "figcaption", caption);
    if (figure->svg != NULL)
        g_string_append(g_string_append(g_string_append(out, "<div class=\"diagram\">"), figure->svg),
                        "</div>");
    else
        hg_html_write_element(out, "p class=\"omitted\"", figure->failure_reason);
    g_string_append(out, "</figure>\n");
}

static void put_layout(GString *out, HgArena *arena, const HgLayout *layout, const HgFigure *figure)
{
    g_string_append_printf(out, "<section><h2>Layout</h2><div class=\"layout%s\"><div>",
                           layout->components.count > MAX_RANKED_COMPONENTS ? " wide" : "");
    put_figure(out, figure, NULL);
    const HgSentences results = hg_layout_list_observations(arena, layout);
    HG_EACH (sentence, results)
        hg_html_write_element(out, "p", *sentence);
    g_string_append(out, "</div><table>");
    for (HgDecisionProblem question = 0; question < HG_PROBLEM_OTHER; question++) {
        const HgClassification class = hg_classify_problem(layout, question);
        g_string_append_printf(out, "<tr><td>%s", hg_problem_names[question].title);
        put_note(out, class.theorem);
        put_badge(g_string_append(out, "</td><td>"), hg_class_get_name(class.class),
                  hg_class_get_name(class.class));
        g_string_append(out, "</td></tr>\n");
    }
    g_string_append(out, "</table></div></section>\n");
}

static void put_automata(GString *out, const HgModel *model, const HgFigure *figures, size_t count)
{
    g_string_append(out, "<section><h2>Components</h2><div class=\"automata\">");
    for (size_t i = 0; i < count; i++)
        put_figure(out, &figures[i], model->components.at[i].name);
    g_string_append(out, "</div>");
    if (count < model->components.count)
        g_string_append_printf(out, "<p class=\"omitted\">%zu more are not drawn.</p>",
                               model->components.count - count);
    g_string_append(out, "</section>\n");
}

static const char *format_layout_dot(HgArena *arena, const HgLayout *layout)
{
    size_t size = layout->components.count + layout->channels.count;
    HG_EACH (arrows, layout->writes)
        size += arrows->channels.count;
    HG_EACH (arrows, layout->reads)
        size += arrows->channels.count;
    if (size > HG_MAX_FIGURE_LINES)
        return NULL;
    GString *dot = hg_arena_new_string(arena);
    hg_report_layout_dot(dot, layout);
    /* In ranks, a long ring or chain would be many screens wide. Routing splines around the nodes takes
     * cubic time, and neato tangles a long chain, which the multilevel layout of sfdp does not. */
    enum { MAX_ROUTED_SIZE = 100 };
    if (layout->components.count > MAX_RANKED_COMPONENTS)
        g_string_insert(dot, strchr(dot->str, '\n') - dot->str,
                        size <= MAX_ROUTED_SIZE ? " layout=neato; overlap=false; splines=true;"
                                                : " layout=sfdp; overlap=false;");
    return dot->str;
}

static const char *format_automaton_dot(HgArena *arena, const HgModel *model, HgIndex component)
{
    if (model->components.at[component].rules.count > MAX_DRAWN_RULES)
        return NULL;
    GString *dot = hg_arena_new_string(arena);
    hg_write_component_dot(dot, model, component);
    return dot->str;
}

struct HgHtmlPage {
    HgArena *arena;
    const HgModel *model;
    const HgLayout *layout;
    HgFigure figures[1 + MAX_AUTOMATA]; /* the layout, then the automata */
    size_t automaton_count;
    HgGraphvizJob *graphviz;
};

HgHtmlPage *hg_html_page_new(HgArena *arena, const HgModel *model)
{
    HgHtmlPage *page = HG_NEW(arena, HgHtmlPage, 1);
    *page = (HgHtmlPage){.arena = arena,
                         .model = model,
                         .layout = hg_layout_extract(arena, model),
                         .automaton_count = MIN(model->components.count, MAX_AUTOMATA)};
    page->figures[0].dot = format_layout_dot(arena, page->layout);
    for (HgIndex i = 0; i < page->automaton_count; i++)
        page->figures[1 + i].dot = format_automaton_dot(arena, model, i);
    page->graphviz = hg_graphviz_start(arena, page->figures, 1 + page->automaton_count);
    return page;
}

void hg_report_html(GString *out, HgHtmlPage *page, const HgResult *const *results, size_t count,
                    HgStyle style)
{
    put_head(out, page->model, results, count);
    put_results(out, results, count, style);
    put_explanations(out, results, count);
    hg_graphviz_finish(page->graphviz);
    put_layout(out, page->arena, page->layout, &page->figures[0]);
    put_automata(out, page->model, &page->figures[1], page->automaton_count);
    g_string_append_printf(out, "</main><script>\n%s</script></body></html>\n", hg_page_js);
}

static const char *get_row_text(const json_t *row, const char *key, const char *fallback)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text != NULL ? text : fallback;
}

static void put_batch_row(GString *out, json_t *row)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    hg_put_xml(g_string_append(out, "<tr><td>"), get_row_text(row, "model", ""));
    hg_html_write_element(out, "code class=\"claim\"", hg_format_instance_options(arena, row));
    hg_html_write_element(g_string_append(out, "</td>"), "td", get_row_text(row, "property", ""));
    const char *verdict =
        json_is_true(json_object_get(row, "vacuous")) ? "vacuous" : get_row_text(row, "verdict", "error");
    put_badge(g_string_append(out, "<td>"), verdict, verdict);
    HgProbabilityBounds bounds;
    if (hg_json_decode_probability(json_object_get(row, "probability"), &bounds))
        put_note(out, hg_describe_probability(arena, &bounds));
    hg_html_write_element(
        g_string_append(out, "</td>"), "td class=\"detail\"",
        get_row_text(row, "error", get_row_text(row, "reason", get_row_text(row, "method", ""))));
    g_string_append(out, "</tr>\n");
}

void hg_report_batch_html(GString *out, const json_t *rows)
{
    open_page(out, get_row_text(json_array_get(rows, 0), "model", ""));
    g_string_append_printf(out, "<p>A batch of %zu results.</p></header><main>\n", json_array_size(rows));
    hg_html_write_plots(out, rows);
    g_string_append(out,
                    "<section><h2>Verdicts</h2><table class=\"verdicts\"><tr><th>Model</th><th>Property</th>"
                    "<th>Verdict</th><th>Method</th></tr>\n");
    for (size_t i = 0; i < json_array_size(rows); i++)
        put_batch_row(out, json_array_get(rows, i));
    g_string_append(out, "</table></section>\n</main></body></html>\n");
}
