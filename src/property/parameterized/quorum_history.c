/* History variables for thresholds. When a rule finds that a set of indices reaches one, the component keeps
 * a copy of that set, which starts as the whole universe. So the copy always reaches the threshold, and an
 * invariant can speak of its members where the model has forgotten them. No command reads a copy. */
#include "property/parameterized/translator.h"

/* Appends the AT_LEAST nodes of `formula` that are under no quantifier and, if `needs_positive`, not negated.
 */
static void list_thresholds(HgTranslator *self, HgIntern *visited, HgFol formula, bool needs_positive,
                            HgFolList *tests)
{
    const HgFolNode *node = hg_fol_get_node(self->store, formula);
    formula = needs_positive ? formula : formula & ~1U;
    if (!node->is_quantified || !hg_intern_add(visited, &formula, sizeof formula))
        return;
    if (node->kind == HG_FOL_AT_LEAST && !hg_fol_is_negated(formula))
        HG_PUSH(self->arena, *tests, formula);
    for (HgIndex i = 0; node->kind == HG_FOL_AND && i < node->count; i++)
        list_thresholds(self, visited, node->operands[i] ^ (formula & 1), needs_positive, tests);
}

/* A hash of the fields and values that `formula` tests at `variable`. It tells apart the sets of one rule. */
static uint64_t hash_tested_fields(HgTranslator *self, HgIntern *visited, HgFol formula, HgIndex variable)
{
    const HgFolNode *node = hg_fol_get_node(self->store, formula);
    const HgIndex key[] = {node->kind == HG_FOL_ATOM ? node->symbol : HG_NONE,
                           node->kind == HG_FOL_ATOM ? node->value : formula / 2};
    if ((node->variables & hg_fol_get_variable_bit(variable)) == 0 ||
        !hg_intern_add(visited, key, sizeof key))
        return 0;
    uint64_t hash = node->kind == HG_FOL_ATOM ? (uint64_t)(key[0] + 1) * (key[0] + 1) * 67 + key[1] : 0;
    for (HgIndex i = 0; node->kind == HG_FOL_AND && i < node->count; i++)
        hash += hash_tested_fields(self, visited, node->operands[i], variable);
    return hash;
}

/* Commands share a history if they have the same component and label, and test the same fields against the
 * same threshold. */
static HgTableStorage *find_history(HgTranslator *self, const HgTemplateCommand *command,
                                    const HgFolNode *test)
{
    const uint64_t set_hash =
        hash_tested_fields(self, hg_intern_new(self->arena, 2 * sizeof(HgIndex)), test->body, test->symbol);
    const HgIndex threshold = test->value;
    uint32_t position = 0;
    HG_EACH (storage, self->storages) {
        const HgFieldTable *table = &(*storage)->table;
        if (table->role != HG_TABLE_ROLE_QUORUM || table->symbol != command->component ||
            !hg_data_are_same((*storage)->member, command->member) ||
            (table->rule != command->rule &&
             (table->rule->label == NULL || table->rule->label != command->rule->label)))
            continue;
        if (table->threshold == threshold && (*storage)->set_hash == set_hash)
            return *storage;
        position++;
    }
    const HgDatumCases keys = hg_cases_from_datum(self, command->member);
    keys.at[0].open = hg_datum_list_variables(self, command->member);

    const HgFieldTable prototype = {.role = HG_TABLE_ROLE_QUORUM,
                                    .symbol = command->component,
                                    .rule = command->rule,
                                    .position = position,
                                    .threshold = threshold};
    HgTableStorage *history = hg_storage_new(self, prototype, keys, hg_cases_from_universe(self), true);
    history->set_hash = set_hash;
    history->member = command->member;
    static const HgFol everywhere_true[] = {HG_FOL_FALSE, HG_FOL_TRUE};
    for (HgIndex field = history->table.fields.first; hg_span_has(history->table.fields, field); field++)
        HG_PUSH(self->arena, self->system->initial.updates, {field, everywhere_true});
    hg_storage_reset(self, history);
    return history;
}

static void add_histories(HgTranslator *self, HgTemplateCommand *command)
{
    HgFolList tests = {0};
    HgIntern *visited = hg_intern_new(self->arena, sizeof(HgFol));
    list_thresholds(self, visited, command->guard, true, &tests);
    HG_EACH (update, command->updates)
        for (HgIndex value = 0; value < self->system->fields.at[update->field].value_count; value++)
            list_thresholds(self, visited, update->values[value], false, &tests);
    hg_translator_begin_step(self);
    self->location = command->rule->location;
    HG_EACH (test, tests) {
        const HgFolNode *node = hg_fol_get_node(self->store, *test);
        if ((node->variables & ~command->parameters) != 0 ||
            !hg_quasi_dominates(self->system->size, self->system->thresholds.at[node->value], 0))
            continue;
        self->next_variable = MAX(HG_FOL_FIRST_LOCAL, 64 - __builtin_clzll(command->parameters | 1));
        HgTableStorage *history = find_history(self, command, node);
        const HgFolTerm index = {hg_translator_new_variable(self), 0};
        HgDatumCase members = {hg_fol_substitute(self->store, node->body, node->symbol, index),
                               hg_fol_get_variable_bit(index.variable), hg_datum_from_term(index)};
        hg_storage_write(self, history, (HgDatumCase){*test, 0, command->member},
                         (HgDatumCases){&members, 1, 0});
    }
    if (tests.count > 0)
        hg_translator_collect_updates(self, command, false);
}

void hg_translator_add_quorums(HgTranslator *self)
{
    if (self->system->thresholds.count > 0)
        HG_EACH (command, self->system->commands)
            add_histories(self, command);
}
