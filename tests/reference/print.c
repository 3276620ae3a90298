/* Prints a RefModel as .lcs text, with every operation in parentheses. */
#include "reference/syntax_tree.h"

typedef struct {
    const RefModel *ast;
    GString *out;
    bool in_property;
} Printer;

static const char *const operator_names[] = {
    [REF_NEGATE] = "-",
    [REF_ADD] = "+",
    [REF_SUBTRACT] = "-",
    [REF_MULTIPLY] = "*",
    [REF_DIVIDE] = "/",
    [REF_MODULO] = "%",
    [REF_EQUAL] = "==",
    [REF_UNEQUAL] = "!=",
    [REF_LESS] = "<",
    [REF_AT_MOST] = "<=",
    [REF_GREATER] = ">",
    [REF_AT_LEAST] = ">=",
    [REF_NOT] = "!",
    [REF_AND] = "&&",
    [REF_OR] = "||",
    [REF_IMPLIES] = "=>",
    [REF_FORALL] = "forall j in Id: ",
    [REF_EXISTS] = "exists j in Id: ",
    [REF_JOIN] = "+",
    [REF_DIFFERENCE] = "-",
    [REF_INTERSECTION] = "*",
    [REF_SUBSET] = "<=",
    [REF_MEMBER_OF] = "in",
    [REF_OPTION_LESS] = "<",
    [REF_OPTION_AT_MOST] = "<=",
    [REF_NEXT] = "nexttime ",
    [REF_ALWAYS] = "always ",
    [REF_NEVER] = "never ",
    [REF_EVENTUALLY] = "eventually ",
    [REF_UNTIL] = "until",
    [REF_LEADSTO] = "leadsto",
    [REF_UNLESS] = "unless",
    [REF_SINCE] = "since",
    [REF_PREVIOUS] = "previous ",
    [REF_ONCE] = "once ",
    [REF_HISTORICALLY] = "historically ",
};

/* In a template, $0 to $3 are operands, $* is all of them, $c and $C are the subject as a channel or a
 * component, $v is the value, $t the number of the type, and $b the binders with their domains. */
static const char *const templates[] = {
    [REF_CALL] = "f($0)",
    [REF_IF] = "(if $0 then $1 else $2)",
    [REF_DATA] = "d($0)",
    [REF_MIN] = "min($0, $1)",
    [REF_MAX] = "max($0, $1)",
    [REF_WRAP] = "$0",
    [REF_CAST] = "cast$t($0)",
    [REF_DOMAIN] = "T$t",
    [REF_RANGE] = "$0..$1",
    [REF_SELECT_FIELD] = "$0.f$v",
    [REF_SELECT_ITEM] = "$0[$1]",
    [REF_TAKE] = "take($0, $1)",
    [REF_DROP] = "drop($0, $1)",
    [REF_SIZE] = "size($0)",
    [REF_FORALL_IN] = "(forall $b: $1)",
    [REF_EXISTS_IN] = "(exists $b: $1)",
    [REF_FILTER] = "{$b: $1}",
    [REF_COUNT] = "(count $b: $1)",
    [REF_SUM] = "(sum $b: $1)",
    [REF_MINIMUM] = "(min $b: $1)",
    [REF_MAXIMUM] = "(max $b: $1)",
    [REF_LET] = "let t = $0",
    [REF_INVOKE] = "act($0)",
    [REF_LOOP_IN] = "for $b { $1 }",
    [REF_AT] = "$C@s$v",
    [REF_MOVES] = "moves($C)",
    [REF_LABEL] = "$C.l$v",
    [REF_HAS] = "($c has $*)",
    [REF_EMPTY] = "empty($c)",
    [REF_LENGTH] = "len($c)",
    [REF_SEND] = "$c ! $*",
    [REF_RECEIVE] = "$c ? $*",
    [REF_TEST] = "empty($c)",
    [REF_WHEN] = " when $0",
    [REF_ASSIGN] = "$0 := $1",
    [REF_ASSERT] = "assert $0",
    [REF_BRANCH] = "if $0 { $1 } else { $2 }",
    [REF_LOOP] = "for j in Id when $0 { $1 }",
    [REF_PROBABILITY] = "probability$0",
    [REF_LOSS] = "loss($c, $v / 100)",
};

static const char *const names[REF_NAMES] = {"i", "k", "v", "_", "j", "x", "e", "g", "t", "y", "r", "w"};

static void print_term(Printer *printer, const RefTerm *term);

void ref_print_letter(GString *out, const RefModel *ast, int letter)
{
    if (letter < REF_DATA_LETTER) {
        g_string_append_c(out, "abc"[letter]);
        return;
    }
    g_string_append(out, "d(");
    if (ast->payload != NULL)
        ref_print_value(out, ast->payload, ast->payload->values[letter - REF_DATA_LETTER]);
    else
        ref_print_scalar(out, REF_INT, letter - REF_DATA_LETTER);
    g_string_append_c(out, ')');
}

static void print_constant(const Printer *printer, const RefTerm *term)
{
    if (term->sort == REF_VALUE)
        ref_print_value(printer->out, term->type, term->value);
    else if (term->sort == REF_LETTER)
        ref_print_letter(printer->out, printer->ast, term->value);
    else if (term->value < 0)
        g_string_append_printf(printer->out, "(%d)", term->value);
    else
        ref_print_scalar(printer->out, term->sort, term->value);
}

static void print_subscript(Printer *printer, const RefTerm *index)
{
    if (index == NULL)
        return;
    g_string_append_c(printer->out, '[');
    print_term(printer, index);
    g_string_append_c(printer->out, ']');
}

static void print_member(Printer *printer, const char *prefix, int subject, const RefTerm *index)
{
    g_string_append_printf(printer->out, "%s%d", prefix, subject);
    print_subscript(printer, index);
}

/* A letter that is the same term as the one before it is printed as a repetition. */
static void print_word(Printer *printer, const RefTerm *term)
{
    for (int first = 0, end = 0; first < term->count; first = end) {
        while (end < term->count && term->args[end] == term->args[first])
            end++;
        g_string_append(printer->out, first > 0 ? " " : "");
        print_term(printer, term->args[first]);
        if (end > first + 1)
            g_string_append_printf(printer->out, "^%d", end - first);
    }
}

static void print_template(Printer *printer, const char *template, const RefTerm *term)
{
    for (const char *next = template; *next != '\0'; next++) {
        if (*next != '$') {
            g_string_append_c(printer->out, *next);
        } else if (g_ascii_isdigit(*++next)) {
            print_term(printer, term->args[*next - '0']);
        } else if (*next == 'v' || *next == 't') {
            g_string_append_printf(printer->out, "%d", *next == 'v' ? term->value : term->type->number);
        } else if (*next == 'b') {
            g_string_append(printer->out, names[term->value]);
            print_template(printer, term->count > 2 ? " in $0, g in $2" : " in $0", term);
        } else if (*next != '*') {
            print_member(printer, *next == 'c' ? "ch" : "C", term->subject, term->index);
        } else {
            print_word(printer, term);
        }
    }
}

static void print_variable(Printer *printer, const RefTerm *term)
{
    const int owner = printer->ast->variables[term->subject].owner;
    if (printer->in_property && owner != REF_NONE) {
        print_member(printer, "C", owner, term->index);
        g_string_append_c(printer->out, '.');
    }
    g_string_append_printf(printer->out, "x%d", term->subject);
    for (int i = 0; i < term->count; i++)
        print_subscript(printer, term->args[i]);
}

static void print_block(Printer *printer, const RefTerm *block)
{
    for (int i = 0; i < block->count; i++) {
        g_string_append(printer->out, i > 0 && block->args[i]->op != REF_WHEN ? ", " : "");
        print_term(printer, block->args[i]);
    }
}

/* A task is its event without `moves`. */
static void print_task(Printer *printer, const RefTerm *event)
{
    print_template(printer, event->op == REF_MOVES ? "$C" : templates[REF_LABEL], event);
}

static void print_pattern(Printer *printer, const RefTerm *term)
{
    static const char *const patterns[] = {"$0.ANY", "ANY.$0", "$0^*.$1^*", "($0.$1)^*"};
    const RefModel *ast = printer->ast;
    g_autoptr(GString) template = g_string_new("matches(\"");
    for (int c = 0; c < ast->channel_count; c++) {
        for (int member = 0; member < ast->channels[c].members; member++) {
            const bool named = c == term->subject && (term->index == NULL || term->index->value == member);
            g_string_append_printf(template, "%s%s", c + member > 0 ? ".#." : "",
                                   named ? patterns[term->value] : "ANY");
        }
    }
    g_autofree char *any =
        g_strdup_printf("(%.*s%s)^*", 2 * ast->plain_letters - 1, "a|b|c", ast->has_data ? "|d(0)|d(1)" : "");
    g_string_replace(template, "ANY", any, 0);
    print_template(printer, g_string_append(template, "\")")->str, term);
}

static void print_constructor(Printer *printer, const RefTerm *term)
{
    static const char *const sets[] = {"{}", "{$0}", "{$0, $1}"}, *const sequences[] = {"[]", "[$0]",
                                                                                        "[$0, $1]"};
    print_template(printer,
                   term->type->kind == REF_KIND_RECORD ? "T$t{f1: $1, f0: $0}"
                   : term->type->kind == REF_KIND_SET  ? sets[term->count]
                                                       : sequences[term->count],
                   term);
}

static void print_operation(Printer *printer, const RefTerm *term)
{
    g_autofree char *template =
        g_strdup_printf(term->count == 1 ? "(%s$0)" : "($0 %s $1)", operator_names[term->op]);
    print_template(printer, template, term);
}

static void print_path_quantifier(Printer *printer, const RefTerm *term)
{
    static const char *const paths[] = {[REF_NEXT] = "X $0)",
                                        [REF_ALWAYS] = "G $0)",
                                        [REF_EVENTUALLY] = "F $0)",
                                        [REF_UNTIL] = "[$0 until $1])"};
    g_string_append(printer->out, term->op == REF_ALL_PATHS ? "(A" : "(E");
    print_template(printer, paths[term->args[0]->op], term->args[0]);
}

static void print_term(Printer *printer, const RefTerm *term)
{
    switch (term->op) {
    case REF_CONSTANT:
        print_constant(printer, term);
        break;
    case REF_CONSTRUCT:
        print_constructor(printer, term);
        break;
    case REF_UNWRAP: /* a comparison would accept `none` */
        print_template(printer,
                       term->sort == REF_INT    ? "($0 + 0)"
                       : term->sort == REF_BOOL ? "($0 && true)"
                                                : "$0",
                       term);
        break;
    case REF_BOUND:
        g_string_append(printer->out, term->subject ? "let v" : names[term->value]);
        break;
    case REF_VARIABLE:
        print_variable(printer, term);
        break;
    case REF_ENABLED:
        g_string_append(printer->out, "enabled(");
        print_task(printer, term->args[0]);
        g_string_append_c(printer->out, ')');
        break;
    case REF_SENT:
    case REF_RECEIVED:
        g_string_append(printer->out, term->op == REF_SENT ? "sent" : "received");
        print_template(printer, term->count > 0 ? "($c, $0)" : "($c)", term);
        break;
    case REF_DRAW:
        g_string_append_printf(printer->out, "random %s in Two", names[term->value]);
        print_template(printer, " { $0 }", term);
        break;
    case REF_MATCHES:
        print_pattern(printer, term);
        break;
    case REF_ALL_PATHS:
    case REF_SOME_PATH:
        print_path_quantifier(printer, term);
        break;
    case REF_BLOCK:
        print_block(printer, term);
        break;
    default:
        if (templates[term->op] != NULL)
            print_template(printer, templates[term->op], term);
        else
            print_operation(printer, term);
    }
}

static void print_channel(GString *out, const RefModel *ast, int number)
{
    const RefChannel *channel = &ast->channels[number];
    static const char *const kinds[] = {"lossy", "reliable", "sync"};
    g_string_append_printf(out, "channel ch%d%s: %s%s%s", number, channel->members > 1 ? "[Id]" : "",
                           kinds[channel->kind], channel->unordered ? " unordered" : "",
                           channel->duplicating ? " duplicating" : "");
    if (channel->capacity > 0)
        g_string_append_printf(out, "(%d)", channel->capacity);
    for (int i = 0; i < ref_get_length(channel->initial); i++) {
        g_string_append(out, i == 0 ? " = " : " ");
        ref_print_letter(out, ast, ref_get_letter(channel->initial, i));
    }
    if (channel->open)
        g_string_append(out, channel->initial == 0 ? " = a*" : " a*");
    g_string_append(out, ";\n");
}

static void print_variables(const Printer *printer, int owner)
{
    GString *out = printer->out;
    for (int v = 0; v < printer->ast->variable_count; v++) {
        const RefVariable *variable = &printer->ast->variables[v];
        if (variable->owner != owner)
            continue;
        g_string_append_printf(out, "%s%svar x%d%.*s: ", owner == REF_NONE ? "" : "  ",
                               variable->ghost ? "ghost " : "", v, 4 * variable->dimensions, "[Id][Id]");
        if (variable->type != NULL)
            g_string_append_printf(out, "T%d = ", variable->type->number);
        else if (variable->sort == REF_INT)
            g_string_append_printf(out, "%d..%d = ", variable->low, variable->high);
        else
            g_string_append(out, variable->sort == REF_BOOL ? "bool = " : "Colour = ");
        if (variable->starts_from_any)
            g_string_append(out, "any");
        else if (variable->type != NULL)
            ref_print_value(out, variable->type, variable->type->values[variable->initial]);
        else
            ref_print_scalar(out, variable->sort, variable->initial);
        g_string_append(out, ";\n");
    }
}

static void print_states(GString *out, const char *before, unsigned states, const char *after)
{
    for (int state = 0; state < REF_MAX_STATES; state++)
        if (states >> state & 1)
            g_string_append_printf(out, "%ss%d%s", states & ((1U << state) - 1) ? ", " : before, state,
                                   states >> state == 1 ? after : "");
}

static void print_rule(Printer *printer, const RefRule *rule)
{
    GString *out = printer->out;
    g_string_append(out, rule->is_optional ? "  optional " : "  ");
    if (rule->label != REF_NONE)
        g_string_append_printf(out, "l%d: ", rule->label);
    print_states(out, "", rule->sources, " -> ");
    g_string_append_printf(out, "s%d%s", rule->target, rule->choices > 1 ? " for k in " : "");
    if (rule->choices > 1 && rule->domain != NULL)
        print_term(printer, rule->domain);
    else if (rule->choices > 1)
        g_string_append(out, printer->ast->has_symmetric_indices ? "Id" : "Two");
    if (printer->ast->padded && rule == printer->ast->rules) {
        g_string_append(out, " for z in 1..64 when pad[1] != 0");
    } else if (rule->guard->op != REF_CONSTANT || !rule->guard->value) {
        g_string_append(out, " when ");
        print_term(printer, rule->guard);
    }
    g_string_append(out, rule->actions->count > 0 ? " do " : "");
    print_term(printer, rule->actions);
    g_string_append(out, ";\n");
}

static void print_component(Printer *printer, int number)
{
    const RefModel *ast = printer->ast;
    const RefComponent *component = &ast->components[number];
    g_string_append_printf(printer->out, "component C%d%s {\n", number,
                           component->members > 1 ? "[i in Id]" : "");
    print_variables(printer, number);
    if (component->action != NULL)
        print_template(printer, "  action act(y: T$t) { $0 }\n",
                       &(RefTerm){.type = component->parameter, .args = {component->action}});
    print_states(printer->out, "  initial ", component->initial, ";\n");
    print_states(printer->out, "  final ", component->final, ";\n");
    for (int r = 0; r < ast->rule_count; r++)
        if (ast->rules[r].component == number)
            print_rule(printer, &ast->rules[r]);
    g_string_append(printer->out, "}\n");
}

static void print_task_pair(Printer *printer, const RefTerm *pair)
{
    for (int i = 0; i < 2; i++) {
        print_task(printer, pair->args[i]);
        g_string_append(printer->out, i == 0 ? ", " : ")");
    }
}

static void print_assumptions(Printer *printer, const RefProperty *property)
{
    static const char *const kinds[] = {"weak ",     "strong ",    "unconditional ", "justness",
                                        "delivery",  "",           "random",         "strong states",
                                        "recurrent", "hyperfair ", "equifair(",      "extreme"};
    static const char *const tasks[] = {"components", "events", "rules", "channels"};
    for (int i = 0; i < property->assumption_count; i++) {
        const RefAssumption *assumption = &property->assumptions[i];
        g_string_append_printf(printer->out, "%s%s", i > 0 ? ", " : "", kinds[assumption->kind]);
        if (assumption->term == NULL)
            g_string_append(printer->out,
                            assumption->kind <= REF_UNCONDITIONAL || assumption->kind == REF_HYPERFAIR
                                ? tasks[assumption->tasks]
                                : "");
        else if (assumption->kind == REF_FORMULA)
            print_term(printer, assumption->term);
        else if (assumption->kind == REF_RECURRENT)
            print_template(printer, "($0)", &(RefTerm){.args = {assumption->term}});
        else if (assumption->kind == REF_EQUIFAIR)
            print_task_pair(printer, assumption->term);
        else if (assumption->kind == REF_DELIVERY)
            print_template(printer, "($c)", assumption->term);
        else
            print_task(printer, assumption->term);
    }
}

static void print_property(Printer *printer, int number, const RefProperty *property)
{
    static const char *const claims[] = {"always ",  "never ",     "reachable ", "deadlock_free", NULL,
                                         "bounded ", "terminates", "",           "ctl "};
    GString *out = printer->out;
    if (property->claim == REF_CLAIM_IN_RANGE) {
        g_string_append(out, "// property in_range\n");
        return;
    }
    const bool named_set = property->named_set && property->assumption_count > 0;
    if (named_set) {
        g_string_append_printf(out, "assumptions fair%d = ", number);
        print_assumptions(printer, property);
        g_string_append(out, ";\n");
    }
    if (property->is_lemma && property->claim == REF_CLAIM_ALWAYS)
        g_string_append_printf(out, "invariant p%d: ", number);
    else
        g_string_append_printf(out, "property p%d: %s", number, claims[property->claim]);
    if (property->claim == REF_CLAIM_BOUNDED)
        print_template(printer, "$c", property->term);
    else if (property->term != NULL)
        print_term(printer, property->term);
    g_string_append(out, property->assumption_count > 0 ? " assuming " : "");
    if (named_set)
        g_string_append_printf(out, "fair%d", number);
    else
        print_assumptions(printer, property);
    g_string_append(out, ";\n");
}

char *ref_format_model(const RefModel *ast)
{
    Printer printer = {.ast = ast, .out = g_string_new(NULL)};
    GString *out = printer.out;
    if (ast->bound > 0)
        g_string_append_printf(out, "// with --bound %d\n", ast->bound);
    g_string_append_printf(out, "const N = %d;\ntype Two = 0..1;\n", ast->array_size);
    g_string_append(out, "type Colour = {red, green, blue};\n");
    for (int t = 0; t < ast->type_count; t++)
        ref_print_type(out, ast->types[t]);
    if (ast->has_symmetric_indices)
        g_string_append_printf(out, "type Id = T%d;\n", REF_SYMMETRIC_TYPE);
    else
        g_string_append(out, "type Id = 0..N-1;\n");
    g_string_append(out, "message a");
    if (ast->padded)
        g_string_append_printf(out, ", unused(1..%d)", REF_PADDING);
    g_string_append_printf(out, "%.*s", 3 * (ast->plain_letters - 1), ", b, c");
    if (ast->has_data && ast->payload != NULL)
        g_string_append_printf(out, ", d(T%d);\n", ast->payload->number);
    else
        g_string_append(out, ast->has_data ? ", d(Two);\n" : ";\n");
    if (ast->padded)
        g_string_append(out, "var pad[1..31]: 0..3 = 0;\n");
    for (int c = 0; c < ast->channel_count; c++)
        print_channel(out, ast, c);
    print_variables(&printer, REF_NONE);
    if (ast->function != NULL) {
        g_string_append(out, "def f(x: Two) = ");
        print_term(&printer, ast->function);
        g_string_append(out, ";\n");
    }
    for (int c = 0; c < ast->component_count; c++)
        print_component(&printer, c);
    printer.in_property = true;
    for (int p = 0; p < ast->property_count; p++)
        print_property(&printer, p, &ast->properties[p]);
    return g_string_free(out, FALSE);
}
