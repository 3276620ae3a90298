/* Finding runs, following them, and printing them. */
#include "shell/runs.h"

#include "output/state_expr.h"
#include "output/terminal_output.h"
#include "shell/command_registry.h"
#include "shell/moves.h"

bool hg_execute_goto(HgCall *call)
{
    HgSimulator *simulator = hg_call_get_simulator(call);
    if (simulator == NULL)
        return false;
    g_autoptr(HgLoadedModel) loaded =
        hg_loaded_model_derive(call->session->loaded, hg_simulator_get_config(simulator));
    const char *condition = call->operands[0];
    HgType type;
    const HgProperty property = {
        .name = condition,
        .text = hg_arena_printf(call->arena, "reachable %s", condition),
        .kind = HG_CLAIM_REACHABLE,
        .formula = hg_state_expr_parse(call->arena, loaded->model, condition, &type, &call->error)};
    if (property.formula == NULL)
        return false;
    if ((property.formula->uses & HG_USES_ENABLED) != 0)
        return hg_call_set_usage_error(call, "the condition of goto cannot use 'enabled'");
    if (type.kind != HG_TYPE_BOOL)
        return hg_call_set_usage_error(call, "'%s' is not a Boolean expression", condition);

    g_autoptr(HgResult) result = hg_call_decide(call, loaded, &property, false);
    if (result == NULL)
        return false;
    hg_call_report_faults(call, loaded, result->seconds, NULL);
    if (result->verdict == HG_VIOLATED)
        return hg_call_set_usage_error(call, "no configuration that satisfies it can be reached from here");
    if (result->run == NULL)
        return hg_call_set_usage_error(call, "no path to the condition was found: %s", result->reason);
    const HgRun *run = hg_simulator_build_run(simulator, call->arena, result->run);
    hg_report_moves(call->out, run, hg_simulator_count_moves(simulator), call->style);
    hg_simulator_load_run(simulator, run);
    hg_outcome_log_observe_count(&call->session->log, "length", result->run->moves.count);
    hg_print_position(call, simulator);
    return true;
}

static const HgReplayTrace *find_trace(HgCall *call, const HgSimulator *simulator, const char *name)
{
    const HgReplayTrace *trace = hg_simulator_find_trace(simulator, name);
    if (trace == NULL && name == NULL)
        hg_call_set_usage_error(call, "there is no run to replay; check, query, fairness and open give one");
    else if (trace == NULL)
        hg_call_set_usage_error(call, "no check has given a run for '%s'", name);
    return trace;
}

void hg_start_replay(HgCall *call, HgSimulator *simulator, const HgReplayTrace *trace)
{
    hg_simulator_follow_trace(simulator, trace);
    const size_t moves = trace->run->moves.count;
    hg_outcome_log_observe_count(&call->session->log, "length", moves);
    hg_put_formatted(call->out, call->style, HG_TEXT_PLAIN, "replaying %s: %zu move%s", trace->name, moves,
                     hg_get_plural_suffix(moves));
    if (trace->run->loop != HG_NONE)
        g_string_append_printf(call->out, ", with a loop from move %u on", trace->run->loop + 1);
    g_string_append_c(call->out, '\n');
    hg_print_position(call, simulator);
}

void hg_save_replay_trace(HgCall *call, const char *name, const HgProperty *property, const HgRun *run)
{
    if (call->mode != HG_AT_PROMPT)
        return;
    HgSimulator *simulator = hg_session_get_simulator(call->session);
    if (run == NULL || (call->given & HG_OPTIONS_MODEL) != 0) {
        hg_simulator_clear_latest_trace(simulator);
        return;
    }
    HgReplayTrace trace = {.name = name, .property = property, .run = run};
    if (call->settings.here) {
        trace.run = hg_simulator_build_run(simulator, call->arena, run);
        trace.from = hg_simulator_count_moves(simulator);
    }
    hg_simulator_add_trace(simulator, trace);
}

bool hg_execute_replay(HgCall *call)
{
    HgSimulator *simulator = hg_call_get_simulator(call);
    const HgReplayTrace *trace = simulator != NULL ? find_trace(call, simulator, call->operands[0]) : NULL;
    if (trace != NULL)
        hg_start_replay(call, simulator, trace);
    return trace != NULL;
}

static bool require_on_trace(HgCall *call, HgSimulator *simulator)
{
    const HgReplayTrace *trace = find_trace(call, simulator, NULL);
    if (trace == NULL)
        return false;
    size_t divergence;
    if (hg_simulator_is_following(simulator, &divergence))
        return divergence == 0 ||
               hg_call_set_usage_error(call, "you have left the run; 'back %zu' returns to it", divergence);
    if (hg_simulator_get_active_trace(simulator) == NULL)
        return hg_call_set_usage_error(call, "you are not on the run; 'replay' goes to its start");
    hg_start_replay(call, simulator, trace);
    return true;
}

bool hg_execute_next(HgCall *call)
{
    HgSimulator *simulator = hg_call_get_simulator(call);
    uint32_t count;
    if (simulator == NULL || !hg_parse_count_operand(call, 1, &count) || !require_on_trace(call, simulator))
        return false;
    if (hg_simulator_get_next_index(simulator) == HG_NONE)
        return hg_call_set_usage_error(call, "the run has no more moves");

    const HgIndex loop = hg_simulator_find_trace(simulator, NULL)->run->loop;
    HgEventIterator *iterator = hg_event_iterator_new_for_simulator(call, simulator);
    for (; count > 0 && hg_simulator_get_next_index(simulator) != HG_NONE && !call->session->interrupt;
         count--) {
        if (hg_simulator_get_next_index(simulator) == loop)
            g_string_append(call->out, hg_simulator_count_moves(simulator) == loop ? "the loop starts:\n"
                                                                                   : "and again:\n");
        const HgStep *step = hg_simulator_advance(simulator);
        if (step == NULL)
            return hg_call_set_usage_error(call, "the loop cannot be taken again from here");
        hg_print_move(call, iterator, step);
    }
    if (hg_simulator_get_next_index(simulator) == HG_NONE)
        g_string_append(call->out, "the run ends here\n");
    return true;
}

HgReplayTrace hg_get_current_run(HgCall *call)
{
    const HgSimulator *simulator = hg_call_get_simulator(call);
    if (simulator == NULL)
        return (HgReplayTrace){0};
    const HgReplayTrace *trace = hg_simulator_get_active_trace(simulator);
    return trace != NULL ? *trace
                         : (HgReplayTrace){.run = hg_simulator_build_run(simulator, call->arena, NULL)};
}

/* Returns the replay that describes the ending of `trace`, or NULL if the run has no special ending. */
static const HgReplay *replay_ending(HgCall *call, const HgReplayTrace *trace)
{
    HgReplay *replay = HG_NEW(call->arena, HgReplay, 1);
    if (trace->property != NULL)
        *replay =
            hg_replay(call->arena, hg_query_new(call->arena, trace->run->model, trace->property), trace->run);
    if (trace->property != NULL && replay->error == NULL)
        return replay;
    /* A witness found with --here need not be one from the initial configuration, but its loop is valid. */
    *replay = (HgReplay){0};
    return trace->run->ending == HG_END_LOOP ? replay : NULL;
}

bool hg_execute_trace(HgCall *call)
{
    const HgReplayTrace current = hg_get_current_run(call);
    if (current.run == NULL)
        return false;
    if (call->settings.json) {
        hg_call_print_json(call, hg_json_encode_run(current.run, replay_ending(call, &current), call->style),
                           false);
        return true;
    }
    if (current.name != NULL)
        g_string_append_printf(call->out, "the run of %s:\n", current.name);
    hg_report_run(call->out, current.run, replay_ending(call, &current), call->style);
    return true;
}

bool hg_execute_chart(HgCall *call)
{
    const HgRun *run = hg_get_current_run(call).run;
    if (run != NULL)
        hg_report_chart(call->out, run, HG_CHART_TEXT, call->style);
    return run != NULL;
}
