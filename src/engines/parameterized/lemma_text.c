/* Lemmas in the model's language. What the model lacks is written as counted(), quorum(), sent_by() and
 * cell(). */
#include "engines/parameterized/lemma_prover.h"

typedef struct {
    const HgTemplateSystem *system;
    GString *out;
    const char *variable_names[HG_MAX_LEMMA_VARIABLES];
    const HgFolTerm *arguments; /* of the field being written */
} LemmaWriter;

static void write_name(const LemmaWriter *self, const char *name)
{
    bool is_plain = true;
    for (const char *next = name; *next != '\0'; next = g_utf8_next_char(next))
        is_plain &= *next == '_' || g_unichar_isalnum(g_utf8_get_char(next));
    g_string_append(self->out, is_plain ? "" : "\"");
    for (const char *next = name; *next != '\0'; next++) {
        g_string_append(self->out, strchr("\"\\\n\r", *next) != NULL ? "\\" : "");
        g_string_append_c(self->out, *next == '\n' ? 'n' : *next == '\r' ? 'r' : *next);
    }
    g_string_append(self->out, is_plain ? "" : "\"");
}

static void write_source(const LemmaWriter *self, const HgIrExpr *expr)
{
    g_string_append_len(self->out, expr->location.source->text + expr->location.offset,
                        expr->end - expr->location.offset);
}

static void write_term(const LemmaWriter *self, HgFolTerm term)
{
    const HgIrType *type = self->system->index_type;
    if (term.variable >= HG_FOL_FIRST_ARGUMENT && term.variable < HG_FOL_FIRST_LOCAL)
        term = hg_fol_shift_term(self->arguments[term.variable - HG_FOL_FIRST_ARGUMENT], term.offset);
    if (term.variable == HG_FOL_ZERO)
        g_string_append_printf(self->out, "%d", term.offset);
    else if (term.variable != HG_FOL_LAST)
        g_string_append(self->out, self->variable_names[term.variable - HG_FOL_FIRST_LOCAL]);
    else if (type != NULL)
        write_source(self, type->high);
    else
        write_name(self, self->system->family->parameter->name);
    if (term.variable != HG_FOL_ZERO && term.offset != 0)
        g_string_append_printf(self->out, " %c %d", term.offset < 0 ? '-' : '+', ABS(term.offset));
}

static void write_datum(const LemmaWriter *self, HgDatum datum, const HgIrType *type)
{
    type = hg_ir_type_strip_option(type);
    if (datum.kind == HG_DATUM_NONE) {
        g_string_append(self->out, "none");
    } else if (type->kind == HG_IR_TYPE_RECORD) {
        write_name(self, type->symbol != NULL ? type->symbol->name : "Record");
        for (uint32_t i = 0; i < datum.items.count; i++) {
            g_string_append(self->out, i == 0 ? "{" : ", ");
            write_name(self, type->names[i]);
            g_string_append(self->out, ": ");
            write_datum(self, datum.items.at[i], type->fields[i]);
        }
        g_string_append_c(self->out, '}');
    } else if (type->kind == HG_IR_TYPE_BOOL) {
        g_string_append(self->out, datum.term.offset ? "true" : "false");
    } else if (type->kind == HG_IR_TYPE_ENUM) {
        write_name(self, type->names[datum.term.offset]);
    } else {
        write_term(self, datum.term);
    }
}

static void write_letter(const LemmaWriter *self, HgDatum letter)
{
    const HgIrSymbol *message = self->system->family->model->ir->symbols.at[letter.items.at[0].term.offset];
    write_name(self, message->name);
    for (uint32_t i = 1; i < letter.items.count; i++) {
        g_string_append(self->out, i == 1 ? "(" : ", ");
        write_datum(self, letter.items.at[i], message->dimensions.at[i - 1]);
    }
    g_string_append(self->out, letter.items.count > 1 ? ")" : "");
}

/* Returns the items of the key after the indices. */
static const HgDatum *write_element(const LemmaWriter *self, const HgIrSymbol *symbol, const HgDatum *indices)
{
    write_name(self, symbol->name);
    HG_EACH (dimension, symbol->dimensions) {
        g_string_append_c(self->out, '[');
        write_datum(self, *indices++, *dimension);
        g_string_append_c(self->out, ']');
    }
    return indices;
}

static const HgDatum *write_subject(const LemmaWriter *self, const HgTemplateField *field)
{
    const HgDatum *indices = field->key.items.at;
    if (field->table->owner != NULL) {
        indices = write_element(self, field->table->owner, indices);
        g_string_append_c(self->out, '.');
    }
    return write_element(self, field->table->symbol, indices);
}

static bool is_only_cell(const HgTemplateSystem *system, const HgFieldTable *table)
{
    const HgModel *model = system->family->model;
    return model->channels.at[model->instance->symbols[table->symbol->id].array.first].capacity == 1;
}

static void write_cell_test(const LemmaWriter *self, const HgTemplateField *field, HgDatum content)
{
    const bool is_only = is_only_cell(self->system, field->table);
    g_string_append(self->out, !is_only ? "cell(" : content.kind == HG_DATUM_NONE ? "empty(" : "");
    write_subject(self, field);
    if (!is_only)
        g_string_append_printf(self->out, ", %u) == ", field->table->position + 1);
    if (content.kind == HG_DATUM_NONE) {
        g_string_append(self->out, is_only ? ")" : "none");
        return;
    }
    g_string_append(self->out, is_only ? " has " : "");
    write_letter(self, content);
}

static void write_membership(const LemmaWriter *self, const HgTemplateField *field, HgDatum element)
{
    const HgFieldTable *table = field->table;
    write_datum(self, element,
                table->role == HG_TABLE_ROLE_VARIABLE ? table->symbol->type->element : &hg_ir_int);
    g_string_append(self->out, table->role == HG_TABLE_ROLE_VARIABLE  ? " in "
                               : table->role == HG_TABLE_ROLE_COUNTER ? " in counted("
                                                                      : " in quorum(");
    write_subject(self, field);
    if (table->role == HG_TABLE_ROLE_QUORUM && table->rule->label != NULL) {
        g_string_append_c(self->out, '.');
        write_name(self, table->rule->label->name);
    } else if (table->role == HG_TABLE_ROLE_QUORUM) {
        g_string_append_printf(self->out, ".%td", table->rule - table->symbol->component->rules.at + 1);
    }
    if (table->position > 0)
        g_string_append_printf(self->out, ", %u", table->position + 1);
    g_string_append(self->out, table->role == HG_TABLE_ROLE_VARIABLE ? "" : ")");
}

/* The field's subject is or has `datum`. `!` binds more loosely than comparisons, so it needs no parentheses.
 */
static void write_test(const LemmaWriter *self, const HgTemplateField *field, HgDatum datum, bool is_negated)
{
    const HgFieldTable *table = field->table;
    const HgIrType *type = table->symbol->type;
    if (table->role == HG_TABLE_ROLE_VARIABLE && type->kind == HG_IR_TYPE_BOOL) {
        g_string_append(self->out, is_negated == (datum.term.offset != 0) ? "!" : "");
        write_subject(self, field);
        return;
    }
    if (table->role == HG_TABLE_ROLE_VARIABLE && type->kind != HG_IR_TYPE_SET) {
        write_subject(self, field);
        g_string_append(self->out, is_negated ? " != " : " == ");
        write_datum(self, datum, type);
        return;
    }
    const bool needs_parentheses = is_negated && table->role != HG_TABLE_ROLE_STATE;
    g_string_append(self->out, needs_parentheses ? "!(" : is_negated ? "!" : "");
    if (table->role == HG_TABLE_ROLE_STATE) {
        write_subject(self, field);
        g_string_append_c(self->out, '@');
        write_name(self, table->symbol->component->states.at[datum.term.offset]->name);
    } else if (table->role == HG_TABLE_ROLE_CELL) {
        write_cell_test(self, field, datum);
    } else if (table->role == HG_TABLE_ROLE_LETTERS || table->role == HG_TABLE_ROLE_PAIRS) {
        g_string_append(self->out, table->is_by_sender ? "sent_by(" : "");
        const HgDatum *letter = write_subject(self, field);
        if (table->is_by_sender) {
            g_string_append(self->out, ", ");
            write_term(self, (letter++)->term);
            g_string_append_c(self->out, ')');
        }
        g_string_append(self->out, " has");
        for (; letter < field->key.items.at + field->key.items.count; letter++) {
            g_string_append_c(self->out, ' ');
            write_letter(self, *letter);
        }
    } else {
        write_membership(self, field, datum);
    }
    g_string_append(self->out, needs_parentheses ? ")" : "");
}

static void write_field_literal(LemmaWriter *self, const HgLemmaLiteral *literal)
{
    const HgTemplateField *field = &self->system->fields.at[literal->feature.field];
    self->arguments = literal->feature.terms;
    if (field->table->values.count == 0) {
        write_test(self, field, field->key.items.at[field->key.items.count - 1], literal->values == 1);
        return;
    }
    const uint32_t count = (uint32_t)__builtin_popcountll(literal->values);
    const bool is_negated = 2 * count > field->value_count;
    const char *separator = is_negated || count == 1 ? "" : "(";
    for (HgIndex value = 0; value < field->value_count; value++) {
        if ((literal->values >> value & 1) == is_negated)
            continue;
        g_string_append(self->out, separator);
        write_test(self, field, field->table->values.at[value], is_negated);
        separator = is_negated ? " && " : " || ";
    }
    g_string_append(self->out, is_negated || count == 1 ? "" : ")");
}

static void write_literal(LemmaWriter *self, const HgLemmaLiteral *literal)
{
    static const char *const operators[][2] = {
        [HG_FOL_EQUAL] = {" != ", " == "}, [HG_FOL_AT_MOST] = {" > ", " <= "}};
    if (literal->feature.kind == HG_FOL_ATOM) {
        write_field_literal(self, literal);
        return;
    }
    write_term(self, literal->feature.terms[0]);
    g_string_append(self->out, operators[literal->feature.kind][literal->values == 2]);
    write_term(self, literal->feature.terms[1]);
}

static void write_lemma(LemmaWriter *self, const HgLemma *lemma)
{
    const HgIrType *type = self->system->index_type;
    bool has_variable = false;
    HG_EACH (literal, lemma->literals)
        for (uint32_t i = 0; i < hg_feature_count_terms(self->system, &literal->feature); i++)
            has_variable |= literal->feature.terms[i].variable >= HG_FOL_FIRST_LOCAL;
    g_string_append(self->out, "never ");
    for (uint32_t i = 0; has_variable && i < lemma->variable_count; i++) {
        g_string_append_printf(self->out, "%s%s in ", i == 0 ? "exists " : ", ", self->variable_names[i]);
        if (type != NULL && type->symbol != NULL) {
            write_name(self, type->symbol->name);
            continue;
        }
        g_string_append_printf(self->out, "%d..", self->system->store->first);
        write_term(self, (HgFolTerm){HG_FOL_LAST, 0});
    }
    const char *separator = has_variable ? ": " : "";
    HG_EACH (literal, lemma->literals) {
        g_string_append(self->out, separator);
        write_literal(self, literal);
        separator = " && ";
    }
}

const char *hg_format_lemmas(HgArena *arena, const HgTemplateSystem *system, HgLemmas lemmas)
{
    LemmaWriter self = {.system = system, .out = hg_arena_new_string(arena)};
    for (size_t i = 0; i < HG_MAX_LEMMA_VARIABLES; i++) {
        const char *name = hg_arena_printf(arena, "%c", (int)('i' + i));
        while (hg_ir_find_symbol(system->family->model->ir, HG_NAMESPACE_VALUES, name, strlen(name)) != NULL)
            name = hg_arena_printf(arena, "%s_", name);
        self.variable_names[i] = name;
    }
    HG_EACH (lemma, lemmas) {
        g_string_append(self.out, lemma > lemmas.at ? "\n" : "");
        write_lemma(&self, lemma);
    }
    return self.out->str;
}
