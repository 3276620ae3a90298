#include "output/writers/writers.h"

#include "output/writers/writer.h"

const char *const hg_writer_names[] = {"lcs", "promela", "dot", NULL};
static void (*const WRITERS[])(const HgWriter *writer) = {hg_write_lcs, hg_write_promela, hg_write_dot};

typedef struct {
    HgWriter writer;
    const char *format;
    const HgRule *rule;
    HgBudget *budget;
} Request;

void hg_writer_fail(const HgWriter *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GError *error = g_error_new_valist(HG_ERROR, HG_ERROR_USAGE, format, arguments);
    va_end(arguments);
    hg_parse_rethrow(writer->context, error);
}

static void write_model(HgParseContext *context, gpointer data)
{
    Request *request = data;
    request->writer.context = context;
    context->budget.parent = request->budget;
    size_t which = 0;
    while (!g_str_equal(hg_writer_names[which], request->format))
        if (hg_writer_names[++which] == NULL)
            hg_writer_fail(&request->writer, "cannot convert to '%s'; choose lcs, promela or dot",
                           request->format);
    if (request->writer.model->has_extended_arcs && !g_str_equal(request->format, "dot"))
        hg_writer_fail(&request->writer, "cannot convert inhibitor or reset arcs to %s", request->format);
    WRITERS[which](&request->writer);
}

bool hg_write_model(GString *out, const HgModel *model, const char *format, HgBudget *budget, GError **error)
{
    const size_t length = out->len;
    g_autoptr(GError) failure = NULL;
    g_autoptr(HgArena) arena =
        hg_parse_run(write_model, &(Request){{.out = out, .model = model}, format, NULL, budget}, &failure);
    if (arena != NULL)
        return true;
    g_string_truncate(out, length);
    g_set_error_literal(error, HG_ERROR, failure->code,
                        failure->code == HG_ERROR_INTERRUPT ? "interrupted while converting the model"
                        : failure->code == HG_ERROR_MEMORY  ? "out of memory while converting the model"
                                                            : failure->message);
    return false;
}

static void write_rule(HgParseContext *context, gpointer data)
{
    Request *request = data;
    request->writer.context = context;
    hg_write_rule_body(&request->writer, request->rule);
}

void hg_write_rule(GString *out, const HgModel *model, const HgRule *rule)
{
    const char *const *states = model->slots.at[model->components.at[rule->component].slot].type.names;
    g_string_append_printf(out, "%s -> %s", states[rule->source], states[rule->target]);
    g_autoptr(HgArena) arena =
        hg_parse_run(write_rule, &(Request){{.out = out, .model = model}, NULL, rule, NULL}, NULL);
    g_string_append(out, arena == NULL ? " ..." : "");
}
