/* The value of an expression that has no temporal operator. */
#pragma once

#include "model/expr.h"

/* The value of one slot. No type includes HG_ANY, which marks an unassigned slot. */
typedef int32_t HgValue;
#define HG_ANY INT32_MIN

typedef struct {
    HgFaultKind kind;
    HgLocation location;      /* without a source, the rule's or the property's applies */
    int64_t value, low, high; /* of a failed check */
    const char *target;       /* the name of the slot that `value` was assigned to, or NULL */
} HgFault;

/* An evaluation context. To pass data to the callbacks, make it the first member of a larger struct. */
typedef struct HgEval HgEval;
struct HgEval {
    const HgValue *values;
    /* Called for a slot that holds HG_ANY. */
    HgValue (*read_slot)(HgEval *eval, HgIndex slot);
    /* Called for each atom on contents, events or enabledness. */
    int64_t (*atom)(HgEval *eval, const HgExpr *atom);
    const int64_t *temporaries; /* needed only for the actions of a rule */
    HgFault fault;              /* the first one raised; the caller clears it */
};

/* Total: an operation that faults yields a value in its interval, and evaluation continues. */
int64_t hg_eval(HgEval *eval, const HgExpr *expr);

static inline HgValue hg_eval_slot(HgEval *eval, HgIndex slot)
{
    const HgValue value = eval->values[slot];
    return value != HG_ANY ? value : eval->read_slot(eval, slot);
}

/* `left op right`, for an arithmetic operator or a comparison. Returns false if that faults. */
bool hg_eval_binary(HgOp op, int64_t left, int64_t right, int64_t *result);

/* HAS, LENGTH or MATCHES, given a word for each channel of the model. */
int64_t hg_eval_contents_atom(const HgExpr *atom, const HgWord *contents);

/* The value in one configuration, and the first fault raised. `fault` may be NULL. */
int64_t hg_eval_configuration(const HgExpr *expr, const HgValue *values, const HgWord *contents,
                              HgFault *fault);

/* A state formula. `contents` may be NULL if it does not use them. Faults are ignored. */
static inline bool hg_eval_state(const HgExpr *expr, const HgValue *values, const HgWord *contents)
{
    return hg_eval_configuration(expr, values, contents, NULL) != 0;
}

/* Partial evaluation: replaces each slot that is not HG_ANY in `values` by its value, and folds constants. */
const HgExpr *hg_expr_substitute(HgArena *arena, const HgExpr *expr, const HgValue *values);
/* Likewise, replaces the temporaries 0..count-1 by `values`. */
const HgExpr *hg_expr_bind_temporaries(HgArena *arena, const HgExpr *expr, const HgValue *values,
                                       uint32_t count);
