/* From a tableau to an automaton. A path ends up in one strongly connected component, whose states
 * all have the same limits. So each component numbers its own eventualities from 0, and the condition
 * is: all of those marks, and the limits of the component. */
#include "property/ltl/automaton.h"

#include "property/ltl/past.h"
#include "property/ltl/tableau.h"
#include "util/scc.h"

typedef struct {
    HgIndices states;
    HgIndices postponed;    /* by the edges within it, sorted */
    bool accepting;         /* has a cycle that fulfils them all */
    bool reaches_accepting; /* leads to an accepting one */
    HgIndex limit;          /* if accepting: its position in Builder.limits */
} Component;

typedef struct {
    HgArena *arena, *scratch;
    HgLtlStore *store;
    HgTableau tableau;
    HgIndex *component_of;
    HG_VECTOR(Component) components;
    HgIntern *limits; /* the distinct limits of accepting components; a mark selects each, if several */
    uint32_t eventuality_marks;
    HgIndex *state_numbers;
    HgIntern *atom_numbers, *letter_marks;
    HG_VECTOR(const HgAcceptance *) conditions; /* for each limit formula; NULL until needed */
    HgAutomaton *automaton;
} Builder;

typedef HG_ARRAY_VIEW(HgTableauEdge) Edges;

static Edges get_edges(const Builder *builder, HgIndex state)
{
    const HgIndex *first = builder->tableau.first_edge.at;
    const size_t count = first[state + 1] - first[state];
    hg_budget_charge(hg_arena_get_budget(builder->arena), 1 + (int64_t)count);
    return (Edges){count > 0 ? builder->tableau.edges.at + first[state] : NULL, count};
}

static Component *get_component(const Builder *builder, HgIndex state)
{
    return &builder->components.at[builder->component_of[state]];
}

static void find_components(Builder *builder)
{
    const HgTableau *tableau = &builder->tableau;
    HgIndex *targets = HG_NEW(builder->scratch, HgIndex, tableau->edges.count);
    for (size_t i = 0; i < tableau->edges.count; i++)
        targets[i] = tableau->edges.at[i].target;
    builder->component_of = HG_NEW(builder->scratch, HgIndex, tableau->states.count);
    builder->components.count = hg_compute_sccs(builder->scratch, tableau->states.count,
                                                tableau->first_edge.at, targets, builder->component_of);
    builder->components.at = HG_NEW(builder->scratch, Component, builder->components.count);
    for (HgIndex state = 0; state < tableau->states.count; state++)
        HG_PUSH(builder->scratch, get_component(builder, state)->states, state);
}

static HgIndex intern_limit(Builder *builder, HgIndex state)
{
    HgIndices limits = {0};
    HG_EACH (formula, builder->tableau.states.at[state])
        if (hg_ltl_has_traits(builder->store, *formula, HG_LTL_LIMIT))
            HG_PUSH(builder->scratch, limits, *formula);
    const HgIndex limit = hg_ltl_build_junction(builder->store, HG_LTL_AND, limits.at, limits.count);
    return hg_intern(builder->limits, &limit, sizeof limit);
}

/* Whether some inner edge fulfils each eventuality. */
static bool can_fulfill(Builder *builder, const Component *component, const HgIndices *postponements,
                        size_t inner_edges)
{
    size_t *times = HG_NEW(builder->scratch, size_t, component->postponed.count);
    HG_EACH (formula, *postponements)
        if (++times[hg_indices_find(component->postponed.at, component->postponed.count, *formula)] ==
            inner_edges)
            return false;
    return inner_edges > 0;
}

/* The components that it leads to are classified already. */
static void classify_component(Builder *builder, Component *component)
{
    HgIndices postponements = {0};
    size_t inner_edges = 0;
    HG_EACH (state, component->states) {
        const Edges edges = get_edges(builder, *state);
        HG_EACH (edge, edges) {
            const Component *target = get_component(builder, edge->target);
            component->reaches_accepting |= target->reaches_accepting;
            if (target != component)
                continue;
            inner_edges++;
            HG_EACH (formula, edge->postponed) {
                HG_PUSH(builder->scratch, postponements, *formula);
                HG_PUSH(builder->scratch, component->postponed, *formula);
            }
        }
    }
    hg_indices_normalize(&component->postponed);
    component->accepting = can_fulfill(builder, component, &postponements, inner_edges);
    component->reaches_accepting |= component->accepting;
    if (component->accepting) {
        component->limit = intern_limit(builder, component->states.at[0]);
        builder->eventuality_marks = MAX(builder->eventuality_marks, component->postponed.count);
    } else if (component->reaches_accepting && inner_edges > 0) {
        builder->eventuality_marks = MAX(builder->eventuality_marks, 1); /* so that its cycles miss a mark */
    }
}

static uint32_t count_selectors(const Builder *builder)
{
    const uint32_t limits = hg_intern_get_count(builder->limits);
    return limits > 1 ? limits : 0;
}

static HgLiteral export_literal(Builder *builder, HgLtlLiteral literal)
{
    const HgIndex atom = literal / 2;
    const HgIndex number = hg_intern(builder->atom_numbers, &atom, sizeof atom);
    if (number == builder->automaton->atoms.count)
        HG_PUSH(builder->arena, builder->automaton->atoms, builder->store->atoms.exprs.at[atom]);
    return (HgLiteral){number, !(literal & 1)};
}

static HgAutomatonEdge export_edge(Builder *builder, const Component *source, const HgTableauEdge *edge)
{
    g_assert(builder->state_numbers[edge->target] != HG_NONE);
    HgLiteral *guard = HG_NEW(builder->arena, HgLiteral, edge->literals.count);
    for (uint32_t i = 0; i < edge->literals.count; i++)
        guard[i] = export_literal(builder, edge->literals.at[i]);
    qsort(guard, edge->literals.count, sizeof *guard, hg_compare_indices);
    HgIndex *marks = HG_NEW(builder->arena, HgIndex, builder->eventuality_marks + 1);
    uint32_t count = 0;
    if (source->accepting && source == get_component(builder, edge->target)) {
        for (HgIndex mark = 0; mark < builder->eventuality_marks; mark++)
            if (mark >= source->postponed.count || !HG_CONTAINS(edge->postponed, source->postponed.at[mark]))
                marks[count++] = mark;
        if (count_selectors(builder) > 0)
            marks[count++] = builder->eventuality_marks + source->limit;
    }
    return (HgAutomatonEdge){
        builder->state_numbers[edge->target], {guard, edge->literals.count}, {marks, count}};
}

static void export_state(Builder *builder, HgIndex state)
{
    const HgIndexSet formulas = builder->tableau.states.at[state];
    const HgIndex all = hg_ltl_build_junction(builder->store, HG_LTL_AND, formulas.at, formulas.count);
    HgAutomatonState result = {.universal = formulas.count == 0,
                               .stutter_condition = hg_ltl_build_stutter_condition(builder->store, all)};
    const Edges edges = get_edges(builder, state);
    HG_EACH (edge, edges)
        if (get_component(builder, edge->target)->reaches_accepting)
            HG_PUSH(builder->arena, result.edges, export_edge(builder, get_component(builder, state), edge));
    HG_PUSH(builder->arena, builder->automaton->states, result);
}

static void export_states(Builder *builder)
{
    const size_t count = builder->tableau.states.count;
    builder->state_numbers = HG_NEW(builder->scratch, HgIndex, count);
    for (HgIndex state = 0, kept = 0; state < count; state++)
        builder->state_numbers[state] =
            state == 0 || get_component(builder, state)->reaches_accepting ? kept++ : HG_NONE;
    for (HgIndex state = 0; state < count; state++)
        if (builder->state_numbers[state] != HG_NONE)
            export_state(builder, state);
}

typedef HG_VECTOR(HgAcceptance) Conditions;

static HgAcceptance combine_conditions(Builder *builder, HgAcceptanceOp op, const HgAcceptance *parts,
                                       size_t count)
{
    Conditions flat = {0};
    for (size_t i = 0; i < count; i++) {
        const HgAcceptance *first = parts[i].op == op ? parts[i].args.at : &parts[i];
        const uint32_t length = parts[i].op == op ? parts[i].args.count : 1;
        for (uint32_t j = 0; j < length; j++)
            HG_PUSH(builder->arena, flat, first[j]);
    }
    hg_budget_charge(hg_arena_get_budget(builder->arena), (int64_t)flat.count);
    return flat.count == 1 ? flat.at[0] : (HgAcceptance){.op = op, .args = {flat.at, flat.count}};
}

/* GF p is Inf(p), and FG p is Fin(not p). */
static HgAcceptance build_recurrence_condition(Builder *builder, const HgLtl *node)
{
    const bool finitely = node->op == HG_LTL_EVENTUALLY;
    const HgIndex body = hg_ltl_get_node(builder->store, node->args.at[0])->args.at[0];
    const HgLtlLiteral literal = hg_ltl_intern_literal(builder->store, body) ^ finitely;
    const HgIndex number = hg_intern(builder->letter_marks, &literal, sizeof literal);
    if (number == builder->automaton->letter_marks.count)
        HG_PUSH(builder->arena, builder->automaton->letter_marks, export_literal(builder, literal));
    return (HgAcceptance){.op = finitely ? HG_ACCEPT_FIN : HG_ACCEPT_INF,
                          .mark = builder->automaton->edge_mark_count + number};
}

static HgAcceptance build_limit_condition(Builder *builder, HgIndex limit)
{
    const HgLtl *node = hg_ltl_get_node(builder->store, limit);
    if (node->op > HG_LTL_OR)
        return build_recurrence_condition(builder, node);
    if (builder->conditions.at[limit] == NULL) {
        Conditions parts = {0};
        HG_EACH (operand, node->args)
            HG_PUSH(builder->scratch, parts, build_limit_condition(builder, *operand));
        const HgAcceptance whole = combine_conditions(
            builder, node->op == HG_LTL_AND ? HG_ACCEPT_AND : HG_ACCEPT_OR, parts.at, parts.count);
        builder->conditions.at[limit] = HG_COPY(builder->scratch, HgAcceptance, &whole, 1);
    }
    return *builder->conditions.at[limit];
}

static HgAcceptance build_acceptance(Builder *builder)
{
    builder->conditions.at = HG_NEW(builder->scratch, const HgAcceptance *, builder->store->nodes.count);
    Conditions choices = {0}, parts = {0};
    for (HgIndex i = 0; i < hg_intern_get_count(builder->limits); i++) {
        const HgAcceptance both[] = {
            build_limit_condition(builder, *(const HgIndex *)hg_intern_get_key(builder->limits, i)),
            {.op = HG_ACCEPT_INF, .mark = builder->eventuality_marks + i}};
        HG_PUSH(builder->scratch, choices,
                combine_conditions(builder, HG_ACCEPT_AND, both, count_selectors(builder) > 0 ? 2 : 1));
    }
    for (HgIndex mark = 0; mark < builder->eventuality_marks; mark++)
        HG_PUSH(builder->scratch, parts, {.op = HG_ACCEPT_INF, .mark = mark});
    HG_PUSH(builder->scratch, parts, combine_conditions(builder, HG_ACCEPT_OR, choices.at, choices.count));
    return combine_conditions(builder, HG_ACCEPT_AND, parts.at, parts.count);
}

const HgAutomaton *hg_automaton_new(HgArena *arena, const HgExpr *formula)
{
    if (hg_get_past_depth(formula) > 0)
        return hg_past_automaton_new(arena, formula);
    HgArena *scratch = hg_arena_new_child(arena);
    Builder builder = {.arena = arena,
                       .scratch = scratch,
                       .store = hg_ltl_store_new(scratch, arena),
                       .limits = hg_intern_new(scratch, sizeof(HgIndex)),
                       .atom_numbers = hg_intern_new(scratch, sizeof(HgIndex)),
                       .letter_marks = hg_intern_new(scratch, sizeof(HgLtlLiteral)),
                       .automaton = HG_NEW(arena, HgAutomaton, 1)};
    builder.tableau = hg_tableau_new(builder.store, hg_ltl_from_expr(builder.store, formula));
    find_components(&builder);
    HG_EACH (component, builder.components)
        classify_component(&builder, component);
    builder.automaton->edge_mark_count = builder.eventuality_marks + count_selectors(&builder);
    export_states(&builder);
    builder.automaton->condition = build_acceptance(&builder);
    hg_arena_free(scratch);
    return builder.automaton;
}
