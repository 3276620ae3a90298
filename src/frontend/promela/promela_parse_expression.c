/* Expressions and ltl formulas, with the precedence of SPIN's grammar. */
#include "frontend/promela/operators.h"
#include "frontend/promela/promela_parser.h"

#include <inttypes.h>

typedef enum {
    LEVEL_IMPLIES = 1,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_UNTIL,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_EQUALITY,
    LEVEL_ORDER,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY,
} Level;

typedef struct {
    const char *text;
    HgPmlExprKind kind;
    Level level;
} Operator;

static const Operator INFIX_OPERATORS[] = {{"->", HG_PML_IMPLIES, LEVEL_IMPLIES},
                                           {"implies", HG_PML_IMPLIES, LEVEL_IMPLIES},
                                           {"<->", HG_PML_EQUIVALENT, LEVEL_IMPLIES},
                                           {"equivalent", HG_PML_EQUIVALENT, LEVEL_IMPLIES},
                                           {"||", HG_PML_OR, LEVEL_OR},
                                           {"\\/", HG_PML_OR, LEVEL_OR},
                                           {"&&", HG_PML_AND, LEVEL_AND},
                                           {"/\\", HG_PML_AND, LEVEL_AND},
                                           {"U", HG_PML_UNTIL, LEVEL_UNTIL},
                                           {"until", HG_PML_UNTIL, LEVEL_UNTIL},
                                           {"stronguntil", HG_PML_UNTIL, LEVEL_UNTIL},
                                           {"W", HG_PML_WEAK_UNTIL, LEVEL_UNTIL},
                                           {"weakuntil", HG_PML_WEAK_UNTIL, LEVEL_UNTIL},
                                           {"V", HG_PML_RELEASE, LEVEL_UNTIL},
                                           {"release", HG_PML_RELEASE, LEVEL_UNTIL},
                                           {"|", HG_PML_BIT_OR, LEVEL_BIT_OR},
                                           {"^", HG_PML_BIT_XOR, LEVEL_BIT_XOR},
                                           {"&", HG_PML_BIT_AND, LEVEL_BIT_AND},
                                           {"==", HG_PML_EQUAL, LEVEL_EQUALITY},
                                           {"!=", HG_PML_UNEQUAL, LEVEL_EQUALITY},
                                           {"<", HG_PML_LESS, LEVEL_ORDER},
                                           {"<=", HG_PML_AT_MOST, LEVEL_ORDER},
                                           {">", HG_PML_GREATER, LEVEL_ORDER},
                                           {">=", HG_PML_AT_LEAST, LEVEL_ORDER},
                                           {"<<", HG_PML_SHIFT_LEFT, LEVEL_SHIFT},
                                           {">>", HG_PML_SHIFT_RIGHT, LEVEL_SHIFT},
                                           {"+", HG_PML_ADD, LEVEL_SUM},
                                           {"-", HG_PML_SUBTRACT, LEVEL_SUM},
                                           {"*", HG_PML_MULTIPLY, LEVEL_PRODUCT},
                                           {"/", HG_PML_DIVIDE, LEVEL_PRODUCT},
                                           {"%", HG_PML_REMAINDER, LEVEL_PRODUCT},
                                           {0}};

/* `level` is that of the operand: `[] p U q` is `([] p) U q`. */
static const Operator PREFIX_OPERATORS[] = {{"!", HG_PML_NOT, LEVEL_UNARY},
                                            {"-", HG_PML_NEGATE, LEVEL_UNARY},
                                            {"~", HG_PML_COMPLEMENT, LEVEL_UNARY},
                                            {"[]", HG_PML_ALWAYS, LEVEL_BIT_OR},
                                            {"always", HG_PML_ALWAYS, LEVEL_BIT_OR},
                                            {"<>", HG_PML_EVENTUALLY, LEVEL_BIT_OR},
                                            {"eventually", HG_PML_EVENTUALLY, LEVEL_BIT_OR},
                                            {0}};

static const Operator FUNCTIONS[] = {{"len", HG_PML_LENGTH, 0},
                                     {"empty", HG_PML_EMPTY, 0},
                                     {"nempty", HG_PML_NONEMPTY, 0},
                                     {"full", HG_PML_FULL, 0},
                                     {"nfull", HG_PML_NONFULL, 0},
                                     {"enabled", HG_PML_ENABLED, 0},
                                     {"get_priority", HG_PML_PRIORITY, 0},
                                     {0}};

static const Operator PREDEFINED_VARIABLES[] = {
    {"_pid", HG_PML_PID, 0},         {"_nr_pr", HG_PML_PROCESS_COUNT, 0},
    {"_last", HG_PML_LAST_PID, 0},   {"timeout", HG_PML_TIMEOUT, 0},
    {"np_", HG_PML_NON_PROGRESS, 0}, {"_priority", HG_PML_PRIORITY, 0},
    {"_", HG_PML_WILDCARD, 0},       {0}};

static const Operator *find_operator(const HgPmlParser *parser, const Operator *table)
{
    for (; table->text != NULL; table++)
        if (hg_pml_is_at(parser, table->text) && (table->kind < HG_PML_IMPLIES || parser->is_formula))
            return table;
    return NULL;
}

static void append_operand(HgPmlParser *parser, HgPmlExpr *expr, const HgPmlExpr *operand)
{
    HG_PUSH(parser->arena, expr->args, operand);
    expr->depth = MAX(expr->depth, operand->depth + 1);
    hg_parse_check_nesting(parser->context, expr->location, expr->depth);
}

HgPmlExpr *hg_pml_new_expr(HgPmlParser *parser, HgPmlExprKind kind, const HgPmlExpr *left,
                           const HgPmlExpr *right)
{
    HgPmlExpr *expr = HG_NEW(parser->arena, HgPmlExpr, 1);
    *expr = (HgPmlExpr){.kind = kind, .location = left != NULL ? left->location : parser->at->token.location};
    expr->bounds = HG_COPY(parser->arena, HgPmlRange, &HG_PML_EMPTY_RANGE, 1);
    if (left != NULL)
        append_operand(parser, expr, left);
    if (right != NULL)
        append_operand(parser, expr, right);
    return expr;
}

const HgPmlExpr *hg_pml_new_constant(HgPmlParser *parser, int64_t value)
{
    HgPmlExpr *expr = hg_pml_new_expr(parser, HG_PML_CONSTANT, NULL, NULL);
    expr->value = value;
    return expr;
}

const HgPmlExpr *hg_pml_new_reference(HgPmlParser *parser, const HgPmlExpr *base, HgPmlVariable *variable,
                                      const HgPmlExpr *index)
{
    HgPmlExpr *expr = hg_pml_new_expr(parser, HG_PML_REFERENCE, index, NULL);
    expr->variable = variable;
    expr->base = base;
    expr->depth = MAX(expr->depth, base != NULL ? base->depth + 1 : 0);
    return expr;
}

static const HgPmlExpr *parse_level(HgPmlParser *parser, Level level);

/* Inside brackets a line break does not end the expression. */
static const HgPmlExpr *parse_enclosed(HgPmlParser *parser)
{
    parser->bracket_depth++;
    const HgPmlExpr *expr = hg_pml_parse_expression(parser);
    parser->bracket_depth--;
    return expr;
}

static bool is_at_implicit_separator(const HgPmlParser *parser)
{
    return parser->at->starts_line && parser->bracket_depth == 0 && parser->proctype != NULL;
}

/* NULL unless a bracket follows. */
static const HgPmlExpr *parse_index(HgPmlParser *parser)
{
    if (!hg_pml_accept(parser, "["))
        return NULL;
    const HgPmlExpr *index;
    if (parser->query_indices != NULL) {
        HgPmlExpr *lowered = hg_pml_new_expr(parser, HG_PML_LOWERED, NULL, NULL);
        lowered->lowered = *parser->query_indices++;
        index = lowered;
    } else {
        index = parse_enclosed(parser);
    }
    hg_pml_expect(parser, "]");
    return index;
}

static HgPmlVariable *find_variable(const HgPmlVariables *variables, const HgToken *name)
{
    for (size_t i = variables->count; i-- > 0;)
        if (hg_token_is(name, variables->at[i]->name))
            return variables->at[i];
    return NULL;
}

static _Noreturn void fail_unknown(const HgPmlParser *parser, HgToken name, const char *kind,
                                   const HgPmlVariables *candidates)
{
    HgArena *scratch = parser->context->scratch;
    HgSuggestion suggestion = {.name = hg_arena_strndup(scratch, name.text, name.length)};
    HG_EACH (variable, *candidates)
        hg_suggestion_offer(&suggestion, (*variable)->name);
    if (candidates == &parser->visible)
        HG_EACH (variable, parser->program->globals.variables)
            hg_suggestion_offer(&suggestion, (*variable)->name);
    hg_parse_fail(parser->context, name.location, "unknown %s `%.*s`%s", kind, HG_TOKEN_SHOW(name),
                  hg_suggestion_format(scratch, &suggestion));
}

/* After `name`, which names `variable`. */
static const HgPmlExpr *parse_selectors(HgPmlParser *parser, HgToken name, HgPmlVariable *variable)
{
    for (const HgPmlExpr *base = NULL;;) {
        const HgPmlExpr *index = parse_index(parser);
        if (index != NULL && variable->length == 0)
            hg_parse_fail(parser->context, name.location, "`%s` is not an array", variable->name);
        HgPmlExpr *reference =
            HG_COPY(parser->arena, HgPmlExpr, hg_pml_new_reference(parser, base, variable, index), 1);
        reference->location = base != NULL ? base->location : name.location;
        if (!hg_pml_accept(parser, "."))
            return reference;
        if (variable->type.kind != HG_PML_STRUCT)
            hg_parse_fail(parser->context, name.location, "`%s` is not a structure", variable->name);
        const HgPmlVariables *members = &variable->type.members->variables;
        name = hg_pml_expect_name(parser, "a field name");
        variable = find_variable(members, &name);
        if (variable == NULL)
            fail_unknown(parser, name, "field", members);
        base = reference;
    }
}

const HgPmlExpr *hg_pml_parse_reference(HgPmlParser *parser)
{
    const HgToken name = hg_pml_expect_name(parser, "an expression");
    HgPmlVariable *variable = find_variable(&parser->visible, &name);
    const HgPmlSymbol *symbol = hg_pml_find_symbol(parser->program, &name);
    if (variable == NULL && (symbol == NULL || symbol->variable == NULL))
        fail_unknown(parser, name, "variable", &parser->visible);
    return parse_selectors(parser, name, variable != NULL ? variable : symbol->variable);
}

void hg_pml_append_scalars(HgPmlParser *parser, const HgPmlExpr *operand, HgPmlExprs *scalars)
{
    hg_pml_count_expansion(parser, 1);
    if (operand->kind != HG_PML_REFERENCE || operand->variable->type.kind != HG_PML_STRUCT) {
        HG_PUSH(parser->arena, *scalars, operand);
        return;
    }
    HG_EACH (member, operand->variable->type.members->variables)
        for (uint32_t i = 0; i < MAX((*member)->length, 1); i++) {
            const HgPmlExpr *index = (*member)->length > 0 ? hg_pml_new_constant(parser, i) : NULL;
            hg_pml_append_scalars(parser, hg_pml_new_reference(parser, operand, *member, index), scalars);
        }
}

static const HgPmlExpr *parse_pattern_argument(HgPmlParser *parser)
{
    if (hg_pml_accept(parser, "eval")) {
        hg_pml_expect(parser, "(");
        const HgPmlExpr *expr = hg_pml_new_expr(parser, HG_PML_EVAL, parse_enclosed(parser), NULL);
        hg_pml_expect(parser, ")");
        return expr;
    }
    const HgPmlExpr *expr = parse_level(parser, LEVEL_UNARY);
    if (expr->kind == HG_PML_REFERENCE || expr->kind == HG_PML_WILDCARD)
        return expr;
    int64_t value;
    if (!hg_pml_evaluate(parser->context->scratch, expr, NULL, &value))
        hg_parse_fail(parser->context, expr->location,
                      "an argument of a receive must be a variable, a constant, `_` or eval(...)");
    return hg_pml_new_constant(parser, value);
}

void hg_pml_parse_message(HgPmlParser *parser, bool is_pattern, HgPmlExprs *args)
{
    hg_parse_check_nesting(parser->context, parser->at->token.location, ++parser->nesting);
    do {
        const bool is_parenthesized = is_pattern && hg_pml_is_at(parser, "(");
        if (!is_parenthesized)
            hg_pml_append_scalars(
                parser, is_pattern ? parse_pattern_argument(parser) : hg_pml_parse_expression(parser), args);
        if ((is_parenthesized || !is_at_implicit_separator(parser)) && hg_pml_accept(parser, "(")) {
            parser->bracket_depth++;
            hg_pml_parse_message(parser, is_pattern, args);
            parser->bracket_depth--;
            hg_pml_expect(parser, ")");
        }
    } while (hg_pml_accept(parser, ","));
    parser->nesting--;
}

void hg_pml_require_channel(const HgPmlParser *parser, const HgPmlExpr *expr)
{
    const HgPmlExpr *reference = expr->kind == HG_PML_REMOTE_VARIABLE ? expr->base : expr;
    if (reference->kind != HG_PML_REFERENCE || reference->variable->type.kind != HG_PML_CHAN)
        hg_parse_fail(parser->context, expr->location, "expected a variable of type `chan`");
}

static const HgPmlExpr *parse_poll(HgPmlParser *parser, const HgPmlExpr *channel)
{
    hg_pml_require_channel(parser, channel);
    HgPmlExpr *poll = hg_pml_new_expr(parser, HG_PML_POLL, channel, NULL);
    poll->value = hg_pml_advance(parser).length == 2;
    hg_pml_expect(parser, "[");
    HgPmlExprs pattern = {0};
    hg_pml_parse_message(parser, true, &pattern);
    HG_EACH (arg, pattern)
        append_operand(parser, poll, *arg);
    hg_pml_expect(parser, "]");
    return poll;
}

static const HgPmlExpr *parse_remote_reference(HgPmlParser *parser, HgPmlProctype *proctype)
{
    const bool is_query = parser->query_indices != NULL;
    HgPmlExpr *expr = hg_pml_new_expr(parser, HG_PML_AT_LABEL, NULL, NULL);
    expr->proctype = proctype;
    hg_pml_advance(parser);
    const HgPmlExpr *pid = parse_index(parser);
    if (pid != NULL)
        append_operand(parser, expr, pid);
    if (!is_query)
        proctype->has_observed_pid = true;
    if (hg_pml_accept(parser, "@")) {
        expr->label = hg_pml_copy_text(parser, hg_pml_expect_name(parser, "a label"));
        HG_PUSH(parser->context->scratch, parser->remote_labels, expr);
        return expr;
    }
    if (!hg_pml_accept(parser, is_query ? "." : ":"))
        hg_pml_fail_expected(parser,
                             is_query ? "`@` or `.` after a proctype" : "`@` or `:` after a proctype");
    const HgToken name = hg_pml_expect_name(parser, "a variable");
    HgPmlVariable *variable = find_variable(&proctype->locals.variables, &name);
    if (variable == NULL)
        fail_unknown(parser, name, "local variable", &proctype->locals.variables);
    if (!is_query)
        variable->is_read_remotely = true;
    expr->kind = HG_PML_REMOTE_VARIABLE;
    expr->base = parse_selectors(parser, name, variable);
    expr->depth = MAX(expr->depth, expr->base->depth + 1);
    return expr;
}

static const HgPmlExpr *parse_run(HgPmlParser *parser)
{
    HgPmlExpr *run = hg_pml_new_expr(parser, HG_PML_RUN, NULL, NULL);
    hg_pml_expect(parser, "run");
    const HgToken name = hg_pml_expect_name(parser, "a proctype");
    const HgPmlSymbol *symbol = hg_pml_find_symbol(parser->program, &name);
    if (symbol == NULL || symbol->proctype == NULL)
        hg_parse_fail(parser->context, name.location, "unknown proctype `%.*s`", HG_TOKEN_SHOW(name));
    run->proctype = symbol->proctype;
    run->proctype->is_started_by_run = true;
    hg_pml_expect(parser, "(");
    HgPmlExprs args = {0};
    while (!hg_pml_accept(parser, ")")) {
        if (args.count > 0)
            hg_pml_expect(parser, ",");
        hg_pml_append_scalars(parser, parse_enclosed(parser), &args);
    }
    HG_EACH (arg, args)
        append_operand(parser, run, *arg);
    run->value =
        hg_pml_accept(parser, "priority") ? hg_pml_parse_constant(parser, 1, UINT8_MAX, "a priority") : 1;
    parser->program->has_priorities |= run->value != 1;
    return run;
}

static const HgPmlExpr *parse_number(HgPmlParser *parser)
{
    const HgToken token = parser->at->token;
    const uint64_t value = g_ascii_strtoull(token.text, NULL, 10);
    if (!hg_token_is_number(&token) || value > UINT32_MAX)
        hg_parse_fail(parser->context, token.location, "`%.*s` is not a decimal number of at most 32 bits",
                      HG_TOKEN_SHOW(token));
    const HgPmlExpr *number = hg_pml_new_constant(parser, (int32_t)(uint32_t)value);
    hg_pml_advance(parser);
    return number;
}

/* After the opening parenthesis. */
static const HgPmlExpr *parse_parenthesized(HgPmlParser *parser)
{
    const HgPmlExpr *expr = parse_enclosed(parser);
    const bool has_parsed_arrow = expr->kind == HG_PML_IMPLIES && hg_pml_is_at(parser, ":");
    if (has_parsed_arrow || hg_pml_accept(parser, "->")) {
        HgPmlExpr *conditional =
            hg_pml_new_expr(parser, HG_PML_CONDITIONAL, has_parsed_arrow ? expr->args.at[0] : expr,
                            has_parsed_arrow ? expr->args.at[1] : parse_enclosed(parser));
        hg_pml_expect(parser, ":");
        append_operand(parser, conditional, parse_enclosed(parser));
        expr = conditional;
    }
    hg_pml_expect(parser, ")");
    return expr;
}

static const HgPmlExpr *parse_predefined(HgPmlParser *parser, HgPmlExprKind kind, bool is_function)
{
    HgPmlExpr *expr = hg_pml_new_expr(parser, kind, NULL, NULL);
    hg_pml_advance(parser);
    if (is_function) {
        hg_pml_expect(parser, "(");
        append_operand(parser, expr, parse_enclosed(parser));
        hg_pml_expect(parser, ")");
        if (kind < HG_PML_POLL)
            hg_pml_require_channel(parser, expr->args.at[0]);
    } else if (kind == HG_PML_PRIORITY) {
        append_operand(parser, expr, hg_pml_new_expr(parser, HG_PML_PID, NULL, NULL));
    }
    if (parser->query_indices != NULL)
        return expr;
    HgPmlProgram *program = parser->program;
    if (kind == HG_PML_PID && parser->proctype != NULL)
        parser->proctype->has_observed_pid = true;
    program->reads_process_count |= kind == HG_PML_PROCESS_COUNT;
    program->reads_last_pid |= kind == HG_PML_LAST_PID;
    program->reads_enabled |= kind == HG_PML_ENABLED;
    program->has_priorities |= kind == HG_PML_PRIORITY;
    program->observes_pids |= kind == HG_PML_PROCESS_COUNT || kind == HG_PML_LAST_PID ||
                              kind == HG_PML_ENABLED || kind == HG_PML_PRIORITY;
    return expr;
}

static const HgPmlExpr *parse_named(HgPmlParser *parser)
{
    const HgToken *name = &parser->at->token;
    const bool is_local = find_variable(&parser->visible, name) != NULL;
    const HgPmlSymbol *symbol = is_local ? NULL : hg_pml_find_symbol(parser->program, name);
    if (!is_local && symbol == NULL &&
        (hg_token_is(name, "pc_value") ||
         (parser->is_formula && hg_token_is_any(name, HG_WORDS("X", "next")))))
        hg_parse_fail(parser->context, name->location, "`%.*s` is not supported", HG_TOKEN_SHOW(*name));
    if (symbol != NULL && symbol->value != 0) {
        const HgPmlExpr *constant = hg_pml_new_constant(parser, symbol->value);
        hg_pml_advance(parser);
        return constant;
    }
    const HgPmlExpr *expr = symbol != NULL && symbol->proctype != NULL
                                ? parse_remote_reference(parser, symbol->proctype)
                                : hg_pml_parse_reference(parser);
    const bool is_poll =
        (hg_pml_is_at(parser, "?") || hg_pml_is_at(parser, "??")) && hg_token_is(&parser->at[1].token, "[");
    return is_poll ? parse_poll(parser, expr) : expr;
}

static const HgPmlExpr *parse_operand(HgPmlParser *parser)
{
    const HgToken *token = &parser->at->token;
    const Operator *operator= find_operator(parser, PREFIX_OPERATORS);
    if (operator!= NULL) {
        hg_pml_advance(parser);
        return hg_pml_new_expr(parser, operator->kind, parse_level(parser, operator->level), NULL);
    }
    if (hg_pml_accept(parser, "!!")) {
        const HgPmlExpr *negation =
            hg_pml_new_expr(parser, HG_PML_NOT, parse_level(parser, LEVEL_UNARY), NULL);
        return hg_pml_new_expr(parser, HG_PML_NOT, negation, NULL);
    }
    if (hg_pml_accept(parser, "("))
        return parse_parenthesized(parser);
    if (token->kind == HG_TOKEN_WORD && g_ascii_isdigit(token->text[0]))
        return parse_number(parser);
    if (hg_token_is_any(token, HG_WORDS("true", "false", "skip"))) {
        const HgPmlExpr *constant = hg_pml_new_constant(parser, !hg_token_is(token, "false"));
        hg_pml_advance(parser);
        return constant;
    }
    if (hg_token_is(token, "run"))
        return parse_run(parser);
    if ((operator= find_operator(parser, FUNCTIONS)) != NULL && hg_token_is(&parser->at[1].token, "("))
        return parse_predefined(parser, operator->kind, true);
    if ((operator= find_operator(parser, PREDEFINED_VARIABLES)) != NULL)
        return parse_predefined(parser, operator->kind, false);
    return parse_named(parser);
}

static const HgPmlExpr *parse_level(HgPmlParser *parser, Level level)
{
    hg_parse_check_nesting(parser->context, parser->at->token.location, ++parser->nesting);
    const HgPmlExpr *left = parse_operand(parser);
    HgPmlExpr *chain = NULL;
    for (const Operator *operator;
         (operator= find_operator(parser, INFIX_OPERATORS)) != NULL && operator->level >= level;) {
        if (operator->kind == HG_PML_SUBTRACT && is_at_implicit_separator(parser))
            break;
        hg_pml_advance(parser);
        const HgPmlExpr *right = parse_level(parser, operator->level + 1);
        if (chain != NULL &&
            chain->kind == operator->kind &&(chain->kind == HG_PML_AND || chain->kind == HG_PML_OR))
            append_operand(parser, chain, right);
        else
            left = chain = hg_pml_new_expr(parser, operator->kind, left, right);
    }
    parser->nesting--;
    return left;
}

const HgPmlExpr *hg_pml_parse_expression(HgPmlParser *parser)
{
    return parse_level(parser, LEVEL_IMPLIES);
}

int64_t hg_pml_parse_constant(HgPmlParser *parser, int64_t low, int64_t high, const char *subject)
{
    const HgPmlExpr *expr = hg_pml_parse_expression(parser);
    int64_t value;
    if (!hg_pml_evaluate(parser->context->scratch, expr, NULL, &value) || value < low || value > high)
        hg_parse_fail(parser->context, expr->location, "%s must be a constant in %" PRId64 "..%" PRId64,
                      subject, low, high);
    return value;
}
