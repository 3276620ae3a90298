#include "frontend/ccs/process_term.h"

static const HgLexerSyntax CCS_SYNTAX = {.line_comment = "//",
                                         .block_comments = {{"/*", "*/"}},
                                         .has_quotes = true,
                                         .escapes = "\"\\nr",
                                         .punctuation = "!#%&'()*+,-./:;<=>?@[\\]^{|}",
                                         .word_characters = "_",
                                         .has_lookahead = true,
                                         .uses_backticks = true};

typedef struct {
    HgLexer lexer;
    HgParseContext *context;
    HgArena *arena;
    HgCcsFile file;
    HG_VECTOR(HgToken) blocking;
} CcsParser;

const char *hg_ccs_get_name(HgArena *arena, const HgIntern *names, HgIndex index)
{
    return hg_arena_strndup(arena, hg_intern_get_key(names, index), hg_intern_get_key_size(names, index));
}

static HgToken expect_identifier(CcsParser *self, const char *expected)
{
    if (self->lexer.token.kind != HG_TOKEN_WORD || hg_lexer_is_at_number(&self->lexer) ||
        hg_lexer_is_at(&self->lexer, "tau"))
        hg_lexer_fail_expected(&self->lexer, expected);
    return hg_lexer_advance(&self->lexer);
}

static HgIndex parse_action_name(CcsParser *self)
{
    const HgToken name = expect_identifier(self, "the name of an action");
    return hg_intern(self->file.action_names, name.text, name.length);
}

static HgIndex parse_process_name(CcsParser *self, const char *expected)
{
    const HgToken name = expect_identifier(self, expected);
    const HgIndex index = hg_intern(self->file.definition_names, name.text, name.length);
    if (index == self->file.definitions.count)
        HG_PUSH(self->arena, self->file.definitions, {.first_use = name.location});
    return index;
}

static HgCcsTerm *create_term(CcsParser *self, HgCcsTermKind kind, const HgCcsTerm *operand)
{
    HgCcsTerm *term = HG_NEW(self->arena, HgCcsTerm, 1);
    *term = (HgCcsTerm){.kind = kind, .location = self->lexer.token.location};
    if (operand != NULL)
        HG_PUSH(self->arena, term->operands, operand);
    return term;
}

static void parse_renamings(CcsParser *self, HgCcsTerm *term, bool is_restriction)
{
    HgIntern *renamed = hg_intern_new(self->arena, sizeof(HgIndex));
    hg_lexer_expect(&self->lexer, is_restriction ? "{" : "[");
    do {
        HgCcsRenaming renaming = {.new_name = is_restriction ? HG_NONE : parse_action_name(self)};
        if (!is_restriction)
            hg_lexer_expect(&self->lexer, "/");
        const HgToken old_name = self->lexer.token;
        renaming.old_name = parse_action_name(self);
        if (hg_intern(renamed, &renaming.old_name, sizeof(HgIndex)) == term->renamings.count)
            HG_PUSH(self->arena, term->renamings, renaming);
        else if (!is_restriction)
            hg_parse_fail(self->context, old_name.location, "`%.*s` is relabelled twice",
                          HG_TOKEN_SHOW(old_name));
    } while (hg_lexer_accept(&self->lexer, ","));
    hg_lexer_expect(&self->lexer, is_restriction ? "}" : "]");
}

static const HgCcsTerm *parse_process(CcsParser *self, HgCcsTermKind kind, uint32_t depth);

static const HgCcsTerm *parse_postfix(CcsParser *self, uint32_t depth)
{
    HgLexer *lexer = &self->lexer;
    HgCcsTerm *outer = create_term(self, HG_CCS_CHOICE, NULL);
    const HgCcsTerm *term = outer;
    if (hg_lexer_accept(lexer, "(")) {
        term = parse_process(self, HG_CCS_CHOICE, depth + 1);
        hg_lexer_expect(lexer, ")");
    } else if (!hg_lexer_accept(lexer, "0")) {
        outer->kind = HG_CCS_IDENTIFIER;
        outer->name = parse_process_name(self, "a process");
    }
    for (; hg_token_is_any(&lexer->token, HG_WORDS("\\", "[", "^")); term = outer) {
        hg_parse_check_nesting(self->context, lexer->token.location, ++depth);
        outer = create_term(self, hg_lexer_is_at(lexer, "^") ? HG_CCS_SIGNAL : HG_CCS_RENAMING, term);
        if (hg_lexer_accept(lexer, "^"))
            outer->name = parse_action_name(self);
        else
            parse_renamings(self, outer, hg_lexer_accept(lexer, "\\"));
    }
    return term;
}

static const HgCcsTerm *parse_prefixes(CcsParser *self, uint32_t depth)
{
    HgLexer *lexer = &self->lexer;
    HgCcsTerm root = {0}, *last = &root;
    while (hg_lexer_is_at(lexer, "'") ||
           (lexer->token.kind == HG_TOKEN_WORD && hg_token_is(&lexer->next, "."))) {
        HgCcsTerm *prefix = create_term(self, HG_CCS_PREFIX, NULL);
        prefix->action = hg_lexer_accept(lexer, "'")     ? HG_CCS_OUTPUT
                         : hg_lexer_accept(lexer, "tau") ? HG_CCS_TAU
                                                         : HG_CCS_INPUT;
        prefix->name = prefix->action != HG_CCS_TAU ? parse_action_name(self) : HG_NONE;
        hg_lexer_expect(lexer, ".");
        HG_PUSH(self->arena, last->operands, prefix);
        last = prefix;
    }
    HG_PUSH(self->arena, last->operands, parse_postfix(self, depth));
    return root.operands.at[0];
}

/* `kind` is the loosest operator that it may have. */
static const HgCcsTerm *parse_process(CcsParser *self, HgCcsTermKind kind, uint32_t depth)
{
    hg_parse_check_nesting(self->context, self->lexer.token.location, depth);
    HgCcsTerm *term = NULL;
    for (;; hg_lexer_advance(&self->lexer)) {
        const HgCcsTerm *operand =
            kind == HG_CCS_CHOICE ? parse_process(self, HG_CCS_PARALLEL, depth) : parse_prefixes(self, depth);
        const bool continues = hg_lexer_is_at(&self->lexer, kind == HG_CCS_CHOICE ? "+" : "|");
        if (term == NULL && !continues)
            return operand;
        term = term != NULL ? term : create_term(self, kind, NULL);
        HG_PUSH(self->arena, term->operands, operand);
        if (!continues)
            return term;
    }
}

static void parse_declaration(CcsParser *self)
{
    HgLexer *lexer = &self->lexer;
    const HgToken first = lexer->token;
    if (hg_token_is(&lexer->next, "=")) {
        const HgIndex index = parse_process_name(self, "the name of a process");
        if (self->file.definitions.at[index].body != NULL)
            hg_parse_fail(self->context, first.location, "`%.*s` is defined twice", HG_TOKEN_SHOW(first));
        hg_lexer_advance(lexer);
        const HgCcsTerm *body = parse_process(self, HG_CCS_CHOICE, 0);
        self->file.definitions.at[index].body = body;
    } else if (hg_lexer_accept(lexer, "system")) {
        if (self->file.system != NULL)
            hg_parse_fail(self->context, first.location, "a file has one `system`");
        self->file.system = parse_process(self, HG_CCS_CHOICE, 0);
    } else if (hg_lexer_accept(lexer, "blocking")) {
        do
            HG_PUSH(self->arena, self->blocking, expect_identifier(self, "the name of an action"));
        while (hg_lexer_accept(lexer, ","));
    } else if (hg_lexer_accept(lexer, "property")) {
        HG_PUSH(self->arena, self->file.property_offsets, first.location.offset);
        while (lexer->token.kind != HG_TOKEN_END && !hg_lexer_is_at(lexer, ";"))
            hg_lexer_advance(lexer);
    } else {
        hg_lexer_fail_suggesting(lexer, "a definition, `system`, `blocking` or `property`",
                                 HG_WORDS("system", "blocking", "property"));
    }
    hg_lexer_expect(lexer, ";");
}

HgCcsFile hg_ccs_parse_file(HgParseContext *context, const HgSource *source)
{
    CcsParser self = {.context = context,
                      .arena = context->scratch,
                      .file = {.action_names = hg_intern_new(context->scratch, 0),
                               .definition_names = hg_intern_new(context->scratch, 0)}};
    hg_lexer_start(&self.lexer, context, &CCS_SYNTAX, (HgLocation){source, 0});
    while (self.lexer.token.kind != HG_TOKEN_END)
        parse_declaration(&self);
    if (self.file.system == NULL)
        hg_parse_fail(context, self.lexer.token.location, "the file has no `system`");
    for (HgIndex index = 0; index < self.file.definitions.count; index++)
        if (self.file.definitions.at[index].body == NULL)
            hg_parse_fail(context, self.file.definitions.at[index].first_use,
                          "the process `%s` is not defined",
                          hg_ccs_get_name(self.arena, self.file.definition_names, index));
    HG_EACH (name, self.blocking) {
        const HgIndex action = hg_intern_find(self.file.action_names, name->text, name->length);
        if (action == HG_NONE)
            hg_parse_fail(context, name->location, "no process has the action `%.*s`", HG_TOKEN_SHOW(*name));
        HG_PUSH(self.arena, self.file.blocking, action);
    }
    hg_indices_normalize(&self.file.blocking);
    return self.file;
}
