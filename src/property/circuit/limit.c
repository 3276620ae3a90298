#include "property/circuit/limit.h"

static HgCnfLiteral encode_fall(HgCnf *cnf, HgSignal signal)
{
    const HgCnfLiteral before = hg_cnf_encode_signal(cnf, 0, signal);
    const HgCnfLiteral after = hg_cnf_encode_signal(cnf, 1, signal);
    const HgCnfLiteral falls = hg_cnf_add_variable(cnf);
    HG_ADD_CLAUSE(cnf->sink, falls ^ 1, before);
    HG_ADD_CLAUSE(cnf->sink, falls ^ 1, after ^ 1);
    HG_ADD_CLAUSE(cnf->sink, falls, before ^ 1, after);
    return falls;
}

static HgCnfLiteral encode_predicate(HgLimit *self, HgStepPredicate predicate)
{
    HgCnf *cnf = self->cnf;
    const HgCnfLiteral otherwise = hg_cnf_encode_signal(cnf, 0, predicate.otherwise);
    if (predicate.cases.count == 0)
        return otherwise;
    const HgCnfLiteral holds = hg_cnf_add_variable(cnf);
    for (HgIndex negated = 0; negated < 2; negated++) {
        HgIndices causes = {0};
        HG_PUSH(cnf->arena, causes, holds ^ negated ^ 1);
        HG_PUSH(cnf->arena, causes, otherwise ^ negated);
        HG_EACH (item, predicate.cases) {
            const HgCnfLiteral value = hg_cnf_encode_signal(cnf, 0, item->signal ^ negated);
            HG_ADD_CLAUSE(cnf->sink, self->selectors[item->command] ^ 1, value ^ 1, holds ^ negated);
            HG_PUSH(cnf->arena, causes, self->selectors[item->command]);
        }
        cnf->sink.add_clause(cnf->sink.data, causes.at, causes.count);
    }
    return holds;
}

static HgIndex intern_atom(HgLimit *self, HgStepPredicate predicate, bool is_fall)
{
    HgArena *arena = self->cnf->arena;
    HgIndices key = {0};
    HG_PUSH(arena, key, is_fall);
    HG_PUSH(arena, key, predicate.otherwise);
    HG_EACH (item, predicate.cases) {
        HG_PUSH(arena, key, item->command);
        HG_PUSH(arena, key, item->signal);
    }
    const HgIndex atom = HG_INTERN_VECTOR(self->atom_keys, key);
    if (atom == self->atoms.count) {
        const HgCnfLiteral step_literal =
            is_fall ? encode_fall(self->cnf, predicate.otherwise) : encode_predicate(self, predicate);
        /* Negated, so that a solver that prefers false variables lets as many atoms recur as it can. */
        const HgCnfLiteral limit_literal = hg_cnf_add_variable(self->cnf) ^ 1;
        HG_PUSH(arena, self->atoms, {predicate, is_fall, step_literal, limit_literal});
        HG_ADD_CLAUSE(self->cnf->sink, step_literal ^ 1, limit_literal);
    }
    return atom;
}

static HgCnfLiteral get_limit_literal(const HgLimit *self, HgIndex atom)
{
    return self->atoms.at[atom].limit_literal;
}

static void add_axiom(HgLimit *self, HgIndex first, HgIndex second, HgIndex conclusion)
{
    HG_PUSH(self->cnf->arena, self->axioms, {{first, second}, conclusion});
    HG_ADD_CLAUSE(self->cnf->sink, get_limit_literal(self, first) ^ 1, get_limit_literal(self, second) ^ 1,
                  get_limit_literal(self, conclusion));
}

HgIndex hg_limit_add_signal(HgLimit *self, HgSignal signal)
{
    const size_t known_count = self->atoms.count;
    HgIndex values[2], falls[2];
    for (HgIndex negated = 0; negated < 2; negated++) {
        values[negated] = intern_atom(self, (HgStepPredicate){.otherwise = signal ^ negated}, false);
        falls[negated] = intern_atom(self, (HgStepPredicate){.otherwise = signal ^ negated}, true);
    }
    if (self->atoms.count == known_count)
        return values[0];
    HG_ADD_CLAUSE(self->cnf->sink, get_limit_literal(self, values[0]), get_limit_literal(self, values[1]));
    for (size_t i = 0; i < 2; i++) {
        add_axiom(self, values[0], values[1], falls[i]);
        add_axiom(self, falls[i], falls[i], values[0]);
        add_axiom(self, falls[i], falls[i], values[1]);
    }
    return values[0];
}

/* `whole` is the disjunction of `first` and `second`, so it recurs if and only if one of them does. */
static void add_disjunction(HgLimit *self, HgSignal whole, HgSignal first, HgSignal second)
{
    const HgCnfLiteral recurs = get_limit_literal(self, hg_limit_add_signal(self, whole));
    const HgCnfLiteral first_recurs = get_limit_literal(self, hg_limit_add_signal(self, first));
    const HgCnfLiteral second_recurs = get_limit_literal(self, hg_limit_add_signal(self, second));
    HG_ADD_CLAUSE(self->cnf->sink, first_recurs ^ 1, recurs);
    HG_ADD_CLAUSE(self->cnf->sink, second_recurs ^ 1, recurs);
    HG_ADD_CLAUSE(self->cnf->sink, recurs ^ 1, first_recurs, second_recurs);
}

/* Adds the signals for each value and each threshold of a variable. */
static void add_variable_signals(HgLimit *self, HgSignals values)
{
    HgSignal at_least = HG_SIGNAL_TRUE;
    for (size_t value = 0; value < values.count; value++) {
        const HgSignal above =
            value == 0 ? values.at[0] ^ 1
                       : hg_circuit_build_threshold(self->cnf->system->circuit, 1, values.at + value + 1,
                                                    values.count - value - 1);
        add_disjunction(self, at_least, values.at[value], above);
        add_disjunction(self, above ^ 1, at_least ^ 1, values.at[value]);
        add_disjunction(self, values.at[value] ^ 1, at_least ^ 1, above);
        at_least = above;
    }
}

/* A letter that is received infinitely often is sent infinitely often, unless its channel duplicates. */
static void add_letter_axioms(HgLimit *self, HgStepEncoder *encoder)
{
    const HgSymbolicSystem *system = self->cnf->system;
    HgArena *arena = self->cnf->arena;
    for (HgIndex channel = 0; channel < system->model->channels.count; channel++) {
        if (system->model->channels.at[channel].duplicating)
            continue;
        HG_EACH (letter, system->alphabets[channel]) {
            const HgSpan channels = {channel, 1};
            const HgExpr *received =
                hg_expr_new_message(arena, HG_OP_RECEIVED, channels, (HgWord){letter, 1});
            const HgExpr *sent = hg_expr_new_message(arena, HG_OP_SENT, channels, (HgWord){letter, 1});
            const HgIndex premise =
                intern_atom(self, hg_encode_certain_step_formula(encoder, received, true), false);
            add_axiom(self, premise, premise,
                      intern_atom(self, hg_encode_step_formula(encoder, sent, true), false));
        }
    }
}

/* A condition that is true if `formula` has the value `expected` infinitely often, or with `is_persistent`,
 * from some point on. */
static HgClause build_leaf(HgLimit *self, HgStepEncoder *encoder, const HgExpr *formula, bool expected,
                           bool is_persistent)
{
    const HgStepPredicate predicate = is_persistent
                                          ? hg_encode_certain_step_formula(encoder, formula, !expected)
                                          : hg_encode_step_formula(encoder, formula, expected);
    return (HgClause){.op = is_persistent ? HG_ACCEPT_FIN : HG_ACCEPT_INF,
                      .sign = intern_atom(self, predicate, false)};
}

/* A condition that is true if the hypothesis `formula` has the value `expected`. */
static HgClause build_condition(HgLimit *self, HgStepEncoder *encoder, const HgExpr *formula, bool expected)
{
    if (formula->op == HG_OP_NOT)
        return build_condition(self, encoder, formula->args.at[0], !expected);
    if (formula->op == HG_OP_ALWAYS || formula->op == HG_OP_EVENTUALLY)
        return build_leaf(self, encoder, formula->args.at[0]->args.at[0], expected,
                          (formula->op == HG_OP_EVENTUALLY) == expected);
    if (formula->op != HG_OP_AND && formula->op != HG_OP_OR)
        return (HgClause){.op = hg_expr_is_const(formula, !expected) ? HG_ACCEPT_OR : HG_ACCEPT_AND};
    HgClause clause = {.op = (formula->op == HG_OP_AND) == expected ? HG_ACCEPT_AND : HG_ACCEPT_OR};
    HG_EACH (operand, formula->args)
        HG_PUSH(self->cnf->arena, clause.args, build_condition(self, encoder, *operand, expected));
    return clause;
}

/* Returns a literal of the limit formula that implies `clause`. */
static HgCnfLiteral encode_condition(HgLimit *self, const HgClause *clause)
{
    if (clause->op == HG_ACCEPT_INF || clause->op == HG_ACCEPT_FIN)
        return get_limit_literal(self, clause->sign) ^ (clause->op == HG_ACCEPT_FIN);
    const HgCnfLiteral output = hg_cnf_add_variable(self->cnf);
    HgIndices alternatives = {0};
    HG_PUSH(self->cnf->arena, alternatives, output ^ 1);
    HG_EACH (operand, clause->args) {
        const HgCnfLiteral literal = encode_condition(self, operand);
        if (clause->op == HG_ACCEPT_AND)
            HG_ADD_CLAUSE(self->cnf->sink, output ^ 1, literal);
        else
            HG_PUSH(self->cnf->arena, alternatives, literal);
    }
    if (clause->op == HG_ACCEPT_OR)
        self->cnf->sink.add_clause(self->cnf->sink.data, alternatives.at, alternatives.count);
    return output;
}

/* With the atoms of its signal, a state formula that holds finitely often is also entered finitely often. */
static void add_finite_signals(HgLimit *self, const HgClause *conjunction)
{
    HG_EACH (conjunct, conjunction->args)
        if (conjunct->op == HG_ACCEPT_FIN && self->atoms.at[conjunct->sign].predicate.cases.count == 0)
            hg_limit_add_signal(self, self->atoms.at[conjunct->sign].predicate.otherwise);
}

/* `clause` is part of the violation of the claim. */
static HgClause build_violation(HgLimit *self, HgStepEncoder *encoder, const HgClause *clause)
{
    HgArena *arena = self->cnf->arena;
    HgClause result = {.op = clause->op == HG_ACCEPT_OR ? HG_ACCEPT_OR : HG_ACCEPT_AND};
    HG_EACH (operand, clause->args)
        HG_PUSH(arena, result.args, build_violation(self, encoder, operand));
    if (clause->op != HG_ACCEPT_INF)
        return result;
    const HgClaimLeaf *leaf = &self->cnf->system->monitors->leaves.at[clause->sign];
    if (leaf->is_monitored)
        HG_PUSH(arena, result.args,
                {.op = HG_ACCEPT_FIN, .sign = hg_limit_add_signal(self, leaf->pending ^ 1)});
    HG_PUSH(arena, result.args, build_leaf(self, encoder, leaf->goal, false, !leaf->is_persistent));
    add_finite_signals(self, &result);
    return result;
}

static void add_condition(HgLimit *self, HgStepEncoder *encoder)
{
    const HgSymbolicSystem *system = self->cnf->system;
    const HgQuery *query = system->query;
    HgArena *arena = self->cnf->arena;
    HgClause *root = &self->condition;
    HG_PUSH(arena, root->args, {.op = HG_ACCEPT_INF, .sign = hg_limit_add_signal(self, HG_SIGNAL_TRUE)});
    HG_PUSH(arena, root->args, build_violation(self, encoder, &system->monitors->violation));
    HG_EACH (hypothesis, query->hypotheses)
        HG_PUSH(arena, root->args, build_condition(self, encoder, hypothesis->formula, true));
    add_finite_signals(self, root);
    const HgCnfLiteral holds = encode_condition(self, root);
    HG_ADD_CLAUSE(self->cnf->sink, holds);
}

HgLimit *hg_limit_new(HgCnf *cnf)
{
    HgLimit *self = HG_NEW(cnf->arena, HgLimit, 1);
    *self = (HgLimit){.cnf = cnf,
                      .selectors = hg_cnf_add_transition(cnf),
                      .atom_keys = hg_intern_new(cnf->arena, 0),
                      .condition.op = HG_ACCEPT_AND};
    cnf->sink.add_clause(cnf->sink.data, self->selectors, cnf->system->commands.count);
    HgStepEncoder *encoder = hg_step_encoder_new(cnf->arena, cnf->system);
    const HgCnfLiteral false_recurs = get_limit_literal(self, hg_limit_add_signal(self, HG_SIGNAL_FALSE));
    HG_ADD_CLAUSE(cnf->sink, false_recurs ^ 1);
    HG_EACH (variable, cnf->system->variables)
        if (variable->flag.word.count == 0)
            add_variable_signals(self, variable->values);
    add_letter_axioms(self, encoder);
    add_condition(self, encoder);
    return self;
}

void hg_limit_add_context(HgLimit *self, HgCubes barriers, HgAutomorphisms generators, HgCubes cubes)
{
    HG_EACH (barrier, barriers)
        hg_limit_add_signal(self, hg_circuit_build_all(self->cnf->system->circuit, *barrier));
    HG_EACH (cube, cubes)
        hg_cnf_exclude_images(self->cnf, generators, *cube);
}

HgIndices hg_limit_list_assumptions(HgLimit *self, HgIndices lemma)
{
    self->literals.count = 0;
    HG_EACH (atom, lemma)
        HG_PUSH(self->cnf->arena, self->literals,
                atom == lemma.at ? self->atoms.at[*atom].step_literal : get_limit_literal(self, *atom) ^ 1);
    return self->literals;
}

void hg_limit_add_lemma(HgLimit *self, HgIndices lemma)
{
    self->literals.count = 0;
    HG_EACH (atom, lemma)
        HG_PUSH(self->cnf->arena, self->literals, get_limit_literal(self, *atom) ^ (atom == lemma.at));
    self->cnf->sink.add_clause(self->cnf->sink.data, self->literals.at, self->literals.count);
}
