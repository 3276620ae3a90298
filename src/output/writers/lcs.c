/* A .lcs model is written as its own text, with its options applied and its imports inlined. A ground one is
 * written from its tables: it has no variables, and its rules only send and receive. */
#include "frontend/lcs/quote.h"
#include "frontend/lcs/tokens.h"
#include "ir/instance.h"
#include "model/names.h"
#include "output/phrases.h"
#include "output/writers/writer.h"

static void write_kind(GString *out, const HgChannel *channel)
{
    g_string_append(out, channel->kind == HG_LOSSY      ? ": lossy"
                         : channel->kind == HG_RELIABLE ? ": reliable"
                                                        : ": sync");
    g_string_append(out, hg_channel_is_multiset(channel) ? " unordered" : "");
    g_string_append(out, channel->duplicating ? " duplicating" : "");
    if (channel->kind != HG_SYNC && !hg_channel_is_unbounded(channel))
        g_string_append_printf(out, "(%u)", channel->capacity);
}

static void write_override(const HgWriter *writer, const HgIrSymbol *symbol)
{
    const HgSymbolInstance *instance = &writer->model->instance->symbols[symbol->id];
    if (symbol->kind == HG_SYMBOL_CHANNEL) {
        const HgChannel *channel = &writer->model->channels.at[instance->array.first];
        if (channel->initial.count > channel->capacity)
            hg_writer_fail(writer,
                           "'%s' starts with %u messages, so the language cannot give it a capacity of %u",
                           channel->name, channel->initial.count, channel->capacity);
        write_kind(writer->out, channel);
    } else if (symbol->type->kind == HG_IR_TYPE_ENUM) {
        hg_lcs_quote(writer->out, symbol->type->names[instance->constant.scalar->value]);
    } else {
        hg_format_value(writer->out, &instance->constant.type, (HgValue)instance->constant.scalar->value);
    }
}

static bool is_overridden(const HgModel *model, const HgIrSymbol *symbol)
{
    const HgSymbolInstance *instance = &model->instance->symbols[symbol->id];
    if (symbol->kind == HG_SYMBOL_CONSTANT)
        return instance->constant.is_overridden;
    const HgChannel *channel = &model->channels.at[instance->array.first];
    return channel->kind != symbol->channel->kind || channel->capacity != instance->declared_capacity;
}

/* The ranges are in the order of parsing, so those of an imported file follow its `import`. `*next` is the
 * index of the first one not yet written. */
static void write_source(const HgWriter *writer, const HgSource *source, size_t *next)
{
    const HgIr *ir = writer->model->ir;
    uint32_t written = 0;
    while (*next < ir->source_ranges.count && ir->source_ranges.at[*next].start.source == source) {
        const HgIrSourceRange *range = &ir->source_ranges.at[(*next)++];
        if (range->symbol != NULL && !is_overridden(writer->model, range->symbol))
            continue;
        g_string_append_len(writer->out, source->text + written, range->start.offset - written);
        written = range->end;
        if (range->symbol != NULL) {
            write_override(writer, range->symbol);
        } else if (range->imported != NULL) {
            write_source(writer, range->imported, next);
            /* It may end in a line comment. */
            g_string_append(writer->out, g_str_has_suffix(range->imported->text, "\n") ? "" : "\n");
        }
    }
    g_string_append(writer->out, source->text + written);
}

static void write_word(const HgWriter *writer, HgWord word)
{
    const HgModel *model = writer->model;
    for (uint32_t start = 0, end = 0; start < word.count; start = end) {
        end = model->letter_count == 1 ? word.count : start + 1;
        g_string_append_c(writer->out, ' ');
        hg_lcs_quote(writer->out, hg_letter_get_message(model, word.at[start])->name);
        if (end - start > 1)
            g_string_append_printf(writer->out, "^%u", end - start);
    }
}

static void write_channel(const HgWriter *writer, const HgChannel *channel)
{
    GString *out = writer->out;
    hg_lcs_quote(g_string_append(out, "channel "), channel->name);
    write_kind(out, channel);
    g_string_append(out, channel->initial.count > 0 || channel->initial_open ? " =" : "");
    /* Only a place starts full, and its tokens are all alike. */
    write_word(writer, (HgWord){channel->initial.at, MIN(channel->initial.count, channel->capacity)});
    if (channel->initial_open) {
        write_word(writer, (HgWord){&(HgLetter){0}, 1});
        g_string_append_c(out, '*');
    }
    g_string_append(out, ";\n");
}

static void copy_rule_body(const HgWriter *writer, const HgRule *rule)
{
    HgLexer lexer;
    hg_lcs_start_lexer(&lexer, writer->context, rule->location);
    while (!hg_lexer_accept(&lexer, "->"))
        hg_lexer_advance(&lexer);
    hg_lexer_advance(&lexer);
    const HgLocation start = lexer.token.location;
    while (!hg_token_is(&lexer.token, ";"))
        hg_lexer_advance(&lexer);
    if (lexer.previous_end > start.offset)
        g_string_append_printf(writer->out, " %s",
                               hg_lcs_copy_excerpt(writer->context, start, lexer.previous_end));
}

void hg_write_rule_body(const HgWriter *writer, const HgRule *rule)
{
    hg_budget_charge(&writer->context->budget, 20 + (int64_t)rule->actions.count);
    GString *out = writer->out;
    if (rule->statements.count > 0) {
        HG_EACH (statement, rule->statements)
            g_string_append_printf(out, "%s%s", statement == rule->statements.at ? " do " : "; ",
                                   statement->text);
        return;
    }
    if (writer->model->instance != NULL) {
        if (writer->model->ir->is_lcs_text)
            copy_rule_body(writer, rule);
        return;
    }
    g_string_append(out, hg_expr_is_const(rule->guard, false) ? " when false" : "");
    HG_EACH (action, rule->actions) {
        g_string_append(out, action == rule->actions.at ? " do " : ", ");
        hg_lcs_quote(out, writer->model->channels.at[action->targets.first].name);
        g_string_append(out, action->kind == HG_ACTION_SEND ? " !" : " ?");
        write_word(writer, action->word);
    }
}

static void write_transition(GString *out, const HgType *states, HgValue source, HgValue target)
{
    hg_lcs_quote_tag(out, states->names[source]);
    hg_lcs_quote_tag(g_string_append(out, " -> "), states->names[target]);
}

static void write_states(GString *out, const char *word, const HgType *states, const bool *is_listed)
{
    bool has_written = false;
    for (HgValue state = 0; state <= states->high; state++) {
        if (!is_listed[state])
            continue;
        hg_lcs_quote_tag(g_string_append(out, has_written ? ", " : word), states->names[state]);
        has_written = true;
    }
    g_string_append(out, has_written ? ";\n" : "");
}

static void write_component(const HgWriter *writer, const HgComponent *component)
{
    GString *out = writer->out;
    const HgType *states = &writer->model->slots.at[component->slot].type;
    bool *mentioned = HG_NEW(writer->context->scratch, bool, hg_type_get_size(states));
    HG_EACH (state, component->initial)
        mentioned[*state] = true;
    hg_lcs_quote(g_string_append(out, "\ncomponent "), component->name);
    write_states(g_string_append(out, " {\n"), "  initial ", states, mentioned);
    write_states(out, "  final ", states, component->final);
    for (HgIndex i = component->rules.first; hg_span_has(component->rules, i); i++) {
        const HgRule *rule = &writer->model->rules.at[i];
        g_string_append(out, rule->is_optional ? "  optional " : "  ");
        if (rule->label != NULL) {
            hg_lcs_quote_tag(out, rule->label);
            g_string_append(out, ": ");
        }
        write_transition(out, states, rule->source, rule->target);
        hg_write_rule_body(writer, rule);
        g_string_append(out, ";\n");
        mentioned[rule->source] = mentioned[rule->target] = true;
    }
    for (HgValue state = 0; state <= states->high; state++) {
        if (mentioned[state])
            continue;
        write_transition(g_string_append(out, "  "), states, state, state);
        g_string_append(out, " for none in 1..0;  // no rule: it only names the state\n");
    }
    g_string_append(out, "}\n");
}

static void write_tables(const HgWriter *writer)
{
    const HgModel *model = writer->model;
    GString *out = writer->out;
    if (hg_describe_omissions(model) != NULL)
        g_string_append_printf(out, "// This is the net without %s.\n", hg_describe_omissions(model));
    HG_EACH (message, model->messages) {
        hg_lcs_quote(g_string_append(out, "message "), message->name);
        g_string_append(out, ";\n");
    }
    HG_EACH (channel, model->channels)
        write_channel(writer, channel);
    HG_EACH (component, model->components)
        write_component(writer, component);
    HG_EACH (property, model->properties) {
        if (hg_property_is_name_only(property)) {
            g_string_append_printf(out, "// The language cannot state the property %s.\n", property->text);
            continue;
        }
        if (property->is_optional && property->kind == HG_CLAIM_DEADLOCK_FREE)
            continue;
        hg_lcs_quote_tag(g_string_append(out, property == model->properties.at ? "\nproperty " : "property "),
                         property->name);
        g_string_append_printf(out, ": %s;\n", property->text);
    }
}

void hg_write_lcs(const HgWriter *writer)
{
    if (writer->model->instance != NULL ? !writer->model->ir->is_lcs_text
                                        : writer->model->ir->resolver != NULL)
        hg_writer_fail(writer, "a model in this format cannot be written as .lcs");
    if (writer->model->instance != NULL)
        write_source(writer, writer->model->ir->source, &(size_t){0});
    else
        write_tables(writer);
}
