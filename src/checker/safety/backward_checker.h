/* The reader of the proof kind "backward". */
#pragma once

#include "checker/checker.h"
#include "property/saturation/basis.h"

/* Reads one entry of the table "elements". */
HgUpwardSet hg_proof_read_upward_set(HgCheckContext *context, HgVarintReader *table);
