/* A parsed Promela program: declarations, expression trees, and a control-flow graph for each proctype.
 * Inlines, `for` and `select` are expanded, and structured operands are split into scalars. */
#pragma once

#include "frontend/promela/promela_tokens.h"
#include "model/model.h"
#include "util/intern.h"

enum { HG_PML_MAX_PROCESSES = 255, HG_PML_MAX_MTYPES = 255, HG_PML_MAX_ELEMENTS = 1 << 16 };

typedef struct HgPmlExpr HgPmlExpr;
typedef struct HgPmlNode HgPmlNode;
typedef struct HgPmlProctype HgPmlProctype;
typedef struct HgPmlVariable HgPmlVariable;
typedef HG_VECTOR(const HgPmlExpr *) HgPmlExprs;
typedef HG_VECTOR(HgPmlNode *) HgPmlNodes;
typedef HG_VECTOR(HgPmlVariable *) HgPmlVariables;

typedef struct {
    int64_t low, high; /* empty if low > high */
} HgPmlRange;

#define HG_PML_EMPTY_RANGE ((HgPmlRange){INT64_MAX, INT64_MIN})

static inline HgPmlRange hg_pml_join_ranges(HgPmlRange left, HgPmlRange right)
{
    return (HgPmlRange){MIN(left.low, right.low), MAX(left.high, right.high)};
}

/* Declarations */

typedef struct {
    const char *name;              /* "" for the plain mtype */
    HG_VECTOR(const char *) names; /* by value; the first is "0" */
} HgPmlMtype;

/* One scalar field of a variable, across all elements of the arrays on its path. */
typedef struct {
    HgPmlVariables path; /* the variable, then the members down to the scalar */
    uint32_t element_count;
} HgPmlLeaf;

/* The members of a typedef, the local variables of a proctype, or the global variables. */
typedef struct {
    HgPmlVariables variables;
    HG_VECTOR(HgPmlLeaf) leaves;
} HgPmlScope;

typedef enum { HG_PML_INTEGER, HG_PML_BOOL, HG_PML_MTYPE, HG_PML_CHAN, HG_PML_STRUCT } HgPmlTypeKind;

typedef struct {
    HgPmlTypeKind kind;
    int64_t low, high; /* an assignment wraps around to this range */
    const HgPmlMtype *mtype;
    const HgPmlScope *members;
    bool is_bit_element; /* of an array: a byte in a variable, but one bit in a message */
} HgPmlType;

typedef struct {
    uint32_t capacity;
    HG_VECTOR(HgPmlType) fields; /* scalars */
} HgPmlChannelType;

struct HgPmlVariable {
    const char *name;
    HgLocation location;
    HgPmlType type;
    uint32_t length;                 /* 0 unless it is an array */
    HgIndex first_leaf;              /* in its scope */
    const HgPmlExpr *initial;        /* evaluated when its process is created; NULL for 0 */
    const int64_t *initial_list;     /* of `= {...}`, one for each element; or NULL */
    const HgPmlChannelType *channel; /* of `= [N] of {...}`, or NULL */
    const HgPmlProctype *owner;      /* NULL for a global variable or a member */
    bool is_parameter;
    bool is_read_remotely;
    const HgPmlProctype *writer; /* the only proctype that assigns it, or NULL */
    bool has_several_writers;
};

static inline const HgPmlVariable *hg_pml_leaf_get_scalar(const HgPmlLeaf *leaf)
{
    return leaf->path.at[leaf->path.count - 1];
}

/* Expressions */

typedef enum {
    HG_PML_CONSTANT,  /* value */
    HG_PML_LOWERED,   /* lowered: an index in a query */
    HG_PML_REFERENCE, /* variable[args[0]], a member of `base` if that is set; there may be no args */
    HG_PML_WILDCARD,  /* `_` */
    HG_PML_EVAL,      /* eval(args[0]) */
    HG_PML_RUN,       /* run proctype(args) priority value */
    HG_PML_CONDITIONAL,
    /* On the channel args[0] */
    HG_PML_LENGTH,
    HG_PML_EMPTY,
    HG_PML_NONEMPTY,
    HG_PML_FULL,
    HG_PML_NONFULL,
    HG_PML_POLL, /* args[1..] is the pattern; `value` is 1 for a random receive */
    /* On processes */
    HG_PML_AT_LABEL,        /* proctype[args[0]]@label; there may be no args */
    HG_PML_REMOTE_VARIABLE, /* proctype[args[0]]:base */
    HG_PML_PID,
    HG_PML_PROCESS_COUNT,
    HG_PML_LAST_PID,
    HG_PML_TIMEOUT,
    HG_PML_NON_PROGRESS,
    HG_PML_ENABLED,
    HG_PML_PRIORITY, /* of the process args[0] */
    /* Operators */
    HG_PML_NOT,
    HG_PML_NEGATE,
    HG_PML_COMPLEMENT,
    HG_PML_MULTIPLY,
    HG_PML_DIVIDE,
    HG_PML_REMAINDER,
    HG_PML_ADD,
    HG_PML_SUBTRACT,
    HG_PML_SHIFT_LEFT,
    HG_PML_SHIFT_RIGHT,
    HG_PML_LESS,
    HG_PML_AT_MOST,
    HG_PML_GREATER,
    HG_PML_AT_LEAST,
    HG_PML_EQUAL,
    HG_PML_UNEQUAL,
    HG_PML_BIT_AND,
    HG_PML_BIT_XOR,
    HG_PML_BIT_OR,
    HG_PML_AND, /* any arity */
    HG_PML_OR,  /* likewise */
    /* Only in an ltl formula */
    HG_PML_IMPLIES,
    HG_PML_EQUIVALENT,
    HG_PML_ALWAYS,
    HG_PML_EVENTUALLY,
    HG_PML_UNTIL,
    HG_PML_WEAK_UNTIL,
    HG_PML_RELEASE,
} HgPmlExprKind;

struct HgPmlExpr {
    HgPmlExprKind kind;
    uint32_t depth;
    HgLocation location;
    HgPmlExprs args;
    int64_t value;
    const HgExpr *lowered;
    HgPmlVariable *variable;
    const HgPmlExpr *base;
    HgPmlProctype *proctype;
    const char *label;
    HgPmlRange *bounds; /* derived: of its value wherever a run evaluates it; empty if unknown */
};

/* The variable at the root of a REFERENCE. */
static inline HgPmlVariable *hg_pml_get_root(const HgPmlExpr *reference)
{
    while (reference->base != NULL)
        reference = reference->base;
    return reference->variable;
}

/* What an expression or a statement depends on. */
typedef enum {
    HG_PML_USES_LOCALS = 1 << 0,
    HG_PML_USES_GLOBALS = 1 << 1, /* any state that another process can read or change */
    HG_PML_USES_TIMEOUT = 1 << 2,
    HG_PML_MAY_FAULT = 1 << 3,
} HgPmlUses;

HgPmlUses hg_pml_get_uses(const HgPmlExpr *expr);

/* Control flow */

typedef enum {
    HG_PML_NODE_END,
    HG_PML_NODE_LINK,   /* continues at `next` without a step */
    HG_PML_NODE_BRANCH, /* options */
    /* Steps, which continue at `next` */
    HG_PML_NODE_GOTO, /* a step only if it starts an option or a block, or a label or an escape observes it */
    HG_PML_NODE_CONDITION,
    HG_PML_NODE_ELSE,
    HG_PML_NODE_ASSIGN,          /* target = value; the target may be a WILDCARD */
    HG_PML_NODE_ASSERT,          /* value */
    HG_PML_NODE_PRINT,           /* format, args */
    HG_PML_NODE_SEND,            /* target ! args */
    HG_PML_NODE_RECEIVE,         /* target ? args */
    HG_PML_NODE_RUN,             /* target = value, a RUN; the target may be NULL */
    HG_PML_NODE_SET_PRIORITY,    /* of the process `target` to `value` */
    HG_PML_NODE_ASSIGN_PRIORITY, /* likewise, by `_priority = value` */
} HgPmlNodeKind;

typedef enum {
    HG_PML_LABEL_PLAIN = 1 << 0,
    HG_PML_LABEL_END = 1 << 1,
    HG_PML_LABEL_PROGRESS = 1 << 2,
    HG_PML_LABEL_ACCEPT = 1 << 3,
    HG_PML_LABEL_REMOTE = 1 << 4, /* a remote reference of the program names it */
} HgPmlLabelFlags;

/* A step that a process can take from a node. */
typedef struct {
    const HgPmlNode *step, *target;
    bool stays_atomic;
    bool is_infeasible; /* no run takes it or faults in its condition, by the bounds of variables */
    /* The earlier choices of the node that disable this one if they are executable: for `else`, `unless`
     * and `d_step`. */
    HgIndices inhibitors;
} HgPmlChoice;

struct HgPmlNode {
    HgPmlNodeKind kind;
    HgIndex index; /* in its proctype */
    HgLocation location;
    const char *text;
    bool is_in_atomic, is_in_d_step; /* the node at which such a sequence is entered is outside it */
    bool is_join;                    /* the implicit jump after an `if` inside `atomic` */
    bool starts_block;               /* braces or an inline, other than the operand of `unless` */
    HgPmlLabelFlags label_flags;
    const char *label; /* its first, or NULL */
    HgPmlNode *next;
    HgPmlNodes options;
    HgPmlNodes escapes; /* of the enclosing `unless` statements, innermost first */
    const HgPmlExpr *target, *value;
    HgPmlExprs args;
    const char *format;
    bool is_unordered; /* `!!` or `??` */
    bool is_peek;      /* `?<...>` */

    /* Derived, for the nodes at which a process can be */
    bool is_reachable;
    HG_VECTOR(HgPmlChoice) choices;
    bool is_local; /* every choice accesses only local variables */
    bool is_pure;  /* no choice assigns a variable */
    bool has_receive;
};

static inline bool hg_pml_is_valid_end(const HgPmlNode *node)
{
    return node->kind == HG_PML_NODE_END || (node->label_flags & HG_PML_LABEL_END);
}

static inline bool hg_pml_is_always_executable(const HgPmlNode *step)
{
    return step->kind != HG_PML_NODE_CONDITION && step->kind != HG_PML_NODE_SEND &&
           step->kind != HG_PML_NODE_RECEIVE;
}

typedef struct {
    const char *name;
    HgIndex expansion; /* the inline expansion that declares it; 0 for none */
    HgPmlNode *node;
} HgPmlLabel;

struct HgPmlProctype {
    const char *name;
    HgIndex index;
    HgLocation location;
    HgPmlScope locals;
    HgPmlExprs parameters; /* a REFERENCE to each scalar */
    uint32_t active_count;
    int64_t priority; /* of its active instances */
    const HgPmlExpr *provided;
    HgPmlNodes nodes;
    HgPmlNode *entry, *end;
    HG_VECTOR(HgPmlLabel) labels;
    bool is_claim;
    bool is_started_by_run;
    bool has_observed_pid;
    bool is_preemptible;     /* by its `provided` clause or by priorities, even inside `atomic` */
    bool is_entry_revisited; /* derived */
};

/* Whether no process other than an instance of `proctype` itself assigns `variable`, which is in its scope.
 */
static inline bool hg_pml_is_sole_writer(const HgPmlProctype *proctype, const HgPmlVariable *variable)
{
    return variable->owner != NULL || variable->writer == NULL ||
           (variable->writer == proctype && !variable->has_several_writers && proctype->active_count == 1 &&
            !proctype->is_started_by_run);
}

typedef struct {
    const char *name;
    HgLocation location;
    const HgPmlExpr *formula;
} HgPmlFormula;

typedef struct HgPmlSymbol HgPmlSymbol;

typedef struct {
    HgPmlScope globals;
    HG_VECTOR(HgPmlProctype *) proctypes; /* claims included */
    HG_VECTOR(HgPmlProctype *) active;    /* one for each initial process, by pid */
    HG_VECTOR(HgPmlMtype *) mtypes;       /* the first is the plain mtype */
    HG_VECTOR(HgPmlFormula) formulas;
    HgIntern *names;
    HG_VECTOR(HgPmlSymbol *) symbols; /* numbered as `names` */
    bool observes_pids;               /* by _nr_pr, _last, the value of `run`, or a function of a pid */
    bool reads_process_count, reads_last_pid, reads_enabled, has_priorities, has_rendezvous,
        has_local_channels;
    bool exports_channels; /* a channel is sent, or assigned to a global variable */
    HgPmlLabelFlags label_flags;
} HgPmlProgram;

/* The program lives in the arena of `context`. */
const HgPmlProgram *hg_pml_parse_program(HgParseContext *context, const HgPmlToken *tokens);

/* control_flow.c */

/* Computes the derived fields of `proctype` and its nodes. */
void hg_pml_derive_choices(HgParseContext *context, HgPmlProctype *proctype);
/* The node at which a process is after a jump to `node`. */
HgPmlNode *hg_pml_resolve_node(const HgPmlProctype *proctype, HgPmlNode *node);

/* value_bounds.c */

/* Computes HgPmlExpr.bounds in `proctype`, whose choices are derived. */
void hg_pml_derive_bounds(HgParseContext *context, const HgPmlProgram *program,
                          const HgPmlProctype *proctype);
