#include "shell/run_files.h"

#include "shell/command_registry.h"
#include "shell/runs.h"
#include "trace/run_json.h"

static const char SAVED_FORMAT[] = "higman-run";
enum { SAVED_VERSION = 1 };

typedef struct {
    const char *extension;
    HgChartFormat chart_format; /* unless `is_itf` */
    bool is_itf;
} ExportFormat;

/* Returns NULL on an error. */
static const ExportFormat *find_export_format(HgCall *call, const char *path)
{
    static const ExportFormat formats[] = {{".svg", HG_CHART_SVG, false},
                                           {".mmd", HG_CHART_MERMAID, false},
                                           {".mermaid", HG_CHART_MERMAID, false},
                                           {".txt", HG_CHART_TEXT, false},
                                           {".itf.json", .is_itf = true}};
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_has_suffix(lower, formats[i].extension))
            return &formats[i];
    hg_call_set_usage_error(
        call, "unknown export format of %s; use the extension .svg, .mmd, .itf.json or .txt", path);
    return NULL;
}

bool hg_check_export_path(HgCall *call, const char *path)
{
    return path == NULL || find_export_format(call, path) != NULL;
}

bool hg_export_run(HgCall *call, const char *path, const HgRun *run, const HgProperty *property)
{
    const ExportFormat *format = find_export_format(call, path);
    if (format == NULL)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    const HgStyle style = hg_call_get_file_style(call);
    if (format->is_itf)
        hg_run_write_itf(text, run, property, style);
    else
        hg_report_chart(text, run, format->chart_format, style);
    if (!hg_is_run_output_interrupted(run, style))
        return hg_call_write_file(call, path, text);
    g_set_error(&call->error, HG_ERROR, HG_ERROR_INTERRUPT, "%s was not written: interrupted", path);
    return false;
}

bool hg_execute_export(HgCall *call)
{
    const HgReplayTrace current = hg_get_current_run(call);
    const HgRun *run = current.run;
    if (run == NULL)
        return false;
    if (call->operands[0] == NULL) {
        hg_report_chart(call->out, run, HG_CHART_MERMAID, hg_call_get_file_style(call));
        return true;
    }
    const char *path = hg_call_resolve_path(call, call->operands[0]);
    return hg_call_check_output_path(call, path, false) && hg_export_run(call, path, run, current.property);
}

bool hg_execute_save(HgCall *call)
{
    const char *path = hg_call_resolve_path(call, call->operands[0]);
    const HgReplayTrace current = hg_get_current_run(call);
    if (current.run == NULL || !hg_call_check_output_path(call, path, false))
        return false;
    json_t *saved = json_pack("{s:s, s:i}", "format", SAVED_FORMAT, "version", SAVED_VERSION);
    json_object_update_new(saved, hg_json_encode_model_instance(call->session->loaded->model));
    if (current.property != NULL && current.from == 0)
        json_object_set_new(saved, "claim", json_string(current.property->text));
    json_object_set_new(saved, "run", hg_run_to_json(current.run));
    g_autoptr(GString) text = g_string_new(NULL);
    hg_json_dump(text, saved);
    return hg_call_write_file(call, path, g_string_append_c(text, '\n'));
}

static json_t *read_saved_run(HgCall *call, const char *path)
{
    const HgSource *source = hg_source_read(call->arena, path, &call->error);
    if (source == NULL)
        return NULL;
    json_error_t error;
    json_auto_t *saved = json_loadb(source->text, source->length, 0, &error);
    const json_t *version = json_object_get(saved, "version");
    if (saved == NULL)
        hg_fail_at(&call->error, (HgLocation){source, MAX(error.position, 1) - 1},
                   hg_arena_printf(call->arena, "not a saved run: %s", error.text));
    else if (g_strcmp0(json_string_value(json_object_get(saved, "format")), SAVED_FORMAT) != 0)
        hg_call_set_usage_error(call, "%s is not a saved run: its \"format\" is not \"%s\"", path,
                                SAVED_FORMAT);
    else if (json_integer_value(version) != SAVED_VERSION)
        hg_call_set_usage_error(
            call, "%s is a saved run of version %" JSON_INTEGER_FORMAT ", and this program reads version %d",
            path, json_integer_value(version), SAVED_VERSION);
    else
        return g_steal_pointer(&saved);
    return NULL;
}

/* A saved run lacks the proof of hg_run_needs_proof(), so the engines decide that part again. Returns false
 * if they refute it. */
static bool verify_ending(HgCall *call, const HgQuery *query, const HgRun *run)
{
    const bool is_ctl = query->kind == HG_QUERY_CTL;
    const HgSubquery subquery = is_ctl ? (HgSubquery){query->model, query->property}
                                       : hg_run_build_unreachability_subquery(call->arena, query, run);
    g_autoptr(HgDecider) decider = hg_decider_new(subquery.model);
    g_autoptr(HgResult) result = hg_call_decide(
        call, &(HgLoadedModel){.model = subquery.model, .decider = decider}, subquery.property, false);
    g_clear_error(&call->error); /* a claim that faults has no witness, but the moves can still be replayed */
    if (result != NULL && result->verdict == HG_UNKNOWN)
        hg_session_print_diagnostic(
            call->session,
            hg_arena_printf(call->arena, "note: it is unknown whether the moves still decide their claim: %s",
                            result->reason));
    return result != NULL && result->verdict != (is_ctl ? HG_HOLDS : HG_VIOLATED);
}

/* Returns `property`, the saved claim `text`, if `run` is still a witness for it, and otherwise NULL. */
static const HgProperty *find_witnessed_claim(HgCall *call, const char *text, const HgProperty *property,
                                              const HgRun *run)
{
    const HgQuery *query = property != NULL ? hg_query_new(call->arena, run->model, property) : NULL;
    if (query != NULL && hg_replay(call->arena, query, run).error == NULL &&
        (!hg_run_needs_proof(run, query) || verify_ending(call, query, run)))
        return property;
    if (text != NULL)
        hg_session_print_diagnostic(
            call->session,
            "note: the moves are possible, but they no longer decide the claim that they were saved for");
    return NULL;
}

bool hg_execute_open(HgCall *call)
{
    const char *path = hg_call_resolve_path(call, call->operands[0]);
    HgSimulator *simulator = hg_call_get_simulator(call);
    json_auto_t *saved = simulator != NULL ? read_saved_run(call, path) : NULL;
    if (saved == NULL)
        return false;

    const char *reason = NULL, *text = json_string_value(json_object_get(saved, "claim"));
    const HgProperty *claim =
        text != NULL ? hg_loaded_model_parse_claim(call->session->loaded, text, NULL) : NULL;
    const HgModel *model = call->session->loaded->model;
    if (claim != NULL && (claim->kind == HG_CLAIM_SOUND || claim->model != NULL))
        model = hg_query_new(call->arena, model, claim)->model;
    HgRun *run = hg_run_from_json(call->arena, model, json_object_get(saved, "run"), &reason);
    if (run != NULL) {
        HgWalk *walk = hg_walk_new(call->arena, run);
        while (hg_walk_advance(walk))
            ;
        reason = walk->error;
    }
    if (run == NULL || reason != NULL)
        return hg_call_set_usage_error(call, "the run in %s does not replay in %s: %s", path, call->path,
                                       reason);

    const HgProperty *property = find_witnessed_claim(call, text, claim, run);
    /* The ending is validated only by replay against a claim, so discard it. */
    if (property == NULL) {
        run->ending = HG_END_TARGET;
        run->loop = HG_NONE;
    }
    hg_start_replay(call, simulator,
                    hg_simulator_add_trace(simulator, (HgReplayTrace){call->operands[0], property, run, 0}));
    return true;
}
