#include "property/linear/quiescence.h"

#include "property/linear/affine_path.h"

/* The slots of at most 64 values have a mask, with a bit for each value from the least. */
enum { MAX_MASKED_VALUES = 64 };
enum { MAX_SPLIT_CHANNELS = 6 };

/* A configuration is *pending* if the goal is false there, and has been since the premise held. A violating
 * run has only pending configurations from some point on. */
typedef struct {
    HgArena *arena;
    const HgLinearSystem *system;
    const HgQuery *query;
    const HgExpr *goal;       /* a formula on the slots, or NULL */
    const HgExpr *goal_event; /* an HG_OP_TAKES, or NULL */
    HgAffinePath path;
    uint64_t *pending_masks; /* for each slot */
    bool *may_recur;         /* for each transition */
    /* For each dimension, whether a transition that may recur may increase it, or decrease it. */
    bool *may_increase, *may_decrease;
    bool *may_be_received;      /* likewise, whether one receives the letter that it counts */
    HgIndices flowing_channels; /* reliable ones that the current case assumes to be read infinitely often */
    HgIndex *heads; /* for each channel, on the current path: 0 if undecided, else a dimension or HG_NONE */
} Quiescence;

static bool reads_only_slots(const HgExpr *formula)
{
    return formula != NULL && (formula->uses & ~HG_USES_SLOTS) == 0;
}

/* The G of `eventually G`, `P leadsto G` or `always eventually G`, or NULL. */
static const HgExpr *get_goal(const HgQuery *query)
{
    const HgExpr *claim = query->claim, *goal = query->goal;
    if (goal == NULL && claim != NULL && claim->op == HG_OP_ALWAYS &&
        claim->args.at[0]->op == HG_OP_EVENTUALLY)
        goal = claim->args.at[0]->args.at[0];
    return goal != NULL && !(goal->uses & HG_USES_TIME) ? goal : NULL;
}

bool hg_quiescence_applies(const HgQuery *query)
{
    if (query->model->counter_count > 0 || query->is_extended)
        return false;
    if (query->kind != HG_QUERY_FAIR_RUN || (query->claim != NULL && get_goal(query) == NULL))
        return query->kind == HG_QUERY_DEADLOCK;
    const HgExpr *goal = get_goal(query);
    return goal == NULL || reads_only_slots(goal) || goal->op == HG_OP_TAKES;
}

static bool takes_rule(const HgLinearCase *transition, const HgExpr *event)
{
    return transition->rules.rule != HG_NONE &&
           hg_step_satisfies(&(HgStep){.rule = transition->rules.rule, .partner = transition->rules.partner},
                             event);
}

/* All ones for a slot without a mask. */
static uint64_t build_mask(const Quiescence *self, HgDimensionRange range)
{
    const HgDimensionRange type = self->system->ranges.at[range.dimension];
    if (type.high - type.low >= MAX_MASKED_VALUES)
        return UINT64_MAX;
    uint64_t mask = 0;
    for (int64_t value = MAX(range.low, type.low); value <= MIN(range.high, type.high); value++)
        mask |= UINT64_C(1) << (value - type.low);
    return mask;
}

static bool assume_goal_false(Quiescence *self)
{
    return (self->goal == NULL || !hg_affine_path_test(&self->path, self->goal)) && !self->path.is_infeasible;
}

/* Whether the goal may be false both before and after `transition`. */
static bool may_keep_goal_false(Quiescence *self, const HgLinearCase *transition)
{
    if (self->goal_event != NULL)
        return !takes_rule(transition, self->goal_event);
    HgAffinePath *path = &self->path;
    bool is_possible = false;
    do {
        HG_EACH (range, transition->box.overrides)
            hg_affine_path_restrict(path, range->dimension, range->low, range->high);
        if (!assume_goal_false(self))
            continue;
        HG_EACH (increment, transition->increments) {
            hg_affine_add(&path->sum, increment->form, 1);
            hg_affine_add_term(&path->sum, increment->dimension, 1);
            HG_PUSH(path->arena, path->writes, {increment->dimension, hg_affine_path_take_sum(path)});
        }
        is_possible |= assume_goal_false(self);
    } while (hg_affine_path_advance(path));
    return is_possible;
}

static bool matches_pending_masks(const Quiescence *self, const HgLinearCase *transition)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + transition->box.overrides.count);
    HG_EACH (range, transition->box.overrides)
        if (range->dimension < self->system->model->slots.count &&
            (build_mask(self, *range) & self->pending_masks[range->dimension]) == 0)
            return false;
    return true;
}

/* Sets the masks, and `may_recur` to the transitions between pending configurations. */
static void compute_pending_transitions(Quiescence *self)
{
    const HgLinearCases *transitions = &self->system->transitions;
    const size_t slot_count = self->system->model->slots.count;
    HgAffinePath *path = &self->path;
    do {
        if ((!reads_only_slots(self->query->premise) || hg_affine_path_test(path, self->query->premise)) &&
            assume_goal_false(self))
            for (HgIndex slot = 0; slot < slot_count; slot++)
                self->pending_masks[slot] |= build_mask(self, hg_affine_path_get_range(path, slot));
    } while (hg_affine_path_advance(path));
    bool *is_visited = HG_NEW(self->arena, bool, transitions->count);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 1; i < transitions->count; i++) {
            if (is_visited[i] || !matches_pending_masks(self, &transitions->at[i]))
                continue;
            has_changed = is_visited[i] = true;
            self->may_recur[i] = may_keep_goal_false(self, &transitions->at[i]);
            HG_EACH (increment, transitions->at[i].increments)
                if (self->may_recur[i] && increment->dimension < slot_count)
                    self->pending_masks[increment->dimension] |=
                        build_mask(self, hg_linear_compute_next_range(&path->sum, &transitions->at[i],
                                                                      increment->dimension));
        }
    }
}

static void compute_signs(Quiescence *self)
{
    memset(self->may_increase, false, self->system->ranges.count);
    memset(self->may_decrease, false, self->system->ranges.count);
    memset(self->may_be_received, false, self->system->ranges.count);
    for (size_t i = 1; i < self->system->transitions.count; i++) {
        const HgLinearCase *transition = &self->system->transitions.at[i];
        hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)transition->increments.count);
        HG_EACH (access, transition->accesses)
            self->may_be_received[access->count] |= self->may_recur[i] && access->kind == HG_LINEAR_RECEIVE;
        HG_EACH (increment, transition->increments) {
            self->may_increase[increment->dimension] |=
                self->may_recur[i] && hg_box_compute_minimum(&transition->box, increment->form, -1) < 0;
            self->may_decrease[increment->dimension] |=
                self->may_recur[i] && hg_box_compute_minimum(&transition->box, increment->form, 1) < 0;
        }
    }
}

static size_t count_received_letters(const Quiescence *self, HgIndex channel)
{
    size_t letter_count = 0;
    HG_EACH (count, self->system->channel_counts[channel])
        letter_count += self->may_be_received[*count];
    return letter_count;
}

static bool may_be_read(const Quiescence *self, HgIndex channel)
{
    return count_received_letters(self, channel) > 0;
}

/* Each message in a channel that is read infinitely often reaches its head. So a letter that is received
 * finitely often there is eventually absent. */
static bool is_eventually_absent(const Quiescence *self, HgIndex count)
{
    return !self->may_be_received[count] &&
           HG_CONTAINS(self->flowing_channels, self->system->count_channels[count]);
}

static bool sends_absent_letter(const Quiescence *self, const HgLinearCase *transition)
{
    HG_EACH (access, transition->accesses)
        if (access->kind == HG_LINEAR_SEND && is_eventually_absent(self, access->count))
            return true;
    return false;
}

/* Whether `transition` strictly changes a dimension that only moves towards one of its bounds. */
static bool decreases_rank(const Quiescence *self, const HgLinearCase *transition)
{
    HG_EACH (increment, transition->increments) {
        const HgIndex dimension = increment->dimension;
        const bool is_bounded = self->system->ranges.at[dimension].high != HG_INFINITY;
        if ((!self->may_increase[dimension] &&
             hg_box_compute_minimum(&transition->box, increment->form, -1) > 0) ||
            (!self->may_decrease[dimension] && is_bounded &&
             hg_box_compute_minimum(&transition->box, increment->form, 1) > 0))
            return true;
    }
    return false;
}

/* Returns whether a step may still recur. */
static bool eliminate_transitions(Quiescence *self)
{
    for (;;) {
        compute_signs(self);
        bool has_changed = false, has_step = false;
        for (size_t i = 1; i < self->system->transitions.count; i++) {
            const bool is_eliminated =
                self->may_recur[i] && (decreases_rank(self, &self->system->transitions.at[i]) ||
                                       sends_absent_letter(self, &self->system->transitions.at[i]));
            has_changed |= is_eliminated;
            self->may_recur[i] &= !is_eliminated;
            has_step |= self->may_recur[i] && self->system->transitions.at[i].rules.rule != HG_NONE;
        }
        if (!has_changed)
            return has_step;
    }
}

/* Whether the box and the heads of the channels decide that `transition` is a step that needs no loss. */
static bool has_exact_guard(const Quiescence *self, const HgLinearCase *transition)
{
    const HgIndex *channels = self->system->count_channels;
    HG_EACH (access, transition->accesses) {
        const HgIndex channel = channels[access->count];
        if (access->kind == HG_LINEAR_SEND)
            continue;
        if (self->system->model->channels.at[channel].kind != HG_RELIABLE)
            return false;
        for (const HgLinearAccess *earlier = transition->accesses.at; earlier < access; earlier++)
            if (earlier->kind == HG_LINEAR_RECEIVE && channels[earlier->count] == channel &&
                self->system->channel_counts[channel].count > 1)
                return false;
    }
    return true;
}

/* Whether no transition that may recur disables `transition`. */
static bool is_guard_stable(const Quiescence *self, const HgLinearCase *transition)
{
    HG_EACH (access, transition->accesses)
        if (access->kind == HG_LINEAR_RECEIVE &&
            may_be_read(self, self->system->count_channels[access->count]))
            return false;
    HG_EACH (range, transition->box.overrides) {
        const HgDimensionRange type = self->system->ranges.at[range->dimension];
        if ((range->low > type.low && self->may_decrease[range->dimension]) ||
            (range->high < type.high && self->may_increase[range->dimension]))
            return false;
    }
    HG_EACH (constraint, transition->constraints)
        HG_EACH (term, constraint->terms)
            if (term->factor > 0 ? self->may_decrease[term->dimension] : self->may_increase[term->dimension])
                return false;
    return true;
}

/* Marks in `is_disabled` the transitions of the task, if fairness makes them disabled from some point on. */
static void mark_disabled_transitions(const Quiescence *self, const HgHypothesis *hypothesis,
                                      bool *is_disabled)
{
    const HgAssumptionKind kind = hypothesis->assumption->kind;
    if ((kind != HG_ASSUME_WEAK && kind != HG_ASSUME_STRONG) || hypothesis->taken->op != HG_OP_TAKES)
        return;
    const HgLinearCases *transitions = &self->system->transitions;
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)transitions->count);
    for (size_t i = 1; i < transitions->count; i++)
        if (self->may_recur[i] && takes_rule(&transitions->at[i], hypothesis->taken))
            return;
    for (size_t i = 1; i < transitions->count; i++)
        is_disabled[i] |= takes_rule(&transitions->at[i], hypothesis->taken) &&
                          (kind == HG_ASSUME_STRONG || is_guard_stable(self, &transitions->at[i]));
}

static void assume_letter(Quiescence *self, HgIndex count)
{
    const HgIndex length = hg_linear_system_get_length(self->system, self->system->count_channels[count]);
    hg_affine_path_restrict(&self->path, length, 1, HG_INFINITY);
    hg_affine_path_restrict(&self->path, count, 1, HG_INFINITY);
}

/* Branches on the head of `channel`, once on each path. Returns its dimension, or HG_NONE if it is empty. */
static HgIndex choose_head(Quiescence *self, HgIndex channel)
{
    if (self->heads[channel] != 0)
        return self->heads[channel];
    const HgIndices counts = self->system->channel_counts[channel];
    const size_t choice = (size_t)hg_affine_path_choose_branch(&self->path, counts.count + 1);
    if (choice < counts.count) {
        assume_letter(self, counts.at[choice]);
        return self->heads[channel] = counts.at[choice];
    }
    hg_affine_path_restrict(&self->path, hg_linear_system_get_length(self->system, channel), 0, 0);
    HG_EACH (count, counts)
        hg_affine_path_restrict(&self->path, *count, 0, 0);
    return self->heads[channel] = HG_NONE;
}

static bool test_ranges(Quiescence *self, const HgLinearCase *transition, bool are_slots)
{
    HG_EACH (range, transition->box.overrides)
        if ((range->dimension < self->system->model->slots.count) == are_slots &&
            !hg_linear_system_is_indicator(self->system, range->dimension) &&
            !hg_affine_path_test_range(&self->path, HG_AFFINE_VARIABLE(range->dimension), range->low,
                                       range->high))
            return false;
    return true;
}

/* Indicators follow from the slots, and so do the constraints on them. */
static bool test_guard(Quiescence *self, const HgLinearCase *transition)
{
    if (!test_ranges(self, transition, true))
        return false;
    HG_EACH (access, transition->accesses)
        if (access->kind == HG_LINEAR_RECEIVE &&
            choose_head(self, self->system->count_channels[access->count]) != access->count)
            return false;
    if (!test_ranges(self, transition, false))
        return false;
    HG_EACH (constraint, transition->constraints)
        if (!hg_linear_system_is_indicator(self->system, constraint->terms.at[0].dimension) &&
            !hg_affine_path_test_range(&self->path, *constraint, 0, HG_INFINITY))
            return false;
    return true;
}

static bool assume_pending(Quiescence *self)
{
    if (!assume_goal_false(self))
        return false;
    for (HgIndex slot = 0; slot < self->system->model->slots.count; slot++) {
        if ((build_mask(self, hg_affine_path_get_range(&self->path, slot)) & ~self->pending_masks[slot]) == 0)
            continue;
        if (self->pending_masks[slot] == 0)
            return false;
        const int64_t value = hg_affine_path_concretize(&self->path, HG_AFFINE_VARIABLE(slot));
        if ((build_mask(self, (HgDimensionRange){slot, value, value}) & self->pending_masks[slot]) == 0)
            return false;
    }
    return true;
}

static bool test_all_final(Quiescence *self)
{
    HG_EACH (component, self->system->model->components)
        if (!component->final[hg_affine_path_concretize(&self->path, HG_AFFINE_VARIABLE(component->slot))])
            return false;
    return true;
}

/* Appends the pending configurations in which the transitions with `is_disabled` are all disabled, and one of
 * `sent_counts`, unless that is empty, is positive. */
static void add_targets(Quiescence *self, HgArena *arena, const bool *is_disabled, HgIndices sent_counts,
                        HgLinearCases *targets)
{
    HgIndices disabled = {0};
    for (HgIndex i = 1; i < self->system->transitions.count; i++)
        if (is_disabled[i] && has_exact_guard(self, &self->system->transitions.at[i]))
            HG_PUSH(self->arena, disabled, i);
    HgAffinePath *path = &self->path;
    do {
        memset(self->heads, 0, self->system->model->channels.count * sizeof *self->heads);
        if (sent_counts.count > 0)
            assume_letter(self, sent_counts.at[hg_affine_path_choose_branch(path, sent_counts.count)]);
        HG_EACH (channel, self->flowing_channels)
            HG_EACH (count, self->system->channel_counts[*channel])
                if (is_eventually_absent(self, *count))
                    hg_affine_path_restrict(path, *count, 0, 0);
        bool is_target = assume_pending(self);
        for (size_t i = 0; is_target && !path->is_infeasible && i < disabled.count; i++) {
            hg_budget_charge(hg_arena_get_budget(arena), 1);
            is_target = !test_guard(self, &self->system->transitions.at[disabled.at[i]]);
        }
        if (is_target && (self->query->kind != HG_QUERY_DEADLOCK || !test_all_final(self)) &&
            !path->is_infeasible)
            HG_PUSH(arena, *targets, hg_affine_path_build_case(path, arena));
    } while (hg_affine_path_advance(path));
}

/* Counts of letters in reliable channels, of which each step that may recur sends one; or none. */
static HgIndices list_sent_counts(const Quiescence *self)
{
    HgIndices counts = {0};
    for (size_t i = 1; i < self->system->transitions.count; i++) {
        const HgLinearCase *step = &self->system->transitions.at[i];
        if (!self->may_recur[i] || step->rules.rule == HG_NONE)
            continue;
        HgIndex sent = HG_NONE;
        HG_EACH (access, step->accesses)
            if (access->kind == HG_LINEAR_SEND &&
                self->system->model->channels.at[self->system->count_channels[access->count]].kind ==
                    HG_RELIABLE)
                sent = access->count;
        if (sent == HG_NONE)
            return (HgIndices){0};
        HG_PUSH(self->arena, counts, sent);
    }
    hg_indices_normalize(&counts);
    return counts;
}

/* A reliable channel that may be read infinitely often, but not for each of its letters; or HG_NONE. */
static HgIndex find_split_channel(const Quiescence *self)
{
    const HgModel *model = self->system->model;
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        if (model->channels.at[channel].kind == HG_RELIABLE && may_be_read(self, channel) &&
            count_received_letters(self, channel) < self->system->channel_counts[channel].count &&
            !HG_CONTAINS(self->flowing_channels, channel))
            return channel;
    return HG_NONE;
}

/* Appends the targets of the infinite runs. It splits on whether each of up to `split_count` channels is read
 * infinitely often, and changes `may_recur` and `flowing_channels`. */
static void add_infinite_targets(Quiescence *self, HgArena *arena, uint32_t split_count,
                                 HgLinearCases *targets)
{
    const HgLinearCases *transitions = &self->system->transitions;
    if (!eliminate_transitions(self))
        return;
    HG_EACH (channel, self->flowing_channels)
        if (!may_be_read(self, *channel))
            return;
    const HgIndex channel = split_count > 0 ? find_split_channel(self) : HG_NONE;
    if (channel == HG_NONE) {
        bool *is_disabled = HG_NEW(self->arena, bool, transitions->count);
        HG_EACH (hypothesis, self->query->hypotheses)
            mark_disabled_transitions(self, hypothesis, is_disabled);
        add_targets(self, arena, is_disabled, list_sent_counts(self), targets);
        return;
    }
    bool *may_recur = HG_COPY(self->arena, bool, self->may_recur, transitions->count);
    HgIndices flowing_channels = {0};
    HG_APPEND(self->arena, flowing_channels, self->flowing_channels);
    HG_PUSH(self->arena, flowing_channels, channel);
    hg_indices_normalize(&flowing_channels);
    for (size_t i = 1; i < transitions->count; i++)
        HG_EACH (access, transitions->at[i].accesses)
            self->may_recur[i] &=
                access->kind != HG_LINEAR_RECEIVE || self->system->count_channels[access->count] != channel;
    add_infinite_targets(self, arena, split_count - 1, targets);
    self->may_recur = may_recur;
    self->flowing_channels = flowing_channels;
    add_infinite_targets(self, arena, split_count - 1, targets);
}

bool hg_quiescence_list_targets(HgArena *arena, const HgLinearSystem *system, const HgQuery *query,
                                HgLinearCases *targets)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    const HgModel *model = system->model;
    const HgExpr *goal = query->kind == HG_QUERY_FAIR_RUN ? get_goal(query) : NULL;
    Quiescence self = {scratch,
                       system,
                       query,
                       reads_only_slots(goal) ? goal : NULL,
                       reads_only_slots(goal) ? NULL : goal,
                       hg_affine_path_new(scratch, system),
                       HG_NEW(scratch, uint64_t, model->slots.count),
                       HG_NEW(scratch, bool, system->transitions.count),
                       HG_NEW(scratch, bool, system->ranges.count),
                       HG_NEW(scratch, bool, system->ranges.count),
                       HG_NEW(scratch, bool, system->ranges.count),
                       {0},
                       HG_NEW(scratch, HgIndex, model->channels.count)};
    compute_pending_transitions(&self);
    if (query->kind == HG_QUERY_FAIR_RUN)
        add_infinite_targets(&self, arena, MAX_SPLIT_CHANNELS, targets);
    self.flowing_channels.count = 0;
    bool *is_disabled =
        memset(HG_NEW(scratch, bool, system->transitions.count), true, system->transitions.count);
    if (!hg_query_is_termination(query))
        add_targets(&self, arena, is_disabled, (HgIndices){0}, targets);
    return !self.path.is_unsupported;
}
