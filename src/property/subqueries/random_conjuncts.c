#include "property/subqueries/random_conjuncts.h"

#include "model/expr_builder.h"
#include "property/saturation/reachable_set.h"

enum { MAX_PRODUCT_SIZE = 1 << 12 };

static const char UNSUPPORTED[] = "`random` is for `terminates`, and for conjunctions of `always S`, "
                                  "`eventually S`, `A leadsto S` and Boolean "
                                  "combinations of `always eventually S` and `eventually always S`";

/* A disjunction of: a state formula in `present`; `eventually` one in `future`; `always eventually` one in
 * `recurrent`; `eventually always` one in `persistent`. */
typedef struct {
    HgExprs present, future, recurrent, persistent;
    bool is_under_always; /* that operator applies to it, and it has a state formula */
} Clause;
typedef HG_VECTOR(Clause) Clauses;

typedef struct {
    HgArena *arena;
    const char *error;
} Splitter;

static bool has_limit_formula(const Clause *clause)
{
    return clause->recurrent.count + clause->persistent.count > 0;
}

static HgExprs concatenate_exprs(HgArena *arena, HgExprs left, HgExprs right)
{
    HgExprs both = {0};
    HG_APPEND(arena, both, left);
    HG_APPEND(arena, both, right);
    return both;
}

static Clauses distribute_disjunction(Splitter *self, Clauses left, Clauses right)
{
    HgArena *arena = self->arena;
    Clauses product = {0};
    if (left.count * right.count > MAX_PRODUCT_SIZE) {
        self->error = "under `random`, the conjunctive normal form of this claim exceeds the size limit";
        return product;
    }
    HG_EACH (a, left)
        HG_EACH (b, right) {
            if (a->is_under_always || b->is_under_always)
                self->error = UNSUPPORTED;
            HG_PUSH(arena, product,
                    {concatenate_exprs(arena, a->present, b->present),
                     concatenate_exprs(arena, a->future, b->future),
                     concatenate_exprs(arena, a->recurrent, b->recurrent),
                     concatenate_exprs(arena, a->persistent, b->persistent), false});
        }
    return product;
}

static void apply_always(Splitter *self, Clause *clause)
{
    if (clause->present.count > 0) {
        clause->is_under_always = true;
        return;
    }
    clause->recurrent = concatenate_exprs(self->arena, clause->recurrent, clause->future);
    clause->future.count = 0;
}

/* `eventually` distributes over a disjunction, and over a conjunction of `always S`. */
static Clauses apply_eventually(Splitter *self, Clauses clauses)
{
    HG_EACH (clause, clauses) {
        if (clause->is_under_always && clause->future.count == 0 && !has_limit_formula(clause)) {
            const HgExpr *invariant = hg_build_disjunction(self->arena, clause->present);
            *clause = (Clause){0};
            HG_PUSH(self->arena, clause->persistent, invariant);
        } else if (clause->is_under_always ||
                   (clauses.count > 1 && clause->present.count + clause->future.count > 0)) {
            self->error = UNSUPPORTED;
        } else {
            clause->future = concatenate_exprs(self->arena, clause->future, clause->present);
            clause->present.count = 0;
        }
    }
    return clauses;
}

/* The conjunctive normal form of `expr`, or of its negation. */
static Clauses list_clauses(Splitter *self, const HgExpr *expr, bool is_positive)
{
    Clauses clauses = {0};
    const HgOp op = expr->op;
    if (!(expr->uses & HG_USES_TIME)) {
        Clause clause = {0};
        if (op != HG_OP_CONST)
            HG_PUSH(self->arena, clause.present, is_positive ? expr : hg_build_not(self->arena, expr));
        if (!hg_expr_is_const(expr, is_positive))
            HG_PUSH(self->arena, clauses, clause);
    } else if (op == HG_OP_NOT) {
        clauses = list_clauses(self, expr->args.at[0], !is_positive);
    } else if (op == HG_OP_AND || op == HG_OP_OR) {
        clauses = list_clauses(self, expr->args.at[0], is_positive);
        for (uint32_t i = 1; i < expr->args.count && self->error == NULL; i++) {
            const Clauses operand = list_clauses(self, expr->args.at[i], is_positive);
            if ((op == HG_OP_AND) == is_positive)
                HG_APPEND(self->arena, clauses, operand);
            else
                clauses = distribute_disjunction(self, clauses, operand);
        }
    } else if (op == (is_positive ? HG_OP_ALWAYS : HG_OP_EVENTUALLY)) {
        clauses = list_clauses(self, expr->args.at[0], is_positive);
        HG_EACH (clause, clauses)
            apply_always(self, clause);
    } else if (op == HG_OP_ALWAYS || op == HG_OP_EVENTUALLY) {
        clauses = apply_eventually(self, list_clauses(self, expr->args.at[0], is_positive));
    } else {
        self->error = UNSUPPORTED;
    }
    return clauses;
}

HgRandomConjunction hg_split_random_claim(HgArena *arena, const HgExpr *claim)
{
    Splitter self = {.arena = arena};
    HgRandomConjunction conjunction = {0};
    const Clauses clauses = list_clauses(&self, claim, true);
    HG_EACH (clause, clauses) {
        const bool is_limit = has_limit_formula(clause);
        if (is_limit ? clause->present.count + clause->future.count > 0
                     : clause->present.count > 0 && !clause->is_under_always)
            self.error = UNSUPPORTED;
        const HgExprs goals = is_limit ? clause->recurrent : clause->future;
        const HgExpr *present = hg_build_disjunction(arena, clause->present);
        HG_PUSH(arena, conjunction.conjuncts,
                {is_limit || clause->is_under_always ? hg_build_not(arena, present) : NULL,
                 hg_build_disjunction(arena, goals), clause->persistent});
    }
    conjunction.error =
        claim->uses & (HG_USES_EVENTS | HG_USES_ENABLED | HG_USES_CONTENTS) ? UNSUPPORTED : self.error;
    return conjunction;
}

/* `formula`, from hg_build_can_reach(), where the lossy channels are empty. */
static const HgExpr *restrict_to_cores(HgArena *arena, const HgModel *model, const HgExpr *formula)
{
    if (formula->op == HG_OP_HAS && model->channels.at[formula->message.channels.first].kind == HG_LOSSY)
        return hg_expr_new_const(arena, false);
    if (!(formula->uses & HG_USES_CONTENTS) || (formula->op != HG_OP_AND && formula->op != HG_OP_OR))
        return formula;
    HgExprs operands = {0};
    HG_EACH (operand, formula->args)
        HG_PUSH(arena, operands, restrict_to_cores(arena, model, *operand));
    return hg_expr_apply(arena, formula->op, operands.at, operands.count);
}

const HgProperty *hg_build_conjunct_property(HgArena *arena, const HgQuery *query,
                                             const HgRandomConjunct *conjunct)
{
    HgProperty *property = HG_COPY(arena, HgProperty, query->property, 1);
    property->ir = NULL;
    property->premise = conjunct->premise;
    property->goal = conjunct->goal;
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    const HgCoreGraph *graph =
        conjunct->persistent.count > 0 ? hg_core_graph_new(scratch, query->model, true) : NULL;
    HG_EACH (invariant, conjunct->persistent) {
        const HgExpr *can_fail =
            graph != NULL ? hg_build_can_reach(arena, graph, hg_build_not(arena, *invariant)) : NULL;
        if (can_fail == NULL)
            return NULL;
        property->goal = hg_build_or(arena, property->goal,
                                     hg_build_not(arena, restrict_to_cores(arena, query->model, can_fail)));
    }
    property->formula = hg_build_eventually(arena, property->goal);
    if (property->premise != NULL)
        property->formula = hg_build_always(
            arena, hg_build_or(arena, hg_build_not(arena, property->premise), property->formula));
    return property;
}

const HgQuery *hg_build_conjunct_query(HgArena *arena, const HgQuery *query, HgIndex index)
{
    const HgRandomConjunction conjunction = hg_split_random_claim(arena, query->claim);
    const HgProperty *property =
        conjunction.error == NULL && index < conjunction.conjuncts.count
            ? hg_build_conjunct_property(arena, query, &conjunction.conjuncts.at[index])
            : NULL;
    return property != NULL ? hg_query_new(arena, query->model, property) : NULL;
}
