/* Rules and actions, with the checks that keep ghost variables from influencing other state. */
#include "frontend/lcs/parser.h"

enum { NOT_IN_BEHAVIOUR = HG_USES_SPECIFICATION | HG_USES_GHOSTS };

typedef struct {
    HgLcsParser *parser;
    HgIrRule *rule;       /* NULL in a named action */
    uint16_t depth;       /* of the blocks around the current action; the body of a named action is one */
    uint16_t max_depth;   /* with named actions expanded */
    bool is_under_ghost;  /* an enclosing block depends on a ghost variable */
    bool has_real_effect; /* as in HgIrSymbol.action, of the actions so far */
    bool assigns_real;
} ActionContext;

static HgIrStatements parse_statements(ActionContext *context);

static void record_real_effect(ActionContext *context, const HgIrStatement *statement)
{
    if (context->is_under_ghost)
        hg_parse_fail(context->parser->context, statement->location,
                      "under a condition on a ghost variable, an action can only assert, or assign a ghost");
    if (statement->target != NULL)
        hg_ir_forbid_uses(context->parser->builder, statement->target, NOT_IN_BEHAVIOUR, "this index");
    context->has_real_effect = true;
}

static void check_handshake(const ActionContext *context, const HgIrStatement *statement, bool is_first)
{
    if (!is_first || context->depth > 0)
        hg_parse_fail(context->parser->context, statement->location,
                      "an action on a sync channel must be the rule's first, and its only one of that kind");
    if (statement->args.count > 1 || statement->args.at[0]->repeat != NULL)
        hg_parse_fail(context->parser->context, statement->args.at[statement->args.count - 1]->location,
                      "a sync channel carries one message at a time");
}

/* At the `?` or `!`. The condition of a receive stays on the stack, to become an operand of the guard. */
static void parse_transfer(ActionContext *context, HgIrStatement *statement, bool is_first)
{
    HgLcsParser *parser = context->parser;
    const bool is_receive = hg_lexer_is_at(&parser->lexer, "?");
    hg_lexer_advance(&parser->lexer);
    statement->kind = is_receive ? HG_IR_RECEIVE : HG_IR_SEND;
    record_real_effect(context, statement);
    const size_t base = parser->operands.count;
    hg_lcs_parse_word(parser, is_receive && context->depth == 0 ? &context->rule->wildcards : NULL);
    statement->args = hg_lcs_pop_operands(parser, base);
    HG_EACH (letter, statement->args)
        hg_ir_forbid_uses(parser->builder, *letter, NOT_IN_BEHAVIOUR, "a message");
    if (statement->target->symbol->channel->kind == HG_SYNC)
        check_handshake(context, statement, is_first);
    const HgLocation location = parser->lexer.token.location;
    if (!is_receive || !hg_lexer_accept(&parser->lexer, "when"))
        return;
    if (context->depth > 0 || context->assigns_real)
        hg_parse_fail(parser->context, location,
                      "the condition of a receive is part of the guard, so it cannot follow an assignment, "
                      "nor be in an `if`, `for` or named action");
    statement->value = hg_lcs_parse_typed(parser, &hg_ir_bool, NOT_IN_BEHAVIOUR | HG_USES_LOCALS, "a guard");
    hg_lcs_push_operand(parser, statement->value);
}

static size_t count_open_dimensions(const HgIrExpr *expr)
{
    return expr->kind == HG_IR_VARIABLE ? expr->symbol->dimensions.count - expr->args.count : 0;
}

/* Whether the tokens up to the end of the action are an array variable with some indices missing. */
static bool is_at_subarray(const HgLcsParser *parser)
{
    const HgIrSymbol *symbol = hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, &parser->lexer.token);
    if (!hg_lcs_is_name(&parser->lexer.token) || symbol == NULL || symbol->kind != HG_SYMBOL_VARIABLE)
        return false;
    HgLexer ahead = parser->lexer;
    size_t index_count = 0, depth = 0;
    for (hg_lexer_advance(&ahead);
         ahead.token.kind != HG_TOKEN_END && (depth > 0 || hg_lexer_is_at(&ahead, "["));
         hg_lexer_advance(&ahead)) {
        index_count += depth == 0 || (depth == 1 && hg_lexer_is_at(&ahead, ","));
        depth += hg_token_is_any(&ahead.token, HG_WORDS("[", "(", "{"));
        depth -= hg_token_is_any(&ahead.token, HG_WORDS("]", ")", "}"));
    }
    return index_count < symbol->dimensions.count && hg_token_is_any(&ahead.token, HG_WORDS(",", ";", "}"));
}

static const HgIrExpr *parse_target(HgLcsParser *parser, const HgToken *name, size_t base)
{
    const HgIrSymbol *symbol = hg_lcs_resolve_symbol(parser, HG_NAMESPACE_VALUES, name, "variable");
    if (symbol->kind != HG_SYMBOL_VARIABLE)
        hg_parse_fail(parser->context, name->location, "`%s` is %s, not a variable", symbol->name,
                      hg_ir_describe_symbol_kind(symbol->kind));
    return hg_lcs_parse_variable(parser, symbol, name->location, base, HG_LCS_ANY_INDICES);
}

/* The right side of `target := array`. */
static const HgIrExpr *parse_subarray(HgLcsParser *parser, const HgIrExpr *target)
{
    const HgToken name = hg_lexer_advance(&parser->lexer);
    const size_t base = parser->operands.count, count = count_open_dimensions(target);
    hg_lcs_parse_indices(parser);
    const HgIrExpr *source = parse_target(parser, &name, base);
    if (count_open_dimensions(source) != count)
        hg_parse_fail(parser->context, source->location,
                      "expected an array of %zu dimension%s, but this has %zu", count, count == 1 ? "" : "s",
                      count_open_dimensions(source));
    for (size_t i = 0; i < count; i++) {
        const HgIrType *expected = target->symbol->dimensions.at[target->args.count + i];
        const HgIrType *actual = source->symbol->dimensions.at[source->args.count + i];
        if (hg_ir_join_types(parser->builder, expected, actual) == NULL)
            hg_parse_fail(parser->context, source->location,
                          "expected an array whose index is %s, but it is %s",
                          hg_ir_describe_type(parser->context->scratch, expected),
                          hg_ir_describe_type(parser->context->scratch, actual));
    }
    return source;
}

/* After the name and its indices, which are on the stack above `base`. */
static void parse_assignment(ActionContext *context, HgIrStatement *statement, const HgToken *name,
                             size_t base)
{
    HgLcsParser *parser = context->parser;
    statement->kind = HG_IR_ASSIGN;
    statement->target = parse_target(parser, name, base);
    hg_lcs_reject_token(&parser->lexer, "=", "did you mean `:=`?");
    hg_lexer_expect(&parser->lexer, ":=");
    statement->value = count_open_dimensions(statement->target) > 0 && is_at_subarray(parser)
                           ? parse_subarray(parser, statement->target)
                           : hg_lcs_parse_expression(parser);
    hg_ir_forbid_uses(parser->builder, statement->target, HG_USES_SPECIFICATION, "a rule");
    hg_ir_forbid_uses(parser->builder, statement->value, HG_USES_SPECIFICATION, "a rule");
    hg_ir_require_type(parser->builder, statement->value, statement->target->type);
    if (hg_ir_get_root(statement->target)->symbol->variable.is_ghost)
        return;
    record_real_effect(context, statement);
    hg_ir_forbid_uses(parser->builder, statement->value, HG_USES_GHOSTS, "an assignment to a real variable");
    context->assigns_real = true;
}

static HgIrStatements wrap_statement(HgLcsParser *parser, HgIrStatement statement)
{
    return (HgIrStatements){.at = HG_COPY(parser->arena, HgIrStatement, &statement, 1), .count = 1};
}

/* `condition`, which may be NULL, decides whether the block runs. Returns the state to leave_block() with. */
static bool enter_block(ActionContext *context, const HgIrExpr *condition)
{
    const bool was_under_ghost = context->is_under_ghost;
    hg_lcs_enter_nesting(context->parser);
    context->depth++;
    context->max_depth = MAX(context->max_depth, context->depth);
    context->is_under_ghost |= condition != NULL && (condition->uses & HG_USES_GHOSTS) != 0;
    return was_under_ghost;
}

static void leave_block(ActionContext *context, bool was_under_ghost)
{
    context->is_under_ghost = was_under_ghost;
    context->depth--;
    hg_lcs_leave_nesting(context->parser);
}

static HgIrStatements parse_braced_statements(ActionContext *context)
{
    HgLcsParser *parser = context->parser;
    const size_t outer_count = parser->binders.count;
    hg_lcs_reject_token(&parser->lexer, "then", "the actions of an `if` go in braces");
    hg_lexer_expect(&parser->lexer, "{");
    const HgIrStatements statements = parse_statements(context);
    if (!hg_lexer_accept(&parser->lexer, "}"))
        hg_lexer_fail_expected(&parser->lexer, "`,` or `}`");
    parser->binders.count = outer_count;
    return statements;
}

/* After the `if`, or the `when` of a `for`. */
static HgIrStatement parse_if(ActionContext *context, HgLocation location, bool allows_else)
{
    HgLcsParser *parser = context->parser;
    HgIrStatement statement = {.kind = HG_IR_IF, .location = location};
    statement.value = hg_lcs_parse_typed(parser, &hg_ir_bool, HG_USES_SPECIFICATION, "a rule");
    const bool was_under_ghost = enter_block(context, statement.value);
    statement.body = parse_braced_statements(context);
    if (allows_else && hg_lexer_accept(&parser->lexer, "else"))
        statement.else_body =
            hg_lexer_is_at(&parser->lexer, "if")
                ? wrap_statement(parser, parse_if(context, hg_lexer_advance(&parser->lexer).location, true))
                : parse_braced_statements(context);
    leave_block(context, was_under_ghost);
    return statement;
}

/* Several binders make nested loops. */
static HgIrStatement parse_for(ActionContext *context, HgLocation location)
{
    HgLcsParser *parser = context->parser;
    HgIrStatement statement = {
        .kind = HG_IR_FOR, .location = location, .symbol = hg_lcs_parse_binder(parser)};
    const HgIrExpr *set = statement.symbol->binder.set;
    if (set != NULL)
        hg_ir_forbid_uses(parser->builder, set, HG_USES_SPECIFICATION, "a rule");
    const bool was_under_ghost = enter_block(context, set);
    if (hg_lexer_accept(&parser->lexer, ","))
        statement.body = wrap_statement(parser, parse_for(context, location));
    else if (hg_lexer_accept(&parser->lexer, "when"))
        statement.body = wrap_statement(parser, parse_if(context, location, false));
    else
        statement.body = parse_braced_statements(context);
    leave_block(context, was_under_ghost);
    parser->binders.count--;
    hg_ir_check_loop_symmetry(parser->builder, &statement);
    return statement;
}

/* After the `random`. Several binders make nested actions. */
static HgIrStatement parse_random(ActionContext *context, HgLocation location)
{
    HgLcsParser *parser = context->parser;
    HgIrStatement statement = {
        .kind = HG_IR_RANDOM, .location = location, .symbol = hg_lcs_parse_binder(parser)};
    if (statement.symbol->binder.set != NULL)
        hg_ir_forbid_uses(parser->builder, statement.symbol->binder.set, NOT_IN_BEHAVIOUR,
                          "the set of a `random` action");
    const bool was_under_ghost = enter_block(context, NULL);
    statement.body = hg_lexer_accept(&parser->lexer, ",")
                         ? wrap_statement(parser, parse_random(context, location))
                         : parse_braced_statements(context);
    leave_block(context, was_under_ghost);
    parser->binders.count--;
    return statement;
}

/* After the `let`. The name is in scope until the end of the enclosing block. */
static HgIrStatement parse_let(HgLcsParser *parser, HgLocation location)
{
    const HgToken name = hg_lexer_advance(&parser->lexer);
    hg_lcs_reject_token(&parser->lexer, ":=", "did you mean `=`?");
    hg_lexer_expect(&parser->lexer, "=");
    const HgIrExpr *value = hg_lcs_parse_expression(parser);
    hg_ir_forbid_uses(parser->builder, value, HG_USES_SPECIFICATION, "a rule");
    HgIrSymbol *binder = hg_lcs_declare_binder(parser, &name, value->type);
    binder->binder.uses = value->uses | HG_USES_LOCALS;
    return (HgIrStatement){.kind = HG_IR_LET, .location = location, .symbol = binder, .value = value};
}

static HgIrStatement parse_invocation(ActionContext *context, const HgToken *name)
{
    HgLcsParser *parser = context->parser;
    const HgIrSymbol *symbol = hg_lcs_find_symbol(parser, HG_NAMESPACE_ACTIONS, name);
    if (symbol == NULL)
        hg_lcs_fail_unknown(parser, HG_NAMESPACE_ACTIONS, name, "action", HG_WORDS("empty", "assert"));
    const size_t base = parser->operands.count;
    HgIrStatement statement = {.kind = HG_IR_INVOKE, .location = name->location, .symbol = symbol};
    hg_lcs_parse_arguments(parser, symbol, name->location, symbol->action.parameters.count, NULL);
    statement.args = hg_lcs_pop_operands(parser, base);
    for (uint32_t i = 0; i < statement.args.count; i++) {
        hg_ir_require_type(parser->builder, statement.args.at[i], symbol->action.parameters.at[i]->type);
        hg_ir_forbid_uses(parser->builder, statement.args.at[i],
                          symbol->action.has_real_effect ? NOT_IN_BEHAVIOUR : HG_USES_SPECIFICATION,
                          "this argument");
    }
    if (symbol->action.has_real_effect)
        record_real_effect(context, &statement);
    context->assigns_real |= symbol->action.assigns_real;
    context->max_depth = MAX(context->max_depth, context->depth + symbol->action.depth);
    hg_parse_check_nesting(parser->context, name->location, context->max_depth);
    return statement;
}

/* A channel or a variable may be called `for` or `assert`. */
static bool is_keyword(const HgLcsParser *parser, const HgToken *word, const char *text)
{
    const HgLexer *lexer = &parser->lexer;
    if (!hg_token_is(word, text) || hg_token_is_any(&lexer->token, HG_WORDS(":=", "?", ".")))
        return false;
    if (hg_lexer_is_at(lexer, "[") && hg_lcs_find_symbol(parser, HG_NAMESPACE_VALUES, word) != NULL)
        return false;
    return !hg_token_is_any(&lexer->token, HG_WORDS("!", "[")) ||
           hg_lcs_find_symbol(parser, HG_NAMESPACE_CHANNELS, word) == NULL;
}

static HgIrStatement parse_statement(ActionContext *context, bool is_first)
{
    HgLcsParser *parser = context->parser;
    HgLexer *lexer = &parser->lexer;
    const HgToken word = hg_lcs_expect_name(lexer, "an action");
    const bool may_be_invocation = hg_token_is_any(&lexer->token, HG_WORDS("(", ",", ";", "}"));
    HgIrStatement statement = {.location = word.location};
    if (may_be_invocation && hg_lcs_find_symbol(parser, HG_NAMESPACE_ACTIONS, &word) != NULL)
        return parse_invocation(context, &word);
    if (is_keyword(parser, &word, "if"))
        return parse_if(context, word.location, true);
    if (is_keyword(parser, &word, "for"))
        return parse_for(context, word.location);
    if (hg_token_is(&word, "let") && hg_lcs_is_name(&lexer->token))
        return parse_let(parser, word.location);
    if (hg_token_is(&word, "random") && hg_lcs_is_name(&lexer->token))
        return parse_random(context, word.location);
    if (is_keyword(parser, &word, "assert")) {
        statement.kind = HG_IR_ASSERT;
        statement.value = hg_lcs_parse_typed(parser, &hg_ir_bool, HG_USES_SPECIFICATION, "a rule");
        return statement;
    }
    if (hg_token_is(&word, "empty") && hg_lexer_accept(lexer, "(")) {
        statement.kind = HG_IR_EMPTY;
        statement.target = hg_lcs_parse_selection(parser, HG_NAMESPACE_CHANNELS, HG_LCS_ALL_INDICES);
        hg_lexer_expect(lexer, ")");
        hg_lcs_require_buffered(parser, statement.target);
        record_real_effect(context, &statement);
        return statement;
    }
    if (may_be_invocation)
        return parse_invocation(context, &word);
    const size_t base = parser->operands.count;
    hg_lcs_parse_indices(parser);
    if (hg_lexer_is_at(lexer, "?") || hg_lexer_is_at(lexer, "!")) {
        statement.target =
            hg_lcs_build_selection(parser, HG_NAMESPACE_CHANNELS, &word, base, HG_LCS_ALL_INDICES);
        parse_transfer(context, &statement, is_first);
    } else if (hg_token_is_any(&lexer->token, HG_WORDS(":=", "=", "."))) {
        parse_assignment(context, &statement, &word, base);
    } else {
        hg_lexer_fail_expected(lexer, "`?`, `!` or `:=`");
    }
    return statement;
}

static HgIrStatements parse_statements(ActionContext *context)
{
    HgLcsParser *parser = context->parser;
    const size_t base = parser->statements.count;
    do
        HG_PUSH(parser->context->scratch, parser->statements,
                parse_statement(context, parser->statements.count == base));
    while (hg_lexer_accept(&parser->lexer, ","));
    const size_t count = parser->statements.count - base;
    parser->statements.count = base;
    return (HgIrStatements){.at = HG_COPY(parser->arena, HgIrStatement, parser->statements.at + base, count),
                            .count = count};
}

void hg_lcs_parse_action(HgLcsParser *parser)
{
    const size_t outer_count = parser->binders.count;
    ActionContext context = {.parser = parser, .depth = 1, .max_depth = 1};
    hg_lexer_expect(&parser->lexer, "action");
    const HgToken name = hg_lcs_expect_name(&parser->lexer, "the name of an action");
    const HgIrSymbols parameters = hg_lcs_parse_parameters(parser);
    const HgIrStatements body = parse_braced_statements(&context);
    hg_lexer_accept(&parser->lexer, ";");
    parser->binders.count = outer_count;
    HgIrSymbol *symbol = hg_lcs_declare_symbol(parser, HG_NAMESPACE_ACTIONS, HG_SYMBOL_ACTION, &name);
    symbol->action.parameters = parameters;
    symbol->action.body = HG_COPY(parser->arena, HgIrStatements, &body, 1);
    symbol->action.depth = context.max_depth;
    symbol->action.has_real_effect = context.has_real_effect;
    symbol->action.assigns_real = context.assigns_real;
}

static const HgIrSymbol *parse_rule_label(HgLcsParser *parser)
{
    const HgToken name = hg_lcs_expect_tag(&parser->lexer, "a label");
    hg_lexer_expect(&parser->lexer, ":");
    const HgNamespace space = parser->component->member_namespace;
    const HgIrSymbol *label = hg_lcs_find_symbol(parser, space, &name);
    return label != NULL && label->kind == HG_SYMBOL_LABEL
               ? label
               : hg_lcs_declare_symbol(parser, space, HG_SYMBOL_LABEL, &name);
}

static HgIndex parse_state(HgLcsParser *parser)
{
    const HgToken name = hg_lcs_expect_tag(&parser->lexer, "a state");
    return hg_ir_intern_state(parser->builder, parser->component, name.text, name.length, name.location);
}

HgIndices hg_lcs_parse_states(HgLcsParser *parser)
{
    HgIndices states = {0};
    do
        HG_PUSH(parser->arena, states, parse_state(parser));
    while (hg_lexer_accept(&parser->lexer, ","));
    hg_indices_normalize(&states);
    return states;
}

HgIrRule hg_lcs_parse_rule(HgLcsParser *parser)
{
    static const char clause_order[] = "a rule has `for`, `when` and `do`, in this order and once each";
    HgLexer *lexer = &parser->lexer;
    HgIrRule rule = {.location = lexer->token.location};
    const size_t outer_count = parser->binders.count, base = parser->operands.count;
    parser->builder->terms.location = rule.location;
    if (hg_token_is(&lexer->next, ":"))
        rule.label = parse_rule_label(parser);
    rule.sources = hg_lcs_parse_states(parser);
    hg_lexer_expect(lexer, "->");
    rule.target = parse_state(parser);
    if (hg_lexer_accept(lexer, "for"))
        rule.binders = hg_lcs_parse_binders(parser);
    HG_EACH (binder, rule.binders)
        if ((*binder)->binder.set != NULL)
            hg_ir_forbid_uses(parser->builder, (*binder)->binder.set, NOT_IN_BEHAVIOUR,
                              "the set of a rule's `for`");
    if (hg_lexer_accept(lexer, "when"))
        hg_lcs_push_operand(parser, hg_lcs_parse_typed(parser, &hg_ir_bool, NOT_IN_BEHAVIOUR, "a guard"));
    if (hg_lexer_accept(lexer, "do"))
        rule.statements = parse_statements(&(ActionContext){.parser = parser, .rule = &rule});
    rule.guard = hg_lcs_build_expr(
        parser, (HgIrExpr){.kind = HG_IR_OPERATOR, .op = HG_OP_AND, .location = rule.location}, base);
    parser->binders.count = outer_count;
    hg_lcs_reject_token(lexer, "for", clause_order);
    hg_lcs_reject_token(lexer, "when", clause_order);
    if (!hg_lexer_accept(lexer, ";"))
        hg_lexer_fail_suggesting(lexer, rule.statements.count > 0 ? "`,` or `;`" : "`;`",
                                 rule.statements.count > 0 ? NULL : HG_WORDS("for", "when", "do"));
    return rule;
}
