#include "property/ltl/tableau.h"

/* A term of the disjunctive normal form: a set of obligations, each a number with its kind in the top bits.
 */
typedef HgIndexSet Term;
typedef HG_VECTOR(Term) Terms;
enum {
    KIND_SHIFT = 29,
    NOW = 0,
    NEXT = 1 << KIND_SHIFT,
    POSTPONED = 2 << KIND_SHIFT,
    NUMBER_MASK = NEXT - 1
};

typedef struct {
    HgLtlStore *store;
    HgArena *arena;
    HgBudget *budget;
    HG_VECTOR(const Terms *) expansions; /* for each formula; NULL until needed */
    HgIndices buffer;
    HgIntern *states;
    HgTableau tableau;
} Builder;

static Terms expand_formula(Builder *builder, HgIndex formula);

static Term term_new(Builder *builder, const HgIndex *obligations, size_t count)
{
    return (Term){HG_COPY(builder->arena, HgIndex, obligations, count), count};
}

static Terms make_single_term(Builder *builder, const HgIndex *obligations, size_t count)
{
    const Term term = term_new(builder, obligations, count);
    return (Terms){HG_COPY(builder->arena, Term, &term, 1), 1, 1};
}

static bool includes_term(Term whole, Term part)
{
    /* A sorted set is a word, and its subsets are its subwords. */
    return hg_is_subword((HgWord){part.at, part.count}, (HgWord){whole.at, whole.count});
}

/* The position of the one literal whose sign is all that two terms differ in, or HG_NONE. */
static HgIndex find_pivot(Term a, Term b)
{
    HgIndex found = HG_NONE;
    for (uint32_t i = 0; a.count == b.count && i < a.count; i++) {
        if (a.at[i] == b.at[i])
            continue;
        if (found != HG_NONE || a.at[i] >= NEXT || (a.at[i] ^ 1) != b.at[i])
            return HG_NONE;
        found = i;
    }
    return found;
}

static Term remove_obligation(Builder *builder, Term term, HgIndex position)
{
    HgIndex *rest = HG_COPY(builder->arena, HgIndex, term.at, term.count);
    memmove(rest + position, rest + position + 1, (term.count - position - 1) * sizeof *rest);
    return (Term){rest, term.count - 1};
}

/* Adds `term`, removing subsumed terms and merging pairs that differ in the sign of one literal. */
static void add_term(Builder *builder, Terms *terms, Term term)
{
    for (size_t i = 0; i < terms->count;) {
        hg_budget_charge(builder->budget, 1 + term.count / 32);
        if (includes_term(term, terms->at[i]))
            return;
        const HgIndex position = find_pivot(term, terms->at[i++]);
        if (position != HG_NONE) {
            term = remove_obligation(builder, term, position);
            i = 0;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < terms->count; i++)
        if (!includes_term(terms->at[i], term))
            terms->at[kept++] = terms->at[i];
    terms->count = kept;
    HG_PUSH(builder->arena, *terms, term);
}

static void add_terms(Builder *builder, Terms *terms, Terms more)
{
    HG_EACH (term, more)
        add_term(builder, terms, *term);
}

/* Leaves the union in builder->buffer. False if it has both literals of an atom. */
static bool unite_terms(Builder *builder, Term a, Term b)
{
    HgIndices *both = &builder->buffer;
    hg_budget_charge(builder->budget, 1 + (a.count + b.count) / 16);
    HG_RESERVE(builder->arena, *both, a.count + b.count);
    both->count = 0;
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count;) {
        const HgIndex obligation = j == b.count || (i < a.count && a.at[i] < b.at[j]) ? a.at[i++] : b.at[j++];
        const HgIndex previous = both->count > 0 ? both->at[both->count - 1] : HG_NONE;
        if (obligation < NEXT && previous == (obligation ^ 1))
            return false;
        if (previous != obligation)
            both->at[both->count++] = obligation;
    }
    return true;
}

static Terms multiply_terms(Builder *builder, Terms left, Terms right)
{
    Terms product = {0};
    HG_EACH (a, left)
        HG_EACH (b, right)
            if (unite_terms(builder, *a, *b))
                add_term(builder, &product, term_new(builder, builder->buffer.at, builder->buffer.count));
    return product;
}

static Terms expand_all(Builder *builder, const HgIndex *formulas, size_t count)
{
    Terms terms = make_single_term(builder, NULL, 0);
    for (size_t i = 0; i < count; i++)
        terms = multiply_terms(builder, terms, expand_formula(builder, formulas[i]));
    return terms;
}

/* An AND stands for its operands, and anything else for itself. */
static HgIndexSet get_conjuncts(const Builder *builder, const HgIndex *formula)
{
    const HgLtl *node = hg_ltl_get_node(builder->store, *formula);
    return node->op == HG_LTL_AND ? (HgIndexSet){node->args.at, node->args.count} : (HgIndexSet){formula, 1};
}

static Terms make_next_terms(Builder *builder, HgIndex formula)
{
    const HgIndexSet parts = get_conjuncts(builder, &formula);
    HgIndex *obligations = HG_NEW(builder->arena, HgIndex, parts.count);
    for (uint32_t i = 0; i < parts.count; i++)
        obligations[i] = NEXT | parts.at[i];
    return make_single_term(builder, obligations, parts.count);
}

/* G(a & b) and c R (a & b) imply a, so a is redundant in the same state. */
static void add_implied(Builder *builder, HgIndex formula, HgIndices *implied)
{
    const HgLtl *node = hg_ltl_get_node(builder->store, formula);
    if ((node->traits & HG_LTL_LIMIT) || (node->op != HG_LTL_ALWAYS && node->op != HG_LTL_RELEASE))
        return;
    const HgIndexSet parts = get_conjuncts(builder, &node->args.at[node->args.count - 1]);
    hg_budget_charge(builder->budget, parts.count);
    HG_EACH (part, parts)
        if (!hg_ltl_has_traits(builder->store, *part, HG_LTL_LIMIT)) {
            HG_PUSH(builder->arena, *implied, NEXT | *part);
            add_implied(builder, *part, implied);
        }
}

static Term drop_implied(Builder *builder, Term term)
{
    HgIndices implied = {0}, kept = {0};
    HG_EACH (obligation, term)
        if (*obligation & NEXT)
            add_implied(builder, *obligation & NUMBER_MASK, &implied);
    if (implied.count == 0)
        return term;
    hg_indices_normalize(&implied);
    HG_EACH (obligation, term)
        if (!HG_CONTAINS(implied, *obligation))
            HG_PUSH(builder->arena, kept, *obligation);
    return (Term){kept.at, kept.count};
}

static Terms drop_all_implied(Builder *builder, Terms terms)
{
    Terms simpler = {0};
    HG_EACH (term, terms)
        add_term(builder, &simpler, drop_implied(builder, *term));
    return simpler;
}

/* Either `preferred` holds, or `otherwise`. Where the letter alone decides `preferred`, the two exclude each
 * other, which keeps the automaton deterministic. */
static Terms expand_alternative(Builder *builder, HgIndex preferred, Terms otherwise)
{
    Terms terms = {0};
    if (preferred == HG_LTL_FALSE)
        return otherwise;
    if (hg_ltl_has_traits(builder->store, preferred, HG_LTL_PRESENT)) {
        const HgLtlLiteral literal = hg_ltl_intern_literal(builder->store, preferred);
        terms = make_single_term(builder, &literal, 1);
        otherwise =
            multiply_terms(builder, otherwise, make_single_term(builder, &(const HgIndex){literal ^ 1}, 1));
    } else {
        add_terms(builder, &terms, expand_formula(builder, preferred));
    }
    add_terms(builder, &terms, otherwise);
    return terms;
}

/* The operands about the present make one literal, and the limits make one limit. */
static Terms expand_or(Builder *builder, const HgLtl *node)
{
    HgLtlStore *store = builder->store;
    HgIndices present = {0}, limits = {0};
    Terms terms = {0};
    HG_EACH (operand, node->args) {
        if (hg_ltl_has_traits(store, *operand, HG_LTL_PRESENT))
            HG_PUSH(builder->arena, present, *operand);
        else if (hg_ltl_has_traits(store, *operand, HG_LTL_LIMIT))
            HG_PUSH(builder->arena, limits, *operand);
        else
            add_terms(builder, &terms, expand_formula(builder, *operand));
    }
    if (limits.count > 0)
        add_terms(builder, &terms,
                  make_next_terms(builder, hg_ltl_build_junction(store, HG_LTL_OR, limits.at, limits.count)));
    return expand_alternative(builder, hg_ltl_build_junction(store, HG_LTL_OR, present.at, present.count),
                              terms);
}

static Terms expand_uncached(Builder *builder, HgIndex formula)
{
    const HgLtl *node = hg_ltl_get_node(builder->store, formula);
    const HgIndex *args = node->args.at;
    if (formula > HG_LTL_FALSE && (node->traits & HG_LTL_LIMIT))
        return make_next_terms(builder, formula);
    const Terms again = make_single_term(builder, &(const HgIndex){NEXT | formula}, 1);
    const Terms postponed =
        make_single_term(builder, (const HgIndex[]){NEXT | formula, POSTPONED | formula}, 2);
    switch (node->op) {
    case HG_LTL_AND:
        return expand_all(builder, args, node->args.count);
    case HG_LTL_OR:
        return expand_or(builder, node);
    case HG_LTL_ALWAYS:
        return multiply_terms(builder, expand_formula(builder, args[0]), again);
    case HG_LTL_EVENTUALLY:
        return expand_alternative(builder, args[0], postponed);
    case HG_LTL_RELEASE: {
        const Terms released = expand_alternative(builder, args[0], again);
        /* At once, or each release within another would double the terms. */
        return drop_all_implied(builder, multiply_terms(builder, expand_formula(builder, args[1]), released));
    }
    case HG_LTL_UNTIL:
        return expand_alternative(builder, args[1],
                                  multiply_terms(builder, expand_formula(builder, args[0]), postponed));
    case HG_LTL_NEXT:
        return make_next_terms(builder, args[0]);
    default:
        return make_single_term(builder, &node->literal, 1);
    }
}

static Terms expand_formula(Builder *builder, HgIndex formula)
{
    g_assert(formula <= NUMBER_MASK);
    HG_EXTEND(builder->arena, builder->expansions, formula, NULL);
    if (builder->expansions.at[formula] == NULL) {
        const Terms terms = expand_uncached(builder, formula);
        builder->expansions.at[formula] = HG_COPY(builder->arena, Terms, &terms, 1);
    }
    return *builder->expansions.at[formula];
}

static HgIndexSet filter_obligations(Builder *builder, Term term, HgIndex kind)
{
    HgIndex *numbers = HG_NEW(builder->arena, HgIndex, term.count);
    uint32_t count = 0;
    HG_EACH (obligation, term)
        if ((*obligation & ~(HgIndex)NUMBER_MASK) == kind)
            numbers[count++] = *obligation & NUMBER_MASK;
    return (HgIndexSet){numbers, count};
}

static HgIndex intern_successor(Builder *builder, Term term)
{
    const HgIndexSet formulas = filter_obligations(builder, term, NEXT);
    const HgIndex state = HG_INTERN_VECTOR(builder->states, formulas);
    if (state == builder->tableau.states.count)
        HG_PUSH(builder->arena, builder->tableau.states, formulas);
    return state;
}

static void add_edges(Builder *builder, HgIndexSet state)
{
    const Terms terms = drop_all_implied(builder, expand_all(builder, state.at, state.count));
    HG_EACH (term, terms)
        HG_PUSH(builder->arena, builder->tableau.edges,
                {intern_successor(builder, *term), filter_obligations(builder, *term, NOW),
                 filter_obligations(builder, *term, POSTPONED)});
}

HgTableau hg_tableau_new(HgLtlStore *store, HgIndex formula)
{
    HgArena *arena = store->arena;
    Builder builder = {.store = store,
                       .arena = arena,
                       .budget = hg_arena_get_budget(arena),
                       .states = hg_intern_new(arena, 0)};
    HgTableau *tableau = &builder.tableau;
    intern_successor(&builder, drop_implied(&builder, make_next_terms(&builder, formula).at[0]));
    for (size_t state = 0; state < tableau->states.count; state++) {
        HG_PUSH(arena, tableau->first_edge, tableau->edges.count);
        add_edges(&builder, tableau->states.at[state]);
    }
    HG_PUSH(arena, tableau->first_edge, tableau->edges.count);
    return *tableau;
}
