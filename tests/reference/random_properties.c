#include "reference/oracle.h"
#include "reference/random_model.h"

enum {
    STATE_FEATURES = REF_MAY_READ_ALL_STATE | REF_MAY_READ_GHOSTS,
    STEP_FEATURES = STATE_FEATURES | REF_MAY_READ_EVENTS,
    MAX_TEMPORAL_SIZE = 5,
};

static bool is_non_constant(const RefGraph *sample, const RefTerm *term)
{
    bool seen[2] = {false, false};
    for (size_t f = 0; f < sample->groups.count && !(seen[0] && seen[1]); f++) {
        RefScope scope = ref_get_scope(sample, sample->groups.at[f].source, sample->groups.at[f].step);
        seen[ref_eval(&scope, term)] = true;
    }
    return seen[0] && seen[1];
}

/* No temporal operator, and seldom constant in the model. */
static const RefTerm *draw_state_formula(RefGenerator *generator, unsigned features)
{
    for (;;) {
        const RefTerm *term =
            ref_draw_term(generator, REF_BOOL, features, REF_DRAW_WEIGHTED(generator, 6, 3, 1));
        if (ref_draw_bool(generator, 12) || is_non_constant(generator->sample, term))
            return term;
    }
}

static const RefTerm *apply_unary(RefGenerator *generator, RefOp op, const RefTerm *operand)
{
    return ref_apply_operator(generator, op, REF_BOOL, operand, NULL);
}

static const RefTerm *draw_recurrence(RefGenerator *generator, unsigned features)
{
    const bool persists = ref_draw_bool(generator, 40);
    const RefTerm *inner = apply_unary(generator, persists ? REF_ALWAYS : REF_EVENTUALLY,
                                       draw_state_formula(generator, features));
    return apply_unary(generator, persists ? REF_EVENTUALLY : REF_ALWAYS, inner);
}

/* Any formula of LTL; or with `limits`, a Boolean combination of GF and FG. */
static const RefTerm *draw_formula(RefGenerator *generator, unsigned features, int depth, bool limits)
{
    static const RefOp ops[] = {REF_NOT,  REF_AND,    REF_OR,    REF_IMPLIES,    REF_FORALL, REF_EXISTS,
                                REF_NEXT, REF_ALWAYS, REF_NEVER, REF_EVENTUALLY, REF_UNTIL,  REF_LEADSTO};
    if (depth == 0 || ref_draw_bool(generator, 15))
        return limits || ref_draw_bool(generator, 15) ? draw_recurrence(generator, features)
                                                      : draw_state_formula(generator, features);
    const int binds = !(features & 1 << REF_ITERATOR), any = !limits;
    const RefOp op = ops[REF_DRAW_WEIGHTED(generator, 2, 3, 4, 4, binds, binds, 3 * any, 5 * any, any,
                                           5 * any, 4 * any, 2 * any)];
    if (op == REF_FORALL || op == REF_EXISTS)
        features |= 1 << REF_ITERATOR;
    const RefTerm *left = draw_formula(generator, features, depth - 1, limits);
    const bool binary = (op >= REF_AND && op <= REF_IMPLIES) || op >= REF_UNTIL;
    return ref_apply_operator(generator, op, REF_BOOL, left,
                              binary ? draw_formula(generator, features, depth - 1, limits) : NULL);
}

/* Three alternatives, each of two limits: the shape that the emptiness check tries one by one. */
static const RefTerm *draw_wide_disjunction(RefGenerator *generator)
{
    const RefTerm *choice = NULL;
    for (int i = 0; i < 3; i++) {
        const RefTerm *persistence =
            apply_unary(generator, REF_EVENTUALLY,
                        apply_unary(generator, REF_ALWAYS, draw_state_formula(generator, STEP_FEATURES)));
        const RefTerm *both = ref_apply_operator(generator, REF_AND, REF_BOOL, persistence,
                                                 draw_recurrence(generator, STEP_FEATURES));
        choice = choice == NULL ? both : ref_apply_operator(generator, REF_OR, REF_BOOL, choice, both);
    }
    return choice;
}

/* `eventually S` or `S leadsto S`. */
static const RefTerm *draw_progress_claim(RefGenerator *generator, unsigned features)
{
    const RefTerm *goal = draw_state_formula(generator, features);
    if (ref_draw_bool(generator, 45))
        return apply_unary(generator, REF_EVENTUALLY, goal);
    return ref_apply_operator(generator, REF_LEADSTO, REF_BOOL, draw_state_formula(generator, features),
                              goal);
}

/* `(S leadsto S) => T`, with one or two premises. */
static const RefTerm *draw_claim_with_premises(RefGenerator *generator)
{
    const RefTerm *claim = draw_progress_claim(generator, STEP_FEATURES);
    for (int count = 1 + ref_draw_bool(generator, 25); count > 0; count--) {
        const RefTerm *request = draw_state_formula(generator, STATE_FEATURES);
        const RefTerm *premise = ref_apply_operator(generator, REF_LEADSTO, REF_BOOL, request,
                                                    draw_state_formula(generator, STATE_FEATURES));
        claim = ref_apply_operator(generator, REF_IMPLIES, REF_BOOL, premise, claim);
    }
    return claim;
}

static const RefTerm *draw_temporal_claim(RefGenerator *generator)
{
    if (ref_draw_bool(generator, 8))
        return draw_claim_with_premises(generator);
    if (ref_draw_bool(generator, 50))
        return draw_progress_claim(generator, ref_draw_bool(generator, 50) ? STATE_FEATURES : STEP_FEATURES);
    for (;;) {
        const RefTerm *claim =
            draw_formula(generator, STEP_FEATURES, 1 + ref_draw_below(generator, 3), false);
        if (ref_is_temporal(claim) && ref_count_temporal_operators(claim) <= MAX_TEMPORAL_SIZE)
            return claim;
    }
}

static const RefTerm *draw_channel_term(RefGenerator *generator, RefOp op, unsigned channels)
{
    RefTerm term = {.op = op, .subject = ref_draw_member(generator, channels)};
    if (generator->ast->channels[term.subject].members > 1 && !generator->ast->has_symmetric_indices &&
        ref_draw_bool(generator, 50))
        term.index = ref_constant_new(generator->arena, REF_INT,
                                      ref_draw_below(generator, generator->ast->array_size));
    return ref_term_new(generator->arena, term);
}

static RefAssumption draw_assumption(RefGenerator *generator)
{
    const unsigned lossy = ref_get_channels_of_kinds(generator->ast, 1 << REF_LOSSY);
    RefAssumption result = {.kind = REF_DRAW_WEIGHTED(generator, 8, 8, 2, 3, 5 * (lossy != 0), 4)};
    if (result.kind <= REF_UNCONDITIONAL) {
        result.tasks = REF_DRAW_WEIGHTED(generator, 6, 2, 3, 2);
        result.term = ref_draw_bool(generator, result.kind == REF_UNCONDITIONAL ? 60 : 20)
                          ? ref_draw_task(generator)
                          : NULL;
    } else if (result.kind == REF_DELIVERY && ref_draw_bool(generator, 30)) {
        result.term = draw_channel_term(generator, REF_RECEIVED, lossy);
    } else if (result.kind == REF_FORMULA) {
        const unsigned features = STEP_FEATURES | (ref_draw_bool(generator, 50) ? REF_MAY_READ_ENABLED : 0);
        result.term = ref_draw_bool(generator, 30)
                          ? draw_wide_disjunction(generator)
                          : draw_formula(generator, features, ref_draw_below(generator, 3), true);
    }
    return result;
}

static bool allows_random(const RefModel *ast)
{
    for (int c = 0; c < ast->channel_count; c++)
        if (ast->channels[c].kind == REF_RELIABLE && ast->channels[c].capacity == 0 && ast->bound == 0)
            return false;
    return true;
}

static void fill_liveness(RefGenerator *generator, RefProperty *property)
{
    const bool random = allows_random(generator->ast) && ref_draw_bool(generator, 12);
    if (property->claim == REF_CLAIM_TEMPORAL)
        property->term =
            random ? draw_progress_claim(generator, STATE_FEATURES) : draw_temporal_claim(generator);
    property->assumption_count = random ? 1 : REF_DRAW_WEIGHTED(generator, 4, 9, 5, 1);
    for (int i = 0; i < property->assumption_count; i++)
        property->assumptions[i] = random ? (RefAssumption){.kind = REF_RANDOM} : draw_assumption(generator);
    property->named_set = !random && ref_draw_bool(generator, 10);
}

/* A weighted sum of a net's places is large. */
static const RefTerm *draw_lower_bound(RefGenerator *generator)
{
    const RefTerm *sum = NULL;
    for (int summands = 1 + ref_draw_below(generator, 3); summands > 0; summands--) {
        const RefTerm length = {.op = REF_LENGTH,
                                .sort = REF_INT,
                                .subject = ref_draw_below(generator, generator->ast->channel_count)};
        const RefTerm *factor =
            ref_constant_new(generator->arena, REF_INT, REF_DRAW_WEIGHTED(generator, 1, 10, 3, 1));
        const RefTerm *summand = ref_apply_operator(generator, REF_MULTIPLY, REF_INT, factor,
                                                    ref_term_new(generator->arena, length));
        sum = sum == NULL ? summand : ref_apply_operator(generator, REF_ADD, REF_INT, sum, summand);
    }
    const RefOp op = REF_GREATER + ref_draw_below(generator, 2);
    return ref_apply_operator(generator, op, REF_BOOL, sum,
                              ref_constant_new(generator->arena, REF_INT, 1 + ref_draw_below(generator, 7)));
}

static const RefTerm *draw_upward_closed(RefGenerator *generator)
{
    const RefTerm *term = draw_lower_bound(generator);
    for (int more = ref_draw_below(generator, 3); more > 0; more--) {
        const RefOp op = ref_draw_bool(generator, 75) ? REF_AND : REF_OR;
        term = ref_apply_operator(generator, op, REF_BOOL, term, draw_lower_bound(generator));
    }
    return term;
}

/* Conjunctions are rarely true, so that searches have to go some way. */
static const RefTerm *draw_conjunction(RefGenerator *generator)
{
    if (generator->is_net && ref_draw_bool(generator, 70))
        return draw_upward_closed(generator);
    const unsigned features = STATE_FEATURES | (ref_draw_bool(generator, 65) ? REF_MAY_READ_CHANNELS : 0);
    const RefTerm *term = draw_state_formula(generator, features);
    for (int more = ref_draw_below(generator, 4); more > 0; more--)
        term =
            ref_apply_operator(generator, REF_AND, REF_BOOL, term, draw_state_formula(generator, features));
    return term;
}

RefProperty ref_draw_property(RefGenerator *generator, unsigned claims)
{
    const unsigned buffered = ref_get_channels_of_kinds(generator->ast, 1 << REF_LOSSY | 1 << REF_RELIABLE);
    int weights[] = {2, 4, 2, 3, generator->ast->variable_count > 0 ? 3 : 0, 2 * (buffered != 0), 9, 13};
    int total = 0;
    for (size_t claim = 0; claim < G_N_ELEMENTS(weights); claim++)
        total += weights[claim] *= (int)(claims >> claim & 1);
    RefProperty property = {.claim = total > 0 ? ref_draw_weighted(generator, weights, G_N_ELEMENTS(weights))
                                               : REF_CLAIM_IN_RANGE};
    property.is_lemma = property.claim == REF_CLAIM_ALWAYS && ref_draw_bool(generator, 70);
    if (property.claim == REF_CLAIM_ALWAYS)
        property.term = apply_unary(generator, REF_NOT, draw_conjunction(generator));
    else if (property.claim <= REF_CLAIM_REACHABLE)
        property.term = draw_conjunction(generator);
    else if (property.claim == REF_CLAIM_BOUNDED)
        property.term = draw_channel_term(generator, REF_EMPTY, buffered);
    else if (property.claim >= REF_CLAIM_TERMINATES)
        fill_liveness(generator, &property);
    return property;
}

const RefTerm *ref_draw_atom(RefGenerator *generator, unsigned features)
{
    for (;;) {
        const RefTerm *term =
            ref_draw_term(generator, REF_BOOL, features, REF_DRAW_WEIGHTED(generator, 3, 1));
        bool is_seen[2] = {false, false};
        HG_EACH (group, generator->sample->groups) {
            RefScope scope = ref_get_scope(generator->sample, group->source, group->step);
            is_seen[ref_eval(&scope, term)] = true;
        }
        if ((is_seen[0] && is_seen[1]) || ref_draw_bool(generator, 10))
            return term;
    }
}
