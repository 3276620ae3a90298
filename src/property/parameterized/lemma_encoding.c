#include "property/parameterized/lemma_encoding.h"

enum {
    /* These limits drop instances of axioms, which keeps the encoding sound. */
    MAX_COMPARED_TERMS = 10,
    MAX_TERMS = 256,
    MAX_POINTS = 24,
    /* Only one command is selected, so all share these Skolem constants. */
    FIRST_SHARED_SKOLEM = HG_FOL_FIRST_SKOLEM + HG_MAX_LEMMA_VARIABLES,
    SHARED_SKOLEM_COUNT = 64,
    GLOBAL_SCOPE = 0, /* command i has the scope i + 1 */
};

const char *const hg_lemma_obligation_names[] = {"initiation", "consecution", "safety"};

/* A set that reaches a threshold if `condition` holds: the body of `test`, or a history. */
typedef struct {
    HgFol condition;
    HgIndex threshold;
    const HgFolNode *test; /* or NULL */
    HgFolEnvironment *environment;
    HgIndex field;
} Quorum;

typedef struct {
    HgIndex first, second; /* quorums */
    HgFolTerm witness;
} Intersection;

struct HgEncodingState {
    HgFolGrounder grounder;
    HgLemmaEncoding *encoding;
    HgArena *arena;
    HgLemmaObligation obligation;
    HgLemmaOptions options;
    HgClauseSink sink;
    HgTemplateCommands commands;
    HgFolEnvironment *environments; /* of each command, with its parameters */

    bool is_collecting;  /* the terms are not chosen yet */
    HgFolList collected; /* what was grounded meanwhile */
    HgIntern *skolem_keys, *test_keys;
    HgIndices skolems;
    HgIndex *skolem_counts; /* by scope */
    HgIndex next_global_skolem, first_isolated_skolem, end_isolated_skolem;
    HG_VECTOR(Quorum) quorums;
    HG_VECTOR(Intersection) intersections;

    HgIndices *locations; /* for each field: an atom for each tuple of terms that is encoded */
    HgIntern *next_keys;
    HgFolList next_values;
    HgIndices clause;
};

HgFolEnvironment hg_lemma_bind_variables(const HgFolTerm *terms, size_t count)
{
    HgFolEnvironment environment = {{{HG_FOL_ZERO, 0}, {HG_FOL_LAST, 0}}};
    for (size_t i = 0; i < count; i++)
        environment.terms[HG_FOL_FIRST_LOCAL + i] = terms[i];
    return environment;
}

static void resolve_terms(const HgTemplateSystem *system, const HgLemmaFeature *feature,
                          const HgFolEnvironment *environment, HgFolTerm *terms)
{
    for (uint32_t i = 0; i < hg_feature_count_terms(system, feature); i++)
        terms[i] =
            hg_fol_shift_term(environment->terms[feature->terms[i].variable], feature->terms[i].offset);
}

HgFol hg_feature_build_test(const HgTemplateSystem *system, HgFolStore *store, const HgLemmaFeature *feature,
                            HgIndex value, const HgFolEnvironment *environment)
{
    HgFolTerm terms[HG_FOL_MAX_ARITY] = {0};
    resolve_terms(system, feature, environment, terms);
    if (feature->kind == HG_FOL_ATOM)
        return hg_template_build_atom(system, store, feature->field, value, terms);
    return (feature->kind == HG_FOL_EQUAL ? hg_fol_build_equal : hg_fol_build_at_most)(store, terms[0],
                                                                                       terms[1]) ^
           (value == 0);
}

/* Clauses */

/* Variable 0 is true, so that the constant formulas are their own literals. */
static void add_clause(HgEncodingState *self, const HgCnfLiteral *literals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (literals[i] == HG_FOL_TRUE)
            return;
    self->sink.add_clause(self->sink.data, literals, count);
}

HgCnfLiteral hg_lemma_encoding_add_variable(HgLemmaEncoding *encoding)
{
    return 2 * encoding->variable_count++;
}

static HgCnfLiteral assign_variable(HgLemmaEncoding *encoding, HgFol formula)
{
    HG_EXTEND(encoding->state->arena, encoding->literals, formula / 2, HG_NONE);
    return encoding->literals.at[formula / 2] = hg_lemma_encoding_add_variable(encoding);
}

/* With a chain of variables for "one of the literals so far". */
static void add_at_most_one(HgEncodingState *self, const HgCnfLiteral *literals, size_t count)
{
    enum { MAX_PAIRWISE = 6 };
    HgCnfLiteral earlier = HG_FOL_FALSE;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; count <= MAX_PAIRWISE && j < i; j++)
            add_clause(self, (HgCnfLiteral[]){literals[i] ^ 1, literals[j] ^ 1}, 2);
        if (count <= MAX_PAIRWISE)
            continue;
        const HgCnfLiteral so_far = hg_lemma_encoding_add_variable(self->encoding);
        add_clause(self, (HgCnfLiteral[]){earlier ^ 1, literals[i] ^ 1}, 2);
        add_clause(self, (HgCnfLiteral[]){earlier ^ 1, so_far}, 2);
        add_clause(self, (HgCnfLiteral[]){literals[i] ^ 1, so_far}, 2);
        earlier = so_far;
    }
}

static bool is_isolated(const HgEncodingState *self, HgFolTerm term)
{
    return term.variable >= self->first_isolated_skolem && term.variable < self->end_isolated_skolem;
}

/* If the terms of two atoms of a field are equal, so are their values. `literals` are those of `atom`. */
static void add_congruence(HgEncodingState *self, const HgFolNode *atom, const HgCnfLiteral *literals,
                           HgFol other_atom)
{
    HgLemmaEncoding *encoding = self->encoding;
    const HgFolNode *other = hg_fol_get_node(encoding->store, other_atom);
    HgCnfLiteral clause[HG_FOL_MAX_ARITY + 2];
    size_t count = 0;
    for (HgIndex i = 0; i < atom->count; i++) {
        if (hg_fol_terms_are_same(atom->terms[i], other->terms[i]))
            continue;
        if (is_isolated(self, atom->terms[i]) || is_isolated(self, other->terms[i]))
            return;
        clause[count++] =
            hg_lemma_encode_formula(encoding,
                                    hg_fol_build_equal(encoding->store, atom->terms[i], other->terms[i])) ^
            1;
    }
    for (HgIndex value = 0; value < encoding->system->fields.at[atom->symbol].value_count; value++) {
        clause[count] = literals[value] ^ 1;
        clause[count + 1] =
            hg_lemma_encode_formula(encoding, hg_template_build_atom(encoding->system, encoding->store,
                                                                     atom->symbol, value, other->terms));
        add_clause(self, clause, count + 2);
    }
}

/* Gives variables to all values of the field of `atom` at its terms. */
static void encode_location(HgEncodingState *self, HgFol atom)
{
    HgLemmaEncoding *encoding = self->encoding;
    const HgFolNode *node = hg_fol_get_node(encoding->store, atom);
    const uint32_t value_count = encoding->system->fields.at[node->symbol].value_count;
    HgCnfLiteral literals[HG_MAX_FIELD_VALUES] = {0};
    for (HgIndex value = value_count == 2; value < value_count; value++)
        literals[value] = assign_variable(encoding, hg_template_build_atom(encoding->system, encoding->store,
                                                                           node->symbol, value, node->terms));
    if (value_count == 2) {
        literals[0] = literals[1] ^ 1;
    } else {
        add_clause(self, literals, value_count);
        add_at_most_one(self, literals, value_count);
    }
    HG_EACH (other, self->locations[node->symbol])
        add_congruence(self, node, literals, *other);
    HG_PUSH(self->arena, self->locations[node->symbol], atom);
}

HgCnfLiteral hg_lemma_encode_formula(HgLemmaEncoding *encoding, HgFol formula)
{
    HgEncodingState *self = encoding->state;
    const HgFolNode *node = hg_fol_get_node(encoding->store, formula);
    if (formula / 2 < encoding->literals.count && encoding->literals.at[formula / 2] != HG_NONE)
        return encoding->literals.at[formula / 2] ^ (formula & 1);
    if (node->kind == HG_FOL_ATOM) {
        encode_location(self, formula);
    } else if (node->kind != HG_FOL_AND) {
        assign_variable(encoding, formula);
    } else {
        HgCnfLiteral *clause = HG_NEW(self->arena, HgCnfLiteral, node->count + 1);
        for (HgIndex i = 0; i < node->count; i++)
            clause[i] = hg_lemma_encode_formula(encoding, node->operands[i]) ^ 1;
        const HgCnfLiteral gate = clause[node->count] = assign_variable(encoding, formula);
        for (HgIndex i = 0; i < node->count; i++)
            add_clause(self, (HgCnfLiteral[]){gate ^ 1, clause[i] ^ 1}, 2);
        add_clause(self, clause, node->count + 1);
    }
    return encoding->literals.at[formula / 2] ^ (formula & 1);
}

static void add_implication(HgEncodingState *self, HgCnfLiteral condition, HgFol formula)
{
    const HgFolNode *node = hg_fol_get_node(self->encoding->store, formula);
    if (node->kind == HG_FOL_AND && !hg_fol_is_negated(formula)) {
        for (HgIndex i = 0; i < node->count; i++)
            add_implication(self, condition, node->operands[i]);
        return;
    }
    const bool is_clause = node->kind == HG_FOL_AND;
    self->clause.count = 0;
    HG_PUSH(self->arena, self->clause, condition ^ 1);
    for (HgIndex i = 0; i < (is_clause ? node->count : 1); i++)
        HG_PUSH(self->arena, self->clause,
                hg_lemma_encode_formula(self->encoding, is_clause ? node->operands[i] ^ 1 : formula));
    add_clause(self, self->clause.at, self->clause.count);
}

/* Quantifiers */

static HgFolTerm create_skolem(HgEncodingState *self, HgIndex scope)
{
    const bool is_shared = scope != GLOBAL_SCOPE && self->skolem_counts[scope] < SHARED_SKOLEM_COUNT;
    return (HgFolTerm){
        is_shared ? FIRST_SHARED_SKOLEM + self->skolem_counts[scope]++ : self->next_global_skolem++, 0};
}

/* A flag for the truth of an AT_LEAST. Its number follows those of the selectors. */
static HgFol ground_threshold_test(HgEncodingState *self, HgFol formula, const HgFolEnvironment *environment)
{
    const HgIndex known_count = hg_intern_get_count(self->test_keys);
    const HgIndex index = hg_fol_intern_instance(self->test_keys, self->grounder.source, GLOBAL_SCOPE,
                                                 formula & ~1U, environment);
    const HgFol flag = hg_fol_build_flag(self->encoding->store, (HgIndex)self->commands.count + index);
    const HgFolNode *node = hg_fol_get_node(self->grounder.source, formula);
    if (index == known_count)
        HG_PUSH(self->arena, self->quorums,
                {flag, node->value, node, HG_COPY(self->arena, HgFolEnvironment, environment, 1), 0});
    return flag ^ (formula & 1);
}

/* The result follows from `formula`, once a new Skolem constant is chosen well. */
static HgFol eliminate_quantifier(HgFolGrounder *grounder, HgFol formula, HgFolEnvironment *environment)
{
    HgEncodingState *self = (HgEncodingState *)grounder;
    HgLemmaEncoding *encoding = self->encoding;
    const HgFolNode *node = hg_fol_get_node(grounder->source, formula);
    if (node->kind == HG_FOL_AT_LEAST)
        return ground_threshold_test(self, formula, environment);
    if (!hg_fol_is_negated(formula)) {
        const HgIndex index = hg_fol_intern_instance(self->skolem_keys, grounder->source, grounder->scope,
                                                     formula, environment);
        if (index == self->skolems.count)
            HG_PUSH(self->arena, self->skolems, create_skolem(self, grounder->scope).variable);
        return hg_fol_ground_body(grounder, node, false, (HgFolTerm){self->skolems.at[index], 0},
                                  environment);
    }
    HgFol *instances = HG_NEW(self->arena, HgFol, encoding->terms.count);
    for (size_t i = 0; i < encoding->terms.count; i++) {
        const HgFol is_outside =
            hg_fol_negate(hg_fol_build_in_universe(encoding->store, encoding->terms.at[i]));
        instances[i] =
            hg_fol_build_or(encoding->store, is_outside,
                            hg_fol_ground_body(grounder, node, true, encoding->terms.at[i], environment));
    }
    return hg_fol_build_all(encoding->store, instances, encoding->terms.count);
}

/* `arguments` are the terms for the first `count` argument variables. */
static HgFol ground_in_command(HgEncodingState *self, size_t command, HgFol formula,
                               const HgFolTerm *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        self->environments[command].terms[HG_FOL_FIRST_ARGUMENT + i] = arguments[i];
    self->grounder.scope = (HgIndex)command + 1;
    const HgFol result = hg_fol_ground(&self->grounder, formula, &self->environments[command]);
    self->grounder.scope = GLOBAL_SCOPE;
    if (self->is_collecting)
        HG_PUSH(self->arena, self->collected, result);
    return result;
}

/* Terms */

/* Grounds the commands with no instance of a universal quantifier, and returns the terms that then occur. */
static HgFolTerms collect_terms(HgEncodingState *self, size_t *base_count)
{
    const HgTemplateSystem *system = self->encoding->system;
    HgFolTerms terms = {0};
    for (HgIndex i = 0; i < (self->obligation == HG_LEMMA_SAFETY ? 0 : self->options.variable_count); i++)
        hg_fol_terms_add(self->arena, &terms, (HgFolTerm){HG_FOL_FIRST_SKOLEM + i, 0}, MAX_COMPARED_TERMS);
    HgIndex shared_count = terms.count == 0;
    for (size_t i = 0; i < self->commands.count; i++) {
        self->environments[i] = hg_lemma_bind_variables(NULL, 0);
        for (uint64_t rest = self->commands.at[i].parameters; rest != 0; rest &= rest - 1)
            self->environments[i].terms[__builtin_ctzll(rest)] = create_skolem(self, (HgIndex)i + 1);
        ground_in_command(self, i, self->commands.at[i].guard, NULL, 0);
        HG_EACH (update, self->commands.at[i].updates) {
            const HgTemplateField *field = &system->fields.at[update->field];
            HgFolTerm tuple[HG_FOL_MAX_ARITY];
            for (size_t index = 0; hg_fol_select_tuple(terms.at, terms.count, field->arity, index, tuple);
                 index++)
                for (HgIndex value = 0; value < field->value_count; value++)
                    ground_in_command(self, i, update->values[value], tuple, field->arity);
        }
        shared_count = MAX(shared_count, self->skolem_counts[i + 1]);
    }
    for (HgIndex i = 0; i < shared_count; i++)
        hg_fol_terms_add(self->arena, &terms, (HgFolTerm){FIRST_SHARED_SKOLEM + i, 0}, MAX_COMPARED_TERMS);
    *base_count = terms.count;
    HgFolEnvironment environment = hg_lemma_bind_variables(NULL, 0);
    for (size_t i = 0; self->obligation != HG_LEMMA_INITIATION && i < system->axioms.count; i++)
        hg_fol_ground(&self->grounder, system->axioms.at[i], &environment);
    for (HgIndex skolem = FIRST_SHARED_SKOLEM + SHARED_SKOLEM_COUNT; skolem < self->next_global_skolem;
         skolem++)
        hg_fol_terms_add(self->arena, &terms, (HgFolTerm){skolem, 0}, MAX_COMPARED_TERMS);
    HG_EACH (term, system->fixed_terms)
        if (system->is_ordered)
            hg_fol_terms_add(self->arena, &terms, *term, MAX_COMPARED_TERMS);
    return terms;
}

typedef struct {
    HgEncodingState *state;
    HgIntern *visited;
    HgFolTerms *arguments, *points;
    bool has_order;
} TermScan;

/* Walks the structure, so that the order of the terms does not depend on the numbers of nodes. */
static void scan_terms(TermScan *scan, HgFol formula)
{
    const HgFolNode *node = hg_fol_get_node(scan->state->encoding->store, formula);
    const HgIndex index = formula / 2;
    if (!hg_intern_add(scan->visited, &index, sizeof index))
        return;
    scan->has_order |= node->kind == HG_FOL_AT_MOST;
    for (HgIndex i = 0; i < node->count; i++) {
        if (node->kind == HG_FOL_AND)
            scan_terms(scan, node->operands[i]);
        else if (node->kind == HG_FOL_ATOM)
            hg_fol_terms_add(scan->state->arena, scan->arguments, node->terms[i], MAX_COMPARED_TERMS);
        else if (!is_isolated(scan->state, node->terms[i]))
            hg_fol_terms_add(scan->state->arena, scan->points, hg_fol_get_operand(node, i), MAX_POINTS);
    }
}

/* Equality is transitive. If `has_order`, it is the symmetric part of a transitive order. */
static void add_comparison_axioms(HgEncodingState *self, HgFolTerms points, bool has_order)
{
    HgLemmaEncoding *encoding = self->encoding;
    HgCnfLiteral related[MAX_POINTS][MAX_POINTS];
    for (size_t i = 0; i < points.count; i++)
        for (size_t j = 0; j < points.count; j++)
            related[i][j] =
                hg_lemma_encode_formula(encoding, (has_order ? hg_fol_build_at_most : hg_fol_build_equal)(
                                                      encoding->store, points.at[i], points.at[j]));
    for (size_t i = 0; i < points.count; i++) {
        for (size_t j = 0; j < points.count; j++) {
            for (size_t k = has_order ? 0 : i + 1; i != j && k < points.count; k++)
                if (k != i && k != j)
                    add_clause(self, (HgCnfLiteral[]){related[i][j] ^ 1, related[j][k] ^ 1, related[i][k]},
                               3);
            if (!has_order || i == j)
                continue;
            const HgCnfLiteral equal = hg_lemma_encode_formula(
                encoding, hg_fol_build_equal(encoding->store, points.at[i], points.at[j]));
            add_clause(self, (HgCnfLiteral[]){equal ^ 1, related[i][j]}, 2);
            add_clause(self, (HgCnfLiteral[]){related[i][j] ^ 1, related[j][i] ^ 1, equal}, 3);
            add_clause(self, (HgCnfLiteral[]){related[i][j], related[j][i]}, 2);
        }
    }
}

/* Quorums */

static void list_histories(HgEncodingState *self, const HgFolTerm *terms, size_t term_count)
{
    const HgTemplateSystem *system = self->encoding->system;
    for (HgIndex index = 0; index < system->fields.count; index++) {
        const HgTemplateField *field = &system->fields.at[index];
        HgFolEnvironment environment = {0};
        for (size_t i = 0; field->table->role == HG_TABLE_ROLE_QUORUM &&
                           hg_fol_select_tuple(terms, term_count, field->arity - 1, i, environment.terms);
             i++)
            HG_PUSH(self->arena, self->quorums,
                    {HG_FOL_TRUE, field->table->threshold, NULL,
                     HG_COPY(self->arena, HgFolEnvironment, &environment, 1), index});
    }
}

/* Two sets whose sizes add up to more than the universe share an element. A set that shares one with no other
 * set is at least not empty. */
static void list_intersections(HgEncodingState *self, HgFolTerms *terms)
{
    const HgTemplateSystem *system = self->encoding->system;
    const size_t limit = self->options.variable_count > 1 ? MAX_COMPARED_TERMS : MAX_TERMS;
    bool *has_witness = HG_NEW(self->arena, bool, self->quorums.count);
    for (HgIndex i = 0; i < self->quorums.count; i++) {
        for (HgIndex j = (HgIndex)self->quorums.count; j-- > i && terms->count < limit;) {
            const HgQuasiLinear first = system->thresholds.at[self->quorums.at[i].threshold];
            const HgQuasiLinear sum =
                hg_quasi_add_scaled(first, 1, system->thresholds.at[self->quorums.at[j].threshold]);
            if (i == j ? has_witness[i] || hg_quasi_get_min(first) < 1
                       : !hg_quasi_dominates(sum, system->size, 1))
                continue;
            has_witness[i] |= self->quorums.at[j].test == NULL;
            has_witness[j] |= self->quorums.at[i].test == NULL;
            HG_PUSH(self->arena, *terms, create_skolem(self, GLOBAL_SCOPE));
            HG_PUSH(self->arena, self->intersections, {i, j, terms->at[terms->count - 1]});
        }
    }
}

static HgFol build_membership(HgEncodingState *self, Quorum quorum, HgFolTerm element)
{
    if (quorum.test != NULL)
        return hg_fol_ground_body(&self->grounder, quorum.test, false, element, quorum.environment);
    const HgTemplateSystem *system = self->encoding->system;
    quorum.environment->terms[system->fields.at[quorum.field].arity - 1] = element;
    return hg_template_build_atom(system, self->encoding->store, quorum.field, true,
                                  quorum.environment->terms);
}

static void add_intersection_axioms(HgEncodingState *self)
{
    HgFolStore *store = self->encoding->store;
    HG_EACH (intersection, self->intersections) {
        const Quorum first = self->quorums.at[intersection->first],
                     second = self->quorums.at[intersection->second];
        const HgCnfLiteral condition = hg_lemma_encode_formula(
            self->encoding, hg_fol_build_and(store, first.condition, second.condition));
        add_implication(self, condition, build_membership(self, first, intersection->witness));
        add_implication(self, condition, build_membership(self, second, intersection->witness));
    }
}

/* The encoding */

static void choose_terms(HgEncodingState *self)
{
    HgLemmaEncoding *encoding = self->encoding;
    size_t base_count;
    HgFolTerms terms = collect_terms(self, &base_count), points = {0};
    TermScan scan = {self, hg_intern_new(self->arena, sizeof(HgIndex)), &terms, &points,
                     encoding->system->is_ordered};
    HG_EACH (formula, self->collected)
        scan_terms(&scan, *formula);
    self->is_collecting = false;
    encoding->compared_count = terms.count;
    if (self->obligation == HG_LEMMA_SAFETY ||
        (self->obligation == HG_LEMMA_CONSECUTION && self->options.intersects_in_steps)) {
        list_histories(self, terms.at, base_count);
        self->first_isolated_skolem = self->next_global_skolem;
        list_intersections(self, &terms);
        self->end_isolated_skolem = self->options.variable_count == 1 ? self->next_global_skolem : 0;
        encoding->compared_count = self->options.variable_count == 1 ? encoding->compared_count : terms.count;
    }
    HG_APPEND(self->arena, encoding->terms, terms);

    HgFolTerms compared = {0};
    for (size_t i = 0; i < encoding->compared_count; i++)
        hg_fol_terms_add(self->arena, &compared, terms.at[i], MAX_POINTS);
    HG_EACH (point, points)
        hg_fol_terms_add(self->arena, &compared, *point, MAX_POINTS);
    HG_EACH (term, encoding->system->fixed_terms)
        hg_fol_terms_add(self->arena, &compared, *term, MAX_POINTS);
    if (scan.has_order) {
        hg_fol_terms_add(self->arena, &compared, (HgFolTerm){HG_FOL_ZERO, encoding->store->first},
                         MAX_POINTS);
        hg_fol_terms_add(self->arena, &compared, (HgFolTerm){HG_FOL_LAST, 0}, MAX_POINTS);
    }
    for (size_t i = 0; encoding->system->has_successor && i < encoding->compared_count; i++)
        hg_fol_terms_add(self->arena, &compared, hg_fol_shift_term(terms.at[i], 1), MAX_POINTS);
    add_comparison_axioms(self, compared, scan.has_order);
}

static HgTemplateCommands list_commands(HgArena *arena, const HgTemplateSystem *system,
                                        HgLemmaObligation obligation)
{
    if (obligation == HG_LEMMA_CONSECUTION)
        return system->commands;
    HgTemplateCommands commands = {0};
    if (obligation == HG_LEMMA_INITIATION)
        HG_PUSH(arena, commands, system->initial);
    for (size_t i = 0; obligation == HG_LEMMA_SAFETY && i < system->targets.count; i++)
        HG_PUSH(arena, commands, {.guard = system->targets.at[i]});
    return commands;
}

HgLemmaEncoding *hg_lemma_encoding_new(HgArena *arena, const HgTemplateSystem *system,
                                       HgLemmaObligation obligation, HgLemmaOptions options,
                                       HgClauseSink sink)
{
    HgLemmaEncoding *encoding = HG_NEW(arena, HgLemmaEncoding, 1);
    HgEncodingState *self = HG_NEW(arena, HgEncodingState, 1);
    *encoding = (HgLemmaEncoding){
        system, hg_fol_store_new(arena, system->store->first, system->store->min_last), .state = self};
    const HgTemplateCommands commands = list_commands(arena, system, obligation);
    *self = (HgEncodingState){.grounder = {.source = system->store,
                                           .target = encoding->store,
                                           .eliminate_quantifier = eliminate_quantifier},
                              .encoding = encoding,
                              .arena = arena,
                              .obligation = obligation,
                              .options = options,
                              .sink = sink,
                              .commands = commands,
                              .environments = HG_NEW(arena, HgFolEnvironment, commands.count),
                              .skolem_keys = hg_intern_new(arena, 0),
                              .test_keys = hg_intern_new(arena, 0),
                              .skolem_counts = HG_NEW(arena, HgIndex, commands.count + 1),
                              .next_global_skolem = FIRST_SHARED_SKOLEM + SHARED_SKOLEM_COUNT,
                              .is_collecting = true,
                              .locations = HG_NEW(arena, HgIndices, system->fields.count),
                              .next_keys = hg_intern_new(arena, 0)};
    sink.add_clause(sink.data, (HgCnfLiteral[]){assign_variable(encoding, HG_FOL_TRUE)}, 1);
    choose_terms(self);

    self->grounder.keys = NULL;
    HgIndices selectors = {0};
    for (size_t i = 0; i < commands.count; i++) {
        HG_PUSH(arena, encoding->selectors, hg_fol_build_flag(encoding->store, (HgIndex)i));
        HG_PUSH(arena, encoding->guards, ground_in_command(self, i, commands.at[i].guard, NULL, 0));
        HG_PUSH(arena, selectors, hg_lemma_encode_formula(encoding, encoding->selectors.at[i]));
        add_implication(self, selectors.at[i], encoding->guards.at[i]);
    }
    add_at_most_one(self, selectors.at, selectors.count);
    HG_PUSH(arena, selectors, HG_FOL_FALSE);
    add_clause(self, selectors.at, selectors.count);
    HgFolEnvironment environment = hg_lemma_bind_variables(NULL, 0);
    for (size_t i = 0; obligation != HG_LEMMA_INITIATION && i < system->axioms.count; i++)
        add_implication(self, HG_FOL_TRUE,
                        hg_fol_ground(&self->grounder, system->axioms.at[i], &environment));
    add_intersection_axioms(self);
    return encoding;
}

/* Lemmas */

static HgFol build_cube(HgLemmaEncoding *encoding, const HgLemma *lemma, const HgFolTerm *terms, bool is_next)
{
    const HgTemplateSystem *system = encoding->system;
    const HgFolEnvironment environment = hg_lemma_bind_variables(terms, lemma->variable_count);
    HgFol *conjuncts = HG_NEW(encoding->state->arena, HgFol, lemma->literals.count + lemma->variable_count);
    size_t count = 0;
    for (; count < lemma->variable_count; count++)
        conjuncts[count] = hg_fol_build_in_universe(encoding->store, terms[count]);
    HG_EACH (literal, lemma->literals) {
        HgFol tests[HG_MAX_FIELD_VALUES];
        size_t test_count = 0;
        for (uint64_t rest = literal->values; rest != 0; rest &= rest - 1) {
            const HgIndex value = (HgIndex)__builtin_ctzll(rest);
            tests[test_count++] =
                is_next
                    ? hg_lemma_encoding_build_next(encoding, &literal->feature, value, &environment)
                    : hg_feature_build_test(system, encoding->store, &literal->feature, value, &environment);
        }
        if ((conjuncts[count++] = hg_fol_build_any(encoding->store, tests, test_count)) == HG_FOL_FALSE)
            break;
    }
    return hg_fol_build_all(encoding->store, conjuncts, count);
}

void hg_lemma_encoding_assume(HgLemmaEncoding *encoding, const HgLemma *lemma, HgCnfLiteral condition)
{
    HgFolTerm tuple[HG_MAX_LEMMA_VARIABLES];
    for (size_t i = 0;
         hg_fol_select_tuple(encoding->terms.at, encoding->terms.count, lemma->variable_count, i, tuple); i++)
        add_implication(encoding->state, condition, hg_fol_negate(build_cube(encoding, lemma, tuple, false)));
}

static const HgFieldUpdate *find_update(const HgTemplateCommand *command, HgIndex field)
{
    HG_EACH (update, command->updates)
        if (update->field == field)
            return update;
    return NULL;
}

HgFol hg_lemma_encoding_build_next(HgLemmaEncoding *encoding, const HgLemmaFeature *feature, HgIndex value,
                                   const HgFolEnvironment *environment)
{
    HgEncodingState *self = encoding->state;
    const HgFol current =
        hg_feature_build_test(encoding->system, encoding->store, feature, value, environment);
    if (feature->kind != HG_FOL_ATOM || current == HG_FOL_TRUE)
        return current;
    const HgIndex index = hg_intern(self->next_keys, &current, sizeof current);
    if (index < self->next_values.count)
        return self->next_values.at[index];
    const HgFolNode *atom = hg_fol_get_node(encoding->store, current);
    HgFolList cases = {0}, unchanged = {0};
    for (size_t i = 0; i < self->commands.count; i++) {
        const HgFieldUpdate *update = find_update(&self->commands.at[i], feature->field);
        const HgFol next = update != NULL
                               ? ground_in_command(self, i, update->values[value], atom->terms, atom->count)
                               : current;
        if (next == current)
            continue;
        HG_PUSH(self->arena, cases, hg_fol_build_and(encoding->store, encoding->selectors.at[i], next));
        HG_PUSH(self->arena, unchanged, hg_fol_negate(encoding->selectors.at[i]));
    }
    HG_PUSH(self->arena, unchanged, current);
    HG_PUSH(self->arena, cases, hg_fol_build_all(encoding->store, unchanged.at, unchanged.count));
    HG_PUSH(self->arena, self->next_values, hg_fol_build_any(encoding->store, cases.at, cases.count));
    return self->next_values.at[index];
}

HgFol hg_lemma_encoding_build_violation(HgLemmaEncoding *encoding, const HgLemma *lemma)
{
    return build_cube(encoding, lemma, encoding->terms.at, true);
}

HgIndices hg_lemma_encode_obligation(HgLemmaEncoding *encoding, HgLemmas lemmas)
{
    HgEncodingState *self = encoding->state;
    HgIndices literals = {0};
    HG_EACH (lemma, lemmas) {
        if (self->obligation != HG_LEMMA_INITIATION)
            hg_lemma_encoding_assume(encoding, lemma, HG_FOL_TRUE);
        if (self->obligation != HG_LEMMA_SAFETY)
            HG_PUSH(self->arena, literals,
                    hg_lemma_encode_formula(encoding, hg_lemma_encoding_build_violation(encoding, lemma)));
    }
    if (self->obligation == HG_LEMMA_SAFETY)
        HG_PUSH(self->arena, literals, HG_FOL_TRUE);
    return literals;
}
