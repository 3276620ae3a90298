/* The minimal contents that satisfy a formula in one control state. */
#pragma once

#include "property/saturation/basis.h"

/* Like hg_basis_visit(), with `cube` as the control part of every upward-closed set. `values` agrees with
 * `cube`, and assigns every slot that the formula reads. */
bool hg_visit_minimal_words(HgArena *arena, const HgModel *model, const HgExpr *formula,
                            const HgValue *values, HgCube cube, HgBasisReader *reader);

/* Sets `after` to the states of `pattern` that follow those of `before` on a letter of `channel`, or on the
 * separator after it. Leaves `after` unchanged if the pattern does not read that. */
void hg_pattern_read_letter(const HgPattern *pattern, HgIndex channel, HgLetter letter,
                            const uint32_t *before, uint32_t *after);
