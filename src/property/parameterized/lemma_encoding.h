/* The proof obligations of universally quantified lemmas, as propositional clauses.
 *
 * Existential quantifiers get Skolem constants, and universal ones are instantiated with finitely many terms.
 * So a counterexample to an obligation, for any value of the parameter, satisfies the clauses. The same calls
 * give the same clauses in a prover and in the checker, and certificates store clauses over their variables:
 * the encoding is part of the format. */
#pragma once

#include "property/circuit/clause_sink.h"
#include "property/parameterized/template_system.h"

enum { HG_MAX_LEMMA_VARIABLES = 3 };

/* A field at some terms, or a comparison of two, which has the values false and true. Variable i of a lemma
 * is HG_FOL_FIRST_LOCAL + i. The terms of a field lie in the universe. */
typedef struct {
    HgFolKind kind; /* ATOM, EQUAL or AT_MOST */
    HgIndex field;
    HgFolTerm terms[HG_FOL_MAX_ARITY];
} HgLemmaFeature;

typedef struct {
    HgLemmaFeature feature;
    uint64_t values; /* it has one of these */
} HgLemmaLiteral;

/* No values of the variables make all literals true. */
typedef struct {
    uint32_t variable_count;
    HG_VECTOR(HgLemmaLiteral) literals;
} HgLemma;

typedef HG_VECTOR(HgLemma) HgLemmas;

static inline uint32_t hg_feature_count_values(const HgTemplateSystem *system, const HgLemmaFeature *feature)
{
    return feature->kind == HG_FOL_ATOM ? system->fields.at[feature->field].value_count : 2;
}

static inline uint32_t hg_feature_count_terms(const HgTemplateSystem *system, const HgLemmaFeature *feature)
{
    return feature->kind == HG_FOL_ATOM ? system->fields.at[feature->field].arity : 2;
}

/* In `store`: `feature` has `value`, where `environment` gives the variables. */
HgFol hg_feature_build_test(const HgTemplateSystem *system, HgFolStore *store, const HgLemmaFeature *feature,
                            HgIndex value, const HgFolEnvironment *environment);

typedef enum {
    HG_LEMMA_INITIATION,  /* an initial state violates a lemma */
    HG_LEMMA_CONSECUTION, /* a command leads from the lemmas to a violation of one */
    HG_LEMMA_SAFETY,      /* a state satisfies the lemmas and a target */
    HG_LEMMA_OBLIGATION_COUNT,
} HgLemmaObligation;

/* The keys of their proofs in a certificate. */
extern const char *const hg_lemma_obligation_names[HG_LEMMA_OBLIGATION_COUNT];

typedef struct {
    uint32_t variable_count;  /* the most that a lemma has; at least 1 */
    bool intersects_in_steps; /* consecution too may use that quorums intersect */
} HgLemmaOptions;

typedef struct HgEncodingState HgEncodingState;

typedef struct {
    const HgTemplateSystem *system;
    HgFolStore *store; /* of ground formulas */
    HgIndex variable_count;
    /* For instantiation. The first options.variable_count are where a lemma is violated. The terms from
     * `compared_count` on are never compared with others. */
    HgFolTerms terms;
    size_t compared_count;
    HgFolList selectors, guards; /* of each command, or target: one is selected */
    HgIndices literals;          /* for each node: HG_NONE, or beyond the end, if it is not encoded */
    HgEncodingState *state;
} HgLemmaEncoding;

HgLemmaEncoding *hg_lemma_encoding_new(HgArena *arena, const HgTemplateSystem *system,
                                       HgLemmaObligation obligation, HgLemmaOptions options,
                                       HgClauseSink sink);
HgCnfLiteral hg_lemma_encoding_add_variable(HgLemmaEncoding *encoding);
/* A literal that is equivalent to a ground formula. */
HgCnfLiteral hg_lemma_encode_formula(HgLemmaEncoding *encoding, HgFol formula);
/* The environment in which a lemma's variables are the `count` terms. */
HgFolEnvironment hg_lemma_bind_variables(const HgFolTerm *terms, size_t count);

/* Adds that `condition` implies `lemma` before the command. */
void hg_lemma_encoding_assume(HgLemmaEncoding *encoding, const HgLemma *lemma, HgCnfLiteral condition);
/* Ground formulas that are true if, after the command, `feature` has `value`; or `lemma` is violated. */
HgFol hg_lemma_encoding_build_next(HgLemmaEncoding *encoding, const HgLemmaFeature *feature, HgIndex value,
                                   const HgFolEnvironment *environment);
HgFol hg_lemma_encoding_build_violation(HgLemmaEncoding *encoding, const HgLemma *lemma);

/* Adds all of `lemmas` to a new encoding. Returns the literals that must each contradict the clauses. */
HgIndices hg_lemma_encode_obligation(HgLemmaEncoding *encoding, HgLemmas lemmas);
