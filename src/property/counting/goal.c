#include "property/counting/goal.h"

#include "property/linear/affine.h"

enum { MAX_MARKINGS = 1 << 18, MAX_ARCS = 1 << 22, MAX_FACTOR = 1 << 30 };

typedef struct {
    HgArena *arena;
    size_t arcs; /* in all the markings made so far */
} Builder;

static bool add_marking(Builder *builder, HgMarkings *markings, HgNetArcs marking)
{
    hg_budget_charge(hg_arena_get_budget(builder->arena), 1 + marking.count);
    HG_PUSH(builder->arena, *markings, hg_arcs_copy(builder->arena, marking));
    builder->arcs += marking.count;
    return markings->count <= MAX_MARKINGS && builder->arcs <= MAX_ARCS;
}

/* sum += factor * expr. The limits keep every number far inside 64 bits. */
static bool add_linear(HgAffineSum *sum, const HgExpr *expr, int64_t factor)
{
    if (ABS(factor) > MAX_FACTOR || ABS(sum->constant) > (int64_t)MAX_FACTOR * MAX_FACTOR)
        return false;
    const HgExpr *const *args = expr->args.at;
    switch (expr->op) {
    case HG_OP_CONST:
        if (expr->value < -MAX_FACTOR || expr->value > MAX_FACTOR)
            return false;
        sum->constant += factor * expr->value;
        return true;
    case HG_OP_LENGTH:
        hg_affine_add_term(sum, expr->message.channels.first, factor);
        return true;
    case HG_OP_NEGATE:
        return add_linear(sum, args[0], -factor);
    case HG_OP_SUBTRACT:
        return add_linear(sum, args[0], factor) && add_linear(sum, args[1], -factor);
    case HG_OP_ADD:
        HG_EACH (arg, expr->args)
            if (!add_linear(sum, *arg, factor))
                return false;
        return true;
    case HG_OP_MULTIPLY: {
        const int constant_index = args[1]->op == HG_OP_CONST;
        return args[constant_index]->op == HG_OP_CONST && args[constant_index]->value >= -MAX_FACTOR &&
               args[constant_index]->value <= MAX_FACTOR &&
               add_linear(sum, args[!constant_index], factor * args[constant_index]->value);
    }
    default:
        return false;
    }
}

/* Adds the minimal markings in which sign * (the sum of the terms) is at least `needed`. */
static bool add_solutions(Builder *builder, const HgAffine *sum, int64_t sign, int64_t needed,
                          HgMarkings *basis)
{
    HG_EACH (term, sum->terms)
        if (sign * term->factor < 0)
            return false;
    if (needed <= 0 || sum->terms.count == 0)
        return needed > 0 || add_marking(builder, basis, (HgNetArcs){0});
    if (needed > MAX_FACTOR)
        return false;
    const HgIndex last = (HgIndex)sum->terms.count - 1;
    HgArcVector chosen = {0}, marking = {0}; /* a chosen arc holds the index of a term */
    for (HgIndex next = 0;;) {
        const int64_t factor = sign * sum->terms.at[next].factor, tokens = (needed + factor - 1) / factor;
        HG_PUSH(builder->arena, chosen, (HgNetArc){next, (uint32_t)tokens});
        needed -= tokens * factor;
        marking.count = 0;
        HG_EACH (arc, chosen)
            HG_PUSH(builder->arena, marking, (HgNetArc){sum->terms.at[arc->place].dimension, arc->tokens});
        if (!add_marking(builder, basis, hg_arcs_normalize(&marking)))
            return false;
        if (next == last) {
            needed += tokens * factor;
            if (--chosen.count == 0)
                return true;
        }
        HgNetArc *top = &chosen.at[chosen.count - 1];
        next = top->place + 1;
        needed += sign * sum->terms.at[top->place].factor;
        chosen.count -= --top->tokens == 0;
    }
}

static bool add_comparison(Builder *builder, const HgExpr *expr, bool positive, HgMarkings *basis)
{
    HgAffineSum difference = {.arena = builder->arena};
    if (!add_linear(&difference, expr->args.at[1], 1) || !add_linear(&difference, expr->args.at[0], -1))
        return false;
    const HgAffine sum = hg_affine_take(&difference);
    if (expr->op == HG_OP_LESS || expr->op == HG_OP_AT_MOST) {
        const int64_t sign = positive ? 1 : -1;
        return add_solutions(builder, &sum, sign,
                             (positive == (expr->op == HG_OP_LESS)) - sign * sum.constant, basis);
    }
    /* Of equations, only `sum != 0` is upward closed. */
    return positive == (expr->op == HG_OP_UNEQUAL) && sum.constant == 0 && sum.terms.count > 0 &&
           add_solutions(builder, &sum, sum.terms.at[0].factor > 0 ? 1 : -1, 1, basis);
}

static bool add_formula(Builder *builder, const HgExpr *expr, bool positive, HgMarkings *basis);

static HgNetArcs compute_join(Builder *builder, HgNetArcs a, HgNetArcs b, HgArcVector *out)
{
    out->count = 0;
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count;) {
        const HgIndex place =
            MIN(i < a.count ? a.at[i].place : HG_NONE, j < b.count ? b.at[j].place : HG_NONE);
        const uint32_t left = i < a.count && a.at[i].place == place ? a.at[i++].tokens : 0;
        const uint32_t right = j < b.count && b.at[j].place == place ? b.at[j++].tokens : 0;
        HG_PUSH(builder->arena, *out, (HgNetArc){place, MAX(left, right)});
    }
    return (HgNetArcs){out->at, (uint32_t)out->count};
}

static bool add_conjunction(Builder *builder, const HgExpr *expr, bool positive, HgMarkings *basis)
{
    HgMarkings partial = {0};
    HgArcVector merged = {0};
    add_marking(builder, &partial, (HgNetArcs){0});
    for (uint32_t i = 0; i < expr->args.count; i++) {
        HgMarkings part = {0}, next = {0};
        if (!add_formula(builder, expr->args.at[i], positive, &part))
            return false;
        HG_EACH (a, partial)
            HG_EACH (b, part)
                if (!add_marking(builder, i + 1 == expr->args.count ? basis : &next,
                                 compute_join(builder, *a, *b, &merged)))
                    return false;
        partial = next;
    }
    return true;
}

static bool add_formula(Builder *builder, const HgExpr *expr, bool positive, HgMarkings *basis)
{
    switch (expr->op) {
    case HG_OP_CONST:
        return (expr->value != 0) != positive || add_marking(builder, basis, (HgNetArcs){0});
    case HG_OP_NOT:
        return add_formula(builder, expr->args.at[0], !positive, basis);
    case HG_OP_AND:
    case HG_OP_OR:
        if (positive == (expr->op == HG_OP_AND))
            return add_conjunction(builder, expr, positive, basis);
        HG_EACH (part, expr->args)
            if (!add_formula(builder, *part, positive, basis))
                return false;
        return true;
    case HG_OP_HAS: {
        const HgNetArc arc = {expr->message.channels.first, expr->message.word.count};
        return positive && add_marking(builder, basis, (HgNetArcs){&arc, arc.tokens > 0});
    }
    case HG_OP_EQUAL:
    case HG_OP_UNEQUAL:
    case HG_OP_LESS:
    case HG_OP_AT_MOST:
        return add_comparison(builder, expr, positive, basis);
    default:
        return false;
    }
}

bool hg_list_goal_markings(HgArena *arena, const HgExpr *target, HgMarkings *basis)
{
    *basis = (HgMarkings){0};
    return add_formula(&(Builder){.arena = arena}, target, true, basis);
}
