/* The indices, the domains of types, and the cells of each declaration. */
#include "property/parameterized/views/view_analysis.h"

enum { MAX_CONSTANTS = 200, MAX_TABLE_CELLS = 256 };

void hg_view_fail(HgViewAnalysis *self, HgViewOutcome outcome, HgLocation location, const char *reason)
{
    self->outcome = outcome;
    self->reason = location.source != NULL ? hg_arena_printf(self->result_arena, "%s (line %u)", reason,
                                                             hg_location_get_line(location))
                                           : hg_arena_strdup(self->result_arena, reason);
    longjmp(self->exit, 1);
}

void hg_view_refuse(HgViewAnalysis *self, HgLocation location, const char *construct)
{
    hg_view_fail(self, HG_VIEW_UNSUPPORTED, location,
                 hg_arena_printf(self->arena, "the abstraction cannot express %s", construct));
}

void hg_view_untrack_table(HgViewAnalysis *self, const HgCellTable *table)
{
    HG_PUSH(self->result_arena, self->refinement.untracked_tables, (HgIndex)(table - self->tables.at));
    longjmp(self->exit, 1);
}

/* In the first member, where a literal that grows with the parameter is least. */
static int64_t get_least_value(const HgViewAnalysis *self, HgAbstractValue literal)
{
    return literal.number + (literal.kind == HG_ABSTRACT_PARAMETER ? self->family->first : 0);
}

HgIndex hg_view_require_literal(HgViewAnalysis *self, HgAbstractValue literal)
{
    HgViewRefinement *refinement = &self->refinement;
    const int64_t least = get_least_value(self, literal);
    bool may_coincide = false;
    for (HgIndex slot = 0; slot < refinement->literal_count; slot++) {
        const HgAbstractValue other = refinement->literals[slot];
        if (hg_abstract_is_same(other, literal))
            return slot;
        if (other.kind != literal.kind)
            may_coincide |= literal.kind == HG_ABSTRACT_INTEGER ? least >= get_least_value(self, other)
                                                                : least <= other.number;
    }
    if (may_coincide || refinement->literal_count == HG_VIEW_MAX_LITERALS || least < self->first_index ||
        least > self->family->first + self->last_offset)
        return HG_NONE;
    refinement->literals[refinement->literal_count++] = literal;
    longjmp(self->exit, 1);
}

static HgViewDomain compute_domain(HgViewAnalysis *self, const HgIrType *type)
{
    HgViewDomain domain = {.is_opaque = true, .has_none = type->kind == HG_IR_TYPE_OPTION};
    type = hg_ir_type_strip_option(type);
    if (type->kind == HG_IR_TYPE_BOOL || type->kind == HG_IR_TYPE_ENUM) {
        domain.low = hg_abstract_integer(0);
        domain.high = hg_abstract_integer(type->kind == HG_IR_TYPE_BOOL ? 1 : (int64_t)type->name_count - 1);
    } else if (hg_ir_type_is_scalar(type) && type->low != NULL) {
        domain.low = hg_view_fold(self, type->low);
        domain.high = hg_view_fold(self, type->high);
    }
    if (domain.low.kind != HG_ABSTRACT_INTEGER)
        return domain;
    /* With fewer than no indices, the range could lack some of the constants. */
    const bool ends_in_indices = self->has_indices && domain.high.kind == HG_ABSTRACT_PARAMETER &&
                                 domain.high.number == self->last_offset &&
                                 domain.low.number <= self->first_index &&
                                 self->family->first + self->last_offset >= (int64_t)self->first_index - 1;
    if (!ends_in_indices && domain.high.kind != HG_ABSTRACT_INTEGER)
        return domain;
    const int64_t count =
        (ends_in_indices ? self->first_index : (int64_t)domain.high.number + 1) - domain.low.number;
    if (count <= MAX_CONSTANTS) {
        domain.is_opaque = false;
        domain.has_indices = ends_in_indices;
        domain.constant_count = (uint32_t)MAX(count, 0);
    }
    return domain;
}

HgViewDomain hg_view_get_domain(HgViewAnalysis *self, const HgIrType *type)
{
    const uintptr_t key = (uintptr_t)type;
    const HgIndex index = hg_intern_find(self->types, &key, sizeof key);
    if (index != HG_NONE)
        return self->domains.at[index];
    const HgViewDomain domain = compute_domain(self, type);
    if (!(type->uses & HG_USES_BINDERS)) {
        hg_intern(self->types, &key, sizeof key);
        HG_PUSH(self->arena, self->domains, domain);
    }
    return domain;
}

HgViewDomain hg_view_get_binder_domain(HgViewAnalysis *self, const HgIrSymbol *binder)
{
    return binder->binder.set != NULL ? (HgViewDomain){.is_opaque = true}
                                      : hg_view_get_domain(self, binder->type);
}

bool hg_view_find_statement(const HgIrStatements *statements,
                            bool (*visit)(const HgIrStatement *statement, gpointer data), gpointer data)
{
    HG_EACH (statement, *statements)
        if (visit(statement, data) || hg_view_find_statement(&statement->body, visit, data) ||
            hg_view_find_statement(&statement->else_body, visit, data) ||
            (statement->kind == HG_IR_INVOKE &&
             hg_view_find_statement(statement->symbol->action.body, visit, data)))
            return true;
    return false;
}

const HgIrSymbol *hg_view_get_changed_symbol(const HgIrStatement *statement)
{
    if (statement->kind == HG_IR_ASSIGN)
        return hg_ir_get_root(statement->target)->symbol;
    return statement->kind == HG_IR_SEND || statement->kind == HG_IR_RECEIVE ? statement->target->symbol
                                                                             : NULL;
}

static bool is_change_of(const HgIrStatement *statement, gpointer symbol)
{
    return hg_view_get_changed_symbol(statement) == *(const HgIrSymbol **)symbol;
}

bool hg_view_changes_symbol(const HgIrStatements *statements, const HgIrSymbol *symbol)
{
    return hg_view_find_statement(statements, is_change_of, (gpointer)&symbol);
}

const HgCellTable *hg_view_find_letters(const HgCellTable *length, const HgIrSymbol *message)
{
    while (length->message != message)
        length++;
    return length;
}

/* The first range of a declaration of `kind` that grows with the parameter becomes the indices. */
static void select_indices(HgViewAnalysis *self, const HgIr *ir, HgIrSymbolKind kind)
{
    HG_EACH (symbol, ir->symbols) {
        for (size_t i = 0; (*symbol)->kind == kind && i < (*symbol)->dimensions.count && !self->has_indices;
             i++) {
            const HgViewDomain domain = compute_domain(self, (*symbol)->dimensions.at[i]);
            self->has_indices =
                domain.low.kind == HG_ABSTRACT_INTEGER && domain.high.kind == HG_ABSTRACT_PARAMETER;
            self->first_index = domain.low.number;
            self->last_offset = domain.high.number;
        }
    }
}

static void append_dimensions(HgViewAnalysis *self, HgCellTable *table, const HgIrSymbol *symbol)
{
    for (size_t i = 0; symbol != NULL && i < symbol->dimensions.count; i++) {
        HgViewDomain domain = hg_view_get_domain(self, symbol->dimensions.at[i]);
        /* The elements of one dimension are either all shared, or each in a block. */
        domain.is_opaque |= domain.has_indices && (domain.has_none || domain.constant_count > 0);
        HG_PUSH(self->arena, table->dimensions, domain);
    }
}

static void allocate_cells(HgViewAnalysis *self, HgCellTable *table)
{
    const size_t first_field =
        table->dimensions.count - (table->message != NULL ? table->message->dimensions.count : 0);
    uint32_t cell_count = 1, index_count = 0;
    for (size_t i = 0; i < table->dimensions.count; i++) {
        const HgViewDomain *domain = &table->dimensions.at[i];
        /* Letters that differ in an opaque field are counted together. */
        if (domain->is_opaque && i < first_field)
            return;
        if (!domain->is_opaque && domain->has_indices)
            index_count++;
        else if (!domain->is_opaque)
            cell_count *= domain->has_none + domain->constant_count;
        if (index_count > 1 || cell_count > MAX_TABLE_CELLS)
            return;
    }
    table->is_local = index_count == 1;
    uint32_t *size = table->is_local ? &self->block_size : &self->shared_size;
    table->first_cell = *size;
    *size += table->cell_count = cell_count;
    table->is_tracked = !table->values.is_opaque && !(table->is_local && table->values.has_indices);
    HG_EACH (untracked, self->refinement.untracked_tables)
        table->is_tracked &= *untracked != self->tables.count;
    for (uint32_t i = 0; table->is_tracked && table->values.has_indices && i < cell_count; i++)
        HG_PUSH(self->arena, self->pointers,
                {table->first_cell + i, table->values.has_none + table->values.constant_count});
}

static void append_table(HgViewAnalysis *self, HgCellTable table)
{
    append_dimensions(self, &table, table.owner);
    append_dimensions(self, &table, table.symbol);
    append_dimensions(self, &table, table.message);
    if (table.kind == HG_VIEW_VARIABLE)
        table.values = hg_view_get_domain(self, table.symbol->type);
    if (table.kind == HG_VIEW_STATE)
        table.values.is_opaque = table.symbol->component->states.count > MAX_CONSTANTS;
    table.first_cell = HG_NONE;
    allocate_cells(self, &table);
    if (table.message == NULL)
        self->symbol_tables[table.symbol->id] = (HgIndex)self->tables.count;
    HG_PUSH(self->arena, self->tables, table);
}

typedef struct {
    HgViewAnalysis *analysis;
    HgCellTable prototype;
} LetterCollector;

static void append_letter_tables(LetterCollector *collector, HgIrExprs letters)
{
    HgViewAnalysis *self = collector->analysis;
    HG_EACH (letter, letters) {
        bool is_new = true;
        for (size_t i = self->symbol_tables[collector->prototype.symbol->id]; i < self->tables.count; i++)
            is_new &= self->tables.at[i].message != (*letter)->symbol;
        collector->prototype.message = (*letter)->symbol;
        if (is_new)
            append_table(self, collector->prototype);
    }
}

static bool collect_letters(const HgIrStatement *statement, gpointer data)
{
    LetterCollector *collector = data;
    if (hg_view_get_changed_symbol(statement) == collector->prototype.symbol)
        append_letter_tables(collector, statement->args);
    return false;
}

static HgViewChannel describe_channel(HgViewAnalysis *self, const HgIrSymbol *symbol)
{
    const HgChannel *first = hg_family_get_channel(self->family, symbol);
    const HgIrExpr *capacity = symbol->channel->capacity;
    HgViewChannel channel = {.is_lossy = first->kind == HG_LOSSY,
                             .is_sync = first->kind == HG_SYNC,
                             .is_duplicating = first->duplicating,
                             .is_fifo = !hg_channel_is_multiset(first),
                             .is_bounded = hg_channel_is_bounded_reliable(first)};
    channel.has_exact_capacity =
        channel.is_bounded && first->capacity <= HG_VIEW_MAX_COUNT_LIMIT &&
        (capacity == NULL || hg_view_fold(self, capacity).kind == HG_ABSTRACT_INTEGER);
    channel.count_limit = channel.has_exact_capacity ? first->capacity : self->options->count_limit;
    return channel;
}

static void append_channel_tables(HgViewAnalysis *self, const HgIr *ir, const HgIrSymbol *symbol)
{
    LetterCollector collector = {
        self, {.kind = HG_VIEW_LENGTH, .symbol = symbol, .channel = describe_channel(self, symbol)}};
    append_table(self, collector.prototype);
    collector.prototype.kind = HG_VIEW_LETTER;
    append_letter_tables(&collector, symbol->channel->initial);
    HG_EACH (component, ir->declarations)
        if ((*component)->kind == HG_SYMBOL_COMPONENT)
            HG_EACH (rule, (*component)->component->rules)
                hg_view_find_statement(&rule->statements, collect_letters, &collector);
}

void hg_view_build_layout(HgViewAnalysis *self)
{
    const HgIr *ir = self->family->model->ir;
    self->types = hg_intern_new(self->arena, sizeof(uintptr_t));
    self->constants = hg_intern_new(self->arena, sizeof(HgIndex));
    select_indices(self, ir, HG_SYMBOL_COMPONENT);
    select_indices(self, ir, HG_SYMBOL_CHANNEL);
    select_indices(self, ir, HG_SYMBOL_VARIABLE);
    self->types = hg_intern_new(self->arena, sizeof(uintptr_t));
    self->domains.count = 0;
    self->symbol_tables = HG_NEW(self->arena, HgIndex, ir->symbols.count);
    self->shared_size = HG_VIEW_RESERVED_CELLS;
    self->block_size = 1; /* so that each slot has cells of its own */
    self->fixed_count = self->refinement.literal_count;
    HG_PUSH(self->arena, self->pointers, {HG_VIEW_CELL_WRITER, 1});
    HG_EACH (declaration, ir->declarations) {
        const HgIrSymbol *symbol = *declaration;
        if (symbol->kind == HG_SYMBOL_CHANNEL)
            append_channel_tables(self, ir, symbol);
        if (symbol->kind == HG_SYMBOL_VARIABLE)
            append_table(self, (HgCellTable){.kind = HG_VIEW_VARIABLE, .symbol = symbol});
        if (symbol->kind != HG_SYMBOL_COMPONENT)
            continue;
        append_table(self, (HgCellTable){.kind = HG_VIEW_STATE, .symbol = symbol});
        HG_EACH (variable, symbol->component->variables)
            append_table(self, (HgCellTable){.kind = HG_VIEW_VARIABLE, .symbol = *variable, .owner = symbol});
    }
}
