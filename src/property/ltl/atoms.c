#include "property/ltl/atoms.h"

typedef HG_VECTOR(int64_t) Key;

HgAtoms hg_atoms_new(HgArena *arena)
{
    return (HgAtoms){
        .arena = arena, .keys = hg_intern_new(arena, 0), .seen = hg_intern_new(arena, sizeof(HgExpr *))};
}

static void add_pair(HgArena *arena, Key *key, int64_t first, int64_t second)
{
    HG_PUSH(arena, *key, first);
    HG_PUSH(arena, *key, second);
}

/* All that an expression holds besides its operands. */
static void add_fields(HgArena *arena, Key *key, const HgExpr *expr)
{
    switch (expr->op) {
    case HG_OP_CONST:
        HG_PUSH(arena, *key, expr->value);
        break;
    case HG_OP_SLOT:
        HG_PUSH(arena, *key, expr->slot);
        break;
    case HG_OP_TEMPORARY:
        HG_PUSH(arena, *key, expr->temporary);
        break;
    case HG_OP_ELEMENT:
        add_pair(arena, key, expr->slots.first, expr->slots.count);
        break;
    case HG_OP_LETTER:
        HG_PUSH(arena, *key, expr->letter.message);
        break;
    case HG_OP_CHECK:
        add_pair(arena, key, expr->check.low, expr->check.high);
        break;
    case HG_OP_HAS:
    case HG_OP_LENGTH:
    case HG_OP_SENT:
    case HG_OP_RECEIVED:
    case HG_OP_READY:
        add_pair(arena, key, expr->message.channels.first, expr->message.channels.count);
        HG_APPEND(arena, *key, expr->message.word);
        break;
    case HG_OP_TAKES:
        HG_APPEND(arena, *key, expr->rules);
        break;
    case HG_OP_MATCHES:
        HG_PUSH(arena, *key, (int64_t)(intptr_t)expr->pattern);
        break;
    default:
        break;
    }
}

HgIndex hg_atoms_intern(HgAtoms *atoms, const HgExpr *expr)
{
    const HgIndex known = hg_intern_find(atoms->seen, &expr, sizeof expr);
    if (known != HG_NONE)
        return atoms->numbers.at[known];
    Key key = {0};
    HG_PUSH(atoms->arena, key, expr->op);
    add_fields(atoms->arena, &key, expr);
    HG_EACH (operand, expr->args)
        HG_PUSH(atoms->arena, key, hg_atoms_intern(atoms, *operand));
    hg_budget_charge(hg_arena_get_budget(atoms->arena), (int64_t)key.count);
    const HgIndex number = HG_INTERN_VECTOR(atoms->keys, key);
    if (number == atoms->exprs.count)
        HG_PUSH(atoms->arena, atoms->exprs, expr);
    hg_intern(atoms->seen, &expr, sizeof expr);
    HG_PUSH(atoms->arena, atoms->numbers, number);
    return number;
}
