#include "property/parameterized/fol.h"

#include <stdlib.h>

enum { MAX_STACK_OPERANDS = 16 };

void hg_fol_terms_add(HgArena *arena, HgFolTerms *terms, HgFolTerm term, size_t max_count)
{
    HG_EACH (other, *terms)
        if (hg_fol_terms_are_same(*other, term))
            return;
    if (terms->count < max_count)
        HG_PUSH(arena, *terms, term);
}

static uint64_t get_hash(const HgFolStore *store, HgFol formula)
{
    return hg_fol_get_node(store, formula)->hash * 2 + (formula & 1);
}

static uint64_t mix_hash(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* The operands of an AND are the contents of store->buffer. */
static HgFol intern_node(HgFolStore *store, HgFolNode node)
{
    HgFolList *key = &store->buffer;
    if (node.kind != HG_FOL_AND) {
        key->count = 0;
        for (HgIndex i = 0; i < node.count; i++) {
            HG_PUSH(store->arena, *key, node.terms[i].variable);
            HG_PUSH(store->arena, *key, (HgIndex)node.terms[i].offset);
        }
        HG_PUSH(store->arena, *key, node.symbol);
        HG_PUSH(store->arena, *key, node.value);
        HG_PUSH(store->arena, *key, node.body);
    }
    HG_PUSH(store->arena, *key, node.kind);
    hg_budget_charge(hg_arena_get_budget(store->arena), 2 + (int64_t)key->count / 4);
    const HgIndex index = HG_INTERN_VECTOR(store->keys, *key);
    if (index < store->nodes.count)
        return 2 * index;
    node.hash = mix_hash(mix_hash(mix_hash(1, node.kind), node.symbol), node.value);
    node.operands = hg_intern_get_key(store->keys, index);
    for (HgIndex i = 0; i < node.count; i++) {
        if (node.kind == HG_FOL_AND) {
            node.hash = mix_hash(node.hash, get_hash(store, node.operands[i]));
            node.variables |= hg_fol_get_node(store, node.operands[i])->variables;
            node.is_quantified |= hg_fol_get_node(store, node.operands[i])->is_quantified;
        } else {
            node.hash = mix_hash(mix_hash(node.hash, node.terms[i].variable), (uint32_t)node.terms[i].offset);
            node.variables |= hg_fol_get_variable_bit(node.terms[i].variable);
        }
    }
    if (node.kind >= HG_FOL_EXISTS) {
        node.hash = mix_hash(node.hash, get_hash(store, node.body));
        node.variables = hg_fol_get_node(store, node.body)->variables & ~hg_fol_get_variable_bit(node.symbol);
        node.is_quantified = true;
    }
    HG_PUSH(store->arena, store->nodes, HG_COPY(store->arena, HgFolNode, &node, 1));
    return 2 * index;
}

HgFolStore *hg_fol_store_new(HgArena *arena, int32_t first, int32_t min_last)
{
    HgFolStore *store = HG_NEW(arena, HgFolStore, 1);
    *store = (HgFolStore){.arena = arena,
                          .first = first,
                          .min_last = min_last,
                          .keys = hg_intern_new(arena, 0),
                          .substitution_keys = hg_intern_new(arena, 3 * sizeof(HgIndex) + sizeof(int32_t))};
    intern_node(store, (HgFolNode){.kind = HG_FOL_AND});
    return store;
}

/* Inserts into the sorted buffer. False if the negation of `operand` is there. */
static bool insert_conjunct(HgFolStore *store, HgFol operand)
{
    HgFolList *sorted = &store->buffer;
    const uint64_t hash = hg_fol_get_node(store, operand)->hash;
    size_t position = sorted->count;
    for (; position > 0 && hg_fol_get_node(store, sorted->at[position - 1])->hash >= hash; position--)
        if (sorted->at[position - 1] / 2 == operand / 2)
            return sorted->at[position - 1] == operand;
    HG_PUSH(store->arena, *sorted, operand);
    memmove(sorted->at + position + 1, sorted->at + position, (sorted->count - 1 - position) * sizeof(HgFol));
    sorted->at[position] = operand;
    return true;
}

/* The conjunction of the operands, each negated if `sign` is 1. */
static HgFol build_conjunction(HgFolStore *store, const HgFol *operands, size_t count, HgFol sign)
{
    store->buffer.count = 0;
    for (size_t i = 0; i < count; i++) {
        const HgFol operand = operands[i] ^ sign;
        const HgFolNode *node = hg_fol_get_node(store, operand);
        const bool is_nested = node->kind == HG_FOL_AND && !hg_fol_is_negated(operand);
        if (operand == HG_FOL_FALSE || (!is_nested && !insert_conjunct(store, operand)))
            return HG_FOL_FALSE;
        for (HgIndex j = 0; is_nested && j < node->count; j++)
            if (!insert_conjunct(store, node->operands[j]))
                return HG_FOL_FALSE;
    }
    if (store->buffer.count <= 1)
        return store->buffer.count == 0 ? HG_FOL_TRUE : store->buffer.at[0];
    return intern_node(store, (HgFolNode){.kind = HG_FOL_AND, .count = (HgIndex)store->buffer.count});
}

HgFol hg_fol_build_all(HgFolStore *store, const HgFol *operands, size_t count)
{
    return build_conjunction(store, operands, count, 0);
}

HgFol hg_fol_build_any(HgFolStore *store, const HgFol *operands, size_t count)
{
    return hg_fol_negate(build_conjunction(store, operands, count, 1));
}

HgFol hg_fol_build_atom(HgFolStore *store, HgIndex field, HgIndex value, const HgFolTerm *terms, size_t count)
{
    HgFolNode node = {.kind = HG_FOL_ATOM, .symbol = field, .value = value, .count = (HgIndex)count};
    for (size_t i = 0; i < count; i++)
        node.terms[i] = terms[i];
    return intern_node(store, node);
}

/* `kind` compares the variable `greater` with the variable `lesser` plus `offset`. */
static HgFol build_comparison(HgFolStore *store, HgFolKind kind, HgIndex greater, HgIndex lesser,
                              int32_t offset)
{
    /* The bounds of greater - lesser. */
    const int64_t min = greater == lesser        ? 0
                        : lesser != HG_FOL_ZERO  ? INT64_MIN
                        : greater == HG_FOL_LAST ? store->min_last
                                                 : store->first;
    const int64_t max = greater == lesser || lesser == HG_FOL_LAST ? 0 : INT64_MAX;
    if (offset < min || (kind == HG_FOL_EQUAL && offset > max))
        return HG_FOL_FALSE;
    if (kind == HG_FOL_EQUAL ? min == max : offset >= max)
        return HG_FOL_TRUE;
    if (kind == HG_FOL_AT_MOST && offset == min)
        return build_comparison(store, HG_FOL_EQUAL, greater, lesser, offset);
    if (kind == HG_FOL_AT_MOST && offset + 1 == max)
        return hg_fol_negate(build_comparison(store, HG_FOL_EQUAL, greater, lesser, offset + 1));
    return intern_node(store,
                       (HgFolNode){.kind = kind, .count = 2, .terms = {{greater, 0}, {lesser, offset}}});
}

HgFol hg_fol_build_equal(HgFolStore *store, HgFolTerm left, HgFolTerm right)
{
    return left.variable < right.variable ? hg_fol_build_equal(store, right, left)
                                          : build_comparison(store, HG_FOL_EQUAL, left.variable,
                                                             right.variable, right.offset - left.offset);
}

HgFol hg_fol_build_at_most(HgFolStore *store, HgFolTerm left, HgFolTerm right)
{
    return left.variable < right.variable
               ? hg_fol_negate(hg_fol_build_at_most(store, hg_fol_shift_term(right, 1), left))
               : build_comparison(store, HG_FOL_AT_MOST, left.variable, right.variable,
                                  right.offset - left.offset);
}

HgFol hg_fol_build_in_universe(HgFolStore *store, HgFolTerm term)
{
    return hg_fol_build_and(store, hg_fol_build_at_most(store, (HgFolTerm){HG_FOL_ZERO, store->first}, term),
                            hg_fol_build_at_most(store, term, (HgFolTerm){HG_FOL_LAST, 0}));
}

HgFol hg_fol_build_flag(HgFolStore *store, HgIndex number)
{
    return intern_node(store, (HgFolNode){.kind = HG_FOL_FLAG, .symbol = number});
}

/* Whether `conjunct` equates `variable` with a term, which it then stores. */
static bool find_definition(const HgFolStore *store, HgFol conjunct, HgIndex variable, HgFolTerm *term)
{
    const HgFolNode *node = hg_fol_get_node(store, conjunct);
    if (node->kind != HG_FOL_EQUAL || hg_fol_is_negated(conjunct))
        return false;
    const bool is_first = node->terms[0].variable == variable;
    *term = is_first ? node->terms[1] : hg_fol_shift_term(node->terms[0], -node->terms[1].offset);
    return is_first || node->terms[1].variable == variable;
}

/* Distributes over disjunctions, applies the one-point rule, and leaves independent conjuncts outside. */
static HgFol bind_variable(HgFolStore *store, HgIndex variable, HgFol body)
{
    const HgFolNode *node = hg_fol_get_node(store, body);
    const uint64_t bit = hg_fol_get_variable_bit(variable);
    if ((node->variables & bit) == 0)
        return body;
    const bool is_junction = node->kind == HG_FOL_AND;
    const HgFol *operands = is_junction ? node->operands : &body;
    const size_t count = is_junction ? node->count : 1;
    HgFolTerm term;
    for (size_t i = 0; i < count && !(is_junction && hg_fol_is_negated(body)); i++)
        if (find_definition(store, operands[i], variable, &term))
            return hg_fol_build_and(store, hg_fol_build_in_universe(store, term),
                                    hg_fol_substitute(store, body, variable, term));
    HgFol *parts = HG_NEW(store->arena, HgFol, count + 1);
    if (is_junction && hg_fol_is_negated(body)) {
        for (size_t i = 0; i < count; i++)
            parts[i] = bind_variable(store, variable, hg_fol_negate(operands[i]));
        return hg_fol_build_any(store, parts, count);
    }
    size_t dependent_count = 0, end = count + 1;
    for (size_t i = 0; i < count; i++)
        parts[hg_fol_get_node(store, operands[i])->variables & bit ? dependent_count++ : --end] = operands[i];
    if (dependent_count == count)
        return intern_node(store, (HgFolNode){.kind = HG_FOL_EXISTS, .symbol = variable, .body = body});
    parts[dependent_count] = bind_variable(store, variable, hg_fol_build_all(store, parts, dependent_count));
    return hg_fol_build_all(store, parts + dependent_count, count + 1 - dependent_count);
}

HgFol hg_fol_build_exists(HgFolStore *store, uint64_t variables, HgFol body)
{
    for (HgIndex variable; variables != 0; variables &= ~hg_fol_get_variable_bit(variable)) {
        variable = 63 - (HgIndex)__builtin_clzll(variables);
        body = bind_variable(store, variable, body);
    }
    return body;
}

HgFol hg_fol_build_at_least(HgFolStore *store, HgIndex threshold, HgIndex variable, HgFol body)
{
    return intern_node(
        store, (HgFolNode){.kind = HG_FOL_AT_LEAST, .symbol = variable, .value = threshold, .body = body});
}

/* A node like `node`, which is no junction or quantifier, at other terms. */
static HgFol rebuild_leaf(HgFolStore *store, const HgFolNode *node, const HgFolTerm *terms)
{
    switch (node->kind) {
    case HG_FOL_EQUAL:
        return hg_fol_build_equal(store, terms[0], terms[1]);
    case HG_FOL_AT_MOST:
        return hg_fol_build_at_most(store, terms[0], terms[1]);
    case HG_FOL_FLAG:
        return hg_fol_build_flag(store, node->symbol);
    default:
        return hg_fol_build_atom(store, node->symbol, node->value, terms, node->count);
    }
}

static HgFol substitute_in_quantifier(HgFolStore *store, const HgFolNode *node, HgIndex variable,
                                      HgFolTerm term)
{
    HgIndex bound = node->symbol;
    HgFol body = node->body;
    if (bound == term.variable) {
        const uint64_t used =
            node->variables | hg_fol_get_variable_bit(bound) | ((1U << HG_FOL_FIRST_LOCAL) - 1);
        g_assert(used != UINT64_MAX);
        bound = (HgIndex)__builtin_ctzll(~used);
        body = hg_fol_substitute(store, body, node->symbol, (HgFolTerm){bound, 0});
    }
    body = hg_fol_substitute(store, body, variable, term);
    return node->kind == HG_FOL_EXISTS ? bind_variable(store, bound, body)
                                       : hg_fol_build_at_least(store, node->value, bound, body);
}

static HgFol substitute_in_node(HgFolStore *store, const HgFolNode *node, HgIndex variable, HgFolTerm term)
{
    if (node->kind >= HG_FOL_EXISTS)
        return substitute_in_quantifier(store, node, variable, term);
    if (node->kind == HG_FOL_AND) {
        HgFol *operands = HG_NEW(store->arena, HgFol, node->count);
        for (HgIndex i = 0; i < node->count; i++)
            operands[i] = hg_fol_substitute(store, node->operands[i], variable, term);
        return hg_fol_build_all(store, operands, node->count);
    }
    HgFolTerm terms[HG_FOL_MAX_ARITY] = {0};
    for (HgIndex i = 0; i < node->count; i++)
        terms[i] = node->terms[i].variable == variable ? hg_fol_shift_term(term, node->terms[i].offset)
                                                       : node->terms[i];
    return rebuild_leaf(store, node, terms);
}

HgFol hg_fol_substitute(HgFolStore *store, HgFol formula, HgIndex variable, HgFolTerm term)
{
    const HgFolNode *node = hg_fol_get_node(store, formula);
    if ((node->variables & hg_fol_get_variable_bit(variable)) == 0)
        return formula;
    const HgIndex key[] = {formula / 2, variable, term.variable, (HgIndex)term.offset};
    const HgIndex index = hg_intern(store->substitution_keys, key, sizeof key);
    if (index == store->substitutions.count) {
        HG_PUSH(store->arena, store->substitutions, HG_NONE);
        const HgFol result = substitute_in_node(store, node, variable, term);
        store->substitutions.at[index] = result;
    }
    return store->substitutions.at[index] ^ (formula & 1);
}

HgIndex hg_fol_intern_instance(HgIntern *keys, const HgFolStore *store, HgIndex scope, HgFol formula,
                               const HgFolEnvironment *environment)
{
    HgFolTerm key[HG_FOL_FIRST_SKOLEM];
    size_t count = 0;
    key[count++] = (HgFolTerm){scope, (int32_t)formula};
    for (uint64_t rest = hg_fol_get_node(store, formula)->variables; rest != 0; rest &= rest - 1)
        key[count++] = environment->terms[__builtin_ctzll(rest)];
    return hg_intern(keys, key, count * sizeof *key);
}

static HgFol ground_junction(HgFolGrounder *grounder, HgFol formula, HgFolEnvironment *environment)
{
    const HgFolNode *node = hg_fol_get_node(grounder->source, formula);
    const HgFol sign = formula & 1;
    HgFol stack_operands[MAX_STACK_OPERANDS];
    HgFol *operands = node->count <= MAX_STACK_OPERANDS ? stack_operands
                                                        : HG_NEW(grounder->target->arena, HgFol, node->count);
    for (HgIndex i = 0; i < node->count; i++) {
        operands[i] = hg_fol_ground(grounder, node->operands[i] ^ sign, environment) ^ sign;
        if (operands[i] == HG_FOL_FALSE)
            return HG_FOL_FALSE ^ sign;
    }
    return hg_fol_build_all(grounder->target, operands, node->count) ^ sign;
}

HgFol hg_fol_ground(HgFolGrounder *grounder, HgFol formula, HgFolEnvironment *environment)
{
    const HgFolNode *node = hg_fol_get_node(grounder->source, formula);
    if (formula <= HG_FOL_FALSE)
        return formula;
    if (node->kind != HG_FOL_AND && !node->is_quantified) {
        HgFolTerm terms[HG_FOL_MAX_ARITY] = {0};
        for (HgIndex i = 0; i < node->count; i++)
            terms[i] = hg_fol_shift_term(environment->terms[node->terms[i].variable], node->terms[i].offset);
        return rebuild_leaf(grounder->target, node, terms) ^ (formula & 1);
    }
    if (grounder->keys == NULL) {
        grounder->keys = hg_intern_new(grounder->target->arena, 0);
        grounder->results.count = 0;
    }
    const HgFol sign = node->is_quantified ? 0 : formula & 1;
    const HgIndex index =
        hg_fol_intern_instance(grounder->keys, grounder->source, node->is_quantified ? grounder->scope : 0,
                               formula ^ sign, environment);
    if (index == grounder->results.count) {
        HG_PUSH(grounder->target->arena, grounder->results, HG_NONE);
        const HgFol result = node->kind == HG_FOL_AND
                                 ? ground_junction(grounder, formula ^ sign, environment)
                                 : grounder->eliminate_quantifier(grounder, formula, environment);
        grounder->results.at[index] = result;
    }
    return grounder->results.at[index] ^ sign;
}

HgFol hg_fol_ground_body(HgFolGrounder *grounder, const HgFolNode *quantifier, bool is_negated,
                         HgFolTerm term, HgFolEnvironment *environment)
{
    const HgFolTerm outer = environment->terms[quantifier->symbol];
    environment->terms[quantifier->symbol] = term;
    const HgFol result = hg_fol_ground(grounder, quantifier->body ^ is_negated, environment);
    environment->terms[quantifier->symbol] = outer;
    return result;
}
