/* Expressions and formulas after elaboration: constants are folded, quantifiers unrolled and names
 * resolved. Nodes are immutable and may be shared. Booleans are 0 and 1. A reader keeps their depth
 * within a small multiple of HG_MAX_NESTING, so functions over them may recurse. */
#pragma once

#include "model/word.h"
#include "util/parse_context.h"

typedef struct {
    HgIndex first, count;
} HgSpan;

static inline bool hg_span_has(HgSpan span, HgIndex index)
{
    return index - span.first < span.count;
}

void hg_span_append(HgArena *arena, HgSpan span, HgIndices *indices);

typedef struct {
    int64_t low, high;
} HgInterval;

typedef enum {
    HG_FAULT_NONE,
    HG_FAULT_RANGE,
    HG_FAULT_INDEX,
    HG_FAULT_DIVISION,
    HG_FAULT_OVERFLOW,
    HG_FAULT_ASSERTION,
    HG_FAULT_ABSENT, /* `none` where a value is needed */
    HG_FAULT_EMPTY,  /* the minimum or maximum of no values */
} HgFaultKind;

/* An automaton without epsilon transitions, over the whole contents c0 # c1 # ... of the channels in
 * `channels`, each head first. State 0 is initial. Edges are sorted by `from`. */
#define HG_SEPARATOR ((HgLetter)(UINT32_MAX - 1))
#define HG_WILDCARD                                                                                          \
    ((HgLetter)(UINT32_MAX - 2)) /* matches every letter; only in a pattern over one channel */
typedef struct {
    HgIndex from, to;
    HgLetter letter;
} HgPatternEdge;

typedef struct {
    HgSpan channels;
    uint32_t state_count;
    const bool *accepting;
    HG_VECTOR(HgPatternEdge) edges;
    const char *text; /* the regular expression, in SCM's syntax */
} HgPattern;

typedef enum {
    /* On the control state */
    HG_OP_CONST,     /* value */
    HG_OP_SLOT,      /* slot */
    HG_OP_ELEMENT,   /* the slot slots.first + args[0], which is a checked offset */
    HG_OP_TEMPORARY, /* the value of `temporary`, which an earlier HG_ACTION_LET of the rule has set */
    HG_OP_LETTER, /* the letter of letter.message whose leaves are `args`, or HG_NO_LETTER; see alphabet.h */
    HG_OP_CHECK,  /* args[0], or check.fault unless it lies in check.low..check.high */
    HG_OP_FAULTS, /* whether evaluating args[0] raises a fault; it raises none itself */
    HG_OP_NEGATE,
    HG_OP_ADD, /* any arity */
    HG_OP_SUBTRACT,
    HG_OP_MULTIPLY,
    HG_OP_DIVIDE,
    HG_OP_MODULO,
    HG_OP_EQUAL,
    HG_OP_UNEQUAL,
    HG_OP_LESS,
    HG_OP_AT_MOST,
    HG_OP_NOT,
    HG_OP_AND, /* any arity; short-circuits */
    HG_OP_OR,  /* likewise */
    HG_OP_IF,
    /* On the contents */
    HG_OP_HAS,     /* message.word is a subword of message.channels.first; empty(c) is LENGTH == 0 */
    HG_OP_LENGTH,  /* of message.channels.first */
    HG_OP_MATCHES, /* pattern */
    /* On the outgoing step: events */
    HG_OP_TAKES,    /* its rule or its partner is in `rules`, which is sorted */
    HG_OP_SENT,     /* on one of message.channels, the one letter of message.word; any, if that is empty */
    HG_OP_RECEIVED, /* likewise */
    /* On the enabled steps */
    HG_OP_ENABLED, /* some enabled step satisfies args[0], a Boolean combination of events */
    HG_OP_READY,   /* ready(message.channels.first, the one letter of message.word) */
    /* On a run */
    HG_OP_NEXT,
    HG_OP_ALWAYS,
    HG_OP_EVENTUALLY,
    HG_OP_UNTIL,
    HG_OP_PREVIOUS, /* false at the first position */
    HG_OP_SINCE,    /* `once a` is true SINCE a */
} HgOp;

/* What an expression depends on, anywhere within it. ENABLED hides the events under it. */
typedef enum {
    HG_USES_SLOTS = 1 << 0,
    HG_USES_CONTENTS = 1 << 1,
    HG_USES_EVENTS = 1 << 2,
    HG_USES_ENABLED = 1 << 3,
    HG_USES_TIME = 1 << 4,
    HG_MAY_FAULT = 1 << 5, /* the intervals below do not rule a fault out */
} HgUses;

/* The value of HG_OP_LETTER for a message that is never sent. A step that needs it is impossible. */
enum { HG_NO_LETTER = -1 };
typedef struct HgLetterTable HgLetterTable;

typedef struct HgExpr HgExpr;
struct HgExpr {
    HgOp op;
    HgUses uses;
    int64_t low, high; /* every value that it can take lies in here */
    struct {
        const HgExpr *const *at;
        uint32_t count;
    } args;
    union {
        int64_t value;
        HgIndex slot;
        HgSpan slots;
        HgIndex temporary;
        struct {
            const HgLetterTable *table;
            HgIndex message;
            HgSpan letters; /* of the message */
        } letter;
        struct {
            int64_t low, high;
            HgFaultKind fault;
            HgLocation location;
        } check;
        struct {
            HgSpan channels;
            HgWord word; /* sorted, for HAS on an unordered channel */
        } message;
        struct {
            const HgIndex *at;
            uint32_t count;
        } rules;
        const HgPattern *pattern;
    };
};

typedef HG_VECTOR(const HgExpr *) HgExprs;

/* Constructors. Each folds constants and flattens, but never removes a fault that evaluation would raise.
 * They copy arrays of operands, and only point at words, rule sets and patterns. */
const HgExpr *hg_expr_new_const(HgArena *arena, int64_t value);
const HgExpr *hg_expr_new_slot(HgArena *arena, HgIndex slot, int64_t low, int64_t high);
/* Its `uses` has HG_USES_SLOTS, but it mentions no slot: the action that sets it does. */
const HgExpr *hg_expr_new_temporary(HgArena *arena, HgIndex temporary, int64_t low, int64_t high);
/* `offset` counts from 0 and is already checked; low..high is the type of the elements. */
const HgExpr *hg_expr_new_element(HgArena *arena, HgSpan slots, const HgExpr *offset, int64_t low,
                                  int64_t high);
/* Returns `value` itself if its interval lies within low..high. */
const HgExpr *hg_expr_new_check(HgArena *arena, const HgExpr *value, int64_t low, int64_t high,
                                HgFaultKind fault, HgLocation location);
/* Any operator that has operands and nothing else. */
const HgExpr *hg_expr_apply(HgArena *arena, HgOp op, const HgExpr *const *args, size_t count);
const HgExpr *hg_expr_new_unary(HgArena *arena, HgOp op, const HgExpr *operand);
const HgExpr *hg_expr_new_binary(HgArena *arena, HgOp op, const HgExpr *left, const HgExpr *right);
/* HAS, LENGTH, SENT, RECEIVED or READY. */
const HgExpr *hg_expr_new_message(HgArena *arena, HgOp op, HgSpan channels, HgWord word);
const HgExpr *hg_expr_new_takes(HgArena *arena, const HgIndex *sorted_rules, size_t count);
const HgExpr *hg_expr_new_matches(HgArena *arena, const HgPattern *pattern);

static inline bool hg_expr_is_const(const HgExpr *expr, int64_t value)
{
    return expr->op == HG_OP_CONST && expr->value == value;
}

static inline bool hg_expr_is_connective(const HgExpr *expr)
{
    return expr->op == HG_OP_NOT || expr->op == HG_OP_AND || expr->op == HG_OP_OR;
}

/* TAKES, SENT or RECEIVED. */
static inline bool hg_expr_is_event_atom(const HgExpr *expr)
{
    return expr->op >= HG_OP_TAKES && expr->op <= HG_OP_RECEIVED;
}

/* `atom` is HAS, LENGTH, MATCHES, SENT, RECEIVED or READY. */
static inline HgSpan hg_atom_get_channels(const HgExpr *atom)
{
    return atom->op == HG_OP_MATCHES ? atom->pattern->channels : atom->message.channels;
}

/* `op` is TEMPORARY, ENABLED or a temporal operator. */
bool hg_expr_has_operator(const HgExpr *expr, HgOp op);

/* Appends formulas, none of them a disjunction, whose disjunction is that `formula` has the value `expected`.
 */
void hg_expr_list_disjuncts(HgArena *arena, const HgExpr *formula, bool expected, HgExprs *disjuncts);

/* Append the slots or channels that `expr` mentions, unsorted and with duplicates. ELEMENT mentions its whole
 * array. */
void hg_expr_list_slots(HgArena *arena, const HgExpr *expr, HgIndices *slots);
void hg_expr_list_temporaries(HgArena *arena, const HgExpr *expr, HgIndices *temporaries);
void hg_expr_list_channels(HgArena *arena, const HgExpr *expr, HgIndices *channels);
