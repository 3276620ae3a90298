/* Random moves. */
#include "shell/command_registry.h"
#include "shell/moves.h"
#include "shell/run_files.h"

enum { DEFAULT_MOVE_COUNT = 10 };

/* Returns the position of the newest `letter` in `contents`, or HG_NONE if a full channel has dropped it. */
static HgIndex find_sent(const HgChannel *channel, HgWord contents, HgLetter letter)
{
    uint32_t end = contents.count;
    if (contents.at != NULL && hg_channel_is_multiset(channel))
        end = (uint32_t)hg_indices_count_below(contents.at, end, letter + 1);
    while (end > 0 && contents.at != NULL && contents.at[end - 1] != letter)
        end--;
    return end > 0 ? end - 1 : HG_NONE;
}

/* Each message that `step` has just sent is lost with probability `rate`. */
static void lose_at_random(HgSimulator *simulator, const HgStep *step, GRand *rng, double rate)
{
    const HgConfig *config = hg_simulator_get_config(simulator);
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &config->model->channels.at[transfer->channel];
        for (uint32_t i = transfer->sends.count; channel->kind == HG_LOSSY && i-- > 0;) {
            if (g_rand_double(rng) >= rate)
                continue;
            const HgIndex sent =
                find_sent(channel, config->contents[transfer->channel], transfer->sends.at[i]);
            if (sent != HG_NONE)
                hg_simulator_lose_message(simulator, transfer->channel, sent);
        }
    }
}

/* A move that needs a loss is a last resort, so that the rate decides how much is lost. */
static size_t count_candidates(const HgAvailableSteps *choices, double rate)
{
    return choices->enabled > 0 || rate == 0 ? choices->enabled : choices->moves.count;
}

/* Stops where a step faults. Returns a line on any other reason for stopping early, or the empty string. */
static const char *take_random_moves(HgCall *call, HgSimulator *simulator, uint32_t count)
{
    /* The depth is part of the seed, so that a second `simulate` does not repeat the same choices. */
    const guint32 seed[] = {call->settings.seed, (guint32)hg_simulator_get_depth(simulator)};
    g_autoptr(GRand) rng = g_rand_new_with_seed_array(seed, G_N_ELEMENTS(seed));
    for (; count > 0 && !call->session->interrupt; count--) {
        const HgAvailableSteps *choices = hg_simulator_sample_steps(simulator, rng);
        if (choices->faults.count > 0)
            break;
        const size_t candidates = count_candidates(choices, call->settings.loss);
        if (candidates == 0)
            return choices->moves.count > 0 ? "stopped: every move needs a loss\n"
                                            : "blocked: no move is possible\n";
        const HgStep *step = choices->moves.at[g_rand_int_range(rng, 0, (gint32)candidates)];
        if (!hg_simulator_take_step(simulator, step))
            return "stopped: a token count would overflow\n";
        lose_at_random(simulator, step, rng, call->settings.loss);
    }
    return "";
}

/* If a step faults in the simulator's configuration, `run` is a counterexample to in_range. */
static void report_fault(HgCall *call, HgSimulator *simulator, HgRun *run)
{
    const HgAvailableSteps *available = hg_simulator_list_steps(simulator);
    if (available->faults.count == 0)
        return;
    const HgStep *step = available->faults.at[0];
    run->ending = HG_END_FAULT;
    run->faulty = (HgRulePair){step->rule, step->partner};
    hg_report_ending(call->out, run, &(HgReplay){.fault = *step->fault}, call->style);
    const char *name = hg_property_get_in_range()->name;
    g_string_append_printf(call->out, "%s: violated\n", name);
    hg_outcome_log_begin_query(&call->session->log);
    hg_session_record_verdict(call->session, run->model,
                              json_pack("{s:s, s:s, s:s}", "property", name, "verdict", "violated", "reason",
                                        "the simulation reached a fault"));
}

bool hg_execute_simulate(HgCall *call)
{
    uint32_t count;
    if (!hg_parse_count_operand(call, DEFAULT_MOVE_COUNT, &count) ||
        !hg_check_export_path(call, call->settings.export))
        return false;
    HgSimulator *simulator = hg_call_get_simulator(call);
    if (simulator == NULL)
        return false;

    const size_t earlier = hg_simulator_count_moves(simulator);
    const char *ending = take_random_moves(call, simulator, count);
    HgRun *run = hg_simulator_build_run(simulator, call->arena, NULL);
    hg_report_moves(call->out, run, earlier, call->style);
    g_string_append(call->out, ending);
    report_fault(call, simulator, run);
    hg_outcome_log_observe_count(&call->session->log, "length", run->moves.count - earlier);
    if (call->settings.chart)
        hg_report_chart(call->out, run, HG_CHART_TEXT, call->style);
    return call->settings.export == NULL || hg_export_run(call, call->settings.export, run, NULL);
}
