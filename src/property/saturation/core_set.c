#include "property/saturation/core_set.h"

#include "model/expr_builder.h"

typedef struct {
    HgArena *arena;
    const HgModel *model;
    HgIndices reliable;
} FormulaBuilder;

/* Returns the formula that the configuration equals `core`, from slot `first` on. */
static const HgExpr *build_core_test(const FormulaBuilder *builder, const HgCoreRow *core, HgIndex first)
{
    HgArena *arena = builder->arena;
    HgExprs parts = {0};
    for (HgIndex slot = first; slot < builder->model->slots.count; slot++)
        HG_PUSH(arena, parts,
                hg_build_slot_comparison(arena, builder->model, slot, HG_OP_EQUAL,
                                         hg_control_get(&builder->model->slots.at[slot], core->control)));
    for (size_t i = 0; i < builder->reliable.count; i++) {
        const HgIndex channel = builder->reliable.at[i];
        HG_PUSH(arena, parts,
                hg_build_with_constant(arena, HG_OP_EQUAL, hg_build_length(arena, channel),
                                       core->words[i].count));
        if (core->words[i].count > 0)
            HG_PUSH(arena, parts,
                    hg_expr_new_message(arena, HG_OP_HAS, (HgSpan){channel, 1}, core->words[i]));
    }
    return hg_build_conjunction(arena, parts);
}

/* Moves to the front the cores whose `slot` is in the lower half of its range among them. Returns their
 * number. */
static size_t partition_cores(const HgSlot *slot, HgCoreRow *cores, size_t count, HgValue *min_value,
                              HgValue *max_value)
{
    *min_value = *max_value = hg_control_get(slot, cores[0].control);
    for (size_t i = 1; i < count; i++) {
        *min_value = MIN(*min_value, hg_control_get(slot, cores[i].control));
        *max_value = MAX(*max_value, hg_control_get(slot, cores[i].control));
    }
    const int64_t middle = *min_value + ((int64_t)*max_value - *min_value) / 2;
    size_t lower = 0;
    for (size_t i = 0; i < count; i++)
        if (hg_control_get(slot, cores[i].control) <= middle) {
            const HgCoreRow core = cores[i];
            cores[i] = cores[lower];
            cores[lower++] = core;
        }
    return lower;
}

/* Returns the disjunction of `cores` as a decision tree, so that evaluation does not test each one. */
static const HgExpr *build_decision_tree(const FormulaBuilder *builder, HgCoreRow *cores, size_t count,
                                         HgIndex slot, uint32_t depth)
{
    HgArena *arena = builder->arena;
    HgExprs parts = {0};
    const HgExpr *rest = NULL;
    for (; rest == NULL && count > 1 && depth < HG_MAX_NESTING / 2 && slot < builder->model->slots.count;
         slot++) {
        HgValue min_value, max_value;
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)count / 8);
        const size_t lower =
            partition_cores(&builder->model->slots.at[slot], cores, count, &min_value, &max_value);
        if (min_value == max_value) {
            HG_PUSH(arena, parts,
                    hg_build_slot_comparison(arena, builder->model, slot, HG_OP_EQUAL, min_value));
            continue;
        }
        const HgExpr *cases[] = {hg_build_slot_comparison(arena, builder->model, slot, HG_OP_AT_MOST,
                                                          min_value + ((int64_t)max_value - min_value) / 2),
                                 build_decision_tree(builder, cores, lower, slot, depth + 1),
                                 build_decision_tree(builder, cores + lower, count - lower, slot, depth + 1)};
        rest = hg_expr_apply(arena, HG_OP_IF, cases, G_N_ELEMENTS(cases));
    }
    if (rest == NULL) {
        const HgExpr **each = HG_NEW(arena, const HgExpr *, count);
        for (size_t i = 0; i < count; i++) {
            hg_budget_charge(hg_arena_get_budget(arena), (int64_t)(builder->model->slots.count - slot) + 1);
            each[i] = build_core_test(builder, &cores[i], slot);
        }
        rest = hg_expr_apply(arena, HG_OP_OR, each, count);
    }
    HG_PUSH(arena, parts, rest);
    return hg_build_conjunction(arena, parts);
}

const HgExpr *hg_build_core_formula(HgArena *arena, const HgModel *model, HgCoreRow *cores, size_t count)
{
    FormulaBuilder builder = {arena, model, {0}};
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        if (model->channels.at[channel].kind == HG_RELIABLE)
            HG_PUSH(arena, builder.reliable, channel);
    return build_decision_tree(&builder, cores, count, 0, 0);
}
