/* An index of rules by the letter that they receive first. A receive with `let` has a rule for each letter,
 * of which the contents of the channel allow only a few. */
#pragma once

#include "model/model.h"

/* For one thread. */
typedef struct HgReceiveIndex HgReceiveIndex;

/* NULL if too few of `rules` start with a receive for an index to be faster than a scan. */
HgReceiveIndex *hg_receive_index_new(HgArena *arena, const HgModel *model, HgIndices rules);

/* Ascending indices in `rules`, valid until the next call. They include each rule that has a step or a fault
 * that is possible with `contents`. */
HgIndices hg_receive_index_list_candidates(HgReceiveIndex *index, const HgWord *contents);
