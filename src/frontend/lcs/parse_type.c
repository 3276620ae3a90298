/* Types, and the lists of them that bind names and give arrays their dimensions. */
#include "frontend/lcs/parser.h"

enum { MAX_RECORD_FIELDS = 256 };

/* An enumeration that is written twice is one type. NULL if these are not its enumerators. */
static const HgIrType *find_enumeration(const HgLcsParser *parser, const HgTokens *names)
{
    const HgIrSymbol *first = hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &names->at[0]);
    if (first == NULL || first->kind != HG_SYMBOL_ENUMERATOR || first->type->name_count != names->count)
        return NULL;
    for (size_t i = 0; i < names->count; i++)
        if (!hg_token_has_text(&names->at[i], first->type->names[i]))
            return NULL;
    return first->type;
}

static const HgIrType *parse_enumeration(HgLcsParser *parser, HgLocation location)
{
    HgTokens tokens = {0};
    do {
        hg_count_terms(&parser->builder->terms, HG_TERMS_PER_NAME);
        HG_PUSH(parser->context->scratch, tokens, hg_lcs_expect_name(&parser->lexer, "the name of a value"));
    } while (hg_lexer_accept(&parser->lexer, ","));
    hg_lexer_expect(&parser->lexer, "}");
    const HgIrType *type = find_enumeration(parser, &tokens);
    if (type != NULL)
        return type;

    const char **names = HG_NEW(parser->arena, const char *, tokens.count);
    type = hg_ir_new_type(parser->builder, (HgIrType){.kind = HG_IR_TYPE_ENUM,
                                                      .location = location,
                                                      .names = names,
                                                      .name_count = (uint32_t)tokens.count});
    for (size_t i = 0; i < tokens.count; i++) {
        HgIrSymbol *symbol =
            hg_lcs_declare_symbol(parser, HG_NAMESPACE_VALUES, HG_SYMBOL_ENUMERATOR, &tokens.at[i]);
        symbol->type = type;
        symbol->ordinal = (HgValue)i;
        names[i] = symbol->name;
    }
    return type;
}

static const HgIrType *parse_record_type(HgLcsParser *parser, HgLocation location)
{
    HG_VECTOR(const char *) names = {0};
    HgIrTypes fields = {0};
    do {
        const HgToken name = hg_lcs_expect_name(&parser->lexer, "the name of a field");
        hg_parse_check_limit(parser->context, name.location, names.count + 1, MAX_RECORD_FIELDS,
                             "fields in a record");
        HG_EACH (earlier, names)
            if (hg_token_has_text(&name, *earlier))
                hg_parse_fail(parser->context, name.location, "the field `%s` is declared twice", *earlier);
        hg_count_terms(&parser->builder->terms, HG_TERMS_PER_NAME);
        HG_PUSH(parser->arena, names, hg_arena_strndup(parser->arena, name.text, name.length));
        hg_lexer_expect(&parser->lexer, ":");
        HG_PUSH(parser->arena, fields, hg_lcs_parse_type(parser));
    } while (hg_lexer_accept(&parser->lexer, ","));
    hg_lexer_expect(&parser->lexer, "}");
    return hg_ir_new_type(parser->builder, (HgIrType){.kind = HG_IR_TYPE_RECORD,
                                                      .location = location,
                                                      .names = names.at,
                                                      .fields = fields.at,
                                                      .name_count = (uint32_t)names.count});
}

static const HgIrExpr *check_bound(HgLcsParser *parser, const HgIrExpr *bound)
{
    hg_ir_require_type(parser->builder, bound, &hg_ir_int);
    hg_ir_forbid_uses(parser->builder, bound, HG_USES_ANY_STATE, "the end of a range");
    return bound;
}

static const HgIrType *parse_range(HgLcsParser *parser, const HgIrExpr *low)
{
    HgIrType type = {.kind = HG_IR_TYPE_INT, .location = low->location, .low = check_bound(parser, low)};
    hg_lexer_expect(&parser->lexer, "..");
    type.high = check_bound(parser, hg_lcs_parse_sum(parser));
    return hg_ir_new_type(parser->builder, type);
}

static bool is_at_type_name(const HgLcsParser *parser)
{
    const HgLexer *lexer = &parser->lexer;
    return hg_lcs_is_name(&lexer->token) && !hg_lcs_is_reserved(&lexer->token) &&
           !hg_token_is_any(&lexer->next, HG_WORDS("..", "+", "-", "*", "/", "%", "(", "[", "."));
}

static const HgIrType *parse_type_name(HgLcsParser *parser)
{
    const HgToken name = hg_lexer_advance(&parser->lexer);
    const HgIrSymbol *symbol = hg_lcs_find_symbol(parser, HG_NAMESPACE_TYPES, &name);
    if (symbol != NULL)
        return symbol->type;
    if (hg_token_is(&name, "bool"))
        return &hg_ir_bool;
    const HgIrSymbol *value = hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &name);
    if (value != NULL && value->kind == HG_SYMBOL_CONSTANT && value->type->kind == HG_IR_TYPE_INT)
        hg_parse_fail(parser->context, name.location,
                      "`%s` is a constant, not a type; did you mean `0..%s-1`?", value->name, value->name);
    if (hg_token_is(&name, "int"))
        hg_parse_fail(parser->context, name.location, "unknown type `int`; give a range, such as `0..9`");
    if (hg_token_is(&name, "symmetric"))
        hg_parse_fail(parser->context, name.location,
                      "a symmetric type needs a name, as in `type Id = symmetric 1..N;`");
    if (hg_token_is(&name, "seq"))
        hg_parse_fail(parser->context, name.location, "a sequence needs a capacity, as in `seq(3) of bool`");
    hg_lcs_fail_unknown(parser, HG_NAMESPACE_TYPES, &name, "type", HG_WORDS("bool"));
}

/* `set of T` or `seq(K) of T`. */
static const HgIrType *parse_collection_type(HgLcsParser *parser, HgIrTypeKind kind)
{
    HgIrType type = {.kind = kind, .location = hg_lexer_advance(&parser->lexer).location};
    if (kind == HG_IR_TYPE_SEQUENCE) {
        hg_lexer_expect(&parser->lexer, "(");
        type.high = hg_lcs_parse_typed(parser, &hg_ir_int, HG_USES_ANY_STATE, "a capacity");
        hg_lexer_expect(&parser->lexer, ")");
    }
    hg_lexer_expect(&parser->lexer, "of");
    type.element = hg_lcs_parse_type(parser);
    return hg_ir_new_type(parser->builder, type);
}

static bool is_at_set_type(const HgLcsParser *parser)
{
    return hg_lexer_is_at(&parser->lexer, "set") && hg_token_is(&parser->lexer.next, "of");
}

static bool is_at_sequence_type(const HgLcsParser *parser)
{
    const HgIrSymbol *value = hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &parser->lexer.token);
    return hg_lexer_is_at(&parser->lexer, "seq") && hg_token_is(&parser->lexer.next, "(") &&
           (value == NULL || value->kind != HG_SYMBOL_DEFINITION);
}

/* `(T)?`, as opposed to a range that starts with a parenthesis. */
static bool is_at_parenthesized_type(const HgLcsParser *parser)
{
    if (!hg_lexer_is_at(&parser->lexer, "("))
        return false;
    HgLexer ahead = parser->lexer;
    size_t depth = 0;
    do {
        depth += hg_lexer_is_at(&ahead, "(");
        depth -= hg_lexer_is_at(&ahead, ")");
        hg_lexer_advance(&ahead);
    } while (depth > 0 && depth <= HG_MAX_NESTING && ahead.token.kind != HG_TOKEN_END);
    return hg_lexer_is_at(&ahead, "?");
}

static const HgIrType *parse_base_type(HgLcsParser *parser)
{
    HgLexer *lexer = &parser->lexer;
    const HgLocation location = lexer->token.location;
    if (hg_lexer_accept(lexer, "{"))
        return hg_token_is(&lexer->next, ":") ? parse_record_type(parser, location)
                                              : parse_enumeration(parser, location);
    if (is_at_set_type(parser) || is_at_sequence_type(parser))
        return parse_collection_type(parser, is_at_set_type(parser) ? HG_IR_TYPE_SET : HG_IR_TYPE_SEQUENCE);
    if (is_at_type_name(parser))
        return parse_type_name(parser);
    if (!is_at_parenthesized_type(parser))
        return parse_range(parser, hg_lcs_parse_sum(parser));
    hg_lexer_advance(lexer);
    const HgIrType *type = hg_lcs_parse_type(parser);
    hg_lexer_expect(lexer, ")");
    return type;
}

static const HgIrType *parse_option_suffix(HgLcsParser *parser, const HgIrType *type, HgLocation location)
{
    while (hg_lexer_is_at(&parser->lexer, "?")) {
        const HgLocation suffix = hg_lexer_advance(&parser->lexer).location;
        if (type->kind == HG_IR_TYPE_OPTION)
            hg_parse_fail(parser->context, suffix, "this type already includes `none`");
        type = hg_ir_new_type(parser->builder,
                              (HgIrType){.kind = HG_IR_TYPE_OPTION, .location = location, .element = type});
    }
    return type;
}

const HgIrType *hg_lcs_parse_type(HgLcsParser *parser)
{
    const HgLocation location = parser->lexer.token.location;
    hg_lcs_enter_nesting(parser);
    const HgIrType *type = parse_base_type(parser);
    hg_lcs_leave_nesting(parser);
    return parse_option_suffix(parser, type, location);
}

/* Whether the brace starts a type: a record, new enumerators, or a whole enumeration in its order. */
static bool is_at_braced_type(const HgLcsParser *parser)
{
    HgLexer ahead = parser->lexer;
    hg_lexer_advance(&ahead);
    if (!hg_lcs_is_name(&ahead.token) || hg_lcs_is_reserved(&ahead.token) ||
        !hg_token_is_any(&ahead.next, HG_WORDS(",", "}", ":")))
        return false;
    const HgIrSymbol *first = hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &ahead.token);
    if (first == NULL && hg_token_is(&ahead.token, "none") && hg_token_is(&ahead.next, ",")) {
        /* `{none, x}` is a set of options, unless `x` is a new name too. */
        hg_lexer_advance(&ahead);
        hg_lexer_advance(&ahead);
        return hg_lcs_is_name(&ahead.token) && !hg_lcs_is_reserved(&ahead.token) &&
               hg_token_is_any(&ahead.next, HG_WORDS(",", "}")) && !hg_token_is(&ahead.token, "none") &&
               hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &ahead.token) == NULL;
    }
    if (first == NULL || hg_token_is(&ahead.next, ":"))
        return true;
    for (uint32_t i = 0; first->kind == HG_SYMBOL_ENUMERATOR && i < first->type->name_count; i++) {
        const HgToken name = hg_lexer_advance(&ahead);
        if (!hg_token_has_text(&name, first->type->names[i]) ||
            !hg_lexer_accept(&ahead, i + 1 < first->type->name_count ? "," : "}"))
            return false;
    }
    return first->kind == HG_SYMBOL_ENUMERATOR && !hg_token_is_any(&ahead.token, HG_WORDS("+", "-", "*"));
}

/* Whether a binder's domain is a type, and starts with something other than an expression. */
static bool is_at_domain_type(const HgLcsParser *parser)
{
    const HgToken *token = &parser->lexer.token;
    if (hg_token_is(token, "{"))
        return is_at_braced_type(parser);
    if (is_at_set_type(parser) || is_at_sequence_type(parser) || is_at_parenthesized_type(parser))
        return true;
    if (!is_at_type_name(parser))
        return false;
    const HgIrSymbol *value = hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, token);
    if (hg_lcs_find_symbol(parser, HG_NAMESPACE_TYPES, token) == NULL)
        return value == NULL || hg_ir_type_is_scalar(value->type);
    if (value != NULL && hg_ir_type_strip_option(value->type)->kind == HG_IR_TYPE_SET)
        hg_parse_fail(parser->context, token->location,
                      "`%s` is both a type and a set; write `(%s)` for the set, or rename one of them",
                      value->name, value->name);
    return true;
}

const HgIrSymbol *hg_lcs_parse_binder(HgLcsParser *parser)
{
    const HgToken name = hg_lcs_expect_name(&parser->lexer, "a name");
    hg_lexer_expect(&parser->lexer, "in");
    if (is_at_domain_type(parser))
        return hg_lcs_declare_binder(parser, &name, hg_lcs_parse_type(parser));
    const HgIrExpr *domain = hg_lcs_parse_sum(parser);
    if (hg_ir_type_is_scalar(domain->type) || hg_lexer_is_at(&parser->lexer, ".."))
        return hg_lcs_declare_binder(
            parser, &name, parse_option_suffix(parser, parse_range(parser, domain), domain->location));
    const HgIrType *set = hg_ir_require_kind(parser->builder, domain, HG_IR_TYPE_SET, "a type or a set");
    HgIrSymbol *binder =
        hg_lcs_declare_binder(parser, &name, set->element != NULL ? set->element : &hg_ir_int);
    binder->binder.set = domain;
    return binder;
}

HgIrSymbols hg_lcs_parse_binders(HgLcsParser *parser)
{
    HgIrSymbols binders = {0};
    do
        HG_PUSH(parser->arena, binders, hg_lcs_parse_binder(parser));
    while (hg_lexer_accept(&parser->lexer, ","));
    return binders;
}

HgIrSymbols hg_lcs_parse_parameters(HgLcsParser *parser)
{
    HgIrSymbols parameters = {0};
    if (!hg_lexer_accept(&parser->lexer, "("))
        return parameters;
    do {
        const HgToken name = hg_lcs_expect_name(&parser->lexer, "a name");
        hg_lexer_expect(&parser->lexer, ":");
        HG_PUSH(parser->arena, parameters, hg_lcs_declare_binder(parser, &name, hg_lcs_parse_type(parser)));
    } while (hg_lexer_accept(&parser->lexer, ","));
    hg_lexer_expect(&parser->lexer, ")");
    return parameters;
}

static const HgIrType *parse_dimension(HgLcsParser *parser, HgTokens *names)
{
    if (names != NULL) {
        HG_PUSH(parser->context->scratch, *names, hg_lcs_expect_name(&parser->lexer, "the name of an index"));
        if (!hg_lexer_accept(&parser->lexer, "in"))
            hg_lexer_fail_expected(&parser->lexer, "`in`, as in `[i in 0..2]`");
    }
    const HgLocation location = parser->lexer.token.location;
    const HgIrType *type = hg_lcs_parse_type(parser);
    if (!hg_ir_type_is_scalar(type))
        hg_parse_fail(parser->context, location,
                      "the index of an array is a Boolean, an integer or an enumerator, not %s",
                      hg_ir_describe_type(parser->context->scratch, type));
    return type;
}

HgIrTypes hg_lcs_parse_dimensions(HgLcsParser *parser, HgTokens *names)
{
    HgIrTypes dimensions = {0};
    while (hg_lexer_accept(&parser->lexer, "[")) {
        do {
            if (dimensions.count == HG_MAX_RANK)
                hg_parse_fail(parser->context, parser->lexer.token.location,
                              "an array has at most %d dimensions", HG_MAX_RANK);
            HG_PUSH(parser->arena, dimensions, parse_dimension(parser, names));
        } while (hg_lexer_accept(&parser->lexer, ","));
        hg_lexer_expect(&parser->lexer, "]");
    }
    return dimensions;
}
