/* Operands that start with a name: values, calls, messages, and the atoms of properties. The token after the
 * name and its indices selects the namespace. */
#include "frontend/lcs/parser.h"

void hg_lcs_parse_indices(HgLcsParser *parser)
{
    while (hg_lexer_accept(&parser->lexer, "["))
        hg_lcs_parse_list(parser, "]");
}

static void require_rank(const HgLcsParser *parser, const HgIrSymbol *symbol, HgLocation location,
                         size_t index_count, HgLcsIndexing indexing)
{
    const size_t rank = symbol->dimensions.count;
    if (rank == 0 && index_count > 0)
        hg_parse_fail(parser->context, location, "`%s` is not an array", symbol->name);
    if (index_count > rank || (index_count < rank && indexing == HG_LCS_ALL_INDICES))
        hg_parse_fail(parser->context, location, "`%s` is an array, and needs %zu %s here", symbol->name,
                      rank, rank == 1 ? "index" : "indices");
}

/* Takes the indices of the array itself from the stack above `base`, and leaves those into its element. */
static const HgIrExpr *build_variable(HgLcsParser *parser, const HgIrSymbol *symbol, HgLocation location,
                                      size_t base, HgLcsIndexing indexing)
{
    const size_t end = parser->operands.count;
    const bool has_element_indices =
        !hg_ir_type_is_scalar(symbol->type) && end - base > symbol->dimensions.count;
    const size_t count = has_element_indices ? symbol->dimensions.count : end - base;
    require_rank(parser, symbol, location, count, indexing);
    for (size_t i = 0; i < count; i++)
        hg_lcs_push_operand(parser, parser->operands.at[base + i]);
    const HgIrExpr *variable = hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = HG_IR_VARIABLE, .location = location, .symbol = symbol}, end);
    for (size_t i = base; i + count < end; i++)
        parser->operands.at[i] = parser->operands.at[i + count];
    parser->operands.count -= count;
    return variable;
}

const HgIrExpr *hg_lcs_parse_variable(HgLcsParser *parser, const HgIrSymbol *symbol, HgLocation location,
                                      size_t base, HgLcsIndexing indexing)
{
    if (hg_lexer_is_at(&parser->lexer, "."))
        indexing = HG_LCS_ALL_INDICES;
    return hg_lcs_parse_selectors(parser, build_variable(parser, symbol, location, base, indexing), base);
}

const HgIrExpr *hg_lcs_build_selection(HgLcsParser *parser, HgNamespace space, const HgToken *name,
                                       size_t base, HgLcsIndexing indexing)
{
    if (space == HG_NAMESPACE_COMPONENTS && parser->component != NULL)
        hg_parse_fail(
            parser->context, name->location,
            "only a property can read the members of a component; a rule reads its own variables, by "
            "their unqualified names, and the shared ones");
    const HgIrSymbol *symbol =
        hg_lcs_resolve_symbol(parser, space, name, space == HG_NAMESPACE_CHANNELS ? "channel" : "component");
    require_rank(parser, symbol, name->location, parser->operands.count - base, indexing);
    return hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = HG_IR_SELECTION, .location = name->location, .symbol = symbol}, base);
}

HgToken hg_lcs_peek_selection_name(const HgLcsParser *parser)
{
    HgToken name = parser->lexer.token;
    if (parser->builder->ir->resolver == NULL || name.kind != HG_TOKEN_WORD)
        return name;
    const char *suffix = name.location.source->text + name.end;
    const uint32_t digit_count = *suffix == '[' ? (uint32_t)strspn(suffix + 1, "0123456789") : 0;
    if (digit_count > 0 && suffix[1 + digit_count] == ']') {
        name.text = suffix - name.length;
        name.length += digit_count + 2;
        name.end += digit_count + 2;
    }
    return name;
}

const HgIrExpr *hg_lcs_parse_selection(HgLcsParser *parser, HgNamespace space, HgLcsIndexing indexing)
{
    const HgToken name = hg_lcs_peek_selection_name(parser);
    hg_lcs_expect_name(&parser->lexer, space == HG_NAMESPACE_CHANNELS ? "a channel" : "a component");
    if (name.end != parser->lexer.previous_end)
        hg_lexer_seek(&parser->lexer, name.end);
    const size_t base = parser->operands.count;
    hg_lcs_parse_indices(parser);
    return hg_lcs_build_selection(parser, space, &name, base, indexing);
}

void hg_lcs_require_buffered(const HgLcsParser *parser, const HgIrExpr *channel)
{
    if (channel->symbol->channel->kind == HG_SYNC)
        hg_parse_fail(parser->context, channel->location, "`%s` is a sync channel, which has no contents",
                      channel->symbol->name);
}

/* `let x` or `_`, for every value of a field of `message`; NULL if neither is here. */
static const HgIrExpr *parse_wildcard(HgLcsParser *parser, const HgIrSymbol *message, size_t field,
                                      HgIrSymbols *wildcards)
{
    const bool is_let = hg_lcs_is_at_keyword(parser, "let");
    if (!is_let && !hg_lcs_is_at_keyword(parser, "_"))
        return NULL;
    HgToken name = hg_lexer_advance(&parser->lexer);
    const HgLocation location = name.location;
    if (wildcards == NULL)
        hg_parse_fail(parser->context, location,
                      "`%.*s` is only for a receive, outside `if`, `for` and named actions",
                      HG_TOKEN_SHOW(name));
    if (is_let)
        name = hg_lcs_expect_name(&parser->lexer, "a name");
    /* `_` gets a name too, which distinguishes the instances of the rule. */
    for (size_t number = 1;
         !is_let && (number == 1 || hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &name)); number++) {
        name.text = hg_arena_printf(parser->context->scratch, "_%zu", number);
        name.length = (uint32_t)strlen(name.text);
    }
    HgIrSymbol *binder = hg_lcs_declare_binder(parser, &name, message->dimensions.at[field]);
    binder->binder.message = message;
    binder->binder.field = (uint32_t)field;
    HG_PUSH(parser->arena, *wildcards, binder);
    return hg_lcs_build_expr(parser, (HgIrExpr){.kind = HG_IR_BINDER, .location = location, .symbol = binder},
                             parser->operands.count);
}

void hg_lcs_parse_arguments(HgLcsParser *parser, const HgIrSymbol *symbol, HgLocation location, size_t count,
                            HgIrSymbols *wildcards)
{
    const bool is_message = symbol->kind == HG_SYMBOL_MESSAGE;
    size_t given = 0;
    if (hg_lexer_accept(&parser->lexer, "(")) {
        do {
            const HgIrExpr *wildcard =
                is_message && given < count ? parse_wildcard(parser, symbol, given, wildcards) : NULL;
            hg_lcs_push_operand(parser, wildcard != NULL ? wildcard : hg_lcs_parse_expression(parser));
            given++;
        } while (hg_lexer_accept(&parser->lexer, ","));
        hg_lexer_expect(&parser->lexer, ")");
    }
    if (given != count)
        hg_parse_fail(parser->context, location, "`%s` has %zu %s%s, but %zu %s given", symbol->name, count,
                      is_message ? "field" : "parameter", count == 1 ? "" : "s", given,
                      given == 1 ? "is" : "are");
}

static const HgIrExpr *parse_letter(HgLcsParser *parser, HgIrSymbols *wildcards)
{
    const HgToken name = hg_lcs_expect_name(&parser->lexer, "a message");
    HgIrExpr letter = {.kind = HG_IR_LETTER,
                       .location = name.location,
                       .symbol = hg_lcs_resolve_symbol(parser, HG_NAMESPACE_MESSAGES, &name, "message")};
    const size_t base = parser->operands.count;
    hg_lcs_parse_arguments(parser, letter.symbol, name.location, letter.symbol->dimensions.count, wildcards);
    if (hg_lexer_accept(&parser->lexer, "^")) {
        hg_lcs_enter_nesting(parser);
        letter.repeat = hg_lcs_parse_operand(parser);
        hg_lcs_leave_nesting(parser);
        hg_ir_require_type(parser->builder, letter.repeat, &hg_ir_int);
        hg_ir_forbid_uses(parser->builder, letter.repeat, HG_USES_ANY_STATE, "the number of repetitions");
    }
    return hg_lcs_build_expr(parser, letter, base);
}

static bool is_at_letter(const HgLcsParser *parser)
{
    const HgLexer *lexer = &parser->lexer;
    if (!hg_lcs_is_name(&lexer->token) || hg_token_is(&lexer->next, "*"))
        return false;
    if (hg_lcs_find_symbol(parser, HG_NAMESPACE_MESSAGES, &lexer->token) != NULL)
        return true;
    /* An unknown name is a misspelt message only if a missing comma or semicolon does not explain it. */
    return !hg_lcs_follows_expression(&lexer->token) &&
           !hg_token_is_any(&lexer->token, HG_WORDS("unless", "since", "and", "or")) &&
           hg_token_is_any(&lexer->next, HG_WORDS("(", ")", ",", ";", "}", "^"));
}

void hg_lcs_parse_word(HgLcsParser *parser, HgIrSymbols *wildcards)
{
    do
        hg_lcs_push_operand(parser, parse_letter(parser, wildcards));
    while (is_at_letter(parser));
}

static const HgIrSymbol *parse_member(HgLcsParser *parser, const HgIrExpr *component, HgNamespace space,
                                      const char *kind)
{
    const HgToken name = hg_lcs_expect_tag(&parser->lexer, "a name");
    const HgIrSymbol *member = hg_lcs_find_symbol(parser, space, &name);
    if (member == NULL)
        hg_lcs_fail_unknown(
            parser, space, &name,
            hg_arena_printf(parser->context->scratch, "%s of `%s`:", kind, component->symbol->name), NULL);
    return member;
}

const HgIrSymbol *hg_lcs_parse_label(HgLcsParser *parser, const HgIrExpr *component)
{
    if (!hg_lexer_accept(&parser->lexer, "."))
        return NULL;
    const HgLocation location = parser->lexer.token.location;
    const HgIrSymbol *label =
        parse_member(parser, component, component->symbol->component->member_namespace, "label");
    if (label->kind != HG_SYMBOL_LABEL)
        hg_parse_fail(parser->context, location, "`%s` is %s, not a label", label->name,
                      hg_ir_describe_symbol_kind(label->kind));
    return label;
}

/* At the `@` or the dot after a component. */
static const HgIrExpr *parse_member_atom(HgLcsParser *parser, const HgIrExpr *component)
{
    const HgIrComponent *declaration = component->symbol->component;
    HgIrExpr atom = {.kind = HG_IR_ATOM, .op = HG_OP_EQUAL, .location = component->location};
    const HgToken separator = hg_lexer_advance(&parser->lexer);
    const HgLocation location = parser->lexer.token.location;
    atom.symbol = hg_token_is(&separator, "@")
                      ? parse_member(parser, component, declaration->state_namespace, "state")
                      : parse_member(parser, component, declaration->member_namespace, "variable or label");
    if (atom.symbol->kind == HG_SYMBOL_DEFINITION)
        hg_parse_fail(parser->context, location, "the definition `%s` is only for the rules of `%s`",
                      atom.symbol->name, component->symbol->name);
    if (atom.symbol->kind == HG_SYMBOL_LABEL)
        atom.op = HG_OP_TAKES;
    else
        require_rank(parser, component->symbol, component->location, component->args.count,
                     HG_LCS_ALL_INDICES);
    if (atom.symbol->kind != HG_SYMBOL_VARIABLE)
        return hg_lcs_build_unary(parser, atom, component);

    const size_t base = parser->operands.count;
    atom.op = HG_OP_SLOT;
    hg_lcs_parse_indices(parser);
    const HgIrExpr *variable = build_variable(parser, atom.symbol, location, base, HG_LCS_ALL_INDICES);
    hg_lcs_push_operand(parser, component);
    hg_lcs_push_operand(parser, variable);
    return hg_lcs_parse_selectors(parser, hg_lcs_build_expr(parser, atom, parser->operands.count - 2), base);
}

/* After `has`. */
static const HgIrExpr *parse_has(HgLcsParser *parser, const HgIrExpr *channel)
{
    const size_t base = parser->operands.count;
    hg_lcs_require_buffered(parser, channel);
    hg_lcs_push_operand(parser, channel);
    hg_lcs_parse_word(parser, NULL);
    return hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = HG_IR_ATOM, .op = HG_OP_HAS, .location = channel->location}, base);
}

static const HgIrPattern *parse_pattern(HgLcsParser *parser)
{
    const HgIr *ir = parser->builder->ir;
    if (parser->lexer.token.kind != HG_TOKEN_QUOTED)
        hg_lexer_fail_expected(&parser->lexer, "a regular expression in quotes");
    const HgToken text = hg_lexer_advance(&parser->lexer);
    HgIrPattern pattern = {.start = {text.location.source, text.location.offset + 1}, .end = text.end - 1};
    hg_count_terms(&parser->builder->terms, ir->symbols.count / 64);
    HG_EACH (entry, ir->symbols) {
        const HgIrSymbol *symbol = *entry;
        if (symbol->kind != HG_SYMBOL_CHANNEL && symbol->kind != HG_SYMBOL_MESSAGE)
            continue;
        HG_EACH (type, symbol->dimensions)
            if ((*type)->has_symmetric && !parser->builder->ignores_symmetry)
                hg_parse_fail(parser->context, text.location,
                              "`matches` would distinguish the symmetric values in `%s`", symbol->name);
        if (symbol->kind != HG_SYMBOL_CHANNEL)
            continue;
        if (symbol->channel->storage == HG_STORAGE_MULTISET)
            hg_parse_fail(parser->context, text.location,
                          "`matches` reads every channel in order, but `%s` has none", symbol->name);
        pattern.last_channel = symbol;
    }
    return HG_COPY(parser->arena, HgIrPattern, &pattern, 1);
}

static void parse_atom_arguments(HgLcsParser *parser, HgIrExpr *atom)
{
    if (atom->op == HG_OP_MATCHES) {
        atom->pattern = parse_pattern(parser);
    } else if (atom->op == HG_OP_TAKES || atom->op == HG_OP_ENABLED) {
        const HgIrExpr *component =
            hg_lcs_parse_selection(parser, HG_NAMESPACE_COMPONENTS, HG_LCS_ANY_INDICES);
        hg_lcs_push_operand(parser, component);
        atom->symbol = hg_lcs_parse_label(parser, component);
    } else if (atom->op == HG_OP_LENGTH) {
        const HgIrExpr *channel = hg_lcs_parse_selection(parser, HG_NAMESPACE_CHANNELS, HG_LCS_ALL_INDICES);
        hg_lcs_require_buffered(parser, channel);
        hg_lcs_push_operand(parser, channel);
    } else {
        hg_lcs_push_operand(parser,
                            hg_lcs_parse_selection(parser, HG_NAMESPACE_CHANNELS, HG_LCS_ANY_INDICES));
        if (!hg_lexer_accept(&parser->lexer, ","))
            return;
        const HgIrExpr *letter = parse_letter(parser, NULL);
        if (letter->repeat != NULL)
            hg_parse_fail(parser->context, letter->location, "an event names one message, without `^`");
        hg_lcs_push_operand(parser, letter);
    }
}

/* For a name that is not declared. */
static void reject_foreign_word(const HgLcsParser *parser, const HgToken *name)
{
    static const HgLexerHint hints[] = {
        {"not", "!"}, {"G", "always"}, {"F", "eventually"}, {"X", "nexttime"}};
    const HgToken *next = &parser->lexer.token;
    const bool has_operand = hg_token_is(next, "(") || hg_token_is(next, "!") ||
                             (next->kind != HG_TOKEN_SYMBOL && next->kind != HG_TOKEN_END &&
                              !hg_lcs_follows_expression(next) && !hg_token_is(next, "do"));
    for (size_t i = 0; i < G_N_ELEMENTS(hints) && has_operand; i++)
        if (hg_token_is(name, hints[i].text))
            hg_parse_fail(parser->context, name->location, "unexpected `%s`; did you mean `%s`?",
                          hints[i].text, hints[i].replacement);
    if (hg_token_is(name, "reachable"))
        hg_parse_fail(
            parser->context, name->location,
            "`reachable` is a whole claim, and cannot be an operand; to claim that S always stays reachable, "
            "write `ctl AG EF S`");
    if (has_operand && hg_token_is_any(name, HG_LCS_CTL_OPERATORS))
        hg_parse_fail(parser->context, name->location, "`%.*s` is only for a claim that starts with `ctl`",
                      HG_TOKEN_SHOW(*name));
    if (hg_token_is_any(name, HG_WORDS("deadlock_free", "bounded", "terminates", "in_range", "ctl")))
        hg_parse_fail(parser->context, name->location, "`%.*s` is a whole claim, and cannot be an operand",
                      HG_TOKEN_SHOW(*name));
    if (hg_token_is(name, "any"))
        hg_parse_fail(parser->context, name->location,
                      "`any` is only an initial value; a rule chooses a value with `for x in T`");
}

/* At the parenthesis of `enabled(EVENT)`, where EVENT starts with a definition, such as an action of CCS. */
static const HgIrExpr *parse_enabled_event(HgLcsParser *parser, const HgToken *name)
{
    hg_lexer_expect(&parser->lexer, "(");
    const HgIrExpr *event = hg_lcs_parse_expression(parser);
    hg_lexer_expect(&parser->lexer, ")");
    const HgIrExpr *enabled = hg_lcs_build_enabled(parser, name->location, event);
    if (enabled == NULL)
        hg_parse_fail(parser->context, event->location, "`enabled` needs a component, a label or an event");
    return enabled;
}

static const HgIrExpr *parse_builtin(HgLcsParser *parser, const HgToken *name)
{
    static const char *const names[] = {"len",  "empty", "matches", "moves", "enabled", "sent", "received",
                                        "size", "take",  "drop",    "min",   "max",     NULL};
    static const HgOp ops[] = {HG_OP_LENGTH,  HG_OP_LENGTH, HG_OP_MATCHES, HG_OP_TAKES,
                               HG_OP_ENABLED, HG_OP_SENT,   HG_OP_RECEIVED};
    const HgIrExpr *expr = hg_lcs_parse_value_function(parser, name);
    if (expr != NULL)
        return expr;
    size_t index = 0;
    while (index < G_N_ELEMENTS(ops) && !hg_token_is(name, names[index]))
        index++;
    if (index == G_N_ELEMENTS(ops)) {
        reject_foreign_word(parser, name);
        hg_lcs_fail_unknown(parser, HG_NAMESPACE_VALUES, name, "function", names);
    }
    const HgToken *argument = &parser->lexer.next;
    if (ops[index] == HG_OP_LENGTH && hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, argument) != NULL &&
        hg_lcs_find_symbol(parser, HG_NAMESPACE_CHANNELS, argument) == NULL)
        hg_parse_fail(parser->context, name->location, "`%s` is for channels; a set or a sequence has `size`",
                      names[index]);
    if (parser->component != NULL)
        hg_parse_fail(parser->context, name->location,
                      hg_token_is(name, "empty")
                          ? "in a rule `%s` is an action, not an expression; put it after `do`"
                          : "`%s` is only for properties",
                      names[index]);
    if (ops[index] == HG_OP_ENABLED && parser->is_ctl &&
        hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, argument) != NULL &&
        hg_lcs_find_symbol(parser, HG_NAMESPACE_COMPONENTS, argument) == NULL)
        return parse_enabled_event(parser, name);
    HgIrExpr atom = {.kind = HG_IR_ATOM, .op = ops[index], .location = name->location};
    const size_t base = parser->operands.count;
    hg_lexer_expect(&parser->lexer, "(");
    parse_atom_arguments(parser, &atom);
    hg_lexer_expect(&parser->lexer, ")");
    expr = hg_lcs_build_expr(parser, atom, base);
    if (!hg_token_is(name, "empty"))
        return expr;
    hg_lcs_push_operand(parser, expr);
    hg_lcs_push_operand(parser, hg_ir_new_literal(parser->builder, &hg_ir_int, 0, name->location));
    return hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = HG_IR_OPERATOR, .op = HG_OP_EQUAL, .location = name->location}, base);
}

/* A name that is no value: `none`, a record, or an error. */
static const HgIrExpr *parse_undeclared(HgLcsParser *parser, const HgToken *name, size_t base)
{
    const HgIrSymbol *type = hg_lcs_find_symbol(parser, HG_NAMESPACE_TYPES, name);
    if (parser->operands.count == base && hg_token_is(name, "none"))
        return hg_lcs_build_expr(parser, (HgIrExpr){.kind = HG_IR_NONE, .location = name->location}, base);
    if (parser->operands.count == base && type != NULL && type->type->kind == HG_IR_TYPE_RECORD &&
        hg_lexer_is_at(&parser->lexer, "{"))
        return hg_lcs_parse_record(parser, name, type->type);
    reject_foreign_word(parser, name);
    hg_lcs_fail_unknown(parser, HG_NAMESPACE_VALUES, name, "name",
                        HG_WORDS("true", "false", "none", "forall", "exists", "always", "never", "eventually",
                                 "nexttime", "reachable", "deadlock_free", "bounded", "terminates"));
}

static const HgIrExpr *parse_value(HgLcsParser *parser, const HgToken *name, const HgIrSymbol *symbol,
                                   size_t base)
{
    const size_t end = parser->operands.count;
    if (end == base && hg_lexer_is_at(&parser->lexer, "(") &&
        (symbol == NULL || symbol->kind != HG_SYMBOL_DEFINITION))
        return parse_builtin(parser, name);
    if (symbol == NULL)
        return parse_undeclared(parser, name, base);
    if (symbol->kind == HG_SYMBOL_VARIABLE)
        return hg_lcs_parse_variable(parser, symbol, name->location, base, HG_LCS_ALL_INDICES);
    if (hg_ir_type_is_scalar(symbol->type))
        require_rank(parser, symbol, name->location, end - base, HG_LCS_ALL_INDICES);
    HgIrExpr expr = {.kind = symbol->kind == HG_SYMBOL_CONSTANT ? HG_IR_CONSTANT : HG_IR_BINDER,
                     .type = symbol->type,
                     .location = name->location,
                     .symbol = symbol};
    if (symbol->kind == HG_SYMBOL_ENUMERATOR) {
        expr.kind = HG_IR_LITERAL;
        expr.value = symbol->ordinal;
    } else if (symbol->kind == HG_SYMBOL_DEFINITION) {
        expr.kind = HG_IR_CALL;
        hg_lcs_parse_arguments(parser, symbol, name->location, symbol->definition.parameters.count, NULL);
    }
    return hg_lcs_parse_selectors(parser, hg_lcs_build_expr(parser, expr, end), base);
}

/* For a name before a dot. `value` is the value of that name, or NULL; a structured one has priority. */
static bool names_component(const HgLcsParser *parser, const HgToken *name, const HgIrSymbol *value)
{
    if (hg_lcs_find_symbol(parser, HG_NAMESPACE_COMPONENTS, name) == NULL)
        return value == NULL && parser->component == NULL;
    return value == NULL || hg_ir_type_is_scalar(value->type);
}

static void accept_into_path(HgLcsParser *parser, HgTokens *path, const char *text)
{
    HG_PUSH(parser->arena, *path, parser->lexer.token);
    hg_lexer_expect(&parser->lexer, text);
}

/* After `name`, which the resolver of an imported model declares. */
static const HgIrExpr *parse_path(HgLcsParser *parser, const HgToken *name)
{
    HgLexer *lexer = &parser->lexer;
    HgTokens *path = HG_NEW(parser->arena, HgTokens, 1);
    const size_t base = parser->operands.count;
    const bool is_call = hg_lexer_is_at(lexer, "(");
    HG_PUSH(parser->arena, *path, *name);
    while (hg_token_is_any(&lexer->token, HG_WORDS("[", ".", "@")) || (is_call && path->count == 1)) {
        const HgToken separator = hg_lexer_advance(lexer);
        HG_PUSH(parser->arena, *path, separator);
        if (hg_token_is(&separator, "[")) {
            hg_lcs_push_operand(parser, hg_lcs_parse_expression(parser));
            accept_into_path(parser, path, "]");
        } else {
            HG_PUSH(parser->arena, *path, hg_lexer_expect_name(lexer, "a name"));
        }
    }
    if (is_call)
        accept_into_path(parser, path, ")");
    /* Lowering it with unknown indices checks its names, and gives its type and what it uses. */
    const HgExpr **indices = HG_NEW(parser->arena, const HgExpr *, parser->operands.count - base);
    for (size_t i = base; i < parser->operands.count; i++)
        indices[i - base] = hg_expr_new_temporary(parser->arena, 0, 0, INT32_MAX);
    const HgIrResolver *resolver = parser->builder->ir->resolver;
    HgIrExpr expr = {.kind = HG_IR_PATH, .location = name->location, .path = path};
    expr.uses =
        HG_USES_SLOTS | (resolver->lower_path(resolver, parser->context, path, indices, &expr.type)->uses &
                         HG_USES_ANY_STATE);
    return hg_lcs_build_expr(parser, expr, base);
}

const HgIrExpr *hg_lcs_parse_named(HgLcsParser *parser)
{
    HgLexer *lexer = &parser->lexer;
    const HgToken name = hg_lexer_advance(lexer);
    const HgIrSymbol *value = hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &name);
    const HgIrResolver *resolver = parser->builder->ir->resolver;
    if (value == NULL && resolver != NULL &&
        resolver->declares_name(resolver, &name, hg_lexer_is_at(lexer, "(")))
        return parse_path(parser, &name);
    const size_t base = parser->operands.count;
    hg_lcs_parse_indices(parser);
    if (hg_lexer_is_at(lexer, "@") || (hg_lexer_is_at(lexer, ".") && names_component(parser, &name, value)))
        return parse_member_atom(
            parser, hg_lcs_build_selection(parser, HG_NAMESPACE_COMPONENTS, &name, base, HG_LCS_ANY_INDICES));
    if (hg_lexer_accept(lexer, "has"))
        return parse_has(
            parser, hg_lcs_build_selection(parser, HG_NAMESPACE_CHANNELS, &name, base, HG_LCS_ALL_INDICES));
    return parse_value(parser, &name, value, base);
}
