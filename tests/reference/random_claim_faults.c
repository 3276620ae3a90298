/* Inserts a state formula that can fault into a property, with or without a condition that shields it. */
#include "reference/random_extensions.h"

enum { MAX_ATTEMPTS = 12 };

typedef struct {
    RefGenerator *generator;
    const RefTerm *faulty; /* a state formula */
    const RefTerm *shield; /* it is false where `faulty` faults, at least in the sample */
} Insertion;

static const RefTerm *apply_connective(const Insertion *self, RefOp op, const RefTerm *left,
                                       const RefTerm *right)
{
    return ref_apply_operator(self->generator, op, REF_BOOL, left, right);
}

/* The number of configurations of the sample in which `condition` is true and self->faulty faults. */
static size_t count_faults(const Insertion *self, const RefTerm *condition)
{
    const RefGraph *sample = self->generator->sample;
    size_t count = 0;
    for (HgIndex node = 0; node < sample->nodes.count; node++) {
        RefScope scope = ref_get_scope(sample, node, NULL);
        if (ref_eval(&scope, condition))
            ref_eval(&scope, self->faulty);
        count += scope.faulted;
    }
    return count;
}

/* Draws terms until one faults in some configurations only, and then conditions until one shields it. */
static bool find_faulty_term(Insertion *self, unsigned features)
{
    RefGenerator *generator = self->generator;
    const RefTerm *everywhere = ref_constant_new(generator->arena, REF_BOOL, true);
    bool is_found = false;
    for (int attempt = 0; attempt < MAX_ATTEMPTS && !is_found; attempt++) {
        self->faulty = ref_draw_term(generator, REF_BOOL, features | REF_MAY_FAULT, 0);
        const size_t count = count_faults(self, everywhere);
        is_found = count > 0 && count < generator->sample->nodes.count;
    }
    for (int attempt = 0; is_found && attempt < MAX_ATTEMPTS; attempt++) {
        self->shield = ref_draw_atom(generator, features);
        if (count_faults(self, self->shield) > 0)
            self->shield = apply_connective(self, REF_NOT, self->shield, NULL);
        if (count_faults(self, self->shield) == 0)
            return true;
    }
    return false;
}

/* A comparison of a quotient whose divisor is 0 just where the shield is false. */
static void draw_quotient(Insertion *self, unsigned features)
{
    RefGenerator *generator = self->generator;
    self->shield = ref_draw_atom(generator, features);
    if (ref_holds_at(generator->sample, 0, self->shield) != ref_draw_bool(generator, 80))
        self->shield = apply_connective(self, REF_NOT, self->shield, NULL);
    const RefTerm *dividend = ref_convert_to_integer(generator->arena, ref_draw_atom(generator, features));
    const RefTerm *quotient = ref_apply_operator(generator, REF_DIVIDE, REF_INT, dividend,
                                                 ref_convert_to_integer(generator->arena, self->shield));
    self->faulty = apply_connective(
        self, REF_EQUAL, quotient, ref_constant_new(generator->arena, REF_INT, ref_draw_below(generator, 2)));
}

static const RefTerm *add_shield(const Insertion *self, const RefTerm *term)
{
    const RefOp op = REF_AND + ref_draw_below(self->generator, 3);
    return apply_connective(
        self, op, op == REF_OR ? apply_connective(self, REF_NOT, self->shield, NULL) : self->shield, term);
}

/* Where the shield goes. A temporal operator between it and the fault makes it ineffective in later
 * configurations. */
typedef enum { SHIELD_NOWHERE, SHIELD_AT_FAULT, SHIELD_ANYWHERE } ShieldPosition;

static const RefTerm *insert_fault(const Insertion *self, const RefTerm *term, ShieldPosition position)
{
    RefGenerator *generator = self->generator;
    if (!ref_is_temporal(term)) {
        const RefTerm *operand = position != SHIELD_NOWHERE ? add_shield(self, self->faulty) : self->faulty;
        const int shape = REF_DRAW_WEIGHTED(generator, 1, 1, 2);
        return shape == 2 ? operand : apply_connective(self, REF_AND + shape, term, operand);
    }
    const bool is_shielded_here = position == SHIELD_ANYWHERE && ref_draw_bool(generator, 50);
    RefTerm copy = *term;
    if (is_shielded_here && term->op == REF_LEADSTO) {
        copy.args[0] = apply_connective(self, REF_AND, self->shield, term->args[0]);
        copy.args[1] = insert_fault(self, term->args[1], SHIELD_NOWHERE);
        return ref_term_new(generator->arena, copy);
    }
    const bool is_quantified = term->op == REF_ALL_PATHS || term->op == REF_SOME_PATH;
    RefTerm path = is_quantified ? *term->args[0] : *term;
    const int index = ref_draw_below(generator, path.count);
    path.args[index] = insert_fault(self, path.args[index], is_shielded_here ? SHIELD_NOWHERE : position);
    copy.args[0] = ref_term_new(generator->arena, path);
    const RefTerm *result = is_quantified ? ref_term_new(generator->arena, copy) : copy.args[0];
    return is_shielded_here ? add_shield(self, result) : result;
}

void ref_draw_claim_fault(RefGenerator *generator, RefProperty *property)
{
    const RefTerm **term = &property->term;
    RefAssumption *assumption = property->assumptions;
    if (property->claim != REF_CLAIM_CTL && property->assumption_count > 0 &&
        assumption->kind == REF_FORMULA && ref_draw_bool(generator, 50))
        term = &assumption->term;
    if (*term == NULL || property->claim == REF_CLAIM_BOUNDED)
        return;
    const bool reads_channels = !ref_is_random(property) && ref_draw_bool(generator, 20);
    const unsigned features =
        REF_MAY_READ_ALL_STATE | REF_MAY_READ_GHOSTS | (reads_channels ? REF_MAY_READ_CHANNELS : 0);
    Insertion insertion = {.generator = generator};
    if (generator->ast->variable_count == 0 || !find_faulty_term(&insertion, features))
        draw_quotient(&insertion, features);
    const RefTerm *inserted = apply_connective(&insertion, REF_AND, insertion.shield, insertion.faulty);
    if (ref_contains_operator(*term, REF_FORALL, REF_EXISTS) &&
        ref_contains_operator(inserted, REF_FORALL, REF_EXISTS))
        return; /* one j could hide another */
    const bool has_fixed_shape =
        term != &property->term || (ref_is_random(property) && property->term->op != REF_LEADSTO);
    ShieldPosition position = REF_DRAW_WEIGHTED(generator, 1, 2, 5);
    if (position == SHIELD_ANYWHERE && has_fixed_shape)
        position = SHIELD_AT_FAULT;
    *term = insert_fault(&insertion, *term, position);
    property->may_fault = true;
}
