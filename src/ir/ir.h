/* The typed, parameterised intermediate representation of a model.
 *
 * Names are resolved and types are checked, but nothing is evaluated: constants, array bounds and
 * quantifiers are expressions, and an array of components is one template. A front end builds it with
 * ir/builder.h, and ir/instance.h turns it into an HgModel for given values of the constants. It is
 * immutable once built. It shares the operators and the kinds of channels and claims with the model. */
#pragma once

#include "model/model.h"
#include "util/intern.h"
#include "util/lexer.h"

enum { HG_MAX_RANK = 4, HG_MAX_FIELDS = 32 };

typedef struct HgIrType HgIrType;
typedef struct HgIrExpr HgIrExpr;
typedef struct HgIrSymbol HgIrSymbol;
typedef struct HgIrStatement HgIrStatement;

typedef HG_VECTOR(const HgIrType *) HgIrTypes;
typedef HG_VECTOR(const HgIrSymbol *) HgIrSymbols;
typedef HG_VECTOR(HgIrStatement) HgIrStatements;
typedef struct {
    const HgIrExpr *const *at;
    uint32_t count;
} HgIrExprs;

/* What an expression mentions: HgUses, and these. */
enum {
    HG_USES_GHOSTS = 1 << 8,
    HG_USES_MEMBERS = 1 << 9, /* of a component, from outside it */
    HG_USES_BINDERS = 1 << 10,
    HG_USES_CONSTANTS = 1 << 11,
    HG_USES_LOCALS = 1 << 12, /* a `let` action whose value depends on the state */
    /* An expression without these instantiates to a constant. */
    HG_USES_ANY_STATE = HG_USES_SLOTS | HG_USES_CONTENTS | HG_USES_EVENTS | HG_USES_ENABLED | HG_USES_TIME,
    /* These are only for properties. */
    HG_USES_SPECIFICATION = (HG_USES_ANY_STATE & ~HG_USES_SLOTS) | HG_USES_MEMBERS,
};

/* Types */

typedef enum {
    HG_IR_TYPE_BOOL,
    HG_IR_TYPE_INT,       /* low..high; both are NULL for the result of arithmetic */
    HG_IR_TYPE_SYMMETRIC, /* low..high, with equality only: a scalarset, after Ip and Dill */
    HG_IR_TYPE_ENUM,      /* names */
    HG_IR_TYPE_OPTION,    /* element, or none */
    HG_IR_TYPE_RECORD,    /* names, fields */
    HG_IR_TYPE_SET,       /* of element */
    HG_IR_TYPE_SEQUENCE,  /* of at most `high` of element; `high` is NULL for the result of an operation */
} HgIrTypeKind;

/* Two symmetric types, or two enumerations, are the same type only if they are the same object. */
struct HgIrType {
    HgIrTypeKind kind;
    uint32_t uses;            /* of its bounds; 0 for a declared type */
    uint16_t depth;           /* of the recursion that evaluates it */
    bool has_symmetric;       /* it is, or contains, a symmetric type */
    const HgIrSymbol *symbol; /* its declaration, or NULL */
    HgLocation location;
    const HgIrExpr *low, *high;
    const HgIrType *element; /* NULL in the types of `none`, `{}` and `[]` */
    const char *const *names;
    const HgIrType *const *fields;
    uint32_t name_count;
};

extern const HgIrType hg_ir_bool, hg_ir_int;

static inline bool hg_ir_type_is_scalar(const HgIrType *type)
{
    return type->kind < HG_IR_TYPE_OPTION;
}

/* An option converts implicitly to its element type, with a fault on `none`. */
static inline const HgIrType *hg_ir_type_strip_option(const HgIrType *type)
{
    return type->kind == HG_IR_TYPE_OPTION && type->element != NULL ? type->element : type;
}

/* A noun phrase for diagnostics: "an integer". */
const char *hg_ir_describe_type(HgArena *arena, const HgIrType *type);

/* Expressions */

typedef enum {
    HG_IR_LITERAL,  /* value: a Boolean, an integer or an enumerator */
    HG_IR_CONSTANT, /* symbol */
    HG_IR_BINDER,   /* symbol */
    HG_IR_VARIABLE, /* symbol[args]; only an assignment may omit the last indices */
    HG_IR_CALL,     /* symbol(args) */
    HG_IR_OPERATOR, /* op(args) */
    HG_IR_LEADSTO,  /* args[0] leadsto args[1] */
    /* The temporal operator op(args), on every run if `value` is set and otherwise on some run. */
    HG_IR_PATH_QUANTIFIER,
    /* args[0] is a SELECTION. By op: SLOT, its variable args[1]; EQUAL, it is in the state `symbol`;
     * TAKES or ENABLED, with the label `symbol` or NULL; HAS, LENGTH, SENT or RECEIVED, with the LETTERs
     * args[1..]. MATCHES has `pattern` and no args. */
    HG_IR_ATOM,
    HG_IR_PATH, /* `path`, which HgIr.resolver lowers; args are its indices. Only in a query */
    /* These two are not values. */
    HG_IR_SELECTION, /* the channels or components symbol[args]; the last indices may be missing */
    HG_IR_LETTER,    /* symbol(args), `repeat` times if that is not NULL */
    /* Of args[0], for each value of the binder `symbol` */
    HG_IR_FORALL,
    HG_IR_EXISTS,
    HG_IR_COUNT,
    HG_IR_SUM,
    HG_IR_MINIMUM,
    HG_IR_MAXIMUM,
    HG_IR_COMPREHENSION,
    /* Constructors */
    HG_IR_NONE,
    HG_IR_RECORD, /* args are the fields of `type`, in its order */
    HG_IR_SET,
    HG_IR_SEQUENCE,
    /* Operations on args */
    HG_IR_FIELD,    /* the field number `value` of args[0] */
    HG_IR_INDEX,    /* args[0][args[1]], from 1 */
    HG_IR_CONTAINS, /* args[0] in args[1] */
    HG_IR_SIZE,
    HG_IR_TAKE,
    HG_IR_DROP,
    HG_IR_MIN,
    HG_IR_MAX,
    /* hg_ir_new_expr() derives these from an OPERATOR on sets or sequences. */
    HG_IR_UNION,
    HG_IR_DIFFERENCE,
    HG_IR_INTERSECTION,
    HG_IR_SUBSET,
    HG_IR_CONCATENATION,
} HgIrExprKind;

/* A regular expression over the contents of channels. Its letters depend on the constants, so
 * instantiation compiles it from the source text. */
typedef struct {
    HgLocation start;
    uint32_t end;
    const HgIrSymbol *last_channel; /* it covers the channels up to this one; NULL for none */
} HgIrPattern;

struct HgIrExpr {
    HgIrExprKind kind;
    HgOp op;
    const HgIrType *type;
    uint32_t uses;
    uint16_t depth; /* with the definitions that it calls expanded */
    bool is_parenthesized;
    bool has_inner_binder; /* in a MINIMUM or MAXIMUM: args[0] is the next binder of the same aggregate */
    HgLocation location;
    uint32_t end; /* the offset after its source text */
    HgIrExprs args;
    const HgIrSymbol *symbol;
    union {
        int64_t value;
        const HgIrExpr *repeat;
        const HgIrPattern *pattern;
        const HgTokens *path;
    };
};

static inline bool hg_ir_is_operator(const HgIrExpr *expr, HgOp op)
{
    return expr->kind == HG_IR_OPERATOR && expr->op == op;
}

static inline bool hg_ir_is_aggregate(const HgIrExpr *expr)
{
    return expr->kind >= HG_IR_FORALL && expr->kind <= HG_IR_COMPREHENSION;
}

/* The VARIABLE at the root of the target of an assignment. */
static inline const HgIrExpr *hg_ir_get_root(const HgIrExpr *target)
{
    while (target->kind != HG_IR_VARIABLE)
        target = target->args.at[0];
    return target;
}

/* Rules */

typedef enum {
    HG_IR_RECEIVE, /* target ? args when value; `value` is NULL, or an operand of the rule's guard */
    HG_IR_SEND,    /* target ! args */
    HG_IR_EMPTY,   /* empty(target) */
    HG_IR_ASSIGN,  /* target := value; the target is FIELDs and INDEXes over a VARIABLE */
    HG_IR_ASSERT,  /* assert value */
    HG_IR_IF,      /* if value { body } else { else_body } */
    HG_IR_FOR,     /* for symbol { body } */
    HG_IR_LET,     /* let symbol = value */
    HG_IR_INVOKE,  /* the named action symbol(args) */
    HG_IR_RANDOM,  /* random symbol { body } */
} HgIrStatementKind;

struct HgIrStatement {
    HgIrStatementKind kind;
    HgLocation location;
    const HgIrExpr *target, *value;
    HgIrExprs args;
    const HgIrSymbol *symbol;
    HgIrStatements body, else_body;
};

typedef struct {
    HgLocation location;
    const HgIrSymbol *label; /* or NULL */
    HgIndices sources;
    HgIndex target;
    HgIrSymbols binders;   /* of `for`: each combination of values is a task */
    HgIrSymbols wildcards; /* the `let` and `_` of its receives */
    const HgIrExpr *guard; /* an AND of the `when` clause and the conditions of the receives */
    HgIrStatements statements;
    bool is_optional;
} HgIrRule;

/* Declarations */

/* Each component has three more namespaces of its own. */
typedef enum {
    HG_NAMESPACE_VALUES,
    HG_NAMESPACE_CHANNELS,
    HG_NAMESPACE_COMPONENTS,
    HG_NAMESPACE_TYPES,
    HG_NAMESPACE_MESSAGES,
    HG_NAMESPACE_ASSUMPTIONS,
    HG_NAMESPACE_ACTIONS,
    HG_NAMESPACE_PROPERTIES,
    HG_NAMESPACE_FIRST_LOCAL,
} HgNamespace;

/* The template of an array of components. */
typedef struct {
    HgNamespace state_namespace, member_namespace, action_namespace;
    HgIrSymbols indices; /* a binder for each dimension */
    HgIrSymbols states, variables;
    HgIndices initial, final;
    HG_VECTOR(HgIrRule) rules;
} HgIrComponent;

typedef struct {
    HgChannelKind kind;
    HgStorageKind storage;
    bool is_duplicating;
    const HgIrExpr *capacity; /* NULL if unbounded or sync */
    HgIrExprs initial;        /* LETTERs */
    bool is_initial_open;
    HgLocation initial_location;
} HgIrChannel;

/* A probability. */
typedef struct {
    const char *literal;                     /* "NUMERATOR/DENOMINATOR" of a decimal number, or NULL; then: */
    const HgIrExpr *numerator, *denominator; /* constant; the latter may be NULL */
    HgLocation location;
} HgIrFraction;

/* The fields mean what they do in HgAssumption. */
typedef struct HgIrAssumption {
    HgAssumptionKind kind;
    HgTaskKind tasks;
    const HgIrExpr *selection; /* NULL for all components, or all channels */
    const HgIrSymbol *label;
    const HgIrExpr *formula;
    HG_VECTOR(struct HgIrAssumption) members;
    HgIrFraction rate;
    const char *text;
} HgIrAssumption;

typedef HG_VECTOR(const HgIrAssumption *) HgIrAssumptions;

typedef struct HgIrProperty {
    HgProperty attributes; /* every field of the result that the ones below do not determine */
    const HgIrExpr *formula, *premise, *goal;
    const HgIrExpr *channels; /* a SELECTION, for `bounded` */
    HgIrFraction threshold;
    HgLocation claim_location;
    HgIrAssumptions assumptions;
} HgIrProperty;

typedef enum {
    HG_SYMBOL_CONSTANT,
    HG_SYMBOL_ENUMERATOR,
    HG_SYMBOL_VARIABLE,
    HG_SYMBOL_DEFINITION,
    HG_SYMBOL_ACTION,
    HG_SYMBOL_BINDER,
    HG_SYMBOL_TYPE,
    HG_SYMBOL_CHANNEL,
    HG_SYMBOL_COMPONENT,
    HG_SYMBOL_MESSAGE,
    HG_SYMBOL_STATE,
    HG_SYMBOL_LABEL,
    HG_SYMBOL_ASSUMPTIONS,
    HG_SYMBOL_PROPERTY,
    HG_SYMBOL_ASSERTION, /* a condition on the constants; `name` is its text */
} HgIrSymbolKind;

struct HgIrSymbol {
    HgIrSymbolKind kind;
    HgNamespace space;
    /* Dense. Binders are numbered apart: nothing is recursive, so each has one value at a time. */
    HgIndex id;
    const char *name;
    HgLocation location;
    const HgIrType *type; /* of a value or an array's element, or the one that a TYPE names */
    HgIrTypes dimensions; /* of an array, all scalar; or the fields of a message */
    union {
        const HgIrExpr *value; /* CONSTANT: its default; ASSERTION */
        HgValue ordinal;       /* ENUMERATOR, STATE */
        struct {
            const HgIrExpr *initial; /* NULL for `any` */
            bool is_ghost;
        } variable;
        struct {
            HgIrSymbols parameters;
            const HgIrExpr *body;
        } definition;
        struct {
            HgIrSymbols parameters;
            const HgIrStatements *body;
            uint16_t depth;       /* of its blocks, with the actions that it invokes expanded */
            bool has_real_effect; /* it does more than assert and assign ghosts */
            bool assigns_real;    /* it assigns a variable that is no ghost */
        } action;
        struct {
            const HgIrExpr *set;       /* what it ranges over; NULL for all of `type` */
            const HgIrSymbol *message; /* of a wildcard, which binds its field number `field` */
            uint32_t field;
            uint32_t uses; /* of the value of a `let` action */
        } binder;
        const HgIrChannel *channel;
        HgIrComponent *component;
        HgIrAssumptions assumptions;
        const HgIrProperty *property;
    };
};

/* A range of source text that is replaced when the model is written with its options applied. The file
 * of --spec and each file that Promela includes have an entry with only `imported`. */
typedef struct {
    HgLocation start;
    uint32_t end;
    const HgIrSymbol *symbol; /* the value of this constant, or the kind of this channel; else NULL */
    const HgSource *imported; /* of an import; NULL if the file was imported earlier */
} HgIrSourceRange;

/* The names of a ground model whose source language has more structure than its tables, for queries. */
typedef struct HgIrResolver HgIrResolver;
struct HgIrResolver {
    bool (*declares_name)(const HgIrResolver *resolver, const HgToken *name, bool is_call);
    /* `path` is as in `a[].b`, `P[]@label` or `len(c[])`, with one of `indices` for each pair of brackets. */
    const HgExpr *(*lower_path)(const HgIrResolver *resolver, HgParseContext *context, const HgTokens *path,
                                const HgExpr *const *indices, const HgIrType **type);
    /* Makes a claim observe the states that the source language would. */
    void (*adapt_property)(const HgIrResolver *resolver, HgParseContext *context, HgProperty *property);
};

/* Other rules for the same slots and channels. Each executes the statements of an original rule and of some
 * that follow it in its component, which assign only hidden slots and commute with all other steps. */
typedef struct {
    const HgRule *original; /* the table that they replace */
    const HgModel *tables;
    const bool *is_hidden; /* by slot */
} HgIrMergedRules;

struct HgIr {
    HgArena *arena;
    const HgSource *source;
    /* The compact form of a model that has no parameter, array or variable, such as a Petri net: the
     * unsealed tables that it instantiates to. If it is set, there are no declarations. */
    HgModel *ground;
    const HgIrResolver *resolver; /* or NULL */
    /* In the source language faults are a property of their own, so a verdict that rests on a run, which
     * does not depend on in_range, is reported without it. */
    bool reports_faults_on_request;
    HG_VECTOR(HgIrMergedRules) merged_rules;
    /* Constants, assertions, types, messages, channels, shared variables, components, sets of assumptions
     * and properties, each after all that it uses. */
    HgIrSymbols declarations;
    HG_VECTOR(HgIrSymbol *) symbols; /* by id */
    HgIntern *symbol_keys;           /* numbered as `symbols` */
    HG_VECTOR(HgIrSourceRange) source_ranges;
    HgNamespace next_namespace;
    HgIndex binder_count;
    bool is_lcs_text;          /* `source` is in the model language, so a writer may copy from it */
    bool has_structured_types; /* no model that version 0.1.0 reads has one */
    uint64_t term_count;
};

/* NULL if absent. */
const HgIrSymbol *hg_ir_find_symbol(const HgIr *ir, HgNamespace space, const char *name, size_t length);
/* A noun phrase for diagnostics: "a channel". */
const char *hg_ir_describe_symbol_kind(HgIrSymbolKind kind);

/* Bounds the size of a model, as written and then as instantiated. */
enum { HG_MAX_TERMS = 1 << 24 };
/* Weights, proportional to memory, so that the limit is reached within a gigabyte. A node is an operator,
 * a value of a loop, or an expression of the IR. */
enum { HG_TERMS_PER_NODE = 2, HG_TERMS_PER_ACTION = 4, HG_TERMS_PER_NAME = 4 };

typedef struct {
    HgParseContext *context;
    uint64_t count;
    HgLocation location; /* of the current declaration, for the error */
} HgTermCounter;

/* Fails once the total exceeds HG_MAX_TERMS. */
void hg_count_terms(HgTermCounter *counter, uint64_t count);
