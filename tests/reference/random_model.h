/* Random terms, rules and properties. No C expression consumes two random numbers, since the order of
 * evaluation is unspecified. */
#pragma once

#include "reference/graph.h"

/* The features that a term may use. The low bits are a set of RefName. */
typedef enum {
    REF_MAY_FAULT = 1 << REF_NAMES,
    REF_MAY_READ_GHOSTS = REF_MAY_FAULT << 1,
    REF_MAY_READ_ALL_STATE = REF_MAY_FAULT << 2, /* every component's state and variables */
    REF_MAY_READ_CHANNELS = REF_MAY_FAULT << 3,  /* contents */
    REF_MAY_READ_EVENTS = REF_MAY_FAULT << 4,    /* events */
    REF_MAY_READ_ENABLED = REF_MAY_FAULT << 5,   /* enabledness */
} RefFeature;

typedef struct {
    HgArena *arena;
    GRand *random;
    RefModel *ast;
    int component;          /* whose rule is being made, or REF_NONE */
    bool is_point_to_point; /* each channel has one writer and one reader */
    bool prefers_receives;  /* most rules start with a receive, which limits the number of messages */
    bool is_net;
    bool prefers_faults;  /* most rules may fault */
    const RefTerm *guard; /* of the current rule, while its actions are drawn; otherwise NULL */
    const RefType *name_types[REF_NAMES]; /* of the names in scope that hold a RefValue; otherwise NULL */
    bool is_element_in_type; /* no possible value of REF_ELEMENT is outside its type, or `none` */
    int scalar_nesting;      /* how many structured terms enclose the current scalar term */
    bool is_in_subscript;    /* within ref_draw_stored_subscript(), which does not nest */
    const RefGraph *sample;  /* a partial state graph; set once all rules are generated */
} RefGenerator;

RefGenerator ref_generator_new(HgArena *arena, RefModel *ast, uint32_t seed);

static inline int ref_draw_below(RefGenerator *generator, int limit)
{
    return g_rand_int_range(generator->random, 0, limit);
}

static inline bool ref_draw_bool(RefGenerator *generator, int percent)
{
    return ref_draw_below(generator, 100) < percent;
}

/* Returns a random member of the non-empty bit set `set`. */
int ref_draw_member(RefGenerator *generator, unsigned set);
/* Returns an index below `count`, with probability proportional to its weight. */
int ref_draw_weighted(RefGenerator *generator, const int *weights, int count);
#define REF_DRAW_WEIGHTED(generator, ...)                                                                    \
    ref_draw_weighted(generator, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

int ref_draw_letter(RefGenerator *generator);
const RefTerm *ref_draw_term(RefGenerator *generator, RefSort sort, unsigned features, int depth);
/* An integer in 0..size-1 that depends on no variable. */
const RefTerm *ref_draw_static_index(RefGenerator *generator, int size, unsigned features);
/* An integer in 0..size-1, unless it may fault. */
const RefTerm *ref_draw_index(RefGenerator *generator, int size, unsigned features);
/* A subscript for an array of this many members; NULL for one. */
const RefTerm *ref_draw_subscript(RefGenerator *generator, int members, unsigned features);
/* A name in `features` that is bound to a symmetric index, or NULL. */
const RefTerm *ref_draw_symmetric_name(RefGenerator *generator, unsigned features);
const RefTerm *ref_draw_variable(RefGenerator *generator, int variable, unsigned features);
/* A value that fits the variable, unless it may fault. */
const RefTerm *ref_draw_value(RefGenerator *generator, const RefVariable *variable, unsigned features);
/* `(a && b) || (c && d)` or its dual, where `c` is `a` or has the same operator: a possible common factor. */
const RefTerm *ref_draw_similar_products(RefGenerator *generator, unsigned features);
/* `if condition then 1 else 0` */
const RefTerm *ref_convert_to_integer(HgArena *arena, const RefTerm *condition);
/* MOVES or LABEL. A task has no subscript that reads a variable. */
const RefTerm *ref_draw_task(RefGenerator *generator);

/* Fills RefModel.types. */
void ref_add_types(RefGenerator *generator);
/* One of RefModel.types, from the index `first` on. */
const RefType *ref_draw_type(RefGenerator *generator, int first, int max_cardinality);
/* A term whose value is in `type`, unless it may fault. */
const RefTerm *ref_draw_structured(RefGenerator *generator, const RefType *type, unsigned features);
/* A value for `target` that keeps parts of it, or keeps them under a condition. */
const RefTerm *ref_draw_update(RefGenerator *generator, const RefTerm *target, unsigned features);
/* The integer `term`, passed to a parameter whose range may be too narrow. */
const RefTerm *ref_draw_narrowing(RefGenerator *generator, const RefTerm *term);
/* A set for a rule's `for` that has an instance for each value of the type of `variable`, or of its elements
 * if it is a set. */
const RefTerm *ref_draw_rule_domain(RefGenerator *generator, const RefTerm *variable, unsigned features);
/* A minimum or maximum over two names, whose inner range is empty for the last outer value only. */
const RefTerm *ref_draw_pair_extremum(RefGenerator *generator, unsigned features);
/* A subscript that is read from a structured value, if RefModel.has_symmetric_indices. */
const RefTerm *ref_draw_stored_subscript(RefGenerator *generator, unsigned features);
/* A scalar term that inspects a structured value, or NULL. */
const RefTerm *ref_draw_observation(RefGenerator *generator, RefSort sort, unsigned features);
/* Brings the first unbound element into scope, for the values of `type` in `domain`. Returns its name. */
RefName ref_bind_element(RefGenerator *generator, const RefTerm *domain, const RefType *type);
/* A set, a range or a type for a binder. Sets `element` to the type of its values. */
const RefTerm *ref_draw_domain(RefGenerator *generator, unsigned features, const RefType **element);
/* A field or an element of `container`, whose type satisfies ref_has_selection(). */
const RefTerm *ref_draw_selection(RefGenerator *generator, const RefTerm *container, unsigned features);
bool ref_has_selection(const RefType *type);

/* Bit sets: the variables in scope, and the channels whose kind is in the bit set `kinds`. */
unsigned ref_get_visible_variables(const RefGenerator *generator, unsigned features);
unsigned ref_get_variables_of_sort(const RefGenerator *generator, RefSort sort, unsigned features);
unsigned ref_get_channels_of_kinds(const RefModel *ast, unsigned kinds);
/* The states that a component's text mentions. */
unsigned ref_get_used_states(const RefModel *ast, int component);

const RefTerm *ref_apply_operator(RefGenerator *generator, RefOp op, RefSort sort, const RefTerm *left,
                                  const RefTerm *right);

/* Sets the named action of `component`. */
void ref_add_named_action(RefGenerator *generator, int component);
RefRule ref_draw_rule(RefGenerator *generator, int component);
/* Appends `random` actions to most rules. With `may_nest`, one may be in a branch of another. */
void ref_add_random_actions(RefGenerator *generator, bool may_nest);
RefRule ref_draw_transition(RefGenerator *generator);
/* A Boolean term that is seldom constant in generator->sample. */
const RefTerm *ref_draw_atom(RefGenerator *generator, unsigned features);
RefProperty ref_draw_property(RefGenerator *generator, unsigned claims);
