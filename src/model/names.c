#include "model/names.h"

#include "model/alphabet.h"
#include "util/decimal.h"

#include <inttypes.h>

void hg_format_value(GString *out, const HgType *type, HgValue value)
{
    if (type->kind == HG_TYPE_INT)
        hg_append_integer(out, value);
    else
        g_string_append(out, type->kind == HG_TYPE_ENUM ? type->names[value] : value ? "true" : "false");
}

typedef struct {
    GString *out;
    const char *separator;
} ElementList;

static void format_element(gpointer data, const HgValueType *type, const HgValue *leaves)
{
    ElementList *list = data;
    hg_format_structured_value(g_string_append(list->out, list->separator), type, leaves);
    list->separator = ", ";
}

void hg_format_structured_value(GString *out, const HgValueType *type, const HgValue *leaves)
{
    switch (type->kind) {
    case HG_VALUE_SCALAR:
        hg_format_value(out, &type->scalar, leaves[0]);
        break;
    case HG_VALUE_RECORD:
        g_string_append_printf(out, "%s{", type->name != NULL ? type->name : "");
        HG_EACH (field, type->fields) {
            g_string_append_printf(out, "%s%s: ", field == type->fields.at ? "" : ", ", field->name);
            hg_format_structured_value(out, field->type, leaves + field->offset);
        }
        g_string_append_c(out, '}');
        break;
    case HG_VALUE_OPTION:
        if (hg_option_get_value(type, leaves) == NULL)
            g_string_append(out, "none");
        else
            hg_format_structured_value(out, type->element, hg_option_get_value(type, leaves));
        break;
    case HG_VALUE_SET:
    case HG_VALUE_SEQUENCE:
        g_string_append_c(out, type->kind == HG_VALUE_SET ? '{' : '[');
        hg_value_visit_elements(type, leaves, format_element, &(ElementList){out, ""});
        g_string_append_c(out, type->kind == HG_VALUE_SET ? '}' : ']');
    }
}

void hg_format_variable(GString *out, const HgModel *model, HgIndex slot, const HgValue *values)
{
    const HgVariable *variable = model->slots.at[slot].variable;
    if (variable != NULL)
        hg_format_structured_value(out, variable->type, values + variable->first_slot);
    else
        hg_format_value(out, &model->slots.at[slot].type, values[slot]);
}

static void format_binding_value(GString *out, const HgBinding *binding)
{
    if (binding->structure != NULL)
        hg_format_structured_value(out, binding->structure, binding->leaves);
    else
        hg_format_value(out, &binding->type, binding->value);
}

static void name_set_leaves(HgArena *arena, const char *name, const HgValueType *type, const char **names)
{
    GString *text = hg_arena_new_string(arena);
    HgValue *element = HG_NEW(arena, HgValue, type->element->leaf_count);
    hg_value_get_first(type->element, element);
    for (uint32_t i = 0; i < type->leaf_count; i++, hg_value_advance(type->element, element)) {
        hg_format_structured_value(g_string_truncate(text, 0), type->element, element);
        names[i] = hg_arena_printf(arena, "%s[%s]", name, text->str);
    }
}

static void name_leaves(HgArena *arena, const char *name, const HgValueType *type, const char **names)
{
    if (type->kind == HG_VALUE_RECORD) {
        HG_EACH (field, type->fields)
            name_leaves(arena, hg_arena_printf(arena, "%s.%s", name, field->name), field->type,
                        names + field->offset);
    } else if (type->kind == HG_VALUE_SET) {
        name_set_leaves(arena, name, type, names);
    } else if (type->kind == HG_VALUE_SEQUENCE) {
        names[0] = hg_arena_printf(arena, "%s.size", name);
        for (size_t i = 0; i < type->capacity; i++)
            name_leaves(arena, hg_arena_printf(arena, "%s[%zu]", name, i + 1), type->element,
                        names + 1 + i * type->element->leaf_count);
    } else if (type->kind == HG_VALUE_OPTION && type->element->kind != HG_VALUE_SCALAR) {
        names[0] = hg_arena_printf(arena, "%s.defined", name);
        name_leaves(arena, name, type->element, names + 1);
    } else {
        names[0] = name;
    }
}

const char *const *hg_list_leaf_names(HgArena *arena, const char *name, const HgValueType *type)
{
    const char **names = HG_NEW(arena, const char *, type->leaf_count);
    name_leaves(arena, name, type, names);
    return names;
}

const HgValue *hg_letter_get_leaves(const HgModel *model, HgLetter letter)
{
    return (const HgValue *)hg_intern_get_key(model->letter_table->keys,
                                              letter - model->letter_table->first) +
           1;
}

const HgMessage *hg_letter_get_message(const HgModel *model, HgLetter letter)
{
    if (model->letter_table != NULL && letter >= model->letter_table->first)
        return &model->messages.at[hg_letter_get_leaves(model, letter)[-1]];
    /* Bisection over the dense messages, whose letters ascend. Each sparse one stands for the next dense one.
     */
    size_t low = 0, high = model->messages.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        size_t dense = middle;
        while (dense < high && model->messages.at[dense].payload != NULL)
            dense++;
        if (dense < high && model->messages.at[dense].letters.first <= letter)
            low = dense;
        else
            high = middle;
    }
    return &model->messages.at[low];
}

static uint32_t get_type_size(const HgType *type)
{
    return (uint32_t)(type->high - type->low) + 1;
}

HgValue hg_letter_get_field(const HgMessage *message, HgLetter letter, size_t field)
{
    uint32_t offset = letter - message->letters.first;
    for (size_t next_field = field + 1; next_field < message->fields.count; next_field++)
        offset /= get_type_size(&message->fields.at[next_field]);
    return message->fields.at[field].low + (HgValue)(offset % get_type_size(&message->fields.at[field]));
}

void hg_format_letter(GString *out, const HgModel *model, HgLetter letter)
{
    const HgMessage *message = hg_letter_get_message(model, letter);
    g_string_append(out, message->name);
    for (size_t i = 0; i < message->fields.count; i++) {
        g_string_append_c(out, i == 0 ? '(' : ',');
        hg_format_value(out, &message->fields.at[i], hg_letter_get_field(message, letter, i));
    }
    for (size_t i = 0; message->payload != NULL && i < message->payload->fields.count; i++) {
        const HgRecordField *field = &message->payload->fields.at[i];
        g_string_append_c(out, i == 0 ? '(' : ',');
        hg_format_structured_value(out, field->type, hg_letter_get_leaves(model, letter) + field->offset);
    }
    if (message->fields.count > 0 || (message->payload != NULL && message->payload->fields.count > 0))
        g_string_append_c(out, ')');
}

void hg_format_word(GString *out, const HgModel *model, HgWord word)
{
    for (uint32_t i = 0; i < word.count; i++) {
        if (i > 0)
            g_string_append_c(out, ' ');
        hg_format_letter(out, model, word.at != NULL ? word.at[i] : 0);
    }
}

void hg_format_rule(GString *out, const HgModel *model, HgIndex rule)
{
    hg_format_rule_copy(out, model, &model->rules.at[rule]);
}

void hg_format_rule_copy(GString *out, const HgModel *model, const HgRule *rule)
{
    g_string_append(out, model->components.at[rule->component].name);
    if (rule->label != NULL)
        g_string_append(g_string_append_c(out, '.'), rule->label);
    else
        hg_append_integer(g_string_append_c(out, '#'), rule->number);
    HG_EACH (binding, rule->bindings) {
        g_string_append(g_string_append_c(out, binding == rule->bindings.at ? '(' : ','), binding->name);
        format_binding_value(g_string_append_c(out, '='), binding);
    }
    if (rule->bindings.count > 0)
        g_string_append_c(out, ')');
}

void hg_format_fault(GString *out, const HgFault *fault)
{
    static const char *const descriptions[] = {[HG_FAULT_DIVISION] = "division by zero",
                                               [HG_FAULT_OVERFLOW] = "the result does not fit in 64 bits",
                                               [HG_FAULT_ASSERTION] = "the assertion is false",
                                               [HG_FAULT_ABSENT] = "`none` is used where a value is needed",
                                               [HG_FAULT_EMPTY] = "the minimum or maximum is over no values"};
    HG_ASSERT(fault->kind != HG_FAULT_NONE);
    if (fault->kind == HG_FAULT_RANGE || fault->kind == HG_FAULT_INDEX)
        g_string_append_printf(out, "%s%" PRId64 " is outside %" PRId64 "..%" PRId64,
                               fault->kind == HG_FAULT_INDEX ? "index " : "", fault->value, fault->low,
                               fault->high);
    else
        g_string_append(out, descriptions[fault->kind]);
    if (fault->target != NULL)
        g_string_append_printf(out, ", the type of %s", fault->target);
}

const char *hg_verdict_get_name(HgVerdict verdict)
{
    static const char *const names[] = {
        [HG_UNKNOWN] = "unknown", [HG_HOLDS] = "holds", [HG_VIOLATED] = "violated", [HG_VACUOUS] = "vacuous"};
    return names[verdict];
}
