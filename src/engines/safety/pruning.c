#include "engines/safety/pruning.h"

#include "engines/safety/abstract_states.h"

struct HgPruning {
    HgArena *arena;
    const HgInvariant *invariant;
    size_t word_count; /* of a set of states */
    HgIntern *writes;
    HG_VECTOR(const uint64_t *) matching_states; /* for each write, the states with that value */
    uint64_t *candidates;
};

HgPruning *hg_pruning_new(HgArena *arena, const HgInvariant *invariant)
{
    HgPruning *pruning = HG_NEW(arena, HgPruning, 1);
    const size_t word_count = (hg_invariant_count_states(invariant) + 63) / 64;
    *pruning = (HgPruning){.arena = arena,
                           .invariant = invariant,
                           .word_count = word_count,
                           .writes = hg_intern_new(arena, sizeof(HgWrite)),
                           .candidates = HG_NEW(arena, uint64_t, word_count)};
    return pruning;
}

static const uint64_t *get_states_with_value(HgPruning *pruning, HgWrite write)
{
    const HgIndex number = hg_intern(pruning->writes, &write, sizeof write);
    if (number == pruning->matching_states.count) {
        const HgInvariant *invariant = pruning->invariant;
        const HgSlot *slot = &invariant->model->slots.at[write.slot];
        uint64_t *states = HG_NEW(pruning->arena, uint64_t, pruning->word_count);
        for (HgIndex state = 0; state < hg_invariant_count_states(invariant); state++)
            states[state / 64] |=
                (uint64_t)(hg_control_get(slot, hg_invariant_get_control(invariant, state)) == write.value)
                << state % 64;
        hg_budget_charge(hg_arena_get_budget(pruning->arena), 8 * (int64_t)pruning->word_count);
        HG_PUSH(pruning->arena, pruning->matching_states, states);
    }
    return pruning->matching_states.at[number];
}

static bool allows_constraints(const HgInvariant *invariant, HgIndex state, const HgUpwardSet *upward_set)
{
    HG_EACH (constraint, upward_set->constraints)
        if (!hg_channel_is_bounded_reliable(&invariant->model->channels.at[constraint->channel]) &&
            !hg_invariant_allows(invariant, state, constraint->channel, constraint->word))
            return false;
    return true;
}

bool hg_pruning_excludes(HgPruning *pruning, const HgUpwardSet *upward_set)
{
    HgBudget *budget = hg_arena_get_budget(pruning->arena);
    uint64_t *candidates = memset(pruning->candidates, 0xff, pruning->word_count * sizeof *candidates);
    HG_EACH (write, upward_set->cube) {
        const uint64_t *matching_states = get_states_with_value(pruning, *write);
        hg_budget_charge(budget, 1 + (int64_t)pruning->word_count / 128);
        for (size_t i = 0; i < pruning->word_count; i++)
            candidates[i] &= matching_states[i];
    }
    for (size_t i = 0; i < pruning->word_count; i++)
        for (uint64_t rest = candidates[i]; rest != 0; rest &= rest - 1) {
            const HgIndex state = (HgIndex)hg_block_get_first((HgBlock){i, rest});
            hg_budget_charge(budget, 1);
            if (state < hg_invariant_count_states(pruning->invariant) &&
                allows_constraints(pruning->invariant, state, upward_set))
                return false;
        }
    return true;
}
