/* A model as text for other programs. */
#pragma once

#include "model/model.h"

/* Appends `model` in `format`: "lcs", "promela" or "dot". On an error `out` is as it was. A stop of
 * `budget`, which may be NULL, is an error. */
bool hg_write_model(GString *out, const HgModel *model, const char *format, HgBudget *budget, GError **error);

/* Appends "SOURCE -> TARGET" and the guard and actions of `rule`, in the .lcs language. */
void hg_write_rule(GString *out, const HgModel *model, const HgRule *rule);

/* The names that `format` takes, ending in NULL. */
extern const char *const hg_writer_names[];
