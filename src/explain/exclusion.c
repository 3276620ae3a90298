#include "explain/exclusion.h"

#include "frontend/load.h"
#include "model/names.h"

/* Minimisation is quadratic in the number of cubes. TRAILER_LINES are reserved for the text after them. */
enum { MAX_MINIMISED_CUBES = 2000, TRAILER_LINES = 7 };

static HgCubeLiteral *find_literal(HgExcludedCube cube, const HgCubeLiteral *key)
{
    HG_EACH (literal, cube)
        if (key->text != NULL ? g_strcmp0(literal->text, key->text) == 0
                              : literal->text == NULL && literal->slot == key->slot)
            return literal;
    return NULL;
}

void hg_exclusion_add_literal(HgExclusion *exclusion, HgExcludedCube *cube, HgCubeLiteral literal)
{
    HgCubeLiteral *existing = find_literal(*cube, &literal);
    if (existing != NULL)
        existing->values &= literal.values;
    else if (literal.text != NULL ||
             literal.values !=
                 hg_type_get_value_mask(&exclusion->context->model->slots.at[literal.slot].type))
        HG_PUSH(exclusion->context->arena, *cube, literal);
}

void hg_exclusion_exclude_literal(HgExclusion *exclusion, HgCubeLiteral literal)
{
    HgExcludedCube cube = {0};
    hg_exclusion_add_literal(exclusion, &cube, literal);
    HG_PUSH(exclusion->context->arena, exclusion->cubes, cube);
}

const char *hg_exclusion_get_slot_name(HgExclusion *exclusion, HgIndex slot)
{
    const HgSlot *declared = &exclusion->context->model->slots.at[slot];
    if (declared->variable != NULL && declared->variable->type->kind != HG_VALUE_SCALAR)
        exclusion->limitation = "it names the scalars in which structured values are stored";
    return declared->name;
}

const char *hg_exclusion_format_literal(const HgExclusion *exclusion, HgCubeLiteral literal)
{
    return literal.text != NULL ? literal.text
                                : hg_format_slot_test(exclusion->context->arena, exclusion->context->model,
                                                      literal.slot, literal.values);
}

const char *hg_exclusion_format_subword(const HgExclusion *exclusion, HgIndex channel, HgWord word)
{
    const HgModel *model = exclusion->context->model;
    GString *out = hg_arena_new_string(exclusion->context->arena);
    if (word.count == 0 || hg_model_is_counter(model, channel)) {
        g_string_printf(out, "len(%s) >= %u", model->channels.at[channel].name, word.count);
    } else {
        g_string_printf(out, "%s has ", model->channels.at[channel].name);
        hg_format_word(out, model, word);
    }
    return out->str;
}

/* Enlarges `cube` by the states of `other` with which it shares all but one literal's values. The union of
 * the two is unchanged. Returns whether `cube` now contains `other`. */
static bool absorb_cube(HgExcludedCube cube, HgExcludedCube other)
{
    HgCubeLiteral *differing = NULL;
    uint64_t added_values = 0;
    bool are_others_equal = cube.count == other.count;
    HG_EACH (literal, cube) {
        const HgCubeLiteral *match = find_literal(other, literal);
        if (match == NULL)
            return false;
        if ((match->values & ~literal->values) == 0) {
            are_others_equal &= match->values == literal->values;
        } else if (differing == NULL) {
            differing = literal;
            added_values = match->values;
        } else {
            return false;
        }
    }
    if (differing != NULL && are_others_equal)
        differing->values |= added_values;
    return differing == NULL || are_others_equal;
}

static void minimize_cubes(HgExclusion *exclusion)
{
    HgCheckContext *context = exclusion->context;
    for (bool has_changed = exclusion->cubes.count <= MAX_MINIMISED_CUBES; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < exclusion->cubes.count; i++) {
            hg_budget_charge(context->budget, (int64_t)exclusion->cubes.count);
            HgExcludedCube *cubes = exclusion->cubes.at;
            size_t other = 0;
            while (other < exclusion->cubes.count && (other == i || !absorb_cube(cubes[other], cubes[i])))
                other++;
            if (other == exclusion->cubes.count)
                continue;
            HgExcludedCube merged = {0};
            HG_EACH (literal, cubes[other])
                hg_exclusion_add_literal(exclusion, &merged, *literal);
            cubes[other] = merged;
            memmove(cubes + i, cubes + i + 1, (--exclusion->cubes.count - i) * sizeof *cubes);
            has_changed = true;
        }
    }
}

/* Appends the cubes that fit in `max_lines` to `listing`, and returns their number. */
static size_t format_cubes(HgExclusion *exclusion, GString *listing, size_t indent, size_t max_lines)
{
    GString *formula = hg_arena_new_string(exclusion->context->arena);
    size_t count = 0;
    HG_EACH (cube, exclusion->cubes) {
        g_string_assign(formula, count == 0 ? "   " : "|| ");
        HG_EACH (literal, *cube)
            g_string_append(g_string_append(formula, literal != cube->at ? " && " : ""),
                            hg_exclusion_format_literal(exclusion, *literal));
        const size_t length = listing->len;
        hg_append_formula(listing, indent, g_string_append(formula, cube->count == 0 ? "true" : "")->str);
        if (hg_count_lines(listing->str) > max_lines) {
            g_string_truncate(listing, length);
            break;
        }
        count++;
    }
    return count;
}

void hg_exclusion_print(HgExclusion *exclusion, const char *origin)
{
    HgCheckContext *context = exclusion->context;
    HgArgument *argument = hg_argument_get(context);
    minimize_cubes(exclusion);
    argument->cube_count += exclusion->cubes.count;
    if (exclusion->cubes.count == 0 && exclusion->omission == NULL) {
        hg_argument_print(
            context, "No invariant is needed: no configuration violates the claim, reachable or not, if its "
                     "channels hold only messages that the model sends or starts with.");
        argument->detail = HG_DETAIL_COMPLETE;
        return;
    }
    hg_argument_print(
        context,
        "An inductive invariant: it is true at the start, every move and loss preserves it, and it "
        "implies the claim, given that channels hold only messages that the model sends or starts with. It "
        "lists %s.",
        origin);
    const size_t indent = 2 * (size_t)context->depth,
                 used_lines = hg_count_lines(argument->text->str) + TRAILER_LINES;
    GString *listing = hg_arena_new_string(context->arena);
    const size_t count = format_cubes(exclusion, listing, indent + 2,
                                      argument->max_lines - MIN(argument->max_lines, used_lines));
    const char *claim = hg_arena_printf(argument->arena, "never\n%s", listing->str);
    if (context->model->starts_here)
        exclusion->limitation = "it is about the runs from the current configuration";
    if (context->model != argument->query->model)
        exclusion->limitation = "it is about the derived model";
    if (exclusion->has_negated_flag)
        exclusion->limitation =
            "here `has` is a flag of the proof, which a send sets and a loss does not clear";
    if (count > 0 && exclusion->limitation == NULL &&
        hg_property_parse(context->arena, context->model, claim, NULL) == NULL)
        exclusion->limitation =
            "it has names or values that a claim cannot spell, such as those of a symmetric type";

    if (count > 0 && exclusion->limitation == NULL) {
        argument->invariant = claim;
        g_string_append_printf(argument->text, "%*sproperty why_invariant: never\n%.*s;\n", (int)indent, "",
                               (int)listing->len - 1, listing->str);
    } else if (count > 0) {
        g_string_append_printf(argument->text, "%*snever\n%s", (int)indent, "", listing->str);
        hg_argument_print(context, "This cannot be pasted as a property: %s.", exclusion->limitation);
    }
    if (count < exclusion->cubes.count)
        hg_argument_print(context, "Left out: %zu of its %zu disjuncts.", exclusion->cubes.count - count,
                          exclusion->cubes.count);
    if (exclusion->omission != NULL)
        hg_argument_print(context, "Left out: %s, without which it need not be inductive.",
                          exclusion->omission);
    const bool is_whole = count == exclusion->cubes.count && exclusion->omission == NULL;
    argument->detail = !is_whole                       ? (count > 0 ? HG_DETAIL_PARTIAL : HG_DETAIL_SUMMARY)
                       : exclusion->limitation != NULL ? HG_DETAIL_LEMMAS
                                                       : HG_DETAIL_COMPLETE;
}
