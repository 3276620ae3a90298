/* Result records as JUnit XML, in the dialect that Jenkins and GitLab read. */
#include "model/names.h"
#include "output/terminal_output.h"
#include "shell/result_record.h"
#include "util/decimal.h"

static void append_lines(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line != NULL; line++)
        hg_put_xml(g_string_append(out, line == lines ? "" : "\n"), *line);
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    g_string_append_printf(out, " %s=\"", name);
    hg_put_xml(out, value);
    g_string_append_c(out, '"');
}

static void append_time(GString *out, double seconds)
{
    append_attribute(out, "time", HG_DECIMAL("%.3f", seconds));
}

/* An unknown counts as an error, and not as skipped, so that it fails a build as its exit status does. */
static void append_counts(GString *out, const HgResultRecord *rows, size_t count)
{
    size_t failures = 0, errors = 0;
    double seconds = 0;
    for (const HgResultRecord *row = rows; row < rows + count; row++) {
        failures += row->status == HG_STATUS_VIOLATED;
        errors += row->status == HG_STATUS_BAD_INPUT || row->status == HG_STATUS_UNKNOWN;
        seconds += row->seconds;
    }
    g_string_append_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", count, failures, errors);
    append_time(out, seconds);
}

static void append_case(GString *out, const HgResultRecord *row, const char *suite)
{
    g_string_append(out, "    <testcase");
    append_attribute(out, "classname", suite);
    const char *property = *row->property != '\0' ? row->property : "(model)";
    g_autofree char *name = g_strjoin(" at ", property, row->location, NULL);
    append_attribute(out, "name", name);
    append_time(out, row->seconds);
    if (row->status == HG_STATUS_HOLDS) {
        g_string_append(out, "/>\n");
        return;
    }
    const char *element = row->status == HG_STATUS_VIOLATED ? "failure" : "error";
    const char *type = row->status == HG_STATUS_BAD_INPUT ? "input" : hg_verdict_get_name(row->verdict);
    g_autofree char *message = g_strdup_printf(
        "%s%s: %.*s", type,
        row->verdict == HG_HOLDS && row->status == HG_STATUS_VIOLATED ? ", against expectation" : "",
        (int)strcspn(row->note, "\n"), row->note);
    g_string_append_printf(out, ">\n      <%s type=\"%s\"", element, type);
    append_attribute(out, "message", message);
    append_lines(g_string_append_c(out, '>'), row->report);
    g_string_append_printf(out, "</%s>\n    </testcase>\n", element);
}

static void append_suite(GString *out, const HgResultRecord *rows, size_t count)
{
    g_autofree char *name = g_strchomp(g_strjoin(" ", rows->model, rows->options, NULL));
    g_string_append(out, "  <testsuite");
    append_attribute(out, "name", name);
    append_counts(out, rows, count);
    g_string_append(out, " skipped=\"0\">\n");
    for (size_t i = 0; i < count; i++)
        append_case(out, &rows[i], name);
    g_string_append(out, "  </testsuite>\n");
}

void hg_records_write_junit(GString *out, HgResultRecords rows)
{
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"higman\"");
    append_counts(out, rows.at, rows.count);
    g_string_append(out, ">\n");
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && g_str_equal(rows.at[end].model, rows.at[first].model) &&
               g_str_equal(rows.at[end].options, rows.at[first].options))
            end++;
        append_suite(out, rows.at + first, end - first);
    }
    g_string_append(out, "</testsuites>\n");
}
