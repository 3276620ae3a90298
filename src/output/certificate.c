#include "output/certificate.h"

#include "checker/certify.h"
#include "model/names.h"
#include "output/atomic_file.h"
#include "output/json.h"
#include "output/report.h"
#include "trace/run_json.h"

json_t *hg_certificate_new(const HgModel *model)
{
    json_t *certificate =
        json_pack("{s:s, s:i}", "format", HG_CERTIFICATE_FORMAT, "version", HG_CERTIFICATE_VERSION);
    json_object_update_new(certificate, hg_json_encode_check(model, json_array()));
    if (model->family != NULL)
        json_object_set_new(certificate, "parameter", hg_json_encode_parameter(model->family));
    return certificate;
}

/* NULL if a limit has cut its proof short. */
static json_t *encode_entry(const HgResult *result)
{
    const HgRun *run = result->run;
    const HgProperty *property = result->query->property;
    const bool needs_proof = run == NULL || hg_run_needs_proof(run, result->query);
    if (needs_proof && result->proof == NULL)
        return NULL;
    const bool is_named = property->model != NULL ||
                          hg_find_certifiable_property(result->query->model, property->name) == property;
    return json_pack("{s:s?, s:s, s:s, s:o*, s:o*, s:O*}", "property", is_named ? property->name : NULL,
                     "claim", property->text, "verdict", hg_verdict_get_name(result->verdict), "defines",
                     hg_json_encode_violating_value(result), "run", run != NULL ? hg_run_to_json(run) : NULL,
                     "proof", result->proof);
}

bool hg_certificate_add(json_t *certificate, const HgResult *result)
{
    return result->verdict == HG_UNKNOWN ||
           json_array_append_new(json_object_get(certificate, "results"), encode_entry(result)) == 0;
}

bool hg_certificate_write(const json_t *certificate, const char *path, GError **error)
{
    char *text = json_dumps(certificate, JSON_COMPACT);
    if (text == NULL) {
        g_set_error(error, HG_ERROR, HG_ERROR_MEMORY, "out of memory while writing %s", path);
        return false;
    }
    const size_t length = strlen(text);
    text[length] = '\n';
    const bool written = hg_write_file_atomically(path, text, length + 1, error);
    free(text);
    return written;
}

static char *certify_result(const HgResult *result, const HgModel *model, const HgProperty *property,
                            HgBudget *budget, GError **error)
{
    json_auto_t *entry = result->verdict != HG_UNKNOWN ? encode_entry(result) : NULL;
    return entry != NULL ? hg_certify_entry_within(model, property, entry, budget, error)
                         : g_strdup("the result has no evidence");
}

char *hg_result_certify_against(const HgResult *result, const HgModel *model, const HgProperty *property)
{
    return certify_result(result, model, property, NULL, NULL);
}

char *hg_result_certify_within(const HgResult *result, HgBudget *budget, GError **error)
{
    return certify_result(result, result->query->model, result->query->property, budget, error);
}
