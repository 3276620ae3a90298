#include "model/cases.h"

#include "model/control.h"

#include <stdlib.h>

void hg_writes_sort(HgWrite *writes, size_t count)
{
    if (count > 1)
        qsort(writes, count, sizeof *writes, hg_compare_indices);
}

HgValue hg_cube_get_value(HgCube cube, HgIndex slot)
{
    const HgWrite *found = HG_FIND(cube, slot);
    return found != NULL ? found->value : HG_ANY;
}

/* Completes the variable of `*write` from the writes up to `end` that concern it, and advances `*write`. */
static bool complete_variable(const HgModel *model, const HgWrite **write, const HgWrite *end,
                              HgValue *values)
{
    const HgVariable *variable = model->slots.at[(*write)->slot].variable;
    const HgSpan slots = {variable->first_slot, variable->type->leaf_count};
    HgValue stack_buffer[HG_MAX_LEAVES];
    HgValue *leaves = values != NULL ? values + slots.first : stack_buffer;
    for (uint32_t i = 0; i < slots.count; i++)
        leaves[i] = HG_ANY;
    for (; *write < end && hg_span_has(slots, (*write)->slot); (*write)++)
        leaves[(*write)->slot - slots.first] = (*write)->value;
    return hg_value_complete(variable->type, leaves);
}

bool hg_cube_find_initial(const HgModel *model, HgCube cube, HgValue *values)
{
    if (values != NULL)
        hg_initial_get_first(model, values);
    for (const HgWrite *write = cube.at; cube.count > 0 && write < cube.at + cube.count;) {
        if (model->slots.at[write->slot].any_initial) {
            if (!complete_variable(model, &write, cube.at + cube.count, values))
                return false;
            continue;
        }
        if (hg_initial_get_next_value(model, write->slot, write->value - 1) != write->value)
            return false;
        if (values != NULL)
            values[write->slot] = write->value;
        write++;
    }
    return true;
}

bool hg_model_has_wide_read(HgArena *arena, const HgModel *model, bool only_if_may_fault)
{
    enum { MAX_ENUMERATED_BITS = 24 };
    bool has_wide_slot = false;
    HG_EACH (slot, model->slots)
        has_wide_slot |= slot->mask >> MAX_ENUMERATED_BITS != 0;
    if (!has_wide_slot)
        return false;
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgIndices reads = {0};
    HG_EACH (rule, model->rules) {
        reads.count = 0;
        if (only_if_may_fault ? hg_rule_may_fault(rule) : !hg_expr_is_const(rule->guard, false))
            hg_rule_list_reads(scratch, rule, &reads);
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)reads.count / 4);
        HG_EACH (slot, reads)
            if (model->slots.at[*slot].mask >> MAX_ENUMERATED_BITS != 0)
                return true;
    }
    return false;
}

static bool pair_may_fault(const HgModel *model, HgRulePair pair)
{
    return hg_rule_may_fault(&model->rules.at[pair.rule]) ||
           (pair.partner != HG_NONE && hg_rule_may_fault(&model->rules.at[pair.partner]));
}

static bool visit_all_cases(HgArena *arena, const HgModel *model, bool only_if_may_fault, HgCaseVisitor visit,
                            gpointer data)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgInterpreter *interpreter = hg_interpreter_new(scratch, model);
    HgValue *unassigned = hg_values_new_unassigned(scratch, model);
    const HgRulePairs pairs = hg_model_list_rule_pairs(scratch, model);
    HG_EACH (pair, pairs) {
        hg_budget_charge(hg_arena_get_budget(arena), 1);
        if (only_if_may_fault && !pair_may_fault(model, *pair))
            continue;
        if (!hg_rule_visit_cases(interpreter, unassigned, pair->rule, pair->partner, visit, data))
            return false;
    }
    return true;
}

typedef struct {
    HgArena *arena;
    HgGuardedSteps cases;
} Collector;

static bool collect_case(gpointer data, const HgStep *step, const HgWrite *chosen, size_t count)
{
    Collector *collector = data;
    HgWrite *reads = HG_COPY(collector->arena, HgWrite, chosen, count);
    hg_writes_sort(reads, count);
    HG_PUSH(collector->arena, collector->cases,
            (HgGuardedStep){{reads, (uint32_t)count}, hg_step_copy(collector->arena, step)});
    hg_budget_charge(hg_arena_get_budget(collector->arena), 4);
    return true;
}

HgGuardedSteps hg_model_list_cases(HgArena *arena, const HgModel *model)
{
    Collector collector = {.arena = arena};
    visit_all_cases(arena, model, false, collect_case, &collector);
    return collector.cases;
}

static bool is_fault_free(G_GNUC_UNUSED gpointer data, const HgStep *step,
                          G_GNUC_UNUSED const HgWrite *chosen, G_GNUC_UNUSED size_t count)
{
    return step->fault == NULL;
}

bool hg_model_has_faulty_case(HgArena *arena, const HgModel *model)
{
    return !visit_all_cases(arena, model, true, is_fault_free, NULL);
}
