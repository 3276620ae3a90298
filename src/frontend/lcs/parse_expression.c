/* Operators, by precedence climbing. */
#include "frontend/lcs/parser.h"

typedef enum { LEADSTO, IMPLIES, OR, AND, UNTIL, NOT, COMPARISON, SUM, PRODUCT, NEGATION } Precedence;
typedef enum { LEFT_ASSOCIATIVE, RIGHT_ASSOCIATIVE, VARIADIC, NON_ASSOCIATIVE } Associativity;

typedef struct {
    const char *text;
    Precedence precedence;
    Associativity associativity;
    HgIrExprKind kind;
    HgOp op;
    bool swaps_operands;
} InfixOperator;

static const InfixOperator INFIX_OPERATORS[] = {
    {"leadsto", LEADSTO, NON_ASSOCIATIVE, HG_IR_LEADSTO, HG_OP_ALWAYS, false},
    {"=>", IMPLIES, RIGHT_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_OR, false},
    {"||", OR, VARIADIC, HG_IR_OPERATOR, HG_OP_OR, false},
    {"&&", AND, VARIADIC, HG_IR_OPERATOR, HG_OP_AND, false},
    {"until", UNTIL, RIGHT_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_UNTIL, false},
    {"unless", UNTIL, RIGHT_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_UNTIL, false},
    {"since", UNTIL, RIGHT_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_SINCE, false},
    {"==", COMPARISON, NON_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_EQUAL, false},
    {"!=", COMPARISON, NON_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_UNEQUAL, false},
    {"<", COMPARISON, NON_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_LESS, false},
    {"<=", COMPARISON, NON_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_AT_MOST, false},
    {">", COMPARISON, NON_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_LESS, true},
    {">=", COMPARISON, NON_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_AT_MOST, true},
    {"in", COMPARISON, NON_ASSOCIATIVE, HG_IR_CONTAINS, HG_OP_CONST, false},
    {"+", SUM, VARIADIC, HG_IR_OPERATOR, HG_OP_ADD, false},
    {"-", SUM, LEFT_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_SUBTRACT, false},
    {"*", PRODUCT, LEFT_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_MULTIPLY, false},
    {"/", PRODUCT, LEFT_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_DIVIDE, false},
    {"%", PRODUCT, LEFT_ASSOCIATIVE, HG_IR_OPERATOR, HG_OP_MODULO, false},
};

static const HgIrExpr *parse_precedence(HgLcsParser *parser, Precedence min_precedence);

static const InfixOperator *find_infix(const HgToken *token)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INFIX_OPERATORS); i++)
        if (hg_token_is(token, INFIX_OPERATORS[i].text))
            return &INFIX_OPERATORS[i];
    return NULL;
}

bool hg_lcs_is_infix(const HgToken *token)
{
    return find_infix(token) != NULL;
}

bool hg_lcs_is_connective(const HgIrExpr *expr)
{
    return expr->kind == HG_IR_FORALL || expr->kind == HG_IR_EXISTS || hg_ir_is_operator(expr, HG_OP_NOT) ||
           hg_ir_is_operator(expr, HG_OP_AND) || hg_ir_is_operator(expr, HG_OP_OR);
}

bool hg_lcs_follows_expression(const HgToken *token)
{
    return hg_token_is_any(token, HG_WORDS("when", "until", "leadsto", "then", "else", "assuming", "expect"));
}

static const HgIrExpr *build_unary_operator(HgLcsParser *parser, HgOp op, HgLocation location,
                                            const HgIrExpr *operand)
{
    return hg_lcs_build_unary(parser, (HgIrExpr){.kind = HG_IR_OPERATOR, .op = op, .location = location},
                              operand);
}

/* An expression of one token. */
static const HgIrExpr *parse_leaf(HgLcsParser *parser, HgIrExpr prototype)
{
    prototype.location = hg_lexer_advance(&parser->lexer).location;
    return hg_lcs_build_expr(parser, prototype, parser->operands.count);
}

static const HgIrExpr *parse_number(HgLcsParser *parser)
{
    const HgToken *token = &parser->lexer.token;
    const guint64 value = g_ascii_strtoull(token->text, NULL, 10);
    if (value > INT32_MAX)
        hg_parse_fail(parser->context, token->location, "this number is above the limit of %d", INT32_MAX);
    return parse_leaf(parser, (HgIrExpr){.kind = HG_IR_LITERAL, .type = &hg_ir_int, .value = (int64_t)value});
}

static const HgIrExpr *parse_parenthesized(HgLcsParser *parser)
{
    const HgLocation open = hg_lexer_advance(&parser->lexer).location;
    HgIrExpr *expr = (HgIrExpr *)hg_lcs_parse_expression(parser); /* it is not shared yet */
    hg_lexer_expect(&parser->lexer, ")");
    expr->is_parenthesized = true;
    expr->location = open;
    expr->end = parser->lexer.previous_end;
    return expr;
}

static const HgIrExpr *parse_conditional(HgLcsParser *parser)
{
    const HgIrExpr prototype = {
        .kind = HG_IR_OPERATOR, .op = HG_OP_IF, .location = hg_lexer_advance(&parser->lexer).location};
    const size_t base = parser->operands.count;
    hg_lcs_push_operand(parser, hg_lcs_parse_expression(parser));
    hg_lexer_expect(&parser->lexer, "then");
    hg_lcs_push_operand(parser, hg_lcs_parse_expression(parser));
    hg_lexer_expect(&parser->lexer, "else");
    hg_lcs_push_operand(parser, hg_lcs_parse_expression(parser));
    return hg_lcs_build_expr(parser, prototype, base);
}

/* Several binders nest, and the outer ones of `count` add up the inner counts. A minimum or maximum is over
 * all combinations, so an inner range may be empty: its outer nodes have `has_inner_binder` set. */
static const HgIrExpr *parse_aggregate(HgLcsParser *parser, HgIrExprKind kind)
{
    const HgLocation location = hg_lexer_advance(&parser->lexer).location;
    const size_t outer_count = parser->binders.count;
    hg_lcs_parse_binders(parser);
    hg_lexer_expect(&parser->lexer, ":");
    const HgIrExpr *body = hg_lcs_parse_expression(parser);
    HgIrExpr prototype = {.kind = kind, .location = location};
    while (parser->binders.count > outer_count) {
        prototype.symbol = parser->binders.at[--parser->binders.count];
        body = hg_lcs_build_unary(parser, prototype, body);
        prototype.kind = kind == HG_IR_COUNT ? HG_IR_SUM : kind;
        prototype.has_inner_binder = kind == HG_IR_MINIMUM || kind == HG_IR_MAXIMUM;
    }
    return body;
}

/* Whether the tokens are a word, a name and `in`. If the word is a value, what follows may be a clause or a
 * message, as in `when x < max do in ? m`. */
static bool is_at_binder(const HgLcsParser *parser)
{
    const HgLexer *lexer = &parser->lexer;
    if (!hg_lcs_is_name(&lexer->next) || hg_lcs_follows_expression(&lexer->next) ||
        hg_token_is_any(&lexer->next, HG_WORDS("do", "has", "in")))
        return false;
    if (hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &lexer->token) != NULL &&
        hg_lcs_find_symbol(parser, HG_NAMESPACE_MESSAGES, &lexer->next) != NULL)
        return false;
    HgLexer ahead = *lexer;
    hg_lexer_advance(&ahead);
    return hg_token_is(&ahead.next, "in");
}

/* `a unless b` is built as `(a until b) || always a`, with one node for `a`. */
static bool is_unless(const HgIrExpr *expr)
{
    return hg_ir_is_operator(expr, HG_OP_OR) && expr->args.count == 2 &&
           hg_ir_is_operator(expr->args.at[0], HG_OP_UNTIL) &&
           hg_ir_is_operator(expr->args.at[1], HG_OP_ALWAYS) &&
           expr->args.at[0]->args.at[0] == expr->args.at[1]->args.at[0];
}

static const HgIrExpr *build_unless(HgLcsParser *parser, const HgIrExpr *until)
{
    const size_t base = parser->operands.count;
    hg_lcs_push_operand(parser, until);
    hg_lcs_push_operand(parser,
                        build_unary_operator(parser, HG_OP_ALWAYS, until->location, until->args.at[0]));
    return hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = HG_IR_OPERATOR, .op = HG_OP_OR, .location = until->location}, base);
}

/* The left operand of a connective at which a reader might think that a prefix operator ends, or NULL. */
static const HgIrExpr *find_ambiguity(const HgIrExpr *expr)
{
    if (expr->is_parenthesized || (expr->uses & HG_USES_TIME) == 0)
        return NULL;
    if (is_unless(expr))
        expr = expr->args.at[0];
    /* The left operand of `once a` is a literal with no source text. */
    if (expr->kind == HG_IR_LEADSTO || hg_ir_is_operator(expr, HG_OP_UNTIL) ||
        (hg_ir_is_operator(expr, HG_OP_SINCE) && expr->args.at[0]->end > expr->location.offset))
        return expr->args.at[0];
    if (hg_ir_is_operator(expr, HG_OP_NOT))
        return find_ambiguity(expr->args.at[0]);
    if (!hg_ir_is_operator(expr, HG_OP_AND) && !hg_ir_is_operator(expr, HG_OP_OR))
        return NULL;
    for (uint32_t i = 1; i < expr->args.count; i++)
        if (expr->args.at[i]->uses & HG_USES_TIME)
            return expr->args.at[i - 1];
    return find_ambiguity(expr->args.at[0]);
}

const HgIrExpr *hg_lcs_parse_prefix_operand(HgLcsParser *parser, HgToken word)
{
    const HgIrExpr *operand = hg_lcs_parse_expression(parser), *left = find_ambiguity(operand);
    if (left == NULL)
        return operand;
    const char *before = hg_lcs_copy_excerpt(parser->context, operand->location, left->end);
    const char *after =
        hg_lcs_copy_excerpt(parser->context, (HgLocation){word.location.source, left->end}, operand->end);
    hg_parse_fail(parser->context, word.location, "this is ambiguous; write `%.*s (%s %s)` or `(%.*s %s) %s`",
                  HG_TOKEN_SHOW(word), before, after, HG_TOKEN_SHOW(word), before, after);
}

static const HgIrExpr *parse_temporal(HgLcsParser *parser)
{
    const HgToken word = hg_lexer_advance(&parser->lexer);
    const HgIrExpr *operand = hg_lcs_parse_prefix_operand(parser, word);
    if (hg_token_is(&word, "never"))
        operand = build_unary_operator(parser, HG_OP_NOT, word.location, operand);
    const HgOp op = hg_token_is(&word, "nexttime")     ? HG_OP_NEXT
                    : hg_token_is(&word, "eventually") ? HG_OP_EVENTUALLY
                                                       : HG_OP_ALWAYS;
    return build_unary_operator(parser, op, word.location, operand);
}

/* A value, a channel, a component or a record type may have the name of a past operator. */
static bool is_at_past_operator(const HgLcsParser *parser)
{
    const HgLexer *lexer = &parser->lexer;
    if (!hg_token_is_any(&lexer->token, HG_WORDS("previous", "once", "historically")) ||
        hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &lexer->token) != NULL)
        return false;
    return !hg_token_is_any(&lexer->next, HG_WORDS("@", ".", "[", "{", "has"));
}

/* `once a` is `true since a`, and `historically a` is `!once !a`. */
static const HgIrExpr *parse_past(HgLcsParser *parser)
{
    const HgToken word = hg_lexer_advance(&parser->lexer);
    const HgIrExpr *operand = hg_lcs_parse_prefix_operand(parser, word);
    if (hg_token_is(&word, "previous"))
        return build_unary_operator(parser, HG_OP_PREVIOUS, word.location, operand);
    const bool is_dual = hg_token_is(&word, "historically");
    const size_t base = parser->operands.count;
    const HgIrExpr literal = {
        .kind = HG_IR_LITERAL, .type = &hg_ir_bool, .location = word.location, .value = true};
    hg_lcs_push_operand(parser, hg_ir_new_expr(parser->builder, literal));
    hg_lcs_push_operand(parser,
                        is_dual ? build_unary_operator(parser, HG_OP_NOT, word.location, operand) : operand);
    const HgIrExpr *since = hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = HG_IR_OPERATOR, .op = HG_OP_SINCE, .location = word.location}, base);
    return is_dual ? build_unary_operator(parser, HG_OP_NOT, word.location, since) : since;
}

static const HgIrExpr *parse_word_operand(HgLcsParser *parser)
{
    static const char *const aggregates[] = {"forall", "exists", "count", "sum", "min", "max"};
    const HgToken *token = &parser->lexer.token;
    for (size_t i = 0; i < G_N_ELEMENTS(aggregates); i++)
        if (hg_token_is(token, aggregates[i]) && (hg_lcs_is_reserved(token) || is_at_binder(parser)))
            return parse_aggregate(parser, HG_IR_FORALL + i);
    if (hg_token_is(token, "true") || hg_token_is(token, "false"))
        return parse_leaf(
            parser,
            (HgIrExpr){.kind = HG_IR_LITERAL, .type = &hg_ir_bool, .value = hg_token_is(token, "true")});
    if (hg_token_is(token, "if"))
        return parse_conditional(parser);
    if (hg_lcs_is_at_path_quantifier(parser))
        return hg_lcs_parse_path_quantifier(parser);
    if (is_at_past_operator(parser))
        return parse_past(parser);
    return hg_lcs_is_reserved(token) ? parse_temporal(parser) : hg_lcs_parse_named(parser);
}

/* `<>` is two tokens. */
static void reject_diamond(const HgLexer *lexer, const char *replacement)
{
    if (hg_lexer_is_at(lexer, "<") && hg_token_is(&lexer->next, ">"))
        hg_parse_fail(lexer->context, lexer->token.location, "unexpected `<>`; did you mean `%s`?",
                      replacement);
}

static const HgIrExpr *parse_primary(HgLcsParser *parser)
{
    HgLexer *lexer = &parser->lexer;
    const HgToken token = lexer->token;
    if (hg_token_is_number(&token))
        return parse_number(parser);
    if (hg_lcs_is_name(&token))
        return parse_word_operand(parser);
    if (hg_token_is(&token, "("))
        return parse_parenthesized(parser);
    if (hg_token_is(&token, "{"))
        return hg_lcs_parse_set(parser);
    if (hg_token_is(&token, "["))
        return hg_lcs_parse_sequence(parser);
    if (hg_lexer_accept(lexer, "!"))
        return build_unary_operator(parser, HG_OP_NOT, token.location, parse_precedence(parser, NOT));
    if (hg_lexer_accept(lexer, "-"))
        return build_unary_operator(parser, HG_OP_NEGATE, token.location, parse_precedence(parser, NEGATION));
    reject_diamond(lexer, "eventually");
    hg_lexer_fail_expected(lexer, "an expression");
}

const HgIrExpr *hg_lcs_parse_operand(HgLcsParser *parser)
{
    const HgIrExpr *primary = parse_primary(parser);
    return hg_lcs_parse_selectors(parser, primary, parser->operands.count);
}

static const HgIrExpr *parse_infix(HgLcsParser *parser, const InfixOperator *infix, const HgIrExpr *left)
{
    HgLexer *lexer = &parser->lexer;
    const size_t base = parser->operands.count;
    reject_diamond(lexer, "!=");
    if (infix->precedence == COMPARISON && lexer->token.text[0] == '<' &&
        hg_token_is(&lexer->next, lexer->token.length == 1 ? "->" : ">"))
        hg_parse_fail(parser->context, lexer->token.location, "unexpected `%.3s`; did you mean `==`?",
                      lexer->token.text);
    hg_lcs_push_operand(parser, infix->precedence == IMPLIES
                                    ? build_unary_operator(parser, HG_OP_NOT, left->location, left)
                                    : left);
    do {
        hg_lexer_advance(lexer);
        hg_lcs_push_operand(parser, parse_precedence(parser, infix->precedence + (infix->associativity !=
                                                                                  RIGHT_ASSOCIATIVE)));
    } while (infix->associativity == VARIADIC && hg_lexer_is_at(lexer, infix->text));

    const InfixOperator *next = infix->associativity == NON_ASSOCIATIVE ? find_infix(&lexer->token) : NULL;
    if (next != NULL && next->precedence == infix->precedence)
        hg_parse_fail(parser->context, lexer->token.location, "`%s` cannot follow `%s` without parentheses",
                      next->text, infix->text);
    if (infix->swaps_operands) {
        parser->operands.at[base] = parser->operands.at[base + 1];
        parser->operands.at[base + 1] = left;
    }
    const HgIrExpr *expr = hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = infix->kind, .op = infix->op, .location = left->location}, base);
    return g_str_equal(infix->text, "unless") ? build_unless(parser, expr) : expr;
}

static const HgIrExpr *parse_precedence(HgLcsParser *parser, Precedence min_precedence)
{
    hg_lcs_enter_nesting(parser);
    const HgIrExpr *expr = hg_lcs_parse_operand(parser);
    for (const InfixOperator *infix;
         (infix = find_infix(&parser->lexer.token)) != NULL && infix->precedence >= min_precedence &&
         !(parser->is_until_delimiter && hg_lexer_is_at(&parser->lexer, "until"));)
        expr = parse_infix(parser, infix, expr);
    hg_lcs_leave_nesting(parser);
    return expr;
}

const HgIrExpr *hg_lcs_parse_expression(HgLcsParser *parser)
{
    static const HgLexerHint foreign_operators[] = {{"=", "=="},         {"->", "=>"},      {"and", "&&"},
                                                    {"or", "||"},        {"implies", "=>"}, {"U", "until"},
                                                    {"not", "!(x in s)"}};
    const HgIrExpr *expr = parse_precedence(parser, LEADSTO);
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_operators); i++)
        if (hg_lexer_is_at(&parser->lexer, foreign_operators[i].text))
            hg_parse_fail(parser->context, parser->lexer.token.location,
                          "unexpected `%s`; did you mean `%s`?", foreign_operators[i].text,
                          foreign_operators[i].replacement);
    return expr;
}

const HgIrExpr *hg_lcs_parse_typed(HgLcsParser *parser, const HgIrType *type, uint32_t forbidden,
                                   const char *subject)
{
    const HgIrExpr *expr = hg_lcs_parse_expression(parser);
    hg_ir_require_type(parser->builder, expr, type);
    hg_ir_forbid_uses(parser->builder, expr, forbidden, subject);
    return expr;
}

void hg_lcs_parse_list(HgLcsParser *parser, const char *close)
{
    do
        hg_lcs_push_operand(parser, hg_lcs_parse_expression(parser));
    while (hg_lexer_accept(&parser->lexer, ","));
    hg_lexer_expect(&parser->lexer, close);
}

const HgIrExpr *hg_lcs_parse_sum(HgLcsParser *parser)
{
    return parse_precedence(parser, SUM);
}
