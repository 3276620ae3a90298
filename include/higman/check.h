/* Loading models and deciding claims about them. */
#pragma once

#include <higman/base.h>

G_BEGIN_DECLS

/* Options, by their names on the command line. Wherever they are taken, NULL stands for the defaults. */
typedef struct HigmanOptions HigmanOptions;

/* NULL if memory runs out; higman_options_set() then fails. */
HIGMAN_API HigmanOptions *higman_options_new(void);
HIGMAN_API void higman_options_free(HigmanOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HigmanOptions, higman_options_free)

/* For loading: "define" ("N=4"; one call for each constant), "bound", "lossy" and "unbounded" ("on" or
 * "off"), "spec", "format". For checking: "timeout", "threads", "engine", "disable-engine",
 * "disable-reduction", "tune". For both: "memory". */
HIGMAN_API bool higman_options_set(HigmanOptions *options, const char *name, const char *value,
                                   GError **error);

/* A model, with the analyses that earlier checks have cached. */
typedef struct HigmanModel HigmanModel;

/* The extension picks the format, unless the options name one. Both return NULL on an error. */
HIGMAN_API HigmanModel *higman_model_load(const char *path, const HigmanOptions *options, GError **error);
/* `name` stands for the path, in messages and for its extension. */
HIGMAN_API HigmanModel *higman_model_parse(const char *name, const char *text, const HigmanOptions *options,
                                           GError **error);
/* Its results stay valid. */
HIGMAN_API void higman_model_free(HigmanModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HigmanModel, higman_model_free)

/* These lists end in NULL, and last as long as the model. The properties are those that `higman check`
 * would report on: the model's own, or else the default ones; and "in_range" if a step might fault. */
HIGMAN_API const char *const *higman_model_properties(const HigmanModel *model);
HIGMAN_API const char *const *higman_model_warnings(const HigmanModel *model);

typedef struct HigmanResult HigmanResult;

/* `claim` is the name of a property, or a query such as "terminates assuming weak components". It waits
 * for the verdict. NULL on an error in the claim, or if memory runs out outside the engines. Unless in_range
 * holds too, a claim that would hold is HIGMAN_UNKNOWN, and the text and JSON of the result include that of
 * in_range. */
HIGMAN_API HigmanResult *higman_check(HigmanModel *model, const char *claim, const HigmanOptions *options,
                                      GError **error);
/* Makes the check that is running on `model` answer HIGMAN_UNKNOWN within a second. Any thread may call it,
 * and so may a signal handler. */
HIGMAN_API void higman_model_interrupt(HigmanModel *model);

HIGMAN_API void higman_result_free(HigmanResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HigmanResult, higman_result_free)

typedef enum { HIGMAN_UNKNOWN, HIGMAN_HOLDS, HIGMAN_VIOLATED } HigmanVerdict;

/* "unknown", "holds" or "violated" */
HIGMAN_API const char *higman_verdict_name(HigmanVerdict verdict);
HIGMAN_API HigmanVerdict higman_result_verdict(const HigmanResult *result);
/* How the verdict was reached, or why it is unknown. It lasts as long as the result. */
HIGMAN_API const char *higman_result_explanation(const HigmanResult *result);
/* The claim holds only because no run is fair, its premise is never reached, or the initial configurations
 * alone make it true. */
HIGMAN_API bool higman_result_is_vacuous(const HigmanResult *result);

/* Guaranteed intervals, as {low, high}, around the least and the greatest probability over all schedulers. */
typedef struct {
    double minimum[2], maximum[2];
} HigmanProbability;

/* Returns false, and leaves `probability` unchanged, unless the claim is `probability(...)` and intervals
 * were computed. An unknown verdict may have them too. */
HIGMAN_API bool higman_result_get_probability(const HigmanResult *result, HigmanProbability *probability);

/* As `higman check` prints it, and as a member of its JSON's "results", each with the run if there is one.
 * Free them with g_free(). NULL if memory runs out. */
HIGMAN_API char *higman_result_to_text(const HigmanResult *result);
HIGMAN_API char *higman_result_to_json(const HigmanResult *result);

G_END_DECLS
