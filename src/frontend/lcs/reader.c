/* A whole .lcs file, with the files that it imports. */
#include "frontend/reader.h"
#include "frontend/lcs/parser.h"

#include <stdlib.h>

typedef struct {
    HgLcsParser parser;
    HgIntern *paths; /* canonical, of the files that are read or being read */
    bool has_spec;
} LcsReader;

static void parse_declarations(LcsReader *reader);

static void parse_constant(HgLcsParser *parser)
{
    hg_lexer_advance(&parser->lexer);
    const HgToken name = hg_lcs_expect_name(&parser->lexer, "the name of a constant");
    hg_lexer_expect(&parser->lexer, "=");
    const HgIrExpr *value = hg_lcs_parse_expression(parser);
    hg_ir_forbid_uses(parser->builder, value, HG_USES_ANY_STATE, "a constant");
    hg_lexer_expect(&parser->lexer, ";");
    HgIrSymbol *symbol = hg_lcs_declare_symbol(parser, HG_NAMESPACE_VALUES, HG_SYMBOL_CONSTANT, &name);
    symbol->type = value->type->kind == HG_IR_TYPE_INT ? &hg_ir_int : value->type;
    symbol->value = value;
    hg_ir_append_declaration(parser->builder, symbol);
    HG_PUSH(parser->arena, parser->builder->ir->source_ranges, {value->location, value->end, symbol, NULL});
}

static void parse_assertion(HgLcsParser *parser)
{
    hg_lexer_advance(&parser->lexer);
    const HgIrExpr *condition = hg_lcs_parse_expression(parser);
    hg_ir_append_assertion(parser->builder, condition,
                           hg_lcs_copy_excerpt(parser->context, condition->location, condition->end));
    hg_lexer_expect(&parser->lexer, ";");
}

static const HgIrType *parse_symmetric_type(HgLcsParser *parser)
{
    HgIrType type = {.kind = HG_IR_TYPE_SYMMETRIC, .location = hg_lexer_advance(&parser->lexer).location};
    const HgLocation location = parser->lexer.token.location;
    const HgIrType *range = hg_lcs_parse_type(parser);
    if (range->kind != HG_IR_TYPE_INT)
        hg_parse_fail(parser->context, location, "`symmetric` needs a range of integers, such as `1..N`");
    type.low = range->low;
    type.high = range->high;
    return hg_ir_new_type(parser->builder, type);
}

static void parse_type_declaration(HgLcsParser *parser)
{
    HgLexer *lexer = &parser->lexer;
    hg_lexer_advance(lexer);
    const HgToken name = hg_lcs_expect_name(lexer, "the name of a type");
    if (hg_token_is(&name, "bool"))
        hg_parse_fail(parser->context, name.location, "`bool` is already a type");
    hg_lexer_expect(lexer, "=");
    const bool is_symmetric = hg_lcs_is_at_keyword(parser, "symmetric") &&
                              hg_lcs_find_symbol(parser, HG_NAMESPACE_TYPES, &lexer->token) == NULL;
    const HgIrType *type = is_symmetric ? parse_symmetric_type(parser) : hg_lcs_parse_type(parser);
    hg_lexer_expect(lexer, ";");
    HgIrSymbol *symbol = hg_lcs_declare_symbol(parser, HG_NAMESPACE_TYPES, HG_SYMBOL_TYPE, &name);
    hg_ir_define_type(parser->builder, symbol, type);
    hg_ir_append_declaration(parser->builder, symbol);
}

void hg_lcs_parse_named_property(HgLcsParser *parser)
{
    const bool is_lemma = hg_lexer_is_at(&parser->lexer, "invariant");
    hg_lexer_advance(&parser->lexer);
    const HgToken name = hg_lcs_expect_tag(&parser->lexer, "the name of a property");
    HgIrSymbol *symbol = hg_lcs_declare_symbol(parser, HG_NAMESPACE_PROPERTIES, HG_SYMBOL_PROPERTY, &name);
    if (g_str_equal(symbol->name, "in_range"))
        hg_parse_fail(parser->context, name.location, "every model already has the property `in_range`");
    hg_lexer_expect(&parser->lexer, ":");
    HgIrProperty *property = is_lemma ? hg_lcs_parse_lemma(parser) : hg_lcs_parse_property(parser);
    if (!hg_lexer_accept(&parser->lexer, ";"))
        hg_lexer_fail_suggesting(&parser->lexer, "`;`", HG_LCS_AFTER_CLAIM);
    property->attributes.name = symbol->name;
    property->attributes.location = name.location;
    symbol->property = property;
    hg_ir_append_declaration(parser->builder, symbol);
}

/* False if the file was recorded before. A path that names no file is never recorded. */
static bool record_path(LcsReader *reader, const char *path)
{
    char *canonical = realpath(path, NULL);
    if (canonical == NULL)
        return true;
    hg_arena_own(reader->parser.context->scratch, canonical, free);
    const HgIndex count = hg_intern_get_count(reader->paths);
    return hg_intern(reader->paths, canonical, strlen(canonical)) == count;
}

/* NULL if the file was imported before. */
static const HgSource *load_import(LcsReader *reader, const HgToken *name)
{
    HgParseContext *context = reader->parser.context;
    const char *path = hg_arena_strndup(context->scratch, name->text, name->length);
    const char *importer = name->location.source->name, *separator = strrchr(importer, G_DIR_SEPARATOR);
    if (!g_path_is_absolute(path) && separator != NULL)
        path = hg_arena_printf(context->scratch, "%.*s%s", (int)(separator + 1 - importer), importer, path);
    if (g_str_equal(path, "-"))
        path = "./-";
    if (g_ascii_strcasecmp(hg_get_requested_format(path, NULL), "lcs") != 0)
        hg_parse_fail(context, name->location, "cannot import %s: it is not a .lcs file", path);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        hg_parse_fail(context, name->location, "cannot import %s: %s", path,
                      g_file_test(path, G_FILE_TEST_EXISTS) ? "it is not a regular file"
                                                            : "there is no such file");
    if (!record_path(reader, path))
        return NULL;
    GError *error = NULL;
    const HgSource *source = hg_source_read(context->arena, path, &error);
    if (source != NULL)
        return source;
    if (error->code != HG_ERROR_USAGE)
        hg_parse_rethrow(context, error);
    hg_arena_own(context->scratch, error, (GDestroyNotify)g_error_free);
    hg_parse_fail(context, name->location, "%s", error->message);
}

static void parse_import(LcsReader *reader)
{
    HgLcsParser *parser = &reader->parser;
    const HgLocation start = hg_lexer_advance(&parser->lexer).location;
    if (parser->lexer.token.kind != HG_TOKEN_QUOTED)
        hg_lexer_fail_expected(&parser->lexer, "the path of a file, in quotes");
    hg_lcs_enter_nesting(parser);
    const HgToken name = hg_lexer_advance(&parser->lexer);
    hg_lexer_expect(&parser->lexer, ";");
    const HgSource *source = load_import(reader, &name);
    HG_PUSH(parser->arena, parser->builder->ir->source_ranges,
            {start, parser->lexer.previous_end, NULL, source});
    if (source != NULL) {
        const HgLexer importer = parser->lexer;
        hg_lcs_start_lexer(&parser->lexer, parser->context, (HgLocation){source, 0});
        parse_declarations(reader);
        parser->lexer = importer;
    }
    hg_lcs_leave_nesting(parser);
}

/* For a property of the model's own file, when a specification replaces it. */
static void skip_named_property(HgLcsParser *parser)
{
    hg_lexer_advance(&parser->lexer);
    hg_lcs_expect_tag(&parser->lexer, "the name of a property");
    hg_lexer_expect(&parser->lexer, ":");
    hg_lcs_parse_property(parser);
    hg_lexer_expect(&parser->lexer, ";");
}

static void import_spec(LcsReader *reader, const char *path)
{
    HgParseContext *context = reader->parser.context;
    HgIr *ir = reader->parser.builder->ir;
    if (record_path(reader, path)) {
        GError *error = NULL;
        const HgSource *source = hg_source_read(context->arena, path, &error);
        if (source == NULL)
            hg_parse_rethrow(context, error);
        HG_PUSH(context->arena, ir->source_ranges, {.imported = source});
        hg_lcs_start_lexer(&reader->parser.lexer, context, (HgLocation){source, 0});
        parse_declarations(reader);
    }
    HG_EACH (declaration, ir->declarations)
        if ((*declaration)->kind == HG_SYMBOL_PROPERTY && !(*declaration)->property->attributes.is_lemma)
            return;
    hg_parse_rethrow(context,
                     g_error_new(HG_ERROR, HG_ERROR_USAGE, "the specification %s adds no property to %s",
                                 path, ir->source->name));
}

static void parse_declarations(LcsReader *reader)
{
    static const char *const keywords[] = {"const",       "assert",   "type",      "message", "channel",
                                           "var",         "ghost",    "def",       "action",  "component",
                                           "assumptions", "property", "invariant", "import",  NULL};
    static void (*const parsers[])(HgLcsParser *) = {parse_constant,
                                                     parse_assertion,
                                                     parse_type_declaration,
                                                     hg_lcs_parse_messages,
                                                     hg_lcs_parse_channels,
                                                     hg_lcs_parse_variables,
                                                     hg_lcs_parse_variables,
                                                     hg_lcs_parse_definition,
                                                     hg_lcs_parse_action,
                                                     hg_lcs_parse_component,
                                                     hg_lcs_parse_assumption_set,
                                                     hg_lcs_parse_named_property,
                                                     hg_lcs_parse_named_property};
    HgLcsParser *parser = &reader->parser;
    while (parser->lexer.token.kind != HG_TOKEN_END) {
        size_t index = 0;
        while (!hg_lexer_is_at(&parser->lexer, keywords[index]))
            if (keywords[++index] == NULL)
                hg_lexer_fail_suggesting(&parser->lexer, "a declaration", keywords);
        parser->builder->terms.location = parser->lexer.token.location;
        if (reader->has_spec && g_str_equal(keywords[index], "property") &&
            parser->lexer.token.location.source == parser->builder->ir->source)
            skip_named_property(parser);
        else if (index < G_N_ELEMENTS(parsers))
            parsers[index](parser);
        else
            parse_import(reader);
    }
}

static void parse_lcs(HgIrBuilder *builder, const HgLoadOptions *options)
{
    const HgSource *source = builder->ir->source;
    LcsReader reader = {hg_lcs_start_parser(builder, source), hg_intern_new(builder->context->scratch, 0),
                        options->spec != NULL};
    builder->ir->is_lcs_text = true;
    record_path(&reader, source->name);
    parse_declarations(&reader);
    const HgLocation end = {source, reader.parser.lexer.previous_end};
    if (options->spec != NULL)
        import_spec(&reader, options->spec);
    HG_EACH (declaration, builder->ir->declarations)
        if ((*declaration)->kind == HG_SYMBOL_COMPONENT)
            return;
    hg_parse_fail(builder->context, end, "the model has no component");
}

const HgFormat hg_lcs_format = {.name = "lcs", .parse = parse_lcs};
