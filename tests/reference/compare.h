/* Compares Higman's results on one model with the reference's. */
#pragma once

#include "reference/syntax_tree.h"
#include "runtime/reduction.h"

/* The engine name that selects the portfolio. */
#define REF_PORTFOLIO "portfolio"
/* The engine name that asks each claim for every value of the constant N. */
#define REF_EVERY_N "every-n"

typedef struct {
    uint64_t proofs, witnesses, unknown;
    uint64_t confirmed; /* of the answers, by the reference's own verdict */
    uint64_t symmetric; /* of the answers, those found on a quotient */
    double seconds;
} RefEngineStatistics;

typedef struct {
    uint64_t models, skipped_models, complete_models, properties, settled_properties;
    uint64_t faults_reported, faults_shielded; /* of the claims that may fault: input errors, and verdicts */
    uint64_t runs_replayed, certificates, mutants_rejected;
    uint64_t mutated_models, false_claims_rejected; /* the latter for unchanged certificates of any verdict */
    /* Mutated certificates: for their own claim, where some stay valid, and for a false one. */
    uint64_t mutated_certificates, mutated_certificates_valid, mutated_certificates_for_false_claims;
    RefEngineStatistics *engines; /* in the order of RefSettings.engines */
    /* The verdicts whose engine applied each reduction, and those that rest on a confluent step. */
    uint64_t reduced_proofs[HG_REDUCTION_COUNT], reduced_witnesses[HG_REDUCTION_COUNT], confluent_verdicts;
    uint64_t cyclic_proofs, fair_cyclic_proofs; /* by stubborn sets on a graph with cycles */
} RefStatistics;

typedef struct {
    const char *const *engines; /* ending in NULL */
    int threads;
    double timeout;       /* seconds of processor time for a question */
    double retry_timeout; /* CPU seconds for a second attempt, where an answer is required */
    /* If positive, the reference explores only so many moves, and a model is skipped if ref_graph_is_large().
     */
    int max_moves;
    bool certify;
    bool skips_false_claims; /* each certificate is checked only as it is, and for its own claim */
    int mutants; /* the number of mutants of each model against which its certificates are checked */
    int certificate_mutants; /* the number of mutated copies of each certificate */
    const char *const *disabled_reductions, *const *tuning; /* as in HgDecideOptions */
} RefSettings;

/* `problem` is a literal, so equal kinds have equal addresses. The strings live in the arena. */
typedef struct {
    const char *problem; /* NULL if there is no failure */
    const char *engine;
    const char *other_engine; /* the engine whose run showed the problem, or NULL */
    int property;
    const char *detail;
} RefFailure;

/* Adds to `statistics`, and stops at the first failure. While it runs, `failure` names the current engine and
 * property. */
void ref_compare_verdicts(HgArena *arena, const RefModel *ast, const RefSettings *settings,
                          RefStatistics *statistics, RefFailure *failure);
