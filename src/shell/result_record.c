#include "shell/result_record.h"

#include "model/names.h"
#include "output/json.h"
#include "output/probability_format.h"
#include "shell/grid.h"
#include "util/decimal.h"
#include "util/json.h"

HgStatus hg_status_get_worse(HgStatus a, HgStatus b)
{
    static const int severities[] = {
        [HG_STATUS_HOLDS] = 0, [HG_STATUS_UNKNOWN] = 1, [HG_STATUS_VIOLATED] = 2, [HG_STATUS_BAD_INPUT] = 3};
    return severities[a] >= severities[b] ? a : b;
}

HgStatus hg_verdict_get_status(HgVerdict verdict, HgVerdict expected)
{
    if (verdict == HG_UNKNOWN || (verdict == HG_VACUOUS && expected <= HG_HOLDS))
        return HG_STATUS_UNKNOWN;
    return verdict == (expected == HG_UNKNOWN ? HG_HOLDS : expected) ? HG_STATUS_HOLDS : HG_STATUS_VIOLATED;
}

HgStatus hg_verdict_compare(HgVerdict verdict, HgVerdict expected)
{
    if (verdict == expected)
        return HG_STATUS_HOLDS;
    return expected == HG_UNKNOWN ? HG_STATUS_VIOLATED : hg_verdict_get_status(verdict, expected);
}

bool hg_verdict_parse(const char *name, HgVerdict *verdict)
{
    for (HgVerdict candidate = HG_UNKNOWN; candidate <= HG_VACUOUS; candidate++)
        if (g_strcmp0(name, hg_verdict_get_name(candidate)) == 0) {
            *verdict = candidate;
            return true;
        }
    return false;
}

static const char *get_string(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

static const char *coalesce_strings(const char *a, const char *b)
{
    return a != NULL ? a : b;
}

bool hg_record_read(HgArena *arena, json_t *json, HgResultRecord *row)
{
    const char *error = get_string(json, "error");
    *row = (HgResultRecord){.model = get_string(json, "model"),
                            .options = hg_format_instance_options(arena, json),
                            .property = coalesce_strings(get_string(json, "property"), ""),
                            .seconds = json_number_value(json_object_get(json, "seconds")),
                            .note = coalesce_strings(coalesce_strings(error, get_string(json, "reason")),
                                                     coalesce_strings(get_string(json, "method"), "")),
                            .json = hg_json_own(arena, json)};
    if (json_is_true(json_object_get(json, "vacuous")))
        row->note = hg_arena_printf(arena, "vacuously; %s", row->note);
    if (json_is_true(json_object_get(json, "depends_on_omitted")))
        row->note = hg_arena_printf(arena, "not shown for the net as drawn; %s", row->note);
    row->report = row->note;
    const bool has_expected = hg_verdict_parse(get_string(json, "expected"), &row->expected);
    const bool has_verdict = error == NULL && hg_verdict_parse(get_string(json, "verdict"), &row->verdict);
    if (row->verdict == HG_HOLDS && json_is_true(json_object_get(json, "vacuous")))
        row->verdict = HG_VACUOUS;
    row->status = has_verdict ? hg_verdict_compare(row->verdict, has_expected ? row->expected : HG_HOLDS)
                              : HG_STATUS_BAD_INPUT;
    if (row->status == HG_STATUS_HOLDS && (get_string(json, "internal_error") != NULL ||
                                           json_is_true(json_object_get(json, "depends_on_omitted"))))
        row->status = HG_STATUS_UNKNOWN;
    return row->model != NULL && (has_verdict || error != NULL);
}

void hg_records_write_totals(GString *out, HgResultRecords rows)
{
    size_t verdicts[HG_VACUOUS + 1] = {0}, expected_violations = 0, unexpected_holds = 0, errors = 0;
    HG_EACH (row, rows) {
        errors += row->status == HG_STATUS_BAD_INPUT;
        verdicts[row->verdict] += row->status != HG_STATUS_BAD_INPUT;
        expected_violations += row->verdict == HG_VIOLATED && row->status == HG_STATUS_HOLDS;
        unexpected_holds += row->verdict == HG_HOLDS && row->status == HG_STATUS_VIOLATED;
    }
    g_string_append_printf(out, "%zu hold%s", verdicts[HG_HOLDS], verdicts[HG_HOLDS] == 1 ? "s" : "");
    if (unexpected_holds > 0)
        g_string_append_printf(out, " (%zu against expectation)", unexpected_holds);
    g_string_append_printf(out, ", %zu violated", verdicts[HG_VIOLATED]);
    if (expected_violations > 0)
        g_string_append_printf(out, " (%zu as expected)", expected_violations);
    if (verdicts[HG_VACUOUS] > 0)
        g_string_append_printf(out, ", %zu vacuous", verdicts[HG_VACUOUS]);
    if (verdicts[HG_UNKNOWN] > 0)
        g_string_append_printf(out, ", %zu unknown", verdicts[HG_UNKNOWN]);
    if (errors > 0)
        g_string_append_printf(out, ", %zu error%s", errors, hg_get_plural_suffix(errors));
    g_string_append_c(out, '\n');
}

static const char *format_verdict(HgArena *arena, const HgResultRecord *row)
{
    if (row->status == HG_STATUS_BAD_INPUT)
        return "error";
    if (row->verdict == HG_UNKNOWN || row->expected == HG_UNKNOWN)
        return hg_verdict_get_name(row->verdict);
    return hg_arena_printf(arena, "%s, %s", hg_verdict_get_name(row->verdict),
                           row->verdict == row->expected ? "as expected" : "UNEXPECTED");
}

void hg_records_write_table(GString *out, HgResultRecords rows, HgStyle style)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    bool has_probability = false;
    HG_EACH (row, rows)
        has_probability |= json_object_get(row->json, "probability") != NULL;
    HgGrid grid = hg_grid_new(
        arena, has_probability
                   ? (const char *[]){"model", "property", "verdict", "probability", "seconds", "how", NULL}
                   : (const char *[]){"model", "property", "verdict", "seconds", "how", NULL});
    HG_EACH (row, rows) {
        hg_grid_add(&grid, hg_arena_printf(arena, "%s%s%s", row->model, *row->options != '\0' ? " " : "",
                                           row->options));
        hg_grid_add(&grid, row->property);
        hg_grid_add_status(&grid, format_verdict(arena, row), row->status);
        HgProbabilityBounds bounds;
        if (has_probability)
            hg_grid_add(&grid, hg_json_decode_probability(json_object_get(row->json, "probability"), &bounds)
                                   ? hg_describe_probability(arena, &bounds)
                                   : "");
        hg_grid_add(&grid, HG_DECIMAL("%7.3f", row->seconds));
        hg_grid_add(&grid, hg_arena_strndup(arena, row->note, strcspn(row->note, "\n")));
    }
    hg_grid_write(out, &grid, style);
    hg_records_write_totals(g_string_append_c(out, '\n'), rows);
}
