/* Random models. The result depends only on the seed. */
#pragma once

#include "reference/syntax_tree.h"

enum { REF_ALL_CLAIMS = (1 << (REF_CLAIM_TEMPORAL + 1)) - 1 };

/* `claims` is a set of RefClaim. The model does not depend on it. */
RefModel ref_generate_model(HgArena *arena, uint32_t seed, unsigned claims);
/* The same, with a symmetric type as the index of every array. */
RefModel ref_generate_symmetric_model(HgArena *arena, uint32_t seed, unsigned claims);

/* Returns `ast` with one random mutation that leaves its declarations unchanged. */
RefModel ref_mutate_model(HgArena *arena, const RefModel *ast, uint32_t seed);
