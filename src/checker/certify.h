/* Checks a certificate against a model. Nothing in the certificate is trusted. */
#pragma once

#include "model/model.h"

#include <jansson.h>

#define HG_CERTIFICATE_FORMAT "higman-certificate"
#define HG_CERTIFICATE_VERSION 1

typedef struct {
    const char *name;
    const char *claim;          /* what was checked: the model's own text, for a named property */
    const HgProperty *property; /* NULL if the entry names no claim of the model */
    HgVerdict verdict;
    int64_t parameter_value; /* of the member, for a violation in a family */
    const char *evidence;    /* "run", or the kind of proof */
    bool has_proof;          /* alone or with a run; it presupposes that the claim does not fault */
    const char *failure;     /* the obligation that failed; NULL if the verdict is certified */
} HgCertified;

typedef struct {
    HgArena *arena;
    bool accepted; /* there is at least one result, and none has a failure */
    HG_VECTOR(HgCertified) results;
    HG_VECTOR(const char *) uncovered; /* the model's properties that the certificate leaves out */
} HgCertification;

void hg_certification_free(HgCertification *certification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HgCertification, hg_certification_free)

/* NULL, with an error, if the certificate is unreadable: not JSON, another format or version, or a
 * result without its claim or verdict. Likewise if memory runs out, or `budget`, which may be NULL,
 * stops the check. */
HgCertification *hg_certify_json(const HgModel *model, const json_t *certificate, HgBudget *budget,
                                 GError **error);
/* `path` may be "-". */
HgCertification *hg_certify_file(const HgModel *model, const char *path, HgBudget *budget, GError **error);

/* Checks one member of "results" against a given property. NULL if it is accepted; otherwise the
 * obligation that failed, which the caller frees. */
char *hg_certify_entry(const HgModel *model, const HgProperty *property, const json_t *entry);
/* Likewise under `budget`, which may be NULL. If that stops the check, it also sets `error`. */
char *hg_certify_entry_within(const HgModel *model, const HgProperty *property, const json_t *entry,
                              HgBudget *budget, GError **error);

/* The property that a name in a certificate stands for, or NULL. */
const HgProperty *hg_find_certifiable_property(const HgModel *model, const char *name);
