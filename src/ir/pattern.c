/* Glushkov's construction. A choice between single letters is one position, which keeps the usual
 * (a|b|c)^* at one state and a linear number of edges. */
#include "ir/pattern.h"

#include "model/names.h"

#include <stdlib.h>

enum { MAX_EDGES = 1 << 22 };
#define UNBOUNDED_COUNT UINT32_MAX

/* A subexpression, by the positions at which its words can start and end. */
typedef struct {
    HgIndices first, last;
    bool nullable;
    bool is_letters; /* exactly the letters of the newest position */
    uint32_t min_separators, max_separators;
} Subexpression;

typedef struct {
    HgLexer *lexer;
    HgArena *arena, *scratch;
    HgPatternContext *shared;
    HG_VECTOR(HgIndices) positions; /* the letters that lead to each state; none for state 0 */
    GString *text;
    HgPattern *pattern;
    uint32_t depth;
} PatternCompiler;

static bool accept_token(PatternCompiler *compiler, const char *token)
{
    const bool seen = hg_lexer_accept(compiler->lexer, token);
    g_string_append(compiler->text, seen ? token : "");
    return seen;
}

static void append_positions(PatternCompiler *compiler, HgIndices *set, HgIndices more)
{
    HG_EACH (member, more)
        HG_PUSH(compiler->scratch, *set, *member);
}

static void add_edges(PatternCompiler *compiler, HgIndices sources, HgIndices targets)
{
    HgParseContext *context = compiler->lexer->context;
    if (sources.count == 0 || targets.count == 0)
        return;
    uint64_t edges = 0;
    HG_EACH (to, targets)
        edges += sources.count * compiler->positions.at[*to].count;
    hg_parse_check_limit(context, compiler->lexer->token.location, compiler->shared->edge_count += edges,
                         MAX_EDGES, "edges in the automata of regular expressions");
    hg_budget_charge(&context->budget, (int64_t)edges);
    HG_EACH (from, sources)
        HG_EACH (to, targets)
            HG_EACH (letter, compiler->positions.at[*to])
                HG_PUSH(compiler->arena, compiler->pattern->edges, (HgPatternEdge){*from, *to, *letter});
}

static Subexpression add_position(PatternCompiler *compiler, HgLetter letter)
{
    const uint32_t separators = letter == HG_SEPARATOR;
    Subexpression part = {.is_letters = true, .min_separators = separators, .max_separators = separators};
    HgIndices letters = {0};
    HG_PUSH(compiler->scratch, letters, letter);
    HG_PUSH(compiler->scratch, part.first, compiler->positions.count);
    HG_PUSH(compiler->scratch, part.last, compiler->positions.count);
    HG_PUSH(compiler->scratch, compiler->positions, letters);
    return part;
}

static void copy_word(PatternCompiler *compiler, const char *expected)
{
    const HgToken word = hg_lexer_expect_name(compiler->lexer, expected);
    g_string_append_len(compiler->text, word.text, word.length);
}

static void close_parenthesis(PatternCompiler *compiler)
{
    hg_lexer_expect(compiler->lexer, ")");
    g_string_append_c(compiler->text, ')');
}

static HgLetter read_letter(PatternCompiler *compiler)
{
    const HgLocation location = compiler->lexer->token.location;
    const size_t start = compiler->text->len;
    copy_word(compiler, "a message, '#', '_' or '('");
    if (accept_token(compiler, "(")) {
        do {
            accept_token(compiler, "-");
            copy_word(compiler, "the value of a field");
        } while (accept_token(compiler, ","));
        close_parenthesis(compiler);
    }
    const HgToken name =
        hg_make_word(compiler->text->str + start, (uint32_t)(compiler->text->len - start), location);
    return hg_name_table_resolve(compiler->lexer->context, compiler->shared->letters, name, "message");
}

static Subexpression read_choice(PatternCompiler *compiler);

static Subexpression read_atom(PatternCompiler *compiler)
{
    if (accept_token(compiler, "_"))
        return (Subexpression){.nullable = true};
    if (accept_token(compiler, "#"))
        return add_position(compiler, HG_SEPARATOR);
    if (!accept_token(compiler, "("))
        return add_position(compiler, read_letter(compiler));
    hg_parse_check_nesting(compiler->lexer->context, compiler->lexer->token.location, ++compiler->depth);
    const Subexpression part = read_choice(compiler);
    compiler->depth--;
    close_parenthesis(compiler);
    return part;
}

static Subexpression read_repetition(PatternCompiler *compiler)
{
    Subexpression part = read_atom(compiler);
    while (accept_token(compiler, "^")) {
        if (accept_token(compiler, "*")) {
            part.nullable = true;
            part.min_separators = 0;
        } else if (!accept_token(compiler, "+")) {
            hg_lexer_fail_expected(compiler->lexer, "'*' or '+'");
        }
        add_edges(compiler, part.last, part.first);
        part.is_letters = false;
        part.max_separators = part.max_separators > 0 ? UNBOUNDED_COUNT : 0;
    }
    return part;
}

static Subexpression read_sequence(PatternCompiler *compiler)
{
    Subexpression part = read_repetition(compiler);
    while (accept_token(compiler, ".")) {
        const Subexpression next = read_repetition(compiler);
        add_edges(compiler, part.last, next.first);
        if (part.nullable)
            append_positions(compiler, &part.first, next.first);
        if (!next.nullable)
            part.last.count = 0;
        append_positions(compiler, &part.last, next.last);
        part.nullable &= next.nullable;
        part.is_letters = false;
        part.min_separators += next.min_separators;
        part.max_separators = MIN((uint64_t)part.max_separators + next.max_separators, UNBOUNDED_COUNT);
    }
    return part;
}

static Subexpression read_choice(PatternCompiler *compiler)
{
    Subexpression part = read_sequence(compiler);
    while (accept_token(compiler, "|")) {
        const Subexpression other = read_sequence(compiler);
        part.is_letters &= other.is_letters;
        if (part.is_letters) {
            const HgIndices letters = compiler->positions.at[--compiler->positions.count];
            append_positions(compiler, &compiler->positions.at[part.first.at[0]], letters);
        } else {
            append_positions(compiler, &part.first, other.first);
            append_positions(compiler, &part.last, other.last);
        }
        part.nullable |= other.nullable;
        part.min_separators = MIN(part.min_separators, other.min_separators);
        part.max_separators = MAX(part.max_separators, other.max_separators);
    }
    return part;
}

static int compare_edges(const void *left, const void *right)
{
    const HgPatternEdge *a = left, *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->letter != b->letter)
        return a->letter < b->letter ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

static void normalize_edges(HgPattern *pattern)
{
    if (pattern->edges.count == 0)
        return;
    qsort(pattern->edges.at, pattern->edges.count, sizeof *pattern->edges.at, compare_edges);
    HgPatternEdge *last = pattern->edges.at;
    HG_EACH (edge, pattern->edges)
        if (compare_edges(last, edge) != 0)
            *++last = *edge;
    pattern->edges.count = last - pattern->edges.at + 1;
}

const HgPattern *hg_pattern_parse(HgLexer *lexer, HgPatternContext *shared, HgSpan channels,
                                  const char **mismatch)
{
    HgArena *arena = lexer->context->arena;
    HgPattern *pattern = HG_NEW(arena, HgPattern, 1);
    PatternCompiler compiler = {.lexer = lexer,
                                .arena = arena,
                                .scratch = hg_arena_new_child(lexer->context->scratch),
                                .shared = shared,
                                .pattern = pattern};
    compiler.text = hg_arena_new_string(compiler.scratch);
    HG_PUSH(compiler.scratch, compiler.positions, (HgIndices){0});
    const Subexpression whole = read_choice(&compiler);
    add_edges(&compiler, (HgIndices){.at = &(HgIndex){0}, .count = 1}, whole.first);
    normalize_edges(pattern);

    bool *accepting = HG_NEW(arena, bool, compiler.positions.count);
    accepting[0] = whole.nullable;
    HG_EACH (position, whole.last)
        accepting[*position] = true;
    pattern->accepting = accepting;
    pattern->channels = channels;
    pattern->state_count = compiler.positions.count;
    pattern->text = hg_arena_strdup(arena, compiler.text->str);
    hg_arena_free(compiler.scratch);

    const uint32_t needed = MAX(channels.count, 1) - 1;
    *mismatch =
        whole.min_separators <= needed && needed <= whole.max_separators
            ? NULL
            : hg_arena_printf(lexer->context->scratch,
                              "this expression matches nothing: the contents have exactly %u '#'", needed);
    return pattern;
}

/* Does nothing after the first call. */
static void intern_letter_names(HgParseContext *context, const HgModel *model, HgPatternContext *shared,
                                HgLocation location)
{
    if (shared->letters == NULL)
        shared->letters = hg_intern_new(context->scratch, 0);
    HgArena *scratch = hg_arena_new_child(context->scratch);
    GString *name = hg_arena_new_string(scratch);
    for (HgLetter letter = hg_intern_get_count(shared->letters); letter < model->letter_count; letter++) {
        hg_format_letter(g_string_truncate(name, 0), model, letter);
        hg_budget_charge(&context->budget, 4);
        if (hg_intern(shared->letters, name->str, name->len) != letter)
            hg_parse_fail(context, location,
                          "a regular expression cannot tell apart two messages written `%s`", name->str);
    }
    hg_arena_free(scratch);
}

const HgPattern *hg_pattern_compile(HgParseContext *context, const HgModel *model, HgPatternContext *shared,
                                    const HgIrPattern *pattern, HgSpan channels)
{
    static const HgLexerSyntax syntax = {.punctuation = HG_ALL_PUNCTUATION};
    intern_letter_names(context, model, shared, pattern->start);
    HgLexer lexer;
    hg_lexer_start(&lexer, context, &syntax, pattern->start);
    const char *mismatch = NULL;
    const HgPattern *result = hg_pattern_parse(&lexer, shared, channels, &mismatch);
    if (mismatch != NULL)
        hg_parse_fail(context, pattern->start, "%s", mismatch);
    if (lexer.token.location.offset != pattern->end)
        hg_parse_fail(context, (HgLocation){lexer.source, MIN(lexer.token.location.offset, pattern->end)},
                      "this does not continue the regular expression");
    return result;
}
