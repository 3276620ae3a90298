/* One thread runs the provers and checks their proof, and another searches the members. The calling thread
 * watches the limits. The provers start alone, since most proofs are quick. */
#include "verify/family_decision.h"

#include "checker/parameterized/family_checker.h"
#include "engines/parameterized/prover.h"
#include "util/decimal.h"
#include "util/json.h"
#include "verify/member_search.h"

#include <inttypes.h>

enum { POLL_MICROSECONDS = 10000, PROGRESS_MICROSECONDS = 250000 };

typedef struct {
    HgLimitedBudget limits; /* of the provers */
    HgMemberSearch search;
    const HgVerification *verification;
    const HgQuery *query;

    /* The provers' thread writes these. */
    HgArena *arena;
    HgFamilyAnswer answer;
    char *rejection; /* of answer.proof by the checker */
    HgStop prover_stop;

    GMutex mutex;
    GCond changed;
    atomic_bool is_stopped, is_prover_paused, is_prover_done, is_search_done;
    int64_t turn_start; /* of the search; before it has had one, the start of the provers */
    int64_t min_prover_microseconds;
} FamilyDecision;

static void set_flag(FamilyDecision *self, atomic_bool *flag, bool value)
{
    g_mutex_lock(&self->mutex);
    *flag = value;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->mutex);
}

static void poll_prover(HgBudget *budget)
{
    FamilyDecision *self = (FamilyDecision *)budget;
    if (self->is_prover_paused) {
        g_mutex_lock(&self->mutex);
        while (self->is_prover_paused && !self->is_stopped)
            g_cond_wait(&self->changed, &self->mutex);
        g_mutex_unlock(&self->mutex);
    }
    if (self->is_stopped)
        hg_budget_stop(budget, HG_STOP_CANCELLED);
}

static void prove_and_check(gpointer data)
{
    FamilyDecision *self = data;
    self->arena = hg_arena_new(&self->limits.budget);
    if (self->verification->options->shard.index > 0) {
        self->answer.reason = "only the first shard searches for one";
        return;
    }
    for (HgFamilyProver *const *prove = hg_family_provers; *prove != NULL && self->answer.proof == NULL;
         prove++) {
        const HgFamilyAnswer answer = (*prove)(self->arena, self->search.family, self->query->property);
        if (answer.proof != NULL || answer.reason != NULL)
            self->answer = answer;
    }
    HgCheckContext context = {.model = self->query->model,
                              .query = self->query,
                              .arena = self->arena,
                              .budget = &self->limits.budget,
                              .failure = &self->rejection};
    if (self->answer.proof != NULL)
        hg_check_family_proof(&context, self->answer.proof);
}

static bool is_proved(const FamilyDecision *self)
{
    return self->prover_stop == HG_STOP_NONE && self->answer.proof != NULL;
}

static gpointer run_provers(gpointer data)
{
    FamilyDecision *self = data;
    self->prover_stop = hg_budget_run(&self->limits.budget, prove_and_check, self);
    if (is_proved(self))
        self->is_stopped = true;
    set_flag(self, &self->is_prover_done, true);
    return NULL;
}

/* On one core, the provers get as much time as the last member took, and then pause. After a violation they
 * stay paused. */
static void wait_for_turn(HgMemberSearch *search)
{
    FamilyDecision *self = (FamilyDecision *)((char *)search - offsetof(FamilyDecision, search));
    const uint32_t threads = self->verification->options->threads;
    if (search->violation != NULL) {
        self->is_prover_paused = true;
        search->options.threads = threads;
        return;
    }
    const int64_t now = g_get_monotonic_time();
    const int64_t end = self->min_prover_microseconds > 0 ? self->turn_start + self->min_prover_microseconds
                        : threads == 1                    ? 2 * now - self->turn_start
                                                          : now;
    set_flag(self, &self->is_prover_paused, false);
    g_mutex_lock(&self->mutex);
    while (!self->is_prover_done && !self->is_stopped && g_cond_wait_until(&self->changed, &self->mutex, end))
        continue;
    self->is_prover_paused = threads == 1;
    g_mutex_unlock(&self->mutex);
    self->min_prover_microseconds = 0;
    self->turn_start = g_get_monotonic_time();
    search->options.threads = threads > 1 && !self->is_prover_done ? threads - 1 : threads;
}

static gpointer run_search(gpointer data)
{
    FamilyDecision *self = data;
    hg_budget_run(&(HgBudget){0}, hg_member_search_run, &self->search);
    if (self->search.violation != NULL || self->search.error != NULL || self->search.proof != NULL)
        self->is_stopped = true;
    self->is_prover_paused = false;
    set_flag(self, &self->is_search_done, true);
    return NULL;
}

static void report_progress(const FamilyDecision *self, int64_t now)
{
    const HgVerification *verification = self->verification;
    const HgEngineStats stats = {.engine = "members",
                                 .count =
                                     (uint64_t)(self->search.last_value - self->search.family->first + 1),
                                 .unit = "values"};
    verification->options->progress(verification->options->progress_data, verification->label,
                                    (double)(now - verification->start_time) / G_USEC_PER_SEC, &stats, 1);
}

/* Returns the limit that was met, or HG_STOP_INCONCLUSIVE. */
static HgStop watch_limits(FamilyDecision *self)
{
    const HgDecideOptions *options = self->verification->options;
    HgStop stop = HG_STOP_INCONCLUSIVE;
    int64_t progress_time = self->verification->start_time + PROGRESS_MICROSECONDS;
    g_mutex_lock(&self->mutex);
    while (!self->is_stopped && !(self->is_prover_done && self->is_search_done)) {
        g_cond_wait_until(&self->changed, &self->mutex, g_get_monotonic_time() + POLL_MICROSECONDS);
        const int64_t now = g_get_monotonic_time();
        if (options->interrupt != NULL && *options->interrupt)
            stop = HG_STOP_INTERRUPT;
        else if (now >= self->verification->limits.deadline)
            stop = HG_STOP_TIME;
        self->is_stopped |= stop != HG_STOP_INCONCLUSIVE;
        if (options->progress != NULL && now >= progress_time) {
            report_progress(self, now);
            progress_time = now + PROGRESS_MICROSECONDS;
        }
    }
    self->limits.budget.must_poll = true;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->mutex);
    return stop;
}

static void copy_violation(FamilyDecision *self, HgResult *result)
{
    HgArena *arena = result->arena;
    const HgClassification class = result->class;
    *result = *self->search.violation;
    hg_arena_own(arena, g_steal_pointer(&self->search.violation), (GDestroyNotify)hg_result_free);
    result->arena = arena;
    result->class = class;
    result->family = self->search.family;
    result->parameter_value = self->search.violating_value;
    GString *values = hg_arena_new_string(arena);
    if (hg_member_search_format_values(&self->search, HG_MEMBER_OPEN, result->parameter_value, values))
        hg_result_add_remark(result, hg_arena_printf(arena, "%s = %s stayed unknown",
                                                     result->family->parameter->name, values->str));
}

static void copy_proof(const FamilyDecision *self, HgResult *result)
{
    result->verdict = HG_HOLDS;
    result->method = hg_arena_strdup(result->arena, self->answer.method);
    result->invariant =
        self->answer.invariant != NULL ? hg_arena_strdup(result->arena, self->answer.invariant) : NULL;
    result->proof = hg_json_own(result->arena, json_incref(self->answer.proof));
    result->proof_checked = true;
}

static void copy_member_proofs(const FamilyDecision *self, HgResult *result)
{
    result->verdict = HG_HOLDS;
    result->method = hg_arena_printf(result->arena, "each of the %zu values that the assertions accept",
                                     json_object_size(self->search.entries));
    result->proof = hg_json_own(result->arena, json_incref(self->search.proof));
}

static void explain_unknown(const FamilyDecision *self, HgStop stop, HgResult *result)
{
    const char *name = self->search.family->parameter->name;
    GString *reason = hg_arena_new_string(result->arena), *values = hg_arena_new_string(result->arena);
    if (hg_member_search_format_values(&self->search, HG_MEMBER_HOLDS, INT32_MAX, values))
        g_string_printf(reason, "it holds for %s = %s", name, values->str);
    else
        g_string_printf(reason, "no value of %s was settled", name);
    const char *failure = result->internal_error != NULL        ? result->internal_error
                          : self->prover_stop == HG_STOP_MEMORY ? "out of memory"
                          : self->prover_stop != HG_STOP_NONE   ? "the search for one was not finished"
                          : self->answer.reason != NULL         ? self->answer.reason
                                                                : "no prover applies to this kind of claim";
    g_string_append_printf(reason, "; there is no proof for every %s: %s", name, failure);
    if (self->search.load_failure != NULL)
        g_string_append_printf(reason, "; %s", self->search.load_failure);
    if (stop == HG_STOP_TIME)
        g_string_append_printf(reason, "; the time limit of %s s was reached",
                               HG_DECIMAL("%g", self->verification->options->timeout));
    if (stop == HG_STOP_INTERRUPT)
        g_string_append(reason, "; interrupted");
    result->reason = reason->str;
    result->stop = stop;
}

static void copy_outcome(FamilyDecision *self, HgStop stop, HgResult *result)
{
    const char *internal_error = self->search.internal_error;
    if (self->rejection != NULL || (is_proved(self) && self->search.violation != NULL))
        internal_error = hg_arena_printf(
            result->arena, "internal error, please report it: the proof by %s is wrong: %s",
            self->answer.method, self->rejection != NULL ? self->rejection : "there is a counterexample");
    if (self->search.violation != NULL)
        copy_violation(self, result);
    else if (is_proved(self))
        copy_proof(self, result);
    else if (self->search.proof != NULL)
        copy_member_proofs(self, result);
    if (internal_error != NULL)
        result->internal_error = hg_arena_strdup(result->arena, internal_error);
    if (result->verdict == HG_UNKNOWN)
        explain_unknown(self, stop, result);
}

/* Only the first member is tested, and a larger one may reach a premise that it does not. */
static void check_vacuity(HgVerification *verification, HgResult *result)
{
    const HgFamily *family = result->family;
    result->query = hg_query_new(result->arena, family->model, result->query->property);
    hg_verification_check_vacuity(verification, result);
    if (result->vacuity == NULL || result->vacuity_kind == HG_VACUITY_INITIAL)
        return;
    hg_result_add_remark(result, hg_arena_printf(result->arena, "it is vacuous for %s = %" PRId64 ": %s",
                                                 family->parameter->name, family->first, result->vacuity));
    result->vacuity = NULL;
    result->vacuity_kind = HG_VACUITY_NONE;
}

bool hg_verification_solve_family(HgVerification *verification, HgResult *result, GError **error)
{
    const HgFamily *family = result->family = result->query->model->family;
    result->class = (HgClassification){
        HG_UNDECIDABLE,
        hg_arena_printf(result->arena,
                        "for every %s, in general: an array of components can hold a Turing machine's tape",
                        family->parameter->name)};
    FamilyDecision self = {.limits = hg_limited_budget_new(verification->options, INT64_MAX),
                           .search = {.family = family,
                                      .property = result->query->property,
                                      .options = *verification->options,
                                      .wait_for_turn = wait_for_turn,
                                      .last_value = family->first},
                           .verification = verification,
                           .query = result->query,
                           .turn_start = verification->start_time,
                           .min_prover_microseconds =
                               1 + (int64_t)1000 *
                                       HG_TUNED(&verification->limits.budget, family_search_delay_ms)};
    self.limits.budget.checkpoint = poll_prover;
    self.search.options.interrupt = &self.is_stopped;
    self.search.options.progress = NULL;
    g_mutex_init(&self.mutex);
    g_cond_init(&self.changed);
    GThread *provers = g_thread_try_new("provers", run_provers, &self, NULL);
    GThread *search = g_thread_try_new("members", run_search, &self, NULL);
    if (provers == NULL || search == NULL)
        set_flag(&self, &self.is_stopped, true);
    const HgStop stop = watch_limits(&self);
    g_clear_pointer(&provers, g_thread_join);
    g_clear_pointer(&search, g_thread_join);
    if (!self.is_prover_done || !self.is_search_done)
        self.prover_stop = HG_STOP_MEMORY;

    const bool succeeded = self.search.error == NULL;
    if (succeeded)
        copy_outcome(&self, stop, result);
    else
        g_propagate_error(error, g_steal_pointer(&self.search.error));
    hg_member_search_clear(&self.search);
    hg_arena_free(self.arena);
    g_free(self.rejection);
    g_cond_clear(&self.changed);
    g_mutex_clear(&self.mutex);
    if (result->verdict == HG_HOLDS && result->query->kind == HG_QUERY_FAIR_RUN)
        check_vacuity(verification, result);
    return succeeded;
}
