/* The translation of the IR into an HgTemplateSystem, by symbolic execution. Private to this directory.
 *
 * A construct without an exact translation unwinds it. Where the model's evaluation raises no fault, a result
 * is exact, and wherever it does raise one, `fault` is true. */
#pragma once

#include "property/parameterized/template_system.h"

enum { HG_MAX_DATUM_CASES = 1024, HG_MAX_EXACT_CAPACITY = 3, HG_MAX_LOOP_DEPTH = 4 };

/* `datum`, for each value of the variables `open` that satisfies `guard`. No other case in use shares them.
 */
typedef struct {
    HgFol guard;
    uint64_t open;
    HgDatum datum;
} HgDatumCase;

/* A set is the data of its cases, and any other value is its only element. At most one case of such a value
 * applies, since an action on a channel runs once for each case of its indices. */
typedef HG_VECTOR(HgDatumCase) HgDatumCases;

/* For one enclosing loop over indices: its accesses to a table. */
typedef struct {
    uint32_t
        unindexed_positions; /* bits: the key positions where some access does not use the loop's index */
    bool is_written;
} HgLoopAccess;

/* A table whose elements are values of the model. */
typedef struct {
    HgFieldTable table;
    uint32_t key_length;   /* of the indices */
    HgDatumCases elements; /* if `table.values` is empty: the possible elements */
    HgLoopAccess accesses[HG_MAX_LOOP_DEPTH];
    /* Of a QUORUM: the form of the component's indices, and what identifies the set that it copies. */
    HgDatum member;
    uint64_t set_hash;
} HgTableStorage;

typedef struct {
    HgTableStorage *storage; /* of a variable, a component's state, or a channel's letters */
    HgTableStorage *pairs;   /* or NULL */
    HgTableStorage *cells[HG_MAX_EXACT_CAPACITY]; /* in place of those two, for an exact channel */
    uint32_t cell_count;
    const HgChannel *channel; /* one member of the array, for its kind */
    HgIrSymbols messages;     /* that are ever put in the channel */
    bool is_by_sender; /* a rule that changes a counter receives from the channel, under HG_COUNT_SENDER */
    bool is_counted;   /* the variable is incremented or decremented, or assigned a count */
} HgSymbolTranslation;

typedef struct {
    HgDatumCases value;
    HgFol fault; /* raised where it is read */
} HgBoundCases;

typedef struct {
    HgArena *arena;
    HgTemplateSystem *system;
    HgFolStore *store;
    HgTemplateOptions options;
    jmp_buf escape;
    const char *reason;
    HgLocation location;  /* of the current declaration or statement */
    const HgIrExpr *expr; /* being evaluated, or NULL */
    bool has_universe;

    HgSymbolTranslation *symbols; /* by id */
    HG_VECTOR(HgTableStorage *) storages;
    HG_VECTOR(HgBoundCases) bound; /* by the binder's id */
    HgIndex next_variable;

    /* The current step. values[value_offsets[f] + v] says that the field f has the value v now. */
    HgIndices value_offsets;
    HgFolList values;
    HgDatum member;      /* the indices of the component whose variables are read */
    HgIndex last_binder; /* the variable of the rule's last index, or HG_NONE */
    HgIndex sender;      /* the variable for the sender of a received message, if it is used */
    bool uses_sender;
    HgFol path; /* the condition of the current statement */
    HgFol enabled, fault;
    HgFol miscount; /* a counter's set gains an index that it has, or loses one that it lacks */
    bool is_guard_exact;
    bool is_sending; /* statements run twice: with the receives and `empty` tests, and then with the sends */
    HgIndex loop_variables[HG_MAX_LOOP_DEPTH];
    uint32_t loop_depth;
} HgTranslator;

/* `construct` is a noun phrase. */
_Noreturn void hg_translator_refuse(HgTranslator *self, const char *construct);

static inline void hg_translator_add_fault(HgTranslator *self, HgFol fault)
{
    self->fault = hg_fol_build_or(self->store, self->fault, fault);
}

/* The faults between these two calls are raised where `condition` holds for some values of `open`. The first
 * returns the earlier faults, for the second. */
HgFol hg_translator_begin_scope(HgTranslator *self);
void hg_translator_end_scope(HgTranslator *self, HgFol outer_fault, HgFol condition, uint64_t open);

/* datum.c */

static inline HgDatum hg_datum_from_term(HgFolTerm term)
{
    return (HgDatum){.kind = HG_DATUM_TERM, .term = term};
}

static inline HgDatum hg_datum_from_constant(int32_t value)
{
    return hg_datum_from_term((HgFolTerm){HG_FOL_ZERO, value});
}

static inline bool hg_datum_is_constant(HgDatum datum)
{
    return datum.kind == HG_DATUM_TERM && datum.term.variable == HG_FOL_ZERO;
}

static const HgDatum HG_EMPTY_TUPLE = {.kind = HG_DATUM_TUPLE};

HgDatum hg_datum_append(HgTranslator *self, HgDatum tuple, HgDatum item);
bool hg_data_are_same(HgDatum left, HgDatum right);
uint64_t hg_datum_list_variables(const HgTranslator *self, HgDatum datum);
HgFol hg_datum_build_equal(HgTranslator *self, HgDatum left, HgDatum right);

HgIndex hg_translator_new_variable(HgTranslator *self);
/* Every index of the universe. */
HgDatumCases hg_cases_from_universe(HgTranslator *self);
HgDatumCases hg_cases_from_datum(HgTranslator *self, HgDatum datum);
HgDatumCases hg_cases_from_condition(HgTranslator *self, HgFol condition);
/* Binds the open variables that the datum lacks, and merges equal data. */
void hg_cases_add(HgTranslator *self, HgDatumCases *cases, HgDatumCase added);
/* The case for `datum` where both guards hold. */
HgDatumCase hg_cases_join(HgTranslator *self, HgDatumCase left, HgDatumCase right, HgDatum datum);
/* The case for `datum` where `condition` holds besides the guard of `original`. */
static inline HgDatumCase hg_case_restrict(HgTranslator *self, HgDatumCase original, HgFol condition,
                                           HgDatum datum)
{
    return hg_cases_join(self, original, (HgDatumCase){.guard = condition}, datum);
}
/* Each tuple, extended by each item. */
HgDatumCases hg_cases_append(HgTranslator *self, HgDatumCases tuples, HgDatumCases items);
/* `condition` holds for some datum of `selected`. */
HgFol hg_case_build_some(HgTranslator *self, HgDatumCase selected, HgFol condition);
HgFol hg_cases_build_contains(HgTranslator *self, HgDatumCases set, HgDatum element);
static inline HgFol hg_cases_build_nonempty(HgTranslator *self, HgDatumCases set)
{
    return hg_cases_build_contains(self, set, (HgDatum){.kind = HG_DATUM_ANY});
}
/* Gives the open variables the consecutive numbers from `first`, which are not in use. */
HgDatumCase hg_case_rename(HgTranslator *self, HgDatumCase original, HgIndex first);
/* A copy with new open variables. */
HgDatumCases hg_cases_copy(HgTranslator *self, HgDatumCases cases);
/* The values of a type without sets or sequences: ascending, and without duplicates. */
HgDatumCases hg_cases_from_type(HgTranslator *self, const HgIrType *type);
/* Raises a fault where an element is outside `type`. */
void hg_cases_check_type(HgTranslator *self, HgDatumCases cases, const HgIrType *type);

/* arithmetic.c */

HgLinearDatum hg_datum_to_linear(HgTranslator *self, HgDatum datum);
HgDatum hg_datum_from_linear(HgTranslator *self, HgLinearDatum linear);
/* `none` is below every integer. */
HgFol hg_datum_build_at_most(HgTranslator *self, HgDatum left, HgDatum right);
/* `op` is ADD, SUBTRACT, MULTIPLY, DIVIDE or MODULO. */
HgDatumCases hg_cases_apply_operator(HgTranslator *self, HgOp op, HgDatumCases left, HgDatumCases right);
HgDatumCases hg_cases_count_elements(HgTranslator *self, HgDatumCases set);

/* table_storage.c */

/* An element of the table is one of `elements`, or if `is_set`, any subset of them. It starts as the first
 * value, or as the empty set. `prototype` has the role and the symbols. */
HgTableStorage *hg_storage_new(HgTranslator *self, HgFieldTable prototype, HgDatumCases keys,
                               HgDatumCases elements, bool is_set);
/* The same for inputs. */
HgTableStorage *hg_storage_new_input(HgTranslator *self, HgDatumCases keys, HgDatumCases elements,
                                     bool is_set);
/* The indices of an array's members, after those of `owner`, which may be NULL. */
HgDatumCases hg_translator_list_keys(HgTranslator *self, const HgIrSymbol *owner, const HgIrSymbol *symbol);
/* The field for `key`, which includes the elements if the table has no `values`, has `value`. */
HgFol hg_storage_test(HgTranslator *self, HgTableStorage *storage, HgDatum key, HgIndex value);
HgDatumCases hg_storage_read(HgTranslator *self, HgTableStorage *storage, HgDatumCases keys);
/* These act where self->path holds. A key that is too short stands for all that extend it. */
void hg_storage_clear(HgTranslator *self, HgTableStorage *storage, HgDatumCase key);
void hg_storage_set(HgTranslator *self, HgTableStorage *storage, HgDatumCase key, HgIndex value);
/* `value` may mention the open variables of `key`. */
void hg_storage_write(HgTranslator *self, HgTableStorage *storage, HgDatumCase key, HgDatumCases value);
/* Where some element of a table that is not for sets has two values. */
HgFol hg_storage_build_ambiguity(HgTranslator *self, HgTableStorage *storage, HgDatumCases keys);
/* Makes the fields have their values from before the step. */
void hg_storage_reset(HgTranslator *self, const HgTableStorage *storage);

/* translate_expr.c */

HgDatumCases hg_translate_value(HgTranslator *self, const HgIrExpr *expr);
HgFol hg_translate_condition(HgTranslator *self, const HgIrExpr *expr);
/* An expression that must have one datum whatever the state. */
HgDatum hg_translate_datum(HgTranslator *self, const HgIrExpr *expr);
/* The indices of a VARIABLE or a SELECTION, or the tuple of a LETTER. */
HgDatumCases hg_translate_key(HgTranslator *self, const HgIrExpr *expr);
HgDatumCases hg_translate_read(HgTranslator *self, const HgIrSymbol *variable, HgDatumCases keys);
HgDatumCases hg_translate_binder_range(HgTranslator *self, const HgIrSymbol *binder);
/* A superset of that range: ascending, and without duplicates. */
HgDatumCases hg_translate_binder_type(HgTranslator *self, const HgIrSymbol *binder);
void hg_translator_bind(HgTranslator *self, const HgIrSymbol *binder, HgDatumCases value, HgFol fault);
/* The faults of the arguments are raised where the parameters are read, or if `is_strict`, at once. */
void hg_translator_bind_arguments(HgTranslator *self, HgIrSymbols parameters, HgIrExprs args, bool is_strict);

/* translate_channel.c */

void hg_translate_channel_declaration(HgTranslator *self, const HgIrSymbol *symbol);
void hg_translate_initial_contents(HgTranslator *self, const HgIrSymbol *symbol);
void hg_translate_channel_action(HgTranslator *self, const HgIrStatement *statement);
/* `atom` is HAS, or LENGTH and is compared with 0: then the result is whether the channel holds a message. */
HgFol hg_translate_contents_test(HgTranslator *self, const HgIrExpr *atom);
HgDatumCases hg_translate_length(HgTranslator *self, const HgIrExpr *atom);

/* translate_statement.c */

/* The variable of the last index of self->member, or HG_NONE. */
HgIndex hg_translator_get_own_index(const HgTranslator *self);

void hg_translate_statements(HgTranslator *self, HgIrStatements statements, size_t first);
/* Assigns, with the check of the type. */
void hg_translate_write(HgTranslator *self, const HgIrSymbol *variable, HgDatumCase key, HgDatumCases value);

/* translate_rule.c */

/* Adds the commands of all rules. Returns closed formulas for where a step may fault. */
HgFolList hg_translate_rules(HgTranslator *self);
void hg_translator_begin_step(HgTranslator *self);
/* Sets the updates of `command` to the current values of the fields that have changed, or of all. */
void hg_translator_collect_updates(HgTranslator *self, HgTemplateCommand *command, bool includes_unchanged);

/* quorum_history.c */

/* Adds the QUORUM tables, and their updates to the commands. */
void hg_translator_add_quorums(HgTranslator *self);
