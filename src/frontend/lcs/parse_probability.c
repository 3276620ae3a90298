/* `probability` claims, and the numbers in them and in `loss`. */
#include "frontend/lcs/parser.h"

enum { MAX_DECIMAL_DIGITS = 300 };

/* Reads a number with a point or an exponent, which the lexer splits into several tokens. Returns NULL, and
 * reads nothing, at anything else. */
static const char *parse_decimal(HgLcsParser *parser)
{
    const HgLocation location = parser->lexer.token.location;
    const char *start = location.source->text + location.offset;
    const int integer_length = (int)strspn(start, G_CSET_DIGITS);
    const char *point = start + integer_length;
    const int fraction_length = *point == '.' ? (int)strspn(point + 1, G_CSET_DIGITS) : 0;
    const char *end = fraction_length > 0 ? point + 1 + fraction_length : point;
    gint64 exponent = 0;
    if ((*end == 'e' || *end == 'E') && g_ascii_isdigit(end[end[1] == '-' || end[1] == '+' ? 2 : 1]))
        exponent = g_ascii_strtoll(end + 1, (char **)&end, 10);
    if (integer_length == 0 || end == point)
        return NULL;
    if (end - start > MAX_DECIMAL_DIGITS || exponent < -MAX_DECIMAL_DIGITS || exponent > MAX_DECIMAL_DIGITS)
        hg_parse_fail(parser->context, location,
                      "the digits or the exponent of this number exceed the limit of %d", MAX_DECIMAL_DIGITS);
    hg_lexer_seek(&parser->lexer, location.offset + (uint32_t)(end - start));
    /* "%.*d" writes that many zeros. */
    return hg_arena_printf(parser->arena, "%.*s%.*s%.*d/1%.*d", integer_length, start, fraction_length,
                           point + 1, (int)MAX(exponent, 0), 0, fraction_length - (int)MIN(exponent, 0), 0);
}

/* With `follows_names`, it also searches the constants and definitions that `expr` uses. */
static void reject_integer_division(HgLcsParser *parser, const HgIrExpr *expr, bool follows_names)
{
    hg_count_terms(&parser->builder->terms, 1);
    hg_lcs_enter_nesting(parser);
    if (hg_ir_is_operator(expr, HG_OP_DIVIDE))
        hg_parse_fail(parser->context, expr->location,
                      "this division would round to an integer; write a probability as a decimal number, or "
                      "as NUMERATOR / DENOMINATOR, in the claim or assumption itself");
    HG_EACH (operand, expr->args)
        reject_integer_division(parser, *operand, follows_names);
    if (follows_names && expr->kind == HG_IR_CONSTANT)
        reject_integer_division(parser, expr->symbol->value, true);
    if (follows_names && expr->kind == HG_IR_CALL)
        reject_integer_division(parser, expr->symbol->definition.body, true);
    hg_lcs_leave_nesting(parser);
}

HgIrFraction hg_lcs_parse_fraction(HgLcsParser *parser)
{
    HgIrFraction fraction = {.location = parser->lexer.token.location};
    fraction.literal = parse_decimal(parser);
    if (fraction.literal != NULL)
        return fraction;
    if (hg_lexer_is_at(&parser->lexer, "."))
        hg_parse_fail(parser->context, fraction.location, "a decimal number needs a digit before its point");
    const HgIrExpr *expr = hg_lcs_parse_sum(parser);
    hg_ir_require_type(parser->builder, expr, &hg_ir_int);
    hg_ir_forbid_uses(parser->builder, expr, HG_USES_ANY_STATE, "a probability");
    const bool is_quotient = hg_ir_is_operator(expr, HG_OP_DIVIDE);
    fraction.numerator = is_quotient ? expr->args.at[0] : expr;
    fraction.denominator = is_quotient ? expr->args.at[1] : NULL;
    /* `HALF / N` may use an integer quotient, but a whole probability such as `RATE = 1 / 10` may not. */
    reject_integer_division(parser, fraction.numerator, !is_quotient);
    if (is_quotient)
        reject_integer_division(parser, fraction.denominator, false);
    return fraction;
}

static bool is_path_formula(const HgIrExpr *formula)
{
    HG_EACH (operand, formula->args)
        if ((*operand)->uses & HG_USES_TIME)
            return false;
    return hg_ir_is_operator(formula, HG_OP_EVENTUALLY) || hg_ir_is_operator(formula, HG_OP_ALWAYS) ||
           hg_ir_is_operator(formula, HG_OP_UNTIL);
}

bool hg_lcs_parse_probability(HgLcsParser *parser, HgIrProperty *property)
{
    HgLexer *lexer = &parser->lexer;
    if (!hg_lcs_is_at_keyword(parser, "probability") || !hg_token_is(&lexer->next, "("))
        return false;
    hg_lexer_advance(lexer);
    hg_lexer_advance(lexer);
    HgProperty *attributes = &property->attributes;
    attributes->kind = HG_CLAIM_PROBABILITY;
    property->formula = hg_lcs_parse_typed(parser, &hg_ir_bool, 0, "a claim");
    if (!is_path_formula(property->formula))
        hg_parse_fail(parser->context, property->formula->location,
                      "`probability` takes `eventually S`, `always S`, `never S` or `(A) until (B)`, with no "
                      "other temporal operator");
    hg_lexer_expect(lexer, ")");
    if (hg_token_is_any(&lexer->token, HG_WORDS("<", ">", "==", "=", "!=")))
        hg_lexer_fail_expected(lexer, "`<=`, about the maximum, or `>=`, about the minimum");
    attributes->comparison = hg_lexer_accept(lexer, "<=")   ? HG_COMPARE_AT_MOST
                             : hg_lexer_accept(lexer, ">=") ? HG_COMPARE_AT_LEAST
                                                            : HG_COMPARE_NONE;
    if (attributes->comparison != HG_COMPARE_NONE)
        property->threshold = hg_lcs_parse_fraction(parser);
    return true;
}
