/* Comments give each rule for G and AND; the code applies its dual too. */
#include "property/ltl/formula.h"

#include "model/expr_builder.h"

enum {
    SUSPENDABLE = HG_LTL_UNIVERSAL | HG_LTL_EVENTUAL,
    ALL_TRAITS = SUSPENDABLE | HG_LTL_PRESENT | HG_LTL_LIMIT
};

static HgIndex build_modal(HgLtlStore *store, HgLtlOp op, HgIndex operand);

static HgLtlOp get_dual(HgLtlOp op)
{
    return op ^ 1;
}

/* Given any of AND, ALWAYS and RELEASE, `base`; given one of their duals, its dual. */
static HgLtlOp match_duality(HgLtlOp op, HgLtlOp base)
{
    return base ^ (op & 1);
}

/* The trait that makes ALWAYS or EVENTUALLY redundant. */
static HgLtlTraits get_absorbing_trait(HgLtlOp op)
{
    return op == HG_LTL_ALWAYS ? HG_LTL_UNIVERSAL : HG_LTL_EVENTUAL;
}

static HgLtlTraits compute_traits(const HgLtlStore *store, HgLtlOp op, const HgIndex *args, size_t count)
{
    if (op == HG_LTL_LITERAL)
        return HG_LTL_PRESENT;
    if (op <= HG_LTL_OR) {
        HgLtlTraits common = (HgLtlTraits)ALL_TRAITS;
        for (size_t i = 0; i < count; i++)
            common &= hg_ltl_get_node(store, args[i])->traits;
        return common;
    }
    const HgLtl *last = hg_ltl_get_node(store, args[count - 1]);
    if (op == HG_LTL_NEXT)
        return last->traits & SUSPENDABLE;
    if (op >= HG_LTL_RELEASE)
        return 0;
    const bool limit = last->op == get_dual(op) && hg_ltl_has_traits(store, last->args.at[0], HG_LTL_PRESENT);
    return get_absorbing_trait(op) | (last->traits & SUSPENDABLE) | (limit ? HG_LTL_LIMIT : 0);
}

/* Interns a node without simplification. The one argument of a LITERAL is the literal. */
static HgIndex intern_node(HgLtlStore *store, HgLtlOp op, const HgIndex *args, size_t count)
{
    hg_budget_charge(hg_arena_get_budget(store->arena), 1 + (int64_t)count);
    HgIndex *key = HG_NEW(store->arena, HgIndex, count + 1);
    key[0] = op;
    for (size_t i = 0; i < count; i++)
        key[i + 1] = args[i];
    const HgIndex number = hg_intern(store->keys, key, (count + 1) * sizeof *key);
    if (number < store->nodes.count)
        return number;
    HgLtl node = {.op = op, .traits = compute_traits(store, op, args, count), .args = {key + 1, count}};
    if (op == HG_LTL_LITERAL) {
        node.literal = args[0];
        node.args.count = 0;
    }
    HG_PUSH(store->arena, store->nodes, HG_COPY(store->arena, HgLtl, &node, 1));
    return number;
}

HgLtlStore *hg_ltl_store_new(HgArena *arena, HgArena *result_arena)
{
    HgLtlStore *store = HG_NEW(arena, HgLtlStore, 1);
    *store = (HgLtlStore){.arena = arena,
                          .result_arena = result_arena,
                          .atoms = hg_atoms_new(arena),
                          .keys = hg_intern_new(arena, 0),
                          .cache_keys = hg_intern_new(arena, 2 * sizeof(uint64_t))};
    intern_node(store, HG_LTL_AND, NULL, 0);
    intern_node(store, HG_LTL_OR, NULL, 0);
    return store;
}

/* Returns the index in store->cache_values for this key. A new entry is HG_NONE. */
static HgIndex find_cache_entry(HgLtlStore *store, uint64_t kind, uint64_t operand)
{
    const uint64_t key[] = {kind, operand};
    const HgIndex position = hg_intern(store->cache_keys, key, sizeof key);
    if (position == store->cache_values.count)
        HG_PUSH(store->arena, store->cache_values, HG_NONE);
    return position;
}

static void flatten_operands(HgLtlStore *store, HgLtlOp op, HgIndex formula, HgIndices *operands)
{
    const HgLtl *node = hg_ltl_get_node(store, formula);
    if (node->op != op) {
        HG_PUSH(store->arena, *operands, formula);
        return;
    }
    HG_APPEND(store->arena, *operands, node->args);
}

/* G a & G b is G(a & b). So a disjunction of many eventualities waits in one state. */
static HgIndices merge_modalities(HgLtlStore *store, HgLtlOp op, HgIndices operands)
{
    const HgLtlOp modality = match_duality(op, HG_LTL_ALWAYS);
    HgIndices bodies = {0}, others = {0};
    HG_EACH (operand, operands) {
        const HgLtl *node = hg_ltl_get_node(store, *operand);
        if (node->op == modality && !(node->traits & HG_LTL_LIMIT))
            HG_PUSH(store->arena, bodies, node->args.at[0]);
        else
            HG_PUSH(store->arena, others, *operand);
    }
    if (bodies.count < 2)
        return operands;
    flatten_operands(store, op,
                     build_modal(store, modality, hg_ltl_build_junction(store, op, bodies.at, bodies.count)),
                     &others);
    return others;
}

HgIndex hg_ltl_build_junction(HgLtlStore *store, HgLtlOp op, const HgIndex *args, size_t count)
{
    const HgIndex zero = op == HG_LTL_AND ? HG_LTL_FALSE : HG_LTL_TRUE;
    HgIndices operands = {0};
    for (size_t i = 0; i < count; i++)
        flatten_operands(store, op, args[i], &operands);
    operands = merge_modalities(store, op, operands);
    hg_indices_normalize(&operands);
    /* The two literals of an atom have consecutive numbers. */
    const HgLtl *previous = NULL;
    HG_EACH (operand, operands) {
        const HgLtl *node = hg_ltl_get_node(store, *operand);
        if (*operand == zero ||
            (node->op == HG_LTL_LITERAL && previous != NULL && previous->literal == (node->literal ^ 1)))
            return zero;
        previous = node->op == HG_LTL_LITERAL ? node : NULL;
    }
    return operands.count == 1 ? operands.at[0] : intern_node(store, op, operands.at, operands.count);
}

static HgIndex build_binary_junction(HgLtlStore *store, HgLtlOp op, HgIndex left, HgIndex right)
{
    return hg_ltl_build_junction(store, op, (const HgIndex[]){left, right}, 2);
}

static HgIndex build_next(HgLtlStore *store, HgIndex operand)
{
    return hg_ltl_has_traits(store, operand, (HgLtlTraits)SUSPENDABLE)
               ? operand
               : intern_node(store, HG_LTL_NEXT, &operand, 1);
}

/* GF `operand` if `op` is ALWAYS, else FG. */
static HgIndex build_recurrence(HgLtlStore *store, HgLtlOp op, HgIndex operand)
{
    return build_modal(store, op, build_modal(store, get_dual(op), operand));
}

static HgIndex intern_recurrence(HgLtlStore *store, HgLtlOp op, HgIndex operand)
{
    const HgIndex inner = intern_node(store, get_dual(op), &operand, 1);
    return intern_node(store, op, &inner, 1);
}

/* GF(a | b) is GF a | GF b, and GF(a & b) is GF a & GF b if b is eventual or universal. */
static HgIndex split_recurrence(HgLtlStore *store, HgLtlOp op, HgIndex junction)
{
    const HgLtl *node = hg_ltl_get_node(store, junction);
    HgIndices parts = {0}, rest = {0};
    HG_EACH (operand, node->args) {
        const HgLtlTraits traits = hg_ltl_get_node(store, *operand)->traits;
        if (node->op == match_duality(op, HG_LTL_OR) ? !(traits & HG_LTL_PRESENT)
                                                     : (traits & SUSPENDABLE) != 0)
            HG_PUSH(store->arena, parts, build_recurrence(store, op, *operand));
        else
            HG_PUSH(store->arena, rest, *operand);
    }
    if (parts.count == 0)
        return intern_recurrence(store, op, junction);
    HG_PUSH(store->arena, parts,
            build_recurrence(store, op, hg_ltl_build_junction(store, node->op, rest.at, rest.count)));
    return hg_ltl_build_junction(store, node->op, parts.at, parts.count);
}

/* GF `operand`, with as much of it as possible turned into limits. */
static HgIndex rewrite_recurrence(HgLtlStore *store, HgLtlOp op, HgIndex operand)
{
    const HgLtl *node = hg_ltl_get_node(store, operand);
    if (node->op <= HG_LTL_OR)
        return split_recurrence(store, op, operand);
    if (node->op == match_duality(op, HG_LTL_RELEASE)) { /* GF(a R b) is FG b | GF(a & b) */
        const HgIndex both = hg_ltl_build_junction(store, match_duality(op, HG_LTL_AND), node->args.at, 2);
        const HgIndex released = build_recurrence(store, op, both);
        return build_binary_junction(store, match_duality(op, HG_LTL_OR), released,
                                     build_recurrence(store, get_dual(op), node->args.at[1]));
    }
    return intern_recurrence(store, op, operand);
}

/* G(a & b) is G a & G b. This is applied where G b is a limit. */
static HgIndex split_modal(HgLtlStore *store, HgLtlOp op, HgIndex junction)
{
    const HgLtl *node = hg_ltl_get_node(store, junction);
    HgIndices parts = {0}, rest = {0};
    HG_EACH (operand, node->args) {
        const HgIndex part = build_modal(store, op, *operand);
        if (hg_ltl_has_traits(store, part, HG_LTL_LIMIT))
            HG_PUSH(store->arena, parts, part);
        else
            HG_PUSH(store->arena, rest, *operand);
    }
    if (parts.count == 0)
        return intern_node(store, op, &junction, 1);
    HG_PUSH(store->arena, parts,
            build_modal(store, op, hg_ltl_build_junction(store, node->op, rest.at, rest.count)));
    return hg_ltl_build_junction(store, node->op, parts.at, parts.count);
}

static HgIndex rewrite_modal(HgLtlStore *store, HgLtlOp op, HgIndex operand)
{
    const HgLtl *node = hg_ltl_get_node(store, operand);
    if (node->op == get_dual(op))
        return rewrite_recurrence(store, op, node->args.at[0]);
    if (node->op == match_duality(op, HG_LTL_RELEASE)) /* G(a R b) is G b */
        return build_modal(store, op, node->args.at[1]);
    if (node->op == HG_LTL_NEXT)
        return build_next(store, build_modal(store, op, node->args.at[0]));
    if (node->op == match_duality(op, HG_LTL_OR) &&
        (node->traits & get_absorbing_trait(get_dual(op)))) /* then G a is GF a */
        return split_recurrence(store, op, operand);
    if (node->op == match_duality(op, HG_LTL_AND))
        return split_modal(store, op, operand);
    return intern_node(store, op, &operand, 1);
}

/* ALWAYS or EVENTUALLY. */
static HgIndex build_modal(HgLtlStore *store, HgLtlOp op, HgIndex operand)
{
    if (hg_ltl_has_traits(store, operand, get_absorbing_trait(op)))
        return operand;
    const HgIndex position = find_cache_entry(store, op, operand);
    if (store->cache_values.at[position] == HG_NONE) {
        /* If rewriting reaches this formula again, it gets the unsimplified node, which ends the recursion.
         */
        const HgIndex plain = intern_node(store, op, &operand, 1);
        store->cache_values.at[position] = plain;
        const HgIndex result = rewrite_modal(store, op, operand);
        store->cache_values.at[position] = result;
    }
    return store->cache_values.at[position];
}

/* RELEASE or UNTIL. */
static HgIndex build_binary_temporal(HgLtlStore *store, HgLtlOp op, HgIndex left, HgIndex right)
{
    const HgLtlOp modality = match_duality(op, HG_LTL_ALWAYS);
    const HgIndex trivial_left = op == HG_LTL_RELEASE ? HG_LTL_TRUE : HG_LTL_FALSE;
    if (left == trivial_left || left == right ||
        hg_ltl_has_traits(store, right, get_absorbing_trait(modality)))
        return right;
    if (left <= HG_LTL_FALSE)
        return build_modal(store, modality, right);
    return intern_node(store, op, (const HgIndex[]){left, right}, 2);
}

static HgLtlLiteral intern_expr_literal(HgLtlStore *store, const HgExpr *expr)
{
    if (expr->op == HG_OP_NOT)
        return intern_expr_literal(store, expr->args.at[0]) ^ 1;
    if (expr->op == HG_OP_UNEQUAL)
        return intern_expr_literal(store, hg_expr_apply(store->result_arena, HG_OP_EQUAL, expr->args.at, 2)) ^
               1;
    return 2 * hg_atoms_intern(&store->atoms, expr);
}

static HgIndex convert_atom(HgLtlStore *store, const HgExpr *expr, bool negated)
{
    if (expr->op == HG_OP_CONST)
        return (expr->value != 0) != negated ? HG_LTL_TRUE : HG_LTL_FALSE;
    const HgLtlLiteral literal = intern_expr_literal(store, expr) ^ negated;
    const HgIndex formula = intern_node(store, HG_LTL_LITERAL, &literal, 1);
    intern_node(store, HG_LTL_LITERAL, &(const HgIndex){literal ^ 1}, 1);
    return formula;
}

static HgIndex convert_expr(HgLtlStore *store, const HgExpr *expr, bool negated);

static HgIndex convert_operator(HgLtlStore *store, const HgExpr *expr, bool negated)
{
    HgIndex *args = HG_NEW(store->arena, HgIndex, expr->args.count);
    for (uint32_t i = 0; i < expr->args.count; i++)
        args[i] = convert_expr(store, expr->args.at[i], negated != (expr->op == HG_OP_NOT));
    switch (expr->op) {
    case HG_OP_AND:
        return hg_ltl_build_junction(store, HG_LTL_AND ^ negated, args, expr->args.count);
    case HG_OP_OR:
        return hg_ltl_build_junction(store, HG_LTL_OR ^ negated, args, expr->args.count);
    case HG_OP_ALWAYS:
        return build_modal(store, HG_LTL_ALWAYS ^ negated, args[0]);
    case HG_OP_EVENTUALLY:
        return build_modal(store, HG_LTL_EVENTUALLY ^ negated, args[0]);
    case HG_OP_UNTIL:
        return build_binary_temporal(store, HG_LTL_UNTIL ^ negated, args[0], args[1]);
    case HG_OP_NEXT:
        return build_next(store, args[0]);
    default:
        g_assert(expr->op == HG_OP_NOT);
        return args[0];
    }
}

static HgIndex convert_expr(HgLtlStore *store, const HgExpr *expr, bool negated)
{
    if (!(expr->uses & HG_USES_TIME))
        return convert_atom(store, expr, negated);
    const HgIndex position = find_cache_entry(store, HG_LTL_LITERAL + negated, (uintptr_t)expr);
    if (store->cache_values.at[position] == HG_NONE) {
        const HgIndex result = convert_operator(store, expr, negated);
        store->cache_values.at[position] = result;
    }
    return store->cache_values.at[position];
}

HgIndex hg_ltl_from_expr(HgLtlStore *store, const HgExpr *expr)
{
    return convert_expr(store, expr, false);
}

const HgExpr *hg_ltl_build_stutter_condition(HgLtlStore *store, HgIndex formula)
{
    HgLtl *node = store->nodes.at[formula];
    if (node->stutter_condition != NULL)
        return node->stutter_condition;
    if (node->op == HG_LTL_LITERAL) {
        const HgExpr *atom = store->atoms.exprs.at[node->literal / 2];
        node->stutter_condition = node->literal & 1 ? hg_build_not(store->result_arena, atom) : atom;
    } else if (node->op > HG_LTL_OR) {
        node->stutter_condition = hg_ltl_build_stutter_condition(store, node->args.at[node->args.count - 1]);
    } else if (node->args.count == 0) {
        node->stutter_condition = hg_expr_new_const(store->result_arena, node->op == HG_LTL_AND);
    } else {
        const HgExpr **args = HG_NEW(store->arena, const HgExpr *, node->args.count);
        for (uint32_t i = 0; i < node->args.count; i++)
            args[i] = hg_ltl_build_stutter_condition(store, node->args.at[i]);
        node->stutter_condition = hg_expr_apply(
            store->result_arena, node->op == HG_LTL_AND ? HG_OP_AND : HG_OP_OR, args, node->args.count);
    }
    return node->stutter_condition;
}

HgLtlLiteral hg_ltl_intern_literal(HgLtlStore *store, HgIndex formula)
{
    const HgLtl *node = hg_ltl_get_node(store, formula);
    return node->op == HG_LTL_LITERAL
               ? node->literal
               : intern_expr_literal(store, hg_ltl_build_stutter_condition(store, formula));
}
