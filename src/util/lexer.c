#include "util/lexer.h"

/* A SINGLE_PUNCTUATION character starts no operator or comment, so it is a token whatever follows it. */
typedef enum {
    PLAIN,
    COMMENT_START,
    NOT_PRINTABLE_ASCII,
    SPACE,
    PUNCTUATION,
    SINGLE_PUNCTUATION,
    QUOTE,
    END
} CharacterClass;
enum { MAX_SHOWN_LENGTH = 200 };

static bool starts_with(const char *text, const char *prefix)
{
    return prefix != NULL && *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

static CharacterClass get_class(const HgLexer *lexer, const char *at)
{
    return lexer->classes[(uint8_t)*at];
}

static HgLocation get_location(const HgLexer *lexer, const char *at)
{
    return (HgLocation){lexer->source, (uint32_t)(at - lexer->source->text)};
}

/* Pasted text often has a no-break space. */
static bool is_unicode_space(const char *at)
{
    return (guchar)*at >= 0xC0 && g_unichar_isspace(g_utf8_get_char(at));
}

static bool starts_comment(const HgLexerSyntax *syntax, const char *at)
{
    return starts_with(at, syntax->line_comment) || starts_with(at, syntax->block_comments[0].open) ||
           starts_with(at, syntax->block_comments[1].open);
}

static const char *skip_comment(const HgLexer *lexer, const char *start)
{
    const HgLexerSyntax *syntax = lexer->syntax;
    if (starts_with(start, syntax->line_comment))
        return strchrnul(start, '\n');
    const size_t style = !starts_with(start, syntax->block_comments[0].open);
    const char *open = syntax->block_comments[style].open, *close = syntax->block_comments[style].close;
    const char *at = start + strlen(open);
    for (uint32_t depth = 1; depth > 0;) {
        if (*at == '\0')
            hg_parse_fail(lexer->context, get_location(lexer, start), "this comment is never closed");
        if (starts_with(at, close)) {
            depth--;
            at += strlen(close);
        } else if (syntax->comments_nest && starts_with(at, open)) {
            depth++;
            at += strlen(open);
        } else {
            at++;
        }
    }
    return at;
}

static const char *skip_whitespace(const HgLexer *lexer, const char *at)
{
    for (;;) {
        const CharacterClass class = get_class(lexer, at);
        if (class == SPACE)
            at++;
        else if (class == NOT_PRINTABLE_ASCII && is_unicode_space(at))
            at = g_utf8_next_char(at);
        else if (class != PLAIN && class != SINGLE_PUNCTUATION && starts_comment(lexer->syntax, at))
            at = skip_comment(lexer, at);
        else
            return at;
    }
}

static _Noreturn void fail_character(const HgLexer *lexer, const char *at)
{
    const HgLocation location = get_location(lexer, at);
    for (const HgLexerHint *hint = lexer->syntax->hints; hint != NULL && hint->text != NULL; hint++) {
        /* The text may start with punctuation, which has been read as a token. */
        const char *position = strchr(hint->text, *at);
        const uint32_t before = position != NULL ? (uint32_t)(position - hint->text) : 0;
        if (before <= location.offset && starts_with(at - before, hint->text))
            hg_parse_fail(lexer->context, get_location(lexer, at - before),
                          "unexpected `%s`; did you mean `%s`?", hint->text, hint->replacement);
    }
    const gunichar character = g_utf8_get_char(at);
    if (g_unichar_isgraph(character))
        hg_parse_fail(lexer->context, location, "unexpected character `%.*s`",
                      (int)(g_utf8_next_char(at) - at), at);
    hg_parse_fail(lexer->context, location, "unexpected character U+%04X", character);
}

uint32_t hg_measure_word(const char *text, const char *word_characters)
{
    for (const char *at = text;; at = g_utf8_next_char(at)) {
        while (g_ascii_isalnum(*at))
            at++;
        if (*at > ' ' && strchr(word_characters, *at) != NULL)
            continue;
        /* Many scripts write their vowels as marks. */
        const gunichar letter = (guchar)*at < 0x80 ? 0 : g_utf8_get_char(at);
        if (letter == 0 || !(g_unichar_isalnum(letter) || (at > text && g_unichar_ismark(letter))))
            return (uint32_t)(at - text);
    }
}

/* A state is declared by its first mention, so an invisible character would silently make another. */
static uint32_t measure_delimited_word(const HgLexer *lexer, const char *start)
{
    for (const char *at = start;; at = g_utf8_next_char(at)) {
        while (get_class(lexer, at) == PLAIN)
            at++;
        const CharacterClass class = get_class(lexer, at);
        if (class == COMMENT_START && !starts_comment(lexer->syntax, at))
            continue;
        if (class != NOT_PRINTABLE_ASCII || is_unicode_space(at))
            return (uint32_t)(at - start);
        const gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character) || g_unichar_type(character) == G_UNICODE_FORMAT)
            fail_character(lexer, at);
    }
}

static const char *const *get_operators(const HgLexerSyntax *syntax)
{
    static const char *const default_operators[] = {"->", ">=", "<=", "!=", "==", "&&", "||", NULL};
    return syntax->operators != NULL ? syntax->operators : default_operators;
}

static uint32_t measure_symbol(const HgLexer *lexer, const char *at)
{
    for (const char *const *text = get_operators(lexer->syntax); *text != NULL; text++)
        if (at[0] == (*text)[0] && at[1] == (*text)[1])
            return 2;
    return get_class(lexer, at) == PUNCTUATION;
}

static void scan_quoted(const HgLexer *lexer, HgToken *token)
{
    const char *escapes = lexer->syntax->escapes, *start = token->text + 1, *end = start;
    size_t escape_count = 0;
    for (; *(end += strcspn(end, escapes != NULL ? "\"\n\\" : "\"\n")) == '\\'; end += 2, escape_count++)
        if (end[1] == '\0' || escapes == NULL || strchr(escapes, end[1]) == NULL)
            hg_parse_fail(lexer->context, get_location(lexer, end),
                          "this escape sequence is not supported; write a backslash as \\\\");
    if (*end != '"')
        hg_parse_fail(lexer->context, token->location, "this quoted name is not closed on its line");
    token->kind = HG_TOKEN_QUOTED;
    token->text = start;
    token->length = (uint32_t)((size_t)(end - start) - escape_count);
    token->end = get_location(lexer, end + 1).offset;
    if (escape_count > 0) {
        HgArena *scratch = lexer->context->scratch;
        token->text = hg_arena_own(
            scratch, g_strcompress(hg_arena_strndup(scratch, start, (size_t)(end - start))), g_free);
    }
}

static HgToken scan_token(const HgLexer *lexer, uint32_t offset)
{
    hg_budget_charge(&lexer->context->budget, 1);
    const HgLexerSyntax *syntax = lexer->syntax;
    const char *at = skip_whitespace(lexer, lexer->source->text + offset);
    HgToken token = {.kind = HG_TOKEN_END, .text = at, .location = get_location(lexer, at)};
    const CharacterClass class = get_class(lexer, at);
    if (class == SINGLE_PUNCTUATION)
        return (HgToken){HG_TOKEN_SYMBOL, 1, at, token.location, token.location.offset + 1};
    if (class == QUOTE) {
        scan_quoted(lexer, &token);
        return token;
    }
    if (class != END && class != PUNCTUATION) {
        token.kind = HG_TOKEN_WORD;
        token.length = syntax->word_characters != NULL ? hg_measure_word(at, syntax->word_characters)
                                                       : measure_delimited_word(lexer, at);
    }
    if (class != END && token.length == 0) {
        token.kind = HG_TOKEN_SYMBOL;
        token.length = measure_symbol(lexer, at);
        if (token.length == 0)
            fail_character(lexer, at);
    }
    token.end = token.location.offset + token.length;
    return token;
}

static void set_class(HgLexer *lexer, const char *characters, size_t max_count, CharacterClass class)
{
    for (size_t i = 0; characters != NULL && characters[i] != '\0' && i < max_count; i++)
        lexer->classes[(uint8_t)characters[i]] = class;
}

/* `symbol` is an operator, the start of a comment, or NULL. */
static void reserve_first_character(HgLexer *lexer, const char *symbol)
{
    if (symbol != NULL && get_class(lexer, symbol) == SINGLE_PUNCTUATION)
        set_class(lexer, symbol, 1, PUNCTUATION);
}

void hg_lexer_start(HgLexer *lexer, HgParseContext *context, const HgLexerSyntax *syntax, HgLocation start)
{
    *lexer = (HgLexer){.context = context, .syntax = syntax, .source = start.source};
    set_class(lexer, syntax->line_comment, 1, COMMENT_START);
    set_class(lexer, syntax->block_comments[0].open, 1, COMMENT_START);
    set_class(lexer, syntax->block_comments[1].open, 1, COMMENT_START);
    memset(lexer->classes, NOT_PRINTABLE_ASCII, ' ');
    memset(lexer->classes + 0x7F, NOT_PRINTABLE_ASCII, sizeof lexer->classes - 0x7F);
    set_class(lexer, " \t\n\v\f", SIZE_MAX, SPACE);
    set_class(lexer, syntax->punctuation, SIZE_MAX, SINGLE_PUNCTUATION);
    reserve_first_character(lexer, syntax->line_comment);
    reserve_first_character(lexer, syntax->block_comments[0].open);
    reserve_first_character(lexer, syntax->block_comments[1].open);
    for (const char *const *text = get_operators(syntax); *text != NULL; text++)
        reserve_first_character(lexer, *text);
    set_class(lexer, "\"", syntax->has_quotes, QUOTE);
    lexer->classes[0] = END;
    hg_lexer_seek(lexer, start.offset);
}

void hg_lexer_seek(HgLexer *lexer, uint32_t offset)
{
    lexer->previous_end = offset;
    lexer->token = scan_token(lexer, offset);
    if (lexer->syntax->has_lookahead)
        lexer->next = scan_token(lexer, lexer->token.end);
}

HgToken hg_lexer_advance(HgLexer *lexer)
{
    const HgToken current = lexer->token;
    lexer->previous_end = current.end;
    if (lexer->syntax->has_lookahead) {
        lexer->token = lexer->next;
        lexer->next = scan_token(lexer, lexer->token.end);
    } else {
        lexer->token = scan_token(lexer, current.end);
    }
    return current;
}

bool hg_token_is_any(const HgToken *token, const char *const *texts)
{
    for (; *texts != NULL; texts++)
        if (hg_token_is(token, *texts))
            return true;
    return false;
}

bool hg_token_is_number(const HgToken *token)
{
    return token->kind == HG_TOKEN_WORD && token->length > 0 && g_ascii_isdigit(*token->text) &&
           strspn(token->text, "0123456789") >= token->length;
}

int hg_token_get_shown_length(HgToken token)
{
    if (token.length <= MAX_SHOWN_LENGTH)
        return (int)token.length;
    return (int)(g_utf8_prev_char(token.text + MAX_SHOWN_LENGTH) - token.text);
}

bool hg_lexer_accept(HgLexer *lexer, const char *text)
{
    if (!hg_lexer_is_at(lexer, text))
        return false;
    hg_lexer_advance(lexer);
    return true;
}

static const char *quote_text(const HgLexer *lexer, const char *text)
{
    return hg_arena_printf(lexer->context->scratch, lexer->syntax->uses_backticks ? "`%s`" : "'%s'", text);
}

void hg_lexer_expect(HgLexer *lexer, const char *text)
{
    if (!hg_lexer_accept(lexer, text))
        hg_lexer_fail_expected(lexer, quote_text(lexer, text));
}

HgToken hg_lexer_expect_name(HgLexer *lexer, const char *expected)
{
    if (!hg_lexer_is_at_name(lexer))
        hg_lexer_fail_expected(lexer, expected);
    if (lexer->token.length == 0)
        hg_parse_fail(lexer->context, lexer->token.location, "a name cannot be empty");
    return hg_lexer_advance(lexer);
}

void hg_lexer_fail_suggesting(const HgLexer *lexer, const char *expected, const char *const *words)
{
    const HgToken *token = &lexer->token;
    HgArena *scratch = lexer->context->scratch;
    if (token->kind == HG_TOKEN_END)
        hg_parse_fail(lexer->context, (HgLocation){lexer->source, lexer->previous_end},
                      "expected %s, but the text ends here", expected);
    HgSuggestion suggestion = {.name = hg_arena_printf(scratch, "%.*s", HG_TOKEN_SHOW(*token))};
    for (; words != NULL && *words != NULL && token->kind == HG_TOKEN_WORD; words++)
        if (!hg_token_is(token, *words))
            hg_suggestion_offer(&suggestion, *words);
    hg_parse_fail(lexer->context, token->location, "expected %s, found %s%s", expected,
                  quote_text(lexer, suggestion.name), hg_suggestion_format(scratch, &suggestion));
}

void hg_lexer_fail_expected(const HgLexer *lexer, const char *expected)
{
    hg_lexer_fail_suggesting(lexer, expected, NULL);
}
