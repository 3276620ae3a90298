/* Whether a safety claim is inductive together with some of the model's lemmas. */
#pragma once

#include "engines/engine.h"

/* If it is, answers the job with a proof of the kind "clauses", and returns true. */
bool hg_prove_by_lemma_induction(HgJob *job);
