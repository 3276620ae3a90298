/* The store behind hg_job_get_analysis(), for whoever keeps the analyses of a model between queries. */
#pragma once

#include "engines/engine.h"

typedef struct HgAnalysisCache HgAnalysisCache;
HgAnalysisCache *hg_analysis_cache_new(void);
void hg_analysis_cache_free(HgAnalysisCache *cache);

/* hg_job_run_subquery() with the analyses of `model` in `cache`, or in a new one if that is NULL. */
HgAnswer hg_job_run_cached_subquery(HgJob *job, const HgModel *model, HgAnalysisCache *cache,
                                    const HgProperty *property, bool proof_requested);
