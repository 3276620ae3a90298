/* The declarations and the process. */
#include "output/writers/promela.h"

#include "model/names.h"

static const char PRELUDE[] =
    "/* Division rounds down. */\n"
    "#define ROUNDS(a, b) ((a) % (b) != 0 && ((a) < 0) != ((b) < 0))\n"
    "#define MODULO(a, b) ((a) % (b) + (ROUNDS(a, b) -> (b) : 0))\n"
    "#define DIVIDE(a, b) ((a) / (b) - ROUNDS(a, b))\n\n"
    "hidden int i, j, resume;\n\n"
    "/* A queue holds its messages head first. A bag holds a count for each message. */\n"
    "inline append(c, m) { c.at[c.length] = m; c.length++ }\n"
    "inline remove(c, position) {\n"
    "  i = position; c.length--;\n"
    "  do :: i < c.length -> c.at[i] = c.at[i + 1]; i++ :: else -> break od;\n"
    "  c.at[i] = 0\n"
    "}\n"
    "inline add(c, m, n) { c.at[m] = c.at[m] + n; c.length = c.length + n }\n\n";

static const char *select_integer_type(int64_t low, int64_t high)
{
    if (low >= 0 && high <= UINT8_MAX)
        return "byte";
    return low >= INT16_MIN && high <= INT16_MAX ? "short" : "int";
}

static void declare_slot(HgPromela *promela, HgIndex index, GString *note)
{
    const HgSlot *slot = &promela->writer.model->slots.at[index];
    const HgSpan array = promela->arrays[index];
    if (array.count > 0 && array.first != index)
        return;
    HgType range = slot->type;
    for (const HgSlot *element = slot; element < slot + array.count; element++) {
        range.low = MIN(range.low, element->type.low);
        range.high = MAX(range.high, element->type.high);
    }
    HG_PROMELA_PRINT(promela, "%s %s", select_integer_type(range.low, range.high),
                     promela->array_names[index]);
    if (array.count > 0)
        HG_PROMELA_PRINT(promela, "[%u]", array.count);
    HG_PROMELA_PRINT(promela, " = %d; ", slot->initial);
    g_string_assign(note, slot->name);
    for (HgValue value = 0; slot->type.kind == HG_TYPE_ENUM && value <= slot->type.high; value++)
        g_string_append_printf(note, "%s %d %s", value == 0 ? ":" : ",", value, slot->type.names[value]);
    hg_promela_write_comment(promela, note->str);
    HG_PROMELA_PRINT(promela, "\n");
    hg_promela_charge_work(promela);
}

static void declare_channel(HgPromela *promela, HgIndex index)
{
    const HgModel *model = promela->writer.model;
    const char *name = promela->channels[index],
               *count = select_integer_type(0, promela->buffer_sizes[index]);
    if (model->channels.at[index].kind == HG_SYNC)
        return;
    const bool is_multiset = hg_promela_is_multiset(promela, index);
    const uint32_t cells = is_multiset ? MAX(model->letter_count, 1) : promela->buffer_sizes[index];
    promela->model_cells += 1 + cells;
    HG_PROMELA_PRINT(promela, "typedef t_%s { %s length; %s at[%u] }\nt_%s %s;\n", name, count,
                     is_multiset ? count : select_integer_type(0, model->letter_count), cells, name, name);
}

static void declare_variables(HgPromela *promela)
{
    const HgModel *model = promela->writer.model;
    GString *note = hg_arena_new_string(promela->writer.context->scratch);
    for (HgLetter letter = 0; letter < model->letter_count; letter++) {
        g_string_printf(note, "message %u is ", letter);
        hg_format_letter(note, model, letter);
        hg_promela_write_comment(promela, note->str);
        HG_PROMELA_PRINT(promela, "\n");
    }
    for (HgIndex i = 0; i < model->channels.count; i++)
        declare_channel(promela, i);
    for (HgIndex i = 0; i < model->slots.count; i++)
        declare_slot(promela, i, note);
    if (promela->temporary_count > 0)
        HG_PROMELA_PRINT(promela, "hidden int temporary[%u];\n", promela->temporary_count);
    promela->model_cells += model->slots.count;
    HG_PROMELA_PRINT(promela,
                     "\n/* No channel is overfull, so this is a configuration. */\n#define FITS (true");
    for (HgIndex i = 0; i < model->channels.count; i++)
        if (promela->buffer_sizes[i] > model->channels.at[i].capacity)
            HG_PROMELA_PRINT(promela, " && %s.length <= %u", promela->channels[i],
                             model->channels.at[i].capacity);
    HG_PROMELA_PRINT(promela, ")\n\n");
}

static void write_guard(HgPromela *promela, HgIndex rule)
{
    const HgExpr *guard = rule == HG_NONE ? NULL : promela->writer.model->rules.at[rule].guard;
    if (guard == NULL || hg_expr_is_const(guard, true))
        return;
    if (guard->uses & HG_MAY_FAULT) {
        HG_PROMELA_PRINT(promela, " && !");
        hg_promela_write_fault_condition(promela, guard);
    }
    HG_PROMELA_PRINT(promela, " && ");
    hg_promela_write_expr(promela, guard);
}

static void define_conditions(HgPromela *promela)
{
    for (size_t i = 0; i < promela->cases.count; i++) {
        const HgPromelaCase *item = &promela->cases.at[i];
        HG_PROMELA_PRINT(promela, "#define GUARD_%zu (", i + 1);
        HG_EACH (value, item->chosen)
            HG_PROMELA_PRINT(promela, "%s%s == %d", value == item->chosen.at ? "" : " && ",
                             promela->slots[value->slot], value->value);
        write_guard(promela, item->step->rule);
        write_guard(promela, item->step->partner);
        HG_PROMELA_PRINT(promela, ")\n#define ENABLED_%zu (GUARD_%zu", i + 1, i + 1);
        HG_EACH (transfer, item->step->transfers)
            hg_promela_write_transfer_guard(promela, transfer);
        HG_PROMELA_PRINT(promela, ")\n");
        hg_promela_charge_work(promela);
    }
}

/* Puts the word in the channel, or takes it from the head. */
static void write_change(HgPromela *promela, HgIndex channel, HgWord word, bool takes)
{
    const char *name = promela->channels[channel];
    if (word.count > 0 && promela->writer.model->letter_count == 1) {
        HG_PROMELA_PRINT(promela, "; add(%s, 0, (%s%u))", name, takes ? "-" : "", word.count);
        return;
    }
    HG_EACH (letter, word) {
        hg_promela_charge_work(promela);
        if (hg_promela_is_multiset(promela, channel))
            HG_PROMELA_PRINT(promela, "; add(%s, %u, %s)", name, *letter, takes ? "(-1)" : "1");
        else
            HG_PROMELA_PRINT(promela, "; %s(%s, %u)", takes ? "remove" : "append", name, takes ? 0 : *letter);
    }
}

static void assert_no_fault(HgPromela *promela, const HgExpr *expr)
{
    if (expr == NULL || !(expr->uses & HG_MAY_FAULT))
        return;
    HG_PROMELA_PRINT(promela, "; assert(!");
    hg_promela_write_fault_condition(promela, expr);
    HG_PROMELA_PRINT(promela, ")");
}

static void write_action(HgPromela *promela, const HgAction *action)
{
    assert_no_fault(promela, action->offset);
    assert_no_fault(promela, action->value);
    if (action->kind == HG_ACTION_ASSIGN && action->offset != NULL) {
        HG_PROMELA_PRINT(promela, "; j = ");
        hg_promela_write_expr(promela, action->offset);
        HG_PROMELA_PRINT(promela, "; ");
        hg_promela_open_element(promela, action->targets.first);
        HG_PROMELA_PRINT(promela, "j] = ");
    } else if (action->kind == HG_ACTION_LET) {
        HG_PROMELA_PRINT(promela, "; temporary[%u] = (", action->targets.first);
    } else if (action->kind == HG_ACTION_ASSIGN) {
        HG_PROMELA_PRINT(promela, "; %s = ", promela->slots[action->targets.first]);
    } else {
        HG_PROMELA_PRINT(promela, action->kind == HG_ACTION_ASSERT ? "; assert(" : "; j = (");
    }
    hg_promela_write_expr(promela, action->value);
    if (action->kind == HG_ACTION_SKIP)
        HG_PROMELA_PRINT(promela, " -> %u : 0", action->skip);
    HG_PROMELA_PRINT(promela, "%s", action->kind == HG_ACTION_ASSIGN ? "" : ")");
}

/* In a rule with jumps, `resume` is the first action that is not jumped over. */
static void write_actions(HgPromela *promela, HgIndex index)
{
    const HgModel *model = promela->writer.model;
    const HgRule *rule = &model->rules.at[index];
    size_t skip_end = 0;
    for (size_t i = 0; i < rule->actions.count; i++) {
        const HgAction *action = &rule->actions.at[i];
        const bool may_be_skipped = i < skip_end;
        if (action->kind <= HG_ACTION_EMPTY)
            continue;
        if (may_be_skipped)
            HG_PROMELA_PRINT(promela, "; if :: resume > %zu -> skip :: else -> skip", i);
        write_action(promela, action);
        if (action->kind == HG_ACTION_SKIP) {
            HG_PROMELA_PRINT(promela, "; resume = %zu + j", i + 1);
            skip_end = MAX(skip_end, i + 1 + action->skip);
        }
        if (may_be_skipped)
            HG_PROMELA_PRINT(promela, " fi");
    }
    HG_PROMELA_PRINT(promela, "; %s = %d", promela->slots[model->components.at[rule->component].slot],
                     rule->target);
}

static void write_step(HgPromela *promela, size_t number, GString *note)
{
    const HgModel *model = promela->writer.model;
    const HgStep *step = promela->cases.at[number - 1].step;
    hg_format_rule(g_string_truncate(note, 0), model, step->rule);
    if (step->partner != HG_NONE)
        hg_format_rule(g_string_append(note, " with "), model, step->partner);
    HG_PROMELA_PRINT(promela, "  ");
    hg_promela_write_comment(promela, note->str);
    HG_PROMELA_PRINT(promela, "\n  :: d_step { MAY_MOVE && ENABLED_%zu -> ", number);
    if (step->fault != NULL) {
        HG_PROMELA_PRINT(promela, "assert(false) }\n");
        return;
    }
    HG_PROMELA_PRINT(promela, "on_move(%zu)", number);
    HG_EACH (transfer, step->transfers) {
        if (!model->channels.at[transfer->channel].duplicating)
            write_change(promela, transfer->channel, transfer->receives, true);
        write_change(promela, transfer->channel, transfer->sends, false);
    }
    write_actions(promela, step->rule);
    if (step->partner != HG_NONE)
        write_actions(promela, step->partner);
    HG_PROMELA_PRINT(promela, " }\n");
}

/* The other rule of a handshake makes its offer if its guard is true, or has a deferred fault too. */
static void write_deferred_fault(HgPromela *promela, const HgPromelaDeferredFault *fault)
{
    HG_PROMELA_PRINT(promela, "  :: d_step { MAY_MOVE");
    HG_EACH (value, fault->item.chosen)
        HG_PROMELA_PRINT(promela, " && %s == %d", promela->slots[value->slot], value->value);
    if (fault->other_rule != HG_NONE) {
        const HgExpr *guard = promela->writer.model->rules.at[fault->other_rule].guard;
        HG_PROMELA_PRINT(promela, " && (");
        hg_promela_write_fault_condition(promela, guard);
        HG_PROMELA_PRINT(promela, " || ");
        hg_promela_write_expr(promela, guard);
        HG_PROMELA_PRINT(promela, ")");
    }
    HG_EACH (transfer, fault->item.step->transfers)
        hg_promela_write_transfer_guard(promela, transfer);
    HG_PROMELA_PRINT(promela, " && ");
    hg_promela_write_fault_condition(promela, fault->condition);
    HG_PROMELA_PRINT(promela, " -> assert(false) }\n");
}

static void write_guard_faults(HgPromela *promela)
{
    const HgModel *model = promela->writer.model;
    HG_EACH (rule, model->rules) {
        const HgExpr *guard = hg_rule_get_unconditional_guard(rule);
        if (!(guard->uses & HG_MAY_FAULT))
            continue;
        HG_PROMELA_PRINT(promela, "  :: d_step { %s == %d && ",
                         promela->slots[model->components.at[rule->component].slot], rule->source);
        hg_promela_write_fault_condition(promela, guard);
        HG_PROMELA_PRINT(promela, " -> assert(false) }\n");
    }
    HG_EACH (fault, promela->deferred_faults)
        write_deferred_fault(promela, fault);
}

static void write_losses(HgPromela *promela, HgIndex channel)
{
    const char *name = promela->channels[channel];
    const bool is_multiset = hg_promela_is_multiset(promela, channel);
    for (uint32_t i = 0;
         i < (is_multiset ? promela->writer.model->letter_count : promela->buffer_sizes[channel]); i++) {
        hg_promela_charge_work(promela);
        if (is_multiset)
            HG_PROMELA_PRINT(promela, "  :: d_step { %s.at[%u] > 0 -> add(%s, %u, (-1))", name, i, name, i);
        else
            HG_PROMELA_PRINT(promela, "  :: d_step { %s.length > %u -> remove(%s, %u)", name, i, name, i);
        HG_PROMELA_PRINT(promela, " }\n");
    }
}

/* Sets the slots whose initial value is not that of their declaration. */
static void write_initial_value(HgPromela *promela, HgIndex index)
{
    enum { MAX_INITIAL_VALUES = 4096 };
    const HgSlot *slots = promela->writer.model->slots.at, *slot = &slots[index];
    if (promela->arrays[index].count > 0 && !slot->any_initial &&
        slot->initial != slots[promela->arrays[index].first].initial)
        HG_PROMELA_PRINT(promela, "; %s = %d", promela->slots[index], slot->initial);
    if (!slot->any_initial || slot->variable->first_slot != index)
        return;
    const HgValueType *type = slot->variable->type;
    if (type->cardinality > MAX_INITIAL_VALUES)
        hg_writer_fail(&promela->writer,
                       "'%s' has more than %d initial values, which is the limit for Promela",
                       slot->variable->name, MAX_INITIAL_VALUES);
    HgValue *leaves = HG_NEW(promela->writer.context->scratch, HgValue, type->leaf_count);
    hg_value_get_first(type, leaves);
    HG_PROMELA_PRINT(promela, ";\n  if");
    do {
        hg_promela_charge_work(promela);
        for (uint32_t i = 0; i < type->leaf_count; i++)
            HG_PROMELA_PRINT(promela, "%s %s = %d", i == 0 ? " ::" : ";", promela->slots[index + i],
                             leaves[i]);
    } while (hg_value_advance(type, leaves));
    HG_PROMELA_PRINT(promela, " fi");
}

static void write_start(HgPromela *promela)
{
    const HgModel *model = promela->writer.model;
    HG_PROMELA_PRINT(promela, "  skip");
    for (HgIndex i = 0; i < model->channels.count; i++) {
        const HgChannel *channel = &model->channels.at[i];
        write_change(promela, i, channel->initial, false);
        if (channel->initial_open)
            HG_PROMELA_PRINT(promela, ";\n  do :: %s.length < %u -> add(%s, 0, 1) :: break od",
                             promela->channels[i], channel->capacity, promela->channels[i]);
    }
    for (HgIndex i = 0; i < model->slots.count; i++)
        write_initial_value(promela, i);
    HG_EACH (component, model->components) {
        if (component->initial.count == 1)
            continue;
        HG_PROMELA_PRINT(promela, ";\n  if");
        HG_EACH (state, component->initial)
            HG_PROMELA_PRINT(promela, " :: %s = %u", promela->slots[component->slot], *state);
        HG_PROMELA_PRINT(promela, " fi");
    }
    HG_PROMELA_PRINT(promela, ";\n");
}

/* Raises VECTORSZ: `pan` counts a state vector overflow as an error, which looks like a violation. */
static void define_vector_size(HgPromela *promela)
{
    enum { DEFAULT_BYTES = 1024, OWN_BYTES = 128 };
    const uint64_t bytes = OWN_BYTES + sizeof(int32_t) * (promela->model_cells + promela->property_cells);
    if (bytes > INT32_MAX)
        hg_writer_fail(&promela->writer, "a state of this model is too large for SPIN");
    if (bytes > DEFAULT_BYTES)
        HG_PROMELA_PRINT(promela, "\nc_decl {\n\\#undef VECTORSZ\n\\#define VECTORSZ %d\n}\n", (int)bytes);
}

void hg_write_promela(const HgWriter *writer)
{
    const HgModel *model = writer->model;
    HgPromela *promela = &(HgPromela){.writer = *writer};
    GString *note = hg_arena_new_string(writer->context->scratch);
    hg_promela_prepare(promela);
    hg_promela_write_usage(promela);
    g_string_append(writer->out, PRELUDE);
    declare_variables(promela);
    define_conditions(promela);
    hg_promela_write_properties(promela);
    define_vector_size(promela);
    HG_PROMELA_PRINT(promela, "\nactive proctype model() {\n");
    write_start(promela);
    HG_PROMELA_PRINT(promela, "  do\n");
    for (size_t i = 0; i < promela->cases.count; i++)
        write_step(promela, i + 1, note);
    HG_PROMELA_PRINT(promela, "  /* losses, and faults in guards */\n");
    for (HgIndex i = 0; i < model->channels.count; i++)
        if (model->channels.at[i].kind == HG_LOSSY)
            write_losses(promela, i);
    write_guard_faults(promela);
    HG_PROMELA_PRINT(promela, "  WATCH\n  :: else -> d_step { on_blocked() }\n  od\n}\n");
}
