#include "checker/parameterized/family_checker.h"

#include <inttypes.h>

void hg_check_family_proof(HgCheckContext *context, const json_t *proof)
{
    const char *name = json_string_value(hg_proof_get_member(context, proof, "kind", JSON_STRING));
#define PROOF_KIND(kind, function)                                                                           \
    if (g_str_equal(name, kind)) {                                                                           \
        function(context, proof);                                                                            \
        return;                                                                                              \
    }
#include "checker/parameterized/family_proof_kinds.def"
#undef PROOF_KIND
    hg_reject(context, "a proof of the kind '%s' is not for every value of %s", name,
              context->model->family->parameter->name);
}

static _Noreturn void reject_with_error(HgCheckContext *context, int64_t value, GError *error)
{
    hg_arena_own(context->arena, error, (GDestroyNotify)g_error_free);
    if (error->code == HG_ERROR_MEMORY)
        hg_budget_stop(context->budget, HG_STOP_MEMORY);
    if (error->code == HG_ERROR_INTERRUPT)
        hg_budget_stop(context->budget, context->budget->stop);
    hg_reject(context, "the model does not load with the value %" PRId64 ": %s", value, error->message);
}

const HgProperty *hg_check_load_member(HgCheckContext *context, const HgProperty *property, int64_t value)
{
    const HgFamily *family = context->model->family;
    GError *error = NULL;
    bool is_refused;
    HgModel *member = hg_family_instantiate(family, value, context->budget, &is_refused, &error);
    if (is_refused) {
        g_error_free(error);
        return NULL;
    }
    if (member == NULL)
        reject_with_error(context, value, error);
    context->model = hg_arena_own(context->arena, member, (GDestroyNotify)hg_model_free);
    const HgProperty *counterpart = hg_family_instantiate_property(family, property, member, &error);
    if (counterpart == NULL)
        reject_with_error(context, value, error);
    return counterpart;
}

const json_t *hg_entry_get_parameter(const HgFamily *family, const json_t *entry)
{
    return json_object_get(json_object_get(entry, "defines"), family->parameter->name);
}

const HgProperty *hg_check_select_member(HgCheckContext *context, const HgProperty *property,
                                         const json_t *entry)
{
    const HgFamily *family = context->model->family;
    const json_t *number = hg_entry_get_parameter(family, entry);
    const bool is_in_range = json_is_integer(number) && json_integer_value(number) >= family->from;
    const HgProperty *counterpart =
        is_in_range ? hg_check_load_member(context, property, json_integer_value(number)) : NULL;
    if (counterpart == NULL)
        hg_reject(context, "the result names no value of %s from %" PRId64 " up that the model accepts",
                  family->parameter->name, family->from);
    return counterpart;
}
