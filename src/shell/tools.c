/* `reach`, `certify`, `convert` and `ltl`: each makes one library call and prints its result. */
#include "model/names.h"
#include "output/state_graph_dot.h"
#include "output/terminal_output.h"
#include "output/writers/hoa.h"
#include "output/writers/writers.h"
#include "runtime/limited_budget.h"
#include "shell/command_registry.h"

bool hg_execute_reach(HgCall *call)
{
    HgLoadedModel *loaded = hg_call_get_model(call);
    if (loaded == NULL)
        return false;
    if (loaded->model->has_extended_arcs)
        return hg_call_set_usage_error(call, "reach does not apply to a net with inhibitor or reset arcs");
    json_t *document = call->settings.json ? hg_json_encode_check(loaded->model, json_null()) : NULL;
    json_object_del(document, "results");
    if (document == NULL)
        hg_report_options(call->out, hg_format_model_options(call->arena, loaded->model));
    const HgDecideOptions limits = hg_call_get_limits(call);
    const int64_t start_time = g_get_monotonic_time();
    const HgStop stop = hg_decider_describe_reachable_set(loaded->decider, &limits, call->out, document);
    if (stop != HG_STOP_NONE) {
        hg_session_record_status(call->session, "reach", HG_STATUS_UNKNOWN, hg_stop_get_reason(stop));
        if (document != NULL)
            json_object_set_new(document, "reason", json_string(hg_stop_get_reason(stop)));
        else
            g_string_append_printf(call->out, "The reachable set is unknown: %s.\n",
                                   hg_stop_get_reason(stop));
    }
    hg_call_report_faults(call, loaded, (double)(g_get_monotonic_time() - start_time) / G_USEC_PER_SEC,
                          document);
    if (document != NULL)
        hg_call_print_json(call, document, false);
    return true;
}

static json_t *encode_certification(const HgModel *model, const HgCertification *certification)
{
    json_t *results = json_array(), *uncovered = json_array();
    HG_EACH (result, certification->results)
        json_array_append_new(
            results,
            json_pack("{s:o, s:o, s:s, s:o, s:b, s:o}", "property", hg_json_encode_text(result->name),
                      "claim", hg_json_encode_text(result->claim), "verdict",
                      hg_verdict_get_name(result->verdict), "evidence", hg_json_encode_text(result->evidence),
                      "accepted", result->failure == NULL, "failure", hg_json_encode_text(result->failure)));
    HG_EACH (name, certification->uncovered)
        json_array_append_new(uncovered, hg_json_encode_text(*name));
    json_t *document = hg_json_encode_check(model, results);
    json_object_update_new(
        document, json_pack("{s:b, s:o}", "accepted", certification->accepted, "uncovered", uncovered));
    return document;
}

static void print_certification(GString *out, const HgModel *model, const HgCertification *certification,
                                HgStyle style)
{
    HG_EACH (result, certification->results) {
        hg_put_styled(out, style, HG_TEXT_BOLD, result->name);
        g_string_append(out, ": ");
        if (result->failure == NULL)
            hg_put_formatted(out, style, HG_TEXT_GREEN, "%s, certified (%s)",
                             hg_verdict_get_name(result->verdict), result->evidence);
        else
            hg_put_formatted(out, style, HG_TEXT_RED, "rejected: %s", result->failure);
        g_string_append_c(out, '\n');
    }
    HG_EACH (name, certification->uncovered) {
        hg_put_styled(out, style, HG_TEXT_BOLD, *name);
        g_string_append(out, ": not in the certificate\n");
    }
    g_string_append_printf(out, "The certificate is %s", certification->accepted ? "accepted" : "rejected");
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const char *options = hg_format_model_options(arena, model);
    if (certification->accepted && *options != '\0')
        hg_put_formatted(out, style, HG_TEXT_PLAIN,
                         model->family != NULL ? ", under %s, for every value" : ", for %s only", options);
    g_string_append(out, certification->results.count == 0 ? ": it has no verdicts.\n" : ".\n");
}

bool hg_execute_certify(HgCall *call)
{
    HgLoadedModel *loaded = hg_call_get_model(call);
    if (loaded == NULL)
        return false;
    loaded = hg_loaded_model_get_subject(loaded);
    const HgDecideOptions limits = hg_call_get_limits(call);
    /* The default timeout is only for the searches: a valid certificate is accepted however large it is. */
    g_autoptr(HgCertification) certification =
        hg_loaded_model_certify(loaded, hg_call_resolve_path(call, call->operands[0]), &limits,
                                call->settings.is_timeout_explicit ? limits.timeout : 0, &call->error);
    if (certification == NULL)
        return false;
    if (call->settings.json)
        hg_call_print_json(call, encode_certification(loaded->model, certification), false);
    else
        print_certification(call->out, loaded->model, certification, call->style);
    hg_session_record_status(
        call->session, "certify", certification->accepted ? HG_STATUS_HOLDS : HG_STATUS_VIOLATED,
        certification->accepted ? "the certificate is accepted" : "the certificate is rejected");
    return true;
}

/* `copy` is a shallow copy of loaded->model. */
static bool keep_selected_properties(HgCall *call, HgLoadedModel *loaded, HgModel *copy)
{
    HgProperties selected;
    if (!hg_loaded_model_select(loaded, call->settings.properties, call->settings.queries, &selected,
                                &call->error))
        return false;
    copy->properties = (__typeof__(copy->properties)){0};
    HG_EACH (property, selected)
        HG_PUSH(call->arena, copy->properties, **property);
    return true;
}

/* Sets `witness` to the first result with a run among the selected properties and in_range, or to NULL. */
static bool find_witness(HgCall *call, HgLoadedModel *loaded, HgResult **witness)
{
    HgProperties selected;
    if (!hg_loaded_model_select(loaded, call->settings.properties, call->settings.queries, &selected,
                                &call->error))
        return false;
    const bool is_explicit = (call->given & HG_OPTIONS_CLAIMS) != 0;
    for (size_t i = 0; i <= selected.count && *witness == NULL && call->error == NULL; i++) {
        g_autoptr(HgResult) result =
            i < selected.count ? hg_call_decide(call, loaded, selected.at[i], false)
                               : hg_call_decide_in_range(call, loaded, call->settings.timeout, 0, false);
        if (result != NULL && result->verdict == HG_UNKNOWN)
            hg_session_print_diagnostic(
                call->session,
                hg_arena_printf(call->arena, "higman: warning: %s is unknown, so no run is marked for it: %s",
                                result->query->property->name, result->reason));
        else if (result != NULL && result->run != NULL && (is_explicit || result->verdict == HG_VIOLATED))
            *witness = g_steal_pointer(&result);
    }
    return call->error == NULL;
}

static bool write_state_graph(HgCall *call, HgLoadedModel *loaded, GString *out)
{
    g_autoptr(HgResult) witness = NULL;
    if (!find_witness(call, loaded, &witness))
        return false;
    HgDecideOptions limits = hg_call_get_limits(call);
    limits.progress = NULL;
    HgStateGraph graph;
    const HgStop stop =
        hg_build_state_graph(call->arena, loaded->decider, &limits, witness != NULL ? witness->run : NULL,
                             call->settings.max_states, &graph);
    if (stop != HG_STOP_NONE) {
        g_set_error(&call->error, HG_ERROR, stop == HG_STOP_MEMORY ? HG_ERROR_MEMORY : HG_ERROR_INTERRUPT,
                    "the state graph was not built: %s", hg_stop_get_reason(stop));
        return false;
    }
    if (!graph.is_complete)
        hg_session_print_diagnostic(call->session,
                                    hg_arena_printf(call->arena,
                                                    "higman: note: the graph has only %zu of the reachable "
                                                    "configurations; see --max-states and --bound",
                                                    graph.nodes.count));
    hg_write_state_graph_dot(out, loaded->model, &graph, witness);
    return true;
}

bool hg_execute_convert(HgCall *call)
{
    const HgSettings *settings = &call->settings;
    if (settings->to == NULL)
        return hg_call_set_usage_error(call, "convert needs --to: %s", hg_option_find("to", NULL)->summary);
    const bool is_promela = g_str_equal(settings->to, "promela"),
               is_states = g_str_equal(settings->to, "states");
    if (!is_promela && !is_states && (call->given & HG_OPTIONS_CLAIMS) != 0)
        return hg_call_set_usage_error(call, "-p and -q choose claims only with --to promela or states");
    if (settings->load.spec != NULL && g_str_equal(settings->to, "lcs"))
        return hg_call_set_usage_error(call,
                                       "--to lcs keeps the model's text, so it does not go with --spec");
    HgLoadedModel *loaded = hg_call_get_model(call);
    if (loaded == NULL)
        return false;
    HgModel model = *loaded->model;
    if (is_promela && !keep_selected_properties(call, loaded, &model))
        return false;
    const HgDecideOptions options = hg_call_get_limits(call);
    HgLimitedBudget limits = hg_limited_budget_new(&options, INT64_MAX);
    GString *text = settings->output != NULL ? hg_arena_new_string(call->arena) : call->out;
    return (is_states ? write_state_graph(call, loaded, text)
                      : hg_write_model(text, &model, settings->to, &limits.budget, &call->error)) &&
           (settings->output == NULL || hg_call_write_file(call, settings->output, text));
}

bool hg_execute_ltl(HgCall *call)
{
    return hg_ltl_to_hoa(call->operands[0], &call->session->interrupt, call->out, &call->error);
}
