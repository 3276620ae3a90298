#include "transform/symmetry/group.h"

#include "util/intern.h"

typedef struct {
    HgIndex table_start, least_member;
} Family;

/* Sets the offset and the strides of `formula`, except for the start of its family's table. Returns the size
 * of that table, or a number above `limit`. */
static uint64_t compute_strides(const HgPermutationGroup *group, HgImageFormula *formula, size_t limit)
{
    uint64_t size = 1;
    for (uint32_t i = 0; i < formula->arity && size <= limit; i++) {
        const HgSpan points = group->description.factors.at[group->point_factors[formula->points[i]]].points;
        formula->strides[i] = (HgIndex)size;
        formula->offset -= (HgIndex)size * points.first;
        size *= points.count;
    }
    return size;
}

/* Returns NULL if a family lacks a member or has one twice. */
static HgImageFormula *build_formulas(HgArena *arena, HgPermutationGroup *group, const HgPointTuple *tuples,
                                      size_t count)
{
    HgImageFormula *formulas = HG_NEW(arena, HgImageFormula, count);
    HgIntern *families = hg_intern_new(arena, 0);
    HG_VECTOR(Family) tables = {0};
    const size_t end = group->images.count + count;
    for (HgIndex object = 0; object < count; object++) {
        hg_budget_charge(hg_arena_get_budget(arena), 1);
        const HgPointTuple *tuple = &tuples[object];
        HgImageFormula *formula = &formulas[object];
        HgIndex key[1 + HG_MAX_ARITY] = {tuple->arity > 0 ? tuple->family : object};
        for (; formula->arity < tuple->arity; formula->arity++) {
            formula->points[formula->arity] = tuple->points[formula->arity];
            key[1 + formula->arity] = group->point_factors[tuple->points[formula->arity]];
        }
        const uint64_t size = compute_strides(group, formula, count);
        const HgIndex family = hg_intern(families, key, (1 + tuple->arity) * sizeof *key);
        if (family == tables.count) {
            if (group->images.count + size > end)
                return NULL;
            HG_PUSH(arena, tables, {(HgIndex)group->images.count, object});
            for (uint64_t i = 0; i < size; i++)
                HG_PUSH(arena, group->images, HG_NONE);
        }
        formula->offset += tables.at[family].table_start;
        formula->least_member = tables.at[family].least_member;
        HgIndex index = formula->offset;
        for (uint32_t i = 0; i < formula->arity; i++)
            index += formula->strides[i] * formula->points[i];
        if (group->images.at[index] != HG_NONE)
            return NULL;
        group->images.at[index] = object;
    }
    return formulas;
}

/* Returns NULL unless the values of the points of `sort` are distinct and belong to `type`. */
static const HgPoint *build_value_points(HgArena *arena, const HgPermutationGroup *group, HgIndex sort,
                                         HgType type)
{
    const int64_t size = (int64_t)type.high - type.low + 1;
    if (size > HG_MAX_SORT_RANGE)
        return NULL;
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (size + group->point_count) / 16);
    HgPoint *points = memset(HG_NEW(arena, HgPoint, size), HG_NO_POINT, (size_t)size);
    for (uint32_t point = 0; point < group->point_count; point++) {
        const HgValue value = group->description.point_values.at[point];
        if (group->description.factors.at[group->point_factors[point]].sort != sort)
            continue;
        if (value < type.low || value > type.high || points[value - type.low] != HG_NO_POINT)
            return NULL;
        points[value - type.low] = (HgPoint)point;
    }
    return points;
}

static bool are_slots_alike(const HgPermutationGroup *group, HgIndex first, HgIndex second)
{
    const HgModel *model = group->model;
    const HgSlot *left = &model->slots.at[first], *right = &model->slots.at[second];
    const HgIndex *sorts = group->description.slot_sorts;
    if (left->type.low != right->type.low || left->type.high != right->type.high ||
        sorts[first] != sorts[second] || hg_slot_is_state(model, first) != hg_slot_is_state(model, second))
        return false;
    return !hg_slot_is_state(model, first) ||
           (sorts[first] == HG_NONE &&
            memcmp(model->components.at[left->owner].final, model->components.at[right->owner].final,
                   (size_t)left->type.high + 1) == 0);
}

static bool add_slots(HgArena *arena, HgPermutationGroup *group)
{
    const HgModel *model = group->model;
    group->value_points = HG_NEW(arena, const HgPoint *, model->slots.count);
    group->fixed_bits = HG_NEW(arena, HgControl, model->control_words);
    for (HgIndex index = 0; index < model->slots.count; index++) {
        const HgSlot *slot = &model->slots.at[index];
        const HgIndex sort = group->description.slot_sorts[index], least = group->slots[index].least_member;
        if (!are_slots_alike(group, index, least))
            return false;
        if (sort != HG_NONE) {
            group->value_points[index] = least != index ? group->value_points[least]
                                                        : build_value_points(arena, group, sort, slot->type);
            if (group->value_points[index] == NULL)
                return false;
        }
        if (sort != HG_NONE || group->slots[index].arity > 0)
            HG_PUSH(arena, group->moved_slots, index);
        else
            group->fixed_bits[slot->word] |= slot->mask << slot->shift;
    }
    return true;
}

static bool add_channels(HgArena *arena, HgPermutationGroup *group)
{
    const HgModel *model = group->model;
    for (HgIndex index = 0; index < model->channels.count; index++) {
        const HgChannel *channel = &model->channels.at[index],
                        *least = &model->channels.at[group->channels[index].least_member];
        if (channel->kind != least->kind || channel->capacity != least->capacity ||
            channel->storage != least->storage || channel->duplicating != least->duplicating ||
            (group->moves_letters && hg_channel_is_counter(channel)))
            return false;
        if (group->channels[index].arity > 0 || group->moves_letters)
            HG_PUSH(arena, group->moved_channels, index);
    }
    return true;
}

/* Whether `object` is the least member of a family with one point. Sets `*points` to those of that factor. */
static bool starts_unary_family(const HgPermutationGroup *group, const HgImageFormula *formula,
                                HgIndex object, HgSpan *points)
{
    *points = group->description.factors.at[group->point_factors[formula->points[0]]].points;
    return formula->arity == 1 && formula->least_member == object;
}

static void list_point_members(HgArena *arena, HgPermutationGroup *group)
{
    HgSpan points;
    group->members = HG_NEW(arena, HgPointMembers, group->point_count);
    HG_EACH (index, group->moved_slots) {
        const HgImageFormula *formula = &group->slots[*index];
        if (formula->arity != 1 || group->value_points[*index] != NULL) {
            HG_PUSH(arena, group->other_slots, *index);
        } else if (starts_unary_family(group, formula, *index, &points)) {
            for (HgIndex point = points.first; hg_span_has(points, point); point++) {
                const HgSlot *slot = &group->model->slots.at[group->images.at[formula->offset + point]];
                HG_PUSH(arena, group->members[point].fields, {slot->mask, slot->word, slot->shift});
            }
        }
    }
    HG_EACH (channel, group->moved_channels) {
        const HgImageFormula *formula = &group->channels[*channel];
        if (formula->arity > 1)
            HG_PUSH(arena, group->other_channels, *channel);
        else if (starts_unary_family(group, formula, *channel, &points))
            for (HgIndex point = points.first; hg_span_has(points, point); point++)
                HG_PUSH(arena, group->members[point].channels, group->images.at[formula->offset + point]);
    }
}

const HgPermutationGroup *hg_group_new(HgArena *arena, const HgModel *model, HgGroupDescription description)
{
    HgPermutationGroup *group = HG_NEW(arena, HgPermutationGroup, 1);
    group->model = model;
    group->description = description;
    for (size_t factor = 0; factor < description.factors.count; factor++) {
        const HgSpan points = description.factors.at[factor].points;
        HG_ASSERT(points.first == group->point_count && points.first + points.count <= HG_MAX_POINTS);
        for (; hg_span_has(points, group->point_count); group->point_count++) {
            group->identity[group->point_count] = (HgPoint)group->point_count;
            group->point_factors[group->point_count] = (uint8_t)factor;
        }
    }
    for (HgLetter letter = 0; letter < model->letter_count; letter++)
        group->moves_letters |= description.letters[letter].arity > 0;
    group->slots = build_formulas(arena, group, description.slots, model->slots.count);
    group->channels = build_formulas(arena, group, description.channels, model->channels.count);
    group->letters = build_formulas(arena, group, description.letters, model->letter_count);
    const bool is_valid = group->slots != NULL && group->channels != NULL && group->letters != NULL &&
                          add_slots(arena, group) && add_channels(arena, group);
    if (!is_valid)
        return NULL;
    list_point_members(arena, group);
    return group;
}

HgValue hg_group_permute_value(const HgPermutationGroup *group, const HgPoint *permutation, HgIndex slot,
                               HgValue value)
{
    const HgType *type = &group->model->slots.at[slot].type;
    if (group->value_points[slot] == NULL || value < type->low || value > type->high)
        return value;
    const HgPoint point = group->value_points[slot][value - type->low];
    return point == HG_NO_POINT ? value : group->description.point_values.at[permutation[point]];
}

void hg_group_permute_control(const HgPermutationGroup *group, const HgPoint *permutation,
                              const HgControl *control, HgControl *out)
{
    const HgSlot *slots = group->model->slots.at;
    for (uint32_t word = 0; word < group->model->control_words; word++)
        out[word] = control[word];
    for (uint32_t point = 0; point < group->point_count; point++) {
        if (permutation[point] == point)
            continue;
        const HgBitField *image = group->members[permutation[point]].fields.at;
        HG_EACH (field, group->members[point].fields) {
            const uint64_t difference =
                control[field->word] >> field->shift ^ control[image->word] >> image->shift;
            out[image->word] ^= (difference & field->mask) << image->shift;
            image++;
        }
    }
    HG_EACH (index, group->other_slots) {
        const HgSlot *slot = &slots[*index];
        uint64_t bits = control[slot->word] >> slot->shift & slot->mask;
        if (group->value_points[*index] != NULL)
            bits =
                (uint64_t)(hg_group_permute_value(group, permutation, *index, hg_control_get(slot, control)) -
                           slot->type.low);
        const HgSlot *image = &slots[hg_group_get_image(group, &group->slots[*index], permutation)];
        out[image->word] ^= (bits ^ (control[image->word] >> image->shift & image->mask)) << image->shift;
    }
}

HgWord *hg_group_permute_contents(const HgPermutationGroup *group, const HgPoint *permutation,
                                  const HgWord *contents, HgArena *arena, HgPermutedContents *buffer)
{
    const HgModel *model = group->model;
    HG_RESERVE(arena, buffer->words, model->channels.count + 1);
    HgWord *words = buffer->words.at;
    hg_group_permute_channel_array(group, permutation, contents, words, sizeof *words);
    if (!group->moves_letters)
        return words;
    size_t letter_count = 1;
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        letter_count += contents[channel].count;
    HG_RESERVE(arena, buffer->letters, letter_count);
    HgLetter *letters = buffer->letters.at;
    for (HgIndex channel = 0; channel < model->channels.count; channel++) {
        HgWord *word = &words[channel];
        for (uint32_t i = 0; i < word->count; i++)
            letters[i] = hg_group_get_image(group, &group->letters[word->at[i]], permutation);
        if (word->count > 1 && hg_channel_is_multiset(&model->channels.at[channel]))
            hg_letters_sort(letters, word->count);
        word->at = letters;
        letters += word->count;
    }
    return words;
}

void hg_group_build_transposition(const HgPermutationGroup *group, HgIndex first, HgIndex second,
                                  HgPoint *permutation)
{
    memcpy(permutation, group->identity, group->point_count);
    permutation[first] = (HgPoint)second;
    permutation[second] = (HgPoint)first;
}

void hg_group_build_rotation(const HgPermutationGroup *group, HgSpan points, uint32_t distance,
                             HgPoint *permutation)
{
    memcpy(permutation, group->identity, group->point_count);
    for (uint32_t i = 0; i < points.count; i++)
        permutation[points.first + i] = (HgPoint)(points.first + (i + distance) % points.count);
}
