/* A family of models as one system of guarded commands over fields: functions from tuples of indices to
 * finitely many values. For every value of the parameter it simulates the member: each step is a command, and
 * the state after it stands for every outcome. docs/proofs/lemmas.md has the definition. */
#pragma once

#include "property/parameterized/family.h"
#include "property/parameterized/fol.h"
#include "property/parameterized/quasi_linear.h"

/* So that a set of values is a uint64_t. */
enum { HG_MAX_FIELD_VALUES = 64 };

typedef enum {
    HG_DATUM_TERM, /* an integer; or as a constant, a Boolean, an enumerator or a state */
    HG_DATUM_NONE,
    HG_DATUM_TUPLE, /* a record; the indices of an array's element; or a message's symbol id and its fields */
    HG_DATUM_LINEAR, /* an integer that is no term */
    HG_DATUM_ANY,    /* equals every datum */
} HgDatumKind;

/* coefficient * size({ELEMENT: set}) + variable + function */
typedef struct {
    int64_t coefficient;
    HgFol set;
    HgIndex variable;
    HgQuasiLinear function;
} HgLinearDatum;

typedef struct HgDatum HgDatum;
struct HgDatum {
    HgDatumKind kind;
    HgFolTerm term;
    HG_ARRAY_VIEW(HgDatum) items;
    const HgLinearDatum *linear;
};

typedef enum {
    HG_TABLE_ROLE_STATE,    /* of the component `symbol` */
    HG_TABLE_ROLE_VARIABLE, /* `symbol` */
    HG_TABLE_ROLE_COUNTER,  /* the set of indices whose size is the variable `symbol` */
    HG_TABLE_ROLE_CELL,     /* the message at `position` of the channel `symbol`, or none */
    HG_TABLE_ROLE_LETTERS,  /* the channel `symbol` may hold the message */
    HG_TABLE_ROLE_PAIRS,    /* it may have the two messages as a subword */
    HG_TABLE_ROLE_QUORUM,   /* the latest set that reached a threshold in `rule` of the component `symbol` */
    HG_TABLE_ROLE_INPUT,    /* chosen anew for each command: no part of the state */
} HgTableRole;

/* The fields of one declaration. Their keys are tuples: the indices of `owner`, those of `symbol`, and then,
 * unless `values` is set, the elements or messages whose presence the field tells. */
typedef struct {
    HgTableRole role;
    const HgIrSymbol *symbol, *owner;
    const HgIrRule *rule;
    uint32_t position;
    bool is_by_sender; /* the flags of a channel are kept apart for each sender, whose index follows the
                          channel's */
    HgIndex threshold; /* of a QUORUM, which always reaches it */
    HgSpan fields;
    HG_VECTOR(HgDatum) values; /* what each value of a field means; empty if they are false and true */
} HgFieldTable;

typedef struct {
    const HgFieldTable *table;
    HgDatum key; /* over the first `arity` argument variables, in order. That of a QUORUM's element is last */
    uint32_t arity, value_count;
} HgTemplateField;

typedef struct {
    HgIndex field;
    const HgFol *values; /* for each value: the field has it afterwards, at the argument variables */
} HgFieldUpdate;

/* A rule, or a handshake of two, with a value for each finite binder. Its formulas are over the state before
 * it and its parameters. They are meaningful where `fault` is false. */
typedef struct {
    const HgIrSymbol *component; /* of a handshake, the sender */
    const HgIrRule *rule;
    HgDatum member;      /* the tuple of the component's indices */
    uint64_t parameters; /* variables */
    HgFol guard;
    bool is_guard_exact; /* it implies that the step is enabled; otherwise it only follows from a possible
                            move */
    HgFol fault;         /* true wherever the step may fault */
    HG_VECTOR(HgFieldUpdate) updates; /* by ascending field */
} HgTemplateCommand;

typedef HG_VECTOR(HgTemplateCommand) HgTemplateCommands;

/* Which index a counter's set gains or loses when the counter changes by 1. */
typedef enum {
    HG_COUNT_LAST_BINDER, /* the rule's last index, or else the component's */
    HG_COUNT_OWN_INDEX,
    HG_COUNT_SENDER,  /* the sender of the message that the rule has received */
    HG_COUNT_NOTHING, /* a counter is an index itself */
    HG_COUNTER_MODE_COUNT,
} HgCounterMode;

typedef struct {
    bool tracks_pairs;
    HgCounterMode counter_mode;
} HgTemplateOptions;

typedef struct {
    const HgFamily *family;
    HgFolStore *store;
    const HgIrType *index_type; /* whose range is the universe; or NULL */
    HgQuasiLinear last, size;   /* of the universe */
    HG_VECTOR(HgQuasiLinear) thresholds;
    HG_VECTOR(HgTemplateField) fields;
    HgTemplateCommand initial; /* it updates every field, and reads only inputs */
    HgTemplateCommands commands;
    HgFolList axioms; /* closed, and true in every state that stands for a configuration */
    /* Closed formulas. First come the side conditions: the simulation holds only if no reachable state
     * satisfies one. The others are true wherever a configuration may violate the safety claim. */
    HgFolList targets;

    /* What the initial state and the commands use. */
    bool is_ordered;    /* `<` or a successor on indices, or a test of the parameter */
    bool has_successor; /* an index plus a constant */
    bool has_counters, has_message_flags;
    HgFolTerms fixed_terms; /* indices such as 0 and N - 1 */
} HgTemplateSystem;

/* `property` is a safety claim of family->model. The result depends only on the arguments, and lives in
 * `arena`. NULL, with the construct that has no translation in `reason`, on failure. */
HgTemplateSystem *hg_template_system_new(HgArena *arena, const HgFamily *family, const HgProperty *property,
                                         HgTemplateOptions options, const char **reason);

static inline bool hg_template_supports_claim(const HgProperty *property)
{
    return property->kind == HG_CLAIM_ALWAYS || property->kind == HG_CLAIM_IN_RANGE ||
           property->kind == HG_CLAIM_DEADLOCK_FREE;
}

/* In `store`: `field` has `value` at `terms`. With two values, the first is the negation of the second. */
static inline HgFol hg_template_build_atom(const HgTemplateSystem *system, HgFolStore *store, HgIndex field,
                                           HgIndex value, const HgFolTerm *terms)
{
    const HgTemplateField *shape = &system->fields.at[field];
    if (shape->value_count <= 2)
        return shape->value_count == 1
                   ? HG_FOL_TRUE
                   : hg_fol_build_atom(store, field, 1, terms, shape->arity) ^ (value == 0);
    return hg_fol_build_atom(store, field, value, terms, shape->arity);
}
