/* The abstract syntax tree of a small model. It is printed for Higman and interpreted by the reference, which
 * uses nothing of Higman's front end or semantics. */
#pragma once

#include "reference/values.h"

enum {
    REF_MAX_CHANNELS = 4,
    REF_MAX_VARIABLES = 4,
    REF_MAX_COMPONENTS = 3,
    REF_MAX_STATES = 4,
    REF_MAX_RULES = 16,
    REF_MAX_ASSUMPTIONS = 3,
    REF_MAX_PROPERTIES = 5,
    REF_MAX_ARGS = 4,
    REF_MAX_ARRAY_SIZE = 3,
    REF_LABELS = 2,
    REF_COLOURS = 3,
    REF_DATA_LETTER = 3, /* letters are a, b, c, then d(0) and d(1), or d of each value of the payload */
    REF_LETTERS = 7,
    REF_MAX_TYPES = 10,
    REF_SYMMETRIC_TYPE = 3,       /* the only type that may be symmetric */
    REF_FIRST_COMPOSITE_TYPE = 4, /* it is `set of 0..1` */
    REF_SYMMETRIC_VARIABLE =
        0,            /* shared, if there is a symmetric type: it stands in for that type's literals */
    REF_PADDING = 63, /* letters after a, so that the next one is 64 */
    REF_NONE = -1,
};

/* The names that a term can bind. */
typedef enum {
    REF_MEMBER,   /* i, of a component array */
    REF_CHOICE,   /* k, of a rule's `for` */
    REF_FIELD,    /* v, of a `let` */
    REF_IGNORED,  /* the field under `_` */
    REF_ITERATOR, /* j, of a quantifier or a `for` action */
    REF_PARAMETER,
    /* These hold a RefValue, as do REF_FIELD if there is a payload, and REF_CHOICE if there is a choice_type.
     */
    REF_ELEMENT,       /* e, of a binder over a set, a range or a type */
    REF_INNER_ELEMENT, /* g, of such a binder in the scope of e */
    REF_LOCAL,         /* t, of a `let` action */
    REF_ARGUMENT,      /* y, of a named action */
    /* r and w, of `random` actions, in 0..1 */
    REF_FIRST_DRAW,
    REF_SECOND_DRAW,
    REF_NAMES,
} RefName;

typedef enum {
    REF_CONSTANT, /* value */
    REF_BOUND,    /* the RefName in `value`; with a `subject` of 1, the `let` that declares it */
    REF_VARIABLE, /* subject, args as subscripts; in a property, `index` picks its component */
    REF_CALL,     /* the `def` function, of args[0] */
    REF_NEGATE,
    REF_ADD,
    REF_SUBTRACT,
    REF_MULTIPLY,
    REF_DIVIDE,
    REF_MODULO,
    REF_MIN,
    REF_MAX,
    REF_EQUAL,
    REF_UNEQUAL,
    REF_LESS,
    REF_AT_MOST,
    REF_GREATER,
    REF_AT_LEAST,
    REF_NOT,
    REF_AND,
    REF_OR,
    REF_IMPLIES,
    REF_IF,
    REF_FORALL, /* over j below `value` */
    REF_EXISTS,
    REF_DATA,  /* d(args[0]) */
    REF_CATCH, /* args[0], or `value` if that faults; it is never printed */
    /* On structured values */
    REF_WRAP,         /* a scalar term as a RefValue */
    REF_UNWRAP,       /* the reverse */
    REF_CAST,         /* passes args[0] to a parameter of `type` */
    REF_CONSTRUCT,    /* the record, set or sequence of args */
    REF_DOMAIN,       /* all values of `type`, as the domain of a binder */
    REF_RANGE,        /* those from args[0] to args[1], likewise */
    REF_SELECT_FIELD, /* `value` */
    REF_SELECT_ITEM,
    REF_JOIN, /* union or concatenation */
    REF_DIFFERENCE,
    REF_INTERSECTION,
    REF_TAKE,
    REF_DROP,
    REF_SIZE,
    REF_SUBSET,
    REF_MEMBER_OF,
    REF_OPTION_LESS,
    REF_OPTION_AT_MOST,
    /* These bind the RefName `value` to each value in args[0], and g to each in args[2] if that is there, for
       args[1]. */
    REF_FORALL_IN,
    REF_EXISTS_IN,
    REF_FILTER,
    REF_COUNT,
    REF_SUM,
    REF_MINIMUM,
    REF_MAXIMUM,
    /* `subject` and `index` name a component. In an event a missing index means any member. */
    REF_AT, /* the state `value` */
    REF_MOVES,
    REF_LABEL,   /* `value` */
    REF_ENABLED, /* args[0], which is MOVES or LABEL */
    /* `subject` and `index` name a channel, and args are letters. */
    REF_HAS,
    REF_EMPTY,
    REF_LENGTH,
    REF_MATCHES, /* the RefPattern in `value`, over two letters; other channels may hold anything */
    REF_SENT,
    REF_RECEIVED,
    REF_SEND,
    REF_RECEIVE,
    REF_TEST,
    /* The other actions */
    REF_WHEN,   /* a condition on the receive before it */
    REF_ASSIGN, /* args[0] := args[1]; a variable with too few subscripts is an array */
    REF_ASSERT,
    REF_LET,     /* let t = args[0] */
    REF_INVOKE,  /* the named action of the component `subject`, on args[0] */
    REF_LOOP_IN, /* for x in args[0] { args[1] }, for the RefName x in `value` */
    REF_BRANCH,  /* if args[0] { args[1] } else { args[2] } */
    REF_LOOP,    /* for j when args[0] { args[1] } */
    REF_DRAW,    /* random x in 0..1 { args[0] }, for the RefName x in `value` */
    REF_BLOCK,
    /* On runs */
    REF_NEXT,
    REF_ALWAYS,
    REF_NEVER,
    REF_EVENTUALLY,
    REF_UNTIL,
    REF_LEADSTO,
    REF_UNLESS,
    REF_SINCE,
    REF_PREVIOUS,
    REF_ONCE,
    REF_HISTORICALLY,
    REF_PROBABILITY, /* of args[0], as a whole claim */
    REF_LOSS,        /* as an assumed formula: the channels `subject` lose `value` percent */
    /* Of NEXT, ALWAYS, EVENTUALLY or UNTIL, in a `ctl` claim */
    REF_ALL_PATHS,
    REF_SOME_PATH,
} RefOp;

typedef enum { REF_STARTS_X, REF_ENDS_X, REF_XS_THEN_YS, REF_XY_REPEATED, REF_PATTERN_COUNT } RefPattern;

/* Immutable, and owned by an arena. */
typedef struct RefTerm RefTerm;
struct RefTerm {
    RefOp op;
    RefSort sort;
    const RefType *type; /* of the sort REF_VALUE */
    int subject, value;
    const RefTerm *index;
    int count;
    const RefTerm *args[REF_MAX_ARGS];
};

/* Up to REF_MAX_WORD_LENGTH letters, as the octal digits letter + 1, the head lowest. */
typedef uint64_t RefWord;
enum { REF_MAX_WORD_LENGTH = 20 };

typedef enum { REF_LOSSY, REF_RELIABLE, REF_SYNC } RefChannelKind;

typedef struct {
    RefChannelKind kind;
    int members;  /* 1, or RefModel.array_size for an array */
    int capacity; /* 0 for none */
    bool unordered, duplicating;
    RefWord initial;
    bool open; /* in a net: any number of tokens may follow `initial` */
} RefChannel;

typedef struct {
    RefSort sort;
    const RefType *type; /* of the sort REF_VALUE: the variable holds a rank in it */
    int low, high, initial;
    bool starts_from_any;
    int owner; /* a component, or REF_NONE */
    int dimensions;
    bool ghost;
} RefVariable;

typedef struct {
    int members, states;
    unsigned initial, final;  /* sets of states; `final` may be empty */
    const RefType *parameter; /* of its named action */
    const RefTerm *action;    /* the BLOCK of that action, or NULL */
} RefComponent;

typedef struct {
    int component;
    unsigned sources;
    int target, label;          /* the label may be REF_NONE */
    int choices;                /* the size of the range of `for k`, else 1 */
    const RefTerm *domain;      /* a set that k ranges over, or NULL */
    const RefType *choice_type; /* of the elements of `domain`, if k holds a RefValue */
    const RefTerm *guard;
    const RefTerm *actions; /* a BLOCK */
    bool is_optional;
} RefRule;

typedef enum {
    REF_WEAK,
    REF_STRONG,
    REF_UNCONDITIONAL,
    REF_JUSTNESS,
    REF_DELIVERY,
    REF_FORMULA,
    REF_RANDOM,
    REF_STRONG_STATES,
    REF_RECURRENT, /* of a state formula */
    REF_HYPERFAIR,
    REF_EQUIFAIR, /* of the two operands of the term, each of which names one task */
    REF_EXTREME,
} RefAssumptionKind;

typedef enum { REF_COMPONENTS, REF_EVENTS, REF_RULES, REF_CHANNELS } RefTasks;

typedef struct {
    RefAssumptionKind kind;
    RefTasks tasks;
    /* The formula; or the MOVES, LABEL or, for delivery, RECEIVED event that narrows it; or NULL. */
    const RefTerm *term;
} RefAssumption;

typedef enum {
    REF_CLAIM_ALWAYS,
    REF_CLAIM_NEVER,
    REF_CLAIM_REACHABLE,
    REF_CLAIM_DEADLOCK_FREE,
    REF_CLAIM_IN_RANGE,
    REF_CLAIM_BOUNDED,
    REF_CLAIM_TERMINATES,
    REF_CLAIM_TEMPORAL,
    REF_CLAIM_CTL,
} RefClaim;

typedef struct {
    RefClaim claim;
    const RefTerm *term; /* the formula; for `bounded`, an EMPTY that names the channel; or NULL */
    int assumption_count;
    RefAssumption assumptions[REF_MAX_ASSUMPTIONS];
    bool is_lemma;  /* prints an `always` claim as an `invariant` */
    bool may_fault; /* in its claim or in an assumed formula */
    bool named_set; /* prints its assumptions as a declaration of their own */
} RefProperty;

typedef struct {
    int bound;                  /* of --bound; 0 for none */
    int array_size;             /* of every array and quantifier; `for k`, d(_) and f(_) range over 0..1 */
    bool has_symmetric_indices; /* every array, quantifier and `for k` ranges over REF_SYMMETRIC_TYPE */
    int plain_letters;
    bool has_data;
    const RefType *payload; /* the field of d, if it is structured */
    int type_count;         /* 0 in a model that has scalars only */
    const RefType *types[REF_MAX_TYPES];
    /* Adds declarations that change no verdict, but push letters, packed slots and tasks past the first
     * machine word of any table. The first rule must be dead: it is printed as many. */
    bool padded;
    const RefTerm *function; /* the body of `def f(x)`, or NULL */
    int channel_count, variable_count, component_count, rule_count, property_count;
    RefChannel channels[REF_MAX_CHANNELS];
    RefVariable variables[REF_MAX_VARIABLES];
    RefComponent components[REF_MAX_COMPONENTS];
    RefRule rules[REF_MAX_RULES];
    RefProperty properties[REF_MAX_PROPERTIES];
} RefModel;

const RefTerm *ref_term_new(HgArena *arena, RefTerm term);
const RefTerm *ref_constant_new(HgArena *arena, RefSort sort, int value);
/* Whether an operator from `first` to `last` occurs anywhere in it. */
bool ref_contains_operator(const RefTerm *term, RefOp first, RefOp last);
bool ref_uses_name(const RefTerm *term, RefName name);
bool ref_draws_name(const RefTerm *term, RefName name);
/* The rule's action on a sync channel, or NULL. */
const RefTerm *ref_get_handshake(const RefModel *ast, const RefRule *rule);
/* Its position among the rules of its component, from 1. */
int ref_get_rule_number(const RefModel *ast, int rule);

static inline bool ref_is_temporal(const RefTerm *term)
{
    return ref_contains_operator(term, REF_NEXT, REF_HISTORICALLY);
}

static inline bool ref_reads_steps(const RefTerm *term)
{
    return ref_contains_operator(term, REF_MOVES, REF_ENABLED) ||
           ref_contains_operator(term, REF_SENT, REF_RECEIVED);
}

static inline int ref_count_data_letters(const RefModel *ast)
{
    return !ast->has_data ? 0 : ast->payload != NULL ? ast->payload->cardinality : 2;
}

static inline bool ref_has_letter(const RefModel *ast, int letter)
{
    return letter >= REF_DATA_LETTER ? letter - REF_DATA_LETTER < ref_count_data_letters(ast)
                                     : letter < ast->plain_letters;
}

static inline const RefTerm *ref_get_assigned_variable(const RefTerm *target)
{
    return target->op == REF_VARIABLE ? target : ref_get_assigned_variable(target->args[0]);
}

static inline bool ref_is_array(const RefModel *ast, const RefTerm *term)
{
    return term->op == REF_VARIABLE && term->count < ast->variables[term->subject].dimensions;
}

static inline bool ref_is_random(const RefProperty *property)
{
    return property->assumption_count > 0 && property->assumptions[0].kind == REF_RANDOM;
}

static inline int ref_get_length(RefWord word)
{
    return word == 0 ? 0 : (66 - __builtin_clzll(word)) / 3;
}

static inline int ref_get_letter(RefWord word, int position)
{
    return (int)(word >> 3 * position & 7) - 1;
}

static inline RefWord ref_concat_words(RefWord front, RefWord back)
{
    return front | back << 3 * ref_get_length(front);
}

static inline RefWord ref_append_letter(RefWord word, int letter)
{
    return ref_concat_words(word, (RefWord)letter + 1);
}

void ref_print_letter(GString *out, const RefModel *ast, int letter);
/* The .lcs text, with each property but in_range under the name p0, p1, ... The caller frees it. */
char *ref_format_model(const RefModel *ast);
