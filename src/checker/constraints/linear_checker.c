/* Linear inductive invariants with Farkas multipliers: docs/proofs/linear.md. */
#include "checker/checker.h"
#include "property/linear/unfolding.h"

typedef struct {
    HgCheckContext *context;
    const HgLinearSystem *system;
    HgAffineSum sum;
    HgLinearInvariants invariants;
    HgVarintReader multipliers;
} LinearChecker;

static int64_t read_signed(HgCheckContext *context, HgVarintReader *table)
{
    const uint64_t number = hg_proof_read_next(context, table, UINT64_MAX);
    return number % 2 == 0 ? (int64_t)(number / 2) : -(int64_t)(number / 2);
}

static void read_invariants(LinearChecker *self, const json_t *proof)
{
    HgCheckContext *context = self->context;
    const size_t dimension_count = self->system->ranges.count;
    const size_t slot_count = self->system->model != NULL ? self->system->model->slots.count : 0;
    for (HgVarintReader table = hg_proof_open_table(context, proof, "invariants");
         hg_proof_has_next(&table);) {
        const HgIndex slot = (HgIndex)hg_proof_read_next(context, &table, slot_count + 1) - 1;
        const int64_t value = read_signed(context, &table);
        hg_affine_add_term(&self->sum, HG_NONE, read_signed(context, &table));
        for (uint64_t count = hg_proof_read_next(context, &table, dimension_count + 1); count > 0; count--) {
            const HgIndex dimension = (HgIndex)hg_proof_read_next(context, &table, dimension_count);
            hg_affine_add_term(&self->sum, dimension, read_signed(context, &table));
        }
        HG_PUSH(context->arena, self->invariants,
                {hg_affine_copy(context->arena, hg_affine_take(&self->sum)), slot, value});
    }
}

/* Whether self->sum, less the next combination of the constraints of `premise` and the first
 * `invariant_count` invariants, is nonnegative on the box of `premise`. */
static bool check_combination(LinearChecker *self, const HgLinearCase *premise, size_t invariant_count)
{
    const size_t constraint_count = premise->constraints.count;
    for (;;) {
        const int64_t multiplier = (int64_t)hg_proof_read_next(self->context, &self->multipliers, INT64_MAX);
        if (multiplier == 0)
            return hg_box_compute_minimum(&premise->box, hg_affine_take(&self->sum), 1) >= 0 &&
                   !self->sum.has_overflowed;
        const size_t row =
            hg_proof_read_next(self->context, &self->multipliers, constraint_count + invariant_count);
        hg_affine_add(&self->sum, hg_linear_get_fact(premise, &self->invariants, row), -multiplier);
    }
}

static void check_inductiveness(LinearChecker *self, size_t invariant_index)
{
    const HgLinearInvariant *invariant = &self->invariants.at[invariant_index];
    for (size_t i = 0; i < self->system->transitions.count; i++) {
        if (hg_linear_is_preserved(&self->sum, self->system, invariant, i))
            continue;
        const HgLinearCase *transition = &self->system->transitions.at[i];
        hg_affine_add(&self->sum, invariant->form, 1);
        hg_linear_add_change(&self->sum, invariant->form, transition);
        if (!check_combination(self, transition, i == 0 ? 0 : self->invariants.count))
            hg_reject(self->context, "linear invariant %zu %s", invariant_index,
                      i == 0 ? "is false initially" : "is not inductive");
    }
}

static LinearChecker check_invariants(HgCheckContext *context, const HgLinearSystem *system,
                                      const json_t *proof)
{
    LinearChecker self = {context, system, .sum.arena = context->arena,
                          .multipliers = hg_proof_open_table(context, proof, "multipliers")};
    read_invariants(&self, proof);
    for (size_t i = 0; i < self.invariants.count; i++)
        check_inductiveness(&self, i);
    return self;
}

static HgIndices read_indices(HgCheckContext *context, const json_t *proof, const char *key, size_t limit)
{
    HgIndices indices = {0};
    for (HgVarintReader table = hg_proof_open_table(context, proof, key); hg_proof_has_next(&table);)
        HG_PUSH(context->arena, indices, (HgIndex)hg_proof_read_next(context, &table, limit));
    hg_indices_normalize(&indices);
    return indices;
}

/* Returns the checker of the unfolded system, and maps `targets` to it. */
static LinearChecker check_unfolding(const LinearChecker *base, const json_t *proof, HgLinearCases *targets)
{
    HgCheckContext *context = base->context;
    const HgLinearPartition partition = {read_indices(context, proof, "slots", context->model->slots.count),
                                         read_indices(context, proof, "markers", HG_NONE)};
    const HgIndices candidates = hg_unfolding_list_marker_candidates(context->arena, base->system);
    HG_EACH (marker, partition.markers)
        if (hg_indices_find(candidates.at, candidates.count, *marker) == HG_NONE)
            hg_reject(context, "marker %u is no letter of a FIFO channel", *marker);
    HgIndex rejected_marker;
    HgUnfolding *unfolding = hg_unfolding_new(context->arena, base->system, base->invariants, partition,
                                              INT32_MAX, &rejected_marker);
    if (unfolding == NULL || !hg_unfolding_map_cases(unfolding, targets))
        hg_reject(context, "the model does not unfold into these locations");
    return check_invariants(context, hg_unfolding_get_system(unfolding), proof);
}

void hg_check_linear(HgCheckContext *context, const json_t *proof)
{
    const HgLinearSystem *system = hg_linear_system_new(context->arena, context->model);
    const HgIndices split_slots = read_indices(context, proof, "splits", context->model->slots.count);
    HgLinearCases targets;
    if (system == NULL ||
        !hg_linear_system_list_targets(context->arena, system, context->query, split_slots, &targets))
        hg_reject(context, "linear invariants do not apply to this model and claim");
    LinearChecker self = check_invariants(context, system, proof);
    if (json_object_get(proof, "unfolding") != NULL)
        self =
            check_unfolding(&self, hg_proof_get_member(context, proof, "unfolding", JSON_OBJECT), &targets);
    self.multipliers = hg_proof_open_table(context, proof, "refutations");
    HG_EACH (target, targets) {
        hg_affine_add_term(&self.sum, HG_NONE, -1);
        if (!check_combination(&self, target, self.invariants.count))
            hg_reject(context, "the linear invariants do not exclude a case of the target");
    }
}
