/* Constructors, selectors and functions of records, sets and sequences. */
#include "frontend/lcs/parser.h"

/* `{x in T: e}` binds a new name; in `{x in s}`, the name is declared. */
const HgIrExpr *hg_lcs_parse_set(HgLcsParser *parser)
{
    HgLexer *lexer = &parser->lexer;
    HgIrExpr prototype = {.kind = HG_IR_SET, .location = hg_lexer_advance(lexer).location};
    const size_t base = parser->operands.count;
    if (hg_lcs_is_name(&lexer->token) && hg_token_is(&lexer->next, "in") &&
        hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &lexer->token) == NULL) {
        prototype.kind = HG_IR_COMPREHENSION;
        prototype.symbol = hg_lcs_parse_binder(parser);
        hg_lexer_expect(lexer, ":");
        hg_lcs_push_operand(parser, hg_lcs_parse_expression(parser));
        hg_lexer_expect(lexer, "}");
        parser->binders.count--;
    } else if (hg_lcs_is_name(&lexer->token) && hg_token_is(&lexer->next, ":")) {
        hg_parse_fail(parser->context, prototype.location,
                      "a record starts with the name of its type, as in `Entry{term: 1}`");
    } else if (!hg_lexer_accept(lexer, "}")) {
        hg_lcs_parse_list(parser, "}");
    }
    return hg_lcs_build_expr(parser, prototype, base);
}

static bool starts_operand(const HgToken *token)
{
    if (token->kind == HG_TOKEN_SYMBOL)
        return hg_token_is_any(token, HG_WORDS("(", "!", "<", "["));
    return token->kind != HG_TOKEN_END && !hg_lcs_follows_expression(token) &&
           !hg_token_is_any(token, HG_WORDS("do", "in", "and", "or"));
}

const HgIrExpr *hg_lcs_parse_sequence(HgLcsParser *parser)
{
    HgLexer *lexer = &parser->lexer;
    const HgIrExpr prototype = {.kind = HG_IR_SEQUENCE, .location = hg_lexer_advance(lexer).location};
    const size_t base = parser->operands.count;
    if (!hg_lexer_accept(lexer, "]"))
        hg_lcs_parse_list(parser, "]");
    else if (starts_operand(&lexer->token))
        hg_parse_fail(parser->context, prototype.location, "unexpected `[]`; did you mean `always`?");
    return hg_lcs_build_expr(parser, prototype, base);
}

static uint32_t parse_field_name(HgLcsParser *parser, const HgIrType *record)
{
    HgArena *scratch = parser->context->scratch;
    const HgToken name = hg_lcs_expect_name(&parser->lexer, "the name of a field");
    for (uint32_t i = 0; i < record->name_count; i++)
        if (hg_token_has_text(&name, record->names[i]))
            return i;
    const char *text = hg_arena_printf(scratch, "%.*s", HG_TOKEN_SHOW(name));
    HgSuggestion suggestion = {.name = text};
    for (uint32_t i = 0; i < record->name_count; i++)
        hg_suggestion_offer(&suggestion, record->names[i]);
    hg_parse_fail(parser->context, name.location, "%s has no field `%s`%s",
                  hg_ir_describe_type(scratch, record), text, hg_suggestion_format(scratch, &suggestion));
}

const HgIrExpr *hg_lcs_parse_record(HgLcsParser *parser, const HgToken *name, const HgIrType *type)
{
    HgLexer *lexer = &parser->lexer;
    const size_t base = parser->operands.count;
    for (uint32_t i = 0; i < type->name_count; i++)
        hg_lcs_push_operand(parser, NULL);
    do {
        hg_lexer_advance(lexer);
        const HgLocation location = lexer->token.location;
        const uint32_t field = parse_field_name(parser, type);
        if (parser->operands.at[base + field] != NULL)
            hg_parse_fail(parser->context, location, "the field `%s` is given twice", type->names[field]);
        hg_lexer_expect(lexer, ":");
        const HgIrExpr *value = hg_lcs_parse_expression(parser);
        parser->operands.at[base + field] = value;
    } while (hg_lexer_is_at(lexer, ","));
    hg_lexer_expect(lexer, "}");
    for (uint32_t i = 0; i < type->name_count; i++)
        if (parser->operands.at[base + i] == NULL)
            hg_parse_fail(parser->context, name->location, "the field `%s` of `%.*s` is missing",
                          type->names[i], HG_TOKEN_SHOW(*name));
    return hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = HG_IR_RECORD, .type = type, .location = name->location}, base);
}

const HgIrExpr *hg_lcs_parse_value_function(HgLcsParser *parser, const HgToken *name)
{
    static const char *const names[] = {"size", "take", "drop", "min", "max"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!hg_token_is(name, names[i]))
            continue;
        const HgIrExprKind kind = HG_IR_SIZE + i;
        const size_t base = parser->operands.count, arity = kind == HG_IR_SIZE ? 1 : 2;
        hg_lexer_expect(&parser->lexer, "(");
        hg_lcs_parse_list(parser, ")");
        if (parser->operands.count - base != arity)
            hg_parse_fail(parser->context, name->location, "`%s` takes %s, not %zu", names[i],
                          arity == 1 ? "1 argument" : "2 arguments", parser->operands.count - base);
        return hg_lcs_build_expr(parser, (HgIrExpr){.kind = kind, .location = name->location}, base);
    }
    return NULL;
}

static const HgIrExpr *apply_indices(HgLcsParser *parser, const HgIrExpr *value, size_t base)
{
    const size_t end = parser->operands.count;
    for (size_t i = base; i < end; i++) {
        hg_lcs_push_operand(parser, value);
        hg_lcs_push_operand(parser, parser->operands.at[i]);
        value = hg_lcs_build_expr(parser, (HgIrExpr){.kind = HG_IR_INDEX, .location = value->location}, end);
    }
    parser->operands.count = base;
    return value;
}

const HgIrExpr *hg_lcs_parse_selectors(HgLcsParser *parser, const HgIrExpr *value, size_t base)
{
    for (;;) {
        hg_lcs_parse_indices(parser);
        value = apply_indices(parser, value, base);
        if (!hg_lexer_accept(&parser->lexer, "."))
            return value;
        const HgIrType *record = hg_ir_require_kind(parser->builder, value, HG_IR_TYPE_RECORD, "a record");
        const HgIrExpr prototype = {
            .kind = HG_IR_FIELD, .location = value->location, .value = parse_field_name(parser, record)};
        value = hg_lcs_build_unary(parser, prototype, value);
    }
}
