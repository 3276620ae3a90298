/* The candidates are the claim and the lemmas. One that fails initiation, or consecution relative to the
 * remaining ones, is dropped. Only those in the unsatisfiable cores that start from the claim are checked. */
#include "engines/symbolic/lemma_induction.h"

#include "engines/symbolic/clausal_proof.h"
#include "engines/symbolic/refinement.h"
#include "property/circuit/target.h"
#include "solver/sat.h"

typedef struct {
    HgSignal violation;
    bool is_dropped, is_needed;
} Candidate;

typedef struct {
    HgArena *arena;
    HG_VECTOR(Candidate) candidates; /* the first is the claim */
    HgIndices needed, assumptions;
    HgSatSolver *solvers[HG_OBLIGATION_KIND_COUNT];
    HgCnf *formulas[HG_OBLIGATION_KIND_COUNT];
} LemmaInduction;

static HgCnfLiteral encode_premise(const LemmaInduction *self, const Candidate *candidate)
{
    return hg_cnf_encode_signal(self->formulas[HG_OBLIGATION_CONSECUTION], 0, candidate->violation ^ 1);
}

static bool check_obligation(LemmaInduction *self, HgObligationKind kind, HgSignal violation)
{
    const bool is_consecution = kind == HG_OBLIGATION_CONSECUTION;
    self->assumptions.count = 0;
    HG_PUSH(self->arena, self->assumptions,
            hg_cnf_encode_signal(self->formulas[kind], is_consecution, violation));
    HG_EACH (candidate, self->candidates)
        if (is_consecution && !candidate->is_dropped)
            HG_PUSH(self->arena, self->assumptions, encode_premise(self, candidate));
    return !hg_sat_solve(self->solvers[kind], self->assumptions);
}

/* Collects the candidates that the claim depends on. Returns false after dropping one of them. */
static bool check_needed_candidates(LemmaInduction *self)
{
    HG_EACH (candidate, self->candidates)
        candidate->is_needed = candidate == self->candidates.at;
    self->needed.count = 0;
    HG_PUSH(self->arena, self->needed, 0);
    for (size_t i = 0; i < self->needed.count; i++) {
        Candidate *checked = &self->candidates.at[self->needed.at[i]];
        checked->is_dropped = !check_obligation(self, HG_OBLIGATION_INITIATION, checked->violation) ||
                              !check_obligation(self, HG_OBLIGATION_CONSECUTION, checked->violation);
        if (checked->is_dropped)
            return false;
        HG_EACH (candidate, self->candidates) {
            if (candidate->is_dropped || candidate->is_needed ||
                !hg_sat_is_in_core(self->solvers[HG_OBLIGATION_CONSECUTION], encode_premise(self, candidate)))
                continue;
            candidate->is_needed = true;
            HG_PUSH(self->arena, self->needed, (HgIndex)(candidate - self->candidates.at));
        }
    }
    return true;
}

/* A proof cannot list a gate that counts this many inputs. */
static bool has_wide_counter(const HgCircuit *circuit)
{
    HG_EACH (gate, circuit->nodes)
        if (gate->threshold != gate->count && gate->count >= HG_MAX_VARIABLE_VALUES)
            return true;
    return false;
}

static bool prove_claim(HgJob *job, HgArena *arena)
{
    HgAbstraction abstraction = {0};
    if (job->query->kind == HG_QUERY_STATE)
        hg_list_formula_words(arena, job->query->target, &abstraction.words);
    HG_EACH (property, job->model->properties)
        if (property->is_lemma)
            hg_list_formula_words(arena, property->formula, &abstraction.words);
    const HgSymbolicSystem *system = hg_symbolic_system_new(arena, job->query, abstraction.words);
    if (system == NULL)
        return false;
    LemmaInduction self = {.arena = arena};
    HG_PUSH(arena, self.candidates, {.violation = system->target});
    HG_EACH (property, job->model->properties) {
        const HgSignal violation =
            property->is_lemma ? hg_encode_formula(system, property->formula, false) : HG_SIGNAL_TRUE;
        if (violation != HG_SIGNAL_TRUE && violation != system->target)
            HG_PUSH(arena, self.candidates, {.violation = violation});
    }
    if (has_wide_counter(system->circuit))
        return false;
    for (HgObligationKind kind = 0; kind < HG_OBLIGATION_KIND_COUNT; kind++) {
        self.solvers[kind] = hg_sat_new(arena);
        self.formulas[kind] =
            hg_cnf_new(arena, system, (HgClauseSink){self.solvers[kind], hg_sat_add_clause});
        hg_cnf_encode_obligations(self.formulas[kind], kind, (HgAutomorphisms){0}, (HgCubes){0});
    }
    while (!check_needed_candidates(&self))
        if (self.candidates.at[0].is_dropped)
            return false;

    const size_t lemma_count = self.needed.count - 1;
    hg_job_report_proof(job, lemma_count == 0
                                 ? "induction on the claim"
                                 : hg_arena_printf(arena, "induction on the claim, with %zu lemma%s",
                                                   lemma_count, lemma_count == 1 ? "" : "s"));
    HgCubes cubes = {0};
    HG_EACH (index, self.needed)
        HG_PUSH(arena, cubes, {&self.candidates.at[*index].violation, 1, 0});
    if (job->proof_requested)
        hg_job_attach_proof(job, json_incref(hg_build_clausal_proof(arena, system, abstraction,
                                                                    (HgAutomorphisms){0}, cubes)));
    return true;
}

bool hg_prove_by_lemma_induction(HgJob *job)
{
    if (!hg_query_is_safety(job->query))
        return false;
    HgArena *arena = hg_arena_new_child(job->arena);
    const bool is_proved = prove_claim(job, arena);
    hg_arena_free(arena);
    return is_proved;
}
