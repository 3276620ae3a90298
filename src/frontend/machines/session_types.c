/* KMC's local session types, each translated to a machine with one state for each subterm that starts with an
 * action or a choice, or is `end`.
 *
 *   type = PEER ("!" | "?") message ";" type | "{" type {"," type} "}" | "rec" NAME "." type | NAME | "end"
 */
#include "frontend/machines/fsm.h"

/* A `rec` binder in scope, with the binding that it shadows. */
typedef struct {
    HgIndex variable;
    HgValue shadowed_state;
} Binder;

typedef struct {
    HgFsmReader *reader;
    HgLexer *lexer;
    HgParseContext *context;
    HgIntern *participants, *variables;
    HG_VECTOR(HgValue) variable_states; /* parallel to `variables`; UNBOUND outside a binder's scope */
    HG_VECTOR(Binder) binders;
    HgMachine machine;
} TypeReader;

enum { UNBOUND = -1 };

static bool is_next_token(const HgLexer *lexer, const char *text)
{
    HgLexer lookahead = *lexer;
    hg_lexer_advance(&lookahead);
    return hg_lexer_is_at(&lookahead, text);
}

static bool is_at_action(const HgLexer *lexer)
{
    return is_next_token(lexer, "!") || is_next_token(lexer, "?");
}

static bool is_at_variable(const HgLexer *lexer)
{
    return hg_lexer_is_at_name(lexer) && !hg_lexer_is_at(lexer, "rec") && !hg_lexer_is_at(lexer, "end") &&
           !is_at_action(lexer);
}

static HgValue add_state(TypeReader *types)
{
    char name[16];
    const int length = g_snprintf(name, sizeof name, "q%u", hg_intern_get_count(types->machine.states));
    return hg_machine_intern_state(&types->machine, name, length);
}

static HgIndex intern_variable(TypeReader *types, HgToken name)
{
    const HgIndex variable = hg_intern(types->variables, name.text, name.length);
    if (variable == types->variable_states.count)
        HG_PUSH(types->context->scratch, types->variable_states, UNBOUND);
    return variable;
}

static void read_binders(TypeReader *types, HgValue state)
{
    while (hg_lexer_accept(types->lexer, "rec")) {
        const HgIndex variable =
            intern_variable(types, hg_lexer_expect_name(types->lexer, "a recursion variable"));
        hg_lexer_expect(types->lexer, ".");
        HG_PUSH(types->context->scratch, types->binders,
                (Binder){variable, types->variable_states.at[variable]});
        types->variable_states.at[variable] = state;
    }
}

static HgValue read_variable(TypeReader *types)
{
    const HgToken name = hg_lexer_advance(types->lexer);
    const HgIndex variable = intern_variable(types, name);
    if (types->variable_states.at[variable] == UNBOUND)
        hg_parse_fail(types->context, name.location, "no enclosing 'rec' binds the variable '%.*s'",
                      HG_TOKEN_SHOW(name));
    return types->variable_states.at[variable];
}

/* Reads an action from `*state`, and moves `*state` to its target. Returns false if a variable follows the
 * action, which ends the type. */
static bool read_action(TypeReader *types, HgValue *state)
{
    HgLexer *lexer = types->lexer;
    const HgToken name = hg_lexer_expect_name(lexer, "an action, '{', 'rec' or 'end'");
    const HgActionKind direction = hg_machine_read_direction(lexer);
    const HgIndex peer = hg_name_table_resolve(types->context, types->participants, name, "participant");
    const HgIndex channel = hg_fsm_get_channel(types->reader, peer, direction, name.location);
    const HgLetter letter = hg_fsm_read_message(types->reader);
    hg_lexer_expect(lexer, ";");
    const bool continues = !is_at_variable(lexer);
    const HgValue source = *state;
    *state = continues ? add_state(types) : read_variable(types);
    hg_machine_add_rule(&types->machine, source, *state, true, name.location);
    hg_machine_add_action(&types->machine, direction, channel, letter);
    return continues;
}

static void read_type(TypeReader *types, HgValue state, uint32_t depth);

/* A jump to a `rec` at the start of a branch must not offer the other branches again. So such a branch has a
 * state of its own, whose transitions are copied to `choice_state`. */
static void read_branch(TypeReader *types, HgValue choice_state, uint32_t depth)
{
    const HgModel *model = types->machine.model;
    const HgValue state = hg_lexer_is_at(types->lexer, "rec") ? add_state(types) : choice_state;
    const size_t first_rule = model->rules.count;
    read_type(types, state, depth);
    for (size_t i = first_rule, end = model->rules.count; state != choice_state && i < end; i++) {
        const HgRule rule = model->rules.at[i];
        if (rule.source != state)
            continue;
        const HgAction *action = rule.actions.at;
        hg_machine_add_rule(&types->machine, choice_state, rule.target, true, rule.location);
        hg_machine_add_action(&types->machine, action->kind, action->targets.first, action->word.at[0]);
    }
}

/* Reads the type of `state`. `depth` counts the enclosing choices. A branch of a choice must begin with an
 * action, perhaps after `rec`. */
static void read_type(TypeReader *types, HgValue state, uint32_t depth)
{
    HgLexer *lexer = types->lexer;
    hg_parse_check_nesting(types->context, lexer->token.location, depth);
    const size_t outer_binder_count = types->binders.count;
    for (bool starts_branch = depth > 0;; starts_branch = false) {
        read_binders(types, state);
        if (is_at_variable(lexer) || (starts_branch && hg_lexer_is_at(lexer, "end")))
            hg_parse_fail(types->context, lexer->token.location, "'%.*s' needs a send or a receive before it",
                          HG_TOKEN_SHOW(lexer->token));
        if (hg_lexer_accept(lexer, "{")) {
            do
                read_branch(types, state, depth + 1);
            while (hg_lexer_accept(lexer, ","));
            hg_lexer_expect(lexer, "}");
            break;
        }
        if (hg_lexer_accept(lexer, "end") || !read_action(types, &state))
            break;
    }
    while (types->binders.count > outer_binder_count) {
        const Binder binder = types->binders.at[--types->binders.count];
        types->variable_states.at[binder.variable] = binder.shadowed_state;
    }
}

/* A type may name a participant that is defined after it. A colon occurs only in a definition. */
static void declare_participants(TypeReader *types)
{
    for (HgLexer lexer = *types->lexer; lexer.token.kind != HG_TOKEN_END;) {
        const HgToken token = hg_lexer_advance(&lexer);
        if (token.kind == HG_TOKEN_WORD && hg_lexer_is_at(&lexer, ":"))
            hg_name_table_add(types->context, types->participants, token);
    }
}

void hg_fsm_read_session_types(HgFsmReader *reader)
{
    HgLexer *lexer = &reader->lexer;
    HgParseContext *context = lexer->context;
    HgModel *model = reader->model;
    TypeReader types = {.reader = reader,
                        .lexer = lexer,
                        .context = context,
                        .participants = hg_intern_new(context->scratch, 0),
                        .variables = hg_intern_new(context->scratch, 0)};
    declare_participants(&types);
    do {
        const HgToken name = hg_lexer_expect_name(lexer, "a participant or '.outputs'");
        hg_lexer_expect(lexer, ":");
        types.machine = hg_machine_begin(context, model);
        const HgValue initial = add_state(&types);
        hg_machine_add_initial(&types.machine, initial);
        read_type(&types, initial, 0);
        hg_fsm_finish_machine(&types.machine, hg_arena_strndup(model->arena, name.text, name.length),
                              name.location);
    } while (lexer->token.kind != HG_TOKEN_END);

    HgIntern *channel_names = hg_intern_new(context->scratch, 0);
    for (HgIndex i = 0; i < model->channels.count; i++) {
        const HgMachinePair *pair = hg_intern_get_key(reader->pairs, i);
        HgChannel *channel = &model->channels.at[i];
        const char *name = hg_arena_printf(context->scratch, "%s_%s", model->components.at[pair->sender].name,
                                           model->components.at[pair->receiver].name);
        channel->name = hg_name_table_add(context, channel_names,
                                          hg_make_word(name, (uint32_t)strlen(name), channel->location));
    }
}
