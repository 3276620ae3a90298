/* Checking a verdict on a family of models. */
#pragma once

#include "checker/checker.h"
#include "property/parameterized/family.h"

/* These return only if `proof` shows that context->query->property holds, and never faults, in every member
 * of context->model->family. */
#define PROOF_KIND(kind, function) HgProofChecker function;
#include "checker/parameterized/family_proof_kinds.def"
#undef PROOF_KIND

/* Dispatches on the kind of `proof`. */
HgProofChecker hg_check_family_proof;

/* Replaces context->model, which is that of a family, by its member for `value`. Returns the counterpart of
 * `property` in it, or NULL if an assertion refuses the value. */
const HgProperty *hg_check_load_member(HgCheckContext *context, const HgProperty *property, int64_t value);
/* The same for the value in the "defines" of a certificate's `entry`. Never NULL. */
const HgProperty *hg_check_select_member(HgCheckContext *context, const HgProperty *property,
                                         const json_t *entry);

/* The value of the parameter that a violation names, or NULL. */
const json_t *hg_entry_get_parameter(const HgFamily *family, const json_t *entry);

/* The integer member `key` of `proof`, which must be below `limit`. */
static inline uint32_t hg_proof_read_option(HgCheckContext *context, const json_t *proof, const char *key,
                                            uint32_t limit)
{
    return (uint32_t)hg_proof_read_number(context, hg_proof_get_member(context, proof, key, JSON_INTEGER),
                                          limit);
}
