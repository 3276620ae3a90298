#include "engines/safety/abstract_states.h"
#include "engines/safety/reach.h"
#include "model/names.h"

static void format_atom(GString *out, const HgModel *model, const HgBitsTable *sets, HgAtom atom)
{
    HgBlock storage;
    HgBitsCursor cursor = {.rest = hg_atom_get_letters(sets, atom, &storage)};
    const bool has_alternatives = hg_bits_count_members(cursor.rest) > 1;
    const char *separator = has_alternatives ? "(" : "";
    for (uint64_t letter; hg_bits_advance_cursor(&cursor, &letter); separator = " | ")
        hg_format_letter(g_string_append(out, separator), model, (HgLetter)letter);
    static const char *const suffixes[] = {
        [HG_ATOM_PLAIN] = "", [HG_ATOM_OPTIONAL] = "?", [HG_ATOM_STAR] = "*"};
    g_string_append(g_string_append(out, has_alternatives ? ")" : ""), suffixes[hg_atom_get_kind(atom)]);
}

static HgSreProduct get_contents(const HgInvariant *set, HgIndex row, HgIndex channel)
{
    return set->domain->ops->get_hull(set->domain, hg_row_get_values(set, row)[channel]);
}

static void format_product(GString *out, const HgModel *model, HgSreProduct product)
{
    for (uint32_t i = 0; i < product.count; i++)
        format_atom(g_string_append(out, i > 0 ? " " : ""), model, product.sets, product.at[i]);
}

static void format_control(GString *out, const HgModel *model, const HgControl *control)
{
    for (HgIndex i = 0; i < model->slots.count; i++) {
        const HgSlot *slot = &model->slots.at[i];
        g_string_append(out, i > 0 ? ", " : "");
        if (hg_slot_is_state(model, i))
            g_string_append_c(g_string_append(out, model->components.at[slot->owner].name), '@');
        else
            g_string_append(g_string_append(out, slot->name), " = ");
        hg_format_value(out, &slot->type, hg_control_get(slot, control));
    }
    g_string_append_c(out, '\n');
}

static void format_row(GString *out, const HgInvariant *set, HgIndex row)
{
    const size_t start = out->len;
    for (HgIndex i = 0; i < set->model->channels.count; i++) {
        const HgChannel *channel = &set->model->channels.at[i];
        if (channel->kind == HG_SYNC)
            continue;
        g_string_append(g_string_append(out, out->len == start ? "    " : "  "), channel->name);
        format_product(g_string_append(out, ": ["), set->model, get_contents(set, row, i));
        g_string_append_c(out, ']');
    }
    g_string_append(out, out->len > start ? "\n" : "");
}

void hg_reach_write_text(GString *out, const HgReach *reach)
{
    const HgInvariant *set = reach->set;
    const HgIndex count = hg_invariant_count_states(set);
    for (HgIndex state = 0; state < count; state++) {
        format_control(out, set->model, hg_invariant_get_control(set, state));
        HG_EACH_ROW (row, set, state)
            format_row(out, set, row);
    }
    g_string_append_printf(out, "%u control state%s. %s\n", count, count == 1 ? "" : "s",
                           reach->exact ? "This is exactly the reachable set."
                                        : "This is a superset: some of it may be unreachable.");
}

static json_t *encode_value(const HgType *type, HgValue value)
{
    if (type->kind == HG_TYPE_ENUM)
        return json_string(type->names[value]);
    return type->kind == HG_TYPE_BOOL ? json_boolean(value) : json_integer(value);
}

static json_t *encode_row(GString *text, const HgInvariant *set, HgIndex row)
{
    json_t *channels = json_object();
    for (HgIndex i = 0; i < set->model->channels.count; i++) {
        if (set->model->channels.at[i].kind == HG_SYNC)
            continue;
        format_product(g_string_truncate(text, 0), set->model, get_contents(set, row, i));
        json_object_set_new(channels, set->model->channels.at[i].name, json_stringn(text->str, text->len));
    }
    return channels;
}

static json_t *encode_state(GString *text, const HgInvariant *set, HgIndex state)
{
    const HgModel *model = set->model;
    json_t *states = json_object(), *variables = json_object(), *contents = json_array();
    for (HgIndex i = 0; i < model->slots.count; i++) {
        const HgSlot *slot = &model->slots.at[i];
        json_t *value = encode_value(&slot->type, hg_control_get(slot, hg_invariant_get_control(set, state)));
        if (hg_slot_is_state(model, i))
            json_object_set_new(states, model->components.at[slot->owner].name, value);
        else
            json_object_set_new(variables, slot->name, value);
    }
    HG_EACH_ROW (row, set, state)
        json_array_append_new(contents, encode_row(text, set, row));
    return json_pack("{sososo}", "states", states, "variables", variables, "contents", contents);
}

json_t *hg_reach_to_json(const HgReach *reach)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *reachable = json_array();
    for (HgIndex state = 0; state < hg_invariant_count_states(reach->set); state++)
        json_array_append_new(reachable, encode_state(text, reach->set, state));
    return json_pack("{sbso}", "exact", reach->exact, "reachable", reachable);
}
