/* The proof kind "backward": the facts, and the elements of the basis on which the witnesses depend. */
#include "checker/clauses/derivation.h"
#include "checker/safety/backward_checker.h"
#include "checker/safety/cartesian_checker.h"
#include "explain/exclusion.h"
#include "model/names.h"

enum { MAX_SCANNED_VALUES = 1 << 16 };

static int64_t count_values(const HgSlot *slot)
{
    return (int64_t)slot->type.high - slot->type.low + 1;
}

static void exclude_unlisted_values(HgExclusion *exclusion, const HgCheckedFacts *facts, HgIndex index)
{
    const HgSlot *slot = &facts->model->slots.at[index];
    const int64_t count = count_values(slot);
    if (count > HG_MAX_LITERAL_VALUES) {
        bool is_restricted = count > MAX_SCANNED_VALUES;
        for (int64_t i = 0; !is_restricted && i < count; i++)
            is_restricted = hg_facts_find_value(facts, index, (HgValue)(slot->type.low + i)) == HG_NONE;
        if (is_restricted)
            exclusion->omission = "the possible values of the variables with large ranges";
        return;
    }
    uint64_t values = 0;
    for (int64_t i = 0; i < count; i++)
        values |= (uint64_t)(hg_facts_find_value(facts, index, (HgValue)(slot->type.low + i)) == HG_NONE)
                  << i;
    if (values != 0)
        hg_exclusion_exclude_literal(exclusion, (HgCubeLiteral){.slot = index, .values = values});
}

/* Letters that no action can send to a channel are excluded by the text of the model, and are not listed. */
static void exclude_unlisted_letters(HgExclusion *exclusion, const HgCheckedFacts *facts,
                                     const HgAction *send, HgIntern *visited)
{
    for (HgIndex channel = send->targets.first; hg_span_has(send->targets, channel); channel++) {
        if (facts->model->channels.at[channel].kind == HG_SYNC)
            continue;
        for (uint32_t i = 0; i < send->word.count; i++) {
            const HgSpan letters = hg_action_get_letters(send, i);
            hg_budget_charge(exclusion->context->budget, letters.count);
            for (HgLetter letter = letters.first; hg_span_has(letters, letter); letter++) {
                const HgIndex key[] = {channel, letter};
                const HgIndex known_count = hg_intern_get_count(visited);
                if (hg_facts_find_letter(facts, channel, letter) == HG_NONE &&
                    hg_intern(visited, key, sizeof key) == known_count)
                    hg_exclusion_exclude_literal(
                        exclusion, (HgCubeLiteral){.text = hg_exclusion_format_subword(
                                                       exclusion, channel, (HgWord){&letter, 1})});
            }
        }
    }
}

/* The contents of a reliable(K) channel are exactly the word of `constraint`, which may have wildcards. */
static const char *format_contents(HgExclusion *exclusion, const HgChannelConstraint *constraint)
{
    HgArena *arena = exclusion->context->arena;
    const HgModel *model = exclusion->context->model;
    const char *name = model->channels.at[constraint->channel].name;
    const HgWord word = constraint->word;
    uint32_t wildcard_count = 0;
    HG_EACH (letter, word)
        wildcard_count += *letter == HG_ANY_LETTER;
    if (wildcard_count == word.count || hg_model_is_counter(model, constraint->channel))
        return word.count == 0 ? hg_arena_printf(arena, "empty(%s)", name)
                               : hg_arena_printf(arena, "len(%s) == %u", name, word.count);
    if (wildcard_count == 0) {
        const char *subword = hg_exclusion_format_subword(exclusion, constraint->channel, word);
        return word.count == model->channels.at[constraint->channel].capacity
                   ? subword
                   : hg_arena_printf(arena, "len(%s) == %u && %s", name, word.count, subword);
    }
    exclusion->limitation = "it tests positions in a channel, where _ is any message";
    GString *out = g_string_append(hg_arena_new_string(arena), name);
    HG_EACH (letter, word) {
        g_string_append(out, letter == word.at ? " == [" : " ");
        if (*letter == HG_ANY_LETTER)
            g_string_append_c(out, '_');
        else
            hg_format_letter(out, model, *letter);
    }
    return g_string_append_c(out, ']')->str;
}

static void exclude_element(HgExclusion *exclusion, const HgUpwardSet *element)
{
    HgArena *arena = exclusion->context->arena;
    const HgModel *model = exclusion->context->model;
    HgExcludedCube cube = {0};
    HG_EACH (write, element->cube) {
        const HgSlot *slot = &model->slots.at[write->slot];
        HgCubeLiteral literal = {.slot = write->slot};
        if (count_values(slot) <= HG_MAX_LITERAL_VALUES) {
            literal.values = UINT64_C(1) << (write->value - slot->type.low);
        } else {
            GString *text = hg_arena_new_string(arena);
            if (hg_slot_is_state(model, write->slot))
                g_string_printf(text, "%s@", model->components.at[slot->owner].name);
            else
                g_string_printf(text, "%s == ", hg_exclusion_get_slot_name(exclusion, write->slot));
            hg_format_value(text, &slot->type, write->value);
            literal.text = text->str;
        }
        hg_exclusion_add_literal(exclusion, &cube, literal);
    }
    HG_EACH (constraint, element->constraints) {
        const char *text =
            hg_channel_is_bounded_reliable(&model->channels.at[constraint->channel])
                ? format_contents(exclusion, constraint)
                : hg_exclusion_format_subword(exclusion, constraint->channel, constraint->word);
        hg_exclusion_add_literal(exclusion, &cube, (HgCubeLiteral){.text = text});
    }
    HG_PUSH(arena, exclusion->cubes, cube);
}

/* Excludes the elements that cover the witnesses, and transitively those that cover their predecessors. */
static void exclude_needed_elements(HgExclusion *exclusion, const json_t *proof)
{
    HgCheckContext *context = exclusion->context;
    HG_VECTOR(HgUpwardSet) elements = {0};
    for (HgVarintReader table = hg_proof_open_table(context, proof, "elements"); hg_proof_has_next(&table);)
        HG_PUSH(context->arena, elements, hg_proof_read_upward_set(context, &table));
    HgIndices *covers = HG_NEW(context->arena, HgIndices, elements.count + 1);
    HgVarintReader table = hg_proof_open_table(context, proof, "covers");
    for (size_t i = 0; i <= elements.count; i++)
        hg_proof_read_list(context, &table, elements.count, &covers[i]);
    bool *is_visited = HG_NEW(context->arena, bool, elements.count);
    HgIndices queue = covers[0];
    for (size_t i = 0; i < queue.count; i++) {
        const HgIndex element = queue.at[i];
        if (is_visited[element])
            continue;
        is_visited[element] = true;
        exclude_element(exclusion, &elements.at[element]);
        HG_APPEND(context->arena, queue, covers[element + 1]);
    }
}

void hg_explain_backward(HgCheckContext *context, const json_t *proof)
{
    HgExclusion exclusion = {.context = context};
    exclude_needed_elements(&exclusion, proof);
    const HgCheckedFacts facts = hg_check_facts(context, proof);
    for (HgIndex slot = 0; slot < context->model->slots.count; slot++)
        exclude_unlisted_values(&exclusion, &facts, slot);
    HgIntern *visited = hg_intern_new(context->arena, 2 * sizeof(HgIndex));
    HG_EACH (rule, context->model->rules)
        HG_EACH (action, rule->actions)
            if (action->kind == HG_ACTION_SEND)
                exclude_unlisted_letters(&exclusion, &facts, action, visited);
    if (json_object_get(proof, "invariant") != NULL)
        exclusion.omission = "a forward invariant that pruned the search";
    hg_exclusion_print(&exclusion, "the minimal basis of a backward search, and the values that never occur");
}
