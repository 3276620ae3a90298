#include "frontend/nets/net_formula.h"

#include "frontend/nets/property_builder.h"
#include "model/expr_builder.h"

typedef struct {
    HgIndex node; /* a place or a transition; HG_NONE in a constant */
    int64_t factor;
} LinearTerm;

/* A Boolean formula if formula.expr is set, and otherwise a linear sum. */
typedef struct {
    HG_VECTOR(LinearTerm) terms;
    HgNetExpr formula;
    HgNetExprs conjuncts; /* of a conjunction */
    HgLocation location;
} Operand;

/* The spelling of the Boolean operators and constants. */
typedef struct {
    const char *negation, *conjunction, *disjunction, *true_constant, *false_constant;
} Keywords;

static const Keywords pnet_keywords = {"!", "&&", "||", "true", "false"};
static const Keywords lola_keywords = {"NOT", "AND", "OR", "TRUE", "FALSE"};

typedef struct {
    const Keywords *keywords;
    HgLexer *lexer;
    HgNetBuilder *net;
    HgArena *scratch;
    bool is_liveness;
    uint32_t depth;
    HgToken numeric_name; /* a number in the current comparison that is also the name of a node; or empty */
} FormulaParser;

typedef struct {
    const char *symbol, *text;
    HgOp op;
    bool swapped;
} Comparison;

static const Comparison comparisons[] = {
    {"=", "==", HG_OP_EQUAL, false},   {"==", "==", HG_OP_EQUAL, false},   {"!=", "!=", HG_OP_UNEQUAL, false},
    {"<", "<", HG_OP_LESS, false},     {">", ">", HG_OP_LESS, true},       {"<=", "<=", HG_OP_AT_MOST, false},
    {">=", ">=", HG_OP_AT_MOST, true}, {"<>", "!=", HG_OP_UNEQUAL, false}, {"#", "!=", HG_OP_UNEQUAL, false},
};

static Operand read_disjunction(FormulaParser *parser);

static Operand require_sum(const FormulaParser *parser, Operand value)
{
    if (value.formula.expr != NULL)
        hg_parse_fail(parser->lexer->context, value.location, "expected a sum, found a condition");
    return value;
}

static HgNetExpr require_formula(const FormulaParser *parser, Operand value)
{
    if (value.formula.expr == NULL)
        hg_parse_fail(parser->lexer->context, value.location, "this sum is compared with nothing");
    return value.formula;
}

static void enter_nesting(FormulaParser *parser)
{
    hg_parse_check_nesting(parser->lexer->context, parser->lexer->token.location, ++parser->depth);
}

static void scale_sum(const FormulaParser *parser, Operand *sum, int64_t factor)
{
    HG_EACH (term, sum->terms)
        if (__builtin_mul_overflow(term->factor, factor, &term->factor) || term->factor > HG_MAX_TOKENS ||
            term->factor < -HG_MAX_TOKENS)
            hg_parse_fail(parser->lexer->context, sum->location, "this product is above the limit of %d",
                          HG_MAX_TOKENS);
}

static int64_t sum_constants(const Operand *sum)
{
    int64_t constant = 0;
    HG_EACH (term, sum->terms)
        constant += term->node == HG_NONE ? term->factor : 0;
    return constant;
}

static bool is_constant(const Operand *sum)
{
    HG_EACH (term, sum->terms)
        if (term->node != HG_NONE)
            return false;
    return true;
}

static HgNetExpr make_boolean(const FormulaParser *parser, bool value)
{
    return (HgNetExpr){hg_expr_new_const(parser->net->model->arena, value), value ? "true" : "false"};
}

static void reject_lola_operator(const FormulaParser *parser)
{
    static const char *const operators[] = {
        "ALLPATH",   "EXPATH",    "ALWAYS",     "EVENTUALLY", "NEXTSTEP", "NEXTSTATE", "UNTIL",
        "REACHABLE", "INVARIANT", "IMPOSSIBLE", "DEADLOCK",   "FIREABLE", "INITIAL",   "A",
        "E",         "F",         "G",          "X",          "AF",       "AG",        "AX",
        "EF",        "EG",        "EX",         "GF",         "FG",       "AGEF",      "EFAG"};
    if (parser->keywords != &lola_keywords ||
        hg_net_find_name(parser->net->places, parser->lexer->token) != HG_NONE)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (hg_lexer_is_at(parser->lexer, operators[i]))
            hg_parse_fail(
                parser->lexer->context, parser->lexer->token.location,
                "%s is not supported here: a FORMULA is a state predicate, optionally after EF or AG",
                operators[i]);
}

static Operand read_primary(FormulaParser *parser)
{
    Operand value = {.location = parser->lexer->token.location};
    enter_nesting(parser);
    if (hg_lexer_accept(parser->lexer, "(")) {
        value = read_disjunction(parser);
        hg_lexer_expect(parser->lexer, ")");
        if (value.formula.expr != NULL)
            value.formula.text = hg_arena_printf(parser->scratch, "(%s)", value.formula.text);
    } else if (hg_lexer_accept(parser->lexer, "-")) {
        value = require_sum(parser, read_primary(parser));
        scale_sum(parser, &value, -1);
    } else if (hg_lexer_accept(parser->lexer, parser->keywords->true_constant)) {
        value.formula = make_boolean(parser, true);
    } else if (hg_lexer_accept(parser->lexer, parser->keywords->false_constant)) {
        value.formula = make_boolean(parser, false);
    } else if (hg_lexer_is_at_number(parser->lexer)) {
        if (hg_net_find_name(parser->is_liveness ? parser->net->transitions : parser->net->places,
                             parser->lexer->token) != HG_NONE &&
            parser->numeric_name.length == 0)
            parser->numeric_name = parser->lexer->token;
        HG_PUSH(parser->scratch, value.terms, (LinearTerm){HG_NONE, hg_net_read_count(parser->lexer)});
    } else {
        reject_lola_operator(parser);
        const HgToken name =
            hg_lexer_expect_name(parser->lexer, parser->is_liveness ? "a transition" : "a place");
        HG_PUSH(parser->scratch, value.terms,
                (LinearTerm){(parser->is_liveness ? hg_net_resolve_transition
                                                  : hg_net_resolve_place)(parser->net, name),
                             1});
    }
    parser->depth--;
    return value;
}

/* The constants are multiplied first, so that a long sum is scaled only once. */
static Operand read_product(FormulaParser *parser)
{
    Operand product = read_primary(parser);
    if (!hg_lexer_is_at(parser->lexer, "*"))
        return product;
    bool has_variable = !is_constant(&product);
    LinearTerm factor = {HG_NONE, 1};
    while (hg_lexer_accept(parser->lexer, "*")) {
        Operand constant = require_sum(parser, read_primary(parser));
        if (!is_constant(&constant)) {
            if (has_variable)
                hg_parse_fail(parser->lexer->context, constant.location,
                              "a product of two variables is not supported");
            const Operand variable_factor = constant;
            constant = require_sum(parser, product);
            product = variable_factor;
            has_variable = true;
        }
        scale_sum(parser, &(Operand){.terms = {.at = &factor, .count = 1}, .location = constant.location},
                  sum_constants(&constant));
    }
    product = require_sum(parser, product);
    scale_sum(parser, &product, factor.factor);
    return product;
}

static void add_sum(const FormulaParser *parser, Operand *sum, const Operand *addend, int64_t sign)
{
    HG_EACH (term, addend->terms)
        HG_PUSH(parser->scratch, sum->terms, (LinearTerm){term->node, sign * term->factor});
}

static Operand read_sum(FormulaParser *parser)
{
    Operand sum = read_product(parser);
    while (hg_lexer_is_at(parser->lexer, "+") || hg_lexer_is_at(parser->lexer, "-")) {
        const int64_t sign = *hg_lexer_advance(parser->lexer).text == '+' ? 1 : -1;
        sum = require_sum(parser, sum);
        const Operand addend = require_sum(parser, read_product(parser));
        add_sum(parser, &sum, &addend, sign);
    }
    return sum;
}

/* The sum of the absolute values of those terms of `difference` whose sign is `sign`. */
static HgNetExpr make_side(const FormulaParser *parser, const Operand *difference, int64_t sign)
{
    HgNetExprs parts = {0};
    HG_EACH (term, difference->terms) {
        if (term->node == HG_NONE || sign * term->factor <= 0)
            continue;
        const HgNetExpr factors[] = {hg_net_make_token_count(parser->net, term->node),
                                     hg_net_make_number(parser->net, sign * term->factor)};
        HG_PUSH(parser->scratch, parts,
                hg_net_join_exprs(parser->net, HG_OP_MULTIPLY, " * ", factors, term->factor == sign ? 1 : 2));
    }
    const int64_t constant = MAX(sign * sum_constants(difference), 0);
    if (constant > 0 || parts.count == 0)
        HG_PUSH(parser->scratch, parts, hg_net_make_number(parser->net, constant));
    return hg_net_join_exprs(parser->net, HG_OP_ADD, " + ", parts.at, parts.count);
}

static HgNetExpr compare_markings(const FormulaParser *parser, const Operand *difference,
                                  const Comparison *comparison)
{
    const HgNetExpr left = make_side(parser, difference, 1), right = make_side(parser, difference, -1);
    return (HgNetExpr){hg_expr_new_binary(parser->net->model->arena, comparison->op,
                                          (comparison->swapped ? right : left).expr,
                                          (comparison->swapped ? left : right).expr),
                       hg_arena_printf(parser->scratch, "%s %s %s", left.text, comparison->text, right.text)};
}

static bool compare_with_zero(const Comparison *comparison, int64_t value)
{
    value = comparison->swapped ? -value : value;
    return comparison->op == HG_OP_EQUAL     ? value == 0
           : comparison->op == HG_OP_UNEQUAL ? value != 0
           : comparison->op == HG_OP_LESS    ? value < 0
                                             : value <= 0;
}

/* The comparison must depend only on whether some transition of the sum fires at all. */
static HgNetExpr compare_firings(const FormulaParser *parser, const Operand *difference,
                                 const Comparison *comparison)
{
    HgIndices transitions = {0};
    bool has_positive_term = false, has_negative_term = false;
    HG_EACH (term, difference->terms)
        if (term->node != HG_NONE && term->factor != 0) {
            HG_PUSH(parser->scratch, transitions, term->node);
            *(term->factor > 0 ? &has_positive_term : &has_negative_term) = true;
        }
    const int64_t constant = sum_constants(difference), sign = has_positive_term ? 1 : -1;
    const bool value_at_zero = compare_with_zero(comparison, constant),
               value_above_zero = compare_with_zero(comparison, sign);
    if (transitions.count == 0)
        return make_boolean(parser, value_at_zero);
    if ((has_positive_term && has_negative_term) || sign * constant < -1 ||
        compare_with_zero(comparison, constant + sign) != value_above_zero)
        hg_parse_fail(parser->lexer->context, difference->location,
                      "counting firings is not supported: in a liveness property, a sum of transitions is "
                      "'> 0' or '= 0'");
    hg_indices_normalize(&transitions);
    return value_at_zero == value_above_zero
               ? make_boolean(parser, value_at_zero)
               : hg_net_make_recurrence(parser->net, &transitions, value_above_zero);
}

static Operand read_comparison(FormulaParser *parser)
{
    Operand left = read_sum(parser);
    for (const Comparison *comparison = comparisons; comparison != comparisons + G_N_ELEMENTS(comparisons);
         comparison++)
        if (hg_lexer_accept(parser->lexer, comparison->symbol)) {
            left = require_sum(parser, left);
            const Operand right = require_sum(parser, read_sum(parser));
            add_sum(parser, &left, &right, -1);
            if (parser->numeric_name.length > 0 && is_constant(&left))
                hg_parse_fail(
                    parser->lexer->context, parser->numeric_name.location,
                    "a formula reads '%.*s' as a number; give the %s of that name a name with a letter",
                    HG_TOKEN_SHOW(parser->numeric_name), parser->is_liveness ? "transition" : "place");
            parser->numeric_name = (HgToken){0};
            return (Operand){.formula = (parser->is_liveness ? compare_firings
                                                             : compare_markings)(parser, &left, comparison),
                             .location = left.location};
        }
    return left;
}

static Operand read_negation(FormulaParser *parser)
{
    const HgLocation location = parser->lexer->token.location;
    if (!hg_lexer_accept(parser->lexer, parser->keywords->negation))
        return read_comparison(parser);
    enter_nesting(parser);

    const HgNetExpr operand = require_formula(parser, read_negation(parser));
    parser->depth--;
    return (Operand){
        .formula = {hg_build_not(parser->net->model->arena, operand.expr),
                    hg_arena_printf(parser->scratch, operand.text[0] == '(' ? "!%s" : "!(%s)", operand.text)},
        .location = location};
}

static Operand read_chain(FormulaParser *parser, HgOp op, Operand (*read_operand)(FormulaParser *parser))
{
    const char *symbol = op == HG_OP_AND ? parser->keywords->conjunction : parser->keywords->disjunction;
    const Operand first = read_operand(parser);
    if (!hg_lexer_is_at(parser->lexer, symbol))
        return first;
    HgNetExprs parts = {0};
    HG_PUSH(parser->scratch, parts, require_formula(parser, first));
    while (hg_lexer_accept(parser->lexer, symbol))
        HG_PUSH(parser->scratch, parts, require_formula(parser, read_operand(parser)));
    return (Operand){.formula = hg_net_join_exprs(parser->net, op, op == HG_OP_AND ? " && " : " || ",
                                                  parts.at, parts.count),
                     .conjuncts = op == HG_OP_AND ? parts : (HgNetExprs){0},
                     .location = first.location};
}

static Operand read_conjunction(FormulaParser *parser)
{
    return read_chain(parser, HG_OP_AND, read_negation);
}

static Operand read_disjunction(FormulaParser *parser)
{
    return read_chain(parser, HG_OP_OR, read_conjunction);
}

/* Each conjunct becomes a separate assumption, so that a run reports how it satisfies each one. */
static void add_liveness(const FormulaParser *parser, const char *name, Operand bad, HgLocation location)
{
    if (bad.conjuncts.count == 0)
        HG_PUSH(parser->scratch, bad.conjuncts, require_formula(parser, bad));
    HG_VECTOR(HgAssumption) assumptions = {0};
    HG_EACH (conjunct, bad.conjuncts)
        if (!hg_expr_is_const(conjunct->expr, 1))
            HG_PUSH(
                parser->scratch, assumptions,
                (HgAssumption){.kind = HG_ASSUME_FORMULA, .formula = conjunct->expr, .text = conjunct->text});
    hg_net_add_termination(parser->net, name, assumptions.at, assumptions.count, location);
}

void hg_pnet_read_property(HgLexer *lexer, HgNetBuilder *net, uint32_t position)
{
    const HgLocation location = lexer->token.location;
    FormulaParser parser = {
        .keywords = &pnet_keywords, .lexer = lexer, .net = net, .scratch = lexer->context->scratch};
    parser.is_liveness = hg_lexer_accept(lexer, "liveness");
    if (!parser.is_liveness && !hg_lexer_accept(lexer, "safety"))
        hg_lexer_fail_expected(lexer, "'liveness property' or 'safety property'");
    hg_lexer_expect(lexer, "property");
    const HgToken declared_name = hg_lexer_is_at_name(lexer) ? hg_lexer_advance(lexer) : (HgToken){0};
    HgArena *arena = net->model->arena;
    const char *name =
        declared_name.length > 0
            ? hg_arena_strndup(arena, declared_name.text, declared_name.length)
            : hg_arena_printf(arena, "%s_%u", parser.is_liveness ? "liveness" : "safety", position);
    hg_lexer_expect(lexer, "{");
    const Operand bad = read_disjunction(&parser);
    hg_lexer_expect(lexer, "}");
    if (parser.is_liveness)
        add_liveness(&parser, name, bad, location);
    else
        hg_net_add_safety(net, name, require_formula(&parser, bad), location);
}

/* Accepts the words `first` and `second` if they come next. `second` may be NULL. */
static bool accept_operator(const FormulaParser *parser, const char *first, const char *second)
{
    HgLexer lookahead = *parser->lexer;
    if (hg_net_find_name(parser->net->places, lookahead.token) != HG_NONE ||
        !hg_lexer_accept(&lookahead, first) || (second != NULL && !hg_lexer_accept(&lookahead, second)))
        return false;
    *parser->lexer = lookahead;
    return true;
}

void hg_lola_read_formula(HgLexer *lexer, HgNetBuilder *net, HgLocation location)
{
    FormulaParser parser = {
        .keywords = &lola_keywords, .lexer = lexer, .net = net, .scratch = lexer->context->scratch};
    const bool is_invariant = accept_operator(&parser, "AG", NULL) ||
                              accept_operator(&parser, "INVARIANT", NULL) ||
                              accept_operator(&parser, "ALLPATH", "ALWAYS");
    const bool is_excluded = !is_invariant && accept_operator(&parser, "IMPOSSIBLE", NULL);
    const bool has_operator = is_invariant || is_excluded || accept_operator(&parser, "EF", NULL) ||
                              accept_operator(&parser, "REACHABLE", NULL) ||
                              accept_operator(&parser, "EXPATH", "EVENTUALLY");
    const HgNetExpr predicate =
        require_formula(&parser, has_operator ? read_negation(&parser) : read_disjunction(&parser));
    if (hg_lexer_is_at(lexer, "AND") || hg_lexer_is_at(lexer, "OR"))
        hg_parse_fail(lexer->context, lexer->token.location,
                      "a temporal operator must apply to the whole FORMULA; put its operand in parentheses");
    if (is_excluded) {
        hg_net_add_safety(net, "formula", predicate, location);
        return;
    }
    hg_net_add_property(
        net, (HgProperty){.name = "formula",
                          .text = hg_arena_printf(net->model->arena, "%s %s",
                                                  is_invariant ? "always" : "reachable", predicate.text),
                          .kind = is_invariant ? HG_CLAIM_ALWAYS : HG_CLAIM_REACHABLE,
                          .formula = predicate.expr,
                          .location = location});
}
