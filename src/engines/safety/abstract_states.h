/* The representation of an invariant. A control state has a list of rows. A row is an abstract state, with
 * one domain value for each channel, and denotes the product of their languages. */
#pragma once

#include "domains/domain.h"
#include "engines/safety/invariant.h"

typedef struct {
    HgIndex state;
    HgIndex next;   /* of the same state */
    HgIndex values; /* its index in the invariant's `values`, in rows; HG_NONE once it is subsumed */
} HgAbstractState;

struct HgInvariant {
    const HgModel *model;
    HgDomain *domain;
    HgIntern *controls;
    HgIndices first_row; /* for each state */
    HG_VECTOR(HgAbstractState) rows;
    HgIndices values;
    /* Rows were joined or widened. If not, and the domain keeps capacities, the set is exact. */
    bool is_coarsened;
    bool is_quotient;
    bool is_closed; /* otherwise the search gave up, and this is no invariant */
    bool may_fault; /* if `is_closed`: some control state has a faulty step, which the contents may not allow
                     */

    uint64_t work; /* for each row ever made, its atoms times the rows that it was compared with */
};

static inline HgIndex *hg_row_get_values(const HgInvariant *invariant, HgIndex row)
{
    return invariant->values.at + (size_t)invariant->rows.at[row].values * invariant->model->channels.count;
}

#define HG_EACH_ROW(row, invariant, state)                                                                   \
    for (HgIndex row = (invariant)->first_row.at[state]; row != HG_NONE; row = (invariant)->rows.at[row].next)
