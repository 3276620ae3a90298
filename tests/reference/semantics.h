/* The operational semantics of a RefModel, transcribed from docs/semantics.md. */
#pragma once

#include "reference/syntax_tree.h"

/* Queue REF_MAX_ARRAY_SIZE * c + m is member m of channel c. */
enum {
    REF_QUEUES = REF_MAX_ARRAY_SIZE * REF_MAX_CHANNELS,
    REF_MAX_CELLS = REF_MAX_ARRAY_SIZE * REF_MAX_ARRAY_SIZE
};

typedef struct {
    int8_t states[REF_MAX_COMPONENTS][REF_MAX_ARRAY_SIZE];
    int8_t values[REF_MAX_VARIABLES][REF_MAX_ARRAY_SIZE]
                 [REF_MAX_CELLS]; /* by the owner's member, then by subscripts */
    int8_t padding[3];
} RefControl;

typedef struct {
    RefControl control;
    RefWord contents[REF_QUEUES];
} RefConfig;

/* One rule with a value for each name that it binds. */
typedef struct {
    int rule; /* or REF_NONE */
    int names[REF_NAMES];
    int task; /* below 64; equal for instances that differ only in `let`, `_` and random values */
} RefInstance;

typedef struct {
    bool faulty;          /* then it is no step, and holds only what came before the fault */
    RefInstance parts[2]; /* alone, or the sender and the receiver */
    RefControl after;
    RefWord receives[REF_QUEUES], sends[REF_QUEUES];
    bool tests[REF_QUEUES];
} RefStep;

typedef HG_VECTOR(RefStep) RefSteps;
typedef HG_VECTOR(RefWord) RefWords;

/* Where a term is evaluated. */
typedef struct {
    const RefModel *ast;
    const RefConfig *config;
    const RefStep *leaving; /* NULL: no events */
    const RefSteps *steps;  /* of the control state, for `enabled` */
    int names[REF_NAMES];
    bool faulted;
} RefScope;

/* Any term without a temporal operator. */
int ref_eval(RefScope *scope, const RefTerm *term);
int ref_eval_with(RefScope *scope, RefName name, int value, const RefTerm *term);
/* The operators from REF_WRAP to REF_MAXIMUM. */
int ref_eval_value_operator(RefScope *scope, const RefTerm *term);
/* These fault on a value outside `type`, on `none`, and on a field or index that `container` lacks. */
int ref_eval_rank(RefScope *scope, const RefType *type, RefValue value);
const RefValueNode *ref_eval_present(RefScope *scope, const RefTerm *term);
int ref_eval_item_index(RefScope *scope, const RefTerm *access, const RefValueNode *container);
/* Parts of a term: a subscript, which may be NULL; the queue, the letters or the variable that it names. */
int ref_eval_subscript(RefScope *scope, const RefTerm *index);
int ref_eval_queue(RefScope *scope, const RefTerm *term);
RefWord ref_eval_word(RefScope *scope, const RefTerm *term);
const int8_t *ref_eval_cell(RefScope *scope, const RefTerm *variable); /* of an array, the first */

/* The cells of an array, and the offset of its `index`-th cell from the first. */
static inline int ref_count_cells(const RefModel *ast, int dimensions)
{
    return dimensions == 0 ? 1 : ast->array_size * ref_count_cells(ast, dimensions - 1);
}

static inline int ref_get_cell_offset(const RefModel *ast, int index)
{
    return index / ast->array_size * REF_MAX_ARRAY_SIZE + index % ast->array_size;
}

typedef HG_VECTOR(RefInstance) RefInstances;
RefInstances ref_list_instances(HgArena *arena, const RefModel *ast);

/* The steps and faults of a control state, whatever the channels hold. */
RefSteps ref_list_steps(HgArena *arena, const RefModel *ast, const RefInstances *instances,
                        const RefControl *control);

static inline const RefChannel *ref_get_channel(const RefModel *ast, int queue)
{
    return &ast->channels[queue / REF_MAX_ARRAY_SIZE];
}

static inline bool ref_is_optional(const RefModel *ast, const RefStep *step)
{
    return ast->rules[step->parts[0].rule].is_optional ||
           (step->parts[1].rule != REF_NONE && ast->rules[step->parts[1].rule].is_optional);
}

/* Whether two steps of one control state differ at most in their random values. */
static inline bool ref_is_same_step(const RefStep *a, const RefStep *b)
{
    for (int i = 0; i < 2; i++)
        if (a->parts[i].rule != b->parts[i].rule ||
            memcmp(a->parts[i].names, b->parts[i].names, REF_FIRST_DRAW * sizeof(int)) != 0)
            return false;
    return true;
}

static inline int ref_count_queues(const RefModel *ast)
{
    return REF_MAX_ARRAY_SIZE * ast->channel_count;
}

static inline bool ref_is_queue(const RefModel *ast, int queue)
{
    return queue / REF_MAX_ARRAY_SIZE < ast->channel_count &&
           queue % REF_MAX_ARRAY_SIZE < ref_get_channel(ast, queue)->members;
}

/* With --bound applied; 0 for none. */
int ref_get_capacity(const RefModel *ast, int queue);

bool ref_is_subword(RefWord part, RefWord whole);
/* Sorted, if the queue is unordered. */
RefWord ref_normalize_word(const RefModel *ast, int queue, RefWord word);
/* Appends all that losses can leave of `word`, itself included. */
void ref_list_loss_results(HgArena *arena, const RefModel *ast, int queue, RefWord word, RefWords *left);

/* The step's effect on one queue, with no loss at all. False if it is not enabled there. */
bool ref_apply_step(const RefModel *ast, const RefStep *step, int queue, RefWord *contents);
bool ref_is_enabled(const RefModel *ast, const RefStep *step, const RefWord *contents);
/* Replaces `results` with what a queue can hold right after the step, given any losses before it. */
void ref_list_step_results(HgArena *arena, const RefModel *ast, const RefStep *step, int queue,
                           RefWord contents, RefWords *results);

/* The variables' initial values, with every component in state 0 and every channel as declared. */
RefConfig ref_get_declared_config(const RefModel *ast);
/* Sets the variables that start from `any` to their combination `number`. False if it is past the last. */
bool ref_choose_initial_values(const RefModel *ast, int number, RefControl *control);
bool ref_is_final(const RefModel *ast, const RefControl *control);
