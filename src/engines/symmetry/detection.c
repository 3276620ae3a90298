#include "engines/symmetry/detection.h"

#include "engines/symmetry/sorts.h"
#include "model/names.h"

enum {
    /* Limits on the sorts that index no array, each of which costs a normal form and seldom is symmetric */
    MAX_VALUE_SORT_COUNT = 8,
    MAX_VALUE_SORT_SIZE = 16,
    /* A value is compared with this many classes, so that a large asymmetric sort costs few tests. */
    MAX_COMPARED_CLASSES = 4,
    /* If this many first values are all distinguished, a further one is compared with only one other class.
     */
    MAX_DISTINGUISHED_POINTS = 16,
};

typedef struct {
    HgArena *arena;
    const HgModel *model;
    const HgSymmetryRequirements *requirements;
    HgDetectionOptions options;
    HgModelSorts sorts;
    HgGroupDescription description; /* the factors so far */
    GString *asymmetries;
} Detector;

/* The tests of one sort, whose value low + i is point i. */
typedef struct {
    HgIndex sort;
    const HgPermutationGroup *group;
    HgSymmetryTest *test;
    HgIndex classes[HG_MAX_POINTS]; /* the least point of each point's class */
    HgIndex distinguished[2];       /* the first two points whose transposition failed */
    HgLocation location;            /* of that failure */
} SortTest;

static void add_point(HgArena *arena, HgGroupDescription *description, HgValue value)
{
    HG_PUSH(arena, description->point_values, value);
    description->factors.at[description->factors.count - 1].points.count++;
}

static void add_factor(HgArena *arena, HgGroupDescription *description, HgIndex sort, bool is_cyclic)
{
    HG_PUSH(arena, description->factors, {{(HgIndex)description->point_values.count, 0}, sort, is_cyclic});
}

static const HgPermutationGroup *build_group(const Detector *self, HgArena *arena,
                                             HgGroupDescription description)
{
    return hg_describe_group_action(arena, &self->sorts, &description)
               ? hg_group_new(arena, self->model, description)
               : NULL;
}

/* A symmetry that fixes every rule, such as an exchange of two unused values, merges no reachable states
 * unless it merges initial ones. */
static bool is_symmetry_useful(const SortTest *sort)
{
    const HgPermutationGroup *group = sort->group;
    HG_EACH (slot, group->moved_slots)
        if (group->model->slots.at[*slot].any_initial)
            return true;
    return hg_symmetry_test_has_moved_rule(sort->test);
}

static bool test_rotation(const SortTest *sort, HgSpan points)
{
    HgPoint permutation[HG_MAX_POINTS];
    hg_group_build_rotation(sort->group, points, 1, permutation);
    return hg_symmetry_test_run(sort->test, permutation, &(HgLocation){0}) && is_symmetry_useful(sort);
}

static bool test_transposition(SortTest *sort, HgIndex first, HgIndex second)
{
    HgPoint permutation[HG_MAX_POINTS];
    HgLocation location;
    hg_group_build_transposition(sort->group, first, second, permutation);
    if (hg_symmetry_test_run(sort->test, permutation, &location))
        return is_symmetry_useful(sort);
    if (sort->distinguished[1] == 0) {
        sort->distinguished[0] = first;
        sort->distinguished[1] = second;
        sort->location = location;
    }
    return false;
}

/* Sets sort->classes. Returns the order of the group that their transpositions generate. */
static double partition_points(SortTest *sort, bool has_rotation)
{
    HgIndex sizes[HG_MAX_POINTS] = {1}, largest = 0;
    double order = 1;
    for (HgIndex point = 1; point < sort->group->point_count; point++) {
        /* The rotation is a symmetry that maps each adjacent transposition to the next. */
        const bool is_implied = has_rotation && point > 1;
        HgIndex *class = &sort->classes[point];
        *class =
            (is_implied ? sort->classes[1] == 0 : test_transposition(sort, largest, point)) ? largest : point;
        const HgIndex max_count =
            point >= MAX_DISTINGUISHED_POINTS && sizes[largest] == 1 ? 1 : MAX_COMPARED_CLASSES;
        for (HgIndex other = point, count = 0; *class == point && other-- > 0 && count < max_count;) {
            if (sort->classes[other] != other || other == largest || is_implied)
                continue;
            count++;
            if (test_transposition(sort, other, point))
                *class = other;
        }
        order *= ++sizes[*class];
        largest = sizes[*class] > sizes[largest] ? *class : largest;
    }
    return order;
}

static void add_symmetric_factors(Detector *self, const SortTest *sort)
{
    const HgValue *values = sort->group->description.point_values.at;
    HgGroupDescription *description = &self->description;
    for (HgIndex min_point = 0; min_point < sort->group->point_count; min_point++) {
        const size_t first = description->point_values.count;
        add_factor(self->arena, description, sort->sort, false);
        for (HgIndex point = min_point; point < sort->group->point_count; point++)
            if (sort->classes[point] == min_point)
                add_point(self->arena, description, values[point]);
        if (description->point_values.count < first + 2) {
            description->point_values.count = first;
            description->factors.count--;
        }
    }
}

static void format_asymmetry(Detector *self, const SortTest *test)
{
    const HgSort *sort = &self->sorts.sorts.at[test->sort];
    GString *out = self->asymmetries;
    if (test->location.source != NULL)
        g_string_append_printf(out, "; %s:%u", test->location.source->name,
                               hg_location_get_line(test->location));
    else
        g_string_append(out, "; the claim");
    g_string_append_printf(out, " distinguishes %s ", sort->name);
    hg_format_value(out, &sort->values, sort->values.low + (HgValue)test->distinguished[0]);
    hg_format_value(g_string_append(out, " from "), &sort->values,
                    sort->values.low + (HgValue)test->distinguished[1]);
}

/* The points whose rotation is a symmetry: all, or for a sort of values, all but a sentinel at one end. */
static HgSpan find_rotation(const Detector *self, const SortTest *test)
{
    const HgIndex count = test->group->point_count;
    const HgSpan candidates[] = {{0, count}, {1, count - 1}, {0, count - 1}};
    const size_t candidate_count = self->sorts.sorts.at[test->sort].indexes_arrays || count < 4 ? 1 : 3;
    for (size_t i = 0; i < candidate_count; i++)
        if (test_rotation(test, candidates[i]))
            return candidates[i];
    return (HgSpan){0, 0};
}

static void test_sort(Detector *self, HgArena *arena, HgIndex index)
{
    const HgSort *sort = &self->sorts.sorts.at[index];
    HgGroupDescription description = {0};
    add_factor(arena, &description, index, false);
    for (int64_t value = sort->values.low; value <= sort->values.high; value++)
        add_point(arena, &description, (HgValue)value);
    SortTest test = {.sort = index, .group = build_group(self, arena, description)};
    if (test.group == NULL && sort->indexes_components)
        g_string_append_printf(self->asymmetries, "; the types or messages of the members of %s differ",
                               sort->name);
    if (test.group == NULL || (self->options.fixes_letters && test.group->moves_letters))
        return;
    test.test = hg_symmetry_test_new(arena, test.group, self->requirements, self->options.max_term_count);
    const HgSpan rotated = find_rotation(self, &test);
    if (partition_points(&test, rotated.count == test.group->point_count) >= rotated.count) {
        add_symmetric_factors(self, &test);
    } else {
        add_factor(self->arena, &self->description, index, true);
        for (HgIndex point = rotated.first; hg_span_has(rotated, point); point++)
            add_point(self->arena, &self->description, description.point_values.at[point]);
    }
    if (sort->indexes_components && test.distinguished[1] != 0)
        format_asymmetry(self, &test);
}

static void test_sorts(Detector *self)
{
    const size_t count = self->sorts.sorts.count;
    bool *is_tested = HG_NEW(self->arena, bool, count);
    for (size_t value_sort_count = 0; value_sort_count < MAX_VALUE_SORT_COUNT;) {
        HgIndex best = HG_NONE;
        uint64_t best_priority = 0;
        hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)count / 8);
        for (HgIndex index = 0; index < count; index++) {
            const HgSort *sort = &self->sorts.sorts.at[index];
            const int64_t size = (int64_t)sort->values.high - sort->values.low + 1;
            const uint64_t priority =
                (uint64_t)(sort->indexes_components + sort->indexes_arrays) << 48 | sort->object_count;
            if (!is_tested[index] && size >= 2 && (sort->indexes_arrays || size <= MAX_VALUE_SORT_SIZE) &&
                size + (int64_t)self->description.point_values.count <= HG_MAX_POINTS &&
                priority > best_priority) {
                best = index;
                best_priority = priority;
            }
        }
        if (best == HG_NONE)
            return;
        is_tested[best] = true;
        value_sort_count += !self->sorts.sorts.at[best].indexes_arrays;
        HgArena *scratch = hg_arena_new_child(self->arena);
        test_sort(self, scratch, best);
        hg_arena_free(scratch);
    }
}

/* "1..3, 5" */
static void format_values(GString *out, const HgType *type, const HgValue *values, uint32_t count)
{
    for (uint32_t first = 0, last = 0; first < count; first = ++last) {
        while (type->kind == HG_TYPE_INT && last + 1 < count && values[last + 1] == values[last] + 1)
            last++;
        hg_format_value(g_string_append(out, first > 0 ? ", " : ""), type, values[first]);
        if (last > first)
            hg_format_value(g_string_append(out, ".."), type, values[last]);
    }
}

/* Saturates at infinity. */
static double compute_group_order(const HgPermutationGroup *group)
{
    double order = 1;
    HG_EACH (factor, group->description.factors)
        for (uint32_t i = factor->is_cyclic ? factor->points.count : 2; i <= factor->points.count; i++)
            order *= i;
    return order;
}

static void format_group(const Detector *self, GString *out, const HgPermutationGroup *group)
{
    HG_EACH (factor, group->description.factors) {
        const HgSort *sort = &self->sorts.sorts.at[factor->sort];
        g_string_append_printf(out, "%s%s of %s {", out->len > 0 ? " and " : "",
                               factor->is_cyclic ? "rotations" : "all permutations", sort->name);
        format_values(out, &sort->values, group->description.point_values.at + factor->points.first,
                      factor->points.count);
        g_string_append_c(out, '}');
    }
    char order[G_ASCII_DTOSTR_BUF_SIZE];
    const double value = compute_group_order(group);
    g_string_append_printf(out, ", order %s",
                           g_ascii_formatd(order, sizeof order, value < 1e15 ? "%.0f" : "%.1e", value));
}

/* Each factor has passed its tests with the other sorts fixed, but the normal form depends on the group. */
static const HgSymmetry *verify_factors(Detector *self)
{
    const HgPermutationGroup *group = build_group(self, self->arena, self->description);
    if (group == NULL)
        return NULL;
    HgArena *scratch = hg_arena_new_child(self->arena);
    const HgSymmetry *symmetry = hg_symmetry_verify(
        self->arena, hg_symmetry_test_new(scratch, group, self->requirements, self->options.max_term_count),
        &(HgLocation){0});
    hg_arena_free(scratch);
    return symmetry;
}

HgDetection hg_detect_symmetry(HgArena *arena, const HgModel *model,
                               const HgSymmetryRequirements *requirements, HgDetectionOptions options)
{
    HgDetection result = {0};
    if (model->instance == NULL || model->has_extended_arcs || model->has_open_initial)
        return result;
    Detector self = {arena,
                     model,
                     requirements,
                     options,
                     hg_list_model_sorts(arena, model),
                     .asymmetries = hg_arena_new_string(arena)};
    test_sorts(&self);
    while (self.description.factors.count > 0 && (result.symmetry = verify_factors(&self)) == NULL)
        self.description.point_values.count =
            self.description.factors.at[--self.description.factors.count].points.first;
    if (result.symmetry == NULL && self.asymmetries->len == 0)
        return result;
    GString *report = hg_arena_new_string(arena);
    if (result.symmetry != NULL)
        format_group(&self, report, result.symmetry->group);
    else
        g_string_append(report, "none");
    result.report = g_string_append(report, self.asymmetries->str)->str;
    return result;
}
