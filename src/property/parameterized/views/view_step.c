/* Initial frames, and whole steps. One enumeration serves both modes: STEPPING chooses a rule and its values,
 * and TESTING tries each until the step is certainly enabled. */
#include "property/parameterized/views/view_analysis.h"

static bool initialize_element(HgViewAnalysis *self, HgViewElement element, const HgAbstractValue *subscripts,
                               gconstpointer data G_GNUC_UNUSED)
{
    const HgCellTable *table = element.table;
    if (table->kind == HG_VIEW_STATE) {
        const HgIndices *initial = &table->symbol->component->initial;
        self->path.next[element.cell] = (uint8_t)initial->at[hg_view_choose(self, (uint32_t)initial->count)];
        return true;
    }
    for (size_t i = 0; table->owner != NULL && i < table->owner->dimensions.count; i++)
        hg_view_bind(self, table->owner->component->indices.at[i], subscripts[i]);
    const HgIrExpr *initial = table->symbol->variable.initial;
    const HgIndex code = hg_view_encode(self, &table->values,
                                        initial != NULL ? hg_view_evaluate(self, initial) : HG_UNKNOWN_VALUE);
    if (code == HG_NONE)
        hg_view_refuse(self, table->symbol->location, "an initial value that may be out of range");
    self->path.next[element.cell] = (uint8_t)code;
    return true;
}

void hg_view_choose_initial(HgViewAnalysis *self)
{
    HgViewPath *path = &self->path;
    const int64_t least_count = self->family->first + self->last_offset - self->first_index + 1;
    const bool is_closed =
        !self->has_indices || (least_count <= self->fixed_count && hg_view_choose(self, 2) == 1);
    path->current[HG_VIEW_CELL_CLOSED] = path->next[HG_VIEW_CELL_CLOSED] = is_closed;
    path->slot_count = self->fixed_count + !is_closed;
    HgAbstractValue subscripts[HG_VIEW_MAX_SUBSCRIPTS];
    HG_EACH (table, self->tables) {
        if (table->kind == HG_VIEW_LENGTH && table->first_cell != HG_NONE)
            hg_view_visit_elements(self, table, subscripts, 0, hg_view_initialize_channel, NULL);
        if (table->kind <= HG_VIEW_VARIABLE && table->is_tracked)
            hg_view_visit_elements(self, table, subscripts, 0, initialize_element, NULL);
    }
}

static void bind_side(HgViewAnalysis *self, const HgViewSide *side)
{
    for (uint32_t i = 0; i < side->value_count; i++)
        hg_view_bind(self, hg_rule_get_parameter(side->component, side->rule, i), side->values[i]);
    self->path.member = side->values;
}

static bool has_source(const HgIrRule *rule, HgIndex state)
{
    HG_EACH (source, rule->sources)
        if (*source == state)
            return true;
    return false;
}

/* Finds the element that holds the state of the side's component. False for a certain fault. */
static bool locate_state(HgViewAnalysis *self, const HgViewSide *side, HgViewElement *element)
{
    *element = (HgViewElement){hg_view_get_table(self, side->component), HG_NONE};
    HgAbstractValue subscripts[HG_VIEW_MAX_PARAMETERS];
    memcpy(subscripts, side->values, sizeof subscripts);
    return hg_view_locate(self, element->table, subscripts, &element->cell);
}

static bool enter_side(HgViewAnalysis *self, const HgViewSide *side)
{
    HgViewElement element;
    bind_side(self, side);
    if (!locate_state(self, side, &element))
        return false;
    const HgIndex state = hg_view_read_state(self, element);
    if (!has_source(side->rule, state) || !hg_view_test(self, side->rule->guard))
        return false;
    hg_view_record_change(self, element, state, -1);
    hg_view_record_change(self, element, side->rule->target, 1);
    if (element.table->is_tracked)
        self->path.next[element.cell] = (uint8_t)side->rule->target;
    return true;
}

/* Evaluates the channel and the message of a side's handshake. Returns the count of subscripts, or HG_NONE.
 */
static HgIndex evaluate_offer(HgViewAnalysis *self, const HgViewSide *side, HgAbstractValue *subscripts,
                              HgIndex *length_cell)
{
    const HgIrStatement *action = hg_rule_get_handshake(side->rule);
    const HgIrExpr *letter = action->args.at[0];
    const HgCellTable *length = hg_view_get_table(self, action->target->symbol);
    bind_side(self, side);
    uint32_t count = hg_view_evaluate_subscripts(self, action->target, subscripts);
    HG_EACH (field, letter->args)
        subscripts[count++] = hg_view_evaluate(self, *field);
    HgIndex letter_cell;
    return hg_view_locate(self, hg_view_find_letters(length, letter->symbol), subscripts, &letter_cell) &&
                   hg_view_locate(self, length, subscripts, length_cell)
               ? count
               : HG_NONE;
}

static bool match_handshake(HgViewAnalysis *self)
{
    const HgViewSide *sides = self->path.sides;
    if (sides[0].component == sides[1].component &&
        hg_view_test_all_equal(self, sides[0].values, sides[1].values, sides[0].component->dimensions.count))
        return false;
    HgAbstractValue sent[HG_VIEW_MAX_SUBSCRIPTS], received[HG_VIEW_MAX_SUBSCRIPTS];
    HgIndex length_cell;
    const HgIndex count = evaluate_offer(self, &sides[0], sent, &length_cell);
    if (count == HG_NONE || evaluate_offer(self, &sides[1], received, &length_cell) == HG_NONE ||
        !hg_view_test_all_equal(self, sent, received, count))
        return false;
    hg_view_mark_transfer(self, true, length_cell, hg_rule_get_handshake(sides[1].rule)->target->symbol,
                          (HgViewElement){NULL, HG_NONE}, received);
    return true;
}

static bool changes_writer(const HgViewAnalysis *self)
{
    HG_EACH (table, self->tables)
        if (table->is_tracked && !table->is_local &&
            self->options->writer_mode ==
                (table->kind <= HG_VIEW_VARIABLE ? HG_WRITER_CONTROL : HG_WRITER_CHANNELS) &&
            memcmp(self->path.current + table->first_cell, self->path.next + table->first_cell,
                   table->cell_count) != 0)
            return true;
    return false;
}

/* The writer is the first parameter of the step that ranges over the indices alone. */
static void update_writer(HgViewAnalysis *self)
{
    HgViewPath *path = &self->path;
    if (self->options->writer_mode == HG_WRITER_NONE || !changes_writer(self))
        return;
    for (const HgViewSide *side = path->sides; side < path->sides + path->side_count; side++) {
        for (uint32_t i = 0; i < side->value_count; i++) {
            const HgIrSymbol *parameter = hg_rule_get_parameter(side->component, side->rule, i);
            if (parameter->type->uses & HG_USES_BINDERS)
                continue;
            const HgViewDomain domain = hg_view_get_binder_domain(self, parameter);
            if (domain.has_indices && !domain.has_none && domain.constant_count == 0) {
                path->next[HG_VIEW_CELL_WRITER] =
                    (uint8_t)(1 + hg_view_encode(self, &domain, side->values[i]));
                return;
            }
        }
    }
}

static bool take_step(HgViewAnalysis *self)
{
    HgViewPath *path = &self->path;
    const bool is_handshake = path->side_count == 2;
    if (!enter_side(self, &path->sides[0]) ||
        (is_handshake && (!enter_side(self, &path->sides[1]) || !match_handshake(self))))
        return false;
    for (const HgViewSide *side = path->sides; side < path->sides + path->side_count; side++) {
        bind_side(self, side);
        const HgIrStatements *statements = &side->rule->statements;
        if (statements->count > 0 &&
            !hg_view_execute(self, statements->at + is_handshake, statements->count - is_handshake))
            return false;
    }
    if (!hg_view_apply_sends(self))
        return false;
    update_writer(self);
    return true;
}

static bool has_task_mark(const HgViewAnalysis *self, HgIndex task)
{
    HG_EACH (mark, self->path.marks)
        if (mark->kind == HG_VIEW_TAKES && mark->subject == task)
            return true;
    return false;
}

static bool try_step(HgViewAnalysis *self, HgIndex task)
{
    HgViewPath *path = &self->path;
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    path->marks.count = path->sends.count = 0;
    for (uint32_t i = 0; i < path->side_count; i++)
        hg_view_mark_side(self, &path->sides[i]);
    if (path->mode == HG_VIEW_STEPPING)
        return take_step(self);
    const HgViewTask *key = task != HG_NONE ? hg_intern_get_key(self->tasks, task) : NULL;
    if (key != NULL && key->symbol->kind == HG_SYMBOL_COMPONENT && !has_task_mark(self, task))
        return false;
    if (key != NULL && key->symbol->kind == HG_SYMBOL_CHANNEL &&
        !hg_view_changes_symbol(&path->sides[path->side_count - 1].rule->statements, key->symbol))
        return false;
    path->is_uncertain = false;
    const bool is_enabled =
        take_step(self) && !path->is_uncertain && (key == NULL || has_task_mark(self, task));
    memcpy(path->next, path->current, hg_view_get_frame_size(self, path->slot_count));
    path->is_sealed = false;
    return is_enabled;
}

static bool enumerate_components(HgViewAnalysis *self, HgIndex task, uint32_t side_index);
static bool enumerate_rules(HgViewAnalysis *self, HgIndex task, uint32_t side_index);

/* The parameters from `index` on. Unless `has_rule`, they are the component's indices, and the rule follows.
 */
static bool enumerate_values(HgViewAnalysis *self, HgIndex task, uint32_t side_index, uint32_t index,
                             bool has_rule)
{
    HgViewSide *side = &self->path.sides[side_index];
    const HgIrSymbol *parameter = hg_rule_get_parameter(side->component, side->rule, index);
    side->value_count = index;
    if (!has_rule && index == side->component->component->indices.count)
        return enumerate_rules(self, task, side_index);
    if (parameter == NULL && side_index == 0 && hg_rule_get_handshake(side->rule) != NULL)
        return enumerate_components(self, task, 1);
    self->path.side_count = side_index + 1;
    if (parameter == NULL)
        return try_step(self, task);
    if (index == HG_VIEW_MAX_PARAMETERS)
        hg_view_refuse(self, side->rule->location, "a rule that binds more than 10 names");
    bind_side(self, side);
    const HgViewDomain domain = hg_view_get_binder_domain(self, parameter);
    if (self->path.mode == HG_VIEW_STEPPING) {
        side->values[index] = hg_view_decode(self, &domain, hg_view_choose_code(self, &domain));
        return enumerate_values(self, task, side_index, index + 1, has_rule);
    }
    /* A failed attempt may add a slot, which is then tried too. */
    for (uint32_t code = 0; !domain.is_opaque && code < hg_view_count_codes(self, &domain); code++) {
        side->values[index] = hg_view_decode(self, &domain, code);
        if (enumerate_values(self, task, side_index, index + 1, has_rule))
            return true;
    }
    return false;
}

/* Whether `rule` can be the side: a step alone or a sender first, and then a matching receiver. */
static bool fits_side(const HgViewAnalysis *self, const HgIrRule *rule, uint32_t side_index)
{
    const HgIrStatement *action = hg_rule_get_handshake(rule);
    if (side_index == 0)
        return action == NULL || action->kind == HG_IR_SEND;
    const HgIrStatement *send = hg_rule_get_handshake(self->path.sides[0].rule);
    return action != NULL && action->kind == HG_IR_RECEIVE &&
           action->target->symbol == send->target->symbol &&
           action->args.at[0]->symbol == send->args.at[0]->symbol;
}

/* The rules that leave the state of the side's component, whose indices are chosen. */
static bool enumerate_rules(HgViewAnalysis *self, HgIndex task, uint32_t side_index)
{
    const bool is_stepping = self->path.mode == HG_VIEW_STEPPING;
    HgViewSide *side = &self->path.sides[side_index];
    const uint32_t index_count = side->value_count;
    HgViewElement element;
    if (!locate_state(self, side, &element))
        return false;
    HG_EACH (rule, side->component->component->rules) {
        if ((element.table->is_tracked && !has_source(rule, self->path.current[element.cell])) ||
            !fits_side(self, rule, side_index) || (is_stepping && hg_view_choose(self, 2) == 1))
            continue;
        side->rule = rule;
        memset(side->values + index_count, 0, sizeof side->values - index_count * sizeof *side->values);
        const bool is_taken = enumerate_values(self, task, side_index, index_count, true);
        if (is_taken || is_stepping)
            return is_taken;
    }
    return false;
}

static const HgIrRule *find_fitting_rule(const HgViewAnalysis *self, const HgIrSymbol *component,
                                         uint32_t side_index)
{
    HG_EACH (rule, component->component->rules)
        if (fits_side(self, rule, side_index))
            return rule;
    return NULL;
}

/* The indices precede the rule, so that the paths of a view do not multiply its rules by its bucket. */
static bool enumerate_components(HgViewAnalysis *self, HgIndex task, uint32_t side_index)
{
    const bool is_stepping = self->path.mode == HG_VIEW_STEPPING;
    HG_EACH (table, self->tables) {
        const HgIrRule *rule =
            table->kind == HG_VIEW_STATE ? find_fitting_rule(self, table->symbol, side_index) : NULL;
        if (rule == NULL || (is_stepping && hg_view_choose(self, 2) == 1))
            continue;
        /* Until enumerate_rules() replaces it, `rule` only locates a refusal. */
        self->path.sides[side_index] = (HgViewSide){.component = table->symbol, .rule = rule};
        const bool is_taken = enumerate_values(self, task, side_index, 0, false);
        if (is_taken || is_stepping)
            return is_taken;
    }
    return false;
}

bool hg_view_choose_step(HgViewAnalysis *self)
{
    return enumerate_components(self, HG_NONE, 0) && hg_view_confirm_guesses(self);
}

static bool find_enabled_step(HgViewAnalysis *self, gpointer data)
{
    const HgIndex task = *(const HgIndex *)data;
    const HgViewTask *key = task != HG_NONE ? hg_intern_get_key(self->tasks, task) : NULL;
    if (key != NULL && key->kind == HG_VIEW_DELIVERY) {
        /* The channel holds just this letter. */
        HgViewHead head = {.length_cell = key->length_cell, .table = &self->tables.at[key->letter_table]};
        memcpy(head.fields, key->values, sizeof key->values);
        HG_PUSH(self->arena, self->path.heads, head);
        const HgIndex cells[] = {key->length_cell, key->letter_cell};
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            self->path.current[cells[i]] = self->path.next[cells[i]] = HG_VIEW_MANY;
    }
    return enumerate_components(self, task, 0);
}

bool hg_view_is_enabled(HgViewAnalysis *self, HgIndex view, HgIndex task, HgIndex nonempty_cell)
{
    self->path.nonempty_cell = nonempty_cell;
    return hg_view_run_paths(self, HG_VIEW_TESTING, view, find_enabled_step, &task);
}
