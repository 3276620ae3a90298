/* Types, variables, and the top-level declarations of a program. */
#include "frontend/promela/operators.h"
#include "frontend/promela/promela_parser.h"

enum { MAX_VARIABLES = 1 << 13, MAX_FIELDS = 1 << 10 };

static const struct {
    const char *name;
    HgPmlType type;
} SCALAR_TYPES[] = {
    {"bit", {.kind = HG_PML_INTEGER, .high = 1}},
    {"bool", {.kind = HG_PML_BOOL, .high = 1}},
    {"byte", {.kind = HG_PML_INTEGER, .high = UINT8_MAX}},
    {"pid", {.kind = HG_PML_INTEGER, .high = UINT8_MAX}},
    {"short", {.kind = HG_PML_INTEGER, .low = INT16_MIN, .high = INT16_MAX}},
    {"int", {.kind = HG_PML_INTEGER, .low = INT32_MIN, .high = INT32_MAX}},
    {"unsigned", {.kind = HG_PML_INTEGER}}, /* the declarator gives the width */
    {"mtype", {.kind = HG_PML_MTYPE, .high = UINT8_MAX}},
    {"chan", {.kind = HG_PML_CHAN, .high = HG_MAX_CHANNELS}},
};

static bool is_at_qualifier(const HgPmlParser *parser)
{
    return hg_token_is_any(&parser->at->token, HG_WORDS("hidden", "show", "local")) &&
           parser->at[1].token.kind == HG_TOKEN_WORD;
}

bool hg_pml_is_at_type(const HgPmlParser *parser)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SCALAR_TYPES); i++)
        if (hg_pml_is_at(parser, SCALAR_TYPES[i].name))
            return true;
    const HgPmlSymbol *symbol = hg_pml_find_symbol(parser->program, &parser->at->token);
    return is_at_qualifier(parser) || (symbol != NULL && symbol->structure != NULL);
}

static HgPmlMtype *add_mtype(HgPmlParser *parser, const char *name)
{
    HgPmlMtype *mtype = HG_NEW(parser->arena, HgPmlMtype, 1);
    mtype->name = name;
    HG_PUSH(parser->arena, mtype->names, "0");
    HG_PUSH(parser->arena, parser->program->mtypes, mtype);
    hg_parse_check_limit(parser->context, parser->at->token.location, parser->program->mtypes.count,
                         HG_PML_MAX_MTYPES, "mtype sets");
    return mtype;
}

/* After `mtype`. */
static HgPmlMtype *parse_mtype_name(HgPmlParser *parser)
{
    if (!hg_pml_accept(parser, ":"))
        return parser->program->mtypes.at[0];
    const HgToken name = hg_pml_expect_name(parser, "the name of an mtype");
    HG_EACH (mtype, parser->program->mtypes)
        if (hg_token_is(&name, (*mtype)->name))
            return *mtype;
    return add_mtype(parser, hg_pml_copy_text(parser, name));
}

HgPmlType hg_pml_parse_type(HgPmlParser *parser)
{
    if (is_at_qualifier(parser))
        hg_pml_advance(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(SCALAR_TYPES); i++) {
        if (!hg_pml_accept(parser, SCALAR_TYPES[i].name))
            continue;
        HgPmlType type = SCALAR_TYPES[i].type;
        type.mtype = type.kind == HG_PML_MTYPE ? parse_mtype_name(parser) : NULL;
        return type;
    }
    const HgPmlSymbol *symbol = hg_pml_find_symbol(parser->program, &parser->at->token);
    if (symbol == NULL || symbol->structure == NULL)
        hg_pml_fail_expected(parser, "a type");
    hg_pml_advance(parser);
    return (HgPmlType){.kind = HG_PML_STRUCT, .members = symbol->structure};
}

static void append_fields(HgPmlParser *parser, HgPmlChannelType *channel, HgPmlType type)
{
    if (type.kind != HG_PML_STRUCT) {
        type.high = type.is_bit_element ? 1 : type.high;
        HG_PUSH(parser->arena, channel->fields, type);
        hg_parse_check_limit(parser->context, parser->at->token.location, channel->fields.count, MAX_FIELDS,
                             "fields in a message");
        parser->program->exports_channels |= type.kind == HG_PML_CHAN;
        return;
    }
    HG_EACH (member, type.members->variables)
        for (uint32_t i = 0; i < MAX((*member)->length, 1); i++)
            append_fields(parser, channel, (*member)->type);
}

/* After the opening bracket. */
static const HgPmlChannelType *parse_channel_type(HgPmlParser *parser)
{
    HgPmlChannelType *channel = HG_NEW(parser->arena, HgPmlChannelType, 1);
    channel->capacity = (uint32_t)hg_pml_parse_constant(parser, 0, INT16_MAX, "the capacity of a channel");
    parser->program->has_rendezvous |= channel->capacity == 0;
    hg_pml_expect(parser, "]");
    hg_pml_expect(parser, "of");
    hg_pml_expect(parser, "{");
    do {
        if (hg_pml_is_at(parser, "unsigned"))
            hg_parse_fail(parser->context, parser->at->token.location,
                          "a message field cannot be `unsigned`");
        append_fields(parser, channel, hg_pml_parse_type(parser));
    } while (hg_pml_accept(parser, ","));
    hg_pml_expect(parser, "}");
    /* SPIN stores the only field of a message in a whole byte. */
    if (channel->fields.count == 1 && channel->fields.at[0].high == 1)
        channel->fields.at[0].high = UINT8_MAX;
    return channel;
}

static void add_leaf(HgPmlParser *parser, HgPmlScope *scope, HgPmlVariable *variable, const HgPmlLeaf *member)
{
    const uint64_t element_count = (uint64_t)MAX(variable->length, 1) * member->element_count;
    hg_parse_check_limit(parser->context, variable->location, element_count, HG_PML_MAX_ELEMENTS,
                         "elements in a variable");
    hg_parse_check_nesting(parser->context, variable->location, (uint32_t)member->path.count);
    hg_pml_count_expansion(parser, 1 + member->path.count);
    HgPmlLeaf leaf = {.element_count = (uint32_t)element_count};
    HG_PUSH(parser->arena, leaf.path, variable);
    HG_APPEND(parser->arena, leaf.path, member->path);
    HG_PUSH(parser->arena, scope->leaves, leaf);
    parser->program->has_local_channels |=
        variable->owner != NULL && hg_pml_leaf_get_scalar(&leaf)->channel != NULL;
}

HgPmlVariable *hg_pml_add_variable(HgPmlParser *parser, HgPmlScope *scope, HgPmlVariable prototype)
{
    HgPmlVariable *variable = HG_COPY(parser->arena, HgPmlVariable, &prototype, 1);
    variable->first_leaf = (HgIndex)scope->leaves.count;
    variable->owner = parser->proctype;
    HG_PUSH(parser->arena, scope->variables, variable);
    hg_parse_check_limit(parser->context, variable->location, scope->variables.count, MAX_VARIABLES,
                         "variables in one scope");
    if (variable->type.kind != HG_PML_STRUCT)
        add_leaf(parser, scope, variable, &(HgPmlLeaf){.element_count = 1});
    else
        HG_EACH (member, variable->type.members->leaves)
            add_leaf(parser, scope, variable, member);
    return variable;
}

/* After the opening brace. The last value fills the array. */
static const int64_t *parse_initial_list(HgPmlParser *parser, const HgPmlVariable *array)
{
    HG_VECTOR(int64_t) values = {0};
    do {
        const HgExpr *value = hg_expr_new_const(
            parser->arena, hg_pml_parse_constant(parser, INT32_MIN, INT32_MAX, "an initial value in braces"));
        HG_PUSH(parser->arena, values,
                hg_pml_wrap(parser->arena, value, array->type.low, array->type.high)->value);
    } while (hg_pml_accept(parser, ","));
    hg_pml_expect(parser, "}");
    if (values.count > array->length || (parser->proctype != NULL && parser->has_statement))
        hg_parse_fail(
            parser->context, array->location,
            "an initialiser in braces must precede the first statement, and have at most one value for "
            "each element");
    for (const int64_t last = values.at[values.count - 1]; values.count < array->length;)
        HG_PUSH(parser->arena, values, last);
    return values.at;
}

HgPmlVariable *hg_pml_parse_declarator(HgPmlParser *parser, HgPmlScope *scope, HgPmlType type)
{
    const HgToken name = hg_pml_expect_name(parser, "a variable name");
    HgPmlVariable prototype = {
        .name = hg_pml_copy_text(parser, name), .location = name.location, .type = type};
    if (type.kind == HG_PML_INTEGER && type.high == 0) {
        hg_pml_expect(parser, ":");
        prototype.type.high =
            (INT64_C(1) << hg_pml_parse_constant(parser, 1, 31, "the width of `unsigned`")) - 1;
    } else if (hg_pml_accept(parser, "[")) {
        prototype.length =
            (uint32_t)hg_pml_parse_constant(parser, 1, HG_PML_MAX_ELEMENTS, "the length of an array");
        hg_pml_expect(parser, "]");
        prototype.type.is_bit_element = type.high == 1;
        if (prototype.type.is_bit_element)
            prototype.type.high = UINT8_MAX;
    }
    if (hg_pml_accept(parser, "=")) {
        if (type.kind == HG_PML_STRUCT)
            hg_parse_fail(parser->context, parser->at->token.location,
                          "an initialiser for a structure is not supported");
        if (hg_pml_accept(parser, "{"))
            prototype.initial_list = parse_initial_list(parser, &prototype);
        else if (type.kind == HG_PML_CHAN && hg_pml_accept(parser, "["))
            prototype.channel = parse_channel_type(parser);
        else
            prototype.initial = hg_pml_parse_expression(parser);
    }
    if (scope == &parser->program->globals)
        return hg_pml_declare_symbol(parser, name)->variable = hg_pml_add_variable(parser, scope, prototype);
    const HgPmlVariables *siblings = parser->proctype != NULL ? &parser->visible : &scope->variables;
    for (size_t i = parser->proctype != NULL ? parser->block_start : 0; i < siblings->count; i++)
        if (g_str_equal(siblings->at[i]->name, prototype.name))
            hg_parse_fail(parser->context, name.location, "`%s` is already declared", prototype.name);
    HgPmlVariable *variable = hg_pml_add_variable(parser, scope, prototype);
    if (parser->proctype != NULL)
        HG_PUSH(parser->context->scratch, parser->visible, variable);
    return variable;
}

static void parse_variables(HgPmlParser *parser, HgPmlScope *scope)
{
    const HgPmlType type = hg_pml_parse_type(parser);
    do
        hg_pml_parse_declarator(parser, scope, type);
    while (hg_pml_accept(parser, ","));
}

static bool is_at_mtype_definition(const HgPmlParser *parser)
{
    const HgPmlToken *next = parser->at + 1;
    if (!hg_pml_is_at(parser, "mtype"))
        return false;
    if (hg_token_is(&next->token, ":") && next[1].token.kind != HG_TOKEN_END)
        next += 2;
    return hg_token_is(&next->token, "=") || hg_token_is(&next->token, "{");
}

/* The names of one definition are numbered from the last to the first. */
static void parse_mtype_definition(HgPmlParser *parser)
{
    hg_pml_expect(parser, "mtype");
    HgPmlMtype *mtype = parse_mtype_name(parser);
    hg_pml_accept(parser, "=");
    hg_pml_expect(parser, "{");
    HgTokens names = {0};
    do {
        HG_PUSH(parser->context->scratch, names, hg_pml_expect_name(parser, "a name"));
        hg_pml_accept(parser, ",");
    } while (!hg_pml_accept(parser, "}"));
    for (size_t i = names.count; i-- > 0;) {
        hg_parse_check_limit(parser->context, names.at[i].location, mtype->names.count, HG_PML_MAX_MTYPES,
                             "mtype constants");
        hg_pml_declare_symbol(parser, names.at[i])->value = (int64_t)mtype->names.count;
        HG_PUSH(parser->arena, mtype->names, hg_pml_copy_text(parser, names.at[i]));
    }
}

static void parse_typedef(HgPmlParser *parser)
{
    const HgToken name = hg_pml_expect_name(parser, "a type name");
    HgPmlScope *members = HG_NEW(parser->arena, HgPmlScope, 1);
    hg_pml_expect(parser, "{");
    do {
        parse_variables(parser, members);
        while (hg_pml_accept(parser, ";"))
            continue;
    } while (!hg_pml_accept(parser, "}"));
    hg_pml_declare_symbol(parser, name)->structure = members;
}

static void parse_inline(HgPmlParser *parser)
{
    HgPmlInline *definition = HG_NEW(parser->arena, HgPmlInline, 1);
    hg_pml_declare_symbol(parser, hg_pml_expect_name(parser, "a name"))->inline_definition = definition;
    hg_pml_expect(parser, "(");
    while (!hg_pml_accept(parser, ")")) {
        if (definition->parameters.count > 0)
            hg_pml_expect(parser, ",");
        HG_PUSH(parser->arena, definition->parameters, hg_pml_expect_name(parser, "a parameter name"));
        hg_parse_check_limit(parser->context, parser->at->token.location, definition->parameters.count,
                             HG_MAX_NESTING, "parameters");
    }
    definition->body = parser->at;
    hg_pml_skip_braces(parser);
    definition->body_end = parser->at;
}

static HgPmlProctype *add_proctype(HgPmlParser *parser, const char *name, HgLocation location)
{
    HgPmlProctype *proctype = HG_NEW(parser->arena, HgPmlProctype, 1);
    *proctype = (HgPmlProctype){.name = name,
                                .index = (HgIndex)parser->program->proctypes.count,
                                .location = location,
                                .priority = 1};
    HG_PUSH(parser->arena, parser->program->proctypes, proctype);
    hg_parse_check_limit(parser->context, location, parser->program->proctypes.count, HG_PML_MAX_PROCESSES,
                         "proctypes");
    return proctype;
}

static bool is_proctype_keyword(const HgToken *token)
{
    return hg_token_is(token, "proctype") || hg_token_is(token, "D_proctype");
}

/* `run` and remote references may name a proctype before its definition. */
static void declare_proctypes(HgPmlParser *parser)
{
    for (const HgPmlToken *at = parser->at; at->token.kind != HG_TOKEN_END; at++)
        if (is_proctype_keyword(&at->token) && hg_pml_is_name(&at[1].token))
            hg_pml_declare_symbol(parser, at[1].token)->proctype =
                add_proctype(parser, hg_pml_copy_text(parser, at[1].token), at[1].token.location);
}

static void parse_parameters(HgPmlParser *parser)
{
    HgPmlProctype *proctype = parser->proctype;
    hg_pml_expect(parser, "(");
    while (!hg_pml_accept(parser, ")")) {
        const HgPmlType type = hg_pml_parse_type(parser);
        do {
            HgPmlVariable *parameter = hg_pml_parse_declarator(parser, &proctype->locals, type);
            if (parameter->length > 0 || parameter->initial != NULL || parameter->channel != NULL)
                hg_parse_fail(parser->context, parameter->location,
                              "a parameter cannot be an array or have an initialiser");
            parameter->is_parameter = true;
            hg_pml_append_scalars(parser, hg_pml_new_reference(parser, NULL, parameter, NULL),
                                  &proctype->parameters);
        } while (hg_pml_accept(parser, ",") && !hg_pml_is_at_type(parser));
        hg_pml_accept(parser, ";");
    }
}

/* From the parameters, if it has any, to the end of the body. */
static void parse_definition(HgPmlParser *parser, HgPmlProctype *proctype, bool has_parameters)
{
    parser->proctype = proctype;
    parser->has_statement = false;
    if (has_parameters)
        parse_parameters(parser);
    if (hg_pml_accept(parser, "priority"))
        proctype->priority = hg_pml_parse_constant(parser, 1, UINT8_MAX, "a priority");
    parser->program->has_priorities |= proctype->priority != 1;
    if (hg_pml_accept(parser, "provided"))
        proctype->provided = hg_pml_parse_expression(parser);
    hg_pml_parse_body(parser);
    parser->proctype = NULL;
    parser->visible.count = 0;
    for (uint32_t i = 0; i < proctype->active_count; i++)
        HG_PUSH(parser->arena, parser->program->active, proctype);
    hg_parse_check_limit(parser->context, proctype->location, parser->program->active.count,
                         HG_PML_MAX_PROCESSES, "processes");
}

static void parse_proctype(HgPmlParser *parser)
{
    uint32_t active_count = hg_pml_accept(parser, "active");
    if (active_count > 0 && hg_pml_accept(parser, "[")) {
        active_count =
            (uint32_t)hg_pml_parse_constant(parser, 0, HG_PML_MAX_PROCESSES, "the number of instances");
        hg_pml_expect(parser, "]");
    }
    if (hg_pml_is_at(parser, "D_proctype"))
        hg_parse_fail(parser->context, parser->at->token.location, "`D_proctype` is not supported");
    hg_pml_expect(parser, "proctype");
    const HgToken name = hg_pml_expect_name(parser, "a name");
    HgPmlProctype *proctype = hg_pml_find_symbol(parser->program, &name)->proctype;
    proctype->active_count = active_count;
    parse_definition(parser, proctype, true);
}

static void parse_init(HgPmlParser *parser)
{
    const HgToken keyword = hg_pml_advance(parser);
    HgPmlProctype *proctype = add_proctype(parser, "init", keyword.location);
    hg_pml_declare_symbol(parser, keyword)->proctype = proctype;
    proctype->active_count = 1;
    parse_definition(parser, proctype, false);
}

/* The name of an `ltl` or `never` block, or else `prefix` with the number of earlier unnamed blocks. */
static const char *parse_claim_name(HgPmlParser *parser, const char *prefix, uint32_t *unnamed_count)
{
    if (!hg_pml_is_at(parser, "{"))
        return hg_pml_copy_text(parser, hg_pml_expect_name(parser, "a name or `{`"));
    const uint32_t number = (*unnamed_count)++;
    return number == 0 && g_str_equal(prefix, "never")
               ? prefix
               : hg_arena_printf(parser->arena, "%s_%u", prefix, number);
}

/* A claim may use names that are declared after it, so claims are parsed last. */
static void parse_claims(HgPmlParser *parser, const HgPmlToken *const *starts, size_t count)
{
    uint32_t unnamed_formula_count = 0, unnamed_claim_count = 0;
    for (size_t i = 0; i < count; i++) {
        parser->at = starts[i];
        const HgToken keyword = hg_pml_advance(parser);
        parser->is_formula = hg_token_is(&keyword, "ltl");
        if (!parser->is_formula) {
            HgPmlProctype *claim = add_proctype(
                parser, parse_claim_name(parser, "never", &unnamed_claim_count), keyword.location);
            claim->is_claim = true;
            parse_definition(parser, claim, false);
            continue;
        }
        const char *name = parse_claim_name(parser, "ltl", &unnamed_formula_count);
        hg_pml_expect(parser, "{");
        HG_PUSH(parser->arena, parser->program->formulas,
                {name, keyword.location, hg_pml_parse_expression(parser)});
        hg_pml_accept(parser, ";");
        hg_pml_expect(parser, "}");
    }
}

static void parse_unit(HgPmlParser *parser)
{
    const HgToken *token = &parser->at->token;
    if (hg_token_is_any(token, HG_WORDS("trace", "notrace")))
        hg_parse_fail(parser->context, token->location, "an event trace (`%.*s`) is not supported",
                      HG_TOKEN_SHOW(*token));
    if (is_at_mtype_definition(parser))
        parse_mtype_definition(parser);
    else if (hg_pml_accept(parser, "typedef"))
        parse_typedef(parser);
    else if (hg_pml_accept(parser, "inline"))
        parse_inline(parser);
    else if (hg_token_is(token, "active") || is_proctype_keyword(token))
        parse_proctype(parser);
    else if (hg_token_is(token, "init"))
        parse_init(parser);
    else if (hg_pml_is_at_type(parser))
        parse_variables(parser, &parser->program->globals);
    else if (!hg_pml_accept(parser, ";"))
        hg_pml_fail_expected(parser, "a declaration");
}

static void check_run_arguments(const HgPmlParser *parser, const HgPmlProctype *proctype)
{
    HG_EACH (node, proctype->nodes) {
        const HgPmlExpr *run = (*node)->value;
        if ((*node)->kind == HG_PML_NODE_RUN && run->args.count != run->proctype->parameters.count)
            hg_parse_fail(parser->context, run->location,
                          "`%s` has %zu scalar parameters, but `run` passes %zu", run->proctype->name,
                          run->proctype->parameters.count, run->args.count);
    }
}

const HgPmlProgram *hg_pml_parse_program(HgParseContext *context, const HgPmlToken *tokens)
{
    HgPmlProgram *program = HG_NEW(context->arena, HgPmlProgram, 1);
    program->names = hg_intern_new(context->arena, 0);
    HgPmlParser parser = {.context = context, .arena = context->arena, .program = program, .at = tokens};
    HG_VECTOR(const HgPmlToken *) claims = {0};
    add_mtype(&parser, "");
    declare_proctypes(&parser);
    while (parser.at->token.kind != HG_TOKEN_END) {
        if (!hg_pml_is_at(&parser, "ltl") && !hg_pml_is_at(&parser, "never")) {
            parse_unit(&parser);
            continue;
        }
        HG_PUSH(context->scratch, claims, parser.at++);
        if (!hg_pml_is_at(&parser, "{"))
            hg_pml_advance(&parser);
        hg_pml_skip_braces(&parser);
    }
    if (program->active.count == 0)
        hg_parse_fail(context, parser.at->token.location,
                      "the model has no process: it needs `init` or an `active proctype`");
    parse_claims(&parser, claims.at, claims.count);
    HG_EACH (reference, parser.remote_labels)
        HG_EACH (label, (*reference)->proctype->labels) {
            hg_budget_charge(&context->budget, 1);
            if (g_str_equal(label->name, (*reference)->label))
                label->node->label_flags |= HG_PML_LABEL_REMOTE;
        }
    HG_EACH (proctype, program->proctypes) {
        if ((*proctype)->entry == NULL)
            hg_parse_fail(context, (*proctype)->location, "a proctype must be declared at the top level");
    }
    HG_EACH (proctype, program->proctypes) {
        check_run_arguments(&parser, *proctype);
        (*proctype)->is_preemptible =
            !(*proctype)->is_claim && ((*proctype)->provided != NULL || program->has_priorities);
        hg_pml_derive_choices(context, *proctype);
        hg_pml_derive_bounds(context, program, *proctype);
    }
    return program;
}
