/* Hash-consed first-order formulas over the indices of a family of models.
 *
 * A variable ranges over the universe, which is the integers from `first` to LAST. LAST grows with the
 * parameter, and the universe is never empty. Every constructor returns an equivalent of what it is asked
 * for. Operands are sorted by a hash of their structure, so no traversal depends on the order of
 * construction. */
#pragma once

#include "util/intern.h"

/* Twice a node's index, plus 1 if negated. */
typedef HgIndex HgFol;
typedef HgIndices HgFolList;
enum { HG_FOL_TRUE, HG_FOL_FALSE };

enum { HG_FOL_MAX_ARITY = 4 };

/* The numbers of variables. The first two are integers, and all others lie in the universe. */
enum {
    HG_FOL_ZERO,
    HG_FOL_LAST,
    HG_FOL_FIRST_ARGUMENT, /* the formal arguments of a field */
    HG_FOL_ELEMENT = HG_FOL_FIRST_ARGUMENT + HG_FOL_MAX_ARITY,
    HG_FOL_FIRST_LOCAL,
    HG_FOL_FIRST_SKOLEM = 64, /* from here up, they are never bound or substituted */
};

typedef struct {
    HgIndex variable;
    int32_t offset;
} HgFolTerm;
typedef HG_VECTOR(HgFolTerm) HgFolTerms;

typedef enum {
    HG_FOL_AND,      /* of `count` operands */
    HG_FOL_ATOM,     /* the field `symbol`, at `count` terms, has `value` */
    HG_FOL_EQUAL,    /* terms[0] == terms[1]; the first has the greater variable, and no offset */
    HG_FOL_AT_MOST,  /* terms[0] <= terms[1]; likewise */
    HG_FOL_FLAG,     /* the proposition number `symbol` */
    HG_FOL_EXISTS,   /* `body` holds for some value of the variable `symbol` */
    HG_FOL_AT_LEAST, /* for as many values as the threshold number `value` */
} HgFolKind;

typedef struct {
    HgFolKind kind;
    HgIndex symbol, value, count;
    HgFolTerm terms[HG_FOL_MAX_ARITY];
    HgFol body;
    const HgFol *operands;
    uint64_t variables; /* the free ones that can be substituted, except LAST */
    uint64_t hash;
    bool is_quantified; /* it is or contains an EXISTS or an AT_LEAST */
} HgFolNode;

typedef struct {
    HgArena *arena;
    int32_t first, min_last;
    HG_VECTOR(const HgFolNode *) nodes;
    HgIntern *keys, *substitution_keys;
    HgFolList substitutions, buffer;
} HgFolStore;

HgFolStore *hg_fol_store_new(HgArena *arena, int32_t first, int32_t min_last);

static inline const HgFolNode *hg_fol_get_node(const HgFolStore *store, HgFol formula)
{
    return store->nodes.at[formula / 2];
}

static inline HgFol hg_fol_negate(HgFol formula)
{
    return formula ^ 1;
}

static inline bool hg_fol_is_negated(HgFol formula)
{
    return (formula & 1) != 0;
}

static inline uint64_t hg_fol_get_variable_bit(HgIndex variable)
{
    return variable >= HG_FOL_FIRST_ARGUMENT && variable < HG_FOL_FIRST_SKOLEM ? UINT64_C(1) << variable : 0;
}

static inline HgFolTerm hg_fol_shift_term(HgFolTerm term, int32_t offset)
{
    return (HgFolTerm){term.variable, term.offset + offset};
}

/* The least value of `term` in any member. */
static inline int32_t hg_fol_get_min_value(const HgFolStore *store, HgFolTerm term)
{
    return term.offset + (term.variable == HG_FOL_ZERO   ? 0
                          : term.variable == HG_FOL_LAST ? store->min_last
                                                         : store->first);
}

static inline bool hg_fol_terms_are_same(HgFolTerm left, HgFolTerm right)
{
    return left.variable == right.variable && left.offset == right.offset;
}

/* Appends `term`, unless `terms` has it already or has `max_count` elements. */
void hg_fol_terms_add(HgArena *arena, HgFolTerms *terms, HgFolTerm term, size_t max_count);

/* terms[i], except that x <= y - 1 is read as a comparison of x with y. */
static inline HgFolTerm hg_fol_get_operand(const HgFolNode *node, HgIndex i)
{
    const HgFolTerm term = node->terms[i];
    return hg_fol_shift_term(term, node->kind == HG_FOL_AT_MOST && term.variable > HG_FOL_LAST &&
                                       term.offset == -1);
}

static inline bool hg_fol_terms_are_distinct(const HgFolTerm *terms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (hg_fol_terms_are_same(terms[i], terms[j]))
                return false;
    return true;
}

/* Sets `tuple` to number `index` among the tuples of `length` of the `count` terms. False past the last. */
static inline bool hg_fol_select_tuple(const HgFolTerm *terms, size_t count, size_t length, size_t index,
                                       HgFolTerm *tuple)
{
    for (size_t i = 0; i < length; i++, index /= count)
        tuple[i] = terms[index % count];
    return index == 0;
}

HgFol hg_fol_build_all(HgFolStore *store, const HgFol *operands, size_t count);
HgFol hg_fol_build_any(HgFolStore *store, const HgFol *operands, size_t count);
HgFol hg_fol_build_atom(HgFolStore *store, HgIndex field, HgIndex value, const HgFolTerm *terms,
                        size_t count);
HgFol hg_fol_build_equal(HgFolStore *store, HgFolTerm left, HgFolTerm right);
HgFol hg_fol_build_at_most(HgFolStore *store, HgFolTerm left, HgFolTerm right);
HgFol hg_fol_build_in_universe(HgFolStore *store, HgFolTerm term);
HgFol hg_fol_build_flag(HgFolStore *store, HgIndex number);
/* `variables` is a set of bits. */
HgFol hg_fol_build_exists(HgFolStore *store, uint64_t variables, HgFol body);
HgFol hg_fol_build_at_least(HgFolStore *store, HgIndex threshold, HgIndex variable, HgFol body);

static inline HgFol hg_fol_build_and(HgFolStore *store, HgFol left, HgFol right)
{
    return hg_fol_build_all(store, (HgFol[]){left, right}, 2);
}

static inline HgFol hg_fol_build_or(HgFolStore *store, HgFol left, HgFol right)
{
    return hg_fol_build_any(store, (HgFol[]){left, right}, 2);
}

static inline HgFol hg_fol_build_if(HgFolStore *store, HgFol condition, HgFol then, HgFol otherwise)
{
    return then == otherwise ? then
                             : hg_fol_build_or(store, hg_fol_build_and(store, condition, then),
                                               hg_fol_build_and(store, hg_fol_negate(condition), otherwise));
}

/* Avoids capture. The result is meaningful only where `term` lies in the universe. */
HgFol hg_fol_substitute(HgFolStore *store, HgFol formula, HgIndex variable, HgFolTerm term);

/* A term of the target store for each variable, including ZERO and LAST. */
typedef struct {
    HgFolTerm terms[HG_FOL_FIRST_SKOLEM];
} HgFolEnvironment;

/* A memoised translation into quantifier-free formulas of another store. The first member of the caller's own
 * type, which holds the data of the callback. */
typedef struct HgFolGrounder HgFolGrounder;
struct HgFolGrounder {
    const HgFolStore *source;
    HgFolStore *target;
    /* Called for each EXISTS and AT_LEAST, with negations pushed inwards as far as `formula`. */
    HgFol (*eliminate_quantifier)(HgFolGrounder *grounder, HgFol formula, HgFolEnvironment *environment);
    HgIndex scope;  /* results for quantified formulas are reused only within one scope */
    HgIntern *keys; /* NULL at first, and to forget all results */
    HgFolList results;
};

HgFol hg_fol_ground(HgFolGrounder *grounder, HgFol formula, HgFolEnvironment *environment);
/* Grounds the body of `quantifier` with `term` for its variable. */
HgFol hg_fol_ground_body(HgFolGrounder *grounder, const HgFolNode *quantifier, bool is_negated,
                         HgFolTerm term, HgFolEnvironment *environment);
/* Numbers the distinct triples of a scope, a formula of `store` and the terms for its free variables. */
HgIndex hg_fol_intern_instance(HgIntern *keys, const HgFolStore *store, HgIndex scope, HgFol formula,
                               const HgFolEnvironment *environment);
