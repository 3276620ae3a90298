/* Symmetry reduction, for the engines that also need its group: the emptiness check and invariants. */
#pragma once

#include "engines/search_reduction.h"
#include "transform/symmetry/symmetry.h"

/* NULL unless the reduction is active. */
static inline const HgSymmetry *hg_reduction_set_get_symmetry(const HgReductionSet *set)
{
    return set->plans[HG_REDUCTION_SYMMETRY];
}
