#include "output/graphviz.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT_MS = 5000 };

typedef struct {
    HgFigure *figure;
    size_t lines;
} SizedFigure;

struct HgGraphvizJob {
    HgArena *arena;
    HG_VECTOR(SizedFigure) drawable;
    GThread *thread; /* or NULL. It uses only the members below */
    GString *input, *output;
    GString *failure_reason; /* for any graph that is missing from `output` */
};

/* Returns an unlinked temporary file that holds `text`. Unlike a pipe, it cannot block or break. */
static int create_input_file(const GString *text, GError **error)
{
    g_autofree char *path = NULL;
    const int file = g_file_open_tmp("higman-XXXXXX", &path, error);
    if (file < 0)
        return -1;
    g_unlink(path);
    if (pwrite(file, text->str, text->len, 0) == (ssize_t)text->len)
        return file;
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_NOSPC, "cannot write a temporary file");
    close(file);
    return -1;
}

/* Reads `pipe` to its end. Returns false after TIME_LIMIT_MS. */
static bool read_output(int pipe, GString *output)
{
    const gint64 deadline = g_get_monotonic_time() / 1000 + TIME_LIMIT_MS;
    for (;;) {
        const gint64 remaining = deadline - g_get_monotonic_time() / 1000;
        const int ready =
            remaining > 0 ? poll(&(struct pollfd){.fd = pipe, .events = POLLIN}, 1, (int)remaining) : 0;
        if (ready < 0 && errno == EINTR)
            continue;
        if (ready <= 0)
            return false;
        char buffer[1 << 14];
        const ssize_t bytes = read(pipe, buffer, sizeof buffer);
        if (bytes <= 0)
            return true;
        g_string_append_len(output, buffer, bytes);
    }
}

static gpointer run_dot(gpointer data)
{
    HgGraphvizJob *job = data;
    static const char *const command[] = {"dot", "-Tsvg", NULL};
    g_autoptr(GError) error = NULL;
    const int file = create_input_file(job->input, &error);
    GPid child = 0;
    int pipe = -1;
    if (file >= 0) {
        g_spawn_async_with_pipes_and_fds(
            NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
            NULL, NULL, file, -1, -1, NULL, NULL, 0, &child, NULL, &pipe, NULL, &error);
        close(file);
    }
    if (error != NULL) {
        g_string_printf(job->failure_reason, "Graphviz's dot could not be run: %s.", error->message);
        return NULL;
    }
    const bool finished = read_output(pipe, job->output);
    close(pipe);
    if (!finished)
        kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_string_assign(job->failure_reason, finished ? "Graphviz could not draw this graph."
                                                  : "Graphviz took too long to draw this graph.");
    return NULL;
}

static void join_thread(gpointer data)
{
    HgGraphvizJob *job = data;
    if (job->thread != NULL)
        g_thread_join(g_steal_pointer(&job->thread));
}

static int compare_sizes(const void *left, const void *right)
{
    const SizedFigure *a = left, *b = right;
    return (a->lines > b->lines) - (a->lines < b->lines);
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text != '\0'; text++)
        lines += *text == '\n';
    return lines;
}

/* Removes comments, titles and ids: they hold node identifiers, which collide between graphs on a page. */
static char *strip_node_ids(const GString *svg)
{
    g_autoptr(GRegex) names = g_regex_new("<!--.*?-->\n|<title>.*?</title>\n|(?<=<g) id=\"[^\"]*\"",
                                          G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(names, svg->str, (gssize)svg->len, 0, "", 0, NULL);
}

HgGraphvizJob *hg_graphviz_start(HgArena *arena, HgFigure *figures, size_t count)
{
    HgGraphvizJob *job = HG_NEW(arena, HgGraphvizJob, 1);
    *job = (HgGraphvizJob){.arena = arena,
                           .input = hg_arena_new_string(arena),
                           .output = hg_arena_new_string(arena),
                           .failure_reason = hg_arena_new_string(arena)};
    for (size_t i = 0; i < count; i++) {
        figures[i].failure_reason = "This graph is too large to draw.";
        if (figures[i].dot != NULL && count_lines(figures[i].dot) <= HG_MAX_FIGURE_LINES)
            HG_PUSH(arena, job->drawable, (SizedFigure){&figures[i], count_lines(figures[i].dot)});
    }
    if (job->drawable.count == 0)
        return job;
    /* Smallest first, so that a timeout affects only the largest graphs. */
    qsort(job->drawable.at, job->drawable.count, sizeof *job->drawable.at, compare_sizes);
    HG_EACH (entry, job->drawable)
        g_string_append(job->input, entry->figure->dot);
    hg_arena_own(arena, job, join_thread);
    job->thread = g_thread_try_new("graphviz", run_dot, job, NULL);
    if (job->thread == NULL)
        run_dot(job);
    return job;
}

void hg_graphviz_finish(HgGraphvizJob *job)
{
    join_thread(job);
    g_autofree char *drawings = strip_node_ids(job->output);
    const char *end = drawings;
    HG_EACH (entry, job->drawable) {
        const char *start = end != NULL ? strstr(end, "<svg") : NULL;
        end = start != NULL ? strstr(start, "</svg>") : NULL;
        entry->figure->svg =
            end != NULL ? hg_arena_strndup(job->arena, start, end + strlen("</svg>") - start) : NULL;
        entry->figure->failure_reason = end != NULL ? NULL : job->failure_reason->str;
    }
}
