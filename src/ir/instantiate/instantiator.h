/* The state and the internal interface of instantiation. To lower an expression of the IR is to make the
 * model's expression for it: names get their values, and quantifiers and definitions are expanded. */
#pragma once

#include "ir/instance.h"
#include "ir/pattern.h"

enum { HG_CONST_CACHE_SIZE = 1024 };

typedef struct {
    const HgExpr *scalar; /* NULL if the binder's type is structured; then: */
    const HgLoweredValue *structured;
    uint64_t term_count; /* counted for each use, since sharing saves no evaluation time */
} HgBoundValue;

typedef struct {
    HgParseContext *context;
    HgArena *arena, *scratch; /* the context's */
    const HgModel *model;
    const HgInstance *instance;
    HgModel *open_model; /* the same two, or NULL in a query */
    HgInstance *open_instance;
    const HgInstanceOptions *options; /* NULL in a query */
    HgTermCounter terms;
    uint32_t member;                   /* the offset of the current component in its array */
    HG_VECTOR(HgBoundValue) bound;     /* by the id of the binder */
    HgExprs operands;                  /* a stack */
    HG_VECTOR(HgBoundValue) arguments; /* a stack */
    HgExprs slot_exprs;                /* shared nodes, by slot; NULL where there is none yet */
    HgIntern *cache_keys;              /* addresses of types */
    HG_VECTOR(gconstpointer) cache_values;
    const HgExpr **const_cache; /* direct-mapped, by value */
    HgPatternContext patterns;
    GString *text; /* a buffer */
} HgInstantiator;

HgInstantiator hg_instantiator_create(HgParseContext *context, const HgModel *model,
                                      const HgInstance *instance, HgLocation location);

static inline HgSymbolInstance *hg_get_symbol_instance(const HgInstantiator *self, const HgIrSymbol *symbol)
{
    return &self->instance->symbols[symbol->id];
}

static inline const HgExpr *hg_make_const(const HgInstantiator *self, int64_t value)
{
    const HgExpr **entry = &self->const_cache[(uint64_t)value % HG_CONST_CACHE_SIZE];
    if (*entry == NULL || (*entry)->value != value)
        *entry = hg_expr_new_const(self->arena, value);
    return *entry;
}

/* evaluate_type.c */

/* The kind and the enumerators of a scalar type; an integer has the widest range. */
HgType hg_get_unbounded_type(const HgIrType *type);
/* Of a scalar type. The result may be empty. */
HgType hg_evaluate_range(HgInstantiator *self, const HgIrType *type);
HgType hg_evaluate_nonempty_range(HgInstantiator *self, const HgIrType *type);
/* Of any type that is written in a declaration. Fails if it is empty or too large. */
const HgValueType *hg_evaluate_type(HgInstantiator *self, const HgIrType *type);
/* Whether hg_evaluate_type() applies to the type of an expression. */
bool hg_type_is_evaluable(const HgIrType *type);
void hg_instantiate_type(HgInstantiator *self, const HgIrSymbol *symbol);
/* The set of all values of a type, in the order of hg_value_advance(). */
const HgLoweredValue *hg_list_values(HgInstantiator *self, const HgValueType *type);

/* lower_expr.c */

/* `expr` has a scalar type, or an option of one, where `none` is a fault. */
const HgExpr *hg_lower_scalar(HgInstantiator *self, const HgIrExpr *expr);
/* The value of `lowered`, which comes from `expr`. Fails on a fault, or if it depends on the state. */
int64_t hg_require_constant(HgInstantiator *self, const HgIrExpr *expr, const HgExpr *lowered);
/* Lowers `expr`, and requires a constant. */
int64_t hg_evaluate_scalar(HgInstantiator *self, const HgIrExpr *expr);
/* Also fails unless the value is within `type`. */
HgValue hg_evaluate_constant(HgInstantiator *self, const HgIrExpr *expr, const HgType *type);

void hg_push_operand(HgInstantiator *self, const HgExpr *operand);
/* Applies `op` to the operands above `base` on the stack, and pops them. */
const HgExpr *hg_reduce_operands(HgInstantiator *self, HgOp op, size_t base);

void hg_bind_value(HgInstantiator *self, const HgIrSymbol *binder, HgBoundValue value);
/* The arguments of a call, converted to the types of the parameters, which it binds. */
void hg_bind_arguments(HgInstantiator *self, const HgIrSymbols *parameters, HgIrExprs args,
                       HgLocation location);

/* The values that a binder takes. */
typedef struct {
    const HgIrSymbol *binder;
    uint64_t count;
    HgValue low;               /* if `set` is NULL, they are consecutive */
    const HgLoweredValue *set; /* its candidates */
} HgBinderRange;

/* It counts the terms of the loop in advance, so that a huge range is refused at once. */
HgBinderRange hg_evaluate_binder_range(HgInstantiator *self, const HgIrSymbol *binder);
/* Binds value number `index`, and returns the condition under which it is in the range. */
const HgExpr *hg_bind_nth_value(HgInstantiator *self, const HgBinderRange *range, uint64_t index);

/* The array that a VARIABLE, a SELECTION or a LETTER indexes. */
const HgArray *hg_get_array(const HgInstantiator *self, const HgIrExpr *expr);
/* `origin` plus the checked offset in that array of the first member that `expr` names. */
const HgExpr *hg_lower_offset(HgInstantiator *self, const HgIrExpr *expr, HgIndex origin);
/* The members that a SELECTION with constant indices names. */
HgSpan hg_evaluate_selection(HgInstantiator *self, const HgIrExpr *selection);
const HgExpr *hg_read_slot(HgInstantiator *self, HgIndex slot);
/* Reads the slot that is `position` slots after the start of the element `offset` of an array of variables.
 * The result is a SLOT or an ELEMENT. */
const HgExpr *hg_read_leaf(HgInstantiator *self, const HgArray *array, const HgExpr *offset,
                           uint32_t position);

/* lower_value.c */

/* `expr` has any type. */
const HgLoweredValue *hg_lower_value(HgInstantiator *self, const HgIrExpr *expr);
/* An aggregate, or an operation with a structured operand and a scalar result. */
const HgExpr *hg_lower_value_operation(HgInstantiator *self, const HgIrExpr *expr);
/* The element `index` elements after `offset` in an array of variables. */
const HgLoweredValue *hg_read_element(HgInstantiator *self, const HgArray *array, const HgExpr *offset,
                                      uint32_t index);
/* The leaves of `expr` as a constant of `type`, in the scratch arena. Fails on a fault. */
const HgValue *hg_evaluate_leaves(HgInstantiator *self, const HgIrExpr *expr, const HgValueType *type);

/* lower_atom.c */

const HgLoweredValue *hg_lower_atom(HgInstantiator *self, const HgIrExpr *atom);
const HgExpr *hg_lower_letter(HgInstantiator *self, const HgIrExpr *letter);
/* The word, if every letter is a constant. Otherwise only its count, and the letters in `*computed`. */
HgWord hg_lower_word(HgInstantiator *self, HgIrExprs letters, const HgExpr *const **computed);

/* lower_action.c */

/* The value that one execution of a `random` action has in the current outcome. */
typedef struct {
    HgBinderRange range;
    uint64_t selected; /* the index of the value in `range` */
    HgBinding binding;
} HgRandomDraw;

/* The actions of one rule instance. */
typedef struct {
    HgInstantiator *instantiator;
    HG_VECTOR(HgAction) actions;
    HgIndex temporary_count;
    /* To find the part of the guard before the condition of a receive; NULL if the guard cannot fault. */
    const HgIrExpr *guard;
    const HgExpr *membership; /* what the sets of the rule's binders add to the guard */
    /* The actions are lowered once for each outcome. Earlier values determine the later draws, so these form
     * a stack. */
    HG_VECTOR(HgRandomDraw) draws;
    size_t used_draw_count;
} HgActionEmitter;

void hg_lower_statements(HgActionEmitter *emitter, const HgIrStatements *statements);
/* Returns the index of the action. */
size_t hg_emit_action(HgActionEmitter *emitter, HgAction action);
/* Emits a jump that is taken unless `condition`; hg_end_conditional() sets its target. */
size_t hg_begin_conditional(HgActionEmitter *emitter, const HgExpr *condition, HgLocation location);
void hg_end_conditional(HgActionEmitter *emitter, size_t jump);
/* Evaluates now, and returns what reads the result later in the step. */
const HgExpr *hg_snapshot_scalar(HgActionEmitter *emitter, const HgExpr *expr, HgLocation location);
const HgLoweredValue *hg_snapshot_value(HgActionEmitter *emitter, const HgLoweredValue *value,
                                        HgLocation location);

/* lower_assignment.c */

void hg_lower_assignment(HgActionEmitter *emitter, const HgIrStatement *statement);

/* instantiate_rule.c */

/* Fails at once if `member_count` copies of the rules of `component` exceed the limit. */
void hg_precheck_rule_count(HgInstantiator *self, const HgIrComponent *component, uint32_t member_count);
/* Binds the binder of a `random` action to its value in the current outcome. */
void hg_bind_random_value(HgActionEmitter *emitter, const HgIrSymbol *binder);
/* Appends the rules of the model's last component. */
void hg_instantiate_rules(HgInstantiator *self, const HgIrComponent *component);

/* instantiate_constant.c */

void hg_instantiate_constant(HgInstantiator *self, const HgIrSymbol *symbol);
void hg_check_assertion(HgInstantiator *self, const HgIrSymbol *symbol);
void hg_reject_unknown_defines(HgParseContext *context, const HgIr *ir, const char *const *defines);

/* instantiate_property.c */

HgAssumption hg_lower_assumption(HgInstantiator *self, const HgIrAssumption *assumption);
const struct HgCtl *hg_lower_ctl(HgInstantiator *self, const HgIrExpr *formula);
HgProperty hg_lower_property(HgInstantiator *self, const HgIrProperty *property);

/* warnings.c: states that no rule enters, and rules that are never enabled whatever the constants */

void hg_add_warnings(HgInstantiator *self);
