#include "model/case_list.h"

#include "util/bisect.h"
#include "util/intern.h"

#include <stdlib.h>

enum { MAX_UNSORTED_COUNT = 32 };

typedef struct {
    HgValue value; /* of the slot after the step, or HG_ANY */
    HgIndex number;
} PostValue;

struct HgCaseOrder {
    HgIndex slot;
    PostValue post_values[]; /* sorted by value */
};

static HgCube get_writes(const HgGuardedStep *guarded_step)
{
    return (HgCube){guarded_step->step->writes.at, guarded_step->step->writes.count};
}

static HgValue get_post_value(const HgGuardedStep *guarded_step, HgIndex slot)
{
    const HgValue written = hg_cube_get_value(get_writes(guarded_step), slot);
    return written != HG_ANY ? written : hg_cube_get_value(guarded_step->reads, slot);
}

/* Returns the slot with the most distinct post-values among the cases in `numbers`. */
static HgIndex select_index_slot(HgArena *arena, HgIndices numbers, HgGuardedSteps cases)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgIntern *seen = hg_intern_new(scratch, sizeof(HgWrite)),
             *slots = hg_intern_new(scratch, sizeof(HgIndex));
    HgIndices distinct_counts = {0};
    HgIndex best_slot = 0, max_count = 0;
    HG_EACH (number, numbers) {
        const HgGuardedStep *guarded_step = &cases.at[*number];
        hg_budget_charge(hg_arena_get_budget(arena), 1 + guarded_step->reads.count);
        HG_EACH (read, guarded_step->reads) {
            const HgWrite post = {read->slot, get_post_value(guarded_step, read->slot)};
            if (!hg_intern_add(seen, &post, sizeof post))
                continue;
            const HgIndex position = hg_intern(slots, &post.slot, sizeof post.slot);
            if (position == distinct_counts.count)
                HG_PUSH(scratch, distinct_counts, 0);
            if (++distinct_counts.at[position] > max_count) {
                max_count = distinct_counts.at[position];
                best_slot = post.slot;
            }
        }
    }
    return best_slot;
}

static int compare_post_values(const void *a, const void *b)
{
    const HgValue left = ((const PostValue *)a)->value, right = ((const PostValue *)b)->value;
    return (left > right) - (left < right);
}

static const struct HgCaseOrder *sort_cases(HgArena *arena, HgIndices numbers, HgGuardedSteps cases)
{
    struct HgCaseOrder *order = hg_arena_alloc(arena, 1, sizeof *order + numbers.count * sizeof(PostValue));
    order->slot = select_index_slot(arena, numbers, cases);
    for (size_t i = 0; i < numbers.count; i++)
        order->post_values[i] =
            (PostValue){get_post_value(&cases.at[numbers.at[i]], order->slot), numbers.at[i]};
    qsort(order->post_values, numbers.count, sizeof(PostValue), compare_post_values);
    return order;
}

static void select_by_value(HgArena *arena, const HgCaseList *list, HgValue value, HgIndices *selected)
{
    const PostValue *post_values = list->order->post_values;
    HG_BISECT(i, 0, list->numbers.count, post_values[i].value < value);
    for (; i < list->numbers.count && post_values[i].value == value; i++)
        HG_PUSH(arena, *selected, post_values[i].number);
}

void hg_case_list_select(HgArena *arena, HgCaseList *list, HgGuardedSteps cases, HgCube after,
                         HgIndices *selected)
{
    if (list->order == NULL && list->numbers.count > MAX_UNSORTED_COUNT)
        list->order = sort_cases(arena, list->numbers, cases);
    const HgValue expected = list->order != NULL ? hg_cube_get_value(after, list->order->slot) : HG_ANY;
    const size_t initial_count = selected->count;
    if (expected == HG_ANY) {
        HG_APPEND(arena, *selected, list->numbers);
    } else {
        select_by_value(arena, list, expected, selected);
        select_by_value(arena, list, HG_ANY, selected);
    }
    hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)(selected->count - initial_count) / 2);
}
