#include "reference/random_extensions.h"

#include "reference/oracle.h"

enum {
    MAX_TEMPORAL_SIZE = 4,
    STATE_FEATURES = REF_MAY_READ_ALL_STATE | REF_MAY_READ_GHOSTS,
    STEP_FEATURES = STATE_FEATURES | REF_MAY_READ_EVENTS,
    ALL_FEATURES = STEP_FEATURES | REF_MAY_READ_CHANNELS | REF_MAY_READ_ENABLED,
};

static const RefTerm *apply_unary(RefGenerator *generator, RefOp op, const RefTerm *operand)
{
    return ref_apply_operator(generator, op, REF_BOOL, operand, NULL);
}

static const RefTerm *draw_subformula(RefGenerator *generator, unsigned features, int depth, bool has_future)
{
    static const RefOp ops[] = {REF_NOT,   REF_PREVIOUS, REF_ONCE,   REF_HISTORICALLY,
                                REF_AND,   REF_IMPLIES,  REF_SINCE,  REF_UNLESS,
                                REF_UNTIL, REF_NEXT,     REF_ALWAYS, REF_EVENTUALLY};
    if (depth == 0)
        return ref_draw_atom(generator, features);
    const int future = has_future;
    const int index = REF_DRAW_WEIGHTED(generator, 1, 3, 2, 1, 2, 4, 3, 2 * future, future, 2 * future,
                                        3 * future, 3 * future);
    const RefTerm *left = draw_subformula(generator, features, ref_draw_below(generator, depth), has_future);
    if (ops[index] < REF_AND || ops[index] >= REF_PREVIOUS ||
        (ops[index] >= REF_NEXT && ops[index] < REF_UNTIL))
        return apply_unary(generator, ops[index], left);
    return ref_apply_operator(generator, ops[index], REF_BOOL, left,
                              draw_subformula(generator, features, depth - 1, has_future));
}

static const RefTerm *draw_claim(RefGenerator *generator, unsigned features, bool has_future)
{
    for (;;) {
        const RefTerm *claim =
            draw_subformula(generator, features, ref_draw_below(generator, 3) + !has_future, has_future);
        if (has_future && ref_draw_bool(generator, 50))
            claim = apply_unary(generator, REF_EVENTUALLY, claim);
        if (!has_future || ref_draw_bool(generator, 60))
            claim = apply_unary(generator, REF_ALWAYS, claim);
        if (ref_is_temporal(claim) && ref_count_temporal_operators(claim) <= MAX_TEMPORAL_SIZE)
            return claim;
    }
}

void ref_draw_past_claim(RefGenerator *generator, RefProperty *property)
{
    property->claim = REF_CLAIM_TEMPORAL;
    property->term = draw_claim(generator, STEP_FEATURES, true);
}

void ref_draw_monitored_claim(RefGenerator *generator, RefProperty *property)
{
    if (ref_draw_bool(generator, 30))
        *property =
            (RefProperty){.claim = REF_CLAIM_REACHABLE, .term = ref_draw_atom(generator, STEP_FEATURES)};
    else
        *property =
            (RefProperty){.claim = REF_CLAIM_TEMPORAL, .term = draw_claim(generator, STEP_FEATURES, false)};
}

void ref_draw_observing_claim(RefGenerator *generator, RefProperty *property)
{
    property->claim = REF_CLAIM_TEMPORAL;
    for (int attempt = 0;
         attempt == 0 || (attempt < 20 && !ref_contains_operator(property->term, REF_ENABLED, REF_MATCHES));
         attempt++)
        property->term = draw_claim(generator, ALL_FEATURES, true);
    if (ref_draw_bool(generator, 40)) {
        const RefTerm *recurrence =
            apply_unary(generator, REF_EVENTUALLY, ref_draw_atom(generator, ALL_FEATURES));
        property->assumptions[0] =
            (RefAssumption){.kind = REF_FORMULA, .term = apply_unary(generator, REF_ALWAYS, recurrence)};
        property->assumption_count = MAX(property->assumption_count, 1);
    }
}

void ref_draw_optional_rule(RefGenerator *generator, G_GNUC_UNUSED RefProperty *property)
{
    if (ref_draw_bool(generator, 40))
        generator->ast->rules[ref_draw_below(generator, generator->ast->rule_count)].is_optional = true;
}

void ref_draw_global_assumption(RefGenerator *generator, RefProperty *property)
{
    RefAssumption assumption = {.kind = REF_STRONG_STATES + ref_draw_below(generator, 3)};
    if (assumption.kind == REF_RECURRENT)
        assumption.term = ref_draw_atom(
            generator, STATE_FEATURES | (ref_draw_bool(generator, 50) ? REF_MAY_READ_CHANNELS : 0));
    assumption.tasks = ref_draw_below(generator, REF_CHANNELS + 1);
    property->assumptions[0] = assumption;
    property->assumption_count = CLAMP(property->assumption_count, 1, 2);
    generator->ast->bound =
        generator->ast->bound == 0 && ref_draw_bool(generator, 15) ? 2 : generator->ast->bound;
}

void ref_draw_equifairness(RefGenerator *generator, RefProperty *property)
{
    const RefTerm *tasks[2];
    for (int i = 0; i < 2; i++) {
        RefTerm task = *ref_draw_task(generator);
        if (generator->ast->components[task.subject].members > 1) {
            if (generator->ast->has_symmetric_indices) /* no literal names one task of the array */
                return;
            task.index = ref_constant_new(generator->arena, REF_INT, i);
        }
        tasks[i] = ref_term_new(generator->arena, task);
    }
    property->assumptions[0] = (RefAssumption){
        .kind = REF_EQUIFAIR, .term = ref_apply_operator(generator, REF_AND, REF_BOOL, tasks[0], tasks[1])};
    property->assumption_count = CLAMP(property->assumption_count, 1, 2);
}

/* The reference does not drop the dead branches of an outcome, which matters only to justness. */
void ref_draw_random_actions(RefGenerator *generator, RefProperty *property)
{
    if (property == generator->ast->properties)
        ref_add_random_actions(generator, false);
    property->assumption_count = MIN(property->assumption_count, 1);
    if (property->assumptions[0].kind == REF_JUSTNESS || ref_draw_bool(generator, 30))
        property->assumptions[0] = (RefAssumption){.kind = REF_STRONG_STATES};
    if (ref_draw_bool(generator, 70))
        property->assumptions[property->assumption_count++] = (RefAssumption){.kind = REF_EXTREME};
    if (generator->ast->bound == 0 && ref_draw_bool(generator, 15))
        generator->ast->bound = 2;
}

/* `weights` are those of a universal and of an existential quantifier, and of an operator that needs cycles.
 */
static const RefTerm *draw_ctl_formula(RefGenerator *generator, unsigned features, int depth,
                                       const int *weights)
{
    static const RefOp ops[] = {REF_NOT,    REF_AND,  REF_OR,     REF_IMPLIES,    REF_FORALL,
                                REF_EXISTS, REF_NEXT, REF_ALWAYS, REF_EVENTUALLY, REF_UNTIL};
    if (depth == 0)
        return ref_draw_atom(generator, features);
    const bool is_universal = ref_draw_weighted(generator, weights, 2) == 0;
    const int binds = !(features & 1 << REF_ITERATOR), is_mixed = weights[0] > 0 && weights[1] > 0;
    const int always = is_universal ? 6 : 4 * weights[2], until = is_universal ? weights[2] : 1;
    const RefOp op = ops[REF_DRAW_WEIGHTED(generator, is_mixed, 2, 2, 2 * is_mixed, binds, binds, 3, always,
                                           5 * until, 4 * until)];
    if (op == REF_FORALL || op == REF_EXISTS) {
        const RefTerm *instance = ref_draw_term(generator, REF_BOOL, features | 1 << REF_ITERATOR, 1);
        const RefTerm *body = draw_ctl_formula(generator, features | 1 << REF_ITERATOR, depth, weights);
        return apply_unary(generator, op,
                           ref_apply_operator(generator, REF_IMPLIES, REF_BOOL, instance, body));
    }
    const bool is_binary = op == REF_UNTIL || (op >= REF_AND && op <= REF_IMPLIES);
    const RefTerm *left =
        is_binary ? draw_ctl_formula(generator, features, ref_draw_below(generator, depth), weights) : NULL;
    const RefTerm *last = draw_ctl_formula(generator, features, depth - 1, weights);
    const RefTerm *term = is_binary ? ref_apply_operator(generator, op, REF_BOOL, left, last)
                                    : apply_unary(generator, op, last);
    return op < REF_NEXT ? term : apply_unary(generator, is_universal ? REF_ALL_PATHS : REF_SOME_PATH, term);
}

static void set_ctl_claim(RefGenerator *generator, RefProperty *property, const int *weights)
{
    const unsigned features =
        ref_draw_bool(generator, 60) ? STATE_FEATURES : ALL_FEATURES & ~REF_MAY_READ_EVENTS;
    property->claim = REF_CLAIM_CTL;
    property->term = draw_ctl_formula(generator, features, 1 + ref_draw_below(generator, 3), weights);
    if (weights[0] > 0 && ref_draw_bool(generator, 40))
        property->term =
            apply_unary(generator, REF_ALL_PATHS, apply_unary(generator, REF_ALWAYS, property->term));
}

void ref_draw_ctl_claim(RefGenerator *generator, RefProperty *property)
{
    set_ctl_claim(generator, property, (const int[]){1, 1, 1});
    if (ref_draw_bool(generator, 15))
        ref_draw_global_assumption(generator, property);
    generator->ast->bound =
        generator->ast->bound == 0 && ref_draw_bool(generator, 15) ? 2 : generator->ast->bound;
}

void ref_draw_linear_ctl_claim(RefGenerator *generator, RefProperty *property)
{
    const int is_universal = ref_draw_bool(generator, 65);
    set_ctl_claim(generator, property, (const int[]){is_universal, !is_universal, 1});
}

void ref_draw_saturable_ctl_claim(RefGenerator *generator, RefProperty *property)
{
    set_ctl_claim(generator, property, (const int[]){1, 2, ref_draw_bool(generator, 20)});
    property->assumption_count = ref_draw_bool(generator, 50) ? 0 : property->assumption_count;
    generator->ast->bound =
        generator->ast->bound == 0 && ref_draw_bool(generator, 10) ? 2 : generator->ast->bound;
}

/* `AG EF S`, or `AG (A => EF S)`. */
void ref_draw_recovery_claim(RefGenerator *generator, RefProperty *property)
{
    const RefTerm *body =
        apply_unary(generator, REF_SOME_PATH,
                    apply_unary(generator, REF_EVENTUALLY, ref_draw_atom(generator, STATE_FEATURES)));
    if (ref_draw_bool(generator, 30))
        body = ref_apply_operator(generator, REF_IMPLIES, REF_BOOL, ref_draw_atom(generator, STATE_FEATURES),
                                  body);
    *property = (RefProperty){
        .claim = REF_CLAIM_CTL,
        .term = apply_unary(generator, REF_ALL_PATHS, apply_unary(generator, REF_ALWAYS, body))};
}

/* With `equifair`, Higman expands `extreme` to a formula. */
void ref_draw_expanded_extreme(RefGenerator *generator, RefProperty *property)
{
    ref_draw_random_actions(generator, property);
    ref_draw_equifairness(generator, property);
    property->assumptions[1] = (RefAssumption){.kind = REF_EXTREME};
    property->assumption_count = 2;
}

void ref_draw_ctl_claim_with_random_actions(RefGenerator *generator, RefProperty *property)
{
    ref_draw_random_actions(generator, property);
    if (ref_draw_bool(generator, 30))
        ref_draw_recovery_claim(generator, property);
    else
        ref_draw_linear_ctl_claim(generator, property);
}

static void extend_property(RefGenerator *generator, RefProperty *property, bool has_random_actions)
{
    static RefPropertyEditor *const claim_editors[] = {
        ref_draw_past_claim,       ref_draw_monitored_claim,     ref_draw_observing_claim, ref_draw_ctl_claim,
        ref_draw_linear_ctl_claim, ref_draw_saturable_ctl_claim, ref_draw_recovery_claim};
    if (ref_draw_bool(generator, 55))
        claim_editors[REF_DRAW_WEIGHTED(generator, 3, 2, 3, 2, 2, 1, 1)](generator, property);
    if (property->claim < REF_CLAIM_TERMINATES)
        return;
    if (ref_draw_bool(generator, 20))
        ref_draw_global_assumption(generator, property);
    else if (property->claim != REF_CLAIM_CTL && ref_draw_bool(generator, 10))
        ref_draw_equifairness(generator, property);
    /* As in ref_draw_random_actions(), `justness` is left out. */
    for (int i = 0; has_random_actions && i < property->assumption_count; i++)
        if (property->assumptions[i].kind == REF_JUSTNESS)
            property->assumptions[i] = (RefAssumption){.kind = REF_WEAK};
    if (has_random_actions && property->assumption_count < REF_MAX_ASSUMPTIONS &&
        ref_draw_bool(generator, 40))
        property->assumptions[property->assumption_count++] = (RefAssumption){.kind = REF_EXTREME};
}

/* `condition`, where it differs from its value as the operand of a comparison, which no rewriting of
 * connectives reaches. */
static const RefTerm *build_mismatch(RefGenerator *generator, const RefTerm *condition)
{
    const RefTerm *is_zero =
        ref_apply_operator(generator, REF_LESS, REF_BOOL, ref_convert_to_integer(generator->arena, condition),
                           ref_constant_new(generator->arena, REF_INT, 1));
    return ref_apply_operator(generator, REF_AND, REF_BOOL, condition, is_zero);
}

/* A claim on a shape that is too rare among the random terms. That on similar products holds unless they are
 * misevaluated in some configuration. */
static RefProperty draw_rare_claim(RefGenerator *generator)
{
    if (generator->ast->type_count > 0 && ref_draw_bool(generator, 50)) {
        const RefTerm *extremum = ref_draw_pair_extremum(generator, STATE_FEATURES);
        const RefTerm *value = ref_constant_new(generator->arena, REF_INT, ref_draw_below(generator, 3));
        return (RefProperty){.claim = REF_CLAIM_NEVER,
                             .term = ref_apply_operator(generator, REF_EQUAL, REF_BOOL, extremum, value)};
    }
    /* On unbounded channels, saturation may give up on arithmetic over `enabled`. */
    const bool reads_enabled = generator->sample->complete && ref_draw_bool(generator, 70);
    const RefTerm *products =
        ref_draw_similar_products(generator, reads_enabled ? REF_MAY_READ_ENABLED : STATE_FEATURES);
    const RefTerm *mismatch =
        ref_apply_operator(generator, REF_OR, REF_BOOL, build_mismatch(generator, products),
                           build_mismatch(generator, apply_unary(generator, REF_NOT, products)));
    if (!reads_enabled)
        return (RefProperty){.claim = REF_CLAIM_NEVER, .term = mismatch};
    const RefTerm *invariant = apply_unary(generator, REF_ALWAYS, apply_unary(generator, REF_NOT, mismatch));
    return (RefProperty){.claim = REF_CLAIM_CTL, .term = apply_unary(generator, REF_ALL_PATHS, invariant)};
}

void ref_extend_model(HgArena *arena, RefModel *ast, uint32_t seed)
{
    RefGenerator generator = ref_generator_new(arena, ast, ~seed);
    const bool has_random_actions = ref_draw_bool(&generator, 40);
    const int optional_count = REF_DRAW_WEIGHTED(&generator, 6, 3, 1);
    if (has_random_actions)
        ref_add_random_actions(&generator, false);
    for (int i = 0; i < optional_count; i++)
        ast->rules[ref_draw_below(&generator, ast->rule_count)].is_optional = true;
    generator.sample = ref_graph_build_sample(arena, ast);
    for (RefProperty *property = ast->properties; property < ast->properties + ast->property_count;
         property++) {
        if (optional_count > 0 && ref_is_random(property))
            property->assumption_count = 0;
        if (property->claim >= REF_CLAIM_TERMINATES && !ref_is_random(property))
            extend_property(&generator, property, has_random_actions);
        if (ref_draw_bool(&generator, 25))
            ref_draw_claim_fault(&generator, property);
    }
    if (ref_draw_bool(&generator, 30))
        ast->properties[0] = draw_rare_claim(&generator);
}
