/* Two kinds of invariants are used. A *guard invariant* is a guard shifted by its rule's increment, and is
 * kept if it is inductive by itself, everywhere or in the state that the rule enters. The others are forms
 * that no transition decreases; one linear program for each target searches for such a form that, with the
 * guard invariants, excludes the target. If there is none, further programs let each reset
 * establish the form anew, instead of preserving it. */
#include "engines/counting/linear_synthesis.h"

#include "engines/proof.h"
#include "engines/solver.h"

enum {
    MAX_CANDIDATES = 1024,
    MAX_GUARD_INVARIANTS = 64,
    MAX_TARGET_ROWS = 1024,
    MAX_SPLIT_CASES = 64,
    MAX_UNFOLDED_DIMENSIONS = 2000,
    MAX_UNFOLDED_FACTORS = 300,
    DEMOTION_INVARIANT_COUNT = 16
};

/* In a form whose coefficients are unknowns: factor * unknown * dimension, where HG_NONE stands for 1. */
typedef struct {
    HgIndex dimension;
    HgLinearTerm unknown;
} TemplateTerm;

typedef struct {
    HgProblem *problem;
    HgIndex first_free_auxiliary;
} Program;

/* The unknowns are the factor of each dimension, the constant, the multipliers of the transitions, those of
 * the target, and then auxiliary ones. */
struct HgLinearSynthesizer {
    HgJob *job;
    HgArena *arena;
    const HgLinearSystem *system;
    HgAffineSum sum;
    HgLinearInvariants invariants; /* the guard invariants come first */
    size_t guard_invariant_count;
    HgVarintWriter multipliers, key;

    Program programs[HG_LINEAR_TOTAL_RESET + 1]; /* by `restarting_reset` */
    HgProblem *problem;                          /* the current one of them */
    HgLinearReset restarting_reset; /* the least that restarts the invariant, or HG_LINEAR_NO_RESET */
    HgIndex *first_multipliers;     /* for each transition; HG_NONE if its increments are constant */
    HgIndex first_target_multiplier, next_auxiliary;
    HG_VECTOR(TemplateTerm) template;
    HgLinearTerms row, total;

    /* Only if `system` is unfolded */
    const HgLinearSynthesizer *base;
    HgUnfolding *unfolding;
    HgLinearPartition partition;
    HgIrrelevance irrelevant; /* to the current targets */
};

static gconstpointer build_system(HgJob *job, HgArena *arena)
{
    return hg_linear_system_new(arena, job->model);
}

static const HgAnalysisKind linear_system_analysis = {build_system};

static void put_invariant(HgArena *arena, HgVarintWriter *table, HgLinearInvariant invariant)
{
    hg_varint_put(arena, table, (HgIndex)(invariant.slot + 1));
    hg_put_signed(arena, table, invariant.value);
    hg_put_signed(arena, table, invariant.form.constant);
    hg_varint_put(arena, table, invariant.form.terms.count);
    HG_EACH (term, invariant.form.terms) {
        hg_varint_put(arena, table, term->dimension);
        hg_put_signed(arena, table, term->factor);
    }
}

/* Returns false if `seen` has it already. */
static bool insert_invariant(HgLinearSynthesizer *self, HgIntern *seen, HgLinearInvariant invariant)
{
    self->key.count = 0;
    put_invariant(self->arena, &self->key, invariant);
    const HgIndex count = hg_intern_get_count(seen);
    return hg_intern(seen, self->key.at, self->key.count) == count;
}

static bool try_candidate(HgLinearSynthesizer *self, HgIntern *seen, HgLinearInvariant candidate)
{
    if (hg_intern_get_count(seen) == MAX_CANDIDATES || self->invariants.count == MAX_GUARD_INVARIANTS ||
        !insert_invariant(self, seen, candidate))
        return false;
    for (size_t i = 0; i < self->system->transitions.count; i++)
        if (!hg_linear_is_preserved(&self->sum, self->system, &candidate, i))
            return false;
    candidate.form = hg_affine_copy(self->arena, candidate.form);
    HG_PUSH(self->arena, self->invariants, candidate);
    return true;
}

static void try_guard(HgLinearSynthesizer *self, HgIntern *seen, HgAffine guard, const HgLinearCase *step)
{
    const HgModel *model = self->system->model;
    hg_linear_add_change(&self->sum, guard, step);
    const HgAffine change = hg_affine_take(&self->sum);
    if (change.terms.count > 0 || __builtin_sub_overflow(guard.constant, change.constant, &guard.constant) ||
        hg_box_compute_minimum(&(HgBox){self->system->ranges.at, {0}}, guard, 1) >= 0 ||
        (change.constant < 0 && try_candidate(self, seen, (HgLinearInvariant){guard, HG_NONE, 0})))
        return;
    HG_EACH (increment, step->increments) {
        const HgIndex slot = increment->dimension;
        if (slot >= model->slots.count || model->slots.at[slot].type.kind == HG_TYPE_INT ||
            hg_affine_get_factor(guard, slot) != 0)
            continue;
        const HgDimensionRange next = hg_linear_compute_next_range(&self->sum, step, slot);
        if (next.low == next.high)
            try_candidate(self, seen, (HgLinearInvariant){guard, slot, next.low});
    }
}

static void find_guard_invariants(HgLinearSynthesizer *self)
{
    HgIntern *seen = hg_intern_new(self->arena, 0);
    HG_EACH (step, self->system->transitions)
        HG_EACH (constraint, step->constraints)
            try_guard(self, seen, *constraint, step);
    HG_EACH (step, self->system->transitions)
        HG_EACH (range, step->box.overrides) {
            if (hg_linear_system_is_indicator(self->system, range->dimension))
                continue;
            try_guard(self, seen, (HgAffine){{&(HgAffineTerm){range->dimension, 1}, 1}, -range->low}, step);
            if (range->high != HG_INFINITY)
                try_guard(self, seen, (HgAffine){{&(HgAffineTerm){range->dimension, -1}, 1}, range->high},
                          step);
        }
    self->guard_invariant_count = self->invariants.count;
}

HgLinearSynthesizer *hg_linear_synthesizer_new(HgJob *job)
{
    HgLinearSynthesizer self = {job, job->arena, hg_job_get_analysis(job, &linear_system_analysis),
                                .sum.arena = job->arena};
    if (self.system == NULL)
        return NULL;
    find_guard_invariants(&self);
    return HG_COPY(job->arena, HgLinearSynthesizer, &self, 1);
}

const HgLinearSystem *hg_linear_synthesizer_get_system(const HgLinearSynthesizer *self)
{
    return self->system;
}

static HgLinearInvariants get_guard_invariants(const HgLinearSynthesizer *self)
{
    return (HgLinearInvariants){self->invariants.at, self->guard_invariant_count,
                                self->guard_invariant_count};
}

HgLinearSynthesizer *hg_linear_synthesizer_unfold(const HgLinearSynthesizer *base, HgArena *arena,
                                                  HgLinearPartition *partition)
{
    for (HgIndex rejected_marker = 0; rejected_marker != HG_NONE;) {
        HgArena *attempt = hg_arena_new_child(arena);
        HgUnfolding *unfolding = hg_unfolding_new(attempt, base->system, get_guard_invariants(base),
                                                  *partition, MAX_UNFOLDED_DIMENSIONS, &rejected_marker);
        if (unfolding != NULL) {
            const HgLinearSynthesizer self = {base->job,
                                              arena,
                                              hg_unfolding_get_system(unfolding),
                                              .sum.arena = arena,
                                              .base = base,
                                              .unfolding = unfolding,
                                              .partition = *partition};
            return hg_unfolding_count_locations(unfolding) > 1 ? HG_COPY(arena, HgLinearSynthesizer, &self, 1)
                                                               : NULL;
        }
        hg_arena_free(attempt);
        size_t kept_count = 0;
        HG_EACH (marker, partition->markers)
            if (*marker != rejected_marker)
                partition->markers.at[kept_count++] = *marker;
        partition->markers.count = kept_count;
    }
    return NULL;
}

/* Whether `unknown` is the factor of a dimension, or the constant, and is fixed to 0. */
static bool is_omitted(const HgLinearSynthesizer *self, HgIndex unknown)
{
    const size_t dimension_count = self->system->ranges.count;
    return self->base != NULL && unknown <= dimension_count &&
           (unknown == dimension_count || self->irrelevant.dimensions[unknown]);
}

static void add_to_template(HgLinearSynthesizer *self, HgAffine form, HgIndex unknown, int sign)
{
    if (is_omitted(self, unknown))
        return;
    HG_PUSH(self->arena, self->template, {HG_NONE, {unknown, sign * form.constant}});
    HG_EACH (term, form.terms)
        HG_PUSH(self->arena, self->template, {term->dimension, {unknown, sign * term->factor}});
}

static void add_invariant_to_template(HgLinearSynthesizer *self, int sign)
{
    const HgIndex dimension_count = (HgIndex)self->system->ranges.count;
    for (HgIndex i = 0; i <= dimension_count; i++)
        if (!is_omitted(self, i))
            HG_PUSH(self->arena, self->template, {i < dimension_count ? i : HG_NONE, {i, sign}});
}

/* The number of constraints and guard invariants that the obligation of `premise` may assume. */
static HgIndex count_rows(const HgLinearSynthesizer *self, const HgLinearCase *premise)
{
    return (HgIndex)(premise->constraints.count +
                     (premise == self->system->transitions.at ? 0 : self->guard_invariant_count));
}

static void append_scaled(HgLinearSynthesizer *self, HgLinearTerms *row, const TemplateTerm *first,
                          const TemplateTerm *end, int64_t scale)
{
    for (; first < end && scale != 0; first++) {
        HgLinearTerm term = first->unknown;
        self->sum.has_overflowed |= __builtin_mul_overflow(term.factor, scale, &term.factor);
        if (term.factor != 0)
            HG_PUSH(self->arena, *row, term);
    }
}

/* Requires the template, less a nonnegative combination of the rows of `premise`, to be at least `minimum` on
 * its box. With c the coefficient of x, the minimum of c * x is c * low + min(0, c) * (high - low). */
static void require_minimum(HgLinearSynthesizer *self, const HgLinearCase *premise, HgIndex first_multiplier,
                            int64_t minimum)
{
    for (HgIndex row = 0; row < count_rows(self, premise); row++) {
        add_to_template(self, hg_linear_get_fact(premise, &self->invariants, row), first_multiplier + row,
                        -1);
        hg_problem_add_nonnegative(self->problem, first_multiplier + row);
    }
    qsort(self->template.at, self->template.count, sizeof(TemplateTerm), hg_compare_indices);
    self->total.count = 0;
    const TemplateTerm *last = self->template.at + self->template.count;
    for (const TemplateTerm *first = self->template.at, *end = first; first < last; first = end) {
        while (end < last && end->dimension == first->dimension)
            end++;
        const HgDimensionRange range = first->dimension != HG_NONE
                                           ? hg_box_get_range(&premise->box, first->dimension)
                                           : (HgDimensionRange){HG_NONE, 1, 1};
        append_scaled(self, &self->total, first, end, range.low);
        if (range.low == range.high)
            continue;
        self->row.count = 0;
        append_scaled(self, &self->row, first, end, 1);
        if (range.high != HG_INFINITY) {
            const HgIndex deficit = self->next_auxiliary++;
            hg_problem_add_nonnegative(self->problem, deficit);
            HG_PUSH(self->arena, self->row, {deficit, 1});
            HG_PUSH(self->arena, self->total, {deficit, range.low - range.high});
        }
        hg_problem_add(self->problem, self->row.at, self->row.count, 0, HG_ROW_NONNEGATIVE);
    }
    hg_problem_add(self->problem, self->total.at, self->total.count, -minimum, HG_ROW_NONNEGATIVE);
    self->template.count = 0;
}

/* Numbers the multipliers, and returns an upper bound on the number of unknowns. */
static size_t number_unknowns(HgLinearSynthesizer *self)
{
    const HgLinearSystem *system = self->system;
    size_t count = system->ranges.count + 1, auxiliary_count = 2 * system->ranges.count;
    self->first_multipliers = HG_NEW(self->arena, HgIndex, system->transitions.count);
    for (size_t i = 0; i < system->transitions.count; i++) {
        const HgLinearCase *transition = &system->transitions.at[i];
        size_t term_count = 0;
        HG_EACH (increment, transition->increments)
            term_count += increment->form.terms.count;
        self->first_multipliers[i] =
            i == 0 || term_count > 0 || transition->reset != HG_LINEAR_NO_RESET ? (HgIndex)count : HG_NONE;
        for (HgIndex row = 0; self->first_multipliers[i] != HG_NONE && row < count_rows(self, transition);
             row++, count++)
            term_count += hg_linear_get_fact(transition, &self->invariants, row).terms.count;
        auxiliary_count += term_count + (transition->reset != HG_LINEAR_NO_RESET ? system->ranges.count : 0);
    }
    self->first_target_multiplier = (HgIndex)count;
    self->next_auxiliary = (HgIndex)count + MAX_TARGET_ROWS;
    return count + MAX_TARGET_ROWS + auxiliary_count;
}

/* Whether the form must hold after `premise` whether or not it held before. */
static bool restarts_invariant(const HgLinearSynthesizer *self, const HgLinearCase *premise)
{
    return premise == self->system->transitions.at ||
           (self->restarting_reset != HG_LINEAR_NO_RESET && premise->reset >= self->restarting_reset);
}

static void create_problem(HgLinearSynthesizer *self)
{
    const size_t unknown_count = number_unknowns(self);
    if (unknown_count > INT32_MAX)
        hg_job_abort(self->job);
    self->problem = hg_problem_new(hg_job_get_solver(self->job), self->arena, (HgIndex)unknown_count);
    HgIntern *seen = hg_intern_new(self->arena, 0);
    for (size_t i = 0; i < self->system->transitions.count; i++) {
        const HgLinearCase *transition = &self->system->transitions.at[i];
        if (self->base != NULL && self->irrelevant.transitions[i])
            continue;
        if (restarts_invariant(self, transition))
            add_invariant_to_template(self, 1);
        if (self->first_multipliers[i] != HG_NONE) {
            HG_EACH (increment, transition->increments)
                add_to_template(self, increment->form, increment->dimension, 1);
            require_minimum(self, transition, self->first_multipliers[i], 0);
            continue;
        }
        HG_EACH (increment, transition->increments)
            if (!is_omitted(self, increment->dimension))
                hg_affine_add_term(&self->sum, increment->dimension, increment->form.constant);
        const HgAffine effect = hg_affine_take(&self->sum);
        if (!insert_invariant(self, seen, (HgLinearInvariant){effect, HG_NONE, 0}))
            continue;
        self->row.count = 0;
        HG_EACH (term, effect.terms)
            HG_PUSH(self->arena, self->row, {term->dimension, term->factor});
        hg_problem_add(self->problem, self->row.at, self->row.count, 0, HG_ROW_NONNEGATIVE);
    }
}

static void put_multiplier(HgArena *arena, HgVarintWriter *table, int64_t multiplier, size_t row)
{
    if (multiplier == 0)
        return;
    hg_varint_put(arena, table, (uint64_t)multiplier);
    hg_varint_put(arena, table, row);
}

/* Writes the combination of `multipliers` and, unless `premise` restarts it, the latest invariant. */
static void put_combination(HgLinearSynthesizer *self, HgVarintWriter *table, const HgLinearCase *premise,
                            const int64_t *multipliers)
{
    for (HgIndex row = 0; row < count_rows(self, premise); row++)
        put_multiplier(self->arena, table, multipliers[row], row);
    put_multiplier(self->arena, table, !restarts_invariant(self, premise),
                   premise->constraints.count + self->invariants.count - 1);
    hg_varint_put(self->arena, table, 0);
}

static bool refute_by_new_invariant(HgLinearSynthesizer *self, const HgLinearCase *target,
                                    HgLinearReset restarting_reset, HgVarintWriter *refutations)
{
    const HgLinearSystem *system = self->system;
    bool has_reset = restarting_reset == HG_LINEAR_NO_RESET;
    HG_EACH (transition, system->transitions)
        has_reset |= transition->reset == restarting_reset;
    if (count_rows(self, target) > MAX_TARGET_ROWS || !has_reset)
        return false;
    self->restarting_reset = restarting_reset;
    Program *program = &self->programs[restarting_reset];
    if (program->problem == NULL) {
        create_problem(self);
        *program = (Program){self->problem, self->next_auxiliary};
    }
    self->problem = program->problem;
    self->next_auxiliary = program->first_free_auxiliary;
    hg_problem_push(self->problem);
    add_invariant_to_template(self, -1);
    require_minimum(self, target, self->first_target_multiplier, 1);
    int64_t *values = HG_NEW(self->arena, int64_t, self->next_auxiliary);
    const bool is_feasible = hg_problem_solve(self->problem, values, self->next_auxiliary) == HG_FEASIBLE;
    hg_problem_pop(self->problem);
    if (!is_feasible)
        return false;
    for (HgIndex i = 0; i <= system->ranges.count; i++)
        hg_affine_add_term(&self->sum, i < system->ranges.count ? i : HG_NONE, values[i]);
    const HgLinearInvariant invariant = {hg_affine_copy(self->arena, hg_affine_take(&self->sum)), HG_NONE, 0};
    HG_PUSH(self->arena, self->invariants, invariant);
    for (size_t i = 0; i < system->transitions.count; i++)
        if (self->first_multipliers[i] != HG_NONE &&
            !hg_linear_is_preserved(&self->sum, system, &invariant, i))
            put_combination(self, &self->multipliers, &system->transitions.at[i],
                            values + self->first_multipliers[i]);
    put_combination(self, refutations, target, values + self->first_target_multiplier);
    return true;
}

/* Tries each invariant alone and with one constraint of the target. */
static bool refute_by_known_invariant(HgLinearSynthesizer *self, const HgLinearCase *target,
                                      HgVarintWriter *refutations)
{
    const size_t constraint_count = target->constraints.count;
    for (size_t i = self->invariants.count; i-- > 0;)
        for (size_t row = 0; row <= constraint_count; row++) {
            hg_affine_add(&self->sum, hg_linear_get_fact(target, &self->invariants, constraint_count + i), 1);
            if (row < constraint_count)
                hg_affine_add(&self->sum, target->constraints.at[row], 1);
            if (hg_box_compute_minimum(&target->box, hg_affine_take(&self->sum), -1) <= 0)
                continue;
            put_multiplier(self->arena, refutations, 1, constraint_count + i);
            put_multiplier(self->arena, refutations, row < constraint_count, row);
            hg_varint_put(self->arena, refutations, 0);
            return true;
        }
    return false;
}

/* Discards the programs for earlier targets. Returns false if the new ones would be too large. */
static bool restrict_to_targets(HgLinearSynthesizer *self, HgLinearCases targets)
{
    self->irrelevant = hg_unfolding_find_irrelevant(self->arena, self->unfolding, targets);
    memset(self->programs, 0, sizeof self->programs);
    size_t factor_count = 0;
    for (HgIndex dimension = 0; dimension < self->system->ranges.count; dimension++)
        factor_count += !self->irrelevant.dimensions[dimension];
    HG_LOG("solver", "an unfolded invariant has %zu factors", factor_count);
    return factor_count <= MAX_UNFOLDED_FACTORS;
}

static void set_invariants(HgArena *arena, json_t *proof, HgLinearInvariants invariants,
                           const HgVarintWriter *multipliers)
{
    HgVarintWriter table = {0};
    HG_EACH (invariant, invariants)
        put_invariant(arena, &table, *invariant);
    hg_proof_set_table(arena, proof, "invariants", &table);
    hg_proof_set_table(arena, proof, "multipliers", multipliers);
}

static json_t *refute_targets(HgLinearSynthesizer *self, const HgQuery *query, HgIndices split_slots)
{
    HgLinearCases targets;
    if (!hg_linear_system_list_targets(self->arena, self->base != NULL ? self->base->system : self->system,
                                       query, split_slots, &targets) ||
        (self->base != NULL && !hg_unfolding_map_cases(self->unfolding, &targets)))
        return NULL;
    if (self->base != NULL && !restrict_to_targets(self, targets))
        return NULL;
    HgVarintWriter refutations = {0};
    HG_EACH (target, targets) {
        if (!refute_by_known_invariant(self, target, &refutations) &&
            !refute_by_new_invariant(self, target, HG_LINEAR_NO_RESET, &refutations) &&
            !refute_by_new_invariant(self, target, HG_LINEAR_TOTAL_RESET, &refutations) &&
            !refute_by_new_invariant(self, target, HG_LINEAR_PARTIAL_RESET, &refutations))
            return NULL;
        hg_job_set_progress(self->job, self->invariants.count, "linear invariants");
        if (self->invariants.count > self->guard_invariant_count + DEMOTION_INVARIANT_COUNT)
            hg_job_set_weight(self->job, HG_WEIGHT_LOW);
    }
    json_t *proof = hg_proof_new(self->arena, "linear"), *inner = proof;
    hg_proof_set_indices(self->arena, proof, "splits", split_slots.at, split_slots.count);
    hg_proof_set_table(self->arena, proof, "refutations", &refutations);
    if (self->base != NULL) {
        set_invariants(self->arena, proof, get_guard_invariants(self->base), &(HgVarintWriter){0});
        json_object_set_new(proof, "unfolding", inner = json_object());
        hg_proof_set_indices(self->arena, inner, "slots", self->partition.slots.at,
                             self->partition.slots.count);
        hg_proof_set_indices(self->arena, inner, "markers", self->partition.markers.at,
                             self->partition.markers.count);
    }
    set_invariants(self->arena, inner, self->invariants, &self->multipliers);
    return self->sum.has_overflowed ? NULL : proof;
}

/* A conditional invariant applies only to a target that fixes its slot, so a second attempt splits on those.
 */
json_t *hg_linear_synthesizer_prove(HgLinearSynthesizer *self, const HgQuery *query)
{
    HgIndices split_slots = {0};
    json_t *proof = refute_targets(self, query, split_slots);
    if (proof != NULL || query->kind != HG_QUERY_STATE)
        return proof;
    int64_t case_count = 1;
    HG_EACH (invariant, self->invariants) {
        if (invariant->slot == HG_NONE ||
            hg_indices_find(split_slots.at, split_slots.count, invariant->slot) != HG_NONE)
            continue;
        const HgDimensionRange range = self->system->ranges.at[invariant->slot];
        case_count *= range.high - range.low + 1;
        if (case_count > MAX_SPLIT_CASES)
            break;
        HG_PUSH(self->arena, split_slots, invariant->slot);
        hg_indices_normalize(&split_slots);
    }
    return split_slots.count > 0 ? refute_targets(self, query, split_slots) : NULL;
}
