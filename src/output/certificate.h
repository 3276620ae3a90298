/* Certificates: the evidence for decided properties as one JSON document, and its check. */
#pragma once

#include "verify/decide.h"

/* A certificate for no property yet. Release it with json_decref(). */
json_t *hg_certificate_new(const HgModel *model);

/* Adds a result that was decided with `proof_requested`; an unknown one adds nothing. False if a verdict
 * came without its proof, because a limit cut that short. The result may be freed afterwards. */
bool hg_certificate_add(json_t *certificate, const HgResult *result);

/* Writes the whole file or leaves it untouched. */
bool hg_certificate_write(const json_t *certificate, const char *path, GError **error);

/* Checks the evidence of one decided result in memory, against `model` and its `property`, which may
 * be other than the result's own. NULL if it is accepted; otherwise why not, which the caller frees. */
char *hg_result_certify_against(const HgResult *result, const HgModel *model, const HgProperty *property);

/* Likewise against its own, under `budget`. If that stops the check, it also sets `error`. */
char *hg_result_certify_within(const HgResult *result, HgBudget *budget, GError **error);

static inline char *hg_result_certify(const HgResult *result)
{
    return hg_result_certify_against(result, result->query->model, result->query->property);
}
