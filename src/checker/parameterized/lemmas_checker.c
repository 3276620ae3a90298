/* The proof kind "lemmas": universally quantified lemmas that are inductive together for every value of the
 * parameter, with a clausal proof of each obligation. docs/proofs/lemmas.md has the format. */
#include "checker/clauses/derivation.h"
#include "checker/parameterized/family_checker.h"
#include "property/parameterized/lemma_encoding.h"

enum { MAX_OFFSET = 1 << 26 };

static HgTemplateSystem *read_template_system(HgCheckContext *context, const json_t *proof)
{
    const bool tracks_pairs = hg_proof_read_option(context, proof, "pairs", 2);
    const HgTemplateOptions options = {
        tracks_pairs, hg_proof_read_option(context, proof, "counters", HG_COUNTER_MODE_COUNT)};
    const char *reason = NULL;
    HgTemplateSystem *system = hg_template_system_new(context->arena, context->model->family,
                                                      context->query->property, options, &reason);
    if (system == NULL)
        hg_reject(context, "%s", reason);
    return system;
}

static HgFolTerm read_term(HgCheckContext *context, HgVarintReader *table, uint32_t variable_count)
{
    const HgIndex code = (HgIndex)hg_proof_read_next(context, table, HG_FOL_FIRST_ARGUMENT + variable_count);
    const int32_t zigzag = (int32_t)hg_proof_read_next(context, table, MAX_OFFSET);
    return (HgFolTerm){code <= HG_FOL_LAST ? code : code - HG_FOL_FIRST_ARGUMENT + HG_FOL_FIRST_LOCAL,
                       zigzag % 2 == 0 ? zigzag / 2 : -(zigzag / 2) - 1};
}

static HgLemmaLiteral read_literal(HgCheckContext *context, HgVarintReader *table,
                                   const HgTemplateSystem *system, uint32_t variable_count)
{
    const HgIndex code = (HgIndex)hg_proof_read_next(context, table, 2 + system->fields.count);
    HgLemmaLiteral literal = {.feature = {code == 0   ? HG_FOL_EQUAL
                                          : code == 1 ? HG_FOL_AT_MOST
                                                      : HG_FOL_ATOM,
                                          code - 2}};
    const bool is_field = literal.feature.kind == HG_FOL_ATOM;
    if (is_field && system->fields.at[literal.feature.field].table->role == HG_TABLE_ROLE_INPUT)
        hg_reject(context, "a lemma mentions an input");
    for (uint32_t i = 0; i < hg_feature_count_terms(system, &literal.feature); i++) {
        literal.feature.terms[i] = read_term(context, table, variable_count);
        if (is_field && hg_fol_build_in_universe(system->store, literal.feature.terms[i]) != HG_FOL_TRUE)
            hg_reject(context, "a lemma has an index that may be out of range");
    }
    literal.values = hg_proof_read_next(
        context, table, UINT64_MAX >> (64 - hg_feature_count_values(system, &literal.feature)));
    return literal;
}

static HgLemmas read_lemmas(HgCheckContext *context, const HgTemplateSystem *system, const json_t *proof,
                            uint32_t max_variables)
{
    HgLemmas lemmas = {0};
    for (HgVarintReader table = hg_proof_open_table(context, proof, "lemmas"); hg_proof_has_next(&table);) {
        HgLemma lemma = {.variable_count = (uint32_t)hg_proof_read_next(context, &table, max_variables + 1)};
        for (uint64_t count = hg_proof_read_next(context, &table, UINT16_MAX); count > 0; count--)
            HG_PUSH(context->arena, lemma.literals,
                    read_literal(context, &table, system, lemma.variable_count));
        HG_PUSH(context->arena, lemmas, lemma);
    }
    return lemmas;
}

void hg_check_lemmas(HgCheckContext *context, const json_t *proof)
{
    const HgTemplateSystem *system = read_template_system(context, proof);
    HgLemmaOptions options = {
        .variable_count = hg_proof_read_option(context, proof, "variables", HG_MAX_LEMMA_VARIABLES + 1)};
    options.intersects_in_steps = hg_proof_read_option(context, proof, "intersections", 2);
    if (options.variable_count == 0)
        hg_reject(context, "\"variables\" must be at least 1");
    const HgLemmas lemmas = read_lemmas(context, system, proof, options.variable_count);
    for (HgLemmaObligation kind = lemmas.count > 0 ? 0 : HG_LEMMA_SAFETY; kind < HG_LEMMA_OBLIGATION_COUNT;
         kind++) {
        HgPropagator *propagator = hg_propagator_new(context->arena);
        HgLemmaEncoding *encoding = hg_lemma_encoding_new(
            context->arena, system, kind, options, (HgClauseSink){propagator, hg_propagator_add_clause});
        const HgIndices violations = hg_lemma_encode_obligation(encoding, lemmas);
        hg_check_derived_clauses(context, propagator, proof, hg_lemma_obligation_names[kind],
                                 encoding->variable_count);
        for (size_t i = 0; i < violations.count; i++) {
            if (hg_propagator_refutes(propagator, (HgIndices){violations.at + i, 1, 0}))
                continue;
            if (kind == HG_LEMMA_SAFETY)
                hg_reject(context, "the lemmas are not shown to imply the claim");
            hg_reject(context, "%s is not shown for lemma %zu", hg_lemma_obligation_names[kind], i + 1);
        }
    }
}
