/* Tries the abstractions from the cheapest up, in rounds with a growing limit on the work for each. */
#include "engines/parameterized/lemma_prover.h"

#include "engines/parameterized/lemma_inference.h"
#include "engines/proof.h"
#include "runtime/tuning.h"
#include "solver/sat.h"

enum { MAX_ROUNDS = 4, LIMIT_GROWTH = 4 };

static void write_lemma(HgArena *arena, HgVarintWriter *table, const HgTemplateSystem *system,
                        const HgLemma *lemma)
{
    hg_varint_put(arena, table, lemma->variable_count);
    hg_varint_put(arena, table, lemma->literals.count);
    HG_EACH (literal, lemma->literals) {
        const HgLemmaFeature *feature = &literal->feature;
        hg_varint_put(arena, table,
                      feature->kind == HG_FOL_ATOM ? 2 + feature->field : feature->kind == HG_FOL_AT_MOST);
        for (uint32_t i = 0; i < hg_feature_count_terms(system, feature); i++) {
            const HgFolTerm term = feature->terms[i];
            hg_varint_put(arena, table,
                          term.variable <= HG_FOL_LAST
                              ? term.variable
                              : term.variable - HG_FOL_FIRST_LOCAL + HG_FOL_FIRST_ARGUMENT);
            hg_varint_put(arena, table, (uint64_t)(term.offset < 0 ? -2 * term.offset - 1 : 2 * term.offset));
        }
        hg_varint_put(arena, table, literal->values);
    }
}

/* A proof of the kind "lemmas", which `arena` owns. `lemmas` are what hg_infer_lemmas() gave for `system` and
 * `options`. It solves their obligations again, to record the derived clauses. */
static json_t *build_lemma_proof(HgArena *arena, const HgTemplateSystem *system,
                                 HgTemplateOptions template_options, HgLemmaOptions options, HgLemmas lemmas)
{
    json_t *proof = hg_proof_new(arena, "lemmas");
    json_object_update_new(
        proof, json_pack("{s:i, s:i, s:i, s:i}", "pairs", (int)template_options.tracks_pairs, "counters",
                         (int)template_options.counter_mode, "variables", (int)options.variable_count,
                         "intersections", (int)options.intersects_in_steps));
    HgVarintWriter table = {0};
    HG_EACH (lemma, lemmas)
        write_lemma(arena, &table, system, lemma);
    hg_proof_set_table(arena, proof, "lemmas", &table);
    for (HgLemmaObligation kind = lemmas.count > 0 ? 0 : HG_LEMMA_SAFETY; kind < HG_LEMMA_OBLIGATION_COUNT;
         kind++) {
        HgArena *scratch = hg_arena_new_child(arena);
        HgSatSolver *solver = hg_sat_new(scratch);
        const GArray *derived = hg_sat_record_proof(solver);
        const HgIndices violations = hg_lemma_encode_obligation(
            hg_lemma_encoding_new(scratch, system, kind, options, (HgClauseSink){solver, hg_sat_add_clause}),
            lemmas);
        HG_EACH (violation, violations)
            hg_sat_solve(solver, (HgIndices){violation, 1, 0});
        hg_proof_set_indices(arena, proof, hg_lemma_obligation_names[kind], (const HgIndex *)derived->data,
                             derived->len);
        hg_arena_free(scratch);
    }
    return proof;
}

/* How many indices `formula` speaks of at once. */
static uint32_t count_nested_quantifiers(const HgFolStore *store, HgFol formula)
{
    const HgFolNode *node = hg_fol_get_node(store, formula);
    hg_budget_charge(hg_arena_get_budget(store->arena), 1);
    if (node->kind >= HG_FOL_EXISTS)
        return hg_fol_is_negated(formula)
                   ? 0
                   : (node->kind == HG_FOL_EXISTS) + count_nested_quantifiers(store, node->body);
    uint32_t count = 0;
    for (HgIndex i = 0; node->is_quantified && i < node->count; i++) {
        const uint32_t operand_count = count_nested_quantifiers(store, node->operands[i] ^ (formula & 1));
        count = hg_fol_is_negated(formula) ? MAX(count, operand_count) : count + operand_count;
    }
    return count;
}

typedef struct {
    HgTemplateOptions options;
    bool is_translated;
    const HgTemplateSystem *system; /* NULL if there is none, or it reaches a target */
    bool is_too_weak[2][HG_MAX_LEMMA_VARIABLES];
} Abstraction;

typedef struct {
    HgArena *arena;
    const HgFamily *family;
    const HgProperty *property;
    uint32_t max_counterexamples;
    bool is_exhausted, has_counters, has_message_flags;
    const char *refusal, *failure;
    HgFamilyAnswer answer;
} LemmaProver;

static void set_answer(LemmaProver *self, const Abstraction *abstraction, HgLemmaOptions options,
                       HgLemmas lemmas)
{
    self->answer.proof =
        build_lemma_proof(self->arena, abstraction->system, abstraction->options, options, lemmas);
    self->answer.method =
        lemmas.count == 0 ? "the types and guards imply it"
                          : hg_arena_printf(self->arena, "an inductive invariant of %zu quantified lemma%s",
                                            lemmas.count, lemmas.count == 1 ? "" : "s");
    self->answer.invariant =
        lemmas.count > 0 ? hg_format_lemmas(self->arena, abstraction->system, lemmas) : NULL;
}

static void try_options(LemmaProver *self, Abstraction *abstraction, HgLemmaOptions options)
{
    bool *is_too_weak = &abstraction->is_too_weak[options.intersects_in_steps][options.variable_count - 1];
    if (abstraction->system == NULL || *is_too_weak || self->answer.proof != NULL)
        return;
    HgLemmas lemmas = {0};
    switch (hg_infer_lemmas(self->arena, abstraction->system, options, self->max_counterexamples, &lemmas)) {
    case HG_INFERENCE_PROVED:
        set_answer(self, abstraction, options, lemmas);
        break;
    case HG_INFERENCE_REACHED:
        abstraction->system = NULL;
        break;
    case HG_INFERENCE_TOO_WEAK:
        *is_too_weak = true;
        self->failure = "no invariant over up to three indices was found";
        break;
    case HG_INFERENCE_EXHAUSTED:
        self->is_exhausted = true;
        self->failure = "no invariant over up to three indices was found";
        break;
    }
}

static void try_abstraction(LemmaProver *self, Abstraction *abstraction)
{
    if (!abstraction->is_translated) {
        const char *refusal = NULL;
        abstraction->is_translated = true;
        abstraction->system =
            hg_template_system_new(self->arena, self->family, self->property, abstraction->options, &refusal);
        self->refusal = self->refusal != NULL ? self->refusal : refusal;
        self->has_counters |= abstraction->system == NULL || abstraction->system->has_counters;
        self->has_message_flags |= abstraction->system != NULL && abstraction->system->has_message_flags;
    }
    const HgTemplateSystem *system = abstraction->system;
    if (system == NULL)
        return;
    uint32_t min_variables = 1;
    bool has_target = false;
    HG_EACH (target, system->targets) {
        min_variables = MAX(min_variables, MIN(2, count_nested_quantifiers(system->store, *target)));
        has_target |= *target != HG_FOL_FALSE;
    }
    if (!has_target)
        set_answer(self, abstraction, (HgLemmaOptions){.variable_count = 1}, (HgLemmas){0});
    for (int intersects = 0; intersects <= (system->thresholds.count > 0); intersects++)
        for (uint32_t count = min_variables; count <= HG_MAX_LEMMA_VARIABLES; count++)
            try_options(self, abstraction, (HgLemmaOptions){count, intersects});
}

HgFamilyAnswer hg_prove_by_lemmas(HgArena *arena, const HgFamily *family, const HgProperty *property)
{
    if (!hg_template_supports_claim(property))
        return (HgFamilyAnswer){0};
    LemmaProver self = {arena, family, property,
                        HG_TUNED(hg_arena_get_budget(arena), lemma_max_counterexamples),
                        .is_exhausted = true};
    Abstraction abstractions[2 * HG_COUNTER_MODE_COUNT] = {0};
    bool is_expressible = false;
    for (int round = 0; round < MAX_ROUNDS && self.is_exhausted;
         round++, self.max_counterexamples *= LIMIT_GROWTH) {
        self.is_exhausted = false;
        for (size_t i = 0; i < G_N_ELEMENTS(abstractions) && self.answer.proof == NULL; i++) {
            const HgTemplateOptions options = abstractions[i].options =
                (HgTemplateOptions){i % 2, (HgCounterMode)(i / 2)};
            if ((options.tracks_pairs && !self.has_message_flags) ||
                (options.counter_mode != 0 && !self.has_counters))
                continue;
            try_abstraction(&self, &abstractions[i]);
            is_expressible |= self.refusal == NULL;
        }
    }
    if (self.answer.proof == NULL)
        self.answer.reason =
            !is_expressible && self.refusal != NULL ? self.refusal
            : self.failure != NULL
                ? self.failure
                : "the abstraction violates the claim: it keeps only which messages and pairs of messages a "
                  "lossy or long channel may hold, and reads a counter as a set of indices";
    return self.answer;
}
