/* A forward invariant: a superset of the reachable configurations, as numbered control states, each
 * with what its channels may hold. It is immutable, so threads share it. */
#pragma once

#include "engines/engine.h"

typedef struct HgInvariant HgInvariant;

/* Each yields a `const HgInvariant *`, for any kind of channel.
 * Pairs: which messages may be in a channel, and which pairs of them in which order. */
extern const HgAnalysisKind hg_pair_invariant;
/* Simple regular expressions, with accelerated loops. Usually tighter, so that it can be far smaller
 * (sliding windows), but more expensive for each control state. */
extern const HgAnalysisKind hg_sre_invariant;
/* Whether that is likely to be faster overall. It is not with many components, or if no channel keeps the
 * order or the number of its messages. */
bool hg_sre_is_preferred(const HgQuery *query);

/* A quotient holds one image of each reachable configuration under a group of symmetries. With the image of a
 * configuration, it holds each successor, permuted as the canonicalizer permutes its control state. */
bool hg_invariant_is_quotient(const HgInvariant *invariant);

HgIndex hg_invariant_count_states(const HgInvariant *invariant);
const HgControl *hg_invariant_get_control(const HgInvariant *invariant, HgIndex state);
/* HG_NONE if the control state is unreachable. */
HgIndex hg_invariant_find(const HgInvariant *invariant, const HgControl *control);

/* False only if `word` is never a subword, and so never a prefix, of the channel in that state. */
bool hg_invariant_allows(const HgInvariant *invariant, HgIndex state, HgIndex channel, HgWord word);
/* False only if `step`, a step of that state, is never possible there. The target of an allowed step
 * is always a state of the invariant. */
bool hg_invariant_allows_step(const HgInvariant *invariant, HgIndex state, const HgStep *step);

/* A new reference, for hg_check_invariant(), which numbers the states alike and gives the same answers. */
json_t *hg_invariant_to_json(HgArena *arena, const HgInvariant *invariant);
