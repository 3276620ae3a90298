#include "trace/replay.h"

#include "model/ctl.h"
#include "model/stepper.h"
#include "property/fairness.h"
#include "property/goals.h"
#include "property/outcomes.h"
#include "property/subqueries/random_conjuncts.h"
#include "trace/history.h"
#include "trace/run_evaluation.h"
#include "trace/staged_pump.h"

/* A move of the loop that has `random` actions. */
typedef struct {
    HgRulePair outcome;
    const HgControl *control;
    const HgWord *contents; /* only their lengths are valid */
} RandomMove;

typedef struct {
    HgEval eval;        /* of the configuration at the current position */
    const HgStep *next; /* the step that leaves it, or NULL */
    HG_VECTOR(const HgStep *) enabled;
    HgIndices *ready; /* for each channel, the letters that some step is ready for */
    HgSteps steps;
    bool has_steps;

    HgArena *arena, *scratch;
    const HgModel *model;
    const HgQuery *query;
    const HgRun *run;
    HgWalk *walk;
    HgStepper *stepper;
    HgHistory *history; /* of the claim, or NULL */
    HgRecurrenceMonitors monitors;
    HgIndices pending_monitors, untaken_hypotheses; /* indices into `monitors` and replay.satisfactions */
    HG_VECTOR(RandomMove) random_moves;             /* under `extreme` */
    HgReplay replay;
} Replay;

static void compute_ready_letters(Replay *self)
{
    const HgModel *model = self->model;
    hg_budget_charge(hg_arena_get_budget(self->scratch),
                     (int64_t)(self->steps.count + model->channels.count) / 4);
    for (size_t channel = 0; channel < model->channels.count; channel++)
        self->ready[channel].count = 0;
    HG_EACH (step, self->steps)
        HG_EACH (transfer, (*step)->transfers) {
            if (transfer->receives.count != 1)
                continue;
            const HgLetter letter = transfer->receives.at[0];
            if (hg_step_is_ready(model, *step, self->walk->config->contents, transfer->channel, letter))
                HG_PUSH(self->scratch, self->ready[transfer->channel], letter);
        }
}

static void compute_steps(Replay *self)
{
    if (self->has_steps)
        return;
    if (self->stepper == NULL) {
        self->stepper = hg_stepper_new(self->scratch, self->model);
        self->ready = HG_NEW(self->scratch, HgIndices, self->model->channels.count);
    }
    HgControl *control = hg_block_new(self->scratch, self->model->control_words, sizeof *control);
    hg_control_pack(self->model, self->walk->config->values, control);
    self->steps = hg_stepper_list_steps(self->stepper, control);
    hg_block_free(self->scratch, control);
    self->enabled.count = 0;
    HG_EACH (step, self->steps)
        if ((*step)->fault == NULL && hg_step_is_enabled(self->model, *step, self->walk->config->contents))
            HG_PUSH(self->scratch, self->enabled, *step);
    compute_ready_letters(self);
    self->has_steps = true;
}

static int64_t evaluate_atom(HgEval *eval, const HgExpr *atom)
{
    Replay *self = (Replay *)eval;
    const HgWord *contents = self->walk->config->contents;
    if (atom->uses & HG_USES_CONTENTS)
        return hg_eval_contents_atom(atom, contents);
    if (atom->uses & HG_USES_EVENTS)
        return hg_step_satisfies(self->next, atom);
    compute_steps(self);
    if (atom->op == HG_OP_ENABLED) {
        hg_budget_charge(hg_arena_get_budget(self->scratch), (int64_t)self->enabled.count / 4);
        HG_EACH (step, self->enabled)
            if (hg_step_satisfies(*step, atom->args.at[0]))
                return true;
    } else {
        HG_EACH (letter, self->ready[atom->message.channels.first])
            if (*letter == atom->message.word.at[0])
                return true;
    }
    return false;
}

/* A run of a temporal claim may also end where only optional steps are possible. */
static bool is_blocked(Replay *self)
{
    const bool ignores_optional = self->query->kind == HG_QUERY_FAIR_RUN || self->query->kind == HG_QUERY_CTL;
    compute_steps(self);
    HG_EACH (step, self->steps)
        if ((*step)->fault == NULL && !(ignores_optional && hg_step_is_optional(self->model, *step)) &&
            hg_step_is_possible(self->model, *step, self->walk->config->contents))
            return false;
    return true;
}

static void record_random_move(Replay *self)
{
    const HgModel *model = self->model;
    const HgRulePair outcome = hg_step_get_outcome(model, self->next);
    if (outcome.rule == HG_NONE || !hg_query_constrains_outcomes(self->query))
        return;
    HgControl *control = HG_NEW(self->scratch, HgControl, model->control_words);
    hg_control_pack(model, self->walk->config->values, control);
    HG_PUSH(self->scratch, self->random_moves,
            {outcome, control,
             HG_COPY(self->scratch, HgWord, self->walk->config->contents, model->channels.count)});
}

static bool takes_every_outcome(const Replay *self)
{
    HgOutcomeSet *taken =
        self->random_moves.count > 0 ? hg_outcome_set_new(self->scratch, self->model) : NULL;
    HG_EACH (move, self->random_moves)
        hg_outcome_set_add(taken, move->control, move->outcome);
    HG_EACH (move, self->random_moves) {
        hg_outcome_set_enter(taken, move->control, move->contents);
        if (hg_outcome_set_find_missing(taken, move->outcome) != NULL)
            return false;
    }
    return true;
}

static void update_monitors(Replay *self, HgIndex move)
{
    record_random_move(self);
    HgIndices *untaken = &self->untaken_hypotheses, *pending = &self->pending_monitors;
    hg_budget_charge(hg_arena_get_budget(self->scratch), (int64_t)(untaken->count + pending->count) / 2);
    for (size_t i = untaken->count; i-- > 0;) {
        HgSatisfaction *satisfaction = &self->replay.satisfactions.at[untaken->at[i]];
        if (hg_step_satisfies(self->next, satisfaction->hypothesis->taken)) {
            *satisfaction = (HgSatisfaction){satisfaction->hypothesis, HG_SATISFIED_TAKEN, move};
            untaken->at[i] = untaken->at[--untaken->count];
        }
    }
    for (size_t i = pending->count; i-- > 0;) {
        HgRecurrenceMonitor *monitor = &self->monitors.at[pending->at[i]];
        if ((hg_eval(&self->eval, monitor->operand) != 0) == monitor->expected) {
            monitor->found = move;
            pending->at[i] = pending->at[--pending->count];
        }
    }
}

/* Takes the moves first..end. `effects` may be NULL. */
static bool replay_moves(Replay *self, size_t first, size_t end, HgIterationEffect *effects,
                         bool is_monitoring)
{
    for (size_t i = first; i < end && self->walk->error == NULL; i++) {
        const HgMove *move = &self->run->moves.at[i];
        if (self->history != NULL || is_monitoring)
            self->next = hg_walk_interpret(self->walk, (HgRulePair){move->rule, move->partner});
        if (self->history != NULL)
            hg_history_record(self->history, &self->eval, 0);
        if (is_monitoring)
            update_monitors(self, (HgIndex)i);
        if (hg_walk_take_move(self->walk, move) && effects != NULL)
            hg_iteration_record_move(self->scratch, effects, self->walk);
        self->has_steps = false;
    }
    self->next = NULL;
    return self->walk->error == NULL;
}

static const char *check_safety(Replay *self)
{
    const HgConfig *config = self->walk->config;
    if (!replay_moves(self, 0, self->run->moves.count, NULL, false))
        return self->walk->error;
    if (self->run->ending == HG_END_BLOCKED && !is_blocked(self))
        return "its last configuration is not blocked";
    if (self->query->kind == HG_QUERY_STATE)
        return hg_eval(&self->eval, self->query->target)
                   ? NULL
                   : "its last configuration does not satisfy the target formula";
    if (self->query->kind == HG_QUERY_FAULT) {
        const HgStep *step = hg_walk_interpret(self->walk, self->run->faulty);
        if (step == NULL || step->fault == NULL)
            return "the faulty step is not possible at its end";
        self->replay.fault = *step->fault;
        return NULL;
    }
    HG_EACH (component, self->model->components)
        if (!component->final[config->values[component->slot]])
            return is_blocked(self) ? NULL : "its last configuration is not blocked";
    return "every component ends in a final state";
}

static const char *check_random(Replay *self)
{
    const HgQuery *query = self->query;
    bool pending = query->premise == NULL;
    for (size_t i = 0; self->walk->error == NULL; i++) {
        pending |= query->premise != NULL && hg_eval(&self->eval, query->premise);
        pending &= query->goal == NULL || !hg_eval(&self->eval, query->goal);
        if (i == self->run->moves.count)
            break;
        replay_moves(self, i, i + 1, NULL, false);
    }
    if (self->walk->error != NULL)
        return self->walk->error;
    if (!pending || (query->goal == NULL && is_blocked(self)))
        return "the goal is not pending in its last configuration";
    return self->run->ending == HG_END_BAD_PREFIX || is_blocked(self)
               ? NULL
               : "its last configuration is not blocked";
}

static const char *check_goal(Replay *self)
{
    const HgRun *run = self->run;
    const HgGoals goals = hg_query_list_goals(self->scratch, self->query);
    if (run->goal >= goals.count)
        return "it names no goal of the claim";
    if (!replay_moves(self, 0, run->moves.count, NULL, false))
        return self->walk->error;
    const HgGoal *goal = &goals.at[run->goal];
    if (hg_eval(&self->eval, goal->formula))
        return "its last configuration satisfies the goal";
    if (goal->kind == HG_GOAL_ALWAYS_REACHABLE && run->ending == HG_END_BLOCKED)
        return is_blocked(self) ? NULL : "its last configuration is not blocked";
    return run->ending == (goal->kind == HG_GOAL_INVARIANT ? HG_END_TARGET : HG_END_BAD_PREFIX)
               ? NULL
               : "it ends in a way that does not suit the goal";
}

static const char *check_finite_run(Replay *self)
{
    if (self->history == NULL)
        return "a finite run does not refute termination";
    if (!replay_moves(self, 0, self->run->moves.count, NULL, false))
        return self->walk->error;
    size_t last = self->run->moves.count;
    if (self->run->ending == HG_END_BLOCKED) {
        if (!is_blocked(self))
            return "its last configuration is not blocked";
        hg_history_record(self->history, &self->eval, 0);
    } else {
        if (!self->query->always_feasible)
            return "under these assumptions the prefix may have no fair continuation";
        hg_history_record(self->history, &self->eval, HG_USES_EVENTS);
        hg_history_record(self->history, &self->eval,
                          HG_USES_EVENTS | HG_USES_SLOTS | HG_USES_CONTENTS | HG_USES_ENABLED);
        last++;
    }
    return hg_history_evaluate(self->history, last) == HG_FALSE ? NULL : "it does not falsify the claim";
}

/* Walks the stem and one iteration of the loop, and finds the channels that grow. */
static const char *check_loop(Replay *self, bool is_monitoring)
{
    const HgRun *run = self->run;
    if (run->loop >= run->moves.count)
        return "its loop has no move";
    if (!replay_moves(self, 0, run->loop, NULL, false))
        return self->walk->error;
    const HgConfig *start = hg_config_copy(self->scratch, self->walk->config), *end = self->walk->config;
    HgIterationEffect *effects = HG_NEW(self->scratch, HgIterationEffect, self->model->channels.count);
    if (!replay_moves(self, run->loop, run->moves.count, effects, is_monitoring))
        return self->walk->error;
    if (memcmp(start->values, end->values, self->model->slots.count * sizeof(HgValue)) != 0)
        return "its loop does not return to the same control state";
    for (HgIndex c = 0; c < self->model->channels.count; c++) {
        const HgChannel *channel = &self->model->channels.at[c];
        const bool covers = hg_contents_include(end->contents[c], start->contents[c]);
        const bool unbounded = hg_channel_is_unbounded(channel);
        bool grows = false;
        if (channel->kind == HG_LOSSY && run->ending == HG_END_PUMP && covers)
            grows = unbounded && hg_iteration_grows_lossy_channel(self->scratch, channel, &effects[c]);
        else if (channel->kind == HG_RELIABLE && unbounded &&
                 hg_iteration_grows_reliable_channel(&effects[c], start->contents[c]))
            grows = true;
        else if (!covers || end->contents[c].count != start->contents[c].count)
            return hg_arena_printf(self->scratch, "its loop cannot repeat on '%s'", channel->name);
        if (grows)
            HG_PUSH(self->arena, self->replay.grows, c);
    }
    return NULL;
}

static const char *check_pump(Replay *self)
{
    HgIndices grown = {0};
    const char *error = self->run->earlier_loops.count > 0
                            ? hg_check_staged_pump(self->scratch, self->run, &grown)
                            : check_loop(self, false);
    HG_APPEND(self->arena, self->replay.grows, grown);
    HG_EACH (channel, self->replay.grows)
        if (hg_span_has(self->query->channels, *channel))
            return error;
    return error != NULL ? error : "its loop does not fill the channel without bound";
}

static void reset_monitors(Replay *self)
{
    self->monitors.count = self->replay.satisfactions.count = self->random_moves.count = 0;
    self->pending_monitors.count = self->untaken_hypotheses.count = 0;
    HG_EACH (hypothesis, self->query->hypotheses) {
        hg_monitors_add(self->scratch, &self->monitors, hypothesis->formula);
        if (hypothesis->taken != NULL)
            HG_PUSH(self->scratch, self->untaken_hypotheses, (HgIndex)self->replay.satisfactions.count);
        HG_PUSH(self->arena, self->replay.satisfactions, {hypothesis, HG_SATISFIED_FORMULA, HG_NONE});
    }
    hg_span_append(self->scratch, (HgSpan){0, (HgIndex)self->monitors.count}, &self->pending_monitors);
}

/* Whether `tasks` have been taken equally often at infinitely many positions: at one in the loop, which takes
 * them equally often. */
static bool has_equal_counts(const Replay *self, HgExprs tasks)
{
    size_t *counts = HG_NEW(self->scratch, size_t, tasks.count);
    size_t *loop_counts = HG_NEW(self->scratch, size_t, tasks.count);
    bool is_equal_in_loop = false, is_loop_balanced = false;
    for (HgWalk *walk = hg_walk_new(self->scratch, self->run); hg_walk_advance(walk);) {
        const bool is_in_loop = walk->taken > self->run->loop;
        bool is_equal = is_loop_balanced = true;
        for (size_t i = 0; i < tasks.count; i++) {
            const bool is_taken = hg_step_satisfies(walk->step, tasks.at[i]);
            counts[i] += is_taken;
            loop_counts[i] += is_taken && is_in_loop;
            is_equal &= counts[i] == counts[0];
            is_loop_balanced &= loop_counts[i] == loop_counts[0];
        }
        is_equal_in_loop |= is_equal && is_in_loop;
    }
    return is_equal_in_loop && is_loop_balanced;
}

static const char *check_hypotheses(Replay *self)
{
    if (!hg_query_can_replay_loops(self->query))
        return self->query->expansion_error;
    const HgRecurrenceMonitor *next = self->monitors.at;
    HG_EACH (satisfaction, self->replay.satisfactions) {
        const HgHypothesis *hypothesis = satisfaction->hypothesis;
        const HgRecurrenceMonitor *first_monitor = next;
        /* The first monitor of `equifair` looks for a position where all its tasks are enabled. */
        if (!hg_monitors_evaluate(&next, hypothesis->formula) ||
            (hypothesis->assumption->kind == HG_ASSUME_EXTREME && !takes_every_outcome(self)) ||
            (hypothesis->balanced_tasks.count > 0 && first_monitor->found != HG_NONE &&
             !has_equal_counts(self, hypothesis->balanced_tasks))) {
            self->replay.unsatisfied = hypothesis;
            return hg_arena_printf(self->scratch, "its loop is not fair to %s", hypothesis->name);
        }
        if (hypothesis->taken == NULL || satisfaction->kind == HG_SATISFIED_TAKEN)
            continue;
        if (next - first_monitor == 1)
            *satisfaction = (HgSatisfaction){hypothesis, HG_SATISFIED_DISABLED, first_monitor->found};
        else
            satisfaction->kind = hypothesis->sent != NULL && first_monitor[1].found == HG_NONE
                                     ? HG_SATISFIED_NEVER_SENT
                                     : HG_SATISFIED_NEVER_ENABLED;
    }
    return NULL;
}

/* Enabledness is periodic once each growing channel holds `max_receive_length` letters throughout the loop.
 */
static size_t count_transient_iterations(const Replay *self, HgUses uses)
{
    size_t iterations = 0;
    HG_EACH (channel, self->replay.grows)
        iterations = MAX(iterations, self->model->channels.at[*channel].max_receive_length);
    return uses & HG_USES_ENABLED ? iterations : 0;
}

static bool mentions_growing_channel(const Replay *self, const HgExpr *expr)
{
    if (expr->op != HG_OP_HAS && expr->op != HG_OP_LENGTH && expr->op != HG_OP_MATCHES) {
        HG_EACH (operand, expr->args)
            if (((*operand)->uses & HG_USES_CONTENTS) && mentions_growing_channel(self, *operand))
                return true;
        return false;
    }
    HG_EACH (channel, self->replay.grows)
        if (hg_span_has(hg_atom_get_channels(expr), *channel))
            return true;
    return false;
}

static bool observes_growing_channel(const Replay *self)
{
    HG_EACH (hypothesis, self->query->hypotheses)
        if (mentions_growing_channel(self, hypothesis->formula))
            return true;
    return self->query->claim != NULL && mentions_growing_channel(self, self->query->claim);
}

static const char *check_lasso(Replay *self)
{
    const HgRun *run = self->run;
    reset_monitors(self);
    const char *error = check_loop(self, true);
    if (error != NULL)
        return error;
    HgUses uses = self->query->claim != NULL ? self->query->claim->uses : 0;
    HG_EACH (hypothesis, self->query->hypotheses)
        uses |= hypothesis->formula->uses;
    if ((uses & HG_USES_CONTENTS) && observes_growing_channel(self))
        return "a formula on contents cannot be evaluated on a loop that grows";
    size_t loop = run->loop;
    for (size_t iterations = count_transient_iterations(self, uses); iterations > 0; iterations--) {
        loop = self->walk->taken;
        reset_monitors(self);
        if (!replay_moves(self, run->loop, run->moves.count, NULL, iterations == 1))
            return self->walk->error;
    }
    if (self->history != NULL && hg_history_evaluate(self->history, loop) != HG_FALSE)
        return "it does not falsify the claim";
    return check_hypotheses(self);
}

/* Only a proof can show that a subformula with a path quantifier is false. */
static const char *check_ctl(Replay *self)
{
    const HgRun *run = self->run;
    const HgCtls subformulas = hg_ctl_list_subformulas(self->scratch, self->query->property->ctl);
    if (run->subformula >= subformulas.count || run->subformula_position > run->moves.count)
        return "it names no subformula of the claim at one of its positions";
    if (run->ending == HG_END_FAULT || run->ending == HG_END_PUMP)
        return "its ending does not match the kind of property";
    const char *error = run->ending == HG_END_LOOP                             ? check_lasso(self)
                        : replay_moves(self, 0, run->moves.count, NULL, false) ? NULL
                                                                               : self->walk->error;
    if (error != NULL)
        return error;
    if (run->ending == HG_END_BLOCKED && !is_blocked(self))
        return "its last configuration is not blocked";
    const HgCtl *failure = subformulas.at[run->subformula];
    return hg_ctl_is_state(failure) &&
                   hg_run_evaluate_state_formula(self->scratch, run, failure->expr)[run->subformula_position]
               ? "the subformula that it names is true"
               : NULL;
}

static const char *check_run(Replay *self)
{
    const HgEnding ending = self->run->ending;
    const bool is_finite = ending == HG_END_BLOCKED || ending == HG_END_BAD_PREFIX;
    switch (self->query->kind) {
    case HG_QUERY_STATE:
    case HG_QUERY_DEADLOCK:
        if (ending == HG_END_TARGET || ending == HG_END_BLOCKED)
            return check_safety(self);
        break;
    case HG_QUERY_FAULT:
        if (ending == HG_END_FAULT)
            return check_safety(self);
        break;
    case HG_QUERY_UNBOUNDED:
        if (ending == HG_END_PUMP)
            return check_pump(self);
        break;
    case HG_QUERY_CTL:
        return check_ctl(self);
    case HG_QUERY_GOALS:
        return check_goal(self);
    case HG_QUERY_PROBABILITY:
        break;
    case HG_QUERY_RANDOM_CONJUNCTION:
        self->query = hg_build_conjunct_query(self->scratch, self->query, self->run->goal);
        if (self->query == NULL)
            return "it names no conjunct of the claim";
        G_GNUC_FALLTHROUGH;
    case HG_QUERY_RANDOM:
        if (is_finite)
            return check_random(self);
        break;
    case HG_QUERY_FAIR_RUN:
        if (self->query->claim != NULL)
            self->history = hg_history_new(self->scratch, self->query->claim);
        if (is_finite || ending == HG_END_LOOP)
            return is_finite ? check_finite_run(self) : check_lasso(self);
    }
    return "its ending does not match the kind of property";
}

HgReplay hg_replay(HgArena *arena, const HgQuery *query, const HgRun *run)
{
    Replay self = {.arena = arena,
                   .scratch = hg_arena_new_child(arena),
                   .model = query->model,
                   .query = query,
                   .run = run};
    self.walk = hg_walk_new(self.scratch, run);
    self.eval = (HgEval){.values = self.walk->config->values, .atom = evaluate_atom};
    self.replay.error = hg_arena_strdup(arena, run->model == query->model ? check_run(&self)
                                                                          : "it is a run of another model");
    hg_arena_free(self.scratch);
    return self.replay;
}

HgSubquery hg_run_build_unreachability_subquery(HgArena *arena, const HgQuery *query, const HgRun *run)
{
    const HgConfig *config = hg_run_get_last_config(arena, run);
    if (query->kind == HG_QUERY_GOALS) {
        const HgGoal *goal = &hg_query_list_goals(arena, query).at[run->goal];
        return hg_goal_new_subquery(arena, query, goal, goal->kind == HG_GOAL_REACHABLE ? NULL : config);
    }
    if (query->kind == HG_QUERY_RANDOM_CONJUNCTION)
        query = hg_build_conjunct_query(arena, query, run->goal);
    return hg_subquery_new_goal_unreachable(arena, query, config);
}
