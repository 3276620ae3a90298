#include "util/parse_context.h"

#include "util/foreign_budget.h"

typedef struct {
    HgParseContext context;
    void (*read)(HgParseContext *context, gpointer data);
    gpointer data;
} ParseCall;

/* A reader that runs within other work sets that work's budget as the parent of its own. */
static void apply_parent_limits(HgBudget *budget, size_t bytes)
{
    const HgStop stop = hg_budget_try_poll(budget->parent, bytes);
    if (stop != HG_STOP_NONE)
        hg_budget_stop(budget, stop == HG_STOP_MEMORY ? stop : HG_STOP_INTERRUPT);
}

void hg_parse_check_interrupt(HgBudget *budget)
{
    const atomic_bool *interrupt = ((const HgParseContext *)budget)->interrupt;
    if (interrupt != NULL && *interrupt)
        hg_budget_stop(budget, HG_STOP_INTERRUPT);
    apply_parent_limits(budget, 0);
}

static void check_memory_limit(HgBudget *budget, size_t bytes)
{
    const uint64_t max_bytes = ((const HgParseContext *)budget)->max_bytes;
    if (max_bytes != 0 && (uint64_t)budget->bytes + bytes > max_bytes)
        hg_budget_stop(budget, HG_STOP_MEMORY);
    apply_parent_limits(budget, bytes);
}

static void run_reader(gpointer data)
{
    ParseCall *self = data;
    self->context.arena = hg_arena_new(&self->context.budget);
    self->context.scratch = hg_arena_new(&self->context.budget);
    self->read(&self->context, self->data);
}

HgArena *hg_parse_run(void (*read)(HgParseContext *context, gpointer data), gpointer data, GError **error)
{
    ParseCall self = {
        .context.budget = {.checkpoint = hg_parse_check_interrupt, .before_growth = check_memory_limit},
        .read = read,
        .data = data};
    const HgStop stop = hg_budget_run(&self.context.budget, run_reader, &self);
    hg_arena_free(self.context.scratch);
    if (stop == HG_STOP_NONE) {
        hg_arena_detach(self.context.arena);
        return self.context.arena;
    }
    hg_arena_free(self.context.arena);
    if (self.context.error != NULL)
        g_propagate_error(error, self.context.error);
    else if (stop == HG_STOP_INTERRUPT)
        g_set_error_literal(error, HG_ERROR, HG_ERROR_INTERRUPT, "interrupted while reading the input");
    else
        g_set_error_literal(error, HG_ERROR, HG_ERROR_MEMORY, "out of memory while reading the input");
    return NULL;
}

const HgSource *hg_parse_load_source(HgParseContext *context, const char *name, const char *bytes,
                                     size_t length)
{
    GError *error = NULL;
    const HgSource *source = hg_source_load(context->arena, name, bytes, length, context->transcode, &error);
    if (source == NULL)
        hg_parse_rethrow(context, error);
    return source;
}

void hg_parse_rethrow(HgParseContext *context, GError *error)
{
    context->error = error;
    hg_budget_stop(&context->budget, HG_STOP_INCONCLUSIVE);
}

void hg_parse_fail(HgParseContext *context, HgLocation location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = hg_arena_vprintf(context->scratch, format, arguments);
    va_end(arguments);
    if (location.source == NULL)
        hg_parse_rethrow(context, g_error_new_literal(HG_ERROR, HG_ERROR_USAGE, message));
    const char *described =
        hg_arena_own(context->scratch, hg_location_describe(location, "error", message), g_free);
    hg_parse_rethrow(context, g_error_new_literal(HG_ERROR, HG_ERROR_INPUT, described));
}

void hg_parse_check_limit(HgParseContext *context, HgLocation location, uint64_t count, size_t limit,
                          const char *plural_noun)
{
    if (count > limit)
        hg_parse_fail(context, location, "this exceeds the limit of %zu %s", limit, plural_noun);
}

void hg_parse_check_nesting(HgParseContext *context, HgLocation location, uint32_t depth)
{
    if (depth > HG_MAX_NESTING)
        hg_parse_fail(context, location, "this is nested more than %d deep", HG_MAX_NESTING);
}

bool hg_parse_run_in(HgArena *arena, void (*read)(HgParseContext *context, gpointer data), gpointer data,
                     GError **error)
{
    HgArena *result = hg_parse_run(read, data, error);
    return result != NULL && hg_arena_own(arena, result, (GDestroyNotify)hg_arena_free) != NULL;
}
