#include "checker/clauses/propagation.h"

typedef struct {
    HgIndex blocker; /* a literal of the clause: while it is true, the clause need not be read */
    HgIndex count;
    HgIndex *literals; /* the first two are watched */
} Watch;

typedef HG_VECTOR(Watch) Watches;

struct HgPropagator {
    HgArena *arena;
    HG_VECTOR(bool) is_true; /* for each literal */
    HG_VECTOR(Watches) watches;
    HgIndices trail; /* between calls, the consequences of the clauses alone */
    bool is_inconsistent;
};

HgPropagator *hg_propagator_new(HgArena *arena)
{
    HgPropagator *self = HG_NEW(arena, HgPropagator, 1);
    self->arena = arena;
    return self;
}

static void declare_literal(HgPropagator *self, HgIndex literal)
{
    while (self->is_true.count <= (literal | 1)) {
        HG_PUSH(self->arena, self->is_true, false);
        HG_PUSH(self->arena, self->watches, {0});
    }
}

/* False if `literal` is false already. */
static bool assign_literal(HgPropagator *self, HgIndex literal)
{
    if (self->is_true.at[literal] || self->is_true.at[literal ^ 1])
        return self->is_true.at[literal];
    self->is_true.at[literal] = true;
    HG_PUSH(self->arena, self->trail, literal);
    return true;
}

/* Visits the clauses that watch `falsified`. False on a conflict. */
static bool update_watches(HgPropagator *self, HgIndex falsified)
{
    const bool *is_true = self->is_true.at;
    Watches *watches = &self->watches.at[falsified];
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)watches->count / 8);
    for (size_t i = watches->count; i-- > 0;) {
        Watch *watch = &watches->at[i];
        if (is_true[watch->blocker])
            continue;
        HgIndex *literals = watch->literals;
        const HgIndex other = watch->blocker = literals[0] ^ literals[1] ^ falsified;
        if (is_true[other])
            continue;
        HgIndex position = 2;
        while (position < watch->count && is_true[literals[position] ^ 1])
            position++;
        if (position == watch->count) {
            if (!assign_literal(self, other))
                return false;
            continue;
        }
        literals[0] = other;
        literals[1] = literals[position];
        literals[position] = falsified;
        HG_PUSH(self->arena, self->watches.at[literals[1]], *watch);
        *watch = watches->at[--watches->count];
    }
    return true;
}

/* Propagates the trail from `position` on. False on a conflict. */
static bool propagate_trail(HgPropagator *self, size_t position)
{
    for (; position < self->trail.count; position++)
        if (!update_watches(self, self->trail.at[position] ^ 1))
            return false;
    return true;
}

void hg_propagator_add_clause(gpointer propagator, const HgIndex *literals, size_t count)
{
    HgPropagator *self = propagator;
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)count / 4);
    HgIndices open = {HG_NEW(self->arena, HgIndex, count + 1), 0, 0};
    for (size_t i = 0; i < count; i++) {
        declare_literal(self, literals[i]);
        if (self->is_true.at[literals[i]])
            return;
        if (!self->is_true.at[literals[i] ^ 1])
            open.at[open.count++] = literals[i];
    }
    hg_indices_normalize(&open);
    const size_t position = self->trail.count;
    if (open.count < 2)
        self->is_inconsistent |=
            open.count == 0 || !assign_literal(self, open.at[0]) || !propagate_trail(self, position);
    for (size_t i = 0; open.count >= 2 && i < 2; i++)
        HG_PUSH(self->arena, self->watches.at[open.at[i]], {open.at[1 - i], (HgIndex)open.count, open.at});
}

bool hg_propagator_refutes(HgPropagator *self, HgIndices assumptions)
{
    const size_t position = self->trail.count;
    bool is_consistent = !self->is_inconsistent;
    HG_EACH (literal, assumptions) {
        declare_literal(self, *literal);
        is_consistent = is_consistent && assign_literal(self, *literal);
    }
    is_consistent = is_consistent && propagate_trail(self, position);
    while (self->trail.count > position)
        self->is_true.at[self->trail.at[--self->trail.count]] = false;
    return !is_consistent;
}
