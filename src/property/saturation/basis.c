#include "property/saturation/basis.h"

#include "model/expr_builder.h"
#include "property/saturation/deadlock.h"
#include "property/saturation/minimal_words.h"

typedef struct Choice Choice;
struct Choice {
    HgWrite write;
    const Choice *previous;
};

/* The configurations that agree with the choices, and in which `formula` has the value `polarity`. */
typedef struct {
    const HgExpr *formula;
    bool polarity;
    const Choice *choices;
    /* If set, only those in which this slot has `next` or a later value. */
    HgIndex slot;
    HgValue next;
} Goal;

typedef struct {
    HgArena *arena;
    const HgModel *model;
    HgBasisReader *reader;
    HgValue *values; /* the assignments of the current goal; HG_ANY elsewhere */
    HG_VECTOR(Goal) goals;
    HG_VECTOR(HgWrite) cube;
    HgExprs operands;
} Splitter;

static void push_goal(Splitter *splitter, const HgExpr *formula, bool polarity, const Choice *choices)
{
    for (; formula->op == HG_OP_NOT; formula = formula->args.at[0])
        polarity = !polarity;
    if (!hg_expr_is_const(formula, !polarity))
        HG_PUSH(splitter->arena, splitter->goals, (Goal){formula, polarity, choices, HG_NONE, 0});
}

static bool is_junction(const HgExpr *formula, bool polarity, HgOp op)
{
    return formula->op == (polarity == (op == HG_OP_OR) ? HG_OP_OR : HG_OP_AND);
}

static const HgExpr *apply_polarity(Splitter *splitter, const HgExpr *formula, bool polarity)
{
    return polarity ? formula : hg_build_not(splitter->arena, formula);
}

/* The number of top-level disjuncts of `formula` under `polarity`. */
static uint32_t count_disjuncts(const HgExpr *formula, bool polarity)
{
    for (; formula->op == HG_OP_NOT; formula = formula->args.at[0])
        polarity = !polarity;
    return is_junction(formula, polarity, HG_OP_OR) ? formula->args.count : 1;
}

/* One goal for each disjunct of the conjunct `conjunct_index`, each with all the other conjuncts. */
static void distribute_conjunct(Splitter *splitter, Goal goal, uint32_t conjunct_index)
{
    const HgExpr *choice = goal.formula->args.at[conjunct_index];
    bool positive = true;
    for (; choice->op == HG_OP_NOT; choice = choice->args.at[0])
        positive = !positive;
    splitter->operands.count = 0;
    HG_APPEND(splitter->arena, splitter->operands, goal.formula->args);
    for (uint32_t i = choice->args.count; i-- > 0;) {
        splitter->operands.at[conjunct_index] = apply_polarity(splitter, choice->args.at[i], positive);
        hg_budget_charge(hg_arena_get_budget(splitter->arena), (int64_t)splitter->operands.count);
        push_goal(
            splitter,
            hg_expr_apply(splitter->arena, goal.formula->op, splitter->operands.at, splitter->operands.count),
            goal.polarity, goal.choices);
    }
}

/* The first open slot that evaluation needs, or HG_NONE. An index comes before its array. */
static HgIndex find_unassigned_slot(const Splitter *splitter, const HgExpr *expr)
{
    if (!(expr->uses & HG_USES_SLOTS))
        return HG_NONE;
    HG_EACH (operand, expr->args) {
        const HgIndex slot = find_unassigned_slot(splitter, *operand);
        if (slot != HG_NONE)
            return slot;
    }
    const HgSpan own = expr->op == HG_OP_ELEMENT ? expr->slots : (HgSpan){expr->slot, expr->op == HG_OP_SLOT};
    for (HgIndex slot = own.first; hg_span_has(own, slot); slot++)
        if (splitter->values[slot] == HG_ANY)
            return slot;
    return HG_NONE;
}

/* Splits on a slot of the conjunct with the fewest disjuncts, so that forced values are assigned first. */
static void split_goal(Splitter *splitter, Goal goal)
{
    const HgExpr *narrowest = goal.formula;
    if (is_junction(goal.formula, goal.polarity, HG_OP_AND)) {
        uint32_t min_width = UINT32_MAX, conjunct_index = 0, unassigned_count = 0;
        for (uint32_t i = 0; i < goal.formula->args.count; i++) {
            const HgExpr *conjunct = goal.formula->args.at[i];
            if (find_unassigned_slot(splitter, conjunct) == HG_NONE)
                continue;
            unassigned_count++;
            if (count_disjuncts(conjunct, goal.polarity) < min_width) {
                min_width = count_disjuncts(conjunct, goal.polarity);
                narrowest = goal.formula->args.at[conjunct_index = i];
            }
        }
        if (unassigned_count == 1 && min_width > 1) {
            distribute_conjunct(splitter, goal, conjunct_index);
            return;
        }
    }
    goal.slot = find_unassigned_slot(splitter, narrowest);
    g_assert(goal.slot != HG_NONE);
    goal.next = splitter->model->slots.at[goal.slot].type.low;
    HG_PUSH(splitter->arena, splitter->goals, goal);
}

static void try_value(Splitter *splitter, Goal goal)
{
    const HgWrite write = {goal.slot, goal.next};
    if (goal.next < splitter->model->slots.at[goal.slot].type.high) {
        goal.next++;
        HG_PUSH(splitter->arena, splitter->goals, goal);
    }
    if (!splitter->reader->may_hold(splitter->reader, write.slot, write.value))
        return;
    hg_budget_charge(hg_arena_get_budget(splitter->arena), 2 * (int64_t)goal.formula->args.count);
    splitter->values[write.slot] = write.value;
    const HgExpr *rest = hg_expr_substitute(splitter->arena, goal.formula, splitter->values);
    splitter->values[write.slot] = HG_ANY;
    push_goal(splitter, rest, goal.polarity,
              HG_COPY(splitter->arena, Choice, (&(Choice){write, goal.choices}), 1));
}

static bool visit_goal(Splitter *splitter, Goal goal)
{
    splitter->cube.count = 0;
    for (const Choice *choice = goal.choices; choice != NULL; choice = choice->previous)
        HG_PUSH(splitter->arena, splitter->cube, choice->write);
    hg_writes_sort(splitter->cube.at, splitter->cube.count);
    const HgCube cube = {splitter->cube.at, (uint32_t)splitter->cube.count};
    if (goal.formula->op == HG_OP_CONST)
        return splitter->reader->visit(splitter->reader, &(HgUpwardSet){.cube = cube});
    return hg_visit_minimal_words(splitter->arena, splitter->model,
                                  apply_polarity(splitter, goal.formula, goal.polarity), splitter->values,
                                  cube, splitter->reader);
}

bool hg_basis_visit(HgArena *arena, const HgQuery *query, HgGuardedSteps cases, HgBasisReader *reader)
{
    const HgModel *model = query->model;
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    Splitter splitter = {.arena = scratch,
                         .model = model,
                         .reader = reader,
                         .values = hg_values_new_unassigned(scratch, model)};
    push_goal(&splitter,
              query->kind == HG_QUERY_STATE ? query->target
                                            : hg_build_deadlock_formula(scratch, model, cases),
              true, NULL);
    while (splitter.goals.count > 0) {
        const Goal goal = splitter.goals.at[--splitter.goals.count];
        hg_budget_charge(hg_arena_get_budget(arena), 2);
        for (const Choice *choice = goal.choices; choice != NULL; choice = choice->previous)
            splitter.values[choice->write.slot] = choice->write.value;
        if (goal.slot != HG_NONE) {
            try_value(&splitter, goal);
        } else if (is_junction(goal.formula, goal.polarity, HG_OP_OR)) {
            for (uint32_t i = goal.formula->args.count; i-- > 0;)
                push_goal(&splitter, goal.formula->args.at[i], goal.polarity, goal.choices);
        } else if (find_unassigned_slot(&splitter, goal.formula) != HG_NONE) {
            split_goal(&splitter, goal);
        } else if (!visit_goal(&splitter, goal)) {
            return false;
        }
        for (const Choice *choice = goal.choices; choice != NULL; choice = choice->previous)
            splitter.values[choice->write.slot] = HG_ANY;
    }
    return true;
}
