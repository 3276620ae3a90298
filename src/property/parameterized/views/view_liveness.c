/* Splits a claim into conjuncts. For each, computes the reachable views as a least fixpoint, and then the
 * views and transitions that can recur in a counterexample as a greatest fixpoint, which must be empty. */
#include "property/parameterized/views/view_analysis.h"

/* A counterexample is WAITING from the position where the claim fails. */
enum { PHASE_INITIAL, PHASE_IDLE, PHASE_WAITING };

typedef struct Premise Premise;
struct Premise {
    const HgIrExpr *condition;
    bool value;
    const Premise *next;
};

/* Where the premises hold, initially or anywhere, the goal must eventually hold. Termination has no goal. */
typedef struct {
    const Premise *premises;
    const HgIrExpr *goal;
    bool is_invariant; /* it is under `always` */
    bool is_stable;    /* the goal must eventually always hold */
} Conjunct;

typedef struct {
    const HgIrRule *rule, *partner_rule;
    HgIndex source, target;
    uint64_t involves_generic; /* as a value of the step's indices, binders or wildcards */
} Transition;

typedef struct {
    const Conjunct *conjunct;
    HgViewGraph graph;
    HgIntern *edge_keys, *transitions;
    HG_VECTOR(bool) is_excluded; /* of each transition */
    bool *is_alive;              /* of each view */
    bool is_first_round;
    HgIndex source;
} Recurrence;

static bool add_initial_view(HgViewAnalysis *self, gpointer data G_GNUC_UNUSED)
{
    hg_view_choose_initial(self);
    hg_view_intern(self, self->path.next);
    return true;
}

/* While WAITING, only a step whose events leave the goal false. */
static bool choose_step(HgViewAnalysis *self, const Conjunct *conjunct)
{
    const bool tests_goal = self->path.current[HG_VIEW_CELL_PHASE] == PHASE_WAITING &&
                            conjunct->goal != NULL && (conjunct->goal->uses & HG_USES_EVENTS);
    return !(tests_goal && hg_view_test(self, conjunct->goal)) && hg_view_choose_step(self);
}

static bool add_successor(HgViewAnalysis *self, gpointer conjunct)
{
    if (choose_step(self, conjunct))
        hg_view_intern(self, hg_view_project(self, self->path.next, self->fixed_count));
    return true;
}

static bool satisfies_goal(HgViewAnalysis *self, gpointer conjunct)
{
    return hg_view_test(self, ((const Conjunct *)conjunct)->goal);
}

static bool is_goal_certain(HgViewAnalysis *self, const Conjunct *conjunct, HgIndex view)
{
    return conjunct->goal != NULL &&
           hg_view_run_paths(self, HG_VIEW_TESTING, view, satisfies_goal, (gpointer)conjunct);
}

static bool falsifies_premise(HgViewAnalysis *self, gpointer conjunct)
{
    for (const Premise *premise = ((const Conjunct *)conjunct)->premises; premise != NULL;
         premise = premise->next)
        if (hg_view_test(self, premise->condition) != premise->value)
            return true;
    return false;
}

static bool falsifies_premise_without_step(HgViewAnalysis *self, gpointer conjunct)
{
    self->path.has_no_step = true;
    return falsifies_premise(self, conjunct);
}

/* The premises hold with the events of the step, so the run is WAITING after it. */
static bool add_waiting_successor(HgViewAnalysis *self, gpointer data)
{
    const Conjunct *conjunct = data;
    if (falsifies_premise(self, data) || (!conjunct->is_stable && satisfies_goal(self, data)) ||
        !hg_view_choose_step(self))
        return true;
    self->path.next[HG_VIEW_CELL_PHASE] = PHASE_WAITING;
    hg_view_intern(self, hg_view_project(self, self->path.next, self->fixed_count));
    return true;
}

static bool has_event_premise(const Conjunct *conjunct)
{
    for (const Premise *premise = conjunct->premises; premise != NULL; premise = premise->next)
        if (premise->condition->uses & HG_USES_EVENTS)
            return true;
    return false;
}

static bool evaluates_safely(HgViewAnalysis *self, gpointer condition)
{
    hg_view_test(self, condition);
    return !self->path.is_uncertain;
}

static void require_no_fault(HgViewAnalysis *self, const HgIrExpr *condition, HgIndex view)
{
    if (!hg_view_run_paths(self, HG_VIEW_TESTING, view, evaluates_safely, (gpointer)condition))
        hg_view_refuse(self, condition->location, "this condition, or show that it never faults");
}

static void add_phase(HgViewAnalysis *self, HgIndex view, uint8_t phase)
{
    uint8_t *cells = hg_view_project(self, hg_view_get_cells(self, view), self->fixed_count);
    cells[HG_VIEW_CELL_PHASE] = phase;
    hg_view_intern(self, cells);
}

static void expand_view(HgViewAnalysis *self, const Conjunct *conjunct, HgIndex view)
{
    const uint8_t phase = hg_view_get_cells(self, view)[HG_VIEW_CELL_PHASE];
    if (phase == PHASE_INITIAL && conjunct->goal != NULL)
        add_phase(self, view, PHASE_IDLE);
    if (phase == PHASE_IDLE) {
        require_no_fault(self, conjunct->goal, view);
        for (const Premise *premise = conjunct->premises; premise != NULL; premise = premise->next)
            require_no_fault(self, premise->condition, view);
    }
    if (phase == (conjunct->is_invariant ? PHASE_IDLE : PHASE_INITIAL)) {
        if (!hg_view_run_paths(self, HG_VIEW_TESTING, view, falsifies_premise_without_step,
                               (gpointer)conjunct))
            add_phase(self, view, PHASE_WAITING);
        if (has_event_premise(conjunct))
            hg_view_run_paths(self, HG_VIEW_STEPPING, view, add_waiting_successor, (gpointer)conjunct);
    }
    if (phase == PHASE_IDLE ||
        (phase == PHASE_WAITING && (conjunct->is_stable || !is_goal_certain(self, conjunct, view))))
        hg_view_run_paths(self, HG_VIEW_STEPPING, view, add_successor, (gpointer)conjunct);
}

/* A view is expanded again whenever its bucket has grown. */
static void compute_reachable_views(HgViewAnalysis *self, const Conjunct *conjunct)
{
    hg_view_run_paths(self, HG_VIEW_INITIALIZING, HG_NONE, add_initial_view, NULL);
    HgIndices bucket_sizes = {0};
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (HgIndex view = 0; view < hg_intern_get_count(self->views); view++) {
            if (view == bucket_sizes.count)
                HG_PUSH(self->arena, bucket_sizes, 0);
            const HgIndex bucket = hg_view_get_bucket(self, view);
            if (bucket_sizes.at[view] == self->buckets.at[bucket].count)
                continue;
            bucket_sizes.at[view] = (HgIndex)self->buckets.at[bucket].count;
            expand_view(self, conjunct, view);
            has_changed = true;
        }
    }
}

static void fill_buckets(HgViewAnalysis *self, const bool *is_alive)
{
    HG_EACH (bucket, self->buckets)
        bucket->count = 0;
    for (HgIndex view = 0; view < hg_intern_get_count(self->views); view++) {
        const HgIndex bucket = hg_view_get_bucket(self, view);
        if (is_alive[view])
            HG_PUSH(self->arena, self->buckets.at[bucket], view);
    }
}

static bool is_infeasible(HgViewAnalysis *self, gpointer data G_GNUC_UNUSED)
{
    HG_EACH (pointer, self->pointers)
        hg_view_resolve_pointer(self, *pointer);
    return false;
}

/* Whether an index in a shared cell has no view in the buckets. */
static bool has_dangling_pointer(HgViewAnalysis *self, HgIndex view)
{
    return hg_view_run_paths(self, HG_VIEW_TESTING, view, is_infeasible, NULL);
}

/* A finite run is a counterexample if it ends WAITING, in a view where the goal may be false. */
static void exclude_blocked_runs(HgViewAnalysis *self, const bool *is_accepting)
{
    const HgIndex view_count = hg_intern_get_count(self->views);
    bool *is_alive = HG_COPY(self->arena, bool, is_accepting, view_count);
    for (size_t count = SIZE_MAX, previous_count = 0; count > 0;) {
        fill_buckets(self, is_alive);
        previous_count = count;
        count = 0;
        for (HgIndex view = 0; view < view_count; view++) {
            is_alive[view] = is_alive[view] && !has_dangling_pointer(self, view) &&
                             !hg_view_is_enabled(self, view, HG_NONE, HG_NONE);
            count += is_alive[view];
        }
        if (count == previous_count)
            hg_view_fail(self, HG_VIEW_TOO_COARSE, (HgLocation){0},
                         "the abstraction has a run that blocks before the goal holds");
    }
}

/* The step of the path as the index of `slot` sees it; HG_NONE if that cannot recur. */
static HgIndex find_transition(HgViewAnalysis *self, Recurrence *recurrence, HgIndex slot)
{
    const HgViewPath *path = &self->path;
    const size_t size = hg_view_get_size(self);
    Transition transition = {path->sides[0].rule, path->side_count == 2 ? path->sides[1].rule : NULL, 0, 0,
                             0};
    transition.source = hg_intern_find(self->views, hg_view_project(self, path->current, slot), size);
    transition.target = hg_intern_find(self->views, hg_view_project(self, path->next, slot), size);
    if (transition.source == HG_NONE || transition.target == HG_NONE ||
        !recurrence->is_alive[transition.target])
        return HG_NONE;
    for (const HgViewSide *side = path->sides; side < path->sides + path->side_count; side++)
        for (uint32_t i = 0; i < side->value_count; i++)
            transition.involves_generic |=
                hg_abstract_is_same(side->values[i], (HgAbstractValue){HG_ABSTRACT_SLOT, (int32_t)slot});
    const HgIndex index = hg_intern(recurrence->transitions, &transition, sizeof transition);
    if (index == recurrence->is_excluded.count)
        HG_PUSH(self->arena, recurrence->is_excluded, !recurrence->is_first_round);
    return recurrence->is_excluded.at[index] ? HG_NONE : index;
}

static bool add_edge(HgViewAnalysis *self, gpointer data)
{
    Recurrence *recurrence = data;
    const HgViewPath *path = &self->path;
    if (!choose_step(self, recurrence->conjunct))
        return true;
    for (HgIndex slot = self->fixed_count + 1; slot < path->slot_count; slot++)
        if (find_transition(self, recurrence, slot) == HG_NONE)
            return true;
    HgViewEdge edge = {.source = recurrence->source,
                       .transition = find_transition(self, recurrence, self->fixed_count)};
    if (edge.transition == HG_NONE)
        return true;
    edge.target = ((const Transition *)hg_intern_get_key(recurrence->transitions, edge.transition))->target;
    edge.label = HG_INTERN_VECTOR(recurrence->graph.labels, path->marks);
    if (hg_intern(recurrence->edge_keys, &edge, sizeof edge) == recurrence->graph.edges.count)
        HG_PUSH(recurrence->graph.arena, recurrence->graph.edges, edge);
    return true;
}

/* Returns the count of transitions that can still recur. */
static size_t reduce_recurrence(HgViewAnalysis *self, Recurrence *recurrence)
{
    const HgIndex view_count = hg_intern_get_count(self->views);
    HgViewGraph *graph = &recurrence->graph;
    HgArena *arena = hg_arena_new_child(self->arena);
    *graph = (HgViewGraph){arena, {0}, hg_intern_new(arena, 0), graph->is_accepting, graph->may_synthesize};
    recurrence->edge_keys = hg_intern_new(arena, sizeof(HgViewEdge));
    fill_buckets(self, recurrence->is_alive);
    for (recurrence->source = 0; recurrence->source < view_count; recurrence->source++)
        if (recurrence->is_alive[recurrence->source] && !has_dangling_pointer(self, recurrence->source))
            hg_view_run_paths(self, HG_VIEW_STEPPING, recurrence->source, add_edge, recurrence);
    const bool *is_recurrent = hg_view_find_recurrent_edges(self, graph);
    memset(recurrence->is_alive, false, view_count);
    HG_EACH (is_excluded, recurrence->is_excluded)
        *is_excluded = true;
    size_t count = 0;
    HG_EACH (edge, graph->edges) {
        if (!is_recurrent[edge - graph->edges.at])
            continue;
        count += recurrence->is_excluded.at[edge->transition];
        recurrence->is_excluded.at[edge->transition] = false;
        recurrence->is_alive[edge->source] = true;
    }
    recurrence->is_first_round = false;
    hg_arena_free(arena);
    return count;
}

static _Noreturn void report_cycle(HgViewAnalysis *self, const Recurrence *recurrence)
{
    HgIndex index = 0;
    while (recurrence->is_excluded.at[index])
        index++;
    const Transition *transition = hg_intern_get_key(recurrence->transitions, index);
    hg_view_fail(self, HG_VIEW_TOO_COARSE, transition->rule->location,
                 "the abstraction has a fair cycle through a rule");
}

static void prove_conjunct(HgViewAnalysis *self, const Conjunct *conjunct)
{
    hg_view_reset_views(self);
    compute_reachable_views(self, conjunct);
    const HgIndex view_count = hg_intern_get_count(self->views);
    bool *is_accepting = HG_NEW(self->arena, bool, view_count);
    Recurrence recurrence = {.conjunct = conjunct,
                             .graph.is_accepting = is_accepting,
                             .transitions = hg_intern_new(self->arena, sizeof(Transition)),
                             .is_alive = HG_NEW(self->arena, bool, view_count),
                             .is_first_round = true};
    for (HgIndex view = 0; view < view_count; view++) {
        const bool is_waiting = hg_view_get_cells(self, view)[HG_VIEW_CELL_PHASE] == PHASE_WAITING;
        is_accepting[view] = is_waiting && !is_goal_certain(self, conjunct, view);
        recurrence.is_alive[view] = conjunct->is_stable ? is_waiting : is_accepting[view];
    }
    if (conjunct->goal != NULL)
        exclude_blocked_runs(self, is_accepting);
    /* The solver is called only once a round has made no progress without it. */
    for (size_t count = SIZE_MAX; count > 0;) {
        const size_t previous_count = count;
        count = reduce_recurrence(self, &recurrence);
        if (count == previous_count &&
            (recurrence.graph.may_synthesize || self->options->synthesize_ranking == NULL))
            report_cycle(self, &recurrence);
        recurrence.graph.may_synthesize = count == previous_count;
    }
}

static void prove_formula(HgViewAnalysis *self, const HgIrExpr *formula, Conjunct conjunct);

/* The bound index is that of a fixed slot, or differs from them all and gets a new one. */
static void prove_instances(HgViewAnalysis *self, const HgIrExpr *formula, Conjunct conjunct)
{
    const HgViewDomain domain = hg_view_get_binder_domain(self, formula->symbol);
    if (domain.is_opaque || (domain.has_indices && self->fixed_count == HG_VIEW_MAX_FIXED_SLOTS))
        hg_view_refuse(self, formula->location, "the range of this quantifier");
    const uint32_t count =
        domain.has_none + domain.constant_count + (domain.has_indices ? self->fixed_count : 0);
    for (uint32_t code = 0; code < count + domain.has_indices; code++) {
        self->fixed_count += code == count;
        hg_view_bind(self, formula->symbol, hg_view_decode(self, &domain, code));
        prove_formula(self, formula->args.at[0], conjunct);
        self->fixed_count -= code == count;
    }
}

static _Noreturn void refuse_formula(HgViewAnalysis *self, const HgIrExpr *formula)
{
    hg_view_refuse(
        self, formula->location,
        "a temporal formula other than `leadsto`, `eventually`, `always eventually` or `eventually always`");
}

/* The operands from `index` on: the one that is temporal must hold where the others are false. */
static void prove_disjunction(HgViewAnalysis *self, const HgIrExpr *formula, uint32_t index,
                              const HgIrExpr *temporal, Conjunct conjunct)
{
    if (index == formula->args.count) {
        prove_formula(self, temporal, conjunct);
        return;
    }
    const Premise premise = {formula->args.at[index], false, conjunct.premises};
    if (!(premise.condition->uses & HG_USES_TIME))
        conjunct.premises = &premise;
    else if (temporal == NULL)
        temporal = premise.condition;
    else
        refuse_formula(self, formula);
    prove_disjunction(self, formula, index + 1, temporal, conjunct);
}

/* Premises move under `always` only if they do not depend on the position. */
static Conjunct enter_always(HgViewAnalysis *self, const HgIrExpr *formula, Conjunct conjunct)
{
    for (const Premise *premise = conjunct.premises; premise != NULL; premise = premise->next)
        if (premise->condition->uses & HG_USES_ANY_STATE)
            refuse_formula(self, formula);
    conjunct.is_invariant = true;
    return conjunct;
}

static void prove_goal(HgViewAnalysis *self, const HgIrExpr *goal, Conjunct conjunct)
{
    conjunct.is_stable = hg_ir_is_operator(goal, HG_OP_ALWAYS);
    conjunct.goal = conjunct.is_stable ? goal->args.at[0] : goal;
    if (conjunct.goal->uses & (HG_USES_TIME | (conjunct.is_stable ? HG_USES_EVENTS : 0)))
        refuse_formula(self, goal);
    prove_conjunct(self, &conjunct);
}

static void prove_call(HgViewAnalysis *self, const HgIrExpr *formula, Conjunct conjunct)
{
    HG_EACH (arg, formula->args)
        if ((*arg)->uses & HG_USES_ANY_STATE)
            refuse_formula(self, formula);
    self->path.mode = HG_VIEW_FOLDING;
    self->path.is_uncertain = false;
    hg_view_bind_arguments(self, &formula->symbol->definition.parameters, formula->args);
    if (self->path.is_uncertain)
        hg_view_refuse(self, formula->location, "the arguments of this definition");
    prove_formula(self, formula->symbol->definition.body, conjunct);
}

static void prove_formula(HgViewAnalysis *self, const HgIrExpr *formula, Conjunct conjunct)
{
    if (!(formula->uses & HG_USES_TIME))
        refuse_formula(self, formula);
    if (formula->kind == HG_IR_FORALL) {
        prove_instances(self, formula, conjunct);
    } else if (formula->kind == HG_IR_CALL) {
        prove_call(self, formula, conjunct);
    } else if (formula->kind == HG_IR_LEADSTO && !(formula->args.at[0]->uses & HG_USES_TIME)) {
        conjunct = enter_always(self, formula, conjunct);
        const Premise premise = {formula->args.at[0], true, conjunct.premises};
        conjunct.premises = &premise;
        prove_goal(self, formula->args.at[1], conjunct);
    } else if (hg_ir_is_operator(formula, HG_OP_AND)) {
        HG_EACH (operand, formula->args)
            prove_formula(self, *operand, conjunct);
    } else if (hg_ir_is_operator(formula, HG_OP_OR)) {
        prove_disjunction(self, formula, 0, NULL, conjunct);
    } else if (hg_ir_is_operator(formula, HG_OP_ALWAYS)) {
        prove_formula(self, formula->args.at[0], enter_always(self, formula, conjunct));
    } else if (hg_ir_is_operator(formula, HG_OP_EVENTUALLY)) {
        prove_goal(self, formula->args.at[0], conjunct);
    } else {
        refuse_formula(self, formula);
    }
}

/* The template is searched, since a rule may have no instance for the smallest value of the parameter. */
static void refuse_optional_rules(HgViewAnalysis *self)
{
    HG_EACH (symbol, self->family->model->ir->declarations)
        if ((*symbol)->kind == HG_SYMBOL_COMPONENT)
            HG_EACH (rule, (*symbol)->component->rules)
                if (rule->is_optional)
                    hg_view_refuse(self, rule->location, "an optional rule");
}

/* An assumption that the abstraction does not know is ignored, which only adds runs. */
static void refuse_extended_claim(HgViewAnalysis *self)
{
    const HgIrExpr *formula = self->property->ir->formula;
    if (formula != NULL && (formula->uses & (HG_USES_CONTENTS | HG_USES_ENABLED)))
        refuse_formula(self, formula);
    if (formula != NULL || self->property->assumptions.count > 0)
        refuse_optional_rules(self);
}

/* False if it has to start again, with self->refinement. */
static bool run_attempt(HgViewAnalysis *self)
{
    if (setjmp(self->exit) != 0)
        return self->reason != NULL;
    refuse_extended_claim(self);
    hg_view_build_layout(self);
    hg_view_prepare_assumptions(self);
    if (self->property->kind == HG_CLAIM_TERMINATES)
        prove_conjunct(self, &(Conjunct){0});
    else
        prove_formula(self, self->property->ir->formula, (Conjunct){0});
    return true;
}

HgViewOutcome hg_view_prove_claim(HgArena *arena, const HgFamily *family, const HgProperty *property,
                                  HgViewOptions *options, const char **reason)
{
    HgViewAnalysis *self = HG_NEW(arena, HgViewAnalysis, 1);
    for (bool is_finished = false; !is_finished;) {
        *self = (HgViewAnalysis){.arena = hg_arena_new_child(arena),
                                 .result_arena = arena,
                                 .family = family,
                                 .property = property,
                                 .options = options,
                                 .refinement = self->refinement,
                                 .outcome = HG_VIEW_PROVED};
        is_finished = run_attempt(self);
        hg_arena_free(self->arena);
    }
    *reason = self->reason;
    return self->outcome;
}
