/* Proofs about a model without dead values, about a cone of influence, or about independent parts. The
 * checker derives each reduced model itself. docs/proofs/reductions.md has the formats and the arguments. */
#include "checker/checker.h"
#include "property/subqueries/parts.h"
#include "transform/dead_values.h"
#include "transform/merged_statements.h"

static void require_reducible(HgCheckContext *context)
{
    if (!hg_query_is_reducible(context->query))
        hg_reject(context, "static reductions do not apply to this claim or to this kind of model");
}

void hg_check_merged_statements(HgCheckContext *context, const json_t *proof)
{
    require_reducible(context);
    const HgProperty *property = context->query->property;
    const HgModel *model = hg_model_merge_statements(context->arena, context->model, property);
    if (model == NULL)
        hg_reject(context, "statement merging does not apply to this model or to this claim");
    hg_check_subquery(context, (HgSubquery){model, property}, proof);
}

void hg_check_dead_values(HgCheckContext *context, const json_t *proof)
{
    require_reducible(context);
    const HgDeadValueOptions options = {.resets_values = hg_proof_read_flag(context, proof, "resets"),
                                        .removes_stores = hg_proof_read_flag(context, proof, "removes")};
    const HgProperty *property = context->query->property;
    const HgDeadValues *dead = hg_find_dead_values(context->arena, context->model, property, options);
    const HgModel *model = hg_model_reset_dead_values(context->arena, dead).model;
    hg_check_subquery(context, (HgSubquery){model != NULL ? model : context->model, property}, proof);
}

void hg_check_cone(HgCheckContext *context, const json_t *proof)
{
    require_reducible(context);
    if (context->query->claim == NULL)
        hg_reject(context, "a cone of influence proves only a temporal claim");
    HgArena *arena = context->arena;
    const HgClaimGroup group = hg_query_get_whole_group(arena, context->query);
    const bool *cone = hg_find_cone(arena, hg_influence_new(arena, context->model), group.seeds);
    const HgPartQuery part = hg_part_query_new(arena, context->query, &group, cone);
    /* Without an idle rule, `justness` would be derived anew from rules whose sends have been removed. */
    if (part.idle_rule == HG_NONE)
        hg_reject(context, "the cone of influence of the claim contains every rule");
    hg_check_subquery(context, part.subquery, proof);
}

void hg_check_parts(HgCheckContext *context, const json_t *proof)
{
    require_reducible(context);
    const json_t *proofs = hg_proof_get_member(context, proof, "proofs", JSON_ARRAY);
    const HgInfluence *influence = hg_influence_new(context->arena, context->model);
    const HgClaimGroups groups = hg_query_list_groups(context->arena, context->query, influence);
    if (json_array_size(proofs) != groups.count)
        hg_reject(context,
                  "\"proofs\" has %zu elements, but the claim has %zu subqueries on independent parts",
                  json_array_size(proofs), groups.count);
    for (size_t i = 0; i < groups.count; i++) {
        HgArena *arena = hg_arena_new_child(context->arena);
        const bool *cone = hg_find_parts(arena, influence, groups.at[i].seeds);
        const HgSubquery part = hg_part_query_new(arena, context->query, &groups.at[i], cone).subquery;
        hg_check_proof(context, hg_query_new(arena, part.model, part.property), json_array_get(proofs, i));
        hg_arena_free(arena);
    }
}

void hg_check_unblocked_part(HgCheckContext *context, const json_t *proof)
{
    require_reducible(context);
    if (context->query->kind != HG_QUERY_DEADLOCK)
        hg_reject(context, "a part that never blocks proves only deadlock_free");
    HgArena *arena = context->arena;
    HgIndex component = (HgIndex)hg_proof_read_number(context, json_object_get(proof, "component"),
                                                      context->model->components.count);
    const bool *cone =
        hg_find_parts(arena, hg_influence_new(arena, context->model), (HgIndices){&component, 1, 1});
    hg_check_subquery(
        context, hg_part_query_new_run(arena, context->query, cone, HG_PART_RUN_BLOCKED).subquery, proof);
}
