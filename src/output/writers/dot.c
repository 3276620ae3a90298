#include "output/writers/dot.h"

#include "output/writers/writer.h"
#include "util/intern.h"

enum { LINE_WIDTH = 44, MAX_CHUNK_BYTES = 4096 };

const char hg_dot_style[] =
    "  fontname=\"Helvetica\";\n"
    "  node [fontname=\"Helvetica\", fontsize=12, style=filled, color=\"#3b5b92\", "
    "fillcolor=\"#e8eefb\"];\n"
    "  edge [fontname=\"Helvetica\", fontsize=10, color=\"#5b6575\", arrowsize=0.8];\n";

/* Excludes the characters that XML forbids, since Graphviz copies them into SVG. */
static bool is_drawable(gunichar letter)
{
    return !g_unichar_iscntrl(letter) && letter != 0xFFFE && letter != 0xFFFF;
}

/* Graphviz reads backslashes and entities in a label, and limits the length of a quoted piece. */
static void write_string(GString *out, const char *text, const char *newline)
{
    size_t piece = g_string_append_c(out, '"')->len;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (out->len - piece > MAX_CHUNK_BYTES)
            piece = g_string_append(out, "\" + \"")->len;
        if (letter == '"' || letter == '\\')
            g_string_append_c(g_string_append_c(out, '\\'), *at);
        else if (letter == '&' || letter == '\n')
            g_string_append(out, letter == '&' ? "&amp;" : newline);
        else
            g_string_append_unichar(out, is_drawable(letter) ? letter : 0xFFFD);
    }
    g_string_append_c(out, '"');
}

void hg_write_dot_string(GString *out, const char *text)
{
    write_string(out, text, "\\n");
}

static void write_net(const HgWriter *writer)
{
    GString *out = writer->out, *label = hg_arena_new_string(writer->context->scratch);
    const HgModel *model = writer->model;
    for (HgIndex i = 0; i < model->channels.count; i++) {
        const HgChannel *place = &model->channels.at[i];
        g_string_assign(label, place->name);
        if (place->initial.count > 0 || place->initial_open)
            g_string_append_printf(label, "\n● %u%s", place->initial.count,
                                   place->initial_open ? " or more" : "");
        g_string_append_printf(out, "  p%u [label=", i);
        hg_write_dot_string(out, label->str);
        g_string_append(out, "];\n");
    }
    for (HgIndex i = 0; i < model->rules.count; i++) {
        const HgRule *rule = &model->rules.at[i];
        g_string_append_printf(out, "  t%u [shape=box, height=0.3, fillcolor=white, label=", i);
        hg_write_dot_string(out, rule->label != NULL ? rule->label : "");
        g_string_append(out, "];\n");
        hg_budget_charge(&writer->context->budget, 20 + (int64_t)rule->actions.count);
        HG_EACH (arc, rule->actions) {
            if (arc->kind == HG_ACTION_SEND)
                g_string_append_printf(out, "  t%u -> p%u", i, arc->targets.first);
            else
                g_string_append_printf(out, "  p%u -> t%u", arc->targets.first, i);
            if (arc->kind == HG_ACTION_INHIBIT || arc->kind == HG_ACTION_RESET)
                g_string_append(out, arc->kind == HG_ACTION_INHIBIT ? " [arrowhead=odot]"
                                                                    : " [arrowhead=normalnormal]");
            if (arc->word.count > 1)
                g_string_append_printf(out, " [label=%u]", arc->word.count);
            g_string_append(out, ";\n");
        }
    }
}

/* Sets `label` to the rule's label and body, broken before keywords and after commas to stay narrow. */
static void describe_rule(const HgWriter *writer, GString *label, const HgRule *rule)
{
    GString *body = g_string_truncate(writer->out, 0);
    hg_write_rule_body(writer, rule);
    g_string_truncate(label, 0);
    if (rule->label == NULL && body->len == 0)
        return;
    size_t line = 0;
    if (rule->label != NULL)
        g_string_append(g_string_append(label, rule->label), body->len > 0 ? ":" : "");
    const char *piece = body->str + (g_str_has_prefix(body->str, " do ") ? strlen(" do") : 0);
    while (*piece != '\0') {
        const char *end = piece + 1;
        while (*end != '\0' &&
               !(*end == ' ' && (end[-1] == ',' || strncmp(end, " when ", 6) == 0 ||
                                 strncmp(end, " do ", 4) == 0 || strncmp(end, " && ", 4) == 0)))
            end++;
        if (label->len > line && label->len - line + (size_t)(end - piece) > LINE_WIDTH)
            line = g_string_append(label, "\n   ")->len - strlen("   ");
        piece += label->len == line;
        g_string_append_len(label, piece, end - piece);
        piece = end;
    }
    g_string_append_c(label, '\n');
}

/* One edge for each pair of states, listing the rules of the text that can join them. */
static void write_edges(const HgWriter *writer, HgIndex component)
{
    HgArena *arena = hg_arena_new_child(writer->context->scratch);
    const HgWriter label_writer = {writer->context, hg_arena_new_string(arena), writer->model};
    const HgSpan rules = writer->model->components.at[component].rules;
    HgIntern *pairs = hg_intern_new(arena, 2 * sizeof(HgValue));
    typedef struct {
        GString *label;
        const HgRule *latest;
    } Edge;
    HG_VECTOR(Edge) edges = {0};
    GString *description = hg_arena_new_string(arena);
    const HgRule *described = NULL;
    for (HgIndex i = rules.first; hg_span_has(rules, i); i++) {
        const HgRule *rule = &writer->model->rules.at[i];
        if (hg_expr_is_const(rule->guard, false))
            continue;
        const HgValue pair[] = {rule->source, rule->target};
        const HgIndex number = hg_intern(pairs, pair, sizeof pair);
        if (number == edges.count)
            HG_PUSH(arena, edges, (Edge){.label = hg_arena_new_string(arena)});
        Edge *edge = &edges.at[number];
        if (described == NULL || described->number != rule->number)
            describe_rule(&label_writer, description, rule);
        if (edge->latest == NULL || edge->latest->number != rule->number)
            g_string_append(edge->label, description->str);
        edge->latest = described = rule;
    }
    HG_EACH (edge, edges) {
        g_string_append_printf(writer->out, "  s%u_%d -> s%u_%d [label=", component, edge->latest->source,
                               component, edge->latest->target);
        write_string(writer->out, edge->label->str, "\\l");
        g_string_append(writer->out, "];\n");
    }
    hg_arena_free(arena);
}

static void write_component(const HgWriter *writer, HgIndex index)
{
    GString *out = writer->out;
    const HgComponent *component = &writer->model->components.at[index];
    const HgType *states = &writer->model->slots.at[component->slot].type;
    if (writer->model->counter_count > 0) {
        write_net(writer);
        return;
    }
    for (HgValue state = 0; state <= states->high; state++) {
        g_string_append_printf(out, "  s%u_%d [label=", index, state);
        hg_write_dot_string(out, states->names[state]);
        g_string_append(out, component->final[state] ? ", peripheries=2];\n" : "];\n");
    }
    g_string_append_printf(out, "  start%u [shape=point, fillcolor=\"#5b6575\"];\n", index);
    HG_EACH (state, component->initial)
        g_string_append_printf(out, "  start%u -> s%u_%u;\n", index, index, *state);
    write_edges(writer, index);
}

/* Top to bottom, since only then does Graphviz keep the label of a loop inside its cluster. */
void hg_write_dot(const HgWriter *writer)
{
    g_string_append_printf(writer->out, "digraph model {\n%s", hg_dot_style);
    for (HgIndex i = 0; i < writer->model->components.count; i++) {
        g_string_append_printf(writer->out,
                               "subgraph cluster%u {\n  style=rounded;\n  color=\"#b8c0cc\";\n  label=", i);
        hg_write_dot_string(writer->out, writer->model->components.at[i].name);
        g_string_append(writer->out, ";\n");
        write_component(writer, i);
        g_string_append(writer->out, "}\n");
    }
    g_string_append(writer->out, "}\n");
}

typedef struct {
    HgWriter writer;
    HgIndex component;
} Request;

static void write_requested(HgParseContext *context, gpointer data)
{
    Request *request = data;
    request->writer.context = context;
    write_component(&request->writer, request->component);
}

void hg_write_component_dot(GString *out, const HgModel *model, HgIndex component)
{
    g_string_append_printf(out, "digraph component {\n  rankdir=LR;\n%s", hg_dot_style);
    g_autoptr(GError) error = NULL;
    g_autoptr(HgArena) arena =
        hg_parse_run(write_requested, &(Request){{.out = out, .model = model}, component}, &error);
    if (arena == NULL)
        hg_write_dot_string(out, error->message);
    g_string_append(out, "}\n");
}
