/* The proof kind "members": an assertion bounds the parameter, and each member has its own evidence.
 * That evidence says nothing of faults in the claim, so the types must rule them out. */
#include "checker/parameterized/family_checker.h"

#include "property/fault_condition.h"

#include <inttypes.h>

void hg_check_members(HgCheckContext *context, const json_t *proof)
{
    const HgFamily *family = context->model->family;
    const json_t *entries = hg_proof_get_member(context, proof, "members", JSON_OBJECT);
    int64_t last;
    if (!hg_family_find_last_value(family, &last))
        hg_reject(context, "no assertion bounds %s", family->parameter->name);
    for (int64_t value = family->first; value <= last; value++) {
        hg_budget_poll(context->budget);
        HgCheckContext member_context = *context;
        member_context.arena = hg_arena_new_child(context->arena);
        const HgProperty *property = hg_check_load_member(&member_context, context->query->property, value);
        const json_t *entry =
            json_object_get(entries, hg_arena_printf(member_context.arena, "%" PRId64, value));
        if (property != NULL &&
            (hg_property_may_fault(property) ||
             g_strcmp0(json_string_value(json_object_get(entry, "verdict")), "holds") != 0))
            hg_reject(context, "the claim is not shown to hold without a fault for %s = %" PRId64,
                      family->parameter->name, value);
        if (property != NULL)
            hg_check_entry(&member_context, property, entry);
        hg_arena_free(member_context.arena);
    }
}
