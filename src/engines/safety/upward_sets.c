#include "engines/safety/upward_sets.h"

typedef struct {
    uint64_t children;  /* bit fact % 64 for each child */
    HgIndex last_entry; /* upward-closed set */
} Node;

typedef struct {
    HgUpwardSet upward_set;
    HgIndex previous; /* at the same node */
    uint32_t letter_count;
} Entry;

typedef struct {
    HgIndex node, fact;
} Arc;

struct HgUpwardSets {
    HgArena *arena;
    const HgCartesian *cartesian;
    HgIntern *arcs; /* arc n leads to node n + 1 */
    HG_VECTOR(Node) nodes;
    HG_VECTOR(Entry) entries;
    /* Of the latest query */
    HgIndices facts;
    uint32_t letter_count;
    HG_VECTOR(Arc) pending; /* nodes, each with the position of the first fact to try there */
};

HgUpwardSets *hg_upward_sets_new(HgArena *arena, const HgCartesian *cartesian)
{
    HgUpwardSets *upward_sets = HG_NEW(arena, HgUpwardSets, 1);
    *upward_sets =
        (HgUpwardSets){.arena = arena, .cartesian = cartesian, .arcs = hg_intern_new(arena, sizeof(Arc))};
    HG_PUSH(arena, upward_sets->nodes, (Node){0, HG_NONE});
    return upward_sets;
}

const HgUpwardSet *hg_upward_sets_get_member(const HgUpwardSets *upward_sets, HgIndex number)
{
    return &upward_sets->entries.at[number].upward_set;
}

static void list_facts(HgUpwardSets *upward_sets, const HgUpwardSet *upward_set)
{
    upward_sets->facts.count = upward_sets->letter_count = 0;
    HG_EACH (write, upward_set->cube)
        HG_PUSH(upward_sets->arena, upward_sets->facts,
                hg_cartesian_find_value(upward_sets->cartesian, write->slot, write->value));
    HG_EACH (constraint, upward_set->constraints) {
        const HgWord word = constraint->word;
        upward_sets->letter_count += word.count;
        for (uint32_t i = 0; i < word.count; i++)
            if (word.at[i] != HG_ANY_LETTER && (i == 0 || word.at[i] != word.at[i - 1]))
                HG_PUSH(upward_sets->arena, upward_sets->facts,
                        hg_cartesian_find_letter(upward_sets->cartesian, constraint->channel, word.at[i]));
    }
    hg_budget_charge(hg_arena_get_budget(upward_sets->arena),
                     1 + (int64_t)upward_sets->facts.count / 2 + upward_sets->letter_count / 16);
    hg_indices_normalize(&upward_sets->facts);
    HG_ASSERT(upward_sets->facts.count == 0 ||
              upward_sets->facts.at[upward_sets->facts.count - 1] != HG_NONE);
}

bool hg_constraint_is_satisfied(const HgModel *model, const HgChannelConstraint *constraint, HgWord word)
{
    const HgWord pattern = constraint->word;
    if (!hg_channel_is_bounded_reliable(&model->channels.at[constraint->channel]))
        return hg_is_subword(pattern, word);
    for (uint32_t i = 0; pattern.count == word.count && i < word.count; i++)
        if (pattern.at[i] != HG_ANY_LETTER && pattern.at[i] != word.at[i])
            return false;
    return pattern.count == word.count;
}

static bool has_weaker_constraints(const HgModel *model, const HgUpwardSet *large, const HgUpwardSet *small)
{
    uint32_t j = 0;
    HG_EACH (constraint, large->constraints) {
        while (j < small->constraints.count && small->constraints.at[j].channel < constraint->channel)
            j++;
        if (j == small->constraints.count || small->constraints.at[j].channel != constraint->channel)
            return false;
        if (!hg_constraint_is_satisfied(model, constraint, small->constraints.at[j].word))
            return false;
    }
    return true;
}

HgIndex hg_upward_sets_find_superset(HgUpwardSets *upward_sets, const HgUpwardSet *upward_set, HgIndex first,
                                     HgIndex limit)
{
    HgBudget *budget = hg_arena_get_budget(upward_sets->arena);
    list_facts(upward_sets, upward_set);
    upward_sets->pending.count = 0;
    HG_PUSH(upward_sets->arena, upward_sets->pending, (Arc){0, 0});
    while (upward_sets->pending.count > 0) {
        const Arc visit = upward_sets->pending.at[--upward_sets->pending.count];
        const Node node = upward_sets->nodes.at[visit.node];
        int64_t comparison_count = 0;
        for (HgIndex number = node.last_entry; number != HG_NONE && number >= first; comparison_count++) {
            const Entry *entry = &upward_sets->entries.at[number];
            if (number < limit && entry->letter_count <= upward_sets->letter_count &&
                has_weaker_constraints(upward_sets->cartesian->model, &entry->upward_set, upward_set)) {
                hg_budget_charge(budget, comparison_count / 2);
                return number;
            }
            number = entry->previous;
        }
        hg_budget_charge(budget, 1 + comparison_count / 2);
        for (HgIndex i = (HgIndex)upward_sets->facts.count; node.children != 0 && i-- > visit.fact;) {
            const Arc arc = {visit.node, upward_sets->facts.at[i]};
            const HgIndex found = (node.children >> (arc.fact % 64)) & 1
                                      ? hg_intern_find(upward_sets->arcs, &arc, sizeof arc)
                                      : HG_NONE;
            if (found != HG_NONE)
                HG_PUSH(upward_sets->arena, upward_sets->pending, (Arc){found + 1, i + 1});
        }
    }
    return HG_NONE;
}

HgIndex hg_upward_sets_add(HgUpwardSets *upward_sets, const HgUpwardSet *upward_set)
{
    HgArena *arena = upward_sets->arena;
    HgIndex node = 0;
    list_facts(upward_sets, upward_set);
    HG_EACH (fact, upward_sets->facts) {
        upward_sets->nodes.at[node].children |= UINT64_C(1) << (*fact % 64);
        node = hg_intern(upward_sets->arcs, &(Arc){node, *fact}, sizeof(Arc)) + 1;
        if (node == upward_sets->nodes.count)
            HG_PUSH(arena, upward_sets->nodes, (Node){0, HG_NONE});
    }
    HG_PUSH(arena, upward_sets->entries,
            (Entry){hg_upward_set_copy(arena, upward_set), upward_sets->nodes.at[node].last_entry,
                    upward_sets->letter_count});
    return upward_sets->nodes.at[node].last_entry = (HgIndex)upward_sets->entries.count - 1;
}

void hg_upward_sets_retract(HgUpwardSets *upward_sets, HgIndex number)
{
    upward_sets->entries.at[number].letter_count = UINT32_MAX;
}

HgUpwardSet hg_upward_set_copy(HgArena *arena, const HgUpwardSet *upward_set)
{
    HgChannelConstraint *constraints =
        HG_COPY(arena, HgChannelConstraint, upward_set->constraints.at, upward_set->constraints.count);
    for (uint32_t i = 0; i < upward_set->constraints.count; i++)
        constraints[i].word.at = HG_COPY(arena, HgLetter, constraints[i].word.at, constraints[i].word.count);
    return (HgUpwardSet){
        {HG_COPY(arena, HgWrite, upward_set->cube.at, upward_set->cube.count), upward_set->cube.count},
        {constraints, upward_set->constraints.count}};
}

HgWord hg_upward_set_get_word(const HgUpwardSet *upward_set, HgIndex channel)
{
    HG_EACH (constraint, upward_set->constraints)
        if (constraint->channel == channel)
            return constraint->word;
    return (HgWord){0};
}

bool hg_upward_set_contains_initial(const HgModel *model, const HgUpwardSet *upward_set)
{
    if (!hg_cube_find_initial(model, upward_set->cube, NULL))
        return false;
    HG_EACH (constraint, upward_set->constraints)
        if (!hg_constraint_is_satisfied(model, constraint, model->channels.at[constraint->channel].initial))
            return false;
    return true;
}
