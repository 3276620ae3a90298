/* A loaded model with its options and cached analyses. The library and every command work through it. */
#pragma once

#include "checker/certify.h"
#include "frontend/load.h"
#include "verify/decide.h"

typedef HG_VECTOR(const HgProperty *) HgProperties;

typedef struct HgLoadedModel {
    HgArena *arena;        /* holds all of this, and the queries parsed so far */
    const char *path;      /* as given */
    HgLoadOptions options; /* that it was loaded with */
    const HgModel *model;
    HgDecider *decider;
    HgProperties properties; /* filled by hg_loaded_model_list_properties() */
    /* Under -D N=2.., `model` is the first member, and this stands for all of them. Otherwise NULL. */
    struct HgLoadedModel *family;
} HgLoadedModel;

/* What `check` and `certify` are about. */
static inline HgLoadedModel *hg_loaded_model_get_subject(HgLoadedModel *loaded)
{
    return loaded->family != NULL ? loaded->family : loaded;
}

/* From the file, or if `text` is not NULL, from that. NULL on an error. */
HgLoadedModel *hg_loaded_model_load(const char *path, const HgSource *text, const HgLoadOptions *options,
                                    GError **error);
/* The same model, started from `config`. `loaded` must outlive it. */
HgLoadedModel *hg_loaded_model_derive(const HgLoadedModel *loaded, const HgConfig *config);
void hg_loaded_model_free(HgLoadedModel *loaded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HgLoadedModel, hg_loaded_model_free)

typedef HG_VECTOR(const HgSource *) HgSources;
/* The files that `model` was read from: its own, its imports, its included files and that of --spec. */
HgSources hg_model_list_sources(const HgModel *model, HgArena *arena);
/* An object that maps the name of each of those files to a hash of its text. */
json_t *hg_model_hash_sources(const HgModel *model);

typedef struct {
    const char *name;
    int64_t value;
    bool is_boolean;
} HgConstant;
typedef HG_VECTOR(HgConstant) HgConstants;
/* Those that -D can override. */
HgConstants hg_loaded_model_list_constants(const HgLoadedModel *loaded, HgArena *arena);

/* The model's properties, or the default ones if it has none. Like the results of the functions below, they
 * live as long as `loaded`. */
HgProperties hg_loaded_model_list_properties(HgLoadedModel *loaded);
/* The property of that name if there is one, and otherwise the claim with that text. */
const HgProperty *hg_loaded_model_parse_claim(HgLoadedModel *loaded, const char *text, GError **error);
/* The properties and queries in these lists, or all properties if both are empty. */
bool hg_loaded_model_select(HgLoadedModel *loaded, const char *const *names, const char *const *queries,
                            HgProperties *selected, GError **error);

/* hg_certify_file(). If the certificate lacks in_range, or a claim might fault, the absence of faults is
 * proved within `limits`, checked and added to the results. If it stays unknown, returns NULL with an error
 * for which hg_error_is_stop() is true. So it does after `total_timeout` seconds in all, unless that is 0. */
HgCertification *hg_loaded_model_certify(HgLoadedModel *loaded, const char *path,
                                         const HgDecideOptions *limits, double total_timeout, GError **error);
