/* Statements. Each function defines the node `entry`, and the nodes from there to `exit`, which its caller
 * defines. */
#include "frontend/promela/promela_parser.h"

enum {
    MAX_TEXT_BYTES = 120,
    MAX_SELECT_OPTIONS = 33, /* SPIN expands a `select` over more values, or over expressions, to a loop */
    MAX_NODES = 1 << 18,
};

static void parse_statement(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit);

static HgPmlNode *new_node(HgPmlParser *parser)
{
    HgPmlNode *node = HG_NEW(parser->arena, HgPmlNode, 1);
    node->index = (HgIndex)parser->proctype->nodes.count;
    node->location = parser->at->token.location;
    hg_parse_check_limit(parser->context, node->location, node->index, MAX_NODES, "statements in a proctype");
    HG_PUSH(parser->arena, parser->proctype->nodes, node);
    return node;
}

static const char *join_tokens(const HgPmlParser *parser, const HgPmlToken *start)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const HgPmlToken *at = start;
    for (; at < parser->at && text->len < MAX_TEXT_BYTES; at++) {
        if (at > start && at->follows_space)
            g_string_append_c(text, ' ');
        if (at->token.kind == HG_TOKEN_QUOTED)
            g_string_append(text, "...");
        else
            g_string_append_len(text, at->token.text, hg_token_get_shown_length(at->token));
    }
    g_string_append(text, at < parser->at ? " ..." : "");
    return hg_arena_own(parser->arena, g_string_free(g_steal_pointer(&text), FALSE), g_free);
}

/* The statement starts at the token `start`, and ends before the current one. */
static HgPmlNode *define_node(HgPmlParser *parser, HgPmlNode *node, HgPmlNodeKind kind, HgPmlNode *next,
                              const HgPmlToken *start)
{
    node->kind = kind;
    node->next = next;
    node->location = start->token.location;
    node->text = kind >= HG_PML_NODE_GOTO ? join_tokens(parser, start) : NULL;
    node->is_in_atomic = parser->is_in_atomic;
    node->is_in_d_step = parser->is_in_d_step;
    HG_PUSH(parser->context->scratch, parser->defined, node);
    return node;
}

static void record_write(HgPmlParser *parser, const HgPmlExpr *target)
{
    if (target->kind == HG_PML_WILDCARD)
        return;
    if (target->kind != HG_PML_REFERENCE)
        hg_parse_fail(parser->context, target->location, "only a variable can be assigned");
    HgPmlVariable *root = hg_pml_get_root(target);
    root->has_several_writers |= root->writer != NULL && root->writer != parser->proctype;
    root->writer = parser->proctype;
    parser->program->exports_channels |= root->owner == NULL && target->variable->type.kind == HG_PML_CHAN;
    if (parser->proctype->is_claim && root->owner == NULL)
        hg_parse_fail(parser->context, target->location,
                      "an assignment to a global variable in a never claim is not supported");
}

static void define_assignment(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit, const HgPmlToken *start,
                              const HgPmlExpr *target, const HgPmlExpr *value)
{
    const bool sets_priority = target->kind == HG_PML_PRIORITY;
    if (!sets_priority)
        record_write(parser, target);
    parser->program->observes_pids |= value->kind == HG_PML_RUN;
    define_node(parser, entry,
                sets_priority               ? HG_PML_NODE_ASSIGN_PRIORITY
                : value->kind == HG_PML_RUN ? HG_PML_NODE_RUN
                                            : HG_PML_NODE_ASSIGN,
                exit, start);
    entry->target = sets_priority ? target->args.at[0] : target;
    entry->value = value;
}

static void define_increment(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit, const HgPmlToken *start,
                             const HgPmlExpr *target, int64_t amount)
{
    define_assignment(parser, entry, exit, start, target,
                      hg_pml_new_expr(parser, HG_PML_ADD, target, hg_pml_new_constant(parser, amount)));
}

static HgPmlNode *add_option(HgPmlParser *parser, HgPmlNode *branch)
{
    HgPmlNode *option = new_node(parser);
    HG_PUSH(parser->arena, branch->options, option);
    return option;
}

static bool is_at_sequence_end(const HgPmlParser *parser)
{
    return hg_token_is_any(&parser->at->token, HG_WORDS("}", "::", "fi", "od")) ||
           parser->at->token.kind == HG_TOKEN_END;
}

static bool accept_separators(HgPmlParser *parser)
{
    const HgPmlToken *start = parser->at;
    while (hg_pml_accept(parser, ";") || hg_pml_accept(parser, "->"))
        continue;
    return parser->at != start;
}

static void parse_sequence(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    accept_separators(parser);
    do {
        HgPmlNode *next = new_node(parser);
        parse_statement(parser, entry, next);
        entry = next;
        const bool needs_separator =
            !parser->at->starts_line &&
            !hg_token_is_any(&parser->at[-1].token, HG_WORDS("}", "fi", "od", ")", "else"));
        if (!accept_separators(parser) && needs_separator && !is_at_sequence_end(parser))
            hg_pml_fail_expected(parser, "`;`");
    } while (!is_at_sequence_end(parser));
    define_node(parser, entry, HG_PML_NODE_LINK, exit, parser->at);
}

static void parse_block(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const size_t block_start = parser->block_start, visible_count = parser->visible.count;
    parser->block_start = visible_count;
    hg_pml_expect(parser, "{");
    /* As in SPIN, an `else` in braces is disabled only by the options before it. */
    if (hg_pml_is_at(parser, "else"))
        entry = add_option(parser, define_node(parser, entry, HG_PML_NODE_BRANCH, NULL, parser->at));
    parse_sequence(parser, entry, exit);
    hg_pml_expect(parser, "}");
    parser->block_start = block_start;
    parser->visible.count = visible_count;
}

static void parse_atomic(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const bool was_in_atomic = parser->is_in_atomic, was_in_d_step = parser->is_in_d_step;
    define_node(parser, entry, HG_PML_NODE_BRANCH, NULL, parser->at);
    parser->is_in_d_step |= hg_pml_is_at(parser, "d_step");
    parser->is_in_atomic = true;
    hg_pml_advance(parser);
    parse_block(parser, add_option(parser, entry), exit);
    parser->is_in_atomic = was_in_atomic;
    parser->is_in_d_step = was_in_d_step;
}

/* The node that follows each option of an `if`. Inside `atomic` SPIN has a jump there, which has no escapes.
 */
static HgPmlNode *define_join(HgPmlParser *parser, HgPmlNode *exit)
{
    if (!parser->is_in_atomic || parser->is_in_d_step)
        return exit;
    HgPmlNode *join = new_node(parser);
    join->kind = HG_PML_NODE_GOTO;
    join->next = exit;
    join->text = "fi";
    join->is_join = join->is_in_atomic = true;
    return join;
}

static void parse_selection(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const bool is_loop = hg_pml_is_at(parser, "do");
    HgPmlNode *outer_exit = parser->loop_exit;
    define_node(parser, entry, HG_PML_NODE_BRANCH, NULL, parser->at);
    HgPmlNode *option_exit = is_loop ? entry : define_join(parser, exit);
    hg_pml_advance(parser);
    parser->loop_exit = is_loop ? exit : outer_exit;
    hg_pml_expect(parser, "::");
    do
        parse_sequence(parser, add_option(parser, entry), option_exit);
    while (hg_pml_accept(parser, "::"));
    hg_pml_expect(parser, is_loop ? "od" : "fi");
    parser->loop_exit = outer_exit;
}

/* Whether `expr` has a reference that may be the same scalar as `reference`. */
static bool may_read_reference(const HgPmlExpr *expr, const HgPmlExpr *reference)
{
    if (expr == NULL)
        return false;
    HG_EACH (arg, expr->args)
        if (may_read_reference(*arg, reference))
            return true;
    return (expr->kind == HG_PML_REFERENCE && expr->variable == reference->variable &&
            hg_pml_get_root(expr) == hg_pml_get_root(reference)) ||
           may_read_reference(expr->base, reference);
}

static HgPmlNode *define_transfer(HgPmlParser *parser, HgPmlNode *entry, HgPmlNodeKind kind, HgPmlNode *exit,
                                  const HgPmlToken *start, const HgPmlExpr *channel, HgPmlExprs args)
{
    hg_pml_require_channel(parser, channel);
    if (parser->proctype->is_claim)
        hg_parse_fail(parser->context, channel->location, "a never claim cannot send or receive");
    HG_EACH (arg, args) {
        if (kind != HG_PML_NODE_RECEIVE || (*arg)->kind != HG_PML_REFERENCE)
            continue;
        record_write(parser, *arg);
        /* SPIN evaluates `channel` again for each field. */
        if (arg != &args.at[args.count - 1] && may_read_reference(channel, *arg))
            hg_parse_fail(parser->context, (*arg)->location,
                          "`%s` selects the channel of this receive, so only the last field may assign it",
                          (*arg)->variable->name);
    }
    entry->target = channel;
    entry->args = args;
    return define_node(parser, entry, kind, exit, start);
}

typedef struct {
    const HgPmlExpr *counter, *first, *condition;
} CountingLoop;

/* The option that leaves a loop. Its position matters inside a d_step. */
typedef enum { EXIT_BY_ELSE, EXIT_BY_FIRST_OPTION, EXIT_BY_LAST_OPTION } LoopExit;

/* Defines `counter = first; do :: condition -> BODY; counter++ od`, with one more option that breaks. Returns
 * the entry of BODY, and sets `body_exit`. */
static HgPmlNode *define_loop(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit, const HgPmlToken *start,
                              CountingLoop loop, LoopExit exit_kind, HgPmlNode **body_exit)
{
    HgPmlNode *head = define_node(parser, new_node(parser), HG_PML_NODE_BRANCH, NULL, start);
    HgPmlNode *body = new_node(parser);
    *body_exit = new_node(parser);
    define_assignment(parser, entry, head, start, loop.counter, loop.first);
    if (exit_kind == EXIT_BY_FIRST_OPTION)
        define_node(parser, add_option(parser, head), HG_PML_NODE_GOTO, exit, start);
    define_node(parser, add_option(parser, head), HG_PML_NODE_CONDITION, body, start)->value = loop.condition;
    if (exit_kind != EXIT_BY_FIRST_OPTION)
        define_node(parser, add_option(parser, head),
                    exit_kind == EXIT_BY_ELSE ? HG_PML_NODE_ELSE : HG_PML_NODE_GOTO, exit, start);
    define_increment(parser, *body_exit, head, start, loop.counter, 1);
    return body;
}

/* ": FIRST .. LAST". The condition is `counter comparison LAST`. */
static CountingLoop parse_range(HgPmlParser *parser, const HgPmlExpr *counter, HgPmlExprKind comparison)
{
    hg_pml_expect(parser, ":");
    const HgPmlExpr *first = hg_pml_parse_expression(parser);
    hg_pml_expect(parser, "..");
    return (CountingLoop){counter, first,
                          hg_pml_new_expr(parser, comparison, counter, hg_pml_parse_expression(parser))};
}

static void parse_select(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const HgPmlToken *start = parser->at++;
    hg_pml_expect(parser, "(");
    const CountingLoop loop = parse_range(parser, hg_pml_parse_reference(parser), HG_PML_LESS);
    hg_pml_expect(parser, ")");
    const HgPmlExpr *last = loop.condition->args.at[1];
    /* SPIN's lexer expands `select (NAME : DIGITS .. DIGITS)` itself, outside inlines, if NAME is
     * alphanumeric. */
    const bool is_expanded = parser->at - start == 8 && hg_token_is_number(&start[4].token) &&
                             hg_token_is_number(&start[6].token) && parser->expansion == 0 &&
                             strchr(loop.counter->variable->name, '_') == NULL;
    if (is_expanded && loop.first->value <= last->value &&
        last->value - loop.first->value < MAX_SELECT_OPTIONS) {
        define_node(parser, entry, HG_PML_NODE_BRANCH, NULL, start);
        HgPmlNode *join = define_join(parser, exit);
        for (int64_t value = loop.first->value; value <= last->value; value++)
            define_assignment(parser, add_option(parser, entry), join, start, loop.counter,
                              hg_pml_new_constant(parser, value));
        return;
    }
    HgPmlNode *body_exit;
    HgPmlNode *body = define_loop(parser, entry, exit, start, loop,
                                  is_expanded ? EXIT_BY_LAST_OPTION : EXIT_BY_FIRST_OPTION, &body_exit);
    define_node(parser, body, HG_PML_NODE_LINK, body_exit, start);
}

/* Over the indices of an array, unless `variable` is a structure; or over the messages of a channel, in which
 * case it sets `channel`. */
static CountingLoop parse_collection(HgPmlParser *parser, const HgPmlExpr *variable,
                                     const HgPmlExpr **channel)
{
    const HgPmlExpr *collection = hg_pml_parse_reference(parser), *zero = hg_pml_new_constant(parser, 0);
    if (collection->variable->length > 0 && variable->variable->type.kind != HG_PML_STRUCT)
        return (CountingLoop){variable, zero,
                              hg_pml_new_expr(parser, HG_PML_LESS, variable,
                                              hg_pml_new_constant(parser, collection->variable->length))};
    *channel = collection;
    const HgPmlVariable prototype = {.name = "_for_index",
                                     .location = variable->location,
                                     .type = {.kind = HG_PML_INTEGER, .high = INT16_MAX}};
    const HgPmlExpr *counter = hg_pml_new_reference(
        parser, NULL, hg_pml_add_variable(parser, &parser->proctype->locals, prototype), NULL);
    return (CountingLoop){counter, zero,
                          hg_pml_new_expr(parser, HG_PML_LESS, counter,
                                          hg_pml_new_expr(parser, HG_PML_LENGTH, collection, NULL))};
}

static void parse_for(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const HgPmlToken *start = parser->at++;
    hg_pml_expect(parser, "(");
    const HgPmlExpr *variable = hg_pml_parse_reference(parser), *channel = NULL;
    const CountingLoop loop = hg_pml_accept(parser, "in") ? parse_collection(parser, variable, &channel)
                                                          : parse_range(parser, variable, HG_PML_AT_MOST);
    hg_pml_expect(parser, ")");
    HgPmlNode *body_exit, *outer_exit = parser->loop_exit;
    HgPmlNode *body = define_loop(parser, entry, exit, start, loop, EXIT_BY_ELSE, &body_exit);
    if (channel != NULL) {
        HgPmlExprs fields = {0};
        hg_pml_append_scalars(parser, variable, &fields);
        body = define_transfer(parser, body, HG_PML_NODE_RECEIVE, new_node(parser), start, channel, fields)
                   ->next;
        body =
            define_transfer(parser, body, HG_PML_NODE_SEND, new_node(parser), start, channel, fields)->next;
    }
    parser->loop_exit = exit;
    parse_block(parser, body, body_exit);
    parser->loop_exit = outer_exit;
}

/* As in SPIN, a declaration after the first statement assigns its variable, or only the first element of its
 * array, each time that it is reached. */
static void parse_declaration(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const HgPmlToken *start = parser->at;
    const HgPmlType type = hg_pml_parse_type(parser);
    do {
        HgPmlVariable *variable = hg_pml_parse_declarator(parser, &parser->proctype->locals, type);
        if (!parser->has_statement || variable->channel != NULL)
            continue;
        const HgPmlExpr *zero = hg_pml_new_constant(parser, 0);
        HgPmlNode *next = new_node(parser);
        if (type.kind == HG_PML_STRUCT)
            define_node(parser, entry, HG_PML_NODE_CONDITION, next, start)->value =
                hg_pml_new_constant(parser, 1);
        else
            define_assignment(parser, entry, next, start, hg_pml_new_reference(parser, NULL, variable, NULL),
                              variable->initial != NULL ? variable->initial : zero);
        variable->initial = NULL;
        entry = next;
    } while (hg_pml_accept(parser, ","));
    define_node(parser, entry, HG_PML_NODE_LINK, exit, start);
}

/* After the opening parenthesis. Returns the token before each argument, and then the closing parenthesis. */
static const HgPmlToken *const *split_arguments(HgPmlParser *parser, size_t *count)
{
    HG_VECTOR(const HgPmlToken *) delimiters = {0};
    HG_PUSH(parser->context->scratch, delimiters, parser->at - 1);
    for (int64_t depth = 1; depth > 0; hg_pml_advance(parser)) {
        if (parser->at->token.kind == HG_TOKEN_END)
            hg_pml_fail_expected(parser, "`)`");
        depth += hg_pml_is_at(parser, "(") + hg_pml_is_at(parser, "[") - hg_pml_is_at(parser, ")") -
                 hg_pml_is_at(parser, "]");
        if (depth == 0 || (depth == 1 && hg_pml_is_at(parser, ",")))
            HG_PUSH(parser->context->scratch, delimiters, parser->at);
    }
    *count = delimiters.count == 2 && delimiters.at[1] == delimiters.at[0] + 1 ? 0 : delimiters.count - 1;
    return delimiters.at;
}

static const HgPmlToken *substitute_arguments(HgPmlParser *parser, const HgPmlInline *definition,
                                              const HgPmlToken *const *delimiters)
{
    HgPmlTokens tokens = {0};
    for (const HgPmlToken *at = definition->body; at < definition->body_end; at++) {
        const HgPmlToken *first = at, *end = at + 1;
        for (size_t i = 0; i < definition->parameters.count; i++) {
            const HgToken *parameter = &definition->parameters.at[i];
            if (at->token.kind == HG_TOKEN_WORD && at->token.length == parameter->length &&
                memcmp(at->token.text, parameter->text, parameter->length) == 0) {
                first = delimiters[i] + 1;
                end = delimiters[i + 1];
            }
        }
        hg_pml_count_expansion(parser, (uint64_t)(end - first));
        for (const HgPmlToken *source = first; source < end; source++) {
            HgPmlToken token = {source->token, source == first && at->starts_line,
                                (source == first ? at : source)->follows_space};
            token.token.location = at->token.location;
            HG_PUSH(parser->context->scratch, tokens, token);
        }
    }
    HG_PUSH(
        parser->context->scratch, tokens,
        {.token = {.kind = HG_TOKEN_END, .text = "", .location = definition->body_end[-1].token.location}});
    return tokens.at;
}

static bool is_at_inline_call(const HgPmlParser *parser)
{
    const HgPmlSymbol *symbol = hg_pml_find_symbol(parser->program, &parser->at->token);
    return symbol != NULL && symbol->inline_definition != NULL && hg_token_is(&parser->at[1].token, "(");
}

/* `return` in the inline assigns `return_target`, which may be NULL. */
static void parse_inline_call(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit,
                              const HgPmlExpr *return_target)
{
    const HgToken name = hg_pml_advance(parser);
    HgPmlInline *definition = hg_pml_find_symbol(parser->program, &name)->inline_definition;
    hg_pml_expect(parser, "(");
    size_t count;
    const HgPmlToken *const *delimiters = split_arguments(parser, &count);
    if (count != definition->parameters.count)
        hg_parse_fail(parser->context, name.location,
                      "the inline `%.*s` has %zu parameters, but the call passes %zu", HG_TOKEN_SHOW(name),
                      definition->parameters.count, count);
    if (definition->is_expanding)
        hg_parse_fail(parser->context, name.location, "the inline `%.*s` calls itself", HG_TOKEN_SHOW(name));
    const HgPmlToken *body = substitute_arguments(parser, definition, delimiters), *after_call = parser->at;
    const HgIndex outer_expansion = parser->expansion;
    parser->expansion = (HgIndex)parser->expansion_parents.count;
    HG_PUSH(parser->context->scratch, parser->expansion_parents, outer_expansion);
    const HgPmlExpr *outer_target = parser->return_target;
    parser->return_target = return_target;
    definition->is_expanding = true;
    parser->at = body;
    parse_block(parser, entry, exit);
    parser->at = after_call;
    definition->is_expanding = false;
    parser->return_target = outer_target;
    parser->expansion = outer_expansion;
}

static void parse_print(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const HgPmlToken *start = parser->at++;
    const bool has_format = hg_token_is(&start->token, "printf");
    hg_pml_expect(parser, "(");
    if (has_format && parser->at->token.kind != HG_TOKEN_QUOTED)
        hg_pml_fail_expected(parser, "a format string");
    entry->format = has_format ? hg_pml_advance(parser).text : "%e";
    parser->bracket_depth++;
    while ((!has_format && entry->args.count == 0) || hg_pml_accept(parser, ","))
        HG_PUSH(parser->arena, entry->args, hg_pml_parse_expression(parser));
    parser->bracket_depth--;
    hg_pml_expect(parser, ")");
    define_node(parser, entry, HG_PML_NODE_PRINT, exit, start);
}

static void parse_set_priority(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const HgPmlToken *start = parser->at++;
    hg_pml_expect(parser, "(");
    entry->target = hg_pml_parse_expression(parser);
    hg_pml_expect(parser, ",");
    entry->value = hg_pml_parse_expression(parser);
    hg_pml_expect(parser, ")");
    parser->program->has_priorities = parser->program->observes_pids = true;
    define_node(parser, entry, HG_PML_NODE_SET_PRIORITY, exit, start);
}

static void parse_transfer(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit, const HgPmlToken *start,
                           const HgPmlExpr *channel)
{
    const HgToken operator= hg_pml_advance(parser);
    const bool is_receive = operator.text[0] == '?';
    HgPmlExprs args = {0};
    entry->is_unordered = operator.length == 2;
    entry->is_peek = is_receive && hg_pml_accept(parser, "<");
    hg_pml_parse_message(parser, is_receive, &args);
    if (entry->is_peek)
        hg_pml_expect(parser, ">");
    define_transfer(parser, entry, is_receive ? HG_PML_NODE_RECEIVE : HG_PML_NODE_SEND, exit, start, channel,
                    args);
}

/* A statement that starts with an expression. */
static void parse_simple_statement(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const HgPmlToken *start = parser->at;
    const HgPmlExpr *expr = hg_pml_parse_expression(parser);
    const HgToken *token = &parser->at->token;
    if (hg_pml_accept(parser, "=")) {
        if (is_at_inline_call(parser))
            parse_inline_call(parser, entry, exit, expr);
        else
            define_assignment(parser, entry, exit, start, expr, hg_pml_parse_expression(parser));
    } else if (hg_pml_accept(parser, "++") || hg_pml_accept(parser, "--")) {
        define_increment(parser, entry, exit, start, expr, hg_token_is(token, "++") ? 1 : -1);
    } else if (!parser->at->starts_line && hg_token_is_any(token, HG_WORDS("!", "!!", "?", "??"))) {
        parse_transfer(parser, entry, exit, start, expr);
    } else {
        define_node(parser, entry, expr->kind == HG_PML_RUN ? HG_PML_NODE_RUN : HG_PML_NODE_CONDITION, exit,
                    start)
            ->value = expr;
    }
    if (entry->kind == HG_PML_NODE_RUN && parser->proctype->is_claim)
        hg_parse_fail(parser->context, entry->location, "a never claim cannot start a process");
}

/* The index in parser->proctype->labels of `name` in `expansion`. With `is_new`, it is interned. */
static HgIndex find_label(const HgPmlParser *parser, HgToken name, HgIndex expansion, bool is_new)
{
    const char *key =
        hg_arena_printf(parser->context->scratch, "%u:%.*s", expansion, (int)name.length, name.text);
    return is_new ? hg_intern(parser->label_keys, key, strlen(key))
                  : hg_intern_find(parser->label_keys, key, strlen(key));
}

static bool is_at_label(const HgPmlParser *parser)
{
    if (!hg_pml_is_name(&parser->at->token) || !hg_token_is(&parser->at[1].token, ":"))
        return false;
    const HgPmlSymbol *symbol = hg_pml_find_symbol(parser->program, &parser->at->token);
    return symbol == NULL || symbol->proctype == NULL;
}

static void parse_label(HgPmlParser *parser, HgPmlNode *node)
{
    const HgToken name = hg_pml_advance(parser);
    const char *text = hg_pml_copy_text(parser, name);
    hg_pml_expect(parser, ":");
    if (find_label(parser, name, parser->expansion, true) < parser->proctype->labels.count)
        hg_parse_fail(parser->context, name.location, "the label `%s` is already declared", text);
    HG_PUSH(parser->arena, parser->proctype->labels, {text, parser->expansion, node});
    const HgPmlLabelFlags flag = g_str_has_prefix(text, "end")        ? HG_PML_LABEL_END
                                 : g_str_has_prefix(text, "progress") ? HG_PML_LABEL_PROGRESS
                                 : g_str_has_prefix(text, "accept")   ? HG_PML_LABEL_ACCEPT
                                                                      : HG_PML_LABEL_PLAIN;
    /* Whether SPIN sees such a label depends on its position in the sequence. */
    if (parser->is_in_atomic && flag == (parser->proctype->is_claim ? HG_PML_LABEL_END : HG_PML_LABEL_ACCEPT))
        hg_parse_fail(parser->context, name.location, "%s inside `atomic` or `d_step` is not supported",
                      parser->proctype->is_claim ? "an end label of a never claim" : "an accept label");
    node->label = node->label != NULL ? node->label : text;
    node->label_flags |= flag;
    if (!parser->proctype->is_claim)
        parser->program->label_flags |= flag;
}

static bool is_at_call(const HgPmlParser *parser, const char *name)
{
    return hg_pml_is_at(parser, name) && hg_token_is(&parser->at[1].token, "(");
}

static void parse_unlabelled(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const HgPmlToken *start = parser->at;
    if (hg_pml_is_at(parser, "if") || hg_pml_is_at(parser, "do")) {
        parse_selection(parser, entry, exit);
    } else if (hg_pml_is_at(parser, "atomic") || hg_pml_is_at(parser, "d_step")) {
        parse_atomic(parser, entry, exit);
    } else if (hg_pml_is_at(parser, "{")) {
        parse_block(parser, entry, exit);
    } else if (is_at_call(parser, "for")) {
        parse_for(parser, entry, exit);
    } else if (is_at_call(parser, "select")) {
        parse_select(parser, entry, exit);
    } else if (is_at_call(parser, "printf") || is_at_call(parser, "printm")) {
        parse_print(parser, entry, exit);
    } else if (is_at_call(parser, "set_priority")) {
        parse_set_priority(parser, entry, exit);
    } else if (is_at_inline_call(parser)) {
        parse_inline_call(parser, entry, exit, NULL);
    } else if (parser->return_target != NULL && hg_pml_accept(parser, "return")) {
        define_assignment(parser, entry, exit, start, parser->return_target, hg_pml_parse_expression(parser));
    } else if (hg_pml_accept(parser, "else")) {
        define_node(parser, entry, HG_PML_NODE_ELSE, exit, start);
    } else if (hg_pml_accept(parser, "break")) {
        if (parser->loop_exit == NULL)
            hg_parse_fail(parser->context, start->token.location, "`break` is outside every loop");
        define_node(parser, entry, HG_PML_NODE_GOTO, parser->loop_exit, start);
    } else if (hg_pml_accept(parser, "goto")) {
        HG_PUSH(parser->context->scratch, parser->jumps,
                {entry, hg_pml_expect_name(parser, "a label"), parser->expansion});
        define_node(parser, entry, HG_PML_NODE_GOTO, NULL, start);
    } else if (hg_pml_accept(parser, "assert")) {
        entry->value = hg_pml_parse_expression(parser);
        define_node(parser, entry, HG_PML_NODE_ASSERT, exit, start);
    } else {
        parse_simple_statement(parser, entry, exit);
    }
}

/* `xr` and `xs` only permit SPIN's partial-order reduction. */
static bool accept_channel_assertions(HgPmlParser *parser)
{
    if (!hg_token_is_any(&parser->at->token, HG_WORDS("xr", "xs")) || !hg_pml_is_name(&parser->at[1].token))
        return false;
    hg_pml_advance(parser);
    do
        hg_pml_require_channel(parser, hg_pml_parse_reference(parser));
    while (hg_pml_accept(parser, ","));
    return true;
}

static void parse_escapes(HgPmlParser *parser, size_t first_defined, HgPmlNode *exit)
{
    while (hg_pml_accept(parser, "unless")) {
        const size_t end = parser->defined.count;
        HgPmlNode *escape = new_node(parser);
        parse_statement(parser, escape, exit);
        hg_pml_count_expansion(parser, end - first_defined);
        for (size_t i = first_defined; i < end; i++)
            if (!parser->defined.at[i]->is_in_d_step)
                HG_PUSH(parser->arena, parser->defined.at[i]->escapes, escape);
        if (parser->is_in_d_step)
            hg_parse_fail(parser->context, escape->location, "`unless` inside `d_step` is not supported");
    }
}

static void parse_statement(HgPmlParser *parser, HgPmlNode *entry, HgPmlNode *exit)
{
    const HgPmlToken *start = parser->at;
    const size_t first_defined = parser->defined.count;
    hg_parse_check_nesting(parser->context, start->token.location, ++parser->nesting);
    while (is_at_label(parser))
        parse_label(parser, entry);
    const bool is_labelled = parser->at != start;
    parser->has_statement |= is_labelled;
    if (is_labelled && (is_at_sequence_end(parser) || hg_pml_is_at(parser, ";"))) {
        define_node(parser, entry, HG_PML_NODE_CONDITION, exit, start)->value =
            hg_pml_new_constant(parser, 1);
    } else if (hg_pml_is_at_type(parser)) {
        parse_declaration(parser, entry, exit);
    } else if (accept_channel_assertions(parser)) {
        define_node(parser, entry, HG_PML_NODE_LINK, exit, start);
    } else {
        parser->has_statement = true;
        const bool is_block = hg_pml_is_at(parser, "{") || is_at_inline_call(parser);
        parse_unlabelled(parser, entry, exit);
        entry->starts_block |= is_block && !hg_pml_is_at(parser, "unless");
        parse_escapes(parser, first_defined, exit);
    }
    parser->nesting--;
}

/* A label of the innermost enclosing inline expansion that has the name, or else any with the name. */
static HgPmlNode *resolve_label(const HgPmlParser *parser, const HgPmlJump *jump)
{
    for (HgIndex expansion = jump->expansion; expansion != HG_NONE;
         expansion = parser->expansion_parents.at[expansion]) {
        const HgIndex index = find_label(parser, jump->label, expansion, false);
        if (index != HG_NONE)
            return parser->proctype->labels.at[index].node;
    }
    hg_budget_charge(&parser->context->budget, (int64_t)parser->proctype->labels.count);
    HG_EACH (label, parser->proctype->labels)
        if (hg_token_is(&jump->label, label->name))
            return label->node;
    hg_parse_fail(parser->context, jump->label.location, "unknown label `%.*s`", HG_TOKEN_SHOW(jump->label));
}

void hg_pml_parse_body(HgPmlParser *parser)
{
    HgPmlProctype *proctype = parser->proctype;
    parser->defined.count = parser->jumps.count = parser->expansion_parents.count = 0;
    HG_PUSH(parser->context->scratch, parser->expansion_parents, HG_NONE);
    parser->label_keys = hg_intern_new(parser->context->scratch, 0);
    proctype->entry = new_node(parser);
    proctype->end = new_node(parser);
    parse_block(parser, proctype->entry, proctype->end);
    define_node(parser, proctype->end, HG_PML_NODE_END, NULL, parser->at - 1);
    HG_EACH (jump, parser->jumps)
        jump->node->next = resolve_label(parser, jump);
}
