#include "transform/symmetry/symmetry.h"

#include "transform/symmetry/normal_form.h"

/* Rules or marks. Their terms are distinct, except for HG_TERM_FALSE, which is fixed. */
typedef struct {
    const HgTerm *terms;
    HgIndex count;
    HgIndex *objects; /* for each term of the table, or HG_NONE */
    HgIndex *images;  /* under the latest permutation */
} ObjectList;

struct HgSymmetryTest {
    const HgPermutationGroup *group;
    HgTermTable *table;
    HgLocation formula_location;
    const HgLocation *unsupported; /* of a rule or formula that has no normal form, or NULL */
    HgIndices invariants, term_images;
    ObjectList rules, marks;
};

static ObjectList list_objects(const HgTermTable *table, const HgTerm *terms, size_t count)
{
    const ObjectList list = {terms, (HgIndex)count,
                             hg_indices_new_unset(table->arena, table->intervals.count),
                             HG_NEW(table->arena, HgIndex, count)};
    for (HgIndex object = 0; object < count; object++)
        list.objects[terms[object]] = object;
    return list;
}

/* Returns NULL if a mark has no normal form. Equal marks are numbered among their copies. */
static const HgTerm *normalize_marks(HgNormalizer *normalizer, HgTermTable *table,
                                     const HgSymmetryRequirements *requirements)
{
    HgTerm *terms = HG_NEW(table->arena, HgTerm, requirements->marks.count);
    HgIndices copy_counts = {0};
    for (size_t i = 0; i < requirements->marks.count; i++) {
        const HgSymmetricMark *mark = &requirements->marks.at[i];
        if (mark->formula == NULL)
            continue;
        const HgTerm formula = hg_normalize_formula(normalizer, mark->formula);
        if (formula == HG_NONE)
            return NULL;
        const HgTerm tagged =
            HG_TERM_NEW(table, HG_TERM_TUPLE, formula, hg_term_build_constant(table, mark->tag));
        HG_EXTEND(table->arena, copy_counts, tagged, 0);
        const HgTerm copy = hg_term_build_constant(table, copy_counts.at[tagged]++);
        terms[i] = HG_TERM_NEW(table, HG_TERM_TUPLE, tagged, copy);
    }
    return terms;
}

HgSymmetryTest *hg_symmetry_test_new(HgArena *arena, const HgPermutationGroup *group,
                                     const HgSymmetryRequirements *requirements, size_t max_term_count)
{
    const HgModel *model = group->model;
    HgSymmetryTest *test = HG_NEW(arena, HgSymmetryTest, 1);
    *test = (HgSymmetryTest){group, hg_term_table_new(arena), .formula_location = requirements->location};
    HgNormalizer *normalizer = hg_normalizer_new(test->table, group, requirements->preserves_faults);
    const HgTerm *rule_terms = hg_normalize_rules(normalizer, max_term_count);
    for (size_t rule = 0; rule < model->rules.count; rule++) {
        if (rule_terms[rule] == HG_NONE) {
            test->unsupported = &model->rules.at[rule].location;
            return test;
        }
    }
    const HgTerm *mark_terms = normalize_marks(normalizer, test->table, requirements);
    bool is_supported = mark_terms != NULL;
    HG_EACH (formula, requirements->invariants) {
        HG_PUSH(arena, test->invariants, hg_normalize_formula(normalizer, *formula));
        is_supported &= test->invariants.at[test->invariants.count - 1] != HG_NONE;
    }
    if (!is_supported) {
        test->unsupported = &test->formula_location;
        return test;
    }
    test->rules = list_objects(test->table, rule_terms, model->rules.count);
    test->marks = list_objects(test->table, mark_terms, requirements->marks.count);
    return test;
}

/* Sets list->images. Returns the first object that has no image, or HG_NONE. */
static HgIndex permute_objects(const HgSymmetryTest *test, ObjectList *list)
{
    for (HgIndex object = 0; object < list->count; object++) {
        const HgTerm image = test->term_images.at[list->terms[object]];
        if (image == HG_NONE || list->objects[image] == HG_NONE)
            return object;
        list->images[object] = image == list->terms[object] ? object : list->objects[image];
    }
    return HG_NONE;
}

bool hg_symmetry_test_run(HgSymmetryTest *test, const HgPoint *permutation, HgLocation *location)
{
    if (test->unsupported != NULL) {
        *location = *test->unsupported;
        return false;
    }
    hg_term_table_permute(test->table, test->group, permutation, &test->term_images);
    const HgIndex rule = permute_objects(test, &test->rules);
    bool is_symmetry = rule == HG_NONE && permute_objects(test, &test->marks) == HG_NONE;
    HG_EACH (term, test->invariants)
        is_symmetry &= test->term_images.at[*term] == *term;
    if (!is_symmetry)
        *location = rule != HG_NONE ? test->group->model->rules.at[rule].location : test->formula_location;
    return is_symmetry;
}

bool hg_symmetry_test_has_moved_rule(const HgSymmetryTest *test)
{
    for (HgIndex rule = 0; rule < test->rules.count; rule++)
        if (test->rules.images[rule] != rule)
            return true;
    return false;
}

/* The exchanges of entries that compose an array with list->images: one less than the length of each cycle.
 */
static HgIndices list_exchanges(HgArena *arena, const ObjectList *list)
{
    HgIndices exchanges = {0};
    bool *is_visited = hg_block_new(arena, (size_t)list->count + 1, sizeof(bool));
    for (HgIndex first = 0; first < list->count; first++) {
        for (HgIndex object = first; !is_visited[first] && list->images[object] != first;) {
            HG_PUSH(arena, exchanges, object);
            object = list->images[object];
            HG_PUSH(arena, exchanges, object);
            is_visited[object] = true;
        }
    }
    hg_block_free(arena, is_visited);
    return exchanges;
}

/* list->images is the rotation of `factor`. Each transposition is the conjugate by it of the previous one. */
static void add_generators(HgArena *arena, const HgGroupFactor *factor, const ObjectList *list,
                           HgInducedAction *action)
{
    HgIndices *exchanges = action->exchanges + factor->points.first;
    if (factor->is_cyclic)
        exchanges[0] = list_exchanges(arena, list);
    for (HgIndex i = 1; !factor->is_cyclic && i + 1 < factor->points.count; i++)
        HG_EACH (object, exchanges[i - 1])
            HG_PUSH(arena, exchanges[i], list->images[*object]);
}

const HgSymmetry *hg_symmetry_verify(HgArena *arena, HgSymmetryTest *test, HgLocation *location)
{
    const HgPermutationGroup *group = test->group;
    HgSymmetry symmetry = {group,
                           {group, test->rules.count, HG_NEW(arena, HgIndices, group->point_count)},
                           {group, test->marks.count, HG_NEW(arena, HgIndices, group->point_count)}};
    HgPoint permutation[HG_MAX_POINTS];
    HG_EACH (factor, group->description.factors) {
        const HgIndex first = factor->points.first;
        if (!factor->is_cyclic) {
            hg_group_build_transposition(group, first, first + 1, permutation);
            if (!hg_symmetry_test_run(test, permutation, location))
                return NULL;
            symmetry.rules.exchanges[first] = list_exchanges(arena, &test->rules);
            symmetry.marks.exchanges[first] = list_exchanges(arena, &test->marks);
        }
        hg_group_build_rotation(group, factor->points, 1, permutation);
        if (!hg_symmetry_test_run(test, permutation, location))
            return NULL;
        add_generators(arena, factor, &test->rules, &symmetry.rules);
        add_generators(arena, factor, &test->marks, &symmetry.marks);
    }
    return HG_COPY(arena, HgSymmetry, &symmetry, 1);
}

static void apply_exchanges(const HgIndices *exchanges, HgIndex *images)
{
    for (size_t i = 0; i < exchanges->count; i += 2) {
        const HgIndex displaced = images[exchanges->at[i]];
        images[exchanges->at[i]] = images[exchanges->at[i + 1]];
        images[exchanges->at[i + 1]] = displaced;
    }
}

/* Insertion sort of the inverse spells a permutation as a product of adjacent transpositions. */
void hg_induced_action_apply(const HgInducedAction *action, const HgPoint *permutation, HgIndex *images)
{
    const HgPermutationGroup *group = action->group;
    for (HgIndex object = 0; object < action->object_count; object++)
        images[object] = object;
    HgPoint inverse[HG_MAX_POINTS];
    hg_group_advance_frame(group, group->identity, permutation, inverse);
    HG_EACH (factor, group->description.factors) {
        const HgIndex first = factor->points.first;
        for (HgIndex point = first; factor->is_cyclic && point < permutation[first]; point++)
            apply_exchanges(&action->exchanges[first], images);
        for (HgIndex end = first + 1; !factor->is_cyclic && hg_span_has(factor->points, end); end++) {
            const HgPoint inserted = inverse[end];
            HgIndex point = end;
            for (; point > first && inverse[point - 1] > inserted; point--) {
                inverse[point] = inverse[point - 1];
                apply_exchanges(&action->exchanges[point - 1], images);
            }
            inverse[point] = inserted;
        }
    }
}
