/* `why`: the argument for each selected verdict, or the theorems that classify a .layout file. */
#include "explain/text.h"
#include "layout/layout.h"
#include "layout/layout_file.h"
#include "output/terminal_output.h"
#include "shell/command_registry.h"
#include "shell/runs.h"

enum { MAX_PAGE_LINES = 60 };

static bool explain_layout(HgCall *call)
{
    if (call->settings.json)
        return hg_call_set_usage_error(call, "--json does not apply to a .layout file; use layout --json");
    const HgLayout *layout = hg_layout_load(call->arena, call->path, &call->settings.load, &call->error);
    if (layout == NULL)
        return false;
    GString *reasons = hg_arena_new_string(call->arena);
    for (HgDecisionProblem problem = 0; problem < HG_PROBLEM_OTHER; problem++)
        g_string_append(reasons, hg_classify_problem(layout, problem).theorem);
    hg_report_layout(call->out, layout, call->style);
    hg_explain_theorems(g_string_append_c(call->out, '\n'), reasons->str);
    return true;
}

static void print_page(HgCall *call, const HgResult *result)
{
    g_autoptr(GString) page = g_string_new(NULL);
    hg_report_result(page, result, call->style);
    const char *explanation = result->explanation != NULL ? result->explanation : "";
    hg_truncate_lines(page, MAX_PAGE_LINES - hg_count_lines(explanation) - 1);
    g_string_append(g_string_append(call->out, page->str), *explanation != '\0' ? "\n" : "");
    g_auto(GStrv) lines = g_strsplit(explanation, "\n", -1);
    for (size_t i = 0; lines[i] != NULL && lines[i + 1] != NULL; i++) {
        hg_put_text(call->out, lines[i]);
        g_string_append_c(call->out, '\n');
    }
}

/* Appends to `results` if that is not NULL, and otherwise prints. */
static void explain_result(HgCall *call, HgLoadedModel *loaded, HgResult *result, json_t *results)
{
    const HgDecideOptions limits = hg_call_get_limits(call);
    const char *invariant = hg_explain_result(loaded->decider, result, &limits);
    const HgProperty *property = result->query->property;
    hg_session_record_result(call->session, loaded->model, result);
    /* The simulator is on the first member of a family, and the run on any. */
    if (result->run != NULL)
        hg_save_replay_trace(call, property->name, property, result->family == NULL ? result->run : NULL);
    if (results == NULL) {
        print_page(call, result);
        return;
    }
    json_t *json = hg_json_encode_result(result, call->style);
    json_object_set_new(json, "explanation",
                        result->explanation != NULL ? hg_json_encode_text(result->explanation) : json_null());
    json_object_set_new(json, "invariant_claim",
                        invariant != NULL ? hg_json_encode_text(invariant) : json_null());
    json_array_append_new(results, json);
}

static bool select_properties(HgCall *call, HgLoadedModel *loaded, HgProperties *properties)
{
    if (call->operands[0] == NULL)
        return hg_loaded_model_select(loaded, call->settings.properties, call->settings.queries, properties,
                                      &call->error);
    const HgProperty *property = hg_loaded_model_parse_claim(loaded, call->operands[0], &call->error);
    HG_PUSH(call->arena, *properties, property);
    return property != NULL;
}

bool hg_execute_why(HgCall *call)
{
    if (call->mode == HG_AT_COMMAND_LINE && g_str_has_suffix(call->path, ".layout"))
        return explain_layout(call);
    HgLoadedModel *loaded = hg_call_get_model(call);
    if (loaded == NULL)
        return false;
    loaded = hg_loaded_model_get_subject(loaded);
    HgProperties properties = {0};
    /* With --here, `loaded` lasts only for the call, but a replay trace keeps its property for longer. */
    if (!select_properties(call, call->settings.here ? call->session->loaded : loaded, &properties))
        return false;
    hg_outcome_log_begin_query(&call->session->log);
    json_auto_t *results = call->settings.json ? json_array() : NULL;
    double min_seconds = G_MAXDOUBLE;
    bool has_in_range = false;
    HG_EACH (property, properties) {
        if (call->settings.here && (*property)->kind == HG_CLAIM_SOUND)
            return hg_call_set_usage_error(call, "'sound' does not go with --here");
        g_autoptr(HgResult) result = hg_call_decide(call, loaded, *property, true);
        if (result == NULL)
            return false;
        min_seconds = MIN(min_seconds, result->seconds);
        has_in_range |= (*property)->kind == HG_CLAIM_IN_RANGE;
        g_string_append(call->out, results == NULL && property != properties.at ? "\n" : "");
        explain_result(call, loaded, result, results);
        if (!hg_call_flush(call))
            return false;
    }
    json_t *document = results != NULL ? hg_json_encode_check(loaded->model, json_incref(results)) : NULL;
    if (!has_in_range)
        hg_call_report_faults(call, loaded, min_seconds, document);
    if (document != NULL)
        hg_call_print_json(call, document, false);
    return true;
}
