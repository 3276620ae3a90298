/* The results of one `check`: printed as they arrive, or buffered for a table or a JSON document. The
 * session's exit handler flushes them if an allocation fails. */
#pragma once

#include "shell/batch.h"

typedef struct HgResultSet HgResultSet;

/* Returns NULL on an error. Allocated in the call's arena. The caller must finish with
 * hg_result_set_report(). */
HgResultSet *hg_result_set_new(HgCall *call, HgBatchInstances instances);

bool hg_result_set_is_batch(const HgResultSet *results);

/* The instances come in order. Each ends with hg_result_set_summarize() or hg_result_set_add_failure(). */
void hg_result_set_begin(HgResultSet *results, const HgBatchInstance *instance);
void hg_result_set_open(HgResultSet *results, const HgModel *model, HgProperties properties);
void hg_result_set_add(HgResultSet *results, const HgResult *result);
/* in_range has no row if it holds, so a job states that for `summary`. */
void hg_result_set_mark_in_range_holds(HgResultSet *results);
/* Adds the totals and any coverage. */
void hg_result_set_summarize(HgResultSet *results, HgLoadedModel *loaded);
/* Records an instance that produced no verdict, so that every report accounts for it. */
void hg_result_set_add_failure(HgResultSet *results, const char *reason, bool is_error);

/* Prints the buffered results and writes the JUnit file and the page of a batch. Keeps call->error unless a
 * write fails. */
bool hg_result_set_report(HgResultSet *results);
