#include "model/eval.h"
#include "util/wide_integer.h"

static HgExpr *new_node(HgArena *arena, HgOp op, HgUses uses, int64_t low, int64_t high)
{
    HgExpr *expr = HG_NEW(arena, HgExpr, 1);
    expr->op = op;
    expr->uses = uses;
    expr->low = low;
    expr->high = high;
    return expr;
}

static void set_operands(HgArena *arena, HgExpr *expr, const HgExpr *const *args, size_t count)
{
    expr->args.at = HG_COPY(arena, const HgExpr *, args, count);
    expr->args.count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        expr->uses |= args[i]->uses;
}

const HgExpr *hg_expr_new_const(HgArena *arena, int64_t value)
{
    static const HgExpr booleans[] = {{.op = HG_OP_CONST},
                                      {.op = HG_OP_CONST, .low = 1, .high = 1, .value = 1}};
    if (value == 0 || value == 1)
        return &booleans[value];
    HgExpr *expr = new_node(arena, HG_OP_CONST, 0, value, value);
    expr->value = value;
    return expr;
}

const HgExpr *hg_expr_new_slot(HgArena *arena, HgIndex slot, int64_t low, int64_t high)
{
    HgExpr *expr = new_node(arena, HG_OP_SLOT, HG_USES_SLOTS, low, high);
    expr->slot = slot;
    return expr;
}

const HgExpr *hg_expr_new_temporary(HgArena *arena, HgIndex temporary, int64_t low, int64_t high)
{
    HgExpr *expr = new_node(arena, HG_OP_TEMPORARY, HG_USES_SLOTS, low, high);
    expr->temporary = temporary;
    return expr;
}

const HgExpr *hg_expr_new_element(HgArena *arena, HgSpan slots, const HgExpr *offset, int64_t low,
                                  int64_t high)
{
    if (offset->op == HG_OP_CONST)
        return hg_expr_new_slot(arena, slots.first + (HgIndex)offset->value, low, high);
    HgExpr *expr = new_node(arena, HG_OP_ELEMENT, HG_USES_SLOTS, low, high);
    expr->slots = slots;
    set_operands(arena, expr, &offset, 1);
    return expr;
}

const HgExpr *hg_expr_new_check(HgArena *arena, const HgExpr *value, int64_t low, int64_t high,
                                HgFaultKind fault, HgLocation location)
{
    if (low <= value->low && value->high <= high)
        return value;
    const int64_t top = MAX(low, high);
    HgExpr *expr =
        new_node(arena, HG_OP_CHECK, HG_MAY_FAULT, CLAMP(value->low, low, top), CLAMP(value->high, low, top));
    expr->check.low = low;
    expr->check.high = high;
    expr->check.fault = fault;
    expr->check.location = location;
    set_operands(arena, expr, &value, 1);
    return expr;
}

static void set_interval(HgExpr *expr, HgWideInteger low, HgWideInteger high)
{
    if (low < INT64_MIN || high > INT64_MAX)
        expr->uses |= HG_MAY_FAULT;
    expr->low = (int64_t)CLAMP(low, INT64_MIN, INT64_MAX);
    expr->high = (int64_t)CLAMP(high, INT64_MIN, INT64_MAX);
}

static void bound_product(HgExpr *expr, const HgExpr *a, const HgExpr *b)
{
    const HgWideInteger corners[] = {(HgWideInteger)a->low * b->low, (HgWideInteger)a->low * b->high,
                                     (HgWideInteger)a->high * b->low, (HgWideInteger)a->high * b->high};
    set_interval(expr, MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                 MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])));
}

/* The upper end of the interval of a length stands for no limit, so a division must not lower it. */
static void bound_division(HgExpr *expr, const HgExpr *a, const HgExpr *b)
{
    if (b->low <= 0 && b->high >= 0)
        expr->uses |= HG_MAY_FAULT;
    const bool natural = a->low >= 0 && b->low > 0;
    const HgWideInteger magnitude = MAX(-(HgWideInteger)a->low, (HgWideInteger)a->high);
    if (expr->op == HG_OP_MODULO && natural)
        set_interval(expr, 0, MIN(a->high, b->high - 1));
    else if (expr->op == HG_OP_MODULO)
        set_interval(expr, MIN((HgWideInteger)b->low + 1, 0), MAX((HgWideInteger)b->high - 1, 0));
    else if (natural)
        set_interval(expr, a->low / b->high, a->uses & HG_USES_CONTENTS ? a->high : a->high / b->low);
    else
        set_interval(expr, -magnitude, magnitude);
}

/* Booleans keep 0..1 even where intervals would decide them: layouts and justness are syntactic. */
static void derive_interval(HgExpr *expr)
{
    const HgExpr *const *args = expr->args.at;
    switch (expr->op) {
    case HG_OP_NEGATE:
        set_interval(expr, -(HgWideInteger)args[0]->high, -(HgWideInteger)args[0]->low);
        break;
    case HG_OP_ADD:
        expr->high = 0;
        HG_EACH (term, expr->args)
            set_interval(expr, (HgWideInteger)expr->low + (*term)->low,
                         (HgWideInteger)expr->high + (*term)->high);
        break;
    case HG_OP_SUBTRACT:
        set_interval(expr, (HgWideInteger)args[0]->low - args[1]->high,
                     (HgWideInteger)args[0]->high - args[1]->low);
        break;
    case HG_OP_MULTIPLY:
        bound_product(expr, args[0], args[1]);
        break;
    case HG_OP_DIVIDE:
    case HG_OP_MODULO:
        bound_division(expr, args[0], args[1]);
        break;
    case HG_OP_IF:
        set_interval(expr, MIN(args[1]->low, args[2]->low), MAX(args[1]->high, args[2]->high));
        break;
    case HG_OP_FAULTS:
        expr->uses &= ~HG_MAY_FAULT;
        break;
    case HG_OP_ENABLED:
        expr->uses = HG_USES_ENABLED;
        break;
    default:
        if (expr->op >= HG_OP_NEXT)
            expr->uses |= HG_USES_TIME;
    }
}

static const HgExpr *new_operation(HgArena *arena, HgOp op, const HgExpr *const *args, size_t count)
{
    bool constant = op < HG_OP_HAS;
    for (size_t i = 0; i < count && constant; i++)
        constant = args[i]->op == HG_OP_CONST;
    if (constant) {
        const HgExpr candidate = {.op = op, .args = {args, (uint32_t)count}};
        HgEval eval = {0};
        const int64_t value = hg_eval(&eval, &candidate);
        if (eval.fault.kind == HG_FAULT_NONE)
            return hg_expr_new_const(arena, value);
    }
    HgExpr *expr = new_node(arena, op, 0, 0, 1);
    set_operands(arena, expr, args, count);
    derive_interval(expr);
    return expr;
}

static const HgExpr *new_connective(HgArena *arena, HgOp op, const HgExpr *const *args, size_t count)
{
    const bool absorbing = op == HG_OP_OR;
    size_t capacity = 0;
    for (size_t i = 0; i < count; i++)
        capacity += args[i]->op == op ? args[i]->args.count : 1;
    const HgExpr *stack_buffer[8];
    const HgExpr **operands = capacity <= G_N_ELEMENTS(stack_buffer)
                                  ? stack_buffer
                                  : hg_block_new(arena, capacity, sizeof *operands);
    size_t operand_count = 0;
    HgUses uses = 0;
    bool is_absorbed = false;
    for (size_t i = 0; i < count && !is_absorbed; i++) {
        const bool nested = args[i]->op == op;
        for (size_t j = 0; j < (nested ? args[i]->args.count : 1) && !is_absorbed; j++) {
            const HgExpr *operand = nested ? args[i]->args.at[j] : args[i];
            is_absorbed = hg_expr_is_const(operand, absorbing);
            if (!hg_expr_is_const(operand, !absorbing))
                operands[operand_count++] = operand;
            uses |= operand->uses;
        }
    }
    const HgExpr *result = is_absorbed && !(uses & HG_MAY_FAULT) ? hg_expr_new_const(arena, absorbing)
                           : operand_count == 1                  ? operands[0]
                                                : new_operation(arena, op, operands, operand_count);
    if (operands != stack_buffer)
        hg_block_free(arena, operands);
    return result;
}

const HgExpr *hg_expr_apply(HgArena *arena, HgOp op, const HgExpr *const *args, size_t count)
{
    if (op == HG_OP_AND || op == HG_OP_OR)
        return new_connective(arena, op, args, count);
    if (op == HG_OP_NOT && args[0]->op == HG_OP_NOT)
        return args[0]->args.at[0];
    if (op == HG_OP_IF && args[0]->op == HG_OP_CONST)
        return args[args[0]->value ? 1 : 2];
    if ((op == HG_OP_FAULTS && !(args[0]->uses & HG_MAY_FAULT)) ||
        (op == HG_OP_ENABLED && hg_expr_is_const(args[0], 0)))
        return hg_expr_new_const(arena, 0);
    if (op == HG_OP_ADD && count == 1)
        return args[0];
    if (count == 2) {
        const bool additive = op == HG_OP_ADD || op == HG_OP_SUBTRACT;
        if ((additive && hg_expr_is_const(args[1], 0)) ||
            (op == HG_OP_MULTIPLY && hg_expr_is_const(args[1], 1)))
            return args[0];
        if (op == HG_OP_ADD && hg_expr_is_const(args[0], 0))
            return args[1];
    }
    return new_operation(arena, op, args, count);
}

const HgExpr *hg_expr_new_unary(HgArena *arena, HgOp op, const HgExpr *operand)
{
    return hg_expr_apply(arena, op, &operand, 1);
}

const HgExpr *hg_expr_new_binary(HgArena *arena, HgOp op, const HgExpr *left, const HgExpr *right)
{
    return hg_expr_apply(arena, op, (const HgExpr *[]){left, right}, 2);
}

const HgExpr *hg_expr_new_message(HgArena *arena, HgOp op, HgSpan channels, HgWord word)
{
    const HgUses uses = op == HG_OP_READY   ? HG_USES_ENABLED
                        : op >= HG_OP_TAKES ? HG_USES_EVENTS
                                            : HG_USES_CONTENTS;
    HgExpr *expr = new_node(arena, op, uses, 0, op == HG_OP_LENGTH ? UINT32_MAX : 1);
    expr->message.channels = channels;
    expr->message.word = word;
    return expr;
}

const HgExpr *hg_expr_new_takes(HgArena *arena, const HgIndex *sorted_rules, size_t count)
{
    if (count == 0)
        return hg_expr_new_const(arena, 0);
    HgExpr *expr = new_node(arena, HG_OP_TAKES, HG_USES_EVENTS, 0, 1);
    expr->rules.at = sorted_rules;
    expr->rules.count = (uint32_t)count;
    return expr;
}

const HgExpr *hg_expr_new_matches(HgArena *arena, const HgPattern *pattern)
{
    HgExpr *expr = new_node(arena, HG_OP_MATCHES, HG_USES_CONTENTS, 0, 1);
    expr->pattern = pattern;
    return expr;
}

void hg_span_append(HgArena *arena, HgSpan span, HgIndices *indices)
{
    for (HgIndex i = 0; i < span.count; i++)
        HG_PUSH(arena, *indices, span.first + i);
}

bool hg_expr_has_operator(const HgExpr *expr, HgOp op)
{
    if (expr->uses & (op == HG_OP_TEMPORARY ? HG_USES_SLOTS
                      : op == HG_OP_ENABLED ? HG_USES_ENABLED
                                            : HG_USES_TIME))
        HG_EACH (operand, expr->args)
            if (hg_expr_has_operator(*operand, op))
                return true;
    return expr->op == op;
}

void hg_expr_list_disjuncts(HgArena *arena, const HgExpr *formula, bool expected, HgExprs *disjuncts)
{
    if (formula->op != HG_OP_NOT && formula->op != (expected ? HG_OP_OR : HG_OP_AND)) {
        HG_PUSH(arena, *disjuncts, expected ? formula : hg_expr_new_unary(arena, HG_OP_NOT, formula));
        return;
    }
    HG_EACH (operand, formula->args)
        hg_expr_list_disjuncts(arena, *operand, expected != (formula->op == HG_OP_NOT), disjuncts);
}

/* A quantifier may read an array once for each element, so the arrays listed last are not listed again. */
typedef struct {
    HgSpan spans[8];
    uint32_t count;
} RecentArrays;

static void list_array(HgArena *arena, HgSpan array, RecentArrays *recent, HgIndices *slots)
{
    for (size_t i = 0; i < G_N_ELEMENTS(recent->spans); i++)
        if (recent->spans[i].first == array.first && recent->spans[i].count == array.count)
            return;
    recent->spans[recent->count++ % G_N_ELEMENTS(recent->spans)] = array;
    hg_span_append(arena, array, slots);
}

static void list_slots(HgArena *arena, const HgExpr *expr, RecentArrays *recent, HgIndices *slots)
{
    if (!(expr->uses & HG_USES_SLOTS))
        return;
    if (expr->op == HG_OP_SLOT)
        HG_PUSH(arena, *slots, expr->slot);
    else if (expr->op == HG_OP_ELEMENT)
        list_array(arena, expr->slots, recent, slots);
    HG_EACH (operand, expr->args)
        list_slots(arena, *operand, recent, slots);
}

void hg_expr_list_slots(HgArena *arena, const HgExpr *expr, HgIndices *slots)
{
    list_slots(arena, expr, &(RecentArrays){0}, slots);
}

void hg_expr_list_temporaries(HgArena *arena, const HgExpr *expr, HgIndices *temporaries)
{
    if (expr->op == HG_OP_TEMPORARY)
        HG_PUSH(arena, *temporaries, expr->temporary);
    for (uint32_t i = 0; (expr->uses & HG_USES_SLOTS) && i < expr->args.count; i++)
        hg_expr_list_temporaries(arena, expr->args.at[i], temporaries);
}

void hg_expr_list_channels(HgArena *arena, const HgExpr *expr, HgIndices *channels)
{
    switch (expr->op) {
    case HG_OP_HAS:
    case HG_OP_LENGTH:
    case HG_OP_SENT:
    case HG_OP_RECEIVED:
    case HG_OP_READY:
    case HG_OP_MATCHES:
        hg_span_append(arena, hg_atom_get_channels(expr), channels);
        break;
    default:
        HG_EACH (operand, expr->args)
            hg_expr_list_channels(arena, *operand, channels);
    }
}
