/* Abbreviations of the constructors in expr.h, for code that writes formulas. */
#pragma once

#include "model/model.h"

static inline const HgExpr *hg_build_not(HgArena *arena, const HgExpr *operand)
{
    return hg_expr_new_unary(arena, HG_OP_NOT, operand);
}

static inline const HgExpr *hg_build_and(HgArena *arena, const HgExpr *left, const HgExpr *right)
{
    return hg_expr_new_binary(arena, HG_OP_AND, left, right);
}

static inline const HgExpr *hg_build_or(HgArena *arena, const HgExpr *left, const HgExpr *right)
{
    return hg_expr_new_binary(arena, HG_OP_OR, left, right);
}

static inline const HgExpr *hg_build_conjunction(HgArena *arena, HgExprs operands)
{
    return hg_expr_apply(arena, HG_OP_AND, operands.at, operands.count);
}

static inline const HgExpr *hg_build_disjunction(HgArena *arena, HgExprs operands)
{
    return hg_expr_apply(arena, HG_OP_OR, operands.at, operands.count);
}

static inline const HgExpr *hg_build_if(HgArena *arena, const HgExpr *condition, const HgExpr *if_true,
                                        const HgExpr *if_false)
{
    return hg_expr_apply(arena, HG_OP_IF, (const HgExpr *[]){condition, if_true, if_false}, 3);
}

/* `left op right`. */
static inline const HgExpr *hg_build_with_constant(HgArena *arena, HgOp op, const HgExpr *left, int64_t right)
{
    return hg_expr_new_binary(arena, op, left, hg_expr_new_const(arena, right));
}

static inline const HgExpr *hg_build_length(HgArena *arena, HgIndex channel)
{
    return hg_expr_new_message(arena, HG_OP_LENGTH, (HgSpan){channel, 1}, (HgWord){0});
}

/* `slot op value`. */
static inline const HgExpr *hg_build_slot_comparison(HgArena *arena, const HgModel *model, HgIndex slot,
                                                     HgOp op, int64_t value)
{
    const HgType *type = &model->slots.at[slot].type;
    return hg_build_with_constant(arena, op, hg_expr_new_slot(arena, slot, type->low, type->high), value);
}

static inline const HgExpr *hg_build_enabled(HgArena *arena, const HgExpr *event)
{
    return hg_expr_new_unary(arena, HG_OP_ENABLED, event);
}

static inline const HgExpr *hg_build_always(HgArena *arena, const HgExpr *formula)
{
    return hg_expr_new_unary(arena, HG_OP_ALWAYS, formula);
}

static inline const HgExpr *hg_build_eventually(HgArena *arena, const HgExpr *formula)
{
    return hg_expr_new_unary(arena, HG_OP_EVENTUALLY, formula);
}

static inline const HgExpr *hg_build_infinitely_often(HgArena *arena, const HgExpr *formula)
{
    return hg_build_always(arena, hg_build_eventually(arena, formula));
}

static inline const HgExpr *hg_build_finitely_often(HgArena *arena, const HgExpr *formula)
{
    return hg_build_eventually(arena, hg_build_always(arena, hg_build_not(arena, formula)));
}
