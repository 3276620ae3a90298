/* Rounds with a growing timeout for each member. A round takes consecutive values until several time out, and
 * then values in a geometric series, since a counterexample is often much cheaper than a proof. */
#include "verify/member_search.h"

#include "model/names.h"
#include "property/fault_condition.h"
#include "runtime/limited_budget.h"
#include "runtime/tuning.h"
#include "trace/run_json.h"

#include <inttypes.h>

enum { MAX_ROUNDS = 8, TIMEOUT_GROWTH = 3, MIN_TIMEOUTS_PER_ROUND = 2 };

typedef struct {
    HgMemberSearch *search;
    size_t value_count; /* offsets from here up are not searched */
    double timeout;     /* seconds for one member */
} SearchState;

static HgMemberStatus *get_status(const HgMemberSearch *search, size_t offset)
{
    return &g_array_index(search->statuses, HgMemberStatus, offset);
}

static bool is_stopped(const HgMemberSearch *search)
{
    return *search->options.interrupt || search->error != NULL;
}

static double get_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static HgModel *load_member(SearchState *state, size_t offset)
{
    HgMemberSearch *search = state->search;
    const int64_t value = search->family->first + (int64_t)offset;
    g_autoptr(GError) error = NULL;
    bool is_refused;
    HgLimitedBudget limits = hg_limited_budget_new(&search->options, INT64_MAX);
    HgModel *member = hg_family_instantiate(search->family, value, &limits.budget, &is_refused, &error);
    if (is_refused) {
        *get_status(search, offset) = HG_MEMBER_REFUSED;
    } else if (member == NULL && error->code != HG_ERROR_INTERRUPT) {
        state->value_count = offset;
        g_free(search->load_failure);
        search->load_failure = g_strdup_printf("the model does not load with %s = %" PRId64 ": %.*s",
                                               search->family->parameter->name, value,
                                               (int)strcspn(error->message, "\n"), error->message);
    }
    return member;
}

static HgResult *decide_loaded_member(const SearchState *state, HgModel *member)
{
    HgMemberSearch *search = state->search;
    const HgProperty *property =
        hg_family_instantiate_property(search->family, search->property, member, &search->error);
    if (property == NULL)
        return NULL;
    HgDecideOptions options = search->options;
    options.timeout = state->timeout;
    options.shard = (HgShard){0};
    /* Of an infinite family only a violation enters the certificate, and for these claims that is a run
     * alone. */
    options.proof_requested &= property->kind != HG_CLAIM_ALWAYS && property->kind != HG_CLAIM_IN_RANGE &&
                               property->kind != HG_CLAIM_DEADLOCK_FREE;
    options.proof_requested |= search->entries != NULL;
    g_autoptr(HgDecider) decider = hg_decider_new(member);
    return hg_decide(decider, property, &options, &search->error);
}

static void record_evidence(HgMemberSearch *search, int64_t value, const HgResult *result)
{
    if ((result->run == NULL && result->proof == NULL) || hg_property_may_fault(result->query->property))
        return;
    json_object_set_new(search->entries, hg_arena_printf(result->arena, "%" PRId64, value),
                        json_pack("{s:s, s:o*, s:O*}", "verdict", hg_verdict_get_name(HG_HOLDS), "run",
                                  result->run != NULL ? hg_run_to_json(result->run) : NULL, "proof",
                                  result->proof));
}

/* Returns whether it took the whole timeout, or stayed open. */
static bool decide_member(SearchState *state, size_t offset)
{
    HgMemberSearch *search = state->search;
    if (*get_status(search, offset) != HG_MEMBER_OPEN)
        return false;
    search->wait_for_turn(search);
    const int64_t value = search->family->first + (int64_t)offset;
    search->last_value = value;
    const double start = get_seconds();
    g_autoptr(HgModel) member = is_stopped(search) ? NULL : load_member(state, offset);
    g_autoptr(HgResult) result = member != NULL ? decide_loaded_member(state, member) : NULL;
    if (search->error != NULL) {
        g_autofree char *message = search->error->message;
        search->error->message = g_strdup_printf("%s%sThis is with -D %s=%" PRId64 ".", message,
                                                 g_str_has_suffix(message, "\n") ? "" : "\n",
                                                 search->family->parameter->name, value);
    }
    if (result == NULL)
        return false;
    if (search->internal_error == NULL)
        search->internal_error = g_strdup(result->internal_error);
    const HgVerdict verdict = result->verdict;
    const double seconds = get_seconds() - start;
    if (verdict == HG_HOLDS)
        *get_status(search, offset) = HG_MEMBER_HOLDS;
    if (verdict == HG_HOLDS && search->entries != NULL)
        record_evidence(search, value, result);
    if (verdict == HG_VIOLATED) {
        *get_status(search, offset) = HG_MEMBER_VIOLATED;
        hg_arena_own(result->arena, g_steal_pointer(&member), (GDestroyNotify)hg_model_free);
        hg_result_free(search->violation);
        search->violation = g_steal_pointer(&result);
        search->violating_value = value;
        state->value_count = offset;
    }
    return verdict == HG_UNKNOWN || seconds >= state->timeout;
}

static void run_round(SearchState *state, uint32_t max_timeouts)
{
    const HgMemberSearch *search = state->search;
    uint32_t timeout_count = 0;
    const HgShard shard = search->options.shard;
    for (size_t offset = 0; offset < state->value_count && !is_stopped(search); offset++) {
        /* The first shard takes every value, as the proof for a finite family needs them all. */
        if (shard.index > 0 && offset % (shard.count - 1) != shard.index - 1)
            continue;
        const double start = get_seconds();
        timeout_count += decide_member(state, offset);
        /* Loading cannot be cut short by the timeout, and only gets slower. */
        if (get_seconds() - start > 4 * state->timeout)
            return;
        if (timeout_count > max_timeouts && *get_status(search, offset) != HG_MEMBER_REFUSED)
            offset += offset / 2;
    }
}

/* Bisects, as violations usually persist in larger members, and then tries the remaining smaller values. */
static void minimize_violation(SearchState *state, double search_seconds)
{
    const HgMemberSearch *search = state->search;
    const double short_timeout = state->timeout;
    state->timeout = MAX(state->timeout, 2 * search->violation->seconds);
    for (size_t low = 0; low < state->value_count && !is_stopped(search);) {
        const size_t middle = (low + state->value_count) / 2;
        decide_member(state, middle);
        low = middle < state->value_count ? middle + 1 : low;
    }
    if (state->value_count > 0)
        decide_member(state, state->value_count - 1);
    state->timeout = short_timeout;
    const double deadline = get_seconds() + MAX(1, search_seconds / 2);
    for (size_t offset = 0; offset < state->value_count && !is_stopped(search) && get_seconds() < deadline;
         offset++)
        decide_member(state, offset);
}

void hg_member_search_run(gpointer data)
{
    HgMemberSearch *search = data;
    const HgBudget tuning = {.tuning = search->options.tuning};
    SearchState state = {search, HG_TUNED(&tuning, family_max_values),
                         HG_TUNED(&tuning, family_member_timeout_ms) / 1000.0};
    int64_t last;
    if (hg_family_find_last_value(search->family, &last) &&
        last - search->family->first < (int64_t)state.value_count) {
        state.value_count = (size_t)(last - search->family->first + 1);
        search->entries = json_object();
    }
    search->statuses = g_array_set_size(g_array_new(false, true, sizeof(HgMemberStatus)), state.value_count);
    const double start = get_seconds();
    for (uint32_t round = 0; round < MAX_ROUNDS && search->violation == NULL; round++) {
        state.timeout *= round > 0 ? TIMEOUT_GROWTH : 1;
        run_round(&state, MIN_TIMEOUTS_PER_ROUND + round);
    }
    if (search->violation != NULL)
        minimize_violation(&state, get_seconds() - start);
    size_t accepted_count = 0;
    for (size_t offset = 0; offset < search->statuses->len; offset++)
        accepted_count += *get_status(search, offset) != HG_MEMBER_REFUSED;
    if (search->entries != NULL && json_object_size(search->entries) == accepted_count)
        search->proof = json_pack("{s:s, s:O}", "kind", "members", "members", search->entries);
}

void hg_member_search_clear(HgMemberSearch *search)
{
    g_clear_pointer(&search->statuses, g_array_unref);
    g_clear_pointer(&search->violation, hg_result_free);
    g_clear_error(&search->error);
    json_decref(search->entries);
    json_decref(search->proof);
    g_free(search->load_failure);
    g_free(search->internal_error);
}

bool hg_member_search_format_values(const HgMemberSearch *search, HgMemberStatus status, int64_t limit,
                                    GString *out)
{
    const int64_t first = search->family->first;
    const size_t count = search->statuses == NULL ? 0 : (size_t)MIN(search->statuses->len, limit - first);
    const size_t start_length = out->len;
    for (size_t low = 0; low < count; low++) {
        if (*get_status(search, low) != status)
            continue;
        size_t high = low;
        while (high + 1 < count && *get_status(search, high + 1) == status)
            high++;
        g_string_append_printf(out, "%s%" PRId64, out->len > start_length ? ", " : "", first + (int64_t)low);
        if (high > low)
            g_string_append_printf(out, "..%" PRId64, first + (int64_t)high);
        low = high;
    }
    return out->len > start_length;
}
