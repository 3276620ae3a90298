/* `expect`: compares the verdicts and observations in the outcome log with a script's expectations. */
#include "model/names.h"
#include "shell/command_registry.h"
#include "shell/script.h"
#include "util/json.h"

static void print_failure(HgCall *call, const char *message)
{
    const HgScript *script = call->session->script;
    g_autofree char *located = script != NULL ? hg_location_describe(script->line, "failed", message) : NULL;
    hg_session_print_diagnostic(call->session, located != NULL ? located : message);
}

/* Supersedes the record at `index` by a copy that has the expectation. No later `expect` can undo a failure.
 */
static void expect_record(HgCall *call, size_t index, HgVerdict expected)
{
    HgOutcomeLog *log = &call->session->log;
    HgResultRecord *original = &log->records.at[index], record;
    original->is_superseded = true;
    json_t *json = json_copy(original->json);
    json_object_set_new(json, "expected", json_string(hg_verdict_get_name(expected)));
    hg_record_read(log->arena, json, &record);
    record.report = original->report;
    if (record.status != HG_STATUS_HOLDS) {
        record.note =
            hg_arena_printf(log->arena, "%s: expected %s, but the verdict is %s", record.property,
                            hg_verdict_get_name(expected),
                            record.verdict != expected ? hg_verdict_get_name(record.verdict) : record.note);
        print_failure(call, record.note);
    }
    hg_session_add_record(call->session, record);
}

/* Applies to the latest query's verdicts on `property`, or with NULL to all. Returns whether there is one. */
static bool expect_verdicts(HgCall *call, const char *property, HgVerdict expected)
{
    const HgOutcomeLog *log = &call->session->log;
    bool found = false;
    for (size_t i = log->query_start, end = log->records.count; i < end; i++) {
        const HgResultRecord *record = &log->records.at[i];
        /* An in_range that follows other verdicts was added implicitly, so it must be expected by name. */
        const bool is_implicit = found && g_str_equal(record->property, hg_property_get_in_range()->name);
        if (record->is_expectable &&
            (property != NULL ? g_str_equal(record->property, property) : !is_implicit)) {
            expect_record(call, i, expected);
            found = true;
        }
    }
    return found;
}

/* `expected` is a literal, or a range LOW..HIGH of integers. */
static HgStatus compare_values(const char *actual, const char *expected)
{
    HgVerdict actual_verdict, expected_verdict;
    if (hg_verdict_parse(actual, &actual_verdict) && hg_verdict_parse(expected, &expected_verdict))
        return hg_verdict_compare(actual_verdict, expected_verdict);
    int64_t low, high;
    const bool matches =
        g_str_equal(actual, expected) || (hg_parse_range(expected, &low, &high) && low <= high &&
                                          g_ascii_string_to_signed(actual, 10, low, high, NULL, NULL));
    return matches ? HG_STATUS_HOLDS : HG_STATUS_VIOLATED;
}

/* Returns whether there is an observation of `key`. */
static bool expect_observations(HgCall *call, const char *key, const char *expected)
{
    bool found = false;
    HG_EACH (observation, call->session->log.observations) {
        if (!g_str_equal(observation->key, key))
            continue;
        const HgStatus status = compare_values(observation->value, expected);
        const char *message = hg_arena_printf(call->arena, "%s: expected %s, %s it is %s", key, expected,
                                              status == HG_STATUS_HOLDS ? "and" : "but", observation->value);
        if (status != HG_STATUS_HOLDS)
            print_failure(call, message);
        hg_session_record_status(call->session, hg_arena_printf(call->arena, "expect %s %s", key, expected),
                                 status, message);
        found = true;
    }
    return found;
}

bool hg_execute_expect(HgCall *call)
{
    const size_t count = hg_strings_count(call->operands);
    const char *last = call->operands[count - 1];
    const char **subject_words = hg_strings_copy(call->arena, call->operands);
    subject_words[count - 1] = NULL;
    g_autofree char *subject = g_strjoinv(" ", (char **)subject_words);

    HgVerdict verdict;
    const bool is_verdict = hg_verdict_parse(last, &verdict);
    if (is_verdict && expect_verdicts(call, count > 1 ? subject : NULL, verdict))
        return true;
    if (count == 1)
        return is_verdict
                   ? hg_call_set_usage_error(call,
                                             "nothing has been checked since the model was loaded or changed")
                   : hg_call_set_usage_error(
                         call, "the verdict must be holds, violated, vacuous or unknown, not '%s'", last);
    if (g_str_equal(call->operands[0], "value")) {
        g_autofree char *value = g_strjoinv(" ", (char **)call->operands + 1);
        return expect_observations(call, "value", value) ||
               hg_call_set_usage_error(
                   call, "no value has been printed since the latest query or change of the model");
    }
    return expect_observations(call, subject, last) ||
           (is_verdict
                ? hg_call_set_usage_error(call, "the latest check gave no verdict on '%s'", subject)
                : hg_call_set_usage_error(call, "'%s' is not a verdict, and the latest commands gave no '%s'",
                                          last, subject));
}
