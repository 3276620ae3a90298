#include "engines/symbolic/skeleton.h"

#include "util/debug.h"

static size_t count_words(const HgSkeletonSearch *self)
{
    return self->limit->atoms.count / 64 + 1;
}

void hg_skeleton_search_reset(HgSkeletonSearch *self)
{
    if (self->cache_arena != NULL)
        hg_arena_free(self->cache_arena);
    self->cache_arena = hg_arena_new_child(self->arena);
    self->satisfied = HG_NEW(self->cache_arena, uint64_t, count_words(self));
    self->finite = HG_NEW(self->cache_arena, uint64_t, count_words(self));
    self->cache.count = self->steps.count = 0;
}

HgSkeletonSearch *hg_skeleton_search_new(HgArena *arena, const HgSymbolicSystem *system)
{
    HgSkeletonSearch *self = HG_NEW(arena, HgSkeletonSearch, 1);
    *self = (HgSkeletonSearch){.arena = arena, .solver = hg_sat_new(arena)};
    self->limit = hg_limit_new(hg_cnf_new(arena, system, (HgClauseSink){self->solver, hg_sat_add_clause}));
    hg_skeleton_search_reset(self);
    return self;
}

static const HgSkeletonStep *read_step(HgSkeletonSearch *self)
{
    const HgLimit *limit = self->limit;
    const HgSymbolicSystem *system = limit->cnf->system;
    HgSkeletonStep *step = HG_NEW(self->cache_arena, HgSkeletonStep, 1);
    step->command = hg_read_solver_command(self->solver, limit->cnf, limit->selectors);
    step->atoms = HG_NEW(self->cache_arena, uint64_t, count_words(self));
    for (HgIndex atom = 0; atom < limit->atoms.count; atom++)
        if (hg_sat_get_value(self->solver, limit->atoms.at[atom].step_literal))
            hg_bit_set_add(step->atoms, atom);
    step->state = HG_NEW(self->cache_arena, uint64_t, system->circuit->latch_count + 1);
    hg_read_solver_state(self->solver, limit->cnf, 0, step->state);
    HG_PUSH(self->arena, self->cache, step);
    return step;
}

/* A step that satisfies `atom` and no finite atom. If there is none, adds that as a lemma and returns NULL.
 */
static const HgSkeletonStep *find_step(HgSkeletonSearch *self, HgIndex atom)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)self->cache.count / 8);
    HG_EACH (step, self->cache)
        if (hg_bit_set_has((*step)->atoms, atom))
            return *step;
    const HgLimit *limit = self->limit;
    self->finite_literals.at[0] = limit->atoms.at[atom].step_literal;
    if (hg_sat_solve(self->solver, self->finite_literals))
        return read_step(self);
    HgIndices lemma = {0};
    HG_PUSH(self->arena, lemma, atom);
    HG_EACH (other, self->assumed_atoms)
        if (hg_sat_is_in_core(self->solver, limit->atoms.at[*other].limit_literal ^ 1))
            HG_PUSH(self->arena, lemma, *other);
    HG_PUSH(self->arena, self->lemmas, lemma);
    return NULL;
}

/* Extends the skeleton so that it satisfies `atom`, which recurs in the model. The atom counts as satisfied
 * even if that fails, so that one model yields several lemmas. */
static void satisfy_atom(HgSkeletonSearch *self, HgIndex atom)
{
    const HgSkeletonStep *step = find_step(self, atom);
    hg_bit_set_add(self->satisfied, atom);
    if (step == NULL)
        return;
    HG_PUSH(self->arena, self->steps, step);
    for (size_t i = 0; i < count_words(self); i++)
        self->satisfied[i] |= step->atoms[i];
}

/* The value of `clause` if the recurring atoms are `atoms`, or with `is_complement` all others. */
static bool evaluate_clause(const HgClause *clause, const uint64_t *atoms, bool is_complement)
{
    if (clause->op == HG_ACCEPT_INF || clause->op == HG_ACCEPT_FIN)
        return (hg_bit_set_has(atoms, clause->sign) != is_complement) == (clause->op == HG_ACCEPT_INF);
    HG_EACH (operand, clause->args)
        if (evaluate_clause(operand, atoms, is_complement) == (clause->op == HG_ACCEPT_OR))
            return clause->op == HG_ACCEPT_OR;
    return clause->op == HG_ACCEPT_AND;
}

/* `clause` is true in the model. Returns false if it is true of the skeleton too, and otherwise extends that.
 */
static bool satisfy_clause(HgSkeletonSearch *self, const HgClause *clause)
{
    if (evaluate_clause(clause, self->satisfied, false))
        return false;
    if (clause->op == HG_ACCEPT_INF)
        satisfy_atom(self, clause->sign);
    HG_EACH (operand, clause->args)
        if (evaluate_clause(operand, self->finite, true) && satisfy_clause(self, operand) &&
            clause->op == HG_ACCEPT_OR)
            break;
    return true;
}

static bool has_premises(const HgSkeletonSearch *self, const HgLimitAxiom *axiom)
{
    return hg_bit_set_has(self->satisfied, axiom->premises[0]) &&
           hg_bit_set_has(self->satisfied, axiom->premises[1]);
}

/* Builds a skeleton within the model, as far as steps exist. */
static void build_skeleton(HgSkeletonSearch *self)
{
    self->steps.count = 0;
    memset(self->satisfied, 0, count_words(self) * sizeof *self->satisfied);
    for (bool has_grown = true; has_grown;) {
        hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)self->limit->atoms.count / 4);
        has_grown = satisfy_clause(self, &self->limit->condition);
        HG_EACH (axiom, self->limit->axioms) {
            if (has_premises(self, axiom) && !hg_bit_set_has(self->satisfied, axiom->conclusion)) {
                satisfy_atom(self, axiom->conclusion);
                has_grown = true;
            }
        }
    }
}

static bool is_state_atom(const HgSkeletonSearch *self, HgIndex index)
{
    const HgLimitAtom *atom = &self->limit->atoms.at[index];
    return !atom->is_fall && atom->predicate.cases.count == 0;
}

static void read_model(HgSkeletonSearch *self)
{
    const HgLimit *limit = self->limit;
    memset(self->finite, 0, count_words(self) * sizeof *self->finite);
    self->finite_literals.count = 0;
    HG_PUSH(self->arena, self->finite_literals, HG_SIGNAL_TRUE);
    self->assumed_atoms.count = 0;
    /* A core prefers early assumptions, and a lemma that names no value of a variable is more general. */
    for (int pass = 0; pass < 2; pass++) {
        for (HgIndex atom = 0; atom < limit->atoms.count; atom++) {
            const HgCnfLiteral is_finite = limit->atoms.at[atom].limit_literal ^ 1;
            if (is_state_atom(self, atom) != (pass == 1) || !hg_sat_get_value(self->solver, is_finite))
                continue;
            hg_bit_set_add(self->finite, atom);
            if (hg_sat_is_implied(self->solver, is_finite))
                continue;
            HG_PUSH(self->arena, self->assumed_atoms, atom);
            HG_PUSH(self->arena, self->finite_literals, is_finite);
        }
    }
    size_t kept_count = 0;
    HG_EACH (step, self->cache) {
        uint64_t conflicts = 0;
        for (size_t i = 0; i < count_words(self); i++)
            conflicts |= (*step)->atoms[i] & self->finite[i];
        if (conflicts == 0)
            self->cache.at[kept_count++] = *step;
    }
    self->cache.count = kept_count;
}

/* Lists the leaves that make `clause` true of the skeleton. */
static void justify_clause(HgSkeletonSearch *self, const HgClause *clause)
{
    if (clause->op == HG_ACCEPT_INF || clause->op == HG_ACCEPT_FIN)
        HG_PUSH(self->arena, *(clause->op == HG_ACCEPT_INF ? &self->required : &self->forbidden),
                clause->sign);
    HG_EACH (operand, clause->args) {
        if (evaluate_clause(operand, self->satisfied, false)) {
            justify_clause(self, operand);
            if (clause->op == HG_ACCEPT_OR)
                return;
        }
    }
}

static void justify_skeleton(HgSkeletonSearch *self)
{
    self->required.count = self->forbidden.count = 0;
    justify_clause(self, &self->limit->condition);
    HG_EACH (axiom, self->limit->axioms) {
        if (has_premises(self, axiom) && !is_state_atom(self, axiom->conclusion))
            HG_PUSH(self->arena, self->required, axiom->conclusion);
        if (!hg_bit_set_has(self->satisfied, axiom->conclusion) && !is_state_atom(self, axiom->premises[0]))
            HG_PUSH(self->arena, self->forbidden, axiom->premises[0]);
    }
    hg_indices_normalize(&self->forbidden);
}

bool hg_find_skeleton(HgSkeletonSearch *self)
{
    while (hg_sat_solve(self->solver, (HgIndices){0})) {
        const size_t known_count = self->lemmas.count;
        read_model(self);
        read_step(self);
        build_skeleton(self);
        if (self->lemmas.count == known_count) {
            justify_skeleton(self);
            return true;
        }
        for (size_t i = known_count; i < self->lemmas.count; i++)
            hg_limit_add_lemma(self->limit, self->lemmas.at[i]);
    }
    HG_PUSH(self->arena, self->lemmas, {0});
    return false;
}
