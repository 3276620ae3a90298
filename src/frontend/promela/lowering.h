/* The translation of a Promela program to the tables of a model; docs/promela.md explains the encoding.
 *
 * Each process is a component. A rule is a path through the control-flow graph, executed symbolically: its
 * guard and its assignments are expressions over the state before the path. A rule reads no other component's
 * state or private variable: what another process must see is a shared variable.
 *
 * The translation runs in rounds. Each round builds a whole model from the facts known so far: the ranges of
 * variables, the states of processes, which variables are shared. A round that adds a fact sets `is_changed`,
 * and its model is discarded. So the final model is a fixpoint, and no assignment leaves its slot's range. */
#pragma once

#include "frontend/promela/operators.h"
#include "ir/ir.h"

typedef struct HgPmlProcess HgPmlProcess;

/* An array of scalars with one range: a leaf of a variable, a field of a queue, or internal state. */
typedef struct {
    const char *name;      /* with `leaf`, only the prefix */
    const HgPmlLeaf *leaf; /* or NULL */
    HgLocation location;
    HgPmlType type;
    uint32_t count;
    bool has_initial;                /* otherwise nothing reads it before it is assigned */
    int64_t initial, initial_stride; /* element i starts as initial + i * initial_stride */
    const HgPmlProcess *owner;       /* NULL if it is shared */
    bool is_internal, is_in_channel; /* the slots of the latter are allocated with their channel */
    bool is_never_widened;

    bool is_written;
    const HgPmlProcess *writer_root; /* HgPmlProcess.root of every writer, unless: */
    bool has_several_writer_roots;
    HgPmlRange range, assigned; /* the latter is the join of this round's values */
    uint32_t growth_count, growth_round;

    /* In this round, element i is the slot first_slot + i * stride + i / period; `period` may be 0. */
    HgIndex first_slot, stride, period;
    /* No slot can hold INT32_MIN. If `range` has it, element i is its slot minus the slot first_borrow + i.
     */
    HgIndex first_borrow;
} HgPmlCells;

typedef struct {
    const HgPmlProcess *process;
    HgIndex state;
    const HgPmlNode *step;
    HgIndex pattern;
} HgPmlReceiver;

/* The channels that one declaration creates, in all elements of its array and all instances of its proctype.
 */
typedef struct {
    const HgPmlLeaf *leaf;
    const HgPmlProctype *owner; /* NULL if global */
    uint32_t capacity, count;
    int64_t first_id;               /* the value of a `chan` variable that refers to the first */
    HG_VECTOR(HgPmlCells *) fields; /* the queues; for a rendezvous, the message during the handshake */
    /* NULL if they are channels of the model. Otherwise their contents are variables, which guards can read.
     */
    HgPmlCells *lengths;
    /* A rendezvous has a letter for each distinct pattern of its receives. */
    HG_VECTOR(HgPmlReceiver) receivers;
    HgIndices patterns; /* the first receiver of each */
    HgIntern *receiver_keys, *pattern_keys;

    HgIndex first_channel, first_letter; /* in this round */
} HgPmlChannelGroup;

/* The instances of a proctype that `run` starts, in order. */
typedef struct {
    const HgPmlProctype *proctype;
    HG_VECTOR(HgPmlProcess *) processes;
    /* Whether all parents share it, and an instance that has exited can start again. Processes exit youngest
     * first, so the running instances are a prefix of `processes`. */
    bool is_dynamic;
    HgPmlCells *started_count;
} HgPmlPool;

/* A `run` statement may start the instance `ordinal` of its pool, and then the variables have `values`. */
typedef struct {
    const HgPmlNode *step;
    uint32_t ordinal;
    HgValue *values; /* of the elements of HgPmlProcess.tracked; HG_ANY if unknown */
} HgPmlRunSite;

typedef struct {
    const HgPmlNode *node; /* NULL once the process has exited */
    bool is_exclusive;     /* a rule may end here and keep exclusive control */
} HgPmlState;

struct HgPmlProcess {
    const HgPmlProctype *proctype;
    const char *name;
    HgIndex index; /* of its component; also its pid, if it is active or no process exits before it starts */
    HgIndex instance; /* among the processes of its proctype */
    const HgPmlProcess
        *root;               /* the active process from which it descends; itself if there is no single one */
    HgPmlPool *pool;         /* NULL if it is active */
    uint32_t ordinal;        /* in `pool` */
    HgPmlPool **child_pools; /* by proctype */
    HgPmlVariables tracked;
    uint32_t tracked_value_count;
    HG_VECTOR(HgPmlRunSite) run_sites;
    HgValue *arguments; /* by parameter; HG_ANY unless all run sites agree */

    bool may_start;
    /* Until `run` starts it, an ancestor is at no valid end state. So its state 0 need not be one either. */
    bool is_start_required;
    HgPmlCells **locals;                          /* by leaf */
    HgPmlCells *pid, *priority, *published_state; /* each NULL unless it is needed */
    /* With a pool, state 0 is the entry node before the first step, whether or not `run` has happened. */
    HG_VECTOR(HgPmlState) states;
    HgIndex *state_of_node;
    bool *is_boundary;    /* by node: a merged rule ends there, so no rule may continue through it */
    HgIndex exited_state; /* or HG_NONE */
};

/* The lists of a path are immutable, newest first, so that paths share their prefixes. */
typedef struct HgPmlStore {
    const struct HgPmlStore *previous;
    HgPmlCells *cells; /* NULL if `value` is evaluated only for its faults */
    const HgExpr *offset, *value;
} HgPmlStore;

typedef struct HgPmlTransfer {
    const struct HgPmlTransfer *previous;
    HgAction action;
    const HgExpr *condition; /* or NULL */
} HgPmlTransfer;

typedef struct HgPmlExecuted {
    const struct HgPmlExecuted *previous;
    const HgPmlNode *step;
    const HgExpr *const *args; /* of printf */
} HgPmlExecuted;

typedef struct {
    const HgExpr *guard;
    const HgPmlStore *stores;
    const HgPmlTransfer *transfers;
    const HgPmlExecuted *executed;
    uint32_t step_count, fork_count;
    uint32_t fault_count;        /* of its conditions and stores that may fault */
    bool is_first_step;          /* no descendant of the process has started, and it has assigned nothing */
    bool is_large;               /* its expressions or lists must not grow further */
    bool needs_new_rule;         /* its last statement can only start a rule */
    bool is_sender, is_receiver; /* of a rendezvous */
    bool is_local;               /* it has accessed only local variables, and passed no label */
    bool has_write;
    bool is_fault, is_assertion_fault;
    const HgPmlPool *exhausted_pool; /* of a fault; or NULL */
} HgPmlPath;

typedef HG_VECTOR(HgPmlPath) HgPmlPaths;

typedef struct {
    HgIndex rule;
    const HgPmlPool *pool;
} HgPmlExhaustion;

typedef struct HgPmlLowering {
    HgParseContext *context;
    const HgPmlProgram *program;
    const HgSource *source;
    HgChannelOptions options;
    const HgPmlProctype *claim; /* the never claim that runs in lock step with the processes, or NULL */
    bool counts_claim;         /* `_nr_pr` includes the claim, which SPIN also has for `ltl` and `progress` */
    uint32_t *pool_capacities; /* by proctype: that of its dynamic pool, or 0 */
    HgArena *facts;            /* holds what outlives a round */

    HG_VECTOR(HgPmlProcess *) processes; /* the claim is last */
    HG_VECTOR(HgPmlPool *) pools;
    HG_VECTOR(HgPmlCells *) cells;
    HG_VECTOR(HgPmlChannelGroup *) groups;
    HgPmlCells **globals; /* by leaf */
    /* Each NULL unless it is needed. Without `process_count`, no process exits and pids are constants. */
    HgPmlCells *process_count, *last_pid;
    HgPmlCells *exclusive; /* 0, or 1 + the index of the only process that may move */

    /* The final round with `merges_assignments`, or NULL if that would give the same rules. */
    const struct HgPmlLowering *merged;
    bool merges_assignments, has_mergeable_assignment;

    uint32_t round, narrowing_count;
    bool is_changed;
    uint64_t work, round_start_work;
    HgArena *arena; /* of `model` */
    HgModel *model;
    HG_VECTOR(HgPmlExhaustion) exhaustions;
    HgIndices assertion_rules; /* each faults where an assertion is false, beside a rule that continues */
    HgPmlPath deadlocks[2];    /* caches of hg_pml_require_deadlock() */
    const HgPmlNode
        *uncovered_receive; /* its executability is tested, on an open channel, and depends on the head */

    HgPmlPath path;
    const HgPmlProcess *process;  /* whose local variables are in scope, or NULL */
    const HgPmlProcess *executor; /* whose rule is being built; NULL for an expression that all may use */
    bool timeout;                 /* the value of `timeout` */
    bool is_property;             /* it may read private state */
    bool is_query;                /* the model is final */
} HgPmlLowering;

static inline const HgExpr *hg_pml_make_const(const HgPmlLowering *self, int64_t value)
{
    return hg_expr_new_const(self->arena, value);
}

static inline const HgExpr *hg_pml_make_and(const HgPmlLowering *self, const HgExpr *left,
                                            const HgExpr *right)
{
    return hg_expr_new_binary(self->arena, HG_OP_AND, left, right);
}

static inline const HgExpr *hg_pml_make_or(const HgPmlLowering *self, const HgExpr *left, const HgExpr *right)
{
    return hg_expr_new_binary(self->arena, HG_OP_OR, left, right);
}

static inline const HgExpr *hg_pml_make_not(const HgPmlLowering *self, const HgExpr *operand)
{
    return hg_expr_new_unary(self->arena, HG_OP_NOT, operand);
}

static inline const HgExpr *hg_pml_make_equal(const HgPmlLowering *self, const HgExpr *left, int64_t right)
{
    return hg_pml_apply_constant(self->arena, HG_PML_EQUAL, left, right);
}

static inline const HgExpr *hg_pml_get_guard(const HgPmlLowering *self)
{
    return self->path.guard != NULL ? self->path.guard : hg_pml_make_const(self, true);
}

/* Whether buffered channels must be channels of the model, on which a send never waits. */
static inline bool hg_pml_has_open_channels(const HgPmlLowering *self)
{
    return self->options.lossy || (self->options.unbounded && self->options.bound == 0);
}

/* lowering.c */

/* `claim` may be NULL. The result and its unsealed model live in the arena of `context`. */
const HgPmlLowering *hg_pml_lower_program(HgParseContext *context, const HgPmlProgram *program,
                                          const HgSource *source, HgChannelOptions options,
                                          const HgPmlProctype *claim, bool counts_claim);
/* Fails once the translation has exceeded its limit on work. */
void hg_pml_charge(HgPmlLowering *self, uint64_t work);

/* processes.c */

/* Fills `processes` and `pools`. It makes the pool of a proctype dynamic if it cannot bound its instances. */
void hg_pml_create_processes(HgPmlLowering *self);

/* pool_search.c */

/* A dynamic pool that some run of the final model exhausts, or NULL. */
const HgPmlPool *hg_pml_find_exhausted_pool(const HgPmlLowering *self);

/* cells.c */

HgPmlCells *hg_pml_new_cells(HgPmlLowering *self, HgPmlCells prototype);
/* One shared scalar in 0..high. */
HgPmlCells *hg_pml_new_internal_cells(HgPmlLowering *self, const char *name, int64_t high, int64_t initial);
HgType hg_pml_get_slot_type(const HgPmlCells *cells);
/* Its range if it starts there, and otherwise the empty one. */
HgPmlRange hg_pml_get_initial_range(const HgPmlCells *cells);
const char *hg_pml_format_element(HgArena *arena, const char *prefix, const HgPmlLeaf *leaf, uint32_t offset);
void hg_pml_allocate_slots(HgPmlLowering *self, HgPmlCells *cells);
void hg_pml_allocate_borrow_slots(HgPmlLowering *self, HgPmlCells *cells);
void hg_pml_include_range(HgPmlLowering *self, HgPmlCells *cells, HgPmlRange range);
/* These work on self->path. An `offset` of NULL is 0. */
const HgExpr *hg_pml_read(HgPmlLowering *self, HgPmlCells *cells, const HgExpr *offset);
/* Wraps `value` to the type of `cells`. */
void hg_pml_assign(HgPmlLowering *self, HgPmlCells *cells, const HgExpr *offset, const HgExpr *value);
/* `value` is within the slot's type, or is read from `cells`. */
void hg_pml_store(HgPmlLowering *self, HgPmlCells *cells, const HgExpr *offset, const HgExpr *value);
void hg_pml_store_initial(HgPmlLowering *self, HgPmlCells *cells, uint32_t offset);
void hg_pml_evaluate_faults(HgPmlLowering *self, const HgExpr *value);
/* False if the guard has become constantly false. */
bool hg_pml_add_guard(HgPmlLowering *self, const HgExpr *condition);
/* Appends actions that perform the stores of self->path simultaneously. A fault only evaluates them. */
void hg_pml_append_stores(HgPmlLowering *self, HgRule *rule);

/* promela_lower_expr.c */

const HgExpr *hg_pml_lower_expr(HgPmlLowering *self, const HgPmlExpr *expr);
/* With an interval within the bounds of `expr`, for a value that extends the range of a variable or a field.
 */
const HgExpr *hg_pml_lower_stored_value(HgPmlLowering *self, const HgPmlExpr *expr);
const HgExpr *hg_pml_lower_condition(HgPmlLowering *self, const HgPmlExpr *expr);
/* `owner` is the process whose variable it is, if it is local. */
const HgExpr *hg_pml_read_variable(HgPmlLowering *self, const HgPmlProcess *owner,
                                   const HgPmlExpr *reference);
/* `target` is a REFERENCE or a WILDCARD. */
void hg_pml_assign_variable(HgPmlLowering *self, const HgPmlExpr *target, const HgExpr *value);

/* process_state.c: what one process can observe of another */

/* The state of `process` at `node`, which is new if it was not known to be there. */
HgIndex hg_pml_intern_state(HgPmlLowering *self, HgPmlProcess *process, const HgPmlNode *node);
const HgExpr *hg_pml_test_started(HgPmlLowering *self, const HgPmlProcess *process);
const HgExpr *hg_pml_test_alive(HgPmlLowering *self, const HgPmlProcess *process);
const HgExpr *hg_pml_test_state(HgPmlLowering *self, const HgPmlProcess *process, HgIndex state);
/* Whether some process is at a label with one of `flags`. */
const HgExpr *hg_pml_test_label_flags(HgPmlLowering *self, HgPmlLabelFlags flags);
const HgExpr *hg_pml_read_pid(HgPmlLowering *self, const HgPmlProcess *process);
/* AT_LABEL, REMOTE_VARIABLE, ENABLED or PRIORITY. */
const HgExpr *hg_pml_lower_remote(HgPmlLowering *self, const HgPmlExpr *expr);

/* executability.c. With open channels, these count a receive as not executable, and add to self->path that
 * its channel is empty. So their results may only be negated into its guard. */

/* Whether one of the choices of `node` with these indices is executable; any choice if `indices` is NULL. */
const HgExpr *hg_pml_test_choices(HgPmlLowering *self, const HgPmlNode *node, const HgIndices *indices,
                                  const HgExpr *context);
/* The `provided` clause of self->process. */
const HgExpr *hg_pml_test_provided(HgPmlLowering *self);
/* That clause, and that no process of higher priority can move. */
const HgExpr *hg_pml_test_permission(HgPmlLowering *self);
const HgExpr *hg_pml_test_exit(HgPmlLowering *self);
const HgExpr *hg_pml_test_enabled(HgPmlLowering *self, const HgPmlProcess *process);
/* Adds to self->path that no process can move if `timeout` has this value. False if that is impossible. */
bool hg_pml_require_deadlock(HgPmlLowering *self, bool timeout);

/* channels.c */

typedef struct {
    HgPmlChannelGroup *group;
    const HgExpr *condition, *offset;
} HgPmlChannelCase;

typedef struct {
    HgPmlChannelCase *at;
    size_t count, capacity;
    const HgExpr *is_invalid; /* the variable refers to no channel, or to one whose fields do not fit */
} HgPmlChannelCases;

void hg_pml_create_channel_groups(HgPmlLowering *self);
void hg_pml_allocate_channels(HgPmlLowering *self, HgPmlChannelGroup *group);
/* Whether its messages have too many values to be letters. */
bool hg_pml_has_large_alphabet(const HgPmlLowering *self, const HgPmlChannelGroup *group);
/* Stores the contents of `group` in variables, or fails with "`construct` is not supported with ...". */
void hg_pml_require_queue(HgPmlLowering *self, HgPmlChannelGroup *group, HgLocation location,
                          const char *construct);
/* The channels that `channel` may refer to, with at least `min_fields` and at most `max_fields` fields. */
HgPmlChannelCases hg_pml_resolve_channel(HgPmlLowering *self, const HgPmlExpr *channel, size_t min_fields,
                                         size_t max_fields);
HgPmlChannelCases hg_pml_resolve_step_channel(HgPmlLowering *self, const HgPmlNode *step);
/* Adds an action on a channel of the model to self->path. A fault in a later conjunct of the guard counts
 * only if this action is possible. `letter` and `condition` may be NULL. */
void hg_pml_add_transfer(HgPmlLowering *self, HgActionKind kind, const HgPmlChannelCase *channel,
                         const HgExpr *letter, const HgExpr *condition, HgLocation location);
/* The arguments of a send, wrapped to the types of the fields. */
const HgExpr *const *hg_pml_lower_message(HgPmlLowering *self, const HgPmlChannelGroup *group,
                                          const HgPmlNode *step);
const HgExpr *hg_pml_match_pattern(HgPmlLowering *self, const HgPmlExpr *const *pattern, size_t count,
                                   const HgExpr *const *message);
/* Removing a message with fewer arguments than `group` has fields is a fault. */
void hg_pml_assign_pattern(HgPmlLowering *self, const HgPmlChannelGroup *group, const HgPmlNode *step,
                           const HgExpr *const *message);
/* LENGTH to POLL. */
const HgExpr *hg_pml_lower_channel_expr(HgPmlLowering *self, const HgPmlExpr *expr);

/* Each way to represent a channel has a test of executability, and the effect of a send or a receive: it
 * appends the continuations of self->path to `out`. */

/* queues.c: buffered channels as variables */
const HgExpr *hg_pml_poll_queue(HgPmlLowering *self, const HgPmlChannelCase *channel,
                                const HgPmlExpr *const *pattern, size_t count, bool is_random);
const HgExpr *hg_pml_test_queue(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step);
void hg_pml_transfer_queue(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step,
                           HgPmlPaths *out);

/* letters.c: buffered channels of the model */
void hg_pml_transfer_letter(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step,
                            HgPmlPaths *out);
/* Whether every message of `group` matches one of `steps`, which are receives. */
bool hg_pml_covers_alphabet(HgPmlLowering *self, const HgPmlChannelGroup *group,
                            const HgPmlNode *const *steps, size_t count);

/* rendezvous.c */
const HgExpr *hg_pml_test_rendezvous(HgPmlLowering *self, const HgPmlChannelCase *channel,
                                     const HgPmlNode *send);
void hg_pml_send_rendezvous(HgPmlLowering *self, const HgPmlChannelCase *channel, const HgPmlNode *step,
                            HgPmlPaths *out);
/* For all rendezvous channels that the receive `choice` of `state` may use. */
void hg_pml_receive_rendezvous(HgPmlLowering *self, HgIndex state, const HgPmlChoice *choice,
                               HgPmlPaths *out);
/* Whether `expr` reads the message of a handshake, which a guard cannot. */
bool hg_pml_reads_handshake(HgPmlLowering *self, const HgExpr *expr);

/* lower_statement.c */

/* Appends the continuations of self->path through `step`, except those through a rendezvous receive. */
void hg_pml_lower_step(HgPmlLowering *self, const HgPmlNode *step, HgPmlPaths *out);

/* lower_process.c */

void hg_pml_lower_process(HgPmlLowering *self, HgPmlProcess *process);

/* lower_property.c */

void hg_pml_add_properties(HgPmlLowering *self);
/* Fails if its name is taken. */
void hg_pml_append_property(HgParseContext *context, HgModel *model, HgProperty property);
/* That of an `ltl` block, of `progress` or of `acceptance`; NULL if there is none of this name. */
const HgExpr *hg_pml_find_formula(HgPmlLowering *self, const char *name);
/* Makes `property` ignore the states inside atomic sequences, and derives its kind, premise and goal. */
void hg_pml_adapt_property(HgPmlLowering *self, HgProperty *property);

/* promela_query.c */

const HgIrResolver *hg_pml_new_resolver(HgArena *arena, const HgPmlLowering *lowering);
