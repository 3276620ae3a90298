/* One claim under every assumption of the hierarchy. */
#include "model/names.h"
#include "output/phrases.h"
#include "property/subqueries/random_conjuncts.h"
#include "shell/command_registry.h"
#include "shell/grid.h"
#include "shell/hierarchy.h"
#include "shell/runs.h"

typedef struct Cell Cell;
struct Cell {
    HgNotion notion;
    bool delivery;
    const char *assumption; /* empty for none */
    HgProperty property;
    const char *inapplicable; /* why it has no verdict, or NULL */
    HgVerdict verdict;
    HgResult *result;  /* if the engines were asked */
    const Cell *basis; /* otherwise, the cell whose proof or run settles this one too */
};

typedef struct {
    HgCall *call;
    HgLoadedModel *loaded;
    const char *claim;
    HG_VECTOR(Cell) cells; /* by notion, first without delivery; so none implies a later one */
} Table;

static bool cell_implies(const Table *table, const Cell *stronger, const Cell *weaker)
{
    return stronger->delivery >= weaker->delivery &&
           hg_notion_implies(stronger->notion, weaker->notion, table->loaded->model->has_random_actions);
}

static const char *get_cell_label(const Cell *cell)
{
    return *cell->assumption != '\0' ? cell->assumption : "no assumption";
}

/* The text up to the keyword, which a quoted name may contain. */
static const char *strip_assumptions(HgArena *arena, const HgProperty *property)
{
    g_autoptr(GRegex) keyword =
        g_regex_new("^(?:\"(?:[^\"\\\\]|\\\\.)*+\"|[^\"])*?(?=\\s*\\bassuming\\b)", G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = (int)strlen(property->text);
    if (property->assumptions.count > 0 && g_regex_match(keyword, property->text, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return hg_arena_strndup(arena, property->text, end);
}

static const char *explain_random_inapplicable(const HgModel *model, const HgProperty *claim)
{
    const HgUses uses = claim->formula != NULL ? claim->formula->uses : 0;
    if (uses & HG_USES_EVENTS)
        return "the claim has events";
    if (uses & (HG_USES_CONTENTS | HG_USES_ENABLED))
        return "the claim reads channels or enabledness";
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    if (claim->formula != NULL && hg_split_random_claim(arena, claim->formula).error != NULL)
        return "it is for terminates, eventually, leadsto, `always eventually` and `eventually always`";
    if (model->has_optional_rules)
        return "the model has optional rules";
    return model->has_unbounded_reliable ? "the model has an unbounded reliable channel" : NULL;
}

static bool add_cell(Table *table, const HgProperty *claim, HgNotion notion, bool delivery)
{
    HgArena *arena = table->call->arena;
    const HgModel *model = table->loaded->model;
    const char *separator = notion != HG_NOTION_NONE && delivery ? ", " : "";
    Cell cell = {.notion = notion,
                 .delivery = delivery,
                 .assumption = hg_arena_printf(arena, "%s%s%s", hg_notion_get_text(notion), separator,
                                               delivery ? "delivery" : ""),
                 .property = *claim,
                 .inapplicable =
                     notion == HG_NOTION_RANDOM ? explain_random_inapplicable(model, claim) : NULL};
    const char *suffix =
        *cell.assumption != '\0' ? hg_arena_printf(arena, " assuming %s", cell.assumption) : "";
    if (cell.inapplicable == NULL) {
        const HgProperty *parsed = hg_property_parse(
            arena, model, hg_arena_printf(arena, "terminates%s", suffix), &table->call->error);
        if (parsed == NULL)
            return false;
        cell.property.assumptions = parsed->assumptions;
    }
    cell.property.name = get_cell_label(&cell);
    cell.property.text = hg_arena_printf(arena, "%s%s", table->claim, suffix);
    cell.property.expected = HG_UNKNOWN;
    HG_PUSH(arena, table->cells, cell);
    return true;
}

static bool has_lossy_channel(const HgModel *model)
{
    HG_EACH (channel, model->channels)
        if (channel->kind == HG_LOSSY)
            return true;
    return false;
}

static bool add_cells(Table *table, const HgProperty *claim)
{
    const bool lossy = has_lossy_channel(table->loaded->model);
    for (HgNotion notion = 0; notion < HG_NOTION_COUNT; notion++) {
        if (notion >= HG_NOTION_EXTREME && notion != HG_NOTION_RANDOM &&
            !table->loaded->model->has_random_actions)
            continue;
        if (!add_cell(table, claim, notion, false) ||
            (lossy && notion != HG_NOTION_RANDOM && !add_cell(table, claim, notion, true)))
            return false;
    }
    return true;
}

/* A counterexample under one assumption is often fair under others too, which a replay decides. */
static bool is_witness_for_cell(const Table *table, const HgRun *run, const Cell *cell)
{
    if (run->ending == HG_END_BLOCKED) /* a finite run is fair under every assumption */
        return true;
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    return hg_replay(arena, hg_query_new(arena, table->loaded->model, &cell->property), run).error == NULL;
}

static bool is_undecided(const Cell *cell)
{
    return cell->verdict == HG_UNKNOWN && cell->inapplicable == NULL;
}

/* The verdict of `basis` is that of `cell`, and so of the cells that the hierarchy relates to it. */
static void propagate_verdict(Table *table, const Cell *basis, const Cell *cell)
{
    HG_EACH (other, table->cells)
        if (is_undecided(other) && (basis->verdict == HG_HOLDS ? cell_implies(table, other, cell)
                                                               : cell_implies(table, cell, other))) {
            other->verdict = basis->verdict;
            other->basis = basis;
        }
}

/* From the strongest down, since one replay that succeeds settles all below it. Under `random` a run is no
 * evidence by itself, nor for any other cell. */
static void propagate_run(Table *table, const Cell *decided)
{
    if (decided->result->run == NULL || decided->notion == HG_NOTION_RANDOM)
        return;
    for (size_t i = table->cells.count; i-- > 0 && !table->call->session->interrupt;) {
        const Cell *cell = &table->cells.at[i];
        /* Expanding these explores the model, which for a loop is left to the engines and their timeout. */
        if (cell->notion >= HG_NOTION_STRONG_STATES && decided->result->run->ending != HG_END_BLOCKED)
            continue;
        if (is_undecided(cell) && cell->notion != HG_NOTION_RANDOM &&
            is_witness_for_cell(table, decided->result->run, cell))
            propagate_verdict(table, decided, cell);
    }
}

/* The assumption of `cell` is too large to expand, and so are those that imply it. */
static void skip_cells(Table *table, const Cell *cell)
{
    HG_EACH (other, table->cells)
        if (other >= cell && is_undecided(other) && cell_implies(table, other, cell))
            other->inapplicable = "the model has too many states";
}

/* From the weakest up: violations are found quickly, and no proof is made that a weaker cell implies. */
static bool decide_cells(Table *table)
{
    HG_EACH (cell, table->cells) {
        if (!is_undecided(cell))
            continue;
        cell->result = hg_call_decide(table->call, table->loaded, &cell->property, false);
        if (cell->result == NULL)
            return false;
        hg_arena_own(table->call->arena, cell->result, (GDestroyNotify)hg_result_free);
        if (cell->result->verdict == HG_UNKNOWN && cell->result->query->expansion_error != NULL)
            skip_cells(table, cell);
        if ((cell->verdict = cell->result->verdict) != HG_UNKNOWN)
            propagate_verdict(table, cell, cell);
        if (cell->verdict == HG_VIOLATED)
            propagate_run(table, cell);
    }
    return true;
}

static const char *get_vacuity(const Cell *cell)
{
    return cell->verdict != HG_HOLDS ? NULL : (cell->basis != NULL ? cell->basis : cell)->result->vacuity;
}

static bool is_weakest(const Cell *cell)
{
    return cell->verdict == HG_HOLDS && cell->basis == NULL;
}

/* Whether some assumption suffices: HG_HOLDS, or else HG_VACUOUS, HG_UNKNOWN or HG_VIOLATED, in that order.
 */
static HgVerdict get_overall_outcome(const Table *table)
{
    HgVerdict outcome = HG_VIOLATED;
    HG_EACH (cell, table->cells) {
        if (is_weakest(cell) && get_vacuity(cell) == NULL)
            return HG_HOLDS;
        if (cell->verdict == HG_HOLDS)
            outcome = HG_VACUOUS;
        else if (is_undecided(cell) && outcome == HG_VIOLATED)
            outcome = HG_UNKNOWN;
    }
    return outcome;
}

static json_t *encode_cell(const Cell *cell, HgStyle style)
{
    json_t *json = json_pack("{s:s}", "assumption", cell->assumption);
    if (cell->basis == NULL)
        json_object_update_new(json, hg_json_encode_result(cell->result, style));
    else
        json_object_update_new(json, json_pack("{s:s, s:s}", "verdict", hg_verdict_get_name(cell->verdict),
                                               "follows_from", cell->basis->assumption));
    json_object_update_new(
        json, json_pack("{s:s, s:s}", "property", cell->property.name, "claim", cell->property.text));
    if (get_vacuity(cell) != NULL)
        json_object_set_new(json, "vacuous", json_true());
    return json;
}

static json_t *encode_table(const Table *table)
{
    json_t *results = json_array(), *weakest = json_array();
    HG_EACH (cell, table->cells) {
        if (cell->inapplicable == NULL)
            json_array_append_new(results, encode_cell(cell, table->call->style));
        if (is_weakest(cell))
            json_array_append_new(weakest, json_string(cell->assumption));
    }
    json_t *document = hg_json_encode_check(table->loaded->model, results);
    json_object_update_new(document, json_pack("{s:s, s:o}", "claim", table->claim, "weakest", weakest));
    return document;
}

/* Only a proof under no assumption can carry over to a net with priorities or guards. */
static json_t *encode_overall_outcome(const Table *table, const HgProperty *claim)
{
    const HgVerdict outcome = get_overall_outcome(table);
    const Cell *unassumed = &table->cells.at[0];
    const bool is_vacuous = outcome == HG_VACUOUS;
    const bool depends_on_omitted =
        outcome != HG_UNKNOWN &&
        hg_verdict_depends_on_omissions(table->loaded->model, &unassumed->property,
                                        unassumed->verdict == HG_HOLDS ? HG_HOLDS : HG_VIOLATED);
    return json_pack("{s:o, s:s, s:s, s:o*, s:s*, s:o*}", "property", hg_json_encode_text(claim->name),
                     "verdict", hg_verdict_get_name(is_vacuous ? HG_HOLDS : outcome), "reason",
                     "the best verdict under any assumption", "vacuous", is_vacuous ? json_true() : NULL,
                     "expected", is_vacuous && claim->expected == HG_VACUOUS ? "vacuous" : NULL,
                     "depends_on_omitted", depends_on_omitted ? json_true() : NULL);
}

static void print_grid(const Table *table)
{
    const bool two_columns = table->cells.count > HG_NOTION_COUNT;
    HgGrid grid = hg_grid_new(table->call->arena,
                              two_columns ? (const char *[]){"assuming", "alone", "with delivery", NULL}
                                          : (const char *[]){"assuming", "verdict", NULL});
    HG_EACH (cell, table->cells) {
        if (!cell->delivery)
            hg_grid_add(&grid, cell->notion == HG_NOTION_NONE ? "nothing" : cell->assumption);
        if (cell->inapplicable != NULL)
            hg_grid_add(&grid, "-");
        else
            hg_grid_add_status(
                &grid, get_vacuity(cell) != NULL ? "holds vacuously" : hg_verdict_get_name(cell->verdict),
                hg_verdict_get_status(get_vacuity(cell) != NULL ? HG_VACUOUS : cell->verdict, HG_UNKNOWN));
    }
    if (two_columns)
        hg_grid_add(&grid, "");
    hg_grid_write(table->call->out, &grid, table->call->style);
}

static void print_notes(const Table *table, GString *out)
{
    const char *previous = NULL;
    HG_EACH (cell, table->cells) {
        if (cell->inapplicable != NULL && cell->delivery)
            continue;
        if (cell->inapplicable != NULL)
            g_string_append_printf(out, "%s does not apply: %s\n", cell->assumption, cell->inapplicable);
        else if (cell->verdict == HG_UNKNOWN && g_strcmp0(previous, cell->result->reason) != 0)
            g_string_append_printf(out, "unknown under %s: %s\n", get_cell_label(cell),
                                   previous = cell->result->reason);
    }
}

static void print_weakest(const Table *table, GString *out)
{
    const HgVerdict verdict = get_overall_outcome(table);
    if (verdict == HG_VIOLATED || verdict == HG_UNKNOWN) {
        g_string_append(out, verdict == HG_VIOLATED ? "None of these assumptions suffices.\n"
                                                    : "None of these assumptions is known to suffice.\n");
        return;
    }
    g_string_append(out, "The weakest assumptions that suffice:\n");
    HG_EACH (cell, table->cells) {
        if (!is_weakest(cell))
            continue;
        g_string_append_printf(out, "  %s", get_cell_label(cell));
        if (get_vacuity(cell) != NULL)
            g_string_append_printf(out, " (vacuously: %s)", get_vacuity(cell));
        bool has_unknown_weaker = false;
        HG_EACH (weaker, table->cells)
            has_unknown_weaker |= weaker->verdict == HG_UNKNOWN && cell_implies(table, cell, weaker);
        g_string_append(out, has_unknown_weaker ? " (a weaker one is unknown)\n" : "\n");
    }
}

static void print_text(const Table *table)
{
    GString *out = table->call->out;
    g_autofree char *claim = hg_format_one_line(table->claim);
    hg_put_styled(out, table->call->style, HG_TEXT_BOLD, claim);
    g_string_append_c(out, '\n');
    hg_report_options(out, hg_format_model_options(table->call->arena, table->loaded->model));
    g_string_append_c(out, '\n');
    print_grid(table);
    print_notes(table, g_string_append_c(out, '\n'));
    print_weakest(table, out);
}

/* Makes each cell available to `expect`, and its counterexample to `replay`. The strongest is the latest. */
static void save_cells(const Table *table)
{
    HgCall *call = table->call;
    hg_save_replay_trace(call, NULL, NULL, NULL);
    for (size_t i = 0; i < table->cells.count; i++) {
        /* `random` is the last cell. It goes first, since its run shows no fair loop. */
        const Cell *cell = &table->cells.at[(i > 0 ? i : table->cells.count) - 1];
        if (cell->inapplicable != NULL)
            continue;
        const char *name = *cell->assumption != '\0' ? cell->assumption : "nothing";
        hg_outcome_log_observe(&call->session->log, name,
                               hg_verdict_get_name(get_vacuity(cell) != NULL ? HG_VACUOUS : cell->verdict));
        const HgRun *run = (cell->basis != NULL ? cell->basis : cell)->result->run;
        if (run != NULL)
            hg_save_replay_trace(
                call, name, hg_loaded_model_parse_claim(call->session->loaded, cell->property.text, NULL),
                run);
    }
}

static bool takes_assumptions(const HgProperty *property)
{
    return property->kind == HG_CLAIM_TERMINATES || property->kind == HG_CLAIM_TEMPORAL;
}

static const HgProperty *select_claim(HgCall *call, HgLoadedModel *loaded)
{
    const HgSettings *settings = &call->settings;
    HgProperties selected;
    if (hg_strings_count(settings->properties) + hg_strings_count(settings->queries) +
            hg_strings_count(call->operands) !=
        1) {
        hg_call_set_usage_error(call, "fairness needs one claim: %s",
                                call->mode == HG_AT_PROMPT ? "fairness CLAIM, or fairness PROPERTY"
                                                           : "-q CLAIM, or -p NAME");
        return NULL;
    }
    if (call->operands[0] != NULL)
        return hg_loaded_model_parse_claim(loaded, call->operands[0], &call->error);
    return hg_loaded_model_select(loaded, settings->properties, settings->queries, &selected, &call->error)
               ? selected.at[0]
               : NULL;
}

bool hg_execute_fairness(HgCall *call)
{
    Table table = {.call = call, .loaded = hg_call_get_model(call)};
    const HgProperty *claim = table.loaded != NULL ? select_claim(call, table.loaded) : NULL;
    if (claim == NULL)
        return false;
    if (claim->kind == HG_CLAIM_PROBABILITY)
        return hg_call_set_usage_error(
            call, "'%s' is about every scheduler, and takes no fairness; use check", claim->name);
    if (claim->kind == HG_CLAIM_CTL)
        return hg_call_set_usage_error(call,
                                       "fairness is for linear-time claims, as a stronger assumption can "
                                       "falsify '%s'; use check with assuming",
                                       claim->name);
    if (!takes_assumptions(claim))
        return hg_call_set_usage_error(
            call, "fairness has no bearing on '%s', which is about what can be reached; use check",
            claim->name);
    table.claim = strip_assumptions(call->arena, claim);
    if (!add_cells(&table, claim) || !decide_cells(&table))
        return false;

    hg_outcome_log_begin_query(&call->session->log);
    hg_session_record_verdict(call->session, table.loaded->model, encode_overall_outcome(&table, claim));
    if (call->mode == HG_AT_PROMPT)
        save_cells(&table);
    json_t *document = call->settings.json ? encode_table(&table) : NULL;
    if (document == NULL)
        print_text(&table);
    hg_call_report_faults(call, table.loaded, table.cells.at[0].result->seconds, document);
    if (document != NULL)
        hg_call_print_json(call, document, false);
    return true;
}
