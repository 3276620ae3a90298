#include "model/names.h"
#include "output/phrases.h"
#include "output/text.h"

enum { INDENT = 4, MAX_RULE_WIDTH = 32, MAX_LISTED_STATEMENTS = 4 };

typedef struct {
    GString *out, *scratch;
    const HgModel *model;
    HgStyle style;
    int number_width;
    ptrdiff_t location_width, rule_width;
    bool in_loop;
} Printer;

/* Starts the next item of the list in `out`. */
static GString *begin_item(GString *out)
{
    return g_string_append(out, out->len > 0 ? ", " : "");
}

static void list_statements(GString *out, const HgRule *rule)
{
    g_string_append_c(out, '[');
    for (uint32_t i = 0; i < MIN(rule->statements.count, MAX_LISTED_STATEMENTS); i++)
        g_string_append_printf(out, "%s%s", i > 0 ? "; " : "", rule->statements.at[i].text);
    g_string_append(out, rule->statements.count > MAX_LISTED_STATEMENTS ? "; ...]" : "]");
}

static void list_state_change(GString *out, const HgModel *model, HgIndex index, bool named)
{
    const HgRule *rule = &model->rules.at[index];
    const HgComponent *component = &model->components.at[rule->component];
    const char *const *states = model->slots.at[component->slot].type.names;
    if (rule->statements.count > 0)
        list_statements(begin_item(out), rule);
    else if (rule->source != rule->target)
        g_string_append_printf(begin_item(out), "%s%s%s -> %s", named ? component->name : "",
                               named ? " " : "", states[rule->source], states[rule->target]);
}

static void list_word(GString *out, const HgModel *model, HgIndex channel, const char *sign, HgWord word)
{
    if (word.count > 0)
        hg_describe_word(
            g_string_append(g_string_append(begin_item(out), model->channels.at[channel].name), sign), model,
            word);
}

/* `values` is the control state after the step. With `changed`, assignments that change nothing are left out.
 */
static void list_effects(GString *out, const HgModel *model, const HgStep *step, const HgValue *values,
                         const HgIndices *changed)
{
    const bool handshake = step->partner != HG_NONE;
    list_state_change(out, model, step->rule, handshake);
    if (handshake) {
        list_state_change(out, model, step->partner, true);
        list_word(out, model, step->handshake->channel, " !? ", step->handshake->sends);
    }
    HG_EACH (transfer, step->transfers) {
        if (transfer->resets)
            g_string_append_printf(begin_item(out), "reset(%s)", model->channels.at[transfer->channel].name);
        if (transfer->tests_empty)
            g_string_append_printf(begin_item(out), "empty(%s)", model->channels.at[transfer->channel].name);
        list_word(out, model, transfer->channel,
                  hg_model_is_counter(model, transfer->channel) ? " - " : " ? ", transfer->receives);
    }
    HG_EACH (transfer, step->transfers)
        list_word(out, model, transfer->channel,
                  hg_model_is_counter(model, transfer->channel) ? " + " : " ! ", transfer->sends);
    HgIndex last_listed = HG_NONE;
    HG_EACH (write, step->writes) {
        const HgSlot *slot = &model->slots.at[write->slot];
        if (hg_slot_is_state(model, write->slot) || slot->is_internal ||
            hg_slot_get_first_leaf(model, write->slot) == last_listed ||
            (changed != NULL && hg_indices_find(changed->at, changed->count, write->slot) == HG_NONE))
            continue;
        g_string_append(begin_item(out), handshake ? hg_slot_get_variable_name(slot)
                                                   : hg_slot_get_short_name(model, write->slot));
        hg_format_variable(g_string_append(out, " := "), model, write->slot, values);
        last_listed = hg_slot_get_first_leaf(model, write->slot);
    }
}

void hg_report_step(GString *out, const HgConfig *config, const HgStep *step, HgStyle style)
{
    const HgModel *model = config->model;
    g_autofree HgValue *values = g_memdup2(config->values, model->slots.count * sizeof *values);
    HG_EACH (write, step->writes)
        values[write->slot] = write->value;
    g_autoptr(GString) text = g_string_new(NULL);
    hg_describe_rules(text, model, step->rule, step->partner);
    hg_put_styled(out, style, HG_TEXT_BOLD, text->str);
    g_string_truncate(text, 0);
    if (step->fault != NULL)
        hg_format_fault(g_string_append(text, "fault: "), step->fault);
    else
        list_effects(text, model, step, values, NULL);
    g_string_append(out, text->len > 0 ? "  " : "");
    hg_put_text(out, text->str);
}

static GString *clear_scratch(const Printer *printer)
{
    return g_string_truncate(printer->scratch, 0);
}

static void begin_line(const Printer *printer, ptrdiff_t spaces)
{
    g_string_append(printer->out, "  ");
    hg_put_styled(printer->out, printer->style, HG_TEXT_YELLOW, printer->in_loop ? "|" : " ");
    hg_put_spaces(printer->out, spaces + 1);
}

/* One line for each channel that has events of this kind. */
static void print_channel_faults(const Printer *printer, const HgEventIterator *iterator, HgEventKind kind)
{
    const HgEvent *events = iterator->events.at;
    for (size_t i = 0; i < iterator->events.count;) {
        const HgEvent *first = &events[i];
        GString *text =
            g_string_append(clear_scratch(printer), kind == HG_DUPLICATED ? "duplicate:" : "lost");
        for (; i < iterator->events.count && events[i].kind == first->kind &&
               events[i].channel == first->channel;
             i++)
            hg_describe_message(g_string_append_c(text, ' '), printer->model, &events[i]);
        if (first->kind != kind)
            continue;
        g_string_append(text, kind == HG_DUPLICATED ? " stays in " : " from ");
        g_string_append(text, printer->model->channels.at[first->channel].name);
        begin_line(printer, iterator->step != NULL ? printer->number_width + printer->location_width + 4 : 0);
        hg_put_styled(printer->out, printer->style, kind == HG_DUPLICATED ? HG_TEXT_YELLOW : HG_TEXT_RED,
                      text->str);
        g_string_append_c(printer->out, '\n');
    }
}

static void describe_locations(GString *out, const HgModel *model, HgIndex rule, HgIndex partner)
{
    hg_describe_location(out, model->rules.at[rule].location);
    if (partner != HG_NONE && model->rules.at[partner].location.source != NULL)
        g_string_append_printf(out, ",%u", hg_location_get_line(model->rules.at[partner].location));
}

/* Writes `padding` spaces and the scratch text. Returns the padding needed to reach `width`. */
static ptrdiff_t put_column(const Printer *printer, ptrdiff_t padding, HgTextStyle text_style,
                            ptrdiff_t width)
{
    if (printer->scratch->len == 0)
        return padding + width;
    hg_put_spaces(printer->out, padding + 2);
    hg_put_styled(printer->out, printer->style, text_style, printer->scratch->str);
    return MAX(width - hg_get_text_width(printer->scratch->str), 0);
}

static void print_output_lines(const Printer *printer, const char *text)
{
    while (*text != '\0') {
        const size_t length = strcspn(text, "\n");
        begin_line(printer, printer->number_width + 2);
        g_string_append_len(g_string_append(clear_scratch(printer), "> "), text, (gssize)length);
        hg_put_styled(printer->out, printer->style, HG_TEXT_FAINT, printer->scratch->str);
        g_string_append_c(printer->out, '\n');
        text += length + (text[length] != '\0');
    }
}

static void print_move(const Printer *printer, const HgEventIterator *iterator)
{
    const HgModel *model = printer->model;
    const HgStep *step = iterator->step;
    print_channel_faults(printer, iterator, HG_LOST_BEFORE);
    begin_line(printer, 0);
    g_string_append_printf(printer->out, "%*u", printer->number_width, iterator->number);
    describe_locations(clear_scratch(printer), model, step->rule, step->partner);
    ptrdiff_t padding = put_column(printer, 0, HG_TEXT_FAINT, printer->location_width);
    hg_describe_rules(clear_scratch(printer), model, step->rule, step->partner);
    padding = put_column(printer, padding, HG_TEXT_BOLD, printer->rule_width);
    list_effects(clear_scratch(printer), model, step, iterator->config->values, &iterator->changed);
    padding = put_column(printer, padding, HG_TEXT_PLAIN, 0);
    clear_scratch(printer);
    HG_EACH (channel, iterator->touched)
        hg_describe_contents(begin_item(printer->scratch), iterator->config, *channel, false);
    put_column(printer, padding + 2, HG_TEXT_CYAN, 0);
    g_string_append_c(printer->out, '\n');
    print_output_lines(printer, iterator->printed->str);
    print_channel_faults(printer, iterator, HG_DUPLICATED);
    print_channel_faults(printer, iterator, HG_LOST_AFTER);
}

static void widen_columns(Printer *printer, HgIndex rule, HgIndex partner)
{
    describe_locations(clear_scratch(printer), printer->model, rule, partner);
    printer->location_width = MAX(printer->location_width, hg_get_text_width(printer->scratch->str));
    hg_describe_rules(clear_scratch(printer), printer->model, rule, partner);
    printer->rule_width =
        MAX(printer->rule_width, MIN(hg_get_text_width(printer->scratch->str), MAX_RULE_WIDTH));
}

static Printer create_printer(GString *out, GString *scratch, const HgModel *model, HgStyle style,
                              size_t last_move)
{
    g_string_printf(scratch, "%zu", last_move);
    return (Printer){
        .out = out, .scratch = scratch, .model = model, .style = style, .number_width = (int)scratch->len};
}

void hg_report_move(GString *out, const HgEventIterator *iterator, HgStyle style)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    Printer printer = create_printer(out, scratch, iterator->model, style, iterator->number);
    widen_columns(&printer, iterator->step->rule, iterator->step->partner);
    print_move(&printer, iterator);
}

static void print_heading(const Printer *printer, HgTextStyle text_style, const char *text)
{
    g_string_append(printer->out, "  ");
    hg_put_styled(printer->out, printer->style, text_style, text);
    g_string_append_c(printer->out, '\n');
}

/* After an interrupt, replaces the output from `start_length` on by a note and returns true. */
static bool discard_interrupted_moves(const Printer *printer, const HgRun *run, size_t start_length)
{
    if (!hg_is_run_output_interrupted(run, printer->style))
        return false;
    g_string_truncate(printer->out, start_length);
    print_heading(printer, HG_TEXT_FAINT, "... moves omitted: interrupted");
    return true;
}

void hg_report_moves(GString *out, const HgRun *run, size_t skipped_count, HgStyle style)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Printer printer = create_printer(out, scratch, run->model, style, run->moves.count);
    for (size_t i = skipped_count; i < run->moves.count && !hg_is_run_output_interrupted(run, style); i++)
        widen_columns(&printer, run->moves.at[i].rule, run->moves.at[i].partner);
    const size_t start_length = out->len;
    for (HgEventIterator *iterator = hg_event_iterator_new(arena, run);
         hg_event_iterator_advance(iterator);) {
        if (discard_interrupted_moves(&printer, run, start_length))
            return;
        if (iterator->number > skipped_count)
            print_move(&printer, iterator);
    }
}

static void print_fault_source(const Printer *printer, const HgRun *run, const HgFault *fault)
{
    const HgLocation location =
        fault->location.source != NULL ? fault->location : run->model->rules.at[run->faulty.rule].location;
    hg_format_fault(clear_scratch(printer), fault);
    g_autofree char *description = hg_location_describe(location, "fault", printer->scratch->str);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(description), "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        g_string_append_printf(printer->out, "%*s%s\n", INDENT, "", *line);
}

static void print_ending(const Printer *printer, const HgRun *run, const HgReplay *replay,
                         const HgQuery *query)
{
    hg_describe_ending(clear_scratch(printer), run, replay, query);
    print_heading(printer, HG_TEXT_BOLD, printer->scratch->str);
    if (run->ending == HG_END_FAULT)
        print_fault_source(printer, run, &replay->fault);
}

void hg_report_ending(GString *out, const HgRun *run, const HgReplay *replay, HgStyle style)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    const Printer printer = create_printer(out, scratch, run->model, style, 0);
    print_ending(&printer, run, replay, NULL);
}

static void print_fairness(const Printer *printer, HgArena *arena, const HgReplay *replay)
{
    const HgFairnessLines lines = hg_describe_fairness(arena, replay);
    HG_EACH (line, lines) {
        if (line == lines.at || line->assumption != line[-1].assumption) {
            g_string_printf(printer->scratch, "The loop meets '%s':", line->assumption->text);
            print_heading(printer, HG_TEXT_PLAIN, printer->scratch->str);
        }
        hg_put_spaces(printer->out, INDENT);
        hg_put_text(printer->out, line->text);
        g_string_append_c(printer->out, '\n');
    }
}

/* In the result of a check, a long run shows only the moves near its start, its loop and its end. */
static bool is_move_omitted(const HgRun *run, const HgQuery *query, size_t index)
{
    enum { MAX_FULL_LENGTH = 10000, CONTEXT_LENGTH = 50 };
    const bool is_near_loop = run->loop != HG_NONE && index + CONTEXT_LENGTH >= run->loop &&
                              index < (size_t)run->loop + CONTEXT_LENGTH;
    return query != NULL && run->moves.count > MAX_FULL_LENGTH && index >= CONTEXT_LENGTH &&
           index + CONTEXT_LENGTH < run->moves.count && !is_near_loop;
}

void hg_write_run_text(GString *out, const HgRun *run, const HgReplay *replay, const HgQuery *query,
                       HgStyle style)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Printer printer = create_printer(out, scratch, run->model, style, run->moves.count);
    for (size_t i = 0; i < run->moves.count && !hg_is_run_output_interrupted(run, style); i++)
        if (!is_move_omitted(run, query, i))
            widen_columns(&printer, run->moves.at[i].rule, run->moves.at[i].partner);

    HgEventIterator *iterator = hg_event_iterator_new(arena, run);
    print_heading(&printer, HG_TEXT_FAINT, "start");
    print_channel_faults(&printer, iterator, HG_LOST_AFTER);
    hg_write_config_text(out, iterator->config, style, INDENT, true);
    size_t earlier_loop = 0;
    const size_t start_length = out->len;
    while (hg_event_iterator_advance(iterator)) {
        if (discard_interrupted_moves(&printer, run, start_length))
            return;
        const bool ends_loop = earlier_loop < run->earlier_loops.count &&
                               iterator->number - 1 == run->earlier_loops.at[earlier_loop].first +
                                                           run->earlier_loops.at[earlier_loop].count;
        earlier_loop += ends_loop;
        if (earlier_loop < run->earlier_loops.count &&
            iterator->number - 1 == run->earlier_loops.at[earlier_loop].first) {
            print_heading(&printer, HG_TEXT_YELLOW, "loop, as often as the later loops need");
            printer.in_loop = true;
        } else if (iterator->number - 1 == run->loop) {
            print_heading(&printer, HG_TEXT_YELLOW, "loop");
            printer.in_loop = true;
        } else if (iterator->number == 1 || ends_loop) {
            printer.in_loop = false;
            print_heading(&printer, HG_TEXT_FAINT, "moves");
        }
        if (!is_move_omitted(run, query, iterator->number - 1))
            print_move(&printer, iterator);
        else if (!is_move_omitted(run, query, iterator->number - 2))
            print_heading(&printer, HG_TEXT_FAINT, "... moves omitted; --json lists them all");
    }
    if (run->moves.count > 0 && run->loop == HG_NONE) {
        print_heading(&printer, HG_TEXT_FAINT, "end");
        hg_write_config_text(out, iterator->config, style, INDENT, true);
    }
    if (replay == NULL)
        return;
    print_ending(&printer, run, replay, query);
    print_fairness(&printer, arena, replay);
}

void hg_report_run(GString *out, const HgRun *run, const HgReplay *replay, HgStyle style)
{
    hg_write_run_text(out, run, replay, NULL, style);
}
