#include "output/layouts.h"
#include "output/terminal_output.h"

enum {
    MAX_NAME_COUNT = 12,
    MAX_COMPONENT_COUNT = 40,
    MAX_CYCLE_LENGTH = 24,
    TITLE_WIDTH = 25,
    CLASS_WIDTH = 13
};

const HgProblemName hg_problem_names[] = {
    {"reachability", "reachability"},
    {"termination", "termination"},
    {"inevitability", "inevitability"},
    {"weak_fair_termination", "weakly fair termination"},
    {"strong_fair_termination", "strongly fair termination"},
    {"fair_inevitability", "fair inevitability"},
    {"past_time_safety", "past-time safety"},
    {"other_temporal_claims", "other temporal claims"},
    {"equifairness", "equifairness"},
    {"almost_sure_claims", "almost-sure claims"},
    {"probability_bounds", "probability bounds"},
    {"ctl_reachability", "ctl with EX, EF, E[until]"},
    {"other_ctl", "other ctl claims"},
};

/* "a, b, c and 7 more" */
typedef struct {
    GString *out;
    size_t count;
} NameList;

static void add_name(NameList *names, const char *name)
{
    if (names->count++ < MAX_NAME_COUNT)
        g_string_append(g_string_append(names->out, names->count > 1 ? ", " : ""), name);
}

static size_t end_names(const NameList *names)
{
    if (names->count > MAX_NAME_COUNT)
        g_string_append_printf(names->out, " and %zu more", names->count - MAX_NAME_COUNT);
    return names->count;
}

static size_t list_channels(GString *out, const HgLayout *layout, bool (*filter)(const HgLayoutChannel *))
{
    NameList names = {out, 0};
    HG_EACH (channel, layout->channels)
        if (filter(channel))
            add_name(&names, channel->name);
    return end_names(&names);
}

static void describe_purity(GString *out, const HgLayout *layout)
{
    if (layout->has_counters && layout->summary.has_unbounded_reliable)
        g_string_append(out, "A Petri net: each place is a reliable channel with one message.");
    else if (layout->not_lossy != HG_NONE)
        g_string_append_printf(out, "Not pure: %s is a %s channel, so the theorems on fairness do not apply.",
                               layout->channels.at[layout->not_lossy].name,
                               layout->channels.at[layout->not_lossy].kind == HG_SYNC ? "sync" : "reliable");
    else if (layout->shared_variable != NULL)
        g_string_append_printf(out,
                               "Not pure: components share %s, so the theorems on fairness do not apply.",
                               layout->shared_variable);
    else
        g_string_append_printf(out, "Pure: every channel is lossy, and no variable is shared.%s",
                               layout->has_optional_rules
                                   ? " It has optional rules, so the theorems on fairness do not apply."
                                   : "");
}

static void describe_multiplexing(GString *out, const HgLayout *layout)
{
    g_string_append(out, "Multiplexed (read by several components): ");
    if (list_channels(out, layout, hg_is_multiplexed) == 0)
        g_string_assign(out, "No channel is multiplexed.");
    else
        g_string_append(out, layout->summary.has_multiplexing_in_cycle ? "." : ", but not inside a cycle.");
}

static void describe_cycle(GString *out, const HgLayout *layout)
{
    const size_t length = layout->cycle.count;
    if (length == 0)
        return;
    g_string_append(out, "Multiplexing inside a cycle: ");
    for (size_t i = 0; i < MIN(length, MAX_CYCLE_LENGTH); i++)
        g_string_append_printf(out, "%s -> ", hg_get_cycle_node_name(layout, i));
    if (length > MAX_CYCLE_LENGTH)
        g_string_append_printf(out, "(%zu more) -> ", length - MAX_CYCLE_LENGTH);
    g_string_append_printf(out, "%s.", hg_get_cycle_node_name(layout, 0));
}

static void describe_remedy(GString *out, const HgLayout *layout)
{
    if (layout->summary.has_unbounded_reliable && !layout->has_counters) {
        g_string_append(
            out,
            "To make reachability and termination decidable, make the unbounded channels lossy (--lossy).");
        return;
    }
    if (!hg_layout_is_pure(layout) || layout->has_optional_rules ||
        !layout->summary.has_multiplexing_in_cycle || !layout->summary.has_unbounded)
        return;
    g_string_append(out, "To make fair termination decidable, split ");
    const size_t count = list_channels(out, layout, hg_is_multiplexed_in_cycle);
    g_string_append(out, " into one channel for each reader");
    if (count == 1) {
        NameList readers = {g_string_append(out, " ("), 0};
        HG_EACH (arrows, layout->reads)
            if (hg_span_has(arrows->channels, layout->cycle.at[0]))
                add_name(&readers, layout->components.at[arrows->component]);
        end_names(&readers);
        g_string_append_c(out, ')');
    }
    g_string_append_c(out, '.');
}

HgSentences hg_layout_list_observations(HgArena *arena, const HgLayout *layout)
{
    void (*const describers[])(GString *, const HgLayout *) = {describe_purity, describe_multiplexing,
                                                               describe_cycle, describe_remedy};
    HgSentences sentences = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(describers); i++) {
        describers[i](g_string_truncate(text, 0), layout);
        if (text->len > 0)
            HG_PUSH(arena, sentences, hg_arena_strdup(arena, text->str));
    }
    return sentences;
}

/* Lists the component's arrows from `*next` on, and moves past them. */
static void list_arrows(GString *out, const HgLayout *layout, const HgArrowList *list, size_t *next,
                        HgIndex component)
{
    if (*next == list->count || list->at[*next].component != component)
        return;
    g_string_append_printf(out, "%s%s ", out->len > 0 ? "; " : "",
                           list == &layout->writes ? "writes" : "reads");
    NameList names = {out, 0};
    for (; *next < list->count && list->at[*next].component == component; ++*next)
        for (HgIndex i = 0; i < list->at[*next].channels.count; i++)
            add_name(&names, layout->channels.at[list->at[*next].channels.first + i].name);
    end_names(&names);
}

static void write_components(GString *out, const HgLayout *layout, HgStyle style)
{
    const size_t shown_count = MIN(layout->components.count, MAX_COMPONENT_COUNT);
    ptrdiff_t width = 0;
    for (HgIndex i = 0; i < shown_count; i++)
        width = MAX(width, hg_get_text_width(layout->components.at[i]));
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0, write = 0, read = 0; i < shown_count; i++) {
        list_arrows(g_string_truncate(text, 0), layout, &layout->writes, &write, i);
        list_arrows(text, layout, &layout->reads, &read, i);
        hg_put_styled(g_string_append(out, "  "), style, HG_TEXT_BOLD, layout->components.at[i]);
        hg_put_spaces(out, width - hg_get_text_width(layout->components.at[i]) + 2);
        hg_put_text(out, text->len > 0 ? text->str : "uses no channel");
        g_string_append_c(out, '\n');
    }
    if (shown_count < layout->components.count)
        g_string_append_printf(out, "  and %zu more\n", layout->components.count - shown_count);
}

void hg_report_layout(GString *out, const HgLayout *layout, HgStyle style)
{
    static const HgTextStyle class_styles[] = {
        [HG_DECIDABLE] = HG_TEXT_GREEN, [HG_UNDECIDABLE] = HG_TEXT_RED, [HG_OPEN] = HG_TEXT_YELLOW};
    hg_put_styled(out, style, HG_TEXT_BOLD, layout->name);
    g_string_append_printf(out, ": %zu component%s, %zu channel%s\n", layout->components.count,
                           hg_get_plural_suffix(layout->components.count), layout->channels.count,
                           hg_get_plural_suffix(layout->channels.count));
    write_components(out, layout, style);
    g_string_append_c(out, '\n');

    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgSentences observations = hg_layout_list_observations(arena, layout);
    HG_EACH (sentence, observations) {
        hg_put_text(out, *sentence);
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '\n');
    for (HgDecisionProblem problem = 0; problem < HG_PROBLEM_OTHER; problem++) {
        const HgClassification class = hg_classify_problem(layout, problem);
        g_string_append_printf(out, "  %-*s  ", TITLE_WIDTH, hg_problem_names[problem].title);
        hg_put_formatted(out, style, class_styles[class.class], "%-*s", CLASS_WIDTH,
                         hg_class_get_name(class.class));
        g_string_append_printf(out, "%s\n", class.theorem);
    }
    hg_put_styled(
        g_string_append_c(out, '\n'), style, HG_TEXT_FAINT,
        "Theorems are numbered as in Masson and Schnoebelen, \"On Verifying Fair Lossy Channel Systems\".");
    g_string_append_c(out, '\n');
}
