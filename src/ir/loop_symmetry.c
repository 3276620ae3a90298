/* A `for` action over a symmetric type must not depend on the order of its iterations (Ip and Dill, "Better
 * Verification Through Symmetry"). This is a sufficient syntactic condition. Each variable that the loop
 * assigns, and each direction of each ordered channel that it uses, needs one of these:
 *   - every access has the loop's binder as the same index, so that iterations are disjoint;
 *   - every access is an update `x := x OP e`, with one commuting OP;
 *   - every access writes one value, which is the same in all iterations. */
#include "ir/builder.h"

typedef enum { INVARIANT, VARYING, LOOP_BINDER } Dependence;
typedef enum { READ, VARYING_WRITE, INVARIANT_WRITE, UPDATE } AccessKind;

/* The accesses to one symbol so far. */
typedef struct {
    const HgIrSymbol *symbol;
    uint32_t binder_dimensions; /* bit set: the dimensions that every access indexes with the binder */
    AccessKind kind;            /* of all of them, or VARYING_WRITE if they differ */
    const HgIrExpr *value;      /* of the first */
} AccessSummary;

typedef struct {
    HgIrBuilder *builder;
    HgArena *arena;
    const HgIrSymbol *binder;
    HgIntern *binder_ids, *access_keys;
    HG_VECTOR(Dependence) dependences;  /* numbered as binder_ids */
    HG_VECTOR(AccessSummary) summaries; /* numbered as access_keys */
} LoopAnalysis;

static Dependence *get_dependence(LoopAnalysis *analysis, const HgIrSymbol *binder)
{
    const HgIndex index = hg_intern(analysis->binder_ids, &binder->id, sizeof binder->id);
    if (index == analysis->dependences.count)
        HG_PUSH(analysis->arena, analysis->dependences, INVARIANT);
    return &analysis->dependences.at[index];
}

static bool is_same_expr(const HgIrExpr *left, const HgIrExpr *right)
{
    if (left->kind != right->kind || left->op != right->op || left->symbol != right->symbol ||
        left->value != right->value || left->args.count != right->args.count)
        return false;
    for (uint32_t i = 0; i < left->args.count; i++)
        if (!is_same_expr(left->args.at[i], right->args.at[i]))
            return false;
    return true;
}

static bool is_same_access(const AccessSummary *summary, AccessKind kind, const HgIrExpr *value)
{
    if (kind != summary->kind || kind == READ || kind == VARYING_WRITE)
        return kind == summary->kind;
    if (kind == UPDATE)
        return value->kind == summary->value->kind && value->op == summary->value->op;
    return value != NULL && !(value->uses & HG_USES_BINDERS) && is_same_expr(value, summary->value);
}

static Dependence visit_expr(LoopAnalysis *analysis, const HgIrExpr *expr);

/* `array` is a VARIABLE or a SELECTION. Returns whether its indices vary between iterations. */
static Dependence record_access(LoopAnalysis *analysis, const HgIrExpr *array, bool is_receive,
                                AccessKind kind, const HgIrExpr *value)
{
    uint32_t dimensions = 0;
    Dependence result = INVARIANT;
    for (uint32_t i = 0; i < array->args.count; i++) {
        const Dependence dependence = visit_expr(analysis, array->args.at[i]);
        dimensions |= (uint32_t)(dependence == LOOP_BINDER) << i;
        result = dependence == INVARIANT ? result : VARYING;
    }
    const HgIndex key[] = {array->symbol->id, is_receive};
    const HgIndex index = hg_intern(analysis->access_keys, key, sizeof key);
    if (index == analysis->summaries.count)
        HG_PUSH(analysis->arena, analysis->summaries, {array->symbol, dimensions, kind, value});
    else if (!is_same_access(&analysis->summaries.at[index], kind, value))
        analysis->summaries.at[index].kind = VARYING_WRITE;
    AccessSummary *summary = &analysis->summaries.at[index];
    summary->binder_dimensions &= dimensions;
    if (summary->kind == VARYING_WRITE && summary->binder_dimensions == 0)
        hg_parse_fail(
            analysis->builder->context, array->location,
            "`%s` may depend on the order in which `for` visits the symmetric values of `%s`; index "
            "it by `%s`, or use a set or an aggregate",
            array->symbol->name, analysis->binder->name, analysis->binder->name);
    return result;
}

static void bind_arguments(LoopAnalysis *analysis, const HgIrSymbols *parameters, HgIrExprs args)
{
    /* An argument may call the same definition, so all are visited before any is bound. */
    Dependence *dependences = HG_NEW(analysis->arena, Dependence, args.count);
    for (uint32_t i = 0; i < args.count; i++)
        dependences[i] = visit_expr(analysis, args.at[i]);
    for (uint32_t i = 0; i < args.count; i++)
        *get_dependence(analysis, parameters->at[i]) = dependences[i];
}

/* Whether the values of `binder` may differ between iterations. Records the reads of its set. */
static bool has_varying_domain(LoopAnalysis *analysis, const HgIrSymbol *binder)
{
    const HgIrType *type = binder->type;
    if (binder->binder.set != NULL)
        return visit_expr(analysis, binder->binder.set) != INVARIANT;
    return (type->uses & HG_USES_BINDERS) &&
           (type->kind != HG_IR_TYPE_INT || visit_expr(analysis, type->low) != INVARIANT ||
            visit_expr(analysis, type->high) != INVARIANT);
}

/* Records the reads of `expr`. */
static Dependence visit_expr(LoopAnalysis *analysis, const HgIrExpr *expr)
{
    hg_count_terms(&analysis->builder->terms, 1);
    if (expr->kind == HG_IR_BINDER)
        return *get_dependence(analysis, expr->symbol);
    if (expr->kind == HG_IR_VARIABLE)
        return record_access(analysis, expr, false, READ, NULL);
    if (expr->kind == HG_IR_CALL) {
        bind_arguments(analysis, &expr->symbol->definition.parameters, expr->args);
        return visit_expr(analysis, expr->symbol->definition.body);
    }
    bool varies = hg_ir_is_aggregate(expr) && has_varying_domain(analysis, expr->symbol);
    if (expr->kind == HG_IR_LETTER && expr->repeat != NULL)
        varies |= visit_expr(analysis, expr->repeat) != INVARIANT;
    HG_EACH (arg, expr->args)
        varies |= visit_expr(analysis, *arg) != INVARIANT;
    return varies ? VARYING : INVARIANT;
}

/* The index of the operand of `value` that `target := value` updates with a commuting operator, or HG_NONE.
 */
static HgIndex find_updated_operand(const HgIrExpr *target, const HgIrExpr *value)
{
    const bool is_subtraction = value->kind == HG_IR_DIFFERENCE || hg_ir_is_operator(value, HG_OP_SUBTRACT);
    const bool is_commutative = value->kind == HG_IR_UNION || value->kind == HG_IR_INTERSECTION ||
                                value->kind == HG_IR_MIN || value->kind == HG_IR_MAX ||
                                hg_ir_is_operator(value, HG_OP_ADD) ||
                                hg_ir_is_operator(value, HG_OP_MULTIPLY) ||
                                hg_ir_is_operator(value, HG_OP_AND) || hg_ir_is_operator(value, HG_OP_OR);
    for (uint32_t i = 0; i < (is_commutative ? value->args.count : is_subtraction); i++)
        if (is_same_expr(target, value->args.at[i]))
            return i;
    return HG_NONE;
}

static void visit_assignment(LoopAnalysis *analysis, const HgIrExpr *target, const HgIrExpr *value)
{
    const HgIndex updated = find_updated_operand(target, value);
    AccessKind kind = UPDATE;
    if (updated == HG_NONE)
        kind = visit_expr(analysis, value) == INVARIANT ? INVARIANT_WRITE : VARYING_WRITE;
    for (uint32_t i = 0; updated != HG_NONE && i < value->args.count; i++)
        if (i != updated)
            visit_expr(analysis, value->args.at[i]);
    for (; target->kind != HG_IR_VARIABLE; target = target->args.at[0])
        if (target->kind == HG_IR_INDEX)
            visit_expr(analysis, target->args.at[1]);
    record_access(analysis, target, false, kind, value);
}

static void visit_transfer(LoopAnalysis *analysis, const HgIrStatement *statement)
{
    bool varies = false;
    HG_EACH (letter, statement->args)
        varies |= visit_expr(analysis, *letter) != INVARIANT;
    const bool commutes =
        statement->kind == HG_IR_EMPTY || statement->target->symbol->channel->storage == HG_STORAGE_MULTISET;
    if (commutes)
        visit_expr(analysis, statement->target);
    else
        record_access(analysis, statement->target, statement->kind == HG_IR_RECEIVE,
                      varies ? VARYING_WRITE : INVARIANT_WRITE, NULL);
}

static void visit_statements(LoopAnalysis *analysis, const HgIrStatements *statements)
{
    HG_EACH (statement, *statements) {
        hg_count_terms(&analysis->builder->terms, 1);
        if (statement->kind <= HG_IR_EMPTY) {
            visit_transfer(analysis, statement);
        } else if (statement->kind == HG_IR_ASSIGN) {
            visit_assignment(analysis, statement->target, statement->value);
        } else if (statement->kind == HG_IR_INVOKE) {
            bind_arguments(analysis, &statement->symbol->action.parameters, statement->args);
            visit_statements(analysis, statement->symbol->action.body);
        } else if (statement->kind == HG_IR_FOR || statement->kind == HG_IR_RANDOM) {
            if (statement->symbol->binder.set != NULL)
                visit_expr(analysis, statement->symbol->binder.set);
            *get_dependence(analysis, statement->symbol) = VARYING;
        } else {
            const Dependence dependence = visit_expr(analysis, statement->value);
            if (statement->kind == HG_IR_LET)
                *get_dependence(analysis, statement->symbol) = dependence;
        }
        visit_statements(analysis, &statement->body);
        visit_statements(analysis, &statement->else_body);
    }
}

void hg_ir_check_loop_symmetry(HgIrBuilder *builder, const HgIrStatement *loop)
{
    if (!loop->symbol->type->has_symmetric)
        return;
    HgArena *arena = hg_arena_new_child(builder->context->scratch);
    LoopAnalysis analysis = {.builder = builder,
                             .arena = arena,
                             .binder = loop->symbol,
                             .binder_ids = hg_intern_new(arena, sizeof(HgIndex)),
                             .access_keys = hg_intern_new(arena, 2 * sizeof(HgIndex))};
    *get_dependence(&analysis, loop->symbol) = LOOP_BINDER;
    visit_statements(&analysis, &loop->body);
    hg_arena_free(arena);
}
