/* The interface of proof checkers.
 *
 * A checker uses no engine and no solver, and does no search: it reads tables and computes with exact
 * arithmetic. A proof is untrusted input, so every number in it is range-checked. */
#pragma once

#include "model/control.h"
#include "property/subqueries/subquery.h"
#include "util/varint_array.h"

typedef struct HgProofObserver HgProofObserver;

typedef struct {
    const HgModel *model;
    const HgQuery *query;
    HgArena *arena;
    HgBudget *budget;
    char **failure;            /* where hg_reject() leaves its message */
    uint32_t depth;            /* of nested proofs */
    uint32_t thread_count;     /* that a check may use; 0 means 1 */
    HgProofObserver *observer; /* or NULL */
    /* The verdict is `violated` and has no run. Only checkers of queries without witnesses read it. */
    bool is_refutation;
} HgCheckContext;

/* Returns only if `proof` shows that context->query has no witness. It must reject a query of a kind for
 * which its argument is unsound. */
typedef void HgProofChecker(HgCheckContext *context, const json_t *proof);

#define PROOF_KIND(kind, function) HgProofChecker function;
#include "checker/proof_kinds.def"
#undef PROOF_KIND

/* Stores the obligation that failed in *context->failure, and unwinds the stack. */
_Noreturn void hg_reject(HgCheckContext *context, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Checks the evidence for the verdict in `entry`, a result of a certificate. It sets context->query. */
void hg_check_entry(HgCheckContext *context, const HgProperty *property, const json_t *entry);
/* Checks a nested proof of any kind against another query, which may be on another model. */
void hg_check_proof(HgCheckContext *context, const HgQuery *query, const json_t *proof);
/* Checks the member "proof" of `parent` against `subquery`. */
void hg_check_subquery(HgCheckContext *context, HgSubquery subquery, const json_t *parent);

/* Readers of a proof's parts. Each rejects what is missing, of the wrong type, or not below `limit`. */
const json_t *hg_proof_get_member(HgCheckContext *context, const json_t *object, const char *key,
                                  json_type type);
uint64_t hg_proof_read_number(HgCheckContext *context, const json_t *number, uint64_t limit);
bool hg_proof_read_flag(HgCheckContext *context, const json_t *object, const char *key);
HgVarintReader hg_proof_open_table(HgCheckContext *context, const json_t *object, const char *key);

/* Reads a packed control state of context->model, and rejects a value outside its type. */
void hg_proof_read_control(HgCheckContext *context, HgVarintReader *table, HgControl *control);

static inline bool hg_proof_has_next(const HgVarintReader *table)
{
    return table->next != table->end;
}

static inline uint64_t hg_proof_read_next(HgCheckContext *context, HgVarintReader *table, uint64_t limit)
{
    uint64_t number;
    if (!hg_varint_get(table, &number) || number >= limit)
        hg_reject(context, "a table is truncated, or holds a number out of range");
    return number;
}
