/* Statements on a frame, except the actions on channels. */
#include "property/parameterized/views/view_analysis.h"

void hg_view_record_change(HgViewAnalysis *self, HgViewElement element, HgIndex code, int32_t change)
{
    /* The blocks outside the view are summed. */
    const HgIndex slot = hg_view_get_slot(self, element.cell);
    if (slot != HG_NONE && slot > self->fixed_count)
        element.cell -= (slot - self->fixed_count - 1) * self->block_size;
    const HgViewQuantity quantity = {(HgIndex)(element.table - self->tables.at), element.cell, code};
    HG_EACH (mark, self->path.marks) {
        if (mark->kind == HG_VIEW_CHANGES && memcmp(&mark->term.quantity, &quantity, sizeof quantity) == 0 &&
            ABS(mark->term.factor) < HG_VIEW_MAX_WEIGHT) {
            mark->term.factor += change;
            return;
        }
    }
    HG_PUSH(self->arena, self->path.marks, {HG_VIEW_CHANGES, 0, {quantity, change}});
}

static bool mark_unranked(const HgIrStatement *statement, gpointer data)
{
    HgViewAnalysis *self = data;
    const HgIrSymbol *symbol = hg_view_get_changed_symbol(statement);
    if (symbol != NULL)
        HG_PUSH(self->arena, self->path.marks, {.kind = HG_VIEW_UNRANKED, .subject = symbol->id});
    return false;
}

void hg_view_check_loop_write(HgViewAnalysis *self, HgViewElement element)
{
    const HgViewPath *path = &self->path;
    if (path->loop_body != NULL && element.table->is_tracked &&
        (path->loop_slot == HG_NONE || hg_view_get_slot(self, element.cell) != path->loop_slot))
        hg_view_untrack_table(self, element.table);
}

/* An upper bound on the nesting depth of the loops over the indices in `statements`. */
static uint32_t measure_loop_depth(HgViewAnalysis *self, const HgIrStatements *statements)
{
    uint32_t max_depth = 0;
    HG_EACH (statement, *statements) {
        const HgIrSymbol *symbol = statement->symbol;
        const bool is_index_loop =
            statement->kind == HG_IR_FOR &&
            ((symbol->type->uses & HG_USES_BINDERS) || hg_view_get_binder_domain(self, symbol).has_indices);
        const uint32_t depth =
            is_index_loop + measure_loop_depth(self, statement->kind == HG_IR_INVOKE ? symbol->action.body
                                                                                     : &statement->body);
        const uint32_t else_depth = measure_loop_depth(self, &statement->else_body);
        max_depth = MAX(max_depth, MAX(depth, else_depth));
    }
    return max_depth;
}

/* Prepares to change every block. It adds up to one slot for each level of nested loops: together they stand
 * for any iteration that is impossible, or that changes a cell outside its block. */
static void seal_frame(HgViewAnalysis *self)
{
    if (self->path.is_sealed)
        return;
    HG_EACH (pointer, self->pointers)
        hg_view_resolve_pointer(self, *pointer);
    uint32_t slot_count = 1;
    for (uint32_t i = 0; i < self->path.side_count; i++) {
        const uint32_t depth = measure_loop_depth(self, &self->path.sides[i].rule->statements);
        slot_count = MAX(slot_count, depth);
    }
    for (; slot_count > 0 && hg_view_choose(self, 2) == 1; slot_count--)
        hg_view_add_slot(self);
    self->path.is_sealed = true;
}

bool hg_view_visit_elements(HgViewAnalysis *self, const HgCellTable *table, HgAbstractValue *subscripts,
                            uint32_t count,
                            bool (*visit)(HgViewAnalysis *self, HgViewElement element,
                                          const HgAbstractValue *subscripts, gconstpointer data),
                            gconstpointer data)
{
    if (count == table->dimensions.count) {
        HgViewElement element = {table, HG_NONE};
        return hg_view_locate(self, table, subscripts, &element.cell) &&
               visit(self, element, subscripts, data);
    }
    const HgViewDomain *domain = &table->dimensions.at[count];
    for (uint32_t code = 0; code < hg_view_count_codes(self, domain); code++) {
        subscripts[count] = hg_view_decode(self, domain, code);
        if (!hg_view_visit_elements(self, table, subscripts, count + 1, visit, data))
            return false;
    }
    return true;
}

static bool write_element(HgViewAnalysis *self, HgViewElement element,
                          const HgAbstractValue *subscripts G_GNUC_UNUSED, gconstpointer value)
{
    hg_view_check_loop_write(self, element);
    const HgIndex code = hg_view_encode(self, &element.table->values, *(const HgAbstractValue *)value);
    if (code == HG_NONE)
        return false;
    if (!element.table->values.has_indices) {
        hg_view_record_change(self, element, self->path.next[element.cell], -1);
        hg_view_record_change(self, element, code, 1);
    }
    self->path.next[element.cell] = (uint8_t)code;
    return true;
}

/* Whether `statement` is `x := x + c` or `x := x - c`, where x has the `subscripts`. */
static bool match_increment(HgViewAnalysis *self, const HgIrStatement *statement,
                            const HgAbstractValue *subscripts, int32_t *change)
{
    const HgIrExpr *value = statement->value;
    if ((!hg_ir_is_operator(value, HG_OP_ADD) && !hg_ir_is_operator(value, HG_OP_SUBTRACT)) ||
        value->args.count != 2 || value->args.at[0]->kind != HG_IR_VARIABLE ||
        value->args.at[0]->symbol != statement->target->symbol)
        return false;
    HgAbstractValue operand_subscripts[HG_VIEW_MAX_SUBSCRIPTS];
    const uint32_t count = hg_view_evaluate_subscripts(self, value->args.at[0], operand_subscripts);
    for (uint32_t i = 0; i < count; i++)
        if (!hg_abstract_is_same(subscripts[i], operand_subscripts[i]))
            return false;
    const HgAbstractValue amount = hg_view_fold(self, value->args.at[1]);
    *change = value->op == HG_OP_ADD ? amount.number : -amount.number;
    return amount.kind == HG_ABSTRACT_INTEGER && ABS(amount.number) < HG_VIEW_MAX_WEIGHT;
}

static bool assign_array(HgViewAnalysis *self, const HgIrStatement *statement, const HgCellTable *table,
                         HgAbstractValue *subscripts, uint32_t count)
{
    const HgAbstractValue value = hg_view_evaluate(self, statement->value);
    self->path.is_uncertain |= !hg_view_domain_contains(self, &table->values, value);
    mark_unranked(statement, self);
    for (uint32_t i = 0; i < count; i++)
        self->path.is_uncertain |= !hg_view_domain_contains(self, &table->dimensions.at[i], subscripts[i]);
    if (!table->is_tracked)
        return true;
    for (uint32_t i = count; i < table->dimensions.count; i++)
        if (table->dimensions.at[i].has_indices)
            seal_frame(self);
    return hg_view_visit_elements(self, table, subscripts, count, write_element, &value);
}

static bool assign_variable(HgViewAnalysis *self, const HgIrStatement *statement)
{
    const HgIrExpr *root = hg_ir_get_root(statement->target);
    HgViewElement element = {hg_view_get_table(self, root->symbol), HG_NONE};
    const HgCellTable *table = element.table;
    HgAbstractValue subscripts[HG_VIEW_MAX_SUBSCRIPTS];
    const uint32_t count = hg_view_evaluate_subscripts(self, root, subscripts);
    if (root != statement->target) {
        self->path.is_uncertain = true; /* a part of a structured value, which is opaque */
        return true;
    }
    if (count < table->dimensions.count)
        return assign_array(self, statement, table, subscripts, count);
    if (!hg_view_locate(self, table, subscripts, &element.cell))
        return false;
    int32_t change;
    if ((table->values.has_indices || !table->is_tracked) &&
        match_increment(self, statement, subscripts, &change)) {
        if (table->is_tracked)
            hg_view_untrack_table(self, table);
        hg_view_record_change(self, element, 0, change);
        self->path.is_uncertain = true;
        return true;
    }
    const HgAbstractValue value = hg_view_evaluate(self, statement->value);
    if (table->is_tracked)
        return write_element(self, element, subscripts, &value);
    self->path.is_uncertain |= !hg_view_domain_contains(self, &table->values, value);
    mark_unranked(statement, self);
    return true;
}

static bool execute_block(HgViewAnalysis *self, const HgIrStatements *block)
{
    return hg_view_execute(self, block->at, block->count);
}

static bool execute_loop(HgViewAnalysis *self, const HgIrStatement *statement)
{
    HgViewPath *path = &self->path;
    const HgViewDomain domain = hg_view_get_binder_domain(self, statement->symbol);
    if (domain.is_opaque)
        hg_view_refuse(self, statement->location,
                       "a loop over a set, or over a range that is neither constant nor all indices");
    const HgIrStatements *outer_body = path->loop_body;
    const HgIndex outer_slot = path->loop_slot, first_slot_code = domain.has_none + domain.constant_count;
    if (domain.has_indices) {
        seal_frame(self);
        hg_view_find_statement(&statement->body, mark_unranked, self);
        path->loop_body = outer_body != NULL ? outer_body : &statement->body;
    }
    /* A later iteration may come first in the model, so it runs even after an impossible one. */
    bool is_possible = true;
    for (uint32_t code = 0; code < hg_view_count_codes(self, &domain); code++) {
        if (domain.has_indices)
            path->loop_slot =
                outer_body == NULL && code >= first_slot_code ? code - first_slot_code : HG_NONE;
        hg_view_bind(self, statement->symbol, hg_view_decode(self, &domain, code));
        is_possible &= execute_block(self, &statement->body);
    }
    path->loop_body = outer_body;
    path->loop_slot = outer_slot;
    return is_possible;
}

static bool execute_statement(HgViewAnalysis *self, const HgIrStatement *statement)
{
    switch (statement->kind) {
    case HG_IR_RECEIVE:
    case HG_IR_SEND:
    case HG_IR_EMPTY:
        return hg_view_execute_channel_action(self, statement);
    case HG_IR_ASSIGN:
        return assign_variable(self, statement);
    case HG_IR_ASSERT:
        return hg_view_test(self, statement->value);
    case HG_IR_IF:
        return execute_block(self,
                             hg_view_test(self, statement->value) ? &statement->body : &statement->else_body);
    case HG_IR_FOR:
        return execute_loop(self, statement);
    case HG_IR_LET:
        hg_view_bind(self, statement->symbol, hg_view_evaluate(self, statement->value));
        return true;
    case HG_IR_INVOKE:
        hg_view_bind_arguments(self, &statement->symbol->action.parameters, statement->args);
        return execute_block(self, statement->symbol->action.body);
    case HG_IR_RANDOM:
        hg_view_refuse(self, statement->location, "a `random` action");
    }
    g_assert_not_reached();
}

bool hg_view_execute(HgViewAnalysis *self, const HgIrStatement *statements, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!execute_statement(self, &statements[i]))
            return false;
    return true;
}
