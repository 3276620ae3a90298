/* Hash-consed integer terms over the state before a step, in a normal form that depends on the order of
 * neither the operands of a commutative operator nor the iterations of an accumulating loop.
 *
 * Each term denotes a total function of the state. Booleans are 0 and 1. Replacing its slots, values,
 * channels and letters by their images under a permutation gives a term that has, in the permuted state, the
 * same value. */
#pragma once

#include "transform/symmetry/group.h"
#include "util/intern.h"

typedef HgIndex HgTerm;
typedef HG_ARRAY_VIEW(HgTerm) HgTermOperands;

enum { HG_TERM_FALSE, HG_TERM_TRUE };

typedef enum {
    /* Leaves */
    HG_TERM_CONSTANT,
    HG_TERM_SLOT_VALUE, /* of a slot whose values the group fixes */
    HG_TERM_SLOT_TEST,  /* whether a slot has a given value */
    HG_TERM_CHANNEL,
    HG_TERM_MESSAGE, /* a letter */
    /* With ordered operands */
    HG_TERM_NOT,
    HG_TERM_LESS,
    HG_TERM_IF,
    HG_TERM_TUPLE,    /* a structure, not a number */
    HG_TERM_OPERATOR, /* uninterpreted: the HgOp that its first operand gives, applied to the others */
    /* With a multiset of operands */
    HG_TERM_AND,
    HG_TERM_OR,
    HG_TERM_EQUAL,
    HG_TERM_SUM,
    HG_TERM_MINIMUM,
    HG_TERM_MAXIMUM,
    HG_TERM_SELECT,   /* of pairs (condition, value), whose conditions exclude each other */
    HG_TERM_CASES,    /* a SELECT whose values are distinct constants: the form of a value that is permuted */
    HG_TERM_MULTISET, /* a structure, not a number */
} HgTermKind;

typedef struct {
    int64_t value;
    HgTerm condition;
} HgTermCase;
typedef HG_VECTOR(HgTermCase) HgTermCases;

typedef struct {
    HgArena *arena;
    HgIntern *keys; /* the kind, then the operands */
    HG_VECTOR(HgInterval) intervals;
    /* Set once a term may overflow or has too many cases. Later terms are then meaningless. */
    bool is_exceeded;
    HgIndices key, operands;
    HgTermCases cases;
} HgTermTable;

HgTermTable *hg_term_table_new(HgArena *arena);

static inline HgTermKind hg_term_get_kind(const HgTermTable *table, HgTerm term)
{
    return *(const HgIndex *)hg_intern_get_key(table->keys, term);
}

HgTermOperands hg_term_get_operands(const HgTermTable *table, HgTerm term);

/* Interns a term as it is. `interval` must hold its values. */
HgTerm hg_term_intern(HgTermTable *table, HgTermKind kind, const HgIndex *operands, size_t count,
                      HgInterval interval);
/* The same for a Boolean or a structure. */
#define HG_TERM_NEW(table, kind, ...)                                                                        \
    hg_term_intern(table, kind, (const HgIndex[]){__VA_ARGS__},                                              \
                   sizeof((const HgIndex[]){__VA_ARGS__}) / sizeof(HgIndex), (HgInterval){0, 1})

/* Normalising constructors. Operands must not point into the buffers of `table`. */
HgTerm hg_term_build_constant(HgTermTable *table, int64_t value);
HgTerm hg_term_build_not(HgTermTable *table, HgTerm operand);
/* `kind` is HG_TERM_AND or HG_TERM_OR. */
HgTerm hg_term_build_connective(HgTermTable *table, HgTermKind kind, const HgTerm *operands, size_t count);
HgTerm hg_term_build_sum(HgTermTable *table, const HgTerm *operands, size_t count);
/* `op` is from HG_OP_ADD to HG_OP_AT_MOST. A division by zero has an arbitrary value. */
HgTerm hg_term_build_binary(HgTermTable *table, HgOp op, HgTerm left, HgTerm right);
HgTerm hg_term_build_if(HgTermTable *table, HgTerm condition, HgTerm then, HgTerm otherwise);
/* The same, as `otherwise` plus a conditional increment, if `then` is a sum that includes `otherwise`. */
HgTerm hg_term_build_increment(HgTermTable *table, HgTerm condition, HgTerm then, HgTerm otherwise);
/* `pairs` holds `count` times a condition and a value. */
HgTerm hg_term_build_select(HgTermTable *table, const HgTerm *pairs, size_t count);

static inline HgTerm hg_term_build_and(HgTermTable *table, HgTerm left, HgTerm right)
{
    return hg_term_build_connective(table, HG_TERM_AND, (HgTerm[]){left, right}, 2);
}

static inline HgTerm hg_term_build_or(HgTermTable *table, HgTerm left, HgTerm right)
{
    return hg_term_build_connective(table, HG_TERM_OR, (HgTerm[]){left, right}, 2);
}

/* The CASES of `term` for the values within `range`. It is arbitrary where `term` has another value. */
HgTerm hg_term_build_cases(HgTermTable *table, HgTerm term, HgInterval range);
/* The CASES of a slot whose values are permuted. */
HgTerm hg_term_build_slot_cases(HgTermTable *table, HgIndex slot, HgType type);
/* Operand `index` of a CASES. */
HgTermCase hg_term_get_case(const HgTermTable *table, HgTerm cases, size_t index);

/* Sets `images` to the image of each term under `permutation`, or HG_NONE if the table lacks it. */
void hg_term_table_permute(HgTermTable *table, const HgPermutationGroup *group, const HgPoint *permutation,
                           HgIndices *images);
