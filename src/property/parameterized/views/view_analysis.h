/* The state of one view analysis, shared by the files of this directory.
 *
 * A frame is an array of cells: the shared ones, then a block for each slot. A slot stands for one index, and
 * distinct slots for distinct indices. The fixed slots come first, then the generic one; those make a view.
 * A path evaluates the IR on a frame, with one outcome for each choice, and may add slots for more indices.
 */
#pragma once

#include "property/parameterized/views/view_liveness.h"

enum {
    HG_VIEW_MAX_LITERALS = 3,
    HG_VIEW_MAX_FIXED_SLOTS = 5,
    HG_VIEW_MAX_SLOTS = 10,
    HG_VIEW_ANONYMOUS = HG_VIEW_MAX_SLOTS, /* as a slot: an index that has none in the frame */
    HG_VIEW_MAX_SUBSCRIPTS = 2 * HG_MAX_RANK + HG_MAX_FIELDS,
    HG_VIEW_MAX_PARAMETERS = 10,
    HG_VIEW_MANY = UINT8_MAX, /* as a count of messages: any number */
};

/* The first shared cells. */
enum {
    HG_VIEW_CELL_CLOSED, /* the fixed slots are all indices */
    HG_VIEW_CELL_PHASE,
    HG_VIEW_CELL_WRITER, /* 0, or 1 plus a slot */
    HG_VIEW_RESERVED_CELLS,
};

typedef enum {
    HG_ABSTRACT_UNKNOWN,
    HG_ABSTRACT_NONE,
    HG_ABSTRACT_INTEGER,   /* or a Boolean, or an enumerator */
    HG_ABSTRACT_SLOT,      /* the index of a slot that is no literal */
    HG_ABSTRACT_PARAMETER, /* the parameter plus `number` */
} HgAbstractKind;

/* It has no padding, so it can be part of a key. */
typedef struct {
    HgAbstractKind kind;
    int32_t number;
} HgAbstractValue;

#define HG_UNKNOWN_VALUE ((HgAbstractValue){HG_ABSTRACT_UNKNOWN, 0})

/* The values of a type are numbered by codes: none, the constants from `low` up, then the slots. */
typedef struct {
    bool is_opaque; /* it has no codes */
    bool has_none, has_indices;
    uint32_t constant_count;
    HgAbstractValue low, high;
} HgViewDomain;

typedef enum { HG_VIEW_STATE, HG_VIEW_VARIABLE, HG_VIEW_LENGTH, HG_VIEW_LETTER } HgCellTableKind;

typedef struct {
    bool is_lossy, is_sync, is_duplicating, is_fifo, is_bounded;
    bool has_exact_capacity; /* `count_limit` is its capacity */
    uint32_t count_limit;
} HgViewChannel;

/* An array of the model. Its subscripts are those of its owner, its own, and the fields of `message`. A
 * LENGTH is followed by the LETTERs of its channel. */
typedef struct {
    HgCellTableKind kind;
    const HgIrSymbol *symbol, *owner, *message;
    HG_VECTOR(HgViewDomain) dimensions;
    HgViewDomain values;   /* of a VARIABLE */
    HgViewChannel channel; /* of a LENGTH or a LETTER */
    HgIndex first_cell;    /* within the shared cells or a block; HG_NONE if it has no cells */
    uint32_t cell_count;
    bool is_local;   /* one subscript is an index, which selects the block */
    bool is_tracked; /* its cells hold values */
} HgCellTable;

typedef struct {
    HgIndex cell, first_slot_code;
} HgViewPointer;

typedef enum { HG_VIEW_WEAK, HG_VIEW_STRONG, HG_VIEW_DELIVERY, HG_VIEW_FIFO_ORDER } HgViewTaskKind;

/* A fairness condition on indices of the view. Unused fields are zero, since it is a key. */
typedef struct {
    const HgIrSymbol *symbol; /* a component or a channel */
    gconstpointer action;     /* of a component: a rule, a label, or NULL for all */
    HgViewTaskKind kind;
    HgIndex length_cell, letter_cell, letter_table;
    HgAbstractValue values[HG_VIEW_MAX_PARAMETERS]; /* subscripts and binders; or the fields of a letter */
} HgViewTask;

typedef enum {
    HG_VIEW_TAKES,    /* the task `subject` */
    HG_VIEW_SENDS,    /* the letter of the task `subject` */
    HG_VIEW_RECEIVES, /* from the channel whose length is in the cell `subject` */
    HG_VIEW_CHANGES,  /* `term` */
    HG_VIEW_UNRANKED, /* the changes of the symbol `subject` are not all recorded */
} HgViewMarkKind;

typedef struct {
    HgViewMarkKind kind;
    HgIndex subject;
    HgViewTerm term;
} HgViewMark;

/* One component's part in a step. */
typedef struct {
    const HgIrSymbol *component;
    const HgIrRule *rule;
    HgAbstractValue values[HG_VIEW_MAX_PARAMETERS]; /* of its indices, binders and wildcards */
    uint32_t value_count;
} HgViewSide;

typedef struct {
    HgIndex length_cell;
    const HgCellTable *table; /* NULL if the channel may be empty */
    HgAbstractValue fields[HG_MAX_FIELDS];
} HgViewHead;

typedef struct {
    const HgCellTable *table;
    HgIndex cell;
} HgViewElement;

typedef struct {
    const HgIrExpr *atom;
    HgAbstractValue subscripts[HG_VIEW_MAX_SUBSCRIPTS]; /* of its selection, then the fields of its letter */
    bool value, is_observed;
} HgViewGuess;

typedef struct {
    uint32_t outcome, count;
} HgViewChoice;

typedef enum {
    HG_VIEW_FOLDING,      /* a constant expression, outside any path */
    HG_VIEW_INITIALIZING, /* the paths are the initial views */
    HG_VIEW_STEPPING,     /* the paths are the possible moves */
    HG_VIEW_TESTING,      /* a condition must hold on every path */
} HgViewMode;

typedef struct {
    HgViewMode mode;
    jmp_buf exit;
    HG_VECTOR(HgViewChoice) choices;
    size_t choice_count; /* made so far */
    uint8_t *current, *next;
    uint32_t slot_count;
    HgIndex bucket;
    bool is_uncertain;               /* there may be a fault, or the step may be disabled */
    bool is_sealed;                  /* the step has changed blocks without a slot, so no slot can be added */
    const HgIrStatements *loop_body; /* of the outermost running loop over the indices; or NULL */
    HgIndex loop_slot;               /* the only block that the iteration may change, or HG_NONE */
    const HgAbstractValue *member;   /* the subscripts of the component whose variables are read */
    HgViewSide sides[2];             /* the second is the receiver of a handshake */
    uint32_t side_count;
    HG_VECTOR(HgViewElement) sends; /* counts to raise after the receives */
    HG_VECTOR(HgViewMark) marks;
    HG_VECTOR(HgViewGuess) guesses;
    bool has_no_step;            /* so every event is false */
    HG_VECTOR(HgViewHead) heads; /* chosen while TESTING */
    HgIndex nonempty_cell;       /* the length of a channel that is known to hold a message, or HG_NONE */
} HgViewPath;

/* What earlier attempts have found. */
typedef struct {
    HgAbstractValue literals[HG_VIEW_MAX_LITERALS]; /* distinct indices, for every value of the parameter */
    uint32_t literal_count;
    HgIndices untracked_tables;
} HgViewRefinement;

typedef struct {
    HgArena *arena, *result_arena;
    const HgFamily *family;
    const HgProperty *property;
    HgViewOptions *options;
    HgViewRefinement refinement;
    jmp_buf exit; /* with `reason`, or without to start again */
    const char *reason;
    HgViewOutcome outcome;
    uint64_t path_count;

    /* The layout. The indices are first_index..parameter + last_offset. */
    bool has_indices;
    int32_t first_index, last_offset;
    HG_VECTOR(HgCellTable) tables;
    HgIndex *symbol_tables;            /* by id */
    HG_VECTOR(HgViewPointer) pointers; /* the shared cells that can hold an index */
    uint32_t shared_size, block_size;
    uint32_t fixed_count; /* the literals, then the indices that the claim binds */
    HgIntern *types, *constants;
    HG_VECTOR(HgViewDomain) domains;
    HG_VECTOR(HgAbstractValue) constant_values, binder_values;

    /* The views of one conjunct of the claim. A bucket lists those that differ only in the generic slot. */
    HgIntern *views, *bucket_keys, *tasks;
    HG_VECTOR(HgIndices) buckets;
    uint8_t *view_buffer;

    HgViewPath path;
} HgViewAnalysis;

static inline HgAbstractValue hg_abstract_integer(int64_t number)
{
    return number > INT32_MIN && number <= INT32_MAX ? (HgAbstractValue){HG_ABSTRACT_INTEGER, (int32_t)number}
                                                     : HG_UNKNOWN_VALUE;
}

/* Whether they are certainly equal. */
static inline bool hg_abstract_is_same(HgAbstractValue left, HgAbstractValue right)
{
    return left.kind != HG_ABSTRACT_UNKNOWN && left.kind == right.kind && left.number == right.number;
}

static inline uint32_t hg_view_get_frame_size(const HgViewAnalysis *self, uint32_t slot_count)
{
    return self->shared_size + slot_count * self->block_size;
}

static inline uint32_t hg_view_get_size(const HgViewAnalysis *self)
{
    return hg_view_get_frame_size(self, self->fixed_count + 1);
}

/* HG_NONE for a shared cell. */
static inline HgIndex hg_view_get_slot(const HgViewAnalysis *self, HgIndex cell)
{
    return cell == HG_NONE || cell < self->shared_size ? HG_NONE
                                                       : (cell - self->shared_size) / self->block_size;
}

static inline const HgCellTable *hg_view_get_table(const HgViewAnalysis *self, const HgIrSymbol *symbol)
{
    return &self->tables.at[self->symbol_tables[symbol->id]];
}

static inline const uint8_t *hg_view_get_cells(const HgViewAnalysis *self, HgIndex view)
{
    return hg_intern_get_key(self->views, view);
}

/* view_layout.c */

/* `location` may be zero. */
_Noreturn void hg_view_fail(HgViewAnalysis *self, HgViewOutcome outcome, HgLocation location,
                            const char *reason);
/* `construct` is a noun phrase. */
_Noreturn void hg_view_refuse(HgViewAnalysis *self, HgLocation location, const char *construct);
/* Starts the analysis again, without the values of `table`. */
_Noreturn void hg_view_untrack_table(HgViewAnalysis *self, const HgCellTable *table);
/* The slot of the index `literal`, for which the analysis may start again; HG_NONE if it can have none. */
HgIndex hg_view_require_literal(HgViewAnalysis *self, HgAbstractValue literal);
void hg_view_build_layout(HgViewAnalysis *self);
HgViewDomain hg_view_get_domain(HgViewAnalysis *self, const HgIrType *type);
HgViewDomain hg_view_get_binder_domain(HgViewAnalysis *self, const HgIrSymbol *binder);
/* The LETTER table of `message` on the channel of `length`. */
const HgCellTable *hg_view_find_letters(const HgCellTable *length, const HgIrSymbol *message);
/* Calls `visit` for each statement, within blocks and named actions too, until it returns true. */
bool hg_view_find_statement(const HgIrStatements *statements,
                            bool (*visit)(const HgIrStatement *statement, gpointer data), gpointer data);
/* The variable or channel that `statement` changes, or NULL. */
const HgIrSymbol *hg_view_get_changed_symbol(const HgIrStatement *statement);
bool hg_view_changes_symbol(const HgIrStatements *statements, const HgIrSymbol *symbol);

/* view_frame.c */

/* Empties the tables of views and tasks, for the current `fixed_count`. */
void hg_view_reset_views(HgViewAnalysis *self);
/* Runs every path of `run` from `view`, which is HG_NONE for a zeroed frame, until one returns false. */
bool hg_view_run_paths(HgViewAnalysis *self, HgViewMode mode, HgIndex view,
                       bool (*run)(HgViewAnalysis *self, gpointer data), gpointer data);
uint32_t hg_view_choose(HgViewAnalysis *self, uint32_t count);
/* Ends a path that stands for no configuration. */
_Noreturn void hg_view_abandon_path(HgViewAnalysis *self);
bool hg_view_can_add_slot(const HgViewAnalysis *self);
/* Chooses the block of an index that has no slot yet, and returns its new slot. */
HgIndex hg_view_add_slot(HgViewAnalysis *self);
/* Adds a slot for the index in a pointer's cell, if it is anonymous. */
void hg_view_resolve_pointer(HgViewAnalysis *self, HgViewPointer pointer);
/* The view of `frame` in which `slot` is generic. It is valid until the next call. */
uint8_t *hg_view_project(HgViewAnalysis *self, const uint8_t *frame, HgIndex slot);
HgIndex hg_view_intern(HgViewAnalysis *self, const uint8_t *cells);
HgIndex hg_view_get_bucket(HgViewAnalysis *self, HgIndex view);

/* The codes of a domain whose slots are in the frame. */
uint32_t hg_view_count_codes(const HgViewAnalysis *self, const HgViewDomain *domain);
HgAbstractValue hg_view_decode(const HgViewAnalysis *self, const HgViewDomain *domain, uint32_t code);
uint32_t hg_view_choose_code(HgViewAnalysis *self, const HgViewDomain *domain);
/* Whether `value` is certainly in `domain`. */
bool hg_view_domain_contains(const HgViewAnalysis *self, const HgViewDomain *domain, HgAbstractValue value);
/* The code of `value`, chosen if it is not known; 0 if `domain` is opaque; HG_NONE for a certain fault. */
HgIndex hg_view_encode(HgViewAnalysis *self, const HgViewDomain *domain, HgAbstractValue value);
/* Finds the cell of an element, which is HG_NONE if it has none, and replaces the subscripts by the values
 * that were chosen. False for a certain fault. */
bool hg_view_locate(HgViewAnalysis *self, const HgCellTable *table, HgAbstractValue *subscripts,
                    HgIndex *cell);

/* view_evaluate.c */

void hg_view_bind(HgViewAnalysis *self, const HgIrSymbol *binder, HgAbstractValue value);
void hg_view_bind_arguments(HgViewAnalysis *self, const HgIrSymbols *parameters, HgIrExprs args);
HgAbstractValue hg_view_evaluate(HgViewAnalysis *self, const HgIrExpr *expr);
/* The value of an expression that does not use the state; unknown if it would need a choice. */
HgAbstractValue hg_view_fold(HgViewAnalysis *self, const HgIrExpr *expr);
bool hg_view_test(HgViewAnalysis *self, const HgIrExpr *condition);
bool hg_view_test_all_equal(HgViewAnalysis *self, const HgAbstractValue *left, const HgAbstractValue *right,
                            size_t count);
/* Evaluates the subscripts of a VARIABLE, after its owner's, or of a SELECTION. Returns their count. */
uint32_t hg_view_evaluate_subscripts(HgViewAnalysis *self, const HgIrExpr *expr, HgAbstractValue *subscripts);
/* The state of a component, chosen if it is not tracked. */
HgIndex hg_view_read_state(HgViewAnalysis *self, HgViewElement element);

/* view_execute.c and view_channel.c. Each returns false if the step is impossible. */

bool hg_view_execute(HgViewAnalysis *self, const HgIrStatement *statements, size_t count);
void hg_view_record_change(HgViewAnalysis *self, HgViewElement element, HgIndex code, int32_t change);
/* Must precede each change of a tracked cell. */
void hg_view_check_loop_write(HgViewAnalysis *self, HgViewElement element);
/* Calls `visit` with each element of `table` in the frame whose first `count` subscripts are as given. */
bool hg_view_visit_elements(HgViewAnalysis *self, const HgCellTable *table, HgAbstractValue *subscripts,
                            uint32_t count,
                            bool (*visit)(HgViewAnalysis *self, HgViewElement element,
                                          const HgAbstractValue *subscripts, gconstpointer data),
                            gconstpointer data);
bool hg_view_execute_channel_action(HgViewAnalysis *self, const HgIrStatement *statement);
bool hg_view_apply_sends(HgViewAnalysis *self);
bool hg_view_initialize_channel(HgViewAnalysis *self, HgViewElement length, const HgAbstractValue *subscripts,
                                gconstpointer data);

/* view_fairness.c */

/* Refuses assumptions that might fault, and gives the indices that they name slots. */
void hg_view_prepare_assumptions(HgViewAnalysis *self);
void hg_view_mark_side(HgViewAnalysis *self, const HgViewSide *side);
/* `letter.table` is NULL for a handshake. */
void hg_view_mark_transfer(HgViewAnalysis *self, bool is_receive, HgIndex length_cell,
                           const HgIrSymbol *channel, HgViewElement letter,
                           const HgAbstractValue *subscripts);

/* view_events.c */

/* Chooses the value of a TAKES, SENT or RECEIVED atom. */
bool hg_view_guess_event(HgViewAnalysis *self, const HgIrExpr *atom);
void hg_view_observe_transfer(HgViewAnalysis *self, bool is_receive, const HgCellTable *letters,
                              const HgAbstractValue *subscripts);
/* Whether the step that was taken may have the events that were guessed. */
bool hg_view_confirm_guesses(HgViewAnalysis *self);

/* view_step.c */

/* Chooses an initial frame, in path.next. */
void hg_view_choose_initial(HgViewAnalysis *self);
/* Chooses a step and takes it. False if it is impossible. */
bool hg_view_choose_step(HgViewAnalysis *self);
/* Whether a step of `task` is enabled in every configuration of `view`; any step, if that is HG_NONE. For
 * DELIVERY, whether the letter is ready. */
bool hg_view_is_enabled(HgViewAnalysis *self, HgIndex view, HgIndex task, HgIndex nonempty_cell);

/* view_cycles.c */

typedef struct {
    HgIndex source, target;
    HgIndex label; /* its marks */
    HgIndex transition;
} HgViewEdge;

typedef struct {
    HgArena *arena;
    HG_VECTOR(HgViewEdge) edges;
    HgIntern *labels;
    const bool *is_accepting; /* of each view: a counterexample visits these infinitely often */
    bool may_synthesize;
} HgViewGraph;

/* For each edge, whether a fair counterexample that stays in `graph` may take it infinitely often. */
bool *hg_view_find_recurrent_edges(HgViewAnalysis *self, const HgViewGraph *graph);
