#include "reference/claim_faults.h"

/* `term` with `value` for each state formula in a positive position that faults, and the opposite in a
 * negative one. */
static const RefTerm *catch_faults(HgArena *arena, const RefTerm *term, bool value)
{
    if (!ref_is_temporal(term))
        return ref_term_new(arena, (RefTerm){.op = REF_CATCH, .value = value, .args = {term}});
    const bool negates_first =
        term->op == REF_NOT || term->op == REF_IMPLIES || term->op == REF_NEVER || term->op == REF_LEADSTO;
    RefTerm copy = *term;
    for (int i = 0; i < term->count; i++)
        copy.args[i] = catch_faults(arena, term->args[i], value != (i == 0 && negates_first));
    return ref_term_new(arena, copy);
}

const RefProperty *ref_resolve_faults(HgArena *arena, const RefProperty *property, bool favors_witness)
{
    if (!property->may_fault)
        return property;
    RefProperty resolved = *property;
    resolved.may_fault = false;
    const bool is_target = property->claim == REF_CLAIM_NEVER || property->claim == REF_CLAIM_REACHABLE;
    if (property->term != NULL)
        resolved.term = catch_faults(arena, property->term, favors_witness == is_target);
    for (int i = 0; i < property->assumption_count; i++)
        if (property->assumptions[i].kind == REF_FORMULA)
            resolved.assumptions[i].term = catch_faults(arena, property->assumptions[i].term, favors_witness);
    return HG_COPY(arena, RefProperty, &resolved, 1);
}

static bool is_state_formula(const RefTerm *term)
{
    return !ref_is_temporal(term) && !ref_reads_steps(term);
}

/* Whether `term`, whose first operand is true if `condition`, evaluates the operand `index` after it. */
static bool evaluates_operand(const RefTerm *term, int index, bool condition)
{
    return condition == (term->op == REF_IF ? index == 1 : term->op != REF_OR);
}

/* Whether a state formula in `term` faults. With `applies_shields`, only one that no earlier operand can
 * shield. */
static bool has_fault(RefScope scope, const RefTerm *term, bool applies_shields)
{
    if (is_state_formula(term)) {
        ref_eval(&scope, term);
        return scope.faulted;
    }
    bool is_found = false;
    if (term->op == REF_FORALL || term->op == REF_EXISTS) {
        for (int *j = &scope.names[REF_ITERATOR]; *j < (applies_shields ? 1 : term->value); ++*j)
            is_found |= has_fault(scope, term->args[0], applies_shields);
        return is_found;
    }
    const bool has_shield =
        applies_shields && ((term->op >= REF_AND && term->op <= REF_IF) || term->op == REF_LEADSTO);
    for (int i = 0; i < term->count && !is_found; i++)
        if (i == 0 || !has_shield ||
            (is_state_formula(term->args[0]) && evaluates_operand(term, i, ref_eval(&scope, term->args[0]))))
            is_found = has_fault(scope, term->args[i], applies_shields);
    return is_found;
}

static bool reaches_fault(const RefGraph *graph, const RefProperty *property, bool applies_shields)
{
    for (HgIndex node = 0; node < graph->nodes.count; node++) {
        const RefScope scope = ref_get_scope(graph, node, NULL);
        if (property->term != NULL && has_fault(scope, property->term, applies_shields))
            return true;
        for (int i = 0; i < property->assumption_count; i++)
            if (property->assumptions[i].kind == REF_FORMULA &&
                has_fault(scope, property->assumptions[i].term, applies_shields))
                return true;
    }
    return false;
}

RefAnswer ref_find_claim_fault(const RefGraph *graph, const RefProperty *property)
{
    if (!property->may_fault)
        return REF_NO;
    if (reaches_fault(graph, property, true))
        return REF_YES;
    return graph->complete && !reaches_fault(graph, property, false) ? REF_NO : REF_MAYBE;
}
