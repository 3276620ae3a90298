/* Interval analysis of each proctype's control-flow graph, which sets HgPmlExpr.bounds and
 * HgPmlChoice.is_infeasible.
 *
 * The ranges of the translation ignore control flow, so they would give an `int` loop counter 32 bits and
 * keep every index check on it. Here each node has an interval for each scalar variable, which conditions
 * refine. A variable that another process may assign is unknown wherever that process may move. */
#include "frontend/promela/operators.h"

enum {
    MAX_INTERVALS = 1 << 20, /* of all nodes together */
    MAX_TRACKED = 256,
    MAX_THRESHOLDS = 24,
    MAX_WORK = 1 << 23, /* then the proctype gets no bounds */
    EXACT_UPDATES = 2,  /* of a node, before it is widened */
};

typedef struct {
    const HgPmlVariable *variable;
    bool is_volatile;              /* another process may assign it */
    HG_VECTOR(int64_t) thresholds; /* for widening: near the constants that it is compared with */
} Tracked;

typedef struct {
    HgArena *arena, *transient; /* the latter lasts for the visit of one node */
    const HgPmlProgram *program;
    const HgPmlProctype *proctype;
    HG_VECTOR(Tracked) tracked;
    HgIntern *variables;    /* numbered as `tracked` */
    HgPmlRange **intervals; /* by node, then as `tracked`; NULL until the node is reached */
    uint32_t *update_counts;
    HgIndices worklist;
    bool *is_queued;
    bool records_bounds;
    bool may_fault; /* an expression that the current choice has recorded */
    uint64_t work;
} Analysis;

static const HgPmlRange INT_RANGE = {INT32_MIN, INT32_MAX};

static HgPmlRange get_type_range(const HgPmlVariable *variable)
{
    return variable->type.kind < HG_PML_CHAN ? (HgPmlRange){variable->type.low, variable->type.high}
                                             : INT_RANGE;
}

static HgIndex find_tracked(const Analysis *self, const HgPmlExpr *expr)
{
    return expr != NULL && expr->kind == HG_PML_REFERENCE && expr->base == NULL
               ? hg_intern_find(self->variables, &expr->variable, sizeof(HgPmlVariable *))
               : HG_NONE;
}

static bool is_comparison(const HgPmlExpr *expr)
{
    return expr->kind >= HG_PML_LESS && expr->kind <= HG_PML_UNEQUAL;
}

static void collect_variables(Analysis *self, const HgPmlExpr *expr)
{
    if (expr == NULL)
        return;
    collect_variables(self, expr->kind == HG_PML_REFERENCE ? expr->base : NULL);
    HG_EACH (arg, expr->args)
        collect_variables(self, *arg);
    const HgPmlVariable *variable = expr->variable;
    if (expr->kind == HG_PML_REFERENCE && expr->base == NULL && variable->length == 0 &&
        variable->type.kind < HG_PML_CHAN &&
        self->tracked.count < MIN(MAX_TRACKED, MAX_INTERVALS / self->proctype->nodes.count) &&
        hg_intern(self->variables, &variable, sizeof(HgPmlVariable *)) == self->tracked.count)
        HG_PUSH(self->arena, self->tracked,
                {.variable = variable, .is_volatile = !hg_pml_is_sole_writer(self->proctype, variable)});
    for (size_t side = 0; side < 2 && is_comparison(expr); side++) {
        const HgIndex index = find_tracked(self, expr->args.at[side]);
        int64_t value;
        if (index != HG_NONE && self->tracked.at[index].thresholds.count < MAX_THRESHOLDS &&
            hg_pml_evaluate(self->arena, expr->args.at[1 - side], NULL, &value))
            for (int64_t threshold = value - 1; threshold <= value + 1; threshold++)
                HG_PUSH(self->arena, self->tracked.at[index].thresholds, threshold);
    }
}

static HgPmlRange *copy_intervals(Analysis *self, HgArena *arena, const HgPmlRange *intervals)
{
    self->work += 1 + self->tracked.count / 8;
    HgPmlRange *copy = HG_NEW(arena, HgPmlRange, self->tracked.count + 1);
    memcpy(copy, intervals, self->tracked.count * sizeof *copy);
    return copy;
}

static bool assume_condition(Analysis *self, HgPmlRange *intervals, const HgPmlExpr *expr, bool truth);
static HgPmlRange evaluate_expr(Analysis *self, const HgPmlRange *intervals, const HgPmlExpr *expr);

static const HgExpr *make_operand(const Analysis *self, HgPmlRange range)
{
    return range.low == range.high ? hg_expr_new_const(self->transient, range.low)
                                   : hg_expr_new_temporary(self->transient, 0, range.low, range.high);
}

/* AND, OR or CONDITIONAL, whose later operands are evaluated only if the earlier ones allow. */
static HgPmlRange evaluate_lazily(Analysis *self, const HgPmlRange *intervals, const HgPmlExpr *expr)
{
    HgPmlRange *refined = copy_intervals(self, self->transient, intervals);
    if (expr->kind != HG_PML_CONDITIONAL) {
        for (size_t i = 0; i < expr->args.count && self->records_bounds; i++) {
            evaluate_expr(self, refined, expr->args.at[i]);
            if (!assume_condition(self, refined, expr->args.at[i], expr->kind == HG_PML_AND))
                break;
        }
        return (HgPmlRange){0, 1};
    }
    evaluate_expr(self, intervals, expr->args.at[0]);
    HgPmlRange result = HG_PML_EMPTY_RANGE;
    for (size_t i = 1; i <= 2; i++, refined = copy_intervals(self, self->transient, intervals))
        if (assume_condition(self, refined, expr->args.at[0], i == 1))
            result = hg_pml_join_ranges(result, evaluate_expr(self, refined, expr->args.at[i]));
    return result.low <= result.high ? result : INT_RANGE;
}

/* Whether the operation at the root of `expr` may fault on `operands`. */
static bool may_operation_fault(const HgPmlExpr *expr, const HgExpr *const *operands)
{
    if (expr->kind == HG_PML_DIVIDE || expr->kind == HG_PML_REMAINDER)
        return operands[1] != NULL && operands[1]->low <= 0 && operands[1]->high >= 0;
    if (expr->kind == HG_PML_REFERENCE)
        return operands[0] != NULL && (operands[0]->low < 0 || operands[0]->high >= expr->variable->length);
    return (expr->kind >= HG_PML_LENGTH && expr->kind <= HG_PML_POLL) || expr->kind == HG_PML_REMOTE_VARIABLE;
}

static HgPmlRange evaluate_strictly(Analysis *self, const HgPmlRange *intervals, const HgPmlExpr *expr)
{
    const HgExpr *operands[2] = {NULL, NULL};
    for (size_t i = 0; i < expr->args.count; i++)
        operands[MIN(i, 1)] = make_operand(self, evaluate_expr(self, intervals, expr->args.at[i]));
    self->may_fault |= self->records_bounds && may_operation_fault(expr, operands);
    if (expr->kind >= HG_PML_NOT) {
        const HgExpr *result = hg_pml_apply(self->transient, expr->kind, operands[0], operands[1]);
        return (HgPmlRange){result->low, result->high};
    }
    if (expr->kind == HG_PML_CONSTANT)
        return (HgPmlRange){expr->value, expr->value};
    if (expr->kind != HG_PML_REFERENCE)
        return INT_RANGE;
    if (expr->base != NULL)
        evaluate_expr(self, intervals, expr->base);
    const HgIndex index = find_tracked(self, expr);
    return index != HG_NONE ? intervals[index] : get_type_range(expr->variable);
}

static HgPmlRange evaluate_expr(Analysis *self, const HgPmlRange *intervals, const HgPmlExpr *expr)
{
    const bool is_lazy =
        expr->kind == HG_PML_AND || expr->kind == HG_PML_OR || expr->kind == HG_PML_CONDITIONAL;
    if (++self->work > MAX_WORK && !self->records_bounds)
        return INT_RANGE;
    const HgPmlRange range = (is_lazy ? evaluate_lazily : evaluate_strictly)(self, intervals, expr);
    if (self->records_bounds)
        *expr->bounds = hg_pml_join_ranges(*expr->bounds, range);
    return range;
}

/* The members of `range` that are in the relation `kind` to some member of `other`. */
static HgPmlRange restrict_range(HgPmlRange range, HgPmlExprKind kind, HgPmlRange other)
{
    if (kind == HG_PML_UNEQUAL)
        return other.low != other.high ? range
                                       : (HgPmlRange){range.low + (range.low == other.low),
                                                      range.high - (range.high == other.low)};
    if (kind != HG_PML_LESS && kind != HG_PML_AT_MOST)
        range.low = MAX(range.low, other.low + (kind == HG_PML_GREATER));
    if (kind != HG_PML_GREATER && kind != HG_PML_AT_LEAST)
        range.high = MIN(range.high, other.high - (kind == HG_PML_LESS));
    return range;
}

static bool restrict_operand(const Analysis *self, HgPmlRange *intervals, const HgPmlExpr *operand,
                             HgPmlRange range)
{
    const HgIndex index = find_tracked(self, operand);
    if (index != HG_NONE)
        intervals[index] = range;
    return range.low <= range.high;
}

static bool assume_atom(Analysis *self, HgPmlRange *intervals, const HgPmlExpr *expr, bool truth)
{
    static const struct {
        HgPmlExprKind negation, converse;
    } relations[] = {[HG_PML_LESS] = {HG_PML_AT_LEAST, HG_PML_GREATER},
                     [HG_PML_AT_MOST] = {HG_PML_GREATER, HG_PML_AT_LEAST},
                     [HG_PML_GREATER] = {HG_PML_AT_MOST, HG_PML_LESS},
                     [HG_PML_AT_LEAST] = {HG_PML_LESS, HG_PML_AT_MOST},
                     [HG_PML_EQUAL] = {HG_PML_UNEQUAL, HG_PML_EQUAL},
                     [HG_PML_UNEQUAL] = {HG_PML_EQUAL, HG_PML_UNEQUAL}};
    const HgPmlExpr *left = is_comparison(expr) ? expr->args.at[0] : expr;
    const HgPmlExpr *right = is_comparison(expr) ? expr->args.at[1] : NULL;
    HgPmlExprKind kind = right != NULL ? expr->kind : HG_PML_UNEQUAL;
    kind = truth ? kind : relations[kind].negation;
    const HgPmlRange left_range = evaluate_expr(self, intervals, left),
                     right_range = right != NULL ? evaluate_expr(self, intervals, right) : (HgPmlRange){0, 0};
    return restrict_operand(self, intervals, left, restrict_range(left_range, kind, right_range)) &&
           restrict_operand(self, intervals, right,
                            restrict_range(right_range, relations[kind].converse, left_range));
}

static bool assume_any_operand(Analysis *self, HgPmlRange *intervals, const HgPmlExpr *expr, bool truth)
{
    const HgPmlRange *original = copy_intervals(self, self->transient, intervals);
    bool is_possible = false;
    HG_EACH (arg, expr->args) {
        HgPmlRange *refined = copy_intervals(self, self->transient, original);
        if (!assume_condition(self, refined, *arg, truth))
            continue;
        for (size_t i = 0; i < self->tracked.count; i++)
            intervals[i] = is_possible ? hg_pml_join_ranges(intervals[i], refined[i]) : refined[i];
        is_possible = true;
    }
    return is_possible;
}

/* Refines `intervals` by the truth value of `expr`. False, with `intervals` undefined, if it cannot have it.
 */
static bool assume_condition(Analysis *self, HgPmlRange *intervals, const HgPmlExpr *expr, bool truth)
{
    if (expr->kind == HG_PML_NOT)
        return assume_condition(self, intervals, expr->args.at[0], !truth);
    if (expr->kind == (truth ? HG_PML_OR : HG_PML_AND))
        return self->work > MAX_WORK || assume_any_operand(self, intervals, expr, truth);
    if (expr->kind == HG_PML_AND || expr->kind == HG_PML_OR) {
        HG_EACH (arg, expr->args)
            if (!assume_condition(self, intervals, *arg, truth))
                return false;
        return true;
    }
    const bool records_bounds = self->records_bounds;
    self->records_bounds = false;
    const bool is_possible = assume_atom(self, intervals, expr, truth);
    self->records_bounds = records_bounds;
    return is_possible;
}

/* A value that wraps around may become any value of the type. */
static HgPmlRange convert_range(HgPmlRange range, const HgPmlVariable *variable)
{
    const HgPmlRange type = get_type_range(variable);
    return type.low <= range.low && range.high <= type.high ? range : type;
}

static void assign_range(const Analysis *self, HgPmlRange *intervals, const HgPmlExpr *target,
                         HgPmlRange range)
{
    const HgIndex index = find_tracked(self, target);
    if (index != HG_NONE)
        intervals[index] = convert_range(range, target->variable);
}

static void forget_volatile(const Analysis *self, HgPmlRange *intervals)
{
    for (size_t i = 0; i < self->tracked.count; i++)
        if (self->tracked.at[i].is_volatile)
            intervals[i] = get_type_range(self->tracked.at[i].variable);
}

static HgPmlRange widen_range(const Tracked *tracked, HgPmlRange old, HgPmlRange joined)
{
    HgPmlRange limits = get_type_range(tracked->variable);
    HG_EACH (threshold, tracked->thresholds) {
        limits.low = *threshold <= joined.low ? MAX(limits.low, *threshold) : limits.low;
        limits.high = *threshold >= joined.high ? MIN(limits.high, *threshold) : limits.high;
    }
    return (HgPmlRange){joined.low < old.low ? limits.low : old.low,
                        joined.high > old.high ? limits.high : old.high};
}

/* Every cycle has an edge that `is_backward`, so widening there ends the iteration. */
static void join_at_node(Analysis *self, HgIndex node, const HgPmlRange *intervals, bool is_backward)
{
    HgPmlRange *stored = self->intervals[node];
    bool is_changed = stored == NULL;
    if (stored == NULL)
        stored = self->intervals[node] = copy_intervals(self, self->arena, intervals);
    for (size_t i = 0; i < self->tracked.count; i++) {
        const HgPmlRange joined = hg_pml_join_ranges(stored[i], intervals[i]);
        is_changed |= joined.low != stored[i].low || joined.high != stored[i].high;
        stored[i] = is_backward && self->update_counts[node] >= EXACT_UPDATES
                        ? widen_range(&self->tracked.at[i], stored[i], joined)
                        : joined;
    }
    self->update_counts[node] += is_changed;
    if (is_changed && !self->is_queued[node])
        HG_PUSH(self->arena, self->worklist, node);
    self->is_queued[node] |= is_changed;
}

/* The expressions of a step are recorded without its inhibitors, since tests of executability read them.
 * False if the choice is infeasible. */
static bool visit_choice(Analysis *self, const HgPmlNode *node, const HgPmlChoice *choice,
                         HgPmlRange *intervals)
{
    const HgPmlNode *step = choice->step;
    HG_EACH (arg, step->args)
        if (step->kind == HG_PML_NODE_RECEIVE)
            assign_range(self, intervals, *arg, INT_RANGE);
    HG_EACH (arg, step->args)
        evaluate_expr(self, intervals, *arg);
    if (step->target != NULL)
        evaluate_expr(self, intervals, step->target);
    const HgPmlRange value = step->value != NULL ? evaluate_expr(self, intervals, step->value) : INT_RANGE;
    HG_EACH (index, choice->inhibitors) {
        const HgPmlNode *other = node->choices.at[*index].step;
        if (other->kind == HG_PML_NODE_CONDITION && step->kind != HG_PML_NODE_RECEIVE &&
            !assume_condition(self, intervals, other->value, false))
            return false;
    }
    if (step->kind == HG_PML_NODE_CONDITION && !assume_condition(self, intervals, step->value, true))
        return false;
    if (step->kind == HG_PML_NODE_ASSIGN || step->kind == HG_PML_NODE_RUN)
        assign_range(self, intervals, step->target, value);
    if (!choice->stays_atomic || (step->kind == HG_PML_NODE_SEND && self->program->has_rendezvous))
        forget_volatile(self, intervals);
    join_at_node(self, choice->target->index, intervals, choice->target->index <= node->index);
    return true;
}

static void visit_node(Analysis *self, const HgPmlNode *node)
{
    const uint64_t previous_work = self->work;
    self->transient = hg_arena_new_child(self->arena);
    HgPmlRange *intervals = copy_intervals(self, self->transient, self->intervals[node->index]);
    bool may_block = !node->is_in_d_step;
    HG_EACH (choice, node->choices)
        may_block &= !hg_pml_is_always_executable(choice->step);
    if (may_block || self->proctype->is_preemptible)
        forget_volatile(self, intervals);
    HG_EACH (choice, node->choices) {
        self->may_fault = false;
        const bool is_feasible =
            visit_choice(self, node, choice, copy_intervals(self, self->transient, intervals));
        choice->is_infeasible = !is_feasible && self->records_bounds && !self->may_fault;
    }
    hg_arena_free(self->transient);
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)(self->work - previous_work));
}

static void visit_entry(Analysis *self)
{
    HgPmlRange *intervals = HG_NEW(self->arena, HgPmlRange, self->tracked.count + 1);
    for (size_t i = 0; i < self->tracked.count; i++) {
        const HgPmlVariable *variable = self->tracked.at[i].variable;
        int64_t value = 0;
        const bool is_known =
            !variable->is_parameter &&
            (variable->initial == NULL || hg_pml_evaluate(self->arena, variable->initial, NULL, &value));
        intervals[i] = convert_range(is_known ? (HgPmlRange){value, value} : INT_RANGE, variable);
    }
    forget_volatile(self, intervals);
    join_at_node(self, self->proctype->entry->index, intervals, false);
}

void hg_pml_derive_bounds(HgParseContext *context, const HgPmlProgram *program, const HgPmlProctype *proctype)
{
    HgArena *arena = hg_arena_new_child(context->scratch);
    const HgPmlNodes *nodes = &proctype->nodes;
    Analysis self = {.arena = arena,
                     .program = program,
                     .proctype = proctype,
                     .variables = hg_intern_new(arena, sizeof(HgPmlVariable *)),
                     .intervals = HG_NEW(arena, HgPmlRange *, nodes->count),
                     .update_counts = HG_NEW(arena, uint32_t, nodes->count),
                     .is_queued = HG_NEW(arena, bool, nodes->count)};
    HG_EACH (node, *nodes) {
        collect_variables(&self, (*node)->target);
        collect_variables(&self, (*node)->value);
    }
    visit_entry(&self);
    for (size_t i = 0; i < self.worklist.count && self.work <= MAX_WORK; i++) {
        self.is_queued[self.worklist.at[i]] = false;
        visit_node(&self, nodes->at[self.worklist.at[i]]);
    }
    self.records_bounds = self.work <= MAX_WORK;
    self.work = 0;
    for (size_t i = 0; i < nodes->count && self.records_bounds; i++)
        if (self.intervals[i] != NULL)
            visit_node(&self, nodes->at[i]);
    hg_arena_free(arena);
}
