#include "property/ltl/past.h"

#include "model/expr_builder.h"
#include "property/ltl/atoms.h"

uint32_t hg_get_past_depth(const HgExpr *formula)
{
    uint32_t depth = 0;
    for (uint32_t i = 0; (formula->uses & HG_USES_TIME) && i < formula->args.count; i++) {
        const uint32_t operand_depth = hg_get_past_depth(formula->args.at[i]);
        depth = MAX(depth, operand_depth);
    }
    return depth + (formula->op >= HG_OP_PREVIOUS);
}

bool hg_has_future_operator(const HgExpr *formula)
{
    for (uint32_t i = 0; (formula->uses & HG_USES_TIME) && i < formula->args.count; i++)
        if (hg_has_future_operator(formula->args.at[i]))
            return true;
    return formula->op >= HG_OP_NEXT && formula->op <= HG_OP_UNTIL;
}

typedef struct {
    HgArena *arena;
    HgAtoms subformulas;
    HgExprs replacements; /* by the number of a past subformula; NULL until it is translated */
    HgExprs updates, conjuncts;
} Eliminator;

static const HgExpr *add_variable(Eliminator *self)
{
    HG_PUSH(self->arena, self->updates, NULL);
    return hg_expr_new_temporary(self->arena, (HgIndex)self->updates.count - 1, 0, 1);
}

static const HgExpr *build_implication(HgArena *arena, const HgExpr *premise, const HgExpr *conclusion)
{
    return hg_build_or(arena, hg_build_not(arena, premise), conclusion);
}

/* Returns `operand`, or a prophecy variable for it if it has a future operator. */
static const HgExpr *remove_future(Eliminator *self, const HgExpr *operand)
{
    if (!(operand->uses & HG_USES_TIME))
        return operand;
    const HgExpr *variable = add_variable(self);
    const HgExpr *equivalence = hg_build_and(self->arena, build_implication(self->arena, variable, operand),
                                             build_implication(self->arena, operand, variable));
    HG_PUSH(self->arena, self->conjuncts, hg_build_always(self->arena, equivalence));
    return variable;
}

static const HgExpr *translate_formula(Eliminator *self, const HgExpr *formula);

/* `a since b` is `b || (a && previous (a since b))`. */
static const HgExpr *translate_past_operator(Eliminator *self, const HgExpr *formula)
{
    const HgExpr *left = remove_future(self, translate_formula(self, formula->args.at[0]));
    const HgExpr *right =
        formula->op == HG_OP_SINCE ? remove_future(self, translate_formula(self, formula->args.at[1])) : NULL;
    const HgExpr *variable = add_variable(self);
    const HgExpr *update =
        right == NULL ? left : hg_build_or(self->arena, right, hg_build_and(self->arena, left, variable));
    self->updates.at[variable->temporary] = update;
    return right == NULL ? variable : update;
}

static const HgExpr *translate_formula(Eliminator *self, const HgExpr *formula)
{
    if (!(formula->uses & HG_USES_TIME))
        return formula;
    if (formula->op < HG_OP_PREVIOUS) {
        HgExprs operands = {0};
        HG_EACH (operand, formula->args) {
            const HgExpr *translated = translate_formula(self, *operand);
            HG_PUSH(self->arena, operands, translated);
        }
        return hg_expr_apply(self->arena, formula->op, operands.at, operands.count);
    }
    const HgIndex number = hg_atoms_intern(&self->subformulas, formula);
    HG_EXTEND(self->arena, self->replacements, number, NULL);
    if (self->replacements.at[number] == NULL) {
        const HgExpr *replacement = translate_past_operator(self, formula);
        self->replacements.at[number] = replacement;
    }
    return self->replacements.at[number];
}

HgPastElimination hg_eliminate_past(HgArena *arena, const HgExpr *formula)
{
    Eliminator self = {.arena = arena, .subformulas = hg_atoms_new(arena)};
    const HgExpr *translated = translate_formula(&self, formula);
    HG_PUSH(arena, self.conjuncts, translated);
    return (HgPastElimination){hg_build_conjunction(arena, self.conjuncts), self.updates};
}
